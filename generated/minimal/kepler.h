// Model kepler, exported by modelc. Export it again rather than edit it.
#ifndef MODELC_KEPLER_H
#define MODELC_KEPLER_H
enum { KEPLER_NSTATES = 4, KEPLER_NPARAMS = 3 };
enum { KEPLER_STATE_X = 0, KEPLER_STATE_Y = 1, KEPLER_STATE_X_DOT = 2, KEPLER_STATE_Y_DOT = 3 };
enum { KEPLER_PARAM_GM = 0, KEPLER_PARAM_A = 1, KEPLER_PARAM_E = 2 };
// params holds every parameter in order, or is NULL for the defaults. Each returns 0, or -1.
int kepler_initial(const double *params, double *y);
int kepler_rhs(double t, const double *y, const double *params, double *dydt);
int kepler_step(double t, double *y, double dt, const double *params);
#endif
