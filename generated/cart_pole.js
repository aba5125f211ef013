/**
 * Model cart_pole, exported by modelc. Export it again rather than edit it.
 *
 *     (M + m)*x'' + l*m*cos(theta)*theta'' = l*m*sin(theta)*theta'**2 + F
 *     l*m*cos(theta)*x'' + l**2*m*theta'' = g*l*m*sin(theta)
 *
 * States:     x, theta, x_dot, theta_dot
 * Parameters: M = 1, m = 0.1, l = 0.5, g = 9.81, F = 0
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       36 operations in the right-hand side
 *
 *     const { t, y } = simulate(10, { dt: 0.01 }), state = initial();
 *     step(0, state, 0.01, undefined, state);  // in place, allocating nothing
 *
 * @typedef {Object<string, number>} Params Overrides for PARAMS.
 * @typedef {ArrayLike<number>} State
 */

const DEFAULTS = [["M", 1.0], ["m", 0.1], ["l", 0.5], ["g", 9.81], ["F", 0.0]];
export const STATES = Object.freeze(["x", "theta", "x_dot", "theta_dot"]);
export const PARAMS = Object.freeze(Object.fromEntries(DEFAULTS));
export const OUTPUTS = Object.freeze([]);
export const EVENTS = Object.freeze([]);
const OK = 0, DONE = 1, NONFINITE = -1, SINGULAR = -2, TOO_MANY_STEPS = -4, BAD_ARGUMENT = -8;
const zeros = (size) => new Float64Array(size);

// The right-hand side, dy/dt.
function derivative(y, p, mass_sign, dydt) {
    const theta = y[1], x_dot = y[2], theta_dot = y[3], M = p[0], m = p[1], l = p[2], g = p[3],
        F = p[4];
    const m_l_squared = m * (l * l);
    const m_l = m * l;
    const sin_theta = Math.sin(theta);
    const v1 = m_l * sin_theta * (theta_dot * theta_dot) + F;
    const m_l_cos_theta = m_l * Math.cos(theta);
    const m_l_g_sin_theta = m_l * g * sin_theta;
    const M_plus_m = M + m;
    const M_plus_m_m_l_squared = M_plus_m * m_l_squared;
    const v2 = M_plus_m_m_l_squared - m_l_cos_theta * m_l_cos_theta;
    const v3 = 1 / v2;
    dydt[0] = x_dot;
    dydt[1] = theta_dot;
    dydt[2] = (m_l_squared * v1 - m_l_cos_theta * m_l_g_sin_theta) * v3;
    dydt[3] = (M_plus_m * m_l_g_sin_theta - m_l_cos_theta * v1) * v3;
    const v4 = Math.abs(v2) <= 2.6645352591003757e-15 * Math.abs(M_plus_m_m_l_squared) ? 0 : (v2 < 0 ? -1 : 1);
    mass_sign[0] = v4 === mass_sign[0] || mass_sign[0] === 2 ? v4 : 0;
}

const evaluate_rhs_arrays = { mass_sign: zeros(1) };
function evaluate_rhs(t, y, p, dydt) {
    const { mass_sign } = evaluate_rhs_arrays;
    mass_sign[0] = 2;
    derivative(y, p, mass_sign, dydt);
    return mass_sign[0] === 0 ? SINGULAR : OK;
}

const method_step_arrays = { k1: zeros(4), k2: zeros(4), k3: zeros(4), k4: zeros(4),
    stage: zeros(4) };
// One step of the classical Runge-Kutta method, in place.
function method_step(y, dt, p, mass_sign) {
    const { k1, k2, k3, k4, stage } = method_step_arrays;
    derivative(y, p, mass_sign, k1);
    for (let i = 0; i < 4; i++) stage[i] = y[i] + 0.5 * dt * k1[i];
    derivative(stage, p, mass_sign, k2);
    for (let i = 0; i < 4; i++) stage[i] = y[i] + 0.5 * dt * k2[i];
    derivative(stage, p, mass_sign, k3);
    for (let i = 0; i < 4; i++) stage[i] = y[i] + dt * k3[i];
    derivative(stage, p, mass_sign, k4);
    for (let i = 0; i < 4; i++) y[i] = y[i] + dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
}

const take_step_arrays = { mass_sign: zeros(1) };
function take_step(t, y, dt, p) {
    const { mass_sign } = take_step_arrays;
    mass_sign[0] = 2;
    method_step(y, dt, p, mass_sign);
    return mass_sign[0] === 0 ? SINGULAR : OK;
}

// The initial values, as declared.
function declared_state(p, y) {
    y[0] = 0; y[1] = 0.1; y[2] = 0; y[3] = 0;
}

function compute_points(t, y, p, out) {
    const x = y[0], theta = y[1], l = p[2];
    out[0] = x;
    out[1] = 0;
    out[2] = l * Math.sin(theta) + x;
    out[3] = l * Math.cos(theta);
}

// Begin a run from the time, state and settings in the record.
function start(run) {
    run.t_start = run.t;
    run.direction = run.t_end < run.t ? -1 : 1;
    run.mass_sign[0] = 2;
    const shortest = 8.881784197001252e-16 * Math.max(Math.abs(run.t), Math.abs(run.t_end));
    if (run.dt > shortest && Math.abs(run.dt + Math.abs(run.t_end - run.t)) < Infinity) {
        const steps = Math.abs(run.t_end - run.t) / run.dt - Math.max(1e-09, 0.5 * shortest / run.dt);
        run.grid_index = 1;
        run.grid_count = -Math.floor(-steps);
    } else {
        run.status = BAD_ARGUMENT;
    }
    let finite = true;
    for (let i = 0; i < 4; i++) finite = finite && Math.abs(run.y[i]) < Infinity;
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
    for (let i = 0; i < 4; i++) run.y_new[i] = run.y[i];
    method_step(run.y_new, run.h, run.p, run.mass_sign);
    let finite = true;
    for (let i = 0; i < 4; i++) finite = finite && Math.abs(run.y_new[i]) < Infinity;
    run.status = run.mass_sign[0] === 0 ? SINGULAR : (finite ? OK : NONFINITE);
    if (run.status === OK) {
        for (let i = 0; i < 4; i++) run.y[i] = run.y_new[i];
        run.t = run.t_new;
        run.steps = run.steps + 1;
        run.grid_index = run.grid_index + 1;
        run.status = run.t === run.t_end ? DONE : (run.steps >= 10000000000 ? TOO_MANY_STEPS : OK);
    }
    if (run.status === NONFINITE) {
        derivative(run.y, run.p, run.mass_sign, run.slope);
        run.status = run.mass_sign[0] === 0 ? SINGULAR : run.status;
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
    const sizes = [["cart", 2], ["tip", 2]], values = new Array(4);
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
        status: OK, steps: 0, t_start: 0, direction: 0, h: 0, t_new: 0, y_new: zeros(4),
        slope: zeros(4), mass_sign: zeros(1), grid_index: 0, grid_count: 0 };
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
        [BAD_ARGUMENT]: "times must be finite, and dt positive and not lost in their rounding",
    }[status];
    throw Object.assign(new Error(`At t = ${+t.toPrecision(9)}, ${message}.`), { t, status, trajectory });
}
