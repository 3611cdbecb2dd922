"""Two ways to take the whole of an importer's step with one evaluation, while little happens in it.

Each is tried for a spell after an ordinary step that was as easy. It keeps no peaks, and finds no events: where a
guard comes near, it gives up.
"""

from gearfmu.solver.balance import evaluate, observe, watch
from gearfmu.solver.constants import FIRST_FEATURE, FIRST_POWER, HAS_DENSE_MODES, HUGE, IS_PLAIN
from gearfmu.solver.control import FITS
from gearfmu.solver.drift import STIFF
from gearfmu.solver.errors import weigh
from gearfmu.solver.exponential import add_motion, clear_q, reach_rung
from gearfmu.solver.instance import Instance, Point
from gearfmu.solver.ladders import is_exact, rung_of
from gearfmu.solver.model import (
    FEATURE_COUNT,
    MOST_COORDINATES,
    SIZE,
    TRAVEL_COUNT,
    TRAVEL_SLOT,
    UNKNOWN_COUNT,
    find_powers,
)
from gearfmu.solver.primitives import apart, hot
from gearfmu.solver.watching import CALM, EXPONENTIAL, STRAIGHT, features_creep, visit

SPELL = 48  # steps
SPELL_WAIT = 16  # easy steps, after a spell that ended at once
GUARD_STEPS = 4.0  # that a guard must be from its event
MOST_MISS = 0.01  # of the tolerance. The misses are second differences, so they do not add up
MOST_BOW = 100.0  # tolerances, of eight times the middle's distance from the chord
MOST_VARIANCE = 2e3  # tolerances of a power. At most a twentieth of it is missed


@hot
def was_easy(m: Instance) -> bool:
    """Of an ordinary step that is about to be kept."""
    w = m.work
    if w.kept < (1.0 - FITS) * m.span or w.is_forced:
        return False
    if IS_PLAIN:
        is_followed = w.kept * m.vibration <= STIFF and m.live_feature_count == 0
        return HAS_DENSE_MODES and w.method == EXPONENTIAL and w.kept == w.length and is_exact(m) and is_followed
    return w.is_calm


@apart
def begin_spell(m: Instance) -> None:
    w = m.work
    m.spell_wait -= 1
    if m.spell_wait <= 0:
        m.spell_wait = 0
        m.spell_left = SPELL
        m.spell_length = w.kept
        m.spell_level = w.level
        if not IS_PLAIN:
            weigh(m, w.end.q)
            for i in range(w.count):
                m.per_error[i] = w.per_error[i]
                m.rate_slope[i] = (w.end.q_rate[i] - m.now.q_rate[i]) / w.kept


@hot
def takes_short_step(m: Instance, h: float) -> bool:
    """Whether the step may be kept. If not, the spell ends."""
    if steps_by_mean(m, h) if IS_PLAIN else steps_straight(m, h):
        m.spell_left -= 1
        return True
    m.spell_wait = SPELL_WAIT if m.spell_left == SPELL else 0
    m.spell_left = 0
    return False


