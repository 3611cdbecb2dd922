"""The converter, tabled couplings, detents, the pendulum and the flexible shaft, against closed forms."""

from math import log, pi, sqrt

import numpy as np
import pytest
from scipy.special import ellipk

import gearfmu
from support.parts import CONVERTER, inertia, own, refusal, train
from support.runs import block

APPROX = {"rel": 1e-5}


def test_a_converter_at_stall():
    run = train(
        {"engine": "torque"},
        {"engine.torque": 200},
        rotor=inertia("engine", 0.1),
        converter=block("TorqueConverter", impeller="engine", turbine="ground", **CONVERTER),
    ).step(5)
    assert run["engine.speed"] == pytest.approx(213.8, abs=0.05)
    assert run["converter.turbine.torque"] == pytest.approx(400, **APPROX)
    assert run["converter.power_loss"] == pytest.approx(42770, abs=5)


def test_a_converter_is_continuous_round_all_four_quadrants():
    run = own("TorqueConverter")
    for angle in np.arange(8) * pi / 4:
        sides = []
        for side in (-1e-9, 0, 1e-9):
            impeller, turbine = np.round(300 * np.cos([angle, angle - pi / 2]), 6) + [side, -side]
            run.step(1e-3, {"impeller.speed": impeller, "turbine.speed": turbine})
            sides.append([run["impeller.torque"], run["turbine.torque"]])
        assert np.ptp(sides, axis=0).max() < 1e-6


def test_a_converter_makes_no_power_between_its_points():
    steep = {"speed_ratio_table": [0, 0.5], "k_factor_table": [10, 10], "torque_ratio_table": [3, 2]}
    run = own("TorqueConverter", steep).step(1, {"impeller.speed": 100, "turbine.speed": 75})
    assert run["turbine.torque"] == pytest.approx(50 / 0.75)
    assert run["power_loss"] == pytest.approx(0, abs=1e-6)


def test_a_free_turbine_with_no_inertia_follows_the_impeller_through_rest():
    run = train(
        {"engine": "torque"},
        {"engine.torque": 10},
        rotor=inertia("engine", 1),
        converter=block("TorqueConverter", impeller="engine", turbine="free", **CONVERTER),
    )
    assert run.step(1)["free.speed"] == pytest.approx(10, **APPROX)
    assert run.step(2, {"engine.torque": -10})["free.speed"] == pytest.approx(-10, **APPROX)


def load_on(speed, moment, kind="TableCoupling", **keys):
    return train(rotor=inertia("shaft", moment, speed), load=block(kind, base="ground", follower="shaft", **keys))


def test_a_tabled_spring_stops_a_rotor_where_its_integral_says():
    run = load_on(sqrt(7), 1, position_table=[0, 0.1, 0.2], spring_table=[0, 10, 50])
    assert max(run.step(5e-4)["shaft.angle"] for _ in range(300)) == pytest.approx(0.2, abs=2e-6)


def test_a_tabled_drag_stops_a_rotor_and_holds_it():
    run = load_on(-100, 1, speed_table=[0, 100], drag_table=[2, 12])
    assert run.step(10 * log(6) - 1e-3)["shaft.speed"] == pytest.approx(-2e-3, rel=1e-2)
    assert (run.step(2e-3)["shaft.speed"], run["load.stuck"]) == (0, 1)


def test_beyond_its_tables_the_spring_extends_and_the_friction_holds():
    tables = {"position_table": [0, 1, 2], "spring_table": [0, 10, 40], "friction_table": [1, 2, 3]}
    run = own("TableCoupling", tables | {"speed_table": [0, 1], "drag_table": [0, 5]})
    assert run.step(1, {"follower.speed": 3})["base.torque"] == pytest.approx(70 + 3 + 5)
    assert run.step(1, {"follower.speed": -5, "scale": 0.5})["base.torque"] == pytest.approx(-20 - (1 + 5) / 2)


@pytest.mark.parametrize("points", [4, 5])
def test_a_periodic_table_repeats_and_leads_back_to_its_start(points):
    angles, torques = [-1, 0, 1, 2, 3], [2, 6, 2, -4, 2]
    run = own("TableCoupling", {"position_table": angles[:points], "spring_table": torques[:points], "period": 4})
    for speed in [1.3] * 9 + [-1.7] * 13:
        twist = run.step(1, {"follower.speed": speed})["twist"]
        assert run["base.torque"] == pytest.approx(np.interp(twist, angles[:4], torques[:4], period=4), abs=1e-8)
        assert run["energy.stored"] == pytest.approx(run["energy.supplied"], abs=1e-6)


def test_a_fan_with_no_inertia_finds_its_speed_both_ways():
    fan = block("TableCoupling", base="ground", follower="shaft", speed_table=[0, 50, 100], drag_table=[0, 5, 20])
    run = train({"shaft": "torque"}, fan=fan)
    speeds = [run.step(1, {"shaft.torque": torque})["shaft.speed"] for torque in (2, 11, -11, 0)]
    assert speeds == pytest.approx([20, 70, -70, 0], abs=1e-6)


