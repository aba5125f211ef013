"""What a minimal export says of a model: its formulas, and a tableau."""

from __future__ import annotations

from modelc import limits
from modelc.errors import ModelError, listing
from modelc.ir.graph import real
from modelc.mechanics.trees import refusing_too_deep
from modelc.methods.catalogue import METHODS, Method
from modelc.runtime.model import Model, compiled_of
from modelc.targets.minimal import Minimal
from modelc.unrolled.equations import Unrolled
from modelc.unrolled.functions import NEWTON_STEPS


@refusing_too_deep()
def minimal_form(model: Model, method: Method, epsilon: float) -> Minimal:
    if method.tableau is None or method.adaptive:
        fixed = listing(name for name, m in METHODS.items() if m.tableau and not m.adaptive)
        raise ModelError(
            f"A minimal export takes the explicit fixed-step methods ({fixed}). For "
            f"{method.title}, leave minimal out."
        )
    lowering, bodies = compiled_of(model).lowering, compiled_of(model).motion.bodies
    if bodies > limits.DISPLAY_BODIES:
        raise ModelError(
            f"A minimal export writes out every pair of up to {limits.DISPLAY_BODIES} bodies, not "
            f"of {bodies}. Leave minimal out: a full export loops over them."
        )
    formulas, numbers = Unrolled(lowering, epsilon, for_people=True), lowering.initial_numbers
    known = dict(formulas.initial)
    if formulas.is_constrained and None not in lowering.defaults.values():
        # Newton's method starts from the solution for the default parameters.
        given = lowering.declared.initial
        numbers = [numbers[i] if i in given else x for i, x in enumerate(model.y0.tolist())]
        known = {i: formula for i, formula in known.items() if i in given or not numbers[i]}
    start = formulas.start_corrected
    return Minimal(
        names=formulas.names,
        initial=[known.get(i, real(number)) for i, number in enumerate(numbers)],
        rates=formulas.rates,
        stages=method.tableau.a,
        weights=method.tableau.b,
        method=method.title,
        positions_corrected=formulas.positions_corrected,
        velocities_corrected=formulas.velocities_corrected,
        start_corrected=None if start == formulas.y else start,
        is_consistent=formulas.is_consistent if formulas.is_constrained else None,
        newton_steps=NEWTON_STEPS,
    )
