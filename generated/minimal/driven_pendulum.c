// driven_pendulum. Exported by modelc.
//
//     theta'' = (A*cos(omega*t) - c*theta' - g*l*m*sin(theta))/(l**2*m)
#include "driven_pendulum.h"
#include <math.h>

static const double PARAMS[] = {1.0, 1.0, 1.0, 0.5, 1.2, 0.6666666666666666};

int driven_pendulum_initial(const double *params, double *y) {
    (void)params;
    y[0] = 0.2;
    y[1] = 0.0;
    return 0;
}

int driven_pendulum_rhs(double t, const double *y, const double *params, double *dydt) {
    if (!params) params = PARAMS;
    const double m = params[0], l = params[1], g = params[2], c = params[3], A = params[4],
        omega = params[5];
    const double theta = y[0], theta_dot = y[1];
    const double theta_ddot = (A * cos(omega * t) - c * theta_dot
        - g * l * m * sin(theta)) / (l * l * m);
    dydt[0] = theta_dot;
    dydt[1] = theta_ddot;
    return isfinite(dydt[0] + dydt[1]) ? 0 : -1;
}

// One step of the classical Runge-Kutta method, in place.
int driven_pendulum_step(double t, double *y, double dt, const double *params) {
    double k1[2], k2[2], k3[2], k4[2], stage[2];
    if (driven_pendulum_rhs(t, y, params, k1)) return -1;
    for (int i = 0; i < 2; i++) stage[i] = y[i] + dt / 2 * k1[i];
    if (driven_pendulum_rhs(t + dt / 2, stage, params, k2)) return -1;
    for (int i = 0; i < 2; i++) stage[i] = y[i] + dt / 2 * k2[i];
    if (driven_pendulum_rhs(t + dt / 2, stage, params, k3)) return -1;
    for (int i = 0; i < 2; i++) stage[i] = y[i] + dt * k3[i];
    if (driven_pendulum_rhs(t + dt, stage, params, k4)) return -1;
    for (int i = 0; i < 2; i++) y[i] += dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    return 0;
}
