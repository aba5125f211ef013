// slider_crank. Exported by modelc.
//
//     theta'' = 2*r*lambda_rod*x*sin(theta)/J
//     x'' = -2*(r*cos(theta) - x)*lambda_rod/m
//     r**2*sin(theta)**2 - l**2 + (x - r*cos(theta))**2 = 0
#include "slider_crank.h"
#include <math.h>

static const double PARAMS[] = {0.1, 1.0, 0.3, 1.0};

// A Newton step of the positions towards the constraints.
static int correct_positions(double t, double *y, const double *params) {
    if (!params) params = PARAMS;
    const double J = params[0], m = params[1], r = params[2], l = params[3];
    const double theta = y[0], x = y[1], theta_dot = y[2], x_dot = y[3];
    const double sin_theta = sin(theta);
    const double cos_theta = cos(theta);
    const double x_minus_r_cos_theta = x - r * cos_theta;
    const double rod_miss = r * r * sin_theta * sin_theta - l * l
        + x_minus_r_cos_theta * x_minus_r_cos_theta;
    const double J1_1 = 2.0 * r * sin_theta * x;
    const double J1_2 = 2.0 * x - 2.0 * r * cos_theta;
    const double v1 = J1_1 * J1_1 / J + J1_2 * J1_2 / m;
    const double v2 = rod_miss / (v1 == 0.0 ? 1.0 : v1);
    (void)t;
    y[0] = theta - J1_1 / J * v2;
    y[1] = x - J1_2 / m * v2;
    y[2] = theta_dot;
    y[3] = x_dot;
    return 0;
}

// The nearest velocities that the constraints allow.
static int correct_velocities(double t, double *y, const double *params) {
    if (!params) params = PARAMS;
    const double J = params[0], m = params[1], r = params[2];
    const double theta = y[0], x = y[1], theta_dot = y[2], x_dot = y[3];
    const double sin_theta = sin(theta);
    const double J1_1 = 2.0 * r * sin_theta * x;
    const double cos_theta = cos(theta);
    const double J1_2 = 2.0 * x - 2.0 * r * cos_theta;
    const double v1 = J1_1 * J1_1 / J + J1_2 * J1_2 / m;
    const double v2 = (2.0 * r * theta_dot * sin_theta * x - 2.0 * r * x_dot * cos_theta
        + 2.0 * x_dot * x) / (v1 == 0.0 ? 1.0 : v1);
    const double theta_dot_projected = theta_dot - J1_1 / J * v2;
    const double x_dot_projected = x_dot - J1_2 / m * v2;
    (void)t;
    y[0] = theta;
    y[1] = x;
    y[2] = theta_dot_projected;
    y[3] = x_dot_projected;
    return 0;
}

// A Newton step in the initial values that were not given.
static int correct_start(double t, double *y, const double *params) {
    if (!params) params = PARAMS;
    const double r = params[2], l = params[3];
    const double theta = y[0], x = y[1], theta_dot = y[2], x_dot = y[3];
    const double sin_theta = sin(theta);
    const double cos_theta = cos(theta);
    const double x_minus_r_cos_theta = x - r * cos_theta;
    const double rod_miss = r * r * sin_theta * sin_theta - l * l
        + x_minus_r_cos_theta * x_minus_r_cos_theta;
    const double J1_2 = 2.0 * x - 2.0 * r * cos_theta;
    const double v1 = J1_2 * J1_2 == 0.0 ? 1.0 : J1_2 * J1_2;
    (void)t;
    y[0] = theta;
    y[1] = x - J1_2 * rod_miss / v1;
    y[2] = theta_dot;
    y[3] = x_dot - J1_2 * (2.0 * r * theta_dot * sin_theta * x - 2.0 * r * x_dot * cos_theta
        + 2.0 * x_dot * x) / v1;
    return 0;
}

