"""Model tumbling_box, exported by modelc. Export it again rather than edit it.

    x'' = 0
    y'' = -g
    theta'' = 0

States:     x, y, theta, x_dot, y_dot, theta_dot
Parameters: m = 1, g = 9.81, w = 0.5, h = 0.3, e = 0.3, mu = 0.5
Events:     a, b, c, d
Method:     rk4 (the classical Runge-Kutta method)
Cost:       0 operations in the right-hand side

    t, y = tumbling_box.simulate(10, dt=0.01)
    y1 = tumbling_box.step(0.0, tumbling_box.initial(), 0.01)

`params` is a mapping of overrides for PARAMS. The state is the last axis of `y`.
"""

import math
from types import SimpleNamespace

import numpy as np

STATES = ("x", "y", "theta", "x_dot", "y_dot", "theta_dot")
PARAMS = {"m": 1.0, "g": 9.81, "w": 0.5, "h": 0.3, "e": 0.3, "mu": 0.5}
OUTPUTS = ()
EVENTS = ("a", "b", "c", "d")
POINTS = {"box": 2}
OK, DONE, NONFINITE, SINGULAR, TOO_MANY_STEPS, TOO_MANY_EVENTS, UNSOLVED_CONTACTS, CONTRADICTION, BAD_ARGUMENT = 0, 1, -1, -2, -4, -5, -6, -7, -8


_slip_gaps = np.array([
    0.0, 1.0, 2.0, 3.0
])


_unknown_rows = np.array([
    0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 4.0, 5.0, 6.0, 7.0, 4.0, 5.0, 6.0, 7.0
])


_unknown_signs = np.array([
    1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0, -1.0, -1.0, -1.0, -1.0
])


_tape = np.array([
    0.0, 4.0, 2.0, 0.0, 1.0, 4.0, 1.0, 4.0, 2.0, 2.0, 2.0, 0.0, 1.0, 2.0, 3.0, 2.0, 3.0, 3.0, 4.0,
    2.0, 4.0, 1.0, 0.0, 3.0, 4.0, 5.0, 2.0, 4.0, 3.0, 5.0, 5.0, 0.0, 3.0, 3.0, 3.0, 0.0, 4.0, 2.0,
    4.0, 2.0, 3.0, 0.0, 2.0, 0.0
])


_root_slots = np.array([
    1.0, 5.0, 3.0, 0.0
])


_tape_2 = np.array([
    0.0, 0.0, 0.0, 1.0, 1.0, 5.0, 2.0, 0.0, 0.0, 5.0, 0.0, 5.0, 0.0, 1.0, 3.0, 1.0, 2.0, 2.0, 2.0,
    0.0, 0.0, 2.0, 1.0, 2.0, 3.0, 1.0, 5.0, 2.0, 3.0, 3.0, 1.0, 4.0, 4.0, 0.0, 5.0, 2.0, 3.0, 0.0,
    0.0, 4.0, 4.0, 1.0, 4.0, 1.0, 4.0, 5.0, 2.0, 5.0, 3.0, 4.0, 5.0, 4.0
])


_root_slots_2 = np.array([
    3.0, 0.0, 1.0, 4.0
])


def _derivative(y, p, dydt):
    """The right-hand side, dy/dt."""
    x_dot, y_dot, theta_dot, g = y[3], y[4], y[5], p[1]
    dydt[0] = x_dot
    dydt[1] = y_dot
    dydt[2] = theta_dot
    dydt[3] = 0.0
    dydt[4] = -g
    dydt[5] = 0.0


def _lacks_inertia(p):
    """Whether a mass is zero."""
    m, w, h = p[0], p[2], p[3]
    v1 = m == 0.0
    return v1 or (v1 or h * h + w * w == 0.0)


def _evaluate_rhs(t, y, p, dydt):
    _derivative(y, p, dydt)
    return SINGULAR if _lacks_inertia(p) else OK


def _free_motion(y, p, dydt):
    """dy/dt while nothing rests or sticks."""
    x_dot, y_dot, theta_dot, g = y[3], y[4], y[5], p[1]
    dydt[0] = x_dot
    dydt[1] = y_dot
    dydt[2] = theta_dot
    dydt[3] = 0.0
    dydt[4] = -g
    dydt[5] = 0.0


def _contact_geometry(y, p, skid, held, velocities, offsets, gradients, responses, kinetic, static):
    """The rows, and the responses to their forces."""
    theta, x_dot, y_dot, theta_dot = y[2], y[3], y[4], y[5]
    m, w, h, mu = p[0], p[2], p[3], p[5]
    gradients[:] = 0.0
    responses[:] = 0.0
    v1 = 0.5 * w
    cos_theta = np.cos(theta)
    v2 = v1 * cos_theta
    v3 = 0.5 * h
    sin_theta = np.sin(theta)
    v4 = v3 * sin_theta
    v5 = v2 - v4
    v6 = v3 * cos_theta
    v7 = v1 * sin_theta
    v8 = v6 + v7
    theta_dot_cos_theta = theta_dot * cos_theta
    v9 = v1 * theta_dot_cos_theta
    theta_dot_sin_theta = theta_dot * sin_theta
    v10 = v3 * theta_dot_sin_theta
    v11 = v9 - v10
    v12 = v3 * theta_dot
    v13 = v12 * cos_theta
    v14 = v1 * theta_dot
    v15 = v14 * sin_theta
    v16 = v13 + v15
    v17 = v1 * (theta_dot * theta_dot_sin_theta)
    v18 = v3 * (theta_dot * theta_dot_cos_theta)
    v19 = v17 + v18
    v20 = v18 - v17
    v21 = v14 * theta_dot_cos_theta
    v22 = v12 * theta_dot_sin_theta
    v23 = v21 - v22
    gradients[4] = 1.0
    gradients[5] = -v5
    gradients[10] = 1.0
    gradients[11] = v2 + v4
    gradients[16] = 1.0
    gradients[17] = v5
    gradients[22] = 1.0
    gradients[23] = -(v4 + v2)
    gradients[27] = 1.0
    gradients[29] = v8
    gradients[33] = 1.0
    gradients[35] = v6 - v7
    gradients[39] = 1.0
    gradients[41] = -v8
    gradients[45] = 1.0
    gradients[47] = v7 - v6
    velocities[0] = y_dot - v11
    velocities[1] = v9 + v10 + y_dot
    velocities[2] = v11 + y_dot
    velocities[3] = y_dot - (v10 + v9)
    velocities[4] = v16 + x_dot
    velocities[5] = v13 - v15 + x_dot
    velocities[6] = x_dot - v16
    velocities[7] = v15 - v13 + x_dot
    offsets[0] = v19
    offsets[1] = v20
    offsets[2] = -v19
    offsets[3] = -v20
    offsets[4] = v23
    offsets[5] = -(v22 + v21)
    offsets[6] = -v23
    offsets[7] = v21 + v22
    kinetic[0] = mu
    kinetic[1] = mu
    kinetic[2] = mu
    kinetic[3] = mu
    static[0] = mu
    static[1] = mu
    static[2] = mu
    static[3] = mu
    for k in range(8):
        if held[k] > 0.0:
            force = gradients[6 * k + 3]
            force_2 = gradients[6 * k + 4]
            force_3 = gradients[6 * k + 5]
            for s in range(4):
                gap = int(_slip_gaps[s])
                if gap == k:
                    drag = -skid[s] * (static[s] if held[4 + s] == -1.0 else kinetic[s])
                    force = force + drag * gradients[6 * (4 + s) + 3]
                    force_2 = force_2 + drag * gradients[6 * (4 + s) + 4]
                    force_3 = force_3 + drag * gradients[6 * (4 + s) + 5]
            v24 = 1.0 / m
            responses[6 * k + 3] = force * v24
            responses[6 * k + 4] = force_2 * v24
            responses[6 * k + 5] = force_3 * (1.0 / (0.08333333333333333 * m * (h * h + w * w)))


def _linearise_contacts(y, p, skid, held, free_rates, velocities, offsets, gradients, responses, matrix, kinetic, static):
    """How the multipliers of the loaded rows act."""
    _free_motion(y, p, free_rates)
    _contact_geometry(y, p, skid, held, velocities, offsets, gradients, responses, kinetic, static)
    matrix[:] = 0.0
    for k in range(8):
        if held[k] > 0.0:
            for other in range(8):
                if held[other] > 0.0:
                    entry = 0.0
                    size = 0.0
                    for i in range(6):
                        v1 = gradients[6 * k + i] * responses[6 * other + i]
                        entry = entry + v1
                        size = size + abs(v1)
                    matrix[8 * k + other] = 0.0 if abs(entry) < 1.4590863174395355e-13 * abs(size) else entry


def _hold(held, offsets, gradients, responses, matrix, x, multipliers):
    """Add the responses that bring each loaded row to zero."""
    factors = np.empty(64)
    more = np.empty(8)
    factors[:] = matrix
    multipliers[:] = 0.0
    more[:] = 0.0
    # The loaded rows are independent, so elimination needs no exchanges.
    for k in range(8):
        if held[k] > 0.0:
            factors[8 * k + k] = 1.0 if factors[8 * k + k] == 0.0 else factors[8 * k + k]
            for i in range(k + 1, 8):
                if held[i] > 0.0:
                    factors[8 * i + k] = factors[8 * i + k] / factors[8 * k + k]
                    for j in range(k + 1, 8):
                        factors[8 * i + j] = factors[8 * i + j] - factors[8 * i + k] * factors[8 * k + j]
    for refinement in range(2):
        for k in range(8):
            if held[k] > 0.0:
                along = 0.0
                for i in range(6):
                    along = along + gradients[6 * k + i] * x[i]
                more[k] = -(offsets[k] + along)
                for j in range(k):
                    more[k] = more[k] - factors[8 * k + j] * more[j]
        for done in range(8):
            if held[7 - done] > 0.0:
                for j in range(7 - done + 1, 8):
                    more[7 - done] = more[7 - done] - factors[8 * (7 - done) + j] * more[j]
                more[7 - done] = more[7 - done] / factors[8 * (7 - done) + (7 - done)]
                multipliers[7 - done] = multipliers[7 - done] + more[7 - done]
                for i in range(6):
                    x[i] = x[i] + more[7 - done] * responses[6 * (7 - done) + i]


def _held_motion(y, p, skid, held, dydt, forces, loads):
    """The motion, with what rests or sticks held on its surface."""
    free_rates = np.empty(6)
    velocities, offsets = np.empty((2, 8))
    gradients, responses = np.empty((2, 48))
    matrix = np.empty(64)
    kinetic, static = np.empty((2, 4))
    forces[:] = 0.0
    loads[:] = 0.0
    v1 = held[0] != 0.0 or held[1] != 0.0 or held[2] != 0.0 or held[3] != 0.0 or held[4] != 0.0
    if v1 or held[5] != 0.0 or held[6] != 0.0 or held[7] != 0.0:
        _linearise_contacts(y, p, skid, held, free_rates, velocities, offsets, gradients, responses, matrix, kinetic, static)
        dydt[:] = free_rates
        _hold(held, offsets, gradients, responses, matrix, dydt, forces)
        loads[:] = forces
        for s in range(4):
            gap = int(_slip_gaps[s])
            forces[4 + s] = forces[4 + s] - skid[s] * (static[s] if held[4 + s] == -1.0 else kinetic[s]) * forces[gap]
        for s in range(4):
            gap = int(_slip_gaps[s])
            loads[4 + s] = static[s] * forces[gap] - abs(forces[4 + s])
        for k in range(8):
            if held[k] == -1.0:
                along = 0.0
                for i in range(6):
                    along = along + gradients[6 * k + i] * dydt[i]
                loads[k] = offsets[k] + along
    else:
        _free_motion(y, p, dydt)


def _derivative_2(y, p, skid, held, dydt):
    """The right-hand side, dy/dt."""
    forces, loads = np.empty((2, 8))
    _held_motion(y, p, skid, held, dydt, forces, loads)


def _rates(y, p, skid, held, is_frozen, dydt):
    """dy/dt: in a run, with each switch held on its side."""
    if is_frozen:
        _derivative_2(y, p, skid, held, dydt)
    else:
        _derivative(y, p, dydt)


def _method_step(y, dt, p, skid, held, is_frozen, k1):
    """One step of the classical Runge-Kutta method, in place."""
    k2, k3, k4, stage = np.empty((4, 6, *y.shape[1:]))
    stage[:] = y + 0.5 * dt * k1
    _rates(stage, p, skid, held, is_frozen, k2)
    stage[:] = y + 0.5 * dt * k2
    _rates(stage, p, skid, held, is_frozen, k3)
    stage[:] = y + dt * k3
    _rates(stage, p, skid, held, is_frozen, k4)
    y[:] = y + dt / 6.0 * (k1 + 2.0 * k2 + 2.0 * k3 + k4)


