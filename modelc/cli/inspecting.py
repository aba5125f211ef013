"""The commands that print what a model is."""

from __future__ import annotations

import ast
from collections.abc import Iterable

import sympy as sp

from modelc.analysis import closed_form, conservation, equilibria, linear
from modelc.errors import ModelError, listing
from modelc.loading import shipped
from modelc.runtime.model import Model, compiled_of, shown_equations
from modelc.textbook.equations import aligned_latex, as_text

_MOST_STATES_REDUCED_IN_VIEW = 6


def list_models() -> None:
    for name, path in shipped().items():
        summary = ast.get_docstring(ast.parse(path.read_text(encoding="utf-8"))) or ""
        print(f"{name:18}{summary.splitlines()[0]}")


def show(model: Model, *, latex: bool, modes: bool, conserved: bool, solve: bool) -> None:
    def section(title: str, content: str | Iterable[sp.Eq]) -> None:
        if isinstance(content, str):
            lines = [f"{'%' if latex else ' '} {line}" for line in content.splitlines()]
        else:
            lines = (
                [aligned_latex(list(content))] if latex else [f"  {as_text(eq)}" for eq in content]
            )
        print(f"% {title}" if latex else title, *lines, "", sep="\n")

    def named(values: Iterable[tuple[str, sp.Expr]]) -> list[sp.Eq]:
        return [sp.Eq(sp.Symbol(k), v, evaluate=False) for k, v in values]

    section(f"Equations of motion of {model.name}", shown_equations(model))
    is_solved = all(eq.lhs.is_Derivative or eq.lhs.is_Symbol for eq in model.equations)
    if (
        not latex
        and is_solved
        and len(model.equations) < len(model.states) <= _MOST_STATES_REDUCED_IN_VIEW
    ):
        section("As a first-order system", model.first_order)
    if not latex:
        declared = compiled_of(model).declared
        if declared.options.inputs.keys() & declared.inputs.keys():
            section("Inputs", named(declared.inputs.items()))
        initial = {
            model.states[i]: v if isinstance(v, sp.Expr) else sp.Float(v)
            for i, v in declared.initial.items()
        }
        print("States:    ", listing(model.states, 24))
        params = (k if v is None else f"{k} = {v:.9g}" for k, v in model.params.items())
        print("Parameters:", listing(params, 24) or "none")
        start = listing(map(as_text, named(initial.items())), 24) or "all zero"
        print("Initial:   ", start, end="\n\n" if modes or conserved or solve else "\n")
    if conserved:
        section("Conserved quantities", conservation.conserved(model).equations() or "none found")
    if modes:
        section("Normal modes", repr(linear.linearize(model, equilibria.nearest_rest(model))))
    if solve:
        try:
            section("Closed form", closed_form.solve(model).equations())
        except ModelError as error:
            section("Closed form", str(error))
