/* Model slider_crank, exported by modelc. Export it again rather than edit it.
 *
 *     theta'' = 2*r*lambda_rod*x*sin(theta)/J
 *     x'' = -2*(r*cos(theta) - x)*lambda_rod/m
 *     r**2*sin(theta)**2 - l**2 + (x - r*cos(theta))**2 = 0
 *
 * States:     theta, x, theta_dot, x_dot
 * Parameters: J = 0.1, m = 1, r = 0.3, l = 1
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       0 operations in the right-hand side, some of them in loops
 * Stack:      0.6 KiB of arrays, at most 17.8 KiB in all
 *
 *     double t = 0, y[SLIDER_CRANK_NSTATES];
 *     slider_crank_initial(NULL, y);
 *     slider_crank_advance(&t, y, 10, 0.01, NULL);
 */
#include "slider_crank.h"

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
    double t, y[4], p[4], t_end, dt, t_start, direction, h, t_new, y_new[4], unmet[1];
    long long status, steps, grid_index, grid_count;
} Run;
static const int status_ok = SLIDER_CRANK_OK, status_done = 1,
    status_nonfinite = SLIDER_CRANK_NONFINITE, status_singular = SLIDER_CRANK_SINGULAR,
    status_too_many_steps = SLIDER_CRANK_TOO_MANY_STEPS,
    status_contradiction = SLIDER_CRANK_CONTRADICTION,
    status_bad_argument = SLIDER_CRANK_BAD_ARGUMENT;

static const double nudges[4] = {-0.5, -1.118033988749895, 0.0, 0.0};

static const double nudges_2[4] = {0.0, 0.0, -0.7360679774997898, -1.3541019662496847};

static const double free_states[4] = {0.0, 1.0, 0.0, 1.0};

static inline double maximum(double a, double b) {
    return a > b || a != a ? a : b;
}

// dy/dt, the multipliers, and the rates of the guards.
static HOT void motion(const double *y, const double *p, double *dydt, double *multipliers) {
    const double theta = y[0], x = y[1], theta_dot = y[2], x_dot = y[3], J = p[0], m = p[1],
        r = p[2];
    const double sin_theta = sin(theta);
    const double cos_theta = cos(theta);
    const double v1 = 2.0 * (x - r * cos_theta);
    const double r_squared = r * r;
    const double v2 = 2.0 * sin_theta;
    const double v3 = r * sin_theta * v1 + r_squared * (cos_theta * v2);
    const double v4 = v3 * (1.0 / J);
    const double v5 = (x_dot + r * (theta_dot * sin_theta)) * v1 + r_squared * (theta_dot * cos_theta * v2);
    const double v6 = v1 * (1.0 / m);
    const double v7 = v3 * v4 + v1 * v6;
    const double v8 = 1.0 / (v7 == 0.0 ? 1.0 : v7 * (1.0 + pow(DBL_EPSILON, 0.64)));
    const double v9 = v5 * v8;
    const double v10 = v4 * v9;
    const double v11 = v6 * v9;
    const double v12 = (v5 - (v3 * v10 + v1 * v11)) * v8;
    const double v13 = v10 + v4 * v12;
    const double v14 = v11 + v6 * v12;
    const double v15 = (v5 - (v3 * v13 + v1 * v14)) * v8;
    const double v16 = theta_dot - (v13 + v4 * v15);
    const double v17 = x_dot - (v14 + v6 * v15);
    const double v18 = v16 * cos_theta;
    const double v19 = v16 * sin_theta;
    const double v20 = v17 + r * v19;
    const double v21 = r * (v16 * v18) * v1 + v20 * (2.0 * v20) + r_squared * (v18 * (2.0 * v18) - v16 * v19 * v2);
    const double v22 = v21 * v8;
    const double v23 = v4 * v22;
    const double v24 = v6 * v22;
    const double v25 = (v21 - (v3 * v23 + v1 * v24)) * v8;
    const double v26 = v23 + v4 * v25;
    const double v27 = v24 + v6 * v25;
    const double v28 = (v21 - (v3 * v26 + v1 * v27)) * v8;
    dydt[0] = v16;
    dydt[1] = v17;
    dydt[2] = -(v26 + v4 * v28);
    dydt[3] = -(v27 + v6 * v28);
    multipliers[0] = -(v22 + v25 + v28);
}

