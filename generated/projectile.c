/* Model projectile, exported by modelc. Export it again rather than edit it.
 *
 *     x'' = 0
 *     y'' = -g
 *
 * States:     x, y, x_dot, y_dot
 * Parameters: m = 1, g = 9.81, v0 = 20, angle = 0.785398163397
 * Events:     landing
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       0 operations in the right-hand side
 * Stack:      1.0 KiB of arrays, at most 12.4 KiB in all
 *
 *     double t = 0, y[PROJECTILE_NSTATES];
 *     projectile_initial(NULL, y);
 *     projectile_advance(&t, y, 10, 0.01, NULL);
 */
#include "projectile.h"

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
    double t, y[4], p[4], t_end, dt, origin, elapsed, last_elapsed, t_start, direction, h,
        t_new, y_new[4], slope[4], slope_new[4], lap_began, lap_ground, term1[4], term2[4],
        term3[4], grid_time, fired[1], before_event[4], crossing_value[1], crossing_slope[1],
        crossing_size[1], crossing_low[1], crossing_high[1], crossing_band[1], crossing_side[1],
        crossing_heading[1], events_time, events_piece, events_least_piece;
    long long status, event, steps, stops, lap_effort, slow_laps, lap_steps, lap_stops,
        grid_index, grid_count, events_slow_scans;
    int has_slope, has_new_slope, is_scanning;
} Run;
static const int status_ok = PROJECTILE_OK, status_done = 1, status_stopped = 2,
    status_nonfinite = PROJECTILE_NONFINITE, status_singular = PROJECTILE_SINGULAR,
    status_too_many_steps = PROJECTILE_TOO_MANY_STEPS,
    status_too_many_events = PROJECTILE_TOO_MANY_EVENTS,
    status_bad_argument = PROJECTILE_BAD_ARGUMENT;

static inline double maximum(double a, double b) {
    return a > b || a != a ? a : b;
}

static inline double sign_of(double a) {
    return a > 0.0 ? 1.0 : (a < 0.0 ? -1.0 : a);
}

static inline double minimum(double a, double b) {
    return a < b || a != a ? a : b;
}

