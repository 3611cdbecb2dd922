"""Each unknown's peak, and from the peaks the round-off of each effort, guard and power."""

from gearfmu.solver.balance import clear_solved, direct_rows_change
from gearfmu.solver.balance_matrix import DAMPER, SPRING
from gearfmu.solver.constants import (
    BAND,
    ERROR,
    FIRST_FEATURE,
    FIRST_FRICTION_GUARD,
    FIRST_POWER,
    HUGE,
    IS_PLAIN,
    MAY_UNLOAD,
    OK,
    WATCHED_COUNT,
)
from gearfmu.solver.instance import Instance, complain
from gearfmu.solver.kinematics import ROUND_OFF, expand_sizes
from gearfmu.solver.model import (
    BEND_COUNT,
    DIRECT_COUNT,
    DIRECT_SLOT,
    DIVISOR,
    DRIVEN,
    EFFORT_COUNT,
    EFFORT_SLOT,
    FEATURE_COUNT,
    FEATURE_OWNER,
    FEATURE_SHAPE,
    FRICTION_COUNT,
    FRICTION_SLOT,
    GUARD_COUNT,
    HAS_FUNCTIONS,
    MASSLESS_COUNT,
    NAME,
    OWNER,
    ROLE,
    SIZE,
    SPEED,
    STARTING,
    STATE,
    STUCK,
    UNKNOWN_COUNT,
    check_rules,
    find_jacobian,
    find_load_sizes,
    find_row_sizes,
    find_watched_changes,
    find_watched_sizes,
)
from gearfmu.solver.primitives import cold, copy, hot, say, sqrt
from gearfmu.solver.sparse import apply_jacobian_sizes, solve_sizes
from gearfmu.solver.staleness import room_of
from gearfmu.solver.unloaded import find_nudged_sizes, put_unloaded
from gearfmu.solver.work import clear_y

NEAR_POLE = 0.05  # the time in which a divisor would reach 0, as a share of the run so far
AT_REST = 32.0  # a slip of fewer bands is no motion
CREEP = 1e7  # bands: the slip at which to try sliding friction again, where that has failed
SOFTENING = 1e-5  # of its speed's peak: where a massless shaft's quadratic drag turns linear
LEAST_SOFTENING = 1e-8  # of any inertia's peak speed
FLOOR = 0.02
FLOOR_TIME = 1e-4  # s: a state's floor is what the speeds' floors add to it in this time
ROUNDING_TIME = 1e-7  # s
FASTEST = 1e12


@cold
def apply_sizes(m: Instance, size: list[float], are_values: bool) -> None:
    apply_jacobian_sizes(m.jacobian, size, m.work.rows)
    if are_values:
        find_row_sizes(m, m.now.y, size, m.work.rows)


@cold
def find_response_sizes(m: Instance, size: list[float], rate_size: list[float], are_values: bool) -> None:
    """As `respond`, with no terms cancelling."""
    w = m.work
    expand_sizes(w.links, size)
    apply_sizes(m, size, are_values)
    if IS_PLAIN:
        for slot in range(UNKNOWN_COUNT):
            rate_size[slot] = w.rows[slot] * m.inverse_mass[slot]
        return
    solve_sizes(w.balance, w.rows, rate_size)
    for effort in range(EFFORT_COUNT):
        size[EFFORT_SLOT[effort]] = max(size[EFFORT_SLOT[effort]], rate_size[EFFORT_SLOT[effort]])
    for k in range(w.floating_count if MASSLESS_COUNT > 0 else 0):
        if w.held_by[w.floating[k]] == DAMPER:
            size[w.floating[k]] = max(size[w.floating[k]], rate_size[w.floating[k]])
    if direct_rows_change(w):
        expand_sizes(w.links, size)
        apply_sizes(m, size, are_values)
    for direct in range(DIRECT_COUNT):
        if m.mass[DIRECT_SLOT[direct]] > 0.0:
            rate_size[DIRECT_SLOT[direct]] = w.rows[DIRECT_SLOT[direct]] * m.inverse_mass[DIRECT_SLOT[direct]]
    if MASSLESS_COUNT > 0 and w.direction_count > 0:
        add_floating_sizes(m, size, rate_size)


def add_floating_sizes(m: Instance, size: list[float], rate_size: list[float]) -> None:
    w = m.work
    copy(rate_size, w.vector, SIZE)
    clear_solved(w, w.vector)
    expand_sizes(w.links, w.vector)
    apply_jacobian_sizes(m.jacobian, w.vector, w.rows)
    solve_sizes(w.balance, w.rows, w.answer)
    for k in range(w.floating_count):
        slot = w.floating[k]
        for entry in range(w.direction_start[slot], w.direction_end[slot] if w.held_by[slot] == SPRING else 0):
            other = w.direction_slot[entry]
            if m.mass[other] == 0.0:
                size[other] += abs(w.direction_value[entry]) * w.answer[slot]
            else:
                rate_size[other] += abs(w.direction_value[entry]) * w.answer[slot]


