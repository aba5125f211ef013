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
 * Stack:      1.0 KiB of arrays, at most 17.0 KiB in all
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
    double t;
    double y[8];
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
    double y_new[8];
    double slope[8];
    double slope_new[8];
    int has_slope;
    int has_new_slope;
    double unmet[1];
    long long max_steps;
    long long budget;
    double term1[8];
    double term2[8];
    double term3[8];
    long long grid_index;
    long long grid_count;
    double grid_time;
} Run;

static const double nudges[8] = {0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0};

static const double nudges_2[8] = {0.0, 0.0, 0.0, 0.0, -0.9721359549995796, -0.5901699437494745, 0.0, -0.8262379212492643};

static const double free_states[8] = {1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0};

static inline double maximum(double a, double b) {
    return a > b || a != a ? a : b;
}

// dy/dt, the multipliers, and the rates of the guards.
static inline void motion(double t, const double *y, const double *p, double *unmet, double *dydt, double *multipliers) {
    (void)t; (void)unmet;
    const double heading = y[2];
    const double x_dot = y[4];
    const double y_dot = y[5];
    const double heading_dot = y[6];
    const double spin_dot = y[7];
    const double m = p[0];
    const double r = p[1];
    const double g = p[2];
    const double slope = p[3];
    const double v1 = 1.0 / m;
    const double v2 = r * spin_dot;
    const double cos_heading = cos(heading);
    const double v3 = x_dot - v2 * cos_heading;
    const double v4 = r * cos_heading;
    const double v5 = 1.0 / (0.5 * (m * (r * r)));
    const double v6 = v4 * v5;
    const double v7 = v1 + v4 * v6;
    const double v8 = 1.0 + pow(DBL_EPSILON, 0.64);
    const double v9 = 1.0 / (v7 == 0.0 ? 1.0 : v7 * v8);
    const double sin_heading = sin(heading);
    const double v10 = r * sin_heading;
    const double v11 = v10 * v6;
    const double v12 = v11 * v9;
    const double v13 = y_dot - v2 * sin_heading;
    const double v14 = v10 * v5;
    const double v15 = v1 + v10 * v14;
    const double v16 = 1.0 / ((v15 == 0.0 ? 1.0 : v15 * v8) - v12 * v11);
    const double v17 = (v13 - v12 * v3) * v16;
    const double v18 = v3 * v9 - v12 * v17;
    const double v19 = v1 * v18;
    const double v20 = v6 * v18 + v14 * v17;
    const double v21 = v3 - (v19 + v4 * v20);
    const double v22 = v1 * v17;
    const double v23 = (v13 - (v22 + v10 * v20) - v12 * v21) * v16;
    const double v24 = v21 * v9 - v12 * v23;
    const double v25 = v19 + v1 * v24;
    const double v26 = v20 + v6 * v24 + v14 * v23;
    const double v27 = v3 - (v25 + v4 * v26);
    const double v28 = v22 + v1 * v23;
    const double v29 = (v13 - (v28 + v10 * v26) - v12 * v27) * v16;
    const double v30 = v27 * v9 - v12 * v29;
    const double v31 = spin_dot + (v26 + v6 * v30 + v14 * v29);
    const double v32 = r * v31;
    const double v33 = v32 * (heading_dot * sin_heading);
    const double v34 = m * g * sin(slope) * v1;
    const double v35 = v34 + v32 * (heading_dot * cos_heading);
    const double v36 = (v35 + v12 * v33) * v16;
    const double v37 = v33 * v9 + v12 * v36;
    const double v38 = v1 * v37;
    const double v39 = v6 * v37 - v14 * v36;
    const double v40 = v33 - (v38 + v4 * v39);
    const double v41 = v1 * v36;
    const double v42 = (v41 - v10 * v39 - v35 - v12 * v40) * v16;
    const double v43 = v40 * v9 - v12 * v42;
    const double v44 = v38 + v1 * v43;
    const double v45 = v39 + v6 * v43 + v14 * v42;
    const double v46 = v33 - (v44 + v4 * v45);
    const double v47 = v41 - v1 * v42;
    const double v48 = (v47 - v10 * v45 - v35 - v12 * v46) * v16;
    const double v49 = v46 * v9 - v12 * v48;
    dydt[0] = x_dot - (v25 + v1 * v30);
    dydt[1] = y_dot - (v28 + v1 * v29);
    dydt[2] = heading_dot;
    dydt[3] = v31;
    dydt[4] = -(v44 + v1 * v49);
    dydt[5] = v47 - v1 * v48 - v34;
    dydt[6] = 0.0;
    dydt[7] = v45 + v6 * v49 + v14 * v48;
    multipliers[0] = -(v37 + v43 + v49);
    multipliers[1] = v36 - v42 - v48;
}

