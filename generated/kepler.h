/* Model kepler, exported by modelc. Export it again rather than edit it.
 *
 *     x'' = -GM*x/r**3
 *     y'' = -GM*y/r**3
 *     r = sqrt(x**2 + y**2)
 *
 * States:     x, y, x_dot, y_dot
 * Parameters: GM = 1, a = 1, e = 0.5
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       12 operations in the right-hand side
 * Stack:      0.5 KiB of arrays, at most 8.0 KiB in all
 *
 *     double t = 0, y[KEPLER_NSTATES];
 *     kepler_initial(NULL, y);
 *     kepler_advance(&t, y, 10, 0.01, NULL);
 */
#ifndef MODELC_KEPLER_H
#define MODELC_KEPLER_H

#include <stddef.h>

// Every working array is on the stack. This much suffices for a call, even without optimisation.
#define KEPLER_STACK_BYTES 8152L

#ifdef __cplusplus
extern "C" {
#endif

enum { KEPLER_NSTATES = 4, KEPLER_NPARAMS = 3, KEPLER_NOUTPUTS = 0 };
enum { KEPLER_NPOINT_VALUES = 4 };
enum {
    KEPLER_STATE_X = 0,
    KEPLER_STATE_Y = 1,
    KEPLER_STATE_X_DOT = 2,
    KEPLER_STATE_Y_DOT = 3,
};
enum {
    KEPLER_PARAM_GM = 0,
    KEPLER_PARAM_A = 1,
    KEPLER_PARAM_E = 2,
};
enum {
    KEPLER_POINT_SUN = 0,
    KEPLER_POINT_PLANET = 2,
};

// Each function returns 0, a terminal event's number (> 0), or one of these failures.
enum {
    KEPLER_NONFINITE = -1,  // the state is no longer finite
    KEPLER_TOO_MANY_STEPS = -4,  // the run took too many steps
    KEPLER_BAD_ARGUMENT = -8,  // times must be finite, and dt positive and not lost in their rounding
    // Only other models or methods return these.
    KEPLER_SINGULAR = -2,
    KEPLER_STEP_TOO_SMALL = -3,
    KEPLER_TOO_MANY_EVENTS = -5,
    KEPLER_UNSOLVED_CONTACTS = -6,
    KEPLER_CONTRADICTION = -7,
    KEPLER_OK = 0
};

// params holds every parameter in order, or is NULL for the defaults, which this copies out.
int kepler_default_params(double *params);
int kepler_initial(const double *params, double *y);
int kepler_rhs(double t, const double *y, const double *params, double *dydt);
// One step, in place. Events are not looked for, and a failure leaves y as it was.
int kepler_step(double t, double *y, double dt, const double *params);
// Moves *t and y to t1, with events handled; a terminal event or a failure stops it earlier.
int kepler_advance(double *t, double *y, double t1, double dt, const double *params);
int kepler_outputs(double t, const double *y, const double *params, double *out);
int kepler_points(double t, const double *y, const double *params, double *out);

#ifdef __cplusplus
}
#endif

#endif
