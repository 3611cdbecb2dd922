"""A run that was asked for before skips reading its model, but never runs a stale FMU."""

import math
import os
import subprocess
import sys

import pytest

import gearfmu
from gearfmu.drivetrain import consulted, load
from gearfmu.export import cache, recalling
from gearfmu.running import models
from support.importer import ROOT

OUTER = '[outputs]\ny = { value = "2 * inner.y" }\n[blocks]\ninner = { type = "inner.toml" }\n'
INNER = """[outputs]
y = { value = "table.output" }
[blocks.table]
type = "Lookup"
x = "time"
x_table = [0, 1]
values = { file = "table.csv", column = "y" }
"""


@pytest.fixture
def reads(tmp_path, monkeypatch):
    """The models that were read. A stand-in for gearfmu's source is in tmp_path/source."""
    (tmp_path / "source").mkdir()
    for name, text in {
        "outer.toml": OUTER,
        "inner.toml": INNER,
        "table.csv": "x,y\n0,0\n1,3\n",
        "source/a.py": "1",
    }.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(recalling, "SOURCE", tmp_path / "source")
    monkeypatch.setattr(gearfmu, "_IMPORTED_AT", math.inf)
    monkeypatch.setattr(recalling, "_first_installation", recalling._installation)  # Each call is as in a new process
    read = []
    monkeypatch.setattr(models, "Model", lambda *given, model=models.Model: read.append(given[0]) or model(*given))
    return read


def final(**settings):
    return gearfmu.simulate("outer.toml", stop_time=1, step=1, settings=settings)["y"][-1]


def edit(path, old, new):
    """So that neither its size nor its time shows it."""
    before = path.stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_a_change_to_any_of_its_files_is_seen(reads, tmp_path):
    assert (final(), final(), len(reads)) == (6, 6, 1)
    edit(tmp_path / "table.csv", "3", "4")
    assert final() == 8
    edit(tmp_path / "inner.toml", "[0, 1]", "[0, 2]")
    assert final() == 4
    edit(tmp_path / "outer.toml", "2 *", "3 *")
    assert (final(), final(), len(reads)) == (6, 6, 4)
    (tmp_path / "table.csv").unlink()
    with pytest.raises(gearfmu.InputError, match=r"table\.csv"):
        final()


def test_settings_are_part_of_the_request(reads):
    assert [final(**{"inner.table.x_table": [0, end]}) for end in (2, 3, 2)] == pytest.approx([3, 2, 3])
    assert len(reads) == 2


def test_so_are_the_source_and_the_flags_and_a_damaged_cache_is_mended(reads, tmp_path, monkeypatch):
    made = []

    def count():
        def make():
            made.append(cache.cached("key", ".fmu", lambda: b"content"))
            return recalling.Built(made[-1], {})

        assert recalling.recalled(("request",), make).path.read_bytes() == b"content"
        return len(made)

    monkeypatch.setenv("GEARFMU_CACHE", str(tmp_path / "cache"))
    assert (count(), count()) == (1, 1)
    (tmp_path / "source" / "a.py").write_text("22")
    assert (count(), count()) == (2, 2)
    monkeypatch.setenv("GEARFMU_CFLAGS", "-DOTHER")
    assert (count(), count()) == (3, 3)
    made[-1].write_bytes(b"cut")
    assert (count(), count()) == (4, 4)
    for note in (tmp_path / "cache" / "gearfmu-notes").iterdir():
        edit(note, "{}", "{'a': 1}")
    assert (count(), count()) == (5, 5)
    monkeypatch.setattr(gearfmu, "_IMPORTED_AT", 0)  # So the source that runs is not that on the disk
    (tmp_path / "source" / "a.py").write_text("333")
    assert (count(), count()) == (6, 7)


def test_a_users_block_is_never_vouched_for_as_it_may_read_anything():
    with consulted.noting() as noted:
        load(ROOT / "examples" / "harmonic_drive" / "joint.toml")
    assert not consulted.are_unchanged(noted)


def test_every_file_that_an_example_opens_is_noted():
    script = """
import sys
from pathlib import Path
from gearfmu.drivetrain import consulted, load
opened = set()
sys.addaudithook(lambda event, given: event == "open" and opened.add(str(given[0])))
for name in ("electric_car", "automatic_car"):
    opened.clear()
    with consulted.noting() as noted:
        load(Path(sys.argv[1], name, f"{name}.toml"))
    assert {path for path in opened if path.startswith(sys.argv[1])} == set(noted) and len(noted) > 1
"""
    subprocess.run([sys.executable, "-c", script, ROOT / "examples"], check=True)


def test_a_cached_command_loads_neither_the_catalogue_nor_a_large_library(tmp_path):
    script = """
import math, sys, gearfmu.cli
gearfmu._IMPORTED_AT = math.inf
assert gearfmu.cli.main(["simulate", "Inertia", "--input", sys.argv[1]]) == 0
print(*sys.modules, file=sys.stderr)
"""
    (tmp_path / "load.csv").write_text("time,shaft.torque\n0,1\n0.01,1\n")
    command = [sys.executable, "-c", script, tmp_path / "load.csv"]
    runs = [subprocess.run(command, check=True, capture_output=True, text=True) for _ in "12"]
    heavy = {"gearfmu.blocks", "gearfmu.codegen", "jinja2", "pint", "scipy", "matplotlib", "loky"}
    assert heavy & set(runs[1].stderr.split()) == set()
