import functools
from pathlib import Path

import fmpy
import pytest
from fmpy.validation import validate_fmu
from lxml import etree

from gearfmu.assembly.assemble import assemble
from gearfmu.blocks import CATALOGUE
from gearfmu.drivetrain import load
from gearfmu.export import TARGETS, description
from gearfmu.export.identity import Identity
from gearfmu.language.declarations import Declaration
from support.archives import HOIST

FMI3_SCHEMAS = Path(fmpy.__file__).parent / "schema" / "fmi3"


@functools.cache
def interface_of(model):
    return assemble(load(model)).interface


def described(model, target, folder):
    xml = description.model_description(interface_of(model), Identity.of("Model", target))
    (folder / "modelDescription.xml").write_bytes(xml)
    return fmpy.read_model_description(folder, validate_model_structure=True)  # Raises for any problem


def needs(unknowns):
    return {one.variable.name: {known.name for known in one.dependencies} for one in unknowns}


def of_any_unit(block):
    return [name for name, found in CATALOGUE[block].declared(Declaration).items() if getattr(found, "unit", 1) == ""]


@pytest.mark.parametrize("block", sorted(CATALOGUE))
def test_every_block_is_valid_and_alike_under_every_target(block, tmp_path):
    seen = set()
    for target in TARGETS:
        model = described(block, target, tmp_path)
        assert model.variableNamingConvention == "structured"
        assert all(unit.baseUnit is not None for unit in model.unitDefinitions)
        reals = [v for v in model.modelVariables if v.type in ("Real", "Float64")]
        assert all(v.unit or (v.unit is None and v.name.partition("[")[0] in of_any_unit(block)) for v in reals)
        assert all(v.description for v in model.modelVariables)
        public = [v for v in model.modelVariables if v.causality != "local"]
        seen.add(tuple((v.name, v.valueReference, v.causality, v.unit, v.start, v.min, v.max) for v in public))
    assert len(seen) == 1


@pytest.mark.parametrize("target", TARGETS)
def test_the_hoist_passes_fmpy_validate(target, tmp_path):
    described(HOIST, target, tmp_path)
    assert validate_fmu(str(tmp_path)) == []


@pytest.mark.parametrize("target", TARGETS)
def test_start_values_bounds_and_choices(target, tmp_path):
    variables = {variable.name: variable for variable in described("PlanetPlanet", target, tmp_path).modelVariables}
    efficiency, choice = variables["efficiency"], variables["friction_model"]
    assert (efficiency.start, efficiency.min, efficiency.max, efficiency.variability) == ("0.98", "0", "1", "fixed")
    assert choice.start == "1"
    assert [(item.name, int(item.value)) for item in choice.declaredType.items] == [
        ("none", 1),
        ("constant", 2),
        ("temperature", 3),
        ("rated", 4),
        ("map", 5),
        ("input", 6),
    ]
    assert variables["temperature_table[3]"].start == "320"
    assert (variables["stuck"].type, variables["stuck"].variability) == ("Boolean", "discrete")


@pytest.mark.parametrize("target", TARGETS)
def test_outputs_follow_the_inputs_that_physics_says(target, tmp_path):
    inputs = {"carrier.speed", "inner.speed", "outer.torque", "thermal.heat_flow"}
    gear = needs(described("PlanetPlanet", target, tmp_path).outputs)
    assert gear["outer.speed"] & inputs == {"carrier.speed", "inner.speed"}
    assert "outer.torque" in gear["inner.torque"]
    assert not gear["thermal.temperature"] & inputs
    assert "shaft.torque" not in needs(described("Inertia", target, tmp_path).outputs)["shaft.speed"]


@pytest.mark.parametrize("target", ["fmi2", "fmi3"])
def test_model_exchange_points_at_the_right_variables(target, tmp_path):
    model, interface = described(HOIST, target, tmp_path), interface_of(HOIST)
    assert [one.variable.derivative.valueReference for one in model.derivatives] == list(interface.states)
    assert model.numberOfEventIndicators == len(interface.indicators) > 0
    claims = etree.parse(tmp_path / "modelDescription.xml").xpath("/*/*[@*[contains(name(), 'Directional')] = 'true']")
    assert [kind.tag for kind in claims] == ["ModelExchange", "CoSimulation"]


@pytest.mark.parametrize("target", TARGETS)
def test_statistics_are_announced_and_in_fmi3_inputs_may_be_updated(target, tmp_path):
    model = described(HOIST, target, tmp_path)
    root = etree.parse(tmp_path / "modelDescription.xml")
    marks = root.xpath("Annotations/Annotation/@type" if target == "fmi3" else "VendorAnnotations/Tool/@name")
    assert marks == ["gearfmu statistics"]
    ports = [variable.name for variable in model.modelVariables if variable.causality in ("input", "output")]
    assert root.xpath("//*[@intermediateUpdate = 'true']/@name") == (ports if target == "fmi3" else [])


def test_a_slave_offers_co_simulation_alone(tmp_path):
    model = described(HOIST, "pythonfmu", tmp_path)
    assert model.modelExchange is None and not model.coSimulation.needsExecutionTool
    assert not model.derivatives and not model.buildConfigurations


def test_terminals_group_each_port_with_the_direction_of_its_flow():
    root = etree.fromstring(description.terminals(interface_of("PlanetPlanet")))
    etree.XMLSchema(file=FMI3_SCHEMAS / "fmi3TerminalsAndIcons.xsd").assertValid(root)
    kinds = {
        terminal.get("name"): {member.get("variableName"): member.get("variableKind") for member in terminal}
        for terminal in root.iter("Terminal")
    }
    assert kinds["outer"] == {"outer.torque": "inflow", "outer.speed": "signal", "outer.angle": "signal"}
    assert kinds["inner"] == {"inner.torque": "outflow", "inner.speed": "signal", "inner.angle": "signal"}
    assert kinds["thermal"] == {"thermal.heat_flow": "inflow", "thermal.temperature": "signal"}
    assert set(kinds) == {"carrier", "inner", "outer", "thermal"}


def test_the_build_description_names_the_mathematics_library():
    root = etree.fromstring(description.build_description(Identity.of("Model", "fmi2")))
    etree.XMLSchema(file=FMI3_SCHEMAS / "fmi3BuildDescription.xsd").assertValid(root)
    assert root.xpath("//Library[@external = 'true']/@name") == ["m"]


def test_in_fmi3_a_start_value_that_follows_everything_lists_it(tmp_path):
    model = described(HOIST, "fmi3", tmp_path)
    listed = needs(model.initialUnknowns)["motor.speed"]
    assert listed == {variable.name for variable in model.modelVariables if variable.start} | {"time"}
