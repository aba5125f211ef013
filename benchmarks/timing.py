"""Time two things in turn, and report their ratio."""

from __future__ import annotations

import ctypes
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

import numpy as np


@dataclass(frozen=True)
class Row:
    work: str
    peer: str
    ours: float
    theirs: float
    note: str = ""

    def __str__(self) -> str:
        ratio = self.theirs / self.ours
        shown = f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}"
        cells = [
            self.work + f" ({self.note})" * bool(self.note),
            self.peer,
            _seconds(self.ours),
            _seconds(self.theirs),
            f"{shown}×",
        ]
        return "| " + " | ".join(cells) + " |"


def _seconds(value: float) -> str:
    unit, size = next(
        (u, s)
        for u, s in (("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9))
        if value >= s or u == "ns"
    )
    return f"{value / size:.3g} {unit}"


def once(function: Callable[[], object]) -> float:
    began = perf_counter()
    function()
    return perf_counter() - began


def laps(*functions: Callable[[], object], per: float, rounds: int) -> np.ndarray:
    """Times by round and function, after a warm-up. Taking turns spreads the noise over all."""
    times = [[once(function) for function in functions] for _ in range(rounds + 1)]
    return np.array(times[1:]) / per


def race(*functions: Callable[[], object], per: float = 1, rounds: int = 7) -> list[float]:
    """The best time of each."""
    return laps(*functions, per=per, rounds=rounds).min(axis=0).tolist()


def agree(ours: object, theirs: object, tolerance: float) -> None:
    np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance)


def loosest(run: Callable[[float], object], truth: object, error: float) -> float:
    """The loosest tolerance at which a solver, and the next tighter one too, achieves an error."""
    tolerances = np.logspace(-4, -15, 34)
    previous = None
    for tolerance in tolerances:
        meets = np.abs(np.subtract(run(tolerance), truth)).max() <= error
        if meets and previous:
            return previous
        previous = float(tolerance) if meets else None
    raise AssertionError(f"no tolerance achieves an error of {error}")


def build(sources: Sequence[Path], *flags: str) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/peer.so"
        subprocess.run(
            ["gcc", "-shared", "-fPIC", *map(str, sources), "-o", library, *flags, "-lm"],
            check=True,
        )
        return ctypes.CDLL(library)
