"""Where and why a run with tangents stops having a derivative."""

from __future__ import annotations

import math
from enum import IntEnum

from modelc.ir.builder import Builder
from modelc.ir.graph import Node, Operand
from modelc.ir.program import Record


class Roughness(IntEnum):
    """Why a run has no derivative from some time on."""

    GRAZING = 1
    COINCIDENCE = 2
    WEDGED = 3


class FirstRoughness:
    """Notes where each tangent stops being a derivative. The run itself goes on."""

    def __init__(self, record: Record, count: int) -> None:
        # An event is counted from 1, and 0 stands for a switch.
        self._time, self._cause, self._event = (
            record.array(f"rough_{name}", count) for name in ("time", "cause", "event")
        )

    def start(self, f: Builder) -> None:
        f.fill(self._time, lambda _: math.nan)
        f.clear(self._cause, self._event)

    def note(
        self, f: Builder, cause: Roughness, time: Node, event: Operand, tangent: Node | None = None
    ) -> None:
        """For one tangent, or else for all."""
        for k in f.range(self._time.size, name="k") if tangent is None else [tangent]:
            with f.when(self._cause[k].eq(0)):
                f.update({self._time[k]: time, self._cause[k]: float(cause), self._event[k]: event})
