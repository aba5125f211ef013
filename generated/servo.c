/* Model servo, exported by modelc. Export it again rather than edit it.
 *
 *     theta'' = (k*i - g*l*m*sin(theta))/(l**2*m)
 *     i' = (V - k*theta' - R*i)/L
 *     z' = 0
 *     V' = 0
 *
 * States:     theta, theta_dot, i, z, V
 * Parameters: m = 0.5, l = 0.3, g = 9.81, k = 0.5, R = 2, L = 0.02, target = 2, Kp = 20, Ki =
 *             40, Kd = 2, Vmax = 12, T = 0.01
 * Events:     sample
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       15 operations in the right-hand side
 * Stack:      1.1 KiB of arrays, at most 12.8 KiB in all
 *
 *     double t = 0, y[SERVO_NSTATES];
 *     servo_initial(NULL, y);
 *     servo_advance(&t, y, 10, 0.01, NULL);
 */
#include "servo.h"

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
    double t, y[5], p[12], t_end, dt, origin, elapsed, last_elapsed, t_start, direction, h,
        t_new, y_new[5], slope[5], slope_new[5], lap_began, lap_ground, term1[5], term2[5],
        term3[5], grid_time, grid_first, fired[1], before_event[5], tick_0_zero, tick_0_period,
        tick_0_number, tick_0_end, tick_0_time, events_time;
    long long status, event, steps, stops, lap_effort, slow_laps, lap_steps, lap_stops,
        grid_index, grid_count;
    int has_slope, has_new_slope, has_sampled, is_scanning;
} Run;
static const int status_ok = SERVO_OK, status_done = 1, status_nonfinite = SERVO_NONFINITE,
    status_singular = SERVO_SINGULAR, status_too_many_steps = SERVO_TOO_MANY_STEPS,
    status_bad_argument = SERVO_BAD_ARGUMENT;

static inline double minimum(double a, double b) {
    return a < b || a != a ? a : b;
}

static inline double maximum(double a, double b) {
    return a > b || a != a ? a : b;
}

// The right-hand side, dy/dt.
static HOT void derivative(const double *y, const double *p, double *dydt) {
    const double theta = y[0], theta_dot = y[1], i = y[2], V = y[4], m = p[0], l = p[1],
        g = p[2], k = p[3], R = p[4], L = p[5];
    const double m_l_squared = m * (l * l);
    dydt[0] = theta_dot;
    dydt[1] = k / m_l_squared * i - m * l * g / m_l_squared * sin(theta);
    dydt[2] = (V - (R * i + k * theta_dot)) / L;
    dydt[3] = 0.0; dydt[4] = 0.0;
}

// Whether a mass is zero.
static inline int lacks_inertia(const double *p) {
    const double m = p[0], l = p[1];
    return m == 0.0 || l == 0.0;
}

static inline int evaluate_rhs(double t, const double *y, const double *p, double *dydt) {
    (void)t;
    derivative(y, p, dydt);
    return lacks_inertia(p) ? status_singular : status_ok;
}

// One step of the classical Runge-Kutta method, in place.
static HOT void method_step(double *y, double dt, const double *p, const double *k1) {
    double k2[5], k3[5], k4[5], stage[5];
    for (int i = 0; i < 5; i++) stage[i] = y[i] + 0.5 * dt * k1[i];
    derivative(stage, p, k2);
    for (int i = 0; i < 5; i++) stage[i] = y[i] + 0.5 * dt * k2[i];
    derivative(stage, p, k3);
    for (int i = 0; i < 5; i++) stage[i] = y[i] + dt * k3[i];
    derivative(stage, p, k4);
    for (int i = 0; i < 5; i++) {
        y[i] = y[i] + dt / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
    }
}

static inline int take_step(double t, double *y, double dt, const double *p) {
    double k1[5];
    (void)t;
    derivative(y, p, k1);
    method_step(y, dt, p, k1);
    return lacks_inertia(p) ? status_singular : status_ok;
}

// The initial values, as declared.
static inline void declared_state(const double *p, double *y) {
    (void)p;
    y[0] = 0.0; y[1] = 0.0; y[2] = 0.0; y[3] = 0.0;
    y[4] = 0.0;
}

