/**
 * Model slider_crank, exported by modelc. Export it again rather than edit it.
 *
 *     theta'' = 2*r*lambda_rod*x*sin(theta)/J
 *     x'' = -2*(r*cos(theta) - x)*lambda_rod/m
 *     r**2*sin(theta)**2 - l**2 + (x - r*cos(theta))**2 = 0
 *
 * States:     theta, x, theta_dot, x_dot
 * Parameters: J = 0.1, m = 1, r = 0.3, l = 1
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       0 operations in the right-hand side, some of them in loops
 *
 *     const { t, y } = simulate(10, { dt: 0.01 }), state = initial();
 *     step(0, state, 0.01, undefined, state);  // in place, allocating nothing
 *
 * @typedef {Object<string, number>} Params Overrides for PARAMS.
 * @typedef {ArrayLike<number>} State
 */

const DEFAULTS = [["J", 0.1], ["m", 1.0], ["r", 0.3], ["l", 1.0]];
export const STATES = Object.freeze(["theta", "x", "theta_dot", "x_dot"]);
export const PARAMS = Object.freeze(Object.fromEntries(DEFAULTS));
export const OUTPUTS = Object.freeze([]);
export const EVENTS = Object.freeze([]);
const OK = 0, DONE = 1, NONFINITE = -1, SINGULAR = -2, TOO_MANY_STEPS = -4, CONTRADICTION = -7,
    BAD_ARGUMENT = -8;
const zeros = (size) => new Float64Array(size);

const nudges = new Float64Array([
    -0.5, -1.118033988749895, 0, 0
]);

const nudges_2 = new Float64Array([
    0, 0, -0.7360679774997898, -1.3541019662496847
]);

const free_states = new Float64Array([
    0, 1, 0, 1
]);

// dy/dt, the multipliers, and the rates of the guards.
function motion(y, p, dydt, multipliers) {
    const theta = y[0], x = y[1], theta_dot = y[2], x_dot = y[3], J = p[0], m = p[1], r = p[2];
    const sin_theta = Math.sin(theta);
    const cos_theta = Math.cos(theta);
    const v1 = 2 * (x - r * cos_theta);
    const r_squared = r * r;
    const v2 = 2 * sin_theta;
    const v3 = r * sin_theta * v1 + r_squared * (cos_theta * v2);
    const v4 = v3 * (1 / J);
    const v5 = (x_dot + r * (theta_dot * sin_theta)) * v1 + r_squared * (theta_dot * cos_theta * v2);
    const v6 = v1 * (1 / m);
    const v7 = v3 * v4 + v1 * v6;
    const v8 = 1 / (v7 === 0 ? 1 : 1.0000000000958786 * v7);
    const v9 = v5 * v8;
    const v10 = v4 * v9;
    const v11 = v6 * v9;
    const v12 = (v5 - (v3 * v10 + v1 * v11)) * v8;
    const v13 = v10 + v4 * v12;
    const v14 = v11 + v6 * v12;
    const v15 = (v5 - (v3 * v13 + v1 * v14)) * v8;
    const v16 = theta_dot - (v13 + v4 * v15);
    const v17 = x_dot - (v14 + v6 * v15);
    const v18 = v16 * cos_theta;
    const v19 = v16 * sin_theta;
    const v20 = v17 + r * v19;
    const v21 = r * (v16 * v18) * v1 + v20 * (2 * v20) + r_squared * (v18 * (2 * v18) - v16 * v19 * v2);
    const v22 = v21 * v8;
    const v23 = v4 * v22;
    const v24 = v6 * v22;
    const v25 = (v21 - (v3 * v23 + v1 * v24)) * v8;
    const v26 = v23 + v4 * v25;
    const v27 = v24 + v6 * v25;
    const v28 = (v21 - (v3 * v26 + v1 * v27)) * v8;
    dydt[0] = v16;
    dydt[1] = v17;
    dydt[2] = -(v26 + v4 * v28);
    dydt[3] = -(v27 + v6 * v28);
    multipliers[0] = -(v22 + v25 + v28);
}

const derivative_arrays = { multipliers: zeros(1) };
// The right-hand side, dy/dt.
function derivative(y, p, dydt) {
    const { multipliers } = derivative_arrays;
    motion(y, p, dydt, multipliers);
}

