"""Factor the balance of a mode: the accelerations, the efforts and the floating unknowns, from the coordinates.

A floating unknown is a massless speed or temperature that no lock fixes. What holds it decides its column:

- a DAMPER, or any load that depends on it. It is solved for.
- a SPRING. The balance then ties the states that it moves, and its speed is what keeps them tied.
- NOTHING. It keeps its speed. The column is a unit inertia's, so that its answer is the load left over.

The last two have a *direction*: what a unit of that speed adds to each massless unknown, and to each rate.
"""

from gearfmu.solver.constants import DIRECTION_CAPACITY, INVERSE_SIZE
from gearfmu.solver.instance import Instance
from gearfmu.solver.kinematics import expand, expand_sizes, take_speed
from gearfmu.solver.model import (
    COLUMN_START,
    DRIVEN,
    DRIVEN_SLOT,
    EFFORT,
    EFFORT_COUNT,
    EFFORT_SLOT,
    ENTRY_COLUMN,
    ENTRY_COUNT,
    ENTRY_ROW,
    INPUT_COUNT,
    MASSLESS_COUNT,
    ROLE,
    SIZE,
    SOURCE_COUNT,
    SOURCE_SLOT,
    SPEED,
    STATE,
    UNKNOWN_COUNT,
    find_jacobian,
)
from gearfmu.solver.primitives import cold, copy, divide, sqrt
from gearfmu.solver.sparse import apply_jacobian, apply_jacobian_sizes, begin, eliminate, put, solve, solve_sizes
from gearfmu.solver.work import Factors, Work, clear_y

DAMPER = 0
SPRING = 1
NOTHING = 2
CANCELLED = 1e-12
FAINT = 1e-9  # s, of a damping over a stiffness
STAYS_FAINT = 3 * FAINT
FAINTEST = 1e-13


def is_balanced(m: Instance, row: int) -> bool:
    """Whether a row is part of the balance. The others give a rate directly."""
    return ROLE[row] <= DRIVEN or m.mass[row] == 0.0


def take_effort(m: Instance, f: Factors, effort: int) -> bool:
    for entry in range(COLUMN_START[effort], COLUMN_START[effort + 1]):
        if is_balanced(m, ENTRY_ROW[entry]):
            put(f, ENTRY_ROW[entry], -m.factored[entry])
    return eliminate(f, m.work.ones, m.work.partner[effort], effort)


@cold
def factor_balance(m: Instance) -> None:
    w = m.work
    f = w.balance
    begin(f, CANCELLED, True)
    w.knows_motions = False
    for row in range(INVERSE_SIZE):
        w.has_column[row] = 0
    is_regular = True
    for effort in range(EFFORT_COUNT):
        if not m.locked[EFFORT_SLOT[effort]]:
            is_regular = is_regular and take_effort(m, f, EFFORT_SLOT[effort])
    for given in range(INPUT_COUNT):
        if DRIVEN_SLOT[given] >= 0:
            is_regular = is_regular and take_speed(m, f, DRIVEN_SLOT[given])
    for source in range(SOURCE_COUNT):
        is_regular = is_regular and take_speed(m, f, SOURCE_SLOT[source])
    for column in range(w.links.columns):
        is_regular = is_regular and take_speed(m, f, w.links.pivot_row[column])
        is_regular = is_regular and take_effort(m, f, w.links.unknown[column])
    for i in range(w.count):
        if ROLE[w.coordinate[i]] == SPEED:
            is_regular = is_regular and take_speed(m, f, w.coordinate[i])
    w.direction_count = 0
    f.is_ready = is_regular and (MASSLESS_COUNT == 0 or take_floating(m))


@cold
def refactor_balance(m: Instance, y: list[float]) -> None:
    find_jacobian(m, y)
    copy(m.jacobian, m.factored, ENTRY_COUNT)
    m.work.has_faint_friction = False
    for k in range(m.work.floating_count if MASSLESS_COUNT > 0 and EFFORT_COUNT > 0 and m.iterates else 0):
        drop_faint_friction(m, m.work.floating[k])
    factor_balance(m)


