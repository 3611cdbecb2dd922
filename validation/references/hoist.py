"""The hoist of examples/hoist, by Radau with located stick and slip events."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .contact import Body, ContactDrive, worm_contact
from .drivetrain_file import parameters
from .stepping import Trace, Vector, run

MODEL = "examples/hoist/hoist.toml"


def hoist_drive(settings: Mapping[str, Any] | None = None) -> ContactDrive:
    blocks = parameters(MODEL)
    for name, value in (settings or {}).items():
        block, parameter = name.split(".")
        blocks[block][parameter] = value
    motor, drum = Body("motor", **blocks["rotor"]), Body("drum", **blocks["load"])
    return ContactDrive(worm_contact(**blocks["gear"]), motor, drum, prefix="gear.")


def hoist(
    motor_torque: ArrayLike,
    drum_torque: ArrayLike = -20.0,
    step: float | Vector = 1e-3,
    settings: Mapping[str, Any] | None = None,
    tolerance: float = 1e-8,
) -> Trace:
    """The FMU's outputs and `time`, from rest, given the torques held in each step: one row more than steps.

    `settings` changes parameters by their FMU names, as in {"gear.coulomb_friction": 0.1, "load.inertia": 0.6}.
    """
    torques = np.broadcast_arrays(np.asarray(motor_torque, dtype=float), np.asarray(drum_torque, dtype=float))
    return run(hoist_drive(settings), {"motor.torque": torques[0], "drum.torque": torques[1]}, step, tolerance)
