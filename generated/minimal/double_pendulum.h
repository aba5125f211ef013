// Model double_pendulum, exported by modelc. Export it again rather than edit it.
#ifndef MODELC_DOUBLE_PENDULUM_H
#define MODELC_DOUBLE_PENDULUM_H
enum { DOUBLE_PENDULUM_NSTATES = 4, DOUBLE_PENDULUM_NPARAMS = 5 };
enum { DOUBLE_PENDULUM_STATE_THETA1 = 0, DOUBLE_PENDULUM_STATE_THETA2 = 1,
    DOUBLE_PENDULUM_STATE_THETA1_DOT = 2, DOUBLE_PENDULUM_STATE_THETA2_DOT = 3 };
enum { DOUBLE_PENDULUM_PARAM_M1 = 0, DOUBLE_PENDULUM_PARAM_M2 = 1, DOUBLE_PENDULUM_PARAM_L1 = 2,
    DOUBLE_PENDULUM_PARAM_L2 = 3, DOUBLE_PENDULUM_PARAM_G = 4 };
// params holds every parameter in order, or is NULL for the defaults. Each returns 0, or -1.
int double_pendulum_initial(const double *params, double *y);
int double_pendulum_rhs(double t, const double *y, const double *params, double *dydt);
int double_pendulum_step(double t, double *y, double dt, const double *params);
#endif
