// projectile. Exported by modelc.
//
//     x'' = 0
//     y'' = -g
//
// Events are left out: landing. A full export handles them.
#include "projectile.h"
#include <math.h>

static const double PARAMS[] = {1.0, 9.81, 20.0, 0.7853981633974483};

int projectile_initial(const double *params, double *y) {
    if (!params) params = PARAMS;
    const double v0 = params[2], angle = params[3];
    y[0] = 0.0;
    y[1] = 0.0;
    y[2] = v0 * cos(angle);
    y[3] = v0 * sin(angle);
    return 0;
}

int projectile_rhs(double t, const double *state, const double *params, double *dydt) {
    if (!params) params = PARAMS;
    const double g = params[1];
    const double x_dot = state[2], y_dot = state[3];
    const double y_ddot = -g;
    (void)t;
    dydt[0] = x_dot;
    dydt[1] = y_dot;
    dydt[2] = 0.0;
    dydt[3] = y_ddot;
    return isfinite(dydt[0] + dydt[1] + dydt[2] + dydt[3]) ? 0 : -1;
}

// One step of the classical Runge-Kutta method, in place.
int projectile_step(double t, double *y, double dt, const double *params) {
    double k1[4], k2[4], k3[4], k4[4], stage[4];
    if (projectile_rhs(t, y, params, k1)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt / 2 * k1[i];
    if (projectile_rhs(t + dt / 2, stage, params, k2)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt / 2 * k2[i];
    if (projectile_rhs(t + dt / 2, stage, params, k3)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt * k3[i];
    if (projectile_rhs(t + dt, stage, params, k4)) return -1;
    for (int i = 0; i < 4; i++) y[i] += dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    return 0;
}
