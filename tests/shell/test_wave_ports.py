"""An FMU with a wave port is for co-simulation at a constant step, and says so."""

import math

import pytest
from fmpy.validation import validate_fmu

from support.importer import NATIVE_TARGETS, TARGETS, WAVE_END, Importer, archive


@pytest.mark.parametrize("target", TARGETS)
def test_the_step_is_constant_until_a_reset(target):
    assert validate_fmu(str(archive(WAVE_END, target))) == []
    with Importer(WAVE_END, target) as fmu:
        description = fmu.description
        assert description.modelExchange is None and not description.coSimulation.canHandleVariableCommunicationStepSize
        assert [one.dependencies for one in description.outputs if one.variable.name == "cut.outgoing"] == [[]]
        fmu.start({"cut.incoming": 10.0})
        fmu.step(0.1)
        saved, wave = fmu.saved_bytes(), fmu["cut.outgoing"]
        with fmu.refusing("0.4 s must stay at 0.1 s"):
            fmu.step(0.4)
        fmu.calls.reset()
        fmu.start({"cut.incoming": 10.0})
        fmu.step(0.4)
        assert fmu["cut.outgoing"] == pytest.approx(10 * (3 - math.exp(-1)) - 10)
        fmu.restore_bytes(saved)
        assert fmu["cut.outgoing"] == wave


@pytest.mark.parametrize("target", NATIVE_TARGETS)
def test_model_exchange_is_refused(target):
    fmu = Importer(WAVE_END, target, exchange=True)
    with pytest.raises(Exception, match="Failed to instantiate"):
        fmu.instantiate()
    fmu.assert_logged("wave port")
