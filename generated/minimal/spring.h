// Model spring, exported by modelc. Export it again rather than edit it.
#ifndef MODELC_SPRING_H
#define MODELC_SPRING_H
enum { SPRING_NSTATES = 2, SPRING_NPARAMS = 3 };
enum { SPRING_STATE_X = 0, SPRING_STATE_X_DOT = 1 };
enum { SPRING_PARAM_M = 0, SPRING_PARAM_K = 1, SPRING_PARAM_C = 2 };
// params holds every parameter in order, or is NULL for the defaults. Each returns 0, or -1.
int spring_initial(const double *params, double *y);
int spring_rhs(double t, const double *y, const double *params, double *dydt);
int spring_step(double t, double *y, double dt, const double *params);
#endif
