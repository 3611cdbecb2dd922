"""The extremes and integrals of outputs over the motion itself, between the importer's steps too.

Each step is cut into panels over which the outputs are parabolas. That reads the step, and changes nothing of it.
"""

from gearfmu.solver.constants import FIRST_POWER, INTEGRAL_COUNT
from gearfmu.solver.errors import find_output_noise
from gearfmu.solver.instance import Instance
from gearfmu.solver.model import (
    DIVISOR,
    FIRST_OUTPUT,
    HAS_OUTPUT_UNITS,
    OUTPUT_SOURCE,
    OUTPUT_UNIT,
    PERIODIC,
    PUBLIC_COUNT,
    SHOWN_COUNT,
    SHOWN_IN,
    SHOWN_SHAPE,
    SIZE,
    STEEP,
    TRANSITION,
    TRAVEL_COUNT,
    TRAVEL_SLOT,
    find_outputs,
    find_shown,
)
from gearfmu.solver.primitives import apart, cold, copy, divide, hot
from gearfmu.solver.watching import visit
from gearfmu.solver.work import Point

MOST_BEND = 0.02  # of an output's peak, over one panel
FEWEST_PANELS = 16.0  # in a step, where the outputs ask for more
PANEL_TURN = 0.4  # rad
FINEST_SHARE = 1e-4  # of the run so far. A clean jump in an output's formula is placed to its square


@cold
def follow_output(m: Instance, reference: int) -> None:
    output = reference - FIRST_OUTPUT
    if not m.is_followed[output]:
        m.is_followed[output] = 1
        m.followed[m.followed_count] = reference
        m.followed_count += 1
        m.follows_formulas = m.follows_formulas or OUTPUT_SOURCE[output] < 0
    m.statistic[4 * output] = m.values[reference]
    m.statistic[4 * output + 1] = m.values[reference]
    m.statistic[4 * output + 2] = 0.0
    m.statistic[4 * output + 3] = 0.0


@hot
def plain_output(m: Instance, y: list[float], reference: int) -> float:
    """One that is an entry of y, or an integral."""
    source = OUTPUT_SOURCE[reference - FIRST_OUTPUT]
    value = y[source] if source < SIZE else m.integral[source - SIZE]
    return value / OUTPUT_UNIT[reference - FIRST_OUTPUT] if HAS_OUTPUT_UNITS else value


def read_outputs(m: Instance, p: Point, x: float, values: list[float]) -> None:
    """At a share x of the step. The integrals follow the cubic through their ends."""
    w = m.work
    for integral in range(INTEGRAL_COUNT):
        if integral < TRAVEL_COUNT:
            early = w.kept * m.now.y[TRAVEL_SLOT[integral]]
            late = w.kept * w.end.y[TRAVEL_SLOT[integral]]
        else:
            early = w.kept * m.now.watched[FIRST_POWER + integral - TRAVEL_COUNT]
            late = w.kept * w.end.watched[FIRST_POWER + integral - TRAVEL_COUNT]
        gain = w.gain[integral]
        bulge = (1.0 - x) * ((1.0 - x) * (early - gain) - x * (late - gain))
        m.integral[integral] = w.kept_integral[integral] + x * (gain + bulge)
    if m.follows_formulas:
        find_outputs(m, p.y, values)
        if SHOWN_COUNT > 0:
            find_shown(m, p.y, values)
    for place in range(0 if m.follows_formulas else m.followed_count):
        values[m.followed[place]] = plain_output(m, p.y, m.followed[place])


def read_inside(m: Instance, x: float, values: list[float]) -> None:
    w = m.work
    p = w.end if x == 1.0 else w.middle if x == 0.5 else w.probe
    if x != 1.0 and x != 0.5 and not visit(m, p, x * w.kept, False):
        p = w.middle
    read_outputs(m, p, x, values)


