import math

import numpy as np
import pytest
import sympy as sp
from sympy.physics import mechanics as me

import modelc as mc
from tests.support import close, floats, problem, t, v, x, y

l, g = sp.symbols("l g")
KINETIC = (v**2 + y.diff() ** 2) / 2


def cartesian(constraints=None, **common):
    common = {"params": {l: 1, g: 1}, "initial": {x: l}, **common}
    return mc.lagrangian(
        KINETIC - g * y, [x, y], constraints=constraints or {"rod": x**2 + y**2 - l**2}, **common
    )


@pytest.mark.parametrize("way", [{"dt": 0.02}, {}], ids=str)
def test_the_rod_keeps_its_length_for_a_thousand_periods(way):
    model = cartesian(events={"turn": mc.Event(x, direction=-1)})
    run = mc.simulate(model, 7416.3, t_eval=np.linspace(0, 7416.3, 9973), **way)
    close(run[x**2 + y**2], 1, 1e-14)
    close(run[x * v + y * y.diff()], 0, 1e-14)
    close(np.diff(run.events["turn"].t)[0], 7.41629871, 1e-8)


@pytest.mark.parametrize("method", ["dop853", "dopri5", "radau"])
def test_iftomm_pendulum(method):
    table = floats(problem("iftomm_simple_pendulum")["reference_t_x_y"])[:21]
    run = mc.simulate(
        cartesian(),
        10,
        method=method,
        params={g: 9.81},
        initial={x: -1},
        t_eval=table[:, 0],
        rtol=1e-10,
    )
    close(run.y[:, :2], table[:, 1:], 1e-6)


@pytest.mark.parametrize(
    "constraints",
    [
        [x**2 + y**2 - l**2],
        [1e6 * (l - sp.sqrt(x**2 + y**2))],
        [sp.Eq(x**2, l**2 - y**2)],
        [x**2 + y**2 - l**2, sp.sqrt(x**2 + y**2) - l],
    ],
    ids=str,
)
@pytest.mark.parametrize("length", [1, 1000])
def test_cartesian_pendulum_equals_the_angular_one_tension_included(constraints, length):
    times = np.linspace(0, 3, 31)
    angular = mc.simulate(
        mc.load("pendulum"), 3, initial={"theta": math.pi / 2}, t_eval=times, rtol=1e-12
    )
    run = mc.simulate(
        cartesian(constraints), 3, params={l: length, g: 9.81 * length}, t_eval=times, rtol=1e-11
    )
    outward = np.c_[np.sin(angular["theta"]), -np.cos(angular["theta"])]
    close(run.y[:, :2] / length, outward, 1e-8)
    close(
        run.reaction() / length,
        -(angular["theta_dot"] ** 2 + 9.81 * np.cos(angular["theta"]))[:, None] * outward,
        1e-7,
    )


@pytest.mark.parametrize("heavy", [1e6, 1e-6])
def test_extreme_mass_ratios(heavy):
    a, b = mc.coordinates("a b")
    model = mc.newton(
        [0, -9.81, 0, -9.81 * heavy], [x, y, a, b], mass=[1, 1, heavy, heavy],
        constraints=[x**2 + y**2 - 1, (a - x) ** 2 + (b - y) ** 2 - 1],
        initial={x: math.sin(0.5), a: 2 * math.sin(0.5)}, guess={y: -1, b: -2},
    )  # fmt: skip
    angular = mc.simulate(
        mc.load("double_pendulum"), 1, params={"m2": heavy}, initial=[0.5, 0.5, 0, 0], rtol=1e-12
    )
    run = mc.simulate(model, 1, rtol=1e-10)
    close(run.final[[0, 2]], np.cumsum(np.sin(angular.final[:2])), 1e-6)
    close(run[(a - x) ** 2 + (b - y) ** 2], 1, 1e-13)


def test_car_axis():
    data = problem("car_axis")
    xl, yl, xr, yr = q = mc.coordinates("xl yl xr yr")
    k, yb = 10 * 0.01**2 / 2, 0.1 * sp.sin(10 * t)
    xb = sp.sqrt(1 - yb**2)
    springs = (sp.sqrt(xl**2 + yl**2) - 0.5) ** 2 + (
        sp.sqrt((xr - xb) ** 2 + (yr - yb) ** 2) - 0.5
    ) ** 2
    constraints = [xb * xl + yb * yl, (xl - xr) ** 2 + (yl - yr) ** 2 - 1]
    model = mc.lagrangian(
        k * sum(c.diff() ** 2 for c in q) / 2 - springs / 2 - k * (yl + yr),
        q,
        constraints=constraints,
    )
    run = mc.simulate(model, 3, initial=data["q0"] + data["v0"], rtol=1e-11)
    reference = floats(data["reference"])
    close(run.final[:4], reference[:4], 1e-8)
    rows = (
        sp.Matrix(constraints)
        .jacobian(q)
        .xreplace(dict(zip(q, reference, strict=False)))
        .subs(t, 3)
    )
    close(run.reaction()[-1], floats(rows).T @ reference[8:], 1e-7)


