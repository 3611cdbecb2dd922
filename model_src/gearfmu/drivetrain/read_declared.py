"""A file's own variables: its [parameters], the signals in its [inputs], and its [outputs]."""

import math
from collections.abc import Mapping
from typing import Any

from gearfmu.drivetrain.check_netlist import name_fault
from gearfmu.drivetrain.check_values import assignment
from gearfmu.drivetrain.draft import Draft
from gearfmu.drivetrain.formulas import is_formula
from gearfmu.drivetrain.netlist import Declared
from gearfmu.drivetrain.settings import ROOM_TEMPERATURE
from gearfmu.drivetrain.slots import Slot, declared_setting
from gearfmu.errors import InputError, suggestion
from gearfmu.language.declarations import Bounds
from gearfmu.traces.units import conversion, is_si, si_unit, to_si
from gearfmu.traces.values import converted, number_and_unit

BOUNDS = tuple(vars(Bounds()))
KEYS = {
    "parameter": ("value", "unit", "description", *BOUNDS, "tunable"),
    "input": ("start", "unit", "description", *BOUNDS, "discrete"),
    "output": ("value", "unit", "description"),
}
_TYPES = {"unit": str, "description": str, "tunable": bool, "discrete": bool}


def read_declared(draft: Draft, causality: Any, entries: Mapping[str, object]) -> None:
    """Call it once the blocks have been read, as their names come first."""
    place = f"[{causality}s]"
    taken = dict.fromkeys(draft.joints(), "a node") | dict.fromkeys((*draft.parts, *draft.nested), "a block")
    for name, entry in entries.items():
        if name in draft.declared:
            taken[name] = f"one of the [{draft.declared[name].causality}s]"
        if reason := name_fault(name) or "is taken by the number 3.14159..." * (name == "pi"):
            draft.fault(place, f"the name {name!r} {reason}.")
        elif name in taken:
            hint = ' To drive the node, write what is given there, such as "torque".' * (
                causality == "input" and taken[name] == "a node"
            )
            draft.fault(place, f"{name!r} is the name of {taken[name]} too. Choose another.{hint}")
        else:
            with draft.noting(place):
                _declare(draft, name, causality, entry if isinstance(entry, dict) else {"value": entry})
        if name not in draft.declared and name not in taken:
            draft.unread.add(name)


def _declare(draft: Draft, name: str, causality: Any, keys: Mapping[str, Any]) -> None:
    _check_keys(name, causality, keys)
    value = keys.get("start" if causality == "input" else "value")
    unit, is_boolean = keys.get("unit", "").strip(), isinstance(value, bool) and causality != "output"
    try:
        quantity = None if is_formula(value) else number_and_unit(value)
        written = unit or (quantity[1] if quantity else "")
        in_si = written if is_si(written) else si_unit(written)
    except InputError as error:
        raise InputError(f"{assignment(name, value)}: {error}") from None
    unit = unit or in_si
    if is_boolean and (unit or keys.keys() & BOUNDS):
        raise InputError(f"{name} is true or false, so it has no unit and no bounds.")
    bounds = Bounds(**{word: _number(f"{name}.{word}", keys[word], unit) for word in BOUNDS if word in keys})
    is_calculated = causality == "output" or (causality == "parameter" and is_formula(value))
    if is_calculated and keys.get("tunable"):
        raise InputError(f"{name} has a formula, so it cannot be tunable. Make what the formula names tunable.")
    if value is None and in_si == "K":
        start = (ROOM_TEMPERATURE - to_si(unit)[1]) / to_si(unit)[0]
    else:
        start = float(value or 0) if is_boolean or value is None else 0.0
        start = start if is_boolean or value is None or is_calculated else _number(name, value, unit)
    if not is_calculated and not bounds.allows(start):
        raise InputError(f"{assignment(name, start if value is None else value)} must be {bounds}.")
    traits = {trait: keys.get(trait, False) for trait in ("tunable", "discrete")}
    description = " ".join(keys.get("description", "").split())
    declared = Declared(causality, description, unit, start, bounds, is_boolean, **traits)
    if is_calculated:
        Slot(name, declared_setting(declared)).defer(draft, value, name, f"[{causality}s]")
    draft.declared[name] = declared


def _check_keys(name: str, causality: str, keys: Mapping[str, Any]) -> None:
    faults = []
    for key, value in keys.items():
        if key not in KEYS[causality]:
            faults.append(f"{name} has the unknown key {key!r}. {suggestion(key, KEYS[causality])}")
        elif not isinstance(value, _TYPES.get(key, object)):
            wanted = "text in quotes" if _TYPES[key] is str else "true or false"
            faults.append(f"{assignment(f'{name}.{key}', value)} must be {wanted}.")
    if causality != "input" and "value" not in keys and not faults:
        faults.append(f"{name} has no value. Give it as {name} = {{ value = ... }}.")
    elif causality == "output" and not faults and not isinstance(keys["value"], str):
        faults.append(f"{assignment(name, keys['value'])} must be a formula in quotes.")
    if faults:
        raise InputError(*faults)


def _number(name: str, value: object, unit: str) -> float:
    if is_formula(value) or (quantity := number_and_unit(value)) is None:
        raise InputError(f"{assignment(name, value)} must be a number, or a number with a unit.")
    number = converted(name, *quantity, lambda written: conversion(written, unit), absolute=False)
    if not math.isfinite(number):
        raise InputError(f"{assignment(name, value)} must be finite.")
    return number
