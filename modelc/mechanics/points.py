"""Read the points of a drawing: coordinates, or SymPy's vectors and points."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import sympy as sp

from modelc.errors import ModelError
from modelc.mechanics.trees import as_expression, as_list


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


def read_points(points: Mapping[str, Any]) -> dict[str, list[sp.Expr]]:
    vectors = {name: _components(value, f"points[{name!r}]") for name, value in points.items()}
    found = {}
    for name, value in points.items():
        axes = vectors[name] or as_list(value.args if isinstance(value, sp.Point) else value)
        found[name] = [as_expression(axis, f"points[{name!r}]") for axis in axes]
        if len(axes) not in (2, 3):
            raise ModelError(
                f"points[{name!r}] must be (x, y) or (x, y, z); it has {len(axes)} entries."
            )
    # A vector has three components even where the whole drawing lies in the plane.
    is_planar = all(len(axes) == 2 or (vectors[n] and axes[2] == 0) for n, axes in found.items())
    return {name: axes[:2] if is_planar else axes for name, axes in found.items()}
