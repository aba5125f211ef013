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
 *     import { initial, step, simulate } from "./rolling_disc.js";
 *     const { t, y } = simulate(10, { dt: 0.01 });
 *     const state = initial();
 *     step(0, state, 0.01, undefined, state);  // in place, allocating nothing
 *
 * @typedef {Object<string, number>} Params Overrides for PARAMS.
 */

const DEFAULTS = [["m", 1.0], ["r", 0.3], ["g", 9.81], ["slope", 0.2]];

export const STATES = Object.freeze(["x", "y", "heading", "spin", "x_dot", "y_dot", "heading_dot", "spin_dot"]);
export const PARAMS = Object.freeze(Object.fromEntries(DEFAULTS));
export const OUTPUTS = Object.freeze([]);
export const EVENTS = Object.freeze([]);

/**
 * The initial state.
 * @param {Params} [params]
 * @param {Object<string, number>} [overrides] Values by state name, in place of the declared ones.
 * @returns {Float64Array}
 */
export function initial(params, overrides) {
    return initialAt(0, params, overrides);
}

/**
 * dy/dt.
 * @param {number} t
 * @param {ArrayLike<number>} y
 * @param {Params} [params]
 * @param {Float64Array} [out]
 * @returns {Float64Array}
 */
export function rhs(t, y, params, out = new Float64Array(STATES.length)) {
    check(evaluate_rhs(t, load(y), parameters(params), out), t);
    return out;
}

/**
 * The state after one step. Events are not looked for. `out` may be `y` itself.
 * @param {number} t
 * @param {ArrayLike<number>} y
 * @param {number} dt
 * @param {Params} [params]
 * @param {Float64Array} [out]
 * @returns {Float64Array}
 */
export function step(t, y, dt, params, out = new Float64Array(STATES.length)) {
    const next = load(y);
    check(take_step(t, next, dt, parameters(params)), t);
    for (let i = 0; i < next.length; i++) out[i] = next[i];
    return out;
}

/**
 * The state at t1, or at the terminal event that came first.
 * @param {number} t
 * @param {ArrayLike<number>} y
 * @param {number} t1
 * @param {number} dt
 * @param {Params} [params]
 * @returns {{t: number, y: Float64Array, event: string | number | null}}
 */
export function advance(t, y, t1, dt, params) {
    begin(t, y, t1, dt, params, Infinity);
    resume(run);
    check(run.status, run.t);
    return { t: run.t, y: run.y.slice(), event: run.event ? EVENTS[run.event - 1] : null };
}

/**
 * The start and every step, up to t1 or a terminal event.
 * @param {number} t1
 * @param {{t0?: number, dt?: number, y0?: ArrayLike<number>, params?: Params}} [options]
 * @returns {{t: number[], y: Float64Array[]}}
 */
export function simulate(t1, { t0 = 0, dt, y0, params } = {}) {
    begin(t0, y0 ?? initialAt(t0, params), t1, dt, params, 1);
    const result = { t: [run.t], y: [run.y.slice()] };
    while (run.status === 0) {
        resume(run);
        if (run.t !== result.t[result.t.length - 1]) {
            result.t.push(run.t);
            result.y.push(run.y.slice());
        }
    }
    check(run.status, run.t, result);
    return result;
}

/**
 * The outputs by name.
 * @param {number} t
 * @param {ArrayLike<number>} y
 * @param {Params} [params]
 * @returns {Object<string, number>}
 */
export function outputs(t, y, params) {
    const values = new Float64Array(OUTPUTS.length);
    compute_outputs(t, load(y), parameters(params), values);
    return Object.fromEntries(OUTPUTS.map((name, i) => [name, values[i]]));
}

const POINTS = [["back", 2], ["front", 2]];

/**
 * The position of each point of the drawing, by name.
 * @param {number} t
 * @param {ArrayLike<number>} y
 * @param {Params} [params]
 * @returns {Object<string, number[]>}
 */
export function points(t, y, params) {
    const values = new Array(4);
    compute_points(t, load(y), parameters(params), values);
    return Object.fromEntries(POINTS.map(([name, size]) => [name, values.splice(0, size)]));
}

