"""Shapes, words and walls, as the scene that pages and films paint."""

import math
import pickle

import numpy as np
import pytest
import sympy as sp

import modelc as mc
from modelc.ir.evaluate import evaluate
from modelc.runtime.model import compiled_of
from tests.support import close, particle, t, x, y, z

a, r = sp.symbols("a r")


def drawn(model, figure, state=None, time=0.0, **params):
    """The vectors of each part of that kind."""
    drawing = compiled_of(model).lowering.drawing
    values = [params.get(name, value) for name, value in model.params.items()]
    symbols = {"time": [time], "state": model.y0 if state is None else state, "parameter": values}
    pose = np.reshape(evaluate(drawing.graphs, symbols), (-1, 3))
    return [pose[list(part.vectors)] for part in drawing.scene.parts if part.figure == figure]


def ball(*gaps, **common):
    common = {"points": {"ball": (x, y)}, "initial": {x: 0.2, y: 3}} | common
    return mc.newton([0, -1], [x, y], events=[mc.Impact(gap) for gap in gaps], **common)


def test_a_box_turns_and_takes_its_size_from_parameters():
    model = particle(-x, math.pi / 2, params={a: 4}, shapes=[mc.Box((1, 2), (a, 1), angle=x)])
    close(drawn(model, "box", a=6), [[(1, 2, 0), (0, 3, 0), (-0.5, 0, 0)]])


def test_the_rolling_discs_lowest_spoke_is_at_rest():
    """So the disc is drawn to turn the way that it rolls."""
    model = mc.load("rolling_disc")
    states = mc.simulate(model, 1.001, t_eval=[0.999, 1, 1.001]).y
    before, now, after = (drawn(model, "disc", state)[0] for state in states)
    lowest = [1, *(-now[1:, 2] / 0.3)]
    close((lowest @ now)[2], 0)
    close(lowest @ (after - before), 0, 1e-8)


@pytest.mark.parametrize(
    "gap, shapes, normal, level",
    [
        (y, [], (0, 1), 0),
        (3 * (2 - x), [], (-1, 0), -2),
        (y - 0.25, [mc.Disc("ball", 0.25)], (0, 1), 0),
        (y - 0.5, [mc.Box("ball", (3, 1))], (0, 1), 0),
        (y * sp.cos(a) + (x + 1) * sp.sin(a), [], (0.6, 0.8), -0.6),
        (y - sp.sin(t), [], (0, 1), math.sin(0.5)),
        (y - 1 - t, [mc.Disc("ball", 1 + t)], (0, 1), 0),
    ],
    ids=["floor", "scaled wall", "rim", "side", "slope", "moving", "growing"],
)
def test_a_wall_lies_where_its_gap_closes(gap, shapes, normal, level):
    model = ball(gap, shapes=shapes, params={a: 0.0} if gap.has(a) else {})
    normal = np.array([*normal, 0])
    close(drawn(model, "wall", time=0.5, a=math.asin(0.6)), [[level * normal, normal]])


def test_a_wall_is_found_from_an_angle_and_once_for_all_corners():
    theta = mc.load("pendulum").symbols["theta"]
    model = mc.load("pendulum").replace(events=[mc.Impact(sp.sin(theta) + 0.25)])
    close(drawn(model, "wall", l=2), [[(-0.5, 0, 0), (1, 0, 0)]])
    close(drawn(mc.load("tumbling_box"), "wall"), [[(0, 0, 0), (0, 1, 0)]])


def test_a_floor_in_space():
    shapes = [mc.Disc((x, y, z), r)]
    model = mc.newton([0, 0, -1], [x, y, z], events=[mc.Impact(z)], shapes=shapes, params={r: 2})
    close(drawn(model, "wall"), [[(0, 0, -2), (0, 0, 1)]])


@pytest.mark.parametrize(
    "gap",
    [16 - x**2 - y**2, y - sp.exp(-((x - 50) ** 2)), y - sp.Max(0, x - 9), y - a * sp.sin(x)],
    ids=["bowl", "distant bump", "distant ramp", "flat by default"],
)
def test_no_wall_is_drawn_for_a_curved_gap(gap):
    assert not drawn(ball(gap, params={a: 0} if gap.has(a) else {}), "wall")


def test_of_two_points_that_fit_a_gap_neither_is_guessed():
    lever = {"short": (-1, -y / 2), "long": (2, y)}
    close(drawn(ball(y + 1, points=lever), "wall"), [[(0, -1, 0), (0, 1, 0)]])
    assert not drawn(ball(y, points={"counterweight": (1, 5 - y), "load": (0, y)}), "wall")


def test_no_wall_is_drawn_between_two_bodies():
    assert not drawn(ball(y - x, points={"first": (x, 0), "second": (y, 0)}), "wall")


def test_shapes_and_words_survive_what_makes_a_new_model():
    model = mc.load("cart_pole")
    for copy in (
        pickle.loads(pickle.dumps(model)),
        model.to_hamiltonian(),
        model.replace(name="a"),
    ):
        close(drawn(copy, "box"), drawn(model, "box"))
        assert (copy.description, copy.labels["l"]) == (model.description, "pole's length, m")
    scaled = mc.rescale(model, 2, {"x": 4})
    close(drawn(scaled, "box", [1, 0, 0, 0]), drawn(model, "box", [4, 0, 0, 0]))
    assert not scaled.labels and not scaled.description


def test_a_files_docstring_is_the_default_description(tmp_path):
    source = '"""Falls.\n\n    Fast.\n    """\nimport modelc as mc\n'
    source += 'x = mc.coordinates("x")\nplain = mc.newton(1, x)\n'
    source += 'own = plain.replace(description="Own")'
    (tmp_path / "m.py").write_text(source)
    found = [mc.load(f"{tmp_path}/m.py:{name}").description for name in ("plain", "own")]
    assert found == ["Falls.\n\nFast.", "Own"]


@pytest.mark.parametrize(
    "make, words",
    [
        (lambda: ball(shapes=[mc.Disc("bal", 1)]), "Did you mean 'ball'"),
        (lambda: ball(labels={"x_dt": "speed"}), "Did you mean 'x_dot'"),
        (lambda: ball().replace(labels={a: "a"}), "Unknown name in labels"),
        (lambda: ball(labels={x: 3}), "must be a string"),
        (lambda: ball(description=["a"]), "must be a string"),
        (lambda: ball(shapes=["ball"]), "list of mc.Disc"),
        (lambda: ball(shapes=[mc.Disc("ball", x.diff(t, 2))]), "holds an acceleration"),
        (lambda: mc.Disc((0, 0), -1), "not negative"),
        (lambda: mc.Disc((0, 0), 1, axis=(0, 0, 0)), "axis is zero"),
        (lambda: mc.Box((0, 0), (1, 2, 3, 4)), "it has 4"),
        (lambda: mc.Line((0,), (1, 1)), "must be \\(x, y\\)"),
        (lambda: ball().live(slider={}), "Did you mean 'sliders'"),
    ],
)
def test_bad_drawings_and_words(make, words):
    with pytest.raises(mc.ModelError, match=words):
        make()
