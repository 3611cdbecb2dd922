"""What other exporters' FMUs may do that ours do not."""

import math

import numpy as np
import pytest

import gearfmu
from gearfmu.cli import main
from gearfmu.errors import InputError, SimulationError
from support.archives import HOIST
from support.foreign_fmu import WITH_ARRAYS, lag_fmu, step_response, write_case

FIXED = {"<CoSimulation": '<CoSimulation fixedInternalStepSize="0.1"'}
DRIVEN = {"u": 1, "grain": 0.1}


@pytest.mark.parametrize("target", ["fmi2", "fmi3", "pythonfmu"])
def test_our_own_warnings_are_shown(target, capsys):
    line = ["simulate", str(HOIST), "--input", str(HOIST.with_name("input.csv")), "--target", target]
    assert main([*line, "--set", "solver.fixed_step=0.01", "--step", "0.01"]) == 0
    assert capsys.readouterr().err.count("Warning: The fixed step ran out of work") == 1


def test_and_so_they_are_in_a_sweeps_row():
    result = gearfmu.sweep(HOIST, {"solver.fixed_step": [0, 0.01]}, HOIST.with_name("input.csv"), step=0.01, jobs=1)
    assert result.passed
    assert ["The fixed step" in text for text in result["warnings"]] == [False, True]


@pytest.mark.parametrize("version", [2, 3])
def test_the_log_is_on_and_shown(lags, version, capsys):
    assert main(["simulate", str(lags[version]), "--set", "unused=42", "--set", "fault=warn"]) == 0
    assert capsys.readouterr().err.startswith("Log: the answer is 42\nWarning: uneasy at 0\n")
    with pytest.raises(SimulationError, match="returned Error. The last that it logged was: no licence at 0"):
        gearfmu.simulate(lags[version], settings={"fault": "mumble"})


def test_warnings_are_in_a_sweeps_row_and_a_validations_summary(lag, tmp_path, capsys):
    assert main(["sweep", str(lag), "--vary", "fault=none,warn", "--output", str(tmp_path / "out.csv")]) == 0
    assert "fault=warn warned: uneasy at 0\n" in capsys.readouterr().out
    header, quiet, warned = (line.split(",") for line in (tmp_path / "out.csv").read_text().splitlines())
    assert (header[-1], quiet[-1], warned[1]) == ("warnings", "", "ok")
    assert warned[-1].startswith("uneasy at 0 | uneasy at 0.05")
    case = write_case(tmp_path / "case", lag, {"time": [0, 1], "y": step_response([0, 1])}, "fault = 'warn'")
    assert main(["validate", str(case)]) == 0
    assert "[fmu] Warning: uneasy at 0\n" in capsys.readouterr().out


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("end", [0.5, 0.53])
def test_a_run_that_the_fmu_ends_has_a_result_up_to_then(lags, tmp_path, version, end):
    settings = {"u": 1, "fault": "quit", "fault_time": end}
    result = gearfmu.simulate(lags[version], settings=settings, output=tmp_path / "out.csv")
    assert result.time[-1] == pytest.approx(end)
    assert result["y"] == pytest.approx(step_response(result.time))
    assert result.statistics["seen.u"].mean == pytest.approx(1)
    assert result.warnings == [f"Lag ended the run itself at {end} s of 2 s."]
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 1 + len(result.time)


@pytest.mark.parametrize(
    ("options", "times", "warning"),
    [
        ({"step": 0.25, "stop_time": 1}, [0, 0.2, 0.5, 0.7, 1], "at the times that it reached"),
        ({"step": 0.03, "stop_time": 0.3}, [0, 0.1, 0.2, 0.3], "at the times that it reached"),
        ({"step": 0.2, "stop_time": 0.45}, [0, 0.2, 0.4, 0.5], "runs on to 0.5 s"),
        ({"stop_time": 0.3}, [0, 0.1, 0.2, 0.3], None),
    ],
)
def test_a_fixed_internal_step_is_heeded(tmp_path, options, times, warning):
    result = gearfmu.simulate(lag_fmu(tmp_path / "Lag.fmu", 3, changes=FIXED), settings=DRIVEN, **options)
    assert result.time == pytest.approx(times)
    assert result["y"] == pytest.approx(step_response(times))
    assert [warning in text for text in result.warnings] == [True] * bool(warning)