// The model and its method.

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
function motion(t, y, p, unmet, dydt, multipliers) {
    const heading = y[2];
    const x_dot = y[4];
    const y_dot = y[5];
    const heading_dot = y[6];
    const spin_dot = y[7];
    const m = p[0];
    const r = p[1];
    const g = p[2];
    const slope = p[3];
    const v1 = 1 / m;
    const v2 = r * spin_dot;
    const cos_heading = Math.cos(heading);
    const v3 = x_dot - v2 * cos_heading;
    const v4 = r * cos_heading;
    const v5 = 1 / (0.5 * (m * (r * r)));
    const v6 = v4 * v5;
    const v7 = v1 + v4 * v6;
    const v8 = 1 / (v7 === 0 ? 1 : 1.0000000000958786 * v7);
    const sin_heading = Math.sin(heading);
    const v9 = r * sin_heading;
    const v10 = v9 * v6;
    const v11 = v10 * v8;
    const v12 = y_dot - v2 * sin_heading;
    const v13 = v9 * v5;
    const v14 = v1 + v9 * v13;
    const v15 = 1 / ((v14 === 0 ? 1 : 1.0000000000958786 * v14) - v11 * v10);
    const v16 = (v12 - v11 * v3) * v15;
    const v17 = v3 * v8 - v11 * v16;
    const v18 = v1 * v17;
    const v19 = v6 * v17 + v13 * v16;
    const v20 = v3 - (v18 + v4 * v19);
    const v21 = v1 * v16;
    const v22 = (v12 - (v21 + v9 * v19) - v11 * v20) * v15;
    const v23 = v20 * v8 - v11 * v22;
    const v24 = v18 + v1 * v23;
    const v25 = v19 + v6 * v23 + v13 * v22;
    const v26 = v3 - (v24 + v4 * v25);
    const v27 = v21 + v1 * v22;
    const v28 = (v12 - (v27 + v9 * v25) - v11 * v26) * v15;
    const v29 = v26 * v8 - v11 * v28;
    const v30 = spin_dot + (v25 + v6 * v29 + v13 * v28);
    const v31 = r * v30;
    const v32 = v31 * (heading_dot * sin_heading);
    const v33 = m * g * Math.sin(slope) * v1;
    const v34 = v33 + v31 * (heading_dot * cos_heading);
    const v35 = (v34 + v11 * v32) * v15;
    const v36 = v32 * v8 + v11 * v35;
    const v37 = v1 * v36;
    const v38 = v6 * v36 - v13 * v35;
    const v39 = v32 - (v37 + v4 * v38);
    const v40 = v1 * v35;
    const v41 = (v40 - v9 * v38 - v34 - v11 * v39) * v15;
    const v42 = v39 * v8 - v11 * v41;
    const v43 = v37 + v1 * v42;
    const v44 = v38 + v6 * v42 + v13 * v41;
    const v45 = v32 - (v43 + v4 * v44);
    const v46 = v40 - v1 * v41;
    const v47 = (v46 - v9 * v44 - v34 - v11 * v45) * v15;
    const v48 = v45 * v8 - v11 * v47;
    dydt[0] = x_dot - (v24 + v1 * v29);
    dydt[1] = y_dot - (v27 + v1 * v28);
    dydt[2] = heading_dot;
    dydt[3] = v30;
    dydt[4] = -(v43 + v1 * v48);
    dydt[5] = v46 - v1 * v47 - v33;
    dydt[6] = 0;
    dydt[7] = v44 + v6 * v48 + v13 * v47;
    multipliers[0] = -(v36 + v42 + v48);
    multipliers[1] = v35 - v41 - v47;
}

const derivative_multipliers = new Float64Array(2);
// The right-hand side, dy/dt.
function derivative(t, y, p, unmet, dydt) {
    const multipliers = derivative_multipliers;
    motion(t, y, p, unmet, dydt, multipliers);
}

// Whether a mass is zero.
function lacks_inertia(t, y, p, unmet) {
    const m = p[0];
    const r = p[1];
    const v1 = m === 0;
    const v2 = v1 || r === 0;
    return v1 || v2 || v2;
}

const evaluate_rhs_unmet = new Float64Array(1);
// dy/dt. Returns 0, or a failure.
function evaluate_rhs(t, y, p, dydt) {
    const unmet = evaluate_rhs_unmet;
    unmet[0] = 0;
    derivative(t, y, p, unmet, dydt);
    const is_massless = lacks_inertia(t, y, p, unmet);
    return is_massless ? -2 : (unmet[0] !== 0 ? -2 : 0);
}

