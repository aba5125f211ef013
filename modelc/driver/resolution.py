"""Keep an adaptive step from passing over what none of its samples would see."""

from __future__ import annotations

from modelc.ir.builder import Builder
from modelc.ir.graph import ZERO, Node, select
from modelc.motion.binding import Formula
from modelc.motion.run import Run

_MOST_SEGMENTS = 1.5  # of a table that a step may move on by: one, and not two
_MOST_CLOSING = 0.25  # of a pair's distance, if its force can be of short range
# Of the run. A wrapping argument, or bodies that pass through each other, defeat any step.
_SHORTEST_SHARE = 1e-5


def coarseness(f: Builder, run: Run) -> Node:
    """The step's length over the longest that is safe, or ZERO if the model sets none."""
    ratio = _segments_crossed(f, run) / _MOST_SEGMENTS
    if run.flow.surfaces.may_act_locally:
        ratio += run.flow.motion.closing_share(f, run.y, run.y_new) / _MOST_CLOSING
    return select(abs(run.h) > _SHORTEST_SHARE * run.span, ratio, 0.0)


def _segments_crossed(f: Builder, run: Run) -> Node:
    segments = run.flow.surfaces.segments
    if not segments:
        return ZERO
    formula = Formula(run.flow, "segments", "The present segment of each table.")
    formula.assign(formula.output("out", len(segments)), segments)
    function = formula.finish()
    before, after = f.scratch("before", len(segments)), f.scratch("after", len(segments))
    f.call(function, run.t, run.y, *run.context, before)
    f.call(function, run.t_new, run.y_new, *run.context, after)
    return f.largest("crossed", len(segments), lambda i: abs(after[i] - before[i]))
