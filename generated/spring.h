/* Model spring, exported by modelc. Export it again rather than edit it.
 *
 *     x'' = -(c*x' + k*x)/m
 *
 * States:     x, x_dot
 * Parameters: m = 1, k = 400, c = 0.25
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       5 operations in the right-hand side
 * Stack:      0.3 KiB of arrays, at most 7.1 KiB in all
 *
 *     double t = 0, y[SPRING_NSTATES];
 *     spring_initial(NULL, y);
 *     spring_advance(&t, y, 10, 0.01, NULL);
 */
#ifndef MODELC_SPRING_H
#define MODELC_SPRING_H

#include <stddef.h>

// Every working array is on the stack. This much suffices for a call, even without optimisation.
#define SPRING_STACK_BYTES 7224L

#ifdef __cplusplus
extern "C" {
#endif

enum { SPRING_NSTATES = 2, SPRING_NPARAMS = 3, SPRING_NOUTPUTS = 0 };
enum { SPRING_NPOINT_VALUES = 4 };
enum {
    SPRING_STATE_X = 0,
    SPRING_STATE_X_DOT = 1,
};
enum {
    SPRING_PARAM_M = 0,
    SPRING_PARAM_K = 1,
    SPRING_PARAM_C = 2,
};
enum {
    SPRING_POINT_WALL = 0,
    SPRING_POINT_MASS = 2,
};

// Each function returns 0, a terminal event's number (> 0), or one of these failures.
enum {
    SPRING_NONFINITE = -1,  // the state is no longer finite
    SPRING_SINGULAR = -2,  // the mass matrix is singular
    SPRING_TOO_MANY_STEPS = -4,  // the run took too many steps
    SPRING_BAD_ARGUMENT = -8,  // times must be finite, and dt positive and not lost in their rounding
    // Only other models or methods return these.
    SPRING_STEP_TOO_SMALL = -3,
    SPRING_TOO_MANY_EVENTS = -5,
    SPRING_UNSOLVED_CONTACTS = -6,
    SPRING_CONTRADICTION = -7,
    SPRING_OK = 0
};

// params holds every parameter in order, or is NULL for the defaults, which this copies out.
int spring_default_params(double *params);
int spring_initial(const double *params, double *y);
int spring_rhs(double t, const double *y, const double *params, double *dydt);
// One step, in place. Events are not looked for, and a failure leaves y as it was.
int spring_step(double t, double *y, double dt, const double *params);
// Moves *t and y to t1, with events handled; a terminal event or a failure stops it earlier.
int spring_advance(double *t, double *y, double t1, double dt, const double *params);
int spring_outputs(double t, const double *y, const double *params, double *out);
int spring_points(double t, const double *y, const double *params, double *out);

#ifdef __cplusplus
}
#endif

#endif