// Their change, and the relative error after it.
function correct_velocities(t, y, p, unmet, change, error) {
    const heading = y[2];
    const x_dot = y[4];
    const y_dot = y[5];
    const heading_dot = y[6];
    const spin_dot = y[7];
    const m = p[0];
    const r = p[1];
    const v1 = 1 / m;
    const v2 = r * spin_dot;
    const cos_heading = Math.cos(heading);
    const v3 = v2 * cos_heading;
    const v4 = x_dot - v3;
    const v5 = r * cos_heading;
    const v6 = 1 / (0.5 * (m * (r * r)));
    const v7 = v5 * v6;
    const v8 = v1 + v5 * v7;
    const v9 = 1 / (v8 === 0 ? 1 : 1.0000000000958786 * v8);
    const sin_heading = Math.sin(heading);
    const v10 = r * sin_heading;
    const v11 = v10 * v7;
    const v12 = v11 * v9;
    const v13 = v2 * sin_heading;
    const v14 = y_dot - v13;
    const v15 = v10 * v6;
    const v16 = v1 + v10 * v15;
    const v17 = 1 / ((v16 === 0 ? 1 : 1.0000000000958786 * v16) - v12 * v11);
    const v18 = (v14 - v12 * v4) * v17;
    const v19 = v4 * v9 - v12 * v18;
    const v20 = v1 * v19;
    const v21 = v7 * v19 + v15 * v18;
    const v22 = v4 - (v20 + v5 * v21);
    const v23 = v1 * v18;
    const v24 = (v14 - (v23 + v10 * v21) - v12 * v22) * v17;
    const v25 = v22 * v9 - v12 * v24;
    const v26 = v20 + v1 * v25;
    const v27 = v21 + v7 * v25 + v15 * v24;
    const v28 = v4 - (v26 + v5 * v27);
    const v29 = v23 + v1 * v24;
    const v30 = (v14 - (v29 + v10 * v27) - v12 * v28) * v17;
    const v31 = v28 * v9 - v12 * v30;
    const v32 = v26 + v1 * v31;
    const v33 = v29 + v1 * v30;
    const v34 = v27 + v7 * v31 + v15 * v30;
    const v35 = v4 - (v32 + v5 * v34);
    const v36 = Math.abs(x_dot);
    const v37 = Math.abs(spin_dot);
    const v38 = Math.abs(v2) + (Math.abs(Math.abs(r) * spin_dot) + Math.abs(r * v37));
    const v39 = Math.abs(heading);
    const v40 = Math.abs(v38 * cos_heading) + Math.abs(v2 * (Math.abs(cos_heading) + Math.abs(-v39 * sin_heading)));
    const v41 = Math.abs(y_dot);
    const v42 = v36 + v41 + Math.abs(heading_dot) + v37;
    const v43 = v35 === 0 ? 0 : Math.abs(v35) / (v36 + (Math.abs(v3) + v40) + v42 * (1 + Math.abs(-v5)));
    const v44 = v14 - (v33 + v10 * v34);
    const v45 = Math.abs(v38 * sin_heading) + Math.abs(v2 * (Math.abs(sin_heading) + Math.abs(v39 * cos_heading)));
    const v46 = v44 === 0 ? 0 : Math.abs(v44) / (v41 + (Math.abs(v13) + v45) + v42 * (1 + Math.abs(-v10)));
    change[0] = -v32;
    change[1] = -v33;
    change[2] = 0;
    change[3] = v34;
    error[0] = Math.max(Math.max(0, v43), v46);
}

const project_change = new Float64Array(8);
const project_error = new Float64Array(1);
// Move the state onto the constraints: positions, then velocities.
function project(t, y, p, unmet) {
    const change = project_change;
    const error = project_error;
    correct_velocities(t, y, p, unmet, change, error);
    for (let i = 0; i < 4; i++) {
        y[4 + i] = y[4 + i] + change[i];
    }
    if (error[0] > 0.0001) {
        unmet[0] = 1;
    }
}

const take_step_unmet = new Float64Array(1);
const take_step_k1 = new Float64Array(8);
const take_step_k2 = new Float64Array(8);
const take_step_k3 = new Float64Array(8);
const take_step_k4 = new Float64Array(8);
const take_step_stage = new Float64Array(8);
// One step of the classical Runge-Kutta method, in place.
function take_step(t, y, dt, p) {
    const unmet = take_step_unmet;
    const k1 = take_step_k1;
    const k2 = take_step_k2;
    const k3 = take_step_k3;
    const k4 = take_step_k4;
    const stage = take_step_stage;
    unmet[0] = 0;
    derivative(t, y, p, unmet, k1);
    for (let i = 0; i < 8; i++) {
        stage[i] = y[i] + 0.5 * dt * k1[i];
    }
    const v1 = t + 0.5 * dt;
    derivative(v1, stage, p, unmet, k2);
    for (let i = 0; i < 8; i++) {
        stage[i] = y[i] + 0.5 * dt * k2[i];
    }
    derivative(v1, stage, p, unmet, k3);
    for (let i = 0; i < 8; i++) {
        stage[i] = y[i] + dt * k3[i];
    }
    derivative(t + dt, stage, p, unmet, k4);
    for (let i = 0; i < 8; i++) {
        y[i] = y[i] + dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    }
    project(t + dt, y, p, unmet);
    const is_massless = lacks_inertia(t, y, p, unmet);
    return is_massless ? -2 : (unmet[0] !== 0 ? -2 : 0);
}

