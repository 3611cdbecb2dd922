"""Slaves in plain Python, with no build."""

import ast
import json
import math
import re
import subprocess
import sys

import pytest
from fmpy.validation import validate_fmu
from pythonfmu import Fmi2Slave

from gearfmu import drivetrain, slaves
from gearfmu.assembly.assemble import assemble
from gearfmu.blocks import CATALOGUE
from gearfmu.drivetrain import load
from gearfmu.language import Block, Parameter, Shaft
from support.importer import BRAKED_WHEEL, HOIST, ROOT


@pytest.mark.parametrize("name", CATALOGUE)
def test_every_block_is_a_slave_that_registers_its_ports_and_parameters(name):
    slave = getattr(slaves, name)(instance_name="first")
    assert isinstance(slave, Fmi2Slave) and type(slave).__name__ == slave.modelName == name
    registered = {variable.name: variable for variable in slave.vars.values()}
    assert all(variable.description for variable in registered.values())
    assert "output" in registered or all(variable.unit for variable in registered.values())  # A signal has any unit
    assert CATALOGUE[name].declared(Parameter).keys() - load(name).parts[0].left_out.keys() <= set(registered)
    for port in (port for port, shaft in CATALOGUE[name].declared(Shaft).items() if not shaft.optional):
        assert {f"{port}.speed", f"{port}.torque", f"{port}.angle"} <= set(registered)
    assert slave.do_step(0.0, 0.25) is True
    assert slave["time"] == 0.25
    assert all(math.isfinite(variable.getter()) for variable in registered.values())


def test_a_variable_has_its_unit_and_bounds():
    angle = slaves.WormGear().variable("pressure_angle")
    assert (angle.unit, angle.minimum, angle.maximum, angle.start) == ("deg", 0, 90, 5)
    assert angle.to_xml()[0].attrib.keys() == {"start", "min", "max", "unit"}


def test_the_calls_of_pythonfmu():
    gear = slaves.PlanetPlanet(instance_name="gear")
    reference = {variable.name: variable.value_reference for variable in gear.vars.values()}
    gear.setup_experiment(2.0, None, None)
    gear.enter_initialization_mode()
    gear.set_integer([reference["friction_model"]], [2])
    gear.set_real([reference[name] for name in ("efficiency", "inner.speed", "outer.torque")], [0.75, 10, 6])
    gear.exit_initialization_mode()
    gear.do_step(2.0, 0.5)
    outputs = gear.get_real([reference[name] for name in ("time", "outer.angle", "inner.torque")])
    assert outputs == pytest.approx([2.5, -2.5, -3 / 0.75])
    assert gear.get_integer([reference["friction_model"]]) == [2]
    with pytest.raises(TypeError, match="efficiency"):
        gear.get_boolean([reference["efficiency"]])
    with pytest.raises(KeyError, match="-1"):
        gear.get_real([-1])
    with pytest.raises(ValueError, match="2 values"):
        gear.set_real([reference["inner.speed"]], [1.0, 2.0])


def test_keywords_items_and_attributes_name_the_same_variables():
    gear = slaves.PlanetPlanet(friction_model="constant", efficiency=0.75)
    gear.ratio = 4
    gear.inner.speed = 10
    gear["outer.torque"] = 6
    gear.do_step(7.0, 1.0)
    assert (gear.time, gear["ratio"], gear.friction_model) == (8.0, 4.0, 2)
    assert (gear.outer.speed, gear["inner.torque"]) == pytest.approx((-2.5, -1.5 / 0.75))


def test_mistakes_are_named_and_change_nothing():
    gear = slaves.PlanetPlanet()
    with pytest.raises(ValueError, match="ratio.*-1.*above 0"):
        gear.ratio = -1
    with pytest.raises(ValueError, match="none, constant, temperature"):
        gear.friction_model = "linear"
    with pytest.raises(ValueError, match="outer.speed"):
        gear.outer.speed = 1
    with pytest.raises(KeyError, match="Did you mean 'ratio'"):
        slaves.PlanetPlanet(ration=3)
    with pytest.raises(AttributeError, match="Did you mean 'inner.speed'"):
        _ = gear.inner.sped
    with pytest.raises(AttributeError, match="Did you mean 'WormGear'"):
        _ = slaves.Wormgear
    with pytest.raises(RuntimeError, match="static_friction"):
        slaves.WormGear(coulomb_friction=0.5).do_step(0.0, 1.0)
    assert (gear.ratio, gear.friction_model) == (2.0, 1)


