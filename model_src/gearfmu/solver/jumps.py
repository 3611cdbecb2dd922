"""A massless shaft that is out of balance jumps, in no time: across a gap, or until its springs balance.

For the search for modes it is infinitely fast meanwhile. It is moved only once all modes agree with that.
"""

from gearfmu.solver.balance import is_off_balance
from gearfmu.solver.balance_matrix import NOTHING, SPRING, displace, move
from gearfmu.solver.constants import BAND, ERROR, FIRST_FRICTION_GUARD, FIRST_POWER, HUGE, OK
from gearfmu.solver.instance import Instance, complain
from gearfmu.solver.model import (
    EFFORT,
    FIRST_MEMORY,
    FLAG_COUNT,
    GUARD_COUNT,
    LOSS,
    OWNER,
    POWER_COUNT,
    ROLE,
    SIZE,
    STATE,
    TALLY_COUNT,
    TALLY_POWER,
    TALLY_SLOT,
    TIE_COUNT,
    TRAVEL_COUNT,
    TRAVEL_SLOT,
    UNKNOWN_COUNT,
    find_stored,
    find_watched_changes,
    find_watched_sizes,
)
from gearfmu.solver.primitives import cold, say, sqrt
from gearfmu.solver.work import clear_y

NO_JUMP = 0
KICK = 1e-9
UNMOVED = 1e-9  # a share of the terms of a guard's change, below which that is none


def has_memory(guard: int) -> bool:
    return guard >= FIRST_MEMORY and guard < FLAG_COUNT


@cold
def find_jump(m: Instance) -> None:
    """Find the direction of any jump, and give each guard the value that it has as the jump begins."""
    w = m.work
    p = m.now
    w.jump = NO_JUMP
    for k in range(w.floating_count):
        if is_off_balance(m, w.floating[k], NOTHING):
            w.jump = NOTHING
        elif w.jump == NO_JUMP and is_off_balance(m, w.floating[k], SPRING):
            w.jump = SPRING
    # The solution has put the springs in balance already, also where that is no jump.
    clear_y(w.jump_travel)
    for k in range(w.floating_count):
        if w.held_by[w.floating[k]] == SPRING:
            displace(m, w.floating[k], m.amount[w.floating[k]], w.jump_travel)
    find_watched_changes(m, p.y, w.jump_travel, w.changes)
    for guard in range(FIRST_FRICTION_GUARD):
        p.watched[guard] -= w.changes[guard]
    if w.jump == NO_JUMP:
        return
    clear_y(w.jump_speed)
    clear_y(w.jump_travel)
    for k in range(w.floating_count):
        if is_off_balance(m, w.floating[k], w.jump):
            move(m, w.floating[k], m.amount[w.floating[k]], w.jump_speed, w.jump_travel)
    find_guard_changes(m, w.jump_speed)
    for guard in range(GUARD_COUNT):
        if w.changes[guard] != 0.0:
            p.watched[guard] = HUGE if w.changes[guard] > 0.0 else -HUGE


def keep_balance(m: Instance) -> None:
    """Let the next try set out from this one, where the search cycles.

    A faint damper would magnify a move of the springs that is too small for a jump. And a friction that fades holds
    a shaft only near rest, which a lock has just shown.
    """
    for slot in range(UNKNOWN_COUNT):
        if ROLE[slot] == STATE or (m.iterates and m.mass[slot] == 0.0 and m.work.partner[slot] != slot):
            m.before[slot] = m.now.y[slot]


def mark_yielding(m: Instance) -> None:
    """A contact that pushes a massless shaft with no load on it has a depth of exactly 0, and yet stays closed."""
    w = m.work
    clear_y(w.jump_travel)
    for k in range(w.floating_count):
        if w.held_by[w.floating[k]] == SPRING:
            displace(m, w.floating[k], sqrt(2.0 + k), w.jump_travel)  # Weights that cannot cancel
    find_watched_changes(m, m.now.y, w.jump_travel, w.changes)
    for flag in range(TIE_COUNT):
        m.yields[flag] = 1 if w.changes[flag] != 0.0 else 0


