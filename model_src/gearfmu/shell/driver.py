"""The Python half of the bridge. Its text is compiled into the binary, and runs in whatever Python the host has.

It loads an FMU's slave, and the copy of pythonfmu beside it, without `sys.path`: there, FMUs would share modules.
"""

import builtins
import os
import sys
from types import ModuleType
from typing import Any
from urllib.parse import unquote_to_bytes
from uuid import uuid4


def folder_of(location: bytes) -> str:
    """The folder that a file URI names. Importers also pass bare paths, and URIs that they did not escape."""
    if location[:5].lower() != b"file:":
        return os.fsdecode(location)
    path = location[5:].removeprefix(b"//localhost")
    if path.startswith(b"///"):
        path = path[2:]
    if os.name == "nt" and path.lstrip(b"/")[1:2] == b":":
        path = path.lstrip(b"/")
    unescaped = os.fsdecode(unquote_to_bytes(path))
    return unescaped if os.path.isdir(unescaped) else os.fsdecode(path)


class Loader:
    """Runs the files of one resources folder as modules that only each other can import."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.modules: dict[str, ModuleType] = {}
        self.builtins = {**vars(builtins), "__import__": self.import_module}

    def path(self, name: str) -> str:
        return os.path.join(self.folder, *name.split(".")) + ".py"

    def read(self, name: str) -> bytes:
        with open(self.path(name), "rb") as file:
            return file.read()

    def load(self, name: str) -> ModuleType:
        if name not in self.modules:
            module = self.modules[name] = ModuleType(name)
            vars(module)["__builtins__"] = self.builtins
            exec(compile(self.read(name), self.path(name), "exec"), vars(module))
        return self.modules[name]

    def import_module(
        self, name: str, scope: Any = None, local_scope: Any = None, names: Any = (), level: int = 0
    ) -> ModuleType:
        if level:  # only pythonfmu's own files import relatively
            return self.load(f"pythonfmu.{name}")
        return self.load(name) if name.startswith("pythonfmu.") else __import__(name, scope, local_scope, names)


def slave_module(folder: str, name: str) -> ModuleType:
    """Loads once a process. The key is the source itself, so FMUs share a module only if they are the same."""
    loader = Loader(folder)
    try:
        source = loader.read(name)
    except OSError as error:
        raise RuntimeError(
            f"its slave cannot be read: {error}. The importer must unpack the FMU and pass its resources folder."
        ) from None
    loaded = vars(sys.modules.setdefault("_gearfmu_slaves", ModuleType("_gearfmu_slaves"))).setdefault("by_source", {})
    if source not in loaded:
        # uuid1 looks for the machine's address, if need be by starting programs in the host's name.
        vars(loader.load("pythonfmu.fmi2slave"))["uuid1"] = uuid4
        loaded[source] = loader.load(name)
    module: ModuleType = loaded[source]
    return module


class Driver:
    """Calls one Fmi2Slave for the shell, which turns an exception into an Error with the exception's text."""

    def __init__(self, location: bytes, module: str, instance_name: bytes) -> None:
        self.resources = folder_of(location)
        self.slave_class = slave_module(self.resources, module).Slave
        self.instance_name = instance_name.decode(errors="replace")
        self.reset()

    def reset(self) -> None:
        slave = self.slave = self.slave_class(instance_name=self.instance_name, resources=self.resources)
        # In the order of ShellType
        self.setters = (slave.set_real, slave.set_boolean, slave.set_integer)
        self.getters = (slave.get_real, slave.get_boolean, slave.get_integer)

    def begin(self, time: float, tolerance: float) -> None:
        self.slave.setup_experiment(time, None, tolerance)
        self.slave.enter_initialization_mode()

    def start(self) -> None:
        self.slave.exit_initialization_mode()

    def step(self, time: float, size: float) -> str:
        """Returns the step's warning, if it has one."""
        slave = self.slave
        slave.do_step(time, size)
        return str(slave.log_queue.pop().msg) if slave.log_queue else ""

    def terminate(self) -> None:
        self.slave.terminate()

    def write(self, kind: int, references: list[int], values: list[float]) -> None:
        self.setters[kind](references, values)

    def read(self, kind: int, references: list[int]) -> Any:
        return self.getters[kind](references)

    def set_slopes(self, references: list[int], slopes: list[float]) -> None:
        for reference, slope in zip(references, slopes, strict=True):
            self.slave.set_slope(self.slave.vars[reference].name, slope)

    def rates(self, references: list[int]) -> Any:
        return self.slave.get_derivatives([self.slave.vars[reference].name for reference in references])

    def follow(self, output: int) -> None:
        self.slave.start_statistics(self.slave.vars[output].name)

    def statistic(self, output: int, kind: int) -> float:
        try:
            return float(self.slave.get_statistics(self.slave.vars[output].name)[kind])
        except ValueError:  # The shell's message has the remedy for an importer
            return float("nan")

    def save(self) -> Any:
        return self.slave._fmu_state_to_bytes(self.slave._get_fmu_state())

    def restore(self, state: bytes) -> None:
        self.slave._set_fmu_state(self.slave._fmu_state_from_bytes(state))
