"""The way to a steady start: laws that bend, switches with memory, delays and samples."""

import math

import pytest
from pytest import approx
from scipy.optimize import brentq

from support.runs import Run, block, system_with

FIELD = 50 * math.pi


def steady(**blocks):
    return Run(system_with(blocks, solver={"start": "steady"}))


def motor(**keys):
    return block(
        "InductionMotor", shaft="m", pole_pairs=2, rated_frequency=50, rated_speed=151, rated_torque=100, **keys
    )


def speed_under(load, peak=2.5):
    """By Kloss's formula."""
    knee = (FIELD - 151) * (peak + math.sqrt(peak**2 - 1))
    return brentq(lambda w: 200 * peak * (FIELD - w) * knee / ((FIELD - w) ** 2 + knee**2) - load(w), 145, FIELD)


def trip(signal, limit, **keys):
    return block("Relay", input=signal, on_above=limit, latching=True, **keys)


def sump(heat_flow):
    return {
        "mass": block("ThermalMass", thermal="oil", thermal_mass=1e5, initial_temperature=300),
        "air": block("Cooling", thermal="oil", conductance=20),
        "heat": block("HeatSource", thermal="oil", heat_flow=heat_flow),
    }


@pytest.mark.parametrize("inertia, peak, constant, drag", [(2.4, 2.6, 41, 0), (0.49, 2.5, 33, 3.8e-3)])
def test_a_mains_motor_is_followed_round_the_knee_of_its_curve(inertia, peak, constant, drag):
    run = steady(
        rotor=block("Inertia", shaft="m", inertia=inertia),
        motor=motor(breakdown_ratio=peak),
        load=block("TorqueSource", shaft="m", torque=f"-{constant} - {drag} * m.speed**2"),
    )
    assert run["m.speed"] == approx(speed_under(lambda w: constant + drag * w * w, peak))


@pytest.mark.parametrize("margin", [22, 0.01, -0.01])
def test_an_overspeed_trip_latches_only_if_the_speed_gets_there(margin):
    speed = speed_under(lambda w: 3e-3 * w * w)
    run = steady(
        rotor=block("Inertia", shaft="m", inertia=1),
        motor=motor(),
        fan=block("Drag", shaft="m", coefficient=3e-3),
        trip=trip("m.speed", speed + margin),
    )
    assert (run["m.speed"], run["trip.output"]) == approx((speed, int(margin < 0)))


@pytest.mark.parametrize("share", [0.001, 0.9, 1.1])
def test_a_delayed_cooler_races_a_trip(share):
    until_trip = 5000 * math.log((400 - 330) / (400 - 380))
    run = steady(
        **sump("2000 - 30 * cooler.output * (oil.temperature - 300)"),
        cooler=block("Relay", input="oil.temperature", on_above=330, off_below=320, on_delay=share * until_trip),
        trip=trip("oil.temperature", 380),
    )
    assert (run["oil.temperature"], run["trip.output"]) == approx((340, int(share > 1)))


@pytest.mark.parametrize("share", [0.9, 1.1])
def test_a_delay_that_the_run_up_cuts_short_does_not_run_out(share):
    run = steady(
        rotor=block("Inertia", shaft="m", inertia=2),
        drive=block("TorqueSource", shaft="m", torque="100 - m.speed"),
        trip=trip("(m.speed - 10) * (80 - m.speed)", 0, on_delay=share * 2 * math.log(90 / 20)),
    )
    assert (run["m.speed"], run["trip.output"]) == approx((100, int(share < 1)))


@pytest.mark.parametrize("measured", ["oil.temperature", "sensor.output"])
def test_a_sampled_thermostat_settles(measured):
    gains = {"gain": 300, "integral_time": 600, "lower": 0, "upper": 3000}
    run = steady(
        **sump("control.output"),
        sensor=block("Lag", input="oil.temperature", time_constant=30),
        control=block("PID", target=340, measured=measured, sample_time=5, **gains),
        trip=trip("oil.temperature", 360),
    )
    assert (run["oil.temperature"], run["control.output"], run["trip.output"]) == approx((340, 800, 0))


def test_a_slow_sump_does_not_wait_for_the_samples_of_a_speed_loop():
    run = steady(
        **sump("10 * m.speed"),
        rotor=block("Inertia", shaft="m", inertia=0.01),
        drive=block("TorqueSource", shaft="m", torque="control.output - 600 * m.speed / oil.temperature"),
        control=block("PID", target=20, measured="m.speed", gain=4, integral_time=0.005, sample_time=1e-3),
    )
    assert (run["oil.temperature"], run["control.output"]) == approx((310, 600 * 20 / 310))
