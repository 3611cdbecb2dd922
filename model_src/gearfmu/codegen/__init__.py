"""Print a System, with the solver, as one self-contained module of Python or of C."""

import ast
from types import ModuleType

from gearfmu.assembly.system import System
from gearfmu.codegen.c_printer import print_c
from gearfmu.codegen.linking import link
from gearfmu.codegen.python_printer import print_python
from gearfmu.errors import InputError

__all__ = ["c_source", "check_start", "load", "python_source"]


def _linked(system: System) -> ast.Module:
    return system.memo("linked", lambda: link(system))


def python_source(system: System) -> str:
    return system.memo("python", lambda: print_python(_linked(system)))


def c_source(system: System) -> str:
    return system.memo("c", lambda: print_c(_linked(system)))


def load(system: System) -> ModuleType:
    module = ModuleType("gearfmu_model")
    exec(compile(python_source(system), f"<{system.interface.name}>", "exec"), vars(module))
    return module


def check_start(system: System) -> None:
    """Refuse a drivetrain that cannot start from its own start values."""
    model = load(system)
    instance = model.Instance()
    model.model_reset(instance)
    if model.model_start(instance) != model.OK:
        raise InputError(f"{system.drivetrain.origin or system.interface.name}: {instance.message.strip()}")
