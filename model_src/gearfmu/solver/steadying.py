"""The steady start: ever longer implicit Euler steps, with the clock held."""

from gearfmu.solver.constants import ERROR, OK
from gearfmu.solver.instance import Instance, complain
from gearfmu.solver.model import (
    FEATURE_COUNT,
    MEMORY_COUNT,
    MEMORY_OWNER,
    OWNER,
    PLACED_COUNT,
    ROLE,
    SAMPLES_ACT,
    STATE,
    TEMPERATURE,
    UNKNOWN_COUNT,
)
from gearfmu.solver.modes import settle
from gearfmu.solver.poise import check_stable
from gearfmu.solver.primitives import cold, copy, say
from gearfmu.solver.relaxing import QUICKEST_PACE, find_shift, most_restless, strays, survey_unrest, take_shift
from gearfmu.solver.resting import AT_BALANCE, MOST_MOVES, SLACK, begin_here, start_once
from gearfmu.solver.roaming import any_roams, begin_placed, free_angles, hold_endless, is_cruising, roam, sweeps_too_far
from gearfmu.solver.sparse import lacks_room
from gearfmu.solver.waiting import begin_waiting, restless_sampler, review_delays, wait_out

MOST_SAMPLED_MOVES = 50000
MOST_ROAMING_MOVES = 2000
MOST_SHORT_MOVES = 300 + 100 * MEMORY_COUNT  # along laws that bend, and through delays
FIRST_PACE = 1e6  # 1/s
STEADY_ENOUGH = 1e-5  # of a move with the longest step, which leaves far less
SETTLED_HEAT = 1e-8  # of such a move, if it is not taken
BUSY = 1e-6  # of a move, above which the motion is not just following the heat
CALM_MOVES = 3
UNSETTLED = 2  # besides OK and ERROR


@cold
def find_steady_start(m: Instance) -> int:
    if PLACED_COUNT > 0:
        free_angles(m)
    status = settle_down(m)
    while PLACED_COUNT > 0 and status != ERROR and hold_endless(m):
        status = ERROR if start_once(m) == ERROR else settle_down(m)
    if status != OK or check_stable(m) == ERROR:
        return ERROR
    return begin_placed(m) if PLACED_COUNT > 0 and any_roams(m) else begin_here(m)


@cold
def settle_down(m: Instance) -> int:
    """UNSETTLED comes with a message too."""
    w = m.work
    w.is_steady = True
    if SAMPLES_ACT:
        begin_waiting(m)
    is_sampled = SAMPLES_ACT and w.period > 0.0
    pace = FIRST_PACE
    calm = 0
    restless = -1
    sampler = -1
    is_busy = True
    moves = (
        MOST_ROAMING_MOVES + min(MOST_MOVES, MOST_ROAMING_MOVES) if PLACED_COUNT > 0 and any_roams(m) else MOST_MOVES
    )
    for _ in range(moves + MOST_SHORT_MOVES + (MOST_SAMPLED_MOVES if is_sampled else 0)):
        survey_unrest(m)
        copy(w.shift, w.last_shift, UNKNOWN_COUNT)
        pace_of_delays = review_delays(m) if MEMORY_COUNT > 0 else 0.0
        pace = choose_move(m, pace, pace_of_delays, is_busy)
        if lacks_room(m):
            return ERROR
        found = most_restless(m, AT_BALANCE if is_sampled else STEADY_ENOUGH)
        restless = found if found >= 0 else restless
        is_still = found < 0 and sampler < 0 and pace <= min(least_pace(m, 0), least_pace(m, 1))
        calm = calm + 1 if is_still and pace_of_delays == 0.0 else 0
        if calm > CALM_MOVES:
            if not (SAMPLES_ACT and is_sampled and heat_would_move(m)):
                return OK
            calm = 0
            continue
        if found >= 0 and not abs(m.now.y[found]) < (1e8 if ROLE[found] != STATE else 1e30):
            return refuse_unrest(m, found, sampler)
        overshoots = (
            found >= 0 and w.shift[found] * w.last_shift[found] < -0.7 * w.last_shift[found] * w.last_shift[found]
        )
        if MEMORY_COUNT > 0:
            busiest = most_restless(m, BUSY)
            is_busy = busiest >= 0 and ROLE[busiest] != TEMPERATURE
        share = roam(m) if PLACED_COUNT > 0 else take_shift(m)
        if overshoots or share < 1e-3:
            pace = min(4.0 * max(pace, least_pace(m, 0)), QUICKEST_PACE)
        elif share == 1.0:
            pace = max(0.25 * pace, SLACK)
        if MEMORY_COUNT > 0:
            # What has settled lasts, so a delay need not be waited for in short steps.
            wait_out(m, share / w.pace[0], share / (pace_of_delays if is_still and pace_of_delays > 0.0 else w.pace[1]))
        if settle(m, False) == ERROR:
            # A temperature has fallen to 0 K, or it or an endless angle has taken a law out of its range.
            for slot in range(UNKNOWN_COUNT):
                found = slot if ROLE[slot] == TEMPERATURE and m.now.y[slot] <= 0.0 else found
            return refuse_unrest(m, found, -1) if found >= 0 and ROLE[found] == TEMPERATURE else UNSETTLED
        sampler = restless_sampler(m) if MEMORY_COUNT > 0 else -1
        if PLACED_COUNT > 1 and share == 1.0 and is_cruising(m):
            break
    refuse_unrest(m, max(restless, 0), sampler)
    return UNSETTLED


