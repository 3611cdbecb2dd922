import re

from gearfmu.blocks import CATALOGUE
from gearfmu.drivetrain import load
from gearfmu.drivetrain.listing import catalogue_text, model_text
from support.drivetrains import HOIST, hoist_text, written


def rows(text):
    return {first: rest for first, *rest in (re.split(r" {2,}", line) for line in text.splitlines())}


def test_the_catalogue_describes_every_block():
    listed = rows(catalogue_text())
    assert all(listed[name][0].endswith(".") for name in CATALOGUE)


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
