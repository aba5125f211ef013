/* Model rolling_disc, exported by modelc. Export it again rather than edit it.
 *
 *     x'' = lambda_roll_x/m
 *     y'' = lambda_roll_y/m - g*sin(slope)
 *     heading'' = 0
 *     spin'' = -2*(lambda_roll_x*cos(heading) + lambda_roll_y*sin(heading))/(m*r)
 *     x' - r*cos(heading)*spin' = 0
 *     y' - r*sin(heading)*spin' = 0
 *
 * States:     x, y, heading, spin, x_dot, y_dot, heading_dot, spin_dot
 * Parameters: m = 1, r = 0.3, g = 9.81, slope = 0.2
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       0 operations in the right-hand side, some of them in loops
 * Stack:      1.1 KiB of arrays, at most 10.0 KiB in all
 *
 *     double t = 0, y[ROLLING_DISC_NSTATES];
 *     rolling_disc_initial(NULL, y);
 *     rolling_disc_advance(&t, y, 10, 0.01, NULL);
 */
#include "rolling_disc.h"

#include <float.h>
#include <math.h>
#include <string.h>

#ifdef __GNUC__
#define HOT inline __attribute__((always_inline))
#else
#define HOT inline
#endif

// All that a run remembers between steps.
typedef struct {
    double t, y[8], p[4], t_end, dt, t_start, direction, h, t_new, y_new[8], unmet[1];
    long long status, steps, grid_index, grid_count;
} Run;
static const int status_ok = ROLLING_DISC_OK, status_done = 1,
    status_nonfinite = ROLLING_DISC_NONFINITE, status_singular = ROLLING_DISC_SINGULAR,
    status_too_many_steps = ROLLING_DISC_TOO_MANY_STEPS,
    status_contradiction = ROLLING_DISC_CONTRADICTION,
    status_bad_argument = ROLLING_DISC_BAD_ARGUMENT;

static const double nudges[8] = {0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0};

static const double nudges_2[8] = {0.0, 0.0, 0.0, 0.0, -0.9721359549995796, -0.5901699437494745, 0.0, -0.8262379212492643};

static const double free_states[8] = {1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0};

static inline double maximum(double a, double b) {
    return a > b || a != a ? a : b;
}

