"""A freewheel or a contact with no inertia and no load behind it carries nothing, so its guard rests at zero.

It acts as with the least inertia there: in its guard's place stands what a unit inertia on each massless shaft would
add to that. `releasing.py` finds these guards.
"""

from gearfmu.solver.balance_matrix import correct
from gearfmu.solver.instance import Instance
from gearfmu.solver.model import GUARD_COUNT, ROLE, SIZE, SPEED, UNKNOWN_COUNT, find_watched_changes, find_watched_sizes
from gearfmu.solver.primitives import apart, cold, divide
from gearfmu.solver.sparse import solve, solve_sizes
from gearfmu.solver.work import Point, clear_y

LOADED = 128.0  # bands of its own guard, from which on it has a load


def is_massless_speed(m: Instance, slot: int) -> bool:
    return ROLE[slot] == SPEED and m.mass[slot] == 0.0


@apart
def nudge_by_inertias(m: Instance, accelerations: list[float], are_sizes: bool) -> None:
    """Put in `nudge` what unit inertias would change of y."""
    w = m.work
    sign = 1.0 if are_sizes else -1.0
    for slot in range(UNKNOWN_COUNT):
        w.rows[slot] = sign * accelerations[slot] if is_massless_speed(m, slot) else 0.0
    if are_sizes:
        solve_sizes(w.balance, w.rows, w.answer)
    else:
        solve(w.balance, w.rows, w.answer)
    clear_y(w.nudge)
    correct(m, w.nudge, w.answer, 1.0)


@apart
def find_nudged_guards(m: Instance, y: list[float], accelerations: list[float]) -> None:
    nudge_by_inertias(m, accelerations, False)
    find_watched_changes(m, y, m.work.nudge, m.work.nudged)


@cold
def find_nudged_sizes(m: Instance, acceleration_sizes: list[float]) -> None:
    w = m.work
    nudge_by_inertias(m, acceleration_sizes, True)
    for slot in range(SIZE):
        w.nudge[slot] = abs(w.nudge[slot])
    find_watched_sizes(m, m.now.y, w.nudge, w.nudged)


def put_unloaded(m: Instance, guards: list[float]) -> None:
    for guard in range(GUARD_COUNT):
        if m.is_unloaded[guard]:
            guards[guard] = m.work.nudged[guard]


@apart
def watch_unloaded(m: Instance, p: Point) -> None:
    """A load that sets in is an event. Only one that pulls has to be met closely."""
    find_nudged_guards(m, p.y, p.rate)
    for guard in range(GUARD_COUNT):
        if m.is_unloaded[guard] and abs(p.watched[guard]) > LOADED * m.own_band[guard]:
            pull = min(max(-divide(p.watched[guard], LOADED * m.own_band[guard]), 1.0), 1e100)
            m.work.nudged[guard] = 2.0 * m.margin[guard] - pull * (m.band[guard] + 1e-100)
    put_unloaded(m, p.watched)
