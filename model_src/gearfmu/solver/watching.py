"""Whether a step has seen all that happens in it, judged by the values and slopes at its ends and the value halfway.

A parabola goes through the three values. What the end slopes differ from the parabola's is the *roughness*, and
with it the parabola becomes a quartic. Each test gives a *strain*, which may be up to 1.
"""

from gearfmu.solver.balance import clear_solved
from gearfmu.solver.constants import BAND, FIRST_FEATURE, FIRST_POWER, HAS_DENSE_MODES, HAS_LARGE_MODES, HUGE, IS_PLAIN
from gearfmu.solver.drift import STIFF
from gearfmu.solver.errors import weigh
from gearfmu.solver.exponential import follow_exponential
from gearfmu.solver.instance import Instance
from gearfmu.solver.kinematics import ROUND_OFF
from gearfmu.solver.ladders import is_exact
from gearfmu.solver.model import (
    BEND_COUNT,
    DIVISOR,
    FEATURE_COUNT,
    FEATURE_SHAPE,
    MASSLESS_COUNT,
    MOST_COORDINATES,
    PERIODIC,
    ROLE,
    SPEED,
    STEEP,
    TRANSITION,
    TRAVEL_COUNT,
    TRAVEL_SLOT,
)
from gearfmu.solver.points import evaluate, need_slopes, observe
from gearfmu.solver.primitives import apart, hot
from gearfmu.solver.runge_kutta import follow_polynomial
from gearfmu.solver.work import Point

EXPONENTIAL = 0
EXPLICIT = 1
IMPLICIT = 2
STRAIGHT = 3

UNSEEN = 16.0  # the strain of a step that may have missed something
VIBRATION_ROUGHNESS = 1e5  # tolerances of a coordinate's peak, where the step is longer than half a period
IMPLICIT_ROUGHNESS = 1e2
HIDDEN_TRANSIENT = 1e2  # tolerances
# In tolerances. The estimate is Simpson's error, and the quartic's is far less unless a transient hides in the step.
QUADRATURE_ERROR = 1e2
RESOLVED_QUADRATURE_ERROR = 2e3
CALM = 0.02
MOST_TURN = 2.0  # rad of a periodic argument in one step


@apart
def visit(m: Instance, p: Point, time: float, sweeps: bool) -> bool:
    """Evaluate a point at any time in the step."""
    w = m.work
    if HAS_DENSE_MODES and w.method == EXPONENTIAL:
        follow_exponential(m, time, p.q, sweeps)
    elif not IS_PLAIN and w.method == STRAIGHT:
        for i in range(w.count):
            p.q[i] = m.now.q[i] + time / w.kept * (w.end.q[i] - m.now.q[i])
    else:
        follow_polynomial(m, time / w.length, p.q, sweeps)
    return evaluate(m, p, time, True)


@apart
def shorten(m: Instance, length: float) -> bool:
    """End the step early."""
    w = m.work
    w.kept = length
    is_solved = visit(m, w.middle, 0.5 * length, False) and visit(m, w.end, length, True)
    observe(m, w.end)
    return is_solved


@hot
def roughness(start: float, middle: float, end: float, start_rise: float, end_rise: float) -> float:
    """The rises are the end slopes times the step."""
    bend = 2.0 * (start + end) - 4.0 * middle
    return abs(start_rise - (end - start) + bend) + abs(end_rise - (end - start) - bend)


@hot
def watched_roughness(m: Instance, watched: int) -> float:
    w = m.work
    h = w.kept
    start = m.now.watched[watched]
    found = roughness(
        start, w.middle.watched[watched], w.end.watched[watched], h * m.now.slope[watched], h * w.end.slope[watched]
    )
    return max(found - h * m.slope_band[watched] - m.band[watched], 0.0)


@hot
def features_creep(m: Instance, earlier: list[float], later: list[float]) -> bool:
    """Whether every feature has moved so little that its function is straight between the two."""
    for live in range(m.live_feature_count if FEATURE_COUNT > 0 else 0):
        feature = m.live_feature[live]
        scale = abs(earlier[feature]) if FEATURE_SHAPE[feature - FIRST_FEATURE] >= DIVISOR else 1.0
        if not abs(later[feature] - earlier[feature]) <= 0.25 * CALM * scale:
            return False
    return True


