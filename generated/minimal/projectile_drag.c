// projectile_drag. Exported by modelc.
//
//     x'' = -c*v*x'/m
//     y'' = -c*v*y'/m - g
//     v = sqrt(x'**2 + y'**2)
//
// Events are left out: landing. A full export handles them.
#include "projectile_drag.h"
#include <math.h>

static const double PARAMS[] = {1.0, 9.81, 0.02, 20.0, 0.7853981633974483};

int projectile_drag_initial(const double *params, double *y) {
    if (!params) params = PARAMS;
    const double v0 = params[3], angle = params[4];
    y[0] = 0.0;
    y[1] = 0.0;
    y[2] = v0 * cos(angle);
    y[3] = v0 * sin(angle);
    return 0;
}

int projectile_drag_rhs(double t, const double *state, const double *params, double *dydt) {
    if (!params) params = PARAMS;
    const double m = params[0], g = params[1], c = params[2];
    const double x_dot = state[2], y_dot = state[3];
    const double v_squared = x_dot * x_dot + y_dot * y_dot;
    const double v = sqrt(v_squared);
    const double x_ddot = -c / m * v * x_dot;
    const double y_ddot = -(c / m * v * y_dot + g);
    (void)t;
    dydt[0] = x_dot;
    dydt[1] = y_dot;
    dydt[2] = x_ddot;
    dydt[3] = y_ddot;
    return isfinite(dydt[0] + dydt[1] + dydt[2] + dydt[3]) ? 0 : -1;
}

// One step of the classical Runge-Kutta method, in place.
int projectile_drag_step(double t, double *y, double dt, const double *params) {
    double k1[4], k2[4], k3[4], k4[4], stage[4];
    if (projectile_drag_rhs(t, y, params, k1)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt / 2 * k1[i];
    if (projectile_drag_rhs(t + dt / 2, stage, params, k2)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt / 2 * k2[i];
    if (projectile_drag_rhs(t + dt / 2, stage, params, k3)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt * k3[i];
    if (projectile_drag_rhs(t + dt, stage, params, k4)) return -1;
    for (int i = 0; i < 4; i++) y[i] += dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    return 0;
}
