/**
 * Model servo, exported by modelc. Export it again rather than edit it.
 *
 *     theta'' = (k*i - g*l*m*sin(theta))/(l**2*m)
 *     i' = (V - k*theta' - R*i)/L
 *     z' = 0
 *     V' = 0
 *
 * States:     theta, theta_dot, i, z, V
 * Parameters: m = 0.5, l = 0.3, g = 9.81, k = 0.5, R = 2, L = 0.02, target = 2, Kp = 20, Ki =
 *             40, Kd = 2, Vmax = 12, T = 0.01
 * Events:     sample
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       15 operations in the right-hand side
 *
 *     const { t, y } = simulate(10, { dt: 0.01 }), state = initial();
 *     step(0, state, 0.01, undefined, state);  // in place, allocating nothing
 *
 * @typedef {Object<string, number>} Params Overrides for PARAMS.
 * @typedef {ArrayLike<number>} State
 */

const DEFAULTS = [["m", 0.5], ["l", 0.3], ["g", 9.81], ["k", 0.5], ["R", 2.0], ["L", 0.02], ["target", 2.0], ["Kp", 20.0], ["Ki", 40.0], ["Kd", 2.0], ["Vmax", 12.0], ["T", 0.01]];
export const STATES = Object.freeze(["theta", "theta_dot", "i", "z", "V"]);
export const PARAMS = Object.freeze(Object.fromEntries(DEFAULTS));
export const OUTPUTS = Object.freeze([]);
export const EVENTS = Object.freeze(["sample"]);
const OK = 0, DONE = 1, NONFINITE = -1, SINGULAR = -2, TOO_MANY_STEPS = -4, BAD_ARGUMENT = -8;
const zeros = (size) => new Float64Array(size);

// The right-hand side, dy/dt.
function derivative(y, p, dydt) {
    const theta = y[0], theta_dot = y[1], i = y[2], V = y[4], m = p[0], l = p[1], g = p[2],
        k = p[3], R = p[4], L = p[5];
    const m_l_squared = m * (l * l);
    dydt[0] = theta_dot;
    dydt[1] = k / m_l_squared * i - m * l * g / m_l_squared * Math.sin(theta);
    dydt[2] = (V - (R * i + k * theta_dot)) / L;
    dydt[3] = 0; dydt[4] = 0;
}

// Whether a mass is zero.
function lacks_inertia(p) {
    const m = p[0], l = p[1];
    return m === 0 || l === 0;
}

function evaluate_rhs(t, y, p, dydt) {
    derivative(y, p, dydt);
    return lacks_inertia(p) ? SINGULAR : OK;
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
    return lacks_inertia(p) ? SINGULAR : OK;
}

// The initial values, as declared.
function declared_state(p, y) {
    y[0] = 0; y[1] = 0; y[2] = 0; y[3] = 0;
    y[4] = 0;
}

function compute_points(t, y, p, out) {
    const theta = y[0], l = p[1], target = p[6];
    const v1 = 1.3 * l;
    out[0] = 0; out[1] = 0;
    out[2] = l * Math.sin(theta);
    out[3] = -l * Math.cos(theta);
    out[4] = v1 * Math.sin(target);
    out[5] = -v1 * Math.cos(target);
}

// The start and the period of each clock.
function schedules(p, out) {
    const T = p[11];
    out[0] = 0;
    out[1] = T;
}

// Settle the modes at a new state, and watch the guards from there.
function restart(run) {
    run.events_time = run.elapsed;
}

// The changes that an event makes to the state.
function reset(y, p, after) {
    const theta = y[0], theta_dot = y[1], z = y[3], target = p[6], Kp = p[7], Ki = p[8],
        Kd = p[9], Vmax = p[10], T = p[11];
    const target_minus_theta = target - theta;
    after[3] = T * target_minus_theta + z;
    after[4] = Math.max(-Vmax, Math.min(Vmax, Ki * z + Kp * target_minus_theta - Kd * theta_dot));
}

