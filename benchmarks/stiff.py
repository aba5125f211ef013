"""A row of stiff, damped masses, with each solver at the loosest tolerance that is good enough."""

from functools import cache
from itertools import pairwise

import casadi
import numpy as np
import sympy as sp
from timing import Row, loosest, race

import modelc as mc

_STIFFNESS, _DAMPING, _HARDENING, _DURATION, _ERROR = 1e6, 1e4, 1.0, 1.0, 1e-8


def _model(n):
    """The first mass is tied to a wall, and the last is shaken."""
    q = mc.coordinates(f"x0:{n}")
    stretches = [b - a for a, b in pairwise([sp.S.Zero, *q])]
    potential = sp.Add(*(_STIFFNESS * (s**2 / 2 + _HARDENING * s**4 / 4) for s in stretches))
    return mc.lagrangian(
        sp.Add(*(x.diff() ** 2 / 2 for x in q)) - potential,
        q,
        dissipation=sp.Add(*(_DAMPING * s.diff(mc.t) ** 2 / 2 for s in stretches)),
        forces={q[-1]: 1e3 * sp.sin(10 * mc.t)},
    )


def _problem(n):
    t, y = casadi.SX.sym("t"), casadi.SX.sym("y", 2 * n)
    stretch, rate = (casadi.diff(casadi.vertcat(0, half)) for half in (y[:n], y[n:]))
    tension = _STIFFNESS * (stretch + _HARDENING * stretch**3) + _DAMPING * rate
    pulls = casadi.diff(casadi.vertcat(tension, 1e3 * casadi.sin(10 * t)))
    return {"t": t, "x": y, "ode": casadi.vertcat(y[n:], pulls)}


def _race(n):
    model, problem = _model(n), _problem(n)

    @cache
    def integrator(tol):
        options = {"reltol": tol, "abstol": tol, "linear_solver": "csparse", "max_num_steps": 10**6}
        return casadi.integrator("row", "cvodes", problem, 0, _DURATION, options)

    def ours(tol):
        return mc.simulate(model, _DURATION, method="radau", rtol=tol, atol=tol, t_eval=[]).final

    def theirs(tol):
        return integrator(tol)(x0=np.zeros(2 * n))["xf"].full().ravel()

    truth = theirs(1e-13)
    mine, peers = loosest(ours, truth, _ERROR), loosest(theirs, truth, _ERROR)
    times = race(lambda: ours(mine), lambda: theirs(peers))
    work = f"{n} stiff, damped masses in a row, `radau`, to 1e-8"
    return Row(work, "CVODES through CasADi, with CSparse", *times)


def stiff_rows():
    yield from map(_race, (100, 500))


BENCHMARKS = [stiff_rows]
