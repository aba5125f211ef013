// rolling_disc. Exported by modelc.
//
//     x'' = lambda_roll_x/m
//     y'' = lambda_roll_y/m - g*sin(slope)
//     heading'' = 0
//     spin'' = -2*(lambda_roll_x*cos(heading) + lambda_roll_y*sin(heading))/(m*r)
//     x' - r*cos(heading)*spin' = 0
//     y' - r*sin(heading)*spin' = 0

export const STATES = ["x", "y", "heading", "spin", "x_dot", "y_dot", "heading_dot",
    "spin_dot"];
export const PARAMS = { m: 1.0, r: 0.3, g: 9.81, slope: 0.2 };

export function initial(params, overrides) {
    parameters(params);
    let y = [0, 0, 0, 0, 0.6, 0, 1, 2];
    for (const name in overrides) {
        if (!STATES.includes(name)) throw new RangeError(`Unknown state "${name}".`);
        y[STATES.indexOf(name)] = overrides[name];
    }
    for (let i = 0; i < 30; i++) y = correct_start(0, y, params);
    if (!is_consistent(0, y, params)) throw new Error("No initial state was found on the constraints.");
    return Float64Array.from(y);
}

/** dy/dt. */
export function rhs(t, state, params, out = new Float64Array(STATES.length)) {
    const { m, r, g, slope } = parameters(params);
    const [, , heading, , x_dot, y_dot, heading_dot, spin_dot] = state;
    const cos_heading = Math.cos(heading);
    const roll_x_miss = x_dot - r * spin_dot * cos_heading;
    const sin_heading = Math.sin(heading);
    const roll_y_miss = y_dot - r * spin_dot * sin_heading;
    const r_cos_heading = r * cos_heading;
    const v1 = r_cos_heading / (0.5 * m * r * r);
    const v2 = 1 / m + r_cos_heading * v1;
    const v3 = (v2 === 0) ? 1 : v2;
    const r_sin_heading = r * sin_heading;
    const v4 = r_sin_heading * v1;
    const v5 = v4 / v3;
    const v6 = r_sin_heading / (0.5 * m * r * r);
    const v7 = 1 / m + r_sin_heading * v6;
    const v8 = ((v7 === 0) ? 1 : v7) - v5 * v4;
    const v9 = (roll_y_miss - v5 * roll_x_miss) / v8;
    const v10 = roll_x_miss / v3 - v5 * v9;
    const spin_dot_projected = spin_dot + v1 * v10 + v6 * v9;
    const v11 = r * heading_dot * spin_dot_projected * sin_heading;
    const g_m_sin_slope_over_m = g * m * Math.sin(slope) / m;
    const lambda_roll_y = (g_m_sin_slope_over_m
        + r * heading_dot * spin_dot_projected * cos_heading + v5 * v11) / v8;
    const minus_lambda_roll_x = v11 / v3 + v5 * lambda_roll_y;
    const x_dot_projected = x_dot - 1 / m * v10;
    const y_dot_projected = y_dot - 1 / m * v9;
    const x_ddot = -1 / m * minus_lambda_roll_x;
    const y_ddot = 1 / m * lambda_roll_y - g_m_sin_slope_over_m;
    const spin_ddot = v1 * minus_lambda_roll_x - v6 * lambda_roll_y;
    return Object.assign(out, [x_dot_projected, y_dot_projected, heading_dot,
        spin_dot_projected, x_ddot, y_ddot, 0, spin_ddot]);
}

/** One step of the classical Runge-Kutta method, projected onto the constraints. `out` may be `y`. */
export function step(t, y, dt, params, out = new Float64Array(STATES.length)) {
    if (y.length !== STATES.length) throw new RangeError(`A state must hold ${STATES.join(", ")}.`);
    y = Float64Array.from(y);
    const k1 = rhs(t, y, params);
    const k2 = rhs(t + dt / 2, y.map((x, i) => x + dt / 2 * k1[i]), params);
    const k3 = rhs(t + dt / 2, y.map((x, i) => x + dt / 2 * k2[i]), params);
    const k4 = rhs(t + dt, y.map((x, i) => x + dt * k3[i]), params);
    const next = y.map((x, i) => x + dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]));
    return Object.assign(out, correct_velocities(t + dt, next, params));
}

