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
 * Stack:      0.6 KiB of arrays, at most 14.0 KiB in all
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
    double t;
    double y[4];
    double p[4];
    double t_end;
    double dt;
    long long status;
    long long event;
    long long steps;
    long long evaluations;
    double t_start;
    double direction;
    double h;
    double t_new;
    double y_new[4];
    double slope[4];
    double slope_new[4];
    int has_slope;
    int has_new_slope;
    double unmet[1];
    long long max_steps;
    long long budget;
    double term1[4];
    double term2[4];
    double term3[4];
    long long grid_index;
    long long grid_count;
    double grid_time;
} Run;

static const double nudges[4] = {-0.5, -1.118033988749895, 0.0, 0.0};

static const double nudges_2[4] = {0.0, 0.0, -0.7360679774997898, -1.3541019662496847};

static const double free_states[4] = {0.0, 1.0, 0.0, 1.0};

static inline double maximum(double a, double b) {
    return a > b || a != a ? a : b;
}

// dy/dt, the multipliers, and the rates of the guards.
static HOT void motion(double t, const double *y, const double *p, double *unmet, double *dydt, double *multipliers) {
    (void)t; (void)unmet;
    const double theta = y[0];
    const double x = y[1];
    const double theta_dot = y[2];
    const double x_dot = y[3];
    const double J = p[0];
    const double m = p[1];
    const double r = p[2];
    const double sin_theta = sin(theta);
    const double cos_theta = cos(theta);
    const double v1 = 2.0 * (x - r * cos_theta);
    const double v2 = r * r;
    const double v3 = 2.0 * sin_theta;
    const double v4 = r * sin_theta * v1 + v2 * (cos_theta * v3);
    const double v5 = v4 * (1.0 / J);
    const double v6 = (x_dot + r * (theta_dot * sin_theta)) * v1 + v2 * (theta_dot * cos_theta * v3);
    const double v7 = v1 * (1.0 / m);
    const double v8 = v4 * v5 + v1 * v7;
    const double v9 = 1.0 / (v8 == 0.0 ? 1.0 : v8 * (1.0 + pow(DBL_EPSILON, 0.64)));
    const double v10 = v6 * v9;
    const double v11 = v5 * v10;
    const double v12 = v7 * v10;
    const double v13 = (v6 - (v4 * v11 + v1 * v12)) * v9;
    const double v14 = v11 + v5 * v13;
    const double v15 = v12 + v7 * v13;
    const double v16 = (v6 - (v4 * v14 + v1 * v15)) * v9;
    const double v17 = theta_dot - (v14 + v5 * v16);
    const double v18 = x_dot - (v15 + v7 * v16);
    const double v19 = v17 * cos_theta;
    const double v20 = v17 * sin_theta;
    const double v21 = v18 + r * v20;
    const double v22 = r * (v17 * v19) * v1 + v21 * (2.0 * v21) + v2 * (v19 * (2.0 * v19) - v17 * v20 * v3);
    const double v23 = v22 * v9;
    const double v24 = v5 * v23;
    const double v25 = v7 * v23;
    const double v26 = (v22 - (v4 * v24 + v1 * v25)) * v9;
    const double v27 = v24 + v5 * v26;
    const double v28 = v25 + v7 * v26;
    const double v29 = (v22 - (v4 * v27 + v1 * v28)) * v9;
    dydt[0] = v17;
    dydt[1] = v18;
    dydt[2] = -(v27 + v5 * v29);
    dydt[3] = -(v28 + v7 * v29);
    multipliers[0] = -(v23 + v26 + v29);
}

// The right-hand side, dy/dt.
static HOT void derivative(double t, const double *y, const double *p, double *unmet, double *dydt) {
    double multipliers[1];
    motion(t, y, p, unmet, dydt, multipliers);
}

// Whether a mass is zero.
static inline int lacks_inertia(double t, const double *y, const double *p, double *unmet) {
    (void)t; (void)y; (void)unmet;
    const double J = p[0];
    const double m = p[1];
    return J == 0.0 || m == 0.0;
}

