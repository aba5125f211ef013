/* Model elastic_pendulum, exported by modelc. Export it again rather than edit it.
 *
 *     r'' = r*theta'**2 + g*cos(theta) + k*(l - r)/m
 *     theta'' = -(2*r'*theta' + g*sin(theta))/r
 *
 * States:     r, theta, r_dot, theta_dot
 * Parameters: m = 1, k = 29.43, l = 1, g = 9.81
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       35 operations in the right-hand side
 * Stack:      0.5 KiB of arrays, at most 10.2 KiB in all
 *
 *     double t = 0, y[ELASTIC_PENDULUM_NSTATES];
 *     elastic_pendulum_initial(NULL, y);
 *     elastic_pendulum_advance(&t, y, 10, 0.01, NULL);
 */
#ifndef MODELC_ELASTIC_PENDULUM_H
#define MODELC_ELASTIC_PENDULUM_H

#include <stddef.h>

// Every working array is on the stack. This much suffices for a call, even without optimisation.
#define ELASTIC_PENDULUM_STACK_BYTES 10440L

#ifdef __cplusplus
extern "C" {
#endif

enum { ELASTIC_PENDULUM_NSTATES = 4, ELASTIC_PENDULUM_NPARAMS = 4, ELASTIC_PENDULUM_NOUTPUTS = 0 };
enum { ELASTIC_PENDULUM_NPOINT_VALUES = 4 };
enum {
    ELASTIC_PENDULUM_STATE_R = 0,
    ELASTIC_PENDULUM_STATE_THETA = 1,
    ELASTIC_PENDULUM_STATE_R_DOT = 2,
    ELASTIC_PENDULUM_STATE_THETA_DOT = 3,
};
enum {
    ELASTIC_PENDULUM_PARAM_M = 0,
    ELASTIC_PENDULUM_PARAM_K = 1,
    ELASTIC_PENDULUM_PARAM_L = 2,
    ELASTIC_PENDULUM_PARAM_G = 3,
};
enum {
    ELASTIC_PENDULUM_POINT_PIVOT = 0,
    ELASTIC_PENDULUM_POINT_BOB = 2,
};

// Each function returns 0, a terminal event's number (> 0), or one of these failures.
enum {
    ELASTIC_PENDULUM_NONFINITE = -1,  // the state is no longer finite
    ELASTIC_PENDULUM_SINGULAR = -2,  // the mass matrix is singular
    ELASTIC_PENDULUM_TOO_MANY_STEPS = -4,  // the run took too many steps
    ELASTIC_PENDULUM_BAD_ARGUMENT = -8,  // times must be finite, and dt positive and not lost in their rounding
    // Only other models or methods return these.
    ELASTIC_PENDULUM_STEP_TOO_SMALL = -3,
    ELASTIC_PENDULUM_TOO_MANY_EVENTS = -5,
    ELASTIC_PENDULUM_UNSOLVED_CONTACTS = -6,
    ELASTIC_PENDULUM_CONTRADICTION = -7,
    ELASTIC_PENDULUM_OK = 0
};

// params holds every parameter in order, or is NULL for the defaults, which this copies out.
int elastic_pendulum_default_params(double *params);
int elastic_pendulum_initial(const double *params, double *y);
int elastic_pendulum_rhs(double t, const double *y, const double *params, double *dydt);
// One step, in place. Events are not looked for, and a failure leaves y as it was.
int elastic_pendulum_step(double t, double *y, double dt, const double *params);
// Moves *t and y to t1, with events handled; a terminal event or a failure stops it earlier.
int elastic_pendulum_advance(double *t, double *y, double t1, double dt, const double *params);
int elastic_pendulum_outputs(double t, const double *y, const double *params, double *out);
int elastic_pendulum_points(double t, const double *y, const double *params, double *out);

#ifdef __cplusplus
}
#endif

#endif
