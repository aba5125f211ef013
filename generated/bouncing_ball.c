/* Model bouncing_ball, exported by modelc. Export it again rather than edit it.
 *
 *     y'' = -g
 *
 * States:     y, y_dot
 * Parameters: m = 1, g = 9.81, e = 0.8
 * Events:     floor
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       0 operations in the right-hand side
 *
 *     double t = 0, y[BOUNCING_BALL_NSTATES];
 *     bouncing_ball_initial(NULL, y);
 *     bouncing_ball_advance(&t, y, 10, 0.01, NULL);
 */
#include "bouncing_ball.h"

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
    double p[3];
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
    double mode[2];
    long long max_steps;
    long long budget;
    double term1[2];
    double term2[2];
    double term3[2];
    long long grid_index;
    long long grid_count;
    double grid_time;
    double band[1];
    double struck[1];
    double freed_until[1];
    double events_time;
    double events_clear_until;
    double events_piece;
    long long events_crawls;
    double events_grain;
    double events_value[1];
    double events_slope[1];
    double events_noise[1];
    double events_low[1];
    double events_high[1];
    double side[1];
    double came_from[1];
    double fired[1];
    double before_event[2];
    long long stalls;
    long long chatter;
    int is_scanning;
} Run;

static const double free_states[2] = {0.0, 1.0};

static inline double maximum(double a, double b) {
    return a > b || a != a ? a : b;
}

static inline double minimum(double a, double b) {
    return a < b || a != a ? a : b;
}

// The right-hand side, dy/dt.
static HOT void derivative(double t, const double *y, const double *p, double *dydt) {
    (void)t;
    const double y_dot = y[1];
    const double g = p[1];
    dydt[0] = y_dot;
    dydt[1] = -g;
}

// dy/dt. Returns 0, or a failure.
static inline int evaluate_rhs(double t, const double *y, const double *p, double *dydt) {
    derivative(t, y, p, dydt);
    return 0;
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
    return 0;
}

// The initial values, as declared.
static inline void declared_state(const double *p, double *y) {
    (void)p;
    y[0] = 1.0;
    y[1] = 0.0;
}

// Each gap that is negative.
static inline void overlaps(double t, const double *y, const double *p, double *gaps) {
    (void)t; (void)p;
    const double y_2 = y[0];
    const double y_dot = y[1];
    const double v1 = fabs(y_2);
    const double v2 = 1.4901161193847656e-08 * v1 + 1000.0 * (2.220446049250313e-16 * (v1 + fabs(y_dot)) + 1e-30);
    gaps[0] = y_2 >= -v2 ? 0.0 : y_2;
}

// Change the free initial values as little as meets the constraints.
static inline int assemble(double t, double *y, const double *free, const double *p, double *gaps) {
    (void)free;
    overlaps(t, y, p, gaps);
    double misses = 0.0;
    for (int i = 0; i < 1; i++) {
        misses = misses + fabs(gaps[i]);
    }
    return misses == 0.0;
}

// Solve for the initial values that constraints decide, if any.
static inline int complete_state(double t, const double *p, double *y) {
    double gaps[1] = {0};
    const int is_met = assemble(t, y, free_states, p, gaps);
    return is_met ? 0 : -7;
}

// The outputs.
static inline void compute_outputs(double t, const double *y, const double *p, double *out) {
    (void)t; (void)y; (void)p; (void)out;
}

// The points.
static inline void compute_points(double t, const double *y, const double *p, double *out) {
    (void)t; (void)p;
    const double y_2 = y[0];
    out[0] = -0.5;
    out[1] = 0.0;
    out[2] = 0.5;
    out[3] = 0.0;
    out[4] = 0.0;
    out[5] = y_2;
}

// Each guard's value, slope and size.
static inline void guards(double t, const double *y, const double *dydt, const double *p, double *value, double *slope, double *noise) {
    (void)t; (void)p;
    const double y_2 = y[0];
    value[0] = y_2;
    slope[0] = dydt[0];
    noise[0] = fabs(y_2);
}

