"""Eight examples of the Modelica Standard Library as drivetrain files, against the Modelica Association's results.

Those results state no licence, so they are not in this repository. docs/accuracy.md says where they go.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import gearfmu

from ..references.drivetrain_file import ROOT
from ..references.stepping import Vector

RESULTS = ROOT.parent / "shared" / "reference" / "modelica"
STEP = 2e-4


@dataclass(frozen=True)
class Example:
    # Modelica's name of an inertia, and our shaft; or of a coupling, and our base and follower
    components: Mapping[str, str | tuple[str, str]]
    initial_twist: float = 0
    quantities: Sequence[tuple[str, str]] = (("phi", "angle"), ("w", "speed"))  # Modelica's names, and ours


EXAMPLES = {
    "First": Example({"damper": ("middle", "ground"), "inertia3": "load"}),
    "LossyGearDemo1": Example({"Inertia2": "load"}),
    "CoupledClutches": Example(
        {"J1": "first", "clutch1": ("first", "second"), "clutch2": ("second", "third"), "clutch3": ("third", "fourth")}
    ),
    "Backlash": Example({"springDamper": ("ground", "tight"), "elastoBacklash": ("ground", "loose")}, np.pi / 2),
    "SimpleGearShift": Example({"engine": "engine", "load": "load", "clutch": ("engine", "ring")}),
    "OneWayClutchDisengaged": Example({"inertiaIn": "motor", "oneWayClutch": ("motor", "load")}),
    "PID_Controller": Example({"inertia1": "motor", "spring": ("motor", "load")}, 1e-3),
    "Vehicle": Example({"vehicle": "road"}, quantities=(("s", "position"), ("v", "velocity"))),
}


def errors(name: str) -> dict[str, float]:
    """For each published angle and speed, our largest error over its peak."""
    example = EXAMPLES[name]
    published = np.genfromtxt(RESULTS / f"{name}.csv", delimiter=",", names=True, deletechars="")
    result = gearfmu.simulate(Path(__file__).with_name(f"{name}.toml"), stop_time=published["time"][-1], step=STEP)

    def motion(shaft: str, quantity: str) -> Vector:
        values = np.zeros_like(result.time) if shaft == "ground" else result[f"{shaft}.{quantity}"]
        return np.asarray(np.interp(published["time"], result.time, values))

    ours = {}
    for component, shafts in example.components.items():
        for (symbol, quantity), start in zip(example.quantities, (example.initial_twist, 0), strict=True):
            if isinstance(shafts, str):
                ours[f"{component}.{symbol}"] = motion(shafts, quantity)
            else:
                ours[f"{component}.{symbol}_rel"] = start + motion(shafts[1], quantity) - motion(shafts[0], quantity)
    return {key: float(np.abs(ours[key] - published[key]).max() / np.abs(published[key]).max()) for key in ours}
