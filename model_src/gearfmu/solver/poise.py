"""Whether a steady state is one that the train would stay at.

Implicit Euler steps damp a swing that in truth grows. A trapezoidal step, of any length, enlarges just those
disturbances that grow. So its matrix is squared, again and again, until it has died away or blown up.
"""

from gearfmu.solver.constants import ERROR, OK
from gearfmu.solver.instance import Instance, complain
from gearfmu.solver.model import MOST_DENSE, OWNER, ROLE, SAMPLES_ACT, SPEED
from gearfmu.solver.primitives import cold, copy, say, sqrt
from gearfmu.solver.relaxing import factor_move, find_column
from gearfmu.solver.sparse import solve
from gearfmu.solver.work import clear_y

SLOWEST_GROWTH = 1e-7  # of the fastest rate. Round-off could pass for any less
STEP_LENGTHS = 4  # each a hundred times the last, as a step tells best about motions of its own time
SQUARINGS = 22
BLOWN_UP = 1e60  # more than units, or a growth in proportion to time, can explain


@cold
def check_stable(m: Instance) -> int:
    w = m.work
    if m.may_be_unstable or w.count > MOST_DENSE or (SAMPLES_ACT and m.has_sampled):
        return OK
    for i in range(w.count):
        w.takes_part[w.coordinate[i]] = 0 if w.is_idle[w.coordinate[i]] else w.takes_part[w.coordinate[i]]
    fastest = sharpest_rate(m)
    pace = 0.1 * fastest
    for _ in range(STEP_LENGTHS):
        find_trapezoidal_step(m, pace, SLOWEST_GROWTH * fastest)
        for _squaring in range(SQUARINGS):
            size = square_step(m)
            if size < 1.0:
                return OK
            if size > BLOWN_UP:
                return refuse_unstable(m)
        pace *= 0.01
    return OK


@cold
def sharpest_rate(m: Instance) -> float:
    """Near the size of the largest eigenvalue, whatever the units."""
    w = m.work
    fastest = 0.0
    for j in range(w.count):
        find_column(m, w.coordinate[j])
        for i in range(w.count):
            is_used = w.takes_part[w.coordinate[i]] * w.takes_part[w.coordinate[j]]
            w.turn[i * MOST_DENSE + j] = w.column[w.coordinate[i]] if is_used else 0.0
        for i in range(j + 1):
            fastest = max(fastest, abs(w.turn[i * MOST_DENSE + j] * w.turn[j * MOST_DENSE + i]))
    return max(sqrt(fastest), 1e-3)


@cold
def find_trapezoidal_step(m: Instance, pace: float, damping: float) -> None:
    """2 pace / (pace + damping - slopes) - 1."""
    w = m.work
    w.pace[0] = pace + damping
    w.pace[1] = pace + damping
    factor_move(m)
    for j in range(w.count):
        clear_y(w.column)
        clear_y(w.shift)
        w.column[w.coordinate[j]] = 2.0 * pace * w.takes_part[w.coordinate[j]]
        solve(w.stiff, w.column, w.shift)
        w.shift[w.coordinate[j]] -= w.takes_part[w.coordinate[j]]
        for i in range(w.count):
            w.turn[i * MOST_DENSE + j] = w.shift[w.coordinate[i]]


@cold
def square_step(m: Instance) -> float:
    """Returns the sum of the sizes of the entries, which no eigenvalue exceeds."""
    w = m.work
    size = 0.0
    for i in range(w.count):
        for j in range(w.count):
            entry = 0.0
            for k in range(w.count):
                entry += w.turn[i * MOST_DENSE + k] * w.turn[k * MOST_DENSE + j]
            w.turn_twice[i * MOST_DENSE + j] = entry
            size += abs(entry)
    copy(w.turn_twice, w.turn, MOST_DENSE * MOST_DENSE)
    return size


@cold
def refuse_unstable(m: Instance) -> int:
    w = m.work
    worst = 0
    largest = 0.0
    for i in range(w.count):
        for j in range(w.count):
            size = abs(w.turn[i * MOST_DENSE + j]) * (1e20 if ROLE[w.coordinate[i]] == SPEED else 1.0)
            if size > largest:
                largest = size
                worst = w.coordinate[i]
    complain(m)
    say(m, f"solver.start is steady, but its operating point is unstable: '{OWNER[worst]}' runs away from it, ")
    say(m, 'or swings ever more. Tame its loop, add damping, or set solver.start to "balanced".')
    return ERROR
