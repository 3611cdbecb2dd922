"""One value against its declaration."""

import itertools
import json
import math
from typing import Any

from gearfmu.drivetrain.netlist import Value
from gearfmu.errors import InputError, suggestion
from gearfmu.language import Choice, Flag, Map, Table
from gearfmu.language.declarations import Setting
from gearfmu.traces.units import conversion, si_unit
from gearfmu.traces.values import converted, is_temperature, number_and_unit

MOST_POINTS = 1000
MOST_MAP_POINTS = 10_000


def spelled(value: object) -> str:
    """A value as a drivetrain file writes it."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(spelled, value))}]"
    if isinstance(value, float):
        whole = str(value).removesuffix(".0")
        return min(whole, f"{value:g}", key=len) if float(f"{value:g}") == value else whole
    if isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False)
    return "{...}" if isinstance(value, dict) else str(value)


def assignment(name: str, value: object) -> str:
    """`name = value` for a message, cut short if it is long."""
    text = spelled(value)
    return f"{name} = {text if len(text) <= 80 else text[:77] + '...'}"


def checked(name: str, value: object, setting: Setting[Any]) -> Value:
    """`value`, if it has the type and keeps the rule of `setting`. Otherwise raises InputError."""
    if isinstance(setting, Table):
        return _table(name, value, setting)
    if isinstance(setting, Map):
        return _map(name, value, setting)
    if isinstance(setting, Flag):
        if not isinstance(value, bool):
            raise InputError(f"{assignment(name, value)} must be true or false, with no quotes.")
        return value
    if isinstance(setting, Choice):
        if not isinstance(value, str) or value not in setting.choices:
            offer = suggestion(str(value), setting.choices)
            hint = f" {offer}" if offer.startswith("Did") else ""
            raise InputError(f"{assignment(name, value)} must be one of {spelled(setting.choices)[1:-1]}.{hint}")
        return value
    return checked_number(name, value, setting)


def checked_number(name: str, value: object, setting: Setting[Any]) -> float:
    """A number or a quantity, in the unit of `setting`."""
    if (quantity := number_and_unit(value)) is None:
        unit = "" if setting.unit in ("", "1") else f" in {setting.unit}"
        form = ": digits and a decimal point, then perhaps a space and a unit" if isinstance(value, str) else ""
        raise InputError(f"{assignment(name, value)} must be a number{unit}{form}.")
    default = min(setting.default) if isinstance(setting, Table) and setting.default else setting.default
    absolute = is_temperature(setting.unit, default)

    def to_own_unit(written: str) -> tuple[float, float]:
        factor, offset = conversion(written, setting.unit or si_unit(written))
        is_a_size = not setting.unit and setting.bounds.minimum == 0  # such as a quantum or a rate limit
        if offset and (is_a_size or (setting.unit == "K" and not absolute)):
            raise InputError("it may be a temperature or a difference of two. Write it in K.")
        return factor, offset

    number = converted(name, *quantity, to_own_unit, absolute)
    if not setting.bounds.allows(number) or (setting.whole and number % 1):
        rule = setting.rule if math.isfinite(number) else "finite"
        shown = assignment(name, value if quantity[1] else number)
        unit = f" (in {setting.unit})" if quantity[1] and setting.unit not in ("", "1") else ""
        raise InputError(f"{shown} must be {rule}{unit}. {setting.advice}".strip())
    return number


def _map(name: str, value: object, declared: Map) -> Value:
    first = declared.default[0]
    row = Table(first if isinstance(first, tuple) else declared.default, declared.unit, "", **vars(declared.bounds))
    if not isinstance(value, list | tuple) or not any(isinstance(entry, list | tuple) for entry in value):
        return _table(name, value, row)
    rows = tuple(_table(f"{name}[{place}]", entry, row) for place, entry in enumerate(value, start=1))
    for place, entries in enumerate(rows, start=1):
        if len(entries) != len(rows[0]):
            raise InputError(f"row {place} of {name} must have {len(rows[0])} entries as row 1, not {len(entries)}.")
    if len(rows) * len(rows[0]) > MOST_MAP_POINTS:
        raise InputError(f"{name} has {len(rows) * len(rows[0]):,} points, and the limit is {MOST_MAP_POINTS:,}.")
    return rows


def _table(name: str, value: object, table: Table) -> tuple[float, ...]:
    if not isinstance(value, list | tuple) or not value:
        raise InputError(f"{assignment(name, value)} must be an array of numbers, such as {spelled(table.default)}.")
    if len(value) < table.fewest:
        raise InputError(f"{assignment(name, value)} must have {table.fewest} entries or more.")
    if len(value) > MOST_POINTS:
        raise InputError(f"{name} has {len(value):,} points, and the limit is {MOST_POINTS:,}.")
    numbers = []
    faults: list[str] = []
    for place, entry in enumerate(value, start=1):
        try:
            numbers.append(checked_number(f"{name}[{place}]", entry, table))
        except InputError as error:
            faults += error.faults
    if table.rising and not faults:
        faults = [
            f"{assignment(f'{name}[{place}]', later)} must be above the entry before it, {spelled(earlier)}: "
            "the table must be strictly rising."
            for place, (earlier, later) in enumerate(itertools.pairwise(numbers), start=2)
            if later <= earlier
        ]
    if faults:
        more = [f"{name} has {len(faults) - 3} more such entries."] if len(faults) > 3 else []
        raise InputError(*faults[:3], *more)
    return tuple(numbers)
