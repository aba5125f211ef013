/**
 * Model rolling_disc, exported by modelc. Export it again rather than edit it.
 *
 *     x'' = lambda_roll_x/m
 *     y'' = lambda_roll_y/m - g*sin(slope)
 *     heading'' = 0
 *     spin'' = -2*(lambda_roll_x*cos(heading) + lambda_roll_y*sin(heading))/(m*r)
 *     x' - r*cos(heading)*spin' = 0
 *     y' - r*sin(heading)*spin' = 0
 *
 * States:     x, y, heading, spin, x_dot, y_dot, heading_dot, spin_dot
 * Parameters: m = 1, r = 0.3, g = 9.81, slope = 0.2
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       0 operations in the right-hand side, some of them in loops
 *
 *     const { t, y } = simulate(10, { dt: 0.01 }), state = initial();
 *     step(0, state, 0.01, undefined, state);  // in place, allocating nothing
 *
 * @typedef {Object<string, number>} Params Overrides for PARAMS.
 * @typedef {ArrayLike<number>} State
 */

const DEFAULTS = [["m", 1.0], ["r", 0.3], ["g", 9.81], ["slope", 0.2]];
export const STATES = Object.freeze(["x", "y", "heading", "spin", "x_dot", "y_dot", "heading_dot", "spin_dot"]);
export const PARAMS = Object.freeze(Object.fromEntries(DEFAULTS));
export const OUTPUTS = Object.freeze([]);
export const EVENTS = Object.freeze([]);
const OK = 0, DONE = 1, NONFINITE = -1, SINGULAR = -2, TOO_MANY_STEPS = -4, CONTRADICTION = -7,
    BAD_ARGUMENT = -8;
const zeros = (size) => new Float64Array(size);

const nudges = new Float64Array([
    0, 0, 0, 0, 0, 0, 0, 0
]);

const nudges_2 = new Float64Array([
    0, 0, 0, 0, -0.9721359549995796, -0.5901699437494745, 0, -0.8262379212492643
]);

const free_states = new Float64Array([
    1, 1, 1, 1, 1, 1, 0, 0
]);

// dy/dt, the multipliers, and the rates of the guards.
function motion(y, p, dydt, multipliers) {
    const heading = y[2], x_dot = y[4], y_dot = y[5], heading_dot = y[6], spin_dot = y[7],
        m = p[0], r = p[1], g = p[2], slope = p[3];
    const v1 = 1 / m;
    const r_spin_dot = r * spin_dot;
    const cos_heading = Math.cos(heading);
    const v2 = x_dot - r_spin_dot * cos_heading;
    const r_cos_heading = r * cos_heading;
    const v3 = 1 / (0.5 * (m * (r * r)));
    const v4 = r_cos_heading * v3;
    const v5 = v1 + r_cos_heading * v4;
    const v6 = 1 / (v5 === 0 ? 1 : 1.0000000000958786 * v5);
    const sin_heading = Math.sin(heading);
    const r_sin_heading = r * sin_heading;
    const v7 = r_sin_heading * v4;
    const v8 = v7 * v6;
    const v9 = y_dot - r_spin_dot * sin_heading;
    const v10 = r_sin_heading * v3;
    const v11 = v1 + r_sin_heading * v10;
    const v12 = 1 / ((v11 === 0 ? 1 : 1.0000000000958786 * v11) - v8 * v7);
    const v13 = (v9 - v8 * v2) * v12;
    const v14 = v2 * v6 - v8 * v13;
    const v15 = v1 * v14;
    const v16 = v4 * v14 + v10 * v13;
    const v17 = v2 - (v15 + r_cos_heading * v16);
    const v18 = v1 * v13;
    const v19 = (v9 - (v18 + r_sin_heading * v16) - v8 * v17) * v12;
    const v20 = v17 * v6 - v8 * v19;
    const v21 = v15 + v1 * v20;
    const v22 = v16 + v4 * v20 + v10 * v19;
    const v23 = v2 - (v21 + r_cos_heading * v22);
    const v24 = v18 + v1 * v19;
    const v25 = (v9 - (v24 + r_sin_heading * v22) - v8 * v23) * v12;
    const v26 = v23 * v6 - v8 * v25;
    const v27 = spin_dot + (v22 + v4 * v26 + v10 * v25);
    const v28 = r * v27;
    const v29 = v28 * (heading_dot * sin_heading);
    const v30 = m * g * Math.sin(slope) * v1;
    const v31 = v30 + v28 * (heading_dot * cos_heading);
    const v32 = (v31 + v8 * v29) * v12;
    const v33 = v29 * v6 + v8 * v32;
    const v34 = v1 * v33;
    const v35 = v4 * v33 - v10 * v32;
    const v36 = v29 - (v34 + r_cos_heading * v35);
    const v37 = v1 * v32;
    const v38 = (v37 - r_sin_heading * v35 - v31 - v8 * v36) * v12;
    const v39 = v36 * v6 - v8 * v38;
    const v40 = v34 + v1 * v39;
    const v41 = v35 + v4 * v39 + v10 * v38;
    const v42 = v29 - (v40 + r_cos_heading * v41);
    const v43 = v37 - v1 * v38;
    const v44 = (v43 - r_sin_heading * v41 - v31 - v8 * v42) * v12;
    const v45 = v42 * v6 - v8 * v44;
    dydt[0] = x_dot - (v21 + v1 * v26);
    dydt[1] = y_dot - (v24 + v1 * v25);
    dydt[2] = heading_dot;
    dydt[3] = v27;
    dydt[4] = -(v40 + v1 * v45);
    dydt[5] = v43 - v1 * v44 - v30;
    dydt[6] = 0;
    dydt[7] = v41 + v4 * v45 + v10 * v44;
    multipliers[0] = -(v33 + v39 + v45);
    multipliers[1] = v32 - v38 - v44;
}