@hot
def steps_by_mean(m: Instance, h: float) -> bool:
    """The exact step of a linear mode, judged by how far its ends are from its mean.

    What is linear in a power has the value at the mean. The rest is its variance, which the ends tell roughly.
    """
    w = m.work
    start = m.now
    mean = w.probe
    if not (abs(h - m.spell_length) <= FITS * h and m.ladder >= 0):
        return False
    w.method = EXPONENTIAL
    w.level = m.spell_level
    w.kept = m.spell_length
    w.length = m.spell_length
    reach_rung(m, w.end, w.level, 0, True)
    observe(m, w.end)
    clear_q(w, w.swept)
    add_motion(w, rung_of(m, w.level), 1, start.q_rate, 0, w.swept)
    per_length = 1.0 / w.length
    for slot in range(SIZE):
        mean.y[slot] = start.y[slot] + (w.swept[slot] * per_length if slot < UNKNOWN_COUNT else 0.0)
    watch(m, mean)
    reach = GUARD_STEPS * max(1.0, h * m.fastest)  # A quick transient changes the mean little
    for live in range(m.live_count):
        guard = m.live_guard[live]
        value = mean.watched[guard]
        if (
            not reach * (abs(start.watched[guard] - value) + abs(w.end.watched[guard] - value))
            <= value - m.margin[guard]
        ):
            return False
    mirror(m, start, w.middle)
    mirror(m, w.end, w.event)
    for power in range(FIRST_POWER, FIRST_FEATURE):
        value = mean.watched[power]
        early = 0.5 * (start.watched[power] + w.middle.watched[power]) - value
        late = 0.5 * (w.end.watched[power] + w.event.watched[power]) - value
        integral = TRAVEL_COUNT + power - FIRST_POWER
        scale = max(abs(value), m.integral_peak[integral] / m.age)
        if not abs(early) + abs(late) <= MOST_VARIANCE * m.given_tolerance * scale + m.band[power]:
            return False
        w.gain[integral] = w.length * (value + (early + late) * (1.0 / 6.0))
    size = 0.0
    for i in range(MOST_COORDINATES):
        size += abs(w.end.q[i])
    for travel in range(TRAVEL_COUNT):
        w.gain[travel] = w.length * mean.y[TRAVEL_SLOT[travel]]
    return size < HUGE and (m.followed_count == 0 or visit(m, w.middle, 0.5 * w.length, False))


@hot
def mirror(m: Instance, p: Point, image: Point) -> None:
    """Find the powers as far to the other side of the mean as p is."""
    for slot in range(SIZE):
        image.y[slot] = 2.0 * m.work.probe.y[slot] - p.y[slot]
    find_powers(m, image.y, image.watched)


@hot
def steps_straight(m: Instance, h: float) -> bool:
    """For a rigid train whose motion is all but straight. The last step's bend predicts the end."""
    w = m.work
    start = m.now
    if h > 1.5 * m.spell_length:
        return False
    for i in range(w.count):
        w.end.q[i] = start.q[i] + h * (start.q_rate[i] + 0.5 * h * m.rate_slope[i])
    if not evaluate(m, w.end, h, True):
        return False
    most_bow = MOST_BOW / max(m.load_gain, 1.0)
    for i in range(w.count):
        rise = w.end.q_rate[i] - start.q_rate[i]
        weight = h * m.per_error[i]
        if not (0.5 * weight * abs(rise - h * m.rate_slope[i]) <= MOST_MISS and weight * abs(rise) <= most_bow):
            return False
        m.rate_slope[i] = rise / h
    w.method = STRAIGHT
    w.kept = h
    observe(m, w.end)
    return stays_clear(m) and integrates_straight(m, h)


@hot
def stays_clear(m: Instance) -> bool:
    start = m.now.watched
    end = m.work.end.watched
    for live in range(m.live_count):
        guard = m.live_guard[live]
        if not GUARD_STEPS * abs(end[guard] - start[guard]) <= start[guard] - m.margin[guard]:
            return False
    return FEATURE_COUNT == 0 or features_creep(m, m.work.end)


@hot
def integrates_straight(m: Instance, h: float) -> bool:
    w = m.work
    for slot in range(SIZE):
        w.middle.y[slot] = 0.5 * (m.now.y[slot] + w.end.y[slot])
    middle = w.middle.watched
    find_powers(m, w.middle.y, middle)
    bent = 0
    for power in range(FIRST_POWER, FIRST_FEATURE):
        ends = m.now.watched[power] + w.end.watched[power]
        bent += 0 if abs(ends - 2.0 * middle[power]) <= CALM * CALM * abs(middle[power]) + m.band[power] else 1
        w.gain[TRAVEL_COUNT + power - FIRST_POWER] = h * (1.0 / 6.0) * (ends + 4.0 * middle[power])
    for travel in range(TRAVEL_COUNT):
        w.gain[travel] = h * w.middle.y[TRAVEL_SLOT[travel]]
    return bent == 0