def least_pace(m: Instance, kind: int) -> float:
    return SLACK * max(m.work.sharpest[kind], 1.0)


@cold
def choose_move(m: Instance, pace: float, pace_of_delays: float, is_busy: bool) -> float:
    """Find the shift at this pace, or at a quicker one if that cannot be trusted. Returns the pace."""
    w = m.work
    is_sampled = SAMPLES_ACT and w.period > 0.0
    while True:
        # A longer step would take a motion that grows for one that dies away.
        w.pace[0] = max(
            pace, least_pace(m, 0), 2.0 * w.growth, pace_of_delays, 1.0 / w.until_sample if is_sampled else 0.0
        )
        w.pace[1] = max(w.pace[0] / w.stretch if is_sampled else pace, least_pace(m, 1), 2.0 * w.growth, pace_of_delays)
        if MEMORY_COUNT > 0 and pace_of_delays > 0.0 and is_busy:
            w.pace[1] = w.pace[0]  # A delay goes by the time of the heat, which must then be that of the motion too
        find_shift(m)
        if w.stiff.is_full or pace >= FIRST_PACE:
            return pace
        if FEATURE_COUNT > 0 and sweeps_too_far(m):
            pace = 2.0 * w.pace[0]
        elif most_restless(m, STEADY_ENOUGH) >= 0 and strays(m):
            pace = 2.0 * (w.pace[0] if is_sampled else min(w.pace[0], w.pace[1]))
        else:
            return pace


@cold
def heat_would_move(m: Instance) -> bool:
    """Whether the temperatures only seem settled because the samples keep their steps short."""
    m.work.pace[1] = least_pace(m, 1)
    find_shift(m)
    return most_restless(m, SETTLED_HEAT) >= 0


@cold
def refuse_unrest(m: Instance, slot: int, sampler: int) -> int:
    complain(m)
    say(m, "solver.start is steady, but under the start inputs ")
    if MEMORY_COUNT > 0 and sampler >= 0 and ROLE[slot] != TEMPERATURE:
        say(m, f"the samples of '{MEMORY_OWNER[sampler]}' do not settle. Tame its loop")
    elif ROLE[slot] == TEMPERATURE:
        say(m, f"the temperature of '{OWNER[slot]}' runs away or never settles. Join a Cooling to it")
        if MEMORY_COUNT > 0 and sampler >= 0:
            say(m, f", tune the loop of '{MEMORY_OWNER[sampler]}'")
    elif ROLE[slot] == STATE:
        say(m, f"a state of '{OWNER[slot]}' runs away or never settles. Check the inputs")
    else:
        say(m, f"the speed of '{OWNER[slot]}' runs away or never settles. Give it a load that grows with speed")
    say(m, ', or set solver.start to "balanced".')
    return ERROR
