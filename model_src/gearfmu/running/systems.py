"""A system of FMUs as the workbench sees it: one model, each of whose variables is that of a member, or of several."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from gearfmu.errors import InputError, suggestion
from gearfmu.running.archive import MEMBERS_FOLDER, SSP_FOLDER, Fmu, fmpy, read_unpacked, unpack_members
from gearfmu.running.ssd import Connection, Place, Ssd, Value, read_ssd
from gearfmu.traces.declared_units import Conversion
from gearfmu.traces.descriptions import Extras
from gearfmu.traces.units import are_of_one_kind
from gearfmu.traces.values import unmistakable
from gearfmu.traces.variables import Variable, resolved

SAME: Conversion = (1.0, 0.0)


class Tap(NamedTuple):
    """A member's variable, and the factor and offset on the way to it or from it."""

    member: str
    variable: Variable
    way: Conversion = SAME

    def __str__(self) -> str:
        return f"{self.member}.{self.variable.name}"


class Wire(NamedTuple):
    source: Tap  # with the way to the sink
    sink: Tap

    @property
    def is_fixed(self) -> bool:
        """Whether it carries a value that cannot change, and so only once."""
        return self.source.variable.variability in ("fixed", "constant")


@dataclass(frozen=True)
class System(Fmu):
    ssd: Ssd
    members: dict[str, Fmu]
    wires: list[Wire] = field(default_factory=list)
    read: dict[str, Tap] = field(default_factory=dict)  # where each variable is read
    written: dict[str, list[Tap]] = field(default_factory=dict)  # and what a set of it sets
    values: dict[str, object] = field(default_factory=dict)  # those that the SSP gives
    open_inputs: list[str] = field(default_factory=list)  # which a run must give
    notices: list[str] = field(default_factory=list)

    @property
    def has_waves(self) -> bool:
        return any(member.wave_ports for member in self.members.values())

    def shaped(self, settings: Mapping[str, object]) -> "System":
        sizes = {name: value for name, value in settings.items() if name in self.variables}
        sizes = {name: value for name, value in sizes.items() if self.variables[name].is_structural}
        values = self.ssd.values | {name: Value(str(size), "", self.ssd.units) for name, size in sizes.items()}
        return _Linker(self.folder, replace(self.ssd, values=values), self.members).system if sizes else self

    def check_run(self, given: Iterable[str], has_step: bool) -> None:
        """`given` are the variables that the run sets or drives."""
        faults = [
            f"{self.name}: the input {name} is not connected. Connect it, or give it with --set or --input."
            for name in sorted(set(self.open_inputs).difference(given))
        ]
        if self.has_waves and not has_step:
            remedy = "Give --step: with the impedance, it decides the joint's stiffness and inertia."
            faults.append(f"{self.name} has wave ports, so the master cannot choose the step. {remedy}")
        if faults:
            raise InputError(*faults)


def open_system(folder: Path, label: str, unpacks: bool = False, to_run: bool = True) -> System:
    """Of an SSP that has been unpacked into `folder`. If it `unpacks`, its FMUs have yet to be."""
    try:
        ssd = read_ssd(folder / SSP_FOLDER)
        labels = {name: f"the component '{name}'" for name in ssd.fmus}
        folders = {name: folder / MEMBERS_FOLDER / str(number) for number, name in enumerate(ssd.fmus)}
        if unpacks:
            fmus = unpack_members([(ssd.fmus[name], folders[name], labels[name]) for name in ssd.fmus], to_run)
        else:
            fmus = [read_unpacked(folders[name], labels[name]) for name in ssd.fmus]
        members = {name: replace(fmu, title=f"'{name}'") for name, fmu in zip(ssd.fmus, fmus, strict=True)}
        return _Linker(folder.resolve(), ssd, members).system
    except InputError as error:
        raise InputError(*(f"{label}: {fault}" for fault in error.faults)) from None


def _then(first: Conversion, second: Conversion) -> Conversion:
    return first[0] * second[0], first[1] * second[0] + second[1]


