"""The life cycle of a co-simulation, the same for every target. Expected values are closed forms."""

import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import fmpy
import pytest
from fmpy.validation import validate_fmu

from support.importer import BRAKED_WHEEL, HOIST, ROOT, TARGETS, WARNING, Importer, archive, unpacked

pytestmark = pytest.mark.parametrize("target", TARGETS)

# (1 + 2) 4 = 10 + 2 w_outer, so the outer planet turns at 1 rad/s.
PLANET_INPUTS = {"carrier.speed": 4.0, "inner.speed": 10.0, "outer.torque": 6.0}


@pytest.mark.parametrize("model", ["WormGear", "PlanetPlanet"])
def test_the_founding_blocks_are_valid_and_run_in_plain_fmpy(target, model):
    path = str(archive(model, target))
    assert validate_fmu(path) == []
    speeds = {"WormGear": ("worm.speed", "worm.angle"), "PlanetPlanet": ("inner.speed", "inner.angle")}[model]
    result = fmpy.simulate_fmu(path, stop_time=0.5, output_interval=0.1, start_values={speeds[0]: 3.0})
    assert result[speeds[1]] == pytest.approx(3.0 * result["time"])


def test_start_values_are_those_of_the_description(target):
    with Importer("PlanetPlanet", target) as fmu:
        given = {name: variable.start for name, variable in fmu.variables.items() if variable.start is not None}
        assert len(given) > 10
        truths = {"false": 0, "true": 1}
        assert {name: fmu[name] for name in given} == {name: float(truths.get(s, s)) for name, s in given.items()}


def test_outputs_are_right_before_the_first_step(target):
    with Importer("PlanetPlanet", target) as fmu:
        fmu.start(PLANET_INPUTS)
        assert (fmu["outer.speed"], fmu["inner.torque"], fmu["carrier.torque"]) == pytest.approx((1.0, -3.0, 9.0))


def test_each_get_in_initialisation_follows_the_parameters(target):
    with Importer("PlanetPlanet", target) as fmu:
        fmu.enter()
        fmu.update(PLANET_INPUTS)
        assert fmu["outer.speed"] == pytest.approx(1.0)
        fmu["ratio"] = 3.0
        assert fmu["outer.speed"] == pytest.approx(2.0)
        fmu["ratio"] = 6.0
        fmu.calls.exitInitializationMode()
        assert fmu["outer.speed"] == pytest.approx(3.0)


def test_parameters_may_contradict_each_other_while_they_are_being_set(target):
    with Importer("WormGear", target) as fmu:
        fmu["coulomb_friction"] = 0.1
        assert fmu["coulomb_friction"] == 0.1
        fmu.start({"static_friction": 0.2})
        assert fmu.log == []


def test_choices_and_booleans_reach_the_model(target):
    with Importer("PlanetPlanet", target) as fmu:
        fmu.start({**PLANET_INPUTS, "friction_model": 2, "efficiency": 0.75})
        assert fmu["friction_model"] == 2
        assert fmu["inner.torque"] == pytest.approx(-3.0 / 0.75)
    torques = []
    for right_handed in (True, False):
        with Importer("WormGear", target) as fmu:
            fmu.start({"worm.speed": 1.0, "stick_damping": 0.0, "right_handed": right_handed})
            assert bool(fmu["right_handed"]) is right_handed
            torques.append(fmu["wheel.torque"])
    assert torques[0] == -torques[1] > 0


def test_a_get_after_a_set_changes_nothing(target):
    def run(peeks):
        with Importer(HOIST, target) as fmu:
            fmu.start()
            for torque in (1.5, 0.2, -1.0, 0.0):
                if peeks:
                    fmu["motor.torque"] = 99.0
                    assert all(math.isfinite(fmu[name]) for name in fmu.variables)
                fmu["motor.torque"] = torque
                fmu.step(0.005)
            return fmu.outputs()

    assert run(peeks=True) == run(peeks=False)


def test_a_late_start_and_round_off_in_the_time_are_tolerated(target):
    with Importer(BRAKED_WHEEL, target) as fmu:
        fmu.start({"axle.torque": 5.0}, start=1e6, stop=1e6 + 0.1)
        for count in range(100):
            fmu.calls.doStep(math.nextafter(1e6 + count * 1e-3, (0.0, math.inf)[count % 2]), 1e-3)
        assert fmu["time"] == pytest.approx(1e6 + 0.1, abs=1e-9)
        assert fmu["axle.speed"] == pytest.approx(0.6, rel=1e-5)


def test_reset_restores_the_defaults_and_repeats_a_run_exactly(target):
    def run(fmu):
        fmu.start({"motor.torque": 1.5})
        fmu.step(0.01, 3)
        fmu.calls.terminate()
        return fmu.outputs()

    with Importer(HOIST, target) as fmu:
        first = run(fmu)
        fmu.calls.reset()
        fmu.start({"gear.ratio": 20.0, "drum.torque": -20.0}, start=5.0, stop=6.0)
        fmu.step(0.01)
        fmu.calls.reset()
        assert (fmu["gear.ratio"], fmu["drum.torque"]) == (40.0, 0.0)
        assert run(fmu) == first


