"""The equations M·a = f as numbers: the mass matrix, and the forces that give an acceleration."""

from __future__ import annotations

from collections.abc import Iterator

from modelc.ir.differentiate import along
from modelc.ir.dynamics import TIME, Dynamics, rate, state
from modelc.ir.graph import ONE, Node, operation_count, real
from modelc.ir.program import Function
from modelc.motion.binding import Formula
from modelc.motion.flow import Flow


def mass_matrix(flow: Flow) -> Function:
    """(t, y, p, matrix), row-major. A tree is multiplied by each unit vector in a loop."""
    dynamics, f = flow.as_declared, Formula(flow, "compute_mass_matrix", "", modeless=True)
    n = len(dynamics.solved)
    matrix = f.output("matrix", n * n)
    if dynamics.tree is not None:
        unit = f.symbols["rate"] = f.scratch("unit", n)
        for j in f.range(n, name="j"):
            for i in f.range(n):
                f.set(unit[i], real(i.eq(j)))
            f.assign(
                [matrix[j * n + i] for i in range(n)], dynamics.mass_times([*map(rate, range(n))])
            )
        return f.finish()
    if len(dynamics.mass) < n * n:
        f.clear(matrix)
    if pairs := dynamics.pairs:
        for body in f.range(pairs.count, name="body"):
            f.update(
                {
                    matrix[(body * pairs.dimensions + k) * (n + 1)]: f.p[body]
                    for k in range(pairs.dimensions)
                }
            )
    f.update({matrix[i * n + j]: entry for (i, j), entry in sorted(dynamics.mass.items())})
    return f.finish()


def inverse_dynamics(flow: Flow, rhs: Function) -> Function:
    """(t, y, p, accelerations, forces). A tree's M is not formed, so the work is linear."""
    dynamics, f = flow.as_declared, Formula(flow, "compute_inverse_dynamics", "", modeless=True)
    n = len(dynamics.solved)
    wanted = f.symbols["rate"] = f.input("accelerations", n)
    forces = f.output("forces", n)
    if pairs := dynamics.pairs:
        f.call(rhs, f.t, f.y, f.p, dydt := f.scratch("dydt", flow.n))
        for body in f.range(pairs.count, name="body"):
            places = [body * pairs.dimensions + k for k in range(pairs.dimensions)]
            f.update({forces[i]: f.p[body] * (wanted[i] - dydt[n + i]) for i in places})
    else:
        f.assign(forces, min(_residuals(dynamics), key=operation_count))
    return f.finish()


def _residuals(dynamics: Dynamics) -> Iterator[list[Node]]:
    """M·a - f; and for a Lagrangian p' - ∂L/∂q - Q, which takes a and the rest in one sweep."""
    wanted = [rate(k) for k in range(len(dynamics.solved))]
    yield [a - b for a, b in zip(dynamics.mass_times(wanted), dynamics.force, strict=True)]
    if dynamics.canonical:
        momenta, pulls = dynamics.canonical()
        rates = {**dynamics.rates, **dict(zip(dynamics.solved, wanted, strict=True))}
        changes = along(momenta, {TIME: ONE} | {state(i): x for i, x in rates.items()})
        yield [a - b for a, b in zip(changes, pulls, strict=True)]