// Whether a mass is zero.
function lacks_inertia(p) {
    const J = p[0], m = p[1];
    return J === 0 || m === 0;
}

const evaluate_rhs_arrays = { unmet: zeros(1) };
function evaluate_rhs(t, y, p, dydt) {
    const { unmet } = evaluate_rhs_arrays;
    unmet[0] = 0;
    derivative(y, p, dydt);
    return lacks_inertia(p) ? SINGULAR : (unmet[0] !== 0 ? SINGULAR : OK);
}

const method_step_arrays = { k1: zeros(4), k2: zeros(4), k3: zeros(4), k4: zeros(4),
    stage: zeros(4) };
// One step of the classical Runge-Kutta method, in place.
function method_step(y, dt, p) {
    const { k1, k2, k3, k4, stage } = method_step_arrays;
    derivative(y, p, k1);
    for (let i = 0; i < 4; i++) stage[i] = y[i] + 0.5 * dt * k1[i];
    derivative(stage, p, k2);
    for (let i = 0; i < 4; i++) stage[i] = y[i] + 0.5 * dt * k2[i];
    derivative(stage, p, k3);
    for (let i = 0; i < 4; i++) stage[i] = y[i] + dt * k3[i];
    derivative(stage, p, k4);
    for (let i = 0; i < 4; i++) y[i] = y[i] + dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
}

// A Newton step, and the relative error before it.
function correct_positions(y, p, size, is_first, change, error) {
    const theta = y[0], x = y[1], J = p[0], m = p[1], r = p[2], l = p[3];
    const cos_theta = Math.cos(theta);
    const r_cos_theta = r * cos_theta;
    const x_minus_r_cos_theta = x - r_cos_theta;
    const x_minus_r_cos_theta_squared = x_minus_r_cos_theta * x_minus_r_cos_theta;
    const l_squared = l * l;
    const r_squared = r * r;
    const sin_theta = Math.sin(theta);
    const sin_theta_squared = sin_theta * sin_theta;
    const r_squared_sin_theta_squared = r_squared * sin_theta_squared;
    const v1 = x_minus_r_cos_theta_squared - l_squared + r_squared_sin_theta_squared;
    const v2 = Math.abs(v1);
    const abs_r = Math.abs(r);
    const abs_theta = Math.abs(theta);
    const v3 = Math.abs(abs_r * cos_theta) + Math.abs(r * (Math.abs(cos_theta) + Math.abs(-abs_theta * sin_theta)));
    const v4 = 2 * x_minus_r_cos_theta;
    const v5 = Math.abs(x_minus_r_cos_theta_squared) + Math.abs((Math.abs(x) + (Math.abs(r_cos_theta) + v3)) * v4);
    const v6 = Math.abs((Math.abs(r_squared) + Math.abs(abs_r * (2 * r))) * sin_theta_squared);
    const v7 = 2 * sin_theta;
    const v8 = Math.abs(sin_theta_squared) + Math.abs((Math.abs(sin_theta) + Math.abs(abs_theta * cos_theta)) * v7);
    const v9 = v5 + (Math.abs(l_squared) + Math.abs(Math.abs(l) * (2 * l))) + (Math.abs(r_squared_sin_theta_squared) + (v6 + Math.abs(r_squared * v8)));
    const v10 = r * sin_theta * v4 + r_squared * (cos_theta * v7);
    error[0] = Math.max(0, v1 === 0 ? 0 : v2 / (v9 + size * (Math.abs(v10) + Math.abs(v4))));
    if (is_first || v2 > 2.220446049250313e-16 * v9) {
        const v11 = v10 * (1 / J);
        const v12 = v4 * (1 / m);
        const v13 = v10 * v11 + v4 * v12;
        const v14 = 1 / (v13 === 0 ? 1 : 1.0000000000958786 * v13);
        const v15 = v1 * v14;
        const v16 = v11 * v15;
        const v17 = v12 * v15;
        const v18 = (v1 - (v10 * v16 + v4 * v17)) * v14;
        const v19 = v16 + v11 * v18;
        const v20 = v17 + v12 * v18;
        const v21 = (v1 - (v10 * v19 + v4 * v20)) * v14;
        change[0] = -(v19 + v11 * v21);
        change[1] = -(v20 + v12 * v21);
    } else {
        for (let i = 0; i < 2; i++) change[i] = 0;
    }
}