const derivative_arrays = { multipliers: zeros(2) };
// The right-hand side, dy/dt.
function derivative(y, p, dydt) {
    const { multipliers } = derivative_arrays;
    motion(y, p, dydt, multipliers);
}

// Whether a mass is zero.
function lacks_inertia(p) {
    const m = p[0], r = p[1];
    const v1 = m === 0;
    const v2 = v1 || r === 0;
    return v1 || v2 || v2;
}

const evaluate_rhs_arrays = { unmet: zeros(1) };
function evaluate_rhs(t, y, p, dydt) {
    const { unmet } = evaluate_rhs_arrays;
    unmet[0] = 0;
    derivative(y, p, dydt);
    return lacks_inertia(p) ? SINGULAR : (unmet[0] !== 0 ? SINGULAR : OK);
}

const method_step_arrays = { k1: zeros(8), k2: zeros(8), k3: zeros(8), k4: zeros(8),
    stage: zeros(8) };
// One step of the classical Runge-Kutta method, in place.
function method_step(y, dt, p) {
    const { k1, k2, k3, k4, stage } = method_step_arrays;
    derivative(y, p, k1);
    for (let i = 0; i < 8; i++) stage[i] = y[i] + 0.5 * dt * k1[i];
    derivative(stage, p, k2);
    for (let i = 0; i < 8; i++) stage[i] = y[i] + 0.5 * dt * k2[i];
    derivative(stage, p, k3);
    for (let i = 0; i < 8; i++) stage[i] = y[i] + dt * k3[i];
    derivative(stage, p, k4);
    for (let i = 0; i < 8; i++) y[i] = y[i] + dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
}

