"""Complete a point from its coordinates: all of y and its rates, what is watched there, and the slopes of that."""

from gearfmu.solver.balance import balance_linearly, clear_solved, respond, solve_change
from gearfmu.solver.balance_matrix import refactor_balance
from gearfmu.solver.constants import HAS_INVERSE, IS_PLAIN, MAY_UNLOAD
from gearfmu.solver.instance import Instance
from gearfmu.solver.inverse import spread
from gearfmu.solver.kinematics import gather, scatter
from gearfmu.solver.model import (
    INPUT_COUNT,
    MASSLESS_COUNT,
    UNKNOWN_COUNT,
    find_jacobian,
    find_rows,
    find_watched,
    find_watched_changes,
)
from gearfmu.solver.newton import iterate
from gearfmu.solver.primitives import apart, hot
from gearfmu.solver.unloaded import find_nudged_guards, put_unloaded, watch_unloaded
from gearfmu.solver.work import Point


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


@apart
def balance(m: Instance, p: Point) -> bool:
    if m.iterates:
        return iterate(m, p)
    clear_solved(m.work, p.y)
    return balance_linearly(m, p)
