"""Estimates of a frozen Jacobian's eigenvalues: how fast its motions are, and how long its vibrations last."""

from gearfmu.solver.constants import HUGE, IS_PLAIN, LEVEL_COUNT, MATRIX_SIZE
from gearfmu.solver.instance import Instance
from gearfmu.solver.model import HAS_CONTROLLERS, MOST_COORDINATES, ROLE, SPEED, STATE
from gearfmu.solver.primitives import apart, cold, copy, divide, raised, sqrt, unaliased
from gearfmu.solver.work import Work

TAYLOR_REACH = 0.25  # times 1 / the fastest rate
LONGEST_LIFE = 1e4  # s


@apart
@unaliased
def add_matrix_product(a: list[float], a_at: int, b: list[float], b_at: int, c: list[float], count: int) -> None:
    n = MOST_COORDINATES if IS_PLAIN else count
    for j in range(n):
        for k in range(n):
            factor = b[b_at + j * n + k]
            if factor != 0.0:
                column = j * n
                other = a_at + k * n
                for i in range(n):
                    c[column + i] += factor * a[other + i]


@cold
def fastest_rate(w: Work) -> float:
    """How fast the powers of |matrix| grow. That is at least any eigenvalue's size, whatever the units."""
    n = MOST_COORDINATES if IS_PLAIN else w.count
    for i in range(n):
        w.term[i] = 1.0
    gain = 1.0
    for power in range(16):
        if power == 8:
            copy(w.term, w.force, n)
        largest = 1.0
        for i in range(n):
            total = 0.0
            for j in range(n):
                total += abs(w.matrix[j * n + i]) * w.term[j]
            w.next_term[i] = total
            largest = max(largest, total)
        for i in range(n):
            w.term[i] = w.next_term[i] / largest
        gain *= largest if power >= 8 else 1.0
    growth = 0.0
    for i in range(n):
        if not w.term[i] <= growth * w.force[i]:
            growth = divide(w.term[i], w.force[i])
    return raised(growth * gain, 0.125)


@cold
def survey(m: Instance) -> None:
    """Estimate the frequencies from the pairs of coordinates that drive each other."""
    w = m.work
    n = MOST_COORDINATES if IS_PLAIN else w.count
    at = m.ladder * MATRIX_SIZE
    m.fastest = m.ladder_fastest[m.ladder]
    m.vibration = 0.0
    m.least_decay = HUGE
    damping = 0.0
    for i in range(n):
        opposed = 0.0
        for j in range(n):
            opposed += max(-m.frozen[at + i * n + j] * m.frozen[at + j * n + i], 0.0)
        m.frequency[i] = sqrt(opposed)
        m.decay[i] = abs(m.frozen[at + i * n + i])
        m.vibration = max(m.vibration, m.frequency[i])
        damping += m.decay[i]
    for i in range(n):
        if ROLE[w.coordinate[i]] == STATE:
            m.least_decay = min(m.least_decay, state_decay(m, i))
    m.vibration = max(m.vibration, m.fastest - damping)
    m.base_level = 0
    while m.base_level < LEVEL_COUNT - 1 and m.fastest * w.level_length[m.base_level + 1] <= TAYLOR_REACH:
        m.base_level += 1


def state_decay(m: Instance, state: int) -> float:
    """How fast a vibration of this state dies: by itself, and through each shaft by its share of the motion."""
    n = m.work.count
    at = m.ladder * MATRIX_SIZE
    weights = 0.0
    total = 0.0
    is_spring = not HAS_CONTROLLERS
    for i in range(n):
        if ROLE[m.work.coordinate[i]] == SPEED:
            weight = abs(m.frozen[at + i * n + state]) * (abs(m.frozen[at + state * n + i]) + 1e-100)
            weights += weight
            total += weight * m.decay[i]
            is_spring = is_spring or m.frozen[at + state * n + i] != 0.0
    decay = m.decay[state] + total / weights if weights > 0.0 else HUGE
    if not HAS_CONTROLLERS or is_spring or decay == HUGE:
        return decay
    if m.ladder_decay[m.ladder] == 0.0:
        m.ladder_decay[m.ladder] = loop_decay(m)
    return m.ladder_decay[m.ladder]


@cold
def loop_decay(m: Instance) -> float:
    """About how fast the longest lasting vibration dies, through whatever lags and controllers its loop goes.

    The trace of t L exp(t L) is the sum of t s exp(t s) over the eigenvalues s. A real one adds at most 1 / e to it.
    """
    w = m.work
    n = w.count
    at = m.ladder * MATRIX_SIZE
    t = 1e-3 / (m.fastest + 1.0 / LONGEST_LIFE)
    life = 1e3 * t
    for entry in range(n * n):
        w.matrix[entry] = t * m.frozen[at + entry]  # exp(t L) - 1
    while t < LONGEST_LIFE and t > 0.0:
        trace = 0.0
        for entry in range(n * n):
            w.product[entry] = 2.0 * w.matrix[entry]
            transposed = w.matrix[entry % n * n + entry // n] + (1.0 if entry % (n + 1) == 0 else 0.0)
            trace += m.frozen[at + entry] * transposed
        life = life if abs(t * trace) < 1.0 else t
        add_matrix_product(w.matrix, 0, w.matrix, 0, w.product, n)
        copy(w.product, w.matrix, n * n)
        t *= 2.0
    return 1.0 / life
