// tumbling_box. Exported by modelc.
//
//     x'' = 0
//     y'' = -g
//     theta'' = 0
//
// Events are left out: a, b, c, d. A full export handles them.

export const STATES = ["x", "y", "theta", "x_dot", "y_dot", "theta_dot"];
export const PARAMS = { m: 1.0, g: 9.81, w: 0.5, h: 0.3, e: 0.3, mu: 0.5 };

export function initial(params, overrides) {
    parameters(params);
    const y = [0, 1, 0.3, 3, 0, -4];
    for (const name in overrides) {
        if (!STATES.includes(name)) throw new RangeError(`Unknown state "${name}".`);
        y[STATES.indexOf(name)] = overrides[name];
    }
    return Float64Array.from(y);
}

/** dy/dt. */
export function rhs(t, state, params, out = new Float64Array(STATES.length)) {
    const { g } = parameters(params);
    const [, , , x_dot, y_dot, theta_dot] = state;
    const y_ddot = -g;
    return Object.assign(out, [x_dot, y_dot, theta_dot, 0, y_ddot, 0]);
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