// dy/dt, the multipliers, and the rates of the guards.
static inline void motion(const double *y, const double *p, double *dydt, double *multipliers) {
    const double heading = y[2], x_dot = y[4], y_dot = y[5], heading_dot = y[6],
        spin_dot = y[7], m = p[0], r = p[1], g = p[2], slope = p[3];
    const double v1 = 1.0 / m;
    const double r_spin_dot = r * spin_dot;
    const double cos_heading = cos(heading);
    const double v2 = x_dot - r_spin_dot * cos_heading;
    const double r_cos_heading = r * cos_heading;
    const double v3 = 1.0 / (0.5 * (m * (r * r)));
    const double v4 = r_cos_heading * v3;
    const double v5 = v1 + r_cos_heading * v4;
    const double v6 = 1.0 + pow(DBL_EPSILON, 0.64);
    const double v7 = 1.0 / (v5 == 0.0 ? 1.0 : v5 * v6);
    const double sin_heading = sin(heading);
    const double r_sin_heading = r * sin_heading;
    const double v8 = r_sin_heading * v4;
    const double v9 = v8 * v7;
    const double v10 = y_dot - r_spin_dot * sin_heading;
    const double v11 = r_sin_heading * v3;
    const double v12 = v1 + r_sin_heading * v11;
    const double v13 = 1.0 / ((v12 == 0.0 ? 1.0 : v12 * v6) - v9 * v8);
    const double v14 = (v10 - v9 * v2) * v13;
    const double v15 = v2 * v7 - v9 * v14;
    const double v16 = v1 * v15;
    const double v17 = v4 * v15 + v11 * v14;
    const double v18 = v2 - (v16 + r_cos_heading * v17);
    const double v19 = v1 * v14;
    const double v20 = (v10 - (v19 + r_sin_heading * v17) - v9 * v18) * v13;
    const double v21 = v18 * v7 - v9 * v20;
    const double v22 = v16 + v1 * v21;
    const double v23 = v17 + v4 * v21 + v11 * v20;
    const double v24 = v2 - (v22 + r_cos_heading * v23);
    const double v25 = v19 + v1 * v20;
    const double v26 = (v10 - (v25 + r_sin_heading * v23) - v9 * v24) * v13;
    const double v27 = v24 * v7 - v9 * v26;
    const double v28 = spin_dot + (v23 + v4 * v27 + v11 * v26);
    const double v29 = r * v28;
    const double v30 = v29 * (heading_dot * sin_heading);
    const double v31 = m * g * sin(slope) * v1;
    const double v32 = v31 + v29 * (heading_dot * cos_heading);
    const double v33 = (v32 + v9 * v30) * v13;
    const double v34 = v30 * v7 + v9 * v33;
    const double v35 = v1 * v34;
    const double v36 = v4 * v34 - v11 * v33;
    const double v37 = v30 - (v35 + r_cos_heading * v36);
    const double v38 = v1 * v33;
    const double v39 = (v38 - r_sin_heading * v36 - v32 - v9 * v37) * v13;
    const double v40 = v37 * v7 - v9 * v39;
    const double v41 = v35 + v1 * v40;
    const double v42 = v36 + v4 * v40 + v11 * v39;
    const double v43 = v30 - (v41 + r_cos_heading * v42);
    const double v44 = v38 - v1 * v39;
    const double v45 = (v44 - r_sin_heading * v42 - v32 - v9 * v43) * v13;
    const double v46 = v43 * v7 - v9 * v45;
    dydt[0] = x_dot - (v22 + v1 * v27);
    dydt[1] = y_dot - (v25 + v1 * v26);
    dydt[2] = heading_dot;
    dydt[3] = v28;
    dydt[4] = -(v41 + v1 * v46);
    dydt[5] = v44 - v1 * v45 - v31;
    dydt[6] = 0.0;
    dydt[7] = v42 + v4 * v46 + v11 * v45;
    multipliers[0] = -(v34 + v40 + v46);
    multipliers[1] = v33 - v39 - v45;
}

// The right-hand side, dy/dt.
static HOT void derivative(const double *y, const double *p, double *dydt) {
    double multipliers[2];
    motion(y, p, dydt, multipliers);
}

// Whether a mass is zero.
static inline int lacks_inertia(const double *p) {
    const double m = p[0], r = p[1];
    const int v1 = m == 0.0;
    const int v2 = v1 || r == 0.0;
    return v1 || v2 || v2;
}

static inline int evaluate_rhs(double t, const double *y, const double *p, double *dydt) {
    double unmet[1];
    (void)t;
    unmet[0] = 0.0;
    derivative(y, p, dydt);
    return lacks_inertia(p) ? status_singular : (unmet[0] != 0.0 ? status_singular : status_ok);
}

// One step of the classical Runge-Kutta method, in place.
static HOT void method_step(double *y, double dt, const double *p) {
    double k1[8], k2[8], k3[8], k4[8], stage[8];
    derivative(y, p, k1);
    for (int i = 0; i < 8; i++) stage[i] = y[i] + 0.5 * dt * k1[i];
    derivative(stage, p, k2);
    for (int i = 0; i < 8; i++) stage[i] = y[i] + 0.5 * dt * k2[i];
    derivative(stage, p, k3);
    for (int i = 0; i < 8; i++) stage[i] = y[i] + dt * k3[i];
    derivative(stage, p, k4);
    for (int i = 0; i < 8; i++) {
        y[i] = y[i] + dt / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
    }
}

