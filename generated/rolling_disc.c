/* Model rolling_disc, exported by modelc. Export it again rather than edit it.
 *
 *     x'' = lambda_roll_x/m
 *     y'' = -g*sin(slope) + lambda_roll_y/m
 *     heading'' = 0
 *     spin'' = -2*lambda_roll_x*cos(heading)/(m*r) - 2*lambda_roll_y*sin(heading)/(m*r)
 *     -r*cos(heading)*spin' + x' = 0
 *     -r*sin(heading)*spin' + y' = 0
 *
 * States:     x, y, heading, spin, x_dot, y_dot, heading_dot, spin_dot
 * Parameters: m = 1, r = 0.3, g = 9.81, slope = 0.2
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       0 operations in the right-hand side, some of them in loops
 *
 *     double t = 0, y[ROLLING_DISC_NSTATES];
 *     rolling_disc_initial(NULL, y);
 *     rolling_disc_advance(&t, y, 10, 0.01, NULL);
 */
#include "rolling_disc.h"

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
    double mode[1];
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

// dy/dt, then the multipliers and the guards' rates.
static inline void motion(double t, const double *y, const double *p, double *mode, double *dydt) {
    (void)t;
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
    const double v5 = m * (r * r);
    const double v6 = 0.5 * v5;
    const double v7 = 1.0 / v6;
    const double v8 = v4 * v7;
    const double v9 = v1 + v4 * v8;
    const double v10 = 1.0 / (v9 == 0.0 ? 1.0 : 1.0000000000958786 * v9);
    const double sin_heading = sin(heading);
    const double v11 = r * sin_heading;
    const double v12 = v11 * v8;
    const double v13 = v12 * v10;
    const double v14 = y_dot - v2 * sin_heading;
    const double v15 = v11 * v7;
    const double v16 = v1 + v11 * v15;
    const double v17 = 1.0 / ((v16 == 0.0 ? 1.0 : 1.0000000000958786 * v16) - v13 * v12);
    const double v18 = (v14 - v13 * v3) * v17;
    const double v19 = v3 * v10 - v13 * v18;
    const double v20 = v1 * v19;
    const double v21 = v8 * v19 + v15 * v18;
    const double v22 = v3 - (v20 + v4 * v21);
    const double v23 = v1 * v18;
    const double v24 = (v14 - (v23 + v11 * v21) - v13 * v22) * v17;
    const double v25 = v22 * v10 - v13 * v24;
    const double v26 = v20 + v1 * v25;
    const double v27 = v21 + v8 * v25 + v15 * v24;
    const double v28 = v3 - (v26 + v4 * v27);
    const double v29 = v23 + v1 * v24;
    const double v30 = (v14 - (v29 + v11 * v27) - v13 * v28) * v17;
    const double v31 = v28 * v10 - v13 * v30;
    const double v32 = spin_dot + (v27 + v8 * v31 + v15 * v30);
    const double v33 = r * v32;
    const double v34 = v33 * (heading_dot * sin_heading);
    const double v35 = m * g * sin(slope) * v1;
    const double v36 = v35 + v33 * (heading_dot * cos_heading);
    const double v37 = (v36 + v13 * v34) * v17;
    const double v38 = v34 * v10 + v13 * v37;
    const double v39 = v1 * v38;
    const double v40 = v8 * v38 - v15 * v37;
    const double v41 = v34 - (v39 + v4 * v40);
    const double v42 = v1 * v37;
    const double v43 = (v42 - v11 * v40 - v36 - v13 * v41) * v17;
    const double v44 = v41 * v10 - v13 * v43;
    const double v45 = v39 + v1 * v44;
    const double v46 = v40 + v8 * v44 + v15 * v43;
    const double v47 = v34 - (v45 + v4 * v46);
    const double v48 = v42 - v1 * v43;
    const double v49 = (v48 - v11 * v46 - v36 - v13 * v47) * v17;
    const double v50 = v47 * v10 - v13 * v49;
    dydt[0] = x_dot - (v26 + v1 * v31);
    dydt[1] = y_dot - (v29 + v1 * v30);
    dydt[2] = heading_dot;
    dydt[3] = v32;
    dydt[4] = -(v45 + v1 * v50);
    dydt[5] = v48 - v1 * v49 - v35;
    dydt[6] = 0.0;
    dydt[7] = v46 + v8 * v50 + v15 * v49;
    dydt[8] = -(v38 + v44 + v50);
    dydt[9] = v37 - v43 - v49;
    const double v51 = 0.25 * v5;
    const int v52 = m < 0.0;
    const double v53 = v52 ? -1.0 : 1.0;
    const double v54 = v52 ? -v53 : v53;
    const double v55 = v51 < 0.0 ? -v54 : v54;
    const double v56 = m == 0.0 || v51 == 0.0 || v6 == 0.0 ? 0.0 : (v6 < 0.0 ? -v55 : v55);
    mode[0] = v56 == mode[0] || mode[0] == 2.0 ? v56 : 0.0;
}

