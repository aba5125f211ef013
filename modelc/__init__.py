"""modelc: from a Lagrangian in SymPy to a right answer, in native code.

Only the names exported here are public. Each is imported when first used, so that the command
line starts without SymPy.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from modelc.errors import IntegrationError, ModelcError, ModelError
from modelc.threads import COMPILING as _COMPILING

__version__ = "0.1.0"

_HOMES = {
    "mechanics.elements": "t coordinates Event Every Impact interpolate",
    "mechanics.shapes": "Disc Box Line",
    "declare": "lagrangian newton ode hamiltonian particles from_mechanics",
    "loading": "load",
    "runtime.model": "Model",
    "runtime.lambdified": "lambdify",
    "runtime.stepper": "compile",
    "runtime.simulate": "simulate",
    "runtime.trajectory": "Trajectory",
    "runtime.sweep": "sweep",
    "runtime.ensemble": "Ensemble",
    "exporting.export": "export",
    "analysis.convergence": "check compare",
    "analysis.equilibria": "equilibrium trim",
    "analysis.lyapunov": "lyapunov",
    "analysis.orbits.periodic": "periodic_orbit",
    "analysis.linear": "linearize",
    "analysis.conservation": "conserved",
    "analysis.closed_form": "solve",
    "analysis.scaling": "rescale",
    "fitting.fit": "fit",
}
_HOME_OF = {name: module for module, names in _HOMES.items() for name in names.split()}

__all__ = [
    "Box", "Disc", "Ensemble", "Event", "Every", "Impact", "IntegrationError", "Line", "Model",
    "ModelError", "ModelcError", "Trajectory", "check", "compare", "compile", "conserved",
    "coordinates", "equilibrium", "export", "fit", "from_mechanics", "hamiltonian", "interpolate",
    "lagrangian", "lambdify", "linearize", "load", "lyapunov", "newton", "ode", "particles",
    "periodic_orbit", "rescale", "simulate", "solve", "sweep", "t", "trim",
]  # fmt: skip

if _TYPE_CHECKING:
    from modelc.analysis.closed_form import solve
    from modelc.analysis.conservation import conserved
    from modelc.analysis.convergence import check, compare
    from modelc.analysis.equilibria import equilibrium, trim
    from modelc.analysis.linear import linearize
    from modelc.analysis.lyapunov import lyapunov
    from modelc.analysis.orbits.periodic import periodic_orbit
    from modelc.analysis.scaling import rescale
    from modelc.declare import from_mechanics, hamiltonian, lagrangian, newton, ode, particles
    from modelc.exporting.export import export
    from modelc.fitting.fit import fit
    from modelc.loading import load
    from modelc.mechanics.elements import Event, Every, Impact, coordinates, interpolate, t
    from modelc.mechanics.shapes import Box, Disc, Line
    from modelc.runtime.ensemble import Ensemble
    from modelc.runtime.lambdified import lambdify
    from modelc.runtime.model import Model
    from modelc.runtime.simulate import simulate
    from modelc.runtime.stepper import compile
    from modelc.runtime.sweep import sweep
    from modelc.runtime.trajectory import Trajectory
else:

    def __getattr__(name: str) -> object:
        if name not in _HOME_OF:
            raise AttributeError(f"module 'modelc' has no attribute '{name}'")
        with _COMPILING:  # a fork in the middle of an import would leave the module locked
            value = globals()[name] = getattr(_import_module(f"modelc.{_HOME_OF[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