def _take_step(t, y, dt, p):
    skid = np.empty((4, *y.shape[1:]))
    held = np.empty((8, *y.shape[1:]))
    k1 = np.empty((6, *y.shape[1:]))
    skid[:] = 0.0
    held[:] = 0.0
    _derivative(y, p, k1)
    _method_step(y, dt, p, skid, held, False, k1)
    return SINGULAR if _lacks_inertia(p) else OK


def _declared_state(p, y):
    """The initial values, as declared."""
    y[0], y[1], y[2], y[3] = 0.0, 1.0, 0.3, 3.0
    y[4], y[5] = 0.0, -4.0


def _overlaps(y, p, gaps):
    """Each gap that is negative."""
    x, y_2, theta, x_dot = y[0], y[1], y[2], y[3]
    y_dot, theta_dot, w, h = y[4], y[5], p[2], p[3]
    v1 = 0.5 * h
    cos_theta = np.cos(theta)
    v2 = v1 * cos_theta
    v3 = 0.5 * w
    sin_theta = np.sin(theta)
    v4 = v3 * sin_theta
    v5 = v2 + v4
    v6 = y_2 - v5
    abs_y_2 = abs(y_2)
    abs_theta = abs(theta)
    v7 = abs((abs(v1) + abs(0.5 * abs(h))) * cos_theta) + abs(v1 * (abs(cos_theta) + abs(-abs_theta * sin_theta)))
    v8 = abs(v2) + v7
    v9 = abs((abs(v3) + abs(0.5 * abs(w))) * sin_theta) + abs(v3 * (abs(sin_theta) + abs(abs_theta * cos_theta)))
    v10 = abs(v4) + v9
    v11 = v8 + v10
    v12 = 2.220446049250313e-13 * (abs(x) + abs_y_2 + abs_theta + abs(x_dot) + abs(y_dot) + abs(theta_dot))
    v13 = v4 - v2 + y_2
    v14 = v5 + y_2
    v15 = v2 - v4 + y_2
    gaps[0] = 0.0 if v6 >= -(1.4901161193847656e-08 * (abs_y_2 + v11) + v12) else v6
    gaps[1] = 0.0 if v13 >= -(1.4901161193847656e-08 * (v10 + v8 + abs_y_2) + v12) else v13
    gaps[2] = 0.0 if v14 >= -(1.4901161193847656e-08 * (v11 + abs_y_2) + v12) else v14
    gaps[3] = 0.0 if v15 >= -(1.4901161193847656e-08 * (v11 + abs_y_2) + v12) else v15


def _make_consistent(y, p, missed_gaps):
    """Change the free initial values as little as is needed."""
    _overlaps(y, p, missed_gaps)
    missed = 0.0
    for i in range(4):
        missed = missed + abs(missed_gaps[i])
    return missed == 0.0


def _complete_state(t, p, y):
    """Solve for any initial values that constraints decide."""
    missed_gaps = np.empty(4)
    is_met = _make_consistent(y, p, missed_gaps)
    return OK if is_met else CONTRADICTION


def _compute_points(t, y, p, out):
    x, y_2 = y[0], y[1]
    out[0] = x
    out[1] = y_2


def _lacks_inertia_2(p):
    """Whether a mass is zero."""
    m, w, h = p[0], p[2], p[3]
    v1 = m == 0.0
    return v1 or (v1 or h * h + w * w == 0.0)


def _measure_gap(y, dydt, p, value, slope, size):
    """Each guard's value, slope and size."""
    y_2, theta, w, h = y[1], y[2], p[2], p[3]
    v1 = 0.5 * h
    cos_theta = np.cos(theta)
    v2 = v1 * cos_theta
    v3 = 0.5 * w
    sin_theta = np.sin(theta)
    v4 = v3 * sin_theta
    v5 = v2 + v4
    v6 = v3 * (dydt[2] * cos_theta)
    v7 = v1 * (dydt[2] * sin_theta)
    v8 = v6 - v7
    abs_y_2 = abs(y_2)
    abs_theta = abs(theta)
    v9 = abs((abs(v1) + abs(0.5 * abs(h))) * cos_theta) + abs(v1 * (abs(cos_theta) + abs(-abs_theta * sin_theta)))
    v10 = abs(v2) + v9
    v11 = abs((abs(v3) + abs(0.5 * abs(w))) * sin_theta) + abs(v3 * (abs(sin_theta) + abs(abs_theta * cos_theta)))
    v12 = abs(v4) + v11
    v13 = v10 + v12
    v14 = v13 + abs_y_2
    value[0] = y_2 - v5
    value[1] = v4 - v2 + y_2
    value[2] = v5 + y_2
    value[3] = v2 - v4 + y_2
    slope[0] = dydt[1] - v8
    slope[1] = v6 + v7 + dydt[1]
    slope[2] = v8 + dydt[1]
    slope[3] = dydt[1] - (v7 + v6)
    size[0] = abs_y_2 + v13
    size[1] = v12 + v10 + abs_y_2
    size[2] = v14
    size[3] = v14


def _measure_slip(y, dydt, p, value, slope, size):
    """Each guard's value, slope and size."""
    theta, x_dot, theta_dot, w = y[2], y[3], y[5], p[2]
    h = p[3]
    v1 = 0.5 * h
    v2 = v1 * theta_dot
    cos_theta = np.cos(theta)
    v3 = v2 * cos_theta
    v4 = 0.5 * w
    v5 = v4 * theta_dot
    sin_theta = np.sin(theta)
    v6 = v5 * sin_theta
    v7 = v3 + v6
    v8 = v1 * dydt[5] * cos_theta - v2 * (dydt[2] * sin_theta)
    v9 = v4 * dydt[5] * sin_theta + v5 * (dydt[2] * cos_theta)
    v10 = v8 + v9
    abs_theta_dot = abs(theta_dot)
    v11 = abs(v2) + (abs((abs(v1) + abs(0.5 * abs(h))) * theta_dot) + abs(v1 * abs_theta_dot))
    abs_theta = abs(theta)
    v12 = abs(v11 * cos_theta) + abs(v2 * (abs(cos_theta) + abs(-abs_theta * sin_theta)))
    v13 = abs(v3) + v12
    v14 = abs(v5) + (abs((abs(v4) + abs(0.5 * abs(w))) * theta_dot) + abs(v4 * abs_theta_dot))
    v15 = abs(v14 * sin_theta) + abs(v5 * (abs(sin_theta) + abs(abs_theta * cos_theta)))
    v16 = abs(v6) + v15
    v17 = v13 + v16
    abs_x_dot = abs(x_dot)
    v18 = v17 + abs_x_dot
    value[0] = v7 + x_dot
    value[1] = v3 - v6 + x_dot
    value[2] = x_dot - v7
    value[3] = v6 - v3 + x_dot
    slope[0] = v10 + dydt[3]
    slope[1] = v8 - v9 + dydt[3]
    slope[2] = dydt[3] - v10
    slope[3] = v9 - v8 + dydt[3]
    size[0] = v18
    size[1] = v18
    size[2] = abs_x_dot + v17
    size[3] = v16 + v13 + abs_x_dot


def _coefficients(p, restitution, kinetic, static):
    """Each contact's restitution and friction."""
    e, mu = p[4], p[5]
    restitution[0] = e
    kinetic[0] = mu
    static[0] = mu
    restitution[1] = e
    kinetic[1] = mu
    static[1] = mu
    restitution[2] = e
    kinetic[2] = mu
    static[2] = mu
    restitution[3] = e
    kinetic[3] = mu
    static[3] = mu


def _spread_sizes(included, matrix, sizes):
    """A row is as large as what others can add to it."""
    roots = np.empty(8)
    # Rounding in the positions couples even contacts that are at right angles.
    for k in range(8):
        roots[k] = np.sqrt(abs(matrix[8 * k + k]))
    shared = 0.0
    for i in range(8):
        shared = np.maximum(shared, sizes[i] / roots[i] if included[i] > 0.0 and roots[i] > 0.0 else 0.0)
    for i in range(8):
        sizes[i] = np.maximum(sizes[i], shared * roots[i] / 16.0)
    has_grown = True
    passes = 0
    while has_grown and passes < 7:
        has_grown = False
        passes = passes + 1
        for k in range(8):
            if included[k] > 0.0:
                v1 = abs(matrix[8 * k + k])
                v2 = sizes[k] / v1 if v1 > 0.0 else 0.0
                force = np.minimum(v2, 1.0) if k >= 8 else v2
                for i in range(8):
                    if included[i] > 0.0:
                        v3 = abs(matrix[8 * i + k]) * force
                        if v3 > 16.0 * sizes[i]:
                            sizes[i] = v3
                            has_grown = True


def _lemke(tolerance, posed, tableau, z, is_basic):
    """Solve a linear complementarity problem by pivoting."""
    basic = np.empty(16)
    nonbasic = np.empty(17)
    solved = np.empty(18)
    for i in range(16):
        v1 = float(i + 1)
        basic[i] = -v1
        nonbasic[i] = v1
    nonbasic[16] = 0.0
    # The artificial unknown replaces the w that needs most of it.
    row = 0
    column = 16
    artificial = 0.0
    for i in range(16):
        if posed[i] != 0.0:
            if -tableau[18 * i + 16 + 1] > artificial * tableau[18 * i + 16]:
                row = i
                artificial = -tableau[18 * i + 16 + 1] / tableau[18 * i + 16]
    home = row
    pivots = 0
    is_blocked = True
    artificial = artificial if artificial > tolerance else 0.0
    while artificial > 0.0 and is_blocked:
        leaving = basic[row]
        basic[row] = nonbasic[column]
        nonbasic[column] = leaving
        inverse = 1.0 / tableau[18 * row + column]
        for j in range(18):
            solved[j] = inverse if j == column else -tableau[18 * row + j] * inverse
        for i in range(16):
            if posed[i] != 0.0:
                weight = 1.0 if i == row else tableau[18 * i + column]
                for j in range(18):
                    kept = 0.0 if i == row or j == column else tableau[18 * i + j]
                    v2 = kept + weight * solved[j]
                    tableau[18 * i + j] = 0.0 if abs(v2) < 1.4590863174395355e-13 * abs(kept) else v2
        artificial = 0.0 if row == home and pivots > 0 else tableau[18 * home + 16 + 1]
        # The complement of what has left grows, until a basic unknown reaches zero.
        for j in range(17):
            column = j if nonbasic[j] == -leaving else column
        room = math.inf
        for i in range(16):
            if posed[i] != 0.0:
                if -tableau[18 * i + column] > 0.0 and room > -np.maximum(tableau[18 * i + 16 + 1], 0.0) / tableau[18 * i + column]:
                    row = i
                    room = -np.maximum(tableau[18 * i + 16 + 1], 0.0) / tableau[18 * i + column]
        # In a tie the artificial one leaves, so that the rest are a basis by themselves.
        fall = -tableau[18 * home + column]
        row = home if fall > 0.0 and tolerance >= artificial - room * fall else row
        is_blocked = room < math.inf and pivots < 800
        pivots = pivots + 1
    z[:] = 0.0
    is_basic[:] = 0.0
    for i in range(16):
        if basic[i] > 0.0:
            j = int(basic[i]) - 1
            z[j] = tableau[18 * i + 16 + 1]
            is_basic[j] = 1.0
    return artificial <= 1.4901161193847656e-08


