"""Forms met in files of OpenFAST, LabVIEW, Modelica tools and drive cycles, through the command line."""

from pathlib import Path

import pytest

import gearfmu
from gearfmu.cli import main
from gearfmu.errors import InputError
from gearfmu.traces.trace import Columns, read_trace
from gearfmu.traces.variables import Variable

FILES = Path(__file__).with_name("files")


@pytest.mark.parametrize(
    ("file", "mapped", "torque"),
    [
        ("comma_in_name.csv", ["tau=motor.torque"], 1.5),
        ("spaced_units.txt", ["Torque=motor.torque"], 1.5),
        ("units_in_comment.txt", ["Torque=motor.torque"], 1500),
        ("kilonewton_metres.out", ["GenTq=motor.torque"], 1500),
        ("time_in_title.lvm", ["X_Value=time", "Torque=motor.torque"], 1.5),
        ("time_in_title.lvm", ["1=time", "2=motor.torque"], 1.5),
        ("clock_and_elapsed.csv", ["elapsed=time", "tau=motor.torque"], 1.5),
        ("clock_and_elapsed.csv", ["tau=motor.torque"], 1.5),
        ("time_per_channel.csv", ["t=time", "M=motor.torque"], 1.5),
        ("footer.out", ["Torque=motor.torque"], 1.5),
        ("unit_one.csv", ["tau=motor.torque"], 1.5),
        ("sec_suffix.csv", ["tau=motor.torque"], 1.5),
        ("no_header.txt", ["1=time", "2=motor.torque"], 1.5),
    ],
)
def test_the_torque_that_drives_the_shaft(file, mapped, torque, tmp_path):
    options = [f"--input={FILES / file}", "--ignore-other-columns", *(f"--column={pair}" for pair in mapped)]
    output = ["--signal=motor.torque", f"--output={tmp_path / 'run.csv'}"]
    assert main(["simulate", str(FILES / "shaft.toml"), *options, *output]) == 0
    run = read_trace(tmp_path / "run.csv")
    assert (run.time[0], run.time[-1], set(run["motor.torque"])) == (0, 1, {torque})


def test_windows_1252_is_read_under_compare():
    assert gearfmu.compare({"time": [0, 1e6], "oil": [293.65, 293.65]}, FILES / "windows_1252.csv", abs=1e-9)


def test_the_encoding_is_named_alike_in_a_command_a_call_and_a_case(tmp_path):
    log = tmp_path / "log.csv"
    log.write_text("Время;Момент;Скорость\n0;1,5;0\n1;1,5;1,5\n", "cp1251")
    names = {"Время": "time", "Момент": "motor.torque", "Скорость": "motor.speed"}
    options = ["--encoding=cp1251", *(f"--column={heading}={name}" for heading, name in names.items())]
    assert main(["compare", str(log), str(log), *options]) == 0
    given = {"columns": names, "encoding": "cp1251", "ignore_other_columns": True}
    swept = gearfmu.sweep(FILES / "shaft.toml", {"rotor.inertia": [3]}, input=log, jobs=1, **given)
    assert swept["motor.speed.final"] == pytest.approx([0.5])
    (tmp_path / "case.toml").write_text(
        f"model = '{FILES / 'shaft.toml'}'\ninput = 'log.csv'\nreference = 'log.csv'\nstep = 0.1\nencoding = 'cp1251'\n"
        "set = { 'rotor.inertia' = 1 }\ncolumns = { 1 = 'time', 'Момент' = 'motor.torque', 3 = 'motor.speed' }\n",
        "utf-8",
    )
    assert gearfmu.validate([tmp_path], targets=["fmi2"], jobs=1).passed


def test_a_case_s_numbers_leave_a_file_alone_that_has_the_model_s_names(tmp_path):
    (tmp_path / "input.csv").write_text("time,motor.torque\n0,1.5\n2,1.5\n")
    (tmp_path / "bare.txt").write_text("0 0\n2 3\n")
    (tmp_path / "case.toml").write_text(
        f"model = '{FILES / 'shaft.toml'}'\ninput = 'input.csv'\nreference = 'bare.txt'\nstep = 0.1\n"
        "set = { 'rotor.inertia' = 1 }\ncolumns = { 1 = 'time', 2 = 'motor.speed' }\n"
    )
    assert gearfmu.validate([tmp_path], targets=["fmi2"], jobs=1).passed


def test_an_inputs_celsius_is_not_taken_for_kelvin():
    variables = {"air": Variable("air", 0, "Real", "input", "continuous", "K")}
    log = {"time": [0, 1], "air": [20, 40]}
    with pytest.raises(InputError, match=r"looks like Celsius. Give --column 'air=air \[degC\]'"):
        read_trace(log, variables)
    for unit, kelvin in {"degC": 313.15, "K": 40}.items():
        assert read_trace(log, variables, Columns({"air": f"air [{unit}]"}))["air"][-1] == pytest.approx(kelvin)
