import re
import textwrap

import pytest

from gearfmu.blocks import CATALOGUE
from gearfmu.cli.listing import listing
from gearfmu.drivetrain import load
from gearfmu.drivetrain.listing import catalogue_text, model_text
from gearfmu.drivetrain.synonyms import WORDS
from support.drivetrains import HOIST, faults, hoist_text, written


def rows(text):
    return {first: rest for first, *rest in (re.split(r" {2,}", line) for line in text.splitlines())}


def test_the_catalogue_describes_every_block():
    listed = rows(textwrap.dedent(re.sub(r"(?m)^\S.*", "", catalogue_text())))
    assert all(listed[name][0].endswith(".") for name in CATALOGUE)


def test_the_catalogue_is_grouped_by_kind():
    assert re.search(r"\n\nEngines and motors\n  DCMotor .*\n  Engine ", catalogue_text())


def test_every_word_leads_to_a_block():
    assert WORDS.keys() <= CATALOGUE.keys()


def test_a_word_lists_the_blocks_that_serve_as_it():
    listed = rows(listing("brakes", {}))
    assert listed["Clutch"][0].endswith('with one side on "ground".') and "FrictionClutch" in listed


@pytest.mark.parametrize(
    ("word", "offered"),
    [
        ("Brake", 'Use Clutch (with one side on "ground") or FrictionClutch (with follower = "ground").'),
        ("ParkingBrake", "Use Clutch (with"),
        ("CVT", "Use VariableGear."),
        ("Torsen", "Use LimitedSlipDifferential or"),
        ("tire", "Tyre."),
        ("fluid_coupling", "Use TorqueConverter."),
        ("Freeweel", "Use OneWayClutch."),
        ("induction motor", "Did you mean 'InductionMotor'?"),
        ("Zzyzx", "`gearfmu list` shows the blocks."),
    ],
)
def test_an_unknown_type_is_answered_with_what_serves_as_it(word, offered, tmp_path):
    assert offered in faults(word)[0]
    assert offered in faults(written(tmp_path, hoist_text(('"WormGear"', f'"{word}"'))))[0]


def test_a_block_shows_its_ports_and_parameters():
    listed = rows(model_text(load("PlanetPlanet")))
    assert listed["outer"][:3] == ["shaft", "outer.torque", "outer.speed, outer.angle"]
    assert listed["efficiency"][:3] == ["0.98", "1", "above 0 and at most 1"]
    assert listed["friction_model"][:2] == ['"none"', "1 none, 2 constant, 3 temperature, 4 rated, 5 map, 6 input"]
    assert listed["torque_loss"][0] == "N.m"


def test_a_drivetrain_shows_its_joints_and_its_own_values():
    listed = rows(model_text(load(HOIST, {"gear.ratio": 1 / 3, "solver.fixed_step": 0.5})))
    assert listed["gear"] == ["WormGear", "worm = motor, wheel = drum"]
    assert listed["drum"][-1] == "gear.wheel, load.shaft"
    assert (float(listed["gear.ratio"][0]), listed["solver.fixed_step"][0]) == (1 / 3, "0.5")


def test_a_port_that_is_joined_to_nothing_stands_out(tmp_path):
    listed = rows(model_text(load(written(tmp_path, hoist_text(('wheel = "drum"', 'wheel = "drun"'))))))
    assert listed["drun"][-1] == "gear.wheel alone"
