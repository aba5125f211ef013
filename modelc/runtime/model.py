"""The Model that users hold."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Generic, TypeVar

import sympy as sp

from modelc import limits
from modelc.errors import ModelError, listing, unknown_name
from modelc.mechanics.arguments import as_mapping, brief
from modelc.mechanics.declaration import Declaration, Symbols
from modelc.mechanics.open_functions import in_sympys_form
from modelc.mechanics.options import warn_of_guessed_order
from modelc.mechanics.systems import Hamiltonian, Lagrangian, Particles, name_of, with_loads
from modelc.mechanics.trees import is_leaf, printed_size, refusing_too_deep
from modelc.native.kernel import Floats
from modelc.native.pipeline import Compiled
from modelc.runtime.start import Start
from modelc.textbook import steps
from modelc.textbook.equations import Textbook
from modelc.textbook.hamilton import Legendre
from modelc.threads import cached_property
from modelc.typeset.notation import Notation
from modelc.typeset.pages import Page, Shown, aligned_latex, text_lines
from modelc.typeset.printing import Text

T = TypeVar("T")

_LARGEST_IN_REPR = 1_500  # parts of the declared expressions
_MOST_BODIES_IN_REPR = 3
_MOST_VALUES_IN_REPR, _MOST_VALUES_TYPESET = 8, 4  # a typeset line cannot break


class Named(Mapping[Any, T], Generic[T]):
    """A read-only mapping whose keys are names, and which takes SymPy objects for them too."""

    def __init__(self, items: Mapping[Any, T], what: str = "name") -> None:
        self._items: dict[Any, T] = dict(items)
        self._what = what

    def __getitem__(self, key: object) -> T:
        name = name_of(key) if isinstance(key, sp.Basic) and is_leaf(key) else key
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
    _compiled: Compiled | None  # None while a function is left open

    def __init__(self, declaration: Declaration) -> None:
        is_open = declaration.open_functions or declaration.open_inputs
        self.__dict__.update(
            _declared=declaration, _compiled=None if is_open else Compiled(declaration)
        )

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(
            f"A Model cannot be changed. Use model.replace({name}=...) for a changed copy."
        )

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self._declared,)

    @refusing_too_deep()
    def replace(self, *, forces: Any = None, dissipation: Any = None, **common: Any) -> Model:
        """A copy with these options changed. Mappings merge with the present ones."""
        system, old = self._declared.given
        warn_of_guessed_order(system, common.get("initial"), stacklevel=4)
        new = old.merged(common, system.unknowns.states)
        # A parameter or a function that only the replaced parts held goes with them.
        earlier = [*self._declared.params, *old.inputs, *old.functions]
        declared = Declaration(with_loads(system, forces, dissipation), new, earlier)
        declared.check_labels(as_mapping(common.get("labels")) or ())
        return Model(declared)

    def live(self, **page_options: Any) -> Any:
        """The live page, which a notebook shows inline. Its options are those of `mc.export`."""
        from modelc.exporting.notebook import LivePage

        return LivePage(self, **page_options)

    @property
    def name(self) -> str:
        """The name given in the declaration."""
        return self._declared.options.name

    @property
    def description(self) -> str:
        """What its page says of it."""
        return self._declared.options.description

    @property
    def labels(self) -> Mapping[Any, str]:
        """The meanings given for its quantities and points."""
        return Named(self._declared.options.labels, "label")

    @property
    def duration(self) -> float | None:
        """The command line's default end time, and the span that its page is fitted to."""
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
        return Start(compiled_of(self), None, None, needs_all=False).single()[1]

    @cached_property
    def _textbook(self) -> Textbook:
        implied = self._compiled.lowering.implied if self._compiled else ()
        return Textbook(self._declared, tidied=True, implied=implied)

    def _public(self, exprs: Sequence[sp.Basic]) -> list[Any]:
        is_open = self._declared.open_functions
        return Shown(in_sympys_form(exprs) if is_open else exprs, self._textbook.notation)

    @property
    @refusing_too_deep()
    def equations(self) -> list[sp.Eq]:
        """The equations of motion: solved for the accelerations, or else the rows of M q'' = f."""
        return self._public(self._textbook.equations)

    @property
    @refusing_too_deep()
    def mass_matrix(self) -> sp.ImmutableMatrix:
        """M in M q'' = f."""
        return sp.ImmutableMatrix([list(self._public(row)) for row in self._textbook.mass])

    @property
    @refusing_too_deep()
    def forcing(self) -> sp.ImmutableMatrix:
        """f in M q'' = f, without the forces of constraints."""
        return sp.ImmutableMatrix(list(self._public(self._textbook.force)))

    @property
    @refusing_too_deep()
    def first_order(self) -> list[sp.Eq]:
        """The reduced system, one equation for each state."""
        return self._public(self._textbook.first_order)

    @property
    @refusing_too_deep()
    def energy(self) -> sp.Expr | None:
        """The energy, if the declaration defines one."""
        energy = self._textbook.energy
        return None if energy is None else self._public([energy])[0]

    @property
    def _has_lagrangian(self) -> bool:
        return isinstance(self._declared.system, Lagrangian | Particles)

    @property
    @refusing_too_deep()
    def lagrangian(self) -> sp.Expr | None:
        """L as declared, if there is one."""
        system = self._textbook.system if self._has_lagrangian else None
        return self._public([system.lagrangian])[0] if isinstance(system, Lagrangian) else None

    @property
    @refusing_too_deep()
    def momenta(self) -> list[sp.Expr] | None:
        """∂L/∂q' for each coordinate, if there is an L."""
        if not self._has_lagrangian:
            return None
        return self._public([self._textbook.tidy(p) for p in self._textbook.momenta])

    @cached_property
    def _legendre(self) -> Legendre:
        return Legendre(self._textbook)

    @property
    @refusing_too_deep()
    def hamiltonian(self) -> sp.Expr | None:
        """H in the coordinates and the momenta p_x, ..., if there is an L or an H."""
        system = self._declared.system
        if isinstance(system, Hamiltonian):
            return self.energy
        return self._public([self._legendre.hamiltonian])[0] if self._has_lagrangian else None

    @refusing_too_deep()
    def to_hamiltonian(self) -> Model:
        """The same model in the coordinates and the momenta, with its initial values converted."""
        if isinstance(self._declared.system, Hamiltonian):
            return self
        if not self._has_lagrangian:
            raise ModelError(
                f"The model {self.name} has no Lagrangian, and so no momenta. Declare it with "
                "mc.lagrangian, giving any forces without a potential as forces."
            )
        return Model(self._legendre.declaration())

    @property
    @refusing_too_deep()
    def derivation(self) -> Page:
        """Each step from the declaration to the first-order system, to print or to typeset."""
        shown_equations(self)
        return Page(steps.derivation(self._textbook), self._textbook.notation)

    def __repr__(self) -> str:
        declared, printer = self._declared, Text(notation_of(self))
        params = listing(
            name if v is None else f"{name} = {v:g}" for name, v in declared.params.items()
        )
        lines = text_lines([*short_equations(self), *steps.inputs(declared)], printer)
        lines += text_lines(steps.events(declared), printer)
        lines += [f"states: {listing(self.states)}", f"params: {params or 'none'}"]
        lines += text_lines(
            [["initial: ", *steps.initial_values(declared, _MOST_VALUES_IN_REPR)]], printer
        )
        return "\n  ".join([f"Model {self.name}", *lines])

    def _latex(self, printer: Any) -> str:
        """For `sympy.latex(model)`."""
        return aligned_latex(shown_equations(self), notation_of(self), like=printer)

    def _repr_latex_(self) -> str | None:
        declared = self._declared
        if not (equations := short_equations(self)):
            return None
        start = ["initially ", *steps.initial_values(declared, _MOST_VALUES_TYPESET)]
        sections = [
            ("", [*equations, *steps.inputs(declared)]),
            ("", [*steps.events(declared), start]),
        ]
        return Page(sections, notation_of(self))._repr_latex_()


