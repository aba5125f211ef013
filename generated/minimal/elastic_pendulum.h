// Model elastic_pendulum, exported by modelc. Export it again rather than edit it.
#ifndef MODELC_ELASTIC_PENDULUM_H
#define MODELC_ELASTIC_PENDULUM_H
enum { ELASTIC_PENDULUM_NSTATES = 4, ELASTIC_PENDULUM_NPARAMS = 4 };
enum { ELASTIC_PENDULUM_STATE_R = 0, ELASTIC_PENDULUM_STATE_THETA = 1,
    ELASTIC_PENDULUM_STATE_R_DOT = 2, ELASTIC_PENDULUM_STATE_THETA_DOT = 3 };
enum { ELASTIC_PENDULUM_PARAM_M = 0, ELASTIC_PENDULUM_PARAM_K = 1, ELASTIC_PENDULUM_PARAM_L = 2,
    ELASTIC_PENDULUM_PARAM_G = 3 };
// params holds every parameter in order, or is NULL for the defaults. Each returns 0, or -1.
int elastic_pendulum_initial(const double *params, double *y);
int elastic_pendulum_rhs(double t, const double *y, const double *params, double *dydt);
int elastic_pendulum_step(double t, double *y, double dt, const double *params);
#endif
