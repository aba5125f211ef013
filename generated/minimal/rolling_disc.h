// Model rolling_disc, exported by modelc. Export it again rather than edit it.
#ifndef MODELC_ROLLING_DISC_H
#define MODELC_ROLLING_DISC_H
enum { ROLLING_DISC_NSTATES = 8, ROLLING_DISC_NPARAMS = 4 };
enum { ROLLING_DISC_STATE_X = 0, ROLLING_DISC_STATE_Y = 1, ROLLING_DISC_STATE_HEADING = 2,
    ROLLING_DISC_STATE_SPIN = 3, ROLLING_DISC_STATE_X_DOT = 4, ROLLING_DISC_STATE_Y_DOT = 5,
    ROLLING_DISC_STATE_HEADING_DOT = 6, ROLLING_DISC_STATE_SPIN_DOT = 7 };
enum { ROLLING_DISC_PARAM_M = 0, ROLLING_DISC_PARAM_R = 1, ROLLING_DISC_PARAM_G = 2,
    ROLLING_DISC_PARAM_SLOPE = 3 };
// params holds every parameter in order, or is NULL for the defaults. Each returns 0, or -1.
int rolling_disc_initial(const double *params, double *y);
int rolling_disc_rhs(double t, const double *y, const double *params, double *dydt);
int rolling_disc_step(double t, double *y, double dt, const double *params);
#endif
