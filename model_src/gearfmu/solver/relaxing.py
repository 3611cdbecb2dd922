"""One move towards a balanced or a steady start: (pace - slopes) shift = unrest, as far as the next change of modes.

For a steady start the unrest is each coordinate's rate, so a move is an implicit Euler step, which damps all ringing.
For a balanced one it is each spring's acceleration, and only the springs move.
"""

from gearfmu.solver.balance import respond, update_jacobian
from gearfmu.solver.constants import BAND, HUGE
from gearfmu.solver.instance import Instance
from gearfmu.solver.jumps import find_guard_changes
from gearfmu.solver.kinematics import ROUND_OFF
from gearfmu.solver.model import (
    DRIVEN,
    EFFORT_COUNT,
    EFFORT_SLOT,
    GUARD_COUNT,
    LIMIT,
    MEMORY_COUNT,
    PLACED,
    PLACED_COUNT,
    ROLE,
    SIZE,
    STATE,
    TEMPERATURE,
    UNKNOWN_COUNT,
    WINDING,
    WOUND,
    WOUND_IF_TOUCHING,
    find_watched,
)
from gearfmu.solver.points import solve_point
from gearfmu.solver.primitives import cold, copy
from gearfmu.solver.sparse import apply_jacobian_sizes, begin, eliminate, put, solve
from gearfmu.solver.work import clear_y

UNREST_NOISE = 1e-12  # of its size
TOUCHING = 1e-12  # rad or m
UNSHIFTED = 1e-15  # as by the round-off of a table that is read at 0
QUICKEST_PACE = 1e9  # 1/s
# How far a move may end from where the true laws would take it, as a share of each size.
MOST_STRAY = 3e-3
MOST_STRAY_AT_SWITCH = 1e-6  # A memory would keep what it saw there
STATE_LEEWAY = 30.0  # A state that grows from 0 has no size to go by


def find_effect(m: Instance) -> None:
    """Put what `change` adds to each unrest in `column`."""
    w = m.work
    clear_y(w.column)
    respond(m, w.change, w.column)
    if not w.is_steady:
        copy(w.column, w.change, SIZE)
        respond(m, w.change, w.column)
    follow_lead(m, w.column)


def follow_lead(m: Instance, rates: list[float]) -> None:
    """An angle that keeps step with one that is held counts from that one."""
    w = m.work
    for slot in range(UNKNOWN_COUNT if PLACED_COUNT > 1 and w.is_steady else 0):
        rates[slot] -= w.gearing[slot] * rates[w.lead]


def find_column(m: Instance, slot: int) -> None:
    clear_y(m.work.change)
    m.work.change[slot] = 1.0
    find_effect(m)


def find_unrest(m: Instance) -> None:
    w = m.work
    update_jacobian(m, m.now.y)
    copy(m.now.rate, w.unrest, SIZE)
    follow_lead(m, w.unrest)
    copy(m.rate_size, w.row_sizes, SIZE)
    if not w.is_steady:
        copy(m.now.rate, w.change, SIZE)
        respond(m, w.change, w.unrest)
        apply_jacobian_sizes(m.jacobian, m.rate_size, w.row_sizes)
    for slot in range(UNKNOWN_COUNT):
        if ROLE[slot] == STATE and abs(w.unrest[slot]) <= UNREST_NOISE * w.row_sizes[slot]:
            w.unrest[slot] = 0.0


def roams(m: Instance, slot: int) -> bool:
    """Whether it is an angle, or the way to an end stop, that goes with its shaft."""
    if PLACED_COUNT > 0 and (WINDING[slot] == PLACED or WINDING[slot] == WOUND_IF_TOUCHING):
        return m.work.is_steady and not m.work.is_held[slot]
    return False


def may_move(m: Instance, slot: int) -> bool:
    if LIMIT[slot] > 0.0 and abs(m.now.y[slot]) >= LIMIT[slot] and m.now.y[slot] * m.work.unrest[slot] >= 0.0:
        return False
    if m.work.is_steady:
        return WINDING[slot] > PLACED or roams(m, slot)
    return WINDING[slot] >= WOUND and m.initial[slot] == 0.0


def reach_of(m: Instance, change: list[float]) -> float:
    """The multiple of a change that goes just past the first guard."""
    w = m.work
    find_guard_changes(m, change)
    reach = HUGE
    for guard in range(GUARD_COUNT):
        if w.changes[guard] < 0.0 and m.now.watched[guard] < HUGE:
            beyond = (1.0 + 4.0 * BAND) * max(m.now.watched[guard], 0.0) + 2.0 * m.band[guard] + 1e-100
            reach = min(reach, -beyond / w.changes[guard])
    return reach


def has_goal(m: Instance, slot: int) -> bool:
    """Whether a state that nothing depends on here is on its way to where something does, as across a gap."""
    w = m.work
    clear_y(w.change)
    w.change[slot] = 1.0 if w.unrest[slot] > 0.0 else -1.0
    reach = reach_of(m, w.change) if w.unrest[slot] != 0.0 else HUGE
    return reach < (TOUCHING if WINDING[slot] == WOUND_IF_TOUCHING else HUGE)


def kind_of(slot: int) -> int:
    return 1 if ROLE[slot] == TEMPERATURE else 0


