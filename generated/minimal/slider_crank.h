// Model slider_crank, exported by modelc. Export it again rather than edit it.
#ifndef MODELC_SLIDER_CRANK_H
#define MODELC_SLIDER_CRANK_H
enum { SLIDER_CRANK_NSTATES = 4, SLIDER_CRANK_NPARAMS = 4 };
enum { SLIDER_CRANK_STATE_THETA = 0, SLIDER_CRANK_STATE_X = 1, SLIDER_CRANK_STATE_THETA_DOT = 2,
    SLIDER_CRANK_STATE_X_DOT = 3 };
enum { SLIDER_CRANK_PARAM_J = 0, SLIDER_CRANK_PARAM_M = 1, SLIDER_CRANK_PARAM_R = 2,
    SLIDER_CRANK_PARAM_L = 3 };
// params holds every parameter in order, or is NULL for the defaults. Each returns 0, or -1.
int slider_crank_initial(const double *params, double *y);
int slider_crank_rhs(double t, const double *y, const double *params, double *dydt);
int slider_crank_step(double t, double *y, double dt, const double *params);
#endif
