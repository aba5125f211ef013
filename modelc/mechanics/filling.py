"""Put the formulas given in `functions` into a whole declaration, and mark what stays open."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import sympy as sp

from modelc.errors import ModelError, listing, unknown_name
from modelc.mechanics.arguments import as_expression, brief
from modelc.mechanics.open_functions import as_formula, calls, left_open, with_calls_replaced
from modelc.mechanics.options import Options
from modelc.mechanics.systems import System, with_expressions
from modelc.mechanics.trees import postorder


def in_use(system: System, options: Options, dispensable: Collection[str]) -> Options:
    """Without the inputs and functions that went with a replaced part."""
    if not {*options.inputs, *options.functions}.intersection(dispensable):
        return options
    formulas = [f.expr for f in options.functions.values() if isinstance(f, sp.Lambda)]
    used = {call.name for call in calls([*system.expressions, *options.expressions, *formulas])}
    used |= {name for name in options.inputs if name.rpartition("_d")[0] in used}  # their rates
    inputs, functions = (
        {name: value for name, value in given.items() if name in used or name not in dispensable}
        for given in (options.inputs, options.functions)
    )
    return replace(options, inputs=inputs, functions=functions)


def with_formulas(system: System, options: Options) -> tuple[System, Options]:
    """Each of the `functions` as a Lambda. A formula may call further functions."""
    formulas: dict[str, sp.Lambda] = {}
    exprs = [*system.expressions, *options.expressions] if options.functions else []
    while waiting := {
        c.name: c for c in calls(exprs) if c.name in options.functions.keys() - formulas
    }:
        formulas |= {name: as_formula(options.functions[name], c) for name, c in waiting.items()}
        exprs += [formulas[name].expr for name in waiting]
    known = [c.name for c in calls(exprs) if c.name not in system.unknowns.names]
    for name in options.functions:
        if name not in known:
            raise unknown_name("function", name, dict.fromkeys(known))
    return system, replace(options, functions=formulas)


def filled_in(system: System, options: Options) -> tuple[System, Options, list[str]]:
    """With formulas in place of their functions; and the names of those that have none."""
    time, formulas = system.unknowns.time, options.functions
    for _ in range(len(formulas) + 1):
        found = calls([*system.expressions, *options.expressions])
        new = {c.func: formulas[c.name] for c in found if c.name in formulas}
        if not new:
            break
        system, options = _with_calls(system, options, new)
    else:
        raise ModelError(
            f"The function {listing(new)} is defined in terms of itself. Write it out."
        )
    options = replace(
        options, inputs={n: e for n, e in options.inputs.items() if n not in formulas}
    )
    others = [c for c in found if len(c.args) != 1 or getattr(c.args[0], "name", "") != time.name]
    for call in others:
        if call.name in (*system.unknowns.names, *options.odes):
            raise ModelError(
                f"{brief(call)} is {call.name} at another time than {time}. That makes a delay "
                "equation, which modelc does not solve. A short delay can be modelled by a further "
                f"state that follows {call.name}, as in T*z' = {call.name} - z."
            )
        if call.name in options.inputs:
            raise ModelError(
                f"{brief(call)} is an input at another time than {time}. Give {call.name} as one "
                f"of the functions instead: functions={{{call.name}: lambda t: ...}}."
            )
    if others or None in options.inputs.values():
        _refuse_sums([*system.expressions, *options.expressions])
    if others:
        system, options = _with_calls(system, options, {c.func: left_open(c.func) for c in others})
    return system, options, list(dict.fromkeys(call.name for call in others))


def _refuse_sums(exprs: Sequence[sp.Expr]) -> None:
    for part in postorder(exprs):
        if isinstance(part, sp.Integral | sp.Sum | sp.Product):
            raise ModelError(
                f"{brief(part)} cannot be evaluated while a function is left open. Give its "
                "formula in functions now, or leave the whole open, as one function such as V(x)."
            )


def _with_calls(system: System, options: Options, new: Mapping[Any, Any]) -> tuple[System, Options]:
    def change(expr: sp.Expr) -> sp.Expr:
        return as_expression(with_calls_replaced([expr], new)[0], "A formula")

    return with_expressions(system, change), options.with_expressions(change)
