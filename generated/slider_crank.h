/* Model slider_crank, exported by modelc. Export it again rather than edit it.
 *
 *     theta'' = 2*r*lambda_rod*x*sin(theta)/J
 *     x'' = -2*(r*cos(theta) - x)*lambda_rod/m
 *     r**2*sin(theta)**2 - l**2 + (x - r*cos(theta))**2 = 0
 *
 * States:     theta, x, theta_dot, x_dot
 * Parameters: J = 0.1, m = 1, r = 0.3, l = 1
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       0 operations in the right-hand side, some of them in loops
 * Stack:      0.6 KiB of arrays, at most 17.8 KiB in all
 *
 *     double t = 0, y[SLIDER_CRANK_NSTATES];
 *     slider_crank_initial(NULL, y);
 *     slider_crank_advance(&t, y, 10, 0.01, NULL);
 */
#ifndef MODELC_SLIDER_CRANK_H
#define MODELC_SLIDER_CRANK_H

#include <stddef.h>

// Every working array is on the stack. This much suffices for a call, even without optimisation.
#define SLIDER_CRANK_STACK_BYTES 18248L

#ifdef __cplusplus
extern "C" {
#endif

enum { SLIDER_CRANK_NSTATES = 4, SLIDER_CRANK_NPARAMS = 4, SLIDER_CRANK_NOUTPUTS = 0 };
enum { SLIDER_CRANK_NPOINT_VALUES = 6 };
enum {
    SLIDER_CRANK_STATE_THETA = 0,
    SLIDER_CRANK_STATE_X = 1,
    SLIDER_CRANK_STATE_THETA_DOT = 2,
    SLIDER_CRANK_STATE_X_DOT = 3,
};
enum {
    SLIDER_CRANK_PARAM_J = 0,
    SLIDER_CRANK_PARAM_M = 1,
    SLIDER_CRANK_PARAM_R = 2,
    SLIDER_CRANK_PARAM_L = 3,
};
enum {
    SLIDER_CRANK_POINT_AXLE = 0,
    SLIDER_CRANK_POINT_PIN = 2,
    SLIDER_CRANK_POINT_PISTON = 4,
};

// Each function returns 0, a terminal event's number (> 0), or one of these failures.
enum {
    SLIDER_CRANK_NONFINITE = -1,  // the state is no longer finite
    SLIDER_CRANK_SINGULAR = -2,  // the mass matrix is singular, or the constraints cannot be met
    SLIDER_CRANK_TOO_MANY_STEPS = -4,  // the run took too many steps
    SLIDER_CRANK_CONTRADICTION = -7,  // the initial state breaks a constraint or a gap
    SLIDER_CRANK_BAD_ARGUMENT = -8,  // times must be finite, and dt positive and not lost in their rounding
    // Only other models or methods return these.
    SLIDER_CRANK_STEP_TOO_SMALL = -3,
    SLIDER_CRANK_TOO_MANY_EVENTS = -5,
    SLIDER_CRANK_UNSOLVED_CONTACTS = -6,
    SLIDER_CRANK_OK = 0
};

// params holds every parameter in order, or is NULL for the defaults, which this copies out.
int slider_crank_default_params(double *params);
int slider_crank_initial(const double *params, double *y);
int slider_crank_rhs(double t, const double *y, const double *params, double *dydt);
// One step, in place. Events are not looked for, and a failure leaves y as it was.
int slider_crank_step(double t, double *y, double dt, const double *params);
// Moves *t and y to t1, with events handled; a terminal event or a failure stops it earlier.
int slider_crank_advance(double *t, double *y, double t1, double dt, const double *params);
int slider_crank_outputs(double t, const double *y, const double *params, double *out);
int slider_crank_points(double t, const double *y, const double *params, double *out);

#ifdef __cplusplus
}
#endif

#endif
