"""What each array library needs beside its spellings: to take a state apart, and to join one."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import numpy as np

from modelc.errors import ModelError
from modelc.limits import EPSILON
from modelc.mechanics.elements import segments

_TAIL, _TAIL_TERMS = 2.0, 64  # from there on, so many terms give erfc to full precision


def _imported(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        package = name.partition(".")[0]
        raise ModelError(
            f'modules="{package}" needs that library, which could not be imported ({error}). '
            f"Install it, as by pip install {package}."
        ) from error


class Library(ABC):
    """`names` are the globals of the code that is written for it."""

    names: dict[str, Any]
    xp: Any  # its functions on arrays

    @abstractmethod
    def state(self, y: Any) -> Any:
        """As its own type."""

    def number(self, value: Any, like: Any) -> Any:
        return self.xp.asarray(value)

    def epsilon(self, y: Any) -> float:
        return float(self.xp.finfo(y.dtype).eps)

    def size(self, y: Any) -> int | None:
        return y.shape[-1] if y.ndim else None

    def parts(self, y: Any) -> list[Any]:
        return [y[..., i] for i in range(y.shape[-1])]

    def joined(self, values: Sequence[Any], like: Any) -> Any:
        """Along a last axis, with each at least as wide as `like`."""
        return self.xp.stack(self._broadcast(like, *(self.number(x, like) for x in values))[1:], -1)

    def _broadcast(self, *arrays: Any) -> Sequence[Any]:
        return list(self.xp.broadcast_arrays(*arrays))

    def _system(self, rows: Sequence[Sequence[Any]]) -> tuple[Any, Any]:
        flat = [entry for row in rows for entry in row]
        both = self.joined(flat, next((x for x in flat if hasattr(x, "shape")), self.state(0.0)))
        both = both.reshape(*both.shape[:-1], len(rows), len(rows) + 1)
        return both[..., :-1], both[..., -1:]

    def solve(self, rows: Sequence[Sequence[Any]]) -> list[Any]:
        return self.parts(self.xp.linalg.solve(*self._system(rows))[..., 0])

    def _segment(self, x: Any, xs: Sequence[float], ys: Sequence[float]) -> Any:
        index = self.xp.searchsorted(self.number(np.array(xs), x), x, side="right")
        return self.number(np.array(segments(xs, ys)), x)[:, index]

    def lookup(self, x: Any, xs: Sequence[float], ys: Sequence[float]) -> Any:
        start, value, slope = self._segment(x, xs, ys)
        return value + slope * (x - start)

    def lookup_slope(self, x: Any, xs: Sequence[float], ys: Sequence[float]) -> Any:
        return self._segment(x, xs, ys)[2]

    @property
    def namespace(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in ("solve", "lookup", "lookup_slope")}
        return {"nan": math.nan, "inf": math.inf, **own, **self.names}


class NumPy(Library):
    def __init__(self) -> None:
        self.xp = np
        errors = {f.__name__: np.vectorize(f, otypes=[float]) for f in (math.erf, math.erfc)}
        self.names = {"np": np, **errors}

    def state(self, y: Any) -> Any:
        return np.asarray(y, dtype=float)

    def solve(self, rows: Sequence[Sequence[Any]]) -> list[Any]:
        mass, force = self._system(rows)
        across, down = (np.abs(mass).max(axis=axis, keepdims=True) for axis in (-1, -2))
        sizes = np.linalg.svd(np.nan_to_num(mass / np.sqrt(across * down)), compute_uv=False)
        is_lost = sizes[..., -1] <= len(rows) * EPSILON
        x = np.linalg.solve(np.where(is_lost[..., None, None], np.eye(len(rows)), mass), force)
        is_singular = is_lost & np.isfinite(mass).all(axis=(-1, -2))
        return [*self.parts(np.where(is_lost[..., None], np.nan, x[..., 0])), is_singular]


class Jax(Library):
    def __init__(self) -> None:
        self.xp, special = _imported("jax.numpy"), _imported("jax.scipy.special")
        self.names = {"jnp": self.xp, "erf": special.erf, "erfc": special.erfc}

    def state(self, y: Any) -> Any:
        return 1.0 * self.xp.asarray(y)

    def number(self, value: Any, like: Any) -> Any:
        return self.xp.asarray(value, dtype=like.dtype)


class Torch(Library):
    def __init__(self) -> None:
        self.xp = _imported("torch")
        self.names = {"torch": self.xp}

    def state(self, y: Any) -> Any:
        torch = self.xp
        if isinstance(y, list | tuple) and (held := [x for x in y if torch.is_tensor(x)]):
            return self.joined(y, self.state(held[0]))
        is_ready = torch.is_tensor(y) and y.is_floating_point()
        return y if is_ready else torch.as_tensor(y, dtype=torch.float64)

    def number(self, value: Any, like: Any) -> Any:
        return self.xp.as_tensor(value, dtype=like.dtype, device=like.device)

    def _broadcast(self, *arrays: Any) -> Sequence[Any]:
        return list(self.xp.broadcast_tensors(*arrays))

    def _segment(self, x: Any, xs: Sequence[float], ys: Sequence[float]) -> Any:
        return super()._segment(x.contiguous(), xs, ys)


class CasADi(Library):
    """A state is one column, of symbols or of numbers."""

    def __init__(self) -> None:
        self.xp = ca = _imported("casadi")
        self.names = {"ca": ca, "erfc": self._erfc}

    def _erfc(self, x: Any) -> Any:
        """In the tail by Laplace's continued fraction, since 1 - erf has no digits left there."""
        ca = self.xp
        fraction = far = ca.if_else(x > _TAIL, x, _TAIL)
        for n in range(_TAIL_TERMS, 0, -1):
            fraction = far + 0.5 * n / fraction
        return ca.if_else(
            x > _TAIL, ca.exp(-far * far) / (math.sqrt(math.pi) * fraction), 1 - ca.erf(x)
        )

    def epsilon(self, y: Any) -> float:
        return EPSILON

    def state(self, y: Any) -> Any:
        return self.xp.vertcat(*y) if isinstance(y, list | tuple) else self._matrix(y)

    def _matrix(self, value: Any) -> Any:
        return value if isinstance(value, self.xp.SX | self.xp.MX) else self.xp.DM(value)

    def number(self, value: Any, like: Any) -> Any:
        if not (matrix := self._matrix(value)).is_scalar():
            raise ModelError(
                f"For CasADi, t, dt and each parameter are single values, not of shape "
                f"{matrix.shape}. For many at once, make a casadi.Function and use its map."
            )
        return matrix

    def size(self, y: Any) -> int | None:
        return int(y.numel()) if y.is_vector() else None

    def parts(self, y: Any) -> list[Any]:
        return [y[i] for i in range(y.numel())]

    def joined(self, values: Sequence[Any], like: Any) -> Any:
        return self.xp.vertcat(*values)

    def solve(self, rows: Sequence[Sequence[Any]]) -> list[Any]:
        both = self.xp.blockcat(rows)
        return self.parts(self.xp.solve(both[:, :-1], both[:, -1]))

    def _segment(self, x: Any, xs: Sequence[float], ys: Sequence[float]) -> Any:
        ca = self.xp
        passed = x >= ca.DM(xs)
        is_inside = ca.vertcat(1, passed) - ca.vertcat(passed, 0)
        return self.parts(ca.mtimes(ca.DM(np.array(segments(xs, ys))), is_inside))


def _lookup_slope(x: float, xs: Sequence[float], ys: Sequence[float]) -> float:
    i = bisect_right(xs, x)
    return (ys[i] - ys[i - 1]) / (xs[i] - xs[i - 1]) if 0 < i < len(xs) else 0.0


def _lookup(x: float, xs: Sequence[float], ys: Sequence[float]) -> float:
    i = max(bisect_right(xs, x) - 1, 0)
    return ys[i] + _lookup_slope(x, xs, ys) * (x - xs[i])


FOR_FLOATS = {**vars(math), "lookup": _lookup, "lookup_slope": _lookup_slope}
LIBRARIES: dict[str, type[Library]] = {"numpy": NumPy, "jax": Jax, "torch": Torch, "casadi": CasADi}
