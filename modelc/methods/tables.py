"""Keep an adaptive step from passing over a whole segment of a table."""

from __future__ import annotations

from modelc.ir.builder import Builder
from modelc.ir.dynamics import TABLE_SLOPES, Crossing, group_of, varies
from modelc.ir.graph import ZERO, Node, dependents, maximum, real, select, walk
from modelc.methods.run import Run

_SHORTEST_SHARE = 1e-5  # of the run: an argument that wraps round skips segments in any step


def segments_crossed(f: Builder, run: Run) -> Node:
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
    return select(abs(run.h) > _SHORTEST_SHARE * abs(run.t_end - run.t_start), most, 0.0)
