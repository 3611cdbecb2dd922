"""Start values and port kinds from outside the file: `--set`, a case's `[set]`, and `--port`."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from gearfmu.drivetrain.check_netlist import kind_fault, kinds
from gearfmu.drivetrain.check_values import spelled
from gearfmu.drivetrain.draft import Draft, ports_of
from gearfmu.drivetrain.netlist import given_name
from gearfmu.drivetrain.slots import Slot, all_slots
from gearfmu.drivetrain.toml_file import flattened
from gearfmu.errors import InputError, suggestion
from gearfmu.language import Choice, Flag, Map, Output, Table
from gearfmu.language.declarations import Setting
from gearfmu.traces.values import BOOLEAN_WORDS, unmistakable

_ENTRY = re.compile(r"(.+)\[\s*(-?\d{1,9}(?:\s*,\s*-?\d{1,9})?)\s*\]")
_TRUTH = {word: bool(value) for word, value in BOOLEAN_WORDS.items()} | {"1": True, "0": False}


def apply_ports(draft: Draft, ports: Mapping[str, str]) -> None:
    if not draft.bare:
        if ports:
            draft.fault("--port", "it serves a block's own FMU. In a drivetrain file, change [inputs].")
        return
    (part,) = draft.parts.values()
    declared = ports_of(part.block)
    for port, kind in ports.items():
        if port not in declared:
            draft.fault("--port", f"unknown port {port!r}. {suggestion(port, declared)}")
        elif kind not in kinds(declared[port].domain):
            draft.fault("--port", kind_fault(port, kind, declared[port].domain))
        else:
            part.nodes[port], draft.inputs[port] = port, kind


def apply_settings(draft: Draft, settings: Mapping[str, object]) -> None:
    if not settings:
        return
    slots = all_slots(draft)
    entries: dict[str, dict[tuple[int, ...], object]] = {}
    for name, value in flattened(settings).items():
        if deferred := _live_formulas(draft, name.partition("[")[0], slots):
            draft.fault("set", f"{name} has a formula, {deferred}, so it cannot be set. Set what that names.")
        elif name in slots:
            draft.deferred.pop(name, None)
            with draft.noting("set"):
                slots[name].fill(draft, _typed(value, slots[name].setting), name)
        elif (entry := _ENTRY.fullmatch(name)) and entry[1] in slots:
            entries.setdefault(entry[1], {})[tuple(map(int, entry[2].split(",")))] = value
        elif name.partition(".")[0] not in draft.unread:
            draft.fault("set", _unknown(draft, name, slots))
    for name, changes in entries.items():  # After whole tables, and together, as a rising table is judged whole
        with draft.noting("set"):
            slots[name].fill(draft, _with_entries(slots[name], changes), name)


def _live_formulas(draft: Draft, name: str, slots: Mapping[str, Slot]) -> str:
    """A parameter whose formula names nothing is a plain one."""
    formulas = draft.deferred[name].formulas if name in draft.deferred else {}
    is_plain = name in slots and not slots[name].is_signal and "" in formulas and not formulas[""].names
    return "" if is_plain else ", ".join(spelled(formula.text) for formula in formulas.values())


def _typed(value: object, setting: Setting[Any]) -> object:
    """What text, a NumPy value or an importer's number means for `setting`. What fits nothing stays, to be refused."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(setting, Map) and isinstance(value, str) and "]" in value.strip()[:-1]:
        return [row.strip(", [").split(",") for row in value.split("]") if row.strip(", [")]
    if isinstance(setting, Table | Map):
        if isinstance(value, str):
            value = value.strip().removeprefix("[").removesuffix("]").rstrip(", ").split(",")
        return list(value) if isinstance(value, Iterable) else value
    if isinstance(setting, Flag | Choice):
        word = str(value).strip().strip("\"'").casefold().removesuffix(".0")
        if isinstance(setting, Flag):
            return _TRUTH.get(word, value)
        numbered = {str(number): choice for number, choice in enumerate(setting.choices, start=1)}
        return (numbered | {choice.casefold(): choice for choice in setting.choices}).get(word, value)
    return value


def _with_entries(slot: Slot, changes: Mapping[tuple[int, ...], object]) -> object:
    table: Any = slot.part.values.get(slot.setting.name, slot.setting.default) if slot.part else None
    if not isinstance(table, tuple):
        raise InputError(f"{slot.name} is no table, so it has no entry [{_index(min(changes))}].")
    shape = (len(table), len(table[0])) if isinstance(table[0], tuple) else (len(table),)
    for place in changes:
        if len(place) != len(shape) or not all(1 <= index <= size for index, size in zip(place, shape, strict=True)):
            raise InputError(
                f"{slot.name}[{_index(place)}] does not exist: the entries are {_index([1] * len(shape))} to "
                f"{_index(shape)}. For another length, set the whole table: {slot.name}=[...]."
            )

    def changed(entry: Any, *place: int) -> object:
        if isinstance(entry, tuple):
            return [changed(inner, *place, index) for index, inner in enumerate(entry, start=1)]
        return changes.get(place, unmistakable(entry, slot.setting.unit))

    return changed(table)


def _index(place: Iterable[int]) -> str:
    return ",".join(map(str, place))


def _unknown(draft: Draft, name: str, slots: Iterable[str]) -> str:
    owner, _, key = name.rpartition(".")
    if (ports := draft.joints().get(owner)) and key in (*kinds(ports[0].domain), ports[0].domain.travel):
        given = f"only {owner}.{given_name(draft.inputs[owner])}" if owner in draft.inputs else "nothing"
        remedy = "--port" if draft.bare else "[inputs]"
        return f"{name} is not an input: the importer gives {given} there, unless {remedy} says otherwise."
    if any(name == draft.variable(part, key) and key in part.block.declared(Output) for part in draft.parts.values()):
        return f"{name} is an output, so it cannot be set."
    namesakes = [slot for slot in slots if slot.rpartition(".")[2] == key]  # The block's name left out, or put in
    offer = f"Did you mean {namesakes[0]!r}?" if len(namesakes) == 1 else suggestion(name, namesakes or slots)
    return f"unknown parameter or input {name!r}. {offer}"
