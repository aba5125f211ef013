// Model tumbling_box, exported by modelc. Export it again rather than edit it.
#ifndef MODELC_TUMBLING_BOX_H
#define MODELC_TUMBLING_BOX_H
enum { TUMBLING_BOX_NSTATES = 6, TUMBLING_BOX_NPARAMS = 6 };
enum { TUMBLING_BOX_STATE_X = 0, TUMBLING_BOX_STATE_Y = 1, TUMBLING_BOX_STATE_THETA = 2,
    TUMBLING_BOX_STATE_X_DOT = 3, TUMBLING_BOX_STATE_Y_DOT = 4,
    TUMBLING_BOX_STATE_THETA_DOT = 5 };
enum { TUMBLING_BOX_PARAM_M = 0, TUMBLING_BOX_PARAM_G = 1, TUMBLING_BOX_PARAM_W = 2,
    TUMBLING_BOX_PARAM_H = 3, TUMBLING_BOX_PARAM_E = 4, TUMBLING_BOX_PARAM_MU = 5 };
// params holds every parameter in order, or is NULL for the defaults. Each returns 0, or -1.
int tumbling_box_initial(const double *params, double *y);
int tumbling_box_rhs(double t, const double *y, const double *params, double *dydt);
int tumbling_box_step(double t, double *y, double dt, const double *params);
#endif
