"""Drivetrain files and block names: what is read from them, and what is refused."""

import subprocess
import sys
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gearfmu.blocks import CATALOGUE
from gearfmu.drivetrain import load
from gearfmu.drivetrain.reading import from_document
from gearfmu.errors import InputError
from support.drivetrains import HOIST, faults, hoist_text, written

GEAR = '\n[blocks.pair]\ntype = "SimpleGear"\nbase = "drum"\nfollower = "hook"\n'
TABLED = GEAR + 'friction_model = "temperature"\n'


def test_the_hoist_is_read_as_written():
    hoist = load(HOIST)
    assert (hoist.name, hoist.bare, hoist.inputs) == ("Hoist", False, {"motor": "torque", "drum": "torque"})
    rotor, gear, _ = hoist.parts
    assert (rotor.name, rotor.nodes, rotor.values) == ("rotor", {"shaft": "motor"}, {"inertia": 2e-4})
    assert (gear.block, gear.nodes) == (CATALOGUE["WormGear"], {"worm": "motor", "wheel": "drum"})
    assert gear.values["right_handed"] is True
    assert repr(gear.values["ratio"]) == "40.0"


def test_a_blocks_own_fmu_is_one_part_on_nodes_named_after_its_ports():
    own = load("PlanetPlanet")
    (part,) = own.parts
    assert (own.name, own.bare, part.name, part.values) == ("PlanetPlanet", True, "PlanetPlanet", {})
    assert own.inputs == {"carrier": "speed", "inner": "speed", "outer": "torque", "thermal": "heat_flow"}
    assert part.nodes == {port: port for port in own.inputs}
    assert load("WormGear").inputs == {"worm": "speed", "wheel": "speed"}


@pytest.mark.parametrize("name", CATALOGUE)
def test_our_blocks_pass_the_checks_on_users_blocks(name):
    assert load(CATALOGUE[name]) == load(name)


def test_the_optional_keys(tmp_path):
    brake = '[blocks.brake]\ntype = "Clutch"\nbase = "drum"\nfollower = "ground"\nengagement = 1\n'
    text = hoist_text(('name = "Hoist"', 'description = "Lifts"'), more=f"{brake}[solver]\nfixed_step = 1e-3\n")
    written(tmp_path, text, "winch.toml")
    train = load("winch.toml", base=tmp_path)
    assert (train.name, train.description) == ("winch", "Lifts")
    assert train.starts == {"brake.engagement": 1, "solver.fixed_step": 1e-3}