class _Linker:
    """Follows each connection through the subsystems' connectors, to a member's variable or to an open connector."""

    def __init__(self, folder: Path, ssd: Ssd, members: Mapping[str, Fmu]) -> None:
        self.ssd = ssd
        self.members = {name: member.shaped(self._values_of(name)) for name, member in members.items()}
        description = fmpy.model_description.ModelDescription(modelName=ssd.name, fmiVersion="2.0")
        extras = Extras({}, set(), ssd.units, keeps_statistics=True)
        self.system = System(description, extras, {}, folder, ssd, self.members)
        self.connections = dict(ssd.connections)
        self._open_starts: dict[str, float] = {}  # of open connectors, for when nothing gives them a value
        for sink, source in ssd.feeds.items():
            self.connections[sink] = Connection(Place(str(ssd.train), source))
        self._add_members()
        for sink in self.connections:
            self._connect(sink)
        self._add_values()
        self._notice_late_waves()
        self._describe()

    def _values_of(self, member: str) -> dict[str, object]:
        own = (name for name in self.ssd.values if name.startswith(f"{member}."))
        return {name.removeprefix(f"{member}."): self.ssd.values[name].text for name in own}

    def _name(self, place: Place) -> str:
        return place.name if place.owner == self.ssd.train else str(place)

    def _add_members(self) -> None:
        """The train comes first, and what it calls by another member's name is its own if nothing is wired to it."""
        system = self.system
        for owner in sorted(self.members, key=lambda name: name != self.ssd.train):
            member = self.members[owner]
            for variable in member.variables.values():
                place = Place(owner, variable.name)
                name, is_wired = self._name(place), place in self.connections
                if name in system.variables or variable.causality == "independent":
                    continue
                if is_wired and owner == self.ssd.train and str(self.connections[place].source) == name:
                    continue
                if member.constant_step or member.fixed_step:
                    variable = replace(variable, interpolated=False)
                system.read[name] = Tap(owner, variable)
                system.written[name] = [system.read[name]]
                entries = tuple(self._name(Place(owner, entry)) for entry in variable.entries)
                shown = replace(variable, name=name, entries=entries)
                system.variables[name] = replace(shown, causality="local", settable=False) if is_wired else shown
                if place in self.ssd.connectors and member.needs_source(variable.name) and not is_wired:
                    system.open_inputs.append(name)

    def _variable(self, place: Place) -> Variable:
        variables = self.members[place.owner].variables if place.owner in self.members else {}
        if place.name not in variables or not variables[place.name].is_signal:
            offer = suggestion(place.name, (name for name in variables if variables[name].is_signal))
            raise InputError(f"the component '{place.owner}' has no number or Boolean '{place.name}'. {offer}")
        return variables[place.name]

    def _unit(self, place: Place, of_variable: bool) -> Variable:
        """A variable that has the unit of a member's own variable, or that of a connector."""
        connector = self.ssd.connectors.get(place)
        if place.owner in self.members:
            own = self._variable(place)
            is_own = of_variable or not connector or connector.unit in ("", own.unit)
            if is_own and (own.unit or not connector):
                return replace(own, name=str(place))
        assert connector
        return Variable(str(place), 0, "Real", "", "", connector.unit, units=self.ssd.units)

    def _connect(self, sink: Place) -> None:
        system = self.system
        source, way, end = self._upstream(sink)
        if sink.owner not in self.members:
            if source.owner in self.members:
                self._add_alias(sink, Tap(source.owner, self._variable(source), way))
            elif not sink.owner and self.ssd.connectors[sink].kind == "output":
                raise InputError(f"the system's output {sink} comes from {source}, and not from a component.")
            return
        target = self._variable(sink)
        if not target.settable or target.is_structural:
            raise InputError(f"{sink} is connected to {source}, but is no input or parameter that a wire can set.")
        if self.members[sink.owner].constant_step or self.members[sink.owner].fixed_step:
            target = replace(target, interpolated=False)
        if source.owner not in self.members:
            self._add_open(source, Tap(sink.owner, target, way), end)
        elif (given := self._variable(source)).causality in ("input", "parameter"):
            self._check_can_follow(given, target, source, sink)
            system.written[self._name(source)].append(Tap(sink.owner, target, way))
        else:
            self._check_can_follow(given, target, source, sink)
            system.wires.append(Wire(Tap(source.owner, given, way), Tap(sink.owner, target)))

    def _check_can_follow(self, given: Variable, target: Variable, source: Place, sink: Place) -> None:
        if given.variability not in ("fixed", "constant") and not target.is_drivable:
            raise InputError(f"{sink} is fixed for a run, so it cannot follow {source}, which may change.")

    def _upstream(self, sink: Place) -> tuple[Place, Conversion, Variable]:
        """Where its value comes from, the way from there, and a variable that has the unit there."""
        after, place = self._unit(sink, of_variable=False), sink
        way = _converted(after, self._unit(sink, of_variable=True))
        for _ in range(len(self.connections)):
            connection = self.connections[place]
            before, place = self._unit(connection.source, of_variable=False), connection.source
            step = _converted(before, after) if connection.converts else SAME
            way = _then(_then(step, connection.gain), way)
            # A connector with no unit passes on that of the next, unless a gain or a suppression lies between.
            passes = not before.unit and place.owner not in self.members and connection[1:] == (SAME, True)
            after = after if passes else before
            if place.owner in self.members:
                return place, _then(_converted(self._unit(place, of_variable=True), before), way), before
            if place not in self.connections:
                return place, way, after
        raise InputError(f"the connections that lead to {sink} form a loop with no component in it.")

    def _add_alias(self, place: Place, source: Tap) -> None:
        """An output of the system or of a subsystem."""
        unit = self.ssd.connectors[place].unit or (source.variable.unit if source.way == SAME else "")
        kind = source.variable.type if source.way == SAME else "Float64"
        shown = replace(source.variable, name=str(place), unit=unit, type=kind, settable=False)
        self.system.variables[str(place)] = replace(shown, causality="local") if place.owner else shown
        self.system.read[str(place)] = source

    def _add_open(self, place: Place, sink: Tap, like: Variable) -> None:
        """An input or parameter of the system or of a subsystem. It is read back from the first variable it sets."""
        system, name, (factor, offset) = self.system, str(place), sink.way
        if not factor:
            raise InputError(f"the connection of {place} to {sink} has the factor 0, which gearfmu does not run.")
        own, bound = sink.variable, self.ssd.values.get(str(sink))
        if bound and name not in self._open_starts:
            self._open_starts[name] = (float(own.value(_in_unit_of(own, bound))) - offset) / factor
        if name not in system.variables:
            kind = sink.variable.type if sink.way == SAME else "Float64"
            causality, start = self.ssd.connectors[place].kind, sink.variable.start
            start = start if sink.way == SAME or start is None else repr((_start_of(sink.variable) - offset) / factor)
            shown = replace(sink.variable, name=name, type=kind, causality=causality, start=start)
            system.variables[name] = replace(shown, unit=like.unit, units=like.units)
            system.read[name], system.written[name] = sink._replace(way=(1 / factor, -offset / factor)), []
            system.open_inputs.extend([name] * (bool(place.owner) and causality == "input"))
        system.written[name].append(sink)

    def _add_values(self) -> None:
        system = self.system
        wired = {str(place) for place in self.connections}
        for written, value in self.ssd.values.items():
            name = written.removeprefix(f"{self.ssd.train}.") if self.ssd.train else written
            if written in wired:
                continue
            if name not in system.variables:  # The standard has such a value ignored
                system.notices.append(f"The SSP has a value for {written}, which is no variable of {system.name}.")
                continue
            variable = system.variables[name]
            system.values.update(resolved({name: _in_unit_of(variable, value)}, system.variables))
        system.values.update(self._open_starts | system.values)
        system.open_inputs[:] = [name for name in system.open_inputs if name not in system.values]
        for name, taps in system.written.items():
            if len(taps) > 1 and system.variables[name].start is not None:  # Else each would keep a start of its own
                system.values.setdefault(name, _start_of(system.variables[name]))
        for name, start in system.values.items():
            variable = system.variables[name]
            system.values[name] = variable.value(start) if isinstance(start, str) and variable.is_signal else start
            system.variables[name] = replace(variable, start=str(system.values[name]))
        for name, taps in system.written.items():
            is_interpolated = any(tap.variable.interpolated for tap in taps) and system.variables[name].is_drivable
            if is_interpolated != system.variables[name].interpolated:
                system.variables[name] = replace(system.variables[name], interpolated=is_interpolated)

    def _notice_late_waves(self) -> None:
        def is_wave(tap: Tap, way: str) -> bool:
            return tap.variable.name in {port + way for port in self.members[tap.member].wave_ports}

        wires = self.system.wires
        relays = {
            sink.member for source, sink in wires if is_wave(source, "outgoing") and not is_wave(sink, "incoming")
        }
        self.system.notices.extend(
            f"The wave for {sink} passes through {source.member} and comes a step late, so the joint is softer and "
            "heavier than its impedance says. Wire it straight from the other port's outgoing."
            for source, sink in wires
            if source.member in relays and is_wave(sink, "incoming") and not is_wave(source, "outgoing")
        )

    def _describe(self) -> None:
        system, kinds = self.system, fmpy.model_description
        declared = (member.default("stepSize") for member in self.members.values())
        step = self.ssd.times.get("stepSize") or min(filter(None, declared), default=None)
        if step and (grain := common_period(self.members.values(), holds_default=True)):
            step = grain * round(step / grain) if step >= grain else grain / math.ceil(grain / step - 1e-9)
        times = self.ssd.times | ({"stepSize": step} if step else {})
        system.description.defaultExperiment = kinds.DefaultExperiment(**times)
        system.description.coSimulation = kinds.CoSimulation(
            canHandleVariableCommunicationStepSize=not system.has_waves
        )
        system.description.generationTool = f"{len(self.members)} FMUs: {', '.join(self.members)}"


