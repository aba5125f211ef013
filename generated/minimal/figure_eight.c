// figure_eight. Exported by modelc.
//
//     b0_x'' = -G*m_b1*(b0_x - b1_x)/r01**3 - G*m_b2*(b0_x - b2_x)/r02**3
//     b0_y'' = -G*m_b1*(b0_y - b1_y)/r01**3 - G*m_b2*(b0_y - b2_y)/r02**3
//     b1_x'' = G*m_b0*(b0_x - b1_x)/r01**3 - G*m_b2*(b1_x - b2_x)/r12**3
//     b1_y'' = G*m_b0*(b0_y - b1_y)/r01**3 - G*m_b2*(b1_y - b2_y)/r12**3
//     b2_x'' = G*m_b0*(b0_x - b2_x)/r02**3 + G*m_b1*(b1_x - b2_x)/r12**3
//     b2_y'' = G*m_b0*(b0_y - b2_y)/r02**3 + G*m_b1*(b1_y - b2_y)/r12**3
//     r01 = sqrt((b0_x - b1_x)**2 + (b0_y - b1_y)**2)
//     r02 = sqrt((b0_x - b2_x)**2 + (b0_y - b2_y)**2)
//     r12 = sqrt((b1_x - b2_x)**2 + (b1_y - b2_y)**2)
#include "figure_eight.h"
#include <math.h>

static const double PARAMS[] = {1.0, 1.0, 1.0, 1.0};

int figure_eight_initial(const double *params, double *y) {
    (void)params;
    y[0] = 0.97000435669734;
    y[1] = -0.24308753153583;
    y[2] = -0.97000435669734;
    y[3] = 0.24308753153583;
    y[4] = 0.0;
    y[5] = 0.0;
    y[6] = 0.46620368572052;
    y[7] = 0.43236573046051;
    y[8] = 0.46620368572052;
    y[9] = 0.43236573046051;
    y[10] = -0.93240737144104;
    y[11] = -0.86473146092102;
    return 0;
}

int figure_eight_rhs(double t, const double *y, const double *params, double *dydt) {
    if (!params) params = PARAMS;
    const double m_b0 = params[0], m_b1 = params[1], m_b2 = params[2], G = params[3];
    const double b0_x = y[0], b0_y = y[1], b1_x = y[2], b1_y = y[3], b2_x = y[4], b2_y = y[5],
        b0_x_dot = y[6], b0_y_dot = y[7], b1_x_dot = y[8], b1_y_dot = y[9], b2_x_dot = y[10],
        b2_y_dot = y[11];
    const double b0_x_minus_b1_x = b0_x - b1_x;
    const double b0_y_minus_b1_y = b0_y - b1_y;
    const double r01_squared = b0_x_minus_b1_x * b0_x_minus_b1_x
        + b0_y_minus_b1_y * b0_y_minus_b1_y;
    const double r01 = sqrt(r01_squared);
    const double b0_x_minus_b2_x = b0_x - b2_x;
    const double b0_y_minus_b2_y = b0_y - b2_y;
    const double r02_squared = b0_x_minus_b2_x * b0_x_minus_b2_x
        + b0_y_minus_b2_y * b0_y_minus_b2_y;
    const double r02 = sqrt(r02_squared);
    const double b1_x_minus_b2_x = b1_x - b2_x;
    const double b1_y_minus_b2_y = b1_y - b2_y;
    const double r12_squared = b1_x_minus_b2_x * b1_x_minus_b2_x
        + b1_y_minus_b2_y * b1_y_minus_b2_y;
    const double r12 = sqrt(r12_squared);
    const double b0_x_ddot = -(G * m_b1 * b0_x_minus_b1_x / (r01 * r01 * r01)
        + G * m_b2 * b0_x_minus_b2_x / (r02 * r02 * r02));
    const double b0_y_ddot = -(G * m_b1 * b0_y_minus_b1_y / (r01 * r01 * r01)
        + G * m_b2 * b0_y_minus_b2_y / (r02 * r02 * r02));
    const double b1_x_ddot = G * m_b0 * b0_x_minus_b1_x / (r01 * r01 * r01)
        - G * m_b2 * b1_x_minus_b2_x / (r12 * r12 * r12);
    const double b1_y_ddot = G * m_b0 * b0_y_minus_b1_y / (r01 * r01 * r01)
        - G * m_b2 * b1_y_minus_b2_y / (r12 * r12 * r12);
    const double b2_x_ddot = G * m_b0 * b0_x_minus_b2_x / (r02 * r02 * r02)
        + G * m_b1 * b1_x_minus_b2_x / (r12 * r12 * r12);
    const double b2_y_ddot = G * m_b0 * b0_y_minus_b2_y / (r02 * r02 * r02)
        + G * m_b1 * b1_y_minus_b2_y / (r12 * r12 * r12);
    (void)t;
    dydt[0] = b0_x_dot;
    dydt[1] = b0_y_dot;
    dydt[2] = b1_x_dot;
    dydt[3] = b1_y_dot;
    dydt[4] = b2_x_dot;
    dydt[5] = b2_y_dot;
    dydt[6] = b0_x_ddot;
    dydt[7] = b0_y_ddot;
    dydt[8] = b1_x_ddot;
    dydt[9] = b1_y_ddot;
    dydt[10] = b2_x_ddot;
    dydt[11] = b2_y_ddot;
    return isfinite(dydt[0] + dydt[1] + dydt[2] + dydt[3] + dydt[4] + dydt[5] + dydt[6]
        + dydt[7] + dydt[8] + dydt[9] + dydt[10] + dydt[11]) ? 0 : -1;
}

// One step of the classical Runge-Kutta method, in place.
int figure_eight_step(double t, double *y, double dt, const double *params) {
    double k1[12], k2[12], k3[12], k4[12], stage[12];
    if (figure_eight_rhs(t, y, params, k1)) return -1;
    for (int i = 0; i < 12; i++) stage[i] = y[i] + dt / 2 * k1[i];
    if (figure_eight_rhs(t + dt / 2, stage, params, k2)) return -1;
    for (int i = 0; i < 12; i++) stage[i] = y[i] + dt / 2 * k2[i];
    if (figure_eight_rhs(t + dt / 2, stage, params, k3)) return -1;
    for (int i = 0; i < 12; i++) stage[i] = y[i] + dt * k3[i];
    if (figure_eight_rhs(t + dt, stage, params, k4)) return -1;
    for (int i = 0; i < 12; i++) y[i] += dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    return 0;
}
