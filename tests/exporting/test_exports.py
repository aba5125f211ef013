import ctypes
import math
import os
import re
import shutil
import sys

import numpy as np
import pytest
import sympy as sp

import modelc as mc
from tests.support import (
    METHODS,
    MODELS,
    ROOT,
    STRICT_C,
    CExport,
    JavaScriptExport,
    PythonExport,
    close,
    every_export,
    need,
    particle,
    run,
    t,
    v,
    x,
    y,
)


@every_export
@pytest.mark.parametrize("name", MODELS)
def test_every_model(export, name):
    model = mc.load(name)
    exported, native, end = export(model), mc.compile(model), model.duration / 3
    close(exported.initial(), model.y0)
    close(exported.step(0.1, model.y0, 0.01), native.step(0.1, model.y0, 0.01))
    (time, state, event), expected = (
        exported.advance(0, model.y0, end, end / 200),
        native.advance(0, model.y0, end, end / 200),
    )
    close([time, *state], [expected[0], *expected[1]], 1e-9)
    assert (event is None) == (expected[2] is None)


@every_export
@pytest.mark.parametrize("method", METHODS)
def test_every_method_with_events(export, method):
    events = {
        "wall": mc.Event(x + 0.5, direction=-1, reset={v: -v}),
        "bell": mc.Event(t - 2.5, terminal=True),
    }
    model = particle(-sp.sin(x) + sp.cos(2 * t) / 5, 1, events=events)
    exported, native = export(model, method=method), mc.compile(model, method)
    close(exported.step(0.1, [1, 2], 0.05), native.step(0.1, [1, 2], 0.05))
    time, state, event = exported.advance(0, model.y0, 5, 0.05)
    close([time, *state], [2.5, *native.advance(0, model.y0, 5, 0.05)[1]], 1e-9)
    assert event == (2 if export is CExport else "bell")


ROUGH = mc.newton(
    [-x - sp.sign(v) + sp.Heaviside(t - 9), mc.interpolate(t, [0, 1, 20], [-1, -1, -1])], [x, y],
    initial={x: 4.5, y: 0.5}, events=[mc.Impact(y, restitution=0.5)],
)  # fmt: skip


@every_export
@pytest.mark.parametrize("method", ["rk4", "dop853", "radau"])
def test_friction_contacts_and_switches(export, method):
    close(export(ROUGH, method=method).advance(0, ROUGH.y0, 10, 0.01)[1], [0.5, 0, 0, 0], 1e-7)


@pytest.mark.parametrize(
    "name, method", [("cart_pole", "rk4"), ("slider_crank", "heun"), ("figure_eight", "gauss4")]
)
def test_jacobians(name, method):
    model = mc.load(name)
    native, state, names = (
        mc.compile(model, method),
        model.y0 + 0.01,
        [*model.states, *model.params],
    )
    options = {"method": method, "jacobians": True}
    for member, args in (("jacobian", (0.1, state)), ("step_jacobian", (0.1, state, 0.02))):
        expected = getattr(native, member)(*args, None, names)
        close(CExport(model, **options).jacobians(member, *args), expected, 1e-10)
        for export in (PythonExport, JavaScriptExport):
            close(getattr(export(model, **options), member)(*args, None, names), expected, 1e-10)


def test_python_export_as_a_user_calls_it():
    model = mc.load("projectile").replace(outputs={"height": y})
    module, native = PythonExport(model), mc.simulate(model, 10, dt=0.1, params={"v0": 9})
    assert (model.states, model.params) == (module.STATES, module.PARAMS)
    times, states = module.simulate(10, dt=0.1, params={"v0": 9})
    close(np.c_[times, states], np.c_[native.t, native.y])
    close(module.outputs(times, states)["height"], native["y"])
    close(module.points(0, [3, 4, 0, 0])["ball"], [3, 4])
    for bad in ({"dt": 0}, {}, {"dt": 0.1, "params": {"typo": 1}}, {"dt": 0.1, "y0": [1]}):
        with pytest.raises(ValueError):
            module.simulate(1, **bad)
    with pytest.raises(RuntimeError, match="finite") as error:
        PythonExport(particle(2 * x**3, 1, 1)).simulate(2, dt=0.01)
    assert len(error.value.trajectory[0]) > 99


def test_javascript_export_as_a_user_calls_it():
    module = JavaScriptExport(mc.load("spring"), method="dop853")
    result = module.call("simulate", 1, {"params": {"k": 4, "c": 0}, "y0": [2, 0]})
    close(
        np.array(result["y"], dtype=float)[:, 0],
        2 * np.cos(2 * np.array(result["t"], dtype=float)),
        1e-8,
    )
    script = """
        import { step, initial } from "./m.mjs";
        const y = initial(), params = { k: 1 };
        globalThis.Float64Array = null;
        console.log(step(0, y, 0.1, params, y) === y);
        try { step(0, y, 0.1, { typo: 1 }, y); } catch (error) { console.log(error.message); }
    """
    assert (
        run(need("node"), "--input-type=module", "-e", script, cwd=module.folder.name)
        == 'true\nUnknown parameter "typo".\n'
    )


def test_c_failures_are_negative_and_leave_the_state():
    exported = CExport(particle(-sp.sqrt(x)))
    assert list(exported.step(0, [-1, 2], 0.1)) == [-1, 2] and exported.status == -1
    assert [exported.advance(0, [1, 0], 1, dt)[2] for dt in (0, -1, math.nan, 1e-300)] == [-8] * 4


