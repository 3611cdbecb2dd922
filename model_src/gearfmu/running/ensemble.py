"""The instances of a system's members, which the runner takes for one. They are stepped together, from one instant."""

import contextlib
import ctypes
import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gearfmu.errors import InputError, SimulationError
from gearfmu.running.instance import SPOILT, Instance, Stepped, instantiated
from gearfmu.running.rows import Rows
from gearfmu.running.stepping import DISCARD, TERMINATED, Cell, CompiledWire
from gearfmu.running.systems import SAME, System, Tap, Wire, own_period
from gearfmu.traces.trace import Floats
from gearfmu.traces.variables import Variable

_MOST_PASSES = 3000  # over the wires, in search of a start at which they all hold. Enough for a loop's gain of 0.99
_WAVE_PASSES = 100
_SETTLED = 1e-12  # of the largest value that a wire has had
_JITTER = 1e-8  # A member that iterates may never give the same digits twice


def _carried(tap: Tap, values: Any, is_slope: bool = False) -> Any:
    """As the compiled loop carries a value along a wire: an integer gets the nearest that it can hold."""
    variable = tap.variable
    if tap.way != SAME:
        values = np.asarray(values, float) * tap.way[0] + (0 if is_slope else tap.way[1])
    if variable.is_real or np.asarray(values).dtype.kind != "f":
        return values
    if variable.type == "Boolean":
        return np.not_equal(values, 0)
    low, high = variable.limits
    return np.trunc(np.clip(values + np.copysign(0.5, values), low, np.nextafter(high + 1.0, 0)))


class SystemRows:
    """As Rows, over all members. It is for setting the variables or for reading them, as `taps` are."""

    def __init__(self, ensemble: "Ensemble", taps: Sequence[tuple[str, Tap]], length: int, moving: bool) -> None:
        self._count = len(taps)
        self._taps = {
            member: [(place, name, tap) for place, (name, tap) in enumerate(taps) if tap.member == member]
            for member in ensemble.instances
        }
        self.parts: dict[str, Rows] = {
            member: ensemble.instances[member].rows([tap.variable for _, _, tap in own], length, moving)
            for member, own in self._taps.items()
        }

    def of_member(self, member: str, values: Mapping[str, Any], is_slope: bool = False) -> dict[str, Any]:
        own = ((name, tap) for _, name, tap in self._taps[member] if name in values)
        return {tap.variable.name: _carried(tap, values[name], is_slope) for name, tap in own}

    def fill(self, values: Mapping[str, ArrayLike], slopes: Mapping[str, Floats] | None = None) -> None:
        for member, rows in self.parts.items():
            rows.fill(self.of_member(member, values), self.of_member(member, slopes or {}, is_slope=True))

    def columns(self, length: int) -> Floats:
        values = np.empty((self._count, length))
        for member, rows in self.parts.items():
            for (place, _, tap), column in zip(self._taps[member], rows.columns(length), strict=True):
                values[place] = column if tap.way == SAME else column * tap.way[0] + tap.way[1]
        return values

    def wide_columns(self, length: int) -> dict[int, NDArray[Any]]:
        found = (
            (self._taps[member][place], column)
            for member, rows in self.parts.items()
            for place, column in rows.wide_columns(length).items()
        )
        return {place: column for (place, _, tap), column in found if tap.way == SAME}


