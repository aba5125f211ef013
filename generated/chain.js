/**
 * Model chain, exported by modelc. Export it again rather than edit it.
 *
 * States:     theta1, theta2, theta3, theta4, theta5, theta1_dot, theta2_dot, theta3_dot,
 *             theta4_dot, theta5_dot
 * Parameters: m = 1, l = 0.4, g = 9.81
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       292 operations in the right-hand side
 *
 *     const { t, y } = simulate(10, { dt: 0.01 }), state = initial();
 *     step(0, state, 0.01, undefined, state);  // in place, allocating nothing
 *
 * @typedef {Object<string, number>} Params Overrides for PARAMS.
 * @typedef {ArrayLike<number>} State
 */

const DEFAULTS = [["m", 1.0], ["l", 0.4], ["g", 9.81]];
export const STATES = Object.freeze(["theta1", "theta2", "theta3", "theta4", "theta5", "theta1_dot", "theta2_dot", "theta3_dot", "theta4_dot", "theta5_dot"]);
export const PARAMS = Object.freeze(Object.fromEntries(DEFAULTS));
export const OUTPUTS = Object.freeze([]);
export const EVENTS = Object.freeze([]);
const OK = 0, DONE = 1, NONFINITE = -1, SINGULAR = -2, TOO_MANY_STEPS = -4, BAD_ARGUMENT = -8;
const zeros = (size) => new Float64Array(size);

