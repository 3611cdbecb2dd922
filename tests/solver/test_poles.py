"""A load that passes through infinity ends the run, and one that only seems to does not."""

import pytest
from scipy.special import sici

from support.runs import Run, Stopped, block, system_with


def driven_by(formula):
    blocks = {"rotor": block("Inertia", shaft="a", inertia=1), "load": block("TorqueSource", shaft="a", torque=formula)}
    return Run(system_with(blocks))


@pytest.mark.parametrize("step", [0.013, 0.5, 3])
@pytest.mark.parametrize("formula", ["1 / (1 - time)", "tan(time)", "1e-3 / (1.7 - time) + 5"])
def test_a_pole_is_an_error_that_names_its_formula(formula, step):
    with pytest.raises(Stopped, match=r"load.*not finite"):
        driven_by(formula).step(step, count=round(3 / step))


def test_a_divisor_may_pass_zero_with_its_numerator():
    assert driven_by("sin(time - 1.3) / (time - 1.3)").step(3)["a.speed"] == pytest.approx(sici(1.7)[0] + sici(1.3)[0])