// The right-hand side, dy/dt.
static HOT void derivative(const double *y, const double *p, double *dydt) {
    double multipliers[1];
    motion(y, p, dydt, multipliers);
}

// Whether a mass is zero.
static inline int lacks_inertia(const double *p) {
    const double J = p[0], m = p[1];
    return J == 0.0 || m == 0.0;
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
    double k1[4], k2[4], k3[4], k4[4], stage[4];
    derivative(y, p, k1);
    for (int i = 0; i < 4; i++) stage[i] = y[i] + 0.5 * dt * k1[i];
    derivative(stage, p, k2);
    for (int i = 0; i < 4; i++) stage[i] = y[i] + 0.5 * dt * k2[i];
    derivative(stage, p, k3);
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt * k3[i];
    derivative(stage, p, k4);
    for (int i = 0; i < 4; i++) {
        y[i] = y[i] + dt / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
    }
}

// A Newton step, and the relative error before it.
static inline void correct_positions(const double *y, const double *p, double size, int is_first, double *change, double *error) {
    const double theta = y[0], x = y[1], J = p[0], m = p[1], r = p[2], l = p[3];
    const double cos_theta = cos(theta);
    const double r_cos_theta = r * cos_theta;
    const double x_minus_r_cos_theta = x - r_cos_theta;
    const double x_minus_r_cos_theta_squared = x_minus_r_cos_theta * x_minus_r_cos_theta;
    const double l_squared = l * l;
    const double r_squared = r * r;
    const double sin_theta = sin(theta);
    const double sin_theta_squared = sin_theta * sin_theta;
    const double r_squared_sin_theta_squared = r_squared * sin_theta_squared;
    const double v1 = x_minus_r_cos_theta_squared - l_squared + r_squared_sin_theta_squared;
    const double v2 = fabs(v1);
    const double abs_r = fabs(r);
    const double abs_theta = fabs(theta);
    const double v3 = fabs(abs_r * cos_theta) + fabs(r * (fabs(cos_theta) + fabs(-abs_theta * sin_theta)));
    const double v4 = 2.0 * x_minus_r_cos_theta;
    const double v5 = fabs(x_minus_r_cos_theta_squared) + fabs((fabs(x) + (fabs(r_cos_theta) + v3)) * v4);
    const double v6 = 2.0 * sin_theta;
    const double v7 = fabs(sin_theta_squared) + fabs((fabs(sin_theta) + fabs(abs_theta * cos_theta)) * v6);
    const double v8 = fabs((fabs(r_squared) + fabs(abs_r * (2.0 * r))) * sin_theta_squared) + fabs(r_squared * v7);
    const double v9 = v5 + (fabs(l_squared) + fabs(fabs(l) * (2.0 * l))) + (fabs(r_squared_sin_theta_squared) + v8);
    const double v10 = r * sin_theta * v4 + r_squared * (cos_theta * v6);
    error[0] = maximum(0.0, v1 == 0.0 ? 0.0 : v2 / (v9 + size * (fabs(v10) + fabs(v4))));
    if (is_first || v2 > DBL_EPSILON * v9) {
        const double v11 = v10 * (1.0 / J);
        const double v12 = v4 * (1.0 / m);
        const double v13 = v10 * v11 + v4 * v12;
        const double v14 = 1.0 / (v13 == 0.0 ? 1.0 : v13 * (1.0 + pow(DBL_EPSILON, 0.64)));
        const double v15 = v1 * v14;
        const double v16 = v11 * v15;
        const double v17 = v12 * v15;
        const double v18 = (v1 - (v10 * v16 + v4 * v17)) * v14;
        const double v19 = v16 + v11 * v18;
        const double v20 = v17 + v12 * v18;
        const double v21 = (v1 - (v10 * v19 + v4 * v20)) * v14;
        change[0] = -(v19 + v11 * v21);
        change[1] = -(v20 + v12 * v21);
    } else {
        for (int i = 0; i < 2; i++) change[i] = 0.0;
    }
}

