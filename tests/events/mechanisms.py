"""Random planar mechanisms, and a time-stepping scheme for them that shares nothing with modelc."""

from dataclasses import dataclass

import numpy as np
import sympy as sp

import modelc as mc

t = mc.t


@dataclass
class Mechanism:
    """A chain of rods in relative angles, on a pivot or flying free, above a floor with a wall."""

    q: list
    lagrangian: sp.Expr
    gaps: list
    slips: list
    frictions: list  # Coulomb's coefficient at each contact
    joint_frictions: dict  # the torque, by the number of the coordinate

    def model(self, order=None):
        e = sp.Symbol("e")
        impacts = [
            mc.Impact(gap, e, friction=mu, slip=slip) if mu else mc.Impact(gap, e)
            for gap, slip, mu in zip(self.gaps, self.slips, self.frictions, strict=True)
        ]
        order = range(len(impacts)) if order is None else order
        q, joints = self.q, self.joint_frictions.items()
        return mc.lagrangian(
            self.lagrangian,
            q,
            forces={q[i]: -torque * sp.sign(q[i].diff()) for i, torque in joints},
            events={f"c{k}": impacts[k] for k in order},
            params={e: 0},
        )

    def function(self, exprs):
        """Of the states of many members, to an array by member and expression."""
        states = sp.symbols(f"y:{2 * len(self.q)}")
        names = dict(zip([*self.q, *(x.diff() for x in self.q)], states, strict=True))
        numeric = sp.lambdify(states, [sp.S(expr).xreplace(names) for expr in exprs], cse=True)
        return lambda y: np.stack(np.broadcast_arrays(y[:, 0], *numeric(*y.T))[1:], axis=-1)

    def starts(self, random, count):
        """With every gap open."""
        n = len(self.q)
        y = np.hstack(
            [random.uniform(-1, 1, (400 * count, n)), random.normal(size=(400 * count, n))]
        )
        return y[(self.function(self.gaps)(y) > 0.01).all(axis=1)][:count]


def mechanism(random, most_friction=0.5):
    rods, is_free = int(random.integers(1, 4)), bool(random.integers(2))
    rods = max(rods - is_free, 1)
    angles = list(mc.coordinates(f"a:{rods}"))
    base = list(mc.coordinates("x y")) if is_free else [sp.S.Zero] * 2
    ends, direction, lagrangian = [sp.Matrix(base)], 0, 0
    for angle in angles:
        direction, (mass, length) = direction + angle, random.uniform(0.5, 1, 2).round(2)
        ends.append(ends[-1] + length * sp.Matrix([sp.cos(direction), sp.sin(direction)]))
        centre = (ends[-1] + ends[-2]) / 2
        spin = mass * length**2 / 24 * direction.diff(t) ** 2
        lagrangian += mass * (centre.diff(t).dot(centre.diff(t)) / 2 - 10 * centre[1]) + spin
    tilt = round(random.uniform(-0.3, 0.3), 2)
    floor, wall = sp.Matrix([np.sin(tilt), np.cos(tilt)]), sp.Matrix([-1, 0])
    contacts = []
    for end in ends[1 - is_free :]:
        for normal, distance in ((floor, 0.3), (wall, 0.75 * rods)):
            slip = end.diff(t).dot(sp.Matrix([normal[1], -normal[0]]))
            mu = round(random.uniform(0.1, most_friction), 2) * (random.random() < 0.75)
            contacts.append((end.dot(normal) + distance, slip, mu))
    contacts += [(sign * a + 1.1, sp.S.Zero, 0) for a in angles[is_free:] for sign in (1, -1)]
    floors = contacts[: 2 * (rods + is_free) : 2]
    others = [c for c in contacts if c not in floors]
    chosen = floors + [others[i] for i in random.permutation(len(others))[: 6 - len(floors)]]
    q = [*base * is_free, *angles]
    joints = {i: round(random.uniform(0.2, 2), 2) for i in range(3 * is_free, len(q))}
    return Mechanism(q, lagrangian, *map(list, zip(*chosen, strict=True)), joints)


def time_stepping(mechanism, y, end, dt, sweeps=12):
    """Moreau's midpoint scheme for plastic impacts, with impulses by projected Gauss-Seidel."""
    q, n, c = mechanism.q, len(mechanism.q), len(mechanism.gaps)
    speeds = [x.diff() for x in q]
    momenta = sp.Matrix([mechanism.lagrangian.diff(v) for v in speeds])
    pulls = sp.Matrix([mechanism.lagrangian.diff(x) for x in q])
    joints = mechanism.joint_frictions
    rates = [
        *(gap.diff(t) for gap in mechanism.gaps),
        *mechanism.slips,
        *(speeds[i] for i in joints),
    ]
    parts = [
        momenta.jacobian(speeds),
        pulls - momenta.jacobian(q) * sp.Matrix(speeds),
        sp.Matrix(rates).jacobian(speeds),
        mechanism.gaps,
    ]
    evaluate = mechanism.function([entry for part in parts for entry in part])
    ends = np.cumsum([len(part) for part in parts])[:-1]
    y, impulses = y.copy(), np.zeros((len(rates), len(y)))
    used = [k for k, rate in enumerate(rates) if rate != 0]
    for _ in range(round(end / dt)):
        y[:, :n] += dt / 2 * y[:, n:]
        mass, force, rows, gaps = np.split(evaluate(y), ends, axis=1)
        rows, inverse = rows.reshape(len(y), -1, n), np.linalg.inv(mass.reshape(-1, n, n))
        responses = rows @ inverse
        matrix = responses @ rows.transpose(0, 2, 1)
        free = y[:, n:] + dt * np.einsum("mij,mj->mi", inverse, force)
        closed = gaps.T <= 0
        impulses[: 2 * c] *= np.vstack([closed, closed])
        drift = np.einsum("mkj,mj->km", rows, free)
        for _ in range(sweeps):
            before = impulses.copy()
            for k in (k for k in used if k >= 2 * c or closed[k % c].any()):
                rate = drift[k] + np.einsum("mj,jm->m", matrix[:, k], impulses)
                wanted = impulses[k] - rate / np.maximum(matrix[:, k, k], 1e-9)
                if k < c:
                    impulses[k] = np.maximum(wanted, 0) * closed[k]
                else:
                    is_slip = k < 2 * c
                    most = (
                        mechanism.frictions[k - c] * impulses[k - c]
                        if is_slip
                        else dt * [*joints.values()][k - 2 * c]
                    )
                    impulses[k] = np.minimum(np.maximum(wanted, -most), most)
            if np.abs(impulses - before).max() < 1e-3 * dt:
                break
        y[:, n:] = free + np.einsum("mkj,km->mj", responses, impulses)
        y[:, :n] += dt / 2 * y[:, n:]
    return y