def own_period(member: Fmu, holds_default: bool) -> float | None:
    """The step that a member keeps. One that takes any constant step keeps its default, unless the user gives one."""
    return member.fixed_step or (member.default("stepSize") if holds_default and member.constant_step else None)


def common_period(members: Iterable[Fmu], holds_default: bool) -> float | None:
    """The longest step of which the members' own are all multiples, to a picosecond."""
    periods = (own_period(member, holds_default) for member in members)
    return math.gcd(*(round(period * 1e12) for period in periods if period)) / 1e12 or None


def _start_of(variable: Variable) -> float:
    return float(variable.words.get(str(variable.start).casefold(), variable.start or 0))


def _converted(source: Variable, sink: Variable) -> Conversion:
    """A value with no unit is taken as it is."""
    if not source.unit or not sink.unit or (source.unit == "1" and not are_of_one_kind("1", sink.unit)):
        return SAME
    try:
        if not are_of_one_kind(source.unit, sink.unit):
            raise InputError
        factor, offset = source.units.conversion_to(sink.units, source.unit, sink.unit)
    except InputError:
        raise InputError(
            f"{source.name} ({source.unit}) cannot feed {sink.name} ({sink.unit}), as their units differ in kind."
        ) from None
    return factor, 0.0 if source.relative or sink.relative else offset


def _in_unit_of(variable: Variable, value: Value) -> object:
    if not variable.is_real:
        return value.text
    given = Variable("its value", 0, "Real", "", "", value.unit, units=value.units)
    factor, offset = _converted(given, variable)

    def numbers() -> Iterator[object]:
        for text in value.text.split():
            try:
                yield unmistakable(float(text) * factor + offset, variable.unit)
            except ValueError:
                yield text  # which the variable refuses

    found = list(numbers())
    return found[0] if len(found) == 1 and variable.scalar else found
