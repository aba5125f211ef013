"""Arms and long chains, against libraries that are told of the links and joints."""

import tempfile
from functools import partial
from pathlib import Path

import chains
import mujoco
import numpy as np
import pinocchio as pin
from timing import Row, agree, build, race

import modelc as mc

_STATES, _ROUNDS = 2000, 60
_PINOCCHIO = "Pinocchio's ABA, looped natively"


def _pool(links):
    model, parent = pin.Model(), 0
    for k, link in enumerate(links):
        joint = (pin.JointModelRX, pin.JointModelRY, pin.JointModelRZ)[link.axis]()
        parent = model.addJoint(parent, joint, pin.SE3(np.eye(3), link.offset), f"joint{k}")
        body = pin.Inertia(link.mass, link.centre, link.inertia)
        model.appendBodyToJoint(parent, body, pin.SE3.Identity())
    return pin.ModelPool(model, 1)


def _pinocchio(links, states):
    q, v = (np.asfortranarray(half.T) for half in np.split(states, 2, axis=1))
    pool, torques, accelerations = _pool(links), np.zeros_like(q), np.zeros_like(q)

    def evaluate():
        pin.abaInParallel(1, pool, q, v, torques, accelerations)
        return accelerations.T

    return evaluate


def _mujoco(links):
    def text(numbers):
        return " ".join(map(str, np.asarray(numbers).tolist()))

    bodies = ""
    for link in reversed(links):
        inertia = link.inertia[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
        bodies = f"""<body pos="{text(link.offset)}"><joint axis="{text(np.eye(3)[link.axis])}"/>
            <inertial pos="{text(link.centre)}" mass="{link.mass}" fullinertia="{text(inertia)}"/>
            {bodies}</body>"""
    return mujoco.MjModel.from_xml_string(
        f"""<mujoco><option timestep="1e-6"><flag constraint="disable" sensor="disable"/></option>
        <worldbody>{bodies}</worldbody></mujoco>"""
    )


def _against_pinocchio(work, chain):
    n, rhs = len(chain.links), mc.compile(chain.model()).rhs
    states = np.random.default_rng(1).normal(size=(_STATES, 2 * n))
    theirs = _pinocchio(chain.links, states)
    agree(rhs(0.0, states)[:, n:], theirs(), 1e-7)
    times = race(lambda: rhs(0.0, states), theirs, per=_STATES, rounds=_ROUNDS)
    return Row(f"{work}, an evaluation", _PINOCCHIO, *times), rhs, states


def planar_links():
    yield _against_pinocchio(
        "100 planar links in relative angles", chains.planar(100, relative=True)
    )[0]


def spatial_arm():
    for style in (
        chains.in_body_frames,
        chains.in_the_world_frame,
        chains.by_differentiating_positions,
    ):
        work = f"7 spatial links, {style.__name__.replace('_', ' ')}"
        yield _against_pinocchio(work, chains.spatial(7, style))[0]


def spatial_chain(n=20):
    chain = chains.spatial(n, chains.in_body_frames)
    row, rhs, states = _against_pinocchio(f"{n} spatial links, in body frames", chain)
    yield row
    peer = _mujoco(chain.links)
    data = mujoco.MjData(peer)
    data.qpos, data.qvel = np.split(states[0], 2)
    mujoco.mj_forward(peer, data)
    agree(rhs(0.0, states[0])[n:], data.qacc, 1e-4)  # Its compiler diagonalises inertias roughly.
    runs = lambda: rhs(0.0, states), lambda: mujoco.mj_step(peer, data, nstep=_STATES)
    yield Row(
        "The same",
        "MuJoCo's Euler step, looped natively",
        *race(*runs, per=_STATES, rounds=_ROUNDS),
    )


_TORQUE_LOOP = """
#include "arm.h"
void torques(const double *y, const double *a, double *forces, int count) {
    for (int k = 0; k < count; k++)
        arm_inverse_dynamics(0, y + 12 * k, a + 6 * k, NULL, forces + 6 * k);
}
"""


def inverse_dynamics():
    random = np.random.default_rng(1)
    states, wanted = random.normal(size=(_STATES, 12)), random.normal(size=(_STATES, 6))
    q, v, a = (np.asfortranarray(part.T) for part in (*np.split(states, 2, axis=1), wanted))
    for style in (chains.in_body_frames, chains.by_differentiating_positions):
        chain, ours, theirs = chains.spatial(6, style), np.zeros_like(wanted), np.zeros_like(q)
        with tempfile.TemporaryDirectory() as folder:
            (loop := Path(folder, "loop.c")).write_text(_TORQUE_LOOP)
            source = mc.export(chain.model(), f"{folder}/arm.c", inverse_dynamics=True)
            library = build([source, loop], "-O2")
        runs = [
            partial(library.torques, states.ctypes, wanted.ctypes, ours.ctypes, _STATES),
            partial(pin.rneaInParallel, 1, _pool(chain.links), q, v, a, theirs),
        ]
        times = race(*runs, per=_STATES, rounds=_ROUNDS)
        agree(ours, theirs.T, 1e-10)
        work = f"Inverse dynamics of 6 spatial links, {style.__name__.replace('_', ' ')}"
        yield Row(f"{work}: exported C, -O2", "Pinocchio's RNEA, looped natively", *times)


BENCHMARKS = [planar_links, spatial_arm, spatial_chain, inverse_dynamics]
