// Model sun_earth_moon, exported by modelc. Export it again rather than edit it.
#ifndef MODELC_SUN_EARTH_MOON_H
#define MODELC_SUN_EARTH_MOON_H
enum { SUN_EARTH_MOON_NSTATES = 18, SUN_EARTH_MOON_NPARAMS = 4 };
enum { SUN_EARTH_MOON_STATE_SUN_X = 0, SUN_EARTH_MOON_STATE_SUN_Y = 1,
    SUN_EARTH_MOON_STATE_SUN_Z = 2, SUN_EARTH_MOON_STATE_EARTH_X = 3,
    SUN_EARTH_MOON_STATE_EARTH_Y = 4, SUN_EARTH_MOON_STATE_EARTH_Z = 5,
    SUN_EARTH_MOON_STATE_MOON_X = 6, SUN_EARTH_MOON_STATE_MOON_Y = 7,
    SUN_EARTH_MOON_STATE_MOON_Z = 8, SUN_EARTH_MOON_STATE_SUN_X_DOT = 9,
    SUN_EARTH_MOON_STATE_SUN_Y_DOT = 10, SUN_EARTH_MOON_STATE_SUN_Z_DOT = 11,
    SUN_EARTH_MOON_STATE_EARTH_X_DOT = 12, SUN_EARTH_MOON_STATE_EARTH_Y_DOT = 13,
    SUN_EARTH_MOON_STATE_EARTH_Z_DOT = 14, SUN_EARTH_MOON_STATE_MOON_X_DOT = 15,
    SUN_EARTH_MOON_STATE_MOON_Y_DOT = 16, SUN_EARTH_MOON_STATE_MOON_Z_DOT = 17 };
enum { SUN_EARTH_MOON_PARAM_M_SUN = 0, SUN_EARTH_MOON_PARAM_M_EARTH = 1,
    SUN_EARTH_MOON_PARAM_M_MOON = 2, SUN_EARTH_MOON_PARAM_G = 3 };
// params holds every parameter in order, or is NULL for the defaults. Each returns 0, or -1.
int sun_earth_moon_initial(const double *params, double *y);
int sun_earth_moon_rhs(double t, const double *y, const double *params, double *dydt);
int sun_earth_moon_step(double t, double *y, double dt, const double *params);
#endif
