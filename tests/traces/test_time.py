"""Time stamps, gaps, and channels with their own times."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gearfmu
from gearfmu.errors import InputError
from gearfmu.traces.trace import read_trace


@pytest.mark.parametrize(
    ("first", "second", "seconds"),
    [
        ("08:00:00", "08:00:01.25", 1.25),
        ("8:00:00,5", "8:00:01,75", 1.25),
        ("23:59:59", "00:00:01", 2),
        ("11:59:59 AM", "12:00:01 PM", 2),
        ("59:58.5", "59:59.0", 0.5),
        ("08:00:00:100", "08:00:00:350", 0.25),
        ("0 days 00:00:00", "1 days 00:00:01", 86_401),
        ("23:00:00", "25:00:00", 7200),
        ("2024-02-28T23:00:00Z", "2024-03-01T00:00:00Z", 90_000),
        ("2024-10-27 02:59:59+02:00", "2024-10-27 02:00:00+01:00", 1),
        ("2024/01/05 10:00:00.000000001", "2024/01/05 10:00:00.000000003", 2e-9),
        ("01.02.2024 23:59", "02.02.2024 00:00", 60),
        ("01/02/2024 10:00:00", "01/02/2024 10:00:05", 5),
        ("1/31/2024 11:59:59 PM", "2/1/2024 12:00:00 AM", 1),
        ("31/01/24 23:59:59", "01/02/24 00:00:00", 1),
        ("26-Apr-2017 16:07:29", "26-Apr-2017 16:18:29", 660),
        ("2024-01-01", "2024-01-02", 86_400),
    ],
)
def test_stamps_are_time_since_the_first(read, first, second, seconds):
    assert read(f"Time (UTC);oil\n{first};1\n{second};2\n").time.tolist() == [0, seconds]


def test_a_column_of_dates_goes_with_its_times_of_day(read):
    log = "Date,Time,oil\n2024-01-05,08:00:00,1\n2024-01-08,09:00:00,2\n"
    assert read(log, ignore=True).time.tolist() == [0, 73 * 3600]


@pytest.mark.parametrize(
    ("stamps", "message"),
    [
        (["01/02/2024 23:59:59", "02/02/2024 00:00:00"], "line 3, column 1 .*ambiguous"),
        (["12:30", "12:31"], "line 2, column 1 .*Write 12:30:00 or 0:12:30"),
        (["2024-02-28 10:00", "2024-02-30 10:00"], "line 3, column 1 .*not a date"),
        (["08:00:00", "5"], "line 3, column 1 .*not a time stamp"),
        (["08:00:01", "08:00:00"], "line 3, column 1 .*backwards"),
        (["08:00:00"] * 5 + ["08:00:01"] * 5, "too coarse"),
    ],
)
def test_stamps_in_doubt_are_refused(read, stamps, message):
    with pytest.raises(InputError, match=message):
        read("time,oil\n" + "".join(f"{stamp},1\n" for stamp in stamps))


def test_an_empty_cell_is_no_sample(read):
    trace = read("time,motor.torque,gear\n0,0,\n1,,low\n2,4,\n3,,high\n4,,\n")
    assert trace.time.tolist() == [0, 1, 2, 3, 4]
    assert (trace["motor.torque"].tolist(), trace["gear"].tolist()) == ([0, 2, 4, 4, 4], [1, 1, 1, 2, 2])
    assert [array.tolist() for array in trace.samples("gear")] == [[1, 3], [1, 2]]


@pytest.mark.parametrize(
    "log",
    [
        "time,oil,time [ms],motor.torque\n0,10,500,1\n1,20,1500,3\n2,30,,\n",
        "time,oil,time [ms],motor.torque\n0,10,500,1\n1,20,1500,3\n2,30\n",
        "oil,time,motor.torque,time\n10,0,1,0.5\n20,1,3,1.5\n30,2,,\n",
        "time,oil,time,motor.torque\n9:00:00,10,9:00:00.5,1\n9:00:01,20,9:00:01.5,3\n9:00:02,30,,\n",
    ],
)
def test_each_channel_goes_by_its_own_time(read, log):
    trace = read(log)
    assert trace.time.tolist() == [0, 0.5, 1, 1.5, 2]
    assert (trace["oil"].tolist(), trace["motor.torque"].tolist()) == ([10, 15, 20, 25, 30], [1, 1, 2, 3, 3])
    # The input alone keeps its place in time, though the log's first stamp is another channel's.
    assert read(log, ignore=True, wanted=lambda variable: variable.is_drivable).time.tolist() == [0.5, 1.5]


TIMES = st.lists(st.integers(0, 6), min_size=1, max_size=8).map(sorted)


@given(TIMES, TIMES)
def test_merging_keeps_every_sample_and_jump(tmp_path_factory, first, second):
    rows = [",".join(f"{t[row]},{row}" if row < len(t) else "," for t in (first, second)) for row in range(8)]
    path = tmp_path_factory.getbasetemp() / "merged.csv"
    path.write_text("\n".join(["time,a,time,b", *rows]))
    trace = read_trace(path)
    for name, times in {"a": first, "b": second}.items():
        assert [array.tolist() for array in trace.samples(name)] == [times, list(range(len(times)))]
        between = np.arange(7) + 0.5
        assert np.interp(between, trace.time, trace[name]) == pytest.approx(
            np.interp(between, times, range(len(times)))
        )


def test_only_true_samples_are_compared():
    time = np.arange(5.0)
    result = {"time": time, "fast": time, "slow": time**2}
    assert gearfmu.compare(result, result | {"slow": np.ma.masked_array(time**2, [0, 1, 1, 1, 0])}, abs=0)
    ended = gearfmu.compare(result | {"slow": np.ma.masked_array(time**2, [0, 0, 0, 0, 1])}, result, abs=100)
    assert "runs from 0 s to 3 s" in ended.faults[0]


@pytest.mark.parametrize(("unit", "count"), [("ms", 10**3), ("us", 10**6), ("ns", 10**9)])
def test_a_unix_time_is_not_taken_for_seconds(read, unit, count):
    log = f"stamp,oil\n{1_709_280_000 * count},1\n{1_709_280_002 * count},2\n"
    with pytest.raises(InputError, match=rf"line 1, column 1 .*--column 'stamp=time \[{unit}\]'"):
        read(log, "stamp=time")
    assert np.diff(read(log, f"stamp=time [{unit}]").time) == pytest.approx(2)


def test_a_duration_is_not_scaled_by_its_heading():
    assert read_trace({"time [ms]": np.array([0, 500], "timedelta64[ms]"), "x": [1, 2]}).time.tolist() == [0, 0.5]


def test_no_value_of_an_input_is_lost_to_a_coarse_time(read):
    rows = "".join(f"{row // 4},{row}\n" for row in range(12))
    with pytest.raises(InputError, match="too coarse"):
        read(f"time,motor.torque\n{rows}")
    assert len(read(f"time,oil\n{rows}").time) == 12
    jumps = "".join(f"{row // 3},{(row + 1) // 3}\n" for row in range(12))  # each with a row to spare
    assert len(read(f"time,motor.torque\n{jumps}").time) == 12


@pytest.mark.parametrize("first", [45_000.25, 739_000])
@pytest.mark.parametrize("step", [1 / 144, 1 / 24, 0.25, 1])
def test_day_numbers_are_not_taken_for_seconds_however_long_the_log(read, first, step):
    log = "time,oil\n" + "".join(f"{first + step * row:.10g},300\n" for row in range(200))
    with pytest.raises(InputError, match="looks like a date, in days"):
        read(log)
    assert np.ptp(read(log, "time=time [d]").time) == pytest.approx(199 * step * 86_400, rel=1e-4)


def test_seconds_of_the_day_in_round_steps_are_seconds(read):
    log = "time,oil\n" + "".join(f"{45_000 + row / 50},300\n" for row in range(200))
    assert read(log).time[-1] == 45_003.98