// Their change, and the relative error after it.
static inline void correct_velocities(const double *y, const double *p, double *change, double *error) {
    const double heading = y[2], x_dot = y[4], y_dot = y[5], heading_dot = y[6],
        spin_dot = y[7], m = p[0], r = p[1];
    const double v1 = 1.0 / m;
    const double r_spin_dot = r * spin_dot;
    const double cos_heading = cos(heading);
    const double r_spin_dot_cos_heading = r_spin_dot * cos_heading;
    const double v2 = x_dot - r_spin_dot_cos_heading;
    const double r_cos_heading = r * cos_heading;
    const double v3 = 1.0 / (0.5 * (m * (r * r)));
    const double v4 = r_cos_heading * v3;
    const double v5 = v1 + r_cos_heading * v4;
    const double v6 = 1.0 + pow(DBL_EPSILON, 0.64);
    const double v7 = 1.0 / (v5 == 0.0 ? 1.0 : v5 * v6);
    const double sin_heading = sin(heading);
    const double r_sin_heading = r * sin_heading;
    const double v8 = r_sin_heading * v4;
    const double v9 = v8 * v7;
    const double r_spin_dot_sin_heading = r_spin_dot * sin_heading;
    const double v10 = y_dot - r_spin_dot_sin_heading;
    const double v11 = r_sin_heading * v3;
    const double v12 = v1 + r_sin_heading * v11;
    const double v13 = 1.0 / ((v12 == 0.0 ? 1.0 : v12 * v6) - v9 * v8);
    const double v14 = (v10 - v9 * v2) * v13;
    const double v15 = v2 * v7 - v9 * v14;
    const double v16 = v1 * v15;
    const double v17 = v4 * v15 + v11 * v14;
    const double v18 = v2 - (v16 + r_cos_heading * v17);
    const double v19 = v1 * v14;
    const double v20 = (v10 - (v19 + r_sin_heading * v17) - v9 * v18) * v13;
    const double v21 = v18 * v7 - v9 * v20;
    const double v22 = v16 + v1 * v21;
    const double v23 = v17 + v4 * v21 + v11 * v20;
    const double v24 = v2 - (v22 + r_cos_heading * v23);
    const double v25 = v19 + v1 * v20;
    const double v26 = (v10 - (v25 + r_sin_heading * v23) - v9 * v24) * v13;
    const double v27 = v24 * v7 - v9 * v26;
    const double v28 = v22 + v1 * v27;
    const double v29 = v25 + v1 * v26;
    const double v30 = v23 + v4 * v27 + v11 * v26;
    const double v31 = v2 - (v28 + r_cos_heading * v30);
    const double abs_x_dot = fabs(x_dot);
    const double abs_spin_dot = fabs(spin_dot);
    const double v32 = fabs(r_spin_dot) + (fabs(fabs(r) * spin_dot) + fabs(r * abs_spin_dot));
    const double abs_heading = fabs(heading);
    const double v33 = fabs(v32 * cos_heading) + fabs(r_spin_dot * (fabs(cos_heading) + fabs(-abs_heading * sin_heading)));
    const double abs_y_dot = fabs(y_dot);
    const double v34 = abs_x_dot + abs_y_dot + fabs(heading_dot) + abs_spin_dot;
    const double v35 = abs_x_dot + (fabs(r_spin_dot_cos_heading) + v33) + v34 * (1.0 + fabs(-r_cos_heading));
    const double v36 = v10 - (v29 + r_sin_heading * v30);
    const double v37 = fabs(v32 * sin_heading) + fabs(r_spin_dot * (fabs(sin_heading) + fabs(abs_heading * cos_heading)));
    const double v38 = abs_y_dot + (fabs(r_spin_dot_sin_heading) + v37) + v34 * (1.0 + fabs(-r_sin_heading));
    change[0] = -v28;
    change[1] = -v29;
    change[2] = 0.0;
    change[3] = v30;
    error[0] = maximum(maximum(0.0, v31 == 0.0 ? 0.0 : fabs(v31) / v35), v36 == 0.0 ? 0.0 : fabs(v36) / v38);
}

