// double_pendulum. Exported by modelc.
//
//     l1**2*(m1 + m2)*theta1'' + l1*l2*m2*cos(theta1 - theta2)*theta2'' = -l1*l2*m2*sin(theta1
//         - theta2)*theta2'**2 - g*l1*(m1 + m2)*sin(theta1)
//     l1*l2*m2*cos(theta1 - theta2)*theta1'' + l2**2*m2*theta2'' = l1*l2*m2*sin(theta1
//         - theta2)*theta1'**2 - g*l2*m2*sin(theta2)
#include "double_pendulum.h"
#include <math.h>

static const double PARAMS[] = {1.0, 1.0, 1.0, 1.0, 9.81};

int double_pendulum_initial(const double *params, double *y) {
    (void)params;
    y[0] = 2.0;
    y[1] = 2.5;
    y[2] = 0.0;
    y[3] = 0.0;
    return 0;
}

int double_pendulum_rhs(double t, const double *y, const double *params, double *dydt) {
    if (!params) params = PARAMS;
    const double m1 = params[0], m2 = params[1], l1 = params[2], l2 = params[3], g = params[4];
    const double theta1 = y[0], theta2 = y[1], theta1_dot = y[2], theta2_dot = y[3];
    const double M11 = l1 * l1 * (m1 + m2);
    const double theta1_minus_theta2 = theta1 - theta2;
    const double M12 = l1 * l2 * m2 * cos(theta1_minus_theta2);
    const double M22 = m2 * l2 * l2;
    const double sin_theta1_minus_theta2 = sin(theta1_minus_theta2);
    const double f1 = -(l1 * l2 * m2 * theta2_dot * theta2_dot * sin_theta1_minus_theta2
        + g * l1 * (m1 + m2) * sin(theta1));
    const double f2 = l1 * l2 * m2 * theta1_dot * theta1_dot * sin_theta1_minus_theta2
        - g * l2 * m2 * sin(theta2);
    const double determinant = M11 * M22 - M12 * M12;
    const double theta1_ddot = (M22 * f1 - M12 * f2) / determinant;
    const double theta2_ddot = (M11 * f2 - M12 * f1) / determinant;
    (void)t;
    dydt[0] = theta1_dot;
    dydt[1] = theta2_dot;
    dydt[2] = theta1_ddot;
    dydt[3] = theta2_ddot;
    return isfinite(dydt[0] + dydt[1] + dydt[2] + dydt[3]) ? 0 : -1;
}

// One step of the classical Runge-Kutta method, in place.
int double_pendulum_step(double t, double *y, double dt, const double *params) {
    double k1[4], k2[4], k3[4], k4[4], stage[4];
    if (double_pendulum_rhs(t, y, params, k1)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt / 2 * k1[i];
    if (double_pendulum_rhs(t + dt / 2, stage, params, k2)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt / 2 * k2[i];
    if (double_pendulum_rhs(t + dt / 2, stage, params, k3)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt * k3[i];
    if (double_pendulum_rhs(t + dt, stage, params, k4)) return -1;
    for (int i = 0; i < 4; i++) y[i] += dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    return 0;
}
