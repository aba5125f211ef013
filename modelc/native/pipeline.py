"""The pipeline from a declaration to native code, with each stage kept for reuse."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable

from modelc.driver.programs import Members, observer_program, run_program, stepper_program
from modelc.ir.finalise import finalise
from modelc.ir.program import Program
from modelc.lowering.lower import Lowering
from modelc.mechanics.declaration import Declaration
from modelc.methods.catalogue import METHODS, Choices
from modelc.motion.binding import Target
from modelc.motion.flow import System
from modelc.motion.sensitivity import Sensitivities
from modelc.native.kernel import Kernel


class Compiled:
    def __init__(self, declaration: Declaration) -> None:
        self.declared = declaration
        self.lowering = Lowering(declaration)
        self.dynamics = self.lowering.dynamics
        self.methods = Choices(self.dynamics)
        self._kernels: dict[Hashable, Kernel] = {}
        self._lock = threading.Lock()

    @property
    def has_energy(self) -> bool:
        return bool(self.dynamics.pairs) or self.lowering.energy is not None

    def _kernel(self, key: Hashable, build: Callable[[], Program], lanes: int = 1) -> Kernel:
        with self._lock:
            if key not in self._kernels:
                self._kernels[key] = Kernel(build(), lanes)
            return self._kernels[key]

    def run(self, method: str, lanes: int) -> Kernel:
        """The time loop."""

        def build() -> Program:
            chosen = self.methods.named(method)
            system = System(self.dynamics, Target(), frozen=True, kinks=chosen.adaptive)
            return run_program(system, chosen)

        return self._kernel(("run", method, lanes), build, lanes)

    def members(self, method: str, *names: str, hoists: bool = True) -> Kernel:
        """Functions that stand alone, such as `rhs` and `step`."""

        def build() -> Program:
            return stepper_program(self.dynamics, self.methods.named(method), names, hoists=hoists)

        return self._kernel((method, names), build)

    def sensitivities(self, method: str | None, directions: tuple[int, ...]) -> Kernel:
        """The time loop for the state and its derivatives, or without a method their `rhs`."""

        def build() -> Program:
            system = Sensitivities(self.dynamics, directions)
            if method is None:
                return finalise(Program({"rhs": Members(system, METHODS["euler"]).rhs}))
            return run_program(system, METHODS[method])

        return self._kernel(("sensitivities", method, directions), build)

    def observer(self) -> Kernel:
        return self._kernel("observer", lambda: observer_program(self.dynamics))
