/**
 * Model bouncing_ball, exported by modelc. Export it again rather than edit it.
 *
 *     y'' = -g
 *
 * States:     y, y_dot
 * Parameters: m = 1, g = 9.81, e = 0.8
 * Events:     floor
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       0 operations in the right-hand side
 *
 *     import { initial, step, simulate } from "./bouncing_ball.js";
 *     const { t, y } = simulate(10, { dt: 0.01 });
 *     const state = initial();
 *     step(0, state, 0.01, undefined, state);  // in place, allocating nothing
 *
 * @typedef {Object<string, number>} Params Overrides for PARAMS.
 */

const DEFAULTS = [["m", 1.0], ["g", 9.81], ["e", 0.8]];

export const STATES = Object.freeze(["y", "y_dot"]);
export const PARAMS = Object.freeze(Object.fromEntries(DEFAULTS));
export const OUTPUTS = Object.freeze([]);
export const EVENTS = Object.freeze(["floor"]);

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

const POINTS = [["left", 2], ["right", 2], ["ball", 2]];

/**
 * The position of each point of the drawing, by name.
 * @param {number} t
 * @param {ArrayLike<number>} y
 * @param {Params} [params]
 * @returns {Object<string, number[]>}
 */
export function points(t, y, params) {
    const values = new Array(6);
    compute_points(t, load(y), parameters(params), values);
    return Object.fromEntries(POINTS.map(([name, size]) => [name, values.splice(0, size)]));
}

// The model and its method.

const free_states = new Float64Array([
    0, 1
]);

// The right-hand side, dy/dt.
function derivative(t, y, p, dydt) {
    const y_dot = y[1];
    const g = p[1];
    dydt[0] = y_dot;
    dydt[1] = -g;
}

// dy/dt. Returns 0, or a failure.
function evaluate_rhs(t, y, p, dydt) {
    derivative(t, y, p, dydt);
    return 0;
}

const take_step_k1 = new Float64Array(2);
const take_step_k2 = new Float64Array(2);
const take_step_k3 = new Float64Array(2);
const take_step_k4 = new Float64Array(2);
const take_step_stage = new Float64Array(2);
// One step of the classical Runge-Kutta method, in place.
function take_step(t, y, dt, p) {
    const k1 = take_step_k1;
    const k2 = take_step_k2;
    const k3 = take_step_k3;
    const k4 = take_step_k4;
    const stage = take_step_stage;
    derivative(t, y, p, k1);
    for (let i = 0; i < 2; i++) {
        stage[i] = y[i] + 0.5 * dt * k1[i];
    }
    const v1 = t + 0.5 * dt;
    derivative(v1, stage, p, k2);
    for (let i = 0; i < 2; i++) {
        stage[i] = y[i] + 0.5 * dt * k2[i];
    }
    derivative(v1, stage, p, k3);
    for (let i = 0; i < 2; i++) {
        stage[i] = y[i] + dt * k3[i];
    }
    derivative(t + dt, stage, p, k4);
    for (let i = 0; i < 2; i++) {
        y[i] = y[i] + dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    }
    return 0;
}

// The initial values, as declared.
function declared_state(p, y) {
    y[0] = 1;
    y[1] = 0;
}

// Each gap that is negative.
function overlaps(t, y, p, gaps) {
    const y_2 = y[0];
    const y_dot = y[1];
    const v1 = Math.abs(y_2);
    const v2 = 1.4901161193847656e-08 * v1 + 1000 * (2.220446049250313e-16 * (v1 + Math.abs(y_dot)) + 1e-30);
    gaps[0] = y_2 >= -v2 ? 0 : y_2;
}

// Change the free initial values as little as meets the constraints.
function assemble(t, y, free, p, gaps) {
    overlaps(t, y, p, gaps);
    let misses = 0;
    for (let i = 0; i < 1; i++) {
        misses = misses + Math.abs(gaps[i]);
    }
    return misses === 0;
}

