// spring: x'' = -(c*x' + k*x)/m. Exported by modelc.
#include "spring.h"
#include <math.h>

static const double PARAMS[] = {1.0, 400.0, 0.25};

int spring_initial(const double *params, double *y) {
    (void)params;
    y[0] = 1.0;
    y[1] = 0.0;
    return 0;
}

int spring_rhs(double t, const double *y, const double *params, double *dydt) {
    if (!params) params = PARAMS;
    const double m = params[0], k = params[1], c = params[2];
    const double x = y[0], x_dot = y[1];
    const double x_ddot = -(c * x_dot + k * x) / m;
    (void)t;
    dydt[0] = x_dot;
    dydt[1] = x_ddot;
    return isfinite(dydt[0] + dydt[1]) ? 0 : -1;
}

// One step of the classical Runge-Kutta method, in place.
int spring_step(double t, double *y, double dt, const double *params) {
    double k1[2], k2[2], k3[2], k4[2], stage[2];
    if (spring_rhs(t, y, params, k1)) return -1;
    for (int i = 0; i < 2; i++) stage[i] = y[i] + dt / 2 * k1[i];
    if (spring_rhs(t + dt / 2, stage, params, k2)) return -1;
    for (int i = 0; i < 2; i++) stage[i] = y[i] + dt / 2 * k2[i];
    if (spring_rhs(t + dt / 2, stage, params, k3)) return -1;
    for (int i = 0; i < 2; i++) stage[i] = y[i] + dt * k3[i];
    if (spring_rhs(t + dt, stage, params, k4)) return -1;
    for (int i = 0; i < 2; i++) y[i] += dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    return 0;
}
