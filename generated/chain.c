/* Model chain, exported by modelc. Export it again rather than edit it.
 *
 * States:     theta1, theta2, theta3, theta4, theta5, theta1_dot, theta2_dot, theta3_dot,
 *             theta4_dot, theta5_dot
 * Parameters: m = 1, l = 0.4, g = 9.81
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       293 operations in the right-hand side
 * Stack:      1.0 KiB of arrays, at most 19.5 KiB in all
 *
 *     double t = 0, y[CHAIN_NSTATES];
 *     chain_initial(NULL, y);
 *     chain_advance(&t, y, 10, 0.01, NULL);
 */
#include "chain.h"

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
    double y[10];
    double p[3];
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
    double y_new[10];
    double slope[10];
    double slope_new[10];
    int has_slope;
    int has_new_slope;
    double mass_sign[1];
    long long max_steps;
    long long budget;
    double term1[10];
    double term2[10];
    double term3[10];
    long long grid_index;
    long long grid_count;
    double grid_time;
} Run;

static inline double maximum(double a, double b) {
    return a > b || a != a ? a : b;
}

// The right-hand side, dy/dt.
static inline void derivative(double t, const double *y, const double *p, double *mass_sign, double *dydt) {
    (void)t;
    const double theta1 = y[0];
    const double theta2 = y[1];
    const double theta3 = y[2];
    const double theta4 = y[3];
    const double theta5 = y[4];
    const double theta1_dot = y[5];
    const double theta2_dot = y[6];
    const double theta3_dot = y[7];
    const double theta4_dot = y[8];
    const double theta5_dot = y[9];
    const double m = p[0];
    const double l = p[1];
    const double g = p[2];
    const double v1 = m * (l * l);
    const double sin_theta5 = sin(theta5);
    const double cos_theta1 = cos(theta1);
    const double cos_theta5 = cos(theta5);
    const double sin_theta1 = sin(theta1);
    const double v2 = v1 * (sin_theta5 * cos_theta1 - cos_theta5 * sin_theta1);
    const double v3 = theta5_dot * theta5_dot;
    const double v4 = m * l * g;
    const double v5 = m * g;
    const double v6 = v5 + v5;
    const double v7 = v5 + v6;
    const double v8 = l * (v5 + v7);
    const double v9 = 2.0 * v1;
    const double sin_theta4 = sin(theta4);
    const double cos_theta4 = cos(theta4);
    const double v10 = v9 * (sin_theta4 * cos_theta1 - cos_theta4 * sin_theta1);
    const double v11 = theta4_dot * theta4_dot;
    const double v12 = 3.0 * v1;
    const double sin_theta3 = sin(theta3);
    const double cos_theta3 = cos(theta3);
    const double v13 = v12 * (sin_theta3 * cos_theta1 - cos_theta3 * sin_theta1);
    const double v14 = theta3_dot * theta3_dot;
    const double v15 = 4.0 * v1;
    const double sin_theta2 = sin(theta2);
    const double cos_theta2 = cos(theta2);
    const double v16 = v15 * (sin_theta2 * cos_theta1 - cos_theta2 * sin_theta1);
    const double v17 = theta2_dot * theta2_dot;
    const double v18 = v2 * v3 - (v4 + v8) * sin_theta1 + v10 * v11 + v13 * v14 + v16 * v17;
    const double v19 = 5.0 * v1;
    const double v20 = 1.0 / v19;
    const double v21 = v15 * (sin_theta1 * sin_theta2 + cos_theta1 * cos_theta2);
    const double v22 = v21 * v20;
    const double v23 = v1 * (sin_theta5 * cos_theta2 - sin_theta2 * cos_theta5);
    const double v24 = v9 * (sin_theta4 * cos_theta2 - sin_theta2 * cos_theta4);
    const double v25 = v12 * (sin_theta3 * cos_theta2 - sin_theta2 * cos_theta3);
    const double v26 = theta1_dot * theta1_dot;
    const double v27 = v23 * v3 - v8 * sin_theta2 + v24 * v11 + v25 * v14 - v16 * v26 - v22 * v18;
    const double v28 = v15 - v22 * v21;
    const double v29 = 1.0 / v28;
    const double v30 = v12 * (sin_theta1 * sin_theta3 + cos_theta1 * cos_theta3);
    const double v31 = v30 * v20;
    const double v32 = v12 * (sin_theta2 * sin_theta3 + cos_theta2 * cos_theta3) - v31 * v21;
    const double v33 = v32 * v29;
    const double v34 = v1 * (sin_theta5 * cos_theta3 - sin_theta3 * cos_theta5);
    const double v35 = v9 * (sin_theta4 * cos_theta3 - sin_theta3 * cos_theta4);
    const double v36 = v34 * v3 - l * v7 * sin_theta3 + v35 * v11 - v25 * v17 - v13 * v26 - v31 * v18;
    const double v37 = v36 - v33 * v27;
    const double v38 = v12 - v31 * v30 - v33 * v32;
    const double v39 = 1.0 / v38;
    const double v40 = v9 * (sin_theta1 * sin_theta4 + cos_theta1 * cos_theta4);
    const double v41 = v40 * v20;
    const double v42 = v9 * (sin_theta2 * sin_theta4 + cos_theta2 * cos_theta4) - v41 * v21;
    const double v43 = v42 * v29;
    const double v44 = v9 * (sin_theta3 * sin_theta4 + cos_theta3 * cos_theta4) - v41 * v30 - v43 * v32;
    const double v45 = v44 * v39;
    const double v46 = v1 * (sin_theta5 * cos_theta4 - sin_theta4 * cos_theta5);
    const double v47 = v46 * v3 - l * v6 * sin_theta4 - v35 * v14 - v24 * v17 - v10 * v26 - v41 * v18;
    const double v48 = v47 - v43 * v27 - v45 * v37;
    const double v49 = v9 - v41 * v40 - v43 * v42 - v45 * v44;
    const double v50 = 1.0 / v49;
    const double v51 = v1 * (sin_theta1 * sin_theta5 + cos_theta1 * cos_theta5);
    const double v52 = v51 * v20;
    const double v53 = v1 * (sin_theta2 * sin_theta5 + cos_theta2 * cos_theta5) - v52 * v21;
    const double v54 = v53 * v29;
    const double v55 = v1 * (sin_theta4 * sin_theta5 + cos_theta4 * cos_theta5) - v52 * v40 - v54 * v42;
    const double v56 = v1 * (sin_theta3 * sin_theta5 + cos_theta3 * cos_theta5) - v52 * v30 - v54 * v32;
    const double v57 = v56 * v39;
    const double v58 = v55 - v57 * v44;
    const double v59 = v58 * v50;
    const double v60 = v4 * sin_theta5 + v46 * v11 + v34 * v14 + v23 * v17 + v2 * v26 + v52 * v18 + v54 * v27;
    const double v61 = v1 - v52 * v51 - v54 * v53 - v57 * v56 - v59 * v58;
    const double v62 = (v60 + v57 * v37 + v59 * v48) * (1.0 / v61);
    const double v63 = v48 * v50 + v59 * v62;
    const double v64 = v37 * v39 - (v45 * v63 - v57 * v62);
    const double v65 = v27 * v29 - (v33 * v64 + v43 * v63 - v54 * v62);
    dydt[0] = theta1_dot;
    dydt[1] = theta2_dot;
    dydt[2] = theta3_dot;
    dydt[3] = theta4_dot;
    dydt[4] = theta5_dot;
    dydt[5] = v18 * v20 - (v22 * v65 + v31 * v64 + v41 * v63 - v52 * v62);
    dydt[6] = v65;
    dydt[7] = v64;
    dydt[8] = v63;
    dydt[9] = -v62;
    const double v66 = 24.0 * DBL_EPSILON;
    const int v67 = v19 == 0.0 || fabs(v28) <= v66 * fabs(v15) || fabs(v38) <= v66 * fabs(v12) || fabs(v49) <= v66 * fabs(v9);
    const double v68 = v19 < 0.0 ? -1.0 : 1.0;
    const double v69 = v28 < 0.0 ? -v68 : v68;
    const double v70 = v38 < 0.0 ? -v69 : v69;
    const double v71 = v49 < 0.0 ? -v70 : v70;
    const double v72 = v67 || fabs(v61) <= v66 * fabs(v1) ? 0.0 : (v61 < 0.0 ? -v71 : v71);
    mass_sign[0] = v72 == mass_sign[0] || mass_sign[0] == 2.0 ? v72 : 0.0;
}

