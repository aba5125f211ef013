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
 *     const { t, y } = simulate(10, { dt: 0.01 }), state = initial();
 *     step(0, state, 0.01, undefined, state);  // in place, allocating nothing
 *
 * @typedef {Object<string, number>} Params Overrides for PARAMS.
 * @typedef {ArrayLike<number>} State
 */

const DEFAULTS = [["m", 1.0], ["g", 9.81], ["c", 0.02], ["v0", 20.0], ["angle", 0.7853981633974483]];
export const STATES = Object.freeze(["x", "y", "x_dot", "y_dot"]);
export const PARAMS = Object.freeze(Object.fromEntries(DEFAULTS));
export const OUTPUTS = Object.freeze([]);
export const EVENTS = Object.freeze(["landing"]);
const OK = 0, DONE = 1, STOPPED = 2, NONFINITE = -1, SINGULAR = -2, TOO_MANY_STEPS = -4,
    TOO_MANY_EVENTS = -5, BAD_ARGUMENT = -8;
const zeros = (size) => new Float64Array(size);

// The right-hand side, dy/dt.
function derivative(y, p, dydt) {
    const x_dot = y[2], y_dot = y[3], m = p[0], g = p[1], c = p[2];
    const c_over_m = c / m;
    const v1 = Math.sqrt(x_dot * x_dot + y_dot * y_dot);
    dydt[0] = x_dot;
    dydt[1] = y_dot;
    dydt[2] = -c_over_m * (x_dot * v1);
    dydt[3] = -(g * m / m + c_over_m * (y_dot * v1));
}

// Whether a mass is zero.
function lacks_inertia(p) {
    const m = p[0];
    return m === 0;
}

function evaluate_rhs(t, y, p, dydt) {
    derivative(y, p, dydt);
    return lacks_inertia(p) ? SINGULAR : OK;
}

const method_step_arrays = { k2: zeros(4), k3: zeros(4), k4: zeros(4), stage: zeros(4) };
// One step of the classical Runge-Kutta method, in place.
function method_step(y, dt, p, k1) {
    const { k2, k3, k4, stage } = method_step_arrays;
    for (let i = 0; i < 4; i++) stage[i] = y[i] + 0.5 * dt * k1[i];
    derivative(stage, p, k2);
    for (let i = 0; i < 4; i++) stage[i] = y[i] + 0.5 * dt * k2[i];
    derivative(stage, p, k3);
    for (let i = 0; i < 4; i++) stage[i] = y[i] + dt * k3[i];
    derivative(stage, p, k4);
    for (let i = 0; i < 4; i++) y[i] = y[i] + dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
}

const take_step_arrays = { k1: zeros(4) };
function take_step(t, y, dt, p) {
    const { k1 } = take_step_arrays;
    derivative(y, p, k1);
    method_step(y, dt, p, k1);
    return lacks_inertia(p) ? SINGULAR : OK;
}

// The initial values, as declared.
function declared_state(p, y) {
    const v0 = p[3], angle = p[4];
    y[0] = 0; y[1] = 0;
    y[2] = v0 * Math.cos(angle);
    y[3] = v0 * Math.sin(angle);
}

function compute_points(t, y, p, out) {
    const x = y[0], y_2 = y[1];
    out[0] = x;
    out[1] = y_2;
}

// Each guard's value, slope and size.
function measure_crossing(y, dydt, value, slope, size) {
    const y_2 = y[1];
    value[0] = y_2;
    slope[0] = dydt[1];
    size[0] = Math.abs(y_2);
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
    const v1 = 2.220446049250313e-16 * Math.max(Math.abs(run.elapsed), Math.abs(run.t_new)) * Math.abs(run.crossing_slope[0]);
    const v2 = 8 * (2.220446049250313e-16 * run.crossing_size[0] + v1);
    run.crossing_band[0] = Math.max(run.crossing_band[0], v2 < Infinity ? v2 : 0);
    const v3 = Math.abs(run.crossing_value[0]) <= run.crossing_band[0] && run.crossing_side[0] * run.crossing_value[0] <= 0;
    run.crossing_side[0] = v3 || run.crossing_value[0] !== run.crossing_value[0] ? 0 : Math.sign(run.crossing_value[0]);
    run.crossing_heading[0] = 0;
    const v4 = run.crossing_side[0] > 0;
    const v5 = run.crossing_side[0] < 0;
    run.crossing_low[0] = v4 ? 2.2250738585072014e-308 : (v5 ? -Infinity : -run.crossing_band[0]);
    run.crossing_high[0] = v5 ? -2.2250738585072014e-308 : (v4 ? Infinity : run.crossing_band[0]);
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
    for (let i = 0; i < 4; i++) finite = finite && Math.abs(run.y[i]) < Infinity;
    if (!finite) run.status = NONFINITE;
    if (lacks_inertia(run.p)) run.status = SINGULAR;
    run.crossing_band[0] = 0;
    run.crossing_side[0] = 0;
    run.crossing_heading[0] = 0;
    run.fired[0] = 0;
    run.events_piece = Infinity;
    if (run.status === OK) {
        run.has_slope = false;
        restart(run);
        if (run.fired[0] !== 0) run.fired[0] = 0;
    }
    if (run.status === OK) run.status = run.elapsed === run.last_elapsed ? DONE : OK;
}