// Their change, and the relative error after it.
function correct_velocities(y, p, change, error) {
    const theta = y[0], x = y[1], theta_dot = y[2], x_dot = y[3], J = p[0], m = p[1], r = p[2];
    const sin_theta = Math.sin(theta);
    const cos_theta = Math.cos(theta);
    const v1 = 2 * (x - r * cos_theta);
    const r_squared = r * r;
    const v2 = 2 * sin_theta;
    const v3 = r * sin_theta * v1 + r_squared * (cos_theta * v2);
    const v4 = v3 * (1 / J);
    const v5 = (x_dot + r * (theta_dot * sin_theta)) * v1 + r_squared * (theta_dot * cos_theta * v2);
    const v6 = v1 * (1 / m);
    const v7 = v3 * v4 + v1 * v6;
    const v8 = 1 / (v7 === 0 ? 1 : 1.0000000000958786 * v7);
    const v9 = v5 * v8;
    const v10 = v4 * v9;
    const v11 = v6 * v9;
    const v12 = (v5 - (v3 * v10 + v1 * v11)) * v8;
    const v13 = v10 + v4 * v12;
    const v14 = v11 + v6 * v12;
    const v15 = (v5 - (v3 * v13 + v1 * v14)) * v8;
    change[0] = -(v13 + v4 * v15);
    change[1] = -(v14 + v6 * v15);
    error[0] = 0;
}

const project_arrays = { change: zeros(4), error: zeros(1) };
// Move the state onto the constraints: positions, then velocities.
function project(y, p, unmet) {
    const { change, error } = project_arrays;
    let size = 0;
    for (let i = 0; i < 2; i++) size = Math.max(size, Math.abs(y[i]));
    let count = 0;
    error[0] = Infinity;
    while ((count < 2 || error[0] > 2.220446049250313e-14) && count < 12) {
        correct_positions(y, p, size, count === 0, change, error);
        for (let i = 0; i < 2; i++) y[i] = y[i] + change[i];
        count = count + 1;
    }
    if (error[0] > 1.4901161193847656e-08) unmet[0] = 1;
    correct_velocities(y, p, change, error);
    for (let i = 0; i < 2; i++) y[2 + i] = y[2 + i] + change[i];
}

const take_step_arrays = { unmet: zeros(1) };
function take_step(t, y, dt, p) {
    const { unmet } = take_step_arrays;
    unmet[0] = 0;
    method_step(y, dt, p);
    project(y, p, unmet);
    return lacks_inertia(p) ? SINGULAR : (unmet[0] !== 0 ? SINGULAR : OK);
}

// The initial values, as declared.
function declared_state(p, y) {
    const r = p[2], l = p[3];
    y[0] = 1;
    y[1] = l + r;
    y[2] = 4; y[3] = 0;
}

// A Newton step, and the residuals before it.
function start_step(y, p, free, change, values, weights, allowed) {
    const theta = y[0], x = y[1], r = p[2], l = p[3];
    const sin_theta = Math.sin(theta);
    const cos_theta = Math.cos(theta);
    const r_cos_theta = r * cos_theta;
    const x_minus_r_cos_theta = x - r_cos_theta;
    const v1 = 2 * x_minus_r_cos_theta;
    const r_squared = r * r;
    const v2 = 2 * sin_theta;
    const v3 = r * sin_theta * v1 + r_squared * (cos_theta * v2);
    const v4 = v3 * free[0];
    const x_minus_r_cos_theta_squared = x_minus_r_cos_theta * x_minus_r_cos_theta;
    const l_squared = l * l;
    const sin_theta_squared = sin_theta * sin_theta;
    const r_squared_sin_theta_squared = r_squared * sin_theta_squared;
    const v5 = x_minus_r_cos_theta_squared - l_squared + r_squared_sin_theta_squared;
    const v6 = v1 * free[1];
    const v7 = v4 * v4 + v6 * v6;
    const v8 = 1 / (v7 === 0 ? 1 : 1.0000000000958786 * v7);
    const v9 = v5 * v8;
    const v10 = v4 * v9;
    const v11 = v6 * v9;
    const v12 = (v5 - (v4 * v10 + v6 * v11)) * v8;
    const v13 = v10 + v4 * v12;
    const v14 = v11 + v6 * v12;
    const v15 = (v5 - (v4 * v13 + v6 * v14)) * v8;
    const v16 = Math.abs(v3) + Math.abs(v1);
    const abs_x = Math.abs(x);
    const abs_r = Math.abs(r);
    const abs_theta = Math.abs(theta);
    const v17 = Math.abs(abs_r * cos_theta) + Math.abs(r * (Math.abs(cos_theta) + Math.abs(-abs_theta * sin_theta)));
    const v18 = Math.abs(x_minus_r_cos_theta_squared) + Math.abs((abs_x + (Math.abs(r_cos_theta) + v17)) * v1);
    const v19 = Math.abs((Math.abs(r_squared) + Math.abs(abs_r * (2 * r))) * sin_theta_squared);
    const v20 = Math.abs(sin_theta_squared) + Math.abs((Math.abs(sin_theta) + Math.abs(abs_theta * cos_theta)) * v2);
    const v21 = v18 + (Math.abs(l_squared) + Math.abs(Math.abs(l) * (2 * l))) + (Math.abs(r_squared_sin_theta_squared) + (v19 + Math.abs(r_squared * v20)));
    change[0] = -(v13 + v4 * v15);
    change[1] = -(v14 + v6 * v15);
    change[2] = 0; change[3] = 0;
    values[0] = v5;
    weights[0] = v16 > 0 ? 1 / v16 : 1;
    allowed[0] = 1.4901161193847656e-08 * (v21 + Math.max(Math.max(0, abs_theta), abs_x) * v16);
}

