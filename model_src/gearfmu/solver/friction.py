"""The modes of friction elements: what the speeds decide, and what the efforts do."""

from gearfmu.solver.balance_matrix import NOTHING
from gearfmu.solver.constants import BAND, FIRST_FRICTION_GUARD
from gearfmu.solver.instance import Instance
from gearfmu.solver.jumps import NO_JUMP, UNMOVED
from gearfmu.solver.kinematics import along, along_sizes, choose_locks, expand, expand_sizes, project
from gearfmu.solver.model import (
    EFFORT_COUNT,
    EFFORT_SLOT,
    FREE,
    FRICTION_COUNT,
    FRICTION_SLOT,
    MASSLESS_COUNT,
    ONE_WAY,
    SIZE,
    SLIDING,
    STARTING,
    STUCK,
    find_sticking,
)
from gearfmu.solver.primitives import cold, copy
from gearfmu.solver.scales import AT_REST
from gearfmu.solver.work import clear_y

# Shares of an acceleration's size that are round-off: for an element that is free to move, and for one that locks hold.
PUSH_NOISE = 2e-15
IDLE_NOISE = 1e-13


def set_mode(m: Instance, element: int, mode: int, direction: float) -> None:
    if (mode == STUCK) != (m.mode[element] == STUCK):
        m.work.links_are_current = False
    m.mode[element] = mode
    m.direction[element] = direction


def slip_of(m: Instance, element: int) -> float:
    """0 if it is at rest but for round-off."""
    slip = along(m, FRICTION_SLOT[element], m.now.y)
    size = max(along_sizes(m, FRICTION_SLOT[element], m.size), along_sizes(m, FRICTION_SLOT[element], m.now.y))
    return slip if abs(slip) > AT_REST * BAND * size else 0.0


def jump_of(m: Instance, element: int) -> float:
    w = m.work
    if MASSLESS_COUNT == 0 or w.jump == NO_JUMP:
        return 0.0
    slip = along(m, FRICTION_SLOT[element], w.jump_speed)
    return slip if abs(slip) > UNMOVED * along_sizes(m, FRICTION_SLOT[element], w.jump_speed) else 0.0


def trend_of(m: Instance, element: int) -> float:
    """The way that it moves, or else begins to."""
    if jump_of(m, element) != 0.0:
        return jump_of(m, element)
    slip = slip_of(m, element)
    if slip != 0.0:
        return slip
    push = along(m, FRICTION_SLOT[element], m.now.rate)
    noise = IDLE_NOISE if m.mode[element] == STUCK else PUSH_NOISE
    return push if abs(push) > noise * along_sizes(m, FRICTION_SLOT[element], m.rate_size) else 0.0


def follow_slip(m: Instance, element: int, slip: float) -> None:
    if slip == 0.0 or (slip < 0.0 and ONE_WAY[element]):
        set_mode(m, element, STUCK, 0.0)
    else:
        set_mode(m, element, SLIDING, 1.0 if slip > 0.0 else -1.0)


def review_slips(m: Instance) -> None:
    """Before a search: stick what has come to rest or has not yet left it."""
    w = m.work
    is_late = m.is_exchange or m.fixed_step > 0.0 or m.is_past_event
    if is_late:
        clear_y(w.vector)
        for k in range(w.floating_count if MASSLESS_COUNT > 0 else 0):
            w.vector[w.floating[k]] = 1.0
        expand_sizes(w.links, w.vector)
    for element in range(FRICTION_COUNT):
        link = FRICTION_SLOT[element]
        progress = m.direction[element] * along(m, link, m.now.y)
        w.may_collide[element] = 0
        if m.mode[element] == STUCK:
            m.direction[element] = 0.0
        elif m.mode[element] != FREE and progress < 0.0:
            # An event that is found late is made good by an impact, but not if a massless shaft has merely jumped.
            w.may_collide[element] = 1 if is_late and along_sizes(m, link, w.vector) == 0.0 else 0
            set_mode(m, element, STUCK, 0.0)
        elif m.mode[element] == STARTING:
            follow_slip(m, element, slip_of(m, element))


def review_sticking(m: Instance) -> bool:
    """Free the elements that can no longer stick, and the reverse. Returns whether there were any."""
    has_changed = False
    find_sticking(m, m.now.y)
    for element in range(FRICTION_COUNT):
        if (m.sticks[element] != 0.0) == (m.mode[element] == FREE):
            has_changed = True
            if m.mode[element] == FREE:
                follow_slip(m, element, slip_of(m, element))
            else:
                set_mode(m, element, FREE, 0.0)
    return has_changed


@cold
def apply_locks(m: Instance) -> None:
    """Put the speeds on the locks. An element cannot stick if that would make an inertia jump: it slides."""
    w = m.work
    y = m.now.y
    copy(m.before, y, SIZE)
    while not w.links_are_current:
        choose_locks(m)
        for element in range(FRICTION_COUNT):
            slip = forced_slip(m, FRICTION_SLOT[element])
            if slip != 0.0:
                if w.may_collide[element] or (slip < 0.0 and ONE_WAY[element]):
                    collide(m)
                else:
                    follow_slip(m, element, slip)
                break
    expand(w.links, y)
    for column in range(w.links.columns):
        if m.mass[w.links.pivot_row[column]] > 0.0:
            m.before[w.links.pivot_row[column]] = y[w.links.pivot_row[column]]