// Move the state onto the constraints: positions, then velocities.
static inline void project(double *y, const double *p, double *unmet) {
    double change[8] = {0}, error[1] = {0};
    correct_velocities(y, p, change, error);
    for (int i = 0; i < 4; i++) y[4 + i] = y[4 + i] + change[i];
    if (error[0] > 0.0001) unmet[0] = 1.0;
}

static inline int take_step(double t, double *y, double dt, const double *p) {
    double unmet[1];
    (void)t;
    unmet[0] = 0.0;
    method_step(y, dt, p);
    project(y, p, unmet);
    return lacks_inertia(p) ? status_singular : (unmet[0] != 0.0 ? status_singular : status_ok);
}

// The initial values, as declared.
static inline void declared_state(const double *p, double *y) {
    (void)p;
    y[0] = 0.0; y[1] = 0.0; y[2] = 0.0; y[3] = 0.0;
    y[4] = 0.0; y[5] = 0.0; y[6] = 1.0; y[7] = 2.0;
}

// A Newton step, and the residuals before it.
static inline void start_step(double *change, double *values, double *weights, double *allowed) {
    change[0] = 0.0; change[1] = 0.0; change[2] = 0.0; change[3] = 0.0;
    change[4] = 0.0; change[5] = 0.0; change[6] = 0.0; change[7] = 0.0;
    values[0] = 0.0; weights[0] = 1.0; allowed[0] = 0.0; values[1] = 0.0;
    weights[1] = 1.0; allowed[1] = 0.0;
}

// A Newton step, and the residuals before it.
static inline void start_step_2(const double *y, const double *p, const double *free, double *change, double *values, double *weights, double *allowed) {
    const double heading = y[2], x_dot = y[4], y_dot = y[5], spin_dot = y[7], r = p[1];
    const double r_spin_dot = r * spin_dot;
    const double cos_heading = cos(heading);
    const double r_spin_dot_cos_heading = r_spin_dot * cos_heading;
    const double v1 = x_dot - r_spin_dot_cos_heading;
    const double r_cos_heading = r * cos_heading;
    const double v2 = r_cos_heading * free[7];
    const double v3 = free[4] * free[4] + v2 * v2;
    const double v4 = 1.0 + pow(DBL_EPSILON, 0.64);
    const double v5 = 1.0 / (v3 == 0.0 ? 1.0 : v3 * v4);
    const double sin_heading = sin(heading);
    const double r_sin_heading = r * sin_heading;
    const double v6 = r_sin_heading * free[7];
    const double v7 = v6 * v2;
    const double v8 = v7 * v5;
    const double r_spin_dot_sin_heading = r_spin_dot * sin_heading;
    const double v9 = y_dot - r_spin_dot_sin_heading;
    const double v10 = free[5] * free[5] + v6 * v6;
    const double v11 = 1.0 / ((v10 == 0.0 ? 1.0 : v10 * v4) - v8 * v7);
    const double v12 = (v9 - v8 * v1) * v11;
    const double v13 = v1 * v5 - v8 * v12;
    const double v14 = free[4] * v13;
    const double v15 = v2 * v13 + v6 * v12;
    const double v16 = v1 - (free[4] * v14 + v2 * v15);
    const double v17 = free[5] * v12;
    const double v18 = (v9 - (free[5] * v17 + v6 * v15) - v8 * v16) * v11;
    const double v19 = v16 * v5 - v8 * v18;
    const double v20 = v14 + free[4] * v19;
    const double v21 = v15 + v2 * v19 + v6 * v18;
    const double v22 = v1 - (free[4] * v20 + v2 * v21);
    const double v23 = v17 + free[5] * v18;
    const double v24 = (v9 - (free[5] * v23 + v6 * v21) - v8 * v22) * v11;
    const double v25 = v22 * v5 - v8 * v24;
    const double v26 = 1.0 + fabs(-r_cos_heading);
    const double sqrt_DBL_EPSILON = sqrt(DBL_EPSILON);
    const double abs_x_dot = fabs(x_dot);
    const double abs_spin_dot = fabs(spin_dot);
    const double v27 = fabs(r_spin_dot) + (fabs(fabs(r) * spin_dot) + fabs(r * abs_spin_dot));
    const double abs_heading = fabs(heading);
    const double v28 = fabs(v27 * cos_heading) + fabs(r_spin_dot * (fabs(cos_heading) + fabs(-abs_heading * sin_heading)));
    const double abs_y_dot = fabs(y_dot);
    const double v29 = maximum(maximum(maximum(0.0, abs_x_dot), abs_y_dot), abs_spin_dot);
    const double v30 = 1.0 + fabs(-r_sin_heading);
    const double v31 = fabs(v27 * sin_heading) + fabs(r_spin_dot * (fabs(sin_heading) + fabs(abs_heading * cos_heading)));
    change[0] = 0.0; change[1] = 0.0; change[2] = 0.0; change[3] = 0.0;
    change[4] = -(v20 + free[4] * v25);
    change[5] = -(v23 + free[5] * v24);
    change[6] = 0.0;
    change[7] = v21 + v2 * v25 + v6 * v24;
    values[0] = v1;
    weights[0] = v26 > 0.0 ? 1.0 / v26 : 1.0;
    allowed[0] = sqrt_DBL_EPSILON * (abs_x_dot + (fabs(r_spin_dot_cos_heading) + v28) + v29 * v26);
    values[1] = v9;
    weights[1] = v30 > 0.0 ? 1.0 / v30 : 1.0;
    allowed[1] = sqrt_DBL_EPSILON * (abs_y_dot + (fabs(r_spin_dot_sin_heading) + v31) + v29 * v30);
}