@apart
def is_calm(m: Instance) -> bool:
    """Whether the step is so short that the motion and all that is watched are nearly straight, and far from events.

    The slopes would then tell nothing.
    """
    w = m.work
    h = w.kept
    p = m.now
    if h * m.fastest > CALM or w.floating_count > 0 or w.method == IMPLICIT:
        return False
    for i in range(w.count):
        rough = roughness(p.q[i], w.middle.q[i], w.end.q[i], h * p.q_rate[i], h * w.end.q_rate[i])
        if not rough <= CALM * CALM * abs(w.end.q[i] - p.q[i]) + BAND * abs(p.q[i]):
            return False
    for live in range(m.live_count):
        guard = m.live_guard[live]
        change = abs(w.middle.watched[guard] - p.watched[guard]) + abs(w.end.watched[guard] - p.watched[guard])
        if not 2.0 * change <= p.watched[guard] - m.margin[guard]:
            return False
    if not (features_creep(m, p.watched, w.middle.watched) and features_creep(m, p.watched, w.end.watched)):
        return False
    for watched in range(FIRST_POWER, FIRST_FEATURE + BEND_COUNT):
        middle = w.middle.watched[watched]
        if (
            not abs(p.watched[watched] + w.end.watched[watched] - 2.0 * middle)
            <= CALM * CALM * abs(middle) + m.band[watched]
        ):
            return False
    return True


@apart
def vibration_strain(m: Instance) -> float:
    """A step may pass over a vibration only once that is dead. The exact step follows it, but its guards do not."""
    w = m.work
    h = w.kept
    p = m.now
    is_strict = m.is_disturbed or not is_exact(m)
    weigh(m, w.end.q)
    strain = 0.0
    for i in range(MOST_COORDINATES if IS_PLAIN else w.count):
        rough = w.per_error[i] * roughness(p.q[i], w.middle.q[i], w.end.q[i], h * p.q_rate[i], h * w.end.q_rate[i])
        if HAS_LARGE_MODES and w.method == IMPLICIT:
            strain = max(strain, rough / IMPLICIT_ROUGHNESS)
        elif is_strict and h * m.frequency[i] > 2.0 + h * m.decay[i]:
            strain = max(strain, rough / min(h * m.frequency[i], VIBRATION_ROUGHNESS))
        else:
            strain = max(strain, rough / (VIBRATION_ROUGHNESS * (1.0 + h * m.decay[i])))
    return strain


@apart
def transient_strain(m: Instance) -> float:
    """A transient that is over by the middle may show in no guard or power, as a hump behind a lag does not."""
    w = m.work
    weigh(m, w.end.q)
    strain = 0.0
    for i in range(MOST_COORDINATES if IS_PLAIN else w.count):
        if m.is_disturbed or w.kept * m.decay[i] > STIFF:
            strain = max(strain, hidden_transient(m, i, w.middle.q[i]) * w.per_error[i] / HIDDEN_TRANSIENT)
    return min(strain, UNSEEN)


@hot
def hidden_transient(m: Instance, i: int, middle: float) -> float:
    """The least size of a transient that a coordinate shows. Its mean may stand for its middle.

    It is then far rougher at the step's start than at its end, or its first half bends far more than its second.
    """
    w = m.work
    h = w.kept
    chord = w.end.q[i] - m.now.q[i]
    bend = 2.0 * (m.now.q[i] + w.end.q[i]) - 4.0 * middle
    excess = abs(h * m.now.q_rate[i] - chord + bend) - 3.0 * abs(h * w.end.q_rate[i] - chord - bend)
    if h * m.decay[i] > STIFF:
        return excess / (h * m.decay[i])
    late_bend = 2.0 * h * w.end.q_rate[i] - 4.0 * (w.end.q[i] - middle)
    return max(excess / (h * m.fastest), 0.5 * abs(bend) - 2.0 * abs(late_bend))


@hot
def misses_feature(m: Instance) -> bool:
    """Whether the argument of a sine, a transition or a division has gone too far for its function to be followed."""
    w = m.work
    for live in range(m.live_feature_count):
        feature = m.live_feature[live]
        start = m.now.watched[feature]
        middle = w.middle.watched[feature]
        end = w.end.watched[feature]
        doubt = 0.25 * watched_roughness(m, feature)
        travel = abs(middle - start) + abs(end - middle) + doubt
        nearest = max(min(start, middle, end), -max(start, middle, end))
        clear = max(nearest - doubt - 0.125 * abs(start + end - 2.0 * middle), 0.0)
        shape = FEATURE_SHAPE[feature - FIRST_FEATURE]
        if shape == PERIODIC and travel > 1.25 * MOST_TURN:
            return True
        if shape == TRANSITION and travel > 2.0 + 2.0 * clear and not w.is_tiny:
            return True
        if shape == DIVISOR and nearest > m.band[feature] and travel > 3.0 * clear and not w.is_tiny:
            return True
        if shape == STEEP and max(abs(middle), abs(end)) > 4.0 * m.feature_room[feature] and not w.is_tiny:
            return True
    return False


