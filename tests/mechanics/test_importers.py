import math
import pickle
from functools import partial

import numpy as np
import pytest
import sympy as sp
from scipy.integrate import solve_ivp
from sympy.physics import mechanics as me

import modelc as mc
from tests.support import close, integrate, x, y

u, w, extra = me.dynamicsymbols("u w extra")


def particle_in_a_plane(*, speeds=True):
    """A unit mass under (0, -10)."""
    system = me.System()
    frame, bob = system.frame, me.Particle("bob", mass=1)
    bob.point.set_pos(system.fixed_point, x * frame.x + y * frame.y)
    rates = (u, w) if speeds else (x.diff(), y.diff())
    bob.point.set_vel(frame, rates[0] * frame.x + rates[1] * frame.y)
    system.add_bodies(bob)
    system.apply_uniform_gravity(-10 * frame.y)
    if speeds:
        system.add_speeds(u, w, independent=[True, False])
        system.add_kdes(x.diff() - u, y.diff() - w)
    return system


def test_velocity_constraints_that_are_set_directly():
    system = particle_in_a_plane()
    system.add_coordinates(x, y)
    system.velocity_constraints = [w - u]
    run = mc.simulate(mc.from_mechanics(system), 1)
    close(run.final[:2], -2.5, 1e-9)
    close(run.reaction("nonholonomic_0")[-1], [-5, 5], 1e-9)


@pytest.mark.parametrize("rate", [None, x * u + y * w])
def test_a_holonomic_constraint_keeps_its_whole_reaction(rate):
    system = particle_in_a_plane()
    system.add_coordinates(x, y, independent=[True, False])
    system.add_holonomic_constraints(x**2 + y**2 - 1)
    if rate is not None:
        system.velocity_constraints = [rate]
    run = mc.simulate(mc.from_mechanics(system, initial={y: -1}), 1)
    close(run.reaction("holonomic_0")[-1], [0, 10], 1e-9)


@pytest.mark.filterwarnings("error")
def test_a_system_without_speeds():
    system = particle_in_a_plane(speeds=False)
    system.add_coordinates(x, y)
    system.add_nonholonomic_constraints(y.diff() - x.diff())
    close(mc.simulate(mc.from_mechanics(system), 1).final, [-2.5, -2.5, -5, -5], 1e-9)
    system.velocity_constraints = [x.diff()]
    with pytest.warns(UserWarning, match="ignores a System's velocity_constraints"):
        mc.from_mechanics(system)


def test_an_auxiliary_speed_in_the_kinematic_equations():
    frame, point, support = me.ReferenceFrame("N"), me.Point("P"), me.dynamicsymbols("support")
    point.set_vel(frame, u * frame.x + extra * frame.y)
    kinematics = [x.diff() - u, y.diff() - extra]
    method = me.KanesMethod(frame, [x, y], [u], kinematics, u_auxiliary=[extra])
    method.kanes_equations(
        [me.Particle("bob", point, 1)], [(point, support * frame.y - x * frame.x)]
    )
    close(
        mc.simulate(mc.from_mechanics(method, initial={x: 1}), 1).final[:2], [math.cos(1), 0], 1e-8
    )


def free_body(pull=0, is_declared_there=True):
    """With inertias 1, 2, 3. `pull` draws the quaternion towards unit norm, where it is zero."""
    q, spin = me.dynamicsymbols("q0:4"), me.dynamicsymbols("w1:4")
    frame, own, centre = me.ReferenceFrame("N"), me.ReferenceFrame("B"), me.Point("C")
    own.orient_quaternion(frame, q)
    own.set_ang_vel(frame, spin[0] * own.x + spin[1] * own.y + spin[2] * own.z)
    centre.set_vel(frame, 0)
    turning, norm = sp.Quaternion(*q) * sp.Quaternion(0, *spin), sum(a**2 for a in q) - 1
    kinematics = [a.diff() - b / 2 + pull * norm * a for a, b in zip(q, turning.args, strict=True)]
    body = me.RigidBody("body", centre, own, 1, (me.inertia(own, 1, 2, 3), centre))
    start = {"guess": {"q0": 1}, "initial": {"w1": 0.01, "w2": 2, "w3": 0.01}}
    if is_declared_there:
        if not sp.__version__.startswith("1.14"):
            pytest.skip("later versions ask for a dependent speed with each such constraint")
        method = me.KanesMethod(frame, q[1:], spin, kinematics, q[:1], [norm])
    else:
        method, start["constraints"] = me.KanesMethod(frame, q, spin, kinematics), {"norm": norm}
    method.kanes_equations([body])
    return mc.from_mechanics(method, **start), norm


