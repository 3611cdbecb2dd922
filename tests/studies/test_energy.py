"""The energy table of `simulate`."""

import math

import numpy as np
import pytest

import gearfmu
from gearfmu.cli import main
from support.chains import thorough


@pytest.fixture(scope="module")
def flywheel():
    """A torque of 2 cos(t) against a load of 1/2 N.m and a viscous bearing, on 1 kg.m2 that starts at 10 rad/s."""
    train = gearfmu.Drivetrain("Flywheel", inputs={"shaft": "torque"})
    train.add("wheel", "Inertia", shaft="shaft", inertia=1, initial_speed=10)
    train.add("motor", "TorqueSource", shaft="shaft", torque="2 * cos(time)")
    train.add("bearing", "BearingFriction", shaft="shaft", friction_torque=0, viscous_friction=0.05)
    return train


@pytest.mark.parametrize("step", [None, 2 * math.pi])
def test_each_source_s_driving_and_regeneration_are_of_the_motion(flywheel, step):
    options = {"settings": {"shaft.torque": -0.5}, "stop_time": 2 * math.pi, "step": step, "signals": "shaft.angle"}
    energy = gearfmu.simulate(flywheel, **options).energy
    time, wave = np.linspace(0, 2 * math.pi, 100_001), 2 / (0.05 + 1j)
    speed = (wave * np.exp(1j * time)).real - 10 + (20 - wave.real) * np.exp(-0.05 * time)

    def work(power):
        return pytest.approx(np.mean((power[1:] + power[:-1]) / 2) * time[-1], rel=1e-3)

    power = 2 * np.cos(time) * speed
    assert energy.driving == {"motor": work(power.clip(min=0)), "shaft": 0}
    assert energy.regenerated == {"motor": work((-power).clip(min=0)), "shaft": work(0.5 * speed)}
    assert energy.lost == {"bearing": work(0.05 * speed**2)}
    assert energy.stored == pytest.approx((speed[-1] ** 2 - 100) / 2)


@thorough
def test_the_command_s_shares_add_up_and_its_meters_do_not_show(flywheel, tmp_path, capsys):
    flywheel.write(tmp_path / "flywheel.toml")
    options = ["--set", "shaft.torque=-0.5", "--stop-time", "6", "--output", str(tmp_path / "out.csv")]
    assert main(["simulate", str(tmp_path / "flywheel.toml"), *options]) == 0
    said = capsys.readouterr().out
    shares = [float(line.split()[-1][:-1]) for line in said.splitlines() if line.endswith("%")]
    assert (len(shares), sum(shares)) == (3, pytest.approx(100, abs=0.2))
    assert "energy.driving" not in said + (tmp_path / "out.csv").read_text()


@thorough
def test_a_notebook_gets_tables_and_a_plot_in_which_names_stay_text():
    train = gearfmu.Drivetrain("<b>$1", inputs={"shaft": "torque"})
    train.add("wheel", "Inertia", shaft="shaft", inertia=1)
    result = gearfmu.simulate(train, settings={"shaft.torque": 2}, stop_time=1, signals="shaft.speed")
    page = result._repr_html_()
    assert (page.count("<table>"), page.count("<img"), page.count("<b>")) == (3, 1, 0)
    assert result.energy.supplied == pytest.approx(2)
    assert ">pass<" in gearfmu.compare(result, result)._repr_html_()
