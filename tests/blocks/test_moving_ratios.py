"""Gears whose ratio moves, belts and ropes."""

import math

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from gearfmu.language import PeriodicSpline
from support.chains import thorough
from support.drivetrains import faults
from support.parts import inertia, own, train
from support.power_balance import assert_power_balances
from support.runs import Run, Stopped, block, system_of, system_with

G = 9.80665


def test_shifting_keeps_the_energy_of_two_free_inertias():
    blocks = {name: block("Inertia", shaft=name[0], inertia=1, initial_speed=100) for name in ("aa", "bb")}
    blocks["gear"] = block("VariableGear", base="a", follower="b", speed_ratio="min(1 + time / 2, 2)")
    run = Run(system_with(blocks)).step(4)
    assert (run["a.speed"], run["b.speed"]) == pytest.approx((63.25, 126.49), abs=5e-3)


@thorough
def test_a_variable_gear_holds_a_load_at_a_ratio_of_zero_with_no_torque():
    run = own("VariableGear", values={"speed_ratio": 0, "base.speed": 100, "follower.torque": -50}).step(0.1)
    assert (run["follower.speed"], run["base.torque"]) == pytest.approx((0, 0), abs=1e-9)
    assert run.step(0.1, {"speed_ratio": -2})["actual_ratio"] == pytest.approx(-2 * (1 - math.exp(-1)))


def test_a_universal_joint_leads_and_lags():
    run = own("UniversalJoint", {"bend_angle": 30}, values={"base.speed": 1})
    assert run["follower.speed"] == pytest.approx(1.155, abs=5e-4)
    assert run.step(1)["follower.angle"] == pytest.approx(1.0633, abs=5e-5)
    assert run.step(math.pi / 2 - 1)["follower.speed"] == pytest.approx(0.866, abs=5e-4)


def test_a_slider_s_force_is_a_torque_on_the_crank():
    run = own("SliderCrank", {"initial_angle": "60 deg"}, values={"slider.force": -1000})
    assert run["crank.torque"] == pytest.approx(48.85, abs=5e-3)
    assert run.step(2 * math.pi / 3, {"crank.speed": 1})["slider.position"] == pytest.approx(
        0.15 - (0.025 + math.sqrt(0.04 - 0.001875)) - 1000 / 1e8
    )


def test_a_cam_with_the_crank_s_travel_has_its_lever():
    angles = np.radians(np.arange(0, 361, 10))
    travel = 0.05 * np.cos(angles) + np.sqrt(0.04 - (0.05 * np.sin(angles)) ** 2)
    cam = own("Cam", {"angle_table": angles, "lift_table": travel}, values={"cam.speed": -1})
    crank = own("SliderCrank", values={"crank.speed": -1})
    for _ in range(12):
        assert cam.step(0.6)["follower.velocity"] == pytest.approx(crank.step(0.6)["slider.velocity"], abs=0.05 * 1e-4)


@pytest.mark.parametrize("count", [3, 4, 9])
@pytest.mark.parametrize("is_closed", [False, True])
def test_a_periodic_spline_is_scipy_s(count, is_closed):
    chance = np.random.default_rng(count)
    xs, ys = np.sort(chance.uniform(1, 4, count - is_closed)), chance.normal(size=count - is_closed)
    closed = np.append(xs, xs[0] + 3.5), np.append(ys, ys[0])
    expected = CubicSpline(*closed, bc_type="periodic")
    spline = PeriodicSpline(*(points.tolist() for points in (closed if is_closed else (xs, ys))), 3.5)
    for x in chance.uniform(-9, 9, 10).tolist():
        assert (spline.value(x).node.value, spline.slope(x).node.value) == pytest.approx(
            (float(expected(x)), float(expected(x, 1)))
        )


@thorough
def test_a_long_table_is_fixed_at_build_time():
    angles = np.radians(np.arange(720) / 2)
    run = own("Cam", {"angle_table": angles, "lift_table": 0.01 * np.sin(angles)}, values={"cam.speed": 1})
    assert "lift_table[1]" not in run.references
    assert run.step(0.1)["follower.position"] == pytest.approx(0.01 * math.sin(0.1))
    assert "must have 3 entries or more" in faults("Cam", {"angle_table": [0, 1], "lift_table": [0, 1]})[0]


@thorough
def test_a_follower_that_lifts_off_flies_on():
    cam = block("Cam", cam="a", follower="b", angle_table=[0, 2, 4], lift_table=[0, 0.01, 0], damping_time=1e-5)

    system = system_of({"a": "speed"}, gear=cam, valve=block("Mass", slide="b", mass=1))

    def velocity(lifts_off):
        return Run(system, {"a.speed": 10, "gear.lifts_off": lifts_off}).step(0.3)["b.velocity"]

    slope = CubicSpline([0, 2, 4, math.tau], [0, 0.01, 0, 0], bc_type="periodic").derivative()
    assert velocity(False) == pytest.approx(10 * slope(3), rel=2e-3)
    assert velocity(True) == pytest.approx(10 * slope(np.linspace(0, 2, 200)).max(), rel=2e-3)


