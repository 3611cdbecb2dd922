"""The steps that need no dense matrix: Dormand and Prince's explicit one of order 5, and RODASP for stiff trains.

The coefficients are those of Hairer and Wanner, Solving Ordinary Differential Equations I, and of Steinebach (1995),
which keep their order on a stiff state that follows a moving balance. Both steps leave
q = q0 + x (chord + (1 - x) (first + x (second + (1 - x) third))) for each share x of the step.
"""

from gearfmu.solver.balance import respond, update_jacobian
from gearfmu.solver.balance_matrix import NOTHING, is_floating_kind
from gearfmu.solver.constants import HAS_LARGE_MODES, HUGE, IS_PLAIN, TINY
from gearfmu.solver.errors import judge
from gearfmu.solver.exponential import clear_q
from gearfmu.solver.instance import Instance
from gearfmu.solver.kinematics import ROUND_OFF, expand, gather, put_locks, scatter
from gearfmu.solver.model import (
    COLUMN_START,
    DRIVEN,
    ENTRY_COUNT,
    ENTRY_ROW,
    MASSLESS_COUNT,
    MOST_COORDINATES,
    MOST_DENSE,
    ROLE,
    SIZE,
    UNKNOWN_COUNT,
)
from gearfmu.solver.points import evaluate, observe
from gearfmu.solver.primitives import apart, copy, hot
from gearfmu.solver.sparse import begin, eliminate, put, solve
from gearfmu.solver.work import Point, Work, clear_y

# fmt: off
EXPLICIT_TIME: tuple[float, ...] = (0.0, 0.2, 0.3, 0.8, 8 / 9, 1.0, 1.0)
EXPLICIT_WEIGHT: tuple[float, ...] = (
    1 / 5,
    3 / 40, 9 / 40,
    44 / 45, -56 / 15, 32 / 9,
    19372 / 6561, -25360 / 2187, 64448 / 6561, -212 / 729,
    9017 / 3168, -355 / 33, 46732 / 5247, 49 / 176, -5103 / 18656,
    35 / 384, 0.0, 500 / 1113, 125 / 192, -2187 / 6784, 11 / 84,
)
EXPLICIT_ERROR: tuple[float, ...] = (71 / 57600, 0.0, -71 / 16695, 71 / 1920, -17253 / 339200, 22 / 525, -1 / 40)
EXPLICIT_DENSE: tuple[float, ...] = (
    -12715105075 / 11282082432, 0.0, 87487479700 / 32700410799, -10690763975 / 1880347072,
    701980252875 / 199316789632, -1453857185 / 822651844, 69997945 / 29380423,
)
STIFF_TIME: tuple[float, ...] = (0.0, 0.75, 0.21, 0.63, 1.0, 1.0)
STIFF_SLOPE: tuple[float, ...] = (0.25, -0.5, -0.023504, -0.0362, 0.0, 0.0)
STIFF_WEIGHT: tuple[float, ...] = (
    3.0,
    1.831036793486759, 0.4955183967433795,
    2.304376582692669, -0.05249275245743001, -1.176798761832782,
    -7.170454962423024, -4.741636671481785, -16.31002631330971, -1.062004044111401,
    -7.170454962423024, -4.741636671481785, -16.31002631330971, -1.062004044111401, 1.0,
    -7.170454962423024, -4.741636671481785, -16.31002631330971, -1.062004044111401, 1.0, 1.0,
)
STIFF_FEEDBACK: tuple[float, ...] = (
    -12.0,
    -8.791795173947035, -2.207865586973518,
    10.81793056857153, 6.780270611428266, 19.53485944642410,
    34.19095006749676, 15.49671153725963, 54.74760875964130, 14.16005392148534,
    34.62605830930532, 15.30084976114473, 56.99955578662667, 18.40807009793095, -5.714285714285717,
)
STIFF_DENSE: tuple[float, ...] = (
    25.09876703708589, 11.62013104361867, 28.49148307714626, -5.664021568594133, 0.0,
    1.638054557396973, -0.7373619806678748, 8.477918219238990, 15.99253148779520, -1.882352941176471,
)
# fmt: on


@hot
def add_stages(w: Work, weights: tuple[float, ...], at: int, count: int, factor: float, total: list[float]) -> None:
    stages = w.stage
    for stage in range(count):
        weight = factor * weights[at + stage]
        first = stage * MOST_COORDINATES
        for i in range(MOST_COORDINATES if IS_PLAIN else w.count):
            total[i] += weight * stages[first + i]


@hot
def keep_stage(w: Work, stage: int, values: list[float]) -> None:
    for i in range(MOST_COORDINATES if IS_PLAIN else w.count):
        w.stage[stage * MOST_COORDINATES + i] = values[i]


