"""Our FMUs under FMPy, call by call, with one set of names for FMI 2 and 3 and with the log kept."""

import contextlib
import ctypes
import functools
import tempfile
from pathlib import Path

import fmpy
import pytest
from fmpy import fmi2, fmi3
from fmpy.fmi1 import FMICallException

from gearfmu import drivetrain
from gearfmu.export import cached_fmu

ROOT = Path(__file__).parents[2]
HOIST = ROOT / "examples" / "hoist" / "hoist.toml"
BRAKED_WHEEL, COUPLED_CLUTCHES, SPRUNG_FAN = (
    ROOT / "tests" / "shell" / "models" / f"{name}.toml" for name in ("braked_wheel", "coupled_clutches", "sprung_fan")
)
WAVE_END = BRAKED_WHEEL.with_name("wave_end.toml")
TARGETS = ("pythonfmu", "fmi2", "fmi3")
NATIVE_TARGETS = ("fmi2", "fmi3")
WARNING, DISCARD, ERROR = 1, 2, 3

# Windows cannot delete a library that is still loaded.
_folders = tempfile.TemporaryDirectory(prefix="gearfmu-", ignore_cleanup_errors=True)


@functools.cache
def archive(model, target):
    return cached_fmu(drivetrain.load(model), target)


@functools.cache
def unpacked(model, target):
    """The FMU's folder and its description."""
    folder = fmpy.extract(archive(model, target), tempfile.mkdtemp(dir=_folders.name))
    return Path(folder), fmpy.read_model_description(folder, validate=False)


class Importer:
    """One instance. `calls` is FMPy's own object, which raises FMICallException for a status above Warning."""

    def __init__(self, model, target, *, exchange=False, guid=None, folder=None):
        own_folder, self.description = unpacked(model, target)
        self.is_fmi3 = target == "fmi3"
        self.variables = {variable.name: variable for variable in self.description.modelVariables}
        self.log = []
        self.time = 0.0
        classes = (fmi3.FMU3Slave, fmi3.FMU3Model) if self.is_fmi3 else (fmi2.FMU2Slave, fmi2.FMU2Model)
        self.calls = classes[exchange](
            guid=guid or self.description.guid,
            modelIdentifier=self.description.coSimulation.modelIdentifier,
            unzipDirectory=str(folder or own_folder),
        )

    def instantiate(self, **options):
        def keep(*arguments):
            status, _, message = arguments[-3:]
            self.log.append((status, message.decode()))

        if self.is_fmi3:
            self.calls.instantiate(logMessage=keep, **options)
        else:
            callbacks = fmi2.fmi2CallbackFunctions(logger=fmi2.fmi2CallbackLoggerTYPE(keep))
            self.calls.instantiate(callbacks=callbacks, **options)
        return self

    def __enter__(self):
        return self if self.calls.component else self.instantiate()

    def __exit__(self, *_):
        self.calls.freeInstance()

    def reference(self, name):
        return self.variables[name].valueReference

    def accessor(self, verb, kind):
        """FMPy's getter or setter for a type of variable, by the type's name in either version."""
        renamed = {"Real": "Float64", "Enumeration": "Int64"} if self.is_fmi3 else {"Enumeration": "Integer"}
        return getattr(self.calls, verb + renamed.get(kind, kind))

    def __getitem__(self, name):
        return self.accessor("get", self.variables[name].type)([self.reference(name)])[0]

    def __setitem__(self, name, value):
        self.accessor("set", self.variables[name].type)([self.reference(name)], [value])

    def update(self, values):
        for name, value in values.items():
            self[name] = value

    def rate(self, name, order=1):
        get = self.calls.getOutputDerivatives if self.is_fmi3 else self.calls.getRealOutputDerivatives
        return get([self.reference(name)], [order])[0]

    def outputs(self):
        return {name: self[name] for name, variable in self.variables.items() if variable.causality == "output"}

    def enter(self, start=0.0, stop=None, tolerance=None):
        self.time = start
        if self.is_fmi3:
            self.calls.enterInitializationMode(tolerance=tolerance, startTime=start, stopTime=stop)
        else:
            self.calls.setupExperiment(tolerance=tolerance, startTime=start, stopTime=stop)
            self.calls.enterInitializationMode()

    def start(self, values=None, **times):
        self.update(values or {})
        self.enter(**times)
        self.calls.exitInitializationMode()

    def step(self, size, count=1):
        for _ in range(count):
            self.calls.doStep(self.time, size)
            self.time += size

    def state_call(self, verb):
        """One of FMPy's get, set, free, serialize and deserialize calls for states."""
        if self.is_fmi3:
            return getattr(self.calls, f"{verb}FMUState")
        return getattr(self.calls, f"{verb.replace('deser', 'deSer')}FMUstate")

    def saved_bytes(self):
        state = self.state_call("get")()
        saved = self.state_call("serialize")(state)
        self.state_call("free")(state)
        return saved

    def restore_bytes(self, saved):
        state = self.state_call("deserialize")(saved)
        self.state_call("set")(state)
        self.state_call("free")(state)

    def raw(self, name, *arguments):
        """The status of a C function, named without its fmi2 or fmi3, past FMPy's conversions."""
        function = self.calls.dll[f"fmi{3 if self.is_fmi3 else 2}{name}"]
        return function(ctypes.c_void_p(self.calls.component), *arguments)

    @contextlib.contextmanager
    def refusing(self, *phrases, status=ERROR):
        """The block must end in this status, and never a Fatal, with one log line that holds all the phrases."""
        self.log.clear()
        with pytest.raises(FMICallException) as caught:
            yield
        assert caught.value.status == status
        self.assert_logged(*phrases, status=status)

    def assert_logged(self, *phrases, status=ERROR):
        ((logged, message),) = self.log
        assert logged == status
        assert all(phrase in message for phrase in phrases), message
        self.log.clear()
