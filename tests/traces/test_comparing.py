import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gearfmu
from gearfmu.errors import InputError

TIME = np.linspace(0, 1, 101)
WAVE = {"time": TIME, "y": 10 * np.sin(7 * TIME)}


def changed(row, value):
    return {"time": TIME, "y": np.where(np.arange(101) == row, value, WAVE["y"])}


def test_the_default_tolerance_is_a_thousandth_of_the_peak():
    assert gearfmu.compare({"time": TIME, "y": WAVE["y"] + 0.0099}, WAVE).passed
    assert not gearfmu.compare({"time": TIME, "y": WAVE["y"] + 0.0101}, WAVE)


@pytest.mark.parametrize(
    ("result", "fault"),
    [
        (changed(50, math.nan), "nan at 0.5 s"),
        (changed(50, math.inf), "inf at 0.5 s"),
        ({"time": TIME, "y": np.full(101, math.nan)}, "nan at 0 s"),
        ({"time": TIME, "y": 1.005 * WAVE["y"]}, "rows miss"),
        ({"time": TIME, "y2": WAVE["y"]}, "no such column. Did you mean 'y2'"),
        ({"time": TIME[:-1], "y": WAVE["y"][:-1]}, "runs from 0 s to 0.99 s"),
        ({"time": TIME[1:], "y": WAVE["y"][1:]}, "runs from 0.01 s"),
    ],
)
def test_what_is_never_a_pass(result, fault, tmp_path):
    comparison = gearfmu.compare(result, WAVE, report=tmp_path)
    assert not comparison.passed
    assert fault in comparison.faults[0]
    assert "1 of 1 failed" in (tmp_path / "index.html").read_text(encoding="utf-8")


def test_no_tolerance_forgives_a_nan_between_the_reference_s_rows_or_an_early_end():
    coarse = {name: values[::10] for name, values in WAVE.items()}
    assert not gearfmu.compare(changed(55, math.nan), coarse, abs=1e9)
    assert not gearfmu.compare({name: values[:-1] for name, values in WAVE.items()}, coarse, abs=1e9, time=1)


def test_abs_and_rel_add_up():
    reference, result = {"time": [0], "y": [-100]}, {"time": [0], "y": [-103]}
    assert gearfmu.compare(result, reference, abs=1, rel=0.02)
    assert not gearfmu.compare(result, reference, abs=0.9, rel=0.02)
    assert not gearfmu.compare(result, reference, rel=0.0295)  # of the reference, not of the result


def test_the_time_tolerance_forgives_a_late_edge():
    edge, late = ({"time": TIME, "on": np.arange(101) >= row} for row in (50, 53))
    assert gearfmu.compare(late, edge, abs=0, time=0.03)
    assert not gearfmu.compare(late, edge, abs=0, time=0.029)


@given(st.lists(st.integers(-5, 5), min_size=2, max_size=40), st.integers(-6, 6), st.integers(0, 45))
def test_the_error_is_the_distance_to_what_the_result_reaches_in_the_window(values, level, slack):
    time = np.arange(len(values))
    comparison = gearfmu.compare({"time": time, "y": values}, {"time": time, "y": time * 0 + level}, time=slack)
    windows = [values[max(0, row - slack) : row + slack + 1] for row in time]
    expected = [max(min(window) - level, 0) + min(max(window) - level, 0) for window in windows]
    assert comparison.signals["y"].error.tolist() == expected


def test_round_off_in_time_does_not_smear_a_jump():
    result = {"time": np.arange(5) * 0.1, "on": [0, 0, 0, 1, 1]}
    assert gearfmu.compare(result, {"time": [0, 0.1, 0.2, 0.3, 0.4], "on": [0, 0, 0, 1, 1]}, abs=0)


def test_a_reference_may_show_both_sides_of_a_jump():
    jump = {"time": [0, 1, 1, 2], "y": [0, 0, 5, 5]}
    assert gearfmu.compare(jump, jump, abs=0)
    assert gearfmu.compare({"time": [0, 1, 1.1, 2], "y": [0, 0, 5, 5]}, jump, abs=0)
    assert not gearfmu.compare({"time": [0, 1, 1.1, 1.2, 2], "y": [0, 0, 0, 5, 5]}, jump, abs=0)


