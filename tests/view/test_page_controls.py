"""The live page under a real keyboard and mouse, in Chromium and in Firefox."""

import math

import pytest
import sympy as sp

import modelc as mc
from tests.support import close, k, particle, v, x
from tests.view.test_page_motion import typed

pytestmark = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)
PENDULUM, PROJECTILE = mc.load("pendulum"), mc.load("projectile")


def scale(page):
    return page.evaluate("show(), camera.scale")


def drag(page, locator, start, end, release=True):
    """Between two shares of its width."""
    box = locator.bounding_box()
    for share, then in ((start, page.mouse.down), (end, page.mouse.up if release else tuple)):
        page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2, steps=2)
        then()


def test_it_runs_by_itself_and_shortcuts_work_wherever_the_focus_is(visit):
    page = visit(PENDULUM, live=True)
    page.wait_for_function("motion.now.t > 0.1")
    for focused in ("#reset", "#follow", "#range-0", "#typed-0"):
        page.focus(focused)
        page.keyboard.press("Space")
        assert page.inner_text("#play") == "Play"
        for key in "riffv":
            page.keyboard.press(key)
            assert key != "i" or page.evaluate("[motion.now.t, camera.zoom]") == [0, 2]
        page.keyboard.press("Space")
    assert page.input_value("#typed-0") == "1"
    assert page.get_by_text("Space").is_visible()


def test_values_are_typed_slid_and_restored(visit):
    page = visit(particle(-k * x, 1, params={k: 1}), sliders={k: (0, 50)})
    page.get_by_label("k", exact=True).fill("25")
    typed(page, "x", -7.123456789)
    time, state = page.evaluate("runTo(0.4)")
    close(state[0], -7.123456789 * math.cos(5 * time), 1e-7)
    close(float(page.get_by_label("x", exact=True).input_value()), -7.123456789)
    page.get_by_label("k", exact=True).press("ArrowRight")
    assert page.input_value("#typed-0") == "25.5"
    page.click("#defaults")
    time, state = page.evaluate("runTo(0.4)")
    close(state[0], math.cos(time), 1e-7)
    assert [page.input_value(f"#{kind}-0") for kind in ("range", "typed")] == ["1", "1"]


def test_controls_and_run_agree_after_back(visit, tmp_path):
    page = visit(particle(-k * x, 1, params={k: 1}), live=True)
    drag(page, page.locator("#range-0"), 0.5, 0.9)
    page.get_by_label("Speed").fill("2")
    (tmp_path / "other.html").write_text("elsewhere")
    page.goto((tmp_path / "other.html").as_uri())
    page.evaluate("history.back()")
    page.wait_for_function("typeof motion === 'object' && motion.now.t > 0.1")
    running = page.evaluate("[motion.params.k ?? 1, motion.params.k ?? 1, Math.log2(speedFactor)]")
    assert [float(page.input_value(name)) for name in ("#range-0", "#typed-0", "#speed")] == running


def test_the_scale_is_kept_so_that_a_short_shot_looks_short(visit):
    page = visit(PROJECTILE)
    slider, first = page.get_by_label("v0", exact=True), scale(page)
    drag(page, slider, 0.5, 0.98, release=False)
    page.evaluate("runTo(3)")
    assert scale(page) == first
    page.mouse.up()
    assert scale(page) < first / 3
    drag(page, slider, 0.98, 0.2)
    assert scale(page) == first
    page.click("#fit")
    assert scale(page) > 3 * first


def test_a_travelling_body_stays_large_and_in_sight(visit):
    page = visit(particle(30, points={"cart": (x, 0)}, shapes=[mc.Box("cart", 1)]))
    page.evaluate("runTo(5)")
    across = page.evaluate("""() => {
        const { pose } = samples.at(-1), { clientWidth, clientHeight } = picture;
        const { project } = camera.lens(pose, clientWidth, clientHeight);
        return project([motion.now.y[0], 0, 0])[0] / clientWidth;
    }""")
    assert scale(page) > 50 and 0 < across < 1


def test_the_wheel_scrolls_the_page_until_the_picture_is_chosen(visit):
    page = visit(mc.load("double_pendulum"), live=True)
    page.hover("#scene")
    page.mouse.wheel(0, 100)
    page.wait_for_function("scrollY > 0")
    assert page.evaluate("camera.zoom") == 1
    page.click("#scene")
    page.mouse.wheel(0, 100)
    page.wait_for_function("camera.zoom < 1")


def test_a_scene_in_space_turns_when_dragged(visit):
    page = visit(mc.load("spinning_top"))
    image = "show(), picture.toDataURL()"
    before = page.evaluate(image)
    drag(page, page.locator("#scene"), 0.4, 0.6)
    assert page.evaluate(image) != before and page.evaluate("camera.yaw") < 0
    page.click("#fit")
    assert page.evaluate(image) == before


def test_on_a_phone_the_picture_stays_in_sight_and_targets_are_large(visit):
    page = visit(mc.load("double_pendulum"))
    page.set_viewport_size({"width": 700, "height": 360})
    page.get_by_label("theta2_dot", exact=True).scroll_into_view_if_needed()
    assert page.locator("#scene").bounding_box()["y"] >= 0
    page.set_viewport_size({"width": 360, "height": 640})
    last = page.get_by_label("theta2_dot", exact=True)
    last.scroll_into_view_if_needed()
    picture, slider = page.locator("#scene").bounding_box(), last.bounding_box()
    assert 0 <= picture["y"] < picture["y"] + picture["height"] < slider["y"] < 640
    sides = "(all) => all.flatMap((control) => [control.offsetWidth, control.offsetHeight])"
    assert min(page.eval_on_selector_all("button, input, select", sides)) >= 44


def test_several_pages_run_apart_in_one_notebook(visit, tmp_path):
    cells = [model.live(speed=2)._repr_html_() for model in (PENDULUM, particle(-x, 1))]
    (tmp_path / "notebook.html").write_text("<meta charset=utf-8>" + "".join(cells), "utf-8")
    page = visit(tmp_path / "notebook.html", live=True)
    for i, state in enumerate(["theta", "x"]):
        frame = f"document.querySelectorAll('iframe')[{i}]"
        page.evaluate(f"{frame}.scrollIntoView()")
        page.wait_for_function(f"{frame}.contentWindow.eval('motion.now.t') > 0.1")
        assert page.evaluate(f"{frame}.contentWindow.eval('reference.STATES[0]')") == state
        heights = page.evaluate(
            f"[{frame}.clientHeight, {frame}.contentDocument.body.offsetHeight]"
        )
        assert heights[0] - heights[1] in (0, 1, 2)


def test_users_words_stay_text(visit):
    attack = "</script><img src=x onerror=window.hacked=1><!--<script>{{ 7 * 7 }}$title"
    stiffness = sp.Symbol(attack)
    words = {"name": attack, "description": attack, "labels": {x: attack, stiffness: attack}}
    drawing = {"points": {attack: (x, v)}, "events": {attack: mc.Event(x, terminal=True)}}
    page = visit(particle(-stiffness * x, 1, params={stiffness: 4}, **words, **drawing))
    close(page.evaluate("runTo(2)")[0], math.pi / 4, 1e-6)
    assert page.evaluate("[window.hacked, document.images.length]") == [None, 0]
    for part in ("h1", "header p", "#message", ".values", "aside", "#follow"):
        assert attack in page.text_content(part)
