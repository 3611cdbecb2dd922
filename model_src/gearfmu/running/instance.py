"""One instance of an FMU, loaded and initialised by FMPy and stepped by a compiled loop."""

import contextlib
import ctypes
import math
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gearfmu.errors import InputError, SimulationError
from gearfmu.export.processors import misfit
from gearfmu.running.archive import Fmu, binary, fmpy
from gearfmu.running.rows import Rows
from gearfmu.running.stepping import DISCARD, FATAL, TERMINATED, Slave, loaded_loop
from gearfmu.traces.trace import Floats
from gearfmu.traces.variables import Variable

_SECONDS_AT_ONCE = 0.1  # in between, Python sees Ctrl-C and shows progress
_LOADING = threading.Lock()  # FMPy changes the working directory while it loads a library

# The instances that returned Fatal in this process. Their libraries stay loaded, and must not be called again.
SPOILT: dict[Path, Slave] = {}


@dataclass(frozen=True)
class Stepped:
    reached: Floats  # the FMU's time after each step that was done
    ended: bool = False  # the FMU chose to end the run
    failure: str | None = None


class Instance:
    """Use `instantiated`."""

    def __init__(self, fmu: Fmu, library: Path) -> None:
        if fmu.folder in SPOILT:
            raise SimulationError(f"{fmu.name} returned Fatal in an earlier run, so it cannot be run again.")
        self._fmu, self._loop = fmu, loaded_loop(library)
        self.ender = fmu.name  # who ended the run, if any did
        self.real = "Real" if fmu.version == 2 else "Float64"
        self._stride = 1  # steps in one call of the loop
        self._fmpy = self._load()
        self.slave = Slave(version=fmu.version, step=self._function("DoStep"))

    def rows(self, variables: Sequence[Variable], length: int = 1, moving: bool = False) -> Rows:
        return Rows(self._fmu.version, self._function, variables, length, moving)

    input_rows = rows

    def keepers(self, outputs: Sequence[Variable]) -> Iterator[tuple["Instance", list[Variable]]]:
        """Who can keep statistics of these outputs between the steps."""
        if self._fmu.extras.keeps_statistics:
            yield self, list(outputs)

    def messages(self, kind: str) -> list[str]:
        """What it has logged: its "notes", "warnings" or "errors"."""
        found: list[str] = getattr(self.slave, kind)()
        return found

    def instantiate(self, moving: Sequence[Variable]) -> None:
        """`moving` are the inputs that will be given slopes."""
        with self._calling(SimulationError, "could not be instantiated"):
            if self._fmu.version == 2:
                self._instantiate2()
            else:
                self._instantiate3(list(dict.fromkeys(variable.reference for variable in moving)))
        self.slave.instance = self._fmpy.component

    def prepare(self, start: float, stop: float, settings: Mapping[str, object]) -> None:
        """All that comes before initialisation, in FMPy's order."""
        tolerance = None if self._fmu.is_ours else self._fmu.default("tolerance")  # Ours have a parameter for it
        self._experiment = {"tolerance": tolerance, "startTime": start, "stopTime": stop}
        self._blame = InputError if settings else SimulationError
        self.slave.earliest = -math.inf if self._fmu.fixed_step else math.nextafter(start, math.inf)
        structural = {name: settings[name] for name in settings if self._fmu.variables[name].is_structural}
        with self._calling(InputError, "refused a value"):
            if self._fmu.version == 2:
                self._fmpy.setupExperiment(**self._experiment)
            if structural:
                self._fmpy.enterConfigurationMode()
                self._apply(structural)
                self._fmpy.exitConfigurationMode()
            self._apply({name: value for name, value in settings.items() if name not in structural})

    def restart(self, settings: Rows, inputs: Rows) -> None:
        """Reset, and initialise as before, but with the first rows of these."""
        with self.starting():
            self._fmpy.reset()
            if self._fmu.version == 2:
                self._fmpy.setupExperiment(**self._experiment)
            self.send(settings)
            self._fmpy.enterInitializationMode(**(self._experiment if self._fmu.version == 3 else {}))
            self.send(inputs)
            self._fmpy.exitInitializationMode()

    def initialise(self, inputs: Rows, values: Mapping[str, Floats]) -> None:
        self.enter(inputs, values)
        self.leave()

    def starting(self) -> contextlib.AbstractContextManager[None]:
        return self._calling(self._blame, "could not start")

    def enter(self, inputs: Rows, values: Mapping[str, Floats]) -> None:
        with self.starting():
            self._fmpy.enterInitializationMode(**(self._experiment if self._fmu.version == 3 else {}))
            self.set(inputs, values)

    def leave(self) -> None:
        with self.starting():
            self._fmpy.exitInitializationMode()

    def set(self, rows: Rows, values: Mapping[str, Any]) -> None:
        """Set the first row. The entries of an array that it lacks keep their values, in every row."""
        if rows.has_gaps:
            self.get(rows)
            rows.repeat_first()
        rows.fill(values)
        self.send(rows)

    def send(self, rows: Rows) -> None:
        """Set the first row as it stands."""
        self._access(rows, True, 0)

    def get(self, rows: Rows) -> Floats:
        """Fill the first row, and return it."""
        self._access(rows, False, 0)
        return rows.columns(1)[:, 0]

    def step(self, times: Floats, inputs: Rows, outputs: Rows, advance: Callable[[int], None]) -> Stepped:
        """Step through `times`, with a row of inputs for each step, and fill a row of outputs after each."""
        self.attach(inputs, outputs)
        reached, status = self.run_loop(times, advance)
        if status == DISCARD and (end := self.own_end()) is not None:
            self._access(outputs, False, len(reached))
            return Stepped(np.append(reached, end), ended=True)
        return Stepped(reached, status == TERMINATED, self.cause(status) if status > 0 else None)

    def attach(self, inputs: Rows, outputs: Rows) -> None:
        slave = self.slave
        slave.inputs, slave.input_count = ctypes.addressof(inputs.groups), len(inputs.groups)
        slave.outputs, slave.output_count = ctypes.addressof(outputs.groups), len(outputs.groups)

    def run_loop(self, times: Floats, advance: Callable[[int], None]) -> tuple[Floats, int]:
        """Step it, and the members that follow it. Returns the times that were reached, and the last status."""
        slave = self.slave
        reached, done, status = np.empty(len(times) - 1), ctypes.c_size_t(), 0
        while done.value < len(reached) and not status:
            first, begun = done.value, time.perf_counter()
            last = min(len(reached), first + self._stride)
            status = self._loop.run_steps(slave, times.ctypes.data, reached.ctypes.data, last, ctypes.byref(done))
            pace = (done.value - first) / max(time.perf_counter() - begun, 1e-9)
            self._stride = max(1, min(16 * self._stride, int(pace * _SECONDS_AT_ONCE)))
            advance(done.value - first)
        return reached[: done.value], status

    def asked(self, question: Callable[[Any], None], what: str) -> None:
        """Make other calls on FMPy's instance. `what` words their failure."""
        with self._calling(SimulationError, what):
            question(self._fmpy)

    def terminate(self) -> None:
        with self._calling(SimulationError, "failed at the end of its run"):
            self._fmpy.terminate()

    def close(self) -> None:
        if self._fmu.folder in SPOILT:  # the standard allows no further call
            return
        if self._fmpy.component:
            self._fmpy.freeInstance()
        else:
            self._fmpy.freeLibrary()

    def _function(self, name: str) -> int | None:
        return ctypes.cast(getattr(self._fmpy.dll, f"fmi{self._fmu.version}{name}"), ctypes.c_void_p).value

    def _load(self) -> Any:
        fmu, path = self._fmu, binary(self._fmu)
        names = {"guid": fmu.description.guid, "modelIdentifier": fmu.description.coSimulation.modelIdentifier}
        slave = fmpy.fmi2.FMU2Slave if fmu.version == 2 else fmpy.fmi3.FMU3Slave
        with _LOADING, contextlib.chdir("."):  # FMPy does not change back when loading fails
            try:
                return slave(**names, unzipDirectory=str(fmu.folder), libraryPath=str(path))
            except Exception as error:
                cause = (path and misfit(path, path.parent.name)) or str(error).replace(str(fmu.folder), "")
                raise InputError(
                    f"{fmu.name} has no binary for this machine ({fmpy.platform_tuple}) that loads. {cause}"
                ) from None

    def _instantiate2(self) -> None:
        callbacks = fmpy.fmi2.fmi2CallbackFunctions()
        callbacks.logger = ctypes.cast(self._loop.log_message2, fmpy.fmi2.fmi2CallbackLoggerTYPE)
        callbacks.allocateMemory = ctypes.cast(fmpy.calloc, fmpy.fmi2.fmi2CallbackAllocateMemoryTYPE)
        callbacks.freeMemory = ctypes.cast(fmpy.free, fmpy.fmi2.fmi2CallbackFreeMemoryTYPE)
        callbacks.componentEnvironment = ctypes.addressof(self.slave)
        self._fmpy.instantiate(callbacks=callbacks, loggingOn=True)
        self.slave.set_slopes = self._function("SetRealInputDerivatives")

    def _instantiate3(self, moving: list[int]) -> None:
        """Not by FMPy's `instantiate`, which passes no environment to the callbacks."""
        fmi3, visible, logging, event_mode, early_return = fmpy.fmi3, False, True, False, False
        self._fmpy.component = self._fmpy.fmi3InstantiateCoSimulation(
            self._fmpy.instanceName.encode(),
            self._fmpy.guid.encode(),
            f"{self._fmu.folder / 'resources'}{os.sep}".encode(),
            *(visible, logging, event_mode, early_return),
            *((fmi3.fmi3ValueReference * len(moving))(*moving), len(moving)),
            ctypes.addressof(self.slave),
            ctypes.cast(self._loop.log_message3, fmi3.fmi3LogMessageCallback),
            ctypes.cast(self._loop.update_inputs if moving else 0, fmi3.fmi3IntermediateUpdateCallback),
        )
        if not self._fmpy.component:
            raise SimulationError(self.slave.last_words() or "It logged no reason.")

    def _apply(self, settings: Mapping[str, object]) -> None:
        numbers = [self._fmu.variables[name] for name in settings if self._fmu.variables[name].is_signal]
        if len(numbers) < len(settings):
            texts = {name: value for name, value in settings.items() if not self._fmu.variables[name].is_signal}
            fmpy.simulation.apply_start_values(self._fmpy, self._fmu.description, texts)
        self.set(self.rows(numbers), settings)

    def _access(self, rows: Rows, is_set: bool, row: int) -> None:
        if status := self._loop.access_row(self.slave, is_set, rows.groups, len(rows.groups), row):
            raise SimulationError(self.cause(status))

    def own_end(self) -> float | None:
        """When an FMI 2 FMU that discarded a step ended the run, if it did."""
        with contextlib.suppress(fmpy.fmi1.FMICallException):
            if self._fmu.version == 2 and self._fmpy.getBooleanStatus(fmpy.fmi2.fmi2Terminated):
                return float(self._fmpy.getRealStatus(fmpy.fmi2.fmi2LastSuccessfulTime))
        return None

    def cause(self, status: int) -> str:
        if status == FATAL:
            SPOILT[self._fmu.folder] = self.slave
        word = {DISCARD: "Discard", FATAL: "Fatal"}.get(status, "Error")
        if errors := " ".join(self.slave.errors()):
            return errors if word == "Error" else f"{errors} (It returned {word}.)"
        said = self.slave.last_words()
        return f"It returned {word}" + (f". The last that it logged was: {said}" if said else " and logged no reason.")

    @contextlib.contextmanager
    def _calling(self, kind: type[Exception], what: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # FMPy raises a bare Exception for some failures
            status = getattr(error, "status", 0)
            unexplained = not isinstance(error, SimulationError) and self.slave.errors()
            cause = self.cause(status) if status or unexplained else error
            kind = SimulationError if self._fmu.folder in SPOILT else kind
            raise kind(f"{self._fmu.name} {what}: {cause}") from None


@contextlib.contextmanager
def instantiated(fmu: Fmu, library: Path, moving: Sequence[Variable] = ()) -> Iterator[Instance]:
    """The library is loaded afresh, so that an FMU's static variables carry nothing over from the run before."""
    with contextlib.closing(Instance(fmu, library)) as instance:
        instance.instantiate(moving)
        yield instance