def _solve_contacts(tolerance, matrix, kinetic, static, included, rates, sizes, multipliers, results, is_loaded, turns):
    """The multipliers with which every row keeps its law."""
    posed = np.empty(16)
    tableau = np.empty(288)
    z, is_basic = np.empty((2, 16))
    friction = np.empty(4)
    friction[:] = static
    is_solved = False
    again = True
    rays = 0
    while again:
        posed[:] = 0.0
        for u in range(16):
            k = int(_unknown_rows[u])
            if included[k] > 0.0:
                for v in range(16):
                    other = int(_unknown_rows[v])
                    tableau[18 * u + v] = _unknown_signs[u] * _unknown_signs[v] * matrix[8 * k + other] + (abs(_unknown_signs[u]) - abs(_unknown_signs[v]) if other == k else 0.0)
                v1 = np.mod(0.6180339887498949 * float((u + 1) * (rays + 1)), 1.0)
                v2 = _unknown_signs[u] == 0.0
                v3 = k >= 8
                v4 = abs(matrix[8 * k + k])
                v5 = sizes[k] / v4 if v4 > 0.0 else 0.0
                tableau[18 * u + 16] = (1.0 + v1) * np.power(1.0 + float(rays), 3.0 * v1) * ((0.0 if v3 else (np.minimum(v5, 1.0) if v3 else v5)) if v2 else sizes[k])
                tableau[18 * u + 16 + 1] = (1.0 if v3 else 0.0) if v2 else _unknown_signs[u] * rates[k]
                posed[u] = 1.0
        for s in range(4):
            gap = int(_slip_gaps[s])
            tableau[18 * (4 + s + 4) + gap] = friction[s]
        has_ended = _lemke(tolerance, posed, tableau, z, is_basic)
        is_solved = has_ended
        for i in range(8):
            multipliers[i] = z[i]
        for i in range(8):
            is_loaded[i] = is_basic[i]
        turns[:] = 0.0
        for s in range(4):
            multipliers[4 + s] = z[4 + s] - z[4 + s + 8]
            is_loaded[4 + s] = 1.0 if is_basic[4 + s] + is_basic[4 + s + 8] > is_basic[4 + s + 4] else 0.0
        results[:] = rates
        for k in range(8):
            if included[k] > 0.0:
                for i in range(8):
                    results[i] = results[i] + matrix[8 * i + k] * multipliers[k]
        # A path that ends on a ray may have missed a solution that another meets.
        again = not is_solved and rays < 8
        rays = rays + (0 if is_solved else 1)
        # What slides even under static friction has only the kinetic one.
        for s in range(4):
            v6 = is_solved and included[4 + s] > 0.0 and not (abs(results[4 + s]) <= 1.833426431250518e-11 * sizes[4 + s])
            if friction[s] > kinetic[s] and (v6 or (not is_solved and rays > 8)):
                friction[s] = kinetic[s]
                again = True
    for k in range(8):
        if included[k] > 0.0:
            for other in range(8):
                if included[other] > 0.0:
                    sizes[k] = np.maximum(sizes[k], abs(matrix[8 * k + other] * multipliers[other]))
    return is_solved


def _displacement(speeds, shift):
    """How far the given speeds go in a unit of time."""
    shift[0] = speeds[3]
    shift[1] = speeds[4]
    shift[2] = speeds[5]


def _resolve_impacts(run, touches, gaps, struck):
    """Change the velocities until no touching gap closes."""
    restitution, kinetic, static = np.empty((3, 4))
    free_rates = np.empty(6)
    velocities, offsets = np.empty((2, 8))
    gradients, responses = np.empty((2, 48))
    matrix = np.empty(64)
    kinetic_2, static_2 = np.empty((2, 4))
    included, rates, sizes, multipliers, results, is_loaded, turns, rebounds = np.empty((8, 8))
    plastic = np.empty(4)
    change = np.empty(6)
    shift = np.empty(3)
    _coefficients(run.p, restitution, kinetic, static)
    for c in range(4):
        if not (restitution[c] >= 0.0 and kinetic[c] >= 0.0 and static[c] >= kinetic[c]):
            run.status = BAD_ARGUMENT
        if run.direction < 0.0 and static[c] > 0.0 and touches[c] > 0.0:
            run.status = UNSOLVED_CONTACTS
    run.held[:] = touches
    _linearise_contacts(run.y, run.p, run.skid, run.held, free_rates, velocities, offsets, gradients, responses, matrix, kinetic_2, static_2)
    run.held[:] = 0.0
    struck[:] = 0.0
    included[:] = 0.0
    rates[:] = 0.0
    sizes[:] = 0.0
    multipliers[:] = 0.0
    results[:] = 0.0
    is_loaded[:] = 0.0
    turns[:] = 0.0
    again = run.status >= 0
    rounds = 0
    while again:
        for k in range(8):
            if touches[k] > 0.0:
                terms = 0.0
                for i in range(6):
                    terms = terms + abs(gradients[6 * k + i] * run.y[i])
                sizes[k] = np.maximum(sizes[k], terms + abs(velocities[k]))
        _spread_sizes(touches, matrix, sizes)
        is_passive = True
        has_plastic = False
        rebounds[:] = 0.0
        for c in range(4):
            e = 0.0 if rounds > 20000 and restitution[c] < 1.0 else restitution[c]
            closing = -run.direction * velocities[c]
            closes = touches[c] > 0.0 and closing > 2.220446049250313e-13 * sizes[c] + 1.4916681462400413e-154
            included[c] = 1.0 if closes else 0.0
            plastic[c] = touches[c] if e == 0.0 else 0.0
            if closes:
                struck[c] = np.maximum(struck[c], closing)
                rebounds[c] = closing * (np.divide(1.0, e) if run.direction < 0.0 else e)
                is_passive = is_passive and closing >= rebounds[c]
                has_plastic = has_plastic or e == 0.0
                if run.direction < 0.0 and (e == 0.0 or (rounds > 0 and e != 1.0)):
                    run.status = UNSOLVED_CONTACTS
        # Plastic contacts pass no wave on, so all that touch act as one.
        for c in range(4):
            included[c] = 1.0 if has_plastic and plastic[c] > 0.0 else included[c]
        for s in range(4):
            gap = int(_slip_gaps[s])
            included[4 + s] = included[gap]
        any = 0.0
        for i in range(4):
            any = np.maximum(any, included[i])
        again = any > 0.0
        if again:
            low = 0.0
            high = 1.0
            share = 1.0
            tries = 0
            is_settled = run.status < 0
            while not is_settled:
                rates[:] = run.direction * velocities - share * rebounds
                is_solved = _solve_contacts(7.105427357601002e-15, matrix, kinetic_2, static_2, included, rates, sizes, multipliers, results, is_loaded, turns)
                work = 0.0
                size = 0.0
                for k in range(8):
                    if included[k] > 0.0:
                        v1 = multipliers[k] * (run.direction * velocities[k] + 0.5 * (results[k] - rates[k]))
                        work = work + v1
                        size = size + abs(multipliers[k]) * sizes[k]
                fits = is_solved and not (is_passive and work > 2.220446049250313e-13 * size)
                is_settled = (fits and tries == 0) or tries > 44
                if is_settled and not is_solved:
                    run.status = UNSOLVED_CONTACTS
                low = share if fits else low
                high = high if fits else share
                share = 0.5 * (low + high) if tries < 44 else low
                tries = tries + 1
            if run.status >= 0:
                for i in range(6):
                    new = run.y[i]
                    terms = abs(run.y[i])
                    for k in range(8):
                        if included[k] > 0.0:
                            v2 = run.direction * multipliers[k] * responses[6 * k + i]
                            new = new + v2
                            terms = terms + abs(v2)
                    run.y[i] = 0.0 if abs(new) < 1.4590863174395355e-13 * abs(terms) else new
                for k in range(8):
                    velocities[k] = velocities[k] + run.direction * (results[k] - rates[k])
            if rounds > 40000:
                run.status = TOO_MANY_EVENTS
            rounds = rounds + 1
            again = run.status >= 0
    if rounds > 0:
        change[:] = 0.0
        for c in range(4):
            if struck[c] > 0.0:
                push = -gaps[c] / matrix[8 * c + c] if gaps[c] < 0.0 and matrix[8 * c + c] > 0.0 else 0.0
                for i in range(6):
                    change[i] = change[i] + push * responses[6 * c + i]
        _displacement(change, shift)
        for i in range(3):
            v3 = run.y[i] + shift[i]
            run.y[i] = 0.0 if abs(v3) < 1.4590863174395355e-13 * abs(run.y[i]) else v3


def _loaded_gaps(y, p, held, extent, gaps, error):
    """Each loaded gap, and the largest as a relative error."""
    y_2, theta, w, h = y[1], y[2], p[2], p[3]
    v1 = 0.5 * h
    cos_theta = np.cos(theta)
    v2 = v1 * cos_theta
    v3 = 0.5 * w
    sin_theta = np.sin(theta)
    v4 = v3 * sin_theta
    v5 = v2 + v4
    v6 = y_2 - v5 if held[0] > 0.0 else 0.0
    v7 = v4 - v2 + y_2 if held[1] > 0.0 else 0.0
    v8 = v5 + y_2 if held[2] > 0.0 else 0.0
    v9 = v2 - v4 + y_2 if held[3] > 0.0 else 0.0
    abs_y_2 = abs(y_2)
    abs_theta = abs(theta)
    v10 = abs((abs(v1) + abs(0.5 * abs(h))) * cos_theta) + abs(v1 * (abs(cos_theta) + abs(-abs_theta * sin_theta)))
    v11 = abs(v2) + v10
    v12 = abs((abs(v3) + abs(0.5 * abs(w))) * sin_theta) + abs(v3 * (abs(sin_theta) + abs(abs_theta * cos_theta)))
    v13 = abs(v4) + v12
    v14 = v11 + v13
    v15 = v3 * cos_theta
    v16 = v1 * sin_theta
    v17 = v15 - v16
    v18 = 0.0 if v6 == 0.0 else np.divide(abs(v6), abs_y_2 + v14 + extent * (1.0 + abs(-v17)))
    v19 = 0.0 if v7 == 0.0 else np.divide(abs(v7), v13 + v11 + abs_y_2 + extent * (1.0 + abs(v15 + v16)))
    v20 = v14 + abs_y_2
    v21 = np.maximum(np.maximum(np.maximum(0.0, v18), v19), 0.0 if v8 == 0.0 else np.divide(abs(v8), v20 + extent * (1.0 + abs(v17))))
    v22 = 0.0 if v9 == 0.0 else np.divide(abs(v9), v20 + extent * (1.0 + abs(-(v16 + v15))))
    gaps[0] = v6
    gaps[1] = v7
    gaps[2] = v8
    gaps[3] = v9
    gaps[4], gaps[5], gaps[6], gaps[7] = 0.0, 0.0, 0.0, 0.0
    error[0] = np.maximum(v21, v22)


def _project_on_contacts(y, p, unmet, skid, held):
    """Close the loaded gaps, and stop each loaded row."""
    free_rates = np.empty(6)
    velocities, offsets = np.empty((2, 8))
    gradients, responses = np.empty((2, 48))
    matrix = np.empty(64)
    kinetic, static = np.empty((2, 4))
    multipliers = np.empty(8)
    change = np.empty(6)
    error = np.empty(1)
    gaps = np.empty(8)
    shift = np.empty(3)
    v1 = held[0] > 0.0 or held[1] > 0.0 or held[2] > 0.0 or held[3] > 0.0 or held[4] > 0.0
    if v1 or held[5] > 0.0 or held[6] > 0.0 or held[7] > 0.0:
        count = 0
        extent = 0.0
        for i in range(3):
            extent = np.maximum(extent, abs(y[i]))
        error[0] = math.inf
        while error[0] > 2.220446049250313e-14 and count < 12:
            _linearise_contacts(y, p, skid, held, free_rates, velocities, offsets, gradients, responses, matrix, kinetic, static)
            error[0] = 0.0
            count = count + 1
            change[:] = 0.0
            _hold(held, velocities, gradients, responses, matrix, change, multipliers)
            for i in range(6):
                v2 = y[i] + change[i]
                y[i] = 0.0 if abs(v2) < 1.4590863174395355e-13 * abs(y[i]) else v2
            _loaded_gaps(y, p, held, extent, gaps, error)
            change[:] = 0.0
            _hold(held, gaps, gradients, responses, matrix, change, multipliers)
            _displacement(change, shift)
            for i in range(3):
                v3 = y[i] + shift[i]
                y[i] = 0.0 if abs(v3) < 1.4590863174395355e-13 * abs(y[i]) else v3
        if error[0] > 1.4901161193847656e-08:
            unmet[0] = 1.0


