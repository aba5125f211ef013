/* Model kepler, exported by modelc. Export it again rather than edit it.
 *
 *     x'' = -GM*x/r**3
 *     y'' = -GM*y/r**3
 *     r = sqrt(x**2 + y**2)
 *
 * States:     x, y, x_dot, y_dot
 * Parameters: GM = 1, a = 1, e = 0.5
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       12 operations in the right-hand side
 * Stack:      0.5 KiB of arrays, at most 8.0 KiB in all
 *
 *     double t = 0, y[KEPLER_NSTATES];
 *     kepler_initial(NULL, y);
 *     kepler_advance(&t, y, 10, 0.01, NULL);
 */
#include "kepler.h"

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
    double t, y[4], p[3], t_end, dt, t_start, direction, h, t_new, y_new[4];
    long long status, steps, grid_index, grid_count;
} Run;
static const int status_ok = KEPLER_OK, status_done = 1, status_nonfinite = KEPLER_NONFINITE,
    status_too_many_steps = KEPLER_TOO_MANY_STEPS, status_bad_argument = KEPLER_BAD_ARGUMENT;

static inline double times_or_zero(double a, double b) {
    return a == 0.0 ? 0.0 : a * b;
}

static inline double maximum(double a, double b) {
    return a > b || a != a ? a : b;
}

// The right-hand side, dy/dt.
static HOT void derivative(const double *y, const double *p, double *dydt) {
    const double x = y[0], y_2 = y[1], x_dot = y[2], y_dot = y[3], GM = p[0];
    const double x_squared_plus_y_2_squared = x * x + y_2 * y_2;
    const double v1 = 0.5 * (1.0 / (x_squared_plus_y_2_squared * sqrt(x_squared_plus_y_2_squared)));
    const double v2 = times_or_zero(GM, -v1);
    dydt[0] = x_dot;
    dydt[1] = y_dot;
    dydt[2] = 2.0 * (x * v2);
    dydt[3] = 2.0 * (y_2 * v2);
}

static inline int evaluate_rhs(double t, const double *y, const double *p, double *dydt) {
    (void)t;
    derivative(y, p, dydt);
    return status_ok;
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

static inline int take_step(double t, double *y, double dt, const double *p) {
    (void)t;
    method_step(y, dt, p);
    return status_ok;
}

// The initial values, as declared.
static inline void declared_state(const double *p, double *y) {
    const double GM = p[0], a = p[1], e = p[2];
    const double v1 = a * (1.0 - e);
    y[0] = v1;
    y[1] = 0.0; y[2] = 0.0;
    y[3] = sqrt(GM * (1.0 + e) / v1);
}

static inline void compute_points(double t, const double *y, const double *p, double *out) {
    (void)t; (void)p;
    const double x = y[0], y_2 = y[1];
    out[0] = 0.0; out[1] = 0.0;
    out[2] = x;
    out[3] = y_2;
}

// Begin a run from the time, state and settings in the record.
static inline void start(Run *run) {
    run->t_start = run->t;
    run->direction = run->t_end < run->t ? -1.0 : 1.0;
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
    method_step(run->y_new, run->h, run->p);
    int finite = 1;
    for (int i = 0; i < 4; i++) finite = finite && fabs(run->y_new[i]) < INFINITY;
    run->status = finite ? status_ok : status_nonfinite;
    if (run->status == status_ok) {
        for (int i = 0; i < 4; i++) run->y[i] = run->y_new[i];
        run->t = run->t_new;
        run->steps = run->steps + 1;
        run->grid_index = run->grid_index + 1;
        run->status = run->t == run->t_end ? status_done : (run->steps >= 10000000000 ? status_too_many_steps : status_ok);
    }
}

static inline const double *or_defaults(const double *params) {
    static const double defaults[3] = {1.0, 1.0, 0.5};
    return params ? params : defaults;
}

int kepler_default_params(double *params) {
    for (int i = 0; i < 3; i++) params[i] = or_defaults(NULL)[i];
    return KEPLER_OK;
}

static inline int checked(int status, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        if (status == KEPLER_OK && !(values[i] - values[i] == 0.0)) status = KEPLER_NONFINITE;
    }
    return status;
}

int kepler_initial(const double *params, double *y) {
    declared_state(or_defaults(params), y);
    return checked(KEPLER_OK, y, KEPLER_NSTATES);
}

int kepler_rhs(double t, const double *y, const double *params, double *dydt) {
    double state[KEPLER_NSTATES];
    memcpy(state, y, sizeof state);  // y may be dydt
    return checked(evaluate_rhs(t, state, or_defaults(params), dydt), dydt, KEPLER_NSTATES);
}

int kepler_step(double t, double *y, double dt, const double *params) {
    double next[KEPLER_NSTATES];
    for (int i = 0; i < KEPLER_NSTATES; i++) next[i] = y[i];
    const int status = checked(take_step(t, next, dt, or_defaults(params)), next, KEPLER_NSTATES);
    if (status != KEPLER_OK) return status;
    for (int i = 0; i < KEPLER_NSTATES; i++) y[i] = next[i];
    return KEPLER_OK;
}

int kepler_advance(double *t, double *y, double t1, double dt, const double *params) {
    Run run;
    memset(&run, 0, sizeof run);
    run.t = *t;
    run.t_end = t1;
    run.dt = dt;
    memcpy(run.y, y, sizeof run.y);
    for (int i = 0; i < 3; i++) run.p[i] = or_defaults(params)[i];
    start(&run);
    while (run.status == KEPLER_OK) proceed(&run);
    *t = run.t;
    memcpy(y, run.y, sizeof run.y);
    return (int)(run.status < status_ok ? run.status : status_ok);
}

int kepler_outputs(double t, const double *y, const double *params, double *out) {
    (void)t; (void)y; (void)params; (void)out;
    return KEPLER_OK;
}

int kepler_points(double t, const double *y, const double *params, double *out) {
    compute_points(t, y, or_defaults(params), out);
    return checked(KEPLER_OK, out, KEPLER_NPOINT_VALUES);
}
