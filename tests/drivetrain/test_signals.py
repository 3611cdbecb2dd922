"""Signals are solved with the mechanics: closed forms, in one step of the importer."""

import math

import pytest

import gearfmu
from gearfmu.cli import main
from gearfmu.errors import InputError
from support.drivetrains import written
from support.runs import Run, Stopped, block, system_with


def driven(torque, inertia=1.0, **more):
    """A motor with no back voltage to speak of, whose torque is its formula."""
    motor = block("DCMotor", shaft="axle", torque_constant=1e-9, resistance=1e-9, voltage=torque)
    return {"wheel": block("Inertia", shaft="axle", inertia=inertia), "drive": motor, **more}


def test_a_loop_through_a_speed_has_no_delay_and_converts_units_at_the_boundary():
    tables = {
        "parameters": {"gain": 3},
        "inputs": {"target": {"unit": "rpm", "start": 60}},
        "outputs": {"slack": {"value": "target - axle.speed", "unit": "rpm"}, "echo": "target", "si": "0 + slack"},
    }
    run = Run(system_with(driven("gain * slack", inertia=2), **tables), {"gain": 4}).step(0.5)
    assert run["axle.speed"] == pytest.approx(2 * math.pi * (1 - math.exp(-1)), rel=1e-6)
    assert (run["slack"], run["echo"]) == pytest.approx((60 / math.e, 60), rel=1e-6)
    assert run["drive.voltage"] == pytest.approx(4 * run["si"])
    with pytest.raises(Stopped, match="is calculated"):
        run.set({"drive.voltage": 1})


@pytest.mark.parametrize(
    ("torque", "end", "speed"),
    [
        ("5 if 0.3 < time < 0.301 else 0", 10, 0.005),
        ("time % 1 < 0.25", 7.1, 1.85),
        ("floor(time)", 4.5, 8),
        ("min(time, 1)", 3, 2.5),
        ("1 - axle.angle", 2, math.sin(2)),
        ("1 if axle.angle < 2 else 0", 10, 2),
        ("interpolate(time, [1, 2, 4], [0, 2, 0])", 5, 3),
    ],
)
def test_every_jump_and_kink_is_found_within_a_step(torque, end, speed):
    assert Run(system_with(driven(torque))).step(end)["axle.speed"] == pytest.approx(speed, rel=1e-6)


def test_torques_and_accelerations_feed_another_train():
    first = {
        "rotor": block("Inertia", shaft="motor", inertia=2),
        "gear": block("SimpleGear", base="motor", follower="slow", ratio=4),
    }
    outputs = {"rate": "der(slow.speed)"}
    blocks = driven("der(slow.speed) - rotor.shaft.torque", **first)
    run = Run(system_with(blocks, inputs={"motor": "torque"}, outputs=outputs), {"motor.torque": 8}).step(1)
    assert abs(run["rate"]) == pytest.approx(1) and run["rate"] == pytest.approx(run["slow.speed"])
    assert run["axle.speed"] == pytest.approx(run["rate"] + 8)


def test_a_lost_energy_can_act():
    brake = block("Clutch", base="axle", follower="ground", max_torque=2, engagement="brake.energy_lost < 18")
    blocks = {"wheel": block("Inertia", shaft="axle", initial_speed=10), "brake": brake}
    system = system_with(blocks, outputs={"held": "brake.stuck"})
    assert Run(system).step(5)["axle.speed"] == pytest.approx(8, rel=1e-6)
    assert next(variable.kind for variable in system.interface.variables if variable.name == "held") == "boolean"


BRAKE = block("Clutch", base="axle", follower="ground", engagement=1)


@pytest.mark.parametrize(
    ("torque", "more"),
    [
        ("2 * drive.current", {}),
        ("2 * der(axle.speed)", {}),
        ("2 * brake.base.torque", {"brake": BRAKE}),
        ("brake.stuck", {"brake": BRAKE}),
        (
            "2 * loose.speed",
            {
                "damper": block("Drag", shaft="loose"),
                "other": block("DCMotor", shaft="loose", voltage="2 * drive.current"),
            },
        ),
    ],
)
def test_a_loop_with_no_state_is_refused_with_its_names(torque, more):
    with pytest.raises(InputError, match=r"form a loop.*Put a Lag") as caught:
        system_with(driven(torque, **more))
    assert f"drive.voltage = {torque}" in str(caught.value)


def test_a_parameter_that_breaks_a_loop_must_go_on_doing_so():
    motor = block("DCMotor", shaft="ground", resistance=1, inductance=2, voltage="3 * (1 - drive.current if on else 0)")
    system = system_with({"drive": motor}, parameters={"on": True})
    assert Run(system).step(0.5)["drive.current"] == pytest.approx(0.75 * (1 - math.exp(-1)), rel=1e-6)
    assert Run(system, {"on": 0}).step(0.5)["drive.current"] == 0
    with pytest.raises(Stopped, match="drive.inductance = 0 must be above 0, as that breaks the loop"):
        Run(system, {"drive.inductance": 0})


@pytest.mark.parametrize(
    "torque",
    ["1 if axle.speed < 1 else -1", "1 / time", "sqrt(1 - time)", "(1 - time)**0.5", "1 / (1 - time)**2"],
)
def test_a_signal_that_chatters_or_is_not_finite_is_named(torque):
    with pytest.raises(Stopped) as caught:
        Run(system_with(driven(torque))).step(3)
    assert f"drive.voltage = {torque}" in str(caught.value)


