"""Inputs that move over a step: by FMI 2's input derivatives, and by FMI 3's intermediate updates."""

import ctypes
import math
from contextlib import contextmanager, suppress

import pytest
from fmpy.fmi1 import FMICallException

from support.importer import BRAKED_WHEEL, COUPLED_CLUTCHES, ERROR, HOIST, Importer

in_fmi2 = pytest.mark.parametrize("target", ["fmi2", "pythonfmu"])

# The wheel has 0.5 kg.m2, and its brake takes 2 N.m once it slips.
SLIPPING = {"axle.torque": 4.0}


def set_slope(fmu, name, slope, order=1):
    fmu.calls.setRealInputDerivatives([fmu.reference(name)], [order], [slope])


@in_fmi2
def test_a_slope_lasts_until_it_is_set_again_and_starts_from_the_given_value(target):
    with Importer(BRAKED_WHEEL, target) as fmu:
        assert fmu.description.coSimulation.canInterpolateInputs
        set_slope(fmu, "axle.torque", 6.0)
        fmu.start(SLIPPING)
        fmu.step(1.0)
        assert (fmu["axle.speed"], fmu["axle.angle"], fmu["axle.torque"]) == pytest.approx((10, 4, 4))
        fmu.step(1.0)
        assert fmu["axle.speed"] == pytest.approx(20)
        set_slope(fmu, "axle.torque", 0.0)
        fmu.step(1.0)
        assert fmu["axle.speed"] == pytest.approx(24)


@in_fmi2
def test_a_state_holds_a_slope_and_a_reset_clears_it(target):
    with Importer(BRAKED_WHEEL, target) as fmu:
        fmu.start(SLIPPING)
        set_slope(fmu, "axle.torque", 6.0)
        saved = fmu.saved_bytes()
        fmu.calls.reset()
        fmu.start(SLIPPING)
        fmu.step(1.0)
        assert fmu["axle.speed"] == pytest.approx(4)
        fmu.restore_bytes(saved)
        fmu.calls.doStep(0.0, 1.0)
        assert fmu["axle.speed"] == pytest.approx(10)


@in_fmi2
@pytest.mark.parametrize(
    ("name", "slope", "order", "phrase"),
    [
        ("axle.torque", 1.0, 2, "is 2, but must be 1"),
        ("axle.torque", 1.0, 0, "is 0, but must be 1"),
        ("axle.torque", math.nan, 1, "finite"),
        ("axle.speed", 1.0, 1, "not an input"),
        ("wheel.inertia", 1.0, 1, "not an input"),
        ("brake.stuck", 1.0, 1, "Boolean"),
    ],
)
def test_a_slope_that_cannot_be(target, name, slope, order, phrase):
    with Importer(BRAKED_WHEEL, target) as fmu, fmu.refusing(name, phrase):
        set_slope(fmu, name, slope, order)


@in_fmi2
def test_a_slope_after_termination_or_with_no_orders(target):
    with Importer(BRAKED_WHEEL, target) as fmu:
        reference, slope = ctypes.c_uint32(fmu.reference("axle.torque")), ctypes.c_double(1.0)
        arguments = ctypes.byref(reference), ctypes.c_size_t(1), None, ctypes.byref(slope)
        assert fmu.raw("SetRealInputDerivatives", *arguments) == ERROR
        fmu.assert_logged("null pointer")
        fmu.calls.reset()
        fmu.start()
        fmu.calls.terminate()
        with fmu.refusing("after termination"):
            set_slope(fmu, "axle.torque", 1.0)


@in_fmi2
def test_a_slope_that_takes_an_input_past_its_bound(target):
    with Importer("Cooling", target) as fmu:
        fmu.start({"thermal.temperature": 300.0})
        set_slope(fmu, "thermal.temperature", -400.0)
        with fmu.refusing("thermal.temperature", "-100", "above 0"):
            fmu.step(1.0)


def test_model_exchange_takes_no_slope():
    with Importer(BRAKED_WHEEL, "fmi2", exchange=True) as fmu:
        assert fmu.raw("SetRealInputDerivatives", None, ctypes.c_size_t(1), None, None) == ERROR
        fmu.assert_logged("for co-simulation")


