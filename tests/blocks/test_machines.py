"""The engine and the motors, against closed forms."""

from math import log, pi, sqrt

import pytest

from gearfmu.drivetrain import load
from gearfmu.running.models import Model
from support.parts import inertia, own, refusal, train
from support.runs import Stopped, block

CURVES = {"speed_table": [100, 300, 600], "full_load_table": [140, 200, 170], "drag_table": [12, 20, 35]}
NAMEPLATE = {"pole_pairs": 2, "rated_frequency": 50, "rated_speed": "1440 rpm", "rated_torque": 50}
GRID = {"speed_table": [100, 200], "torque_table": [10, 50]}


def engine_at(speed):
    return train(
        {"crank": "torque"}, flywheel=inertia("crank", 0.2, speed), engine=block("Engine", shaft="crank", **CURVES)
    )


def test_an_engine_at_half_throttle():
    run = own("Engine", {"throttle": 0.5, "shaft.speed": 300})
    assert run["shaft.torque"] == pytest.approx(90)
    assert run["fuel_flow"] == pytest.approx(2.020e-3, abs=5e-7)


def test_an_engine_idles_meets_its_limiter_and_stalls():
    run = engine_at(100)
    assert run.step(10)["crank.speed"] == pytest.approx(80 - 10 * 12 / 152)
    assert run.step(10, {"engine.throttle": 1})["crank.speed"] == pytest.approx(650 - 13 * 35 / 205)
    run.step(0.3, {"crank.torque": -500})
    while run["crank.speed"] > 30:
        run.step(2e-3)
    assert (run.step(5, {"crank.torque": 0})["crank.speed"], run["engine.fuel_flow"]) == (0, 0)
    assert run.step(0.5, {"crank.torque": 32, "engine.throttle": 0}).step(10, {"crank.torque": 0})["crank.speed"] > 79


@pytest.mark.parametrize(("speed", "warnings"), [(0, 1), (80, 0)])
def test_an_engine_that_starts_at_rest_says_so_once(speed, warnings):
    run = engine_at(speed).step(1e-3).step(1, count=3)
    assert run.warnings == warnings
    assert ("the speed of 'engine' = 0 must be above stall_speed" in run.instance.message) == bool(warnings)


def test_an_engines_maps_take_the_place_of_its_curve_and_its_efficiency():
    maps = {
        "throttle_table": [0, 0.5, 1],
        "torque_map": [[-12, 100, 140], [-20, 150, 200], [-35, 90, 170]],
        "torque_table": [0, 200],
        "fuel_map": [[1e-4, 15e-4], [4e-4, 40e-4], [9e-4, 90e-4]],
    }
    run = own("Engine", maps | {"throttle": 0.25, "shaft.speed": 300})
    assert [run["shaft.torque"], run["fuel_flow"]] == pytest.approx([65, 4e-4 + 36e-4 * 65 / 200])
    assert (run.step(1, {"throttle": 0})["fuel_flow"], round(run["shaft.torque"], 1)) == (0, -20)


def test_a_mapped_motor_runs_up_along_its_envelope():
    limits = {"max_torque": 300, "max_power": 1e5, "copper_loss": 0.05, "time_constant": 0, "torque_demand": 1000}
    run = train(rotor=inertia("shaft", 10), motor=block("MappedMotor", shaft="shaft", **limits)).step(500 / 9)
    assert run["shaft.speed"] == pytest.approx(1000, rel=1e-6)
    assert run["motor.energy_lost"] == pytest.approx(0.05 * (300**2 * 100 / 9 + 10 * 1e5 * log(3)), rel=1e-5)
    assert run.step(200)["shaft.speed"] == pytest.approx(1200)


@pytest.mark.parametrize("sense", [1, -1])
def test_as_a_generator_it_has_its_share_of_the_envelope_at_any_speed(sense):
    run = own("MappedMotor", {"regeneration_ratio": 0.6, "torque_demand": -sense * 999, "shaft.speed": sense * 2000})
    assert [run["shaft.torque"], run["electrical_power"]] == pytest.approx([-sense * 30, -60000 + 45])


def test_an_efficiency_map_gives_heat_at_stall():
    run = own("MappedMotor", GRID | {"efficiency_map": [[0.8, 0.5], [0.8, 0.8]], "torque_demand": 30})
    assert run["power_loss"] == pytest.approx((250 + 5000) / 2)
    assert run.step(1, {"shaft.speed": -150})["power_loss"] == pytest.approx((250 + 5000 + 500 + 2500) / 4)


def test_a_row_of_efficiencies_at_rest_does_too():
    speeds, torques = [0, 100, 200], [0, 10, 50]
    efficiencies = [[w * t / (w * t + 0.4 * t * t + 2 * w + 1e-99) for t in torques] for w in speeds]
    grid = {"speed_table": speeds, "torque_table": torques, "efficiency_map": efficiencies}
    assert own("MappedMotor", grid | {"torque_demand": 50})["power_loss"] == pytest.approx(1000)