const start_arrays = { schedules_2: zeros(2), after: zeros(5) };
// Begin a run from the time, state and settings in the record.
function start(run) {
    const { schedules_2, after } = start_arrays;
    run.origin = 2 * Math.abs(run.t_end - run.t) <= Math.abs(run.t) ? run.t : 0;
    run.elapsed = run.t - run.origin;
    run.last_elapsed = run.t_end - run.origin;
    run.t_start = run.elapsed;
    run.t_new = run.elapsed;
    run.direction = run.last_elapsed < run.elapsed ? -1 : 1;
    run.grid_first = run.elapsed;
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
    if (lacks_inertia(run.p)) run.status = SINGULAR;
    run.fired[0] = 0;
    schedules(run.p, schedules_2);
    run.tick_0_period = schedules_2[1];
    const v2 = Math.max(Math.abs(run.origin + run.elapsed), Math.abs(run.origin + run.last_elapsed));
    if (!(schedules_2[1] > 2.220446049250313e-16 * v2 / 0.25)) {
        run.status = BAD_ARGUMENT;
        run.event = 1;
    }
    const v3 = run.origin + run.elapsed;
    const v4 = Math.abs(v3);
    const v5 = Math.min(1.7763568394002505e-15 * (v4 + Math.abs(schedules_2[0])), 0.25 * run.tick_0_period);
    const v6 = Math.max(v5, Math.min(2.220446049250313e-13 * v4, 1e-06 * run.tick_0_period));
    const first = -Math.floor((v6 - run.direction * (v3 - schedules_2[0])) / run.tick_0_period);
    const v7 = run.origin + run.last_elapsed;
    const v8 = Math.abs(v7);
    const v9 = Math.min(1.7763568394002505e-15 * (v8 + Math.abs(schedules_2[0])), 0.25 * run.tick_0_period);
    const v10 = Math.max(v9, Math.min(2.220446049250313e-13 * v8, 1e-06 * run.tick_0_period));
    const v11 = Math.floor((v10 - run.direction * (v7 - schedules_2[0])) / run.tick_0_period);
    const first_2 = -v11;
    const first_3 = run.direction > 0 ? Math.max(first, 0) : first;
    const skipped = run.origin === 0 ? 0 : first_3;
    run.tick_0_zero = schedules_2[0] + run.direction * skipped * schedules_2[1] - run.origin;
    run.tick_0_number = first_3 - skipped;
    run.tick_0_end = (run.direction > 0 ? first_2 : Math.min(first_2, 1)) - skipped;
    const time = run.tick_0_zero + run.direction * run.tick_0_number * run.tick_0_period;
    const v12 = 1.7763568394002505e-15 * (Math.abs(run.origin + run.last_elapsed) + Math.abs(run.tick_0_zero));
    const v13 = run.direction * (run.last_elapsed - time) <= Math.min(v12, 0.25 * run.tick_0_period);
    run.tick_0_time = run.tick_0_number < run.tick_0_end ? (v13 ? run.last_elapsed : time) : Infinity * run.direction;
    if (run.status === OK) {
        run.has_slope = false;
        restart(run);
        if (run.fired[0] !== 0) run.fired[0] = 0;
    }
    const v14 = 1.7763568394002505e-15 * (Math.abs(run.origin + run.elapsed) + Math.abs(run.tick_0_zero));
    const v15 = run.direction * (run.tick_0_time - run.elapsed) <= Math.min(v14, 0.25 * run.tick_0_period);
    if (run.status === OK && v15) {
        for (let i = 0; i < 5; i++) run.before_event[i] = run.y[i];
        for (let i = 0; i < 5; i++) after[i] = run.y[i];
        const v16 = 1.7763568394002505e-15 * (Math.abs(run.origin + run.elapsed) + Math.abs(run.tick_0_zero));
        const is_due = run.direction * (run.tick_0_time - run.elapsed) <= Math.min(v16, 0.25 * run.tick_0_period);
        if (is_due) {
            run.tick_0_number = run.tick_0_number + 1;
            const time_2 = run.tick_0_zero + run.direction * run.tick_0_number * run.tick_0_period;
            const v17 = 1.7763568394002505e-15 * (Math.abs(run.origin + run.last_elapsed) + Math.abs(run.tick_0_zero));
            const v18 = run.direction * (run.last_elapsed - time_2) <= Math.min(v17, 0.25 * run.tick_0_period);
            run.tick_0_time = run.tick_0_number < run.tick_0_end ? (v18 ? run.last_elapsed : time_2) : Infinity * run.direction;
            run.has_sampled = true;
        }
        if (is_due) {
            run.fired[0] = 1;
            reset(run.before_event, run.p, after);
        }
        let finite_2 = true;
        for (let i = 0; i < 5; i++) finite_2 = finite_2 && Math.abs(after[i]) < Infinity;
        if (!finite_2) {
            run.status = NONFINITE;
            for (let i = 0; i < 5; i++) after[i] = run.before_event[i];
        }
        for (let i = 0; i < 5; i++) run.y[i] = after[i];
        run.has_slope = false;
        restart(run);
        if (run.fired[0] !== 0) run.fired[0] = 0;
    }
    if (run.has_sampled) {
        run.grid_first = run.elapsed;
        const v19 = Math.max(Math.abs(run.origin + run.elapsed), Math.abs(run.origin + run.last_elapsed));
        const shortest_2 = 8.881784197001252e-16 * v19;
        if (run.dt > shortest_2 && Math.abs(run.dt + Math.abs(run.last_elapsed - run.elapsed)) < Infinity) {
            const steps = Math.abs(run.last_elapsed - run.elapsed) / run.dt - Math.max(1e-09, 0.5 * shortest_2 / run.dt);
            run.grid_index = 1;
            run.grid_count = -Math.floor(-steps);
        } else {
            run.status = BAD_ARGUMENT;
        }
        run.has_sampled = false;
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

// Look ahead until a guard leaves its interval.
function scan_events(run, until) {
    run.events_time = until;
    return false;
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

const handle_events_arrays = { dydt: zeros(5), after: zeros(5) };
// Fire the events found; true if that ends the step.
function handle_events(run) {
    const { dydt, after } = handle_events_arrays;
    interpolate(run, run.events_time, run.before_event, dydt);
    for (let i = 0; i < 5; i++) after[i] = run.before_event[i];
    let ends_step = false;
    const step_end = run.t_new;
    run.t_new = run.events_time;
    const v1 = 1.7763568394002505e-15 * (Math.abs(run.origin + run.events_time) + Math.abs(run.tick_0_zero));
    const is_due = run.direction * (run.tick_0_time - run.events_time) <= Math.min(v1, 0.25 * run.tick_0_period);
    if (is_due) {
        run.tick_0_number = run.tick_0_number + 1;
        const time = run.tick_0_zero + run.direction * run.tick_0_number * run.tick_0_period;
        const v2 = 1.7763568394002505e-15 * (Math.abs(run.origin + run.last_elapsed) + Math.abs(run.tick_0_zero));
        const v3 = run.direction * (run.last_elapsed - time) <= Math.min(v2, 0.25 * run.tick_0_period);
        run.tick_0_time = run.tick_0_number < run.tick_0_end ? (v3 ? run.last_elapsed : time) : Infinity * run.direction;
        run.has_sampled = true;
    }
    if (is_due) {
        run.fired[0] = 1;
        reset(run.before_event, run.p, after);
        ends_step = true;
    }
    if (ends_step || !(run.status === OK)) {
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
        run.grid_time = run.grid_index >= run.grid_count ? run.last_elapsed : run.grid_first + run.grid_index * (run.direction * run.dt);
        run.t_new = run.grid_time;
        const v1 = 1.7763568394002505e-15 * (Math.abs(run.origin + run.t_new) + Math.abs(run.tick_0_zero));
        const v2 = run.direction * (run.tick_0_time - run.t_new) <= Math.min(v1, 0.25 * run.tick_0_period);
        run.t_new = v2 ? run.tick_0_time : run.t_new;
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
        scan_events(run, run.t_new);
        found = false;
    }
    if (run.is_scanning) {
        const v3 = 1.7763568394002505e-15 * (Math.abs(run.origin + run.events_time) + Math.abs(run.tick_0_zero));
        const v4 = run.direction * (run.tick_0_time - run.events_time) <= Math.min(v3, 0.25 * run.tick_0_period);
        found = found || v4;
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
            for (let i = 0; i < 5; i++) run.y[i] = run.y_new[i];
            run.elapsed = run.t_new;
            run.steps = run.steps + 1;
            run.has_slope = run.has_new_slope;
            if (run.has_new_slope) {
                for (let i = 0; i < 5; i++) run.slope[i] = run.slope_new[i];
            }
            const v5 = 1.7763568394002505e-15 * Math.abs(run.origin + run.elapsed);
            const v6 = 0.25 * run.dt;
            run.grid_index = run.grid_index + (Math.abs(run.elapsed - run.grid_time) <= (v5 < v6 ? v5 : v6) ? 1 : 0);
            if (interrupted) run.lap_effort = run.lap_effort + 8;
            if (interrupted) {
                run.has_slope = false;
                restart(run);
                if (run.fired[0] !== 0) run.fired[0] = 0;
            }
            if (run.has_sampled) {
                run.grid_first = run.elapsed;
                const v7 = Math.max(Math.abs(run.origin + run.elapsed), Math.abs(run.origin + run.last_elapsed));
                const shortest = 8.881784197001252e-16 * v7;
                if (run.dt > shortest && Math.abs(run.dt + Math.abs(run.last_elapsed - run.elapsed)) < Infinity) {
                    const steps = Math.abs(run.last_elapsed - run.elapsed) / run.dt - Math.max(1e-09, 0.5 * shortest / run.dt);
                    run.grid_index = 1;
                    run.grid_count = -Math.floor(-steps);
                } else {
                    run.status = BAD_ARGUMENT;
                }
                run.has_sampled = false;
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
    if (run.status === OK && run.lap_effort >= 902527) {
        const ground = Math.abs(run.events_time - run.lap_began);
        // A pace that is falling is taken to go on falling as much over the same time.
        const v8 = Math.log(run.lap_ground / ground) * Math.abs(run.last_elapsed - run.events_time);
        const folds = v8 / ground;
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
    const sizes = [["axle", 2], ["hand", 2], ["target", 2]], values = new Array(6);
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
        grid_first: 0, fired: zeros(1), before_event: zeros(5), tick_0_zero: 0,
        tick_0_period: 0, tick_0_number: 0, tick_0_end: 0, tick_0_time: 0, has_sampled: false,
        events_time: 0, is_scanning: false };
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
        [BAD_ARGUMENT]: "times must be finite, and dt positive and not lost in their rounding, and so must a period be",
    }[status];
    throw Object.assign(new Error(`At t = ${+t.toPrecision(9)}, ${message}.`), { t, status, trajectory });
}
