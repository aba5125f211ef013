"""Read the points of a drawing: coordinates, or SymPy's vectors and points."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import sympy as sp

from modelc.errors import ModelError
from modelc.mechanics.arguments import as_expression, as_list


def _first_linked(item: Any, links: str) -> list[Any]:
    """The two at the top of a tree. Each one's first link is to that which it was placed from."""
    path = [item]
    while (above := next(iter(getattr(path[-1], links)), path[-1])) not in path:
        path.append(above)
    return path[path.index(above) :]


def _from_origin(point: Any, what: str) -> Any:
    top = _first_linked(point, "_pos_dict")
    fixed = [end for end in top if len(top) == 1 or 0 in end._vel_dict.values()]
    if len(fixed) != 1:
        other = next(end for end in top if end is not point)
        raise ModelError(
            f"{what} is the Point {point}, whose origin is not clear. Say which point is at "
            f"rest, by set_vel(frame, 0), or give a position such as {point}.pos_from({other})."
        )
    return point.pos_from(fixed[0])


def _components(value: Any, what: str) -> list[Any] | None:
    """Of a vector, in the frame that all others were oriented from."""
    if not str(type(value).__module__).startswith(("sympy.physics", "sympy.vector")):
        return None
    from sympy import vector
    from sympy.physics import vector as physics

    if isinstance(value, physics.Point):
        value = _from_origin(value, what)
    if isinstance(value, physics.Vector):
        tops = [top for _, frame in value.args for top in _first_linked(frame, "_dcm_dict")]
        try:
            return list(value.to_matrix(min(tops, key=lambda f: f.index))) if tops else [0, 0, 0]
        except ValueError as error:
            raise ModelError(f"{what} is in unrelated frames. Orient them first.") from error
    if isinstance(value, vector.Vector):
        systems = [base.system._root for base in value.components]
        return list(value.to_matrix(systems[0])) if systems else [0, 0, 0]
    return None


def _read(value: Any, what: str) -> tuple[list[sp.Expr], bool]:
    """The coordinates, and whether they lie in the plane, as a vector's three components may."""
    vector = _components(value, what)
    axes = vector or as_list(value.args if isinstance(value, sp.Point) else value)
    exprs = [as_expression(axis, what) for axis in axes]
    if len(axes) not in (2, 3):
        raise ModelError(f"{what} must be (x, y) or (x, y, z); it has {len(axes)} entries.")
    return exprs, len(axes) == 2 or bool(vector and exprs[2] == 0)


def read_place(value: Any, what: str) -> list[sp.Expr]:
    axes, is_planar = _read(value, what)
    return axes[:2] if is_planar else axes


def read_points(points: Mapping[str, Any]) -> dict[str, list[sp.Expr]]:
    found = {name: _read(value, f"points[{name!r}]") for name, value in points.items()}
    is_planar = all(planar for _, planar in found.values())
    return {name: axes[:2] if is_planar else axes for name, (axes, _) in found.items()}