// dy/dt. Returns 0, or a failure.
static inline int evaluate_rhs(double t, const double *y, const double *p, double *dydt) {
    double mass_sign[1];
    mass_sign[0] = 2.0;
    derivative(t, y, p, mass_sign, dydt);
    return mass_sign[0] == 0.0 ? -2 : 0;
}

// One step of the classical Runge-Kutta method, in place.
static inline int take_step(double t, double *y, double dt, const double *p) {
    double mass_sign[1], k1[10], k2[10], k3[10], k4[10], stage[10];
    mass_sign[0] = 2.0;
    derivative(t, y, p, mass_sign, k1);
    for (int i = 0; i < 10; i++) {
        stage[i] = y[i] + 0.5 * dt * k1[i];
    }
    const double v1 = t + 0.5 * dt;
    derivative(v1, stage, p, mass_sign, k2);
    for (int i = 0; i < 10; i++) {
        stage[i] = y[i] + 0.5 * dt * k2[i];
    }
    derivative(v1, stage, p, mass_sign, k3);
    for (int i = 0; i < 10; i++) {
        stage[i] = y[i] + dt * k3[i];
    }
    derivative(t + dt, stage, p, mass_sign, k4);
    for (int i = 0; i < 10; i++) {
        y[i] = y[i] + dt / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
    }
    return mass_sign[0] == 0.0 ? -2 : 0;
}

