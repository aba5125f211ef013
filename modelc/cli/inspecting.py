"""The commands that print what a model is."""

from __future__ import annotations

import ast
import sys
from collections.abc import Sequence

from modelc import limits
from modelc.analysis import closed_form, conservation, equilibria, linear
from modelc.errors import ModelError, listing
from modelc.loading import shipped
from modelc.mechanics.trees import printed_size
from modelc.runtime.model import Model, notation_of, shown_equations
from modelc.textbook.steps import events, initial_values, inputs
from modelc.typeset.pages import Defined, Line, aligned_latex, text_lines
from modelc.typeset.printing import UNICODE_SAMPLE, Text, Unicode

_MOST_LISTED = 24


def list_models() -> None:
    for name, path in shipped().items():
        summary = ast.get_docstring(ast.parse(path.read_text(encoding="utf-8"))) or ""
        print(f"{name:18}{summary.splitlines()[0]}")


def _printer() -> type[Text]:
    """Unicode for a terminal whose encoding has it. A pipe gets what one can type."""
    written = UNICODE_SAMPLE.encode(sys.stdout.encoding or "ascii", "ignore")
    is_able = sys.stdout.isatty() and written.decode(sys.stdout.encoding) == UNICODE_SAMPLE
    return Unicode if is_able else Text


def show(
    model: Model, *, latex: bool, steps: bool, modes: bool, conserved: bool, solve: bool
) -> None:
    declared, notation = model._declared, notation_of(model)
    printer = _printer()(notation)
    defined: Defined = {}

    def section(title: str, content: str | Sequence[Line]) -> None:
        if isinstance(content, str):
            lines = [f"{'%' if latex else ' '} {line}" for line in content.splitlines()]
        elif latex:
            lines = [aligned_latex(content, notation, defined)]
        else:
            lines = [f"  {line}" for line in text_lines(content, printer, defined)]
        if content:
            print(f"% {title}" if latex else title, *lines, "", sep="\n")

    if steps:
        for title, lines in model.derivation.sections:
            section(title, lines)
    else:
        section(f"Equations of motion of {model.name}", shown_equations(model))
        if (reduced := model._textbook.first_order) != model._textbook.equations:
            is_short = printed_size(reduced) <= limits.DISPLAY_NODES
            section("As a first-order system", reduced if is_short else "too long to print")
    section("Inputs", inputs(declared))
    section("Events", events(declared))
    if not latex:
        print("States:    ", listing(model.states, _MOST_LISTED))
        params = (k if v is None else f"{k} = {v:.9g}" for k, v in model.params.items())
        print("Parameters:", listing(params, _MOST_LISTED) or "none")
        start = text_lines([initial_values(declared, _MOST_LISTED)], printer)
        print("Initial:   ", *start, end="\n\n" if modes or conserved or solve else "\n")
    if conserved:
        section("Conserved quantities", conservation.conserved(model).equations() or "none found")
    if modes:
        section("Normal modes", repr(linear.linearize(model, equilibria.nearest_rest(model))))
    if solve:
        try:
            section("Closed form", closed_form.solve(model).equations())
        except ModelError as error:
            section("Closed form", str(error))
