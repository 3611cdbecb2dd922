"""The last stage of the search for modes: let go of what only an unloaded freewheel or contact holds."""

from gearfmu.solver.balance_matrix import DAMPER, SPRING, move
from gearfmu.solver.constants import FIRST_FRICTION_GUARD
from gearfmu.solver.friction import is_overloaded
from gearfmu.solver.instance import Instance
from gearfmu.solver.jumps import UNMOVED, find_guard_changes, has_memory
from gearfmu.solver.model import (
    EFFORT_COUNT,
    EFFORT_SLOT,
    FRICTION_COUNT,
    FRICTION_SLOT,
    GUARD_COUNT,
    ONE_WAY,
    UNKNOWN_COUNT,
    find_watched,
    find_watched_sizes,
)
from gearfmu.solver.points import need_slopes, observe
from gearfmu.solver.primitives import cold, copy, sqrt
from gearfmu.solver.scales import AT_REST, find_sizes
from gearfmu.solver.staleness import is_barely_held
from gearfmu.solver.unloaded import find_nudged_guards, find_nudged_sizes, is_massless_speed, nudge_by_inertias
from gearfmu.solver.work import clear_y

HOLDS = -1
MOST_RELEASES = 3  # in one search. What comes back each time does carry a load
LEVEL = 1e3  # a guard's slope of fewer bands is none


@cold
def mark_holders(m: Instance) -> bool:
    """Mark the guards of the freewheels and contacts that a load on a massless shaft would reach. False if none."""
    w = m.work
    found = False
    for guard in range(GUARD_COUNT):
        m.holds_massless[guard] = 0
        m.is_unloaded[guard] = 0
    for element in range(FRICTION_COUNT):
        found = found or (ONE_WAY[element] == 1 and m.locked[FRICTION_SLOT[element]] == 1)
    if not found and w.floating_count == 0:
        return False
    for slot in range(UNKNOWN_COUNT):
        w.jump_speed[slot] = sqrt(2.0 + slot)  # Weights that cannot cancel
    nudge_by_inertias(m, w.jump_speed, False)
    for element in range(FRICTION_COUNT):
        link = FRICTION_SLOT[element]
        if ONE_WAY[element] and m.locked[link] and w.nudge[link] != 0.0:
            m.holds_massless[FIRST_FRICTION_GUARD + 2 * element] = 1
    # The way of a mesh's load holds nothing, so the efforts do not count.
    for effort in range(EFFORT_COUNT):
        w.nudge[EFFORT_SLOT[effort]] = 0.0
    find_guard_changes(m, w.nudge)
    for guard in range(FIRST_FRICTION_GUARD):
        m.holds_massless[guard] = 1 if w.changes[guard] != 0.0 and not has_memory(guard) else 0
    # Nor does a contact that is open, or a damper beside a spring that alone holds the shaft.
    clear_y(w.jump_speed)
    for k in range(w.floating_count):
        holder = w.held_by[w.floating[k]]
        if holder != DAMPER:
            move(m, w.floating[k], sqrt(2.0 + k), w.jump_speed, w.jump_travel if holder == SPRING else w.jump_speed)
    find_guard_changes(m, w.jump_speed)
    for guard in range(FIRST_FRICTION_GUARD):
        m.holds_massless[guard] = m.holds_massless[guard] if w.changes[guard] == 0.0 else 0
    return True


def is_at_zero(m: Instance, guard: int) -> bool:
    return abs(m.now.watched[guard]) <= AT_REST * m.band[guard]


def rests_at_zero(m: Instance, guard: int) -> bool:
    return m.holds_massless[guard] == 1 and is_at_zero(m, guard)


def count_at_zero(m: Instance) -> int:
    count = 0
    for guard in range(GUARD_COUNT):
        count += 1 if rests_at_zero(m, guard) and not m.is_unloaded[guard] else 0
    return count


@cold
def mark_unloaded(m: Instance) -> None:
    p = m.now
    m.has_holders = mark_holders(m)
    if m.has_holders:
        is_inflated = is_barely_held(m)
        if is_inflated:  # The bands then tell nothing, but the peaks do
            find_watched_sizes(m, p.y, m.peak, m.work.nudged)
        find_watched(m, p.y, p.watched)  # With its springs in balance
        for guard in range(GUARD_COUNT):
            is_level = abs(p.slope[guard]) <= LEVEL * m.slope_band[guard]
            is_unloaded = is_level and rests_at_zero(m, guard) and m.work.releases[guard] < MOST_RELEASES
            is_unloaded = is_unloaded and not (is_inflated and abs(p.watched[guard]) > UNMOVED * m.work.nudged[guard])
            m.is_unloaded[guard] = 1 if is_unloaded else 0
            m.has_unloaded = m.has_unloaded or is_unloaded


@cold
def has_kicked(m: Instance, earlier: list[float]) -> bool:
    """Whether a massless speed has jumped. `jump_speed` says how far."""
    w = m.work
    found = False
    for slot in range(UNKNOWN_COUNT):
        kick = m.now.y[slot] - earlier[slot]
        is_kick = is_massless_speed(m, slot) and abs(kick) > UNMOVED * max(m.size[slot], abs(earlier[slot]))
        w.jump_speed[slot] = kick if is_kick else 0.0
        found = found or is_kick
    return found


@cold
def first_pulled_by_kick(m: Instance) -> int:
    w = m.work
    if not has_kicked(m, m.before):
        return HOLDS
    find_nudged_guards(m, m.now.y, w.jump_speed)
    copy(w.nudged, w.changes, GUARD_COUNT)
    for slot in range(UNKNOWN_COUNT):
        w.jump_speed[slot] = abs(w.jump_speed[slot])
    find_nudged_sizes(m, w.jump_speed)
    for guard in range(GUARD_COUNT):
        if m.is_unloaded[guard] and w.changes[guard] < -UNMOVED * w.nudged[guard]:
            return guard
    return HOLDS


@cold
def first_pulled(m: Instance) -> int:
    """The guard of a freewheel or contact that would have to pull its massless shaft along, or HOLDS."""
    mark_unloaded(m)
    if not m.has_unloaded:
        return HOLDS
    for guard in range(FIRST_FRICTION_GUARD):
        is_closing = is_at_zero(m, guard) and m.now.slope[guard] < -LEVEL * m.slope_band[guard]
        if is_closing and not has_memory(guard) and m.work.releases[guard] < MOST_RELEASES:
            return guard
    pulled = first_pulled_by_kick(m)
    if pulled != HOLDS:
        return pulled
    copy(m.now.y, m.before, UNKNOWN_COUNT)  # What is let go from here on keeps the speed that it has been kicked to
    find_sizes(m)
    observe(m, m.now)
    need_slopes(m, m.now)
    for guard in range(GUARD_COUNT):
        if m.is_unloaded[guard] and is_overloaded(m, guard):
            return guard
    return HOLDS
