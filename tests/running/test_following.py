"""With no step an input is followed exactly, and statistics are of the motion."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gearfmu
from gearfmu.errors import InputError
from support.drivetrains import ROOT
from support.foreign_fmu import INTERPOLATING, WITH_STATISTICS, lag_fmu, step_response, write_csv

FILES = ROOT / "tests" / "drivetrain" / "defaults"
TAU = 0.1
# No row but the first and the last is on a step of 0.05 s, and there is a jump.
ZIGZAG = {"time": [0, 0.012, 0.013, 0.171, 0.171, 0.3], "u": [0, 6, -2, 1, 4, 0]}


def ramp_response(time):
    time = np.maximum(time, 0)
    return time - TAU * step_response(time)


def zigzag_response(time):
    """The sum of a ramp for each change of slope, and a step for the jump."""
    changes = np.diff([0, 6 / 0.012, -8 / 0.001, 3 / 0.158, -4 / 0.129])
    ramps = sum(change * ramp_response(time - at) for at, change in zip(ZIGZAG["time"], changes, strict=False))
    return ramps + 3 * step_response(np.maximum(time - 0.171, 0))


@pytest.fixture(params=[2, 3], scope="module")
def interpolating(request, tmp_path_factory):
    return lag_fmu(tmp_path_factory.mktemp("slopes") / "Lag.fmu", request.param, changes=INTERPOLATING[request.param])


def test_an_fmu_that_takes_slopes_is_driven_linearly_between_all_rows(interpolating):
    result = gearfmu.simulate(interpolating, ZIGZAG)
    assert result.time == pytest.approx(np.arange(7) * 0.05)
    assert result["y"] == pytest.approx(zigzag_response(result.time), abs=1e-11)
    assert (result.statistics["seen.u"].min, result.statistics["seen.u"].max) == pytest.approx((-2, 6))
    assert result.warnings == []
    assert gearfmu.simulate(interpolating, ZIGZAG, every=4).time == pytest.approx([0, 0.2, 0.3])


@settings(max_examples=40)
@given(
    rows=st.lists(st.tuples(st.integers(0, 30), st.integers(-9, 9)), min_size=1, max_size=8),
    start=st.sampled_from([0, -0.1, 1000.3]),
)
def test_the_impulse_of_any_table_arrives_whole(interpolating, rows, start):
    ticks, values = np.transpose([*sorted(rows, key=lambda row: row[0]), (31, 0)])
    table, tau = {"time": start + ticks * 0.01, "u": values}, 1e3  # So slow a lag is an integrator
    result = gearfmu.simulate(interpolating, table, settings={"tau": tau})
    impulse = np.sum(np.diff(ticks) * 0.01 * (values[1:] + values[:-1]) / 2)
    assert result["y"][-1] * tau == pytest.approx(impulse, abs=1e-3)


def test_more_rows_than_one_block_holds(interpolating):
    time = np.linspace(0, 1, 70_001) ** 2
    result = gearfmu.simulate(interpolating, {"time": time, "u": time})
    assert result.time == pytest.approx(np.arange(21) * 0.05)
    assert result["y"] == pytest.approx(ramp_response(result.time), abs=1e-10)


def test_with_a_step_inputs_are_held_and_skipped_rows_are_told(interpolating):
    result = gearfmu.simulate(interpolating, ZIGZAG, step=0.1)
    assert result["y"][1] == 0
    (warning,) = result.warnings
    assert "Steps of 0.1 s skip 2 of the input's 6 rows" in warning
    assert gearfmu.simulate(interpolating, ZIGZAG, step=0.001).warnings == []


@pytest.mark.parametrize("version", [2, 3])
def test_any_other_fmu_is_stepped_to_each_row(lags, version):
    result = gearfmu.simulate(lags[version], {"time": [0, 0.01, 0.02, 0.05], "u": [0, 1, 0, 0]})
    assert result["y"].tolist() == pytest.approx([0, step_response(0.01) * math.exp(-0.03 / TAU)])


def test_an_fmu_with_even_steps_gets_chords_and_a_warning(tmp_path):
    even = lag_fmu(tmp_path / "even.fmu", uneven=False, changes=INTERPOLATING[2])
    result = gearfmu.simulate(even, {"time": [0, 0.001, 0.1], "u": [0, 1, 1]})
    assert result["y"][1] == pytest.approx(ramp_response(0.05) / 0.05)
    assert "takes only even steps" in result.warnings[0]


@pytest.mark.parametrize("target", ["fmi2", "fmi3"])
def test_a_pulse_between_two_steps_counts(target):
    result = gearfmu.simulate(FILES / "flywheel.toml", FILES / "pulse.csv", target=target)
    assert len(result.time) == 201
    assert result["s.speed"][-1] == pytest.approx(5000 * 0.0008 / 2)


def test_a_run_starts_where_its_input_starts():
    result = gearfmu.simulate(FILES / "flywheel.toml", FILES / "late_log.csv")
    assert (result.time[0], result.time[-1], result["s.speed"][-1]) == pytest.approx((100, 102, 20))
    earlier = gearfmu.simulate(FILES / "flywheel.toml", FILES / "late_log.csv", start_time=99)
    assert earlier["s.speed"][-1] == pytest.approx(30)
    with pytest.raises(InputError, match="starts where its input does"):
        gearfmu.simulate(FILES / "flywheel.toml", FILES / "late_log.csv", stop_time=2)


@pytest.mark.parametrize(("driven_from", "compared_from"), [(100, 100.1), (100.1, 100)])
def test_a_case_starts_at_the_earliest_time_of_its_traces(lag, tmp_path, driven_from, compared_from):
    time = compared_from + np.arange(20) * 0.01
    write_csv(tmp_path / "in.csv", {"time": [driven_from], "u": [1]})
    write_csv(tmp_path / "out.csv", {"time": time, "y": step_response(time - 100)})
    (tmp_path / "case.toml").write_text(f"model = '{lag}'\ninput = 'in.csv'\nreference = 'out.csv'\nstep = 0.01")
    assert gearfmu.validate(tmp_path).passed


def test_a_case_with_no_step_follows_its_input_and_is_read_at_its_references_times(tmp_path):
    lag_fmu(tmp_path / "Lag.fmu", changes=INTERPOLATING[2])
    time = np.array([0.003, 0.0125, 0.171, 0.29])
    write_csv(tmp_path / "in.csv", ZIGZAG)
    write_csv(tmp_path / "out.csv", {"time": time, "y": zigzag_response(time)})
    (tmp_path / "case.toml").write_text("model = 'Lag.fmu'\ninput = 'in.csv'\nreference = 'out.csv'")
    assert gearfmu.validate(tmp_path).outcomes[0].error_of_peak < 1e-10


@pytest.mark.parametrize("version", [2, 3])
def test_an_fmu_that_keeps_statistics_is_asked_for_them(tmp_path, version):
    fmu = lag_fmu(tmp_path / "Lag.fmu", version, changes=WITH_STATISTICS[version])
    options = {"settings": {"u": -1}, "stop_time": 5, "step": 5, "signals": ["y", "u"]}  # It keeps none of u
    of = gearfmu.simulate(fmu, **options).statistics["y"]
    expected = (-1, 0, -(5 - TAU) / 5, math.sqrt((5 - 1.5 * TAU) / 5))
    assert (of.min, of.max, of.mean, of.rms) == pytest.approx(expected, abs=1e-6)
    assert gearfmu.sweep(fmu, {"gain": [2]}, **options)["y.mean"] == pytest.approx(2 * expected[2], abs=1e-6)


def test_a_peak_within_a_step(tmp_path):
    fmu = lag_fmu(tmp_path / "Lag.fmu", changes=INTERPOLATING[2] | WITH_STATISTICS[2])
    result = gearfmu.simulate(fmu, {"time": [0, 0.05], "u": [1, -1]}, signals="y")
    peak = 1 - 40 * TAU * math.log(1 + 1 / (40 * TAU))  # where y meets u
    assert result["y"].max() == 0
    assert result.statistics["y"].max == pytest.approx(peak, rel=1e-6)