@pytest.mark.parametrize("name", ["вал", "input shaft", "1st", "a<b&'c'", "50%s*/", "Load", "轴"])
def test_names_may_hold_any_alphabet_and_most_signs(tmp_path, name):
    train = load(written(tmp_path, hoist_text(('"drum"', f'"{name}"'), ("\ndrum =", f'\n"{name}" ='))))
    assert train.parts[2].nodes["shaft"] == name
    assert name in train.inputs


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('"WormGear"', '"wormgaer"', "block 'gear': unknown type 'wormgaer'. Did you mean 'WormGear'?"),
        ('type = "WormGear"', "", "block 'gear': the key 'type' is missing"),
        ('"WormGear"', "3", "block 'gear': type = 3 must be a block's name"),
        ("ratio =", "ration =", "block 'gear': unknown key 'ration'. Did you mean 'ratio'?"),
        ("ratio = 40", "ratio = 40\nstuck = true", "block 'gear': stuck is an output"),
        ("name =", "nme =", "unknown key 'nme'. Did you mean 'name'?"),
        ('"Hoist"', "7", "name = 7 must be text"),
        ("[blocks.load]", "[load]", "unknown key 'load'. A block is written [blocks.load]"),
        ("[blocks.load]", "[blocks.load.1]", "block 'load': the header [blocks.load.1] has a dot"),
        ("[blocks.load]", "[[blocks.load]]", "block 'load': it must be a table"),
        ('\ndrum = "', '\ndrun = "', "'drun' is an unknown shaft: no port names it. Did you mean 'drum'?"),
        ('\ndrum = "', '\nload = "', "[inputs]: 'load' is a block, not a shaft"),
        ('\ndrum = "', '\nground = "', "[inputs]: 'ground' is the housing"),
        ('drum = "torque"', 'drum = "force"', '[inputs]: drum = "force" must be "torque" or "speed"'),
        ('shaft = "motor"', 'shaft = "motr"', "block 'rotor': shaft = \"motr\" is an unknown shaft"),
        ('wheel = "drum"', "", "block 'gear': the port 'wheel' is missing"),
        ('wheel = "drum"', "wheel = 2", "block 'gear': wheel = 2 must be a name in quotes"),
        ('wheel = "drum"', 'wheel = "Drum"', "is not joined to 'Drum', as it is written differently"),
        ('wheel = "drum"', 'wheel = "Ground"', "wheel = \"Ground\" is not joined to 'ground'"),
        ('wheel = "drum"', 'wheel = "load"', 'wheel = "load": a block has that name too'),
        ('wheel = "drum"', 'wheel = "time"', 'wheel = "time": the name is taken'),
        ('wheel = "drum"', 'wheel = ""', "the name must start with a letter"),
        ('wheel = "drum"', 'wheel = "drum "', "the name must not end in a space"),
        ('wheel = "drum"', 'wheel = "a.b"', "the name must hold none of . [ ] ="),
        ('wheel = "drum"', 'wheel = "a\\nb"', "no invisible character"),
        ('wheel = "drum"', f'wheel = "{"a" * 101}"', "at most 100 characters"),
        ("[blocks.load]", "[blocks.energy]", "block 'energy': the name is taken"),
        ("[blocks.load]", "[blocks.ground]", "block 'ground': the name is taken"),
        (
            "ratio = 40",
            'ratio = 40\nthermal = "ground"',
            "block 'gear': thermal = \"ground\": the housing has no temperature",
        ),
        ("ratio = 40", 'ratio = 40\nthermal = "drum"', "joins a thermal port to the shaft port gear.wheel"),
        ("ratio = 40", "ratio = 0", "block 'gear': ratio = 0 must be above 0."),
        ("ratio = 40", "ratio = nan", "ratio = nan must be finite."),
        ("ratio = 40", "ratio = 1" + "0" * 400, "ratio = inf must be finite."),
        ("ratio = 40", "ratio = true", "ratio = true must be a number."),
        ("0.04", '"40mm"', "Put a space between a number and its unit"),
        ("0.04", '"40 kg"', "worm_diameter = \"40 kg\": 'kg' is the wrong kind of unit"),
        ("0.04", '"-40 mm"', 'worm_diameter = "-40 mm" must be above 0 (in m).'),
        ("angle = 20", "angle = 90", "pressure_angle = 90 must be at least 0 and below 90."),
        ("= true", "= 1", "right_handed = 1 must be true or false"),
        ("stick_distance = 1e-5\nstick_damping = 1e4", "", "give stick_distance (m), stick_damping (N.s/m)."),
        ("stick_distance = 1e-5", "stick_distance = 0", "stick_distance = 0 must be above 0."),
    ],
)
def test_one_slip_gives_one_fault_that_names_the_file(tmp_path, old, new, expected):
    path = written(tmp_path, hoist_text((old, new)))
    (fault,) = faults(path)
    assert fault.startswith(f"{path}: ")
    assert expected in fault


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ('\n[blocks.m]\ntype = "Mass"\nslide = "drum"', "block 'm': slide = \"drum\" joins a slide port to the shaft"),
        (GEAR + "efficiency = 0.9", "efficiency is given with no friction_model, so it would be ignored. Set"),
        (GEAR + "efficiency_table = [1, 1, 1]", "efficiency_table is given with no friction_model"),
        (GEAR + 'friction_model = "konstant"\nefficiency = 0.9', "Did you mean 'constant'?"),
        (
            GEAR + "friction_model = 2",
            'friction_model = 2 must be one of "none", "constant", "temperature", "rated", "map", "input".',
        ),
        (TABLED + "efficiency_table = [1, 0.9]", "efficiency_table has 2 and temperature_table has 3 by default"),
        (TABLED + "efficiency_table = [1, 1.1, 1]", "efficiency_table[2] = 1.1 must be above 0 and at most 1."),
        (TABLED + "efficiency_table = []", "efficiency_table = [] must be an array of numbers"),
        (TABLED + "temperature_table = [280, 300, 300]", "temperature_table[3] = 300 must be above the entry before"),
        (TABLED + f"efficiency_table = {[1] * 1001}", "efficiency_table has 1,001 points, and the limit is 1,000."),
        ("\n[solver]\ntolerance = 0", "[solver]: tolerance = 0 must be "),
        ("\n[solver]\nfixedstep = 1", "[solver]: unknown key 'fixedstep'. Did you mean 'fixed_step'?"),
    ],
    ids=lambda text: text[-30:],
)
def test_faults_of_choices_tables_and_joints(tmp_path, more, expected):
    (fault,) = faults(written(tmp_path, hoist_text(more=more)))
    assert expected in fault


