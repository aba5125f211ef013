from dataclasses import dataclass

import numpy as np
import pytest

from modelc.ir.builder import Builder
from modelc.ir.graph import FALSE, TRUE, apply
from modelc.ir.passes.finalise import finalise
from modelc.ir.program import Array, Bundle, Program
from tests.ir.running import call


def test_an_update_evaluates_every_value_before_it_stores_any():
    f = Builder("swap", "")
    a = f.output("a", 2)
    f.update({a[0]: a[1], a[1]: a[0]})
    assert call(f.finish(), [1, 2])[0].tolist() == [2, 1]


def test_a_name_keeps_a_value_and_an_expression_does_not():
    f = Builder("later", "")
    a = f.output("a", 3)
    expression, named = a[0] + 1, f.let("named", a[0] + 1)
    f.set(a[0], 10.0)
    f.update({a[1]: expression, a[2]: named})
    assert call(f.finish(), [1, 0, 0])[0].tolist() == [10, 11, 2]


def test_each_lane_takes_its_own_branches_and_passes():
    f = Builder("collatz", "The steps from n down to 1.")
    n, out = f.variable("n", f.scalar("start")), f.output("out", 1)
    with f.repeat_while(n > 1):
        with f.when(apply("mod", n, 2).eq(0)):
            f.set(n, n / 2)
        with f.otherwise():
            f.set(n, 3 * n + 1)
        f.set(out[0], out[0] + 1)
    assert call(f.finish(), [1, 6, 7, 27], [[0] * 4], lanes=4)[1].tolist() == [[0, 8, 16, 111]]


@pytest.mark.parametrize("size", [0, 1, 5, 37])
def test_loops_of_any_length(size):
    f = Builder("reduce", "")
    a, out = f.output("a", size), f.output("out", 2)
    f.fill(a, lambda i: a[i] * a[i])
    f.assign(out, [f.sum("sum", size, a.__getitem__), f.largest("most", size, a.__getitem__)])
    _, result = call(f.finish(), np.arange(size + 1.0), [0, 0])
    assert result.tolist() == [(size - 1) * size * (2 * size - 1) / 6, max(size - 1, 0) ** 2]


def test_literal_conditions_and_unread_values_leave_no_statement():
    f = Builder("plain", "")
    a = f.output("a", 1)
    with f.when(FALSE):
        f.set(a[0], 1.0)
    with f.when(TRUE):
        f.set(a[0], 2.0)
    f.set(f.scratch("unread", 1)[0], f.let("unread", a[0] * 3))
    (function,) = finalise(Program({"main": f.finish()})).functions
    assert len(function.body) == 1 and not function.scratch
    assert call(function, [0])[0] == [2]


def test_what_targets_rely_on_is_checked():
    g = Builder("callee", "")
    g.input("a", 1), g.output("b", 1)
    callee, f = g.finish(), Builder("caller", "")
    fixed, free = f.input("fixed", 1), f.output("free", 1)
    for mistake in (
        lambda: f.set(fixed[0], 1.0),
        lambda: f.set(f.let("named", 1.0), 2.0),
        lambda: f.set(f.variable("count", 0), 0.5),
        lambda: f.call(callee, free, free),
        lambda: f.call(callee, free, fixed),
    ):
        with pytest.raises(AssertionError):
            mistake()


def test_a_bundle_passes_only_the_arrays_that_have_elements():
    @dataclass
    class Parts(Bundle):
        first: Array
        absent: Array
        last: Array

    f = Builder("parts", "")
    parts = Parts.sized(first=1, absent=0, last=2).remade(f.output, "my_")
    assert [(a.name, a.size) for a in f.finish().params] == [("my_first", 1), ("my_last", 2)]
    assert list(parts) == [parts.first, parts.last]
