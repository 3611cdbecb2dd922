"""Random samples in a sweep, their percentiles, and its plots."""

import numpy as np
import pytest
import scipy.stats

import gearfmu
from gearfmu.cli import main
from gearfmu.errors import InputError
from gearfmu.plots.sheet_pictures import _edges
from gearfmu.plots.sheets import Frame, Shading
from gearfmu.studies.sampling import distribution
from gearfmu.studies.sweep_plots import sheet_of
from support.archives import EXAMPLES
from support.chains import thorough
from support.foreign_fmu import step_response

SCATTER = {"gain": "normal(2, 0.1)", "tau": "uniform(100 ms, 0.3 s)"}
OPTIONS = {"settings": {"u": 1}, "signals": "y", "jobs": 1}


@pytest.fixture(scope="module")
def scatter(lag):
    return gearfmu.sweep(lag, SCATTER, samples=200, seed=3, **OPTIONS)


def test_the_draws_have_their_distributions_and_each_row_is_its_own_run(scatter):
    assert scipy.stats.kstest(scatter["gain"], "norm", (2, 0.1)).pvalue > 0.01
    assert scipy.stats.kstest(scatter["tau"], "uniform", (0.1, 0.2)).pvalue > 0.01
    assert abs(np.corrcoef(scatter["gain"], scatter["tau"])[0, 1]) < 0.2
    expected = step_response(2, scatter["gain"], scatter["tau"])
    assert scatter["y.final"] == pytest.approx(expected)
    assert scatter.percentiles("y.final") == pytest.approx(np.quantile(expected, [0.05, 0.5, 0.95]))
    assert f"{np.median(expected):.6g}" in str(scatter)


def test_the_histogram_counts_every_run(scatter):
    (frame,) = sheet_of(scatter, "max").frames
    assert frame.x_label == "y.max [rad/s]"
    assert frame.series[0].y.sum() == 200
    assert "<img" in scatter._repr_html_()


def test_a_result_keeps_the_measure_that_was_asked_for(lag):
    shown = str(gearfmu.sweep(lag, SCATTER, samples=2, measure="rms", **OPTIONS))
    assert ("y.rms" in shown, "y.final" in shown) == (True, False)


def test_a_map_has_no_contours_across_a_failed_run():
    points, values = np.arange(3.0), np.arange(9.0).reshape(3, 3)
    maps = (Shading("", points, points, each) for each in (values, np.where(values == 4, np.nan, values)))
    assert [Frame("", "", shading=each).has_contours for each in maps] == [True, False]


def test_a_map_s_cells_are_alike_on_a_logarithmic_axis():
    assert _edges(np.array([10, 100, 1000.0]), True) == pytest.approx(10 ** np.arange(0.5, 4))


@thorough
def test_samples_at_listed_values_are_the_same_draws(lag, scatter):
    table = gearfmu.sweep(lag, {"gain": SCATTER["gain"], "boost": [3, 1]}, samples=20, seed=3, **OPTIONS)
    assert table["gain"].tolist() == scatter["gain"][:20].tolist() * 2
    median = np.median(scatter["gain"][:20]) * step_response(2)
    assert table.percentiles("y.final", [50])[:, 0] == pytest.approx([3 * median, median])
    assert sheet_of(table, "final").frames[0].series[1].y == pytest.approx([median, 3 * median])


def test_a_spread_is_a_difference_or_a_share():
    assert distribution("t", "normal(40 degC, 9 degF)").second == pytest.approx(5)
    assert distribution("t", "uniform(0 degC, 212 degF)").second == pytest.approx(100)
    assert distribution("k", "normal(-200 N.m, 5 %)").second == pytest.approx(10)
    law = distribution("k", "normal(0,1)")
    assert law.drawn("k", 3, 0) != law.drawn("k", 3, 1)


def test_a_map_has_each_run_in_its_place_and_a_hole_for_one_that_failed(lag, tmp_path):
    plots = [tmp_path / "map.svg", tmp_path / "map.html"]
    table = gearfmu.sweep(lag, {"gain": [3, 1, 2], "tau": ["2 s", "-1 s", "1 s"]}, plot=plots, **OPTIONS)
    (frame,) = sheet_of(table, "final").frames
    expected = np.outer([np.nan, step_response(2, tau=1), step_response(2, tau=2)], [1, 2, 3])
    np.testing.assert_allclose(frame.shading.values, expected)
    assert (frame.x_label, frame.y_label) == ("gain", "tau [s]")
    assert all("y.final [rad" in path.read_text() for path in plots)


@thorough
def test_the_efficiency_map_from_a_steady_start():
    vary = {"motor.speed": [20, 300], "load": [10, 200]}
    table = gearfmu.sweep(
        EXAMPLES / "efficiency_map" / "bench.toml", vary, stop_time=1e-3, signals="efficiency", jobs=1
    )
    speed, load = table["motor.speed"], table["load"]
    torque = (load / 4 / 0.98 + 2e-4 * (speed / 5) ** 2) / 5 / 0.985 + 0.08 + 2e-4 * speed
    assert table["efficiency.final"] == pytest.approx(100 * load / 20 / torque)


@thorough
def test_the_command(lag, tmp_path, capsys):
    arguments = ["sweep", str(lag), "--set", "u=1", "--vary", "tau=normal(0.1,0.1)", "--samples", "30", "--jobs", "1"]
    assert main([*arguments, "--measure", "rms", "--plot", str(tmp_path / "scatter.png")]) == 1
    said = capsys.readouterr().out
    assert "y.rms" in said
    assert "The percentiles leave out the others" in said
    assert (tmp_path / "scatter.png").is_file()


@pytest.mark.parametrize(
    ("vary", "options", "message"),
    [
        ({"tau": "normal(1,2)"}, {}, "Give --samples"),
        ({"tau": [1]}, {"samples": 5}, "needs a random name"),
        ({"tau": "gauss(1,2)"}, {"samples": 5}, "no known distribution"),
        ({"tau": "normal(1)"}, {"samples": 5}, "two finite numbers"),
        ({"tau": "normal(nan,1)"}, {"samples": 5}, "two finite numbers"),
        ({"tau": "normal(1,-1)"}, {"samples": 5}, "at least 0"),
        ({"tau": "uniform(2,1)"}, {"samples": 5}, "low end must come first"),
        ({"tau": "normal(1 s,2)"}, {"samples": 5}, "unit to both"),
        ({"tau": "normal(1 s,2 m)"}, {"samples": 5}, "wrong kind"),
        ({"tau": "normal(1 m,2 m)"}, {"samples": 5}, "wrong kind"),
        ({"tau": "normal(1,2)"}, {"samples": 10**9}, "from 1 to 1,000,000"),
        ({"tau": "normal(1,2)"}, {"samples": 5, "seed": -1}, "seed"),
        ({"gear": "uniform(1,2)"}, {"samples": 5}, "must be one of low"),
        ({"tau": [1], "gain": [1], "boost": [1]}, {"plot": "never.png"}, "two listed names"),
        ({"tau": [1]}, {"measure": "peak"}, "one of final"),
    ],
)
def test_what_is_refused(lag, vary, options, message):
    with pytest.raises(InputError, match=message):
        gearfmu.sweep(lag, vary, jobs=1, **options)
