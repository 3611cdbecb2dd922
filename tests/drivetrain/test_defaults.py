"""No default stands in for what was given, or for what had to be."""

import math
import re
from pathlib import Path

import pytest

import gearfmu
from gearfmu.drivetrain import load
from gearfmu.errors import InputError
from support.drivetrains import faults, written

FILES = Path(__file__).with_name("defaults")
TURNING = {"a.speed": 100, "b.torque": -100}


def mended(folder, name, lines):
    """The file with these lines in its block `gear`."""
    keys = "".join(f"{line.partition('#')[0].strip()}, " for line in lines)
    return written(folder, (FILES / name).read_text().replace("gear = { ", f"gear = {{ {keys}"))


def test_an_efficiency_that_the_default_table_would_replace_is_refused(tmp_path):
    (fault,) = faults(FILES / "ignored.toml")
    assert 'efficiency would be ignored, as friction_model = "temperature"' in fault
    assert 'set friction_model = "constant"' in fault
    assert load(mended(tmp_path, "ignored.toml", fault.splitlines()[1:])).parts[0].values["efficiency"] == 0.5
    result = gearfmu.simulate(FILES / "ignored.toml", settings=TURNING | {"gear.friction_model": "constant"})
    assert result["a.torque"][-1] == pytest.approx(-100 / 10 / 0.5)


@pytest.mark.parametrize(
    ("model", "settings", "expected"),
    [
        ("SimpleGear", {"friction_model": "constant", "efficiency_table": [1, 1, 1]}, "efficiency = 0.98"),
        ("Planetary", {"friction_model": "constant", "temperature_table": [290, 300, 310]}, "ring_efficiency = 0.98"),
        (
            "Planetary",
            {"friction_model": "temperature", "sun_efficiency": 0.9, "ring_efficiency_table": [1, 1, 1]},
            "sun_efficiency_table = [0.95, 0.9, 0.85]",
        ),
        ("SimpleGear", {"efficiency": 0.9}, 'Set friction_model = "constant".'),
        ("SimpleGear", {"temperature_table": [290, 300, 310]}, 'Set friction_model = "temperature".'),
        ("WormGear", {"stribeck_velocity": 0.1}, "Set stribeck = true."),
    ],
)
def test_so_is_any_value_that_gives_way_to_a_default(model, settings, expected):
    (fault,) = faults(model, settings)
    assert "would be ignored" in fault
    assert expected in fault


@pytest.mark.parametrize(("model", "efficiency"), [("none", 1), ("constant", 0.8), ("temperature", 0.5)])
def test_both_alternatives_may_be_given(model, efficiency):
    both = {"g.efficiency": 0.8, "g.efficiency_table": [0.5] * 3, "g.friction_model": model}
    result = gearfmu.simulate(FILES / "gear.toml", settings=TURNING | both, stop_time=0.01)
    assert result["a.torque"][-1] == pytest.approx(-100 / 2 / efficiency)


@pytest.mark.parametrize("target", ["fmi2", "pythonfmu"])
def test_the_fmu_refuses_what_it_would_ignore(tmp_path, target):
    (fmu,) = gearfmu.build(FILES / "gear.toml", tmp_path, target)
    for name, value, cause in [
        ("g.efficiency", 0.8, "g.friction_model is none"),
        ("g.efficiency_table[2]", 0.8, "g.friction_model is none"),
        ("g.thermal_mass", 900, "keeps the gear at its initial_temperature"),
    ]:
        with pytest.raises(InputError, match=f"{re.escape(name)} = {value} must be .*{cause}"):
            gearfmu.simulate(fmu, settings={name: value})
    lossy = TURNING | {"g.efficiency": 0.8, "g.friction_model": "constant"}
    assert gearfmu.simulate(fmu, settings=lossy, stop_time=0.01)["a.torque"][-1] == pytest.approx(-100 / 2 / 0.8)


def test_a_worm_needs_its_geometry_and_frictions(tmp_path):
    (fault,) = faults(FILES / "toy_worm.toml")
    lines = fault.splitlines()[1:]
    wanted = {"worm_diameter", "wheel_diameter", "pressure_angle", "coulomb_friction", "static_friction"}
    assert {line.split()[0] for line in lines} == wanted
    assert load(mended(tmp_path, "toy_worm.toml", lines)).parts[1].values.keys() > wanted


