/* Model bouncing_ball, exported by modelc. Export it again rather than edit it.
 *
 *     y'' = -g
 *
 * States:     y, y_dot
 * Parameters: m = 1, g = 9.81, e = 0.8
 * Events:     floor
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       0 operations in the right-hand side
 * Stack:      1.1 KiB of arrays, at most 17.8 KiB in all
 *
 *     double t = 0, y[BOUNCING_BALL_NSTATES];
 *     bouncing_ball_initial(NULL, y);
 *     bouncing_ball_advance(&t, y, 10, 0.01, NULL);
 */
#include "bouncing_ball.h"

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
    double p[3];
    double t_end;
    double dt;
    double origin;
    double elapsed;
    double last_elapsed;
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
    double unmet[1];
    double resting[1];
    long long max_steps;
    long long budget;
    long long stops;
    long long lap_effort;
    long long last_cut;
    long long slow_laps;
    double lap_began;
    double lap_ground;
    long long lap_steps;
    long long lap_stops;
    double term1[2];
    double term2[2];
    double term3[2];
    long long grid_index;
    long long grid_count;
    double grid_time;
    double fired[1];
    double before_event[2];
    double gap_value[1];
    double gap_slope[1];
    double gap_size[1];
    double gap_low[1];
    double gap_high[1];
    double gap_band[1];
    double gap_unwatched_until[1];
    double approach_speed[1];
    double approach_size[1];
    double approach_restitution[1];
    double fastest;
    double strongest;
    double gap_struck[1];
    double events_time;
    double events_clear_until;
    double events_piece;
    long long events_slow_scans;
    double events_least_piece;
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

// Whether a mass is zero.
static inline int lacks_inertia(double t, const double *y, const double *p) {
    (void)t; (void)y;
    const double m = p[0];
    return m == 0.0;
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
    y[0] = 1.0;
    y[1] = 0.0;
}

// Each gap that is negative.
static inline void overlaps(double t, const double *y, const double *p, double *gaps) {
    (void)t; (void)p;
    const double y_2 = y[0];
    const double y_dot = y[1];
    const double v1 = fabs(y_2);
    gaps[0] = y_2 >= -(sqrt(DBL_EPSILON) * v1 + 1000.0 * DBL_EPSILON * (v1 + fabs(y_dot))) ? 0.0 : y_2;
}

// Change the free initial values as little as is needed.
static inline int make_consistent(double t, double *y, const double *free, const double *p, double *missed_gaps) {
    (void)free;
    overlaps(t, y, p, missed_gaps);
    double missed = 0.0;
    for (int i = 0; i < 1; i++) {
        missed = missed + fabs(missed_gaps[i]);
    }
    return missed == 0.0;
}

