"""A unit that is only a part of a mapped heading."""

import math

import pytest

import gearfmu
from gearfmu.errors import InputError

RPM, POUND_FOOT = math.pi / 30, 0.45359237 * 9.80665 * 0.3048
FACTORS = {
    "motor.speed": [
        (RPM, ["RPM", "EngineRPM", "rpm_motor", "RPM1", "n_rpm_filtered", "n 1/min", "n_rev_per_min"]),
        (math.pi / 180, ["w_deg_s", "w deg/s"]),
        (1, ["w_rad_s", "w_min", "speed_ms", "w_rpm_in_rad_s", "n_at_1500rpm"]),
    ],
    "motor.torque": [
        (1000, ["torqueKNm", "M:kNm", "kNm_shaft", "Torque..kN.m.", "Torque_kNm_", "M in kN m"]),
        (POUND_FOOT, ["Torque ft-lb", "M_lbft", "M_lbf_ft", "Torque in lb-ft", "Torque in lb-ft, filtered"]),
        (POUND_FOOT / 12, ["M_in_lb"]),
        (1, ["CrankNm", "M_in", "M_us", "M_rpm_sweep"]),
    ],
    "time": [
        (1e-3, ["millis", "timeMs", "Time_ms_", "elapsed milliseconds"]),
        (1e-6, ["TimeUS", "micros"]),
        (60, ["Time in minutes", "Time/min", "t_min"]),
        (3600, ["time_hours", "t_h"]),
        (1, ["US time", "timeStamps", "time_s", "epoch"]),
    ],
}


@pytest.mark.parametrize(
    ("name", "heading", "factor"),
    [(name, heading, factor) for name, rows in FACTORS.items() for factor, headings in rows for heading in headings],
)
def test_it_is_heeded_and_other_words_are_not(read, name, heading, factor):
    other = "oil" if name == "time" else "time"
    assert read(f"{other};{heading}\n0;2\n", f"{heading}={name}")[name] == pytest.approx([2 * factor])


@pytest.mark.parametrize("heading", ["n_rpm", "torque_mnm"])
def test_one_that_does_not_fit_is_refused_until_it_is_overruled(read, heading):
    with pytest.raises(InputError, match=rf"give --column '{heading}=motor.torque \[N.m\]'"):
        read(f"time,{heading}\n0,2\n", f"{heading}=motor.torque")
    assert read(f"time,{heading}\n0,2\n", f"{heading}=motor.torque [N.m]")["motor.torque"] == [2]


def test_a_variable_with_no_unit_takes_the_numbers_as_they_are(read):
    assert read("time,RPM\n0,2\n", "RPM=x[1]")["x[1]"] == [2]


def test_it_is_heeded_with_no_model_too():
    assert gearfmu.compare({"time": [0], "w": [math.pi]}, {"time": [0], "RPM": [30]}, columns={"RPM": "w"})
