/* Model coupled_springs, exported by modelc. Export it again rather than edit it.
 *
 *     x1'' = (kc*x2 - (k + kc)*x1)/m
 *     x2'' = (kc*x1 - (k + kc)*x2)/m
 *
 * States:     x1, x2, x1_dot, x2_dot
 * Parameters: m = 1, k = 10, kc = 1
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       8 operations in the right-hand side
 * Stack:      0.5 KiB of arrays, at most 7.7 KiB in all
 *
 *     double t = 0, y[COUPLED_SPRINGS_NSTATES];
 *     coupled_springs_initial(NULL, y);
 *     coupled_springs_advance(&t, y, 10, 0.01, NULL);
 */
#ifndef MODELC_COUPLED_SPRINGS_H
#define MODELC_COUPLED_SPRINGS_H

#include <stddef.h>

// Every working array is on the stack. This much suffices for a call, even without optimisation.
#define COUPLED_SPRINGS_STACK_BYTES 7848L

#ifdef __cplusplus
extern "C" {
#endif

enum { COUPLED_SPRINGS_NSTATES = 4, COUPLED_SPRINGS_NPARAMS = 3, COUPLED_SPRINGS_NOUTPUTS = 0 };
enum { COUPLED_SPRINGS_NPOINT_VALUES = 8 };
enum {
    COUPLED_SPRINGS_STATE_X1 = 0,
    COUPLED_SPRINGS_STATE_X2 = 1,
    COUPLED_SPRINGS_STATE_X1_DOT = 2,
    COUPLED_SPRINGS_STATE_X2_DOT = 3,
};
enum {
    COUPLED_SPRINGS_PARAM_M = 0,
    COUPLED_SPRINGS_PARAM_K = 1,
    COUPLED_SPRINGS_PARAM_KC = 2,
};
enum {
    COUPLED_SPRINGS_POINT_LEFT = 0,
    COUPLED_SPRINGS_POINT_FIRST = 2,
    COUPLED_SPRINGS_POINT_SECOND = 4,
    COUPLED_SPRINGS_POINT_RIGHT = 6,
};

// Each function returns 0, a terminal event's number (> 0), or one of these failures.
enum {
    COUPLED_SPRINGS_NONFINITE = -1,  // the state is no longer finite
    COUPLED_SPRINGS_SINGULAR = -2,  // the mass matrix is singular
    COUPLED_SPRINGS_TOO_MANY_STEPS = -4,  // the run took too many steps
    COUPLED_SPRINGS_BAD_ARGUMENT = -8,  // times must be finite, and dt positive and not lost in their rounding
    // Only other models or methods return these.
    COUPLED_SPRINGS_STEP_TOO_SMALL = -3,
    COUPLED_SPRINGS_TOO_MANY_EVENTS = -5,
    COUPLED_SPRINGS_UNSOLVED_CONTACTS = -6,
    COUPLED_SPRINGS_CONTRADICTION = -7,
    COUPLED_SPRINGS_OK = 0
};

// params holds every parameter in order, or is NULL for the defaults, which this copies out.
int coupled_springs_default_params(double *params);
int coupled_springs_initial(const double *params, double *y);
int coupled_springs_rhs(double t, const double *y, const double *params, double *dydt);
// One step, in place. Events are not looked for, and a failure leaves y as it was.
int coupled_springs_step(double t, double *y, double dt, const double *params);
// Moves *t and y to t1, with events handled; a terminal event or a failure stops it earlier.
int coupled_springs_advance(double *t, double *y, double t1, double dt, const double *params);
int coupled_springs_outputs(double t, const double *y, const double *params, double *out);
int coupled_springs_points(double t, const double *y, const double *params, double *out);

#ifdef __cplusplus
}
#endif

#endif
