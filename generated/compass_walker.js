/**
 * Model compass_walker, exported by modelc. Export it again rather than edit it.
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
 *
 *     const { t, y } = simulate(10, { dt: 0.01 }), state = initial();
 *     step(0, state, 0.01, undefined, state);  // in place, allocating nothing
 *
 * @typedef {Object<string, number>} Params Overrides for PARAMS.
 * @typedef {ArrayLike<number>} State
 */

const DEFAULTS = [["gamma", 0.009]];
export const STATES = Object.freeze(["theta", "phi", "theta_dot", "phi_dot", "s"]);
export const PARAMS = Object.freeze(Object.fromEntries(DEFAULTS));
export const OUTPUTS = Object.freeze([]);
export const EVENTS = Object.freeze(["strike", "fall"]);
const OK = 0, DONE = 1, STOPPED = 2, NONFINITE = -1, TOO_MANY_STEPS = -4, TOO_MANY_EVENTS = -5,
    BAD_ARGUMENT = -8;
const zeros = (size) => new Float64Array(size);

const tape = new Float64Array([
    0, 1, 1, 2, 1, 1, 0, 1, 2, 2, 2, 0
]);

const root_slots = new Float64Array([
    1, 2
]);

// The right-hand side, dy/dt.
function derivative(y, p, dydt) {
    const theta = y[0], phi = y[1], theta_dot = y[2], phi_dot = y[3], gamma = p[0];
    const gamma_minus_theta = gamma - theta;
    const sin_gamma_minus_theta = Math.sin(gamma_minus_theta);
    const v1 = sin_gamma_minus_theta - (theta_dot * theta_dot - Math.cos(gamma_minus_theta)) * Math.sin(phi);
    dydt[0] = theta_dot;
    dydt[1] = phi_dot;
    dydt[2] = -sin_gamma_minus_theta;
    dydt[3] = -v1;
    dydt[4] = 0;
}

function evaluate_rhs(t, y, p, dydt) {
    derivative(y, p, dydt);
    return OK;
}

const method_step_arrays = { k2: zeros(5), k3: zeros(5), k4: zeros(5), stage: zeros(5) };
// One step of the classical Runge-Kutta method, in place.
function method_step(y, dt, p, k1) {
    const { k2, k3, k4, stage } = method_step_arrays;
    for (let i = 0; i < 5; i++) stage[i] = y[i] + 0.5 * dt * k1[i];
    derivative(stage, p, k2);
    for (let i = 0; i < 5; i++) stage[i] = y[i] + 0.5 * dt * k2[i];
    derivative(stage, p, k3);
    for (let i = 0; i < 5; i++) stage[i] = y[i] + dt * k3[i];
    derivative(stage, p, k4);
    for (let i = 0; i < 5; i++) y[i] = y[i] + dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
}

const take_step_arrays = { k1: zeros(5) };
function take_step(t, y, dt, p) {
    const { k1 } = take_step_arrays;
    derivative(y, p, k1);
    method_step(y, dt, p, k1);
    return OK;
}

// The initial values, as declared.
function declared_state(p, y) {
    const gamma = p[0];
    const v1 = pow(gamma, 0.3333333333333333);
    const v2 = 1.941912 * v1 - 0.541674 * gamma;
    const v3 = 1.345974644911 * gamma - 1.0148461240680002 * v1;
    y[0] = 0.970956 * v1 - 0.270837 * gamma;
    y[1] = v2;
    y[2] = v3;
    y[3] = (1 - Math.cos(v2)) * v3;
    y[4] = 0;
}

function compute_points(t, y, p, out) {
    const theta = y[0], phi = y[1], s = y[4], gamma = p[0];
    const cos_gamma = Math.cos(gamma);
    const sin_gamma = Math.sin(gamma);
    const cos_theta = Math.cos(theta);
    const phi_minus_theta = phi - theta;
    const v1 = cos_theta - Math.cos(phi_minus_theta);
    const sin_theta = Math.sin(theta);
    const v2 = s - (Math.sin(phi_minus_theta) + sin_theta);
    const s_minus_sin_theta = s - sin_theta;
    out[0] = cos_gamma * s;
    out[1] = -sin_gamma * s;
    out[2] = sin_gamma * v1 + cos_gamma * v2;
    out[3] = cos_gamma * v1 - sin_gamma * v2;
    out[4] = cos_gamma * s_minus_sin_theta + sin_gamma * cos_theta;
    out[5] = cos_gamma * cos_theta - sin_gamma * s_minus_sin_theta;
}

