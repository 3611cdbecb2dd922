"""Formulas and [parameters]: what they come to, and what is refused."""

import math

import pytest

from gearfmu.drivetrain import load
from gearfmu.drivetrain.formulas import is_formula, parse
from gearfmu.drivetrain.reading import from_document
from gearfmu.errors import InputError
from support.drivetrains import faults, written
from support.runs import Run, Stopped, block, system_with

X, Y = 0.7, -2.5
WHEEL = {"wheel": block("Inertia", shaft="axle")}
MEANINGS = {
    "x + y * 2 - 1 / 4": X + Y * 2 - 0.25,
    "-x ** 2 + 2 ** -x": -(X**2) + 2**-X,
    "y % x + 10 * (x % y) + 49 % 49": Y % X + 10 * (X % Y),
    "(y < x < 1) + 2 * (y < 1 < x) + 4 * (x >= 0.7) + 8 * (x != y) + 16 * (x == y)": 13,
    "(x and y) + 2 * (0 or y) + 4 * (not x) + (x > 0) / ((x > 0) + (y < 0))": 3.5,
    "1 / (x - 0.7) if y > 0 else log(y) if x < 0 else pi": math.pi,
    "sin(x) + cos(x) * tan(x) + atan(y) + tanh(y)": 2 * math.sin(X) + math.atan(Y) + math.tanh(Y),
    "exp(x) + log(x) + sqrt(x) + radians(x)": math.exp(X) + math.log(X) + math.sqrt(X) + math.radians(X),
    "min(x, y, 0) + 10 * max(x, y) + abs(y) + minimum(1, x)": 11 * X,
    "floor(y) + 10 * sign(y) + sign(0) + clip(x, 1, 2) + where(x, 100, 200)": 88,
    "interpolate(x, [0, 0.5, 1], [0, 1, 3]) + interpolate(y, [0, 1], [10, 20])": 11.8,
    " x\n  + `y`": X + Y,
}


def refusal(blocks=WHEEL, **tables):
    with pytest.raises(InputError) as caught:
        from_document({"blocks": blocks, **tables}, "train.toml")
    return str(caught.value)


def test_a_formula_means_the_same_at_the_build_as_a_parameter_and_as_a_signal():
    named = {f"f{number}": text for number, text in enumerate(MEANINGS)}
    fixed = Run(system_with(WHEEL, parameters={"x": 1, "y": 1, **named}), {"x": X, "y": Y})
    moving = Run(system_with(WHEEL, inputs={"x": {"start": X}, "y": {"start": Y}}, outputs=named))
    for name, text in named.items():
        found = parse(text).value({"x": X, "y": Y}.get), fixed[name], moving[name]
        assert found == pytest.approx([MEANINGS[text]] * 3, rel=1e-14), text


@pytest.mark.parametrize("text", ["2", " -1e3 ", "20 arcmin", "5 %", "1440 /min", "1 1/s", "3 in", "0.4 %/K"])
def test_a_quantity_is_no_formula(text):
    assert not is_formula(text)


