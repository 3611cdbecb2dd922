"""From the coordinates at one instant to all of y and its rates, and to their derivatives."""

from gearfmu.solver.balance_matrix import NOTHING, SPRING, STAYS_FAINT, correct, move, overlap, refactor_balance
from gearfmu.solver.constants import FIRST_FEATURE, HAS_INVERSE, HUGE, IS_PLAIN, MAY_UNLOAD
from gearfmu.solver.instance import Instance
from gearfmu.solver.inverse import solve_balance, spread
from gearfmu.solver.kinematics import ROUND_OFF, expand, gather, scatter
from gearfmu.solver.model import (
    BEND_COUNT,
    DIRECT_COUNT,
    DIRECT_SLOT,
    DIRECT_TAKES_EFFORTS,
    DIVISOR,
    EFFORT,
    EFFORT_COUNT,
    EFFORT_SLOT,
    FEATURE_COUNT,
    FEATURE_SHAPE,
    INPUT_COUNT,
    MASSLESS_COUNT,
    PERIODIC,
    ROLE,
    SIZE,
    STEEP,
    TEMPERATURE,
    UNKNOWN_COUNT,
    find_jacobian,
    find_rows,
    find_watched,
    find_watched_changes,
)
from gearfmu.solver.primitives import apart, copy, hot
from gearfmu.solver.sparse import apply_jacobian, solve
from gearfmu.solver.unloaded import find_nudged_guards, put_unloaded, watch_unloaded
from gearfmu.solver.work import Point, Work, clear_y

MOST_ITERATIONS = 120
CONVERGED = 1e-10
# A floating unknown that is further than this share of its size from its balance is not there by round-off.
OFF_BALANCE = 1e-10
DRIFT = 1e-6


@hot
def place(m: Instance, p: Point, time: float) -> None:
    """Find a point's speeds, states and inputs from its coordinates, `time` after now."""
    y = p.y
    if HAS_INVERSE and m.keeps_factors:
        spread(m.work, p.q, y)
    elif not IS_PLAIN and not m.iterates:
        scatter(m.work, p.q, y)
        clear_solved(m.work, y)
    else:
        scatter(m.work, p.q, y)
    place_inputs(m, p, time)


@hot
def place_inputs(m: Instance, p: Point, time: float) -> None:
    elapsed = m.elapsed + time
    for given in range(INPUT_COUNT):
        p.y[UNKNOWN_COUNT + given] = m.origin[given] + m.slope[given] * elapsed
        p.rate[UNKNOWN_COUNT + given] = m.slope[given]


@hot
def evaluate(m: Instance, p: Point, time: float, needs_rates: bool) -> bool:
    """Complete a point from its coordinates, `time` after now. False if the mode has no solution there."""
    place(m, p, time)
    if IS_PLAIN and not needs_rates:
        return True
    is_solved = solve_point(m, p) if IS_PLAIN else iterate(m, p) if m.iterates else balance_linearly(m, p)
    gather(m.work, p.rate, p.q_rate)
    return is_solved


@hot
def solve_point(m: Instance, p: Point) -> bool:
    if IS_PLAIN:
        rate = p.rate
        find_rows(m, p.y, rate)
        for slot in range(UNKNOWN_COUNT):
            rate[slot] *= m.inverse_mass[slot]
        return True
    return balance(m, p)


@hot
def watch(m: Instance, p: Point) -> None:
    find_watched(m, p.y, p.watched)
    if MAY_UNLOAD and m.has_unloaded:
        differentiate_solved(m, p)
        watch_unloaded(m, p)


@hot
def observe(m: Instance, p: Point) -> None:
    """Find what is watched at an evaluated point. Its slopes wait until they are needed."""
    watch(m, p)
    p.has_slopes = False


@hot
def need_slopes(m: Instance, p: Point) -> None:
    if not p.has_slopes:
        if IS_PLAIN:
            find_watched_changes(m, p.y, p.rate, p.slope)
        else:
            find_slopes(m, p)
        p.has_slopes = True


@apart
def find_slopes(m: Instance, p: Point) -> None:
    differentiate_solved(m, p)
    find_watched_changes(m, p.y, p.rate, p.slope)
    if MAY_UNLOAD and m.has_unloaded:
        differentiate_unloaded(m, p.y, p.slope)


def differentiate_solved(m: Instance, p: Point) -> None:
    """Add the rates of the efforts and massless unknowns to those of the coordinates."""
    w = m.work
    if m.iterates and w.floating_count > 0:
        refactor_balance(m, p.y)
    else:
        find_jacobian(m, p.y)
    if MASSLESS_COUNT > 0 and (w.direction_count > 0 or m.has_unloaded):
        respond(m, p.rate, w.response)
    else:
        solve_change(m, p.rate, w.response)


@apart
def differentiate_unloaded(m: Instance, y: list[float], changes: list[float]) -> None:
    """From the change of the coordinates' rates in `response`."""
    w = m.work
    respond(m, w.response, w.nudge)
    find_nudged_guards(m, y, w.response)
    put_unloaded(m, changes)


def clear_solved(w: Work, y: list[float]) -> None:
    for effort in range(EFFORT_COUNT):
        y[EFFORT_SLOT[effort]] = 0.0
    for k in range(w.floating_count if MASSLESS_COUNT > 0 else 0):
        y[w.floating[k]] = 0.0
    expand(w.links, y)


@apart
def balance(m: Instance, p: Point) -> bool:
    if m.iterates:
        return iterate(m, p)
    clear_solved(m.work, p.y)
    return balance_linearly(m, p)


