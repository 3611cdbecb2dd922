"""An eight-speed automatic that shifts up through its gears: rigid, with losses, and with backlash too."""

from pathlib import Path

import numpy as np

from benchmarks import HERE
from benchmarks.master import STEP, Vector

KINDS = ("rigid", "lossy", "backlash")
GEARS = ("ABC", "ABE", "BCE", "BDE", "BCD", "CDE", "ACD", "ADE")  # The clutches that each closes
GEAR_SECONDS, SHIFT_SECONDS = 1.5, 0.3


def gearbox_file(kind: str) -> Path:
    return HERE / "drivetrains" / f"eight_{kind}.toml"


def gearbox_inputs(kind: str) -> dict[str, Vector]:
    time = STEP * np.arange(round(len(GEARS) * GEAR_SECONDS / STEP), dtype=float)
    torque = np.where(time % 4 < 3.2, 250, -40) * (1 + 0.02 * np.sin(2 * np.pi * 1.3 * time))
    inputs = {"eng.torque" if kind == "backlash" else "inp.torque": torque}
    knots = np.add.outer(GEAR_SECONDS * np.arange(len(GEARS)), [SHIFT_SECONDS, GEAR_SECONDS]).ravel()
    for clutch in "ABCDE":
        inputs[f"{clutch}.engagement"] = np.interp(time, knots, np.repeat([float(clutch in gear) for gear in GEARS], 2))
    return inputs
