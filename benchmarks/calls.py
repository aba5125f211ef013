"""Calls that compute little, as a controller or a game makes them, frame after frame."""

import heyoka as hy
import numpy as np
from timing import Row, agree, race

import modelc as mc

_CALLS, _DT = 2000, 0.01


def short_run():
    model, lengths = mc.load("pendulum"), np.linspace(0.5, 1.5, _CALLS).tolist()
    angle, speed = hy.make_vars("angle", "speed")
    system, start = [(angle, speed), (speed, -9.81 / hy.par[0] * hy.sin(angle))], model.y0
    integrator = hy.taylor_adaptive(system, start, tol=1e-9, pars=[1.0])

    def ours():
        for length in lengths:
            run = mc.simulate(model, 1.0, params={"l": length})
        return run.final

    def theirs():
        for length in lengths:
            integrator.time, integrator.state[:], integrator.pars[0] = 0.0, start, length
            integrator.propagate_until(1.0)
        return integrator.state

    agree(ours(), theirs(), 1e-8)
    work = "A pendulum to t = 1 by `simulate`, with one parameter changed"
    yield Row(work, "heyoka's `propagate_until`", *race(ours, theirs, per=_CALLS, rounds=21))


def single_calls():
    stepper = mc.compile(mc.load("double_pendulum"))
    y, nudges = np.array([1, 0.5, 0.2, -0.1]), 1e-6 * np.eye(4)
    agree(stepper.advance(0.0, y, _DT, _DT)[1], stepper.step(0.0, y, _DT), 1e-14)
    for function, exact in (
        (lambda y: stepper.rhs(0.0, y), stepper.jacobian(0.0, y)),
        (lambda y: stepper.step(0.0, y, _DT), stepper.step_jacobian(0.0, y, _DT)),
    ):
        agree(exact, (function(y + nudges) - function(y - nudges)).T / 2e-6, 1e-7)

    def repeated(function, *arguments):
        def run():
            for _ in range(_CALLS):
                function(*arguments)

        return run

    calls = {"advance": (_DT, _DT), "jacobian": (), "step_jacobian": (_DT,), "step": (_DT,)}
    runs = [repeated(getattr(stepper, name), 0.0, y, *rest) for name, rest in calls.items()]
    *times, step = race(*runs, per=_CALLS, rounds=41)
    for name, time in zip(calls, times, strict=False):
        yield Row(f"One call of `{name}`, double pendulum", "Our own `step`", time, step)


def batched_advance(members=4096, steps=4):
    stepper, random = mc.compile(mc.load("cart_pole")), np.random.default_rng(0)
    y, params = random.normal(size=(members, 4)), {"F": random.normal(size=members)}

    def ours():
        return stepper.advance(0.0, y, steps * _DT, _DT, params)[1]

    def one_by_one():
        pairs = zip(y, params["F"].tolist(), strict=True)
        return [
            stepper.advance(0.0, own, steps * _DT, _DT, {"F": force})[1] for own, force in pairs
        ]

    agree(ours(), one_by_one(), 1e-13)
    work = f"`advance` by {steps} steps, {members:,} cart-poles with a force each, a member"
    yield Row(work, "A call for each", *race(ours, one_by_one, per=members))


BENCHMARKS = [short_run, single_calls, batched_advance]