// A Newton step, and the residuals before it.
function start_step_2(y, p, free, change, values, weights, allowed) {
    const theta = y[0], x = y[1], theta_dot = y[2], x_dot = y[3], r = p[2];
    const sin_theta = Math.sin(theta);
    const cos_theta = Math.cos(theta);
    const r_cos_theta = r * cos_theta;
    const v1 = 2 * (x - r_cos_theta);
    const r_squared = r * r;
    const v2 = 2 * sin_theta;
    const v3 = r * sin_theta * v1 + r_squared * (cos_theta * v2);
    const v4 = v3 * free[2];
    const theta_dot_sin_theta = theta_dot * sin_theta;
    const r_theta_dot_sin_theta = r * theta_dot_sin_theta;
    const v5 = x_dot + r_theta_dot_sin_theta;
    const v6 = v5 * v1;
    const theta_dot_cos_theta = theta_dot * cos_theta;
    const v7 = theta_dot_cos_theta * v2;
    const v8 = r_squared * v7;
    const v9 = v6 + v8;
    const v10 = v1 * free[3];
    const v11 = v4 * v4 + v10 * v10;
    const v12 = 1 / (v11 === 0 ? 1 : 1.0000000000958786 * v11);
    const v13 = v9 * v12;
    const v14 = v4 * v13;
    const v15 = v10 * v13;
    const v16 = (v9 - (v4 * v14 + v10 * v15)) * v12;
    const v17 = v14 + v4 * v16;
    const v18 = v15 + v10 * v16;
    const v19 = (v9 - (v4 * v17 + v10 * v18)) * v12;
    const v20 = Math.abs(v1);
    const v21 = Math.abs(v3) + v20;
    const abs_x_dot = Math.abs(x_dot);
    const abs_r = Math.abs(r);
    const abs_theta_dot = Math.abs(theta_dot);
    const abs_theta = Math.abs(theta);
    const v22 = Math.abs(sin_theta) + Math.abs(abs_theta * cos_theta);
    const v23 = Math.abs(theta_dot_sin_theta) + (Math.abs(abs_theta_dot * sin_theta) + Math.abs(theta_dot * v22));
    const v24 = Math.abs(r_theta_dot_sin_theta) + (Math.abs(abs_r * theta_dot_sin_theta) + Math.abs(r * v23));
    const v25 = Math.abs(cos_theta) + Math.abs(-abs_theta * sin_theta);
    const v26 = Math.abs(x) + (Math.abs(r_cos_theta) + (Math.abs(abs_r * cos_theta) + Math.abs(r * v25)));
    const v27 = Math.abs(v6) + (Math.abs((abs_x_dot + v24) * v1) + Math.abs(v5 * (v20 + Math.abs(2 * v26))));
    const v28 = Math.abs(theta_dot_cos_theta) + (Math.abs(abs_theta_dot * cos_theta) + Math.abs(theta_dot * v25));
    const v29 = Math.abs(v28 * v2) + Math.abs(theta_dot_cos_theta * (Math.abs(v2) + Math.abs(2 * v22)));
    const v30 = Math.abs((Math.abs(r_squared) + Math.abs(abs_r * (2 * r))) * v7) + Math.abs(r_squared * (Math.abs(v7) + v29));
    const v31 = v27 + (Math.abs(v8) + v30) + Math.max(Math.max(0, abs_theta_dot), abs_x_dot) * v21;
    change[0] = 0; change[1] = 0;
    change[2] = -(v17 + v4 * v19);
    change[3] = -(v18 + v10 * v19);
    values[0] = v9;
    weights[0] = v21 > 0 ? 1 / v21 : 1;
    allowed[0] = 1.4901161193847656e-08 * v31;
}

