import zipfile

import scipy.io
from lxml import etree

import gearfmu
from gearfmu.export import build, traces
from gearfmu.export.traces import CaseFinder
from support.archives import HOIST, members

FOLDER = "extra/org.fmi-standard.fmi-ls-ref/"


def write_case(folder, model, rows=1):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "case.toml").write_text(f'model = "{model}"\nreference = "measured.csv"\nstep = 0.1\n')
    (folder / "measured.csv").write_text("time,a\n" + "0,0\n" * rows)


def names(model):
    return [case.name for case in CaseFinder().cases(model)]


def test_an_unpacked_fmu_passes_the_cases_that_it_carries(tmp_path):
    (path,) = build("PlanetPlanet", tmp_path, "fmi2")
    inside = {name.removeprefix(FOLDER): content for name, content in members(path).items() if FOLDER in name}
    manifest = etree.fromstring(inside.pop("fmi-ls-manifest.xml"))
    assert manifest.get("{http://fmi-standard.org/fmi-ls-manifest}fmi-ls-name") == "org.fmi-standard.fmi-ls-ref"
    assert {related.get("source") for related in manifest} == set(inside)
    assert {related.get("source") for related in manifest if related.get("role") == "result"} == {
        f"{name}/reference.csv" for name in names("PlanetPlanet")
    }

    with zipfile.ZipFile(path) as archive:
        archive.extractall(path.parent / "unpacked")
    assert "heating" in names("PlanetPlanet")
    assert gearfmu.validate(path.parent / "unpacked").passed


def test_a_rig_s_binary_log_is_carried_whole_and_once(tmp_path):
    model = tmp_path / "shaft.toml"
    model.write_text('name = "S"\ninputs.m = "torque"\nblocks.j = { type = "Inertia", shaft = "m", inertia = 1 }')
    case = tmp_path / "validation" / "rig"
    case.mkdir(parents=True)
    log = {"time": [0.0, 1], "m": {"torque": [2.0, 2], "speed": [0.0, 2]}, "ends": b"\r\n"}
    scipy.io.savemat(case / "log.mat", log)
    (case / "case.toml").write_text('model = "../../shaft.toml"\ninput = "log.mat"\nreference = "log.mat"\nstep = 1')
    (path,) = build(model, tmp_path / "out", "fmi2")
    assert members(path)[f"{FOLDER}rig/reference.mat"] == (case / "log.mat").read_bytes()
    with zipfile.ZipFile(path) as archive:
        archive.extractall(path.parent / "unpacked")
    assert gearfmu.validate(path.parent / "unpacked").passed


def test_changed_start_values_void_the_cases(tmp_path):
    (path,) = build("Inertia", tmp_path, "fmi2", settings={"inertia": 2})
    assert names("Inertia") and not any(name.startswith("extra/") for name in members(path))


def test_an_example_has_the_case_from_the_validation_folder():
    assert "hoist" in names(HOIST)


def test_a_model_gets_only_its_own_cases_that_stand_alone_in_a_validation_folder(tmp_path):
    cases = tmp_path / "validation"
    write_case(cases / "cold", "../../mine.toml")
    write_case(cases / "deep" / "hot", r"..\\..\\..\\mine.toml")
    write_case(cases / "block", "../../mine.py:Mine")
    write_case(cases / "other", "../../other.toml")
    write_case(cases / "broken", '"')
    write_case(cases / "fitted", '../../mine.toml"\nset_file = "fitted.toml')
    write_case(tmp_path / "measurement", "../mine.toml")
    assert names(tmp_path / "mine.toml") == ["cold", "hot"]
    assert names(f"{tmp_path / 'mine.py'}:Mine") == ["block"]


def test_long_traces_stay_out(tmp_path):
    write_case(tmp_path / "validation" / "long", "../../mine.toml", rows=traces.MOST_BYTES // 4)
    write_case(tmp_path / "validation" / "short", "../../mine.toml")
    assert names(tmp_path / "mine.toml") == ["short"]
