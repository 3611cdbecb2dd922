"""Ordinary machines that are hard on a solver: right to 1e-4 of the peak, at steps from 0.1 ms to the whole run."""

import math
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial import KDTree

import gearfmu
from support import hard_motions

FAULTS = Path(__file__).with_name("faults")


def at_steps(duration, *more):
    """Each power of ten from 0.1 ms, and the whole run."""
    steps = {*(10.0**power for power in range(-4, 2) if 10.0**power < duration), *more, duration}
    return pytest.mark.parametrize(
        ("step", "duration"), [pytest.param(s, duration, id=f"{s:g}") for s in sorted(steps)]
    )


def simulate(name, step, duration, settings=None, inputs=None, rows=500):
    every = max(1, round(duration / step / rows))
    model = FAULTS / f"{name}.toml"
    return gearfmu.simulate(model, inputs, settings=settings, step=step, stop_time=duration, every=every)


def assert_follows(run, name, exact):
    peak = np.abs(exact(np.linspace(0, run.time[-1], 2001))).max()
    error = np.abs(run[name] - exact(run.time))
    assert error.max() <= 1e-4 * peak, f"{name} errs by {error.max() / peak:.2g} at {run.time[error.argmax()]:g} s"


def step_response(final, frequency, damping_ratio):
    """The deflection of a damped oscillator under a sudden load, and its rate."""
    decay, damped = damping_ratio * frequency, frequency * math.sqrt(1 - damping_ratio**2)
    return (
        lambda t: final * (1 - np.exp(-decay * t) * (np.cos(damped * t) + decay / damped * np.sin(damped * t))),
        lambda t: final * frequency**2 / damped * np.exp(-decay * t) * np.sin(damped * t),
    )


@at_steps(5)
def test_a_stop_that_is_never_touched_takes_nothing(step, duration):
    run = simulate("stop", step, duration, {"m.torque": 0.005, "g.ratio": 1000})
    assert_follows(run, "o.speed", lambda t: 0.1 * t)
    assert_follows(run, "m.angle", lambda t: 50 * t**2)


@at_steps(1)
def test_five_massless_stages_add_no_inertia(step, duration):
    run = simulate("five_stages", step, duration, {"s0.torque": 1e-5})
    assert_follows(run, "s5.speed", lambda t: t)
    assert_follows(run, "energy.stored", lambda t: t**2 / 2)


@at_steps(0.2)
def test_a_massless_motor_shaft_gives_no_head_start(step, duration):
    run = simulate("head_start", step, duration, {"g.ratio": 3000, "m.torque": 0.0333333})
    angle, speed = step_response(3000 * 0.0333333 / 1e6, 1000, 0.1)
    assert_follows(run, "o.angle", angle)
    assert_follows(run, "o.speed", speed)


@at_steps(0.2)
def test_a_massless_fan_on_a_spring_loses_what_its_drag_takes(step, duration):
    run = simulate("massless_fan", step, duration, inputs=FAULTS / "massless_fan.csv")
    exact = hard_motions.massless_fan()
    assert_follows(run, "energy.lost", lambda t: exact(t)[1])
    assert_follows(run, "k.twist", lambda t: -exact(t)[0])
    assert_follows(run, "b.speed", lambda t: 100 * np.sign(exact(t)[0]) * np.sqrt(np.abs(exact(t)[0])))


@at_steps(2.5)
def test_an_undamped_ripple_on_a_loaded_shaft_stays(step, duration):
    run = simulate("ring_free", step, duration, {"a.torque": 1000, "b.torque": -1000})
    frequency = math.sqrt(2 * 1.8e6)
    assert_follows(run, "s.follower.torque", lambda t: 1000 + 10 * np.cos(frequency * t))
    ripple = np.hypot(run["s.follower.torque"] - 1000, (run["b.speed"] - run["a.speed"]) * 1.8e6 / frequency)
    assert ripple == pytest.approx(10, rel=1e-4)


