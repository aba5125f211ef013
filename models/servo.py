"""An arm that a DC motor lifts to a target angle, under a sampled PID controller.

The motor's current i is a state beside the arm's angle. Every T the controller reads the angle,
adds to its integral z, and sets the voltage V, which is limited and held until the next sample.
"""

import sympy as sp

import modelc as mc

theta, i, z, V = mc.coordinates("theta i z V")
m, l, g, k, R, L = sp.symbols("m l g k R L")
target, Kp, Ki, Kd, Vmax, T = sp.symbols("target Kp Ki Kd Vmax T")

error = target - theta
wanted = Kp * error + Ki * z - Kd * theta.diff()

model = mc.lagrangian(
    m * l**2 * theta.diff() ** 2 / 2 + m * g * l * sp.cos(theta),
    theta,
    forces={theta: k * i},
    odes={i: (V - R * i - k * theta.diff()) / L, z: 0, V: 0},
    events={
        "sample": mc.Every(T, reset={z: z + T * error, V: sp.Max(-Vmax, sp.Min(Vmax, wanted))})
    },
    name="servo",
    params={m: 0.5, l: 0.3, g: 9.81, k: 0.5, R: 2, L: 0.02}
    | {target: 2, Kp: 20, Ki: 40, Kd: 2, Vmax: 12, T: 0.01},
    duration=3,
    points={
        "axle": (0, 0),
        "hand": (l * sp.sin(theta), -l * sp.cos(theta)),
        "target": (1.3 * l * sp.sin(target), -1.3 * l * sp.cos(target)),
    },
    links=[("axle", "hand")],
    shapes=[
        mc.Box("axle", 0.45 * l),
        mc.Disc("axle", 0.16 * l),
        mc.Box((l * sp.sin(theta) / 2, -l * sp.cos(theta) / 2), (0.1 * l, l), theta),
    ],
    labels={
        theta: "arm's angle, rad",
        i: "current, A",
        z: "integral of the error",
        V: "voltage, V",
        m: "hand's mass, kg",
        l: "arm's length, m",
        g: "gravity, m/s²",
        k: "motor constant, N·m/A",
        R: "resistance, Ω",
        L: "inductance, H",
        target: "angle to reach, rad",
        Kp: "proportional gain",
        Ki: "integral gain",
        Kd: "derivative gain",
        Vmax: "voltage limit, V",
        T: "sampling period, s",
        "axle": "motor",
    },
)
