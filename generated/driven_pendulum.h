/* Model driven_pendulum, exported by modelc. Export it again rather than edit it.
 *
 *     theta'' = (A*cos(omega*t) - c*theta' - g*l*m*sin(theta))/(l**2*m)
 *
 * States:     theta, theta_dot
 * Parameters: m = 1, l = 1, g = 1, c = 0.5, A = 1.2, omega = 0.666666666667
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       15 operations in the right-hand side
 * Stack:      0.3 KiB of arrays, at most 8.4 KiB in all
 *
 *     double t = 0, y[DRIVEN_PENDULUM_NSTATES];
 *     driven_pendulum_initial(NULL, y);
 *     driven_pendulum_advance(&t, y, 10, 0.01, NULL);
 */
#ifndef MODELC_DRIVEN_PENDULUM_H
#define MODELC_DRIVEN_PENDULUM_H

#include <stddef.h>

// Every working array is on the stack. This much suffices for a call, even without optimisation.
#define DRIVEN_PENDULUM_STACK_BYTES 8568L

#ifdef __cplusplus
extern "C" {
#endif

enum { DRIVEN_PENDULUM_NSTATES = 2, DRIVEN_PENDULUM_NPARAMS = 6, DRIVEN_PENDULUM_NOUTPUTS = 0 };
enum { DRIVEN_PENDULUM_NPOINT_VALUES = 4 };
enum {
    DRIVEN_PENDULUM_STATE_THETA = 0,
    DRIVEN_PENDULUM_STATE_THETA_DOT = 1,
};
enum {
    DRIVEN_PENDULUM_PARAM_M = 0,
    DRIVEN_PENDULUM_PARAM_L = 1,
    DRIVEN_PENDULUM_PARAM_G = 2,
    DRIVEN_PENDULUM_PARAM_C = 3,
    DRIVEN_PENDULUM_PARAM_A = 4,
    DRIVEN_PENDULUM_PARAM_OMEGA = 5,
};
enum {
    DRIVEN_PENDULUM_POINT_PIVOT = 0,
    DRIVEN_PENDULUM_POINT_BOB = 2,
};

// Each function returns 0, a terminal event's number (> 0), or one of these failures.
enum {
    DRIVEN_PENDULUM_NONFINITE = -1,  // the state is no longer finite
    DRIVEN_PENDULUM_SINGULAR = -2,  // the mass matrix is singular
    DRIVEN_PENDULUM_TOO_MANY_STEPS = -4,  // the run took too many steps
    DRIVEN_PENDULUM_BAD_ARGUMENT = -8,  // times must be finite, and dt positive and not lost in their rounding
    // Only other models or methods return these.
    DRIVEN_PENDULUM_STEP_TOO_SMALL = -3,
    DRIVEN_PENDULUM_TOO_MANY_EVENTS = -5,
    DRIVEN_PENDULUM_UNSOLVED_CONTACTS = -6,
    DRIVEN_PENDULUM_CONTRADICTION = -7,
    DRIVEN_PENDULUM_OK = 0
};

// params holds every parameter in order, or is NULL for the defaults, which this copies out.
int driven_pendulum_default_params(double *params);
int driven_pendulum_initial(const double *params, double *y);
int driven_pendulum_rhs(double t, const double *y, const double *params, double *dydt);
// One step, in place. Events are not looked for, and a failure leaves y as it was.
int driven_pendulum_step(double t, double *y, double dt, const double *params);
// Moves *t and y to t1, with events handled; a terminal event or a failure stops it earlier.
int driven_pendulum_advance(double *t, double *y, double t1, double dt, const double *params);
int driven_pendulum_outputs(double t, const double *y, const double *params, double *out);
int driven_pendulum_points(double t, const double *y, const double *params, double *out);

#ifdef __cplusplus
}
#endif

#endif
