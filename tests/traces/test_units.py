"""The factors are the legal definitions: the pound is 0.45359237 kg, the inch 25.4 mm, and gravity 9.80665 m/s2."""

import math
import subprocess
import sys

import pytest

from gearfmu.errors import InputError
from gearfmu.traces.units import conversion, si_unit

GRAVITY, POUND, INCH, RPM = 9.80665, 0.45359237, 0.0254, math.pi / 30
SPELLINGS = [
    ("s", 1, "Sec|Second|SECONDS|secs|S"),
    ("s", 1e-3, "ms|msec|MS|mSec"),
    ("s", 1e-6, "us|µs|μs|uSec"),
    ("s", 3600, "h|hr|Hours|H"),
    ("rad/s", RPM, "rpm|RPM|1/min|/min|min^-1|min-1|min⁻¹|U/min|r/min|rev/min|Rev/Min|tr/min"),
    ("rad/s", 2 * math.pi, "rev/s|rps|Rev/Sec"),
    ("rad/s", math.pi / 180, "deg/s|°/s|Deg/Sec|dps"),
    ("rad/s", 1, "RAD/S|rad/sec|rad s-1|radians/second"),
    ("rad", math.pi / 180, "deg|°|º|Degrees|Grad"),
    ("rad", math.pi / 10800, "arcmin"),
    ("m/s", 1 / 3.6, "km/h|Km/h|KM/H|kmph|KMPH|kph|kmh|km/hr"),
    ("m/s", 63360 * INCH / 3600, "mph|MPH|mi/h"),
    ("m/s2", GRAVITY, "g"),
    ("m/s2", 1, "m/s²|m/s^2|M/S2"),
    ("m", 1e-9, "nm"),
    ("N.m", 1, "Nm|NM|nm|N·m|N⋅m|N m|N-m|N*m|Newton-Meters"),
    ("N.m", 1e3, "kNm|kN-m|kN.m|KNM|KN-M|kN·m"),
    ("N.m", 1e6, "MNm|MN-m"),
    ("N.m", 1e-3, "mNm|mN-m|Nmm|N-mm"),
    ("N.m", 1e-2, "Ncm|N-cm|cNm"),
    ("N.m", POUND * GRAVITY * 12 * INCH, "lbf.ft|ft-lb|ft-lbs|ft-lbf|lb.ft|Lb-Ft|lb ft|FT-LBS|lbft|ftlb"),
    ("N.m", POUND * GRAVITY * INCH, "in-lb|in-lbs|lbf-in|inlb"),
    ("N.m", POUND / 16 * GRAVITY * INCH, "oz-in|in-oz|ozf.in|ozin"),
    ("N.m", GRAVITY / 100, "kgf-cm|kgf.cm|kgfcm|Kgf-Cm|kg-cm"),
    ("N", POUND * GRAVITY, "lbf|lb|lbs"),
    ("kg.m2", 1e-4, "kg.cm2|kgcm2|kg-cm²|kgcm^2"),
    ("kg.m2", POUND * INCH**2, "lb-in2|lb.in^2"),
    ("N.m.s/rad", 1, "Nms/rad|N-m-s/rad|Nm/(rad/s)"),
    ("N.m/rad", 10800 / math.pi, "Nm/arcmin"),
    ("N.s/m", 1, "Ns/m"),
    ("V", 1, "Volt|volts|v"),
    ("W", 1e6, "MW"),
    ("W", 1e-3, "mW"),
    ("W", 75 * GRAVITY, "PS"),
    ("W/K", 1, "W/°C|W/degC"),
    ("H", 1e-3, "mH"),
    ("1", 0.01, "%"),
    ("rev/min", 1, "rpm|1/min"),
]


@pytest.mark.parametrize(("wanted", "factor", "spellings"), SPELLINGS)
def test_engineers_spellings(wanted, factor, spellings):
    for written in spellings.split("|"):
        assert conversion(written, wanted) == (pytest.approx(factor, rel=1e-12), 0), written


@pytest.mark.parametrize(
    ("spellings", "boiling"), [("degC|°C|℃|ºC|C|Deg C|DEGC|degrees Celsius|°c", 100), ("degF|°F|℉|deg F|F", 212)]
)
def test_temperatures_have_their_offset(spellings, boiling):
    for written in spellings.split("|"):
        factor, offset = conversion(written, "K")
        assert boiling * factor + offset == pytest.approx(373.15, rel=1e-12), written


@pytest.mark.parametrize(
    ("written", "si", "factor"),
    [("Nm", "N.m", 1), ("kN", "N", 1e3), ("g", "kg", 1e-3), ("bar", "Pa", 1e5), ("H", "H", 1), ("mH", "H", 1e-3)]
    + [
        ("kg.cm2", "kg.m2", 1e-4),
        ("kWh", "N.m", 3.6e6),
        ("g/s", "kg.s-1", 1e-3),
        ("Ns/m", "kg.s-1", 1),
        ("KM/H", "m/s", 1 / 3.6),
    ],
)
def test_si_is_in_kilograms(written, si, factor):
    assert si_unit(written) == si
    assert conversion(written, si) == (pytest.approx(factor, rel=1e-12), 0)


@pytest.mark.parametrize(
    ("written", "wanted", "message"),
    [
        *((written, "rad/s", "wrong kind.*rev/s") for written in ["Hz", "1/s", "Nm"]),
        ("%", "rad", "wrong kind"),
        *((written, "1", "not a known unit") for written in ["blips", "9**9**9**9", "dB", "grad", "mmph", "MNM"]),
        ("rpm", "", "gives this variable no unit"),
    ],
)
def test_what_is_unknown_or_in_doubt_is_refused(written, wanted, message):
    with pytest.raises(InputError, match=message):
        conversion(written, wanted)


def test_nothing_heavy_is_loaded_until_there_is_something_to_convert():
    program = "import sys, gearfmu.traces.units as u; u.conversion('s', 's'); print({'pint', 'numpy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