// The initial values, as declared.
static inline void declared_state(const double *p, double *y) {
    (void)p;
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
}

// Solve for any initial values that constraints decide.
static inline int complete_state(double t, const double *p, double *y) {
    (void)t; (void)p; (void)y;
    return 0;
}

// The outputs.
static inline void compute_outputs(double t, const double *y, const double *p, double *out) {
    (void)t; (void)y; (void)p; (void)out;
}

// The points.
static inline void compute_points(double t, const double *y, const double *p, double *out) {
    (void)t;
    const double theta1 = y[0];
    const double theta2 = y[1];
    const double theta3 = y[2];
    const double theta4 = y[3];
    const double theta5 = y[4];
    const double l = p[1];
    const double v1 = l * sin(theta1);
    const double v2 = l * cos(theta1);
    const double v3 = v1 + l * sin(theta2);
    const double v4 = v2 + l * cos(theta2);
    const double v5 = v3 + l * sin(theta3);
    const double v6 = v4 + l * cos(theta3);
    const double v7 = v5 + l * sin(theta4);
    const double v8 = v6 + l * cos(theta4);
    out[0] = 0.0;
    out[1] = 0.0;
    out[2] = v1;
    out[3] = -v2;
    out[4] = v3;
    out[5] = -v4;
    out[6] = v5;
    out[7] = -v6;
    out[8] = v7;
    out[9] = -v8;
    out[10] = v7 + l * sin(theta5);
    out[11] = -(v8 + l * cos(theta5));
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
    run->mass_sign[0] = 2.0;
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
    for (int i = 0; i < 10; i++) {
        finite = finite && fabs(run->y[i]) < INFINITY;
    }
    if (!finite) {
        run->status = -1;
    }
    if (run->status == 0) {
        run->has_slope = 0;
    }
    run->status = run->status == 0 ? (run->t == run->t_end ? 1 : (run->steps >= run->max_steps ? -4 : run->status)) : run->status;
}

