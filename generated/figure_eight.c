/* Model figure_eight, exported by modelc. Export it again rather than edit it.
 *
 *     b0_x'' = -G*m_b1*(b0_x - b1_x)/r01**3 - G*m_b2*(b0_x - b2_x)/r02**3
 *     b0_y'' = -G*m_b1*(b0_y - b1_y)/r01**3 - G*m_b2*(b0_y - b2_y)/r02**3
 *     b1_x'' = G*m_b0*(b0_x - b1_x)/r01**3 - G*m_b2*(b1_x - b2_x)/r12**3
 *     b1_y'' = G*m_b0*(b0_y - b1_y)/r01**3 - G*m_b2*(b1_y - b2_y)/r12**3
 *     b2_x'' = G*m_b0*(b0_x - b2_x)/r02**3 + G*m_b1*(b1_x - b2_x)/r12**3
 *     b2_y'' = G*m_b0*(b0_y - b2_y)/r02**3 + G*m_b1*(b1_y - b2_y)/r12**3
 *     r01 = sqrt((b0_x - b1_x)**2 + (b0_y - b1_y)**2)
 *     r02 = sqrt((b0_x - b2_x)**2 + (b0_y - b2_y)**2)
 *     r12 = sqrt((b1_x - b2_x)**2 + (b1_y - b2_y)**2)
 *
 * States:     b0_x, b0_y, b1_x, b1_y, b2_x, b2_y, b0_x_dot, b0_y_dot, b1_x_dot, b1_y_dot,
 *             b2_x_dot, b2_y_dot
 * Parameters: m_b0 = 1, m_b1 = 1, m_b2 = 1, G = 1
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       29 operations in the right-hand side, some of them in loops
 * Stack:      2.1 KiB of arrays, at most 12.3 KiB in all
 *
 *     double t = 0, y[FIGURE_EIGHT_NSTATES];
 *     figure_eight_initial(NULL, y);
 *     figure_eight_advance(&t, y, 10, 0.01, NULL);
 */
#include "figure_eight.h"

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
    double t, y[12], p[4], t_end, dt, t_start, direction, h, t_new, y_new[12];
    long long status, steps, grid_index, grid_count;
} Run;
static const int status_ok = FIGURE_EIGHT_OK, status_done = 1,
    status_nonfinite = FIGURE_EIGHT_NONFINITE,
    status_too_many_steps = FIGURE_EIGHT_TOO_MANY_STEPS,
    status_bad_argument = FIGURE_EIGHT_BAD_ARGUMENT;

static inline double maximum(double a, double b) {
    return a > b || a != a ? a : b;
}

// The right-hand side, dy/dt.
static HOT void derivative(const double *y, const double *p, double *dydt) {
    double xs[3], ys[3], axs[3], ays[3];
    const double G = p[3];
    for (int i = 0; i < 3; i++) {
        xs[i] = y[2 * i];
        ys[i] = y[2 * i + 1];
        axs[i] = 0.0; ays[i] = 0.0;
    }
    for (int i = 0; i < 3; i++) {
        double ax = 0.0;
        double ay = 0.0;
        const double xi = xs[i];
        const double yi = ys[i];
        for (int j = i + 1; j < 3; j++) {
            const double dx = xs[j] - xi;
            const double dy = ys[j] - yi;
            const double dx_squared_plus_dy_squared = dx * dx + dy * dy;
            const double v1 = 1.0 / (dx_squared_plus_dy_squared * sqrt(dx_squared_plus_dy_squared));
            const double v2 = G * p[j] * v1;
            const double v3 = G * p[i] * v1;
            ax = ax + v2 * dx;
            ay = ay + v2 * dy;
            axs[j] = axs[j] - v3 * dx;
            ays[j] = ays[j] - v3 * dy;
        }
        axs[i] = axs[i] + ax;
        ays[i] = ays[i] + ay;
    }
    for (int i = 0; i < 3; i++) {
        dydt[6 + 2 * i] = axs[i];
        dydt[7 + 2 * i] = ays[i];
    }
    for (int i = 0; i < 6; i++) dydt[i] = y[6 + i];
}

static inline int evaluate_rhs(double t, const double *y, const double *p, double *dydt) {
    (void)t;
    derivative(y, p, dydt);
    return status_ok;
}

