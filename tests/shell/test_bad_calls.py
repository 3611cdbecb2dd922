"""Bad values, calls and states give an Error and one log line, with logging off. Reset then recovers."""

import ctypes
import math

import pytest

from support.importer import BRAKED_WHEEL, ERROR, HOIST, TARGETS, Importer

pytestmark = pytest.mark.parametrize("target", TARGETS)


def assert_reset_recovers(fmu):
    fmu.calls.reset()
    fmu.start({"axle.torque": 4.0})
    fmu.step(0.5)
    assert fmu["axle.speed"] == pytest.approx(2.0)
    assert fmu.log == []


@pytest.fixture
def wheel(target):
    with Importer(BRAKED_WHEEL, target) as fmu:
        yield fmu
        assert_reset_recovers(fmu)


@pytest.mark.parametrize(
    ("model", "name", "value", "phrases"),
    [
        ("WormGear", "ratio", -3.0, ("-3", "above 0")),
        ("WormGear", "pressure_angle", 90.0, ("90", "below 90")),
        ("WormGear", "contact_stiffness", math.inf, ("inf", "finite")),
        ("WormGear", "worm.speed", math.nan, ("nan", "finite")),
        ("PlanetPlanet", "efficiency", 1.25, ("1.25", "at most 1")),
        ("PlanetPlanet", "friction_model", 7, ("7", "constant")),
        ("PlanetPlanet", "outer.speed", 1.0, ()),
        ("PlanetPlanet", "time", 1.0, ()),
    ],
)
def test_a_value_against_its_rule_is_named_with_the_rule(target, model, name, value, phrases):
    with Importer(model, target) as fmu, fmu.refusing(name, *phrases):
        fmu[name] = value


def test_a_rule_between_parameters_is_checked_when_initialisation_ends(target):
    with Importer("WormGear", target) as fmu, fmu.refusing("static_friction", "0.02", "coulomb_friction"):
        fmu.start({"coulomb_friction": 0.5})


def test_a_wrong_guid_gives_no_instance(target):
    fmu = Importer(BRAKED_WHEEL, target, guid="{100% #wrong}")
    with pytest.raises(Exception, match="Failed to instantiate"):
        fmu.instantiate()
    # In both versions # is an escape, and in FMI 2 the message is a printf format as well.
    fmu.assert_logged("{100% ##wrong}" if fmu.is_fmi3 else "{100%% ##wrong}", fmu.description.guid)


def test_an_overlong_message_is_cut_between_characters(target):
    for shift in ("", "x"):
        fmu = Importer(BRAKED_WHEEL, target, guid=shift + "ж" * 3000)
        with pytest.raises(Exception, match="Failed to instantiate"):
            fmu.instantiate()
        fmu.assert_logged("жж...")


def test_a_parameter_is_fixed_once_initialisation_ends(wheel):
    wheel.start()
    with wheel.refusing("wheel.inertia"):
        wheel["wheel.inertia"] = 2.0


@pytest.mark.parametrize(
    ("time", "size", "phrase"),
    [(0.0, -0.125, "-0.125"), (0.0, math.nan, "nan"), (math.nan, 0.1, "nan"), (0.5, 0.1, "0.5"), (0.0, 2.5, "stop")],
)
def test_a_step_that_cannot_be(wheel, time, size, phrase):
    wheel.start(stop=2.0)
    with wheel.refusing(phrase):
        wheel.calls.doStep(time, size)


@pytest.mark.parametrize(("start", "stop"), [(math.nan, None), (2.0, 1.0)])
def test_an_experiment_that_cannot_be(wheel, start, stop):
    with wheel.refusing("start time"):
        wheel.enter(start, stop)


def test_an_input_that_overflows_the_model_never_reads_as_a_number(wheel):
    wheel.start({"wheel.inertia": 1e-3})
    with wheel.refusing():
        wheel["axle.torque"] = 1e308
        wheel.step(1.0)
        wheel.outputs()


@pytest.mark.parametrize("reference", [10_000, 2**32 - 1])
def test_an_unknown_reference(wheel, reference):
    with wheel.refusing(str(reference)):
        wheel.accessor("set", "Real")([reference], [1.0])
    with wheel.refusing(str(reference)):
        wheel.accessor("get", "Real")([reference])


@pytest.mark.parametrize(
    ("kind", "name"),
    [("Real", "solver.start"), ("Boolean", "axle.speed"), ("Enumeration", "axle.speed"), ("String", "axle.speed")],
)
def test_a_call_for_the_wrong_type(wheel, kind, name):
    assert list(wheel.accessor("get", kind)([])) == []
    with wheel.refusing(name):
        wheel.accessor("get", kind)([wheel.reference(name)])


