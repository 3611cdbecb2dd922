"""What the solver's language has built in. Here in Python; `codegen.c_expressions` knows the C for each.

Arithmetic follows C: a result out of range is infinite or NaN, which the solver checks for, and never an exception.
"""

import math
from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def hot(function: Function) -> Function:
    """Marks what runs in every step: its short loops are unrolled, and in C it is inlined."""
    return function


def apart(function: Function) -> Function:
    """Marks what C must not inline: a large part of some steps, or a piece of a routine too long to optimise whole."""
    return function


def cold(function: Function) -> Function:
    """Marks what runs seldom. C keeps it out of line and small."""
    return function


def unaliased(function: Function) -> Function:
    """Marks a function whose lists never overlap one that it writes, so that C may keep their entries in registers."""
    return function


def floats(size: int) -> list[float]:
    return [0.0] * size


def ints(size: int) -> list[int]:
    return [0] * size


def copy(source: list[float], target: list[float], count: int) -> None:
    target[:count] = source[:count]


def wipe(m: Any) -> None:
    m.__init__()


def say(m: Any, text: str) -> None:
    m.message = (m.message + text)[:2047]


def hush(m: Any) -> None:
    m.message = ""


def divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def raised(base: float, exponent: float) -> float:
    try:
        return math.pow(base, exponent)
    except (OverflowError, ValueError):
        if base < 0 and exponent % 1:
            return math.nan
        return math.copysign(math.inf, base) if exponent % 2 == 1 else math.inf


def exp(x: float) -> float:
    try:
        return math.exp(x)
    except OverflowError:
        return math.inf


def log(x: float) -> float:
    return math.log(x) if x > 0 else -math.inf if x == 0 else math.nan


def sqrt(x: float) -> float:
    return math.sqrt(x) if x >= 0 else math.nan


def sin(x: float) -> float:
    return math.sin(x) if math.isfinite(x) else math.nan


def cos(x: float) -> float:
    return math.cos(x) if math.isfinite(x) else math.nan


def tan(x: float) -> float:
    return math.tan(x) if math.isfinite(x) else math.nan


def ceil(x: float) -> float:
    return float(math.ceil(x)) if math.isfinite(x) else x


def floor(x: float) -> float:
    return float(math.floor(x)) if math.isfinite(x) else x


atan = math.atan
tanh = math.tanh
isfinite = math.isfinite
