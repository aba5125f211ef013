/* Model tumbling_box, exported by modelc. Export it again rather than edit it.
 *
 *     x'' = 0
 *     y'' = -g
 *     theta'' = 0
 *
 * States:     x, y, theta, x_dot, y_dot, theta_dot
 * Parameters: m = 1, g = 9.81, w = 0.5, h = 0.3, e = 0.3, mu = 0.5
 * Events:     a, b, c, d
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       0 operations in the right-hand side
 * Stack:      37.8 KiB of arrays, at most 112.4 KiB in all
 *
 *     double t = 0, y[TUMBLING_BOX_NSTATES];
 *     tumbling_box_initial(NULL, y);
 *     tumbling_box_advance(&t, y, 10, 0.01, NULL);
 */
#include "tumbling_box.h"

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
    double t, y[6], p[6], t_end, dt, origin, elapsed, last_elapsed, t_start, direction, h,
        t_new, y_new[6], slope[6], slope_new[6], unmet[1], skid[4], held[8], lap_began,
        lap_ground, term1[6], term2[6], term3[6], grid_time, fired[8], before_event[6],
        load_margins[8], gap_value[4], gap_slope[4], gap_size[4], gap_low[4], gap_high[4],
        gap_band[4], gap_unwatched_until[4], gap_struck[4], gap_rested[4], slip_value[4],
        slip_slope[4], slip_size[4], slip_low[4], slip_high[4], slip_band[4], events_time,
        events_piece, events_least_piece, last_event;
    long long status, event, steps, stops, lap_effort, slow_laps, lap_steps, lap_stops,
        grid_index, grid_count, events_slow_scans, stalls, chatter, rubs;
    int has_slope, has_new_slope, is_scanning;
} Run;
static const int status_ok = TUMBLING_BOX_OK, status_done = 1,
    status_nonfinite = TUMBLING_BOX_NONFINITE, status_singular = TUMBLING_BOX_SINGULAR,
    status_too_many_steps = TUMBLING_BOX_TOO_MANY_STEPS,
    status_too_many_events = TUMBLING_BOX_TOO_MANY_EVENTS,
    status_unsolved_contacts = TUMBLING_BOX_UNSOLVED_CONTACTS,
    status_contradiction = TUMBLING_BOX_CONTRADICTION,
    status_bad_argument = TUMBLING_BOX_BAD_ARGUMENT;

static const double slip_gaps[4] = {0.0, 1.0, 2.0, 3.0};

static const double unknown_rows[16] = {0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 4.0, 5.0, 6.0, 7.0, 4.0, 5.0, 6.0, 7.0};

static const double unknown_signs[16] = {1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0, -1.0, -1.0, -1.0, -1.0};

static const double tape[44] = {0.0, 4.0, 2.0, 0.0, 1.0, 4.0, 1.0, 4.0, 2.0, 2.0, 2.0, 0.0, 1.0, 2.0, 3.0, 2.0, 3.0, 3.0, 4.0,
    2.0, 4.0, 1.0, 0.0, 3.0, 4.0, 5.0, 2.0, 4.0, 3.0, 5.0, 5.0, 0.0, 3.0, 3.0, 3.0, 0.0, 4.0,
    2.0, 4.0, 2.0, 3.0, 0.0, 2.0, 0.0};

static const double root_slots[4] = {1.0, 5.0, 3.0, 0.0};

static const double tape_2[52] = {0.0, 0.0, 0.0, 1.0, 1.0, 5.0, 2.0, 0.0, 0.0, 5.0, 0.0, 5.0, 0.0, 1.0, 3.0, 1.0, 2.0, 2.0, 2.0,
    0.0, 0.0, 2.0, 1.0, 2.0, 3.0, 1.0, 5.0, 2.0, 3.0, 3.0, 1.0, 4.0, 4.0, 0.0, 5.0, 2.0, 3.0,
    0.0, 0.0, 4.0, 4.0, 1.0, 4.0, 1.0, 4.0, 5.0, 2.0, 5.0, 3.0, 4.0, 5.0, 4.0};

static const double root_slots_2[4] = {3.0, 0.0, 1.0, 4.0};

static inline double maximum(double a, double b) {
    return a > b || a != a ? a : b;
}

static inline double minimum(double a, double b) {
    return a < b || a != a ? a : b;
}

static inline double modulo(double a, double b) {
    const double v1 = fmod(a, b);
    return (v1 < 0.0 && b > 0.0) || (v1 > 0.0 && b < 0.0) ? v1 + b : v1;
}

static inline double sign_of(double a) {
    return a > 0.0 ? 1.0 : (a < 0.0 ? -1.0 : a);
}

// The right-hand side, dy/dt.
static HOT void derivative(const double *y, const double *p, double *dydt) {
    const double x_dot = y[3], y_dot = y[4], theta_dot = y[5], g = p[1];
    dydt[0] = x_dot;
    dydt[1] = y_dot;
    dydt[2] = theta_dot;
    dydt[3] = 0.0;
    dydt[4] = -g;
    dydt[5] = 0.0;
}

// Whether a mass is zero.
static inline int lacks_inertia(const double *p) {
    const double m = p[0], w = p[2], h = p[3];
    const int v1 = m == 0.0;
    return v1 || (v1 || h * h + w * w == 0.0);
}

static inline int evaluate_rhs(double t, const double *y, const double *p, double *dydt) {
    (void)t;
    derivative(y, p, dydt);
    return lacks_inertia(p) ? status_singular : status_ok;
}

// dy/dt while nothing rests or sticks.
static HOT void free_motion(const double *y, const double *p, double *dydt) {
    const double x_dot = y[3], y_dot = y[4], theta_dot = y[5], g = p[1];
    dydt[0] = x_dot;
    dydt[1] = y_dot;
    dydt[2] = theta_dot;
    dydt[3] = 0.0;
    dydt[4] = -g;
    dydt[5] = 0.0;
}

// The rows, and the responses to their forces.
static HOT void contact_geometry(const double *y, const double *p, double *skid, double *held, double *velocities, double *offsets, double *gradients, double *responses, double *kinetic, double *static_2) {
    const double theta = y[2], x_dot = y[3], y_dot = y[4], theta_dot = y[5], m = p[0], w = p[2],
        h = p[3], mu = p[5];
    for (int i = 0; i < 48; i++) gradients[i] = 0.0;
    for (int i = 0; i < 48; i++) responses[i] = 0.0;
    const double v1 = 0.5 * w;
    const double cos_theta = cos(theta);
    const double v2 = v1 * cos_theta;
    const double v3 = 0.5 * h;
    const double sin_theta = sin(theta);
    const double v4 = v3 * sin_theta;
    const double v5 = v2 - v4;
    const double v6 = v3 * cos_theta;
    const double v7 = v1 * sin_theta;
    const double v8 = v6 + v7;
    const double theta_dot_cos_theta = theta_dot * cos_theta;
    const double v9 = v1 * theta_dot_cos_theta;
    const double theta_dot_sin_theta = theta_dot * sin_theta;
    const double v10 = v3 * theta_dot_sin_theta;
    const double v11 = v9 - v10;
    const double v12 = v3 * theta_dot;
    const double v13 = v12 * cos_theta;
    const double v14 = v1 * theta_dot;
    const double v15 = v14 * sin_theta;
    const double v16 = v13 + v15;
    const double v17 = v1 * (theta_dot * theta_dot_sin_theta);
    const double v18 = v3 * (theta_dot * theta_dot_cos_theta);
    const double v19 = v17 + v18;
    const double v20 = v18 - v17;
    const double v21 = v14 * theta_dot_cos_theta;
    const double v22 = v12 * theta_dot_sin_theta;
    const double v23 = v21 - v22;
    gradients[4] = 1.0;
    gradients[5] = -v5;
    gradients[10] = 1.0;
    gradients[11] = v2 + v4;
    gradients[16] = 1.0;
    gradients[17] = v5;
    gradients[22] = 1.0;
    gradients[23] = -(v4 + v2);
    gradients[27] = 1.0;
    gradients[29] = v8;
    gradients[33] = 1.0;
    gradients[35] = v6 - v7;
    gradients[39] = 1.0;
    gradients[41] = -v8;
    gradients[45] = 1.0;
    gradients[47] = v7 - v6;
    velocities[0] = y_dot - v11;
    velocities[1] = v9 + v10 + y_dot;
    velocities[2] = v11 + y_dot;
    velocities[3] = y_dot - (v10 + v9);
    velocities[4] = v16 + x_dot;
    velocities[5] = v13 - v15 + x_dot;
    velocities[6] = x_dot - v16;
    velocities[7] = v15 - v13 + x_dot;
    offsets[0] = v19;
    offsets[1] = v20;
    offsets[2] = -v19;
    offsets[3] = -v20;
    offsets[4] = v23;
    offsets[5] = -(v22 + v21);
    offsets[6] = -v23;
    offsets[7] = v21 + v22;
    kinetic[0] = mu;
    kinetic[1] = mu;
    kinetic[2] = mu;
    kinetic[3] = mu;
    static_2[0] = mu;
    static_2[1] = mu;
    static_2[2] = mu;
    static_2[3] = mu;
    for (int k = 0; k < 8; k++) {
        if (held[k] > 0.0) {
            double force = gradients[6 * k + 3];
            double force_2 = gradients[6 * k + 4];
            double force_3 = gradients[6 * k + 5];
            for (int s = 0; s < 4; s++) {
                const long long gap = (long long)slip_gaps[s];
                if (gap == k) {
                    const double drag = -skid[s] * (held[4 + s] == -1.0 ? static_2[s] : kinetic[s]);
                    force = force + drag * gradients[6 * (4 + s) + 3];
                    force_2 = force_2 + drag * gradients[6 * (4 + s) + 4];
                    force_3 = force_3 + drag * gradients[6 * (4 + s) + 5];
                }
            }
            const double v24 = 1.0 / m;
            responses[6 * k + 3] = force * v24;
            responses[6 * k + 4] = force_2 * v24;
            responses[6 * k + 5] = force_3 * (1.0 / (0.08333333333333333 * m * (h * h + w * w)));
        }
    }
}

// How the multipliers of the loaded rows act.
static HOT void linearise_contacts(const double *y, const double *p, double *skid, double *held, double *free_rates, double *velocities, double *offsets, double *gradients, double *responses, double *matrix, double *kinetic, double *static_2) {
    free_motion(y, p, free_rates);
    contact_geometry(y, p, skid, held, velocities, offsets, gradients, responses, kinetic, static_2);
    for (int i = 0; i < 64; i++) matrix[i] = 0.0;
    for (int k = 0; k < 8; k++) {
        if (held[k] > 0.0) {
            for (int other = 0; other < 8; other++) {
                if (held[other] > 0.0) {
                    double entry = 0.0;
                    double size = 0.0;
                    for (int i = 0; i < 6; i++) {
                        const double v1 = gradients[6 * k + i] * responses[6 * other + i];
                        entry = entry + v1;
                        size = size + fabs(v1);
                    }
                    matrix[8 * k + other] = fabs(entry) < pow(DBL_EPSILON, 0.82) * fabs(size) ? 0.0 : entry;
                }
            }
        }
    }
}

// Add the responses that bring each loaded row to zero.
static HOT void hold(const double *held, const double *offsets, const double *gradients, const double *responses, const double *matrix, double *x, double *multipliers) {
    double factors[64], more[8];
    for (int i = 0; i < 64; i++) factors[i] = matrix[i];
    for (int i = 0; i < 8; i++) multipliers[i] = 0.0;
    for (int i = 0; i < 8; i++) more[i] = 0.0;
    // The loaded rows are independent, so elimination needs no exchanges.
    for (int k = 0; k < 8; k++) {
        if (held[k] > 0.0) {
            factors[8 * k + k] = factors[8 * k + k] == 0.0 ? 1.0 : factors[8 * k + k];
            for (int i = k + 1; i < 8; i++) {
                if (held[i] > 0.0) {
                    factors[8 * i + k] = factors[8 * i + k] / factors[8 * k + k];
                    for (int j = k + 1; j < 8; j++) {
                        factors[8 * i + j] = factors[8 * i + j] - factors[8 * i + k] * factors[8 * k + j];
                    }
                }
            }
        }
    }
    for (int refinement = 0; refinement < 2; refinement++) {
        for (int k = 0; k < 8; k++) {
            if (held[k] > 0.0) {
                double along = 0.0;
                for (int i = 0; i < 6; i++) along = along + gradients[6 * k + i] * x[i];
                more[k] = -(offsets[k] + along);
                for (int j = 0; j < k; j++) more[k] = more[k] - factors[8 * k + j] * more[j];
            }
        }
        for (int done = 0; done < 8; done++) {
            if (held[7 - done] > 0.0) {
                for (int j = 7 - done + 1; j < 8; j++) {
                    more[7 - done] = more[7 - done] - factors[8 * (7 - done) + j] * more[j];
                }
                more[7 - done] = more[7 - done] / factors[8 * (7 - done) + (7 - done)];
                multipliers[7 - done] = multipliers[7 - done] + more[7 - done];
                for (int i = 0; i < 6; i++) {
                    x[i] = x[i] + more[7 - done] * responses[6 * (7 - done) + i];
                }
            }
        }
    }
}

