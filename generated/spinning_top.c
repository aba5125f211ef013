/* Model spinning_top, exported by modelc. Export it again rather than edit it.
 *
 *     (I1*sin(theta)**2 + I3*cos(theta)**2)*phi''
 *         + I3*cos(theta)*psi'' = I3*sin(theta)*psi'*theta'
 *         + 2*(I3 - I1)*sin(theta)*cos(theta)*phi'*theta'
 *     I1*theta'' = (I1 - I3)*sin(theta)*cos(theta)*phi'**2 - I3*sin(theta)*phi'*psi'
 *         + g*l*m*sin(theta)
 *     I3*cos(theta)*phi'' + I3*psi'' = I3*sin(theta)*phi'*theta'
 *
 * States:     phi, theta, psi, phi_dot, theta_dot, psi_dot
 * Parameters: I1 = 0.3, I3 = 0.1, m = 1, g = 9.81, l = 0.5
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       65 operations in the right-hand side
 * Stack:      0.7 KiB of arrays, at most 12.9 KiB in all
 *
 *     double t = 0, y[SPINNING_TOP_NSTATES];
 *     spinning_top_initial(NULL, y);
 *     spinning_top_advance(&t, y, 10, 0.01, NULL);
 */
#include "spinning_top.h"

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
    double t, y[6], p[5], t_end, dt, t_start, direction, h, t_new, y_new[6], slope[6],
        mass_sign[1];
    long long status, steps, grid_index, grid_count;
} Run;
static const int status_ok = SPINNING_TOP_OK, status_done = 1,
    status_nonfinite = SPINNING_TOP_NONFINITE, status_singular = SPINNING_TOP_SINGULAR,
    status_too_many_steps = SPINNING_TOP_TOO_MANY_STEPS,
    status_bad_argument = SPINNING_TOP_BAD_ARGUMENT;

static inline double maximum(double a, double b) {
    return a > b || a != a ? a : b;
}

