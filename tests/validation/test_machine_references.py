"""The program behind the plausible machines, against closed forms and SciPy."""

import math
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

from support import hard_motions
from support.hosts import FULL_SIZE
from validation.machines.drivetrain import Drivetrain
from validation.machines.engine import simulate
from validation.machines.families import FAMILIES, FAMILY_BY_SEED
from validation.machines.laws import LAWS
from validation.machines.machine import BUILT_IN, Machine, draw
from validation.machines.reference import compute, reference

ROOT = Path(__file__).parents[2]
FIRST_SEEDS = [FAMILY_BY_SEED.index(family) for family in FAMILIES]
DEFAULTS = {
    "Inertia": {"inertia": 1},
    "SpringDamper": {"damping": 0, "backlash": 0, "initial_twist": 0},
    "BearingFriction": {"static_ratio": 1, "viscous_friction": 0},
    "SimpleGear": {"friction_model": "none", "thermal_mass": 50, "initial_temperature": 300},
}


def add(train, name, kind, **keys):
    train.include(name, kind, LAWS[kind], DEFAULTS.get(kind, {}) | keys)


def train_of(blocks, power, speeds, starts=None):
    train = Drivetrain(power)
    for node, speed in speeds.items():
        train.node(node, speed, (starts or {}).get(node, 0))
    for name, keys in blocks.items():
        add(train, name, keys["type"], **keys)
    return train


def fault(name):
    return tomllib.loads((ROOT / "tests" / "solver" / "faults" / f"{name}.toml").read_text("utf-8"))["blocks"]


def outputs(train, times, inputs):
    inputs = np.broadcast_to(inputs, (len(times), len(train.inputs)))
    return dict(zip(train.outputs, simulate(train, times, inputs, 1e-10).outputs.T, strict=True))


def as_machine(train, times, inputs):
    inputs = np.broadcast_to(inputs, (len(times), len(train.inputs)))
    return Machine(0, "", train, times[1], 0, times, inputs, np.arange(len(times)), inputs)


def assert_close(found, exact, share=1e-7):
    assert found == pytest.approx(exact, abs=share * np.abs(exact).max())


def test_a_fan_coasts_by_its_closed_form():
    times = np.array([0, 1, 60])
    found = outputs(train_of(fault("coast"), 1e3, {"a": 300}, {"a": 300}), times, [])
    assert_close(found["a.angle"], 100 * np.log1p(3 * times), 1e-10)
    assert_close(found["energy.lost"], 450 * (1 - (1 + 3 * times) ** -2.0), 1e-10)


def test_a_small_ripple_keeps_its_phase_for_750_cycles_and_is_not_exempt():
    train, times = train_of(fault("ring_free"), 3e5, {"a": 314, "b": 314}, {"a": 314, "b": 314}), np.linspace(0, 2.5, 9)
    train.effort_input("a")
    train.effort_input("b")
    assert_close(outputs(train, times, [1000, -1000])["j1.shaft.torque"], 10 * np.cos(math.sqrt(3.6e6) * times), 1e-6)
    assert not compute(as_machine(train, times, [1000, -1000])).sensitive.any()


def test_an_overshoot_frees_a_bearing_as_in_scipy():
    train, times = train_of(fault("breakaway"), 100, {"a": 100, "b": 100}), np.array([0, 1e-3, 0.01, 1, 20])
    train.effort_input("a")
    assert_close(outputs(train, times, [1])["b.speed"], hard_motions.breakaway()(times))


def test_a_massless_fan_starts_as_in_scipy():
    train, times = train_of(fault("massless_fan"), 10, {"a": 10, "b": 10}, {"a": 10}), np.linspace(0, 0.1, 101)
    train.nodes["b"].floating = True
    train.speed_input("a")
    assert_close(outputs(train, times, [0])["energy.lost"], hard_motions.massless_fan()(times)[1])


def test_a_worm_that_turns_unstable_is_followed_into_its_judder():
    train, times = train_of(fault("judder"), 300, {"m": 150, "w": 150, "d": 3.75}), np.arange(381) / 10
    train.speed_input("m")
    train.effort_input("d")
    slopes = np.diff(np.interp(times, hard_motions.JUDDER_TIMES, hard_motions.JUDDER_SPEEDS), prepend=0) * 10
    found = compute(as_machine(train, times, np.column_stack([slopes.round(9), np.full(381, -20)])))
    speed = found.values[:, list(train.outputs).index("w.speed")]
    assert_close(speed[:300], hard_motions.judder()(times[:300])[0], 1e-6)
    assert np.ptp(speed[370:]) == pytest.approx(np.ptp(hard_motions.judder()(times[370:])[0]), abs=2)


@pytest.mark.parametrize(
    ("drive", "acceleration", "brake", "stuck"),
    [(20, (200 * 0.8 - 105) / 1.8, -5, 0), (10.2, 0, -2, 1), (12, 0, -5, 1), (0, -95 / (1 + 1 / 0.8), 5, 0)],
)
def test_a_lossy_gear_lifts_holds_and_lowers_and_its_bearing_takes_load_first(drive, acceleration, brake, stuck):
    gear = {"type": "SimpleGear", "base": "a", "follower": "b", "ratio": 10}
    blocks = {
        "rotor": {"type": "Inertia", "shaft": "a", "inertia": 0.01},
        "gear": gear | {"friction_model": "constant", "efficiency": 0.8},
        "drum": {"type": "Inertia", "shaft": "b", "inertia": 1},
        "bearing": {"type": "BearingFriction", "shaft": "b", "friction_torque": 5},
    }
    train = train_of(blocks, 1e3, {"a": 100, "b": 10})
    train.effort_input("a")
    train.effort_input("b")
    found = outputs(train, np.array([0, 1]), [drive, -100])
    assert [found["b.speed"][1], found["bearing.shaft.torque"][1]] == pytest.approx([acceleration, brake], abs=1e-9)
    assert (found["gear.stuck"][1] == 0) == stuck


