"""The midpoint rule, for a rigid train under smooth inputs, as a gearbox in gear is.

A step evaluates only its middle, which the last two middles predict. That leaves two things open at its ends:

- `is_unchecked`: the modes have not been checked against the present inputs. `check_modes` does that.
- `is_incomplete`: the point `now` has only its coordinates and inputs. `complete_now` adds the rest, and changes
  nothing of the run, so that reading an output may call it.
"""

from gearfmu.solver.constants import FEW_SPEEDS, FIRST_FEATURE, FIRST_POWER, HAS_INVERSE, MAY_UNLOAD, WATCHED_COUNT
from gearfmu.solver.control import FITS
from gearfmu.solver.errors import output_gain
from gearfmu.solver.instance import Instance
from gearfmu.solver.ladders import linearise
from gearfmu.solver.model import (
    EFFORT,
    FRICTION_COUNT,
    OWN_OUTPUT_COUNT,
    POWER_COUNT,
    ROLE,
    SPEED,
    STARTING,
    TRAVEL_COUNT,
    TRAVEL_SLOT,
    UNKNOWN_COUNT,
)
from gearfmu.solver.points import evaluate, observe, watch
from gearfmu.solver.primitives import apart, hot
from gearfmu.solver.slow_steps import GUARD_STEPS
from gearfmu.solver.spectrum import fastest_rate
from gearfmu.solver.watching import STRAIGHT, features_creep

RIGID = 2e-4  # the most that the step may be, times the fastest rate
# In tolerances: of the step times the change of a rate, and times its second difference. Then of a power's.
MOST_BOW = 100.0
MOST_KINK = 2.0
MOST_POWER_KINK = 1e3
MOST_OUTPUT_GAIN = 30.0


def is_rigid(m: Instance) -> bool:
    """At the end of the ordinary step that is about to be kept. The frozen Jacobian may be out of date."""
    w = m.work
    if w.kept * m.fastest > RIGID or m.iterates or m.inputs_stiffen > 0.0 or (MAY_UNLOAD and m.has_unloaded):
        return False
    for element in range(FRICTION_COUNT):
        if m.mode[element] == STARTING:
            return False
    if OWN_OUTPUT_COUNT > 0 and not output_gain(m) <= MOST_OUTPUT_GAIN:
        return False
    if m.nonlinear_terms > 0.0:
        linearise(m, w.end.y)
    return m.nonlinear_terms == 0.0 or w.kept * fastest_rate(w) <= RIGID


@apart
def note_middle(m: Instance) -> None:
    """Of a step by its end, which is about to be kept."""
    w = m.work
    for i in range(w.count):
        rate = 0.5 * (m.now.q_rate[i] + w.end.q_rate[i])
        m.rate_rise[i] = rate - m.last_rate[i]
        m.last_rate[i] = rate
    for power in range(POWER_COUNT):
        m.power_rise[power] = w.middle.watched[FIRST_POWER + power] - m.last_power[power]
        m.last_power[power] = w.middle.watched[FIRST_POWER + power]
    for live in range(m.live_count):
        start = m.now.watched[m.live_guard[live]]
        end = w.end.watched[m.live_guard[live]]
        m.last_guard[live] = 0.5 * (start + end)
        # An input's jump may undo what the motion does to a guard in a step, and the middles would not show that.
        m.clearance[live] = m.margin[m.live_guard[live]] + 2.0 * abs(end - start)
    for feature in range(FIRST_FEATURE, WATCHED_COUNT):
        m.last_watched[feature] = 0.5 * (m.now.watched[feature] + w.end.watched[feature])


@hot
def steps_by_middle(m: Instance, h: float) -> bool:
    w = m.work
    middle = w.middle
    if m.has_slopes or abs(h - m.spell_length) > FITS * h:
        return False
    for i in range(w.count):
        middle.q[i] = m.now.q[i] + 0.5 * h * (m.last_rate[i] + 0.75 * m.rate_rise[i])
    evaluate(m, middle, 0.5 * h, True)
    for i in range(w.count):
        rate = middle.q_rate[i]
        rise = rate - m.last_rate[i]
        weight = h * m.per_error[i]
        if not (weight * abs(rise) <= MOST_BOW and weight * abs(rise - m.rate_rise[i]) <= MOST_KINK):
            return False
        m.last_rate[i] = rate
        m.rate_rise[i] = rise
        w.end.q[i] = m.now.q[i] + h * rate
    watch(m, middle)
    w.method = STRAIGHT
    w.kept = h
    return middle_stays_clear(m) and integrates_by_middle(m)


@hot
def middle_stays_clear(m: Instance) -> bool:
    middle = m.work.middle.watched
    for live in range(m.live_count):
        value = middle[m.live_guard[live]]
        if not GUARD_STEPS * abs(value - m.last_guard[live]) <= value - m.clearance[live]:
            return False
        m.last_guard[live] = value
    if not features_creep(m, m.last_watched, middle):
        return False
    for feature in range(FIRST_FEATURE, WATCHED_COUNT):
        m.last_watched[feature] = middle[feature]
    return True


@hot
def integrates_by_middle(m: Instance) -> bool:
    w = m.work
    most_kink = MOST_POWER_KINK * m.spell_tolerance
    per_age = 1.0 / m.age
    for power in range(POWER_COUNT):
        value = w.middle.watched[FIRST_POWER + power]
        w.gain[TRAVEL_COUNT + power] = w.kept * value
        if value != 0.0 or m.last_power[power] != 0.0:
            rise = value - m.last_power[power]
            kink = abs(rise - m.power_rise[power]) - m.band[FIRST_POWER + power]
            if kink > 0.0 and not kink <= most_kink * (abs(value) + m.integral_peak[TRAVEL_COUNT + power] * per_age):
                return False
            m.last_power[power] = value
            m.power_rise[power] = rise
    for travel in range(TRAVEL_COUNT):
        w.gain[travel] = w.kept * w.middle.y[TRAVEL_SLOT[travel]]
    return True


@apart
def complete_now(m: Instance) -> None:
    if m.is_incomplete:
        m.is_incomplete = False
        evaluate(m, m.now, 0.0, True)
        observe(m, m.now)


@hot
def completes_slot(m: Instance, slot: int) -> bool:
    """Whether it is a coordinate, or a speed that a few of those give."""
    w = m.work
    if not (HAS_INVERSE and ROLE[slot] == SPEED and w.knows_motions and w.free_count <= FEW_SPEEDS):
        return ROLE[slot] != EFFORT and w.partner[slot] == slot
    speed = 0.0
    for k in range(w.free_count):
        speed += m.now.q[w.free[k]] * w.motion[k * UNKNOWN_COUNT + slot]
    m.now.y[slot] = speed
    return True
