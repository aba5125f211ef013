"""Cruise with the cart-pole: trim, linearise, close the loop, and run that in float32 C too."""

import subprocess
from pathlib import Path

import numpy as np
from scipy.linalg import solve_continuous_are

import modelc as mc

cart_pole = mc.load("cart_pole")
cruise = mc.trim(cart_pole, hold={"x_dot": 1, "theta": 0}, free=["F"])
linear = mc.linearize(cart_pole, cruise, ["F"], minimal=True)
(gain,) = linear.B.T @ solve_continuous_are(linear.A, linear.B, np.eye(3), np.eye(1))
errors = [cart_pole.symbols[name] - cruise.state[name] for name in linear.states]
closed = cart_pole.replace(inputs={"F": cruise.params["F"] - gain @ errors})
print(linear, f"Python: x_dot = {mc.simulate(closed, 10)['x_dot'][-1]:.5f}", sep="\n")

mc.export(closed, "cruise.c", dtype="float32")
Path("main.c").write_text("""
#include <stdio.h>
#include "cruise.h"

int main(void) {
    float t = 0, y[CRUISE_NSTATES];
    if (cruise_initial(NULL, y) || cruise_advance(&t, y, 10, 0.01f, NULL)) return 1;
    printf("C: x_dot = %.5f\\n", y[CRUISE_STATE_X_DOT]);
}
""")
subprocess.run("gcc -O2 main.c cruise.c -o cruise -lm && ./cruise", shell=True, check=True)
