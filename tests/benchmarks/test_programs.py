"""The benchmark's programs build, and the peers solve the hoist that the reference does. Nothing is timed."""

import os
import shutil
import sys

import numpy as np
import pytest

if sys.platform != "linux":
    pytest.skip("The benchmarks are for Linux", allow_module_level=True)

from benchmarks import master
from benchmarks.accuracy import errors_of
from benchmarks.cases import CARS
from benchmarks.contenders import CAR_CVODE, CVODE, GLANCE, LSODA, cvode_binary
from benchmarks.floor import floor_seconds
from benchmarks.loads import OUTPUT, hoist_inputs
from benchmarks.search import CONTESTS, kept
from validation.references.hoist import hoist

TIGHT_CVODE = {"tolerance": 1e-7, "absolute_share": 1, "max_order": 5, "events": 1, "restart_above": 0.1}


@pytest.mark.parametrize(
    ("peer", "settings"),
    [
        (CVODE, TIGHT_CVODE),
        (CVODE, TIGHT_CVODE | {"events": 0, "restart_above": 1e9}),
        (LSODA, {"tolerance": 1e-7, "absolute_share": 1, "first_step": 0}),
    ],
    ids=["CVODE with events", "CVODE without", "LSODA"],
)
def test_peer_agrees_with_the_reference_through_stick_and_slip(peer, settings):
    assert peer.run("duty", settings, GLANCE, False).error < 1e-5


@pytest.mark.usefixtures("optimised")
@pytest.mark.skipif(not os.environ.get("GEARFMU_FULL_TESTS"), reason="It compiles both cars")
@pytest.mark.parametrize("car", CARS)
def test_peer_of_a_car_is_the_same_car(car):
    assert CAR_CVODE.run(car, {"tolerance": 1e-9, "absolute_share": 1, "max_order": 5}, GLANCE, False).error < 1e-5


def test_kept_settings_of_each_contest_fit_its_peer():
    for contest in CONTESTS:
        trials, peer = kept(*contest), contest[0]
        assert any(trial.error <= 1e-3 for trial in trials)
        assert all(trial.settings[name] in values for trial in trials for name, values in peer.choices.items())


def test_master_gives_each_step_its_own_length():
    lengths = np.array([1e-3, 3e-3, 0.5e-3])
    job = master.Job({"motor.torque": np.full(3, 1.5), "drum.torque": np.zeros(3)}, [OUTPUT], TIGHT_CVODE, lengths)
    speeds = master.run(cvode_binary(), job).outputs[OUTPUT]
    assert speeds == pytest.approx(hoist(np.full(9, 1.5), 0, 0.5e-3)[OUTPUT][[2, 8, 9]], rel=1e-4)
    assert speeds == pytest.approx(hoist(np.full(3, 1.5), 0, lengths)[OUTPUT][1:], rel=1e-4)


def test_error_is_of_each_output_by_its_own_peak_but_for_rounding():
    reference = {"large": np.array([100.0, 50]), "small": np.array([0.01, 0]), "zero": np.array([1e-17, 0])}
    result = {"large": np.array([100.0, 51]), "small": np.array([0.01, 0.001]), "zero": np.array([0, 1e-17])}
    units = dict.fromkeys(reference, "N.m")
    assert errors_of(result, reference, units) == pytest.approx({"large": 0.01, "small": 0.1, "zero": 1e-10})
    assert errors_of({"large": np.array([np.nan, 50])}, reference, units) == {"large": np.inf}


def test_master_sees_the_allocations_of_a_library_that_the_fmu_loads():
    result = master.run(cvode_binary(), master.Job(hoist_inputs("steady"), [OUTPUT], TIGHT_CVODE))
    assert result.instance_bytes > 2000  # The peer itself takes under 500 bytes; the rest is CVODE's
    assert result.allocations == 0


@pytest.mark.skipif(not shutil.which("cc"), reason="The floor is defined with the system's compiler")
def test_floor_builds_and_runs():
    assert floor_seconds() > 0
