"""What shows at neither end of a step nor in its middle, and what starts from nothing."""

import math

import pytest
from pytest import approx
from scipy.integrate import solve_ivp

from support.runs import Run, block, system_with


def lags(count, time_constant, **keys):
    sources = ["u", *(f"lag{number}.output" for number in range(count))]
    return {f"lag{n}": block("Lag", input=sources[n], time_constant=time_constant, **keys) for n in range(count)}


@pytest.mark.parametrize("step", [0.1, 1])
def test_a_motor_behind_a_lag_loses_its_inrush(step):
    motor = block("DCMotor", shaft="a", voltage="lag0.output", resistance=1, torque_constant=0.05)
    blocks = lags(1, 2e-3, initial_output=0) | {"motor": motor, "rotor": block("Inertia", shaft="a", inertia=1e-5)}
    run = Run(system_with(blocks, inputs={"u": {"start": 12}})).step(step, count=2)
    kinetic, mechanical_lag = 0.5 * 1e-5 * 240**2, 1e-5 / 0.05**2
    assert run["motor.energy_lost"] == approx(kinetic * mechanical_lag / (mechanical_lag + 2e-3), rel=1e-5)


def test_a_hump_of_torque_breaks_a_bearing_away():
    blocks = lags(3, 2e-3, initial_output=0) | {
        "kick": block("TorqueSource", shaft="a", torque="100 * (lag1.output - lag2.output)"),
        "rotor": block("Inertia", shaft="a", inertia=1e-2),
        "bearing": block("BearingFriction", shaft="a", friction_torque=1e-2),
    }
    run = Run(system_with(blocks, inputs={"u": {"start": 1}})).step(0.1, count=10)
    assert run["a.speed"] == approx((100 * 2e-3 - 1e-2) / 1e-2, rel=1e-4)


def test_a_doublet_trips_a_relay_after_calm_steps():
    doublet = "25 * (lag0.output - 2 * lag1.output + lag2.output)"
    blocks = lags(3, 2e-3) | {
        "rotor": block("Inertia", shaft="a", inertia=1e-4),
        "trip": block("Relay", input=doublet, on_above=2, latching=True),
    }
    run = Run(system_with(blocks, inputs={"u": {"start": 0}})).step(0.1, count=5)
    assert run.step(0.1, {"u": 1})["trip.output"] == 1


@pytest.mark.parametrize("step", [0.1, 10])
def test_a_servo_that_is_switched_off_lets_its_load_creep(step):
    blocks = {
        "motor": block("DCMotor", shaft="a", voltage="on * 500 * (100 * min(time, 10) - a.angle)", torque_constant=0.1),
        "rotor": block("Inertia", shaft="a", inertia=1e-6),
        "weight": block("TorqueSource", shaft="a", torque=-1e-4),
    }
    run = Run(system_with(blocks, inputs={"on": {"start": 1}})).step(step, count=round(20 / step))
    run.step(step, {"on": 0}, count=round(20 / step))
    assert (run["a.speed"], 1000 - run["a.angle"]) == approx((-0.01, 0.2), rel=1e-4)


@pytest.mark.parametrize(("torque", "speed"), [("0.01 * wind**2", 10), ("1 - cos(time)", 10 * (1.5 - math.sin(1.5)))])
def test_a_backstop_lets_go_under_a_load_that_starts_with_no_slope(torque, speed):
    blocks = {
        "backstop": block("OneWayClutch", base="ground", follower="rotor"),
        "air": block("TorqueSource", shaft="rotor", torque=torque),
        "blades": block("Inertia", shaft="rotor", inertia=0.1),
        "gear": block("SimpleGear", base="rotor", follower="pump", ratio=2),
    }
    run = Run(system_with(blocks, inputs={"wind": {"start": 0}})).step(0.5).step(1, {"wind": 10})
    assert run["rotor.speed"] == approx(speed, rel=1e-6)


def test_a_raised_cosine_starts_a_shaft():
    blocks = {
        "drive": block("SpeedSource", shaft="b", speed="1 - cos(time)"),
        "shaft": block("SpringDamper", base="b", follower="a", stiffness=1e4, damping=1),
        "load": block("Inertia", shaft="a", inertia=1),
    }

    def rates(time, state):
        drive, twist, load = state
        return [1e3 * (1 - math.cos(time) - drive), drive - load, 1e4 * twist + drive - load]

    expected = solve_ivp(rates, (0, 0.2), [0, 0, 0], "DOP853", rtol=1e-10, atol=1e-14).y[2, -1]
    assert Run(system_with(blocks)).step(0.2)["a.speed"] == approx(expected, rel=1e-6)