static inline void compute_points(double t, const double *y, const double *p, double *out) {
    (void)t;
    const double theta = y[0], l = p[1], target = p[6];
    const double v1 = 1.3 * l;
    out[0] = 0.0; out[1] = 0.0;
    out[2] = l * sin(theta);
    out[3] = -l * cos(theta);
    out[4] = v1 * sin(target);
    out[5] = -v1 * cos(target);
}

// The start and the period of each clock.
static inline void schedules(const double *p, double *out) {
    const double T = p[11];
    out[0] = 0.0;
    out[1] = T;
}

// Settle the modes at a new state, and watch the guards from there.
static inline void restart(Run *run) {
    run->events_time = run->elapsed;
}

// The changes that an event makes to the state.
static inline void reset(const double *y, const double *p, double *after) {
    const double theta = y[0], theta_dot = y[1], z = y[3], target = p[6], Kp = p[7], Ki = p[8],
        Kd = p[9], Vmax = p[10], T = p[11];
    const double target_minus_theta = target - theta;
    after[3] = T * target_minus_theta + z;
    after[4] = maximum(-Vmax, minimum(Vmax, Ki * z + Kp * target_minus_theta - Kd * theta_dot));
}

// Begin a run from the time, state and settings in the record.
static inline void start(Run *run) {
    double schedules_2[2] = {0}, after[5] = {0};
    run->origin = 2.0 * fabs(run->t_end - run->t) <= fabs(run->t) ? run->t : 0.0;
    run->elapsed = run->t - run->origin;
    run->last_elapsed = run->t_end - run->origin;
    run->t_start = run->elapsed;
    run->t_new = run->elapsed;
    run->direction = run->last_elapsed < run->elapsed ? -1.0 : 1.0;
    run->grid_first = run->elapsed;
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
    for (int i = 0; i < 5; i++) finite = finite && fabs(run->y[i]) < INFINITY;
    if (!finite) run->status = status_nonfinite;
    if (lacks_inertia(run->p)) run->status = status_singular;
    run->fired[0] = 0.0;
    schedules(run->p, schedules_2);
    run->tick_0_period = schedules_2[1];
    const double v2 = maximum(fabs(run->origin + run->elapsed), fabs(run->origin + run->last_elapsed));
    if (!(schedules_2[1] > DBL_EPSILON * v2 / 0.25)) {
        run->status = status_bad_argument;
        run->event = 1;
    }
    const double v3 = run->origin + run->elapsed;
    const double v4 = fabs(v3);
    const double v5 = minimum(8.0 * (DBL_EPSILON * (v4 + fabs(schedules_2[0]))), 0.25 * run->tick_0_period);
    const double v6 = maximum(v5, minimum(1000.0 * DBL_EPSILON * v4, 1e-06 * run->tick_0_period)) - run->direction * (v3 - schedules_2[0]);
    const double first = -floor(v6 / run->tick_0_period);
    const double v7 = run->origin + run->last_elapsed;
    const double v8 = fabs(v7);
    const double v9 = minimum(8.0 * (DBL_EPSILON * (v8 + fabs(schedules_2[0]))), 0.25 * run->tick_0_period);
    const double v10 = maximum(v9, minimum(1000.0 * DBL_EPSILON * v8, 1e-06 * run->tick_0_period)) - run->direction * (v7 - schedules_2[0]);
    const double first_2 = -floor(v10 / run->tick_0_period);
    const double first_3 = run->direction > 0.0 ? maximum(first, 0.0) : first;
    const double skipped = run->origin == 0.0 ? 0.0 : first_3;
    run->tick_0_zero = schedules_2[0] + run->direction * skipped * schedules_2[1] - run->origin;
    run->tick_0_number = first_3 - skipped;
    run->tick_0_end = (run->direction > 0.0 ? first_2 : minimum(first_2, 1.0)) - skipped;
    const double time = run->tick_0_zero + run->direction * run->tick_0_number * run->tick_0_period;
    const double v11 = DBL_EPSILON * (fabs(run->origin + run->last_elapsed) + fabs(run->tick_0_zero));
    const int v12 = run->direction * (run->last_elapsed - time) <= minimum(8.0 * v11, 0.25 * run->tick_0_period);
    run->tick_0_time = run->tick_0_number < run->tick_0_end ? (v12 ? run->last_elapsed : time) : INFINITY * run->direction;
    if (run->status == status_ok) {
        run->has_slope = 0;
        restart(run);
        if (run->fired[0] != 0.0) run->fired[0] = 0.0;
    }
    const double v13 = 8.0 * (DBL_EPSILON * (fabs(run->origin + run->elapsed) + fabs(run->tick_0_zero)));
    const int v14 = run->direction * (run->tick_0_time - run->elapsed) <= minimum(v13, 0.25 * run->tick_0_period);
    if (run->status == status_ok && v14) {
        for (int i = 0; i < 5; i++) run->before_event[i] = run->y[i];
        for (int i = 0; i < 5; i++) after[i] = run->y[i];
        const double v15 = 8.0 * (DBL_EPSILON * (fabs(run->origin + run->elapsed) + fabs(run->tick_0_zero)));
        const int is_due = run->direction * (run->tick_0_time - run->elapsed) <= minimum(v15, 0.25 * run->tick_0_period);
        if (is_due) {
            run->tick_0_number = run->tick_0_number + 1.0;
            const double time_2 = run->tick_0_zero + run->direction * run->tick_0_number * run->tick_0_period;
            const double v16 = DBL_EPSILON * (fabs(run->origin + run->last_elapsed) + fabs(run->tick_0_zero));
            const int v17 = run->direction * (run->last_elapsed - time_2) <= minimum(8.0 * v16, 0.25 * run->tick_0_period);
            run->tick_0_time = run->tick_0_number < run->tick_0_end ? (v17 ? run->last_elapsed : time_2) : INFINITY * run->direction;
            run->has_sampled = 1;
        }
        if (is_due) {
            run->fired[0] = 1.0;
            reset(run->before_event, run->p, after);
        }
        int finite_2 = 1;
        for (int i = 0; i < 5; i++) finite_2 = finite_2 && fabs(after[i]) < INFINITY;
        if (!finite_2) {
            run->status = status_nonfinite;
            for (int i = 0; i < 5; i++) after[i] = run->before_event[i];
        }
        for (int i = 0; i < 5; i++) run->y[i] = after[i];
        run->has_slope = 0;
        restart(run);
        if (run->fired[0] != 0.0) run->fired[0] = 0.0;
    }
    if (run->has_sampled) {
        run->grid_first = run->elapsed;
        const double v18 = maximum(fabs(run->origin + run->elapsed), fabs(run->origin + run->last_elapsed));
        const double shortest_2 = 4.0 * DBL_EPSILON * v18;
        if (run->dt > shortest_2 && fabs(run->dt + fabs(run->last_elapsed - run->elapsed)) < INFINITY) {
            const double steps = fabs(run->last_elapsed - run->elapsed) / run->dt - maximum(1e-09, 0.5 * shortest_2 / run->dt);
            run->grid_index = 1;
            run->grid_count = (long long)(-floor(-steps));
        } else {
            run->status = status_bad_argument;
        }
        run->has_sampled = 0;
    }
    if (run->status == status_ok) {
        run->status = run->elapsed == run->last_elapsed ? status_done : status_ok;
    }
}