// The motion, with what rests or sticks held on its surface.
static HOT void held_motion(const double *y, const double *p, double *skid, double *held, double *dydt, double *forces, double *loads) {
    double free_rates[6], velocities[8], offsets[8], gradients[48], responses[48], matrix[64];
    double kinetic[4], static_2[4];
    for (int i = 0; i < 8; i++) forces[i] = 0.0;
    for (int i = 0; i < 8; i++) loads[i] = 0.0;
    const int v1 = held[0] != 0.0 || held[1] != 0.0 || held[2] != 0.0 || held[3] != 0.0 || held[4] != 0.0;
    if (v1 || held[5] != 0.0 || held[6] != 0.0 || held[7] != 0.0) {
        linearise_contacts(y, p, skid, held, free_rates, velocities, offsets, gradients, responses, matrix, kinetic, static_2);
        for (int i = 0; i < 6; i++) dydt[i] = free_rates[i];
        hold(held, offsets, gradients, responses, matrix, dydt, forces);
        for (int i = 0; i < 8; i++) loads[i] = forces[i];
        for (int s = 0; s < 4; s++) {
            const long long gap = (long long)slip_gaps[s];
            forces[4 + s] = forces[4 + s] - skid[s] * (held[4 + s] == -1.0 ? static_2[s] : kinetic[s]) * forces[gap];
        }
        for (int s = 0; s < 4; s++) {
            const long long gap = (long long)slip_gaps[s];
            loads[4 + s] = static_2[s] * forces[gap] - fabs(forces[4 + s]);
        }
        for (int k = 0; k < 8; k++) {
            if (held[k] == -1.0) {
                double along = 0.0;
                for (int i = 0; i < 6; i++) along = along + gradients[6 * k + i] * dydt[i];
                loads[k] = offsets[k] + along;
            }
        }
    } else {
        free_motion(y, p, dydt);
    }
}

// The right-hand side, dy/dt.
static HOT void derivative_2(const double *y, const double *p, double *skid, double *held, double *dydt) {
    double forces[8], loads[8];
    held_motion(y, p, skid, held, dydt, forces, loads);
}

// dy/dt: in a run, with each switch held on its side.
static HOT void rates(const double *y, const double *p, double *skid, double *held, int is_frozen, double *dydt) {
    if (is_frozen) {
        derivative_2(y, p, skid, held, dydt);
    } else {
        derivative(y, p, dydt);
    }
}

// One step of the classical Runge-Kutta method, in place.
static HOT void method_step(double *y, double dt, const double *p, double *skid, double *held, int is_frozen, const double *k1) {
    double k2[6], k3[6], k4[6], stage[6];
    for (int i = 0; i < 6; i++) stage[i] = y[i] + 0.5 * dt * k1[i];
    rates(stage, p, skid, held, is_frozen, k2);
    for (int i = 0; i < 6; i++) stage[i] = y[i] + 0.5 * dt * k2[i];
    rates(stage, p, skid, held, is_frozen, k3);
    for (int i = 0; i < 6; i++) stage[i] = y[i] + dt * k3[i];
    rates(stage, p, skid, held, is_frozen, k4);
    for (int i = 0; i < 6; i++) {
        y[i] = y[i] + dt / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
    }
}

static inline int take_step(double t, double *y, double dt, const double *p) {
    double skid[4], held[8], k1[6];
    (void)t;
    for (int i = 0; i < 4; i++) skid[i] = 0.0;
    for (int i = 0; i < 8; i++) held[i] = 0.0;
    derivative(y, p, k1);
    method_step(y, dt, p, skid, held, 0, k1);
    return lacks_inertia(p) ? status_singular : status_ok;
}

// The initial values, as declared.
static inline void declared_state(const double *p, double *y) {
    (void)p;
    y[0] = 0.0; y[1] = 1.0; y[2] = 0.3; y[3] = 3.0;
    y[4] = 0.0; y[5] = -4.0;
}

// Each gap that is negative.
static inline void overlaps(const double *y, const double *p, double *gaps) {
    const double x = y[0], y_2 = y[1], theta = y[2], x_dot = y[3], y_dot = y[4],
        theta_dot = y[5], w = p[2], h = p[3];
    const double v1 = 0.5 * h;
    const double cos_theta = cos(theta);
    const double v2 = v1 * cos_theta;
    const double v3 = 0.5 * w;
    const double sin_theta = sin(theta);
    const double v4 = v3 * sin_theta;
    const double v5 = v2 + v4;
    const double v6 = y_2 - v5;
    const double sqrt_DBL_EPSILON = sqrt(DBL_EPSILON);
    const double abs_y_2 = fabs(y_2);
    const double abs_theta = fabs(theta);
    const double v7 = fabs((fabs(v1) + fabs(0.5 * fabs(h))) * cos_theta) + fabs(v1 * (fabs(cos_theta) + fabs(-abs_theta * sin_theta)));
    const double v8 = fabs(v2) + v7;
    const double v9 = fabs((fabs(v3) + fabs(0.5 * fabs(w))) * sin_theta) + fabs(v3 * (fabs(sin_theta) + fabs(abs_theta * cos_theta)));
    const double v10 = fabs(v4) + v9;
    const double v11 = v8 + v10;
    const double v12 = 1000.0 * DBL_EPSILON * (fabs(x) + abs_y_2 + abs_theta + fabs(x_dot) + fabs(y_dot) + fabs(theta_dot));
    const double v13 = v4 - v2 + y_2;
    const double v14 = v5 + y_2;
    const double v15 = v2 - v4 + y_2;
    gaps[0] = v6 >= -(sqrt_DBL_EPSILON * (abs_y_2 + v11) + v12) ? 0.0 : v6;
    gaps[1] = v13 >= -(sqrt_DBL_EPSILON * (v10 + v8 + abs_y_2) + v12) ? 0.0 : v13;
    gaps[2] = v14 >= -(sqrt_DBL_EPSILON * (v11 + abs_y_2) + v12) ? 0.0 : v14;
    gaps[3] = v15 >= -(sqrt_DBL_EPSILON * (v11 + abs_y_2) + v12) ? 0.0 : v15;
}

// Change the free initial values as little as is needed.
static inline int make_consistent(double *y, const double *p, double *missed_gaps) {
    overlaps(y, p, missed_gaps);
    double missed = 0.0;
    for (int i = 0; i < 4; i++) missed = missed + fabs(missed_gaps[i]);
    return missed == 0.0;
}

// Solve for any initial values that constraints decide.
static inline int complete_state(double t, const double *p, double *y) {
    double missed_gaps[4] = {0};
    (void)t;
    const int is_met = make_consistent(y, p, missed_gaps);
    return is_met ? status_ok : status_contradiction;
}

static inline void compute_points(double t, const double *y, const double *p, double *out) {
    (void)t; (void)p;
    const double x = y[0], y_2 = y[1];
    out[0] = x;
    out[1] = y_2;
}

// Whether a mass is zero.
static inline int lacks_inertia_2(const double *p) {
    const double m = p[0], w = p[2], h = p[3];
    const int v1 = m == 0.0;
    return v1 || (v1 || h * h + w * w == 0.0);
}

// Each guard's value, slope and size.
static inline void measure_gap(const double *y, const double *dydt, const double *p, double *value, double *slope, double *size) {
    const double y_2 = y[1], theta = y[2], w = p[2], h = p[3];
    const double v1 = 0.5 * h;
    const double cos_theta = cos(theta);
    const double v2 = v1 * cos_theta;
    const double v3 = 0.5 * w;
    const double sin_theta = sin(theta);
    const double v4 = v3 * sin_theta;
    const double v5 = v2 + v4;
    const double v6 = v3 * (dydt[2] * cos_theta);
    const double v7 = v1 * (dydt[2] * sin_theta);
    const double v8 = v6 - v7;
    const double abs_y_2 = fabs(y_2);
    const double abs_theta = fabs(theta);
    const double v9 = fabs((fabs(v1) + fabs(0.5 * fabs(h))) * cos_theta) + fabs(v1 * (fabs(cos_theta) + fabs(-abs_theta * sin_theta)));
    const double v10 = fabs(v2) + v9;
    const double v11 = fabs((fabs(v3) + fabs(0.5 * fabs(w))) * sin_theta) + fabs(v3 * (fabs(sin_theta) + fabs(abs_theta * cos_theta)));
    const double v12 = fabs(v4) + v11;
    const double v13 = v10 + v12;
    const double v14 = v13 + abs_y_2;
    value[0] = y_2 - v5;
    value[1] = v4 - v2 + y_2;
    value[2] = v5 + y_2;
    value[3] = v2 - v4 + y_2;
    slope[0] = dydt[1] - v8;
    slope[1] = v6 + v7 + dydt[1];
    slope[2] = v8 + dydt[1];
    slope[3] = dydt[1] - (v7 + v6);
    size[0] = abs_y_2 + v13;
    size[1] = v12 + v10 + abs_y_2;
    size[2] = v14;
    size[3] = v14;
}

// Each guard's value, slope and size.
static inline void measure_slip(const double *y, const double *dydt, const double *p, double *value, double *slope, double *size) {
    const double theta = y[2], x_dot = y[3], theta_dot = y[5], w = p[2], h = p[3];
    const double v1 = 0.5 * h;
    const double v2 = v1 * theta_dot;
    const double cos_theta = cos(theta);
    const double v3 = v2 * cos_theta;
    const double v4 = 0.5 * w;
    const double v5 = v4 * theta_dot;
    const double sin_theta = sin(theta);
    const double v6 = v5 * sin_theta;
    const double v7 = v3 + v6;
    const double v8 = v1 * dydt[5] * cos_theta - v2 * (dydt[2] * sin_theta);
    const double v9 = v4 * dydt[5] * sin_theta + v5 * (dydt[2] * cos_theta);
    const double v10 = v8 + v9;
    const double abs_theta_dot = fabs(theta_dot);
    const double v11 = fabs((fabs(v1) + fabs(0.5 * fabs(h))) * theta_dot) + fabs(v1 * abs_theta_dot);
    const double abs_theta = fabs(theta);
    const double v12 = fabs((fabs(v2) + v11) * cos_theta) + fabs(v2 * (fabs(cos_theta) + fabs(-abs_theta * sin_theta)));
    const double v13 = fabs(v3) + v12;
    const double v14 = fabs((fabs(v4) + fabs(0.5 * fabs(w))) * theta_dot) + fabs(v4 * abs_theta_dot);
    const double v15 = fabs((fabs(v5) + v14) * sin_theta) + fabs(v5 * (fabs(sin_theta) + fabs(abs_theta * cos_theta)));
    const double v16 = fabs(v6) + v15;
    const double v17 = v13 + v16;
    const double abs_x_dot = fabs(x_dot);
    const double v18 = v17 + abs_x_dot;
    value[0] = v7 + x_dot;
    value[1] = v3 - v6 + x_dot;
    value[2] = x_dot - v7;
    value[3] = v6 - v3 + x_dot;
    slope[0] = v10 + dydt[3];
    slope[1] = v8 - v9 + dydt[3];
    slope[2] = dydt[3] - v10;
    slope[3] = v9 - v8 + dydt[3];
    size[0] = v18;
    size[1] = v18;
    size[2] = abs_x_dot + v17;
    size[3] = v16 + v13 + abs_x_dot;
}

// Each contact's restitution and friction.
static inline void coefficients(const double *p, double *restitution, double *kinetic, double *static_2) {
    const double e = p[4], mu = p[5];
    restitution[0] = e;
    kinetic[0] = mu;
    static_2[0] = mu;
    restitution[1] = e;
    kinetic[1] = mu;
    static_2[1] = mu;
    restitution[2] = e;
    kinetic[2] = mu;
    static_2[2] = mu;
    restitution[3] = e;
    kinetic[3] = mu;
    static_2[3] = mu;
}

// A row is as large as what others can add to it.
static inline void spread_sizes(const double *included, const double *matrix, double *sizes) {
    double roots[8] = {0};
    // Rounding in the positions couples even contacts that are at right angles.
    for (int k = 0; k < 8; k++) roots[k] = sqrt(fabs(matrix[8 * k + k]));
    double shared = 0.0;
    for (int i = 0; i < 8; i++) {
        shared = maximum(shared, included[i] > 0.0 && roots[i] > 0.0 ? sizes[i] / roots[i] : 0.0);
    }
    for (int i = 0; i < 8; i++) sizes[i] = maximum(sizes[i], shared * roots[i] / 16.0);
    int has_grown = 1;
    long long passes = 0;
    while (has_grown && passes < 7) {
        has_grown = 0;
        passes = passes + 1;
        for (int k = 0; k < 8; k++) {
            if (included[k] > 0.0) {
                const double v1 = fabs(matrix[8 * k + k]);
                const double v2 = v1 > 0.0 ? sizes[k] / v1 : 0.0;
                const double force = k >= 8 ? minimum(v2, 1.0) : v2;
                for (int i = 0; i < 8; i++) {
                    if (included[i] > 0.0) {
                        const double v3 = fabs(matrix[8 * i + k]) * force;
                        if (v3 > 16.0 * sizes[i]) {
                            sizes[i] = v3;
                            has_grown = 1;
                        }
                    }
                }
            }
        }
    }
}

