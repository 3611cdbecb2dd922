"""The integrator against closed forms."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.integrate import solve_ivp
from scipy.linalg import expm
from scipy.special import ellipj

from gearfmu.assembly.assemble import assemble
from gearfmu.drivetrain import load
from gearfmu.language import Block, Parameter, Shaft, sin
from support.drivetrains import HOIST
from support.runs import Run, block, system_of

WHEEL = block("Inertia", shaft="a", inertia=1, initial_speed=10)


@pytest.mark.parametrize("step", [1e-2, 10])
def test_an_undamped_oscillation_keeps_its_size_and_phase_for_thirty_cycles(step):
    spring = block("SpringDamper", base="ground", follower="a", stiffness=400)
    run = Run(system_of({}, wheel=WHEEL, spring=spring)).step(step, count=round(10 / step))
    assert (run["a.speed"], 20 * run["a.angle"]) == approx((10 * math.cos(200), 10 * math.sin(200)), abs=1e-3)
    assert run["spring.twist"] == approx(run["a.angle"], abs=1e-9)
    assert run["energy.lost"] == 0


def test_fixed_steps_converge_with_the_order_of_the_method():
    system = system_of({"a": "torque"}, wheel=WHEEL, air=block("Drag", shaft="a", coefficient=0.1))
    settings = {"a.torque": 40, "solver.tolerance": 1e-12}  # So tight that each step is cut into its four parts
    coarse, fine = (Run(system, settings | {"solver.fixed_step": step}).step(1)["a.speed"] for step in (1 / 8, 1 / 16))
    exact = 20 * math.tanh(2 + math.atanh(0.5))
    assert math.log2(abs((coarse - exact) / (fine - exact))) > 3.8


@pytest.mark.parametrize("fixed_step", [0, 1 / 32, 1])
def test_a_linear_mode_is_exact(fixed_step):
    bearing = block("BearingFriction", shaft="a", friction_torque=0, viscous_friction=1)
    system = system_of({"a": "torque"}, wheel=WHEEL, bearing=bearing)
    run = Run(system, {"a.torque": 40, "solver.fixed_step": fixed_step}).step(1)
    assert (run["a.speed"], run["a.angle"]) == approx((40 - 30 / math.e, 10 + 30 / math.e), rel=1e-13)


def test_a_pendulum_whose_stiffness_changes_after_the_first_step_follows_the_elliptic_function():
    class Pendulum(Block):
        shaft = Shaft("The pivot", given="torque")
        inertia = Parameter(1, "kg.m2", "About the pivot")
        push = Parameter(5, "rad/s", "Speed at the lowest point")

        def equations(self):
            angle = self.state("swing", "rad", small=1e-3)
            angle.rate = self.shaft.speed
            self.resist(self.shaft.speed, 10 * sin(angle))
            self.accelerate(self.shaft.speed, self.inertia, self.push)

    run = Run(assemble(load(Pendulum, {"push": 5}))).step(1e-3, count=10_000)
    assert run["shaft.speed"] == approx(5 * ellipj(math.sqrt(10) * 10, 5**2 / 40)[1], abs=5e-4)


def test_the_loss_of_an_imposed_speed_is_integrated_through_its_reversal():
    system = system_of({"a": "speed"}, wheel=block("Inertia", shaft="a"), air=block("Drag", shaft="a", coefficient=1))
    run = Run(system, {"a.speed": -10}).step(4, {"a.speed": 30})
    assert run["air.energy_lost"] == approx((10**4 + 30**4) / 4 / 10, rel=1e-4)


def test_a_massless_shaft_between_undamped_springs_takes_its_share_of_the_speed():
    system = system_of(
        {"b": "torque"},
        wheel=WHEEL,
        near=block("SpringDamper", base="a", follower="b", stiffness=300),
        far=block("SpringDamper", base="b", follower="ground", stiffness=150),
    )
    run = Run(system).step(0.1).step(0.1, {"b.torque": 9})
    # The springs act as one of 100 N.m/rad, and pass two thirds of the torque on to the wheel.
    speed = 10 * math.cos(2) + 6 / 10 * math.sin(1)
    assert (run["a.speed"], run["b.speed"]) == approx((speed, 2 / 3 * speed), rel=1e-4)


def test_a_node_with_no_thermal_mass_follows_the_loss_at_once():
    system = system_of(
        {"a": "speed"},
        bearing=block("BearingFriction", shaft="a", friction_torque=2, thermal="race"),
        air=block("Cooling", thermal="race", conductance=4, ambient_temperature=290),
    )
    run = Run(system, {"a.speed": 10})
    assert run["race.temperature"] == approx(295)
    assert run.step(1e-3, {"a.speed": 100})["race.temperature"] == approx(340)


def test_a_long_chain_which_is_printed_as_loops_follows_the_matrix_exponential():
    count = 40
    inertias, stiffnesses = 0.1 + 0.01 * np.arange(count), 500.0 + 10 * np.arange(count - 1)
    blocks = {f"j{i}": block("Inertia", shaft=f"s{i}", inertia=j) for i, j in enumerate(inertias.tolist())}
    for i, k in enumerate(stiffnesses.tolist()):
        blocks[f"k{i}"] = block("SpringDamper", base=f"s{i}", follower=f"s{i + 1}", stiffness=k, damping=0.5)
    run = Run(system_of({"s0": "torque"}, **blocks), {"s0.torque": 10}).step(0.3)

    twist = np.diff(np.eye(count), axis=0)
    matrix = np.zeros((2 * count, 2 * count))  # speeds, twists, and a constant 1
    matrix[:count] = (
        np.hstack([-0.5 * twist.T @ twist, -twist.T * stiffnesses, 10 * np.eye(count, 1)]) / inertias[:, None]
    )
    matrix[count:-1, :count] = twist
    speeds = expm(0.3 * matrix)[:count, -1]
    assert [run[f"s{i}.speed"] for i in range(count)] == approx(speeds, abs=1e-4 * speeds.max())
    assert run["energy.supplied"] == approx(run["energy.stored"] + run["energy.lost"], rel=1e-5)


def test_a_fixed_step_too_long_for_its_events_warns_and_stays_stable():
    run = Run(assemble(load(HOIST)), {"solver.fixed_step": 0.05, "drum.torque": -20})
    for torque in (1.5, -0.5, 1.5, -0.5):
        run.step(0.05, {"motor.torque": torque}, count=4)
        assert abs(run["motor.speed"]) < 1.5 / 2e-4 * run.time
    assert run.warnings > 0
    run.step(0.05, {"motor.torque": 0}, count=60)
    assert (run["motor.speed"], run["gear.wheel.torque"], run["gear.stuck"]) == approx((0, 20, 1), abs=1e-6)


@pytest.mark.parametrize("step", [1, 86400])
def test_a_transient_of_a_microsecond_keeps_its_loss_in_a_step_of_a_day(step):
    system = system_of(
        {},
        fast=block("Inertia", shaft="a", inertia=1e-6, initial_speed=100),
        slow=block("Inertia", shaft="b", inertia=1e-6),
        damper=block("SpringDamper", base="a", follower="b", stiffness=0, damping=1),
    )
    assert Run(system).step(step)["energy.lost"] == approx(0.25 * 1e-6 * 100**2, rel=1e-5)


def test_a_loop_of_lags_that_hunts_keeps_its_phase():
    system = system_of(
        {},
        wheel=block("Inertia", shaft="a", inertia=1, initial_speed=0.1),
        damper=block("SpringDamper", base="a", follower="ground", stiffness=0, damping=10),
        air=block("Drag", shaft="a", coefficient=2),
        sensor=block("Lag", input="-150 * a.speed", time_constant=0.1),
        motor=block("Lag", input="sensor.output", time_constant=0.1),
        drive=block("TorqueSource", shaft="a", torque="motor.output"),
    )

    def rates(_, state):
        speed, sensor, motor = state
        return [motor - 10 * speed - 2 * speed * abs(speed), 10 * (-150 * speed - sensor), 10 * (sensor - motor)]

    sensed = solve_ivp(rates, (0, 15), [0.1, -15, -15], "DOP853", rtol=1e-11, atol=1e-12).y[1]
    assert Run(system).step(0.375, count=40)["sensor.output"] == approx(sensed[-1], abs=1e-5 * max(sensed))
