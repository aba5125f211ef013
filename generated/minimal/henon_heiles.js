// henon_heiles. Exported by modelc.
//
//     x' = px
//     y' = py
//     px' = -2*x*y - x
//     py' = y**2 - x**2 - y
//
// Events are left out: section. A full export handles them.

export const STATES = ["x", "y", "px", "py"];
export const PARAMS = { E: 0.125, y0: 0.1 };

export function initial(params, overrides) {
    const { E, y0 } = parameters(params);
    const y = [0, y0, Math.sqrt(2 * E + 0.6666666666666666 * y0 * y0 * y0 - y0 * y0), 0];
    for (const name in overrides) {
        if (!STATES.includes(name)) throw new RangeError(`Unknown state "${name}".`);
        y[STATES.indexOf(name)] = overrides[name];
    }
    return Float64Array.from(y);
}

/** dy/dt. */
export function rhs(t, state, params, out = new Float64Array(STATES.length)) {
    parameters(params);
    const [x, y, px, py] = state;
    const px_dot = -(2 * x * y + x);
    const py_dot = y * y - x * x - y;
    return Object.assign(out, [px, py, px_dot, py_dot]);
}

/** One step of the classical Runge-Kutta method. `out` may be `y`. */
export function step(t, y, dt, params, out = new Float64Array(STATES.length)) {
    if (y.length !== STATES.length) throw new RangeError(`A state must hold ${STATES.join(", ")}.`);
    y = Float64Array.from(y);
    const k1 = rhs(t, y, params);
    const k2 = rhs(t + dt / 2, y.map((x, i) => x + dt / 2 * k1[i]), params);
    const k3 = rhs(t + dt / 2, y.map((x, i) => x + dt / 2 * k2[i]), params);
    const k4 = rhs(t + dt, y.map((x, i) => x + dt * k3[i]), params);
    const next = y.map((x, i) => x + dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]));
    return Object.assign(out, next);
}

function parameters(params) {
    const p = { ...PARAMS, ...params };
    for (const name in p) {
        if (!Object.hasOwn(PARAMS, name)) throw new RangeError(`Unknown parameter "${name}".`);
        if (!Number.isFinite(p[name])) throw new RangeError(`"${name}" needs a finite value.`);
    }
    return p;
}