def double_four_bar(redundant):
    tips = [sp.Matrix(mc.coordinates(f"x{i} y{i}")) for i in range(3)]
    rods = [(sp.Matrix([i, 0]), tip) for i, tip in enumerate(tips)] + [tips[:2], tips[1:]]
    lagrangian = 0
    for a, b in rods:
        u, w = a.diff(t), b.diff(t)
        lagrangian += (u.dot(u) + u.dot(w) + w.dot(w)) / 6 - 9.81 * (a[1] + b[1]) / 2
    constraints = [(a - b).dot(a - b) - 1 for a, b in rods] + [
        (tips[0] - tips[2]).dot(tips[0] - tips[2]) - 4
    ] * redundant
    initial = {
        key: value
        for i in range(3)
        for key, value in {f"x{i}": i, f"y{i}": 1, f"x{i}_dot": 1}.items()
    }
    return mc.lagrangian(
        lagrangian, [c for tip in tips for c in tip], constraints=constraints, initial=initial
    )


@pytest.mark.parametrize("redundant", [False, True])
def test_double_four_bar_passes_its_singular_positions(redundant):
    model, tip = (
        double_four_bar(redundant),
        problem("double_four_bar")["P0_at_10_from_the_minimal_form"],
    )
    for dt in np.linspace(5e-4, 4e-3, 15):
        close(mc.simulate(model, 10, dt=dt, t_eval=[]).final[:2], tip, 1e-5)
    for method in ("dop853", "dopri5"):
        for rtol in np.logspace(-11, -8, 10):
            close(mc.simulate(model, 10, rtol=rtol, method=method, t_eval=[]).final[:2], tip, 1e-5)


def test_a_fully_driven_mechanism():
    run = mc.simulate(
        mc.newton(-g, x, mass=2, params={g: 3}, constraints={"cam": sp.Eq(x, sp.sin(t))}), 5
    )
    close(run.y, np.c_[np.sin(run.t), np.cos(run.t)])
    close(run.reaction("cam")[:, 0], 3 - 2 * np.sin(run.t))


def test_a_massless_coordinate():
    model = mc.lagrangian(v**2 / 2 - y**2 / 2, [x, y], constraints=[y - 2 * x], initial={x: 1})
    close(mc.simulate(model, 1).final[:2], [math.cos(2), 2 * math.cos(2)], 1e-8)
    close(mc.lambdify(model).rhs(0, model.y0), [0, 0, -4, -8])


def test_assembly_solves_for_what_is_omitted():
    model = cartesian(initial={x: 0.6, v: 4}, guess={y: 1})
    close(model.y0, [0.6, 0.8, 4, -3])
    close(mc.simulate(model, 0, params={l: 0.75}).final, [0.6, 0.45, 4, -16 / 3])
    close(cartesian(initial={x: 0.6}).y0, [0.6, -0.8, 0, 0])
    swept = mc.sweep(model, 0.1, initial={x: [0, 0.8, 2]}, t_eval=[0])
    close(swept[y][:2, 0], [1, 0.6])
    assert swept.status.tolist() == ["done", "done", "singular"]


@pytest.mark.parametrize(
    "initial, words",
    [
        ({x: 1, y: 0.5}, r"positions.*'rod'.*0\.25"),
        ({x: 2}, "'rod'.* 3"),
        ({x: 1, y: 0, v: 1}, "velocities.*'rod'.* 2"),
    ],
)
def test_a_contradiction_names_the_constraint_and_the_gap(initial, words):
    with pytest.raises(mc.ModelError, match=words):
        mc.simulate(cartesian(), 1, initial=initial)


def test_a_mechanism_that_locks_says_so():
    model = cartesian({"rod": x**2 + y**2 - l**2, "drive": x - t}, initial={}, guess={y: 1})
    for way in ({"dt": 0.03}, {}):
        with pytest.raises(mc.IntegrationError) as error:
            mc.simulate(model, 2, **way)
        close(error.value.t, 1, 0.03)


@pytest.mark.parametrize("method", ["verlet", "gauss4", "taylor"])
def test_a_method_that_cannot_hold_constraints_refuses(method):
    with pytest.raises(mc.ModelError, match=f"{method}.*constraints"):
        mc.simulate(cartesian(), 1, dt=0.1, method=method)