def test_after_a_failed_step_only_a_restored_state_goes_on():
    wheel = slaves.slave_class(BRAKED_WHEEL, {"axle.torque": 4})()
    wheel.do_step(0.0, 0.5)
    state = wheel.save_state()
    with pytest.raises(RuntimeError, match="step size = -1"):
        wheel.do_step(0.5, -1.0)
    with pytest.raises(RuntimeError, match="has failed"):
        wheel.do_step(0.5, 0.5)
    wheel.restore_state(state)
    wheel.do_step(0.5, 0.5)
    assert wheel.axle.speed == pytest.approx(4.0)


def test_a_state_is_complete_and_survives_json():
    hoist_class = slaves.slave_class(HOIST, {"drum.torque": -20})
    hoist, other = hoist_class(**{"motor.torque": 1.5, "load.inertia": 0.7}), hoist_class()
    hoist.do_step(0.0, 0.003)
    state = hoist.save_state()
    text = json.dumps(state)
    hoist.do_step(0.003, 0.05)
    for restored in (json.loads(text), state, state):
        other.restore_state(restored)
        other.do_step(0.003, 0.05)
        assert other.save_state() == hoist.save_state()
    with pytest.raises(ValueError, match="not a state of WormGear"):
        slaves.WormGear().restore_state(state)


def test_a_users_block_with_other_ports():
    class Damper(Block):
        """A torque against speed."""

        shaft = Shaft("The shaft that is slowed")
        damping = Parameter(2.0, "N.m.s/rad", "Torque at 1 rad/s", above=0)

        def equations(self):
            self.resist(self.shaft.speed, self.damping * self.shaft.speed, firm=True)

    damper = slaves.slave_class(Damper, {"damping": 4}, {"shaft": "torque"})()
    damper.shaft.torque = 10
    damper.do_step(0.0, 1.0)
    assert damper.shaft.speed == pytest.approx(2.5)


def test_the_packed_slave_imports_only_the_standard_library_and_defines_no_name_twice():
    tree = ast.parse(slaves.slave_source(assemble(drivetrain.load(HOIST))))
    imported = {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    imported |= {alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names}
    assert {name.partition(".")[0] for name in imported} - sys.stdlib_module_names == {"pythonfmu"}
    names = [node.name for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    names += {alias.name for node in tree.body if isinstance(node, ast.ImportFrom) for alias in node.names}
    assert len(names) == len(set(names))


def test_pythonfmu_alone_packs_a_slave_into_a_valid_fmu(tmp_path):
    script = tmp_path / "wheel.py"
    script.write_text(slaves.slave_source(assemble(drivetrain.load(BRAKED_WHEEL))), encoding="utf-8")
    subprocess.run([sys.executable, "-m", "pythonfmu", "build", "-f", script, "-d", tmp_path], check=True)
    assert validate_fmu(str(tmp_path / "BrakedWheel.fmu")) == []


def test_the_manuals_examples_print_what_they_say(capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "slaves.md").read_text(encoding="utf-8"), re.DOTALL)
    assert len(examples) == 2
    for example in examples:
        exec(example, {})
        printed, stated = capsys.readouterr().out, example.rpartition("  # ")[2]
        assert [float(word) for word in printed.split()] == pytest.approx([float(word) for word in stated.split()])


def test_slopes_and_statistics_by_name():
    wheel = slaves.slave_class(BRAKED_WHEEL, {"axle.torque": 4})()
    wheel.set_slope("axle.torque", 6)  # The speed is 4 t + 6 t^2
    with pytest.raises(RuntimeError, match="exit_initialization_mode"):
        wheel.start_statistics("axle.speed")
    wheel.exit_initialization_mode()
    wheel.start_statistics("axle.speed")
    for call, phrase in [
        (lambda: wheel.set_slope("axle.speed", 1), "axle.speed is not an input"),
        (lambda: wheel.set_slope("axle.torque", math.inf), "finite"),
        (lambda: wheel.start_statistics("axle.torque"), "axle.torque is not an output"),
        (lambda: wheel.get_statistics("axle.angle"), "start_statistics"),
    ]:
        with pytest.raises(ValueError, match=phrase):
            call()
    wheel.do_step(0.0, 1.0)
    kept = wheel.get_statistics("axle.speed")
    assert (kept.minimum, kept.maximum, kept.integral) == pytest.approx((0, 10, 4))
    assert kept.integral_of_square == pytest.approx(16 / 3 + 12 + 36 / 5)
    # pythonfmu's own binary, which this description is for, passes no slopes on.
    assert wheel.to_xml().find("CoSimulation").get("canInterpolateInputs") == "false"