const make_consistent_arrays = { guess: zeros(4), now: zeros(4), trial: zeros(4),
    change: zeros(4), unused: zeros(4), values: zeros(1), weights: zeros(1), allowed: zeros(1),
    tried_values: zeros(1), tried_weights: zeros(1), tried_allowed: zeros(1),
    negligible: zeros(1), guess_2: zeros(4), now_2: zeros(4), trial_2: zeros(4),
    change_2: zeros(4), unused_2: zeros(4), values_2: zeros(1), weights_2: zeros(1),
    allowed_2: zeros(1), tried_values_2: zeros(1), tried_weights_2: zeros(1),
    tried_allowed_2: zeros(1), negligible_2: zeros(1) };
// Change the free initial values as little as is needed.
function make_consistent(y, free, p, missed_positions, missed_velocities) {
    const { guess, now, trial, change, unused, values, weights, allowed, tried_values,
        tried_weights, tried_allowed, negligible, guess_2, now_2, trial_2, change_2, unused_2,
        values_2, weights_2, allowed_2, tried_values_2, tried_weights_2, tried_allowed_2,
        negligible_2 } = make_consistent_arrays;
    for (let i = 0; i < 4; i++) guess[i] = y[i];
    let extent = 0;
    for (let i = 0; i < 4; i++) extent = Math.max(extent, Math.abs(y[i]));
    let attempt = 0;
    let nudge = 0;
    let is_met = false;
    while (!is_met && attempt < 10) {
        for (let i = 0; i < 4; i++) now[i] = guess[i] + nudge * free[i] * nudges[i];
        start_step(now, p, free, change, values, weights, allowed);
        // Where every size is zero, a miss passes once it is negligible beside the first.
        const v1 = Math.abs(values[0]);
        negligible[0] = v1 < Infinity ? 4.930380657631324e-32 * v1 : 0;
        let iteration = 0;
        let improves = true;
        while (improves && iteration < 160) {
            start_step(now, p, free, change, values, weights, allowed);
            let merit = 0;
            const v2 = values[0] * weights[0];
            merit = merit + v2 * v2;
            let share = 1;
            improves = false;
            iteration = iteration + 1;
            let extent_2 = 0;
            for (let i = 0; i < 4; i++) extent_2 = Math.max(extent_2, Math.abs(change[i]));
            let extent_3 = 0;
            for (let i = 0; i < 4; i++) extent_3 = Math.max(extent_3, Math.abs(now[i]));
            const extent_3_over_extent_2 = extent_3 / extent_2;
            const v3 = extent_3_over_extent_2 > 0 ? (extent_3_over_extent_2 < 1 ? extent_3_over_extent_2 : 1) : 1;
            const shortest = 9.313225746154785e-10 * v3;
            while (!improves && merit > 0 && share > shortest) {
                for (let i = 0; i < 4; i++) trial[i] = now[i] + share * change[i];
                start_step(trial, p, free, unused, tried_values, tried_weights, tried_allowed);
                let merit_2 = 0;
                const v4 = tried_values[0] * weights[0];
                merit_2 = merit_2 + v4 * v4;
                improves = merit_2 < (1 - 0.1 * share) * merit;
                share = 0.5 * share;
            }
            if (improves) {
                for (let i = 0; i < 4; i++) now[i] = trial[i];
            }
        }
        start_step(now, p, free, change, values, weights, allowed);
        values[0] = Math.abs(values[0]) <= allowed[0] + negligible[0] ? 0 : values[0];
        let missed = 0;
        missed = missed + Math.abs(values[0]);
        is_met = missed === 0;
        if (is_met || attempt === 0) {
            for (let i = 0; i < 4; i++) y[i] = now[i];
            missed_positions[0] = values[0];
        }
        const v5 = attempt === 0 ? 0.05 * (extent > 0 ? extent : 1) : -1.7 * nudge;
        attempt = attempt + 1;
        nudge = v5;
    }
    for (let i = 0; i < 4; i++) guess_2[i] = y[i];
    let extent_2 = 0;
    for (let i = 0; i < 4; i++) extent_2 = Math.max(extent_2, Math.abs(y[i]));
    let attempt_2 = 0;
    let nudge_2 = 0;
    let is_met_2 = false;
    while (!is_met_2 && attempt_2 < 10) {
        for (let i = 0; i < 4; i++) now_2[i] = guess_2[i] + nudge_2 * free[i] * nudges_2[i];
        start_step_2(now_2, p, free, change_2, values_2, weights_2, allowed_2);
        // Where every size is zero, a miss passes once it is negligible beside the first.
        const v6 = Math.abs(values_2[0]);
        negligible_2[0] = v6 < Infinity ? 4.930380657631324e-32 * v6 : 0;
        let iteration = 0;
        let improves = true;
        while (improves && iteration < 160) {
            start_step_2(now_2, p, free, change_2, values_2, weights_2, allowed_2);
            let merit = 0;
            const v7 = values_2[0] * weights_2[0];
            merit = merit + v7 * v7;
            let share = 1;
            improves = false;
            iteration = iteration + 1;
            let extent_3 = 0;
            for (let i = 0; i < 4; i++) extent_3 = Math.max(extent_3, Math.abs(change_2[i]));
            let extent_4 = 0;
            for (let i = 0; i < 4; i++) extent_4 = Math.max(extent_4, Math.abs(now_2[i]));
            const extent_4_over_extent_3 = extent_4 / extent_3;
            const v8 = extent_4_over_extent_3 > 0 ? (extent_4_over_extent_3 < 1 ? extent_4_over_extent_3 : 1) : 1;
            const shortest = 9.313225746154785e-10 * v8;
            while (!improves && merit > 0 && share > shortest) {
                for (let i = 0; i < 4; i++) trial_2[i] = now_2[i] + share * change_2[i];
                start_step_2(trial_2, p, free, unused_2, tried_values_2, tried_weights_2, tried_allowed_2);
                let merit_2 = 0;
                const v9 = tried_values_2[0] * weights_2[0];
                merit_2 = merit_2 + v9 * v9;
                improves = merit_2 < (1 - 0.1 * share) * merit;
                share = 0.5 * share;
            }
            if (improves) {
                for (let i = 0; i < 4; i++) now_2[i] = trial_2[i];
            }
        }
        start_step_2(now_2, p, free, change_2, values_2, weights_2, allowed_2);
        values_2[0] = Math.abs(values_2[0]) <= allowed_2[0] + negligible_2[0] ? 0 : values_2[0];
        let missed = 0;
        missed = missed + Math.abs(values_2[0]);
        is_met_2 = missed === 0;
        if (is_met_2 || attempt_2 === 0) {
            for (let i = 0; i < 4; i++) y[i] = now_2[i];
            missed_velocities[0] = values_2[0];
        }
        const v10 = attempt_2 === 0 ? 0.05 * (extent_2 > 0 ? extent_2 : 1) : -1.7 * nudge_2;
        attempt_2 = attempt_2 + 1;
        nudge_2 = v10;
    }
    let missed = 0;
    missed = missed + Math.abs(missed_positions[0]);
    let missed_2 = 0;
    missed_2 = missed_2 + Math.abs(missed_velocities[0]);
    return missed + missed_2 === 0;
}