@at_steps(3)
def test_a_small_order_builds_up_its_resonance_on_a_loaded_shaft(step, duration):
    run = simulate("ring_forced", step, duration, {"a.torque": 1000, "b.torque": -1000})
    exact = hard_motions.forced_ring()
    assert_follows(run, "s.twist", lambda t: exact(t)[3] / 1776525.79106)
    assert_follows(run, "a.speed", lambda t: 314.159 + exact(t)[1])


def judder_inputs(step):
    """A speed input is reached at the end of its step, so this trace runs one step ahead of judder.csv."""
    knots, speeds, loads = np.loadtxt(FAULTS / "judder.csv", delimiter=",", skiprows=1, unpack=True)
    if step <= 1:
        times = np.append([0, 0], knots[1:] - step)
        ahead = np.append(speeds[0], np.interp(times[1:] + step, knots, speeds))
    else:  # each jump ends a step
        times = np.repeat(knots, 2)[:-1]
        ahead = np.repeat(speeds, 2)[1:]
    return {"time": times, "m.speed": ahead, "d.torque": np.full_like(times, loads[0])}


@pytest.mark.parametrize("step", [1e-4, 1e-3, 1e-2, 0.1, 1, 45])
def test_a_worm_judders_once_it_runs_slowly(step):
    """From about 30 s the smooth run is unstable, and 1e-7 rad/s of noise there shifts the judder by 1 % of the peak.

    So the judder is held to its onset and its orbit, and not to its phase.
    """
    run = simulate("judder", step, 45, inputs=judder_inputs(step), rows=4500)
    exact = hard_motions.judder()
    peaks = np.abs(exact(np.linspace(0, 38.1, 5001))[[0, 2]]).max(axis=1)
    states = np.column_stack([run["w.speed"], -run["k.twist"]]) / peaks
    smooth, steady = run.time <= 33, run.time >= 38
    assert states[smooth] == pytest.approx(exact(run.time[smooth])[[0, 2]].T / peaks, abs=1e-4)
    orbit = exact(np.linspace(38, 38.025, 100_001))[[0, 2]].T / peaks
    assert KDTree(orbit).query(states[steady], p=np.inf)[0].max() <= 1e-4
    if step <= 0.01:
        late = run.time[(run.time > 33) & ~steady]
        onset = late[np.argmax(exact(late)[0] < 1)]
        assert run.time[(run.time > 33) & (run["w.speed"] < 1)][:1] == pytest.approx([onset], abs=0.15)


@at_steps(20)
def test_an_overshoot_frees_a_bearing(step, duration):
    assert_follows(simulate("breakaway", step, duration, {"a.torque": 1}), "b.speed", hard_motions.breakaway())


def press_work(angle):
    rise, fall = np.clip(angle - 3.02, 0, 0.05), np.clip(3.12 - angle, 0, 0.05)
    return 2.5 + 1000 * (rise**2 - fall**2)


def sector_work(angle):
    turns, rest = np.divmod(angle, 2 * math.pi)
    return 3 * turns + 5 * np.clip(rest - math.pi + 0.3, 0, 0.6)


def pump_work(angle):
    turns, rest = np.divmod(angle, 2 * math.pi)
    return 40 * turns + np.where(rest > math.pi, 20 * (1 + np.cos(rest)), 0)


def assert_coasts(run, work, inertia):
    angle = hard_motions.coasting(work, inertia, 300, run.time[-1])
    assert_follows(run, "energy.lost", lambda t: work(angle(t)))
    assert_follows(run, "a.speed", lambda t: np.sqrt(300**2 - 2 * work(angle(t)) / inertia))


@at_steps(0.1)
def test_a_narrow_press_load_is_not_stepped_over(step, duration):
    assert_coasts(simulate("press", step, duration), press_work, 0.01)


