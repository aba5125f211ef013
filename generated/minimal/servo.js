// servo. Exported by modelc.
//
//     theta'' = (k*i - g*l*m*sin(theta))/(l**2*m)
//     i' = (V - k*theta' - R*i)/L
//     z' = 0
//     V' = 0
//
// Events are left out: sample. A full export handles them.

export const STATES = ["theta", "theta_dot", "i", "z", "V"];
export const PARAMS = { m: 0.5, l: 0.3, g: 9.81, k: 0.5, R: 2.0, L: 0.02, target: 2.0, Kp: 20.0,
    Ki: 40.0, Kd: 2.0, Vmax: 12.0, T: 0.01 };

export function initial(params, overrides) {
    parameters(params);
    const y = [0, 0, 0, 0, 0];
    for (const name in overrides) {
        if (!STATES.includes(name)) throw new RangeError(`Unknown state "${name}".`);
        y[STATES.indexOf(name)] = overrides[name];
    }
    return Float64Array.from(y);
}

/** dy/dt. */
export function rhs(t, y, params, out = new Float64Array(STATES.length)) {
    const { m, l, g, k, R, L } = parameters(params);
    const [theta, theta_dot, i_, , V] = y;
    const theta_ddot = (k * i_ - g * l * m * Math.sin(theta)) / (l * l * m);
    const i_dot = (V - k * theta_dot - R * i_) / L;
    return Object.assign(out, [theta_dot, theta_ddot, i_dot, 0, 0]);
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