// dy/dt. Returns 0, or a failure.
static inline int evaluate_rhs(double t, const double *y, const double *p, double *dydt) {
    double unmet[1];
    unmet[0] = 0.0;
    derivative(t, y, p, unmet, dydt);
    const int is_massless = lacks_inertia(t, y, p, unmet);
    return is_massless ? -2 : (unmet[0] != 0.0 ? -2 : 0);
}

// A Newton step, and the relative error before it.
static inline void correct_positions(double t, const double *y, const double *p, double *unmet, double size, double *change, double *error) {
    (void)t; (void)unmet;
    const double theta = y[0];
    const double x = y[1];
    const double J = p[0];
    const double m = p[1];
    const double r = p[2];
    const double l = p[3];
    const double sin_theta = sin(theta);
    const double cos_theta = cos(theta);
    const double v1 = r * cos_theta;
    const double v2 = x - v1;
    const double v3 = 2.0 * v2;
    const double v4 = r * r;
    const double v5 = 2.0 * sin_theta;
    const double v6 = r * sin_theta * v3 + v4 * (cos_theta * v5);
    const double v7 = v6 * (1.0 / J);
    const double v8 = v2 * v2;
    const double v9 = l * l;
    const double v10 = sin_theta * sin_theta;
    const double v11 = v4 * v10;
    const double v12 = v8 - v9 + v11;
    const double v13 = v3 * (1.0 / m);
    const double v14 = v6 * v7 + v3 * v13;
    const double v15 = 1.0 / (v14 == 0.0 ? 1.0 : v14 * (1.0 + pow(DBL_EPSILON, 0.64)));
    const double v16 = v12 * v15;
    const double v17 = v7 * v16;
    const double v18 = v13 * v16;
    const double v19 = (v12 - (v6 * v17 + v3 * v18)) * v15;
    const double v20 = v17 + v7 * v19;
    const double v21 = v18 + v13 * v19;
    const double v22 = (v12 - (v6 * v20 + v3 * v21)) * v15;
    const double v23 = fabs(r);
    const double v24 = fabs(theta);
    const double v25 = fabs(v1) + (fabs(v23 * cos_theta) + fabs(r * (fabs(cos_theta) + fabs(-v24 * sin_theta))));
    const double v26 = fabs(v8) + fabs((fabs(x) + v25) * v3) + (fabs(v9) + fabs(fabs(l) * (2.0 * l)));
    const double v27 = fabs(v4 * (fabs(v10) + fabs((fabs(sin_theta) + fabs(v24 * cos_theta)) * v5)));
    const double v28 = v26 + (fabs(v11) + (fabs((fabs(v4) + fabs(v23 * (2.0 * r))) * v10) + v27)) + size * (fabs(v6) + fabs(v3));
    change[0] = -(v20 + v7 * v22);
    change[1] = -(v21 + v13 * v22);
    error[0] = maximum(0.0, v12 == 0.0 ? 0.0 : fabs(v12) / v28);
}

// Their change, and the relative error after it.
static inline void correct_velocities(double t, const double *y, const double *p, double *unmet, double *change, double *error) {
    (void)t; (void)unmet;
    const double theta = y[0];
    const double x = y[1];
    const double theta_dot = y[2];
    const double x_dot = y[3];
    const double J = p[0];
    const double m = p[1];
    const double r = p[2];
    const double sin_theta = sin(theta);
    const double cos_theta = cos(theta);
    const double v1 = 2.0 * (x - r * cos_theta);
    const double v2 = r * r;
    const double v3 = 2.0 * sin_theta;
    const double v4 = r * sin_theta * v1 + v2 * (cos_theta * v3);
    const double v5 = v4 * (1.0 / J);
    const double v6 = (x_dot + r * (theta_dot * sin_theta)) * v1 + v2 * (theta_dot * cos_theta * v3);
    const double v7 = v1 * (1.0 / m);
    const double v8 = v4 * v5 + v1 * v7;
    const double v9 = 1.0 / (v8 == 0.0 ? 1.0 : v8 * (1.0 + pow(DBL_EPSILON, 0.64)));
    const double v10 = v6 * v9;
    const double v11 = v5 * v10;
    const double v12 = v7 * v10;
    const double v13 = (v6 - (v4 * v11 + v1 * v12)) * v9;
    const double v14 = v11 + v5 * v13;
    const double v15 = v12 + v7 * v13;
    const double v16 = (v6 - (v4 * v14 + v1 * v15)) * v9;
    change[0] = -(v14 + v5 * v16);
    change[1] = -(v15 + v7 * v16);
    error[0] = 0.0;
}

