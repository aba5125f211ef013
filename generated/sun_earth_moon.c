/* Model sun_earth_moon, exported by modelc. Export it again rather than edit it.
 *
 *     sun_x'' = G*m_earth*(earth_x - sun_x)/r12**3 + G*m_moon*(moon_x - sun_x)/r13**3
 *     sun_y'' = G*m_earth*(earth_y - sun_y)/r12**3 + G*m_moon*(moon_y - sun_y)/r13**3
 *     sun_z'' = G*m_earth*(earth_z - sun_z)/r12**3 + G*m_moon*(moon_z - sun_z)/r13**3
 *     earth_x'' = -G*m_moon*(earth_x - moon_x)/r23**3 - G*m_sun*(earth_x - sun_x)/r12**3
 *     earth_y'' = -G*m_moon*(earth_y - moon_y)/r23**3 - G*m_sun*(earth_y - sun_y)/r12**3
 *     earth_z'' = -G*m_moon*(earth_z - moon_z)/r23**3 - G*m_sun*(earth_z - sun_z)/r12**3
 *     moon_x'' = G*m_earth*(earth_x - moon_x)/r23**3 - G*m_sun*(moon_x - sun_x)/r13**3
 *     moon_y'' = G*m_earth*(earth_y - moon_y)/r23**3 - G*m_sun*(moon_y - sun_y)/r13**3
 *     moon_z'' = G*m_earth*(earth_z - moon_z)/r23**3 - G*m_sun*(moon_z - sun_z)/r13**3
 *     r12 = sqrt((sun_x - earth_x)**2 + (sun_y - earth_y)**2 + (sun_z - earth_z)**2)
 *     r13 = sqrt((sun_x - moon_x)**2 + (sun_y - moon_y)**2 + (sun_z - moon_z)**2)
 *     r23 = sqrt((earth_x - moon_x)**2 + (earth_y - moon_y)**2 + (earth_z - moon_z)**2)
 *
 * States:     sun_x, sun_y, sun_z, earth_x, earth_y, earth_z, moon_x, moon_y, moon_z,
 *             sun_x_dot, sun_y_dot, sun_z_dot, earth_x_dot, earth_y_dot, earth_z_dot,
 *             moon_x_dot, moon_y_dot, moon_z_dot
 * Parameters: m_sun = 1, m_earth = 3.00348959633e-06, m_moon = 3.69430370015e-08, G =
 *             0.000295912208286
 * Method:     rk4 (the classical Runge-Kutta method)
 * Cost:       39 operations in the right-hand side, some of them in loops
 * Stack:      3.1 KiB of arrays, at most 14.8 KiB in all
 *
 *     double t = 0, y[SUN_EARTH_MOON_NSTATES];
 *     sun_earth_moon_initial(NULL, y);
 *     sun_earth_moon_advance(&t, y, 10, 0.01, NULL);
 */
#include "sun_earth_moon.h"

#include <float.h>
#include <math.h>
#include <string.h>

#ifdef __GNUC__
#define HOT inline __attribute__((always_inline))
#else
#define HOT inline
#endif

// All that a run remembers between steps.
typedef struct {
    double t, y[18], p[4], t_end, dt, t_start, direction, h, t_new, y_new[18];
    long long status, steps, grid_index, grid_count;
} Run;
static const int status_ok = SUN_EARTH_MOON_OK, status_done = 1,
    status_nonfinite = SUN_EARTH_MOON_NONFINITE,
    status_too_many_steps = SUN_EARTH_MOON_TOO_MANY_STEPS,
    status_bad_argument = SUN_EARTH_MOON_BAD_ARGUMENT;

static inline double maximum(double a, double b) {
    return a > b || a != a ? a : b;
}

