"""Keep an adaptive step from passing over what none of its samples would see."""

from __future__ import annotations

from modelc.ir.builder import Builder
from modelc.ir.dynamics import TABLE_SLOPES, Crossing, Pairs, group_of, varies
from modelc.ir.graph import ZERO, Node, dependents, maximum, real, select, sqrt, total, walk
from modelc.ir.ops import FADING, JUMPING
from modelc.motion.run import Run

# Of the run. A wrapping argument, or bodies that pass through each other, defeat any step.
_SHORTEST_SHARE = 1e-5


def coarseness(f: Builder, run: Run) -> Node:
    """The step's length over the longest that is safe, or ZERO if the model sets none."""
    ratios = [_segments_crossed(f, run) / 1.5]
    if pairs := run.system.dynamics.pairs:
        ratios.append(4 * _closing_share(f, run, pairs))
    if all(ratio is ZERO for ratio in ratios):
        return ZERO
    is_long = abs(run.h) > _SHORTEST_SHARE * abs(run.t_end - run.t_start)
    return select(is_long, total(ratios), 0.0)


def _segments_crossed(f: Builder, run: Run) -> Node:
    """The most that the step crosses in any table of the state, or in any of an event."""
    system = run.system
    roots = [] if system.dynamics.pairs else system.dynamics.roots
    guards = [event.guard for event in system.dynamics.events if isinstance(event, Crossing)]
    moving = dependents(roots, lambda n: group_of(n) == "state") | dependents(guards, varies)
    loads = [node for node in walk([*roots, *guards]) if node.op == "load" and node in moving]
    segments = [real(node.args[0]) for node in loads if node.value.name == TABLE_SLOPES]
    if not segments:
        return ZERO
    g, t, y = system.begin("segments", "The present segment of each table.")
    g.assign(g.output("out", len(segments)), segments)
    function = system.bind(g.finish(), t, y)
    before, after = f.scratch("before", len(segments)), f.scratch("after", len(segments))
    f.call(function, run.t, run.y, *run.context, before)
    f.call(function, run.t_new, run.y_new, *run.context, after)
    most = f.variable("crossed", 0.0)
    for i in f.range(len(segments)):
        f.set(most, maximum(most, abs(after[i] - before[i])))
    return most


def _closing_share(f: Builder, run: Run, pairs: Pairs) -> Node:
    """The most that a pair moves, over its distance, if the potential can be of short range."""
    ranged = dependents([pairs.potential], lambda node: group_of(node) == "pair")
    if not any(node.op in (*FADING, *JUMPING, "max", "min", "load") for node in ranged):
        return ZERO
    most, d = f.variable("closing", 0.0), pairs.dimensions
    for i in f.range(pairs.count):
        for j in f.range(i, name="j"):
            old, new = ([y[i * d + k] - y[j * d + k] for k in range(d)] for y in (run.y, run.y_new))
            moved = total((b - a) ** 2 for a, b in zip(old, new, strict=True))
            share = f.let("share", moved / total(a**2 for a in old))
            f.set(most, select(share > most, share, most))
    return sqrt(most)
