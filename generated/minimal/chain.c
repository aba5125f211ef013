// chain. Exported by modelc.
#include "chain.h"
#include <math.h>

static const double PARAMS[] = {1.0, 0.4, 9.81};

// Gaussian elimination on n rows, each a row of M and then its entry of f. a then starts with x.
static void solve(int n, double *a) {
    const int width = n + 1;
    for (int j = 0; j < n; j++) {
        for (int i = j + 1; i < n; i++) {
            if (fabs(a[i * width + j]) <= fabs(a[j * width + j])) continue;
            for (int k = 0; k < width; k++) {
                const double kept = a[i * width + k];
                a[i * width + k] = a[j * width + k];
                a[j * width + k] = kept;
            }
        }
        for (int i = 0; i < n; i++) {
            const double share = a[i * width + j] / a[j * width + j];
            for (int k = j; k < width && i != j; k++) a[i * width + k] -= share * a[j * width + k];
        }
    }
    for (int i = 0; i < n; i++) a[i] = a[i * width + n] / a[i * width + i];
}

int chain_initial(const double *params, double *y) {
    (void)params;
    y[0] = 1.5707963267948966;
    y[1] = 1.5707963267948966;
    y[2] = 1.5707963267948966;
    y[3] = 1.5707963267948966;
    y[4] = 1.5707963267948966;
    y[5] = 0.0;
    y[6] = 0.0;
    y[7] = 0.0;
    y[8] = 0.0;
    y[9] = 0.0;
    return 0;
}