// The right-hand side, dy/dt.
static HOT void derivative(double t, const double *y, const double *p, double *mode, double *dydt) {
    double observed[10];
    motion(t, y, p, mode, observed);
    for (int i = 0; i < 8; i++) {
        dydt[i] = observed[i];
    }
}

// dy/dt. Returns 0, or a failure.
static inline int evaluate_rhs(double t, const double *y, const double *p, double *dydt) {
    double mode[1];
    mode[0] = 2.0;
    derivative(t, y, p, mode, dydt);
    return mode[0] != 0.0 ? 0 : -2;
}

// The change that meets them, then the relative error left.
static inline void correct_velocities(double t, const double *y, const double *p, double *mode, double *change) {
    (void)t; (void)mode;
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
    const double v9 = 1.0 / (v8 == 0.0 ? 1.0 : 1.0000000000958786 * v8);
    const double sin_heading = sin(heading);
    const double v10 = r * sin_heading;
    const double v11 = v10 * v7;
    const double v12 = v11 * v9;
    const double v13 = v2 * sin_heading;
    const double v14 = y_dot - v13;
    const double v15 = v10 * v6;
    const double v16 = v1 + v10 * v15;
    const double v17 = 1.0 / ((v16 == 0.0 ? 1.0 : 1.0000000000958786 * v16) - v12 * v11);
    const double v18 = (v14 - v12 * v4) * v17;
    const double v19 = v4 * v9 - v12 * v18;
    const double v20 = v1 * v19;
    const double v21 = v7 * v19 + v15 * v18;
    const double v22 = v4 - (v20 + v5 * v21);
    const double v23 = v1 * v18;
    const double v24 = (v14 - (v23 + v10 * v21) - v12 * v22) * v17;
    const double v25 = v22 * v9 - v12 * v24;
    const double v26 = v20 + v1 * v25;
    const double v27 = v21 + v7 * v25 + v15 * v24;
    const double v28 = v4 - (v26 + v5 * v27);
    const double v29 = v23 + v1 * v24;
    const double v30 = (v14 - (v29 + v10 * v27) - v12 * v28) * v17;
    const double v31 = v28 * v9 - v12 * v30;
    const double v32 = v26 + v1 * v31;
    const double v33 = v29 + v1 * v30;
    const double v34 = v27 + v7 * v31 + v15 * v30;
    const double v35 = v4 - (v32 + v5 * v34);
    const double v36 = fabs(x_dot);
    const double v37 = fabs(spin_dot);
    const double v38 = fabs(v2) + (fabs(fabs(r) * spin_dot) + fabs(r * v37));
    const double v39 = fabs(heading);
    const double v40 = fabs(v38 * cos_heading) + fabs(v2 * (fabs(cos_heading) + fabs(-v39 * sin_heading)));
    const double v41 = fabs(y_dot);
    const double v42 = v36 + v41 + fabs(heading_dot) + v37;
    const double v43 = v35 == 0.0 ? 0.0 : fabs(v35) / (v36 + (fabs(v3) + v40) + v42 * (1.0 + fabs(-v5)));
    const double v44 = v14 - (v33 + v10 * v34);
    const double v45 = fabs(v38 * sin_heading) + fabs(v2 * (fabs(sin_heading) + fabs(v39 * cos_heading)));
    const double v46 = v44 == 0.0 ? 0.0 : fabs(v44) / (v41 + (fabs(v13) + v45) + v42 * (1.0 + fabs(-v10)));
    change[0] = 0.0;
    change[1] = 0.0;
    change[2] = 0.0;
    change[3] = 0.0;
    change[4] = -v32;
    change[5] = -v33;
    change[6] = 0.0;
    change[7] = v34;
    change[8] = maximum(maximum(0.0, v43), v46);
}