@cold
def survey_unrest(m: Instance) -> None:
    """Find the unrest, what takes part in the move, and the sizes of the slopes."""
    w = m.work
    find_unrest(m)
    w.sharpest[0] = 0.0
    w.sharpest[1] = 0.0
    w.growth = 0.0
    for slot in range(UNKNOWN_COUNT):
        w.takes_part[slot] = 0
    for i in range(w.count):
        slot = w.coordinate[i]
        if may_move(m, slot):
            find_column(m, slot)
            w.sharpest[kind_of(slot)] = max(w.sharpest[kind_of(slot)], abs(w.column[slot]))
            w.growth = max(w.growth, w.column[slot])
            w.is_idle[slot] = 1 if ROLE[slot] == STATE else 0
            for other in range(w.count):
                w.is_idle[slot] = w.is_idle[slot] if w.column[w.coordinate[other]] == 0.0 else 0
            for effort in range(EFFORT_COUNT if w.is_steady else 0):  # It winds up against a lock
                w.is_idle[slot] = w.is_idle[slot] if w.change[EFFORT_SLOT[effort]] == 0.0 else 0
            w.takes_part[slot] = 1 if not w.is_idle[slot] or roams(m, slot) or has_goal(m, slot) else 0


@cold
def factor_move(m: Instance) -> None:
    w = m.work
    begin(w.stiff, ROUND_OFF, True)
    for slot in range(UNKNOWN_COUNT):
        if w.takes_part[slot]:
            find_column(m, slot)
            for row in range(UNKNOWN_COUNT):
                put(w.stiff, row, -w.column[row] if w.takes_part[row] else 0.0)
            put(w.stiff, slot, w.pace[kind_of(slot)])
            eliminate(w.stiff, w.ones, -1, slot)


@cold
def find_shift(m: Instance) -> None:
    w = m.work
    factor_move(m)
    copy(w.unrest, w.column, SIZE)
    clear_y(w.shift)
    solve(w.stiff, w.column, w.shift)
    for slot in range(UNKNOWN_COUNT):
        if WINDING[slot] == WOUND_IF_TOUCHING and w.is_idle[slot] and w.shift[slot] * w.unrest[slot] < 0.0:
            w.shift[slot] = w.shift[slot] if roams(m, slot) else 0.0


@cold
def share_of_shift(m: Instance) -> float:
    """As much as comes before a change of modes. What the whole of it does to y is put in `change`."""
    w = m.work
    copy(w.shift, w.change, SIZE)
    respond(m, w.change, w.column)
    # A guard that is 0 as a difference of constants has no band, and no move to just past it would ever change it.
    return 1.0 if w.is_steady and w.pace[0] >= QUICKEST_PACE else min(1.0, reach_of(m, w.change))


@cold
def take_shift(m: Instance) -> float:
    """Returns the share of it that was taken."""
    w = m.work
    share = share_of_shift(m)
    for slot in range(UNKNOWN_COUNT):
        m.now.y[slot] += share * w.change[slot] if m.mass[slot] > 0.0 else 0.0
    return share


def top_speed(m: Instance) -> float:
    fastest = 1e-6
    for slot in range(UNKNOWN_COUNT):
        fastest = max(fastest, m.peak[slot] if ROLE[slot] <= DRIVEN else 0.0)
    return fastest


def most_restless(m: Instance, allowed: float) -> int:
    """The slot that the shift moves most, if by more than this share of its size, or else -1. Speeds come first."""
    w = m.work
    fastest = top_speed(m)
    worst = -1
    largest = 0.0
    for slot in range(UNKNOWN_COUNT):
        is_speed = ROLE[slot] <= DRIVEN
        share = (abs(w.shift[slot]) - UNSHIFTED) / (fastest if is_speed else m.peak[slot] + 1e-9)
        counts = w.takes_part[slot] == 1 and not (w.is_idle[slot] == 1 and roams(m, slot))
        if counts and not share <= allowed and not share * (1e3 if is_speed else 1.0) <= largest:
            largest = share * (1e3 if is_speed else 1.0)
            worst = slot
    return worst


@cold
def strays(m: Instance) -> bool:
    """Whether the laws bend too much along the shift. It is tried aside, so that no mode or memory sees it."""
    w = m.work
    trial = w.end
    share = share_of_shift(m)
    for slot in range(SIZE):
        trial.y[slot] = m.now.y[slot] + share * w.change[slot]
    is_astray = not solve_point(m, trial)
    allowed = MOST_STRAY
    if MEMORY_COUNT > 0:
        find_watched(m, trial.y, trial.watched)
        for guard in range(GUARD_COUNT):
            if share < 1.0 or trial.watched[guard] < min(m.now.watched[guard], 0.0) - m.band[guard]:
                allowed = MOST_STRAY_AT_SWITCH
    update_jacobian(m, m.now.y)
    # The unrest there, less what the slopes promised, gives the next of Newton's corrections.
    follow_lead(m, trial.rate)
    for slot in range(UNKNOWN_COUNT):
        promised = (1.0 - share) * w.unrest[slot] + share * w.pace[kind_of(slot)] * w.shift[slot]
        w.column[slot] = trial.rate[slot] - promised
    clear_y(w.change)
    solve(w.stiff, w.column, w.change)
    fastest = top_speed(m)
    for slot in range(UNKNOWN_COUNT):
        size = max(fastest if ROLE[slot] <= DRIVEN else m.peak[slot] + 1e-6, abs(trial.y[slot]))
        if w.takes_part[slot] and not w.is_idle[slot]:
            is_astray = is_astray or not abs(w.change[slot]) <= allowed * size * (
                STATE_LEEWAY if ROLE[slot] == STATE else 1.0
            )
    return is_astray
