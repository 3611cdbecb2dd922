"""A short step of a train with locks whose motion is slow against the importer's step. It evaluates only its end.

The exponential solves what is linear exactly, and the last two steps predict the remainder.
"""

from gearfmu.solver.constants import FIRST_FEATURE, FIRST_POWER, HAS_MULTIPLIED_STATES
from gearfmu.solver.control import FITS, FIXED_TOLERANCE
from gearfmu.solver.exponential import find_remainder, reach_rung, sweep_rung
from gearfmu.solver.instance import Instance
from gearfmu.solver.ladders import UNIT_LEVEL, is_exact, reserve_rungs
from gearfmu.solver.model import EFFORT_COUNT, EFFORT_SLOT, MOST_DENSE, SIZE, TRAVEL_COUNT, TRAVEL_SLOT, find_watched
from gearfmu.solver.points import observe
from gearfmu.solver.primitives import apart
from gearfmu.solver.watching import CALM, EXPONENTIAL, IMPLICIT, features_creep, gain_swept_travels, visit

SLOW = 0.25  # the most that the step may be, times the fastest rate
GUARD_STEPS = 4.0  # that a guard must be from its event
# In tolerances, of the step times the remainder. What the prediction misses may add up, but its steady rise does not.
MOST_MISS = 0.01
MOST_RISE = 0.5
MOST_ENERGY_ERROR = 100.0  # tolerances, that all these steps together may cost an energy


def is_slow(m: Instance) -> bool:
    w = m.work
    is_smooth = w.floating_count == 0 and w.method != IMPLICIT and not (w.has_event or m.has_slopes)
    # A spell keeps the scales of its first step, and a multiplied state's shrinks with it.
    return not HAS_MULTIPLIED_STATES and is_smooth and w.count <= MOST_DENSE and w.kept * m.fastest <= SLOW


def begin_slow_steps(m: Instance) -> None:
    """From the ordinary step that is about to be kept."""
    w = m.work
    m.spell_length = w.kept
    m.spell_level = UNIT_LEVEL
    while w.level_length[m.spell_level] < 0.7 * w.kept:
        m.spell_level += 1
    while w.level_length[m.spell_level] > 1.4 * w.kept:
        m.spell_level -= 1
    reserve_rungs(m, m.spell_level)
    # A fixed step's looser tolerance is to bound the work of a hard step, which these are not.
    strictness = FIXED_TOLERANCE if m.fixed_step > 0.0 else 1.0
    m.spell_tolerance = m.given_tolerance / strictness
    for i in range(w.count):
        w.z[i] = w.end.q[i] - m.now.q[i]
        m.per_error[i] = w.per_error[i] * strictness * max(m.load_gain, 1.0)
    find_remainder(m, w.end, w.defect)
    for i in range(w.count):
        m.remainder[i] = w.defect[i] / w.kept
        m.remainder_rise[i] = 0.0
    m.slow_steps = 0


@apart
def steps_by_end(m: Instance, h: float) -> bool:
    w = m.work
    if m.ladder < 0 or h > 1.5 * m.spell_length or h < 0.5 * m.spell_length:
        return False
    w.method = EXPONENTIAL
    w.level = m.spell_level
    w.kept = h
    for i in range(w.count):
        w.first[i] = m.remainder[i] + m.remainder_rise[i]
        w.second[i] = 0.0
    is_linear = is_exact(m)
    w.degree = 0 if is_linear else 1
    if abs(h - w.level_length[w.level]) > FITS * h:
        is_solved = visit(m, w.end, h, is_linear)
    else:
        is_solved = reach_rung(m, w.end, w.level, w.degree, True)
        if is_linear:
            sweep_rung(m, 0)
    if not (is_solved and (is_linear or follows_prediction(m))):
        return False
    observe(m, w.end)
    interpolate_middle(m)
    find_watched(m, w.middle.y, w.middle.watched)
    m.slow_steps += 1
    return ends_stay_clear(m) and integrates_by_ends(m)


def follows_prediction(m: Instance) -> bool:
    w = m.work
    h = w.kept
    per_h = 1.0 / h
    most_miss = MOST_MISS if m.slow_steps > 1 else MOST_RISE
    find_remainder(m, w.end, w.defect)
    error = 0.0
    for i in range(w.count):
        remainder = per_h * w.defect[i]
        m.remainder_rise[i] = remainder - m.remainder[i]
        m.remainder[i] = remainder
        miss = h * h * m.per_error[i] * abs(remainder - w.first[i])
        rise = h * h * m.per_error[i] * abs(m.remainder_rise[i])
        if not (miss <= most_miss and rise <= MOST_RISE):
            return False
        error = max(error, miss + 0.2 * rise)
    m.spent += 0.5 * error
    return True


def interpolate_middle(m: Instance) -> None:
    """By the rates at the ends. An effort has none, so its bend is told by the last step."""
    w = m.work
    start = m.now
    eighth = 0.125 * w.kept
    per_h = 1.0 / w.kept
    for slot in range(SIZE):
        w.middle.y[slot] = 0.5 * (start.y[slot] + w.end.y[slot]) + eighth * (start.rate[slot] - w.end.rate[slot])
    for effort in range(EFFORT_COUNT):
        at = EFFORT_SLOT[effort]
        rate = per_h * (w.end.y[at] - start.y[at])
        bend = m.effort_rate[effort] - rate if m.slow_steps > 0 else 0.0
        w.middle.y[at] = 0.5 * (start.y[at] + w.end.y[at]) + eighth * bend
        m.effort_rate[effort] = rate


def ends_stay_clear(m: Instance) -> bool:
    w = m.work
    start = m.now.watched
    for live in range(m.live_count):
        guard = m.live_guard[live]
        change = max(abs(w.end.watched[guard] - start[guard]), 2.0 * abs(w.middle.watched[guard] - start[guard]))
        if not GUARD_STEPS * change <= start[guard] - m.margin[guard]:
            return False
    return features_creep(m, start, w.end.watched)


def integrates_by_ends(m: Instance) -> bool:
    """By Simpson's rule. At worst the middle misses all of a bend, which is the change times the fastest rate."""
    w = m.work
    h = w.kept
    start = m.now
    share = MOST_ENERGY_ERROR * m.spell_tolerance
    doubt = 1.0 / 3.0 if m.is_disturbed else CALM  # After new inputs, all that the last step tells may be false
    for power in range(FIRST_POWER, FIRST_FEATURE):
        integral = TRAVEL_COUNT + power - FIRST_POWER
        middle = w.middle.watched[power]
        w.gain[integral] = 0.0
        if middle == 0.0 and start.watched[power] == 0.0 and w.end.watched[power] == 0.0:
            continue
        bend = start.watched[power] + w.end.watched[power] - 2.0 * middle
        error = h * m.fastest * (1.0 / 12.0) * abs(w.end.watched[power] - start.watched[power]) + doubt * abs(bend)
        w.gain[integral] = h * (middle + bend * (1.0 / 6.0))
        error = m.energy_error[power - FIRST_POWER] + h * max(error - m.band[power], 0.0)
        if not error <= share * max(m.integral_peak[integral], abs(m.integral[integral] + w.gain[integral])):
            return False
        m.energy_error[power - FIRST_POWER] = error
    if is_exact(m):
        gain_swept_travels(m)
        return True
    for travel in range(TRAVEL_COUNT):
        slot = TRAVEL_SLOT[travel]
        w.gain[travel] = h * (1.0 / 6.0) * (start.y[slot] + 4.0 * w.middle.y[slot] + w.end.y[slot])
    return True
