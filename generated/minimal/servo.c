// servo. Exported by modelc.
//
//     theta'' = (k*i - g*l*m*sin(theta))/(l**2*m)
//     i' = (V - k*theta' - R*i)/L
//     z' = 0
//     V' = 0
//
// Events are left out: sample. A full export handles them.
#include "servo.h"
#include <math.h>

static const double PARAMS[] = {0.5, 0.3, 9.81, 0.5, 2.0, 0.02, 2.0, 20.0, 40.0, 2.0, 12.0,
    0.01};

int servo_initial(const double *params, double *y) {
    (void)params;
    y[0] = 0.0;
    y[1] = 0.0;
    y[2] = 0.0;
    y[3] = 0.0;
    y[4] = 0.0;
    return 0;
}

int servo_rhs(double t, const double *y, const double *params, double *dydt) {
    if (!params) params = PARAMS;
    const double m = params[0], l = params[1], g = params[2], k = params[3], R = params[4],
        L = params[5];
    const double theta = y[0], theta_dot = y[1], i_ = y[2], V = y[4];
    const double theta_ddot = (k * i_ - g * l * m * sin(theta)) / (l * l * m);
    const double i_dot = (V - k * theta_dot - R * i_) / L;
    (void)t;
    dydt[0] = theta_dot;
    dydt[1] = theta_ddot;
    dydt[2] = i_dot;
    dydt[3] = 0.0;
    dydt[4] = 0.0;
    return isfinite(dydt[0] + dydt[1] + dydt[2] + dydt[3] + dydt[4]) ? 0 : -1;
}

// One step of the classical Runge-Kutta method, in place.
int servo_step(double t, double *y, double dt, const double *params) {
    double k1[5], k2[5], k3[5], k4[5], stage[5];
    if (servo_rhs(t, y, params, k1)) return -1;
    for (int i = 0; i < 5; i++) stage[i] = y[i] + dt / 2 * k1[i];
    if (servo_rhs(t + dt / 2, stage, params, k2)) return -1;
    for (int i = 0; i < 5; i++) stage[i] = y[i] + dt / 2 * k2[i];
    if (servo_rhs(t + dt / 2, stage, params, k3)) return -1;
    for (int i = 0; i < 5; i++) stage[i] = y[i] + dt * k3[i];
    if (servo_rhs(t + dt, stage, params, k4)) return -1;
    for (int i = 0; i < 5; i++) y[i] += dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    return 0;
}
