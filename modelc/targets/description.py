"""What an exported file says about its model, and the templates that it is poured into."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files

from modelc.targets.names import in_comment

_MOST_LISTED = 60


@dataclass(frozen=True)
class Description:
    name: str
    stem: str  # of the file
    equations: Sequence[str]
    states: Sequence[str]
    params: Mapping[str, float | None]
    outputs: Sequence[str]
    points: Mapping[str, int]  # the dimensions of each
    events: Sequence[str | int]
    failures: Mapping[int, tuple[str, str]]  # each status's name and meaning
    method: str
    is_adaptive: bool
    single_precision: bool

    @property
    def tolerances(self) -> tuple[float, float]:
        return (1e-5, 1e-7) if self.single_precision else (1e-9, 1e-12)

    @property
    def max_steps(self) -> int:
        return 10**8 if self.is_adaptive else 10**10

    def header(self, operations: str) -> list[str]:
        """Lines for the file's first comment."""
        params = [
            name if value is None else f"{name} = {value:.12g}"
            for name, value in self.params.items()
        ]
        facts = {
            "States": self.states,
            "Parameters": params,
            "Outputs": self.outputs,
            "Events": self.events,
        }
        lines = [f"Model {self.name}, exported by modelc. Export it again rather than edit it.", ""]
        for equation in self.equations:
            lines += textwrap.wrap(equation, 92, initial_indent=" " * 4, subsequent_indent=" " * 8)
        lines += [""] * bool(self.equations)
        for label, items in facts.items():
            shown = [
                *map(str, items[:_MOST_LISTED]),
                *[f"... ({len(items)} in all)"] * (len(items) > _MOST_LISTED),
            ]
            lines += textwrap.wrap(
                ", ".join(shown), 92, initial_indent=f"{label + ':':12}", subsequent_indent=" " * 12
            )
        lines += [f"{'Method:':12}{self.method}", f"{'Cost:':12}{operations}"]
        return [in_comment(line) for line in lines]


def fill(template: str, values: Mapping[str, object]) -> str:
    """Replace each @name@, and keep the lines between `@if name` and `@end` only if it is true."""
    text = files("modelc.targets.templates").joinpath(template).read_text(encoding="utf-8")
    text = re.sub(
        r"^@if (\w+)\n(.*?)^@end\n", lambda m: m[2] if values[m[1]] else "", text, flags=re.M | re.S
    )
    return re.sub(r"@(\w+)@", lambda m: str(values[m[1]]), text)
