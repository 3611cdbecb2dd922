"""Find the modes that agree with the present speeds, states and inputs: solve, flip one that is contradicted, repeat.

Only then do the switches with memory change, so that none ever sees a solution that is rejected.
"""

from gearfmu.solver.balance import DRIFT
from gearfmu.solver.balance_matrix import refactor_balance
from gearfmu.solver.constants import BAND, ERROR, FIRST_FEATURE, HUGE, IS_PLAIN, MAY_UNLOAD, OK, WATCHED_COUNT
from gearfmu.solver.flipping import ORDERLY_FLIPS, flip_plain, flip_some, list_wrong, releases
from gearfmu.solver.friction import (
    any_breaks_away,
    apply_locks,
    break_away,
    is_overloaded,
    mark_backing_locks,
    review_slips,
    review_sticking,
    stick_next_saturated,
)
from gearfmu.solver.holding import modes_hold
from gearfmu.solver.impasses import report_chatter, report_jam
from gearfmu.solver.instance import Instance
from gearfmu.solver.interruptions import look_before_event, stops_at_event
from gearfmu.solver.jumps import NO_JUMP, find_jump, keep_balance, mark_yielding, take_jump
from gearfmu.solver.kinematics import expand, gather
from gearfmu.solver.memories import CHANGED, MOST_ROUNDS, open_instant, update_memories
from gearfmu.solver.model import (
    BEND_COUNT,
    EFFORT_COUNT,
    EFFORT_SLOT,
    FIRST_MEMORY,
    FLAG_COUNT,
    FRICTION_COUNT,
    GUARD_COUNT,
    LIMIT,
    MASSLESS_COUNT,
    MEMORY_COUNT,
    MOST_DENSE,
    POINT_COUNT,
    RANK_COUNT,
    SIZE,
    TIE_COUNT,
    UNKNOWN_COUNT,
    derive_mode_constants,
    find_jacobian,
    find_watched,
)
from gearfmu.solver.points import need_slopes, observe, solve_point
from gearfmu.solver.primitives import cold, copy
from gearfmu.solver.releasing import is_at_zero
from gearfmu.solver.scales import find_sizes, measure, soften_by_speeds, widen_margins
from gearfmu.solver.sparse import lacks_room
from gearfmu.solver.staleness import is_barely_held

MOST_FLIPS = 2000 + POINT_COUNT + 2 * ORDERLY_FLIPS
MOST_BREAKAWAYS = 4 + FRICTION_COUNT
MOST_NESTED = 64
# A state is cut back to this share of its limit. Right back to it, a massless shaft would jump and undo the event.
BEYOND = 1.0 + 1e-10
MOST_MEMORY_ROUNDS = 8 + 2 * (FLAG_COUNT - FIRST_MEMORY) + (MOST_ROUNDS * (RANK_COUNT + 1) if RANK_COUNT > 0 else 0)


@cold
def settle(m: Instance, may_hold: bool) -> int:
    """The modes `may_hold` if only memories, inputs or the time have changed since they were found.

    To stop the importer's step here, it unwinds as an error would, with `has_stopped` set.
    """
    is_watched = m.watches_events and m.elapsed > 0.0
    if is_watched:
        look_before_event(m)
    status = find_modes(m, may_hold)
    return ERROR if is_watched and status == OK and stops_at_event(m) else status


@cold
def find_modes(m: Instance, may_hold: bool) -> int:
    y = m.now.y
    for slot in range(UNKNOWN_COUNT):
        if LIMIT[slot] > 0.0:
            y[slot] = max(-BEYOND * LIMIT[slot], min(BEYOND * LIMIT[slot], y[slot]))
    soften_by_speeds(m)
    if MEMORY_COUNT > 0:
        open_instant(m)
    for _ in range(MOST_MEMORY_ROUNDS):
        if not (MEMORY_COUNT > 0 and may_hold and modes_hold(m)) and search(m) == ERROR:
            return ERROR
        may_hold = False
        if not update_memory(m):
            outcome = update_memories(m) if MEMORY_COUNT > 0 else OK
            if outcome != CHANGED:
                return enter_mode(m) if outcome == OK else ERROR
            may_hold = True
    return report_chatter(m)


