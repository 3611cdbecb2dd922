"""The worm from its data sheet, the options of the worm's contact, and differentials that hold a wheel."""

import math
from functools import cache

import pytest

import gearfmu
from gearfmu import codegen
from support.chains import thorough
from support.drivetrains import faults
from support.hosts import FULL_SIZE
from support.parts import inertia, own, train
from support.power_balance import assert_power_balances
from support.runs import Run, Stopped, block, system_of, system_with

UNIT = {"worm": "motor", "wheel": "drum", "ratio": 40, "efficiency": 0.7, "static_efficiency": 0.4}
ROTOR = block("Inertia", shaft="motor", inertia=2e-3)
INCH = 0.0254
CONTACT = {"contact_stiffness": 1e8, "contact_damping": 2e4, "stick_distance": 1e-5, "stick_damping": 1e4}
SHIGLEY = CONTACT | {"ratio": 24, "worm_diameter": 3 * INCH, "wheel_diameter": 6 * INCH, "pressure_angle": 14.5}
SHIGLEY |= {"right_handed": True, "static_friction": 0.15}


@cache
def hoist():
    gear, drum = block("WormReducer", **UNIT), block("Inertia", shaft="drum", inertia=0.05)
    system = system_of({"motor": "torque", "drum": "torque"}, gear=gear, rotor=ROTOR, drum_inertia=drum)
    return system, codegen.load(system)


def hanging(**keys):
    """At rest under 300 N.m. The keys are set as by an importer."""
    system, model = hoist()
    values = {f"gear.{key}": value for key, value in keys.items()}
    return Run(system, values | {"drum.torque": -300, "solver.start": 2}, model)


def acceleration(run, torque):
    before = run.step(0.1, {"motor.torque": torque})["motor.speed"]
    return (run.step(0.05)["motor.speed"] - before) / 0.05


@pytest.mark.parametrize(("keys", "running", "static"), [({"lead_angle": 5}, 0.574, -0.467), ({}, 0.571, -0.5)])
def test_the_reverse_efficiencies_follow_from_the_lead_angle_or_from_equal_loss(keys, running, static):
    run = own("WormReducer", keys, values={"worm.speed": -10, "wheel.torque": -300}).step(0.1)
    assert -run["worm.torque"] / 7.5 == pytest.approx(running, abs=5e-4)
    held = hanging(**keys)
    assert held.step(1, {"motor.torque": 7.5 * (static + 5e-4)})["motor.angle"] == 0
    assert held.step(0.01, {"motor.torque": 7.5 * (static - 5e-4)})["motor.speed"] < 0


def test_it_starts_lifts_holds_releases_and_runs_away_at_the_torques_of_its_data_sheet():
    run = hanging(lead_angle=5)
    assert acceleration(run, 0) == acceleration(run, 18.745) == 0
    assert acceleration(run, 18.755) > 0
    assert acceleration(run, 10.705) < 0 < acceleration(run, 10.715)
    run = hanging(lead_angle=5)
    assert acceleration(run, -3.495) == 0
    assert acceleration(run, -3.505) < 0
    assert acceleration(run, 4.305) < 0 < acceleration(run, 4.315)


def test_reverse_efficiencies_that_are_given_are_taken():
    given = {"reverse_efficiency": 0.5, "static_reverse_efficiency": -0.1}
    run = hanging(**given)
    assert acceleration(run, -0.74) == 0
    assert acceleration(run, -0.76) < 0
    assert acceleration(run, 3.74) < 0 < acceleration(run, 3.76)
    with pytest.raises(Stopped, match="lead_angle = 5 must be left out"):
        hanging(**given, lead_angle=5)


def test_the_lead_angle_gives_the_steady_law_of_the_worm_gear():
    lead, flank, friction = math.radians(7), math.cos(math.radians(20)), 0.06
    forward = (flank - friction * math.tan(lead)) / (flank + friction / math.tan(lead))
    backward = (flank - friction / math.tan(lead)) / (flank + friction * math.tan(lead))
    run = own("WormReducer", {"efficiency": forward, "lead_angle": 7}, values={"worm.speed": -10, "wheel.torque": -40})
    assert run.step(0.1)["worm.torque"] == pytest.approx(-backward)


