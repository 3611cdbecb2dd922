"""FMI 3's early return, event mode and intermediate outputs. Between a and b a slip of 10 rad/s closes at 20 rad/s2."""

import math
from contextlib import suppress

import fmpy
import pytest
from fmpy.fmi1 import FMICallException

from gearfmu import Drivetrain
from support.importer import BRAKED_WHEEL, COUPLED_CLUTCHES, HOIST, WAVE_END, Importer, archive

ENGAGED = {"ab.engagement": 1.0}
SAMPLED = Drivetrain("Sampled", inputs={"level": {}}).add("hold", "Sampler", input="level", sample_time=0.25)


def master(model, start, events=False, early=True, listed=(), update=None):
    """`update(fmu, time, is_shown)` may return a time at which to return early. `fmu.asked` has each call's flags."""

    def callback(_, time, sets, shows, finished, can_return, returns, return_time):
        fmu.asked.append((time, sets, shows, finished, can_return))
        if (wanted := update(fmu, time, shows)) is not None:
            returns[0], return_time[0] = True, wanted

    fmu = Importer(model, "fmi3")
    fmu.asked = []
    options = {
        "intermediateUpdate": update and callback,
        "requiredIntermediateVariables": [*map(fmu.reference, listed)],
    }
    fmu.instantiate(eventModeUsed=events, earlyReturnAllowed=early, **options).start(start)
    if events:
        leave_event(fmu)
    return fmu


def leave_event(fmu):
    """Returns the time of the next time event, if there is one."""
    again, terminate, _, states_changed, has_next, next_time = fmu.calls.updateDiscreteStates()
    assert not (again or terminate or states_changed)
    fmu.calls.enterStepMode()
    return next_time if has_next else None


def step_to(fmu, end):
    """Returns whether event mode is needed, and whether it returned early."""
    needs_event, _, early, fmu.time = fmu.calls.doStep(fmu.time, end - fmu.time)
    return needs_event, early


@pytest.mark.parametrize("step", [1, 0.3, 0.1, 0.5, 1e-3, 0.007])
@pytest.mark.parametrize("events", [False, True])
@pytest.mark.parametrize("restless", [False, True])
def test_a_master_sees_the_clutch_lock_within_a_nanosecond(step, events, restless):
    with master(COUPLED_CLUTCHES, ENGAGED, events) as fmu:
        for count in range(1, math.ceil(0.6 / step) + 1):
            fmu["cd.engagement"] = 0.5 * (count % 2) * restless  # It changes at each step, and moves nothing
            needs_event, early = step_to(fmu, count * step)
            if early or fmu["ab.stuck"]:
                break
            assert not needs_event
        assert fmu["ab.stuck"] and needs_event == events and fmu.time == pytest.approx(0.5, abs=1e-9)
        assert fmu["time"] == fmu.time and fmu["a.speed"] == pytest.approx(5)
        if events:
            fmu.calls.enterEventMode()
            assert leave_event(fmu) is None
        assert step_to(fmu, 2.0) == (False, False) and fmu["a.angle"] == pytest.approx(3.75 + 7.5)


def test_with_no_early_return_only_an_event_at_the_end_is_told():
    with master(COUPLED_CLUTCHES, ENGAGED, events=True, early=False) as fmu:
        assert step_to(fmu, 1.0) == (False, False) and fmu["ab.stuck"]
    with master(SAMPLED, {"level": 1.0}, events=True, early=False) as fmu:
        step_to(fmu, 0.1)
        fmu["level"] = 2.0
        assert step_to(fmu, 0.25) == (True, False)


