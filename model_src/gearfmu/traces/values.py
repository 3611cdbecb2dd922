"""One value as users write it, in a file, an option or a call: a number, a quantity, or a word for true or false."""

import math
import re
from collections.abc import Callable
from numbers import Real

from gearfmu.errors import InputError
from gearfmu.traces.units import conversion

BOOLEAN_WORDS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0, "on": 1.0, "off": 0.0}
LOWEST_BARE_KELVIN = 200.0
NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_QUANTITY = re.compile(rf"({NUMBER})\s+((?:1\s*/|[^\d\s]).*)")


def number_and_unit(given: object) -> tuple[float, str] | None:
    """Split "20 arcmin". A bare number has the unit "", and what is neither gives None."""
    if isinstance(given, bool) or not isinstance(given, Real | str):
        return None
    if isinstance(given, str) and len(given) < 100 and (match := _QUANTITY.fullmatch(given.strip())):
        return float(match[1]), match[2]
    try:
        return float(given), ""
    except OverflowError:
        return math.inf, ""
    except ValueError:
        return None


def is_temperature(unit: str, default: float | None = None) -> bool:
    """Whether a value is surely an absolute temperature. A parameter whose default is small may be a difference."""
    return unit == "K" and (default is None or default >= LOWEST_BARE_KELVIN)


def converted(
    name: str, number: float, written: str, conversion: Callable[[str], tuple[float, float]], absolute: bool
) -> float:
    """A number in the unit `written`, which may be "", in that of `name`. `absolute` marks a temperature."""
    if not written and absolute and -math.inf < number < LOWEST_BARE_KELVIN:
        cold = f', or "{number:g} K" if it is that cold' * (number > 0)
        raise InputError(f'{name} = {number:g} is in kelvin, but looks like Celsius. Write "{number:g} degC"{cold}.')
    if not written:
        return number
    try:
        factor, offset = conversion(written)
    except InputError as fault:
        raise InputError(f'{name} = "{number:g} {written}": {fault}') from None
    return number * factor + offset


def argument(name: str, given: object, unit: str = "") -> float:
    """Of a call: a number, its text, or a quantity that converts to `unit`."""
    quantity = number_and_unit(given if isinstance(given, str | Real) else str(given))  # str for an array of no shape
    if quantity is None or (quantity[1] and not unit):
        example = f', or a quantity such as "2 {unit}"' * bool(unit)
        raise InputError(f"'{name}' is {given!r}, but must be a number{example}.")
    return converted(name, *quantity, lambda written: conversion(written, unit), absolute=False)


def seconds(name: str, given: object) -> float | None:
    return None if given is None else argument(name, given, "s")


def unmistakable(value: object, unit: str) -> object:
    """A checked value in a form that reads back as itself: a low temperature takes its unit along."""
    if isinstance(value, tuple):
        return tuple(unmistakable(entry, unit) for entry in value)
    return f"{float(value)!r} K" if unit == "K" and isinstance(value, float) and value < LOWEST_BARE_KELVIN else value
