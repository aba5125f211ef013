// kepler. Exported by modelc.
//
//     x'' = -GM*x/r**3
//     y'' = -GM*y/r**3
//     r = sqrt(x**2 + y**2)

export const STATES = ["x", "y", "x_dot", "y_dot"];
export const PARAMS = { GM: 1.0, a: 1.0, e: 0.5 };

export function initial(params, overrides) {
    const { GM, a, e } = parameters(params);
    const y = [a * (1 - e), 0, 0, Math.sqrt(GM * (e + 1) / (a * (1 - e)))];
    for (const name in overrides) {
        if (!STATES.includes(name)) throw new RangeError(`Unknown state "${name}".`);
        y[STATES.indexOf(name)] = overrides[name];
    }
    return Float64Array.from(y);
}

/** dy/dt. */
export function rhs(t, state, params, out = new Float64Array(STATES.length)) {
    const { GM } = parameters(params);
    const [x, y, x_dot, y_dot] = state;
    const r_squared = x * x + y * y;
    const r = Math.sqrt(r_squared);
    const x_ddot = -GM * x / (r * r * r);
    const y_ddot = -GM * y / (r * r * r);
    return Object.assign(out, [x_dot, y_dot, x_ddot, y_ddot]);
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
