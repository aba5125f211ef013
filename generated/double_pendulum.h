/* Model double_pendulum, exported by modelc. Export it again rather than edit it.
 *
 *     l1**2*(m1 + m2)*theta1'' + l1*l2*m2*cos(theta1 - theta2)*theta2'' = -l1*l2*m2*sin(theta1
 *         - theta2)*theta2'**2 - g*l1*(m1 + m2)*sin(theta1)
 *     l1*l2*m2*cos(theta1 - theta2)*theta1'' + l2**2*m2*theta2'' = l1*l2*m2*sin(theta1
 *         - theta2)*theta1'**2 - g*l2*m2*sin(theta2)
 *
 * States:     theta1, theta2, theta1_dot, theta2_dot
 * Parameters: m1 = 1, m2 = 1, l1 = 1, l2 = 1, g = 9.81
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       58 operations in the right-hand side
 * Stack:      0.5 KiB of arrays, at most 12.0 KiB in all
 *
 *     double t = 0, y[DOUBLE_PENDULUM_NSTATES];
 *     double_pendulum_initial(NULL, y);
 *     double_pendulum_advance(&t, y, 10, 0.01, NULL);
 */
#ifndef MODELC_DOUBLE_PENDULUM_H
#define MODELC_DOUBLE_PENDULUM_H

#include <stddef.h>

// Every working array is on the stack. This much suffices for a call, even without optimisation.
#define DOUBLE_PENDULUM_STACK_BYTES 12320L

#ifdef __cplusplus
extern "C" {
#endif

enum { DOUBLE_PENDULUM_NSTATES = 4, DOUBLE_PENDULUM_NPARAMS = 5, DOUBLE_PENDULUM_NOUTPUTS = 0 };
enum { DOUBLE_PENDULUM_NPOINT_VALUES = 6 };
enum {
    DOUBLE_PENDULUM_STATE_THETA1 = 0,
    DOUBLE_PENDULUM_STATE_THETA2 = 1,
    DOUBLE_PENDULUM_STATE_THETA1_DOT = 2,
    DOUBLE_PENDULUM_STATE_THETA2_DOT = 3,
};
enum {
    DOUBLE_PENDULUM_PARAM_M1 = 0,
    DOUBLE_PENDULUM_PARAM_M2 = 1,
    DOUBLE_PENDULUM_PARAM_L1 = 2,
    DOUBLE_PENDULUM_PARAM_L2 = 3,
    DOUBLE_PENDULUM_PARAM_G = 4,
};
enum {
    DOUBLE_PENDULUM_POINT_PIVOT = 0,
    DOUBLE_PENDULUM_POINT_ELBOW = 2,
    DOUBLE_PENDULUM_POINT_TIP = 4,
};

// Each function returns 0, a terminal event's number (> 0), or one of these failures.
enum {
    DOUBLE_PENDULUM_NONFINITE = -1,  // the state is no longer finite
    DOUBLE_PENDULUM_SINGULAR = -2,  // the mass matrix is singular
    DOUBLE_PENDULUM_TOO_MANY_STEPS = -4,  // the run took too many steps
    DOUBLE_PENDULUM_BAD_ARGUMENT = -8,  // times must be finite, and dt positive and not lost in their rounding
    // Only other models or methods return these.
    DOUBLE_PENDULUM_STEP_TOO_SMALL = -3,
    DOUBLE_PENDULUM_TOO_MANY_EVENTS = -5,
    DOUBLE_PENDULUM_UNSOLVED_CONTACTS = -6,
    DOUBLE_PENDULUM_CONTRADICTION = -7,
    DOUBLE_PENDULUM_OK = 0
};

// params holds every parameter in order, or is NULL for the defaults, which this copies out.
int double_pendulum_default_params(double *params);
int double_pendulum_initial(const double *params, double *y);
int double_pendulum_rhs(double t, const double *y, const double *params, double *dydt);
// One step, in place. Events are not looked for, and a failure leaves y as it was.
int double_pendulum_step(double t, double *y, double dt, const double *params);
// Moves *t and y to t1, with events handled; a terminal event or a failure stops it earlier.
int double_pendulum_advance(double *t, double *y, double t1, double dt, const double *params);
int double_pendulum_outputs(double t, const double *y, const double *params, double *out);
int double_pendulum_points(double t, const double *y, const double *params, double *out);

#ifdef __cplusplus
}
#endif

#endif
