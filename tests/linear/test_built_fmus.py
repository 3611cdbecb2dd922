"""FMUs from any exporter, through their directional derivatives."""

import re
import zipfile

import numpy as np
import pytest

import gearfmu
from gearfmu.errors import InputError
from support.chains import chain, hertz, thorough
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
@thorough
def test_one_for_model_exchange_alone_is_linearised_at_its_start(target, tmp_path):
    train = chain([2, 1], [500], [0.1])
    train.add("gear", "SimpleGear", base="s1", follower="out", ratio=3)
    train.add("load", "Inertia", shaft="out", inertia=1)
    (both,) = gearfmu.build(train, tmp_path, target)
    alone = tmp_path / "exchange.fmu"
    with zipfile.ZipFile(both) as source, zipfile.ZipFile(alone, "w") as copy:
        for name in source.namelist():
            cut = rb"(?s)<CoSimulation([^>]*/>|.*</CoSimulation>)" if name == "modelDescription.xml" else rb"^$"
            copy.writestr(name, re.sub(cut, b"", source.read(name)))
    for fmu, at in ((alone, None), (both, 1)):
        found = gearfmu.modes(fmu, settings={"load.inertia": 18}, at=at)
        assert found.frequencies == pytest.approx([hertz(500, 2, 3)])
    with pytest.raises(InputError, match="only at its start"):
        gearfmu.modes(alone, at=1)


def test_a_system_of_fmus_is_refused(lag):
    train = chain([1, 1], [1])
    train.add("sensor", str(lag), u="k0.base.torque")
    with pytest.raises(InputError, match="system of FMUs"):
        gearfmu.modes(train)


def test_one_without_derivatives_is_refused_for_that(lag):
    with pytest.raises(InputError, match="provides no directional derivatives"):
        gearfmu.modes(lag)
