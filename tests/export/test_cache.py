import ctypes
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from gearfmu.drivetrain import load
from gearfmu.errors import InputError, SimulationError
from gearfmu.export import cache, cached_fmu, compiler


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GEARFMU_CACHE", str(tmp_path))
    return tmp_path


def refuse(*arguments):
    raise AssertionError("this was in the cache")


def test_an_fmu_is_built_once_and_again_when_its_model_changes(monkeypatch):
    first = cached_fmu(load("Inertia"), "fmi2")
    assert cached_fmu(load("Inertia", {"inertia": 2}), "fmi2") != first
    monkeypatch.setattr(compiler, "library", refuse)
    assert cached_fmu(load("Inertia"), "fmi2") == first


def test_writers_that_race_all_get_the_whole_file(empty_cache):
    content = os.urandom(2**20)
    with ThreadPoolExecutor(8) as pool:
        results = pool.map(lambda _: cache.cached("key", ".bin", lambda: content).read_bytes(), range(16))
    assert set(results) == {content}
    assert [path.read_bytes() for path in empty_cache.rglob("*.*")] == [content]


@pytest.mark.parametrize("damage", [lambda whole: whole[:100], lambda whole: b"", lambda whole: bytes(len(whole))])
def test_a_damaged_entry_is_made_again(empty_cache, damage):
    content = os.urandom(1000)
    path = cache.cached("key", ".so", lambda: content)
    path.write_bytes(damage(content))
    assert cache.cached("key", ".so", lambda: content).read_bytes() == content
    assert cache.cached("key", ".so", refuse) == path


def test_a_model_runs_after_its_cached_files_are_cut_short(empty_cache):
    cached_fmu(load("Inertia"), "fmi2")
    for path in empty_cache.rglob("*.*"):
        path.write_bytes(path.read_bytes()[:5000])
    line = [sys.executable, "-m", "gearfmu", "simulate", "Inertia", "--set", "shaft.torque=3"]
    shown = subprocess.run(line, capture_output=True, text=True, check=True).stdout
    assert ["shaft.speed", "3", "3", "rad/s"] in map(str.split, shown.splitlines())


def test_only_our_own_long_unused_files_are_removed(empty_cache):
    unused, used = (cache.cached(key, ".bin", bytes) for key in ("unused", "used"))
    foreign = empty_cache / "notes.txt"
    foreign.touch()
    for path in (unused.parent, used.parent, foreign):
        os.utime(path, (time.time() - 15 * 86400,) * 2)
    cache.cached("used", ".bin", refuse)
    cache.cached("new", ".bin", bytes)
    assert (unused.exists(), used.exists(), foreign.exists()) == (False, True, True)


def test_a_cache_that_cannot_be_written_says_how_to_move_it(empty_cache, monkeypatch):
    (empty_cache / "file").touch()
    monkeypatch.setenv("GEARFMU_CACHE", str(empty_cache / "file"))
    with pytest.raises(InputError, match="GEARFMU_CACHE"):
        cache.cached("key", ".bin", bytes)


def test_a_library_loads():
    export = "__declspec(dllexport)" if os.name == "nt" else '__attribute__((visibility("default")))'
    library = ctypes.CDLL(
        str(compiler.library(f"int six(void) {{ return 6; }} {export} int f(void) {{ return 7 * six(); }}", "f"))
    )
    assert library.f() == 42
    assert not hasattr(library, "six")


def test_a_compiler_error_is_reported_and_not_kept(empty_cache):
    with pytest.raises(SimulationError, match="undeclared identifier 'nothing'"):
        compiler.library("int f(void) { return nothing; }", "f")
    assert not any(empty_cache.iterdir())
