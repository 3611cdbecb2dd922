"""Exact sticking, redundant locks and jams, against statics worked by hand."""

import math

import pytest
from pytest import approx

from support.runs import Run, Stopped, block, system_of

WHEEL = block("Inertia", shaft="a", inertia=2)


def brake(limit, **keys):
    return block("Clutch", base="ground", follower="a", max_torque=limit, engagement=1, **keys)


def lossy(kind, **keys):
    return block(kind, friction_model="constant", **keys)


def test_a_brake_holds_up_to_its_static_limit_then_slides_at_the_lower_one():
    run = Run(system_of({"a": "torque"}, wheel=WHEEL, brake=brake(10, static_ratio=1.5)))
    run.step(1, {"a.torque": 14.999})
    assert (run["a.speed"], run["a.angle"], run["brake.stuck"]) == (0, 0, 1)
    run.step(1, {"a.torque": 15.001})
    assert (run["a.speed"], run["brake.stuck"]) == (approx(5.001 / 2), 0)
    run.step(1, {"a.torque": 0})
    assert (run["a.speed"], run["brake.stuck"]) == (approx(0, abs=1e-12), 1)
    assert run["a.angle"] == approx(2.5005 / 2 + 2.5005**2 / 10)


def test_of_two_brakes_the_first_carries_all_until_it_saturates():
    run = Run(system_of({"a": "torque"}, wheel=WHEEL, first=brake(10), second=brake(6)))
    for load, first, second in [(7, 7, 0), (14, 10, 4), (3, 3, 0), (-15, -10, -5)]:
        run.step(0.1, {"a.torque": load})
        assert (run["first.follower.torque"], run["second.follower.torque"]) == approx((-first, -second))
        assert (run["a.speed"], run["first.stuck"], run["second.stuck"]) == (0, 1, 1)
    assert run.step(1, {"a.torque": 20})["a.speed"] == approx((20 - 16) / 2)


def test_a_gearbox_in_tie_up_stops_and_holds():
    # The clutch slips at half the speed of `a`, so it brakes `a` with half its torque.
    run = Run(
        system_of(
            {"a": "torque"},
            wheel=block("Inertia", shaft="a", inertia=2, initial_speed=10),
            gear=block("SimpleGear", base="a", follower="b", ratio=2),
            clutch=block("Clutch", base="a", follower="b", max_torque=8, engagement=1),
        )
    )
    assert run.step(2)["a.speed"] == approx(10 - 4 / 2 * 2)
    assert run.step(10, {"a.torque": 1})["a.speed"] == approx(0, abs=1e-12)
    assert run["energy.lost"] == approx(100 + run["energy.supplied"])


def test_a_freewheel_drives_one_way_only():
    run = Run(
        system_of(
            {"a": "torque"},
            wheel=WHEEL,
            freewheel=block("OneWayClutch", base="a", follower="b"),
            load=block("Inertia", shaft="b", inertia=3),
        )
    )
    run.step(1, {"a.torque": 10})
    assert (run["a.speed"], run["b.speed"], run["freewheel.follower.torque"]) == approx((2, 2, 6))
    run.step(1, {"a.torque": -10})
    assert (run["a.speed"], run["b.speed"], run["freewheel.stuck"]) == approx((-3, 2, 0))
    assert run.step(2, {"a.torque": 10})["b.speed"] == approx(4)


@pytest.mark.parametrize("share, moves", [(0.71, 1), (0.73, 0), (1, 0), (1.38, 0), (1.40, -1)])
def test_meshes_in_series_stick_for_any_load_between_their_joint_efficiency_and_its_inverse(share, moves):
    system = system_of(
        {"a": "torque", "b": "torque"},
        wheel=WHEEL,
        gear=lossy("Planetary", sun="a", ring="b", carrier="ground", ratio=3, sun_efficiency=0.9, ring_efficiency=0.8),
    )
    run = Run(system).step(1, {"a.torque": 1, "b.torque": 3 * share})
    assert run["a.speed"] == approx({1: 1 - share / 0.72, 0: 0, -1: 1 - share * 0.72}[moves] / 2, abs=1e-12)
    assert run["gear.stuck"] == (moves == 0)


def test_a_gear_whose_speed_input_comes_to_rest_passes_torque_at_its_bare_ratio():
    system = system_of({"a": "speed", "b": "torque"}, gear=lossy("SimpleGear", base="a", follower="b", efficiency=0.8))
    run = Run(system, {"a.speed": 5, "b.torque": -8})
    assert run["a.torque"] == approx(-8 / 2 / 0.8)
    assert run.step(0.1, {"a.speed": 0})["a.torque"] == approx(-8 / 2)
    assert run.step(0.1, {"a.speed": -5})["a.torque"] == approx(-8 / 2 * 0.8)


