"""Adaptive sweeps against heyoka's batch mode, each at the loosest tolerance that reaches 1e-9."""

import math
from functools import cache

import heyoka as hy
import numpy as np
from adaptive import pendulum_slope
from timing import Row, agree, loosest, race

import modelc as mc

_MEMBERS, _ERROR, _MOST_CROSSINGS = 1024, 1e-9, 32


def henon_heiles():
    x, y = q = mc.coordinates("x y")
    potential = (x**2 + y**2) / 2 + x**2 * y - y**3 / 3
    model = mc.lagrangian((x.diff() ** 2 + y.diff() ** 2) / 2 - potential, q)
    a, b, u, v = states = hy.make_vars("a", "b", "u", "v")
    starts = np.random.default_rng(0).uniform(-0.18, 0.18, (_MEMBERS, 4))
    return "Hénon-Heiles", model, states, [u, v, -a - 2 * a * b, b**2 - a**2 - b], starts, 100.0


def double_pendulum():
    states = hy.make_vars("a", "b", "u", "v")
    starts = np.random.default_rng(0).uniform(-0.6, 0.6, (_MEMBERS, 4))
    slopes = pendulum_slope(states, hy.sin, hy.cos)
    return "Double pendulum", mc.load("double_pendulum"), states, slopes, starts, 20.0


class Heyoka:
    """With a section, a callback notes the state each time that the first one rises through 0."""

    def __init__(self, states, slopes, starts, end, has_section):
        self.system, self.starts, self.end = list(zip(states, slopes, strict=True)), starts, end
        self.has_section, self.crossings = has_section, []
        self.integrator = cache(self._integrator)

    def _integrator(self, order, lanes):
        crossings = self.crossings

        def note(integrator, time, _, lane):
            integrator.update_d_output(time)
            crossings.append(integrator.d_output[:, lane].copy())

        rising = hy.nt_event_batch(self.system[0][0], note, direction=hy.event_direction.positive)
        tol = math.exp(-2 * (order - 1.5))  # The order is all that the tolerance decides.
        return hy.taylor_adaptive_batch(
            self.system, np.zeros((4, lanes)), tol=tol, nt_events=[rising] * self.has_section
        )

    def run(self, tol, lanes):
        integrator = self.integrator(math.ceil(1 - math.log(tol) / 2), lanes)
        final = np.empty_like(self.starts)
        self.crossings.clear()
        for first in range(0, _MEMBERS, lanes):
            integrator.set_time(0.0)
            integrator.state[:] = self.starts[first : first + lanes].T
            integrator.propagate_until(self.end)
            final[first : first + lanes] = integrator.state.T
        return final


def _race(title, model, states, slopes, starts, end, *, has_section):
    peer, width = Heyoka(states, slopes, starts, end, has_section), hy.recommended_simd_size()
    if has_section:
        model = model.replace(events={"section": mc.Event(model.coordinates[0], direction=1)})

    def ours(tol):
        options = {"rtol": tol, "atol": tol, "max_events": _MOST_CROSSINGS * has_section}
        return mc.sweep(model, end, initial=starts, threads=1, **options)

    truth = peer.run(1e-18, width)
    mine = loosest(lambda tol: ours(tol).final, truth, _ERROR)
    theirs = loosest(lambda tol: peer.run(tol, width), truth, _ERROR)
    if has_section:
        found = ours(mine).events["section"].y[..., 1].ravel()
        agree(np.sort(found[~np.isnan(found)]), np.sort(np.array(peer.crossings)[:, 1]), 1e-8)
    peers = (lambda lanes=lanes: peer.run(theirs, lanes) for lanes in (width, 2 * width))
    time, *others = race(lambda: ours(mine), *peers, per=_MEMBERS, rounds=11)
    work = f"{title} to t = {end:g}{', with a Poincaré section' * has_section}, a member of a sweep"
    return Row(work, "heyoka's batch mode, at the better of two widths", time, min(others))


def adaptive_sweeps():
    yield from (_race(*case(), has_section=False) for case in (henon_heiles, double_pendulum))


def poincare_sections():
    yield from (_race(*case(), has_section=True) for case in (henon_heiles, double_pendulum))


BENCHMARKS = [adaptive_sweeps, poincare_sections]
