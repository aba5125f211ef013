/* Model elastic_pendulum, exported by modelc. Export it again rather than edit it.
 *
 *     r'' = r*theta'**2 + g*cos(theta) + k*(l - r)/m
 *     theta'' = -(2*r'*theta' + g*sin(theta))/r
 *
 * States:     r, theta, r_dot, theta_dot
 * Parameters: m = 1, k = 29.43, l = 1, g = 9.81
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       35 operations in the right-hand side
 * Stack:      0.5 KiB of arrays, at most 8.2 KiB in all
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
    double mass_sign[1];
    long long max_steps;
    long long budget;
    double term1[4];
    double term2[4];
    double term3[4];
    long long grid_index;
    long long grid_count;
    double grid_time;
} Run;

static inline double maximum(double a, double b) {
    return a > b || a != a ? a : b;
}

// The right-hand side, dy/dt.
static HOT void derivative(double t, const double *y, const double *p, double *mass_sign, double *dydt) {
    (void)t;
    const double r = y[0];
    const double theta = y[1];
    const double r_dot = y[2];
    const double theta_dot = y[3];
    const double m = p[0];
    const double k = p[1];
    const double l = p[2];
    const double g = p[3];
    const double v1 = r * r;
    dydt[0] = r_dot;
    dydt[1] = theta_dot;
    dydt[2] = m * g / m * cos(theta) - k / m * (r - l) + m / m * (r * (theta_dot * theta_dot));
    dydt[3] = -(g * (r * sin(theta)) + 2.0 * (r * theta_dot * r_dot)) / v1;
    const double v2 = m * v1;
    const double v3 = m < 0.0 ? -1.0 : 1.0;
    const double v4 = m == 0.0 || v2 == 0.0 ? 0.0 : (v2 < 0.0 ? -v3 : v3);
    mass_sign[0] = v4 == mass_sign[0] || mass_sign[0] == 2.0 ? v4 : 0.0;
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
    double mass_sign[1], k1[4], k2[4], k3[4], k4[4], stage[4];
    mass_sign[0] = 2.0;
    derivative(t, y, p, mass_sign, k1);
    for (int i = 0; i < 4; i++) {
        stage[i] = y[i] + 0.5 * dt * k1[i];
    }
    const double v1 = t + 0.5 * dt;
    derivative(v1, stage, p, mass_sign, k2);
    for (int i = 0; i < 4; i++) {
        stage[i] = y[i] + 0.5 * dt * k2[i];
    }
    derivative(v1, stage, p, mass_sign, k3);
    for (int i = 0; i < 4; i++) {
        stage[i] = y[i] + dt * k3[i];
    }
    derivative(t + dt, stage, p, mass_sign, k4);
    for (int i = 0; i < 4; i++) {
        y[i] = y[i] + dt / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
    }
    return mass_sign[0] == 0.0 ? -2 : 0;
}

// The initial values, as declared.
static inline void declared_state(const double *p, double *y) {
    (void)p;
    y[0] = 1.7;
    y[1] = 0.1;
    y[2] = 0.0;
    y[3] = 0.0;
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
    (void)t; (void)p;
    const double r = y[0];
    const double theta = y[1];
    out[0] = 0.0;
    out[1] = 0.0;
    out[2] = r * sin(theta);
    out[3] = -cos(theta) * r;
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
    for (int i = 0; i < 4; i++) {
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
    double k2[4] = {0}, k3[4] = {0}, k4[4] = {0}, stage[4] = {0};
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
        for (int i = 0; i < 4; i++) {
            stage[i] = run->y[i] + 0.5 * run->h * run->slope[i];
        }
        derivative(run->t + 0.5 * run->h, stage, run->p, run->mass_sign, k2);
        for (int i = 0; i < 4; i++) {
            stage[i] = run->y[i] + 0.5 * run->h * k2[i];
        }
        derivative(run->t + 0.5 * run->h, stage, run->p, run->mass_sign, k3);
        for (int i = 0; i < 4; i++) {
            stage[i] = run->y[i] + run->h * k3[i];
        }
        derivative(run->t_new, stage, run->p, run->mass_sign, k4);
        for (int i = 0; i < 4; i++) {
            run->y_new[i] = run->y[i] + run->h / 6.0 * (run->slope[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
        }
        run->evaluations = run->evaluations + 3;
        int finite = 1;
        for (int i = 0; i < 4; i++) {
            finite = finite && fabs(run->y_new[i]) < INFINITY;
        }
        const long long failure = run->mass_sign[0] == 0.0 ? -2 : (finite ? 0 : -1);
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
    if (run->status == -1) {
        derivative(run->t, run->y, run->p, run->mass_sign, run->slope);
        run->status = run->mass_sign[0] == 0.0 ? -2 : run->status;
    }
}

static inline const double *or_defaults(const double *params) {
    static const double defaults[4] = {1.0, 29.43, 1.0, 9.81};
    return params ? params : defaults;
}

int elastic_pendulum_default_params(double *params) {
    for (int i = 0; i < 4; i++) params[i] = or_defaults(NULL)[i];
    return 0;
}

static inline int checked(int status, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        if (status == 0 && !(values[i] - values[i] == 0.0)) status = ELASTIC_PENDULUM_NONFINITE;
    }
    return status;
}

int elastic_pendulum_initial(const double *params, double *y) {
    declared_state(or_defaults(params), y);
    return checked(complete_state(0.0, or_defaults(params), y), y, ELASTIC_PENDULUM_NSTATES);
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
    if (status != 0) return status;
    for (int i = 0; i < ELASTIC_PENDULUM_NSTATES; i++) y[i] = next[i];
    return 0;
}

int elastic_pendulum_advance(double *t, double *y, double t1, double dt, const double *params) {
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

int elastic_pendulum_outputs(double t, const double *y, const double *params, double *out) {
    compute_outputs(t, y, or_defaults(params), out);
    return checked(0, out, ELASTIC_PENDULUM_NOUTPUTS);
}

int elastic_pendulum_points(double t, const double *y, const double *params, double *out) {
    compute_points(t, y, or_defaults(params), out);
    return checked(0, out, ELASTIC_PENDULUM_NPOINT_VALUES);
}
