/**
 * Model sun_earth_moon, exported by modelc. Export it again rather than edit it.
 *
 *     sun_x'' = G*m_earth*(earth_x - sun_x)/r12**3 + G*m_moon*(moon_x - sun_x)/r13**3
 *     sun_y'' = G*m_earth*(earth_y - sun_y)/r12**3 + G*m_moon*(moon_y - sun_y)/r13**3
 *     sun_z'' = G*m_earth*(earth_z - sun_z)/r12**3 + G*m_moon*(moon_z - sun_z)/r13**3
 *     earth_x'' = -G*m_moon*(earth_x - moon_x)/r23**3 - G*m_sun*(earth_x - sun_x)/r12**3
 *     earth_y'' = -G*m_moon*(earth_y - moon_y)/r23**3 - G*m_sun*(earth_y - sun_y)/r12**3
 *     earth_z'' = -G*m_moon*(earth_z - moon_z)/r23**3 - G*m_sun*(earth_z - sun_z)/r12**3
 *     moon_x'' = G*m_earth*(earth_x - moon_x)/r23**3 - G*m_sun*(moon_x - sun_x)/r13**3
 *     moon_y'' = G*m_earth*(earth_y - moon_y)/r23**3 - G*m_sun*(moon_y - sun_y)/r13**3
 *     moon_z'' = G*m_earth*(earth_z - moon_z)/r23**3 - G*m_sun*(moon_z - sun_z)/r13**3
 *     r12 = sqrt((sun_x - earth_x)**2 + (sun_y - earth_y)**2 + (sun_z - earth_z)**2)
 *     r13 = sqrt((sun_x - moon_x)**2 + (sun_y - moon_y)**2 + (sun_z - moon_z)**2)
 *     r23 = sqrt((earth_x - moon_x)**2 + (earth_y - moon_y)**2 + (earth_z - moon_z)**2)
 *
 * States:     sun_x, sun_y, sun_z, earth_x, earth_y, earth_z, moon_x, moon_y, moon_z,
 *             sun_x_dot, sun_y_dot, sun_z_dot, earth_x_dot, earth_y_dot, earth_z_dot,
 *             moon_x_dot, moon_y_dot, moon_z_dot
 * Parameters: m_sun = 1, m_earth = 3.00348959633e-06, m_moon = 3.69430370015e-08, G =
 *             0.000295912208286
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       39 operations in the right-hand side, some of them in loops
 *
 *     const { t, y } = simulate(10, { dt: 0.01 }), state = initial();
 *     step(0, state, 0.01, undefined, state);  // in place, allocating nothing
 *
 * @typedef {Object<string, number>} Params Overrides for PARAMS.
 * @typedef {ArrayLike<number>} State
 */

const DEFAULTS = [["m_sun", 1.0], ["m_earth", 3.003489596325073e-06], ["m_moon", 3.694303700152955e-08], ["G", 0.0002959122082855911]];
export const STATES = Object.freeze(["sun_x", "sun_y", "sun_z", "earth_x", "earth_y", "earth_z", "moon_x", "moon_y", "moon_z", "sun_x_dot", "sun_y_dot", "sun_z_dot", "earth_x_dot", "earth_y_dot", "earth_z_dot", "moon_x_dot", "moon_y_dot", "moon_z_dot"]);
export const PARAMS = Object.freeze(Object.fromEntries(DEFAULTS));
export const OUTPUTS = Object.freeze([]);
export const EVENTS = Object.freeze([]);
const OK = 0, DONE = 1, NONFINITE = -1, TOO_MANY_STEPS = -4, BAD_ARGUMENT = -8;
const zeros = (size) => new Float64Array(size);

const derivative_arrays = { xs: zeros(3), ys: zeros(3), zs: zeros(3), axs: zeros(3),
    ays: zeros(3), azs: zeros(3) };
// The right-hand side, dy/dt.
function derivative(y, p, dydt) {
    const { xs, ys, zs, axs, ays, azs } = derivative_arrays;
    const G = p[3];
    for (let i = 0; i < 3; i++) {
        xs[i] = y[3 * i];
        ys[i] = y[3 * i + 1];
        zs[i] = y[3 * i + 2];
        axs[i] = 0; ays[i] = 0; azs[i] = 0;
    }
    for (let i = 0; i < 3; i++) {
        let ax = 0;
        let ay = 0;
        let az = 0;
        const xi = xs[i];
        const yi = ys[i];
        const zi = zs[i];
        for (let j = i + 1; j < 3; j++) {
            const dx = xs[j] - xi;
            const dy = ys[j] - yi;
            const dz = zs[j] - zi;
            const v1 = dx * dx + dy * dy + dz * dz;
            const v2 = 1 / (v1 * Math.sqrt(v1));
            const v3 = G * p[j] * v2;
            const v4 = G * p[i] * v2;
            ax = ax + v3 * dx;
            ay = ay + v3 * dy;
            az = az + v3 * dz;
            axs[j] = axs[j] - v4 * dx;
            ays[j] = ays[j] - v4 * dy;
            azs[j] = azs[j] - v4 * dz;
        }
        axs[i] = axs[i] + ax;
        ays[i] = ays[i] + ay;
        azs[i] = azs[i] + az;
    }
    for (let i = 0; i < 3; i++) {
        dydt[9 + 3 * i] = axs[i];
        dydt[10 + 3 * i] = ays[i];
        dydt[11 + 3 * i] = azs[i];
    }
    for (let i = 0; i < 9; i++) dydt[i] = y[9 + i];
}