def test_so_is_the_last_successful_time_alone(lags):
    assert gearfmu.simulate(lags[3], settings=DRIVEN, step=0.25, stop_time=0.5).time == pytest.approx([0, 0.2, 0.5])
    with pytest.raises(SimulationError, match="stopped at 0.7 s of 0.75 s"):
        gearfmu.simulate(lags[3], settings=DRIVEN, step=0.25, stop_time=0.75)


def test_an_fmu_that_needs_even_steps_gets_them_and_does_not_stop_short(tmp_path):
    even = lag_fmu(tmp_path / "even.fmu", uneven=False)
    result = gearfmu.simulate(even, {"time": [0, 0.45, 0.45], "u": [0, 0, 1]}, stop_time=1, step=0.3)
    assert result.time == pytest.approx([0, 0.3, 0.6, 0.9, 1.2])
    assert result["seen.u"].tolist() == [0, 0, 0, 1, 1]
    assert result.warnings[-1] == "Lag cannot stop at 1 s, so it runs on to 1.2 s."


@pytest.fixture(scope="module")
def arrays(tmp_path_factory):
    return lag_fmu(tmp_path_factory.mktemp("arrays") / "Lag.fmu", 3, changes=WITH_ARRAYS)


def finals(result):
    return [result[name][-1] for name in result if name.startswith("doubled")]


def test_arrays_are_recorded_and_driven(arrays):
    assert finals(gearfmu.simulate(arrays)) == [2, 4, 6]
    result = gearfmu.simulate(arrays, {"time": [0, 1], "given[2]": [5, 5]}, settings={"given[3]": 7}, signals="doubled")
    assert list(result) == ["time", "doubled[1]", "doubled[2]", "doubled[3]"]
    assert finals(result) == [2, 10, 14]


@pytest.mark.parametrize("given", ["4 5 6", "[4, 5, 6]", [4, 5, 6], np.array([4, 5, 6])])
def test_an_array_is_set_whole(arrays, given):
    assert finals(gearfmu.simulate(arrays, settings={"given": given})) == [8, 10, 12]


def test_a_structural_parameter_is_set_and_resizes_its_arrays(arrays):
    assert finals(gearfmu.simulate(arrays, settings={"given": "1 2 3 4", "count": "4"})) == [2, 4, 6, 8]
    with pytest.raises(InputError, match="given has 2 entries in this FMU, not 3"):
        gearfmu.simulate(arrays, settings={"count": 2, "given": "1 2 3"})
    swept = gearfmu.sweep(arrays, {"count": [2, 3, 1]}, signals="doubled")
    assert swept["doubled[2].final"][:2].tolist() == [4, 4]
    assert swept["status"][2] == "refused: with these sizes, Lag has no doubled[2]."


def test_a_cell_may_hold_a_whole_array(arrays, tmp_path):
    assert finals(gearfmu.simulate(arrays, {"time": [0, 1], "given": [[4, 5, 6]] * 2})) == [8, 10, 12]
    (tmp_path / "log.csv").write_text("time,given,doubled\n0,1 0.5 -3,2 1 -6\n1,1 0.5 -3,2 1 -6\n")
    (tmp_path / "case.toml").write_text(f"model = '{arrays}'\ninput = 'log.csv'\nreference = 'log.csv'")
    (outcome,) = gearfmu.validate(tmp_path).outcomes
    assert (outcome.passed, len(outcome.comparison.signals)) == (True, 3)
    (tmp_path / "log.csv").write_text("time,given\n0,1 2 3\n1,1 2\n")
    with pytest.raises(InputError, match="line 3, column 2 .*2 entries, but the array has 3"):
        gearfmu.simulate(arrays, tmp_path / "log.csv")


