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
#include "sun_earth_moon.h"
#include <math.h>

static const double PARAMS[] = {1.0, 3.003489596325073e-06, 3.694303700152955e-08,
    0.0002959122082855911};

int sun_earth_moon_initial(const double *params, double *y) {
    (void)params;
    y[0] = 0.0045025081562338936;
    y[1] = 0.0007670747009323788;
    y[2] = 0.00026605680517702713;
    y[3] = 0.12052723712321094;
    y[4] = -0.9258142430168586;
    y[5] = -0.40152700992377033;
    y[6] = 0.11971905979529945;
    y[7] = -0.9278088730184789;
    y[8] = -0.4026142725846084;
    y[9] = -3.5174820964518867e-07;
    y[10] = 5.17762539958483e-06;
    y[11] = 2.229101854391665e-06;
    y[12] = 0.01680396477146918;
    y[13] = 0.0017503438737857637;
    y[14] = 0.0007592424991579872;
    y[15] = 0.017405049588128312;
    y[16] = 0.0015828984131706122;
    y[17] = 0.0006736803541840011;
    return 0;
}

int sun_earth_moon_rhs(double t, const double *y, const double *params, double *dydt) {
    if (!params) params = PARAMS;
    const double m_sun = params[0], m_earth = params[1], m_moon = params[2], G = params[3];
    const double sun_x = y[0], sun_y = y[1], sun_z = y[2], earth_x = y[3], earth_y = y[4],
        earth_z = y[5], moon_x = y[6], moon_y = y[7], moon_z = y[8], sun_x_dot = y[9],
        sun_y_dot = y[10], sun_z_dot = y[11], earth_x_dot = y[12], earth_y_dot = y[13],
        earth_z_dot = y[14], moon_x_dot = y[15], moon_y_dot = y[16], moon_z_dot = y[17];
    const double sun_x_minus_earth_x = sun_x - earth_x;
    const double sun_y_minus_earth_y = sun_y - earth_y;
    const double sun_z_minus_earth_z = sun_z - earth_z;
    const double r12_squared = sun_x_minus_earth_x * sun_x_minus_earth_x
        + sun_y_minus_earth_y * sun_y_minus_earth_y + sun_z_minus_earth_z * sun_z_minus_earth_z;
    const double r12 = sqrt(r12_squared);
    const double sun_x_minus_moon_x = sun_x - moon_x;
    const double sun_y_minus_moon_y = sun_y - moon_y;
    const double sun_z_minus_moon_z = sun_z - moon_z;
    const double r13_squared = sun_x_minus_moon_x * sun_x_minus_moon_x
        + sun_y_minus_moon_y * sun_y_minus_moon_y + sun_z_minus_moon_z * sun_z_minus_moon_z;
    const double r13 = sqrt(r13_squared);
    const double earth_x_minus_moon_x = earth_x - moon_x;
    const double earth_y_minus_moon_y = earth_y - moon_y;
    const double earth_z_minus_moon_z = earth_z - moon_z;
    const double r23_squared = earth_x_minus_moon_x * earth_x_minus_moon_x
        + earth_y_minus_moon_y * earth_y_minus_moon_y
        + earth_z_minus_moon_z * earth_z_minus_moon_z;
    const double r23 = sqrt(r23_squared);
    const double earth_x_minus_sun_x = earth_x - sun_x;
    const double moon_x_minus_sun_x = moon_x - sun_x;
    const double sun_x_ddot = G * m_earth * earth_x_minus_sun_x / (r12 * r12 * r12)
        + G * m_moon * moon_x_minus_sun_x / (r13 * r13 * r13);
    const double earth_y_minus_sun_y = earth_y - sun_y;
    const double moon_y_minus_sun_y = moon_y - sun_y;
    const double sun_y_ddot = G * m_earth * earth_y_minus_sun_y / (r12 * r12 * r12)
        + G * m_moon * moon_y_minus_sun_y / (r13 * r13 * r13);
    const double earth_z_minus_sun_z = earth_z - sun_z;
    const double moon_z_minus_sun_z = moon_z - sun_z;
    const double sun_z_ddot = G * m_earth * earth_z_minus_sun_z / (r12 * r12 * r12)
        + G * m_moon * moon_z_minus_sun_z / (r13 * r13 * r13);
    const double earth_x_ddot = -(G * m_moon * earth_x_minus_moon_x / (r23 * r23 * r23)
        + G * m_sun * earth_x_minus_sun_x / (r12 * r12 * r12));
    const double earth_y_ddot = -(G * m_moon * earth_y_minus_moon_y / (r23 * r23 * r23)
        + G * m_sun * earth_y_minus_sun_y / (r12 * r12 * r12));
    const double earth_z_ddot = -(G * m_moon * earth_z_minus_moon_z / (r23 * r23 * r23)
        + G * m_sun * earth_z_minus_sun_z / (r12 * r12 * r12));
    const double moon_x_ddot = G * m_earth * earth_x_minus_moon_x / (r23 * r23 * r23)
        - G * m_sun * moon_x_minus_sun_x / (r13 * r13 * r13);
    const double moon_y_ddot = G * m_earth * earth_y_minus_moon_y / (r23 * r23 * r23)
        - G * m_sun * moon_y_minus_sun_y / (r13 * r13 * r13);
    const double moon_z_ddot = G * m_earth * earth_z_minus_moon_z / (r23 * r23 * r23)
        - G * m_sun * moon_z_minus_sun_z / (r13 * r13 * r13);
    (void)t;
    dydt[0] = sun_x_dot;
    dydt[1] = sun_y_dot;
    dydt[2] = sun_z_dot;
    dydt[3] = earth_x_dot;
    dydt[4] = earth_y_dot;
    dydt[5] = earth_z_dot;
    dydt[6] = moon_x_dot;
    dydt[7] = moon_y_dot;
    dydt[8] = moon_z_dot;
    dydt[9] = sun_x_ddot;
    dydt[10] = sun_y_ddot;
    dydt[11] = sun_z_ddot;
    dydt[12] = earth_x_ddot;
    dydt[13] = earth_y_ddot;
    dydt[14] = earth_z_ddot;
    dydt[15] = moon_x_ddot;
    dydt[16] = moon_y_ddot;
    dydt[17] = moon_z_ddot;
    return isfinite(dydt[0] + dydt[1] + dydt[2] + dydt[3] + dydt[4] + dydt[5] + dydt[6]
        + dydt[7] + dydt[8] + dydt[9] + dydt[10] + dydt[11] + dydt[12] + dydt[13] + dydt[14]
        + dydt[15] + dydt[16] + dydt[17]) ? 0 : -1;
}

// One step of the classical Runge-Kutta method, in place.
int sun_earth_moon_step(double t, double *y, double dt, const double *params) {
    double k1[18], k2[18], k3[18], k4[18], stage[18];
    if (sun_earth_moon_rhs(t, y, params, k1)) return -1;
    for (int i = 0; i < 18; i++) stage[i] = y[i] + dt / 2 * k1[i];
    if (sun_earth_moon_rhs(t + dt / 2, stage, params, k2)) return -1;
    for (int i = 0; i < 18; i++) stage[i] = y[i] + dt / 2 * k2[i];
    if (sun_earth_moon_rhs(t + dt / 2, stage, params, k3)) return -1;
    for (int i = 0; i < 18; i++) stage[i] = y[i] + dt * k3[i];
    if (sun_earth_moon_rhs(t + dt, stage, params, k4)) return -1;
    for (int i = 0; i < 18; i++) y[i] += dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    return 0;
}