def described(model: Model, text: str) -> Model:
    """As `replace(description=text)`, but sharing all that has been derived."""
    made = object.__new__(Model)
    vars(made).update(_declared=model._declared.described(text), _compiled=model._compiled)
    return made


def by_kind(model: Model, values: Mapping[str, Any]) -> dict[str, Any]:
    """Values of parameters and of states, as a run's `params` and `initial`."""
    for name in values:
        if name not in model.symbols:
            raise unknown_name("parameter or state", name, model.symbols)
    params = {name: value for name, value in values.items() if name in model.params}
    return {"params": params, "initial": {k: v for k, v in values.items() if k not in params}}


def notation_of(model: Model) -> Notation:
    return Notation.of(model._declared)


def compiled_of(model: object) -> Compiled:
    if not isinstance(model, Model):
        hint = "Declare one with mc.lagrangian or mc.newton."
        hint = f"Load it first: mc.load({model!r})." if isinstance(model, str) else hint
        raise ModelError(f"Expected a Model, not {brief(model)}. {hint}")
    model._declared.require_formulas()
    assert model._compiled
    return model._compiled


@refusing_too_deep()
def shown_equations(model: Model) -> list[sp.Eq]:
    """The equations of motion, then the constraints; an error if they are too long to print."""
    too_long = ModelError(
        f"The equations of {model.name} are too long to print: over {limits.DISPLAY_NODES:,} "
        f"parts, or nested over {limits.DISPLAY_DEPTH} deep. The model runs and exports all the "
        "same."
    )
    if printed_size(model._declared.system.expressions) > limits.DISPLAY_NODES:
        raise too_long
    equations = [*model._textbook.equations, *model._textbook.constraint_equations]
    if printed_size(equations) > limits.DISPLAY_NODES:
        raise too_long
    return equations


@refusing_too_deep()
def short_equations(model: Model) -> list[sp.Eq]:
    """The same if they are quick to derive and to read, else none."""
    system = model._declared.system
    size = printed_size([*system.expressions, *model._declared.options.constraints.values()])
    if len(getattr(system, "bodies", ())) > _MOST_BODIES_IN_REPR or size > _LARGEST_IN_REPR:
        return []
    equations = [*model._textbook.equations, *model._textbook.constraint_equations]
    return equations if printed_size(equations) <= 3 * _LARGEST_IN_REPR else []