// Prepare to interpolate within the step just taken.
function fit_interpolant(run) {
    derivative(run.y_new, run.p, run.slope_new);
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
        for (let i = 0; i < 4; i++) y[i] = run.y_new[i];
    }
}

const probe_arrays = { y: zeros(4), dydt: zeros(4) };
// What is watched, at a time within the step.
function probe(run, time, crossing_value, crossing_slope, crossing_size) {
    const { y, dydt } = probe_arrays;
    interpolate(run, time, y, dydt);
    watch(y, dydt, crossing_value, crossing_slope, crossing_size);
}

const scan_events_arrays = { end_value: zeros(1), end_slope: zeros(1), end_size: zeros(1),
    middle_value: zeros(1), middle_slope: zeros(1), middle_size: zeros(1) };
// Look ahead until a guard leaves its interval.
function scan_events(run, until) {
    const { end_value, end_slope, end_size, middle_value, middle_slope,
        middle_size } = scan_events_arrays;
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
        const v2 = Math.min(Math.abs(run.crossing_value[0] - run.crossing_low[0]), Math.abs(run.crossing_value[0] - run.crossing_high[0]));
        const v3 = run.crossing_value[0] + 0.3333333333333333 * (width * run.crossing_slope[0]);
        const v4 = end_value[0] - run.crossing_value[0];
        const v5 = v2 + Math.abs(v3 - run.crossing_value[0]) <= 1e-06 * Math.abs(v4);
        const v6 = middle_value[0] + 0.3 * v4;
        const v7 = end_value[0] - 0.3333333333333333 * (width * end_slope[0]);
        const v8 = 0.14213562373095048 * run.crossing_slope[0] - 0.10050506338833469 * end_slope[0];
        const v9 = middle_value[0] - (run.crossing_value[0] + 0.3725830020304794 * v4 + width * v8);
        const v10 = 4 * Math.abs(v9) - 3.552713678800501e-15 * (end_size[0] + Math.abs(run.crossing_value[0]));
        const v11 = Math.min(v3, v7) - v10 < run.crossing_low[0] || Math.max(v3, v7) + v10 > run.crossing_high[0];
        const v12 = (v5 && (v6 < run.crossing_low[0] || v6 > run.crossing_high[0])) || (!v5 && v11);
        const v13 = run.crossing_value[0] === run.crossing_value[0];
        const v14 = middle_value[0] === middle_value[0];
        const v15 = end_value[0] === end_value[0];
        const v16 = end_value[0] < run.crossing_low[0];
        const v17 = v16 || end_value[0] > run.crossing_high[0];
        const v18 = ((v16 ? run.crossing_low[0] : run.crossing_high[0]) - run.crossing_value[0]) / v4;
        const v19 = Math.min(share, v5 ? 0.5 : (v18 > 0 ? Math.min(Math.max(v18, 1e-06), 1) : 0.001));
        is_clear = is_clear && !(v12 || ((v13 || v14 || v15) && !(v13 && v14 && v15))) && !v17;
        share = v17 ? v19 : share;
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
            run.crossing_value[0] = end_value[0];
            run.crossing_slope[0] = end_slope[0];
            run.crossing_size[0] = end_size[0];
            if (bracket < Infinity && length > finest) {
                // Near a crossing, Newton's method converges faster than the secant.
                let soonest = Infinity;
                const v20 = run.direction * run.crossing_slope[0];
                const v21 = (v20 < 0 ? run.crossing_low[0] : run.crossing_high[0]) - run.crossing_value[0];
                const v22 = v21 / v20;
                soonest = v22 >= 0 && soonest > v22 ? v22 : soonest;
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
    const v23 = pieces === 500 && Math.abs(run.events_time - began) / 500 < 1e-07 * Math.abs(run.h);
    run.events_slow_scans = v23 ? run.events_slow_scans + 1 : 0;
    if (run.events_slow_scans > 50) {
        // No piece of a guard that is all rounding is clear, so force longer ones.
        run.events_least_piece = Math.min(4 * (Math.abs(run.events_time - began) / 500), 1e-07 * Math.abs(run.h));
    }
    return found;
}

const handle_events_arrays = { dydt: zeros(4), after: zeros(4), earlier_value: zeros(1),
    earlier_slope: zeros(1), earlier_size: zeros(1) };
// Fire the events found; true if that ends the step.
function handle_events(run) {
    const { dydt, after, earlier_value, earlier_slope, earlier_size } = handle_events_arrays;
    interpolate(run, run.events_time, run.before_event, dydt);
    for (let i = 0; i < 4; i++) after[i] = run.before_event[i];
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
            measure_crossing(run.y, run.slope, earlier_value, earlier_slope, earlier_size);
            const v5 = 2.220446049250313e-16 * Math.max(Math.abs(run.elapsed), Math.abs(run.t_new)) * Math.abs(earlier_slope[0]);
            const v6 = 8 * (2.220446049250313e-16 * earlier_size[0] + v5);
            is_pole = Math.abs(run.crossing_value[0]) > Math.abs(earlier_value[0]) + 1000 * (v6 < Infinity ? v6 : 0);
        }
        const v7 = Math.abs(run.crossing_value[0]);
        const v8 = v7 <= 4 * near + 2.2250738585072014e-308 && !is_pole;
        run.crossing_side[0] = v8 ? 0 : -side;
        run.crossing_band[0] = (v8 ? 2 * v7 : 0) + (is_pole ? 0 : near);
        run.crossing_heading[0] = 0;
    } else {
        if (run.crossing_value[0] < run.crossing_low[0] || run.crossing_value[0] > run.crossing_high[0]) {
            if (run.crossing_heading[0] * run.crossing_value[0] < 0 && -run.crossing_heading[0] <= 0) {
                // It came out on the wrong side, so it turned within rounding: Zeno's limit.
                run.status = TOO_MANY_EVENTS;
                run.event = 1;
            }
            run.crossing_side[0] = Math.sign(run.crossing_value[0]);
            run.crossing_heading[0] = 0; run.crossing_band[0] = 0;
        }
    }
    const v9 = run.crossing_side[0] > 0;
    const v10 = run.crossing_side[0] < 0;
    run.crossing_low[0] = v9 ? 2.2250738585072014e-308 : (v10 ? -Infinity : -run.crossing_band[0]);
    run.crossing_high[0] = v10 ? -2.2250738585072014e-308 : (v9 ? Infinity : run.crossing_band[0]);
    if (fires) {
        run.fired[0] = 1;
        if (run.status === OK) {
            run.status = STOPPED;
            run.event = 1;
        }
    }
    if (ends_step || !(run.status === OK)) {
        let finite = true;
        for (let i = 0; i < 4; i++) finite = finite && Math.abs(after[i]) < Infinity;
        if (!finite) {
            run.status = NONFINITE;
            for (let i = 0; i < 4; i++) after[i] = run.before_event[i];
        }
        for (let i = 0; i < 4; i++) run.y_new[i] = after[i];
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
        for (let i = 0; i < 4; i++) run.y_new[i] = run.y[i];
        method_step(run.y_new, run.h, run.p, run.slope);
        let finite = true;
        for (let i = 0; i < 4; i++) finite = finite && Math.abs(run.y_new[i]) < Infinity;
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
                if (run.fired[0] !== 0) run.fired[0] = 0;
            }
        }
        if (interrupted || run.events_time === run.t_new) {
            run.is_scanning = false;
            for (let i = 0; i < 4; i++) run.y[i] = run.y_new[i];
            run.elapsed = run.t_new;
            run.steps = run.steps + 1;
            run.has_slope = run.has_new_slope;
            if (run.has_new_slope) {
                for (let i = 0; i < 4; i++) run.slope[i] = run.slope_new[i];
            }
            run.grid_index = run.grid_index + (run.elapsed === run.grid_time ? 1 : 0);
            if (interrupted) run.lap_effort = run.lap_effort + 8;
            if (interrupted) {
                run.has_slope = false;
                restart(run);
                if (run.fired[0] !== 0) run.fired[0] = 0;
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
    const sizes = [["ball", 2]], values = new Array(2);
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
        direction: 0, h: 0, t_new: 0, y_new: zeros(4), slope: zeros(4), slope_new: zeros(4),
        has_slope: false, has_new_slope: false, stops: 0, lap_effort: 0, slow_laps: 0,
        lap_began: 0, lap_ground: 0, lap_steps: 0, lap_stops: 0, term1: zeros(4),
        term2: zeros(4), term3: zeros(4), grid_index: 0, grid_count: 0, grid_time: 0,
        fired: zeros(1), before_event: zeros(4), crossing_value: zeros(1),
        crossing_slope: zeros(1), crossing_size: zeros(1), crossing_low: zeros(1),
        crossing_high: zeros(1), crossing_band: zeros(1), crossing_side: zeros(1),
        crossing_heading: zeros(1), events_time: 0, events_piece: 0, events_slow_scans: 0,
        events_least_piece: 0, is_scanning: false };
    start(run);
    return run;
}

// A failure's Error has the time `t` that was reached, and the `trajectory` so far.
function check(status, t, trajectory) {
    if (status >= OK) return;
    const message = {
        [NONFINITE]: "the state is no longer finite",
        [SINGULAR]: "the mass matrix is singular",
        [TOO_MANY_STEPS]: "the run took too many steps",
        [TOO_MANY_EVENTS]: "events accumulate",
        [BAD_ARGUMENT]: "times must be finite, and dt positive and not lost in their rounding",
    }[status];
    throw Object.assign(new Error(`At t = ${+t.toPrecision(9)}, ${message}.`), { t, status, trajectory });
}
