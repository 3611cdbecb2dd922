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


@pytest.mark.parametrize("rows", [2, 50_001])
def test_a_ramp_counts_at_every_level_however_few_its_rows(rows):
    time = np.linspace(-1, 1, rows)
    found = gearfmu.loads({"time": time, "T": 100 * time, "w": 2 * np.pi * time}, "T", "w", exponent=6.6)
    assert found.equivalent_torque == pytest.approx(100 * (2 / 8.6) ** (1 / 6.6))
    ends = np.clip(found.edges / 100, -1, 1)
    assert found.revolutions == pytest.approx(np.diff(ends * abs(ends)) / 2)


def test_a_shaft_at_rest_under_no_load_has_nothing_to_count():
    found = gearfmu.loads({"time": [0, 1], "T": [0, 0], "w": [0, 0]}, "T", "w")
    assert (np.isnan(found.equivalent_torque), found.cycles.shape) == (True, (0, 3))
    assert all(text in found._repr_html_() for text in ("no turn", "no cycles", "<img"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"torque": "torqe"}, "Did you mean 'torque'"),
        ({"torque": "speed"}, "must be of the kind of N.m"),
        ({"torque": "torque", "speed": "torque"}, "must be of the kind of rad/s"),
        ({"torque": "torque", "exponent": 0}, "exponent is 0"),
        ({"torque": "torque"}, "spans no time"),
    ],
)
def test_what_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        gearfmu.loads({"time": [0], "torque [Nm]": [1], "speed [rpm]": [1]}, **options)
