"""Signal blocks in loops with the mechanics, against closed forms."""

import copy
import math
import re

import pytest
from fmpy.fmi1 import FMICallException
from pytest import approx

from support.drivetrains import written
from support.exchange import Master
from support.importer import Importer
from support.runs import Run, Stopped, block, system_with

WHEEL = block("Inertia", shaft="a", inertia=1)


def driven(torque, **blocks):
    return system_with({"wheel": WHEEL, "drive": block("TorqueSource", shaft="a", torque=torque), **blocks})


def run_with_rollbacks(system, duration, count):
    """Before each step, go too far and come back."""
    run = Run(system)
    for _ in range(count):
        if count < 20:
            kept, time = copy.deepcopy(run.instance), run.time
            run.step(0.777)
            kept.work, run.instance, run.time = run.instance.work, kept, time
            run.model.model_resume(run.instance)
        run.step(duration / count)
    return run


@pytest.mark.parametrize("count", [1000, 3, 1])
def test_a_loop_sampled_at_40_ms(count):
    """The sensor comes last in the file, and yet runs first."""
    control = block("PID", target=1, measured="sensor.output", gain=2, sample_time=0.04)
    system = driven("control.output", control=control, sensor=block("Sampler", input="a.speed", sample_time=0.04))
    run = run_with_rollbacks(system, 1, count)
    assert (run["a.speed"], run["control.output"]) == approx((1 - 0.92**25, 2 * 0.92**25), rel=1e-10)


@pytest.mark.parametrize("count", [4000, 12, 1])
def test_the_limit_cycle_of_a_relay_with_delays(count):
    """The speed goes up to 0.35 and down to -0.23 at a unit rate, so it peaks at 0.35 s and each 1.16 s after."""
    relay = block("Relay", input="a.speed", on_above=0.3, off_below=-0.1, on_delay=0.05, off_delay=0.13)
    run = run_with_rollbacks(driven("1 - 2 * relay.output", relay=relay), 4, count)
    assert (run["a.speed"], run["relay.output"]) == approx((0.35 - (4 - 0.35 - 3 * 1.16), 1), rel=1e-9)


@pytest.mark.parametrize("count", [300, 7, 1])
def test_a_jump_at_the_time_of_a_sample_is_seen_at_any_step(count):
    system = driven("held.output", held=block("Sampler", input="1 if time >= 0.9 else 0", sample_time=0.3))
    assert Run(system).step(3 / count, count=count)["a.speed"] == approx(2.1)


def test_a_sample_of_a_torque_sees_the_sample_that_sets_it():
    gear = block("SimpleGear", base="b", follower="a", ratio=1)
    sensor = block("Sampler", input="abs(gear.follower.torque)", sample_time=0.1)
    command = block("Sampler", input="time", sample_time=0.1)
    drive = block("TorqueSource", shaft="b", torque="command.output")
    system = system_with({"wheel": WHEEL, "gear": gear, "sensor": sensor, "command": command, "drive": drive})
    assert Run(system).step(0.35)["sensor.output"] == approx(0.3)


def test_lags_in_a_loop_start_where_the_loop_agrees():
    first = block("Lag", input="min(9 * (1 - second.output), 4)", time_constant=1)
    run = Run(driven(0, first=first, second=block("Lag", input="first.output", time_constant=1)))
    assert run["second.output"] == approx(0.9)
    with pytest.raises(Stopped, match="'lag' is to start at its input, .* initial_output"):
        Run(driven(0, lag=block("Lag", input="1 if lag.output < 0.5 else 0", time_constant=1)))


def test_a_speed_source_in_a_position_loop():
    source = block("SpeedSource", shaft="a", speed="2 * (1 - a.angle)", time_constant=0.125)
    run = Run(system_with({"wheel": WHEEL, "source": source})).step(0.5)
    assert run["a.angle"] == approx(1 - 2 * math.exp(-2))


@pytest.mark.parametrize("fixed_step", [0.01, 0.5])
def test_samples_are_exact_under_a_fixed_step(fixed_step):
    control = block("PID", target=1, measured="a.speed", gain=2, sample_time=0.04)
    run = Run(driven("control.output", control=control), {"solver.fixed_step": fixed_step}).step(1)
    assert (run["a.speed"], run.warnings) == approx((1 - 0.92**25, 0))


@pytest.mark.parametrize(
    "signal, words", [("a.speed - 0.5", "without end"), ("0.5 - relay.output", "'relay' switches")]
)
def test_a_relay_that_chatters_is_an_error(signal, words):
    with pytest.raises(Stopped, match=words):
        Run(driven("1 - 2 * relay.output", relay=block("Relay", input=signal, on_above=0))).step(1)


def test_delays_are_time_events_in_model_exchange(tmp_path):
    text = """[blocks]
    wheel = { type = "Inertia", shaft = "a", inertia = 1 }
    drive = { type = "TorqueSource", shaft = "a", torque = "(1 - 2 * relay.output) * (time > 1)" }
    relay = { type = "Relay", input = "a.speed", on_above = 0.3, off_below = -0.1, on_delay = 0.05, off_delay = 0.13 }
    """
    with Importer(written(tmp_path, text, "cycle.toml"), "fmi2", exchange=True) as fmu:
        master = Master(fmu)
        master.start()
        master.advance(5)
        assert fmu["a.speed"] == approx(0.18, rel=1e-5)


def test_a_pi_that_rests_at_its_limit_is_followed():
    """The terms of its integral's rate cancel there, so that the integral is nothing but round-off."""
    governor = block("PID", target=1, measured="a.speed", gain=-1.7, integral_time=3.3, lower=0, upper=1)
    run = Run(driven("0.3 - 0.3 * a.speed**2 - governor.output", governor=governor)).step(0.1, count=5)
    assert (run["a.speed"], run["governor.output"]) == approx((math.tanh(0.3 * 0.5), 0), abs=1e-6)


def test_a_switch_that_settles_at_the_pace_of_round_off_is_an_error(tmp_path):
    motor = 'resistance = 2, inductance = 5e-5, torque_constant = 0.02, voltage = "24 * (a.speed < 600)"'
    path = tmp_path / "switched.toml"
    path.write_text(
        f"""[blocks]
        rotor = {{ type = "Inertia", shaft = "a", inertia = 1e-6 }}
        motor = {{ type = "DCMotor", shaft = "a", {motor} }}
        drag = {{ type = "SpringDamper", base = "a", follower = "ground", stiffness = 0, damping = 1e-5 }}""",
        "utf-8",
    )
    with Importer(path, "fmi2") as fmu, pytest.raises(FMICallException):
        fmu.start()
        fmu.step(1e-4, 2000)
    assert re.search("'motor.voltage.* without end", fmu.log[-1][1])