def _settle(run):
    """Resolve impacts, and choose the mode of each contact and switch."""
    touches = np.empty(8)
    free_rates = np.empty(6)
    velocities, offsets = np.empty((2, 8))
    gradients, responses = np.empty((2, 48))
    matrix = np.empty(64)
    kinetic, static = np.empty((2, 4))
    included, rates, sizes, multipliers, results, is_loaded, turns = np.empty((7, 8))
    negligible = np.empty(4)
    speeds = np.empty(8)
    remainder = np.empty(64)
    _derivative_2(run.y, run.p, run.skid, run.held, run.slope)
    _measure_gap(run.y, run.slope, run.p, run.gap_value, run.gap_slope, run.gap_size)
    for i in range(4):
        v1 = 2.220446049250313e-16 * np.maximum(abs(run.elapsed), abs(run.t_new)) * abs(run.gap_slope[i])
        v2 = 8.0 * (2.220446049250313e-16 * run.gap_size[i] + v1)
        run.gap_band[i] = np.maximum(run.gap_band[i], v2 if v2 < math.inf else 0.0)
    for i in range(4):
        run.gap_band[i] = np.maximum(run.gap_band[i], -run.gap_value[i]) + 1.821831989445408e-231
    _measure_slip(run.y, run.slope, run.p, run.slip_value, run.slip_slope, run.slip_size)
    for i in range(4):
        v3 = 2.220446049250313e-16 * np.maximum(abs(run.elapsed), abs(run.t_new)) * abs(run.slip_slope[i])
        v4 = 8.0 * (2.220446049250313e-16 * run.slip_size[i] + v3)
        run.slip_band[i] = np.maximum(run.slip_band[i], v4 if v4 < math.inf else 0.0)
    touches[:] = 0.0
    for i in range(4):
        touches[i] = 1.0 if run.gap_value[i] <= 64.0 * run.gap_band[i] else 0.0
    for s in range(4):
        gap = int(_slip_gaps[s])
        touches[4 + s] = touches[gap]
    _resolve_impacts(run, touches, run.gap_value, run.gap_struck)
    _measure_slip(run.y, run.slope, run.p, run.slip_value, run.slip_slope, run.slip_size)
    for i in range(4):
        v5 = 2.220446049250313e-16 * np.maximum(abs(run.elapsed), abs(run.t_new)) * abs(run.slip_slope[i])
        v6 = 8.0 * (2.220446049250313e-16 * run.slip_size[i] + v5)
        run.slip_band[i] = np.maximum(run.slip_band[i], v6 if v6 < math.inf else 0.0)
    # A switch that is passed through may change the forces, and so what they hold.
    changed = True
    sweeps = 0
    while changed and sweeps < 24:
        changed = False
        sweeps = sweeps + 1
        run.held[:] = 0.0
        run.skid[:] = 0.0
        included[:] = 0.0
        rates[:] = 0.0
        sizes[:] = 0.0
        multipliers[:] = 0.0
        results[:] = 0.0
        is_loaded[:] = 0.0
        turns[:] = 0.0
        included[:] = touches
        for s in range(4):
            if not (abs(run.slip_value[s]) <= 64.0 * run.slip_band[s]):
                run.skid[s] = np.sign(run.slip_value[s])
                included[4 + s] = 0.0
        run.held[:] = included
        has_failed = False
        _linearise_contacts(run.y, run.p, run.skid, run.held, free_rates, velocities, offsets, gradients, responses, matrix, kinetic, static)
        for k in range(8):
            if included[k] > 0.0:
                along = 0.0
                for i in range(6):
                    along = along + gradients[6 * k + i] * free_rates[i]
                rates[k] = offsets[k] + along
                terms = 0.0
                for i in range(6):
                    terms = terms + abs(gradients[6 * k + i] * free_rates[i])
                sizes[k] = terms + abs(offsets[k])
        _spread_sizes(included, matrix, sizes)
        speeds[:] = 0.0
        for k in range(8):
            if included[k] > 0.0:
                terms = 0.0
                for i in range(6):
                    terms = terms + abs(gradients[6 * k + i] * run.y[i])
                speeds[k] = terms + abs(velocities[k])
        _spread_sizes(included, matrix, speeds)
        for c in range(4):
            v7 = 2.2737367544323206e-13 * np.maximum(abs(run.elapsed), abs(run.t_new)) * sizes[c]
            v8 = 2.220446049250313e-13 * speeds[c] + v7
            negligible[c] = 128.0 * sizes[c] * run.gap_band[c] + v8 * v8 + 2.2250738585072014e-308
            if run.direction * velocities[c] > 0.0 and velocities[c] * velocities[c] > negligible[c]:
                included[c] = 0.0
            if run.gap_struck[c] * run.gap_struck[c] <= negligible[c]:
                run.gap_struck[c] = 0.0
        for s in range(4):
            gap = int(_slip_gaps[s])
            included[4 + s] = included[4 + s] * included[gap]
        is_solved = _solve_contacts(2.2917830390631475e-12, matrix, kinetic, static, included, rates, sizes, multipliers, results, is_loaded, turns)
        has_failed = not is_solved
        if has_failed:
            # What the last of many bounces leaves of a slip is no reason to give up.
            for s in range(4):
                gap = int(_slip_gaps[s])
                if included[gap] > included[4 + s] and velocities[4 + s] * velocities[4 + s] <= 256.0 * negligible[gap]:
                    run.slip_band[s] = abs(velocities[4 + s])
                    has_failed = False
                    changed = True
        if has_failed and run.status >= 0:
            run.status = UNSOLVED_CONTACTS
        remainder[:] = matrix
        run.held[:] = 0.0
        for turn in range(2):
            for k in range(8):
                if included[k] > 0.0:
                    support = 1.0
                    for s in range(4):
                        gap = int(_slip_gaps[s])
                        support = run.held[gap] if 4 + s == k else support
                    v9 = is_loaded[k] > 0.0 or (not (turn == 0) and abs(results[k]) <= 1.833426431250518e-11 * sizes[k])
                    if v9 and support > 0.0 and run.held[k] <= 0.0:
                        own = abs(remainder[8 * k + k] / matrix[8 * k + k])
                        v10 = abs(results[k]) <= 1.833426431250518e-11 * own * sizes[k] and own > 1.4901161193847656e-08
                        is_new = (turn == 0 and (0.0 if abs(own) < 1.4590863174395355e-13 else own) > 0.0) or v10
                        run.held[k] = 1.0 if is_new else -1.0
                        for i in range(8):
                            if is_new and i != k and remainder[8 * i + k] != 0.0:
                                weight = remainder[8 * i + k] / remainder[8 * k + k]
                                for j in range(8):
                                    remainder[8 * i + j] = remainder[8 * i + j] - weight * remainder[8 * k + j]
        for k in range(8):
            if included[k] > 0.0:
                v11 = abs(matrix[8 * k + k]) if run.held[k] > 0.0 else 1.0
                run.load_margins[k] = 3.666852862501036e-11 * (sizes[k] / v11 if v11 > 0.0 else 0.0)
        for c in range(4):
            if included[c] > 0.0 and run.held[c] == 0.0:
                run.gap_unwatched_until[c] = run.elapsed + 1.5 * run.direction * run.dt
        for s in range(4):
            gap = int(_slip_gaps[s])
            if run.held[gap] <= 0.0:
                run.held[4 + s], run.skid[s] = 0.0, 0.0
            else:
                if included[4 + s] > 0.0:
                    v12 = static[s] * multipliers[gap]
                    v13 = np.minimum(np.maximum(-multipliers[4 + s] / v12, -1.0), 1.0) if v12 > 0.0 else 0.0
                    run.skid[s] = 0.0 if run.held[4 + s] > 0.0 else (np.sign(results[4 + s]) if run.held[4 + s] == 0.0 else v13)
                    if run.held[4 + s] > 0.0:
                        run.load_margins[4 + s] = np.maximum(run.load_margins[4 + s], static[s] * run.load_margins[gap])
    if changed and run.status >= 0:
        run.status = UNSOLVED_CONTACTS
    if run.status >= 0:
        _project_on_contacts(run.y, run.p, run.unmet, run.skid, run.held)


def _motion(y, p, skid, held, dydt, forces, loads):
    """dy/dt, the multipliers, and the rates of the guards."""
    _held_motion(y, p, skid, held, dydt, forces, loads)


def _watch(run, time, y, dydt, gap_value, gap_slope, gap_size, slip_value, slip_slope, slip_size):
    """Each guard, or for one that is held, the load that holds it."""
    now_dydt = np.empty(6)
    now_forces, now_loads = np.empty((2, 8))
    soon_dydt = np.empty(6)
    soon_forces, soon_loads = np.empty((2, 8))
    ahead = np.empty(6)
    _measure_gap(y, dydt, run.p, gap_value, gap_slope, gap_size)
    for c in range(4):
        if run.direction * time < run.direction * run.gap_unwatched_until[c]:
            gap_value[c], gap_slope[c] = 1.0, 0.0
    _measure_slip(y, dydt, run.p, slip_value, slip_slope, slip_size)
    v1 = run.held[0] != 0.0 or run.held[1] != 0.0 or run.held[2] != 0.0 or run.held[3] != 0.0
    v2 = run.held[4] != 0.0 or run.held[5] != 0.0 or run.held[6] != 0.0 or run.held[7] != 0.0
    if v1 or v2:
        v3 = np.maximum(abs(run.h), 0.0001220703125 * abs(run.last_elapsed - run.t_start))
        v4 = np.maximum(0.0001220703125 * np.minimum(v3, run.events_piece), 3.552713678800501e-15 * abs(time))
        v5 = run.direction * v4
        v6 = time + v5
        later = time - v5 if run.direction * run.last_elapsed < run.direction * v6 else v6
        ahead[:] = y + (later - time) * dydt
        _motion(y, run.p, run.skid, run.held, now_dydt, now_forces, now_loads)
        _motion(ahead, run.p, run.skid, run.held, soon_dydt, soon_forces, soon_loads)
        for i in range(4):
            if run.held[i] != 0.0:
                gap_value[i] = now_loads[i]
                gap_slope[i] = (soon_loads[i] - now_loads[i]) / (later - time)
                gap_size[i] = abs(now_loads[i]) + run.load_margins[i] / 3.666852862501036e-11
        for i in range(4):
            if run.held[4 + i] != 0.0:
                slip_value[i] = now_loads[4 + i]
                slip_slope[i] = (soon_loads[4 + i] - now_loads[4 + i]) / (later - time)
                slip_size[i] = abs(now_loads[4 + i]) + run.load_margins[4 + i] / 3.666852862501036e-11


def _restart(run):
    """Settle the modes at a new state, and watch the guards from there."""
    v1 = run.fired[0] != 0.0 or run.fired[1] != 0.0 or run.fired[2] != 0.0 or run.fired[3] != 0.0
    v2 = v1 or run.fired[4] != 0.0 or run.fired[5] != 0.0 or run.fired[6] != 0.0 or run.fired[7] != 0.0
    if not v2:
        run.before_event[:] = run.y
    for i in range(4):
        run.gap_rested[i] = abs(run.held[i])
    run.gap_unwatched_until[:] = run.elapsed
    run.held[:] = 0.0
    run.skid[:] = 0.0
    _settle(run)
    _derivative_2(run.y, run.p, run.skid, run.held, run.slope)
    _watch(run, run.elapsed, run.y, run.slope, run.gap_value, run.gap_slope, run.gap_size, run.slip_value, run.slip_slope, run.slip_size)
    run.events_time = run.elapsed
    run.events_piece = math.inf
    run.fired[0] = 1.0 if run.gap_struck[0] > 0.0 else 0.0
    run.fired[4] = 1.0 if run.gap_rested[0] > 0.0 and run.held[0] == 0.0 else 0.0
    run.fired[1] = 1.0 if run.gap_struck[1] > 0.0 else 0.0
    run.fired[5] = 1.0 if run.gap_rested[1] > 0.0 and run.held[1] == 0.0 else 0.0
    run.fired[2] = 1.0 if run.gap_struck[2] > 0.0 else 0.0
    run.fired[6] = 1.0 if run.gap_rested[2] > 0.0 and run.held[2] == 0.0 else 0.0
    run.fired[3] = 1.0 if run.gap_struck[3] > 0.0 else 0.0
    run.fired[7] = 1.0 if run.gap_rested[3] > 0.0 and run.held[3] == 0.0 else 0.0
    for i in range(4):
        v3 = 1.7763568394002505e-15 * run.gap_size[i] if abs(run.gap_value[i]) <= 1.4901161193847656e-08 * run.gap_size[i] else 0.0
        run.gap_low[i] = np.minimum(run.gap_value[i], 0.0) - v3
        run.gap_high[i] = math.inf
        run.gap_band[i] = 0.0
        if run.held[i] != 0.0:
            run.gap_low[i] = np.minimum(run.gap_value[i], 0.0) - run.load_margins[i]
            run.gap_high[i] = np.maximum(run.gap_value[i], 0.0 if run.held[i] == -1.0 else math.inf) + run.load_margins[i]
            v4 = np.maximum(-run.gap_value[i], run.gap_value[i] - (0.0 if run.held[i] == -1.0 else math.inf))
            if v4 > 0.01 * (run.load_margins[i] / 3.666852862501036e-11) and run.status == OK:
                # The rows are so nearly singular that their solution does not hold.
                run.status = UNSOLVED_CONTACTS
    for s in range(4):
        gap = int(_slip_gaps[s])
        v5 = 1.7763568394002505e-15 * run.slip_size[s] if abs(run.slip_value[s]) <= 1.4901161193847656e-08 * run.slip_size[s] else 0.0
        run.slip_low[s] = -math.inf if run.skid[s] < 0.0 else np.minimum(run.slip_value[s], 0.0) - v5
        run.slip_high[s] = math.inf if run.skid[s] > 0.0 else np.maximum(run.slip_value[s], 0.0) + v5
        run.slip_band[s] = 0.0
        v6 = run.held[gap] > 0.0
        run.slip_low[s] = run.slip_low[s] if v6 else -math.inf
        run.slip_high[s] = run.slip_high[s] if v6 else math.inf
        if run.held[4 + s] != 0.0:
            run.slip_low[s] = np.minimum(run.slip_value[s], 0.0) - run.load_margins[4 + s]
            run.slip_high[s] = np.maximum(run.slip_value[s], 0.0 if run.held[4 + s] == -1.0 else math.inf) + run.load_margins[4 + s]
            v7 = np.maximum(-run.slip_value[s], run.slip_value[s] - (0.0 if run.held[4 + s] == -1.0 else math.inf))
            if v7 > 0.01 * (run.load_margins[4 + s] / 3.666852862501036e-11) and run.status == OK:
                # The rows are so nearly singular that their solution does not hold.
                run.status = UNSOLVED_CONTACTS


