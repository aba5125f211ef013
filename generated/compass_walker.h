/* Model compass_walker, exported by modelc. Export it again rather than edit it.
 *
 *     theta'' = -sin(gamma - theta)
 *     phi'' = sin(phi)*theta'**2 - sin(gamma - theta) - sin(phi)*cos(gamma - theta)
 *     s' = 0
 *
 * States:     theta, phi, theta_dot, phi_dot, s
 * Parameters: gamma = 0.009
 * Events:     strike, fall
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       8 operations in the right-hand side
 * Stack:      2.0 KiB of arrays, at most 18.7 KiB in all
 *
 *     double t = 0, y[COMPASS_WALKER_NSTATES];
 *     compass_walker_initial(NULL, y);
 *     compass_walker_advance(&t, y, 10, 0.01, NULL);
 */
#ifndef MODELC_COMPASS_WALKER_H
#define MODELC_COMPASS_WALKER_H

#include <stddef.h>

// Every working array is on the stack. This much suffices for a call, even without optimisation.
#define COMPASS_WALKER_STACK_BYTES 19152L

#ifdef __cplusplus
extern "C" {
#endif

enum { COMPASS_WALKER_NSTATES = 5, COMPASS_WALKER_NPARAMS = 1, COMPASS_WALKER_NOUTPUTS = 0 };
enum { COMPASS_WALKER_NPOINT_VALUES = 6 };
enum {
    COMPASS_WALKER_STATE_THETA = 0,
    COMPASS_WALKER_STATE_PHI = 1,
    COMPASS_WALKER_STATE_THETA_DOT = 2,
    COMPASS_WALKER_STATE_PHI_DOT = 3,
    COMPASS_WALKER_STATE_S = 4,
};
enum {
    COMPASS_WALKER_PARAM_GAMMA = 0,
};
enum {
    COMPASS_WALKER_POINT_STANDING = 0,
    COMPASS_WALKER_POINT_SWINGING = 2,
    COMPASS_WALKER_POINT_HIP = 4,
};
enum {
    COMPASS_WALKER_EVENT_STRIKE = 1,
    COMPASS_WALKER_EVENT_FALL = 2,
};

// Each function returns 0, a terminal event's number (> 0), or one of these failures.
enum {
    COMPASS_WALKER_NONFINITE = -1,  // the state is no longer finite
    COMPASS_WALKER_TOO_MANY_STEPS = -4,  // the run took too many steps
    COMPASS_WALKER_TOO_MANY_EVENTS = -5,  // events accumulate
    COMPASS_WALKER_BAD_ARGUMENT = -8,  // times must be finite, and dt positive and not lost in their rounding
    // Only other models or methods return these.
    COMPASS_WALKER_SINGULAR = -2,
    COMPASS_WALKER_STEP_TOO_SMALL = -3,
    COMPASS_WALKER_UNSOLVED_CONTACTS = -6,
    COMPASS_WALKER_CONTRADICTION = -7,
    COMPASS_WALKER_OK = 0
};

// params holds every parameter in order, or is NULL for the defaults, which this copies out.
int compass_walker_default_params(double *params);
int compass_walker_initial(const double *params, double *y);
int compass_walker_rhs(double t, const double *y, const double *params, double *dydt);
// One step, in place. Events are not looked for, and a failure leaves y as it was.
int compass_walker_step(double t, double *y, double dt, const double *params);
// Moves *t and y to t1, with events handled; a terminal event or a failure stops it earlier.
int compass_walker_advance(double *t, double *y, double t1, double dt, const double *params);
int compass_walker_outputs(double t, const double *y, const double *params, double *out);
int compass_walker_points(double t, const double *y, const double *params, double *out);

#ifdef __cplusplus
}
#endif

#endif
