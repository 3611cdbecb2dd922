"""Each signal block and source alone, against its closed form."""

import math

import pytest
from pytest import approx

from gearfmu.assembly.assemble import assemble
from gearfmu.drivetrain import load
from gearfmu.errors import InputError
from support.runs import Run, Stopped, block, system_of


def alone(name, **settings):
    return Run(assemble(load(name, settings)))


def test_a_lag_starts_at_its_input_unless_it_is_told_otherwise():
    assert alone("Lag", input=3).step(1)["output"] == 3
    assert alone("Lag", input=3, initial_output=1).step(1)["output"] == approx(3 - 2 / math.e)


def test_a_lag_keeps_to_its_rate_limit():
    run = alone("Lag", time_constant=0.5, rate_limit=2).step(1, {"input": 5})
    assert (run["output"], run.step(1.5)["output"]) == approx((2, 5 - 1 / math.e))


def test_an_integrator_leaves_its_limit_at_once():
    run = alone("Integrator", lower=-1, upper=2, input=1).step(10)
    assert (run["output"], run.step(0.5, {"input": -1})["output"], run.step(10)["output"]) == approx((2, 1.5, -1))


def test_a_pid_has_no_kick_from_its_target_and_filters_the_rate_of_what_it_measures():
    run = alone("PID", gain=2, integral_time=4, derivative_time=0.5, measured=1, target=1, initial_integral=7)
    assert run["output"] == 7
    run.step(0.1, {"target": 4, "measured": 2, "feedforward": 0.25})
    assert run["output"] == approx(2 * (2 - 10 * math.exp(-2)) + 7 + 0.1 + 0.25)


@pytest.mark.parametrize("sample_time", [0, 0.1])
def test_a_pid_at_its_limit_winds_its_integral_only_to_that(sample_time):
    run = alone("PID", gain=2, integral_time=0.5, upper=3, target=10, sample_time=sample_time).step(30.05)
    assert run["output"] == 3
    run.step(0.06 if sample_time else 1e-9, {"target": -1})
    assert run["output"] == approx(3 - 2 - sample_time * 4)


def test_a_sampled_pid_takes_backward_euler_steps():
    run = alone("PID", gain=2, integral_time=4, derivative_time=0.5, filter_time=0.2, sample_time=0.1)
    filtered = integral = 0
    run.step(0.1)
    for measured in (1, 1, 3, -2):
        rate = (measured - filtered) / 0.3
        filtered, integral = filtered + 0.1 * rate, integral - 0.1 * 2 * measured / 4
        assert run.step(0.05, {"measured": measured})["output"] == approx(2 * (-measured - 0.5 * rate) + integral)
        run.step(0.05)


def test_a_lookup_repeats_and_holds():
    table = {"x_table": [-1, 0, 2], "values": [4, 6, 0], "period": 4}
    line, stairs = alone("Lookup", **table), alone("Lookup", **table, hold=True)
    for x, on_line, on_stairs in ((-0.5, 5, 4), (0, 6, 6), (1, 3, 6), (2.5, 0, 0), (3, 4, 4), (9, 3, 6), (-6, 0, 0)):
        assert [run.step(1, {"x": x})["output"] for run in (line, stairs)] == approx([on_line, on_stairs])


def test_a_maps_entries_are_variables_by_row_and_column():
    settings = {"x_table": [0, 1], "y_table": [0, 1, 2], "values": "[[1, 2, 3], [4, 5, 6]]", "values[2,3]": 9}
    system = assemble(load("Lookup", settings))
    assert Run(system, {"x": 0.5, "y": 2})["output"] == 6
    assert Run(system, {"x": 0.5, "y": 2, "values[1,3]": 1})["output"] == 5


def test_a_relay_starts_as_its_input_says_and_a_latching_one_waits_for_its_reset():
    assert alone("Relay", on_above=1, on_delay=5, input=2)["output"] == 1
    run = alone("Relay", on_above=1, on_delay=0.5, latching=True)
    steps = [({"input": 2}, 0), ({}, 1), ({"input": 0}, 1), ({"reset": 1}, 0), ({"reset": 0}, 0)]
    assert [run.step(0.3, values)["output"] for values, _ in steps] == [expected for _, expected in steps]


