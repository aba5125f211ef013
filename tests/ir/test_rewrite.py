import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from modelc.ir.dynamics import parameter, state, varies
from modelc.ir.evaluate import evaluate
from modelc.ir.graph import ZERO, apply, operation_count, walk
from modelc.ir.rewrite import cancel_factors, cancel_terms, share_angles
from tests.support import close

a, b, u, w = map(state, range(4))
m, k = map(parameter, range(2))
sin, cos = (lambda x, name=name: apply(name, x) for name in ("sin", "cos"))


def value(node, states=(0.3, -1.1, 0.7, 1.9), params=(2.0, 5.0)):
    return evaluate([node], {"state": np.array(states), "parameter": np.array(params)})[0]


def test_a_pendulums_speed_loses_its_angle():
    (speed,) = cancel_terms([(k * cos(a) * u) ** 2 + (k * sin(a) * u) ** 2], [u], varies)
    assert a not in walk([speed])
    close(value(speed), (5 * 0.7) ** 2)


def test_like_terms_cancel():
    assert cancel_terms([(u + w) ** 2 - u**2 - w * w - 2 * u * w], [u, w], varies) == [ZERO]


def test_no_rewrite_loses_digits():
    (lone,) = cancel_terms([sin(a) ** 2 * u**2], [u], varies)
    assert value(lone, (1e-10, 0, 1, 0)) == 1e-10**2
    (stretch,) = cancel_terms([u**2 * (a - b) ** 2], [u], varies)
    assert value(stretch, (1e9 + 0.5, 1e9, 1, 0)) == 0.25


def test_only_constant_factors_cancel():
    quotient = cancel_factors(m * k * sin(a) + m * b, m * k**2, varies)
    assert m not in walk([quotient])
    close(value(quotient), (5 * math.sin(0.3) - 1.1) / 25)
    # A state may vanish, and the result must then show it.
    assert math.isnan(value(cancel_factors(a * u, a, varies), (0, 0, 1, 0)))


def test_angles_are_shared_only_where_both_are_needed_anyway():
    shared = share_angles([sin(a - b), cos(a + b), sin(a), cos(b)])
    assert {node.args[0] for node in walk(shared) if node.op in ("sin", "cos")} == {a, b}
    close([value(node) for node in shared[:2]], [math.sin(1.4), math.cos(-0.8)])
    assert share_angles([sin(a - b), sin(a)]) == [sin(a - b), sin(a)]


def combined(children):
    pairs = st.tuples(children, children)
    rules = [lambda p: p[0] + p[1], lambda p: p[0] - p[1], lambda p: p[0] * p[1]]
    return st.one_of(*map(pairs.map, rules), children.map(lambda x: x**2))


LEAVES = st.sampled_from([u, w, m, a, sin(a), cos(a), sin(b), cos(a - b), u / (2 + cos(b))])


@given(st.lists(st.recursive(LEAVES, combined, max_leaves=10), min_size=2, max_size=3))
def test_random_rewrites_keep_the_value_and_add_no_work(roots):
    reduced = cancel_terms(roots, [u, w], varies)
    assert operation_count(reduced) <= operation_count(roots)
    for old, new in zip(roots, share_angles(reduced), strict=True):
        close(value(new), value(old), 1e-9)
        close(value(cancel_factors(old, m * k, varies)), value(old) / 10, 1e-9)