def test_all_faults_come_at_once(tmp_path):
    slips = [("ratio = 40", "ratio = -1"), ('worm = "motor"', ""), ("inertia = 0.5", "inertai = 0.5")]
    found = faults(written(tmp_path, hoist_text(*slips, ('\ndrum = "', '\ndram = "'))), {"rotor.inertia": "0"})
    for fault, word in zip(found, ["ratio = -1", "'worm'", "inertai", "dram", "rotor.inertia = 0"], strict=True):
        assert word in fault


def inertias(count, **keys):
    return {"blocks": {f"j{n}": {"type": "Inertia", "shaft": f"s{n}", **keys} for n in range(count)}}


def test_the_limits_themselves_are_accepted(tmp_path):
    assert len(from_document(inertias(2000)).parts) == 2000
    tables = f"temperature_table = {list(range(201, 1201))}\nefficiency_table = {[1] * 1000}"
    assert len(load(written(tmp_path, hoist_text(more=TABLED + tables))).parts[3].values["efficiency_table"]) == 1000


def test_too_many_blocks_are_refused_before_any_is_read():
    with pytest.raises(InputError, match=r"^drivetrain has 2,001 blocks, and the limit is 2,000\.$"):
        from_document(inertias(2001, inertia=-1))


def test_the_list_of_faults_is_bounded():
    with pytest.raises(InputError, match="stopped after 100 faults") as caught:
        from_document(inertias(2000, inertia=-1))
    assert len(caught.value.faults) == 101


def test_a_file_with_no_blocks(tmp_path):
    (fault,) = faults(written(tmp_path, '[inputs]\nmotor = "torque"'))
    assert "it has no blocks" in fault


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("wormgear", "Did you mean 'WormGear'?"),
        ("train", "Did you mean 'train.toml'?"),
        ("other.toml", "Cannot read"),
        ("Hoist.FMU", "is an FMU"),
        ("x" * 300, "Unknown model"),
    ],
    ids=lambda text: text[:20],
)
def test_a_model_that_is_none(tmp_path, model, expected):
    written(tmp_path, hoist_text())
    assert expected in faults(model, base=tmp_path)[0]


WORDS = st.sampled_from(["motor", "ground", "gear", "torque", "Planetary", "type", "shaft", "ratio", "blocks", ""])
VALUES = st.recursive(
    WORDS | st.floats() | st.booleans() | st.dates() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)


@settings(max_examples=300)
@given(st.data())
def test_any_value_in_any_place_is_read_or_refused(data):
    document = tomllib.loads(hoist_text(more=TABLED + "efficiency_table = [1, 1, 1]\n[solver]"))
    tables = [document, document["inputs"], document["solver"], document["blocks"], *document["blocks"].values()]
    table = tables[data.draw(st.integers(0, len(tables) - 1))]
    table[data.draw(st.sampled_from([*table, "tolerance"]) | WORDS)] = data.draw(VALUES)
    try:
        assert from_document(document, "train.toml").parts
    except InputError as error:
        assert all(fault.startswith("train.toml: ") for fault in error.faults)


def test_importing_the_package_brings_no_heavy_library():
    code = "import sys, gearfmu.drivetrain.toml_file; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
