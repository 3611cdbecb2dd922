"""A freewheel or contact with no inertia and no load behind it acts as with the least inertia there."""

import math

import pytest
from pytest import approx

from support.runs import Run, block, system_of

# Its speed is sin t.
SWINGING = {
    "wheel": block("Inertia", shaft="a", inertia=1),
    "spring": block("SpringDamper", base="ground", follower="a", stiffness=1, damping=0, initial_twist=-1),
}
FAR_STOP = block("EndStop", shaft="b", lower=-100, upper=100, stiffness=1e3)


@pytest.mark.parametrize("step", [0.01, 0.7, 7])
@pytest.mark.parametrize("behind", [{}, {"mount": block("SpringDamper", base="b", follower="c", damping=3)}])
def test_a_freewheel_leaves_its_follower_at_the_top_speed(step, behind):
    freewheel = block("OneWayClutch", base="a", follower="b")
    run = Run(system_of({}, **SWINGING, freewheel=freewheel, stop=FAR_STOP, **behind)).step(step, count=round(7 / step))
    assert run["a.speed"] == approx(math.sin(7), abs=1e-6)
    assert (run["b.speed"], run["b.angle"]) == approx((1, 1 + 7 - math.pi / 2), rel=1e-6)


def lone_freewheel():
    return system_of({"a": "speed", "b": "torque"}, freewheel=block("OneWayClutch", base="a", follower="b"))


@pytest.mark.parametrize("call", ["model_step", "model_take_event", "model_event", "model_complete"])
def test_a_speed_input_that_drops_leaves_the_follower_behind_at_any_call(call):
    run = Run(lone_freewheel(), {"a.speed": 5}, exchange=call in ("model_event", "model_complete"))
    model, instance = run.model, run.instance
    run.step(0.05, count=0 if instance.is_exchange else 20).set({"a.speed": 3})
    if call == "model_step":
        run.step(0.05)
    else:
        run.check(getattr(model, call)(instance))
    if call == "model_complete":
        assert instance.event_due
        run.check(model.model_event(instance))
    assert run["b.speed"] == 5


def test_a_load_that_the_importer_takes_away_frees_the_follower():
    run = Run(lone_freewheel(), {"a.speed": 5, "b.torque": -1}).step(1).step(1, {"a.speed": 3}).step(1, {"b.torque": 0})
    assert run.step(1, {"a.speed": -2})["b.speed"] == 3
    assert run.step(1, {"a.speed": 4})["b.speed"] == 4
    assert run.step(1, {"a.speed": 1, "b.torque": -1})["b.speed"] == 1


GAP = {"base": "a", "follower": "b"}
GAPS = {
    "undamped": block("SpringDamper", **GAP, stiffness=100, damping=0, backlash=0.5),
    "damped": block("SpringDamper", **GAP, stiffness=100, damping=2, backlash=0.5),
    "tabled": block("TableCoupling", **GAP, position_table=[-1, -0.25, 0.25, 1], spring_table=[-9, 0, 0, 9]),
}


@pytest.mark.parametrize("step", [0.02, 2.5])
@pytest.mark.parametrize("gap", GAPS)
def test_a_flank_pushes_but_never_pulls(gap, step):
    """The shaft leaves one flank at the top speed, meets the other at 3.07 s, and leaves that at 3 pi / 2."""
    run = Run(system_of({}, **SWINGING, gap=GAPS[gap], stop=FAR_STOP)).step(step, count=round(2.5 / step))
    assert (run["b.speed"], run["b.angle"]) == approx((1, 0.75 + 2.5 - math.pi / 2), rel=1e-6)
    run.step(step, count=round(2.5 / step))
    assert (run["b.speed"], run["b.angle"]) == approx((-1, 1.25 - (5 - 1.5 * math.pi)), rel=1e-6)


@pytest.mark.parametrize("step", [0.02, 4])
def test_a_backstop_behind_a_gap_grips_as_soon_as_the_wheel_turns_back(step):
    """By then its shaft has crossed the gap. From pi on, the wheel swings on both springs."""
    gap = block("SpringDamper", **GAP, stiffness=3, damping=0, backlash=0.5)
    backstop = block("OneWayClutch", base="ground", follower="b")
    run = Run(system_of({}, **SWINGING, gap=gap, backstop=backstop)).step(step, count=round(4 / step))
    assert (run["a.speed"], run["b.angle"]) == approx((-0.5 * math.sin(2 * (4 - math.pi)), 2.25))


def test_dampers_that_carry_nothing_follow_a_speed_input_from_rest():
    system = system_of(
        {"a": "speed"},
        first=block("SpringDamper", base="a", follower="b", stiffness=220, damping=0.99),
        second=block("SpringDamper", base="b", follower="c", stiffness=10, damping=0.17),
        gap=block("SpringDamper", base="c", follower="d", stiffness=13, damping=0.39, backlash=2),
        wheel=block("Inertia", shaft="d", inertia=0.013),
    )
    run = Run(system).step(0.25, {"a.speed": 4.6})
    assert (run["c.speed"], run["c.angle"], run["d.speed"]) == approx((4.6, 4.6 * 0.125, 0))


def test_a_shaft_stays_on_the_flank_that_a_fixed_step_meets_roughly():
    system = system_of(
        {},
        wheel=block("Inertia", shaft="a", inertia=1, initial_speed=-20),
        spring=block("SpringDamper", base="ground", follower="a", stiffness=1),
        gap=block("SpringDamper", **GAP, stiffness=1e3, backlash=0.1),
        freewheel=block("OneWayClutch", base="b", follower="c"),
        load=block("Inertia", shaft="c", inertia=8, initial_speed=1),
    )
    run = Run(system, {"solver.fixed_step": 3e-3}).step(0.6)
    for _ in range(100):
        assert run.step(3e-3)["b.speed"] == approx(-20 * math.cos(run.time))