const complete_state_gaps = new Float64Array(1);
// Solve for the initial values that constraints decide, if any.
function complete_state(t, p, y) {
    const gaps = complete_state_gaps;
    const is_met = assemble(t, y, free_states, p, gaps);
    return is_met ? 0 : -7;
}

// The outputs.
function compute_outputs(t, y, p, out) {
}

// The points.
function compute_points(t, y, p, out) {
    const y_2 = y[0];
    out[0] = -0.5;
    out[1] = 0;
    out[2] = 0.5;
    out[3] = 0;
    out[4] = 0;
    out[5] = y_2;
}

// Each guard's value, slope and size.
function guards(t, y, dydt, p, value, slope, noise) {
    const y_2 = y[0];
    value[0] = y_2;
    slope[0] = dydt[0];
    noise[0] = Math.abs(y_2);
}

// dy/dt, then the multipliers and the guards' rates.
function motion(t, y, p, mode, dydt) {
    const y_dot = y[1];
    const m = p[0];
    const g = p[1];
    const rests = mode[1] !== 0;
    const v1 = rests ? 1 : 0;
    const v2 = 1 / m;
    const v3 = v1 * v2;
    const v4 = rests ? y_dot : 0;
    const v5 = v1 * v3;
    const v6 = 1 / (v5 === 0 ? 1 : 1.0000000000958786 * v5);
    const v7 = v3 * (v4 * v6);
    const v8 = v7 + v3 * ((v4 - v1 * v7) * v6);
    const v9 = g * m * v2;
    const v10 = rests ? -v9 : 0;
    const v11 = v10 * v6;
    const v12 = v3 * v11;
    const v13 = (v10 - v1 * v12) * v6;
    const v14 = v12 + v3 * v13;
    const v15 = (v10 - v1 * v14) * v6;
    dydt[0] = y_dot - (v8 + v3 * ((v4 - v1 * v8) * v6));
    dydt[1] = -(v9 + (v14 + v3 * v15));
    dydt[2] = -(v11 + v13 + v15);
    dydt[3] = -(v9 + (v14 + v3 * v15));
    const v16 = m === 0 ? 0 : (m < 0 ? -1 : 1);
    mode[0] = v16 === mode[0] || mode[0] === 2 ? v16 : 0;
}

// Each gap's speed, its size, and the restitution.
function gap_speeds(t, y, p, mode, speeds) {
    const y_dot = y[1];
    const e = p[2];
    speeds[0] = y_dot;
    speeds[1] = Math.abs(y_dot);
    speeds[2] = e;
}

// A Newton step, then the relative error before it.
function correct_positions(t, y, p, mode, size, change) {
    const y_2 = y[0];
    const m = p[0];
    const rests = mode[1] !== 0;
    const v1 = rests ? 1 : 0;
    const v2 = v1 * (1 / m);
    const v3 = rests ? y_2 : 0;
    const v4 = v1 * v2;
    const v5 = 1 / (v4 === 0 ? 1 : 1.0000000000958786 * v4);
    const v6 = v2 * (v3 * v5);
    const v7 = v6 + v2 * ((v3 - v1 * v6) * v5);
    const v8 = Math.abs(v3);
    change[0] = -(v7 + v2 * ((v3 - v1 * v7) * v5));
    change[1] = 0;
    change[2] = Math.max(0, v3 === 0 ? 0 : v8 / (v8 + Math.abs(rests ? Math.abs(y_2) : 0) + size));
}

// The change that meets them, then the relative error left.
function correct_velocities(t, y, p, mode, change) {
    const y_dot = y[1];
    const m = p[0];
    const rests = mode[1] !== 0;
    const v1 = rests ? 1 : 0;
    const v2 = v1 * (1 / m);
    const v3 = rests ? y_dot : 0;
    const v4 = v1 * v2;
    const v5 = 1 / (v4 === 0 ? 1 : 1.0000000000958786 * v4);
    const v6 = v2 * (v3 * v5);
    const v7 = v6 + v2 * ((v3 - v1 * v6) * v5);
    change[0] = 0;
    change[1] = -(v7 + v2 * ((v3 - v1 * v7) * v5));
    change[2] = 0;
}