// dy/dt, then the multipliers and the guards' rates.
static HOT void motion(double t, const double *y, const double *p, double *mode, double *dydt) {
    (void)t;
    const double y_dot = y[1];
    const double m = p[0];
    const double g = p[1];
    const int rests = mode[1] != 0.0;
    const double v1 = rests ? 1.0 : 0.0;
    const double v2 = 1.0 / m;
    const double v3 = v1 * v2;
    const double v4 = rests ? y_dot : 0.0;
    const double v5 = v1 * v3;
    const double v6 = 1.0 / (v5 == 0.0 ? 1.0 : 1.0000000000958786 * v5);
    const double v7 = v3 * (v4 * v6);
    const double v8 = v7 + v3 * ((v4 - v1 * v7) * v6);
    const double v9 = g * m * v2;
    const double v10 = rests ? -v9 : 0.0;
    const double v11 = v10 * v6;
    const double v12 = v3 * v11;
    const double v13 = (v10 - v1 * v12) * v6;
    const double v14 = v12 + v3 * v13;
    const double v15 = (v10 - v1 * v14) * v6;
    dydt[0] = y_dot - (v8 + v3 * ((v4 - v1 * v8) * v6));
    dydt[1] = -(v9 + (v14 + v3 * v15));
    dydt[2] = -(v11 + v13 + v15);
    dydt[3] = -(v9 + (v14 + v3 * v15));
    const double v16 = m == 0.0 ? 0.0 : (m < 0.0 ? -1.0 : 1.0);
    mode[0] = v16 == mode[0] || mode[0] == 2.0 ? v16 : 0.0;
}

// Each gap's speed, its size, and the restitution.
static inline void gap_speeds(double t, const double *y, const double *p, double *mode, double *speeds) {
    (void)t; (void)mode;
    const double y_dot = y[1];
    const double e = p[2];
    speeds[0] = y_dot;
    speeds[1] = fabs(y_dot);
    speeds[2] = e;
}

// A Newton step, then the relative error before it.
static inline void correct_positions(double t, const double *y, const double *p, double *mode, double size, double *change) {
    (void)t;
    const double y_2 = y[0];
    const double m = p[0];
    const int rests = mode[1] != 0.0;
    const double v1 = rests ? 1.0 : 0.0;
    const double v2 = v1 * (1.0 / m);
    const double v3 = rests ? y_2 : 0.0;
    const double v4 = v1 * v2;
    const double v5 = 1.0 / (v4 == 0.0 ? 1.0 : 1.0000000000958786 * v4);
    const double v6 = v2 * (v3 * v5);
    const double v7 = v6 + v2 * ((v3 - v1 * v6) * v5);
    const double v8 = fabs(v3);
    change[0] = -(v7 + v2 * ((v3 - v1 * v7) * v5));
    change[1] = 0.0;
    change[2] = maximum(0.0, v3 == 0.0 ? 0.0 : v8 / (v8 + fabs(rests ? fabs(y_2) : 0.0) + size));
}

// The change that meets them, then the relative error left.
static inline void correct_velocities(double t, const double *y, const double *p, double *mode, double *change) {
    (void)t;
    const double y_dot = y[1];
    const double m = p[0];
    const int rests = mode[1] != 0.0;
    const double v1 = rests ? 1.0 : 0.0;
    const double v2 = v1 * (1.0 / m);
    const double v3 = rests ? y_dot : 0.0;
    const double v4 = v1 * v2;
    const double v5 = 1.0 / (v4 == 0.0 ? 1.0 : 1.0000000000958786 * v4);
    const double v6 = v2 * (v3 * v5);
    const double v7 = v6 + v2 * ((v3 - v1 * v6) * v5);
    change[0] = 0.0;
    change[1] = -(v7 + v2 * ((v3 - v1 * v7) * v5));
    change[2] = 0.0;
}

