"""Couplings, clutches, vehicles and machines keep their books under random motion, and ask for their data."""

import pytest

from gearfmu.blocks import CATALOGUE
from gearfmu.drivetrain.draft import ports_of
from gearfmu.drivetrain.reading import from_document
from gearfmu.errors import InputError
from support.power_balance import assert_power_balances

RUBBING = {
    "position_table": [-0.4, -0.1, 0.2, 0.5],
    "friction_table": [1, 0, 0, 3],
    "speed_table": [0, 3, 12],
    "drag_table": [2, 1, 6],
    "damping": 0.3,
    "hysteresis_stiffness": 40,
}
SPRUNG = RUBBING | {"spring_table": [-30, 5, -2, 20]}
NOTCHED = RUBBING | {"notch_positions": [-0.5, 0, 0.2]}
LINING = {"slip_table": [0, 15], "friction_map": [0.3, 0.2]}
GRID = {"speed_table": [0, 400, 1000], "torque_table": [20, 300]}
ENGINE_MAP = {"throttle_table": [0, 0.4, 1], "torque_map": [[-12, 100, 140], [-20, 150, 200], [-35, 90, 170]]}
DRIVE = {"shaft.speed": 1400, "torque_demand": 400}

BLOCKS = [
    ("TorqueConverter", {"coast_k_factor_table": [20] * 7}, {"impeller.speed": 300, "turbine.speed": 300}),
    ("FrictionClutch", LINING, {"pressure": (-1e5, 4e5)}),
    ("FrictionClutch", LINING | {"geometry": "band"}, {"pressure": (-1e3, 1e4)}),
    ("DogClutch", {"max_slip": 12, "stiffness": 100, "release_torque": 40, "teeth": 20}, {}),
    ("DogClutch", {"max_slip": 8, "stiffness": 100, "release_torque": 40, "synchronizer_torque": 5}, {}),
    ("TableCoupling", SPRUNG | {"hysteresis_torque": 4}, {"scale": (-0.5, 2)}),
    ("SlideTableCoupling", SPRUNG | {"hysteresis_force": 4, "period": 1.1}, {}),
    ("Detent", NOTCHED | {"hysteresis_torque": 4}, {}),
    ("SlideDetent", NOTCHED | {"hysteresis_force": 0}, {}),
    ("Pendulum", {"initial_angle": 2}, {"shaft.torque": 100}),
    ("FlexibleShaft", {"segments": 3, "length": 300}, {"follower.torque": 500}),
    ("Vehicle", {"mass": 20, "linear_drag": -3}, {"body.force": 3000, "wind": 10, "grade": 0.5}),
    ("Tyre", {}, {"wheel.speed": 60, "body.velocity": 20, "normal_load": (1, 6000), "grip": (0.1, 1.2)}),
    (
        "Tyre",
        {"stiffness": 2e6},
        {"wheel.speed": 0.5, "body.velocity": 0.15, "normal_load": (1, 6000), "grip": (0.1, 1)},
    ),
    ("Engine", {}, {"shaft.speed": 700}),
    ("Engine", ENGINE_MAP, {"shaft.speed": 700}),
    ("MappedMotor", {"iron_loss": 1, "eddy_loss": 1e-3, "standby_loss": 20, "regeneration_ratio": 0.7}, DRIVE),
    ("MappedMotor", GRID | {"efficiency_map": [[0, 0], [0.8, 0.9], [0.7, 0.95]]}, DRIVE),
    ("InductionMotor", {}, {"shaft.speed": 200, "frequency": 60}),
]


@pytest.mark.parametrize(("kind", "settings", "ranges"), BLOCKS, ids=[row[0] for row in BLOCKS])
def test_the_power_balances_and_no_loss_is_negative(kind, settings, ranges):
    assert_power_balances(kind, settings, ranges=ranges, rounds=4)


@pytest.mark.parametrize(
    ("kind", "given", "wanted"),
    [
        ("TorqueConverter", {}, "speed_ratio_table, k_factor_table (rad/s), torque_ratio_table"),
        ("FrictionClutch", {}, "outer_radius (m), inner_radius (m), piston_area (m2)"),
        ("FrictionClutch", {"geometry": "band"}, "outer_radius (m), wrap_angle (deg), piston_area (m2)"),
        ("Detent", {}, "peak_torque (N.m), width (rad)"),
        ("Pendulum", {}, "mass (kg), arm (m)"),
        ("FlexibleShaft", {}, "length (m), outer_diameter (m)"),
        ("Vehicle", {}, "mass (kg), rolling_force (N), air_drag (N.s2/m2)"),
        ("Tyre", {}, "radius (m)"),
        ("Engine", {}, "speed_table (rad/s), full_load_table (N.m), drag_table (N.m)"),
        ("MappedMotor", {}, "max_torque (N.m), max_power (W), copper_loss (W/(N2.m2))"),
        ("MappedMotor", {"envelope_table": [9], "loss_map": [1]}, "speed_table (rad/s), torque_table (N.m)"),
        ("InductionMotor", {}, "pole_pairs, rated_frequency (Hz), rated_speed (rad/s), rated_torque (N.m)"),
    ],
)
def test_a_file_must_give_what_a_data_sheet_supplies(kind, given, wanted):
    ports = {port: port for port, declared in ports_of(CATALOGUE[kind]).items() if not declared.optional}
    with pytest.raises(InputError) as caught:
        from_document({"blocks": {"part": {"type": kind, **ports, **given}}})
    assert [f"give {wanted}. " in fault for fault in caught.value.faults] == [True]