// Their change, and the relative error after it.
static inline void correct_velocities(const double *y, const double *p, double *change, double *error) {
    const double theta = y[0], x = y[1], theta_dot = y[2], x_dot = y[3], J = p[0], m = p[1],
        r = p[2];
    const double sin_theta = sin(theta);
    const double cos_theta = cos(theta);
    const double v1 = 2.0 * (x - r * cos_theta);
    const double r_squared = r * r;
    const double v2 = 2.0 * sin_theta;
    const double v3 = r * sin_theta * v1 + r_squared * (cos_theta * v2);
    const double v4 = v3 * (1.0 / J);
    const double v5 = (x_dot + r * (theta_dot * sin_theta)) * v1 + r_squared * (theta_dot * cos_theta * v2);
    const double v6 = v1 * (1.0 / m);
    const double v7 = v3 * v4 + v1 * v6;
    const double v8 = 1.0 / (v7 == 0.0 ? 1.0 : v7 * (1.0 + pow(DBL_EPSILON, 0.64)));
    const double v9 = v5 * v8;
    const double v10 = v4 * v9;
    const double v11 = v6 * v9;
    const double v12 = (v5 - (v3 * v10 + v1 * v11)) * v8;
    const double v13 = v10 + v4 * v12;
    const double v14 = v11 + v6 * v12;
    const double v15 = (v5 - (v3 * v13 + v1 * v14)) * v8;
    change[0] = -(v13 + v4 * v15);
    change[1] = -(v14 + v6 * v15);
    error[0] = 0.0;
}

// Move the state onto the constraints: positions, then velocities.
static inline void project(double *y, const double *p, double *unmet) {
    double change[4] = {0}, error[1] = {0};
    double size = 0.0;
    for (int i = 0; i < 2; i++) size = maximum(size, fabs(y[i]));
    long long count = 0;
    error[0] = INFINITY;
    while ((count < 2 || error[0] > 100.0 * DBL_EPSILON) && count < 12) {
        correct_positions(y, p, size, count == 0, change, error);
        for (int i = 0; i < 2; i++) y[i] = y[i] + change[i];
        count = count + 1;
    }
    if (error[0] > sqrt(DBL_EPSILON)) unmet[0] = 1.0;
    correct_velocities(y, p, change, error);
    for (int i = 0; i < 2; i++) y[2 + i] = y[2 + i] + change[i];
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
    const double r = p[2], l = p[3];
    y[0] = 1.0;
    y[1] = l + r;
    y[2] = 4.0; y[3] = 0.0;
}

// A Newton step, and the residuals before it.
static inline void start_step(const double *y, const double *p, const double *free, double *change, double *values, double *weights, double *allowed) {
    const double theta = y[0], x = y[1], r = p[2], l = p[3];
    const double sin_theta = sin(theta);
    const double cos_theta = cos(theta);
    const double r_cos_theta = r * cos_theta;
    const double x_minus_r_cos_theta = x - r_cos_theta;
    const double v1 = 2.0 * x_minus_r_cos_theta;
    const double r_squared = r * r;
    const double v2 = 2.0 * sin_theta;
    const double v3 = r * sin_theta * v1 + r_squared * (cos_theta * v2);
    const double v4 = v3 * free[0];
    const double x_minus_r_cos_theta_squared = x_minus_r_cos_theta * x_minus_r_cos_theta;
    const double l_squared = l * l;
    const double sin_theta_squared = sin_theta * sin_theta;
    const double r_squared_sin_theta_squared = r_squared * sin_theta_squared;
    const double v5 = x_minus_r_cos_theta_squared - l_squared + r_squared_sin_theta_squared;
    const double v6 = v1 * free[1];
    const double v7 = v4 * v4 + v6 * v6;
    const double v8 = 1.0 / (v7 == 0.0 ? 1.0 : v7 * (1.0 + pow(DBL_EPSILON, 0.64)));
    const double v9 = v5 * v8;
    const double v10 = v4 * v9;
    const double v11 = v6 * v9;
    const double v12 = (v5 - (v4 * v10 + v6 * v11)) * v8;
    const double v13 = v10 + v4 * v12;
    const double v14 = v11 + v6 * v12;
    const double v15 = (v5 - (v4 * v13 + v6 * v14)) * v8;
    const double v16 = fabs(v3) + fabs(v1);
    const double abs_x = fabs(x);
    const double abs_r = fabs(r);
    const double abs_theta = fabs(theta);
    const double v17 = fabs(abs_r * cos_theta) + fabs(r * (fabs(cos_theta) + fabs(-abs_theta * sin_theta)));
    const double v18 = fabs(x_minus_r_cos_theta_squared) + fabs((abs_x + (fabs(r_cos_theta) + v17)) * v1);
    const double v19 = fabs(sin_theta_squared) + fabs((fabs(sin_theta) + fabs(abs_theta * cos_theta)) * v2);
    const double v20 = fabs((fabs(r_squared) + fabs(abs_r * (2.0 * r))) * sin_theta_squared) + fabs(r_squared * v19);
    const double v21 = v18 + (fabs(l_squared) + fabs(fabs(l) * (2.0 * l))) + (fabs(r_squared_sin_theta_squared) + v20);
    change[0] = -(v13 + v4 * v15);
    change[1] = -(v14 + v6 * v15);
    change[2] = 0.0; change[3] = 0.0;
    values[0] = v5;
    weights[0] = v16 > 0.0 ? 1.0 / v16 : 1.0;
    allowed[0] = sqrt(DBL_EPSILON) * (v21 + maximum(maximum(0.0, abs_theta), abs_x) * v16);
}

