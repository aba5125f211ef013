"""From a declaration to native code: lower it, build a program on its motion, and compile that."""

from __future__ import annotations

import warnings
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any

from modelc.driver.programs import observer_program, run_program, stepper_program
from modelc.ir.dynamics import Dynamics
from modelc.ir.graph import ONE, Node
from modelc.ir.program import Program
from modelc.lowering.lower import Lowering
from modelc.lowering.surfaces import unlocated_jump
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

    def run(self, method: str, lanes: int) -> Kernel:
        """The time loop."""
        if kernel := self._kernels.get(key := ("run", method, lanes)):
            return kernel

        def build() -> Program:
            chosen = self.methods.named(method)
            surfaces = self.dynamics.surfaces.located(adaptive=chosen.adaptive)
            return run_program(
                Flow(self.dynamics, Target(hoists=True, lanes=lanes), surfaces), chosen
            )

        return self._kernel(key, build, lanes)

    def lanes_for(self, method: str) -> int:
        return self.methods.named(method).vectors * host().vector_width

    def run_in_lanes(self, method: str) -> Kernel:
        return self.run(method, self.lanes_for(method))

    @cached_property
    def _with_jumps_shown(self) -> Dynamics:
        """Tangents need every jump located, which for tables and atan2 other runs do without."""
        if not unlocated_jump(self.dynamics):
            return self.dynamics
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They have been given once.
            return Lowering(self.declared, shows_jumps=True).dynamics

    @cached_property
    def jump_without_tangent(self) -> str | None:
        return unlocated_jump(self._with_jumps_shown)

    def run_with_tangents(
        self, method: str, directions: tuple[int, ...], lanes: int = 1, *, orthonormal: bool = False
    ) -> Kernel:
        """The time loop for the state and its `Sensitivities`."""

        def build() -> Program:
            chosen, dynamics = self.methods.named(method), self._with_jumps_shown
            locates_all = chosen.adaptive or bool(dynamics.surfaces.repeating_guards)
            surfaces = dynamics.surfaces.located(adaptive=locates_all)
            flow = Sensitivities(dynamics, surfaces, directions, lanes)
            return run_program(flow, chosen, orthonormal=orthonormal)

        return self._kernel(("tangents", method, lanes, directions, orthonormal), build, lanes)

    def entry_points(self, *names: str, method: str | None = None, hoists: bool = False) -> Kernel:
        """Functions that stand alone, such as `rhs` and `step`."""

        def build() -> Program:
            chosen = None if method is None else self.methods.named(method)
            return stepper_program(Flow(self.dynamics, Target(hoists)), chosen, names)

        return self._kernel((names, method, hoists), build)

    def observer(self, directions: tuple[int, ...] = ()) -> Kernel:
        """With `directions`, it takes and gives the tangents as their run has them."""

        def build() -> Program:
            dynamics = self._with_jumps_shown if directions else self.dynamics
            surfaces = dynamics.surfaces.located(adaptive=False)
            if directions:
                return observer_program(Sensitivities(dynamics, surfaces, directions))
            return observer_program(Flow(dynamics, Target(), surfaces))

        return self._kernel(("observer", directions), build)