// Change the free initial values as little as is needed.
static inline int make_consistent(double *y, const double *free, const double *p, double *missed_positions, double *missed_velocities) {
    double guess[8] = {0}, now[8] = {0}, trial[8] = {0}, change[8] = {0}, unused[8] = {0};
    double values[2] = {0}, weights[2] = {0}, allowed[2] = {0}, tried_values[2] = {0};
    double tried_weights[2] = {0}, tried_allowed[2] = {0}, negligible[2] = {0};
    double guess_2[8] = {0}, now_2[8] = {0}, trial_2[8] = {0}, change_2[8] = {0};
    double unused_2[8] = {0}, values_2[2] = {0}, weights_2[2] = {0}, allowed_2[2] = {0};
    double tried_values_2[2] = {0}, tried_weights_2[2] = {0}, tried_allowed_2[2] = {0};
    double negligible_2[2] = {0};
    for (int i = 0; i < 8; i++) guess[i] = y[i];
    double extent = 0.0;
    for (int i = 0; i < 8; i++) extent = maximum(extent, fabs(y[i]));
    long long attempt = 0;
    double nudge = 0.0;
    int is_met = 0;
    while (!is_met && attempt < 10) {
        for (int i = 0; i < 8; i++) now[i] = guess[i] + nudge * free[i] * nudges[i];
        start_step(change, values, weights, allowed);
        // Where every size is zero, a miss passes once it is negligible beside the first.
        for (int i = 0; i < 2; i++) {
            const double v1 = fabs(values[i]);
            negligible[i] = v1 < INFINITY ? DBL_EPSILON * DBL_EPSILON * v1 : 0.0;
        }
        long long iteration = 0;
        int improves = 1;
        while (improves && iteration < 160) {
            start_step(change, values, weights, allowed);
            double merit = 0.0;
            for (int i = 0; i < 2; i++) {
                const double v2 = values[i] * weights[i];
                merit = merit + v2 * v2;
            }
            double share = 1.0;
            improves = 0;
            iteration = iteration + 1;
            double extent_2 = 0.0;
            for (int i = 0; i < 8; i++) extent_2 = maximum(extent_2, fabs(change[i]));
            double extent_3 = 0.0;
            for (int i = 0; i < 8; i++) extent_3 = maximum(extent_3, fabs(now[i]));
            const double extent_3_over_extent_2 = extent_3 / extent_2;
            const double v3 = extent_3_over_extent_2 > 0.0 ? (extent_3_over_extent_2 < 1.0 ? extent_3_over_extent_2 : 1.0) : 1.0;
            const double shortest = 9.313225746154785e-10 * v3;
            while (!improves && merit > 0.0 && share > shortest) {
                for (int i = 0; i < 8; i++) trial[i] = now[i] + share * change[i];
                start_step(unused, tried_values, tried_weights, tried_allowed);
                double merit_2 = 0.0;
                for (int i = 0; i < 2; i++) {
                    const double v4 = tried_values[i] * weights[i];
                    merit_2 = merit_2 + v4 * v4;
                }
                improves = merit_2 < (1.0 - 0.1 * share) * merit;
                share = 0.5 * share;
            }
            if (improves) {
                for (int i = 0; i < 8; i++) now[i] = trial[i];
            }
        }
        start_step(change, values, weights, allowed);
        for (int i = 0; i < 2; i++) {
            values[i] = fabs(values[i]) <= allowed[i] + negligible[i] ? 0.0 : values[i];
        }
        double missed = 0.0;
        for (int i = 0; i < 2; i++) missed = missed + fabs(values[i]);
        is_met = missed == 0.0;
        if (is_met || attempt == 0) {
            for (int i = 0; i < 8; i++) y[i] = now[i];
            for (int i = 0; i < 2; i++) missed_positions[i] = values[i];
        }
        const double v5 = attempt == 0 ? 0.05 * (extent > 0.0 ? extent : 1.0) : -1.7 * nudge;
        attempt = attempt + 1;
        nudge = v5;
    }
    for (int i = 0; i < 8; i++) guess_2[i] = y[i];
    double extent_2 = 0.0;
    for (int i = 0; i < 8; i++) extent_2 = maximum(extent_2, fabs(y[i]));
    long long attempt_2 = 0;
    double nudge_2 = 0.0;
    int is_met_2 = 0;
    while (!is_met_2 && attempt_2 < 10) {
        for (int i = 0; i < 8; i++) now_2[i] = guess_2[i] + nudge_2 * free[i] * nudges_2[i];
        start_step_2(now_2, p, free, change_2, values_2, weights_2, allowed_2);
        // Where every size is zero, a miss passes once it is negligible beside the first.
        for (int i = 0; i < 2; i++) {
            const double v6 = fabs(values_2[i]);
            negligible_2[i] = v6 < INFINITY ? DBL_EPSILON * DBL_EPSILON * v6 : 0.0;
        }
        long long iteration = 0;
        int improves = 1;
        while (improves && iteration < 160) {
            start_step_2(now_2, p, free, change_2, values_2, weights_2, allowed_2);
            double merit = 0.0;
            for (int i = 0; i < 2; i++) {
                const double v7 = values_2[i] * weights_2[i];
                merit = merit + v7 * v7;
            }
            double share = 1.0;
            improves = 0;
            iteration = iteration + 1;
            double extent_3 = 0.0;
            for (int i = 0; i < 8; i++) extent_3 = maximum(extent_3, fabs(change_2[i]));
            double extent_4 = 0.0;
            for (int i = 0; i < 8; i++) extent_4 = maximum(extent_4, fabs(now_2[i]));
            const double extent_4_over_extent_3 = extent_4 / extent_3;
            const double v8 = extent_4_over_extent_3 > 0.0 ? (extent_4_over_extent_3 < 1.0 ? extent_4_over_extent_3 : 1.0) : 1.0;
            const double shortest = 9.313225746154785e-10 * v8;
            while (!improves && merit > 0.0 && share > shortest) {
                for (int i = 0; i < 8; i++) trial_2[i] = now_2[i] + share * change_2[i];
                start_step_2(trial_2, p, free, unused_2, tried_values_2, tried_weights_2, tried_allowed_2);
                double merit_2 = 0.0;
                for (int i = 0; i < 2; i++) {
                    const double v9 = tried_values_2[i] * weights_2[i];
                    merit_2 = merit_2 + v9 * v9;
                }
                improves = merit_2 < (1.0 - 0.1 * share) * merit;
                share = 0.5 * share;
            }
            if (improves) {
                for (int i = 0; i < 8; i++) now_2[i] = trial_2[i];
            }
        }
        start_step_2(now_2, p, free, change_2, values_2, weights_2, allowed_2);
        for (int i = 0; i < 2; i++) {
            values_2[i] = fabs(values_2[i]) <= allowed_2[i] + negligible_2[i] ? 0.0 : values_2[i];
        }
        double missed = 0.0;
        for (int i = 0; i < 2; i++) missed = missed + fabs(values_2[i]);
        is_met_2 = missed == 0.0;
        if (is_met_2 || attempt_2 == 0) {
            for (int i = 0; i < 8; i++) y[i] = now_2[i];
            for (int i = 0; i < 2; i++) missed_velocities[i] = values_2[i];
        }
        const double v10 = attempt_2 == 0 ? 0.05 * (extent_2 > 0.0 ? extent_2 : 1.0) : -1.7 * nudge_2;
        attempt_2 = attempt_2 + 1;
        nudge_2 = v10;
    }
    double missed = 0.0;
    for (int i = 0; i < 2; i++) missed = missed + fabs(missed_positions[i]);
    double missed_2 = 0.0;
    for (int i = 0; i < 2; i++) missed_2 = missed_2 + fabs(missed_velocities[i]);
    return missed + missed_2 == 0.0;
}

