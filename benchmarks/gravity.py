"""Many bodies under gravity."""

import ctypes
from pathlib import Path

import numpy as np
import rebound
import sympy as sp
from timing import Row, agree, build, once, race

import modelc as mc
from modelc.targets.llvm.host import host

_ENERGY_ERROR = 1e-9


def bodies(count):
    places, speeds = np.random.default_rng(count).normal(size=(2, count, 3))
    return mc.particles(
        np.full(count, 1 / count),
        places,
        0.3 * speeds,
        potential=lambda r, a, b: -a * b / sp.sqrt(r**2 + 0.01),
    )


def many_bodies(count=1000, steps=50, dt=1e-4):
    few, many = (
        once(lambda n=n: mc.simulate(bodies(n), dt, dt=dt, method="verlet")) for n in (3, count)
    )
    yield Row("1,000 bodies, declaration to first step", "modelc, 3 bodies", many, few)
    model, simulation = bodies(count), rebound.Simulation()
    simulation.integrator, simulation.softening, simulation.dt = "leapfrog", 0.1, dt
    for (x, y, z), (vx, vy, vz) in zip(*model.y0.reshape(2, count, 3), strict=True):
        simulation.add(m=1 / count, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)

    def ours():
        return mc.simulate(model, steps * dt, dt=dt, method="verlet", t_eval=[]).final

    simulation.steps(steps)
    agree(ours()[3 * count :].reshape(-1, 3), [body.vxyz for body in simulation.particles], 1e-8)
    yield Row(
        "1,000 softened bodies, `verlet`, a pair",
        "REBOUND's leapfrog",
        *race(ours, lambda: simulation.steps(steps), per=steps * count * (count - 1) / 2),
    )


def with_avx512(count=1000, steps=50, dt=1e-4):
    if not host().has("avx512f"):
        return
    model = bodies(count)
    verlet = build([Path(__file__).with_name("pairs.c")], "-O3", "-march=native").verlet
    numbers = *map(ctypes.c_long, (count, steps)), *map(ctypes.c_double, (dt, 0.1))
    start, masses = model.y0.reshape(2, count, 3).transpose(0, 2, 1), np.full(count, 1 / count)

    def ours():
        return mc.simulate(model, steps * dt, dt=dt, method="verlet", t_eval=[]).final

    def theirs():
        state, work = start.copy(), np.empty(3 * count)
        verlet(*numbers, masses.ctypes, state[0].ctypes, state[1].ctypes, work.ctypes)
        return state.transpose(0, 2, 1).ravel()

    agree(ours(), theirs(), 1e-13)
    times = race(ours, theirs, per=steps * count * (count - 1) / 2, rounds=21)
    yield Row("The same, where there is AVX-512", "C by hand, with `rsqrt14`", *times)


def _model_of(simulation):
    masses, places, speeds = zip(*((b.m, b.xyz, b.vxyz) for b in simulation.particles), strict=True)
    return mc.particles(masses, places, speeds, potential=lambda r, a, b: -a * b / r)


def _outer_solar_system():
    """The Sun and the four giants, from REBOUND's own data."""
    simulation = rebound.Simulation()
    simulation.add("outer solar system")
    simulation.move_to_com()
    return simulation


def massless_bodies(count=2000, steps=200, dt=0.01):
    simulation, random = _outer_solar_system(), np.random.default_rng(0)
    simulation.N_active, simulation.integrator, simulation.dt = simulation.N, "leapfrog", dt
    for a, angle in random.uniform([2, 0], [4, 2 * np.pi], (count, 2)):
        simulation.add(primary=simulation.particles[0], a=a, f=angle, inc=0.1)
    model = _model_of(simulation)

    def ours():
        return mc.simulate(model, steps * dt, dt=dt, method="verlet", t_eval=[]).final

    simulation.steps(steps)
    # Its leapfrog begins with a drift, and ours with a kick.
    agree(ours().reshape(2, -1, 3)[0], [body.xyz for body in simulation.particles], 1e-5)
    work = f"{count:,} massless bodies about {simulation.N_active} massive ones, `verlet`, a step"
    times = race(ours, lambda: simulation.steps(steps), per=steps)
    yield Row(work, "REBOUND's test particles", *times)


def outer_solar_system(years=10_000):
    model, times = _model_of(_outer_solar_system()), np.linspace(0, 2 * np.pi * years, 101)

    def ours(tol):
        run = mc.simulate(model, times[-1], rtol=tol, atol=tol, t_eval=times)
        return run.energy, run.final[:15]

    def theirs(steps):
        simulation, energies = _outer_solar_system(), []
        simulation.integrator, simulation.dt = "whfast", times[1] / steps
        simulation.integrator.safe_mode, simulation.integrator.corrector = 0, 11
        for _ in times[1:]:
            energies.append(simulation.energy())
            simulation.steps(steps)
            simulation.synchronize()
        return np.array(energies), np.ravel([body.xyz for body in simulation.particles])

    def cheapest(run, settings):
        return next(x for x in settings if np.ptp(e := run(x)[0]) <= _ENERGY_ERROR * abs(e[0]))

    tol = cheapest(ours, np.logspace(-6, -15, 28).tolist())
    steps = cheapest(theirs, np.geomspace(50, 10_000, 60).astype(int).tolist())
    agree(ours(tol)[1], theirs(steps)[1], 0.02)
    work = f"The outer solar system over {years:,} years, to an energy error of 1e-9"
    yield Row(work, "REBOUND's WHFast", *race(lambda: ours(tol), lambda: theirs(steps)))


BENCHMARKS = [many_bodies, with_avx512, massless_bodies, outer_solar_system]
