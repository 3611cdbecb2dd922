"""Which row of a table, or which stair of a `floor`, an argument is on."""

from gearfmu.solver.constants import FIRST_TABLE_GUARD, HUGE
from gearfmu.solver.instance import Instance
from gearfmu.solver.kinematics import ROUND_OFF
from gearfmu.solver.model import FIXED_POINT, GUARD_IS_SOLVED, SET_POINT_COUNT, TABLE_START
from gearfmu.solver.primitives import floor


def point(m: Instance, place: int) -> float:
    """Tables of constants come last. No instance and no saved state has a copy of them."""
    return m.point[place] if place < SET_POINT_COUNT else FIXED_POINT[place - SET_POINT_COUNT]


def follow_argument(m: Instance, guard: int) -> None:
    """Find the row of a table whose argument has left the last. Row r lies between the knots r and r + 1, from 1."""
    table = (guard - FIRST_TABLE_GUARD) // 2
    is_below = guard == FIRST_TABLE_GUARD + 2 * table
    distance = m.now.watched[guard]
    x = m.segment[4 * table] + distance if is_below else m.segment[4 * table + 1] - distance
    if TABLE_START[table + 1] == TABLE_START[table]:
        whole = floor(x) if abs(distance) != HUGE else m.segment[4 * table]
        set_stair(
            m, table, min(whole, m.segment[4 * table] - 1.0) if is_below else max(whole, m.segment[4 * table + 1])
        )
        return
    low = 0 if is_below else m.row[table] + 1
    high = m.row[table] - 1 if is_below else (TABLE_START[table + 1] - TABLE_START[table]) // 2
    if GUARD_IS_SOLVED[guard] or abs(distance) == HUGE:  # The argument may hang on the row: pass one knot at a time
        low = high if is_below else low
        high = low
    while low < high:
        middle = (low + high) // 2
        if x < point(m, TABLE_START[table] + middle):
            high = middle
        else:
            low = middle + 1
    set_row(m, table, low)


def set_stair(m: Instance, table: int, whole: float) -> None:
    """The row of a `floor`. Far from 0, not every whole number is a float."""
    m.segment[4 * table] = whole
    m.segment[4 * table + 1] = whole + max(1.0, ROUND_OFF * abs(whole))
    m.segment[4 * table + 2] = whole


def set_row(m: Instance, table: int, row: int) -> None:
    length = (TABLE_START[table + 1] - TABLE_START[table]) // 2
    if length == 0:
        set_stair(m, table, 0.0)
        return
    first = TABLE_START[table] + max(row - 1, 0)
    last = TABLE_START[table] + min(row, length - 1)
    width = point(m, last) - point(m, first)
    m.row[table] = row
    m.segment[4 * table] = point(m, first)
    m.segment[4 * table + 1] = point(m, last)
    m.segment[4 * table + 2] = point(m, first + length)
    m.segment[4 * table + 3] = (point(m, last + length) - point(m, first + length)) / width if width > 0.0 else 0.0
