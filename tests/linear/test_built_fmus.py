"""FMUs from any exporter, through their directional derivatives."""

import numpy as np
import pytest

import gearfmu
from gearfmu.errors import InputError
from support.chains import chain, hertz
from support.foreign_fmu import DIFFERENTIATING, lag_fmu


@pytest.mark.parametrize("version", [2, 3])
def test_a_co_simulation_is_linearised_at_its_start_and_later(version, tmp_path):
    lag = lag_fmu(tmp_path / "lag.fmu", version, changes=DIFFERENTIATING[version])
    for options in ({}, {"at": 0.5, "input": {"time": [0, 1], "u": [0, 1]}}):
        found = gearfmu.response(lag, "u", "y", [0, 1], settings={"gain": 3, "tau": 0.2}, **options)
        assert found.gains == pytest.approx([3, 3 / (1 + 0.4j * np.pi)])
    assert gearfmu.linearize(lag, outputs="y").A.tolist() == [[-10]]
    assert "no vibration" in str(gearfmu.modes(lag))


@pytest.mark.parametrize("target", ["fmi2", "fmi3"])
def test_one_with_derivatives_under_model_exchange_is_linearised_at_its_start(target, tmp_path):
    train = chain([2, 0], [500], [0.1])
    train.add("gear", "SimpleGear", base="s1", follower="out", ratio=3)
    train.add("load", "Inertia", shaft="out", inertia=1)
    train.add("pinion", "Inertia", shaft="s1", inertia=1)
    (fmu,) = gearfmu.build(train, tmp_path, target)
    assert gearfmu.modes(fmu, settings={"load.inertia": 18}).frequencies == pytest.approx([hertz(500, 2, 3)])
    with pytest.raises(InputError, match="only at its start"):
        gearfmu.modes(fmu, at=1)


def test_one_without_derivatives_is_refused_for_that(lag):
    with pytest.raises(InputError, match="provides no directional derivatives"):
        gearfmu.modes(lag)
