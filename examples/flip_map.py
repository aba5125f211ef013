"""How long a double pendulum takes to flip, from each of a million starts.

Give a smaller side than 1000 as an argument for a quick look.
"""

import sys

import numpy as np
import sympy as sp
from rich.progress import Progress

import modelc as mc

model = mc.load("double_pendulum")
flips = [mc.Event(angle**2 - sp.pi**2, terminal=True) for angle in model.coordinates]
angles = np.linspace(-3.1, 3.1, int(sys.argv[1]) if sys.argv[1:] else 1000)

with Progress() as bar:
    task = bar.add_task("Sweeping", total=1)
    result = mc.sweep(
        model.replace(events=flips),
        10,
        dt=0.01,
        initial={"theta1": angles[:, None], "theta2": angles},
        progress=lambda done: bar.update(task, completed=done),
    )
print(result)
result.plot("t_final").figure.savefig("flip_map.png", dpi=110)
