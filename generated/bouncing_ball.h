/* Model bouncing_ball, exported by modelc. Export it again rather than edit it.
 *
 *     y'' = -g
 *
 * States:     y, y_dot
 * Parameters: m = 1, g = 9.81, e = 0.8
 * Events:     floor
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       0 operations in the right-hand side
 * Stack:      2.4 KiB of arrays, at most 30.9 KiB in all
 *
 *     double t = 0, y[BOUNCING_BALL_NSTATES];
 *     bouncing_ball_initial(NULL, y);
 *     bouncing_ball_advance(&t, y, 10, 0.01, NULL);
 */
#ifndef MODELC_BOUNCING_BALL_H
#define MODELC_BOUNCING_BALL_H

#include <stddef.h>

// Every working array is on the stack. This much suffices for a call, even without optimisation.
#define BOUNCING_BALL_STACK_BYTES 31648L

#ifdef __cplusplus
extern "C" {
#endif

enum { BOUNCING_BALL_NSTATES = 2, BOUNCING_BALL_NPARAMS = 3, BOUNCING_BALL_NOUTPUTS = 0 };
enum { BOUNCING_BALL_NPOINT_VALUES = 6 };
enum {
    BOUNCING_BALL_STATE_Y = 0,
    BOUNCING_BALL_STATE_Y_DOT = 1,
};
enum {
    BOUNCING_BALL_PARAM_M = 0,
    BOUNCING_BALL_PARAM_G = 1,
    BOUNCING_BALL_PARAM_E = 2,
};
enum {
    BOUNCING_BALL_POINT_LEFT = 0,
    BOUNCING_BALL_POINT_RIGHT = 2,
    BOUNCING_BALL_POINT_BALL = 4,
};
enum {
    BOUNCING_BALL_EVENT_FLOOR = 1,
};

// Each function returns 0, a terminal event's number (> 0), or one of these failures.
enum {
    BOUNCING_BALL_NONFINITE = -1,  // the state is no longer finite
    BOUNCING_BALL_SINGULAR = -2,  // the mass matrix is singular, or the constraints cannot be met
    BOUNCING_BALL_TOO_MANY_STEPS = -4,  // the run took too many steps
    BOUNCING_BALL_TOO_MANY_EVENTS = -5,  // events accumulate
    BOUNCING_BALL_UNSOLVED_CONTACTS = -6,  // the contacts or switches interact so that no motion obeys them all, or a run cannot go back over them
    BOUNCING_BALL_CONTRADICTION = -7,  // the initial state breaks a constraint or a gap
    BOUNCING_BALL_BAD_ARGUMENT = -8,  // times must be finite, and dt positive and not lost in their rounding; no restitution or friction may be negative
    // Only other models or methods return these.
    BOUNCING_BALL_STEP_TOO_SMALL = -3,
    BOUNCING_BALL_OK = 0
};

// params holds every parameter in order, or is NULL for the defaults, which this copies out.
int bouncing_ball_default_params(double *params);
int bouncing_ball_initial(const double *params, double *y);
int bouncing_ball_rhs(double t, const double *y, const double *params, double *dydt);
// One step, in place. Events are not looked for, and a failure leaves y as it was.
int bouncing_ball_step(double t, double *y, double dt, const double *params);
// Moves *t and y to t1, with events handled; a terminal event or a failure stops it earlier.
int bouncing_ball_advance(double *t, double *y, double t1, double dt, const double *params);
int bouncing_ball_outputs(double t, const double *y, const double *params, double *out);
int bouncing_ball_points(double t, const double *y, const double *params, double *out);

#ifdef __cplusplus
}
#endif

#endif