// Move the state onto the constraints: positions, then velocities.
static inline void project(double t, double *y, const double *p, double *mode) {
    double change[3] = {0};
    double size = 0.0;
    for (int i = 0; i < 1; i++) {
        size = maximum(size, fabs(y[i]));
    }
    long long count = 0;
    double error = HUGE_VAL;
    while ((count < 2 || error > 2.220446049250313e-14) && count < 12) {
        correct_positions(t, y, p, mode, size, change);
        for (int i = 0; i < 2; i++) {
            y[i] = y[i] + change[i];
        }
        count = count + 1;
        error = change[2];
    }
    if (error > 1.4901161193847656e-08) {
        mode[0] = 0.0;
    }
    correct_velocities(t, y, p, mode, change);
    for (int i = 0; i < 2; i++) {
        y[i] = y[i] + change[i];
    }
}

// Resolve impacts, and choose the mode of each contact and switch.
static inline void settle(Run *run) {
    double value[1] = {0}, slope[1] = {0}, noise[1] = {0}, observed[4] = {0}, is_near[1] = {0};
    double speeds[3] = {0}, plastic[2] = {0};
    for (int i = 0; i < 4; i++) {
        observed[i] = 0.0;
    }
    guards(run->t, run->y, observed, run->p, value, slope, noise);
    motion(run->t, run->y, run->p, run->mode, observed);
    guards(run->t, run->y, observed, run->p, value, slope, noise);
    for (int i = 0; i < 1; i++) {
        const double v1 = 2.220446049250313e-16 * maximum(fabs(run->t), fabs(run->t_new)) * fabs(slope[i]);
        const double v2 = 8.0 * (2.220446049250313e-16 * noise[i] + v1);
        run->band[i] = maximum(run->band[i], v2 < HUGE_VAL ? v2 : 0.0);
    }
    for (int i = 0; i < 1; i++) {
        run->freed_until[i] = run->t;
    }
    for (int i = 0; i < 1; i++) {
        run->band[i] = maximum(run->band[i], -value[i]) + 1e-30;
        is_near[i] = value[i] <= run->band[i] ? 1.0 : 0.0;
    }
    int again = 1;
    long long rounds = 0;
    double fastest = 0.0;
    for (int i = 0; i < 1; i++) {
        run->struck[i] = 0.0;
    }
    gap_speeds(run->t, run->y, run->p, run->mode, speeds);
    while (again && rounds < 20000) {
        again = 0;
        rounds = rounds + 1;
        for (int c = 0; c < 1; c++) {
            const double closing = -run->direction * speeds[c];
            if (is_near[c] != 0.0 && closing > 2.220446049250313e-13 * (speeds[1 + c] + fastest)) {
                again = 1;
                fastest = maximum(fastest, closing);
                run->struck[c] = maximum(run->struck[c], closing);
                for (int i = 0; i < 2; i++) {
                    plastic[i] = run->y[i];
                }
                run->mode[1 + c] = 1.0;
                project(run->t, plastic, run->p, run->mode);
                run->mode[1 + c] = 0.0;
                for (int i = 0; i < 2; i++) {
                    run->y[i] = plastic[i] + (i >= 1 ? speeds[2 + c] : 0.0) * (plastic[i] - run->y[i]);
                }
                gap_speeds(run->t, run->y, run->p, run->mode, speeds);
            }
        }
    }
    if (again) {
        run->status = -6;
    }
    for (int c = 0; c < 1; c++) {
        speeds[1 + c] = 2.220446049250313e-13 * (speeds[1 + c] + fastest);
    }
    motion(run->t, run->y, run->p, run->mode, observed);
    guards(run->t, run->y, observed, run->p, value, slope, noise);
    int changed = 1;
    long long sweeps = 0;
    double strongest = 0.0;
    while (changed && sweeps < 10) {
        changed = 0;
        sweeps = sweeps + 1;
        for (int c = 0; c < 1; c++) {
            if (is_near[c] != 0.0) {
                const double before = run->mode[1 + c];
                run->mode[1 + c] = 0.0;
                motion(run->t, run->y, run->p, run->mode, observed);
                const double pressing = -observed[3 + c];
                const double v3 = fabs(pressing);
                strongest = maximum(strongest, v3);
                const double negligible = 128.0 * v3 * run->band[c] + speeds[1 + c] * speeds[1 + c];
                const double v4 = 2.220446049250313e-13 * strongest;
                const int v5 = (pressing > v4 || (pressing >= -v4 && run->direction * speeds[c] < 0.0)) && negligible >= speeds[c] * speeds[c];
                run->mode[1 + c] = v5 ? 1.0 : 0.0;
                changed = changed || run->mode[1 + c] != before;
                run->freed_until[c] = run->t + (pressing < 0.0 ? 1.5 * run->direction * run->dt : 0.0);
                if (negligible >= run->struck[c] * run->struck[c]) {
                    run->struck[c] = 0.0;
                }
            }
        }
    }
    if (changed) {
        run->status = -6;
    }
    if (run->status >= 0) {
        project(run->t, run->y, run->p, run->mode);
    }
}

