"""What the FMI shell calls for Model Exchange, and for directional derivatives."""

from gearfmu.solver.balance import respond, update_jacobian
from gearfmu.solver.calls import model_refresh
from gearfmu.solver.constants import ERROR, FIRST_FRICTION_GUARD, HUGE, INTEGRAL_COUNT, MAY_UNLOAD, OK
from gearfmu.solver.exchange import follow_input_rates, give, indicator_unit, read_states, write_rates, write_states
from gearfmu.solver.holding import needs_settling
from gearfmu.solver.instance import Instance, complain
from gearfmu.solver.kinematics import project
from gearfmu.solver.memories import NO_DEADLINE, is_due, take_back_samples
from gearfmu.solver.model import (
    CLOCK_SLOT,
    DEADLINE_COUNT,
    DRIVE_COUNT,
    EXCHANGED_COUNT,
    EXCHANGED_SLOT,
    FRICTION_COUNT,
    GUARD_COUNT,
    INDICATOR_REFERENCES,
    INPUT_COUNT,
    MASSLESS_COUNT,
    NAME,
    PUBLIC_COUNT,
    SIZE,
    SLIDING,
    SOURCE_COUNT,
    STATE_COUNT,
    STATE_REFERENCES,
    TUNABLE_COUNT,
    UNKNOWN_COUNT,
    VARIABLE_COUNT,
    find_output_changes,
    find_watched_changes,
)
from gearfmu.solver.modes import settle
from gearfmu.solver.points import differentiate_unloaded, solve_point
from gearfmu.solver.primitives import cold, copy, say
from gearfmu.solver.releasing import HOLDS, first_pulled_by_kick
from gearfmu.solver.scales import AT_REST, measure
from gearfmu.solver.staleness import has_outgrown_sizes
from gearfmu.solver.tuning import retune
from gearfmu.solver.unloaded import is_massless_speed
from gearfmu.solver.work import clear_y, copy_point

KNOWN_COUNT = INPUT_COUNT + STATE_COUNT
SEED_SHARE = 1e-5  # of a value's size


def model_set_time(m: Instance, time: float) -> int:
    if not abs(time) < HUGE:
        complain(m)
        say(m, f"time = {time:.15g} must be finite.")
        return ERROR
    m.has_sampled = m.has_sampled and time == m.time
    m.time = time
    m.values[0] = time
    m.is_fresh = m.is_fresh and CLOCK_SLOT < 0
    return OK


def model_set_state(m: Instance, state: int, value: float) -> int:
    if not abs(value) < HUGE:
        complain(m)
        say(m, f"{NAME[STATE_REFERENCES[state]]} = {value:.15g} must be finite.")
        return ERROR
    m.values[STATE_REFERENCES[state]] = value
    m.is_fresh = False
    return OK


@cold
def model_discard(m: Instance) -> None:
    """Efforts and massless speeds are sought from their last values, which a wild trial state has spoilt."""
    copy(m.before, m.now.y, SIZE)
    update_jacobian(m, m.now.y)
    m.is_fresh = False


def model_event(m: Instance) -> int:
    if TUNABLE_COUNT > 0 and m.is_retuned and retune(m, 0.0) == ERROR:
        return ERROR
    if MASSLESS_COUNT > 0:
        follow_input_rates(m, True)
    read_states(m)
    if MAY_UNLOAD and m.has_unloaded and solve_point(m, m.now) and first_pulled_by_kick(m) != HOLDS:
        for slot in range(UNKNOWN_COUNT):  # What is let go keeps its speed
            m.now.y[slot] = m.before[slot] if is_massless_speed(m, slot) else m.now.y[slot]
    m.is_fresh = False
    take_back_samples(m)
    if settle(m, False) == ERROR:
        return ERROR
    watch_for_rest(m)
    write_states(m)
    return OK


def model_next_event(m: Instance) -> float:
    """The time of the next time event, or HUGE."""
    return m.start_time[0] + m.next_deadline if DEADLINE_COUNT > 0 and m.next_deadline < NO_DEADLINE else HUGE


def watch_for_rest(m: Instance) -> None:
    """Once an element moves, its event comes just before rest. A speed input may bring it there, and no further."""
    for element in range(FRICTION_COUNT if DRIVE_COUNT + SOURCE_COUNT > 0 else 0):
        guard = FIRST_FRICTION_GUARD + 2 * element
        if m.mode[element] == SLIDING and m.now.watched[guard] > 2.0 * AT_REST * m.band[guard]:
            m.is_fresh = m.is_fresh and m.margin[guard] == m.band[guard]
            m.margin[guard] = m.band[guard]


