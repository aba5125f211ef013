"""What the symbolic analyses share."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import sympy as sp

from modelc.mechanics.declaration import Declaration
from modelc.mechanics.options import Options
from modelc.mechanics.systems import name_of, names_in
from modelc.runtime.model import Named
from modelc.typeset.notation import Notation
from modelc.typeset.pages import Shown


class Formulas(Named[sp.Expr]):
    """SymPy expressions by name or by coordinate, which print as equations."""

    _bodies: Sequence[str] = ()  # in one that was pickled without them

    def __init__(self, items: Mapping[Any, sp.Expr], what: str, declared: Declaration) -> None:
        super().__init__({name_of(key): value for key, value in items.items()}, what)
        self._keys, self._bodies = list(items), Notation.of(declared).bodies

    def __iter__(self) -> Iterator[Any]:
        return iter(self._keys)

    def equations(self) -> list[sp.Eq]:
        equations = [
            sp.Eq(sp.Symbol(key) if isinstance(key, str) else key, self[key], evaluate=False)
            for key in self
        ]
        return Shown(equations, Notation(bodies=self._bodies))

    def __repr__(self) -> str:
        return repr(self.equations()) if self else "none found"

    def _latex(self, _printer: Any) -> str:
        return str(sp.latex(self.equations()))

    def _repr_latex_(self) -> str | None:
        return f"$${self._latex(None)}$$" if self else None


def surviving_values(
    declared: Declaration, values: Mapping[str, Any], exprs: Sequence[sp.Expr], options: Options
) -> Options:
    """`options`, with the values of just those parameters that a derived model still holds."""
    used = names_in([*exprs, *options.expressions])
    used |= {declared.input_for(name, order)[0] for name in used for order in (1, 2)}
    kept = {name: value for name, value in values.items() if name in used}
    held = {
        name: 0 if kept[name] is None else kept[name]
        for name in kept
        if name in declared.options.inputs
    }
    return options.merged({"params": kept, "inputs": held})