// The right-hand side, dy/dt.
static HOT void derivative(const double *y, const double *p, double *dydt) {
    const double x_dot = y[2], y_dot = y[3], g = p[1];
    dydt[0] = x_dot;
    dydt[1] = y_dot;
    dydt[2] = 0.0;
    dydt[3] = -g;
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

// One step of the classical Runge-Kutta method, in place.
static HOT void method_step(double *y, double dt, const double *p, const double *k1) {
    double k2[4], k3[4], k4[4], stage[4];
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
    double k1[4];
    (void)t;
    derivative(y, p, k1);
    method_step(y, dt, p, k1);
    return lacks_inertia(p) ? status_singular : status_ok;
}

// The initial values, as declared.
static inline void declared_state(const double *p, double *y) {
    const double v0 = p[2], angle = p[3];
    y[0] = 0.0; y[1] = 0.0;
    y[2] = v0 * cos(angle);
    y[3] = v0 * sin(angle);
}

static inline void compute_points(double t, const double *y, const double *p, double *out) {
    (void)t; (void)p;
    const double x = y[0], y_2 = y[1];
    out[0] = x;
    out[1] = y_2;
}

// Each guard's value, slope and size.
static inline void measure_crossing(const double *y, const double *dydt, double *value, double *slope, double *size) {
    const double y_2 = y[1];
    value[0] = y_2;
    slope[0] = dydt[1];
    size[0] = fabs(y_2);
}

// Each guard, or for one that is held, the load that holds it.
static HOT void watch(const double *y, const double *dydt, double *crossing_value, double *crossing_slope, double *crossing_size) {
    measure_crossing(y, dydt, crossing_value, crossing_slope, crossing_size);
}

// Settle the modes at a new state, and watch the guards from there.
static inline void restart(Run *run) {
    derivative(run->y, run->p, run->slope);
    watch(run->y, run->slope, run->crossing_value, run->crossing_slope, run->crossing_size);
    run->events_time = run->elapsed;
    run->events_piece = INFINITY;
    const double v1 = DBL_EPSILON * maximum(fabs(run->elapsed), fabs(run->t_new)) * fabs(run->crossing_slope[0]);
    const double v2 = 8.0 * (DBL_EPSILON * run->crossing_size[0] + v1);
    run->crossing_band[0] = maximum(run->crossing_band[0], v2 < INFINITY ? v2 : 0.0);
    const int v3 = fabs(run->crossing_value[0]) <= run->crossing_band[0] && run->crossing_side[0] * run->crossing_value[0] <= 0.0;
    run->crossing_side[0] = v3 || run->crossing_value[0] != run->crossing_value[0] ? 0.0 : sign_of(run->crossing_value[0]);
    run->crossing_heading[0] = 0.0;
    const int v4 = run->crossing_side[0] > 0.0;
    const int v5 = run->crossing_side[0] < 0.0;
    run->crossing_low[0] = v4 ? DBL_MIN : (v5 ? -INFINITY : -run->crossing_band[0]);
    run->crossing_high[0] = v5 ? -DBL_MIN : (v4 ? INFINITY : run->crossing_band[0]);
}

// Begin a run from the time, state and settings in the record.
static inline void start(Run *run) {
    run->origin = 2.0 * fabs(run->t_end - run->t) <= fabs(run->t) ? run->t : 0.0;
    run->elapsed = run->t - run->origin;
    run->last_elapsed = run->t_end - run->origin;
    run->t_start = run->elapsed;
    run->t_new = run->elapsed;
    run->direction = run->last_elapsed < run->elapsed ? -1.0 : 1.0;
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
    for (int i = 0; i < 4; i++) finite = finite && fabs(run->y[i]) < INFINITY;
    if (!finite) run->status = status_nonfinite;
    if (lacks_inertia(run->p)) run->status = status_singular;
    run->crossing_band[0] = 0.0;
    run->crossing_side[0] = 0.0;
    run->crossing_heading[0] = 0.0;
    run->fired[0] = 0.0;
    run->events_piece = INFINITY;
    if (run->status == status_ok) {
        run->has_slope = 0;
        restart(run);
        if (run->fired[0] != 0.0) run->fired[0] = 0.0;
    }
    if (run->status == status_ok) {
        run->status = run->elapsed == run->last_elapsed ? status_done : status_ok;
    }
}

// Prepare to interpolate within the step just taken.
static HOT void fit_interpolant(Run *run) {
    derivative(run->y_new, run->p, run->slope_new);
    run->has_new_slope = 1;
    for (int i = 0; i < 4; i++) {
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
    for (int i = 0; i < 4; i++) {
        const double v1 = 1.0 - theta;
        const double v2 = run->term2[i] + theta * run->term3[i];
        const double v3 = run->term1[i] + v1 * v2;
        y[i] = run->y[i] + theta * v3;
        dydt[i] = (v3 + theta * (v1 * run->term3[i] - v2)) * inverse;
    }
    if (time == run->t_new) {
        for (int i = 0; i < 4; i++) y[i] = run->y_new[i];
    }
}

// What is watched, at a time within the step.
static inline void probe(Run *run, double time, double *crossing_value, double *crossing_slope, double *crossing_size) {
    double y[4] = {0}, dydt[4] = {0};
    interpolate(run, time, y, dydt);
    watch(y, dydt, crossing_value, crossing_slope, crossing_size);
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
        const double v2 = minimum(fabs(run->crossing_value[0] - run->crossing_low[0]), fabs(run->crossing_value[0] - run->crossing_high[0]));
        const double v3 = run->crossing_value[0] + 0.3333333333333333 * (width * run->crossing_slope[0]);
        const double v4 = end_value[0] - run->crossing_value[0];
        const int v5 = v2 + fabs(v3 - run->crossing_value[0]) <= 1e-06 * fabs(v4);
        const double v6 = middle_value[0] + 0.3 * v4;
        const double v7 = end_value[0] - 0.3333333333333333 * (width * end_slope[0]);
        const double v8 = 0.14213562373095048 * run->crossing_slope[0] - 0.10050506338833469 * end_slope[0];
        const double v9 = middle_value[0] - (run->crossing_value[0] + 0.3725830020304794 * v4 + width * v8);
        const double v10 = 4.0 * fabs(v9) - 16.0 * DBL_EPSILON * (end_size[0] + fabs(run->crossing_value[0]));
        const int v11 = minimum(v3, v7) - v10 < run->crossing_low[0] || maximum(v3, v7) + v10 > run->crossing_high[0];
        const int v12 = (v5 && (v6 < run->crossing_low[0] || v6 > run->crossing_high[0])) || (!v5 && v11);
        const int v13 = run->crossing_value[0] == run->crossing_value[0];
        const int v14 = middle_value[0] == middle_value[0];
        const int v15 = end_value[0] == end_value[0];
        const int v16 = end_value[0] < run->crossing_low[0];
        const int v17 = v16 || end_value[0] > run->crossing_high[0];
        const double v18 = (v16 ? run->crossing_low[0] : run->crossing_high[0]) - run->crossing_value[0];
        const double v19 = v18 / v4;
        const double v20 = minimum(share, v5 ? 0.5 : (v19 > 0.0 ? minimum(maximum(v19, 1e-06), 1.0) : 0.001));
        is_clear = is_clear && !(v12 || ((v13 || v14 || v15) && !(v13 && v14 && v15))) && !v17;
        share = v17 ? v20 : share;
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
            run->crossing_value[0] = end_value[0];
            run->crossing_slope[0] = end_slope[0];
            run->crossing_size[0] = end_size[0];
            if (bracket < INFINITY && length > finest) {
                // Near a crossing, Newton's method converges faster than the secant.
                double soonest = INFINITY;
                const double v21 = run->direction * run->crossing_slope[0];
                const double v22 = (v21 < 0.0 ? run->crossing_low[0] : run->crossing_high[0]) - run->crossing_value[0];
                const double v23 = v22 / v21;
                soonest = v23 >= 0.0 && soonest > v23 ? v23 : soonest;
                aim = soonest < 0.2 * length ? soonest * (1.0 - soonest / bracket) - 0.5 * finest : INFINITY;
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
    const int v24 = pieces == 500 && fabs(run->events_time - began) / 500.0 < 1e-07 * fabs(run->h);
    run->events_slow_scans = v24 ? run->events_slow_scans + 1 : 0;
    if (run->events_slow_scans > 50) {
        // No piece of a guard that is all rounding is clear, so force longer ones.
        run->events_least_piece = minimum(4.0 * (fabs(run->events_time - began) / 500.0), 1e-07 * fabs(run->h));
    }
    return found;
}

// Fire the events found; true if that ends the step.
static inline int handle_events(Run *run) {
    double dydt[4] = {0}, after[4] = {0}, earlier_value[1] = {0}, earlier_slope[1] = {0};
    double earlier_size[1] = {0};
    interpolate(run, run->events_time, run->before_event, dydt);
    for (int i = 0; i < 4; i++) after[i] = run->before_event[i];
    int ends_step = 0;
    const double step_end = run->t_new;
    run->t_new = run->events_time;
    const double side = run->crossing_side[0];
    const double v1 = DBL_EPSILON * maximum(fabs(run->elapsed), fabs(run->t_new)) * fabs(run->crossing_slope[0]);
    const double v2 = 8.0 * (DBL_EPSILON * run->crossing_size[0] + v1);
    const double near = v2 < INFINITY ? v2 : 0.0;
    const int v3 = run->crossing_value[0] < run->crossing_low[0] || run->crossing_value[0] > run->crossing_high[0];
    const int v4 = near >= fabs(run->crossing_value[0]) && side * run->direction * run->crossing_slope[0] < 0.0;
    const int crosses = side != 0.0 && (v3 || v4);
    const int fires = crosses && -side <= 0.0;
    if (crosses) {
        int is_pole = 0;
        if (side * run->direction * run->crossing_slope[0] > 0.0) {
            // It changed sign against its slope: by rounding, or through a pole.
            measure_crossing(run->y, run->slope, earlier_value, earlier_slope, earlier_size);
            const double v5 = DBL_EPSILON * maximum(fabs(run->elapsed), fabs(run->t_new)) * fabs(earlier_slope[0]);
            const double v6 = 8.0 * (DBL_EPSILON * earlier_size[0] + v5);
            is_pole = fabs(run->crossing_value[0]) > fabs(earlier_value[0]) + 1000.0 * (v6 < INFINITY ? v6 : 0.0);
        }
        const double v7 = fabs(run->crossing_value[0]);
        const int v8 = v7 <= 4.0 * near + DBL_MIN && !is_pole;
        run->crossing_side[0] = v8 ? 0.0 : -side;
        run->crossing_band[0] = (v8 ? 2.0 * v7 : 0.0) + (is_pole ? 0.0 : near);
        run->crossing_heading[0] = 0.0;
    } else {
        if (run->crossing_value[0] < run->crossing_low[0] || run->crossing_value[0] > run->crossing_high[0]) {
            if (run->crossing_heading[0] * run->crossing_value[0] < 0.0 && -run->crossing_heading[0] <= 0.0) {
                // It came out on the wrong side, so it turned within rounding: Zeno's limit.
                run->status = status_too_many_events;
                run->event = 1;
            }
            run->crossing_side[0] = sign_of(run->crossing_value[0]);
            run->crossing_heading[0] = 0.0; run->crossing_band[0] = 0.0;
        }
    }
    const int v9 = run->crossing_side[0] > 0.0;
    const int v10 = run->crossing_side[0] < 0.0;
    run->crossing_low[0] = v9 ? DBL_MIN : (v10 ? -INFINITY : -run->crossing_band[0]);
    run->crossing_high[0] = v10 ? -DBL_MIN : (v9 ? INFINITY : run->crossing_band[0]);
    if (fires) {
        run->fired[0] = 1.0;
        if (run->status == status_ok) {
            run->status = status_stopped;
            run->event = 1;
        }
    }
    if (ends_step || !(run->status == status_ok)) {
        int finite = 1;
        for (int i = 0; i < 4; i++) finite = finite && fabs(after[i]) < INFINITY;
        if (!finite) {
            run->status = status_nonfinite;
            for (int i = 0; i < 4; i++) after[i] = run->before_event[i];
        }
        for (int i = 0; i < 4; i++) run->y_new[i] = after[i];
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
            derivative(run->y, run->p, run->slope);
            run->has_slope = 1;
        }
        run->grid_time = run->grid_index >= run->grid_count ? run->last_elapsed : run->t_start + (double)run->grid_index * (run->direction * run->dt);
        run->t_new = run->grid_time;
        run->has_new_slope = 0;
        const double whole = run->direction * run->dt;
        const double span = run->t_new - run->elapsed;
        const double rounding = 2.0 * DBL_EPSILON * (fabs(run->elapsed) + fabs(run->t_start) + run->dt);
        run->h = rounding >= fabs(span - whole) ? whole : span;
        for (int i = 0; i < 4; i++) run->y_new[i] = run->y[i];
        method_step(run->y_new, run->h, run->p, run->slope);
        int finite = 1;
        for (int i = 0; i < 4; i++) finite = finite && fabs(run->y_new[i]) < INFINITY;
        run->status = finite ? status_ok : status_nonfinite;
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
            for (int i = 0; i < 4; i++) run->y[i] = run->y_new[i];
            run->elapsed = run->t_new;
            run->steps = run->steps + 1;
            run->has_slope = run->has_new_slope;
            if (run->has_new_slope) {
                for (int i = 0; i < 4; i++) run->slope[i] = run->slope_new[i];
            }
            run->grid_index = run->grid_index + (run->elapsed == run->grid_time ? 1 : 0);
            if (interrupted) run->lap_effort = run->lap_effort + 8;
            if (interrupted) {
                run->has_slope = 0;
                restart(run);
                if (run->fired[0] != 0.0) run->fired[0] = 0.0;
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
    if (run->status == status_ok && run->lap_effort >= 970873) {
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
    static const double defaults[4] = {1.0, 9.81, 20.0, 0.7853981633974483};
    return params ? params : defaults;
}

int projectile_default_params(double *params) {
    for (int i = 0; i < 4; i++) params[i] = or_defaults(NULL)[i];
    return PROJECTILE_OK;
}

static inline int checked(int status, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        if (status == PROJECTILE_OK && !(values[i] - values[i] == 0.0)) status = PROJECTILE_NONFINITE;
    }
    return status;
}

int projectile_initial(const double *params, double *y) {
    declared_state(or_defaults(params), y);
    return checked(PROJECTILE_OK, y, PROJECTILE_NSTATES);
}

int projectile_rhs(double t, const double *y, const double *params, double *dydt) {
    double state[PROJECTILE_NSTATES];
    memcpy(state, y, sizeof state);  // y may be dydt
    return checked(evaluate_rhs(t, state, or_defaults(params), dydt), dydt, PROJECTILE_NSTATES);
}

int projectile_step(double t, double *y, double dt, const double *params) {
    double next[PROJECTILE_NSTATES];
    for (int i = 0; i < PROJECTILE_NSTATES; i++) next[i] = y[i];
    const int status = checked(take_step(t, next, dt, or_defaults(params)), next, PROJECTILE_NSTATES);
    if (status != PROJECTILE_OK) return status;
    for (int i = 0; i < PROJECTILE_NSTATES; i++) y[i] = next[i];
    return PROJECTILE_OK;
}

int projectile_advance(double *t, double *y, double t1, double dt, const double *params) {
    Run run;
    memset(&run, 0, sizeof run);
    run.t = *t;
    run.t_end = t1;
    run.dt = dt;
    memcpy(run.y, y, sizeof run.y);
    for (int i = 0; i < 4; i++) run.p[i] = or_defaults(params)[i];
    start(&run);
    while (run.status == PROJECTILE_OK) proceed(&run);
    *t = run.t;
    memcpy(y, run.y, sizeof run.y);
    return (int)(run.status < status_ok ? run.status : run.event);
}

int projectile_outputs(double t, const double *y, const double *params, double *out) {
    (void)t; (void)y; (void)params; (void)out;
    return PROJECTILE_OK;
}

int projectile_points(double t, const double *y, const double *params, double *out) {
    compute_points(t, y, or_defaults(params), out);
    return checked(PROJECTILE_OK, out, PROJECTILE_NPOINT_VALUES);
}