// Prepare to interpolate within the step just taken.
static HOT void fit_interpolant(Run *run) {
    derivative(run->y_new, run->p, run->slope_new);
    run->has_new_slope = 1;
    for (int i = 0; i < 5; i++) {
        const double v1 = run->y_new[i] - run->y[i];
        const double v2 = run->h * run->slope[i] - v1;
        const double v3 = v1 - run->h * run->slope_new[i] - v2;
        run->term1[i] = v1;
        run->term2[i] = v2;
        run->term3[i] = fabs(v3) < INFINITY ? v3 : 0.0;
    }
}

// Look ahead until a guard leaves its interval.
static inline int scan_events(Run *run, double until) {
    run->events_time = until;
    return 0;
}

// The state and its rate at a time within the step just taken.
static inline void interpolate(Run *run, double time, double *y, double *dydt) {
    const double inverse = 1.0 / run->h;
    const double theta = (time - run->elapsed) * inverse;
    for (int i = 0; i < 5; i++) {
        const double v1 = 1.0 - theta;
        const double v2 = run->term2[i] + theta * run->term3[i];
        const double v3 = run->term1[i] + v1 * v2;
        y[i] = run->y[i] + theta * v3;
        dydt[i] = (v3 + theta * (v1 * run->term3[i] - v2)) * inverse;
    }
    if (time == run->t_new) {
        for (int i = 0; i < 5; i++) y[i] = run->y_new[i];
    }
}