def test_a_steady_start_finds_a_pumps_speed_and_a_balanced_one_winds_a_tabled_spring():
    run = train(
        {"motor": "torque"},
        {"motor.torque": 11, "solver.start": 3},
        rotor=inertia("motor", 1),
        rubber=block(
            "TableCoupling", base="motor", follower="shaft", position_table=[0, 0.1, 0.2], spring_table=[0, 10, 50]
        ),
        impeller=inertia("shaft", 1),
        pump=block("TableCoupling", base="ground", follower="shaft", speed_table=[0, 50, 100], drag_table=[0, 5, 20]),
    )
    assert [run["shaft.speed"], run["rubber.twist"], run["pump.twist"]] == pytest.approx([70, -0.11, 0], **APPROX)
    run = train(
        {"shaft": "torque"},
        {"shaft.torque": 30, "solver.start": 2},
        rotor=inertia("shaft", 1),
        rubber=block(
            "TableCoupling", base="ground", follower="shaft", position_table=[0, 0.1, 0.2], spring_table=[0, 10, 50]
        ),
    )
    assert run["rubber.twist"] == pytest.approx(0.15, **APPROX)


@pytest.mark.parametrize(("speed", "escapes"), [(5.045, False), (5.047, True)])
def test_a_rotor_escapes_from_a_notch_above_its_depth(speed, escapes):
    run = load_on(speed, 0.01, "Detent", peak_torque=2, width=0.2)
    assert (max(run.step(0.25)["shaft.angle"] for _ in range(8)) > 0.1) == escapes


def test_no_notch_is_stepped_over():
    notches = {"peak_torque": 2, "width": 0.002, "notch_positions": [1, 1.002, 3]}
    run = load_on(1, 0.01, "Detent", **notches).step(5)
    angles = np.linspace(0, 2 * pi, 1000, endpoint=False)
    speeds = np.sqrt(1 + 2 * 0.002 / (2 * pi) * (1 - np.cos(angles)) / 0.005)
    assert run["shaft.angle"] - 5 == pytest.approx(3 * 0.002 * (1 - np.mean(1 / speeds)), rel=2e-2)


def test_a_pendulum_from_level_has_its_period():
    period = 4 * sqrt(0.5 / 9.80665) * ellipk(0.5)
    assert period == pytest.approx(1.6746, abs=5e-5)
    run = own("Pendulum", {"initial_angle": "90 deg"}).step(2.25 * period)
    assert run["shaft.angle"] == pytest.approx(-pi / 2, abs=1e-5)


def test_a_free_shaft_rings_at_the_frequency_of_its_chain():
    frequency = 8 * sqrt(80e9 / 7850) * np.sin(pi / 16) / (pi * 2)
    assert frequency == pytest.approx(793.0, abs=0.05)
    run = own("FlexibleShaft", ports={"base": "torque"})
    run.step(3e-4, {"base.torque": 100, "follower.torque": -100}).step(0.04, {"base.torque": 0, "follower.torque": 0})
    # Only the first mode is left. Three samples of a damped wave give its frequency and its decay.
    a, b, c, d = (run.step(2e-4)["twist"] for _ in range(4))
    root = np.log(np.roots([1, *np.linalg.solve([[b, a], [c, b]], [-c, -d])])[0]) / 2e-4
    assert abs(root) / (2 * pi) == pytest.approx(frequency, **APPROX)
    assert -root.real / abs(root) == pytest.approx(0.01 * frequency / 798.1, rel=1e-3)


def test_a_long_tube_has_the_frequencies_of_its_fifty_segments():
    tube = {"length": 800, "outer_diameter": 0.78, "inner_diameter": 0.65, "shear_modulus": 75e9, "density": 8000}
    pipe = gearfmu.Drivetrain("Pipe")
    pipe.add("pipe", "FlexibleShaft", base="top", follower="bottom", segments=50, damping_ratio=0, **tube)
    pipe.add("table", "Inertia", shaft="top", inertia=200)
    pipe.add("bit", "Inertia", shaft="bottom", inertia=10)
    assert gearfmu.modes(pipe).frequencies[:4] == pytest.approx([1.9100, 3.8182, 5.7225, 7.6212], abs=5e-5)


def test_a_tube_twists_by_the_textbook_formula():
    tube = {"inner_diameter": 0.04, "segments": 3, "solver.start": "steady", "follower.torque": 100}
    assert own("FlexibleShaft", tube)["twist"] == pytest.approx(100 * 2 / (80e9 * pi * (0.05**4 - 0.04**4) / 32))


@pytest.mark.parametrize(
    ("kind", "settings", "words"),
    [
        ("TorqueConverter", {"torque_ratio_table[5]": 1.3}, "torque_ratio_table[5] = 1.3 must be at most 1 over"),
        ("TorqueConverter", {"speed_ratio_table[7]": 1}, "leave out any row from 1 on"),
        ("TableCoupling", {"position_table": [0, 1]}, "position_table would be ignored, as no table over it"),
        ("TableCoupling", {"spring_table": [0, 1]}, "must be of the same length"),
        ("TableCoupling", {"period": 1}, "period would be ignored"),
        ("TableCoupling", {"position_table": [0, 2], "spring_table": [0, 1], "period": 1}, "at least the span"),
        ("SlideTableCoupling", {"hysteresis_stiffness": 5}, "hysteresis_stiffness would be ignored"),
        (
            "TableCoupling",
            {"spring_table": [9], "scale": 2},
            "scale would be ignored, as it scales only friction_table",
        ),
        ("Detent", {"notch_positions": [0, 0.2, 0.39]}, "notch_positions[3] = 0.39 must be at least width above"),
        ("FlexibleShaft", {"inner_diameter": 0.05}, "inner_diameter = 0.05 must be below outer_diameter"),
    ],
)
def test_what_contradicts_itself_or_would_be_ignored_is_refused(kind, settings, words):
    assert words in refusal(kind, settings)