// The initial values, as declared.
function declared_state(p, y) {
    y[0] = 0;
    y[1] = 0;
    y[2] = 0;
    y[3] = 0;
    y[4] = 0;
    y[5] = 0;
    y[6] = 1;
    y[7] = 2;
}

// A Newton step, and the residuals before it.
function start_step(t, y, p, unmet, free, change, values, weights, allowed) {
    change[0] = 0;
    change[1] = 0;
    change[2] = 0;
    change[3] = 0;
    change[4] = 0;
    change[5] = 0;
    change[6] = 0;
    change[7] = 0;
    values[0] = 0;
    weights[0] = 1;
    allowed[0] = 0;
    values[1] = 0;
    weights[1] = 1;
    allowed[1] = 0;
}

// A Newton step, and the residuals before it.
function start_step_2(t, y, p, unmet, free, change, values, weights, allowed) {
    const heading = y[2];
    const x_dot = y[4];
    const y_dot = y[5];
    const spin_dot = y[7];
    const r = p[1];
    const v1 = r * spin_dot;
    const cos_heading = Math.cos(heading);
    const v2 = v1 * cos_heading;
    const v3 = x_dot - v2;
    const v4 = r * cos_heading;
    const v5 = v4 * free[7];
    const v6 = free[4] * free[4] + v5 * v5;
    const v7 = 1 / (v6 === 0 ? 1 : 1.0000000000958786 * v6);
    const sin_heading = Math.sin(heading);
    const v8 = r * sin_heading;
    const v9 = v8 * free[7];
    const v10 = v9 * v5;
    const v11 = v10 * v7;
    const v12 = v1 * sin_heading;
    const v13 = y_dot - v12;
    const v14 = free[5] * free[5] + v9 * v9;
    const v15 = 1 / ((v14 === 0 ? 1 : 1.0000000000958786 * v14) - v11 * v10);
    const v16 = (v13 - v11 * v3) * v15;
    const v17 = v3 * v7 - v11 * v16;
    const v18 = free[4] * v17;
    const v19 = v5 * v17 + v9 * v16;
    const v20 = v3 - (free[4] * v18 + v5 * v19);
    const v21 = free[5] * v16;
    const v22 = (v13 - (free[5] * v21 + v9 * v19) - v11 * v20) * v15;
    const v23 = v20 * v7 - v11 * v22;
    const v24 = v18 + free[4] * v23;
    const v25 = v19 + v5 * v23 + v9 * v22;
    const v26 = v3 - (free[4] * v24 + v5 * v25);
    const v27 = v21 + free[5] * v22;
    const v28 = (v13 - (free[5] * v27 + v9 * v25) - v11 * v26) * v15;
    const v29 = v26 * v7 - v11 * v28;
    const v30 = 1 + Math.abs(-v4);
    const v31 = Math.abs(x_dot);
    const v32 = Math.abs(spin_dot);
    const v33 = Math.abs(v1) + (Math.abs(Math.abs(r) * spin_dot) + Math.abs(r * v32));
    const v34 = Math.abs(heading);
    const v35 = Math.abs(v33 * cos_heading) + Math.abs(v1 * (Math.abs(cos_heading) + Math.abs(-v34 * sin_heading)));
    const v36 = Math.abs(y_dot);
    const v37 = Math.max(Math.max(Math.max(0, v31), v36), v32);
    const v38 = 1 + Math.abs(-v8);
    const v39 = Math.abs(v33 * sin_heading) + Math.abs(v1 * (Math.abs(sin_heading) + Math.abs(v34 * cos_heading)));
    change[0] = 0;
    change[1] = 0;
    change[2] = 0;
    change[3] = 0;
    change[4] = -(v24 + free[4] * v29);
    change[5] = -(v27 + free[5] * v28);
    change[6] = 0;
    change[7] = v25 + v5 * v29 + v9 * v28;
    values[0] = v3;
    weights[0] = v30 > 0 ? 1 / v30 : 1;
    allowed[0] = 1.4901161193847656e-08 * (v31 + (Math.abs(v2) + v35) + v37 * v30);
    values[1] = v13;
    weights[1] = v38 > 0 ? 1 / v38 : 1;
    allowed[1] = 1.4901161193847656e-08 * (v36 + (Math.abs(v12) + v39) + v37 * v38);
}

