"""Solve a balance that is not linear in its efforts or its massless unknowns."""

from gearfmu.solver.balance import apply_answer, clear_amounts, complete_rates, is_off_balance
from gearfmu.solver.balance_matrix import SPRING, correct, refactor_balance
from gearfmu.solver.constants import FIRST_FEATURE, HUGE
from gearfmu.solver.instance import Instance
from gearfmu.solver.kinematics import ROUND_OFF, expand
from gearfmu.solver.model import (
    BEND_COUNT,
    DIVISOR,
    DRIVEN,
    EFFORT,
    EFFORT_COUNT,
    EFFORT_SLOT,
    FEATURE_COUNT,
    FEATURE_SHAPE,
    MASSLESS_COUNT,
    PERIODIC,
    ROLE,
    SPEED,
    STEEP,
    TEMPERATURE,
    UNKNOWN_COUNT,
    find_rows,
    find_watched,
    find_watched_changes,
)
from gearfmu.solver.primitives import copy
from gearfmu.solver.sparse import solve
from gearfmu.solver.work import Point, clear_y

MOST_ITERATIONS = 120
CONVERGED = 1e-10


def iterate(m: Instance, p: Point) -> bool:
    if MASSLESS_COUNT == 0 or EFFORT_COUNT == 0:
        return solve_by_newton(m, p)
    w = m.work
    m.needs_faint_friction = False
    w.has_dropped_friction = False
    is_solved = solve_by_newton(m, p)
    if not w.has_dropped_friction or (is_solved and not needs_jump(m)):
        return is_solved
    # The friction does hold the shaft, though it has grown faint on the way there.
    m.needs_faint_friction = True
    copy(w.given, p.y, UNKNOWN_COUNT)
    refactor_balance(m, p.y)
    return solve_by_newton(m, p)


def needs_jump(m: Instance) -> bool:
    found = False
    for k in range(m.work.floating_count):
        found = found or is_off_balance(m, m.work.floating[k], SPRING)
    return found


def solve_by_newton(m: Instance, p: Point) -> bool:
    """From the last point's answer. Old factors serve while they converge quickly."""
    w = m.work
    y = p.y
    clear_amounts(m)
    for slot in range(UNKNOWN_COUNT):
        if m.mass[slot] == 0.0:
            y[slot] = m.now.y[slot]
    expand(w.links, y)
    if w.direction_count > 0 or not w.balance.is_ready:
        refactor_balance(m, y)
    copy(y, w.given, UNKNOWN_COUNT if MASSLESS_COUNT > 0 else 0)
    # A massless shaft's law may be flat at one point and steep at the next, so only a small step keeps its factors.
    last_change = 1e7 if MASSLESS_COUNT > 0 and w.floating_count > 0 else HUGE
    for iteration in range(MOST_ITERATIONS):
        directions = w.direction_count
        if not w.balance.is_ready:
            return False
        copy(y, w.previous, UNKNOWN_COUNT)
        find_rows(m, y, w.rows)
        solve(w.balance, w.rows, p.rate)
        share = safe_share(m, p) if MASSLESS_COUNT > 0 and w.floating_count > 0 else 1.0
        apply_answer(m, p, share)
        for effort in range(EFFORT_COUNT if MASSLESS_COUNT > 0 else 0):
            # The round-off of a load of 0 would give tanh(load * speed) a slope that passes for a damper.
            if abs(y[EFFORT_SLOT[effort]]) < ROUND_OFF * m.size[EFFORT_SLOT[effort]]:
                y[EFFORT_SLOT[effort]] = 0.0
        if directions > 0:
            complete_rates(m, p, True)
        change = relative_change(m, y, 0.0 if iteration < 8 else ROUND_OFF)
        if share == 1.0 and change <= (1.0 if iteration < 20 else 1e3):
            if directions == 0:
                complete_rates(m, p, True)
            return True
        if not change < HUGE:
            return False
        if directions > 0 or iteration >= 3 or change > 1e-3 * last_change:
            had_faint_friction = w.has_faint_friction
            refactor_balance(m, y)
            m.needs_faint_friction = m.needs_faint_friction or (had_faint_friction and w.direction_count < directions)
            if w.direction_count > directions and not w.has_faint_friction:
                return False  # It has left the range in which a damper holds it
            if w.direction_count != directions:
                w.has_dropped_friction = w.has_dropped_friction or w.direction_count > directions
                undo_displacement(m, y)
        last_change = change
    return False


def undo_displacement(m: Instance, y: list[float]) -> None:
    """What seemed held by springs alone is held by a drag, now that it moves."""
    for slot in range(UNKNOWN_COUNT):
        m.amount[slot] = 0.0
        if m.mass[slot] > 0.0:
            y[slot] = m.work.given[slot]


def relative_change(m: Instance, y: list[float], noise: float) -> float:
    """`noise` is the share of the largest answer by which any other may change, for want of known sizes."""
    largest = 0.0
    speeds = 0.0
    for slot in range(UNKNOWN_COUNT):
        largest += abs(y[slot]) if m.mass[slot] == 0.0 else 0.0
        speeds += abs(y[slot]) if MASSLESS_COUNT > 0 and ROLE[slot] <= DRIVEN else 0.0
    worst = 0.0
    for slot in range(UNKNOWN_COUNT):
        allowed = CONVERGED * (abs(y[slot]) + m.peak[slot]) + 1e-14 * m.size[slot] + noise * largest + 1e-280
        allowed += noise * speeds if MASSLESS_COUNT > 0 and ROLE[slot] == SPEED else 0.0  # As for a slip that sets in
        worst += abs(y[slot] - m.work.previous[slot]) / allowed
    return worst


def safe_share(m: Instance, p: Point) -> float:
    """The share of a Newton step to take, where a law that is flat here would send a floating unknown too far."""
    w = m.work
    share = 1.0
    clear_y(w.vector)
    correct(m, w.vector, p.rate, 1.0)
    for slot in range(UNKNOWN_COUNT):
        reach = 0.5 * p.y[slot] if ROLE[slot] == TEMPERATURE else 100.0 * (abs(p.y[slot]) + m.peak[slot]) + 1e-3
        if ROLE[slot] != EFFORT and share * abs(w.vector[slot]) > reach:
            share = reach / abs(w.vector[slot])
    if FEATURE_COUNT > BEND_COUNT:
        find_watched(m, p.y, p.watched)
        find_watched_changes(m, p.y, w.vector, w.changes)
    for feature in range(BEND_COUNT, FEATURE_COUNT):
        change = w.changes[FIRST_FEATURE + feature]
        reach = feature_reach(FEATURE_SHAPE[feature], p.watched[FIRST_FEATURE + feature], change)
        if share * abs(change) > reach:
            share = reach / abs(change)
    return share


def feature_reach(shape: int, argument: float, change: float) -> float:
    """How far a Newton step may take an argument: not over a pole, and not over a transition in one go."""
    if shape == PERIODIC:
        return 1.0
    if shape == STEEP:
        return HUGE
    if shape == DIVISOR:
        return 0.5 * abs(argument) if argument * change < 0.0 else HUGE
    stays_away = min(argument, argument + change) > 20.0 or max(argument, argument + change) < -20.0
    return HUGE if stays_away else 1.0 + 0.4 * abs(argument)
