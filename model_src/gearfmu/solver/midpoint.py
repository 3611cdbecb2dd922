"""The midpoint rule, for a train with locks whose motion is all but straight, as a gearbox's in gear is.

Each step evaluates only its middle, which the last two middles predict. So the point `now` is left with no more than
its coordinates and inputs, until something needs the rest.
"""

from gearfmu.solver.balance import evaluate, observe, watch
from gearfmu.solver.constants import FEW_SPEEDS, FIRST_FEATURE, FIRST_POWER, HAS_INVERSE, HUGE, WATCHED_COUNT
from gearfmu.solver.control import FIXED_TOLERANCE
from gearfmu.solver.instance import Instance
from gearfmu.solver.model import (
    EFFORT,
    FRICTION_COUNT,
    INPUT_COUNT,
    MOST_COORDINATES,
    ROLE,
    SPEED,
    STARTING,
    TRAVEL_COUNT,
    TRAVEL_SLOT,
    UNKNOWN_COUNT,
)
from gearfmu.solver.primitives import apart, ceil, copy, hot, sqrt
from gearfmu.solver.watching import IMPLICIT, STRAIGHT, feature_strain
from gearfmu.solver.work import Point

SLOW = 0.05  # the most that the step may be, times the fastest rate
MOST_BOW = 100.0  # tolerances, of the step times the change of a rate. The errors sum to a small share of that
SPELL_BOW = 48.0  # times that, which the bows of a spell may add up to
MOST_POWER_BEND = 250.0  # tolerances, of a power's second difference over half steps
GUARD_STEPS = 4.0  # that a guard must be from its event
MOST_RAMP = 2e-3  # of an input's peak, in a step
MOST_PARTS = 3.0  # of the importer's step. More would cost what an ordinary step does
ROOM = 1.1
LIFE = 10.0  # time constants in which a vibration's errors add up


def is_slow(m: Instance) -> bool:
    w = m.work
    is_smooth = w.floating_count == 0 and w.method != IMPLICIT and not w.has_event
    return is_smooth and w.kept * m.fastest <= MOST_PARTS * SLOW


def starts_midpoints(m: Instance) -> bool:
    """From the ordinary step that is about to be kept, find how many parts of it would be straight enough."""
    w = m.work
    for element in range(FRICTION_COUNT):
        if m.mode[element] == STARTING:
            return False
    for live in range(m.live_count):
        guard = m.live_guard[live]
        # An input's jump may undo what the motion does to a guard in a step, and the middles would not show that.
        change = abs(w.end.watched[guard] - m.now.watched[guard])
        m.clearance[live] = m.margin[guard] + 2.0 * change
        if not GUARD_STEPS * change <= w.end.watched[guard] - m.clearance[live]:
            return False
    parts = max(sqrt(max(bow_strain(m), power_strain(m))), feature_strain(m, m.now.watched, w.end.watched))
    parts = max(ROOM * parts, w.kept * m.fastest / SLOW, 1.0)
    if not parts <= MOST_PARTS:
        return False
    m.spell_parts = int(ceil(parts))
    m.spell_bow = 0.0
    look_from(m, w.end)
    return True


def bow_strain(m: Instance) -> float:
    w = m.work
    # The phase of a vibration drifts by a 24th of the bow in each radian.
    life = min(m.age, LIFE / (m.least_decay + 1e-300)) if m.least_decay < HUGE else m.age
    most_bow = MOST_BOW / (max(m.load_gain, 1.0) * (1.0 + m.vibration * life / 12.0))
    most_bow = most_bow / FIXED_TOLERANCE if m.fixed_step > 0.0 else most_bow
    strain = 0.0
    for i in range(w.count):
        rise = w.end.q_rate[i] - m.now.q_rate[i]
        m.per_error[i] = w.per_error[i] / most_bow
        m.rate_slope[i] = rise / w.kept
        strain = max(strain, w.kept * abs(rise) * m.per_error[i])
    return strain