def reach_stage(m: Instance, p: Point, weights: tuple[float, ...], stage: int, factor: float, share: float) -> bool:
    w = m.work
    clear_q(w, w.chord)
    add_stages(w, weights, stage * (stage - 1) // 2, stage, factor, w.chord)
    for i in range(MOST_COORDINATES if IS_PLAIN else w.count):
        p.q[i] = m.now.q[i] + w.chord[i]
    return evaluate(m, p, share * w.length, True)


@apart
def step_explicitly(m: Instance) -> float:
    """Returns the error."""
    w = m.work
    h = w.length
    keep_stage(w, 0, m.now.q_rate)
    for stage in range(1, 7):
        p = w.end if stage == 6 else w.probe
        if not reach_stage(m, p, EXPLICIT_WEIGHT, stage, h, EXPLICIT_TIME[stage]):
            return HUGE
        keep_stage(w, stage, p.q_rate)
    for i in range(MOST_COORDINATES if IS_PLAIN else w.count):
        w.first[i] = h * m.now.q_rate[i] - w.chord[i]
        w.second[i] = w.chord[i] - h * w.end.q_rate[i] - w.first[i]
        w.third[i] = 0.0
        w.estimate[i] = 0.0
    add_stages(w, EXPLICIT_DENSE, 0, 7, h, w.third)
    add_stages(w, EXPLICIT_ERROR, 0, 7, h, w.estimate)
    error = complete_polynomial(m)
    if HAS_LARGE_MODES and w.count > MOST_DENSE:
        estimate_fastest(m)
    return error


def estimate_fastest(m: Instance) -> None:
    """The last two stages are at one time, and differ mostly along the fastest motion."""
    w = m.work
    distance = 1e-300
    rate_distance = 0.0
    for i in range(w.count):
        distance += abs(w.end.q[i] - w.probe.q[i]) * min(w.per_error[i], 1e100)
        rate_distance += abs(w.end.q_rate[i] - w.probe.q_rate[i]) * min(w.per_error[i], 1e100)
    # What grows from nothing seems as fast as the step is short, so the very shortest tell nothing.
    if rate_distance < HUGE and distance > 1e-6 and w.length > TINY * min(m.span, 1.0):
        m.fastest = rate_distance / distance
        m.vibration = m.fastest


def complete_polynomial(m: Instance) -> float:
    w = m.work
    observe(m, w.end)
    error = judge(m, w.estimate)
    if error > 1.0 and not w.is_forced:
        return error
    follow_polynomial(m, 0.5, w.middle.q, False)
    follow_polynomial(m, 1.0, w.term, True)
    return error if evaluate(m, w.middle, 0.5 * w.length, False) else HUGE


def follow_polynomial(m: Instance, x: float, q: list[float], sweeps: bool) -> None:
    w = m.work
    n = MOST_COORDINATES if IS_PLAIN else w.count
    rest = 1.0 - x
    for i in range(n):
        q[i] = m.now.q[i] + x * (w.chord[i] + rest * (w.first[i] + x * (w.second[i] + rest * w.third[i])))
    for i in range(n if sweeps else 0):
        high = w.second[i] * (1.0 / 3.0 - 0.25 * x) + w.third[i] * (1.0 / 3.0 - x * (0.5 - 0.2 * x))
        w.swept[i] = w.length * x * x * (0.5 * w.chord[i] + w.first[i] * (0.5 - x / 3.0) + x * high)


@apart
def factor_stiff(m: Instance) -> None:
    """Factor 4 / h - L, as the sparse equations of all the unknowns."""
    w = m.work
    f = w.stiff
    begin(f, ROUND_OFF, True)
    for slot in range(UNKNOWN_COUNT):
        if MASSLESS_COUNT > 0 and is_floating_kind(m, slot) and w.partner[slot] == slot and w.held_by[slot] == NOTHING:
            continue
        put(f, slot, 4.0 / m.stiff_length * m.mass[slot])
        if ROLE[slot] <= DRIVEN:
            put_locks(m, f, slot)
        for entry in range(COLUMN_START[slot], COLUMN_START[slot + 1]):
            put(f, ENTRY_ROW[entry], -m.factored[entry])
        eliminate(f, w.ones, w.partner[slot], slot)
    f.is_ready = True


def solve_stiff(m: Instance, right: list[float]) -> None:
    w = m.work
    clear_y(w.rows)
    scatter(w, right, w.rows)
    expand(w.links, w.rows)
    for slot in range(UNKNOWN_COUNT):
        w.rows[slot] *= m.mass[slot]
        w.answer[slot] = 0.0
    solve(w.stiff, w.rows, w.answer)
    gather(w, w.answer, right)


@apart
def step_stiffly(m: Instance) -> float:
    """Returns the error."""
    w = m.work
    n = MOST_COORDINATES if IS_PLAIN else w.count
    h = w.length
    if m.nonlinear_terms > 0.0 or abs(h - m.stiff_length) > 1e-9 * h:
        update_jacobian(m, m.now.y)
        copy(m.jacobian, m.factored, ENTRY_COUNT)
        m.stiff_length = h
        factor_stiff(m)
    clear_q(w, w.force)
    if m.has_slopes:
        for slot in range(SIZE):
            w.change[slot] = 0.0 if slot < UNKNOWN_COUNT else m.slope[slot - UNKNOWN_COUNT]
        respond(m, w.change, w.response)
        gather(w, w.response, w.force)
    for stage in range(6):
        p = m.now if stage == 0 else w.probe
        if stage > 0 and not reach_stage(m, p, STIFF_WEIGHT, stage, 1.0, STIFF_TIME[stage]):
            return HUGE
        for i in range(n):
            w.estimate[i] = p.q_rate[i] + h * STIFF_SLOPE[stage] * w.force[i]
        add_stages(w, STIFF_FEEDBACK, stage * (stage - 1) // 2, stage, 1.0 / h, w.estimate)
        solve_stiff(m, w.estimate)
        keep_stage(w, stage, w.estimate)
    if not reach_stage(m, w.end, STIFF_WEIGHT, 6, 1.0, 1.0):
        return HUGE
    clear_q(w, w.first)
    clear_q(w, w.second)
    clear_q(w, w.third)
    add_stages(w, STIFF_DENSE, 0, 5, 1.0, w.first)
    add_stages(w, STIFF_DENSE, 5, 5, 1.0, w.second)
    return complete_polynomial(m)
