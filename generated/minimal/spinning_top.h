// Model spinning_top, exported by modelc. Export it again rather than edit it.
#ifndef MODELC_SPINNING_TOP_H
#define MODELC_SPINNING_TOP_H
enum { SPINNING_TOP_NSTATES = 6, SPINNING_TOP_NPARAMS = 5 };
enum { SPINNING_TOP_STATE_PHI = 0, SPINNING_TOP_STATE_THETA = 1, SPINNING_TOP_STATE_PSI = 2,
    SPINNING_TOP_STATE_PHI_DOT = 3, SPINNING_TOP_STATE_THETA_DOT = 4,
    SPINNING_TOP_STATE_PSI_DOT = 5 };
enum { SPINNING_TOP_PARAM_I1 = 0, SPINNING_TOP_PARAM_I3 = 1, SPINNING_TOP_PARAM_M = 2,
    SPINNING_TOP_PARAM_G = 3, SPINNING_TOP_PARAM_L = 4 };
// params holds every parameter in order, or is NULL for the defaults. Each returns 0, or -1.
int spinning_top_initial(const double *params, double *y);
int spinning_top_rhs(double t, const double *y, const double *params, double *dydt);
int spinning_top_step(double t, double *y, double dt, const double *params);
#endif
