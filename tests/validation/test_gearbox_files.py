"""The four-speed and the eight-speed take the six-speed's place in the automatic car."""

import numpy as np
import pytest

import gearfmu
from gearfmu.assembly.assemble import assemble
from gearfmu.drivetrain import load
from support.drivetrains import ROOT
from support.hosts import FULL_SIZE
from support.runs import Run

# By Willis's equation, from the numbers of teeth
RATIOS = {
    "four_speed": (72 / 30, (30 + 36) / (72 + 36) * 72 / 30, 1, 72 / (72 + 36)),
    "eight_speed": (4.696, 3.130, 2.104, 1.667, 1.285, 1, 0.839, 0.667),
}


@pytest.mark.parametrize("name", RATIOS)
def test_each_gear_has_its_ratio(name):
    run = Run(assemble(load(ROOT / "examples" / "gearboxes" / f"{name}.toml")), {"turbine.torque": 1})
    for gear, ratio in enumerate(RATIOS[name], 1):
        run.step(1.5, {"gear": gear})
        assert run["turbine.speed"] / run["output.speed"] == pytest.approx(ratio, abs=5e-4)


@pytest.mark.skipif(not FULL_SIZE, reason="set GEARFMU_FULL_TESTS=1")
@pytest.mark.parametrize("name", RATIOS)
def test_the_car_shifts_up_through_the_ratios_and_down_again(name):
    car = gearfmu.Drivetrain.read(ROOT / "examples" / "automatic_car" / "automatic_car.toml")
    ups = np.linspace(8, 30, len(RATIOS[name]) - 1).repeat(2).reshape(-1, 2)
    car.document["blocks"]["box"]["type"] = f"../gearboxes/{name}.toml"
    car.document["blocks"]["schedule"] |= {"upshift_map": ups.tolist(), "downshift_map": (ups - 2).tolist()}
    inputs = {"time": [0, 30, 30, 55], "pedal": [0.8, 0.8, 0, 0], "brakes.engagement": [0, 0, 0.25, 0.25]}
    result = gearfmu.simulate(car, inputs, step=0.1)
    before_shifts = np.flatnonzero(np.diff(result["schedule.output"]))
    ratios = result["turbine.speed"][before_shifts] / result["propshaft.speed"][before_shifts]
    assert ratios == pytest.approx([*RATIOS[name][:-1], *RATIOS[name][:0:-1]], abs=5e-4)
    assert (result["speed"][-1], result["crank.speed"][-1] > 70) == (0, True)
