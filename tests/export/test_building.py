import os
import shutil
import subprocess
import sys
import threading
import time
import zipfile

import fmpy
import pytest
from fmpy.validation import validate_fmu

from gearfmu.blocks import CATALOGUE
from gearfmu.errors import InputError, SimulationError
from gearfmu.export import TARGETS, build, building, compiler
from gearfmu.export.building import _pools
from gearfmu.export.platforms import host_platform
from gearfmu.export.tools import run_tool
from support.archives import HOIST, members

pytestmark = pytest.mark.usefixtures("optimised")

FLYWHEEL = '[inputs]\nshaft = "torque"\n[blocks.wheel]\ntype = "Inertia"\nshaft = "shaft"\n'


@pytest.fixture(scope="module")
def hoists(tmp_path_factory):
    return dict(zip(TARGETS, build(HOIST, tmp_path_factory.mktemp("hoists")), strict=True))


@pytest.mark.parametrize("target", TARGETS)
def test_set_values_become_start_values_in_plain_fmpy(target, tmp_path):
    lines = []
    paths = build("Inertia", tmp_path, target, settings={"inertia": "4", "shaft.torque": 2}, progress=lines.append)
    assert paths == [tmp_path / target / "Inertia.fmu"]
    assert lines[-1] == f"[1/1] Built Inertia for {target}"
    assert ("not for x86" in lines[0]) == (host_platform() == "aarch64-linux" and target != "fmi3")
    assert validate_fmu(str(paths[0])) == []
    end = fmpy.simulate_fmu(paths[0])[-1]
    assert (end["time"], end["shaft.speed"], end["shaft.angle"]) == pytest.approx((1, 0.5, 0.25))


@pytest.mark.parametrize("target", ["fmi2", "fmi3"])
def test_a_native_fmu_is_small_and_holds_its_source(hoists, target):
    inside = members(hoists[target])
    with zipfile.ZipFile(hoists[target]) as archive:  # On ARM it holds a second binary, for FMPy
        binaries = sorted(entry.compress_size for entry in archive.infolist() if entry.filename.startswith("binaries/"))
    assert hoists[target].stat().st_size - sum(binaries[:-1]) < 150_000
    assert {name for name in inside if name.startswith(("sources/", "resources/"))} == {
        "sources/Hoist.c",
        "sources/buildDescription.xml",
    }
    (configuration,) = fmpy.read_model_description(hoists[target]).buildConfigurations
    assert configuration.sourceFileSets[0].sourceFiles == ["Hoist.c"]
    assert "documentation/externalDependencies.txt" not in inside


def test_a_slave_is_packed_as_pythonfmu_expects(hoists):
    inside = members(hoists["pythonfmu"])
    module = inside["resources/slavemodule.txt"].decode()
    assert {f"resources/{module}.py", "resources/pythonfmu/fmi2slave.py"} <= set(inside)
    assert b"GEARFMU_LIBPYTHON" in inside["documentation/externalDependencies.txt"]
    assert b"NTNU" in inside["documentation/licenses/pythonfmu.txt"]
    assert not any(name.endswith(".pyc") for name in inside)


def test_archives_keep_to_the_zip_features_that_fmi_allows(hoists):
    with zipfile.ZipFile(hoists["fmi3"]) as archive:
        assert {(entry.compress_type, entry.extract_version, entry.flag_bits) for entry in archive.infolist()} == {
            (zipfile.ZIP_DEFLATED, 20, 0)
        }


def test_another_place_time_zone_and_cache_give_the_same_bytes(tmp_path):
    elsewhere = tmp_path / "Müller (1)"
    elsewhere.mkdir()
    (tmp_path / "flywheel.toml").write_text(FLYWHEEL)
    (elsewhere / "flywheel.toml").write_bytes(FLYWHEEL.replace("\n", "\r\n").encode())
    targets = ["pythonfmu", "fmi2"]
    first = build(tmp_path / "flywheel.toml", tmp_path, targets)
    changed = {"GEARFMU_CACHE": str(elsewhere / "cache"), "TZ": "Asia/Tokyo", "PYTHONHASHSEED": "7", "LC_ALL": "C"}
    script = f"import gearfmu; gearfmu.build('flywheel.toml', targets={targets})"
    subprocess.run([sys.executable, "-c", script], cwd=elsewhere, env=os.environ | changed, check=True)
    for path in first:
        assert (elsewhere / "fmus" / path.relative_to(tmp_path)).read_bytes() == path.read_bytes()