def test_any_output_can_be_read_as_a_real(wheel):
    wheel.start({"axle.torque": 1.0})
    references = [wheel.reference(name) for name in ("brake.stuck", "axle.speed")]
    assert wheel.accessor("get", "Real")(references) == [1, 0]
    wheel["axle.torque"] = 4.0
    wheel.step(1.0)
    assert wheel.accessor("get", "Real")(references) == pytest.approx([0, 4])


def test_null_arrays(wheel):
    one = ctypes.c_size_t(1)
    assert wheel.raw("GetFloat64" if wheel.is_fmi3 else "GetReal", None, one, None, one) == ERROR
    wheel.assert_logged("null pointer")


STAGES = {
    "instantiated": lambda fmu: None,
    "initialising": lambda fmu: fmu.enter(),
    "stepping": lambda fmu: fmu.start(),
    "terminated": lambda fmu: (fmu.start(), fmu.calls.terminate()),
}
CALLS = {
    "enter": (lambda fmu: fmu.calls.enterInitializationMode(), {"instantiated"}),
    "exit": (lambda fmu: fmu.calls.exitInitializationMode(), {"initialising"}),
    "step": (lambda fmu: fmu.step(0.1), {"stepping"}),
    "terminate": (lambda fmu: fmu.calls.terminate(), {"stepping"}),
    "rate": (lambda fmu: fmu.rate("axle.speed"), {"initialising", "stepping", "terminated"}),
    "set": (lambda fmu: fmu.update({"axle.torque": 1.0}), {"instantiated", "initialising", "stepping"}),
}


@pytest.mark.parametrize("call", CALLS)
def test_calls_out_of_order(wheel, call):
    make_call, allowed = CALLS[call]
    for stage, reach in STAGES.items():
        wheel.calls.reset()
        reach(wheel)
        if stage in allowed:
            make_call(wheel)
        else:
            with wheel.refusing("is not allowed"):
                make_call(wheel)


def test_a_master_that_ignores_an_error_gets_no_result_until_it_restores_a_state(wheel):
    wheel.start({"axle.torque": 4.0})
    saved = wheel.saved_bytes()
    with wheel.refusing("axle.torque"):
        wheel["axle.torque"] = math.nan
    with wheel.refusing("after an error", "Reset"):
        wheel.step(0.5)
    wheel.restore_bytes(saved)
    wheel.step(0.5)
    assert wheel["axle.speed"] == pytest.approx(2.0)


def test_what_the_flags_deny(wheel):
    wheel.start()
    speed, torque = wheel.reference("axle.speed"), wheel.reference("axle.torque")
    with wheel.refusing("not supported"):
        if wheel.is_fmi3:
            wheel.calls.getAdjointDerivative([speed], [torque], [1.0])
        elif wheel.description.coSimulation.providesDirectionalDerivative:
            wheel.calls.cancelStep()
        else:
            wheel.calls.getDirectionalDerivative([speed], [torque], [1.0])


@pytest.mark.parametrize(
    ("name", "order", "phrase"),
    [("axle.torque", 1, "not an output"), ("brake.stuck", 1, "wrong call"), ("axle.speed", 2, "is 2, but must be 1")],
)
def test_an_output_derivative_that_cannot_be(wheel, name, order, phrase):
    wheel.start()
    with wheel.refusing(name, phrase):
        wheel.rate(name, order)


def test_log_categories(wheel):
    wheel.calls.setDebugLogging(True, [category.name for category in wheel.description.logCategories])
    with wheel.refusing("logEverything", "logStatusError"):
        wheel.calls.setDebugLogging(True, ["logEverything"])


def test_a_state_that_is_cut_short_or_damaged(wheel):
    saved = wheel.saved_bytes()
    for length in (1, 48, 49, len(saved) // 2, len(saved) - 1):
        with wheel.refusing("cut short"):
            wheel.restore_bytes(saved[:length])
    for place in (16, 32, len(saved) // 2, len(saved) - 1):
        with wheel.refusing("damaged"):
            wheel.restore_bytes(saved[:place] + bytes([saved[place] ^ 1]) + saved[place + 1 :])


def test_a_state_of_another_model_or_target(wheel, target):
    for other in (Importer(HOIST, target), Importer(BRAKED_WHEEL, "fmi3" if target == "fmi2" else "fmi2")):
        with other:
            with wheel.refusing("not a state of BrakedWheel"):
                wheel.restore_bytes(other.saved_bytes())
            state = other.state_call("get")()
            with wheel.refusing("not a state of BrakedWheel"):
                wheel.state_call("set")(state)
            other.state_call("free")(state)