@pytest.mark.parametrize("text", ["2 * m", "1 - x", "1 if x else 0", "5 % 3", "2 / s", "1/3", "m"])
def test_a_formula_may_begin_like_a_quantity(text):
    assert is_formula(text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1 + open('note.txt')", "at character 5, 'open' is no function"),
        ("x.y().z", "is not allowed"),
        ("[x for x in y]", "is not allowed"),
        ("2 * 'a'", "at character 5"),
        ("x ^ 2", "Write a power with **"),
        ("0,5", "decimal point"),
        ("20arcmin", "Put a space between"),
        ("2 * 80 mm", "name it in [parameters]"),
        ("`größe` + * 2", "at character 11"),
        ("x # y", "at character 3, '#'"),
        ("`x + 1", "Close the backquotes"),
        ("sine(x)", "Did you mean 'sin'?"),
        ("min(x)", "min takes 2 or more arguments, not 1"),
        ("interpolate(x, [1, 0], [0, 1])", "strictly rising"),
        ("9" * 400, "too large"),
        ("", "no number, quantity or formula"),
        ("x" * 1001, "limit is 1,000"),
        ("-" * 51 + "x", "50 levels"),
        ("-" * 999 + "x", "50 levels"),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_no_formula_is_refused_with_its_place(text, words):
    with pytest.raises(InputError) as caught:
        parse(text)
    assert words in str(caught.value)


def test_a_long_sum_is_one_level_and_any_name_can_be_spelled():
    assert parse("+".join("1" * 500)).value(None) == 500
    assert parse("`1st gear`.speed + `in.speed` + µ + a.t[1, 2]").names == [
        "1st gear.speed",
        "in.speed",
        "µ",
        "a.t[1,2]",
    ]


def test_a_parameter_follows_what_the_importer_sets_and_keeps_its_rule():
    parameters = {"mass": "130 kg", "radius": {"value": 80, "unit": "mm"}, "rim": "mass * radius**2"}
    blocks = {
        "load": block("Inertia", shaft="drum", inertia="rim", initial_speed="0.4 / radius"),
        "hub": block("Inertia", shaft="drum", inertia="load.inertia / 4"),
    }
    system = system_with(blocks, parameters=parameters, inputs={"drum": "torque"})
    variables = {variable.name: variable for variable in system.interface.variables}
    assert [(variables[name].unit, variables[name].start) for name in ("mass", "radius")] == [("kg", 130), ("mm", 80)]
    assert variables["hub.inertia"].causality == "calculatedParameter"
    assert {system.interface.variables[n].name for n in variables["hub.inertia"].starts_from} == {"mass", "radius"}
    run = Run(system, {"mass": 200, "radius": 100, "drum.torque": 5}).step(1)
    assert (run["hub.inertia"], run["drum.speed"]) == pytest.approx((0.5, 4 + 5 / 2.5))
    with pytest.raises(Stopped, match="load.inertia = -0.0064 must be above 0, but is calculated as rim"):
        Run(system, {"mass": -1})
    with pytest.raises(Stopped, match="load.inertia is calculated"):
        Run(system, {"load.inertia": 1})


def test_a_formula_sees_radians_and_kelvin():
    parameters = {"lead": "4.4 deg", "warm": {"value": 40, "unit": "degC"}, "eta": 0.9}
    keys = {"initial_temperature": "warm + 5", "friction_model": "temperature"}
    tables = {"temperature_table": [280, "warm"], "efficiency_table": ["eta", "eta / 2"]}
    blocks = {"gear": block("SimpleGear", base="a", follower="b", **{**keys, **tables})}
    parameters["twice"] = {"value": "2 * lead", "unit": "deg"}
    run = Run(system_with(blocks, parameters=parameters, inputs={"a": "speed"}), {"warm": 50, "eta": 0.8})
    found = [run[name] for name in ("twice", "gear.initial_temperature", "gear.efficiency_table[2]")]
    assert found == pytest.approx([8.8, 328.15, 0.4])


def test_a_formula_of_numbers_leaves_a_plain_parameter():
    system = system_with({"wheel": block("Inertia", shaft="axle", inertia="1/4")}, solver={"tolerance": "1e-6 / 2"})
    starts = {variable.name: variable.start for variable in system.interface.variables}
    assert (starts["wheel.inertia"], starts["solver.tolerance"]) == (0.25, 5e-7)


@pytest.mark.parametrize(
    ("keys", "parameters", "words"),
    [
        ({"inertia": "2 * mas"}, {"mass": 1}, "\"2 * mas\": at character 5, 'mas' is unknown. Did you mean 'mass'?"),
        ({"inertia": "mass"}, {"mass": "1 kg"}, "mass is in kg, which is the wrong kind of unit"),
        ({"inertia": "axle.speed"}, {}, "may name only parameters"),
        ({"inertia": "time"}, {}, "may name only parameters"),
        ({"inertia": "a - 2"}, {"a": 1}, 'inertia = "a - 2" is -1, but must be above 0'),
        ({"inertia": "0 / 0"}, {}, "is nan, but must be finite"),
        ({"inertia": "a"}, {"a": "b + 1", "b": "wheel.inertia"}, "form a loop"),
        ({"inertia": "a[1]"}, {"a": 1}, "no table"),
        ({}, {"a": {"value": "4 + 24/60", "unit": "deg"}}, "names no angle"),
        ({}, {"a": {"value": "2 * 3", "unit": "rpm"}}, "a formula gives SI"),
        ({}, {"a": {"value": "3 kg", "unit": "m"}}, "wrong kind of unit"),
        ({}, {"a": "3 kgs2x"}, "not a known unit"),
        ({}, {"a": {"value": "8 mm", "above": "1 cm"}}, "must be above 0.01"),
        ({}, {"a": {"valeu": 1}}, "Did you mean 'value'?"),
        ({}, {"a": [1, 2]}, "must be a number"),
        ({}, {"axle": 1}, "name of a node too"),
        ({}, {"pi": 3}, "is taken"),
        ({}, {"a": 1, "b": {"value": "a", "tunable": True}}, "cannot be tunable"),
    ],
)
def test_a_bad_parameter_is_refused_once(keys, parameters, words):
    message = refusal({"wheel": block("Inertia", shaft="axle", **keys)}, parameters=parameters)
    assert message.startswith("train.toml: ") and words in message and "\n" not in message


def test_a_temperature_with_no_unit_anywhere_is_likely_celsius():
    oil = {"oil": block("ThermalMass", thermal="sump", initial_temperature="cold + 20")}
    assert "looks like Celsius" in refusal(oil, parameters={"cold": 57})
    assert from_document({"blocks": oil, "parameters": {"cold": "57 K"}}).parts[0].values["initial_temperature"] == 77


def test_all_faults_come_at_once_and_none_follows_from_another():
    blocks = {
        "wheel": block("Inertia", shaft="axle", inertia="broken * 2", initial_speed="1 +"),
        "brake": block("Clutch", base="axle", follower="ground", engagement="axle.sped > 3 and wheel"),
    }
    lines = refusal(blocks, parameters={"broken": "1 parsnip"}, outputs={"a": "b", "b": "der(axle.angle) + a"}).split(
        "\n"
    )
    words = ["'wheel': initial_speed", "[parameters]: broken", "'axle.speed'?", "wheel.inertia", "der takes", "loop"]
    assert len(lines) == len(words) and all(word in line for word, line in zip(words, lines, strict=True))


def test_settings_reach_shared_parameters_but_not_calculated_ones(tmp_path):
    text = '[parameters]\nmass = "1 kg"\n[blocks.wheel]\ntype = "Inertia"\nshaft = "axle"\ninertia = "mass / 2"\n'
    path = written(tmp_path, text)
    assert load(path, {"mass": "500 g"}).parts[0].values["inertia"] == 0.25
    assert "has a formula" in str(faults(path, {"wheel.inertia": 3}))
    assert "must be above 0" in str(faults(path, {"mass": 0}))
