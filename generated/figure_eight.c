/* Model figure_eight, exported by modelc. Export it again rather than edit it.
 *
 *     b0_x'' = -G*m_b1*(b0_x - b1_x)/r12**3 - G*m_b2*(b0_x - b2_x)/r13**3
 *     b0_y'' = -G*m_b1*(b0_y - b1_y)/r12**3 - G*m_b2*(b0_y - b2_y)/r13**3
 *     b1_x'' = G*m_b0*(b0_x - b1_x)/r12**3 - G*m_b2*(b1_x - b2_x)/r23**3
 *     b1_y'' = G*m_b0*(b0_y - b1_y)/r12**3 - G*m_b2*(b1_y - b2_y)/r23**3
 *     b2_x'' = G*m_b0*(b0_x - b2_x)/r13**3 + G*m_b1*(b1_x - b2_x)/r23**3
 *     b2_y'' = G*m_b0*(b0_y - b2_y)/r13**3 + G*m_b1*(b1_y - b2_y)/r23**3
 *     r12 = sqrt((b0_x - b1_x)**2 + (b0_y - b1_y)**2)
 *     r13 = sqrt((b0_x - b2_x)**2 + (b0_y - b2_y)**2)
 *     r23 = sqrt((b1_x - b2_x)**2 + (b1_y - b2_y)**2)
 *
 * States:     b0_x, b0_y, b1_x, b1_y, b2_x, b2_y, b0_x_dot, b0_y_dot, b1_x_dot, b1_y_dot,
 *             b2_x_dot, b2_y_dot
 * Parameters: m_b0 = 1, m_b1 = 1, m_b2 = 1, G = 1
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       29 operations in the right-hand side, some of them in loops
 * Stack:      1.7 KiB of arrays, at most 9.5 KiB in all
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
    double t;
    double y[12];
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
    double y_new[12];
    double slope[12];
    double slope_new[12];
    int has_slope;
    int has_new_slope;
    long long max_steps;
    long long budget;
    double term1[12];
    double term2[12];
    double term3[12];
    long long grid_index;
    long long grid_count;
    double grid_time;
} Run;

static inline double maximum(double a, double b) {
    return a > b || a != a ? a : b;
}

// The right-hand side, dy/dt.
static HOT void derivative(double t, const double *y, const double *p, double *dydt) {
    double xs[3], ys[3], axs[3], ays[3];
    (void)t;
    const double G = p[3];
    for (int i = 0; i < 3; i++) {
        xs[i] = y[2 * i];
        ys[i] = y[2 * i + 1];
        axs[i] = 0.0;
        ays[i] = 0.0;
    }
    for (int i = 0; i < 3; i++) {
        double ax = 0.0;
        double ay = 0.0;
        const double xi = xs[i];
        const double yi = ys[i];
        for (int j = i + 1; j < 3; j++) {
            const double dx = xs[j] - xi;
            const double dy = ys[j] - yi;
            const double v1 = dx * dx + dy * dy;
            const double v2 = 1.0 / (v1 * sqrt(v1));
            const double v3 = G * p[j] * v2;
            const double v4 = G * p[i] * v2;
            ax = ax + v3 * dx;
            ay = ay + v3 * dy;
            axs[j] = axs[j] - v4 * dx;
            ays[j] = ays[j] - v4 * dy;
        }
        dydt[2 * (3 + i)] = axs[i] + ax;
        dydt[2 * (3 + i) + 1] = ays[i] + ay;
    }
    for (int i = 0; i < 6; i++) {
        dydt[i] = y[6 + i];
    }
}

// dy/dt. Returns 0, or a failure.
static inline int evaluate_rhs(double t, const double *y, const double *p, double *dydt) {
    derivative(t, y, p, dydt);
    return 0;
}

// One step of the classical Runge-Kutta method, in place.
static inline int take_step(double t, double *y, double dt, const double *p) {
    double k1[12], k2[12], k3[12], k4[12], stage[12];
    derivative(t, y, p, k1);
    for (int i = 0; i < 12; i++) {
        stage[i] = y[i] + 0.5 * dt * k1[i];
    }
    const double v1 = t + 0.5 * dt;
    derivative(v1, stage, p, k2);
    for (int i = 0; i < 12; i++) {
        stage[i] = y[i] + 0.5 * dt * k2[i];
    }
    derivative(v1, stage, p, k3);
    for (int i = 0; i < 12; i++) {
        stage[i] = y[i] + dt * k3[i];
    }
    derivative(t + dt, stage, p, k4);
    for (int i = 0; i < 12; i++) {
        y[i] = y[i] + dt / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
    }
    return 0;
}

// The initial values, as declared.
static inline void declared_state(const double *p, double *y) {
    (void)p;
    y[0] = 0.97000435669734;
    y[1] = -0.24308753153583;
    y[2] = -0.97000435669734;
    y[3] = 0.24308753153583;
    y[4] = 0.0;
    y[5] = 0.0;
    y[6] = 0.46620368572052;
    y[7] = 0.43236573046051;
    y[8] = 0.46620368572052;
    y[9] = 0.43236573046051;
    y[10] = -0.93240737144104;
    y[11] = -0.86473146092102;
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
    const double b0_x = y[0];
    const double b0_y = y[1];
    const double b1_x = y[2];
    const double b1_y = y[3];
    const double b2_x = y[4];
    const double b2_y = y[5];
    out[0] = b0_x;
    out[1] = b0_y;
    out[2] = b1_x;
    out[3] = b1_y;
    out[4] = b2_x;
    out[5] = b2_y;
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
    for (int i = 0; i < 12; i++) {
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
    double k2[12] = {0}, k3[12] = {0}, k4[12] = {0}, stage[12] = {0};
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
        for (int i = 0; i < 12; i++) {
            stage[i] = run->y[i] + 0.5 * run->h * run->slope[i];
        }
        derivative(run->t + 0.5 * run->h, stage, run->p, k2);
        for (int i = 0; i < 12; i++) {
            stage[i] = run->y[i] + 0.5 * run->h * k2[i];
        }
        derivative(run->t + 0.5 * run->h, stage, run->p, k3);
        for (int i = 0; i < 12; i++) {
            stage[i] = run->y[i] + run->h * k3[i];
        }
        derivative(run->t_new, stage, run->p, k4);
        for (int i = 0; i < 12; i++) {
            run->y_new[i] = run->y[i] + run->h / 6.0 * (run->slope[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
        }
        run->evaluations = run->evaluations + 3;
        int finite = 1;
        for (int i = 0; i < 12; i++) {
            finite = finite && fabs(run->y_new[i]) < INFINITY;
        }
        const long long failure = finite ? 0 : -1;
        run->status = failure;
        if (run->status == 0) {
            for (int i = 0; i < 12; i++) {
                run->y[i] = run->y_new[i];
            }
            run->t = run->t_new;
            run->steps = run->steps + 1;
            run->has_slope = run->has_new_slope;
            if (run->has_new_slope) {
                for (int i = 0; i < 12; i++) {
                    run->slope[i] = run->slope_new[i];
                }
            }
            run->grid_index = run->grid_index + (run->t == run->grid_time ? 1 : 0);
            run->status = run->status == 0 ? (run->t == run->t_end ? 1 : (run->steps >= run->max_steps ? -4 : run->status)) : run->status;
        }
    }
}

static inline const double *or_defaults(const double *params) {
    static const double defaults[4] = {1.0, 1.0, 1.0, 1.0};
    return params ? params : defaults;
}

int figure_eight_default_params(double *params) {
    for (int i = 0; i < 4; i++) params[i] = or_defaults(NULL)[i];
    return 0;
}

static inline int checked(int status, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        if (status == 0 && !(values[i] - values[i] == 0.0)) status = FIGURE_EIGHT_NONFINITE;
    }
    return status;
}

int figure_eight_initial(const double *params, double *y) {
    declared_state(or_defaults(params), y);
    return checked(complete_state(0.0, or_defaults(params), y), y, FIGURE_EIGHT_NSTATES);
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
    if (status != 0) return status;
    for (int i = 0; i < FIGURE_EIGHT_NSTATES; i++) y[i] = next[i];
    return 0;
}

int figure_eight_advance(double *t, double *y, double t1, double dt, const double *params) {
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

int figure_eight_outputs(double t, const double *y, const double *params, double *out) {
    compute_outputs(t, y, or_defaults(params), out);
    return checked(0, out, FIGURE_EIGHT_NOUTPUTS);
}

int figure_eight_points(double t, const double *y, const double *params, double *out) {
    compute_points(t, y, or_defaults(params), out);
    return checked(0, out, FIGURE_EIGHT_NPOINT_VALUES);
}
