"""One value as users write it, in a file, an option or a call: a number, a quantity, or a word for true or false."""

import math
import re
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


def refuse_celsius(name: str, kelvin: float) -> None:
    """For a temperature that was written with no unit."""
    if -math.inf < kelvin < LOWEST_BARE_KELVIN:
        cold = f', or "{kelvin:g} K" if it is that cold' * (kelvin > 0)
        raise InputError(f'{name} = {kelvin:g} is in kelvin, but looks like Celsius. Write "{kelvin:g} degC"{cold}.')


def in_own_unit(name: str, number: float, written: str, unit: str, default: float | None = None) -> float:
    """A number in the unit `written`, which may be "", as a value for a parameter or input that is in `unit`."""
    if not written:
        if is_temperature(unit, default):
            refuse_celsius(name, number)
        return number
    try:
        factor, offset = conversion(written, unit)
        if offset and unit == "K" and not is_temperature(unit, default):
            raise InputError("it may be a temperature or a difference of two. Write it in K.")
    except InputError as fault:
        raise InputError(f'{name} = "{number:g} {written}": {fault}') from None
    return number * factor + offset


def unmistakable(value: object, unit: str) -> object:
    """A checked value in a form that reads back as itself: a low temperature takes its unit along."""
    if isinstance(value, tuple):
        return tuple(unmistakable(entry, unit) for entry in value)
    return f"{float(value)!r} K" if unit == "K" and isinstance(value, float) and value < LOWEST_BARE_KELVIN else value