def test_what_a_signal_cannot_follow_is_refused():
    with pytest.raises(InputError, match="only .outputs. can follow the energy"):
        system_with(driven("2 * energy.lost"))
    with pytest.raises(InputError, match="'loose' has no inertia"):
        system_with(driven("der(loose.speed)", fan=block("Drag", shaft="loose")))
    with pytest.raises(InputError, match="axle.speed is in rad/s, which is the wrong kind of unit"):
        system_with(driven("axle.speed"))


def closed_by(controller):
    source = block("TorqueSource", shaft="axle", torque="control.output")
    return {"wheel": block("Inertia", shaft="axle"), "control": controller, "drive": source}


@pytest.mark.parametrize(
    ("controller", "expected"),
    [
        (block("Lag", input="1 - der(axle.speed)", time_constant=2, initial_output=0), (1 - math.exp(-1)) / 2),
        (block("Integrator", input="1 + drive.support.torque"), 1 - math.exp(-1)),
        (block("Sampler", input="1 + control.output", sample_time=0.3), 4),
        (block("PID", target=1, measured="drive.shaft.torque", gain=0.5, sample_time=0.6), 0.25),
    ],
)
def test_a_lag_an_integral_or_a_sample_breaks_a_loop(controller, expected):
    assert Run(system_with(closed_by(controller))).step(1)["control.output"] == pytest.approx(expected, rel=1e-6)


def test_a_default_follows_the_parameter_that_it_depends_on():
    system = system_with(closed_by(block("PID", derivative_time="ahead")), parameters={"ahead": 0.1})
    assert Run(system, {"ahead": 2})["control.filter_time"] == pytest.approx(0.2)


def test_der_takes_a_shaft_that_only_several_meshes_together_fix():
    """With the second ring held, r = 3 c, and so a = 3 c - 2 r = -3 c."""
    first = block("Planetary", sun="axle", ring="r", carrier="c", ratio=2)
    second = block("Planetary", sun="r", ring="ground", carrier="c", ratio=2)
    system = system_with(driven("6 * 1", first=first, second=second), outputs={"rate": "der(c.speed)"})
    assert Run(system)["rate"] == pytest.approx(-2)


def test_a_lost_energy_that_acts_has_what_a_jump_loses():
    """At 1 s the spring holds 125 J. The brake then slips at 10 N.m: for 4 rad at once, and 2.5 rad in time."""
    blocks = {
        "brake": block("Clutch", base="a", follower="ground", max_torque=100, engagement="1 - 0.9 * (time > 1)"),
        "spring": block("SpringDamper", base="a", follower="b", stiffness=10, damping=0),
        "source": block("SpeedSource", shaft="b", speed=5),
        "meter": block("Lag", input="brake.energy_lost + spring.energy_lost", time_constant=1),
    }
    assert Run(system_with(blocks)).step(1.5)["meter.input"] == pytest.approx(125 - 5 + 25)


LOOPED = """[blocks]
wheel = { type = "Inertia", shaft = "a", inertia = 1 }
control = { type = "PID", measured = "drive.shaft.torque", gain = 2 }
drive = { type = "TorqueSource", shaft = "a", torque = "control.output" }
meter = { type = "Lag", input = "energy.lost", time_constant = 1 }
"""


def test_loops_are_reported_with_the_other_faults_and_by_list(tmp_path, capsys):
    assert main(["list", str(written(tmp_path, LOOPED))]) == 2
    assert "form a loop" in capsys.readouterr().err
    with pytest.raises(InputError) as caught:
        gearfmu.simulate(written(tmp_path, LOOPED.replace("inertia = 1", 'inertia = "1 m"')))
    assert len(caught.value.faults) == 3
    assert all(words in str(caught.value) for words in ('inertia = "1 m"', "energy.* sums", "form a loop"))


def test_no_loop_is_reported_that_a_refused_value_was_to_break(tmp_path):
    with pytest.raises(InputError, match="sample_time") as caught:
        gearfmu.build(written(tmp_path, LOOPED.replace("gain = 2", 'sample_time = "4 m"')), tmp_path)
    assert "form a loop" not in str(caught.value)


@pytest.mark.parametrize(
    ("logic", "words"),
    [
        (block("Relay", input="oil.temperature", on_above=80), "on_above = 80 is in kelvin, but looks like Celsius"),
        (block("PID", measured="oil.temperature", target=80), "target = 80 is in kelvin"),
        (block("Lookup", x="oil.temperature", x_table=[20, 80], values=[0, 1]), "x_table = 20 is in kelvin"),
        (block("PID", measured="axle.speed", target="50 km/h"), "km/h, which is the wrong kind of unit"),
        (block("Sampler", sample_time=1, quantum="0.5 degC"), "a difference of two. Write it in K"),
        (block("Inertia", shaft="axle", inertia="load"), "load is in kg, which is the wrong kind"),
    ],
)
def test_a_unit_that_does_not_fit_its_signal_is_refused(logic, words):
    oil, parameters = block("ThermalMass", thermal="oil"), {"mass": "2 kg", "load": "mass"}
    with pytest.raises(InputError, match=words):
        system_with(driven(1, logic=logic, body=oil), parameters=parameters)
    cold = block("Relay", input="oil.temperature", on_above="80 degC", off_below="77 K")
    assert Run(system_with(driven(1, logic=cold, body=oil)))["logic.on_above"] == pytest.approx(353.15)


def test_a_bare_number_is_not_taken_for_kelvin_on_its_way_to_a_parameter_in_celsius():
    with pytest.raises(InputError, match="looks like Celsius"):
        system_with(driven(1), parameters={"bare": 50, "oil": {"value": "bare", "unit": "degC"}})
