// spinning_top. Exported by modelc.
//
//     (I1*sin(theta)**2 + I3*cos(theta)**2)*phi''
//         + I3*cos(theta)*psi'' = I3*sin(theta)*psi'*theta'
//         + 2*(I3 - I1)*sin(theta)*cos(theta)*phi'*theta'
//     I1*theta'' = (I1 - I3)*sin(theta)*cos(theta)*phi'**2 - I3*sin(theta)*phi'*psi'
//         + g*l*m*sin(theta)
//     I3*cos(theta)*phi'' + I3*psi'' = I3*sin(theta)*phi'*theta'

export const STATES = ["phi", "theta", "psi", "phi_dot", "theta_dot", "psi_dot"];
export const PARAMS = { I1: 0.3, I3: 0.1, m: 1.0, g: 9.81, l: 0.5 };

export function initial(params, overrides) {
    parameters(params);
    const y = [0, 0.6, 0, 0, 0, 35];
    for (const name in overrides) {
        if (!STATES.includes(name)) throw new RangeError(`Unknown state "${name}".`);
        y[STATES.indexOf(name)] = overrides[name];
    }
    return Float64Array.from(y);
}

/** dy/dt. */
export function rhs(t, y, params, out = new Float64Array(STATES.length)) {
    const { I1, I3, m, g, l } = parameters(params);
    const [, theta, , phi_dot, theta_dot, psi_dot] = y;
    const sin_theta = Math.sin(theta);
    const cos_theta = Math.cos(theta);
    const M11 = I1 * sin_theta * sin_theta + I3 * cos_theta * cos_theta;
    const M13 = I3 * cos_theta;
    const f1 = I3 * psi_dot * theta_dot * sin_theta
        + 2 * (I3 - I1) * phi_dot * theta_dot * cos_theta * sin_theta;
    const f2 = (I1 - I3) * phi_dot * phi_dot * cos_theta * sin_theta
        - I3 * phi_dot * psi_dot * sin_theta + g * l * m * sin_theta;
    const f3 = I3 * phi_dot * theta_dot * sin_theta;
    const psi_ddot = (f3 - M13 / M11 * f1) / (I3 - M13 / M11 * M13);
    const phi_ddot = f1 / M11 - M13 / M11 * psi_ddot;
    const theta_ddot = f2 / I1;
    return Object.assign(out, [phi_dot, theta_dot, psi_dot, phi_ddot, theta_ddot, psi_ddot]);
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