@pytest.mark.parametrize("level", ["-O0", "-O2", "-O3"])
def test_several_models_link_into_one_c_or_cpp_program(tmp_path, level):
    choices = {
        "pendulum": "taylor",
        "bouncing_ball": "dop853",
        "slider_crank": "radau",
        "figure_eight": "verlet",
    }
    sources = [
        mc.export(mc.load(name), tmp_path / f"{name}.c", method=method)
        for name, method in choices.items()
    ]
    sources.append(mc.export(ROUGH, tmp_path / "rough.c", jacobians=True))
    (tmp_path / "main.c").write_text(
        "".join(f'#include "{source.stem}.h"\n' for source in sources)
        + "int main(void) { double t = 0, y[BOUNCING_BALL_NSTATES];\n"
        "bouncing_ball_initial(NULL, y);\n"
        "return bouncing_ball_advance(&t, y, 9, 0, NULL) || y[BOUNCING_BALL_STATE_Y] > 1e-9; }\n"
    )
    for compiler in ([need("gcc"), "-std=c99"], [need("g++"), "-x", "c++"]):
        run(
            *compiler,
            *STRICT_C,
            level,
            tmp_path / "main.c",
            *sources,
            "-o",
            tmp_path / "all",
            "-lm",
        )
        run(tmp_path / "all")
    run("gcc", "-O2", "-c", sources[1], "-o", tmp_path / "one.o")
    assert not re.search(r" [bBdD] |malloc", run(need("nm"), tmp_path / "one.o"))


@pytest.mark.parametrize(
    "name, method",
    [
        ("double_pendulum", "rk4"),
        ("bouncing_ball", "rk4"),
        ("slider_crank", "dopri5"),
        ("kepler", "taylor"),
        ("spring", "radau"),
        ("pendulum", "gauss4"),
        ("projectile_drag", "dop853"),
    ],
)
def test_float32_has_no_double_arithmetic(name, method):
    model = mc.load(name)
    flags = ["-O2", "-Wdouble-promotion", "-Wfloat-conversion"]
    single = CExport(model, flags, method=method, dtype="float32", jacobians=True)
    _, state, _ = single.advance(0, model.y0, 1, 0.005)
    assert single.status == 0
    close(state, mc.simulate(model, 1).final, 2e-3)


def test_cuda_compiles_and_its_functions_run_on_the_host(tmp_path):
    if not shutil.which("nvcc"):
        pytest.skip("nvcc is not installed")
    source = mc.export(ROUGH, tmp_path / "m.cu", method="dopri5")
    run(
        "nvcc",
        "--Werror",
        "cross-execution-space-call",
        "-shared",
        "-Xcompiler",
        "-fPIC",
        source,
        "-o",
        tmp_path / "m.so",
    )
    library, starts = ctypes.CDLL(str(tmp_path / "m.so")), np.array([4.5, 2.5, 0.3])
    times, states, status = (
        np.zeros(3),
        np.array([starts, [0.5] * 3, [0] * 3, [0] * 3]),
        np.ones(3, dtype=np.intc),
    )
    for m in range(3):
        library.m_advance_member(
            ctypes.c_size_t(m),
            ctypes.c_size_t(3),
            times.ctypes,
            states.ctypes,
            ctypes.c_double(8),
            ctypes.c_double(0),
            None,
            status.ctypes,
        )
    assert not status.any()
    close(states[0], [0.5, -0.5, 0.3], 1e-7)


def test_generated_files_are_current_and_the_same_in_any_process(tmp_path):
    run(
        sys.executable,
        ROOT / "generated" / "rewrite.py",
        tmp_path,
        env={**os.environ, "PYTHONHASHSEED": "7"},
    )

    def files(folder):
        return {
            p.relative_to(folder): p.read_bytes() for p in folder.rglob("*.*") if p.suffix != ".pyc"
        }

    committed, fresh = files(ROOT / "generated"), files(tmp_path)
    assert {path.name for path in committed.keys() ^ fresh.keys()} == {"rewrite.py", "package.json"}
    stale = [path for path, text in fresh.items() if text != committed[path]]
    assert not stale, "run `make generated`"


def test_a_failed_export_leaves_the_old_file(tmp_path, monkeypatch):
    model, old = mc.load("pendulum"), tmp_path / "old.py"
    old.write_text("precious")
    for path, words in (
        (tmp_path / "m.f90", r"\.py, \.c"),
        (tmp_path / "nowhere" / "m.py", "no folder"),
        (old / "m.py", "no folder"),
    ):
        with pytest.raises(mc.ModelError, match=words):
            mc.export(model, path)

    def full_disk(path, data):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(type(old), "write_bytes", full_disk)
    with pytest.raises(mc.ModelError, match="No space left"):
        mc.export(model, old)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


@every_export
def test_an_acceleration_among_the_outputs_counts_a_resting_contact(export):
    floor = {"floor": mc.Impact(x, 0.5)}
    module = export(particle(-10, events=floor, outputs={"a": x.diff(t, 2)}))

    def acceleration(state):
        if export is CExport:
            module.call("outputs", 0, module.array(state), None, out := module.array([1]))
            return out[0]
        call = module.outputs if export is PythonExport else lambda *a: module.call("outputs", *a)
        return float(call(0, state)["a"])

    assert [acceleration([0, 0]), acceleration([1, 0])] == [0, -10]
