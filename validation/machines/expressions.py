"""Laws as expressions, which the engine evaluates. Each comparison, floor and table's row is a mode with its guards."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike


class Op(IntEnum):
    """engine/program.c has the same order."""

    CONSTANT = 0
    MEMORY = auto()
    BIAS = auto()  # 0, or in a run that errs on purpose a small number of either sign
    INPUT = auto()
    STATE = auto()
    SPEED = auto()
    ACCELERATION = auto()
    FIGURE = auto()
    STUCK = auto()
    ADD = auto()
    SUBTRACT = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    POWER = auto()
    SIN = auto()
    ATAN = auto()
    TANH = auto()
    EXP = auto()
    WHERE = auto()
    ENTRY = auto()
    ABOVE = auto()
    FLOOR = auto()
    ROW = auto()
    DUE = auto()
    NAMED = auto()  # a signal that may be defined later


@dataclass(eq=False, frozen=True)
class Expression:
    op: Op
    operands: tuple["Expression", ...] = ()
    key: str | int = 0  # which node, state, input or name
    data: tuple[float, ...] = ()
    nominal: float = 0  # a rough size, which scales guards. For an operation, 0 takes it from the operands

    def __bool__(self) -> bool:
        raise TypeError("An expression has no value yet: use `where`.")

    def __add__(self, other: "Value") -> "Expression":
        return self if is_zero(other) else lifted(other) if is_zero(self) else apply(Op.ADD, self, other)

    def __sub__(self, other: "Value") -> "Expression":
        return self if is_zero(other) else apply(Op.SUBTRACT, self, other)

    def __mul__(self, other: "Value") -> "Expression":
        return ZERO if is_zero(other) or is_zero(self) else apply(Op.MULTIPLY, self, other)

    def __truediv__(self, other: "Value") -> "Expression":
        return self if is_zero(self) else apply(Op.DIVIDE, self, other)

    def __pow__(self, other: "Value") -> "Expression":
        return self * self if other == 2 else apply(Op.POWER, self, other)

    def __mod__(self, other: "Value") -> "Expression":
        return sized(self - other * floor(self / other), lifted(other).nominal)

    def __gt__(self, other: "Value") -> "Expression":
        return apply(Op.ABOVE, self, other)

    def __lt__(self, other: "Value") -> "Expression":
        return apply(Op.ABOVE, other, self)

    def __rsub__(self, other: float) -> "Expression":
        return lifted(other) - self

    def __rtruediv__(self, other: float) -> "Expression":
        return lifted(other) / self

    def __neg__(self) -> "Expression":
        return self * -1

    def __abs__(self) -> "Expression":
        return where(self > 0, self, -self)

    __radd__, __rmul__ = __add__, __mul__
    __array_ufunc__ = None  # so that a NumPy number on the left leaves the operation to this class


Value = Expression | float


def lifted(value: Value) -> Expression:
    return value if isinstance(value, Expression) else Expression(Op.CONSTANT, data=(value,), nominal=abs(value))


def is_zero(value: Value) -> bool:
    return lifted(value).op == Op.CONSTANT and lifted(value).data == (0,)


def apply(op: Op, *operands: Value) -> Expression:
    return Expression(op, tuple(map(lifted, operands)))


ZERO, BIAS = lifted(0), Expression(Op.BIAS)


def sized(x: Expression, nominal: float) -> Expression:
    return replace(x, nominal=abs(nominal))


def where(condition: Expression, then: Value, otherwise: Value) -> Expression:
    return apply(Op.WHERE, condition, then, otherwise)


def maximum(a: Value, b: Value) -> Expression:
    return where(lifted(a) > b, a, b)


def minimum(a: Value, b: Value) -> Expression:
    return where(lifted(a) < b, a, b)


def clip(x: Value, lower: Value, upper: Value) -> Expression:
    """A limit of 1e30 is none."""
    x = lifted(x) if lifted(lower).nominal >= 1e30 else maximum(x, lower)
    return x if lifted(upper).nominal >= 1e30 else minimum(x, upper)


def sign(x: Expression) -> Expression:
    return (x > 0) - (x < 0)


def floor(x: Value) -> Expression:
    return apply(Op.FLOOR, x)


def sin(x: Value) -> Expression:
    return apply(Op.SIN, x)


def cos(x: Value) -> Expression:
    return sin(x + math.pi / 2)


def atan(x: Value) -> Expression:
    return apply(Op.ATAN, x)


def tanh(x: Value) -> Expression:
    return apply(Op.TANH, x)


def exp(x: Value) -> Expression:
    return apply(Op.EXP, x)


def row(x: Value, points: Sequence[float]) -> Expression:
    """How many of the points x has reached."""
    return Expression(Op.ROW, (lifted(x),), data=tuple(points))


def entry(place: Value, values: ArrayLike) -> Expression:
    return Expression(Op.ENTRY, (lifted(place),), data=tuple(np.ravel(values).tolist()))


def place_in(x: Value, points: Sequence[float]) -> tuple[Expression, Expression]:
    """The row, and the share of the way to the next point. Outside the table that is 0."""
    found = row(x, points)
    spans = [0, *(1 / (end - start) for start, end in pairwise(points)), 0]
    return found, (x - entry(found, [points[0], *points])) * entry(found, spans)


def interpolate(x: Value, points: Sequence[float], values: ArrayLike) -> Expression:
    found, share = place_in(x, points)
    padded = np.pad(np.ravel(values), 1, "edge")
    return entry(found, padded) + share * entry(found, np.diff(padded))


def bilinear(x: Value, y: Value, rows: Sequence[float], columns: Sequence[float], values: ArrayLike) -> Expression:
    (down, x_share), (across, y_share) = place_in(x, rows), place_in(y, columns)
    padded, width = np.pad(np.reshape(values, (len(rows), len(columns))), 1, "edge"), len(columns) + 2
    a, b, c, d = (entry(down * width + across + offset, padded) for offset in (0, 1, width, width + 1))
    return a + x_share * (c - a) + y_share * (b - a) + x_share * y_share * (a - b - c + d)
