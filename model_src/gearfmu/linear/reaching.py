"""Bring a model of ours to the instant at which it is linearised. Only a run past its start needs a compiler."""

import contextlib
import ctypes
import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from gearfmu import codegen
from gearfmu.assembly.assemble import assemble
from gearfmu.assembly.system import System
from gearfmu.errors import InputError, SimulationError
from gearfmu.export import compiler
from gearfmu.export.description import model_description
from gearfmu.export.identity import Identity
from gearfmu.language.graph import Store
from gearfmu.linear.point import Point
from gearfmu.progress import progress
from gearfmu.running.archive import Fmu, read_unpacked
from gearfmu.running.models import Model, scratch_folder
from gearfmu.running.runner import Experiment

_ERROR = 3
_PARTS = 100  # of a run: in between, Python sees Ctrl-C
_ROWS_AT_ONCE = 10_000
_CHANGES = (Store.CHANGE, Store.INTEGRAL_CHANGE)
_ARRAYS = {store: store.value[0].removeprefix("m.") for store in Store if store not in _CHANGES}
_ARRAYS |= {Store.UNKNOWN: "now.y", Store.EARLIER: "memory"}


@dataclass(frozen=True)
class _Solver:
    """The solver's calls on one instance, printed in either language."""

    call: Callable[..., int]  # by the name that follows "model_"
    allow_unstable: Callable[[], None]
    message: Callable[[], str]
    read: Callable[[Store, int], float]


def assembled(model: Model) -> System:
    """The System that like models share, if the model is sound without its settings."""
    shared, full = model.drivetrains
    full.check_is_one_fmu()
    try:
        return assemble(shared)
    except InputError:
        return assemble(full)


def described(system: System) -> Fmu:
    """Its variables as the workbench reads them from an FMU, with none built."""
    interface = system.interface
    public = replace(interface, variables=interface.public, states=(), derivatives=(), indicators=())
    plain = tuple(replace(variable, depends_on=None, starts_from=None) for variable in public.variables)
    with scratch_folder() as folder:
        description = model_description(replace(public, variables=plain), Identity.of(interface.name, "fmi2"))
        (folder / "modelDescription.xml").write_bytes(description)
        return read_unpacked(folder, interface.name)


def reached(system: System, fmu: Fmu, experiment: Experiment, runs: bool) -> Point:
    if runs:
        experiment = replace(experiment, step=(experiment.stop - experiment.start) / _PARTS)
    schedule, references = experiment.schedule(fmu), {name: each.reference for name, each in fmu.variables.items()}
    with (_compiled if runs else _interpreted)(system) as solver:

        def checked(kind: type[Exception], what: str, call: str, *arguments: object) -> None:
            if solver.call(call, *arguments) == _ERROR:
                raise kind(f"{fmu.name} {what}: {solver.message().strip()}")

        solver.call("reset")
        solver.allow_unstable()
        solver.call("begin", experiment.start, False)
        first = {name: values[0] for name, values in schedule.inputs(schedule.times[:1]).items()}
        before = {name: values[0] for name, values in schedule.initial_inputs().items()}
        for name, value in {**experiment.settings, **(before if runs else first)}.items():
            checked(InputError, "refused a value", "set", references[name], float(str(value)))
        checked(InputError, "could not start", "start")
        moving = [name for name in experiment.inputs.signals if fmu.variables[name].interpolated]
        stopped = f"stopped before {experiment.stop:.9g} s"
        with progress("Running", len(schedule.times) - 1) as advance:
            for row in range(0, len(schedule.times) - 1 if runs else 0, _ROWS_AT_ONCE):
                times = schedule.times[row : row + _ROWS_AT_ONCE + 1]
                columns = {"set": schedule.inputs(times[:-1]), "set_slope": schedule.slopes(times, moving)}
                given = [(call, references[n], each.tolist()) for call in columns for n, each in columns[call].items()]
                for place, span in enumerate(zip(times.tolist(), np.diff(times).tolist(), strict=False)):
                    for call, reference, values in given:
                        checked(SimulationError, stopped, call, reference, float(values[place]))
                    checked(SimulationError, stopped, "step", *span)
                    advance(1)
        checked(SimulationError, stopped, "refresh")
        leaves = (node for node in system.equations.graph.nodes.values() if node.operation == "leaf")
        placed = (leaf for leaf in leaves if leaf.place.store in _ARRAYS and leaf.place.index >= 0)
        found = {leaf: float(solver.read(leaf.place.store, leaf.place.index)) for leaf in placed}
    return Point(system, experiment.stop if runs else experiment.start, found)


@dataclass(frozen=True)
class _Code:
    """Equal where the generated code is."""

    drivetrain: str
    blocks: tuple[type, ...]
    system: System = field(compare=False)


@functools.lru_cache(maxsize=4)
def _module(code: _Code) -> ModuleType:
    """Printing the solver takes ten times as long as all the rest, which a loop over settings would feel."""
    return codegen.load(code.system)


@contextlib.contextmanager
def _interpreted(system: System) -> Iterator[_Solver]:
    drivetrain = system.drivetrain
    module = _module(_Code(repr(drivetrain), tuple(part.block for part in drivetrain.parts), system))
    instance = module.Instance()
    yield _Solver(
        lambda name, *arguments: getattr(module, f"model_{name}")(instance, *arguments),
        lambda: setattr(instance, "may_be_unstable", True),
        lambda: instance.message,
        lambda store, index: attrgetter(_ARRAYS[store])(instance)[index],
    )


@contextlib.contextmanager
def _compiled(system: System) -> Iterator[_Solver]:
    readers = "".join(f"READER({store.name}, {array})\n" for store, array in _ARRAYS.items())
    source = codegen.c_source(system) + Path(__file__).with_name("probe.c").read_text("utf-8") + readers
    library = _library(compiler.library(source, "probe"))
    instance = ctypes.c_void_p(library.probe_new())
    if not instance:
        raise MemoryError

    def call(name: str, *arguments: object) -> Any:
        typed = (ctypes.c_double(each) if isinstance(each, float) else each for each in arguments)
        return getattr(library, f"probe_{name}")(instance, *typed)

    try:
        yield _Solver(
            call,
            lambda: call("allow_unstable"),
            lambda: call("message").decode(errors="replace"),
            lambda store, i: call(store.name, i),
        )
    finally:
        call("free")


@functools.cache
def _library(path: Path) -> ctypes.CDLL:
    library = ctypes.CDLL(str(path))
    library.probe_new.restype, library.probe_message.restype = ctypes.c_void_p, ctypes.c_char_p
    for store in _ARRAYS:
        getattr(library, f"probe_{store.name}").restype = ctypes.c_double
    return library