def _start(run):
    """Begin a run from the time, state and settings in the record."""
    run.origin = run.t if 2.0 * abs(run.t_end - run.t) <= abs(run.t) else 0.0
    run.elapsed = run.t - run.origin
    run.last_elapsed = run.t_end - run.origin
    run.t_start = run.elapsed
    run.t_new = run.elapsed
    run.direction = -1.0 if run.last_elapsed < run.elapsed else 1.0
    run.skid[:] = 0.0
    run.held[:] = 0.0
    run.unmet[0] = 0.0
    v1 = np.maximum(abs(run.origin + run.elapsed), abs(run.origin + run.last_elapsed))
    shortest = 8.881784197001252e-16 * v1
    if run.dt > shortest and abs(run.dt + abs(run.last_elapsed - run.elapsed)) < math.inf:
        steps = np.divide(abs(run.last_elapsed - run.elapsed), run.dt) - np.maximum(1e-09, np.divide(0.5 * shortest, run.dt))
        run.grid_index = 1
        run.grid_count = int(-np.floor(-steps))
    else:
        run.status = BAD_ARGUMENT
    run.lap_began = run.elapsed
    finite = True
    for i in range(6):
        finite = finite and abs(run.y[i]) < math.inf
    if not finite:
        run.status = NONFINITE
    if _lacks_inertia_2(run.p):
        run.status = SINGULAR
    run.gap_band[:] = 0.0
    run.slip_band[:] = 0.0
    run.fired[:] = 0.0
    run.events_piece = math.inf
    if run.status == OK:
        run.has_slope = False
        run.y_new[:] = run.y
        _restart(run)
        for number in range(8):
            if run.fired[number] != 0.0:
                run.fired[number] = 0.0
        finite_2 = True
        for i in range(6):
            finite_2 = finite_2 and abs(run.y[i]) < math.inf
        if not finite_2:
            # Projecting failed, so keep the state from before.
            run.y[:] = run.y_new
            run.status = NONFINITE
    if run.status == OK:
        run.status = DONE if run.elapsed == run.last_elapsed else OK


def _fit_interpolant(run):
    """Prepare to interpolate within the step just taken."""
    _derivative_2(run.y_new, run.p, run.skid, run.held, run.slope_new)
    run.has_new_slope = True
    for i in range(6):
        v1 = run.y_new[i] - run.y[i]
        v2 = run.h * run.slope[i] - v1
        v3 = v1 - run.h * run.slope_new[i] - v2
        run.term1[i] = v1
        run.term2[i] = v2
        run.term3[i] = v3 if abs(v3) < math.inf else 0.0


def _interpolate(run, time, y, dydt):
    """The state and its rate at a time within the step just taken."""
    inverse = np.divide(1.0, run.h)
    theta = (time - run.elapsed) * inverse
    for i in range(6):
        v1 = 1.0 - theta
        v2 = run.term2[i] + theta * run.term3[i]
        v3 = run.term1[i] + v1 * v2
        y[i] = run.y[i] + theta * v3
        dydt[i] = (v3 + theta * (v1 * run.term3[i] - v2)) * inverse
    if time == run.t_new:
        y[:] = run.y_new


def _probe(run, time, gap_value, gap_slope, gap_size, slip_value, slip_slope, slip_size):
    """What is watched, at a time within the step."""
    y, dydt = np.empty((2, 6))
    _interpolate(run, time, y, dydt)
    _watch(run, time, y, dydt, gap_value, gap_slope, gap_size, slip_value, slip_slope, slip_size)


def _operands_gap(y, dydt, out):
    """What bounds on the guards need to know of one instant."""
    theta = y[2]
    out[0] = theta
    out[1] = dydt[2]


def _inputs_gap(y, dydt, p, out):
    """What bounds on the guards need to know of one instant."""
    y_2, theta, w, h = y[1], y[2], p[2], p[3]
    out[0] = y_2
    out[1] = 0.5 * h
    out[2] = theta
    out[3] = 0.5 * w
    out[4] = dydt[1]
    out[5] = 0.0
    out[6] = dydt[2]
    out[7] = 0.0


def _bound_gap(h, start, end, low, high, doubt):
    """Bound some expressions over a step, from their inputs at its ends."""
    first, first_rate, last, last_rate, middle, low_2, high_2, doubt_2, size = np.empty((9, 6))
    for i in range(4):
        v1 = start[i] + 0.3725830020304794 * (end[i] - start[i]) + h * (0.14213562373095048 * start[4 + i] - 0.10050506338833469 * end[4 + i])
        v2 = h / 3.0
        v3 = start[i] + v2 * start[4 + i]
        v4 = end[i] - v2 * end[4 + i]
        v5 = 4.0 * abs(v1 - v1)
        v6 = v5 if v5 > 0.0 else 0.0
        v7 = (v3 if v3 < v4 else v4) - v6
        v8 = end[i] if end[i] < start[i] else start[i]
        v9 = (v3 if v3 > v4 else v4) + v6
        v10 = end[i] if end[i] > start[i] else start[i]
        first[i] = start[i]
        first_rate[i] = start[4 + i]
        last[i] = end[i]
        last_rate[i] = end[4 + i]
        middle[i] = v1
        low_2[i] = v7 if v7 < v8 else v8
        high_2[i] = v9 if v9 > v10 else v10
        doubt_2[i] = 0.0
        size[i] = abs(start[i])
    for k in range(11):
        code = int(_tape[4 * k])
        slot = int(_tape[4 * k + 1])
        a = int(_tape[4 * k + 2])
        b = int(_tape[4 * k + 3])
        a_first = first[a]
        a_first_rate = first_rate[a]
        a_last = last[a]
        a_last_rate = last_rate[a]
        a_middle = middle[a]
        a_low = low_2[a]
        a_high = high_2[a]
        a_doubt = doubt_2[a]
        a_size = size[a]
        b_first = first[b]
        b_first_rate = first_rate[b]
        b_last = last[b]
        b_last_rate = last_rate[b]
        b_middle = middle[b]
        b_low = low_2[b]
        b_high = high_2[b]
        b_doubt = doubt_2[b]
        b_size = size[b]
        new_first = 0.0
        new_first_rate = 0.0
        new_last = 0.0
        new_last_rate = 0.0
        new_middle = 0.0
        new_low = 0.0
        new_high = 0.0
        new_doubt = 0.0
        new_size = 0.0
        if code == 0:
            cos_a_first = np.cos(a_first)
            sin_a_first = np.sin(a_first)
            cos_a_last = np.cos(a_last)
            sin_a_last = np.sin(a_last)
            v11 = a_doubt if a_doubt > 0.0 else 0.0
            a_high_minus_a_low = a_high - a_low
            v12 = 2.0 if (a_high_minus_a_low if a_high_minus_a_low > 0.0 else 0.0) > 2.0 else 0.0
            v13 = v11 + v12
            v14 = v13 if v13 < 2.0 else 2.0
            new_first = cos_a_first
            new_first_rate = -a_first_rate * sin_a_first
            new_last = cos_a_last
            new_last_rate = -a_last_rate * sin_a_last
            new_middle = np.cos(a_middle)
            new_low, new_high = -1.0, 1.0
            new_doubt = v14
            new_size = abs(cos_a_first) + abs(-a_size * sin_a_first)
        if code == 1:
            a_first_b_first = a_first * b_first
            a_high_b_high = a_high * b_high
            a_high_b_low = a_high * b_low
            a_low_b_high = a_low * b_high
            a_low_b_low = a_low * b_low
            v15 = a_low_b_low if a_low_b_low < math.inf else math.inf
            v16 = a_low_b_high if a_low_b_high < v15 else v15
            v17 = a_high_b_low if a_high_b_low < v16 else v16
            v18 = a_high_b_high if a_high_b_high < v17 else v17
            v19 = a_low_b_low if a_low_b_low > -math.inf else -math.inf
            v20 = a_low_b_high if a_low_b_high > v19 else v19
            v21 = a_high_b_low if a_high_b_low > v20 else v20
            v22 = a_high_b_high if a_high_b_high > v21 else v21
            v23 = -b_low if b_high < -b_low else b_high
            v24 = -a_low if a_high < -a_low else a_high
            v25 = (v23 * a_doubt if a_doubt > 0.0 and v23 > 0.0 else 0.0) + (v24 * b_doubt if b_doubt > 0.0 and v24 > 0.0 else 0.0)
            v26 = v22 - v18
            v27 = v26 if v26 > 0.0 else 0.0
            new_first = a_first_b_first
            new_first_rate = a_first_rate * b_first + a_first * b_first_rate
            new_last = a_last * b_last
            new_last_rate = a_last_rate * b_last + a_last * b_last_rate
            new_middle = a_middle * b_middle
            new_low = v18
            new_high = v22
            new_doubt = v25 if v25 < v27 else v27
            new_size = abs(a_first_b_first) + (abs(a_size * b_first) + abs(a_first * b_size))
        if code == 2:
            sin_a_first = np.sin(a_first)
            cos_a_first = np.cos(a_first)
            sin_a_last = np.sin(a_last)
            cos_a_last = np.cos(a_last)
            v28 = a_doubt if a_doubt > 0.0 else 0.0
            a_high_minus_a_low = a_high - a_low
            v29 = 2.0 if (a_high_minus_a_low if a_high_minus_a_low > 0.0 else 0.0) > 2.0 else 0.0
            v30 = v28 + v29
            v31 = v30 if v30 < 2.0 else 2.0
            new_first = sin_a_first
            new_first_rate = a_first_rate * cos_a_first
            new_last = sin_a_last
            new_last_rate = a_last_rate * cos_a_last
            new_middle = np.sin(a_middle)
            new_low, new_high = -1.0, 1.0
            new_doubt = v31
            new_size = abs(sin_a_first) + abs(a_size * cos_a_first)
        if code == 3:
            a_low_plus_b_low = a_low + b_low
            a_high_plus_b_high = a_high + b_high
            v32 = a_doubt if a_doubt > 0.0 else 0.0
            v33 = v32 + (b_doubt if b_doubt > 0.0 else 0.0)
            v34 = a_high_plus_b_high - a_low_plus_b_low
            v35 = v34 if v34 > 0.0 else 0.0
            new_first = a_first + b_first
            new_first_rate = a_first_rate + b_first_rate
            new_last = a_last + b_last
            new_last_rate = a_last_rate + b_last_rate
            new_middle = a_middle + b_middle
            new_low = a_low_plus_b_low
            new_high = a_high_plus_b_high
            new_doubt = v33 if v33 < v35 else v35
            new_size = a_size + b_size
        if code == 4:
            a_low_minus_b_high = a_low - b_high
            a_high_minus_b_low = a_high - b_low
            v36 = a_doubt if a_doubt > 0.0 else 0.0
            v37 = v36 + (b_doubt if b_doubt > 0.0 else 0.0)
            v38 = a_high_minus_b_low - a_low_minus_b_high
            v39 = v38 if v38 > 0.0 else 0.0
            new_first = a_first - b_first
            new_first_rate = a_first_rate - b_first_rate
            new_last = a_last - b_last
            new_last_rate = a_last_rate - b_last_rate
            new_middle = a_middle - b_middle
            new_low = a_low_minus_b_high
            new_high = a_high_minus_b_low
            new_doubt = v37 if v37 < v39 else v39
            new_size = a_size + b_size
        v40 = h / 3.0
        v41 = new_first + v40 * new_first_rate
        v42 = new_last - v40 * new_last_rate
        v43 = h * (0.14213562373095048 * new_first_rate - 0.10050506338833469 * new_last_rate)
        v44 = abs(new_middle - (new_first + 0.3725830020304794 * (new_last - new_first) + v43))
        v45 = 4.0 * v44
        v46 = v45 if v45 > 0.0 else 0.0
        v47 = (v41 if v41 < v42 else v42) - v46
        v48 = new_last if new_last < new_first else new_first
        v49 = (v47 if v47 < v48 else v48) - new_doubt
        v50 = (v41 if v41 > v42 else v42) + v46
        v51 = new_last if new_last > new_first else new_first
        v52 = (v50 if v50 > v51 else v51) + new_doubt
        first[slot] = new_first
        first_rate[slot] = new_first_rate
        last[slot] = new_last
        last_rate[slot] = new_last_rate
        middle[slot] = new_middle
        low_2[slot] = v49 if new_low < v49 else new_low
        high_2[slot] = v52 if new_high > v52 else new_high
        doubt_2[slot] = new_doubt
        size[slot] = new_size
    for i in range(4):
        low[i] = low_2[int(_root_slots[i])]
        high[i] = high_2[int(_root_slots[i])]
        doubt[i] = doubt_2[int(_root_slots[i])]


