"""The live page as the output of a notebook's cell."""

from __future__ import annotations

from html import escape
from typing import Any

from modelc.errors import unknown_name
from modelc.exporting.page import live_page
from modelc.runtime.model import Model

_OPTIONS = ("method", "dt", "speed", "sliders")
_FIRST_HEIGHT = 900  # pixels, until the page has measured itself


class LivePage:
    """Each lies in a frame of its own, so that several share no names, styles or keys."""

    def __init__(self, model: Model, **options: Any) -> None:
        for name in options:
            if name not in _OPTIONS:
                raise unknown_name("option of a page", name, _OPTIONS)
        self._name, self._page = model.name, live_page(model, is_inline=True, **options)

    def _repr_html_(self) -> str:
        style = f"width: 100%; height: {_FIRST_HEIGHT}px; border: 0"
        title, page = escape(self._name), escape(self._page)
        return f'<iframe title="{title}" style="{style}" srcdoc="{page}"></iframe>'

    def __repr__(self) -> str:
        return f"The live page of {self._name}. Outside a notebook, export it as an .html file."