// Their change, and the relative error after it.
function correct_velocities(y, p, change, error) {
    const heading = y[2], x_dot = y[4], y_dot = y[5], heading_dot = y[6], spin_dot = y[7],
        m = p[0], r = p[1];
    const v1 = 1 / m;
    const r_spin_dot = r * spin_dot;
    const cos_heading = Math.cos(heading);
    const r_spin_dot_cos_heading = r_spin_dot * cos_heading;
    const v2 = x_dot - r_spin_dot_cos_heading;
    const r_cos_heading = r * cos_heading;
    const v3 = 1 / (0.5 * (m * (r * r)));
    const v4 = r_cos_heading * v3;
    const v5 = v1 + r_cos_heading * v4;
    const v6 = 1 / (v5 === 0 ? 1 : 1.0000000000958786 * v5);
    const sin_heading = Math.sin(heading);
    const r_sin_heading = r * sin_heading;
    const v7 = r_sin_heading * v4;
    const v8 = v7 * v6;
    const r_spin_dot_sin_heading = r_spin_dot * sin_heading;
    const v9 = y_dot - r_spin_dot_sin_heading;
    const v10 = r_sin_heading * v3;
    const v11 = v1 + r_sin_heading * v10;
    const v12 = 1 / ((v11 === 0 ? 1 : 1.0000000000958786 * v11) - v8 * v7);
    const v13 = (v9 - v8 * v2) * v12;
    const v14 = v2 * v6 - v8 * v13;
    const v15 = v1 * v14;
    const v16 = v4 * v14 + v10 * v13;
    const v17 = v2 - (v15 + r_cos_heading * v16);
    const v18 = v1 * v13;
    const v19 = (v9 - (v18 + r_sin_heading * v16) - v8 * v17) * v12;
    const v20 = v17 * v6 - v8 * v19;
    const v21 = v15 + v1 * v20;
    const v22 = v16 + v4 * v20 + v10 * v19;
    const v23 = v2 - (v21 + r_cos_heading * v22);
    const v24 = v18 + v1 * v19;
    const v25 = (v9 - (v24 + r_sin_heading * v22) - v8 * v23) * v12;
    const v26 = v23 * v6 - v8 * v25;
    const v27 = v21 + v1 * v26;
    const v28 = v24 + v1 * v25;
    const v29 = v22 + v4 * v26 + v10 * v25;
    const v30 = v2 - (v27 + r_cos_heading * v29);
    const abs_x_dot = Math.abs(x_dot);
    const abs_spin_dot = Math.abs(spin_dot);
    const v31 = Math.abs(r_spin_dot) + (Math.abs(Math.abs(r) * spin_dot) + Math.abs(r * abs_spin_dot));
    const abs_heading = Math.abs(heading);
    const v32 = Math.abs(r_spin_dot * (Math.abs(cos_heading) + Math.abs(-abs_heading * sin_heading)));
    const v33 = abs_x_dot + (Math.abs(r_spin_dot_cos_heading) + (Math.abs(v31 * cos_heading) + v32));
    const abs_y_dot = Math.abs(y_dot);
    const v34 = abs_x_dot + abs_y_dot + Math.abs(heading_dot) + abs_spin_dot;
    const v35 = Math.max(0, v30 === 0 ? 0 : Math.abs(v30) / (v33 + v34 * (1 + Math.abs(-r_cos_heading))));
    const v36 = v9 - (v28 + r_sin_heading * v29);
    const v37 = Math.abs(r_spin_dot * (Math.abs(sin_heading) + Math.abs(abs_heading * cos_heading)));
    const v38 = abs_y_dot + (Math.abs(r_spin_dot_sin_heading) + (Math.abs(v31 * sin_heading) + v37));
    change[0] = -v27;
    change[1] = -v28;
    change[2] = 0;
    change[3] = v29;
    error[0] = Math.max(v35, v36 === 0 ? 0 : Math.abs(v36) / (v38 + v34 * (1 + Math.abs(-r_sin_heading))));
}

const project_arrays = { change: zeros(8), error: zeros(1) };
// Move the state onto the constraints: positions, then velocities.
function project(y, p, unmet) {
    const { change, error } = project_arrays;
    correct_velocities(y, p, change, error);
    for (let i = 0; i < 4; i++) y[4 + i] = y[4 + i] + change[i];
    if (error[0] > 0.0001) unmet[0] = 1;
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
    y[0] = 0; y[1] = 0; y[2] = 0; y[3] = 0;
    y[4] = 0; y[5] = 0; y[6] = 1; y[7] = 2;
}

// A Newton step, and the residuals before it.
function start_step(change, values, weights, allowed) {
    change[0] = 0; change[1] = 0; change[2] = 0; change[3] = 0;
    change[4] = 0; change[5] = 0; change[6] = 0; change[7] = 0;
    values[0] = 0; weights[0] = 1; allowed[0] = 0; values[1] = 0;
    weights[1] = 1; allowed[1] = 0;
}

