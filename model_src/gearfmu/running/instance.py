"""One instance of an FMU, loaded and initialised by FMPy and stepped by a compiled loop."""

import contextlib
import ctypes
import functools
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gearfmu.errors import InputError, SimulationError
from gearfmu.running.archive import Fmu, binary, fmpy
from gearfmu.traces.trace import Floats
from gearfmu.traces.variables import Variable

_WARNING, _DISCARD, _FATAL, _TERMINATED = 1, 2, 4, -1
_KEPT_MESSAGES = 5
_SECONDS_AT_ONCE = 0.1  # in between, Python sees Ctrl-C and shows progress
_LOADING = threading.Lock()  # FMPy changes the working directory while it loads a library


class _Group(ctypes.Structure):
    _fields_ = (
        ("function", ctypes.c_void_p),
        ("references", ctypes.c_void_p),
        ("count", ctypes.c_size_t),
        ("rows", ctypes.c_void_p),
        ("row_bytes", ctypes.c_size_t),
    )


@functools.cache
def stepping_library() -> Path:
    """The compiled loop. Whoever starts workers asks for it once and hands them the path."""
    from gearfmu.export.compiler import library

    return library(Path(__file__).with_name("stepping.c").read_text(encoding="utf-8"), "stepping")


@functools.cache
def _loop(library: Path) -> ctypes.CDLL:
    loop = ctypes.CDLL(str(library))
    pointer, size = ctypes.c_void_p, ctypes.c_size_t
    loop.access_row.argtypes = (ctypes.c_int, pointer, pointer, size, size)
    loop.run_steps.argtypes = (ctypes.c_int, pointer, pointer, pointer, size, pointer, size, pointer, size, pointer)
    return loop


class Rows:
    """Room for `length` rows of some variables, in the types and the layout that the FMU's getters or setters take."""

    def __init__(self, instance: "Instance", verb: str, variables: Sequence[Variable], length: int) -> None:
        self._parts = []
        groups = []
        for kind in dict.fromkeys(variable.type for variable in variables):
            places = [place for place, variable in enumerate(variables) if variable.type == kind]
            references = np.array([variables[place].reference for place in places], np.uint32)
            fmi2 = {"Real": "float64", "Integer": "int32", "Boolean": "int32"}
            rows = np.zeros(
                (length, len(places)), fmi2[kind] if instance.version == 2 else kind.lower().removesuffix("ean")
            )
            self._parts.append((places, references, rows))
            function = instance.function(verb + kind)
            groups.append(_Group(function, references.ctypes.data, len(places), rows.ctypes.data, rows.strides[0]))
        self._width = len(variables)
        self.groups = (_Group * len(groups))(*groups)

    def fill(self, columns: Sequence[Floats]) -> None:
        for places, _, rows in self._parts:
            for index, place in enumerate(places):
                rows[: len(columns[place]), index] = columns[place]

    def columns(self, length: int) -> Floats:
        """The first rows, as an array with one line for each variable."""
        values = np.empty((self._width, length))
        for places, _, rows in self._parts:
            values[places] = rows[:length].T
        return values


