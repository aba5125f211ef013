"""From a declaration to native code: lower it, build a program on its motion, and compile that."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any

from modelc.driver.programs import observer_program, run_program, stepper_program
from modelc.ir.dynamics import Surfaces
from modelc.ir.graph import ONE, Node
from modelc.ir.program import Program
from modelc.lowering.lower import Lowering
from modelc.mechanics.declaration import Declaration
from modelc.methods.catalogue import SuitableMethods
from modelc.motion.binding import Target
from modelc.motion.flow import Flow, motion_of
from modelc.motion.projector import mass_ratio
from modelc.motion.sensitivity import Sensitivities
from modelc.native.kernel import Kernel
from modelc.native.solo import Solo
from modelc.targets.llvm.host import host
from modelc.threads import cached_property, compiling


class Compiled:
    """One model's stages. Each kernel is made when first asked for, and kept."""

    def __init__(self, declaration: Declaration) -> None:
        self.declared = declaration
        self.lowering = Lowering(declaration)
        self.dynamics = self.lowering.dynamics
        self.logs, self.cuts_steps = self.dynamics.logs, self.dynamics.cuts_steps
        self.motion = motion_of(self.dynamics)
        self.methods = SuitableMethods(self.motion)
        self._kernels: dict[Hashable, Kernel] = {}
        # What short runs hand on to each other.
        self.last_plan: Any = None
        self.idle_runs: dict[Kernel, list[Solo]] = defaultdict(list)

    def _kernel(self, key: Hashable, build: Callable[[], Program], lanes: int = 1) -> Kernel:
        if key not in self._kernels:
            with compiling():
                self._kernels[key] = self._kernels.get(key) or Kernel(build(), lanes)
        return self._kernels[key]

    @cached_property
    def mass_ratio(self) -> Node:
        """That the forces of constraints and contacts have to bridge."""
        return mass_ratio(self.dynamics) if self.dynamics.rows else ONE

    def run(self, method: str, lanes: int, directions: tuple[int, ...] = ()) -> Kernel:
        """The time loop, for the state and for its sensitivities in any `directions`."""

        if kernel := self._kernels.get(key := ("run", method, lanes, directions)):
            return kernel

        def build() -> Program:
            chosen = self.methods.named(method)
            surfaces = self.dynamics.surfaces.located(adaptive=chosen.adaptive)
            if directions:
                return run_program(Sensitivities(self.dynamics, surfaces, directions), chosen)
            return run_program(
                Flow(self.dynamics, Target(hoists=True, lanes=lanes), surfaces), chosen
            )

        return self._kernel(key, build, lanes)

    def run_in_lanes(self, method: str) -> Kernel:
        return self.run(method, self.methods.named(method).vectors * host().vector_width)

    def entry_points(self, *names: str, method: str | None = None, hoists: bool = False) -> Kernel:
        """Functions that stand alone, such as `rhs` and `step`."""

        def build() -> Program:
            chosen = None if method is None else self.methods.named(method)
            return stepper_program(Flow(self.dynamics, Target(hoists)), chosen, names)

        return self._kernel((names, method, hoists), build)

    def sensitivity_rates(self, directions: tuple[int, ...]) -> Kernel:
        """`rhs` for the state and its sensitivities."""

        def build() -> Program:
            flow = Sensitivities(self.dynamics, Surfaces(), directions)
            return stepper_program(flow, None, ["rhs"])

        return self._kernel(("sensitivity rates", directions), build)

    def observer(self) -> Kernel:
        return self._kernel("observer", lambda: observer_program(self.dynamics))
