/* Model spinning_top, exported by modelc. Export it again rather than edit it.
 *
 *     (I1*sin(theta)**2 + I3*cos(theta)**2)*phi''
 *         + I3*cos(theta)*psi'' = I3*sin(theta)*psi'*theta'
 *         + 2*(I3 - I1)*sin(theta)*cos(theta)*phi'*theta'
 *     I1*theta'' = (I1 - I3)*sin(theta)*cos(theta)*phi'**2 - I3*sin(theta)*phi'*psi'
 *         + g*l*m*sin(theta)
 *     I3*cos(theta)*phi'' + I3*psi'' = I3*sin(theta)*phi'*theta'
 *
 * States:     phi, theta, psi, phi_dot, theta_dot, psi_dot
 * Parameters: I1 = 0.3, I3 = 0.1, m = 1, g = 9.81, l = 0.5
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       65 operations in the right-hand side
 * Stack:      0.7 KiB of arrays, at most 12.9 KiB in all
 *
 *     double t = 0, y[SPINNING_TOP_NSTATES];
 *     spinning_top_initial(NULL, y);
 *     spinning_top_advance(&t, y, 10, 0.01, NULL);
 */
#ifndef MODELC_SPINNING_TOP_H
#define MODELC_SPINNING_TOP_H

#include <stddef.h>

// Every working array is on the stack. This much suffices for a call, even without optimisation.
#define SPINNING_TOP_STACK_BYTES 13248L

#ifdef __cplusplus
extern "C" {
#endif

enum { SPINNING_TOP_NSTATES = 6, SPINNING_TOP_NPARAMS = 5, SPINNING_TOP_NOUTPUTS = 0 };
enum { SPINNING_TOP_NPOINT_VALUES = 6 };
enum {
    SPINNING_TOP_STATE_PHI = 0,
    SPINNING_TOP_STATE_THETA = 1,
    SPINNING_TOP_STATE_PSI = 2,
    SPINNING_TOP_STATE_PHI_DOT = 3,
    SPINNING_TOP_STATE_THETA_DOT = 4,
    SPINNING_TOP_STATE_PSI_DOT = 5,
};
enum {
    SPINNING_TOP_PARAM_I1 = 0,
    SPINNING_TOP_PARAM_I3 = 1,
    SPINNING_TOP_PARAM_M = 2,
    SPINNING_TOP_PARAM_G = 3,
    SPINNING_TOP_PARAM_L = 4,
};
enum {
    SPINNING_TOP_POINT_TIP = 0,
    SPINNING_TOP_POINT_CENTRE = 3,
};

// Each function returns 0, a terminal event's number (> 0), or one of these failures.
enum {
    SPINNING_TOP_NONFINITE = -1,  // the state is no longer finite
    SPINNING_TOP_SINGULAR = -2,  // the mass matrix is singular
    SPINNING_TOP_TOO_MANY_STEPS = -4,  // the run took too many steps
    SPINNING_TOP_BAD_ARGUMENT = -8,  // times must be finite, and dt positive and not lost in their rounding
    // Only other models or methods return these.
    SPINNING_TOP_STEP_TOO_SMALL = -3,
    SPINNING_TOP_TOO_MANY_EVENTS = -5,
    SPINNING_TOP_UNSOLVED_CONTACTS = -6,
    SPINNING_TOP_CONTRADICTION = -7,
    SPINNING_TOP_OK = 0
};

// params holds every parameter in order, or is NULL for the defaults, which this copies out.
int spinning_top_default_params(double *params);
int spinning_top_initial(const double *params, double *y);
int spinning_top_rhs(double t, const double *y, const double *params, double *dydt);
// One step, in place. Events are not looked for, and a failure leaves y as it was.
int spinning_top_step(double t, double *y, double dt, const double *params);
// Moves *t and y to t1, with events handled; a terminal event or a failure stops it earlier.
int spinning_top_advance(double *t, double *y, double t1, double dt, const double *params);
int spinning_top_outputs(double t, const double *y, const double *params, double *out);
int spinning_top_points(double t, const double *y, const double *params, double *out);

#ifdef __cplusplus
}
#endif

#endif