// One step of the classical Runge-Kutta method, in place.
static HOT void method_step(double *y, double dt, const double *p) {
    double k1[12], k2[12], k3[12], k4[12], stage[12];
    derivative(y, p, k1);
    for (int i = 0; i < 12; i++) stage[i] = y[i] + 0.5 * dt * k1[i];
    derivative(stage, p, k2);
    for (int i = 0; i < 12; i++) stage[i] = y[i] + 0.5 * dt * k2[i];
    derivative(stage, p, k3);
    for (int i = 0; i < 12; i++) stage[i] = y[i] + dt * k3[i];
    derivative(stage, p, k4);
    for (int i = 0; i < 12; i++) {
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
    (void)p;
    y[0] = 0.97000435669734; y[1] = -0.24308753153583; y[2] = -0.97000435669734; y[3] = 0.24308753153583;
    y[4] = 0.0; y[5] = 0.0; y[6] = 0.46620368572052; y[7] = 0.43236573046051;
    y[8] = 0.46620368572052; y[9] = 0.43236573046051; y[10] = -0.93240737144104; y[11] = -0.86473146092102;
}

static inline void compute_points(double t, const double *y, const double *p, double *out) {
    (void)t; (void)p;
    const double b0_x = y[0], b0_y = y[1], b1_x = y[2], b1_y = y[3], b2_x = y[4], b2_y = y[5];
    out[0] = b0_x;
    out[1] = b0_y;
    out[2] = b1_x;
    out[3] = b1_y;
    out[4] = b2_x;
    out[5] = b2_y;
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
    for (int i = 0; i < 12; i++) finite = finite && fabs(run->y[i]) < INFINITY;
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
    for (int i = 0; i < 12; i++) run->y_new[i] = run->y[i];
    method_step(run->y_new, run->h, run->p);
    int finite = 1;
    for (int i = 0; i < 12; i++) finite = finite && fabs(run->y_new[i]) < INFINITY;
    run->status = finite ? status_ok : status_nonfinite;
    if (run->status == status_ok) {
        for (int i = 0; i < 12; i++) run->y[i] = run->y_new[i];
        run->t = run->t_new;
        run->steps = run->steps + 1;
        run->grid_index = run->grid_index + 1;
        run->status = run->t == run->t_end ? status_done : (run->steps >= 10000000000 ? status_too_many_steps : status_ok);
    }
}

static inline const double *or_defaults(const double *params) {
    static const double defaults[4] = {1.0, 1.0, 1.0, 1.0};
    return params ? params : defaults;
}

int figure_eight_default_params(double *params) {
    for (int i = 0; i < 4; i++) params[i] = or_defaults(NULL)[i];
    return FIGURE_EIGHT_OK;
}

static inline int checked(int status, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        if (status == FIGURE_EIGHT_OK && !(values[i] - values[i] == 0.0)) status = FIGURE_EIGHT_NONFINITE;
    }
    return status;
}

int figure_eight_initial(const double *params, double *y) {
    declared_state(or_defaults(params), y);
    return checked(FIGURE_EIGHT_OK, y, FIGURE_EIGHT_NSTATES);
}

int figure_eight_rhs(double t, const double *y, const double *params, double *dydt) {
    double state[FIGURE_EIGHT_NSTATES];
    memcpy(state, y, sizeof state);  // y may be dydt
    return checked(evaluate_rhs(t, state, or_defaults(params), dydt), dydt, FIGURE_EIGHT_NSTATES);
}

int figure_eight_step(double t, double *y, double dt, const double *params) {
    double next[FIGURE_EIGHT_NSTATES];
    for (int i = 0; i < FIGURE_EIGHT_NSTATES; i++) next[i] = y[i];
    const int status = checked(take_step(t, next, dt, or_defaults(params)), next, FIGURE_EIGHT_NSTATES);
    if (status != FIGURE_EIGHT_OK) return status;
    for (int i = 0; i < FIGURE_EIGHT_NSTATES; i++) y[i] = next[i];
    return FIGURE_EIGHT_OK;
}

int figure_eight_advance(double *t, double *y, double t1, double dt, const double *params) {
    Run run;
    memset(&run, 0, sizeof run);
    run.t = *t;
    run.t_end = t1;
    run.dt = dt;
    memcpy(run.y, y, sizeof run.y);
    for (int i = 0; i < 4; i++) run.p[i] = or_defaults(params)[i];
    start(&run);
    while (run.status == FIGURE_EIGHT_OK) proceed(&run);
    *t = run.t;
    memcpy(y, run.y, sizeof run.y);
    return (int)(run.status < status_ok ? run.status : status_ok);
}

int figure_eight_outputs(double t, const double *y, const double *params, double *out) {
    (void)t; (void)y; (void)params; (void)out;
    return FIGURE_EIGHT_OK;
}

int figure_eight_points(double t, const double *y, const double *params, double *out) {
    compute_points(t, y, or_defaults(params), out);
    return checked(FIGURE_EIGHT_OK, out, FIGURE_EIGHT_NPOINT_VALUES);
}