// A Newton step, and the residuals before it.
static inline void start_step_2(const double *y, const double *p, const double *free, double *change, double *values, double *weights, double *allowed) {
    const double theta = y[0], x = y[1], theta_dot = y[2], x_dot = y[3], r = p[2];
    const double sin_theta = sin(theta);
    const double cos_theta = cos(theta);
    const double r_cos_theta = r * cos_theta;
    const double v1 = 2.0 * (x - r_cos_theta);
    const double r_squared = r * r;
    const double v2 = 2.0 * sin_theta;
    const double v3 = r * sin_theta * v1 + r_squared * (cos_theta * v2);
    const double v4 = v3 * free[2];
    const double theta_dot_sin_theta = theta_dot * sin_theta;
    const double r_theta_dot_sin_theta = r * theta_dot_sin_theta;
    const double v5 = x_dot + r_theta_dot_sin_theta;
    const double v6 = v5 * v1;
    const double theta_dot_cos_theta = theta_dot * cos_theta;
    const double v7 = theta_dot_cos_theta * v2;
    const double v8 = r_squared * v7;
    const double v9 = v6 + v8;
    const double v10 = v1 * free[3];
    const double v11 = v4 * v4 + v10 * v10;
    const double v12 = 1.0 / (v11 == 0.0 ? 1.0 : v11 * (1.0 + pow(DBL_EPSILON, 0.64)));
    const double v13 = v9 * v12;
    const double v14 = v4 * v13;
    const double v15 = v10 * v13;
    const double v16 = (v9 - (v4 * v14 + v10 * v15)) * v12;
    const double v17 = v14 + v4 * v16;
    const double v18 = v15 + v10 * v16;
    const double v19 = (v9 - (v4 * v17 + v10 * v18)) * v12;
    const double v20 = fabs(v1);
    const double v21 = fabs(v3) + v20;
    const double abs_x_dot = fabs(x_dot);
    const double abs_r = fabs(r);
    const double abs_theta_dot = fabs(theta_dot);
    const double abs_theta = fabs(theta);
    const double v22 = fabs(sin_theta) + fabs(abs_theta * cos_theta);
    const double v23 = fabs(theta_dot_sin_theta) + (fabs(abs_theta_dot * sin_theta) + fabs(theta_dot * v22));
    const double v24 = fabs(r_theta_dot_sin_theta) + (fabs(abs_r * theta_dot_sin_theta) + fabs(r * v23));
    const double v25 = fabs(cos_theta) + fabs(-abs_theta * sin_theta);
    const double v26 = 2.0 * (fabs(x) + (fabs(r_cos_theta) + (fabs(abs_r * cos_theta) + fabs(r * v25))));
    const double v27 = fabs(theta_dot_cos_theta) + (fabs(abs_theta_dot * cos_theta) + fabs(theta_dot * v25));
    const double v28 = fabs(v7) + (fabs(v27 * v2) + fabs(theta_dot_cos_theta * (fabs(v2) + fabs(2.0 * v22))));
    const double v29 = fabs((fabs(r_squared) + fabs(abs_r * (2.0 * r))) * v7) + fabs(r_squared * v28);
    const double v30 = fabs(v6) + (fabs((abs_x_dot + v24) * v1) + fabs(v5 * (v20 + fabs(v26)))) + (fabs(v8) + v29);
    change[0] = 0.0; change[1] = 0.0;
    change[2] = -(v17 + v4 * v19);
    change[3] = -(v18 + v10 * v19);
    values[0] = v9;
    weights[0] = v21 > 0.0 ? 1.0 / v21 : 1.0;
    allowed[0] = sqrt(DBL_EPSILON) * (v30 + maximum(maximum(0.0, abs_theta_dot), abs_x_dot) * v21);
}