@cold
def search(m: Instance) -> int:
    w = m.work
    copy(m.now.y, m.before, SIZE)
    for guard in range(GUARD_COUNT):
        w.suspect[guard] = 0
        w.releases[guard] = 0
    for flag in range(TIE_COUNT):
        w.was_tied[flag] = 0
    w.jump = NO_JUMP
    w.was_kicked = False
    w.lagging = 0
    review_slips(m)
    m.is_past_event = False
    follow_plain_guards(m)
    breakaways = 0
    tested = 0
    for flips in range(MOST_FLIPS):
        is_solved = try_modes(m)
        if lacks_room(m):
            return ERROR
        if flip_plain(m) or review_sticking(m):
            continue
        wrong = list_wrong(m, is_solved)
        if wrong > 0 or not is_solved:
            if MASSLESS_COUNT > 0 and is_solved and w.jump == NO_JUMP and 2 * flips >= ORDERLY_FLIPS:
                keep_balance(m)
            flip_some(m, wrong, flips)
        elif breakaways < (1 if m.creeps else MOST_BREAKAWAYS) and any_breaks_away(m):
            break_away(m)
            breakaways += 1
        elif MASSLESS_COUNT == 0 or w.jump == NO_JUMP:
            if MAY_UNLOAD and releases(m):
                continue
            tested = stick_next_saturated(m, tested)
            if tested == 0:
                m.creeps = breakaways > 0 and any_breaks_away(m)
                return OK
        elif take_jump(m) == ERROR:
            return ERROR
    return report_jam(m)


@cold
def follow_plain_guards(m: Instance) -> None:
    """Most modes need no solution to be found."""
    for _ in range(MOST_NESTED):
        derive_mode_constants(m)
        find_watched(m, m.now.y, m.now.watched)
        if not flip_plain(m):
            break
    review_sticking(m)


@cold
def try_modes(m: Instance) -> bool:
    """Solve at the present instant, in the modes as they stand."""
    w = m.work
    p = m.now
    apply_locks(m)
    derive_mode_constants(m)
    m.iterates = m.nonlinear_efforts > 0.0 or (w.floating_count > 0 and m.nonlinear_massless > 0.0)
    if IS_PLAIN:
        find_jacobian(m, p.y)
    else:
        refactor_balance(m, p.y)
    w.jump = NO_JUMP
    m.has_unloaded = False
    m.keeps_factors = False
    if not ((IS_PLAIN or w.balance.is_ready) and (solve_point(m, p) or (MASSLESS_COUNT > 0 and solves_afresh(m)))):
        find_watched(m, p.y, p.watched)
        return False
    observe(m, p)
    need_slopes(m, p)
    find_sizes(m)
    if MASSLESS_COUNT > 0 and TIE_COUNT > 0:
        mark_yielding(m)
    if MASSLESS_COUNT > 0 and w.direction_count > 0:
        find_jump(m)
    return True


@cold
def solves_afresh(m: Instance) -> bool:
    """The efforts of the last mode may have misled Newton's method. Try from none."""
    copy(m.before, m.now.y, UNKNOWN_COUNT)
    for effort in range(EFFORT_COUNT):
        m.now.y[EFFORT_SLOT[effort]] = 0.0
    expand(m.work.links, m.now.y)
    refactor_balance(m, m.now.y)
    return m.work.balance.is_ready and solve_point(m, m.now)


def update_memory(m: Instance) -> bool:
    has_changed = False
    for flag in range(FIRST_MEMORY, FLAG_COUNT):
        if is_overloaded(m, flag):
            m.flag[flag] = 1 - m.flag[flag]
            m.work.nearest_guard = flag
            has_changed = True
    return has_changed


def is_idle_flank(m: Instance, guard: int) -> bool:
    """Its depth stays 0, so the error of an importer's integrator would open and close it again and again."""
    return guard < FIRST_MEMORY and not m.is_unloaded[guard] and is_at_zero(m, guard)


def enter_mode(m: Instance) -> int:
    p = m.now
    if mark_backing_locks(m) or m.work.direction_count > 0:
        derive_mode_constants(m)
        observe(m, p)
        need_slopes(m, p)
        find_sizes(m)
    gather(m.work, p.y, p.q)
    gather(m.work, p.rate, p.q_rate)
    m.live_count = 0
    for guard in range(GUARD_COUNT):
        m.margin[guard] = min(0.0, p.watched[guard] - 0.5 * m.band[guard])
        if MAY_UNLOAD and m.is_exchange and m.has_unloaded and is_idle_flank(m, guard):
            m.margin[guard] -= DRIFT / BAND * m.band[guard]
        if m.moves[guard] != 0.0:
            m.live_guard[m.live_count] = guard
            m.live_count += 1
    m.live_feature_count = 0
    for feature in range(FIRST_FEATURE + BEND_COUNT, WATCHED_COUNT):
        if m.moves[feature] != 0.0:
            m.live_feature[m.live_feature_count] = feature
            m.live_feature_count += 1
            m.feature_room[feature] = HUGE
    if MASSLESS_COUNT > 0:
        m.is_barely_held = is_barely_held(m)
        copy(p.y, m.entered, UNKNOWN_COUNT)
    m.keeps_factors = not m.iterates
    widen_margins(m)
    p.is_unbalanced = False
    m.is_prepared = True
    m.is_disturbed = True
    m.ladder = -1
    m.load_wait = 0
    m.is_stiff = m.is_stiff and m.work.count > MOST_DENSE
    m.is_proven = False
    m.spell_left = 0
    m.is_incomplete = False
    m.is_unchecked = False
    m.stiff_length = 0.0
    return measure(m)
