"""What a block's author can write, and what they are told when they slip."""

import math

import pytest
from pytest import approx

from gearfmu import language
from gearfmu.assembly.assemble import assemble
from gearfmu.blocks.laws import Mesh, RigidGear
from gearfmu.drivetrain import load
from gearfmu.errors import InputError
from gearfmu.language import Block, Input, Output, Parameter, Shaft, Table, clip, interpolate, where
from support.runs import Run, Stopped


def calculator(formula):
    class Calculator(Block):
        x = Input("1", "The argument")
        gain = Parameter(2, "1", "A factor")
        xs = Table((0, 1, 3, 4), "1", "Arguments", rising=True)
        ys = Table((5, 7, 3, 9), "1", "Values", over="xs")
        result = Output("1", "The value")

        def equations(self):
            self.result = formula(self)

    return assemble(load(Calculator))


@pytest.mark.parametrize("name", ["sin", "cos", "tan", "atan", "exp", "log", "sqrt", "tanh"])
def test_each_function_is_the_one_of_that_name(name):
    system = calculator(lambda block: getattr(language, name)(block.x * block.gain))
    assert Run(system, {"x": 0.3})["result"] == approx(getattr(math, name)(0.6), rel=1e-15)


@pytest.mark.parametrize(
    "formula",
    [
        lambda x, g, where: 1 - (x - g) - -x / (g / x) * (2 - g),
        lambda x, g, where: -((x - 3) ** 2) + 2**x + abs(x) ** 1.5 / g,
        lambda x, g, where: where((x > 0) & (x <= g) | (x == -1), x, 3 * where(x != 5, -g, 7)),
        lambda x, g, where: where(g > 1, 1 / (x + 2), 1 / (g - 2)) + (x < 1) * 4,
    ],
)
def test_a_formula_has_the_value_that_python_gives_it(formula):
    system = calculator(lambda block: formula(block.x, block.gain + 1e-3, where))
    for x in (-1.0, 0.5, 4.0, 5.0):
        assert Run(system, {"x": x})["result"] == approx(formula(x, 2.001, lambda c, a, b: a if c else b), rel=1e-14)


def test_a_table_is_linear_between_its_points_and_held_outside():
    system = calculator(lambda block: interpolate(block.x, block.xs, block.ys) + clip(block.x, 10, 11))
    assert [Run(system, {"x": x})["result"] - 10 for x in (-1, 0.5, 1, 2.5, 3.5, 9)] == approx([5, 6, 7, 4, 6, 9])


def test_a_result_that_is_not_finite_is_an_error_that_names_it():
    with pytest.raises(Stopped, match="result is not finite"):
        Run(calculator(lambda block: language.log(block.x) + 1 / block.x))


@pytest.mark.parametrize(
    "formula, words",
    [
        (lambda block: math.sin(block.x), "Import the function from gearfmu.language"),
        (lambda block: 1 if block.x > 0 else 2, r"Write where\(condition"),
        (lambda block: block.result, "'result' is read before"),
        (lambda block: block.resist(block.x, 1), "takes a weighted sum of port speeds"),
        (lambda block: block.state("lag", "1", small=1), "'lag' is never given its `rate`"),
    ],
)
def test_a_slip_is_reported_with_its_line(formula, words):
    with pytest.raises(InputError, match=rf"test_language.py, line \d+: in the equations of Calculator: .*{words}"):
        calculator(formula)


def test_a_new_gear_is_its_kinematics_and_gets_losses_and_heat_with_no_more():
    class Belt(RigidGear):
        """Two pulleys."""

        driver = Shaft("One pulley")
        driven = Shaft("The other", given="torque")
        ratio = Parameter(3, "1", "Driver turns per driven turn", above=0)
        meshes = (Mesh(),)

        def equations(self):
            self.mesh(self.driver.speed, self.driven.speed, self.ratio)

    system = assemble(load(Belt, {"friction_model": "constant", "efficiency": 0.75}))
    run = Run(system, {"driver.speed": 30, "driven.torque": -9}).step(10)
    assert (run["driven.speed"], run["driver.torque"], run["power_loss"]) == approx((10, -4, 30))
    assert run["temperature"] == approx(300 + 30 * 10 / 50)
