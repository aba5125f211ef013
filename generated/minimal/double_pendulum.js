// double_pendulum. Exported by modelc.
//
//     l1**2*(m1 + m2)*theta1'' + l1*l2*m2*cos(theta1 - theta2)*theta2'' = -l1*l2*m2*sin(theta1
//         - theta2)*theta2'**2 - g*l1*(m1 + m2)*sin(theta1)
//     l1*l2*m2*cos(theta1 - theta2)*theta1'' + l2**2*m2*theta2'' = l1*l2*m2*sin(theta1
//         - theta2)*theta1'**2 - g*l2*m2*sin(theta2)

export const STATES = ["theta1", "theta2", "theta1_dot", "theta2_dot"];
export const PARAMS = { m1: 1.0, m2: 1.0, l1: 1.0, l2: 1.0, g: 9.81 };

export function initial(params, overrides) {
    parameters(params);
    const y = [2, 2.5, 0, 0];
    for (const name in overrides) {
        if (!STATES.includes(name)) throw new RangeError(`Unknown state "${name}".`);
        y[STATES.indexOf(name)] = overrides[name];
    }
    return Float64Array.from(y);
}

/** dy/dt. */
export function rhs(t, y, params, out = new Float64Array(STATES.length)) {
    const { m1, m2, l1, l2, g } = parameters(params);
    const [theta1, theta2, theta1_dot, theta2_dot] = y;
    const M11 = l1 * l1 * (m1 + m2);
    const theta1_minus_theta2 = theta1 - theta2;
    const M12 = l1 * l2 * m2 * Math.cos(theta1_minus_theta2);
    const M22 = m2 * l2 * l2;
    const sin_theta1_minus_theta2 = Math.sin(theta1_minus_theta2);
    const f1 = -(l1 * l2 * m2 * theta2_dot * theta2_dot * sin_theta1_minus_theta2
        + g * l1 * (m1 + m2) * Math.sin(theta1));
    const f2 = l1 * l2 * m2 * theta1_dot * theta1_dot * sin_theta1_minus_theta2
        - g * l2 * m2 * Math.sin(theta2);
    const determinant = M11 * M22 - M12 * M12;
    const theta1_ddot = (M22 * f1 - M12 * f2) / determinant;
    const theta2_ddot = (M11 * f2 - M12 * f1) / determinant;
    return Object.assign(out, [theta1_dot, theta2_dot, theta1_ddot, theta2_ddot]);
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