def test_in_event_mode_inputs_act_at_once_and_time_events_are_announced():
    with master(BRAKED_WHEEL, {"axle.torque": 1.0}, events=True) as fmu:
        step_to(fmu, 1.0)
        fmu.calls.enterEventMode()
        fmu["axle.torque"] = 2.5
        assert fmu["brake.stuck"] and fmu["brake.shaft.torque"] == pytest.approx(-2.5)
        fmu["axle.torque"] = 4.0
        assert fmu.rate("axle.speed") == pytest.approx(4) and not fmu["brake.stuck"]
        saved = fmu.saved_bytes()
        with fmu.refusing("Enter step mode first"):
            fmu.step(1.0)
        fmu.restore_bytes(saved)
        leave_event(fmu)
        assert step_to(fmu, 2.0) == (False, False) and fmu["axle.speed"] == pytest.approx(4)
        for call in (fmu.calls.enterStepMode, fmu.calls.updateDiscreteStates):
            with fmu.refusing("is not allowed"):
                call()
    with master(SAMPLED, {"level": 1.0}, events=True) as fmu:
        step_to(fmu, 0.25)
        fmu.calls.enterEventMode()
        fmu["level"] = 3.0
        assert leave_event(fmu) == 0.5 and fmu["hold.output"] == 3
        step_to(fmu, 0.3)
        fmu["level"] = 4.0
        assert step_to(fmu, 0.9) == (True, True) and (fmu.time, fmu["hold.output"]) == (pytest.approx(0.5), 4)
        fmu.calls.enterEventMode()
        fmu.calls.terminate()


def test_an_input_that_moves_stands_where_the_step_returned():
    def update(fmu, time, _):
        fmu["axle.torque"] = 6 * time

    with master(BRAKED_WHEEL, {}, listed=["axle.torque"], update=update) as fmu:
        assert step_to(fmu, 1.0) == (False, True)
        assert (fmu.time, fmu["axle.torque"], fmu["brake.stuck"]) == pytest.approx((0.5, 3, False), abs=1e-9)
        assert step_to(fmu, 1.0) == (False, False) and fmu["axle.speed"] == pytest.approx((2.25 - 1) / 0.5)


@pytest.mark.parametrize(("wanted", "reached"), [(0.2, 0.2), (0.0, 0.0), (-1.0, 0.0), (math.nan, 0.0), (5.0, 0.4)])
def test_the_importer_may_ask_for_an_early_return(wanted, reached):
    with master(COUPLED_CLUTCHES, ENGAGED, update=lambda *_: wanted) as fmu:
        assert step_to(fmu, 0.4) == (False, reached < 0.4)
        assert (fmu.time, fmu["b.speed"]) == pytest.approx((reached, 10 * reached))
        assert fmu.asked == [(0.0, False, False, False, True)]


def test_listed_outputs_are_shown_at_each_event_and_at_the_end():
    seen = []

    def update(fmu, time, _):
        seen.append((time, fmu["b.speed"], fmu["ab.stuck"], fmu.rate("b.angle")))

    with master(COUPLED_CLUTCHES, ENGAGED, early=False, listed=["b.speed"], update=update) as fmu:
        assert step_to(fmu, 0.2) == step_to(fmu, 1.0) == (False, False)
        assert seen == [pytest.approx(row) for row in [(0.2, 2, False, 2), (0.5, 5, True, 5), (1, 5, True, 5)]]
        assert {flags[1:] for flags in fmu.asked} == {(False, True, True, False)}


def test_no_set_is_allowed_while_outputs_are_shown():
    def update(fmu, _, is_shown):
        with suppress(FMICallException):
            fmu["a.torque"] = 1.0

    with master(COUPLED_CLUTCHES, {}, early=False, listed=["a.torque", "a.speed"], update=update) as fmu:  # noqa: SIM117
        with fmu.refusing("may only get outputs"):
            fmu.step(0.1)


def test_a_wave_port_keeps_its_whole_step():
    with master(WAVE_END, {}, events=True, update=lambda *_: 0.0) as fmu:
        assert step_to(fmu, 0.1) == (False, False) and fmu.asked == []


def test_fmpy_runs_the_hoist_alike_with_events_and_early_returns():
    def run(**options):
        given = fmpy.util.read_csv(HOIST.with_name("input.csv"))
        return fmpy.simulate_fmu(archive(HOIST, "fmi3"), stop_time=1.2, input=given, output_interval=0.1, **options)

    plain, eventful = run(), run(use_event_mode=True, early_return_allowed=True)
    assert len(plain) < len(eventful) < 200
    assert eventful["drum.angle"][-1] == pytest.approx(plain["drum.angle"][-1], rel=1e-6)
