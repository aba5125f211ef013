"""Keep an adaptive step from passing over what none of its samples would see."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain

from modelc.ir.builder import Builder
from modelc.ir.dynamics import TIME, rate, state
from modelc.ir.enclosure import CHECKPOINT, Enclosed, Enclosure, at_checkpoint
from modelc.ir.graph import FALSE, TRUE, Node, Operand, any_of, clamp, maximum, real, substitute
from modelc.ir.program import Array, Function
from modelc.methods.scheme import AdaptiveScheme
from modelc.motion.balances import Ledger, balances, of_tangents
from modelc.motion.binding import Formula
from modelc.motion.fields import Field
from modelc.motion.pairs import PairMotion
from modelc.motion.run import Run

# No step resolves a point where a formula breaks down but the motion does not, as sin(x)/x has
# one. So doubt lapses in a step shorter than this power of epsilon, as a share of the run so far,
# or than so many roundings of the time.
_LAPSE_EXPONENT, _LAPSE_ROUNDINGS = 0.75, 16

AtTimes = Callable[[Sequence[Node]], list[list[Node]]]  # graphs at the ends and the checkpoint


class Lookout:
    """A step is doubtful if a force may stray, between its ends, by enough to matter."""

    def __init__(self, run: Run, scheme: AdaptiveScheme) -> None:
        self._run, self._scheme, flow = run, scheme, run.flow
        self._pairs = flow.motion if isinstance(flow.motion, PairMotion) else None
        self._balances = [] if self._pairs else balances(flow.motion.dynamics)
        self._balances += of_tangents(self._balances, flow.directions, len(flow.dynamics.states))
        roots = self._pairs.accelerations if self._pairs else Ledger(self._balances).roots
        # What is held still shows no sign of a force, until that pulls it free.
        may_be_held = bool(flow.surfaces.sliding or flow.surfaces.contacts)
        enclose = partial(Enclosure, epsilon=run.epsilon, sines_matter=may_be_held)
        self._enclosure, fields = enclose(roots), self._pairs.fields if self._pairs else []
        self._fields = [(field, enclose(field.accelerations)) for field in fields]
        everything = [self._enclosure, *(enclosure for _, enclosure in self._fields)]
        self.is_needed = any(enclosure.doubted for enclosure in everything)
        self.holds_a_jump = any(enclosure.holds_a_jump for enclosure in everything)

    def is_doubtful(self, f: Builder, is_accurate: Node) -> Node:
        """Of the step just attempted, if its error estimate has passed it."""
        if not self.is_needed:
            return FALSE
        run, doubtful = self._run, f.variable("doubtful", False)
        elapsed = abs(run.t - run.t_start) + run.epsilon * run.span
        rounding = _LAPSE_ROUNDINGS * run.clock_rounding(run.t)
        shortest = maximum(run.epsilon**_LAPSE_EXPONENT * elapsed, rounding)
        with f.when(is_accurate & (abs(run.h) > shortest)):
            slope, slope_new = self._scheme.slopes_at_ends(f)
            if self._pairs:
                looks = [self._look_at_pairs(self._pairs)] if self._enclosure.doubted else []
                looks += [self._look_at_field(*own) for own in self._fields if own[1].doubted]
                arrays = [run.y, *run.context, slope, slope_new]
                doubts = [f.result_of("in_doubt", look, run.now, *arrays) for look in looks]
                f.set(doubtful, any_of(doubts))
            else:
                self._look_at_balances(f, slope, slope_new, doubtful)
        return doubtful

    def _allowed(self, i: Node) -> Node:
        """The error that a state's rate may have throughout the step."""
        return self._scheme.tolerance.scale(i, self._run.y_new) / abs(self._run.h)

    def _look_at_balances(self, f: Builder, slope: Array, slope_new: Array, found: Node) -> None:
        run, enclosure, between = self._run, self._enclosure, f.scratch("between", slope.size)
        f.fill(
            between, lambda i: at_checkpoint(run.h, run.y[i], slope[i], run.y_new[i], slope_new[i])
        )
        ends = [(run.t, run.y, slope), (run.t_new, run.y_new, slope_new)]

        def read_at(
            name: str,
            nodes: Sequence[Node],
            instants: Sequence[tuple[Node, Array, Array]],
            hot: bool = False,
        ) -> list[Array]:
            read = Formula(run.flow, f"read_{name}", "What bounds on a step need of one instant.")
            read.symbols["rate"] = read.input("dydt", run.flow.n)
            read.assign(read.output("out", len(nodes)), nodes)
            function, outs = read.finish(), [f.scratch(name, len(nodes)) for _ in instants]
            for (time, y, dydt), out in zip(instants, outs, strict=True):
                f.call(function, run.clock(time), y, *run.context, dydt, out, hot=hot)
            return outs

        middle = run.t + CHECKPOINT * run.h, between, slope
        probes = read_at("operands", enclosure.probes, [*ends, middle], hot=True)
        with f.when(enclosure.is_coarse(run.h, *map(list, probes))):
            ledger = Ledger([b for b in self._balances if b.residual in enclosure.doubted])
            inputs, bound = enclosure.bounding("bound_forces", ledger.roots)
            out, room = Enclosed.scratch(f, len(ledger.roots)), f.scratch("room", ledger.count)
            f.call(bound, run.h, *read_at("inputs", inputs, ends), *out)
            f.clear(room)
            for w, balance, i in ledger.weights(f):
                weight = maximum(-out.low[w], out.high[w])
                f.set(room[balance], room[balance] + weight * self._allowed(i))
            for k in f.range(ledger.count, name="k"):
                f.set(found, found | (out.doubt[k] > room[k]))

    def _look_at_pairs(self, motion: PairMotion) -> Function:
        run, enclosure, d, count = self._run, self._enclosure, motion.dimensions, motion.bodies
        f = Formula(run.flow, "look_at_pairs", "Whether any pair's force is in doubt.")
        slope, h = f.input("slope", run.flow.n), f.let("h", run.h)
        sources = f.y, slope, run.y_new, f.input("slope_new", run.flow.n)
        times = self._times(f, h)
        # One array an axis, so that the first loop over the pairs reads consecutive elements.
        axes = [f.scratch("axis", count) for _ in range((len(sources) + 1) * d)]
        for i in f.range(count):
            given = [[a[i * d + k] for k in range(d)] for a in sources]
            given.append([at_checkpoint(h, *ends) for ends in zip(*given, strict=True)])
            f.assign([a[i] for a in axes], chain.from_iterable(given))

        def of_pair(i: Node, j: Node) -> AtTimes:
            apart = [f.let("apart", axis[j] - axis[i]) for axis in axes]
            ends = list(
                zip(times, (apart[: 2 * d], apart[2 * d : 4 * d], apart[4 * d :]), strict=True)
            )
            return lambda nodes: [
                substitute(motion.for_pair(nodes, (f.p[i], f.p[j]), end), {TIME: time})
                for time, end in ends
            ]

        bounding = enclosure.bounding("bound_pair", motion.accelerations)
        found = f.variable("found", False)
        skips = motion.skips_massless(f.target)
        follows_massless = f.variable("follows_massless", False)
        for i in f.range(count):
            coarse = f.variable("coarse", 0.0)
            # The bodies after it, and any without mass before it, which have had no turn.
            spans: list[tuple[Operand, Operand, Node]] = [
                (i + 1, count, f.p[i].ne(0) if skips else TRUE)
            ]
            spans += [(0, i, f.p[i].ne(0) & follows_massless)] * skips
            for start, stop, is_needed in spans:
                with f.when(is_needed):
                    for j in f.range(stop, start=start, name="j", parallel=True):
                        probes = of_pair(i, j)(enclosure.probes)
                        f.set(coarse, coarse + real(enclosure.is_coarse(h, *probes)))
            f.set(follows_massless, follows_massless | f.p[i].eq(0) if skips else False)
            with f.when((coarse > 0) & ~found):
                for j in motion.partners(f, i):
                    own = of_pair(i, j), motion.velocities_of(i, j)
                    self._look_closely(f, enclosure, bounding, h, *own, found)
        return f.finish(found)

    def _times(self, f: Builder, h: Node) -> list[Node]:
        """The start, the end and the checkpoint of the step."""
        run, window = self._run, self._run.flow.modes.window
        later = map(run.clock, (run.t_new, run.t + CHECKPOINT * h))
        return [TIME, *(f.let("later", clamp(t, *window) if window.size else t) for t in later)]

    def _look_closely(
        self,
        f: Builder,
        enclosure: Enclosure,
        bounding: tuple[Sequence[Node], Function],
        h: Node,
        at_times: AtTimes,
        velocities: Sequence[Node],
        found: Node,
    ) -> None:
        """Note whether some accelerations, which change these states, are in doubt."""
        inputs, bound = bounding
        with f.when(enclosure.is_coarse(h, *at_times(enclosure.probes))):
            ends = [f.scratch(name, len(inputs)) for name in ("start", "end")]
            for end, values in zip(ends, at_times(inputs), strict=False):
                f.assign(end, values)
            f.call(bound, h, *ends, *(out := Enclosed.scratch(f, len(velocities))))
            doubts = zip(out.doubt, velocities, strict=True)
            f.set(found, found | any_of(u > self._allowed(k) for u, k in doubts))

    def _look_at_field(self, field: Field, enclosure: Enclosure) -> Function:
        run = self._run
        f = Formula(run.flow, "look_at_field", "Whether any body's added acceleration is in doubt.")
        slope, slope_new = (f.input(name, run.flow.n) for name in ("slope", "slope_new"))
        h, found = f.let("h", run.h), f.variable("found", False)
        times, bounding = self._times(f, h), enclosure.bounding("bound_field", field.accelerations)
        for states in field.each_body(f):
            instants: list[dict[Node, Node]] = [{TIME: time} for time in times]
            for k, i in enumerate(states):
                ends = f.y[i], slope[i], run.y_new[i], slope_new[i]
                values = (ends[:2], ends[2:], (at_checkpoint(h, *ends), slope[i]))
                for instant, (value, change) in zip(instants, values, strict=True):
                    instant |= {state(k): value, rate(k): change}
            at_times = partial(_at_each, instants)
            self._look_closely(
                f, enclosure, bounding, h, at_times, states[len(states) // 2 :], found
            )
        return f.finish(found)


def _at_each(instants: Sequence[Mapping[Node, Node]], nodes: Sequence[Node]) -> list[list[Node]]:
    return [substitute(nodes, instant) for instant in instants]