def forced_slip(m: Instance, link: int) -> float:
    """The slip that the inertias' speeds give a lock, once those before it hold."""
    links = m.work.links
    y = m.now.y
    speed = m.work.partner[link]
    if not m.locked[link] or m.mass[speed] == 0.0:
        return 0.0
    column = links.pivot_column[speed]
    slip = y[speed]
    size = max(m.size[speed], abs(y[speed]))
    for operation in range(links.lower_start[column], links.lower_start[column + 1]):
        other = links.target[operation]
        slip += links.multiple[operation] * y[other]
        size += abs(links.multiple[operation]) * max(m.size[other], abs(y[other]))
    slip = slip / links.pivot_inverse[column]
    size = max(size / abs(links.pivot_inverse[column]), along_sizes(m, link, m.size))
    return slip if abs(slip) > 2.0 * AT_REST * BAND * size else 0.0


def collide(m: Instance) -> None:
    project(m, m.now.y)
    copy(m.now.y, m.before, SIZE)
    for element in range(FRICTION_COUNT):
        m.work.may_collide[element] = 0


@cold
def guess_rest(m: Instance, element: int) -> None:
    """A friction that fades is flat but near rest, and only from there can Newton's method find it holding a shaft."""
    w = m.work
    for k in range(w.floating_count if m.now.y[FRICTION_SLOT[element]] != 0.0 else 0):
        clear_y(w.vector)
        w.vector[w.floating[k]] = 1.0
        expand(w.links, w.vector)
        gain = along(m, FRICTION_SLOT[element], w.vector)
        if gain != 0.0 and w.held_by[w.floating[k]] != NOTHING:
            expand(w.links, m.before)
            m.before[w.floating[k]] -= along(m, FRICTION_SLOT[element], m.before) / gain
            expand(w.links, m.before)
            for effort in range(EFFORT_COUNT):  # With no load it would hold nothing
                m.before[EFFORT_SLOT[effort]] = m.now.y[EFFORT_SLOT[effort]]
            break


def is_overloaded(m: Instance, guard: int) -> bool:
    return m.now.watched[guard] < -0.5 * m.band[guard]


def is_wrong(m: Instance, element: int) -> bool:
    guard = FIRST_FRICTION_GUARD + 2 * element
    if m.locked[FRICTION_SLOT[element]]:
        return is_overloaded(m, guard) or is_overloaded(m, guard + 1)
    if m.mode[element] == FREE:
        return False
    trend = trend_of(m, element)
    if m.mode[element] == STUCK:
        if trend < 0.0 and ONE_WAY[element]:
            m.work.lagging = element + 1
        return trend != 0.0
    onward = m.direction[element] * trend
    if m.mode[element] == SLIDING:
        return onward <= 0.0
    # A damper may give a massless shaft a slip that is too small to count, but that a lock could not hold.
    may_creep = (m.is_exchange or m.work.suspect[guard] == 1) and jump_of(m, element) == 0.0
    return onward < 0.0 and not (may_creep and m.now.watched[guard] > 0.1 * m.band[guard])


def flip_element(m: Instance, element: int) -> None:
    if m.mode[element] != STUCK:
        set_mode(m, element, STUCK, 0.0)
    elif m.locked[FRICTION_SLOT[element]]:
        set_mode(m, element, STARTING, 1.0 if is_overloaded(m, FIRST_FRICTION_GUARD + 2 * element) else -1.0)
    elif slip_of(m, element) != 0.0:
        follow_slip(m, element, slip_of(m, element))
    elif trend_of(m, element) > 0.0:
        set_mode(m, element, STARTING, 1.0)
    elif not ONE_WAY[element]:
        set_mode(m, element, STARTING, -1.0)


def breaks_away(m: Instance, element: int) -> bool:
    return m.mode[element] == STARTING and m.direction[element] * trend_of(m, element) > 0.0


def any_breaks_away(m: Instance) -> bool:
    found = False
    for element in range(FRICTION_COUNT):
        found = found or breaks_away(m, element)
    return found


def break_away(m: Instance) -> None:
    """Let the elements that begin to move drop from static to sliding friction."""
    for element in range(FRICTION_COUNT):
        if breaks_away(m, element):
            m.mode[element] = SLIDING


def stick_next_saturated(m: Instance, first: int) -> int:
    """An element may stand at its limit only because the search passed that way. Let the next such one try to hold.

    Returns the element after it, or 0 if there is none.
    """
    for element in range(first, FRICTION_COUNT):
        if m.mode[element] == STARTING and trend_of(m, element) == 0.0:
            set_mode(m, element, STUCK, 0.0)
            return element + 1
    return 0


def mark_backing_locks(m: Instance) -> bool:
    """Note the way of each lock that may carry what an earlier one cannot. Returns whether there were any."""
    is_saturated = False
    found = False
    for element in range(FRICTION_COUNT):
        effort = m.now.y[FRICTION_SLOT[element]]
        is_saturated = is_saturated or m.mode[element] == STARTING
        if is_saturated and m.locked[FRICTION_SLOT[element]] and effort != 0.0:
            m.direction[element] = 1.0 if effort > 0.0 else -1.0
            found = True
    return found
