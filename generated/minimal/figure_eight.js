// figure_eight. Exported by modelc.
//
//     b0_x'' = -G*m_b1*(b0_x - b1_x)/r01**3 - G*m_b2*(b0_x - b2_x)/r02**3
//     b0_y'' = -G*m_b1*(b0_y - b1_y)/r01**3 - G*m_b2*(b0_y - b2_y)/r02**3
//     b1_x'' = G*m_b0*(b0_x - b1_x)/r01**3 - G*m_b2*(b1_x - b2_x)/r12**3
//     b1_y'' = G*m_b0*(b0_y - b1_y)/r01**3 - G*m_b2*(b1_y - b2_y)/r12**3
//     b2_x'' = G*m_b0*(b0_x - b2_x)/r02**3 + G*m_b1*(b1_x - b2_x)/r12**3
//     b2_y'' = G*m_b0*(b0_y - b2_y)/r02**3 + G*m_b1*(b1_y - b2_y)/r12**3
//     r01 = sqrt((b0_x - b1_x)**2 + (b0_y - b1_y)**2)
//     r02 = sqrt((b0_x - b2_x)**2 + (b0_y - b2_y)**2)
//     r12 = sqrt((b1_x - b2_x)**2 + (b1_y - b2_y)**2)

export const STATES = ["b0_x", "b0_y", "b1_x", "b1_y", "b2_x", "b2_y", "b0_x_dot", "b0_y_dot",
    "b1_x_dot", "b1_y_dot", "b2_x_dot", "b2_y_dot"];
export const PARAMS = { m_b0: 1.0, m_b1: 1.0, m_b2: 1.0, G: 1.0 };

export function initial(params, overrides) {
    parameters(params);
    const y = [0.97000435669734, -0.24308753153583, -0.97000435669734, 0.24308753153583, 0, 0,
        0.46620368572052, 0.43236573046051, 0.46620368572052, 0.43236573046051,
        -0.93240737144104, -0.86473146092102];
    for (const name in overrides) {
        if (!STATES.includes(name)) throw new RangeError(`Unknown state "${name}".`);
        y[STATES.indexOf(name)] = overrides[name];
    }
    return Float64Array.from(y);
}

/** dy/dt. */
export function rhs(t, y, params, out = new Float64Array(STATES.length)) {
    const { m_b0, m_b1, m_b2, G } = parameters(params);
    const [b0_x, b0_y, b1_x, b1_y, b2_x, b2_y, b0_x_dot, b0_y_dot, b1_x_dot, b1_y_dot, b2_x_dot,
        b2_y_dot] = y;
    const b0_x_minus_b1_x = b0_x - b1_x;
    const b0_y_minus_b1_y = b0_y - b1_y;
    const r01_squared = b0_x_minus_b1_x * b0_x_minus_b1_x + b0_y_minus_b1_y * b0_y_minus_b1_y;
    const r01 = Math.sqrt(r01_squared);
    const b0_x_minus_b2_x = b0_x - b2_x;
    const b0_y_minus_b2_y = b0_y - b2_y;
    const r02_squared = b0_x_minus_b2_x * b0_x_minus_b2_x + b0_y_minus_b2_y * b0_y_minus_b2_y;
    const r02 = Math.sqrt(r02_squared);
    const b1_x_minus_b2_x = b1_x - b2_x;
    const b1_y_minus_b2_y = b1_y - b2_y;
    const r12_squared = b1_x_minus_b2_x * b1_x_minus_b2_x + b1_y_minus_b2_y * b1_y_minus_b2_y;
    const r12 = Math.sqrt(r12_squared);
    const b0_x_ddot = -(G * m_b1 * b0_x_minus_b1_x / (r01 * r01 * r01)
        + G * m_b2 * b0_x_minus_b2_x / (r02 * r02 * r02));
    const b0_y_ddot = -(G * m_b1 * b0_y_minus_b1_y / (r01 * r01 * r01)
        + G * m_b2 * b0_y_minus_b2_y / (r02 * r02 * r02));
    const b1_x_ddot = G * m_b0 * b0_x_minus_b1_x / (r01 * r01 * r01)
        - G * m_b2 * b1_x_minus_b2_x / (r12 * r12 * r12);
    const b1_y_ddot = G * m_b0 * b0_y_minus_b1_y / (r01 * r01 * r01)
        - G * m_b2 * b1_y_minus_b2_y / (r12 * r12 * r12);
    const b2_x_ddot = G * m_b0 * b0_x_minus_b2_x / (r02 * r02 * r02)
        + G * m_b1 * b1_x_minus_b2_x / (r12 * r12 * r12);
    const b2_y_ddot = G * m_b0 * b0_y_minus_b2_y / (r02 * r02 * r02)
        + G * m_b1 * b1_y_minus_b2_y / (r12 * r12 * r12);
    return Object.assign(out, [b0_x_dot, b0_y_dot, b1_x_dot, b1_y_dot, b2_x_dot, b2_y_dot,
        b0_x_ddot, b0_y_ddot, b1_x_ddot, b1_y_ddot, b2_x_ddot, b2_y_ddot]);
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
