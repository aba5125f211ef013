// cart_pole. Exported by modelc.
//
//     (M + m)*x'' + l*m*cos(theta)*theta'' = l*m*sin(theta)*theta'**2 + F
//     l*m*cos(theta)*x'' + l**2*m*theta'' = g*l*m*sin(theta)

export const STATES = ["x", "theta", "x_dot", "theta_dot"];
export const PARAMS = { M: 1.0, m: 0.1, l: 0.5, g: 9.81, F: 0.0 };

export function initial(params, overrides) {
    parameters(params);
    const y = [0, 0.1, 0, 0];
    for (const name in overrides) {
        if (!STATES.includes(name)) throw new RangeError(`Unknown state "${name}".`);
        y[STATES.indexOf(name)] = overrides[name];
    }
    return Float64Array.from(y);
}

/** dy/dt. */
export function rhs(t, y, params, out = new Float64Array(STATES.length)) {
    const { M, m, l, g, F } = parameters(params);
    const [, theta, x_dot, theta_dot] = y;
    const M11 = M + m;
    const M12 = l * m * Math.cos(theta);
    const M22 = m * l * l;
    const sin_theta = Math.sin(theta);
    const f1 = l * m * theta_dot * theta_dot * sin_theta + F;
    const f2 = g * l * m * sin_theta;
    const determinant = M11 * M22 - M12 * M12;
    const x_ddot = (M22 * f1 - M12 * f2) / determinant;
    const theta_ddot = (M11 * f2 - M12 * f1) / determinant;
    return Object.assign(out, [x_dot, theta_dot, x_ddot, theta_ddot]);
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
