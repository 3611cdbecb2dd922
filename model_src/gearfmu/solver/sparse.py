"""Sparse elimination, one column at a time. It both factors matrices and finds their rank."""

from gearfmu.solver.constants import HUGE
from gearfmu.solver.instance import Instance, complain
from gearfmu.solver.model import CAPACITY, COLUMN_START, ENTRY_COLUMN, ENTRY_COUNT, ENTRY_ROW, SIZE, UNKNOWN_COUNT
from gearfmu.solver.primitives import apart, cold, say, unaliased
from gearfmu.solver.work import Factors

FEW_ENTRIES = 48


def begin(f: Factors, cancellation: float, keeps_upper: bool) -> None:
    """An entry that is `cancellation` times as large as what went into it counts as zero."""
    f.is_ready = False
    f.cancellation = cancellation
    f.keeps_upper = keeps_upper
    f.columns = 0
    f.upper_start = CAPACITY
    for row in range(UNKNOWN_COUNT):
        f.pivot_column[row] = -1


def await_column(f: Factors, column: int) -> None:
    """Note an earlier column that reduces this one. They wait in falling order."""
    place = f.waiting_count
    while place > 0 and f.waiting[place - 1] < column:
        f.waiting[place] = f.waiting[place - 1]
        place -= 1
    f.waiting[place] = column
    f.waiting_count += 1


def put(f: Factors, row: int, value: float) -> None:
    """Add to one entry of the column being eliminated."""
    if value != 0.0:
        if f.bulk[row] == 0.0:
            f.touched[f.touched_count] = row
            f.touched_count += 1
            if f.pivot_column[row] >= 0:
                await_column(f, f.pivot_column[row])
        f.entry[row] += value
        f.bulk[row] += abs(value)


def find_pivot(f: Factors, preference: list[float], own_row: int) -> int:
    """Reduce the column by those before it. Returns `own_row` if that can be its pivot, else the best row, or -1."""
    entry = f.entry
    while f.waiting_count > 0:
        f.waiting_count -= 1
        earlier = f.waiting[f.waiting_count]
        row = f.pivot_row[earlier]
        if abs(entry[row]) > f.cancellation * f.bulk[row]:
            for operation in range(f.lower_start[earlier], f.lower_start[earlier + 1]):
                put(f, f.target[operation], -f.multiple[operation] * entry[row])
    pivot = -1
    best = 0.0
    for touch in range(f.touched_count):
        row = f.touched[touch]
        if not abs(entry[row]) > f.cancellation * f.bulk[row]:
            entry[row] = 0.0
        elif f.pivot_column[row] < 0:
            merit = HUGE if row == own_row else abs(entry[row]) * preference[row]
            if merit > best:
                best = merit
                pivot = row
    return pivot


@apart
def eliminate(f: Factors, preference: list[float], own_row: int, unknown: int) -> bool:
    """Take in the column that was put, unless it depends on those before it."""
    pivot = find_pivot(f, preference, own_row)
    lower_end = f.lower_start[f.columns]
    if pivot >= 0 and lower_end + f.touched_count - 1 > f.upper_start:
        f.is_full = True
        pivot = -1
    diagonal = f.entry[pivot] if pivot >= 0 else 0.0
    for touch in range(f.touched_count):
        row = f.touched[touch]
        if pivot >= 0 and row != pivot and f.entry[row] != 0.0 and (f.keeps_upper or f.pivot_column[row] < 0):
            if f.pivot_column[row] < 0:
                operation = lower_end
                lower_end += 1
            else:
                f.upper_start -= 1
                operation = f.upper_start
            f.target[operation] = row
            f.source[operation] = pivot
            f.multiple[operation] = f.entry[row] / diagonal
        f.entry[row] = 0.0
        f.bulk[row] = 0.0
    f.touched_count = 0
    if pivot >= 0:
        f.unknown[f.columns] = unknown
        f.pivot_row[f.columns] = pivot
        f.pivot_inverse[f.columns] = 1.0 / diagonal
        f.pivot_column[pivot] = f.columns
        f.columns += 1
        f.lower_start[f.columns] = lower_end
    return pivot >= 0


def solve(f: Factors, right: list[float], answer: list[float]) -> None:
    """Solve for the columns taken in so far. `right` is used up."""
    target = f.target
    source = f.source
    multiple = f.multiple
    for operation in range(f.lower_start[f.columns]):
        right[target[operation]] -= multiple[operation] * right[source[operation]]
    for operation in range(f.upper_start, CAPACITY):
        right[target[operation]] -= multiple[operation] * right[source[operation]]
    for column in range(f.columns):
        answer[f.unknown[column]] = right[f.pivot_row[column]] * f.pivot_inverse[column]


@apart
def solve_sizes(f: Factors, right: list[float], answer: list[float]) -> None:
    """As `solve`, with no terms cancelling."""
    for operation in range(f.lower_start[f.columns]):
        right[f.target[operation]] += abs(f.multiple[operation]) * right[f.source[operation]]
    for operation in range(f.upper_start, CAPACITY):
        right[f.target[operation]] += abs(f.multiple[operation]) * right[f.source[operation]]
    for column in range(f.columns):
        answer[f.unknown[column]] = right[f.pivot_row[column]] * abs(f.pivot_inverse[column])


@unaliased
def apply_jacobian(jacobian: list[float], change: list[float], rows: list[float]) -> None:
    for row in range(UNKNOWN_COUNT):
        rows[row] = 0.0
    if ENTRY_COUNT <= FEW_ENTRIES:
        for entry in range(ENTRY_COUNT):
            rows[ENTRY_ROW[entry]] += jacobian[entry] * change[ENTRY_COLUMN[entry]]
    else:
        for column in range(SIZE):
            factor = change[column]
            if factor != 0.0:
                for entry in range(COLUMN_START[column], COLUMN_START[column + 1]):
                    rows[ENTRY_ROW[entry]] += jacobian[entry] * factor


@apart
@unaliased
def apply_jacobian_sizes(jacobian: list[float], size: list[float], rows: list[float]) -> None:
    for row in range(UNKNOWN_COUNT):
        rows[row] = 0.0
    for entry in range(ENTRY_COUNT):
        rows[ENTRY_ROW[entry]] += abs(jacobian[entry] * size[ENTRY_COLUMN[entry]])


@cold
def lacks_room(m: Instance) -> bool:
    """Whether any factors have outgrown their list, so that what came of them is void. If so, says that."""
    w = m.work
    if w.links.is_full or w.projector.is_full or w.balance.is_full or w.stiff.is_full:
        complain(m)
        say(m, "the drivetrain has too many closed loops for its size. Split it into several FMUs.")
        return True
    return False
