"""Long chains. Times to the first step start from L, with the cache cold."""

import multiprocessing
import tempfile
from pathlib import Path

import casadi
import chains
import numpy as np
import sympy as sp
from timing import Row, agree, build, once, race

import modelc as mc

_PATIENCE = 90  # seconds
_MANY = """
void many(double *y, double *p, double *out, int count) {
    for (int i = 0; i < count; i++) {
        const double *arguments[] = {y + STATES * i, p};
        double *results[] = {out + STATES * i};
        f(arguments, results, 0, 0, 0);
    }
}
"""


def chain(n):
    return chains.planar(n, relative=False)[:3]


def first_step(lagrangian, q, params):
    stepper = mc.compile(mc.lagrangian(lagrangian, q, params=params))
    stepper.step(0.0, np.full(2 * len(q), 0.1), 1e-3)
    return stepper


def _with_sympy(n):
    from sympy.physics.mechanics import LagrangesMethod

    lagrangian, q, params = chain(n)
    method = LagrangesMethod(lagrangian, q)
    method.form_lagranges_equations()
    f = sp.lambdify(
        [q, [c.diff() for c in q], list(params)], [method.mass_matrix, method.forcing], cse=True
    )
    np.linalg.solve(*f(np.full(n, 0.1), np.full(n, 0.1), list(params.values())))


def twenty_links():
    declared = chain(20)
    ours = once(lambda: first_step(*declared))
    peer = multiprocessing.get_context("spawn").Process(target=_with_sympy, args=(20,))
    theirs = once(lambda: (peer.start(), peer.join(_PATIENCE)))
    assert peer.is_alive() or peer.exitcode == 0
    note = "the peer was stopped unfinished" * peer.is_alive()
    peer.kill()
    yield Row(
        "20-link chain, L to first step",
        "`LagrangesMethod` with `lambdify`",
        ours,
        theirs,
        note=note,
    )


def forty_links(n=40):
    lagrangian, q, params = chain(n)
    made = {}
    ours = once(lambda: made.update(stepper=first_step(lagrangian, q, params)))

    y, p = casadi.SX.sym("y", 2 * n), casadi.SX.sym("p", 2 * n + 1)
    angles, speeds, masses, lengths = y[:n], y[n:], p[:n], p[n : 2 * n]
    u, v = (casadi.cumsum(lengths * wave(angles) * speeds) for wave in (casadi.cos, casadi.sin))
    energy = casadi.dot(
        masses, (u**2 + v**2) / 2 + p[-1] * casadi.cumsum(lengths * casadi.cos(angles))
    )

    def with_casadi():
        momenta = casadi.gradient(energy, speeds)
        force = casadi.gradient(energy, angles) - casadi.jtimes(momenta, angles, speeds)
        mass = casadi.tril2symm(casadi.tril(casadi.jacobian(momenta, speeds)))
        slope = casadi.Function(
            "f",
            [y, p],
            [casadi.vertcat(speeds, casadi.ldl_solve(force, *casadi.ldl(mass)))],
            {"cse": True},
        )
        with tempfile.TemporaryDirectory() as folder:
            code = casadi.CodeGenerator("f.c")
            code.add(slope)
            Path(folder, "f.c").write_text(code.dump() + _MANY.replace("STATES", str(2 * n)))
            made["peer"] = build([Path(folder, "f.c")], "-O3", "-march=native")

    yield Row("40-link chain, L to first step", "CasADi with gcc -O3", ours, once(with_casadi))
    states, values = (
        np.random.default_rng(1).normal(size=(2000, 2 * n)),
        np.array(list(params.values())),
    )
    out = np.empty_like(states)
    times = race(
        lambda: made["stepper"].rhs(0.0, states),
        lambda: made["peer"].many(states.ctypes, values.ctypes, out.ctypes, len(states)),
        per=len(states),
    )
    agree(made["stepper"].rhs(0.0, states), out, 1e-7)
    yield Row("That chain, an evaluation", "The same", *times)


BENCHMARKS = [twenty_links, forty_links]