def _operands_slip(y, dydt, out):
    """What bounds on the guards need to know of one instant."""
    theta = y[2]
    out[0] = theta
    out[1] = dydt[2]


def _inputs_slip(y, dydt, p, out):
    """What bounds on the guards need to know of one instant."""
    theta, x_dot, theta_dot, w = y[2], y[3], y[5], p[2]
    h = p[3]
    out[0] = 0.5 * h
    out[1] = theta_dot
    out[2] = theta
    out[3] = 0.5 * w
    out[4] = x_dot
    out[5] = 0.0
    out[6] = dydt[5]
    out[7] = dydt[2]
    out[8] = 0.0
    out[9] = dydt[3]


def _bound_slip(h, start, end, low, high, doubt):
    """Bound some expressions over a step, from their inputs at its ends."""
    first, first_rate, last, last_rate, middle, low_2, high_2, doubt_2, size = np.empty((9, 6))
    for i in range(5):
        v1 = start[i] + 0.3725830020304794 * (end[i] - start[i]) + h * (0.14213562373095048 * start[5 + i] - 0.10050506338833469 * end[5 + i])
        v2 = h / 3.0
        v3 = start[i] + v2 * start[5 + i]
        v4 = end[i] - v2 * end[5 + i]
        v5 = 4.0 * abs(v1 - v1)
        v6 = v5 if v5 > 0.0 else 0.0
        v7 = (v3 if v3 < v4 else v4) - v6
        v8 = end[i] if end[i] < start[i] else start[i]
        v9 = (v3 if v3 > v4 else v4) + v6
        v10 = end[i] if end[i] > start[i] else start[i]
        first[i] = start[i]
        first_rate[i] = start[5 + i]
        last[i] = end[i]
        last_rate[i] = end[5 + i]
        middle[i] = v1
        low_2[i] = v7 if v7 < v8 else v8
        high_2[i] = v9 if v9 > v10 else v10
        doubt_2[i] = 0.0
        size[i] = abs(start[i])
    for k in range(13):
        code = int(_tape_2[4 * k])
        slot = int(_tape_2[4 * k + 1])
        a = int(_tape_2[4 * k + 2])
        b = int(_tape_2[4 * k + 3])
        a_first = first[a]
        a_first_rate = first_rate[a]
        a_last = last[a]
        a_last_rate = last_rate[a]
        a_middle = middle[a]
        a_low = low_2[a]
        a_high = high_2[a]
        a_doubt = doubt_2[a]
        a_size = size[a]
        b_first = first[b]
        b_first_rate = first_rate[b]
        b_last = last[b]
        b_last_rate = last_rate[b]
        b_middle = middle[b]
        b_low = low_2[b]
        b_high = high_2[b]
        b_doubt = doubt_2[b]
        b_size = size[b]
        new_first = 0.0
        new_first_rate = 0.0
        new_last = 0.0
        new_last_rate = 0.0
        new_middle = 0.0
        new_low = 0.0
        new_high = 0.0
        new_doubt = 0.0
        new_size = 0.0
        if code == 0:
            a_first_b_first = a_first * b_first
            a_high_b_high = a_high * b_high
            a_high_b_low = a_high * b_low
            a_low_b_high = a_low * b_high
            a_low_b_low = a_low * b_low
            v11 = a_low_b_low if a_low_b_low < math.inf else math.inf
            v12 = a_low_b_high if a_low_b_high < v11 else v11
            v13 = a_high_b_low if a_high_b_low < v12 else v12
            v14 = a_high_b_high if a_high_b_high < v13 else v13
            v15 = a_low_b_low if a_low_b_low > -math.inf else -math.inf
            v16 = a_low_b_high if a_low_b_high > v15 else v15
            v17 = a_high_b_low if a_high_b_low > v16 else v16
            v18 = a_high_b_high if a_high_b_high > v17 else v17
            v19 = -b_low if b_high < -b_low else b_high
            v20 = -a_low if a_high < -a_low else a_high
            v21 = (v19 * a_doubt if a_doubt > 0.0 and v19 > 0.0 else 0.0) + (v20 * b_doubt if b_doubt > 0.0 and v20 > 0.0 else 0.0)
            v22 = v18 - v14
            v23 = v22 if v22 > 0.0 else 0.0
            new_first = a_first_b_first
            new_first_rate = a_first_rate * b_first + a_first * b_first_rate
            new_last = a_last * b_last
            new_last_rate = a_last_rate * b_last + a_last * b_last_rate
            new_middle = a_middle * b_middle
            new_low = v14
            new_high = v18
            new_doubt = v21 if v21 < v23 else v23
            new_size = abs(a_first_b_first) + (abs(a_size * b_first) + abs(a_first * b_size))
        if code == 1:
            cos_a_first = np.cos(a_first)
            sin_a_first = np.sin(a_first)
            cos_a_last = np.cos(a_last)
            sin_a_last = np.sin(a_last)
            v24 = a_doubt if a_doubt > 0.0 else 0.0
            a_high_minus_a_low = a_high - a_low
            v25 = 2.0 if (a_high_minus_a_low if a_high_minus_a_low > 0.0 else 0.0) > 2.0 else 0.0
            v26 = v24 + v25
            v27 = v26 if v26 < 2.0 else 2.0
            new_first = cos_a_first
            new_first_rate = -a_first_rate * sin_a_first
            new_last = cos_a_last
            new_last_rate = -a_last_rate * sin_a_last
            new_middle = np.cos(a_middle)
            new_low, new_high = -1.0, 1.0
            new_doubt = v27
            new_size = abs(cos_a_first) + abs(-a_size * sin_a_first)
        if code == 2:
            sin_a_first = np.sin(a_first)
            cos_a_first = np.cos(a_first)
            sin_a_last = np.sin(a_last)
            cos_a_last = np.cos(a_last)
            v28 = a_doubt if a_doubt > 0.0 else 0.0
            a_high_minus_a_low = a_high - a_low
            v29 = 2.0 if (a_high_minus_a_low if a_high_minus_a_low > 0.0 else 0.0) > 2.0 else 0.0
            v30 = v28 + v29
            v31 = v30 if v30 < 2.0 else 2.0
            new_first = sin_a_first
            new_first_rate = a_first_rate * cos_a_first
            new_last = sin_a_last
            new_last_rate = a_last_rate * cos_a_last
            new_middle = np.sin(a_middle)
            new_low, new_high = -1.0, 1.0
            new_doubt = v31
            new_size = abs(sin_a_first) + abs(a_size * cos_a_first)
        if code == 3:
            a_low_plus_b_low = a_low + b_low
            a_high_plus_b_high = a_high + b_high
            v32 = a_doubt if a_doubt > 0.0 else 0.0
            v33 = v32 + (b_doubt if b_doubt > 0.0 else 0.0)
            v34 = a_high_plus_b_high - a_low_plus_b_low
            v35 = v34 if v34 > 0.0 else 0.0
            new_first = a_first + b_first
            new_first_rate = a_first_rate + b_first_rate
            new_last = a_last + b_last
            new_last_rate = a_last_rate + b_last_rate
            new_middle = a_middle + b_middle
            new_low = a_low_plus_b_low
            new_high = a_high_plus_b_high
            new_doubt = v33 if v33 < v35 else v35
            new_size = a_size + b_size
        if code == 4:
            a_low_minus_b_high = a_low - b_high
            a_high_minus_b_low = a_high - b_low
            v36 = a_doubt if a_doubt > 0.0 else 0.0
            v37 = v36 + (b_doubt if b_doubt > 0.0 else 0.0)
            v38 = a_high_minus_b_low - a_low_minus_b_high
            v39 = v38 if v38 > 0.0 else 0.0
            new_first = a_first - b_first
            new_first_rate = a_first_rate - b_first_rate
            new_last = a_last - b_last
            new_last_rate = a_last_rate - b_last_rate
            new_middle = a_middle - b_middle
            new_low = a_low_minus_b_high
            new_high = a_high_minus_b_low
            new_doubt = v37 if v37 < v39 else v39
            new_size = a_size + b_size
        v40 = h / 3.0
        v41 = new_first + v40 * new_first_rate
        v42 = new_last - v40 * new_last_rate
        v43 = h * (0.14213562373095048 * new_first_rate - 0.10050506338833469 * new_last_rate)
        v44 = abs(new_middle - (new_first + 0.3725830020304794 * (new_last - new_first) + v43))
        v45 = 4.0 * v44
        v46 = v45 if v45 > 0.0 else 0.0
        v47 = (v41 if v41 < v42 else v42) - v46
        v48 = new_last if new_last < new_first else new_first
        v49 = (v47 if v47 < v48 else v48) - new_doubt
        v50 = (v41 if v41 > v42 else v42) + v46
        v51 = new_last if new_last > new_first else new_first
        v52 = (v50 if v50 > v51 else v51) + new_doubt
        first[slot] = new_first
        first_rate[slot] = new_first_rate
        last[slot] = new_last
        last_rate[slot] = new_last_rate
        middle[slot] = new_middle
        low_2[slot] = v49 if new_low < v49 else new_low
        high_2[slot] = v52 if new_high > v52 else new_high
        doubt_2[slot] = new_doubt
        size[slot] = new_size
    for i in range(4):
        low[i] = low_2[int(_root_slots_2[i])]
        high[i] = high_2[int(_root_slots_2[i])]
        doubt[i] = doubt_2[int(_root_slots_2[i])]


