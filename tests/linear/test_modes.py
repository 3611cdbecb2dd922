"""Natural frequencies against published figures and closed forms."""

import os

import numpy as np
import pytest

import gearfmu
from gearfmu.cli import main
from gearfmu.errors import InputError
from support.chains import chain, chain_frequencies, hertz, thorough

ROTOR, SHAFT, SHAFT_DAMPING, GENERATOR = 38_759_227, 867_637_000, 6_215_000, 534.116


@pytest.mark.parametrize(
    ("inertias", "stiffnesses", "digits", "published"),
    [
        ([211.4, 8.3], [9.775e6], 1, [176.1]),
        ([3.5e-3, 3.5e-3, 3.5e-3, 0.15, 0.05], [12e3, 12e3, 14e3, 10e3], 2, [81.21, 141.21, 378.95, 536.36]),
    ],
)
def test_opentorsion_s_chains(inertias, stiffnesses, digits, published):
    found = gearfmu.modes(chain(inertias, stiffnesses))
    assert found.frequencies.round(digits).tolist() == published
    assert found.damping_ratios.tolist() == [0] * len(published)


def turbine():
    """With a massless shaft, a warming gear, and two brakes of which one is redundant."""
    train = chain([ROTOR, 0], [SHAFT], [SHAFT_DAMPING])
    train.add("gear", "SimpleGear", base="fast", follower="s1", ratio=97, thermal="oil")
    train.add("fins", "Cooling", thermal="oil")
    train.add("generator", "Inertia", shaft="fast", inertia=GENERATOR)
    train.add("bearing", "BearingFriction", shaft="fast", friction_torque=5)
    train.add("brake", "Clutch", base="ground", follower="fast")
    train.add("second", "Clutch", base="ground", follower="s1")
    return train


def test_nrel_s_turbine_with_its_generator_free_and_held():
    free = gearfmu.modes(turbine(), orders={"s0": 3, "fast": [1]})
    assert (free.frequencies.round(4).tolist(), free.damping_ratios.round(3).tolist()) == ([2.2227], [0.05])
    assert free.shapes[0] == pytest.approx({"fast": 1, "s1": 1 / 97, "s0": -97 * GENERATOR / ROTOR})
    assert free.strain_energy["k0"] == pytest.approx([1])
    assert free.critical_speeds["s0", 3] == pytest.approx([2 * np.pi * 2.2227 / 3], rel=1e-4)
    assert [(order.reference, order.ratio) for order in free.orders] == [("s0", 1), ("s0", pytest.approx(97))]
    held = gearfmu.modes(
        turbine(), settings={"brake.engagement": 1, "second.engagement": 1}, orders={"fast": 1, "s0": 1}
    )
    assert held.orders[1].ratio == pytest.approx(1 / 97)
    assert held.frequencies.round(4).tolist() == [0.7530]
    assert "Locked: brake, second." in held.notes


def test_massless_shafts_between_springs_add_no_mode_and_the_softest_holds_the_energy():
    found = gearfmu.modes(chain([2, 0, 0, 3], [1e12, 1, 3]))
    assert found.frequencies == pytest.approx([hertz(1 / (1e-12 + 1 + 1 / 3), 2, 3)], rel=1e-12)
    assert found.strain_energy[0] == pytest.approx({"k0": 0.75e-12, "k1": 0.75, "k2": 0.25})


def test_stiffnesses_and_inertias_over_many_decades_and_a_ratio_of_a_million():
    inertias, stiffnesses = [1e-9, 1e-3, 1e6, 1, 1e4], [1e6, 1e-2, 1e12, 1e-3]
    train = chain([0, *inertias[1:-1], 0], stiffnesses)
    for name, base, follower in (("first", "motor", "middle"), ("second", "middle", "s4"), ("twin", "middle", "s4")):
        train.add(name, "SimpleGear", base=base, follower=follower, ratio=1000)
    train.add("rotor", "Inertia", shaft="motor", inertia=inertias[-1] / 1e12)
    train.add("tip", "Inertia", shaft="s0", inertia=inertias[0])
    found = gearfmu.modes(train)
    assert found.frequencies == pytest.approx(chain_frequencies(inertias, stiffnesses), rel=1e-9)
    assert not found.damping_ratios.any()


@thorough
def test_equal_branches_have_equal_modes_and_a_ring_of_springs_adds_none():
    train = gearfmu.Drivetrain("Ring", inputs={"s0": "torque"})
    for n in range(6):
        train.add(f"j{n}", "Inertia", shaft=f"s{n}", inertia=1)
        train.add(f"k{n}", "SpringDamper", base=f"s{n}", follower=f"s{(n + 1) % 6}", stiffness=100)
    expected = np.sort(20 * np.sin(np.pi * np.arange(1, 6) / 6)) / (2 * np.pi)
    assert gearfmu.modes(train).frequencies == pytest.approx(expected)
    assert len(gearfmu.linearize(train).states) == 11