// A Newton step, and the residuals before it.
function start_step_2(y, p, free, change, values, weights, allowed) {
    const heading = y[2], x_dot = y[4], y_dot = y[5], spin_dot = y[7], r = p[1];
    const r_spin_dot = r * spin_dot;
    const cos_heading = Math.cos(heading);
    const r_spin_dot_cos_heading = r_spin_dot * cos_heading;
    const v1 = x_dot - r_spin_dot_cos_heading;
    const r_cos_heading = r * cos_heading;
    const v2 = r_cos_heading * free[7];
    const v3 = free[4] * free[4] + v2 * v2;
    const v4 = 1 / (v3 === 0 ? 1 : 1.0000000000958786 * v3);
    const sin_heading = Math.sin(heading);
    const r_sin_heading = r * sin_heading;
    const v5 = r_sin_heading * free[7];
    const v6 = v5 * v2;
    const v7 = v6 * v4;
    const r_spin_dot_sin_heading = r_spin_dot * sin_heading;
    const v8 = y_dot - r_spin_dot_sin_heading;
    const v9 = free[5] * free[5] + v5 * v5;
    const v10 = 1 / ((v9 === 0 ? 1 : 1.0000000000958786 * v9) - v7 * v6);
    const v11 = (v8 - v7 * v1) * v10;
    const v12 = v1 * v4 - v7 * v11;
    const v13 = free[4] * v12;
    const v14 = v2 * v12 + v5 * v11;
    const v15 = v1 - (free[4] * v13 + v2 * v14);
    const v16 = free[5] * v11;
    const v17 = (v8 - (free[5] * v16 + v5 * v14) - v7 * v15) * v10;
    const v18 = v15 * v4 - v7 * v17;
    const v19 = v13 + free[4] * v18;
    const v20 = v14 + v2 * v18 + v5 * v17;
    const v21 = v1 - (free[4] * v19 + v2 * v20);
    const v22 = v16 + free[5] * v17;
    const v23 = (v8 - (free[5] * v22 + v5 * v20) - v7 * v21) * v10;
    const v24 = v21 * v4 - v7 * v23;
    const v25 = 1 + Math.abs(-r_cos_heading);
    const abs_x_dot = Math.abs(x_dot);
    const abs_spin_dot = Math.abs(spin_dot);
    const v26 = Math.abs(r_spin_dot) + (Math.abs(Math.abs(r) * spin_dot) + Math.abs(r * abs_spin_dot));
    const abs_heading = Math.abs(heading);
    const v27 = Math.abs(r_spin_dot * (Math.abs(cos_heading) + Math.abs(-abs_heading * sin_heading)));
    const v28 = abs_x_dot + (Math.abs(r_spin_dot_cos_heading) + (Math.abs(v26 * cos_heading) + v27));
    const abs_y_dot = Math.abs(y_dot);
    const v29 = Math.max(Math.max(Math.max(0, abs_x_dot), abs_y_dot), abs_spin_dot);
    const v30 = 1 + Math.abs(-r_sin_heading);
    const v31 = Math.abs(r_spin_dot * (Math.abs(sin_heading) + Math.abs(abs_heading * cos_heading)));
    const v32 = abs_y_dot + (Math.abs(r_spin_dot_sin_heading) + (Math.abs(v26 * sin_heading) + v31));
    change[0] = 0; change[1] = 0; change[2] = 0; change[3] = 0;
    change[4] = -(v19 + free[4] * v24);
    change[5] = -(v22 + free[5] * v23);
    change[6] = 0;
    change[7] = v20 + v2 * v24 + v5 * v23;
    values[0] = v1;
    weights[0] = v25 > 0 ? 1 / v25 : 1;
    allowed[0] = 1.4901161193847656e-08 * (v28 + v29 * v25);
    values[1] = v8;
    weights[1] = v30 > 0 ? 1 / v30 : 1;
    allowed[1] = 1.4901161193847656e-08 * (v32 + v29 * v30);
}

const make_consistent_arrays = { guess: zeros(8), now: zeros(8), trial: zeros(8),
    change: zeros(8), unused: zeros(8), values: zeros(2), weights: zeros(2), allowed: zeros(2),
    tried_values: zeros(2), tried_weights: zeros(2), tried_allowed: zeros(2),
    negligible: zeros(2), guess_2: zeros(8), now_2: zeros(8), trial_2: zeros(8),
    change_2: zeros(8), unused_2: zeros(8), values_2: zeros(2), weights_2: zeros(2),
    allowed_2: zeros(2), tried_values_2: zeros(2), tried_weights_2: zeros(2),
    tried_allowed_2: zeros(2), negligible_2: zeros(2) };