def model_complete(m: Instance) -> int:
    """After an accepted step of the importer's integrator."""
    if MASSLESS_COUNT > 0:
        follow_input_rates(m, False)
    if model_refresh(m) == ERROR:
        return ERROR
    m.event_due = needs_settling(m) or (DEADLINE_COUNT > 0 and is_due(m))
    m.event_due = m.event_due or has_outgrown_sizes(m)
    if MAY_UNLOAD and m.has_unloaded and not m.event_due:
        # No derivative of an input is given, so only the last step tells whether it pulls a massless shaft back.
        m.event_due = first_pulled_by_kick(m) != HOLDS
        copy(m.now.y, m.before, 0 if m.event_due else SIZE)
    if m.event_due:
        return OK  # New margins now could hide the event
    for slot in range(SIZE):
        m.is_fresh = m.is_fresh and abs(m.now.y[slot]) <= m.room[slot]
    status = measure(m)
    watch_for_rest(m)
    return status


def model_seed(m: Instance, reference: int, value: float) -> int:
    is_input = reference > 0 and reference <= INPUT_COUNT
    if not (is_input or (reference >= PUBLIC_COUNT and reference < PUBLIC_COUNT + STATE_COUNT)):
        complain(m)
        say(m, f"The value reference {reference} is no input or state, so nothing can be differentiated by it.")
        return ERROR
    if not abs(value) < HUGE:
        complain(m)
        say(m, f"The seed of {NAME[reference]} = {value:.15g} must be finite.")
        return ERROR
    m.seeds[reference - 1 if is_input else reference - PUBLIC_COUNT + INPUT_COUNT] += value
    return OK


def model_unseed(m: Instance) -> None:
    for known in range(KNOWN_COUNT):
        m.seeds[known] = 0.0
    for integral in range(INTEGRAL_COUNT):
        m.integral_change[integral] = 0.0


def reference_of(known: int) -> int:
    return known + 1 if known < INPUT_COUNT else STATE_REFERENCES[known - INPUT_COUNT]


def is_between_curved_springs(m: Instance) -> bool:
    """The speed of a massless shaft between springs hangs on their slopes, so its derivative takes their curvature."""
    return m.iterates and m.work.direction_count > 0 and m.nonlinear_springs > 0.0


@cold
def take_differences(m: Instance) -> int:
    w = m.work
    is_exchange = m.is_exchange
    is_started = m.is_started
    if not is_exchange:
        write_states(m)
        copy_point(m.now, w.event)
    m.is_exchange = True
    m.is_started = True
    largest = 1e-300
    for known in range(KNOWN_COUNT):
        w.known[known] = m.values[reference_of(known)]
        size = max(abs(w.known[known]), m.size[UNKNOWN_COUNT + known], 1e-3) if known < INPUT_COUNT else 1.0
        if known >= INPUT_COUNT and known < INPUT_COUNT + EXCHANGED_COUNT:
            size = max(abs(w.known[known]), m.scale[EXCHANGED_SLOT[known - INPUT_COUNT]], 1e-6)
        largest = max(largest, abs(m.seeds[known]) / size)
    status = move_knowns(m, SEED_SHARE / largest)
    copy(m.values, w.derivative, VARIABLE_COUNT)
    status = max(status, move_knowns(m, -SEED_SHARE / largest))
    for reference in range(VARIABLE_COUNT):
        w.derivative[reference] = (w.derivative[reference] - m.values[reference]) * 0.5 * largest / SEED_SHARE
    model_unseed(m)
    status = max(status, move_knowns(m, 0.0))
    m.is_exchange = is_exchange
    m.is_started = is_started
    if not is_exchange:
        copy_point(w.event, m.now)
        update_jacobian(m, m.now.y)
        m.is_fresh = False
    return status


def move_knowns(m: Instance, distance: float) -> int:
    for known in range(KNOWN_COUNT):
        m.values[reference_of(known)] = m.work.known[known] + distance * m.seeds[known]
    m.is_fresh = False
    return model_refresh(m)


@cold
def model_differentiate(m: Instance) -> int:
    """Put every variable's exact derivative along the seeds, with the modes held, in `work.derivative`."""
    w = m.work
    y = m.now.y
    if model_refresh(m) == ERROR:
        return ERROR
    if MASSLESS_COUNT > 0 and is_between_curved_springs(m):
        return take_differences(m)
    update_jacobian(m, y)
    clear_y(w.change)
    for state in range(STATE_COUNT):
        w.derivative[STATE_REFERENCES[state]] = m.seeds[INPUT_COUNT + state]
        if state >= EXCHANGED_COUNT:
            m.integral_change[state - EXCHANGED_COUNT] = m.seeds[INPUT_COUNT + state]
        elif m.mass[EXCHANGED_SLOT[state]] > 0.0:
            w.change[EXCHANGED_SLOT[state]] = m.seeds[INPUT_COUNT + state]
    for given in range(INPUT_COUNT):
        give(m, given, m.seeds[given], w.change)
    project(m, w.change)
    respond(m, w.change, w.response)
    find_output_changes(m, y, w.change, w.derivative)
    find_watched_changes(m, y, w.change, w.changes)
    if MAY_UNLOAD and m.has_unloaded:
        differentiate_unloaded(m, y, w.changes)
    write_rates(m, w.change, w.response, w.changes, w.derivative)
    for guard in range(GUARD_COUNT):
        w.derivative[INDICATOR_REFERENCES[guard]] = w.changes[guard] / indicator_unit(m, guard)
    model_unseed(m)
    return OK