// Fire the events found; true if that ends the step.
static inline int handle_events(Run *run) {
    double dydt[5] = {0}, after[5] = {0};
    interpolate(run, run->events_time, run->before_event, dydt);
    for (int i = 0; i < 5; i++) after[i] = run->before_event[i];
    int ends_step = 0;
    const double step_end = run->t_new;
    run->t_new = run->events_time;
    const double v1 = DBL_EPSILON * (fabs(run->origin + run->events_time) + fabs(run->tick_0_zero));
    const int is_due = run->direction * (run->tick_0_time - run->events_time) <= minimum(8.0 * v1, 0.25 * run->tick_0_period);
    if (is_due) {
        run->tick_0_number = run->tick_0_number + 1.0;
        const double time = run->tick_0_zero + run->direction * run->tick_0_number * run->tick_0_period;
        const double v2 = DBL_EPSILON * (fabs(run->origin + run->last_elapsed) + fabs(run->tick_0_zero));
        const int v3 = run->direction * (run->last_elapsed - time) <= minimum(8.0 * v2, 0.25 * run->tick_0_period);
        run->tick_0_time = run->tick_0_number < run->tick_0_end ? (v3 ? run->last_elapsed : time) : INFINITY * run->direction;
        run->has_sampled = 1;
    }
    if (is_due) {
        run->fired[0] = 1.0;
        reset(run->before_event, run->p, after);
        ends_step = 1;
    }
    if (ends_step || !(run->status == status_ok)) {
        int finite = 1;
        for (int i = 0; i < 5; i++) finite = finite && fabs(after[i]) < INFINITY;
        if (!finite) {
            run->status = status_nonfinite;
            for (int i = 0; i < 5; i++) after[i] = run->before_event[i];
        }
        for (int i = 0; i < 5; i++) run->y_new[i] = after[i];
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
        run->grid_time = run->grid_index >= run->grid_count ? run->last_elapsed : run->grid_first + (double)run->grid_index * (run->direction * run->dt);
        run->t_new = run->grid_time;
        const double v1 = 8.0 * (DBL_EPSILON * (fabs(run->origin + run->t_new) + fabs(run->tick_0_zero)));
        const int v2 = run->direction * (run->tick_0_time - run->t_new) <= minimum(v1, 0.25 * run->tick_0_period);
        run->t_new = v2 ? run->tick_0_time : run->t_new;
        run->has_new_slope = 0;
        const double whole = run->direction * run->dt;
        const double span = run->t_new - run->elapsed;
        const double rounding = 2.0 * DBL_EPSILON * (fabs(run->elapsed) + fabs(run->t_start) + run->dt);
        run->h = rounding >= fabs(span - whole) ? whole : span;
        for (int i = 0; i < 5; i++) run->y_new[i] = run->y[i];
        method_step(run->y_new, run->h, run->p, run->slope);
        int finite = 1;
        for (int i = 0; i < 5; i++) finite = finite && fabs(run->y_new[i]) < INFINITY;
        run->status = finite ? status_ok : status_nonfinite;
        run->is_scanning = run->status == status_ok;
        if (run->is_scanning) fit_interpolant(run);
    }
    if (run->is_scanning) {
        scan_events(run, run->t_new);
        found = 0;
    }
    if (run->is_scanning) {
        const double v3 = DBL_EPSILON * (fabs(run->origin + run->events_time) + fabs(run->tick_0_zero));
        const int v4 = run->direction * (run->tick_0_time - run->events_time) <= minimum(8.0 * v3, 0.25 * run->tick_0_period);
        found = found || v4;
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
            for (int i = 0; i < 5; i++) run->y[i] = run->y_new[i];
            run->elapsed = run->t_new;
            run->steps = run->steps + 1;
            run->has_slope = run->has_new_slope;
            if (run->has_new_slope) {
                for (int i = 0; i < 5; i++) run->slope[i] = run->slope_new[i];
            }
            const double v5 = 8.0 * DBL_EPSILON * fabs(run->origin + run->elapsed);
            const double v6 = 0.25 * run->dt;
            run->grid_index = run->grid_index + (fabs(run->elapsed - run->grid_time) <= (v5 < v6 ? v5 : v6) ? 1 : 0);
            if (interrupted) run->lap_effort = run->lap_effort + 8;
            if (interrupted) {
                run->has_slope = 0;
                restart(run);
                if (run->fired[0] != 0.0) run->fired[0] = 0.0;
            }
            if (run->has_sampled) {
                run->grid_first = run->elapsed;
                const double v7 = maximum(fabs(run->origin + run->elapsed), fabs(run->origin + run->last_elapsed));
                const double shortest = 4.0 * DBL_EPSILON * v7;
                if (run->dt > shortest && fabs(run->dt + fabs(run->last_elapsed - run->elapsed)) < INFINITY) {
                    const double steps = fabs(run->last_elapsed - run->elapsed) / run->dt - maximum(1e-09, 0.5 * shortest / run->dt);
                    run->grid_index = 1;
                    run->grid_count = (long long)(-floor(-steps));
                } else {
                    run->status = status_bad_argument;
                }
                run->has_sampled = 0;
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
    if (run->status == status_ok && run->lap_effort >= 902527) {
        const double ground = fabs(run->events_time - run->lap_began);
        // A pace that is falling is taken to go on falling as much over the same time.
        const double folds = log(run->lap_ground / ground) * fabs(run->last_elapsed - run->events_time) / ground;
        const double left = fabs(run->last_elapsed - run->events_time) * (folds > 1.0 ? (exp(folds) - 1.0) / folds : 1.0);
        int is_slow = 0;
        const int v8 = (double)(run->steps - run->lap_steps) * left <= (double)(10000000000 - run->steps) * ground;
        is_slow = is_slow || !v8;
        run->lap_steps = run->steps;
        const int v9 = (double)(run->stops - run->lap_stops) * left <= (double)(10000000000 - run->stops) * ground;
        is_slow = is_slow || !v9;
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
    static const double defaults[12] = {0.5, 0.3, 9.81, 0.5, 2.0, 0.02, 2.0, 20.0, 40.0, 2.0, 12.0, 0.01};
    return params ? params : defaults;
}

int servo_default_params(double *params) {
    for (int i = 0; i < 12; i++) params[i] = or_defaults(NULL)[i];
    return SERVO_OK;
}

static inline int checked(int status, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        if (status == SERVO_OK && !(values[i] - values[i] == 0.0)) status = SERVO_NONFINITE;
    }
    return status;
}

int servo_initial(const double *params, double *y) {
    declared_state(or_defaults(params), y);
    return checked(SERVO_OK, y, SERVO_NSTATES);
}

int servo_rhs(double t, const double *y, const double *params, double *dydt) {
    double state[SERVO_NSTATES];
    memcpy(state, y, sizeof state);  // y may be dydt
    return checked(evaluate_rhs(t, state, or_defaults(params), dydt), dydt, SERVO_NSTATES);
}

int servo_step(double t, double *y, double dt, const double *params) {
    double next[SERVO_NSTATES];
    for (int i = 0; i < SERVO_NSTATES; i++) next[i] = y[i];
    const int status = checked(take_step(t, next, dt, or_defaults(params)), next, SERVO_NSTATES);
    if (status != SERVO_OK) return status;
    for (int i = 0; i < SERVO_NSTATES; i++) y[i] = next[i];
    return SERVO_OK;
}

int servo_advance(double *t, double *y, double t1, double dt, const double *params) {
    Run run;
    memset(&run, 0, sizeof run);
    run.t = *t;
    run.t_end = t1;
    run.dt = dt;
    memcpy(run.y, y, sizeof run.y);
    for (int i = 0; i < 12; i++) run.p[i] = or_defaults(params)[i];
    start(&run);
    while (run.status == SERVO_OK) proceed(&run);
    *t = run.t;
    memcpy(y, run.y, sizeof run.y);
    return (int)(run.status < status_ok ? run.status : run.event);
}

int servo_outputs(double t, const double *y, const double *params, double *out) {
    (void)t; (void)y; (void)params; (void)out;
    return SERVO_OK;
}

int servo_points(double t, const double *y, const double *params, double *out) {
    compute_points(t, y, or_defaults(params), out);
    return checked(SERVO_OK, out, SERVO_NPOINT_VALUES);
}
