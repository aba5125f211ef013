"""The Model that users hold."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Mapping
from typing import Any, Generic, TypeVar

import sympy as sp
from sympy.core.function import AppliedUndef

from modelc import limits
from modelc.errors import ModelError, listing, unknown_name
from modelc.mechanics.declaration import Declaration, Symbols
from modelc.mechanics.systems import name_of, names_in
from modelc.mechanics.trees import brief, printed_size, refusing_too_deep
from modelc.native.kernel import Floats
from modelc.native.pipeline import Compiled
from modelc.runtime.values import Start
from modelc.textbook.equations import Textbook, aligned_latex, as_text
from modelc.threads import cached_property

T = TypeVar("T")

_LARGEST_IN_REPR = 1_500  # parts of the declared expressions
_MOST_BODIES_IN_REPR = 3


class Named(Mapping[Any, T], Generic[T]):
    """A read-only mapping whose keys are names, and which takes SymPy objects for them too."""

    def __init__(self, items: Mapping[Any, T], what: str = "name") -> None:
        self._items: dict[Any, T] = dict(items)
        self._what = what

    def __getitem__(self, key: object) -> T:
        name = name_of(key) if isinstance(key, sp.Symbol | AppliedUndef | sp.Derivative) else key
        if name not in self._items:
            raise unknown_name(self._what, name, self._items)
        return self._items[name]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return repr(self._items)


class Model:
    """A declared model: immutable, picklable, and the first argument of everything else.

    Its symbolic forms are computed when first asked for, in the user's own symbols.
    """

    _declared: Declaration
    _compiled: Compiled

    def __init__(self, declaration: Declaration) -> None:
        self.__dict__.update(_declared=declaration, _compiled=Compiled(declaration))

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(
            f"A Model cannot be changed. Use model.replace({name}=...) for a changed copy."
        )

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self._declared,)

    @refusing_too_deep()
    def replace(self, **common: Any) -> Model:
        """A copy with these options changed. Mappings merge with the present ones."""
        system, old = self._declared.system, self._declared.options
        new = old.merged(common)
        # A parameter that only the replaced parts held goes with them.
        if gone := names_in(old.expressions) - names_in(new.expressions):
            gone -= names_in(system.expressions)
        params = {k: v for k, v in new.params.items() if k not in gone}
        return Model(Declaration(system, dataclasses.replace(new, params=params)))

    @property
    def name(self) -> str:
        """The name given in the declaration."""
        return self._declared.options.name

    @property
    def duration(self) -> float | None:
        """The command line's default end time."""
        return self._declared.options.duration

    @property
    def coordinates(self) -> tuple[sp.Expr, ...]:
        """The coordinates, as declared."""
        return tuple(map(self._declared.state_symbol, range(self._declared.coordinate_count)))

    @property
    def states(self) -> tuple[str, ...]:
        """The states' names, in the order of every array's last axis."""
        return self._declared.states

    @property
    def params(self) -> Mapping[Any, float | None]:
        """Each parameter's default value, or None."""
        return Named(self._declared.params, "parameter")

    @property
    def symbols(self) -> Mapping[str, sp.Expr]:
        """The SymPy object of each state and parameter."""
        return Symbols(self._declared)

    @property
    def y0(self) -> Floats:
        """The initial state, with any values that the constraints decide solved for."""
        return Start(self._compiled, None, None, needs_all=False).single()[1]

    @cached_property
    def _textbook(self) -> Textbook:
        return Textbook(self._declared, tidied=True, implied=self._compiled.lowering.implied)

    @property
    @refusing_too_deep()
    def equations(self) -> list[sp.Eq]:
        """The equations of motion: solved for the accelerations, or else the rows of M q'' = f."""
        return list(self._textbook.equations)

    @property
    @refusing_too_deep()
    def mass_matrix(self) -> sp.ImmutableMatrix:
        """M in M q'' = f."""
        return sp.ImmutableMatrix(self._textbook.mass)

    @property
    @refusing_too_deep()
    def forcing(self) -> sp.ImmutableMatrix:
        """f in M q'' = f, without the forces of constraints."""
        return sp.ImmutableMatrix(self._textbook.force)

    @property
    @refusing_too_deep()
    def first_order(self) -> list[sp.Eq]:
        """The reduced system, one equation for each state."""
        return list(self._textbook.first_order)

    @property
    @refusing_too_deep()
    def energy(self) -> sp.Expr | None:
        """The energy, if the declaration defines one."""
        return self._textbook.energy

    def __repr__(self) -> str:
        params = listing(
            name if v is None else f"{name} = {v:g}" for name, v in self._declared.params.items()
        )
        lines = [f"Model {self.name}", *(f"  {as_text(eq)}" for eq in short_equations(self))]
        lines += [f"  {name} = {as_text(expr)}" for name, expr in _short_inputs(self).items()]
        return "\n".join(
            [*lines, f"  states: {listing(self.states)}", f"  params: {params or 'none'}"]
        )

    def _latex(self, _printer: Any) -> str:
        """For `sympy.latex(model)`."""
        return aligned_latex(shown_equations(self))

    def _repr_latex_(self) -> str | None:
        equations = short_equations(self)
        return f"$${aligned_latex(equations)}$$" if equations else None


def _short_inputs(model: Model) -> dict[str, sp.Expr]:
    inputs = model._declared.inputs
    return inputs if printed_size(list(inputs.values())) <= _LARGEST_IN_REPR else {}


def compiled_of(model: object) -> Compiled:
    if not isinstance(model, Model):
        hint = "Declare one with mc.lagrangian or mc.newton."
        hint = f"Load it first: mc.load({model!r})." if isinstance(model, str) else hint
        raise ModelError(f"Expected a Model, not {brief(model)}. {hint}")
    return model._compiled


def shown_equations(model: Model) -> list[sp.Eq]:
    """The equations of motion, then the constraints; an error if they are too long to print."""
    too_long = ModelError(
        f"The equations of {model.name} are too long to print: over {limits.DISPLAY_NODES:,} "
        f"parts, or nested over {limits.DISPLAY_DEPTH} deep. The model runs and exports all the "
        "same."
    )
    if printed_size(model._declared.system.expressions) > limits.DISPLAY_NODES:
        raise too_long
    equations = [*model.equations, *model._textbook.constraint_equations]
    if printed_size(equations) > limits.DISPLAY_NODES:
        raise too_long
    return equations


def short_equations(model: Model) -> list[sp.Eq]:
    """The same if they are quick to derive and to read, else none."""
    system = model._declared.system
    size = printed_size([*system.expressions, *model._declared.options.constraints.values()])
    if model._compiled.motion.bodies > _MOST_BODIES_IN_REPR or size > _LARGEST_IN_REPR:
        return []
    equations = [*model.equations, *model._textbook.constraint_equations]
    return equations if printed_size(equations) <= 3 * _LARGEST_IN_REPR else []
