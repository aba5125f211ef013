/* Model tumbling_box, exported by modelc. Export it again rather than edit it.
 *
 *     x'' = 0
 *     y'' = -g
 *     theta'' = 0
 *
 * States:     x, y, theta, x_dot, y_dot, theta_dot
 * Parameters: m = 1, g = 9.81, w = 0.5, h = 0.3, e = 0.3, mu = 0.5
 * Events:     a, b, c, d
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       0 operations in the right-hand side
 * Stack:      37.8 KiB of arrays, at most 112.4 KiB in all
 *
 *     double t = 0, y[TUMBLING_BOX_NSTATES];
 *     tumbling_box_initial(NULL, y);
 *     tumbling_box_advance(&t, y, 10, 0.01, NULL);
 */
#ifndef MODELC_TUMBLING_BOX_H
#define MODELC_TUMBLING_BOX_H

#include <stddef.h>

// Every working array is on the stack. This much suffices for a call, even without optimisation.
#define TUMBLING_BOX_STACK_BYTES 115056L

#ifdef __cplusplus
extern "C" {
#endif

enum { TUMBLING_BOX_NSTATES = 6, TUMBLING_BOX_NPARAMS = 6, TUMBLING_BOX_NOUTPUTS = 0 };
enum { TUMBLING_BOX_NPOINT_VALUES = 2 };
enum {
    TUMBLING_BOX_STATE_X = 0,
    TUMBLING_BOX_STATE_Y = 1,
    TUMBLING_BOX_STATE_THETA = 2,
    TUMBLING_BOX_STATE_X_DOT = 3,
    TUMBLING_BOX_STATE_Y_DOT = 4,
    TUMBLING_BOX_STATE_THETA_DOT = 5,
};
enum {
    TUMBLING_BOX_PARAM_M = 0,
    TUMBLING_BOX_PARAM_G = 1,
    TUMBLING_BOX_PARAM_W = 2,
    TUMBLING_BOX_PARAM_H = 3,
    TUMBLING_BOX_PARAM_E = 4,
    TUMBLING_BOX_PARAM_MU = 5,
};
enum {
    TUMBLING_BOX_POINT_BOX = 0,
};
enum {
    TUMBLING_BOX_EVENT_A = 1,
    TUMBLING_BOX_EVENT_B = 2,
    TUMBLING_BOX_EVENT_C = 3,
    TUMBLING_BOX_EVENT_D = 4,
};

// Each function returns 0, a terminal event's number (> 0), or one of these failures.
enum {
    TUMBLING_BOX_NONFINITE = -1,  // the state is no longer finite
    TUMBLING_BOX_SINGULAR = -2,  // the mass matrix is singular, or the constraints cannot be met
    TUMBLING_BOX_TOO_MANY_STEPS = -4,  // the run took too many steps
    TUMBLING_BOX_TOO_MANY_EVENTS = -5,  // events accumulate
    TUMBLING_BOX_UNSOLVED_CONTACTS = -6,  // the contacts or switches interact so that no motion obeys them all, or a run cannot go back over them
    TUMBLING_BOX_CONTRADICTION = -7,  // the initial state breaks a constraint or a gap
    TUMBLING_BOX_BAD_ARGUMENT = -8,  // times must be finite, and dt positive and not lost in their rounding; no restitution or friction may be negative
    // Only other models or methods return these.
    TUMBLING_BOX_STEP_TOO_SMALL = -3,
    TUMBLING_BOX_OK = 0
};

// params holds every parameter in order, or is NULL for the defaults, which this copies out.
int tumbling_box_default_params(double *params);
int tumbling_box_initial(const double *params, double *y);
int tumbling_box_rhs(double t, const double *y, const double *params, double *dydt);
// One step, in place. Events are not looked for, and a failure leaves y as it was.
int tumbling_box_step(double t, double *y, double dt, const double *params);
// Moves *t and y to t1, with events handled; a terminal event or a failure stops it earlier.
int tumbling_box_advance(double *t, double *y, double t1, double dt, const double *params);
int tumbling_box_outputs(double t, const double *y, const double *params, double *out);
int tumbling_box_points(double t, const double *y, const double *params, double *out);

#ifdef __cplusplus
}
#endif

#endif
