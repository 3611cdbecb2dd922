"""The steady start: ever longer implicit Euler steps, with the clock held."""

from gearfmu.solver.constants import ERROR, OK
from gearfmu.solver.instance import Instance, complain
from gearfmu.solver.memories import NO_DEADLINE
from gearfmu.solver.model import (
    FEATURE_COUNT,
    IS_CLOCK,
    IS_SAMPLED,
    IS_TIMER,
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
from gearfmu.solver.relaxing import QUICKEST_PACE, find_shift, most_restless, survey_unrest, take_shift
from gearfmu.solver.resting import AT_BALANCE, MOST_MOVES, SLACK, begin_here, start_once
from gearfmu.solver.roaming import any_roams, begin_placed, free_angles, hold_endless, is_cruising, roam, sweeps_too_far
from gearfmu.solver.sparse import lacks_room

MOST_SAMPLED_MOVES = 50000
MOST_ROAMING_MOVES = 2000
FIRST_PACE = 1e6  # 1/s
STEADY_ENOUGH = 1e-5  # of a move with the longest step, which leaves far less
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
    """Each step ends with a sample. UNSETTLED comes with a message too."""
    w = m.work
    w.is_steady = True
    least_pace = 1.0 / m.next_deadline if SAMPLES_ACT and m.has_sampled else 0.0
    pace = FIRST_PACE
    calm = 0
    restless = -1
    sampler = -1
    moves = (
        MOST_ROAMING_MOVES + min(MOST_MOVES, MOST_ROAMING_MOVES) if PLACED_COUNT > 0 and any_roams(m) else MOST_MOVES
    )
    for _ in range(moves + (MOST_SAMPLED_MOVES if least_pace > 0.0 else 0)):
        survey_unrest(m)
        least = SLACK * max(w.sharpest[0], 1.0)
        least_of_heat = SLACK * max(w.sharpest[1], 1.0)
        # A longer step would take a motion that grows for one that dies away.
        w.pace[0] = max(pace, least, 2.0 * w.growth, least_pace)
        w.pace[1] = max(pace, least_of_heat, 2.0 * w.growth)
        copy(w.shift, w.last_shift, UNKNOWN_COUNT)
        find_shift(m)
        if lacks_room(m):
            return ERROR
        while FEATURE_COUNT > 0 and w.pace[0] < FIRST_PACE and sweeps_too_far(m):
            pace = 2.0 * w.pace[0]
            w.pace[0] = pace
            find_shift(m)
        found = most_restless(m, AT_BALANCE if least_pace > 0.0 else STEADY_ENOUGH)
        restless = found if found >= 0 else restless
        calm = calm + 1 if found < 0 and sampler < 0 and pace <= min(least, least_of_heat) else 0
        if calm > CALM_MOVES:
            if not end_delays(m):
                return OK
            calm = 0
        if found >= 0 and not abs(m.now.y[found]) < (1e8 if ROLE[found] != STATE else 1e30):
            return refuse_unrest(m, found, sampler)
        overshoots = (
            found >= 0 and w.shift[found] * w.last_shift[found] < -0.7 * w.last_shift[found] * w.last_shift[found]
        )
        share = roam(m) if PLACED_COUNT > 0 else take_shift(m)
        if overshoots or share < 1e-3:
            pace = min(4.0 * max(pace, least), QUICKEST_PACE)
        elif share == 1.0:
            pace = max(0.25 * pace, SLACK)
        wind_clocks_back(m)
        if settle(m, False) == ERROR:
            # A temperature has fallen to 0 K, or it or an endless angle has taken a law out of its range.
            for slot in range(UNKNOWN_COUNT):
                found = slot if ROLE[slot] == TEMPERATURE and m.now.y[slot] <= 0.0 else found
            return refuse_unrest(m, found, -1) if found >= 0 and ROLE[found] == TEMPERATURE else UNSETTLED
        sampler = restless_sampler(m)
        if PLACED_COUNT > 1 and share == 1.0 and is_cruising(m):
            break
    refuse_unrest(m, max(restless, 0), sampler)
    return UNSETTLED


@cold
def end_delays(m: Instance) -> bool:
    """What has settled lasts, so every delay that is under way runs out. Returns whether there were any."""
    found = False
    for memory in range(MEMORY_COUNT):
        if IS_TIMER[memory] and m.memory[memory] == 0.0:
            m.memory[memory] = -NO_DEADLINE
            m.earlier[memory] = -NO_DEADLINE
            found = True
    return found


@cold
def wind_clocks_back(m: Instance) -> None:
    """Make every sample due again."""
    m.has_sampled = False
    for memory in range(MEMORY_COUNT):
        if IS_CLOCK[memory]:
            m.memory[memory] = 0.0
            m.earlier[memory] = 0.0


@cold
def restless_sampler(m: Instance) -> int:
    """A memory that the last samples have changed, or -1."""
    for memory in range(MEMORY_COUNT):
        change = abs(m.memory[memory] - m.unsampled[memory])
        if IS_SAMPLED[memory] and not IS_CLOCK[memory] and change > AT_BALANCE * abs(m.memory[memory]) + 1e-14:
            return memory
    return -1


@cold
def refuse_unrest(m: Instance, slot: int, sampler: int) -> int:
    complain(m)
    say(m, "solver.start is steady, but under the start inputs ")
    if MEMORY_COUNT > 0 and sampler >= 0 and ROLE[slot] != TEMPERATURE:
        say(m, f"the samples of '{MEMORY_OWNER[sampler]}' do not settle. Tame its loop")
    elif ROLE[slot] == TEMPERATURE:
        say(m, f"the temperature of '{OWNER[slot]}' runs away. Join a Cooling to it")
    elif ROLE[slot] == STATE:
        say(m, f"a state of '{OWNER[slot]}' runs away or never settles. Check the inputs")
    else:
        say(m, f"the speed of '{OWNER[slot]}' runs away or never settles. Give it a load that grows with speed")
    say(m, ', or set solver.start to "balanced".')
    return ERROR
