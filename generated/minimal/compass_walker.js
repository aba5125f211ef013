// compass_walker. Exported by modelc.
//
//     theta'' = -sin(gamma - theta)
//     phi'' = sin(phi)*theta'**2 - sin(gamma - theta) - sin(phi)*cos(gamma - theta)
//     s' = 0
//
// Events are left out: strike, fall. A full export handles them.

export const STATES = ["theta", "phi", "theta_dot", "phi_dot", "s"];
export const PARAMS = { gamma: 0.009 };

export function initial(params, overrides) {
    const { gamma } = parameters(params);
    const v1 = Math.pow(gamma, 0.3333333333333333);
    const v2 = 1.941912 * v1 - 0.541674 * gamma;
    const v3 = 1.345974644911 * gamma - 1.0148461240680002 * v1;
    const y = [0.970956 * v1 - 0.270837 * gamma, v2, v3, (1 - Math.cos(v2)) * v3, 0];
    for (const name in overrides) {
        if (!STATES.includes(name)) throw new RangeError(`Unknown state "${name}".`);
        y[STATES.indexOf(name)] = overrides[name];
    }
    return Float64Array.from(y);
}

/** dy/dt. */
export function rhs(t, y, params, out = new Float64Array(STATES.length)) {
    const { gamma } = parameters(params);
    const [theta, phi, theta_dot, phi_dot] = y;
    const gamma_minus_theta = gamma - theta;
    const sin_gamma_minus_theta = Math.sin(gamma_minus_theta);
    const theta_ddot = -sin_gamma_minus_theta;
    const sin_phi = Math.sin(phi);
    const phi_ddot = theta_dot * theta_dot * sin_phi - sin_gamma_minus_theta
        - Math.cos(gamma_minus_theta) * sin_phi;
    return Object.assign(out, [theta_dot, phi_dot, theta_ddot, phi_ddot, 0]);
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
