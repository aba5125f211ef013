"""How a run ends."""

from __future__ import annotations

from enum import IntEnum


class Status(IntEnum):
    """Failures are negative. Pickled sweeps hold these numbers."""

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
    UNMET_CONSTRAINTS = -9
    GAP_JUMPED = -10
    IRREVERSIBLE = -11
    BAD_COEFFICIENT = -12
    BAD_PERIOD = -13

    @property
    def exported(self) -> Status:
        """Exports have one code for some pairs of causes, which programs compare against."""
        coarser = {self.UNMET_CONSTRAINTS: self.SINGULAR, self.GAP_JUMPED: self.UNSOLVED_CONTACTS}
        coarser[self.IRREVERSIBLE] = self.UNSOLVED_CONTACTS
        coarser |= dict.fromkeys((self.BAD_COEFFICIENT, self.BAD_PERIOD), self.BAD_ARGUMENT)
        return Status(coarser.get(self, self))


EXPORTED_NAMES = {Status.RUNNING: "OK", Status.EVENT: "STOPPED"}  # where they differ
EXPORTED_MEANINGS = {
    Status.NONFINITE: "the state is no longer finite",
    Status.SINGULAR: "the mass matrix is singular",
    Status.STEP_TOO_SMALL: "the step size vanished",
    Status.TOO_MANY_STEPS: "the run took too many steps",
    Status.TOO_MANY_EVENTS: "events accumulate",
    Status.UNSOLVED_CONTACTS: "the contacts or switches interact so that no motion obeys them all",
    Status.CONTRADICTION: "the initial state breaks a constraint or a gap",
    Status.BAD_ARGUMENT: "times must be finite, and dt positive and not lost in their rounding",
}
