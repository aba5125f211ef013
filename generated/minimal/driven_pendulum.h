// Model driven_pendulum, exported by modelc. Export it again rather than edit it.
#ifndef MODELC_DRIVEN_PENDULUM_H
#define MODELC_DRIVEN_PENDULUM_H
enum { DRIVEN_PENDULUM_NSTATES = 2, DRIVEN_PENDULUM_NPARAMS = 6 };
enum { DRIVEN_PENDULUM_STATE_THETA = 0, DRIVEN_PENDULUM_STATE_THETA_DOT = 1 };
enum { DRIVEN_PENDULUM_PARAM_M = 0, DRIVEN_PENDULUM_PARAM_L = 1, DRIVEN_PENDULUM_PARAM_G = 2,
    DRIVEN_PENDULUM_PARAM_C = 3, DRIVEN_PENDULUM_PARAM_A = 4, DRIVEN_PENDULUM_PARAM_OMEGA = 5 };
// params holds every parameter in order, or is NULL for the defaults. Each returns 0, or -1.
int driven_pendulum_initial(const double *params, double *y);
int driven_pendulum_rhs(double t, const double *y, const double *params, double *dydt);
int driven_pendulum_step(double t, double *y, double dt, const double *params);
#endif
