/* Model sun_earth_moon, exported by modelc. Export it again rather than edit it.
 *
 *     sun_x'' = G*m_earth*(earth_x - sun_x)/r12**3 + G*m_moon*(moon_x - sun_x)/r13**3
 *     sun_y'' = G*m_earth*(earth_y - sun_y)/r12**3 + G*m_moon*(moon_y - sun_y)/r13**3
 *     sun_z'' = G*m_earth*(earth_z - sun_z)/r12**3 + G*m_moon*(moon_z - sun_z)/r13**3
 *     earth_x'' = -G*m_moon*(earth_x - moon_x)/r23**3 - G*m_sun*(earth_x - sun_x)/r12**3
 *     earth_y'' = -G*m_moon*(earth_y - moon_y)/r23**3 - G*m_sun*(earth_y - sun_y)/r12**3
 *     earth_z'' = -G*m_moon*(earth_z - moon_z)/r23**3 - G*m_sun*(earth_z - sun_z)/r12**3
 *     moon_x'' = G*m_earth*(earth_x - moon_x)/r23**3 - G*m_sun*(moon_x - sun_x)/r13**3
 *     moon_y'' = G*m_earth*(earth_y - moon_y)/r23**3 - G*m_sun*(moon_y - sun_y)/r13**3
 *     moon_z'' = G*m_earth*(earth_z - moon_z)/r23**3 - G*m_sun*(moon_z - sun_z)/r13**3
 *     r12 = sqrt((sun_x - earth_x)**2 + (sun_y - earth_y)**2 + (sun_z - earth_z)**2)
 *     r13 = sqrt((sun_x - moon_x)**2 + (sun_y - moon_y)**2 + (sun_z - moon_z)**2)
 *     r23 = sqrt((earth_x - moon_x)**2 + (earth_y - moon_y)**2 + (earth_z - moon_z)**2)
 *
 * States:     sun_x, sun_y, sun_z, earth_x, earth_y, earth_z, moon_x, moon_y, moon_z,
 *             sun_x_dot, sun_y_dot, sun_z_dot, earth_x_dot, earth_y_dot, earth_z_dot,
 *             moon_x_dot, moon_y_dot, moon_z_dot
 * Parameters: m_sun = 1, m_earth = 3.00348959633e-06, m_moon = 3.69430370015e-08, G =
 *             0.000295912208286
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       39 operations in the right-hand side, some of them in loops
 * Stack:      3.1 KiB of arrays, at most 14.8 KiB in all
 *
 *     double t = 0, y[SUN_EARTH_MOON_NSTATES];
 *     sun_earth_moon_initial(NULL, y);
 *     sun_earth_moon_advance(&t, y, 10, 0.01, NULL);
 */
#ifndef MODELC_SUN_EARTH_MOON_H
#define MODELC_SUN_EARTH_MOON_H

#include <stddef.h>

// Every working array is on the stack. This much suffices for a call, even without optimisation.
#define SUN_EARTH_MOON_STACK_BYTES 15104L

#ifdef __cplusplus
extern "C" {
#endif

enum { SUN_EARTH_MOON_NSTATES = 18, SUN_EARTH_MOON_NPARAMS = 4, SUN_EARTH_MOON_NOUTPUTS = 0 };
enum { SUN_EARTH_MOON_NPOINT_VALUES = 6 };
enum {
    SUN_EARTH_MOON_STATE_SUN_X = 0,
    SUN_EARTH_MOON_STATE_SUN_Y = 1,
    SUN_EARTH_MOON_STATE_SUN_Z = 2,
    SUN_EARTH_MOON_STATE_EARTH_X = 3,
    SUN_EARTH_MOON_STATE_EARTH_Y = 4,
    SUN_EARTH_MOON_STATE_EARTH_Z = 5,
    SUN_EARTH_MOON_STATE_MOON_X = 6,
    SUN_EARTH_MOON_STATE_MOON_Y = 7,
    SUN_EARTH_MOON_STATE_MOON_Z = 8,
    SUN_EARTH_MOON_STATE_SUN_X_DOT = 9,
    SUN_EARTH_MOON_STATE_SUN_Y_DOT = 10,
    SUN_EARTH_MOON_STATE_SUN_Z_DOT = 11,
    SUN_EARTH_MOON_STATE_EARTH_X_DOT = 12,
    SUN_EARTH_MOON_STATE_EARTH_Y_DOT = 13,
    SUN_EARTH_MOON_STATE_EARTH_Z_DOT = 14,
    SUN_EARTH_MOON_STATE_MOON_X_DOT = 15,
    SUN_EARTH_MOON_STATE_MOON_Y_DOT = 16,
    SUN_EARTH_MOON_STATE_MOON_Z_DOT = 17,
};
enum {
    SUN_EARTH_MOON_PARAM_M_SUN = 0,
    SUN_EARTH_MOON_PARAM_M_EARTH = 1,
    SUN_EARTH_MOON_PARAM_M_MOON = 2,
    SUN_EARTH_MOON_PARAM_G = 3,
};
enum {
    SUN_EARTH_MOON_POINT_SUN = 0,
    SUN_EARTH_MOON_POINT_EARTH = 2,
    SUN_EARTH_MOON_POINT_MOON = 4,
};

// Each function returns 0, a terminal event's number (> 0), or one of these failures.
enum {
    SUN_EARTH_MOON_NONFINITE = -1,  // the state is no longer finite
    SUN_EARTH_MOON_TOO_MANY_STEPS = -4,  // the run took too many steps
    SUN_EARTH_MOON_BAD_ARGUMENT = -8,  // times must be finite, and dt positive and not lost in their rounding
    // Only other models or methods return these.
    SUN_EARTH_MOON_SINGULAR = -2,
    SUN_EARTH_MOON_STEP_TOO_SMALL = -3,
    SUN_EARTH_MOON_TOO_MANY_EVENTS = -5,
    SUN_EARTH_MOON_UNSOLVED_CONTACTS = -6,
    SUN_EARTH_MOON_CONTRADICTION = -7,
    SUN_EARTH_MOON_OK = 0
};

// params holds every parameter in order, or is NULL for the defaults, which this copies out.
int sun_earth_moon_default_params(double *params);
int sun_earth_moon_initial(const double *params, double *y);
int sun_earth_moon_rhs(double t, const double *y, const double *params, double *dydt);
// One step, in place. Events are not looked for, and a failure leaves y as it was.
int sun_earth_moon_step(double t, double *y, double dt, const double *params);
// Moves *t and y to t1, with events handled; a terminal event or a failure stops it earlier.
int sun_earth_moon_advance(double *t, double *y, double t1, double dt, const double *params);
int sun_earth_moon_outputs(double t, const double *y, const double *params, double *out);
int sun_earth_moon_points(double t, const double *y, const double *params, double *out);

#ifdef __cplusplus
}
#endif

#endif
