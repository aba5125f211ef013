"""What was released keeps working, and what users stored with it opens whole."""

import csv
import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import modelc as mc
from tests.release import pin
from tests.support import ROOT, close

STORED = Path(__file__).parent / "version_1"
RELEASED = json.loads((STORED / "interface.json").read_text())


def stored(name):
    return pickle.loads((STORED / f"{name}.pickle").read_bytes())


@pytest.fixture(scope="module")
def results():
    return pin.results(pin.models()["lagrangian"])


@pytest.fixture(scope="module")
def present(results):
    return pin.interface({"model": results["run"].model, **results}, ROOT / "generated")


# These defaults now follow each state's size. A number given for them means what it did.
RELATIVE_BY_DEFAULT = {"simulate": "atol", "sweep": "atol", "check": "tol"}


def assert_takes_the_old_calls(old, new, name):
    old = [[*a[:2], "None"] if a[0] == RELATIVE_BY_DEFAULT.get(name) else a for a in old]

    def in_order(arguments):
        return [argument for argument in arguments if argument[1].startswith("POSITIONAL")]

    assert in_order(new)[: len(in_order(old))] == in_order(old), name
    assert all(argument in new for argument in old), name
    added = [argument for argument in new if argument not in old]
    assert all(default is not None or kind.startswith("VAR") for _, kind, default in added), name


def test_names_and_arguments(present):
    assert set(RELEASED["names"]) <= set(present["names"])
    for name, arguments in RELEASED["functions"].items():
        assert_takes_the_old_calls(arguments, present["functions"][name], name)
    for kind, members in RELEASED["objects"].items():
        for name, arguments in members.items():
            assert_takes_the_old_calls(arguments or [], present["objects"][kind][name] or [], name)


@pytest.mark.parametrize("part", ["commands", "exports"])
def test_flags_and_exported_names(present, part):
    for name, items in RELEASED[part].items():
        assert items or name == "list"
        assert set(items) <= set(present[part][name]), name


@pytest.mark.parametrize("kind", pin.models())
def test_a_pickled_model_runs_and_shows_its_equations(kind):
    model = stored(kind)
    close(mc.simulate(model, 1).final[0], abs(np.cos(2)) if kind == "impact" else np.cos(2), 1e-7)
    assert model.equations == pin.models()[kind].equations
    assert model.replace(name="copy").params == model.params


@pytest.mark.parametrize("name", [name for name in RELEASED["objects"] if name != "model"])
def test_a_pickled_result_has_every_member(name):
    result = stored(name)
    for member in RELEASED["objects"][name]:
        getattr(result, member)
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_pickled_references_to_public_functions():
    for name, value in stored("functions").items():
        assert value == getattr(mc, name), name


def test_pickled_steppers():
    close(stored("stepper").step(0, [1, 0], 0.1), [0.98, -0.4])
    close(stored("lambdified").rhs(0, [1, 2], {"k": 9}), [2, -9])


def test_a_pickled_run_can_still_be_evaluated_and_resampled():
    run = stored("run")
    close(run["x_ddot"], -4 * np.cos(2 * run.t), 1e-8)
    close(run.energy, 2, 1e-8)
    close(run.events["zero"].t, [np.pi / 4], 1e-8)
    times, values = run.plot().collections[0].get_segments()[0].T
    assert len(times) > 10 * len(run.t)
    close(values, np.cos(2 * times), 1e-8)
    partial = stored("error").trajectory
    close(partial["force"], -4 * np.cos(2 * partial.t), 1e-8)


def test_a_pickled_sweep():
    sweep = stored("sweep")
    assert sweep.status.tolist() == ["done", "done", "nonfinite"]
    close(sweep["x"][:2], np.cos(np.outer([1, 2], pin.TIMES)), 1e-8)
    close(sweep.events["zero"].t[1], [np.pi / 4], 1e-8)


def test_pickled_analyses():
    fit, linear = stored("fit"), stored("linearization")
    close(fit.values["k"], 4, 1e-7)
    curve = max(fit.plot().lines, key=lambda line: len(line.get_xdata()))
    close(curve.get_ydata(), np.cos(2 * curve.get_xdata()), 1e-7)
    close(linear.frequencies, [2])
    close(linear.to_control().poles() ** 2, [-4, -4])
    close(mc.simulate(linear.model, 1).final[0], np.cos(2), 1e-8)
    assert stored("verdict").ok and stored("comparison")["rk4"].error < 1e-4
    assert "energy" in stored("formulas") and "image/gif" in stored("animation")._repr_html_()


@pytest.mark.parametrize("name", ["run", "sweep"])
def test_saved_files_keep_their_format(tmp_path, name):
    """A stored result, saved again, gives the files that the release wrote."""
    for suffix in (".npz", ".csv"):
        stored(name).save(tmp_path / f"new{suffix}")
    with np.load(STORED / f"{name}.npz") as old, np.load(tmp_path / "new.npz") as new:
        for key in old:
            np.testing.assert_array_equal(new[key], old[key], strict=True)
    old, new = (
        list(csv.reader(path.read_text().splitlines()))
        for path in (STORED / f"{name}.csv", tmp_path / "new.csv")
    )
    assert new == old


def test_a_saved_run_can_be_fitted():
    model = stored("lagrangian")
    close(mc.fit(model, STORED / "run.csv", ["k"], params={"k": 3}).values["k"], 4, 1e-7)
