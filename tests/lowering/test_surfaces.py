"""One classification, whatever the spelling and whoever asks."""

import math

import numpy as np
import pytest
import sympy as sp

import modelc as mc
from modelc.ir.dynamics import state
from modelc.ir.evaluate import evaluate
from modelc.ir.graph import apply, compare, real
from modelc.ir.ops import OPS
from modelc.runtime.model import compiled_of
from tests.support import close, every_target, k, particle, t, v, x, y


def surfaces(force, **common):
    return compiled_of(particle(force, **common)).dynamics.surfaces


@pytest.mark.parametrize(
    "force, expected",
    [
        (sp.sin(x) + sp.Abs(k) * x, (0, 0, 0, 0)),
        (sp.Heaviside(t - 1) + sp.Mod(t, 2) + sp.Max(t, 3), (3, 0, 0, 0)),
        (sp.sign(v) + sp.Heaviside(-2 * v) + sp.Piecewise((1, v > 0), (0, True)), (0, 1, 0, 0)),
        (sp.Heaviside(x - t) + sp.sign(x - 1) + sp.Max(x, 1), (0, 0, 2, 0)),
        (sp.Max(0, x) + sp.Min(x, 0) ** 2 + sp.Min(x, 5), (0, 0, 0, 2)),
    ],
    ids=str,
)
def test_each_surface_is_counted_once_under_its_kind(force, expected):
    found = surfaces(force)
    assert tuple(map(len, (found.clocks, found.sliding, found.switches, found.kinks))) == expected


@pytest.mark.parametrize("place, width", [(1e9, 1e3), (1e9, 1e-2), (1e15, 1e15), (1e-20, 1e-22)])
def test_neighbouring_switches_are_two_in_any_units(place, width):
    assert len(surfaces(sp.Heaviside(x - place) - sp.Heaviside(x - (place + width))).switches) == 2


@pytest.mark.parametrize(
    "first, second",
    [
        (x - 0.1 * t, 10 * x - t),
        ((x - 3) * (x + t), 3 * t + 3 * x - x * t - x**2),
        (x**12 - k, (k - x**12) / 7),
        (x / 3 - sp.sin(t) / k, x - 3 * sp.sin(t) / k),
    ],
    ids=str,
)
def test_two_spellings_of_a_switch_are_one(first, second):
    found = surfaces(sp.Heaviside(first) + 2 * sp.Heaviside(second))
    assert len(found.switches) == 1
    signs = [sign for _, sign in found.governed.values()]
    assert math.prod(signs) == int(sp.sign(sp.cancel(first / second)))


def test_tables_and_gaps():
    assert not surfaces(mc.interpolate(x, [0, 1, 2], [0, 1, 0])).switches
    of_time = surfaces(mc.interpolate(t, [0, 1, 2], [0, 1, 0]))
    assert of_time.clocks and not of_time.jumps_with_state
    on_gap = surfaces(-sp.Heaviside(-x), events=[mc.Impact(3 * x)])
    assert not on_gap.switches
    assert list(on_gap.governed.values()) == [(on_gap.contacts[0].guard, -1)]


@pytest.mark.parametrize("name", [n for n, op in OPS.items() if op.chain[0] or op.libm])
def test_an_op_breaks_only_where_its_row_says(name):
    """Along a line in its first operand, a jump or a kink stands out of the second differences."""
    line, edge = np.linspace(-2.95, 2.95, 4000), OPS[name].edge
    args = [state(0), real({"atan2": -1.3, "flush": 1e-15}.get(name, 1.3))][: OPS[name].arity]
    (values,) = evaluate([apply(name, *args)], {"state": [line]})
    bends = np.abs(np.diff(values, 2))
    with np.errstate(invalid="ignore"):
        spikes = bends[3:-3] > 1e-9 + 50 * np.maximum(bends[:-6], bends[6:])
    if name == "tan":
        spikes &= np.abs(values[4:-4]) < 10  # a pole is no edge: error control sees it coming
    assert spikes.any() == (edge is not None)
    if edge:
        (guard,) = evaluate([edge.guard(*args)], {"state": [line[4:-4][spikes]]})
        assert np.abs(guard - np.round(guard) * edge.repeats).max() < 0.004