// Change the free initial values as little as is needed.
static inline int make_consistent(double *y, const double *free, const double *p, double *missed_positions, double *missed_velocities) {
    double guess[4] = {0}, now[4] = {0}, trial[4] = {0}, change[4] = {0}, unused[4] = {0};
    double values[1] = {0}, weights[1] = {0}, allowed[1] = {0}, tried_values[1] = {0};
    double tried_weights[1] = {0}, tried_allowed[1] = {0}, negligible[1] = {0};
    double guess_2[4] = {0}, now_2[4] = {0}, trial_2[4] = {0}, change_2[4] = {0};
    double unused_2[4] = {0}, values_2[1] = {0}, weights_2[1] = {0}, allowed_2[1] = {0};
    double tried_values_2[1] = {0}, tried_weights_2[1] = {0}, tried_allowed_2[1] = {0};
    double negligible_2[1] = {0};
    for (int i = 0; i < 4; i++) guess[i] = y[i];
    double extent = 0.0;
    for (int i = 0; i < 4; i++) extent = maximum(extent, fabs(y[i]));
    long long attempt = 0;
    double nudge = 0.0;
    int is_met = 0;
    while (!is_met && attempt < 10) {
        for (int i = 0; i < 4; i++) now[i] = guess[i] + nudge * free[i] * nudges[i];
        start_step(now, p, free, change, values, weights, allowed);
        // Where every size is zero, a miss passes once it is negligible beside the first.
        const double v1 = fabs(values[0]);
        negligible[0] = v1 < INFINITY ? DBL_EPSILON * DBL_EPSILON * v1 : 0.0;
        long long iteration = 0;
        int improves = 1;
        while (improves && iteration < 160) {
            start_step(now, p, free, change, values, weights, allowed);
            double merit = 0.0;
            const double v2 = values[0] * weights[0];
            merit = merit + v2 * v2;
            double share = 1.0;
            improves = 0;
            iteration = iteration + 1;
            double extent_2 = 0.0;
            for (int i = 0; i < 4; i++) extent_2 = maximum(extent_2, fabs(change[i]));
            double extent_3 = 0.0;
            for (int i = 0; i < 4; i++) extent_3 = maximum(extent_3, fabs(now[i]));
            const double extent_3_over_extent_2 = extent_3 / extent_2;
            const double v3 = extent_3_over_extent_2 > 0.0 ? (extent_3_over_extent_2 < 1.0 ? extent_3_over_extent_2 : 1.0) : 1.0;
            const double shortest = 9.313225746154785e-10 * v3;
            while (!improves && merit > 0.0 && share > shortest) {
                for (int i = 0; i < 4; i++) trial[i] = now[i] + share * change[i];
                start_step(trial, p, free, unused, tried_values, tried_weights, tried_allowed);
                double merit_2 = 0.0;
                const double v4 = tried_values[0] * weights[0];
                merit_2 = merit_2 + v4 * v4;
                improves = merit_2 < (1.0 - 0.1 * share) * merit;
                share = 0.5 * share;
            }
            if (improves) {
                for (int i = 0; i < 4; i++) now[i] = trial[i];
            }
        }
        start_step(now, p, free, change, values, weights, allowed);
        values[0] = fabs(values[0]) <= allowed[0] + negligible[0] ? 0.0 : values[0];
        double missed = 0.0;
        missed = missed + fabs(values[0]);
        is_met = missed == 0.0;
        if (is_met || attempt == 0) {
            for (int i = 0; i < 4; i++) y[i] = now[i];
            missed_positions[0] = values[0];
        }
        const double v5 = attempt == 0 ? 0.05 * (extent > 0.0 ? extent : 1.0) : -1.7 * nudge;
        attempt = attempt + 1;
        nudge = v5;
    }
    for (int i = 0; i < 4; i++) guess_2[i] = y[i];
    double extent_2 = 0.0;
    for (int i = 0; i < 4; i++) extent_2 = maximum(extent_2, fabs(y[i]));
    long long attempt_2 = 0;
    double nudge_2 = 0.0;
    int is_met_2 = 0;
    while (!is_met_2 && attempt_2 < 10) {
        for (int i = 0; i < 4; i++) now_2[i] = guess_2[i] + nudge_2 * free[i] * nudges_2[i];
        start_step_2(now_2, p, free, change_2, values_2, weights_2, allowed_2);
        // Where every size is zero, a miss passes once it is negligible beside the first.
        const double v6 = fabs(values_2[0]);
        negligible_2[0] = v6 < INFINITY ? DBL_EPSILON * DBL_EPSILON * v6 : 0.0;
        long long iteration = 0;
        int improves = 1;
        while (improves && iteration < 160) {
            start_step_2(now_2, p, free, change_2, values_2, weights_2, allowed_2);
            double merit = 0.0;
            const double v7 = values_2[0] * weights_2[0];
            merit = merit + v7 * v7;
            double share = 1.0;
            improves = 0;
            iteration = iteration + 1;
            double extent_3 = 0.0;
            for (int i = 0; i < 4; i++) extent_3 = maximum(extent_3, fabs(change_2[i]));
            double extent_4 = 0.0;
            for (int i = 0; i < 4; i++) extent_4 = maximum(extent_4, fabs(now_2[i]));
            const double extent_4_over_extent_3 = extent_4 / extent_3;
            const double v8 = extent_4_over_extent_3 > 0.0 ? (extent_4_over_extent_3 < 1.0 ? extent_4_over_extent_3 : 1.0) : 1.0;
            const double shortest = 9.313225746154785e-10 * v8;
            while (!improves && merit > 0.0 && share > shortest) {
                for (int i = 0; i < 4; i++) trial_2[i] = now_2[i] + share * change_2[i];
                start_step_2(trial_2, p, free, unused_2, tried_values_2, tried_weights_2, tried_allowed_2);
                double merit_2 = 0.0;
                const double v9 = tried_values_2[0] * weights_2[0];
                merit_2 = merit_2 + v9 * v9;
                improves = merit_2 < (1.0 - 0.1 * share) * merit;
                share = 0.5 * share;
            }
            if (improves) {
                for (int i = 0; i < 4; i++) now_2[i] = trial_2[i];
            }
        }
        start_step_2(now_2, p, free, change_2, values_2, weights_2, allowed_2);
        values_2[0] = fabs(values_2[0]) <= allowed_2[0] + negligible_2[0] ? 0.0 : values_2[0];
        double missed = 0.0;
        missed = missed + fabs(values_2[0]);
        is_met_2 = missed == 0.0;
        if (is_met_2 || attempt_2 == 0) {
            for (int i = 0; i < 4; i++) y[i] = now_2[i];
            missed_velocities[0] = values_2[0];
        }
        const double v10 = attempt_2 == 0 ? 0.05 * (extent_2 > 0.0 ? extent_2 : 1.0) : -1.7 * nudge_2;
        attempt_2 = attempt_2 + 1;
        nudge_2 = v10;
    }
    double missed = 0.0;
    missed = missed + fabs(missed_positions[0]);
    double missed_2 = 0.0;
    missed_2 = missed_2 + fabs(missed_velocities[0]);
    return missed + missed_2 == 0.0;
}

