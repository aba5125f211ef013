/* Model driven_pendulum, exported by modelc. Export it again rather than edit it.
 *
 *     theta'' = (A*cos(omega*t) - c*theta' - g*l*m*sin(theta))/(l**2*m)
 *
 * States:     theta, theta_dot
 * Parameters: m = 1, l = 1, g = 1, c = 0.5, A = 1.2, omega = 0.666666666667
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       15 operations in the right-hand side
 * Stack:      0.4 KiB of arrays, at most 7.1 KiB in all
 *
 *     double t = 0, y[DRIVEN_PENDULUM_NSTATES];
 *     driven_pendulum_initial(NULL, y);
 *     driven_pendulum_advance(&t, y, 10, 0.01, NULL);
 */
#include "driven_pendulum.h"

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
    double y[2];
    double p[6];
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
    double y_new[2];
    double slope[2];
    double slope_new[2];
    int has_slope;
    int has_new_slope;
    long long max_steps;
    long long budget;
    double term1[2];
    double term2[2];
    double term3[2];
    long long grid_index;
    long long grid_count;
    double grid_time;
} Run;

static inline double maximum(double a, double b) {
    return a > b || a != a ? a : b;
}

// The right-hand side, dy/dt.
static HOT void derivative(double t, const double *y, const double *p, double *dydt) {
    const double theta = y[0];
    const double theta_dot = y[1];
    const double m = p[0];
    const double l = p[1];
    const double g = p[2];
    const double c = p[3];
    const double A = p[4];
    const double omega = p[5];
    const double v1 = m * (l * l);
    dydt[0] = theta_dot;
    dydt[1] = A / v1 * cos(omega * t) - c / v1 * theta_dot - m * l * g / v1 * sin(theta);
}

// Whether a mass is zero.
static inline int lacks_inertia(double t, const double *y, const double *p) {
    (void)t; (void)y;
    const double m = p[0];
    const double l = p[1];
    return m == 0.0 || l == 0.0;
}

// dy/dt. Returns 0, or a failure.
static inline int evaluate_rhs(double t, const double *y, const double *p, double *dydt) {
    derivative(t, y, p, dydt);
    const int is_massless = lacks_inertia(t, y, p);
    return is_massless ? -2 : 0;
}

// One step of the classical Runge-Kutta method, in place.
static inline int take_step(double t, double *y, double dt, const double *p) {
    double k1[2], k2[2], k3[2], k4[2], stage[2];
    derivative(t, y, p, k1);
    for (int i = 0; i < 2; i++) {
        stage[i] = y[i] + 0.5 * dt * k1[i];
    }
    const double v1 = t + 0.5 * dt;
    derivative(v1, stage, p, k2);
    for (int i = 0; i < 2; i++) {
        stage[i] = y[i] + 0.5 * dt * k2[i];
    }
    derivative(v1, stage, p, k3);
    for (int i = 0; i < 2; i++) {
        stage[i] = y[i] + dt * k3[i];
    }
    derivative(t + dt, stage, p, k4);
    for (int i = 0; i < 2; i++) {
        y[i] = y[i] + dt / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
    }
    const int is_massless = lacks_inertia(t, y, p);
    return is_massless ? -2 : 0;
}

// The initial values, as declared.
static inline void declared_state(const double *p, double *y) {
    (void)p;
    y[0] = 0.2;
    y[1] = 0.0;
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
    const double theta = y[0];
    const double l = p[1];
    out[0] = 0.0;
    out[1] = 0.0;
    out[2] = l * sin(theta);
    out[3] = -l * cos(theta);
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
    for (int i = 0; i < 2; i++) {
        finite = finite && fabs(run->y[i]) < INFINITY;
    }
    if (!finite) {
        run->status = -1;
    }
    const int is_massless = lacks_inertia(run->t, run->y, run->p);
    if (is_massless) {
        run->status = -2;
    }
    if (run->status == 0) {
        run->has_slope = 0;
    }
    run->status = run->status == 0 ? (run->t == run->t_end ? 1 : (run->steps >= run->max_steps ? -4 : run->status)) : run->status;
}