// Move the state onto the constraints: positions, then velocities.
static inline void project(double t, double *y, const double *p, double *unmet) {
    double change[4] = {0}, error[1] = {0};
    double size = 0.0;
    for (int i = 0; i < 2; i++) {
        size = maximum(size, fabs(y[i]));
    }
    long long count = 0;
    error[0] = INFINITY;
    while ((count < 2 || error[0] > 100.0 * DBL_EPSILON) && count < 12) {
        correct_positions(t, y, p, unmet, size, change, error);
        for (int i = 0; i < 2; i++) {
            y[i] = y[i] + change[i];
        }
        count = count + 1;
    }
    if (error[0] > sqrt(DBL_EPSILON)) {
        unmet[0] = 1.0;
    }
    correct_velocities(t, y, p, unmet, change, error);
    for (int i = 0; i < 2; i++) {
        y[2 + i] = y[2 + i] + change[i];
    }
}

// One step of the classical Runge-Kutta method, in place.
static inline int take_step(double t, double *y, double dt, const double *p) {
    double unmet[1], k1[4], k2[4], k3[4], k4[4], stage[4];
    unmet[0] = 0.0;
    derivative(t, y, p, unmet, k1);
    for (int i = 0; i < 4; i++) {
        stage[i] = y[i] + 0.5 * dt * k1[i];
    }
    const double v1 = t + 0.5 * dt;
    derivative(v1, stage, p, unmet, k2);
    for (int i = 0; i < 4; i++) {
        stage[i] = y[i] + 0.5 * dt * k2[i];
    }
    derivative(v1, stage, p, unmet, k3);
    for (int i = 0; i < 4; i++) {
        stage[i] = y[i] + dt * k3[i];
    }
    derivative(t + dt, stage, p, unmet, k4);
    for (int i = 0; i < 4; i++) {
        y[i] = y[i] + dt / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
    }
    project(t + dt, y, p, unmet);
    const int is_massless = lacks_inertia(t, y, p, unmet);
    return is_massless ? -2 : (unmet[0] != 0.0 ? -2 : 0);
}

// The initial values, as declared.
static inline void declared_state(const double *p, double *y) {
    const double r = p[2];
    const double l = p[3];
    y[0] = 1.0;
    y[1] = l + r;
    y[2] = 4.0;
    y[3] = 0.0;
}