// Solve for any initial values that constraints decide.
static inline int complete_state(double t, const double *p, double *y) {
    double missed_positions[2] = {0}, missed_velocities[2] = {0};
    (void)t;
    const int is_met = make_consistent(y, free_states, p, missed_positions, missed_velocities);
    return is_met ? status_ok : status_contradiction;
}

static inline void compute_points(double t, const double *y, const double *p, double *out) {
    (void)t;
    const double x = y[0], y_2 = y[1], heading = y[2], r = p[1];
    const double r_cos_heading = r * cos(heading);
    const double r_sin_heading = r * sin(heading);
    out[0] = x - r_cos_heading;
    out[1] = y_2 - r_sin_heading;
    out[2] = r_cos_heading + x;
    out[3] = r_sin_heading + y_2;
}

// Begin a run from the time, state and settings in the record.
static inline void start(Run *run) {
    run->t_start = run->t;
    run->direction = run->t_end < run->t ? -1.0 : 1.0;
    run->unmet[0] = 0.0;
    const double shortest = 4.0 * DBL_EPSILON * maximum(fabs(run->t), fabs(run->t_end));
    if (run->dt > shortest && fabs(run->dt + fabs(run->t_end - run->t)) < INFINITY) {
        const double steps = fabs(run->t_end - run->t) / run->dt - maximum(1e-09, 0.5 * shortest / run->dt);
        run->grid_index = 1;
        run->grid_count = (long long)(-floor(-steps));
    } else {
        run->status = status_bad_argument;
    }
    int finite = 1;
    for (int i = 0; i < 8; i++) finite = finite && fabs(run->y[i]) < INFINITY;
    if (!finite) run->status = status_nonfinite;
    if (lacks_inertia(run->p)) run->status = status_singular;
    if (run->status == status_ok) {
        for (int i = 0; i < 8; i++) run->y_new[i] = run->y[i];
        project(run->y, run->p, run->unmet);
        int finite_2 = 1;
        for (int i = 0; i < 8; i++) finite_2 = finite_2 && fabs(run->y[i]) < INFINITY;
        if (!finite_2) {
            // Projecting failed, so keep the state from before.
            for (int i = 0; i < 8; i++) run->y[i] = run->y_new[i];
            run->status = status_nonfinite;
        }
    }
    if (run->status == status_ok) run->status = run->t == run->t_end ? status_done : status_ok;
}

