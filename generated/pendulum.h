/* Model pendulum, exported by modelc. Export it again rather than edit it.
 *
 *     theta'' = -g*sin(theta)/l
 *
 * States:     theta, theta_dot
 * Parameters: m = 1, l = 1, g = 9.81
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       3 operations in the right-hand side
 * Stack:      0.3 KiB of arrays, at most 6.9 KiB in all
 *
 *     double t = 0, y[PENDULUM_NSTATES];
 *     pendulum_initial(NULL, y);
 *     pendulum_advance(&t, y, 10, 0.01, NULL);
 */
#ifndef MODELC_PENDULUM_H
#define MODELC_PENDULUM_H

#include <stddef.h>

// Every working array is on the stack. This much suffices for a call, even without optimisation.
#define PENDULUM_STACK_BYTES 7040L

#ifdef __cplusplus
extern "C" {
#endif

enum { PENDULUM_NSTATES = 2, PENDULUM_NPARAMS = 3, PENDULUM_NOUTPUTS = 0 };
enum { PENDULUM_NPOINT_VALUES = 4 };
enum {
    PENDULUM_STATE_THETA = 0,
    PENDULUM_STATE_THETA_DOT = 1,
};
enum {
    PENDULUM_PARAM_M = 0,
    PENDULUM_PARAM_L = 1,
    PENDULUM_PARAM_G = 2,
};
enum {
    PENDULUM_POINT_PIVOT = 0,
    PENDULUM_POINT_BOB = 2,
};

// Each function returns 0, a terminal event's number (> 0), or one of these failures.
enum {
    PENDULUM_NONFINITE = -1,  // the state is no longer finite
    PENDULUM_SINGULAR = -2,  // the mass matrix is singular
    PENDULUM_TOO_MANY_STEPS = -4,  // the run took too many steps
    PENDULUM_BAD_ARGUMENT = -8,  // times must be finite, and dt positive and not lost in their rounding
    // Only other models or methods return these.
    PENDULUM_STEP_TOO_SMALL = -3,
    PENDULUM_TOO_MANY_EVENTS = -5,
    PENDULUM_UNSOLVED_CONTACTS = -6,
    PENDULUM_CONTRADICTION = -7,
    PENDULUM_OK = 0
};

// params holds every parameter in order, or is NULL for the defaults, which this copies out.
int pendulum_default_params(double *params);
int pendulum_initial(const double *params, double *y);
int pendulum_rhs(double t, const double *y, const double *params, double *dydt);
// One step, in place. Events are not looked for, and a failure leaves y as it was.
int pendulum_step(double t, double *y, double dt, const double *params);
// Moves *t and y to t1, with events handled; a terminal event or a failure stops it earlier.
int pendulum_advance(double *t, double *y, double t1, double dt, const double *params);
int pendulum_outputs(double t, const double *y, const double *params, double *out);
int pendulum_points(double t, const double *y, const double *params, double *out);

#ifdef __cplusplus
}
#endif

#endif
