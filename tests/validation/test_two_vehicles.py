"""One gearbox file serves two vehicles, and another file gives the valve a torque switch."""

import math

import numpy as np
import pytest

import gearfmu
from support.drivetrains import ROOT

VEHICLES = ROOT / "examples" / "two_vehicles"
RATIOS = (4.171, 2.340, 1.521, 1.143, 0.867, 0.691)  # as ZF publishes them


def test_the_saloon_shifts_at_its_speeds_through_the_published_ratios():
    result = gearfmu.simulate(VEHICLES / "saloon.toml", stop_time=70, step=0.02)
    shifts = np.flatnonzero(np.diff(result["schedule.output"]))
    assert result["speed"][shifts] == pytest.approx([33, 60, 90, 120, 156], abs=0.3)
    settled = [*shifts, -1]
    assert result["crank.speed"][settled] / result["propshaft.speed"][settled] == pytest.approx(RATIOS, abs=5e-4)


def test_the_van_holds_its_speed_with_the_torque_that_the_hill_and_the_air_take():
    result = gearfmu.simulate(VEHICLES / "van.toml", settings={"mass": "3000 kg", "gear": 2}, stop_time=80, step=10)
    speed, lever = 60 / 3.6, 0.35 / 4.2 / RATIOS[1]
    force = 3000 * 9.81 * math.sin(math.atan(0.04)) + 0.9 * speed**2
    found = [result[name][-1] for name in ("speed", "engine_speed", "engine_torque")]
    assert found == pytest.approx([60, speed / lever * 30 / math.pi, force * lever], rel=3e-4)


def test_the_torque_switch_stops_the_valve_on_its_seat():
    result = gearfmu.simulate(ROOT / "examples" / "valve_actuator" / "switched.toml", stop_time=12, step=0.01)
    cut = np.flatnonzero(result["valve.drive.voltage"] == 0)
    assert result["valve.stem.angle"][cut[0] - 1] < 1.5708 + 30 / 4e4 and result["valve.stem.angle"][cut[0]] > 1.5708
    assert len(cut) == len(result.time) - cut[0]
