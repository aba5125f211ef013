// spinning_top. Exported by modelc.
//
//     (I1*sin(theta)**2 + I3*cos(theta)**2)*phi''
//         + I3*cos(theta)*psi'' = I3*sin(theta)*psi'*theta'
//         + 2*(I3 - I1)*sin(theta)*cos(theta)*phi'*theta'
//     I1*theta'' = (I1 - I3)*sin(theta)*cos(theta)*phi'**2 - I3*sin(theta)*phi'*psi'
//         + g*l*m*sin(theta)
//     I3*cos(theta)*phi'' + I3*psi'' = I3*sin(theta)*phi'*theta'
#include "spinning_top.h"
#include <math.h>

static const double PARAMS[] = {0.3, 0.1, 1.0, 9.81, 0.5};

int spinning_top_initial(const double *params, double *y) {
    (void)params;
    y[0] = 0.0;
    y[1] = 0.6;
    y[2] = 0.0;
    y[3] = 0.0;
    y[4] = 0.0;
    y[5] = 35.0;
    return 0;
}

int spinning_top_rhs(double t, const double *y, const double *params, double *dydt) {
    if (!params) params = PARAMS;
    const double I1 = params[0], I3 = params[1], m = params[2], g = params[3], l = params[4];
    const double theta = y[1], phi_dot = y[3], theta_dot = y[4], psi_dot = y[5];
    const double sin_theta = sin(theta);
    const double cos_theta = cos(theta);
    const double M11 = I1 * sin_theta * sin_theta + I3 * cos_theta * cos_theta;
    const double M13 = I3 * cos_theta;
    const double f1 = I3 * psi_dot * theta_dot * sin_theta
        + 2.0 * (I3 - I1) * phi_dot * theta_dot * cos_theta * sin_theta;
    const double f2 = (I1 - I3) * phi_dot * phi_dot * cos_theta * sin_theta
        - I3 * phi_dot * psi_dot * sin_theta + g * l * m * sin_theta;
    const double f3 = I3 * phi_dot * theta_dot * sin_theta;
    const double psi_ddot = (f3 - M13 / M11 * f1) / (I3 - M13 / M11 * M13);
    const double phi_ddot = f1 / M11 - M13 / M11 * psi_ddot;
    const double theta_ddot = f2 / I1;
    (void)t;
    dydt[0] = phi_dot;
    dydt[1] = theta_dot;
    dydt[2] = psi_dot;
    dydt[3] = phi_ddot;
    dydt[4] = theta_ddot;
    dydt[5] = psi_ddot;
    return isfinite(dydt[0] + dydt[1] + dydt[2] + dydt[3] + dydt[4] + dydt[5]) ? 0 : -1;
}

// One step of the classical Runge-Kutta method, in place.
int spinning_top_step(double t, double *y, double dt, const double *params) {
    double k1[6], k2[6], k3[6], k4[6], stage[6];
    if (spinning_top_rhs(t, y, params, k1)) return -1;
    for (int i = 0; i < 6; i++) stage[i] = y[i] + dt / 2 * k1[i];
    if (spinning_top_rhs(t + dt / 2, stage, params, k2)) return -1;
    for (int i = 0; i < 6; i++) stage[i] = y[i] + dt / 2 * k2[i];
    if (spinning_top_rhs(t + dt / 2, stage, params, k3)) return -1;
    for (int i = 0; i < 6; i++) stage[i] = y[i] + dt * k3[i];
    if (spinning_top_rhs(t + dt, stage, params, k4)) return -1;
    for (int i = 0; i < 6; i++) y[i] += dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    return 0;
}