// The right-hand side, dy/dt.
function derivative(y, p, mass_sign, dydt) {
    const theta1 = y[0], theta2 = y[1], theta3 = y[2], theta4 = y[3], theta5 = y[4],
        theta1_dot = y[5], theta2_dot = y[6], theta3_dot = y[7], theta4_dot = y[8],
        theta5_dot = y[9], m = p[0], l = p[1], g = p[2];
    const m_l_squared = m * (l * l);
    const sin_theta5 = Math.sin(theta5);
    const cos_theta1 = Math.cos(theta1);
    const cos_theta5 = Math.cos(theta5);
    const sin_theta1 = Math.sin(theta1);
    const v1 = m_l_squared * (sin_theta5 * cos_theta1 - cos_theta5 * sin_theta1);
    const theta5_dot_squared = theta5_dot * theta5_dot;
    const m_l_g = m * l * g;
    const m_g = m * g;
    const m_g_plus_m_g = m_g + m_g;
    const m_g_plus_m_g_plus_m_g = m_g + m_g_plus_m_g;
    const v2 = l * (m_g + m_g_plus_m_g_plus_m_g);
    const v3 = 2 * m_l_squared;
    const sin_theta4 = Math.sin(theta4);
    const cos_theta4 = Math.cos(theta4);
    const v4 = v3 * (sin_theta4 * cos_theta1 - cos_theta4 * sin_theta1);
    const theta4_dot_squared = theta4_dot * theta4_dot;
    const v5 = v1 * theta5_dot_squared - (m_l_g + v2) * sin_theta1 + v4 * theta4_dot_squared;
    const v6 = 3 * m_l_squared;
    const sin_theta3 = Math.sin(theta3);
    const cos_theta3 = Math.cos(theta3);
    const v7 = v6 * (sin_theta3 * cos_theta1 - cos_theta3 * sin_theta1);
    const theta3_dot_squared = theta3_dot * theta3_dot;
    const v8 = 4 * m_l_squared;
    const sin_theta2 = Math.sin(theta2);
    const cos_theta2 = Math.cos(theta2);
    const v9 = v8 * (sin_theta2 * cos_theta1 - cos_theta2 * sin_theta1);
    const theta2_dot_squared = theta2_dot * theta2_dot;
    const v10 = v5 + v7 * theta3_dot_squared + v9 * theta2_dot_squared;
    const v11 = 5 * m_l_squared;
    const v12 = 1 / v11;
    const v13 = v8 * (sin_theta1 * sin_theta2 + cos_theta1 * cos_theta2);
    const v14 = v13 * v12;
    const v15 = m_l_squared * (sin_theta5 * cos_theta2 - sin_theta2 * cos_theta5);
    const v16 = v3 * (sin_theta4 * cos_theta2 - sin_theta2 * cos_theta4);
    const v17 = v6 * (sin_theta3 * cos_theta2 - sin_theta2 * cos_theta3);
    const v18 = v15 * theta5_dot_squared - v2 * sin_theta2 + v16 * theta4_dot_squared + v17 * theta3_dot_squared;
    const theta1_dot_squared = theta1_dot * theta1_dot;
    const v19 = v18 - v9 * theta1_dot_squared - v14 * v10;
    const v20 = v8 - v14 * v13;
    const v21 = 1 / v20;
    const v22 = v6 * (sin_theta1 * sin_theta3 + cos_theta1 * cos_theta3);
    const v23 = v22 * v12;
    const v24 = v6 * (sin_theta2 * sin_theta3 + cos_theta2 * cos_theta3) - v23 * v13;
    const v25 = v24 * v21;
    const v26 = m_l_squared * (sin_theta5 * cos_theta3 - sin_theta3 * cos_theta5);
    const v27 = v3 * (sin_theta4 * cos_theta3 - sin_theta3 * cos_theta4);
    const v28 = v26 * theta5_dot_squared - l * m_g_plus_m_g_plus_m_g * sin_theta3 + v27 * theta4_dot_squared;
    const v29 = v28 - v17 * theta2_dot_squared - v7 * theta1_dot_squared - v23 * v10 - v25 * v19;
    const v30 = v6 - v23 * v22 - v25 * v24;
    const v31 = 1 / v30;
    const v32 = v3 * (sin_theta1 * sin_theta4 + cos_theta1 * cos_theta4);
    const v33 = v32 * v12;
    const v34 = v3 * (sin_theta2 * sin_theta4 + cos_theta2 * cos_theta4) - v33 * v13;
    const v35 = v34 * v21;
    const v36 = v3 * (sin_theta3 * sin_theta4 + cos_theta3 * cos_theta4) - v33 * v22 - v35 * v24;
    const v37 = v36 * v31;
    const v38 = m_l_squared * (sin_theta5 * cos_theta4 - sin_theta4 * cos_theta5);
    const v39 = v38 * theta5_dot_squared - l * m_g_plus_m_g * sin_theta4 - v27 * theta3_dot_squared;
    const v40 = v39 - v16 * theta2_dot_squared - v4 * theta1_dot_squared - v33 * v10 - v35 * v19;
    const v41 = v40 - v37 * v29;
    const v42 = v3 - v33 * v32 - v35 * v34 - v37 * v36;
    const v43 = 1 / v42;
    const v44 = m_l_squared * (sin_theta1 * sin_theta5 + cos_theta1 * cos_theta5);
    const v45 = v44 * v12;
    const v46 = m_l_squared * (sin_theta4 * sin_theta5 + cos_theta4 * cos_theta5) - v45 * v32;
    const v47 = m_l_squared * (sin_theta2 * sin_theta5 + cos_theta2 * cos_theta5) - v45 * v13;
    const v48 = v47 * v21;
    const v49 = m_l_squared * (sin_theta3 * sin_theta5 + cos_theta3 * cos_theta5) - v45 * v22;
    const v50 = v49 - v48 * v24;
    const v51 = v50 * v31;
    const v52 = v46 - v48 * v34 - v51 * v36;
    const v53 = v52 * v43;
    const v54 = m_l_g * sin_theta5 + v38 * theta4_dot_squared + v26 * theta3_dot_squared + v15 * theta2_dot_squared;
    const v55 = v54 + v1 * theta1_dot_squared + v45 * v10 + v48 * v19 + v51 * v29 + v53 * v41;
    const v56 = m_l_squared - v45 * v44 - v48 * v47 - v51 * v50 - v53 * v52;
    const v57 = v55 * (1 / v56);
    const v58 = v41 * v43 + v53 * v57;
    const v59 = v29 * v31 - (v37 * v58 - v51 * v57);
    const v60 = v19 * v21 - (v25 * v59 + v35 * v58 - v48 * v57);
    dydt[0] = theta1_dot;
    dydt[1] = theta2_dot;
    dydt[2] = theta3_dot;
    dydt[3] = theta4_dot;
    dydt[4] = theta5_dot;
    dydt[5] = v10 * v12 - (v14 * v60 + v23 * v59 + v33 * v58 - v45 * v57);
    dydt[6] = v60;
    dydt[7] = v59;
    dydt[8] = v58;
    dydt[9] = -v57;
    const v61 = v11 === 0 || Math.abs(v20) <= 5.329070518200751e-15 * Math.abs(v8) || Math.abs(v30) <= 5.329070518200751e-15 * Math.abs(v6);
    const v62 = v61 || Math.abs(v42) <= 5.329070518200751e-15 * Math.abs(v3) || Math.abs(v56) <= 5.329070518200751e-15 * Math.abs(m_l_squared);
    const v63 = v11 < 0 ? -1 : 1;
    const v64 = v20 < 0 ? -v63 : v63;
    const v65 = v30 < 0 ? -v64 : v64;
    const v66 = v42 < 0 ? -v65 : v65;
    const v67 = v62 ? 0 : (v56 < 0 ? -v66 : v66);
    mass_sign[0] = v67 === mass_sign[0] || mass_sign[0] === 2 ? v67 : 0;
}