class Instance:
    """Use `instantiated`."""

    def __init__(self, fmu: Fmu, library: Path) -> None:
        self.version = fmu.version
        self.warnings: list[str] = []
        self.warning_count = 0
        self._fmu, self._loop = fmu, _loop(library)
        self._errors: list[str] = []
        self._fatal = False
        self._stride = 1  # steps in one call of the loop
        self._slave = self._load()

    def function(self, name: str) -> int | None:
        return ctypes.cast(getattr(self._slave.dll, f"fmi{self.version}{name}"), ctypes.c_void_p).value

    def instantiate(self) -> None:
        with self._calling(SimulationError, "could not be instantiated"):
            if self.version == 3:
                self._slave.instantiate(logMessage=self._log)
                return
            self._sink = fmpy.fmi3.fmi3LogMessageCallback(self._log)
            callbacks = fmpy.fmi2.fmi2CallbackFunctions()
            callbacks.logger = ctypes.cast(self._loop.expand_message, fmpy.fmi2.fmi2CallbackLoggerTYPE)
            callbacks.allocateMemory = ctypes.cast(fmpy.calloc, fmpy.fmi2.fmi2CallbackAllocateMemoryTYPE)
            callbacks.freeMemory = ctypes.cast(fmpy.free, fmpy.fmi2.fmi2CallbackFreeMemoryTYPE)
            callbacks.componentEnvironment = ctypes.cast(self._sink, ctypes.c_void_p)
            self._slave.instantiate(callbacks=callbacks)

    def initialise(self, start: float, stop: float, settings: Mapping[str, object], inputs: Rows) -> None:
        """Set the parameters, and the inputs from their first row, in FMPy's order."""
        description = self._fmu.description
        tolerance = getattr(description.defaultExperiment, "tolerance", None)
        experiment = {"tolerance": tolerance and float(tolerance), "startTime": start, "stopTime": stop}
        with self._calling(InputError, "refused a value"):
            if self.version == 2:
                self._slave.setupExperiment(**experiment)
            fmpy.simulation.apply_start_values(self._slave, description, dict(settings))
        with self._calling(InputError if settings else SimulationError, "could not start"):
            self._slave.enterInitializationMode(**(experiment if self.version == 3 else {}))
            self.access(inputs)
            self._slave.exitInitializationMode()

    def access(self, rows: Rows) -> None:
        """Set or get the first row."""
        status = self._loop.access_row(self.version, self._slave.component, rows.groups, len(rows.groups), 0)
        if status:
            raise SimulationError(self._cause(status))

    def step(
        self, times: Floats, inputs: Rows, outputs: Rows, advance: Callable[[int], None]
    ) -> tuple[int, str | None]:
        """Step through `times`. Returns the number of steps done, and why the FMU stopped if it did."""
        done, steps, status = ctypes.c_size_t(), len(times) - 1, 0
        while done.value < steps and not status:
            first, begun = done.value, time.perf_counter()
            status = self._loop.run_steps(
                *(self.version, self._slave.component, self.function("DoStep")),
                *(times.ctypes.data, min(steps, first + self._stride)),
                *(inputs.groups, len(inputs.groups), outputs.groups, len(outputs.groups), ctypes.byref(done)),
            )
            pace = (done.value - first) / max(time.perf_counter() - begun, 1e-9)
            self._stride = max(1, min(16 * self._stride, int(pace * _SECONDS_AT_ONCE)))
            advance(done.value - first)
        return done.value, self._cause(status) if status else None

    def terminate(self) -> None:
        with self._calling(SimulationError, "failed at the end of its run"):
            self._slave.terminate()

    def close(self) -> None:
        if self._fatal:  # the standard allows no further call
            return
        if self._slave.component:
            self._slave.freeInstance()
        else:
            self._slave.freeLibrary()

    def _load(self) -> Any:
        description = self._fmu.description
        names = {"guid": description.guid, "modelIdentifier": description.coSimulation.modelIdentifier}
        slave = fmpy.fmi2.FMU2Slave if self.version == 2 else fmpy.fmi3.FMU3Slave
        with _LOADING, contextlib.chdir("."):  # FMPy does not change back when loading fails
            try:
                return slave(**names, unzipDirectory=str(self._fmu.folder), libraryPath=str(binary(self._fmu)))
            except Exception as error:
                cause = str(error).replace(str(self._fmu.folder), "")
                raise InputError(
                    f"{self._fmu.name} has no binary for this machine ({fmpy.platform_tuple}) that loads. {cause}"
                ) from None

    def _log(self, _environment: object, status: int, _category: object, message: bytes | None) -> None:
        self.warning_count += status == _WARNING
        kept = self.warnings if status == _WARNING else self._errors
        if status >= _WARNING and message and len(kept) < _KEPT_MESSAGES:
            text = message.decode(errors="replace").strip()
            kept.append(text.replace("##", "#") if self.version == 2 else text)

    def _cause(self, status: int) -> str:
        self._fatal |= status == _FATAL
        if status in (_TERMINATED, _DISCARD):
            return " ".join(["It ended the run, or discarded the step.", *self._errors])
        return " ".join(dict.fromkeys(self._errors)) or f"It returned status {status} and logged no reason."

    @contextlib.contextmanager
    def _calling(self, kind: type[Exception], what: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # FMPy raises a bare Exception for some failures
            status = getattr(error, "status", 0)
            cause = self._cause(status) if status or self._errors else error
            raise kind(f"{self._fmu.name} {what}: {cause}") from None


@contextlib.contextmanager
def instantiated(fmu: Fmu, library: Path) -> Iterator[Instance]:
    """The library is loaded afresh, so that an FMU's static variables carry nothing over from the run before."""
    with contextlib.closing(Instance(fmu, library)) as instance:
        instance.instantiate()
        yield instance