// The right-hand side, dy/dt.
static HOT void derivative_2(double t, const double *y, const double *p, double *mode, double *dydt) {
    double observed[4];
    motion(t, y, p, mode, observed);
    for (int i = 0; i < 2; i++) {
        dydt[i] = observed[i];
    }
}

// The values, slopes and sizes of what is being watched.
static HOT void measure(Run *run, double time, const double *y, const double *dydt, double *value, double *slope, double *noise) {
    double now[4] = {0}, soon[4] = {0}, ahead[2] = {0};
    guards(time, y, dydt, run->p, value, slope, noise);
    if (run->direction * time < run->direction * run->freed_until[0]) {
        value[0] = 1.0;
        slope[0] = 0.0;
    }
    if (run->mode[1] != 0.0) {
        const double v1 = 1.4901161193847656e-08 * minimum(fabs(run->t_end - run->t_start), run->events_piece);
        const double v2 = run->direction * maximum(v1, 3.552713678800501e-15 * fabs(time));
        const double v3 = time + v2;
        const double later = run->direction * run->t_end < run->direction * v3 ? time - v2 : v3;
        for (int i = 0; i < 2; i++) {
            ahead[i] = y[i] + (later - time) * dydt[i];
        }
        motion(time, y, run->p, run->mode, now);
        motion(later, ahead, run->p, run->mode, soon);
        if (run->mode[1] != 0.0) {
            value[0] = now[2];
            slope[0] = (soon[2] - now[2]) / (later - time);
            noise[0] = fabs(now[2]);
        }
    }
}

// Begin to watch the guards from a new state.
static inline void restart(Run *run) {
    if (!(run->fired[0] != 0.0)) {
        for (int i = 0; i < 2; i++) {
            run->before_event[i] = run->y[i];
        }
    }
    settle(run);
    run->fired[0] = run->struck[0] > 0.0 ? 1.0 : 0.0;
    derivative_2(run->t, run->y, run->p, run->mode, run->slope);
    measure(run, run->t, run->y, run->slope, run->events_value, run->events_slope, run->events_noise);
    run->events_time = run->t;
    run->events_piece = HUGE_VAL;
    for (int i = 0; i < 1; i++) {
        double side = 1.0;
        if (i >= 1) {
            side = run->mode[1 + i - 1];
        }
        const double v1 = 1.7763568394002505e-15 * run->events_noise[i];
        run->events_low[i] = side < 0.0 ? -HUGE_VAL : minimum(run->events_value[i], 0.0) - v1;
        run->events_high[i] = side > 0.0 ? HUGE_VAL : maximum(run->events_value[i], 0.0) + v1;
        run->band[i] = 0.0;
    }
    if (run->mode[1] != 0.0) {
        run->events_low[0] = minimum(run->events_value[0], 0.0) - 3.666852862501036e-11 * fabs(run->events_value[0]);
    }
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
    run->direction = run->t_end < run->t ? -1.0 : 1.0;
    for (int i = 0; i < 2; i++) {
        run->mode[i] = 0.0;
    }
    run->mode[0] = 2.0;
    if (run->dt > 8.881784197001252e-16 * maximum(fabs(run->t), fabs(run->t_end)) && fabs(run->dt) < HUGE_VAL) {
        const double v1 = maximum(1e-09, 4.440892098500626e-16 * maximum(fabs(run->t), fabs(run->t_end)) / run->dt);
        run->grid_index = 1;
        run->grid_count = (long long)(-floor(-(fabs(run->t_end - run->t) / run->dt - v1)));
    } else {
        run->status = -8;
    }
    if (!(fabs(run->t_end - run->t) < HUGE_VAL)) {
        run->status = -8;
    }
    int finite = 1;
    for (int i = 0; i < 2; i++) {
        finite = finite && fabs(run->y[i]) < HUGE_VAL;
    }
    if (!finite) {
        run->status = -1;
    }
    for (int i = 0; i < 1; i++) {
        run->side[i] = 0.0;
    }
    for (int i = 0; i < 1; i++) {
        run->came_from[i] = 0.0;
    }
    for (int i = 0; i < 1; i++) {
        run->fired[i] = 0.0;
    }
    for (int i = 0; i < 1; i++) {
        run->band[i] = 0.0;
    }
    run->stalls = 0;
    run->chatter = 0;
    run->events_piece = HUGE_VAL;
    run->is_scanning = 0;
    if (run->status == 0) {
        run->has_slope = 0;
        for (int i = 1; i < 2; i++) {
            run->mode[i] = 0.0;
        }
        restart(run);
        for (int number = 0; number < 1; number++) {
            if (run->fired[number] != 0.0) {
                run->fired[number] = 0.0;
            }
        }
    }
    run->status = run->status == 0 ? (run->t == run->t_end ? 1 : (run->steps >= run->max_steps ? -4 : 0)) : run->status;
}