// Solve for any initial values that constraints decide.
static inline int complete_state(double t, const double *p, double *y) {
    double missed_gaps[1] = {0};
    const int is_met = make_consistent(t, y, free_states, p, missed_gaps);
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

// Whether a mass is zero.
static inline int lacks_inertia_2(double t, const double *y, const double *p, double *unmet, double *resting) {
    (void)t; (void)y; (void)unmet; (void)resting;
    const double m = p[0];
    return m == 0.0;
}

// dy/dt, the multipliers, and the rates of the guards.
static HOT void motion(double t, const double *y, const double *p, double *unmet, double *resting, double *dydt, double *forces, double *gap_accelerations) {
    (void)t; (void)unmet;
    const double y_dot = y[1];
    const double m = p[0];
    const double g = p[1];
    const double resting0 = resting[0];
    const int v1 = resting0 != 0.0;
    const double v2 = v1 ? 1.0 : 0.0;
    const double v3 = 1.0 / m;
    const double v4 = v2 * v3;
    const double v5 = v1 ? y_dot : 0.0;
    const double v6 = v2 * v4;
    const double v7 = 1.0 / (v6 == 0.0 ? 1.0 : v6 * (1.0 + pow(DBL_EPSILON, 0.64)));
    const double v8 = v4 * (v5 * v7);
    const double v9 = v8 + v4 * ((v5 - v2 * v8) * v7);
    const double v10 = g * m * v3;
    const double v11 = v1 ? -v10 : 0.0;
    const double v12 = v11 * v7;
    const double v13 = v4 * v12;
    const double v14 = (v11 - v2 * v13) * v7;
    const double v15 = v13 + v4 * v14;
    const double v16 = (v11 - v2 * v15) * v7;
    dydt[0] = y_dot - (v9 + v4 * ((v5 - v2 * v9) * v7));
    dydt[1] = -(v10 + (v15 + v4 * v16));
    forces[0] = -(v12 + v14 + v16);
    gap_accelerations[0] = -(v10 + (v15 + v4 * v16));
}

// The right-hand side, dy/dt.
static HOT void derivative_2(double t, const double *y, const double *p, double *unmet, double *resting, double *dydt) {
    double forces[1], gap_accelerations[1];
    motion(t, y, p, unmet, resting, dydt, forces, gap_accelerations);
}

// Each guard's value, slope and size.
static inline void measure_gap(double t, const double *y, const double *dydt, const double *p, double *value, double *slope, double *size) {
    (void)t; (void)p;
    const double y_2 = y[0];
    value[0] = y_2;
    slope[0] = dydt[0];
    size[0] = fabs(y_2);
}

// Each gap's speed, its size, and the restitution.
static inline void approach(double t, const double *y, const double *p, double *unmet, double *resting, double *speed, double *size, double *restitution) {
    (void)t; (void)unmet; (void)resting;
    const double y_dot = y[1];
    const double e = p[2];
    speed[0] = y_dot;
    size[0] = fabs(y_dot);
    restitution[0] = e;
}

// A Newton step, and the relative error before it.
static inline void correct_positions(double t, const double *y, const double *p, double *unmet, double *resting, double size, double *change, double *error) {
    (void)t; (void)unmet;
    const double y_2 = y[0];
    const double m = p[0];
    const double resting0 = resting[0];
    const int v1 = resting0 != 0.0;
    const double v2 = v1 ? 1.0 : 0.0;
    const double v3 = v2 * (1.0 / m);
    const double v4 = v1 ? y_2 : 0.0;
    const double v5 = v1 ? v4 : 0.0;
    const double v6 = v2 * v3;
    const double v7 = 1.0 / (v6 == 0.0 ? 1.0 : v6 * (1.0 + pow(DBL_EPSILON, 0.64)));
    const double v8 = v3 * (v5 * v7);
    const double v9 = v8 + v3 * ((v5 - v2 * v8) * v7);
    const double v10 = fabs(v4);
    change[0] = -(v9 + v3 * ((v5 - v2 * v9) * v7));
    error[0] = maximum(0.0, v4 == 0.0 ? 0.0 : v10 / (v10 + fabs(v1 ? fabs(y_2) : 0.0) + size));
}

// Their change, and the relative error after it.
static inline void correct_velocities(double t, const double *y, const double *p, double *unmet, double *resting, double *change, double *error) {
    (void)t; (void)unmet;
    const double y_dot = y[1];
    const double m = p[0];
    const double resting0 = resting[0];
    const int v1 = resting0 != 0.0;
    const double v2 = v1 ? 1.0 : 0.0;
    const double v3 = v2 * (1.0 / m);
    const double v4 = v1 ? y_dot : 0.0;
    const double v5 = v2 * v3;
    const double v6 = 1.0 / (v5 == 0.0 ? 1.0 : v5 * (1.0 + pow(DBL_EPSILON, 0.64)));
    const double v7 = v3 * (v4 * v6);
    const double v8 = v7 + v3 * ((v4 - v2 * v7) * v6);
    change[0] = -(v8 + v3 * ((v4 - v2 * v8) * v6));
    error[0] = 0.0;
}

// Move the state onto the constraints: positions, then velocities.
static inline void project(double t, double *y, const double *p, double *unmet, double *resting) {
    double change[2] = {0}, error[1] = {0};
    double size = 0.0;
    for (int i = 0; i < 1; i++) {
        size = maximum(size, fabs(y[i]));
    }
    long long count = 0;
    error[0] = INFINITY;
    while ((count < 2 || error[0] > 100.0 * DBL_EPSILON) && count < 12) {
        correct_positions(t, y, p, unmet, resting, size, change, error);
        for (int i = 0; i < 1; i++) {
            y[i] = y[i] + change[i];
        }
        count = count + 1;
    }
    if (error[0] > sqrt(DBL_EPSILON)) {
        unmet[0] = 1.0;
    }
    correct_velocities(t, y, p, unmet, resting, change, error);
    for (int i = 0; i < 1; i++) {
        y[1 + i] = y[1 + i] + change[i];
    }
}

// Resolve impacts, and choose the mode of each contact and switch.
static inline void settle(Run *run) {
    double on_gap[1] = {0}, plastic[2] = {0}, dydt[2] = {0}, forces[1] = {0};
    double gap_accelerations[1] = {0};
    derivative_2(run->origin + run->elapsed, run->y, run->p, run->unmet, run->resting, run->slope);
    measure_gap(run->origin + run->elapsed, run->y, run->slope, run->p, run->gap_value, run->gap_slope, run->gap_size);
    for (int i = 0; i < 1; i++) {
        const double v1 = DBL_EPSILON * maximum(fabs(run->elapsed), fabs(run->t_new)) * fabs(run->gap_slope[i]);
        const double v2 = 8.0 * (DBL_EPSILON * run->gap_size[i] + v1);
        run->gap_band[i] = maximum(run->gap_band[i], v2 < INFINITY ? v2 : 0.0);
    }
    for (int i = 0; i < 1; i++) {
        run->gap_band[i] = maximum(run->gap_band[i], -run->gap_value[i]) + pow(DBL_MIN, 0.75);
    }
    for (int i = 0; i < 1; i++) {
        on_gap[i] = fabs(run->gap_value[i]) <= run->gap_band[i] ? 1.0 : 0.0;
    }
    int again = 1;
    long long rounds = 0;
    if (!(run->fired[0] != 0.0)) {
        for (int i = 0; i < 2; i++) {
            run->before_event[i] = run->y[i];
        }
    }
    run->fastest = 0.0;
    run->strongest = 0.0;
    for (int i = 0; i < 1; i++) {
        run->gap_struck[i] = 0.0;
    }
    for (int i = 0; i < 1; i++) {
        run->gap_unwatched_until[i] = run->elapsed;
    }
    approach(run->origin + run->elapsed, run->y, run->p, run->unmet, run->resting, run->approach_speed, run->approach_size, run->approach_restitution);
    while (again && rounds < 20000) {
        again = 0;
        rounds = rounds + 1;
        for (int c = 0; c < 1; c++) {
            const double closing = -run->direction * run->approach_speed[c];
            if (on_gap[c] != 0.0 && closing > 1000.0 * DBL_EPSILON * (run->approach_size[c] + run->fastest)) {
                again = 1;
                run->gap_struck[c] = maximum(run->gap_struck[c], closing);
                run->fastest = maximum(run->fastest, closing);
                // A plastic impact is a projection; a bounce goes on past it.
                for (int i = 0; i < 2; i++) {
                    plastic[i] = run->y[i];
                }
                run->resting[c] = 1.0;
                project(run->origin + run->elapsed, plastic, run->p, run->unmet, run->resting);
                run->resting[c] = 0.0;
                for (int i = 0; i < 2; i++) {
                    run->y[i] = plastic[i] + (i >= 1 ? run->approach_restitution[c] : 0.0) * (plastic[i] - run->y[i]);
                }
                approach(run->origin + run->elapsed, run->y, run->p, run->unmet, run->resting, run->approach_speed, run->approach_size, run->approach_restitution);
            }
        }
    }
    if (again) {
        run->status = -6;
    }
    measure_gap(run->origin + run->elapsed, run->y, run->slope, run->p, run->gap_value, run->gap_slope, run->gap_size);
    // Each that is on its surface chooses in turn, until none changes its mind.
    int changed = 1;
    long long sweeps = 0;
    while (changed && sweeps < 10) {
        changed = 0;
        sweeps = sweeps + 1;
        for (int i = 0; i < 1; i++) {
            if (on_gap[i] != 0.0) {
                const double rested = run->resting[i];
                run->resting[i] = 0.0;
                motion(run->origin + run->elapsed, run->y, run->p, run->unmet, run->resting, dydt, forces, gap_accelerations);
                const double pressing = -gap_accelerations[i];
                const double v3 = fabs(pressing);
                run->strongest = maximum(run->strongest, v3);
                const double v4 = 1000.0 * DBL_EPSILON * (run->approach_size[i] + run->fastest);
                const double negligible = 128.0 * v3 * run->gap_band[i] + v4 * v4;
                const double v5 = 1000.0 * DBL_EPSILON * run->strongest;
                const int v6 = pressing > v5 || (pressing >= -v5 && run->direction * run->approach_speed[i] < 0.0);
                run->resting[i] = v6 && negligible >= run->approach_speed[i] * run->approach_speed[i] ? 1.0 : 0.0;
                changed = changed || run->resting[i] != rested;
                run->gap_unwatched_until[i] = run->elapsed + (pressing < 0.0 ? 1.5 * run->direction * run->dt : 0.0);
                if (negligible >= run->gap_struck[i] * run->gap_struck[i]) {
                    run->gap_struck[i] = 0.0;
                }
            }
        }
    }
    if (changed && run->status >= 0) {
        run->status = -6;
    }
    if (run->status >= 0) {
        project(run->origin + run->elapsed, run->y, run->p, run->unmet, run->resting);
    }
}

// Each guard, or for one that is held, the load that holds it.
static HOT void watch(Run *run, double time, const double *y, const double *dydt, double *gap_value, double *gap_slope, double *gap_size) {
    double now_dydt[2] = {0}, now_forces[1] = {0}, now_gap_accelerations[1] = {0};
    double soon_dydt[2] = {0}, soon_forces[1] = {0}, soon_gap_accelerations[1] = {0};
    double ahead[2] = {0};
    measure_gap(run->origin + time, y, dydt, run->p, gap_value, gap_slope, gap_size);
    if (run->direction * time < run->direction * run->gap_unwatched_until[0]) {
        gap_value[0] = 1.0;
        gap_slope[0] = 0.0;
    }
    if (run->resting[0] != 0.0) {
        const double v1 = sqrt(DBL_EPSILON) * minimum(fabs(run->last_elapsed - run->t_start), run->events_piece);
        const double v2 = run->direction * maximum(v1, 16.0 * (DBL_EPSILON * fabs(time)));
        const double v3 = time + v2;
        const double later = run->direction * run->last_elapsed < run->direction * v3 ? time - v2 : v3;
        for (int i = 0; i < 2; i++) {
            ahead[i] = y[i] + (later - time) * dydt[i];
        }
        motion(run->origin + time, y, run->p, run->unmet, run->resting, now_dydt, now_forces, now_gap_accelerations);
        motion(run->origin + later, ahead, run->p, run->unmet, run->resting, soon_dydt, soon_forces, soon_gap_accelerations);
        for (int i = 0; i < 1; i++) {
            if (run->resting[i] != 0.0) {
                gap_value[i] = now_forces[i];
                gap_slope[i] = (soon_forces[i] - now_forces[i]) / (later - time);
                gap_size[i] = fabs(now_forces[i]);
            }
        }
    }
}

// Settle the modes at a new state, and watch the guards from there.
static inline void restart(Run *run) {
    for (int i = 0; i < 1; i++) {
        run->resting[i] = 0.0;
    }
    settle(run);
    derivative_2(run->origin + run->elapsed, run->y, run->p, run->unmet, run->resting, run->slope);
    watch(run, run->elapsed, run->y, run->slope, run->gap_value, run->gap_slope, run->gap_size);
    run->events_time = run->elapsed;
    run->events_piece = INFINITY;
    run->fired[0] = run->gap_struck[0] > 0.0 ? 1.0 : 0.0;
    for (int i = 0; i < 1; i++) {
        const double v1 = fabs(run->gap_value[i]) <= sqrt(DBL_EPSILON) * run->gap_size[i] ? 8.0 * (DBL_EPSILON * run->gap_size[i]) : 0.0;
        run->gap_low[i] = minimum(run->gap_value[i], 0.0) - v1;
        run->gap_high[i] = INFINITY;
        run->gap_band[i] = 0.0;
        if (run->resting[i] != 0.0) {
            run->gap_low[i] = minimum(run->gap_value[i], 0.0) - pow(DBL_EPSILON, 0.6666666666666666) * fabs(run->gap_value[i]);
        }
    }
}

// Begin a run from the time, state and settings in the record.
static inline void start(Run *run) {
    run->origin = 2.0 * fabs(run->t_end - run->t) <= fabs(run->t) ? run->t : 0.0;
    run->elapsed = run->t - run->origin;
    run->last_elapsed = run->t_end - run->origin;
    run->status = 0;
    run->event = 0;
    run->steps = 0;
    run->evaluations = 0;
    run->has_slope = 0;
    run->t_start = run->elapsed;
    run->t_new = run->elapsed;
    run->h = 0.0;
    run->direction = run->last_elapsed < run->elapsed ? -1.0 : 1.0;
    for (int i = 0; i < 1; i++) {
        run->resting[i] = 0.0;
    }
    run->unmet[0] = 0.0;
    const double v1 = maximum(fabs(run->origin + run->elapsed), fabs(run->origin + run->last_elapsed));
    if (run->dt > 4.0 * DBL_EPSILON * v1 && fabs(run->dt) < INFINITY) {
        const double v2 = maximum(fabs(run->origin + run->elapsed), fabs(run->origin + run->last_elapsed));
        const double v3 = fabs(run->last_elapsed - run->elapsed) / run->dt - maximum(1e-09, 0.5 * (4.0 * DBL_EPSILON * v2) / run->dt);
        run->grid_index = 1;
        run->grid_count = (long long)(-floor(-v3));
    } else {
        run->status = -8;
    }
    run->stops = 0;
    run->last_cut = 0;
    run->lap_effort = 0;
    run->slow_laps = 0;
    run->lap_steps = 0;
    run->lap_stops = 0;
    run->lap_began = run->elapsed;
    run->lap_ground = 0.0;
    if (!(fabs(run->last_elapsed - run->elapsed) < INFINITY)) {
        run->status = -8;
    }
    int finite = 1;
    for (int i = 0; i < 2; i++) {
        finite = finite && fabs(run->y[i]) < INFINITY;
    }
    if (!finite) {
        run->status = -1;
    }
    const int is_massless = lacks_inertia_2(run->origin + run->elapsed, run->y, run->p, run->unmet, run->resting);
    if (is_massless) {
        run->status = -2;
    }
    for (int i = 0; i < 1; i++) {
        run->gap_band[i] = 0.0;
    }
    for (int i = 0; i < 1; i++) {
        run->fired[i] = 0.0;
    }
    run->events_slow_scans = 0;
    run->events_least_piece = 0.0;
    run->events_piece = INFINITY;
    run->stalls = 0;
    run->chatter = 0;
    run->is_scanning = 0;
    if (run->status == 0) {
        run->has_slope = 0;
        for (int i = 0; i < 2; i++) {
            run->y_new[i] = run->y[i];
        }
        restart(run);
        for (int number = 0; number < 1; number++) {
            if (run->fired[number] != 0.0) {
                run->fired[number] = 0.0;
            }
        }
        int finite_2 = 1;
        for (int i = 0; i < 2; i++) {
            finite_2 = finite_2 && fabs(run->y[i]) < INFINITY;
        }
        if (!finite_2) {
            // Projecting failed, so keep the state from before.
            for (int i = 0; i < 2; i++) {
                run->y[i] = run->y_new[i];
            }
            run->status = -1;
        }
    }
    const long long v4 = run->elapsed == run->last_elapsed ? 1 : (run->steps >= run->max_steps ? -4 : run->status);
    run->status = run->status == 0 ? v4 : run->status;
}

// Prepare to interpolate within the step just taken.
static HOT void fit_interpolant(Run *run) {
    derivative_2(run->origin + run->t_new, run->y_new, run->p, run->unmet, run->resting, run->slope_new);
    run->evaluations = run->evaluations + 1;
    run->has_new_slope = 1;
    for (int i = 0; i < 2; i++) {
        const double v1 = run->y_new[i] - run->y[i];
        const double v2 = run->h * run->slope[i] - v1;
        const double v3 = v1 - run->h * run->slope_new[i] - v2;
        run->term1[i] = v1;
        run->term2[i] = v2;
        run->term3[i] = fabs(v3) < INFINITY ? v3 : 0.0;
    }
}

// The state and its rate at a time within the step just taken.
static HOT void interpolate(Run *run, double time, double *y, double *dydt) {
    const double inverse = 1.0 / run->h;
    const double theta = (time - run->elapsed) * inverse;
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

// What is watched, at a time within the step.
static inline void probe(Run *run, double time, double *gap_value, double *gap_slope, double *gap_size) {
    double y[2] = {0}, dydt[2] = {0};
    interpolate(run, time, y, dydt);
    watch(run, time, y, dydt, gap_value, gap_slope, gap_size);
}

// Look ahead until a guard leaves its interval.
static inline int scan_events(Run *run, double until) {
    double end_value[1] = {0}, end_slope[1] = {0}, end_size[1] = {0}, middle_value[1] = {0};
    double middle_slope[1] = {0}, middle_size[1] = {0};
    double stop = until;
    const double began = run->events_time;
    int found = 0;
    long long pieces = 0;
    double aim = INFINITY;
    double caution = 0.001;
    double bracket = INFINITY;
    double boost = 1.0;
    double roundings = 1.0;
    while (!found && run->direction * run->events_time < run->direction * stop && pieces < 500) {
        const double v1 = maximum(fabs(run->events_time), fabs(run->elapsed)) + 1000.0 * DBL_EPSILON * fabs(run->t_new - run->elapsed);
        const double finest = roundings * DBL_EPSILON * v1 + DBL_MIN + run->events_least_piece;
        const double length = minimum(maximum(minimum(run->events_piece, aim), finest), fabs(stop - run->events_time));
        const double end = length >= fabs(stop - run->events_time) ? stop : run->events_time + run->direction * length;
        const double width = end - run->events_time;
        probe(run, end, end_value, end_slope, end_size);
        probe(run, run->events_time + 0.41421356237309515 * width, middle_value, middle_slope, middle_size);
        int is_clear = 1;
        double share = 2.0;
        for (int i = 0; i < 1; i++) {
            const double v2 = minimum(fabs(run->gap_value[i] - run->gap_low[i]), fabs(run->gap_value[i] - run->gap_high[i]));
            const double v3 = run->gap_value[i] + 0.3333333333333333 * (width * run->gap_slope[i]);
            const double v4 = end_value[i] - run->gap_value[i];
            const int v5 = v2 + fabs(v3 - run->gap_value[i]) <= 1e-06 * fabs(v4);
            const double v6 = middle_value[i] + 0.3 * v4;
            const double v7 = end_value[i] - 0.3333333333333333 * (width * end_slope[i]);
            const double v8 = width * (0.14213562373095048 * run->gap_slope[i] - 0.10050506338833469 * end_slope[i]);
            const double v9 = 4.0 * fabs(middle_value[i] - (run->gap_value[i] + 0.3725830020304794 * v4 + v8));
            const double v10 = v9 - 16.0 * DBL_EPSILON * (end_size[i] + fabs(run->gap_value[i]));
            const int v11 = minimum(v3, v7) - v10 < run->gap_low[i] || maximum(v3, v7) + v10 > run->gap_high[i];
            const int v12 = run->gap_value[i] == run->gap_value[i];
            const int v13 = middle_value[i] == middle_value[i];
            const int v14 = end_value[i] == end_value[i];
            const int v15 = (v5 && (v6 < run->gap_low[i] || v6 > run->gap_high[i])) || (!v5 && v11) || ((v12 || v13 || v14) && !(v12 && v13 && v14));
            const int v16 = end_value[i] < run->gap_low[i];
            const int v17 = v16 || end_value[i] > run->gap_high[i];
            const double v18 = ((v16 ? run->gap_low[i] : run->gap_high[i]) - run->gap_value[i]) / v4;
            const double v19 = minimum(share, v5 ? 0.5 : (v18 > 0.0 ? minimum(maximum(v18, 1e-06), 1.0) : 0.001));
            is_clear = is_clear && !v15 && !v17;
            share = v17 ? v19 : share;
        }
        const int crosses = share <= 1.0;
        pieces = pieces + 1;
        if (is_clear || length <= finest) {
            run->events_clear_until = run->events_time;
            run->events_time = end;
            found = crosses;
            aim = INFINITY;
            caution = 0.001;
            run->events_piece = maximum(run->events_piece, 2.0 * length);
            roundings = is_clear ? 1.0 : 2.0 * roundings;
            run->events_least_piece = length > 1000.0 * run->events_least_piece ? 0.0 : run->events_least_piece;
            for (int i = 0; i < 1; i++) {
                run->gap_value[i] = end_value[i];
            }
            for (int i = 0; i < 1; i++) {
                run->gap_slope[i] = end_slope[i];
            }
            for (int i = 0; i < 1; i++) {
                run->gap_size[i] = end_size[i];
            }
        } else {
            if (crosses) {
                // Aim just short of the crossing, and shorter each time this fails.
                // If such aims leave most of the bracket, aim ever further past it.
                const int creeps = aim == INFINITY && length > 0.5 * bracket;
                boost = creeps ? 2.0 * boost : 1.0;
                aim = length * maximum(share * (1.0 - caution), creeps ? minimum(boost * share, 0.5) : 0.0);
                stop = end;
                bracket = length;
                caution = creeps ? caution : minimum(8.0 * caution, 0.5);
            } else {
                run->events_piece = 0.5 * length;
            }
        }
    }
    const int v20 = pieces == 500 && fabs(run->events_time - began) / 500.0 < 1e-07 * fabs(run->h);
    run->events_slow_scans = v20 ? run->events_slow_scans + 1 : 0;
    if (run->events_slow_scans > 50) {
        // No piece of a guard that is all rounding is clear, so force longer ones.
        run->events_least_piece = minimum(4.0 * (fabs(run->events_time - began) / 500.0), 1e-07 * fabs(run->h));
    }
    return found;
}

// Fire the events found; true if that ends the step.
static inline int handle_events(Run *run) {
    double dydt[2] = {0}, after[2] = {0}, value[1] = {0}, slope[1] = {0}, size[1] = {0};
    interpolate(run, run->events_time, run->before_event, dydt);
    project(run->origin + run->events_time, run->before_event, run->p, run->unmet, run->resting);
    for (int i = 0; i < 2; i++) {
        after[i] = run->before_event[i];
    }
    int ends_step = run->gap_value[0] < run->gap_low[0] || run->gap_value[0] > run->gap_high[0];
    const double step_end = run->t_new;
    run->t_new = run->events_time;
    if (ends_step || !(run->status == 0)) {
        measure_gap(run->origin + run->events_time, run->before_event, dydt, run->p, value, slope, size);
        for (int i = 0; i < 1; i++) {
            const int v1 = run->gap_value[i] < run->gap_low[i] || run->gap_value[i] > run->gap_high[i] || run->resting[i] != 0.0;
            const double v2 = DBL_EPSILON * size[i] + DBL_EPSILON * maximum(fabs(run->elapsed), fabs(run->t_new)) * fabs(slope[i]);
            const double v3 = 8.0 * v2;
            run->gap_band[i] = (v1 ? 2.0 * fabs(value[i]) : 0.0) + (v3 < INFINITY ? v3 : 0.0);
        }
        const double progress = fabs(run->t_new - run->elapsed);
        const double v4 = DBL_EPSILON * maximum(fabs(run->elapsed), fabs(run->t_new)) + DBL_EPSILON * DBL_EPSILON * fabs(run->h);
        run->stalls = progress <= 1000.0 * v4 ? run->stalls + 1 : 0;
        run->chatter = progress <= 2e-07 * fabs(run->h) ? run->chatter + 1 : 0;
        run->events_least_piece = 0.0;
        if (run->stalls > 200 || run->chatter > 300000) {
            run->status = -5;
        }
        int finite = 1;
        for (int i = 0; i < 2; i++) {
            finite = finite && fabs(after[i]) < INFINITY;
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
        ends_step = 1;
    } else {
        run->t_new = step_end;
    }
    return ends_step;
}

// Go on until the run ends or the budget is spent.
static inline void resume(Run *run) {
    double k2[2] = {0}, k3[2] = {0}, k4[2] = {0}, stage[2] = {0};
    long long work = 0;
    while (run->status == 0 && work < run->budget) {
        work = work + 1;
        int found = 0;
        if (!run->is_scanning) {
            if (!run->has_slope) {
                derivative_2(run->origin + run->elapsed, run->y, run->p, run->unmet, run->resting, run->slope);
                run->evaluations = run->evaluations + 1;
                run->has_slope = 1;
            }
            run->grid_time = run->grid_index >= run->grid_count ? run->last_elapsed : run->t_start + (double)run->grid_index * (run->direction * run->dt);
            run->t_new = run->grid_time;
            run->has_new_slope = 0;
            const double v1 = run->t_new - run->elapsed;
            const double v2 = run->direction * run->dt;
            const int v3 = fabs(v1 - v2) <= 2.0 * DBL_EPSILON * (fabs(run->elapsed) + fabs(run->t_start) + run->dt);
            run->h = v3 ? v2 : v1;
            for (int i = 0; i < 2; i++) {
                stage[i] = run->y[i] + 0.5 * run->h * run->slope[i];
            }
            derivative_2(run->origin + run->elapsed + 0.5 * run->h, stage, run->p, run->unmet, run->resting, k2);
            for (int i = 0; i < 2; i++) {
                stage[i] = run->y[i] + 0.5 * run->h * k2[i];
            }
            derivative_2(run->origin + run->elapsed + 0.5 * run->h, stage, run->p, run->unmet, run->resting, k3);
            for (int i = 0; i < 2; i++) {
                stage[i] = run->y[i] + run->h * k3[i];
            }
            derivative_2(run->origin + run->t_new, stage, run->p, run->unmet, run->resting, k4);
            for (int i = 0; i < 2; i++) {
                run->y_new[i] = run->y[i] + run->h / 6.0 * (run->slope[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
            }
            run->evaluations = run->evaluations + 3;
            if (run->status == 0) {
                project(run->origin + run->t_new, run->y_new, run->p, run->unmet, run->resting);
            }
            int finite = 1;
            for (int i = 0; i < 2; i++) {
                finite = finite && fabs(run->y_new[i]) < INFINITY;
            }
            const long long failure = run->unmet[0] != 0.0 ? -2 : (finite ? 0 : -1);
            run->status = failure;
            run->is_scanning = run->status == 0;
            if (run->is_scanning) {
                fit_interpolant(run);
            }
        }
        if (run->is_scanning) {
            const int is_found = scan_events(run, run->t_new);
            found = is_found;
        }
        if (run->is_scanning) {
            int interrupted = 0;
            if (found || run->events_time == run->last_elapsed) {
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
                run->elapsed = run->t_new;
                run->steps = run->steps + 1;
                run->has_slope = run->has_new_slope;
                if (run->has_new_slope) {
                    for (int i = 0; i < 2; i++) {
                        run->slope[i] = run->slope_new[i];
                    }
                }
                run->grid_index = run->grid_index + (run->elapsed == run->grid_time ? 1 : 0);
                if (interrupted) {
                    run->lap_effort = run->lap_effort + 8;
                    run->last_cut = run->steps;
                }
                if (interrupted) {
                    run->has_slope = 0;
                    for (int i = 0; i < 2; i++) {
                        run->y_new[i] = run->y[i];
                    }
                    restart(run);
                    for (int number = 0; number < 1; number++) {
                        if (run->fired[number] != 0.0) {
                            run->fired[number] = 0.0;
                        }
                    }
                    int finite = 1;
                    for (int i = 0; i < 2; i++) {
                        finite = finite && fabs(run->y[i]) < INFINITY;
                    }
                    if (!finite) {
                        // Projecting failed, so keep the state from before.
                        for (int i = 0; i < 2; i++) {
                            run->y[i] = run->y_new[i];
                        }
                        run->status = -1;
                    }
                }
                const long long v4 = run->elapsed == run->last_elapsed ? 1 : (run->steps >= run->max_steps ? -4 : run->status);
                run->status = run->status == 0 ? v4 : run->status;
            }
            run->lap_effort = run->lap_effort + (found && run->is_scanning ? 4 : (!found && run->is_scanning ? 62 : 0));
            run->stops = run->stops + ((found && run->is_scanning) || (!found && run->is_scanning) ? 1 : 0);
            if (run->status == 0 && run->stops > run->max_steps) {
                run->status = -4;
            }
        }
        run->lap_effort = run->lap_effort + 1;
        if (run->status == 0 && run->lap_effort >= 982318) {
            const double ground = fabs(run->events_time - run->lap_began);
            // A pace that is falling is taken to go on falling as much over the same time.
            const double folds = log(run->lap_ground / ground) * fabs(run->last_elapsed - run->events_time) / ground;
            const double left = fabs(run->last_elapsed - run->events_time) * (folds > 1.0 ? (exp(folds) - 1.0) / folds : 1.0);
            int is_slow = 0;
            const int v5 = (double)(run->steps - run->lap_steps) * left <= (double)(run->max_steps - run->steps) * ground;
            is_slow = is_slow || !v5;
            run->lap_steps = run->steps;
            const int v6 = (double)(run->stops - run->lap_stops) * left <= (double)(run->max_steps - run->stops) * ground;
            is_slow = is_slow || !v6;
            run->lap_stops = run->stops;
            run->slow_laps = is_slow && ground <= 1.1 * run->lap_ground ? run->slow_laps + 1 : 0;
            run->lap_began = run->events_time;
            run->lap_ground = ground;
            run->lap_effort = 0;
            if (run->slow_laps >= 6) {
                run->status = -4;
            }
        }
    }
    run->t = run->origin + run->elapsed;
}

static inline const double *or_defaults(const double *params) {
    static const double defaults[3] = {1.0, 9.81, 0.8};
    return params ? params : defaults;
}

int bouncing_ball_default_params(double *params) {
    for (int i = 0; i < 3; i++) params[i] = or_defaults(NULL)[i];
    return 0;
}

static inline int checked(int status, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        if (status == 0 && !(values[i] - values[i] == 0.0)) status = BOUNCING_BALL_NONFINITE;
    }
    return status;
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
