"""A data sheet's losses on a rigid mesh, against their closed forms."""

import math
from functools import cache

import pytest

from gearfmu import codegen
from gearfmu.assembly.assemble import assemble
from gearfmu.drivetrain import load
from support.chains import thorough
from support.drivetrains import faults
from support.parts import own
from support.power_balance import assert_power_balances
from support.runs import Run, Stopped, block, system_of

SHEET = {"ratio": 10, "no_load_torque": 0.2}
CONSTANT = {"friction_model": "constant", "efficiency": 0.9}
BOTH_WAYS = SHEET | CONSTANT | {"reverse_model": "given", "reverse_efficiency": 0.85}
MAP = SHEET | {"friction_model": "map", "speed_table": [0], "torque_table": [10, 100]}
MAP |= {"efficiency_map": [[1 / (1 / 0.9 + 0.2), 10 / (10 / 0.9 + 0.2)]]}
RATED = SHEET | {"friction_model": "rated", "efficiency": 0.8, "rated_torque": 50}
BREAKAWAY = BOTH_WAYS | {"breakaway": True, "static_efficiency": 0.7, "starting_torque": 0.5}


@cache
def with_every_loss():
    system = assemble(load("SimpleGear"))
    return system, codegen.load(system)


def set_to(settings):
    """As an importer would set them, which spares a build for each."""
    system, model = with_every_loss()
    choices = {variable.name: variable.choices for variable in system.interface.variables}
    return Run(system, {k: choices[k].index(v) + 1 if choices[k] else v for k, v in settings.items()}, model)


def taken(run, speed, torque):
    """The torque that the base takes while the follower delivers `torque`."""
    return -run.step(1e-3, {"base.speed": speed, "follower.torque": -torque})["base.torque"]


def test_a_load_takes_its_loss_to_lift_and_returns_less_when_lowered():
    run = own("SimpleGear", BOTH_WAYS)
    assert (taken(run, 50, 100), taken(run, -50, 100)) == pytest.approx((11.311, 8.3), abs=5e-4)
    assert (taken(run, -50, -100), taken(run, 50, -100)) == pytest.approx((-11.311, -8.3), abs=5e-4)
    assert (10 / taken(run, 50, 100), 1 / taken(run, 50, 10)) == pytest.approx((0.884, 0.763), abs=5e-4)


@pytest.mark.parametrize(
    ("options", "torque"),
    [
        ({}, 10 / 0.9),
        ({"power_threshold": 1}, 10 / 0.9),
        ({"no_load_torque": 0.2}, 10 / 0.9 + 0.2),
        ({"friction_model": "rated", "no_load_torque": 0.2}, 10 / 0.9),
        ({"friction_model": "map", "efficiency_map[1,2]": 0.8}, 10 / 0.8),
        ({"loss_factor_table[2]": 2, "thermal_mass": 1e9}, 10 + 2 * (10 / 0.9 - 10)),
        ({"fault_time": -1, "fault_efficiency": 0.8}, 10 * (1 / 0.9 + 1 / 0.8 - 1)),
        ({"fault_time": -1, "fault_efficiency": 0.8, "fault_width": 0.04}, 10 * (1 / 0.9 + 0.25 / 2)),
    ],
)
def test_the_importer_of_the_plain_fmu_can_set_each_option(options, torque):
    assert taken(set_to({"ratio": 10} | CONSTANT | options), 10, 100) == pytest.approx(torque)


def test_a_drivetrain_has_only_the_options_that_it_gives():
    system = system_of({"a": "speed"}, gear=block("SimpleGear", base="a", follower="b", no_load_torque=0))
    names = {variable.name for variable in system.interface.variables}
    assert "gear.starting_torque" in names
    assert not names & {"gear.fault_time", "gear.speed_table[1]"}


def test_a_map_interpolates_the_loss_and_not_the_efficiency():
    run = own("SimpleGear", MAP)
    assert 5 / taken(run, 50, 50) == pytest.approx(0.869, abs=5e-4)  # and not 0.817
    assert taken(run, 50, 0) == pytest.approx(0.2)
    assert taken(run, 50, 4) == pytest.approx(0.4 / 0.9 + 0.2)
    assert 30 / taken(run, 50, 300) == pytest.approx(10 / (10 / 0.9 + 0.2))
    assert taken(run, -50, 50) == pytest.approx(5 - (5 / 0.9 - 5 + 0.2))


@pytest.mark.parametrize(
    ("keys", "reverse"),
    [
        ({}, 0.9),
        ({"reverse_model": "equal_loss"}, 2 - 1 / 0.9),
        ({"reverse_model": "given", "reverse_efficiency": -0.3}, -0.3),
        ({"reverse_model": "lead_angle", "lead_angle": 45}, 0.9),
        ({"reverse_model": "lead_angle", "lead_angle": 30}, math.tan(math.pi / 3 - math.atan(3**-0.5 / 0.9)) * 3**0.5),
    ],
)
def test_each_reverse_model(keys, reverse):
    assert taken(set_to(SHEET | CONSTANT | keys), -5, 100) == pytest.approx(10 * reverse - 0.2)