// Move the state onto the constraints: positions, then velocities.
static inline void project(double t, double *y, const double *p, double *mode) {
    double change[9] = {0};
    correct_velocities(t, y, p, mode, change);
    for (int i = 0; i < 8; i++) {
        y[i] = y[i] + change[i];
    }
    if (change[8] > 0.0001) {
        mode[0] = 0.0;
    }
}

// One step of the classical Runge-Kutta method, in place.
static inline int take_step(double t, double *y, double dt, const double *p) {
    double mode[1], k1[8], k2[8], k3[8], k4[8], stage[8];
    mode[0] = 2.0;
    derivative(t, y, p, mode, k1);
    for (int i = 0; i < 8; i++) {
        stage[i] = y[i] + 0.5 * dt * k1[i];
    }
    const double v1 = t + 0.5 * dt;
    derivative(v1, stage, p, mode, k2);
    for (int i = 0; i < 8; i++) {
        stage[i] = y[i] + 0.5 * dt * k2[i];
    }
    derivative(v1, stage, p, mode, k3);
    for (int i = 0; i < 8; i++) {
        stage[i] = y[i] + dt * k3[i];
    }
    derivative(t + dt, stage, p, mode, k4);
    for (int i = 0; i < 8; i++) {
        y[i] = y[i] + dt / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
    }
    project(t + dt, y, p, mode);
    return mode[0] != 0.0 ? 0 : -2;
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

// A Newton step; the misses, their weights and sizes.
static inline void assembly_step(double t, const double *y, const double *p, double *mode, const double *free, double *change, double *report) {
    (void)t; (void)y; (void)p; (void)mode; (void)free;
    change[0] = 0.0;
    change[1] = 0.0;
    change[2] = 0.0;
    change[3] = 0.0;
    change[4] = 0.0;
    change[5] = 0.0;
    change[6] = 0.0;
    change[7] = 0.0;
    report[0] = 0.0;
    report[1] = 0.0;
    report[2] = 1.0;
    report[3] = 1.0;
    report[4] = 0.0;
    report[5] = 0.0;
}

// A Newton step; the misses, their weights and sizes.
static inline void assembly_step_2(double t, const double *y, const double *p, double *mode, const double *free, double *change, double *report) {
    (void)t; (void)mode;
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
    const double v7 = 1.0 / (v6 == 0.0 ? 1.0 : 1.0000000000958786 * v6);
    const double sin_heading = sin(heading);
    const double v8 = r * sin_heading;
    const double v9 = v8 * free[7];
    const double v10 = v9 * v5;
    const double v11 = v10 * v7;
    const double v12 = v1 * sin_heading;
    const double v13 = y_dot - v12;
    const double v14 = free[5] * free[5] + v9 * v9;
    const double v15 = 1.0 / ((v14 == 0.0 ? 1.0 : 1.0000000000958786 * v14) - v11 * v10);
    const double v16 = (v13 - v11 * v3) * v15;
    const double v17 = v3 * v7 - v11 * v16;
    const double v18 = free[4] * v17;
    const double v19 = v5 * v17 + v9 * v16;
    const double v20 = v3 - (free[4] * v18 + v5 * v19);
    const double v21 = free[5] * v16;
    const double v22 = (v13 - (free[5] * v21 + v9 * v19) - v11 * v20) * v15;
    const double v23 = v20 * v7 - v11 * v22;
    const double v24 = v18 + free[4] * v23;
    const double v25 = v19 + v5 * v23 + v9 * v22;
    const double v26 = v3 - (free[4] * v24 + v5 * v25);
    const double v27 = v21 + free[5] * v22;
    const double v28 = (v13 - (free[5] * v27 + v9 * v25) - v11 * v26) * v15;
    const double v29 = v26 * v7 - v11 * v28;
    const double v30 = 1.0 + fabs(-v4);
    const double v31 = 1.0 + fabs(-v8);
    const double v32 = fabs(x_dot);
    const double v33 = fabs(spin_dot);
    const double v34 = fabs(v1) + (fabs(fabs(r) * spin_dot) + fabs(r * v33));
    const double v35 = fabs(heading);
    const double v36 = fabs(v34 * cos_heading) + fabs(v1 * (fabs(cos_heading) + fabs(-v35 * sin_heading)));
    const double v37 = fabs(y_dot);
    const double v38 = maximum(maximum(maximum(0.0, v32), v37), v33);
    const double v39 = fabs(v34 * sin_heading) + fabs(v1 * (fabs(sin_heading) + fabs(v35 * cos_heading)));
    change[0] = 0.0;
    change[1] = 0.0;
    change[2] = 0.0;
    change[3] = 0.0;
    change[4] = -(v24 + free[4] * v29);
    change[5] = -(v27 + free[5] * v28);
    change[6] = 0.0;
    change[7] = v25 + v5 * v29 + v9 * v28;
    report[0] = v3;
    report[1] = v13;
    report[2] = v30 > 0.0 ? 1.0 / v30 : 1.0;
    report[3] = v31 > 0.0 ? 1.0 / v31 : 1.0;
    report[4] = v32 + (fabs(v2) + v36) + v38 * v30;
    report[5] = v37 + (fabs(v12) + v39) + v38 * v31;
}

// Change the free initial values as little as meets the constraints.
static inline int assemble(double t, double *y, const double *free, const double *p, double *gaps) {
    double mode[1] = {0}, guess[8] = {0}, now[8] = {0}, trial[8] = {0}, change[8] = {0};
    double other[8] = {0}, report[6] = {0}, tried[6] = {0}, guess_2[8] = {0}, now_2[8] = {0};
    double trial_2[8] = {0}, change_2[8] = {0}, other_2[8] = {0}, report_2[6] = {0};
    double tried_2[6] = {0};
    mode[0] = 2.0;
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
        long long iteration = 0;
        int improves = 1;
        while (improves && iteration < 60) {
            assembly_step(t, now, p, mode, free, change, report);
            double merit = 0.0;
            for (int i = 0; i < 2; i++) {
                const double v1 = report[i] * report[2 + i];
                merit = merit + v1 * v1;
            }
            double share = 1.0;
            improves = 0;
            iteration = iteration + 1;
            while (!improves && merit > 0.0 && share > 9.313225746154785e-10) {
                for (int i = 0; i < 8; i++) {
                    trial[i] = now[i] + share * change[i];
                }
                assembly_step(t, trial, p, mode, free, other, tried);
                double new_merit = 0.0;
                for (int i = 0; i < 2; i++) {
                    const double v2 = tried[i] * report[2 + i];
                    new_merit = new_merit + v2 * v2;
                }
                improves = new_merit < (1.0 - 0.1 * share) * merit;
                share = 0.5 * share;
            }
            if (improves) {
                for (int i = 0; i < 8; i++) {
                    now[i] = trial[i];
                }
            }
        }
        assembly_step(t, now, p, mode, free, change, report);
        for (int k = 0; k < 2; k++) {
            report[k] = fabs(report[k]) <= 1.4901161193847656e-08 * report[4 + k] + 1e-30 ? 0.0 : report[k];
        }
        double misses = 0.0;
        for (int i = 0; i < 2; i++) {
            misses = misses + fabs(report[i]);
        }
        is_met = misses == 0.0;
        if (is_met || attempt == 0) {
            for (int i = 0; i < 8; i++) {
                y[i] = now[i];
            }
            for (int k = 0; k < 2; k++) {
                gaps[k] = report[k];
            }
        }
        const double v3 = attempt == 0 ? 0.05 * (extent > 0.0 ? extent : 1.0) : -1.7 * nudge;
        attempt = attempt + 1;
        nudge = v3;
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
        long long iteration = 0;
        int improves = 1;
        while (improves && iteration < 60) {
            assembly_step_2(t, now_2, p, mode, free, change_2, report_2);
            double merit = 0.0;
            for (int i = 0; i < 2; i++) {
                const double v4 = report_2[i] * report_2[2 + i];
                merit = merit + v4 * v4;
            }
            double share = 1.0;
            improves = 0;
            iteration = iteration + 1;
            while (!improves && merit > 0.0 && share > 9.313225746154785e-10) {
                for (int i = 0; i < 8; i++) {
                    trial_2[i] = now_2[i] + share * change_2[i];
                }
                assembly_step_2(t, trial_2, p, mode, free, other_2, tried_2);
                double new_merit = 0.0;
                for (int i = 0; i < 2; i++) {
                    const double v5 = tried_2[i] * report_2[2 + i];
                    new_merit = new_merit + v5 * v5;
                }
                improves = new_merit < (1.0 - 0.1 * share) * merit;
                share = 0.5 * share;
            }
            if (improves) {
                for (int i = 0; i < 8; i++) {
                    now_2[i] = trial_2[i];
                }
            }
        }
        assembly_step_2(t, now_2, p, mode, free, change_2, report_2);
        for (int k = 0; k < 2; k++) {
            report_2[k] = fabs(report_2[k]) <= 1.4901161193847656e-08 * report_2[4 + k] + 1e-30 ? 0.0 : report_2[k];
        }
        double misses = 0.0;
        for (int i = 0; i < 2; i++) {
            misses = misses + fabs(report_2[i]);
        }
        is_met_2 = misses == 0.0;
        if (is_met_2 || attempt_2 == 0) {
            for (int i = 0; i < 8; i++) {
                y[i] = now_2[i];
            }
            for (int k = 0; k < 2; k++) {
                gaps[2 + k] = report_2[k];
            }
        }
        const double v6 = attempt_2 == 0 ? 0.05 * (extent_2 > 0.0 ? extent_2 : 1.0) : -1.7 * nudge_2;
        attempt_2 = attempt_2 + 1;
        nudge_2 = v6;
    }
    double misses = 0.0;
    for (int i = 0; i < 4; i++) {
        misses = misses + fabs(gaps[i]);
    }
    return misses == 0.0;
}