int chain_rhs(double t, const double *y, const double *params, double *dydt) {
    if (!params) params = PARAMS;
    const double m = params[0], l = params[1], g = params[2];
    const double theta1 = y[0], theta2 = y[1], theta3 = y[2], theta4 = y[3], theta5 = y[4],
        theta1_dot = y[5], theta2_dot = y[6], theta3_dot = y[7], theta4_dot = y[8],
        theta5_dot = y[9];
    const double M11 = 5.0 * m * l * l;
    const double M22 = 4.0 * m * l * l;
    const double theta1_minus_theta2 = theta1 - theta2;
    const double M12 = M22 * cos(theta1_minus_theta2);
    const double M33 = 3.0 * m * l * l;
    const double theta1_minus_theta3 = theta1 - theta3;
    const double M13 = M33 * cos(theta1_minus_theta3);
    const double M44 = 2.0 * m * l * l;
    const double theta1_minus_theta4 = theta1 - theta4;
    const double M14 = M44 * cos(theta1_minus_theta4);
    const double M55 = m * l * l;
    const double theta1_minus_theta5 = theta1 - theta5;
    const double M15 = M55 * cos(theta1_minus_theta5);
    const double theta2_minus_theta3 = theta2 - theta3;
    const double M23 = M33 * cos(theta2_minus_theta3);
    const double theta2_minus_theta4 = theta2 - theta4;
    const double M24 = M44 * cos(theta2_minus_theta4);
    const double theta2_minus_theta5 = theta2 - theta5;
    const double M25 = M55 * cos(theta2_minus_theta5);
    const double theta3_minus_theta4 = theta3 - theta4;
    const double M34 = M44 * cos(theta3_minus_theta4);
    const double theta3_minus_theta5 = theta3 - theta5;
    const double M35 = M55 * cos(theta3_minus_theta5);
    const double theta4_minus_theta5 = theta4 - theta5;
    const double M45 = M55 * cos(theta4_minus_theta5);
    const double sin_theta1_minus_theta2 = sin(theta1_minus_theta2);
    const double sin_theta1_minus_theta3 = sin(theta1_minus_theta3);
    const double sin_theta1_minus_theta4 = sin(theta1_minus_theta4);
    const double sin_theta1_minus_theta5 = sin(theta1_minus_theta5);
    const double f1 = -(M22 * theta2_dot * theta2_dot * sin_theta1_minus_theta2
        + M33 * theta3_dot * theta3_dot * sin_theta1_minus_theta3
        + M44 * theta4_dot * theta4_dot * sin_theta1_minus_theta4
        + M55 * theta5_dot * theta5_dot * sin_theta1_minus_theta5
        + 5.0 * g * l * m * sin(theta1));
    const double sin_theta2_minus_theta3 = sin(theta2_minus_theta3);
    const double sin_theta2_minus_theta4 = sin(theta2_minus_theta4);
    const double sin_theta2_minus_theta5 = sin(theta2_minus_theta5);
    const double f2 = M22 * theta1_dot * theta1_dot * sin_theta1_minus_theta2
        - M33 * theta3_dot * theta3_dot * sin_theta2_minus_theta3
        - M44 * theta4_dot * theta4_dot * sin_theta2_minus_theta4
        - M55 * theta5_dot * theta5_dot * sin_theta2_minus_theta5
        - 4.0 * g * l * m * sin(theta2);
    const double sin_theta3_minus_theta4 = sin(theta3_minus_theta4);
    const double sin_theta3_minus_theta5 = sin(theta3_minus_theta5);
    const double f3 = M33 * theta1_dot * theta1_dot * sin_theta1_minus_theta3
        + M33 * theta2_dot * theta2_dot * sin_theta2_minus_theta3
        - M44 * theta4_dot * theta4_dot * sin_theta3_minus_theta4
        - M55 * theta5_dot * theta5_dot * sin_theta3_minus_theta5
        - 3.0 * g * l * m * sin(theta3);
    const double sin_theta4_minus_theta5 = sin(theta4_minus_theta5);
    const double f4 = M44 * theta1_dot * theta1_dot * sin_theta1_minus_theta4
        + M44 * theta2_dot * theta2_dot * sin_theta2_minus_theta4
        + M44 * theta3_dot * theta3_dot * sin_theta3_minus_theta4
        - M55 * theta5_dot * theta5_dot * sin_theta4_minus_theta5
        - 2.0 * g * l * m * sin(theta4);
    const double f5 = M55 * theta1_dot * theta1_dot * sin_theta1_minus_theta5
        + M55 * theta2_dot * theta2_dot * sin_theta2_minus_theta5
        + M55 * theta3_dot * theta3_dot * sin_theta3_minus_theta5
        + M55 * theta4_dot * theta4_dot * sin_theta4_minus_theta5 - g * l * m * sin(theta5);
    double accelerations[] = {M11, M12, M13, M14, M15, f1, M12, M22, M23, M24, M25, f2, M13,
        M23, M33, M34, M35, f3, M14, M24, M34, M44, M45, f4, M15, M25, M35, M45, M55, f5};
    solve(5, accelerations);
    const double theta1_ddot = accelerations[0];
    const double theta2_ddot = accelerations[1];
    const double theta3_ddot = accelerations[2];
    const double theta4_ddot = accelerations[3];
    const double theta5_ddot = accelerations[4];
    (void)t;
    dydt[0] = theta1_dot;
    dydt[1] = theta2_dot;
    dydt[2] = theta3_dot;
    dydt[3] = theta4_dot;
    dydt[4] = theta5_dot;
    dydt[5] = theta1_ddot;
    dydt[6] = theta2_ddot;
    dydt[7] = theta3_ddot;
    dydt[8] = theta4_ddot;
    dydt[9] = theta5_ddot;
    return isfinite(dydt[0] + dydt[1] + dydt[2] + dydt[3] + dydt[4] + dydt[5] + dydt[6]
        + dydt[7] + dydt[8] + dydt[9]) ? 0 : -1;
}

// One step of the classical Runge-Kutta method, in place.
int chain_step(double t, double *y, double dt, const double *params) {
    double k1[10], k2[10], k3[10], k4[10], stage[10];
    if (chain_rhs(t, y, params, k1)) return -1;
    for (int i = 0; i < 10; i++) stage[i] = y[i] + dt / 2 * k1[i];
    if (chain_rhs(t + dt / 2, stage, params, k2)) return -1;
    for (int i = 0; i < 10; i++) stage[i] = y[i] + dt / 2 * k2[i];
    if (chain_rhs(t + dt / 2, stage, params, k3)) return -1;
    for (int i = 0; i < 10; i++) stage[i] = y[i] + dt * k3[i];
    if (chain_rhs(t + dt, stage, params, k4)) return -1;
    for (int i = 0; i < 10; i++) y[i] += dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    return 0;
}
