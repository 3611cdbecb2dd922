"""Find where in a step a guard is first violated. Its quartic says where to look, and the step's own motion decides."""

from gearfmu.solver.constants import HUGE
from gearfmu.solver.instance import Instance
from gearfmu.solver.model import GUARD_COUNT
from gearfmu.solver.points import need_slopes, observe, watch
from gearfmu.solver.primitives import cold, copy, divide, hot
from gearfmu.solver.watching import visit, watched_roughness

NOWHERE = 2.0
UNCLEAR = -1.0  # the step is too long to tell
SAMPLES = 16
DOUBT = 0.03  # of the roughness: how far a quartic may be from its guard
MOST_PROBES = 60
FIXED_PROBES = 6
# Both edges of a short pulse must be equally late. So the first probes aim at this share of a guard's round-off.
CLOSE = 0.02
CLOSE_PROBES = 4


@hot
def find_event(m: Instance) -> float:
    """The share of the step at which the first event comes, NOWHERE or UNCLEAR."""
    w = m.work
    share = NOWHERE
    for live in range(m.live_count):
        guard = m.live_guard[live]
        start = m.now.watched[guard]
        middle = w.middle.watched[guard]
        end = w.end.watched[guard]
        rough = watched_roughness(m, guard)
        lowest = min(start, middle, end) - 0.125 * abs(start + end - 2.0 * middle) - 0.5 * rough
        if not lowest >= m.margin[guard]:
            # In a stiff step a rough guard is a transient, which no quartic follows.
            is_transient = w.kept * m.fastest > 2.0 and rough > 0.3 * (abs(middle - start) + abs(end - middle))
            if not abs(lowest) < HUGE or (is_transient and not w.is_forced and not w.is_tiny):
                w.nearest_guard = guard
                return UNCLEAR
            share = examine(m, guard, rough, share)
            if share == UNCLEAR:
                return UNCLEAR
    return share


def fit_quartic(m: Instance, guard: int, is_rough: bool) -> None:
    """By powers of the share of the step, and above the margin."""
    w = m.work
    start = m.now.watched[guard]
    chord = w.end.watched[guard] - start
    bend = 2.0 * (start + w.end.watched[guard]) - 4.0 * w.middle.watched[guard]
    early = w.kept * m.now.slope[guard] - chord + bend if is_rough else 0.0
    late = w.kept * w.end.slope[guard] - chord - bend if is_rough else 0.0
    w.quartic[0] = start - m.margin[guard]
    w.quartic[1] = chord - bend + early
    w.quartic[2] = bend - 4.0 * early + late
    w.quartic[3] = 5.0 * early - 3.0 * late
    w.quartic[4] = 2.0 * (late - early)


def quartic_at(c: list[float], x: float) -> float:
    return c[0] + x * (c[1] + x * (c[2] + x * (c[3] + x * c[4])))


def quartic_slope(c: list[float], x: float) -> float:
    return c[1] + x * (2.0 * c[2] + x * (3.0 * c[3] + x * 4.0 * c[4]))


def misfit(x: float) -> float:
    """The shape of a quartic's error, which peaks at 1."""
    return 112.0 * x * x * (1.0 - x) * (1.0 - x) * abs(x - 0.5)


def lowest_between(c: list[float], low: float, high: float) -> float:
    for _ in range(20):
        x = 0.5 * (low + high)
        if quartic_slope(c, x) < 0.0:
            low = x
        else:
            high = x
    return high


@cold
def examine(m: Instance, guard: int, rough: float, earliest: float) -> float:
    """Look for this guard's event before the `earliest` found so far, and return the earlier of the two."""
    w = m.work
    c = w.quartic
    limit = min(earliest, 1.0)
    last = w.end if earliest == NOWHERE else w.event
    last_value = last.watched[guard] - m.margin[guard]
    fit_quartic(m, guard, rough > 0.0)
    # One that starts at zero with no slope looks alike in a step of any length, so a shorter step would tell no more.
    has_left_zero = c[0] + abs(w.kept * m.now.slope[guard]) > 4.0 * m.band[guard] + w.kept * m.slope_band[guard]
    doubt = DOUBT * rough if has_left_zero else 0.0
    safe = 0.0
    for sample in range(1, SAMPLES + 1):
        x = limit * sample / SAMPLES
        before = limit * (sample - 1) / SAMPLES
        is_dip = quartic_slope(c, before) < 0.0 and quartic_slope(c, x) > 0.0
        x = lowest_between(c, before, x) if is_dip else x
        expected = quartic_at(c, x)
        if x < limit and expected < (DOUBT * rough if is_dip else doubt * misfit(x)):
            if not visit(m, w.probe, x * w.kept, False):
                return UNCLEAR
            watch(m, w.probe)
            value = w.probe.watched[guard] - m.margin[guard]
            miss = abs(value - expected)
            if not miss <= abs(value) + m.band[guard] and has_left_zero and not (w.is_forced or w.is_tiny):
                return UNCLEAR
            if value < 0.0:
                return locate(m, guard, safe, x)
            doubt = min(doubt, 4.0 * miss / (misfit(x) + 1e-300))
            safe = x
    if last_value < (0.0 if earliest == NOWHERE else -8.0 * m.band[guard]):
        return locate(m, guard, safe, limit)
    return earliest


def first_root(c: list[float], low: float, high: float) -> float:
    """Where the quartic is zero, by Newton's method within a bracket."""
    x = 0.5 * (low + high)
    for _ in range(40):
        value = quartic_at(c, x)
        if value < 0.0:
            high = x
        else:
            low = x
        better = x - divide(value, quartic_slope(c, x))
        if abs(better - x) <= 1e-9 * x:
            return better
        x = better if better > low and better < high else 0.5 * (low + high)
    return x


@cold
def locate(m: Instance, guard: int, low: float, high: float) -> float:
    """Close in on an event between two shares of the step, and leave the point just past it in `event`."""
    w = m.work
    p = w.probe
    is_fixed = m.fixed_step > 0.0
    variation = abs(w.quartic[1]) + abs(w.quartic[2]) + abs(w.quartic[3]) + abs(w.quartic[4])
    gap = max(CLOSE * m.band[guard], (1e-8 if is_fixed else 1e-15) * variation)
    w.nearest_guard = guard
    w.quartic[0] += 3.0 * gap
    x = first_root(w.quartic, low, high)
    is_found = False
    for probe in range(FIXED_PROBES if is_fixed else MOST_PROBES):
        if probe == CLOSE_PROBES:
            gap = max(gap, m.band[guard])
        if not (x > low and x < high) or probe % 4 == 3:
            x = 0.5 * (low + high)
        if not visit(m, p, x * w.kept, False):
            return UNCLEAR
        observe(m, p)
        need_slopes(m, p)
        value = p.watched[guard] - m.margin[guard]
        if value < 0.0:
            high = x
            is_found = True
            copy(p.watched, w.event.watched, GUARD_COUNT)
        else:
            low = x
        if (value < 0.0 and value >= -8.0 * gap) or high - low <= 1e-15 * high:
            break
        x -= divide(value + 3.0 * gap, w.kept * p.slope[guard])
    if not is_found:
        if not visit(m, p, high * w.kept, False):
            return UNCLEAR
        watch(m, p)
        copy(p.watched, w.event.watched, GUARD_COUNT)
    return high
