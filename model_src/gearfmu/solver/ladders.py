"""A mode's frozen Jacobian L, and for each step h = unit * 2^k the matrices h^j phi_j(h L) that solve it exactly.

The matrices of one step are a *rung*. A short step's come from Taylor's series, and a longer one's by doubling.
All are stored by columns.
"""

from gearfmu.solver.balance import respond, update_jacobian
from gearfmu.solver.constants import IS_PLAIN, LADDER_COUNT, LEVEL_COUNT, MATRIX_SIZE, POOL_SIZE
from gearfmu.solver.instance import Instance
from gearfmu.solver.model import FLAG_COUNT, FRICTION_COUNT, MOST_COORDINATES, TABLE_COUNT
from gearfmu.solver.primitives import apart, cold, hot, raised
from gearfmu.solver.spectrum import add_matrix_product, fastest_rate, survey
from gearfmu.solver.work import Work, clear_y

UNIT_LEVEL = 72
MOST_SERIES_TERMS = 11
LINEAR_KEY = -2  # less the number of matrices in a rung


@hot
def is_exact(m: Instance) -> bool:
    return m.nonlinear_terms == 0.0 and not m.has_slopes


def orders(m: Instance) -> int:
    """An exact step needs phi_1, and phi_2 for the angles. A remainder needs two more."""
    return 2 if is_exact(m) else 4


@cold
def set_unit(m: Instance, unit: float) -> None:
    w = m.work
    m.unit = unit
    w.level_length[0] = unit * raised(2.0, -1.0 * UNIT_LEVEL)
    for level in range(1, LEVEL_COUNT):
        w.level_length[level] = 2.0 * w.level_length[level - 1]
    drop_rungs(w)


def drop_rungs(w: Work) -> None:
    w.pool_fill = 0
    for rung in range(LADDER_COUNT * LEVEL_COUNT):
        w.rung[rung] = 0


@apart
def linearise(m: Instance, y: list[float]) -> None:
    """Put the Jacobian of the coordinates' rates at y in `matrix`."""
    w = m.work
    n = MOST_COORDINATES if IS_PLAIN else w.count
    update_jacobian(m, y)
    for column in range(n):
        clear_y(w.change)
        w.change[w.coordinate[column]] = 1.0
        respond(m, w.change, w.response)
        for row in range(n):
            w.matrix[column * n + row] = w.response[w.coordinate[row]]


def mode_key(m: Instance) -> int:
    """A hash. Where two modes share one, the error control finds the frozen Jacobian poor."""
    key = 1
    for flag in range(FLAG_COUNT):
        key = (key * 7 + m.flag[flag] * (1 if m.moves[flag] != 0.0 else 0)) % 1000003
    for table in range(TABLE_COUNT):
        key = (key * 1009 + m.row[table]) % 1000003
    for element in range(FRICTION_COUNT):
        key = (key * 13 + 3 * m.mode[element] + int(m.direction[element] + 1.0)) % 1000003
    return key + 1


@cold
def choose_ladder(m: Instance) -> None:
    """Take up the ladder that this mode had, or else the one that has been idle for longest."""
    w = m.work
    n = MOST_COORDINATES if IS_PLAIN else w.count
    is_linear = m.nonlinear_terms == 0.0
    key = LINEAR_KEY - orders(m) if is_linear else mode_key(m)
    if is_linear:
        linearise(m, m.now.y)
    m.clock = m.clock % 1000000000 + 1
    m.is_frozen_here = False
    m.drift_wait = 0
    m.drift_interval = 1
    m.poor_steps = 0
    oldest = 0
    for ladder in range(LADDER_COUNT):
        is_same = m.ladder_key[ladder] == key and m.ladder_count[ladder] == n
        for entry in range(n * n if is_same and is_linear else 0):
            is_same = is_same and m.frozen[ladder * MATRIX_SIZE + entry] == w.matrix[entry]
        if is_same:
            m.ladder = ladder
            m.ladder_used[ladder] = m.clock
            survey(m)
            return
        if m.ladder_used[ladder] < m.ladder_used[oldest]:
            oldest = ladder
    m.ladder = oldest
    m.ladder_used[oldest] = m.clock
    m.ladder_key[oldest] = key
    m.ladder_count[oldest] = n
    m.ladder_owed[oldest] = n * n // 4 if n > 10 else 0
    m.ladder_wait[oldest] = n + 2
    m.ladder_level[oldest] = 0
    if not is_linear:
        linearise(m, m.now.y)
    freeze(m)


