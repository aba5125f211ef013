// Model projectile, exported by modelc. Export it again rather than edit it.
#ifndef MODELC_PROJECTILE_H
#define MODELC_PROJECTILE_H
enum { PROJECTILE_NSTATES = 4, PROJECTILE_NPARAMS = 4 };
enum { PROJECTILE_STATE_X = 0, PROJECTILE_STATE_Y = 1, PROJECTILE_STATE_X_DOT = 2,
    PROJECTILE_STATE_Y_DOT = 3 };
enum { PROJECTILE_PARAM_M = 0, PROJECTILE_PARAM_G = 1, PROJECTILE_PARAM_V0 = 2,
    PROJECTILE_PARAM_ANGLE = 3 };
// params holds every parameter in order, or is NULL for the defaults. Each returns 0, or -1.
int projectile_initial(const double *params, double *y);
int projectile_rhs(double t, const double *y, const double *params, double *dydt);
int projectile_step(double t, double *y, double dt, const double *params);
#endif
