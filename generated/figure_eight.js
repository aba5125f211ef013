/**
 * Model figure_eight, exported by modelc. Export it again rather than edit it.
 *
 *     b0_x'' = -G*m_b1*(b0_x - b1_x)/r12**3 - G*m_b2*(b0_x - b2_x)/r13**3
 *     b0_y'' = -G*m_b1*(b0_y - b1_y)/r12**3 - G*m_b2*(b0_y - b2_y)/r13**3
 *     b1_x'' = G*m_b0*(b0_x - b1_x)/r12**3 - G*m_b2*(b1_x - b2_x)/r23**3
 *     b1_y'' = G*m_b0*(b0_y - b1_y)/r12**3 - G*m_b2*(b1_y - b2_y)/r23**3
 *     b2_x'' = G*m_b0*(b0_x - b2_x)/r13**3 + G*m_b1*(b1_x - b2_x)/r23**3
 *     b2_y'' = G*m_b0*(b0_y - b2_y)/r13**3 + G*m_b1*(b1_y - b2_y)/r23**3
 *     r12 = sqrt((b0_x - b1_x)**2 + (b0_y - b1_y)**2)
 *     r13 = sqrt((b0_x - b2_x)**2 + (b0_y - b2_y)**2)
 *     r23 = sqrt((b1_x - b2_x)**2 + (b1_y - b2_y)**2)
 *
 * States:     b0_x, b0_y, b1_x, b1_y, b2_x, b2_y, b0_x_dot, b0_y_dot, b1_x_dot, b1_y_dot,
 *             b2_x_dot, b2_y_dot
 * Parameters: m_b0 = 1, m_b1 = 1, m_b2 = 1, G = 1
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       29 operations in the right-hand side, some of them in loops
 *
 *     import { initial, step, simulate } from "./figure_eight.js";
 *     const { t, y } = simulate(10, { dt: 0.01 });
 *     const state = initial();
 *     step(0, state, 0.01, undefined, state);  // in place, allocating nothing
 *
 * @typedef {Object<string, number>} Params Overrides for PARAMS.
 */

const DEFAULTS = [["m_b0", 1.0], ["m_b1", 1.0], ["m_b2", 1.0], ["G", 1.0]];

export const STATES = Object.freeze(["b0_x", "b0_y", "b1_x", "b1_y", "b2_x", "b2_y", "b0_x_dot", "b0_y_dot", "b1_x_dot", "b1_y_dot", "b2_x_dot", "b2_y_dot"]);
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

const POINTS = [["b0", 2], ["b1", 2], ["b2", 2]];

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

const derivative_xs = new Float64Array(3);
const derivative_ys = new Float64Array(3);
const derivative_axs = new Float64Array(3);
const derivative_ays = new Float64Array(3);
// The right-hand side, dy/dt.
function derivative(t, y, p, dydt) {
    const xs = derivative_xs;
    const ys = derivative_ys;
    const axs = derivative_axs;
    const ays = derivative_ays;
    const G = p[3];
    for (let i = 0; i < 3; i++) {
        xs[i] = y[2 * i];
        ys[i] = y[2 * i + 1];
        axs[i] = 0;
        ays[i] = 0;
    }
    for (let i = 0; i < 3; i++) {
        let ax = 0;
        let ay = 0;
        const xi = xs[i];
        const yi = ys[i];
        for (let j = i + 1; j < 3; j++) {
            const dx = xs[j] - xi;
            const dy = ys[j] - yi;
            const v1 = dx * dx + dy * dy;
            const v2 = 1 / (v1 * Math.sqrt(v1));
            const v3 = G * p[j] * v2;
            const v4 = G * p[i] * v2;
            ax = ax + v3 * dx;
            ay = ay + v3 * dy;
            axs[j] = axs[j] - v4 * dx;
            ays[j] = ays[j] - v4 * dy;
        }
        dydt[2 * (3 + i)] = axs[i] + ax;
        dydt[2 * (3 + i) + 1] = ays[i] + ay;
    }
    for (let i = 0; i < 6; i++) {
        dydt[i] = y[6 + i];
    }
}

// dy/dt. Returns 0, or a failure.
function evaluate_rhs(t, y, p, dydt) {
    derivative(t, y, p, dydt);
    return 0;
}

