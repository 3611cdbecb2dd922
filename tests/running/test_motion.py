"""Our own models are driven linearly between an input's rows, and their statistics are of the motion."""

import math

import numpy as np
import pytest

import gearfmu
from support.drivetrains import ROOT

FILES = ROOT / "tests" / "drivetrain" / "defaults"
TARGETS = ["fmi2", "fmi3", "pythonfmu"]


@pytest.mark.parametrize("target", TARGETS)
def test_a_torque_moves_linearly_between_rows(target):
    result = gearfmu.simulate(FILES / "flywheel.toml", {"time": [0, 0.01], "s.torque": [0, 6]}, target=target)
    assert result["s.speed"] == pytest.approx(300 * result.time**2, rel=1e-5)
    assert result["s.angle"] == pytest.approx(100 * result.time**3, rel=1e-4)


@pytest.mark.parametrize("target", TARGETS)
def test_a_pulse_acts_at_its_own_time(target):
    result = gearfmu.simulate(FILES / "flywheel.toml", FILES / "pulse.csv", target=target)
    assert (result["s.speed"][-1], result["s.angle"][-1]) == pytest.approx((2, 2 * (0.2 - 0.1005)), rel=1e-5)


@pytest.mark.parametrize("target", TARGETS)
def test_a_ramped_speed_is_not_a_step_late(target):
    ramp = {"time": [0, 0.0105, 0.02], "shaft.speed": [0, 21, 21]}
    result = gearfmu.simulate("Inertia", ramp, ports={"shaft": "speed"}, target=target)
    assert result["shaft.angle"][-1] == pytest.approx(21 * (0.02 - 0.0105 / 2), rel=1e-5)
    assert result["shaft.torque"][1:11] == pytest.approx(-2000)
    assert result["shaft.torque"][11:] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("target", TARGETS)
def test_the_peak_of_a_fast_start_lies_between_two_rows(target):
    result = gearfmu.simulate(FILES / "worm_start.toml", FILES / "worm_start_fast.csv", target=target)
    of = result.statistics["motor.torque"]
    assert max(of.max, -of.min) == pytest.approx(23.9, rel=0.01)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("step", [1, 0.25, 0.001])
def test_statistics_are_the_same_at_any_step(tmp_path, step, target):
    """A mass on a spring under a step of torque: the angle is 1 - cos(omega t), and is 0 after each whole second."""
    stiffness = (4 * math.pi) ** 2
    (tmp_path / "ring.toml").write_text(
        f"""[inputs]
s = "torque"
[blocks]
j = {{ type = "Inertia", shaft = "s" }}
k = {{ type = "SpringDamper", base = "s", follower = "ground", stiffness = {stiffness}, damping = 0 }}"""
    )
    options = {"settings": {"s.torque": stiffness}, "stop_time": 1, "step": step, "signals": "s.angle"}
    options["target"] = target
    of = gearfmu.simulate(tmp_path / "ring.toml", **options).statistics["s.angle"]
    assert (of.min, of.max, of.mean, of.rms) == pytest.approx((0, 2, 1, math.sqrt(1.5)), abs=0.01)
    swept = gearfmu.sweep(tmp_path / "ring.toml", {"j.inertia": [1]}, jobs=1, **options)
    assert np.ravel([swept["s.angle.max"], swept["s.angle.mean"]]) == pytest.approx([2, 1], abs=0.01)


@pytest.mark.parametrize("target", TARGETS)
def test_the_statistics_of_an_input_are_of_what_it_was_given(target):
    options = {"signals": "s.torque", "target": target}
    of = gearfmu.simulate(FILES / "flywheel.toml", FILES / "pulse.csv", **options).statistics["s.torque"]
    assert (of.min, of.max, of.mean, of.rms) == pytest.approx((0, 5000, 10, 5000 * math.sqrt(0.0008 / 3 / 0.2)))
    jump = {"time": [0, 0.5, 0.5, 1], "s.torque": [0, 0, 10, 10]}
    of = gearfmu.simulate(FILES / "flywheel.toml", jump, step=1, **options).statistics["s.torque"]
    assert (of.min, of.max, of.mean, of.rms) == pytest.approx((0, 10, 5, math.sqrt(50)))


@pytest.mark.parametrize("shape", [([0, 0.5, 1], [0, 2, 0]), ([0, 0, 1, 1], [0, 1, 1, 0])])
def test_a_brief_pulse_late_in_a_log_is_no_round_off(shape):
    width, (times, heights) = 8e-7, map(np.array, shape)
    blow = {"time": [3600, *(3600.1 + width * times), 3600.2], "s.torque": [0, *(heights / width), 0]}
    assert gearfmu.simulate(FILES / "flywheel.toml", blow)["s.speed"][-1] == pytest.approx(1, rel=1e-5)