// A Newton step, and the residuals before it.
static inline void start_step(double t, const double *y, const double *p, double *unmet, const double *free, double *change, double *values, double *weights, double *allowed) {
    (void)t; (void)unmet;
    const double theta = y[0];
    const double x = y[1];
    const double r = p[2];
    const double l = p[3];
    const double sin_theta = sin(theta);
    const double cos_theta = cos(theta);
    const double v1 = r * cos_theta;
    const double v2 = x - v1;
    const double v3 = 2.0 * v2;
    const double v4 = r * r;
    const double v5 = 2.0 * sin_theta;
    const double v6 = r * sin_theta * v3 + v4 * (cos_theta * v5);
    const double v7 = v6 * free[0];
    const double v8 = v2 * v2;
    const double v9 = l * l;
    const double v10 = sin_theta * sin_theta;
    const double v11 = v4 * v10;
    const double v12 = v8 - v9 + v11;
    const double v13 = v3 * free[1];
    const double v14 = v7 * v7 + v13 * v13;
    const double v15 = 1.0 / (v14 == 0.0 ? 1.0 : v14 * (1.0 + pow(DBL_EPSILON, 0.64)));
    const double v16 = v12 * v15;
    const double v17 = v7 * v16;
    const double v18 = v13 * v16;
    const double v19 = (v12 - (v7 * v17 + v13 * v18)) * v15;
    const double v20 = v17 + v7 * v19;
    const double v21 = v18 + v13 * v19;
    const double v22 = (v12 - (v7 * v20 + v13 * v21)) * v15;
    const double v23 = fabs(v6) + fabs(v3);
    const double v24 = fabs(x);
    const double v25 = fabs(r);
    const double v26 = fabs(theta);
    const double v27 = fabs(v1) + (fabs(v25 * cos_theta) + fabs(r * (fabs(cos_theta) + fabs(-v26 * sin_theta))));
    const double v28 = fabs(v4 * (fabs(v10) + fabs((fabs(sin_theta) + fabs(v26 * cos_theta)) * v5)));
    const double v29 = fabs(v8) + fabs((v24 + v27) * v3) + (fabs(v9) + fabs(fabs(l) * (2.0 * l))) + (fabs(v11) + (fabs((fabs(v4) + fabs(v25 * (2.0 * r))) * v10) + v28));
    change[0] = -(v20 + v7 * v22);
    change[1] = -(v21 + v13 * v22);
    change[2] = 0.0;
    change[3] = 0.0;
    values[0] = v12;
    weights[0] = v23 > 0.0 ? 1.0 / v23 : 1.0;
    allowed[0] = sqrt(DBL_EPSILON) * (v29 + maximum(maximum(0.0, v26), v24) * v23);
}

// A Newton step, and the residuals before it.
static inline void start_step_2(double t, const double *y, const double *p, double *unmet, const double *free, double *change, double *values, double *weights, double *allowed) {
    (void)t; (void)unmet;
    const double theta = y[0];
    const double x = y[1];
    const double theta_dot = y[2];
    const double x_dot = y[3];
    const double r = p[2];
    const double sin_theta = sin(theta);
    const double cos_theta = cos(theta);
    const double v1 = r * cos_theta;
    const double v2 = 2.0 * (x - v1);
    const double v3 = r * r;
    const double v4 = 2.0 * sin_theta;
    const double v5 = r * sin_theta * v2 + v3 * (cos_theta * v4);
    const double v6 = v5 * free[2];
    const double v7 = theta_dot * sin_theta;
    const double v8 = r * v7;
    const double v9 = x_dot + v8;
    const double v10 = v9 * v2;
    const double v11 = theta_dot * cos_theta;
    const double v12 = v11 * v4;
    const double v13 = v3 * v12;
    const double v14 = v10 + v13;
    const double v15 = v2 * free[3];
    const double v16 = v6 * v6 + v15 * v15;
    const double v17 = 1.0 / (v16 == 0.0 ? 1.0 : v16 * (1.0 + pow(DBL_EPSILON, 0.64)));
    const double v18 = v14 * v17;
    const double v19 = v6 * v18;
    const double v20 = v15 * v18;
    const double v21 = (v14 - (v6 * v19 + v15 * v20)) * v17;
    const double v22 = v19 + v6 * v21;
    const double v23 = v20 + v15 * v21;
    const double v24 = (v14 - (v6 * v22 + v15 * v23)) * v17;
    const double v25 = fabs(v2);
    const double v26 = fabs(v5) + v25;
    const double v27 = fabs(x_dot);
    const double v28 = fabs(r);
    const double v29 = fabs(theta_dot);
    const double v30 = fabs(theta);
    const double v31 = fabs(sin_theta) + fabs(v30 * cos_theta);
    const double v32 = fabs(v28 * v7) + fabs(r * (fabs(v7) + (fabs(v29 * sin_theta) + fabs(theta_dot * v31))));
    const double v33 = fabs(cos_theta) + fabs(-v30 * sin_theta);
    const double v34 = v25 + fabs(2.0 * (fabs(x) + (fabs(v1) + (fabs(v28 * cos_theta) + fabs(r * v33)))));
    const double v35 = fabs((fabs(v11) + (fabs(v29 * cos_theta) + fabs(theta_dot * v33))) * v4) + fabs(v11 * (fabs(v4) + fabs(2.0 * v31)));
    const double v36 = fabs((fabs(v3) + fabs(v28 * (2.0 * r))) * v12) + fabs(v3 * (fabs(v12) + v35));
    const double v37 = fabs(v10) + (fabs((v27 + (fabs(v8) + v32)) * v2) + fabs(v9 * v34)) + (fabs(v13) + v36);
    change[0] = 0.0;
    change[1] = 0.0;
    change[2] = -(v22 + v6 * v24);
    change[3] = -(v23 + v15 * v24);
    values[0] = v14;
    weights[0] = v26 > 0.0 ? 1.0 / v26 : 1.0;
    allowed[0] = sqrt(DBL_EPSILON) * (v37 + maximum(maximum(0.0, v29), v27) * v26);
}

