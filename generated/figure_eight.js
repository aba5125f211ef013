/**
 * Model figure_eight, exported by modelc. Export it again rather than edit it.
 *
 *     b0_x'' = -G*m_b1*(b0_x - b1_x)/r01**3 - G*m_b2*(b0_x - b2_x)/r02**3
 *     b0_y'' = -G*m_b1*(b0_y - b1_y)/r01**3 - G*m_b2*(b0_y - b2_y)/r02**3
 *     b1_x'' = G*m_b0*(b0_x - b1_x)/r01**3 - G*m_b2*(b1_x - b2_x)/r12**3
 *     b1_y'' = G*m_b0*(b0_y - b1_y)/r01**3 - G*m_b2*(b1_y - b2_y)/r12**3
 *     b2_x'' = G*m_b0*(b0_x - b2_x)/r02**3 + G*m_b1*(b1_x - b2_x)/r12**3
 *     b2_y'' = G*m_b0*(b0_y - b2_y)/r02**3 + G*m_b1*(b1_y - b2_y)/r12**3
 *     r01 = sqrt((b0_x - b1_x)**2 + (b0_y - b1_y)**2)
 *     r02 = sqrt((b0_x - b2_x)**2 + (b0_y - b2_y)**2)
 *     r12 = sqrt((b1_x - b2_x)**2 + (b1_y - b2_y)**2)
 *
 * States:     b0_x, b0_y, b1_x, b1_y, b2_x, b2_y, b0_x_dot, b0_y_dot, b1_x_dot, b1_y_dot,
 *             b2_x_dot, b2_y_dot
 * Parameters: m_b0 = 1, m_b1 = 1, m_b2 = 1, G = 1
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       29 operations in the right-hand side, some of them in loops
 *
 *     const { t, y } = simulate(10, { dt: 0.01 }), state = initial();
 *     step(0, state, 0.01, undefined, state);  // in place, allocating nothing
 *
 * @typedef {Object<string, number>} Params Overrides for PARAMS.
 * @typedef {ArrayLike<number>} State
 */

const DEFAULTS = [["m_b0", 1.0], ["m_b1", 1.0], ["m_b2", 1.0], ["G", 1.0]];
export const STATES = Object.freeze(["b0_x", "b0_y", "b1_x", "b1_y", "b2_x", "b2_y", "b0_x_dot", "b0_y_dot", "b1_x_dot", "b1_y_dot", "b2_x_dot", "b2_y_dot"]);
export const PARAMS = Object.freeze(Object.fromEntries(DEFAULTS));
export const OUTPUTS = Object.freeze([]);
export const EVENTS = Object.freeze([]);
const OK = 0, DONE = 1, NONFINITE = -1, TOO_MANY_STEPS = -4, BAD_ARGUMENT = -8;
const zeros = (size) => new Float64Array(size);

const derivative_arrays = { xs: zeros(3), ys: zeros(3), axs: zeros(3), ays: zeros(3) };
// The right-hand side, dy/dt.
function derivative(y, p, dydt) {
    const { xs, ys, axs, ays } = derivative_arrays;
    const G = p[3];
    for (let i = 0; i < 3; i++) {
        xs[i] = y[2 * i];
        ys[i] = y[2 * i + 1];
        axs[i] = 0; ays[i] = 0;
    }
    for (let i = 0; i < 3; i++) {
        let ax = 0;
        let ay = 0;
        const xi = xs[i];
        const yi = ys[i];
        for (let j = i + 1; j < 3; j++) {
            const dx = xs[j] - xi;
            const dy = ys[j] - yi;
            const dx_squared_plus_dy_squared = dx * dx + dy * dy;
            const v1 = 1 / (dx_squared_plus_dy_squared * Math.sqrt(dx_squared_plus_dy_squared));
            const v2 = G * p[j] * v1;
            const v3 = G * p[i] * v1;
            ax = ax + v2 * dx;
            ay = ay + v2 * dy;
            axs[j] = axs[j] - v3 * dx;
            ays[j] = ays[j] - v3 * dy;
        }
        axs[i] = axs[i] + ax;
        ays[i] = ays[i] + ay;
    }
    for (let i = 0; i < 3; i++) {
        dydt[6 + 2 * i] = axs[i];
        dydt[7 + 2 * i] = ays[i];
    }
    for (let i = 0; i < 6; i++) dydt[i] = y[6 + i];
}

function evaluate_rhs(t, y, p, dydt) {
    derivative(y, p, dydt);
    return OK;
}

const method_step_arrays = { k1: zeros(12), k2: zeros(12), k3: zeros(12), k4: zeros(12),
    stage: zeros(12) };
