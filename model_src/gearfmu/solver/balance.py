"""Solve a mode's linear balance for the efforts, the massless unknowns and the rates, or for changes of those."""

from gearfmu.solver.balance_matrix import NOTHING, SPRING, STAYS_FAINT, correct, move, overlap, refactor_balance
from gearfmu.solver.constants import IS_PLAIN
from gearfmu.solver.instance import Instance
from gearfmu.solver.inverse import solve_balance
from gearfmu.solver.kinematics import expand
from gearfmu.solver.model import (
    DIRECT_COUNT,
    DIRECT_SLOT,
    DIRECT_TAKES_EFFORTS,
    EFFORT_COUNT,
    EFFORT_SLOT,
    MASSLESS_COUNT,
    SIZE,
    UNKNOWN_COUNT,
    find_jacobian,
    find_rows,
)
from gearfmu.solver.primitives import apart, copy, hot
from gearfmu.solver.sparse import apply_jacobian
from gearfmu.solver.work import Point, Work

# A floating unknown that is further than this share of its size from its balance is not there by round-off.
OFF_BALANCE = 1e-10
DRIFT = 1e-6


def clear_solved(w: Work, y: list[float]) -> None:
    for effort in range(EFFORT_COUNT):
        y[EFFORT_SLOT[effort]] = 0.0
    for k in range(w.floating_count if MASSLESS_COUNT > 0 else 0):
        y[w.floating[k]] = 0.0
    expand(w.links, y)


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
    allowed = OFF_BALANCE * m.amount_size[slot]
    if holder == SPRING and (m.is_exchange or m.fixed_step > 0.0):
        # An importer's integrator, or an event that is met roughly, leaves it further off. Each evaluation mends that.
        allowed = DRIFT * (m.amount_size[slot] + DRIFT * m.size[slot])
    if holder == SPRING and m.work.has_faint_friction:
        allowed += STAYS_FAINT * m.size[slot]  # The lag that this would cause
    return m.work.held_by[slot] == holder and abs(m.amount[slot]) > allowed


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
