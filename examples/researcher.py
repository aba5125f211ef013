"""A driven pendulum's route to chaos: its Lyapunov exponent, and an orbit that turns unstable."""

import numpy as np
from matplotlib import pyplot

import modelc as mc

pendulum, drives = mc.load("driven_pendulum"), np.linspace(1.0, 1.5, 400)
figure, (left, right) = pyplot.subplots(1, 2, figsize=(11, 4.5), layout="constrained")

left.plot(drives, mc.lyapunov(pendulum, 2000, skip=500, count=1, params={"A": drives}))
left.set(xlabel="A", ylabel="largest Lyapunov exponent", title="chaotic above zero")

for drive in (1.0, 1.05, 1.1):
    orbit = mc.periodic_orbit(pendulum, [-0.4, 1.9], period=3 * np.pi, params={"A": drive})
    label = f"A = {drive}, multiplier {orbit.multipliers[0]:.2f}"
    orbit.trajectory.plot("theta_dot", x="theta", ax=right, label=label)

figure.savefig("chaos.png", dpi=130)
