// bouncing_ball: y'' = -g. Exported by modelc.
//
// Events are left out: floor. A full export handles them.
#include "bouncing_ball.h"
#include <math.h>

static const double PARAMS[] = {1.0, 9.81, 0.8};

int bouncing_ball_initial(const double *params, double *y) {
    (void)params;
    y[0] = 1.0;
    y[1] = 0.0;
    return 0;
}

int bouncing_ball_rhs(double t, const double *state, const double *params, double *dydt) {
    if (!params) params = PARAMS;
    const double g = params[1];
    const double y_dot = state[1];
    const double y_ddot = -g;
    (void)t;
    dydt[0] = y_dot;
    dydt[1] = y_ddot;
    return isfinite(dydt[0] + dydt[1]) ? 0 : -1;
}

// One step of the classical Runge-Kutta method, in place.
int bouncing_ball_step(double t, double *y, double dt, const double *params) {
    double k1[2], k2[2], k3[2], k4[2], stage[2];
    if (bouncing_ball_rhs(t, y, params, k1)) return -1;
    for (int i = 0; i < 2; i++) stage[i] = y[i] + dt / 2 * k1[i];
    if (bouncing_ball_rhs(t + dt / 2, stage, params, k2)) return -1;
    for (int i = 0; i < 2; i++) stage[i] = y[i] + dt / 2 * k2[i];
    if (bouncing_ball_rhs(t + dt / 2, stage, params, k3)) return -1;
    for (int i = 0; i < 2; i++) stage[i] = y[i] + dt * k3[i];
    if (bouncing_ball_rhs(t + dt, stage, params, k4)) return -1;
    for (int i = 0; i < 2; i++) y[i] += dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    return 0;
}