const complete_state_arrays = { missed_positions: zeros(1), missed_velocities: zeros(1) };
// Solve for any initial values that constraints decide.
function complete_state(t, p, y) {
    const { missed_positions, missed_velocities } = complete_state_arrays;
    const is_met = make_consistent(y, free_states, p, missed_positions, missed_velocities);
    return is_met ? OK : CONTRADICTION;
}

function compute_points(t, y, p, out) {
    const theta = y[0], x = y[1], r = p[2];
    out[0] = 0; out[1] = 0;
    out[2] = r * Math.cos(theta);
    out[3] = r * Math.sin(theta);
    out[4] = x;
    out[5] = 0;
}

// Begin a run from the time, state and settings in the record.
function start(run) {
    run.t_start = run.t;
    run.direction = run.t_end < run.t ? -1 : 1;
    run.unmet[0] = 0;
    const shortest = 8.881784197001252e-16 * Math.max(Math.abs(run.t), Math.abs(run.t_end));
    if (run.dt > shortest && Math.abs(run.dt + Math.abs(run.t_end - run.t)) < Infinity) {
        const steps = Math.abs(run.t_end - run.t) / run.dt - Math.max(1e-09, 0.5 * shortest / run.dt);
        run.grid_index = 1;
        run.grid_count = -Math.floor(-steps);
    } else {
        run.status = BAD_ARGUMENT;
    }
    let finite = true;
    for (let i = 0; i < 4; i++) finite = finite && Math.abs(run.y[i]) < Infinity;
    if (!finite) run.status = NONFINITE;
    if (lacks_inertia(run.p)) run.status = SINGULAR;
    if (run.status === OK) {
        for (let i = 0; i < 4; i++) run.y_new[i] = run.y[i];
        project(run.y, run.p, run.unmet);
        let finite_2 = true;
        for (let i = 0; i < 4; i++) finite_2 = finite_2 && Math.abs(run.y[i]) < Infinity;
        if (!finite_2) {
            // Projecting failed, so keep the state from before.
            for (let i = 0; i < 4; i++) run.y[i] = run.y_new[i];
            run.status = NONFINITE;
        }
    }
    if (run.status === OK) run.status = run.t === run.t_end ? DONE : OK;
}