// Go on until the run ends or the budget is spent.
static inline void resume(Run *run) {
    double k2[2] = {0}, k3[2] = {0}, k4[2] = {0}, stage[2] = {0};
    long long work = 0;
    while (run->status == 0 && work < run->budget) {
        work = work + 1;
        if (!run->has_slope) {
            derivative(run->t, run->y, run->p, run->slope);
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
        for (int i = 0; i < 2; i++) {
            stage[i] = run->y[i] + 0.5 * run->h * run->slope[i];
        }
        derivative(run->t + 0.5 * run->h, stage, run->p, k2);
        for (int i = 0; i < 2; i++) {
            stage[i] = run->y[i] + 0.5 * run->h * k2[i];
        }
        derivative(run->t + 0.5 * run->h, stage, run->p, k3);
        for (int i = 0; i < 2; i++) {
            stage[i] = run->y[i] + run->h * k3[i];
        }
        derivative(run->t_new, stage, run->p, k4);
        for (int i = 0; i < 2; i++) {
            run->y_new[i] = run->y[i] + run->h / 6.0 * (run->slope[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
        }
        run->evaluations = run->evaluations + 3;
        int finite = 1;
        for (int i = 0; i < 2; i++) {
            finite = finite && fabs(run->y_new[i]) < INFINITY;
        }
        const long long failure = finite ? 0 : -1;
        run->status = failure;
        if (run->status == 0) {
            for (int i = 0; i < 2; i++) {
                run->y[i] = run->y_new[i];
            }
            run->t = run->t_new;
            run->steps = run->steps + 1;
            run->has_slope = run->has_new_slope;
            if (run->has_new_slope) {
                for (int i = 0; i < 2; i++) {
                    run->slope[i] = run->slope_new[i];
                }
            }
            run->grid_index = run->grid_index + (run->t == run->grid_time ? 1 : 0);
            run->status = run->status == 0 ? (run->t == run->t_end ? 1 : (run->steps >= run->max_steps ? -4 : run->status)) : run->status;
        }
    }
}

static inline const double *or_defaults(const double *params) {
    static const double defaults[6] = {1.0, 1.0, 1.0, 0.5, 1.2, 0.6666666666666666};
    return params ? params : defaults;
}

int driven_pendulum_default_params(double *params) {
    for (int i = 0; i < 6; i++) params[i] = or_defaults(NULL)[i];
    return 0;
}

static inline int checked(int status, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        if (status == 0 && !(values[i] - values[i] == 0.0)) status = DRIVEN_PENDULUM_NONFINITE;
    }
    return status;
}

int driven_pendulum_initial(const double *params, double *y) {
    declared_state(or_defaults(params), y);
    return checked(complete_state(0.0, or_defaults(params), y), y, DRIVEN_PENDULUM_NSTATES);
}

int driven_pendulum_rhs(double t, const double *y, const double *params, double *dydt) {
    double state[DRIVEN_PENDULUM_NSTATES];
    memcpy(state, y, sizeof state);  // y may be dydt
    return checked(evaluate_rhs(t, state, or_defaults(params), dydt), dydt, DRIVEN_PENDULUM_NSTATES);
}

int driven_pendulum_step(double t, double *y, double dt, const double *params) {
    double next[DRIVEN_PENDULUM_NSTATES];
    for (int i = 0; i < DRIVEN_PENDULUM_NSTATES; i++) next[i] = y[i];
    const int status = checked(take_step(t, next, dt, or_defaults(params)), next, DRIVEN_PENDULUM_NSTATES);
    if (status != 0) return status;
    for (int i = 0; i < DRIVEN_PENDULUM_NSTATES; i++) y[i] = next[i];
    return 0;
}

int driven_pendulum_advance(double *t, double *y, double t1, double dt, const double *params) {
    Run run;
    memset(&run, 0, sizeof run);
    run.t = *t;
    run.t_end = t1;
    run.dt = dt;
    run.max_steps = run.budget = 10000000000LL;
    memcpy(run.y, y, sizeof run.y);
    for (int i = 0; i < 6; i++) run.p[i] = or_defaults(params)[i];
    start(&run);
    while (run.status == 0) resume(&run);
    *t = run.t;
    memcpy(y, run.y, sizeof run.y);
    return (int)(run.status < 0 ? run.status : run.event);
}

int driven_pendulum_outputs(double t, const double *y, const double *params, double *out) {
    compute_outputs(t, y, or_defaults(params), out);
    return checked(0, out, DRIVEN_PENDULUM_NOUTPUTS);
}

int driven_pendulum_points(double t, const double *y, const double *params, double *out) {
    compute_points(t, y, or_defaults(params), out);
    return checked(0, out, DRIVEN_PENDULUM_NPOINT_VALUES);
}