def test_rollback_across_a_breakaway_many_times(target):
    with Importer(BRAKED_WHEEL, target) as fmu:
        fmu.start({"axle.torque": 2.9})
        fmu.step(0.1)
        held, state = fmu.outputs(), fmu.state_call("get")()
        for torque in (4.0, -5.0, 4.0):
            fmu["axle.torque"] = torque
            fmu.calls.doStep(0.1, 0.25)
            assert not fmu["brake.stuck"]
            assert fmu["axle.speed"] == pytest.approx((torque - math.copysign(2.0, torque)) / 0.5 * 0.25)
            fmu.state_call("set")(state)
            assert (fmu.outputs(), fmu["axle.torque"]) == (held, 2.9)
        fmu.step(0.25)
        assert fmu["brake.stuck"] and fmu["axle.speed"] == 0.0
        fmu.state_call("free")(state)


def test_a_state_holds_the_parameters_and_the_place_in_the_life_cycle(target):
    with Importer(BRAKED_WHEEL, target) as fmu:
        fmu["wheel.inertia"] = 2.0
        before_initialisation = fmu.saved_bytes()
        fmu.start({"wheel.inertia": 9.0})
        fmu.calls.terminate()
        fmu.restore_bytes(before_initialisation)
        fmu.start({"axle.torque": 4.0})
        fmu.step(1.0)
        assert fmu["axle.speed"] == pytest.approx(1.0)


_RESUME = """
import sys, fmpy
from fmpy.simulation import instantiate_fmu
description = fmpy.read_model_description(sys.argv[1], validate=False)
fmu = instantiate_fmu(sys.argv[1], description)
saved, is_fmi3 = sys.stdin.buffer.read(), description.fmiVersion != "2.0"
fmu.setFMUState(fmu.deserializeFMUState(saved)) if is_fmi3 else fmu.setFMUstate(fmu.deSerializeFMUstate(saved))
fmu.doStep(float(sys.argv[2]), 0.05)
print((fmu.getFloat64 if is_fmi3 else fmu.getReal)([int(sys.argv[3])])[0])
"""


def test_a_state_resumes_in_another_process_to_the_last_bit(target):
    with Importer(HOIST, target) as fmu:
        fmu.start({"motor.torque": 1.5, "drum.torque": -20.0, "load.inertia": 0.7})
        fmu.step(0.003, 3)
        arguments = [unpacked(HOIST, target)[0], repr(fmu.time), str(fmu.reference("motor.speed"))]
        command = [sys.executable, "-c", _RESUME, *arguments]
        resumed = subprocess.run(command, input=fmu.saved_bytes(), capture_output=True, check=True, cwd=ROOT)
        fmu.step(0.05)
        assert float(resumed.stdout.split()[-1]) == fmu["motor.speed"] > 1.0


def test_two_different_fmus_in_eight_threads(target):
    def run(fmu, count):
        driven, read = ("axle.torque", "axle.speed") if count % 2 else ("inner.speed", "outer.angle")
        with fmu:
            fmu.start({driven: 4.0 + count})
            fmu.step(0.005, 200)
            return fmu[read]

    # FMPy changes directory to load a library, so that part stays in this thread.
    fmus = [Importer(BRAKED_WHEEL if count % 2 else "PlanetPlanet", target) for count in range(8)]
    with ThreadPoolExecutor(8) as threads:
        results = list(threads.map(run, fmus, range(8)))
    assert results == pytest.approx([(2.0 + count) / 0.5 if count % 2 else -(4.0 + count) / 2 for count in range(8)])


def test_an_error_in_one_instance_leaves_the_others_alone(target):
    with ExitStack() as stack:
        sound, *others = (stack.enter_context(Importer(BRAKED_WHEEL, target)) for _ in range(7))
        sound.start({"axle.torque": 4.0})
        for fmu in others:
            with fmu.refusing("wheel.inertia"):
                fmu["wheel.inertia"] = -1.0
        sound.step(1.0)
        assert sound["axle.speed"] == pytest.approx(4.0)


def test_a_fixed_step_that_cuts_events_short_warns_and_goes_on(target):
    def run(logging):
        with Importer(HOIST, target).instantiate(loggingOn=logging) as fmu:
            fmu.start({"solver.fixed_step": 0.02, "drum.torque": -20.0})
            for count in range(40):
                fmu["motor.torque"] = 3.0 * (-1) ** count
                fmu.step(0.02)
            return fmu.log

    assert {status for status, _ in run(logging=True)} == {WARNING}
    assert run(logging=False) == []