// Try a step, or go on to the next event within it.
function proceed(run) {
    run.t_new = run.grid_index >= run.grid_count ? run.t_end : run.t_start + run.grid_index * (run.direction * run.dt);
    const whole = run.direction * run.dt;
    const span = run.t_new - run.t;
    const rounding = 4.440892098500626e-16 * (Math.abs(run.t) + Math.abs(run.t_start) + run.dt);
    run.h = rounding >= Math.abs(span - whole) ? whole : span;
    for (let i = 0; i < 4; i++) run.y_new[i] = run.y[i];
    method_step(run.y_new, run.h, run.p);
    if (run.status === OK) project(run.y_new, run.p, run.unmet);
    let finite = true;
    for (let i = 0; i < 4; i++) finite = finite && Math.abs(run.y_new[i]) < Infinity;
    run.status = run.unmet[0] !== 0 ? SINGULAR : (finite ? OK : NONFINITE);
    if (run.status === OK) {
        for (let i = 0; i < 4; i++) run.y[i] = run.y_new[i];
        run.t = run.t_new;
        run.steps = run.steps + 1;
        run.grid_index = run.grid_index + 1;
        run.status = run.t === run.t_end ? DONE : (run.steps >= 10000000000 ? TOO_MANY_STEPS : OK);
    }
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
    return { t: run.t, y: run.y, event: null };
}

/** The start and every step, up to t1 or a terminal event.
 * @type {(t1: number, options?: {t0?: number, dt?: number, y0?: State, params?: Params}) => {t: number[], y: Float64Array[]}} */
export function simulate(t1, { t0 = 0, dt, y0, params } = {}) {
    const run = begin(t0, y0 ?? initialAt(t0, params), t1, dt, params);
    const result = { t: [run.t], y: [run.y.slice()] };
    while (run.status === OK) {
        proceed(run);
        if (run.t === result.t[result.t.length - 1]) continue;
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
    const sizes = [["axle", 2], ["pin", 2], ["piston", 2]], values = new Array(6);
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
        status: OK, steps: 0, t_start: 0, direction: 0, h: 0, t_new: 0, y_new: zeros(4),
        unmet: zeros(1), grid_index: 0, grid_count: 0 };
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
        [CONTRADICTION]: "the initial state breaks a constraint or a gap",
        [BAD_ARGUMENT]: "times must be finite, and dt positive and not lost in their rounding",
    }[status];
    throw Object.assign(new Error(`At t = ${+t.toPrecision(9)}, ${message}.`), { t, status, trajectory });
}