// Solve for any initial values that constraints decide.
static inline int complete_state(double t, const double *p, double *y) {
    double missed_positions[1] = {0}, missed_velocities[1] = {0};
    (void)t;
    const int is_met = make_consistent(y, free_states, p, missed_positions, missed_velocities);
    return is_met ? status_ok : status_contradiction;
}

static inline void compute_points(double t, const double *y, const double *p, double *out) {
    (void)t;
    const double theta = y[0], x = y[1], r = p[2];
    out[0] = 0.0; out[1] = 0.0;
    out[2] = r * cos(theta);
    out[3] = r * sin(theta);
    out[4] = x;
    out[5] = 0.0;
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
    for (int i = 0; i < 4; i++) finite = finite && fabs(run->y[i]) < INFINITY;
    if (!finite) run->status = status_nonfinite;
    if (lacks_inertia(run->p)) run->status = status_singular;
    if (run->status == status_ok) {
        for (int i = 0; i < 4; i++) run->y_new[i] = run->y[i];
        project(run->y, run->p, run->unmet);
        int finite_2 = 1;
        for (int i = 0; i < 4; i++) finite_2 = finite_2 && fabs(run->y[i]) < INFINITY;
        if (!finite_2) {
            // Projecting failed, so keep the state from before.
            for (int i = 0; i < 4; i++) run->y[i] = run->y_new[i];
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
    for (int i = 0; i < 4; i++) run->y_new[i] = run->y[i];
    method_step(run->y_new, run->h, run->p);
    if (run->status == status_ok) project(run->y_new, run->p, run->unmet);
    int finite = 1;
    for (int i = 0; i < 4; i++) finite = finite && fabs(run->y_new[i]) < INFINITY;
    run->status = run->unmet[0] != 0.0 ? status_singular : (finite ? status_ok : status_nonfinite);
    if (run->status == status_ok) {
        for (int i = 0; i < 4; i++) run->y[i] = run->y_new[i];
        run->t = run->t_new;
        run->steps = run->steps + 1;
        run->grid_index = run->grid_index + 1;
        run->status = run->t == run->t_end ? status_done : (run->steps >= 10000000000 ? status_too_many_steps : status_ok);
    }
}

static inline const double *or_defaults(const double *params) {
    static const double defaults[4] = {0.1, 1.0, 0.3, 1.0};
    return params ? params : defaults;
}

int slider_crank_default_params(double *params) {
    for (int i = 0; i < 4; i++) params[i] = or_defaults(NULL)[i];
    return SLIDER_CRANK_OK;
}

static inline int checked(int status, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        if (status == SLIDER_CRANK_OK && !(values[i] - values[i] == 0.0)) status = SLIDER_CRANK_NONFINITE;
    }
    return status;
}

int slider_crank_initial(const double *params, double *y) {
    declared_state(or_defaults(params), y);
    return checked(complete_state(0.0, or_defaults(params), y), y, SLIDER_CRANK_NSTATES);
}

int slider_crank_rhs(double t, const double *y, const double *params, double *dydt) {
    double state[SLIDER_CRANK_NSTATES];
    memcpy(state, y, sizeof state);  // y may be dydt
    return checked(evaluate_rhs(t, state, or_defaults(params), dydt), dydt, SLIDER_CRANK_NSTATES);
}

int slider_crank_step(double t, double *y, double dt, const double *params) {
    double next[SLIDER_CRANK_NSTATES];
    for (int i = 0; i < SLIDER_CRANK_NSTATES; i++) next[i] = y[i];
    const int status = checked(take_step(t, next, dt, or_defaults(params)), next, SLIDER_CRANK_NSTATES);
    if (status != SLIDER_CRANK_OK) return status;
    for (int i = 0; i < SLIDER_CRANK_NSTATES; i++) y[i] = next[i];
    return SLIDER_CRANK_OK;
}

int slider_crank_advance(double *t, double *y, double t1, double dt, const double *params) {
    Run run;
    memset(&run, 0, sizeof run);
    run.t = *t;
    run.t_end = t1;
    run.dt = dt;
    memcpy(run.y, y, sizeof run.y);
    for (int i = 0; i < 4; i++) run.p[i] = or_defaults(params)[i];
    start(&run);
    while (run.status == SLIDER_CRANK_OK) proceed(&run);
    *t = run.t;
    memcpy(y, run.y, sizeof run.y);
    return (int)(run.status < status_ok ? run.status : status_ok);
}

int slider_crank_outputs(double t, const double *y, const double *params, double *out) {
    (void)t; (void)y; (void)params; (void)out;
    return SLIDER_CRANK_OK;
}

int slider_crank_points(double t, const double *y, const double *params, double *out) {
    compute_points(t, y, or_defaults(params), out);
    return checked(SLIDER_CRANK_OK, out, SLIDER_CRANK_NPOINT_VALUES);
}
