"""The clock, angles, `floor` and maps in a block's equations."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.interpolate import RegularGridInterpolator

from gearfmu.assembly.assemble import assemble
from gearfmu.drivetrain import load
from gearfmu.language import Block, Input, Output, Parameter, Shaft, floor, interpolate, interpolate_map, sign
from support.runs import Run


def integral_of(formula):
    class Wheel(Block):
        shaft = Shaft("Of unit inertia", given="torque")
        x = Input("1", "An argument")
        initial_speed = Parameter(1, "rad/s", "Its speed")
        value = Output("1", "The formula")
        area = Output("s", "Its integral")

        def equations(self):
            self.accelerate(self.shaft.speed, 1, self.initial_speed)
            self.area = area = self.state("area", "s")
            self.value = area.rate = formula(self)

    return assemble(load(Wheel))


@pytest.mark.parametrize("count", [1, 7, 350])
@pytest.mark.parametrize(
    "formula, area",
    [
        (lambda block: floor(block.time), 0 + 1 + 2 + 3 / 2),
        (lambda block: floor(-block.shaft.angle), -1 - 2 - 3 - 4 / 2),
        (lambda block: block.time % 0.25, 3.5 * 0.125),
        (lambda block: sign(block.shaft.angle - 1.25), 2.25 - 1.25),
        (lambda block: interpolate(block.time, (1, 2, 3), (5, 7, -2), hold=True), 10 + 7 - 1),
        (lambda block: interpolate_map(block.time, block.time, (0, 3), (0, 1, 3), ((0, 0, 0), (0, 3, 9))), 9 + 4.5),
    ],
)
def test_jumps_are_found_at_any_step(formula, area, count):
    assert Run(integral_of(formula)).step(3.5 / count, count=count)["area"] == approx(area, rel=1e-7)


def test_a_jump_has_its_value_exactly_at_the_knot():
    run = Run(integral_of(lambda block: floor(block.x) + 1e3 * (block.x % 49)))
    for x in (1, 2, 1, 49, 0, -1, -0.5, 98, 3e6):
        assert run.step(0.1, {"x": x})["value"] == math.floor(x) + 1e3 * (x % 49)


def test_a_map_is_bilinear_and_held_outside():
    xs, ys, rows = (0, 1, 4), (-1, 0, 2, 3), np.arange(12.0).reshape(3, 4) ** 2
    run = Run(integral_of(lambda block: interpolate_map(block.x, 3 - block.x, xs, ys, rows.tolist())))
    for x in (-2, 0, 0.3, 1, 2.5, 3.5, 4, 9, 0.5):
        expected = RegularGridInterpolator((xs, ys), rows)((np.clip(x, 0, 4), np.clip(3 - x, -1, 3)))
        assert run.step(0.1, {"x": x})["value"] == approx(expected)


def test_time_is_the_importers_clock():
    run = Run(integral_of(lambda block: block.time), start_time=100).step(0.5, count=4)
    assert (run["value"], run["area"]) == approx((102, 202))


def test_a_model_that_reads_neither_has_no_state_for_them():
    assert [unknown.name for unknown in integral_of(lambda block: block.x).equations.unknowns] == [
        "shaft.speed",
        "Wheel.area",
    ]
