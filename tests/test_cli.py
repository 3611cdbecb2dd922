import inspect
import subprocess
import sys

import numpy as np
import pytest

import gearfmu
from gearfmu.cli import main
from support.foreign_fmu import lag_fmu, step_response, write_case


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    lag_fmu(tmp_path / "Lag.fmu")

    def running(line):
        status = main(line.split())
        return status, *capsys.readouterr()

    return running


@pytest.mark.parametrize("command", ["", "list", "build", "validate", "compare", "simulate", "sweep", "fit"])
def test_help_loads_nothing_heavy(command):
    line = [sys.executable, "-X", "importtime", "-m", "gearfmu", *command.split(), "--help"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    assert done.stdout.startswith(f"usage: gearfmu {command}")
    assert not {"numpy", "fmpy", "rich"} & {entry.split("|")[-1].strip() for entry in done.stderr.splitlines()}


def test_the_python_calls_are_there_and_typed():
    for name in ("build", "validate", "compare", "simulate", "sweep", "fit"):
        signature = inspect.signature(getattr(gearfmu, name))
        assert signature.return_annotation is not signature.empty
    assert not hasattr(gearfmu, "simulat")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "required: COMMAND"),
        ("simulat", "invalid choice"),
        ("simulate Lag.fmu --stop 1", "Did you mean '--step'"),
        ("simulate Lag.fmu --step fast", "invalid float value: 'fast'"),
        ("simulate Lag.fmu --set tau", "not of the form NAME=VALUE"),
        ("simulate Lag.fmu --set tau=1 --set tau=2", "twice"),
        ("simulate Lag.fmu --input absent.csv", "Cannot read absent.csv"),
        ("simulate Lag.fmu --output .", "it is a folder"),
        ("simulate absent.fmu", "no such file"),
        ("simulate WormGaer", "Did you mean 'WormGear'"),
        ("sweep Lag.fmu --vary tau=1,,2", "not of the form"),
        ("sweep Lag.fmu --vary tau=1:2:1", "from 2 to"),
        ("fit . --free tau=1", "not of the form NAME=LOW:HIGH"),
        ("validate", "no folder or file 'validation'"),
        ("validate .", "No case was found"),
        ("build WormGear --target fmi4", "Choose from: pythonfmu, fmi2, fmi3"),
        ("build Lag.fmu", "an FMU already"),
    ],
)
def test_bad_input_gives_status_2_and_one_line(run, line, message):
    status, out, err = run(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_simulate_and_compare(run):
    status, out, _ = run("simulate Lag.fmu --set u=-2 --output a.csv")
    assert status == 0
    assert ["y", "-2", "-2", "rad/s"] in [line.split() for line in out.splitlines()]
    run("simulate Lag.fmu --set u=-2 --set gain=1.005 --output b.csv")
    assert run("compare b.csv a.csv")[0] == 1
    assert run("compare b.csv a.csv --rel 0.0051")[0] == 0
    assert run("simulate Lag.fmu --set fault=fail") == (1, "", "Lag stopped at 0 s of 2 s: broke at 0\n")


def test_sweep_over_a_range(run, tmp_path):
    assert run("sweep Lag.fmu --vary tau=0:0.3:4 --output out.csv --jobs 1")[0] == 1  # as 0 is refused
    rows = [line.split(",") for line in (tmp_path / "out.csv").read_text().splitlines()]
    assert [row[0] for row in rows] == ["tau", "0", "0.1", "0.2", "0.3"]


def test_validate_fails_until_the_fitted_values_are_used(run, tmp_path):
    time = np.arange(101) * 0.01
    case = write_case(tmp_path / "case", "../Lag.fmu", {"time": time, "y": step_response(time, gain=1.005)})
    assert run("validate case")[0] == 1
    assert run("fit case --free gain=0.5:2 --output fitted.toml")[0] == 0
    assert "1.005" in run("simulate Lag.fmu --set u=1 --set-file fitted.toml")[1]
    (case / "case.toml").write_text("set_file = '../fitted.toml'\n" + (case / "case.toml").read_text())
    assert run("validate case")[0] == 0


def test_list(run):
    assert "PlanetPlanet" in run("list")[1]
    assert "contact_stiffness" in run("list WormGear")[1]
    assert ["tau", "0.1", "s"] in [line.split() for line in run("list Lag.fmu")[1].splitlines()]


def test_an_unexpected_error_has_no_traceback(run, monkeypatch):
    monkeypatch.delenv("GEARFMU_TRACEBACK", raising=False)
    monkeypatch.setattr("gearfmu.cli.listing.listing", lambda *_: 1 / 0)
    status, _, err = run("list")
    assert status == 1
    assert err.startswith("Unexpected ZeroDivisionError")
