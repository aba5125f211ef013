/* Model cart_pole, exported by modelc. Export it again rather than edit it.
 *
 *     (M + m)*x'' + l*m*cos(theta)*theta'' = l*m*sin(theta)*theta'**2 + F
 *     l*m*cos(theta)*x'' + l**2*m*theta'' = g*l*m*sin(theta)
 *
 * States:     x, theta, x_dot, theta_dot
 * Parameters: M = 1, m = 0.1, l = 0.5, g = 9.81, F = 0
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       37 operations in the right-hand side
 * Stack:      0.5 KiB of arrays, at most 10.4 KiB in all
 *
 *     double t = 0, y[CART_POLE_NSTATES];
 *     cart_pole_initial(NULL, y);
 *     cart_pole_advance(&t, y, 10, 0.01, NULL);
 */
#include "cart_pole.h"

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
static const int status_ok = CART_POLE_OK, status_done = 1,
    status_nonfinite = CART_POLE_NONFINITE, status_singular = CART_POLE_SINGULAR,
    status_too_many_steps = CART_POLE_TOO_MANY_STEPS,
    status_bad_argument = CART_POLE_BAD_ARGUMENT;

static inline double maximum(double a, double b) {
    return a > b || a != a ? a : b;
}

// The right-hand side, dy/dt.
static HOT void derivative(const double *y, const double *p, double *mass_sign, double *dydt) {
    const double theta = y[1], x_dot = y[2], theta_dot = y[3], M = p[0], m = p[1], l = p[2],
        g = p[3], F = p[4];
    const double m_l_squared = m * (l * l);
    const double m_l = m * l;
    const double sin_theta = sin(theta);
    const double v1 = m_l * sin_theta * (theta_dot * theta_dot) + F;
    const double m_l_cos_theta = m_l * cos(theta);
    const double m_l_g_sin_theta = m_l * g * sin_theta;
    const double the_M_plus_m = M + m;
    const double the_M_plus_m_m_l_squared = the_M_plus_m * m_l_squared;
    const double v2 = the_M_plus_m_m_l_squared - m_l_cos_theta * m_l_cos_theta;
    const double v3 = 1.0 / v2;
    dydt[0] = x_dot;
    dydt[1] = theta_dot;
    dydt[2] = (m_l_squared * v1 - m_l_cos_theta * m_l_g_sin_theta) * v3;
    dydt[3] = (the_M_plus_m * m_l_g_sin_theta - m_l_cos_theta * v1) * v3;
    const double v4 = fabs(v2) <= 12.0 * DBL_EPSILON * fabs(the_M_plus_m_m_l_squared) ? 0.0 : (v2 < 0.0 ? -1.0 : 1.0);
    mass_sign[0] = v4 == mass_sign[0] || mass_sign[0] == 2.0 ? v4 : 0.0;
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
    y[0] = 0.0; y[1] = 0.1; y[2] = 0.0; y[3] = 0.0;
}

static inline void compute_points(double t, const double *y, const double *p, double *out) {
    (void)t;
    const double x = y[0], theta = y[1], l = p[2];
    out[0] = x;
    out[1] = 0.0;
    out[2] = l * sin(theta) + x;
    out[3] = l * cos(theta);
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
    static const double defaults[5] = {1.0, 0.1, 0.5, 9.81, 0.0};
    return params ? params : defaults;
}

int cart_pole_default_params(double *params) {
    for (int i = 0; i < 5; i++) params[i] = or_defaults(NULL)[i];
    return CART_POLE_OK;
}

static inline int checked(int status, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        if (status == CART_POLE_OK && !(values[i] - values[i] == 0.0)) status = CART_POLE_NONFINITE;
    }
    return status;
}

int cart_pole_initial(const double *params, double *y) {
    declared_state(or_defaults(params), y);
    return checked(CART_POLE_OK, y, CART_POLE_NSTATES);
}

int cart_pole_rhs(double t, const double *y, const double *params, double *dydt) {
    double state[CART_POLE_NSTATES];
    memcpy(state, y, sizeof state);  // y may be dydt
    return checked(evaluate_rhs(t, state, or_defaults(params), dydt), dydt, CART_POLE_NSTATES);
}

int cart_pole_step(double t, double *y, double dt, const double *params) {
    double next[CART_POLE_NSTATES];
    for (int i = 0; i < CART_POLE_NSTATES; i++) next[i] = y[i];
    const int status = checked(take_step(t, next, dt, or_defaults(params)), next, CART_POLE_NSTATES);
    if (status != CART_POLE_OK) return status;
    for (int i = 0; i < CART_POLE_NSTATES; i++) y[i] = next[i];
    return CART_POLE_OK;
}

int cart_pole_advance(double *t, double *y, double t1, double dt, const double *params) {
    Run run;
    memset(&run, 0, sizeof run);
    run.t = *t;
    run.t_end = t1;
    run.dt = dt;
    memcpy(run.y, y, sizeof run.y);
    for (int i = 0; i < 5; i++) run.p[i] = or_defaults(params)[i];
    start(&run);
    while (run.status == CART_POLE_OK) proceed(&run);
    *t = run.t;
    memcpy(y, run.y, sizeof run.y);
    return (int)(run.status < status_ok ? run.status : status_ok);
}

int cart_pole_outputs(double t, const double *y, const double *params, double *out) {
    (void)t; (void)y; (void)params; (void)out;
    return CART_POLE_OK;
}

int cart_pole_points(double t, const double *y, const double *params, double *out) {
    compute_points(t, y, or_defaults(params), out);
    return checked(CART_POLE_OK, out, CART_POLE_NPOINT_VALUES);
}
