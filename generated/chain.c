/* Model chain, exported by modelc. Export it again rather than edit it.
 *
 * States:     theta1, theta2, theta3, theta4, theta5, theta1_dot, theta2_dot, theta3_dot,
 *             theta4_dot, theta5_dot
 * Parameters: m = 1, l = 0.4, g = 9.81
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       293 operations in the right-hand side
 * Stack:      1.1 KiB of arrays, at most 9.3 KiB in all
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
    double t, y[10], p[3], t_end, dt, t_start, direction, h, t_new, y_new[10], slope[10],
        mass_sign[1];
    long long status, steps, grid_index, grid_count;
} Run;
static const int status_ok = CHAIN_OK, status_done = 1, status_nonfinite = CHAIN_NONFINITE,
    status_singular = CHAIN_SINGULAR, status_too_many_steps = CHAIN_TOO_MANY_STEPS,
    status_bad_argument = CHAIN_BAD_ARGUMENT;

static inline double maximum(double a, double b) {
    return a > b || a != a ? a : b;
}

// The right-hand side, dy/dt.
static inline void derivative(const double *y, const double *p, double *mass_sign, double *dydt) {
    const double theta1 = y[0], theta2 = y[1], theta3 = y[2], theta4 = y[3], theta5 = y[4],
        theta1_dot = y[5], theta2_dot = y[6], theta3_dot = y[7], theta4_dot = y[8],
        theta5_dot = y[9], m = p[0], l = p[1], g = p[2];
    const double m_l_squared = m * (l * l);
    const double sin_theta5 = sin(theta5);
    const double cos_theta1 = cos(theta1);
    const double cos_theta5 = cos(theta5);
    const double sin_theta1 = sin(theta1);
    const double v1 = m_l_squared * (sin_theta5 * cos_theta1 - cos_theta5 * sin_theta1);
    const double theta5_dot_squared = theta5_dot * theta5_dot;
    const double m_l_g = m * l * g;
    const double m_g = m * g;
    const double m_g_plus_m_g = m_g + m_g;
    const double m_g_plus_m_g_plus_m_g = m_g + m_g_plus_m_g;
    const double v2 = l * (m_g + m_g_plus_m_g_plus_m_g);
    const double v3 = 2.0 * m_l_squared;
    const double sin_theta4 = sin(theta4);
    const double cos_theta4 = cos(theta4);
    const double v4 = v3 * (sin_theta4 * cos_theta1 - cos_theta4 * sin_theta1);
    const double theta4_dot_squared = theta4_dot * theta4_dot;
    const double v5 = v1 * theta5_dot_squared - (m_l_g + v2) * sin_theta1 + v4 * theta4_dot_squared;
    const double v6 = 3.0 * m_l_squared;
    const double sin_theta3 = sin(theta3);
    const double cos_theta3 = cos(theta3);
    const double v7 = v6 * (sin_theta3 * cos_theta1 - cos_theta3 * sin_theta1);
    const double theta3_dot_squared = theta3_dot * theta3_dot;
    const double v8 = 4.0 * m_l_squared;
    const double sin_theta2 = sin(theta2);
    const double cos_theta2 = cos(theta2);
    const double v9 = v8 * (sin_theta2 * cos_theta1 - cos_theta2 * sin_theta1);
    const double theta2_dot_squared = theta2_dot * theta2_dot;
    const double v10 = v5 + v7 * theta3_dot_squared + v9 * theta2_dot_squared;
    const double v11 = 5.0 * m_l_squared;
    const double v12 = 1.0 / v11;
    const double v13 = v8 * (sin_theta1 * sin_theta2 + cos_theta1 * cos_theta2);
    const double v14 = v13 * v12;
    const double v15 = m_l_squared * (sin_theta5 * cos_theta2 - sin_theta2 * cos_theta5);
    const double v16 = v3 * (sin_theta4 * cos_theta2 - sin_theta2 * cos_theta4);
    const double v17 = v6 * (sin_theta3 * cos_theta2 - sin_theta2 * cos_theta3);
    const double v18 = v15 * theta5_dot_squared - v2 * sin_theta2 + v16 * theta4_dot_squared + v17 * theta3_dot_squared;
    const double theta1_dot_squared = theta1_dot * theta1_dot;
    const double v19 = v18 - v9 * theta1_dot_squared - v14 * v10;
    const double v20 = v8 - v14 * v13;
    const double v21 = 1.0 / v20;
    const double v22 = v6 * (sin_theta1 * sin_theta3 + cos_theta1 * cos_theta3);
    const double v23 = v22 * v12;
    const double v24 = v6 * (sin_theta2 * sin_theta3 + cos_theta2 * cos_theta3) - v23 * v13;
    const double v25 = v24 * v21;
    const double v26 = m_l_squared * (sin_theta5 * cos_theta3 - sin_theta3 * cos_theta5);
    const double v27 = v3 * (sin_theta4 * cos_theta3 - sin_theta3 * cos_theta4);
    const double v28 = v26 * theta5_dot_squared - l * m_g_plus_m_g_plus_m_g * sin_theta3 + v27 * theta4_dot_squared;
    const double v29 = v28 - v17 * theta2_dot_squared - v7 * theta1_dot_squared - v23 * v10 - v25 * v19;
    const double v30 = v6 - v23 * v22 - v25 * v24;
    const double v31 = 1.0 / v30;
    const double v32 = v3 * (sin_theta1 * sin_theta4 + cos_theta1 * cos_theta4);
    const double v33 = v32 * v12;
    const double v34 = v3 * (sin_theta2 * sin_theta4 + cos_theta2 * cos_theta4) - v33 * v13;
    const double v35 = v34 * v21;
    const double v36 = v3 * (sin_theta3 * sin_theta4 + cos_theta3 * cos_theta4) - v33 * v22 - v35 * v24;
    const double v37 = v36 * v31;
    const double v38 = m_l_squared * (sin_theta5 * cos_theta4 - sin_theta4 * cos_theta5);
    const double v39 = v38 * theta5_dot_squared - l * m_g_plus_m_g * sin_theta4 - v27 * theta3_dot_squared;
    const double v40 = v39 - v16 * theta2_dot_squared - v4 * theta1_dot_squared - v33 * v10 - v35 * v19;
    const double v41 = v40 - v37 * v29;
    const double v42 = v3 - v33 * v32 - v35 * v34 - v37 * v36;
    const double v43 = 1.0 / v42;
    const double v44 = m_l_squared * (sin_theta1 * sin_theta5 + cos_theta1 * cos_theta5);
    const double v45 = v44 * v12;
    const double v46 = m_l_squared * (sin_theta4 * sin_theta5 + cos_theta4 * cos_theta5) - v45 * v32;
    const double v47 = m_l_squared * (sin_theta2 * sin_theta5 + cos_theta2 * cos_theta5) - v45 * v13;
    const double v48 = v47 * v21;
    const double v49 = m_l_squared * (sin_theta3 * sin_theta5 + cos_theta3 * cos_theta5) - v45 * v22;
    const double v50 = v49 - v48 * v24;
    const double v51 = v50 * v31;
    const double v52 = v46 - v48 * v34 - v51 * v36;
    const double v53 = v52 * v43;
    const double v54 = m_l_g * sin_theta5 + v38 * theta4_dot_squared + v26 * theta3_dot_squared + v15 * theta2_dot_squared;
    const double v55 = v54 + v1 * theta1_dot_squared + v45 * v10 + v48 * v19 + v51 * v29 + v53 * v41;
    const double v56 = m_l_squared - v45 * v44 - v48 * v47 - v51 * v50 - v53 * v52;
    const double v57 = v55 * (1.0 / v56);
    const double v58 = v41 * v43 + v53 * v57;
    const double v59 = v29 * v31 - (v37 * v58 - v51 * v57);
    const double v60 = v19 * v21 - (v25 * v59 + v35 * v58 - v48 * v57);
    dydt[0] = theta1_dot;
    dydt[1] = theta2_dot;
    dydt[2] = theta3_dot;
    dydt[3] = theta4_dot;
    dydt[4] = theta5_dot;
    dydt[5] = v10 * v12 - (v14 * v60 + v23 * v59 + v33 * v58 - v45 * v57);
    dydt[6] = v60;
    dydt[7] = v59;
    dydt[8] = v58;
    dydt[9] = -v57;
    const double v61 = 24.0 * DBL_EPSILON;
    const int v62 = v11 == 0.0 || fabs(v20) <= v61 * fabs(v8) || fabs(v30) <= v61 * fabs(v6) || fabs(v42) <= v61 * fabs(v3);
    const double v63 = v11 < 0.0 ? -1.0 : 1.0;
    const double v64 = v20 < 0.0 ? -v63 : v63;
    const double v65 = v30 < 0.0 ? -v64 : v64;
    const double v66 = v42 < 0.0 ? -v65 : v65;
    const double v67 = v62 || fabs(v56) <= v61 * fabs(m_l_squared) ? 0.0 : (v56 < 0.0 ? -v66 : v66);
    mass_sign[0] = v67 == mass_sign[0] || mass_sign[0] == 2.0 ? v67 : 0.0;
}

static inline int evaluate_rhs(double t, const double *y, const double *p, double *dydt) {
    double mass_sign[1];
    (void)t;
    mass_sign[0] = 2.0;
    derivative(y, p, mass_sign, dydt);
    return mass_sign[0] == 0.0 ? status_singular : status_ok;
}

// One step of the classical Runge-Kutta method, in place.
static HOT void method_step(double *y, double dt, const double *p, double *mass_sign) {
    double k1[10], k2[10], k3[10], k4[10], stage[10];
    derivative(y, p, mass_sign, k1);
    for (int i = 0; i < 10; i++) stage[i] = y[i] + 0.5 * dt * k1[i];
    derivative(stage, p, mass_sign, k2);
    for (int i = 0; i < 10; i++) stage[i] = y[i] + 0.5 * dt * k2[i];
    derivative(stage, p, mass_sign, k3);
    for (int i = 0; i < 10; i++) stage[i] = y[i] + dt * k3[i];
    derivative(stage, p, mass_sign, k4);
    for (int i = 0; i < 10; i++) {
        y[i] = y[i] + dt / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
    }
}

static inline int take_step(double t, double *y, double dt, const double *p) {
    double mass_sign[1];
    (void)t;
    mass_sign[0] = 2.0;
    method_step(y, dt, p, mass_sign);
    return mass_sign[0] == 0.0 ? status_singular : status_ok;
}

// The initial values, as declared.
static inline void declared_state(const double *p, double *y) {
    (void)p;
    y[0] = 1.5707963267948966; y[1] = 1.5707963267948966; y[2] = 1.5707963267948966; y[3] = 1.5707963267948966;
    y[4] = 1.5707963267948966; y[5] = 0.0; y[6] = 0.0; y[7] = 0.0;
    y[8] = 0.0; y[9] = 0.0;
}

static inline void compute_points(double t, const double *y, const double *p, double *out) {
    (void)t;
    const double theta1 = y[0], theta2 = y[1], theta3 = y[2], theta4 = y[3], theta5 = y[4],
        l = p[1];
    const double l_sin_theta1 = l * sin(theta1);
    const double l_cos_theta1 = l * cos(theta1);
    const double v1 = l_sin_theta1 + l * sin(theta2);
    const double v2 = l_cos_theta1 + l * cos(theta2);
    const double v3 = v1 + l * sin(theta3);
    const double v4 = v2 + l * cos(theta3);
    const double v5 = v3 + l * sin(theta4);
    const double v6 = v4 + l * cos(theta4);
    out[0] = 0.0; out[1] = 0.0;
    out[2] = l_sin_theta1;
    out[3] = -l_cos_theta1;
    out[4] = v1;
    out[5] = -v2;
    out[6] = v3;
    out[7] = -v4;
    out[8] = v5;
    out[9] = -v6;
    out[10] = v5 + l * sin(theta5);
    out[11] = -(v6 + l * cos(theta5));
}

// Begin a run from the time, state and settings in the record.
static inline void start(Run *run) {
    run->t_start = run->t;
    run->direction = run->t_end < run->t ? -1.0 : 1.0;
    run->mass_sign[0] = 2.0;
    const double shortest = 4.0 * DBL_EPSILON * maximum(fabs(run->t), fabs(run->t_end));
    if (run->dt > shortest && fabs(run->dt + fabs(run->t_end - run->t)) < INFINITY) {
        const double steps = fabs(run->t_end - run->t) / run->dt - maximum(1e-09, 0.5 * shortest / run->dt);
        run->grid_index = 1;
        run->grid_count = (long long)(-floor(-steps));
    } else {
        run->status = status_bad_argument;
    }
    int finite = 1;
    for (int i = 0; i < 10; i++) finite = finite && fabs(run->y[i]) < INFINITY;
    if (!finite) run->status = status_nonfinite;
    if (run->status == status_ok) run->status = run->t == run->t_end ? status_done : status_ok;
}

// Try a step, or go on to the next event within it.
static inline void proceed(Run *run) {
    run->t_new = run->grid_index >= run->grid_count ? run->t_end : run->t_start + (double)run->grid_index * (run->direction * run->dt);
    const double whole = run->direction * run->dt;
    const double span = run->t_new - run->t;
    const double rounding = 2.0 * DBL_EPSILON * (fabs(run->t) + fabs(run->t_start) + run->dt);
    run->h = rounding >= fabs(span - whole) ? whole : span;
    for (int i = 0; i < 10; i++) run->y_new[i] = run->y[i];
    method_step(run->y_new, run->h, run->p, run->mass_sign);
    int finite = 1;
    for (int i = 0; i < 10; i++) finite = finite && fabs(run->y_new[i]) < INFINITY;
    run->status = run->mass_sign[0] == 0.0 ? status_singular : (finite ? status_ok : status_nonfinite);
    if (run->status == status_ok) {
        for (int i = 0; i < 10; i++) run->y[i] = run->y_new[i];
        run->t = run->t_new;
        run->steps = run->steps + 1;
        run->grid_index = run->grid_index + 1;
        run->status = run->t == run->t_end ? status_done : (run->steps >= 10000000000 ? status_too_many_steps : status_ok);
    }
    if (run->status == status_nonfinite) {
        derivative(run->y, run->p, run->mass_sign, run->slope);
        run->status = run->mass_sign[0] == 0.0 ? status_singular : run->status;
    }
}

static inline const double *or_defaults(const double *params) {
    static const double defaults[3] = {1.0, 0.4, 9.81};
    return params ? params : defaults;
}

int chain_default_params(double *params) {
    for (int i = 0; i < 3; i++) params[i] = or_defaults(NULL)[i];
    return CHAIN_OK;
}

static inline int checked(int status, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        if (status == CHAIN_OK && !(values[i] - values[i] == 0.0)) status = CHAIN_NONFINITE;
    }
    return status;
}

int chain_initial(const double *params, double *y) {
    declared_state(or_defaults(params), y);
    return checked(CHAIN_OK, y, CHAIN_NSTATES);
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
    if (status != CHAIN_OK) return status;
    for (int i = 0; i < CHAIN_NSTATES; i++) y[i] = next[i];
    return CHAIN_OK;
}

int chain_advance(double *t, double *y, double t1, double dt, const double *params) {
    Run run;
    memset(&run, 0, sizeof run);
    run.t = *t;
    run.t_end = t1;
    run.dt = dt;
    memcpy(run.y, y, sizeof run.y);
    for (int i = 0; i < 3; i++) run.p[i] = or_defaults(params)[i];
    start(&run);
    while (run.status == CHAIN_OK) proceed(&run);
    *t = run.t;
    memcpy(y, run.y, sizeof run.y);
    return (int)(run.status < status_ok ? run.status : status_ok);
}

int chain_outputs(double t, const double *y, const double *params, double *out) {
    (void)t; (void)y; (void)params; (void)out;
    return CHAIN_OK;
}

int chain_points(double t, const double *y, const double *params, double *out) {
    compute_points(t, y, or_defaults(params), out);
    return checked(CHAIN_OK, out, CHAIN_NPOINT_VALUES);
}
