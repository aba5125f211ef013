// slider_crank. Exported by modelc.
//
//     theta'' = 2*r*lambda_rod*x*sin(theta)/J
//     x'' = -2*(r*cos(theta) - x)*lambda_rod/m
//     r**2*sin(theta)**2 - l**2 + (x - r*cos(theta))**2 = 0

export const STATES = ["theta", "x", "theta_dot", "x_dot"];
export const PARAMS = { J: 0.1, m: 1.0, r: 0.3, l: 1.0 };

export function initial(params, overrides) {
    parameters(params);
    let y = [1, 1.1297029035247306, 4, -1.1789171776193315];
    for (const name in overrides) {
        if (!STATES.includes(name)) throw new RangeError(`Unknown state "${name}".`);
        y[STATES.indexOf(name)] = overrides[name];
    }
    for (let i = 0; i < 30; i++) y = correct_start(0, y, params);
    if (!is_consistent(0, y, params)) throw new Error("No initial state was found on the constraints.");
    return Float64Array.from(y);
}

/** dy/dt. */
export function rhs(t, y, params, out = new Float64Array(STATES.length)) {
    const { J, m, r } = parameters(params);
    const [theta, x, theta_dot, x_dot] = y;
    const sin_theta = Math.sin(theta);
    const J1_1 = 2 * r * sin_theta * x;
    const cos_theta = Math.cos(theta);
    const J1_2 = 2 * x - 2 * r * cos_theta;
    const v1 = J1_1 * J1_1 / J + J1_2 * J1_2 / m;
    const v2 = (v1 === 0) ? 1 : v1;
    const v3 = (2 * r * theta_dot * sin_theta * x - 2 * r * x_dot * cos_theta
        + 2 * x_dot * x) / v2;
    const theta_dot_projected = theta_dot - J1_1 / J * v3;
    const x_dot_projected = x_dot - J1_2 / m * v3;
    const minus_lambda_rod = (2 * r * theta_dot_projected * theta_dot_projected * cos_theta * x
        + 4 * r * theta_dot_projected * x_dot_projected * sin_theta
        + 2 * x_dot_projected * x_dot_projected) / v2;
    const theta_ddot = -J1_1 / J * minus_lambda_rod;
    const x_ddot = -J1_2 / m * minus_lambda_rod;
    return Object.assign(out, [theta_dot_projected, x_dot_projected, theta_ddot, x_ddot]);
}

/** One step of the classical Runge-Kutta method, projected onto the constraints. `out` may be `y`. */
export function step(t, y, dt, params, out = new Float64Array(STATES.length)) {
    if (y.length !== STATES.length) throw new RangeError(`A state must hold ${STATES.join(", ")}.`);
    y = Float64Array.from(y);
    const k1 = rhs(t, y, params);
    const k2 = rhs(t + dt / 2, y.map((x, i) => x + dt / 2 * k1[i]), params);
    const k3 = rhs(t + dt / 2, y.map((x, i) => x + dt / 2 * k2[i]), params);
    const k4 = rhs(t + dt, y.map((x, i) => x + dt * k3[i]), params);
    let next = y.map((x, i) => x + dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]));
    for (let i = 0; i < 4; i++) next = correct_positions(t + dt, next, params);
    return Object.assign(out, correct_velocities(t + dt, next, params));
}

/** A Newton step of the positions towards the constraints. */
function correct_positions(t, y, params) {
    const { J, m, r, l } = parameters(params);
    const [theta, x, theta_dot, x_dot] = y;
    const sin_theta = Math.sin(theta);
    const cos_theta = Math.cos(theta);
    const x_minus_r_cos_theta = x - r * cos_theta;
    const rod_miss = r * r * sin_theta * sin_theta - l * l
        + x_minus_r_cos_theta * x_minus_r_cos_theta;
    const J1_1 = 2 * r * sin_theta * x;
    const J1_2 = 2 * x - 2 * r * cos_theta;
    const v1 = J1_1 * J1_1 / J + J1_2 * J1_2 / m;
    const v2 = rod_miss / ((v1 === 0) ? 1 : v1);
    return [theta - J1_1 / J * v2, x - J1_2 / m * v2, theta_dot, x_dot];
}

