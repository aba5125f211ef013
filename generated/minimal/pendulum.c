// pendulum: theta'' = -g*sin(theta)/l. Exported by modelc.
#include "pendulum.h"
#include <math.h>

static const double PARAMS[] = {1.0, 1.0, 9.81};

int pendulum_initial(const double *params, double *y) {
    (void)params;
    y[0] = 1.0;
    y[1] = 0.0;
    return 0;
}

int pendulum_rhs(double t, const double *y, const double *params, double *dydt) {
    if (!params) params = PARAMS;
    const double l = params[1], g = params[2];
    const double theta = y[0], theta_dot = y[1];
    const double theta_ddot = -g / l * sin(theta);
    (void)t;
    dydt[0] = theta_dot;
    dydt[1] = theta_ddot;
    return isfinite(dydt[0] + dydt[1]) ? 0 : -1;
}

// One step of the classical Runge-Kutta method, in place.
int pendulum_step(double t, double *y, double dt, const double *params) {
    double k1[2], k2[2], k3[2], k4[2], stage[2];
    if (pendulum_rhs(t, y, params, k1)) return -1;
    for (int i = 0; i < 2; i++) stage[i] = y[i] + dt / 2 * k1[i];
    if (pendulum_rhs(t + dt / 2, stage, params, k2)) return -1;
    for (int i = 0; i < 2; i++) stage[i] = y[i] + dt / 2 * k2[i];
    if (pendulum_rhs(t + dt / 2, stage, params, k3)) return -1;
    for (int i = 0; i < 2; i++) stage[i] = y[i] + dt * k3[i];
    if (pendulum_rhs(t + dt, stage, params, k4)) return -1;
    for (int i = 0; i < 2; i++) y[i] += dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    return 0;
}