// Try a step, or go on to the next event within it.
static inline void proceed(Run *run) {
    run->t_new = run->grid_index >= run->grid_count ? run->t_end : run->t_start + (double)run->grid_index * (run->direction * run->dt);
    const double whole = run->direction * run->dt;
    const double span = run->t_new - run->t;
    const double rounding = 2.0 * DBL_EPSILON * (fabs(run->t) + fabs(run->t_start) + run->dt);
    run->h = rounding >= fabs(span - whole) ? whole : span;
    for (int i = 0; i < 8; i++) run->y_new[i] = run->y[i];
    method_step(run->y_new, run->h, run->p);
    if (run->status == status_ok) project(run->y_new, run->p, run->unmet);
    int finite = 1;
    for (int i = 0; i < 8; i++) finite = finite && fabs(run->y_new[i]) < INFINITY;
    run->status = run->unmet[0] != 0.0 ? status_singular : (finite ? status_ok : status_nonfinite);
    if (run->status == status_ok) {
        for (int i = 0; i < 8; i++) run->y[i] = run->y_new[i];
        run->t = run->t_new;
        run->steps = run->steps + 1;
        run->grid_index = run->grid_index + 1;
        run->status = run->t == run->t_end ? status_done : (run->steps >= 10000000000 ? status_too_many_steps : status_ok);
    }
}