// Solve for the initial values that constraints decide, if any.
static inline int complete_state(double t, const double *p, double *y) {
    double gaps[4] = {0};
    const int is_met = assemble(t, y, free_states, p, gaps);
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
    run->direction = run->t_end < run->t ? -1.0 : 1.0;
    run->mode[0] = 2.0;
    if (run->dt > 8.881784197001252e-16 * maximum(fabs(run->t), fabs(run->t_end)) && fabs(run->dt) < HUGE_VAL) {
        const double v1 = maximum(1e-09, 4.440892098500626e-16 * maximum(fabs(run->t), fabs(run->t_end)) / run->dt);
        run->grid_index = 1;
        run->grid_count = (long long)(-floor(-(fabs(run->t_end - run->t) / run->dt - v1)));
    } else {
        run->status = -8;
    }
    if (!(fabs(run->t_end - run->t) < HUGE_VAL)) {
        run->status = -8;
    }
    int finite = 1;
    for (int i = 0; i < 8; i++) {
        finite = finite && fabs(run->y[i]) < HUGE_VAL;
    }
    if (!finite) {
        run->status = -1;
    }
    if (run->status == 0) {
        run->has_slope = 0;
        project(run->t, run->y, run->p, run->mode);
    }
    run->status = run->status == 0 ? (run->t == run->t_end ? 1 : (run->steps >= run->max_steps ? -4 : 0)) : run->status;
}