@at_steps(1)
def test_a_latched_sector_is_met_in_every_turn(step, duration):
    assert_coasts(simulate("sector", step, duration), sector_work, 1)


@at_steps(2)
def test_a_pump_takes_its_work_in_every_turn(step, duration):
    run = simulate("pump", step, duration, {"a.speed": 157.0796})
    assert_follows(run, "energy.lost", lambda t: pump_work(157.0796 * t))
    assert_follows(run, "energy.supplied", lambda t: pump_work(157.0796 * t))


@at_steps(5)
def test_a_large_load_elsewhere_does_not_blur_stick_slip(step, duration):
    run = simulate("stick_slip", step, duration, {"m.speed": 0.1037, "o.torque": -100, "k.initial_twist": -10})
    drive, frequency, excess = 0.1037, math.sqrt(0.1 / 1.1e-4), 0.05  # the wind-up that static friction adds
    slipping = (2 * math.pi - 2 * math.atan(frequency * excess / drive)) / frequency
    first, period = 0.15 / drive, slipping + 2 * excess / drive

    def speed(t):
        phase = frequency * np.where(t > first, np.minimum((t - first) % period, slipping), 0)
        return drive * (1 - np.cos(phase)) + frequency * excess * np.sin(phase)

    assert_follows(run, "s.speed", speed)


@at_steps(1)
def test_a_quarter_of_a_microradian_is_followed(step, duration):
    run = simulate("gimbal", step, duration, {"a.torque": 1e-4})
    angle, speed = step_response(1e-4 / 400, 200, 0.02)
    assert_follows(run, "a.angle", angle)
    assert_follows(run, "a.speed", speed)


@at_steps(1)
def test_the_twist_between_fast_shafts_is_followed(step, duration):
    frequency = math.sqrt(2e5)
    twist, _ = step_response(-50 / 1e5, frequency, 5 / frequency)
    assert_follows(simulate("two_inertias", step, duration, {"a.torque": 100}), "k.twist", twist)


@at_steps(60)
def test_the_angle_of_a_coasting_fan_is_under_error_control(step, duration):
    run = simulate("coast", step, duration)
    assert_follows(run, "a.angle", lambda t: 100 * np.log1p(3 * t))
    assert_follows(run, "a.speed", lambda t: 300 / (1 + 3 * t))
    assert_follows(run, "energy.lost", lambda t: 450 * (1 - (1 + 3 * t) ** -2.0))


@at_steps(1.8, 0.9)
def test_a_switch_trips_where_its_argument_passes_one(step, duration):
    run = simulate("trip", step, duration, {"s.torque": 10})
    assert_follows(run, "s.speed", lambda t: np.minimum(10 * t, 30 - 20 * t))


@at_steps(1.8, 0.9)
def test_a_change_of_input_does_not_trip_a_switch_early(step, duration):
    run = simulate("trip", step, duration, inputs={"time": [0, 0.5, 0.5, 1.8], "s.torque": [10, 10, 20, 20]})
    assert_follows(run, "s.speed", lambda t: np.interp(t, [0, 0.5, 0.75, 1.8], [0, 5, 10, -0.5]))


@at_steps(2)
def test_a_relay_comes_on_and_stays_on(step, duration):
    run = simulate("relay", step, duration, {"s.torque": 10})
    clear = np.abs(run.time - 1) > 1e-6
    assert list(run["r.on"][clear]) == list(run.time[clear] > 1)
    assert_follows(run, "s.speed", lambda t: 10 * t)


@at_steps(0.02)
def test_a_rejected_trial_does_not_trip_a_pin(step, duration):
    run = simulate("pin", step, duration, inputs=FAULTS / "pin.csv")
    assert not run["pin.tripped"].any()
    assert_follows(run, "c.speed", lambda t: np.minimum(t, 0.01) * 10 / 10.2 + np.maximum(t - 0.01, 0) * 30 / 10.1)
