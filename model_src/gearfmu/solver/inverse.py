"""Solve a mode's balance by the columns of its inverse, each found when first needed.

Few rows of a gearbox carry a load: those of its inputs, drags and slipping clutches. So this costs far less than its
factors do, for as long as those stay the same.
"""

from gearfmu.solver.constants import FEW_SPEEDS, HAS_INVERSE
from gearfmu.solver.instance import Instance
from gearfmu.solver.kinematics import expand, scatter
from gearfmu.solver.model import DRIVEN, ROLE, STATE, UNKNOWN_COUNT
from gearfmu.solver.primitives import apart, cold, hot, unaliased
from gearfmu.solver.sparse import solve
from gearfmu.solver.work import Work


@cold
def invert_column(w: Work, row: int) -> None:
    w.has_column[row] = 1
    for slot in range(UNKNOWN_COUNT):
        w.unit_load[slot] = 1.0 if slot == row else 0.0
        w.unit_answer[slot] = 0.0
    solve(w.balance, w.unit_load, w.unit_answer)
    for slot in range(UNKNOWN_COUNT):
        w.inverse[row * UNKNOWN_COUNT + slot] = w.unit_answer[slot]


@apart
@unaliased
def combine(columns: list[float], chosen: list[int], weights: list[float], count: int, total: list[float]) -> None:
    for slot in range(UNKNOWN_COUNT):
        total[slot] = 0.0
    for k in range(count):
        weight = weights[k]
        at = chosen[k] * UNKNOWN_COUNT
        for slot in range(UNKNOWN_COUNT):
            total[slot] += weight * columns[at + slot]


def solve_balance(m: Instance, answer: list[float]) -> None:
    """For the loads in `rows`, of which it may use up those of the balance."""
    w = m.work
    rows = w.rows
    if not (HAS_INVERSE and m.keeps_factors):
        solve(w.balance, rows, answer)
        return
    count = 0
    for row in range(UNKNOWN_COUNT):
        if ROLE[row] != STATE and rows[row] != 0.0:
            w.loaded[count] = row
            w.loading[count] = rows[row]
            count += 1
    for k in range(count):
        if not w.has_column[w.loaded[k]]:
            invert_column(w, w.loaded[k])
    combine(w.inverse, w.loaded, w.loading, count, answer)


@cold
def find_motions(w: Work) -> None:
    """Of each free speed, what a unit of it gives all the speeds."""
    w.free_count = 0
    for i in range(w.count):
        if ROLE[w.coordinate[i]] <= DRIVEN:
            w.free[w.free_count] = i
            w.free_count += 1
    for k in range(w.free_count if w.free_count <= FEW_SPEEDS else 0):
        for slot in range(UNKNOWN_COUNT):
            w.unit_load[slot] = 1.0 if slot == w.coordinate[w.free[k]] else 0.0
        expand(w.links, w.unit_load)
        w.in_order[k] = k
        for slot in range(UNKNOWN_COUNT):
            w.motion[k * UNKNOWN_COUNT + slot] = w.unit_load[slot]
    w.knows_motions = True


@hot
def spread(w: Work, q: list[float], y: list[float]) -> None:
    """The speeds and states that go with the coordinates. The efforts and what floats are left at 0."""
    if not w.knows_motions:
        find_motions(w)
    is_few = w.free_count <= FEW_SPEEDS
    for k in range(w.free_count if is_few else 0):
        w.loading[k] = q[w.free[k]]
    combine(w.motion, w.in_order, w.loading, w.free_count if is_few else 0, y)
    scatter(w, q, y)
    if not is_few:
        expand(w.links, y)
