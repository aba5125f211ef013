// henon_heiles. Exported by modelc.
//
//     x' = px
//     y' = py
//     px' = -2*x*y - x
//     py' = y**2 - x**2 - y
//
// Events are left out: section. A full export handles them.
#include "henon_heiles.h"
#include <math.h>

static const double PARAMS[] = {0.125, 0.1};

int henon_heiles_initial(const double *params, double *y) {
    if (!params) params = PARAMS;
    const double E = params[0], y0 = params[1];
    y[0] = 0.0;
    y[1] = y0;
    y[2] = sqrt(2.0 * E + 0.6666666666666666 * y0 * y0 * y0 - y0 * y0);
    y[3] = 0.0;
    return 0;
}

int henon_heiles_rhs(double t, const double *state, const double *params, double *dydt) {
    const double x = state[0], y = state[1], px = state[2], py = state[3];
    const double px_dot = -(2.0 * x * y + x);
    const double py_dot = y * y - x * x - y;
    (void)t; (void)params;
    dydt[0] = px;
    dydt[1] = py;
    dydt[2] = px_dot;
    dydt[3] = py_dot;
    return isfinite(dydt[0] + dydt[1] + dydt[2] + dydt[3]) ? 0 : -1;
}

// One step of the classical Runge-Kutta method, in place.
int henon_heiles_step(double t, double *y, double dt, const double *params) {
    double k1[4], k2[4], k3[4], k4[4], stage[4];
    if (henon_heiles_rhs(t, y, params, k1)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt / 2 * k1[i];
    if (henon_heiles_rhs(t + dt / 2, stage, params, k2)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt / 2 * k2[i];
    if (henon_heiles_rhs(t + dt / 2, stage, params, k3)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt * k3[i];
    if (henon_heiles_rhs(t + dt, stage, params, k4)) return -1;
    for (int i = 0; i < 4; i++) y[i] += dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    return 0;
}
