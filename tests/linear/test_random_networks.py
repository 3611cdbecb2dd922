"""Random linear trains, against their dynamic stiffness in the motions that their locks leave."""

import os

import numpy as np
import pytest
import scipy.linalg

import gearfmu

SEEDS = range(100 if os.environ.get("GEARFMU_FULL_TESTS") else 1)


def network(seed):
    """A tree with some loops, of springs, gears, planetary sets and closed clutches. Many shafts are massless."""
    random, train = np.random.default_rng(seed), gearfmu.Drivetrain("Net", inputs={"s0": "torque"})
    count = int(random.integers(3, 10))
    unit, (mass, damping, stiffness), locks = np.eye(count), np.zeros((3, count, count)), [np.zeros(count)]
    for n in range(count):
        if n == 0 or random.random() < 0.6:
            mass[n, n] = 10 ** random.uniform(-2, 2)
            train.add(f"j{n}", "Inertia", shaft=f"s{n}", inertia=mass[n, n])
    pairs = [(int(random.integers(n)), n) for n in range(1, count)]
    pairs += [tuple(random.choice(count, 2, replace=False)) for _ in range(random.integers(3))]
    for number, (a, b) in enumerate(pairs):
        ends, kind, twist = {"base": f"s{a}", "follower": f"s{b}"}, random.random(), unit[b] - unit[a]
        others = [n for n in range(b) if n != a]
        if kind < 0.6 or number >= count - 1:
            k, d = 10 ** random.uniform(1, 5), 10 ** random.uniform(-2, 1) * (random.random() < 0.5)
            train.add(f"k{number}", "SpringDamper", stiffness=k, damping=d, **ends)
            stiffness, damping = stiffness + k * np.outer(twist, twist), damping + d * np.outer(twist, twist)
        elif kind < 0.7:
            train.add(f"c{number}", "Clutch", engagement=1, **ends)
            locks.append(twist)
        elif kind < 0.85 or not others:
            ratio = random.uniform(1, 9) * random.choice([-1, 1])
            train.add(f"g{number}", "SimpleGear", ratio=ratio, **ends)
            locks.append(unit[a] - ratio * unit[b])
        else:
            ring, ratio = random.choice(others), random.uniform(1.5, 5)
            train.add(f"p{number}", "Planetary", sun=f"s{a}", ring=f"s{ring}", carrier=f"s{b}", ratio=ratio)
            locks.append(unit[a] + ratio * unit[ring] - (1 + ratio) * unit[b])
    free = scipy.linalg.null_space(np.array(locks))
    return train, free, [free.T @ matrix @ free for matrix in (mass, damping, stiffness)]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_gains_and_the_modes_are_those_of_the_matrices(seed):
    train, free, (mass, damping, stiffness) = network(seed)
    frequencies, last = np.geomspace(0.5, 500, 7), len(free) - 1
    angles = [np.linalg.solve(mass * s**2 + damping * s + stiffness, free[0]) for s in 2j * np.pi * frequencies]
    expected, found = np.array(angles) @ free[last], gearfmu.response(train, "s0.torque", f"s{last}.angle", frequencies)
    assert found.gains == pytest.approx(expected, rel=1e-6, abs=1e-10 * abs(expected).max())

    zero, one = np.zeros_like(mass), np.eye(len(mass))
    roots = scipy.linalg.eigvals(np.block([[zero, one], [-stiffness, -damping]]), np.block([[one, zero], [zero, mass]]))
    roots = roots[(abs(roots) < 1e5) & (roots.imag > 1e-3)]
    modes = gearfmu.modes(train)
    assert modes.frequencies == pytest.approx(np.sort(abs(roots)) / (2 * np.pi), rel=1e-6)
    assert modes.stable