def test_a_rattle_whose_phase_drifts_is_exempt_but_not_from_the_start():
    blocks = {name: {"type": "Inertia", "shaft": name[-1], "inertia": 1} for name in ("on_a", "on_b")}
    blocks["gap"] = {"type": "SpringDamper", "base": "a", "follower": "b", "stiffness": 1e3, "backlash": 1.5}
    blocks["spring"] = {"type": "SpringDamper", "base": "ground", "follower": "a", "stiffness": 100}
    train = train_of(blocks, 100, {"a": 10, "b": 10}, {"a": 10})
    sensitive = compute(as_machine(train, np.linspace(0, 100, 101), [])).sensitive[
        :, list(train.outputs).index("a.speed")
    ]
    assert not sensitive[:3].any()
    assert sensitive[50:90].all()


def test_a_relay_with_a_delay_keeps_its_limit_cycle():
    train, times = Drivetrain(1), np.linspace(0, 9.9, 100) + np.append(0, np.full(99, 0.013))
    train.node("a", 1)
    train.sizes["fast"] = 1
    add(train, "rotor", "Inertia", shaft="a")
    add(train, "fast", "Relay", input="a.speed", on_above=1, off_below=0.5, on_delay=0.25)
    add(train, "drive", "TorqueSource", shaft="a", torque="-1 if fast.output else 1")
    triangle = np.where(times < 0.5, times, 1.25 - np.abs((times - 0.5) % 1.5 - 0.75))
    assert_close(outputs(train, times, [])["a.speed"], triangle, 1e-8)


def test_a_sample_at_the_end_of_a_step_is_shown_and_is_taken_again_with_a_new_input():
    train, times = Drivetrain(1), np.arange(9) * 0.04
    train.node("a", 1)
    train.sizes["control"] = 1
    train.signal_input("wanted")
    add(train, "rotor", "Inertia", shaft="a")
    add(train, "control", "PID", target="wanted", measured="a.speed", gain=5, sample_time=0.04)
    add(train, "drive", "TorqueSource", shaft="a", torque="control.output")
    found = outputs(train, times, (times > 0.1)[:, None])
    error = np.append([0, 0, 0], 0.8 ** np.arange(1, 7))
    assert_close(found["control.output"], 5 * error, 1e-10)


def test_a_mesh_that_crosses_its_gap_peaks_by_its_closed_form():
    train = Drivetrain(10)
    train.node("b", 1)
    add(train, "load", "Inertia", shaft="b", inertia=0.01)
    train.node("a", 1)
    train.speed_input("a")
    train.effort_input("b")
    spring = {"compliant": True, "stiffness": 1e5, "damping_time": 0, "backlash": 0.002}
    add(train, "gear", "SimpleGear", base="a", follower="b", ratio=1, **spring)
    found = outputs(train, np.linspace(0, 2.5e-3, 2000), [0, 10])
    assert -found["gear.follower.torque"].min() == pytest.approx(10 + math.sqrt(100 + 1e5 * 10 * 0.002), rel=1e-5)


@pytest.mark.parametrize(("speed", "torque"), [(1, 10 / 0.9 + 0.2), (-1, 10 * 0.85 - 0.2)])
def test_a_data_sheet_gives_the_torques_to_lift_and_to_lower(speed, torque):
    train = Drivetrain(10)
    train.node("a", 1, speed)
    train.node("b", 0.1, speed / 10)
    train.speed_input("a")
    train.effort_input("b")
    sheet = {"efficiency": 0.9, "reverse_model": "given", "reverse_efficiency": 0.85, "no_load_torque": 0.2}
    add(train, "gear", "SimpleGear", base="a", follower="b", ratio=10, friction_model="constant", **sheet)
    assert outputs(train, np.array([0, 1]), [0, -100])["a.torque"][1] == pytest.approx(-torque)


def test_the_machines_of_a_family_differ_only_in_numbers():
    def topology(machine):
        blocks = machine.sketch.blocks.values()
        words = [
            [value for key, value in keys.items() if isinstance(value, str) or key.endswith(BUILT_IN)]
            for keys in blocks
        ]
        return machine.sketch.given, machine.sketch.reported, list(machine.settings()), words

    for seed in FIRST_SEEDS:
        assert topology(draw(seed)) == topology(draw(seed + len(FAMILY_BY_SEED)))


def test_the_references_balance_energy_and_exempt_little():
    references = [reference(draw(seed)) for seed in (range(len(FAMILY_BY_SEED)) if FULL_SIZE else FIRST_SEEDS[::5])]
    for found in references:
        assert np.abs(found.values[:, :3] @ [1, -1, -1]).max() <= 1e-6 * found.scales[:3].max()
    exempt = sum((found.sensitive | found.on_edge).sum() for found in references)
    assert exempt <= 0.005 * sum(found.values.size for found in references)


def test_the_program_does_not_import_gearfmu():
    program = "import sys; sys.modules['gearfmu'] = None; import validation.machines.reference"
    assert subprocess.run([sys.executable, "-c", program], cwd=ROOT).returncode == 0
