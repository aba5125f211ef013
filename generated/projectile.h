/* Model projectile, exported by modelc. Export it again rather than edit it.
 *
 *     x'' = 0
 *     y'' = -g
 *
 * States:     x, y, x_dot, y_dot
 * Parameters: m = 1, g = 9.81, v0 = 20, angle = 0.785398163397
 * Events:     landing
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       0 operations in the right-hand side
 * Stack:      1.0 KiB of arrays, at most 12.4 KiB in all
 *
 *     double t = 0, y[PROJECTILE_NSTATES];
 *     projectile_initial(NULL, y);
 *     projectile_advance(&t, y, 10, 0.01, NULL);
 */
#ifndef MODELC_PROJECTILE_H
#define MODELC_PROJECTILE_H

#include <stddef.h>

// Every working array is on the stack. This much suffices for a call, even without optimisation.
#define PROJECTILE_STACK_BYTES 12688L

#ifdef __cplusplus
extern "C" {
#endif

enum { PROJECTILE_NSTATES = 4, PROJECTILE_NPARAMS = 4, PROJECTILE_NOUTPUTS = 0 };
enum { PROJECTILE_NPOINT_VALUES = 2 };
enum {
    PROJECTILE_STATE_X = 0,
    PROJECTILE_STATE_Y = 1,
    PROJECTILE_STATE_X_DOT = 2,
    PROJECTILE_STATE_Y_DOT = 3,
};
enum {
    PROJECTILE_PARAM_M = 0,
    PROJECTILE_PARAM_G = 1,
    PROJECTILE_PARAM_V0 = 2,
    PROJECTILE_PARAM_ANGLE = 3,
};
enum {
    PROJECTILE_POINT_BALL = 0,
};
enum {
    PROJECTILE_EVENT_LANDING = 1,
};

// Each function returns 0, a terminal event's number (> 0), or one of these failures.
enum {
    PROJECTILE_NONFINITE = -1,  // the state is no longer finite
    PROJECTILE_SINGULAR = -2,  // the mass matrix is singular
    PROJECTILE_TOO_MANY_STEPS = -4,  // the run took too many steps
    PROJECTILE_TOO_MANY_EVENTS = -5,  // events accumulate
    PROJECTILE_BAD_ARGUMENT = -8,  // times must be finite, and dt positive and not lost in their rounding
    // Only other models or methods return these.
    PROJECTILE_STEP_TOO_SMALL = -3,
    PROJECTILE_UNSOLVED_CONTACTS = -6,
    PROJECTILE_CONTRADICTION = -7,
    PROJECTILE_OK = 0
};

// params holds every parameter in order, or is NULL for the defaults, which this copies out.
int projectile_default_params(double *params);
int projectile_initial(const double *params, double *y);
int projectile_rhs(double t, const double *y, const double *params, double *dydt);
// One step, in place. Events are not looked for, and a failure leaves y as it was.
int projectile_step(double t, double *y, double dt, const double *params);
// Moves *t and y to t1, with events handled; a terminal event or a failure stops it earlier.
int projectile_advance(double *t, double *y, double t1, double dt, const double *params);
int projectile_outputs(double t, const double *y, const double *params, double *out);
int projectile_points(double t, const double *y, const double *params, double *out);

#ifdef __cplusplus
}
#endif

#endif
