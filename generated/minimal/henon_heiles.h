// Model henon_heiles, exported by modelc. Export it again rather than edit it.
#ifndef MODELC_HENON_HEILES_H
#define MODELC_HENON_HEILES_H
enum { HENON_HEILES_NSTATES = 4, HENON_HEILES_NPARAMS = 2 };
enum { HENON_HEILES_STATE_X = 0, HENON_HEILES_STATE_Y = 1, HENON_HEILES_STATE_PX = 2,
    HENON_HEILES_STATE_PY = 3 };
enum { HENON_HEILES_PARAM_E = 0, HENON_HEILES_PARAM_Y0 = 1 };
// params holds every parameter in order, or is NULL for the defaults. Each returns 0, or -1.
int henon_heiles_initial(const double *params, double *y);
int henon_heiles_rhs(double t, const double *y, const double *params, double *dydt);
int henon_heiles_step(double t, double *y, double dt, const double *params);
#endif