// Prepare to interpolate within the step just taken.
static HOT void fit_interpolant(Run *run) {
    derivative_2(run->t_new, run->y_new, run->p, run->mode, run->slope_new);
    run->evaluations = run->evaluations + 1;
    run->has_new_slope = 1;
    for (int i = 0; i < 2; i++) {
        const double v1 = run->y_new[i] - run->y[i];
        const double v2 = run->h * run->slope[i] - v1;
        const double v3 = v1 - run->h * run->slope_new[i] - v2;
        run->term1[i] = v1;
        run->term2[i] = v2;
        run->term3[i] = fabs(v3) < HUGE_VAL ? v3 : 0.0;
    }
}

// The state and its rate at a time within the step just taken.
static HOT void interpolate(Run *run, double time, double *y, double *dydt) {
    const double inverse = 1.0 / run->h;
    const double theta = (time - run->t) * inverse;
    for (int i = 0; i < 2; i++) {
        const double v1 = 1.0 - theta;
        const double v2 = run->term2[i] + theta * run->term3[i];
        const double v3 = run->term1[i] + v1 * v2;
        y[i] = run->y[i] + theta * v3;
        dydt[i] = (v3 + theta * (v1 * run->term3[i] - v2)) * inverse;
    }
    if (time == run->t_new) {
        for (int i = 0; i < 2; i++) {
            y[i] = run->y_new[i];
        }
    }
}

// What is being watched, at a time within the step.
static inline void probe(Run *run, double time, double *value, double *slope, double *noise) {
    double y[2] = {0}, dydt[2] = {0};
    interpolate(run, time, y, dydt);
    measure(run, time, y, dydt, value, slope, noise);
}

