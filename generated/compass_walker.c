/* Model compass_walker, exported by modelc. Export it again rather than edit it.
 *
 *     theta'' = -sin(gamma - theta)
 *     phi'' = sin(phi)*theta'**2 - sin(gamma - theta) - sin(phi)*cos(gamma - theta)
 *     s' = 0
 *
 * States:     theta, phi, theta_dot, phi_dot, s
 * Parameters: gamma = 0.009
 * Events:     strike, fall
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       8 operations in the right-hand side
 * Stack:      2.0 KiB of arrays, at most 18.7 KiB in all
 *
 *     double t = 0, y[COMPASS_WALKER_NSTATES];
 *     compass_walker_initial(NULL, y);
 *     compass_walker_advance(&t, y, 10, 0.01, NULL);
 */
#include "compass_walker.h"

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
    double t, y[5], p[1], t_end, dt, origin, elapsed, last_elapsed, t_start, direction, h,
        t_new, y_new[5], slope[5], slope_new[5], lap_began, lap_ground, term1[5], term2[5],
        term3[5], grid_time, fired[2], before_event[5], crossing_value[2], crossing_slope[2],
        crossing_size[2], crossing_low[2], crossing_high[2], crossing_band[2], crossing_side[2],
        crossing_heading[2], events_time, events_piece, events_least_piece, last_event;
    long long status, event, steps, stops, lap_effort, slow_laps, lap_steps, lap_stops,
        grid_index, grid_count, events_slow_scans, stalls, chatter;
    int has_slope, has_new_slope, is_scanning;
} Run;
static const int status_ok = COMPASS_WALKER_OK, status_done = 1, status_stopped = 2,
    status_nonfinite = COMPASS_WALKER_NONFINITE,
    status_too_many_steps = COMPASS_WALKER_TOO_MANY_STEPS,
    status_too_many_events = COMPASS_WALKER_TOO_MANY_EVENTS,
    status_bad_argument = COMPASS_WALKER_BAD_ARGUMENT;

static const double tape[12] = {0.0, 1.0, 1.0, 2.0, 1.0, 1.0, 0.0, 1.0, 2.0, 2.0, 2.0, 0.0};

static const double root_slots[2] = {1.0, 2.0};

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
    const double theta = y[0], phi = y[1], theta_dot = y[2], phi_dot = y[3], gamma = p[0];
    const double gamma_minus_theta = gamma - theta;
    const double sin_gamma_minus_theta = sin(gamma_minus_theta);
    const double v1 = sin_gamma_minus_theta - (theta_dot * theta_dot - cos(gamma_minus_theta)) * sin(phi);
    dydt[0] = theta_dot;
    dydt[1] = phi_dot;
    dydt[2] = -sin_gamma_minus_theta;
    dydt[3] = -v1;
    dydt[4] = 0.0;
}

static inline int evaluate_rhs(double t, const double *y, const double *p, double *dydt) {
    (void)t;
    derivative(y, p, dydt);
    return status_ok;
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
    return status_ok;
}

// The initial values, as declared.
static inline void declared_state(const double *p, double *y) {
    const double gamma = p[0];
    const double v1 = pow(gamma, 0.3333333333333333);
    const double v2 = 1.941912 * v1 - 0.541674 * gamma;
    const double v3 = 1.345974644911 * gamma - 1.0148461240680002 * v1;
    y[0] = 0.970956 * v1 - 0.270837 * gamma;
    y[1] = v2;
    y[2] = v3;
    y[3] = (1.0 - cos(v2)) * v3;
    y[4] = 0.0;
}

static inline void compute_points(double t, const double *y, const double *p, double *out) {
    (void)t;
    const double theta = y[0], phi = y[1], s = y[4], gamma = p[0];
    const double cos_gamma = cos(gamma);
    const double sin_gamma = sin(gamma);
    const double cos_theta = cos(theta);
    const double phi_minus_theta = phi - theta;
    const double v1 = cos_theta - cos(phi_minus_theta);
    const double sin_theta = sin(theta);
    const double v2 = s - (sin(phi_minus_theta) + sin_theta);
    const double s_minus_sin_theta = s - sin_theta;
    out[0] = cos_gamma * s;
    out[1] = -sin_gamma * s;
    out[2] = sin_gamma * v1 + cos_gamma * v2;
    out[3] = cos_gamma * v1 - sin_gamma * v2;
    out[4] = cos_gamma * s_minus_sin_theta + sin_gamma * cos_theta;
    out[5] = cos_gamma * cos_theta - sin_gamma * s_minus_sin_theta;
}