def test_other_platforms_land_in_the_folders_of_the_standard(tmp_path):
    (path,) = build(
        "Inertia", tmp_path, "pythonfmu", ["x86_64-linux", "aarch64-linux", "x86_64-darwin", "aarch64-darwin"]
    )
    binaries = {name: content for name, content in members(path).items() if name.startswith("binaries/")}
    elf_machine = slice(18, 20)
    assert binaries.pop("binaries/linux64/Inertia.so")[elf_machine] == b"\x3e\0"
    assert binaries.pop("binaries/aarch64-linux/Inertia.so")[elf_machine] == b"\xb7\0"
    arm, universal = (
        binaries.pop("binaries/aarch64-darwin/Inertia.dylib"),
        binaries.pop("binaries/darwin64/Inertia.dylib"),
    )
    assert arm.startswith(b"\xcf\xfa\xed\xfe\x0c\0\0\x01")
    assert universal.startswith(b"\xca\xfe\xba\xbe\0\0\0\x02") and arm in universal
    assert not binaries


def test_the_source_compiles_for_windows(hoists, tmp_path):
    """Only as far as an object file: linking first takes a minute, so check_importers.py does that."""
    source = tmp_path / "Hoist.c"
    source.write_bytes(members(hoists["fmi3"])["sources/Hoist.c"])
    assert compiler.cc(["-c", "-Wall", "-Wextra", source, "-o", tmp_path / "Hoist.obj"], "x86_64-windows") == ""


def test_no_model_means_the_catalogue_under_every_target(tmp_path, monkeypatch):
    few = {name: CATALOGUE[name] for name in ("Inertia", "Mass")}
    monkeypatch.setattr(building, "CATALOGUE", few)
    monkeypatch.setattr(building.Package, "archive", lambda package, workers: package.identity.target.encode())
    paths = build(out=tmp_path)
    assert paths == [tmp_path / target / f"{name}.fmu" for name in few for target in ("pythonfmu", "fmi2", "fmi3")]
    assert all(path.read_text() == path.parent.name for path in paths)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"targets": ["fmi2", "fmi4"]}, "Unknown target 'fmi4'. Choose from: pythonfmu, fmi2, fmi3."),
        ({"platforms": "win64"}, "Unknown platform 'win64'. Choose from: x86_64-linux, .*, aarch64-darwin, all."),
        ({"models": ["Inertia", "Wormgear", "a.fmu"]}, "(?s)Did you mean 'WormGear'.*a.fmu is an FMU"),
        ({"models": "WormGear", "settings": {"static_friction": 0.001}}, "static_friction"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(arguments, message, tmp_path):
    with pytest.raises(InputError, match=message):
        build(out=tmp_path, **arguments)
    assert not any(tmp_path.iterdir())


def test_two_models_may_not_share_a_file(tmp_path):
    (tmp_path / "mine.toml").write_text(f'name = "inertia"\n{FLYWHEEL}')
    with pytest.raises(InputError, match="Inertia and .*mine.toml would both be written to inertia.fmu"):
        build(["Inertia", tmp_path / "mine.toml"], tmp_path)


def test_a_failed_build_leaves_the_previous_fmu(hoists, tmp_path, monkeypatch):
    (tmp_path / "fmi2").mkdir()
    previous = shutil.copy(hoists["fmi2"], tmp_path / "fmi2")
    monkeypatch.setattr(compiler, "FLAGS", ("-fno-such-option",))
    with pytest.raises(SimulationError, match="The C compiler failed"):
        build(HOIST, tmp_path, "fmi2")
    assert os.listdir(tmp_path / "fmi2") == ["Hoist.fmu"]
    assert members(previous) == members(hoists["fmi2"])


def test_ctrl_c_ends_a_tool_that_starts_after_it(tmp_path):
    started = threading.Event()

    def late_tool():
        started.set()
        time.sleep(0.3)
        run_tool([sys.executable, "-c", "import time; time.sleep(20)"], tmp_path, "Ended")

    with pytest.raises(KeyboardInterrupt), _pools(1) as (pool,):
        tool = pool.submit(late_tool)
        started.wait()
        raise KeyboardInterrupt
    assert "Ended" in str(tool.exception())