// The right-hand side, dy/dt.
static HOT void derivative(const double *y, const double *p, double *mass_sign, double *dydt) {
    const double theta = y[1], phi_dot = y[3], theta_dot = y[4], psi_dot = y[5], I1 = p[0],
        I3 = p[1], m = p[2], g = p[3], l = p[4];
    const double sin_theta = sin(theta);
    const double I3_sin_theta = I3 * sin_theta;
    const double I1_minus_I3 = I1 - I3;
    const double cos_theta = cos(theta);
    const double cos_theta_sin_theta = cos_theta * sin_theta;
    const double theta_dot_phi_dot = theta_dot * phi_dot;
    const double v1 = I3_sin_theta * (theta_dot * psi_dot) - 2.0 * I1_minus_I3 * cos_theta_sin_theta * theta_dot_phi_dot;
    const double v2 = 2.0 * (0.5 * I3 * (cos_theta * cos_theta) + 0.5 * I1 * (sin_theta * sin_theta));
    const double v3 = 1.0 / v2;
    const double I3_cos_theta = I3 * cos_theta;
    const double v4 = I3_cos_theta * v3;
    const double v5 = I3 - v4 * I3_cos_theta;
    const double v6 = (I3_sin_theta * theta_dot_phi_dot - v4 * v1) * (1.0 / v5);
    const double v7 = I1_minus_I3 * cos_theta_sin_theta * (phi_dot * phi_dot) - I3_sin_theta * (phi_dot * psi_dot);
    dydt[0] = phi_dot;
    dydt[1] = theta_dot;
    dydt[2] = psi_dot;
    dydt[3] = v1 * v3 - v4 * v6;
    dydt[4] = (v7 + g * l * m * sin_theta) * (1.0 / I1);
    dydt[5] = v6;
    const double v8 = v2 < 0.0 ? -1.0 : 1.0;
    const double v9 = I1 < 0.0 ? -v8 : v8;
    const double v10 = v2 == 0.0 || I1 == 0.0 || fabs(v5) <= 16.0 * DBL_EPSILON * fabs(I3) ? 0.0 : (v5 < 0.0 ? -v9 : v9);
    mass_sign[0] = v10 == mass_sign[0] || mass_sign[0] == 2.0 ? v10 : 0.0;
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
    double k1[6], k2[6], k3[6], k4[6], stage[6];
    derivative(y, p, mass_sign, k1);
    for (int i = 0; i < 6; i++) stage[i] = y[i] + 0.5 * dt * k1[i];
    derivative(stage, p, mass_sign, k2);
    for (int i = 0; i < 6; i++) stage[i] = y[i] + 0.5 * dt * k2[i];
    derivative(stage, p, mass_sign, k3);
    for (int i = 0; i < 6; i++) stage[i] = y[i] + dt * k3[i];
    derivative(stage, p, mass_sign, k4);
    for (int i = 0; i < 6; i++) {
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
    y[0] = 0.0; y[1] = 0.6; y[2] = 0.0; y[3] = 0.0;
    y[4] = 0.0; y[5] = 35.0;
}

static inline void compute_points(double t, const double *y, const double *p, double *out) {
    (void)t;
    const double phi = y[0], theta = y[1], l = p[4];
    const double sin_theta = sin(theta);
    out[0] = 0.0; out[1] = 0.0; out[2] = 0.0;
    out[3] = l * sin(phi) * sin_theta;
    out[4] = -l * cos(phi) * sin_theta;
    out[5] = l * cos(theta);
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
    for (int i = 0; i < 6; i++) finite = finite && fabs(run->y[i]) < INFINITY;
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
    for (int i = 0; i < 6; i++) run->y_new[i] = run->y[i];
    method_step(run->y_new, run->h, run->p, run->mass_sign);
    int finite = 1;
    for (int i = 0; i < 6; i++) finite = finite && fabs(run->y_new[i]) < INFINITY;
    run->status = run->mass_sign[0] == 0.0 ? status_singular : (finite ? status_ok : status_nonfinite);
    if (run->status == status_ok) {
        for (int i = 0; i < 6; i++) run->y[i] = run->y_new[i];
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
    static const double defaults[5] = {0.3, 0.1, 1.0, 9.81, 0.5};
    return params ? params : defaults;
}

int spinning_top_default_params(double *params) {
    for (int i = 0; i < 5; i++) params[i] = or_defaults(NULL)[i];
    return SPINNING_TOP_OK;
}

static inline int checked(int status, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        if (status == SPINNING_TOP_OK && !(values[i] - values[i] == 0.0)) status = SPINNING_TOP_NONFINITE;
    }
    return status;
}

int spinning_top_initial(const double *params, double *y) {
    declared_state(or_defaults(params), y);
    return checked(SPINNING_TOP_OK, y, SPINNING_TOP_NSTATES);
}

int spinning_top_rhs(double t, const double *y, const double *params, double *dydt) {
    double state[SPINNING_TOP_NSTATES];
    memcpy(state, y, sizeof state);  // y may be dydt
    return checked(evaluate_rhs(t, state, or_defaults(params), dydt), dydt, SPINNING_TOP_NSTATES);
}

int spinning_top_step(double t, double *y, double dt, const double *params) {
    double next[SPINNING_TOP_NSTATES];
    for (int i = 0; i < SPINNING_TOP_NSTATES; i++) next[i] = y[i];
    const int status = checked(take_step(t, next, dt, or_defaults(params)), next, SPINNING_TOP_NSTATES);
    if (status != SPINNING_TOP_OK) return status;
    for (int i = 0; i < SPINNING_TOP_NSTATES; i++) y[i] = next[i];
    return SPINNING_TOP_OK;
}

int spinning_top_advance(double *t, double *y, double t1, double dt, const double *params) {
    Run run;
    memset(&run, 0, sizeof run);
    run.t = *t;
    run.t_end = t1;
    run.dt = dt;
    memcpy(run.y, y, sizeof run.y);
    for (int i = 0; i < 5; i++) run.p[i] = or_defaults(params)[i];
    start(&run);
    while (run.status == SPINNING_TOP_OK) proceed(&run);
    *t = run.t;
    memcpy(y, run.y, sizeof run.y);
    return (int)(run.status < status_ok ? run.status : status_ok);
}

int spinning_top_outputs(double t, const double *y, const double *params, double *out) {
    (void)t; (void)y; (void)params; (void)out;
    return SPINNING_TOP_OK;
}

int spinning_top_points(double t, const double *y, const double *params, double *out) {
    compute_points(t, y, or_defaults(params), out);
    return checked(SPINNING_TOP_OK, out, SPINNING_TOP_NPOINT_VALUES);
}
