"""Short ways to run a block alone, or in a small train."""

from dataclasses import replace

import pytest

from gearfmu import codegen
from gearfmu.assembly.assemble import assemble
from gearfmu.drivetrain import load
from gearfmu.errors import InputError
from support.runs import Run, Stopped, block, system_of

CONVERTER = {
    "speed_ratio_table": [0, 0.2, 0.4, 0.6, 0.8, 0.9, 0.95],
    "k_factor_table": [15.12, 15.65, 16.48, 18.03, 20.66, 23.79, 31.88],
    "torque_ratio_table": [2, 1.77, 1.55, 1.32, 1.10, 1, 1],
}

_models = {}


def _run(system, values=None):
    """Systems that differ only in their start values share one generated model, which is slow to make."""
    variables, drivetrain = system.interface.variables, system.drivetrain
    shapes = [
        (part.block, part.nodes, sorted(part.values), [part.values[key] for key in sorted(part.constants)])
        for part in drivetrain.parts
    ]
    key = repr((shapes, drivetrain.formulas, [(variable.name, variable.rule) for variable in variables]))
    if key not in _models:
        _models[key] = codegen.load(system)
    starts = {variable.name: variable.start for variable in variables if variable.causality in ("input", "parameter")}
    return Run(system, starts | (values or {}), _models[key])


def lean(drivetrain):
    """With only the options that it was given, as in a drivetrain file. The others would take long to generate."""
    return replace(drivetrain, parts=tuple(replace(part, bare=False) for part in drivetrain.parts))


def own(kind, settings=None, ports=None, *, values=None):
    return _run(assemble(lean(load(kind, settings, ports))), values)


def train(inputs=None, values=None, **blocks):
    return _run(system_of(inputs or {}, **blocks), values)


def inertia(shaft, moment, speed=None):
    return block("Inertia", shaft=shaft, inertia=moment, **({} if speed is None else {"initial_speed": speed}))


def refusal(kind, settings, ports=None):
    """The message with which a block's own FMU is refused, when it is read or when it starts."""
    with pytest.raises((InputError, Stopped)) as caught:
        own(kind, settings, ports)
    return str(caught.value)
