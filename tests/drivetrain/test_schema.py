import json
import tomllib

import jsonschema
import pytest

from gearfmu.drivetrain import load
from gearfmu.drivetrain.schema import SHIPPED
from gearfmu.drivetrain.toml_file import read_toml
from support.drivetrains import ROOT, faults, hoist_text, written

VALIDATOR = jsonschema.Draft7Validator(json.loads(SHIPPED.read_text("utf-8")))
FILES = [path for top in ("examples", "validation") for path in sorted((ROOT / top).rglob("*.toml"))]
GEAR = 'inertia = 0.5\n[blocks.pair]\ntype = "SimpleGear"\nbase = "drum"\nfollower = "ground"\n'


def test_it_is_a_schema():
    jsonschema.Draft7Validator.check_schema(VALIDATOR.schema)


@pytest.mark.parametrize("path", [path for path in FILES if "blocks" in read_toml(path)], ids=lambda path: path.stem)
def test_it_accepts_every_drivetrain_file_that_we_ship(path):
    VALIDATOR.validate(read_toml(path))
    assert path.stem.endswith("system") or load(path).parts  # A system needs its FMUs built first


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("ratio = 40", "ratio = 0"),
        ("ratio = 40", "ration = 40"),
        ("angle = 20", "angle = 90"),
        ("= true", "= 1"),
        ('"WormGear"', '"Worm"'),
        ('wheel = "drum"', ""),
        ('wheel = "drum"', 'wheel = "a[1]"'),
        ("ratio = 40", 'thermal = "ground"'),
        ("stick_damping = 1e4", ""),
        ('drum = "torque"', 'drum = "moment"'),
        ("[blocks.load]", "[blocks.solver]"),
        ("name =", "title ="),
        ("inertia = 0.5", GEAR + "efficiency = 0.9"),
        ("inertia = 0.5", GEAR + 'friction_model = "linear"'),
        ("inertia = 0.5", GEAR + 'friction_model = "temperature"\nefficiency_table = [1, 1, 2]'),
    ],
    ids=lambda text: text[-20:],
)
def test_it_refuses_what_the_reader_refuses(tmp_path, old, new):
    text = hoist_text((old, new))
    assert faults(written(tmp_path, text))
    assert not VALIDATOR.is_valid(tomllib.loads(text))
