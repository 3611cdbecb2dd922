"""Tunable parameters keep speeds and twists, and the energy that they add is supplied."""

import math
from pathlib import Path

import pytest
from pytest import approx

from support.exchange import Master
from support.importer import TARGETS, Importer
from support.runs import Run, Stopped, block, system_with

MODEL = Path(__file__).with_name("tunable.toml")
SHOWN = ("a.speed", "wheel.inertia", "energy.supplied", "energy.stored")


def tunable(value, **blocks):
    return Run(system_with(blocks, parameters={"k": {"value": value, "tunable": True}}))


@pytest.mark.parametrize("target", TARGETS)
def test_an_inertia_and_a_torque_change_between_steps(target):
    with Importer(MODEL, target) as fmu:
        fmu.start()
        fmu.step(1)
        fmu.update({"size": 4, "push": 8})
        assert [fmu[name] for name in SHOWN] == approx([2, 4, 8, 8])
        fmu.step(1)
        assert [fmu[name] for name in SHOWN] == approx([4, 4, 32, 32])


def test_they_change_at_an_event_in_model_exchange():
    with Importer(MODEL, "fmi3", exchange=True) as fmu:
        master = Master(fmu)
        master.start()
        master.advance(1)
        master.event({"size": 4, "push": 8})
        master.advance(2)
        assert [fmu[name] for name in SHOWN] == approx([4, 4, 32, 32], rel=1e-5)


def test_a_stiffer_spring_keeps_its_twist():
    spring = block("SpringDamper", base="ground", follower="a", stiffness="k", damping=0, initial_twist=1)
    run = tunable(1, wheel=block("Inertia", shaft="a", inertia=1), spring=spring)
    run.step(3.141592653589793).step(3.141592653589793 / 4, {"k": 4})
    assert (abs(run["a.speed"]), run["energy.supplied"]) == approx((2, 1.5))


def test_a_new_ratio_is_an_impact():
    wheels = {shaft + "_wheel": block("Inertia", shaft=shaft, inertia=1) for shaft in "ab"}
    wheels["a_wheel"]["initial_speed"] = 10
    run = tunable(1, gear=block("SimpleGear", base="a", follower="b", ratio="k"), **wheels).step(1).step(1, {"k": 2})
    assert (run["a.speed"], abs(run["b.speed"]), run["energy.supplied"]) == approx((12, 6, -10))


def test_a_table_and_a_period_follow():
    curve = block("Lookup", x="time", x_table=[0, 10], values=[0, "10 * k"])
    run = tunable(1, curve=curve, held=block("Sampler", input="curve.output", sample_time="1 / k"))
    assert run.step(1.5).step(1.2, {"k": 2})["held.output"] == approx(5)


def test_a_value_that_breaks_a_rule_is_an_error():
    with pytest.raises(Stopped, match="wheel.inertia = -1 must be"):
        tunable(1, wheel=block("Inertia", shaft="a", inertia="k")).step(1).step(1, {"k": -1})


def tuned(logic, first, then):
    """A signal block, 5 s after the start, whose `x` has just been changed."""
    return (
        Run(system_with({"logic": logic}, parameters={"x": {"value": first, "tunable": True}}))
        .step(5, {})
        .step(0, then)
    )


def test_a_derivative_that_is_tuned_in_starts_at_the_measured_value():
    run = tuned(block("PID", measured="time", derivative_time="x"), 0, {"x": 1})
    assert run["logic.output"] == pytest.approx(-5)
    assert run.step(0.1)["logic.output"] == pytest.approx(-5.1 - (1 - math.exp(-1)))


@pytest.mark.parametrize(("first", "then", "output"), [(0, 0.25, 1 + 5 + 5 * 0.25), (0.4, 0, 1 + 13 * 0.4 + 1)])
def test_the_integral_is_kept_when_a_controller_is_tuned_to_sample_or_not_to(first, then, output):
    run = tuned(block("PID", target=1, integral_time=1, sample_time="x"), first, {"x": then})
    assert run.step(1)["logic.output"] == pytest.approx(output)


def test_a_limit_that_is_tuned_past_an_integral_takes_it_along():
    run = tuned(block("Integrator", input="1 if time < 6 else -1", upper="x"), 10, {"x": 2})
    assert run.step(2)["logic.output"] == pytest.approx(1)


@pytest.mark.parametrize("link", [{"type": "OneWayClutch"}, block("Clutch", max_torque=1, engagement=1)])
def test_the_impact_of_a_new_ratio_does_not_pass_through_friction(link):
    run = tunable(
        2,
        pedals=block("TorqueSource", shaft="a", torque=2),
        crank=block("Inertia", shaft="a", inertia=1),
        gear=block("SimpleGear", base="a", follower="b", ratio="k"),
        link=link | {"base": "b", "follower": "c"},
        wheel=block("Inertia", shaft="c", inertia=1),
    ).step(1)
    run.set({"k": 4})
    assert (run["a.speed"], run["c.speed"]) == approx((1.6, 0.8))


def test_an_inductance_that_is_tuned_in_keeps_the_current():
    motor = block("DCMotor", shaft="a", voltage=12, inductance="k")
    run = tunable(0, motor=motor, rotor=block("Inertia", shaft="a", inertia=1e9)).step(0.1)
    run.set({"k": 1e-3})
    assert (run["motor.current"], run.step(1e-3)["motor.current"]) == approx((12, 12))


@pytest.mark.parametrize("is_read", [False, True])
def test_a_parameter_and_an_input_that_change_together_act_together(is_read):
    blocks = {
        "wheel": block("Inertia", shaft="a", inertia=1),
        "brake": block("Clutch", base="a", follower="ground", max_torque="k", static_ratio=1.5),
        "trip": block("Relay", input="a.torque / k", on_above=1.5, off_below=0, latching=True),
    }
    system = system_with(blocks, inputs={"a": "torque"}, parameters={"k": {"value": 10, "tunable": True}})
    run = Run(system, {"a.torque": 12, "brake.engagement": 1}).step(1)
    run.set({"k": 5, "a.torque": 6})  # Still between the sliding and the static limit
    if is_read:
        assert run["trip.output"] == 0
    assert (run.step(1)["a.speed"], run["trip.output"]) == (0, 0)


def test_a_greater_inertia_does_not_meet_the_acceleration_of_the_step_before():
    blocks = {
        "clutch": block("Clutch", base="a", follower="b", max_torque=10, static_ratio=1.5),
        "wheel": block("Inertia", shaft="b", inertia="k"),
    }
    system = system_with(blocks, inputs={"a": "speed"}, parameters={"k": {"value": 1, "tunable": True}})
    run = Run(system, {"clutch.engagement": 1}).step(1, {"a.speed": 12}).step(1, {"a.speed": 18, "k": 2})
    assert run["b.speed"] == approx(18)
