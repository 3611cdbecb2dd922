"""The balanced and the steady start."""

from gearfmu.solver.constants import ERROR, OK
from gearfmu.solver.friction import set_mode
from gearfmu.solver.instance import Instance, clear_y, complain
from gearfmu.solver.memories import NO_DEADLINE, clear_memories
from gearfmu.solver.model import (
    COUPLES,
    FREE,
    FRICTION_COUNT,
    GUARD_COUNT,
    IS_CLOCK,
    IS_SAMPLED,
    IS_TIMER,
    LIMIT,
    MEMORY_COUNT,
    MEMORY_OWNER,
    OWNER,
    POINT_COUNT,
    ROLE,
    SAMPLES_ACT,
    START_CHOICE,
    STATE,
    STUCK,
    TEMPERATURE,
    UNKNOWN_COUNT,
)
from gearfmu.solver.modes import settle
from gearfmu.solver.primitives import cold, copy, say
from gearfmu.solver.relaxing import UNREST_NOISE, find_shift, most_restless, survey_unrest, take_shift
from gearfmu.solver.sparse import lacks_room
from gearfmu.solver.starting import clear_run, find_start_values, initialise, mark_start

GIVEN_START = 1.0
STEADY = 3.0
MOST_MOVES = 300 + 10 * GUARD_COUNT + 2 * POINT_COUNT + 20 * MEMORY_COUNT
MOST_SAMPLED_MOVES = 50000
SLACK = 1e-10  # the least pace, as a share of the sharpest slope. Any less, and round-off would move what is free
FIRST_PACE = 1e6  # 1/s
AT_BALANCE = 1e-10
STEADY_ENOUGH = 1e-5  # of a move with the longest step, which leaves far less
CALM_MOVES = 3


@cold
def start_once(m: Instance) -> int:
    if initialise(m) == ERROR:
        return ERROR
    if m.values[START_CHOICE] == GIVEN_START:
        return OK
    if pass_speeds(m) == ERROR or wind_springs(m) == ERROR:
        return ERROR
    return begin_here(m)


@cold
def begin_here(m: Instance) -> int:
    """Forget the way to this state."""
    clear_y(m.peak)
    clear_y(m.scale)
    if settle(m) == ERROR:
        return ERROR
    mark_start(m)
    return OK


@cold
def pass_speeds(m: Instance) -> int:
    """Start again with the springs still and the closed clutches locked, which the plain start has found."""
    clear_run(m)
    for element in range(FRICTION_COUNT):
        if COUPLES[element] and m.sticks[element] != 0.0:
            set_mode(m, element, STUCK, 0.0)
    m.is_passing = True
    status = find_start_values(m)
    m.is_passing = False
    for element in range(FRICTION_COUNT):
        if COUPLES[element]:
            set_mode(m, element, FREE, 0.0)
    if status == ERROR or settle(m) == ERROR:
        return ERROR
    for slot in range(UNKNOWN_COUNT):
        if LIMIT[slot] > 0.0 and abs(m.now.rate[slot]) > UNREST_NOISE * m.rate_size[slot]:
            m.now.y[slot] = LIMIT[slot] if m.now.rate[slot] > 0.0 else -LIMIT[slot]  # A thread that slides already
    return settle(m)


@cold
def wind_springs(m: Instance) -> int:
    w = m.work
    w.is_steady = False
    for _ in range(MOST_MOVES):
        survey_unrest(m)
        w.pace[0] = SLACK * max(w.sharpest[0], 1.0)
        find_shift(m)
        if lacks_room(m):
            return ERROR
        if most_restless(m, AT_BALANCE) < 0:
            return OK
        take_shift(m)
        clear_memories(m)
        if settle(m) == ERROR:
            return ERROR
    if m.values[START_CHOICE] == STEADY:
        return OK  # It is only where the search for that sets out
    complain(m)
    say(m, f"solver.start is balanced, but no winding of '{OWNER[most_restless(m, AT_BALANCE)]}' balances its load. ")
    say(m, 'Check the loads near it, or set solver.start to "given".')
    return ERROR


@cold
def settle_down(m: Instance) -> int:
    """Take ever longer steps with the clock and the angles held. Each step ends with a sample."""
    w = m.work
    w.is_steady = True
    least_pace = 1.0 / m.next_deadline if SAMPLES_ACT and m.has_sampled else 0.0
    pace = FIRST_PACE
    calm = 0
    restless = -1
    sampler = -1
    for _ in range(MOST_MOVES + (MOST_SAMPLED_MOVES if least_pace > 0.0 else 0)):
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
        found = most_restless(m, AT_BALANCE if least_pace > 0.0 else STEADY_ENOUGH)
        restless = found if found >= 0 else restless
        calm = calm + 1 if found < 0 and sampler < 0 and pace <= min(least, least_of_heat) else 0
        if calm > CALM_MOVES:
            if not end_delays(m):
                return begin_here(m)
            calm = 0
        if found >= 0 and not abs(m.now.y[found]) < (1e8 if ROLE[found] != STATE else 1e30):
            break
        overshoots = (
            found >= 0 and w.shift[found] * w.last_shift[found] < -0.7 * w.last_shift[found] * w.last_shift[found]
        )
        share = take_shift(m)
        if overshoots or share < 1e-3:
            pace = min(4.0 * max(pace, least), 1e3 * FIRST_PACE)
        elif share == 1.0:
            pace = max(0.25 * pace, SLACK)
        wind_clocks_back(m)
        if settle(m) == ERROR:
            if found < 0 or ROLE[found] != TEMPERATURE:
                return ERROR
            break  # It has fallen to 0 K, or taken a law out of its range
        sampler = restless_sampler(m)
    return refuse_unrest(m, max(restless, 0), sampler)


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