@pytest.mark.parametrize("delay", [0, 2])
def test_a_sampler_takes_the_input_that_is_set_at_the_instant_of_its_sample(delay):
    run = alone("Sampler", sample_time=0.1, quantum=0.5, delay_samples=delay)
    held = []
    for value in (1.1, 2.3, -3.25, 4, 5):
        held.append(run.step(0.05, {"input": value})["output"])
        run.step(0.05)
    assert held == ([1] * delay + [1, 2.5, -3.5, 4, 5])[:5]


def test_a_shift_schedule_waits_out_its_dwell():
    run = alone("ShiftSchedule", upshift_map=[10, 20, 30], downshift_map=[5, 15, 25], initial_gear=2, speed=12)
    assert run["output"] == 2
    run.step(0.25, {"speed": 50})
    assert [run["output"], *(run.step(0.5)["output"] for _ in range(4))] == [3, 3, 4, 4, 4]


def test_a_torque_source_acts_back_on_its_support_and_its_work_is_supplied():
    system = system_of(
        {},
        rotor=block("Inertia", shaft="a", inertia=2),
        stator=block("Inertia", shaft="b", inertia=4),
        drive=block("TorqueSource", shaft="a", support="b", torque=8),
    )
    run = Run(system).step(3)
    assert (run["a.speed"], run["b.speed"], run["energy.supplied"]) == approx((12, -6, 144 + 72))


def test_a_velocity_source_starts_at_its_input_and_supplies_the_work():
    system = system_of(
        {},
        sledge=block("Mass", slide="a", mass=3, initial_velocity=2),
        drive=block("VelocitySource", slide="a", velocity=2, time_constant=0.5),
    )
    run = Run(system).step(0.5, {"drive.velocity": 6})
    speed = 6 - 4 / math.e
    assert (run["a.velocity"], run["drive.slide.force"]) == approx((speed, 3 * 8 / math.e))
    assert run["energy.supplied"] == approx(1.5 * (speed**2 - 4))
    with pytest.raises(Stopped, match="initial_velocity = 2 contradicts .* the input of 'drive' = 1"):
        Run(system, {"drive.velocity": 1})


def test_two_sources_cannot_give_one_speed():
    sources = {name: block("SpeedSource", shaft="a") for name in ("first", "second")}
    with pytest.raises(Stopped, match="'second' is one source too many"):
        Run(system_of({}, **sources))


@pytest.mark.parametrize(
    "name, settings, words",
    [
        ("Lookup", {"values": [1, 2, 3]}, "a row for each entry of x_table, but it has 3 and x_table has 2"),
        ("Lookup", {"values": [[1, 2], [3, 4]]}, "a column for each entry of y_table"),
        ("Lookup", {"values": [[1, 2], [3]]}, "row 2 of values must have 2 entries"),
        ("Lookup", {"values[1,2]": 3}, r"values\[1,2\] does not exist"),
        ("ShiftSchedule", {"initial_gear": 1.5}, "must be a whole number"),
        ("ShiftSchedule", {"initial_gear": 3}, "at most 2, the number of gears"),
        ("ShiftSchedule", {"downshift_map": [30]}, r"downshift_map\[1\] = 30 must be at most"),
        ("Sampler", {"sample_time": 1e-12}, "sample_time = 1e-12 must be at least 1e-07 s"),
        ("Relay", {"off_below": 1}, "at most on_above"),
        ("PID", {"derivative_time": 1, "filter_time": 0}, "filter_time = 0 must be above 0"),
    ],
)
def test_a_value_that_makes_no_sense_is_refused(name, settings, words):
    with pytest.raises((InputError, Stopped), match=words):
        alone(name, **settings)


def test_the_delay_of_a_sampler_is_fixed_at_build_time():
    with pytest.raises(Stopped, match="delay_samples = 2 must be 0, as it is fixed at build time"):
        Run(assemble(load("Sampler")), {"delay_samples": 2})
