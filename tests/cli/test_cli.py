import os
import pty
import subprocess
import sys

import numpy as np
import pytest

from modelc.cli.app import main
from tests.support import MODELS, close, run


@pytest.fixture
def modelc(monkeypatch, capsys, tmp_path):
    def call(line, status=0):
        monkeypatch.setattr(sys, "argv", ["modelc", *line.split()])
        with pytest.raises(SystemExit) as ending:
            main()
        printed = "".join(capsys.readouterr())
        assert ending.value.code == status, printed
        return printed

    monkeypatch.chdir(tmp_path)
    return call


def test_help_does_not_load_sympy():
    script = (
        "import sys, atexit; atexit.register(lambda: print('sympy' in sys.modules));"
        "import modelc.cli.app as a; a.main()"
    )
    printed = run(sys.executable, "-c", script, "--help")
    assert "sweep" in printed and printed.endswith("False\n")


def test_list_and_show(modelc):
    assert [line.split()[0] for line in modelc("list").splitlines()] == MODELS
    assert "theta'' = -g*sin(theta)/l" in modelc("show pendulum")
    assert r"\ddot{\theta} &=" in modelc("show pendulum --latex")
    printed = modelc("show coupled_springs --modes --conserved --solve")
    assert all(words in printed for words in ("3.162278 rad/s", "energy =", "x1 = "))
    assert "No closed form" in modelc("show pendulum --solve")


def test_run_writes_what_the_suffix_says(modelc, tmp_path):
    printed = modelc("run spring -t 1 --dt 0.001 --set k=4 --set c=0 --set x=2 -o run.csv")
    assert all(
        words in printed
        for words in ("1,000 steps of rk4", "x = -0.83229367", "energy drift", "time taken")
    )
    table = np.loadtxt("run.csv", delimiter=",", skiprows=1)
    close(table[:, 1], 2 * np.cos(2 * table[:, 0]), 1e-10)
    for suffix, magic in {"png": b"\x89PNG", "gif": b"GIF8", "npz": b"PK"}.items():
        modelc(f"run projectile -t 1 -o run.{suffix}")
        assert (tmp_path / f"run.{suffix}").read_bytes().startswith(magic)


def test_a_failed_run_exits_with_one_and_keeps_its_samples(modelc):
    assert "non-finite" in modelc("run spring --dt 1 -t 500 -o run.csv", 1)
    assert len(np.loadtxt("run.csv", delimiter=",", skiprows=1)) > 10


def test_export_sweep_check_compare_and_fit(modelc):
    assert "p.h" in modelc("export pendulum -o p.c --method dop853 --dtype float32")
    modelc("sweep projectile --vary v0=10:20:2 --vary angle=0.2:1:3 -o grid.npz")
    close(np.load("grid.npz")["final"][..., 0], np.outer([100, 400], np.sin([0.4, 1.2, 2])) / 9.81)
    assert "Wrote" in modelc("sweep projectile --vary v0=10:20:2 --plot t_final -o grid.png")
    assert "small enough" in modelc("check pendulum --dt 0.001")
    assert "too large" in modelc("check pendulum --dt 0.1", 1)
    assert "heun" in modelc("compare pendulum --dt 0.01 -o methods.png")
    modelc("run spring -t 2 --dt 0.001 --set k=300 --set c=0.5 -o data.csv")
    printed = modelc("fit spring data.csv --free k c --column x=1*x -o fit.png")
    assert "k = 300 " in printed or "k = 299.9999" in printed
    printed = modelc("fit spring data.csv --free k c --column 0=t --column 1=x --window :1")
    assert "1,001 samples" in printed and ("k = 300 " in printed or "k = 299.9999" in printed)


@pytest.mark.parametrize(
    "line, words",
    [
        ("run pendlum", "Did you mean 'pendulum'"),
        ("run missing.py", "no file"),
        ("run pendulum --set q=1", "Unknown"),
        ("run pendulum --set l", "NAME=VALUE"),
        ("run pendulum --set theta=pi/0", "number"),
        ("run pendulum --set l=big", "number"),
        ("run pendulum --dt 0", "positive"),
        ("run pendulum -t nan", "finite"),
        ("run pendulum -o run.xyz", "suffix"),
        ("run pendulum --dt x", "Invalid"),
        ("sweep pendulum --vary l=1:2", "LO:HI:COUNT"),
        ("sweep pendulum --vary l=1:2:0", "at least 1"),
        ("export pendulum -o p.js --dtype float32", "float32"),
        ("fit spring none.csv --free k", "Cannot read"),
        ("fit spring none.csv --free k --window 3", "T0:T1"),
    ],
)
def test_mistakes_exit_with_two(modelc, line, words):
    assert words in modelc(line, 2)


def test_long_work_shows_a_progress_bar_on_a_terminal():
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "modelc", "run", "pendulum", "-t", "1e6", "--dt", "1e-3"]
    with subprocess.Popen(command, stderr=terminal, env={**os.environ, "TERM": "xterm"}) as process:
        os.close(terminal)
        try:
            shown = b""
            while b"%" not in shown:
                shown += os.read(screen, 1000)
        finally:
            process.kill()
            os.close(screen)
    assert b"Running" in shown