const make_consistent_unmet = new Float64Array(1);
const make_consistent_guess = new Float64Array(8);
const make_consistent_now = new Float64Array(8);
const make_consistent_trial = new Float64Array(8);
const make_consistent_change = new Float64Array(8);
const make_consistent_unused = new Float64Array(8);
const make_consistent_values = new Float64Array(2);
const make_consistent_weights = new Float64Array(2);
const make_consistent_allowed = new Float64Array(2);
const make_consistent_tried_values = new Float64Array(2);
const make_consistent_tried_weights = new Float64Array(2);
const make_consistent_tried_allowed = new Float64Array(2);
const make_consistent_negligible = new Float64Array(2);
const make_consistent_guess_2 = new Float64Array(8);
const make_consistent_now_2 = new Float64Array(8);
const make_consistent_trial_2 = new Float64Array(8);
const make_consistent_change_2 = new Float64Array(8);
const make_consistent_unused_2 = new Float64Array(8);
const make_consistent_values_2 = new Float64Array(2);
const make_consistent_weights_2 = new Float64Array(2);
const make_consistent_allowed_2 = new Float64Array(2);
const make_consistent_tried_values_2 = new Float64Array(2);
const make_consistent_tried_weights_2 = new Float64Array(2);
const make_consistent_tried_allowed_2 = new Float64Array(2);
const make_consistent_negligible_2 = new Float64Array(2);
// Change the free initial values as little as is needed.
function make_consistent(t, y, free, p, missed_positions, missed_velocities) {
    const unmet = make_consistent_unmet;
    const guess = make_consistent_guess;
    const now = make_consistent_now;
    const trial = make_consistent_trial;
    const change = make_consistent_change;
    const unused = make_consistent_unused;
    const values = make_consistent_values;
    const weights = make_consistent_weights;
    const allowed = make_consistent_allowed;
    const tried_values = make_consistent_tried_values;
    const tried_weights = make_consistent_tried_weights;
    const tried_allowed = make_consistent_tried_allowed;
    const negligible = make_consistent_negligible;
    const guess_2 = make_consistent_guess_2;
    const now_2 = make_consistent_now_2;
    const trial_2 = make_consistent_trial_2;
    const change_2 = make_consistent_change_2;
    const unused_2 = make_consistent_unused_2;
    const values_2 = make_consistent_values_2;
    const weights_2 = make_consistent_weights_2;
    const allowed_2 = make_consistent_allowed_2;
    const tried_values_2 = make_consistent_tried_values_2;
    const tried_weights_2 = make_consistent_tried_weights_2;
    const tried_allowed_2 = make_consistent_tried_allowed_2;
    const negligible_2 = make_consistent_negligible_2;
    unmet[0] = 0;
    for (let i = 0; i < 8; i++) {
        guess[i] = y[i];
    }
    let extent = 0;
    for (let i = 0; i < 8; i++) {
        extent = Math.max(extent, Math.abs(y[i]));
    }
    let attempt = 0;
    let nudge = 0;
    let is_met = false;
    while (!is_met && attempt < 10) {
        for (let i = 0; i < 8; i++) {
            now[i] = guess[i] + nudge * free[i] * nudges[i];
        }
        start_step(t, now, p, unmet, free, change, values, weights, allowed);
        // Where every size is zero, a miss passes once it is negligible beside the first.
        for (let i = 0; i < 2; i++) {
            const v1 = Math.abs(values[i]);
            negligible[i] = v1 < Infinity ? 4.930380657631324e-32 * v1 : 0;
        }
        let iteration = 0;
        let improves = true;
        while (improves && iteration < 160) {
            start_step(t, now, p, unmet, free, change, values, weights, allowed);
            let merit = 0;
            for (let i = 0; i < 2; i++) {
                const v2 = values[i] * weights[i];
                merit = merit + v2 * v2;
            }
            let share = 1;
            improves = false;
            iteration = iteration + 1;
            let extent_2 = 0;
            for (let i = 0; i < 8; i++) {
                extent_2 = Math.max(extent_2, Math.abs(change[i]));
            }
            let extent_3 = 0;
            for (let i = 0; i < 8; i++) {
                extent_3 = Math.max(extent_3, Math.abs(now[i]));
            }
            const v3 = extent_3 / extent_2;
            const shortest = 9.313225746154785e-10 * (v3 > 0 ? (v3 < 1 ? v3 : 1) : 1);
            while (!improves && merit > 0 && share > shortest) {
                for (let i = 0; i < 8; i++) {
                    trial[i] = now[i] + share * change[i];
                }
                start_step(t, trial, p, unmet, free, unused, tried_values, tried_weights, tried_allowed);
                let merit_2 = 0;
                for (let i = 0; i < 2; i++) {
                    const v4 = tried_values[i] * weights[i];
                    merit_2 = merit_2 + v4 * v4;
                }
                improves = merit_2 < (1 - 0.1 * share) * merit;
                share = 0.5 * share;
            }
            if (improves) {
                for (let i = 0; i < 8; i++) {
                    now[i] = trial[i];
                }
            }
        }
        start_step(t, now, p, unmet, free, change, values, weights, allowed);
        for (let i = 0; i < 2; i++) {
            values[i] = Math.abs(values[i]) <= allowed[i] + negligible[i] ? 0 : values[i];
        }
        let missed = 0;
        for (let i = 0; i < 2; i++) {
            missed = missed + Math.abs(values[i]);
        }
        is_met = missed === 0;
        if (is_met || attempt === 0) {
            for (let i = 0; i < 8; i++) {
                y[i] = now[i];
            }
            for (let i = 0; i < 2; i++) {
                missed_positions[i] = values[i];
            }
        }
        const v5 = attempt === 0 ? 0.05 * (extent > 0 ? extent : 1) : -1.7 * nudge;
        attempt = attempt + 1;
        nudge = v5;
    }
    for (let i = 0; i < 8; i++) {
        guess_2[i] = y[i];
    }
    let extent_2 = 0;
    for (let i = 0; i < 8; i++) {
        extent_2 = Math.max(extent_2, Math.abs(y[i]));
    }
    let attempt_2 = 0;
    let nudge_2 = 0;
    let is_met_2 = false;
    while (!is_met_2 && attempt_2 < 10) {
        for (let i = 0; i < 8; i++) {
            now_2[i] = guess_2[i] + nudge_2 * free[i] * nudges_2[i];
        }
        start_step_2(t, now_2, p, unmet, free, change_2, values_2, weights_2, allowed_2);
        // Where every size is zero, a miss passes once it is negligible beside the first.
        for (let i = 0; i < 2; i++) {
            const v6 = Math.abs(values_2[i]);
            negligible_2[i] = v6 < Infinity ? 4.930380657631324e-32 * v6 : 0;
        }
        let iteration = 0;
        let improves = true;
        while (improves && iteration < 160) {
            start_step_2(t, now_2, p, unmet, free, change_2, values_2, weights_2, allowed_2);
            let merit = 0;
            for (let i = 0; i < 2; i++) {
                const v7 = values_2[i] * weights_2[i];
                merit = merit + v7 * v7;
            }
            let share = 1;
            improves = false;
            iteration = iteration + 1;
            let extent_3 = 0;
            for (let i = 0; i < 8; i++) {
                extent_3 = Math.max(extent_3, Math.abs(change_2[i]));
            }
            let extent_4 = 0;
            for (let i = 0; i < 8; i++) {
                extent_4 = Math.max(extent_4, Math.abs(now_2[i]));
            }
            const v8 = extent_4 / extent_3;
            const shortest = 9.313225746154785e-10 * (v8 > 0 ? (v8 < 1 ? v8 : 1) : 1);
            while (!improves && merit > 0 && share > shortest) {
                for (let i = 0; i < 8; i++) {
                    trial_2[i] = now_2[i] + share * change_2[i];
                }
                start_step_2(t, trial_2, p, unmet, free, unused_2, tried_values_2, tried_weights_2, tried_allowed_2);
                let merit_2 = 0;
                for (let i = 0; i < 2; i++) {
                    const v9 = tried_values_2[i] * weights_2[i];
                    merit_2 = merit_2 + v9 * v9;
                }
                improves = merit_2 < (1 - 0.1 * share) * merit;
                share = 0.5 * share;
            }
            if (improves) {
                for (let i = 0; i < 8; i++) {
                    now_2[i] = trial_2[i];
                }
            }
        }
        start_step_2(t, now_2, p, unmet, free, change_2, values_2, weights_2, allowed_2);
        for (let i = 0; i < 2; i++) {
            values_2[i] = Math.abs(values_2[i]) <= allowed_2[i] + negligible_2[i] ? 0 : values_2[i];
        }
        let missed = 0;
        for (let i = 0; i < 2; i++) {
            missed = missed + Math.abs(values_2[i]);
        }
        is_met_2 = missed === 0;
        if (is_met_2 || attempt_2 === 0) {
            for (let i = 0; i < 8; i++) {
                y[i] = now_2[i];
            }
            for (let i = 0; i < 2; i++) {
                missed_velocities[i] = values_2[i];
            }
        }
        const v10 = attempt_2 === 0 ? 0.05 * (extent_2 > 0 ? extent_2 : 1) : -1.7 * nudge_2;
        attempt_2 = attempt_2 + 1;
        nudge_2 = v10;
    }
    let missed = 0;
    for (let i = 0; i < 2; i++) {
        missed = missed + Math.abs(missed_positions[i]);
    }
    let missed_2 = 0;
    for (let i = 0; i < 2; i++) {
        missed_2 = missed_2 + Math.abs(missed_velocities[i]);
    }
    return missed + missed_2 === 0;
}