def power_strain(m: Instance) -> float:
    w = m.work
    strain = 0.0
    for power in range(FIRST_POWER, FIRST_FEATURE):
        middle = w.middle.watched[power]
        scale = max(abs(middle), m.integral_peak[TRAVEL_COUNT + power - FIRST_POWER] / (m.age + w.kept))
        bend = abs(m.now.watched[power] + w.end.watched[power] - 2.0 * middle)
        strain = max(strain, bend / (MOST_POWER_BEND * m.given_tolerance * scale + m.band[power] + 1e-300))
    return strain


def look_from(m: Instance, p: Point) -> None:
    """Predict the next middle from this point, at which the step starts."""
    copy(p.q_rate, m.seen_rate, MOST_COORDINATES)
    copy(p.watched, m.seen, WATCHED_COUNT)
    for live in range(m.live_count):
        m.seen[live] = p.watched[m.live_guard[live]]
    m.since_seen = 0.0


@hot
def steps_by_middle(m: Instance, h: float) -> bool:
    w = m.work
    middle = w.middle
    if h > 1.5 * m.spell_length or (m.has_slopes and not inputs_creep(m, h)):
        return False
    half = 0.5 * h
    ahead = m.since_seen + 0.5 * half
    for i in range(w.count):
        middle.q[i] = m.now.q[i] + half * (m.seen_rate[i] + ahead * m.rate_slope[i])
    if not evaluate(m, middle, half, True):
        return False
    per_gap = 1.0 / (m.since_seen + half)
    bow = 0.0
    for i in range(w.count):
        share = h * h * per_gap * abs(middle.q_rate[i] - m.seen_rate[i]) * m.per_error[i]
        if not share <= 1.0:
            return False
        bow = max(bow, share)
    watch(m, middle)
    if not (stays_clear(m, GUARD_STEPS * h * per_gap) and feature_strain(m, m.seen, middle.watched) <= 1.0):
        return False
    m.spell_bow += bow
    for i in range(w.count):
        rate = middle.q_rate[i]
        m.rate_slope[i] = (rate - m.seen_rate[i]) * per_gap
        m.seen_rate[i] = rate
        w.end.q[i] = m.now.q[i] + h * rate
    for feature in range(FIRST_FEATURE, WATCHED_COUNT):
        m.seen[feature] = middle.watched[feature]
    m.since_seen = half
    for travel in range(TRAVEL_COUNT):
        w.gain[travel] = h * middle.y[TRAVEL_SLOT[travel]]
    for power in range(FIRST_POWER, FIRST_FEATURE):
        w.gain[TRAVEL_COUNT + power - FIRST_POWER] = h * middle.watched[power]
    w.method = STRAIGHT
    w.kept = h
    return not needs_ends(m) or finds_ends(m)


@apart
def inputs_creep(m: Instance, h: float) -> bool:
    for given in range(INPUT_COUNT):  # noqa: SIM110
        if not h * abs(m.slope[given]) <= MOST_RAMP * m.peak[UNKNOWN_COUNT + given]:
            return False
    return True


@hot
def stays_clear(m: Instance, reach: float) -> bool:
    """Whether each guard is far from its event, against its change since the last middle. It is then seen here."""
    middle = m.work.middle.watched
    for live in range(m.live_count):
        value = middle[m.live_guard[live]]
        if not reach * abs(value - m.seen[live]) <= value - m.clearance[live]:
            return False
        m.seen[live] = value
    return True


@hot
def needs_ends(m: Instance) -> bool:
    """Newton's method starts from the last answer, which must not depend on whether the outputs were read."""
    return m.iterates or m.followed_count > 0


@apart
def finds_ends(m: Instance) -> bool:
    w = m.work
    if m.followed_count > 0:
        complete_now(m)
    is_solved = evaluate(m, w.end, w.kept, True)
    observe(m, w.end)
    return is_solved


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
