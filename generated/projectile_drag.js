/**
 * Model projectile_drag, exported by modelc. Export it again rather than edit it.
 *
 *     x'' = -c*v*x'/m
 *     y'' = -c*v*y'/m - g
 *     v = sqrt(x'**2 + y'**2)
 *
 * States:     x, y, x_dot, y_dot
 * Parameters: m = 1, g = 9.81, c = 0.02, v0 = 20, angle = 0.785398163397
 * Events:     landing
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       12 operations in the right-hand side
 *
 *     import { initial, step, simulate } from "./projectile_drag.js";
 *     const { t, y } = simulate(10, { dt: 0.01 });
 *     const state = initial();
 *     step(0, state, 0.01, undefined, state);  // in place, allocating nothing
 *
 * @typedef {Object<string, number>} Params Overrides for PARAMS.
 */

const DEFAULTS = [["m", 1.0], ["g", 9.81], ["c", 0.02], ["v0", 20.0], ["angle", 0.7853981633974483]];

export const STATES = Object.freeze(["x", "y", "x_dot", "y_dot"]);
export const PARAMS = Object.freeze(Object.fromEntries(DEFAULTS));
export const OUTPUTS = Object.freeze([]);
export const EVENTS = Object.freeze(["landing"]);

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

const POINTS = [["ball", 2]];

/**
 * The position of each point of the drawing, by name.
 * @param {number} t
 * @param {ArrayLike<number>} y
 * @param {Params} [params]
 * @returns {Object<string, number[]>}
 */
export function points(t, y, params) {
    const values = new Array(2);
    compute_points(t, load(y), parameters(params), values);
    return Object.fromEntries(POINTS.map(([name, size]) => [name, values.splice(0, size)]));
}

// The model and its method.

