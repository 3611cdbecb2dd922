"""Worm gears, planetary sets and whole drivetrains, with friction and heat, as FMUs."""

import importlib
import time
from typing import TYPE_CHECKING

__all__ = [
    "Drivetrain",
    "InputError",
    "Instance",
    "SimulationError",
    "build",
    "compare",
    "fit",
    "linearize",
    "loads",
    "modes",
    "response",
    "simulate",
    "sweep",
    "validate",
]

_IMPORTED_AT = time.time()  # The cache must know whether the source has changed since

if TYPE_CHECKING:
    from gearfmu.drivetrain.composing import Drivetrain
    from gearfmu.errors import InputError, SimulationError
    from gearfmu.export import build
    from gearfmu.studies.comparing import compare
    from gearfmu.studies.controlling import Instance
    from gearfmu.studies.fitting import fit
    from gearfmu.studies.linearizing import linearize
    from gearfmu.studies.loading import loads
    from gearfmu.studies.responding import response
    from gearfmu.studies.simulating import simulate
    from gearfmu.studies.sweeping import sweep
    from gearfmu.studies.validating import validate
    from gearfmu.studies.vibrating import modes
else:
    _HOMES = {
        "Drivetrain": "drivetrain.composing",
        "InputError": "errors",
        "Instance": "studies.controlling",
        "SimulationError": "errors",
        "build": "export",
        "compare": "studies.comparing",
        "fit": "studies.fitting",
        "linearize": "studies.linearizing",
        "loads": "studies.loading",
        "modes": "studies.vibrating",
        "response": "studies.responding",
        "simulate": "studies.simulating",
        "sweep": "studies.sweeping",
        "validate": "studies.validating",
    }

    def __getattr__(name):
        # On first use, so that `gearfmu --help` and the slaves do not wait for NumPy and FMPy.
        if name not in _HOMES:
            raise AttributeError(f"module 'gearfmu' has no attribute '{name}'")
        return getattr(importlib.import_module(f"gearfmu.{_HOMES[name]}"), name)

    def __dir__():
        return sorted({*globals(), *__all__})
