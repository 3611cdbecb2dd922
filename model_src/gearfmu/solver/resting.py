"""The balanced start, from which a steady one sets out too."""

from gearfmu.solver.balance import respond
from gearfmu.solver.constants import ERROR, OK
from gearfmu.solver.friction import set_mode, slip_of
from gearfmu.solver.instance import Instance, complain
from gearfmu.solver.kinematics import along
from gearfmu.solver.memories import clear_memories
from gearfmu.solver.model import (
    COUPLES,
    FREE,
    FRICTION_COUNT,
    FRICTION_SLOT,
    GUARD_COUNT,
    LIMIT,
    MASSLESS_COUNT,
    MEMORY_COUNT,
    OWNER,
    POINT_COUNT,
    SIZE,
    SLIDING,
    START_CHOICE,
    STUCK,
    UNKNOWN_COUNT,
)
from gearfmu.solver.modes import settle
from gearfmu.solver.primitives import cold, copy, say
from gearfmu.solver.relaxing import UNREST_NOISE, find_shift, most_restless, survey_unrest, take_shift
from gearfmu.solver.sparse import lacks_room, solve
from gearfmu.solver.starting import clear_run, find_start_values, initialise, mark_start
from gearfmu.solver.work import clear_y

GIVEN_START = 1.0
STEADY = 3.0
MOST_MOVES = 300 + 10 * GUARD_COUNT + 2 * POINT_COUNT + 20 * MEMORY_COUNT
SLACK = 1e-10  # the least pace, as a share of the sharpest slope. Any less, and round-off would move what is free
AT_BALANCE = 1e-10


@cold
def start_once(m: Instance) -> int:
    if initialise(m) == ERROR:
        return ERROR
    if m.values[START_CHOICE] == GIVEN_START:
        return OK
    if pass_speeds(m) == ERROR or wind_springs(m) == ERROR:
        return ERROR
    if stick_again(m) and (settle(m, False) == ERROR or wind_springs(m) == ERROR):
        return ERROR
    return begin_here(m)


@cold
def stick_again(m: Instance) -> bool:
    """What broke away only while the springs were slack has not moved, so its static limit still holds."""
    found = False
    for element in range(FRICTION_COUNT):
        if m.mode[element] == SLIDING and slip_of(m, element) == 0.0:
            set_mode(m, element, STUCK, 0.0)
            found = True
    return found


@cold
def begin_here(m: Instance) -> int:
    """Forget the way to this state."""
    clear_y(m.peak)
    clear_y(m.scale)
    clear_y(m.room)
    if settle(m, False) == ERROR:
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
    if status == ERROR or settle(m, False) == ERROR:
        return ERROR
    for slot in range(UNKNOWN_COUNT):
        if LIMIT[slot] > 0.0 and abs(m.now.rate[slot]) > UNREST_NOISE * m.rate_size[slot]:
            m.now.y[slot] = LIMIT[slot] if m.now.rate[slot] > 0.0 else -LIMIT[slot]  # A thread that slides already
    return settle(m, False)


@cold
def wind_springs(m: Instance) -> int:
    w = m.work
    w.is_steady = False
    for moves in range(2 * MOST_MOVES if MASSLESS_COUNT > 0 else MOST_MOVES):
        survey_unrest(m)
        w.pace[0] = SLACK * max(w.sharpest[0], 1.0)
        find_shift(m)
        if lacks_room(m):
            return ERROR
        for element in range(FRICTION_COUNT if MASSLESS_COUNT > 0 and moves >= MOST_MOVES else 0):
            keep_sliding(m, element)
        if most_restless(m, AT_BALANCE) < 0:
            return OK
        take_shift(m)
        clear_memories(m)
        if settle(m, False) == ERROR:
            return ERROR
    if m.values[START_CHOICE] == STEADY:
        return OK  # It is only where the search for that sets out
    complain(m)
    say(m, f"solver.start is balanced, but no winding of '{OWNER[most_restless(m, AT_BALANCE)]}' balances its load. ")
    say(m, 'Check the loads near it, or set solver.start to "given".')
    return ERROR


@cold
def keep_sliding(m: Instance, element: int) -> None:
    """A massless shaft whose load grows with speed must lag to keep pace, which from rest would be to slide backwards.

    So the moves stick it and break it away by turns. Let that shaft alone fall behind, and halve the slip.
    """
    w = m.work
    excess = -slip_gain(m, element, w.shift) - 0.5 * m.direction[element] * along(m, FRICTION_SLOT[element], m.now.y)
    if m.mode[element] == STUCK or excess <= 0.0:
        return
    # The spring that moves the shaft most shows what a change of its speed does to each spring's rate.
    most = 0.0
    for slot in range(UNKNOWN_COUNT):
        clear_y(w.other_shift)
        w.other_shift[slot] = 1.0 if w.takes_part[slot] else 0.0
        gain = abs(slip_gain(m, element, w.other_shift))
        if gain > most:
            most = gain
            copy(w.column, w.unrest, SIZE)
    clear_y(w.other_shift)
    solve(w.stiff, w.unrest, w.other_shift)
    gain = slip_gain(m, element, w.other_shift)
    for slot in range(UNKNOWN_COUNT if gain != 0.0 else 0):
        w.shift[slot] += excess / gain * w.other_shift[slot]


@cold
def slip_gain(m: Instance, element: int, shift: list[float]) -> float:
    """What a shift adds to the slip, in the way that it goes."""
    w = m.work
    copy(shift, w.change, SIZE)
    respond(m, w.change, w.column)
    return m.direction[element] * along(m, FRICTION_SLOT[element], w.change)
