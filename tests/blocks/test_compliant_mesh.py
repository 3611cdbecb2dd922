"""The compliant mesh, and the gears that are only that mesh."""

import math

import pytest

from support.chains import thorough
from support.drivetrains import faults, written
from support.parts import own
from support.power_balance import assert_power_balances
from support.runs import Run, Stopped, block, system_of

UNDAMPED = {"compliant": True, "ratio": 2, "stiffness": 1e5, "damping_time": 0}


def loaded(values, initial_speed=None, **keys):
    """A mesh with 0.01 kg.m2 on member 2."""
    wheel = block("Inertia", shaft="b", inertia=0.01, **{"initial_speed": initial_speed} if initial_speed else {})
    gear = block("SimpleGear", base="a", follower="b", **UNDAMPED | keys)
    return Run(system_of({"a": "speed", "b": "torque"}, gear=gear, wheel=wheel), values)


def test_a_step_from_the_middle_of_the_gap_peaks_as_its_energy_says():
    run, flight, rate = loaded({"b.torque": -10}, backlash=0.002), math.sqrt(0.002 * 0.01 / 10), math.sqrt(1e7)
    to_peak = (math.pi - math.atan(1000 * flight * 1e5 / rate / 10)) / rate
    assert run.step(0.99 * flight)["gear.follower.torque"] == 0
    assert run.step(0.01 * flight + to_peak)["gear.follower.torque"] == pytest.approx(10 + math.sqrt(2100), rel=1e-6)
    assert run["gear.follower.torque"] == pytest.approx(55.83, abs=5e-3)


def test_a_transmission_error_drives_the_wheel_at_the_rate_of_its_teeth():
    # Started on the forced motion, so that nothing else rings.
    swing = 1e-4 * 1e7 / (1e7 - 2000**2)
    run = loaded({"a.speed": 100}, 50 + swing * 2000, error_amplitude=1e-4, teeth=20)
    torques = [run.step(math.pi / 4000)["gear.follower.torque"] for _ in range(8)]
    assert torques == pytest.approx([-6.667, 0, 6.667, 0] * 2, abs=1e-3)


def test_a_cycle_of_hysteresis_loses_its_loop():
    settings = UNDAMPED | {"hysteresis_torque": 2, "hysteresis_stiffness": 1e4}
    run = own("SimpleGear", settings, ports={"follower": "speed"})
    before = run.step(1, {"follower.speed": 1e-3})["energy_lost"]
    run.step(1, {"follower.speed": -2e-3}).step(1, {"follower.speed": 2e-3})
    assert run["energy_lost"] - before == pytest.approx(6.4e-3, rel=1e-6)
    assert run["follower.torque"] == pytest.approx(-102)


@pytest.mark.parametrize("origin", [[], [0]])
@thorough
def test_a_spring_s_table_is_odd_and_extends_its_last_slope(origin):
    table = {"wind_up_table": [*origin, 1e-3, 2e-3], "spring_table": [*origin, 10, 50], "damping_time": 0}
    run = own("SimpleGear", {"compliant": True} | table, values={"follower.speed": 1e-3}, ports={"follower": "speed"})
    assert [run.step(time)["follower.torque"] for time in (0.25, 1.25, 1.5)] == pytest.approx([-2.5, -30, -90])
    assert run["energy.stored"] == pytest.approx(5e-3 + 30e-3 + 70e-3)
    assert run.step(4.5, {"follower.speed": -1e-3})["follower.torque"] == pytest.approx(30)


@thorough
def test_its_tables_may_come_from_a_file(tmp_path):
    file = str(written(tmp_path, "x,T,K,factor\n0,0,280,2\n0.001,10,300,1.5\n0.002,50,320,1\n", "sheet.csv"))
    columns = {"wind_up_table": "x", "spring_table": "T", "temperature_table": "K", "loss_factor_table": "factor"}
    tables = {key: {"file": file, "column": column} for key, column in columns.items()}
    gear = block("SimpleGear", base="a", follower="b", compliant=True, no_load_torque=2, **tables)
    run = Run(system_of({"a": "speed", "b": "torque"}, gear=gear), {"a.speed": 1, "b.torque": -30}).step(0.1)
    assert (run["gear.wind_up"], run["a.torque"]) == pytest.approx((1.5e-3, -15 - 1.5 * 2))


