// Model coupled_springs, exported by modelc. Export it again rather than edit it.
#ifndef MODELC_COUPLED_SPRINGS_H
#define MODELC_COUPLED_SPRINGS_H
enum { COUPLED_SPRINGS_NSTATES = 4, COUPLED_SPRINGS_NPARAMS = 3 };
enum { COUPLED_SPRINGS_STATE_X1 = 0, COUPLED_SPRINGS_STATE_X2 = 1,
    COUPLED_SPRINGS_STATE_X1_DOT = 2, COUPLED_SPRINGS_STATE_X2_DOT = 3 };
enum { COUPLED_SPRINGS_PARAM_M = 0, COUPLED_SPRINGS_PARAM_K = 1, COUPLED_SPRINGS_PARAM_KC = 2 };
// params holds every parameter in order, or is NULL for the defaults. Each returns 0, or -1.
int coupled_springs_initial(const double *params, double *y);
int coupled_springs_rhs(double t, const double *y, const double *params, double *dydt);
int coupled_springs_step(double t, double *y, double dt, const double *params);
#endif
