/**
 * Model tumbling_box, exported by modelc. Export it again rather than edit it.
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
 *
 *     const { t, y } = simulate(10, { dt: 0.01 }), state = initial();
 *     step(0, state, 0.01, undefined, state);  // in place, allocating nothing
 *
 * @typedef {Object<string, number>} Params Overrides for PARAMS.
 * @typedef {ArrayLike<number>} State
 */

const DEFAULTS = [["m", 1.0], ["g", 9.81], ["w", 0.5], ["h", 0.3], ["e", 0.3], ["mu", 0.5]];
export const STATES = Object.freeze(["x", "y", "theta", "x_dot", "y_dot", "theta_dot"]);
export const PARAMS = Object.freeze(Object.fromEntries(DEFAULTS));
export const OUTPUTS = Object.freeze([]);
export const EVENTS = Object.freeze(["a", "b", "c", "d"]);
const OK = 0, DONE = 1, NONFINITE = -1, SINGULAR = -2, TOO_MANY_STEPS = -4,
    TOO_MANY_EVENTS = -5, UNSOLVED_CONTACTS = -6, CONTRADICTION = -7, BAD_ARGUMENT = -8;
const zeros = (size) => new Float64Array(size);

const slip_gaps = new Float64Array([
    0, 1, 2, 3
]);

const unknown_rows = new Float64Array([
    0, 1, 2, 3, 4, 5, 6, 7, 4, 5, 6, 7, 4, 5, 6, 7
]);

const unknown_signs = new Float64Array([
    1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, -1, -1, -1, -1
]);

const tape = new Float64Array([
    0, 4, 2, 0, 1, 4, 1, 4, 2, 2, 2, 0, 1, 2, 3, 2, 3, 3, 4, 2, 4, 1, 0, 3, 4, 5, 2, 4, 3, 5, 5, 0,
    3, 3, 3, 0, 4, 2, 4, 2, 3, 0, 2, 0
]);

const root_slots = new Float64Array([
    1, 5, 3, 0
]);

const tape_2 = new Float64Array([
    0, 0, 0, 1, 1, 5, 2, 0, 0, 5, 0, 5, 0, 1, 3, 1, 2, 2, 2, 0, 0, 2, 1, 2, 3, 1, 5, 2, 3, 3, 1, 4,
    4, 0, 5, 2, 3, 0, 0, 4, 4, 1, 4, 1, 4, 5, 2, 5, 3, 4, 5, 4
]);

const root_slots_2 = new Float64Array([
    3, 0, 1, 4
]);

// The right-hand side, dy/dt.
function derivative(y, p, dydt) {
    const x_dot = y[3], y_dot = y[4], theta_dot = y[5], g = p[1];
    dydt[0] = x_dot;
    dydt[1] = y_dot;
    dydt[2] = theta_dot;
    dydt[3] = 0;
    dydt[4] = -g;
    dydt[5] = 0;
}

// Whether a mass is zero.
function lacks_inertia(p) {
    const m = p[0], w = p[2], h = p[3];
    const v1 = m === 0;
    return v1 || (v1 || h * h + w * w === 0);
}

function evaluate_rhs(t, y, p, dydt) {
    derivative(y, p, dydt);
    return lacks_inertia(p) ? SINGULAR : OK;
}

// dy/dt while nothing rests or sticks.
function free_motion(y, p, dydt) {
    const x_dot = y[3], y_dot = y[4], theta_dot = y[5], g = p[1];
    dydt[0] = x_dot;
    dydt[1] = y_dot;
    dydt[2] = theta_dot;
    dydt[3] = 0;
    dydt[4] = -g;
    dydt[5] = 0;
}

// The rows, and the responses to their forces.
function contact_geometry(y, p, skid, held, velocities, offsets, gradients, responses, kinetic, static_2) {
    const theta = y[2], x_dot = y[3], y_dot = y[4], theta_dot = y[5], m = p[0], w = p[2],
        h = p[3], mu = p[5];
    for (let i = 0; i < 48; i++) gradients[i] = 0;
    for (let i = 0; i < 48; i++) responses[i] = 0;
    const v1 = 0.5 * w;
    const cos_theta = Math.cos(theta);
    const v2 = v1 * cos_theta;
    const v3 = 0.5 * h;
    const sin_theta = Math.sin(theta);
    const v4 = v3 * sin_theta;
    const v5 = v2 - v4;
    const v6 = v3 * cos_theta;
    const v7 = v1 * sin_theta;
    const v8 = v6 + v7;
    const theta_dot_cos_theta = theta_dot * cos_theta;
    const v9 = v1 * theta_dot_cos_theta;
    const theta_dot_sin_theta = theta_dot * sin_theta;
    const v10 = v3 * theta_dot_sin_theta;
    const v11 = v9 - v10;
    const v12 = v3 * theta_dot;
    const v13 = v12 * cos_theta;
    const v14 = v1 * theta_dot;
    const v15 = v14 * sin_theta;
    const v16 = v13 + v15;
    const v17 = v1 * (theta_dot * theta_dot_sin_theta);
    const v18 = v3 * (theta_dot * theta_dot_cos_theta);
    const v19 = v17 + v18;
    const v20 = v18 - v17;
    const v21 = v14 * theta_dot_cos_theta;
    const v22 = v12 * theta_dot_sin_theta;
    const v23 = v21 - v22;
    gradients[4] = 1;
    gradients[5] = -v5;
    gradients[10] = 1;
    gradients[11] = v2 + v4;
    gradients[16] = 1;
    gradients[17] = v5;
    gradients[22] = 1;
    gradients[23] = -(v4 + v2);
    gradients[27] = 1;
    gradients[29] = v8;
    gradients[33] = 1;
    gradients[35] = v6 - v7;
    gradients[39] = 1;
    gradients[41] = -v8;
    gradients[45] = 1;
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
    for (let k = 0; k < 8; k++) {
        if (held[k] > 0) {
            let force = gradients[6 * k + 3];
            let force_2 = gradients[6 * k + 4];
            let force_3 = gradients[6 * k + 5];
            for (let s = 0; s < 4; s++) {
                const gap = slip_gaps[s];
                if (gap === k) {
                    const drag = -skid[s] * (held[4 + s] === -1 ? static_2[s] : kinetic[s]);
                    force = force + drag * gradients[6 * (4 + s) + 3];
                    force_2 = force_2 + drag * gradients[6 * (4 + s) + 4];
                    force_3 = force_3 + drag * gradients[6 * (4 + s) + 5];
                }
            }
            const v24 = 1 / m;
            responses[6 * k + 3] = force * v24;
            responses[6 * k + 4] = force_2 * v24;
            responses[6 * k + 5] = force_3 * (1 / (0.08333333333333333 * m * (h * h + w * w)));
        }
    }
}

// How the multipliers of the loaded rows act.
function linearise_contacts(y, p, skid, held, free_rates, velocities, offsets, gradients, responses, matrix, kinetic, static_2) {
    free_motion(y, p, free_rates);
    contact_geometry(y, p, skid, held, velocities, offsets, gradients, responses, kinetic, static_2);
    for (let i = 0; i < 64; i++) matrix[i] = 0;
    for (let k = 0; k < 8; k++) {
        if (held[k] > 0) {
            for (let other = 0; other < 8; other++) {
                if (held[other] > 0) {
                    let entry = 0;
                    let size = 0;
                    for (let i = 0; i < 6; i++) {
                        const v1 = gradients[6 * k + i] * responses[6 * other + i];
                        entry = entry + v1;
                        size = size + Math.abs(v1);
                    }
                    matrix[8 * k + other] = Math.abs(entry) < 1.4590863174395355e-13 * Math.abs(size) ? 0 : entry;
                }
            }
        }
    }
}

const hold_arrays = { factors: zeros(64), more: zeros(8) };
// Add the responses that bring each loaded row to zero.
function hold(held, offsets, gradients, responses, matrix, x, multipliers) {
    const { factors, more } = hold_arrays;
    for (let i = 0; i < 64; i++) factors[i] = matrix[i];
    for (let i = 0; i < 8; i++) multipliers[i] = 0;
    for (let i = 0; i < 8; i++) more[i] = 0;
    // The loaded rows are independent, so elimination needs no exchanges.
    for (let k = 0; k < 8; k++) {
        if (held[k] > 0) {
            factors[8 * k + k] = factors[8 * k + k] === 0 ? 1 : factors[8 * k + k];
            for (let i = k + 1; i < 8; i++) {
                if (held[i] > 0) {
                    factors[8 * i + k] = factors[8 * i + k] / factors[8 * k + k];
                    for (let j = k + 1; j < 8; j++) {
                        factors[8 * i + j] = factors[8 * i + j] - factors[8 * i + k] * factors[8 * k + j];
                    }
                }
            }
        }
    }
    for (let refinement = 0; refinement < 2; refinement++) {
        for (let k = 0; k < 8; k++) {
            if (held[k] > 0) {
                let along = 0;
                for (let i = 0; i < 6; i++) along = along + gradients[6 * k + i] * x[i];
                more[k] = -(offsets[k] + along);
                for (let j = 0; j < k; j++) more[k] = more[k] - factors[8 * k + j] * more[j];
            }
        }
        for (let done = 0; done < 8; done++) {
            if (held[7 - done] > 0) {
                for (let j = 7 - done + 1; j < 8; j++) {
                    more[7 - done] = more[7 - done] - factors[8 * (7 - done) + j] * more[j];
                }
                more[7 - done] = more[7 - done] / factors[8 * (7 - done) + (7 - done)];
                multipliers[7 - done] = multipliers[7 - done] + more[7 - done];
                for (let i = 0; i < 6; i++) {
                    x[i] = x[i] + more[7 - done] * responses[6 * (7 - done) + i];
                }
            }
        }
    }
}

const held_motion_arrays = { free_rates: zeros(6), velocities: zeros(8), offsets: zeros(8),
    gradients: zeros(48), responses: zeros(48), matrix: zeros(64), kinetic: zeros(4),
    static_2: zeros(4) };
// The motion, with what rests or sticks held on its surface.
function held_motion(y, p, skid, held, dydt, forces, loads) {
    const { free_rates, velocities, offsets, gradients, responses, matrix, kinetic,
        static_2 } = held_motion_arrays;
    for (let i = 0; i < 8; i++) forces[i] = 0;
    for (let i = 0; i < 8; i++) loads[i] = 0;
    const v1 = held[0] !== 0 || held[1] !== 0 || held[2] !== 0 || held[3] !== 0 || held[4] !== 0;
    if (v1 || held[5] !== 0 || held[6] !== 0 || held[7] !== 0) {
        linearise_contacts(y, p, skid, held, free_rates, velocities, offsets, gradients, responses, matrix, kinetic, static_2);
        for (let i = 0; i < 6; i++) dydt[i] = free_rates[i];
        hold(held, offsets, gradients, responses, matrix, dydt, forces);
        for (let i = 0; i < 8; i++) loads[i] = forces[i];
        for (let s = 0; s < 4; s++) {
            const gap = slip_gaps[s];
            forces[4 + s] = forces[4 + s] - skid[s] * (held[4 + s] === -1 ? static_2[s] : kinetic[s]) * forces[gap];
        }
        for (let s = 0; s < 4; s++) {
            const gap = slip_gaps[s];
            loads[4 + s] = static_2[s] * forces[gap] - Math.abs(forces[4 + s]);
        }
        for (let k = 0; k < 8; k++) {
            if (held[k] === -1) {
                let along = 0;
                for (let i = 0; i < 6; i++) along = along + gradients[6 * k + i] * dydt[i];
                loads[k] = offsets[k] + along;
            }
        }
    } else {
        free_motion(y, p, dydt);
    }
}

const derivative_2_arrays = { forces: zeros(8), loads: zeros(8) };
// The right-hand side, dy/dt.
function derivative_2(y, p, skid, held, dydt) {
    const { forces, loads } = derivative_2_arrays;
    held_motion(y, p, skid, held, dydt, forces, loads);
}

// dy/dt: in a run, with each switch held on its side.
function rates(y, p, skid, held, is_frozen, dydt) {
    if (is_frozen) {
        derivative_2(y, p, skid, held, dydt);
    } else {
        derivative(y, p, dydt);
    }
}

const method_step_arrays = { k2: zeros(6), k3: zeros(6), k4: zeros(6), stage: zeros(6) };
// One step of the classical Runge-Kutta method, in place.
function method_step(y, dt, p, skid, held, is_frozen, k1) {
    const { k2, k3, k4, stage } = method_step_arrays;
    for (let i = 0; i < 6; i++) stage[i] = y[i] + 0.5 * dt * k1[i];
    rates(stage, p, skid, held, is_frozen, k2);
    for (let i = 0; i < 6; i++) stage[i] = y[i] + 0.5 * dt * k2[i];
    rates(stage, p, skid, held, is_frozen, k3);
    for (let i = 0; i < 6; i++) stage[i] = y[i] + dt * k3[i];
    rates(stage, p, skid, held, is_frozen, k4);
    for (let i = 0; i < 6; i++) y[i] = y[i] + dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
}

const take_step_arrays = { skid: zeros(4), held: zeros(8), k1: zeros(6) };
function take_step(t, y, dt, p) {
    const { skid, held, k1 } = take_step_arrays;
    for (let i = 0; i < 4; i++) skid[i] = 0;
    for (let i = 0; i < 8; i++) held[i] = 0;
    derivative(y, p, k1);
    method_step(y, dt, p, skid, held, false, k1);
    return lacks_inertia(p) ? SINGULAR : OK;
}

// The initial values, as declared.
function declared_state(p, y) {
    y[0] = 0; y[1] = 1; y[2] = 0.3; y[3] = 3;
    y[4] = 0; y[5] = -4;
}