// 0 if the constraints hold to half of the digits.
static int check_constraints(double t, const double *y, const double *params) {
    if (!params) params = PARAMS;
    const double r = params[2], l = params[3];
    const double theta = y[0], x = y[1], theta_dot = y[2], x_dot = y[3];
    const double sin_theta = sin(theta);
    const double r_squared_sin_theta_squared = r * r * sin_theta * sin_theta;
    const double cos_theta = cos(theta);
    const double x_minus_r_cos_theta = x - r * cos_theta;
    const double x_minus_r_cos_theta_squared = x_minus_r_cos_theta * x_minus_r_cos_theta;
    const double rod_miss = r_squared_sin_theta_squared - l * l + x_minus_r_cos_theta_squared;
    const double J1_1 = 2.0 * r * sin_theta * x;
    const double J1_2 = 2.0 * x - 2.0 * r * cos_theta;
    const double abs_J1_1_plus_abs_J1_2 = fabs(J1_1) + fabs(J1_2);
    const double v1 = 2.0 * r * theta_dot * sin_theta * x;
    const double v2 = 2.0 * r * x_dot * cos_theta;
    const int v3 = fabs(rod_miss) <= 1e-08 * (fabs(r_squared_sin_theta_squared) + fabs(l * l)
        + fabs(x_minus_r_cos_theta_squared) + (fabs(theta) + fabs(x)) * abs_J1_1_plus_abs_J1_2)
        && fabs(v1 - v2 + 2.0 * x_dot * x) <= 1e-08 * (fabs(v1) + fabs(v2)
        + fabs(2.0 * x_dot * x) + (fabs(theta_dot) + fabs(x_dot)) * abs_J1_1_plus_abs_J1_2);
    (void)t;
    return v3 ? 0 : -1;
}

int slider_crank_initial(const double *params, double *y) {
    (void)params;
    y[0] = 1.0;
    y[1] = 1.1297029035247306;
    y[2] = 4.0;
    y[3] = -1.1789171776193315;
    for (int i = 0; i < 30; i++) correct_start(0, y, params);
    return check_constraints(0, y, params);
}

int slider_crank_rhs(double t, const double *y, const double *params, double *dydt) {
    if (!params) params = PARAMS;
    const double J = params[0], m = params[1], r = params[2];
    const double theta = y[0], x = y[1], theta_dot = y[2], x_dot = y[3];
    const double sin_theta = sin(theta);
    const double J1_1 = 2.0 * r * sin_theta * x;
    const double cos_theta = cos(theta);
    const double J1_2 = 2.0 * x - 2.0 * r * cos_theta;
    const double v1 = J1_1 * J1_1 / J + J1_2 * J1_2 / m;
    const double v2 = v1 == 0.0 ? 1.0 : v1;
    const double v3 = (2.0 * r * theta_dot * sin_theta * x - 2.0 * r * x_dot * cos_theta
        + 2.0 * x_dot * x) / v2;
    const double theta_dot_projected = theta_dot - J1_1 / J * v3;
    const double x_dot_projected = x_dot - J1_2 / m * v3;
    const double minus_lambda_rod = (2.0 * r * theta_dot_projected * theta_dot_projected * cos_theta * x
        + 4.0 * r * theta_dot_projected * x_dot_projected * sin_theta
        + 2.0 * x_dot_projected * x_dot_projected) / v2;
    const double theta_ddot = -J1_1 / J * minus_lambda_rod;
    const double x_ddot = -J1_2 / m * minus_lambda_rod;
    (void)t;
    dydt[0] = theta_dot_projected;
    dydt[1] = x_dot_projected;
    dydt[2] = theta_ddot;
    dydt[3] = x_ddot;
    return isfinite(dydt[0] + dydt[1] + dydt[2] + dydt[3]) ? 0 : -1;
}

// One step of the classical Runge-Kutta method, in place, projected onto the constraints.
int slider_crank_step(double t, double *y, double dt, const double *params) {
    double k1[4], k2[4], k3[4], k4[4], stage[4];
    if (slider_crank_rhs(t, y, params, k1)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt / 2 * k1[i];
    if (slider_crank_rhs(t + dt / 2, stage, params, k2)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt / 2 * k2[i];
    if (slider_crank_rhs(t + dt / 2, stage, params, k3)) return -1;
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt * k3[i];
    if (slider_crank_rhs(t + dt, stage, params, k4)) return -1;
    for (int i = 0; i < 4; i++) y[i] += dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    for (int i = 0; i < 4; i++) correct_positions(t + dt, y, params);
    return correct_velocities(t + dt, y, params);
}