@pytest.mark.parametrize(("calm_steps", "step"), [(1, 30), (5, 60)])
def test_a_servo_makes_its_whole_move_within_a_step(calm_steps, step):
    """No two of its states drive each other, and every power and guard ends as it began."""
    blocks = {
        "rotor": block("Inertia", shaft="a", inertia=0.01),
        "load": block("SpringDamper", base="a", follower="ground", stiffness=0, damping=1),
        "sum": block("Integrator", input="100 * (target - a.angle)"),
        "amplifier": block("Lag", input="sum.output - 20 * a.angle", time_constant=0.005, initial_output=0),
        "motor": block("TorqueSource", shaft="a", torque="amplifier.output"),
        "trip": block("Relay", input="amplifier.output", on_above=1.5, latching=True),
    }

    def rates(_, y):
        angle, speed, total, torque, _ = y
        return speed, 100 * (torque - speed), 100 * (0.5 - angle), 200 * (total - 20 * angle - torque), speed**2

    lost = solve_ivp(rates, (0, 10), [0] * 5, "LSODA", rtol=1e-10, atol=1e-12).y[4, -1]
    run = Run(system_with(blocks, inputs={"target": {"start": 0}})).step(step, count=calm_steps)
    run.step(step, {"target": 0.5})
    assert (run["energy.lost"], run["trip.output"]) == approx((lost, 1))


def test_an_integrator_of_itself_grows_back_from_next_to_nothing():
    blocks = {
        "x": block("Integrator", input="u * x.output", initial_output=1),
        "rotor": block("Inertia", shaft="a", inertia=1),
    }
    run = Run(system_with(blocks, inputs={"u": {"start": -20}})).step(0.01, count=110)
    assert run.step(0.01, {"u": 20}, count=110)["x.output"] == approx(1, rel=1e-5)


def test_a_long_shaft_starts_behind_two_lags():
    blocks = lags(2, 1, initial_output=0) | {
        "drive": block("TorqueSource", shaft="a", torque="lag1.output"),
        "rotor": block("Inertia", shaft="a", inertia=0.1),
        "shaft": block("FlexibleShaft", base="a", follower="b", length=20, outer_diameter=0.05, segments=22),
        "load": block("Inertia", shaft="b", inertia=1),
    }
    run = Run(system_with(blocks, inputs={"u": {"start": 100}})).step(0.1)
    assert run["energy.stored"] + run["energy.lost"] == approx(run["energy.supplied"], rel=1e-5)
    assert run["drive.torque"] == approx(100 * (1 - 1.1 * math.exp(-0.1)), rel=1e-6)


@pytest.mark.parametrize(
    ("formula", "speed", "torque", "expected"),
    [
        ("0.1 * sin(a.angle)", 100 * math.pi, 0, [-0.1, 0.1, 0, 0.01]),
        ("abs(a.speed - 1.3) < 0.05", 0, 1, [0, 1, 0.1, 0.1]),
        ("a.angle % 1", 10, 0, [0, 1, 1, 2 / 3]),
    ],
)
def test_statistics_follow_a_formula_that_does_not_act(formula, speed, torque, expected):
    wheel = block("Inertia", shaft="a", inertia=1, initial_speed=speed)
    run = Run(system_with({"wheel": wheel}, inputs={"a": "torque"}, outputs={"x": formula}), {"a.torque": torque})
    run.model.model_follow(run.instance, run.references["x"])
    run.step(2)
    found = [run.model.model_statistic(run.instance, run.references["x"], kind) for kind in range(4)]
    assert found == approx(expected, abs=1e-4 * expected[1] * 2)


def test_statistics_find_the_top_of_a_narrow_resonance_curve():
    wheel = block("Inertia", shaft="a", inertia=1)
    outputs = {"x": "1 / (1 + ((a.speed - 1.3) / 1e-3)**2)"}
    run = Run(system_with({"wheel": wheel}, inputs={"a": "torque"}, outputs=outputs), {"a.torque": 1})
    run.model.model_follow(run.instance, run.references["x"])
    assert run.step(2).model.model_statistic(run.instance, run.references["x"], 1) == approx(1, rel=1e-3)