// The right-hand side, dy/dt.
static HOT void derivative(const double *y, const double *p, double *dydt) {
    double xs[3], ys[3], zs[3], axs[3], ays[3], azs[3];
    const double G = p[3];
    for (int i = 0; i < 3; i++) {
        xs[i] = y[3 * i];
        ys[i] = y[3 * i + 1];
        zs[i] = y[3 * i + 2];
        axs[i] = 0.0; ays[i] = 0.0; azs[i] = 0.0;
    }
    for (int i = 0; i < 3; i++) {
        double ax = 0.0;
        double ay = 0.0;
        double az = 0.0;
        const double xi = xs[i];
        const double yi = ys[i];
        const double zi = zs[i];
        for (int j = i + 1; j < 3; j++) {
            const double dx = xs[j] - xi;
            const double dy = ys[j] - yi;
            const double dz = zs[j] - zi;
            const double v1 = dx * dx + dy * dy + dz * dz;
            const double v2 = 1.0 / (v1 * sqrt(v1));
            const double v3 = G * p[j] * v2;
            const double v4 = G * p[i] * v2;
            ax = ax + v3 * dx;
            ay = ay + v3 * dy;
            az = az + v3 * dz;
            axs[j] = axs[j] - v4 * dx;
            ays[j] = ays[j] - v4 * dy;
            azs[j] = azs[j] - v4 * dz;
        }
        axs[i] = axs[i] + ax;
        ays[i] = ays[i] + ay;
        azs[i] = azs[i] + az;
    }
    for (int i = 0; i < 3; i++) {
        dydt[9 + 3 * i] = axs[i];
        dydt[10 + 3 * i] = ays[i];
        dydt[11 + 3 * i] = azs[i];
    }
    for (int i = 0; i < 9; i++) dydt[i] = y[9 + i];
}

static inline int evaluate_rhs(double t, const double *y, const double *p, double *dydt) {
    (void)t;
    derivative(y, p, dydt);
    return status_ok;
}

// One step of the classical Runge-Kutta method, in place.
static HOT void method_step(double *y, double dt, const double *p) {
    double k1[18], k2[18], k3[18], k4[18], stage[18];
    derivative(y, p, k1);
    for (int i = 0; i < 18; i++) stage[i] = y[i] + 0.5 * dt * k1[i];
    derivative(stage, p, k2);
    for (int i = 0; i < 18; i++) stage[i] = y[i] + 0.5 * dt * k2[i];
    derivative(stage, p, k3);
    for (int i = 0; i < 18; i++) stage[i] = y[i] + dt * k3[i];
    derivative(stage, p, k4);
    for (int i = 0; i < 18; i++) {
        y[i] = y[i] + dt / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
    }
}

static inline int take_step(double t, double *y, double dt, const double *p) {
    (void)t;
    method_step(y, dt, p);
    return status_ok;
}

// The initial values, as declared.
static inline void declared_state(const double *p, double *y) {
    (void)p;
    y[0] = 0.0045025081562338936; y[1] = 0.0007670747009323788; y[2] = 0.00026605680517702713; y[3] = 0.12052723712321094;
    y[4] = -0.9258142430168586; y[5] = -0.40152700992377033; y[6] = 0.11971905979529945; y[7] = -0.9278088730184789;
    y[8] = -0.4026142725846084;
    y[9] = -3.5174820964518867e-07;
    y[10] = 5.17762539958483e-06;
    y[11] = 2.229101854391665e-06;
    y[12] = 0.01680396477146918; y[13] = 0.0017503438737857637; y[14] = 0.0007592424991579872; y[15] = 0.017405049588128312;
    y[16] = 0.0015828984131706122; y[17] = 0.0006736803541840011;
}

static inline void compute_points(double t, const double *y, const double *p, double *out) {
    (void)t; (void)p;
    const double sun_x = y[0], sun_y = y[1], sun_z = y[2], earth_x = y[3], earth_y = y[4],
        earth_z = y[5], moon_x = y[6], moon_y = y[7], moon_z = y[8];
    out[0] = sun_x;
    out[1] = 0.3977771520580026 * sun_z + 0.9174820637487279 * sun_y;
    out[2] = earth_x;
    out[3] = 0.3977771520580026 * earth_z + 0.9174820637487279 * earth_y;
    out[4] = moon_x;
    out[5] = 0.3977771520580026 * moon_z + 0.9174820637487279 * moon_y;
}

// Begin a run from the time, state and settings in the record.
static inline void start(Run *run) {
    run->t_start = run->t;
    run->direction = run->t_end < run->t ? -1.0 : 1.0;
    const double shortest = 4.0 * DBL_EPSILON * maximum(fabs(run->t), fabs(run->t_end));
    if (run->dt > shortest && fabs(run->dt + fabs(run->t_end - run->t)) < INFINITY) {
        const double steps = fabs(run->t_end - run->t) / run->dt - maximum(1e-09, 0.5 * shortest / run->dt);
        run->grid_index = 1;
        run->grid_count = (long long)(-floor(-steps));
    } else {
        run->status = status_bad_argument;
    }
    double finite = 0.0;
    for (int i = 0; i < 18; i++) finite = finite + (fabs(run->y[i]) < INFINITY ? 1.0 : 0.0);
    if (!(finite == 18.0)) run->status = status_nonfinite;
    if (run->status == status_ok) run->status = run->t == run->t_end ? status_done : status_ok;
}