@pytest.mark.parametrize("name", [n for n, op in OPS.items() if op.edge and op.edge.on_side])
def test_an_op_held_on_its_own_side_is_itself(name):
    edge, args = OPS[name].edge, [state(0), state(1)][: OPS[name].arity]
    own = compare(name, *args) if name in ("lt", "le", "gt", "ge") else apply(name, *args)
    held = edge.on_side(apply("sign", edge.surface(edge.guard(*args))), *args)
    on_edge = [[-2.0, 0, 1, 1, 3], [1, 0, 1, -1, 5]]
    points = {
        "state": np.array([[-2.25, 0, 1.5, 7.75], [1, 1, -2, 2]] if edge.repeats else on_edge)
    }
    np.testing.assert_array_equal(*evaluate([own, held], points))


BUMP = 1 - (x - 10) ** 2


@pytest.mark.parametrize("bump", [sp.Max(0, BUMP), sp.Piecewise((BUMP, BUMP > 0), (0, True))])
@pytest.mark.parametrize("method", ["dop853", "radau"])
def test_a_fit_sees_the_kinks_that_a_run_does(bump, method):
    from scipy.integrate import solve_ivp

    def motion(_, s):
        return [s[1], -0.25 * max(0, 1 - (s[0] - 10) ** 2)]

    times = np.linspace(0, 30, 61)
    data = solve_ivp(motion, (0, 30), [0, 1], "DOP853", times, max_step=0.01, rtol=1e-12).y[0]
    model = particle(-k * bump, 0, 1, params={k: 0.1})
    result = mc.fit(model, {"t": times, "x": data}, [k], method=method)
    assert result.ok
    close(result.values[k], 0.25, 1e-6)


def test_a_fit_through_a_force_that_jumps_where_nothing_is_located():
    """V = k|x| as a table, from 1: parabolas, with a quarter period of √(2/k)."""
    times = np.linspace(0, 1.9, 40)
    data = np.where(times < 1, 1 - times**2, (times - 2) ** 2 - 1)
    hill = mc.interpolate(x, [-9, 0, 9], [9, 0, 9])
    model = mc.lagrangian(v**2 / 2 - k * hill, x, initial={x: 1}, params={k: 1.5})
    result = mc.fit(model, {"t": times, "x": data}, [k], sigma=0.01)
    close(result.values[k], 2, 1e-6)
    slopes = np.where(times < 1, -(times**2) / 2, times * (times - 2) / 2)
    close(result.stderr[k], 0.01 / np.linalg.norm(slopes), 1e-5)


@pytest.mark.parametrize("start", [-1, 1])
def test_a_constraint_with_a_corner_starts_on_its_own_face(start):
    bead = mc.newton([0, -1], [x, y], constraints=[y - sp.Abs(x)], initial={x: start})
    close(mc.simulate(bead, 1).final, [0.75 * start, 0.75, -0.5 * start, -0.5], 1e-9)


@pytest.mark.parametrize("way", [{}, {"dt": 0.3}], ids=str)
def test_a_mass_that_jumps_is_held_like_a_force(way):
    model = mc.newton(1, x, mass=sp.Piecewise((1, x < 2), (4, True)))
    close(mc.simulate(model, 4, **way).final, [6.5, 2.5], 1e-10)


@every_target
@pytest.mark.parametrize("at_zero", [sp.nan, 0.2])
def test_heavisides_value_at_zero_stays_there(target, at_zero):
    stepper = target(particle(sp.Heaviside(x, at_zero)))
    close(stepper.rhs(0, np.array([[-1.0, 0], [0, 0], [2, 0]]))[:, 1], [0, float(at_zero), 1])


def test_runs_cross_a_heaviside_without_a_value_at_zero():
    close(mc.simulate(particle(sp.Heaviside(x - 1, sp.nan), 0, 1), 2).final, [2.5, 2], 1e-9)
    close(mc.simulate(particle(sp.Heaviside(t - 1, sp.nan)), 2, dt=0.5).final, [0.5, 1])