const complete_state_missed_positions = new Float64Array(2);
const complete_state_missed_velocities = new Float64Array(2);
// Solve for any initial values that constraints decide.
function complete_state(t, p, y) {
    const missed_positions = complete_state_missed_positions;
    const missed_velocities = complete_state_missed_velocities;
    const is_met = make_consistent(t, y, free_states, p, missed_positions, missed_velocities);
    return is_met ? 0 : -7;
}

// The outputs.
function compute_outputs(t, y, p, out) {
}

// The points.
function compute_points(t, y, p, out) {
    const x = y[0];
    const y_2 = y[1];
    const heading = y[2];
    const r = p[1];
    const v1 = r * Math.cos(heading);
    const v2 = r * Math.sin(heading);
    out[0] = x - v1;
    out[1] = y_2 - v2;
    out[2] = v1 + x;
    out[3] = v2 + y_2;
}

// Begin a run from the time, state and settings in the record.
function start(run) {
    run.status = 0;
    run.event = 0;
    run.steps = 0;
    run.evaluations = 0;
    run.has_slope = false;
    run.t_start = run.t;
    run.t_new = run.t;
    run.h = 0;
    run.direction = run.t_end < run.t ? -1 : 1;
    run.unmet[0] = 0;
    const v1 = run.dt > 8.881784197001252e-16 * Math.max(Math.abs(run.t), Math.abs(run.t_end));
    if (v1 && Math.abs(run.dt) < Infinity) {
        const v2 = 4.440892098500626e-16 * Math.max(Math.abs(run.t), Math.abs(run.t_end)) / run.dt;
        run.grid_index = 1;
        run.grid_count = -Math.floor(-(Math.abs(run.t_end - run.t) / run.dt - Math.max(1e-09, v2)));
    } else {
        run.status = -8;
    }
    if (!(Math.abs(run.t_end - run.t) < Infinity)) {
        run.status = -8;
    }
    let finite = true;
    for (let i = 0; i < 8; i++) {
        finite = finite && Math.abs(run.y[i]) < Infinity;
    }
    if (!finite) {
        run.status = -1;
    }
    const is_massless = lacks_inertia(run.t, run.y, run.p, run.unmet);
    if (is_massless) {
        run.status = -2;
    }
    if (run.status === 0) {
        run.has_slope = false;
        for (let i = 0; i < 8; i++) {
            run.y_new[i] = run.y[i];
        }
        project(run.t, run.y, run.p, run.unmet);
        let finite_2 = true;
        for (let i = 0; i < 8; i++) {
            finite_2 = finite_2 && Math.abs(run.y[i]) < Infinity;
        }
        if (!finite_2) {
            // Projecting failed, so keep the state from before.
            for (let i = 0; i < 8; i++) {
                run.y[i] = run.y_new[i];
            }
            run.status = -1;
        }
    }
    run.status = run.status === 0 ? (run.t === run.t_end ? 1 : (run.steps >= run.max_steps ? -4 : run.status)) : run.status;
}