// Change the free initial values as little as is needed.
static inline int make_consistent(double t, double *y, const double *free, const double *p, double *missed_positions, double *missed_velocities) {
    double unmet[1] = {0}, guess[4] = {0}, now[4] = {0}, trial[4] = {0}, change[4] = {0};
    double unused[4] = {0}, values[1] = {0}, weights[1] = {0}, allowed[1] = {0};
    double tried_values[1] = {0}, tried_weights[1] = {0}, tried_allowed[1] = {0};
    double negligible[1] = {0}, guess_2[4] = {0}, now_2[4] = {0}, trial_2[4] = {0};
    double change_2[4] = {0}, unused_2[4] = {0}, values_2[1] = {0}, weights_2[1] = {0};
    double allowed_2[1] = {0}, tried_values_2[1] = {0}, tried_weights_2[1] = {0};
    double tried_allowed_2[1] = {0}, negligible_2[1] = {0};
    unmet[0] = 0.0;
    for (int i = 0; i < 4; i++) {
        guess[i] = y[i];
    }
    double extent = 0.0;
    for (int i = 0; i < 4; i++) {
        extent = maximum(extent, fabs(y[i]));
    }
    long long attempt = 0;
    double nudge = 0.0;
    int is_met = 0;
    while (!is_met && attempt < 10) {
        for (int i = 0; i < 4; i++) {
            now[i] = guess[i] + nudge * free[i] * nudges[i];
        }
        start_step(t, now, p, unmet, free, change, values, weights, allowed);
        // Where every size is zero, a miss passes once it is negligible beside the first.
        for (int i = 0; i < 1; i++) {
            const double v1 = fabs(values[i]);
            negligible[i] = v1 < INFINITY ? DBL_EPSILON * DBL_EPSILON * v1 : 0.0;
        }
        long long iteration = 0;
        int improves = 1;
        while (improves && iteration < 160) {
            start_step(t, now, p, unmet, free, change, values, weights, allowed);
            double merit = 0.0;
            for (int i = 0; i < 1; i++) {
                const double v2 = values[i] * weights[i];
                merit = merit + v2 * v2;
            }
            double share = 1.0;
            improves = 0;
            iteration = iteration + 1;
            double extent_2 = 0.0;
            for (int i = 0; i < 4; i++) {
                extent_2 = maximum(extent_2, fabs(change[i]));
            }
            double extent_3 = 0.0;
            for (int i = 0; i < 4; i++) {
                extent_3 = maximum(extent_3, fabs(now[i]));
            }
            const double v3 = extent_3 / extent_2;
            const double shortest = 9.313225746154785e-10 * (v3 > 0.0 ? (v3 < 1.0 ? v3 : 1.0) : 1.0);
            while (!improves && merit > 0.0 && share > shortest) {
                for (int i = 0; i < 4; i++) {
                    trial[i] = now[i] + share * change[i];
                }
                start_step(t, trial, p, unmet, free, unused, tried_values, tried_weights, tried_allowed);
                double merit_2 = 0.0;
                for (int i = 0; i < 1; i++) {
                    const double v4 = tried_values[i] * weights[i];
                    merit_2 = merit_2 + v4 * v4;
                }
                improves = merit_2 < (1.0 - 0.1 * share) * merit;
                share = 0.5 * share;
            }
            if (improves) {
                for (int i = 0; i < 4; i++) {
                    now[i] = trial[i];
                }
            }
        }
        start_step(t, now, p, unmet, free, change, values, weights, allowed);
        for (int i = 0; i < 1; i++) {
            values[i] = fabs(values[i]) <= allowed[i] + negligible[i] ? 0.0 : values[i];
        }
        double missed = 0.0;
        for (int i = 0; i < 1; i++) {
            missed = missed + fabs(values[i]);
        }
        is_met = missed == 0.0;
        if (is_met || attempt == 0) {
            for (int i = 0; i < 4; i++) {
                y[i] = now[i];
            }
            for (int i = 0; i < 1; i++) {
                missed_positions[i] = values[i];
            }
        }
        const double v5 = attempt == 0 ? 0.05 * (extent > 0.0 ? extent : 1.0) : -1.7 * nudge;
        attempt = attempt + 1;
        nudge = v5;
    }
    for (int i = 0; i < 4; i++) {
        guess_2[i] = y[i];
    }
    double extent_2 = 0.0;
    for (int i = 0; i < 4; i++) {
        extent_2 = maximum(extent_2, fabs(y[i]));
    }
    long long attempt_2 = 0;
    double nudge_2 = 0.0;
    int is_met_2 = 0;
    while (!is_met_2 && attempt_2 < 10) {
        for (int i = 0; i < 4; i++) {
            now_2[i] = guess_2[i] + nudge_2 * free[i] * nudges_2[i];
        }
        start_step_2(t, now_2, p, unmet, free, change_2, values_2, weights_2, allowed_2);
        // Where every size is zero, a miss passes once it is negligible beside the first.
        for (int i = 0; i < 1; i++) {
            const double v6 = fabs(values_2[i]);
            negligible_2[i] = v6 < INFINITY ? DBL_EPSILON * DBL_EPSILON * v6 : 0.0;
        }
        long long iteration = 0;
        int improves = 1;
        while (improves && iteration < 160) {
            start_step_2(t, now_2, p, unmet, free, change_2, values_2, weights_2, allowed_2);
            double merit = 0.0;
            for (int i = 0; i < 1; i++) {
                const double v7 = values_2[i] * weights_2[i];
                merit = merit + v7 * v7;
            }
            double share = 1.0;
            improves = 0;
            iteration = iteration + 1;
            double extent_3 = 0.0;
            for (int i = 0; i < 4; i++) {
                extent_3 = maximum(extent_3, fabs(change_2[i]));
            }
            double extent_4 = 0.0;
            for (int i = 0; i < 4; i++) {
                extent_4 = maximum(extent_4, fabs(now_2[i]));
            }
            const double v8 = extent_4 / extent_3;
            const double shortest = 9.313225746154785e-10 * (v8 > 0.0 ? (v8 < 1.0 ? v8 : 1.0) : 1.0);
            while (!improves && merit > 0.0 && share > shortest) {
                for (int i = 0; i < 4; i++) {
                    trial_2[i] = now_2[i] + share * change_2[i];
                }
                start_step_2(t, trial_2, p, unmet, free, unused_2, tried_values_2, tried_weights_2, tried_allowed_2);
                double merit_2 = 0.0;
                for (int i = 0; i < 1; i++) {
                    const double v9 = tried_values_2[i] * weights_2[i];
                    merit_2 = merit_2 + v9 * v9;
                }
                improves = merit_2 < (1.0 - 0.1 * share) * merit;
                share = 0.5 * share;
            }
            if (improves) {
                for (int i = 0; i < 4; i++) {
                    now_2[i] = trial_2[i];
                }
            }
        }
        start_step_2(t, now_2, p, unmet, free, change_2, values_2, weights_2, allowed_2);
        for (int i = 0; i < 1; i++) {
            values_2[i] = fabs(values_2[i]) <= allowed_2[i] + negligible_2[i] ? 0.0 : values_2[i];
        }
        double missed = 0.0;
        for (int i = 0; i < 1; i++) {
            missed = missed + fabs(values_2[i]);
        }
        is_met_2 = missed == 0.0;
        if (is_met_2 || attempt_2 == 0) {
            for (int i = 0; i < 4; i++) {
                y[i] = now_2[i];
            }
            for (int i = 0; i < 1; i++) {
                missed_velocities[i] = values_2[i];
            }
        }
        const double v10 = attempt_2 == 0 ? 0.05 * (extent_2 > 0.0 ? extent_2 : 1.0) : -1.7 * nudge_2;
        attempt_2 = attempt_2 + 1;
        nudge_2 = v10;
    }
    double missed = 0.0;
    for (int i = 0; i < 1; i++) {
        missed = missed + fabs(missed_positions[i]);
    }
    double missed_2 = 0.0;
    for (int i = 0; i < 1; i++) {
        missed_2 = missed_2 + fabs(missed_velocities[i]);
    }
    return missed + missed_2 == 0.0;
}

