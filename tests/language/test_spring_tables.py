"""A spring's table, its integral, and hysteresis."""

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.interpolate import make_interp_spline

from gearfmu.assembly.assemble import assemble
from gearfmu.blocks.laws.hysteresis import hysteresis
from gearfmu.drivetrain import load
from gearfmu.language import LossyBlock, Output, Parameter, Shaft, Table, extrapolate, table_integral
from support.power_balance import assert_power_balances
from support.runs import Run


class Rubber(LossyBlock):
    """A tabled spring with hysteresis."""

    shaft = Shaft("The shaft")
    angles = Table((-0.3, -0.1, 0.05, 0.2), "rad", "Angles", rising=True)
    torques = Table((-20, -2, 4, 50), "N.m", "Torques", over="angles")
    limit = Parameter(0, "N.m", "Hysteresis")
    energy_held = Output("J", "Integral of the table")

    def equations(self):
        speed, angle = self.shaft.speed, self.shaft.angle
        loop = hysteresis(self, "loop", speed, self.limit, 1e4)
        self.resist(speed, extrapolate(angle, self.angles, self.torques) + loop.effort)
        self.energy_held = table_integral(angle, self.angles, self.torques)
        self.store(self.energy_held)
        self.power_loss = loop.power_loss


class Leaky(Rubber):
    """Hides its loss."""

    def equations(self):
        super().equations()
        self.power_loss = 0


@pytest.mark.parametrize(
    ("angles", "torques"),
    [((-0.3, -0.1, 0.05, 0.2), (-20, -2, 4, 50)), ((0.1, 0.2, 0.4), (3, 1, 8)), ((-2, -1), (5, 7)), ((0.3,), (6,))],
)
def test_the_end_slopes_go_on_and_the_integral_starts_at_zero(angles, torques):
    line = make_interp_spline(angles, torques, k=1) if angles[1:] else lambda _: torques[0]
    run = Run(assemble(load(Rubber, {"angles": angles, "torques": torques})))
    for speed in [1] * 6 + [-1] * 12 + [1000]:
        angle = run.step(0.09, {"shaft.speed": speed})["shaft.angle"]
        assert -run["shaft.torque"] == pytest.approx(float(line(angle)), rel=1e-11, abs=1e-11)
        assert run["energy_held"] == pytest.approx(quad(line, 0, angle, points=angles)[0], rel=1e-9, abs=1e-11)


def test_the_integral_of_a_long_table():
    angles = np.sinh(np.linspace(-1, 1.3, 50))
    area = make_interp_spline(angles, np.exp(angles), k=1).antiderivative()
    run = Run(assemble(load(Rubber, {"angles": angles, "torques": np.exp(angles)})))
    for speed in [1] * 5 + [-1] * 9:
        angle = run.step(0.43, {"shaft.speed": speed})["shaft.angle"]
        assert run["energy_held"] == pytest.approx(area(angle) - area(0), abs=1e-11)


def test_a_cycle_of_hysteresis_loses_the_area_of_its_loop():
    run = Run(assemble(load(Rubber, {"limit": 2}))).step(1, {"shaft.speed": 1e-3})
    before = run["energy_lost"]
    run.step(2, {"shaft.speed": -1e-3}).step(2, {"shaft.speed": 1e-3})
    assert run["energy_lost"] - before == pytest.approx(4 * 2 * (1e-3 - 2 / 1e4), rel=1e-6)


def test_the_power_balances_and_a_hidden_loss_is_found():
    assert_power_balances(Rubber, {"limit": 2})
    with pytest.raises(AssertionError, match="J !="):
        assert_power_balances(Leaky, {"limit": 2})