@cold
def add_floors(m: Instance) -> None:
    """Far ahead of a wave a long train moves by 1e-100, which must call for neither short steps nor events.

    So no speed is finer than a share of the largest one, or of what the train's energy could give it if that is less.
    """
    w = m.work
    energy = 0.0
    largest = 0.0
    for slot in range(UNKNOWN_COUNT):
        if ROLE[slot] == SPEED and m.mass[slot] > 0.0:
            energy += m.mass[slot] * m.size[slot] * m.size[slot]
            largest = max(largest, m.size[slot])
    root = sqrt(energy)
    clear_y(w.vector)
    for i in range(w.count):
        if ROLE[w.coordinate[i]] == SPEED:
            w.vector[w.coordinate[i]] = min(
                sqrt(m.inverse_mass[w.coordinate[i]]), largest / root if root > 0.0 else HUGE
            )
    expand_sizes(w.links, w.vector)
    apply_jacobian_sizes(m.jacobian, w.vector, w.rows)
    for slot in range(UNKNOWN_COUNT):
        m.share[slot] = FLOOR_TIME * w.rows[slot] if ROLE[slot] == STATE else w.vector[slot]
        m.size[slot] = max(m.size[slot], FLOOR * root * m.share[slot])


@cold
def add_rounding(m: Instance) -> None:
    """What 1 - cos(t) drives from rest is at first far smaller than the cosine's own round-off makes it."""
    w = m.work
    clear_y(w.given)
    clear_y(w.previous)
    find_response_sizes(m, w.given, w.previous, True)
    for slot in range(UNKNOWN_COUNT):
        m.size[slot] = max(m.size[slot], ROUNDING_TIME * w.previous[slot] if m.mass[slot] > 0.0 else 0.0)


@cold
def find_sizes(m: Instance) -> None:
    """From the peaks, the present point and its Jacobian."""
    y = m.now.y
    for slot in range(SIZE):
        m.size[slot] = max(m.scale[slot], m.peak[slot], abs(y[slot]))
        m.rate_size[slot] = 0.0 if slot < UNKNOWN_COUNT else abs(m.slope[slot - UNKNOWN_COUNT])
    if HAS_FUNCTIONS:
        add_rounding(m)
    add_floors(m)
    find_response_sizes(m, m.size, m.rate_size, True)
    if not IS_PLAIN:
        for slot in range(UNKNOWN_COUNT):
            m.amount_size[slot] = m.rate_size[slot]
            m.rate_size[slot] = m.rate_size[slot] if m.mass[slot] > 0.0 else 0.0
    clear_y(m.bend_size)
    find_response_sizes(m, m.rate_size, m.bend_size, False)
    find_watched_sizes(m, y, m.size, m.band)
    find_watched_sizes(m, y, m.rate_size, m.slope_band)
    if MAY_UNLOAD and m.has_unloaded:
        size_unloaded(m)
    for watched in range(WATCHED_COUNT):
        m.band[watched] *= BAND
        m.slope_band[watched] *= 4.0 * ROUND_OFF
    if MASSLESS_COUNT > 0:
        add_idle_power(m)


@cold
def add_idle_power(m: Instance) -> None:
    """A massless shaft that carries nothing has powers of round-off, which their slopes at rest do not show."""
    apply_jacobian_sizes(m.jacobian, m.size, m.work.rows)
    largest = 0.0
    for slot in range(UNKNOWN_COUNT):
        largest = max(largest, m.work.rows[slot] * m.size[slot] if ROLE[slot] == SPEED else 0.0)
    for power in range(FIRST_POWER, FIRST_FEATURE):
        m.band[power] += 0.1 * ROUND_OFF * largest


@cold
def size_unloaded(m: Instance) -> None:
    w = m.work
    for guard in range(GUARD_COUNT):
        m.own_band[guard] = BAND * m.band[guard]
    find_nudged_sizes(m, m.rate_size)
    put_unloaded(m, m.band)
    for slot in range(SIZE):
        w.given[slot] = m.bend_size[slot] if slot < UNKNOWN_COUNT and m.mass[slot] > 0.0 else 0.0
    find_response_sizes(m, w.given, w.previous, False)
    find_nudged_sizes(m, w.given)
    put_unloaded(m, m.slope_band)


