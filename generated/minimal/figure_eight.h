// Model figure_eight, exported by modelc. Export it again rather than edit it.
#ifndef MODELC_FIGURE_EIGHT_H
#define MODELC_FIGURE_EIGHT_H
enum { FIGURE_EIGHT_NSTATES = 12, FIGURE_EIGHT_NPARAMS = 4 };
enum { FIGURE_EIGHT_STATE_B0_X = 0, FIGURE_EIGHT_STATE_B0_Y = 1, FIGURE_EIGHT_STATE_B1_X = 2,
    FIGURE_EIGHT_STATE_B1_Y = 3, FIGURE_EIGHT_STATE_B2_X = 4, FIGURE_EIGHT_STATE_B2_Y = 5,
    FIGURE_EIGHT_STATE_B0_X_DOT = 6, FIGURE_EIGHT_STATE_B0_Y_DOT = 7,
    FIGURE_EIGHT_STATE_B1_X_DOT = 8, FIGURE_EIGHT_STATE_B1_Y_DOT = 9,
    FIGURE_EIGHT_STATE_B2_X_DOT = 10, FIGURE_EIGHT_STATE_B2_Y_DOT = 11 };
enum { FIGURE_EIGHT_PARAM_M_B0 = 0, FIGURE_EIGHT_PARAM_M_B1 = 1, FIGURE_EIGHT_PARAM_M_B2 = 2,
    FIGURE_EIGHT_PARAM_G = 3 };
// params holds every parameter in order, or is NULL for the defaults. Each returns 0, or -1.
int figure_eight_initial(const double *params, double *y);
int figure_eight_rhs(double t, const double *y, const double *params, double *dydt);
int figure_eight_step(double t, double *y, double dt, const double *params);
#endif
