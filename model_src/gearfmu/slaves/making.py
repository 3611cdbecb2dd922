"""A model's slave, as a class in this process or as the one file that travels in an FMU."""

import hashlib
import inspect
import re
from typing import Any

from gearfmu import codegen
from gearfmu.assembly.system import System
from gearfmu.slaves import base, variables

_DECLARED = (
    "name",
    "causality",
    "variability",
    "kind",
    "unit",
    "start",
    "minimum",
    "maximum",
    "choices",
    "description",
)
_MODEL_NAMES = (
    "Instance",
    "model_reset",
    "model_set",
    "model_begin",
    "model_read",
    "model_start",
    "model_step",
    "model_resume",
    "model_set_slope",
    "model_find_rates",
    "model_follow",
    "model_statistic",
)


def _class_attributes(system: System, model_source: str) -> dict[str, Any]:
    interface = system.interface
    return {
        "model_name": interface.name,
        "model_description": interface.description,
        "fingerprint": hashlib.sha256(model_source.encode()).hexdigest()[:16],
        "declarations": tuple({key: getattr(variable, key) for key in _DECLARED} for variable in interface.public),
    }


def system_slave(system: System) -> type[base.GearSlave]:
    attributes = _class_attributes(system, codegen.python_source(system))
    attributes.update(model=codegen.load(system), __doc__=system.interface.description, __module__=__package__)
    return type(system.interface.name, (base.GearSlave,), attributes)


def slave_source(system: System) -> str:
    """One Python file with the base class, the generated model and the class `Slave`, for pythonfmu's FmuBuilder."""
    model_source = codegen.python_source(system)
    attributes = _class_attributes(system, model_source)
    declarations = attributes.pop("declarations")
    lines = [
        inspect.getsource(variables),
        re.sub(rf"from {variables.__name__} import .*\n", "", inspect.getsource(base)),
        "\n# ---- The generated model ----\n",
        model_source,
        "\n# ---- The slave ----\n\n",
        "class Slave(GearSlave):",
        *(f"    {name} = {value!r}" for name, value in attributes.items()),
        "    declarations = (",
        *(f"        {declared!r}," for declared in declarations),
        "    )\n",
        "    class model:",
        *(f"        {name} = {name}" for name in _MODEL_NAMES),
    ]
    return "\n".join(lines) + "\n"
