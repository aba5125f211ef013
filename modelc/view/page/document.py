"""One offline web page around a model's JavaScript."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from modelc.ir.scene import Scene
from modelc.view.style import STYLE

_SCRIPTS = ("canvas", "runs", "sizes", "motion", "camera", "painter", "show", "controls")


@dataclass(frozen=True)
class Slider:
    name: str
    value: float
    low: float
    high: float
    state: int | None  # its number, if it is an initial value
    # What its symbol's assumptions allow: these signs, and multiples of a step other than 0.
    signs: Sequence[int] = (-1, 0, 1)
    step: int = 0


@dataclass(frozen=True)
class Value:
    index: int  # among the states, and then the outputs
    name: str  # as it is written on a canvas


@dataclass(frozen=True)
class Settings:
    """What the scripts need."""

    method: str
    order: int
    is_adaptive: bool
    dt: float | None
    speed: float
    duration: float
    steps_per_pause: int
    kin: Sequence[int]  # for each state, the first that has the same unit
    partners: Sequence[int]  # the same, with those that a constraint or a contact ties
    touching: Sequence[int]  # the states in the gaps of contacts
    regrowing: Sequence[int]
    scene: Scene
    sliders: Sequence[Slider]
    shown: Sequence[Value]
    time: str
    curves: Sequence[Value]
    portrait: Value
    is_inline: bool


@dataclass(frozen=True)
class Quantity:
    name: str
    mathml: str
    label: str
    index: int = 0


@dataclass(frozen=True)
class Words:
    """What the page says. All is plain text but the MathML."""

    title: str
    description: Sequence[str]  # its paragraphs
    values: Sequence[Quantity]
    sliders: Sequence[Quantity]
    equations: Sequence[str]
    has_energy: bool


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _as_object(module: str) -> str:
    """The module inside a function, so that none of its names meets one of the page's."""
    exported = re.findall(r"^export (?:const|function) (\w+)", module, flags=re.M)
    body = re.sub(r"^export ", "", module, flags=re.M)
    return f"(() => {{\n{body}\nreturn {{ {', '.join(exported)} }};\n}})()"


def web_page(reference: str, chosen: str | None, settings: Settings, words: Words) -> str:
    """From the modules of the reference method, and of the chosen one if that is another."""
    templates = Environment(
        autoescape=True, trim_blocks=True, keep_trailing_newline=True, undefined=StrictUndefined
    )
    return templates.from_string(_asset("page.html")).render(
        settings=settings,
        words=words,
        data=asdict(settings) | {"style": asdict(STYLE)},
        modules={
            "reference": _as_object(reference),
            "chosen": _as_object(chosen) if chosen else "reference",
        },
        css=_asset("page.css"),
        script="\n".join(_asset(f"{name}.js") for name in _SCRIPTS),
    )
