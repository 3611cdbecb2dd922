"""How large a step's error is, where 1 is what it may be."""

from gearfmu.solver.balance import respond
from gearfmu.solver.constants import BAND, HAS_MULTIPLIED_STATES, HUGE, IS_PLAIN
from gearfmu.solver.instance import Instance
from gearfmu.solver.kinematics import ROUND_OFF, scatter
from gearfmu.solver.model import (
    IS_MULTIPLIED,
    LOAD_COUNT,
    MASSLESS_COUNT,
    MOST_COORDINATES,
    OWN_OUTPUT,
    OWN_OUTPUT_COUNT,
    ROLE,
    SIZE,
    SPEED,
    STATE,
    TRAVEL_COUNT,
    TRAVEL_SLOT,
    find_jacobian,
    find_loads,
    find_output_changes,
    find_outputs,
)
from gearfmu.solver.primitives import apart, hot, sqrt
from gearfmu.solver.work import Work, clear_y

ENERGY_SHARE = 1e-7  # no coordinate's scale is below this share of what the train's energy could give it
# Its scale is how far it has moved, since a ripple on a large mean is all that some outputs have. Of its peak:
LEAST_EXCURSION = 1e-5
# What grows from nothing is judged against what it grows by in this time, or each tenfold would cost as many steps.
INSTANT = 1e-6  # s
LOAD_ERROR = 10.0  # tolerances
PEAK_SHARE = 0.2  # A load's peak may be an impact, far above what friction is left to hold afterwards
OUTPUT_ERROR = 3.0  # tolerances of its peak
OUTPUT_NOISE = 1e-12
MOST_GAIN = 1e5  # by which an output may tighten the tolerance, as next to a pole
# The loads are checked only every so many steps, while what the last check leads to expect is harmless.
LOAD_WAIT = 16
HARMLESS = 0.1


@hot
def anticipated(w: Work, peak: float, value: float) -> float:
    return (abs(value) - peak) * INSTANT / w.length if w.length < INSTANT else 0.0


@hot
def weigh(m: Instance, q: list[float]) -> None:
    """Find the error that each coordinate may have in a step that ends at q."""
    w = m.work
    n = MOST_COORDINATES if IS_PLAIN else w.count
    energy = 0.0
    for i in range(n):
        slot = i if IS_PLAIN else w.coordinate[i]
        peak = max(m.peak[slot], abs(q[i]))
        w.per_error[i] = max(m.excursion[slot], abs(q[i] - m.start[slot]), LEAST_EXCURSION * peak)
        w.per_error[i] = max(w.per_error[i], anticipated(w, m.peak[slot], q[i]))
        if ROLE[slot] == SPEED:
            energy += m.mass[slot] * peak * peak
    root = ENERGY_SHARE * sqrt(energy)
    # Under loads that balance, an angle is the round-off of an acceleration, integrated twice.
    lasting = w.length if w.length * m.fastest < 1.0 else 1.0 / m.fastest
    for i in range(n):
        slot = i if IS_PLAIN else w.coordinate[i]
        allowed = m.tolerance * max(w.per_error[i], m.small[slot], root * m.share[slot]) + ROUND_OFF * w.length * (
            m.rate_size[slot] + (lasting * m.bend_size[slot] if ROLE[slot] == STATE else 0.0)
        )
        if HAS_MULTIPLIED_STATES and IS_MULTIPLIED[slot]:
            # Its error grows back with it, however far it has decayed.
            allowed = m.tolerance * max(abs(q[i]), abs(m.now.q[i]), m.small[slot])
        # What has never moved grows as a high power of time, and no step is short enough to follow that from nothing.
        w.per_error[i] = 0.0 if w.is_tiny and m.peak[slot] == 0.0 else 1.0 / (allowed + 1e-300)


@hot
def norm(w: Work, error: list[float]) -> float:
    worst = 0.0
    total = 0.0
    for i in range(MOST_COORDINATES if IS_PLAIN else w.count):
        share = abs(error[i]) * w.per_error[i]
        total += share
        worst = max(worst, share)
    return worst if total < HUGE else HUGE