// The right-hand side, dy/dt.
static HOT void derivative(double t, const double *y, const double *p, double *unmet, double *dydt) {
    double multipliers[2];
    motion(t, y, p, unmet, dydt, multipliers);
}

// Whether a mass is zero.
static inline int lacks_inertia(double t, const double *y, const double *p, double *unmet) {
    (void)t; (void)y; (void)unmet;
    const double m = p[0];
    const double r = p[1];
    const int v1 = m == 0.0;
    const int v2 = v1 || r == 0.0;
    return v1 || v2 || v2;
}

// dy/dt. Returns 0, or a failure.
static inline int evaluate_rhs(double t, const double *y, const double *p, double *dydt) {
    double unmet[1];
    unmet[0] = 0.0;
    derivative(t, y, p, unmet, dydt);
    const int is_massless = lacks_inertia(t, y, p, unmet);
    return is_massless ? -2 : (unmet[0] != 0.0 ? -2 : 0);
}

// Their change, and the relative error after it.
static inline void correct_velocities(double t, const double *y, const double *p, double *unmet, double *change, double *error) {
    (void)t; (void)unmet;
    const double heading = y[2];
    const double x_dot = y[4];
    const double y_dot = y[5];
    const double heading_dot = y[6];
    const double spin_dot = y[7];
    const double m = p[0];
    const double r = p[1];
    const double v1 = 1.0 / m;
    const double v2 = r * spin_dot;
    const double cos_heading = cos(heading);
    const double v3 = v2 * cos_heading;
    const double v4 = x_dot - v3;
    const double v5 = r * cos_heading;
    const double v6 = 1.0 / (0.5 * (m * (r * r)));
    const double v7 = v5 * v6;
    const double v8 = v1 + v5 * v7;
    const double v9 = 1.0 + pow(DBL_EPSILON, 0.64);
    const double v10 = 1.0 / (v8 == 0.0 ? 1.0 : v8 * v9);
    const double sin_heading = sin(heading);
    const double v11 = r * sin_heading;
    const double v12 = v11 * v7;
    const double v13 = v12 * v10;
    const double v14 = v2 * sin_heading;
    const double v15 = y_dot - v14;
    const double v16 = v11 * v6;
    const double v17 = v1 + v11 * v16;
    const double v18 = 1.0 / ((v17 == 0.0 ? 1.0 : v17 * v9) - v13 * v12);
    const double v19 = (v15 - v13 * v4) * v18;
    const double v20 = v4 * v10 - v13 * v19;
    const double v21 = v1 * v20;
    const double v22 = v7 * v20 + v16 * v19;
    const double v23 = v4 - (v21 + v5 * v22);
    const double v24 = v1 * v19;
    const double v25 = (v15 - (v24 + v11 * v22) - v13 * v23) * v18;
    const double v26 = v23 * v10 - v13 * v25;
    const double v27 = v21 + v1 * v26;
    const double v28 = v22 + v7 * v26 + v16 * v25;
    const double v29 = v4 - (v27 + v5 * v28);
    const double v30 = v24 + v1 * v25;
    const double v31 = (v15 - (v30 + v11 * v28) - v13 * v29) * v18;
    const double v32 = v29 * v10 - v13 * v31;
    const double v33 = v27 + v1 * v32;
    const double v34 = v30 + v1 * v31;
    const double v35 = v28 + v7 * v32 + v16 * v31;
    const double v36 = v4 - (v33 + v5 * v35);
    const double v37 = fabs(x_dot);
    const double v38 = fabs(spin_dot);
    const double v39 = fabs(v2) + (fabs(fabs(r) * spin_dot) + fabs(r * v38));
    const double v40 = fabs(heading);
    const double v41 = fabs(v39 * cos_heading) + fabs(v2 * (fabs(cos_heading) + fabs(-v40 * sin_heading)));
    const double v42 = fabs(y_dot);
    const double v43 = v37 + v42 + fabs(heading_dot) + v38;
    const double v44 = v36 == 0.0 ? 0.0 : fabs(v36) / (v37 + (fabs(v3) + v41) + v43 * (1.0 + fabs(-v5)));
    const double v45 = v15 - (v34 + v11 * v35);
    const double v46 = fabs(v39 * sin_heading) + fabs(v2 * (fabs(sin_heading) + fabs(v40 * cos_heading)));
    const double v47 = v45 == 0.0 ? 0.0 : fabs(v45) / (v42 + (fabs(v14) + v46) + v43 * (1.0 + fabs(-v11)));
    change[0] = -v33;
    change[1] = -v34;
    change[2] = 0.0;
    change[3] = v35;
    error[0] = maximum(maximum(0.0, v44), v47);
}