def test_an_induction_motor_starts_on_the_mains():
    field, breakdown = 50 * pi, 2 * pi * (2.5 + sqrt(5.25))
    duration = 0.1 / 250 * ((field**2 - (2 * pi) ** 2) / (2 * breakdown) + breakdown * log(25))
    assert [breakdown, duration] == pytest.approx([30.10, 0.2024], rel=3e-4)
    run = train(rotor=inertia("shaft", 0.1), motor=block("InductionMotor", shaft="shaft", **NAMEPLATE))
    assert run["motor.shaft.torque"] == pytest.approx(46.2, abs=0.05)
    assert [run.step(duration)["shaft.speed"], run["motor.shaft.torque"]] == pytest.approx([48 * pi, 50], rel=1e-5)
    assert run.step(2)["motor.energy_lost"] == pytest.approx(0.1 * field**2 / 2, rel=1e-5)


def test_a_warm_rotor_slips_more_and_at_no_frequency_it_brakes():
    warm = {"thermal.temperature": 393.15, "frequency": 0, "shaft.speed": 1.392 * (50 * pi - 150.796)}
    assert own("InductionMotor", warm, {"thermal": "temperature"})["shaft.torque"] == pytest.approx(-50)


def test_the_frequency_starts_at_the_rated_one_whoever_sets_that():
    sixty = {"rated_frequency": 60, "rated_speed": "1750 rpm"}
    assert own("InductionMotor", sixty)["frequency"] == 60
    assert Model("InductionMotor", sixty).key != Model("InductionMotor").key
    assert load("InductionMotor", sixty | {"frequency": 20}).starts["frequency"] == 20


def test_a_locked_rotor_needs_no_inertia_but_a_free_one_does():
    motor = block("InductionMotor", **NAMEPLATE)
    assert train(motor=motor | {"shaft": "ground"}).step(1)["motor.shaft.torque"] == pytest.approx(46.2, abs=0.05)
    with pytest.raises(Stopped, match="'motor' needs an inertia"):
        train(motor=motor | {"shaft": "shaft"}, fan=block("Drag", shaft="shaft"))


@pytest.mark.parametrize(
    ("kind", "settings", "words"),
    [
        ("InductionMotor", {"pole_pairs": 4}, "rated_speed = 150.796 must be below the field's speed"),
        ("InductionMotor", {"pole_pairs": 1}, "above 75 % of it"),
        ("InductionMotor", {"rated_speed": "1500 rpm"}, "below the field's speed"),
        ("InductionMotor", {"temperature_coefficient": 0.004}, "would be ignored, as thermal is not joined"),
        ("MappedMotor", GRID | {"efficiency_map": [[0.9, 0.9], [0.9, 95]]}, "efficiency_map[2][2] = 95 must be"),
        ("MappedMotor", GRID | {"efficiency_map": [[0.9, 0], [0.9, 0.9]]}, "efficiency_map[1,2] = 0 must be above 0"),
        ("MappedMotor", GRID | {"loss_map": [[1, -1], [1, 1]]}, "must be at least 0"),
        ("MappedMotor", GRID | {"loss_map": [[1, 1]] * 2, "iron_loss": 1}, "iron_loss would be ignored, as loss_map"),
        ("MappedMotor", GRID | dict.fromkeys(["loss_map", "efficiency_map"], [[1, 1]] * 2), "efficiency_map would be"),
        ("MappedMotor", GRID, "speed_table would be ignored"),
        ("MappedMotor", {"speed_table": [0, 9], "envelope_table": [5, 1], "max_power": 9}, "max_power would be"),
        ("MappedMotor", {"speed_table": [0, 2000], "envelope_table": [5, 1]}, "max_speed = 1200 must be given"),
        ("Engine", {"speed_table": [100, 500, 900]}, "max_speed = 650 must be given"),
        ("MappedMotor", {"max_torque": 100, "max_power": 2e5}, "max_speed = 1200 must be given"),
        ("MappedMotor", {"speed_table": [0, 2000], "torque_table": [1], "loss_map": [1, 2]}, "max_speed = 1200 must"),
        ("Engine", {"speed_table": [55, 120, 200]}, "idle_speed = 80 must be given"),
        ("Engine", {"idle_speed": 30}, "above stall_speed"),
        ("Engine", {"torque_map": [[-12, 140], [-25, 200], [-35, 170]]}, "torque_map[2,1] = -25 must be at least"),
        ("Engine", {"torque_table": [100], "fuel_map": [1e-3, 1e-3, 1e-3]}, "fuel_map[3] = 0.001 must be at least"),
    ],
)
def test_what_contradicts_itself_or_would_be_ignored_is_refused(kind, settings, words):
    assert words in refusal(kind, settings)
