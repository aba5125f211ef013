/* Model bouncing_ball, exported by modelc. Export it again rather than edit it.
 *
 *     y'' = -g
 *
 * States:     y, y_dot
 * Parameters: m = 1, g = 9.81, e = 0.8
 * Events:     floor
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       0 operations in the right-hand side
 * Stack:      1.2 KiB of arrays, at most 20.2 KiB in all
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
    double t, y[2], p[3], t_end, dt, origin, elapsed, last_elapsed, t_start, direction, h,
        t_new, y_new[2], slope[2], slope_new[2], unmet[1], resting[1], lap_began, lap_ground,
        term1[2], term2[2], term3[2], grid_time, fired[1], before_event[2], gap_value[1],
        gap_slope[1], gap_size[1], gap_low[1], gap_high[1], gap_band[1], gap_unwatched_until[1],
        approach_speed[1], approach_size[1], approach_restitution[1], fastest, strongest,
        gap_struck[1], events_time, events_piece, events_least_piece;
    long long status, event, steps, stops, lap_effort, slow_laps, lap_steps, lap_stops,
        grid_index, grid_count, events_slow_scans, stalls, chatter;
    int has_slope, has_new_slope, is_scanning;
} Run;
static const int status_ok = BOUNCING_BALL_OK, status_done = 1,
    status_nonfinite = BOUNCING_BALL_NONFINITE, status_singular = BOUNCING_BALL_SINGULAR,
    status_too_many_steps = BOUNCING_BALL_TOO_MANY_STEPS,
    status_too_many_events = BOUNCING_BALL_TOO_MANY_EVENTS,
    status_unsolved_contacts = BOUNCING_BALL_UNSOLVED_CONTACTS,
    status_contradiction = BOUNCING_BALL_CONTRADICTION,
    status_bad_argument = BOUNCING_BALL_BAD_ARGUMENT;

static inline double maximum(double a, double b) {
    return a > b || a != a ? a : b;
}

static inline double minimum(double a, double b) {
    return a < b || a != a ? a : b;
}

// The right-hand side, dy/dt.
static HOT void derivative(const double *y, const double *p, double *dydt) {
    const double y_dot = y[1], g = p[1];
    dydt[0] = y_dot;
    dydt[1] = -g;
}

// Whether a mass is zero.
static inline int lacks_inertia(const double *p) {
    const double m = p[0];
    return m == 0.0;
}

static inline int evaluate_rhs(double t, const double *y, const double *p, double *dydt) {
    (void)t;
    derivative(y, p, dydt);
    return lacks_inertia(p) ? status_singular : status_ok;
}

// dy/dt, the multipliers, and the rates of the guards.
static HOT void motion(const double *y, const double *p, double *resting, double *dydt, double *forces, double *gap_accelerations) {
    const double y_dot = y[1], m = p[0], g = p[1];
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
static HOT void derivative_2(const double *y, const double *p, double *resting, double *dydt) {
    double forces[1], gap_accelerations[1];
    motion(y, p, resting, dydt, forces, gap_accelerations);
}

// dy/dt: in a run, with each switch held on its side.
static HOT void rates(const double *y, const double *p, double *resting, int is_frozen, double *dydt) {
    if (is_frozen) {
        derivative_2(y, p, resting, dydt);
    } else {
        derivative(y, p, dydt);
    }
}

// One step of the classical Runge-Kutta method, in place.
static HOT void method_step(double *y, double dt, const double *p, double *resting, int is_frozen, const double *k1) {
    double k2[2], k3[2], k4[2], stage[2];
    for (int i = 0; i < 2; i++) stage[i] = y[i] + 0.5 * dt * k1[i];
    rates(stage, p, resting, is_frozen, k2);
    for (int i = 0; i < 2; i++) stage[i] = y[i] + 0.5 * dt * k2[i];
    rates(stage, p, resting, is_frozen, k3);
    for (int i = 0; i < 2; i++) stage[i] = y[i] + dt * k3[i];
    rates(stage, p, resting, is_frozen, k4);
    for (int i = 0; i < 2; i++) {
        y[i] = y[i] + dt / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
    }
}

static inline int take_step(double t, double *y, double dt, const double *p) {
    double resting[1], k1[2];
    (void)t;
    resting[0] = 0.0;
    derivative(y, p, k1);
    method_step(y, dt, p, resting, 0, k1);
    return lacks_inertia(p) ? status_singular : status_ok;
}

// The initial values, as declared.
static inline void declared_state(const double *p, double *y) {
    (void)p;
    y[0] = 1.0; y[1] = 0.0;
}

// Each gap that is negative.
static inline void overlaps(const double *y, double *gaps) {
    const double y_2 = y[0], y_dot = y[1];
    const double abs_y_2 = fabs(y_2);
    const double v1 = -(sqrt(DBL_EPSILON) * abs_y_2 + 1000.0 * DBL_EPSILON * (abs_y_2 + fabs(y_dot)));
    gaps[0] = y_2 >= v1 ? 0.0 : y_2;
}

// Change the free initial values as little as is needed.
static inline int make_consistent(double *y, double *missed_gaps) {
    overlaps(y, missed_gaps);
    double missed = 0.0;
    missed = missed + fabs(missed_gaps[0]);
    return missed == 0.0;
}

// Solve for any initial values that constraints decide.
static inline int complete_state(double t, const double *p, double *y) {
    double missed_gaps[1] = {0};
    (void)t; (void)p;
    const int is_met = make_consistent(y, missed_gaps);
    return is_met ? status_ok : status_contradiction;
}

static inline void compute_points(double t, const double *y, const double *p, double *out) {
    (void)t; (void)p;
    const double y_2 = y[0];
    out[0] = -0.5; out[1] = 0.0; out[2] = 0.5; out[3] = 0.0;
    out[4] = 0.0;
    out[5] = y_2;
}

// Whether a mass is zero.
static inline int lacks_inertia_2(const double *p) {
    const double m = p[0];
    return m == 0.0;
}

// Each guard's value, slope and size.
static inline void measure_gap(const double *y, const double *dydt, double *value, double *slope, double *size) {
    const double y_2 = y[0];
    value[0] = y_2;
    slope[0] = dydt[0];
    size[0] = fabs(y_2);
}

// Each gap's speed, its size, and the restitution.
static inline void approach(const double *y, const double *p, double *speed, double *size, double *restitution) {
    const double y_dot = y[1], e = p[2];
    speed[0] = y_dot;
    size[0] = fabs(y_dot);
    restitution[0] = e;
}

// A Newton step, and the relative error before it.
static inline void correct_positions(const double *y, const double *p, double *resting, double size, double *change, double *error) {
    const double y_2 = y[0], m = p[0];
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
static inline void correct_velocities(const double *y, const double *p, double *resting, double *change, double *error) {
    const double y_dot = y[1], m = p[0];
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
static inline void project(double *y, const double *p, double *unmet, double *resting) {
    double change[2] = {0}, error[1] = {0};
    double size = 0.0;
    size = maximum(size, fabs(y[0]));
    long long count = 0;
    error[0] = INFINITY;
    while ((count < 2 || error[0] > 100.0 * DBL_EPSILON) && count < 12) {
        correct_positions(y, p, resting, size, change, error);
        y[0] = y[0] + change[0];
        count = count + 1;
    }
    if (error[0] > sqrt(DBL_EPSILON)) unmet[0] = 1.0;
    correct_velocities(y, p, resting, change, error);
    y[1] = y[1] + change[0];
}

// Resolve impacts, and choose the mode of each contact and switch.
static inline void settle(Run *run) {
    double on_gap[1] = {0}, plastic[2] = {0}, dydt[2] = {0}, forces[1] = {0};
    double gap_accelerations[1] = {0};
    derivative_2(run->y, run->p, run->resting, run->slope);
    measure_gap(run->y, run->slope, run->gap_value, run->gap_slope, run->gap_size);
    const double v1 = DBL_EPSILON * maximum(fabs(run->elapsed), fabs(run->t_new)) * fabs(run->gap_slope[0]);
    const double v2 = 8.0 * (DBL_EPSILON * run->gap_size[0] + v1);
    run->gap_band[0] = maximum(run->gap_band[0], v2 < INFINITY ? v2 : 0.0);
    run->gap_band[0] = maximum(run->gap_band[0], -run->gap_value[0]) + pow(DBL_MIN, 0.75);
    on_gap[0] = fabs(run->gap_value[0]) <= run->gap_band[0] ? 1.0 : 0.0;
    int again = 1;
    long long rounds = 0;
    if (!(run->fired[0] != 0.0)) {
        for (int i = 0; i < 2; i++) run->before_event[i] = run->y[i];
    }
    run->fastest = 0.0; run->strongest = 0.0;
    run->gap_struck[0] = 0.0;
    run->gap_unwatched_until[0] = run->elapsed;
    approach(run->y, run->p, run->approach_speed, run->approach_size, run->approach_restitution);
    while (again && rounds < 20000) {
        again = 0;
        rounds = rounds + 1;
        const double closing = -run->direction * run->approach_speed[0];
        if (on_gap[0] != 0.0 && closing > 1000.0 * DBL_EPSILON * (run->approach_size[0] + run->fastest)) {
            again = 1;
            run->gap_struck[0] = maximum(run->gap_struck[0], closing);
            run->fastest = maximum(run->fastest, closing);
            // A plastic impact is a projection; a bounce goes on past it.
            for (int i = 0; i < 2; i++) plastic[i] = run->y[i];
            run->resting[0] = 1.0;
            project(plastic, run->p, run->unmet, run->resting);
            run->resting[0] = 0.0;
            for (int i = 0; i < 2; i++) {
                run->y[i] = plastic[i] + (i >= 1 ? run->approach_restitution[0] : 0.0) * (plastic[i] - run->y[i]);
            }
            approach(run->y, run->p, run->approach_speed, run->approach_size, run->approach_restitution);
        }
    }
    if (again) run->status = status_unsolved_contacts;
    measure_gap(run->y, run->slope, run->gap_value, run->gap_slope, run->gap_size);
    // Each that is on its surface chooses in turn, until none changes its mind.
    int changed = 1;
    long long sweeps = 0;
    while (changed && sweeps < 10) {
        changed = 0;
        sweeps = sweeps + 1;
        if (on_gap[0] != 0.0) {
            const double rested = run->resting[0];
            run->resting[0] = 0.0;
            motion(run->y, run->p, run->resting, dydt, forces, gap_accelerations);
            const double pressing = -gap_accelerations[0];
            const double abs_pressing = fabs(pressing);
            run->strongest = maximum(run->strongest, abs_pressing);
            const double v3 = 1000.0 * DBL_EPSILON * (run->approach_size[0] + run->fastest);
            const double negligible = 128.0 * abs_pressing * run->gap_band[0] + v3 * v3;
            const double v4 = 1000.0 * DBL_EPSILON * run->strongest;
            const int v5 = pressing > v4 || (pressing >= -v4 && run->direction * run->approach_speed[0] < 0.0);
            run->resting[0] = v5 && negligible >= run->approach_speed[0] * run->approach_speed[0] ? 1.0 : 0.0;
            changed = changed || run->resting[0] != rested;
            run->gap_unwatched_until[0] = run->elapsed + (pressing < 0.0 ? 1.5 * run->direction * run->dt : 0.0);
            if (negligible >= run->gap_struck[0] * run->gap_struck[0]) run->gap_struck[0] = 0.0;
        }
    }
    if (changed && run->status >= 0) run->status = status_unsolved_contacts;
    if (run->status >= 0) project(run->y, run->p, run->unmet, run->resting);
}

// Each guard, or for one that is held, the load that holds it.
static HOT void watch(Run *run, double time, const double *y, const double *dydt, double *gap_value, double *gap_slope, double *gap_size) {
    double now_dydt[2] = {0}, now_forces[1] = {0}, now_gap_accelerations[1] = {0};
    double soon_dydt[2] = {0}, soon_forces[1] = {0}, soon_gap_accelerations[1] = {0};
    double ahead[2] = {0};
    measure_gap(y, dydt, gap_value, gap_slope, gap_size);
    if (run->direction * time < run->direction * run->gap_unwatched_until[0]) {
        gap_value[0] = 1.0; gap_slope[0] = 0.0;
    }
    if (run->resting[0] != 0.0) {
        const double v1 = sqrt(DBL_EPSILON) * minimum(fabs(run->last_elapsed - run->t_start), run->events_piece);
        const double v2 = run->direction * maximum(v1, 16.0 * (DBL_EPSILON * fabs(time)));
        const double v3 = time + v2;
        const double later = run->direction * run->last_elapsed < run->direction * v3 ? time - v2 : v3;
        for (int i = 0; i < 2; i++) ahead[i] = y[i] + (later - time) * dydt[i];
        motion(y, run->p, run->resting, now_dydt, now_forces, now_gap_accelerations);
        motion(ahead, run->p, run->resting, soon_dydt, soon_forces, soon_gap_accelerations);
        if (run->resting[0] != 0.0) {
            gap_value[0] = now_forces[0];
            gap_slope[0] = (soon_forces[0] - now_forces[0]) / (later - time);
            gap_size[0] = fabs(now_forces[0]);
        }
    }
}

// Settle the modes at a new state, and watch the guards from there.
static inline void restart(Run *run) {
    run->resting[0] = 0.0;
    settle(run);
    derivative_2(run->y, run->p, run->resting, run->slope);
    watch(run, run->elapsed, run->y, run->slope, run->gap_value, run->gap_slope, run->gap_size);
    run->events_time = run->elapsed;
    run->events_piece = INFINITY;
    run->fired[0] = run->gap_struck[0] > 0.0 ? 1.0 : 0.0;
    const double v1 = fabs(run->gap_value[0]) <= sqrt(DBL_EPSILON) * run->gap_size[0] ? 8.0 * (DBL_EPSILON * run->gap_size[0]) : 0.0;
    run->gap_low[0] = minimum(run->gap_value[0], 0.0) - v1;
    run->gap_high[0] = INFINITY;
    run->gap_band[0] = 0.0;
    if (run->resting[0] != 0.0) {
        run->gap_low[0] = minimum(run->gap_value[0], 0.0) - pow(DBL_EPSILON, 0.6666666666666666) * fabs(run->gap_value[0]);
    }
}

// Begin a run from the time, state and settings in the record.
static inline void start(Run *run) {
    run->origin = 2.0 * fabs(run->t_end - run->t) <= fabs(run->t) ? run->t : 0.0;
    run->elapsed = run->t - run->origin;
    run->last_elapsed = run->t_end - run->origin;
    run->t_start = run->elapsed;
    run->t_new = run->elapsed;
    run->direction = run->last_elapsed < run->elapsed ? -1.0 : 1.0;
    run->resting[0] = 0.0;
    run->unmet[0] = 0.0;
    const double v1 = maximum(fabs(run->origin + run->elapsed), fabs(run->origin + run->last_elapsed));
    const double shortest = 4.0 * DBL_EPSILON * v1;
    if (run->dt > shortest && fabs(run->dt + fabs(run->last_elapsed - run->elapsed)) < INFINITY) {
        const double steps = fabs(run->last_elapsed - run->elapsed) / run->dt - maximum(1e-09, 0.5 * shortest / run->dt);
        run->grid_index = 1;
        run->grid_count = (long long)(-floor(-steps));
    } else {
        run->status = status_bad_argument;
    }
    run->lap_began = run->elapsed;
    int finite = 1;
    for (int i = 0; i < 2; i++) finite = finite && fabs(run->y[i]) < INFINITY;
    if (!finite) run->status = status_nonfinite;
    if (lacks_inertia_2(run->p)) run->status = status_singular;
    run->gap_band[0] = 0.0;
    run->fired[0] = 0.0;
    run->events_piece = INFINITY;
    if (run->status == status_ok) {
        run->has_slope = 0;
        for (int i = 0; i < 2; i++) run->y_new[i] = run->y[i];
        restart(run);
        if (run->fired[0] != 0.0) run->fired[0] = 0.0;
        int finite_2 = 1;
        for (int i = 0; i < 2; i++) finite_2 = finite_2 && fabs(run->y[i]) < INFINITY;
        if (!finite_2) {
            // Projecting failed, so keep the state from before.
            for (int i = 0; i < 2; i++) run->y[i] = run->y_new[i];
            run->status = status_nonfinite;
        }
    }
    if (run->status == status_ok) {
        run->status = run->elapsed == run->last_elapsed ? status_done : status_ok;
    }
}

// Prepare to interpolate within the step just taken.
static HOT void fit_interpolant(Run *run) {
    derivative_2(run->y_new, run->p, run->resting, run->slope_new);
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
        for (int i = 0; i < 2; i++) y[i] = run->y_new[i];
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
        const double v2 = minimum(fabs(run->gap_value[0] - run->gap_low[0]), fabs(run->gap_value[0] - run->gap_high[0]));
        const double v3 = run->gap_value[0] + 0.3333333333333333 * (width * run->gap_slope[0]);
        const double v4 = end_value[0] - run->gap_value[0];
        const int v5 = v2 + fabs(v3 - run->gap_value[0]) <= 1e-06 * fabs(v4);
        const double v6 = middle_value[0] + 0.3 * v4;
        const double v7 = end_value[0] - 0.3333333333333333 * (width * end_slope[0]);
        const double v8 = width * (0.14213562373095048 * run->gap_slope[0] - 0.10050506338833469 * end_slope[0]);
        const double v9 = 4.0 * fabs(middle_value[0] - (run->gap_value[0] + 0.3725830020304794 * v4 + v8));
        const double v10 = v9 - 16.0 * DBL_EPSILON * (end_size[0] + fabs(run->gap_value[0]));
        const int v11 = minimum(v3, v7) - v10 < run->gap_low[0] || maximum(v3, v7) + v10 > run->gap_high[0];
        const int v12 = run->gap_value[0] == run->gap_value[0];
        const int v13 = middle_value[0] == middle_value[0];
        const int v14 = end_value[0] == end_value[0];
        const int v15 = (v5 && (v6 < run->gap_low[0] || v6 > run->gap_high[0])) || (!v5 && v11) || ((v12 || v13 || v14) && !(v12 && v13 && v14));
        const int v16 = end_value[0] < run->gap_low[0];
        const int v17 = v16 || end_value[0] > run->gap_high[0];
        const double v18 = ((v16 ? run->gap_low[0] : run->gap_high[0]) - run->gap_value[0]) / v4;
        const double v19 = minimum(share, v5 ? 0.5 : (v18 > 0.0 ? minimum(maximum(v18, 1e-06), 1.0) : 0.001));
        is_clear = is_clear && !v15 && !v17;
        share = v17 ? v19 : share;
        const int crosses = share <= 1.0;
        pieces = pieces + 1;
        if (is_clear || length <= finest) {
            run->events_time = end;
            found = crosses;
            aim = INFINITY;
            caution = 0.001;
            run->events_piece = maximum(run->events_piece, 2.0 * length);
            roundings = is_clear ? 1.0 : 2.0 * roundings;
            run->events_least_piece = length > 1000.0 * run->events_least_piece ? 0.0 : run->events_least_piece;
            run->gap_value[0] = end_value[0];
            run->gap_slope[0] = end_slope[0];
            run->gap_size[0] = end_size[0];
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
    project(run->before_event, run->p, run->unmet, run->resting);
    for (int i = 0; i < 2; i++) after[i] = run->before_event[i];
    int ends_step = run->gap_value[0] < run->gap_low[0] || run->gap_value[0] > run->gap_high[0];
    const double step_end = run->t_new;
    run->t_new = run->events_time;
    if (ends_step || !(run->status == status_ok)) {
        measure_gap(run->before_event, dydt, value, slope, size);
        const int v1 = run->gap_value[0] < run->gap_low[0] || run->gap_value[0] > run->gap_high[0] || run->resting[0] != 0.0;
        const double v2 = DBL_EPSILON * size[0] + DBL_EPSILON * maximum(fabs(run->elapsed), fabs(run->t_new)) * fabs(slope[0]);
        const double v3 = 8.0 * v2;
        run->gap_band[0] = (v1 ? 2.0 * fabs(value[0]) : 0.0) + (v3 < INFINITY ? v3 : 0.0);
        const double progress = fabs(run->t_new - run->elapsed);
        const double v4 = DBL_EPSILON * maximum(fabs(run->elapsed), fabs(run->t_new)) + DBL_EPSILON * DBL_EPSILON * fabs(run->h);
        run->stalls = progress <= 1000.0 * v4 ? run->stalls + 1 : 0;
        run->chatter = progress <= 2e-07 * fabs(run->h) ? run->chatter + 1 : 0;
        run->events_least_piece = 0.0;
        if (run->stalls > 200 || run->chatter > 300000) run->status = status_too_many_events;
        int finite = 1;
        for (int i = 0; i < 2; i++) finite = finite && fabs(after[i]) < INFINITY;
        if (!finite) {
            run->status = status_nonfinite;
            for (int i = 0; i < 2; i++) after[i] = run->before_event[i];
        }
        for (int i = 0; i < 2; i++) run->y_new[i] = after[i];
        ends_step = 1;
    } else {
        run->t_new = step_end;
    }
    return ends_step;
}

// Try a step, or go on to the next event within it.
static inline void proceed(Run *run) {
    int found = 0;
    if (!run->is_scanning) {
        if (!run->has_slope) {
            derivative_2(run->y, run->p, run->resting, run->slope);
            run->has_slope = 1;
        }
        run->grid_time = run->grid_index >= run->grid_count ? run->last_elapsed : run->t_start + (double)run->grid_index * (run->direction * run->dt);
        run->t_new = run->grid_time;
        run->has_new_slope = 0;
        const double whole = run->direction * run->dt;
        const double span = run->t_new - run->elapsed;
        const double rounding = 2.0 * DBL_EPSILON * (fabs(run->elapsed) + fabs(run->t_start) + run->dt);
        run->h = rounding >= fabs(span - whole) ? whole : span;
        for (int i = 0; i < 2; i++) run->y_new[i] = run->y[i];
        method_step(run->y_new, run->h, run->p, run->resting, 1, run->slope);
        if (run->status == status_ok) project(run->y_new, run->p, run->unmet, run->resting);
        int finite = 1;
        for (int i = 0; i < 2; i++) finite = finite && fabs(run->y_new[i]) < INFINITY;
        run->status = run->unmet[0] != 0.0 ? status_singular : (finite ? status_ok : status_nonfinite);
        run->is_scanning = run->status == status_ok;
        if (run->is_scanning) fit_interpolant(run);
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
                if (run->fired[0] != 0.0) run->fired[0] = 0.0;
            }
        }
        if (interrupted || run->events_time == run->t_new) {
            run->is_scanning = 0;
            for (int i = 0; i < 2; i++) run->y[i] = run->y_new[i];
            run->elapsed = run->t_new;
            run->steps = run->steps + 1;
            run->has_slope = run->has_new_slope;
            if (run->has_new_slope) {
                for (int i = 0; i < 2; i++) run->slope[i] = run->slope_new[i];
            }
            run->grid_index = run->grid_index + (run->elapsed == run->grid_time ? 1 : 0);
            if (interrupted) run->lap_effort = run->lap_effort + 8;
            if (interrupted) {
                run->has_slope = 0;
                for (int i = 0; i < 2; i++) run->y_new[i] = run->y[i];
                restart(run);
                if (run->fired[0] != 0.0) run->fired[0] = 0.0;
                int finite = 1;
                for (int i = 0; i < 2; i++) finite = finite && fabs(run->y[i]) < INFINITY;
                if (!finite) {
                    // Projecting failed, so keep the state from before.
                    for (int i = 0; i < 2; i++) run->y[i] = run->y_new[i];
                    run->status = status_nonfinite;
                }
            }
            if (run->status == status_ok) {
                run->status = run->elapsed == run->last_elapsed ? status_done : (run->steps >= 10000000000 ? status_too_many_steps : status_ok);
            }
        }
        run->lap_effort = run->lap_effort + (found && run->is_scanning ? 4 : (!found && run->is_scanning ? 62 : 0));
        run->stops = run->stops + ((found && run->is_scanning) || (!found && run->is_scanning) ? 1 : 0);
        if (run->status == status_ok && run->stops > 10000000000) {
            run->status = status_too_many_steps;
        }
    }
    run->lap_effort = run->lap_effort + 1;
    if (run->status == status_ok && run->lap_effort >= 982318) {
        const double ground = fabs(run->events_time - run->lap_began);
        // A pace that is falling is taken to go on falling as much over the same time.
        const double folds = log(run->lap_ground / ground) * fabs(run->last_elapsed - run->events_time) / ground;
        const double left = fabs(run->last_elapsed - run->events_time) * (folds > 1.0 ? (exp(folds) - 1.0) / folds : 1.0);
        int is_slow = 0;
        const int v1 = (double)(run->steps - run->lap_steps) * left <= (double)(10000000000 - run->steps) * ground;
        is_slow = is_slow || !v1;
        run->lap_steps = run->steps;
        const int v2 = (double)(run->stops - run->lap_stops) * left <= (double)(10000000000 - run->stops) * ground;
        is_slow = is_slow || !v2;
        run->lap_stops = run->stops;
        run->slow_laps = is_slow && ground <= 1.1 * run->lap_ground ? run->slow_laps + 1 : 0;
        run->lap_began = run->events_time;
        run->lap_ground = ground;
        run->lap_effort = 0;
        if (run->slow_laps >= 6) run->status = status_too_many_steps;
    }
    run->t = run->origin + run->elapsed;
}

static inline const double *or_defaults(const double *params) {
    static const double defaults[3] = {1.0, 9.81, 0.8};
    return params ? params : defaults;
}

int bouncing_ball_default_params(double *params) {
    for (int i = 0; i < 3; i++) params[i] = or_defaults(NULL)[i];
    return BOUNCING_BALL_OK;
}

static inline int checked(int status, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        if (status == BOUNCING_BALL_OK && !(values[i] - values[i] == 0.0)) status = BOUNCING_BALL_NONFINITE;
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
    if (status != BOUNCING_BALL_OK) return status;
    for (int i = 0; i < BOUNCING_BALL_NSTATES; i++) y[i] = next[i];
    return BOUNCING_BALL_OK;
}

int bouncing_ball_advance(double *t, double *y, double t1, double dt, const double *params) {
    Run run;
    memset(&run, 0, sizeof run);
    run.t = *t;
    run.t_end = t1;
    run.dt = dt;
    memcpy(run.y, y, sizeof run.y);
    for (int i = 0; i < 3; i++) run.p[i] = or_defaults(params)[i];
    start(&run);
    while (run.status == BOUNCING_BALL_OK) proceed(&run);
    *t = run.t;
    memcpy(y, run.y, sizeof run.y);
    return (int)(run.status < status_ok ? run.status : run.event);
}

int bouncing_ball_outputs(double t, const double *y, const double *params, double *out) {
    (void)t; (void)y; (void)params; (void)out;
    return BOUNCING_BALL_OK;
}

int bouncing_ball_points(double t, const double *y, const double *params, double *out) {
    compute_points(t, y, or_defaults(params), out);
    return checked(BOUNCING_BALL_OK, out, BOUNCING_BALL_NPOINT_VALUES);
}
