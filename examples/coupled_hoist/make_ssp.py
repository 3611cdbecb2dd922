"""The hoist cut into three FMUs, as an SSP archive: python make_ssp.py [FOLDER [PLATFORM ...]]

The motor lifts the load from rest. The master's step must be 20 microseconds or less: docs/coupling.md says why.
"""

import sys
import tempfile
from pathlib import Path

import gearfmu
from gearfmu.export.ssp import write_ssp

HERE = Path(__file__).parent
START_VALUES = {"motor": {"drive.torque": 1.5}, "gear": {}, "load": {"drum.torque": -20}}
# Each input, and the output that feeds it. A torque acts on whoever receives it, so there is no minus sign.
SOURCES = {
    "gear.worm.speed": "motor.worm.speed",
    "motor.worm.torque": "gear.worm.torque",
    "gear.wheel.speed": "load.wheel.speed",
    "load.wheel.torque": "gear.wheel.torque",
}


def build_parts(folder, platforms=()):
    return {
        name: gearfmu.build(HERE / f"{name}.toml", folder, "fmi2", platforms, settings)[0]
        for name, settings in START_VALUES.items()
    }


def make_ssp(folder=".", *platforms):
    with tempfile.TemporaryDirectory() as scratch:
        parts, watched = build_parts(scratch, platforms), ["gear.gear.stuck", "load.drum.angle"]
        return write_ssp(Path(folder, "CoupledHoist.ssp"), parts, SOURCES, watched, stop_time=0.1, step=1e-5)


if __name__ == "__main__":
    print(make_ssp(*sys.argv[1:]))