/** The nearest velocities that the constraints allow. */
function correct_velocities(t, state, params) {
    const { m, r } = parameters(params);
    const [x, y, heading, spin, x_dot, y_dot, heading_dot, spin_dot] = state;
    const cos_heading = Math.cos(heading);
    const roll_x_miss = x_dot - r * spin_dot * cos_heading;
    const sin_heading = Math.sin(heading);
    const roll_y_miss = y_dot - r * spin_dot * sin_heading;
    const r_cos_heading = r * cos_heading;
    const v1 = r_cos_heading / (0.5 * m * r * r);
    const v2 = 1 / m + r_cos_heading * v1;
    const v3 = (v2 === 0) ? 1 : v2;
    const r_sin_heading = r * sin_heading;
    const v4 = r_sin_heading * v1;
    const v5 = v4 / v3;
    const v6 = r_sin_heading / (0.5 * m * r * r);
    const v7 = 1 / m + r_sin_heading * v6;
    const v8 = (roll_y_miss - v5 * roll_x_miss) / (((v7 === 0) ? 1 : v7) - v5 * v4);
    const v9 = roll_x_miss / v3 - v5 * v8;
    const x_dot_projected = x_dot - 1 / m * v9;
    const y_dot_projected = y_dot - 1 / m * v8;
    const spin_dot_projected = spin_dot + v1 * v9 + v6 * v8;
    return [x, y, heading, spin, x_dot_projected, y_dot_projected, heading_dot,
        spin_dot_projected];
}

/** A Newton step in the initial values that were not given. */
function correct_start(t, state, params) {
    const { r } = parameters(params);
    const [x, y, heading, spin, x_dot, y_dot, heading_dot, spin_dot] = state;
    const roll_x_miss = x_dot - r * spin_dot * Math.cos(heading);
    const roll_y_miss = y_dot - r * spin_dot * Math.sin(heading);
    return [x, y, heading, spin, x_dot - roll_x_miss, y_dot - roll_y_miss, heading_dot,
        spin_dot];
}

/** Whether the constraints hold to half of the digits. */
function is_consistent(t, state, params) {
    const { r } = parameters(params);
    const [, , heading, , x_dot, y_dot, heading_dot, spin_dot] = state;
    const cos_heading = Math.cos(heading);
    const r_spin_dot_cos_heading = r * spin_dot * cos_heading;
    const roll_x_miss = x_dot - r_spin_dot_cos_heading;
    const J1_4 = -r * cos_heading;
    const sin_heading = Math.sin(heading);
    const r_spin_dot_sin_heading = r * spin_dot * sin_heading;
    const roll_y_miss = y_dot - r_spin_dot_sin_heading;
    const J2_4 = -r * sin_heading;
    const abs_x_dot = Math.abs(x_dot);
    const abs_y_dot = Math.abs(y_dot);
    const v1 = abs_x_dot + abs_y_dot + Math.abs(heading_dot) + Math.abs(spin_dot);
    return Math.abs(roll_x_miss) <= 1e-08 * (abs_x_dot + Math.abs(r_spin_dot_cos_heading)
        + v1 * (1 + Math.abs(J1_4))) && Math.abs(roll_y_miss) <= 1e-08 * (abs_y_dot
        + Math.abs(r_spin_dot_sin_heading) + v1 * (1 + Math.abs(J2_4)));
}

function parameters(params) {
    const p = { ...PARAMS, ...params };
    for (const name in p) {
        if (!Object.hasOwn(PARAMS, name)) throw new RangeError(`Unknown parameter "${name}".`);
        if (!Number.isFinite(p[name])) throw new RangeError(`"${name}" needs a finite value.`);
    }
    return p;
}
