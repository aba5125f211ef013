/* Model bouncing_ball, exported by modelc. Export it again rather than edit it.
 *
 *     y'' = -g
 *
 * States:     y, y_dot
 * Parameters: m = 1, g = 9.81, e = 0.8
 * Events:     floor
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       0 operations in the right-hand side
 * Stack:      2.4 KiB of arrays, at most 30.9 KiB in all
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
        t_new, y_new[2], slope[2], slope_new[2], unmet[1], held[1], lap_began, lap_ground,
        term1[2], term2[2], term3[2], grid_time, fired[2], before_event[2], load_margins[1],
        gap_value[1], gap_slope[1], gap_size[1], gap_low[1], gap_high[1], gap_band[1],
        gap_unwatched_until[1], gap_struck[1], gap_rested[1], events_time, events_piece,
        events_least_piece, last_event;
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

// dy/dt while nothing rests or sticks.
static HOT void free_motion(const double *y, const double *p, double *dydt) {
    const double y_dot = y[1], g = p[1];
    dydt[0] = y_dot;
    dydt[1] = -g;
}

// The rows, and the responses to their forces.
static HOT void contact_geometry(const double *y, const double *p, double *held, double *velocities, double *offsets, double *gradients, double *responses) {
    const double y_dot = y[1], m = p[0];
    for (int i = 0; i < 2; i++) gradients[i] = 0.0;
    for (int i = 0; i < 2; i++) responses[i] = 0.0;
    gradients[1] = 1.0;
    velocities[0] = y_dot;
    offsets[0] = 0.0;
    if (held[0] > 0.0) {
        double force = gradients[1];
        responses[1] = force * (1.0 / m);
    }
}

// How the multipliers of the loaded rows act.
static HOT void linearise_contacts(const double *y, const double *p, double *held, double *free_rates, double *velocities, double *offsets, double *gradients, double *responses, double *matrix) {
    free_motion(y, p, free_rates);
    contact_geometry(y, p, held, velocities, offsets, gradients, responses);
    matrix[0] = 0.0;
    if (held[0] > 0.0) {
        double entry = 0.0;
        double size = 0.0;
        for (int i = 0; i < 2; i++) {
            const double v1 = gradients[i] * responses[i];
            entry = entry + v1;
            size = size + fabs(v1);
        }
        matrix[0] = fabs(entry) < pow(DBL_EPSILON, 0.82) * fabs(size) ? 0.0 : entry;
    }
}

// Add the responses that bring each loaded row to zero.
static HOT void hold(const double *held, const double *offsets, const double *gradients, const double *responses, const double *matrix, double *x, double *multipliers) {
    double factors[1], more[1];
    factors[0] = matrix[0];
    multipliers[0] = 0.0;
    more[0] = 0.0;
    // The loaded rows are independent, so elimination needs no exchanges.
    const int v1 = held[0] > 0.0;
    if (v1) factors[0] = factors[0] == 0.0 ? 1.0 : factors[0];
    for (int refinement = 0; refinement < 2; refinement++) {
        if (v1) {
            double along = 0.0;
            for (int i = 0; i < 2; i++) along = along + gradients[i] * x[i];
            more[0] = -(offsets[0] + along);
        }
        if (v1) {
            more[0] = more[0] / factors[0];
            multipliers[0] = multipliers[0] + more[0];
            for (int i = 0; i < 2; i++) x[i] = x[i] + more[0] * responses[i];
        }
    }
}

// The motion, with what rests or sticks held on its surface.
static HOT void held_motion(const double *y, const double *p, double *held, double *dydt, double *forces, double *loads) {
    double free_rates[2], velocities[1], offsets[1], gradients[2], responses[2], matrix[1];
    forces[0] = 0.0;
    loads[0] = 0.0;
    if (held[0] != 0.0) {
        linearise_contacts(y, p, held, free_rates, velocities, offsets, gradients, responses, matrix);
        for (int i = 0; i < 2; i++) dydt[i] = free_rates[i];
        hold(held, offsets, gradients, responses, matrix, dydt, forces);
        loads[0] = forces[0];
        if (held[0] == -1.0) {
            double along = 0.0;
            for (int i = 0; i < 2; i++) along = along + gradients[i] * dydt[i];
            loads[0] = offsets[0] + along;
        }
    } else {
        free_motion(y, p, dydt);
    }
}

// The right-hand side, dy/dt.
static HOT void derivative_2(const double *y, const double *p, double *held, double *dydt) {
    double forces[1], loads[1];
    held_motion(y, p, held, dydt, forces, loads);
}

// dy/dt: in a run, with each switch held on its side.
static HOT void rates(const double *y, const double *p, double *held, int is_frozen, double *dydt) {
    if (is_frozen) {
        derivative_2(y, p, held, dydt);
    } else {
        derivative(y, p, dydt);
    }
}

// One step of the classical Runge-Kutta method, in place.
static HOT void method_step(double *y, double dt, const double *p, double *held, int is_frozen, const double *k1) {
    double k2[2], k3[2], k4[2], stage[2];
    for (int i = 0; i < 2; i++) stage[i] = y[i] + 0.5 * dt * k1[i];
    rates(stage, p, held, is_frozen, k2);
    for (int i = 0; i < 2; i++) stage[i] = y[i] + 0.5 * dt * k2[i];
    rates(stage, p, held, is_frozen, k3);
    for (int i = 0; i < 2; i++) stage[i] = y[i] + dt * k3[i];
    rates(stage, p, held, is_frozen, k4);
    for (int i = 0; i < 2; i++) {
        y[i] = y[i] + dt / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
    }
}

static inline int take_step(double t, double *y, double dt, const double *p) {
    double held[1], k1[2];
    (void)t;
    held[0] = 0.0;
    derivative(y, p, k1);
    method_step(y, dt, p, held, 0, k1);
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

// Each contact's restitution and friction.
static inline void coefficients(const double *p, double *restitution, double *kinetic, double *static_2) {
    const double e = p[2];
    restitution[0] = e;
    kinetic[0] = 0.0; static_2[0] = 0.0;
}

// How far the given speeds go in a unit of time.
static HOT void displacement(const double *speeds, double *shift) {
    shift[0] = speeds[1];
}

// Change the velocities until no touching gap closes.
static inline void resolve_impacts(Run *run, const double *touches, const double *gaps, double *struck) {
    double restitution[1] = {0}, kinetic[1] = {0}, static_2[1] = {0}, free_rates[2] = {0};
    double velocities[1] = {0}, offsets[1] = {0}, gradients[2] = {0}, responses[2] = {0};
    double matrix[1] = {0}, included[1] = {0}, rates_2[1] = {0}, sizes[1] = {0};
    double multipliers[1] = {0}, results[1] = {0}, rebounds[1] = {0}, plastic[1] = {0};
    double change[2] = {0}, shift[1] = {0};
    coefficients(run->p, restitution, kinetic, static_2);
    if (!(restitution[0] >= 0.0 && kinetic[0] >= 0.0 && static_2[0] >= kinetic[0])) {
        run->status = status_bad_argument;
    }
    run->held[0] = touches[0];
    linearise_contacts(run->y, run->p, run->held, free_rates, velocities, offsets, gradients, responses, matrix);
    run->held[0] = 0.0;
    struck[0] = 0.0;
    included[0] = 0.0;
    rates_2[0] = 0.0;
    sizes[0] = 0.0;
    multipliers[0] = 0.0;
    results[0] = 0.0;
    int again = run->status >= 0;
    long long rounds = 0;
    while (again) {
        const int v1 = touches[0] > 0.0;
        if (v1) {
            double terms = 0.0;
            for (int i = 0; i < 2; i++) terms = terms + fabs(gradients[i] * run->y[i]);
            sizes[0] = maximum(sizes[0], terms + fabs(velocities[0]));
        }
        int is_passive = 1;
        int has_plastic = 0;
        rebounds[0] = 0.0;
        const double e = rounds > 20000 && restitution[0] < 1.0 ? 0.0 : restitution[0];
        const double closing = -run->direction * velocities[0];
        const int closes = v1 && closing > 1000.0 * DBL_EPSILON * sizes[0] + sqrt(DBL_MIN);
        included[0] = closes ? 1.0 : 0.0;
        plastic[0] = e == 0.0 ? touches[0] : 0.0;
        if (closes) {
            struck[0] = maximum(struck[0], closing);
            rebounds[0] = closing * (run->direction < 0.0 ? 1.0 / e : e);
            is_passive = is_passive && closing >= rebounds[0];
            has_plastic = has_plastic || e == 0.0;
            if (run->direction < 0.0 && (e == 0.0 || (rounds > 0 && e != 1.0))) {
                run->status = status_unsolved_contacts;
            }
        }
        // Plastic contacts pass no wave on, so all that touch act as one.
        included[0] = has_plastic && plastic[0] > 0.0 ? 1.0 : included[0];
        double any = 0.0;
        any = maximum(any, included[0]);
        again = any > 0.0;
        if (again) {
            double low = 0.0;
            double high = 1.0;
            double share = 1.0;
            long long tries = 0;
            int is_settled = run->status < 0;
            while (!is_settled) {
                rates_2[0] = run->direction * velocities[0] - share * rebounds[0];
                const double wanted = included[0] > 0.0 && rates_2[0] < 0.0 ? (matrix[0] > 0.0 ? -rates_2[0] / matrix[0] : INFINITY) : 0.0;
                multipliers[0] = wanted >= INFINITY ? 0.0 : wanted;
                results[0] = rates_2[0] + matrix[0] * multipliers[0];
                const int is_solved = !(wanted >= INFINITY);
                const int fits = is_solved;
                is_settled = (fits && tries == 0) || tries > 44;
                if (is_settled && !is_solved) run->status = status_unsolved_contacts;
                low = fits ? share : low;
                high = fits ? high : share;
                share = tries < 44 ? 0.5 * (low + high) : low;
                tries = tries + 1;
            }
            if (run->status >= 0) {
                for (int i = 0; i < 2; i++) {
                    double new_2 = run->y[i];
                    double terms = fabs(run->y[i]);
                    if (included[0] > 0.0) {
                        const double v2 = run->direction * multipliers[0] * responses[i];
                        new_2 = new_2 + v2;
                        terms = terms + fabs(v2);
                    }
                    const double v3 = pow(DBL_EPSILON, 0.82);
                    run->y[i] = fabs(new_2) < v3 * fabs(terms) ? 0.0 : new_2;
                }
                velocities[0] = velocities[0] + run->direction * (results[0] - rates_2[0]);
            }
            if (rounds > 40000) run->status = status_too_many_events;
            rounds = rounds + 1;
            again = run->status >= 0;
        }
    }
    if (rounds > 0) {
        for (int i = 0; i < 2; i++) change[i] = 0.0;
        if (struck[0] > 0.0) {
            const double push = gaps[0] < 0.0 && matrix[0] > 0.0 ? -gaps[0] / matrix[0] : 0.0;
            for (int i = 0; i < 2; i++) change[i] = change[i] + push * responses[i];
        }
        displacement(change, shift);
        const double v4 = run->y[0] + shift[0];
        const double v5 = pow(DBL_EPSILON, 0.82);
        run->y[0] = fabs(v4) < v5 * fabs(run->y[0]) ? 0.0 : v4;
    }
}

// Each loaded gap, and the largest as a relative error.
static HOT void loaded_gaps(const double *y, double *held, double extent, double *gaps, double *error) {
    const double y_2 = y[0];
    const double v1 = held[0] > 0.0 ? y_2 : 0.0;
    gaps[0] = v1;
    error[0] = maximum(0.0, v1 == 0.0 ? 0.0 : fabs(v1) / (fabs(y_2) + extent));
}

// Close the loaded gaps, and stop each loaded row.
static inline void project_on_contacts(double *y, const double *p, double *unmet, double *held) {
    double free_rates[2], velocities[1], offsets[1], gradients[2], responses[2], matrix[1];
    double multipliers[1], change[2], error[1], gaps[1], shift[1];
    if (held[0] > 0.0) {
        long long count = 0;
        double extent = 0.0;
        extent = maximum(extent, fabs(y[0]));
        error[0] = INFINITY;
        while (error[0] > 100.0 * DBL_EPSILON && count < 12) {
            linearise_contacts(y, p, held, free_rates, velocities, offsets, gradients, responses, matrix);
            error[0] = 0.0;
            count = count + 1;
            for (int i = 0; i < 2; i++) change[i] = 0.0;
            hold(held, velocities, gradients, responses, matrix, change, multipliers);
            for (int i = 0; i < 2; i++) {
                const double v1 = y[i] + change[i];
                const double v2 = pow(DBL_EPSILON, 0.82);
                y[i] = fabs(v1) < v2 * fabs(y[i]) ? 0.0 : v1;
            }
            loaded_gaps(y, held, extent, gaps, error);
            for (int i = 0; i < 2; i++) change[i] = 0.0;
            hold(held, gaps, gradients, responses, matrix, change, multipliers);
            displacement(change, shift);
            const double v3 = y[0] + shift[0];
            const double v4 = pow(DBL_EPSILON, 0.82);
            y[0] = fabs(v3) < v4 * fabs(y[0]) ? 0.0 : v3;
        }
        if (error[0] > sqrt(DBL_EPSILON)) unmet[0] = 1.0;
    }
}

// Resolve impacts, and choose the mode of each contact and switch.
static inline void settle(Run *run) {
    double touches[1] = {0}, free_rates[2] = {0}, velocities[1] = {0}, offsets[1] = {0};
    double gradients[2] = {0}, responses[2] = {0}, matrix[1] = {0}, included[1] = {0};
    double rates_2[1] = {0}, sizes[1] = {0}, multipliers[1] = {0}, results[1] = {0};
    double is_loaded[1] = {0}, negligible[1] = {0}, speeds[1] = {0}, remainder[1] = {0};
    derivative_2(run->y, run->p, run->held, run->slope);
    measure_gap(run->y, run->slope, run->gap_value, run->gap_slope, run->gap_size);
    const double v1 = DBL_EPSILON * maximum(fabs(run->elapsed), fabs(run->t_new)) * fabs(run->gap_slope[0]);
    const double v2 = 8.0 * (DBL_EPSILON * run->gap_size[0] + v1);
    run->gap_band[0] = maximum(run->gap_band[0], v2 < INFINITY ? v2 : 0.0);
    run->gap_band[0] = maximum(run->gap_band[0], -run->gap_value[0]) + pow(DBL_MIN, 0.75);
    touches[0] = 0.0;
    touches[0] = run->gap_value[0] <= 64.0 * run->gap_band[0] ? 1.0 : 0.0;
    resolve_impacts(run, touches, run->gap_value, run->gap_struck);
    // A switch that is passed through may change the forces, and so what they hold.
    int changed = 1;
    long long sweeps = 0;
    while (changed && sweeps < 10) {
        changed = 0;
        sweeps = sweeps + 1;
        run->held[0] = 0.0;
        included[0] = 0.0;
        rates_2[0] = 0.0;
        sizes[0] = 0.0;
        multipliers[0] = 0.0;
        results[0] = 0.0;
        is_loaded[0] = 0.0;
        included[0] = touches[0];
        run->held[0] = included[0];
        int has_failed = 0;
        linearise_contacts(run->y, run->p, run->held, free_rates, velocities, offsets, gradients, responses, matrix);
        if (included[0] > 0.0) {
            double along = 0.0;
            for (int i = 0; i < 2; i++) along = along + gradients[i] * free_rates[i];
            rates_2[0] = offsets[0] + along;
            double terms = 0.0;
            for (int i = 0; i < 2; i++) terms = terms + fabs(gradients[i] * free_rates[i]);
            sizes[0] = terms + fabs(offsets[0]);
        }
        speeds[0] = 0.0;
        if (included[0] > 0.0) {
            double terms = 0.0;
            for (int i = 0; i < 2; i++) terms = terms + fabs(gradients[i] * run->y[i]);
            speeds[0] = terms + fabs(velocities[0]);
        }
        const double v3 = 1024.0 * (DBL_EPSILON * maximum(fabs(run->elapsed), fabs(run->t_new))) * sizes[0];
        const double v4 = 1000.0 * DBL_EPSILON * speeds[0] + v3;
        negligible[0] = 128.0 * sizes[0] * run->gap_band[0] + v4 * v4 + DBL_MIN;
        if (run->direction * velocities[0] > 0.0 && velocities[0] * velocities[0] > negligible[0]) {
            included[0] = 0.0;
        }
        if (run->gap_struck[0] * run->gap_struck[0] <= negligible[0]) run->gap_struck[0] = 0.0;
        const double wanted = included[0] > 0.0 && rates_2[0] < 0.0 ? (matrix[0] > 0.0 ? -rates_2[0] / matrix[0] : INFINITY) : 0.0;
        multipliers[0] = wanted >= INFINITY ? 0.0 : wanted;
        results[0] = rates_2[0] + matrix[0] * multipliers[0];
        is_loaded[0] = wanted > 0.0 && !(wanted >= INFINITY) ? 1.0 : 0.0;
        const int is_solved = !(wanted >= INFINITY);
        has_failed = !is_solved;
        if (has_failed && run->status >= 0) run->status = status_unsolved_contacts;
        remainder[0] = matrix[0];
        run->held[0] = 0.0;
        for (int turn = 0; turn < 2; turn++) {
            if (included[0] > 0.0) {
                double support = 1.0;
                const double v5 = pow(DBL_EPSILON, 0.6666666666666666);
                const int v6 = is_loaded[0] > 0.0 || (!(turn == 0) && fabs(results[0]) <= 0.5 * v5 * sizes[0]);
                if (v6 && support > 0.0 && run->held[0] <= 0.0) {
                    const double own = fabs(remainder[0] / matrix[0]);
                    const int is_new = (turn == 0 && (fabs(own) < pow(DBL_EPSILON, 0.82) ? 0.0 : own) > 0.0) || (fabs(results[0]) <= 0.5 * own * v5 * sizes[0] && own > sqrt(DBL_EPSILON));
                    run->held[0] = is_new ? 1.0 : -1.0;
                }
            }
        }
        if (included[0] > 0.0) {
            const double v7 = pow(DBL_EPSILON, 0.6666666666666666);
            const double v8 = run->held[0] > 0.0 ? fabs(matrix[0]) : 1.0;
            run->load_margins[0] = v7 * (v8 > 0.0 ? sizes[0] / v8 : 0.0);
        }
        if (included[0] > 0.0 && run->held[0] == 0.0) {
            run->gap_unwatched_until[0] = run->elapsed + 1.5 * run->direction * run->dt;
        }
    }
    if (changed && run->status >= 0) run->status = status_unsolved_contacts;
    if (run->status >= 0) project_on_contacts(run->y, run->p, run->unmet, run->held);
}

// dy/dt, the multipliers, and the rates of the guards.
static inline void motion(const double *y, const double *p, double *held, double *dydt, double *forces, double *loads) {
    held_motion(y, p, held, dydt, forces, loads);
}

// Each guard, or for one that is held, the load that holds it.
static HOT void watch(Run *run, double time, const double *y, const double *dydt, double *gap_value, double *gap_slope, double *gap_size) {
    double now_dydt[2] = {0}, now_forces[1] = {0}, now_loads[1] = {0}, soon_dydt[2] = {0};
    double soon_forces[1] = {0}, soon_loads[1] = {0}, ahead[2] = {0};
    measure_gap(y, dydt, gap_value, gap_slope, gap_size);
    if (run->direction * time < run->direction * run->gap_unwatched_until[0]) {
        gap_value[0] = 1.0; gap_slope[0] = 0.0;
    }
    if (run->held[0] != 0.0) {
        const double v1 = pow(DBL_EPSILON, 0.25);
        const double v2 = minimum(maximum(fabs(run->h), v1 * fabs(run->last_elapsed - run->t_start)), run->events_piece);
        const double v3 = run->direction * maximum(v1 * v2, 16.0 * (DBL_EPSILON * fabs(time)));
        const double v4 = time + v3;
        const double later = run->direction * run->last_elapsed < run->direction * v4 ? time - v3 : v4;
        for (int i = 0; i < 2; i++) ahead[i] = y[i] + (later - time) * dydt[i];
        motion(y, run->p, run->held, now_dydt, now_forces, now_loads);
        motion(ahead, run->p, run->held, soon_dydt, soon_forces, soon_loads);
        if (run->held[0] != 0.0) {
            gap_value[0] = now_loads[0];
            gap_slope[0] = (soon_loads[0] - now_loads[0]) / (later - time);
            gap_size[0] = fabs(now_loads[0]) + run->load_margins[0] / pow(DBL_EPSILON, 0.6666666666666666);
        }
    }
}

// Settle the modes at a new state, and watch the guards from there.
static inline void restart(Run *run) {
    if (!(run->fired[0] != 0.0 || run->fired[1] != 0.0)) {
        for (int i = 0; i < 2; i++) run->before_event[i] = run->y[i];
    }
    run->gap_rested[0] = fabs(run->held[0]);
    run->gap_unwatched_until[0] = run->elapsed;
    run->held[0] = 0.0;
    settle(run);
    derivative_2(run->y, run->p, run->held, run->slope);
    watch(run, run->elapsed, run->y, run->slope, run->gap_value, run->gap_slope, run->gap_size);
    run->events_time = run->elapsed;
    run->events_piece = INFINITY;
    run->fired[0] = run->gap_struck[0] > 0.0 ? 1.0 : 0.0;
    run->fired[1] = run->gap_rested[0] > 0.0 && run->held[0] == 0.0 ? 1.0 : 0.0;
    const double v1 = fabs(run->gap_value[0]) <= sqrt(DBL_EPSILON) * run->gap_size[0] ? 8.0 * (DBL_EPSILON * run->gap_size[0]) : 0.0;
    run->gap_low[0] = minimum(run->gap_value[0], 0.0) - v1;
    run->gap_high[0] = INFINITY;
    run->gap_band[0] = 0.0;
    if (run->held[0] != 0.0) {
        run->gap_low[0] = minimum(run->gap_value[0], 0.0) - run->load_margins[0];
        run->gap_high[0] = maximum(run->gap_value[0], run->held[0] == -1.0 ? 0.0 : INFINITY) + run->load_margins[0];
        const double v2 = maximum(-run->gap_value[0], run->gap_value[0] - (run->held[0] == -1.0 ? 0.0 : INFINITY));
        if (v2 > 0.01 * (run->load_margins[0] / pow(DBL_EPSILON, 0.6666666666666666)) && run->status == status_ok) {
            // The rows are so nearly singular that their solution does not hold.
            run->status = status_unsolved_contacts;
        }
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
    run->held[0] = 0.0;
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
    for (int i = 0; i < 2; i++) run->fired[i] = 0.0;
    run->events_piece = INFINITY;
    if (run->status == status_ok) {
        run->has_slope = 0;
        for (int i = 0; i < 2; i++) run->y_new[i] = run->y[i];
        restart(run);
        for (int number = 0; number < 2; number++) {
            if (run->fired[number] != 0.0) run->fired[number] = 0.0;
        }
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
    derivative_2(run->y_new, run->p, run->held, run->slope_new);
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
            if (bracket < INFINITY && length > finest) {
                // Near a crossing, Newton's method converges faster than the secant.
                double soonest = INFINITY;
                const double v20 = run->direction * run->gap_slope[0];
                const double v21 = ((v20 < 0.0 ? run->gap_low[0] : run->gap_high[0]) - run->gap_value[0]) / v20;
                soonest = v21 >= 0.0 && soonest > v21 ? v21 : soonest;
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
    const int v22 = pieces == 500 && fabs(run->events_time - began) / 500.0 < 1e-07 * fabs(run->h);
    run->events_slow_scans = v22 ? run->events_slow_scans + 1 : 0;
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
    project_on_contacts(run->before_event, run->p, run->unmet, run->held);
    for (int i = 0; i < 2; i++) after[i] = run->before_event[i];
    int ends_step = run->gap_value[0] < run->gap_low[0] || run->gap_value[0] > run->gap_high[0];
    const double step_end = run->t_new;
    run->t_new = run->events_time;
    if (ends_step || !(run->status == status_ok)) {
        measure_gap(run->before_event, dydt, value, slope, size);
        const int v1 = run->gap_value[0] < run->gap_low[0] || run->gap_value[0] > run->gap_high[0] || run->held[0] != 0.0;
        const double v2 = DBL_EPSILON * size[0] + DBL_EPSILON * maximum(fabs(run->elapsed), fabs(run->t_new)) * fabs(slope[0]);
        const double v3 = 8.0 * v2;
        run->gap_band[0] = (v1 ? 2.0 * fabs(value[0]) : 0.0) + (v3 < INFINITY ? v3 : 0.0);
        const double progress = fabs(run->t_new - run->last_event);
        run->last_event = run->t_new;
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
            derivative_2(run->y, run->p, run->held, run->slope);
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
        method_step(run->y_new, run->h, run->p, run->held, 1, run->slope);
        if (run->status == status_ok) {
            project_on_contacts(run->y_new, run->p, run->unmet, run->held);
        }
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
                for (int number = 0; number < 2; number++) {
                    if (run->fired[number] != 0.0) run->fired[number] = 0.0;
                }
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
                for (int number = 0; number < 2; number++) {
                    if (run->fired[number] != 0.0) run->fired[number] = 0.0;
                }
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
