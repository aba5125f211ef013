"""An arm with friction and limits in six joints, which falls on a table and comes to rest."""

from functools import partial

import mujoco
import numpy as np
import sympy as sp
from timing import Row, agree, race

import modelc as mc

_TORQUES, _LIMIT, _TABLE, _BENT, _DURATION = (6, 5, 4, 3, 2, 1), 1.2, -1, 1.0, 6


def _ours():
    q, hand, lagrangian = mc.coordinates("q:6"), sp.zeros(2, 1), 0
    for i in range(6):
        hand += sp.Matrix([sp.cos(sum(q[: i + 1])), sp.sin(sum(q[: i + 1]))])
        lagrangian += hand.diff(mc.t).dot(hand.diff(mc.t)) / 2 - 9.81 * hand[1]
    gaps = [hand[1] - _TABLE, *(_LIMIT + sign * angle for angle in q for sign in (1, -1))]
    return mc.lagrangian(
        lagrangian,
        q,
        forces=[-torque * sp.sign(a.diff()) for a, torque in zip(q, _TORQUES, strict=True)],
        events=[mc.Impact(gap, 0) for gap in gaps],
        initial={q[-1]: _BENT},
    )


def _theirs(dt):
    """Its contacts are soft, so they are made as stiff as its manual allows at this step."""
    links = '<geom type="sphere" size="0.01" pos="1 0 0" mass="0" condim="1"/>'
    for i, torque in reversed(list(enumerate(_TORQUES))):
        links = f"""<body pos="{int(i > 0)} 0 0">
            <joint axis="0 -1 0" range="{-_LIMIT} {_LIMIT}" frictionloss="{torque}"/>
            <inertial pos="1 0 0" mass="1" diaginertia="1e-9 1e-9 1e-9"/>{links}</body>"""
    soft = f'"{2 * dt} 1"', '"0.9999 0.9999 0.001"'
    return mujoco.MjModel.from_xml_string(
        f"""<mujoco><compiler angle="radian"/><option timestep="{dt}"/>
        <default><geom solref={soft[0]} solimp={soft[1]}/>
        <joint solreflimit={soft[0]} solimplimit={soft[1]}
            solreffriction={soft[0]} solimpfriction={soft[1]}/></default>
        <worldbody><geom type="plane" size="9 9 1" pos="0 0 {_TABLE - 0.01}" condim="1"/>{links}
        </worldbody></mujoco>"""
    )


def arm_on_a_table():
    model, work = _ours(), "Six joints with friction and limits fall on a table, and rest"

    def ours():
        return mc.simulate(model, _DURATION, t_eval=[]).final

    def fall(peer):
        data = mujoco.MjData(peer)
        data.qpos[-1] = _BENT
        mujoco.mj_step(peer, data, nstep=round(_DURATION / peer.opt.timestep))
        return np.append(data.qpos, data.qvel)

    for dt, tolerance in ((1e-3, 0.25), (2e-5, 0.02)):
        theirs = partial(fall, _theirs(dt))
        agree(ours(), theirs(), tolerance)
        peer = f"MuJoCo at steps of {dt:g}, whose angles end within {tolerance:g} of ours"
        yield Row(work, peer, *race(ours, theirs, rounds=3))
        work = "The same"


BENCHMARKS = [arm_on_a_table]
