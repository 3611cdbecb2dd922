"""What is tiny against the values that it is made of: a difference in an output, or a pulse late in a run."""

import math

import pytest
from pytest import approx

from support.runs import Run, block, system_with

ROTOR = block("Inertia", shaft="a", inertia=1)


@pytest.mark.parametrize("step", [0.1, 2.5])
def test_an_output_that_is_a_tiny_difference_is_held_to_its_own_peak(step):
    """The speed is 50 tanh(t / 2), and the formulas leave two millionths of it and of its angle."""
    blocks = {
        "rotor": ROTOR,
        "fan": block("Drag", shaft="a", coefficient=0.01),
        "drive": block("TorqueSource", shaft="a", torque=25),
    }
    outputs = {
        "slip": "(1 + 2e-6) * 50 * tanh(time / 2) - a.speed",
        "lag": "(1 + 2e-6) * 100 * log((exp(time / 2) + exp(-time / 2)) / 2) - a.angle",
    }
    for name, right in (("slip", math.tanh), ("lag", lambda x: 2 * math.log(math.cosh(x)))):
        run = Run(system_with(blocks, outputs={name: outputs[name]}))
        for _ in range(round(10 / step)):
            assert run.step(step)[name] == approx(1e-4 * right(run.time / 2), abs=1e-8 * right(5))


def test_a_tiny_difference_is_held_in_the_short_steps_of_a_rigid_train_too():
    blocks = {
        "rotor": ROTOR,
        "gear": block("SimpleGear", base="a", follower="b", ratio=2),
        "pump": block("SpringDamper", base="a", follower="ground", stiffness=0, damping=0.15),
        "drive": block("TorqueSource", shaft="a", torque=7.5),
    }
    run = Run(system_with(blocks, outputs={"slip": "(1 + 1e-6) * 50 * (1 - exp(-0.15 * time)) - a.speed"}))
    assert run.step(1e-3, count=2000)["slip"] == approx(5e-5 * (1 - math.exp(-0.3)), rel=1e-4)


def test_an_output_may_pass_a_pole_that_nothing_depends_on():
    blocks = {"rotor": ROTOR, "drive": block("TorqueSource", shaft="a", torque="cos(time)")}
    run = Run(system_with(blocks, outputs={"period": "1 / (a.speed - 0.3)"})).step(1, count=4)
    assert run["period"] == approx(1 / (math.sin(4) - 0.3))


@pytest.mark.parametrize(
    "shape", ["time > at and time < at + 1e-6", "abs(time - at) < 5e-7", "max(0, 1 - 1e6 * abs(time - at))"]
)
def test_a_microsecond_pulse_arrives_whole_however_late(shape):
    hammer = block("TorqueSource", shaft="a", torque=f"1e6 * ({shape})")
    system = system_with({"rotor": ROTOR, "hammer": hammer}, parameters={"at": 1})
    for at in (1000, 86400):
        for count in (1, 3, 15):  # With 3 and 15, a step ends within the pulse
            assert Run(system, {"at": at}).step(1.5 * at / count, count=count)["a.speed"] == approx(1, rel=1e-4)


@pytest.mark.parametrize("step", [1, 10])
def test_the_torque_of_an_inertia_whose_loads_nearly_balance_is_held_to_its_own_peak(step):
    """The drive is made for a speed of 150 + sin(t / 60), so the torque is 2e-5 of each load."""
    speed = "(150 + sin(time / 60))"
    blocks = {
        "rotor": block("Inertia", shaft="a", inertia=0.1, initial_speed=150),
        "fan": block("Drag", shaft="a", coefficient=3e-3),
        "drive": block(
            "TorqueSource",
            shaft="a",
            torque=f"3e-3 * {speed}**2 + cos(time / 60) / 600 + 100 * tanh(({speed} - a.speed) / 6)",
        ),
    }
    run = Run(system_with(blocks))
    for _ in range(round(400 / step)):
        assert -600 * run.step(step)["rotor.shaft.torque"] == approx(math.cos(run.time / 60), abs=1e-4)