@hot
def longest_turn(m: Instance) -> float:
    """The longest step that the periodic arguments allow. One that may drive a resonance needs a closer look."""
    longest = HUGE
    for live in range(m.live_feature_count):
        feature = m.live_feature[live]
        if FEATURE_SHAPE[feature - FIRST_FEATURE] == PERIODIC:
            need_slopes(m, m.now)
            rate = abs(m.now.slope[feature]) + 1e-300
            longest = min(longest, (0.2 if 2.0 * m.vibration > rate else 1.0) * MOST_TURN / rate)
    return longest


@hot
def integrate(
    m: Instance, integral: int, ends: float, middle: float, slopes: float, noise: float, blur: float
) -> float:
    """Put the quartic's integral in `gain`, and return its strain.

    `slopes` is the first less the last. `noise` is what the values' round-off adds to it, and `blur` the slopes'.
    """
    w = m.work
    h = w.kept
    simpson = h * (ends + 4.0 * middle) * (1.0 / 6.0)
    correction = h * (h * slopes + 4.0 * (ends - 2.0 * middle)) * (1.0 / 60.0)
    # Each step may add to the error by its share of the run so far, which sums to the logarithm of their number.
    scale = h * max(abs(middle), 0.5 * abs(ends)) + m.integral_peak[integral] * (1e-5 + h / (m.age + h))
    # Between springs that are not linear, a floating speed's slope leaves out their curvature.
    is_resolved = (
        h * m.fastest < 3.0
        and m.fixed_step == 0.0
        and not (MASSLESS_COUNT > 0 and m.iterates and w.direction_count > 0)
    )
    allowed = (RESOLVED_QUADRATURE_ERROR if is_resolved else QUADRATURE_ERROR) * m.given_tolerance * scale + noise
    strain = abs(correction) / (allowed + blur + 1e-300)
    if blur > allowed and not is_resolved:
        # A very stiff state's slope is round-off. Simpson's rule then does without, on steps that bend little.
        bend = abs(ends - 2.0 * middle)
        strain = h * bend * (bend / (abs(middle) + abs(ends) + 1e-300)) / (allowed + 1e-300)
        correction = 0.0
    w.gain[integral] = simpson + (correction if strain < UNSEEN else 0.0)
    # A floating speed can start infinite, so its angle counts in far shorter steps than a power does.
    is_exempt = w.is_tiny and (integral >= TRAVEL_COUNT or h < 1e-18 * m.span or not m.has_slopes)
    return HUGE if not abs(simpson) < HUGE else 0.0 if is_exempt and strain < HUGE else strain


@hot
def gain_swept_travels(m: Instance) -> None:
    w = m.work
    for i in range(MOST_COORDINATES if IS_PLAIN else w.count):
        w.change[i if IS_PLAIN else w.coordinate[i]] = w.kept * m.now.q[i] + w.swept[i]
    if not IS_PLAIN:
        clear_solved(w, w.change)
    for travel in range(TRAVEL_COUNT):
        w.gain[travel] = w.change[TRAVEL_SLOT[travel]]


@hot
def integral_strain(m: Instance) -> float:
    """Find what the step adds to the angles and energies."""
    w = m.work
    h = w.kept
    start = m.now
    energy = m.integral_peak[TRAVEL_COUNT]
    for i in range(MOST_COORDINATES if IS_PLAIN else w.count):
        slot = i if IS_PLAIN else w.coordinate[i]
        if ROLE[slot] == SPEED:
            energy += m.mass[slot] * w.end.q[i] * w.end.q[i]
    gain_swept_travels(m)
    strain = 0.0
    for travel in range(TRAVEL_COUNT):
        slot = TRAVEL_SLOT[travel]
        if MASSLESS_COUNT > 0 and w.floating_count > 0 and m.mass[slot] == 0.0:
            noise = h * BAND * m.size[slot]
            blur = h * h * ROUND_OFF * m.rate_size[slot]
            slopes = start.rate[slot] - w.end.rate[slot]
            strain += integrate(m, travel, start.y[slot] + w.end.y[slot], w.middle.y[slot], slopes, noise, blur)
    if not IS_PLAIN and w.is_calm:
        for power in range(FIRST_POWER, FIRST_FEATURE):
            ends = start.watched[power] + w.end.watched[power]
            w.gain[TRAVEL_COUNT + power - FIRST_POWER] = h * (1.0 / 6.0) * (ends + 4.0 * w.middle.watched[power])
        return strain
    for power in range(FIRST_POWER, FIRST_FEATURE):
        noise = h * m.band[power] + 1e-23 * energy
        blur = h * h * m.slope_band[power]
        ends = start.watched[power] + w.end.watched[power]
        slopes = start.slope[power] - w.end.slope[power]
        found = integrate(m, TRAVEL_COUNT + power - FIRST_POWER, ends, w.middle.watched[power], slopes, noise, blur)
        if not found <= strain:
            strain = found if found < HUGE else HUGE
    return strain