@apart
def balance_linearly(m: Instance, p: Point) -> bool:
    """From a point whose efforts and floating unknowns are 0."""
    w = m.work
    find_rows(m, p.y, w.rows)
    solve_balance(m, p.rate)
    if MASSLESS_COUNT > 0 and w.floating_count > 0:
        clear_amounts(m)
        apply_answer(m, p, 1.0)
    else:
        p.is_unbalanced = False
        for effort in range(EFFORT_COUNT):
            p.y[EFFORT_SLOT[effort]] = p.rate[EFFORT_SLOT[effort]]
    complete_rates(m, p, direct_rows_change(w))
    return w.balance.is_ready


def clear_amounts(m: Instance) -> None:
    for k in range(m.work.floating_count if MASSLESS_COUNT > 0 else 0):
        m.amount[m.work.floating[k]] = 0.0


def apply_answer(m: Instance, p: Point, share: float) -> None:
    """Move the point by a share of the answer to its balance, which is in `rate`."""
    w = m.work
    p.is_unbalanced = False
    for k in range(w.floating_count if MASSLESS_COUNT > 0 else 0):
        slot = w.floating[k]
        m.amount[slot] = share * p.rate[slot] + (m.amount[slot] if w.held_by[slot] == SPRING else 0.0)
        p.is_unbalanced = p.is_unbalanced or is_off_balance(m, slot, NOTHING)
    correct(m, p.y, p.rate, share)


def is_off_balance(m: Instance, slot: int, holder: int) -> bool:
    lag = STAYS_FAINT * m.size[slot] if holder == SPRING and m.work.has_faint_friction else 0.0  # That it would cause
    return m.work.held_by[slot] == holder and abs(m.amount[slot]) > OFF_BALANCE * m.amount_size[slot] + lag


def has_drifted(m: Instance, slot: int) -> bool:
    """Whether an importer's integrator may have put it so far off, which each evaluation makes good."""
    return m.is_exchange and abs(m.amount[slot]) < DRIFT * (m.amount_size[slot] + DRIFT * m.size[slot])


@hot
def direct_rows_change(w: Work) -> bool:
    """Whether the answer to the balance may change the rate of a state or temperature."""
    return DIRECT_TAKES_EFFORTS == 1 or (MASSLESS_COUNT > 0 and w.floating_count > 0)


def complete_rates(m: Instance, p: Point, needs_rows: bool) -> None:
    w = m.work
    if DIRECT_COUNT > 0:
        if needs_rows:
            find_rows(m, p.y, w.rows)
        take_direct_rates(m, p.rate)
    if MASSLESS_COUNT > 0 and w.direction_count > 0:
        find_floating_speeds(m, p.y, p.rate, 1.0)


def take_direct_rates(m: Instance, rate: list[float]) -> None:
    for direct in range(DIRECT_COUNT):
        rate[DIRECT_SLOT[direct]] = m.work.rows[DIRECT_SLOT[direct]] * m.inverse_mass[DIRECT_SLOT[direct]]


@apart
def find_floating_speeds(m: Instance, y: list[float], rate: list[float], memory: float) -> None:
    """What springs hold moves so as to stay in balance. What nothing holds keeps `memory` times its last speed."""
    w = m.work
    copy(rate, w.vector, SIZE)
    clear_solved(w, w.vector)
    apply_jacobian(m.jacobian, w.vector, w.rows)
    solve_balance(m, w.answer)
    for k in range(w.floating_count):
        if w.held_by[w.floating[k]] == SPRING:
            move(m, w.floating[k], w.answer[w.floating[k]], y, rate)
    for k in range(w.floating_count):
        slot = w.floating[k]
        if w.held_by[slot] == NOTHING:
            move(m, slot, memory * overlap(m, slot, m.before) - overlap(m, slot, y), y, rate)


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
    for slot in range(UNKNOWN_COUNT):
        largest += abs(y[slot]) if m.mass[slot] == 0.0 else 0.0
    worst = 0.0
    for slot in range(UNKNOWN_COUNT):
        allowed = CONVERGED * (abs(y[slot]) + m.peak[slot]) + 1e-14 * m.size[slot] + noise * largest + 1e-280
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


def solve_change(m: Instance, change: list[float], rates: list[float]) -> None:
    """Complete a change of the coordinates and inputs, at the point of the Jacobian."""
    w = m.work
    clear_solved(w, change)
    apply_jacobian(m.jacobian, change, w.rows)
    solve_balance(m, rates)
    correct(m, change, rates, 1.0)


@apart
def respond(m: Instance, change: list[float], rates: list[float]) -> None:
    """The same, and what it adds to each rate."""
    w = m.work
    if IS_PLAIN:
        apply_jacobian(m.jacobian, change, rates)
        for slot in range(UNKNOWN_COUNT):
            rates[slot] *= m.inverse_mass[slot]
        return
    solve_change(m, change, rates)
    if DIRECT_COUNT > 0:
        if direct_rows_change(w):
            apply_jacobian(m.jacobian, change, w.rows)
        take_direct_rates(m, rates)
    if MASSLESS_COUNT > 0 and w.direction_count > 0:
        for slot in range(UNKNOWN_COUNT, SIZE):
            rates[slot] = 0.0
        find_floating_speeds(m, change, rates, 0.0)


def update_jacobian(m: Instance, y: list[float]) -> None:
    """Make `respond` exact at y."""
    if not IS_PLAIN and m.iterates:
        refactor_balance(m, y)
    else:
        find_jacobian(m, y)
