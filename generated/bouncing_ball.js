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

// Whether a mass is zero.
function lacks_inertia(t, y, p) {
    const m = p[0];
    return m === 0;
}

// dy/dt. Returns 0, or a failure.
function evaluate_rhs(t, y, p, dydt) {
    derivative(t, y, p, dydt);
    const is_massless = lacks_inertia(t, y, p);
    return is_massless ? -2 : 0;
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
    const is_massless = lacks_inertia(t, y, p);
    return is_massless ? -2 : 0;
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
    const v2 = -(1.4901161193847656e-08 * v1 + 2.220446049250313e-13 * (v1 + Math.abs(y_dot)));
    gaps[0] = y_2 >= v2 ? 0 : y_2;
}

// Change the free initial values as little as is needed.
function make_consistent(t, y, free, p, missed_gaps) {
    overlaps(t, y, p, missed_gaps);
    let missed = 0;
    for (let i = 0; i < 1; i++) {
        missed = missed + Math.abs(missed_gaps[i]);
    }
    return missed === 0;
}

const complete_state_missed_gaps = new Float64Array(1);
// Solve for any initial values that constraints decide.
function complete_state(t, p, y) {
    const missed_gaps = complete_state_missed_gaps;
    const is_met = make_consistent(t, y, free_states, p, missed_gaps);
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

// Whether a mass is zero.
function lacks_inertia_2(t, y, p, unmet, resting) {
    const m = p[0];
    return m === 0;
}

// dy/dt, the multipliers, and the rates of the guards.
function motion(t, y, p, unmet, resting, dydt, forces, gap_accelerations) {
    const y_dot = y[1];
    const m = p[0];
    const g = p[1];
    const resting0 = resting[0];
    const v1 = resting0 !== 0;
    const v2 = v1 ? 1 : 0;
    const v3 = 1 / m;
    const v4 = v2 * v3;
    const v5 = v1 ? y_dot : 0;
    const v6 = v2 * v4;
    const v7 = 1 / (v6 === 0 ? 1 : 1.0000000000958786 * v6);
    const v8 = v4 * (v5 * v7);
    const v9 = v8 + v4 * ((v5 - v2 * v8) * v7);
    const v10 = g * m * v3;
    const v11 = v1 ? -v10 : 0;
    const v12 = v11 * v7;
    const v13 = v4 * v12;
    const v14 = (v11 - v2 * v13) * v7;
    const v15 = v13 + v4 * v14;
    const v16 = (v11 - v2 * v15) * v7;
    dydt[0] = y_dot - (v9 + v4 * ((v5 - v2 * v9) * v7));
    dydt[1] = -(v10 + (v15 + v4 * v16));
    forces[0] = -(v12 + v14 + v16);
    gap_accelerations[0] = -(v10 + (v15 + v4 * v16));
}

const derivative_2_forces = new Float64Array(1);
const derivative_2_gap_accelerations = new Float64Array(1);
// The right-hand side, dy/dt.
function derivative_2(t, y, p, unmet, resting, dydt) {
    const forces = derivative_2_forces;
    const gap_accelerations = derivative_2_gap_accelerations;
    motion(t, y, p, unmet, resting, dydt, forces, gap_accelerations);
}

// Each guard's value, slope and size.
function measure_gap(t, y, dydt, p, value, slope, size) {
    const y_2 = y[0];
    value[0] = y_2;
    slope[0] = dydt[0];
    size[0] = Math.abs(y_2);
}

// Each gap's speed, its size, and the restitution.
function approach(t, y, p, unmet, resting, speed, size, restitution) {
    const y_dot = y[1];
    const e = p[2];
    speed[0] = y_dot;
    size[0] = Math.abs(y_dot);
    restitution[0] = e;
}

// A Newton step, and the relative error before it.
function correct_positions(t, y, p, unmet, resting, size, change, error) {
    const y_2 = y[0];
    const m = p[0];
    const resting0 = resting[0];
    const v1 = resting0 !== 0;
    const v2 = v1 ? 1 : 0;
    const v3 = v2 * (1 / m);
    const v4 = v1 ? y_2 : 0;
    const v5 = v1 ? v4 : 0;
    const v6 = v2 * v3;
    const v7 = 1 / (v6 === 0 ? 1 : 1.0000000000958786 * v6);
    const v8 = v3 * (v5 * v7);
    const v9 = v8 + v3 * ((v5 - v2 * v8) * v7);
    const v10 = Math.abs(v4);
    change[0] = -(v9 + v3 * ((v5 - v2 * v9) * v7));
    error[0] = Math.max(0, v4 === 0 ? 0 : v10 / (v10 + Math.abs(v1 ? Math.abs(y_2) : 0) + size));
}

// Their change, and the relative error after it.
function correct_velocities(t, y, p, unmet, resting, change, error) {
    const y_dot = y[1];
    const m = p[0];
    const resting0 = resting[0];
    const v1 = resting0 !== 0;
    const v2 = v1 ? 1 : 0;
    const v3 = v2 * (1 / m);
    const v4 = v1 ? y_dot : 0;
    const v5 = v2 * v3;
    const v6 = 1 / (v5 === 0 ? 1 : 1.0000000000958786 * v5);
    const v7 = v3 * (v4 * v6);
    const v8 = v7 + v3 * ((v4 - v2 * v7) * v6);
    change[0] = -(v8 + v3 * ((v4 - v2 * v8) * v6));
    error[0] = 0;
}

const project_change = new Float64Array(2);
const project_error = new Float64Array(1);
// Move the state onto the constraints: positions, then velocities.
function project(t, y, p, unmet, resting) {
    const change = project_change;
    const error = project_error;
    let size = 0;
    for (let i = 0; i < 1; i++) {
        size = Math.max(size, Math.abs(y[i]));
    }
    let count = 0;
    error[0] = Infinity;
    while ((count < 2 || error[0] > 2.220446049250313e-14) && count < 12) {
        correct_positions(t, y, p, unmet, resting, size, change, error);
        for (let i = 0; i < 1; i++) {
            y[i] = y[i] + change[i];
        }
        count = count + 1;
    }
    if (error[0] > 1.4901161193847656e-08) {
        unmet[0] = 1;
    }
    correct_velocities(t, y, p, unmet, resting, change, error);
    for (let i = 0; i < 1; i++) {
        y[1 + i] = y[1 + i] + change[i];
    }
}

const settle_on_gap = new Float64Array(1);
const settle_plastic = new Float64Array(2);
const settle_dydt = new Float64Array(2);
const settle_forces = new Float64Array(1);
const settle_gap_accelerations = new Float64Array(1);
// Resolve impacts, and choose the mode of each contact and switch.
function settle(run) {
    const on_gap = settle_on_gap;
    const plastic = settle_plastic;
    const dydt = settle_dydt;
    const forces = settle_forces;
    const gap_accelerations = settle_gap_accelerations;
    derivative_2(run.origin + run.elapsed, run.y, run.p, run.unmet, run.resting, run.slope);
    measure_gap(run.origin + run.elapsed, run.y, run.slope, run.p, run.gap_value, run.gap_slope, run.gap_size);
    for (let i = 0; i < 1; i++) {
        const v1 = 2.220446049250313e-16 * Math.max(Math.abs(run.elapsed), Math.abs(run.t_new)) * Math.abs(run.gap_slope[i]);
        const v2 = 8 * (2.220446049250313e-16 * run.gap_size[i] + v1);
        run.gap_band[i] = Math.max(run.gap_band[i], v2 < Infinity ? v2 : 0);
    }
    for (let i = 0; i < 1; i++) {
        run.gap_band[i] = Math.max(run.gap_band[i], -run.gap_value[i]) + 1.821831989445408e-231;
    }
    for (let i = 0; i < 1; i++) {
        on_gap[i] = Math.abs(run.gap_value[i]) <= run.gap_band[i] ? 1 : 0;
    }
    let again = true;
    let rounds = 0;
    if (!(run.fired[0] !== 0)) {
        for (let i = 0; i < 2; i++) {
            run.before_event[i] = run.y[i];
        }
    }
    run.fastest = 0;
    run.strongest = 0;
    for (let i = 0; i < 1; i++) {
        run.gap_struck[i] = 0;
    }
    for (let i = 0; i < 1; i++) {
        run.gap_unwatched_until[i] = run.elapsed;
    }
    approach(run.origin + run.elapsed, run.y, run.p, run.unmet, run.resting, run.approach_speed, run.approach_size, run.approach_restitution);
    while (again && rounds < 20000) {
        again = false;
        rounds = rounds + 1;
        for (let c = 0; c < 1; c++) {
            const closing = -run.direction * run.approach_speed[c];
            if (on_gap[c] !== 0 && closing > 2.220446049250313e-13 * (run.approach_size[c] + run.fastest)) {
                again = true;
                run.gap_struck[c] = Math.max(run.gap_struck[c], closing);
                run.fastest = Math.max(run.fastest, closing);
                // A plastic impact is a projection; a bounce goes on past it.
                for (let i = 0; i < 2; i++) {
                    plastic[i] = run.y[i];
                }
                run.resting[c] = 1;
                project(run.origin + run.elapsed, plastic, run.p, run.unmet, run.resting);
                run.resting[c] = 0;
                for (let i = 0; i < 2; i++) {
                    run.y[i] = plastic[i] + (i >= 1 ? run.approach_restitution[c] : 0) * (plastic[i] - run.y[i]);
                }
                approach(run.origin + run.elapsed, run.y, run.p, run.unmet, run.resting, run.approach_speed, run.approach_size, run.approach_restitution);
            }
        }
    }
    if (again) {
        run.status = -6;
    }
    measure_gap(run.origin + run.elapsed, run.y, run.slope, run.p, run.gap_value, run.gap_slope, run.gap_size);
    // Each that is on its surface chooses in turn, until none changes its mind.
    let changed = true;
    let sweeps = 0;
    while (changed && sweeps < 10) {
        changed = false;
        sweeps = sweeps + 1;
        for (let i = 0; i < 1; i++) {
            if (on_gap[i] !== 0) {
                const rested = run.resting[i];
                run.resting[i] = 0;
                motion(run.origin + run.elapsed, run.y, run.p, run.unmet, run.resting, dydt, forces, gap_accelerations);
                const pressing = -gap_accelerations[i];
                const v3 = Math.abs(pressing);
                run.strongest = Math.max(run.strongest, v3);
                const v4 = 2.220446049250313e-13 * (run.approach_size[i] + run.fastest);
                const negligible = 128 * v3 * run.gap_band[i] + v4 * v4;
                const v5 = 2.220446049250313e-13 * run.strongest;
                const v6 = pressing > v5 || (pressing >= -v5 && run.direction * run.approach_speed[i] < 0);
                run.resting[i] = v6 && negligible >= run.approach_speed[i] * run.approach_speed[i] ? 1 : 0;
                changed = changed || run.resting[i] !== rested;
                run.gap_unwatched_until[i] = run.elapsed + (pressing < 0 ? 1.5 * run.direction * run.dt : 0);
                if (negligible >= run.gap_struck[i] * run.gap_struck[i]) {
                    run.gap_struck[i] = 0;
                }
            }
        }
    }
    if (changed && run.status >= 0) {
        run.status = -6;
    }
    if (run.status >= 0) {
        project(run.origin + run.elapsed, run.y, run.p, run.unmet, run.resting);
    }
}

const watch_now_dydt = new Float64Array(2);
const watch_now_forces = new Float64Array(1);
const watch_now_gap_accelerations = new Float64Array(1);
const watch_soon_dydt = new Float64Array(2);
const watch_soon_forces = new Float64Array(1);
const watch_soon_gap_accelerations = new Float64Array(1);
const watch_ahead = new Float64Array(2);
// Each guard, or for one that is held, the load that holds it.
function watch(run, time, y, dydt, gap_value, gap_slope, gap_size) {
    const now_dydt = watch_now_dydt;
    const now_forces = watch_now_forces;
    const now_gap_accelerations = watch_now_gap_accelerations;
    const soon_dydt = watch_soon_dydt;
    const soon_forces = watch_soon_forces;
    const soon_gap_accelerations = watch_soon_gap_accelerations;
    const ahead = watch_ahead;
    measure_gap(run.origin + time, y, dydt, run.p, gap_value, gap_slope, gap_size);
    if (run.direction * time < run.direction * run.gap_unwatched_until[0]) {
        gap_value[0] = 1;
        gap_slope[0] = 0;
    }
    if (run.resting[0] !== 0) {
        const v1 = 1.4901161193847656e-08 * Math.min(Math.abs(run.last_elapsed - run.t_start), run.events_piece);
        const v2 = run.direction * Math.max(v1, 3.552713678800501e-15 * Math.abs(time));
        const v3 = time + v2;
        const later = run.direction * run.last_elapsed < run.direction * v3 ? time - v2 : v3;
        for (let i = 0; i < 2; i++) {
            ahead[i] = y[i] + (later - time) * dydt[i];
        }
        motion(run.origin + time, y, run.p, run.unmet, run.resting, now_dydt, now_forces, now_gap_accelerations);
        motion(run.origin + later, ahead, run.p, run.unmet, run.resting, soon_dydt, soon_forces, soon_gap_accelerations);
        for (let i = 0; i < 1; i++) {
            if (run.resting[i] !== 0) {
                gap_value[i] = now_forces[i];
                gap_slope[i] = (soon_forces[i] - now_forces[i]) / (later - time);
                gap_size[i] = Math.abs(now_forces[i]);
            }
        }
    }
}

// Settle the modes at a new state, and watch the guards from there.
function restart(run) {
    for (let i = 0; i < 1; i++) {
        run.resting[i] = 0;
    }
    settle(run);
    derivative_2(run.origin + run.elapsed, run.y, run.p, run.unmet, run.resting, run.slope);
    watch(run, run.elapsed, run.y, run.slope, run.gap_value, run.gap_slope, run.gap_size);
    run.events_time = run.elapsed;
    run.events_piece = Infinity;
    run.fired[0] = run.gap_struck[0] > 0 ? 1 : 0;
    for (let i = 0; i < 1; i++) {
        const v1 = Math.abs(run.gap_value[i]) <= 1.4901161193847656e-08 * run.gap_size[i] ? 1.7763568394002505e-15 * run.gap_size[i] : 0;
        run.gap_low[i] = Math.min(run.gap_value[i], 0) - v1;
        run.gap_high[i] = Infinity;
        run.gap_band[i] = 0;
        if (run.resting[i] !== 0) {
            run.gap_low[i] = Math.min(run.gap_value[i], 0) - 3.666852862501036e-11 * Math.abs(run.gap_value[i]);
        }
    }
}

// Begin a run from the time, state and settings in the record.
function start(run) {
    run.origin = 2 * Math.abs(run.t_end - run.t) <= Math.abs(run.t) ? run.t : 0;
    run.elapsed = run.t - run.origin;
    run.last_elapsed = run.t_end - run.origin;
    run.status = 0;
    run.event = 0;
    run.steps = 0;
    run.evaluations = 0;
    run.has_slope = false;
    run.t_start = run.elapsed;
    run.t_new = run.elapsed;
    run.h = 0;
    run.direction = run.last_elapsed < run.elapsed ? -1 : 1;
    for (let i = 0; i < 1; i++) {
        run.resting[i] = 0;
    }
    run.unmet[0] = 0;
    const v1 = Math.max(Math.abs(run.origin + run.elapsed), Math.abs(run.origin + run.last_elapsed));
    if (run.dt > 8.881784197001252e-16 * v1 && Math.abs(run.dt) < Infinity) {
        const v2 = Math.max(Math.abs(run.origin + run.elapsed), Math.abs(run.origin + run.last_elapsed));
        const v3 = Math.abs(run.last_elapsed - run.elapsed) / run.dt - Math.max(1e-09, 4.440892098500626e-16 * v2 / run.dt);
        run.grid_index = 1;
        run.grid_count = -Math.floor(-v3);
    } else {
        run.status = -8;
    }
    run.stops = 0;
    run.last_cut = 0;
    run.lap_effort = 0;
    run.slow_laps = 0;
    run.lap_steps = 0;
    run.lap_stops = 0;
    run.lap_began = run.elapsed;
    run.lap_ground = 0;
    if (!(Math.abs(run.last_elapsed - run.elapsed) < Infinity)) {
        run.status = -8;
    }
    let finite = true;
    for (let i = 0; i < 2; i++) {
        finite = finite && Math.abs(run.y[i]) < Infinity;
    }
    if (!finite) {
        run.status = -1;
    }
    const is_massless = lacks_inertia_2(run.origin + run.elapsed, run.y, run.p, run.unmet, run.resting);
    if (is_massless) {
        run.status = -2;
    }
    for (let i = 0; i < 1; i++) {
        run.gap_band[i] = 0;
    }
    for (let i = 0; i < 1; i++) {
        run.fired[i] = 0;
    }
    run.events_slow_scans = 0;
    run.events_least_piece = 0;
    run.events_piece = Infinity;
    run.stalls = 0;
    run.chatter = 0;
    run.is_scanning = false;
    if (run.status === 0) {
        run.has_slope = false;
        for (let i = 0; i < 2; i++) {
            run.y_new[i] = run.y[i];
        }
        restart(run);
        for (let number = 0; number < 1; number++) {
            if (run.fired[number] !== 0) {
                run.fired[number] = 0;
            }
        }
        let finite_2 = true;
        for (let i = 0; i < 2; i++) {
            finite_2 = finite_2 && Math.abs(run.y[i]) < Infinity;
        }
        if (!finite_2) {
            // Projecting failed, so keep the state from before.
            for (let i = 0; i < 2; i++) {
                run.y[i] = run.y_new[i];
            }
            run.status = -1;
        }
    }
    const v4 = run.elapsed === run.last_elapsed ? 1 : (run.steps >= run.max_steps ? -4 : run.status);
    run.status = run.status === 0 ? v4 : run.status;
}

// Prepare to interpolate within the step just taken.
function fit_interpolant(run) {
    derivative_2(run.origin + run.t_new, run.y_new, run.p, run.unmet, run.resting, run.slope_new);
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
    const theta = (time - run.elapsed) * inverse;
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
// What is watched, at a time within the step.
function probe(run, time, gap_value, gap_slope, gap_size) {
    const y = probe_y;
    const dydt = probe_dydt;
    interpolate(run, time, y, dydt);
    watch(run, time, y, dydt, gap_value, gap_slope, gap_size);
}

const scan_events_end_value = new Float64Array(1);
const scan_events_end_slope = new Float64Array(1);
const scan_events_end_size = new Float64Array(1);
const scan_events_middle_value = new Float64Array(1);
const scan_events_middle_slope = new Float64Array(1);
const scan_events_middle_size = new Float64Array(1);
// Look ahead until a guard leaves its interval.
function scan_events(run, until) {
    const end_value = scan_events_end_value;
    const end_slope = scan_events_end_slope;
    const end_size = scan_events_end_size;
    const middle_value = scan_events_middle_value;
    const middle_slope = scan_events_middle_slope;
    const middle_size = scan_events_middle_size;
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
        for (let i = 0; i < 1; i++) {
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
        const crosses = share <= 1;
        pieces = pieces + 1;
        if (is_clear || length <= finest) {
            run.events_clear_until = run.events_time;
            run.events_time = end;
            found = crosses;
            aim = Infinity;
            caution = 0.001;
            run.events_piece = Math.max(run.events_piece, 2 * length);
            roundings = is_clear ? 1 : 2 * roundings;
            run.events_least_piece = length > 1000 * run.events_least_piece ? 0 : run.events_least_piece;
            for (let i = 0; i < 1; i++) {
                run.gap_value[i] = end_value[i];
            }
            for (let i = 0; i < 1; i++) {
                run.gap_slope[i] = end_slope[i];
            }
            for (let i = 0; i < 1; i++) {
                run.gap_size[i] = end_size[i];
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
    const v20 = pieces === 500 && Math.abs(run.events_time - began) / 500 < 1e-07 * Math.abs(run.h);
    run.events_slow_scans = v20 ? run.events_slow_scans + 1 : 0;
    if (run.events_slow_scans > 50) {
        // No piece of a guard that is all rounding is clear, so force longer ones.
        run.events_least_piece = Math.min(4 * (Math.abs(run.events_time - began) / 500), 1e-07 * Math.abs(run.h));
    }
    return found;
}

const handle_events_dydt = new Float64Array(2);
const handle_events_after = new Float64Array(2);
const handle_events_value = new Float64Array(1);
const handle_events_slope = new Float64Array(1);
const handle_events_size = new Float64Array(1);
// Fire the events found; true if that ends the step.
function handle_events(run) {
    const dydt = handle_events_dydt;
    const after = handle_events_after;
    const value = handle_events_value;
    const slope = handle_events_slope;
    const size = handle_events_size;
    interpolate(run, run.events_time, run.before_event, dydt);
    project(run.origin + run.events_time, run.before_event, run.p, run.unmet, run.resting);
    for (let i = 0; i < 2; i++) {
        after[i] = run.before_event[i];
    }
    let ends_step = run.gap_value[0] < run.gap_low[0] || run.gap_value[0] > run.gap_high[0];
    const step_end = run.t_new;
    run.t_new = run.events_time;
    if (ends_step || !(run.status === 0)) {
        measure_gap(run.origin + run.events_time, run.before_event, dydt, run.p, value, slope, size);
        for (let i = 0; i < 1; i++) {
            const v1 = run.gap_value[i] < run.gap_low[i] || run.gap_value[i] > run.gap_high[i] || run.resting[i] !== 0;
            const v2 = 2.220446049250313e-16 * Math.max(Math.abs(run.elapsed), Math.abs(run.t_new)) * Math.abs(slope[i]);
            const v3 = 8 * (2.220446049250313e-16 * size[i] + v2);
            run.gap_band[i] = (v1 ? 2 * Math.abs(value[i]) : 0) + (v3 < Infinity ? v3 : 0);
        }
        const progress = Math.abs(run.t_new - run.elapsed);
        const v4 = 2.220446049250313e-16 * Math.max(Math.abs(run.elapsed), Math.abs(run.t_new)) + 4.930380657631324e-32 * Math.abs(run.h);
        run.stalls = progress <= 1000 * v4 ? run.stalls + 1 : 0;
        run.chatter = progress <= 2e-07 * Math.abs(run.h) ? run.chatter + 1 : 0;
        run.events_least_piece = 0;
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
        ends_step = true;
    } else {
        run.t_new = step_end;
    }
    return ends_step;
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
        let found = false;
        if (!run.is_scanning) {
            if (!run.has_slope) {
                derivative_2(run.origin + run.elapsed, run.y, run.p, run.unmet, run.resting, run.slope);
                run.evaluations = run.evaluations + 1;
                run.has_slope = true;
            }
            run.grid_time = run.grid_index >= run.grid_count ? run.last_elapsed : run.t_start + run.grid_index * (run.direction * run.dt);
            run.t_new = run.grid_time;
            run.has_new_slope = false;
            const v1 = run.t_new - run.elapsed;
            const v2 = run.direction * run.dt;
            const v3 = 4.440892098500626e-16 * (Math.abs(run.elapsed) + Math.abs(run.t_start) + run.dt);
            run.h = Math.abs(v1 - v2) <= v3 ? v2 : v1;
            for (let i = 0; i < 2; i++) {
                stage[i] = run.y[i] + 0.5 * run.h * run.slope[i];
            }
            derivative_2(run.origin + run.elapsed + 0.5 * run.h, stage, run.p, run.unmet, run.resting, k2);
            for (let i = 0; i < 2; i++) {
                stage[i] = run.y[i] + 0.5 * run.h * k2[i];
            }
            derivative_2(run.origin + run.elapsed + 0.5 * run.h, stage, run.p, run.unmet, run.resting, k3);
            for (let i = 0; i < 2; i++) {
                stage[i] = run.y[i] + run.h * k3[i];
            }
            derivative_2(run.origin + run.t_new, stage, run.p, run.unmet, run.resting, k4);
            for (let i = 0; i < 2; i++) {
                run.y_new[i] = run.y[i] + run.h / 6 * (run.slope[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
            }
            run.evaluations = run.evaluations + 3;
            if (run.status === 0) {
                project(run.origin + run.t_new, run.y_new, run.p, run.unmet, run.resting);
            }
            let finite = true;
            for (let i = 0; i < 2; i++) {
                finite = finite && Math.abs(run.y_new[i]) < Infinity;
            }
            const failure = run.unmet[0] !== 0 ? -2 : (finite ? 0 : -1);
            run.status = failure;
            run.is_scanning = run.status === 0;
            if (run.is_scanning) {
                fit_interpolant(run);
            }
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
                run.elapsed = run.t_new;
                run.steps = run.steps + 1;
                run.has_slope = run.has_new_slope;
                if (run.has_new_slope) {
                    for (let i = 0; i < 2; i++) {
                        run.slope[i] = run.slope_new[i];
                    }
                }
                run.grid_index = run.grid_index + (run.elapsed === run.grid_time ? 1 : 0);
                if (interrupted) {
                    run.lap_effort = run.lap_effort + 8;
                    run.last_cut = run.steps;
                }
                if (interrupted) {
                    run.has_slope = false;
                    for (let i = 0; i < 2; i++) {
                        run.y_new[i] = run.y[i];
                    }
                    restart(run);
                    for (let number = 0; number < 1; number++) {
                        if (run.fired[number] !== 0) {
                            run.fired[number] = 0;
                        }
                    }
                    let finite = true;
                    for (let i = 0; i < 2; i++) {
                        finite = finite && Math.abs(run.y[i]) < Infinity;
                    }
                    if (!finite) {
                        // Projecting failed, so keep the state from before.
                        for (let i = 0; i < 2; i++) {
                            run.y[i] = run.y_new[i];
                        }
                        run.status = -1;
                    }
                }
                const v4 = run.elapsed === run.last_elapsed ? 1 : (run.steps >= run.max_steps ? -4 : run.status);
                run.status = run.status === 0 ? v4 : run.status;
            }
            run.lap_effort = run.lap_effort + (found && run.is_scanning ? 4 : (!found && run.is_scanning ? 62 : 0));
            run.stops = run.stops + ((found && run.is_scanning) || (!found && run.is_scanning) ? 1 : 0);
            if (run.status === 0 && run.stops > run.max_steps) {
                run.status = -4;
            }
        }
        run.lap_effort = run.lap_effort + 1;
        if (run.status === 0 && run.lap_effort >= 982318) {
            const ground = Math.abs(run.events_time - run.lap_began);
            // A pace that is falling is taken to go on falling as much over the same time.
            const v5 = Math.log(run.lap_ground / ground) * Math.abs(run.last_elapsed - run.events_time);
            const folds = v5 / ground;
            const left = Math.abs(run.last_elapsed - run.events_time) * (folds > 1 ? (Math.exp(folds) - 1) / folds : 1);
            let is_slow = false;
            const v6 = !((run.steps - run.lap_steps) * left <= (run.max_steps - run.steps) * ground);
            is_slow = is_slow || v6;
            run.lap_steps = run.steps;
            const v7 = !((run.stops - run.lap_stops) * left <= (run.max_steps - run.stops) * ground);
            is_slow = is_slow || v7;
            run.lap_stops = run.stops;
            run.slow_laps = is_slow && ground <= 1.1 * run.lap_ground ? run.slow_laps + 1 : 0;
            run.lap_began = run.events_time;
            run.lap_ground = ground;
            run.lap_effort = 0;
            if (run.slow_laps >= 6) {
                run.status = -4;
            }
        }
    }
    run.t = run.origin + run.elapsed;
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
    origin: 0,
    elapsed: 0,
    last_elapsed: 0,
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
    unmet: new Float64Array(1),
    resting: new Float64Array(1),
    max_steps: 0,
    budget: 0,
    stops: 0,
    lap_effort: 0,
    last_cut: 0,
    slow_laps: 0,
    lap_began: 0,
    lap_ground: 0,
    lap_steps: 0,
    lap_stops: 0,
    term1: new Float64Array(2),
    term2: new Float64Array(2),
    term3: new Float64Array(2),
    grid_index: 0,
    grid_count: 0,
    grid_time: 0,
    fired: new Float64Array(1),
    before_event: new Float64Array(2),
    gap_value: new Float64Array(1),
    gap_slope: new Float64Array(1),
    gap_size: new Float64Array(1),
    gap_low: new Float64Array(1),
    gap_high: new Float64Array(1),
    gap_band: new Float64Array(1),
    gap_unwatched_until: new Float64Array(1),
    approach_speed: new Float64Array(1),
    approach_size: new Float64Array(1),
    approach_restitution: new Float64Array(1),
    fastest: 0,
    strongest: 0,
    gap_struck: new Float64Array(1),
    events_time: 0,
    events_clear_until: 0,
    events_piece: 0,
    events_slow_scans: 0,
    events_least_piece: 0,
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
