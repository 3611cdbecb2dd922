"""Runs that are mostly taken in short steps, under inputs that jump at every step, against SciPy."""

import numpy as np
import pytest
from pytest import approx
from scipy.integrate import solve_ivp

from gearfmu.assembly.assemble import assemble
from gearfmu.drivetrain import load
from support.runs import Run, block, system_of, system_with

STEP = 1e-3


def noisy(mean, deviation, count):
    return mean + deviation * np.random.default_rng(5).standard_normal(count)


def followed(rates, start, torques):
    state = np.array(start, float)
    for torque in torques:
        state = solve_ivp(rates, (0, STEP), state, "DOP853", args=(torque,), rtol=1e-11, atol=1e-14).y[:, -1]
    return state


def share_of_short_steps(run, name, values):
    return np.mean([run.step(STEP, {name: value}).instance.spell_left > 0 for value in values])


@pytest.mark.parametrize("deviation", [0.003, 0.03, 3])
def test_a_ringing_linear_train_keeps_its_energies(deviation):
    system = system_of(
        {"a": "torque"},
        motor=block("Inertia", shaft="a", inertia=1e-3, initial_speed=100),
        shaft=block("SpringDamper", base="a", follower="b", stiffness=5e3, damping=0.3),
        load=block("Inertia", shaft="b", inertia=1e-2, initial_speed=100),
        pump=block("SpringDamper", base="b", follower="ground", stiffness=0, damping=0.1),
    )
    torques = noisy(10, deviation, 300)
    run = Run(system)
    share = share_of_short_steps(run, "a.torque", torques)

    def rates(_, state, torque):
        a, b, twist, *_ = state
        spring = 5e3 * twist + 0.3 * (a - b)
        return [
            (torque - spring) / 1e-3,
            (spring - 0.1 * b) / 1e-2,
            a - b,
            a,
            torque * a,
            0.3 * (a - b) ** 2,
            0.1 * b**2,
        ]

    a, b, _, *integrals = followed(rates, [100, 100, 0, 0, 0, 0, 0], torques)
    assert (run["a.speed"], run["b.speed"]) == approx((a, b), rel=1e-10)
    names = ["a.angle", "energy.supplied", "shaft.energy_lost", "pump.energy_lost"]
    assert [run[name] for name in names] == approx(integrals, rel=2e-5)
    assert share > 0.5 or deviation > 0.003


@pytest.mark.parametrize("deviation", [0.1, 5])
def test_a_rigid_gearbox_with_drag_keeps_its_speed_and_losses(deviation):
    system = system_of(
        {"a": "torque"},
        gear=block("SimpleGear", base="a", follower="b", ratio=4, friction_model="constant", efficiency=0.9),
        car=block("Inertia", shaft="b", inertia=16, initial_speed=50),
        air=block("Drag", shaft="b", coefficient=4e-3),
    )
    torques, run = noisy(100, deviation, 600), Run(system, {"a.torque": 100})
    assert share_of_short_steps(run, "a.torque", torques) > 0.5 or deviation > 0.1

    def rates(_, state, torque):
        speed = state[0]
        return [(3.6 * torque - 4e-3 * speed**2) / 16, speed, 0.4 * torque * speed, 4e-3 * speed**3]

    names = ["b.speed", "b.angle", "gear.energy_lost", "air.energy_lost"]
    assert [run[name] for name in names] == approx(followed(rates, [50, 0, 0, 0], torques), rel=1e-6)


def test_a_clutch_locks_within_a_spell_of_short_steps():
    system = system_of(
        {},
        engine=block("Inertia", shaft="a", inertia=1, initial_speed=10.0007),
        clutch=block("Clutch", base="a", follower="b", max_torque=10, engagement=1),
        car=block("Inertia", shaft="b", inertia=3, initial_speed=0),
    )
    run = Run(system).step(STEP, count=700)
    assert run.instance.spell_left > 0
    run.step(STEP, count=100)
    assert (run["a.speed"], run["clutch.energy_lost"]) == approx((10.0007 / 4, 0.375 * 10.0007**2), rel=1e-10)


@pytest.mark.parametrize(
    ("settings", "speed"),
    [({}, 2), ({"gear.friction_model": 2}, 1.96), ({"gear.viscous_friction": 0.25}, 2 - 2 / np.e)],
)
def test_an_option_that_the_importer_turns_on_counts(settings, speed):
    """The shorter formulas, which leave it out, then no longer serve."""
    system = system_of(
        {"a": "torque"},
        gear=block("SimpleGear", base="a", follower="b", ratio=2),
        wheel=block("Inertia", shaft="b", inertia=1),
    )
    assert Run(system, settings).step(1, {"a.torque": 1})["b.speed"] == approx(speed)


