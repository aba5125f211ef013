"""How symbolic results print and typeset."""

import copy
import io
import pickle
import sys

import pytest
import sympy as sp

import modelc as mc
from modelc.cli.app import main
from tests.support import MODELS, particle, t, v, x, y


def test_equations_are_still_a_list_of_eq():
    equations, plain = particle(-x).equations, sp.Eq(x.diff(t, 2), -x)
    assert isinstance(equations, list) and isinstance(equations[0], sp.Eq)
    assert equations == [plain] and [plain] == equations and {*equations} == {plain}
    assert pickle.loads(pickle.dumps(equations)) == copy.deepcopy(equations) == [plain]
    assert sp.srepr(equations[0]) == sp.srepr(plain)
    assert sp.dsolve(equations[0]) == sp.dsolve(plain)
    assert sp.solve(equations, x.diff(t, 2)) == {x.diff(t, 2): -x}
    assert equations[0].subs(x, sp.sin(t)).doit() is sp.true
    assert equations[0].simplify() == plain.simplify() and equations[0].reversed == plain.reversed


def test_they_print_and_typeset_with_dots():
    model = mc.load("double_pendulum")
    for shown in (model.equations, model.equations[0], model.first_order, model.first_order[2]):
        assert "Derivative" not in repr(shown) + str(shown) and "(t)" not in repr(shown)
        for typeset in (shown._repr_latex_(), sp.latex(shown)):
            assert r"dot{\theta}_{1}" in typeset and "1 dot" not in typeset
    assert r"\frac{d}{dt} \dot{\theta}_{1} &=" in sp.latex(model.first_order)
    assert r"\dot{x}" in sp.latex(mc.conserved(mc.load("kepler")).equations())
    assert "(t)" not in repr(mc.solve(particle(-x, 1)).equations()).replace("cos(t)", "")


def test_a_bodys_name_takes_no_dots_and_stays_text(tmp_path):
    bodies = mc.particles(
        [1, 1], [0, 1], [0, 0], potential=lambda r, a, b: r**2, names=["a", "50%_}"]
    )
    assert r"\ddot{x}_{a}" in sp.latex(bodies) and r"\text{50}\% \_ \}" in sp.latex(bodies)
    assert r"\dot{x}_{a}" in mc.conserved(bodies)._repr_latex_()
    assert r"\ddot{x}_{\mathrm{sun}}" in sp.latex(mc.load("sun_earth_moon").equations)
    page = mc.export(bodies, tmp_path / "m.html").read_text(encoding="utf-8")
    assert "<mi>x</mi><mo>¨</mo></mover><mi>a</mi>" in page


def test_distances_and_speeds_are_named_once():
    text = repr(mc.load("sun_earth_moon").equations)
    assert text.count("sqrt") == 3 and "/r12**3" in text
    speed = sp.Matrix([v, y.diff()])
    drag = mc.newton(-sp.Symbol("v") * speed.norm() * speed, [x, y])
    assert repr(drag.equations) == "x'' = -v*v_a*x'\ny'' = -v*v_a*y'\nv_a = sqrt(x'**2 + y'**2)"
    assert not drag.equations[0].has(sp.Abs)


def test_events_and_initial_values_are_shown():
    model = mc.load("bouncing_ball").replace(events={"kick": mc.Event(y - 2, reset={y: 1})})
    assert "impact floor: y >= 0, restitution e" in repr(model)
    assert "when y - 2 crosses zero, y becomes 1" in repr(model) and "initial: y = 1" in repr(model)
    assert r"y \geq 0" in model._repr_latex_() and "y = 1" in model._repr_latex_()


class Terminal(io.TextIOWrapper):
    def isatty(self):
        return True


def shown(monkeypatch, *args, encoding="utf-8", kind=Terminal):
    monkeypatch.setattr(sys, "stdout", out := kind(io.BytesIO(), encoding=encoding))
    monkeypatch.setattr(sys, "argv", ["modelc", "show", *args])
    with pytest.raises(SystemExit, match=r"^0$"):
        main()
    out.seek(0)
    return out.read()


def test_a_terminal_gets_unicode_if_it_can_show_it(monkeypatch):
    assert "θ̈ = −g sin(θ)/l" in shown(monkeypatch, "pendulum")
    assert "∂L/∂θ̇ = l² m θ̇" in shown(monkeypatch, "pendulum", "--steps")
    for other in ({"encoding": "cp1252"}, {"kind": io.TextIOWrapper}):
        assert "theta'' = -g*sin(theta)/l" in shown(monkeypatch, "pendulum", **other)


@pytest.mark.parametrize("name", MODELS)
def test_show_always_gives_the_first_order_system(monkeypatch, name):
    for flags in ([], ["--steps"], ["--latex"]):
        text = shown(monkeypatch, name, *flags)
        assert "first-order system" in text or name == "henon_heiles"
        assert "Derivative" not in text


def test_a_distance_is_numbered_as_its_bodies_are():
    assert "r01 = sqrt((b0_x - b1_x)**2" in repr(mc.load("figure_eight").equations)
    q = x1, y1, x2, y2 = mc.coordinates("x1 y1 x2 y2")
    energy = 1 / sp.sqrt((x1 - x2) ** 2 + (y1 - y2) ** 2) + 1 / sp.sqrt(x2**2 + y2**2)
    text = repr(mc.newton([energy.diff(u) for u in q], q).equations)
    assert "r12 = sqrt((x1 - x2)**2" in text and "r2 = sqrt(x2**2 + y2**2)" in text
    assert "r_a = sqrt" in repr(mc.load("kepler").replace(outputs={"r": x}))


def test_sympys_own_printers_still_serve():
    k = sp.Symbol("k")
    (equation,) = particle(-k * x).equations
    assert sp.latex(equation, symbol_names={k: "K"}, mul_symbol="dot") == r"\ddot{x} = - K \cdot x"
    assert sp.sympify(sp.sstr(equation)) == equation