const project_change = new Float64Array(3);
// Move the state onto the constraints: positions, then velocities.
function project(t, y, p, mode) {
    const change = project_change;
    let size = 0;
    for (let i = 0; i < 1; i++) {
        size = Math.max(size, Math.abs(y[i]));
    }
    let count = 0;
    let error = Infinity;
    while ((count < 2 || error > 2.220446049250313e-14) && count < 12) {
        correct_positions(t, y, p, mode, size, change);
        for (let i = 0; i < 2; i++) {
            y[i] = y[i] + change[i];
        }
        count = count + 1;
        error = change[2];
    }
    if (error > 1.4901161193847656e-08) {
        mode[0] = 0;
    }
    correct_velocities(t, y, p, mode, change);
    for (let i = 0; i < 2; i++) {
        y[i] = y[i] + change[i];
    }
}

const settle_value = new Float64Array(1);
const settle_slope = new Float64Array(1);
const settle_noise = new Float64Array(1);
const settle_observed = new Float64Array(4);
const settle_is_near = new Float64Array(1);
const settle_speeds = new Float64Array(3);
const settle_plastic = new Float64Array(2);
// Resolve impacts, and choose the mode of each contact and switch.
function settle(run) {
    const value = settle_value;
    const slope = settle_slope;
    const noise = settle_noise;
    const observed = settle_observed;
    const is_near = settle_is_near;
    const speeds = settle_speeds;
    const plastic = settle_plastic;
    for (let i = 0; i < 4; i++) {
        observed[i] = 0;
    }
    guards(run.t, run.y, observed, run.p, value, slope, noise);
    motion(run.t, run.y, run.p, run.mode, observed);
    guards(run.t, run.y, observed, run.p, value, slope, noise);
    for (let i = 0; i < 1; i++) {
        const v1 = 2.220446049250313e-16 * Math.max(Math.abs(run.t), Math.abs(run.t_new)) * Math.abs(slope[i]);
        const v2 = 8 * (2.220446049250313e-16 * noise[i] + v1);
        run.band[i] = Math.max(run.band[i], v2 < Infinity ? v2 : 0);
    }
    for (let i = 0; i < 1; i++) {
        run.freed_until[i] = run.t;
    }
    for (let i = 0; i < 1; i++) {
        run.band[i] = Math.max(run.band[i], -value[i]) + 1e-30;
        is_near[i] = value[i] <= run.band[i] ? 1 : 0;
    }
    let again = true;
    let rounds = 0;
    let fastest = 0;
    for (let i = 0; i < 1; i++) {
        run.struck[i] = 0;
    }
    gap_speeds(run.t, run.y, run.p, run.mode, speeds);
    while (again && rounds < 20000) {
        again = false;
        rounds = rounds + 1;
        for (let c = 0; c < 1; c++) {
            const closing = -run.direction * speeds[c];
            if (is_near[c] !== 0 && closing > 2.220446049250313e-13 * (speeds[1 + c] + fastest)) {
                again = true;
                fastest = Math.max(fastest, closing);
                run.struck[c] = Math.max(run.struck[c], closing);
                for (let i = 0; i < 2; i++) {
                    plastic[i] = run.y[i];
                }
                run.mode[1 + c] = 1;
                project(run.t, plastic, run.p, run.mode);
                run.mode[1 + c] = 0;
                for (let i = 0; i < 2; i++) {
                    run.y[i] = plastic[i] + (i >= 1 ? speeds[2 + c] : 0) * (plastic[i] - run.y[i]);
                }
                gap_speeds(run.t, run.y, run.p, run.mode, speeds);
            }
        }
    }
    if (again) {
        run.status = -6;
    }
    for (let c = 0; c < 1; c++) {
        speeds[1 + c] = 2.220446049250313e-13 * (speeds[1 + c] + fastest);
    }
    motion(run.t, run.y, run.p, run.mode, observed);
    guards(run.t, run.y, observed, run.p, value, slope, noise);
    let changed = true;
    let sweeps = 0;
    let strongest = 0;
    while (changed && sweeps < 10) {
        changed = false;
        sweeps = sweeps + 1;
        for (let c = 0; c < 1; c++) {
            if (is_near[c] !== 0) {
                const before = run.mode[1 + c];
                run.mode[1 + c] = 0;
                motion(run.t, run.y, run.p, run.mode, observed);
                const pressing = -observed[3 + c];
                const v3 = Math.abs(pressing);
                strongest = Math.max(strongest, v3);
                const negligible = 128 * v3 * run.band[c] + speeds[1 + c] * speeds[1 + c];
                const v4 = 2.220446049250313e-13 * strongest;
                const v5 = (pressing > v4 || (pressing >= -v4 && run.direction * speeds[c] < 0)) && negligible >= speeds[c] * speeds[c];
                run.mode[1 + c] = v5 ? 1 : 0;
                changed = changed || run.mode[1 + c] !== before;
                run.freed_until[c] = run.t + (pressing < 0 ? 1.5 * run.direction * run.dt : 0);
                if (negligible >= run.struck[c] * run.struck[c]) {
                    run.struck[c] = 0;
                }
            }
        }
    }
    if (changed) {
        run.status = -6;
    }
    if (run.status >= 0) {
        project(run.t, run.y, run.p, run.mode);
    }
}