// Solve for any initial values that constraints decide.
static inline int complete_state(double t, const double *p, double *y) {
    double missed_positions[1] = {0}, missed_velocities[1] = {0};
    const int is_met = make_consistent(t, y, free_states, p, missed_positions, missed_velocities);
    return is_met ? 0 : -7;
}

// The outputs.
static inline void compute_outputs(double t, const double *y, const double *p, double *out) {
    (void)t; (void)y; (void)p; (void)out;
}

// The points.
static inline void compute_points(double t, const double *y, const double *p, double *out) {
    (void)t;
    const double theta = y[0];
    const double x = y[1];
    const double r = p[2];
    out[0] = 0.0;
    out[1] = 0.0;
    out[2] = r * cos(theta);
    out[3] = r * sin(theta);
    out[4] = x;
    out[5] = 0.0;
}

// Begin a run from the time, state and settings in the record.
static inline void start(Run *run) {
    run->status = 0;
    run->event = 0;
    run->steps = 0;
    run->evaluations = 0;
    run->has_slope = 0;
    run->t_start = run->t;
    run->t_new = run->t;
    run->h = 0.0;
    run->direction = run->t_end < run->t ? -1.0 : 1.0;
    run->unmet[0] = 0.0;
    if (run->dt > 4.0 * DBL_EPSILON * maximum(fabs(run->t), fabs(run->t_end)) && fabs(run->dt) < INFINITY) {
        const double v1 = 0.5 * (4.0 * DBL_EPSILON * maximum(fabs(run->t), fabs(run->t_end))) / run->dt;
        run->grid_index = 1;
        run->grid_count = (long long)(-floor(-(fabs(run->t_end - run->t) / run->dt - maximum(1e-09, v1))));
    } else {
        run->status = -8;
    }
    if (!(fabs(run->t_end - run->t) < INFINITY)) {
        run->status = -8;
    }
    int finite = 1;
    for (int i = 0; i < 4; i++) {
        finite = finite && fabs(run->y[i]) < INFINITY;
    }
    if (!finite) {
        run->status = -1;
    }
    const int is_massless = lacks_inertia(run->t, run->y, run->p, run->unmet);
    if (is_massless) {
        run->status = -2;
    }
    if (run->status == 0) {
        run->has_slope = 0;
        for (int i = 0; i < 4; i++) {
            run->y_new[i] = run->y[i];
        }
        project(run->t, run->y, run->p, run->unmet);
        int finite_2 = 1;
        for (int i = 0; i < 4; i++) {
            finite_2 = finite_2 && fabs(run->y[i]) < INFINITY;
        }
        if (!finite_2) {
            // Projecting failed, so keep the state from before.
            for (int i = 0; i < 4; i++) {
                run->y[i] = run->y_new[i];
            }
            run->status = -1;
        }
    }
    run->status = run->status == 0 ? (run->t == run->t_end ? 1 : (run->steps >= run->max_steps ? -4 : run->status)) : run->status;
}

