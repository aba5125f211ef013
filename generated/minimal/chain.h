// Model chain, exported by modelc. Export it again rather than edit it.
#ifndef MODELC_CHAIN_H
#define MODELC_CHAIN_H
enum { CHAIN_NSTATES = 10, CHAIN_NPARAMS = 3 };
enum { CHAIN_STATE_THETA1 = 0, CHAIN_STATE_THETA2 = 1, CHAIN_STATE_THETA3 = 2,
    CHAIN_STATE_THETA4 = 3, CHAIN_STATE_THETA5 = 4, CHAIN_STATE_THETA1_DOT = 5,
    CHAIN_STATE_THETA2_DOT = 6, CHAIN_STATE_THETA3_DOT = 7, CHAIN_STATE_THETA4_DOT = 8,
    CHAIN_STATE_THETA5_DOT = 9 };
enum { CHAIN_PARAM_M = 0, CHAIN_PARAM_L = 1, CHAIN_PARAM_G = 2 };
// params holds every parameter in order, or is NULL for the defaults. Each returns 0, or -1.
int chain_initial(const double *params, double *y);
int chain_rhs(double t, const double *y, const double *params, double *dydt);
int chain_step(double t, double *y, double dt, const double *params);
#endif
