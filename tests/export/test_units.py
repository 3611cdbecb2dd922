import math

import pint
import pytest

from gearfmu.export.units import base_unit

REGISTRY = pint.UnitRegistry()
PINT_NAMES = {"kilogram": "kg", "meter": "m", "second": "s", "ampere": "A", "kelvin": "K", "radian": "rad"}


@pytest.mark.parametrize(
    ("name", "in_pint"),
    [
        ("1", "dimensionless"),
        ("N.m.s/rad", "N*m*s/rad"),
        ("N.m.s2/rad2", "N*m*s**2/rad**2"),
        ("kg.m2", "kg*m**2"),
        ("rad/s/s", "rad/s**2"),
        ("m.s-2", "m/s**2"),
        ("1/K", "1/K"),
        ("W/(m2.K)", "W/(m**2*K)"),
        ("J/(kg.K)/s", "J/(kg*K)/s"),
        ("(N.m)/(A.s)", "N*m/(A*s)"),
        ("Ohm", "ohm"),
        ("H", "H"),
        ("F", "F"),
        ("T", "T"),
        ("Hz", "Hz"),
        ("N/mm2", "N/mm**2"),
        ("bar/min", "bar/min"),
        ("deg", "deg"),
        ("V/rpm", "V/rpm"),
    ],
)
def test_agrees_with_pint(name, in_pint):
    expected = REGISTRY.Quantity(1.0, in_pint).to_base_units()
    defined = base_unit(name)
    assert math.isclose(defined.pop("factor", 1), expected.magnitude, rel_tol=1e-14)
    assert defined == {PINT_NAMES[unit]: power for unit, power in expected.unit_items()}


@pytest.mark.parametrize("name", ["", "widget", "(m", "m)", "12", "m2s"])
def test_a_unit_that_we_do_not_know_gets_no_dimension(name):
    assert base_unit(name) is None


@pytest.mark.parametrize(
    ("name", "expected"),
    [("km/h", {"m": 1, "s": -1, "factor": 1 / 3.6}), ("degC", {"K": 1, "offset": 273.15}), ("%", {"factor": 0.01})],
)
def test_a_unit_that_a_file_declares_is_defined(name, expected):
    assert base_unit(name) == pytest.approx(expected)
