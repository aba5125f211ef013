// coupled_springs. Exported by modelc.
//
//     x1'' = (kc*x2 - (k + kc)*x1)/m
//     x2'' = (kc*x1 - (k + kc)*x2)/m
#include "coupled_springs.h"
#include <math.h>

static const double PARAMS[] = {1.0, 10.0, 1.0};

int coupled_springs_initial(const double *params, double *y) {
    (void)params;
    y[0] = 0.5;
    y[1] = 0.0;
    y[2] = 0.0;
    y[3] = 0.0;
    return 0;
}

int coupled_springs_rhs(double t, const double *y, const double *params, double *dydt) {
    if (!params) params = PARAMS;
    const double m = params[0], k = params[1], kc = params[2];
    const double x1 = y[0], x2 = y[1], x1_dot = y[2], x2_dot = y[3];
    const double x1_ddot = (kc * x2 - (k + kc) * x1) / m;
    const double x2_ddot = (kc * x1 - (k + kc) * x2) / m;
    (void)t;
    dydt[0] = x1_dot;
    dydt[1] = x2_dot;
    dydt[2] = x1_ddot;
    dydt[3] = x2_ddot;
    return isfinite(dydt[0] + dydt[1] + dydt[2] + dydt[3]) ? 0 : -1;
}

// One step of the classical Runge-Kutta method, in place.
int coupled_springs_step(double t, double *y, double dt, const double *params) {
    double k1[4], k2[4], k3[4], k4[4], stage[4];
    if (coupled_springs_rhs(t, y, params, k1)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt / 2 * k1[i];
    if (coupled_springs_rhs(t + dt / 2, stage, params, k2)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt / 2 * k2[i];
    if (coupled_springs_rhs(t + dt / 2, stage, params, k3)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt * k3[i];
    if (coupled_springs_rhs(t + dt, stage, params, k4)) return -1;
    for (int i = 0; i < 4; i++) y[i] += dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    return 0;
}
