// elastic_pendulum. Exported by modelc.
//
//     r'' = r*theta'**2 + g*cos(theta) + k*(l - r)/m
//     theta'' = -(2*r'*theta' + g*sin(theta))/r
#include "elastic_pendulum.h"
#include <math.h>

static const double PARAMS[] = {1.0, 29.43, 1.0, 9.81};

int elastic_pendulum_initial(const double *params, double *y) {
    (void)params;
    y[0] = 1.7;
    y[1] = 0.1;
    y[2] = 0.0;
    y[3] = 0.0;
    return 0;
}

int elastic_pendulum_rhs(double t, const double *y, const double *params, double *dydt) {
    if (!params) params = PARAMS;
    const double m = params[0], k = params[1], l = params[2], g = params[3];
    const double r = y[0], theta = y[1], r_dot = y[2], theta_dot = y[3];
    const double r_ddot = theta_dot * theta_dot * r + g * cos(theta) + k / m * (l - r);
    const double theta_ddot = -(2.0 * r_dot * theta_dot + g * sin(theta)) / r;
    (void)t;
    dydt[0] = r_dot;
    dydt[1] = theta_dot;
    dydt[2] = r_ddot;
    dydt[3] = theta_ddot;
    return isfinite(dydt[0] + dydt[1] + dydt[2] + dydt[3]) ? 0 : -1;
}

// One step of the classical Runge-Kutta method, in place.
int elastic_pendulum_step(double t, double *y, double dt, const double *params) {
    double k1[4], k2[4], k3[4], k4[4], stage[4];
    if (elastic_pendulum_rhs(t, y, params, k1)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt / 2 * k1[i];
    if (elastic_pendulum_rhs(t + dt / 2, stage, params, k2)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt / 2 * k2[i];
    if (elastic_pendulum_rhs(t + dt / 2, stage, params, k3)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt * k3[i];
    if (elastic_pendulum_rhs(t + dt, stage, params, k4)) return -1;
    for (int i = 0; i < 4; i++) y[i] += dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    return 0;
}
