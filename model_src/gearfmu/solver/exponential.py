"""The exponential step. With z = q - q0 it solves z' = L z + f + first t + second t^2 / 2 exactly.

A linear mode is just that. In any other, `first` and `second` fit the remainder, as in Krogstad's method of order 4.
"""

from gearfmu.solver.constants import HUGE, IS_PLAIN, MATRIX_SIZE
from gearfmu.solver.errors import judge, norm
from gearfmu.solver.instance import Instance
from gearfmu.solver.ladders import rung_of
from gearfmu.solver.model import MOST_COORDINATES
from gearfmu.solver.points import evaluate, observe
from gearfmu.solver.primitives import apart, copy, hot, unaliased
from gearfmu.solver.work import Point, Work

SHORTCUT_SHARE = 1e-3  # of the tolerance: a remainder that is linear in time to this needs no further stages
SHORTCUT_WAIT = 16
MOST_TERMS = 30
MOST_OVERSHOOT = 0.25  # of the time sought


@hot
@unaliased
def add_columns(matrices: list[float], at: int, count: int, x: list[float], total: list[float]) -> None:
    """Four rows at a time, whose sums then stay in registers. The last four may overlap those before."""
    n = MOST_COORDINATES if IS_PLAIN else count
    for block in range((n + 2) // 4 if n > 3 else 0):
        first = min(4 * block, n - 4)
        a = total[first]
        b = total[first + 1]
        c = total[first + 2]
        d = total[first + 3]
        for j in range(n):
            entry = at + (j * n + first)
            factor = x[j]
            a += matrices[entry] * factor
            b += matrices[entry + 1] * factor
            c += matrices[entry + 2] * factor
            d += matrices[entry + 3] * factor
        total[first] = a if first == 4 * block else total[first]
        total[first + 1] = b if first + 1 >= 4 * block else total[first + 1]
        total[first + 2] = c
        total[first + 3] = d
    for i in range(min(4 * ((n + 2) // 4), n) if n > 3 else 0, n):
        product = total[i]
        for j in range(n):
            product += matrices[at + (j * n + i)] * x[j]
        total[i] = product


@hot
def add_product(w: Work, matrices: list[float], at: int, x: list[float], total: list[float]) -> None:
    add_columns(matrices, at, w.count, x, total)


@hot
def clear_q(w: Work, q: list[float]) -> None:
    for i in range(MOST_COORDINATES if IS_PLAIN else w.count):
        q[i] = 0.0


@hot
def add_motion(w: Work, at: int, order: int, force: list[float], degree: int, total: list[float]) -> None:
    """What a rung makes of the forcing up to this degree: z if `order` is 0, and its integral if 1."""
    square = MATRIX_SIZE if IS_PLAIN else w.count * w.count
    add_product(w, w.pool, at + order * square, force, total)
    if degree > 0:
        add_product(w, w.pool, at + (order + 1) * square, w.first, total)
    if degree > 1:
        add_product(w, w.pool, at + (order + 2) * square, w.second, total)


@hot
def reach_rung(m: Instance, p: Point, level: int, degree: int, needs_rates: bool) -> bool:
    """Evaluate the point at the end of a rung. `z` is left as its distance from now."""
    w = m.work
    clear_q(w, w.z)
    add_motion(w, rung_of(m, level), 0, m.now.q_rate, degree, w.z)
    for i in range(MOST_COORDINATES if IS_PLAIN else w.count):
        p.q[i] = m.now.q[i] + w.z[i]
    return evaluate(m, p, w.level_length[level], needs_rates)


@hot
def sweep_rung(m: Instance, degree: int) -> None:
    """The integral of z over the whole step."""
    w = m.work
    clear_q(w, w.swept)
    add_motion(w, rung_of(m, w.level), 1, m.now.q_rate, degree, w.swept)


@hot
def find_remainder(m: Instance, p: Point, remainder: list[float]) -> None:
    w = m.work
    n = MOST_COORDINATES if IS_PLAIN else w.count
    copy(m.now.q_rate, remainder, n)
    add_product(w, m.frozen, m.ladder * MATRIX_SIZE, w.z, remainder)
    for i in range(n):
        remainder[i] = p.q_rate[i] - remainder[i]


def step_exactly(m: Instance) -> bool:
    w = m.work
    is_solved = reach_rung(m, w.middle, w.level - 1, 0, False) and reach_rung(m, w.end, w.level, 0, True)
    observe(m, w.end)
    sweep_rung(m, 0)
    return is_solved


@apart
def step_with_remainder(m: Instance) -> float:
    """Returns the error."""
    w = m.work
    n = MOST_COORDINATES if IS_PLAIN else w.count
    h = w.length
    if not reach_rung(m, w.middle, w.level - 1, 0, True):
        return HUGE
    find_remainder(m, w.middle, w.chord)
    for i in range(n):
        w.first[i] = w.chord[i] * (2.0 / h)
        w.second[i] = 0.0
    m.shortcut_wait -= 1 if m.shortcut_wait > 0 else 0
    error = try_shortcut(m) if m.shortcut_wait == 0 else HUGE
    if error > 1.0:
        error = take_stages(m)
    sweep_rung(m, 2)
    return error


def try_shortcut(m: Instance) -> float:
    w = m.work
    error = HUGE
    if reach_rung(m, w.end, w.level, 1, True):
        find_remainder(m, w.end, w.defect)
        for i in range(MOST_COORDINATES if IS_PLAIN else w.count):
            w.defect[i] = (w.defect[i] - 2.0 * w.chord[i]) * (1.0 / SHORTCUT_SHARE)
        clear_q(w, w.estimate)
        add_product(w, w.pool, rung_of(m, w.level - 1), w.defect, w.estimate)
        observe(m, w.end)
        error = judge(m, w.estimate)
    if not error <= 1.0 or (has_moved_middle(m) and not reach_rung(m, w.middle, w.level - 1, 1, False)):
        m.shortcut_wait = SHORTCUT_WAIT
        return HUGE
    m.spent += 0.1 * error  # Its estimate is the error itself, where the full step's is far above
    return SHORTCUT_SHARE * error


def has_moved_middle(m: Instance) -> bool:
    """Whether the remainder's first half matters to what is watched halfway."""
    w = m.work
    clear_q(w, w.defect)
    add_product(w, w.pool, rung_of(m, w.level - 1) + w.count * w.count, w.first, w.defect)
    return norm(w, w.defect) > 0.1 or w.length * m.fastest > 1.0


def take_stages(m: Instance) -> float:
    """The error is what the remainder differs from its fit, a quarter of the way and at the end."""
    w = m.work
    n = MOST_COORDINATES if IS_PLAIN else w.count
    per_h = 1.0 / w.length
    for i in range(n):
        w.first[i] = 4.0 * per_h * w.chord[i]
    if not reach_rung(m, w.middle, w.level - 1, 1, True):
        return HUGE
    find_remainder(m, w.middle, w.third)
    for i in range(n):
        w.first[i] = 2.0 * per_h * w.third[i]
    if not reach_rung(m, w.end, w.level, 1, True):
        return HUGE
    find_remainder(m, w.end, w.defect)
    for i in range(n):
        halfway = 2.0 * (w.chord[i] + w.third[i])
        w.first[i] = per_h * (halfway - w.defect[i])
        w.second[i] = 2.0 * per_h * per_h * (2.0 * w.defect[i] - halfway)
    clear_q(w, w.estimate)
    if not (
        reach_rung(m, w.middle, w.level - 1, 2, False) and add_defect(m, w.probe, 2, 1) and add_defect(m, w.end, 0, 2)
    ):
        return HUGE
    observe(m, w.end)
    return judge(m, w.estimate)


def add_defect(m: Instance, p: Point, halvings: int, acting_halvings: int) -> bool:
    """Add to the estimate what the defect at one point would do over a part of the step."""
    w = m.work
    t = w.level_length[w.level - halvings]
    is_solved = reach_rung(m, p, w.level - halvings, 2, True)
    find_remainder(m, p, w.defect)
    for i in range(MOST_COORDINATES if IS_PLAIN else w.count):
        w.defect[i] -= t * (w.first[i] + 0.5 * t * w.second[i])
    add_product(w, w.pool, rung_of(m, w.level - acting_halvings), w.defect, w.estimate)
    return is_solved


@apart
def follow_exponential(m: Instance, time: float, q: list[float], sweeps: bool) -> None:
    """The coordinates at any time in the step, by the rungs that fit and a series for the rest, forth or back."""
    w = m.work
    n = MOST_COORDINATES if IS_PLAIN else w.count
    degree = w.degree
    clear_q(w, w.z)
    if sweeps:
        clear_q(w, w.swept)
    copy(w.first, w.third, n)
    t = 0.0
    overshoot = min(w.level_length[m.base_level], MOST_OVERSHOOT * time)
    for back in range(w.level - m.base_level + 1):
        h = w.level_length[w.level - back]
        if t + h <= time + overshoot and time - t >= overshoot:
            climb_rung(m, w.level - back, t, degree, sweeps)
            t += h
    if time != t:
        find_force(m, t, degree)
        add_series(m, time - t, degree, sweeps)
    copy(w.third, w.first, n)
    for i in range(n):
        q[i] = m.now.q[i] + w.z[i]


@hot
def climb_rung(m: Instance, level: int, t: float, degree: int, sweeps: bool) -> None:
    w = m.work
    at = rung_of(m, level)
    find_force(m, t, degree)
    if sweeps:
        for i in range(MOST_COORDINATES if IS_PLAIN else w.count):
            w.swept[i] += w.level_length[level] * w.z[i]
    for order in range(2 if sweeps else 1):
        add_motion(w, at, order, w.force, degree, w.z if order == 0 else w.swept)


@hot
def find_force(m: Instance, t: float, degree: int) -> None:
    """The rate at t, and in `first` the forcing's slope there. `third` keeps that slope at the start."""
    w = m.work
    n = MOST_COORDINATES if IS_PLAIN else w.count
    copy(m.now.q_rate, w.force, n)
    if t > 0.0:
        add_product(w, m.frozen, m.ladder * MATRIX_SIZE, w.z, w.force)
    if t > 0.0 and degree > 0:
        for i in range(n):
            w.force[i] += t * (w.third[i] + 0.5 * t * w.second[i])
            w.first[i] = w.third[i] + t * w.second[i]


@hot
def add_series(m: Instance, h: float, degree: int, sweeps: bool) -> None:
    w = m.work
    n = MOST_COORDINATES if IS_PLAIN else w.count
    sweep = h if sweeps else 0.0
    for i in range(n):
        w.term[i] = h * w.force[i]
        w.swept[i] += sweep * w.z[i]
        w.force[i] = 1e-16 * (abs(w.z[i] + w.term[i]) + abs(m.now.q[i]))  # A term below this does not matter
    for k in range(2, MOST_TERMS):
        excess = 0.0
        for i in range(n):
            w.z[i] += w.term[i]
            w.swept[i] += sweep / k * w.term[i]
            excess = max(excess, abs(w.term[i]) - w.force[i])
            w.next_term[i] = 0.0
        if k <= degree + 1:
            for i in range(n):
                w.next_term[i] = h * w.first[i] if k == 2 else 0.5 * h * h * w.second[i]
        elif excess == 0.0 or (k > 14 and m.fastest > 0.0):
            break
        add_product(w, m.frozen, m.ladder * MATRIX_SIZE, w.term, w.next_term)
        for i in range(n):
            w.term[i] = h / k * w.next_term[i]
