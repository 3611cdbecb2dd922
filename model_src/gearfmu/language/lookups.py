"""Look-ups in tables and maps. The solver stops at each knot, so that it never steps over one."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from gearfmu.language.columns import FileTable
from gearfmu.language.graph import Pace
from gearfmu.language.symbols import Scalar, Symbol, applied, where

FAR = 1e12  # times a table's span: where its last slope ends
LONGEST_SUM = 16


def interpolate(x: Scalar, xs: Sequence[Scalar], ys: Sequence[Scalar], *, hold: Scalar = False) -> Symbol:
    """Linear between the points, or with `hold` each value up to the next point. The ends hold. `xs` must rise."""
    _check_axis(xs, len(ys))

    def between(first: int, last: int) -> Symbol:
        if last - first == 1:
            slope = applied("/", ys[last] - ys[first], xs[last] - xs[first])
            return where(hold, ys[first], ys[first] + (x - xs[first]) * slope)
        middle = (first + last) // 2
        return where(x < xs[middle], between(first, middle), between(middle, last))

    if len(xs) == 1:
        return where(1, ys[0], x)
    points = _operands(xs, ys)
    if _pace(x) > Pace.PARAMETER >= _pace(*points):
        return where(hold, applied("held", x, *points), applied("lookup", x, *points))
    return where(x < xs[0], ys[0], where(x < xs[-1], between(0, len(xs) - 1), ys[-1]))


def extrapolate(x: Scalar, xs: Sequence[Scalar], ys: Sequence[Scalar]) -> Symbol:
    """As `interpolate`, but the end slopes go on, as a spring's do. One point is a constant."""
    _check_axis(xs, len(ys))
    if len(xs) == 1:
        return interpolate(x, xs, ys)
    first_line = ys[0] + (x - xs[0]) * applied("/", ys[1] - ys[0], xs[1] - xs[0])
    if len(xs) == 2:
        return first_line
    reach = FAR * (xs[-1] - xs[0])
    far = ys[-1] + reach * applied("/", ys[-1] - ys[-2], xs[-1] - xs[-2])
    # A far first point would do for the other end, but a row is reckoned from its first point, and would lose digits.
    return where(x < xs[0], first_line, interpolate(x, [*xs, xs[-1] + reach], [*ys, far]))


def table_integral(x: Scalar, xs: Sequence[Scalar], ys: Sequence[Scalar]) -> Symbol:
    """The integral of `extrapolate` from 0 to x: the energy in a spring."""
    value = extrapolate(x, xs, ys)
    if len(xs) == 1:
        return value * x
    # What the integral has beyond x f(x) / 2 is linear between the same points.
    steps = ((y0 * x1 - y1 * x0) / 2 for (x0, y0), (x1, y1) in pairwise(zip(xs, ys, strict=True)))
    rests = (extrapolate(x, *table) - extrapolate(0.0, *table) for table in _summed(xs, list(steps)))
    return sum(rests, start=value * x / 2)


def _summed(xs: Sequence[Scalar], steps: Sequence[Scalar]) -> list[tuple[Sequence[Scalar], Sequence[Scalar]]]:
    """Tables whose sum rises by these steps. In a single one, each entry would be a formula in all before it."""
    if len(steps) <= LONGEST_SUM:
        return [(xs, [0.0, *accumulate(steps)])]
    totals, details = [], []
    for start in range(0, len(steps), LONGEST_SUM):
        *sums, total = 0.0, *accumulate(steps[start : start + LONGEST_SUM])
        *points, end = xs[start : start + LONGEST_SUM + 1]
        slope = total / (end - points[0])
        details += [value - slope * (point - points[0]) for point, value in zip(points, sums, strict=True)]
        totals.append(total)
    return [(xs, [*details, 0.0]), *_summed([*xs[:-1:LONGEST_SUM], xs[-1]], totals)]


def interpolate_map(
    x: Scalar,
    y: Scalar,
    xs: Sequence[Scalar],
    ys: Sequence[Scalar],
    rows: Sequence[Sequence[Scalar]],
    *,
    hold: Scalar = False,
) -> Symbol:
    """As `interpolate`, along both axes of a map. It has a row for each of `xs`, with an entry for each of `ys`."""
    _check_axis(xs, len(rows))
    for row in rows[:1] if isinstance(rows, FileTable) else rows:
        _check_axis(ys, len(row))
    values = _flat(rows)
    if len(ys) == 1:
        return interpolate(x, xs, values, hold=hold)
    if not _pace(x, y) > Pace.PARAMETER >= _pace(*_operands(xs, ys, values)):
        return interpolate(x, xs, [interpolate(y, ys, row, hold=hold) for row in rows], hold=hold)
    (i, x_share), (j, y_share) = _cell(x, xs, hold), _cell(y, ys, hold)
    # At the last knot the share is 0, so whatever lies past it does not count.
    first, right, below, last = (
        applied("pick", i * len(ys) + j + offset, *_operands(values)) for offset in (0, 1, len(ys), len(ys) + 1)
    )
    return first + (right - first) * y_share + (below - first + (last - below - right + first) * y_share) * x_share


def _cell(x: Scalar, xs: Sequence[Scalar], hold: Scalar) -> tuple[Symbol, Symbol]:
    """The number of the last knot that x has reached, and how far it is on the way to the next."""
    numbers: Sequence[Scalar] = range(len(xs))
    if isinstance(xs, FileTable):
        numbers = FileTable(xs.column.node.graph.column(tuple(map(float, range(len(xs))))), len(xs), float)
    knot = interpolate(x, xs, numbers, hold=True)
    return knot, where(hold, 0, interpolate(x, xs, numbers) - knot)


def _flat(rows: Sequence[Sequence[Scalar]]) -> Sequence[Scalar]:
    if not isinstance(rows, FileTable):
        return [value for row in rows for value in row]
    width = rows.width
    return FileTable(rows.column.node, len(rows) * width, lambda place: rows[place // width][place % width])


def _operands(*tables: Sequence[Scalar]) -> list[Scalar]:
    """Their entries, or if all come from files, their columns."""
    columns: list[Scalar] = [table.column for table in tables if isinstance(table, FileTable)]
    return columns if len(columns) == len(tables) else [entry for table in tables for entry in table]


def _check_axis(xs: Sequence[Scalar], count: int) -> None:
    if len(xs) != count or not count:
        raise ValueError(f"`interpolate` got {len(xs)} arguments for {count} values")
    for earlier, later in () if isinstance(xs, FileTable) else pairwise(xs):
        if not isinstance(earlier, Symbol) and not isinstance(later, Symbol) and later < earlier:
            raise ValueError(f"the arguments of `interpolate` must rise, but {later:g} follows {earlier:g}")


def _pace(*values: Scalar) -> Pace:
    return max(value.node.pace if isinstance(value, Symbol) else Pace.NEVER for value in values)