// Look ahead until a guard leaves its interval.
static inline int scan_events(Run *run, double until) {
    double value[1] = {0}, slope[1] = {0}, noise[1] = {0}, middle[1] = {0};
    double middle_slope[1] = {0}, middle_noise[1] = {0};
    double stop = until;
    const double began = run->events_time;
    int found = 0;
    long long pieces = 0;
    double reach = HUGE_VAL;
    double caution = 0.001;
    double coarseness = 1.0;
    while (!found && run->direction * run->events_time < run->direction * stop && pieces < 500) {
        const double v1 = maximum(fabs(run->events_time), fabs(run->t)) + 2.220446049250313e-13 * fabs(run->t_new - run->t);
        const double finest = 2.220446049250313e-16 * coarseness * v1 + 2.2250738585072014e-308 + run->events_grain;
        const double length = minimum(maximum(minimum(run->events_piece, reach), finest), fabs(stop - run->events_time));
        const double end = length >= fabs(stop - run->events_time) ? stop : run->events_time + run->direction * length;
        const double width = end - run->events_time;
        probe(run, end, value, slope, noise);
        probe(run, run->events_time + 0.41421356237309515 * width, middle, middle_slope, middle_noise);
        int is_clear = 1;
        double share = 2.0;
        for (int i = 0; i < 1; i++) {
            const double v2 = minimum(fabs(run->events_value[i] - run->events_low[i]), fabs(run->events_value[i] - run->events_high[i]));
            const double v3 = run->events_value[i] + 0.3333333333333333 * (width * run->events_slope[i]);
            const double v4 = value[i] - run->events_value[i];
            const int v5 = v2 + fabs(v3 - run->events_value[i]) <= 1e-06 * fabs(v4);
            const double v6 = middle[i] + 0.3 * v4;
            const double v7 = value[i] - 0.3333333333333333 * (width * slope[i]);
            const double v8 = 0.2010101267766692 * run->events_value[i] + 0.4264068711928514 * v3 + 0.30151519016500405 * v7;
            const double v9 = 4.0 * fabs(middle[i] - (v8 + 0.0710678118654753 * value[i])) - 3.552713678800501e-15 * (noise[i] + fabs(run->events_value[i]));
            const int v10 = minimum(v3, v7) - v9 < run->events_low[i] || maximum(v3, v7) + v9 > run->events_high[i];
            const int v11 = (v5 && (v6 < run->events_low[i] || v6 > run->events_high[i])) || (!v5 && v10);
            const int v12 = run->events_value[i] == run->events_value[i];
            const int v13 = middle[i] == middle[i];
            const int v14 = value[i] == value[i];
            const int v15 = value[i] < run->events_low[i];
            const int v16 = v15 || value[i] > run->events_high[i];
            const double v17 = ((v15 ? run->events_low[i] : run->events_high[i]) - run->events_value[i]) / v4;
            const double v18 = minimum(share, v5 ? 0.5 : (v17 > 0.0 ? minimum(maximum(v17, 1e-06), 1.0) : 0.001));
            is_clear = is_clear && !(v11 || ((v12 || v13 || v14) && !(v12 && v13 && v14))) && !v16;
            share = v16 ? v18 : share;
        }
        const int crosses = share <= 1.0;
        pieces = pieces + 1;
        if (is_clear || length <= finest) {
            run->events_clear_until = run->events_time;
            run->events_time = end;
            found = crosses;
            reach = HUGE_VAL;
            caution = 0.001;
            run->events_piece = maximum(run->events_piece, 2.0 * length);
            coarseness = is_clear ? 1.0 : 2.0 * coarseness;
            run->events_grain = length > 1000.0 * run->events_grain ? 0.0 : run->events_grain;
            for (int i = 0; i < 1; i++) {
                run->events_value[i] = value[i];
            }
            for (int i = 0; i < 1; i++) {
                run->events_slope[i] = slope[i];
            }
            for (int i = 0; i < 1; i++) {
                run->events_noise[i] = noise[i];
            }
        } else {
            if (crosses) {
                // Aim just short of the crossing, and shorter each time that this fails.
                stop = end;
                reach = length * share * (1.0 - caution);
                caution = minimum(8.0 * caution, 0.5);
            } else {
                run->events_piece = 0.5 * length;
            }
        }
    }
    const int v19 = pieces == 500 && fabs(run->events_time - began) / 500.0 < 1e-07 * fabs(run->h);
    run->events_crawls = v19 ? run->events_crawls + 1 : 0;
    if (run->events_crawls > 50) {
        // A guard that is all rounding error holds it to a crawl.
        run->events_grain = minimum(4.0 * (fabs(run->events_time - began) / 500.0), 1e-07 * fabs(run->h));
    }
    return found;
}