// Move the state onto the constraints: positions, then velocities.
static inline void project(double t, double *y, const double *p, double *unmet) {
    double change[8] = {0}, error[1] = {0};
    correct_velocities(t, y, p, unmet, change, error);
    for (int i = 0; i < 4; i++) {
        y[4 + i] = y[4 + i] + change[i];
    }
    if (error[0] > 0.0001) {
        unmet[0] = 1.0;
    }
}

// One step of the classical Runge-Kutta method, in place.
static inline int take_step(double t, double *y, double dt, const double *p) {
    double unmet[1], k1[8], k2[8], k3[8], k4[8], stage[8];
    unmet[0] = 0.0;
    derivative(t, y, p, unmet, k1);
    for (int i = 0; i < 8; i++) {
        stage[i] = y[i] + 0.5 * dt * k1[i];
    }
    const double v1 = t + 0.5 * dt;
    derivative(v1, stage, p, unmet, k2);
    for (int i = 0; i < 8; i++) {
        stage[i] = y[i] + 0.5 * dt * k2[i];
    }
    derivative(v1, stage, p, unmet, k3);
    for (int i = 0; i < 8; i++) {
        stage[i] = y[i] + dt * k3[i];
    }
    derivative(t + dt, stage, p, unmet, k4);
    for (int i = 0; i < 8; i++) {
        y[i] = y[i] + dt / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
    }
    project(t + dt, y, p, unmet);
    const int is_massless = lacks_inertia(t, y, p, unmet);
    return is_massless ? -2 : (unmet[0] != 0.0 ? -2 : 0);
}

// The initial values, as declared.
static inline void declared_state(const double *p, double *y) {
    (void)p;
    y[0] = 0.0;
    y[1] = 0.0;
    y[2] = 0.0;
    y[3] = 0.0;
    y[4] = 0.0;
    y[5] = 0.0;
    y[6] = 1.0;
    y[7] = 2.0;
}

// A Newton step, and the residuals before it.
static inline void start_step(double t, const double *y, const double *p, double *unmet, const double *free, double *change, double *values, double *weights, double *allowed) {
    (void)t; (void)y; (void)p; (void)unmet; (void)free;
    change[0] = 0.0;
    change[1] = 0.0;
    change[2] = 0.0;
    change[3] = 0.0;
    change[4] = 0.0;
    change[5] = 0.0;
    change[6] = 0.0;
    change[7] = 0.0;
    values[0] = 0.0;
    weights[0] = 1.0;
    allowed[0] = 0.0;
    values[1] = 0.0;
    weights[1] = 1.0;
    allowed[1] = 0.0;
}