// Change the free initial values as little as is needed.
function make_consistent(y, free, p, missed_positions, missed_velocities) {
    const { guess, now, trial, change, unused, values, weights, allowed, tried_values,
        tried_weights, tried_allowed, negligible, guess_2, now_2, trial_2, change_2, unused_2,
        values_2, weights_2, allowed_2, tried_values_2, tried_weights_2, tried_allowed_2,
        negligible_2 } = make_consistent_arrays;
    for (let i = 0; i < 8; i++) guess[i] = y[i];
    let extent = 0;
    for (let i = 0; i < 8; i++) extent = Math.max(extent, Math.abs(y[i]));
    let attempt = 0;
    let nudge = 0;
    let is_met = false;
    while (!is_met && attempt < 10) {
        for (let i = 0; i < 8; i++) now[i] = guess[i] + nudge * free[i] * nudges[i];
        start_step(change, values, weights, allowed);
        // Where every size is zero, a miss passes once it is negligible beside the first.
        for (let i = 0; i < 2; i++) {
            const v1 = Math.abs(values[i]);
            negligible[i] = v1 < Infinity ? 4.930380657631324e-32 * v1 : 0;
        }
        let iteration = 0;
        let improves = true;
        while (improves && iteration < 160) {
            start_step(change, values, weights, allowed);
            let merit = 0;
            for (let i = 0; i < 2; i++) {
                const v2 = values[i] * weights[i];
                merit = merit + v2 * v2;
            }
            let share = 1;
            improves = false;
            iteration = iteration + 1;
            let extent_2 = 0;
            for (let i = 0; i < 8; i++) extent_2 = Math.max(extent_2, Math.abs(change[i]));
            let extent_3 = 0;
            for (let i = 0; i < 8; i++) extent_3 = Math.max(extent_3, Math.abs(now[i]));
            const extent_3_over_extent_2 = extent_3 / extent_2;
            const v3 = extent_3_over_extent_2 > 0 ? (extent_3_over_extent_2 < 1 ? extent_3_over_extent_2 : 1) : 1;
            const shortest = 9.313225746154785e-10 * v3;
            while (!improves && merit > 0 && share > shortest) {
                for (let i = 0; i < 8; i++) trial[i] = now[i] + share * change[i];
                start_step(unused, tried_values, tried_weights, tried_allowed);
                let merit_2 = 0;
                for (let i = 0; i < 2; i++) {
                    const v4 = tried_values[i] * weights[i];
                    merit_2 = merit_2 + v4 * v4;
                }
                improves = merit_2 < (1 - 0.1 * share) * merit;
                share = 0.5 * share;
            }
            if (improves) {
                for (let i = 0; i < 8; i++) now[i] = trial[i];
            }
        }
        start_step(change, values, weights, allowed);
        for (let i = 0; i < 2; i++) {
            values[i] = Math.abs(values[i]) <= allowed[i] + negligible[i] ? 0 : values[i];
        }
        let missed = 0;
        for (let i = 0; i < 2; i++) missed = missed + Math.abs(values[i]);
        is_met = missed === 0;
        if (is_met || attempt === 0) {
            for (let i = 0; i < 8; i++) y[i] = now[i];
            for (let i = 0; i < 2; i++) missed_positions[i] = values[i];
        }
        const v5 = attempt === 0 ? 0.05 * (extent > 0 ? extent : 1) : -1.7 * nudge;
        attempt = attempt + 1;
        nudge = v5;
    }
    for (let i = 0; i < 8; i++) guess_2[i] = y[i];
    let extent_2 = 0;
    for (let i = 0; i < 8; i++) extent_2 = Math.max(extent_2, Math.abs(y[i]));
    let attempt_2 = 0;
    let nudge_2 = 0;
    let is_met_2 = false;
    while (!is_met_2 && attempt_2 < 10) {
        for (let i = 0; i < 8; i++) now_2[i] = guess_2[i] + nudge_2 * free[i] * nudges_2[i];
        start_step_2(now_2, p, free, change_2, values_2, weights_2, allowed_2);
        // Where every size is zero, a miss passes once it is negligible beside the first.
        for (let i = 0; i < 2; i++) {
            const v6 = Math.abs(values_2[i]);
            negligible_2[i] = v6 < Infinity ? 4.930380657631324e-32 * v6 : 0;
        }
        let iteration = 0;
        let improves = true;
        while (improves && iteration < 160) {
            start_step_2(now_2, p, free, change_2, values_2, weights_2, allowed_2);
            let merit = 0;
            for (let i = 0; i < 2; i++) {
                const v7 = values_2[i] * weights_2[i];
                merit = merit + v7 * v7;
            }
            let share = 1;
            improves = false;
            iteration = iteration + 1;
            let extent_3 = 0;
            for (let i = 0; i < 8; i++) extent_3 = Math.max(extent_3, Math.abs(change_2[i]));
            let extent_4 = 0;
            for (let i = 0; i < 8; i++) extent_4 = Math.max(extent_4, Math.abs(now_2[i]));
            const extent_4_over_extent_3 = extent_4 / extent_3;
            const v8 = extent_4_over_extent_3 > 0 ? (extent_4_over_extent_3 < 1 ? extent_4_over_extent_3 : 1) : 1;
            const shortest = 9.313225746154785e-10 * v8;
            while (!improves && merit > 0 && share > shortest) {
                for (let i = 0; i < 8; i++) trial_2[i] = now_2[i] + share * change_2[i];
                start_step_2(trial_2, p, free, unused_2, tried_values_2, tried_weights_2, tried_allowed_2);
                let merit_2 = 0;
                for (let i = 0; i < 2; i++) {
                    const v9 = tried_values_2[i] * weights_2[i];
                    merit_2 = merit_2 + v9 * v9;
                }
                improves = merit_2 < (1 - 0.1 * share) * merit;
                share = 0.5 * share;
            }
            if (improves) {
                for (let i = 0; i < 8; i++) now_2[i] = trial_2[i];
            }
        }
        start_step_2(now_2, p, free, change_2, values_2, weights_2, allowed_2);
        for (let i = 0; i < 2; i++) {
            values_2[i] = Math.abs(values_2[i]) <= allowed_2[i] + negligible_2[i] ? 0 : values_2[i];
        }
        let missed = 0;
        for (let i = 0; i < 2; i++) missed = missed + Math.abs(values_2[i]);
        is_met_2 = missed === 0;
        if (is_met_2 || attempt_2 === 0) {
            for (let i = 0; i < 8; i++) y[i] = now_2[i];
            for (let i = 0; i < 2; i++) missed_velocities[i] = values_2[i];
        }
        const v10 = attempt_2 === 0 ? 0.05 * (extent_2 > 0 ? extent_2 : 1) : -1.7 * nudge_2;
        attempt_2 = attempt_2 + 1;
        nudge_2 = v10;
    }
    let missed = 0;
    for (let i = 0; i < 2; i++) missed = missed + Math.abs(missed_positions[i]);
    let missed_2 = 0;
    for (let i = 0; i < 2; i++) missed_2 = missed_2 + Math.abs(missed_velocities[i]);
    return missed + missed_2 === 0;
}