def drop_faint_friction(m: Instance, slot: int) -> None:
    """A friction that fades with its load is a damper. Beside a spring, a faint one leaves the speed to round-off."""
    w = m.work
    clear_y(w.vector)
    w.vector[slot] = 1.0
    expand(w.links, w.vector)
    apply_jacobian(m.jacobian, w.vector, w.rows)
    for row in range(SIZE):
        w.vector_sizes[row] = w.rows[row] if ROLE[row] == STATE else 0.0
    apply_jacobian(m.jacobian, w.vector_sizes, w.rows)
    faint = FAINTEST if m.needs_faint_friction else STAYS_FAINT if w.held_by[slot] == SPRING else FAINT
    stiffness = 0.0
    for row in range(UNKNOWN_COUNT):
        stiffness += abs(w.rows[row] * w.vector[row])
    for entry in range(ENTRY_COUNT):
        damping = abs(m.factored[entry] * w.vector[ENTRY_COLUMN[entry]])
        if ROLE[ENTRY_ROW[entry]] == EFFORT and damping > 0.0 and damping < faint * stiffness:
            m.factored[entry] = 0.0
            w.has_faint_friction = True


def take_floating(m: Instance) -> bool:
    w = m.work
    w.direction_fill = 0
    for k in range(w.floating_count):
        slot = w.floating[k]
        clear_y(w.vector)
        w.vector[slot] = 1.0
        expand_cleanly(w, w.vector)
        w.held_by[slot] = DAMPER
        if not take_response(m, slot):
            w.held_by[slot] = SPRING
            w.direction_count += 1
            store_idle_motion(m, slot)
    for k in range(w.floating_count):
        slot = w.floating[k]
        if w.held_by[slot] == SPRING:
            clear_y(w.vector)
            displace(m, slot, 1.0, w.vector)
            if not take_response(m, slot):
                w.held_by[slot] = NOTHING
                store_loose_motion(m, slot)
    is_regular = True
    for k in range(w.floating_count):
        slot = w.floating[k]
        if w.held_by[slot] == NOTHING:
            for entry in range(w.direction_start[slot], w.direction_end[slot]):
                if is_floating_kind(m, w.direction_slot[entry]):
                    put(w.balance, w.direction_slot[entry], w.direction_value[entry])
            is_regular = is_regular and eliminate(w.balance, w.ones, slot, slot)
    return is_regular and not w.balance.is_full


def is_floating_kind(m: Instance, slot: int) -> bool:
    return m.mass[slot] == 0.0 and ROLE[slot] != EFFORT


def drop_round_off(values: list[float], sizes: list[float]) -> None:
    """What is left of terms that cancel would pass for a weak spring or damper."""
    for slot in range(UNKNOWN_COUNT):
        if abs(values[slot]) <= CANCELLED * sizes[slot]:
            values[slot] = 0.0


def expand_cleanly(w: Work, y: list[float]) -> None:
    for slot in range(UNKNOWN_COUNT):
        w.vector_sizes[slot] = abs(y[slot])
    expand(w.links, y)
    expand_sizes(w.links, w.vector_sizes)
    drop_round_off(y, w.vector_sizes)


def apply_cleanly(m: Instance) -> None:
    w = m.work
    apply_jacobian(m.factored, w.vector, w.rows)
    apply_jacobian_sizes(m.factored, w.vector, w.row_sizes)
    drop_round_off(w.rows, w.row_sizes)


@cold
def take_response(m: Instance, slot: int) -> bool:
    """Take in the loads that `vector` causes. If the other columns can undo them, `answer` says how."""
    w = m.work
    apply_cleanly(m)
    for row in range(UNKNOWN_COUNT):
        if is_balanced(m, row):
            put(w.balance, row, -w.rows[row])
    if eliminate(w.balance, w.ones, slot, slot):
        return True
    clear_y(w.answer)
    clear_y(w.answer_sizes)
    solve(w.balance, w.rows, w.answer)
    solve_sizes(w.balance, w.row_sizes, w.answer_sizes)
    drop_round_off(w.answer, w.answer_sizes)
    return False