def test_a_rated_efficiency_is_the_whole_gear_s_at_its_rated_point():
    run = set_to(RATED | {"rated_speed": 120, "viscous_friction": 2e-3})
    assert 5 / taken(run, 120, 50) == pytest.approx(0.8)
    assert taken(run, 60, 25) == pytest.approx((5 / 0.8 - 0.2) / 2 + 0.2)


def test_an_efficiency_may_be_an_input_where_the_build_chose_that():
    run = own("SimpleGear", {"ratio": 10, "friction_model": "input"})
    assert taken(run, 5, 100) == pytest.approx(10)
    run.set({"efficiency_input": 0.5})
    assert (taken(run, 5, 100), taken(run, -5, 100)) == pytest.approx((20, 5))
    assert "efficiency_input" not in set_to(BOTH_WAYS).references
    with pytest.raises(Stopped, match="efficiency_input"):
        run.set({"efficiency_input": 1.2})


@thorough
def test_the_loss_factor_follows_the_temperature():
    cold = {"temperature_table": [260, 300], "loss_factor_table": [3, 1], "initial_temperature": 280}
    run = own("SimpleGear", SHEET | cold | {"viscous_friction": 0.01, "thermal_mass": 1e12})
    assert taken(run, 50, 100) == pytest.approx(10 + 2 * (0.2 + 0.5))


@pytest.mark.parametrize(
    ("keys", "starts", "runs"),
    [({}, 10 / 0.7 + 0.5, 10 / 0.9 + 0.2), ({"static_reverse_efficiency": -0.2}, -2 - 0.5, 8.5 - 0.2)],
)
def test_it_breaks_away_at_its_static_limit_and_then_runs(keys, starts, runs):
    gear = block("SimpleGear", base="a", follower="b", **BREAKAWAY | keys)
    system = system_of({"a": "torque", "b": "torque"}, gear=gear, rotor=block("Inertia", shaft="a", inertia=1))
    run = Run(system, {"a.torque": 10, "b.torque": -100})
    assert run.step(1, {"a.torque": 0.999 * starts})["a.speed"] == 0
    assert run.step(1, {"a.torque": 1.001 * starts})["a.speed"] == pytest.approx(1.001 * starts - runs)


def test_a_fault_adds_its_own_friction_from_its_time():
    run = own("SimpleGear", {"ratio": 10, "fault_time": 1, "fault_ramp": 0.5, "fault_efficiency": 0.8} | CONSTANT)
    efficiencies = [10 / taken(run.step(duration - 1e-3), 5, 100) for duration in (0.9, 0.35, 1)]
    assert efficiencies == pytest.approx([0.9, 1 / (1 / 0.9 + 0.125), 0.7347], abs=5e-5)


@pytest.mark.parametrize(("member", "turns"), [(1, 4), (2, 1)])
@thorough
def test_a_narrow_fault_comes_once_a_turn_of_its_member(member, turns):
    fault = {"fault_time": -1, "fault_efficiency": 0.5, "fault_width": 0.2, "fault_angle": 2, "fault_member": member}
    run = own("SimpleGear", {"ratio": -4} | fault, values={"base.speed": 8 * math.pi, "follower.torque": 40})
    # Each pass loses the load of 10 N.m over half the width, at that member.
    assert run.step(1)["energy_lost"] == pytest.approx(turns * 10 * 0.1 * 4 / turns, rel=1e-5)
    first_at = 2 / (8 * math.pi) if member == 1 else 1 - 2 / math.tau
    assert run.step(first_at)["base.torque"] == pytest.approx(-20)


@thorough
def test_the_new_form_of_the_law_gives_what_the_plain_one_does():
    plain = {"friction_model": "constant", "sun_efficiency": 0.9, "ring_efficiency": 0.8, "sun_viscous_friction": 0.02}
    runs = [own("Planetary", plain | more) for more in ({}, {"sun_no_load_torque": 0, "ring_no_load_torque": 0})]
    assert ["sun_breakaway" in run.references for run in runs] == [False, True]
    for sun, ring, torque in [(40, 10, 6), (40, -10, -5), (-15, 25, 4), (20, 20, 3)]:
        for run in runs:
            run.step(0.1, {"sun.speed": sun, "ring.speed": ring, "carrier.torque": torque})
        for name in ("sun.torque", "ring.torque", "energy_lost", "stuck"):
            assert runs[1][name] == pytest.approx(runs[0][name])


@thorough
def test_a_set_s_rating_is_referred_to_member_1():
    rating = {f"{mesh}_{key}": value for mesh in ("sun", "ring") for key, value in {"efficiency": 1}.items()}
    rating |= {"friction_model": "rated", "ring_efficiency": 0.8, "ring_rated_torque": 40, "ring_no_load_torque": 3}
    run = own("Planetary", rating | {"ratio": 4}, values={"ring.speed": 10, "sun.speed": 0, "carrier.torque": -60})
    # The ring delivers 40 N.m of its own to the planets, and the sun takes a quarter of that.
    assert (run["ring.torque"], run["sun.torque"]) == pytest.approx((-40 / 0.8, -10))


