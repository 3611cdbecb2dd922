"""--set and --port."""

import numpy as np
import pytest

from gearfmu.drivetrain import load
from support.drivetrains import HOIST, faults, hoist_text, written

TABLED = {"friction_model": "temperature"}


@pytest.mark.parametrize(
    ("model", "name", "given", "expected"),
    [
        ("WormGear", "ratio", " 4e1 ", 40.0),
        ("WormGear", "ratio", np.float32(2.5), 2.5),
        ("WormGear", "ratio", np.int64(3), 3.0),
        ("WormGear", "stribeck", "True", True),
        ("WormGear", "stribeck", "0", False),
        ("WormGear", "stribeck", "yes", True),
        ("WormGear", "stribeck", 1.0, True),
        ("WormGear", "stribeck", np.True_, True),
        ("SimpleGear", "friction_model", "Constant", "constant"),
        ("SimpleGear", "friction_model", '"constant"', "constant"),
        ("SimpleGear", "friction_model", "1", "none"),
        ("SimpleGear", "friction_model", 3, "temperature"),
        ("SimpleGear", "efficiency_table", "[1, 0.5, 0.25]", (1.0, 0.5, 0.25)),
        ("SimpleGear", "efficiency_table", "1,0.5,0.25", (1.0, 0.5, 0.25)),
        ("SimpleGear", "efficiency_table", np.array([1, 0.5, 0.25]), (1.0, 0.5, 0.25)),
    ],
)
def test_a_value_may_be_text_or_typed(model, name, given, expected):
    (part,) = load(model, (TABLED if name == "efficiency_table" else {}) | {name: given}).parts
    assert repr(part.values[name]) == repr(expected)


def test_settings_override_the_file_whether_their_keys_are_quoted_or_not():
    quoted = load(HOIST, {"gear.ratio": 30, "solver.tolerance": 1e-4})
    assert quoted == load(HOIST, {"gear": {"ratio": 30}, "solver": {"tolerance": 1e-4}})
    assert quoted.parts[1].values == load(HOIST).parts[1].values | {"ratio": 30}
    assert quoted.starts == {"solver.tolerance": 1e-4}


def test_inputs_are_held():
    assert load(HOIST, {"drum.torque": "-20"}).starts == {"drum.torque": -20}
    assert load("DCMotor", {"voltage": 12, "shaft.speed": "3"}).starts == {"voltage": 12, "shaft.speed": 3}


def test_entries_change_a_table_after_it_is_set_whole_and_are_judged_together():
    entries = {"temperature_table[1]": "350", "temperature_table[2]": 360, "efficiency_table[2]": 0.5}
    (part,) = load("SimpleGear", TABLED | entries | {"temperature_table": "201, 202", "efficiency_table": [1, 1]}).parts
    assert (part.values["temperature_table"], part.values["efficiency_table"]) == ((350, 360), (1, 0.5))


def test_a_setting_completes_a_file(tmp_path):
    path = written(tmp_path, hoist_text(("stick_damping = 1e4", "")))
    assert load(path, {"gear.stick_damping": 1e4}).parts == load(HOIST).parts


def test_losses_can_be_switched_off_for_a_comparison():
    assert load("SimpleGear", {"efficiency": 0.9, "friction_model": "none"}).parts[0].values["efficiency"] == 0.9


@pytest.mark.parametrize(
    ("model", "settings", "expected"),
    [
        (HOIST, {"gear.ratoi": 1}, "unknown parameter or input 'gear.ratoi'. Did you mean 'gear.ratio'?"),
        (HOIST, {"ratio": 1}, "Did you mean 'gear.ratio'?"),
        ("WormGear", {"WormGear.ratio": 1}, "Did you mean 'ratio'?"),
        (HOIST, {"gear.ratio": "-1"}, "gear.ratio = -1 must be above 0."),
        (HOIST, {"gear.ratio": "1,5"}, 'gear.ratio = "1,5" must be a number: digits and a decimal point'),
        (HOIST, {"gear.ratio": None}, "must be a number"),
        (HOIST, {"gear.ratio[1]": 1}, "gear.ratio is no table"),
        (HOIST, {"gear.stribeck": "2"}, "must be true or false"),
        (HOIST, {"gear.stuck": 1}, "gear.stuck is an output"),
        (HOIST, {"motor.speed": 1}, "motor.speed is not an input: the importer gives only motor.torque there"),
        (HOIST, {"motor.torque": "inf"}, "motor.torque = inf must be finite."),
        (HOIST, {"solver.fixed_step": -1}, "solver.fixed_step = -1 must be at least 0."),
        ("Cooling", {"thermal.temperature": "-5 K"}, 'thermal.temperature = "-5 K" must be above 0'),
        ("SimpleGear", {"friction_model": 0}, "must be one of"),
        ("SimpleGear", {"efficiency": 0.9}, "efficiency is given with no friction_model"),
        ("Planetary", {"sun_efficiency_table[1]": 0.9}, "sun_efficiency_table is given with no friction_model"),
        ("SimpleGear", TABLED | {"efficiency_table[0]": 1}, "the entries are 1 to 3"),
        ("SimpleGear", TABLED | {"efficiency_table[4]": 1}, "the entries are 1 to 3"),
        ("SimpleGear", TABLED | {"efficiency_table[3]": 2}, "efficiency_table[3] = 2 must be above 0 and at most 1."),
        ("SimpleGear", TABLED | {"temperature_table[1]": 310}, "strictly rising"),
        (
            "SimpleGear",
            TABLED | {"temperature_table": [280, 300], "efficiency_table": [1, 1, 1]},
            "must be of the same length",
        ),
    ],
)
def test_a_bad_setting(model, settings, expected):
    (fault,) = faults(model, settings)
    assert expected in fault


def test_ports_change_what_is_given_before_inputs_are_set():
    own = load("PlanetPlanet", {"outer.speed": 2}, {"outer": "speed", "inner": "torque"})
    assert own.inputs == {"carrier": "speed", "inner": "torque", "outer": "speed", "thermal": "heat_flow"}
    assert own.starts == {"outer.speed": 2}


def test_a_port_option_adds_a_thermal_port():
    own = load("DCMotor", ports={"thermal": "temperature"})
    assert (own.parts[0].nodes["thermal"], own.inputs["thermal"]) == ("thermal", "temperature")


@pytest.mark.parametrize(
    ("model", "ports", "expected"),
    [
        ("WormGear", {"whel": "torque"}, "unknown port 'whel'. Did you mean 'wheel'?"),
        ("Leadscrew", {"nut": "torque"}, 'nut = "torque" must be "force" or "velocity"'),
        (HOIST, {"motor": "speed"}, "change [inputs]"),
    ],
)
def test_a_bad_port(model, ports, expected):
    (fault,) = faults(model, ports=ports)
    assert expected in fault