def test_hamiltonian():
    q, p = sp.symbols("q p")
    model = mc.hamiltonian(sp.sqrt(1 + p**2) - q, {q: p})
    assert model.states == ("q", "p") and model.coordinates == (q,)
    for way in ({}, {"dt": 0.01, "method": "yoshida4"}):
        close(mc.simulate(model, 2, **way).final, [math.sqrt(5) - 1, 2], 1e-8)


def two_links(kind):
    """The shipped double pendulum, as bodies."""
    q1, q2, u1, u2 = me.dynamicsymbols("q1 q2 u1 u2")
    frame, origin = me.ReferenceFrame("N"), me.Point("O")
    origin.set_vel(frame, 0)
    bodies, place = [], origin
    for q, u in ((q1, u1), (q2, u2)):
        link = frame.orientnew(f"A{q.name}", "Axis", [q, frame.z])
        link.set_ang_vel(frame, (u if kind == "kane" else q.diff()) * frame.z)
        tip = place.locatenew("P", -link.y)
        tip.v2pt_theory(place, frame, link)
        bodies.append(me.Particle("bob", place := tip, 1))
    loads = [(body.point, -9.81 * frame.y) for body in bodies]
    if kind == "lagrange":
        return me.LagrangesMethod(
            me.Lagrangian(frame, *bodies), [q1, q2], forcelist=loads, frame=frame
        )
    method = me.KanesMethod(frame, [q1, q2], [u1, u2], [q1.diff() - u1, q2.diff() - u2])
    method.kanes_equations(bodies, loads)
    return method


@pytest.mark.parametrize("kind", ["kane", "lagrange"])
def test_kane_lagrange_and_our_own_declaration_agree(kind):
    model, start = mc.from_mechanics(two_links(kind)), [1, 0.5, 0, 2]
    assert model.states[2] == ("u1" if kind == "kane" else "q1_dot")
    close(
        mc.simulate(model, 3, initial=start).final,
        mc.simulate(mc.load("double_pendulum"), 3, initial=start).final,
        1e-7,
    )
    close(mc.lambdify(model).rhs(0, start), mc.compile(model).rhs(0, start))


@pytest.mark.parametrize("kind", ["kane", "lagrange", "system"])
def test_constraints_come_along_from_mechanics(kind):
    u, w = me.dynamicsymbols("u w")
    frame, origin, rod = me.ReferenceFrame("N"), me.Point("O"), x**2 + y**2 - 1
    origin.set_vel(frame, 0)
    bob = me.Particle("bob", origin.locatenew("P", x * frame.x + y * frame.y), 1)
    bob.point.set_vel(
        frame,
        bob.point.pos_from(origin).dt(frame) if kind == "lagrange" else u * frame.x + w * frame.y,
    )
    loads, kinematics = [(bob.point, -frame.y)], [v - u, y.diff() - w]
    if kind == "lagrange":
        source = me.LagrangesMethod(
            me.Lagrangian(frame, bob), [x, y], loads, frame=frame, hol_coneqs=[rod]
        )
    elif kind == "kane":
        source = me.KanesMethod(frame, [x], [u], kinematics, [y], [rod], [w], [x * u + y * w])
        source.kanes_equations([bob], loads)
    else:
        source = me.System(frame, origin)
        source.add_coordinates(x, y, independent=[True, False])
        source.add_speeds(u, w, independent=[True, False])
        source.add_kdes(*kinematics)
        source.add_bodies(bob)
        source.add_loads(*loads)
        source.add_holonomic_constraints(rod)
    run = mc.simulate(mc.from_mechanics(source, initial={x: 1}), 7.41629871)
    close(run.final, [1, 0, 0, 0], 1e-7)
    close(run[rod], 0, 1e-14)


def test_interpolate_is_linear_and_clamped():
    knots = np.sort(np.random.default_rng(0).uniform(0, 5, 37))
    model = mc.newton(mc.interpolate(x, knots, np.sin(knots)), x)
    places = np.append(np.linspace(-1, 6, 200), knots)
    for make in (mc.compile, mc.lambdify):
        close(
            make(model).rhs(0, np.c_[places, places])[:, 1], np.interp(places, knots, np.sin(knots))
        )
    hill = mc.lagrangian(v**2 / 2 - mc.interpolate(x, [-9, 0, 9], [18, 0, 9]), x, initial={x: 2})
    close(mc.simulate(hill, 3).final, [-1, 0], 1e-7)
    close(mc.sweep(hill, 3, initial={x: [2, 10]}).final, [[-1, 0], [10, 0]], 1e-7)


def test_velocity_constraints_that_come_to_contradict_stop_the_run():
    model = mc.newton([0, 0], [x, y], constraints=[x.diff(), x.diff() - mc.t**2])
    with pytest.raises(mc.IntegrationError, match="cannot be met"):
        mc.simulate(model, 2, dt=0.01)
