"""The importer's step size does not change the answer."""

from pathlib import Path

import numpy as np
import pytest

import gearfmu
from support.hosts import FULL_SIZE
from validation.references.cases.contacts import SOFT_GEAR
from validation.references.drivetrain_file import ROOT
from validation.references.hoist import MODEL, hoist

pytestmark = pytest.mark.usefixtures("optimised")

UNDER_CONSTANT_INPUTS = {
    # It breaks away after 1.3 s.
    "WormGear": SOFT_GEAR | {"stribeck": True, "stribeck_velocity": 0.005, "worm.speed": 0.1, "wheel.speed": 0.008},
    # It heats past the table's end after 1.4 s.
    "PlanetPlanet": {"friction_model": "temperature", "viscous_friction": 0.01}
    | {"carrier.speed": 10, "inner.speed": 110, "outer.torque": 80, "thermal.heat_flow": 50},
}


@pytest.mark.parametrize("target", ["pythonfmu", "fmi2"])
@pytest.mark.parametrize("block", UNDER_CONSTANT_INPUTS)
def test_a_block_agrees_with_itself(block, target):
    settings = UNDER_CONSTANT_INPUTS[block]
    fine, *others = (
        gearfmu.simulate(block, settings=settings, stop_time=2, step=step, every=round(1 / step), target=target)
        for step in (1e-4, 1e-2, 1)
    )
    assert list(fine["stuck"]) == [1, 1, 0] if block == "WormGear" else fine["temperature"][-1] > 320
    for other in others:
        for name, values in fine.signals.items():
            assert other[name] == pytest.approx(values, abs=1e-5 * np.abs(values).max() + 1e-12), name


@pytest.mark.parametrize("step", [1e-4, 1e-3, 0.25] if FULL_SIZE else [1e-3, 0.25])
def test_the_hoist_lifts_stops_and_holds_for_an_hour(step):
    inputs = {"time": [0, 0.5, 0.5, 3602], "motor.torque": [1.5, 1.5, 0, 0]}
    signals = ["motor.angle", "drum.angle", "gear.stuck"]
    result = gearfmu.simulate(
        ROOT / MODEL, inputs, settings={"drum.torque": -20}, step=step, signals=signals, every=round(2 / step)
    )
    expected = hoist([1.5, 0, 0, 0], step=0.5, tolerance=1e-7)
    assert result.time[[1, -1]] == pytest.approx([2, 3602])
    assert result["gear.stuck"][1:].all()
    assert expected["drum.angle"][-1] > 1
    for angle in signals[:2]:
        assert result[angle][1] == pytest.approx(expected[angle][-1], rel=1e-5)
        assert np.ptp(result[angle][1:]) < 1e-6


@pytest.mark.parametrize("step", [1e-3, 0.25, 10])
def test_a_stalled_lossy_gear_keeps_its_loss(step):
    # 10 x 0.8 x 0.2 N.m. The stalled gear then holds that until the motor's torque is below 1.6 x 0.8 / 10.
    inputs = {"time": [0, 20, 20, 40, 40, 60], "motor.torque": [0.2, 0.2, 0.13, 0.13, 0.1, 0.1]}
    result = gearfmu.simulate(Path(__file__).with_name("stalled_gear.toml"), inputs, step=step, every=round(20 / step))
    assert result["gear.follower.torque"][1:] == pytest.approx([1.6, 1.6, 0.1 * 10 / 0.8], rel=1e-5)


@pytest.mark.parametrize("step", [1e-4, 1e-3, 0.25, 1])
def test_a_speed_ramp_on_an_inertia_reads_its_torque(step):
    inputs = {"time": [0, 3], "shaft.speed": [2, 17]}
    result = gearfmu.simulate("Inertia", inputs, settings={"inertia": 0.7}, ports={"shaft": "speed"}, step=step)
    # The ramp arrives one step late.
    assert result["shaft.torque"][:2] == pytest.approx(0, abs=1e-9)
    assert result["shaft.torque"][2:] == pytest.approx(-0.7 * 5, rel=1e-6)
