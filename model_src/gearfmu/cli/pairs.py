"""Options of the form NAME=..., which may be repeated."""

import argparse
import math
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from gearfmu.errors import InputError
from gearfmu.traces.values import number_and_unit

Value = TypeVar("Value")

_MAX_RANGE = 10**6


def named(pairs: list[tuple[str, Value]], option: str) -> dict[str, Value]:
    names = [name for name, _ in pairs]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"{option} gives '{name}' twice. Give it once.")
    return dict(pairs)


def pair(form: str, convert: Callable[[str], object] = str) -> dict[str, Any]:
    """The keywords of a repeatable NAME=... option."""

    def parse(text: str) -> tuple[str, object]:
        name, _, value = map(str.strip, text.partition("="))
        try:
            if name and value:
                return name, convert(value)
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"'{text}' is not of the form {form}")

    return {"type": parse, "metavar": form, "action": "append", "default": []}


def bounds(text: str) -> tuple[str, str]:
    """LOW:HIGH. Each may have a unit."""
    low, high = text.split(":")
    if not number_and_unit(low) or not number_and_unit(high):
        raise ValueError(text)
    return low.strip(), high.strip()


def varied_values(text: str) -> Sequence[object]:
    """V1,V2,... or LOW:HIGH:COUNT. A distribution, such as normal(MEAN,SD), stays as it is written."""
    if re.fullmatch(r"[A-Za-z_]\w*\s*\(.*\)", text):
        return text
    if ":" not in text:
        values = [value.strip() for value in text.removesuffix(",").split(",")]
        if not all(values):
            raise ValueError(text)
        return values
    ends, _, last = text.rpartition(":")
    ((low, unit), (high, other_unit)), count = filter(None, map(number_and_unit, bounds(ends))), int(last)
    if unit != other_unit:
        raise argparse.ArgumentTypeError(f"LOW and HIGH in '{text}' must be in the same unit, written at both")
    if not 2 <= count <= _MAX_RANGE:
        raise argparse.ArgumentTypeError(f"COUNT in LOW:HIGH:COUNT is {count}, but must be from 2 to {_MAX_RANGE:,}")
    numbers = (f"{low + (high - low) * index / (count - 1):.14g}" for index in range(count))
    return [f"{number} {unit}" if unit else float(number) for number in numbers]


def numbers(text: str) -> list[float]:
    """N1,N2,..."""
    return [float(number) for number in text.split(",")]


def frequency_range(text: str) -> list[float]:
    """LOW:HIGH:COUNT, evenly spaced by the logarithm, or F1,F2,... Each is in Hz, unless it has a unit."""
    try:
        if ":" not in text:
            return [_in_hertz(value) for value in text.split(",")]
        ends, _, last = text.rpartition(":")
        (low, high), count = map(_in_hertz, bounds(ends)), int(last)
    except InputError as fault:
        raise argparse.ArgumentTypeError(str(fault).rstrip(".")) from None
    except ValueError:
        raise argparse.ArgumentTypeError(f"'{text}' is not of the form LOW:HIGH:COUNT") from None
    if not (0 < low < high < math.inf and 2 <= count <= _MAX_RANGE):
        raise argparse.ArgumentTypeError(f"'{text}' must have 0 < LOW < HIGH, and a COUNT from 2 to {_MAX_RANGE:,}")
    return [float(f"{low * (high / low) ** (index / (count - 1)):.14g}") for index in range(count)]


def _in_hertz(text: str) -> float:
    from gearfmu.traces.units import conversion, is_unit

    if (quantity := number_and_unit(text.strip())) is None:
        raise ValueError(text)
    number, unit = quantity
    if unit and is_unit(unit, "rad/s"):
        return number * conversion(unit, "rad/s")[0] / math.tau
    return number * conversion(unit, "Hz")[0]
