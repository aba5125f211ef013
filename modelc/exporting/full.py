"""The program and the description of a full export, whatever file they go into."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from modelc.driver.entry_points import EntryPoints
from modelc.driver.programs import export_program
from modelc.ir.program import Function
from modelc.motion.binding import Target
from modelc.motion.status import EXPORTED_MEANINGS, EXPORTED_NAMES, Status
from modelc.runtime.model import Model, compiled_of, notation_of, short_equations
from modelc.targets.description import Description
from modelc.targets.languages import Language
from modelc.textbook.steps import inputs
from modelc.typeset.pages import text_lines
from modelc.typeset.printing import Text

_LONGEST_EQUATIONS_IN_HEADER = 1_500  # characters


def full_files(
    model: Model,
    language: Language,
    stem: str,
    method: str,
    dtype: str,
    more: Sequence[str],
    *,
    is_for_page: bool = False,
) -> Sequence[str]:
    """`more` names the entry points that not every export has."""
    compiled, (epsilon, tiny) = compiled_of(model), language.dtypes[dtype]
    target = Target(is_export=True, epsilon=epsilon, tiny=tiny)
    entries = partial(_entries, model, more)
    program = export_program(compiled.dynamics, compiled.methods.named(method), target, entries)
    return language.write(program, description(model, stem, method, dtype, is_for_page))


def _entries(model: Model, more: Sequence[str], points: EntryPoints) -> dict[str, Function]:
    lowering, given = compiled_of(model).lowering, compiled_of(model).declared.initial
    entries = {
        "rhs": points.rhs,
        "step": points.step,
        "declared_state": points.declared_state(
            lowering.initial_numbers, lowering.initial_formulas
        ),
        "complete_state": points.complete_state(i not in given for i in range(len(model.states))),
        "outputs": points.values("outputs", lambda _: list(lowering.dynamics.outputs.values())),
    }
    if axes := [axis for point in lowering.points.values() for axis in point]:
        entries["points"] = points.values("points", lambda _: axes)
    if "pose" in more:
        entries["pose"] = points.values("pose", lambda _: lowering.drawing.graphs)
    return entries | {name: getattr(points, name) for name in more if name != "pose"}


def description(
    model: Model, stem: str, method: str, dtype: str, is_for_page: bool = False
) -> Description:
    compiled = compiled_of(model)
    chosen, shown = compiled.methods.named(method), short_equations(model)
    equations = text_lines(
        [*shown, *inputs(compiled.declared)] if shown else [], Text(notation_of(model))
    )
    meanings = dict(EXPORTED_MEANINGS)
    meanings[Status.SINGULAR] += ", or the constraints cannot be met" * bool(compiled.dynamics.rows)
    if compiled.dynamics.surfaces.ticks:
        meanings[Status.BAD_ARGUMENT] += ", and so must a period be"
    if compiled.dynamics.contacts:
        meanings[Status.BAD_ARGUMENT] += "; no restitution or friction may be negative"
        meanings[Status.UNSOLVED_CONTACTS] += ", or a run cannot go back over them"
    if is_for_page:  # whose reader sets no times
        needs = ["a period must be positive"] * bool(compiled.dynamics.surfaces.ticks)
        needs += ["no restitution or friction may be negative"] * bool(compiled.dynamics.contacts)
        meanings[Status.BAD_ARGUMENT] = ", and ".join(needs) or meanings[Status.BAD_ARGUMENT]
    return Description(
        name=model.name,
        stem=stem,
        equations=equations if sum(map(len, equations)) <= _LONGEST_EQUATIONS_IN_HEADER else [],
        states=model.states,
        accelerations=len(compiled.dynamics.solved),
        params=compiled.lowering.defaults,
        outputs=list(compiled.dynamics.outputs),
        points={name: len(point) for name, point in compiled.lowering.points.items()},
        events=[event.name for event in compiled.dynamics.events],
        cuts_steps=compiled.dynamics.cuts_steps,
        statuses={int(status): EXPORTED_NAMES.get(status, status.name) for status in Status},
        meanings={int(status): meaning for status, meaning in meanings.items()},
        method=f"{method} ({chosen.title})",
        is_adaptive=chosen.adaptive,
        single_precision=dtype == "float32",
        is_for_page=is_for_page,
    )
