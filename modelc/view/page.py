"""One offline web page around a model's JavaScript export."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from html import escape
from importlib.resources import files
from string import Template

from modelc.view.animation import TILT


@dataclass(frozen=True)
class Slider:
    name: str
    value: float
    low: float
    high: float
    is_state: bool


@dataclass(frozen=True)
class PageSettings:
    title: str
    method: str
    dt: float
    speed: float
    duration: float
    coordinates: int
    links: Sequence[tuple[str, str]]
    sliders: Sequence[Slider]
    equations: Sequence[Sequence[str]]  # each as terms in MathML


def _asset(name: str) -> str:
    return files("modelc.view").joinpath(name).read_text(encoding="utf-8")


def web_page(module: str, settings: PageSettings) -> str:
    # The module is wrapped in a function, so that none of its names meets one of the page's.
    exported = re.findall(r"^export (?:const|function) (\w+)", module, flags=re.M)
    body = re.sub(r"^export ", "", module, flags=re.M)
    data = {**asdict(settings), "equations": None, "tilt": TILT}
    equations = "\n".join(
        "<div>" + "".join(f'<math displaystyle="true">{term}</math>' for term in terms) + "</div>"
        for terms in settings.equations
    )
    parts = {
        "title": escape(settings.title.replace("_", " ")),
        "style": _asset("page.css"),
        "equations": equations or "<p>They are too long to show here.</p>",
        "settings": json.dumps(data).replace("<", "\\u003c"),
        "model": f"{body}\nreturn {{ {', '.join(exported)} }};",
        "script": _asset("drawing.js") + "\n" + _asset("page.js"),
    }
    return Template(_asset("page.html")).substitute(parts)