class Ensemble:
    """Use `coupled`. The methods are those of an Instance."""

    def __init__(self, system: System, instances: dict[str, Instance], periods: Mapping[str, float]) -> None:
        self._system, self.instances = system, instances
        self.ender = ""  # the member that ended the run itself
        self._wires = [wire for wire in system.wires if not wire.is_fixed]
        self._sources = SystemRows(self, [("", wire.source._replace(way=SAME)) for wire in self._wires], 1, False)
        self._sinks = SystemRows(self, [("", wire.sink) for wire in self._wires], 1, False)
        self._compiled = (CompiledWire * len(self._wires))(*map(self._compile, self._wires))
        slaves = [instance.slave for instance in instances.values()]
        slaves[0].wires, slaves[0].wire_count = ctypes.addressof(self._compiled), len(self._wires)
        for slave, following in itertools.pairwise(slaves):
            slave.next = ctypes.addressof(following)
        for member, slave in zip(instances, slaves, strict=True):
            sources, sinks = self._sources.parts[member].groups, self._sinks.parts[member].groups
            slave.sources, slave.source_count = ctypes.addressof(sources), len(sources)
            slave.sinks, slave.sink_count = ctypes.addressof(sinks), len(sinks)
            slave.period = periods[member]

    def _compile(self, wire: Wire) -> CompiledWire:
        source, sink = self._sources.parts[wire.source.member], self._sinks.parts[wire.sink.member]
        return CompiledWire(_cell(source, wire.source), _cell(sink, wire.sink), *wire.source.way)

    def input_rows(self, variables: Sequence[Variable], length: int, moving: bool) -> SystemRows:
        taps = [(variable.name, tap) for variable in variables for tap in self._system.written[variable.name]]
        wired = {(wire.sink.member, wire.sink.variable.reference): wire.sink for wire in self._wires}
        for name, tap in taps:  # An array is set whole, so the wire would undo the column
            if tap.variable.array_size > 1 and (other := wired.get((tap.member, tap.variable.reference))):
                raise InputError(f"{name} cannot be a column of the input, as {other} of the same array is connected.")
        return SystemRows(self, taps, length, moving)

    def rows(self, variables: Sequence[Variable], length: int) -> SystemRows:
        return SystemRows(self, [(v.name, self._system.read[v.name]) for v in variables], length, False)

    def keepers(self, outputs: Sequence[Variable]) -> Iterator[tuple[Instance, list[Variable]]]:
        for member, instance in self.instances.items():
            if self._system.members[member].extras.keeps_statistics:
                taps = ((output, self._system.read[output.name]) for output in outputs)
                yield instance, [output for output, tap in taps if (tap.member, tap.way) == (member, SAME)]

    def prepare(self, start: float, stop: float, settings: Mapping[str, object]) -> None:
        given: dict[str, dict[str, object]] = {member: {} for member in self.instances}
        for name, value in (self._system.values | dict(settings)).items():
            for tap in self._system.written[name]:
                given[tap.member][tap.variable.name] = _carried(tap, value)
        for member, instance in self.instances.items():
            period, instance.slave.start = instance.slave.period, start
            end = max(stop, start + period * math.ceil((stop - start) / period - 1e-6)) if period else stop
            instance.prepare(start, end, given[member])

    def initialise(self, inputs: SystemRows, values: Mapping[str, Floats]) -> None:
        for member, instance in self.instances.items():
            instance.enter(inputs.parts[member], inputs.of_member(member, values))
        self._settle()
        self._check_impedances()
        for member, instance in self.instances.items():
            instance.leave()
            if self._sinks.parts[member].has_gaps:
                instance.get(self._sinks.parts[member])
            instance.get(self._sources.parts[member])

    def _settle(self) -> None:
        """Pass values along the wires until none changes. Parameters go first, since outputs may need them."""
        wires = sorted(self._system.wires, key=lambda wire: not wire.is_fixed)
        rows = [[self.instances[tap.member].rows([tap.variable]) for tap in wire] for wire in wires]
        values, sizes, changes = np.full(len(wires), np.inf), np.zeros(len(wires)), []
        has_waves = self._system.has_waves  # A wave may go to and fro between two ports for ever
        for count in range(len(wires) + (_WAVE_PASSES if has_waves else _MOST_PASSES)):
            before = values.copy()
            for number, ((source, sink), (read, written)) in enumerate(zip(wires, rows, strict=True)):
                with self.instances[source.member].starting():
                    (value,) = self.instances[source.member].get(read)
                values[number] = value = _carried(sink._replace(way=source.way), value)
                if value != before[number]:
                    with self.instances[sink.member].starting():
                        self.instances[sink.member].set(written, {sink.variable.name: value})
            if not np.isfinite(values).all():  # The run names it
                return
            changes.append(np.abs(values - before))
            sizes = np.maximum(sizes, np.abs(values))
            if (changes[-1] <= _SETTLED * sizes).all():
                return
            if count >= len(wires) + 20 and changes[-1].max() >= changes[-11].max() and not has_waves:
                break
        loop = [str(wire.source) for wire, moves in zip(wires, changes[-1] > _JITTER * sizes, strict=True) if moves]
        if loop and not has_waves:
            raise SimulationError(
                f"The coupling of {self._system.name} diverges at its start: {', '.join(dict.fromkeys(loop))} "
                "follow each other at once, in an algebraic loop with a gain of nearly 1, or more. Put a lag or an "
                "inertia in the loop."
            )

    def _check_impedances(self) -> None:
        def impedance(tap: Tap, wave: str) -> float | None:
            member, port = self._system.members[tap.member], tap.variable.name.removesuffix(wave)
            if port not in member.wave_ports:
                return None
            instance = self.instances[tap.member]
            return float(instance.get(instance.rows([member.variables[f"{port}impedance"]]))[0])

        for source, sink in self._wires:
            first, second = impedance(source, "outgoing"), impedance(sink, "incoming")
            if first and second and not math.isclose(first, second, rel_tol=1e-9):
                raise InputError(
                    f"The wave ports at {source} and {sink} have the impedances {first:.9g} and {second:.9g}. "
                    "Give both the same."
                )

    def get(self, rows: SystemRows) -> None:
        for member, instance in self.instances.items():
            instance.get(rows.parts[member])

    def step(self, times: Floats, inputs: SystemRows, outputs: SystemRows, advance: Callable[[int], None]) -> Stepped:
        for member, instance in self.instances.items():
            instance.attach(inputs.parts[member], outputs.parts[member])
        done = len(next(iter(self.instances.values())).run_loop(times, advance)[0])
        for member, instance in self.instances.items():
            if status := instance.slave.status:
                if status == TERMINATED or (status == DISCARD and instance.own_end() is not None):
                    self.ender = f"'{member}'"
                    return Stepped(times[1 : done + 1], ended=True)
                return Stepped(times[1 : done + 1], failure=f"'{member}' failed: {instance.cause(status)}")
        return Stepped(times[1:])

    def terminate(self) -> None:
        for instance in self.instances.values():
            instance.terminate()

    def messages(self, kind: str) -> list[str]:
        return [f"{member}: {text}" for member, each in self.instances.items() for text in each.messages(kind)]


def _cell(rows: Rows, tap: Tap) -> Cell:
    value = rows.first_of(tap.variable.name)
    kind = "b" if tap.variable.type == "Boolean" else value.dtype.kind
    return Cell(value.ctypes.data, kind.encode(), value.dtype.itemsize)


@contextlib.contextmanager
def coupled(
    system: System, library: Path, moving: Sequence[Variable], step: float, is_given: bool
) -> Iterator[Ensemble]:
    """`step` is the master's, which the user has or has not given."""
    taps = [tap for variable in moving for tap in system.written[variable.name] if tap.variable.interpolated]
    periods = {
        name: own_period(member, holds_default=not is_given) or step * member.constant_step
        for name, member in system.members.items()
    }
    try:
        with contextlib.ExitStack() as stack:
            instances = {
                name: stack.enter_context(instantiated(fmu, library, [t.variable for t in taps if t.member == name]))
                for name, fmu in system.members.items()
            }
            yield Ensemble(system, instances, periods)
    finally:
        for member in system.members.values():
            if member.folder in SPOILT:
                SPOILT[system.folder] = SPOILT[member.folder]