static inline const double *or_defaults(const double *params) {
    static const double defaults[4] = {1.0, 0.3, 9.81, 0.2};
    return params ? params : defaults;
}

int rolling_disc_default_params(double *params) {
    for (int i = 0; i < 4; i++) params[i] = or_defaults(NULL)[i];
    return ROLLING_DISC_OK;
}

static inline int checked(int status, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        if (status == ROLLING_DISC_OK && !(values[i] - values[i] == 0.0)) status = ROLLING_DISC_NONFINITE;
    }
    return status;
}

int rolling_disc_initial(const double *params, double *y) {
    declared_state(or_defaults(params), y);
    return checked(complete_state(0.0, or_defaults(params), y), y, ROLLING_DISC_NSTATES);
}

int rolling_disc_rhs(double t, const double *y, const double *params, double *dydt) {
    double state[ROLLING_DISC_NSTATES];
    memcpy(state, y, sizeof state);  // y may be dydt
    return checked(evaluate_rhs(t, state, or_defaults(params), dydt), dydt, ROLLING_DISC_NSTATES);
}

int rolling_disc_step(double t, double *y, double dt, const double *params) {
    double next[ROLLING_DISC_NSTATES];
    for (int i = 0; i < ROLLING_DISC_NSTATES; i++) next[i] = y[i];
    const int status = checked(take_step(t, next, dt, or_defaults(params)), next, ROLLING_DISC_NSTATES);
    if (status != ROLLING_DISC_OK) return status;
    for (int i = 0; i < ROLLING_DISC_NSTATES; i++) y[i] = next[i];
    return ROLLING_DISC_OK;
}

int rolling_disc_advance(double *t, double *y, double t1, double dt, const double *params) {
    Run run;
    memset(&run, 0, sizeof run);
    run.t = *t;
    run.t_end = t1;
    run.dt = dt;
    memcpy(run.y, y, sizeof run.y);
    for (int i = 0; i < 4; i++) run.p[i] = or_defaults(params)[i];
    start(&run);
    while (run.status == ROLLING_DISC_OK) proceed(&run);
    *t = run.t;
    memcpy(y, run.y, sizeof run.y);
    return (int)(run.status < status_ok ? run.status : status_ok);
}

int rolling_disc_outputs(double t, const double *y, const double *params, double *out) {
    (void)t; (void)y; (void)params; (void)out;
    return ROLLING_DISC_OK;
}

int rolling_disc_points(double t, const double *y, const double *params, double *out) {
    compute_points(t, y, or_defaults(params), out);
    return checked(ROLLING_DISC_OK, out, ROLLING_DISC_NPOINT_VALUES);
}
