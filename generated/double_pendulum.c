/* Model double_pendulum, exported by modelc. Export it again rather than edit it.
 *
 *     l1**2*(m1 + m2)*theta1'' + l1*l2*m2*cos(theta1 - theta2)*theta2'' = -l1*l2*m2*sin(theta1
 *         - theta2)*theta2'**2 - g*l1*(m1 + m2)*sin(theta1)
 *     l1*l2*m2*cos(theta1 - theta2)*theta1'' + l2**2*m2*theta2'' = l1*l2*m2*sin(theta1
 *         - theta2)*theta1'**2 - g*l2*m2*sin(theta2)
 *
 * States:     theta1, theta2, theta1_dot, theta2_dot
 * Parameters: m1 = 1, m2 = 1, l1 = 1, l2 = 1, g = 9.81
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       58 operations in the right-hand side
 * Stack:      0.5 KiB of arrays, at most 12.0 KiB in all
 *
 *     double t = 0, y[DOUBLE_PENDULUM_NSTATES];
 *     double_pendulum_initial(NULL, y);
 *     double_pendulum_advance(&t, y, 10, 0.01, NULL);
 */
#include "double_pendulum.h"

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
    double t, y[4], p[5], t_end, dt, t_start, direction, h, t_new, y_new[4], slope[4],
        mass_sign[1];
    long long status, steps, grid_index, grid_count;
} Run;
static const int status_ok = DOUBLE_PENDULUM_OK, status_done = 1,
    status_nonfinite = DOUBLE_PENDULUM_NONFINITE, status_singular = DOUBLE_PENDULUM_SINGULAR,
    status_too_many_steps = DOUBLE_PENDULUM_TOO_MANY_STEPS,
    status_bad_argument = DOUBLE_PENDULUM_BAD_ARGUMENT;

static inline double maximum(double a, double b) {
    return a > b || a != a ? a : b;
}

