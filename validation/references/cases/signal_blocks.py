"""The own FMUs of the signal blocks and the sources. No sample or delay ends at a row of its reference."""

from typing import Any

import numpy as np
from scipy.interpolate import RegularGridInterpolator

from ..case import Case, stairs
from ..signals import BoundedSum, Controller, DelayedSwitch, Follower, Formula, GearChoice, SampleLine
from .small_blocks import block

STEPS = stairs(["input"], (0.4, 1), (1, 4), (1, -2), (0.6, -1.7))
WAVE = {"input": [(0, 0.2), (1, 2.3), (2, -1.4)]}


def effort_source(model: str, effort: str, port: str, speed: str) -> Case:
    machine = Formula(lambda u: {f"{port}.{effort}": u[effort]})
    inputs = stairs([effort, f"{port}.{speed}"], (0.5, 3, 2), (0.5, -4, 2), (0.5, -1, -5))
    return block(model, "quadrants", "Driving and braking", machine, inputs, 0.1)


def motion_source(model: str, speed: str, port: str, effort: str) -> Case:
    inputs = stairs([speed, f"{port}.{effort}"], (0.2, 3, 0), (0.4, -2, 5), (0.4, 1, -7))
    machine = Follower(speed, f"{port}.{speed}", 0.05)
    return block(model, "steps", "Steps of the input, under a load", machine, inputs, 0.02, time_constant=0.05)


def pid() -> Case:
    values = {"gain": 2, "integral_time": 0.5, "derivative_time": 0.8, "lower": -3, "upper": 4}
    phases = (1.5, 2, 1, 0), (0.5, 0.5, 1, 0), (0.5, 0.5, 1.2, 0), (1.5, -1, 1.2, 0.5), (0.5, 2, 1.2, 0.5)
    inputs = stairs(["target", "measured", "feedforward"], *phases)
    return block("PID", "limits", "Into and out of both limits", Controller(**values), inputs, 0.05, **values)


def lookup() -> Case:
    xs, ys, rows = [0, 1, 3], [-1, 2], [[0, 4], [2, 1], [-3, 5]]
    surface = RegularGridInterpolator((xs, ys), rows)
    machine = Formula(lambda u: {"output": float(surface((np.clip(u["x"], 0, 3), np.clip(u["y"], -1, 2))))})
    inputs = {"x": [(0, -0.5), (2, 3.5), (3, 0)], "y": [(0, 0), (1, 2.5), (3, -1.5)]}
    return block(
        "Lookup", "map", "Across a map and past its edges", machine, inputs, 0.1, x_table=xs, y_table=ys, values=rows
    )


def relay() -> Case:
    values = {"on_above": 2, "off_below": 1, "on_delay": 0.23, "off_delay": 0.12}
    inputs = stairs(["input"], (0.2, 0), (0.2, 3), (0.1, 1.5), (0.4, 3), (0.3, 1.5), (0.1, 0), (0.1, 1.5), (0.4, 0))
    return block("Relay", "delays", "Causes too short and long enough", DelayedSwitch(**values), inputs, 0.05, **values)


def shift_schedule() -> Case:
    values: dict[str, Any] = {"demand_table": [0, 1], "dwell": 0.73}
    values |= {"upshift_map": [[4, 9], [8, 17], [12, 26]], "downshift_map": [[2, 6], [5, 13], [8, 21]]}
    inputs = {"speed": [(0, 0), (3, 19.7), (5, 19.7), (6, 0), (8, 0)], "demand": [(0, 0.3), (4, 0.3), (4, 1), (8, 1)]}
    purpose = "Up, a kickdown, and down faster than the dwell allows"
    return block("ShiftSchedule", "kickdown", purpose, GearChoice(**values), inputs, 0.1, **values)


LAG = {"time_constant": 0.15, "rate_limit": 9}
SUM = {"initial_output": 0.3, "lower": -0.2, "upper": 2.5}
LINE: dict[str, Any] = {"sample_time": 0.1731, "quantum": 0.25, "delay_samples": 2}
HEAT = stairs(["heat_flow", "thermal.temperature"], (0.5, 40, 300), (0.5, -10, 350))

CASES = [
    effort_source("TorqueSource", "torque", "shaft", "speed"),
    effort_source("ForceSource", "force", "slide", "velocity"),
    motion_source("SpeedSource", "speed", "shaft", "torque"),
    motion_source("VelocitySource", "velocity", "slide", "force"),
    block(
        "HeatSource",
        "both_ways",
        "Heating and cooling",
        Formula(lambda u: {"thermal.heat_flow": u["heat_flow"]}),
        HEAT,
        0.1,
    ),
    block(
        "Lag", "steps", "Steps above and below the rate limit", Follower("input", "output", **LAG), STEPS, 0.05, **LAG
    ),
    block("Integrator", "limits", "Into and out of both limits", BoundedSum(**SUM), STEPS, 0.1, **SUM),
    block("Sampler", "delayed", "Rounded, and two samples late", SampleLine(**LINE), WAVE, 0.05, **LINE),
    pid(),
    lookup(),
    relay(),
    shift_schedule(),
]
