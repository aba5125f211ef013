// Model projectile_drag, exported by modelc. Export it again rather than edit it.
#ifndef MODELC_PROJECTILE_DRAG_H
#define MODELC_PROJECTILE_DRAG_H
enum { PROJECTILE_DRAG_NSTATES = 4, PROJECTILE_DRAG_NPARAMS = 5 };
enum { PROJECTILE_DRAG_STATE_X = 0, PROJECTILE_DRAG_STATE_Y = 1,
    PROJECTILE_DRAG_STATE_X_DOT = 2, PROJECTILE_DRAG_STATE_Y_DOT = 3 };
enum { PROJECTILE_DRAG_PARAM_M = 0, PROJECTILE_DRAG_PARAM_G = 1, PROJECTILE_DRAG_PARAM_C = 2,
    PROJECTILE_DRAG_PARAM_V0 = 3, PROJECTILE_DRAG_PARAM_ANGLE = 4 };
// params holds every parameter in order, or is NULL for the defaults. Each returns 0, or -1.
int projectile_drag_initial(const double *params, double *y);
int projectile_drag_rhs(double t, const double *y, const double *params, double *dydt);
int projectile_drag_step(double t, double *y, double dt, const double *params);
#endif
