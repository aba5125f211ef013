// Model servo, exported by modelc. Export it again rather than edit it.
#ifndef MODELC_SERVO_H
#define MODELC_SERVO_H
enum { SERVO_NSTATES = 5, SERVO_NPARAMS = 12 };
enum { SERVO_STATE_THETA = 0, SERVO_STATE_THETA_DOT = 1, SERVO_STATE_I = 2, SERVO_STATE_Z = 3,
    SERVO_STATE_V = 4 };
enum { SERVO_PARAM_M = 0, SERVO_PARAM_L = 1, SERVO_PARAM_G = 2, SERVO_PARAM_K = 3,
    SERVO_PARAM_R = 4, SERVO_PARAM_L_2 = 5 /* L */, SERVO_PARAM_TARGET = 6, SERVO_PARAM_KP = 7,
    SERVO_PARAM_KI = 8, SERVO_PARAM_KD = 9, SERVO_PARAM_VMAX = 10, SERVO_PARAM_T = 11 };
// params holds every parameter in order, or is NULL for the defaults. Each returns 0, or -1.
int servo_initial(const double *params, double *y);
int servo_rhs(double t, const double *y, const double *params, double *dydt);
int servo_step(double t, double *y, double dt, const double *params);
#endif