const derivative_2_observed = new Float64Array(4);
// The right-hand side, dy/dt.
function derivative_2(t, y, p, mode, dydt) {
    const observed = derivative_2_observed;
    motion(t, y, p, mode, observed);
    for (let i = 0; i < 2; i++) {
        dydt[i] = observed[i];
    }
}

const measure_now = new Float64Array(4);
const measure_soon = new Float64Array(4);
const measure_ahead = new Float64Array(2);
// The values, slopes and sizes of what is being watched.
function measure(run, time, y, dydt, value, slope, noise) {
    const now = measure_now;
    const soon = measure_soon;
    const ahead = measure_ahead;
    guards(time, y, dydt, run.p, value, slope, noise);
    if (run.direction * time < run.direction * run.freed_until[0]) {
        value[0] = 1;
        slope[0] = 0;
    }
    if (run.mode[1] !== 0) {
        const v1 = 1.4901161193847656e-08 * Math.min(Math.abs(run.t_end - run.t_start), run.events_piece);
        const v2 = run.direction * Math.max(v1, 3.552713678800501e-15 * Math.abs(time));
        const v3 = time + v2;
        const later = run.direction * run.t_end < run.direction * v3 ? time - v2 : v3;
        for (let i = 0; i < 2; i++) {
            ahead[i] = y[i] + (later - time) * dydt[i];
        }
        motion(time, y, run.p, run.mode, now);
        motion(later, ahead, run.p, run.mode, soon);
        if (run.mode[1] !== 0) {
            value[0] = now[2];
            slope[0] = (soon[2] - now[2]) / (later - time);
            noise[0] = Math.abs(now[2]);
        }
    }
}