// Fire the events at the time found; true if that ends the step.
static inline int handle_events(Run *run) {
    double dydt[2] = {0}, after[2] = {0}, value[1] = {0}, slope[1] = {0}, noise[1] = {0};
    interpolate(run, run->events_time, run->before_event, dydt);
    project(run->events_time, run->before_event, run->p, run->mode);
    for (int i = 0; i < 2; i++) {
        after[i] = run->before_event[i];
    }
    int interrupts = run->events_value[0] < run->events_low[0] || run->events_value[0] > run->events_high[0];
    const double step_end = run->t_new;
    run->t_new = run->events_time;
    if (interrupts || !(run->status == 0)) {
        guards(run->events_time, run->before_event, dydt, run->p, value, slope, noise);
        for (int i = 0; i < 1; i++) {
            const int v1 = run->events_value[i] < run->events_low[i] || run->events_value[i] > run->events_high[i];
            const double v2 = 2.220446049250313e-16 * maximum(fabs(run->t), fabs(run->t_new)) * fabs(slope[i]);
            const double v3 = 8.0 * (2.220446049250313e-16 * noise[i] + v2);
            run->band[i] = (v1 ? 2.0 * fabs(value[i]) : 0.0) + (v3 < HUGE_VAL ? v3 : 0.0);
        }
        run->band[0] = run->band[0] + (run->mode[1] != 0.0 ? 2.0 * fabs(value[0]) : 0.0);
        const double progress = fabs(run->t_new - run->t);
        const double v4 = fabs(run->h);
        const double v5 = 2.220446049250313e-16 * maximum(fabs(run->t), fabs(run->t_new)) + 4.930380657631324e-32 * v4;
        run->stalls = progress <= 1000.0 * v5 ? run->stalls + 1 : 0;
        run->chatter = progress <= 2e-07 * v4 ? run->chatter + 1 : 0;
        run->events_grain = 0.0;
        if (run->stalls > 200 || run->chatter > 300000) {
            run->status = -5;
        }
        int finite = 1;
        for (int i = 0; i < 2; i++) {
            finite = finite && fabs(after[i]) < HUGE_VAL;
        }
        if (!finite) {
            run->status = -1;
            for (int i = 0; i < 2; i++) {
                after[i] = run->before_event[i];
            }
        }
        for (int i = 0; i < 2; i++) {
            run->y_new[i] = after[i];
        }
        interrupts = 1;
    } else {
        run->t_new = step_end;
    }
    return interrupts;
}

