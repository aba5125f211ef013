import math

import numpy as np
import pytest

from modelc.ir.builder import Builder
from modelc.ir.graph import apply, real
from modelc.ir.matrices.linear import factor
from modelc.ir.matrices.systems import Dense
from modelc.ir.tangent import Tangents
from tests.ir.running import call
from tests.support import close


def slope_of(function, x):
    """Of a function (x, out) with one output."""
    return call(Tangents().of(function, ["x", "out"]), x, [0], 1, [0])[3][0]


def square(*, constant_slope=False):
    f = Builder("square", "")
    x = f.scalar("x")
    f.set(f.output("out", 1)[0], x * x)
    return f.finish(constant_slope=constant_slope)


def test_through_an_iteration():
    f = Builder("heron", "The square root.")
    x, out = f.scalar("x"), f.output("out", 1)
    root, count = f.variable("root", x), f.variable("count", 0)
    with f.repeat_while(count < 9):
        f.update({root: (root + x / root) / 2, count: count + 1})
    f.set(out[0], root)
    close(slope_of(f.finish(), 6.25), 0.2)


def test_through_the_branch_that_is_taken():
    f = Builder("branch", "")
    x, out = f.scalar("x"), f.output("out", 1)
    with f.when(x > 0):
        f.set(out[0], apply("log", x))
    with f.otherwise():
        f.set(out[0], apply("sin", x))
    function = f.finish()
    close([slope_of(function, 4), slope_of(function, -1)], [0.25, math.cos(1)])


@pytest.mark.parametrize("constant_slope, expected", [(False, 3 * 4), (True, 4)])
def test_through_a_call_and_its_scratch(constant_slope, expected):
    f = Builder("cube", "")
    x, out, inner = f.scalar("x"), f.output("out", 1), f.scratch("inner", 1)
    f.set(inner[0], x)  # a slope that the call must overwrite
    f.call(square(constant_slope=constant_slope), x, inner)
    f.set(out[0], x * inner[0])
    assert slope_of(f.finish(), 2) == expected


@pytest.mark.parametrize("n, symmetric", [(2, True), (5, True), (30, True), (5, False)])
def test_through_each_kind_of_linear_solve(n, symmetric):
    base = np.random.default_rng(0).normal(size=(n, n))
    base = base @ base.T if symmetric else base
    f = Builder("solve", "The first entry of (A + x I)⁻¹ 1.")
    x, out = f.scalar("x"), f.output("out", 1)
    matrix = {(i, j): float(base[i, j]) + x * float(i == j) for i in range(n) for j in range(n)}
    f.set(out[0], factor(f, matrix, n, symmetric).solve([real(1)] * n)[0])
    inverse = np.linalg.inv(base + 3 * np.eye(n))
    close(slope_of(f.finish(), 3), -(inverse @ inverse).sum(axis=1)[0], 1e-11)


def test_a_whole_matrix_of_slopes():
    g = Builder("polar", "")
    r, angle = g.input("y", 2)
    g.assign(g.output("out", 2), [r * apply("cos", angle), r * apply("sin", angle)])
    f = Builder("matrix", "")
    Tangents().fill_matrix(f, g.finish(), [f.input("y", 2)], "y", Dense(2), f.output("matrix", 4))
    c, s = math.cos(1), math.sin(1)
    close(call(f.finish(), [2, 1], [0] * 4)[1], [c, -2 * s, s, 2 * c])