// A Newton step, and the residuals before it.
static inline void start_step_2(double t, const double *y, const double *p, double *unmet, const double *free, double *change, double *values, double *weights, double *allowed) {
    (void)t; (void)unmet;
    const double heading = y[2];
    const double x_dot = y[4];
    const double y_dot = y[5];
    const double spin_dot = y[7];
    const double r = p[1];
    const double v1 = r * spin_dot;
    const double cos_heading = cos(heading);
    const double v2 = v1 * cos_heading;
    const double v3 = x_dot - v2;
    const double v4 = r * cos_heading;
    const double v5 = v4 * free[7];
    const double v6 = free[4] * free[4] + v5 * v5;
    const double v7 = 1.0 + pow(DBL_EPSILON, 0.64);
    const double v8 = 1.0 / (v6 == 0.0 ? 1.0 : v6 * v7);
    const double sin_heading = sin(heading);
    const double v9 = r * sin_heading;
    const double v10 = v9 * free[7];
    const double v11 = v10 * v5;
    const double v12 = v11 * v8;
    const double v13 = v1 * sin_heading;
    const double v14 = y_dot - v13;
    const double v15 = free[5] * free[5] + v10 * v10;
    const double v16 = 1.0 / ((v15 == 0.0 ? 1.0 : v15 * v7) - v12 * v11);
    const double v17 = (v14 - v12 * v3) * v16;
    const double v18 = v3 * v8 - v12 * v17;
    const double v19 = free[4] * v18;
    const double v20 = v5 * v18 + v10 * v17;
    const double v21 = v3 - (free[4] * v19 + v5 * v20);
    const double v22 = free[5] * v17;
    const double v23 = (v14 - (free[5] * v22 + v10 * v20) - v12 * v21) * v16;
    const double v24 = v21 * v8 - v12 * v23;
    const double v25 = v19 + free[4] * v24;
    const double v26 = v20 + v5 * v24 + v10 * v23;
    const double v27 = v3 - (free[4] * v25 + v5 * v26);
    const double v28 = v22 + free[5] * v23;
    const double v29 = (v14 - (free[5] * v28 + v10 * v26) - v12 * v27) * v16;
    const double v30 = v27 * v8 - v12 * v29;
    const double v31 = 1.0 + fabs(-v4);
    const double v32 = sqrt(DBL_EPSILON);
    const double v33 = fabs(x_dot);
    const double v34 = fabs(spin_dot);
    const double v35 = fabs(v1) + (fabs(fabs(r) * spin_dot) + fabs(r * v34));
    const double v36 = fabs(heading);
    const double v37 = fabs(v35 * cos_heading) + fabs(v1 * (fabs(cos_heading) + fabs(-v36 * sin_heading)));
    const double v38 = fabs(y_dot);
    const double v39 = maximum(maximum(maximum(0.0, v33), v38), v34);
    const double v40 = 1.0 + fabs(-v9);
    const double v41 = fabs(v35 * sin_heading) + fabs(v1 * (fabs(sin_heading) + fabs(v36 * cos_heading)));
    change[0] = 0.0;
    change[1] = 0.0;
    change[2] = 0.0;
    change[3] = 0.0;
    change[4] = -(v25 + free[4] * v30);
    change[5] = -(v28 + free[5] * v29);
    change[6] = 0.0;
    change[7] = v26 + v5 * v30 + v10 * v29;
    values[0] = v3;
    weights[0] = v31 > 0.0 ? 1.0 / v31 : 1.0;
    allowed[0] = v32 * (v33 + (fabs(v2) + v37) + v39 * v31);
    values[1] = v14;
    weights[1] = v40 > 0.0 ? 1.0 / v40 : 1.0;
    allowed[1] = v32 * (v38 + (fabs(v13) + v41) + v39 * v40);
}

