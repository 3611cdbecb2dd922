"""SSP archives as other tools write them, of lags: y' = (gain u - y) / tau, with u in N.m and y in rad/s."""

import numpy as np
import pytest

import gearfmu
from gearfmu import InputError
from gearfmu.cli import main
from gearfmu.running import archive
from support.foreign_fmu import step_response
from support.systems import bindings, component, connection, connectors, parameter_set, system, write_foreign_ssp

PORTS = connectors(u="input", y="output", seen__u="output")
FIRST, SECOND = component("a", PORTS, bindings({"u": 1})), component("b", PORTS)
WIRE = connection("a:seen.u", "b:u")
GAIN = '<ssc:LinearTransformation factor="3" offset="1"/>'
KILO = '<{0}:Units><ssc:Unit name="kilo"><ssc:BaseUnit kg="1" m="2" s="-2" factor="1000"/></ssc:Unit></{0}:Units>'


@pytest.fixture
def ssp(lags, tmp_path):
    def write(root, after="", **files):
        fmus = {"resources/Lag.fmu": lags[2], "resources/Lag 3.fmu": lags[3]}
        return write_foreign_ssp(tmp_path / "Rig.ssp", root, fmus | files, after)

    return write


def test_two_lags_in_series_with_a_gain_and_mixed_versions(ssp):
    second = component("b", PORTS, bindings({"tau": 0.2}), source="resources/Lag%203.fmu")
    wire = connection("b:u", "a:y", '<ssc:LinearTransformation factor="2"/>', 'suppressUnitConversion="true"')
    result = gearfmu.simulate(ssp(system("Rig", [FIRST, second], [wire]), '<ssd:DefaultExperiment stopTime="0.8"/>'))
    assert result.time[-1] == 0.8
    assert result["b.y"] == pytest.approx(
        2 * (1 + np.exp(-result.time / 0.1) - 2 * np.exp(-result.time / 0.2)), abs=2e-3
    )


@pytest.mark.parametrize(
    ("unit", "attributes", "expected"),
    [("", "", 4), ("kilo", "", 1003), ("kilo", 'suppressUnitConversion="true"', 4000)],
)
def test_units_convert_before_the_gain(ssp, unit, attributes, expected):
    second = component("b", connectors(u=f"input {unit}"))
    root = system("Rig", [FIRST, second], [connection("a:seen.u", "b:u", GAIN, attributes)])
    assert gearfmu.simulate(ssp(root, KILO.format("ssd")), step=0.5)["b.seen.u"] == pytest.approx(expected)


def test_parameter_values_from_files_with_units_prefixes_and_precedence(ssp):
    values = {
        "u": '<ssv:Real value="0.002" unit="kilo"/>',
        "tau": '<ssv:Real value="200" unit="ms"/>',
        "gain": 3,
        "gear": '<ssv:Enumeration value="top"/>',
        "on": '<ssv:Boolean value="true"/>',
        "gian": 1,
    }
    inner = component("a", PORTS, bindings({"gain": 100, "boost": 0.5}))
    root = system("Rig", [inner], (), bindings(None, 'source="resources/set.ssv" prefix="a."'))
    path = ssp(root, **{"resources/set.ssv": parameter_set(values, KILO.format("ssv"))})
    result = gearfmu.simulate(path, step=0.1)
    assert result["a.y"] == pytest.approx(step_response(result.time, gain=3, tau=0.2))
    assert (result["a.seen.gear"][-1], result["a.seen.on"][-1]) == (3, 1)
    assert result.warnings == ["The SSP has a value for a.gian, which is no variable of Rig."]
    assert gearfmu.simulate(path, settings={"a.gain": 5}, step=1, stop_time=9)["a.y"][-1] == pytest.approx(5)


def test_subsystems_and_the_connectors_of_the_system(ssp):
    ports = connectors(u="input", y="output", gain="parameter")
    wires = [connection("push", "a:u"), connection("a:y", "speed"), connection("strength", "a:gain")]
    inner = system(
        "box", [component("a", ports)], wires, connectors(push="input", speed="output", strength="parameter")
    )
    wires = [
        connection("torque", "box:push"),
        connection("torque", "b:u", GAIN),
        connection("box:speed", "turning"),
        connection("k", "box:strength"),
    ]
    outer = connectors(torque="input kilo", turning="output rpm", k="parameter")
    path = ssp(system("Rig", [inner, SECOND], wires, outer, bindings({"k": 4})), KILO.format("ssd"))
    given = {"time": [0, 1], "torque": [0.002, 0.002]}
    result = gearfmu.simulate(path, given, step=0.1, signals=["turning", "box.a.y", "b.seen.u", "torque"])
    assert result["box.a.y"] == pytest.approx(step_response(result.time, gain=8))
    assert result["turning"] == pytest.approx(result["box.a.y"] * 30 / np.pi)
    assert (result["b.seen.u"][-1], result["torque"][-1]) == pytest.approx((7, 0.002))
    table = gearfmu.sweep(path, {"k": [1, 2]}, given, stop_time=5, step=1, signals="box.a.y", jobs=1)
    assert table["box.a.y.final"] == pytest.approx([2, 4])