// Solve a linear complementarity problem by pivoting.
static inline int lemke(double tolerance, double *posed, double *tableau, double *z, double *is_basic) {
    double basic[16] = {0}, nonbasic[17] = {0}, solved[18] = {0};
    for (int i = 0; i < 16; i++) {
        const double v1 = (double)(i + 1);
        basic[i] = -v1;
        nonbasic[i] = v1;
    }
    nonbasic[16] = 0.0;
    // The artificial unknown replaces the w that needs most of it.
    long long row = 0;
    long long column = 16;
    double artificial = 0.0;
    for (int i = 0; i < 16; i++) {
        if (posed[i] != 0.0) {
            if (-tableau[18 * i + 16 + 1] > artificial * tableau[18 * i + 16]) {
                row = i;
                artificial = -tableau[18 * i + 16 + 1] / tableau[18 * i + 16];
            }
        }
    }
    const long long home = row;
    long long pivots = 0;
    int is_blocked = 1;
    artificial = artificial > tolerance ? artificial : 0.0;
    while (artificial > 0.0 && is_blocked) {
        const double leaving = basic[row];
        basic[row] = nonbasic[column];
        nonbasic[column] = leaving;
        const double inverse = 1.0 / tableau[18 * row + column];
        for (int j = 0; j < 18; j++) {
            solved[j] = j == column ? inverse : -tableau[18 * row + j] * inverse;
        }
        for (int i = 0; i < 16; i++) {
            if (posed[i] != 0.0) {
                const double weight = i == row ? 1.0 : tableau[18 * i + column];
                for (int j = 0; j < 18; j++) {
                    const double kept = i == row || j == column ? 0.0 : tableau[18 * i + j];
                    const double v2 = kept + weight * solved[j];
                    tableau[18 * i + j] = fabs(v2) < pow(DBL_EPSILON, 0.82) * fabs(kept) ? 0.0 : v2;
                }
            }
        }
        artificial = row == home && pivots > 0 ? 0.0 : tableau[18 * home + 16 + 1];
        // The complement of what has left grows, until a basic unknown reaches zero.
        for (int j = 0; j < 17; j++) column = nonbasic[j] == -leaving ? j : column;
        double room = INFINITY;
        for (int i = 0; i < 16; i++) {
            if (posed[i] != 0.0) {
                if (-tableau[18 * i + column] > 0.0 && room > -maximum(tableau[18 * i + 16 + 1], 0.0) / tableau[18 * i + column]) {
                    row = i;
                    room = -maximum(tableau[18 * i + 16 + 1], 0.0) / tableau[18 * i + column];
                }
            }
        }
        // In a tie the artificial one leaves, so that the rest are a basis by themselves.
        const double fall = -tableau[18 * home + column];
        row = fall > 0.0 && tolerance >= artificial - room * fall ? home : row;
        is_blocked = room < INFINITY && pivots < 800;
        pivots = pivots + 1;
    }
    for (int i = 0; i < 16; i++) z[i] = 0.0;
    for (int i = 0; i < 16; i++) is_basic[i] = 0.0;
    for (int i = 0; i < 16; i++) {
        if (basic[i] > 0.0) {
            const long long j = (long long)basic[i] - 1;
            z[j] = tableau[18 * i + 16 + 1];
            is_basic[j] = 1.0;
        }
    }
    return artificial <= sqrt(DBL_EPSILON);
}

// The multipliers with which every row keeps its law.
static inline int solve_contacts(double tolerance, const double *matrix, const double *kinetic, const double *static_2, double *included, double *rates_2, double *sizes, double *multipliers, double *results, double *is_loaded, double *turns) {
    double posed[16] = {0}, tableau[288], z[16] = {0}, is_basic[16] = {0}, friction[4] = {0};
    for (int i = 0; i < 4; i++) friction[i] = static_2[i];
    int is_solved = 0;
    int again = 1;
    long long rays = 0;
    while (again) {
        for (int i = 0; i < 16; i++) posed[i] = 0.0;
        for (int u = 0; u < 16; u++) {
            const long long k = (long long)unknown_rows[u];
            if (included[k] > 0.0) {
                for (int v = 0; v < 16; v++) {
                    const long long other = (long long)unknown_rows[v];
                    tableau[18 * u + v] = unknown_signs[u] * unknown_signs[v] * matrix[8 * k + other] + (other == k ? fabs(unknown_signs[u]) - fabs(unknown_signs[v]) : 0.0);
                }
                const double v1 = modulo(0.6180339887498949 * (double)((u + 1) * (rays + 1)), 1.0);
                const int v2 = unknown_signs[u] == 0.0;
                const int v3 = k >= 8;
                const double v4 = fabs(matrix[8 * k + k]);
                const double v5 = v4 > 0.0 ? sizes[k] / v4 : 0.0;
                tableau[18 * u + 16] = (1.0 + v1) * pow(1.0 + (double)rays, 3.0 * v1) * (v2 ? (v3 ? 0.0 : (v3 ? minimum(v5, 1.0) : v5)) : sizes[k]);
                tableau[18 * u + 16 + 1] = v2 ? (v3 ? 1.0 : 0.0) : unknown_signs[u] * rates_2[k];
                posed[u] = 1.0;
            }
        }
        for (int s = 0; s < 4; s++) {
            const long long gap = (long long)slip_gaps[s];
            tableau[18 * (4 + s + 4) + gap] = friction[s];
        }
        const int has_ended = lemke(tolerance, posed, tableau, z, is_basic);
        is_solved = has_ended;
        for (int i = 0; i < 8; i++) multipliers[i] = z[i];
        for (int i = 0; i < 8; i++) is_loaded[i] = is_basic[i];
        for (int i = 0; i < 8; i++) turns[i] = 0.0;
        for (int s = 0; s < 4; s++) {
            multipliers[4 + s] = z[4 + s] - z[4 + s + 8];
            is_loaded[4 + s] = is_basic[4 + s] + is_basic[4 + s + 8] > is_basic[4 + s + 4] ? 1.0 : 0.0;
        }
        for (int i = 0; i < 8; i++) results[i] = rates_2[i];
        for (int k = 0; k < 8; k++) {
            if (included[k] > 0.0) {
                for (int i = 0; i < 8; i++) {
                    results[i] = results[i] + matrix[8 * i + k] * multipliers[k];
                }
            }
        }
        // A path that ends on a ray may have missed a solution that another meets.
        again = !is_solved && rays < 8;
        rays = rays + (is_solved ? 0 : 1);
        // What slides even under static friction has only the kinetic one.
        for (int s = 0; s < 4; s++) {
            const int v6 = fabs(results[4 + s]) <= 0.5 * pow(DBL_EPSILON, 0.6666666666666666) * sizes[4 + s];
            if (friction[s] > kinetic[s] && ((is_solved && included[4 + s] > 0.0 && !v6) || (!is_solved && rays > 8))) {
                friction[s] = kinetic[s];
                again = 1;
            }
        }
    }
    for (int k = 0; k < 8; k++) {
        if (included[k] > 0.0) {
            for (int other = 0; other < 8; other++) {
                if (included[other] > 0.0) {
                    sizes[k] = maximum(sizes[k], fabs(matrix[8 * k + other] * multipliers[other]));
                }
            }
        }
    }
    return is_solved;
}

// How far the given speeds go in a unit of time.
static HOT void displacement(const double *speeds, double *shift) {
    shift[0] = speeds[3];
    shift[1] = speeds[4];
    shift[2] = speeds[5];
}

// Change the velocities until no touching gap closes.
static inline void resolve_impacts(Run *run, const double *touches, const double *gaps, double *struck) {
    double restitution[4] = {0}, kinetic[4] = {0}, static_2[4] = {0}, free_rates[6] = {0};
    double velocities[8] = {0}, offsets[8] = {0}, gradients[48] = {0}, responses[48] = {0};
    double matrix[64] = {0}, kinetic_2[4] = {0}, static_3[4] = {0}, included[8] = {0};
    double rates_2[8] = {0}, sizes[8] = {0}, multipliers[8] = {0}, results[8] = {0};
    double is_loaded[8] = {0}, turns[8] = {0}, rebounds[8] = {0}, plastic[4] = {0};
    double change[6] = {0}, shift[3] = {0};
    coefficients(run->p, restitution, kinetic, static_2);
    for (int c = 0; c < 4; c++) {
        if (!(restitution[c] >= 0.0 && kinetic[c] >= 0.0 && static_2[c] >= kinetic[c])) {
            run->status = status_bad_argument;
        }
        if (run->direction < 0.0 && static_2[c] > 0.0 && touches[c] > 0.0) {
            run->status = status_unsolved_contacts;
        }
    }
    for (int i = 0; i < 8; i++) run->held[i] = touches[i];
    linearise_contacts(run->y, run->p, run->skid, run->held, free_rates, velocities, offsets, gradients, responses, matrix, kinetic_2, static_3);
    for (int i = 0; i < 8; i++) run->held[i] = 0.0;
    for (int i = 0; i < 4; i++) struck[i] = 0.0;
    for (int i = 0; i < 8; i++) included[i] = 0.0;
    for (int i = 0; i < 8; i++) rates_2[i] = 0.0;
    for (int i = 0; i < 8; i++) sizes[i] = 0.0;
    for (int i = 0; i < 8; i++) multipliers[i] = 0.0;
    for (int i = 0; i < 8; i++) results[i] = 0.0;
    for (int i = 0; i < 8; i++) is_loaded[i] = 0.0;
    for (int i = 0; i < 8; i++) turns[i] = 0.0;
    int again = run->status >= 0;
    long long rounds = 0;
    while (again) {
        for (int k = 0; k < 8; k++) {
            if (touches[k] > 0.0) {
                double terms = 0.0;
                for (int i = 0; i < 6; i++) {
                    terms = terms + fabs(gradients[6 * k + i] * run->y[i]);
                }
                sizes[k] = maximum(sizes[k], terms + fabs(velocities[k]));
            }
        }
        spread_sizes(touches, matrix, sizes);
        int is_passive = 1;
        int has_plastic = 0;
        for (int i = 0; i < 8; i++) rebounds[i] = 0.0;
        for (int c = 0; c < 4; c++) {
            const double e = rounds > 20000 && restitution[c] < 1.0 ? 0.0 : restitution[c];
            const double closing = -run->direction * velocities[c];
            const int closes = touches[c] > 0.0 && closing > 1000.0 * DBL_EPSILON * sizes[c] + sqrt(DBL_MIN);
            included[c] = closes ? 1.0 : 0.0;
            plastic[c] = e == 0.0 ? touches[c] : 0.0;
            if (closes) {
                struck[c] = maximum(struck[c], closing);
                rebounds[c] = closing * (run->direction < 0.0 ? 1.0 / e : e);
                is_passive = is_passive && closing >= rebounds[c];
                has_plastic = has_plastic || e == 0.0;
                if (run->direction < 0.0 && (e == 0.0 || (rounds > 0 && e != 1.0))) {
                    run->status = status_unsolved_contacts;
                }
            }
        }
        // Plastic contacts pass no wave on, so all that touch act as one.
        for (int c = 0; c < 4; c++) {
            included[c] = has_plastic && plastic[c] > 0.0 ? 1.0 : included[c];
        }
        for (int s = 0; s < 4; s++) {
            const long long gap = (long long)slip_gaps[s];
            included[4 + s] = included[gap];
        }
        double any = 0.0;
        for (int i = 0; i < 4; i++) any = maximum(any, included[i]);
        again = any > 0.0;
        if (again) {
            double low = 0.0;
            double high = 1.0;
            double share = 1.0;
            long long tries = 0;
            int is_settled = run->status < 0;
            while (!is_settled) {
                for (int i = 0; i < 8; i++) {
                    rates_2[i] = run->direction * velocities[i] - share * rebounds[i];
                }
                const int is_solved = solve_contacts(32.0 * DBL_EPSILON, matrix, kinetic_2, static_3, included, rates_2, sizes, multipliers, results, is_loaded, turns);
                double work = 0.0;
                double size = 0.0;
                for (int k = 0; k < 8; k++) {
                    if (included[k] > 0.0) {
                        const double v1 = multipliers[k] * (run->direction * velocities[k] + 0.5 * (results[k] - rates_2[k]));
                        work = work + v1;
                        size = size + fabs(multipliers[k]) * sizes[k];
                    }
                }
                const int fits = is_solved && !(is_passive && work > 1000.0 * DBL_EPSILON * size);
                is_settled = (fits && tries == 0) || tries > 44;
                if (is_settled && !is_solved) run->status = status_unsolved_contacts;
                low = fits ? share : low;
                high = fits ? high : share;
                share = tries < 44 ? 0.5 * (low + high) : low;
                tries = tries + 1;
            }
            if (run->status >= 0) {
                for (int i = 0; i < 6; i++) {
                    double new_2 = run->y[i];
                    double terms = fabs(run->y[i]);
                    for (int k = 0; k < 8; k++) {
                        if (included[k] > 0.0) {
                            const double v2 = run->direction * multipliers[k] * responses[6 * k + i];
                            new_2 = new_2 + v2;
                            terms = terms + fabs(v2);
                        }
                    }
                    const double v3 = pow(DBL_EPSILON, 0.82);
                    run->y[i] = fabs(new_2) < v3 * fabs(terms) ? 0.0 : new_2;
                }
                for (int k = 0; k < 8; k++) {
                    velocities[k] = velocities[k] + run->direction * (results[k] - rates_2[k]);
                }
            }
            if (rounds > 40000) run->status = status_too_many_events;
            rounds = rounds + 1;
            again = run->status >= 0;
        }
    }
    if (rounds > 0) {
        for (int i = 0; i < 6; i++) change[i] = 0.0;
        for (int c = 0; c < 4; c++) {
            if (struck[c] > 0.0) {
                const double push = gaps[c] < 0.0 && matrix[8 * c + c] > 0.0 ? -gaps[c] / matrix[8 * c + c] : 0.0;
                for (int i = 0; i < 6; i++) change[i] = change[i] + push * responses[6 * c + i];
            }
        }
        displacement(change, shift);
        for (int i = 0; i < 3; i++) {
            const double v4 = run->y[i] + shift[i];
            const double v5 = pow(DBL_EPSILON, 0.82);
            run->y[i] = fabs(v4) < v5 * fabs(run->y[i]) ? 0.0 : v4;
        }
    }
}