def _scan_events(run, until):
    """Look ahead until a guard leaves its interval."""
    end_value, end_slope, end_size, end_value_2, end_slope_2, end_size_2, middle_value, middle_slope, middle_size, middle_value_2, middle_slope_2, middle_size_2 = np.empty((12, 4))
    y, dydt, y_2, dydt_2, y_3, dydt_3 = np.empty((6, 6))
    operands, operands_2, operands_3 = np.empty((3, 2))
    inputs, inputs_2 = np.empty((2, 8))
    low, high, doubt = np.empty((3, 4))
    operands_4, operands_5, operands_6 = np.empty((3, 2))
    inputs_3, inputs_4 = np.empty((2, 10))
    low_2, high_2, doubt_2 = np.empty((3, 4))
    stop = until
    began = run.events_time
    found = False
    pieces = 0
    aim = math.inf
    caution = 0.001
    bracket = math.inf
    boost = 1.0
    roundings = 1.0
    while not found and run.direction * run.events_time < run.direction * stop and pieces < 500:
        v1 = np.maximum(abs(run.events_time), abs(run.elapsed)) + 2.220446049250313e-13 * abs(run.t_new - run.elapsed)
        finest = 2.220446049250313e-16 * roundings * v1 + 2.2250738585072014e-308 + run.events_least_piece
        length = np.minimum(np.maximum(np.minimum(run.events_piece, aim), finest), abs(stop - run.events_time))
        end = stop if length >= abs(stop - run.events_time) else run.events_time + run.direction * length
        width = end - run.events_time
        _probe(run, end, end_value, end_slope, end_size, end_value_2, end_slope_2, end_size_2)
        _probe(run, run.events_time + 0.41421356237309515 * width, middle_value, middle_slope, middle_size, middle_value_2, middle_slope_2, middle_size_2)
        is_clear = True
        share = 2.0
        for i in range(4):
            v2 = np.minimum(abs(run.gap_value[i] - run.gap_low[i]), abs(run.gap_value[i] - run.gap_high[i]))
            v3 = run.gap_value[i] + 0.3333333333333333 * (width * run.gap_slope[i])
            v4 = end_value[i] - run.gap_value[i]
            v5 = v2 + abs(v3 - run.gap_value[i]) <= 1e-06 * abs(v4)
            v6 = middle_value[i] + 0.3 * v4
            v7 = end_value[i] - 0.3333333333333333 * (width * end_slope[i])
            v8 = width * (0.14213562373095048 * run.gap_slope[i] - 0.10050506338833469 * end_slope[i])
            v9 = 4.0 * abs(middle_value[i] - (run.gap_value[i] + 0.3725830020304794 * v4 + v8))
            v10 = v9 - 3.552713678800501e-15 * (end_size[i] + abs(run.gap_value[i]))
            v11 = np.minimum(v3, v7) - v10 < run.gap_low[i] or np.maximum(v3, v7) + v10 > run.gap_high[i]
            v12 = run.gap_value[i] == run.gap_value[i]
            v13 = middle_value[i] == middle_value[i]
            v14 = end_value[i] == end_value[i]
            v15 = (v5 and (v6 < run.gap_low[i] or v6 > run.gap_high[i])) or (not v5 and v11) or ((v12 or v13 or v14) and not (v12 and v13 and v14))
            v16 = end_value[i] < run.gap_low[i]
            v17 = v16 or end_value[i] > run.gap_high[i]
            v18 = ((run.gap_low[i] if v16 else run.gap_high[i]) - run.gap_value[i]) / v4
            v19 = 0.5 if v5 else (np.minimum(np.maximum(v18, 1e-06), 1.0) if v18 > 0.0 else 0.001)
            is_clear = is_clear and not v15 and not v17
            share = np.minimum(share, v19) if v17 else share
        for i in range(4):
            v20 = np.minimum(abs(run.slip_value[i] - run.slip_low[i]), abs(run.slip_value[i] - run.slip_high[i]))
            v21 = run.slip_value[i] + 0.3333333333333333 * (width * run.slip_slope[i])
            v22 = end_value_2[i] - run.slip_value[i]
            v23 = v20 + abs(v21 - run.slip_value[i]) <= 1e-06 * abs(v22)
            v24 = middle_value_2[i] + 0.3 * v22
            v25 = end_value_2[i] - 0.3333333333333333 * (width * end_slope_2[i])
            v26 = 0.14213562373095048 * run.slip_slope[i] - 0.10050506338833469 * end_slope_2[i]
            v27 = middle_value_2[i] - (run.slip_value[i] + 0.3725830020304794 * v22 + width * v26)
            v28 = 4.0 * abs(v27) - 3.552713678800501e-15 * (end_size_2[i] + abs(run.slip_value[i]))
            v29 = np.minimum(v21, v25) - v28 < run.slip_low[i] or np.maximum(v21, v25) + v28 > run.slip_high[i]
            v30 = (v23 and (v24 < run.slip_low[i] or v24 > run.slip_high[i])) or (not v23 and v29)
            v31 = run.slip_value[i] == run.slip_value[i]
            v32 = middle_value_2[i] == middle_value_2[i]
            v33 = end_value_2[i] == end_value_2[i]
            v34 = is_clear and not (v30 or ((v31 or v32 or v33) and not (v31 and v32 and v33)))
            v35 = end_value_2[i] < run.slip_low[i]
            v36 = v35 or end_value_2[i] > run.slip_high[i]
            v37 = ((run.slip_low[i] if v35 else run.slip_high[i]) - run.slip_value[i]) / v22
            v38 = 0.5 if v23 else (np.minimum(np.maximum(v37, 1e-06), 1.0) if v37 > 0.0 else 0.001)
            is_clear = v34 and not v36
            share = np.minimum(share, v38) if v36 else share
        if is_clear:
            _interpolate(run, run.events_time, y, dydt)
            _interpolate(run, end, y_2, dydt_2)
            _interpolate(run, run.events_time + 0.41421356237309515 * width, y_3, dydt_3)
            strays = False
            width_2 = end - run.events_time
            _operands_gap(y, dydt, operands)
            _operands_gap(y_2, dydt_2, operands_2)
            _operands_gap(y_3, dydt_3, operands_3)
            v39 = width_2 / 3.0
            v40 = operands[0] + v39 * operands[1]
            v41 = operands_2[0] - v39 * operands_2[1]
            v42 = width_2 * (0.14213562373095048 * operands[1] - 0.10050506338833469 * operands_2[1])
            v43 = operands_3[0] - (operands[0] + 0.3725830020304794 * (operands_2[0] - operands[0]) + v42)
            v44 = 4.0 * abs(v43)
            v45 = v44 if v44 > 0.0 else 0.0
            v46 = (v40 if v40 > v41 else v41) + v45
            v47 = operands_2[0] if operands_2[0] > operands[0] else operands[0]
            v48 = (v40 if v40 < v41 else v41) - v45
            v49 = operands_2[0] if operands_2[0] < operands[0] else operands[0]
            v50 = (v46 if v46 > v47 else v47) - (v48 if v48 < v49 else v49)
            if (v50 if v50 > 0.0 else 0.0) > 2.0:
                _inputs_gap(y, dydt, run.p, inputs)
                _inputs_gap(y_2, dydt_2, run.p, inputs_2)
                _bound_gap(width_2, inputs, inputs_2, low, high, doubt)
                for i in range(4):
                    v51 = low[i] < run.gap_low[i] or low[i] > run.gap_high[i] or (high[i] < run.gap_low[i] or high[i] > run.gap_high[i])
                    strays = strays or (doubt[i] > 0.0 and v51 and not (run.held[i] != 0.0))
            strays_2 = False
            width_3 = end - run.events_time
            _operands_slip(y, dydt, operands_4)
            _operands_slip(y_2, dydt_2, operands_5)
            _operands_slip(y_3, dydt_3, operands_6)
            v52 = width_3 / 3.0
            v53 = operands_4[0] + v52 * operands_4[1]
            v54 = operands_5[0] - v52 * operands_5[1]
            v55 = width_3 * (0.14213562373095048 * operands_4[1] - 0.10050506338833469 * operands_5[1])
            v56 = operands_6[0] - (operands_4[0] + 0.3725830020304794 * (operands_5[0] - operands_4[0]) + v55)
            v57 = 4.0 * abs(v56)
            v58 = v57 if v57 > 0.0 else 0.0
            v59 = (v53 if v53 > v54 else v54) + v58
            v60 = operands_5[0] if operands_5[0] > operands_4[0] else operands_4[0]
            v61 = (v53 if v53 < v54 else v54) - v58
            v62 = operands_5[0] if operands_5[0] < operands_4[0] else operands_4[0]
            v63 = (v59 if v59 > v60 else v60) - (v61 if v61 < v62 else v62)
            if (v63 if v63 > 0.0 else 0.0) > 2.0:
                _inputs_slip(y, dydt, run.p, inputs_3)
                _inputs_slip(y_2, dydt_2, run.p, inputs_4)
                _bound_slip(width_3, inputs_3, inputs_4, low_2, high_2, doubt_2)
                for i in range(4):
                    v64 = low_2[i] < run.slip_low[i] or low_2[i] > run.slip_high[i] or (high_2[i] < run.slip_low[i] or high_2[i] > run.slip_high[i])
                    strays_2 = strays_2 or (doubt_2[i] > 0.0 and v64 and not (run.held[4 + i] != 0.0))
            is_clear = not (strays or strays_2)
        crosses = share <= 1.0
        pieces = pieces + 1
        if is_clear or length <= finest:
            run.events_time = end
            found = crosses
            aim = math.inf
            caution = 0.001
            run.events_piece = np.maximum(run.events_piece, 2.0 * length)
            roundings = 1.0 if is_clear else 2.0 * roundings
            run.events_least_piece = 0.0 if length > 1000.0 * run.events_least_piece else run.events_least_piece
            run.gap_value[:] = end_value
            run.gap_slope[:] = end_slope
            run.gap_size[:] = end_size
            run.slip_value[:] = end_value_2
            run.slip_slope[:] = end_slope_2
            run.slip_size[:] = end_size_2
            if bracket < math.inf and length > finest:
                # Near a crossing, Newton's method converges faster than the secant.
                soonest = math.inf
                for i in range(4):
                    v65 = run.direction * run.gap_slope[i]
                    v66 = ((run.gap_low[i] if v65 < 0.0 else run.gap_high[i]) - run.gap_value[i]) / v65
                    soonest = v66 if v66 >= 0.0 and soonest > v66 else soonest
                for i in range(4):
                    v67 = run.direction * run.slip_slope[i]
                    v68 = ((run.slip_low[i] if v67 < 0.0 else run.slip_high[i]) - run.slip_value[i]) / v67
                    soonest = v68 if v68 >= 0.0 and soonest > v68 else soonest
                aim = soonest * (1.0 - np.divide(soonest, bracket)) - 0.5 * finest if soonest < 0.2 * length else math.inf
        else:
            if crosses:
                # Aim just short of the crossing, and shorter each time this fails.
                # If such aims leave most of the bracket, aim ever further past it.
                creeps = aim == math.inf and length > 0.5 * bracket
                boost = 2.0 * boost if creeps else 1.0
                v69 = np.maximum(share * (1.0 - caution), np.minimum(boost * share, 0.5) if creeps else 0.0)
                aim = length * v69
                stop = end
                bracket = length
                caution = caution if creeps else np.minimum(8.0 * caution, 0.5)
            else:
                run.events_piece = 0.5 * length
    run.events_slow_scans = run.events_slow_scans + 1 if pieces == 500 and abs(run.events_time - began) / 500.0 < 1e-07 * abs(run.h) else 0
    if run.events_slow_scans > 50:
        # No piece of a guard that is all rounding is clear, so force longer ones.
        run.events_least_piece = np.minimum(4.0 * (abs(run.events_time - began) / 500.0), 1e-07 * abs(run.h))
    return found


def _handle_events(run):
    """Fire the events found; true if that ends the step."""
    dydt, after = np.empty((2, 6))
    value, slope, size, value_2, slope_2, size_2 = np.empty((6, 4))
    _interpolate(run, run.events_time, run.before_event, dydt)
    _project_on_contacts(run.before_event, run.p, run.unmet, run.skid, run.held)
    after[:] = run.before_event
    v1 = run.gap_value[0] < run.gap_low[0] or run.gap_value[0] > run.gap_high[0] or (run.gap_value[1] < run.gap_low[1] or run.gap_value[1] > run.gap_high[1])
    v2 = v1 or (run.gap_value[2] < run.gap_low[2] or run.gap_value[2] > run.gap_high[2])
    v3 = v2 or (run.gap_value[3] < run.gap_low[3] or run.gap_value[3] > run.gap_high[3])
    v4 = run.slip_value[0] < run.slip_low[0] or run.slip_value[0] > run.slip_high[0] or (run.slip_value[1] < run.slip_low[1] or run.slip_value[1] > run.slip_high[1])
    v5 = v4 or (run.slip_value[2] < run.slip_low[2] or run.slip_value[2] > run.slip_high[2])
    v6 = v5 or (run.slip_value[3] < run.slip_low[3] or run.slip_value[3] > run.slip_high[3])
    ends_step = v3 or v6
    step_end = run.t_new
    run.t_new = run.events_time
    if ends_step or not (run.status == OK):
        _measure_gap(run.before_event, dydt, run.p, value, slope, size)
        for i in range(4):
            v7 = run.gap_value[i] < run.gap_low[i] or run.gap_value[i] > run.gap_high[i] or run.held[i] != 0.0
            v8 = 2.220446049250313e-16 * np.maximum(abs(run.elapsed), abs(run.t_new)) * abs(slope[i])
            v9 = 8.0 * (2.220446049250313e-16 * size[i] + v8)
            run.gap_band[i] = (2.0 * abs(value[i]) if v7 else 0.0) + (v9 if v9 < math.inf else 0.0)
        _measure_slip(run.before_event, dydt, run.p, value_2, slope_2, size_2)
        for i in range(4):
            v10 = run.slip_value[i] < run.slip_low[i] or run.slip_value[i] > run.slip_high[i] or run.held[4 + i] != 0.0
            v11 = 2.220446049250313e-16 * np.maximum(abs(run.elapsed), abs(run.t_new)) * abs(slope_2[i])
            v12 = 8.0 * (2.220446049250313e-16 * size_2[i] + v11)
            run.slip_band[i] = (2.0 * abs(value_2[i]) if v10 else 0.0) + (v12 if v12 < math.inf else 0.0)
        progress = abs(run.t_new - run.last_event)
        run.last_event = run.t_new
        v13 = 2.220446049250313e-16 * np.maximum(abs(run.elapsed), abs(run.t_new)) + 4.930380657631324e-32 * abs(run.h)
        run.stalls = run.stalls + 1 if progress <= 1000.0 * v13 else 0
        run.chatter = run.chatter + 1 if progress <= 2e-07 * abs(run.h) else 0
        v14 = run.slip_value[0] < run.slip_low[0] or run.slip_value[0] > run.slip_high[0] or (run.slip_value[1] < run.slip_low[1] or run.slip_value[1] > run.slip_high[1])
        v15 = v14 or (run.slip_value[2] < run.slip_low[2] or run.slip_value[2] > run.slip_high[2])
        v16 = v15 or (run.slip_value[3] < run.slip_low[3] or run.slip_value[3] > run.slip_high[3])
        run.rubs = run.rubs + 1 if v16 and run.chatter > 0 else 0
        v17 = run.slip_value[0] < run.slip_low[0] or run.slip_value[0] > run.slip_high[0] or (run.slip_value[1] < run.slip_low[1] or run.slip_value[1] > run.slip_high[1])
        v18 = v17 or (run.slip_value[2] < run.slip_low[2] or run.slip_value[2] > run.slip_high[2])
        v19 = v18 or (run.slip_value[3] < run.slip_low[3] or run.slip_value[3] > run.slip_high[3])
        v20 = np.minimum(2.0 * np.maximum(progress, run.events_least_piece), 1e-07 * abs(run.h))
        run.events_least_piece = v20 if v19 and run.rubs > 8 else 0.0
        if run.stalls > 200 or run.chatter > 300000:
            run.status = TOO_MANY_EVENTS
        finite = True
        for i in range(6):
            finite = finite and abs(after[i]) < math.inf
        if not finite:
            run.status = NONFINITE
            after[:] = run.before_event
        run.y_new[:] = after
        ends_step = True
    else:
        run.t_new = step_end
    return ends_step