def test_it_holds_for_an_hour_under_a_pulsating_load():
    """For a minute, unless GEARFMU_FULL_TESTS=1."""
    train = gearfmu.Drivetrain("Held")
    train.add("gear", "WormReducer", **UNIT, lead_angle=5)
    train.add("rotor", "Inertia", shaft="motor", inertia=2e-3)
    train.add("drum_inertia", "Inertia", shaft="drum", inertia=5)
    train.add("weight", "TorqueSource", shaft="drum", torque="-300 + 250 * sin(4 * pi * time)")
    result = gearfmu.simulate(
        train, stop_time=3600 if FULL_SIZE else 60, step=10, signals=["motor.angle", "drum.angle", "gear.stuck"]
    )
    assert not result["motor.angle"].any()
    assert result["gear.stuck"].all()
    assert result["drum.angle"][1:] == pytest.approx(result["drum.angle"][1], abs=1e-9)
    assert result["drum.angle"][-1] == pytest.approx(-300 / 2e5, rel=0.02)


@thorough
def test_only_a_mesh_that_can_lock_needs_an_inertia_on_member_1():
    def train(**keys):
        gear, drum = block("WormReducer", **UNIT | keys), block("Inertia", shaft="drum", inertia=2)
        return Run(system_of({"motor": "torque"}, gear=gear, drum_inertia=drum), {"motor.torque": 1})

    with pytest.raises(Stopped, match="'gear' needs an inertia or a speed input on 'motor'"):
        train()
    assert train(static_efficiency=0.6).step(1)["drum.speed"] == pytest.approx(40 * 0.7 / 2, rel=1e-3)


def steady_worm(settings, speed, torque=400):
    gear = block("WormGear", worm="a", wheel="b", **SHIGLEY | settings)
    return Run(system_of({"a": "speed", "b": "torque"}, gear=gear), {"a.speed": speed, "b.torque": -torque}).step(0.1)


def coefficient(run):
    return run["gear.friction_force"] / run["gear.normal_force"]


def test_shigley_s_worm_has_its_efficiency_by_agma():
    run = steady_worm({"friction_model": "agma"}, 60 * math.pi)
    assert run["gear.power_loss"] / run["gear.friction_force"] == pytest.approx(7.207, abs=5e-4)
    assert coefficient(run) == pytest.approx(0.0178, abs=5e-5)
    assert 400 / 24 / -run["a.torque"] == pytest.approx(0.818, abs=5e-4)


@pytest.mark.parametrize(
    ("model", "sliding", "expected"),
    [("agma", 5 * 0.00508, 0.124 * math.exp(-0.074 * 5**0.645)), ("table", 1.5, 0.0425), ("table", 30, 0.014)],
)
@thorough
def test_friction_follows_the_sliding_speed(model, sliding, expected):
    speed = sliding / math.hypot(1.5 * INCH, 3 * INCH / 24)
    assert coefficient(steady_worm({"friction_model": model}, speed)) == pytest.approx(expected, rel=1e-5)


@thorough
def test_and_the_temperature():
    table = {"friction_model": "table", "sliding_speed_table": [0], "temperature_table": [290, 330]}
    table |= {"friction_map": [[0.08, 0.04]]}
    assert coefficient(steady_worm(table | {"initial_temperature": 300}, 50)) == pytest.approx(0.07)
    gear = block("WormGear", worm="a", wheel="b", thermal="oil", **SHIGLEY | table)
    system = system_of({"a": "speed", "b": "torque", "oil": "temperature"}, gear=gear)
    run = Run(system, {"a.speed": 50, "b.torque": -400, "oil.temperature": 320}).step(0.1)
    assert coefficient(run) == pytest.approx(0.05)


@pytest.mark.parametrize("model", ["table", "agma"])
@thorough
def test_static_friction_may_not_be_below_the_sliding_one_at_rest(model):
    with pytest.raises(Stopped, match="static_friction = 0.14 must be at least .*value at rest"):
        own("WormGear", {"friction_model": model, "static_friction": 0.14})
    assert 'Set friction_model = "table"' in faults("Leadscrew", {"initial_temperature": 310})[0]