const take_step_k1 = new Float64Array(12);
const take_step_k2 = new Float64Array(12);
const take_step_k3 = new Float64Array(12);
const take_step_k4 = new Float64Array(12);
const take_step_stage = new Float64Array(12);
// One step of the classical Runge-Kutta method, in place.
function take_step(t, y, dt, p) {
    const k1 = take_step_k1;
    const k2 = take_step_k2;
    const k3 = take_step_k3;
    const k4 = take_step_k4;
    const stage = take_step_stage;
    derivative(t, y, p, k1);
    for (let i = 0; i < 12; i++) {
        stage[i] = y[i] + 0.5 * dt * k1[i];
    }
    const v1 = t + 0.5 * dt;
    derivative(v1, stage, p, k2);
    for (let i = 0; i < 12; i++) {
        stage[i] = y[i] + 0.5 * dt * k2[i];
    }
    derivative(v1, stage, p, k3);
    for (let i = 0; i < 12; i++) {
        stage[i] = y[i] + dt * k3[i];
    }
    derivative(t + dt, stage, p, k4);
    for (let i = 0; i < 12; i++) {
        y[i] = y[i] + dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    }
    return 0;
}

// The initial values, as declared.
function declared_state(p, y) {
    y[0] = 0.97000435669734;
    y[1] = -0.24308753153583;
    y[2] = -0.97000435669734;
    y[3] = 0.24308753153583;
    y[4] = 0;
    y[5] = 0;
    y[6] = 0.46620368572052;
    y[7] = 0.43236573046051;
    y[8] = 0.46620368572052;
    y[9] = 0.43236573046051;
    y[10] = -0.93240737144104;
    y[11] = -0.86473146092102;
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
    const b0_x = y[0];
    const b0_y = y[1];
    const b1_x = y[2];
    const b1_y = y[3];
    const b2_x = y[4];
    const b2_y = y[5];
    out[0] = b0_x;
    out[1] = b0_y;
    out[2] = b1_x;
    out[3] = b1_y;
    out[4] = b2_x;
    out[5] = b2_y;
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
    for (let i = 0; i < 12; i++) {
        finite = finite && Math.abs(run.y[i]) < Infinity;
    }
    if (!finite) {
        run.status = -1;
    }
    if (run.status === 0) {
        run.has_slope = false;
    }
    run.status = run.status === 0 ? (run.t === run.t_end ? 1 : (run.steps >= run.max_steps ? -4 : run.status)) : run.status;
}

const resume_k2 = new Float64Array(12);
const resume_k3 = new Float64Array(12);
const resume_k4 = new Float64Array(12);
const resume_stage = new Float64Array(12);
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
        for (let i = 0; i < 12; i++) {
            stage[i] = run.y[i] + 0.5 * run.h * run.slope[i];
        }
        derivative(run.t + 0.5 * run.h, stage, run.p, k2);
        for (let i = 0; i < 12; i++) {
            stage[i] = run.y[i] + 0.5 * run.h * k2[i];
        }
        derivative(run.t + 0.5 * run.h, stage, run.p, k3);
        for (let i = 0; i < 12; i++) {
            stage[i] = run.y[i] + run.h * k3[i];
        }
        derivative(run.t_new, stage, run.p, k4);
        for (let i = 0; i < 12; i++) {
            run.y_new[i] = run.y[i] + run.h / 6 * (run.slope[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
        }
        run.evaluations = run.evaluations + 3;
        let finite = true;
        for (let i = 0; i < 12; i++) {
            finite = finite && Math.abs(run.y_new[i]) < Infinity;
        }
        const failure = finite ? 0 : -1;
        run.status = failure;
        if (run.status === 0) {
            for (let i = 0; i < 12; i++) {
                run.y[i] = run.y_new[i];
            }
            run.t = run.t_new;
            run.steps = run.steps + 1;
            run.has_slope = run.has_new_slope;
            if (run.has_new_slope) {
                for (let i = 0; i < 12; i++) {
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
    y: new Float64Array(12),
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
    y_new: new Float64Array(12),
    slope: new Float64Array(12),
    slope_new: new Float64Array(12),
    has_slope: false,
    has_new_slope: false,
    max_steps: 0,
    budget: 0,
    term1: new Float64Array(12),
    term2: new Float64Array(12),
    term3: new Float64Array(12),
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