// The right-hand side, dy/dt.
function derivative(t, y, p, dydt) {
    const x_dot = y[2];
    const y_dot = y[3];
    const m = p[0];
    const g = p[1];
    const c = p[2];
    const v1 = c / m;
    const v2 = Math.sqrt(x_dot * x_dot + y_dot * y_dot);
    dydt[0] = x_dot;
    dydt[1] = y_dot;
    dydt[2] = -v1 * (x_dot * v2);
    dydt[3] = -(g * m / m + v1 * (y_dot * v2));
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

const take_step_k1 = new Float64Array(4);
const take_step_k2 = new Float64Array(4);
const take_step_k3 = new Float64Array(4);
const take_step_k4 = new Float64Array(4);
const take_step_stage = new Float64Array(4);
// One step of the classical Runge-Kutta method, in place.
function take_step(t, y, dt, p) {
    const k1 = take_step_k1;
    const k2 = take_step_k2;
    const k3 = take_step_k3;
    const k4 = take_step_k4;
    const stage = take_step_stage;
    derivative(t, y, p, k1);
    for (let i = 0; i < 4; i++) {
        stage[i] = y[i] + 0.5 * dt * k1[i];
    }
    const v1 = t + 0.5 * dt;
    derivative(v1, stage, p, k2);
    for (let i = 0; i < 4; i++) {
        stage[i] = y[i] + 0.5 * dt * k2[i];
    }
    derivative(v1, stage, p, k3);
    for (let i = 0; i < 4; i++) {
        stage[i] = y[i] + dt * k3[i];
    }
    derivative(t + dt, stage, p, k4);
    for (let i = 0; i < 4; i++) {
        y[i] = y[i] + dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    }
    const is_massless = lacks_inertia(t, y, p);
    return is_massless ? -2 : 0;
}

// The initial values, as declared.
function declared_state(p, y) {
    const v0 = p[3];
    const angle = p[4];
    y[0] = 0;
    y[1] = 0;
    y[2] = v0 * Math.cos(angle);
    y[3] = v0 * Math.sin(angle);
}

// Solve for any initial values that constraints decide.
function complete_state(t, p, y) {
    return 0;
}

// The outputs.
function compute_outputs(t, y, p, out) {
}

// The points.
function compute_points(t, y, p, out) {
    const x = y[0];
    const y_2 = y[1];
    out[0] = x;
    out[1] = y_2;
}

// Each guard's value, slope and size.
function measure_crossing(t, y, dydt, p, value, slope, size) {
    const y_2 = y[1];
    value[0] = y_2;
    slope[0] = dydt[1];
    size[0] = Math.abs(y_2);
}

// Each guard, or for one that is held, the load that holds it.
function watch(run, time, y, dydt, crossing_value, crossing_slope, crossing_size) {
    measure_crossing(run.origin + time, y, dydt, run.p, crossing_value, crossing_slope, crossing_size);
}

// Settle the modes at a new state, and watch the guards from there.
function restart(run) {
    derivative(run.origin + run.elapsed, run.y, run.p, run.slope);
    watch(run, run.elapsed, run.y, run.slope, run.crossing_value, run.crossing_slope, run.crossing_size);
    run.events_time = run.elapsed;
    run.events_piece = Infinity;
    for (let i = 0; i < 1; i++) {
        const v1 = 2.220446049250313e-16 * Math.max(Math.abs(run.elapsed), Math.abs(run.t_new)) * Math.abs(run.crossing_slope[i]);
        const v2 = 8 * (2.220446049250313e-16 * run.crossing_size[i] + v1);
        run.crossing_band[i] = Math.max(run.crossing_band[i], v2 < Infinity ? v2 : 0);
        const v3 = Math.abs(run.crossing_value[i]) <= run.crossing_band[i] && run.crossing_side[i] * run.crossing_value[i] <= 0;
        run.crossing_side[i] = v3 || run.crossing_value[i] !== run.crossing_value[i] ? 0 : Math.sign(run.crossing_value[i]);
        const v4 = Math.abs(run.crossing_value[i]) <= run.crossing_band[i] && run.crossing_side[i] * run.crossing_value[i] <= 0;
        const v5 = v4 && run.crossing_came_from[i] * (run.direction * run.crossing_slope[i]) >= 0;
        run.crossing_came_from[i] = v5 ? run.crossing_came_from[i] : 0;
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
    run.status = 0;
    run.event = 0;
    run.steps = 0;
    run.evaluations = 0;
    run.has_slope = false;
    run.t_start = run.elapsed;
    run.t_new = run.elapsed;
    run.h = 0;
    run.direction = run.last_elapsed < run.elapsed ? -1 : 1;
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
    for (let i = 0; i < 4; i++) {
        finite = finite && Math.abs(run.y[i]) < Infinity;
    }
    if (!finite) {
        run.status = -1;
    }
    const is_massless = lacks_inertia(run.origin + run.elapsed, run.y, run.p);
    if (is_massless) {
        run.status = -2;
    }
    for (let i = 0; i < 1; i++) {
        run.crossing_band[i] = 0;
    }
    for (let i = 0; i < 1; i++) {
        run.crossing_side[i] = 0;
    }
    for (let i = 0; i < 1; i++) {
        run.crossing_came_from[i] = 0;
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
        restart(run);
        for (let number = 0; number < 1; number++) {
            if (run.fired[number] !== 0) {
                run.fired[number] = 0;
            }
        }
    }
    const v4 = run.elapsed === run.last_elapsed ? 1 : (run.steps >= run.max_steps ? -4 : run.status);
    run.status = run.status === 0 ? v4 : run.status;
}

// Prepare to interpolate within the step just taken.
function fit_interpolant(run) {
    derivative(run.origin + run.t_new, run.y_new, run.p, run.slope_new);
    run.evaluations = run.evaluations + 1;
    run.has_new_slope = true;
    for (let i = 0; i < 4; i++) {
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
    for (let i = 0; i < 4; i++) {
        const v1 = 1 - theta;
        const v2 = run.term2[i] + theta * run.term3[i];
        const v3 = run.term1[i] + v1 * v2;
        y[i] = run.y[i] + theta * v3;
        dydt[i] = (v3 + theta * (v1 * run.term3[i] - v2)) * inverse;
    }
    if (time === run.t_new) {
        for (let i = 0; i < 4; i++) {
            y[i] = run.y_new[i];
        }
    }
}

const probe_y = new Float64Array(4);
const probe_dydt = new Float64Array(4);
// What is watched, at a time within the step.
function probe(run, time, crossing_value, crossing_slope, crossing_size) {
    const y = probe_y;
    const dydt = probe_dydt;
    interpolate(run, time, y, dydt);
    watch(run, time, y, dydt, crossing_value, crossing_slope, crossing_size);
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
                run.crossing_value[i] = end_value[i];
            }
            for (let i = 0; i < 1; i++) {
                run.crossing_slope[i] = end_slope[i];
            }
            for (let i = 0; i < 1; i++) {
                run.crossing_size[i] = end_size[i];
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

const handle_events_dydt = new Float64Array(4);
const handle_events_after = new Float64Array(4);
const handle_events_earlier_value = new Float64Array(1);
const handle_events_earlier_slope = new Float64Array(1);
const handle_events_earlier_size = new Float64Array(1);
// Fire the events found; true if that ends the step.
function handle_events(run) {
    const dydt = handle_events_dydt;
    const after = handle_events_after;
    const earlier_value = handle_events_earlier_value;
    const earlier_slope = handle_events_earlier_slope;
    const earlier_size = handle_events_earlier_size;
    interpolate(run, run.events_time, run.before_event, dydt);
    for (let i = 0; i < 4; i++) {
        after[i] = run.before_event[i];
    }
    let ends_step = false;
    const step_end = run.t_new;
    run.t_new = run.events_time;
    const side = run.crossing_side[0];
    const v1 = 2.220446049250313e-16 * Math.max(Math.abs(run.elapsed), Math.abs(run.t_new)) * Math.abs(run.crossing_slope[0]);
    const v2 = 8 * (2.220446049250313e-16 * run.crossing_size[0] + v1);
    const near = v2 < Infinity ? v2 : 0;
    const v3 = run.crossing_value[0] < run.crossing_low[0] || run.crossing_value[0] > run.crossing_high[0];
    const v4 = near >= Math.abs(run.crossing_value[0]) && side * run.direction * run.crossing_slope[0] < 0;
    const crosses = side !== 0 && (v3 || v4);
    const fires = crosses && -side <= 0;
    if (crosses) {
        let is_pole = false;
        if (side * run.direction * run.crossing_slope[0] > 0) {
            // It changed sign against its slope: by rounding, or through a pole.
            measure_crossing(run.origin + run.elapsed, run.y, run.slope, run.p, earlier_value, earlier_slope, earlier_size);
            const v5 = 2.220446049250313e-16 * Math.max(Math.abs(run.elapsed), Math.abs(run.t_new)) * Math.abs(earlier_slope[0]);
            const v6 = 8 * (2.220446049250313e-16 * earlier_size[0] + v5);
            is_pole = Math.abs(run.crossing_value[0]) > Math.abs(earlier_value[0]) + 1000 * (v6 < Infinity ? v6 : 0);
        }
        const v7 = Math.abs(run.crossing_value[0]);
        const v8 = v7 <= 4 * near + 2.2250738585072014e-308 && !is_pole;
        run.crossing_side[0] = v8 ? 0 : -side;
        run.crossing_band[0] = (v8 ? 2 * v7 : 0) + (is_pole ? 0 : near);
        run.crossing_came_from[0] = fires && side * run.direction * run.crossing_slope[0] !== 0 ? side : 0;
    } else {
        if (run.crossing_value[0] < run.crossing_low[0] || run.crossing_value[0] > run.crossing_high[0]) {
            if (run.crossing_came_from[0] * run.crossing_value[0] < 0) {
                // A reset turned it back, yet it came out on the far side: Zeno's limit.
                run.status = -5;
                run.event = 1;
            }
            run.crossing_side[0] = Math.sign(run.crossing_value[0]);
            run.crossing_came_from[0] = 0;
            run.crossing_band[0] = 0;
        }
    }
    const v9 = run.crossing_side[0] > 0;
    const v10 = run.crossing_side[0] < 0;
    run.crossing_low[0] = v9 ? 2.2250738585072014e-308 : (v10 ? -Infinity : -run.crossing_band[0]);
    run.crossing_high[0] = v10 ? -2.2250738585072014e-308 : (v9 ? Infinity : run.crossing_band[0]);
    if (fires) {
        run.fired[0] = 1;
        run.crossing_came_from[0] = 0;
        if (run.status === 0) {
            run.status = 2;
            run.event = 1;
        }
    }
    if (ends_step || !(run.status === 0)) {
        const progress = Math.abs(run.t_new - run.elapsed);
        const v11 = 2.220446049250313e-16 * Math.max(Math.abs(run.elapsed), Math.abs(run.t_new)) + 4.930380657631324e-32 * Math.abs(run.h);
        run.stalls = progress <= 1000 * v11 ? run.stalls + 1 : 0;
        run.chatter = progress <= 2e-07 * Math.abs(run.h) ? run.chatter + 1 : 0;
        run.events_least_piece = 0;
        if (run.stalls > 200 || run.chatter > 300000) {
            run.status = -5;
        }
        let finite = true;
        for (let i = 0; i < 4; i++) {
            finite = finite && Math.abs(after[i]) < Infinity;
        }
        if (!finite) {
            run.status = -1;
            for (let i = 0; i < 4; i++) {
                after[i] = run.before_event[i];
            }
        }
        for (let i = 0; i < 4; i++) {
            run.y_new[i] = after[i];
        }
        ends_step = true;
    } else {
        run.t_new = step_end;
    }
    return ends_step;
}

const resume_k2 = new Float64Array(4);
const resume_k3 = new Float64Array(4);
const resume_k4 = new Float64Array(4);
const resume_stage = new Float64Array(4);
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
                derivative(run.origin + run.elapsed, run.y, run.p, run.slope);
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
            for (let i = 0; i < 4; i++) {
                stage[i] = run.y[i] + 0.5 * run.h * run.slope[i];
            }
            derivative(run.origin + run.elapsed + 0.5 * run.h, stage, run.p, k2);
            for (let i = 0; i < 4; i++) {
                stage[i] = run.y[i] + 0.5 * run.h * k2[i];
            }
            derivative(run.origin + run.elapsed + 0.5 * run.h, stage, run.p, k3);
            for (let i = 0; i < 4; i++) {
                stage[i] = run.y[i] + run.h * k3[i];
            }
            derivative(run.origin + run.t_new, stage, run.p, k4);
            for (let i = 0; i < 4; i++) {
                run.y_new[i] = run.y[i] + run.h / 6 * (run.slope[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
            }
            run.evaluations = run.evaluations + 3;
            let finite = true;
            for (let i = 0; i < 4; i++) {
                finite = finite && Math.abs(run.y_new[i]) < Infinity;
            }
            const failure = finite ? 0 : -1;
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
                for (let i = 0; i < 4; i++) {
                    run.y[i] = run.y_new[i];
                }
                run.elapsed = run.t_new;
                run.steps = run.steps + 1;
                run.has_slope = run.has_new_slope;
                if (run.has_new_slope) {
                    for (let i = 0; i < 4; i++) {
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
                    restart(run);
                    for (let number = 0; number < 1; number++) {
                        if (run.fired[number] !== 0) {
                            run.fired[number] = 0;
                        }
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
        if (run.status === 0 && run.lap_effort >= 927643) {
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
    y: new Float64Array(4),
    p: new Float64Array(5),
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
    y_new: new Float64Array(4),
    slope: new Float64Array(4),
    slope_new: new Float64Array(4),
    has_slope: false,
    has_new_slope: false,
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
    term1: new Float64Array(4),
    term2: new Float64Array(4),
    term3: new Float64Array(4),
    grid_index: 0,
    grid_count: 0,
    grid_time: 0,
    fired: new Float64Array(1),
    before_event: new Float64Array(4),
    crossing_value: new Float64Array(1),
    crossing_slope: new Float64Array(1),
    crossing_size: new Float64Array(1),
    crossing_low: new Float64Array(1),
    crossing_high: new Float64Array(1),
    crossing_band: new Float64Array(1),
    crossing_side: new Float64Array(1),
    crossing_came_from: new Float64Array(1),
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
