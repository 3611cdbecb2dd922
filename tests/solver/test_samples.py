"""A sample may change more than a load, even where no guard says so."""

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
