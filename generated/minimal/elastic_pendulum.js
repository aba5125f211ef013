// elastic_pendulum. Exported by modelc.
//
//     r'' = r*theta'**2 + g*cos(theta) + k*(l - r)/m
//     theta'' = -(2*r'*theta' + g*sin(theta))/r

export const STATES = ["r", "theta", "r_dot", "theta_dot"];
export const PARAMS = { m: 1.0, k: 29.43, l: 1.0, g: 9.81 };

export function initial(params, overrides) {
    parameters(params);
    const y = [1.7, 0.1, 0, 0];
    for (const name in overrides) {
        if (!STATES.includes(name)) throw new RangeError(`Unknown state "${name}".`);
        y[STATES.indexOf(name)] = overrides[name];
    }
    return Float64Array.from(y);
}

/** dy/dt. */
export function rhs(t, y, params, out = new Float64Array(STATES.length)) {
    const { m, k, l, g } = parameters(params);
    const [r, theta, r_dot, theta_dot] = y;
    const r_ddot = theta_dot * theta_dot * r + g * Math.cos(theta) + k / m * (l - r);
    const theta_ddot = -(2 * r_dot * theta_dot + g * Math.sin(theta)) / r;
    return Object.assign(out, [r_dot, theta_dot, r_ddot, theta_ddot]);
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
