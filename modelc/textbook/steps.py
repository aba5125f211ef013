"""What is shown of a model: its derivation step by step, and what goes with its equations."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import sympy as sp

from modelc.mechanics.declaration import Declaration
from modelc.mechanics.elements import Action, Event, Every, Impact
from modelc.mechanics.spelling import without_false_kinks
from modelc.mechanics.systems import Equations, Hamiltonian, Lagrangian
from modelc.mechanics.trees import printed_size
from modelc.textbook.calculus import differentiate, jacobian
from modelc.textbook.equations import Textbook, equation
from modelc.typeset.notation import Partial, Rate
from modelc.typeset.pages import Line

Section = tuple[str, Sequence[Line]]

_LONGEST_ASIDE = 300  # parts of an expression in an event, an input or an initial value
_CROSSINGS = {-1: "falls through zero", 0: "crosses zero", 1: "rises through zero"}


def _equations(lefts: Iterable[sp.Expr], rights: Iterable[sp.Expr]) -> list[sp.Eq]:
    return [equation(left, right) for left, right in zip(lefts, rights, strict=True)]


def _letter(book: Textbook, name: str) -> sp.Symbol:
    """In script, if the plain letter is a length or an inductance."""
    return sp.Symbol(name + "cal" * (name in book.notation.taken))


def _from_lagrangian(book: Textbook, system: Lagrangian) -> list[Section]:
    letter, speeds = _letter(book, "L"), [book.states[i] for i in book.solved]
    by_speeds = [Partial(letter, v) for v in speeds]
    pulls = [book.tidy(pull) for pull in jacobian([book.lagrangian], book.coordinates)[0]]
    changes = [book.tidy(e) for e in differentiate(book.momenta, book.motion, book.time)]
    sections: list[Section] = [
        ("Lagrangian", [equation(letter, book.lagrangian)]),
        (
            "Its derivatives by the coordinates",
            _equations((Partial(letter, q) for q in book.coordinates), pulls),
        ),
        ("Momenta", _equations(by_speeds, map(book.tidy, book.momenta))),
        ("Their time derivatives", _equations(map(Rate, by_speeds), changes)),
    ]
    forces = [
        book.tidy(a + c) for a, c in zip(book.applied_forces, book.constraint_forces, strict=True)
    ]
    if book.constraint_equations:
        sections.append(("Constraints, each with a multiplier", book.constraint_equations))
    if any(force != 0 for force in forces):
        sources = {
            "applied": any(force != 0 for force in system.forces),
            "from the dissipation": system.dissipation != 0,
            "from the constraints": bool(book.constraint_equations),
        }
        labels = [sp.Symbol(f"Q_{name}") for name in system.unknowns.names]
        title = (
            f"Generalised forces: {', '.join(source for source, acts in sources.items() if acts)}"
        )
        sections.append((title, _equations(labels, forces)))
    balances = (book.tidy(change - pull) for change, pull in zip(changes, pulls, strict=True))
    return [*sections, ("Euler-Lagrange equations", _equations(balances, forces))]


def _from_hamiltonian(book: Textbook, system: Hamiltonian) -> list[Section]:
    letter, (energy,) = _letter(book, "H"), book.evaluated([system.hamiltonian])
    states = book.states[: len(system.unknowns.states)]
    slopes = map(book.tidy, jacobian([energy], states)[0])
    return [
        ("Hamiltonian", [equation(letter, energy)]),
        ("Its derivatives", _equations((Partial(letter, x) for x in states), slopes)),
    ]


def _from_equations(book: Textbook, system: Equations) -> list[Section]:
    unknown = [book.slopes[i] for i in book.solved]
    inertia = [sp.Add(*(m * a for m, a in zip(row, unknown, strict=True))) for row in book.mass]
    forces = (own + added for own, added in zip(book.force, book.constraint_forces, strict=True))
    title = "Balance of forces" if system.mechanical else "Highest derivatives on the left"
    constraints = [("Constraints, each with a multiplier", book.constraint_equations)]
    return [*constraints * bool(book.constraint_equations), (title, _equations(inertia, forces))]


def derivation(book: Textbook) -> list[Section]:
    system = book.system
    if isinstance(system, Lagrangian):
        sections = _from_lagrangian(book, system)
    elif isinstance(system, Hamiltonian):
        sections = _from_hamiltonian(book, system)
    else:
        sections = _from_equations(book, system)
    if all(line in book.equations for line in sections[-1][1]):
        sections.pop()
    sections.append(("Equations of motion", book.equations))
    if book.first_order != book.equations:
        sections.append(("As a first-order system", book.first_order))
    return sections


def _aside(expr: sp.Expr | float) -> sp.Expr:
    if printed_size([expr := sp.S(expr)]) > _LONGEST_ASIDE:
        return sp.Symbol("...")
    return sp.Float(f"{float(expr):.9g}") if expr.is_Float else without_false_kinks([expr])[0]


def inputs(declared: Declaration) -> list[Line]:
    return [equation(sp.Symbol(name), _aside(e)) for name, e in declared.inputs.items()]


def events(declared: Declaration) -> list[Line]:
    lines = list[Line]()
    for name, event in declared.options.events.items():
        is_impact = isinstance(event, Impact)
        words = _impact(event) if isinstance(event, Impact) else _action(declared, event)
        lines.append([f"{'impact' if is_impact else 'event'} {name}: ", *words])
    return lines


def _impact(event: Impact) -> list[str | sp.Basic]:
    line = [
        sp.Ge(_aside(event.gap), 0, evaluate=False),
        ", restitution ",
        _aside(event.restitution),
    ]
    if event.slip is not None:
        line += [", friction ", _aside(event.friction)]
        if event.static_friction is not None:
            line += [" (static ", _aside(event.static_friction), ")"]
        line += [" against ", _aside(event.slip)]
    return line


def _action(declared: Declaration, event: Action) -> list[str | sp.Basic]:
    if isinstance(event, Every):
        line = [
            "every ",
            _aside(event.period),
            *[" from ", _aside(event.start)] * (event.start != 0),
        ]
    else:
        assert isinstance(event, Event)
        line = ["when ", _aside(event.expr), " " + _CROSSINGS[event.direction]]
    if event.when is not None:
        line += [", if ", _aside(event.when)]
    for key, value in event.reset.items():
        state = declared.state_symbol(declared.state_number(key, "a reset"))
        line += [", ", state, " becomes ", _aside(value)]
    count = f" at occurrence {event.terminal}" * (event.terminal > 1)
    return line + [", stop" + count] * bool(event.terminal)


def initial_values(declared: Declaration, most: int) -> list[str | sp.Basic]:
    """One line of them."""
    line = list[str | sp.Basic]()
    given = sorted(declared.start_values.items())
    for i, value in given[:most]:
        shown = equation(declared.state_symbol(i), _aside(value))
        line += [", "] * bool(line) + [shown] + [" (a guess)"] * (i not in declared.initial)
    more = [f", ... ({len(given)} in all)"] * (len(given) > most)
    return [*line, *more] or ["all zero"]