@thorough
def test_a_spring_written_as_a_formula_of_angles_leaves_no_rigid_mode():
    train = chain([0.3, 0.7], [])
    train.add("link", "TorqueSource", shaft="s1", support="s0", torque="123.4 * (s0.angle - s1.angle)")
    found = gearfmu.modes(train)
    assert found.frequencies == pytest.approx([hertz(123.4, 0.3, 0.7)])
    assert found.stable


@thorough
def test_a_motor_s_winding_is_a_spring():
    train = chain([1e-5], [])
    train.add("drive", "DCMotor", shaft="s0", resistance=0.5, inductance=0.01, torque_constant=0.1, thermal="coil")
    train.add("copper", "ThermalMass", thermal="coil", thermal_mass=20, initial_temperature=293.15)
    found, natural = gearfmu.modes(train), 0.1 / np.sqrt(0.01 * 1e-5)
    assert [*found.frequencies, *found.damping_ratios] == pytest.approx([natural / (2 * np.pi), 25 / natural])
    assert list(found.strain_energy) == ["drive"]


@pytest.mark.parametrize("damping", [2 * np.sqrt(0.5 * 77), 1e3])
def test_a_model_with_no_vibration_says_so(damping, tmp_path, capsys):
    chain([1, 1], [77], [damping]).write(tmp_path / "calm.toml")
    files = ["--output", str(tmp_path / "modes.csv"), "--plot", str(tmp_path / "modes.svg")]
    assert main(["modes", str(tmp_path / "calm.toml"), *files]) == 0
    assert "has no vibration" in capsys.readouterr().out
    assert (tmp_path / "modes.csv").read_text().startswith("frequency,damping_ratio,")


@thorough
def test_what_runs_away_with_no_swing_is_reported():
    train = chain([2], [])
    train.add("gravity", "TorqueSource", shaft="s0", torque="50 * sin(s0.angle)")
    found = gearfmu.modes(train)
    assert [*found.frequencies, *found.damping_ratios] == pytest.approx([5 / (2 * np.pi), -1])
    assert "UNSTABLE" in str(found)
    assert found.warnings == ["Mode 1 is unstable: it runs away with no swing, and doubles every 0.139 s."]


def test_a_temperature_that_runs_away_is_reported_but_is_no_mode():
    train = chain([1, 1], [50])
    train.add("copper", "ThermalMass", thermal="coil", thermal_mass=20)
    train.add("heater", "HeatSource", thermal="coil", heat_flow="0.1 * coil.temperature")
    found = gearfmu.modes(train)
    assert found.frequencies == pytest.approx([hertz(50, 1, 1)])
    assert found.warnings == ["A temperature is unstable: it runs away with no swing, and doubles every 139 s."]


@thorough
@pytest.mark.usefixtures("optimised")
def test_on_200_shafts_it_takes_no_longer_than_the_build(tmp_path, monkeypatch):
    def work():
        return sum(os.times()[:4])

    monkeypatch.setenv("GEARFMU_CACHE", str(tmp_path))
    inertias, stiffnesses = np.linspace(1, 2, 200), np.linspace(1e4, 3e4, 199)
    train, begun = chain(inertias.tolist(), stiffnesses.tolist()), work()
    found, between = gearfmu.modes(train), work()
    gearfmu.build(train, tmp_path, "fmi2")
    assert between - begun < work() - between
    assert found.frequencies == pytest.approx(chain_frequencies(inertias, stiffnesses), rel=1e-9)


@thorough
def test_the_command_writes_critical_speeds_and_a_campbell_diagram(tmp_path, capsys):
    turbine().write(tmp_path / "turbine.toml")
    files = ["--output", str(tmp_path / "modes.csv"), *(f"--plot={tmp_path}/campbell.{k}" for k in ("svg", "html"))]
    assert main(["modes", str(tmp_path / "turbine.toml"), "--order", "s0=3,6", "--order", "fast=1", *files]) == 0
    assert "44.45" in capsys.readouterr().out  # rpm, at three blades
    table = np.genfromtxt(tmp_path / "modes.csv", delimiter=",", names=True)
    assert table["s0critical_speed_6"] == pytest.approx(2 * np.pi * 2.2227 / 6, rel=1e-4)
    assert all("1 x fast" in (tmp_path / f"campbell.{kind}").read_text() for kind in ("svg", "html"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"orders": {"fats": 2}}, "Did you mean 'fast'"),
        ({"orders": {"oil": 2}}, "no shaft 'oil'"),
        ({"orders": {"s0": 0}}, "above 0"),
        ({"orders": [1, 2]}, "must give them by shaft"),
        ({"at": "-20 ms"}, "is -0.02 s, but must be finite and not before"),
        ({"at": "1 kg"}, "wrong kind of unit"),
        ({"at": -1}, "not before the start"),
        ({"at": float("nan")}, "must be finite"),
        ({"plot": "modes.pdf"}, "kind of plot"),
        ({"settings": {"k0.stifness": 1}}, "stiffness"),
    ],
)
def test_what_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        gearfmu.modes(turbine(), **options)
