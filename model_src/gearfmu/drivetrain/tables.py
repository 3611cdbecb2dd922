"""Tables that have a unit, or come from a file."""

from collections.abc import Mapping
from typing import Any

from gearfmu.drivetrain.check_values import assignment
from gearfmu.drivetrain.draft import Draft
from gearfmu.drivetrain.slots import Slot
from gearfmu.errors import InputError, suggestion

TABLE_KEYS = ("values", "unit", "file", "column", "units")


def give(draft: Draft, slot: Slot, value: object, shown: str, place: str) -> None:
    """Any value from a drivetrain file."""
    if not (slot.part and isinstance(value, dict) and isinstance(slot.setting.default, tuple)):
        slot.give(draft, value, shown, place)
        return
    draft.deferred.pop(slot.name, None)
    slot.part.refused.add(slot.setting.name)
    if "file" in value and "column" not in value:  # A map's file was to supply its axes
        slot.part.refused.update(getattr(slot.setting, axis, "") or "" for axis in ("over", "across"))
    _check_keys(shown, value)
    if "values" in value:
        slot.part.refused.discard(slot.setting.name)
        slot.give(draft, _with_unit(value["values"], value.get("unit", "")), shown, place)
        return
    from gearfmu.drivetrain.table_files import read_tables  # NumPy and the readers, which most files can spare

    try:
        tables = read_tables(draft.folder / value["file"], value, slot.part.block, slot.setting)
    except InputError as error:
        raise InputError(*(f"{shown}: {fault}" for fault in error.faults)) from None
    for key, table in tables.items():
        is_given = key in slot.part.values or draft.variable(slot.part, key) in draft.deferred
        if key != slot.setting.name and is_given and key not in slot.part.axes_read:
            raise InputError(f"{shown} comes from a file, which supplies {key} too. Leave {key} out.")
        if key != slot.setting.name and is_given and slot.part.values[key] != table:
            raise InputError(f"{shown} comes from a file whose {key} is not that of the block's other map.")
    slot.part.values |= tables
    slot.part.constants.update(tables)
    slot.part.axes_read.update(tables.keys() - {slot.setting.name})
    slot.part.refused.difference_update(tables)


def _check_keys(shown: str, keys: Mapping[str, Any]) -> None:
    for key, value in keys.items():
        if key not in TABLE_KEYS:
            raise InputError(f"{shown} has the unknown key {key!r}. {suggestion(key, TABLE_KEYS)}")
        if key in ("unit", "file", "column") and not isinstance(value, str):
            raise InputError(f"{assignment(f'{shown}.{key}', value)} must be text in quotes.")
    forms = ({"values", "unit"}, {"file", "column", "unit"}, {"file", "units"})
    if not any(keys.keys() <= form for form in forms) or not keys.keys() & {"values", "file"}:
        raise InputError(
            f"{shown} must be an array, {{ values = [...], unit = ... }}, {{ file = ..., column = ..., unit = ... }} "
            "or for a map { file = ..., units = [...] }."
        )


def _with_unit(value: object, unit: str) -> object:
    """An entry that is text has its own unit, or is a formula."""
    if isinstance(value, list):
        return [_with_unit(entry, unit) for entry in value]
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return f"{value!r} {unit}" if is_number and unit not in ("", "1") else value
