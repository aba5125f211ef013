// rolling_disc. Exported by modelc.
//
//     x'' = lambda_roll_x/m
//     y'' = lambda_roll_y/m - g*sin(slope)
//     heading'' = 0
//     spin'' = -2*(lambda_roll_x*cos(heading) + lambda_roll_y*sin(heading))/(m*r)
//     x' - r*cos(heading)*spin' = 0
//     y' - r*sin(heading)*spin' = 0
#include "rolling_disc.h"
#include <math.h>

static const double PARAMS[] = {1.0, 0.3, 9.81, 0.2};

// The nearest velocities that the constraints allow.
static int correct_velocities(double t, double *state, const double *params) {
    if (!params) params = PARAMS;
    const double m = params[0], r = params[1];
    const double x = state[0], y = state[1], heading = state[2], spin = state[3],
        x_dot = state[4], y_dot = state[5], heading_dot = state[6], spin_dot = state[7];
    const double cos_heading = cos(heading);
    const double roll_x_miss = x_dot - r * spin_dot * cos_heading;
    const double sin_heading = sin(heading);
    const double roll_y_miss = y_dot - r * spin_dot * sin_heading;
    const double r_cos_heading = r * cos_heading;
    const double v1 = r_cos_heading / (0.5 * m * r * r);
    const double v2 = 1.0 / m + r_cos_heading * v1;
    const double v3 = v2 == 0.0 ? 1.0 : v2;
    const double r_sin_heading = r * sin_heading;
    const double v4 = r_sin_heading * v1;
    const double v5 = v4 / v3;
    const double v6 = r_sin_heading / (0.5 * m * r * r);
    const double v7 = 1.0 / m + r_sin_heading * v6;
    const double v8 = (roll_y_miss - v5 * roll_x_miss) / ((v7 == 0.0 ? 1.0 : v7) - v5 * v4);
    const double v9 = roll_x_miss / v3 - v5 * v8;
    const double x_dot_projected = x_dot - 1.0 / m * v9;
    const double y_dot_projected = y_dot - 1.0 / m * v8;
    const double spin_dot_projected = spin_dot + v1 * v9 + v6 * v8;
    (void)t;
    state[0] = x;
    state[1] = y;
    state[2] = heading;
    state[3] = spin;
    state[4] = x_dot_projected;
    state[5] = y_dot_projected;
    state[6] = heading_dot;
    state[7] = spin_dot_projected;
    return 0;
}

// A Newton step in the initial values that were not given.
static int correct_start(double t, double *state, const double *params) {
    if (!params) params = PARAMS;
    const double r = params[1];
    const double x = state[0], y = state[1], heading = state[2], spin = state[3],
        x_dot = state[4], y_dot = state[5], heading_dot = state[6], spin_dot = state[7];
    const double roll_x_miss = x_dot - r * spin_dot * cos(heading);
    const double roll_y_miss = y_dot - r * spin_dot * sin(heading);
    (void)t;
    state[0] = x;
    state[1] = y;
    state[2] = heading;
    state[3] = spin;
    state[4] = x_dot - roll_x_miss;
    state[5] = y_dot - roll_y_miss;
    state[6] = heading_dot;
    state[7] = spin_dot;
    return 0;
}

// 0 if the constraints hold to half of the digits.
static int check_constraints(double t, const double *state, const double *params) {
    if (!params) params = PARAMS;
    const double r = params[1];
    const double heading = state[2], x_dot = state[4], y_dot = state[5], heading_dot = state[6],
        spin_dot = state[7];
    const double cos_heading = cos(heading);
    const double r_spin_dot_cos_heading = r * spin_dot * cos_heading;
    const double roll_x_miss = x_dot - r_spin_dot_cos_heading;
    const double J1_4 = -r * cos_heading;
    const double sin_heading = sin(heading);
    const double r_spin_dot_sin_heading = r * spin_dot * sin_heading;
    const double roll_y_miss = y_dot - r_spin_dot_sin_heading;
    const double J2_4 = -r * sin_heading;
    const double abs_x_dot = fabs(x_dot);
    const double abs_y_dot = fabs(y_dot);
    const double v1 = abs_x_dot + abs_y_dot + fabs(heading_dot) + fabs(spin_dot);
    (void)t;
    return fabs(roll_x_miss) <= 1e-08 * (abs_x_dot + fabs(r_spin_dot_cos_heading)
        + v1 * (1.0 + fabs(J1_4))) && fabs(roll_y_miss) <= 1e-08 * (abs_y_dot
        + fabs(r_spin_dot_sin_heading) + v1 * (1.0 + fabs(J2_4))) ? 0 : -1;
}

