import numpy as np
import pytest
import sympy as sp

import modelc as mc
from tests.support import close, first_order, particle, t, v, x, y, z

a, e = sp.symbols("a e")
LORENZ = first_order(
    10 * (y - x), x * (a - z) - y, x * y - 8 * z / 3, start=[1, 1, 1], params={a: 28}
)


def test_the_lorenz_spectrum():
    """Sprott, Chaos and Time-Series Analysis (2003)."""
    found = mc.lyapunov(LORENZ, 20_000, skip=50)
    assert found == pytest.approx([0.9056, 0, -14.5723], abs=0.01)
    close(found.sum(), -41 / 3, 1e-7)


def test_arrays_of_parameters_at_a_stable_focus():
    rhos = np.linspace(2, 12, 21).reshape(3, 7)
    found = mc.lyapunov(LORENZ, 2000, skip=100, params={a: rhos})
    assert found.shape == (3, 7, 3)
    for rho, own in zip(rhos.ravel(), found.reshape(-1, 3), strict=True):
        roots = np.roots([1, 41 / 3, 8 / 3 * (10 + rho), 160 / 3 * (rho - 1)])
        assert own == pytest.approx(np.sort(roots.real)[::-1], abs=2e-3)


@pytest.mark.parametrize("options", [{}, {"dt": 0.01}, {"method": "radau"}])
def test_the_largest_is_found_wherever_it_lies(options):
    model = first_order(-3 * x, -2 * y, -z / 2, start=[1, 1, 1])
    close(mc.lyapunov(model, 10, skip=20, count=2, **options), [-0.5, -2], 1e-7)


def test_resets_stretch_too():
    """The logistic map at 4, whose exponent is log 2 for each step."""
    model = first_order(0, start=[0.3], events=[mc.Every(0.5, reset={x: 4 * x * (1 - x)})])
    close(mc.lyapunov(model, 2000), [2 * np.log(2)], 0.01)


def test_impacts_contract_areas_by_the_square_of_their_restitution():
    model = particle(sp.cos(2 * t) - x, 0.5, events={"wall": mc.Impact(x, e)}, params={e: 0.8})
    times = mc.simulate(model, 300).events["wall"].t
    close(mc.lyapunov(model, 200, skip=100).sum(), np.sum(times > 100) * np.log(0.64) / 200, 1e-6)


def test_a_constraint_leaves_fewer_exponents():
    rod = mc.lagrangian(
        (v**2 + y.diff() ** 2) / 2 - y,
        [x, y],
        dissipation=1.25 * (v**2 + y.diff() ** 2),
        constraints=[x**2 + y**2 - 1],
        initial={x: 0.6, y: -0.8},
    )
    close(mc.lyapunov(rod, 10, skip=40), [-0.5, -2], 1e-6)
    with pytest.raises(mc.ModelError, match="2 independent"):
        mc.lyapunov(rod, 10, count=3)


def test_runs_that_do_not_last():
    model = first_order(a * x**2 - x, start=[1], params={a: 2})
    with pytest.raises(mc.IntegrationError):
        mc.lyapunov(model, 10)
    with pytest.warns(RuntimeWarning, match="1 of 2 runs"):
        close(mc.lyapunov(model, 10, skip=30, params={a: [0.5, 2]}), [[-1], [np.nan]], 1e-8)
    with pytest.raises(mc.IntegrationError, match="ended the run"):
        mc.lyapunov(mc.load("projectile"), 100)


def test_events_that_coincide():
    events = [mc.Event(x - 1, reset={x: 0}), mc.Event(y - 1, reset={y: 0})]
    neurons = first_order(2 - x, 2 - y, events=events)
    with pytest.warns(RuntimeWarning, match="coincide"):
        mc.lyapunov(neurons, 100)
    close(mc.lyapunov(neurons, 1000, initial={y: 0.1}), [0, 0], 1e-3)
