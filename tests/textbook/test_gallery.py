"""The manual's gallery against the formulas of the textbooks.

They are the standard closed forms, in the gallery's symbols and with no factor left to cancel.
"""

import contextlib
import io
import re

import numpy as np
import pytest
import sympy as sp
from sympy import cos, sin

import modelc as mc
from tests.support import ROOT, t

x, y, r, s, q, theta, phi, psi, U, roll = mc.coordinates("x y r s q theta phi psi U lambda_roll")
m, M, m1, m2, m3, g, l, k, R, a = sp.symbols("m M m1 m2 m3 g l k R a")
alpha, omega, I, I1, I3, e, E, B, L, C = sp.symbols("alpha omega I I1 I3 e E B L C")
c, F = sp.symbols("c F", positive=True)
dx, dy, dr, dq, dtheta, dphi, dpsi = (u.diff() for u in (x, y, r, q, theta, phi, psi))
PULLEYS, SLOPE = m1 * (m2 + m3) + 4 * m2 * m3, M + m * sin(alpha) ** 2
SWING, SPIN = M + m * sin(theta) ** 2, I3 * (dpsi + dphi * cos(theta))
PRECESSION = (SPIN - 2 * I1 * dphi * cos(theta)) * dtheta / (I1 * sin(theta))

ACCELERATIONS = {
    "atwood": [g * (m1 - m2) / (m1 + m2 + I / R**2)],
    "double_atwood": [
        g * (m1 * (m2 + m3) - 4 * m2 * m3) / PULLEYS,
        2 * g * m1 * (m2 - m3) / PULLEYS,
    ],
    "swinging_atwood": [
        (m * r * dtheta**2 - M * g + m * g * cos(theta)) / (M + m),
        -(2 * dr * dtheta + g * sin(theta)) / r,
    ],
    "wedge": [-m * g * sin(alpha) * cos(alpha) / SLOPE, (M + m) * g * sin(alpha) / SLOPE],
    "cylinder": [g * sin(alpha) + roll / m, -2 * roll / (m * R)],
    "hoop": [(omega**2 * cos(theta) - g / R) * sin(theta)],
    "parabola": [r * (omega**2 - 2 * g * k - 4 * k**2 * dr**2) / (1 + 4 * k**2 * r**2)],
    "cycloid": [(a * dphi**2 - g) * sin(phi) / (2 * a * (1 + cos(phi)))],
    "cone": [r * sin(alpha) ** 2 * dphi**2 - g * cos(alpha), -2 * dr * dphi / r],
    "spherical": [
        sin(theta) * cos(theta) * dphi**2 - g * sin(theta) / l,
        -2 * dtheta * dphi * cos(theta) / sin(theta),
    ],
    "foucault": [2 * omega * dy - g * x / l, -2 * omega * dx - g * y / l],
    "kapitza": [-(g + a * omega**2 * cos(omega * t)) * sin(theta) / l],
    "elastic": [
        r * dtheta**2 + g * cos(theta) - k * (r - l) / m,
        -(2 * dr * dtheta + g * sin(theta)) / r,
    ],
    "cart": [
        m * sin(theta) * (l * dtheta**2 + g * cos(theta)) / SWING,
        -sin(theta) * (m * l * dtheta**2 * cos(theta) + (M + m) * g) / (l * SWING),
    ],
    "central": [r * dphi**2 - sp.Function("V")(r).diff(r) / m, -2 * dr * dphi / r],
    "kepler": [-k * u / (m * (x**2 + y**2) ** sp.Rational(3, 2)) for u in (x, y)],
    "top": [
        (I1 * dphi**2 * cos(theta) - SPIN * dphi + M * g * l) * sin(theta) / I1,
        PRECESSION,
        dphi * dtheta * sin(theta) - PRECESSION * cos(theta),
    ],
    "charge": [e * B * dy / m, e * (E - B * dx) / m],
    "relativistic": [F * (1 - dx**2 / c**2) ** sp.Rational(3, 2) / m],
    "circuit": [(U - R * dq - q / C) / L],
}


@pytest.fixture(scope="module")
def gallery():
    names, text = {}, (ROOT / "docs" / "gallery.md").read_text(encoding="utf-8")
    with contextlib.redirect_stdout(io.StringIO()):
        exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.S)), names)
    return {name: value for name, value in names.items() if isinstance(value, mc.Model)}


def test_each_problem_is_compared(gallery):
    assert set(gallery) == set(ACCELERATIONS) and len(gallery) == 20


@pytest.mark.parametrize("name", ACCELERATIONS)
def test_it_equals_the_books_form_and_is_about_as_short(gallery, name):
    model, books = gallery[name], ACCELERATIONS[name]
    speeds = {mc.coordinates(f"{u.name}_dot"): u.diff() for u in model.coordinates}
    shown = [eq.rhs.xreplace(speeds) for eq in model.first_order[len(books) :]]
    both = sp.Tuple(*shown, *books)
    parts = both.atoms(sp.Symbol, sp.Derivative, sp.core.function.AppliedUndef)
    random = np.random.default_rng(0)
    values = {part: random.uniform(0.2, 0.9) for part in sorted(parts, key=str)} | {c: 2.0}
    for ours, theirs in zip(shown, books, strict=True):
        assert float(ours.xreplace(values)) == pytest.approx(float(theirs.xreplace(values)))
        assert sp.count_ops(ours) <= 1.4 * sp.count_ops(theirs)
        assert ours.free_symbols == theirs.free_symbols
