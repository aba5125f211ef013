// kepler. Exported by modelc.
//
//     x'' = -GM*x/r**3
//     y'' = -GM*y/r**3
//     r = sqrt(x**2 + y**2)
#include "kepler.h"
#include <math.h>

static const double PARAMS[] = {1.0, 1.0, 0.5};

int kepler_initial(const double *params, double *y) {
    if (!params) params = PARAMS;
    const double GM = params[0], a = params[1], e = params[2];
    y[0] = a * (1.0 - e);
    y[1] = 0.0;
    y[2] = 0.0;
    y[3] = sqrt(GM * (e + 1.0) / (a * (1.0 - e)));
    return 0;
}

int kepler_rhs(double t, const double *state, const double *params, double *dydt) {
    if (!params) params = PARAMS;
    const double GM = params[0];
    const double x = state[0], y = state[1], x_dot = state[2], y_dot = state[3];
    const double r_squared = x * x + y * y;
    const double r = sqrt(r_squared);
    const double x_ddot = -GM * x / (r * r * r);
    const double y_ddot = -GM * y / (r * r * r);
    (void)t;
    dydt[0] = x_dot;
    dydt[1] = y_dot;
    dydt[2] = x_ddot;
    dydt[3] = y_ddot;
    return isfinite(dydt[0] + dydt[1] + dydt[2] + dydt[3]) ? 0 : -1;
}

// One step of the classical Runge-Kutta method, in place.
int kepler_step(double t, double *y, double dt, const double *params) {
    double k1[4], k2[4], k3[4], k4[4], stage[4];
    if (kepler_rhs(t, y, params, k1)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt / 2 * k1[i];
    if (kepler_rhs(t + dt / 2, stage, params, k2)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt / 2 * k2[i];
    if (kepler_rhs(t + dt / 2, stage, params, k3)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt * k3[i];
    if (kepler_rhs(t + dt, stage, params, k4)) return -1;
    for (int i = 0; i < 4; i++) y[i] += dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    return 0;
}