def test_units_and_logger_columns():
    result = {"time": [0, 1], "motor.speed": [0, math.pi]}
    log = {"T [ms]": [0, 1000], "N [1/min]": [0, 30], "oil": [1, 1]}
    assert gearfmu.compare(result, log, abs=1e-12, columns={"T": "time", "N": "Motor.Speed"}, ignore_other_columns=True)
    with pytest.raises(InputError, match="two kinds"):
        gearfmu.compare({"time": [0], "y [Nm]": [1]}, {"time": [0], "y [rpm]": [1]})


@pytest.mark.parametrize(
    ("reference", "options", "message"),
    [({"time": TIME}, {}, "no column"), (changed(3, math.nan), {}, "finite"), (WAVE, {"abs": -1}, "at least 0")],
)
def test_bad_input(reference, options, message):
    with pytest.raises(InputError, match=message):
        gearfmu.compare(WAVE, reference, **options)


@pytest.mark.parametrize(
    ("result", "same", "other"),
    [
        (("y [Nm]", 2), ("y", 2), 2000),
        (("y [kN]", 2), ("y", 2000), 2e6),
        (("y [H]", 2), ("y", 2), 7200),
        (("y [H]", 2), ("y [mH]", 2000), 2),
        (("y [kmph]", 36), ("y [m/s]", 10), 36),
        (("y [C]", 2), ("y [A.s]", 2), 275.15),
        (("y [K]", 275.15), ("y [C]", 2), 275.15),
        (("y [mm]", 2), ("y [nm]", 2e6), 2),
    ],
)
def test_both_are_compared_in_si(result, same, other):
    def trace(heading, value):
        return {"time": [0], heading: [value]}

    assert gearfmu.compare(trace(*result), trace(*same))
    assert not gearfmu.compare(trace(*result), trace(same[0], other))


def test_what_only_the_result_has_is_not_read(tmp_path):
    (tmp_path / "result.csv").write_text("time,state,y,z [blips],\n0,idle,1,,7\n1,running,2,x,7\n")
    assert gearfmu.compare(tmp_path / "result.csv", {"time": [0, 1], "y": [1, 2]}, abs=0)


def test_numbers_count_the_columns_of_the_file_that_lacks_the_names(tmp_path):
    (tmp_path / "bare.txt").write_text("0 1\n1 2\n")
    named, numbers = {"time": [0, 1], "x": [7, 7], "y": [1, 2]}, {"1": "time", "2": "y"}
    assert gearfmu.compare(named, tmp_path / "bare.txt", abs=0, columns=numbers)
    assert gearfmu.compare(tmp_path / "bare.txt", named, abs=0, columns=numbers, ignore_other_columns=True)


def test_a_slip_in_a_mapping_does_not_leave_a_column_unchecked():
    result, log = {"time": [0], "x": [1], "y": [2]}, {"time": [0], "x": [1], "speed": [9]}
    with pytest.raises(InputError, match="'sped' is mapped to 'y'.*Did you mean 'speed'"):
        gearfmu.compare(result, log, columns={"sped": "y"}, ignore_other_columns=True)


def test_remarks_in_the_reference_are_refused_with_advice_that_works():
    result, log = {"time": [0], "y": [2]}, {"time": [0], "y": [2], "state": ["cold"]}
    with pytest.raises(InputError, match="'cold' is not a number.*--ignore-other-columns"):
        gearfmu.compare(result, log)
    assert gearfmu.compare(result, log, ignore_other_columns=True)


def test_a_mapping_for_one_file_does_not_take_the_other_s_temperature_for_its_time():
    assert gearfmu.compare({"time": [0, 1], "T": [5, 6]}, {"t": [0, 1], "T": [5, 6]}, abs=0, columns={"t": "time"})
