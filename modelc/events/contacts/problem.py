"""Which rows are loaded, and with what multipliers: one complementarity problem.

It is the same for impulses, where the rows' `rates` are velocities, and for forces, where they are
accelerations. Of each unknown and the quantity beside it, at least one is zero:

    gap      the force N                the rate
    slip     the friction F₊, F₋        ± the rate + s
             the speed s of sliding     μN - F₊ - F₋
    switch   the share θ                the rate towards its own side + s
             the speed s away from it   1 - θ

That is Anitescu and Potra's form (1997). Its matrix is copositive, so Lemke's method finds a
solution if there is one. Only sliding friction, which tilts the normal force, can spoil that.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

from modelc.events import tolerances as tol
from modelc.ir.builder import Builder
from modelc.ir.graph import Node, Operand, apply, constant, integer, maximum, minimum, real, select
from modelc.ir.matrices.complementarity import Problem, lemke
from modelc.ir.program import Array, Bundle, Function, table
from modelc.motion.contacts.rows import ContactRows, Linearised, each
from modelc.motion.run import Run
from modelc.threads import cached_property

_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2  # its multiples never repeat, so that no two pivots tie


@dataclass(frozen=True)
class Loads(Bundle):
    """For each row. The first three pose the problem, and the others answer it."""

    included: Array
    rates: Array  # with every multiplier at zero
    sizes: Array  # that their rounding goes by
    multipliers: Array
    results: Array  # the rates with those
    is_loaded: Array
    turns: Array  # 1 for a switch that takes its other side altogether


class ContactProblem:
    def __init__(self, rows: ContactRows) -> None:
        self._rows, m = rows, rows.count
        self.sizes = Loads.sized(**dict.fromkeys(Loads.__dataclass_fields__, m))
        # After one unknown for each row come the speeds, and then each slip's F₋.
        self._speeds, self._negatives = m - rows.first_slip, 2 * m - 2 * rows.first_slip
        limited, slips = range(rows.first_slip, m), range(rows.first_slip, rows.first_switch)
        self._size = m + len(limited) + len(slips)
        self._row_of = table("unknown_rows", [*range(m), *limited, *slips])
        self._sign_of = table("unknown_signs", [*[1] * m, *[0] * len(limited), *[-1] * len(slips)])

    def _speed(self, k: Node) -> Node:
        return k + self._speeds

    def _negative(self, k: Node) -> Node:
        return k + self._negatives

    def _multiplier_size(self, matrix: Array, sizes: Array, k: Node) -> Node:
        own = abs(matrix[k * self._rows.count + k])
        size = select(own > 0, sizes[k] / own, 0.0)
        return select(k >= self._rows.first_switch, minimum(size, 1.0), size)

    @cached_property
    def _spread(self) -> Function:
        f, m = (
            Builder("spread_sizes", "A row is as large as what others can add to it."),
            self._rows.count,
        )
        included, matrix, sizes = (
            f.input("included", m),
            f.input("matrix", m * m),
            f.output("sizes", m),
        )
        if (count := self._rows.first_switch) > 1:
            f.comment("Rounding in the positions couples even contacts that are at right angles.")
            roots = f.scratch("roots", count)
            for k in f.range(count, name="k"):
                f.set(roots[k], abs(matrix[k * m + k]) ** 0.5)
            shared = f.largest(
                "shared",
                count,
                lambda k: select((included[k] > 0) & (roots[k] > 0), sizes[k] / roots[k], 0.0),
            )
            f.fill(sizes, lambda k: maximum(sizes[k], shared * roots[k] / tol.SIZE_SLACK), count)
        has_grown, passes = f.variable("has_grown", True), f.variable("passes", 0)
        with f.repeat_while(has_grown & (passes < m - 1)):
            f.update({has_grown: False, passes: passes + 1})
            for k in each(f, included):
                force = f.let("force", self._multiplier_size(matrix, sizes, k))
                for i in each(f, included, "i"):
                    with f.when(
                        (reach := abs(matrix[i * m + k]) * force) > tol.SIZE_SLACK * sizes[i]
                    ):
                        f.update({sizes[i]: reach, has_grown: True})
        return f.finish()

    def spread(self, f: Builder, at: Linearised, included: Array, sizes: Array) -> None:
        if self._rows.count > 1:
            f.call(self._spread, included, at.matrix, sizes)

    def pose_forces(self, f: Builder, run: Run, at: Linearised, loads: Loads) -> None:
        """Fill in the rates and their sizes, at the level of accelerations."""
        rows, m = self._rows, self._rows.count
        for k in each(f, loads.included):
            f.set(loads.rates[k], at.offsets[k] + rows.times_gradient(f, at, k, at.free_rates))
            size = rows.size_along_gradient(f, at, k, at.free_rates)
            f.set(loads.sizes[k], size + abs(at.offsets[k]))
        for k in f.range(m, start=rows.first_switch, name="k"):
            # A switch's rate counts towards its own side, as the run proceeds.
            sign = f.let("sign", run.direction * run.modes.sliding_side[k - rows.first_switch])
            f.set(loads.rates[k], sign * loads.rates[k])
            f.set(loads.sizes[k], loads.sizes[k] + abs(at.matrix[k * m + k]))
            for j in f.range(m, name="j"):
                f.set(at.matrix[k * m + j], sign * at.matrix[k * m + j])
        self.spread(f, at, loads.included, loads.sizes)

    def solve(self, f: Builder, at: Linearised, loads: Loads, tolerance: Operand) -> Node:
        """Whether there is a solution, to that share of the sizes."""
        if self._rows.count == 1:
            return self._solve_one_row(f, at.matrix[0], loads)
        frictions = [array for array in (at.kinetic, at.static) if array.size]
        return f.result_of("is_solved", self._solve, tolerance, at.matrix, *frictions, *loads)

    def _solve_one_row(self, f: Builder, slope: Node, loads: Loads) -> Node:
        """The path has one pivot, or for a switch that changes sides two."""
        rate, most = loads.rates[0], 1.0 if self._rows.first_switch == 0 else math.inf
        wanted = select(slope > 0, -rate / slope, math.inf)
        wanted = f.let("wanted", select((loads.included[0] > 0) & (rate < 0), wanted, 0.0))
        is_bounded = wanted >= most
        f.set(loads.multipliers[0], select(is_bounded, real(most < math.inf), wanted))
        f.set(loads.results[0], rate + slope * loads.multipliers[0])
        f.set(loads.is_loaded[0], real((wanted > 0) & ~is_bounded))
        f.set(loads.turns[0], real(is_bounded))
        return f.let("is_solved", ~is_bounded | constant(most < math.inf))

    def is_still(self, loads: Loads, k: Node, factor: Operand = 1.0) -> Node:
        """Whether a row's rate is negligible after a solve, even if divided by a factor."""
        share = 0.5 * factor * self._rows.epsilon**tol.RELEASE_EXPONENT
        return abs(loads.results[k]) <= share * loads.sizes[k]

    @cached_property
    def _solve(self) -> Function:
        rows, m, slips = self._rows, self._rows.count, len(self._rows.frictions)
        f = Builder("solve_contacts", "The multipliers with which every row keeps its law.")
        tolerance, matrix = f.scalar("tolerance"), f.input("matrix", m * m)
        kinetic, static = (
            f.input(name, slips) if slips else Array(name, 0) for name in ("kinetic", "static")
        )
        loads, problem = self.sizes.remade(f.output), Problem.of_size(self._size).remade(f.scratch)
        friction = f.scratch("friction", slips)
        f.copy(friction, static)
        is_solved, again, rays = (
            f.variable("is_solved", False),
            f.variable("again", True),
            f.variable("rays", 0),
        )
        with f.repeat_while(again):
            self._pose(f, matrix, friction, loads, problem, rays)
            f.set(
                is_solved,
                f.result_of("has_ended", lemke(self._size, rows.epsilon), tolerance, *problem),
            )
            self._read(f, matrix, loads, problem)
            f.comment("A path that ends on a ray may have missed a solution that another meets.")
            f.update(
                {again: ~is_solved & (rays < tol.MOST_RAYS), rays: rays + select(is_solved, 0, 1)}
            )
            f.comment("What slides even under static friction has only the kinetic one.")
            for s, k, _ in rows.slips(f):
                breaks_away = is_solved & (loads.included[k] > 0) & ~self.is_still(loads, k)
                is_last_hope = ~is_solved & (rays > tol.MOST_RAYS)
                with f.when((friction[s] > kinetic[s]) & (breaks_away | is_last_hope)):
                    f.update({friction[s]: kinetic[s], again: True})
        for k in each(f, loads.included):
            for other in each(f, loads.included, "other"):
                share = abs(matrix[k * m + other] * loads.multipliers[other])
                f.set(loads.sizes[k], maximum(loads.sizes[k], share))
        return f.finish(is_solved)

    def _pose(
        self, f: Builder, matrix: Array, friction: Array, loads: Loads, problem: Problem, rays: Node
    ) -> None:
        """An unknown's sign is that with which it adds to its multiplier, or 0 for a speed."""
        rows, size, a = self._rows, self._size, problem.tableau
        f.clear(problem.posed)
        for u in f.range(size, name="u"):
            k, sign, first = f.let("k", integer(self._row_of[u])), self._sign_of[u], u * (size + 2)
            with f.when(loads.included[k] > 0):
                for v in f.range(size, name="v"):
                    other, its = f.let("other", integer(self._row_of[v])), self._sign_of[v]
                    entry = sign * its * matrix[k * rows.count + other]
                    f.set(a[first + v], entry + select(other.eq(k), abs(sign) - abs(its), 0.0))
                is_switch = k >= rows.first_switch
                spare = select(is_switch, 0.0, self._multiplier_size(matrix, loads.sizes, k))
                # Uneven, and more so after each ray, so that the next path is another.
                phase = apply("mod", _GOLDEN_RATIO * real((u + 1) * (rays + 1)), 1.0)
                uneven = (1 + phase) * (1 + real(rays)) ** (3 * phase)
                cover = uneven * select(sign.eq(0), spare, loads.sizes[k])
                q = select(sign.eq(0), real(is_switch), sign * loads.rates[k])
                f.update({a[first + size]: cover, a[first + size + 1]: q, problem.posed[u]: 1.0})
        for s, row, gap in rows.slips(f):
            f.set(a[self._speed(row) * (size + 2) + gap], friction[s])

    def _read(self, f: Builder, matrix: Array, loads: Loads, problem: Problem) -> None:
        rows, z, basic, m = self._rows, problem.z, problem.is_basic, self._rows.count
        f.copy(loads.multipliers, z)
        f.copy(loads.is_loaded, basic)
        f.clear(loads.turns)
        for _, k, _ in rows.slips(f):
            up, down, slides = basic[k], basic[self._negative(k)], basic[self._speed(k)]
            f.set(loads.multipliers[k], z[k] - z[self._negative(k)])
            f.set(loads.is_loaded[k], real(up + down > slides))
        for k in f.range(m, start=rows.first_switch, name="k"):
            slides = basic[self._speed(k)]
            f.update({loads.is_loaded[k]: real(basic[k] > slides), loads.turns[k]: slides})
        f.copy(loads.results, loads.rates)
        for k in each(f, loads.included):
            for i in f.range(m):
                f.set(loads.results[i], loads.results[i] + matrix[i * m + k] * loads.multipliers[k])
