"""Linearise the cart-pole, close the loop, and build the float32 C export into a program."""

import subprocess
from pathlib import Path

import numpy as np
from scipy.linalg import solve_continuous_are

import modelc as mc

cart_pole = mc.load("cart_pole")
linear = mc.linearize(cart_pole, inputs=["F"])
(gain,) = linear.B.T @ solve_continuous_are(linear.A, linear.B, np.eye(4), np.eye(1))
print(linear)

stepper, y = mc.compile(cart_pole), cart_pole.y0
for k in range(1000):
    y = stepper.step(0.01 * k, y, 0.01, {"F": -gain @ y})
print(f"Python: theta = {y[1]:.5f}")

mc.export(cart_pole, "cart_pole.c", dtype="float32")
Path("main.c").write_text(f"""
#include <stdio.h>
#include "cart_pole.h"

int main(void) {{
    const float gain[] = {{{", ".join(f"{g:.6f}f" for g in gain)}}};
    float y[CART_POLE_NSTATES], p[CART_POLE_NPARAMS];
    cart_pole_default_params(p);
    cart_pole_initial(p, y);
    for (int k = 0; k < 1000; k++) {{
        p[CART_POLE_PARAM_F] = 0;
        for (int i = 0; i < CART_POLE_NSTATES; i++) p[CART_POLE_PARAM_F] -= gain[i] * y[i];
        if (cart_pole_step(0.01f * k, y, 0.01f, p) < 0) return 1;
    }}
    printf("C: theta = %.5f\\n", y[CART_POLE_STATE_THETA]);
}}
""")
subprocess.run(["gcc", "-O2", "main.c", "cart_pole.c", "-o", "balance", "-lm"], check=True)
subprocess.run(["./balance"], check=True)