def test_a_spinning_worm_crosses_its_backlash_and_lands_sliding():
    run = own("WormGear", SHIGLEY | {"coulomb_friction": 0.05, "backlash": 0.01})
    run.step(0.49, {"worm.speed": 240, "wheel.speed": 9.99})
    assert (run["normal_force"], run["friction_force"], run["stuck"]) == (0, 0, 0)
    run.step(0.06)
    closing = 3 * INCH * math.cos(math.atan(1 / 12)) * math.cos(math.radians(14.5)) * 0.01
    assert run["normal_force"] == pytest.approx(1e8 * closing * 0.05 + 2e4 * closing)
    assert run["friction_force"] == pytest.approx(0.05 * run["normal_force"])


@thorough
def test_a_nut_has_its_backlash_in_metres():
    run = own("Leadscrew", {"backlash": 2e-3}, values={"nut.velocity": 1e-3})
    assert run.step(0.999)["nut.force"] == 0
    assert run.step(0.002)["nut.force"] < 0


def test_a_wheel_that_slips_leaves_the_other_its_bias_and_the_preload():
    settings = {"preload": 50, "ratio": 1}
    run = own("LimitedSlipDifferential", settings, values={"left.speed": 30, "right.speed": 20, "drive.torque": 500})
    assert (run["left.torque"], run["right.torque"], run["power_loss"]) == pytest.approx((100, 400, 1500))
    assert not run["locked"]


@thorough
def test_within_its_bias_it_turns_as_one():
    def wheels(right_torque):
        blocks = {"axle": block("LimitedSlipDifferential", drive="shaft", left="l", right="r", ratio=4)}
        blocks |= {f"{side}_wheel": block("Inertia", shaft=side, inertia=1) for side in "lr"}
        system = system_with(blocks, inputs={"shaft": "torque", "r": "torque"})
        run = Run(system, {"shaft.torque": 100, "r.torque": right_torque}).step(1)
        return run["l.speed"], run["r.speed"], run["axle.locked"]

    assert wheels(-190) == pytest.approx((105, 105, 1))
    assert wheels(-250) == pytest.approx((100, 50, 0))


def test_two_orbiting_worms_make_a_torsen_with_the_bias_of_their_efficiencies():
    left = block("SunPlanetWorm", sun="l", planet="spin", carrier="cage", ratio=1)
    right = left | {"sun": "r", "right_handed": False}
    system = system_of({"l": "speed", "r": "speed", "cage": "torque"}, first=left, second=right)
    run = Run(system, {"l.speed": 30, "r.speed": 20, "cage.torque": 100})
    assert run["r.torque"] / run["l.torque"] == pytest.approx(2.25, abs=5e-3)
    settings = {"friction_model": "constant", "crown_efficiency": 1, "side_efficiency": 1 / 2.25}
    plain = own("Differential", settings, values={"left.speed": 30, "right.speed": 20, "drive.torque": 25})
    assert plain["right.torque"] == pytest.approx(run["r.torque"], rel=1e-3)


def test_a_differential_s_power_balances():
    settings = {"preload": 5, "max_torque": 9, "viscous_friction": 0.3, "coast_bias_ratio": 1.5}
    assert_power_balances("LimitedSlipDifferential", settings | {"crown_no_load_torque": 0.5})


@pytest.mark.parametrize(("torque", "start"), [(10, 2), (10, 3), (12, 2)])
def test_a_balanced_start_under_load_takes_the_starting_torque(torque, start):
    """160 N.m takes 11.85 N.m to start lifting, and 7.11 to keep lifting."""
    gear = block("WormReducer", worm="motor", wheel="drum", ratio=30, efficiency=0.75, static_efficiency=0.45)
    values = {"motor.torque": torque, "drum.torque": -160, "solver.start": start}
    inputs = {"motor": "torque", "drum": "torque"}
    run = train(inputs, values, gear=gear, rotor=inertia("motor", 1e-3), load=inertia("drum", 0.5))
    acceleration = (12 - 160 / 22.5) / (1e-3 + 0.5 / 675) if torque == 12 else 0
    assert run.step(0.01)["motor.speed"] == pytest.approx(0.01 * acceleration, rel=1e-5)