// Begin to watch the guards from a new state.
function restart(run) {
    if (!(run.fired[0] !== 0)) {
        for (let i = 0; i < 2; i++) {
            run.before_event[i] = run.y[i];
        }
    }
    settle(run);
    run.fired[0] = run.struck[0] > 0 ? 1 : 0;
    derivative_2(run.t, run.y, run.p, run.mode, run.slope);
    measure(run, run.t, run.y, run.slope, run.events_value, run.events_slope, run.events_noise);
    run.events_time = run.t;
    run.events_piece = Infinity;
    for (let i = 0; i < 1; i++) {
        let side = 1;
        if (i >= 1) {
            side = run.mode[1 + i - 1];
        }
        const v1 = 1.7763568394002505e-15 * run.events_noise[i];
        run.events_low[i] = side < 0 ? -Infinity : Math.min(run.events_value[i], 0) - v1;
        run.events_high[i] = side > 0 ? Infinity : Math.max(run.events_value[i], 0) + v1;
        run.band[i] = 0;
    }
    if (run.mode[1] !== 0) {
        run.events_low[0] = Math.min(run.events_value[0], 0) - 3.666852862501036e-11 * Math.abs(run.events_value[0]);
    }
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
    run.direction = run.t_end < run.t ? -1 : 1;
    for (let i = 0; i < 2; i++) {
        run.mode[i] = 0;
    }
    run.mode[0] = 2;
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
    for (let i = 0; i < 2; i++) {
        finite = finite && Math.abs(run.y[i]) < Infinity;
    }
    if (!finite) {
        run.status = -1;
    }
    for (let i = 0; i < 1; i++) {
        run.side[i] = 0;
    }
    for (let i = 0; i < 1; i++) {
        run.came_from[i] = 0;
    }
    for (let i = 0; i < 1; i++) {
        run.fired[i] = 0;
    }
    for (let i = 0; i < 1; i++) {
        run.band[i] = 0;
    }
    run.stalls = 0;
    run.chatter = 0;
    run.events_piece = Infinity;
    run.is_scanning = false;
    if (run.status === 0) {
        run.has_slope = false;
        for (let i = 1; i < 2; i++) {
            run.mode[i] = 0;
        }
        restart(run);
        for (let number = 0; number < 1; number++) {
            if (run.fired[number] !== 0) {
                run.fired[number] = 0;
            }
        }
    }
    run.status = run.status === 0 ? (run.t === run.t_end ? 1 : (run.steps >= run.max_steps ? -4 : 0)) : run.status;
}

