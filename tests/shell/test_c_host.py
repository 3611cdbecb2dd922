"""FMUs in a C program that has no Python of its own."""

import math
import shutil
import sys

import fmpy
import pytest

from gearfmu.export import compiler
from support.hosts import FULL_SIZE, host_source, libpython, needs_posix, references, run
from support.importer import BRAKED_WHEEL, HOIST, NATIVE_TARGETS, TARGETS, unpacked

pytestmark = needs_posix
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="The host measures memory through glibc and /proc")

# The input, its value, the output, and that output after one second.
RUNS = {
    # With the source's defaults the lead angle is 45 degrees, and the contact is a spring and damper of 1000 each.
    "WormGear": ("worm.speed", 0.1, "normal_force", 2000 * math.cos(math.radians(5)) * 0.0025 * 0.1 * math.sqrt(0.5)),
    "PlanetPlanet": ("inner.speed", 10.0, "outer.angle", -5.0),
    BRAKED_WHEEL: ("axle.torque", 4.0, "axle.speed", 4.0),
    HOIST: ("motor.torque", 1.5, "motor.speed", None),
}


def arguments(model, target, folder=None):
    own_folder, description = unpacked(model, target)
    folder = folder or own_folder
    platform = fmpy.platform_tuple if target == "fmi3" else fmpy.platform
    library = folder / "binaries" / platform / (description.coSimulation.modelIdentifier + fmpy.sharedLibraryExtension)
    driven, value, read, _ = RUNS[model]
    driven, read = references(model, target, driven, read)
    return [library, description.guid, (folder / "resources").as_uri(), driven, value, read]


def host(target, cycles, steps, *fmus, **variables):
    program = compiler.program(host_source("dynamic_host", target))
    return run(program, cycles, steps, *(part for fmu in fmus for part in fmu), target=target, **variables)


def rows(done, kind):
    assert (done.returncode, done.stderr) == (0, "")
    lines = [line.split() for line in done.stdout.splitlines()]
    assert all(line[0] in ("run", "cycle") for line in lines), "An FMU wrote to stdout"
    return [[float(cell) for cell in line[1:]] for line in lines if line[0] == kind]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("model", ["WormGear", "PlanetPlanet"])
def test_three_times_from_a_folder_with_an_awkward_name(model, target, tmp_path):
    folder = shutil.copytree(unpacked(model, target)[0], tmp_path / "Müller (1)")
    files = sorted(folder.rglob("*"))
    done = host(target, 3, 10, arguments(model, target, folder), LANG="C.UTF-8")
    assert [output for output, *_ in rows(done, "run")] == pytest.approx([RUNS[model][3]] * 3, rel=1e-5)
    assert all(process_unchanged for _, process_unchanged in rows(done, "cycle"))
    assert sorted(folder.rglob("*")) == files


@pytest.mark.parametrize("target", TARGETS)
def test_two_different_fmus_start_at_once_in_eight_threads(target):
    models = ["PlanetPlanet", BRAKED_WHEEL] * 4
    done = host(target, 2, 100, *(arguments(model, target) for model in models))
    assert [output for output, *_ in rows(done, "run")] == pytest.approx([RUNS[model][3] for model in models] * 2)


@needs_linux
@pytest.mark.parametrize("target", NATIVE_TARGETS)
def test_a_native_step_allocates_nothing(target):
    ((speed, to_instantiate, to_step),) = rows(host(target, 1, 1000, arguments(HOIST, target)), "run")
    assert speed > 100
    assert (to_instantiate, to_step) == (1, 0)


@needs_linux
@pytest.mark.parametrize("target", TARGETS)
def test_memory_is_flat_over_load_cycles(target):
    cycles = 2000 if FULL_SIZE or target != "pythonfmu" else 900  # Python's allocator settles within 250
    sizes = [size for size, _ in rows(host(target, cycles, 2, arguments("PlanetPlanet", target)), "cycle")]
    # In kB, against several kB an instance. The least of each quarter, as Python collects its garbage now and then.
    quarter = cycles // 4
    assert sizes[0] > 0 and min(sizes[-quarter:]) - min(sizes[quarter : 2 * quarter]) < 256


@needs_linux
@pytest.mark.parametrize("target", TARGETS)
def test_memory_is_flat_over_steps(target):
    steps = 10_000_000 if FULL_SIZE else 20_000
    short, long = (host(target, 1, count, arguments(BRAKED_WHEEL, target)) for count in (1000, steps))
    assert rows(long, "run")[0][0] == pytest.approx(RUNS[BRAKED_WHEEL][3])
    assert rows(long, "cycle")[0][0] - rows(short, "cycle")[0][0] < 400


@pytest.mark.parametrize(
    "variables",
    [
        {"PYTHONHOME": "/no/such/home"},
        {"PYTHONIOENCODING": "no-such-codec", "PYTHONHASHSEED": "x"},
        {"LC_ALL": "POSIX"},
    ],
)
def test_python_settings_meant_for_other_programs_do_no_harm(variables):
    done = host("pythonfmu", 1, 1, arguments(BRAKED_WHEEL, "pythonfmu"), **variables)
    assert rows(done, "run")[0][0] == pytest.approx(RUNS[BRAKED_WHEEL][3])


def assert_refused(done, *phrases):
    assert (done.returncode, done.stdout) == (7, "The host lives on.\n")
    assert all(phrase in done.stderr for phrase in phrases), done.stderr


def test_without_python_the_message_points_to_the_native_target(tmp_path):
    done = host("pythonfmu", 1, 1, arguments(BRAKED_WHEEL, "pythonfmu"), GEARFMU_LIBPYTHON=str(tmp_path / "absent"))
    assert_refused(done, "GEARFMU_LIBPYTHON", "absent", "fmi2 target")


def test_a_python_library_apart_from_its_standard_library_needs_a_true_home(tmp_path):
    fmu, moved = arguments(BRAKED_WHEEL, "pythonfmu"), str(shutil.copy(libpython(), tmp_path))
    assert_refused(host("pythonfmu", 1, 1, fmu, GEARFMU_LIBPYTHON=moved, PYTHONHOME=str(tmp_path)), "PYTHONHOME")
    done = host("pythonfmu", 1, 1, fmu, GEARFMU_LIBPYTHON=moved, PYTHONHOME=sys.base_prefix)
    assert rows(done, "run")[0][0] == pytest.approx(RUNS[BRAKED_WHEEL][3])


def test_a_missing_resources_folder_is_named(tmp_path):
    fmu = arguments(BRAKED_WHEEL, "pythonfmu")
    fmu[2] = (tmp_path / "elsewhere").as_uri()
    assert_refused(host("pythonfmu", 1, 1, fmu), "elsewhere", "resources folder")
