// Model bouncing_ball, exported by modelc. Export it again rather than edit it.
#ifndef MODELC_BOUNCING_BALL_H
#define MODELC_BOUNCING_BALL_H
enum { BOUNCING_BALL_NSTATES = 2, BOUNCING_BALL_NPARAMS = 3 };
enum { BOUNCING_BALL_STATE_Y = 0, BOUNCING_BALL_STATE_Y_DOT = 1 };
enum { BOUNCING_BALL_PARAM_M = 0, BOUNCING_BALL_PARAM_G = 1, BOUNCING_BALL_PARAM_E = 2 };
// params holds every parameter in order, or is NULL for the defaults. Each returns 0, or -1.
int bouncing_ball_initial(const double *params, double *y);
int bouncing_ball_rhs(double t, const double *y, const double *params, double *dydt);
int bouncing_ball_step(double t, double *y, double dt, const double *params);
#endif
