// sun_earth_moon. Exported by modelc.
//
//     sun_x'' = G*m_earth*(earth_x - sun_x)/r12**3 + G*m_moon*(moon_x - sun_x)/r13**3
//     sun_y'' = G*m_earth*(earth_y - sun_y)/r12**3 + G*m_moon*(moon_y - sun_y)/r13**3
//     sun_z'' = G*m_earth*(earth_z - sun_z)/r12**3 + G*m_moon*(moon_z - sun_z)/r13**3
//     earth_x'' = -G*m_moon*(earth_x - moon_x)/r23**3 - G*m_sun*(earth_x - sun_x)/r12**3
//     earth_y'' = -G*m_moon*(earth_y - moon_y)/r23**3 - G*m_sun*(earth_y - sun_y)/r12**3
//     earth_z'' = -G*m_moon*(earth_z - moon_z)/r23**3 - G*m_sun*(earth_z - sun_z)/r12**3
//     moon_x'' = G*m_earth*(earth_x - moon_x)/r23**3 - G*m_sun*(moon_x - sun_x)/r13**3
//     moon_y'' = G*m_earth*(earth_y - moon_y)/r23**3 - G*m_sun*(moon_y - sun_y)/r13**3
//     moon_z'' = G*m_earth*(earth_z - moon_z)/r23**3 - G*m_sun*(moon_z - sun_z)/r13**3
//     r12 = sqrt((sun_x - earth_x)**2 + (sun_y - earth_y)**2 + (sun_z - earth_z)**2)
//     r13 = sqrt((sun_x - moon_x)**2 + (sun_y - moon_y)**2 + (sun_z - moon_z)**2)
//     r23 = sqrt((earth_x - moon_x)**2 + (earth_y - moon_y)**2 + (earth_z - moon_z)**2)

export const STATES = ["sun_x", "sun_y", "sun_z", "earth_x", "earth_y", "earth_z", "moon_x",
    "moon_y", "moon_z", "sun_x_dot", "sun_y_dot", "sun_z_dot", "earth_x_dot", "earth_y_dot",
    "earth_z_dot", "moon_x_dot", "moon_y_dot", "moon_z_dot"];
export const PARAMS = { m_sun: 1.0, m_earth: 3.003489596325073e-06,
    m_moon: 3.694303700152955e-08, G: 0.0002959122082855911 };

export function initial(params, overrides) {
    parameters(params);
    const y = [0.0045025081562338936, 0.0007670747009323788, 0.00026605680517702713,
        0.12052723712321094, -0.9258142430168586, -0.40152700992377033, 0.11971905979529945,
        -0.9278088730184789, -0.4026142725846084, -3.5174820964518867e-07, 5.17762539958483e-06,
        2.229101854391665e-06, 0.01680396477146918, 0.0017503438737857637,
        0.0007592424991579872, 0.017405049588128312, 0.0015828984131706122,
        0.0006736803541840011];
    for (const name in overrides) {
        if (!STATES.includes(name)) throw new RangeError(`Unknown state "${name}".`);
        y[STATES.indexOf(name)] = overrides[name];
    }
    return Float64Array.from(y);
}

/** dy/dt. */
export function rhs(t, y, params, out = new Float64Array(STATES.length)) {
    const { m_sun, m_earth, m_moon, G } = parameters(params);
    const [sun_x, sun_y, sun_z, earth_x, earth_y, earth_z, moon_x, moon_y, moon_z, sun_x_dot,
        sun_y_dot, sun_z_dot, earth_x_dot, earth_y_dot, earth_z_dot, moon_x_dot, moon_y_dot,
        moon_z_dot] = y;
    const sun_x_minus_earth_x = sun_x - earth_x;
    const sun_y_minus_earth_y = sun_y - earth_y;
    const sun_z_minus_earth_z = sun_z - earth_z;
    const r12_squared = sun_x_minus_earth_x * sun_x_minus_earth_x
        + sun_y_minus_earth_y * sun_y_minus_earth_y + sun_z_minus_earth_z * sun_z_minus_earth_z;
    const r12 = Math.sqrt(r12_squared);
    const sun_x_minus_moon_x = sun_x - moon_x;
    const sun_y_minus_moon_y = sun_y - moon_y;
    const sun_z_minus_moon_z = sun_z - moon_z;
    const r13_squared = sun_x_minus_moon_x * sun_x_minus_moon_x
        + sun_y_minus_moon_y * sun_y_minus_moon_y + sun_z_minus_moon_z * sun_z_minus_moon_z;
    const r13 = Math.sqrt(r13_squared);
    const earth_x_minus_moon_x = earth_x - moon_x;
    const earth_y_minus_moon_y = earth_y - moon_y;
    const earth_z_minus_moon_z = earth_z - moon_z;
    const r23_squared = earth_x_minus_moon_x * earth_x_minus_moon_x
        + earth_y_minus_moon_y * earth_y_minus_moon_y
        + earth_z_minus_moon_z * earth_z_minus_moon_z;
    const r23 = Math.sqrt(r23_squared);
    const earth_x_minus_sun_x = earth_x - sun_x;
    const moon_x_minus_sun_x = moon_x - sun_x;
    const sun_x_ddot = G * m_earth * earth_x_minus_sun_x / (r12 * r12 * r12)
        + G * m_moon * moon_x_minus_sun_x / (r13 * r13 * r13);
    const earth_y_minus_sun_y = earth_y - sun_y;
    const moon_y_minus_sun_y = moon_y - sun_y;
    const sun_y_ddot = G * m_earth * earth_y_minus_sun_y / (r12 * r12 * r12)
        + G * m_moon * moon_y_minus_sun_y / (r13 * r13 * r13);
    const earth_z_minus_sun_z = earth_z - sun_z;
    const moon_z_minus_sun_z = moon_z - sun_z;
    const sun_z_ddot = G * m_earth * earth_z_minus_sun_z / (r12 * r12 * r12)
        + G * m_moon * moon_z_minus_sun_z / (r13 * r13 * r13);
    const earth_x_ddot = -(G * m_moon * earth_x_minus_moon_x / (r23 * r23 * r23)
        + G * m_sun * earth_x_minus_sun_x / (r12 * r12 * r12));
    const earth_y_ddot = -(G * m_moon * earth_y_minus_moon_y / (r23 * r23 * r23)
        + G * m_sun * earth_y_minus_sun_y / (r12 * r12 * r12));
    const earth_z_ddot = -(G * m_moon * earth_z_minus_moon_z / (r23 * r23 * r23)
        + G * m_sun * earth_z_minus_sun_z / (r12 * r12 * r12));
    const moon_x_ddot = G * m_earth * earth_x_minus_moon_x / (r23 * r23 * r23)
        - G * m_sun * moon_x_minus_sun_x / (r13 * r13 * r13);
    const moon_y_ddot = G * m_earth * earth_y_minus_moon_y / (r23 * r23 * r23)
        - G * m_sun * moon_y_minus_sun_y / (r13 * r13 * r13);
    const moon_z_ddot = G * m_earth * earth_z_minus_moon_z / (r23 * r23 * r23)
        - G * m_sun * moon_z_minus_sun_z / (r13 * r13 * r13);
    return Object.assign(out, [sun_x_dot, sun_y_dot, sun_z_dot, earth_x_dot, earth_y_dot,
        earth_z_dot, moon_x_dot, moon_y_dot, moon_z_dot, sun_x_ddot, sun_y_ddot, sun_z_ddot,
        earth_x_ddot, earth_y_ddot, earth_z_ddot, moon_x_ddot, moon_y_ddot, moon_z_ddot]);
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
