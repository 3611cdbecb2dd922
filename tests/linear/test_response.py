"""Responses and matrices against closed forms."""

import numpy as np
import pytest
import scipy.signal

import gearfmu
from gearfmu.cli import main
from gearfmu.errors import InputError
from support.archives import EXAMPLES
from support.chains import chain, hertz, thorough

HERTZ = np.geomspace(0.01, 1e4, 25)
S = 2j * np.pi * HERTZ
JOINT = 0.4 * S + 900  # torque per twist, of `two_masses`
MOTOR = (3 * S**2 + JOINT) / (S * (0.5 * 3 * S**2 + 3.5 * JOINT))  # its speed per torque


def two_masses(**options):
    return chain([0.5, 3], [900], [0.4], **options)


def exactly(gains):
    return pytest.approx(gains, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("signal", "expected"),
    [
        ("s0.speed", MOTOR),
        ("s1.angle", MOTOR * JOINT / (3 * S**2 + JOINT) / S),
        ("k0.base.torque", 0.5 * S * MOTOR - 1),
    ],
)
def test_two_masses(signal, expected):
    assert gearfmu.response(two_masses(), "s0.torque", signal, HERTZ).gains == exactly(expected)


@thorough
def test_the_far_end_of_a_chain_has_its_digits_far_below_round_off():
    speed, torque = 1, S
    for _ in range(11):
        speed = speed + S * torque / (100 + 0.01 * S)
        torque = torque + S * speed
    found = gearfmu.response(chain([1] * 12, [100] * 11, [0.01] * 11), "s0.torque", "s11.speed", HERTZ)
    assert found.gains == exactly(1 / torque)
    assert abs(found.gains[-1]) < 1e-70


@thorough
def test_a_torque_on_a_massless_end_winds_its_spring_at_once():
    found = gearfmu.response(chain([0, 2], [50]), "s0.torque", "s0.speed", HERTZ)
    assert found.gains == exactly(S / 50 + 1 / (2 * S))


@thorough
def test_the_torque_at_a_speed_input_is_a_response_but_no_state_space():
    train = two_masses(inputs={"s0": "speed"})
    assert gearfmu.response(train, "s0.speed", "s0.torque", HERTZ).gains == exactly(-1 / MOTOR)
    with pytest.raises(InputError, match="cannot hold s0.torque"):
        gearfmu.linearize(train, outputs="s0.torque")
    assert "s0.torque" in gearfmu.linearize(train).notes[-1]


def gains_of(linear):
    identity = np.eye(len(linear.A))
    return np.array([(linear.C @ np.linalg.solve(s * identity - linear.A, linear.B) + linear.D)[0, 0] for s in S])


@thorough
def test_a_speed_input_that_moves_inertias_through_a_gear_has_matrices():
    train = gearfmu.Drivetrain("Split", inputs={"sun": "speed"})
    train.add("set", "Planetary", sun="sun", ring="ring", carrier="carrier", ratio=2)
    train.add("a", "Inertia", shaft="ring", inertia=4)
    train.add("b", "Inertia", shaft="carrier", inertia=9)
    train.add("k", "SpringDamper", base="ground", follower="carrier", stiffness=50, damping=1)
    linear = gearfmu.linearize(train, "sun.speed", "carrier.speed")
    assert gains_of(linear) == exactly(3 * S**2 / (18 * S**2 + S + 50))  # The ring turns at (3 carrier - sun) / 2


def servo(**control):
    signals = {"target": {"unit": "rpm", "start": 0}}
    train = two_masses(inputs=signals, outputs={"speed": {"value": "s0.speed", "unit": "deg/s"}})
    train.add("pid", "PID", target="target", measured=control.pop("measured", "s0.speed"), gain=8, **control)
    train.add("drive", "TorqueSource", shaft="s0", torque="pid.output")
    return train


def test_a_controller_in_a_hidden_file_with_the_user_s_units(tmp_path):
    servo(integral_time=0.2, derivative_time=0.01, upper=100).write(tmp_path / "servo.toml")
    outer = 'expose = "declared"\n[inputs]\nwish = { unit = "rpm", start = 0 }\n[blocks.axis]\ntype = "servo.toml"\n'
    (tmp_path / "outer.toml").write_text(outer + 'target = "wish"\n[outputs]\nspeed = "axis.speed"')
    forward = 8 * (1 + 1 / (0.2 * S))
    expected = 6 * forward * MOTOR / (1 + (forward + 0.08 * S / (1 + 0.001 * S)) * MOTOR)
    found = gearfmu.response(tmp_path / "outer.toml", "wish", "speed", HERTZ)
    assert (found.gains, found.unit) == (exactly(expected), "deg/s per rpm")
    linear = gearfmu.linearize(tmp_path / "outer.toml")
    assert (len(linear.states), linear.inputs, linear.outputs) == (5, ["wish"], ["speed"])
    assert gains_of(linear) == exactly(expected)


@thorough
def test_the_states_are_the_fewest_and_scipy_takes_the_matrices():
    train = two_masses()
    train.add("gear", "SimpleGear", base="s1", follower="idle", ratio=3, thermal_mass=10)
    train.add("unused", "Lag", input="s0.speed", time_constant=1)
    linear = gearfmu.linearize(train, inputs=["s0.torque"], outputs=["s0.speed", "idle.speed"])
    assert linear.states == ["s0.speed", "s1.speed", "k0.travel"]
    poles = np.linalg.eigvals(scipy.signal.StateSpace(linear.A, linear.B, linear.C, linear.D).A)
    assert abs(poles).max() / (2 * np.pi) == pytest.approx(hertz(900, 0.5, 3))
    assert len(gearfmu.linearize(train, outputs=["s0.angle", "s1.angle"]).states) == 4
    assert "der(k0.travel)" in linear._repr_html_()


