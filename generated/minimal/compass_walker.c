// compass_walker. Exported by modelc.
//
//     theta'' = -sin(gamma - theta)
//     phi'' = sin(phi)*theta'**2 - sin(gamma - theta) - sin(phi)*cos(gamma - theta)
//     s' = 0
//
// Events are left out: strike, fall. A full export handles them.
#include "compass_walker.h"
#include <math.h>

static const double PARAMS[] = {0.009};

int compass_walker_initial(const double *params, double *y) {
    if (!params) params = PARAMS;
    const double gamma = params[0];
    const double v1 = pow(gamma, 0.3333333333333333);
    const double v2 = 1.941912 * v1 - 0.541674 * gamma;
    const double v3 = 1.345974644911 * gamma - 1.0148461240680002 * v1;
    y[0] = 0.970956 * v1 - 0.270837 * gamma;
    y[1] = v2;
    y[2] = v3;
    y[3] = (1.0 - cos(v2)) * v3;
    y[4] = 0.0;
    return 0;
}

int compass_walker_rhs(double t, const double *y, const double *params, double *dydt) {
    if (!params) params = PARAMS;
    const double gamma = params[0];
    const double theta = y[0], phi = y[1], theta_dot = y[2], phi_dot = y[3];
    const double gamma_minus_theta = gamma - theta;
    const double sin_gamma_minus_theta = sin(gamma_minus_theta);
    const double theta_ddot = -sin_gamma_minus_theta;
    const double sin_phi = sin(phi);
    const double phi_ddot = theta_dot * theta_dot * sin_phi - sin_gamma_minus_theta
        - cos(gamma_minus_theta) * sin_phi;
    (void)t;
    dydt[0] = theta_dot;
    dydt[1] = phi_dot;
    dydt[2] = theta_ddot;
    dydt[3] = phi_ddot;
    dydt[4] = 0.0;
    return isfinite(dydt[0] + dydt[1] + dydt[2] + dydt[3] + dydt[4]) ? 0 : -1;
}

// One step of the classical Runge-Kutta method, in place.
int compass_walker_step(double t, double *y, double dt, const double *params) {
    double k1[5], k2[5], k3[5], k4[5], stage[5];
    if (compass_walker_rhs(t, y, params, k1)) return -1;
    for (int i = 0; i < 5; i++) stage[i] = y[i] + dt / 2 * k1[i];
    if (compass_walker_rhs(t + dt / 2, stage, params, k2)) return -1;
    for (int i = 0; i < 5; i++) stage[i] = y[i] + dt / 2 * k2[i];
    if (compass_walker_rhs(t + dt / 2, stage, params, k3)) return -1;
    for (int i = 0; i < 5; i++) stage[i] = y[i] + dt * k3[i];
    if (compass_walker_rhs(t + dt, stage, params, k4)) return -1;
    for (int i = 0; i < 5; i++) y[i] += dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    return 0;
}
