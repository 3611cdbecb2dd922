"""Shafts with no inertia and nodes with no thermal mass, against statics worked by hand."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.integrate import solve_ivp

from gearfmu.assembly.assemble import assemble
from gearfmu.drivetrain import load
from gearfmu.language import Block, LossyBlock, Shaft, Thermal, interpolate, maximum, tan
from support.runs import Run, block, system_of


def imbalance(run):
    energies = [run[f"energy.{name}"] for name in ("supplied", "stored", "lost")]
    return abs(energies[0] - energies[1] - energies[2]) / max(map(abs, energies))


def mount(law, energy=lambda x: 0.0):
    class Mount(Block):
        shaft = Shaft("It has no inertia", given="torque")

        def equations(self):
            twist = self.state("twist", "rad")
            twist.rate = self.shaft.speed
            self.resist(self.shaft.speed, law(twist, self.shaft.speed), firm=True)
            self.store(energy(twist))

    return assemble(load(Mount))


@pytest.mark.parametrize(
    "law, angle",
    [(lambda x, w: tan(x), math.atan(8)), (lambda x, w: x**3, 2), (lambda x, w: maximum(x - 0.1, 0) ** 1.5, 4.1)],
)
def test_a_load_winds_a_spring_of_any_shape_at_once_or_along_a_ramp(law, angle):
    system = mount(law)
    assert Run(system).step(1, {"shaft.torque": 8})["shaft.angle"] == approx(angle, rel=1e-8)
    run = Run(system)
    run.check(run.model.model_set_slope(run.instance, run.references["shaft.torque"], 8.0))
    assert run.step(1)["shaft.angle"] == approx(angle, rel=1e-4)


def test_a_jump_of_an_input_supplies_what_the_spring_stores():
    run = Run(mount(lambda x, w: x**3, lambda x: x**4 / 4)).step(1, {"shaft.torque": 8})
    assert (run["energy.supplied"], run["energy.stored"]) == approx((4, 4))


def test_the_derivative_of_a_speed_between_springs_has_their_curvature():
    class Series(Block):
        shaft = Shaft("It is driven", given="speed")
        middle = Shaft("It has no inertia", given="torque")

        def equations(self):
            soft, hard = self.state("soft", "rad"), self.state("hard", "rad")
            soft.rate, hard.rate = self.shaft.speed - self.middle.speed, self.middle.speed
            self.resist(self.shaft.speed - self.middle.speed, 2 * soft, firm=True)
            self.resist(self.middle.speed, hard + hard**3, firm=True)

    run = Run(assemble(load(Series)), {"shaft.speed": 1}, exchange=True)
    model, instance = run.model, run.instance
    soft, hard = (next(r for name, r in run.references.items() if name.endswith(end)) for end in (".soft", ".hard"))
    for reference in (soft, hard):
        run.check(model.model_set_state(instance, model.STATE_REFERENCES.index(reference), 1.0))
    run.check(model.model_event(instance))
    run.check(model.model_seed(instance, hard, 1.0))
    run.check(model.model_differentiate(instance))
    # The speed is 2 / (3 + 3 x^2), and a third of a change of x stays once the springs balance again.
    assert run["middle.speed"] == approx(1 / 3)
    assert instance.work.derivative[run.references["middle.speed"]] == approx(-1 / 3 / 3, rel=1e-7)


def test_a_speed_follows_a_tabled_drag_up_and_down():
    run = Run(mount(lambda x, w: interpolate(w, [0, 10, 20, 50, 100], [0, 1, 5, 6, 20])))
    speeds = [run.step(0.1, {"shaft.torque": torque})["shaft.speed"] for torque in (5.5, 0, 13, 0.5)]
    assert speeds == approx([35, 0, 75, 5], abs=1e-9)


@pytest.mark.parametrize("step", [1e-3, 1])
def test_static_friction_behind_a_spring_gives_way_in_one_jump(step):
    pad = block("BearingFriction", shaft="b", friction_torque=2, static_ratio=1.5)
    system = system_of({"a": "speed"}, spring=block("SpringDamper", base="a", follower="b", stiffness=10), pad=pad)
    run = Run(system, {"a.speed": 1}).step(step, count=round(1 / step))
    # It holds until 0.3 rad, jumps by 0.1, and then follows. The jump frees 10 x 0.1^2 / 2 more than the pad takes.
    assert (run["b.angle"], run["b.speed"], run["a.torque"]) == approx((0.8, 1, -2))
    assert (run["pad.energy_lost"], run["spring.energy_lost"], run["energy.stored"]) == approx((1.6, 0.05, 0.2))
    assert imbalance(run) < 1e-9


@pytest.mark.parametrize("stiffness, coefficient", [(1e4, 1e-3), (1e8, 1e-6)])
def test_a_fan_on_a_stiff_shaft_starts_and_reverses(stiffness, coefficient):
    system = system_of(
        {"a": "torque"},
        rotor=block("Inertia", shaft="a", inertia=0.01),
        rod=block("SpringDamper", base="a", follower="b", stiffness=stiffness),
        fan=block("Drag", shaft="b", coefficient=coefficient),
    )
    top, lag = coefficient**-0.5, 0.01 * coefficient**-0.5
    run = Run(system, {"a.torque": 1}).step(2 * lag)
    assert run["a.speed"] == approx(top * math.tanh(2), rel=1e-4)
    assert imbalance(run) < 1e-5
    run.step(lag * (math.atan(math.tanh(2)) + 1), {"a.torque": -1})
    assert run["b.speed"] == approx(-top * math.tanh(1), rel=1e-4)
    assert imbalance(run) < 1e-5


def test_a_drag_that_waits_behind_a_gap_keeps_its_law():
    system = system_of(
        {"a": "speed"},
        pad=block("BearingFriction", shaft="b", friction_torque=0.7),
        first=block("SpringDamper", base="a", follower="b", stiffness=11, damping=0.8),
        gap=block("SpringDamper", base="b", follower="c", stiffness=39, backlash=0.03),
        fan=block("Drag", shaft="c", coefficient=0.012),
        last=block("SpringDamper", base="c", follower="d", stiffness=14),
        bearing=block("SpringDamper", base="d", follower="ground", stiffness=0, damping=0.37),
    )
    assert Run(system, {"a.speed": 4}).step(20)["a.torque"] == approx(-(0.7 + 0.012 * 16 + 0.37 * 4), rel=1e-6)


def test_gaps_in_a_row_close_one_after_the_other():
    system = system_of(
        {"a": "speed"},
        first=block("SpringDamper", base="a", follower="b", stiffness=22),
        second=block("SpringDamper", base="b", follower="c", stiffness=280, backlash=0.013),
        third=block("SpringDamper", base="c", follower="d", stiffness=740, backlash=0.014),
        stop=block("EndStop", shaft="d", lower=-0.017, upper=0.11, stiffness=360, damping=0),
    )
    torque = (0.675 - 0.0065 - 0.007 - 0.017) / (1 / 22 + 1 / 280 + 1 / 740 + 1 / 360)
    assert Run(system, {"a.speed": -2.7}).step(0.25)["a.torque"] == approx(torque)


def test_a_drag_that_is_at_rest_still_slows_a_jump():
    system = system_of(
        {"a": "speed"},
        spring=block("SpringDamper", base="a", follower="b", stiffness=110),
        pad=block("BearingFriction", shaft="b", friction_torque=0.37, static_ratio=1.5),
        damper=block("SpringDamper", base="b", follower="c", stiffness=64, damping=4.6),
        fan=block("Drag", shaft="c", coefficient=0.13),
    )
    assert imbalance(Run(system).step(0.1, {"a.speed": -3.7}).step(0.1, {"a.speed": -1.9})) < 1e-5


def test_a_small_slip_against_a_fast_shaft_keeps_its_own_loss():
    class Fluid(LossyBlock):
        pump, turbine = Shaft("Driven"), Shaft("It has no inertia", given="torque")

        def equations(self):
            slip = self.turbine.speed - self.pump.speed
            self.resist(slip, slip * abs(slip), firm=True)
            self.power_loss = slip * abs(slip) * slip

    run = Run(assemble(load(Fluid)), {"pump.speed": 300, "turbine.torque": -1e-6}).step(1)
    assert run["energy_lost"] == approx(1e-9, rel=1e-6)


@pytest.mark.parametrize("flow", [1e-3, 100, 1e5])
@pytest.mark.parametrize(
    "law, temperature",
    [
        (lambda t: 1e-8 * (t**4 - 300**4), lambda flow: (300**4 + flow / 1e-8) ** 0.25),
        (lambda t: (t - 300) * abs(t - 300) ** 0.25, lambda flow: 300 + flow**0.8),
    ],
)
def test_a_node_balances_under_radiation_or_natural_convection(law, temperature, flow):
    class Surface(Block):
        thermal = Thermal("It has no thermal mass", given="heat_flow")

        def equations(self):
            self.heat(self.thermal, -law(self.thermal.temperature))

    run = Run(assemble(load(Surface)), {"thermal.heat_flow": flow})
    assert run["thermal.temperature"] - 300 == approx(temperature(flow) - 300, rel=1e-6)


def test_a_drag_by_a_fractional_power_starts_stops_and_starts_again():
    run = Run(mount(lambda x, w: w * abs(w) ** 0.75))
    for torque in (2, 0, -2, 2):
        speed = math.copysign(abs(torque) ** (1 / 1.75), torque)
        assert run.step(0.1, {"shaft.torque": torque})["shaft.speed"] == approx(speed, abs=1e-6)


def test_a_speed_input_that_jumps_from_rest_starts_a_drag_behind_springs():
    system = system_of(
        {"a": "speed"},
        spring=block("SpringDamper", base="a", follower="b", stiffness=230, damping=0),
        damped=block("SpringDamper", base="b", follower="c", stiffness=110, damping=0.2),
        fan=block("Drag", shaft="c", coefficient=0.44),
    )
    run = Run(system).step(0.25).step(1, {"a.speed": -0.9})
    assert (run["c.speed"], run["spring.twist"]) == approx((-0.9, 0.44 * 0.9**2 / 230), rel=1e-6)


def test_a_gear_whose_loss_fades_comes_free_of_a_freewheel():
    """Between two freewheels. The wheel backs away from it, and then drives it again."""
    lossy = {"friction_model": "constant", "efficiency": 0.6}
    blocks = {
        "wheel": block("Inertia", shaft="a", inertia=0.083),
        "bumper": block("EndStop", shaft="a", lower=-0.15, upper=0.028, stiffness=220, damping=0),
        "first": block("OneWayClutch", base="a", follower="b"),
        "drag": block("BearingFriction", shaft="c", friction_torque=0.11),
        "gear": block("SimpleGear", base="b", follower="c", ratio=1.3, power_threshold=0.01, **lossy),
        "stop": block("EndStop", shaft="d", lower=-0.21, upper=0.12, stiffness=350, damping=0),
        "second": block("OneWayClutch", base="c", follower="d"),
        "brake": block("BearingFriction", shaft="e", friction_torque=1.9),
        "final": block("SimpleGear", base="d", follower="e", ratio=3, power_threshold=0.002, **lossy),
    }
    run = Run(system_of({"a": "torque"}, **blocks))
    for torque in (0, 3.2, 3.6, -3.5):
        run.step(0.25, {"a.torque": torque})
    assert run["d.speed"] == approx(run["a.speed"] / 1.3)
    assert imbalance(run) < 1e-5


def test_hysteresis_saturates_next_to_a_massless_shaft():
    """Saturated at 3 N.m, beside 100 N.m/rad and in series with 400, after half a radian."""
    tables = {"position_table": [0, 1], "spring_table": [0, 100], "hysteresis_torque": 3, "hysteresis_stiffness": 500}
    system = system_of(
        {"a": "speed"},
        coupling=block("TableCoupling", base="a", follower="b", **tables),
        spring=block("SpringDamper", base="b", follower="ground", stiffness=400, damping=0),
    )
    assert Run(system, {"a.speed": 1}).step(0.1, count=5)["b.angle"] == approx((100 * 0.5 + 3) / 500)


@pytest.mark.parametrize("step", [0.025, 0.25])
def test_a_gear_whose_loss_fades_holds_a_shaft_between_two_springs(step):
    """The reference gives that shaft 1e-8 kg.m2."""
    lossy = {"friction_model": "constant", "efficiency": 0.79, "power_threshold": 0.014}
    system = system_of(
        {"a": "torque"},
        rotor=block("Inertia", shaft="a", inertia=0.066),
        shaft=block("SpringDamper", base="a", follower="b", stiffness=470, damping=0),
        gear=block("SimpleGear", base="b", follower="c", ratio=1.7, **lossy),
        stop=block("EndStop", shaft="c", lower=-0.033, upper=0.034, stiffness=250, damping=3),
    )

    def rates(_, y):
        rotor, twist, speed, angle = y
        spring = 250 * (angle - np.clip(angle, -0.033, 0.034))
        stop = spring + np.clip(3 * speed / 1.7, -abs(spring), abs(spring))
        passed = 1.7 * 470 * twist * 0.79 ** np.tanh(4 * 470 * twist * speed / 0.014)
        return (-2.9 - 470 * twist) / 0.066, rotor - speed, (passed - stop) / 1e-8, speed / 1.7

    expected = solve_ivp(rates, (0, 0.25), [0] * 4, "LSODA", rtol=1e-7, atol=1e-9).y[:, -1]
    run = Run(system, {"a.torque": -2.9}).step(step, count=round(0.25 / step))
    assert (run["a.speed"], run["c.angle"]) == approx(expected[[0, 3]], rel=1e-4)
