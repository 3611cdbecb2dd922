"""The amalgamated C, as a rig would compile it."""

import re
import shutil
import subprocess

import pytest

from gearfmu import drivetrain, shell
from gearfmu.assembly.assemble import assemble
from gearfmu.export import compiler
from support.hosts import FULL_SIZE, host_source, needs_posix, references, run
from support.importer import (
    BRAKED_WHEEL,
    COUPLED_CLUTCHES,
    HOIST,
    NATIVE_TARGETS,
    TARGETS,
    WAVE_END,
    Importer,
    unpacked,
)

STRICT = ("-std=c99", "-Wall", "-Wextra")
SYSTEM_COMPILER = shutil.which("gcc") or shutil.which("clang")
needs_system_compiler = pytest.mark.skipif(not SYSTEM_COMPILER, reason="Needs gcc or clang")


def system_cc(*arguments):
    done = subprocess.run([SYSTEM_COMPILER, *arguments], capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")


def source_of(model, target):
    """A native FMU's own source file, or the bridge that drives a pythonfmu FMU's slave."""
    folder, description = unpacked(model, target)
    if target != "pythonfmu":
        (source,) = (folder / "sources").glob("*.c")
        return source.read_text(encoding="utf-8")
    module = (folder / "resources" / "slavemodule.txt").read_text(encoding="utf-8")
    return shell.bridge_source(assemble(drivetrain.load(model)), description.guid, module)


def written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


@pytest.fixture
def headers(tmp_path):
    """FMPy's copy of the headers, with the FMI 2 function prefix put back as the standard has it."""
    folder = shutil.copytree(compiler.fmi_headers(), tmp_path / "headers")
    pasting = (
        "#define fmi2Paste(a,b) a ## b\n#define fmi2PasteB(a,b) fmi2Paste(a,b)\n"
        "#define fmi2FullName(name) fmi2PasteB(FMI2_FUNCTION_PREFIX, name)"
    )
    text = (folder / "fmi2Functions.h").read_text(encoding="utf-8")
    written(folder / "fmi2Functions.h", text.replace("#define fmi2FullName(name) name", pasting))
    return folder


@pytest.mark.parametrize("target", NATIVE_TARGETS)
def test_every_function_of_the_header_is_exported(target):
    header = (compiler.fmi_headers() / f"{target}Functions.h").read_text(encoding="utf-8")
    names = re.findall(r"_Export \w+TYPE\s+(\w+);", header)
    assert len(names) == {"fmi2": 44, "fmi3": 75}[target]
    with Importer(BRAKED_WHEEL, target) as fmu:
        assert [name for name in names if not hasattr(fmu.calls.dll, name)] == []


@needs_posix
@needs_system_compiler
@pytest.mark.parametrize("target", NATIVE_TARGETS)
def test_two_source_fmus_link_into_one_program_with_no_warning(target, headers, tmp_path):
    runs = {
        "BrakedWheel": (BRAKED_WHEEL, "axle.torque", 4.0, "axle.speed"),
        "PlanetPlanet": ("PlanetPlanet", "inner.speed", 10.0, "outer.angle"),
    }
    objects, arguments = [], []
    for name, (model, driven, value, read) in runs.items():
        objects.append(tmp_path / f"{name}.o")
        source = written(tmp_path / f"{name}.c", source_of(model, target))
        prefix = [f"-DFMI3_FUNCTION_PREFIX={name}_"] if target == "fmi3" else []
        system_cc(
            *STRICT,
            "-O2" if FULL_SIZE or target == "fmi2" else "-O0",
            "-I",
            headers,
            *prefix,
            "-c",
            source,
            "-o",
            objects[-1],
        )
        symbols = subprocess.run(["nm", "-gP", objects[-1]], capture_output=True, text=True, check=True).stdout
        defined = [symbol for symbol, kind, *_ in map(str.split, symbols.splitlines()) if kind != "U"]
        assert defined and all(f"{name}_{target}" in symbol for symbol in defined), defined
        driven, read = references(model, target, driven, read)
        arguments += [unpacked(model, target)[1].guid, driven, value, read]
    host, program = written(tmp_path / "host.c", host_source("static_host", target)), tmp_path / "host"
    system_cc("-I", headers, "-DFIRST=BrakedWheel_", "-DSECOND=PlanetPlanet_", host, *objects, "-lm", "-o", program)
    assert [float(line) for line in run(program, *arguments).stdout.split()] == pytest.approx([4.0, -5.0])


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("platform", ["x86_64-linux", "x86_64-windows", "aarch64-darwin"])
def test_no_warning_on_any_system(target, platform, tmp_path):
    source = written(tmp_path / "model.c", source_of(HOIST, target))
    quick = ("-O0", "-fno-sanitize=all", "-Qunused-arguments")  # Zig itself passes one that is unused with -c
    assert compiler.cc([*STRICT, *quick, "-c", source, "-o", tmp_path / "model.o"], platform) == ""


@needs_posix
@needs_system_compiler
@pytest.mark.parametrize(
    ("model", "target"),
    [(HOIST, "fmi2"), ("PlanetPlanet", "fmi3"), (BRAKED_WHEEL, "pythonfmu"), (WAVE_END, "fmi3")]
    + [(COUPLED_CLUTCHES, "fmi3"), (WAVE_END, "fmi2")] * FULL_SIZE
    + [(HOIST, "fmi3"), ("PlanetPlanet", "fmi2"), (BRAKED_WHEEL, "fmi2"), ("PlanetPlanet", "pythonfmu")] * FULL_SIZE,
    ids=lambda value: getattr(value, "stem", value),
)
def test_random_calls_under_the_sanitizers(model, target, tmp_path):
    source = written(tmp_path / "random.c", source_of(model, target) + host_source("random_calls", target))
    program, sanitizers = tmp_path / "random", ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
    system_cc("-g", *sanitizers, "-I", compiler.fmi_headers(), source, "-lm", "-ldl", "-o", program)
    seeds = (6 if target == "pythonfmu" else 100) * (50 if FULL_SIZE else 1)
    resources = (unpacked(model, target)[0] / "resources").as_uri()
    # The program counts its own bytes. The leak checker takes seconds on ARM, and would count all that Python holds.
    done = run(program, seeds, 800, resources, target=target, ASAN_OPTIONS="detect_leaks=0")
    assert (done.returncode, done.stderr) == (0, "")
    steps, events, refusals, slopes, statistics, rates, early_returns = (int(count) for count in done.stdout.split())
    assert min(steps, refusals) > 10 * seeds
    assert slopes > seeds and statistics > 0
    assert rates > seeds and (early_returns > seeds) == (target == "fmi3" and model != WAVE_END)
    assert (events > seeds) == (target == "fmi3" or (target == "fmi2" and model != WAVE_END))


@pytest.mark.parametrize("target", TARGETS)
def test_awkward_names_stay_text_in_c_and_in_the_log(target, tmp_path):
    name = 'Ротор */ "%n" ??/ <#1>'
    text = f"name = '{name}'\n[inputs]\naxle = 'torque'\n[blocks.'{name}']\ntype = 'Inertia'\nshaft = 'axle'\n"
    logged = name.replace("#", "##") if target == "fmi3" else name.replace("#", "##").replace("%", "%%")
    with Importer(written(tmp_path / "awkward.toml", text), target) as fmu:
        with fmu.refusing(f"{logged}.inertia", "-1"):
            fmu[f"{name}.inertia"] = -1.0
        with fmu.refusing(f"{logged}.inertia", "wrong call"):
            fmu.accessor("get", "Boolean")([fmu.reference(f"{name}.inertia")])