// Each gap that is negative.
function overlaps(y, p, gaps) {
    const x = y[0], y_2 = y[1], theta = y[2], x_dot = y[3], y_dot = y[4], theta_dot = y[5],
        w = p[2], h = p[3];
    const v1 = 0.5 * h;
    const cos_theta = Math.cos(theta);
    const v2 = v1 * cos_theta;
    const v3 = 0.5 * w;
    const sin_theta = Math.sin(theta);
    const v4 = v3 * sin_theta;
    const v5 = v2 + v4;
    const v6 = y_2 - v5;
    const abs_y_2 = Math.abs(y_2);
    const abs_theta = Math.abs(theta);
    const v7 = Math.abs((Math.abs(v1) + Math.abs(0.5 * Math.abs(h))) * cos_theta) + Math.abs(v1 * (Math.abs(cos_theta) + Math.abs(-abs_theta * sin_theta)));
    const v8 = Math.abs(v2) + v7;
    const v9 = Math.abs((Math.abs(v3) + Math.abs(0.5 * Math.abs(w))) * sin_theta) + Math.abs(v3 * (Math.abs(sin_theta) + Math.abs(abs_theta * cos_theta)));
    const v10 = Math.abs(v4) + v9;
    const v11 = v8 + v10;
    const v12 = Math.abs(x) + abs_y_2 + abs_theta + Math.abs(x_dot) + Math.abs(y_dot) + Math.abs(theta_dot);
    const v13 = 2.220446049250313e-13 * v12;
    const v14 = v4 - v2 + y_2;
    const v15 = v5 + y_2;
    const v16 = v2 - v4 + y_2;
    gaps[0] = v6 >= -(1.4901161193847656e-08 * (abs_y_2 + v11) + v13) ? 0 : v6;
    gaps[1] = v14 >= -(1.4901161193847656e-08 * (v10 + v8 + abs_y_2) + v13) ? 0 : v14;
    gaps[2] = v15 >= -(1.4901161193847656e-08 * (v11 + abs_y_2) + v13) ? 0 : v15;
    gaps[3] = v16 >= -(1.4901161193847656e-08 * (v11 + abs_y_2) + v13) ? 0 : v16;
}

// Change the free initial values as little as is needed.
function make_consistent(y, p, missed_gaps) {
    overlaps(y, p, missed_gaps);
    let missed = 0;
    for (let i = 0; i < 4; i++) missed = missed + Math.abs(missed_gaps[i]);
    return missed === 0;
}

const complete_state_arrays = { missed_gaps: zeros(4) };
// Solve for any initial values that constraints decide.
function complete_state(t, p, y) {
    const { missed_gaps } = complete_state_arrays;
    const is_met = make_consistent(y, p, missed_gaps);
    return is_met ? OK : CONTRADICTION;
}

function compute_points(t, y, p, out) {
    const x = y[0], y_2 = y[1];
    out[0] = x;
    out[1] = y_2;
}

// Whether a mass is zero.
function lacks_inertia_2(p) {
    const m = p[0], w = p[2], h = p[3];
    const v1 = m === 0;
    return v1 || (v1 || h * h + w * w === 0);
}