def test_a_leadscrew_needs_them_too(tmp_path):
    (fault,) = faults(written(tmp_path, '[blocks]\njack = { type = "Leadscrew", screw = "a", nut = "b" }'))
    assert {"lead", "mean_diameter", "pressure_angle", "static_friction"} < set(re.findall(r"(\w+) = ", fault))


def test_a_stop_needs_a_stiffness():
    (fault,) = faults(FILES / "soft_stop.toml")
    assert fault.endswith(
        "stiffness = 0 must be above 0. Damping alone stops nothing. Write, for example, stiffness = 1e5"
    )
    assert "must be above 0" in faults("SlideStop", {"stiffness": 0})[0]


@pytest.mark.parametrize(("given", "kelvin"), [({}, 300), ({"g.initial_temperature": "34.85 degC"}, 308)])
def test_a_gear_with_no_heat_path_and_no_mass_keeps_its_temperature(given, kelvin):
    settings = {"a.speed": 300, "b.torque": -200} | given
    result = gearfmu.simulate(FILES / "hot_gear.toml", settings=settings, stop_time=600, step=10)
    assert result["g.temperature"] == pytest.approx(kelvin)
    assert result["a.torque"][-1] == pytest.approx(-200 / 2 / (0.94 + 0.001 * (kelvin - 293)))


@pytest.mark.parametrize("mass", [50, 2000])
def test_with_a_thermal_mass_it_warms(mass):
    settings = TURNING | {"g.friction_model": "constant", "g.efficiency": 0.8, "g.thermal_mass": mass}
    result = gearfmu.simulate(FILES / "gear.toml", settings=settings, stop_time=1)
    assert result["g.temperature"][-1] == pytest.approx(300 + 100 * 50 * (1 / 0.8 - 1) / mass)


def test_celsius_is_not_taken_for_kelvin(tmp_path):
    (fault,) = faults(FILES / "celsius.toml")
    assert 'initial_temperature = 40 is in kelvin, but looks like Celsius. Write "40 degC", or "40 K"' in fault
    path = written(tmp_path, (FILES / "celsius.toml").read_text().replace("= 40 ", '= "40 degC" '))
    for settings, kelvin in [({}, 313.15), ({"cu.initial_temperature": "77 K"}, 77)]:
        current = gearfmu.simulate(path, settings=settings, stop_time=1e-3)["m.current"][0]
        assert current == pytest.approx(24 / 0.942 / (1 + 0.00393 * (kelvin - 293.15)))


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("Cooling", {"ambient_temperature": "-20"}),
        ("Cooling", {"thermal.temperature": 25}),
        ("SimpleGear", {"friction_model": "temperature", "temperature_table": [20, 300, 320]}),
        ("SimpleGear", {"friction_model": "temperature", "temperature_table[1]": 199}),
    ],
)
def test_nor_in_any_other_place(model, settings):
    (fault,) = faults(model, settings)
    assert "looks like Celsius" in fault


def test_a_cold_input_reaches_the_fmu():
    result = gearfmu.simulate("Cooling", settings={"thermal.temperature": "77 K"}, stop_time=1e-3)
    assert result["thermal.heat_flow"][-1] == pytest.approx(300 - 77)


@pytest.mark.parametrize(
    ("model", "name", "given", "expected"),
    [
        ("SpringDamper", "backlash", "20 arcmin", math.radians(1 / 3)),
        ("Inertia", "initial_speed", "1440 rpm", 48 * math.pi),
        ("Inertia", "inertia", " 12 kg.cm2 ", 12e-4),
        ("WormGear", "pressure_angle", "0.5 rad", math.degrees(0.5)),
        ("WormGear", "coulomb_friction", "1.5 %", 0.015),
        ("Cooling", "ambient_temperature", "-40 degF", 233.15),
    ],
)
def test_any_number_may_be_a_quantity(model, name, given, expected):
    assert load(model, {name: given}).parts[0].values[name] == pytest.approx(expected, rel=1e-12)


def test_a_table_takes_quantities_and_keeps_its_cold_entries():
    table = {"temperature_table": "[77 K, 20 degC, 320]", "temperature_table[3]": "80 degC"}
    (part,) = load("SimpleGear", {"friction_model": "temperature"} | table).parts
    assert part.values["temperature_table"] == pytest.approx((77, 293.15, 353.15))
