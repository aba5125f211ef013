/* Model figure_eight, exported by modelc. Export it again rather than edit it.
 *
 *     b0_x'' = -G*m_b1*(b0_x - b1_x)/r01**3 - G*m_b2*(b0_x - b2_x)/r02**3
 *     b0_y'' = -G*m_b1*(b0_y - b1_y)/r01**3 - G*m_b2*(b0_y - b2_y)/r02**3
 *     b1_x'' = G*m_b0*(b0_x - b1_x)/r01**3 - G*m_b2*(b1_x - b2_x)/r12**3
 *     b1_y'' = G*m_b0*(b0_y - b1_y)/r01**3 - G*m_b2*(b1_y - b2_y)/r12**3
 *     b2_x'' = G*m_b0*(b0_x - b2_x)/r02**3 + G*m_b1*(b1_x - b2_x)/r12**3
 *     b2_y'' = G*m_b0*(b0_y - b2_y)/r02**3 + G*m_b1*(b1_y - b2_y)/r12**3
 *     r01 = sqrt((b0_x - b1_x)**2 + (b0_y - b1_y)**2)
 *     r02 = sqrt((b0_x - b2_x)**2 + (b0_y - b2_y)**2)
 *     r12 = sqrt((b1_x - b2_x)**2 + (b1_y - b2_y)**2)
 *
 * States:     b0_x, b0_y, b1_x, b1_y, b2_x, b2_y, b0_x_dot, b0_y_dot, b1_x_dot, b1_y_dot,
 *             b2_x_dot, b2_y_dot
 * Parameters: m_b0 = 1, m_b1 = 1, m_b2 = 1, G = 1
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       29 operations in the right-hand side, some of them in loops
 * Stack:      2.1 KiB of arrays, at most 12.3 KiB in all
 *
 *     double t = 0, y[FIGURE_EIGHT_NSTATES];
 *     figure_eight_initial(NULL, y);
 *     figure_eight_advance(&t, y, 10, 0.01, NULL);
 */
#ifndef MODELC_FIGURE_EIGHT_H
#define MODELC_FIGURE_EIGHT_H

#include <stddef.h>

// Every working array is on the stack. This much suffices for a call, even without optimisation.
#define FIGURE_EIGHT_STACK_BYTES 12600L

#ifdef __cplusplus
extern "C" {
#endif

enum { FIGURE_EIGHT_NSTATES = 12, FIGURE_EIGHT_NPARAMS = 4, FIGURE_EIGHT_NOUTPUTS = 0 };
enum { FIGURE_EIGHT_NPOINT_VALUES = 6 };
enum {
    FIGURE_EIGHT_STATE_B0_X = 0,
    FIGURE_EIGHT_STATE_B0_Y = 1,
    FIGURE_EIGHT_STATE_B1_X = 2,
    FIGURE_EIGHT_STATE_B1_Y = 3,
    FIGURE_EIGHT_STATE_B2_X = 4,
    FIGURE_EIGHT_STATE_B2_Y = 5,
    FIGURE_EIGHT_STATE_B0_X_DOT = 6,
    FIGURE_EIGHT_STATE_B0_Y_DOT = 7,
    FIGURE_EIGHT_STATE_B1_X_DOT = 8,
    FIGURE_EIGHT_STATE_B1_Y_DOT = 9,
    FIGURE_EIGHT_STATE_B2_X_DOT = 10,
    FIGURE_EIGHT_STATE_B2_Y_DOT = 11,
};
enum {
    FIGURE_EIGHT_PARAM_M_B0 = 0,
    FIGURE_EIGHT_PARAM_M_B1 = 1,
    FIGURE_EIGHT_PARAM_M_B2 = 2,
    FIGURE_EIGHT_PARAM_G = 3,
};
enum {
    FIGURE_EIGHT_POINT_B0 = 0,
    FIGURE_EIGHT_POINT_B1 = 2,
    FIGURE_EIGHT_POINT_B2 = 4,
};

// Each function returns 0, a terminal event's number (> 0), or one of these failures.
enum {
    FIGURE_EIGHT_NONFINITE = -1,  // the state is no longer finite
    FIGURE_EIGHT_TOO_MANY_STEPS = -4,  // the run took too many steps
    FIGURE_EIGHT_BAD_ARGUMENT = -8,  // times must be finite, and dt positive and not lost in their rounding
    // Only other models or methods return these.
    FIGURE_EIGHT_SINGULAR = -2,
    FIGURE_EIGHT_STEP_TOO_SMALL = -3,
    FIGURE_EIGHT_TOO_MANY_EVENTS = -5,
    FIGURE_EIGHT_UNSOLVED_CONTACTS = -6,
    FIGURE_EIGHT_CONTRADICTION = -7,
    FIGURE_EIGHT_OK = 0
};

// params holds every parameter in order, or is NULL for the defaults, which this copies out.
int figure_eight_default_params(double *params);
int figure_eight_initial(const double *params, double *y);
int figure_eight_rhs(double t, const double *y, const double *params, double *dydt);
// One step, in place. Events are not looked for, and a failure leaves y as it was.
int figure_eight_step(double t, double *y, double dt, const double *params);
// Moves *t and y to t1, with events handled; a terminal event or a failure stops it earlier.
int figure_eight_advance(double *t, double *y, double t1, double dt, const double *params);
int figure_eight_outputs(double t, const double *y, const double *params, double *out);
int figure_eight_points(double t, const double *y, const double *params, double *out);

#ifdef __cplusplus
}
#endif

#endif
