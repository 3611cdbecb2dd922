"""Outputs are declared to follow the inputs that they do follow at one instant, and no others."""

import contextlib

import pytest

from gearfmu import codegen
from gearfmu.assembly.assemble import assemble
from gearfmu.drivetrain import load
from support.drivetrains import HOIST
from support.runs import Run, Stopped, block, system_of


def inputs_behind(system, name, when="depends_on"):
    variables = system.interface.variables
    (output,) = (variable for variable in variables if variable.name == name)
    return {variables[r].name for r in getattr(output, when) if variables[r].causality == "input"}


def test_the_speed_of_an_inertia_follows_no_torque_even_through_rigid_gears():
    geared = system_of(
        {"a": "torque", "b": "torque"},
        gear=block("SimpleGear", base="a", follower="b"),
        wheel=block("Inertia", shaft="a"),
    )
    assert inputs_behind(geared, "a.speed") == inputs_behind(assemble(load(HOIST)), "drum.speed") == set()
    assert inputs_behind(geared, "gear.base.torque") == {"a.torque", "b.torque"}


def test_a_rigid_gear_passes_speeds_one_way_and_torques_the_other():
    system = assemble(load("PlanetPlanet"))
    assert inputs_behind(system, "outer.speed") == {"carrier.speed", "inner.speed"}
    assert "outer.torque" in inputs_behind(system, "inner.torque")
    assert inputs_behind(system, "outer.angle") == inputs_behind(system, "thermal.temperature") == set()


@pytest.mark.parametrize("name", ["Inertia", "ThermalMass", "DCMotor", "WormGear", "PlanetPlanet"])
def test_a_start_value_changes_only_with_what_it_is_declared_to_follow(name):
    system = assemble(load(name))
    model, variables = codegen.load(system), system.interface.variables
    reals = {n: v for n, v in enumerate(variables) if v.kind == "real" and not v.name.startswith("solver.")}
    given = {v.name: v.start + 0.3 + 0.01 * n for n, v in reals.items() if v.causality == "input"}

    def start(changes):
        run = Run(system, given | changes, model, exchange=True)
        return [run[variable.name] for variable in variables]

    plain = start({})
    for reference, changed in reals.items():
        if changed.causality in ("input", "parameter"):
            with contextlib.suppress(Stopped):  # It has broken a rule
                values = start({changed.name: 0.9 * plain[reference] or 0.1})
                for variable, before, after in zip(variables, plain, values, strict=True):
                    is_declared = variable.starts_from is None or reference in variable.starts_from
                    is_unknown = variable is not changed and not variable.name.startswith("solver.indicators")
                    assert is_declared or not is_unknown or after == pytest.approx(before), (variable, changed.name)


def test_a_start_value_follows_everything_if_a_steady_start_could_move_it():
    system = system_of({"a": "torque", "b": "speed"}, wheel=block("Inertia", shaft="a"), fan=block("Drag", shaft="b"))
    variables = {variable.name: variable for variable in system.interface.variables}
    assert variables["a.speed"].starts_from is None
    assert inputs_behind(system, "b.torque", "starts_from") == {"b.speed"}
    assert inputs_behind(system, "a.angle", "starts_from") == set()
