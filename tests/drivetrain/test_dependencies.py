"""Outputs are declared to follow the inputs that they do follow at one instant, and no others."""

import pytest

from gearfmu.assembly.assemble import assemble
from gearfmu.drivetrain import load
from support.drivetrains import HOIST
from support.runs import block, system_of


def inputs_behind(system, name, when="depends_on"):
    variables = system.interface.variables
    (output,) = (variable for variable in variables if variable.name == name)
    return {variables[r].name for r in getattr(output, when) if variables[r].causality == "input"}


@pytest.mark.parametrize("when", ["depends_on", "starts_from"])
def test_the_speed_of_an_inertia_follows_no_torque_even_through_rigid_gears(when):
    geared = system_of(
        {"a": "torque", "b": "torque"},
        gear=block("SimpleGear", base="a", follower="b"),
        wheel=block("Inertia", shaft="a"),
    )
    assert inputs_behind(geared, "a.speed", when) == inputs_behind(assemble(load(HOIST)), "drum.speed", when) == set()
    assert inputs_behind(geared, "gear.base.torque", when) == {"a.torque", "b.torque"}


def test_a_rigid_gear_passes_speeds_one_way_and_torques_the_other():
    system = assemble(load("PlanetPlanet"))
    assert inputs_behind(system, "outer.speed") == {"carrier.speed", "inner.speed"}
    assert "outer.torque" in inputs_behind(system, "inner.torque")
    assert inputs_behind(system, "outer.angle") == inputs_behind(system, "thermal.temperature") == set()
