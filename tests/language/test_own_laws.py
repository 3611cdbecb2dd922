"""Users' laws, written with no word on events or steps, against closed forms."""

import math

import pytest
from pytest import approx
from scipy.special import beta, ellipk

from gearfmu.assembly.assemble import assemble
from gearfmu.drivetrain import load
from gearfmu.language import (
    Block,
    Input,
    LossyBlock,
    Output,
    Parameter,
    Shaft,
    Thermal,
    exp,
    maximum,
    sin,
    sqrt,
    tanh,
    where,
)
from support.runs import Run, Stopped

STEPS = [1e-2, 1]


def wheel(law, speed, inertia=1.0):
    """A wheel under a torque by its angle and speed."""

    class Wheel(LossyBlock):
        shaft = Shaft("The axle", given="torque")
        level = Input("1", "A signal")
        amount = Parameter(inertia, "kg.m2", "The inertia", at_least=0)
        push = Parameter(0, "rad/s", "The start speed")

        def equations(self):
            angle = self.state("turn", "rad", small=0)
            angle.rate = self.shaft.speed
            torque = law(self, angle, self.shaft.speed)
            self.accelerate(self.shaft.speed, self.amount, self.push)
            self.resist(self.shaft.speed, torque, firm=True)
            self.power_loss = torque * self.shaft.speed

    return assemble(load(Wheel, {"push": speed} if speed else {}))


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize(
    "law, work",
    [
        (lambda b, x, w: 100 * exp(-(((x - 7.3) / 0.01) ** 2)), math.sqrt(math.pi)),
        (lambda b, x, w: 50 * (tanh((x - 7.3) / 1e-3) - tanh((x - 7.32) / 1e-3)), 2),
        (lambda b, x, w: 1 / (1e-6 + (x - 7.3) ** 2) * 1e-3 * where(x < 14.6, 1, 0), 2 * math.atan(7300)),
        (lambda b, x, w: where(abs(x - 7.3) < 0.01, 100, 0), 2),
        (lambda b, x, w: 20 * sin(x / 2) ** 4000 * where(x < 19, 1, 0), 3 * 20 * 2 * beta(2000.5, 0.5)),
    ],
)
def test_a_narrow_load_is_not_stepped_over(law, work, step):
    run = Run(wheel(law, 100)).step(step, count=round(1 / step))
    assert run["energy_lost"] == approx(work, rel=1e-5)
    assert 0.5 * (100**2 - run["shaft.speed"] ** 2) == approx(work, rel=1e-4)


@pytest.mark.parametrize("step", STEPS)
def test_a_hertz_contact_rebounds_after_its_known_time(step):
    run = Run(wheel(lambda b, x, w: 1e6 * maximum(x - 0.5, 0) ** 1.5, 1)).step(step, count=round(1 / step))
    contact = 2 * (1.25 / 1e6) ** 0.4 * 0.4 * beta(0.4, 0.5)
    assert (run["shaft.speed"], run["shaft.angle"]) == approx((-1, contact), abs=1e-6)


def test_a_root_that_really_turns_negative_is_an_error():
    with pytest.raises(Stopped, match="the argument of a root in 'Wheel' = -.* must be at least 0"):
        Run(wheel(lambda b, x, w: 1e-3 * sqrt(0.5 - x), 1)).step(1)


def test_a_condition_on_an_input_is_exact_at_a_tie():
    run = Run(wheel(lambda b, x, w: where(b.level > 0, -1, 0) + where(b.level >= 0, -10, 0), 0))
    speeds = [run.step(1, {"level": level})["shaft.speed"] for level in (1, 0, -1, 0, 1e-300)]
    assert speeds == approx([11, 21, 21, 31, 42])


def test_a_sign_of_the_speed_is_an_error_at_rest_that_names_the_remedy():
    with pytest.raises(Stopped, match=r"At t = 0\.5.* 'Wheel' changes its mode without end.*`friction`"):
        Run(wheel(lambda b, x, w: where(w > 0, 2, -2), 1)).step(1)


def test_a_large_swing_keeps_its_period_and_size():
    period = 4 * ellipk(5**2 / 40) / math.sqrt(10)
    run = Run(wheel(lambda b, x, w: 10 * sin(x), 5)).step(20 * period)
    assert (run["shaft.speed"], run["shaft.angle"]) == approx((5, 0), abs=1e-4)


@pytest.mark.parametrize("law, speed", [(lambda b, x, w: 4 * w, 2), (lambda b, x, w: 2 * w**2, 2)])
def test_an_inertia_of_zero_is_none(law, speed):
    assert Run(wheel(law, 0, inertia=0), {"shaft.torque": 8}).step(1)["shaft.angle"] == approx(speed)


@pytest.mark.parametrize("on_inner_shaft", [False, True])
def test_an_inertia_may_ride_on_any_motion(on_inner_shaft):
    class Rotor(Block):
        shaft = Shaft("The slow shaft", given="torque")
        inertia = Parameter(0.02, "kg.m2", "Of the fast one", above=0)
        start = Parameter(0, "rad/s", "Of the fast one")

        def equations(self):
            fast = 10 * self.shaft.speed
            if on_inner_shaft:
                self.constrain("mesh", (fast := self.inner_shaft("fast")) - 10 * self.shaft.speed)
            self.accelerate(fast, self.inertia, self.start)

    run = Run(assemble(load(Rotor, {"start": 30})), {"shaft.torque": 4}).step(1)
    assert (run["shaft.speed"], run["energy.stored"]) == approx((3 + 4 / 2, 5**2 - 3**2))


def test_logic_gives_zero_or_one():
    class Gate(Block):
        enable, gear = Input("1", "A switch"), Input("1", "A number")
        both, either = Output("1", "And"), Output("1", "Or")

        def equations(self):
            self.both, self.either = self.enable & self.gear, self.gear | self.enable

    run = Run(assemble(load(Gate)), {"enable": 1, "gear": 3})
    assert (run["both"], run["either"]) == (1, 1)


def test_a_cooler_with_a_shaft_is_a_path_for_heat():
    class Fan(Block):
        shaft, thermal = Shaft("The fan"), Thermal("What it cools", given="heat_flow")

        def equations(self):
            self.heat(self.thermal, (2 + 0.1 * abs(self.shaft.speed)) * (290 - self.thermal.temperature))

    run = Run(assemble(load(Fan)), {"shaft.speed": -80, "thermal.heat_flow": 500})
    assert run["thermal.temperature"] == approx(290 + 500 / 10)


@pytest.mark.parametrize("step", [0.05, 10])
def test_a_guard_that_a_quartic_cannot_follow_misses_no_pair_of_roots(step):
    def law(block, angle, speed):
        return where(math.prod(block.time - 1 - 0.1 * n for n in range(6)) < 0, -1, 0)

    assert Run(wheel(law, 0)).step(step, count=round(10 / step))["shaft.speed"] == approx(0.3)


@pytest.mark.parametrize("delay", [6, 9])
def test_a_state_that_decays_to_nothing_and_grows_back_is_followed(delay):
    """x' = x (t - delay), whose least value is 1.5e-8 or 2.6e-18."""

    class Passage(Block):
        level = Output("1", "The state")

        def equations(self):
            self.level = level = self.state("x", "1", initial=1)
            level.rate = level * (self.time - delay)

    assert Run(assemble(load(Passage))).step(2 * delay)["level"] == approx(1, rel=1e-4)
