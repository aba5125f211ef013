// driven_pendulum. Exported by modelc.
//
//     theta'' = (A*cos(omega*t) - c*theta' - g*l*m*sin(theta))/(l**2*m)

export const STATES = ["theta", "theta_dot"];
export const PARAMS = { m: 1.0, l: 1.0, g: 1.0, c: 0.5, A: 1.2, omega: 0.6666666666666666 };

export function initial(params, overrides) {
    parameters(params);
    const y = [0.2, 0];
    for (const name in overrides) {
        if (!STATES.includes(name)) throw new RangeError(`Unknown state "${name}".`);
        y[STATES.indexOf(name)] = overrides[name];
    }
    return Float64Array.from(y);
}

/** dy/dt. */
export function rhs(t, y, params, out = new Float64Array(STATES.length)) {
    const { m, l, g, c, A, omega } = parameters(params);
    const [theta, theta_dot] = y;
    const theta_ddot = (A * Math.cos(omega * t) - c * theta_dot
        - g * l * m * Math.sin(theta)) / (l * l * m);
    return Object.assign(out, [theta_dot, theta_ddot]);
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
