"""The manual's examples run, and the public names are those that it describes."""

import inspect
import math
import os
import re
import runpy
import shlex
import shutil
import sys

import pytest

import modelc as mc
from modelc.cli.app import main
from tests.support import ROOT, need, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = ROOT / "examples"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_and_its_links_hold(page, capsys, monkeypatch):
    """Python blocks share one namespace. A text block that follows one is what it prints."""
    text, names = page.read_text(encoding="utf-8"), {}
    for code, shown in re.findall(r"```python\n(.*?)```(?:\s*```text\n(.*?)```)?", text, re.S):
        exec(code, names)
        printed = capsys.readouterr().out
        assert not shown or printed == shown
    for block in re.findall(r"```sh\n(.*?)```", text, re.S):
        for line in re.findall(r"^modelc .*", block, re.M):
            monkeypatch.setattr(sys, "argv", shlex.split(line))
            with pytest.raises(SystemExit, match=r"^0$"):
                main()
    for link in re.findall(
        r'(?:\]\(|src=")(?!http)([^)#"]+)', re.sub(r"```.*?```", "", text, flags=re.S)
    ):
        assert (page.parent / link).exists(), link


def test_public_names_have_docstrings_and_are_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    for name in set(mc.__all__) - {"t"}:
        value = getattr(mc, name)
        assert value.__doc__ and re.search(rf"mc\.{name}\b|`{name}`", manual), name
        for member, item in vars(value).items() if inspect.isclass(value) else ():
            assert member.startswith("_") or item.__doc__, (name, member)


def test_student():
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbclient.execute(nbformat.read(EXAMPLES / "student.ipynb", 4))
    equation, plot, modes, page = (cell.outputs[-1]["data"] for cell in notebook.cells[1:])
    assert r"\ddot{\theta}" in equation["text/latex"] and "image/png" in plot
    assert f"{math.sqrt(16 - 9.81**2 / 16):.7g} rad/s" in modes["text/html"]
    assert page["text/html"].startswith("<iframe")


@pytest.mark.parametrize(
    "script, files",
    [
        ("teacher", {"pendulum.png", "pendulum.html"}),
        ("researcher", {"chaos.png"}),
        ("flip_map", {"flip_map.png"}),
    ],
)
def test_scripts_that_draw(script, files, monkeypatch):
    monkeypatch.setattr(sys, "argv", [script, "20"])
    runpy.run_path(str(EXAMPLES / f"{script}.py"))
    assert set(os.listdir()) == files


def test_control_engineer():
    need("gcc")
    python, c = map(
        float, re.findall(r": x_dot = (\S+)", run(sys.executable, EXAMPLES / "control_engineer.py"))
    )
    assert c == pytest.approx(1, abs=1e-3) and c == pytest.approx(python, abs=2e-5)


def test_the_planned_swing_up_holds_in_a_native_run():
    names = runpy.run_path(str(EXAMPLES / "swing_up.py"))
    model, y, dt = names["cart_pole"], [0, math.pi, 0, 0], names["DT"]
    for force in names["forces"]:
        y = mc.simulate(model, dt, initial=y, params={"F": force}).final
    assert y == pytest.approx([0, 0, 0, 0], abs=0.02) and os.listdir() == ["swing_up.png"]


def test_the_readme_shows_the_minimal_export_as_it_is():
    shown = re.search(r"```py\n(.*?)```", PAGES[0].read_text(encoding="utf-8"), re.S)[1]
    assert shown == (ROOT / "generated" / "minimal" / "pendulum.py").read_text()


def test_game_developer():
    shell = runpy.run_path(str(EXAMPLES / "game_developer.py"))["shell"]
    printed = run(need("node"), shutil.copy(EXAMPLES / "game_loop.mjs", "."))
    assert (
        printed
        == f"Hit the target at t = {mc.simulate(shell, 60, params={'e': 0.6}).t_final:.4f}\n"
    )