// Each guard's value, slope and size.
static inline void measure_crossing(const double *y, const double *dydt, double *value, double *slope, double *size) {
    const double theta = y[0], phi = y[1];
    const double v1 = 2.0 * theta;
    const double cos_theta = cos(theta);
    const double sin_theta = sin(theta);
    const double abs_theta = fabs(theta);
    value[0] = phi - v1;
    value[1] = cos_theta;
    slope[0] = dydt[1] - 2.0 * dydt[0];
    slope[1] = -dydt[0] * sin_theta;
    size[0] = fabs(phi) + (fabs(v1) + fabs(2.0 * abs_theta));
    size[1] = fabs(cos_theta) + fabs(-abs_theta * sin_theta);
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
    for (int i = 0; i < 2; i++) {
        const double v1 = DBL_EPSILON * maximum(fabs(run->elapsed), fabs(run->t_new)) * fabs(run->crossing_slope[i]);
        const double v2 = 8.0 * (DBL_EPSILON * run->crossing_size[i] + v1);
        run->crossing_band[i] = maximum(run->crossing_band[i], v2 < INFINITY ? v2 : 0.0);
        const int v3 = fabs(run->crossing_value[i]) <= run->crossing_band[i] && run->crossing_side[i] * run->crossing_value[i] <= 0.0;
        run->crossing_side[i] = v3 || run->crossing_value[i] != run->crossing_value[i] ? 0.0 : sign_of(run->crossing_value[i]);
        const int v4 = fabs(run->crossing_value[i]) <= run->crossing_band[i] && run->crossing_side[i] * run->crossing_value[i] <= 0.0;
        const int v5 = fabs(run->crossing_heading[i]) > 1.0 && run->crossing_heading[i] * (run->direction * run->crossing_slope[i]) < 0.0;
        const double v6 = (v5 ? -(run->chatter > 0 ? 1.0 : 0.0) : 1.0) * sign_of(run->crossing_heading[i]);
        run->crossing_heading[i] = v4 ? v6 : 0.0;
        const int v7 = run->crossing_side[i] > 0.0;
        const int v8 = run->crossing_side[i] < 0.0;
        run->crossing_low[i] = v7 ? DBL_MIN : (v8 ? -INFINITY : -run->crossing_band[i]);
        run->crossing_high[i] = v8 ? -DBL_MIN : (v7 ? INFINITY : run->crossing_band[i]);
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
    for (int i = 0; i < 2; i++) run->crossing_band[i] = 0.0;
    for (int i = 0; i < 2; i++) run->crossing_side[i] = 0.0;
    for (int i = 0; i < 2; i++) run->crossing_heading[i] = 0.0;
    for (int i = 0; i < 2; i++) run->fired[i] = 0.0;
    run->events_piece = INFINITY;
    if (run->status == status_ok) {
        run->has_slope = 0;
        restart(run);
        for (int number = 0; number < 2; number++) {
            if (run->fired[number] != 0.0) run->fired[number] = 0.0;
        }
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

// The state and its rate at a time within the step just taken.
static HOT void interpolate(Run *run, double time, double *y, double *dydt) {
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

// What is watched, at a time within the step.
static inline void probe(Run *run, double time, double *crossing_value, double *crossing_slope, double *crossing_size) {
    double y[5] = {0}, dydt[5] = {0};
    interpolate(run, time, y, dydt);
    watch(y, dydt, crossing_value, crossing_slope, crossing_size);
}

// What bounds on the guards need to know of one instant.
static HOT void operands_crossing(const double *y, const double *dydt, double *out) {
    const double theta = y[0];
    out[0] = theta;
    out[1] = dydt[0];
}

// What bounds on the guards need to know of one instant.
static HOT void inputs_crossing(const double *y, const double *dydt, double *out) {
    const double theta = y[0], phi = y[1];
    out[0] = phi;
    out[1] = 2.0;
    out[2] = theta;
    out[3] = dydt[1];
    out[4] = 0.0;
    out[5] = dydt[0];
}

// Bound some expressions over a step, from their inputs at its ends.
static inline void bound_crossing(double h, const double *start_2, const double *end, double *low, double *high, double *doubt) {
    double first[3] = {0}, first_rate[3] = {0}, last[3] = {0}, last_rate[3] = {0};
    double middle[3] = {0}, low_2[3] = {0}, high_2[3] = {0}, doubt_2[3] = {0}, size[3] = {0};
    for (int i = 0; i < 3; i++) {
        const double v1 = h * (0.14213562373095048 * start_2[3 + i] - 0.10050506338833469 * end[3 + i]);
        const double v2 = start_2[i] + 0.3725830020304794 * (end[i] - start_2[i]) + v1;
        const double v3 = h / 3.0;
        const double v4 = start_2[i] + v3 * start_2[3 + i];
        const double v5 = end[i] - v3 * end[3 + i];
        const double v6 = 4.0 * fabs(v2 - v2);
        const double v7 = v6 > 0.0 ? v6 : 0.0;
        const double v8 = (v4 < v5 ? v4 : v5) - v7;
        const double v9 = end[i] < start_2[i] ? end[i] : start_2[i];
        const double v10 = (v4 > v5 ? v4 : v5) + v7;
        const double v11 = end[i] > start_2[i] ? end[i] : start_2[i];
        first[i] = start_2[i];
        first_rate[i] = start_2[3 + i];
        last[i] = end[i];
        last_rate[i] = end[3 + i];
        middle[i] = v2;
        low_2[i] = v8 < v9 ? v8 : v9;
        high_2[i] = v10 > v11 ? v10 : v11;
        doubt_2[i] = 0.0;
        size[i] = fabs(start_2[i]);
    }
    for (int k = 0; k < 3; k++) {
        const long long code = (long long)tape[4 * k];
        const long long slot = (long long)tape[4 * k + 1];
        const long long a = (long long)tape[4 * k + 2];
        const long long b = (long long)tape[4 * k + 3];
        const double a_first = first[a];
        const double a_first_rate = first_rate[a];
        const double a_last = last[a];
        const double a_last_rate = last_rate[a];
        const double a_middle = middle[a];
        const double a_low = low_2[a];
        const double a_high = high_2[a];
        const double a_doubt = doubt_2[a];
        const double a_size = size[a];
        const double b_first = first[b];
        const double b_first_rate = first_rate[b];
        const double b_last = last[b];
        const double b_last_rate = last_rate[b];
        const double b_middle = middle[b];
        const double b_low = low_2[b];
        const double b_high = high_2[b];
        const double b_doubt = doubt_2[b];
        const double b_size = size[b];
        double new_first = 0.0;
        double new_first_rate = 0.0;
        double new_last = 0.0;
        double new_last_rate = 0.0;
        double new_middle = 0.0;
        double new_low = 0.0;
        double new_high = 0.0;
        double new_doubt = 0.0;
        double new_size = 0.0;
        if (code == 0) {
            const double a_first_b_first = a_first * b_first;
            const double a_high_b_high = a_high * b_high;
            const double a_high_b_low = a_high * b_low;
            const double a_low_b_high = a_low * b_high;
            const double a_low_b_low = a_low * b_low;
            const double v12 = a_low_b_low < INFINITY ? a_low_b_low : INFINITY;
            const double v13 = a_low_b_high < v12 ? a_low_b_high : v12;
            const double v14 = a_high_b_low < v13 ? a_high_b_low : v13;
            const double v15 = a_high_b_high < v14 ? a_high_b_high : v14;
            const double v16 = a_low_b_low > -INFINITY ? a_low_b_low : -INFINITY;
            const double v17 = a_low_b_high > v16 ? a_low_b_high : v16;
            const double v18 = a_high_b_low > v17 ? a_high_b_low : v17;
            const double v19 = a_high_b_high > v18 ? a_high_b_high : v18;
            const double v20 = b_high < -b_low ? -b_low : b_high;
            const double v21 = a_high < -a_low ? -a_low : a_high;
            const double v22 = (a_doubt > 0.0 && v20 > 0.0 ? v20 * a_doubt : 0.0) + (b_doubt > 0.0 && v21 > 0.0 ? v21 * b_doubt : 0.0);
            const double v23 = v19 - v15;
            const double v24 = v23 > 0.0 ? v23 : 0.0;
            new_first = a_first_b_first;
            new_first_rate = a_first_rate * b_first + a_first * b_first_rate;
            new_last = a_last * b_last;
            new_last_rate = a_last_rate * b_last + a_last * b_last_rate;
            new_middle = a_middle * b_middle;
            new_low = v15;
            new_high = v19;
            new_doubt = v22 < v24 ? v22 : v24;
            new_size = fabs(a_first_b_first) + (fabs(a_size * b_first) + fabs(a_first * b_size));
        }
        if (code == 1) {
            const double a_low_minus_b_high = a_low - b_high;
            const double a_high_minus_b_low = a_high - b_low;
            const double v25 = a_doubt > 0.0 ? a_doubt : 0.0;
            const double v26 = v25 + (b_doubt > 0.0 ? b_doubt : 0.0);
            const double v27 = a_high_minus_b_low - a_low_minus_b_high;
            const double v28 = v27 > 0.0 ? v27 : 0.0;
            new_first = a_first - b_first;
            new_first_rate = a_first_rate - b_first_rate;
            new_last = a_last - b_last;
            new_last_rate = a_last_rate - b_last_rate;
            new_middle = a_middle - b_middle;
            new_low = a_low_minus_b_high;
            new_high = a_high_minus_b_low;
            new_doubt = v26 < v28 ? v26 : v28;
            new_size = a_size + b_size;
        }
        if (code == 2) {
            const double cos_a_first = cos(a_first);
            const double sin_a_first = sin(a_first);
            const double v29 = a_doubt > 0.0 ? a_doubt : 0.0;
            const double a_high_minus_a_low = a_high - a_low;
            const double v30 = v29 + ((a_high_minus_a_low > 0.0 ? a_high_minus_a_low : 0.0) > 2.0 ? 2.0 : 0.0);
            new_first = cos_a_first;
            new_first_rate = -a_first_rate * sin_a_first;
            new_last = cos(a_last);
            new_last_rate = -a_last_rate * sin(a_last);
            new_middle = cos(a_middle);
            new_low = -1.0; new_high = 1.0;
            new_doubt = v30 < 2.0 ? v30 : 2.0;
            new_size = fabs(cos_a_first) + fabs(-a_size * sin_a_first);
        }
        const double v31 = h / 3.0;
        const double v32 = new_first + v31 * new_first_rate;
        const double v33 = new_last - v31 * new_last_rate;
        const double v34 = h * (0.14213562373095048 * new_first_rate - 0.10050506338833469 * new_last_rate);
        const double v35 = fabs(new_middle - (new_first + 0.3725830020304794 * (new_last - new_first) + v34));
        const double v36 = 4.0 * v35;
        const double v37 = v36 > 0.0 ? v36 : 0.0;
        const double v38 = (v32 < v33 ? v32 : v33) - v37;
        const double v39 = new_last < new_first ? new_last : new_first;
        const double v40 = (v38 < v39 ? v38 : v39) - new_doubt;
        const double v41 = (v32 > v33 ? v32 : v33) + v37;
        const double v42 = new_last > new_first ? new_last : new_first;
        const double v43 = (v41 > v42 ? v41 : v42) + new_doubt;
        first[slot] = new_first;
        first_rate[slot] = new_first_rate;
        last[slot] = new_last;
        last_rate[slot] = new_last_rate;
        middle[slot] = new_middle;
        low_2[slot] = new_low < v40 ? v40 : new_low;
        high_2[slot] = new_high > v43 ? v43 : new_high;
        doubt_2[slot] = new_doubt;
        size[slot] = new_size;
    }
    for (int i = 0; i < 2; i++) {
        low[i] = low_2[(long long)root_slots[i]];
        high[i] = high_2[(long long)root_slots[i]];
        doubt[i] = doubt_2[(long long)root_slots[i]];
    }
}

// Look ahead until a guard leaves its interval.
static inline int scan_events(Run *run, double until) {
    double end_value[2] = {0}, end_slope[2] = {0}, end_size[2] = {0}, middle_value[2] = {0};
    double middle_slope[2] = {0}, middle_size[2] = {0}, y[5] = {0}, dydt[5] = {0};
    double y_2[5] = {0}, dydt_2[5] = {0}, y_3[5] = {0}, dydt_3[5] = {0}, operands[2] = {0};
    double operands_2[2] = {0}, operands_3[2] = {0}, inputs[6] = {0}, inputs_2[6] = {0};
    double low[2] = {0}, high[2] = {0}, doubt[2] = {0};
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
        for (int i = 0; i < 2; i++) {
            const double v2 = minimum(fabs(run->crossing_value[i] - run->crossing_low[i]), fabs(run->crossing_value[i] - run->crossing_high[i]));
            const double v3 = run->crossing_value[i] + 0.3333333333333333 * (width * run->crossing_slope[i]);
            const double v4 = end_value[i] - run->crossing_value[i];
            const int v5 = v2 + fabs(v3 - run->crossing_value[i]) <= 1e-06 * fabs(v4);
            const double v6 = middle_value[i] + 0.3 * v4;
            const double v7 = end_value[i] - 0.3333333333333333 * (width * end_slope[i]);
            const double v8 = 0.14213562373095048 * run->crossing_slope[i] - 0.10050506338833469 * end_slope[i];
            const double v9 = middle_value[i] - (run->crossing_value[i] + 0.3725830020304794 * v4 + width * v8);
            const double v10 = 4.0 * fabs(v9) - 16.0 * DBL_EPSILON * (end_size[i] + fabs(run->crossing_value[i]));
            const int v11 = minimum(v3, v7) - v10 < run->crossing_low[i] || maximum(v3, v7) + v10 > run->crossing_high[i];
            const int v12 = (v5 && (v6 < run->crossing_low[i] || v6 > run->crossing_high[i])) || (!v5 && v11);
            const int v13 = run->crossing_value[i] == run->crossing_value[i];
            const int v14 = middle_value[i] == middle_value[i];
            const int v15 = end_value[i] == end_value[i];
            const int v16 = end_value[i] < run->crossing_low[i];
            const int v17 = v16 || end_value[i] > run->crossing_high[i];
            const double v18 = (v16 ? run->crossing_low[i] : run->crossing_high[i]) - run->crossing_value[i];
            const double v19 = v18 / v4;
            const double v20 = minimum(share, v5 ? 0.5 : (v19 > 0.0 ? minimum(maximum(v19, 1e-06), 1.0) : 0.001));
            is_clear = is_clear && !(v12 || ((v13 || v14 || v15) && !(v13 && v14 && v15))) && !v17;
            share = v17 ? v20 : share;
        }
        if (is_clear) {
            interpolate(run, run->events_time, y, dydt);
            interpolate(run, end, y_2, dydt_2);
            interpolate(run, run->events_time + 0.41421356237309515 * width, y_3, dydt_3);
            int strays = 0;
            const double width_2 = end - run->events_time;
            operands_crossing(y, dydt, operands);
            operands_crossing(y_2, dydt_2, operands_2);
            operands_crossing(y_3, dydt_3, operands_3);
            const double v21 = width_2 / 3.0;
            const double v22 = operands[0] + v21 * operands[1];
            const double v23 = operands_2[0] - v21 * operands_2[1];
            const double v24 = width_2 * (0.14213562373095048 * operands[1] - 0.10050506338833469 * operands_2[1]);
            const double v25 = operands_3[0] - (operands[0] + 0.3725830020304794 * (operands_2[0] - operands[0]) + v24);
            const double v26 = 4.0 * fabs(v25);
            const double v27 = v26 > 0.0 ? v26 : 0.0;
            const double v28 = (v22 > v23 ? v22 : v23) + v27;
            const double v29 = operands_2[0] > operands[0] ? operands_2[0] : operands[0];
            const double v30 = (v22 < v23 ? v22 : v23) - v27;
            const double v31 = operands_2[0] < operands[0] ? operands_2[0] : operands[0];
            const double v32 = (v28 > v29 ? v28 : v29) - (v30 < v31 ? v30 : v31);
            if ((v32 > 0.0 ? v32 : 0.0) > 2.0) {
                inputs_crossing(y, dydt, inputs);
                inputs_crossing(y_2, dydt_2, inputs_2);
                bound_crossing(width_2, inputs, inputs_2, low, high, doubt);
                for (int i = 0; i < 2; i++) {
                    const int v33 = low[i] < run->crossing_low[i] || low[i] > run->crossing_high[i] || (high[i] < run->crossing_low[i] || high[i] > run->crossing_high[i]);
                    strays = strays || (doubt[i] > 0.0 && v33);
                }
            }
            is_clear = !strays;
        }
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
            for (int i = 0; i < 2; i++) run->crossing_value[i] = end_value[i];
            for (int i = 0; i < 2; i++) run->crossing_slope[i] = end_slope[i];
            for (int i = 0; i < 2; i++) run->crossing_size[i] = end_size[i];
            if (bracket < INFINITY && length > finest) {
                // Near a crossing, Newton's method converges faster than the secant.
                double soonest = INFINITY;
                for (int i = 0; i < 2; i++) {
                    const double v34 = run->direction * run->crossing_slope[i];
                    const double v35 = (v34 < 0.0 ? run->crossing_low[i] : run->crossing_high[i]) - run->crossing_value[i];
                    const double v36 = v35 / v34;
                    soonest = v36 >= 0.0 && soonest > v36 ? v36 : soonest;
                }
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
    const int v37 = pieces == 500 && fabs(run->events_time - began) / 500.0 < 1e-07 * fabs(run->h);
    run->events_slow_scans = v37 ? run->events_slow_scans + 1 : 0;
    if (run->events_slow_scans > 50) {
        // No piece of a guard that is all rounding is clear, so force longer ones.
        run->events_least_piece = minimum(4.0 * (fabs(run->events_time - began) / 500.0), 1e-07 * fabs(run->h));
    }
    return found;
}

// Whether an event may fire.
static inline int condition(const double *y) {
    const double theta = y[0];
    return theta < -0.05;
}

// The changes that an event makes to the state.
static inline void reset(const double *y, double *after) {
    const double theta = y[0], theta_dot = y[2], s = y[4];
    const double v1 = 2.0 * theta;
    const double v2 = cos(v1);
    after[0] = -theta;
    after[1] = -v1;
    after[2] = theta_dot * v2;
    after[3] = (1.0 - v2) * theta_dot * v2;
    after[4] = s - 2.0 * sin(theta);
}

// Fire the events found; true if that ends the step.
static inline int handle_events(Run *run) {
    double dydt[5] = {0}, after[5] = {0}, earlier_value[2] = {0}, earlier_slope[2] = {0};
    double earlier_size[2] = {0}, earlier_value_2[2] = {0}, earlier_slope_2[2] = {0};
    double earlier_size_2[2] = {0};
    interpolate(run, run->events_time, run->before_event, dydt);
    for (int i = 0; i < 5; i++) after[i] = run->before_event[i];
    int ends_step = 0;
    const double step_end = run->t_new;
    run->t_new = run->events_time;
    const int is_allowed = condition(run->before_event);
    const double side = run->crossing_side[0];
    const double v1 = DBL_EPSILON * maximum(fabs(run->elapsed), fabs(run->t_new)) * fabs(run->crossing_slope[0]);
    const double v2 = 8.0 * (DBL_EPSILON * run->crossing_size[0] + v1);
    const double near = v2 < INFINITY ? v2 : 0.0;
    const int v3 = run->crossing_value[0] < run->crossing_low[0] || run->crossing_value[0] > run->crossing_high[0];
    const int v4 = near >= fabs(run->crossing_value[0]) && side * run->direction * run->crossing_slope[0] < 0.0;
    const int crosses = side != 0.0 && (v3 || v4);
    const int fires = crosses && side <= 0.0 && is_allowed;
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
        run->crossing_heading[0] = fires && side * run->direction * run->crossing_slope[0] != 0.0 ? 2.0 * side : 0.0;
    } else {
        if (run->crossing_value[0] < run->crossing_low[0] || run->crossing_value[0] > run->crossing_high[0]) {
            const int v9 = run->crossing_heading[0] * run->crossing_value[0] < 0.0 && run->crossing_heading[0] <= 0.0;
            if (v9 && is_allowed) {
                // It came out on the wrong side, so it turned within rounding: Zeno's limit.
                run->status = status_too_many_events;
                run->event = 1;
            }
            run->crossing_side[0] = sign_of(run->crossing_value[0]);
            run->crossing_heading[0] = 0.0; run->crossing_band[0] = 0.0;
        }
    }
    const int v10 = run->crossing_side[0] > 0.0;
    const int v11 = run->crossing_side[0] < 0.0;
    run->crossing_low[0] = v10 ? DBL_MIN : (v11 ? -INFINITY : -run->crossing_band[0]);
    run->crossing_high[0] = v11 ? -DBL_MIN : (v10 ? INFINITY : run->crossing_band[0]);
    if (fires) {
        run->fired[0] = 1.0;
        reset(run->before_event, after);
        ends_step = 1;
    }
    const double side_2 = run->crossing_side[1];
    const double v12 = DBL_EPSILON * maximum(fabs(run->elapsed), fabs(run->t_new)) * fabs(run->crossing_slope[1]);
    const double v13 = 8.0 * (DBL_EPSILON * run->crossing_size[1] + v12);
    const double near_2 = v13 < INFINITY ? v13 : 0.0;
    const int v14 = run->crossing_value[1] < run->crossing_low[1] || run->crossing_value[1] > run->crossing_high[1];
    const int v15 = near_2 >= fabs(run->crossing_value[1]) && side_2 * run->direction * run->crossing_slope[1] < 0.0;
    const int crosses_2 = side_2 != 0.0 && (v14 || v15);
    const int fires_2 = crosses_2;
    if (crosses_2) {
        int is_pole = 0;
        if (side_2 * run->direction * run->crossing_slope[1] > 0.0) {
            // It changed sign against its slope: by rounding, or through a pole.
            measure_crossing(run->y, run->slope, earlier_value_2, earlier_slope_2, earlier_size_2);
            const double v16 = DBL_EPSILON * maximum(fabs(run->elapsed), fabs(run->t_new)) * fabs(earlier_slope_2[1]);
            const double v17 = 8.0 * (DBL_EPSILON * earlier_size_2[1] + v16);
            is_pole = fabs(run->crossing_value[1]) > fabs(earlier_value_2[1]) + 1000.0 * (v17 < INFINITY ? v17 : 0.0);
        }
        const double v18 = fabs(run->crossing_value[1]);
        const int v19 = v18 <= 4.0 * near_2 + DBL_MIN && !is_pole;
        run->crossing_side[1] = v19 ? 0.0 : -side_2;
        run->crossing_band[1] = (v19 ? 2.0 * v18 : 0.0) + (is_pole ? 0.0 : near_2);
        run->crossing_heading[1] = 0.0;
    } else {
        if (run->crossing_value[1] < run->crossing_low[1] || run->crossing_value[1] > run->crossing_high[1]) {
            if (run->crossing_heading[1] * run->crossing_value[1] < 0.0) {
                // It came out on the wrong side, so it turned within rounding: Zeno's limit.
                run->status = status_too_many_events;
                run->event = 2;
            }
            run->crossing_side[1] = sign_of(run->crossing_value[1]);
            run->crossing_heading[1] = 0.0; run->crossing_band[1] = 0.0;
        }
    }
    const int v20 = run->crossing_side[1] > 0.0;
    const int v21 = run->crossing_side[1] < 0.0;
    run->crossing_low[1] = v20 ? DBL_MIN : (v21 ? -INFINITY : -run->crossing_band[1]);
    run->crossing_high[1] = v21 ? -DBL_MIN : (v20 ? INFINITY : run->crossing_band[1]);
    if (fires_2) {
        run->fired[1] = 1.0;
        if (run->status == status_ok) {
            run->status = status_stopped;
            run->event = 2;
        }
    }
    if (ends_step || !(run->status == status_ok)) {
        const double progress = fabs(run->t_new - run->last_event);
        run->last_event = run->t_new;
        const double v22 = DBL_EPSILON * maximum(fabs(run->elapsed), fabs(run->t_new)) + DBL_EPSILON * DBL_EPSILON * fabs(run->h);
        run->stalls = progress <= 1000.0 * v22 ? run->stalls + 1 : 0;
        run->chatter = progress <= 2e-07 * fabs(run->h) ? run->chatter + 1 : 0;
        run->events_least_piece = 0.0;
        if (run->stalls > 200 || run->chatter > 300000) run->status = status_too_many_events;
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
        run->grid_time = run->grid_index >= run->grid_count ? run->last_elapsed : run->t_start + (double)run->grid_index * (run->direction * run->dt);
        run->t_new = run->grid_time;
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
        const int is_found = scan_events(run, run->t_new);
        found = is_found;
    }
    if (run->is_scanning) {
        int interrupted = 0;
        if (found || run->events_time == run->last_elapsed) {
            const int ends_step = handle_events(run);
            interrupted = ends_step;
            if (!interrupted) {
                for (int number = 0; number < 2; number++) {
                    if (run->fired[number] != 0.0) run->fired[number] = 0.0;
                }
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
            run->grid_index = run->grid_index + (run->elapsed == run->grid_time ? 1 : 0);
            if (interrupted) run->lap_effort = run->lap_effort + 8;
            if (interrupted) {
                run->has_slope = 0;
                restart(run);
                for (int number = 0; number < 2; number++) {
                    if (run->fired[number] != 0.0) run->fired[number] = 0.0;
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
    if (run->status == status_ok && run->lap_effort >= 927643) {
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
    static const double defaults[1] = {0.009};
    return params ? params : defaults;
}

int compass_walker_default_params(double *params) {
    for (int i = 0; i < 1; i++) params[i] = or_defaults(NULL)[i];
    return COMPASS_WALKER_OK;
}

static inline int checked(int status, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        if (status == COMPASS_WALKER_OK && !(values[i] - values[i] == 0.0)) status = COMPASS_WALKER_NONFINITE;
    }
    return status;
}

int compass_walker_initial(const double *params, double *y) {
    declared_state(or_defaults(params), y);
    return checked(COMPASS_WALKER_OK, y, COMPASS_WALKER_NSTATES);
}

int compass_walker_rhs(double t, const double *y, const double *params, double *dydt) {
    double state[COMPASS_WALKER_NSTATES];
    memcpy(state, y, sizeof state);  // y may be dydt
    return checked(evaluate_rhs(t, state, or_defaults(params), dydt), dydt, COMPASS_WALKER_NSTATES);
}

int compass_walker_step(double t, double *y, double dt, const double *params) {
    double next[COMPASS_WALKER_NSTATES];
    for (int i = 0; i < COMPASS_WALKER_NSTATES; i++) next[i] = y[i];
    const int status = checked(take_step(t, next, dt, or_defaults(params)), next, COMPASS_WALKER_NSTATES);
    if (status != COMPASS_WALKER_OK) return status;
    for (int i = 0; i < COMPASS_WALKER_NSTATES; i++) y[i] = next[i];
    return COMPASS_WALKER_OK;
}

int compass_walker_advance(double *t, double *y, double t1, double dt, const double *params) {
    Run run;
    memset(&run, 0, sizeof run);
    run.t = *t;
    run.t_end = t1;
    run.dt = dt;
    memcpy(run.y, y, sizeof run.y);
    for (int i = 0; i < 1; i++) run.p[i] = or_defaults(params)[i];
    start(&run);
    while (run.status == COMPASS_WALKER_OK) proceed(&run);
    *t = run.t;
    memcpy(y, run.y, sizeof run.y);
    return (int)(run.status < status_ok ? run.status : run.event);
}

int compass_walker_outputs(double t, const double *y, const double *params, double *out) {
    (void)t; (void)y; (void)params; (void)out;
    return COMPASS_WALKER_OK;
}

int compass_walker_points(double t, const double *y, const double *params, double *out) {
    compute_points(t, y, or_defaults(params), out);
    return checked(COMPASS_WALKER_OK, out, COMPASS_WALKER_NPOINT_VALUES);
}
