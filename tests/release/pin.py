"""Store what a release offers and writes, for the tests that hold all later code to it.

Run it once for each release, with that release importable:

    PYTHONPATH=RELEASE python tests/release/pin.py RELEASE/generated tests/release/version_N

Each model moves as x = cos 2t unless it says otherwise, so the tests need no stored numbers.
"""

import inspect
import json
import pickle
import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import sympy as sp
import typer
from sympy.physics import mechanics as me

import modelc as mc
from modelc.cli.app import app

x, y, u = mc.coordinates("x y u")
v, k = x.diff(), sp.Symbol("k")
COMMON = {"params": {k: 4}, "initial": {x: 1}}
TIMES = np.linspace(0, 1, 5)


def by_kane():
    frame, point = me.ReferenceFrame("N"), me.Point("P")
    point.set_vel(frame, u * frame.x)
    method = me.KanesMethod(frame, [x], [u], [v - u])
    method.kanes_equations([me.Particle("bob", point, 1)], [(point, -k * x * frame.x)])
    return method


def models():
    every_option = {
        "name": "spring",
        "duration": 1,
        "outputs": {"force": -k * x},
        "events": {"zero": mc.Event(x)},
        "points": {"wall": (0, 0), "bob": (x, 0)},
        "links": [("wall", "bob")],
    }
    table = mc.interpolate(x, [-2, 2], [2, -2])
    return {
        "lagrangian": mc.lagrangian(v**2 / 2 - k * x**2 / 2, x, **COMMON, **every_option),
        "newton": mc.newton(k * table + u, x, inputs={u: 0}, **COMMON),
        "ode": mc.ode(sp.Eq(x.diff(mc.t, 2), -k * x), **COMMON),
        "hamiltonian": mc.hamiltonian(u**2 / 2 + k * x**2 / 2, {x: u}, **COMMON),
        "particles": mc.particles([1, 1], [1, -1], [0, 0], potential=lambda r, a, b: r**2),
        "kane": mc.from_mechanics(by_kane(), **COMMON),
        "constrained": mc.newton(
            [-2 * k * x, 0], [x, y], constraints={"tie": x - y}, guess={y: 1}, **COMMON
        ),
        # This one moves as x = |cos 2t|.
        "impact": mc.newton(-k * x, x, events={"wall": mc.Impact(x)}, **COMMON),
    }


def results(model):
    try:
        mc.simulate(model, 100, method="dop853", max_steps=3)
    except mc.IntegrationError as caught:
        error = caught
    run, linear = mc.simulate(model, 1), mc.linearize(model)
    assert linear.model and run.energy.size  # so that what they keep is stored too
    return {
        "stepper": mc.compile(model, "heun"),
        "lambdified": mc.lambdify(model),
        "run": run,
        "sweep": mc.sweep(model, 1, params={k: [1, 4, np.nan]}, t_eval=TIMES, max_events=1),
        "error": error,
        "fit": mc.fit(model, {"t": TIMES, "x": np.cos(2 * TIMES)}, [k], params={k: 3}),
        "linearization": linear,
        "verdict": mc.check(model, 1, dt=0.01),
        "comparison": mc.compare(model, 1, ["rk4"], dt=0.1),
        "formulas": mc.conserved(model),
        "animation": mc.simulate(model, 1, dt=0.25).animate(seconds=0.2),
    }


def arguments(function):
    """Each one's name, kind and default."""
    return [
        [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)]
        for p in inspect.signature(function).parameters.values()
    ]


def members(value):
    """The public attributes, with the arguments of those that are methods."""
    names = [name for name in dir(value) if name[0] != "_" and name not in dir(Exception)]
    found = {name: getattr(type(value), name, None) for name in names}
    return {n: arguments(m) if inspect.isfunction(m) else None for n, m in found.items()}


def exported_names(path):
    text = path.read_text(encoding="utf-8")
    pattern = {
        ".py": r"^(?:def|class) ([A-Za-z].*):|^([A-Z][A-Z, ]*) =",
        ".js": r"^export (function .*) \{$|^export (const \w+)",
        ".h": r"^(int .*);|\b([A-Z]\w+ = -?\d+)(?=,| }|$)",
    }[path.suffix]
    if path.suffix == ".h":
        text = text[text.index("#ifndef") :]
    return [a or b for a, b in re.findall(pattern, text, re.M)]


def interface(objects, generated):
    with tempfile.TemporaryDirectory() as folder:
        for suffix in (".py", ".js", ".c"):
            mc.export(objects["model"], f"{folder}/full{suffix}", method="dopri5", jacobians=True)
        files = sorted([*generated.iterdir(), *Path(folder).iterdir()])
        exports = {
            path.name: exported_names(path)
            for path in files
            if path.suffix in (".py", ".js", ".h") and path.name != "rewrite.py"
        }
    takes_arguments = [n for n in mc.__all__ if inspect.isfunction(getattr(mc, n))]
    return {
        "names": sorted(mc.__all__),
        "functions": {n: arguments(getattr(mc, n)) for n in [*takes_arguments, "Event", "Impact"]},
        "objects": {name: members(value) for name, value in objects.items()},
        "commands": {
            name: sorted(flag for p in command.params for flag in p.opts)
            for name, command in typer.main.get_command(app).commands.items()
        },
        "exports": exports,
    }


def main(generated, folder):
    folder.mkdir(exist_ok=True)
    declared = models()
    objects = results(declared["lagrangian"])
    functions = {"functions": {name: getattr(mc, name) for name in mc.__all__}}
    for name, value in (declared | objects | functions).items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(value, protocol=4))
    for name in ("run", "sweep"):
        for suffix in (".npz", ".csv"):
            objects[name].save(folder / f"{name}{suffix}")
    described = interface({"model": declared["lagrangian"], **objects}, generated)
    sections = [
        f'"{part}": {{\n'
        + ",\n".join(f"  {json.dumps(key)}: {json.dumps(item)}" for key, item in items.items())
        + "\n}"
        if isinstance(items, dict)
        else f'"{part}": {json.dumps(items)}'
        for part, items in described.items()
    ]
    (folder / "interface.json").write_text("{\n" + ",\n".join(sections) + "\n}\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
