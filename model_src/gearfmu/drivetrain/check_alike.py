"""A signal block's keys take any unit, but those that it compares, its `ALIKE`, must be of one kind."""

from collections.abc import Iterator

from gearfmu.drivetrain.check_values import assignment
from gearfmu.drivetrain.draft import Draft, DraftPart
from gearfmu.drivetrain.names import Names
from gearfmu.drivetrain.slots import entries
from gearfmu.language import NEVER
from gearfmu.traces.units import are_of_one_kind, conversion
from gearfmu.traces.values import converted, number_and_unit


def check_alike(draft: Draft, part: DraftPart, names: Names) -> None:
    for group in getattr(part.block, "ALIKE", ()):
        keys = {key: draft.variable(part, key) for key in group}
        sources = {key: draft.formulas[name].sole_name for key, name in keys.items() if name in draft.formulas}
        given = [(key, *quantity) for key, name in keys.items() for quantity in _quantities(draft, name, part, key)]
        kinds = [(assignment(key, name), names[name.partition("[")[0]].unit) for key, name in sources.items() if name]
        kinds += [(assignment(key, f"{number:g} {unit}"), unit) for key, number, unit in given]
        kinds = [(text, unit) for text, unit in kinds if unit]
        for text, unit in [kind for kind in kinds if not are_of_one_kind(kind[1], kinds[0][1])][:1]:
            reason = f"which is the wrong kind of unit: {kinds[0][0]} is in {kinds[0][1]}"
            draft.fault(draft.place(part.name), f"{text} is in {unit}, {reason}.")
        if any(name.endswith(".temperature") for name in sources.values()):
            with draft.noting(draft.place(part.name)):
                for key, number, unit in given:
                    converted(key, number, unit, lambda written: conversion(written, written), absolute=True)


def _quantities(draft: Draft, name: str, part: DraftPart, key: str) -> Iterator[tuple[float, str]]:
    """The numbers that were written for it and have passed, each with its unit or ""."""
    if name not in draft.deferred and key not in part.constants and (key in part.values or name in draft.starts):
        quantities = (number_and_unit(entry) for _, entry in entries(draft.written.get(name)))
        yield from (quantity for quantity in quantities if quantity and abs(quantity[0]) < NEVER)