@contextmanager
def updated(model, listed, update):
    """An FMI 3 instance whose callback calls update(fmu, time). `fmu.asked` has the arguments of each call."""

    def callback(_, time, *flags):
        fmu.asked.append((time, *flags[:4]))
        update(fmu, time)

    fmu = Importer(model, "fmi3")
    fmu.asked = []
    required = [fmu.reference(name) for name in listed]
    with fmu.instantiate(intermediateUpdate=callback, requiredIntermediateVariables=required):
        yield fmu


def test_an_input_moves_to_what_the_update_sets_and_stays_there():
    def update(fmu, time):
        if time == 1.0:
            fmu.update({"axle.torque": 99.0})
            fmu.update({"axle.torque": 10.0})

    with updated(BRAKED_WHEEL, ["axle.torque"], update) as fmu:
        assert fmu.description.coSimulation.providesIntermediateUpdate
        fmu.start(SLIPPING)
        fmu.step(1.0)
        assert (fmu["axle.speed"], fmu["axle.angle"]) == pytest.approx((10, 4))
        assert fmu["axle.torque"] == 10.0
        fmu.step(0.0)
        fmu.step(1.0)
        assert fmu["axle.speed"] == pytest.approx(26)
        # A set is requested. No get is allowed, the step is not finished, and there is no early return.
        assert fmu.asked == [(1.0, True, False, False, False), (2.0, True, False, False, False)]


@pytest.mark.parametrize(("listed", "calls"), [(["motor.torque"], 3), ([], 0), (["time"], 0)])
def test_a_callback_that_sets_nothing_changes_no_digit(listed, calls):
    def run(fmu):
        fmu.start()
        for torque in (1.5, 0.2, -1.0):
            fmu["motor.torque"] = torque
            fmu.step(0.005)
        return fmu.outputs()

    with updated(HOIST, listed, lambda *_: None) as fmu, Importer(HOIST, "fmi3") as plain:
        assert run(fmu) == run(plain)
        assert len(fmu.asked) == calls


def test_an_update_may_make_empty_sets():
    def update(fmu, _):
        for kind in ("Real", "Boolean", "Enumeration"):
            fmu.accessor("set", kind)([], [])

    with updated(BRAKED_WHEEL, ["axle.torque"], update) as fmu:
        fmu.start(SLIPPING)
        fmu.step(1.0)
        assert fmu["axle.speed"] == pytest.approx(4)


WRONG_IN_AN_UPDATE = {
    "unlisted": (lambda fmu: fmu.update({"ab.engagement": 1.0}), "requiredIntermediateVariables"),
    "output": (lambda fmu: fmu.update({"a.speed": 1.0}), "requiredIntermediateVariables"),
    "nan": (lambda fmu: fmu.update({"a.torque": math.nan}), "finite"),
    "get": (lambda fmu: fmu["a.speed"], "intermediate update"),
    "get_boolean": (lambda fmu: fmu["ab.stuck"], "intermediate update"),
    "step": (lambda fmu: fmu.step(0.1), "intermediate update"),
    "save": (lambda fmu: fmu.saved_bytes(), "intermediate update"),
    "reset": (lambda fmu: fmu.calls.reset(), "intermediate update"),
    "terminate": (lambda fmu: fmu.calls.terminate(), "intermediate update"),
    "free": (lambda fmu: fmu.raw("FreeInstance"), "intermediate update"),
}


@pytest.mark.parametrize("call", WRONG_IN_AN_UPDATE)
def test_a_wrong_call_in_an_update_fails_the_step_and_reset_recovers(call):
    make_call, phrase = WRONG_IN_AN_UPDATE[call]

    def update(fmu, time):
        if time == 0.5:
            with suppress(FMICallException):
                make_call(fmu)

    with updated(COUPLED_CLUTCHES, ["a.torque"], update) as fmu:
        fmu.start()
        with fmu.refusing(phrase):
            fmu.step(0.5)
        assert fmu["time"] == 0.0
        fmu.calls.reset()
        fmu.start({"ab.engagement": 0.0, "a.torque": 2.0})
        fmu.step(1.0)
        assert (fmu["a.speed"], len(fmu.asked)) == (pytest.approx(12), 2)


@pytest.mark.parametrize("size", [-0.1, math.nan, 3.0])
def test_a_step_that_cannot_be_asks_for_nothing(size):
    with updated(BRAKED_WHEEL, ["axle.torque"], lambda *_: None) as fmu:
        fmu.start(stop=2.0)
        with fmu.refusing("step"):
            fmu.step(size)
        assert fmu.asked == []