@cold
def freeze(m: Instance) -> None:
    """Make `matrix`, which is of the present point, the ladder's."""
    w = m.work
    for i in range(w.count if m.fixed_step > 0.0 and m.nonlinear_terms > 0.0 else 0):
        # A step that cannot be shortened would blow up on the slope that a root has at 0.
        w.matrix[i * (w.count + 1)] = min(w.matrix[i * (w.count + 1)], 1.0 / m.fixed_step)
    for entry in range(w.count * w.count):
        m.frozen[m.ladder * MATRIX_SIZE + entry] = w.matrix[entry]
    for level in range(LEVEL_COUNT):
        w.rung[m.ladder * LEVEL_COUNT + level] = 0
    m.ladder_age[m.ladder] = 0
    m.ladder_fastest[m.ladder] = fastest_rate(w)
    m.ladder_decay[m.ladder] = 0.0
    m.is_frozen_here = True
    m.spell_left = 0
    m.drift_checks = 0
    survey(m)


@hot
def rung_of(m: Instance, level: int) -> int:
    """Where in the pool the rung's matrices are. They stay there during a step."""
    if m.work.rung[m.ladder * LEVEL_COUNT + level] == 0:
        build_rungs(m, level)
    return m.work.rung[m.ladder * LEVEL_COUNT + level] - 1


@cold
def reserve_rungs(m: Instance, top: int) -> None:
    w = m.work
    missing = 0
    for level in range(min(m.base_level, top - 2), top + 1):
        missing += 1 if w.rung[m.ladder * LEVEL_COUNT + level] == 0 else 0
    if w.pool_fill + missing * orders(m) * w.count * w.count > POOL_SIZE:
        drop_rungs(w)


@apart
def build_rungs(m: Instance, top: int) -> None:
    w = m.work
    for level in range(min(m.base_level, top), top + 1):
        if w.rung[m.ladder * LEVEL_COUNT + level] == 0:
            at = w.pool_fill
            w.rung[m.ladder * LEVEL_COUNT + level] = at + 1
            w.pool_fill += orders(m) * w.count * w.count
            if level <= m.base_level:
                sum_series(m, at, w.level_length[level])
            else:
                double_rung(m, w.rung[m.ladder * LEVEL_COUNT + level - 1] - 1, at, w.level_length[level - 1])


def series_terms(m: Instance, h: float) -> int:
    """As many as the fastest rate needs, and then one for each coordinate that a chain of integrators may have."""
    if m.fastest == 0.0:
        return m.work.count
    terms = 0
    size = 1.0
    while size > 1e-16 and terms < MOST_SERIES_TERMS:
        terms += 1
        size *= h * m.fastest / (terms + 2)
    return min(terms + m.work.count - 1, MOST_SERIES_TERMS)


def sum_series(m: Instance, at: int, h: float) -> None:
    """By Horner's rule, whose last sums are the rung's matrices: k! phi_k = 1 + h L (k + 1)! phi_(k + 1) / (k + 1)."""
    w = m.work
    n = MOST_COORDINATES if IS_PLAIN else w.count
    square = n * n
    highest = orders(m) + series_terms(m, h)
    for entry in range(square):
        w.product[entry] = 0.0
    for back in range(highest):
        k = highest - back
        share = h / (k + 1)
        for entry in range(square):
            w.matrix[entry] = share * w.product[entry]
            w.product[entry] = 0.0
        for i in range(n):
            w.matrix[i * (n + 1)] += 1.0
        if k <= orders(m):
            factor = 1.0
            for power in range(k):
                factor *= h / (power + 1)
            for entry in range(square):
                w.pool[at + (k - 1) * square + entry] = factor * w.matrix[entry]
        if k > 1:
            add_matrix_product(w.matrix, 0, m.frozen, m.ladder * MATRIX_SIZE, w.product, n)


def double_rung(m: Instance, half: int, at: int, h: float) -> None:
    w = m.work
    n = MOST_COORDINATES if IS_PLAIN else w.count
    square = n * n
    # exp(h L) - 1. In this order its round-off does not grow from rung to rung.
    for entry in range(square):
        w.product[entry] = 0.0
    add_matrix_product(w.pool, half, m.frozen, m.ladder * MATRIX_SIZE, w.product, n)
    for order in range(orders(m)):
        for entry in range(square):
            w.matrix[entry] = 0.0
        add_matrix_product(w.product, 0, w.pool, half + order * square, w.matrix, n)
        factor = 1.0
        for lower in range(order + 1):
            weight = 2.0 if lower == 0 else factor
            for entry in range(square):
                w.matrix[entry] += weight * w.pool[half + (order - lower) * square + entry]
            factor *= h / (lower + 1)
        for entry in range(square):
            w.pool[at + order * square + entry] = w.matrix[entry]