// Go on until the run ends or the budget is spent.
static inline void resume(Run *run) {
    double k2[4] = {0}, k3[4] = {0}, k4[4] = {0}, stage[4] = {0};
    long long work = 0;
    while (run->status == 0 && work < run->budget) {
        work = work + 1;
        if (!run->has_slope) {
            derivative(run->t, run->y, run->p, run->unmet, run->slope);
            run->evaluations = run->evaluations + 1;
            run->has_slope = 1;
        }
        run->grid_time = run->grid_index >= run->grid_count ? run->t_end : run->t_start + (double)run->grid_index * (run->direction * run->dt);
        run->t_new = run->grid_time;
        run->has_new_slope = 0;
        const double v1 = run->t_new - run->t;
        const double v2 = run->direction * run->dt;
        const int v3 = fabs(v1 - v2) <= 2.0 * DBL_EPSILON * (fabs(run->t) + fabs(run->t_start) + run->dt);
        run->h = v3 ? v2 : v1;
        for (int i = 0; i < 4; i++) {
            stage[i] = run->y[i] + 0.5 * run->h * run->slope[i];
        }
        derivative(run->t + 0.5 * run->h, stage, run->p, run->unmet, k2);
        for (int i = 0; i < 4; i++) {
            stage[i] = run->y[i] + 0.5 * run->h * k2[i];
        }
        derivative(run->t + 0.5 * run->h, stage, run->p, run->unmet, k3);
        for (int i = 0; i < 4; i++) {
            stage[i] = run->y[i] + run->h * k3[i];
        }
        derivative(run->t_new, stage, run->p, run->unmet, k4);
        for (int i = 0; i < 4; i++) {
            run->y_new[i] = run->y[i] + run->h / 6.0 * (run->slope[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
        }
        run->evaluations = run->evaluations + 3;
        if (run->status == 0) {
            project(run->t_new, run->y_new, run->p, run->unmet);
        }
        int finite = 1;
        for (int i = 0; i < 4; i++) {
            finite = finite && fabs(run->y_new[i]) < INFINITY;
        }
        const long long failure = run->unmet[0] != 0.0 ? -2 : (finite ? 0 : -1);
        run->status = failure;
        if (run->status == 0) {
            for (int i = 0; i < 4; i++) {
                run->y[i] = run->y_new[i];
            }
            run->t = run->t_new;
            run->steps = run->steps + 1;
            run->has_slope = run->has_new_slope;
            if (run->has_new_slope) {
                for (int i = 0; i < 4; i++) {
                    run->slope[i] = run->slope_new[i];
                }
            }
            run->grid_index = run->grid_index + (run->t == run->grid_time ? 1 : 0);
            run->status = run->status == 0 ? (run->t == run->t_end ? 1 : (run->steps >= run->max_steps ? -4 : run->status)) : run->status;
        }
    }
}

static inline const double *or_defaults(const double *params) {
    static const double defaults[4] = {0.1, 1.0, 0.3, 1.0};
    return params ? params : defaults;
}

int slider_crank_default_params(double *params) {
    for (int i = 0; i < 4; i++) params[i] = or_defaults(NULL)[i];
    return 0;
}

static inline int checked(int status, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        if (status == 0 && !(values[i] - values[i] == 0.0)) status = SLIDER_CRANK_NONFINITE;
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
    if (status != 0) return status;
    for (int i = 0; i < SLIDER_CRANK_NSTATES; i++) y[i] = next[i];
    return 0;
}

int slider_crank_advance(double *t, double *y, double t1, double dt, const double *params) {
    Run run;
    memset(&run, 0, sizeof run);
    run.t = *t;
    run.t_end = t1;
    run.dt = dt;
    run.max_steps = run.budget = 10000000000LL;
    memcpy(run.y, y, sizeof run.y);
    for (int i = 0; i < 4; i++) run.p[i] = or_defaults(params)[i];
    start(&run);
    while (run.status == 0) resume(&run);
    *t = run.t;
    memcpy(y, run.y, sizeof run.y);
    return (int)(run.status < 0 ? run.status : run.event);
}

int slider_crank_outputs(double t, const double *y, const double *params, double *out) {
    compute_outputs(t, y, or_defaults(params), out);
    return checked(0, out, SLIDER_CRANK_NOUTPUTS);
}

int slider_crank_points(double t, const double *y, const double *params, double *out) {
    compute_points(t, y, or_defaults(params), out);
    return checked(0, out, SLIDER_CRANK_NPOINT_VALUES);
}
