"""Compare Euler, Heun and RK4, show small and large swings, and publish a live page."""

from matplotlib import pyplot

import modelc as mc

pendulum = mc.load("pendulum")
figure, (left, right) = pyplot.subplots(1, 2, figsize=(11, 4), layout="constrained")

methods = mc.compare(pendulum, 10, ["euler", "heun", "rk4"], dt=0.02)
print(methods)
methods.plot(ax=left)

for angle in (0.2, 1.5, 3.0):
    run = mc.simulate(pendulum, 6, dt=0.01, initial={"theta": angle})
    right.plot(run.t, run["theta"] / angle, label=f"from {angle} rad")
right.set(xlabel="t", ylabel="angle / amplitude", title="larger swings take longer")
right.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
figure.savefig("pendulum.png")

print(mc.check(pendulum, 10, dt=0.02))
mc.export(pendulum, "pendulum.html", sliders={"theta": (0, 3.1), "l": (0.2, 3)})
