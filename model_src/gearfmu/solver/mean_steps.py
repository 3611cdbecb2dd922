"""A short step of a train with no lock or massless shaft, in a mode that is linear or at rest."""

from gearfmu.solver.constants import FIRST_FEATURE, FIRST_POWER, HUGE, MATRIX_SIZE
from gearfmu.solver.control import FITS
from gearfmu.solver.drift import STIFF
from gearfmu.solver.exponential import SHORTCUT_SHARE, find_remainder, reach_rung, sweep_rung
from gearfmu.solver.instance import Instance
from gearfmu.solver.ladders import is_exact, linearise
from gearfmu.solver.model import MOST_COORDINATES, SIZE, TRAVEL_COUNT, TRAVEL_SLOT, UNKNOWN_COUNT, find_powers
from gearfmu.solver.points import observe, watch
from gearfmu.solver.primitives import cold, copy, hot
from gearfmu.solver.slow_steps import GUARD_STEPS
from gearfmu.solver.watching import EXPONENTIAL, HIDDEN_TRANSIENT, features_creep, hidden_transient, visit
from gearfmu.solver.work import Point

MOST_MOTION = 10.0  # tolerances in a step, of a train at rest
MOST_DRIFT = 1e-4
MOST_VARIANCE = 2e3  # tolerances of a power. At most a twentieth of it is missed


def begins_mean_steps(m: Instance) -> bool:
    """From the ordinary step that is about to be kept."""
    w = m.work
    copy(w.per_error, m.per_error, MOST_COORDINATES)
    m.spell_length = w.length
    m.spell_level = w.level
    return is_exact(m) or (rests(m, w.end, w.kept) and is_frozen_right(m))


@hot
def rests(m: Instance, p: Point, h: float) -> bool:
    return reach_in_tolerances(m, p.q_rate, h) <= MOST_MOTION


@hot
def reach_in_tolerances(m: Instance, rates: list[float], h: float) -> float:
    total = 0.0
    for i in range(MOST_COORDINATES):
        total += abs(rates[i]) * m.per_error[i]
    return h * total


@cold
def is_frozen_right(m: Instance) -> bool:
    """Whether the frozen Jacobian is that at the step's end. If not, it is about to be."""
    w = m.work
    linearise(m, w.end.y)
    for entry in range(MATRIX_SIZE):
        drift = w.kept * abs(w.matrix[entry] - m.frozen[m.ladder * MATRIX_SIZE + entry])
        if not drift * m.per_error[entry % MOST_COORDINATES] <= MOST_DRIFT * m.per_error[entry // MOST_COORDINATES]:
            w.wants_freezing = True
    return not w.wants_freezing


@hot
def steps_by_mean(m: Instance, h: float) -> bool:
    """The exact step of a mode that is linear, or as good as that since it rests. Its mean tells what lies between.

    What is linear in a power has the value at the mean. The rest is its variance, which the ends tell roughly.
    """
    w = m.work
    start = m.now
    mean = w.probe
    if (
        m.ladder < 0
        or h >= 2.0 * m.spell_length
        or not (h * m.vibration <= STIFF if is_exact(m) else rests(m, start, h))
    ):
        return False
    w.method = EXPONENTIAL
    w.level = m.spell_level
    w.kept = h
    w.degree = 0
    if abs(h - m.spell_length) <= FITS * h:
        w.kept = m.spell_length
        reach_rung(m, w.end, w.level, 0, True)
        sweep_rung(m, 0)
    else:
        visit(m, w.end, h, True)
    observe(m, w.end)
    if not is_exact(m):
        find_remainder(m, w.end, w.defect)
        is_linear = reach_in_tolerances(m, w.defect, h) <= SHORTCUT_SHARE
        if not (is_linear and features_creep(m, start.watched, w.end.watched)):
            return False
    per_length = 1.0 / w.kept
    for slot in range(SIZE):
        mean.y[slot] = start.y[slot] + (w.swept[slot] * per_length if slot < UNKNOWN_COUNT else 0.0)
    if h * m.fastest > STIFF and hides_transient(m):
        return False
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
        w.gain[integral] = w.kept * (value + (early + late) * (1.0 / 6.0))
    size = 0.0
    for i in range(MOST_COORDINATES):
        size += abs(w.end.q[i])
    for travel in range(TRAVEL_COUNT):
        w.gain[travel] = w.kept * mean.y[TRAVEL_SLOT[travel]]
    if m.followed_count > 0 and w.kept == m.spell_length:
        reach_rung(m, w.middle, w.level - 1, 0, False)
    elif m.followed_count > 0:
        visit(m, w.middle, 0.5 * w.kept, False)
    return size < HUGE


@hot
def hides_transient(m: Instance) -> bool:
    """Whether a jump of the inputs has started one, which may be over before it moves the mean."""
    for i in range(MOST_COORDINATES):  # noqa: SIM110
        if hidden_transient(m, i, m.work.probe.y[i]) * m.per_error[i] > HIDDEN_TRANSIENT:
            return True
    return False


@hot
def mirror(m: Instance, p: Point, image: Point) -> None:
    """Find the powers as far to the other side of the mean as p is."""
    for slot in range(SIZE):
        image.y[slot] = 2.0 * m.work.probe.y[slot] - p.y[slot]
    find_powers(m, image.y, image.watched)
