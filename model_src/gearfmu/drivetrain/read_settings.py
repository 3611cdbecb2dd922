"""Start values and port kinds from outside the file: `--set`, a case's `[set]`, and `--port`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from gearfmu.drivetrain.check_netlist import kind_fault, kinds
from gearfmu.drivetrain.check_values import checked, checked_number
from gearfmu.drivetrain.draft import Draft, DraftPart, ports_of, settings_of
from gearfmu.drivetrain.netlist import Drivetrain
from gearfmu.drivetrain.settings import ROOM_TEMPERATURE, settables
from gearfmu.drivetrain.toml_file import flattened
from gearfmu.errors import InputError, suggestion
from gearfmu.language import Choice, Flag, Input, Output, Parameter, Table
from gearfmu.language.declarations import Setting
from gearfmu.traces.values import BOOLEAN_WORDS, unmistakable

_ENTRY = re.compile(r"(.+)\[\s*(-?\d{1,9})\s*\]")
_TRUTH = {word: bool(value) for word, value in BOOLEAN_WORDS.items()} | {"1": True, "0": False}


@dataclass(frozen=True)
class Slot:
    """Where a start value goes: to a parameter of `part`, or with no part to `Draft.starts`."""

    name: str
    setting: Setting[Any]
    part: DraftPart | None = None

    def fill(self, draft: Draft, value: object, shown: str) -> None:
        if self.part is None:
            draft.starts[self.name] = checked_number(shown, value, self.setting)
            return
        try:
            self.part.values[self.setting.name] = checked(shown, value, self.setting)
        except InputError:
            self.part.refused.add(self.setting.name)
            raise


def part_slots(draft: Draft, part: DraftPart) -> dict[str, Slot]:
    """A block's parameters and signal inputs, by key."""
    slots = {key: Slot(draft.variable(part, key), setting, part) for key, setting in settings_of(part.block).items()}
    for key, signal in part.block.declared(Input).items():
        slots[key] = Slot(draft.variable(part, key), _as_parameter(0, signal.unit, signal.description))
    return slots


def solver_settings() -> dict[str, Parameter]:
    """By their keys in a file's [solver] table."""
    return {name.removeprefix("solver."): setting for name, setting in _starts(Drivetrain("", (), {})).items()}


def _starts(drivetrain: Drivetrain) -> dict[str, Parameter]:
    """The FMU's inputs and solver parameters, declared as a block would."""
    return {
        variable.name: _as_parameter(variable.start or 0, variable.unit, variable.description, **vars(bounds))
        for variable, bounds in settables(drivetrain, lagged=True)
        if variable.causality == "input" or variable.name.startswith("solver.")
    }


def _as_parameter(start: float, unit: str, description: str, **bounds: Any) -> Parameter:
    """An input in K is a temperature, whatever it starts at."""
    return Parameter(ROOM_TEMPERATURE if unit == "K" else start, unit, description, **bounds)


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
    slots = {slot.name: slot for slot in _all_slots(draft)}
    entries: dict[str, dict[int, object]] = {}
    for name, value in flattened(settings).items():
        if name in slots:
            with draft.noting("set"):
                slots[name].fill(draft, _typed(value, slots[name].setting), name)
        elif (entry := _ENTRY.fullmatch(name)) and entry[1] in slots:
            entries.setdefault(entry[1], {})[int(entry[2])] = value
        elif name.partition(".")[0] not in draft.unread:
            draft.fault("set", _unknown(draft, name, slots))
    for name, changes in entries.items():  # After whole tables, and together, as a rising table is judged whole
        with draft.noting("set"):
            slots[name].fill(draft, _with_entries(slots[name], changes), name)


def _all_slots(draft: Draft) -> Iterator[Slot]:
    for part in draft.parts.values():
        yield from part_slots(draft, part).values()
    yield from (Slot(name, setting) for name, setting in _starts(draft.so_far()).items())


def _typed(value: object, setting: Setting[Any]) -> object:
    """What text, a NumPy value or an importer's number means for `setting`. What fits nothing stays, to be refused."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(setting, Table):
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


def _with_entries(slot: Slot, changes: Mapping[int, object]) -> list[object]:
    table = slot.part.values.get(slot.setting.name, slot.setting.default) if slot.part else None
    if not isinstance(table, tuple):
        raise InputError(f"{slot.name} is no table, so it has no entry [{min(changes)}].")
    if outside := [place for place in changes if not 1 <= place <= len(table)]:
        raise InputError(
            f"{slot.name}[{outside[0]}] does not exist: the entries are 1 to {len(table)}. "
            f"For another length, set the whole table: {slot.name}=[...]."
        )
    return [changes.get(place, unmistakable(entry, slot.setting.unit)) for place, entry in enumerate(table, start=1)]


def _unknown(draft: Draft, name: str, slots: Iterable[str]) -> str:
    owner, _, key = name.rpartition(".")
    if (ports := draft.joints().get(owner)) and key in (*kinds(ports[0].domain), ports[0].domain.travel):
        given = f"only {owner}.{draft.inputs[owner]}" if owner in draft.inputs else "nothing"
        remedy = "--port" if draft.bare else "[inputs]"
        return f"{name} is not an input: the importer gives {given} there, unless {remedy} says otherwise."
    if any(name == draft.variable(part, key) and key in part.block.declared(Output) for part in draft.parts.values()):
        return f"{name} is an output, so it cannot be set."
    namesakes = [slot for slot in slots if slot.rpartition(".")[2] == key]  # The block's name left out, or put in
    offer = f"Did you mean {namesakes[0]!r}?" if len(namesakes) == 1 else suggestion(name, namesakes or slots)
    return f"unknown parameter or input {name!r}. {offer}"