def test_the_housing_carries_a_simple_gear():
    gear = block("SimpleGear", base="a", follower="b", housing="c", ratio=3)
    run = Run(system_of({"a": "speed", "c": "speed", "b": "torque"}, gear=gear), {"a.speed": 40, "c.speed": 10})
    run.step(0.1, {"b.torque": -6})
    assert (run["b.speed"], run["a.torque"], run["c.torque"]) == pytest.approx((20, -2, -4))


@pytest.mark.parametrize("settings", [BREAKAWAY, MAP, RATED | {"fault_time": 0.2, "fault_efficiency": 0.4}])
@thorough
def test_power_balances(settings):
    assert_power_balances("SimpleGear", settings, ranges={"follower.torque": 150})


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (BREAKAWAY | {"static_efficiency": 0.95}, "static_efficiency = 0.95 must be at most the running efficiency"),
        (BREAKAWAY | {"static_reverse_efficiency": 0.86}, "static_reverse_efficiency = 0.86 must be at most the run"),
        (BREAKAWAY | {"starting_torque": 0.1}, "starting_torque = 0.1 must be at least no_load_torque"),
        (MAP | {"breakaway": True, "static_efficiency": 0.91}, "static_efficiency = 0.91 must be at most"),
        (MAP | {"breakaway": True, "static_efficiency": 0.99, "starting_torque": 1.2}, "0.99 must be at most"),
        (MAP | {"no_load_torque": 0.32}, "no_load_torque = 0.32 must be at most the loss torque that efficiency_map"),
        (RATED | {"breakaway": True, "static_efficiency": 0.81}, "static_efficiency = 0.81 must be at most"),
        (RATED | {"no_load_torque": 1.3}, "efficiency = 0.8 must be lower: no_load_torque and viscous_friction alone"),
        (MAP | {"viscous_friction": 0.1}, "viscous_friction = 0.1 must be 0 with a map"),
        (SHEET | {"power_threshold": 1}, "power_threshold = 1 must be 0"),
        (SHEET | {"reverse_efficiency": 0.5}, 'would be ignored unless reverse_model is "given"'),
        (SHEET | {"lead_angle": 5}, 'would be ignored unless reverse_model is "lead_angle"'),
        (SHEET | {"reverse_model": "lead_angle"}, "lead_angle = 1e.30 must be given"),
    ],
)
def test_a_data_sheet_that_contradicts_itself_is_refused_with_the_rule(settings, expected):
    with pytest.raises(Stopped, match=expected):
        own("SimpleGear", settings) if "efficiency_map" in settings else set_to(settings)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (MAP | {"efficiency_map": [[0.9, 1.01]]}, "must be above 0 and at most 1"),
        (MAP | {"reverse_model": "same"}, "reverse_model would be ignored, as a map's loss serves both ways"),
        (MAP | {"lead_angle": 5}, "lead_angle would be ignored, as a map's loss serves both ways"),
        ({"static_efficiency": 0.5}, "Set breakaway = true"),
        ({"rated_torque": 5}, 'Set friction_model = "rated"'),
        ({"efficiency_map": [[1, 1], [1, 1]]}, 'Set friction_model = "map"'),
        ({"efficiency_input": 0.5}, 'it serves only friction_model = "input"'),
        ({"friction_model": "input", "efficiency": 0.5}, "efficiency_input takes its place"),
        ({"backlash": 0.01}, "backlash would be ignored, as it serves only compliant = true"),
        ({"fault_efficiency": 0.5}, "it serves only with fault_time"),
        ({"fault_time": 1, "fault_softening": 0.5}, "it serves only compliant = true"),
        ({"compliant": True, "stiffness": 1, "spring_table": [1, 2]}, "spring_table takes its place"),
    ],
)
def test_no_given_value_is_ignored(settings, expected):
    (fault,) = faults("SimpleGear", settings)
    assert expected in fault


@thorough
def test_nor_is_one_that_an_importer_sets():
    with pytest.raises(Stopped, match="friction_model = 6 must be other than input, unless the FMU is built"):
        set_to({"friction_model": "input"})
    with pytest.raises(Stopped, match="power_threshold = 1 must be 0 in a gear that has a data sheet's losses"):
        set_to({"power_threshold": 1, "no_load_torque": 0.2})
    with pytest.raises(Stopped, match="static_efficiency = 0.5 must be left at .* while breakaway is false"):
        own("SimpleGear", SHEET, values={"static_efficiency": 0.5})
    with pytest.raises(Stopped, match="compliant = 0 must be true, as it is fixed at build time"):
        own("HarmonicDrive", {}, values={"compliant": 0})