// Each guard's value, slope and size.
function measure_crossing(y, dydt, value, slope, size) {
    const theta = y[0], phi = y[1];
    const v1 = 2 * theta;
    const cos_theta = Math.cos(theta);
    const sin_theta = Math.sin(theta);
    const abs_theta = Math.abs(theta);
    value[0] = phi - v1;
    value[1] = cos_theta;
    slope[0] = dydt[1] - 2 * dydt[0];
    slope[1] = -dydt[0] * sin_theta;
    size[0] = Math.abs(phi) + (Math.abs(v1) + Math.abs(2 * abs_theta));
    size[1] = Math.abs(cos_theta) + Math.abs(-abs_theta * sin_theta);
}

// Each guard, or for one that is held, the load that holds it.
function watch(y, dydt, crossing_value, crossing_slope, crossing_size) {
    measure_crossing(y, dydt, crossing_value, crossing_slope, crossing_size);
}

// Settle the modes at a new state, and watch the guards from there.
function restart(run) {
    derivative(run.y, run.p, run.slope);
    watch(run.y, run.slope, run.crossing_value, run.crossing_slope, run.crossing_size);
    run.events_time = run.elapsed;
    run.events_piece = Infinity;
    for (let i = 0; i < 2; i++) {
        const v1 = 2.220446049250313e-16 * Math.max(Math.abs(run.elapsed), Math.abs(run.t_new)) * Math.abs(run.crossing_slope[i]);
        const v2 = 8 * (2.220446049250313e-16 * run.crossing_size[i] + v1);
        run.crossing_band[i] = Math.max(run.crossing_band[i], v2 < Infinity ? v2 : 0);
        const v3 = Math.abs(run.crossing_value[i]) <= run.crossing_band[i] && run.crossing_side[i] * run.crossing_value[i] <= 0;
        run.crossing_side[i] = v3 || run.crossing_value[i] !== run.crossing_value[i] ? 0 : Math.sign(run.crossing_value[i]);
        const v4 = Math.abs(run.crossing_value[i]) <= run.crossing_band[i] && run.crossing_side[i] * run.crossing_value[i] <= 0;
        const v5 = Math.abs(run.crossing_heading[i]) > 1 && run.crossing_heading[i] * (run.direction * run.crossing_slope[i]) < 0;
        run.crossing_heading[i] = v4 ? (v5 ? -(run.chatter > 0 ? 1 : 0) : 1) * Math.sign(run.crossing_heading[i]) : 0;
        const v6 = run.crossing_side[i] > 0;
        const v7 = run.crossing_side[i] < 0;
        run.crossing_low[i] = v6 ? 2.2250738585072014e-308 : (v7 ? -Infinity : -run.crossing_band[i]);
        run.crossing_high[i] = v7 ? -2.2250738585072014e-308 : (v6 ? Infinity : run.crossing_band[i]);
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
    for (let i = 0; i < 5; i++) finite = finite && Math.abs(run.y[i]) < Infinity;
    if (!finite) run.status = NONFINITE;
    for (let i = 0; i < 2; i++) run.crossing_band[i] = 0;
    for (let i = 0; i < 2; i++) run.crossing_side[i] = 0;
    for (let i = 0; i < 2; i++) run.crossing_heading[i] = 0;
    for (let i = 0; i < 2; i++) run.fired[i] = 0;
    run.events_piece = Infinity;
    if (run.status === OK) {
        run.has_slope = false;
        restart(run);
        for (let number = 0; number < 2; number++) {
            if (run.fired[number] !== 0) run.fired[number] = 0;
        }
    }
    if (run.status === OK) run.status = run.elapsed === run.last_elapsed ? DONE : OK;
}

// Prepare to interpolate within the step just taken.
function fit_interpolant(run) {
    derivative(run.y_new, run.p, run.slope_new);
    run.has_new_slope = true;
    for (let i = 0; i < 5; i++) {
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
    for (let i = 0; i < 5; i++) {
        const v1 = 1 - theta;
        const v2 = run.term2[i] + theta * run.term3[i];
        const v3 = run.term1[i] + v1 * v2;
        y[i] = run.y[i] + theta * v3;
        dydt[i] = (v3 + theta * (v1 * run.term3[i] - v2)) * inverse;
    }
    if (time === run.t_new) {
        for (let i = 0; i < 5; i++) y[i] = run.y_new[i];
    }
}

const probe_arrays = { y: zeros(5), dydt: zeros(5) };
// What is watched, at a time within the step.
function probe(run, time, crossing_value, crossing_slope, crossing_size) {
    const { y, dydt } = probe_arrays;
    interpolate(run, time, y, dydt);
    watch(y, dydt, crossing_value, crossing_slope, crossing_size);
}

// What bounds on the guards need to know of one instant.
function operands_crossing(y, dydt, out) {
    const theta = y[0];
    out[0] = theta;
    out[1] = dydt[0];
}

// What bounds on the guards need to know of one instant.
function inputs_crossing(y, dydt, out) {
    const theta = y[0], phi = y[1];
    out[0] = phi;
    out[1] = 2;
    out[2] = theta;
    out[3] = dydt[1];
    out[4] = 0;
    out[5] = dydt[0];
}

const bound_crossing_arrays = { first: zeros(3), first_rate: zeros(3), last: zeros(3),
    last_rate: zeros(3), middle: zeros(3), low_2: zeros(3), high_2: zeros(3), doubt_2: zeros(3),
    size: zeros(3) };
// Bound some expressions over a step, from their inputs at its ends.
function bound_crossing(h, start_2, end, low, high, doubt) {
    const { first, first_rate, last, last_rate, middle, low_2, high_2, doubt_2,
        size } = bound_crossing_arrays;
    for (let i = 0; i < 3; i++) {
        const v1 = h * (0.14213562373095048 * start_2[3 + i] - 0.10050506338833469 * end[3 + i]);
        const v2 = start_2[i] + 0.3725830020304794 * (end[i] - start_2[i]) + v1;
        const v3 = h / 3;
        const v4 = start_2[i] + v3 * start_2[3 + i];
        const v5 = end[i] - v3 * end[3 + i];
        const v6 = 4 * Math.abs(v2 - v2);
        const v7 = v6 > 0 ? v6 : 0;
        const v8 = (v4 < v5 ? v4 : v5) - v7;
        const v9 = end[i] < start_2[i] ? end[i] : start_2[i];
        const v10 = (v4 > v5 ? v4 : v5) + v7;
        const v11 = end[i] > start_2[i] ? end[i] : start_2[i];
        first[i] = start_2[i];
        first_rate[i] = start_2[3 + i];
        last[i] = end[i];
        last_rate[i] = end[3 + i];
        middle[i] = v2;
        low_2[i] = v8 < v9 ? v8 : v9;
        high_2[i] = v10 > v11 ? v10 : v11;
        doubt_2[i] = 0;
        size[i] = Math.abs(start_2[i]);
    }
    for (let k = 0; k < 3; k++) {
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
            const a_low_minus_b_high = a_low - b_high;
            const a_high_minus_b_low = a_high - b_low;
            const v25 = a_doubt > 0 ? a_doubt : 0;
            const v26 = v25 + (b_doubt > 0 ? b_doubt : 0);
            const v27 = a_high_minus_b_low - a_low_minus_b_high;
            const v28 = v27 > 0 ? v27 : 0;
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
        if (code === 2) {
            const cos_a_first = Math.cos(a_first);
            const sin_a_first = Math.sin(a_first);
            const v29 = a_doubt > 0 ? a_doubt : 0;
            const a_high_minus_a_low = a_high - a_low;
            const v30 = v29 + ((a_high_minus_a_low > 0 ? a_high_minus_a_low : 0) > 2 ? 2 : 0);
            new_first = cos_a_first;
            new_first_rate = -a_first_rate * sin_a_first;
            new_last = Math.cos(a_last);
            new_last_rate = -a_last_rate * Math.sin(a_last);
            new_middle = Math.cos(a_middle);
            new_low = -1; new_high = 1;
            new_doubt = v30 < 2 ? v30 : 2;
            new_size = Math.abs(cos_a_first) + Math.abs(-a_size * sin_a_first);
        }
        const v31 = h / 3;
        const v32 = new_first + v31 * new_first_rate;
        const v33 = new_last - v31 * new_last_rate;
        const v34 = h * (0.14213562373095048 * new_first_rate - 0.10050506338833469 * new_last_rate);
        const v35 = Math.abs(new_middle - (new_first + 0.3725830020304794 * (new_last - new_first) + v34));
        const v36 = 4 * v35;
        const v37 = v36 > 0 ? v36 : 0;
        const v38 = (v32 < v33 ? v32 : v33) - v37;
        const v39 = new_last < new_first ? new_last : new_first;
        const v40 = (v38 < v39 ? v38 : v39) - new_doubt;
        const v41 = (v32 > v33 ? v32 : v33) + v37;
        const v42 = new_last > new_first ? new_last : new_first;
        const v43 = (v41 > v42 ? v41 : v42) + new_doubt;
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
    for (let i = 0; i < 2; i++) {
        low[i] = low_2[root_slots[i]];
        high[i] = high_2[root_slots[i]];
        doubt[i] = doubt_2[root_slots[i]];
    }
}

const scan_events_arrays = { end_value: zeros(2), end_slope: zeros(2), end_size: zeros(2),
    middle_value: zeros(2), middle_slope: zeros(2), middle_size: zeros(2), y: zeros(5),
    dydt: zeros(5), y_2: zeros(5), dydt_2: zeros(5), y_3: zeros(5), dydt_3: zeros(5),
    operands: zeros(2), operands_2: zeros(2), operands_3: zeros(2), inputs: zeros(6),
    inputs_2: zeros(6), low: zeros(2), high: zeros(2), doubt: zeros(2) };
// Look ahead until a guard leaves its interval.
function scan_events(run, until) {
    const { end_value, end_slope, end_size, middle_value, middle_slope, middle_size, y, dydt,
        y_2, dydt_2, y_3, dydt_3, operands, operands_2, operands_3, inputs, inputs_2, low, high,
        doubt } = scan_events_arrays;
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
        probe(run, end, end_value, end_slope, end_size);
        probe(run, run.events_time + 0.41421356237309515 * width, middle_value, middle_slope, middle_size);
        let is_clear = true;
        let share = 2;
        for (let i = 0; i < 2; i++) {
            const v2 = Math.min(Math.abs(run.crossing_value[i] - run.crossing_low[i]), Math.abs(run.crossing_value[i] - run.crossing_high[i]));
            const v3 = run.crossing_value[i] + 0.3333333333333333 * (width * run.crossing_slope[i]);
            const v4 = end_value[i] - run.crossing_value[i];
            const v5 = v2 + Math.abs(v3 - run.crossing_value[i]) <= 1e-06 * Math.abs(v4);
            const v6 = middle_value[i] + 0.3 * v4;
            const v7 = end_value[i] - 0.3333333333333333 * (width * end_slope[i]);
            const v8 = 0.14213562373095048 * run.crossing_slope[i] - 0.10050506338833469 * end_slope[i];
            const v9 = middle_value[i] - (run.crossing_value[i] + 0.3725830020304794 * v4 + width * v8);
            const v10 = 4 * Math.abs(v9) - 3.552713678800501e-15 * (end_size[i] + Math.abs(run.crossing_value[i]));
            const v11 = Math.min(v3, v7) - v10 < run.crossing_low[i] || Math.max(v3, v7) + v10 > run.crossing_high[i];
            const v12 = (v5 && (v6 < run.crossing_low[i] || v6 > run.crossing_high[i])) || (!v5 && v11);
            const v13 = run.crossing_value[i] === run.crossing_value[i];
            const v14 = middle_value[i] === middle_value[i];
            const v15 = end_value[i] === end_value[i];
            const v16 = end_value[i] < run.crossing_low[i];
            const v17 = v16 || end_value[i] > run.crossing_high[i];
            const v18 = ((v16 ? run.crossing_low[i] : run.crossing_high[i]) - run.crossing_value[i]) / v4;
            const v19 = Math.min(share, v5 ? 0.5 : (v18 > 0 ? Math.min(Math.max(v18, 1e-06), 1) : 0.001));
            is_clear = is_clear && !(v12 || ((v13 || v14 || v15) && !(v13 && v14 && v15))) && !v17;
            share = v17 ? v19 : share;
        }
        if (is_clear) {
            interpolate(run, run.events_time, y, dydt);
            interpolate(run, end, y_2, dydt_2);
            interpolate(run, run.events_time + 0.41421356237309515 * width, y_3, dydt_3);
            let strays = false;
            const width_2 = end - run.events_time;
            operands_crossing(y, dydt, operands);
            operands_crossing(y_2, dydt_2, operands_2);
            operands_crossing(y_3, dydt_3, operands_3);
            const v20 = width_2 / 3;
            const v21 = operands[0] + v20 * operands[1];
            const v22 = operands_2[0] - v20 * operands_2[1];
            const v23 = width_2 * (0.14213562373095048 * operands[1] - 0.10050506338833469 * operands_2[1]);
            const v24 = operands_3[0] - (operands[0] + 0.3725830020304794 * (operands_2[0] - operands[0]) + v23);
            const v25 = 4 * Math.abs(v24);
            const v26 = v25 > 0 ? v25 : 0;
            const v27 = (v21 > v22 ? v21 : v22) + v26;
            const v28 = operands_2[0] > operands[0] ? operands_2[0] : operands[0];
            const v29 = (v21 < v22 ? v21 : v22) - v26;
            const v30 = operands_2[0] < operands[0] ? operands_2[0] : operands[0];
            const v31 = (v27 > v28 ? v27 : v28) - (v29 < v30 ? v29 : v30);
            if ((v31 > 0 ? v31 : 0) > 2) {
                inputs_crossing(y, dydt, inputs);
                inputs_crossing(y_2, dydt_2, inputs_2);
                bound_crossing(width_2, inputs, inputs_2, low, high, doubt);
                for (let i = 0; i < 2; i++) {
                    const v32 = low[i] < run.crossing_low[i] || low[i] > run.crossing_high[i] || (high[i] < run.crossing_low[i] || high[i] > run.crossing_high[i]);
                    strays = strays || (doubt[i] > 0 && v32);
                }
            }
            is_clear = !strays;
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
            for (let i = 0; i < 2; i++) run.crossing_value[i] = end_value[i];
            for (let i = 0; i < 2; i++) run.crossing_slope[i] = end_slope[i];
            for (let i = 0; i < 2; i++) run.crossing_size[i] = end_size[i];
            if (bracket < Infinity && length > finest) {
                // Near a crossing, Newton's method converges faster than the secant.
                let soonest = Infinity;
                for (let i = 0; i < 2; i++) {
                    const v33 = run.direction * run.crossing_slope[i];
                    const v34 = (v33 < 0 ? run.crossing_low[i] : run.crossing_high[i]) - run.crossing_value[i];
                    const v35 = v34 / v33;
                    soonest = v35 >= 0 && soonest > v35 ? v35 : soonest;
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
    const v36 = pieces === 500 && Math.abs(run.events_time - began) / 500 < 1e-07 * Math.abs(run.h);
    run.events_slow_scans = v36 ? run.events_slow_scans + 1 : 0;
    if (run.events_slow_scans > 50) {
        // No piece of a guard that is all rounding is clear, so force longer ones.
        run.events_least_piece = Math.min(4 * (Math.abs(run.events_time - began) / 500), 1e-07 * Math.abs(run.h));
    }
    return found;
}

// Whether an event may fire.
function condition(y) {
    const theta = y[0];
    return theta < -0.05;
}

// The changes that an event makes to the state.
function reset(y, after) {
    const theta = y[0], theta_dot = y[2], s = y[4];
    const v1 = 2 * theta;
    const v2 = Math.cos(v1);
    after[0] = -theta;
    after[1] = -v1;
    after[2] = theta_dot * v2;
    after[3] = (1 - v2) * theta_dot * v2;
    after[4] = s - 2 * Math.sin(theta);
}

const handle_events_arrays = { dydt: zeros(5), after: zeros(5), earlier_value: zeros(2),
    earlier_slope: zeros(2), earlier_size: zeros(2), earlier_value_2: zeros(2),
    earlier_slope_2: zeros(2), earlier_size_2: zeros(2) };
// Fire the events found; true if that ends the step.
function handle_events(run) {
    const { dydt, after, earlier_value, earlier_slope, earlier_size, earlier_value_2,
        earlier_slope_2, earlier_size_2 } = handle_events_arrays;
    interpolate(run, run.events_time, run.before_event, dydt);
    for (let i = 0; i < 5; i++) after[i] = run.before_event[i];
    let ends_step = false;
    const step_end = run.t_new;
    run.t_new = run.events_time;
    const is_allowed = condition(run.before_event);
    const side = run.crossing_side[0];
    const v1 = 2.220446049250313e-16 * Math.max(Math.abs(run.elapsed), Math.abs(run.t_new)) * Math.abs(run.crossing_slope[0]);
    const v2 = 8 * (2.220446049250313e-16 * run.crossing_size[0] + v1);
    const near = v2 < Infinity ? v2 : 0;
    const v3 = run.crossing_value[0] < run.crossing_low[0] || run.crossing_value[0] > run.crossing_high[0];
    const v4 = near >= Math.abs(run.crossing_value[0]) && side * run.direction * run.crossing_slope[0] < 0;
    const crosses = side !== 0 && (v3 || v4);
    const fires = crosses && side <= 0 && is_allowed;
    if (crosses) {
        let is_pole = false;
        if (side * run.direction * run.crossing_slope[0] > 0) {
            // It changed sign against its slope: by rounding, or through a pole.
            measure_crossing(run.y, run.slope, earlier_value, earlier_slope, earlier_size);
            const v5 = 2.220446049250313e-16 * Math.max(Math.abs(run.elapsed), Math.abs(run.t_new)) * Math.abs(earlier_slope[0]);
            const v6 = 8 * (2.220446049250313e-16 * earlier_size[0] + v5);
            is_pole = Math.abs(run.crossing_value[0]) > Math.abs(earlier_value[0]) + 1000 * (v6 < Infinity ? v6 : 0);
        }
        const v7 = Math.abs(run.crossing_value[0]);
        const v8 = v7 <= 4 * near + 2.2250738585072014e-308 && !is_pole;
        run.crossing_side[0] = v8 ? 0 : -side;
        run.crossing_band[0] = (v8 ? 2 * v7 : 0) + (is_pole ? 0 : near);
        run.crossing_heading[0] = fires && side * run.direction * run.crossing_slope[0] !== 0 ? 2 * side : 0;
    } else {
        if (run.crossing_value[0] < run.crossing_low[0] || run.crossing_value[0] > run.crossing_high[0]) {
            const v9 = run.crossing_heading[0] * run.crossing_value[0] < 0 && run.crossing_heading[0] <= 0;
            if (v9 && is_allowed) {
                // It came out on the wrong side, so it turned within rounding: Zeno's limit.
                run.status = TOO_MANY_EVENTS;
                run.event = 1;
            }
            run.crossing_side[0] = Math.sign(run.crossing_value[0]);
            run.crossing_heading[0] = 0; run.crossing_band[0] = 0;
        }
    }
    const v10 = run.crossing_side[0] > 0;
    const v11 = run.crossing_side[0] < 0;
    run.crossing_low[0] = v10 ? 2.2250738585072014e-308 : (v11 ? -Infinity : -run.crossing_band[0]);
    run.crossing_high[0] = v11 ? -2.2250738585072014e-308 : (v10 ? Infinity : run.crossing_band[0]);
    if (fires) {
        run.fired[0] = 1;
        reset(run.before_event, after);
        ends_step = true;
    }
    const side_2 = run.crossing_side[1];
    const v12 = 2.220446049250313e-16 * Math.max(Math.abs(run.elapsed), Math.abs(run.t_new)) * Math.abs(run.crossing_slope[1]);
    const v13 = 8 * (2.220446049250313e-16 * run.crossing_size[1] + v12);
    const near_2 = v13 < Infinity ? v13 : 0;
    const v14 = run.crossing_value[1] < run.crossing_low[1] || run.crossing_value[1] > run.crossing_high[1];
    const v15 = near_2 >= Math.abs(run.crossing_value[1]) && side_2 * run.direction * run.crossing_slope[1] < 0;
    const crosses_2 = side_2 !== 0 && (v14 || v15);
    const fires_2 = crosses_2;
    if (crosses_2) {
        let is_pole = false;
        if (side_2 * run.direction * run.crossing_slope[1] > 0) {
            // It changed sign against its slope: by rounding, or through a pole.
            measure_crossing(run.y, run.slope, earlier_value_2, earlier_slope_2, earlier_size_2);
            const v16 = 2.220446049250313e-16 * Math.max(Math.abs(run.elapsed), Math.abs(run.t_new)) * Math.abs(earlier_slope_2[1]);
            const v17 = 8 * (2.220446049250313e-16 * earlier_size_2[1] + v16);
            is_pole = Math.abs(run.crossing_value[1]) > Math.abs(earlier_value_2[1]) + 1000 * (v17 < Infinity ? v17 : 0);
        }
        const v18 = Math.abs(run.crossing_value[1]);
        const v19 = v18 <= 4 * near_2 + 2.2250738585072014e-308 && !is_pole;
        run.crossing_side[1] = v19 ? 0 : -side_2;
        run.crossing_band[1] = (v19 ? 2 * v18 : 0) + (is_pole ? 0 : near_2);
        run.crossing_heading[1] = 0;
    } else {
        if (run.crossing_value[1] < run.crossing_low[1] || run.crossing_value[1] > run.crossing_high[1]) {
            if (run.crossing_heading[1] * run.crossing_value[1] < 0) {
                // It came out on the wrong side, so it turned within rounding: Zeno's limit.
                run.status = TOO_MANY_EVENTS;
                run.event = 2;
            }
            run.crossing_side[1] = Math.sign(run.crossing_value[1]);
            run.crossing_heading[1] = 0; run.crossing_band[1] = 0;
        }
    }
    const v20 = run.crossing_side[1] > 0;
    const v21 = run.crossing_side[1] < 0;
    run.crossing_low[1] = v20 ? 2.2250738585072014e-308 : (v21 ? -Infinity : -run.crossing_band[1]);
    run.crossing_high[1] = v21 ? -2.2250738585072014e-308 : (v20 ? Infinity : run.crossing_band[1]);
    if (fires_2) {
        run.fired[1] = 1;
        if (run.status === OK) {
            run.status = STOPPED;
            run.event = 2;
        }
    }
    if (ends_step || !(run.status === OK)) {
        const progress = Math.abs(run.t_new - run.last_event);
        run.last_event = run.t_new;
        const v22 = 2.220446049250313e-16 * Math.max(Math.abs(run.elapsed), Math.abs(run.t_new)) + 4.930380657631324e-32 * Math.abs(run.h);
        run.stalls = progress <= 1000 * v22 ? run.stalls + 1 : 0;
        run.chatter = progress <= 2e-07 * Math.abs(run.h) ? run.chatter + 1 : 0;
        run.events_least_piece = 0;
        if (run.stalls > 200 || run.chatter > 300000) run.status = TOO_MANY_EVENTS;
        let finite = true;
        for (let i = 0; i < 5; i++) finite = finite && Math.abs(after[i]) < Infinity;
        if (!finite) {
            run.status = NONFINITE;
            for (let i = 0; i < 5; i++) after[i] = run.before_event[i];
        }
        for (let i = 0; i < 5; i++) run.y_new[i] = after[i];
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
            derivative(run.y, run.p, run.slope);
            run.has_slope = true;
        }
        run.grid_time = run.grid_index >= run.grid_count ? run.last_elapsed : run.t_start + run.grid_index * (run.direction * run.dt);
        run.t_new = run.grid_time;
        run.has_new_slope = false;
        const whole = run.direction * run.dt;
        const span = run.t_new - run.elapsed;
        const rounding = 4.440892098500626e-16 * (Math.abs(run.elapsed) + Math.abs(run.t_start) + run.dt);
        run.h = rounding >= Math.abs(span - whole) ? whole : span;
        for (let i = 0; i < 5; i++) run.y_new[i] = run.y[i];
        method_step(run.y_new, run.h, run.p, run.slope);
        let finite = true;
        for (let i = 0; i < 5; i++) finite = finite && Math.abs(run.y_new[i]) < Infinity;
        run.status = finite ? OK : NONFINITE;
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
                for (let number = 0; number < 2; number++) {
                    if (run.fired[number] !== 0) run.fired[number] = 0;
                }
            }
        }
        if (interrupted || run.events_time === run.t_new) {
            run.is_scanning = false;
            for (let i = 0; i < 5; i++) run.y[i] = run.y_new[i];
            run.elapsed = run.t_new;
            run.steps = run.steps + 1;
            run.has_slope = run.has_new_slope;
            if (run.has_new_slope) {
                for (let i = 0; i < 5; i++) run.slope[i] = run.slope_new[i];
            }
            run.grid_index = run.grid_index + (run.elapsed === run.grid_time ? 1 : 0);
            if (interrupted) run.lap_effort = run.lap_effort + 8;
            if (interrupted) {
                run.has_slope = false;
                restart(run);
                for (let number = 0; number < 2; number++) {
                    if (run.fired[number] !== 0) run.fired[number] = 0;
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
    if (run.status === OK && run.lap_effort >= 927643) {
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

// As in C, where a power of 1, and -1 to an infinite power, is 1.
function pow(base, exponent) {
    return base === 1 || (base === -1 && Math.abs(exponent) === Infinity) ? 1 : base ** exponent;
}

/** The initial state, with any `overrides` by state name.
 * @type {(params?: Params, overrides?: Object<string, number>) => Float64Array} */
export function initial(params, overrides) {
    const y = zeros(STATES.length);
    declared_state(parameters(params), y);
    for (const name in overrides) {
        if (!STATES.includes(name)) throw new RangeError(`Unknown state "${name}".`);
        y[STATES.indexOf(name)] = overrides[name];
    }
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
    const run = begin(t0, y0 ?? initial(params), t1, dt, params);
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
    const sizes = [["standing", 2], ["swinging", 2], ["hip", 2]], values = new Array(6);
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
        direction: 0, h: 0, t_new: 0, y_new: zeros(5), slope: zeros(5), slope_new: zeros(5),
        has_slope: false, has_new_slope: false, stops: 0, lap_effort: 0, slow_laps: 0,
        lap_began: 0, lap_ground: 0, lap_steps: 0, lap_stops: 0, term1: zeros(5),
        term2: zeros(5), term3: zeros(5), grid_index: 0, grid_count: 0, grid_time: 0,
        fired: zeros(2), before_event: zeros(5), crossing_value: zeros(2),
        crossing_slope: zeros(2), crossing_size: zeros(2), crossing_low: zeros(2),
        crossing_high: zeros(2), crossing_band: zeros(2), crossing_side: zeros(2),
        crossing_heading: zeros(2), events_time: 0, events_piece: 0, events_slow_scans: 0,
        events_least_piece: 0, stalls: 0, chatter: 0, last_event: 0, is_scanning: false };
    start(run);
    return run;
}

// A failure's Error has the time `t` that was reached, and the `trajectory` so far.
function check(status, t, trajectory) {
    if (status >= OK) return;
    const message = {
        [NONFINITE]: "the state is no longer finite",
        [TOO_MANY_STEPS]: "the run took too many steps",
        [TOO_MANY_EVENTS]: "events accumulate",
        [BAD_ARGUMENT]: "times must be finite, and dt positive and not lost in their rounding",
    }[status];
    throw Object.assign(new Error(`At t = ${+t.toPrecision(9)}, ${message}.`), { t, status, trajectory });
}