const complete_state_arrays = { missed_positions: zeros(2), missed_velocities: zeros(2) };
// Solve for any initial values that constraints decide.
function complete_state(t, p, y) {
    const { missed_positions, missed_velocities } = complete_state_arrays;
    const is_met = make_consistent(y, free_states, p, missed_positions, missed_velocities);
    return is_met ? OK : CONTRADICTION;
}

function compute_points(t, y, p, out) {
    const x = y[0], y_2 = y[1], heading = y[2], r = p[1];
    const r_cos_heading = r * Math.cos(heading);
    const r_sin_heading = r * Math.sin(heading);
    out[0] = x - r_cos_heading;
    out[1] = y_2 - r_sin_heading;
    out[2] = r_cos_heading + x;
    out[3] = r_sin_heading + y_2;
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
    for (let i = 0; i < 8; i++) finite = finite && Math.abs(run.y[i]) < Infinity;
    if (!finite) run.status = NONFINITE;
    if (lacks_inertia(run.p)) run.status = SINGULAR;
    if (run.status === OK) {
        for (let i = 0; i < 8; i++) run.y_new[i] = run.y[i];
        project(run.y, run.p, run.unmet);
        let finite_2 = true;
        for (let i = 0; i < 8; i++) finite_2 = finite_2 && Math.abs(run.y[i]) < Infinity;
        if (!finite_2) {
            // Projecting failed, so keep the state from before.
            for (let i = 0; i < 8; i++) run.y[i] = run.y_new[i];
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
    for (let i = 0; i < 8; i++) run.y_new[i] = run.y[i];
    method_step(run.y_new, run.h, run.p);
    if (run.status === OK) project(run.y_new, run.p, run.unmet);
    let finite = true;
    for (let i = 0; i < 8; i++) finite = finite && Math.abs(run.y_new[i]) < Infinity;
    run.status = run.unmet[0] !== 0 ? SINGULAR : (finite ? OK : NONFINITE);
    if (run.status === OK) {
        for (let i = 0; i < 8; i++) run.y[i] = run.y_new[i];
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
    const sizes = [["back", 2], ["front", 2]], values = new Array(4);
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
        status: OK, steps: 0, t_start: 0, direction: 0, h: 0, t_new: 0, y_new: zeros(8),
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
