import math
import re
from xml.etree import ElementTree

import fmpy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gearfmu
from gearfmu.errors import InputError, SimulationError
from gearfmu.plots.thinning import outline
from gearfmu.running.models import Model
from gearfmu.traces import writing
from support.archives import HOIST
from support.foreign_fmu import lag_fmu, step_response

DUTY = HOIST.with_name("input.csv")


def assert_same_as_fmpy(archive, table, stop, step, values=None):
    ours = gearfmu.simulate(archive, table, stop_time=stop, step=step, settings=values)
    theirs = fmpy.simulate_fmu(
        str(archive), input=table, stop_time=stop, output_interval=step, start_values=values or {}
    )
    assert set(ours) == set(theirs.dtype.names)
    for name in ours:
        np.testing.assert_allclose(
            ours[name], theirs[name], rtol=0, atol=1e-12 * np.abs(ours[name]).max(), err_msg=name
        )


@pytest.mark.parametrize("version", [2, 3])
@settings(max_examples=25)
@given(
    rows=st.lists(
        st.tuples(st.integers(1, 24), st.integers(-9, 9), st.booleans(), st.integers(1, 3)), min_size=2, max_size=10
    ),
    step=st.sampled_from([0.1, 0.07, 0.25]),
    stop=st.sampled_from([0.9, 1.0, 1.33]),
)
def test_inputs_are_sampled_as_fmpy_samples_them(lags, version, rows, step, stop):
    rows = [(0, 1, False, 1)] + [(tick / 20, *values) for tick, *values in sorted(rows, key=lambda row: row[0])]
    table = np.array(rows, dtype=[("time", float), ("u", float), ("on", bool), ("gear", int)])
    table = np.append(table, np.array([(2.0, 0, False, 1)], table.dtype))
    assert_same_as_fmpy(lags[version], table, stop, step, {"gain": 2.5})


@pytest.mark.parametrize("target", ["fmi2", "fmi3", "pythonfmu"])
def test_the_hoist_runs_as_in_fmpy(tmp_path, target):
    (archive,) = gearfmu.build(HOIST, tmp_path, target)
    table = np.genfromtxt(DUTY, delimiter=",", names=True, deletechars="")
    assert_same_as_fmpy(archive, table, 1.2, 0.007)


def test_a_jump_at_either_end_of_the_table_is_taken(lag):
    result = gearfmu.simulate(lag, {"time": [0, 0, 0.2, 0.2], "u": [1, 2, 2, 3]}, stop_time=0.3, step=0.1)
    assert result["seen.u"].tolist() == [1, 2, 2, 3]


def test_times_come_from_the_input_and_then_the_fmu(lag):
    assert gearfmu.simulate(lag).time == pytest.approx(np.arange(41) * 0.05)
    assert gearfmu.simulate(lag, {"time": [0, 3], "u": [0, 1]}).time[-1] == 3
    late = gearfmu.simulate(lag, settings={"u": 1}, start_time=1e6, stop_time=1e6 + 0.1, step=1e-4)
    assert late["y"] == pytest.approx(step_response(np.arange(1001) * 1e-4), abs=1e-8)


def test_thinning_keeps_the_last_row_and_the_statistics_of_all(lag):
    spike = {"time": [0, 0.0104, 0.0104, 0.0105, 0.0105, 10], "u": [0, 0, 7, 7, 0, 0]}
    whole, thin = (gearfmu.simulate(lag, spike, step=1e-4, signals="*.u", every=every) for every in (1, 999))
    assert list(thin) == ["time", "seen.u"]
    assert thin.time.tolist() == [*whole.time[::999], 10]
    assert not thin["seen.u"].any()
    assert thin.statistics["seen.u"].max == 7
    assert thin.statistics["seen.u"].mean == pytest.approx(7e-4 / 10)


def test_statistics_are_averages_over_time(lag):
    of = gearfmu.simulate(lag, settings={"u": -1}, stop_time=5, step=1e-4).statistics["y"]
    expected = (-1, -1, 0, -(5 - 0.1) / 5, math.sqrt((5 - 0.15) / 5))
    assert (of.final, of.min, of.max, of.mean, of.rms) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize(
    ("fault", "message"),
    [("nan", "gave nan for y at 0.55 s"), ("fail", "stopped at 0.5 s of 2 s: broke at 0.5"), ("discard", "Discard")],
)
def test_a_failed_run_says_why_and_writes_nothing(lags, tmp_path, version, fault, message):
    (tmp_path / "out.csv").write_text("earlier")
    with pytest.raises(SimulationError, match=message):
        gearfmu.simulate(lags[version], settings={"fault": fault, "fault_time": 0.5}, output=tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "earlier"


def test_an_interrupted_write_leaves_the_earlier_file(lag, tmp_path, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    (tmp_path / "out.csv").write_text("earlier")
    monkeypatch.setattr(writing.orjson, "dumps", interrupt)
    with pytest.raises(KeyboardInterrupt):
        gearfmu.simulate(lag, output=tmp_path / "out.csv")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out.csv": "earlier"}


def test_warnings_are_passed_on_and_counted(lag):
    warnings = gearfmu.simulate(lag, settings={"fault": "warn"}).warnings
    assert (warnings[0], warnings[-1]) == ("uneasy at 0", "... and 35 more warnings.")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"settings": {"gian": 1}}, "Did you mean 'gain'"),
        ({"settings": {"y": 1}}, "cannot be set"),
        ({"settings": {"tau": -1}}, "tau must be above 0, not -1"),
        ({"settings": {"tau": "nan"}}, "finite"),
        ({"settings": {"gear": "reverse"}}, "one of low, high, top"),
        ({"settings": {"u": 1}, "input": {"time": [0], "u": [2]}}, "in one place"),
        ({"input": {"time": [0], "u": [2]}, "columns": {"switch": "on"}}, "no such column"),
        ({"input": {"time": [0], "w": [2]}, "ignore_other_columns": True}, "no column for an input"),
        ({"signals": ["seen.v"]}, "Did you mean 'seen.u'"),
        ({"step": 0}, "above 0"),
        ({"step": 1e-12}, "limit of 100,000,000"),
        ({"stop_time": math.nan}, "finite"),
        ({"every": 0}, "at least 1"),
        ({"every": "2"}, "a whole number"),
        ({"stop_time": [1]}, "'stop_time' is .*, but must be a number, or a quantity"),
        ({"plot": "out.gif"}, ".png, .svg, .html"),
    ],
)
def test_bad_options_are_refused(lag, options, message):
    with pytest.raises(InputError, match=message):
        gearfmu.simulate(lag, **options)


