// Model cart_pole, exported by modelc. Export it again rather than edit it.
#ifndef MODELC_CART_POLE_H
#define MODELC_CART_POLE_H
enum { CART_POLE_NSTATES = 4, CART_POLE_NPARAMS = 5 };
enum { CART_POLE_STATE_X = 0, CART_POLE_STATE_THETA = 1, CART_POLE_STATE_X_DOT = 2,
    CART_POLE_STATE_THETA_DOT = 3 };
enum { CART_POLE_PARAM_M = 0, CART_POLE_PARAM_M_2 = 1 /* m */, CART_POLE_PARAM_L = 2,
    CART_POLE_PARAM_G = 3, CART_POLE_PARAM_F = 4 };
// params holds every parameter in order, or is NULL for the defaults. Each returns 0, or -1.
int cart_pole_initial(const double *params, double *y);
int cart_pole_rhs(double t, const double *y, const double *params, double *dydt);
int cart_pole_step(double t, double *y, double dt, const double *params);
#endif
