"""A cubic spline that repeats, through points that may be parameters."""

from collections.abc import Sequence
from itertools import pairwise

from gearfmu.language.graph import Pace
from gearfmu.language.lookups import interpolate
from gearfmu.language.symbols import Scalar, Symbol, applied, where

CLOSING = 1e-4  # of the period: a last point this near to one period after the first is the first again


class PeriodicSpline:
    """Its value, slope and curvature are continuous. `xs` must rise, and span at most one `period`.

    If they span all of it, the spline is `closed` and the last point stands for the first.
    """

    def __init__(self, xs: Sequence[Scalar], ys: Sequence[Scalar], period: Scalar) -> None:
        if len(xs) != len(ys) or len(xs) < 3:
            raise ValueError(f"a periodic spline needs 3 points or more, but has {len(xs)} xs and {len(ys)} ys")
        self.first, self.period = xs[0], period
        self.closed = applied("<", period * (1 - CLOSING), xs[-1] - xs[0])
        self.fits = applied("<", xs[-1] - xs[0], period * (1 + CLOSING))
        end = xs[0] + period
        # Parameters decide which form it is, so both are made. The closed one ends with its first piece again.
        closed = _pieces([*xs[:-1], end], [*ys[:-1], ys[0]])
        opened = _pieces([*xs, where(self.closed, end + period, end)], [*ys, ys[0]])
        self.knots = [*xs[:-1], where(self.closed, end, xs[-1])]
        self.coefficients = [
            [where(self.closed, *either) for either in zip(*pieces, strict=True)]
            for pieces in zip([*closed, closed[0]], opened, strict=True)
        ]

    def value(self, x: Scalar) -> Symbol:
        distance, (constant, linear, square, cube) = self._piece(x)
        return constant + distance * (linear + distance * (square + distance * cube))

    def slope(self, x: Scalar) -> Symbol:
        distance, (_, linear, square, cube) = self._piece(x)
        return linear + distance * (2 * square + distance * (3 * cube))

    def _piece(self, x: Scalar) -> tuple[Symbol, list[Symbol]]:
        """How far x is into its piece, and that piece's coefficients."""
        within = self.first + applied("-", x, self.first) % self.period
        columns = [self.knots, *zip(*self.coefficients, strict=True)]
        if within.node.pace > Pace.PARAMETER:  # One row to follow, not one for each column
            row = interpolate(within, self.knots, range(len(self.knots)), hold=True)
            knot, *coefficients = (applied("pick", row, *column) for column in columns)
        else:
            knot, *coefficients = (interpolate(within, self.knots, column, hold=True) for column in columns)
        return within - knot, coefficients


def _pieces(xs: Sequence[Scalar], ys: Sequence[Scalar]) -> list[tuple[Scalar, ...]]:
    """The coefficients of each piece, by rising power. The last point is the first, a period later."""
    widths = [applied("-", later, earlier) for earlier, later in pairwise(xs)]
    chords = [(later - earlier) / width for (earlier, later), width in zip(pairwise(ys), widths, strict=True)]
    bends = _curvatures(widths, [6 * (chords[i] - chords[i - 1]) for i in range(len(chords))])
    return [
        (y, chord - width * (2 * bend + following) / 6, bend / 2, (following - bend) / (6 * width))
        for y, chord, width, bend, following in zip(ys, chords, widths, bends, [*bends[1:], bends[0]], strict=False)
    ]


def _curvatures(h: Sequence[Symbol], right: Sequence[Symbol]) -> list[Symbol]:
    """Solves h[i-1] M[i-1] + 2 (h[i-1] + h[i]) M[i] + h[i] M[i+1] = right[i] round the ring, by elimination."""
    last = len(h) - 1
    # Each M[i] is constant + by_next M[i+1] + by_last M[last].
    rows: list[tuple[Scalar, Scalar, Scalar]] = [(0.0, 0.0, 1.0)]
    for i in range(last):
        constant, by_next, by_last = rows[-1]
        pivot = 2 * (h[i - 1] + h[i]) + h[i - 1] * by_next
        rows.append(((right[i] - h[i - 1] * constant) / pivot, -h[i] / pivot, -h[i - 1] * by_last / pivot))
    # And then constant + by_last M[last].
    solved: list[tuple[Scalar, Scalar]] = [(0.0, 1.0)]
    for constant, by_next, by_last in reversed(rows[1:]):
        solved.append((constant + by_next * solved[-1][0], by_last + by_next * solved[-1][1]))
    before, after = solved[1], solved[-1]
    pivot = 2 * (h[last - 1] + h[last]) + h[last - 1] * before[1] + h[last] * after[1]
    closing = (right[last] - h[last - 1] * before[0] - h[last] * after[0]) / pivot
    return [constant + by_last * closing for constant, by_last in reversed(solved)]
