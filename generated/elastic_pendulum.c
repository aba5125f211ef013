/* Model elastic_pendulum, exported by modelc. Export it again rather than edit it.
 *
 *     r'' = r*theta'**2 + g*cos(theta) + k*(l - r)/m
 *     theta'' = -(2*r'*theta' + g*sin(theta))/r
 *
 * States:     r, theta, r_dot, theta_dot
 * Parameters: m = 1, k = 29.43, l = 1, g = 9.81
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       35 operations in the right-hand side
 * Stack:      0.5 KiB of arrays, at most 10.2 KiB in all
 *
 *     double t = 0, y[ELASTIC_PENDULUM_NSTATES];
 *     elastic_pendulum_initial(NULL, y);
 *     elastic_pendulum_advance(&t, y, 10, 0.01, NULL);
 */
#include "elastic_pendulum.h"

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
    double t, y[4], p[4], t_end, dt, t_start, direction, h, t_new, y_new[4], slope[4],
        mass_sign[1];
    long long status, steps, grid_index, grid_count;
} Run;
static const int status_ok = ELASTIC_PENDULUM_OK, status_done = 1,
    status_nonfinite = ELASTIC_PENDULUM_NONFINITE, status_singular = ELASTIC_PENDULUM_SINGULAR,
    status_too_many_steps = ELASTIC_PENDULUM_TOO_MANY_STEPS,
    status_bad_argument = ELASTIC_PENDULUM_BAD_ARGUMENT;

static inline double maximum(double a, double b) {
    return a > b || a != a ? a : b;
}

// The right-hand side, dy/dt.
static HOT void derivative(const double *y, const double *p, double *mass_sign, double *dydt) {
    const double r = y[0], theta = y[1], r_dot = y[2], theta_dot = y[3], m = p[0], k = p[1],
        l = p[2], g = p[3];
    const double r_squared = r * r;
    dydt[0] = r_dot;
    dydt[1] = theta_dot;
    dydt[2] = m * g / m * cos(theta) - k / m * (r - l) + m / m * (r * (theta_dot * theta_dot));
    dydt[3] = -(g * (r * sin(theta)) + 2.0 * (r * theta_dot * r_dot)) / r_squared;
    const double m_r_squared = m * r_squared;
    const double v1 = m < 0.0 ? -1.0 : 1.0;
    const double v2 = m == 0.0 || m_r_squared == 0.0 ? 0.0 : (m_r_squared < 0.0 ? -v1 : v1);
    mass_sign[0] = v2 == mass_sign[0] || mass_sign[0] == 2.0 ? v2 : 0.0;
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
    y[0] = 1.7; y[1] = 0.1; y[2] = 0.0; y[3] = 0.0;
}

static inline void compute_points(double t, const double *y, const double *p, double *out) {
    (void)t; (void)p;
    const double r = y[0], theta = y[1];
    out[0] = 0.0; out[1] = 0.0;
    out[2] = r * sin(theta);
    out[3] = -cos(theta) * r;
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
    static const double defaults[4] = {1.0, 29.43, 1.0, 9.81};
    return params ? params : defaults;
}

int elastic_pendulum_default_params(double *params) {
    for (int i = 0; i < 4; i++) params[i] = or_defaults(NULL)[i];
    return ELASTIC_PENDULUM_OK;
}

static inline int checked(int status, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        if (status == ELASTIC_PENDULUM_OK && !(values[i] - values[i] == 0.0)) status = ELASTIC_PENDULUM_NONFINITE;
    }
    return status;
}

int elastic_pendulum_initial(const double *params, double *y) {
    declared_state(or_defaults(params), y);
    return checked(ELASTIC_PENDULUM_OK, y, ELASTIC_PENDULUM_NSTATES);
}

int elastic_pendulum_rhs(double t, const double *y, const double *params, double *dydt) {
    double state[ELASTIC_PENDULUM_NSTATES];
    memcpy(state, y, sizeof state);  // y may be dydt
    return checked(evaluate_rhs(t, state, or_defaults(params), dydt), dydt, ELASTIC_PENDULUM_NSTATES);
}

int elastic_pendulum_step(double t, double *y, double dt, const double *params) {
    double next[ELASTIC_PENDULUM_NSTATES];
    for (int i = 0; i < ELASTIC_PENDULUM_NSTATES; i++) next[i] = y[i];
    const int status = checked(take_step(t, next, dt, or_defaults(params)), next, ELASTIC_PENDULUM_NSTATES);
    if (status != ELASTIC_PENDULUM_OK) return status;
    for (int i = 0; i < ELASTIC_PENDULUM_NSTATES; i++) y[i] = next[i];
    return ELASTIC_PENDULUM_OK;
}

int elastic_pendulum_advance(double *t, double *y, double t1, double dt, const double *params) {
    Run run;
    memset(&run, 0, sizeof run);
    run.t = *t;
    run.t_end = t1;
    run.dt = dt;
    memcpy(run.y, y, sizeof run.y);
    for (int i = 0; i < 4; i++) run.p[i] = or_defaults(params)[i];
    start(&run);
    while (run.status == ELASTIC_PENDULUM_OK) proceed(&run);
    *t = run.t;
    memcpy(y, run.y, sizeof run.y);
    return (int)(run.status < status_ok ? run.status : status_ok);
}

int elastic_pendulum_outputs(double t, const double *y, const double *params, double *out) {
    (void)t; (void)y; (void)params; (void)out;
    return ELASTIC_PENDULUM_OK;
}

int elastic_pendulum_points(double t, const double *y, const double *params, double *out) {
    compute_points(t, y, or_defaults(params), out);
    return checked(ELASTIC_PENDULUM_OK, out, ELASTIC_PENDULUM_NPOINT_VALUES);
}
