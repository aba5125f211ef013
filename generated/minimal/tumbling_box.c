// tumbling_box. Exported by modelc.
//
//     x'' = 0
//     y'' = -g
//     theta'' = 0
//
// Events are left out: a, b, c, d. A full export handles them.
#include "tumbling_box.h"
#include <math.h>

static const double PARAMS[] = {1.0, 9.81, 0.5, 0.3, 0.3, 0.5};

int tumbling_box_initial(const double *params, double *y) {
    (void)params;
    y[0] = 0.0;
    y[1] = 1.0;
    y[2] = 0.3;
    y[3] = 3.0;
    y[4] = 0.0;
    y[5] = -4.0;
    return 0;
}

int tumbling_box_rhs(double t, const double *state, const double *params, double *dydt) {
    if (!params) params = PARAMS;
    const double g = params[1];
    const double x_dot = state[3], y_dot = state[4], theta_dot = state[5];
    const double y_ddot = -g;
    (void)t;
    dydt[0] = x_dot;
    dydt[1] = y_dot;
    dydt[2] = theta_dot;
    dydt[3] = 0.0;
    dydt[4] = y_ddot;
    dydt[5] = 0.0;
    return isfinite(dydt[0] + dydt[1] + dydt[2] + dydt[3] + dydt[4] + dydt[5]) ? 0 : -1;
}

// One step of the classical Runge-Kutta method, in place.
int tumbling_box_step(double t, double *y, double dt, const double *params) {
    double k1[6], k2[6], k3[6], k4[6], stage[6];
    if (tumbling_box_rhs(t, y, params, k1)) return -1;
    for (int i = 0; i < 6; i++) stage[i] = y[i] + dt / 2 * k1[i];
    if (tumbling_box_rhs(t + dt / 2, stage, params, k2)) return -1;
    for (int i = 0; i < 6; i++) stage[i] = y[i] + dt / 2 * k2[i];
    if (tumbling_box_rhs(t + dt / 2, stage, params, k3)) return -1;
    for (int i = 0; i < 6; i++) stage[i] = y[i] + dt * k3[i];
    if (tumbling_box_rhs(t + dt, stage, params, k4)) return -1;
    for (int i = 0; i < 6; i++) y[i] += dt / 6 * (k1[i] + 2 * k2[i] + 2 * k3[i] + k4[i]);
    return 0;
}
