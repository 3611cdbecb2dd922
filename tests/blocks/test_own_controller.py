"""A user's block with samples, a Boolean input and an integer, under each target and as Model Exchange."""

from pathlib import Path

import pytest
from pytest import approx

import gearfmu
from support.exchange import Master
from support.importer import NATIVE_TARGETS, TARGETS, Importer

MODEL = f"{Path(__file__).with_name('own_controller.py')}:Governed"


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("step", [1e-3, 1 / 3, 1])
def test_a_sampled_loop_has_its_closed_form_at_any_step(target, step):
    result = gearfmu.simulate(MODEL, settings={"gain": 2}, stop_time=1, step=step, target=target)
    assert [result[name][-1] for name in ("shaft.speed", "samples", "echo")] == approx([1 - 0.92**25, 26, 5 / 6])


@pytest.mark.parametrize("target", TARGETS)
def test_a_boolean_input_is_held_between_its_rows(target):
    result = gearfmu.simulate(MODEL, {"time": [0, 0.1, 1], "is_off": [0, 1, 1]}, target=target)
    assert result["shaft.speed"][-1] == approx(1 - 0.8**3)


@pytest.mark.parametrize("target", NATIVE_TARGETS)
def test_samples_are_time_events_in_model_exchange(target):
    with Importer(MODEL, target, exchange=True) as fmu:
        master = Master(fmu)
        master.start()
        assert master.next_event == 0.04
        master.advance(1.01)
        assert (master.events, fmu["samples"]) == (25, 26)
        assert fmu["shaft.speed"] == approx(1 - 0.8**25 * 0.95)
