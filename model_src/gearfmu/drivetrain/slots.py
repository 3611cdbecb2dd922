"""The places in a draft that take a value, from a file or from outside."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gearfmu.drivetrain.check_values import assignment, checked
from gearfmu.drivetrain.draft import Deferred, Draft, DraftPart, settings_of
from gearfmu.drivetrain.formulas import Formula, is_formula, parse
from gearfmu.drivetrain.netlist import WAVE, Declared, Drivetrain
from gearfmu.drivetrain.settings import ROOM_TEMPERATURE, settables
from gearfmu.errors import InputError
from gearfmu.language import Choice, Flag, Input, Parameter, Table
from gearfmu.language.declarations import Setting


@dataclass(frozen=True)
class Slot:
    """Where a start value goes: to a parameter of `part`, or with no part to `Draft.starts`."""

    name: str
    setting: Setting[Any]
    part: DraftPart | None = None
    is_signal: bool = False

    def fill(self, draft: Draft, value: object, shown: str) -> None:
        if not self.setting.unit:
            draft.written[self.name] = value
        if self.part is None:
            start: Any = checked(shown, value, self.setting)
            if isinstance(self.setting, Choice):
                start = self.setting.choices.index(start) + 1
            draft.starts[self.name] = float(start)
            return
        if self.setting.name in self.part.axes_read:
            raise InputError(f"{shown} is supplied by the file of the block's map. Leave it out.")
        self.part.constants.discard(self.setting.name)
        try:
            self.part.values[self.setting.name] = checked(shown, value, self.setting)
        except InputError:
            self.part.refused.add(self.setting.name)
            raise
        is_long = isinstance(self.setting, Table) and len(list(entries(value))) > self.setting.most_variables
        if is_long and self.name not in draft.deferred:
            self.part.constants.add(self.setting.name)

    def give(self, draft: Draft, value: object, shown: str, place: str) -> None:
        """A value from a file, which may be or hold formulas. It replaces what a file within gave."""
        draft.deferred.pop(self.name, None)
        takes_formulas = self.is_signal or not isinstance(self.setting, Flag | Choice)
        if takes_formulas and any(is_formula(entry) for _, entry in entries(value)):
            self.defer(draft, value, shown, place)
        else:
            self.fill(draft, value, shown)

    def defer(self, draft: Draft, value: object, shown: str, place: str) -> None:
        """Keep a value until all names are known."""
        formulas: dict[str, Formula] = {}
        faults = []
        if self.part:
            self.part.refused.add(self.setting.name)  # until its formulas have been worked out
        for index, entry in entries(value):
            try:
                if isinstance(entry, str) and (is_formula(entry) or not index):
                    formulas[index] = parse(entry)
            except InputError as error:
                faults.append(f"{assignment(shown + index, entry)}: {error}")
        if faults:
            raise InputError(*faults)
        draft.starts.pop(self.name, None)
        draft.deferred[self.name] = Deferred(value, formulas, shown, draft.origin, place)


def entries(value: object, indices: tuple[int, ...] = ()) -> Iterator[tuple[str, object]]:
    """Each entry of a table or map with its index, as in `[1,2]`. Any other value has the index ""."""
    if isinstance(value, list | tuple):
        for place, entry in enumerate(value, 1):
            yield from entries(entry, (*indices, place))
    else:
        yield f"[{','.join(map(str, indices))}]" * bool(indices), value


def part_slots(draft: Draft, part: DraftPart) -> dict[str, Slot]:
    """A block's parameters and signal inputs, by key."""
    slots = {key: Slot(draft.variable(part, key), setting, part) for key, setting in settings_of(part.block).items()}
    for key, signal in part.block.declared(Input).items():
        number = _as_parameter(0, signal.unit, signal.description, **vars(signal.bounds))
        start = Flag(False, signal.description) if signal.boolean else number
        slots[key] = Slot(draft.variable(part, key), start, is_signal=True)
    return slots


def declared_setting(declared: Declared) -> Setting[Any]:
    if declared.boolean:
        return Flag(bool(declared.start), declared.description)
    return Parameter(declared.start, declared.unit, declared.description, **vars(declared.bounds))


def all_slots(draft: Draft) -> dict[str, Slot]:
    """By their names in the FMU."""
    ports = Drivetrain("", draft.so_far().parts, draft.inputs, bare=draft.bare)
    slots = {name: Slot(name, setting) for name, setting in _starts(ports).items()}
    slots |= {slot.name: slot for part in draft.parts.values() for slot in part_slots(draft, part).values()}
    return slots | {
        name: Slot(name, declared_setting(declared), is_signal=declared.causality == "input")
        for name, declared in draft.declared.items()
        if declared.causality != "output"
    }


def solver_settings() -> dict[str, Setting[Any]]:
    """By their keys in a file's [solver] table."""
    return {name.removeprefix("solver."): setting for name, setting in _starts(Drivetrain("", (), {})).items()}


def impedance_settings(drivetrain: Drivetrain) -> dict[str, Setting[Any]]:
    """Of its wave ports."""
    ports = Drivetrain("", drivetrain.parts, drivetrain.inputs, bare=drivetrain.bare)
    names = [f"{node}.impedance" for node, kind in drivetrain.inputs.items() if kind == WAVE]
    return {name: _starts(ports)[name] for name in names}


def _starts(drivetrain: Drivetrain) -> dict[str, Setting[Any]]:
    """The FMU's inputs, and the parameters of its ports and its solver, declared as a block would."""
    return {
        variable.name: Choice(variable.choices, variable.description)
        if variable.choices
        else _as_parameter(variable.start or 0, variable.unit, variable.description, **vars(bounds))
        for variable, bounds in settables(drivetrain, lagged=True)
        if variable.causality == "input" or variable.name.partition(".")[0] in ("solver", *drivetrain.inputs)
    }


def _as_parameter(start: float, unit: str, description: str, **bounds: Any) -> Parameter:
    """An input in K is a temperature, whatever it starts at."""
    return Parameter(ROOM_TEMPERATURE if unit == "K" else start, unit, description, **bounds)