@pytest.mark.parametrize(("bound", "expected"), [({}, [0, 1, 1, 4]), ({"u": 2, "gain": 5}, [2, 7, 5, 16])])
def test_a_connector_with_no_value_has_that_of_a_variable_that_it_feeds(ssp, bound, expected):
    ports = connectors(u="input", gain="parameter")
    elements = [component("a", ports, bindings(bound) if bound else ""), component("b", ports)]
    wires = [connection(name, f"{to}:{name}", GAIN * (to == "b")) for name in ("u", "gain") for to in "ab"]
    names = ["a.seen.u", "b.seen.u", "a.gain", "b.gain"]
    result = gearfmu.simulate(ssp(system("Rig", elements, wires, ports)), step=1, signals=names)
    assert [result[name][-1] for name in names] == expected


def mapped(tag):
    return connection("a:seen.u", "b:u", f"<ssc:{tag}/>")


@pytest.mark.parametrize(
    ("elements", "wires", "message"),
    [
        ([FIRST, SECOND], [], "the input b.u is not connected"),
        ([FIRST, SECOND], [WIRE, connection("b:seen.u", "b:u")], "b.u is connected twice: to a.seen.u and to b.seen.u"),
        ([FIRST, SECOND], [connection("a:y", "b:u")], r"a.y \(rad/s\) cannot feed b.u \(N.m\)"),
        ([FIRST, SECOND], [connection("a:y", "b:y")], "a.y and b.y joins two outputs"),
        ([FIRST, SECOND], [connection("a:y", "c:u")], "'c', which is no element"),
        ([FIRST, SECOND], [connection("a:z", "b:u")], "'a' declares no connector 'z'"),
        (
            [FIRST, component("b", connectors(v="input"))],
            [connection("a:y", "b:v")],
            "'b' has no number or Boolean 'v'",
        ),
        ([FIRST, FIRST], [], "two that are called 'a'"),
        ([FIRST, SECOND], [mapped("IntegerMappingTransformation")], "IntegerMappingTransformation, which gearfmu does"),
        ([FIRST, SECOND], [mapped("LinearTransformation factor='x'")], "factor='x' .* must be a finite number"),
        ([FIRST, SECOND], [connection("a:seen.u", "b:u", "", 'startIndices="1"')], "indices, which gearfmu does not"),
        ([FIRST, component("b", connectors(u="inout"))], [WIRE], "the kind 'inout'"),
        ([FIRST, '<ssd:SignalDictionaryReference name="bus"/>'], [], "SignalDictionaryReference, which gearfmu does"),
        ([component("a", attributes='implementation="ModelExchange"')], [], "'a' has implementation='ModelExchange'"),
        ([component("a", attributes='type="application/x-ssp-package"')], [], "'a' has the type 'application/x-ssp"),
        ([component("a", bindings({"u": 1}).replace("Values>", "Mapping>"))], [], "'a' has a ParameterMapping"),
        ([component("a", bindings({"u": 1}, 'sourceBase="component"'))], [], "'a' has a ParameterBinding with source"),
        ([component("a", bindings({"tau": '<ssv:Real value="1" unit="kg"/>'}))], [], r"\(kg\) cannot feed a.tau"),
        ([component("a", bindings({"y": 1}))], [], "'a.y' cannot be set"),
        ([component("a", source="../Lag.fmu")], [], "'a' has the source '../Lag.fmu', which lies outside"),
        ([component("a", source="%2e%2e/Lag.fmu")], [], "'a' .* lies outside"),
        ([component("a", source="file:///Lag.fmu")], [], "'a' .* lies outside"),
        ([component("a", source="resources/Absent.fmu")], [], "'a' .* which the SSP does not hold"),
        ([component("a", source="SystemStructure.ssd")], [], "the component 'a' is not an FMU"),
        (["<ssd:Component"], [], "not well-formed"),
        ([], [], "no components"),
    ],
)
def test_what_is_wrong_or_not_run_is_refused(ssp, elements, wires, message):
    with pytest.raises(InputError, match=message):
        gearfmu.simulate(ssp(system("Rig", elements, wires)))


def test_an_ssp_that_would_unpack_outside_its_folder_or_beyond_the_limit(ssp, lags, monkeypatch, capsys):
    root = system("Rig", [component(name, bindings({"u": 1})) for name in "abcdefgh"])
    assert main(["simulate", str(ssp(root, **{"../outside.txt": ""}))]) == 2
    assert "would unpack outside its folder" in capsys.readouterr().err
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 3 * lags[2].stat().st_size + lags[3].stat().st_size)
    assert main(["simulate", str(ssp(root))]) == 2
    assert "its FMUs would unpack" in capsys.readouterr().err
