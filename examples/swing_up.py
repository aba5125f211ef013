"""Swing the cart-pole up with the least effort, by CasADi's optimiser: pip install casadi."""

import casadi as ca
import matplotlib.pyplot as plt
import numpy as np

import modelc as mc

STEPS, DT, MOST_FORCE, HALF_TRACK = 100, 0.02, 15, 0.8

cart_pole = mc.load("cart_pole")
step = mc.lambdify(cart_pole, modules="casadi").step

# One step as a CasADi function of the state and the force.
y, F = ca.SX.sym("y", 4), ca.SX.sym("F")
advance = ca.Function("advance", [y, F], [step(0, y, DT, {"F": F})])

problem = ca.Opti()
path, push = problem.variable(4, STEPS + 1), problem.variable(1, STEPS)
problem.minimize(ca.sumsqr(push) * DT)
problem.subject_to(path[:, 1:] == advance.map(STEPS)(path[:, :-1], push))
problem.subject_to([path[:, 0] == [0, np.pi, 0, 0], path[:, -1] == 0])
problem.subject_to(problem.bounded(-MOST_FORCE, push, MOST_FORCE))
problem.subject_to(problem.bounded(-HALF_TRACK, path[0, :], HALF_TRACK))
problem.set_initial(path[1, :], np.linspace(np.pi, 0, STEPS + 1))
problem.solver("ipopt", {"print_time": False}, {"print_level": 0, "sb": "yes"})
solution = problem.solve()
states, forces = solution.value(path), solution.value(push)
print(f"Upright after {STEPS * DT:g} s, with at most {abs(forces).max():.1f} N")

times = DT * np.arange(STEPS + 1)
figure, (above, below) = plt.subplots(2, sharex=True, layout="constrained")
above.plot(times, states[0], label="cart, m")
above.plot(times, states[1], label="pole from upright, rad")
above.legend()
below.stairs(forces, times, baseline=None)
below.set(xlabel="t, s", ylabel="force, N")
figure.savefig("swing_up.png")
