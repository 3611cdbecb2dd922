"""A conveyor under a separate controller FMU, as an SSP archive: python make_ssp.py [FOLDER [PLATFORM ...]]

The controller brings the loaded drum up to 8 rad/s. A master's step of 1 ms is small enough.
"""

import sys
import tempfile
from pathlib import Path

import gearfmu
from gearfmu.export.ssp import write_ssp

HERE = Path(__file__).parent
MODELS = {
    "controller": (HERE / "controller.toml", {"target": 8}),
    "conveyor": (HERE / "conveyor.toml", {"drum.torque": -4}),
}
SOURCES = {"controller.measured": "conveyor.drum.speed", "conveyor.drive.voltage": "controller.voltage"}


def make_ssp(folder=".", *platforms):
    with tempfile.TemporaryDirectory() as scratch:
        components = {
            name: gearfmu.build(model, scratch, "fmi2", platforms, settings)[0]
            for name, (model, settings) in MODELS.items()
        }
        watched = ["conveyor.drive.current"]
        return write_ssp(Path(folder, "ControlledConveyor.ssp"), components, SOURCES, watched, stop_time=0.6, step=1e-3)


if __name__ == "__main__":
    print(make_ssp(*sys.argv[1:]))
