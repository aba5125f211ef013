// Model compass_walker, exported by modelc. Export it again rather than edit it.
#ifndef MODELC_COMPASS_WALKER_H
#define MODELC_COMPASS_WALKER_H
enum { COMPASS_WALKER_NSTATES = 5, COMPASS_WALKER_NPARAMS = 1 };
enum { COMPASS_WALKER_STATE_THETA = 0, COMPASS_WALKER_STATE_PHI = 1,
    COMPASS_WALKER_STATE_THETA_DOT = 2, COMPASS_WALKER_STATE_PHI_DOT = 3,
    COMPASS_WALKER_STATE_S = 4 };
enum { COMPASS_WALKER_PARAM_GAMMA = 0 };
// params holds every parameter in order, or is NULL for the defaults. Each returns 0, or -1.
int compass_walker_initial(const double *params, double *y);
int compass_walker_rhs(double t, const double *y, const double *params, double *dydt);
int compass_walker_step(double t, double *y, double dt, const double *params);
#endif