def _proceed(run):
    """Try a step, or go on to the next event within it."""
    found = False
    if not run.is_scanning:
        if not run.has_slope:
            _derivative_2(run.y, run.p, run.skid, run.held, run.slope)
            run.has_slope = True
        run.grid_time = run.last_elapsed if run.grid_index >= run.grid_count else run.t_start + float(run.grid_index) * (run.direction * run.dt)
        run.t_new = run.grid_time
        run.has_new_slope = False
        whole = run.direction * run.dt
        span = run.t_new - run.elapsed
        rounding = 4.440892098500626e-16 * (abs(run.elapsed) + abs(run.t_start) + run.dt)
        run.h = whole if rounding >= abs(span - whole) else span
        run.y_new[:] = run.y
        _method_step(run.y_new, run.h, run.p, run.skid, run.held, True, run.slope)
        if run.status == OK:
            _project_on_contacts(run.y_new, run.p, run.unmet, run.skid, run.held)
        finite = True
        for i in range(6):
            finite = finite and abs(run.y_new[i]) < math.inf
        run.status = SINGULAR if run.unmet[0] != 0.0 else (OK if finite else NONFINITE)
        run.is_scanning = run.status == OK
        if run.is_scanning:
            _fit_interpolant(run)
    if run.is_scanning:
        is_found = _scan_events(run, run.t_new)
        found = is_found
    if run.is_scanning:
        interrupted = False
        if found or run.events_time == run.last_elapsed:
            ends_step = _handle_events(run)
            interrupted = ends_step
            if not interrupted:
                for number in range(8):
                    if run.fired[number] != 0.0:
                        run.fired[number] = 0.0
        if interrupted or run.events_time == run.t_new:
            run.is_scanning = False
            run.y[:] = run.y_new
            run.elapsed = run.t_new
            run.steps = run.steps + 1
            run.has_slope = run.has_new_slope
            if run.has_new_slope:
                run.slope[:] = run.slope_new
            run.grid_index = run.grid_index + (1 if run.elapsed == run.grid_time else 0)
            if interrupted:
                run.lap_effort = run.lap_effort + 8
            if interrupted:
                run.has_slope = False
                run.y_new[:] = run.y
                _restart(run)
                for number in range(8):
                    if run.fired[number] != 0.0:
                        run.fired[number] = 0.0
                finite = True
                for i in range(6):
                    finite = finite and abs(run.y[i]) < math.inf
                if not finite:
                    # Projecting failed, so keep the state from before.
                    run.y[:] = run.y_new
                    run.status = NONFINITE
            if run.status == OK:
                run.status = DONE if run.elapsed == run.last_elapsed else (TOO_MANY_STEPS if run.steps >= 10000000000 else OK)
        v1 = 4 if found and run.is_scanning else (62 if not found and run.is_scanning else 0)
        run.lap_effort = run.lap_effort + v1
        run.stops = run.stops + (1 if (found and run.is_scanning) or (not found and run.is_scanning) else 0)
        if run.status == OK and run.stops > 10000000000:
            run.status = TOO_MANY_STEPS
    run.lap_effort = run.lap_effort + 1
    if run.status == OK and run.lap_effort >= 725689:
        ground = abs(run.events_time - run.lap_began)
        # A pace that is falling is taken to go on falling as much over the same time.
        v2 = np.log(np.divide(run.lap_ground, ground)) * abs(run.last_elapsed - run.events_time)
        folds = v2 / ground
        left = abs(run.last_elapsed - run.events_time) * ((np.exp(folds) - 1.0) / folds if folds > 1.0 else 1.0)
        is_slow = False
        v3 = float(run.steps - run.lap_steps) * left <= float(10000000000 - run.steps) * ground
        is_slow = is_slow or not v3
        run.lap_steps = run.steps
        v4 = float(run.stops - run.lap_stops) * left <= float(10000000000 - run.stops) * ground
        is_slow = is_slow or not v4
        run.lap_stops = run.stops
        run.slow_laps = run.slow_laps + 1 if is_slow and ground <= 1.1 * run.lap_ground else 0
        run.lap_began = run.events_time
        run.lap_ground = ground
        run.lap_effort = 0
        if run.slow_laps >= 6:
            run.status = TOO_MANY_STEPS
    run.t = run.origin + run.elapsed


def initial(params=None):
    """The initial state."""
    return _initial(0.0, params)


def rhs(t, y, params=None):
    """dy/dt. It fits scipy.integrate.solve_ivp as it is."""
    return _at_once(_evaluate_rhs, t, y, params)


def step(t, y, dt, params=None):
    """The state after one step. Events are not looked for."""
    return _at_once(lambda t, _, p, y: _take_step(t, y, np.float64(dt), p), t, y, params)


def outputs(t, y, params=None):
    return {}


def points(t, y, params=None):
    """The position of each point of the drawing, by name."""
    values = _at_once(_compute_points, t, y, params, sum(POINTS.values()))
    ends = np.cumsum(list(POINTS.values()))
    return {name: values[..., ends[i] - POINTS[name] : ends[i]] for i, name in enumerate(POINTS)}


def advance(t, y, t1, dt, params=None):
    """(t, y, event) at t1, or at the terminal event that came first."""
    run = _run(t, y, t1, dt, params)
    _check(run.status, run.t)
    return float(run.t), run.y, EVENTS[run.event - 1] if run.event else None


def simulate(t1, *, t0=0, dt=None, y0=None, params=None):
    """(t, y): the start and every step, up to t1 or a terminal event."""
    start = _initial(t0, params) if y0 is None else y0
    run = _run(t0, start, t1, dt, params, states := {})
    result = np.array(list(states)), np.array(list(states.values()))
    _check(run.status, run.t, result)
    return result


class IntegrationError(RuntimeError):
    """A failed run: `t` is the time it reached, and `trajectory` the (t, y) computed so far."""


def _run(t, y, t1, dt, params, states=None):
    """Run to the end, and keep the state at each time in `states`."""
    if np.shape(y) != (len(STATES),):
        raise ValueError(f"A state has shape {(len(STATES),)}, not {np.shape(y)}.")
    run = SimpleNamespace(y=np.array(y, dtype=float), p=_parameters(params), origin=0.0,
        elapsed=0.0, last_elapsed=0.0, status=OK, event=0, steps=0, t_start=0.0, direction=0.0,
        h=0.0, t_new=0.0, y_new=np.zeros(6), slope=np.zeros(6), slope_new=np.zeros(6),
        has_slope=False, has_new_slope=False, unmet=np.zeros(1), skid=np.zeros(4),
        held=np.zeros(8), stops=0, lap_effort=0, slow_laps=0, lap_began=0.0, lap_ground=0.0,
        lap_steps=0, lap_stops=0, term1=np.zeros(6), term2=np.zeros(6), term3=np.zeros(6),
        grid_index=0, grid_count=0, grid_time=0.0, fired=np.zeros(8), before_event=np.zeros(6),
        load_margins=np.zeros(8), gap_value=np.zeros(4), gap_slope=np.zeros(4),
        gap_size=np.zeros(4), gap_low=np.zeros(4), gap_high=np.zeros(4), gap_band=np.zeros(4),
        gap_unwatched_until=np.zeros(4), gap_struck=np.zeros(4), gap_rested=np.zeros(4),
        slip_value=np.zeros(4), slip_slope=np.zeros(4), slip_size=np.zeros(4),
        slip_low=np.zeros(4), slip_high=np.zeros(4), slip_band=np.zeros(4), events_time=0.0,
        events_piece=0.0, events_slow_scans=0, events_least_piece=0.0, stalls=0, chatter=0,
        rubs=0, last_event=0.0, is_scanning=False)
    run.t, run.t_end, run.dt = np.float64(t), np.float64(t1), np.float64(dt or 0)
    with np.errstate(all="ignore"):
        _start(run)
        while True:
            if states is not None:
                # An event within rounding of a step's end makes one sample, of the state after it.
                last = next(reversed(states), math.inf)
                if abs(run.t - last) <= 1e-13 * abs(run.t - t):
                    del states[last]
                states[run.t] = run.y.copy()
            if run.status != OK:
                return run
            _proceed(run)


def _check(status, t, trajectory=None):
    if status < OK:
        message = {
            NONFINITE: "the state is no longer finite",
            SINGULAR: "the mass matrix is singular, or the constraints cannot be met",
            TOO_MANY_STEPS: "the run took too many steps",
            TOO_MANY_EVENTS: "events accumulate",
            UNSOLVED_CONTACTS: "the contacts or switches interact so that no motion obeys them all, or a run cannot go back over them",
            CONTRADICTION: "the initial state breaks a constraint or a gap",
            BAD_ARGUMENT: "times must be finite, and dt positive and not lost in their rounding; no restitution or friction may be negative",
        }[status]
        kind = ValueError if status in (BAD_ARGUMENT, CONTRADICTION) else IntegrationError
        error = kind(f"At t = {t:.9g}, {message}.")
        error.t, error.trajectory = float(t), trajectory
        raise error


def _parameters(params):
    values = {**PARAMS, **{str(name): value for name, value in (params or {}).items()}}
    for name, value in values.items():
        if name not in PARAMS:
            raise ValueError(f"Unknown parameter {name!r}. Choose from {list(PARAMS)}.")
        if value is None or not math.isfinite(value):
            raise ValueError(f"The parameter {name!r} needs a finite value in params.")
    return np.array(list(values.values()), dtype=float)


def _initial(t, params):
    y, p = np.empty(len(STATES)), _parameters(params)
    with np.errstate(all="ignore"):
        _declared_state(p, y)
        _check(_complete_state(np.float64(t), p, y), t)
    return y


def _at_once(function, t, y, params, size=None):
    """Call a function of one state for all of y, with an array in place of each number."""
    if np.shape(y)[-1:] != (len(STATES),):
        raise ValueError(f"y has shape {np.shape(y)}, but its last axis must hold {STATES}.")
    t, y = np.float64(t), np.moveaxis(np.asarray(y, dtype=float), -1, 0)
    out = y.copy() if size is None else np.empty((size, *y.shape[1:]))
    with np.errstate(all="ignore"):
        if np.any(status := function(t, y, _parameters(params), out)):
            _check(np.min(status), np.min(np.where(status, t, math.inf)))
    return np.moveaxis(out, 0, -1).copy()
