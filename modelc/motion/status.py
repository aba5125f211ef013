"""How a run ends."""

from enum import IntEnum


class Status(IntEnum):
    """Failures are negative, and exported C returns them as they are."""

    RUNNING = 0
    DONE = 1
    EVENT = 2
    NONFINITE = -1
    SINGULAR = -2
    STEP_TOO_SMALL = -3
    TOO_MANY_STEPS = -4
    TOO_MANY_EVENTS = -5
    UNSOLVED_CONTACTS = -6
    CONTRADICTION = -7
    BAD_ARGUMENT = -8


MEANINGS = {
    Status.NONFINITE: "the state is no longer finite",
    Status.SINGULAR: "the mass matrix is singular, or the constraints cannot be met",
    Status.STEP_TOO_SMALL: "the step size vanished",
    Status.TOO_MANY_STEPS: "the run took too many steps",
    Status.TOO_MANY_EVENTS: "events accumulate",
    Status.UNSOLVED_CONTACTS: "several contacts or switches interact in a way that is not solved",
    Status.CONTRADICTION: "the initial state breaks a constraint or a gap",
    Status.BAD_ARGUMENT: "times must be finite, and dt positive and not lost in their rounding",
}