@thorough
def test_a_sampled_loop_through_an_encoder_is_its_z_transform_with_a_hold():
    train = servo(integral_time=0.2, derivative_time=0.01, sample_time=0.002, measured="encoder.output")
    train.add("encoder", "Sampler", input="s0.speed", sample_time=0.002, quantum=0.1, delay_samples=1)
    slow, back = HERTZ < 40, np.exp(-0.002 * S)
    rate = (1 - back) / 0.002
    forward, plant = 8 * (1 + 1 / (0.2 * rate)), MOTOR * rate / S
    expected = 6 * forward * plant / (1 + (forward + 0.08 * rate / (1 + 0.001 * rate)) * back * plant)
    found = gearfmu.response(train, "target", "speed", HERTZ[slow])
    assert found.gains == pytest.approx(expected[slow], rel=2e-4)
    assert found.notes == ["Sampled, and taken as delayed: pid, encoder."]


@pytest.mark.parametrize("gain", [1.9, 2.1])
def test_a_sampled_loop_that_alternates_is_unstable_past_its_exact_limit(gain):
    train = chain([0.01], [])
    train.add("pid", "PID", measured="s0.speed", gain=gain, sample_time=0.01)
    train.add("drive", "TorqueSource", shaft="s0", torque="pid.output")
    doubling = f"swings at 50 Hz, and doubles every {0.01 * np.log(2) / np.log(1.1):.3g} s."
    assert [doubling in warning for warning in gearfmu.modes(train).warnings] == [True] * (gain > 2)


@pytest.mark.parametrize("sample_time", [0, 1e-5])
@thorough
def test_a_controller_just_at_its_limit_acts_and_one_past_it_says_so(sample_time):
    train, settings = servo(lower=0), {"pid.sample_time": sample_time}
    found = gearfmu.response(train, "target", "speed", HERTZ[:5], settings=settings)
    assert found.gains == pytest.approx((48 * MOTOR / (1 + 8 * MOTOR))[:5], rel=1e-4)
    past = gearfmu.response(train, "target", "speed", 1, settings={**settings, "target": -1})
    assert (past.gains[0], past.notes[-1]) == (0, "At a limit, which opens its loop: pid.")


def test_a_stepped_sine_on_the_robot_joint():
    """On a ramp, so that neither the motion nor the load reverses. Runs of opposite signs leave the sine alone."""
    joint, time = EXAMPLES / "robot_joint" / "robot_joint.toml", np.arange(0, 2.0001, 5e-4)
    frequencies, fine = [2, 8, 24], {"counts": 2**24}  # At 24 Hz the motor swings by under a count of its own encoder
    found = gearfmu.response(
        joint, "target", "arm.angle", frequencies, input={"time": time, "target": 0.1 * time}, at=1.5
    )
    for frequency, gain in zip(frequencies, found.gains, strict=True):
        amplitude = 0.003 / min(frequency, 8)
        sine = amplitude * np.sin(2 * np.pi * frequency * time)
        runs = [
            gearfmu.simulate(joint, {"time": time, "target": 0.1 * time + s}, signals="arm.angle", settings=fine)
            for s in (sine, -sine)
        ]
        swing = (runs[0]["arm.angle"] - runs[1]["arm.angle"]) * np.exp(-2j * np.pi * frequency * runs[0].time)
        assert gain == pytest.approx(1j * swing[1000:2000].mean() / amplitude, rel=1e-3)


def test_the_command(tmp_path, capsys):
    two_masses().write(tmp_path / "two.toml")
    arguments = ["response", str(tmp_path / "two.toml"), "--from", "s0.torque", "--to", "s0.speed"]
    assert main([*arguments, "--frequencies", "0.01:10 kHz:25", "--output", str(tmp_path / "gains.csv")]) == 0
    table = np.genfromtxt(tmp_path / "gains.csv", delimiter=",", names=True)
    assert table["magnitude"] * np.exp(1j * np.radians(table["phase"])) == exactly(MOTOR)
    assert main([*arguments, "--plot", str(tmp_path / "bode.svg")]) == 0
    (peak,) = (line for line in capsys.readouterr().out.splitlines()[-25:] if line.endswith("peak"))
    assert float(peak.split()[0]) == pytest.approx(hertz(900, 0.5, 3), rel=0.005)
    assert "Phase [deg]" in (tmp_path / "bode.svg").read_text()
    assert main([*arguments, "--frequencies", "0:10:5"]) == 2


@pytest.mark.parametrize(
    ("source", "signal", "frequencies", "message"),
    [
        ("s0.torqe", "s0.speed", 1, "Did you mean 's0.torque'"),
        ("s0.torque", "s1.sped", 1, "Did you mean 's1.speed'"),
        ("s0.speed", "s1.speed", 1, "no input 's0.speed': that is an output"),
        ("s0.torque", "clutch.stuck", 1, "no real number"),
        ("s0.torque", "k0.twist", [0, 1], "at 0 Hz is only a limit"),
        ("s0.torque", "s1.speed", [], "1 to 100,000"),
        ("s0.torque", "s1.speed", [1, -1], "at least 0"),
    ],
)
def test_what_is_refused(source, signal, frequencies, message):
    train = two_masses()
    train.add("clutch", "Clutch", base="ground", follower="s1")
    with pytest.raises(InputError, match=message):
        gearfmu.response(train, source, signal, frequencies)


@thorough
def test_an_output_that_the_input_cannot_reach_says_so():
    train = two_masses()
    train.add("brake", "Clutch", base="ground", follower="s0", engagement=1)
    found = gearfmu.response(train, "s0.torque", "s1.speed")
    assert not found.gains.any()
    assert "does not follow" in found._repr_html_()
