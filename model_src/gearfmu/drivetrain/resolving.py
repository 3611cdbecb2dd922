"""Once a whole drivetrain has been read: check what its formulas name, and work out those of its parameters."""

import math
from collections.abc import Iterator
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from gearfmu.drivetrain.check_alike import check_alike
from gearfmu.drivetrain.check_values import checked
from gearfmu.drivetrain.draft import Deferred, Draft, settings_of
from gearfmu.drivetrain.formulas import Formula, Step, parse
from gearfmu.drivetrain.names import Names
from gearfmu.drivetrain.slots import Slot, all_slots, entries
from gearfmu.errors import InputError
from gearfmu.language import Choice, Input, Table
from gearfmu.traces.units import are_of_one_kind, si_unit, to_si
from gearfmu.traces.values import converted, unmistakable

LOOP_REMEDY = "Put a Lag in it."


def resolve_formulas(draft: Draft) -> None:
    _follow_defaults(draft)
    if draft.deferred:
        _Resolver(draft).resolve()
    _start_inputs(draft)


def _start_inputs(draft: Draft) -> None:
    """An input that starts at a parameter's value does so whoever has set that."""
    for part in draft.parts.values():
        for key, signal in part.block.declared(Input).items():
            name, start = draft.variable(part, key), part.values.get(str(signal.start))
            if isinstance(start, float) and name not in draft.formulas:
                draft.starts.setdefault(name, start)


def _follow_defaults(draft: Draft) -> None:
    """A default that depends on other parameters is a formula too."""
    for part in draft.parts.values():
        for key, setting in settings_of(part.block).items():
            if setting.follows and not part.gives(key) and key not in part.left_out():
                place, scope = draft.place(part.name), draft.variable(part, "")
                with draft.noting(place):
                    formulas = {"": parse(setting.follows)}
                    deferred = Deferred(setting.follows, formulas, key, draft.origin, place, scope, is_default=True)
                    draft.deferred[scope + key] = deferred


def _whole(name: str) -> str:
    """The table that an entry is of."""
    return name.partition("[")[0]