@pytest.mark.parametrize("jitter", [0, 0.3])
def test_a_train_that_has_come_to_rest_wakes_for_a_narrow_pulse(jitter):
    """Long after the start, when even its clock moves by less than the tolerance in a step."""
    pulse = "exp(-((time - 20000.25) / 2e-4)**2)"
    system = system_with(
        {
            "wheel": block("Inertia", shaft="a", inertia=1e-3, initial_speed=1),
            "damper": block("SpringDamper", base="ground", follower="a", stiffness=0, damping=1e-2),
            "drive": block("TorqueSource", shaft="a", torque=pulse),
        }
    )
    run = Run(system).step(20000)
    for step in STEP * (1 + jitter * np.random.default_rng(1).uniform(-1, 1, 400)):
        run.step(float(step))
    impulse = 2e-4 * np.sqrt(np.pi)
    assert run["a.speed"] == approx(impulse / 1e-3 * np.exp(-10 * (run.time - 20000.25)), rel=1e-5)


def test_a_slow_vibration_behind_a_gear_keeps_its_phase():
    system = system_of(
        {},
        gear=block("SimpleGear", base="a", follower="b", ratio=2),
        wheel=block("Inertia", shaft="b", inertia=1, initial_speed=1),
        spring=block("SpringDamper", base="ground", follower="a", stiffness=1.2**2 / 4),
    )
    run = Run(system).step(STEP, count=1000)
    assert run.instance.spell_left > 0
    run.step(STEP, count=19_000)
    assert (run["b.speed"], 1.2 * run["b.angle"]) == approx((np.cos(24), np.sin(24)), abs=3e-6)


def test_an_input_that_swings_within_each_step_is_followed_there():
    blocks = {
        "gear": block("SimpleGear", base="a", follower="b", ratio=2),
        "wheel": block("Inertia", shaft="a", inertia=1),
        "heat": block("Integrator", input="u**2"),
    }
    run = Run(system_with(blocks, inputs={"u": {"start": 1}})).step(STEP, count=100)
    for sign in [1, -1] * 50:
        run.model.model_set_slope(run.instance, run.references["u"], -2 * sign / STEP)
        run.step(STEP, {"u": sign})
    assert run["heat.output"] == approx(0.1 + 0.1 / 3, rel=1e-6)


def test_reading_outputs_changes_nothing_of_a_run():
    system = system_of(
        {"a": "torque"},
        gear=block("SimpleGear", base="a", follower="b", ratio=4, friction_model="constant", efficiency=0.9),
        car=block("Inertia", shaft="b", inertia=16, initial_speed=50),
        air=block("Drag", shaft="b", coefficient=4e-3),
    )
    read, unread = Run(system), Run(system)
    for torque in noisy(100, 0.01, 400):
        unread.step(STEP, {"a.torque": torque})
        assert read.step(STEP, {"a.torque": torque})["gear.power_loss"] == approx(0.4 * torque * read["b.speed"])
    names = ["b.speed", "b.angle", "gear.power_loss", "air.energy_lost"]
    assert [read[name] for name in names] == [unread[name] for name in names]


GEARED_WHEEL = {
    "gear": block("SimpleGear", base="a", follower="b", ratio=2),
    "wheel": block("Inertia", shaft="b", inertia=4),
}


def test_tiny_steps_may_bracket_a_jump():
    run = Run(system_of({"a": "torque"}, **GEARED_WHEEL), {"a.torque": 10}).step(STEP, count=300)
    run.step(1e-9).step(1e-9, {"a.torque": -10}).step(STEP, count=100)
    assert run["a.angle"] == approx(5 * 0.3**2 + 3 * 0.1 - 5 * 0.1**2, rel=1e-7)


def test_a_lag_follows_a_staircase_exactly():
    blocks = GEARED_WHEEL | {"lag": block("Lag", input="target", time_constant=1 / 45)}
    run, output = Run(system_with(blocks, inputs={"target": {"start": 0}})), 0
    for target in 1e-2 * np.arange(1500):
        output = target + (output - target) * np.exp(-45 * STEP)
        run.step(STEP, {"target": target})
    assert run.instance.spell_left > 0
    assert run["lag.output"] == approx(output, rel=1e-12)


def test_an_input_may_switch_on_a_stiff_loop_within_a_spell():
    drive = block("TorqueSource", shaft="a", torque="10 + gain * (10 * time - a.speed)")
    run = Run(system_with(GEARED_WHEEL | {"drive": drive}, inputs={"gain": {"start": 0}})).step(STEP, count=301)
    assert [run.step(STEP, {"gain": 1500})["drive.torque"] for _ in range(400)] == approx([10] * 400, rel=1e-5)