// Go on until the run ends or the budget is spent.
static inline void resume(Run *run) {
    double k2[10] = {0}, k3[10] = {0}, k4[10] = {0}, stage[10] = {0};
    long long work = 0;
    while (run->status == 0 && work < run->budget) {
        work = work + 1;
        if (!run->has_slope) {
            derivative(run->t, run->y, run->p, run->mass_sign, run->slope);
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
        for (int i = 0; i < 10; i++) {
            stage[i] = run->y[i] + 0.5 * run->h * run->slope[i];
        }
        derivative(run->t + 0.5 * run->h, stage, run->p, run->mass_sign, k2);
        for (int i = 0; i < 10; i++) {
            stage[i] = run->y[i] + 0.5 * run->h * k2[i];
        }
        derivative(run->t + 0.5 * run->h, stage, run->p, run->mass_sign, k3);
        for (int i = 0; i < 10; i++) {
            stage[i] = run->y[i] + run->h * k3[i];
        }
        derivative(run->t_new, stage, run->p, run->mass_sign, k4);
        for (int i = 0; i < 10; i++) {
            run->y_new[i] = run->y[i] + run->h / 6.0 * (run->slope[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
        }
        run->evaluations = run->evaluations + 3;
        int finite = 1;
        for (int i = 0; i < 10; i++) {
            finite = finite && fabs(run->y_new[i]) < INFINITY;
        }
        const long long failure = run->mass_sign[0] == 0.0 ? -2 : (finite ? 0 : -1);
        run->status = failure;
        if (run->status == 0) {
            for (int i = 0; i < 10; i++) {
                run->y[i] = run->y_new[i];
            }
            run->t = run->t_new;
            run->steps = run->steps + 1;
            run->has_slope = run->has_new_slope;
            if (run->has_new_slope) {
                for (int i = 0; i < 10; i++) {
                    run->slope[i] = run->slope_new[i];
                }
            }
            run->grid_index = run->grid_index + (run->t == run->grid_time ? 1 : 0);
            run->status = run->status == 0 ? (run->t == run->t_end ? 1 : (run->steps >= run->max_steps ? -4 : run->status)) : run->status;
        }
    }
    if (run->status == -1) {
        derivative(run->t, run->y, run->p, run->mass_sign, run->slope);
        run->status = run->mass_sign[0] == 0.0 ? -2 : run->status;
    }
}

static inline const double *or_defaults(const double *params) {
    static const double defaults[3] = {1.0, 0.4, 9.81};
    return params ? params : defaults;
}

int chain_default_params(double *params) {
    for (int i = 0; i < 3; i++) params[i] = or_defaults(NULL)[i];
    return 0;
}

static inline int checked(int status, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        if (status == 0 && !(values[i] - values[i] == 0.0)) status = CHAIN_NONFINITE;
    }
    return status;
}

int chain_initial(const double *params, double *y) {
    declared_state(or_defaults(params), y);
    return checked(complete_state(0.0, or_defaults(params), y), y, CHAIN_NSTATES);
}

int chain_rhs(double t, const double *y, const double *params, double *dydt) {
    double state[CHAIN_NSTATES];
    memcpy(state, y, sizeof state);  // y may be dydt
    return checked(evaluate_rhs(t, state, or_defaults(params), dydt), dydt, CHAIN_NSTATES);
}

int chain_step(double t, double *y, double dt, const double *params) {
    double next[CHAIN_NSTATES];
    for (int i = 0; i < CHAIN_NSTATES; i++) next[i] = y[i];
    const int status = checked(take_step(t, next, dt, or_defaults(params)), next, CHAIN_NSTATES);
    if (status != 0) return status;
    for (int i = 0; i < CHAIN_NSTATES; i++) y[i] = next[i];
    return 0;
}

int chain_advance(double *t, double *y, double t1, double dt, const double *params) {
    Run run;
    memset(&run, 0, sizeof run);
    run.t = *t;
    run.t_end = t1;
    run.dt = dt;
    run.max_steps = run.budget = 10000000000LL;
    memcpy(run.y, y, sizeof run.y);
    for (int i = 0; i < 3; i++) run.p[i] = or_defaults(params)[i];
    start(&run);
    while (run.status == 0) resume(&run);
    *t = run.t;
    memcpy(y, run.y, sizeof run.y);
    return (int)(run.status < 0 ? run.status : run.event);
}

int chain_outputs(double t, const double *y, const double *params, double *out) {
    compute_outputs(t, y, or_defaults(params), out);
    return checked(0, out, CHAIN_NOUTPUTS);
}

int chain_points(double t, const double *y, const double *params, double *out) {
    compute_points(t, y, or_defaults(params), out);
    return checked(0, out, CHAIN_NPOINT_VALUES);
}