def find_guard_changes(m: Instance, change: list[float]) -> None:
    w = m.work
    for slot in range(SIZE):
        w.vector[slot] = abs(change[slot])
    find_watched_changes(m, m.now.y, change, w.changes)
    find_watched_sizes(m, m.now.y, w.vector, w.probe.watched)
    for guard in range(GUARD_COUNT):
        if abs(w.changes[guard]) <= UNMOVED * w.probe.watched[guard]:
            w.changes[guard] = 0.0


@cold
def take_jump(m: Instance) -> int:
    """Go on to the balance, or to just past the first guard on the way."""
    w = m.work
    watched = m.now.watched
    reach = 1.0 if w.jump == SPRING else HUGE
    find_guard_changes(m, w.jump_travel)
    for guard in range(FIRST_FRICTION_GUARD):
        if w.changes[guard] < 0.0 and watched[guard] < HUGE and not has_memory(guard):
            beyond = (1.0 + 4.0 * BAND) * watched[guard] + 2.0 * m.band[guard] + 1e-100
            reach = min(reach, -beyond / w.changes[guard])
    if reach < HUGE:
        book_jump(m, reach)
        return OK
    if m.iterates and not w.was_kicked:
        w.was_kicked = True
        kick(m)
        return OK
    return refuse_imbalance(m)


def kick(m: Instance) -> None:
    """A load such as c w^2 or k x^3 holds a shaft only once that has moved."""
    w = m.work
    furthest = 0.0
    for slot in range(UNKNOWN_COUNT):
        furthest = max(furthest, abs(w.jump_travel[slot]))
        if w.jump_speed[slot] != 0.0 and ROLE[slot] != EFFORT:
            m.before[slot] += KICK if w.jump_speed[slot] > 0.0 else -KICK
    if furthest > 0.0:
        book_jump(m, KICK / furthest)


def book_jump(m: Instance, reach: float) -> None:
    """Move by `reach` times the jump, and book the angles and energies of that."""
    w = m.work
    y = w.probe.y
    for slot in range(SIZE):
        y[slot] = m.before[slot] if slot < UNKNOWN_COUNT and m.mass[slot] > 0.0 else m.now.y[slot]
    find_stored(m, y)
    left_over = m.stored
    add_travel(m, 0.5 * reach, y)
    find_watched_changes(m, y, w.jump_speed, w.changes)
    add_travel(m, 0.5 * reach, y)
    add_travel(m, reach, m.before)
    find_stored(m, y)
    left_over -= m.stored
    for power in range(POWER_COUNT):
        m.integral[TRAVEL_COUNT + power] += reach * w.changes[FIRST_POWER + power]
        left_over += reach * w.changes[FIRST_POWER + power] * (1.0 if power == 0 else -1.0)
    for speed in range(TRAVEL_COUNT):
        m.integral[speed] += reach * w.jump_speed[TRAVEL_SLOT[speed]]
    # An input that jumps is taken as a quick ramp, which does less work. Otherwise the spring that gave way loses it.
    loss = 0
    furthest = 0.0
    for slot in range(UNKNOWN_COUNT if w.changes[FIRST_POWER] == 0.0 else 0):
        if LOSS[slot] > 0 and abs(w.jump_travel[slot]) > furthest:
            furthest = abs(w.jump_travel[slot])
            loss = LOSS[slot]
    m.integral[TRAVEL_COUNT + loss] += left_over if loss > 0 else -left_over
    for tally in range(TALLY_COUNT):  # The travel has brought it the rest
        m.before[TALLY_SLOT[tally]] += left_over if TALLY_POWER[tally] == loss else 0.0


def add_travel(m: Instance, reach: float, y: list[float]) -> None:
    for slot in range(UNKNOWN_COUNT):
        y[slot] += reach * m.work.jump_travel[slot]


def refuse_imbalance(m: Instance) -> int:
    w = m.work
    complain(m)
    for k in range(w.floating_count):
        if is_off_balance(m, w.floating[k], NOTHING):
            say(m, f"nothing balances the load on '{OWNER[w.floating[k]]}', which has no inertia or thermal mass. ")
            break
    say(m, "Give it one.")
    return ERROR