def test_times_may_be_quantities(lag):
    result = gearfmu.simulate(lag, start_time="1", stop_time="0.025 min", step="250 ms")
    assert result.time == pytest.approx([1, 1.25, 1.5])


def test_the_input_is_not_overwritten(lag, tmp_path):
    (tmp_path / "in.csv").write_text("time,u\n0,1\n")
    with pytest.raises(InputError, match="would be lost"):
        gearfmu.simulate(lag, tmp_path / "in.csv", output=tmp_path / "in.csv")


def test_losses_and_stuck_intervals_come_with_any_signals(tmp_path):
    result = gearfmu.simulate(HOIST, DUTY, signals=["energy.lost", "*.speed"], plot=tmp_path / "hoist.svg")
    assert result.losses == {"gear": pytest.approx(result["energy.lost"][-1])}
    begin, end = max(result.stuck["gear"][result.stuck["gear"][:, 1] < 1.1], key=np.ptp)
    assert 0.3 < begin < 0.6
    assert end == pytest.approx(1, abs=0.02)  # when the motor drives the load down
    texts = {element.text for element in ElementTree.parse(tmp_path / "hoist.svg").iter()}
    assert {"Speed [rad/s]", "Energy [J]", "motor.speed", "drum.speed", "Stuck", "gear"} <= texts


def test_plots_keep_names_as_text_and_need_no_network(tmp_path):
    odd = lag_fmu(tmp_path / "odd.fmu", rename={"y": "_&lt;/script&gt;&lt;b&gt;$x^$"})
    gearfmu.simulate(odd, plot=[tmp_path / f"plot.{kind}" for kind in ("png", "svg", "html")])
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert "_</script><b>$x^$" in {element.text for element in ElementTree.parse(tmp_path / "plot.svg").iter()}
    page = (tmp_path / "plot.html").read_text(encoding="utf-8")
    assert "</script><b>" not in page
    assert not re.search(r"<(script|link)[^>]* (src|href)=", page)


def test_a_picture_of_many_rows_keeps_their_peaks():
    values = np.zeros(100_003)
    values[[777, 99_999]] = 5, -3
    rows = outline(values, 100)
    assert len(rows) <= 202
    assert {0, 777, 99_999, 100_002} <= set(rows)


def test_settings_share_a_build_unless_they_shape_the_model():
    plain = Model("PlanetPlanet", {"friction_model": "none"}).key
    hot = {"friction_model": "temperature", "efficiency_table": [0.9, 0.8, 0.7]}
    assert Model("PlanetPlanet", {"ratio": 3, "inner.speed": 1, **hot}).key == plain
    assert Model("PlanetPlanet", hot | {"initial_temperature": 300}).key != plain
    assert Model("PlanetPlanet", hot | {"efficiency_table": [0.9, 0.8], "temperature_table": [280, 300]}).key != plain


def test_a_table_set_at_run_time_takes_effect():
    table = {"friction_model": "temperature", "efficiency_table": [0.9, 0.8, 0.7], "thermal_mass": 1e12}
    result = gearfmu.simulate("PlanetPlanet", settings=table | {"inner.speed": 10, "outer.torque": 16}, stop_time=0.01)
    assert result["inner.torque"][-1] == pytest.approx(-16 / (2 * 0.8))


def test_an_initial_speed_given_as_zero_binds():
    prius = HOIST.parents[1] / "prius" / "prius.toml"
    with pytest.raises(InputError, match="initial_velocity"):
        gearfmu.simulate(prius, settings={"mg2.initial_speed": 10, "body.initial_velocity": 0})


def test_workbooks_are_not_written(tmp_path):
    book = tmp_path / "run.xlsx"
    with pytest.raises(InputError, match="workbooks are not written"):
        gearfmu.simulate(HOIST, output=book)
    assert not book.exists()