// Each loaded gap, and the largest as a relative error.
static HOT void loaded_gaps(const double *y, const double *p, double *held, double extent, double *gaps, double *error) {
    const double y_2 = y[1], theta = y[2], w = p[2], h = p[3];
    const double v1 = 0.5 * h;
    const double cos_theta = cos(theta);
    const double v2 = v1 * cos_theta;
    const double v3 = 0.5 * w;
    const double sin_theta = sin(theta);
    const double v4 = v3 * sin_theta;
    const double v5 = v2 + v4;
    const double v6 = held[0] > 0.0 ? y_2 - v5 : 0.0;
    const double v7 = held[1] > 0.0 ? v4 - v2 + y_2 : 0.0;
    const double v8 = held[2] > 0.0 ? v5 + y_2 : 0.0;
    const double v9 = held[3] > 0.0 ? v2 - v4 + y_2 : 0.0;
    const double abs_y_2 = fabs(y_2);
    const double abs_theta = fabs(theta);
    const double v10 = fabs((fabs(v1) + fabs(0.5 * fabs(h))) * cos_theta) + fabs(v1 * (fabs(cos_theta) + fabs(-abs_theta * sin_theta)));
    const double v11 = fabs(v2) + v10;
    const double v12 = fabs((fabs(v3) + fabs(0.5 * fabs(w))) * sin_theta) + fabs(v3 * (fabs(sin_theta) + fabs(abs_theta * cos_theta)));
    const double v13 = fabs(v4) + v12;
    const double v14 = v11 + v13;
    const double v15 = v3 * cos_theta;
    const double v16 = v1 * sin_theta;
    const double v17 = v15 - v16;
    const double v18 = maximum(0.0, v6 == 0.0 ? 0.0 : fabs(v6) / (abs_y_2 + v14 + extent * (1.0 + fabs(-v17))));
    const double v19 = v7 == 0.0 ? 0.0 : fabs(v7) / (v13 + v11 + abs_y_2 + extent * (1.0 + fabs(v15 + v16)));
    const double v20 = v14 + abs_y_2;
    const double v21 = maximum(maximum(v18, v19), v8 == 0.0 ? 0.0 : fabs(v8) / (v20 + extent * (1.0 + fabs(v17))));
    gaps[0] = v6;
    gaps[1] = v7;
    gaps[2] = v8;
    gaps[3] = v9;
    gaps[4] = 0.0; gaps[5] = 0.0; gaps[6] = 0.0; gaps[7] = 0.0;
    error[0] = maximum(v21, v9 == 0.0 ? 0.0 : fabs(v9) / (v20 + extent * (1.0 + fabs(-(v16 + v15)))));
}

// Close the loaded gaps, and stop each loaded row.
static inline void project_on_contacts(double *y, const double *p, double *unmet, double *skid, double *held) {
    double free_rates[6], velocities[8], offsets[8], gradients[48], responses[48], matrix[64];
    double kinetic[4], static_2[4], multipliers[8], change[6], error[1], gaps[8], shift[3];
    const int v1 = held[0] > 0.0 || held[1] > 0.0 || held[2] > 0.0 || held[3] > 0.0 || held[4] > 0.0;
    if (v1 || held[5] > 0.0 || held[6] > 0.0 || held[7] > 0.0) {
        long long count = 0;
        double extent = 0.0;
        for (int i = 0; i < 3; i++) extent = maximum(extent, fabs(y[i]));
        error[0] = INFINITY;
        while (error[0] > 100.0 * DBL_EPSILON && count < 12) {
            linearise_contacts(y, p, skid, held, free_rates, velocities, offsets, gradients, responses, matrix, kinetic, static_2);
            error[0] = 0.0;
            count = count + 1;
            for (int i = 0; i < 6; i++) change[i] = 0.0;
            hold(held, velocities, gradients, responses, matrix, change, multipliers);
            for (int i = 0; i < 6; i++) {
                const double v2 = y[i] + change[i];
                const double v3 = pow(DBL_EPSILON, 0.82);
                y[i] = fabs(v2) < v3 * fabs(y[i]) ? 0.0 : v2;
            }
            loaded_gaps(y, p, held, extent, gaps, error);
            for (int i = 0; i < 6; i++) change[i] = 0.0;
            hold(held, gaps, gradients, responses, matrix, change, multipliers);
            displacement(change, shift);
            for (int i = 0; i < 3; i++) {
                const double v4 = y[i] + shift[i];
                const double v5 = pow(DBL_EPSILON, 0.82);
                y[i] = fabs(v4) < v5 * fabs(y[i]) ? 0.0 : v4;
            }
        }
        if (error[0] > sqrt(DBL_EPSILON)) unmet[0] = 1.0;
    }
}

// Resolve impacts, and choose the mode of each contact and switch.
static inline void settle(Run *run) {
    double touches[8] = {0}, free_rates[6] = {0}, velocities[8] = {0}, offsets[8] = {0};
    double gradients[48] = {0}, responses[48] = {0}, matrix[64] = {0}, kinetic[4] = {0};
    double static_2[4] = {0}, included[8] = {0}, rates_2[8] = {0}, sizes[8] = {0};
    double multipliers[8] = {0}, results[8] = {0}, is_loaded[8] = {0}, turns[8] = {0};
    double negligible[4] = {0}, speeds[8] = {0}, remainder[64] = {0};
    derivative_2(run->y, run->p, run->skid, run->held, run->slope);
    measure_gap(run->y, run->slope, run->p, run->gap_value, run->gap_slope, run->gap_size);
    for (int i = 0; i < 4; i++) {
        const double v1 = DBL_EPSILON * maximum(fabs(run->elapsed), fabs(run->t_new)) * fabs(run->gap_slope[i]);
        const double v2 = 8.0 * (DBL_EPSILON * run->gap_size[i] + v1);
        run->gap_band[i] = maximum(run->gap_band[i], v2 < INFINITY ? v2 : 0.0);
    }
    for (int i = 0; i < 4; i++) {
        run->gap_band[i] = maximum(run->gap_band[i], -run->gap_value[i]) + pow(DBL_MIN, 0.75);
    }
    measure_slip(run->y, run->slope, run->p, run->slip_value, run->slip_slope, run->slip_size);
    for (int i = 0; i < 4; i++) {
        const double v3 = DBL_EPSILON * maximum(fabs(run->elapsed), fabs(run->t_new)) * fabs(run->slip_slope[i]);
        const double v4 = 8.0 * (DBL_EPSILON * run->slip_size[i] + v3);
        run->slip_band[i] = maximum(run->slip_band[i], v4 < INFINITY ? v4 : 0.0);
    }
    for (int i = 0; i < 8; i++) touches[i] = 0.0;
    for (int i = 0; i < 4; i++) {
        touches[i] = run->gap_value[i] <= 64.0 * run->gap_band[i] ? 1.0 : 0.0;
    }
    for (int s = 0; s < 4; s++) {
        const long long gap = (long long)slip_gaps[s];
        touches[4 + s] = touches[gap];
    }
    resolve_impacts(run, touches, run->gap_value, run->gap_struck);
    measure_slip(run->y, run->slope, run->p, run->slip_value, run->slip_slope, run->slip_size);
    for (int i = 0; i < 4; i++) {
        const double v5 = DBL_EPSILON * maximum(fabs(run->elapsed), fabs(run->t_new)) * fabs(run->slip_slope[i]);
        const double v6 = 8.0 * (DBL_EPSILON * run->slip_size[i] + v5);
        run->slip_band[i] = maximum(run->slip_band[i], v6 < INFINITY ? v6 : 0.0);
    }
    // A switch that is passed through may change the forces, and so what they hold.
    int changed = 1;
    long long sweeps = 0;
    while (changed && sweeps < 24) {
        changed = 0;
        sweeps = sweeps + 1;
        for (int i = 0; i < 8; i++) run->held[i] = 0.0;
        for (int i = 0; i < 4; i++) run->skid[i] = 0.0;
        for (int i = 0; i < 8; i++) included[i] = 0.0;
        for (int i = 0; i < 8; i++) rates_2[i] = 0.0;
        for (int i = 0; i < 8; i++) sizes[i] = 0.0;
        for (int i = 0; i < 8; i++) multipliers[i] = 0.0;
        for (int i = 0; i < 8; i++) results[i] = 0.0;
        for (int i = 0; i < 8; i++) is_loaded[i] = 0.0;
        for (int i = 0; i < 8; i++) turns[i] = 0.0;
        for (int i = 0; i < 8; i++) included[i] = touches[i];
        for (int s = 0; s < 4; s++) {
            if (!(fabs(run->slip_value[s]) <= 64.0 * run->slip_band[s])) {
                run->skid[s] = sign_of(run->slip_value[s]);
                included[4 + s] = 0.0;
            }
        }
        for (int i = 0; i < 8; i++) run->held[i] = included[i];
        int has_failed = 0;
        linearise_contacts(run->y, run->p, run->skid, run->held, free_rates, velocities, offsets, gradients, responses, matrix, kinetic, static_2);
        for (int k = 0; k < 8; k++) {
            if (included[k] > 0.0) {
                double along = 0.0;
                for (int i = 0; i < 6; i++) {
                    along = along + gradients[6 * k + i] * free_rates[i];
                }
                rates_2[k] = offsets[k] + along;
                double terms = 0.0;
                for (int i = 0; i < 6; i++) {
                    terms = terms + fabs(gradients[6 * k + i] * free_rates[i]);
                }
                sizes[k] = terms + fabs(offsets[k]);
            }
        }
        spread_sizes(included, matrix, sizes);
        for (int i = 0; i < 8; i++) speeds[i] = 0.0;
        for (int k = 0; k < 8; k++) {
            if (included[k] > 0.0) {
                double terms = 0.0;
                for (int i = 0; i < 6; i++) {
                    terms = terms + fabs(gradients[6 * k + i] * run->y[i]);
                }
                speeds[k] = terms + fabs(velocities[k]);
            }
        }
        spread_sizes(included, matrix, speeds);
        for (int c = 0; c < 4; c++) {
            const double v7 = 1024.0 * (DBL_EPSILON * maximum(fabs(run->elapsed), fabs(run->t_new))) * sizes[c];
            const double v8 = 1000.0 * DBL_EPSILON * speeds[c] + v7;
            negligible[c] = 128.0 * sizes[c] * run->gap_band[c] + v8 * v8 + DBL_MIN;
            if (run->direction * velocities[c] > 0.0 && velocities[c] * velocities[c] > negligible[c]) {
                included[c] = 0.0;
            }
            if (run->gap_struck[c] * run->gap_struck[c] <= negligible[c]) {
                run->gap_struck[c] = 0.0;
            }
        }
        for (int s = 0; s < 4; s++) {
            const long long gap = (long long)slip_gaps[s];
            included[4 + s] = included[4 + s] * included[gap];
        }
        const double v9 = pow(DBL_EPSILON, 0.6666666666666666);
        const int is_solved = solve_contacts(v9 / 16.0, matrix, kinetic, static_2, included, rates_2, sizes, multipliers, results, is_loaded, turns);
        has_failed = !is_solved;
        if (has_failed) {
            // What the last of many bounces leaves of a slip is no reason to give up.
            for (int s = 0; s < 4; s++) {
                const long long gap = (long long)slip_gaps[s];
                if (included[gap] > included[4 + s] && velocities[4 + s] * velocities[4 + s] <= 256.0 * negligible[gap]) {
                    run->slip_band[s] = fabs(velocities[4 + s]);
                    has_failed = 0; changed = 1;
                }
            }
        }
        if (has_failed && run->status >= 0) run->status = status_unsolved_contacts;
        for (int i = 0; i < 64; i++) remainder[i] = matrix[i];
        for (int i = 0; i < 8; i++) run->held[i] = 0.0;
        for (int turn = 0; turn < 2; turn++) {
            for (int k = 0; k < 8; k++) {
                if (included[k] > 0.0) {
                    double support = 1.0;
                    for (int s = 0; s < 4; s++) {
                        const long long gap = (long long)slip_gaps[s];
                        support = 4 + s == k ? run->held[gap] : support;
                    }
                    const int v10 = is_loaded[k] > 0.0 || (!(turn == 0) && fabs(results[k]) <= 0.5 * v9 * sizes[k]);
                    if (v10 && support > 0.0 && run->held[k] <= 0.0) {
                        const double own = fabs(remainder[8 * k + k] / matrix[8 * k + k]);
                        const int is_new = (turn == 0 && (fabs(own) < pow(DBL_EPSILON, 0.82) ? 0.0 : own) > 0.0) || (fabs(results[k]) <= 0.5 * own * v9 * sizes[k] && own > sqrt(DBL_EPSILON));
                        run->held[k] = is_new ? 1.0 : -1.0;
                        for (int i = 0; i < 8; i++) {
                            if (is_new && i != k && remainder[8 * i + k] != 0.0) {
                                const double weight = remainder[8 * i + k] / remainder[8 * k + k];
                                for (int j = 0; j < 8; j++) {
                                    remainder[8 * i + j] = remainder[8 * i + j] - weight * remainder[8 * k + j];
                                }
                            }
                        }
                    }
                }
            }
        }
        for (int k = 0; k < 8; k++) {
            if (included[k] > 0.0) {
                const double v11 = run->held[k] > 0.0 ? fabs(matrix[8 * k + k]) : 1.0;
                run->load_margins[k] = v9 * (v11 > 0.0 ? sizes[k] / v11 : 0.0);
            }
        }
        for (int c = 0; c < 4; c++) {
            if (included[c] > 0.0 && run->held[c] == 0.0) {
                run->gap_unwatched_until[c] = run->elapsed + 1.5 * run->direction * run->dt;
            }
        }
        for (int s = 0; s < 4; s++) {
            const long long gap = (long long)slip_gaps[s];
            if (run->held[gap] <= 0.0) {
                run->held[4 + s] = 0.0; run->skid[s] = 0.0;
            } else {
                if (included[4 + s] > 0.0) {
                    const double v12 = static_2[s] * multipliers[gap];
                    const double v13 = run->held[4 + s] == 0.0 ? sign_of(results[4 + s]) : (v12 > 0.0 ? minimum(maximum(-multipliers[4 + s] / v12, -1.0), 1.0) : 0.0);
                    run->skid[s] = run->held[4 + s] > 0.0 ? 0.0 : v13;
                    if (run->held[4 + s] > 0.0) {
                        run->load_margins[4 + s] = maximum(run->load_margins[4 + s], static_2[s] * run->load_margins[gap]);
                    }
                }
            }
        }
    }
    if (changed && run->status >= 0) run->status = status_unsolved_contacts;
    if (run->status >= 0) project_on_contacts(run->y, run->p, run->unmet, run->skid, run->held);
}

