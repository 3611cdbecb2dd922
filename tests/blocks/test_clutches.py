"""Clutches from their geometry, and the dog clutch, against closed forms."""

from math import log, pi, sqrt

import pytest

from gearfmu import codegen
from gearfmu.assembly.assemble import assemble
from gearfmu.drivetrain import load
from support.parts import inertia, own, refusal, train
from support.runs import Run, Stopped, block, system_of

DISC = {"outer_radius": 0.1, "inner_radius": 0.07, "piston_area": 0.01}


@pytest.mark.parametrize(
    ("settings", "speed", "torque"),
    [
        ({"pressure": 4e5}, 10, "204.0"),
        ({"pressure": 4e5, "worn": False}, 10, "206.1"),
        ({"pressure": 4e5, "geometry": "cone", "faces": 1}, -10, "-490.6"),
        ({"pressure": 1e4, "geometry": "band"}, 10, "31.11"),
        ({"pressure": 1e4, "geometry": "band"}, -10, "-7.568"),
        ({"pressure": 3e5, "spring_force": 4000, "piston_area": -0.01}, 10, "51.00"),
        ({"pressure": 5e5, "spring_force": 4000, "piston_area": -0.01}, 10, "0.000"),
    ],
)
def test_the_torque_follows_from_the_geometry(settings, speed, torque):
    assert f"{own('FrictionClutch', settings | {'base.speed': speed})['follower.torque'] + 0:#.4g}" == torque


def test_a_brake_whose_friction_falls_with_slip():
    fading = {"slip_table": [0, 100], "friction_map": [0.3, 0.2], "pressure": 4e5}
    brake = block("FrictionClutch", base="shaft", follower="ground", **DISC, **fading)
    run = train(rotor=inertia("shaft", 1, 100), brake=brake)
    assert run.step(log(1.5) / 0.68 - 1e-4)["shaft.speed"] == pytest.approx(204e-4, rel=2e-3)
    assert (run.step(2e-4)["shaft.speed"], run["brake.stuck"]) == (0, 1)
    assert run.step(100)["brake.energy_lost"] == pytest.approx(5000, rel=1e-6)


def test_a_band_holds_more_one_way_than_the_other():
    band = {"geometry": "band", "outer_radius": 0.1, "wrap_angle": 270, "piston_area": 0, "spring_force": 100}
    brake = block("FrictionClutch", base="drum", follower="ground", **band)
    run = train({"drum": "torque"}, drum_inertia=inertia("drum", 1), brake=brake)
    assert [run.step(1, {"drum.torque": torque})["drum.speed"] for torque in (31, -7.5)] == [0, 0]
    assert run.step(1, {"drum.torque": -10})["drum.speed"] == pytest.approx(7.568 - 10, abs=1e-3)


def test_the_lining_has_the_temperature_of_its_node_or_its_own():
    lining = {"temperature_table": [300, 500], "friction_map": [[0.3, 0.1]], "pressure": 4e5, "base.speed": 1}
    assert own("FrictionClutch", lining | {"initial_temperature": 400})["follower.torque"] == pytest.approx(136)
    hot = own("FrictionClutch", lining | {"thermal.temperature": 900}, {"thermal": "temperature"})
    assert hot["follower.torque"] == pytest.approx(68)


def test_an_importer_may_change_the_geometry_but_not_what_it_ignores():
    system = assemble(load("FrictionClutch", {"pressure": 4e5, "base.speed": 1}))
    assert Run(system, {"geometry": 2, "half_angle": 30})["follower.torque"] == pytest.approx(408)
    with pytest.raises(Stopped, match="half_angle = 30 must be left at 12 while geometry is disc"):
        Run(system, {"half_angle": 30})


def dog_on(speed, moment=0.05, **keys):
    dog = block("DogClutch", base="ground", follower="shaft", engagement=1, **keys)
    return train({"shaft": "torque"}, rotor=inertia("shaft", moment, speed), dog=dog)


def test_a_synchroniser_brings_the_speed_down_and_the_teeth_take_the_rest():
    run = dog_on(100, synchronizer_torque=20, damping=0)
    assert not run.step(0.2375 - 1e-6)["dog.engaged"]
    assert run.step(2e-6)["dog.engaged"]
    assert run["dog.energy_lost"] == pytest.approx(249.375, rel=1e-6)
    run.step(0.01 / 5 + pi / 2 * sqrt(0.05 / 1e5) - 1e-6)
    assert run["dog.base.torque"] == pytest.approx(353.553, rel=1e-5)


@pytest.mark.parametrize("speed", [4, -4])
def test_plain_teeth_wait_for_the_next_gap(speed):
    run = dog_on(speed, damping=0).step(1e-9, {"dog.engagement": 0}).step(1e-4)
    assert not run["dog.engaged"]
    run.step(100.5 * pi / 3 / 4 - run.time).step(pi / 6 / 4 - 0.0101 / 4, {"dog.engagement": 1})
    assert not run["dog.engaged"]
    assert run.step(0.02 / 4)["dog.engaged"]
    assert run["shaft.speed"] == speed
    assert run.step(0.0001 / 4 + pi * sqrt(0.05 / 1e5))["shaft.speed"] == pytest.approx(-speed, rel=1e-6)


def test_a_balanced_start_is_in_gear_if_the_clutch_is_on():
    dog = block("DogClutch", base="motor", follower="load")
    system = system_of({"motor": "torque"}, rotor=inertia("motor", 1, 80), dog=dog, drum=inertia("load", 3))
    model = codegen.load(system)
    for on, expected in ((1, [80, 30]), (0, [0, 0])):
        run = Run(system, {"solver.start": 2, "motor.torque": 40, "dog.engagement": on}, model)
        assert [run["load.speed"], run["dog.follower.torque"]] == pytest.approx(expected)


def test_teeth_that_pass_too_fast_never_engage():
    run = dog_on(5.1).step(1000)
    assert (run["dog.engaged"], run["shaft.speed"]) == (0, 5.1)


def test_loaded_teeth_stay_in_and_what_they_hold_is_lost_when_they_open():
    run = dog_on(0, stiffness=1e3).step(1, {"shaft.torque": 50}).step(1, {"dog.engagement": 0})
    assert run["dog.engaged"]
    assert not run.step(0.5, {"shaft.torque": 5})["dog.engaged"]
    assert run["energy.stored"] == pytest.approx(0.05 / 2 * run["shaft.speed"] ** 2, rel=1e-9)
    assert run["energy.supplied"] == pytest.approx(run["energy.stored"] + run["energy.lost"], abs=1e-5)


@pytest.mark.parametrize(
    ("kind", "settings", "words"),
    [
        ("FrictionClutch", {"inner_radius": 0.2}, "inner_radius = 0.2 must be at most outer_radius"),
        ("FrictionClutch", {"half_angle": 10}, 'half_angle would be ignored, as it serves only geometry = "cone"'),
        ("FrictionClutch", {"geometry": "band", "faces": 4}, "faces would be ignored"),
        ("FrictionClutch", {"slip_table": [0, 10]}, "friction_map must have a row for each entry of slip_table"),
        ("DogClutch", {"backlash": 0}, "above 0 with no synchroniser"),
        ("DogClutch", {"backlash": 1.1}, "below the pitch"),
    ],
)
def test_what_contradicts_itself_or_would_be_ignored_is_refused(kind, settings, words):
    assert words in refusal(kind, settings)