@pytest.mark.parametrize("damping_time", [0, 1e-3])
@thorough
def test_it_slips_at_its_slip_torque(damping_time):
    settings = UNDAMPED | {"slip_torque": 30, "damping_time": damping_time}
    run = own("SimpleGear", settings, values={"base.speed": 2e-3}, ports={"follower": "speed"})
    assert run.step(0.1)["follower.torque"] == pytest.approx(10 + 100 * damping_time)
    assert (run.step(0.9)["follower.torque"], run["wind_up"]) == pytest.approx((30, 3e-4))
    assert run["energy_lost"] == pytest.approx(30 * 7e-4, rel=0.01)


def test_a_softening_fault_frees_energy_as_heat():
    fault = {"fault_time": 1, "fault_ramp": 0.5, "fault_softening": 0.4}
    run = own("SimpleGear", UNDAMPED | fault, values={"base.speed": 2e-3}, ports={"follower": "speed"})
    run.step(1).step(1, {"base.speed": 0})
    assert (run["follower.torque"], run["energy_lost"]) == pytest.approx((60, 0.4 * 0.05))


def test_a_set_s_spring_and_gap_are_referred_to_member_1():
    settings = {
        "ratio": 3,
        "ring_compliant": True,
        "ring_stiffness": 2e4,
        "ring_backlash": 2e-3,
        "ring_damping_time": 0,
    }
    run = own("Planetary", settings, values={"ring.speed": 3e-3}, ports={"carrier": "speed"}).step(1)
    assert (run["ring_wind_up"], run["ring.torque"], run["sun.torque"]) == pytest.approx((3e-3, -40, -40 / 3))


@thorough
def test_a_start_speed_passes_through_it_and_a_balanced_start_winds_it():
    gear = block("SimpleGear", base="a", follower="b", **UNDAMPED | {"backlash": 1e-3, "stiffness_ripple": 0.25})
    system = system_of({"a": "speed", "b": "torque"}, gear=gear, wheel=block("Inertia", shaft="b", inertia=1))
    assert Run(system, {"a.speed": 10})["b.speed"] == pytest.approx(5)
    run = Run(system, {"b.torque": -50, "solver.start": 2}).step(0.01)
    assert run["gear.wind_up"] == pytest.approx(5e-4 + 50 / 1.25e5)
    assert run["b.speed"] == pytest.approx(0, abs=1e-9)


def test_the_harmonic_drive_winds_up_as_in_its_maker_s_example():
    run = own("HarmonicDrive", values={"flexspline.torque": 60}).step(1)
    assert -run["wind_up"] == pytest.approx(7.15e-4, abs=5e-7)
    assert -run.step(1, {"flexspline.torque": 200})["wind_up"] == pytest.approx(29 / 6.7e4 + 79 / 1.1e5 + 92 / 1.2e5)


def test_its_efficiency_at_part_load_is_the_maker_s():
    """HFUC-20-80-2A at 1000 rpm has 78 % at 34 N.m and 73 % at 19.6, which one no-load torque must join."""
    no_load_torque = (1 / 0.73 - 1 / 0.78) / (80 / 19.6 - 80 / 34)
    run = own("HarmonicDrive", {"ratio": 80, "efficiency": 0.78, "rated_torque": 34, "no_load_torque": no_load_torque})
    for torque, efficiency in [(34, 0.78), (19.6, 0.73)]:
        run.step(0.1, {"generator.speed": 104.7, "flexspline.torque": torque})
        assert run["flexspline.speed"] == pytest.approx(-104.7 / 80)
        assert torque / 80 / -run["generator.torque"] == pytest.approx(efficiency)


