"""Models, published data and exported steppers that several test files use."""

import ctypes
import json
import os
import runpy
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest
import sympy as sp

import modelc as mc
from modelc.loading import shipped
from modelc.methods.catalogue import METHODS

ROOT = Path(__file__).parent.parent
MODELS = list(shipped())
ADAPTIVE = [name for name, method in METHODS.items() if method.adaptive]
FIXED = [name for name, method in METHODS.items() if not method.adaptive]
STRICT_C = ["-Wall", "-Wextra", "-pedantic", "-Werror"]

t = mc.t
x, y, z = mc.coordinates("x y z")
v = x.diff()


def close(actual, expected, tol=1e-12):
    np.testing.assert_allclose(actual, expected, rtol=tol, atol=tol)


def problem(name):
    """Published data; each file names its source."""
    return json.loads((Path(__file__).parent / "problems" / f"{name}.json").read_text())


def floats(values):
    return np.array(values, dtype=float)


def particle(force, x0=0, v0=0, **common):
    """A unit mass on a line."""
    return mc.newton(force, x, initial={x: x0, v: v0}, **common)


def first_order(*rates, start=(), **common):
    """x', y' and z' are the rates."""
    unknowns = (x, y, z)[: len(rates)]
    equations = [sp.Eq(q.diff(), rate) for q, rate in zip(unknowns, rates, strict=True)]
    return mc.ode(equations, initial=dict(zip(unknowns, start, strict=False)), **common)


k = sp.Symbol("k")
OSCILLATOR = particle(-k * x, 1, params={k: 4}, outputs={"force": -k * x, "a": x.diff(t, 2)})


def chain(n, **common):
    """Unit masses on unit rods, in absolute angles from the downward vertical, with g = 1."""
    angles, lagrangian, down = mc.coordinates(f"q0:{n}"), 0, 0
    speed = sp.zeros(2, 1)
    for q in angles:
        down += sp.cos(q)
        speed += sp.Matrix([sp.cos(q), sp.sin(q)]) * q.diff()
        lagrangian += speed.dot(speed) / 2 + down
    return mc.lagrangian(lagrangian, angles, **common)


def stiff_row(count):
    q = mc.coordinates(f"q0:{count}")
    return mc.newton([a - b for a, b in zip([0, *q], q, strict=False)], q, initial={q[0]: 1})


def need(program):
    """The path of a program. CI must have it; elsewhere the test is skipped."""
    path = shutil.which(program)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return path


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


class PythonExport:
    def __init__(self, model, **options):
        with tempfile.TemporaryDirectory() as folder:
            self.__dict__.update(runpy.run_path(str(mc.export(model, f"{folder}/m.py", **options))))


class JavaScriptExport:
    """Calls the module's functions in node."""

    SCRIPT = """
        import * as m from "./m.mjs";
        const [name, ...args] = eval(process.argv[1]);
        const plain = (_, x) => ArrayBuffer.isView(x) ? [...x] : typeof x === "number" ? `${x}` : x;
        const each = name === "rhs" && Array.isArray(args[1][0]);
        const result = each ? args[1].map((y) => m.rhs(args[0], y)) : m[name](...args);
        console.log(JSON.stringify(result, plain));
    """

    def __init__(self, model, **options):
        self.folder = tempfile.TemporaryDirectory()
        self.path = mc.export(model, f"{self.folder.name}/m.mjs", **options)

    def call(self, *args):
        text = json.dumps(args, default=lambda array: array.tolist())
        command = [need("node"), "--input-type=module", "-e", self.SCRIPT, text]
        return json.loads(run(*command, cwd=self.folder.name))

    def __getattr__(self, name):
        return lambda *args: floats(self.call(name, *args))

    def advance(self, *args):
        result = self.call("advance", *args)
        return float(result["t"]), floats(result["y"]), result["event"]


class CExport:
    """Builds the file under the strictest flags, and calls it through ctypes."""

    def __init__(self, model, flags=("-O1",), **options):
        self.n, self.m = len(model.states), len(model.params)
        self.real = ctypes.c_float if options.get("dtype") == "float32" else ctypes.c_double
        with tempfile.TemporaryDirectory() as folder:
            source, library = mc.export(model, f"{folder}/m.c", **options), f"{folder}/m.so"
            run(
                need("gcc"),
                "-std=c99",
                *STRICT_C,
                *flags,
                "-shared",
                "-fPIC",
                source,
                "-o",
                library,
                "-lm",
            )
            self.library = ctypes.CDLL(library)

    def call(self, name, *args):
        def convert(arg):
            return (
                arg.ctypes
                if isinstance(arg, np.ndarray)
                else arg
                if arg is None
                else self.real(arg)
            )

        self.status = getattr(self.library, f"m_{name}")(*map(convert, args))
        return self.status

    def array(self, values):
        return np.array(values, dtype=self.real)

    def initial(self):
        self.call("initial", None, out := self.array([0] * self.n))
        return out

    def rhs(self, t, y):
        if np.ndim(y) == 2:
            return np.array([self.rhs(t, row) for row in y])
        self.call("rhs", t, self.array(y), None, out := self.array(y))
        return out

    def step(self, t, y, dt):
        self.call("step", t, out := self.array(y), dt, None)
        return out

    def advance(self, t, y, t1, dt):
        status = self.call("advance", time := self.array([t]), out := self.array(y), t1, dt, None)
        return time[0], out, status or None

    def jacobians(self, name, *args):
        by_state, by_params = (
            self.array(np.zeros((self.n, self.n))),
            self.array(np.zeros((self.n, self.m))),
        )
        self.call(
            name, *(self.array(a) if np.ndim(a) else a for a in args), None, by_state, by_params
        )
        return np.hstack([by_state, by_params])


EXPORTS = {"py": PythonExport, "js": JavaScriptExport, "c": CExport}
TARGETS = {"native": mc.compile, "lambdify": mc.lambdify, **EXPORTS}
every_target = pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
every_export = pytest.mark.parametrize("export", EXPORTS.values(), ids=EXPORTS)


def integrate(stepper, y0, end, dt):
    if hasattr(type(stepper), "advance") or "advance" in vars(stepper):
        return stepper.advance(0.0, y0, end, dt)[1]
    for k in range(round(end / dt)):
        y0 = stepper.step(k * dt, y0, dt)
    return y0