const resume_k2 = new Float64Array(8);
const resume_k3 = new Float64Array(8);
const resume_k4 = new Float64Array(8);
const resume_stage = new Float64Array(8);
// Go on until the run ends or the budget is spent.
function resume(run) {
    const k2 = resume_k2;
    const k3 = resume_k3;
    const k4 = resume_k4;
    const stage = resume_stage;
    let work = 0;
    while (run.status === 0 && work < run.budget) {
        work = work + 1;
        if (!run.has_slope) {
            derivative(run.t, run.y, run.p, run.unmet, run.slope);
            run.evaluations = run.evaluations + 1;
            run.has_slope = true;
        }
        run.grid_time = run.grid_index >= run.grid_count ? run.t_end : run.t_start + run.grid_index * (run.direction * run.dt);
        run.t_new = run.grid_time;
        run.has_new_slope = false;
        const v1 = run.t_new - run.t;
        const v2 = run.direction * run.dt;
        const v3 = Math.abs(v1 - v2) <= 4.440892098500626e-16 * (Math.abs(run.t) + Math.abs(run.t_start) + run.dt);
        run.h = v3 ? v2 : v1;
        for (let i = 0; i < 8; i++) {
            stage[i] = run.y[i] + 0.5 * run.h * run.slope[i];
        }
        derivative(run.t + 0.5 * run.h, stage, run.p, run.unmet, k2);
        for (let i = 0; i < 8; i++) {
            stage[i] = run.y[i] + 0.5 * run.h * k2[i];
        }
        derivative(run.t + 0.5 * run.h, stage, run.p, run.unmet, k3);
        for (let i = 0; i < 8; i++) {
            stage[i] = run.y[i] + run.h * k3[i];
        }
        derivative(run.t_new, stage, run.p, run.unmet, k4);
        for (let i = 0; i < 8; i++) {
            run.y_new[i] = run.y[i] + run.h / 6 * (run.slope[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
        }
        run.evaluations = run.evaluations + 3;
        if (run.status === 0) {
            project(run.t_new, run.y_new, run.p, run.unmet);
        }
        let finite = true;
        for (let i = 0; i < 8; i++) {
            finite = finite && Math.abs(run.y_new[i]) < Infinity;
        }
        const failure = run.unmet[0] !== 0 ? -2 : (finite ? 0 : -1);
        run.status = failure;
        if (run.status === 0) {
            for (let i = 0; i < 8; i++) {
                run.y[i] = run.y_new[i];
            }
            run.t = run.t_new;
            run.steps = run.steps + 1;
            run.has_slope = run.has_new_slope;
            if (run.has_new_slope) {
                for (let i = 0; i < 8; i++) {
                    run.slope[i] = run.slope_new[i];
                }
            }
            run.grid_index = run.grid_index + (run.t === run.grid_time ? 1 : 0);
            run.status = run.status === 0 ? (run.t === run.t_end ? 1 : (run.steps >= run.max_steps ? -4 : run.status)) : run.status;
        }
    }
}

// Arguments and failures.

const FAILURES = new Map([
    [-1, "the state is no longer finite"],
    [-2, "the mass matrix is singular, or the constraints cannot be met"],
    [-3, "the step size vanished"],
    [-4, "the run took too many steps"],
    [-5, "events accumulate"],
    [-6, "several contacts or switches interact in a way that is not solved"],
    [-7, "the initial state breaks a constraint or a gap"],
    [-8, "times must be finite, and dt positive and not lost in their rounding"],
]);
const PARAM_INDEX = new Map(DEFAULTS.map(([name], i) => [name, i]));
const DEFAULT_VALUES = Float64Array.from(DEFAULTS, ([, value]) => value ?? NaN);
const loadedParams = new Float64Array(DEFAULTS.length);
const loadedState = new Float64Array(STATES.length);

// All that a run remembers between steps.
const run = {
    t: 0,
    y: new Float64Array(8),
    p: new Float64Array(4),
    t_end: 0,
    dt: 0,
    status: 0,
    event: 0,
    steps: 0,
    evaluations: 0,
    t_start: 0,
    direction: 0,
    h: 0,
    t_new: 0,
    y_new: new Float64Array(8),
    slope: new Float64Array(8),
    slope_new: new Float64Array(8),
    has_slope: false,
    has_new_slope: false,
    unmet: new Float64Array(1),
    max_steps: 0,
    budget: 0,
    term1: new Float64Array(8),
    term2: new Float64Array(8),
    term3: new Float64Array(8),
    grid_index: 0,
    grid_count: 0,
    grid_time: 0,
};

function parameters(params) {
    for (let i = 0; i < loadedParams.length; i++) loadedParams[i] = DEFAULT_VALUES[i];
    for (const name in params) {
        if (!PARAM_INDEX.has(name)) throw new RangeError(`Unknown parameter "${name}".`);
        loadedParams[PARAM_INDEX.get(name)] = params[name] ?? NaN;
    }
    for (let i = 0; i < loadedParams.length; i++) {
        if (!Number.isFinite(loadedParams[i])) {
            throw new RangeError(`The parameter "${DEFAULTS[i][0]}" needs a finite value in params.`);
        }
    }
    return loadedParams;
}

function load(y) {
    if (y.length !== STATES.length) throw new RangeError(`A state must hold ${STATES.join(", ")}.`);
    for (let i = 0; i < loadedState.length; i++) loadedState[i] = y[i];
    return loadedState;
}

function initialAt(t, params, overrides) {
    const y = new Float64Array(STATES.length);
    declared_state(parameters(params), y);
    for (const name in overrides) {
        if (!STATES.includes(name)) throw new RangeError(`Unknown state "${name}".`);
        y[STATES.indexOf(name)] = overrides[name];
    }
    check(complete_state(t, parameters(params), y), t);
    return y;
}

function begin(t, y, t1, dt, params, budget) {
    Object.assign(run, { t, t_end: t1, dt: dt ?? 0, budget, max_steps: 10000000000 });
    run.y.set(load(y));
    run.p.set(parameters(params));
    start(run);
}

// A failure's Error has the time `t` that was reached, and the `trajectory` so far.
function check(status, t, trajectory) {
    if (status >= 0) return;
    const error = new Error(`At t = ${Number(t.toPrecision(9))}, ${FAILURES.get(status)}.`);
    throw Object.assign(error, { t, status, trajectory });
}
