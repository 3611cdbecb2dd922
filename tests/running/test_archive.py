import zipfile

import pytest

import gearfmu
from gearfmu.errors import InputError
from gearfmu.export import compiler
from gearfmu.export.platforms import host_platform
from gearfmu.running import archive
from support.archives import members


def repacked(path, entries):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in entries.items():
            zipped.writestr(name, content)
    return path


def described(entries, old, new):
    return entries | {"modelDescription.xml": entries["modelDescription.xml"].replace(old, new)}


FAULTS = {
    "no modelDescription.xml": lambda entries: {f"inner/{name}": content for name, content in entries.items()},
    "modelDescription.xml cannot be read": lambda entries: described(entries, b"</fmiModelDescription>", b""),
    "not for co-simulation": lambda entries: described(entries, b"<CoSimulation", b"<ModelExchange"),
    "no binary for this machine .* it has win32": lambda entries: {
        "modelDescription.xml": entries["modelDescription.xml"],
        "binaries/win32/Lag.dll": b"",
    },
    "no binary for this machine .* that loads": lambda entries: {
        name: b"for another processor" if name.startswith("binaries") else content for name, content in entries.items()
    },
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_bad_archive_is_told_apart(lag, tmp_path, monkeypatch, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        gearfmu.simulate(repacked(tmp_path / "bad.fmu", FAULTS[message](members(lag))))
    assert tmp_path.samefile(".")


def test_a_binary_for_another_processor_is_called_that(lag, tmp_path):
    other = "x86_64-linux" if host_platform() == "aarch64-linux" else "aarch64-linux"
    library = compiler.library("int nothing;", "Lag", other).read_bytes()
    entries = {name: library if name.startswith("binaries") else content for name, content in members(lag).items()}
    with pytest.raises(InputError, match=f"is for another processor or system, {other}"):
        gearfmu.simulate(repacked(tmp_path / "bad.fmu", entries))


@pytest.mark.parametrize("length", [0, 400])
def test_a_file_that_is_cut_short_is_no_fmu(lag, tmp_path, length):
    (tmp_path / "cut.fmu").write_bytes(lag.read_bytes()[:length])
    with pytest.raises(InputError, match="not an FMU.*ZIP"):
        gearfmu.simulate(tmp_path / "cut.fmu")


@pytest.mark.parametrize("name", ["../escaped", "resources/../../escaped", "..\\escaped", "{folder}/escaped"])
def test_nothing_is_unpacked_outside_the_folder(lag, tmp_path, name):
    bad = repacked(tmp_path / "bad.fmu", members(lag) | {name.format(folder=tmp_path.as_posix()): b"x"})
    with pytest.raises(InputError, match="outside its folder"):
        archive.unpack(bad, tmp_path / "unpacked", "bad.fmu")
    assert list(tmp_path.iterdir()) == [bad]


def test_an_archive_beyond_the_size_limit_is_not_unpacked(lag, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 2**20)
    bad = repacked(tmp_path / "bad.fmu", members(lag) | {"resources/zeros": bytes(2**20)})
    with pytest.raises(InputError, match="beyond the limit"):
        archive.unpack(bad, tmp_path / "unpacked", "bad.fmu")
    assert list(tmp_path.iterdir()) == [bad]