// Each guard's value, slope and size.
function measure_gap(y, dydt, p, value, slope, size) {
    const y_2 = y[1], theta = y[2], w = p[2], h = p[3];
    const v1 = 0.5 * h;
    const cos_theta = Math.cos(theta);
    const v2 = v1 * cos_theta;
    const v3 = 0.5 * w;
    const sin_theta = Math.sin(theta);
    const v4 = v3 * sin_theta;
    const v5 = v2 + v4;
    const v6 = v3 * (dydt[2] * cos_theta);
    const v7 = v1 * (dydt[2] * sin_theta);
    const v8 = v6 - v7;
    const abs_y_2 = Math.abs(y_2);
    const abs_theta = Math.abs(theta);
    const v9 = Math.abs((Math.abs(v1) + Math.abs(0.5 * Math.abs(h))) * cos_theta) + Math.abs(v1 * (Math.abs(cos_theta) + Math.abs(-abs_theta * sin_theta)));
    const v10 = Math.abs(v2) + v9;
    const v11 = Math.abs((Math.abs(v3) + Math.abs(0.5 * Math.abs(w))) * sin_theta) + Math.abs(v3 * (Math.abs(sin_theta) + Math.abs(abs_theta * cos_theta)));
    const v12 = Math.abs(v4) + v11;
    const v13 = v10 + v12;
    const v14 = v13 + abs_y_2;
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
function measure_slip(y, dydt, p, value, slope, size) {
    const theta = y[2], x_dot = y[3], theta_dot = y[5], w = p[2], h = p[3];
    const v1 = 0.5 * h;
    const v2 = v1 * theta_dot;
    const cos_theta = Math.cos(theta);
    const v3 = v2 * cos_theta;
    const v4 = 0.5 * w;
    const v5 = v4 * theta_dot;
    const sin_theta = Math.sin(theta);
    const v6 = v5 * sin_theta;
    const v7 = v3 + v6;
    const v8 = v1 * dydt[5] * cos_theta - v2 * (dydt[2] * sin_theta);
    const v9 = v4 * dydt[5] * sin_theta + v5 * (dydt[2] * cos_theta);
    const v10 = v8 + v9;
    const abs_theta_dot = Math.abs(theta_dot);
    const v11 = Math.abs((Math.abs(v1) + Math.abs(0.5 * Math.abs(h))) * theta_dot) + Math.abs(v1 * abs_theta_dot);
    const abs_theta = Math.abs(theta);
    const v12 = Math.abs((Math.abs(v2) + v11) * cos_theta) + Math.abs(v2 * (Math.abs(cos_theta) + Math.abs(-abs_theta * sin_theta)));
    const v13 = Math.abs(v3) + v12;
    const v14 = Math.abs((Math.abs(v4) + Math.abs(0.5 * Math.abs(w))) * theta_dot) + Math.abs(v4 * abs_theta_dot);
    const v15 = Math.abs((Math.abs(v5) + v14) * sin_theta) + Math.abs(v5 * (Math.abs(sin_theta) + Math.abs(abs_theta * cos_theta)));
    const v16 = Math.abs(v6) + v15;
    const v17 = v13 + v16;
    const abs_x_dot = Math.abs(x_dot);
    const v18 = v17 + abs_x_dot;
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
function coefficients(p, restitution, kinetic, static_2) {
    const e = p[4], mu = p[5];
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

const spread_sizes_arrays = { roots: zeros(8) };
// A row is as large as what others can add to it.
function spread_sizes(included, matrix, sizes) {
    const { roots } = spread_sizes_arrays;
    // Rounding in the positions couples even contacts that are at right angles.
    for (let k = 0; k < 8; k++) roots[k] = Math.sqrt(Math.abs(matrix[8 * k + k]));
    let shared = 0;
    for (let i = 0; i < 8; i++) {
        shared = Math.max(shared, included[i] > 0 && roots[i] > 0 ? sizes[i] / roots[i] : 0);
    }
    for (let i = 0; i < 8; i++) sizes[i] = Math.max(sizes[i], shared * roots[i] / 16);
    let has_grown = true;
    let passes = 0;
    while (has_grown && passes < 7) {
        has_grown = false;
        passes = passes + 1;
        for (let k = 0; k < 8; k++) {
            if (included[k] > 0) {
                const v1 = Math.abs(matrix[8 * k + k]);
                const v2 = v1 > 0 ? sizes[k] / v1 : 0;
                const force = k >= 8 ? Math.min(v2, 1) : v2;
                for (let i = 0; i < 8; i++) {
                    if (included[i] > 0) {
                        const v3 = Math.abs(matrix[8 * i + k]) * force;
                        if (v3 > 16 * sizes[i]) {
                            sizes[i] = v3;
                            has_grown = true;
                        }
                    }
                }
            }
        }
    }
}

const lemke_arrays = { basic: zeros(16), nonbasic: zeros(17), solved: zeros(18) };
// Solve a linear complementarity problem by pivoting.
function lemke(tolerance, posed, tableau, z, is_basic) {
    const { basic, nonbasic, solved } = lemke_arrays;
    for (let i = 0; i < 16; i++) {
        const v1 = i + 1;
        basic[i] = -v1;
        nonbasic[i] = v1;
    }
    nonbasic[16] = 0;
    // The artificial unknown replaces the w that needs most of it.
    let row = 0;
    let column = 16;
    let artificial = 0;
    for (let i = 0; i < 16; i++) {
        if (posed[i] !== 0) {
            if (-tableau[18 * i + 16 + 1] > artificial * tableau[18 * i + 16]) {
                row = i;
                artificial = -tableau[18 * i + 16 + 1] / tableau[18 * i + 16];
            }
        }
    }
    const home = row;
    let pivots = 0;
    let is_blocked = true;
    artificial = artificial > tolerance ? artificial : 0;
    while (artificial > 0 && is_blocked) {
        const leaving = basic[row];
        basic[row] = nonbasic[column];
        nonbasic[column] = leaving;
        const inverse = 1 / tableau[18 * row + column];
        for (let j = 0; j < 18; j++) {
            solved[j] = j === column ? inverse : -tableau[18 * row + j] * inverse;
        }
        for (let i = 0; i < 16; i++) {
            if (posed[i] !== 0) {
                const weight = i === row ? 1 : tableau[18 * i + column];
                for (let j = 0; j < 18; j++) {
                    const kept = i === row || j === column ? 0 : tableau[18 * i + j];
                    const v2 = kept + weight * solved[j];
                    tableau[18 * i + j] = Math.abs(v2) < 1.4590863174395355e-13 * Math.abs(kept) ? 0 : v2;
                }
            }
        }
        artificial = row === home && pivots > 0 ? 0 : tableau[18 * home + 16 + 1];
        // The complement of what has left grows, until a basic unknown reaches zero.
        for (let j = 0; j < 17; j++) column = nonbasic[j] === -leaving ? j : column;
        let room = Infinity;
        for (let i = 0; i < 16; i++) {
            if (posed[i] !== 0) {
                if (-tableau[18 * i + column] > 0 && room > -Math.max(tableau[18 * i + 16 + 1], 0) / tableau[18 * i + column]) {
                    row = i;
                    room = -Math.max(tableau[18 * i + 16 + 1], 0) / tableau[18 * i + column];
                }
            }
        }
        // In a tie the artificial one leaves, so that the rest are a basis by themselves.
        const fall = -tableau[18 * home + column];
        row = fall > 0 && tolerance >= artificial - room * fall ? home : row;
        is_blocked = room < Infinity && pivots < 800;
        pivots = pivots + 1;
    }
    for (let i = 0; i < 16; i++) z[i] = 0;
    for (let i = 0; i < 16; i++) is_basic[i] = 0;
    for (let i = 0; i < 16; i++) {
        if (basic[i] > 0) {
            const j = basic[i] - 1;
            z[j] = tableau[18 * i + 16 + 1];
            is_basic[j] = 1;
        }
    }
    return artificial <= 1.4901161193847656e-08;
}

const solve_contacts_arrays = { posed: zeros(16), tableau: zeros(288), z: zeros(16),
    is_basic: zeros(16), friction: zeros(4) };
// The multipliers with which every row keeps its law.
function solve_contacts(tolerance, matrix, kinetic, static_2, included, rates_2, sizes, multipliers, results, is_loaded, turns) {
    const { posed, tableau, z, is_basic, friction } = solve_contacts_arrays;
    for (let i = 0; i < 4; i++) friction[i] = static_2[i];
    let is_solved = false;
    let again = true;
    let rays = 0;
    while (again) {
        for (let i = 0; i < 16; i++) posed[i] = 0;
        for (let u = 0; u < 16; u++) {
            const k = unknown_rows[u];
            if (included[k] > 0) {
                for (let v = 0; v < 16; v++) {
                    const other = unknown_rows[v];
                    tableau[18 * u + v] = unknown_signs[u] * unknown_signs[v] * matrix[8 * k + other] + (other === k ? Math.abs(unknown_signs[u]) - Math.abs(unknown_signs[v]) : 0);
                }
                const v1 = modulo(0.6180339887498949 * ((u + 1) * (rays + 1)), 1);
                const v2 = unknown_signs[u] === 0;
                const v3 = k >= 8;
                const v4 = Math.abs(matrix[8 * k + k]);
                const v5 = v4 > 0 ? sizes[k] / v4 : 0;
                tableau[18 * u + 16] = (1 + v1) * pow(1 + rays, 3 * v1) * (v2 ? (v3 ? 0 : (v3 ? Math.min(v5, 1) : v5)) : sizes[k]);
                tableau[18 * u + 16 + 1] = v2 ? (v3 ? 1 : 0) : unknown_signs[u] * rates_2[k];
                posed[u] = 1;
            }
        }
        for (let s = 0; s < 4; s++) {
            const gap = slip_gaps[s];
            tableau[18 * (4 + s + 4) + gap] = friction[s];
        }
        const has_ended = lemke(tolerance, posed, tableau, z, is_basic);
        is_solved = has_ended;
        for (let i = 0; i < 8; i++) multipliers[i] = z[i];
        for (let i = 0; i < 8; i++) is_loaded[i] = is_basic[i];
        for (let i = 0; i < 8; i++) turns[i] = 0;
        for (let s = 0; s < 4; s++) {
            multipliers[4 + s] = z[4 + s] - z[4 + s + 8];
            is_loaded[4 + s] = is_basic[4 + s] + is_basic[4 + s + 8] > is_basic[4 + s + 4] ? 1 : 0;
        }
        for (let i = 0; i < 8; i++) results[i] = rates_2[i];
        for (let k = 0; k < 8; k++) {
            if (included[k] > 0) {
                for (let i = 0; i < 8; i++) {
                    results[i] = results[i] + matrix[8 * i + k] * multipliers[k];
                }
            }
        }
        // A path that ends on a ray may have missed a solution that another meets.
        again = !is_solved && rays < 8;
        rays = rays + (is_solved ? 0 : 1);
        // What slides even under static friction has only the kinetic one.
        for (let s = 0; s < 4; s++) {
            const v6 = is_solved && included[4 + s] > 0 && !(Math.abs(results[4 + s]) <= 1.833426431250518e-11 * sizes[4 + s]);
            if (friction[s] > kinetic[s] && (v6 || (!is_solved && rays > 8))) {
                friction[s] = kinetic[s];
                again = true;
            }
        }
    }
    for (let k = 0; k < 8; k++) {
        if (included[k] > 0) {
            for (let other = 0; other < 8; other++) {
                if (included[other] > 0) {
                    sizes[k] = Math.max(sizes[k], Math.abs(matrix[8 * k + other] * multipliers[other]));
                }
            }
        }
    }
    return is_solved;
}

// How far the given speeds go in a unit of time.
function displacement(speeds, shift) {
    shift[0] = speeds[3];
    shift[1] = speeds[4];
    shift[2] = speeds[5];
}

const resolve_impacts_arrays = { restitution: zeros(4), kinetic: zeros(4), static_2: zeros(4),
    free_rates: zeros(6), velocities: zeros(8), offsets: zeros(8), gradients: zeros(48),
    responses: zeros(48), matrix: zeros(64), kinetic_2: zeros(4), static_3: zeros(4),
    included: zeros(8), rates_2: zeros(8), sizes: zeros(8), multipliers: zeros(8),
    results: zeros(8), is_loaded: zeros(8), turns: zeros(8), rebounds: zeros(8),
    plastic: zeros(4), change: zeros(6), shift: zeros(3) };
// Change the velocities until no touching gap closes.
function resolve_impacts(run, touches, gaps, struck) {
    const { restitution, kinetic, static_2, free_rates, velocities, offsets, gradients,
        responses, matrix, kinetic_2, static_3, included, rates_2, sizes, multipliers, results,
        is_loaded, turns, rebounds, plastic, change, shift } = resolve_impacts_arrays;
    coefficients(run.p, restitution, kinetic, static_2);
    for (let c = 0; c < 4; c++) {
        if (!(restitution[c] >= 0 && kinetic[c] >= 0 && static_2[c] >= kinetic[c])) {
            run.status = BAD_ARGUMENT;
        }
        if (run.direction < 0 && static_2[c] > 0 && touches[c] > 0) {
            run.status = UNSOLVED_CONTACTS;
        }
    }
    for (let i = 0; i < 8; i++) run.held[i] = touches[i];
    linearise_contacts(run.y, run.p, run.skid, run.held, free_rates, velocities, offsets, gradients, responses, matrix, kinetic_2, static_3);
    for (let i = 0; i < 8; i++) run.held[i] = 0;
    for (let i = 0; i < 4; i++) struck[i] = 0;
    for (let i = 0; i < 8; i++) included[i] = 0;
    for (let i = 0; i < 8; i++) rates_2[i] = 0;
    for (let i = 0; i < 8; i++) sizes[i] = 0;
    for (let i = 0; i < 8; i++) multipliers[i] = 0;
    for (let i = 0; i < 8; i++) results[i] = 0;
    for (let i = 0; i < 8; i++) is_loaded[i] = 0;
    for (let i = 0; i < 8; i++) turns[i] = 0;
    let again = run.status >= 0;
    let rounds = 0;
    while (again) {
        for (let k = 0; k < 8; k++) {
            if (touches[k] > 0) {
                let terms = 0;
                for (let i = 0; i < 6; i++) {
                    terms = terms + Math.abs(gradients[6 * k + i] * run.y[i]);
                }
                sizes[k] = Math.max(sizes[k], terms + Math.abs(velocities[k]));
            }
        }
        spread_sizes(touches, matrix, sizes);
        let is_passive = true;
        let has_plastic = false;
        for (let i = 0; i < 8; i++) rebounds[i] = 0;
        for (let c = 0; c < 4; c++) {
            const e = rounds > 20000 && restitution[c] < 1 ? 0 : restitution[c];
            const closing = -run.direction * velocities[c];
            const closes = touches[c] > 0 && closing > 2.220446049250313e-13 * sizes[c] + 1.4916681462400413e-154;
            included[c] = closes ? 1 : 0;
            plastic[c] = e === 0 ? touches[c] : 0;
            if (closes) {
                struck[c] = Math.max(struck[c], closing);
                rebounds[c] = closing * (run.direction < 0 ? 1 / e : e);
                is_passive = is_passive && closing >= rebounds[c];
                has_plastic = has_plastic || e === 0;
                if (run.direction < 0 && (e === 0 || (rounds > 0 && e !== 1))) {
                    run.status = UNSOLVED_CONTACTS;
                }
            }
        }
        // Plastic contacts pass no wave on, so all that touch act as one.
        for (let c = 0; c < 4; c++) {
            included[c] = has_plastic && plastic[c] > 0 ? 1 : included[c];
        }
        for (let s = 0; s < 4; s++) {
            const gap = slip_gaps[s];
            included[4 + s] = included[gap];
        }
        let any = 0;
        for (let i = 0; i < 4; i++) any = Math.max(any, included[i]);
        again = any > 0;
        if (again) {
            let low = 0;
            let high = 1;
            let share = 1;
            let tries = 0;
            let is_settled = run.status < 0;
            while (!is_settled) {
                for (let i = 0; i < 8; i++) {
                    rates_2[i] = run.direction * velocities[i] - share * rebounds[i];
                }
                const is_solved = solve_contacts(7.105427357601002e-15, matrix, kinetic_2, static_3, included, rates_2, sizes, multipliers, results, is_loaded, turns);
                let work = 0;
                let size = 0;
                for (let k = 0; k < 8; k++) {
                    if (included[k] > 0) {
                        const v1 = multipliers[k] * (run.direction * velocities[k] + 0.5 * (results[k] - rates_2[k]));
                        work = work + v1;
                        size = size + Math.abs(multipliers[k]) * sizes[k];
                    }
                }
                const fits = is_solved && !(is_passive && work > 2.220446049250313e-13 * size);
                is_settled = (fits && tries === 0) || tries > 44;
                if (is_settled && !is_solved) run.status = UNSOLVED_CONTACTS;
                low = fits ? share : low;
                high = fits ? high : share;
                share = tries < 44 ? 0.5 * (low + high) : low;
                tries = tries + 1;
            }
            if (run.status >= 0) {
                for (let i = 0; i < 6; i++) {
                    let new_2 = run.y[i];
                    let terms = Math.abs(run.y[i]);
                    for (let k = 0; k < 8; k++) {
                        if (included[k] > 0) {
                            const v2 = run.direction * multipliers[k] * responses[6 * k + i];
                            new_2 = new_2 + v2;
                            terms = terms + Math.abs(v2);
                        }
                    }
                    run.y[i] = Math.abs(new_2) < 1.4590863174395355e-13 * Math.abs(terms) ? 0 : new_2;
                }
                for (let k = 0; k < 8; k++) {
                    velocities[k] = velocities[k] + run.direction * (results[k] - rates_2[k]);
                }
            }
            if (rounds > 40000) run.status = TOO_MANY_EVENTS;
            rounds = rounds + 1;
            again = run.status >= 0;
        }
    }
    if (rounds > 0) {
        for (let i = 0; i < 6; i++) change[i] = 0;
        for (let c = 0; c < 4; c++) {
            if (struck[c] > 0) {
                const push = gaps[c] < 0 && matrix[8 * c + c] > 0 ? -gaps[c] / matrix[8 * c + c] : 0;
                for (let i = 0; i < 6; i++) change[i] = change[i] + push * responses[6 * c + i];
            }
        }
        displacement(change, shift);
        for (let i = 0; i < 3; i++) {
            const v3 = run.y[i] + shift[i];
            run.y[i] = Math.abs(v3) < 1.4590863174395355e-13 * Math.abs(run.y[i]) ? 0 : v3;
        }
    }
}

// Each loaded gap, and the largest as a relative error.
function loaded_gaps(y, p, held, extent, gaps, error) {
    const y_2 = y[1], theta = y[2], w = p[2], h = p[3];
    const v1 = 0.5 * h;
    const cos_theta = Math.cos(theta);
    const v2 = v1 * cos_theta;
    const v3 = 0.5 * w;
    const sin_theta = Math.sin(theta);
    const v4 = v3 * sin_theta;
    const v5 = v2 + v4;
    const v6 = held[0] > 0 ? y_2 - v5 : 0;
    const v7 = held[1] > 0 ? v4 - v2 + y_2 : 0;
    const v8 = held[2] > 0 ? v5 + y_2 : 0;
    const v9 = held[3] > 0 ? v2 - v4 + y_2 : 0;
    const abs_y_2 = Math.abs(y_2);
    const abs_theta = Math.abs(theta);
    const v10 = Math.abs((Math.abs(v1) + Math.abs(0.5 * Math.abs(h))) * cos_theta) + Math.abs(v1 * (Math.abs(cos_theta) + Math.abs(-abs_theta * sin_theta)));
    const v11 = Math.abs(v2) + v10;
    const v12 = Math.abs((Math.abs(v3) + Math.abs(0.5 * Math.abs(w))) * sin_theta) + Math.abs(v3 * (Math.abs(sin_theta) + Math.abs(abs_theta * cos_theta)));
    const v13 = Math.abs(v4) + v12;
    const v14 = v11 + v13;
    const v15 = v3 * cos_theta;
    const v16 = v1 * sin_theta;
    const v17 = v15 - v16;
    const v18 = v6 === 0 ? 0 : Math.abs(v6) / (abs_y_2 + v14 + extent * (1 + Math.abs(-v17)));
    const v19 = v7 === 0 ? 0 : Math.abs(v7) / (v13 + v11 + abs_y_2 + extent * (1 + Math.abs(v15 + v16)));
    const v20 = v14 + abs_y_2;
    const v21 = Math.max(Math.max(Math.max(0, v18), v19), v8 === 0 ? 0 : Math.abs(v8) / (v20 + extent * (1 + Math.abs(v17))));
    gaps[0] = v6;
    gaps[1] = v7;
    gaps[2] = v8;
    gaps[3] = v9;
    gaps[4] = 0; gaps[5] = 0; gaps[6] = 0; gaps[7] = 0;
    error[0] = Math.max(v21, v9 === 0 ? 0 : Math.abs(v9) / (v20 + extent * (1 + Math.abs(-(v16 + v15)))));
}

const project_on_contacts_arrays = { free_rates: zeros(6), velocities: zeros(8),
    offsets: zeros(8), gradients: zeros(48), responses: zeros(48), matrix: zeros(64),
    kinetic: zeros(4), static_2: zeros(4), multipliers: zeros(8), change: zeros(6),
    error: zeros(1), gaps: zeros(8), shift: zeros(3) };
// Close the loaded gaps, and stop each loaded row.
function project_on_contacts(y, p, unmet, skid, held) {
    const { free_rates, velocities, offsets, gradients, responses, matrix, kinetic, static_2,
        multipliers, change, error, gaps, shift } = project_on_contacts_arrays;
    const v1 = held[0] > 0 || held[1] > 0 || held[2] > 0 || held[3] > 0 || held[4] > 0 || held[5] > 0;
    if (v1 || held[6] > 0 || held[7] > 0) {
        let count = 0;
        let extent = 0;
        for (let i = 0; i < 3; i++) extent = Math.max(extent, Math.abs(y[i]));
        error[0] = Infinity;
        while (error[0] > 2.220446049250313e-14 && count < 12) {
            linearise_contacts(y, p, skid, held, free_rates, velocities, offsets, gradients, responses, matrix, kinetic, static_2);
            error[0] = 0;
            count = count + 1;
            for (let i = 0; i < 6; i++) change[i] = 0;
            hold(held, velocities, gradients, responses, matrix, change, multipliers);
            for (let i = 0; i < 6; i++) {
                const v2 = y[i] + change[i];
                y[i] = Math.abs(v2) < 1.4590863174395355e-13 * Math.abs(y[i]) ? 0 : v2;
            }
            loaded_gaps(y, p, held, extent, gaps, error);
            for (let i = 0; i < 6; i++) change[i] = 0;
            hold(held, gaps, gradients, responses, matrix, change, multipliers);
            displacement(change, shift);
            for (let i = 0; i < 3; i++) {
                const v3 = y[i] + shift[i];
                y[i] = Math.abs(v3) < 1.4590863174395355e-13 * Math.abs(y[i]) ? 0 : v3;
            }
        }
        if (error[0] > 1.4901161193847656e-08) unmet[0] = 1;
    }
}

const settle_arrays = { touches: zeros(8), free_rates: zeros(6), velocities: zeros(8),
    offsets: zeros(8), gradients: zeros(48), responses: zeros(48), matrix: zeros(64),
    kinetic: zeros(4), static_2: zeros(4), included: zeros(8), rates_2: zeros(8),
    sizes: zeros(8), multipliers: zeros(8), results: zeros(8), is_loaded: zeros(8),
    turns: zeros(8), negligible: zeros(4), speeds: zeros(8), remainder: zeros(64) };
// Resolve impacts, and choose the mode of each contact and switch.
function settle(run) {
    const { touches, free_rates, velocities, offsets, gradients, responses, matrix, kinetic,
        static_2, included, rates_2, sizes, multipliers, results, is_loaded, turns, negligible,
        speeds, remainder } = settle_arrays;
    derivative_2(run.y, run.p, run.skid, run.held, run.slope);
    measure_gap(run.y, run.slope, run.p, run.gap_value, run.gap_slope, run.gap_size);
    for (let i = 0; i < 4; i++) {
        const v1 = 2.220446049250313e-16 * Math.max(Math.abs(run.elapsed), Math.abs(run.t_new)) * Math.abs(run.gap_slope[i]);
        const v2 = 8 * (2.220446049250313e-16 * run.gap_size[i] + v1);
        run.gap_band[i] = Math.max(run.gap_band[i], v2 < Infinity ? v2 : 0);
    }
    for (let i = 0; i < 4; i++) {
        run.gap_band[i] = Math.max(run.gap_band[i], -run.gap_value[i]) + 1.821831989445408e-231;
    }
    measure_slip(run.y, run.slope, run.p, run.slip_value, run.slip_slope, run.slip_size);
    for (let i = 0; i < 4; i++) {
        const v3 = 2.220446049250313e-16 * Math.max(Math.abs(run.elapsed), Math.abs(run.t_new)) * Math.abs(run.slip_slope[i]);
        const v4 = 8 * (2.220446049250313e-16 * run.slip_size[i] + v3);
        run.slip_band[i] = Math.max(run.slip_band[i], v4 < Infinity ? v4 : 0);
    }
    for (let i = 0; i < 8; i++) touches[i] = 0;
    for (let i = 0; i < 4; i++) touches[i] = run.gap_value[i] <= 64 * run.gap_band[i] ? 1 : 0;
    for (let s = 0; s < 4; s++) {
        const gap = slip_gaps[s];
        touches[4 + s] = touches[gap];
    }
    resolve_impacts(run, touches, run.gap_value, run.gap_struck);
    measure_slip(run.y, run.slope, run.p, run.slip_value, run.slip_slope, run.slip_size);
    for (let i = 0; i < 4; i++) {
        const v5 = 2.220446049250313e-16 * Math.max(Math.abs(run.elapsed), Math.abs(run.t_new)) * Math.abs(run.slip_slope[i]);
        const v6 = 8 * (2.220446049250313e-16 * run.slip_size[i] + v5);
        run.slip_band[i] = Math.max(run.slip_band[i], v6 < Infinity ? v6 : 0);
    }
    // A switch that is passed through may change the forces, and so what they hold.
    let changed = true;
    let sweeps = 0;
    while (changed && sweeps < 24) {
        changed = false;
        sweeps = sweeps + 1;
        for (let i = 0; i < 8; i++) run.held[i] = 0;
        for (let i = 0; i < 4; i++) run.skid[i] = 0;
        for (let i = 0; i < 8; i++) included[i] = 0;
        for (let i = 0; i < 8; i++) rates_2[i] = 0;
        for (let i = 0; i < 8; i++) sizes[i] = 0;
        for (let i = 0; i < 8; i++) multipliers[i] = 0;
        for (let i = 0; i < 8; i++) results[i] = 0;
        for (let i = 0; i < 8; i++) is_loaded[i] = 0;
        for (let i = 0; i < 8; i++) turns[i] = 0;
        for (let i = 0; i < 8; i++) included[i] = touches[i];
        for (let s = 0; s < 4; s++) {
            if (!(Math.abs(run.slip_value[s]) <= 64 * run.slip_band[s])) {
                run.skid[s] = Math.sign(run.slip_value[s]);
                included[4 + s] = 0;
            }
        }
        for (let i = 0; i < 8; i++) run.held[i] = included[i];
        let has_failed = false;
        linearise_contacts(run.y, run.p, run.skid, run.held, free_rates, velocities, offsets, gradients, responses, matrix, kinetic, static_2);
        for (let k = 0; k < 8; k++) {
            if (included[k] > 0) {
                let along = 0;
                for (let i = 0; i < 6; i++) {
                    along = along + gradients[6 * k + i] * free_rates[i];
                }
                rates_2[k] = offsets[k] + along;
                let terms = 0;
                for (let i = 0; i < 6; i++) {
                    terms = terms + Math.abs(gradients[6 * k + i] * free_rates[i]);
                }
                sizes[k] = terms + Math.abs(offsets[k]);
            }
        }
        spread_sizes(included, matrix, sizes);
        for (let i = 0; i < 8; i++) speeds[i] = 0;
        for (let k = 0; k < 8; k++) {
            if (included[k] > 0) {
                let terms = 0;
                for (let i = 0; i < 6; i++) {
                    terms = terms + Math.abs(gradients[6 * k + i] * run.y[i]);
                }
                speeds[k] = terms + Math.abs(velocities[k]);
            }
        }
        spread_sizes(included, matrix, speeds);
        for (let c = 0; c < 4; c++) {
            const v7 = 2.2737367544323206e-13 * Math.max(Math.abs(run.elapsed), Math.abs(run.t_new));
            const v8 = 2.220446049250313e-13 * speeds[c] + v7 * sizes[c];
            negligible[c] = 128 * sizes[c] * run.gap_band[c] + v8 * v8 + 2.2250738585072014e-308;
            if (run.direction * velocities[c] > 0 && velocities[c] * velocities[c] > negligible[c]) {
                included[c] = 0;
            }
            if (run.gap_struck[c] * run.gap_struck[c] <= negligible[c]) run.gap_struck[c] = 0;
        }
        for (let s = 0; s < 4; s++) {
            const gap = slip_gaps[s];
            included[4 + s] = included[4 + s] * included[gap];
        }
        const is_solved = solve_contacts(2.2917830390631475e-12, matrix, kinetic, static_2, included, rates_2, sizes, multipliers, results, is_loaded, turns);
        has_failed = !is_solved;
        if (has_failed) {
            // What the last of many bounces leaves of a slip is no reason to give up.
            for (let s = 0; s < 4; s++) {
                const gap = slip_gaps[s];
                if (included[gap] > included[4 + s] && velocities[4 + s] * velocities[4 + s] <= 256 * negligible[gap]) {
                    run.slip_band[s] = Math.abs(velocities[4 + s]);
                    has_failed = false;
                    changed = true;
                }
            }
        }
        if (has_failed && run.status >= 0) run.status = UNSOLVED_CONTACTS;
        for (let i = 0; i < 64; i++) remainder[i] = matrix[i];
        for (let i = 0; i < 8; i++) run.held[i] = 0;
        for (let turn = 0; turn < 2; turn++) {
            for (let k = 0; k < 8; k++) {
                if (included[k] > 0) {
                    let support = 1;
                    for (let s = 0; s < 4; s++) {
                        const gap = slip_gaps[s];
                        support = 4 + s === k ? run.held[gap] : support;
                    }
                    const v9 = is_loaded[k] > 0 || (!(turn === 0) && Math.abs(results[k]) <= 1.833426431250518e-11 * sizes[k]);
                    if (v9 && support > 0 && run.held[k] <= 0) {
                        const own = Math.abs(remainder[8 * k + k] / matrix[8 * k + k]);
                        const v10 = Math.abs(results[k]) <= 1.833426431250518e-11 * own * sizes[k] && own > 1.4901161193847656e-08;
                        const is_new = (turn === 0 && (Math.abs(own) < 1.4590863174395355e-13 ? 0 : own) > 0) || v10;
                        run.held[k] = is_new ? 1 : -1;
                        for (let i = 0; i < 8; i++) {
                            if (is_new && i !== k && remainder[8 * i + k] !== 0) {
                                const weight = remainder[8 * i + k] / remainder[8 * k + k];
                                for (let j = 0; j < 8; j++) {
                                    remainder[8 * i + j] = remainder[8 * i + j] - weight * remainder[8 * k + j];
                                }
                            }
                        }
                    }
                }
            }
        }
        for (let k = 0; k < 8; k++) {
            if (included[k] > 0) {
                const v11 = run.held[k] > 0 ? Math.abs(matrix[8 * k + k]) : 1;
                run.load_margins[k] = 3.666852862501036e-11 * (v11 > 0 ? sizes[k] / v11 : 0);
            }
        }
        for (let c = 0; c < 4; c++) {
            if (included[c] > 0 && run.held[c] === 0) {
                run.gap_unwatched_until[c] = run.elapsed + 1.5 * run.direction * run.dt;
            }
        }
        for (let s = 0; s < 4; s++) {
            const gap = slip_gaps[s];
            if (run.held[gap] <= 0) {
                run.held[4 + s] = 0; run.skid[s] = 0;
            } else {
                if (included[4 + s] > 0) {
                    const v12 = static_2[s] * multipliers[gap];
                    const v13 = run.held[4 + s] === 0 ? Math.sign(results[4 + s]) : (v12 > 0 ? Math.min(Math.max(-multipliers[4 + s] / v12, -1), 1) : 0);
                    run.skid[s] = run.held[4 + s] > 0 ? 0 : v13;
                    if (run.held[4 + s] > 0) {
                        run.load_margins[4 + s] = Math.max(run.load_margins[4 + s], static_2[s] * run.load_margins[gap]);
                    }
                }
            }
        }
    }
    if (changed && run.status >= 0) run.status = UNSOLVED_CONTACTS;
    if (run.status >= 0) project_on_contacts(run.y, run.p, run.unmet, run.skid, run.held);
}

// dy/dt, the multipliers, and the rates of the guards.
function motion(y, p, skid, held, dydt, forces, loads) {
    held_motion(y, p, skid, held, dydt, forces, loads);
}

const watch_arrays = { now_dydt: zeros(6), now_forces: zeros(8), now_loads: zeros(8),
    soon_dydt: zeros(6), soon_forces: zeros(8), soon_loads: zeros(8), ahead: zeros(6) };
// Each guard, or for one that is held, the load that holds it.
function watch(run, time, y, dydt, gap_value, gap_slope, gap_size, slip_value, slip_slope, slip_size) {
    const { now_dydt, now_forces, now_loads, soon_dydt, soon_forces, soon_loads,
        ahead } = watch_arrays;
    measure_gap(y, dydt, run.p, gap_value, gap_slope, gap_size);
    for (let c = 0; c < 4; c++) {
        if (run.direction * time < run.direction * run.gap_unwatched_until[c]) {
            gap_value[c] = 1; gap_slope[c] = 0;
        }
    }
    measure_slip(y, dydt, run.p, slip_value, slip_slope, slip_size);
    const v1 = run.held[0] !== 0 || run.held[1] !== 0 || run.held[2] !== 0 || run.held[3] !== 0;
    const v2 = run.held[4] !== 0 || run.held[5] !== 0 || run.held[6] !== 0 || run.held[7] !== 0;
    if (v1 || v2) {
        const v3 = Math.max(Math.abs(run.h), 0.0001220703125 * Math.abs(run.last_elapsed - run.t_start));
        const v4 = Math.max(0.0001220703125 * Math.min(v3, run.events_piece), 3.552713678800501e-15 * Math.abs(time));
        const v5 = run.direction * v4;
        const v6 = time + v5;
        const later = run.direction * run.last_elapsed < run.direction * v6 ? time - v5 : v6;
        for (let i = 0; i < 6; i++) ahead[i] = y[i] + (later - time) * dydt[i];
        motion(y, run.p, run.skid, run.held, now_dydt, now_forces, now_loads);
        motion(ahead, run.p, run.skid, run.held, soon_dydt, soon_forces, soon_loads);
        for (let i = 0; i < 4; i++) {
            if (run.held[i] !== 0) {
                gap_value[i] = now_loads[i];
                gap_slope[i] = (soon_loads[i] - now_loads[i]) / (later - time);
                gap_size[i] = Math.abs(now_loads[i]) + run.load_margins[i] / 3.666852862501036e-11;
            }
        }
        for (let i = 0; i < 4; i++) {
            if (run.held[4 + i] !== 0) {
                slip_value[i] = now_loads[4 + i];
                slip_slope[i] = (soon_loads[4 + i] - now_loads[4 + i]) / (later - time);
                slip_size[i] = Math.abs(now_loads[4 + i]) + run.load_margins[4 + i] / 3.666852862501036e-11;
            }
        }
    }
}

// Settle the modes at a new state, and watch the guards from there.
function restart(run) {
    const v1 = run.fired[0] !== 0 || run.fired[1] !== 0 || run.fired[2] !== 0 || run.fired[3] !== 0;
    const v2 = v1 || run.fired[4] !== 0 || run.fired[5] !== 0 || run.fired[6] !== 0 || run.fired[7] !== 0;
    if (!v2) {
        for (let i = 0; i < 6; i++) run.before_event[i] = run.y[i];
    }
    for (let i = 0; i < 4; i++) run.gap_rested[i] = Math.abs(run.held[i]);
    for (let i = 0; i < 4; i++) run.gap_unwatched_until[i] = run.elapsed;
    for (let i = 0; i < 8; i++) run.held[i] = 0;
    for (let i = 0; i < 4; i++) run.skid[i] = 0;
    settle(run);
    derivative_2(run.y, run.p, run.skid, run.held, run.slope);
    watch(run, run.elapsed, run.y, run.slope, run.gap_value, run.gap_slope, run.gap_size, run.slip_value, run.slip_slope, run.slip_size);
    run.events_time = run.elapsed;
    run.events_piece = Infinity;
    run.fired[0] = run.gap_struck[0] > 0 ? 1 : 0;
    run.fired[4] = run.gap_rested[0] > 0 && run.held[0] === 0 ? 1 : 0;
    run.fired[1] = run.gap_struck[1] > 0 ? 1 : 0;
    run.fired[5] = run.gap_rested[1] > 0 && run.held[1] === 0 ? 1 : 0;
    run.fired[2] = run.gap_struck[2] > 0 ? 1 : 0;
    run.fired[6] = run.gap_rested[2] > 0 && run.held[2] === 0 ? 1 : 0;
    run.fired[3] = run.gap_struck[3] > 0 ? 1 : 0;
    run.fired[7] = run.gap_rested[3] > 0 && run.held[3] === 0 ? 1 : 0;
    for (let i = 0; i < 4; i++) {
        const v3 = Math.abs(run.gap_value[i]) <= 1.4901161193847656e-08 * run.gap_size[i] ? 1.7763568394002505e-15 * run.gap_size[i] : 0;
        run.gap_low[i] = Math.min(run.gap_value[i], 0) - v3;
        run.gap_high[i] = Infinity;
        run.gap_band[i] = 0;
        if (run.held[i] !== 0) {
            run.gap_low[i] = Math.min(run.gap_value[i], 0) - run.load_margins[i];
            run.gap_high[i] = Math.max(run.gap_value[i], run.held[i] === -1 ? 0 : Infinity) + run.load_margins[i];
            const v4 = Math.max(-run.gap_value[i], run.gap_value[i] - (run.held[i] === -1 ? 0 : Infinity));
            if (v4 > 0.01 * (run.load_margins[i] / 3.666852862501036e-11) && run.status === OK) {
                // The rows are so nearly singular that their solution does not hold.
                run.status = UNSOLVED_CONTACTS;
            }
        }
    }
    for (let s = 0; s < 4; s++) {
        const gap = slip_gaps[s];
        const v5 = Math.abs(run.slip_value[s]) <= 1.4901161193847656e-08 * run.slip_size[s] ? 1.7763568394002505e-15 * run.slip_size[s] : 0;
        run.slip_low[s] = run.skid[s] < 0 ? -Infinity : Math.min(run.slip_value[s], 0) - v5;
        run.slip_high[s] = run.skid[s] > 0 ? Infinity : Math.max(run.slip_value[s], 0) + v5;
        run.slip_band[s] = 0;
        const v6 = run.held[gap] > 0;
        run.slip_low[s] = v6 ? run.slip_low[s] : -Infinity;
        run.slip_high[s] = v6 ? run.slip_high[s] : Infinity;
        if (run.held[4 + s] !== 0) {
            run.slip_low[s] = Math.min(run.slip_value[s], 0) - run.load_margins[4 + s];
            run.slip_high[s] = Math.max(run.slip_value[s], run.held[4 + s] === -1 ? 0 : Infinity) + run.load_margins[4 + s];
            const v7 = Math.max(-run.slip_value[s], run.slip_value[s] - (run.held[4 + s] === -1 ? 0 : Infinity));
            if (v7 > 0.01 * (run.load_margins[4 + s] / 3.666852862501036e-11) && run.status === OK) {
                // The rows are so nearly singular that their solution does not hold.
                run.status = UNSOLVED_CONTACTS;
            }
        }
    }
}

// Begin a run from the time, state and settings in the record.
function start(run) {
    run.origin = 2 * Math.abs(run.t_end - run.t) <= Math.abs(run.t) ? run.t : 0;
    run.elapsed = run.t - run.origin;
    run.last_elapsed = run.t_end - run.origin;
    run.t_start = run.elapsed;
    run.t_new = run.elapsed;
    run.direction = run.last_elapsed < run.elapsed ? -1 : 1;
    for (let i = 0; i < 4; i++) run.skid[i] = 0;
    for (let i = 0; i < 8; i++) run.held[i] = 0;
    run.unmet[0] = 0;
    const v1 = Math.max(Math.abs(run.origin + run.elapsed), Math.abs(run.origin + run.last_elapsed));
    const shortest = 8.881784197001252e-16 * v1;
    if (run.dt > shortest && Math.abs(run.dt + Math.abs(run.last_elapsed - run.elapsed)) < Infinity) {
        const steps = Math.abs(run.last_elapsed - run.elapsed) / run.dt - Math.max(1e-09, 0.5 * shortest / run.dt);
        run.grid_index = 1;
        run.grid_count = -Math.floor(-steps);
    } else {
        run.status = BAD_ARGUMENT;
    }
    run.lap_began = run.elapsed;
    let finite = true;
    for (let i = 0; i < 6; i++) finite = finite && Math.abs(run.y[i]) < Infinity;
    if (!finite) run.status = NONFINITE;
    if (lacks_inertia_2(run.p)) run.status = SINGULAR;
    for (let i = 0; i < 4; i++) run.gap_band[i] = 0;
    for (let i = 0; i < 4; i++) run.slip_band[i] = 0;
    for (let i = 0; i < 8; i++) run.fired[i] = 0;
    run.events_piece = Infinity;
    if (run.status === OK) {
        run.has_slope = false;
        for (let i = 0; i < 6; i++) run.y_new[i] = run.y[i];
        restart(run);
        for (let number = 0; number < 8; number++) {
            if (run.fired[number] !== 0) run.fired[number] = 0;
        }
        let finite_2 = true;
        for (let i = 0; i < 6; i++) finite_2 = finite_2 && Math.abs(run.y[i]) < Infinity;
        if (!finite_2) {
            // Projecting failed, so keep the state from before.
            for (let i = 0; i < 6; i++) run.y[i] = run.y_new[i];
            run.status = NONFINITE;
        }
    }
    if (run.status === OK) run.status = run.elapsed === run.last_elapsed ? DONE : OK;
}

// Prepare to interpolate within the step just taken.
function fit_interpolant(run) {
    derivative_2(run.y_new, run.p, run.skid, run.held, run.slope_new);
    run.has_new_slope = true;
    for (let i = 0; i < 6; i++) {
        const v1 = run.y_new[i] - run.y[i];
        const v2 = run.h * run.slope[i] - v1;
        const v3 = v1 - run.h * run.slope_new[i] - v2;
        run.term1[i] = v1;
        run.term2[i] = v2;
        run.term3[i] = Math.abs(v3) < Infinity ? v3 : 0;
    }
}

// The state and its rate at a time within the step just taken.
function interpolate(run, time, y, dydt) {
    const inverse = 1 / run.h;
    const theta = (time - run.elapsed) * inverse;
    for (let i = 0; i < 6; i++) {
        const v1 = 1 - theta;
        const v2 = run.term2[i] + theta * run.term3[i];
        const v3 = run.term1[i] + v1 * v2;
        y[i] = run.y[i] + theta * v3;
        dydt[i] = (v3 + theta * (v1 * run.term3[i] - v2)) * inverse;
    }
    if (time === run.t_new) {
        for (let i = 0; i < 6; i++) y[i] = run.y_new[i];
    }
}

const probe_arrays = { y: zeros(6), dydt: zeros(6) };
// What is watched, at a time within the step.
function probe(run, time, gap_value, gap_slope, gap_size, slip_value, slip_slope, slip_size) {
    const { y, dydt } = probe_arrays;
    interpolate(run, time, y, dydt);
    watch(run, time, y, dydt, gap_value, gap_slope, gap_size, slip_value, slip_slope, slip_size);
}

// What bounds on the guards need to know of one instant.
function operands_gap(y, dydt, out) {
    const theta = y[2];
    out[0] = theta;
    out[1] = dydt[2];
}

// What bounds on the guards need to know of one instant.
function inputs_gap(y, dydt, p, out) {
    const y_2 = y[1], theta = y[2], w = p[2], h = p[3];
    out[0] = y_2;
    out[1] = 0.5 * h;
    out[2] = theta;
    out[3] = 0.5 * w;
    out[4] = dydt[1];
    out[5] = 0;
    out[6] = dydt[2];
    out[7] = 0;
}

const bound_gap_arrays = { first: zeros(6), first_rate: zeros(6), last: zeros(6),
    last_rate: zeros(6), middle: zeros(6), low_2: zeros(6), high_2: zeros(6), doubt_2: zeros(6),
    size: zeros(6) };
// Bound some expressions over a step, from their inputs at its ends.
function bound_gap(h, start_2, end, low, high, doubt) {
    const { first, first_rate, last, last_rate, middle, low_2, high_2, doubt_2,
        size } = bound_gap_arrays;
    for (let i = 0; i < 4; i++) {
        const v1 = h * (0.14213562373095048 * start_2[4 + i] - 0.10050506338833469 * end[4 + i]);
        const v2 = start_2[i] + 0.3725830020304794 * (end[i] - start_2[i]) + v1;
        const v3 = h / 3;
        const v4 = start_2[i] + v3 * start_2[4 + i];
        const v5 = end[i] - v3 * end[4 + i];
        const v6 = 4 * Math.abs(v2 - v2);
        const v7 = v6 > 0 ? v6 : 0;
        const v8 = (v4 < v5 ? v4 : v5) - v7;
        const v9 = end[i] < start_2[i] ? end[i] : start_2[i];
        const v10 = (v4 > v5 ? v4 : v5) + v7;
        const v11 = end[i] > start_2[i] ? end[i] : start_2[i];
        first[i] = start_2[i];
        first_rate[i] = start_2[4 + i];
        last[i] = end[i];
        last_rate[i] = end[4 + i];
        middle[i] = v2;
        low_2[i] = v8 < v9 ? v8 : v9;
        high_2[i] = v10 > v11 ? v10 : v11;
        doubt_2[i] = 0;
        size[i] = Math.abs(start_2[i]);
    }
    for (let k = 0; k < 11; k++) {
        const code = tape[4 * k];
        const slot = tape[4 * k + 1];
        const a = tape[4 * k + 2];
        const b = tape[4 * k + 3];
        const a_first = first[a];
        const a_first_rate = first_rate[a];
        const a_last = last[a];
        const a_last_rate = last_rate[a];
        const a_middle = middle[a];
        const a_low = low_2[a];
        const a_high = high_2[a];
        const a_doubt = doubt_2[a];
        const a_size = size[a];
        const b_first = first[b];
        const b_first_rate = first_rate[b];
        const b_last = last[b];
        const b_last_rate = last_rate[b];
        const b_middle = middle[b];
        const b_low = low_2[b];
        const b_high = high_2[b];
        const b_doubt = doubt_2[b];
        const b_size = size[b];
        let new_first = 0;
        let new_first_rate = 0;
        let new_last = 0;
        let new_last_rate = 0;
        let new_middle = 0;
        let new_low = 0;
        let new_high = 0;
        let new_doubt = 0;
        let new_size = 0;
        if (code === 0) {
            const cos_a_first = Math.cos(a_first);
            const sin_a_first = Math.sin(a_first);
            const cos_a_last = Math.cos(a_last);
            const sin_a_last = Math.sin(a_last);
            const v12 = a_doubt > 0 ? a_doubt : 0;
            const a_high_minus_a_low = a_high - a_low;
            const v13 = v12 + ((a_high_minus_a_low > 0 ? a_high_minus_a_low : 0) > 2 ? 2 : 0);
            const v14 = v13 < 2 ? v13 : 2;
            new_first = cos_a_first;
            new_first_rate = -a_first_rate * sin_a_first;
            new_last = cos_a_last;
            new_last_rate = -a_last_rate * sin_a_last;
            new_middle = Math.cos(a_middle);
            new_low = -1; new_high = 1;
            new_doubt = v14;
            new_size = Math.abs(cos_a_first) + Math.abs(-a_size * sin_a_first);
        }
        if (code === 1) {
            const a_first_b_first = a_first * b_first;
            const a_high_b_high = a_high * b_high;
            const a_high_b_low = a_high * b_low;
            const a_low_b_high = a_low * b_high;
            const a_low_b_low = a_low * b_low;
            const v15 = a_low_b_low < Infinity ? a_low_b_low : Infinity;
            const v16 = a_low_b_high < v15 ? a_low_b_high : v15;
            const v17 = a_high_b_low < v16 ? a_high_b_low : v16;
            const v18 = a_high_b_high < v17 ? a_high_b_high : v17;
            const v19 = a_low_b_low > -Infinity ? a_low_b_low : -Infinity;
            const v20 = a_low_b_high > v19 ? a_low_b_high : v19;
            const v21 = a_high_b_low > v20 ? a_high_b_low : v20;
            const v22 = a_high_b_high > v21 ? a_high_b_high : v21;
            const v23 = b_high < -b_low ? -b_low : b_high;
            const v24 = a_high < -a_low ? -a_low : a_high;
            const v25 = (a_doubt > 0 && v23 > 0 ? v23 * a_doubt : 0) + (b_doubt > 0 && v24 > 0 ? v24 * b_doubt : 0);
            const v26 = v22 - v18;
            const v27 = v26 > 0 ? v26 : 0;
            new_first = a_first_b_first;
            new_first_rate = a_first_rate * b_first + a_first * b_first_rate;
            new_last = a_last * b_last;
            new_last_rate = a_last_rate * b_last + a_last * b_last_rate;
            new_middle = a_middle * b_middle;
            new_low = v18;
            new_high = v22;
            new_doubt = v25 < v27 ? v25 : v27;
            new_size = Math.abs(a_first_b_first) + (Math.abs(a_size * b_first) + Math.abs(a_first * b_size));
        }
        if (code === 2) {
            const sin_a_first = Math.sin(a_first);
            const cos_a_first = Math.cos(a_first);
            const sin_a_last = Math.sin(a_last);
            const cos_a_last = Math.cos(a_last);
            const v28 = a_doubt > 0 ? a_doubt : 0;
            const a_high_minus_a_low = a_high - a_low;
            const v29 = v28 + ((a_high_minus_a_low > 0 ? a_high_minus_a_low : 0) > 2 ? 2 : 0);
            const v30 = v29 < 2 ? v29 : 2;
            new_first = sin_a_first;
            new_first_rate = a_first_rate * cos_a_first;
            new_last = sin_a_last;
            new_last_rate = a_last_rate * cos_a_last;
            new_middle = Math.sin(a_middle);
            new_low = -1; new_high = 1;
            new_doubt = v30;
            new_size = Math.abs(sin_a_first) + Math.abs(a_size * cos_a_first);
        }
        if (code === 3) {
            const a_low_plus_b_low = a_low + b_low;
            const a_high_plus_b_high = a_high + b_high;
            const v31 = a_doubt > 0 ? a_doubt : 0;
            const v32 = v31 + (b_doubt > 0 ? b_doubt : 0);
            const v33 = a_high_plus_b_high - a_low_plus_b_low;
            const v34 = v33 > 0 ? v33 : 0;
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
        if (code === 4) {
            const a_low_minus_b_high = a_low - b_high;
            const a_high_minus_b_low = a_high - b_low;
            const v35 = a_doubt > 0 ? a_doubt : 0;
            const v36 = v35 + (b_doubt > 0 ? b_doubt : 0);
            const v37 = a_high_minus_b_low - a_low_minus_b_high;
            const v38 = v37 > 0 ? v37 : 0;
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
        const v39 = h / 3;
        const v40 = new_first + v39 * new_first_rate;
        const v41 = new_last - v39 * new_last_rate;
        const v42 = h * (0.14213562373095048 * new_first_rate - 0.10050506338833469 * new_last_rate);
        const v43 = Math.abs(new_middle - (new_first + 0.3725830020304794 * (new_last - new_first) + v42));
        const v44 = 4 * v43;
        const v45 = v44 > 0 ? v44 : 0;
        const v46 = (v40 < v41 ? v40 : v41) - v45;
        const v47 = new_last < new_first ? new_last : new_first;
        const v48 = (v46 < v47 ? v46 : v47) - new_doubt;
        const v49 = (v40 > v41 ? v40 : v41) + v45;
        const v50 = new_last > new_first ? new_last : new_first;
        const v51 = (v49 > v50 ? v49 : v50) + new_doubt;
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
    for (let i = 0; i < 4; i++) {
        low[i] = low_2[root_slots[i]];
        high[i] = high_2[root_slots[i]];
        doubt[i] = doubt_2[root_slots[i]];
    }
}

// What bounds on the guards need to know of one instant.
function operands_slip(y, dydt, out) {
    const theta = y[2];
    out[0] = theta;
    out[1] = dydt[2];
}

// What bounds on the guards need to know of one instant.
function inputs_slip(y, dydt, p, out) {
    const theta = y[2], x_dot = y[3], theta_dot = y[5], w = p[2], h = p[3];
    out[0] = 0.5 * h;
    out[1] = theta_dot;
    out[2] = theta;
    out[3] = 0.5 * w;
    out[4] = x_dot;
    out[5] = 0;
    out[6] = dydt[5];
    out[7] = dydt[2];
    out[8] = 0;
    out[9] = dydt[3];
}

const bound_slip_arrays = { first: zeros(6), first_rate: zeros(6), last: zeros(6),
    last_rate: zeros(6), middle: zeros(6), low_2: zeros(6), high_2: zeros(6), doubt_2: zeros(6),
    size: zeros(6) };
// Bound some expressions over a step, from their inputs at its ends.
function bound_slip(h, start_2, end, low, high, doubt) {
    const { first, first_rate, last, last_rate, middle, low_2, high_2, doubt_2,
        size } = bound_slip_arrays;
    for (let i = 0; i < 5; i++) {
        const v1 = h * (0.14213562373095048 * start_2[5 + i] - 0.10050506338833469 * end[5 + i]);
        const v2 = start_2[i] + 0.3725830020304794 * (end[i] - start_2[i]) + v1;
        const v3 = h / 3;
        const v4 = start_2[i] + v3 * start_2[5 + i];
        const v5 = end[i] - v3 * end[5 + i];
        const v6 = 4 * Math.abs(v2 - v2);
        const v7 = v6 > 0 ? v6 : 0;
        const v8 = (v4 < v5 ? v4 : v5) - v7;
        const v9 = end[i] < start_2[i] ? end[i] : start_2[i];
        const v10 = (v4 > v5 ? v4 : v5) + v7;
        const v11 = end[i] > start_2[i] ? end[i] : start_2[i];
        first[i] = start_2[i];
        first_rate[i] = start_2[5 + i];
        last[i] = end[i];
        last_rate[i] = end[5 + i];
        middle[i] = v2;
        low_2[i] = v8 < v9 ? v8 : v9;
        high_2[i] = v10 > v11 ? v10 : v11;
        doubt_2[i] = 0;
        size[i] = Math.abs(start_2[i]);
    }
    for (let k = 0; k < 13; k++) {
        const code = tape_2[4 * k];
        const slot = tape_2[4 * k + 1];
        const a = tape_2[4 * k + 2];
        const b = tape_2[4 * k + 3];
        const a_first = first[a];
        const a_first_rate = first_rate[a];
        const a_last = last[a];
        const a_last_rate = last_rate[a];
        const a_middle = middle[a];
        const a_low = low_2[a];
        const a_high = high_2[a];
        const a_doubt = doubt_2[a];
        const a_size = size[a];
        const b_first = first[b];
        const b_first_rate = first_rate[b];
        const b_last = last[b];
        const b_last_rate = last_rate[b];
        const b_middle = middle[b];
        const b_low = low_2[b];
        const b_high = high_2[b];
        const b_doubt = doubt_2[b];
        const b_size = size[b];
        let new_first = 0;
        let new_first_rate = 0;
        let new_last = 0;
        let new_last_rate = 0;
        let new_middle = 0;
        let new_low = 0;
        let new_high = 0;
        let new_doubt = 0;
        let new_size = 0;
        if (code === 0) {
            const a_first_b_first = a_first * b_first;
            const a_high_b_high = a_high * b_high;
            const a_high_b_low = a_high * b_low;
            const a_low_b_high = a_low * b_high;
            const a_low_b_low = a_low * b_low;
            const v12 = a_low_b_low < Infinity ? a_low_b_low : Infinity;
            const v13 = a_low_b_high < v12 ? a_low_b_high : v12;
            const v14 = a_high_b_low < v13 ? a_high_b_low : v13;
            const v15 = a_high_b_high < v14 ? a_high_b_high : v14;
            const v16 = a_low_b_low > -Infinity ? a_low_b_low : -Infinity;
            const v17 = a_low_b_high > v16 ? a_low_b_high : v16;
            const v18 = a_high_b_low > v17 ? a_high_b_low : v17;
            const v19 = a_high_b_high > v18 ? a_high_b_high : v18;
            const v20 = b_high < -b_low ? -b_low : b_high;
            const v21 = a_high < -a_low ? -a_low : a_high;
            const v22 = (a_doubt > 0 && v20 > 0 ? v20 * a_doubt : 0) + (b_doubt > 0 && v21 > 0 ? v21 * b_doubt : 0);
            const v23 = v19 - v15;
            const v24 = v23 > 0 ? v23 : 0;
            new_first = a_first_b_first;
            new_first_rate = a_first_rate * b_first + a_first * b_first_rate;
            new_last = a_last * b_last;
            new_last_rate = a_last_rate * b_last + a_last * b_last_rate;
            new_middle = a_middle * b_middle;
            new_low = v15;
            new_high = v19;
            new_doubt = v22 < v24 ? v22 : v24;
            new_size = Math.abs(a_first_b_first) + (Math.abs(a_size * b_first) + Math.abs(a_first * b_size));
        }
        if (code === 1) {
            const cos_a_first = Math.cos(a_first);
            const sin_a_first = Math.sin(a_first);
            const cos_a_last = Math.cos(a_last);
            const sin_a_last = Math.sin(a_last);
            const v25 = a_doubt > 0 ? a_doubt : 0;
            const a_high_minus_a_low = a_high - a_low;
            const v26 = v25 + ((a_high_minus_a_low > 0 ? a_high_minus_a_low : 0) > 2 ? 2 : 0);
            const v27 = v26 < 2 ? v26 : 2;
            new_first = cos_a_first;
            new_first_rate = -a_first_rate * sin_a_first;
            new_last = cos_a_last;
            new_last_rate = -a_last_rate * sin_a_last;
            new_middle = Math.cos(a_middle);
            new_low = -1; new_high = 1;
            new_doubt = v27;
            new_size = Math.abs(cos_a_first) + Math.abs(-a_size * sin_a_first);
        }
        if (code === 2) {
            const sin_a_first = Math.sin(a_first);
            const cos_a_first = Math.cos(a_first);
            const sin_a_last = Math.sin(a_last);
            const cos_a_last = Math.cos(a_last);
            const v28 = a_doubt > 0 ? a_doubt : 0;
            const a_high_minus_a_low = a_high - a_low;
            const v29 = v28 + ((a_high_minus_a_low > 0 ? a_high_minus_a_low : 0) > 2 ? 2 : 0);
            const v30 = v29 < 2 ? v29 : 2;
            new_first = sin_a_first;
            new_first_rate = a_first_rate * cos_a_first;
            new_last = sin_a_last;
            new_last_rate = a_last_rate * cos_a_last;
            new_middle = Math.sin(a_middle);
            new_low = -1; new_high = 1;
            new_doubt = v30;
            new_size = Math.abs(sin_a_first) + Math.abs(a_size * cos_a_first);
        }
        if (code === 3) {
            const a_low_plus_b_low = a_low + b_low;
            const a_high_plus_b_high = a_high + b_high;
            const v31 = a_doubt > 0 ? a_doubt : 0;
            const v32 = v31 + (b_doubt > 0 ? b_doubt : 0);
            const v33 = a_high_plus_b_high - a_low_plus_b_low;
            const v34 = v33 > 0 ? v33 : 0;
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
        if (code === 4) {
            const a_low_minus_b_high = a_low - b_high;
            const a_high_minus_b_low = a_high - b_low;
            const v35 = a_doubt > 0 ? a_doubt : 0;
            const v36 = v35 + (b_doubt > 0 ? b_doubt : 0);
            const v37 = a_high_minus_b_low - a_low_minus_b_high;
            const v38 = v37 > 0 ? v37 : 0;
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
        const v39 = h / 3;
        const v40 = new_first + v39 * new_first_rate;
        const v41 = new_last - v39 * new_last_rate;
        const v42 = h * (0.14213562373095048 * new_first_rate - 0.10050506338833469 * new_last_rate);
        const v43 = Math.abs(new_middle - (new_first + 0.3725830020304794 * (new_last - new_first) + v42));
        const v44 = 4 * v43;
        const v45 = v44 > 0 ? v44 : 0;
        const v46 = (v40 < v41 ? v40 : v41) - v45;
        const v47 = new_last < new_first ? new_last : new_first;
        const v48 = (v46 < v47 ? v46 : v47) - new_doubt;
        const v49 = (v40 > v41 ? v40 : v41) + v45;
        const v50 = new_last > new_first ? new_last : new_first;
        const v51 = (v49 > v50 ? v49 : v50) + new_doubt;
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
    for (let i = 0; i < 4; i++) {
        low[i] = low_2[root_slots_2[i]];
        high[i] = high_2[root_slots_2[i]];
        doubt[i] = doubt_2[root_slots_2[i]];
    }
}

const scan_events_arrays = { end_value: zeros(4), end_slope: zeros(4), end_size: zeros(4),
    end_value_2: zeros(4), end_slope_2: zeros(4), end_size_2: zeros(4), middle_value: zeros(4),
    middle_slope: zeros(4), middle_size: zeros(4), middle_value_2: zeros(4),
    middle_slope_2: zeros(4), middle_size_2: zeros(4), y: zeros(6), dydt: zeros(6),
    y_2: zeros(6), dydt_2: zeros(6), y_3: zeros(6), dydt_3: zeros(6), operands: zeros(2),
    operands_2: zeros(2), operands_3: zeros(2), inputs: zeros(8), inputs_2: zeros(8),
    low: zeros(4), high: zeros(4), doubt: zeros(4), operands_4: zeros(2), operands_5: zeros(2),
    operands_6: zeros(2), inputs_3: zeros(10), inputs_4: zeros(10), low_2: zeros(4),
    high_2: zeros(4), doubt_2: zeros(4) };
// Look ahead until a guard leaves its interval.
function scan_events(run, until) {
    const { end_value, end_slope, end_size, end_value_2, end_slope_2, end_size_2, middle_value,
        middle_slope, middle_size, middle_value_2, middle_slope_2, middle_size_2, y, dydt, y_2,
        dydt_2, y_3, dydt_3, operands, operands_2, operands_3, inputs, inputs_2, low, high,
        doubt, operands_4, operands_5, operands_6, inputs_3, inputs_4, low_2, high_2,
        doubt_2 } = scan_events_arrays;
    let stop = until;
    const began = run.events_time;
    let found = false;
    let pieces = 0;
    let aim = Infinity;
    let caution = 0.001;
    let bracket = Infinity;
    let boost = 1;
    let roundings = 1;
    while (!found && run.direction * run.events_time < run.direction * stop && pieces < 500) {
        const v1 = Math.max(Math.abs(run.events_time), Math.abs(run.elapsed)) + 2.220446049250313e-13 * Math.abs(run.t_new - run.elapsed);
        const finest = 2.220446049250313e-16 * roundings * v1 + 2.2250738585072014e-308 + run.events_least_piece;
        const length = Math.min(Math.max(Math.min(run.events_piece, aim), finest), Math.abs(stop - run.events_time));
        const end = length >= Math.abs(stop - run.events_time) ? stop : run.events_time + run.direction * length;
        const width = end - run.events_time;
        probe(run, end, end_value, end_slope, end_size, end_value_2, end_slope_2, end_size_2);
        probe(run, run.events_time + 0.41421356237309515 * width, middle_value, middle_slope, middle_size, middle_value_2, middle_slope_2, middle_size_2);
        let is_clear = true;
        let share = 2;
        for (let i = 0; i < 4; i++) {
            const v2 = Math.min(Math.abs(run.gap_value[i] - run.gap_low[i]), Math.abs(run.gap_value[i] - run.gap_high[i]));
            const v3 = run.gap_value[i] + 0.3333333333333333 * (width * run.gap_slope[i]);
            const v4 = end_value[i] - run.gap_value[i];
            const v5 = v2 + Math.abs(v3 - run.gap_value[i]) <= 1e-06 * Math.abs(v4);
            const v6 = middle_value[i] + 0.3 * v4;
            const v7 = end_value[i] - 0.3333333333333333 * (width * end_slope[i]);
            const v8 = width * (0.14213562373095048 * run.gap_slope[i] - 0.10050506338833469 * end_slope[i]);
            const v9 = Math.abs(middle_value[i] - (run.gap_value[i] + 0.3725830020304794 * v4 + v8));
            const v10 = 4 * v9 - 3.552713678800501e-15 * (end_size[i] + Math.abs(run.gap_value[i]));
            const v11 = Math.min(v3, v7) - v10 < run.gap_low[i] || Math.max(v3, v7) + v10 > run.gap_high[i];
            const v12 = run.gap_value[i] === run.gap_value[i];
            const v13 = middle_value[i] === middle_value[i];
            const v14 = end_value[i] === end_value[i];
            const v15 = (v5 && (v6 < run.gap_low[i] || v6 > run.gap_high[i])) || (!v5 && v11) || ((v12 || v13 || v14) && !(v12 && v13 && v14));
            const v16 = end_value[i] < run.gap_low[i];
            const v17 = v16 || end_value[i] > run.gap_high[i];
            const v18 = ((v16 ? run.gap_low[i] : run.gap_high[i]) - run.gap_value[i]) / v4;
            const v19 = Math.min(share, v5 ? 0.5 : (v18 > 0 ? Math.min(Math.max(v18, 1e-06), 1) : 0.001));
            is_clear = is_clear && !v15 && !v17;
            share = v17 ? v19 : share;
        }
        for (let i = 0; i < 4; i++) {
            const v20 = Math.min(Math.abs(run.slip_value[i] - run.slip_low[i]), Math.abs(run.slip_value[i] - run.slip_high[i]));
            const v21 = run.slip_value[i] + 0.3333333333333333 * (width * run.slip_slope[i]);
            const v22 = end_value_2[i] - run.slip_value[i];
            const v23 = v20 + Math.abs(v21 - run.slip_value[i]) <= 1e-06 * Math.abs(v22);
            const v24 = middle_value_2[i] + 0.3 * v22;
            const v25 = end_value_2[i] - 0.3333333333333333 * (width * end_slope_2[i]);
            const v26 = 0.14213562373095048 * run.slip_slope[i] - 0.10050506338833469 * end_slope_2[i];
            const v27 = middle_value_2[i] - (run.slip_value[i] + 0.3725830020304794 * v22 + width * v26);
            const v28 = 4 * Math.abs(v27) - 3.552713678800501e-15 * (end_size_2[i] + Math.abs(run.slip_value[i]));
            const v29 = Math.min(v21, v25) - v28 < run.slip_low[i] || Math.max(v21, v25) + v28 > run.slip_high[i];
            const v30 = run.slip_value[i] === run.slip_value[i];
            const v31 = middle_value_2[i] === middle_value_2[i];
            const v32 = end_value_2[i] === end_value_2[i];
            const v33 = (v23 && (v24 < run.slip_low[i] || v24 > run.slip_high[i])) || (!v23 && v29) || ((v30 || v31 || v32) && !(v30 && v31 && v32));
            const v34 = end_value_2[i] < run.slip_low[i];
            const v35 = v34 || end_value_2[i] > run.slip_high[i];
            const v36 = ((v34 ? run.slip_low[i] : run.slip_high[i]) - run.slip_value[i]) / v22;
            const v37 = Math.min(share, v23 ? 0.5 : (v36 > 0 ? Math.min(Math.max(v36, 1e-06), 1) : 0.001));
            is_clear = is_clear && !v33 && !v35;
            share = v35 ? v37 : share;
        }
        if (is_clear) {
            interpolate(run, run.events_time, y, dydt);
            interpolate(run, end, y_2, dydt_2);
            interpolate(run, run.events_time + 0.41421356237309515 * width, y_3, dydt_3);
            let strays = false;
            const width_2 = end - run.events_time;
            operands_gap(y, dydt, operands);
            operands_gap(y_2, dydt_2, operands_2);
            operands_gap(y_3, dydt_3, operands_3);
            const v38 = width_2 / 3;
            const v39 = operands[0] + v38 * operands[1];
            const v40 = operands_2[0] - v38 * operands_2[1];
            const v41 = width_2 * (0.14213562373095048 * operands[1] - 0.10050506338833469 * operands_2[1]);
            const v42 = operands_3[0] - (operands[0] + 0.3725830020304794 * (operands_2[0] - operands[0]) + v41);
            const v43 = 4 * Math.abs(v42);
            const v44 = v43 > 0 ? v43 : 0;
            const v45 = (v39 > v40 ? v39 : v40) + v44;
            const v46 = operands_2[0] > operands[0] ? operands_2[0] : operands[0];
            const v47 = (v39 < v40 ? v39 : v40) - v44;
            const v48 = operands_2[0] < operands[0] ? operands_2[0] : operands[0];
            const v49 = (v45 > v46 ? v45 : v46) - (v47 < v48 ? v47 : v48);
            if ((v49 > 0 ? v49 : 0) > 2) {
                inputs_gap(y, dydt, run.p, inputs);
                inputs_gap(y_2, dydt_2, run.p, inputs_2);
                bound_gap(width_2, inputs, inputs_2, low, high, doubt);
                for (let i = 0; i < 4; i++) {
                    const v50 = low[i] < run.gap_low[i] || low[i] > run.gap_high[i] || (high[i] < run.gap_low[i] || high[i] > run.gap_high[i]);
                    strays = strays || (doubt[i] > 0 && v50 && !(run.held[i] !== 0));
                }
            }
            let strays_2 = false;
            const width_3 = end - run.events_time;
            operands_slip(y, dydt, operands_4);
            operands_slip(y_2, dydt_2, operands_5);
            operands_slip(y_3, dydt_3, operands_6);
            const v51 = width_3 / 3;
            const v52 = operands_4[0] + v51 * operands_4[1];
            const v53 = operands_5[0] - v51 * operands_5[1];
            const v54 = width_3 * (0.14213562373095048 * operands_4[1] - 0.10050506338833469 * operands_5[1]);
            const v55 = operands_6[0] - (operands_4[0] + 0.3725830020304794 * (operands_5[0] - operands_4[0]) + v54);
            const v56 = 4 * Math.abs(v55);
            const v57 = v56 > 0 ? v56 : 0;
            const v58 = (v52 > v53 ? v52 : v53) + v57;
            const v59 = operands_5[0] > operands_4[0] ? operands_5[0] : operands_4[0];
            const v60 = (v52 < v53 ? v52 : v53) - v57;
            const v61 = operands_5[0] < operands_4[0] ? operands_5[0] : operands_4[0];
            const v62 = (v58 > v59 ? v58 : v59) - (v60 < v61 ? v60 : v61);
            if ((v62 > 0 ? v62 : 0) > 2) {
                inputs_slip(y, dydt, run.p, inputs_3);
                inputs_slip(y_2, dydt_2, run.p, inputs_4);
                bound_slip(width_3, inputs_3, inputs_4, low_2, high_2, doubt_2);
                for (let i = 0; i < 4; i++) {
                    const v63 = low_2[i] < run.slip_low[i] || low_2[i] > run.slip_high[i] || (high_2[i] < run.slip_low[i] || high_2[i] > run.slip_high[i]);
                    strays_2 = strays_2 || (doubt_2[i] > 0 && v63 && !(run.held[4 + i] !== 0));
                }
            }
            is_clear = !(strays || strays_2);
        }
        const crosses = share <= 1;
        pieces = pieces + 1;
        if (is_clear || length <= finest) {
            run.events_time = end;
            found = crosses;
            aim = Infinity;
            caution = 0.001;
            run.events_piece = Math.max(run.events_piece, 2 * length);
            roundings = is_clear ? 1 : 2 * roundings;
            run.events_least_piece = length > 1000 * run.events_least_piece ? 0 : run.events_least_piece;
            for (let i = 0; i < 4; i++) run.gap_value[i] = end_value[i];
            for (let i = 0; i < 4; i++) run.gap_slope[i] = end_slope[i];
            for (let i = 0; i < 4; i++) run.gap_size[i] = end_size[i];
            for (let i = 0; i < 4; i++) run.slip_value[i] = end_value_2[i];
            for (let i = 0; i < 4; i++) run.slip_slope[i] = end_slope_2[i];
            for (let i = 0; i < 4; i++) run.slip_size[i] = end_size_2[i];
            if (bracket < Infinity && length > finest) {
                // Near a crossing, Newton's method converges faster than the secant.
                let soonest = Infinity;
                for (let i = 0; i < 4; i++) {
                    const v64 = run.direction * run.gap_slope[i];
                    const v65 = ((v64 < 0 ? run.gap_low[i] : run.gap_high[i]) - run.gap_value[i]) / v64;
                    soonest = v65 >= 0 && soonest > v65 ? v65 : soonest;
                }
                for (let i = 0; i < 4; i++) {
                    const v66 = run.direction * run.slip_slope[i];
                    const v67 = ((v66 < 0 ? run.slip_low[i] : run.slip_high[i]) - run.slip_value[i]) / v66;
                    soonest = v67 >= 0 && soonest > v67 ? v67 : soonest;
                }
                aim = soonest < 0.2 * length ? soonest * (1 - soonest / bracket) - 0.5 * finest : Infinity;
            }
        } else {
            if (crosses) {
                // Aim just short of the crossing, and shorter each time this fails.
                // If such aims leave most of the bracket, aim ever further past it.
                const creeps = aim === Infinity && length > 0.5 * bracket;
                boost = creeps ? 2 * boost : 1;
                aim = length * Math.max(share * (1 - caution), creeps ? Math.min(boost * share, 0.5) : 0);
                stop = end;
                bracket = length;
                caution = creeps ? caution : Math.min(8 * caution, 0.5);
            } else {
                run.events_piece = 0.5 * length;
            }
        }
    }
    const v68 = pieces === 500 && Math.abs(run.events_time - began) / 500 < 1e-07 * Math.abs(run.h);
    run.events_slow_scans = v68 ? run.events_slow_scans + 1 : 0;
    if (run.events_slow_scans > 50) {
        // No piece of a guard that is all rounding is clear, so force longer ones.
        run.events_least_piece = Math.min(4 * (Math.abs(run.events_time - began) / 500), 1e-07 * Math.abs(run.h));
    }
    return found;
}

const handle_events_arrays = { dydt: zeros(6), after: zeros(6), value: zeros(4),
    slope: zeros(4), size: zeros(4), value_2: zeros(4), slope_2: zeros(4), size_2: zeros(4) };
// Fire the events found; true if that ends the step.
function handle_events(run) {
    const { dydt, after, value, slope, size, value_2, slope_2, size_2 } = handle_events_arrays;
    interpolate(run, run.events_time, run.before_event, dydt);
    project_on_contacts(run.before_event, run.p, run.unmet, run.skid, run.held);
    for (let i = 0; i < 6; i++) after[i] = run.before_event[i];
    const v1 = run.gap_value[0] < run.gap_low[0] || run.gap_value[0] > run.gap_high[0] || (run.gap_value[1] < run.gap_low[1] || run.gap_value[1] > run.gap_high[1]);
    const v2 = v1 || (run.gap_value[2] < run.gap_low[2] || run.gap_value[2] > run.gap_high[2]);
    const v3 = v2 || (run.gap_value[3] < run.gap_low[3] || run.gap_value[3] > run.gap_high[3]);
    const v4 = run.slip_value[0] < run.slip_low[0] || run.slip_value[0] > run.slip_high[0] || (run.slip_value[1] < run.slip_low[1] || run.slip_value[1] > run.slip_high[1]);
    const v5 = v4 || (run.slip_value[2] < run.slip_low[2] || run.slip_value[2] > run.slip_high[2]);
    const v6 = v5 || (run.slip_value[3] < run.slip_low[3] || run.slip_value[3] > run.slip_high[3]);
    let ends_step = v3 || v6;
    const step_end = run.t_new;
    run.t_new = run.events_time;
    if (ends_step || !(run.status === OK)) {
        measure_gap(run.before_event, dydt, run.p, value, slope, size);
        for (let i = 0; i < 4; i++) {
            const v7 = run.gap_value[i] < run.gap_low[i] || run.gap_value[i] > run.gap_high[i] || run.held[i] !== 0;
            const v8 = 2.220446049250313e-16 * Math.max(Math.abs(run.elapsed), Math.abs(run.t_new)) * Math.abs(slope[i]);
            const v9 = 8 * (2.220446049250313e-16 * size[i] + v8);
            run.gap_band[i] = (v7 ? 2 * Math.abs(value[i]) : 0) + (v9 < Infinity ? v9 : 0);
        }
        measure_slip(run.before_event, dydt, run.p, value_2, slope_2, size_2);
        for (let i = 0; i < 4; i++) {
            const v10 = run.slip_value[i] < run.slip_low[i] || run.slip_value[i] > run.slip_high[i] || run.held[4 + i] !== 0;
            const v11 = 2.220446049250313e-16 * Math.max(Math.abs(run.elapsed), Math.abs(run.t_new)) * Math.abs(slope_2[i]);
            const v12 = 8 * (2.220446049250313e-16 * size_2[i] + v11);
            run.slip_band[i] = (v10 ? 2 * Math.abs(value_2[i]) : 0) + (v12 < Infinity ? v12 : 0);
        }
        const progress = Math.abs(run.t_new - run.last_event);
        run.last_event = run.t_new;
        const v13 = 2.220446049250313e-16 * Math.max(Math.abs(run.elapsed), Math.abs(run.t_new)) + 4.930380657631324e-32 * Math.abs(run.h);
        run.stalls = progress <= 1000 * v13 ? run.stalls + 1 : 0;
        run.chatter = progress <= 2e-07 * Math.abs(run.h) ? run.chatter + 1 : 0;
        const v14 = run.slip_value[0] < run.slip_low[0] || run.slip_value[0] > run.slip_high[0] || (run.slip_value[1] < run.slip_low[1] || run.slip_value[1] > run.slip_high[1]);
        const v15 = v14 || (run.slip_value[2] < run.slip_low[2] || run.slip_value[2] > run.slip_high[2]);
        const v16 = v15 || (run.slip_value[3] < run.slip_low[3] || run.slip_value[3] > run.slip_high[3]);
        run.rubs = v16 && run.chatter > 0 ? run.rubs + 1 : 0;
        const v17 = run.slip_value[0] < run.slip_low[0] || run.slip_value[0] > run.slip_high[0] || (run.slip_value[1] < run.slip_low[1] || run.slip_value[1] > run.slip_high[1]);
        const v18 = v17 || (run.slip_value[2] < run.slip_low[2] || run.slip_value[2] > run.slip_high[2]);
        const v19 = v18 || (run.slip_value[3] < run.slip_low[3] || run.slip_value[3] > run.slip_high[3]);
        const v20 = Math.min(2 * Math.max(progress, run.events_least_piece), 1e-07 * Math.abs(run.h));
        run.events_least_piece = v19 && run.rubs > 8 ? v20 : 0;
        if (run.stalls > 200 || run.chatter > 300000) run.status = TOO_MANY_EVENTS;
        let finite = true;
        for (let i = 0; i < 6; i++) finite = finite && Math.abs(after[i]) < Infinity;
        if (!finite) {
            run.status = NONFINITE;
            for (let i = 0; i < 6; i++) after[i] = run.before_event[i];
        }
        for (let i = 0; i < 6; i++) run.y_new[i] = after[i];
        ends_step = true;
    } else {
        run.t_new = step_end;
    }
    return ends_step;
}

// Try a step, or go on to the next event within it.
function proceed(run) {
    let found = false;
    if (!run.is_scanning) {
        if (!run.has_slope) {
            derivative_2(run.y, run.p, run.skid, run.held, run.slope);
            run.has_slope = true;
        }
        run.grid_time = run.grid_index >= run.grid_count ? run.last_elapsed : run.t_start + run.grid_index * (run.direction * run.dt);
        run.t_new = run.grid_time;
        run.has_new_slope = false;
        const whole = run.direction * run.dt;
        const span = run.t_new - run.elapsed;
        const rounding = 4.440892098500626e-16 * (Math.abs(run.elapsed) + Math.abs(run.t_start) + run.dt);
        run.h = rounding >= Math.abs(span - whole) ? whole : span;
        for (let i = 0; i < 6; i++) run.y_new[i] = run.y[i];
        method_step(run.y_new, run.h, run.p, run.skid, run.held, true, run.slope);
        if (run.status === OK) {
            project_on_contacts(run.y_new, run.p, run.unmet, run.skid, run.held);
        }
        let finite = true;
        for (let i = 0; i < 6; i++) finite = finite && Math.abs(run.y_new[i]) < Infinity;
        run.status = run.unmet[0] !== 0 ? SINGULAR : (finite ? OK : NONFINITE);
        run.is_scanning = run.status === OK;
        if (run.is_scanning) fit_interpolant(run);
    }
    if (run.is_scanning) {
        const is_found = scan_events(run, run.t_new);
        found = is_found;
    }
    if (run.is_scanning) {
        let interrupted = false;
        if (found || run.events_time === run.last_elapsed) {
            const ends_step = handle_events(run);
            interrupted = ends_step;
            if (!interrupted) {
                for (let number = 0; number < 8; number++) {
                    if (run.fired[number] !== 0) run.fired[number] = 0;
                }
            }
        }
        if (interrupted || run.events_time === run.t_new) {
            run.is_scanning = false;
            for (let i = 0; i < 6; i++) run.y[i] = run.y_new[i];
            run.elapsed = run.t_new;
            run.steps = run.steps + 1;
            run.has_slope = run.has_new_slope;
            if (run.has_new_slope) {
                for (let i = 0; i < 6; i++) run.slope[i] = run.slope_new[i];
            }
            run.grid_index = run.grid_index + (run.elapsed === run.grid_time ? 1 : 0);
            if (interrupted) run.lap_effort = run.lap_effort + 8;
            if (interrupted) {
                run.has_slope = false;
                for (let i = 0; i < 6; i++) run.y_new[i] = run.y[i];
                restart(run);
                for (let number = 0; number < 8; number++) {
                    if (run.fired[number] !== 0) run.fired[number] = 0;
                }
                let finite = true;
                for (let i = 0; i < 6; i++) finite = finite && Math.abs(run.y[i]) < Infinity;
                if (!finite) {
                    // Projecting failed, so keep the state from before.
                    for (let i = 0; i < 6; i++) run.y[i] = run.y_new[i];
                    run.status = NONFINITE;
                }
            }
            if (run.status === OK) {
                run.status = run.elapsed === run.last_elapsed ? DONE : (run.steps >= 10000000000 ? TOO_MANY_STEPS : OK);
            }
        }
        run.lap_effort = run.lap_effort + (found && run.is_scanning ? 4 : (!found && run.is_scanning ? 62 : 0));
        run.stops = run.stops + ((found && run.is_scanning) || (!found && run.is_scanning) ? 1 : 0);
        if (run.status === OK && run.stops > 10000000000) run.status = TOO_MANY_STEPS;
    }
    run.lap_effort = run.lap_effort + 1;
    if (run.status === OK && run.lap_effort >= 725689) {
        const ground = Math.abs(run.events_time - run.lap_began);
        // A pace that is falling is taken to go on falling as much over the same time.
        const v1 = Math.log(run.lap_ground / ground) * Math.abs(run.last_elapsed - run.events_time);
        const folds = v1 / ground;
        const left = Math.abs(run.last_elapsed - run.events_time) * (folds > 1 ? (Math.exp(folds) - 1) / folds : 1);
        let is_slow = false;
        is_slow = is_slow || !((run.steps - run.lap_steps) * left <= (10000000000 - run.steps) * ground);
        run.lap_steps = run.steps;
        is_slow = is_slow || !((run.stops - run.lap_stops) * left <= (10000000000 - run.stops) * ground);
        run.lap_stops = run.stops;
        run.slow_laps = is_slow && ground <= 1.1 * run.lap_ground ? run.slow_laps + 1 : 0;
        run.lap_began = run.events_time;
        run.lap_ground = ground;
        run.lap_effort = 0;
        if (run.slow_laps >= 6) run.status = TOO_MANY_STEPS;
    }
    run.t = run.origin + run.elapsed;
}

function modulo(a, b) {
    const v1 = a % b;
    return (v1 < 0 && b > 0) || (v1 > 0 && b < 0) ? v1 + b : v1;
}

// As in C, where a power of 1, and -1 to an infinite power, is 1.
function pow(base, exponent) {
    return base === 1 || (base === -1 && Math.abs(exponent) === Infinity) ? 1 : base ** exponent;
}

/** The initial state, with any `overrides` by state name.
 * @type {(params?: Params, overrides?: Object<string, number>) => Float64Array} */
export function initial(params, overrides) {
    return initialAt(0, params, overrides);
}

function initialAt(t, params, overrides) {
    const y = zeros(STATES.length);
    declared_state(parameters(params), y);
    for (const name in overrides) {
        if (!STATES.includes(name)) throw new RangeError(`Unknown state "${name}".`);
        y[STATES.indexOf(name)] = overrides[name];
    }
    check(complete_state(t, parameters(params), y), t);
    return y;
}

/** dy/dt. @type {(t: number, y: State, params?: Params, out?: Float64Array) => Float64Array} */
export function rhs(t, y, params, out = new Float64Array(STATES.length)) {
    check(evaluate_rhs(t, load(y), parameters(params), out), t);
    return out;
}

/** The state after one step. Events are not looked for. `out` may be `y` itself.
 * @type {(t: number, y: State, dt: number, params?: Params, out?: Float64Array) => Float64Array} */
export function step(t, y, dt, params, out = new Float64Array(STATES.length)) {
    const next = load(y);
    check(take_step(t, next, dt, parameters(params)), t);
    for (let i = 0; i < next.length; i++) out[i] = next[i];
    return out;
}

/** The state at t1, or at the terminal event that came first.
 * @type {(t: number, y: State, t1: number, dt: number, params?: Params) => {t: number, y: Float64Array, event: any}} */
export function advance(t, y, t1, dt, params) {
    const run = begin(t, y, t1, dt, params);
    while (run.status === OK) proceed(run);
    check(run.status, run.t);
    return { t: run.t, y: run.y, event: run.event ? EVENTS[run.event - 1] : null };
}

/** The start and every step, up to t1 or a terminal event.
 * @type {(t1: number, options?: {t0?: number, dt?: number, y0?: State, params?: Params}) => {t: number[], y: Float64Array[]}} */
export function simulate(t1, { t0 = 0, dt, y0, params } = {}) {
    const run = begin(t0, y0 ?? initialAt(t0, params), t1, dt, params);
    const result = { t: [run.t], y: [run.y.slice()] };
    while (run.status === OK) {
        proceed(run);
        // An event within rounding of a step's end makes one sample, of the state after it.
        if (Math.abs(run.t - result.t[result.t.length - 1]) <= 1e-13 * Math.abs(run.t - t0)) result.t.pop(), result.y.pop();
        result.t.push(run.t);
        result.y.push(run.y.slice());
    }
    check(run.status, run.t, result);
    return result;
}

export function outputs(t, y, params) {
    return {};
}

/** @type {(t: number, y: State, params?: Params) => Object<string, number[]>} */
export function points(t, y, params) {
    const sizes = [["box", 2]], values = new Array(2);
    compute_points(t, load(y), parameters(params), values);
    return Object.fromEntries(sizes.map(([name, size]) => [name, values.splice(0, size)]));
}

const PARAM_INDEX = new Map(DEFAULTS.map(([name], i) => [name, i]));
const DEFAULT_VALUES = Float64Array.from(DEFAULTS, ([, value]) => value ?? NaN);
const loadedParams = zeros(DEFAULTS.length), loadedState = zeros(STATES.length);

function parameters(params) {
    for (let i = 0; i < loadedParams.length; i++) loadedParams[i] = DEFAULT_VALUES[i];
    for (const name in params) {
        if (!PARAM_INDEX.has(name)) throw new RangeError(`Unknown parameter "${name}".`);
        loadedParams[PARAM_INDEX.get(name)] = params[name] ?? NaN;
    }
    let i = 0;
    while (i < DEFAULTS.length && Number.isFinite(loadedParams[i])) i++;
    if (i === DEFAULTS.length) return loadedParams;
    throw new RangeError(`The parameter "${DEFAULTS[i][0]}" needs a finite value in params.`);
}

function load(y) {
    if (y.length !== STATES.length) throw new RangeError(`A state must hold ${STATES.join(", ")}.`);
    for (let i = 0; i < loadedState.length; i++) loadedState[i] = y[i];
    return loadedState;
}

function begin(t, y, t1, dt, params) {
    const run = { t, y: load(y).slice(), p: parameters(params).slice(), t_end: t1, dt: dt ?? 0,
        origin: 0, elapsed: 0, last_elapsed: 0, status: OK, event: 0, steps: 0, t_start: 0,
        direction: 0, h: 0, t_new: 0, y_new: zeros(6), slope: zeros(6), slope_new: zeros(6),
        has_slope: false, has_new_slope: false, unmet: zeros(1), skid: zeros(4), held: zeros(8),
        stops: 0, lap_effort: 0, slow_laps: 0, lap_began: 0, lap_ground: 0, lap_steps: 0,
        lap_stops: 0, term1: zeros(6), term2: zeros(6), term3: zeros(6), grid_index: 0,
        grid_count: 0, grid_time: 0, fired: zeros(8), before_event: zeros(6),
        load_margins: zeros(8), gap_value: zeros(4), gap_slope: zeros(4), gap_size: zeros(4),
        gap_low: zeros(4), gap_high: zeros(4), gap_band: zeros(4),
        gap_unwatched_until: zeros(4), gap_struck: zeros(4), gap_rested: zeros(4),
        slip_value: zeros(4), slip_slope: zeros(4), slip_size: zeros(4), slip_low: zeros(4),
        slip_high: zeros(4), slip_band: zeros(4), events_time: 0, events_piece: 0,
        events_slow_scans: 0, events_least_piece: 0, stalls: 0, chatter: 0, rubs: 0,
        last_event: 0, is_scanning: false };
    start(run);
    return run;
}

// A failure's Error has the time `t` that was reached, and the `trajectory` so far.
function check(status, t, trajectory) {
    if (status >= OK) return;
    const message = {
        [NONFINITE]: "the state is no longer finite",
        [SINGULAR]: "the mass matrix is singular, or the constraints cannot be met",
        [TOO_MANY_STEPS]: "the run took too many steps",
        [TOO_MANY_EVENTS]: "events accumulate",
        [UNSOLVED_CONTACTS]: "the contacts or switches interact so that no motion obeys them all, or a run cannot go back over them",
        [CONTRADICTION]: "the initial state breaks a constraint or a gap",
        [BAD_ARGUMENT]: "times must be finite, and dt positive and not lost in their rounding; no restitution or friction may be negative",
    }[status];
    throw Object.assign(new Error(`At t = ${+t.toPrecision(9)}, ${message}.`), { t, status, trajectory });
}