// Go on until the run ends or the budget is spent.
static inline void resume(Run *run) {
    double k2[8] = {0}, k3[8] = {0}, k4[8] = {0}, stage[8] = {0};
    long long work = 0;
    while (run->status == 0 && work < run->budget) {
        work = work + 1;
        if (!run->has_slope) {
            derivative(run->t, run->y, run->p, run->mode, run->slope);
            run->evaluations = run->evaluations + 1;
            run->has_slope = 1;
        }
        run->grid_time = run->grid_index >= run->grid_count ? run->t_end : run->t_start + (double)run->grid_index * (run->direction * run->dt);
        run->t_new = run->grid_time;
        run->has_new_slope = 0;
        const double v1 = run->t_new - run->t;
        const double v2 = run->direction * run->dt;
        const int v3 = fabs(v1 - v2) <= 4.440892098500626e-16 * (fabs(run->t) + fabs(run->t_start) + run->dt);
        run->h = v3 ? v2 : v1;
        for (int i = 0; i < 8; i++) {
            stage[i] = run->y[i] + 0.5 * run->h * run->slope[i];
        }
        derivative(run->t + 0.5 * run->h, stage, run->p, run->mode, k2);
        for (int i = 0; i < 8; i++) {
            stage[i] = run->y[i] + 0.5 * run->h * k2[i];
        }
        derivative(run->t + 0.5 * run->h, stage, run->p, run->mode, k3);
        for (int i = 0; i < 8; i++) {
            stage[i] = run->y[i] + run->h * k3[i];
        }
        derivative(run->t_new, stage, run->p, run->mode, k4);
        for (int i = 0; i < 8; i++) {
            run->y_new[i] = run->y[i] + run->h / 6.0 * (run->slope[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
        }
        run->evaluations = run->evaluations + 3;
        if (run->status == 0) {
            project(run->t_new, run->y_new, run->p, run->mode);
        }
        int finite = 1;
        for (int i = 0; i < 8; i++) {
            finite = finite && fabs(run->y_new[i]) < HUGE_VAL;
        }
        const long long trouble = run->mode[0] != 0.0 ? (finite ? 0 : -1) : -2;
        run->status = trouble;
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
            run->status = run->status == 0 ? (run->t == run->t_end ? 1 : (run->steps >= run->max_steps ? -4 : 0)) : run->status;
        }
    }
    if (run->status == -1) {
        // Not every method evaluates the start of a step, where the cause may lie.
        derivative(run->t, run->y, run->p, run->mode, run->slope);
        if (!(run->mode[0] != 0.0)) {
            run->status = -2;
        }
    }
}

static inline const double *or_defaults(const double *params) {
    static const double defaults[4] = {1.0, 0.3, 9.81, 0.2};
    return params ? params : defaults;
}

static inline int checked(int status, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        if (status == 0 && !(values[i] - values[i] == 0.0)) status = ROLLING_DISC_NONFINITE;
    }
    return status;
}

int rolling_disc_default_params(double *params) {
    for (int i = 0; i < 4; i++) params[i] = or_defaults(NULL)[i];
    return 0;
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