// Change the free initial values as little as is needed.
static inline int make_consistent(double t, double *y, const double *free, const double *p, double *missed_positions, double *missed_velocities) {
    double unmet[1] = {0}, guess[8] = {0}, now[8] = {0}, trial[8] = {0}, change[8] = {0};
    double unused[8] = {0}, values[2] = {0}, weights[2] = {0}, allowed[2] = {0};
    double tried_values[2] = {0}, tried_weights[2] = {0}, tried_allowed[2] = {0};
    double negligible[2] = {0}, guess_2[8] = {0}, now_2[8] = {0}, trial_2[8] = {0};
    double change_2[8] = {0}, unused_2[8] = {0}, values_2[2] = {0}, weights_2[2] = {0};
    double allowed_2[2] = {0}, tried_values_2[2] = {0}, tried_weights_2[2] = {0};
    double tried_allowed_2[2] = {0}, negligible_2[2] = {0};
    unmet[0] = 0.0;
    for (int i = 0; i < 8; i++) {
        guess[i] = y[i];
    }
    double extent = 0.0;
    for (int i = 0; i < 8; i++) {
        extent = maximum(extent, fabs(y[i]));
    }
    long long attempt = 0;
    double nudge = 0.0;
    int is_met = 0;
    while (!is_met && attempt < 10) {
        for (int i = 0; i < 8; i++) {
            now[i] = guess[i] + nudge * free[i] * nudges[i];
        }
        start_step(t, now, p, unmet, free, change, values, weights, allowed);
        // Where every size is zero, a miss passes once it is negligible beside the first.
        for (int i = 0; i < 2; i++) {
            const double v1 = fabs(values[i]);
            negligible[i] = v1 < INFINITY ? DBL_EPSILON * DBL_EPSILON * v1 : 0.0;
        }
        long long iteration = 0;
        int improves = 1;
        while (improves && iteration < 160) {
            start_step(t, now, p, unmet, free, change, values, weights, allowed);
            double merit = 0.0;
            for (int i = 0; i < 2; i++) {
                const double v2 = values[i] * weights[i];
                merit = merit + v2 * v2;
            }
            double share = 1.0;
            improves = 0;
            iteration = iteration + 1;
            double extent_2 = 0.0;
            for (int i = 0; i < 8; i++) {
                extent_2 = maximum(extent_2, fabs(change[i]));
            }
            double extent_3 = 0.0;
            for (int i = 0; i < 8; i++) {
                extent_3 = maximum(extent_3, fabs(now[i]));
            }
            const double v3 = extent_3 / extent_2;
            const double shortest = 9.313225746154785e-10 * (v3 > 0.0 ? (v3 < 1.0 ? v3 : 1.0) : 1.0);
            while (!improves && merit > 0.0 && share > shortest) {
                for (int i = 0; i < 8; i++) {
                    trial[i] = now[i] + share * change[i];
                }
                start_step(t, trial, p, unmet, free, unused, tried_values, tried_weights, tried_allowed);
                double merit_2 = 0.0;
                for (int i = 0; i < 2; i++) {
                    const double v4 = tried_values[i] * weights[i];
                    merit_2 = merit_2 + v4 * v4;
                }
                improves = merit_2 < (1.0 - 0.1 * share) * merit;
                share = 0.5 * share;
            }
            if (improves) {
                for (int i = 0; i < 8; i++) {
                    now[i] = trial[i];
                }
            }
        }
        start_step(t, now, p, unmet, free, change, values, weights, allowed);
        for (int i = 0; i < 2; i++) {
            values[i] = fabs(values[i]) <= allowed[i] + negligible[i] ? 0.0 : values[i];
        }
        double missed = 0.0;
        for (int i = 0; i < 2; i++) {
            missed = missed + fabs(values[i]);
        }
        is_met = missed == 0.0;
        if (is_met || attempt == 0) {
            for (int i = 0; i < 8; i++) {
                y[i] = now[i];
            }
            for (int i = 0; i < 2; i++) {
                missed_positions[i] = values[i];
            }
        }
        const double v5 = attempt == 0 ? 0.05 * (extent > 0.0 ? extent : 1.0) : -1.7 * nudge;
        attempt = attempt + 1;
        nudge = v5;
    }
    for (int i = 0; i < 8; i++) {
        guess_2[i] = y[i];
    }
    double extent_2 = 0.0;
    for (int i = 0; i < 8; i++) {
        extent_2 = maximum(extent_2, fabs(y[i]));
    }
    long long attempt_2 = 0;
    double nudge_2 = 0.0;
    int is_met_2 = 0;
    while (!is_met_2 && attempt_2 < 10) {
        for (int i = 0; i < 8; i++) {
            now_2[i] = guess_2[i] + nudge_2 * free[i] * nudges_2[i];
        }
        start_step_2(t, now_2, p, unmet, free, change_2, values_2, weights_2, allowed_2);
        // Where every size is zero, a miss passes once it is negligible beside the first.
        for (int i = 0; i < 2; i++) {
            const double v6 = fabs(values_2[i]);
            negligible_2[i] = v6 < INFINITY ? DBL_EPSILON * DBL_EPSILON * v6 : 0.0;
        }
        long long iteration = 0;
        int improves = 1;
        while (improves && iteration < 160) {
            start_step_2(t, now_2, p, unmet, free, change_2, values_2, weights_2, allowed_2);
            double merit = 0.0;
            for (int i = 0; i < 2; i++) {
                const double v7 = values_2[i] * weights_2[i];
                merit = merit + v7 * v7;
            }
            double share = 1.0;
            improves = 0;
            iteration = iteration + 1;
            double extent_3 = 0.0;
            for (int i = 0; i < 8; i++) {
                extent_3 = maximum(extent_3, fabs(change_2[i]));
            }
            double extent_4 = 0.0;
            for (int i = 0; i < 8; i++) {
                extent_4 = maximum(extent_4, fabs(now_2[i]));
            }
            const double v8 = extent_4 / extent_3;
            const double shortest = 9.313225746154785e-10 * (v8 > 0.0 ? (v8 < 1.0 ? v8 : 1.0) : 1.0);
            while (!improves && merit > 0.0 && share > shortest) {
                for (int i = 0; i < 8; i++) {
                    trial_2[i] = now_2[i] + share * change_2[i];
                }
                start_step_2(t, trial_2, p, unmet, free, unused_2, tried_values_2, tried_weights_2, tried_allowed_2);
                double merit_2 = 0.0;
                for (int i = 0; i < 2; i++) {
                    const double v9 = tried_values_2[i] * weights_2[i];
                    merit_2 = merit_2 + v9 * v9;
                }
                improves = merit_2 < (1.0 - 0.1 * share) * merit;
                share = 0.5 * share;
            }
            if (improves) {
                for (int i = 0; i < 8; i++) {
                    now_2[i] = trial_2[i];
                }
            }
        }
        start_step_2(t, now_2, p, unmet, free, change_2, values_2, weights_2, allowed_2);
        for (int i = 0; i < 2; i++) {
            values_2[i] = fabs(values_2[i]) <= allowed_2[i] + negligible_2[i] ? 0.0 : values_2[i];
        }
        double missed = 0.0;
        for (int i = 0; i < 2; i++) {
            missed = missed + fabs(values_2[i]);
        }
        is_met_2 = missed == 0.0;
        if (is_met_2 || attempt_2 == 0) {
            for (int i = 0; i < 8; i++) {
                y[i] = now_2[i];
            }
            for (int i = 0; i < 2; i++) {
                missed_velocities[i] = values_2[i];
            }
        }
        const double v10 = attempt_2 == 0 ? 0.05 * (extent_2 > 0.0 ? extent_2 : 1.0) : -1.7 * nudge_2;
        attempt_2 = attempt_2 + 1;
        nudge_2 = v10;
    }
    double missed = 0.0;
    for (int i = 0; i < 2; i++) {
        missed = missed + fabs(missed_positions[i]);
    }
    double missed_2 = 0.0;
    for (int i = 0; i < 2; i++) {
        missed_2 = missed_2 + fabs(missed_velocities[i]);
    }
    return missed + missed_2 == 0.0;
}