@pytest.mark.parametrize("step", [1e-3, 0.25])
def test_the_smooth_loss_leaves_its_stiff_middle_at_any_step(step):
    system = system_of(
        {"a": "torque", "b": "torque"},
        wheel=WHEEL,
        gear=lossy("SimpleGear", base="a", follower="b", efficiency=0.5, power_threshold=1e-3),
    )
    run = Run(system, {"a.torque": 10, "b.torque": -20}).step(step, count=round(0.25 / step))
    run.step(step, {"a.torque": 30}, count=round(0.5 / step))
    assert run["a.speed"] == approx((30 - 20 / 2 / 0.5) / 2 * 0.5, rel=1e-4)


def test_a_slip_that_touches_zero_in_the_middle_of_a_step_is_seen():
    # The twist is t - t^2, back at zero when the step ends, and passes the edge of the gap on the way.
    system = system_of(
        {"a": "torque"},
        wheel=block("Inertia", shaft="a", inertia=1, initial_speed=1),
        stop=block("EndStop", shaft="a", lower=-9, upper=0.24, stiffness=1e10),
    )
    run = Run(system, {"a.torque": -2}).step(1)
    assert run["a.speed"] == approx(-math.sqrt(1 - 4 * 0.24) - 2 * (1 - 0.4), rel=1e-4)


def test_a_train_that_locks_itself_names_the_gear_and_the_remedy():
    # With the sun held, the ring cannot drive the carrier once ratio times efficiency is below 1.
    keys = {"sun_efficiency": 0.8, "planet_efficiency": 0.8, "ring_efficiency": 0.8, "ratio": 1.5}
    system = system_of(
        {"a": "speed", "b": "torque"},
        reducer=lossy("DoublePinionPlanetary", sun="ground", ring="a", carrier="b", **keys),
    )
    run = Run(system, {"a.speed": 1}).step(0.5)
    with pytest.raises(Stopped, match=r"At t = 0.5 s: the train jams.* 'reducer'.* SpringDamper before the load"):
        run.step(0.5, {"b.torque": -1})


def test_speed_inputs_cannot_force_a_freewheel():
    run = Run(system_of({"a": "speed", "b": "speed"}, sprag=block("OneWayClutch", base="a", follower="b")))
    with pytest.raises(Stopped, match="'sprag' lag its base"):
        run.step(0.1, {"a.speed": 1})


def test_a_massless_shaft_that_overruns_is_an_error_not_a_huge_speed():
    run = Run(system_of({"a": "speed", "b": "torque"}, sprag=block("OneWayClutch", base="a", follower="b")))
    with pytest.raises(Stopped, match="'b'"):
        run.step(1e-3, {"b.torque": 1e-3})


def test_hundreds_of_clutches_on_one_shaft_stick_or_slip_each_by_its_own_limit():
    count = 150
    blocks = {"hub": block("Inertia", shaft="a", inertia=0.5)}
    for i in range(count):
        blocks[f"wheel{i}"] = block("Inertia", shaft=f"s{i}", inertia=1)
        blocks[f"clutch{i}"] = block("Clutch", base="a", follower=f"s{i}", max_torque=5 if i % 3 else 1, engagement=1)
    run = Run(system_of({"a": "torque"}, **blocks), {"a.torque": 251}).step(1)
    assert (run["a.speed"], run["s0.speed"], run["s1.speed"]) == approx((2, 1, 2))


def test_a_very_short_step_with_a_jump_of_speed_leaves_a_lock_as_keen_as_before():
    clutch = block("Clutch", base="a", follower="b", max_torque=1)
    system = system_of({"a": "speed", "b": "torque"}, clutch=clutch, load=block("Inertia", shaft="b", inertia=10))
    run = Run(system, {"clutch.engagement": 1}).step(1e-9, {"a.speed": 100}).step(2000)
    assert run.step(1, {"b.torque": -1.3})["b.speed"] == approx(100 - 0.3 / 10)


def test_a_shaft_that_slides_back_for_a_microsecond_then_sticks():
    """Before anything else has moved, so that no speed has a scale yet. The motor's torque rises by 741 N.m/s."""
    system = system_of(
        {},
        rotor=block("Inertia", shaft="a", inertia=2.9e-4),
        motor=block("DCMotor", shaft="a", torque_constant=0.71, resistance=23.3, inductance=0.0115, voltage=12),
        bearing=block("BearingFriction", shaft="a", friction_torque=9e-4),
        weight=block("TorqueSource", shaft="a", torque=-1.49e-3),
    )
    steady = (12 - 23.3 * (9e-4 + 1.49e-3) / 0.71) / 0.71
    assert Run(system).step(0.0026).step(1)["a.speed"] == approx(steady, rel=1e-6)