def test_a_wide_integer_is_read_set_and_written_whole(arrays, tmp_path):
    (tmp_path / "in.csv").write_text(f"time,wide\n0,{-(2**63)}\n0.05,{2**53 + 1}\n")
    gearfmu.simulate(arrays, tmp_path / "in.csv", stop_time=0.1, signals="seen.wide", output=tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == f"time,seen.wide\n0,{-(2**63)}\n0.05,{-(2**63)}\n0.1,{2**53 + 1}\n"
    assert gearfmu.simulate(arrays, settings={"wide": str(2**63 - 1)})["seen.wide"].tolist()[-1] == 2**63 - 1
    with pytest.raises(InputError, match="whole number from"):
        gearfmu.simulate(arrays, settings={"wide": 2**63})


def with_unit(folder, version, attributes, definition=""):
    """The lag, with these attributes for the unit of u."""
    changes = {
        'start="0" unit="N.m"': f'start="0" {attributes}',
        "</UnitDefinitions>": f"{definition}</UnitDefinitions>",
    }
    return lag_fmu(folder / "Lag.fmu", version, changes=changes)


TURNS = (
    f'<Unit name="Umdr"><BaseUnit s="-1" rad="1" factor="{math.pi / 30}"/><DisplayUnit name="kU" factor="1e-3"/></Unit>'
)


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize(
    ("attributes", "definition", "written", "expected"),
    [
        ('unit="K" relativeQuantity="true"', "", "degC", 9),
        ('unit="K" relativeQuantity="true"', "", "degF", 5),
        ('unit="K"', "", "degC", 282.15),
        ('unit="rev/min"', "", "rpm", 9),
        ('unit="Umdr"', TURNS, "rev/s", 540),
        ('unit="Umdr"', TURNS, "kU", 9000),
        ('unit="rad/s"', TURNS, "Umdr", 0.3 * math.pi),
        ('unit="ton"', '<Unit name="ton"><BaseUnit kg="1" factor="1000"/></Unit>', "kg", 0.009),
        ('unit="rpm"', '<Unit name="rpm"><BaseUnit s="-1" factor="0.0166666667"/></Unit>', "rev/s", 540),
    ],
)
def test_its_own_units_are_used(tmp_path, version, attributes, definition, written, expected):
    fmu = with_unit(tmp_path, version, attributes, definition)
    assert gearfmu.simulate(fmu, settings={"u": f"9 {written}"})["seen.u"][-1] == pytest.approx(expected)
    assert gearfmu.simulate(fmu, {"time": [0], f"u [{written}]": [9]})["seen.u"][-1] == pytest.approx(expected)


def test_hertz_is_no_shaft_speed_even_where_the_radian_is_left_out(tmp_path):
    fmu = with_unit(tmp_path, 2, 'unit="rad/s"', '<Unit name="rad/s"><BaseUnit s="-1"/></Unit>')
    with pytest.raises(InputError, match="wrong kind of unit"):
        gearfmu.simulate(fmu, settings={"u": "9 Hz"})


def test_a_difference_of_temperature_is_not_taken_for_celsius(tmp_path):
    relative = with_unit(tmp_path, 2, 'unit="K" relativeQuantity="true"')
    assert gearfmu.simulate(relative, settings={"u": 9})["seen.u"][-1] == 9
    with pytest.raises(InputError, match="looks like Celsius"):
        gearfmu.simulate(with_unit(tmp_path, 2, 'unit="K"'), settings={"u": 9})


@pytest.mark.parametrize("version", [2, 3])
def test_no_row_runs_in_a_library_that_returned_fatal(lags, version):
    result = gearfmu.sweep(lags[version], {"fault": ["none", "fatal", "none", "none"]}, settings={"u": 1}, jobs=1)
    assert result["status"][1] == "failed: Lag stopped at 0 s of 2 s: spoilt at 0 (It returned Fatal.)"
    assert result["y.final"][[0, 2, 3]] == pytest.approx(step_response(2))


def test_nor_does_a_fit_go_on_in_one(lag, tmp_path):
    case = write_case(tmp_path, lag, {"time": [0, 0.5, 1], "y": step_response([0, 0.5, 1])}, "fault = 'fatal'")
    with pytest.raises(SimulationError, match="With gain = 1, .*Fatal.*cannot go on"):
        gearfmu.fit(case, {"gain": (0.5, 2)})
    assert gearfmu.simulate(lag, settings={"u": 1})["y"][-1] == pytest.approx(step_response(2))
