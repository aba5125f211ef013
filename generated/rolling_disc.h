/* Model rolling_disc, exported by modelc. Export it again rather than edit it.
 *
 *     x'' = lambda_roll_x/m
 *     y'' = lambda_roll_y/m - g*sin(slope)
 *     heading'' = 0
 *     spin'' = -2*(lambda_roll_x*cos(heading) + lambda_roll_y*sin(heading))/(m*r)
 *     x' - r*cos(heading)*spin' = 0
 *     y' - r*sin(heading)*spin' = 0
 *
 * States:     x, y, heading, spin, x_dot, y_dot, heading_dot, spin_dot
 * Parameters: m = 1, r = 0.3, g = 9.81, slope = 0.2
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       0 operations in the right-hand side, some of them in loops
 * Stack:      1.1 KiB of arrays, at most 10.0 KiB in all
 *
 *     double t = 0, y[ROLLING_DISC_NSTATES];
 *     rolling_disc_initial(NULL, y);
 *     rolling_disc_advance(&t, y, 10, 0.01, NULL);
 */
#ifndef MODELC_ROLLING_DISC_H
#define MODELC_ROLLING_DISC_H

#include <stddef.h>

// Every working array is on the stack. This much suffices for a call, even without optimisation.
#define ROLLING_DISC_STACK_BYTES 10200L

#ifdef __cplusplus
extern "C" {
#endif

enum { ROLLING_DISC_NSTATES = 8, ROLLING_DISC_NPARAMS = 4, ROLLING_DISC_NOUTPUTS = 0 };
enum { ROLLING_DISC_NPOINT_VALUES = 4 };
enum {
    ROLLING_DISC_STATE_X = 0,
    ROLLING_DISC_STATE_Y = 1,
    ROLLING_DISC_STATE_HEADING = 2,
    ROLLING_DISC_STATE_SPIN = 3,
    ROLLING_DISC_STATE_X_DOT = 4,
    ROLLING_DISC_STATE_Y_DOT = 5,
    ROLLING_DISC_STATE_HEADING_DOT = 6,
    ROLLING_DISC_STATE_SPIN_DOT = 7,
};
enum {
    ROLLING_DISC_PARAM_M = 0,
    ROLLING_DISC_PARAM_R = 1,
    ROLLING_DISC_PARAM_G = 2,
    ROLLING_DISC_PARAM_SLOPE = 3,
};
enum {
    ROLLING_DISC_POINT_BACK = 0,
    ROLLING_DISC_POINT_FRONT = 2,
};

// Each function returns 0, a terminal event's number (> 0), or one of these failures.
enum {
    ROLLING_DISC_NONFINITE = -1,  // the state is no longer finite
    ROLLING_DISC_SINGULAR = -2,  // the mass matrix is singular, or the constraints cannot be met
    ROLLING_DISC_TOO_MANY_STEPS = -4,  // the run took too many steps
    ROLLING_DISC_CONTRADICTION = -7,  // the initial state breaks a constraint or a gap
    ROLLING_DISC_BAD_ARGUMENT = -8,  // times must be finite, and dt positive and not lost in their rounding
    // Only other models or methods return these.
    ROLLING_DISC_STEP_TOO_SMALL = -3,
    ROLLING_DISC_TOO_MANY_EVENTS = -5,
    ROLLING_DISC_UNSOLVED_CONTACTS = -6,
    ROLLING_DISC_OK = 0
};

// params holds every parameter in order, or is NULL for the defaults, which this copies out.
int rolling_disc_default_params(double *params);
int rolling_disc_initial(const double *params, double *y);
int rolling_disc_rhs(double t, const double *y, const double *params, double *dydt);
// One step, in place. Events are not looked for, and a failure leaves y as it was.
int rolling_disc_step(double t, double *y, double dt, const double *params);
// Moves *t and y to t1, with events handled; a terminal event or a failure stops it earlier.
int rolling_disc_advance(double *t, double *y, double t1, double dt, const double *params);
int rolling_disc_outputs(double t, const double *y, const double *params, double *out);
int rolling_disc_points(double t, const double *y, const double *params, double *out);

#ifdef __cplusplus
}
#endif

#endif
