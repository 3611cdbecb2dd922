"""A cubic spline that repeats, through points that may be parameters."""

from collections.abc import Sequence
from itertools import pairwise

from gearfmu.language.graph import Pace
from gearfmu.language.lookups import interpolate
from gearfmu.language.symbols import Scalar, Symbol, applied, where

CLOSING = 1e-4  # of the period: a last point this near to one period after the first is the first again
FEWEST_POINTS = 3


class PeriodicSpline:
    """Its value, slope and curvature are continuous. `xs` must rise, and span at most one `period`.

    If they span all of it, the spline is `closed` and the last point stands for the first.
    """

    def __init__(self, xs: Sequence[Scalar], ys: Sequence[Scalar], period: Scalar) -> None:
        if len(xs) != len(ys) or len(xs) < FEWEST_POINTS:
            raise ValueError(f"a periodic spline needs 3 points or more, but has {len(xs)} xs and {len(ys)} ys")
        self.period, end = period, xs[0] + period
        self.closed = applied("<", period * (1 - CLOSING), xs[-1] - xs[0])
        self.fits = applied("<", xs[-1] - xs[0], period * (1 + CLOSING))
        # A last piece leads back to the first point. In a closed spline it is never reached.
        self.xs = [*xs[:-1], where(self.closed, end, xs[-1]), where(self.closed, end + period, end)]
        self.ys = [*ys[:-1], where(self.closed, ys[0], ys[-1]), ys[0]]
        self.bends = _bends(self.xs, self.ys, self.closed)

    def value(self, x: Scalar) -> Symbol:
        distance, constant, linear, square, cube = self._piece(x)
        return constant + distance * (linear + distance * (square + distance * cube))

    def slope(self, x: Scalar) -> Symbol:
        distance, _, linear, square, cube = self._piece(x)
        return linear + distance * (2 * square + distance * (3 * cube))

    def _piece(self, x: Scalar) -> tuple[Symbol, ...]:
        """How far x is into its piece, and that piece's coefficients by rising power."""
        within, knots = self.xs[0] + applied("-", x, self.xs[0]) % self.period, self.xs[:-1]
        columns = (self.xs, self.ys, self.bends)
        if within.node.pace > Pace.PARAMETER:  # One row to follow, not one for each column
            row = interpolate(within, knots, range(len(knots)), hold=True)
            ends = [applied("pick", row + offset, *column) for column in columns for offset in (0, 1)]
        else:
            ends = [_held(within, knots, column[offset:]) for column in columns for offset in (0, 1)]
        knot, next_knot, y, next_y, bend, next_bend = ends
        width = next_knot - knot
        return (
            within - knot,
            y,
            (next_y - y) / width - width * (2 * bend + next_bend),
            3 * bend,
            (next_bend - bend) / width,
        )


def _held(x: Symbol, knots: Sequence[Scalar], values: Sequence[Scalar]) -> Symbol:
    if len(knots) == 1:
        return where(1, values[0], 0)
    half = len(knots) // 2
    return where(x < knots[half], _held(x, knots[:half], values[:half]), _held(x, knots[half:], values[half:]))


def _bends(xs: Sequence[Scalar], ys: Sequence[Scalar], closed: Symbol) -> list[Scalar]:
    """B, a sixth of the curvature at each point. With the pieces' widths h and chords' slopes c, the slopes join if

    h[i-1] B[i-1] + 2 (h[i-1] + h[i]) B[i] + h[i] B[i+1] = c[i] - c[i-1]
    """
    h = [applied("-", later, earlier) for earlier, later in pairwise(xs)]
    c = [(later - earlier) / width for (earlier, later), width in zip(pairwise(ys), h, strict=True)]
    # By elimination, each inner B is constant + by_first B[0] + by_next B[i+1].
    rows: list[tuple[Scalar, Scalar, Scalar]] = [(0.0, 1.0, 0.0)]
    for i in range(1, len(h) - 1):
        constant, by_first, by_next = rows[-1]
        inverse = -1 / (2 * h[i] + h[i - 1] * (2 + by_next))
        rows.append(((h[i - 1] * constant - c[i] + c[i - 1]) * inverse, h[i - 1] * by_first * inverse, h[i] * inverse))
    second = rows[-1]  # which ends as B[1], by the first and the last
    for constant, by_first, by_next in reversed(rows[1:-1]):
        second = (constant + by_next * second[0], by_first + by_next * second[1], by_next * second[2])

    # The slope that leaves the first point, and the one that reaches the last, are each linear in those two.
    leaving = (c[0] - h[0] * second[0], -h[0] * (2 + second[1]), -h[0] * second[2])
    reaching = (c[-2] + h[-2] * rows[-1][0], h[-2] * rows[-1][1], h[-2] * (2 + rows[-1][2]))
    # They meet each other at one point, or else the two ends of the piece that leads back.
    one = [a - where(closed, b, back) for a, b, back in zip(leaving, reaching, (c[-1], 2 * h[-1], h[-1]), strict=True)]
    backs = (c[-1], -h[-1], -2 * h[-1])
    other = [where(closed, same, b - back) for same, b, back in zip((0, 1, -1), reaching, backs, strict=True)]
    determinant = one[1] * other[2] - one[2] * other[1]
    first = (one[2] * other[0] - one[0] * other[2]) / determinant
    bends: list[Scalar] = [first, (one[0] * other[1] - one[1] * other[0]) / determinant]
    for constant, by_first, by_next in reversed(rows):
        bends.append(constant + by_first * first + by_next * bends[-1])
    return bends[::-1]
