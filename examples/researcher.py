"""A Poincaré section and a bifurcation diagram, each from one sweep."""

import numpy as np
from matplotlib import pyplot

import modelc as mc

figure, (left, right) = pyplot.subplots(1, 2, figsize=(11, 4.5), layout="constrained")

starts = np.linspace(-0.4, 0.6, 32)
orbits = mc.sweep(mc.load("henon_heiles"), 4000, params={"y0": starts}, max_events=600)
section = orbits.events["section"].y
left.plot(section[..., 1].T, section[..., 3].T, ".", markersize=0.8)
left.set(xlabel="y", ylabel="py", title="Hénon-Heiles at E = 1/8")

period, drives = 3 * np.pi, np.linspace(1.0, 1.5, 800)
strobe = period * np.arange(100, 200)
swings = mc.sweep(
    mc.load("driven_pendulum"), strobe[-1], dt=period / 200, params={"A": drives}, t_eval=strobe
)
right.plot(drives, swings["theta_dot"], "k,")
right.set(xlabel="A", ylabel="theta_dot, once a period", title="driven pendulum")

figure.savefig("chaos.png", dpi=130)
print(orbits, swings, sep="\n")