def test_a_coupling_loses_what_a_noisy_speed_input_costs():
    coupling = block("SpringDamper", base="a", follower="c", stiffness=0, damping=2)
    load = block("Inertia", shaft="c", inertia=1, initial_speed=100)
    run = Run(system_of({"a": "speed"}, **GEARED_WHEEL, coupling=coupling, load=load), {"a.speed": 100})
    speeds, state = np.repeat(noisy(100, 0.2, 60), 5), np.array([100.0, 100, 0])

    def rates(_, state, acceleration):
        return [acceleration, 2 * (state[0] - state[1]), 2 * (state[0] - state[1]) ** 2]

    for speed in speeds:
        state = followed(rates, state, [(speed - state[0]) / STEP])
        run.step(STEP, {"a.speed": speed})
    assert run["coupling.energy_lost"] == approx(state[2], rel=1e-5)


def test_a_coupling_that_an_input_closes_has_the_torque_of_a_tiny_slip():
    blocks = GEARED_WHEEL | {
        "drive": block("TorqueSource", shaft="a", torque=20),
        "other": block("TorqueSource", shaft="c", torque=20.00002),
        "load": block("Inertia", shaft="c", inertia=1),
        "coupling": block("TorqueSource", shaft="c", support="a", torque="damping * (a.speed - c.speed)"),
    }
    run = Run(system_with(blocks, inputs={"damping": {"start": 0}})).step(STEP, count=1000)
    torques = [run.step(STEP, {"damping": 1000})["coupling.torque"] for _ in range(10)]
    assert torques == approx(-1e-5 + (1e-5 - 2e-2) * np.exp(-2.0 * np.arange(1, 11)), abs=2e-7)


@pytest.mark.parametrize("name", ["VariableGear", "HarmonicDrive"])
def test_a_block_at_its_defaults_runs_on_the_shorter_formulas(name):
    assert Run(assemble(load(name))).instance.is_as_built


@pytest.mark.parametrize("step", [0.5, 1])
def test_an_arm_hits_a_stop_that_its_apex_would_pass_within_a_step(step):
    blocks = {
        "rotor": block("Inertia", shaft="motor", inertia=0.01, initial_speed=150),
        "gear": block("SimpleGear", base="motor", follower="arm", ratio=10),
        "weight": block("TorqueSource", shaft="arm", torque=-10),
        "stop": block("EndStop", shaft="arm", lower=-1000, upper=10.5, stiffness=1e5),
    }
    impact, frequency = np.sqrt(15**2 - 2 * 10 * 10.5), np.sqrt(1e5)
    leaves = (15 - impact) / 10 + (np.pi - 2 * np.arctan(10 / (frequency * impact))) / frequency
    run = Run(system_with(blocks)).step(step, count=round(3 / step))
    assert run["arm.speed"] == approx(-impact - 10 * (3 - leaves))


def test_a_gear_loses_its_share_of_a_fan_under_a_swinging_speed_input():
    gear = block("SimpleGear", base="a", follower="b", ratio=5, friction_model="constant", efficiency=0.9)
    rotor, fan = block("Inertia", shaft="a", inertia=0.01), block("Drag", shaft="b", coefficient=0.1)
    speeds = 100 + 4 * np.sin(2 * np.pi * np.arange(31) / 17)
    run = Run(system_of({"a": "speed"}, rotor=rotor, gear=gear, fan=fan), {"a.speed": 100})
    for speed in speeds[1:]:
        run.step(0.01, {"a.speed": speed})
    start, end = speeds[:-1] / 5, speeds[1:] / 5
    blown = 0.01 * 0.1 * np.sum((start + end) * (start**2 + end**2)) / 4
    assert run["gear.energy_lost"] == approx(blown * (1 / 0.9 - 1), rel=1e-5)


def test_a_ramp_that_levels_off_shows_no_peak_beyond_its_end():
    blocks = {
        "ramp": block("Integrator", input="rate", initial_output=1),
        "motor": block("TorqueSource", shaft="a", torque="ramp.output"),
        "rotor": block("Inertia", shaft="a", inertia=0.01),
        "gear": block("SimpleGear", base="a", follower="b", ratio=5),
        "brake": block("Clutch", base="b", follower="ground", max_torque=1000, engagement=1),
        "filter": block("Lag", input="ramp.output", time_constant=10),
    }
    run = Run(system_with(blocks, inputs={"rate": {"start": 10}}))
    torque = run.references["gear.follower.torque"]
    run.model.model_follow(run.instance, torque)
    run.step(0.1, count=10).step(0.1, {"rate": 0.01}, count=10)
    peak, integral = (run.model.model_statistic(run.instance, torque, kind) for kind in (1, 2))
    assert (peak, integral) == approx((5 * 11.01, 5 * (6 + 11.005)))
