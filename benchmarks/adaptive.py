"""Adaptive runs, each solver at the loosest tolerance that achieves the same error."""

import json
import math
from pathlib import Path

import heyoka as hy
import numpy as np
import sympy as sp
from scipy.integrate import solve_ivp
from timing import Row, loosest, race

import modelc as mc


def problem(name):
    return json.loads(
        (Path(__file__).parent.parent / "tests" / "problems" / f"{name}.json").read_text()
    )


def pendulum_slope(y, sin, cos):
    a, b, u, v = y
    s, c = sin(a - b), cos(a - b)
    first, second = -v * v * s - 2 * 9.81 * sin(a), u * u * s - 9.81 * sin(b)
    return [u, v, (first - c * second) / (1 + s * s), (2 * second - c * first) / (1 + s * s)]


def _precisely(system, start, end):
    start = start.astype(np.longdouble)
    precise = hy.taylor_adaptive(system, start, fp_type=np.longdouble, compact_mode=True)
    precise.propagate_until(np.longdouble(end))
    return precise.state.astype(float)


def pendulum():
    angle, speed = hy.make_vars("angle", "speed")
    model, system = mc.load("pendulum"), [(angle, speed), (speed, -9.81 * hy.sin(angle))]
    return model, 1000, _precisely(system, model.y0, 1000), system, None


def double_pendulum():
    y = hy.make_vars("a", "b", "u", "v")
    system = list(zip(y, pendulum_slope(y, hy.sin, hy.cos), strict=True))
    model = mc.load("double_pendulum").replace(initial={"theta1": 1, "theta2": 0.5})

    def slope(_, y):
        return pendulum_slope(y.tolist(), math.sin, math.cos)

    return model, 100, _precisely(system, model.y0, 100), system, slope


def pleiades():
    data = problem("pleiades")
    masses = np.array(data["masses"], dtype=float)
    model = mc.particles(
        masses,
        np.c_[data["x0"], data["y0"]],
        np.c_[data["vx0"], data["vy0"]],
        potential=lambda r, a, b: -a * b / r,
    )
    truth = np.array(
        [[data["reference"][k] for k in keys] for keys in (("x", "y"), ("vx", "vy"))], dtype=float
    )
    y = hy.make_vars(*model.states)
    pulls = [[] for _ in range(14)]
    for i in range(7):
        for j in range(i):
            apart = [y[2 * j + k] - y[2 * i + k] for k in (0, 1)]
            weight = hy.sum([d**2 for d in apart]) ** -1.5
            for k, d in enumerate(apart):
                pulls[2 * i + k].append(masses[j] * (d * weight))
                pulls[2 * j + k].append(-masses[i] * (d * weight))

    def slope(_, y):
        places = y[:14].reshape(7, 2)
        apart = places[None] - places[:, None]
        weights = masses * ((apart**2).sum(axis=2) + np.eye(7)) ** -1.5
        return np.append(y[14:], np.einsum("ij,ijk->ik", weights, apart))

    return (
        model,
        3,
        truth.transpose(0, 2, 1).ravel(),
        list(zip(y, [*y[14:], *map(hy.sum, pulls)], strict=True)),
        slope,
    )


def against_scipy_and_heyoka():
    for title, case in (
        ("Pendulum to t = 1,000", pendulum),
        ("Double pendulum to t = 100", double_pendulum),
        ("Pleiades", pleiades),
    ):
        yield from _race_case(title, *case())


def _race_case(title, model, end, truth, system, slope):
    def ours(tol, method):
        return mc.simulate(model, end, method=method, rtol=tol, atol=tol, t_eval=[])

    def scipy(tol):
        return solve_ivp(
            slope, (0, end), model.y0, "DOP853", rtol=max(tol, 3e-14), atol=tol, t_eval=[end]
        )

    if slope:
        mine, theirs = (
            loosest(lambda tol: ours(tol, "dop853").final, truth, 1e-9),
            loosest(lambda tol: scipy(tol).y[:, 0], truth, 1e-9),
        )
        share = ours(mine, "dop853").stats.evaluations / scipy(theirs).nfev
        note = f"{share:.2f} times its evaluations"
        yield Row(
            f"{title}, `dop853`",
            "SciPy's DOP853",
            *race(lambda: ours(mine, "dop853"), lambda: scipy(theirs), rounds=3),
            note,
        )

    integrators, start = {}, model.y0

    def heyoka(tol):
        order = math.ceil(-math.log(tol) / 2 + 1)  # All that the tolerance decides in heyoka.
        if order not in integrators:
            integrators[order] = hy.taylor_adaptive(system, start, tol=tol)
        integrator = integrators[order]
        integrator.time, integrator.state[:] = 0.0, start
        integrator.propagate_until(float(end))
        return integrator.state

    mine, theirs = (
        loosest(lambda tol: ours(tol, None).final, truth, 1e-9),
        loosest(heyoka, truth, 1e-9),
    )
    yield Row(
        f"{title}, default method",
        "heyoka",
        *race(lambda: ours(mine, None), lambda: heyoka(theirs), rounds=40),
    )


def car_axis():
    data, t = problem("car_axis"), mc.t
    xl, yl, xr, yr = q = mc.coordinates("xl yl xr yr")
    k, yb = 10 * 0.01**2 / 2, 0.1 * sp.sin(10 * t)
    xb = sp.sqrt(1 - yb**2)
    springs = (sp.sqrt(xl**2 + yl**2) - 0.5) ** 2 + (
        sp.sqrt((xr - xb) ** 2 + (yr - yb) ** 2) - 0.5
    ) ** 2
    lagrangian = k * sum(c.diff() ** 2 for c in q) / 2 - springs / 2 - k * (yl + yr)
    constraints = [xb * xl + yb * yl, (xl - xr) ** 2 + (yl - yr) ** 2 - 1]
    model, start = mc.lagrangian(lagrangian, q, constraints=constraints), data["q0"] + data["v0"]

    from sympy.physics.mechanics import LagrangesMethod

    method = LagrangesMethod(lagrangian, q, hol_coneqs=constraints)
    method.form_lagranges_equations()
    parts = sp.lambdify(
        [t, [*q, *(c.diff() for c in q)]],
        [method.mass_matrix_full[4:, 4:], method.forcing_full[4:, :]],
        cse=True,
    )

    def slope(time, y):
        return np.append(y[4:], np.linalg.solve(*parts(time, y))[:4])

    runs = [
        lambda tol: mc.simulate(model, 3, initial=start, rtol=tol, atol=tol, t_eval=[]).final[:4],
        lambda tol: solve_ivp(slope, (0, 3), start, "DOP853", rtol=tol, atol=tol, t_eval=[3]).y[
            :4, 0
        ],
    ]
    tolerances = [loosest(run, np.array(data["reference"][:4], dtype=float), 1e-8) for run in runs]
    times = race(
        *(lambda run=run, tol=tol: run(tol) for run, tol in zip(runs, tolerances, strict=True))
    )
    yield Row("Car axis, positions to 1e-8", "`lambdify` with SciPy's DOP853", *times)


BENCHMARKS = [against_scipy_and_heyoka, car_axis]