int rolling_disc_initial(const double *params, double *y) {
    (void)params;
    y[0] = 0.0;
    y[1] = 0.0;
    y[2] = 0.0;
    y[3] = 0.0;
    y[4] = 0.6;
    y[5] = 0.0;
    y[6] = 1.0;
    y[7] = 2.0;
    for (int i = 0; i < 30; i++) correct_start(0, y, params);
    return check_constraints(0, y, params);
}

int rolling_disc_rhs(double t, const double *state, const double *params, double *dydt) {
    if (!params) params = PARAMS;
    const double m = params[0], r = params[1], g = params[2], slope = params[3];
    const double heading = state[2], x_dot = state[4], y_dot = state[5], heading_dot = state[6],
        spin_dot = state[7];
    const double cos_heading = cos(heading);
    const double roll_x_miss = x_dot - r * spin_dot * cos_heading;
    const double sin_heading = sin(heading);
    const double roll_y_miss = y_dot - r * spin_dot * sin_heading;
    const double r_cos_heading = r * cos_heading;
    const double v1 = r_cos_heading / (0.5 * m * r * r);
    const double v2 = 1.0 / m + r_cos_heading * v1;
    const double v3 = v2 == 0.0 ? 1.0 : v2;
    const double r_sin_heading = r * sin_heading;
    const double v4 = r_sin_heading * v1;
    const double v5 = v4 / v3;
    const double v6 = r_sin_heading / (0.5 * m * r * r);
    const double v7 = 1.0 / m + r_sin_heading * v6;
    const double v8 = (v7 == 0.0 ? 1.0 : v7) - v5 * v4;
    const double v9 = (roll_y_miss - v5 * roll_x_miss) / v8;
    const double v10 = roll_x_miss / v3 - v5 * v9;
    const double spin_dot_projected = spin_dot + v1 * v10 + v6 * v9;
    const double v11 = r * heading_dot * spin_dot_projected * sin_heading;
    const double g_m_sin_slope_over_m = g * m * sin(slope) / m;
    const double lambda_roll_y = (g_m_sin_slope_over_m
        + r * heading_dot * spin_dot_projected * cos_heading + v5 * v11) / v8;
    const double minus_lambda_roll_x = v11 / v3 + v5 * lambda_roll_y;
    const double x_dot_projected = x_dot - 1.0 / m * v10;
    const double y_dot_projected = y_dot - 1.0 / m * v9;
    const double x_ddot = -1.0 / m * minus_lambda_roll_x;
    const double y_ddot = 1.0 / m * lambda_roll_y - g_m_sin_slope_over_m;
    const double spin_ddot = v1 * minus_lambda_roll_x - v6 * lambda_roll_y;
    (void)t;
    dydt[0] = x_dot_projected;
    dydt[1] = y_dot_projected;
    dydt[2] = heading_dot;
    dydt[3] = spin_dot_projected;
    dydt[4] = x_ddot;
    dydt[5] = y_ddot;
    dydt[6] = 0.0;
    dydt[7] = spin_ddot;
    return isfinite(dydt[0] + dydt[1] + dydt[2] + dydt[3] + dydt[4] + dydt[5] + dydt[6]
        + dydt[7]) ? 0 : -1;
}

// One step of the classical Runge-Kutta method, in place, projected onto the constraints.
int rolling_disc_step(double t, double *y, double dt, const double *params) {
    double k1[8], k2[8], k3[8], k4[8], stage[8];
    if (rolling_disc_rhs(t, y, params, k1)) return -1;
    for (int i = 0; i < 8; i++) stage[i] = y[i] + dt / 2 * k1[i];
    if (rolling_disc_rhs(t + dt / 2, stage, params, k2)) return -1;
    for (int i = 0; i < 8; i++) stage[i] = y[i] + dt / 2 * k2[i];
    if (rolling_disc_rhs(t + dt / 2, stage, params, k3)) return -1;
    for (int i = 0; i < 8; i++) stage[i] = y[i] + dt * k3[i];
    if (rolling_disc_rhs(t + dt, stage, params, k4)) return -1;
    for (int i = 0; i < 8; i++) y[i] += dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    return correct_velocities(t + dt, y, params);
}
