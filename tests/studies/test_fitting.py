import math
import tomllib

import numpy as np
import pytest

import gearfmu
from examples.tutorial import make_logs
from gearfmu.errors import InputError, SimulationError
from gearfmu.running.workers import Processes
from support.archives import EXAMPLES
from support.foreign_fmu import step_response, write_case

TIME = np.arange(201) * 0.005
NOISE = 0.02


@pytest.fixture
def case(lag, tmp_path):
    measured = step_response(TIME, 2, 0.25) + np.random.default_rng(1).normal(0, NOISE, len(TIME))
    return write_case(tmp_path / "case", lag, {"time": TIME, "y": measured}, step=0.005)


def test_the_winch_s_efficiency_and_inertia_are_recovered_from_an_independent_noisy_trace(tmp_path):
    free = {"gear.efficiency": (0.2, 0.9), "load.inertia": (0.1, 2)}  # below 0.4 the efficiency is refused
    fit = gearfmu.fit(EXAMPLES / "tutorial" / "lift", free, output=tmp_path / "fitted.toml")
    assert fit.values == pytest.approx(make_logs.TRUTH, rel=0.02)
    assert all(abs(fit.values[name] - true) < 4 * fit.uncertainties[name] for name, true in make_logs.TRUTH.items())
    assert fit.misfit(fit.after)["motor.speed"] == pytest.approx(make_logs.SPEED_NOISE, rel=0.1)
    assert fit.warnings == []
    assert tomllib.loads((tmp_path / "fitted.toml").read_text()) == {"set": fit.values}


def test_uncertainties_are_those_of_the_closed_form(case, tmp_path):
    fit = gearfmu.fit(case, {"gain": (0, 10), "tau": (1e-3, 10)}, plot=tmp_path / "fit.svg")
    slopes = np.column_stack([step_response(TIME, 1, 0.25), -2 * TIME / 0.25**2 * np.exp(-TIME / 0.25)])
    expected = NOISE * np.sqrt(np.diag(np.linalg.inv(slopes.T @ slopes)))
    assert list(fit.uncertainties.values()) == pytest.approx(expected, rel=0.15)
    assert np.all(np.abs(np.array(list(fit.values.values())) - [2, 0.25]) < 3 * expected)
    assert fit.before["y"] == pytest.approx(step_response(TIME))
    assert all(f">{label}<" in (tmp_path / "fit.svg").read_text() for label in ("measured", "before", "after"))


def test_it_says_what_the_data_cannot_tell(case):
    fit = gearfmu.fit(case, {"gain": (0.5, 4), "boost": (0.5, 4), "tau": (-1, 1), "unused": (-1, 1)})
    assert fit.inseparable == [("gain", "boost")]
    assert fit.values["gain"] * fit.values["boost"] == pytest.approx(2, rel=0.01)
    assert [math.isinf(spread) for spread in fit.uncertainties.values()] == [True, True, False, True]
    assert len(fit.warnings) == 2
    assert "cannot tell gain and boost apart" in fit.warnings[0]
    assert "nothing about unused" in fit.warnings[1]


def test_it_says_when_a_bound_is_hit_and_the_model_misses(case):
    at_bound, systematic = gearfmu.fit(case, {"gain": (0, 1.5)}).warnings
    assert "gain ended at a bound" in at_bound
    assert "not random noise" in systematic


@pytest.mark.parametrize(
    ("free", "error", "message"),
    [
        ({"gian": (0, 1)}, InputError, "Did you mean 'gain'"),
        ({"gain": (1, 0)}, InputError, "low end first"),
        ({"fault": (1, 3)}, InputError, "real number"),
        ({}, InputError, "nothing to fit"),
        ({"tau": (-2, -1)}, SimulationError, "none of the values.*tau must be above 0"),
    ],
)
def test_what_cannot_be_fitted(case, free, error, message):
    with pytest.raises(error, match=message):
        gearfmu.fit(case, free)


def test_an_efficiency_with_no_friction_model_is_not_fitted(tmp_path):
    (tmp_path / "log.csv").write_text("time,base.torque\n0,1\n1,1\n")
    (tmp_path / "case.toml").write_text("model = 'SimpleGear'\nreference = 'log.csv'\nstep = 0.1")
    with pytest.raises(InputError, match="friction_model"):
        gearfmu.fit(tmp_path, {"efficiency": (0.5, 1)})


def test_slow_runs_go_to_all_cores_and_give_the_same_fit(case, monkeypatch):
    slots, submit = set(), Processes.submit
    monkeypatch.setattr(Processes, "submit", lambda self, slot, *work: slots.add(slot) or submit(self, slot, *work))
    monkeypatch.setattr("gearfmu.studies.trials.WORTH_SHARING", 0)
    free = {"gain": (0, 10), "tau": (-0.1, 1)}
    alone = gearfmu.fit(case, free, jobs=1)
    assert not slots
    shared = gearfmu.fit(case, free, jobs=2)
    assert slots == {0, 1}
    assert (shared.values, shared.uncertainties) == (alone.values, alone.uncertainties)
    assert all(tag in shared._repr_html_() for tag in ("<table>", "<img"))
