"""Evaluate graphs with NumPy."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from modelc.ir.graph import Node, walk
from modelc.ir.ops import OPS


def evaluate(roots: Sequence[Node], symbols: Mapping[str, Any]) -> list[Any]:
    """Evaluate a graph with NumPy. `symbols[group][index]` is a number or an array."""
    order = walk(roots)
    last_reader = {arg: node for node in order for arg in node.args}
    kept = set(roots)
    values: dict[Node, Any] = {}
    with np.errstate(all="ignore"):
        for node in order:
            operands = [values[arg] for arg in node.args]
            if node.op == "const":
                values[node] = node.value
            elif node.op == "symbol":
                values[node] = symbols[node.value[0]][node.value[1]]
            elif node.op == "load":
                values[node] = np.asarray(node.value.values)[operands[0]]
            else:
                values[node] = OPS[node.op].numpy(*operands)
            for arg in node.args:
                if last_reader[arg] is node and arg not in kept:
                    values.pop(arg, None)
    return [values[root] for root in roots]


def evaluate_samples(roots: Sequence[Node], symbols: Mapping[str, Any], count: int) -> NDArray[Any]:
    """An array by root and sample, where the symbols hold `count` samples."""
    rows = [np.broadcast_to(value, count) for value in evaluate(roots, symbols)]
    return np.reshape(rows, (len(roots), count))
