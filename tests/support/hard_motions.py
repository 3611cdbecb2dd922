"""The motions of tests/solver/faults that have no closed form, by SciPy. Each is a function of an array of times."""

import functools
import math
from itertools import pairwise

import numpy as np
from scipy.integrate import OdeSolution, cumulative_trapezoid, solve_ivp

# By 38 s the judder is steady.
JUDDER_TIMES, JUDDER_SPEEDS = [0, 1, 5, 35, 38.1], [0, 150, 150, 20, 20]


class Pieces:
    """One solution, carried on through changes of its equations."""

    def __init__(self, state, method="DOP853", rtol=1e-11, atol=1e-13):
        self.state = np.array(state, dtype=float)
        self.times, self.steps = [0.0], []
        self.options = {"method": method, "rtol": rtol, "atol": atol, "dense_output": True}

    def follow(self, rates, until, guard=None):
        """Goes on to `until`, or to where the guard falls through zero. Returns whether it fell."""
        if guard:
            vars(guard).update(terminal=True, direction=-1)
        solution = solve_ivp(rates, (self.times[-1], until), self.state, events=guard, **self.options)
        assert solution.success
        self.times += list(solution.sol.ts[1:])
        self.steps += solution.sol.interpolants
        self.state = solution.y[:, -1].copy()
        return solution.status == 1

    def whole(self):
        return OdeSolution(self.times, self.steps)


def coasting(work, inertia, speed, duration):
    """The angle of a flywheel that has given up `work(angle)`."""
    angles = np.linspace(0, speed * duration, 1_000_001)
    times = cumulative_trapezoid(1 / np.sqrt(speed**2 - 2 * work(angles) / inertia), angles, initial=0)
    return lambda time: np.interp(time, times, angles)


@functools.cache
def massless_fan():
    """The spring's wind-up, and the energy lost."""
    motion = Pieces([0, 0])
    for drive, until in ((10, 0.1), (-10, 0.2)):

        def rates(_, state, drive=drive):
            speed = math.copysign(math.sqrt(100 * abs(state[0]) / 0.01), state[0])
            return drive - speed, 0.01 * abs(speed) ** 3

        motion.follow(rates, until)
    return motion.whole()


@functools.cache
def forced_ring():
    """The first shaft's angle and both speeds, each less the steady turning, and the torque in the spring."""

    def rates(time, state):
        angle, first, second, spring = state
        torque = spring + 9.42477 * (second - first)
        ripple = 0.2 * math.sin(6 * (314.159 * time + angle))
        return first, 1000 + ripple + torque, -1000 - torque, 1776525.79106 * (second - first)

    motion = Pieces([0, 0, 0, -0.000562896415596 * 1776525.79106], rtol=1e-8, atol=1e-9)
    motion.follow(rates, 3)
    return motion.whole()


@functools.cache
def breakaway():
    """The speed of the shaft in the bearing."""

    def torque(state):
        return 1e5 * state[0] + 0.4 * (state[1] - state[2])

    def rates(_, state, slides):
        pull = torque(state)
        return state[1] - state[2], (1 - pull) / 1e-3, slides * (pull - 0.9 - 1e-3 * state[2]) / 1e-3

    rung_out = 0.06
    motion = Pieces([0, 0, 0], rtol=1e-9)
    while motion.follow(functools.partial(rates, slides=0), rung_out, lambda _, state: 1.6 * 0.9 - torque(state)):
        if not motion.follow(functools.partial(rates, slides=1), rung_out, lambda _, state: state[2] + 1e-12):
            break
        motion.state[2] = 0
    start, lack = motion.whole(), 100 - motion.state[2]
    return lambda time: np.where(
        time < rung_out, start(np.minimum(time, rung_out))[2], 100 - lack * np.exp((rung_out - time) / 2)
    )


@functools.cache
def judder():
    """The worm's speed, the wheel's, the spring's wind-up, the contact's deflection and the thread's stick travel."""
    lead, flank, reach = math.atan(0.1), math.cos(math.radians(20)), 1e-5
    along, across = math.cos(lead), math.sin(lead)

    def sliding_speed(state):
        return 0.02 * state[0] * along + 0.08 * state[1] * across

    def rates(time, state, side, drive):
        worm, wheel, wind_up, deflection, travel = state = state.tolist()
        closing, sliding = flank * (0.02 * worm * across - 0.08 * wheel * along), sliding_speed(state)
        normal = 1e8 * deflection + 2e4 * closing
        if side:
            friction = side * abs(normal) * (0.11 + 0.03 * math.exp(-3 * side * sliding))
        else:
            friction = 0.14 * abs(normal) * travel / reach + 1e4 * sliding
        winding = drive[0] + drive[1] * time - worm
        on_worm = 20 * wind_up + 1e-3 * winding - 0.02 * (normal * flank * across + friction * along)
        on_wheel = 0.08 * (normal * flank * along - friction * across) - 20
        return on_worm / 2e-4, on_wheel / 0.05, winding, closing, 0 if side else sliding

    motion, side = Pieces(np.zeros(5), "LSODA", 1e-10, np.array([1e-9, 1e-10, 1e-11, 1e-15, 1e-15])), 0

    def guard(_, state):
        return side * sliding_speed(state) if side else reach * (1 + 1e-9) - abs(state[4])

    for (start, first), (end, last) in pairwise(zip(JUDDER_TIMES, JUDDER_SPEEDS, strict=True)):
        slope = (last - first) / (end - start)
        while motion.follow(functools.partial(rates, side=side, drive=(first - slope * start, slope)), end, guard):
            motion.state[4] = math.copysign(reach, motion.state[4])
            side = 0 if side else math.copysign(1, motion.state[4])
    return motion.whole()