// The right-hand side, dy/dt.
static HOT void derivative(const double *y, const double *p, double *mass_sign, double *dydt) {
    const double theta1 = y[0], theta2 = y[1], theta1_dot = y[2], theta2_dot = y[3], m1 = p[0],
        m2 = p[1], l1 = p[2], l2 = p[3], g = p[4];
    const double m2_l2_squared = m2 * (l2 * l2);
    const double l1_m2_l2 = l1 * m2 * l2;
    const double sin_theta2 = sin(theta2);
    const double cos_theta1 = cos(theta1);
    const double cos_theta2 = cos(theta2);
    const double sin_theta1 = sin(theta1);
    const double v1 = l1_m2_l2 * (sin_theta2 * cos_theta1 - cos_theta2 * sin_theta1);
    const double v2 = v1 * (theta2_dot * theta2_dot) - (m1 * l1 * g + l1 * (m2 * g)) * sin_theta1;
    const double v3 = l1_m2_l2 * (sin_theta1 * sin_theta2 + cos_theta1 * cos_theta2);
    const double v4 = m2 * l2 * g * sin_theta2 + v1 * (theta1_dot * theta1_dot);
    const double l1_squared_m2_plus_m1 = l1 * l1 * (m2 + m1);
    const double v5 = l1_squared_m2_plus_m1 * m2_l2_squared;
    const double v6 = v5 - v3 * v3;
    const double v7 = 1.0 / v6;
    dydt[0] = theta1_dot;
    dydt[1] = theta2_dot;
    dydt[2] = (m2_l2_squared * v2 + v3 * v4) * v7;
    dydt[3] = -(l1_squared_m2_plus_m1 * v4 + v3 * v2) * v7;
    const double v8 = fabs(v6) <= 12.0 * DBL_EPSILON * fabs(v5) ? 0.0 : (v6 < 0.0 ? -1.0 : 1.0);
    mass_sign[0] = v8 == mass_sign[0] || mass_sign[0] == 2.0 ? v8 : 0.0;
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
    double k1[4], k2[4], k3[4], k4[4], stage[4];
    derivative(y, p, mass_sign, k1);
    for (int i = 0; i < 4; i++) stage[i] = y[i] + 0.5 * dt * k1[i];
    derivative(stage, p, mass_sign, k2);
    for (int i = 0; i < 4; i++) stage[i] = y[i] + 0.5 * dt * k2[i];
    derivative(stage, p, mass_sign, k3);
    for (int i = 0; i < 4; i++) stage[i] = y[i] + dt * k3[i];
    derivative(stage, p, mass_sign, k4);
    for (int i = 0; i < 4; i++) {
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
    y[0] = 2.0; y[1] = 2.5; y[2] = 0.0; y[3] = 0.0;
}

static inline void compute_points(double t, const double *y, const double *p, double *out) {
    (void)t;
    const double theta1 = y[0], theta2 = y[1], l1 = p[2], l2 = p[3];
    const double l1_sin_theta1 = l1 * sin(theta1);
    const double l1_cos_theta1 = l1 * cos(theta1);
    out[0] = 0.0; out[1] = 0.0;
    out[2] = l1_sin_theta1;
    out[3] = -l1_cos_theta1;
    out[4] = l1_sin_theta1 + l2 * sin(theta2);
    out[5] = -(l1_cos_theta1 + l2 * cos(theta2));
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
    for (int i = 0; i < 4; i++) finite = finite && fabs(run->y[i]) < INFINITY;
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
    for (int i = 0; i < 4; i++) run->y_new[i] = run->y[i];
    method_step(run->y_new, run->h, run->p, run->mass_sign);
    int finite = 1;
    for (int i = 0; i < 4; i++) finite = finite && fabs(run->y_new[i]) < INFINITY;
    run->status = run->mass_sign[0] == 0.0 ? status_singular : (finite ? status_ok : status_nonfinite);
    if (run->status == status_ok) {
        for (int i = 0; i < 4; i++) run->y[i] = run->y_new[i];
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
    static const double defaults[5] = {1.0, 1.0, 1.0, 1.0, 9.81};
    return params ? params : defaults;
}

int double_pendulum_default_params(double *params) {
    for (int i = 0; i < 5; i++) params[i] = or_defaults(NULL)[i];
    return DOUBLE_PENDULUM_OK;
}

static inline int checked(int status, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        if (status == DOUBLE_PENDULUM_OK && !(values[i] - values[i] == 0.0)) status = DOUBLE_PENDULUM_NONFINITE;
    }
    return status;
}

int double_pendulum_initial(const double *params, double *y) {
    declared_state(or_defaults(params), y);
    return checked(DOUBLE_PENDULUM_OK, y, DOUBLE_PENDULUM_NSTATES);
}

int double_pendulum_rhs(double t, const double *y, const double *params, double *dydt) {
    double state[DOUBLE_PENDULUM_NSTATES];
    memcpy(state, y, sizeof state);  // y may be dydt
    return checked(evaluate_rhs(t, state, or_defaults(params), dydt), dydt, DOUBLE_PENDULUM_NSTATES);
}

int double_pendulum_step(double t, double *y, double dt, const double *params) {
    double next[DOUBLE_PENDULUM_NSTATES];
    for (int i = 0; i < DOUBLE_PENDULUM_NSTATES; i++) next[i] = y[i];
    const int status = checked(take_step(t, next, dt, or_defaults(params)), next, DOUBLE_PENDULUM_NSTATES);
    if (status != DOUBLE_PENDULUM_OK) return status;
    for (int i = 0; i < DOUBLE_PENDULUM_NSTATES; i++) y[i] = next[i];
    return DOUBLE_PENDULUM_OK;
}

int double_pendulum_advance(double *t, double *y, double t1, double dt, const double *params) {
    Run run;
    memset(&run, 0, sizeof run);
    run.t = *t;
    run.t_end = t1;
    run.dt = dt;
    memcpy(run.y, y, sizeof run.y);
    for (int i = 0; i < 5; i++) run.p[i] = or_defaults(params)[i];
    start(&run);
    while (run.status == DOUBLE_PENDULUM_OK) proceed(&run);
    *t = run.t;
    memcpy(y, run.y, sizeof run.y);
    return (int)(run.status < status_ok ? run.status : status_ok);
}

int double_pendulum_outputs(double t, const double *y, const double *params, double *out) {
    (void)t; (void)y; (void)params; (void)out;
    return DOUBLE_PENDULUM_OK;
}

int double_pendulum_points(double t, const double *y, const double *params, double *out) {
    compute_points(t, y, or_defaults(params), out);
    return checked(DOUBLE_PENDULUM_OK, out, DOUBLE_PENDULUM_NPOINT_VALUES);
}
