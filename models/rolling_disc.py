"""An upright disc that rolls without slipping on a slope, which rises along y.

Rolling ties its velocity to its spin and heading: two nonholonomic constraints. As the heading
turns steadily, the disc traces a cycloid across the slope instead of running down it.
"""

import sympy as sp

import modelc as mc

x, y, heading, spin = mc.coordinates("x y heading spin")
m, r, g, slope = sp.symbols("m r g slope")

T = m * (x.diff() ** 2 + y.diff() ** 2) / 2
T += m * r**2 * (spin.diff() ** 2 / 4 + heading.diff() ** 2 / 8)
along_x, along_y = r * sp.cos(heading), r * sp.sin(heading)

model = mc.lagrangian(
    T - m * g * sp.sin(slope) * y,
    [x, y, heading, spin],
    constraints={
        "roll_x": x.diff() - along_x * spin.diff(),
        "roll_y": y.diff() - along_y * spin.diff(),
    },
    name="rolling_disc",
    params={m: 1, r: 0.3, g: 9.81, slope: 0.2},
    initial={heading.diff(): 1, spin.diff(): 2},
    duration=12,
    points={"back": (x - along_x, y - along_y), "front": (x + along_x, y + along_y)},
    shapes=[mc.Disc((x, y, r), r, angle=spin, axis=(-sp.sin(heading), sp.cos(heading), 0))],
    labels={
        x: "across the slope, m",
        y: "up the slope, m",
        heading: "direction of travel, rad",
        spin: "angle rolled, rad",
        m: "mass, kg",
        r: "radius, m",
        g: "gravity, m/s²",
        slope: "steepness, rad",
        "back": "",
        "front": "",
    },
)