def test_a_belt_slips_at_euler_s_ratio_and_a_chain_does_not():
    speeds = {"base.speed": 400, "follower.speed": 199}
    assert own("BeltDrive", values=speeds).step(0.1)["follower.torque"] / 0.1 == pytest.approx(404.1, abs=0.05)
    chain = own("BeltDrive", {"toothed": True, "backlash": 0.02}, values=speeds).step(0.1)
    assert chain["follower.torque"] == pytest.approx(2e3 * (0.09 + 1e-3))


def hook(**keys):
    rope = block("RopeDrum", **{"drum": "ground", "rope": "hook", "radius": 0.2, "length": 20} | keys)
    inputs = {"hook": "force"} | ({keys["drum"]: "speed"} if "drum" in keys else {})
    return system_of(inputs, rope=rope, load=block("Mass", slide="hook", mass=1000))


def test_a_load_let_go_on_a_taut_rope_peaks_at_twice_its_weight():
    run = Run(hook(damping_time=0), {"hook.force": -1000 * G})
    assert run.step(0.5 / 2.516)["rope.rope.force"] == pytest.approx(2000 * G, rel=1e-6)
    assert run.step(0.25 / 2.516)["rope.rope.force"] == pytest.approx(1000 * G, rel=2e-3)
    assert run.step(1, {"hook.force": 3000 * G})["rope.rope.force"] == 0


def test_a_rope_stiffens_as_it_is_wound_in_until_none_is_left():
    run = Run(hook(drum="drum", damping_time=0.05), {"hook.force": -1000 * G, "drum.speed": 5, "solver.start": 2})
    assert run["rope.wind_up"] == pytest.approx(1000 * G * 20 / 5e6, rel=5e-3)
    assert run.step(15)["rope.wind_up"] == pytest.approx(1000 * G * 5 / 5e6, rel=5e-3)
    with pytest.raises(Stopped, match="rope.length = 20 must be longer, as the drum has wound in 99 %"):
        run.step(10)


LOSSY = {"friction_model": "constant", "efficiency": 0.8, "no_load_torque": 0.1, "damping_time": 0.01}
MAPPED = {"friction_model": "map", "torque_table": [2, 6], "speed_table": [1, 5], "damping_time": 0.01}


@pytest.mark.parametrize(
    ("name", "settings", "ranges"),
    [
        ("VariableGear", MAPPED, {"speed_ratio": (-2, 2)}),
        ("UniversalJoint", LOSSY | {"bend_angle": 50}, {}),
        ("SliderCrank", LOSSY | {"offset": 0.03}, {"slider.force": 500}),
        ("Cam", LOSSY, {"follower.force": 500}),
        ("BeltDrive", LOSSY, {}),
        ("RopeDrum", LOSSY | {"length": 3}, {"rope.velocity": 2}),
    ],
)
def test_power_balances(name, settings, ranges):
    assert_power_balances(name, settings, ranges=ranges, rounds=1)


@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [
        ("SliderCrank", {"offset": -0.16}, "rod_length = 0.2 must be above crank_radius plus"),
        ("Cam", {"angle_table": [0, 90, 180, 270]}, r"angle_table\[4\] = 270 must be at most one turn.*degrees"),
        ("Cam", {"angle_table": [0, 2, 4, 6.2832]}, r"lift_table\[4\] = 0.005 must be equal to the first"),
    ],
)
@thorough
def test_a_geometry_that_cannot_be_is_refused(name, settings, expected):
    with pytest.raises(Stopped, match=expected):
        own(name, settings)


def test_a_balanced_start_passes_a_speed_through_a_variable_gear():
    gear = block("VariableGear", base="motor", follower="load", speed_ratio=2)
    values = {"motor.speed": 100, "load.torque": -20, "solver.start": 2}
    run = train({"motor": "speed", "load": "torque"}, values, gear=gear, body=inertia("load", 0.1))
    assert (run["load.speed"], run["motor.torque"], run["gear.wind_up"]) == pytest.approx((200, -40, 20 / 1e5))


def test_a_steady_start_finds_a_hoist_lifting_with_its_whole_rope():
    winch, load = (
        block("RopeDrum", drum="drum", rope="hook", radius=0.2, length=20),
        block("Mass", slide="hook", mass=1e3),
    )
    values = {"drum.speed": 2, "hook.force": -1e4, "solver.start": 3}
    run = train({"drum": "speed", "hook": "force"}, values, winch=winch, load=load)
    assert (run["hook.velocity"], run["winch.wind_up"]) == pytest.approx((0.4, 1e4 * 20 / 5e6))