class _Resolver:
    def __init__(self, draft: Draft) -> None:
        self.draft, self.slots = draft, all_slots(draft)
        self.names = Names(draft, self.slots)
        self.values: dict[str, float] = {}  # of the calculated parameters, in their own units
        self.failed: set[str] = set()

    def resolve(self) -> None:
        deferred = self.draft.deferred
        for name, value in deferred.items():
            value.formulas = {index: self.named(name, value, index) for index in value.formulas}
        for name in self.ordered():
            if name in self.failed or not self.failed.isdisjoint(self.sources(name)):
                self.failed.add(name)
                continue
            try:
                self.work_out(name, deferred[name])
            except InputError as error:
                for fault in error.faults:
                    self.fault(name, fault)
        for part in self.draft.parts.values():
            check_alike(self.draft, part, self.names)

    def fault(self, name: str, text: str) -> None:
        deferred = self.draft.deferred[name]
        self.failed.add(name)
        self.draft.fault(deferred.place, text, deferred.origin)

    def is_parameter(self, name: str) -> bool:
        return name in self.slots and not self.slots[name].is_signal

    def named(self, name: str, deferred: Deferred, index: str) -> Formula:
        """The formula with the FMU's names."""

        def flat(step: Step) -> Step:
            known = self.names.flat(deferred.scope, step.name)
            if self.names.is_still(known) and not self.is_parameter(name):
                return Step("constant")
            if known.partition(".")[0] in self.draft.unread or self.is_refused(_whole(known)):
                self.failed.add(name)
            elif reason := self.objection(name, step, known, deferred.scope):
                self.fault(name, f"{deferred.spelled(index)}: at character {step.column}, {reason}")
            return step._replace(name=known)

        return deferred.formulas[index].rewritten(flat)

    def is_refused(self, name: str) -> bool:
        slot = self.slots.get(name)
        return bool(slot and slot.part and slot.setting.name in slot.part.refused and name not in self.draft.deferred)

    def objection(self, user: str, step: Step, known: str, scope: str) -> str:
        meaning, written = self.names.get(_whole(known)), step.name
        if meaning is None:
            return f"{written!r} is unknown. {self.names.offer(scope, written)}"
        if user.startswith("solver."):
            return f"{written!r} cannot be used: a formula in [solver] may hold numbers only."
        if self.is_parameter(user) and not meaning.is_parameter:
            return f"{written!r} changes during a run, but a parameter's formula may name only parameters."
        if step.operation == "der" and not meaning.has_rate:
            return f"der takes a node's speed or velocity, which {written!r} is not."
        if (slot := self.slots.get(_whole(known))) and slot.part and slot.setting.name in slot.part.constants:
            return f"{_whole(written)!r} comes from a file, so its entries have no names."
        indices = self.names.indices(_whole(known))
        if known.removeprefix(_whole(known)) not in indices:
            if indices == [""]:
                return f"{_whole(written)!r} is no table, so it has no entries."
            return f"{_whole(written)!r} is a table. Name one of its entries, from {indices[0]} to {indices[-1]}."
        return ""

    def sources(self, name: str) -> list[str]:
        return [_whole(other) for formula in self.draft.deferred[name].formulas.values() for other in formula.names]

    def ordered(self) -> list[str]:
        """Each after those that it names. Loops through blocks are found with the equations."""
        deferred = self.draft.deferred
        needs = {name: [other for other in self.sources(name) if other in deferred] for name in deferred}
        while True:
            try:
                return list(TopologicalSorter(needs).static_order())
            except CycleError as error:
                loop = error.args[1]
                remedy = "Give one of them a number." if self.is_parameter(loop[0]) else LOOP_REMEDY
                self.fault(loop[0], f"these form a loop, with no delay: {' -> '.join(loop)}. {remedy}")
                needs |= {name: [] for name in loop}
                self.failed.update(loop)

    def work_out(self, name: str, deferred: Deferred) -> None:
        slot = self.slots.get(name)
        unit = slot.setting.unit if slot else self.draft.declared[name].unit
        for index, formula in deferred.formulas.items():
            if reason := self.unit_fault(name, formula, unit):
                raise InputError(f"{deferred.spelled(index)}: {reason}")
        if slot is None:
            self.label_output(name, deferred.formulas[""])
        elif not slot.is_signal:
            self.calculate(slot, deferred)
            if name in self.draft.declared and not unit:
                self.label_parameter(name, deferred.formulas[""])
        elif "" not in deferred.formulas:
            slot.fill(self.draft, deferred.value, deferred.shown)  # which refuses an array
        elif not deferred.formulas[""].names:
            self.number(slot, deferred, "")
        live = {name + index: formula for index, formula in deferred.formulas.items()}
        is_fixed = self.is_parameter(name) and not self.sources(name)
        self.draft.formulas |= {} if is_fixed else {n: f for n, f in live.items() if f.names or n == name}

    def unit_fault(self, name: str, formula: Formula, unit: str) -> str:
        sole, units = formula.sole_name, [self.names[_whole(other)].unit for other in formula.names]
        if sole and units[0] and unit and not are_of_one_kind(units[0], unit):
            wanted = "a plain number" if unit == "1" else f"a value in {unit}"
            return f"{sole} is in {units[0]}, which is the wrong kind of unit: this takes {wanted}."
        if not self.is_parameter(name) or to_si(unit) == (1, 0):
            return ""
        if are_of_one_kind(unit, "rad") and not any(other and are_of_one_kind(other, "rad") for other in units):
            return (
                f"a formula gives radians, but this parameter is in {unit}, and the formula names no angle. Write one "
                f'number, as in "4.4 {unit}", or name an angle with its unit in [parameters].'
            )
        return "" if units else f"a formula gives SI, but this parameter is in {unit}. Write one number."

    def label_output(self, name: str, formula: Formula) -> None:
        declared = self.draft.declared[name]
        if formula.sole_name and not declared.unit:
            meaning = self.names[_whole(formula.sole_name)]
            self.draft.declared[name] = replace(declared, unit=meaning.unit, boolean=meaning.boolean)
            self.names[name] = replace(meaning, is_parameter=False, has_rate=False)

    def label_parameter(self, name: str, formula: Formula) -> None:
        """Another name for a quantity is of its kind."""
        if formula.sole_name and (unit := self.names[_whole(formula.sole_name)].unit):
            self.draft.declared[name] = replace(self.draft.declared[name], unit=si_unit(unit))
            self.names[name] = replace(self.names[name], unit=si_unit(unit))

    def calculate(self, slot: Slot, deferred: Deferred) -> None:
        numbers = {index: self.number(slot, deferred, index) for index in deferred.formulas}

        def filled(value: object, places: Iterator[str]) -> object:
            if isinstance(value, list | tuple):
                return [filled(entry, places) for entry in value]
            index = next(places)
            return unmistakable(numbers[index], slot.setting.unit) if index in numbers else value

        self.values |= {slot.name + index: number for index, number in numbers.items()}
        if not deferred.is_default and (slot.part or not self.sources(slot.name)):
            value = filled(deferred.value, (index for index, _ in entries(deferred.value)))
            slot.fill(self.draft, value, deferred.shown)
        if slot.part:
            slot.part.refused.discard(slot.setting.name)

    def number(self, slot: Slot, deferred: Deferred, index: str) -> float:
        """A formula's value at the start, in the unit of its slot."""
        formula, setting = deferred.formulas[index], slot.setting
        factor, offset = to_si(setting.unit)
        number = (formula.value(self.value_in_si) - offset) / factor
        if not (math.isfinite(number) and setting.bounds.allows(number)):
            rule = f"{setting.rule}. {setting.advice}" if math.isfinite(number) else "finite."
            raise InputError(f"{deferred.spelled(index)} is {number:.15g}, but must be {rule}".strip())
        if not any(self.names[_whole(name)].unit for name in formula.names):  # Is it Celsius?
            if setting.unit == "K":
                checked(deferred.shown, [number] if isinstance(setting, Table) else number, setting)
            converted(deferred.spelled(index), number * factor + offset, "", to_si, absolute=bool(offset))
        return number

    def value_in_si(self, name: str) -> float:
        slot = self.slots[_whole(name)]
        setting = slot.setting
        given = slot.part.values.get(setting.name) if slot.part else self.draft.starts.get(name)
        value = dict(entries(setting.default if given is None else given)).get(name.removeprefix(slot.name))
        value = setting.choices.index(str(value)) + 1 if isinstance(setting, Choice) else self.values.get(name, value)
        factor, offset = to_si(setting.unit)
        return float(value) * factor + offset  # type: ignore[arg-type]
