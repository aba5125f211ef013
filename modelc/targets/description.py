"""What an exported file says about its model."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from modelc.errors import listing
from modelc.targets.names import identifier, in_comment
from modelc.targets.wrapping import wrapped

SIGNATURE = "exported by modelc. Export it again rather than edit it."  # ends each first line
_MOST_LISTED = 60


@dataclass(frozen=True)
class Description:
    name: str
    stem: str  # of the file
    equations: Sequence[str]
    states: Sequence[str]
    accelerations: int
    params: Mapping[str, float | None]
    outputs: Sequence[str]
    points: Mapping[str, int]  # the dimensions of each
    events: Sequence[str | int]
    cuts_steps: bool  # whether a run goes on from an event or a switch that ends a step
    statuses: Mapping[int, str]  # the name of each
    meanings: Mapping[int, str]  # of the failures
    method: str
    is_adaptive: bool
    single_precision: bool
    is_for_page: bool = False  # whose scripts take a run pass by pass

    @property
    def module(self) -> str:
        return identifier(self.stem)

    def header(self, operations: str) -> list[str]:
        """Lines for the file's first comment."""
        params = [k if v is None else f"{k} = {v:.12g}" for k, v in self.params.items()]
        facts = {
            "States": self.states,
            "Parameters": params,
            "Outputs": self.outputs,
            "Events": self.events,
        }
        lines = [f"Model {self.name}, {SIGNATURE}", ""]
        for equation in self.equations:
            lines += wrapped(equation, 4)
        lines += [""] * bool(self.equations)
        for label, items in facts.items():
            shown = listing(items, _MOST_LISTED)
            start = f"{label + ':':12}"
            lines += textwrap.wrap(shown, 92, initial_indent=start, subsequent_indent=" " * 12)
        lines += [f"{'Method:':12}{self.method}", f"{'Cost:':12}{operations}"]
        return [in_comment(line) for line in lines]
