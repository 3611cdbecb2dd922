"""The SSP of a drivetrain that has other tools' FMUs among its blocks. Its own blocks are one more FMU, the train."""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import replace

from gearfmu.assembly.calculated import start_values
from gearfmu.assembly.system import System
from gearfmu.drivetrain.netlist import TRAIN, WAVE, Coupling, Drivetrain, End
from gearfmu.errors import InputError
from gearfmu.export.identity import c_name
from gearfmu.export.platforms import host_platform, local_layout
from gearfmu.export.processors import misfit
from gearfmu.export.ssp import Member, Structure
from gearfmu.traces.descriptions import read_archived
from gearfmu.traces.values import unmistakable


def has_train(drivetrain: Drivetrain) -> bool:
    """A file that only wires FMUs to each other needs none."""
    return bool(drivetrain.parts or drivetrain.declared)


def _lack_of_binary(member: Member) -> str | None:
    """The rest of a sentence, if it cannot run here. FMI 2's folder for x86 may hold a binary for that or for ARM."""
    with zipfile.ZipFile(io.BytesIO(member.content)) as archive:
        paths = [entry.split("/") for entry in archive.namelist() if entry.startswith("binaries/")]
        folders, wanted = {path[1] for path in paths} - {""}, local_layout(member.described.version, host_platform())
        stem = member.described.description.coSimulation.modelIdentifier
        own = [path for path in paths if path[1] in wanted and path[-1].rpartition(".")[0] == stem]
        misfits = [misfit(zipfile.Path(archive, "/".join(path)), path[1]) for path in own]
    if not own:
        return f"; it has {', '.join(sorted(folders)) or 'none at all'}."
    return f". {misfits[0]}" if all(misfits) else None


class CoupledSystem:
    """`system` is the assembled train."""

    def __init__(self, system: System) -> None:
        assert system.drivetrain.coupling
        self._system, self._drivetrain = system, system.drivetrain
        self._coupling: Coupling = system.drivetrain.coupling
        self._members = {name: self._member(name) for name in self._coupling.fmus}
        self._train = c_name(self._drivetrain.name)
        while self._train.casefold() in map(str.casefold, self._members):
            self._train += "_"

    def _member(self, name: str) -> Member:
        member = Member.of(self._coupling.fmus[name])
        given = {end.variable: value for end, value in self._coupling.values.items() if end.component == name}
        return replace(member, described=member.described.shaped(given))

    def _unconnected(self) -> Iterator[End]:
        """The inputs that the file leaves open. A run may still give them."""
        for name, member in self._members.items():
            for key in filter(member.described.needs_source, member.described.variables):
                is_open = End(name, key) not in self._coupling.wires and End(name, key) not in self._coupling.values
                yield from [End(name, key)] * is_open

    def check_complete(self, runs_here: bool) -> None:
        """For an SSP that is to be handed over."""
        faults = [
            (end.component, f"its input {end.variable} is not connected. Give it a number or a formula.")
            for end in self._unconnected()
        ]
        for name, member in self._members.items() if runs_here else ():
            if lack := _lack_of_binary(member):
                file = self._coupling.fmus[name].name
                faults.append((name, f"{file} has no binary for this machine ({host_platform()}){lack}"))
        if faults:
            raise InputError(*(f"{self._drivetrain.origin}: block {name!r}: {fault}" for name, fault in faults))

    def notices(self, step: float | None) -> Iterator[str]:
        described = [member.described for member in self._members.values()]
        if step is None and (self._system.interface.has_waves or any(each.wave_ports for each in described)):
            yield f"{self._drivetrain.name} has wave ports. Give --step, for the step that their impedances are for."

    def structure(self, train: bytes | None, step: float | None = None) -> Structure:
        """`train` is the FMU of the drivetrain's own blocks, if it has one."""
        coupling, members = self._coupling, dict(self._members)
        stop_time = max(member.described.default("stopTime") or 1.0 for member in members.values())
        if train:
            members = {self._train: Member(train, read_archived(io.BytesIO(train)))} | members

        def named(end: End) -> End:
            return end._replace(component=self._train) if end.component == TRAIN else end

        outputs = [
            End(name, key)
            for name, member in members.items()
            for key, variable in member.described.variables.items()
            if variable.causality == "output" and variable.is_signal and variable.array_size == 1
        ]
        waves = [End(self._train, f"{node}.incoming") for node, kind in self._drivetrain.inputs.items() if kind == WAVE]
        return Structure(
            self._drivetrain.name,
            members,
            [*outputs, *waves, *self._unconnected()],
            {named(sink): named(source) for sink, source in coupling.wires.items()},
            dict(self._values()),
            stop_time,
            step,
            self._train if train else None,
            coupling.feeds,
        )

    def _values(self) -> Iterator[tuple[End, object]]:
        """A parameter that has a formula gets its present value too, for the masters that do not read the feeds."""
        variables, equations = self._system.interface.variables, self._system.equations
        calculated = {each.name: leaf for leaf, each in equations.calculated.items()}
        starts, units = {v.name: v.start or 0.0 for v in variables}, {v.name: v.unit for v in variables}
        for end, value in self._coupling.values.items():
            yield end, self._members[end.component].described.variables[end.variable].value(value)
        for end, name in self._coupling.feeds.items():
            if end not in self._coupling.wires:
                variable = self._members[end.component].described.variables[end.variable]
                (start,) = start_values([calculated[name]], starts, equations) if name in calculated else [starts[name]]
                factor, offset = variable.conversion(units[name])
                try:
                    yield end, variable.value(unmistakable((start or 0.0) * factor + offset, variable.unit))
                except InputError as error:
                    raise InputError(f"{self._drivetrain.origin}: block {end.component!r}: {error}") from None