def test_the_cycloidal_drive_has_its_ratio_and_its_lost_motion():
    run = own("CycloidalDrive", values={"eccentric.speed": 58, "disc.torque": 29}).step(0.1)
    assert (run["disc.speed"], run["eccentric.torque"]) == pytest.approx((-2, -1 / 0.85))
    assert run["wind_up"] == pytest.approx(-1.5e-4 - 29 / 3e5)
    assert run.step(0.1, {"disc.torque": -29})["wind_up"] == pytest.approx(1.5e-4 + 29 / 3e5)
    assert own("CycloidalDrive", {"lobes": 11, "pins": 12, "error_amplitude": 1e-5})["teeth"] == 11


EVERYTHING = {"error_amplitude": 1e-3, "stiffness_ripple": 0.3, "teeth": 3, "fault_time": 0.1, "fault_ramp": 0.3}
EVERYTHING |= {"fault_softening": 0.5, "fault_efficiency": 0.6, "fault_width": 3, "fault_member": 2}
SOFT = {"compliant": True, "stiffness": 50, "damping_time": 0.02, "no_load_torque": 0.3}


@pytest.mark.parametrize(
    ("name", "settings", "ports"),
    [
        ("SimpleGear", SOFT | EVERYTHING | {"backlash": 0.1}, {"follower": "speed"}),
        (
            "SimpleGear",
            SOFT | {"slip_torque": 20, "hysteresis_torque": 3, "hysteresis_stiffness": 90},
            {"follower": "speed"},
        ),
        ("RackPinion", SOFT | {"backlash": 0.1}, {"rack": "velocity"}),
        ("HarmonicDrive", {"hysteresis_torque": 2}, {"circular_spline": "speed"}),
        ("CycloidalDrive", {}, {}),
        ("WormReducer", {"lead_angle": 5}, {}),
        ("SunPlanetWorm", {}, {}),
    ],
)
def test_power_balances(name, settings, ports):
    assert_power_balances(name, settings, ports=ports, rounds=1)


@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [
        ("SimpleGear", SOFT | {"backlash": 0.1, "hysteresis_torque": 1}, "must be 0 in a mesh with backlash"),
        ("SimpleGear", {"compliant": True, "wind_up_table": [0, 1], "spring_table": [1, 2]}, "must be 0 if wind_up_"),
        ("HarmonicDrive", {"stiffness_table": [1e4, 2e4]}, "one more than knee_torques has"),
        ("CycloidalDrive", {"pins": 29}, "pins = 29 must be above lobes"),
    ],
)
@thorough
def test_what_contradicts_itself_is_refused(name, settings, expected):
    with pytest.raises(Stopped, match=expected):
        own(name, settings)


@pytest.mark.parametrize(
    ("keys", "wanted"),
    [
        ('type = "HarmonicDrive", generator = "a", flexspline = "b"', "ratio, rated_torque (N.m)."),
        ('type = "CycloidalDrive", eccentric = "a", disc = "b"', "lobes, pins."),
        ('type = "WormReducer", worm = "a", wheel = "b"', "ratio, efficiency, static_efficiency."),
        ('type = "WormReducer", worm = "a", wheel = "b", breakaway = false', "ratio, efficiency."),
        ('type = "RopeDrum", drum = "a", rope = "b"', "radius (m), length (m)."),
        (
            'type = "SimpleGear", base = "a", follower = "b", friction_model = "rated", viscous_friction = 1',
            "rated_torque (N.m), rated_speed (rad/s).",
        ),
    ],
)
def test_a_file_must_give_what_only_a_data_sheet_can(tmp_path, keys, wanted):
    (fault,) = faults(written(tmp_path, f"[blocks]\ngear = {{ {keys} }}"))
    assert f"give {wanted}" in fault
