"""Load spectra and rainflow counts."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gearfmu
from gearfmu.cli import main
from gearfmu.errors import InputError
from gearfmu.studies.counting import rainflow
from gearfmu.traces.trace import Trace

ASTM = [-2, 1, -3, 5, -1, 3, -4, 4, -2]


@pytest.mark.parametrize("rows", [9, 801])
def test_the_rainflow_example_of_astm_e1049(rows):
    time = np.linspace(0, 8, rows)
    found = gearfmu.loads({"time": time, "T": np.interp(time, range(9), ASTM)}, "T")
    counts = Counter()
    for size, _, count in found.cycles:
        counts[size] += count
    assert counts == {3: 0.5, 4: 1.5, 6: 0.5, 8: 1, 9: 0.5}
    assert [4, 1, 1] in found.cycles.tolist()


@given(st.lists(st.integers(-5, 5), min_size=1, max_size=30))
def test_the_cycles_make_up_the_whole_path_and_the_largest_spans_it(values):
    ranges, _, counts = rainflow(np.array(values, float)).T
    assert 2 * ranges @ counts == np.abs(np.diff(values)).sum()
    assert ranges.max(initial=0) == np.ptp(values)


def test_a_duty_cycle_in_a_logger_s_units(tmp_path, capsys):
    rows = "0,0.4,70\n0.3,0.4,70\n0.3,0.32,140\n3.3,0.32,140\n3.3,-0.2,-70\n3.7,-0.2,-70\n3.7,0.9,0\n4,0.9,0\n"
    (tmp_path / "log.csv").write_text("t [s],Torque [kN.m],n [rpm]\n" + rows)
    options = {"columns": {"t": "time"}, "output": tmp_path / "loads.csv"}
    found = gearfmu.loads(tmp_path / "log.csv", "torque", speed="n", **options)
    turns, torques = np.array([0.3 * 70, 3 * 140, 0.4 * 70]) / 60, np.array([400, 320, 200])
    assert found.equivalent_torque == pytest.approx((turns @ torques**3 / turns.sum()) ** (1 / 3))
    at_levels = {level: count for level, count in zip(found.levels, found.revolutions, strict=True) if count}
    assert at_levels == pytest.approx({400: turns[0], 300: turns[1], -200: turns[2]})
    assert (tmp_path / "loads.csv").read_text().startswith("torque,duration,revolutions,range,mean,count\n-200")
    names = ["--torque", "Torque", "--speed", "n", "--column", "t=time"]
    assert main(["loads", str(tmp_path / "log.csv"), *names, "--exponent", "1", "--plot", f"{tmp_path}/l.svg"]) == 0
    assert f"{turns @ torques / turns.sum():.6g} N.m" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("torque", "speed"), [("M_kNm", "n_rpm_filtered"), ("M/kNm", "EngineRPM"), ("Shaft (kNm)", "Shaft (rpm)")]
)
def test_a_unit_within_a_heading_counts(torque, speed):
    found = gearfmu.loads({"time": [0, 60], torque: [0.2, 0.2], speed: [1500, 1500]}, torque, speed)
    assert (found.equivalent_torque, found.revolutions.sum()) == pytest.approx((200, 1500))
    assert not found.notes


def test_a_run_s_own_units_are_converted_and_a_missing_one_is_told():
    time, signals = np.array([0, 60.0]), {"M": np.full(2, 0.2), "n": np.full(2, 1500.0)}
    found = gearfmu.loads(Trace(time, signals, {"M": "kN.m", "n": "rpm"}), "M", "n")
    assert (found.equivalent_torque, found.revolutions.sum()) == pytest.approx((200, 1500))
    assert "n has no unit, and is taken in rad/s" in str(gearfmu.loads({"time": time, **signals}, "M", "n"))


def test_no_load_is_counted_where_a_channel_was_not_recorded(tmp_path):
    (tmp_path / "log.csv").write_text("time,M [Nm],n [rpm]\n0,900,\n1,10,60\n3,10,60\n100,,60\n")
    found = gearfmu.loads(tmp_path / "log.csv", "M", "n")
    assert (found.revolutions.sum(), found.equivalent_torque, found.peak_torque) == pytest.approx((2, 10, 900))
    assert "1 s to 3 s" in str(found)


@pytest.mark.parametrize("rows", [2, 50_001])
def test_a_ramp_counts_at_every_level_however_few_its_rows(rows):
    time = np.linspace(-1, 1, rows)
    found = gearfmu.loads({"time": time, "T": 100 * time, "w": 2 * np.pi * time}, "T", "w", exponent="6.6")
    assert found.equivalent_torque == pytest.approx(100 * (2 / 8.6) ** (1 / 6.6))
    ends = np.clip(found.edges / 100, -1, 1)
    assert found.revolutions == pytest.approx(np.diff(ends * abs(ends)) / 2)


def test_a_shaft_at_rest_under_no_load_has_nothing_to_count():
    found = gearfmu.loads({"time": [0, 1], "T": [0, 0], "w": [0, 0]}, "T", "w")
    assert (np.isnan(found.equivalent_torque), found.cycles.shape) == (True, (0, 3))
    assert all(text in found._repr_html_() for text in ("no turn", "no cycles", "<img"))
    assert found._repr_mimebundle_(include=None, exclude=None) == {"text/plain": str(found)}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"torque": "torqe"}, "Did you mean 'torque'"),
        ({"torque": "speed"}, "must be of the kind of N.m"),
        ({"torque": "torque", "speed": "torque"}, "both the torque and the speed"),
        ({"torque": "torque", "speed": "P"}, "must be of the kind of rad/s"),
        ({"torque": "torque", "exponent": 0}, "exponent is 0"),
        ({"torque": "torque", "exponent": "steep"}, "'exponent' is 'steep', but must be a number"),
        ({"torque": "torque"}, "spans no time"),
    ],
)
def test_what_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        gearfmu.loads({"time": [0], "torque [Nm]": [1], "speed [rpm]": [1], "P [W]": [1]}, **options)
