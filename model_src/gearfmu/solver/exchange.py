"""Model Exchange: the importer integrates the states, and the model gives their rates in the present modes."""

from gearfmu.solver.constants import BAND, ERROR, FIRST_POWER, INTEGRAL_COUNT, OK
from gearfmu.solver.holding import is_tied
from gearfmu.solver.instance import Instance, complain
from gearfmu.solver.kinematics import project
from gearfmu.solver.memories import read_clock
from gearfmu.solver.model import (
    CLOCK_SLOT,
    DERIVATIVE_REFERENCES,
    DRIVEN_SLOT,
    EXCHANGED_COUNT,
    EXCHANGED_SLOT,
    GUARD_COUNT,
    INDICATOR_REFERENCES,
    INPUT_COUNT,
    POWER_COUNT,
    RAMPS,
    SPEED_LAG,
    STATE_REFERENCES,
    TIE_COUNT,
    TRAVEL_COUNT,
    TRAVEL_SLOT,
    UNKNOWN_COUNT,
)
from gearfmu.solver.points import observe, solve_point
from gearfmu.solver.primitives import apart, say

SHORTEST_SPAN = 1e-10  # s: over less, an input's change is round-off


def read_states(m: Instance) -> None:
    """Take the importer's states and inputs. Its round-off is projected away, so what is stuck stays stuck."""
    y = m.now.y
    for state in range(EXCHANGED_COUNT):
        if m.mass[EXCHANGED_SLOT[state]] > 0.0:
            y[EXCHANGED_SLOT[state]] = m.values[STATE_REFERENCES[state]]
    for integral in range(INTEGRAL_COUNT):
        m.integral[integral] = m.values[STATE_REFERENCES[EXCHANGED_COUNT + integral]]
    for given in range(INPUT_COUNT):
        give(m, given, m.values[given + 1], y)
    if CLOCK_SLOT >= 0:
        y[CLOCK_SLOT] = read_clock(m)
    project(m, y)


def give(m: Instance, given: int, value: float, y: list[float]) -> None:
    """With no step to ramp over, a shaft that carries inertia follows its speed input with a lag."""
    speed = DRIVEN_SLOT[given]
    if speed < 0:
        y[UNKNOWN_COUNT + given] = value
    elif RAMPS:
        y[UNKNOWN_COUNT + given] = (value - y[speed]) / m.values[SPEED_LAG]
    else:
        y[speed] = value


def follow_input_rates(m: Instance, may_have_jumped: bool) -> None:
    """The speed of a massless shaft on springs takes the rate of its load, which only the last step can tell."""
    span = m.time - m.step_start
    if span > SHORTEST_SPAN or may_have_jumped:
        m.step_start = m.time
        for given in range(INPUT_COUNT):
            change = m.values[given + 1] - m.origin[given]
            m.origin[given] = m.values[given + 1]
            if DRIVEN_SLOT[given] < 0 and (change != 0.0 or span > SHORTEST_SPAN):
                slope = change / span if m.work.direction_count > 0 and not may_have_jumped else 0.0
                m.is_fresh = m.is_fresh and slope == m.slope[given]
                m.slope[given] = slope
                m.now.rate[UNKNOWN_COUNT + given] = slope


def write_states(m: Instance) -> None:
    for state in range(EXCHANGED_COUNT):
        m.values[STATE_REFERENCES[state]] = m.now.y[EXCHANGED_SLOT[state]]
    for integral in range(INTEGRAL_COUNT):
        m.values[STATE_REFERENCES[EXCHANGED_COUNT + integral]] = m.integral[integral]


def write_rates(m: Instance, y: list[float], rate: list[float], watched: list[float], values: list[float]) -> None:
    """The states' derivatives, or from changes of those three arrays the derivatives' changes."""
    for state in range(EXCHANGED_COUNT):
        slot = EXCHANGED_SLOT[state]
        values[DERIVATIVE_REFERENCES[state]] = rate[slot] if m.mass[slot] > 0.0 else 0.0
    for travel in range(TRAVEL_COUNT):
        values[DERIVATIVE_REFERENCES[EXCHANGED_COUNT + travel]] = y[TRAVEL_SLOT[travel]]
    for power in range(POWER_COUNT):
        values[DERIVATIVE_REFERENCES[EXCHANGED_COUNT + TRAVEL_COUNT + power]] = watched[FIRST_POWER + power]


def indicator_unit(m: Instance, guard: int) -> float:
    """The guard's own size, so that the indicator is of order 1."""
    return m.band[guard] / BAND if m.band[guard] > 1e-200 else 1.0


def write_derivatives(m: Instance) -> None:
    p = m.now
    write_rates(m, p.y, p.rate, p.watched, m.values)
    for guard in range(GUARD_COUNT):
        indicator = (p.watched[guard] - m.margin[guard]) / indicator_unit(m, guard)
        # To an importer 0 is past the event. Here that is so only for a comparison that has the other value at a tie.
        is_safe = indicator == 0.0 and not (TIE_COUNT > 0 and guard < TIE_COUNT and is_tied(m, guard))
        m.values[INDICATOR_REFERENCES[guard]] = BAND if is_safe else indicator


@apart
def evaluate_states(m: Instance) -> int:
    read_states(m)
    if not solve_point(m, m.now):
        complain(m)
        say(m, "no torques agree with the friction in the gears. Put a SpringDamper before the load.")
        return ERROR
    observe(m, m.now)
    write_derivatives(m)
    return OK
