"""Long statements, rolled into loops or cut into pieces, against NumPy on the same graphs."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modelc.ir.builder import Builder
from modelc.ir.evaluate import evaluate
from modelc.ir.graph import apply, maximum, select, substitute, symbol, total
from modelc.ir.passes.rolling import rolled
from modelc.ir.program import For, flatten
from tests.ir.running import call
from tests.support import close

_COUNT = 120
_INPUTS = [symbol("x", i) for i in range(_COUNT)]
_FORMULAS = [
    lambda a, b, c: a * b + c * a,
    lambda a, b, c: (a - b) / (1 + c * c * b * b),
    lambda a, b, c: select(a > b, c * a, maximum(a, b - c)),
    lambda a, b, c: apply("sin", a + b) * c - apply("exp", -a * a),
    lambda a, b, c: c * (a * a + b * b + 0.1) ** -1.5 / 30,
]


def function_of(*statements, in_place=False):
    f = Builder("long", "")
    x = f.output("x", _COUNT) if in_place else f.input("x", _COUNT)
    for values in statements:
        bound = substitute(values, dict(zip(_INPUTS, x, strict=True)))
        f.assign(x if in_place else f.output("out", len(values)), bound)
    return f.finish()


def random_layer(random, nodes):
    """One formula on neighbours at a stride or at random, with numbers that differ or do not."""
    formula, stride = random.choice(_FORMULAS), random.integers(5)
    places = (stride * np.arange(_COUNT) if stride else random.permutation(_COUNT)) % _COUNT
    numbers = random.uniform(-1, 1, _COUNT) if random.random() < 0.5 else [0.5] * _COUNT
    layer = [
        formula(nodes[i], nodes[j - 1], float(c))
        for i, (j, c) in enumerate(zip(places, numbers, strict=True))
    ]
    if random.random() < 0.3:
        for i in range(1, _COUNT):
            layer[i] = layer[i] + 0.5 * layer[i - 1]
    return layer


@given(seed=st.integers(0, 10**6), lanes=st.sampled_from([1, 1, 4]))
def test_random_layers(seed, lanes):
    random, layers = np.random.default_rng(seed), [_INPUTS]
    for _ in range(3):
        layers.append(random_layer(random, layers[-1]))
    statements = [layers[3], [*layers[2], total(layers[1])]]
    x = random.uniform(-1, 1, (_COUNT, lanes))
    outs = [np.zeros((len(values), lanes)) for values in statements]
    _, *found = call(rolled(function_of(*statements)), x, *outs, lanes=lanes)
    for values, out in zip(statements, found, strict=True):
        close(out, evaluate(values, {"x": x}), 1e-11)


def test_a_row_becomes_loops_and_may_overwrite_what_it_reads():
    values = [(a - b) * (a - b) * a + b for a, b in zip(_INPUTS, np.roll(_INPUTS, 1), strict=True)]
    function, x = rolled(function_of(values, in_place=True)), np.linspace(0, 1, _COUNT)
    assert any(isinstance(s, For) for s in flatten(function.body))
    close(call(function, x)[0], (x - np.roll(x, 1)) ** 2 * x + np.roll(x, 1))


@pytest.mark.parametrize("lanes", [1, 4])
def test_a_recurrence_too_long_for_one_function(lanes):
    values = list(_INPUTS)
    for _ in range(5):
        for i in range(_COUNT):
            values[i] = (
                select(values[i] > 0, 0.5, 0.3) * apply("sin", values[i - 1]) + values[i] / 2
            )
    x = np.random.default_rng(0).uniform(-1, 1, (_COUNT, lanes))
    close(call(function_of(values), x, 0 * x, lanes=lanes)[1], evaluate(values, {"x": x}))


def test_inverse_roots_in_a_loop_keep_their_digits_and_their_limits():
    x = np.append(
        10 ** np.random.default_rng(0).uniform(-200, 200, 995), [0, np.inf, -1, np.nan, 5e-324]
    )
    f = Builder("roots", "")
    given, roots, cubes = f.input("x", x.size), f.output("roots", x.size), f.output("cubes", x.size)
    for i in f.range(x.size, parallel=True):
        f.update({roots[i]: given[i] ** -0.5, cubes[i]: given[i] ** -1.5})
    _, *found = call(f.finish(), x, 0 * np.ones(x.size), np.zeros(x.size))
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(found, [x**-0.5, x**-1.5], rtol=7e-16)
