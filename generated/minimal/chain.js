// chain. Exported by modelc.

export const STATES = ["theta1", "theta2", "theta3", "theta4", "theta5", "theta1_dot",
    "theta2_dot", "theta3_dot", "theta4_dot", "theta5_dot"];
export const PARAMS = { m: 1.0, l: 0.4, g: 9.81 };

export function initial(params, overrides) {
    parameters(params);
    const y = [1.5707963267948966, 1.5707963267948966, 1.5707963267948966, 1.5707963267948966,
        1.5707963267948966, 0, 0, 0, 0, 0];
    for (const name in overrides) {
        if (!STATES.includes(name)) throw new RangeError(`Unknown state "${name}".`);
        y[STATES.indexOf(name)] = overrides[name];
    }
    return Float64Array.from(y);
}

/** dy/dt. */
export function rhs(t, y, params, out = new Float64Array(STATES.length)) {
    const { m, l, g } = parameters(params);
    const [theta1, theta2, theta3, theta4, theta5, theta1_dot, theta2_dot, theta3_dot,
        theta4_dot, theta5_dot] = y;
    const M11 = 5 * m * l * l;
    const M22 = 4 * m * l * l;
    const theta1_minus_theta2 = theta1 - theta2;
    const M12 = M22 * Math.cos(theta1_minus_theta2);
    const M33 = 3 * m * l * l;
    const theta1_minus_theta3 = theta1 - theta3;
    const M13 = M33 * Math.cos(theta1_minus_theta3);
    const M44 = 2 * m * l * l;
    const theta1_minus_theta4 = theta1 - theta4;
    const M14 = M44 * Math.cos(theta1_minus_theta4);
    const M55 = m * l * l;
    const theta1_minus_theta5 = theta1 - theta5;
    const M15 = M55 * Math.cos(theta1_minus_theta5);
    const theta2_minus_theta3 = theta2 - theta3;
    const M23 = M33 * Math.cos(theta2_minus_theta3);
    const theta2_minus_theta4 = theta2 - theta4;
    const M24 = M44 * Math.cos(theta2_minus_theta4);
    const theta2_minus_theta5 = theta2 - theta5;
    const M25 = M55 * Math.cos(theta2_minus_theta5);
    const theta3_minus_theta4 = theta3 - theta4;
    const M34 = M44 * Math.cos(theta3_minus_theta4);
    const theta3_minus_theta5 = theta3 - theta5;
    const M35 = M55 * Math.cos(theta3_minus_theta5);
    const theta4_minus_theta5 = theta4 - theta5;
    const M45 = M55 * Math.cos(theta4_minus_theta5);
    const sin_theta1_minus_theta2 = Math.sin(theta1_minus_theta2);
    const sin_theta1_minus_theta3 = Math.sin(theta1_minus_theta3);
    const sin_theta1_minus_theta4 = Math.sin(theta1_minus_theta4);
    const sin_theta1_minus_theta5 = Math.sin(theta1_minus_theta5);
    const f1 = -(M22 * theta2_dot * theta2_dot * sin_theta1_minus_theta2
        + M33 * theta3_dot * theta3_dot * sin_theta1_minus_theta3
        + M44 * theta4_dot * theta4_dot * sin_theta1_minus_theta4
        + M55 * theta5_dot * theta5_dot * sin_theta1_minus_theta5
        + 5 * g * l * m * Math.sin(theta1));
    const sin_theta2_minus_theta3 = Math.sin(theta2_minus_theta3);
    const sin_theta2_minus_theta4 = Math.sin(theta2_minus_theta4);
    const sin_theta2_minus_theta5 = Math.sin(theta2_minus_theta5);
    const f2 = M22 * theta1_dot * theta1_dot * sin_theta1_minus_theta2
        - M33 * theta3_dot * theta3_dot * sin_theta2_minus_theta3
        - M44 * theta4_dot * theta4_dot * sin_theta2_minus_theta4
        - M55 * theta5_dot * theta5_dot * sin_theta2_minus_theta5
        - 4 * g * l * m * Math.sin(theta2);
    const sin_theta3_minus_theta4 = Math.sin(theta3_minus_theta4);
    const sin_theta3_minus_theta5 = Math.sin(theta3_minus_theta5);
    const f3 = M33 * theta1_dot * theta1_dot * sin_theta1_minus_theta3
        + M33 * theta2_dot * theta2_dot * sin_theta2_minus_theta3
        - M44 * theta4_dot * theta4_dot * sin_theta3_minus_theta4
        - M55 * theta5_dot * theta5_dot * sin_theta3_minus_theta5
        - 3 * g * l * m * Math.sin(theta3);
    const sin_theta4_minus_theta5 = Math.sin(theta4_minus_theta5);
    const f4 = M44 * theta1_dot * theta1_dot * sin_theta1_minus_theta4
        + M44 * theta2_dot * theta2_dot * sin_theta2_minus_theta4
        + M44 * theta3_dot * theta3_dot * sin_theta3_minus_theta4
        - M55 * theta5_dot * theta5_dot * sin_theta4_minus_theta5
        - 2 * g * l * m * Math.sin(theta4);
    const f5 = M55 * theta1_dot * theta1_dot * sin_theta1_minus_theta5
        + M55 * theta2_dot * theta2_dot * sin_theta2_minus_theta5
        + M55 * theta3_dot * theta3_dot * sin_theta3_minus_theta5
        + M55 * theta4_dot * theta4_dot * sin_theta4_minus_theta5
        - g * l * m * Math.sin(theta5);
    const accelerations = solve([[M11, M12, M13, M14, M15, f1], [M12, M22, M23, M24, M25, f2],
        [M13, M23, M33, M34, M35, f3], [M14, M24, M34, M44, M45, f4],
        [M15, M25, M35, M45, M55, f5]]);
    const theta1_ddot = accelerations[0];
    const theta2_ddot = accelerations[1];
    const theta3_ddot = accelerations[2];
    const theta4_ddot = accelerations[3];
    const theta5_ddot = accelerations[4];
    return Object.assign(out, [theta1_dot, theta2_dot, theta3_dot, theta4_dot, theta5_dot,
        theta1_ddot, theta2_ddot, theta3_ddot, theta4_ddot, theta5_ddot]);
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

/** x in M x = f by Gaussian elimination. Each row holds a row of M and then its entry of f. */
function solve(rows) {
    const n = rows.length;
    for (let j = 0; j < n; j++) {
        for (let i = j + 1; i < n; i++) {
            if (Math.abs(rows[i][j]) > Math.abs(rows[j][j])) [rows[i], rows[j]] = [rows[j], rows[i]];
        }
        for (let i = 0; i < n; i++) {
            const share = rows[i][j] / rows[j][j];
            if (i !== j) rows[i] = rows[i].map((entry, k) => entry - share * rows[j][k]);
        }
    }
    return rows.map((row, i) => row[n] / row[i]);
}
