"""A freewheel with no inertia and no load behind it carries nothing, so its torque cannot say when to let go.

It acts as with the least inertia there: its guard is the torque that a unit inertia on each shaft would take.
"""

from gearfmu.solver.constants import FIRST_FRICTION_GUARD
from gearfmu.solver.instance import Instance
from gearfmu.solver.model import EFFORT, FRICTION_COUNT, FRICTION_SLOT, ONE_WAY, ROLE, SIZE, SPEED, UNKNOWN_COUNT
from gearfmu.solver.primitives import apart, cold
from gearfmu.solver.sparse import apply_jacobian_sizes, solve, solve_sizes
from gearfmu.solver.work import Point


def take_unit_inertias(m: Instance, accelerations: list[float], sign: float) -> None:
    w = m.work
    for slot in range(UNKNOWN_COUNT):
        is_carried = ROLE[slot] == SPEED and m.mass[slot] == 0.0 and w.partner[slot] != slot
        w.rows[slot] = sign * accelerations[slot] if is_carried else 0.0


def put_unloaded(m: Instance, factor: float, guards: list[float]) -> None:
    for element in range(FRICTION_COUNT):
        if m.is_unloaded[element]:
            guards[FIRST_FRICTION_GUARD + 2 * element] = factor * m.work.answer[FRICTION_SLOT[element]]


@apart
def watch_unloaded(m: Instance, accelerations: list[float], guards: list[float]) -> None:
    """From changes of the accelerations, it gives those of the guards."""
    take_unit_inertias(m, accelerations, -1.0)
    solve(m.work.balance, m.work.rows, m.work.answer)
    put_unloaded(m, -1.0, guards)


@apart
def watch_for_loads(m: Instance, p: Point) -> None:
    """A load that had neither a value nor a slope, as a square has at 0, is an event once it has one."""
    for element in range(FRICTION_COUNT):
        if m.is_unloaded[element] and p.y[FRICTION_SLOT[element]] != 0.0:
            guard = FIRST_FRICTION_GUARD + 2 * element
            p.watched[guard] = 2.0 * m.margin[guard] - 1e-100


@cold
def size_unloaded(m: Instance, acceleration_sizes: list[float], sizes: list[float]) -> None:
    take_unit_inertias(m, acceleration_sizes, 1.0)
    solve_sizes(m.work.balance, m.work.rows, m.work.answer)
    put_unloaded(m, 1.0, sizes)


@cold
def find_unloaded(m: Instance) -> None:
    """Mark the locked freewheels whose torque is 0, and has no slope by any coordinate or input."""
    w = m.work
    for slot in range(SIZE):
        w.vector[slot] = 0.0 if ROLE[slot] == EFFORT else 1.0
    apply_jacobian_sizes(m.jacobian, w.vector, w.rows)
    solve_sizes(w.balance, w.rows, w.answer)
    for element in range(FRICTION_COUNT):
        link = FRICTION_SLOT[element]
        is_unloaded = ONE_WAY[element] == 1 and m.locked[link] == 1 and m.now.y[link] == 0.0 and w.answer[link] == 0.0
        m.is_unloaded[element] = 1 if is_unloaded else 0
        m.has_unloaded = m.has_unloaded or is_unloaded
