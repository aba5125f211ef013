/* Model chain, exported by modelc. Export it again rather than edit it.
 *
 * States:     theta1, theta2, theta3, theta4, theta5, theta1_dot, theta2_dot, theta3_dot,
 *             theta4_dot, theta5_dot
 * Parameters: m = 1, l = 0.4, g = 9.81
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       293 operations in the right-hand side
 * Stack:      1.1 KiB of arrays, at most 9.3 KiB in all
 *
 *     double t = 0, y[CHAIN_NSTATES];
 *     chain_initial(NULL, y);
 *     chain_advance(&t, y, 10, 0.01, NULL);
 */
#ifndef MODELC_CHAIN_H
#define MODELC_CHAIN_H

#include <stddef.h>

// Every working array is on the stack. This much suffices for a call, even without optimisation.
#define CHAIN_STACK_BYTES 9560L

#ifdef __cplusplus
extern "C" {
#endif

enum { CHAIN_NSTATES = 10, CHAIN_NPARAMS = 3, CHAIN_NOUTPUTS = 0 };
enum { CHAIN_NPOINT_VALUES = 12 };
enum {
    CHAIN_STATE_THETA1 = 0,
    CHAIN_STATE_THETA2 = 1,
    CHAIN_STATE_THETA3 = 2,
    CHAIN_STATE_THETA4 = 3,
    CHAIN_STATE_THETA5 = 4,
    CHAIN_STATE_THETA1_DOT = 5,
    CHAIN_STATE_THETA2_DOT = 6,
    CHAIN_STATE_THETA3_DOT = 7,
    CHAIN_STATE_THETA4_DOT = 8,
    CHAIN_STATE_THETA5_DOT = 9,
};
enum {
    CHAIN_PARAM_M = 0,
    CHAIN_PARAM_L = 1,
    CHAIN_PARAM_G = 2,
};
enum {
    CHAIN_POINT_PIVOT = 0,
    CHAIN_POINT_BOB1 = 2,
    CHAIN_POINT_BOB2 = 4,
    CHAIN_POINT_BOB3 = 6,
    CHAIN_POINT_BOB4 = 8,
    CHAIN_POINT_BOB5 = 10,
};

// Each function returns 0, a terminal event's number (> 0), or one of these failures.
enum {
    CHAIN_NONFINITE = -1,  // the state is no longer finite
    CHAIN_SINGULAR = -2,  // the mass matrix is singular
    CHAIN_TOO_MANY_STEPS = -4,  // the run took too many steps
    CHAIN_BAD_ARGUMENT = -8,  // times must be finite, and dt positive and not lost in their rounding
    // Only other models or methods return these.
    CHAIN_STEP_TOO_SMALL = -3,
    CHAIN_TOO_MANY_EVENTS = -5,
    CHAIN_UNSOLVED_CONTACTS = -6,
    CHAIN_CONTRADICTION = -7,
    CHAIN_OK = 0
};

// params holds every parameter in order, or is NULL for the defaults, which this copies out.
int chain_default_params(double *params);
int chain_initial(const double *params, double *y);
int chain_rhs(double t, const double *y, const double *params, double *dydt);
// One step, in place. Events are not looked for, and a failure leaves y as it was.
int chain_step(double t, double *y, double dt, const double *params);
// Moves *t and y to t1, with events handled; a terminal event or a failure stops it earlier.
int chain_advance(double *t, double *y, double t1, double dt, const double *params);
int chain_outputs(double t, const double *y, const double *params, double *out);
int chain_points(double t, const double *y, const double *params, double *out);

#ifdef __cplusplus
}
#endif

#endif