// dy/dt, the multipliers, and the rates of the guards.
static inline void motion(const double *y, const double *p, double *skid, double *held, double *dydt, double *forces, double *loads) {
    held_motion(y, p, skid, held, dydt, forces, loads);
}

// Each guard, or for one that is held, the load that holds it.
static HOT void watch(Run *run, double time, const double *y, const double *dydt, double *gap_value, double *gap_slope, double *gap_size, double *slip_value, double *slip_slope, double *slip_size) {
    double now_dydt[6] = {0}, now_forces[8] = {0}, now_loads[8] = {0}, soon_dydt[6] = {0};
    double soon_forces[8] = {0}, soon_loads[8] = {0}, ahead[6] = {0};
    measure_gap(y, dydt, run->p, gap_value, gap_slope, gap_size);
    for (int c = 0; c < 4; c++) {
        if (run->direction * time < run->direction * run->gap_unwatched_until[c]) {
            gap_value[c] = 1.0; gap_slope[c] = 0.0;
        }
    }
    measure_slip(y, dydt, run->p, slip_value, slip_slope, slip_size);
    const int v1 = run->held[0] != 0.0 || run->held[1] != 0.0 || run->held[2] != 0.0 || run->held[3] != 0.0;
    const int v2 = run->held[4] != 0.0 || run->held[5] != 0.0 || run->held[6] != 0.0 || run->held[7] != 0.0;
    if (v1 || v2) {
        const double v3 = pow(DBL_EPSILON, 0.25);
        const double v4 = minimum(maximum(fabs(run->h), v3 * fabs(run->last_elapsed - run->t_start)), run->events_piece);
        const double v5 = run->direction * maximum(v3 * v4, 16.0 * (DBL_EPSILON * fabs(time)));
        const double v6 = time + v5;
        const double later = run->direction * run->last_elapsed < run->direction * v6 ? time - v5 : v6;
        for (int i = 0; i < 6; i++) ahead[i] = y[i] + (later - time) * dydt[i];
        motion(y, run->p, run->skid, run->held, now_dydt, now_forces, now_loads);
        motion(ahead, run->p, run->skid, run->held, soon_dydt, soon_forces, soon_loads);
        for (int i = 0; i < 4; i++) {
            if (run->held[i] != 0.0) {
                const double v7 = pow(DBL_EPSILON, 0.6666666666666666);
                gap_value[i] = now_loads[i];
                gap_slope[i] = (soon_loads[i] - now_loads[i]) / (later - time);
                gap_size[i] = fabs(now_loads[i]) + run->load_margins[i] / v7;
            }
        }
        for (int i = 0; i < 4; i++) {
            if (run->held[4 + i] != 0.0) {
                const double v8 = pow(DBL_EPSILON, 0.6666666666666666);
                slip_value[i] = now_loads[4 + i];
                slip_slope[i] = (soon_loads[4 + i] - now_loads[4 + i]) / (later - time);
                slip_size[i] = fabs(now_loads[4 + i]) + run->load_margins[4 + i] / v8;
            }
        }
    }
}

