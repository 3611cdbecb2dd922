"""Samples and delays: they come on time, and may change more than a load, even where no guard says so."""

import pytest
from pytest import approx

from support.runs import Run, block, system_with

WHEEL = block("Inertia", shaft="a", inertia=1, initial_speed=10)
HELD = block("Sampler", input="u", sample_time=0.01)


def test_a_sampled_efficiency_takes_effect():
    losses = {"friction_model": "input", "efficiency_input": "held.output", "thermal": "oil"}
    blocks = {
        "wheel": WHEEL,
        "held": HELD,
        "drive": block("TorqueSource", shaft="a", torque=5),
        "gear": block("SimpleGear", base="a", follower="b", ratio=2, **losses),
        "load": block("Inertia", shaft="b", inertia=8),
    }
    run = Run(system_with(blocks, inputs={"u": {"start": 0.95}})).step(0.2).step(0.8, {"u": 0.6})
    assert run["a.speed"] == approx(10 + 0.2 * 5 / (1 + 2 / 0.95) + 0.8 * 5 / (1 + 2 / 0.6))


def test_a_freewheel_that_a_sample_unloads_lets_go():
    blocks = {
        "wheel": WHEEL,
        "held": HELD,
        "drive": block("TorqueSource", shaft="a", torque="5 * cos(3 * time)"),
        "freewheel": block("OneWayClutch", base="a", follower="c"),
        "load": block("TorqueSource", shaft="c", torque="-held.output"),
    }
    run = Run(system_with(blocks, inputs={"u": {"start": 1}})).step(0.2).step(1.2, {"u": 0})
    assert run["c.speed"] == approx(10 - 0.2 + 5 / 3)


@pytest.mark.parametrize("start_time", [0, 3600, 86400])
def test_a_sample_sees_the_input_of_its_instant_after_a_late_start(start_time):
    blocks = {"wheel": WHEEL, "held": HELD, "drive": block("TorqueSource", shaft="a", torque="held.output")}
    run = Run(system_with(blocks, inputs={"u": {"start": 0}}), start_time=start_time)
    for sample in range(50):
        run.step(1e-3, {"u": sample}, count=10)
    assert run["a.speed"] == approx(10 + 0.01 * sum(range(50)))


def test_no_sample_is_taken_for_the_round_off_of_a_long_step_at_a_late_time():
    blocks = {
        "wheel": WHEEL,
        "held": block("Sampler", input="a.angle", sample_time=1e-3),
        "sum": block("Integrator", input="held.output"),
    }
    run = Run(system_with(blocks), start_time=1.7e9)
    run.instance.clock_drift = 1e-3  # As after 5,000 steps
    assert run.step(2)["sum.output"] == approx(10 * 2 * (2 - 1e-3) / 2, rel=1e-6)


def test_a_delay_may_end_between_where_a_step_ends_and_where_the_next_begins():
    relay = block("Relay", input="u", on_above=0.5, on_delay=0.05)
    blocks = {"wheel": WHEEL, "relay": relay, "drive": block("TorqueSource", shaft="a", torque="relay.output")}
    run = Run(system_with(blocks, inputs={"u": {"start": 0}}))
    for frame in range(60):
        run.time = round(frame / 60, 6)
        run.step(1 / 60, {"u": 1})
    assert run["a.speed"] == approx(10.95)