// Solve for any initial values that constraints decide.
static inline int complete_state(double t, const double *p, double *y) {
    double missed_positions[2] = {0}, missed_velocities[2] = {0};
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
    const double x = y[0];
    const double y_2 = y[1];
    const double heading = y[2];
    const double r = p[1];
    const double v1 = r * cos(heading);
    const double v2 = r * sin(heading);
    out[0] = x - v1;
    out[1] = y_2 - v2;
    out[2] = v1 + x;
    out[3] = v2 + y_2;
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
    for (int i = 0; i < 8; i++) {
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
        for (int i = 0; i < 8; i++) {
            run->y_new[i] = run->y[i];
        }
        project(run->t, run->y, run->p, run->unmet);
        int finite_2 = 1;
        for (int i = 0; i < 8; i++) {
            finite_2 = finite_2 && fabs(run->y[i]) < INFINITY;
        }
        if (!finite_2) {
            // Projecting failed, so keep the state from before.
            for (int i = 0; i < 8; i++) {
                run->y[i] = run->y_new[i];
            }
            run->status = -1;
        }
    }
    run->status = run->status == 0 ? (run->t == run->t_end ? 1 : (run->steps >= run->max_steps ? -4 : run->status)) : run->status;
}

// Go on until the run ends or the budget is spent.
static inline void resume(Run *run) {
    double k2[8] = {0}, k3[8] = {0}, k4[8] = {0}, stage[8] = {0};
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
        for (int i = 0; i < 8; i++) {
            stage[i] = run->y[i] + 0.5 * run->h * run->slope[i];
        }
        derivative(run->t + 0.5 * run->h, stage, run->p, run->unmet, k2);
        for (int i = 0; i < 8; i++) {
            stage[i] = run->y[i] + 0.5 * run->h * k2[i];
        }
        derivative(run->t + 0.5 * run->h, stage, run->p, run->unmet, k3);
        for (int i = 0; i < 8; i++) {
            stage[i] = run->y[i] + run->h * k3[i];
        }
        derivative(run->t_new, stage, run->p, run->unmet, k4);
        for (int i = 0; i < 8; i++) {
            run->y_new[i] = run->y[i] + run->h / 6.0 * (run->slope[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
        }
        run->evaluations = run->evaluations + 3;
        if (run->status == 0) {
            project(run->t_new, run->y_new, run->p, run->unmet);
        }
        int finite = 1;
        for (int i = 0; i < 8; i++) {
            finite = finite && fabs(run->y_new[i]) < INFINITY;
        }
        const long long failure = run->unmet[0] != 0.0 ? -2 : (finite ? 0 : -1);
        run->status = failure;
        if (run->status == 0) {
            for (int i = 0; i < 8; i++) {
                run->y[i] = run->y_new[i];
            }
            run->t = run->t_new;
            run->steps = run->steps + 1;
            run->has_slope = run->has_new_slope;
            if (run->has_new_slope) {
                for (int i = 0; i < 8; i++) {
                    run->slope[i] = run->slope_new[i];
                }
            }
            run->grid_index = run->grid_index + (run->t == run->grid_time ? 1 : 0);
            run->status = run->status == 0 ? (run->t == run->t_end ? 1 : (run->steps >= run->max_steps ? -4 : run->status)) : run->status;
        }
    }
}

static inline const double *or_defaults(const double *params) {
    static const double defaults[4] = {1.0, 0.3, 9.81, 0.2};
    return params ? params : defaults;
}

int rolling_disc_default_params(double *params) {
    for (int i = 0; i < 4; i++) params[i] = or_defaults(NULL)[i];
    return 0;
}

static inline int checked(int status, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        if (status == 0 && !(values[i] - values[i] == 0.0)) status = ROLLING_DISC_NONFINITE;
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
    if (status != 0) return status;
    for (int i = 0; i < ROLLING_DISC_NSTATES; i++) y[i] = next[i];
    return 0;
}

int rolling_disc_advance(double *t, double *y, double t1, double dt, const double *params) {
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

int rolling_disc_outputs(double t, const double *y, const double *params, double *out) {
    compute_outputs(t, y, or_defaults(params), out);
    return checked(0, out, ROLLING_DISC_NOUTPUTS);
}

int rolling_disc_points(double t, const double *y, const double *params, double *out) {
    compute_points(t, y, or_defaults(params), out);
    return checked(0, out, ROLLING_DISC_NPOINT_VALUES);
}