def store_idle_motion(m: Instance, slot: int) -> None:
    """The direction in which a floating unknown can move with no load changing at once."""
    w = m.work
    for other in range(UNKNOWN_COUNT):
        is_solved = m.mass[other] == 0.0 and (ROLE[other] == EFFORT or w.partner[other] == other)
        w.vector[other] = w.answer[other] if is_solved else 0.0
    w.vector[slot] = 1.0
    expand_cleanly(w, w.vector)
    apply_cleanly(m)
    for other in range(UNKNOWN_COUNT):
        if m.mass[other] > 0.0:
            w.vector[other] = w.answer[other] if ROLE[other] <= DRIVEN else w.rows[other] * m.inverse_mass[other]
    store_direction(w, slot)


def store_loose_motion(m: Instance, slot: int) -> None:
    """The direction in which it can move with no load changing ever, of length 1 and square to the others such."""
    w = m.work
    clear_y(w.vector)
    move(m, slot, 1.0, w.vector, w.vector)
    for k in range(w.floating_count):
        if w.held_by[w.floating[k]] == SPRING:
            move(m, w.floating[k], w.answer[w.floating[k]], w.vector, w.vector)
    for k in range(w.floating_count):
        if w.held_by[w.floating[k]] == NOTHING and w.floating[k] != slot:
            move(m, w.floating[k], -overlap(m, w.floating[k], w.vector), w.vector, w.vector)
    squares = 0.0
    for other in range(UNKNOWN_COUNT):
        if is_floating_kind(m, other):
            squares += w.vector[other] * w.vector[other]
    for other in range(UNKNOWN_COUNT):
        w.vector[other] = divide(w.vector[other], sqrt(squares))
    store_direction(w, slot)


def store_direction(w: Work, slot: int) -> None:
    w.direction_start[slot] = w.direction_fill
    for other in range(UNKNOWN_COUNT):
        if w.vector[other] != 0.0 and w.direction_fill == DIRECTION_CAPACITY:
            w.balance.is_full = True
        elif w.vector[other] != 0.0:
            w.direction_slot[w.direction_fill] = other
            w.direction_value[w.direction_fill] = w.vector[other]
            w.direction_fill += 1
    w.direction_end[slot] = w.direction_fill


def move(m: Instance, slot: int, speed: float, y: list[float], rate: list[float]) -> None:
    """Add a speed along a floating unknown's direction."""
    w = m.work
    for entry in range(w.direction_start[slot], w.direction_end[slot]):
        other = w.direction_slot[entry]
        if m.mass[other] == 0.0:
            y[other] += speed * w.direction_value[entry]
        else:
            rate[other] += speed * w.direction_value[entry]


def displace(m: Instance, slot: int, distance: float, y: list[float]) -> None:
    """Change the states as a travel along that direction does."""
    w = m.work
    for entry in range(w.direction_start[slot], w.direction_end[slot]):
        if m.mass[w.direction_slot[entry]] > 0.0:
            y[w.direction_slot[entry]] += distance * w.direction_value[entry]


def correct(m: Instance, y: list[float], answer: list[float], share: float) -> None:
    """Add a share of the balance's answer to y."""
    w = m.work
    for effort in range(EFFORT_COUNT):
        y[EFFORT_SLOT[effort]] += share * answer[EFFORT_SLOT[effort]]
    if MASSLESS_COUNT > 0 and w.floating_count > 0:
        for k in range(w.floating_count):
            slot = w.floating[k]
            if w.held_by[slot] == DAMPER:
                y[slot] += share * answer[slot]
            elif w.held_by[slot] == SPRING:
                displace(m, slot, share * answer[slot], y)
        expand(w.links, y)


def overlap(m: Instance, slot: int, y: list[float]) -> float:
    """How much of that direction the massless speeds in y have."""
    w = m.work
    total = 0.0
    for entry in range(w.direction_start[slot], w.direction_end[slot]):
        if is_floating_kind(m, w.direction_slot[entry]):
            total += w.direction_value[entry] * y[w.direction_slot[entry]]
    return total
