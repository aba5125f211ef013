// Model pendulum, exported by modelc. Export it again rather than edit it.
#ifndef MODELC_PENDULUM_H
#define MODELC_PENDULUM_H
enum { PENDULUM_NSTATES = 2, PENDULUM_NPARAMS = 3 };
enum { PENDULUM_STATE_THETA = 0, PENDULUM_STATE_THETA_DOT = 1 };
enum { PENDULUM_PARAM_M = 0, PENDULUM_PARAM_L = 1, PENDULUM_PARAM_G = 2 };
// params holds every parameter in order, or is NULL for the defaults. Each returns 0, or -1.
int pendulum_initial(const double *params, double *y);
int pendulum_rhs(double t, const double *y, const double *params, double *dydt);
int pendulum_step(double t, double *y, double dt, const double *params);
#endif