// Try a step, or go on to the next event within it.
static inline void proceed(Run *run) {
    run->t_new = run->grid_index >= run->grid_count ? run->t_end : run->t_start + (double)run->grid_index * (run->direction * run->dt);
    const double whole = run->direction * run->dt;
    const double span = run->t_new - run->t;
    const double rounding = 2.0 * DBL_EPSILON * (fabs(run->t) + fabs(run->t_start) + run->dt);
    run->h = rounding >= fabs(span - whole) ? whole : span;
    for (int i = 0; i < 18; i++) run->y_new[i] = run->y[i];
    method_step(run->y_new, run->h, run->p);
    double finite = 0.0;
    for (int i = 0; i < 18; i++) finite = finite + (fabs(run->y_new[i]) < INFINITY ? 1.0 : 0.0);
    run->status = finite == 18.0 ? status_ok : status_nonfinite;
    if (run->status == status_ok) {
        for (int i = 0; i < 18; i++) run->y[i] = run->y_new[i];
        run->t = run->t_new;
        run->steps = run->steps + 1;
        run->grid_index = run->grid_index + 1;
        run->status = run->t == run->t_end ? status_done : (run->steps >= 10000000000 ? status_too_many_steps : status_ok);
    }
}

static inline const double *or_defaults(const double *params) {
    static const double defaults[4] = {1.0, 3.003489596325073e-06, 3.694303700152955e-08, 0.0002959122082855911};
    return params ? params : defaults;
}

int sun_earth_moon_default_params(double *params) {
    for (int i = 0; i < 4; i++) params[i] = or_defaults(NULL)[i];
    return SUN_EARTH_MOON_OK;
}

static inline int checked(int status, const double *values, int count) {
    for (int i = 0; i < count; i++) {
        if (status == SUN_EARTH_MOON_OK && !(values[i] - values[i] == 0.0)) status = SUN_EARTH_MOON_NONFINITE;
    }
    return status;
}

int sun_earth_moon_initial(const double *params, double *y) {
    declared_state(or_defaults(params), y);
    return checked(SUN_EARTH_MOON_OK, y, SUN_EARTH_MOON_NSTATES);
}

int sun_earth_moon_rhs(double t, const double *y, const double *params, double *dydt) {
    double state[SUN_EARTH_MOON_NSTATES];
    memcpy(state, y, sizeof state);  // y may be dydt
    return checked(evaluate_rhs(t, state, or_defaults(params), dydt), dydt, SUN_EARTH_MOON_NSTATES);
}

int sun_earth_moon_step(double t, double *y, double dt, const double *params) {
    double next[SUN_EARTH_MOON_NSTATES];
    for (int i = 0; i < SUN_EARTH_MOON_NSTATES; i++) next[i] = y[i];
    const int status = checked(take_step(t, next, dt, or_defaults(params)), next, SUN_EARTH_MOON_NSTATES);
    if (status != SUN_EARTH_MOON_OK) return status;
    for (int i = 0; i < SUN_EARTH_MOON_NSTATES; i++) y[i] = next[i];
    return SUN_EARTH_MOON_OK;
}

int sun_earth_moon_advance(double *t, double *y, double t1, double dt, const double *params) {
    Run run;
    memset(&run, 0, sizeof run);
    run.t = *t;
    run.t_end = t1;
    run.dt = dt;
    memcpy(run.y, y, sizeof run.y);
    for (int i = 0; i < 4; i++) run.p[i] = or_defaults(params)[i];
    start(&run);
    while (run.status == SUN_EARTH_MOON_OK) proceed(&run);
    *t = run.t;
    memcpy(y, run.y, sizeof run.y);
    return (int)(run.status < status_ok ? run.status : status_ok);
}

int sun_earth_moon_outputs(double t, const double *y, const double *params, double *out) {
    (void)t; (void)y; (void)params; (void)out;
    return SUN_EARTH_MOON_OK;
}

int sun_earth_moon_points(double t, const double *y, const double *params, double *out) {
    compute_points(t, y, or_defaults(params), out);
    return checked(SUN_EARTH_MOON_OK, out, SUN_EARTH_MOON_NPOINT_VALUES);
}
