/* Model henon_heiles, exported by modelc. Export it again rather than edit it.
 *
 *     x' = px
 *     y' = py
 *     px' = -2*x*y - x
 *     py' = y**2 - x**2 - y
 *
 * States:     x, y, px, py
 * Parameters: E = 0.125, y0 = 0.1
 * Events:     section
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       7 operations in the right-hand side
 * Stack:      1.0 KiB of arrays, at most 12.8 KiB in all
 *
 *     double t = 0, y[HENON_HEILES_NSTATES];
 *     henon_heiles_initial(NULL, y);
 *     henon_heiles_advance(&t, y, 10, 0.01, NULL);
 */
#ifndef MODELC_HENON_HEILES_H
#define MODELC_HENON_HEILES_H

#include <stddef.h>

// Every working array is on the stack. This much suffices for a call, even without optimisation.
#define HENON_HEILES_STACK_BYTES 13152L

#ifdef __cplusplus
extern "C" {
#endif

enum { HENON_HEILES_NSTATES = 4, HENON_HEILES_NPARAMS = 2, HENON_HEILES_NOUTPUTS = 0 };
enum { HENON_HEILES_NPOINT_VALUES = 2 };
enum {
    HENON_HEILES_STATE_X = 0,
    HENON_HEILES_STATE_Y = 1,
    HENON_HEILES_STATE_PX = 2,
    HENON_HEILES_STATE_PY = 3,
};
enum {
    HENON_HEILES_PARAM_E = 0,
    HENON_HEILES_PARAM_Y0 = 1,
};
enum {
    HENON_HEILES_POINT_STAR = 0,
};
enum {
    HENON_HEILES_EVENT_SECTION = 1,
};

// Each function returns 0, a terminal event's number (> 0), or one of these failures.
enum {
    HENON_HEILES_NONFINITE = -1,  // the state is no longer finite
    HENON_HEILES_TOO_MANY_STEPS = -4,  // the run took too many steps
    HENON_HEILES_TOO_MANY_EVENTS = -5,  // events accumulate
    HENON_HEILES_BAD_ARGUMENT = -8,  // times must be finite, and dt positive and not lost in their rounding
    // Only other models or methods return these.
    HENON_HEILES_SINGULAR = -2,
    HENON_HEILES_STEP_TOO_SMALL = -3,
    HENON_HEILES_UNSOLVED_CONTACTS = -6,
    HENON_HEILES_CONTRADICTION = -7,
    HENON_HEILES_OK = 0
};

// params holds every parameter in order, or is NULL for the defaults, which this copies out.
int henon_heiles_default_params(double *params);
int henon_heiles_initial(const double *params, double *y);
int henon_heiles_rhs(double t, const double *y, const double *params, double *dydt);
// One step, in place. Events are not looked for, and a failure leaves y as it was.
int henon_heiles_step(double t, double *y, double dt, const double *params);
// Moves *t and y to t1, with events handled; a terminal event or a failure stops it earlier.
int henon_heiles_advance(double *t, double *y, double t1, double dt, const double *params);
int henon_heiles_outputs(double t, const double *y, const double *params, double *out);
int henon_heiles_points(double t, const double *y, const double *params, double *out);

#ifdef __cplusplus
}
#endif

#endif
