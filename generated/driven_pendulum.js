/**
 * Model driven_pendulum, exported by modelc. Export it again rather than edit it.
 *
 *     theta'' = (A*cos(omega*t) - c*theta' - g*l*m*sin(theta))/(l**2*m)
 *
 * States:     theta, theta_dot
 * Parameters: m = 1, l = 1, g = 1, c = 0.5, A = 1.2, omega = 0.666666666667
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       15 operations in the right-hand side
 *
 *     import { initial, step, simulate } from "./driven_pendulum.js";
 *     const { t, y } = simulate(10, { dt: 0.01 });
 *     const state = initial();
 *     step(0, state, 0.01, undefined, state);  // in place, allocating nothing
 *
 * @typedef {Object<string, number>} Params Overrides for PARAMS.
 */

const DEFAULTS = [["m", 1.0], ["l", 1.0], ["g", 1.0], ["c", 0.5], ["A", 1.2], ["omega", 0.6666666666666666]];

export const STATES = Object.freeze(["theta", "theta_dot"]);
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

const POINTS = [["pivot", 2], ["bob", 2]];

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

// The right-hand side, dy/dt.
function derivative(t, y, p, dydt) {
    const theta = y[0];
    const theta_dot = y[1];
    const m = p[0];
    const l = p[1];
    const g = p[2];
    const c = p[3];
    const A = p[4];
    const omega = p[5];
    const v1 = m * (l * l);
    dydt[0] = theta_dot;
    dydt[1] = A / v1 * Math.cos(omega * t) - c / v1 * theta_dot - m * l * g / v1 * Math.sin(theta);
}

// Whether a mass is zero.
function lacks_inertia(t, y, p) {
    const m = p[0];
    const l = p[1];
    return m === 0 || l === 0;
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
    y[0] = 0.2;
    y[1] = 0;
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
    const theta = y[0];
    const l = p[1];
    out[0] = 0;
    out[1] = 0;
    out[2] = l * Math.sin(theta);
    out[3] = -l * Math.cos(theta);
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
    const is_massless = lacks_inertia(run.t, run.y, run.p);
    if (is_massless) {
        run.status = -2;
    }
    if (run.status === 0) {
        run.has_slope = false;
    }
    run.status = run.status === 0 ? (run.t === run.t_end ? 1 : (run.steps >= run.max_steps ? -4 : run.status)) : run.status;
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
        if (!run.has_slope) {
            derivative(run.t, run.y, run.p, run.slope);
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
        derivative(run.t + 0.5 * run.h, stage, run.p, k2);
        for (let i = 0; i < 2; i++) {
            stage[i] = run.y[i] + 0.5 * run.h * k2[i];
        }
        derivative(run.t + 0.5 * run.h, stage, run.p, k3);
        for (let i = 0; i < 2; i++) {
            stage[i] = run.y[i] + run.h * k3[i];
        }
        derivative(run.t_new, stage, run.p, k4);
        for (let i = 0; i < 2; i++) {
            run.y_new[i] = run.y[i] + run.h / 6 * (run.slope[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
        }
        run.evaluations = run.evaluations + 3;
        let finite = true;
        for (let i = 0; i < 2; i++) {
            finite = finite && Math.abs(run.y_new[i]) < Infinity;
        }
        const failure = finite ? 0 : -1;
        run.status = failure;
        if (run.status === 0) {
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
    y: new Float64Array(2),
    p: new Float64Array(6),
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
    max_steps: 0,
    budget: 0,
    term1: new Float64Array(2),
    term2: new Float64Array(2),
    term3: new Float64Array(2),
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
