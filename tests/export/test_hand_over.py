"""An FMU with formulas that shows only what its file declares."""

import math
import zipfile
from pathlib import Path

import pytest
from fmpy.fmi1 import FMICallException
from fmpy.validation import validate_fmu

import gearfmu
from gearfmu.cli import main
from support.exchange import Master
from support.importer import Importer, archive, unpacked

SERVO = str(Path(__file__).with_name("servo.toml"))
DECLARED = {"mass", "radius", "rim", "gain", "on", "target", "notch", "slack", "share", "held"}
PORT = {"axle.torque", "axle.speed", "axle.angle"}


def slack(gain, inertia, start=1.0):
    """In rpm, at 1.25 s."""
    return (60 - start * 30 / math.pi) * math.exp(-gain / inertia)


@pytest.mark.parametrize("target", ["pythonfmu", "fmi2", "fmi3"])
def test_it_is_valid_and_shows_only_what_was_declared(target):
    assert validate_fmu(str(archive(SERVO, target))) == []
    folder, description = unpacked(SERVO, target)
    variables = {variable.name: variable for variable in description.modelVariables}
    assert {name for name in variables if "solver." not in name} == {"time", *DECLARED, *PORT}
    assert (variables["rim"].causality, variables["notch"].variability) == ("calculatedParameter", "discrete")
    for page in ("modelDescription.xml", "documentation/index.html"):
        assert not any(word in (folder / page).read_text("utf-8") for word in ("wheel", "brake", "radius**2"))


@pytest.mark.parametrize(
    ("target", "exchange"), [("pythonfmu", False), ("fmi2", False), ("fmi3", False), ("fmi2", True), ("fmi3", True)]
)
def test_it_follows_its_parameters_in_their_own_units(target, exchange):
    with Importer(SERVO, target, exchange=exchange) as fmu:
        if exchange:
            master = Master(fmu)
            master.start({"radius": 200})
            master.advance(1.25)
        else:
            fmu.start({"radius": 200})
            fmu.step(1.25)
        assert (fmu["rim"], fmu["slack"], fmu["share"]) == pytest.approx((8, slack(4, 8), 0.5), rel=1e-5)
        if exchange:
            master.event({"mass": 100})
            master.advance(2.25)
        else:
            fmu["mass"] = 100
            fmu.step(1)
        assert (fmu["rim"], fmu["slack"]) == pytest.approx((4, slack(4, 8) / math.e), rel=1e-5)
        with pytest.raises(FMICallException):
            fmu["rim"] = 1
        assert "rim is calculated" in fmu.log[-1][1]


def test_a_run_of_the_file_may_set_what_the_fmu_hides():
    settings = {"mass": "0.1 t", "wheel.initial_speed": 2, "brake.engagement": 1, "brake.max_torque": 0}
    result = gearfmu.simulate(SERVO, settings=settings, stop_time=1.25)
    assert result["slack"][-1] == pytest.approx(slack(4, 1, start=2), rel=1e-5)


def test_with_no_sources_it_is_native_and_valid_and_has_no_diagram(tmp_path):
    hoist = Path(__file__).parents[2] / "examples" / "hoist" / "hoist.toml"
    assert main(["build", str(hoist), "--no-sources", "--out", str(tmp_path), "--target", "pythonfmu"]) == 2
    assert main(["build", str(hoist), "--no-sources", "--out", str(tmp_path)]) == 0
    assert sorted(path.parent.name for path in tmp_path.rglob("*.fmu")) == ["fmi2", "fmi3"]
    for path in tmp_path.rglob("*.fmu"):
        with zipfile.ZipFile(path) as fmu:
            assert not [name for name in fmu.namelist() if name.startswith(("sources", "extra", "resources"))]
            assert b"<svg" not in fmu.read("documentation/index.html")
            assert b"SourceFiles" not in fmu.read("modelDescription.xml")
        assert validate_fmu(str(path)) == []


def test_a_formula_stays_text_in_the_description_the_page_and_the_messages(tmp_path):
    odd = 'a<b>&"%s" {x} */ é'
    train = gearfmu.Drivetrain("Odd", parameters={odd: 1}, inputs={"axle": "torque"})
    train.add("wheel", "Inertia", shaft="axle", inertia=f"`{odd}` - (`{odd}` < 1)")
    (path,) = gearfmu.build(train, tmp_path, "fmi2")
    with zipfile.ZipFile(path) as fmu:
        assert b"<b>" not in fmu.read("documentation/index.html") + fmu.read("modelDescription.xml")
    with pytest.raises((gearfmu.InputError, gearfmu.SimulationError)) as caught:
        gearfmu.simulate(path, settings={odd: 0.5})
    assert f"wheel.inertia = -0.5 must be above 0, but is calculated as `{odd}` - (`{odd}` < 1)" in str(caught.value)


def test_with_no_sources_no_hidden_name_or_formula_is_in_the_archive(tmp_path):
    inner = gearfmu.Drivetrain("Kernel", inputs={"hub": "torque"}, parameters={"secret_share": 2})
    inner.add("secret_wheel", "Inertia", shaft="hub", inertia="secret_share * 1.5")
    train = gearfmu.Drivetrain("Box", expose="declared", parameters={"size": 1}, outputs={"speed": "secret_axle.speed"})
    train.add("secret_part", inner, hub="secret_axle", secret_share="size - 0.5")
    train.add("secret_drive", "TorqueSource", shaft="secret_axle", torque="6 / (2 - time)")
    (path,) = gearfmu.build(train, tmp_path, "fmi2", sources=False)
    with zipfile.ZipFile(path) as fmu:
        content = b"".join(map(fmu.read, fmu.namelist()))
    assert [words for words in (b"secret", b"Kernel", b"2 - time", b"size - 0.5") if words in content] == []
    assert gearfmu.simulate(path, stop_time=1)["speed"][-1] == pytest.approx(8 * math.log(2))
    with pytest.raises(gearfmu.SimulationError, match="'block.2.torque' is not finite"):
        gearfmu.simulate(path, stop_time=3)
