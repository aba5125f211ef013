/* Model servo, exported by modelc. Export it again rather than edit it.
 *
 *     theta'' = (k*i - g*l*m*sin(theta))/(l**2*m)
 *     i' = (V - k*theta' - R*i)/L
 *     z' = 0
 *     V' = 0
 *
 * States:     theta, theta_dot, i, z, V
 * Parameters: m = 0.5, l = 0.3, g = 9.81, k = 0.5, R = 2, L = 0.02, target = 2, Kp = 20, Ki =
 *             40, Kd = 2, Vmax = 12, T = 0.01
 * Events:     sample
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       15 operations in the right-hand side
 * Stack:      1.1 KiB of arrays, at most 12.8 KiB in all
 *
 *     double t = 0, y[SERVO_NSTATES];
 *     servo_initial(NULL, y);
 *     servo_advance(&t, y, 10, 0.01, NULL);
 */
#ifndef MODELC_SERVO_H
#define MODELC_SERVO_H

#include <stddef.h>

// Every working array is on the stack. This much suffices for a call, even without optimisation.
#define SERVO_STACK_BYTES 13056L

#ifdef __cplusplus
extern "C" {
#endif

enum { SERVO_NSTATES = 5, SERVO_NPARAMS = 12, SERVO_NOUTPUTS = 0 };
enum { SERVO_NPOINT_VALUES = 6 };
enum {
    SERVO_STATE_THETA = 0,
    SERVO_STATE_THETA_DOT = 1,
    SERVO_STATE_I = 2,
    SERVO_STATE_Z = 3,
    SERVO_STATE_V = 4,
};
enum {
    SERVO_PARAM_M = 0,
    SERVO_PARAM_L = 1,
    SERVO_PARAM_G = 2,
    SERVO_PARAM_K = 3,
    SERVO_PARAM_R = 4,
    SERVO_PARAM_L_2 = 5,  /* L */
    SERVO_PARAM_TARGET = 6,
    SERVO_PARAM_KP = 7,
    SERVO_PARAM_KI = 8,
    SERVO_PARAM_KD = 9,
    SERVO_PARAM_VMAX = 10,
    SERVO_PARAM_T = 11,
};
enum {
    SERVO_POINT_AXLE = 0,
    SERVO_POINT_HAND = 2,
    SERVO_POINT_TARGET = 4,
};
enum {
    SERVO_EVENT_SAMPLE = 1,
};

// Each function returns 0, a terminal event's number (> 0), or one of these failures.
enum {
    SERVO_NONFINITE = -1,  // the state is no longer finite
    SERVO_SINGULAR = -2,  // the mass matrix is singular
    SERVO_TOO_MANY_STEPS = -4,  // the run took too many steps
    SERVO_BAD_ARGUMENT = -8,  // times must be finite, and dt positive and not lost in their rounding, and so must a period be
    // Only other models or methods return these.
    SERVO_STEP_TOO_SMALL = -3,
    SERVO_TOO_MANY_EVENTS = -5,
    SERVO_UNSOLVED_CONTACTS = -6,
    SERVO_CONTRADICTION = -7,
    SERVO_OK = 0
};

// params holds every parameter in order, or is NULL for the defaults, which this copies out.
int servo_default_params(double *params);
int servo_initial(const double *params, double *y);
int servo_rhs(double t, const double *y, const double *params, double *dydt);
// One step, in place. Events are not looked for, and a failure leaves y as it was.
int servo_step(double t, double *y, double dt, const double *params);
// Moves *t and y to t1, with events handled; a terminal event or a failure stops it earlier.
int servo_advance(double *t, double *y, double t1, double dt, const double *params);
int servo_outputs(double t, const double *y, const double *params, double *out);
int servo_points(double t, const double *y, const double *params, double *out);

#ifdef __cplusplus
}
#endif

#endif