// One step of the classical Runge-Kutta method, in place.
function method_step(y, dt, p) {
    const { k1, k2, k3, k4, stage } = method_step_arrays;
    derivative(y, p, k1);
    for (let i = 0; i < 12; i++) stage[i] = y[i] + 0.5 * dt * k1[i];
    derivative(stage, p, k2);
    for (let i = 0; i < 12; i++) stage[i] = y[i] + 0.5 * dt * k2[i];
    derivative(stage, p, k3);
    for (let i = 0; i < 12; i++) stage[i] = y[i] + dt * k3[i];
    derivative(stage, p, k4);
    for (let i = 0; i < 12; i++) y[i] = y[i] + dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
}

function take_step(t, y, dt, p) {
    method_step(y, dt, p);
    return OK;
}

// The initial values, as declared.
function declared_state(p, y) {
    y[0] = 0.97000435669734; y[1] = -0.24308753153583; y[2] = -0.97000435669734; y[3] = 0.24308753153583;
    y[4] = 0; y[5] = 0; y[6] = 0.46620368572052; y[7] = 0.43236573046051;
    y[8] = 0.46620368572052; y[9] = 0.43236573046051; y[10] = -0.93240737144104; y[11] = -0.86473146092102;
}

function compute_points(t, y, p, out) {
    const b0_x = y[0], b0_y = y[1], b1_x = y[2], b1_y = y[3], b2_x = y[4], b2_y = y[5];
    out[0] = b0_x;
    out[1] = b0_y;
    out[2] = b1_x;
    out[3] = b1_y;
    out[4] = b2_x;
    out[5] = b2_y;
}

// Begin a run from the time, state and settings in the record.
function start(run) {
    run.t_start = run.t;
    run.direction = run.t_end < run.t ? -1 : 1;
    const shortest = 8.881784197001252e-16 * Math.max(Math.abs(run.t), Math.abs(run.t_end));
    if (run.dt > shortest && Math.abs(run.dt + Math.abs(run.t_end - run.t)) < Infinity) {
        const steps = Math.abs(run.t_end - run.t) / run.dt - Math.max(1e-09, 0.5 * shortest / run.dt);
        run.grid_index = 1;
        run.grid_count = -Math.floor(-steps);
    } else {
        run.status = BAD_ARGUMENT;
    }
    let finite = true;
    for (let i = 0; i < 12; i++) finite = finite && Math.abs(run.y[i]) < Infinity;
    if (!finite) run.status = NONFINITE;
    if (run.status === OK) run.status = run.t === run.t_end ? DONE : OK;
}

// Try a step, or go on to the next event within it.
function proceed(run) {
    run.t_new = run.grid_index >= run.grid_count ? run.t_end : run.t_start + run.grid_index * (run.direction * run.dt);
    const whole = run.direction * run.dt;
    const span = run.t_new - run.t;
    const rounding = 4.440892098500626e-16 * (Math.abs(run.t) + Math.abs(run.t_start) + run.dt);
    run.h = rounding >= Math.abs(span - whole) ? whole : span;
    for (let i = 0; i < 12; i++) run.y_new[i] = run.y[i];
    method_step(run.y_new, run.h, run.p);
    let finite = true;
    for (let i = 0; i < 12; i++) finite = finite && Math.abs(run.y_new[i]) < Infinity;
    run.status = finite ? OK : NONFINITE;
    if (run.status === OK) {
        for (let i = 0; i < 12; i++) run.y[i] = run.y_new[i];
        run.t = run.t_new;
        run.steps = run.steps + 1;
        run.grid_index = run.grid_index + 1;
        run.status = run.t === run.t_end ? DONE : (run.steps >= 10000000000 ? TOO_MANY_STEPS : OK);
    }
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
    return { t: run.t, y: run.y, event: null };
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
    const sizes = [["b0", 2], ["b1", 2], ["b2", 2]], values = new Array(6);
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
        status: OK, steps: 0, t_start: 0, direction: 0, h: 0, t_new: 0, y_new: zeros(12),
        grid_index: 0, grid_count: 0 };
    start(run);
    return run;
}

// A failure's Error has the time `t` that was reached, and the `trajectory` so far.
function check(status, t, trajectory) {
    if (status >= OK) return;
    const message = {
        [NONFINITE]: "the state is no longer finite",
        [TOO_MANY_STEPS]: "the run took too many steps",
        [BAD_ARGUMENT]: "times must be finite, and dt positive and not lost in their rounding",
    }[status];
    throw Object.assign(new Error(`At t = ${+t.toPrecision(9)}, ${message}.`), { t, status, trajectory });
}