@cold
def widen_margins(m: Instance) -> None:
    """Bring all that a step is judged by up to the sizes."""
    is_steep = False
    for live in range(m.live_feature_count if FEATURE_COUNT > 0 else 0):
        feature = m.live_feature[live]
        m.feature_room[feature] = min(m.feature_room[feature], room_of(m, feature))
        is_steep = is_steep or m.feature_room[feature] < HUGE
    for guard in range(GUARD_COUNT):
        # An importer's integrator may leave the steep place and pass an event in one step.
        if FEATURE_COUNT > 0 and is_steep and m.is_exchange and m.now.watched[guard] > m.band[guard]:
            m.margin[guard] = max(m.margin[guard], 0.0)
        elif m.margin[guard] <= 0.0:
            m.margin[guard] = min(m.margin[guard], -m.band[guard] * bands_to_event(m, guard))
    find_load_sizes(m, m.now.y, m.size, m.load_size)


def bands_to_event(m: Instance, guard: int) -> float:
    """More than 1 for a guard that is there to find that a friction element has begun to move."""
    if FRICTION_COUNT == 0 or guard < FIRST_FRICTION_GUARD:
        return 1.0
    element = (guard - FIRST_FRICTION_GUARD) // 2
    if m.mode[element] == STARTING and guard > FIRST_FRICTION_GUARD + 2 * element:
        return CREEP if m.creeps else 2.0 * AT_REST
    return 2.0 * AT_REST if m.mode[element] == STUCK and not m.locked[FRICTION_SLOT[element]] else 1.0


@hot
def measure(m: Instance) -> int:
    """Raise the peaks to the present values, and check that these make sense."""
    y = m.now.y
    grown = 0
    for slot in range(SIZE):
        size = abs(y[slot])
        m.peak[slot] = max(size, m.peak[slot])
        grown += 0 if size <= m.room[slot] else 1
    for slot in range(UNKNOWN_COUNT):
        m.excursion[slot] = max(m.excursion[slot], abs(y[slot] - m.start[slot]))
    for bend in range(BEND_COUNT):
        argument = FIRST_FEATURE + bend
        m.softening[bend] = max(m.softening[bend], SOFTENING * abs(m.now.watched[argument]))
    check_rules(m, y)
    if m.broken_rules > 0:
        return ERROR
    return rescale(m) if grown > 0 else OK


@cold
def soften_by_speeds(m: Instance) -> None:
    for bend in range(BEND_COUNT):
        for slot in range(UNKNOWN_COUNT):
            if ROLE[slot] <= DRIVEN and m.mass[slot] > 0.0:
                m.softening[bend] = max(m.softening[bend], LEAST_SOFTENING * abs(m.now.y[slot]))


@cold
def blame_divisor(m: Instance) -> int:
    """End the message of a runaway. A pole such as that of 1 / x**2 is never reached, and has no change of sign."""
    find_watched_changes(m, m.now.y, m.now.rate, m.work.changes)
    for feature in range(FEATURE_COUNT):
        change = m.work.changes[FIRST_FEATURE + feature]
        value = m.now.watched[FIRST_FEATURE + feature]
        is_near = abs(value) < BAND or (value * change < 0.0 and abs(value) < NEAR_POLE * m.age * abs(change))
        if FEATURE_SHAPE[feature] == DIVISOR and is_near:
            say(m, f", since '{FEATURE_OWNER[feature]}' is not finite: a divisor in it goes to 0.")
            return ERROR
    say(m, ". Check the inputs, and give it an inertia or a damper.")
    return ERROR


@cold
def rescale(m: Instance) -> int:
    for slot in range(SIZE):
        if ROLE[slot] <= DRIVEN and not m.peak[slot] < FASTEST:
            complain(m)
            say(m, f"the speed of '{OWNER[slot]}' runs away")
            return blame_divisor(m)
        if not m.peak[slot] < 1e100:
            complain(m)
            if slot < UNKNOWN_COUNT:
                say(m, f"a value in '{OWNER[slot]}' is not a number, or too large to compute.")
            else:
                say(m, f"{NAME[slot - UNKNOWN_COUNT + 1]} is too large to compute with.")
            say(m, " Check the inputs and parameters.")
            return ERROR
        if m.peak[slot] > m.scale[slot]:
            m.scale[slot] = 4.0 * m.peak[slot]
    soften_by_speeds(m)
    find_jacobian(m, m.now.y)
    find_sizes(m)
    widen_margins(m)
    for slot in range(SIZE):
        m.room[slot] = min(m.size[slot], max(FASTEST, m.scale[slot])) if slot < UNKNOWN_COUNT else m.scale[slot]
    return OK