function evaluate_rhs(t, y, p, dydt) {
    derivative(y, p, dydt);
    return OK;
}

const method_step_arrays = { k1: zeros(18), k2: zeros(18), k3: zeros(18), k4: zeros(18),
    stage: zeros(18) };
// One step of the classical Runge-Kutta method, in place.
function method_step(y, dt, p) {
    const { k1, k2, k3, k4, stage } = method_step_arrays;
    derivative(y, p, k1);
    for (let i = 0; i < 18; i++) stage[i] = y[i] + 0.5 * dt * k1[i];
    derivative(stage, p, k2);
    for (let i = 0; i < 18; i++) stage[i] = y[i] + 0.5 * dt * k2[i];
    derivative(stage, p, k3);
    for (let i = 0; i < 18; i++) stage[i] = y[i] + dt * k3[i];
    derivative(stage, p, k4);
    for (let i = 0; i < 18; i++) y[i] = y[i] + dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
}

function take_step(t, y, dt, p) {
    method_step(y, dt, p);
    return OK;
}

// The initial values, as declared.
function declared_state(p, y) {
    y[0] = 0.0045025081562338936; y[1] = 0.0007670747009323788; y[2] = 0.00026605680517702713; y[3] = 0.12052723712321094;
    y[4] = -0.9258142430168586; y[5] = -0.40152700992377033; y[6] = 0.11971905979529945; y[7] = -0.9278088730184789;
    y[8] = -0.4026142725846084;
    y[9] = -3.5174820964518867e-07;
    y[10] = 5.17762539958483e-06;
    y[11] = 2.229101854391665e-06;
    y[12] = 0.01680396477146918; y[13] = 0.0017503438737857637; y[14] = 0.0007592424991579872; y[15] = 0.017405049588128312;
    y[16] = 0.0015828984131706122; y[17] = 0.0006736803541840011;
}

function compute_points(t, y, p, out) {
    const sun_x = y[0], sun_y = y[1], sun_z = y[2], earth_x = y[3], earth_y = y[4],
        earth_z = y[5], moon_x = y[6], moon_y = y[7], moon_z = y[8];
    out[0] = sun_x;
    out[1] = 0.3977771520580026 * sun_z + 0.9174820637487279 * sun_y;
    out[2] = earth_x;
    out[3] = 0.3977771520580026 * earth_z + 0.9174820637487279 * earth_y;
    out[4] = moon_x;
    out[5] = 0.3977771520580026 * moon_z + 0.9174820637487279 * moon_y;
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
    let finite = 0;
    for (let i = 0; i < 18; i++) finite = finite + (Math.abs(run.y[i]) < Infinity ? 1 : 0);
    if (!(finite === 18)) run.status = NONFINITE;
    if (run.status === OK) run.status = run.t === run.t_end ? DONE : OK;
}

// Try a step, or go on to the next event within it.
function proceed(run) {
    run.t_new = run.grid_index >= run.grid_count ? run.t_end : run.t_start + run.grid_index * (run.direction * run.dt);
    const whole = run.direction * run.dt;
    const span = run.t_new - run.t;
    const rounding = 4.440892098500626e-16 * (Math.abs(run.t) + Math.abs(run.t_start) + run.dt);
    run.h = rounding >= Math.abs(span - whole) ? whole : span;
    for (let i = 0; i < 18; i++) run.y_new[i] = run.y[i];
    method_step(run.y_new, run.h, run.p);
    let finite = 0;
    for (let i = 0; i < 18; i++) finite = finite + (Math.abs(run.y_new[i]) < Infinity ? 1 : 0);
    run.status = finite === 18 ? OK : NONFINITE;
    if (run.status === OK) {
        for (let i = 0; i < 18; i++) run.y[i] = run.y_new[i];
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
    const sizes = [["sun", 2], ["earth", 2], ["moon", 2]], values = new Array(6);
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
        status: OK, steps: 0, t_start: 0, direction: 0, h: 0, t_new: 0, y_new: zeros(18),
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
