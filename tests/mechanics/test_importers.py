import math
import pickle

import numpy as np
import pytest
import sympy as sp
from sympy.physics import mechanics as me

import modelc as mc
from tests.support import close, x, y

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
