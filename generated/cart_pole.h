/* Model cart_pole, exported by modelc. Export it again rather than edit it.
 *
 *     (M + m)*x'' + l*m*cos(theta)*theta'' = l*m*sin(theta)*theta'**2 + F
 *     l*m*cos(theta)*x'' + l**2*m*theta'' = g*l*m*sin(theta)
 *
 * States:     x, theta, x_dot, theta_dot
 * Parameters: M = 1, m = 0.1, l = 0.5, g = 9.81, F = 0
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       37 operations in the right-hand side
 * Stack:      0.5 KiB of arrays, at most 10.4 KiB in all
 *
 *     double t = 0, y[CART_POLE_NSTATES];
 *     cart_pole_initial(NULL, y);
 *     cart_pole_advance(&t, y, 10, 0.01, NULL);
 */
#ifndef MODELC_CART_POLE_H
#define MODELC_CART_POLE_H

#include <stddef.h>

// Every working array is on the stack. This much suffices for a call, even without optimisation.
#define CART_POLE_STACK_BYTES 10664L

#ifdef __cplusplus
extern "C" {
#endif

enum { CART_POLE_NSTATES = 4, CART_POLE_NPARAMS = 5, CART_POLE_NOUTPUTS = 0 };
enum { CART_POLE_NPOINT_VALUES = 4 };
enum {
    CART_POLE_STATE_X = 0,
    CART_POLE_STATE_THETA = 1,
    CART_POLE_STATE_X_DOT = 2,
    CART_POLE_STATE_THETA_DOT = 3,
};
enum {
    CART_POLE_PARAM_M = 0,
    CART_POLE_PARAM_M_2 = 1,  /* m */
    CART_POLE_PARAM_L = 2,
    CART_POLE_PARAM_G = 3,
    CART_POLE_PARAM_F = 4,
};
enum {
    CART_POLE_POINT_CART = 0,
    CART_POLE_POINT_TIP = 2,
};

// Each function returns 0, a terminal event's number (> 0), or one of these failures.
enum {
    CART_POLE_NONFINITE = -1,  // the state is no longer finite
    CART_POLE_SINGULAR = -2,  // the mass matrix is singular
    CART_POLE_TOO_MANY_STEPS = -4,  // the run took too many steps
    CART_POLE_BAD_ARGUMENT = -8,  // times must be finite, and dt positive and not lost in their rounding
    // Only other models or methods return these.
    CART_POLE_STEP_TOO_SMALL = -3,
    CART_POLE_TOO_MANY_EVENTS = -5,
    CART_POLE_UNSOLVED_CONTACTS = -6,
    CART_POLE_CONTRADICTION = -7,
    CART_POLE_OK = 0
};

// params holds every parameter in order, or is NULL for the defaults, which this copies out.
int cart_pole_default_params(double *params);
int cart_pole_initial(const double *params, double *y);
int cart_pole_rhs(double t, const double *y, const double *params, double *dydt);
// One step, in place. Events are not looked for, and a failure leaves y as it was.
int cart_pole_step(double t, double *y, double dt, const double *params);
// Moves *t and y to t1, with events handled; a terminal event or a failure stops it earlier.
int cart_pole_advance(double *t, double *y, double t1, double dt, const double *params);
int cart_pole_outputs(double t, const double *y, const double *params, double *out);
int cart_pole_points(double t, const double *y, const double *params, double *out);

#ifdef __cplusplus
}
#endif

#endif
