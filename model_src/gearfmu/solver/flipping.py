"""Which modes a solution contradicts, and which of them to flip next."""

from gearfmu.solver.constants import FIRST_FRICTION_GUARD, HUGE
from gearfmu.solver.friction import flip_element, guess_rest, is_wrong, jump_of, set_mode, slip_of
from gearfmu.solver.holding import is_violated
from gearfmu.solver.instance import Instance
from gearfmu.solver.jumps import has_memory
from gearfmu.solver.model import (
    EFFORT_COUNT,
    EFFORT_SLOT,
    FIRST_MEMORY,
    FLAG_COUNT,
    FREE,
    FRICTION_COUNT,
    GUARD_IS_SOLVED,
    MASSLESS_COUNT,
    ONE_WAY,
    STARTING,
    STUCK,
    TABLE_COUNT,
)
from gearfmu.solver.primitives import cold
from gearfmu.solver.releasing import HOLDS, first_pulled
from gearfmu.solver.scales import CREEP
from gearfmu.solver.table_rows import follow_argument

ORDERLY_FLIPS = 12 + 2 * (FLAG_COUNT + TABLE_COUNT + FRICTION_COUNT)


def flip_plain(m: Instance) -> bool:
    """Flip all that the states and inputs alone contradict. Returns whether there were any."""
    found = False
    for guard in range(FIRST_FRICTION_GUARD):
        if not GUARD_IS_SOLVED[guard] and not has_memory(guard) and is_violated(m, guard):
            flip(m, guard)
            found = True
    return found


def list_wrong(m: Instance, is_solved: bool) -> int:
    """Put the guards of the contradicted modes in `wrong`, in the order in which to flip them. Returns how many."""
    w = m.work
    count = 0
    for guard in range(FIRST_FRICTION_GUARD):
        if not has_memory(guard) and is_violated(m, guard) and not (is_solved and is_passing_kink(m, guard)):
            w.wrong[count] = guard
            count += 1
    soonest = HUGE
    first = count
    for element in range(FRICTION_COUNT if is_solved else 0):
        if is_wrong(m, element):
            w.wrong[count] = FIRST_FRICTION_GUARD + 2 * element
            # Of the elements that a jump would reverse, the one that it meets first stops it.
            speed = jump_of(m, element)
            if speed != 0.0 and abs(slip_of(m, element) / speed) < soonest:
                soonest = abs(slip_of(m, element) / speed)
                w.wrong[count] = w.wrong[first]
                w.wrong[first] = FIRST_FRICTION_GUARD + 2 * element
            count += 1
    return count


def is_passing_kink(m: Instance, guard: int) -> bool:
    """A speed that springs give jumps where a law's slope does, and may so fall short of that kink from both sides."""
    if MASSLESS_COUNT == 0 or m.work.direction_count == 0 or not m.work.suspect[guard]:
        return False
    return m.now.watched[guard] > -CREEP * m.band[guard] and m.now.slope[guard] > 0.0


def flip(m: Instance, guard: int) -> None:
    if FLAG_COUNT > 0 and guard < FLAG_COUNT:
        if GUARD_IS_SOLVED[guard] and m.now.watched[guard] == 0.0:
            m.work.was_tied[guard] = 1
        m.flag[guard] = 1 - m.flag[guard]
    elif TABLE_COUNT > 0 and guard < FIRST_FRICTION_GUARD:
        follow_argument(m, guard)
    elif FRICTION_COUNT > 0:
        flip_element(m, (guard - FIRST_FRICTION_GUARD) // 2)


def flip_some(m: Instance, wrong: int, flips: int) -> None:
    """Flipping the first wrong mode nearly always ends. Where it cycles, chance takes over."""
    w = m.work
    if flips < ORDERLY_FLIPS and wrong > 0:
        # In a long train most modes do not depend on each other, so flip them together.
        for place in range(wrong if wrong > 8 and flips < 32 else 1):
            flip(m, w.wrong[place])
        if 2 * flips >= ORDERLY_FLIPS:
            w.suspect[w.wrong[0]] = 1
    elif wrong > 0 and flips % ORDERLY_FLIPS > 0:
        flip(m, w.wrong[draw(m, wrong)])
    else:
        shuffle(m)


@cold
def releases(m: Instance) -> bool:
    guard = first_pulled(m)
    if guard != HOLDS:
        m.work.releases[guard] += 1
        m.now.watched[guard] = -HUGE
        flip(m, guard)
    return guard != HOLDS


def shuffle(m: Instance) -> None:
    """Start the search again from a random guess at every mode that the speeds leave open."""
    for effort in range(EFFORT_COUNT):
        m.before[EFFORT_SLOT[effort]] = 0.0
    for flag in range(FIRST_MEMORY):
        if GUARD_IS_SOLVED[flag] and m.moves[flag] != 0.0:
            m.flag[flag] = draw(m, 2)
    for element in range(FRICTION_COUNT):
        if MASSLESS_COUNT > 0 and m.mode[element] == FREE and draw(m, 2) == 0:
            guess_rest(m, element)
        if m.mode[element] != FREE and (slip_of(m, element) == 0.0 or m.work.floating_count > 0):
            guess = draw(m, 2 if ONE_WAY[element] else 3)
            set_mode(m, element, STUCK if guess == 0 else STARTING, 0.0 if guess == 0 else 3.0 - 2.0 * guess)


def draw(m: Instance, choices: int) -> int:
    """A pseudo-random choice. The seed is part of the state, so a run repeats."""
    m.random = (75 * m.random + 74) % 65537
    return m.random % choices