/** The nearest velocities that the constraints allow. */
function correct_velocities(t, y, params) {
    const { J, m, r } = parameters(params);
    const [theta, x, theta_dot, x_dot] = y;
    const sin_theta = Math.sin(theta);
    const J1_1 = 2 * r * sin_theta * x;
    const cos_theta = Math.cos(theta);
    const J1_2 = 2 * x - 2 * r * cos_theta;
    const v1 = J1_1 * J1_1 / J + J1_2 * J1_2 / m;
    const v2 = (2 * r * theta_dot * sin_theta * x - 2 * r * x_dot * cos_theta
        + 2 * x_dot * x) / ((v1 === 0) ? 1 : v1);
    const theta_dot_projected = theta_dot - J1_1 / J * v2;
    const x_dot_projected = x_dot - J1_2 / m * v2;
    return [theta, x, theta_dot_projected, x_dot_projected];
}

/** A Newton step in the initial values that were not given. */
function correct_start(t, y, params) {
    const { r, l } = parameters(params);
    const [theta, x, theta_dot, x_dot] = y;
    const sin_theta = Math.sin(theta);
    const cos_theta = Math.cos(theta);
    const x_minus_r_cos_theta = x - r * cos_theta;
    const rod_miss = r * r * sin_theta * sin_theta - l * l
        + x_minus_r_cos_theta * x_minus_r_cos_theta;
    const J1_2 = 2 * x - 2 * r * cos_theta;
    const v1 = (J1_2 * J1_2 === 0) ? 1 : J1_2 * J1_2;
    return [theta, x - J1_2 * rod_miss / v1, theta_dot, x_dot
        - J1_2 * (2 * r * theta_dot * sin_theta * x - 2 * r * x_dot * cos_theta
        + 2 * x_dot * x) / v1];
}

/** Whether the constraints hold to half of the digits. */
function is_consistent(t, y, params) {
    const { r, l } = parameters(params);
    const [theta, x, theta_dot, x_dot] = y;
    const sin_theta = Math.sin(theta);
    const r_squared_sin_theta_squared = r * r * sin_theta * sin_theta;
    const cos_theta = Math.cos(theta);
    const x_minus_r_cos_theta = x - r * cos_theta;
    const x_minus_r_cos_theta_squared = x_minus_r_cos_theta * x_minus_r_cos_theta;
    const rod_miss = r_squared_sin_theta_squared - l * l + x_minus_r_cos_theta_squared;
    const J1_1 = 2 * r * sin_theta * x;
    const J1_2 = 2 * x - 2 * r * cos_theta;
    const abs_J1_1_plus_abs_J1_2 = Math.abs(J1_1) + Math.abs(J1_2);
    const v1 = 2 * r * theta_dot * sin_theta * x;
    const v2 = 2 * r * x_dot * cos_theta;
    const v3 = Math.abs(rod_miss) <= 1e-08 * (Math.abs(r_squared_sin_theta_squared)
        + Math.abs(l * l) + Math.abs(x_minus_r_cos_theta_squared)
        + (Math.abs(theta) + Math.abs(x)) * abs_J1_1_plus_abs_J1_2)
        && Math.abs(v1 - v2 + 2 * x_dot * x) <= 1e-08 * (Math.abs(v1) + Math.abs(v2)
        + Math.abs(2 * x_dot * x) + (Math.abs(theta_dot)
        + Math.abs(x_dot)) * abs_J1_1_plus_abs_J1_2);
    return v3;
}

function parameters(params) {
    const p = { ...PARAMS, ...params };
    for (const name in p) {
        if (!Object.hasOwn(PARAMS, name)) throw new RangeError(`Unknown parameter "${name}".`);
        if (!Number.isFinite(p[name])) throw new RangeError(`"${name}" needs a finite value.`);
    }
    return p;
}