@apart
def load_error(m: Instance, error: list[float]) -> float:
    """The error that this one of the coordinates gives the efforts and floating speeds at the step's end.

    A contact's force may be a small difference of large travels, and a stiff law's may hang on a tiny speed.
    """
    w = m.work
    clear_y(w.change)
    scatter(w, error, w.change)
    find_jacobian(m, w.end.y)
    respond(m, w.change, w.response)
    find_loads(m, w.end.y, w.change, w.load, w.load_error)
    w.has_loads = True
    largest = 0.0
    for load in range(LOAD_COUNT):
        largest = max(largest, m.load_peak[load], abs(w.load[load]))
    worst = 0.0
    for load in range(LOAD_COUNT):
        if m.load_peak[load] > 0.0 or not w.is_tiny:
            scale = max(PEAK_SHARE * m.load_peak[load], abs(w.load[load]), ENERGY_SHARE * largest)
            scale = max(scale, anticipated(w, m.load_peak[load], w.load[load]))
            allowed = LOAD_ERROR * m.tolerance * scale + BAND * m.load_size[load] + 1e-300
            worst = max(worst, abs(w.load_error[load]) / allowed)
    for k in range(w.floating_count if MASSLESS_COUNT > 0 else 0):
        slot = w.floating[k]
        if m.peak[slot] > 0.0 or not w.is_tiny:
            scale = max(m.peak[slot], abs(w.end.y[slot]), anticipated(w, m.peak[slot], w.end.y[slot]))
            allowed = LOAD_ERROR * m.tolerance * scale + BAND * m.size[slot] + 1e-300
            worst = max(worst, abs(w.change[slot]) / allowed)
    return worst


@apart
def inertia_error(m: Instance) -> float:
    """The same for the inertias' torques, after `load_error`. Near a steady state each is a tiny sum of its loads."""
    w = m.work
    worst = 0.0
    for i in range(MOST_COORDINATES if IS_PLAIN else w.count):
        slot = i if IS_PLAIN else w.coordinate[i]
        if ROLE[slot] == SPEED:
            m.rate_peak[slot] = max(m.rate_peak[slot], abs(m.now.q_rate[i]))
            scale = max(m.rate_peak[slot], abs(w.end.q_rate[i]), ENERGY_SHARE * m.rate_size[slot])
            worst = max(worst, abs(w.response[slot]) / (LOAD_ERROR * m.tolerance * scale + 1e-300))
    return worst


@apart
def output_error(m: Instance) -> float:
    """The same for the users' own outputs, after `load_error`. One may be a tiny difference of its terms."""
    w = m.work
    find_outputs(m, m.now.y, w.output_end)  # The angles at the end are not yet known
    # An angle gathers a speed's error for as long as that lasts.
    lasting = max(w.length, m.age / (1.0 + m.age * m.vibration))
    for travel in range(TRAVEL_COUNT):
        m.integral_change[travel] = lasting * w.change[TRAVEL_SLOT[travel]]
    find_output_changes(m, m.now.y, w.change, w.output_middle)
    find_output_noise(m, m.now.y, OUTPUT_NOISE)
    worst = 0.0
    for own in range(OWN_OUTPUT_COUNT):
        size = abs(w.output_end[OWN_OUTPUT[own]])
        m.output_peak[own] = max(m.output_peak[own], size if size < HUGE else 0.0)
        allowed = OUTPUT_ERROR * m.tolerance * m.output_peak[own] + abs(w.derivative[OWN_OUTPUT[own]]) + 1e-300
        share = abs(w.output_middle[OWN_OUTPUT[own]]) / allowed
        worst = share if share > worst else worst
    return worst


@apart
def output_gain(m: Instance) -> float:
    """The outputs' error if each coordinate erred by all that it may."""
    w = m.work
    for i in range(w.count):
        w.estimate[i] = unlike(i) / (w.per_error[i] + 1e-300)
    load_error(m, w.estimate)
    return output_error(m)


def unlike(place: int) -> float:
    """A weight near 1, such that those of a difference do not cancel."""
    return 1.0 + 0.37 * (place % 7)


@apart
def find_output_noise(m: Instance, y: list[float], share: float) -> None:
    """Put in `derivative` what each output changes by if all that it is made of errs by this share of its size."""
    w = m.work
    for slot in range(SIZE):
        w.change[slot] = share * m.size[slot] * unlike(slot)
    for travel in range(TRAVEL_COUNT):
        m.integral_change[travel] = share * m.integral_peak[travel] * unlike(travel)
    find_output_changes(m, y, w.change, w.derivative)
    for travel in range(TRAVEL_COUNT):
        m.integral_change[travel] = 0.0


@hot
def judge(m: Instance, error: list[float]) -> float:
    """The size of an error at the step's end, which has been observed."""
    w = m.work
    weigh(m, w.end.q)
    size = norm(w, error)
    if size > 1.0 or m.fixed_step > 0.0:
        return size
    m.load_wait -= 1
    # What holds a massless shaft may weaken a thousandfold within a few steps.
    is_steady = MASSLESS_COUNT == 0 or not (m.iterates and w.floating_count > 0)
    if m.load_wait > 0 and size * m.load_gain < HARMLESS and is_steady:
        return size
    loads = load_error(m, error)
    if not w.is_tiny:
        differences = max(inertia_error(m), output_error(m)) if OWN_OUTPUT_COUNT > 0 else inertia_error(m)
        loads = max(loads, min(differences, MOST_GAIN * size))
    m.load_gain = max(loads / (size + 1e-12), 1.0)
    m.load_wait = LOAD_WAIT
    return max(size, loads)
