"""Our FMUs in PyFMI, libcosim and CasADi, in FMPy on x86-64 Linux and Windows, and under pythonfmu's own binary."""

import dataclasses
import functools
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from gearfmu import simulate
from gearfmu.export import build
from support.archives import example_ssp, members
from support.importers import EMULATORS, SCENARIOS, STEP, STEPS, WORK, fmu_of, run
from support.systems import example_system, wave_hoist_ssp, whole_hoist
from validation.references.hoist import hoist

PYTHONS = {
    "here": [sys.executable],
    "linux": [EMULATORS / "x86-python"],
    "windows": [EMULATORS / "wine", r"C:\python\python.exe"],
}
NATIVE = ("fmi2", "fmi3")
TARGETS_BY_IMPORTER = {
    ("linux", "pyfmi"): ("pythonfmu", "fmi2"),
    ("linux", "pyfmi_exchange"): NATIVE,
    ("linux", "fmpy"): ("stock", "pythonfmu", *NATIVE),
    ("linux", "fmpy_exchange"): NATIVE,
    ("windows", "fmpy"): ("stock", "pythonfmu", *NATIVE),
    ("windows", "fmpy_exchange"): NATIVE,
}


@functools.cache
def stock_fmu(model):
    """Our slave, as `pythonfmu build` packs it: with pythonfmu's description and binaries."""
    ours = fmu_of(model, "pythonfmu")
    inside = members(WORK / ours)
    script = f"{inside['resources/slavemodule.txt'].decode()}.py"
    (WORK / script).write_bytes(inside[f"resources/{script}"])
    run(sys.executable, "-m", "pythonfmu", "build", "-f", script, "-d", f"stock/{ours.name}")
    return Path("stock", ours.name)


def results(python, jobs):
    (WORK / "jobs.json").write_text(json.dumps(jobs))
    shutil.copy(Path(__file__).with_name("driver.py"), WORK)
    run(*PYTHONS[python], "driver.py", "jobs.json")
    return json.loads((WORK / "jobs.json").read_text())


def check_scenarios(python, importer, fmus, tolerance):
    runs = [(fmu.as_posix(), SCENARIOS[name]) for name, fmu in fmus.items()]
    jobs = [(importer, fmu, one.parameters, one.inputs, STEP, STEPS, list(one.expected)) for fmu, one in runs]
    for (_, scenario), result in zip(runs, results(python, jobs), strict=True):
        scenario.check(result, tolerance)


@pytest.mark.parametrize(
    ("python", "importer", "target"),
    [(*where, target) for where, targets in TARGETS_BY_IMPORTER.items() for target in targets],
)
def test_an_importer_gets_the_right_result(python, importer, target):
    fmus = {
        name: stock_fmu(one.model) if target == "stock" else fmu_of(one.model, target)
        for name, one in SCENARIOS.items()
    }
    # In Model Exchange the error is that of the importer's solver at its own settings.
    check_scenarios(python, importer, fmus, 1e-3 if "exchange" in importer else 1e-4)


@pytest.mark.parametrize("target", NATIVE)
def test_casadi_integrates_models_that_have_no_events(target):
    fmus = {name: build(SCENARIOS[name].model, WORK / "here", target)[0] for name in ("planets", "motor")}
    check_scenarios("here", "casadi", fmus, 1e-4)


@pytest.mark.parametrize("target", ["pythonfmu", "fmi2"])
def test_libcosim_gets_the_right_result(target, monkeypatch):
    planets = SCENARIOS["planets"]  # libcosim does not see enumerations, so the choice is made in the build
    (chosen,) = build(planets.model, WORK / "chosen", target, "x86_64-linux", planets.parameters)
    monkeypatch.setitem(SCENARIOS, "planets", dataclasses.replace(planets, parameters={}))
    fmus = {name: fmu_of(SCENARIOS[name].model, target) for name in ("hoist", "motor")}
    check_scenarios("linux", "libcosim", fmus | {"planets": chosen}, 1e-4)


def test_libcosim_runs_both_ssp_archives():
    cut, conveyor = (example_ssp(name, WORK, "x86_64-linux").name for name in ("coupled_hoist", "controlled_conveyor"))
    lifted, conveyed = results(
        "linux",
        [
            ("libcosim", cut, {}, {}, 1e-5, 5000, ["motor.worm.speed"]),
            ("libcosim", conveyor, {}, {}, 1e-3, 600, ["conveyor.drum.speed"]),
        ],
    )
    assert isinstance(lifted, dict) and isinstance(conveyed, dict), (lifted, conveyed)
    expected = hoist(np.full(50, 1.5))["motor.speed"][1:]
    assert lifted["motor.worm.speed"][99::100] == pytest.approx(expected, abs=0.02 * expected.max())
    assert conveyed["conveyor.drum.speed"][-1] == pytest.approx(8, rel=1e-3)


def test_libcosim_runs_the_hoist_cut_by_a_wave_port_and_a_system_that_build_wrote(tmp_path):
    waves = wave_hoist_ssp(tmp_path, "x86_64-linux")
    system = example_system("controlled_conveyor", tmp_path, "x86_64-linux")
    (built,) = build(system, tmp_path, "fmi2", "x86_64-linux", {"control.gain": 3})
    lifted, conveyed = results(
        "linux",
        [
            ("libcosim", str(waves), {}, {}, 1e-3, 1200, ["drive.motor.speed"]),
            ("libcosim", str(built), {}, {}, 1e-3, 300, ["ControlledConveyor.drum.speed"]),
        ],
    )
    assert isinstance(lifted, dict) and isinstance(conveyed, dict), (lifted, conveyed)
    expected = whole_hoist()
    assert lifted["drive.motor.speed"] == pytest.approx(expected, abs=0.015 * expected.max())
    ours = simulate(example_system("controlled_conveyor", tmp_path / "here"), settings={"control.gain": 3}, step=1e-3)
    assert conveyed["ControlledConveyor.drum.speed"] == pytest.approx(ours["drum.speed"][1:301], abs=1e-6)
