"""The exceptions that modelc raises on purpose."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from typing import Any


class ModelcError(Exception):
    """Base class of every error that modelc raises on purpose."""


class ModelError(ModelcError, ValueError):
    """A bad declaration or argument."""


class IntegrationError(ModelcError):
    """A failed run. `t` is the time it reached and `trajectory` the part that was computed."""

    def __init__(self, message: str, t: float = float("nan"), trajectory: Any = None) -> None:
        super().__init__(message)
        self.t = t
        self.trajectory = trajectory


class StiffError(IntegrationError):
    """A run that failed because stability held an explicit method to short steps."""


class UnknownName(ModelError, KeyError):
    """A name that is not there. It is a KeyError too, so that mappings can raise it."""

    def __str__(self) -> str:
        return str(self.args[0])


def listing(names: Iterable[object], most: int = 12) -> str:
    """Names joined for a message, cut short when they are many."""
    words = [str(name) for name in names]
    more = f", ... ({len(words)} in all)" if len(words) > most else ""
    return ", ".join(words[:most]) + more


def nearest(name: object, known: Iterable[str]) -> str | None:
    """The one that a misspelt name probably stands for."""
    by_lower_case = {choice.lower(): choice for choice in known}
    wanted = str(name).lower().replace("''", "_ddot").replace("'", "_dot")
    found = difflib.get_close_matches(wanted, by_lower_case, n=1, cutoff=0.5)
    return by_lower_case[found[0]] if found else None


def unknown_name(what: str, name: object, known: Iterable[object]) -> UnknownName:
    """The error for a name that is not among `known`, with the nearest one suggested."""
    choices = [str(choice) for choice in known]
    hint = f" Did you mean '{meant}'?" if (meant := nearest(name, choices)) else ""
    rest = f"Choose from: {listing(choices)}." if choices else "There are none."
    return UnknownName(f"Unknown {what} '{name}'.{hint} {rest}")