// Prepare to interpolate within the step just taken.
function fit_interpolant(run) {
    derivative_2(run.t_new, run.y_new, run.p, run.mode, run.slope_new);
    run.evaluations = run.evaluations + 1;
    run.has_new_slope = true;
    for (let i = 0; i < 2; i++) {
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
    const theta = (time - run.t) * inverse;
    for (let i = 0; i < 2; i++) {
        const v1 = 1 - theta;
        const v2 = run.term2[i] + theta * run.term3[i];
        const v3 = run.term1[i] + v1 * v2;
        y[i] = run.y[i] + theta * v3;
        dydt[i] = (v3 + theta * (v1 * run.term3[i] - v2)) * inverse;
    }
    if (time === run.t_new) {
        for (let i = 0; i < 2; i++) {
            y[i] = run.y_new[i];
        }
    }
}

const probe_y = new Float64Array(2);
const probe_dydt = new Float64Array(2);
// What is being watched, at a time within the step.
function probe(run, time, value, slope, noise) {
    const y = probe_y;
    const dydt = probe_dydt;
    interpolate(run, time, y, dydt);
    measure(run, time, y, dydt, value, slope, noise);
}

const scan_events_value = new Float64Array(1);
const scan_events_slope = new Float64Array(1);
const scan_events_noise = new Float64Array(1);
const scan_events_middle = new Float64Array(1);
const scan_events_middle_slope = new Float64Array(1);
const scan_events_middle_noise = new Float64Array(1);
// Look ahead until a guard leaves its interval.
function scan_events(run, until) {
    const value = scan_events_value;
    const slope = scan_events_slope;
    const noise = scan_events_noise;
    const middle = scan_events_middle;
    const middle_slope = scan_events_middle_slope;
    const middle_noise = scan_events_middle_noise;
    let stop = until;
    const began = run.events_time;
    let found = false;
    let pieces = 0;
    let reach = Infinity;
    let caution = 0.001;
    let coarseness = 1;
    while (!found && run.direction * run.events_time < run.direction * stop && pieces < 500) {
        const v1 = Math.max(Math.abs(run.events_time), Math.abs(run.t)) + 2.220446049250313e-13 * Math.abs(run.t_new - run.t);
        const finest = 2.220446049250313e-16 * coarseness * v1 + 2.2250738585072014e-308 + run.events_grain;
        const length = Math.min(Math.max(Math.min(run.events_piece, reach), finest), Math.abs(stop - run.events_time));
        const end = length >= Math.abs(stop - run.events_time) ? stop : run.events_time + run.direction * length;
        const width = end - run.events_time;
        probe(run, end, value, slope, noise);
        probe(run, run.events_time + 0.41421356237309515 * width, middle, middle_slope, middle_noise);
        let is_clear = true;
        let share = 2;
        for (let i = 0; i < 1; i++) {
            const v2 = Math.min(Math.abs(run.events_value[i] - run.events_low[i]), Math.abs(run.events_value[i] - run.events_high[i]));
            const v3 = run.events_value[i] + 0.3333333333333333 * (width * run.events_slope[i]);
            const v4 = value[i] - run.events_value[i];
            const v5 = v2 + Math.abs(v3 - run.events_value[i]) <= 1e-06 * Math.abs(v4);
            const v6 = middle[i] + 0.3 * v4;
            const v7 = value[i] - 0.3333333333333333 * (width * slope[i]);
            const v8 = 0.2010101267766692 * run.events_value[i] + 0.4264068711928514 * v3 + 0.30151519016500405 * v7;
            const v9 = 4 * Math.abs(middle[i] - (v8 + 0.0710678118654753 * value[i])) - 3.552713678800501e-15 * (noise[i] + Math.abs(run.events_value[i]));
            const v10 = Math.min(v3, v7) - v9 < run.events_low[i] || Math.max(v3, v7) + v9 > run.events_high[i];
            const v11 = run.events_value[i] === run.events_value[i];
            const v12 = middle[i] === middle[i];
            const v13 = value[i] === value[i];
            const v14 = (v5 && (v6 < run.events_low[i] || v6 > run.events_high[i])) || (!v5 && v10) || ((v11 || v12 || v13) && !(v11 && v12 && v13));
            const v15 = value[i] < run.events_low[i];
            const v16 = v15 || value[i] > run.events_high[i];
            const v17 = ((v15 ? run.events_low[i] : run.events_high[i]) - run.events_value[i]) / v4;
            const v18 = Math.min(share, v5 ? 0.5 : (v17 > 0 ? Math.min(Math.max(v17, 1e-06), 1) : 0.001));
            is_clear = is_clear && !v14 && !v16;
            share = v16 ? v18 : share;
        }
        const crosses = share <= 1;
        pieces = pieces + 1;
        if (is_clear || length <= finest) {
            run.events_clear_until = run.events_time;
            run.events_time = end;
            found = crosses;
            reach = Infinity;
            caution = 0.001;
            run.events_piece = Math.max(run.events_piece, 2 * length);
            coarseness = is_clear ? 1 : 2 * coarseness;
            run.events_grain = length > 1000 * run.events_grain ? 0 : run.events_grain;
            for (let i = 0; i < 1; i++) {
                run.events_value[i] = value[i];
            }
            for (let i = 0; i < 1; i++) {
                run.events_slope[i] = slope[i];
            }
            for (let i = 0; i < 1; i++) {
                run.events_noise[i] = noise[i];
            }
        } else {
            if (crosses) {
                // Aim just short of the crossing, and shorter each time that this fails.
                stop = end;
                reach = length * share * (1 - caution);
                caution = Math.min(8 * caution, 0.5);
            } else {
                run.events_piece = 0.5 * length;
            }
        }
    }
    const v19 = pieces === 500 && Math.abs(run.events_time - began) / 500 < 1e-07 * Math.abs(run.h);
    run.events_crawls = v19 ? run.events_crawls + 1 : 0;
    if (run.events_crawls > 50) {
        // A guard that is all rounding error holds it to a crawl.
        run.events_grain = Math.min(4 * (Math.abs(run.events_time - began) / 500), 1e-07 * Math.abs(run.h));
    }
    return found;
}

const handle_events_dydt = new Float64Array(2);
const handle_events_after = new Float64Array(2);
const handle_events_value = new Float64Array(1);
const handle_events_slope = new Float64Array(1);
const handle_events_noise = new Float64Array(1);
// Fire the events at the time found; true if that ends the step.
function handle_events(run) {
    const dydt = handle_events_dydt;
    const after = handle_events_after;
    const value = handle_events_value;
    const slope = handle_events_slope;
    const noise = handle_events_noise;
    interpolate(run, run.events_time, run.before_event, dydt);
    project(run.events_time, run.before_event, run.p, run.mode);
    for (let i = 0; i < 2; i++) {
        after[i] = run.before_event[i];
    }
    let interrupts = run.events_value[0] < run.events_low[0] || run.events_value[0] > run.events_high[0];
    const step_end = run.t_new;
    run.t_new = run.events_time;
    if (interrupts || !(run.status === 0)) {
        guards(run.events_time, run.before_event, dydt, run.p, value, slope, noise);
        for (let i = 0; i < 1; i++) {
            const v1 = run.events_value[i] < run.events_low[i] || run.events_value[i] > run.events_high[i];
            const v2 = 2.220446049250313e-16 * Math.max(Math.abs(run.t), Math.abs(run.t_new)) * Math.abs(slope[i]);
            const v3 = 8 * (2.220446049250313e-16 * noise[i] + v2);
            run.band[i] = (v1 ? 2 * Math.abs(value[i]) : 0) + (v3 < Infinity ? v3 : 0);
        }
        run.band[0] = run.band[0] + (run.mode[1] !== 0 ? 2 * Math.abs(value[0]) : 0);
        const progress = Math.abs(run.t_new - run.t);
        const v4 = Math.abs(run.h);
        const v5 = 2.220446049250313e-16 * Math.max(Math.abs(run.t), Math.abs(run.t_new)) + 4.930380657631324e-32 * v4;
        run.stalls = progress <= 1000 * v5 ? run.stalls + 1 : 0;
        run.chatter = progress <= 2e-07 * v4 ? run.chatter + 1 : 0;
        run.events_grain = 0;
        if (run.stalls > 200 || run.chatter > 300000) {
            run.status = -5;
        }
        let finite = true;
        for (let i = 0; i < 2; i++) {
            finite = finite && Math.abs(after[i]) < Infinity;
        }
        if (!finite) {
            run.status = -1;
            for (let i = 0; i < 2; i++) {
                after[i] = run.before_event[i];
            }
        }
        for (let i = 0; i < 2; i++) {
            run.y_new[i] = after[i];
        }
        interrupts = true;
    } else {
        run.t_new = step_end;
    }
    return interrupts;
}

const resume_k2 = new Float64Array(2);
const resume_k3 = new Float64Array(2);
const resume_k4 = new Float64Array(2);
const resume_stage = new Float64Array(2);
// Go on until the run ends or the budget is spent.
function resume(run) {
    const k2 = resume_k2;
    const k3 = resume_k3;
    const k4 = resume_k4;
    const stage = resume_stage;
    let work = 0;
    while (run.status === 0 && work < run.budget) {
        work = work + 1;
        if (!run.is_scanning) {
            if (!run.has_slope) {
                derivative_2(run.t, run.y, run.p, run.mode, run.slope);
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
            for (let i = 0; i < 2; i++) {
                stage[i] = run.y[i] + 0.5 * run.h * run.slope[i];
            }
            derivative_2(run.t + 0.5 * run.h, stage, run.p, run.mode, k2);
            for (let i = 0; i < 2; i++) {
                stage[i] = run.y[i] + 0.5 * run.h * k2[i];
            }
            derivative_2(run.t + 0.5 * run.h, stage, run.p, run.mode, k3);
            for (let i = 0; i < 2; i++) {
                stage[i] = run.y[i] + run.h * k3[i];
            }
            derivative_2(run.t_new, stage, run.p, run.mode, k4);
            for (let i = 0; i < 2; i++) {
                run.y_new[i] = run.y[i] + run.h / 6 * (run.slope[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
            }
            run.evaluations = run.evaluations + 3;
            if (run.status === 0) {
                project(run.t_new, run.y_new, run.p, run.mode);
            }
            let finite = true;
            for (let i = 0; i < 2; i++) {
                finite = finite && Math.abs(run.y_new[i]) < Infinity;
            }
            const trouble = run.mode[0] !== 0 ? (finite ? 0 : -1) : -2;
            run.status = trouble;
            run.is_scanning = run.status === 0;
            if (run.is_scanning) {
                fit_interpolant(run);
            }
        }
        if (run.is_scanning) {
            const found = scan_events(run, run.t_new);
            let interrupted = false;
            if (found || run.events_time === run.t_end) {
                const ends_step = handle_events(run);
                interrupted = ends_step;
                if (!interrupted) {
                    for (let number = 0; number < 1; number++) {
                        if (run.fired[number] !== 0) {
                            run.fired[number] = 0;
                        }
                    }
                }
            }
            if (interrupted || run.events_time === run.t_new) {
                run.is_scanning = false;
                for (let i = 0; i < 2; i++) {
                    run.y[i] = run.y_new[i];
                }
                run.t = run.t_new;
                run.steps = run.steps + 1;
                run.has_slope = run.has_new_slope;
                if (run.has_new_slope) {
                    for (let i = 0; i < 2; i++) {
                        run.slope[i] = run.slope_new[i];
                    }
                }
                run.grid_index = run.grid_index + (run.t === run.grid_time ? 1 : 0);
                if (interrupted) {
                    run.has_slope = false;
                    for (let i = 1; i < 2; i++) {
                        run.mode[i] = 0;
                    }
                    restart(run);
                    for (let number = 0; number < 1; number++) {
                        if (run.fired[number] !== 0) {
                            run.fired[number] = 0;
                        }
                    }
                }
                run.status = run.status === 0 ? (run.t === run.t_end ? 1 : (run.steps >= run.max_steps ? -4 : 0)) : run.status;
            }
        }
    }
    if (run.status === -1) {
        // Not every method evaluates the start of a step, where the cause may lie.
        derivative_2(run.t, run.y, run.p, run.mode, run.slope);
        if (!(run.mode[0] !== 0)) {
            run.status = -2;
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
    y: new Float64Array(2),
    p: new Float64Array(3),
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
    y_new: new Float64Array(2),
    slope: new Float64Array(2),
    slope_new: new Float64Array(2),
    has_slope: false,
    has_new_slope: false,
    mode: new Float64Array(2),
    max_steps: 0,
    budget: 0,
    term1: new Float64Array(2),
    term2: new Float64Array(2),
    term3: new Float64Array(2),
    grid_index: 0,
    grid_count: 0,
    grid_time: 0,
    band: new Float64Array(1),
    struck: new Float64Array(1),
    freed_until: new Float64Array(1),
    events_time: 0,
    events_clear_until: 0,
    events_piece: 0,
    events_crawls: 0,
    events_grain: 0,
    events_value: new Float64Array(1),
    events_slope: new Float64Array(1),
    events_noise: new Float64Array(1),
    events_low: new Float64Array(1),
    events_high: new Float64Array(1),
    side: new Float64Array(1),
    came_from: new Float64Array(1),
    fired: new Float64Array(1),
    before_event: new Float64Array(2),
    stalls: 0,
    chatter: 0,
    is_scanning: false,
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
