"""The locator alone, on guards that are known functions of time."""

import math

import numpy as np
import pytest
import sympy as sp

from modelc.events import tolerances
from modelc.events.guards import Guards, Instant
from modelc.events.locator import Locator
from modelc.ir.builder import Builder
from modelc.ir.graph import Kind
from modelc.ir.passes.finalise import finalise
from modelc.ir.program import Program
from modelc.motion.binding import Target
from modelc.motion.flow import Flow
from modelc.motion.run import Run
from modelc.native.kernel import Invocation, Kernel
from modelc.runtime.model import compiled_of
from tests.support import close, particle, t

MODEL = compiled_of(particle(0))


def crossings(*kinds, span=(0, 10)):
    """When any guard changes sign in one step over the span, and how many readings that took."""
    run = Run(Flow(MODEL.dynamics, Target()))
    groups = [Guards(run, f"kind{i}", MODEL.lowering.graphs(k)) for i, k in enumerate(kinds)]
    readings = run.record.scalar("readings", Kind.INT)

    def course(_f, time):
        return Instant(time, run.y, run.slope)

    def probe(f, time, outs):
        f.set(readings, readings + 1)
        for guards, out in zip(groups, outs, strict=True):
            guards.measure(f, course(f, time), out)

    locator, f = Locator(run, "test", groups, probe, course), Builder("next", "")
    start, end = f.scalar("start"), f.scalar("end")
    f.update({run.t: span[0], run.t_new: end, run.h: end - span[0]})
    f.set(run.direction, math.copysign(1, span[1] - span[0]))
    probe(f, start, [guards.now for guards in groups])
    for guards in groups:
        for i in range(guards.count):
            guards.confine_to_side(f, i, guards.now.value[i], 0.0)
    locator.look_from(f, start)
    found = f.variable("found", False)
    with f.repeat_while(~found & locator.time.ne(end)):
        f.set(found, f.result_of("found", locator.scan, end))
    f.set(f.output("time", 1)[0], locator.time)
    kernel = Kernel(finalise(Program({"next": f.finish(found)}, run.record)))
    now, reached, record = (
        np.array([span[0]], float),
        np.zeros(1),
        np.zeros((1, kernel.record_size)),
    )
    find = Invocation(kernel, "next", 1, [now, np.array([span[1]], float), reached], record)
    times = []
    while find()[0, 0]:
        times.append(reached[0])
        now[0] = reached[0] + 1e-13 * (span[1] - span[0])
    return times, record.view(np.int64)[0, kernel.slots["readings"].start]


def test_a_clear_step_is_one_piece():
    assert crossings([t + 1, 200 - t**2]) == ([], 3)


def test_a_crossing_is_found_to_rounding():
    close(crossings([t**2 - 2])[0], [math.sqrt(2)], 1e-15)


@pytest.mark.parametrize("half_width", [1e-1, 1e-5])
def test_two_crossings_between_ends_of_one_sign(half_width):
    close(crossings([(t - 3) ** 2 - half_width**2])[0], [3 - half_width, 3 + half_width], 1e-13)


def test_a_near_miss_is_no_crossing():
    assert crossings([(t - 3) ** 2 + 1e-12])[0] == []


@pytest.mark.parametrize("sign", [1, -1])
def test_a_guard_whose_period_divides_the_step(sign):
    times, _ = crossings([sp.cos(2 * sp.pi * t) - 0.5], span=(0, 16 * sign))
    close(times, [sign * (k + part) for k in range(16) for part in (1 / 6, 5 / 6)], 1e-13)


def test_the_first_of_several_kinds_comes_first():
    close(crossings([t - 7, t - 2], [5 - t], [sp.log(t + 1) - 1])[0], [math.e - 1, 2, 5, 7], 1e-14)


def test_a_jump_and_a_crossing_before_the_end_of_a_domain():
    close(crossings([sp.sign(t - 4) + 0.5])[0], [4], 1e-14)
    close(crossings([sp.log(6 - t)])[0], [5], 1e-14)


def test_more_pieces_than_one_scan_takes():
    cycles = 2 * tolerances.PIECES_PER_SCAN
    times, readings = crossings([sp.sin(2 * sp.pi * cycles * t) + 1.01 - t / 99], span=(0, 1))
    assert readings > 2 * cycles and times and min(times) > 0.99
