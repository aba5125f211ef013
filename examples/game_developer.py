"""Export a shell that flies through air and bounces, for game_loop.mjs to step."""

import sympy as sp

import modelc as mc

x, y = mc.coordinates("x y")
drag, e = sp.symbols("drag e")
speed = sp.sqrt(x.diff() ** 2 + y.diff() ** 2)

shell = mc.newton(
    [-drag * speed * x.diff(), -9.81 - drag * speed * y.diff()],
    [x, y],
    name="shell",
    params={drag: 0.01, e: 0.5},
    initial={x.diff(): 12, y.diff(): 15},
    events={"ground": mc.Impact(y, restitution=e), "target": mc.Event(x - 60, terminal=True)},
)
mc.export(shell, "shell.mjs")
