// cart_pole. Exported by modelc.
//
//     (M + m)*x'' + l*m*cos(theta)*theta'' = l*m*sin(theta)*theta'**2 + F
//     l*m*cos(theta)*x'' + l**2*m*theta'' = g*l*m*sin(theta)
#include "cart_pole.h"
#include <math.h>

static const double PARAMS[] = {1.0, 0.1, 0.5, 9.81, 0.0};

int cart_pole_initial(const double *params, double *y) {
    (void)params;
    y[0] = 0.0;
    y[1] = 0.1;
    y[2] = 0.0;
    y[3] = 0.0;
    return 0;
}

int cart_pole_rhs(double t, const double *y, const double *params, double *dydt) {
    if (!params) params = PARAMS;
    const double M = params[0], m = params[1], l = params[2], g = params[3], F = params[4];
    const double theta = y[1], x_dot = y[2], theta_dot = y[3];
    const double M11 = M + m;
    const double M12 = l * m * cos(theta);
    const double M22 = m * l * l;
    const double sin_theta = sin(theta);
    const double f1 = l * m * theta_dot * theta_dot * sin_theta + F;
    const double f2 = g * l * m * sin_theta;
    const double determinant = M11 * M22 - M12 * M12;
    const double x_ddot = (M22 * f1 - M12 * f2) / determinant;
    const double theta_ddot = (M11 * f2 - M12 * f1) / determinant;
    (void)t;
    dydt[0] = x_dot;
    dydt[1] = theta_dot;
    dydt[2] = x_ddot;
    dydt[3] = theta_ddot;
    return isfinite(dydt[0] + dydt[1] + dydt[2] + dydt[3]) ? 0 : -1;
}

// One step of the classical Runge-Kutta method, in place.
int cart_pole_step(double t, double *y, double dt, const double *params) {
    double k1[4], k2[4], k3[4], k4[4], stage[4];
    if (cart_pole_rhs(t, y, params, k1)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt / 2 * k1[i];
    if (cart_pole_rhs(t + dt / 2, stage, params, k2)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt / 2 * k2[i];
    if (cart_pole_rhs(t + dt / 2, stage, params, k3)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt * k3[i];
    if (cart_pole_rhs(t + dt, stage, params, k4)) return -1;
    for (int i = 0; i < 4; i++) y[i] += dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    return 0;
}