const evaluate_rhs_arrays = { mass_sign: zeros(1) };
function evaluate_rhs(t, y, p, dydt) {
    const { mass_sign } = evaluate_rhs_arrays;
    mass_sign[0] = 2;
    derivative(y, p, mass_sign, dydt);
    return mass_sign[0] === 0 ? SINGULAR : OK;
}

const method_step_arrays = { k1: zeros(10), k2: zeros(10), k3: zeros(10), k4: zeros(10),
    stage: zeros(10) };
// One step of the classical Runge-Kutta method, in place.
function method_step(y, dt, p, mass_sign) {
    const { k1, k2, k3, k4, stage } = method_step_arrays;
    derivative(y, p, mass_sign, k1);
    for (let i = 0; i < 10; i++) stage[i] = y[i] + 0.5 * dt * k1[i];
    derivative(stage, p, mass_sign, k2);
    for (let i = 0; i < 10; i++) stage[i] = y[i] + 0.5 * dt * k2[i];
    derivative(stage, p, mass_sign, k3);
    for (let i = 0; i < 10; i++) stage[i] = y[i] + dt * k3[i];
    derivative(stage, p, mass_sign, k4);
    for (let i = 0; i < 10; i++) y[i] = y[i] + dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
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
    y[0] = 1.5707963267948966; y[1] = 1.5707963267948966; y[2] = 1.5707963267948966; y[3] = 1.5707963267948966;
    y[4] = 1.5707963267948966; y[5] = 0; y[6] = 0; y[7] = 0;
    y[8] = 0; y[9] = 0;
}

function compute_points(t, y, p, out) {
    const theta1 = y[0], theta2 = y[1], theta3 = y[2], theta4 = y[3], theta5 = y[4], l = p[1];
    const l_sin_theta1 = l * Math.sin(theta1);
    const l_cos_theta1 = l * Math.cos(theta1);
    const v1 = l_sin_theta1 + l * Math.sin(theta2);
    const v2 = l_cos_theta1 + l * Math.cos(theta2);
    const v3 = v1 + l * Math.sin(theta3);
    const v4 = v2 + l * Math.cos(theta3);
    const v5 = v3 + l * Math.sin(theta4);
    const v6 = v4 + l * Math.cos(theta4);
    out[0] = 0; out[1] = 0;
    out[2] = l_sin_theta1;
    out[3] = -l_cos_theta1;
    out[4] = v1;
    out[5] = -v2;
    out[6] = v3;
    out[7] = -v4;
    out[8] = v5;
    out[9] = -v6;
    out[10] = v5 + l * Math.sin(theta5);
    out[11] = -(v6 + l * Math.cos(theta5));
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
    for (let i = 0; i < 10; i++) finite = finite && Math.abs(run.y[i]) < Infinity;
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
    for (let i = 0; i < 10; i++) run.y_new[i] = run.y[i];
    method_step(run.y_new, run.h, run.p, run.mass_sign);
    let finite = true;
    for (let i = 0; i < 10; i++) finite = finite && Math.abs(run.y_new[i]) < Infinity;
    run.status = run.mass_sign[0] === 0 ? SINGULAR : (finite ? OK : NONFINITE);
    if (run.status === OK) {
        for (let i = 0; i < 10; i++) run.y[i] = run.y_new[i];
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
    const sizes = [["pivot", 2], ["bob1", 2], ["bob2", 2], ["bob3", 2], ["bob4", 2], ["bob5", 2]], values = new Array(12);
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
        status: OK, steps: 0, t_start: 0, direction: 0, h: 0, t_new: 0, y_new: zeros(10),
        slope: zeros(10), mass_sign: zeros(1), grid_index: 0, grid_count: 0 };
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
