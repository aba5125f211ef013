"""The default tolerances, and the sizes beyond which modelc refuses a job (docs/limits.md)."""

EPSILON, TINY = 2.0**-52, 2.0**-1022  # of a double: its rounding, and its least normal value
RTOL, ATOL = 1e-9, 1e-12
SINGLE_RTOL, SINGLE_ATOL = 1e-5, 1e-7  # in exports that compute in single precision
SAME_TIME = 1e-13  # of the run so far: samples that are nearer differ by rounding, and are one

COORDINATES = 2_000
COUPLED_COORDINATES = 200
BODIES = 20_000
EXPRESSION_NODES = 200_000
GRAPH_NODES = 1_000_000
DISPLAY_NODES = 200_000
DISPLAY_DEPTH = 100
DISPLAY_BODIES = 20
DRAWN_BODIES = 2_000
IMPLICIT_STATES_OF_BODIES = 2 * COORDINATES
POINTS_IN_A_GAP = 500
FIXED_STEPS = 10**10
ADAPTIVE_STEPS = 10**8
SHARE_OF_MEMORY = 0.5