@pytest.mark.parametrize("pull, is_declared_there", [(0, True), (1, True), (0, False)])
def test_a_norm_that_the_kinematics_keep_leaves_the_speeds_free(pull, is_declared_there):
    model, norm = free_body(pull, is_declared_there)
    for way in ({"rtol": 1e-11}, {"dt": 0.002}):
        run = mc.simulate(pickle.loads(pickle.dumps(model)), 21.955145879, **way)
        close(run.final[4:], [0.01, 2, 0.01], 1e-7)
        assert run["w2"].min() < -1.99 and np.abs(run[norm]).max() < 1e-15
    assert not run.reaction().any()
    tumbling = [0.5, 0.5, -0.5, 0.5, 1, 2, 3]
    close(mc.lambdify(model).rhs(0, tumbling)[4:], [-6, 3, -2 / 3])
    close(np.linalg.norm(mc.lambdify(model).step(0, tumbling, 0.2)[:4]), 1, 1e-14)
    assert "lambda" not in str(model.equations)


def turning_body(q, kinematics, dependent, constraints, spin, torque=0):
    """With inertias 1, 2, 3 about axes that nothing else depends on."""
    frame, own, centre = me.ReferenceFrame("N"), me.ReferenceFrame("B"), me.Point("C")
    own.orient_axis(frame, frame.z, q[0])
    own.set_ang_vel(frame, sum((w * a for w, a in zip(spin, own, strict=False)), me.Vector(0)))
    centre.set_vel(frame, 0)
    method = me.KanesMethod(frame, [*q, *dependent], spin, kinematics)
    body = me.RigidBody("body", centre, own, 1, (me.inertia(own, 1, 2, 3), centre))
    method.kanes_equations([body], [(own, torque * own.x)])
    return partial(mc.from_mechanics, method, constraints=constraints)


@pytest.mark.parametrize("way", [{}, {"dt": 0.01}], ids=str)
@pytest.mark.parametrize("radius", [1, sp.Rational(1, 20)])
def test_constraints_that_the_kinematics_keep_only_together(way, radius):
    c, s = me.dynamicsymbols("c s")
    kinematics = [x.diff() - u, c.diff() + s * u, s.diff() - c * u]
    pair = [c - sp.sqrt(radius**2 - s**2), s - radius * sp.sin(x)]
    declare = turning_body([x], kinematics, [c, s], pair, [u], torque=-x)
    run = mc.simulate(declare(initial={x: 0.5}), 2, **way)
    close(run["x"], 0.5 * np.cos(run.t), 1e-8)
    close(run["c"], float(radius) * np.cos(run["x"]), 1e-13)


def test_direction_cosines():
    spin, cosines = me.dynamicsymbols("w1:4"), sp.Matrix(3, 3, me.dynamicsymbols("c:9"))
    turning = sp.Matrix([list(cosines.row(i).cross(sp.Matrix([spin]))) for i in range(3)])
    products = cosines.T * cosines - sp.eye(3)
    constraints = [products[i, j] for i in range(3) for j in range(i + 1)]
    kinematics = list(cosines.diff(mc.t) - turning)
    declare = turning_body(list(cosines), kinematics, [], constraints, spin)
    start = {"guess": {"c0": 1, "c4": 1, "c8": 1}, "initial": {"w1": 0.01, "w2": 2, "w3": 0.01}}
    run = mc.simulate(declare(**start), 21.955145879, dt=0.002)
    close(run.final[9:], [0.01, 2, 0.01], 1e-7)


@pytest.mark.parametrize("way_in", ["system", "newton"])
def test_a_rate_that_is_restated_with_the_help_of_its_constraint(way_in):
    """On y = eˣ, y' = y x' says nothing new. Off it, that would be a second constraint."""
    start, curve = {"initial": {x: 0.6}, "guess": {y: 2}}, y - sp.exp(x)
    if way_in == "system":
        system = particle_in_a_plane()
        system.add_coordinates(x, y, independent=[True, False])
        system.add_holonomic_constraints(curve)
        system.velocity_constraints = [w - y * u]
        model = mc.from_mechanics(system, **start)
    else:
        constraints = {"holonomic_0": curve, "rate": y.diff() - y * x.diff()}
        model = mc.newton([0, -10], [x, y], constraints=constraints, **start)

    def along_the_curve(_, s):
        slope = math.exp(s[0])
        return [s[1], -slope * (10 + slope * s[1] ** 2) / (1 + slope**2)]

    exact = solve_ivp(along_the_curve, (0, 0.3), [0.6, 0], rtol=1e-11, atol=1e-13).y[:, -1]
    run = mc.simulate(model, 0.3, dt=0.01)
    close(run.final[::2], exact, 1e-7)
    close(integrate(mc.lambdify(model), model.y0, 0.3, 0.01)[::2], exact, 1e-7)
    close(run.reaction("holonomic_0"), run.reaction())


def test_a_constraint_that_says_something_new_only_later_or_at_other_values_stays():
    k, v = sp.Symbol("k"), x.diff()
    for rate in (y.diff() + k * v, y.diff() + k * sp.Heaviside(mc.t - 5) * v):
        model = mc.newton([1, 0], [x, y], constraints=[y, rate], params={k: 0})
        close(mc.simulate(model, (6, 7), params={k: 1}).final, 0, 1e-9)


def test_a_fast_drive_makes_no_two_constraints_alike():
    constraints = [x - 3e9 * mc.t, y.diff() - 3e9]
    close(mc.simulate(mc.newton([0, -1e9], [x, y], constraints=constraints), 1).final, 3e9, 1e-9)