// Go on until the run ends or the budget is spent.
static inline void resume(Run *run) {
    double k2[2] = {0}, k3[2] = {0}, k4[2] = {0}, stage[2] = {0};
    long long work = 0;
    while (run->status == 0 && work < run->budget) {
        work = work + 1;
        if (!run->is_scanning) {
            if (!run->has_slope) {
                derivative_2(run->t, run->y, run->p, run->mode, run->slope);
                run->evaluations = run->evaluations + 1;
                run->has_slope = 1;
            }
            run->grid_time = run->grid_index >= run->grid_count ? run->t_end : run->t_start + (double)run->grid_index * (run->direction * run->dt);
            run->t_new = run->grid_time;
            run->has_new_slope = 0;
            const double v1 = run->t_new - run->t;
            const double v2 = run->direction * run->dt;
            const int v3 = fabs(v1 - v2) <= 4.440892098500626e-16 * (fabs(run->t) + fabs(run->t_start) + run->dt);
            run->h = v3 ? v2 : v1;
            for (int i = 0; i < 2; i++) {
                stage[i] = run->y[i] + 0.5 * run->h * run->slope[i];
            }
            derivative_2(run->t + 0.5 * run->h, stage, run->p, run->mode, k2);
            for (int i = 0; i < 2; i++) {
                stage[i] = run->y[i] + 0.5 * run->h * k2[i];
            }
            derivative_2(run->t + 0.5 * run->h, stage, run->p, run->mode, k3);
            for (int i = 0; i < 2; i++) {
                stage[i] = run->y[i] + run->h * k3[i];
            }
            derivative_2(run->t_new, stage, run->p, run->mode, k4);
            for (int i = 0; i < 2; i++) {
                run->y_new[i] = run->y[i] + run->h / 6.0 * (run->slope[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
            }
            run->evaluations = run->evaluations + 3;
            if (run->status == 0) {
                project(run->t_new, run->y_new, run->p, run->mode);
            }
            int finite = 1;
            for (int i = 0; i < 2; i++) {
                finite = finite && fabs(run->y_new[i]) < HUGE_VAL;
            }
            const long long trouble = run->mode[0] != 0.0 ? (finite ? 0 : -1) : -2;
            run->status = trouble;
            run->is_scanning = run->status == 0;
            if (run->is_scanning) {
                fit_interpolant(run);
            }
        }
        if (run->is_scanning) {
            const int found = scan_events(run, run->t_new);
            int interrupted = 0;
            if (found || run->events_time == run->t_end) {
                const int ends_step = handle_events(run);
                interrupted = ends_step;
                if (!interrupted) {
                    for (int number = 0; number < 1; number++) {
                        if (run->fired[number] != 0.0) {
                            run->fired[number] = 0.0;
                        }
                    }
                }
            }
            if (interrupted || run->events_time == run->t_new) {
                run->is_scanning = 0;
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
                if (interrupted) {
                    run->has_slope = 0;
                    for (int i = 1; i < 2; i++) {
                        run->mode[i] = 0.0;
                    }
                    restart(run);
                    for (int number = 0; number < 1; number++) {
                        if (run->fired[number] != 0.0) {
                            run->fired[number] = 0.0;
                        }
                    }
                }
                run->status = run->status == 0 ? (run->t == run->t_end ? 1 : (run->steps >= run->max_steps ? -4 : 0)) : run->status;
            }
        }
    }
    if (run->status == -1) {
        // Not every method evaluates the start of a step, where the cause may lie.
        derivative_2(run->t, run->y, run->p, run->mode, run->slope);
        if (!(run->mode[0] != 0.0)) {
            run->status = -2;
        }
    }
}

static inline const double *or_defaults(const double *params) {
    static const double defaults[3] = {1.0, 9.81, 0.8};
    return params ? params : defaults;
}

static inline int checked(int status, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        if (status == 0 && !(values[i] - values[i] == 0.0)) status = BOUNCING_BALL_NONFINITE;
    }
    return status;
}

int bouncing_ball_default_params(double *params) {
    for (int i = 0; i < 3; i++) params[i] = or_defaults(NULL)[i];
    return 0;
}

int bouncing_ball_initial(const double *params, double *y) {
    declared_state(or_defaults(params), y);
    return checked(complete_state(0.0, or_defaults(params), y), y, BOUNCING_BALL_NSTATES);
}

int bouncing_ball_rhs(double t, const double *y, const double *params, double *dydt) {
    double state[BOUNCING_BALL_NSTATES];
    memcpy(state, y, sizeof state);  // y may be dydt
    return checked(evaluate_rhs(t, state, or_defaults(params), dydt), dydt, BOUNCING_BALL_NSTATES);
}

int bouncing_ball_step(double t, double *y, double dt, const double *params) {
    double next[BOUNCING_BALL_NSTATES];
    for (int i = 0; i < BOUNCING_BALL_NSTATES; i++) next[i] = y[i];
    const int status = checked(take_step(t, next, dt, or_defaults(params)), next, BOUNCING_BALL_NSTATES);
    if (status != 0) return status;
    for (int i = 0; i < BOUNCING_BALL_NSTATES; i++) y[i] = next[i];
    return 0;
}

int bouncing_ball_advance(double *t, double *y, double t1, double dt, const double *params) {
    Run run;
    memset(&run, 0, sizeof run);
    run.t = *t;
    run.t_end = t1;
    run.dt = dt;
    run.max_steps = run.budget = 10000000000LL;
    memcpy(run.y, y, sizeof run.y);
    for (int i = 0; i < 3; i++) run.p[i] = or_defaults(params)[i];
    start(&run);
    while (run.status == 0) resume(&run);
    *t = run.t;
    memcpy(y, run.y, sizeof run.y);
    return (int)(run.status < 0 ? run.status : run.event);
}

int bouncing_ball_outputs(double t, const double *y, const double *params, double *out) {
    compute_outputs(t, y, or_defaults(params), out);
    return checked(0, out, BOUNCING_BALL_NOUTPUTS);
}

int bouncing_ball_points(double t, const double *y, const double *params, double *out) {
    compute_points(t, y, or_defaults(params), out);
    return checked(0, out, BOUNCING_BALL_NPOINT_VALUES);
}
