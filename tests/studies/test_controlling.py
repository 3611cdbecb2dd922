"""`gearfmu.Instance`, on a wheel whose speed is the integral of its torque over its inertia."""

import numpy as np
import pytest
from pytest import approx

import gearfmu
from support.importer import ROOT, archive


def wheel(**options):
    return gearfmu.Instance("Inertia", **options)


def test_a_python_loop_controls_it_and_can_go_back():
    run = wheel(settings={"inertia": "2e4 kg.cm2"})

    def control(steps):
        for _ in range(steps):
            run["shaft.torque"] = 4 * (1 - run["shaft.speed"])
            run.step(0.1)
        return run.time, run["shaft.speed"]

    assert control(5) == approx((0.5, 1 - 0.8**5))
    state = run.save_state()
    first = control(5)
    run.restore_state(state)
    assert control(5) == first == approx((1, 1 - 0.8**10))
    run.reset()
    assert control(1) == approx((0.1, 0.2))


def test_each_copy_has_its_own_values():
    inertias, torques = np.linspace(1, 5, 1001), np.linspace(-3, 3, 1001)
    with wheel(settings={"inertia": inertias, "initial_speed": 2}, copies=1001) as many:
        many["shaft.torque"] = torques
        many.step(1)
        state = many.save_state()
        many["shaft.torque"] = 7
        many.step(1)
        assert many["shaft.speed"] == approx(2 + (torques + 7) / inertias)
        many.restore_state(state)
        many.step(2)
        assert many["shaft.speed"] == approx(2 + 3 * torques / inertias)
    with pytest.raises(gearfmu.InputError, match="closed"):
        many.step(1)


def test_copies_share_a_table_that_is_as_long_as_they_are_many():
    many = gearfmu.Instance("Lookup", {"values": [3, 5], "x": [0.5, 1], "hold": [True, False]}, copies=2)
    assert (many["output"].tolist(), many["hold"].tolist()) == ([3, 5], [True, False])


def test_a_slip_is_refused_and_the_run_goes_on():
    many = wheel(settings={"inertia": 1}, copies=3)
    many.step(1)
    for name, value, words in (
        ("shaft.torqe", 1, "Did you mean 'shaft.torque'"),
        ("shaft.speed", 1, "the model computes it"),
        ("inertia", 1, "only before the first step"),
        ("shaft.torque", [1, 2], "one for each of the 3 copies"),
        ("shaft.torque", [1, np.nan, 2], "finite"),
    ):
        with pytest.raises(gearfmu.InputError, match=words):
            many[name] = value
    many["shaft.torque"] = "2000 mN.m"
    many.step(1)
    assert many["shaft.speed"] == approx([2, 2, 2])


def test_a_failure_names_its_copy_and_a_reset_mends_it():
    with pytest.raises(gearfmu.InputError, match="copy 2: inertia = -1 must be"):
        wheel(settings={"inertia": [1, 2, -1]}, copies=3)
    many = wheel(copies=3)
    many["shaft.torque"] = [1, 1e30, 1]
    with pytest.raises(gearfmu.SimulationError, match="copy 1: .* runs away"):
        many.step(1)
    many.reset()
    many.step(1)
    assert many["shaft.speed"].tolist() == [0, 0, 0]


def test_a_drivetrain_made_in_python_is_tuned_between_steps():
    train = gearfmu.Drivetrain("Winch", inputs={"motor": "torque"}, parameters={"size": {"value": 1, "tunable": True}})
    train.add("rotor", "Inertia", shaft="motor", inertia="size")
    many = gearfmu.Instance(train, settings={"size": [1, 2], "motor.torque": 4}, copies=2)
    many.step(1)
    many["size"] = [4, 8]
    many.step(1)
    assert many["motor.speed"] == approx([5, 2.5])


@pytest.mark.parametrize("target", ["fmi2", "fmi3"])
def test_it_takes_a_built_fmu_of_either_version(target):
    settings = {"solver.start": "balanced", "cycles": [True, False], "control.gain": [2, 5]}
    many = gearfmu.Instance(archive(str(ROOT / "tests" / "export" / "winder.toml"), target), settings, copies=2)
    many.step(0.2)
    state = many.save_state()
    many.step(1)
    many.restore_state(state)
    many.step(0.2)
    assert many["c.speed"] == approx([1 - 0.92**10, 1 - 0.8**10])
    assert (many["relay.output"].tolist(), many["solver.start"].tolist()) == ([True, False], [2, 2])
    with pytest.raises(gearfmu.InputError, match="copy 0 and 1 more: drum.inertia = -1 must be"):
        many.reset()
        many["drum.inertia"] = -1


@pytest.mark.parametrize("copies", [None, 3])
def test_what_goes_with_a_step_acts_as_if_it_went_at_once(copies):
    run = wheel(settings={"inertia": 2}, copies=copies)
    for number in range(2500):  # Past the renewals of the batch
        run["shaft.torque"] = -1.0
        run["shaft.torque"] = 4.0 if number % 2 else np.float32(4)
        assert np.all(run["shaft.torque"] == 4)
        run.step(1e-3)
        assert np.all(np.abs(run["shaft.speed"] - 2 * run.time) < 1e-9)
    run["shaft.torque"] = 6.0
    state = run.save_state()
    run["shaft.torque"] = 100.0
    run.restore_state(state)
    before = run["shaft.speed"]
    run.step(1)
    assert run["shaft.speed"] - before == approx(3)
    before = run["shaft.speed"]
    run.step(1)
    assert run["shaft.speed"] - before == approx(3)
    run["shaft.torque"] = 100.0
    run.reset()
    run.step(1)
    assert run["shaft.speed"] == approx(0)


@pytest.mark.parametrize("bad", [np.nan, np.inf, "fast", True, np.array([1.0, np.nan]), np.ones(3)])
def test_a_bad_value_in_a_running_loop_is_refused_at_once(bad):
    run = wheel(settings={"inertia": 1}, copies=2)
    for _ in range(3):
        run["shaft.torque"] = np.array([1.0, 2])
        run.step(1)
    with pytest.raises(gearfmu.InputError, match=r"shaft\.torque"):
        run["shaft.torque"] = bad
    run.step(1)
    assert run["shaft.speed"] == approx([4, 8])
    run.close()
    for use in (lambda: run["shaft.speed"], lambda: run.step(1), lambda: run.__setitem__("shaft.torque", 1.0)):
        with pytest.raises(gearfmu.InputError, match="closed"):
            use()


def test_its_clock_does_not_drift_after_a_late_start():
    run = wheel(start_time=1.7e9)
    for _ in range(1000):
        run.step(1e-3)
    assert run.time - 1.7e9 == approx(1, abs=3e-7)