// Settle the modes at a new state, and watch the guards from there.
static inline void restart(Run *run) {
    const int v1 = run->fired[0] != 0.0 || run->fired[1] != 0.0 || run->fired[2] != 0.0 || run->fired[3] != 0.0;
    const int v2 = v1 || run->fired[4] != 0.0 || run->fired[5] != 0.0 || run->fired[6] != 0.0 || run->fired[7] != 0.0;
    if (!v2) {
        for (int i = 0; i < 6; i++) run->before_event[i] = run->y[i];
    }
    for (int i = 0; i < 4; i++) run->gap_rested[i] = fabs(run->held[i]);
    for (int i = 0; i < 4; i++) run->gap_unwatched_until[i] = run->elapsed;
    for (int i = 0; i < 8; i++) run->held[i] = 0.0;
    for (int i = 0; i < 4; i++) run->skid[i] = 0.0;
    settle(run);
    derivative_2(run->y, run->p, run->skid, run->held, run->slope);
    watch(run, run->elapsed, run->y, run->slope, run->gap_value, run->gap_slope, run->gap_size, run->slip_value, run->slip_slope, run->slip_size);
    run->events_time = run->elapsed;
    run->events_piece = INFINITY;
    run->fired[0] = run->gap_struck[0] > 0.0 ? 1.0 : 0.0;
    run->fired[4] = run->gap_rested[0] > 0.0 && run->held[0] == 0.0 ? 1.0 : 0.0;
    run->fired[1] = run->gap_struck[1] > 0.0 ? 1.0 : 0.0;
    run->fired[5] = run->gap_rested[1] > 0.0 && run->held[1] == 0.0 ? 1.0 : 0.0;
    run->fired[2] = run->gap_struck[2] > 0.0 ? 1.0 : 0.0;
    run->fired[6] = run->gap_rested[2] > 0.0 && run->held[2] == 0.0 ? 1.0 : 0.0;
    run->fired[3] = run->gap_struck[3] > 0.0 ? 1.0 : 0.0;
    run->fired[7] = run->gap_rested[3] > 0.0 && run->held[3] == 0.0 ? 1.0 : 0.0;
    for (int i = 0; i < 4; i++) {
        const double sqrt_DBL_EPSILON = sqrt(DBL_EPSILON);
        const double v3 = fabs(run->gap_value[i]) <= sqrt_DBL_EPSILON * run->gap_size[i] ? 8.0 * (DBL_EPSILON * run->gap_size[i]) : 0.0;
        run->gap_low[i] = minimum(run->gap_value[i], 0.0) - v3;
        run->gap_high[i] = INFINITY;
        run->gap_band[i] = 0.0;
        if (run->held[i] != 0.0) {
            run->gap_low[i] = minimum(run->gap_value[i], 0.0) - run->load_margins[i];
            run->gap_high[i] = maximum(run->gap_value[i], run->held[i] == -1.0 ? 0.0 : INFINITY) + run->load_margins[i];
            const double v4 = maximum(-run->gap_value[i], run->gap_value[i] - (run->held[i] == -1.0 ? 0.0 : INFINITY));
            const double v5 = pow(DBL_EPSILON, 0.6666666666666666);
            if (v4 > 0.01 * (run->load_margins[i] / v5) && run->status == status_ok) {
                // The rows are so nearly singular that their solution does not hold.
                run->status = status_unsolved_contacts;
            }
        }
    }
    for (int s = 0; s < 4; s++) {
        const long long gap = (long long)slip_gaps[s];
        const double sqrt_DBL_EPSILON = sqrt(DBL_EPSILON);
        const double v6 = fabs(run->slip_value[s]) <= sqrt_DBL_EPSILON * run->slip_size[s] ? 8.0 * (DBL_EPSILON * run->slip_size[s]) : 0.0;
        run->slip_low[s] = run->skid[s] < 0.0 ? -INFINITY : minimum(run->slip_value[s], 0.0) - v6;
        run->slip_high[s] = run->skid[s] > 0.0 ? INFINITY : maximum(run->slip_value[s], 0.0) + v6;
        run->slip_band[s] = 0.0;
        const int v7 = run->held[gap] > 0.0;
        run->slip_low[s] = v7 ? run->slip_low[s] : -INFINITY;
        run->slip_high[s] = v7 ? run->slip_high[s] : INFINITY;
        if (run->held[4 + s] != 0.0) {
            run->slip_low[s] = minimum(run->slip_value[s], 0.0) - run->load_margins[4 + s];
            run->slip_high[s] = maximum(run->slip_value[s], run->held[4 + s] == -1.0 ? 0.0 : INFINITY) + run->load_margins[4 + s];
            const double v8 = maximum(-run->slip_value[s], run->slip_value[s] - (run->held[4 + s] == -1.0 ? 0.0 : INFINITY));
            const double v9 = pow(DBL_EPSILON, 0.6666666666666666);
            if (v8 > 0.01 * (run->load_margins[4 + s] / v9) && run->status == status_ok) {
                // The rows are so nearly singular that their solution does not hold.
                run->status = status_unsolved_contacts;
            }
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
    for (int i = 0; i < 4; i++) run->skid[i] = 0.0;
    for (int i = 0; i < 8; i++) run->held[i] = 0.0;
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
    for (int i = 0; i < 6; i++) finite = finite && fabs(run->y[i]) < INFINITY;
    if (!finite) run->status = status_nonfinite;
    if (lacks_inertia_2(run->p)) run->status = status_singular;
    for (int i = 0; i < 4; i++) run->gap_band[i] = 0.0;
    for (int i = 0; i < 4; i++) run->slip_band[i] = 0.0;
    for (int i = 0; i < 8; i++) run->fired[i] = 0.0;
    run->events_piece = INFINITY;
    if (run->status == status_ok) {
        run->has_slope = 0;
        for (int i = 0; i < 6; i++) run->y_new[i] = run->y[i];
        restart(run);
        for (int number = 0; number < 8; number++) {
            if (run->fired[number] != 0.0) run->fired[number] = 0.0;
        }
        int finite_2 = 1;
        for (int i = 0; i < 6; i++) finite_2 = finite_2 && fabs(run->y[i]) < INFINITY;
        if (!finite_2) {
            // Projecting failed, so keep the state from before.
            for (int i = 0; i < 6; i++) run->y[i] = run->y_new[i];
            run->status = status_nonfinite;
        }
    }
    if (run->status == status_ok) {
        run->status = run->elapsed == run->last_elapsed ? status_done : status_ok;
    }
}

// Prepare to interpolate within the step just taken.
static HOT void fit_interpolant(Run *run) {
    derivative_2(run->y_new, run->p, run->skid, run->held, run->slope_new);
    run->has_new_slope = 1;
    for (int i = 0; i < 6; i++) {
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
    for (int i = 0; i < 6; i++) {
        const double v1 = 1.0 - theta;
        const double v2 = run->term2[i] + theta * run->term3[i];
        const double v3 = run->term1[i] + v1 * v2;
        y[i] = run->y[i] + theta * v3;
        dydt[i] = (v3 + theta * (v1 * run->term3[i] - v2)) * inverse;
    }
    if (time == run->t_new) {
        for (int i = 0; i < 6; i++) y[i] = run->y_new[i];
    }
}

// What is watched, at a time within the step.
static inline void probe(Run *run, double time, double *gap_value, double *gap_slope, double *gap_size, double *slip_value, double *slip_slope, double *slip_size) {
    double y[6] = {0}, dydt[6] = {0};
    interpolate(run, time, y, dydt);
    watch(run, time, y, dydt, gap_value, gap_slope, gap_size, slip_value, slip_slope, slip_size);
}

// What bounds on the guards need to know of one instant.
static HOT void operands_gap(const double *y, const double *dydt, double *out) {
    const double theta = y[2];
    out[0] = theta;
    out[1] = dydt[2];
}

// What bounds on the guards need to know of one instant.
static HOT void inputs_gap(const double *y, const double *dydt, const double *p, double *out) {
    const double y_2 = y[1], theta = y[2], w = p[2], h = p[3];
    out[0] = y_2;
    out[1] = 0.5 * h;
    out[2] = theta;
    out[3] = 0.5 * w;
    out[4] = dydt[1];
    out[5] = 0.0;
    out[6] = dydt[2];
    out[7] = 0.0;
}

// Bound some expressions over a step, from their inputs at its ends.
static inline void bound_gap(double h, const double *start_2, const double *end, double *low, double *high, double *doubt) {
    double first[6] = {0}, first_rate[6] = {0}, last[6] = {0}, last_rate[6] = {0};
    double middle[6] = {0}, low_2[6] = {0}, high_2[6] = {0}, doubt_2[6] = {0}, size[6] = {0};
    for (int i = 0; i < 4; i++) {
        const double v1 = h * (0.14213562373095048 * start_2[4 + i] - 0.10050506338833469 * end[4 + i]);
        const double v2 = start_2[i] + 0.3725830020304794 * (end[i] - start_2[i]) + v1;
        const double v3 = h / 3.0;
        const double v4 = start_2[i] + v3 * start_2[4 + i];
        const double v5 = end[i] - v3 * end[4 + i];
        const double v6 = 4.0 * fabs(v2 - v2);
        const double v7 = v6 > 0.0 ? v6 : 0.0;
        const double v8 = (v4 < v5 ? v4 : v5) - v7;
        const double v9 = end[i] < start_2[i] ? end[i] : start_2[i];
        const double v10 = (v4 > v5 ? v4 : v5) + v7;
        const double v11 = end[i] > start_2[i] ? end[i] : start_2[i];
        first[i] = start_2[i];
        first_rate[i] = start_2[4 + i];
        last[i] = end[i];
        last_rate[i] = end[4 + i];
        middle[i] = v2;
        low_2[i] = v8 < v9 ? v8 : v9;
        high_2[i] = v10 > v11 ? v10 : v11;
        doubt_2[i] = 0.0;
        size[i] = fabs(start_2[i]);
    }
    for (int k = 0; k < 11; k++) {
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
            const double cos_a_first = cos(a_first);
            const double sin_a_first = sin(a_first);
            const double cos_a_last = cos(a_last);
            const double sin_a_last = sin(a_last);
            const double v12 = a_doubt > 0.0 ? a_doubt : 0.0;
            const double a_high_minus_a_low = a_high - a_low;
            const double v13 = v12 + ((a_high_minus_a_low > 0.0 ? a_high_minus_a_low : 0.0) > 2.0 ? 2.0 : 0.0);
            const double v14 = v13 < 2.0 ? v13 : 2.0;
            new_first = cos_a_first;
            new_first_rate = -a_first_rate * sin_a_first;
            new_last = cos_a_last;
            new_last_rate = -a_last_rate * sin_a_last;
            new_middle = cos(a_middle);
            new_low = -1.0; new_high = 1.0;
            new_doubt = v14;
            new_size = fabs(cos_a_first) + fabs(-a_size * sin_a_first);
        }
        if (code == 1) {
            const double a_first_b_first = a_first * b_first;
            const double a_high_b_high = a_high * b_high;
            const double a_high_b_low = a_high * b_low;
            const double a_low_b_high = a_low * b_high;
            const double a_low_b_low = a_low * b_low;
            const double v15 = a_low_b_low < INFINITY ? a_low_b_low : INFINITY;
            const double v16 = a_low_b_high < v15 ? a_low_b_high : v15;
            const double v17 = a_high_b_low < v16 ? a_high_b_low : v16;
            const double v18 = a_high_b_high < v17 ? a_high_b_high : v17;
            const double v19 = a_low_b_low > -INFINITY ? a_low_b_low : -INFINITY;
            const double v20 = a_low_b_high > v19 ? a_low_b_high : v19;
            const double v21 = a_high_b_low > v20 ? a_high_b_low : v20;
            const double v22 = a_high_b_high > v21 ? a_high_b_high : v21;
            const double v23 = b_high < -b_low ? -b_low : b_high;
            const double v24 = a_high < -a_low ? -a_low : a_high;
            const double v25 = (a_doubt > 0.0 && v23 > 0.0 ? v23 * a_doubt : 0.0) + (b_doubt > 0.0 && v24 > 0.0 ? v24 * b_doubt : 0.0);
            const double v26 = v22 - v18;
            const double v27 = v26 > 0.0 ? v26 : 0.0;
            new_first = a_first_b_first;
            new_first_rate = a_first_rate * b_first + a_first * b_first_rate;
            new_last = a_last * b_last;
            new_last_rate = a_last_rate * b_last + a_last * b_last_rate;
            new_middle = a_middle * b_middle;
            new_low = v18;
            new_high = v22;
            new_doubt = v25 < v27 ? v25 : v27;
            new_size = fabs(a_first_b_first) + (fabs(a_size * b_first) + fabs(a_first * b_size));
        }
        if (code == 2) {
            const double sin_a_first = sin(a_first);
            const double cos_a_first = cos(a_first);
            const double sin_a_last = sin(a_last);
            const double cos_a_last = cos(a_last);
            const double v28 = a_doubt > 0.0 ? a_doubt : 0.0;
            const double a_high_minus_a_low = a_high - a_low;
            const double v29 = v28 + ((a_high_minus_a_low > 0.0 ? a_high_minus_a_low : 0.0) > 2.0 ? 2.0 : 0.0);
            const double v30 = v29 < 2.0 ? v29 : 2.0;
            new_first = sin_a_first;
            new_first_rate = a_first_rate * cos_a_first;
            new_last = sin_a_last;
            new_last_rate = a_last_rate * cos_a_last;
            new_middle = sin(a_middle);
            new_low = -1.0; new_high = 1.0;
            new_doubt = v30;
            new_size = fabs(sin_a_first) + fabs(a_size * cos_a_first);
        }
        if (code == 3) {
            const double a_low_plus_b_low = a_low + b_low;
            const double a_high_plus_b_high = a_high + b_high;
            const double v31 = a_doubt > 0.0 ? a_doubt : 0.0;
            const double v32 = v31 + (b_doubt > 0.0 ? b_doubt : 0.0);
            const double v33 = a_high_plus_b_high - a_low_plus_b_low;
            const double v34 = v33 > 0.0 ? v33 : 0.0;
            new_first = a_first + b_first;
            new_first_rate = a_first_rate + b_first_rate;
            new_last = a_last + b_last;
            new_last_rate = a_last_rate + b_last_rate;
            new_middle = a_middle + b_middle;
            new_low = a_low_plus_b_low;
            new_high = a_high_plus_b_high;
            new_doubt = v32 < v34 ? v32 : v34;
            new_size = a_size + b_size;
        }
        if (code == 4) {
            const double a_low_minus_b_high = a_low - b_high;
            const double a_high_minus_b_low = a_high - b_low;
            const double v35 = a_doubt > 0.0 ? a_doubt : 0.0;
            const double v36 = v35 + (b_doubt > 0.0 ? b_doubt : 0.0);
            const double v37 = a_high_minus_b_low - a_low_minus_b_high;
            const double v38 = v37 > 0.0 ? v37 : 0.0;
            new_first = a_first - b_first;
            new_first_rate = a_first_rate - b_first_rate;
            new_last = a_last - b_last;
            new_last_rate = a_last_rate - b_last_rate;
            new_middle = a_middle - b_middle;
            new_low = a_low_minus_b_high;
            new_high = a_high_minus_b_low;
            new_doubt = v36 < v38 ? v36 : v38;
            new_size = a_size + b_size;
        }
        const double v39 = h / 3.0;
        const double v40 = new_first + v39 * new_first_rate;
        const double v41 = new_last - v39 * new_last_rate;
        const double v42 = h * (0.14213562373095048 * new_first_rate - 0.10050506338833469 * new_last_rate);
        const double v43 = fabs(new_middle - (new_first + 0.3725830020304794 * (new_last - new_first) + v42));
        const double v44 = 4.0 * v43;
        const double v45 = v44 > 0.0 ? v44 : 0.0;
        const double v46 = (v40 < v41 ? v40 : v41) - v45;
        const double v47 = new_last < new_first ? new_last : new_first;
        const double v48 = (v46 < v47 ? v46 : v47) - new_doubt;
        const double v49 = (v40 > v41 ? v40 : v41) + v45;
        const double v50 = new_last > new_first ? new_last : new_first;
        const double v51 = (v49 > v50 ? v49 : v50) + new_doubt;
        first[slot] = new_first;
        first_rate[slot] = new_first_rate;
        last[slot] = new_last;
        last_rate[slot] = new_last_rate;
        middle[slot] = new_middle;
        low_2[slot] = new_low < v48 ? v48 : new_low;
        high_2[slot] = new_high > v51 ? v51 : new_high;
        doubt_2[slot] = new_doubt;
        size[slot] = new_size;
    }
    for (int i = 0; i < 4; i++) {
        low[i] = low_2[(long long)root_slots[i]];
        high[i] = high_2[(long long)root_slots[i]];
        doubt[i] = doubt_2[(long long)root_slots[i]];
    }
}

// What bounds on the guards need to know of one instant.
static HOT void operands_slip(const double *y, const double *dydt, double *out) {
    const double theta = y[2];
    out[0] = theta;
    out[1] = dydt[2];
}

// What bounds on the guards need to know of one instant.
static HOT void inputs_slip(const double *y, const double *dydt, const double *p, double *out) {
    const double theta = y[2], x_dot = y[3], theta_dot = y[5], w = p[2], h = p[3];
    out[0] = 0.5 * h;
    out[1] = theta_dot;
    out[2] = theta;
    out[3] = 0.5 * w;
    out[4] = x_dot;
    out[5] = 0.0;
    out[6] = dydt[5];
    out[7] = dydt[2];
    out[8] = 0.0;
    out[9] = dydt[3];
}

// Bound some expressions over a step, from their inputs at its ends.
static inline void bound_slip(double h, const double *start_2, const double *end, double *low, double *high, double *doubt) {
    double first[6] = {0}, first_rate[6] = {0}, last[6] = {0}, last_rate[6] = {0};
    double middle[6] = {0}, low_2[6] = {0}, high_2[6] = {0}, doubt_2[6] = {0}, size[6] = {0};
    for (int i = 0; i < 5; i++) {
        const double v1 = h * (0.14213562373095048 * start_2[5 + i] - 0.10050506338833469 * end[5 + i]);
        const double v2 = start_2[i] + 0.3725830020304794 * (end[i] - start_2[i]) + v1;
        const double v3 = h / 3.0;
        const double v4 = start_2[i] + v3 * start_2[5 + i];
        const double v5 = end[i] - v3 * end[5 + i];
        const double v6 = 4.0 * fabs(v2 - v2);
        const double v7 = v6 > 0.0 ? v6 : 0.0;
        const double v8 = (v4 < v5 ? v4 : v5) - v7;
        const double v9 = end[i] < start_2[i] ? end[i] : start_2[i];
        const double v10 = (v4 > v5 ? v4 : v5) + v7;
        const double v11 = end[i] > start_2[i] ? end[i] : start_2[i];
        first[i] = start_2[i];
        first_rate[i] = start_2[5 + i];
        last[i] = end[i];
        last_rate[i] = end[5 + i];
        middle[i] = v2;
        low_2[i] = v8 < v9 ? v8 : v9;
        high_2[i] = v10 > v11 ? v10 : v11;
        doubt_2[i] = 0.0;
        size[i] = fabs(start_2[i]);
    }
    for (int k = 0; k < 13; k++) {
        const long long code = (long long)tape_2[4 * k];
        const long long slot = (long long)tape_2[4 * k + 1];
        const long long a = (long long)tape_2[4 * k + 2];
        const long long b = (long long)tape_2[4 * k + 3];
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
            const double cos_a_first = cos(a_first);
            const double sin_a_first = sin(a_first);
            const double cos_a_last = cos(a_last);
            const double sin_a_last = sin(a_last);
            const double v25 = a_doubt > 0.0 ? a_doubt : 0.0;
            const double a_high_minus_a_low = a_high - a_low;
            const double v26 = v25 + ((a_high_minus_a_low > 0.0 ? a_high_minus_a_low : 0.0) > 2.0 ? 2.0 : 0.0);
            const double v27 = v26 < 2.0 ? v26 : 2.0;
            new_first = cos_a_first;
            new_first_rate = -a_first_rate * sin_a_first;
            new_last = cos_a_last;
            new_last_rate = -a_last_rate * sin_a_last;
            new_middle = cos(a_middle);
            new_low = -1.0; new_high = 1.0;
            new_doubt = v27;
            new_size = fabs(cos_a_first) + fabs(-a_size * sin_a_first);
        }
        if (code == 2) {
            const double sin_a_first = sin(a_first);
            const double cos_a_first = cos(a_first);
            const double sin_a_last = sin(a_last);
            const double cos_a_last = cos(a_last);
            const double v28 = a_doubt > 0.0 ? a_doubt : 0.0;
            const double a_high_minus_a_low = a_high - a_low;
            const double v29 = v28 + ((a_high_minus_a_low > 0.0 ? a_high_minus_a_low : 0.0) > 2.0 ? 2.0 : 0.0);
            const double v30 = v29 < 2.0 ? v29 : 2.0;
            new_first = sin_a_first;
            new_first_rate = a_first_rate * cos_a_first;
            new_last = sin_a_last;
            new_last_rate = a_last_rate * cos_a_last;
            new_middle = sin(a_middle);
            new_low = -1.0; new_high = 1.0;
            new_doubt = v30;
            new_size = fabs(sin_a_first) + fabs(a_size * cos_a_first);
        }
        if (code == 3) {
            const double a_low_plus_b_low = a_low + b_low;
            const double a_high_plus_b_high = a_high + b_high;
            const double v31 = a_doubt > 0.0 ? a_doubt : 0.0;
            const double v32 = v31 + (b_doubt > 0.0 ? b_doubt : 0.0);
            const double v33 = a_high_plus_b_high - a_low_plus_b_low;
            const double v34 = v33 > 0.0 ? v33 : 0.0;
            new_first = a_first + b_first;
            new_first_rate = a_first_rate + b_first_rate;
            new_last = a_last + b_last;
            new_last_rate = a_last_rate + b_last_rate;
            new_middle = a_middle + b_middle;
            new_low = a_low_plus_b_low;
            new_high = a_high_plus_b_high;
            new_doubt = v32 < v34 ? v32 : v34;
            new_size = a_size + b_size;
        }
        if (code == 4) {
            const double a_low_minus_b_high = a_low - b_high;
            const double a_high_minus_b_low = a_high - b_low;
            const double v35 = a_doubt > 0.0 ? a_doubt : 0.0;
            const double v36 = v35 + (b_doubt > 0.0 ? b_doubt : 0.0);
            const double v37 = a_high_minus_b_low - a_low_minus_b_high;
            const double v38 = v37 > 0.0 ? v37 : 0.0;
            new_first = a_first - b_first;
            new_first_rate = a_first_rate - b_first_rate;
            new_last = a_last - b_last;
            new_last_rate = a_last_rate - b_last_rate;
            new_middle = a_middle - b_middle;
            new_low = a_low_minus_b_high;
            new_high = a_high_minus_b_low;
            new_doubt = v36 < v38 ? v36 : v38;
            new_size = a_size + b_size;
        }
        const double v39 = h / 3.0;
        const double v40 = new_first + v39 * new_first_rate;
        const double v41 = new_last - v39 * new_last_rate;
        const double v42 = h * (0.14213562373095048 * new_first_rate - 0.10050506338833469 * new_last_rate);
        const double v43 = fabs(new_middle - (new_first + 0.3725830020304794 * (new_last - new_first) + v42));
        const double v44 = 4.0 * v43;
        const double v45 = v44 > 0.0 ? v44 : 0.0;
        const double v46 = (v40 < v41 ? v40 : v41) - v45;
        const double v47 = new_last < new_first ? new_last : new_first;
        const double v48 = (v46 < v47 ? v46 : v47) - new_doubt;
        const double v49 = (v40 > v41 ? v40 : v41) + v45;
        const double v50 = new_last > new_first ? new_last : new_first;
        const double v51 = (v49 > v50 ? v49 : v50) + new_doubt;
        first[slot] = new_first;
        first_rate[slot] = new_first_rate;
        last[slot] = new_last;
        last_rate[slot] = new_last_rate;
        middle[slot] = new_middle;
        low_2[slot] = new_low < v48 ? v48 : new_low;
        high_2[slot] = new_high > v51 ? v51 : new_high;
        doubt_2[slot] = new_doubt;
        size[slot] = new_size;
    }
    for (int i = 0; i < 4; i++) {
        low[i] = low_2[(long long)root_slots_2[i]];
        high[i] = high_2[(long long)root_slots_2[i]];
        doubt[i] = doubt_2[(long long)root_slots_2[i]];
    }
}

// Look ahead until a guard leaves its interval.
static inline int scan_events(Run *run, double until) {
    double end_value[4] = {0}, end_slope[4] = {0}, end_size[4] = {0}, end_value_2[4] = {0};
    double end_slope_2[4] = {0}, end_size_2[4] = {0}, middle_value[4] = {0};
    double middle_slope[4] = {0}, middle_size[4] = {0}, middle_value_2[4] = {0};
    double middle_slope_2[4] = {0}, middle_size_2[4] = {0}, y[6] = {0}, dydt[6] = {0};
    double y_2[6] = {0}, dydt_2[6] = {0}, y_3[6] = {0}, dydt_3[6] = {0}, operands[2] = {0};
    double operands_2[2] = {0}, operands_3[2] = {0}, inputs[8] = {0}, inputs_2[8] = {0};
    double low[4] = {0}, high[4] = {0}, doubt[4] = {0}, operands_4[2] = {0};
    double operands_5[2] = {0}, operands_6[2] = {0}, inputs_3[10] = {0}, inputs_4[10] = {0};
    double low_2[4] = {0}, high_2[4] = {0}, doubt_2[4] = {0};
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
        probe(run, end, end_value, end_slope, end_size, end_value_2, end_slope_2, end_size_2);
        probe(run, run->events_time + 0.41421356237309515 * width, middle_value, middle_slope, middle_size, middle_value_2, middle_slope_2, middle_size_2);
        int is_clear = 1;
        double share = 2.0;
        for (int i = 0; i < 4; i++) {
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
        for (int i = 0; i < 4; i++) {
            const double v20 = minimum(fabs(run->slip_value[i] - run->slip_low[i]), fabs(run->slip_value[i] - run->slip_high[i]));
            const double v21 = run->slip_value[i] + 0.3333333333333333 * (width * run->slip_slope[i]);
            const double v22 = end_value_2[i] - run->slip_value[i];
            const int v23 = v20 + fabs(v21 - run->slip_value[i]) <= 1e-06 * fabs(v22);
            const double v24 = middle_value_2[i] + 0.3 * v22;
            const double v25 = end_value_2[i] - 0.3333333333333333 * (width * end_slope_2[i]);
            const double v26 = 0.14213562373095048 * run->slip_slope[i] - 0.10050506338833469 * end_slope_2[i];
            const double v27 = middle_value_2[i] - (run->slip_value[i] + 0.3725830020304794 * v22 + width * v26);
            const double v28 = 4.0 * fabs(v27) - 16.0 * DBL_EPSILON * (end_size_2[i] + fabs(run->slip_value[i]));
            const int v29 = minimum(v21, v25) - v28 < run->slip_low[i] || maximum(v21, v25) + v28 > run->slip_high[i];
            const int v30 = (v23 && (v24 < run->slip_low[i] || v24 > run->slip_high[i])) || (!v23 && v29);
            const int v31 = run->slip_value[i] == run->slip_value[i];
            const int v32 = middle_value_2[i] == middle_value_2[i];
            const int v33 = end_value_2[i] == end_value_2[i];
            const int v34 = end_value_2[i] < run->slip_low[i];
            const int v35 = v34 || end_value_2[i] > run->slip_high[i];
            const double v36 = ((v34 ? run->slip_low[i] : run->slip_high[i]) - run->slip_value[i]) / v22;
            const double v37 = minimum(share, v23 ? 0.5 : (v36 > 0.0 ? minimum(maximum(v36, 1e-06), 1.0) : 0.001));
            is_clear = is_clear && !(v30 || ((v31 || v32 || v33) && !(v31 && v32 && v33))) && !v35;
            share = v35 ? v37 : share;
        }
        if (is_clear) {
            interpolate(run, run->events_time, y, dydt);
            interpolate(run, end, y_2, dydt_2);
            interpolate(run, run->events_time + 0.41421356237309515 * width, y_3, dydt_3);
            int strays = 0;
            const double width_2 = end - run->events_time;
            operands_gap(y, dydt, operands);
            operands_gap(y_2, dydt_2, operands_2);
            operands_gap(y_3, dydt_3, operands_3);
            const double v38 = width_2 / 3.0;
            const double v39 = operands[0] + v38 * operands[1];
            const double v40 = operands_2[0] - v38 * operands_2[1];
            const double v41 = width_2 * (0.14213562373095048 * operands[1] - 0.10050506338833469 * operands_2[1]);
            const double v42 = operands_3[0] - (operands[0] + 0.3725830020304794 * (operands_2[0] - operands[0]) + v41);
            const double v43 = 4.0 * fabs(v42);
            const double v44 = v43 > 0.0 ? v43 : 0.0;
            const double v45 = (v39 > v40 ? v39 : v40) + v44;
            const double v46 = operands_2[0] > operands[0] ? operands_2[0] : operands[0];
            const double v47 = (v39 < v40 ? v39 : v40) - v44;
            const double v48 = operands_2[0] < operands[0] ? operands_2[0] : operands[0];
            const double v49 = (v45 > v46 ? v45 : v46) - (v47 < v48 ? v47 : v48);
            if ((v49 > 0.0 ? v49 : 0.0) > 2.0) {
                inputs_gap(y, dydt, run->p, inputs);
                inputs_gap(y_2, dydt_2, run->p, inputs_2);
                bound_gap(width_2, inputs, inputs_2, low, high, doubt);
                for (int i = 0; i < 4; i++) {
                    const int v50 = low[i] < run->gap_low[i] || low[i] > run->gap_high[i] || (high[i] < run->gap_low[i] || high[i] > run->gap_high[i]);
                    strays = strays || (doubt[i] > 0.0 && v50 && !(run->held[i] != 0.0));
                }
            }
            int strays_2 = 0;
            const double width_3 = end - run->events_time;
            operands_slip(y, dydt, operands_4);
            operands_slip(y_2, dydt_2, operands_5);
            operands_slip(y_3, dydt_3, operands_6);
            const double v51 = width_3 / 3.0;
            const double v52 = operands_4[0] + v51 * operands_4[1];
            const double v53 = operands_5[0] - v51 * operands_5[1];
            const double v54 = width_3 * (0.14213562373095048 * operands_4[1] - 0.10050506338833469 * operands_5[1]);
            const double v55 = operands_6[0] - (operands_4[0] + 0.3725830020304794 * (operands_5[0] - operands_4[0]) + v54);
            const double v56 = 4.0 * fabs(v55);
            const double v57 = v56 > 0.0 ? v56 : 0.0;
            const double v58 = (v52 > v53 ? v52 : v53) + v57;
            const double v59 = operands_5[0] > operands_4[0] ? operands_5[0] : operands_4[0];
            const double v60 = (v52 < v53 ? v52 : v53) - v57;
            const double v61 = operands_5[0] < operands_4[0] ? operands_5[0] : operands_4[0];
            const double v62 = (v58 > v59 ? v58 : v59) - (v60 < v61 ? v60 : v61);
            if ((v62 > 0.0 ? v62 : 0.0) > 2.0) {
                inputs_slip(y, dydt, run->p, inputs_3);
                inputs_slip(y_2, dydt_2, run->p, inputs_4);
                bound_slip(width_3, inputs_3, inputs_4, low_2, high_2, doubt_2);
                for (int i = 0; i < 4; i++) {
                    const int v63 = low_2[i] < run->slip_low[i] || low_2[i] > run->slip_high[i] || (high_2[i] < run->slip_low[i] || high_2[i] > run->slip_high[i]);
                    strays_2 = strays_2 || (doubt_2[i] > 0.0 && v63 && !(run->held[4 + i] != 0.0));
                }
            }
            is_clear = !(strays || strays_2);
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
            for (int i = 0; i < 4; i++) run->gap_value[i] = end_value[i];
            for (int i = 0; i < 4; i++) run->gap_slope[i] = end_slope[i];
            for (int i = 0; i < 4; i++) run->gap_size[i] = end_size[i];
            for (int i = 0; i < 4; i++) run->slip_value[i] = end_value_2[i];
            for (int i = 0; i < 4; i++) run->slip_slope[i] = end_slope_2[i];
            for (int i = 0; i < 4; i++) run->slip_size[i] = end_size_2[i];
            if (bracket < INFINITY && length > finest) {
                // Near a crossing, Newton's method converges faster than the secant.
                double soonest = INFINITY;
                for (int i = 0; i < 4; i++) {
                    const double v64 = run->direction * run->gap_slope[i];
                    const double v65 = ((v64 < 0.0 ? run->gap_low[i] : run->gap_high[i]) - run->gap_value[i]) / v64;
                    soonest = v65 >= 0.0 && soonest > v65 ? v65 : soonest;
                }
                for (int i = 0; i < 4; i++) {
                    const double v66 = run->direction * run->slip_slope[i];
                    const double v67 = ((v66 < 0.0 ? run->slip_low[i] : run->slip_high[i]) - run->slip_value[i]) / v66;
                    soonest = v67 >= 0.0 && soonest > v67 ? v67 : soonest;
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
    const int v68 = pieces == 500 && fabs(run->events_time - began) / 500.0 < 1e-07 * fabs(run->h);
    run->events_slow_scans = v68 ? run->events_slow_scans + 1 : 0;
    if (run->events_slow_scans > 50) {
        // No piece of a guard that is all rounding is clear, so force longer ones.
        run->events_least_piece = minimum(4.0 * (fabs(run->events_time - began) / 500.0), 1e-07 * fabs(run->h));
    }
    return found;
}

// Fire the events found; true if that ends the step.
static inline int handle_events(Run *run) {
    double dydt[6] = {0}, after[6] = {0}, value[4] = {0}, slope[4] = {0}, size[4] = {0};
    double value_2[4] = {0}, slope_2[4] = {0}, size_2[4] = {0};
    interpolate(run, run->events_time, run->before_event, dydt);
    project_on_contacts(run->before_event, run->p, run->unmet, run->skid, run->held);
    for (int i = 0; i < 6; i++) after[i] = run->before_event[i];
    const int v1 = run->gap_value[0] < run->gap_low[0] || run->gap_value[0] > run->gap_high[0] || (run->gap_value[1] < run->gap_low[1] || run->gap_value[1] > run->gap_high[1]);
    const int v2 = v1 || (run->gap_value[2] < run->gap_low[2] || run->gap_value[2] > run->gap_high[2]);
    const int v3 = v2 || (run->gap_value[3] < run->gap_low[3] || run->gap_value[3] > run->gap_high[3]);
    const int v4 = run->slip_value[0] < run->slip_low[0] || run->slip_value[0] > run->slip_high[0];
    const int v5 = run->slip_value[1] < run->slip_low[1] || run->slip_value[1] > run->slip_high[1];
    const int v6 = run->slip_value[2] < run->slip_low[2] || run->slip_value[2] > run->slip_high[2];
    const int v7 = run->slip_value[3] < run->slip_low[3] || run->slip_value[3] > run->slip_high[3];
    int ends_step = v3 || (v4 || v5 || v6 || v7);
    const double step_end = run->t_new;
    run->t_new = run->events_time;
    if (ends_step || !(run->status == status_ok)) {
        measure_gap(run->before_event, dydt, run->p, value, slope, size);
        for (int i = 0; i < 4; i++) {
            const int v8 = run->gap_value[i] < run->gap_low[i] || run->gap_value[i] > run->gap_high[i] || run->held[i] != 0.0;
            const double v9 = DBL_EPSILON * size[i] + DBL_EPSILON * maximum(fabs(run->elapsed), fabs(run->t_new)) * fabs(slope[i]);
            const double v10 = 8.0 * v9;
            run->gap_band[i] = (v8 ? 2.0 * fabs(value[i]) : 0.0) + (v10 < INFINITY ? v10 : 0.0);
        }
        measure_slip(run->before_event, dydt, run->p, value_2, slope_2, size_2);
        for (int i = 0; i < 4; i++) {
            const int v11 = run->slip_value[i] < run->slip_low[i] || run->slip_value[i] > run->slip_high[i];
            const double v12 = DBL_EPSILON * maximum(fabs(run->elapsed), fabs(run->t_new)) * fabs(slope_2[i]);
            const double v13 = 8.0 * (DBL_EPSILON * size_2[i] + v12);
            run->slip_band[i] = (v11 || run->held[4 + i] != 0.0 ? 2.0 * fabs(value_2[i]) : 0.0) + (v13 < INFINITY ? v13 : 0.0);
        }
        const double progress = fabs(run->t_new - run->last_event);
        run->last_event = run->t_new;
        const double v14 = DBL_EPSILON * maximum(fabs(run->elapsed), fabs(run->t_new)) + DBL_EPSILON * DBL_EPSILON * fabs(run->h);
        run->stalls = progress <= 1000.0 * v14 ? run->stalls + 1 : 0;
        run->chatter = progress <= 2e-07 * fabs(run->h) ? run->chatter + 1 : 0;
        const int v15 = run->slip_value[0] < run->slip_low[0] || run->slip_value[0] > run->slip_high[0];
        const int v16 = run->slip_value[1] < run->slip_low[1] || run->slip_value[1] > run->slip_high[1];
        const int v17 = run->slip_value[2] < run->slip_low[2] || run->slip_value[2] > run->slip_high[2];
        const int v18 = run->slip_value[3] < run->slip_low[3] || run->slip_value[3] > run->slip_high[3];
        run->rubs = (v15 || v16 || v17 || v18) && run->chatter > 0 ? run->rubs + 1 : 0;
        const int v19 = run->slip_value[0] < run->slip_low[0] || run->slip_value[0] > run->slip_high[0];
        const int v20 = run->slip_value[1] < run->slip_low[1] || run->slip_value[1] > run->slip_high[1];
        const int v21 = run->slip_value[2] < run->slip_low[2] || run->slip_value[2] > run->slip_high[2];
        const int v22 = run->slip_value[3] < run->slip_low[3] || run->slip_value[3] > run->slip_high[3];
        const double v23 = minimum(2.0 * maximum(progress, run->events_least_piece), 1e-07 * fabs(run->h));
        run->events_least_piece = (v19 || v20 || v21 || v22) && run->rubs > 8 ? v23 : 0.0;
        if (run->stalls > 200 || run->chatter > 300000) run->status = status_too_many_events;
        int finite = 1;
        for (int i = 0; i < 6; i++) finite = finite && fabs(after[i]) < INFINITY;
        if (!finite) {
            run->status = status_nonfinite;
            for (int i = 0; i < 6; i++) after[i] = run->before_event[i];
        }
        for (int i = 0; i < 6; i++) run->y_new[i] = after[i];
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
            derivative_2(run->y, run->p, run->skid, run->held, run->slope);
            run->has_slope = 1;
        }
        run->grid_time = run->grid_index >= run->grid_count ? run->last_elapsed : run->t_start + (double)run->grid_index * (run->direction * run->dt);
        run->t_new = run->grid_time;
        run->has_new_slope = 0;
        const double whole = run->direction * run->dt;
        const double span = run->t_new - run->elapsed;
        const double rounding = 2.0 * DBL_EPSILON * (fabs(run->elapsed) + fabs(run->t_start) + run->dt);
        run->h = rounding >= fabs(span - whole) ? whole : span;
        for (int i = 0; i < 6; i++) run->y_new[i] = run->y[i];
        method_step(run->y_new, run->h, run->p, run->skid, run->held, 1, run->slope);
        if (run->status == status_ok) {
            project_on_contacts(run->y_new, run->p, run->unmet, run->skid, run->held);
        }
        int finite = 1;
        for (int i = 0; i < 6; i++) finite = finite && fabs(run->y_new[i]) < INFINITY;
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
                for (int number = 0; number < 8; number++) {
                    if (run->fired[number] != 0.0) run->fired[number] = 0.0;
                }
            }
        }
        if (interrupted || run->events_time == run->t_new) {
            run->is_scanning = 0;
            for (int i = 0; i < 6; i++) run->y[i] = run->y_new[i];
            run->elapsed = run->t_new;
            run->steps = run->steps + 1;
            run->has_slope = run->has_new_slope;
            if (run->has_new_slope) {
                for (int i = 0; i < 6; i++) run->slope[i] = run->slope_new[i];
            }
            run->grid_index = run->grid_index + (run->elapsed == run->grid_time ? 1 : 0);
            if (interrupted) run->lap_effort = run->lap_effort + 8;
            if (interrupted) {
                run->has_slope = 0;
                for (int i = 0; i < 6; i++) run->y_new[i] = run->y[i];
                restart(run);
                for (int number = 0; number < 8; number++) {
                    if (run->fired[number] != 0.0) run->fired[number] = 0.0;
                }
                int finite = 1;
                for (int i = 0; i < 6; i++) finite = finite && fabs(run->y[i]) < INFINITY;
                if (!finite) {
                    // Projecting failed, so keep the state from before.
                    for (int i = 0; i < 6; i++) run->y[i] = run->y_new[i];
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
    if (run->status == status_ok && run->lap_effort >= 725689) {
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
    static const double defaults[6] = {1.0, 9.81, 0.5, 0.3, 0.3, 0.5};
    return params ? params : defaults;
}

int tumbling_box_default_params(double *params) {
    for (int i = 0; i < 6; i++) params[i] = or_defaults(NULL)[i];
    return TUMBLING_BOX_OK;
}

static inline int checked(int status, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        if (status == TUMBLING_BOX_OK && !(values[i] - values[i] == 0.0)) status = TUMBLING_BOX_NONFINITE;
    }
    return status;
}

int tumbling_box_initial(const double *params, double *y) {
    declared_state(or_defaults(params), y);
    return checked(complete_state(0.0, or_defaults(params), y), y, TUMBLING_BOX_NSTATES);
}

int tumbling_box_rhs(double t, const double *y, const double *params, double *dydt) {
    double state[TUMBLING_BOX_NSTATES];
    memcpy(state, y, sizeof state);  // y may be dydt
    return checked(evaluate_rhs(t, state, or_defaults(params), dydt), dydt, TUMBLING_BOX_NSTATES);
}

int tumbling_box_step(double t, double *y, double dt, const double *params) {
    double next[TUMBLING_BOX_NSTATES];
    for (int i = 0; i < TUMBLING_BOX_NSTATES; i++) next[i] = y[i];
    const int status = checked(take_step(t, next, dt, or_defaults(params)), next, TUMBLING_BOX_NSTATES);
    if (status != TUMBLING_BOX_OK) return status;
    for (int i = 0; i < TUMBLING_BOX_NSTATES; i++) y[i] = next[i];
    return TUMBLING_BOX_OK;
}

int tumbling_box_advance(double *t, double *y, double t1, double dt, const double *params) {
    Run run;
    memset(&run, 0, sizeof run);
    run.t = *t;
    run.t_end = t1;
    run.dt = dt;
    memcpy(run.y, y, sizeof run.y);
    for (int i = 0; i < 6; i++) run.p[i] = or_defaults(params)[i];
    start(&run);
    while (run.status == TUMBLING_BOX_OK) proceed(&run);
    *t = run.t;
    memcpy(y, run.y, sizeof run.y);
    return (int)(run.status < status_ok ? run.status : run.event);
}

int tumbling_box_outputs(double t, const double *y, const double *params, double *out) {
    (void)t; (void)y; (void)params; (void)out;
    return TUMBLING_BOX_OK;
}

int tumbling_box_points(double t, const double *y, const double *params, double *out) {
    compute_points(t, y, or_defaults(params), out);
    return checked(TUMBLING_BOX_OK, out, TUMBLING_BOX_NPOINT_VALUES);
}