@apart
def survey_outputs(m: Instance) -> None:
    """Add the step that is about to be kept."""
    w = m.work
    copy(m.integral, w.kept_integral, INTEGRAL_COUNT)
    read_outputs(m, m.now, 0.0, w.output_start)
    # After a change, a transient may be far shorter than the step.
    finest = 1.0 / max(FEWEST_PANELS, 4.0 * w.kept * m.fastest if m.is_disturbed else 0.0)
    x = 0.0
    width = 1.0
    while x < 1.0:
        width = min(width, 1.0 - x)
        read_inside(m, x + 0.5 * width, w.output_middle)
        read_inside(m, x + width, w.output_end)
        bend = worst_bend(m)
        is_bent = bend > 1.0 and width > max(finest, min(0.125 * x, 1.0 / FEWEST_PANELS))
        if is_bent or (SHOWN_COUNT > 0 and misses_shown(m, width * w.kept / (m.age + w.kept))):
            width *= 0.5
        else:
            add_panel(m, width * w.kept)
            x += width
            width *= 2.0 if bend < 0.25 else 1.0
    copy(w.kept_integral, m.integral, INTEGRAL_COUNT)


def misses_shown(m: Instance, share_of_run: float) -> bool:
    """Whether a feature or a kink in a followed output may do more within the panel than its points show."""
    w = m.work
    for shown in range(SHOWN_COUNT):
        start = w.output_start[PUBLIC_COUNT + shown]
        middle = w.output_middle[PUBLIC_COUNT + shown]
        end = w.output_end[PUBLIC_COUNT + shown]
        travel = abs(middle - start) + abs(end - middle)
        clear = max(min(start, middle, end), -max(start, middle, end)) - 0.25 * abs(start + end - 2.0 * middle)
        if SHOWN_SHAPE[shown] == PERIODIC:
            is_missed = travel > PANEL_TURN and share_of_run > FINEST_SHARE * FINEST_SHARE
        elif SHOWN_SHAPE[shown] == TRANSITION:
            is_missed = travel > 0.25 * (PANEL_TURN + max(clear, 0.0)) and share_of_run > FINEST_SHARE * FINEST_SHARE
        elif SHOWN_SHAPE[shown] == DIVISOR or SHOWN_SHAPE[shown] == STEEP:
            is_missed = travel > 0.1 * clear and share_of_run > (FINEST_SHARE if clear < 0.0 else 1e-7)
        else:
            is_straight = abs(start + end - 2.0 * middle) < 0.2 * travel  # Round-off about 0 is not
            is_missed = clear < 0.0 and share_of_run > FINEST_SHARE * (FINEST_SHARE if is_straight else 1.0)
        if is_missed and m.is_followed[SHOWN_IN[shown] - FIRST_OUTPUT]:
            return True
    return False


def worst_bend(m: Instance) -> float:
    w = m.work
    worst = 0.0
    knows_noise = False
    for place in range(m.followed_count):
        reference = m.followed[place]
        at = 4 * (reference - FIRST_OUTPUT)
        middle = w.output_middle[reference]
        bend = abs(0.5 * (w.output_start[reference] + w.output_end[reference]) - middle)
        allowed = MOST_BEND * max(-m.statistic[at], m.statistic[at + 1], abs(middle), abs(w.output_end[reference]))
        if bend > allowed and not knows_noise:
            knows_noise = True
            find_output_noise(m, w.middle.y, 1e-11)
        if bend > worst * allowed and (bend <= allowed or bend > abs(w.derivative[reference])):
            worst = divide(bend, allowed)
    return worst


def add_panel(m: Instance, length: float) -> None:
    w = m.work
    for shown in range(PUBLIC_COUNT, PUBLIC_COUNT + SHOWN_COUNT):
        w.output_start[shown] = w.output_end[shown]
    for place in range(m.followed_count):
        reference = m.followed[place]
        at = 4 * (reference - FIRST_OUTPUT)
        start = w.output_start[reference]
        middle = w.output_middle[reference]
        end = w.output_end[reference]
        # middle + rise u + bend u^2, for u from -1 to 1
        rise = 0.5 * (end - start)
        bend = 0.5 * (start + end) - middle
        is_smooth = abs(bend) <= 2.0 * MOST_BEND * abs(middle)
        vertex = middle - 0.25 * rise * rise / bend if is_smooth and abs(rise) < 2.0 * abs(bend) else middle
        m.statistic[at] = min(m.statistic[at], start, vertex, middle, end)
        m.statistic[at + 1] = max(m.statistic[at + 1], start, vertex, middle, end)
        m.statistic[at + 2] += length * (middle + bend / 3.0)
        m.statistic[at + 3] += length * (
            middle * middle + (rise * rise + 2.0 * middle * bend) / 3.0 + 0.2 * bend * bend
        )
        w.output_start[reference] = end
