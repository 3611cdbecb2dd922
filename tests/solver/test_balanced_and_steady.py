"""`solver.start`, against statics."""

import math

import pytest
from pytest import approx

from gearfmu.assembly.assemble import assemble
from gearfmu.drivetrain import load
from gearfmu.language import Block, Shaft, sin
from support.drivetrains import HOIST
from support.runs import Run, Stopped, block, system_with


def started(start, inputs=None, **blocks):
    return Run(system_with(blocks, solver={"start": start}, inputs=inputs or {}))


def wheel(shaft, inertia=1, **keys):
    return block("Inertia", shaft=shaft, inertia=inertia, **keys)


def spring(base, follower, stiffness=1000, **keys):
    return block("SpringDamper", base=base, follower=follower, **{"stiffness": stiffness, "damping": 0} | keys)


def torque(shaft, value):
    return block("TorqueSource", shaft=shaft, torque=value)


def damper(shaft, damping):
    return torque(shaft, f"-{damping} * {shaft}.speed")


@pytest.mark.parametrize("start", ["balanced", "steady"])
@pytest.mark.parametrize("backlash", [0, 0.2])
def test_a_hanging_load_hangs(start, backlash):
    run = started(
        start,
        drum=wheel("a"),
        brake=block("Clutch", base="a", follower="ground", engagement=1),
        rope=spring("a", "b", backlash=backlash),
        sling=spring("b", "c", 250),
        load=wheel("c", 3),
        weight=torque("c", -40),
    )
    assert (abs(run["rope.twist"]), abs(run["sling.twist"])) == approx((0.04 + backlash / 2, 0.16))
    run.step(0.37)
    assert [run[name] for name in ("c.speed", "c.angle", "energy.stored")] == approx([0, 0, 0], abs=1e-8)


def test_a_given_speed_passes_on_and_the_loaded_train_accelerates_as_one():
    run = started(
        "balanced",
        motor=wheel("a", initial_speed=10),
        drive=torque("a", 12),
        clutch=block("Clutch", base="a", follower="b", engagement=1),
        idler=block("Clutch", base="a", follower="e"),
        spare=wheel("e"),
        gear=block("SimpleGear", base="b", follower="c", ratio=2),
        shaft=spring("c", "d", backlash=0.01, damping=1),
        load=wheel("d", 8),
        bearing=block("BearingFriction", shaft="d", friction_torque=6, viscous_friction=0),
        stop=block("EndStop", shaft="d", lower=-100, upper=100, stiffness=1e5),
    )
    way = math.copysign(1, run["c.speed"])
    assert (run["b.speed"], way * run["d.speed"], run["e.speed"]) == approx((10, 5, 0))
    run.step(0.3)
    assert (run["a.speed"], way * run["d.speed"]) == approx((10.9, 5.45), rel=1e-7)


def test_a_load_rests_on_a_stop_that_it_touches_and_falls_to_one_that_it_does_not():
    def after_a_moment(lower):
        stop = block("EndStop", shaft="a", lower=lower, upper=1, stiffness=1e3)
        return started("balanced", load=wheel("a"), weight=torque("a", -5), stop=stop).step(0.1)["a.speed"]

    assert (after_a_moment(0), after_a_moment(-0.5)) == approx((0, -0.5), abs=1e-9)


def test_a_twist_that_is_given_is_kept():
    run = started("balanced", load=wheel("a"), rope=spring("ground", "a", initial_twist=0.1))
    assert run["rope.twist"] == 0.1


def test_the_hoists_load_hangs_on_its_worm():
    run = Run(assemble(load(HOIST, {"drum.torque": -20, "solver.start": "balanced"})))
    force = run["gear.normal_force"]
    assert abs(force) > 100
    assert (run.step(0.01)["drum.angle"], run["gear.normal_force"]) == approx((0, force), abs=1e-9, rel=1e-7)


def test_a_steady_start_has_the_speed_current_and_temperature_of_the_operating_point():
    motor = {"resistance": 2, "inductance": 1e-3, "torque_constant": 0.1, "temperature_coefficient": 0}
    run = started(
        "steady",
        motor=block("DCMotor", shaft="a", voltage=24, thermal="case", **motor),
        rotor=wheel("a", 1e-4),
        shaft=spring("a", "b"),
        fan=wheel("b", 5),
        air=block("Drag", shaft="b", coefficient=1e-5),
        frame=block("ThermalMass", thermal="case", thermal_mass=1e4),
        fins=block("Cooling", thermal="case", conductance=0.5),
    )
    speed = (math.sqrt(0.005**2 + 4.8e-5) - 0.005) / 2e-5
    current = 1e-4 * speed**2
    expected = approx([speed, current, 300 + 4 * current**2], rel=1e-7)
    assert [run[name] for name in ("b.speed", "motor.current", "case.temperature")] == expected
    assert [run.step(1)[name] for name in ("b.speed", "motor.current", "case.temperature")] == expected


@pytest.mark.parametrize("sample_time", [0, 0.04])
def test_a_steady_start_winds_a_controllers_integral(sample_time):
    control = block("PID", target=30, measured="a.speed", gain=4, integral_time=0.5, upper=70, sample_time=sample_time)
    run = started("steady", rotor=wheel("a"), control=control, drive=torque("a", "control.output"), air=damper("a", 2))
    assert (run["a.speed"], run["control.output"], run.step(0.3)["a.speed"]) == approx((30, 60, 30))


def test_a_steady_start_follows_a_motors_curve_past_its_unstable_part():
    curve = block("Lookup", x="a.speed", x_table=[0, 80, 100], values=[20, 50, 0])
    run = started("steady", rotor=wheel("a"), curve=curve, drive=torque("a", "curve.output - 10"))
    assert run["a.speed"] == approx(96)


def test_a_steady_start_is_in_the_gear_that_it_would_end_in():
    gears = block("ShiftSchedule", speed="a.speed", upshift_map=[5, 15, 25, 45], downshift_map=[2, 8, 15, 30])
    run = started("steady", rotor=wheel("a"), gears=gears, drive=torque("a", "10 * gears.output - a.speed"))
    assert (run["gears.output"], run["a.speed"]) == approx((4, 40))


def test_a_coasting_wheel_keeps_its_speed_or_comes_to_rest():
    assert started("steady", rotor=wheel("a", initial_speed=7))["a.speed"] == 7
    bearing = block("BearingFriction", shaft="a", friction_torque=1)
    assert started("steady", rotor=wheel("a", initial_speed=7), bearing=bearing)["a.speed"] == 0


@pytest.mark.parametrize(
    "blocks, words",
    [
        ({"shaft": spring("a", "b", damping=1e3), "load": wheel("b"), "drive": torque("a", 1e-3)}, "speed of '[ab]'"),
        (
            {"body": block("ThermalMass", thermal="oil"), "heater": block("HeatSource", thermal="oil", heat_flow=5)},
            "temperature of 'oil'",
        ),
    ],
)
def test_what_runs_away_is_named(blocks, words):
    with pytest.raises(Stopped, match=f"{words} runs away"):
        started("steady", rotor=wheel("a"), **blocks)


GEAR = block("SimpleGear", base="a", follower="b", ratio=4)


@pytest.mark.parametrize(
    "law, angle",
    [
        ("10 * (1 - a.angle) - 3 * a.speed", 1),
        ("clip(10 * (100 - a.angle) - 3 * a.speed, -5, 5) - 2", 99.8),
        ("-5 * cos(a.angle) - 0.1 * a.speed", -math.pi / 2),
    ],
)
def test_a_steady_start_is_where_an_angle_comes_to_rest(law, angle):
    run = started("steady", rotor=wheel("a"), drive=torque("a", law), gear=GEAR).step(0.5)
    assert (run["a.speed"], run["a.angle"], run["b.angle"]) == approx((0, angle, angle / 4), abs=1e-7)


@pytest.mark.parametrize("sample_time", [0, 0.02])
def test_a_steady_servo_holds_its_arm_on_target(sample_time):
    gains = {"gain": 100, "integral_time": 1, "derivative_time": 0.2, "lower": -20, "upper": 20}
    control = block("PID", target=3, measured="a.angle", sample_time=sample_time, **gains)
    drive = torque("a", "control.output - 5 * cos(b.angle)")
    run = started("steady", rotor=wheel("a"), gear=GEAR, control=control, drive=drive).step(0.5)
    assert (run["a.angle"], run["control.output"]) == approx((3, 5 * math.cos(0.75)))


def test_a_steady_load_has_fallen_to_its_stop():
    stop = block("EndStop", shaft="a", lower=-0.5, upper=1, stiffness=1e3)
    assert started("steady", load=wheel("a"), weight=torque("a", -5), stop=stop).step(0.3)["a.angle"] == approx(-0.505)


@pytest.mark.parametrize(
    "load", ["10 * sin(a.angle)", "20 * (a.angle % 6 > 5)", "interpolate(a.angle, [0, 9], [0, 1])"]
)
def test_an_angle_that_goes_on_for_ever_is_held_while_another_finds_its_rest(load):
    run = started(
        "steady",
        flywheel=wheel("a", initial_speed=20),
        drive=torque("a", f"8 - 0.1 * a.speed - {load}"),
        arm=wheel("b"),
        servo=torque("b", "10 * (1 - b.angle) - 3 * b.speed"),
    )
    assert [run[name] for name in ("a.speed", "a.angle", "b.angle")] == approx([80, 0, 1])


def test_shafts_that_a_loop_keeps_in_step_start_with_their_lag():
    pull = "100 * (a.angle - 2 * b.angle)"
    drives = {"lead": torque("a", f"10 - a.speed - {pull}"), "follow": torque("b", f"{pull} - 3 * b.speed")}
    run = started("steady", first=wheel("a"), second=wheel("b"), **drives)
    assert run["a.angle"] - 2 * run["b.angle"] == approx(0.06)
    assert (run.step(0.2)["a.speed"], run["b.speed"]) == approx((4, 2))


def third_order(gain):
    """s (s + 1)^2 + gain, which is stable below a gain of 2."""
    return {
        "integral": block("Integrator", input="1 - a.speed"),
        "lag": block("Lag", input=f"{gain} * integral.output", time_constant=1),
        "drive": torque("a", "lag.output - a.speed"),
    }


@pytest.mark.parametrize("blocks", [third_order(2.01), {"drive": torque("a", "5 * sin(a.angle) - a.speed")}])
def test_an_operating_point_that_the_train_would_leave_is_no_steady_start(blocks):
    assert started("steady", rotor=wheel("a"), **third_order(1.99))["a.speed"] == approx(1)
    with pytest.raises(Stopped, match="unstable: 'a' runs away"):
        started("steady", rotor=wheel("a"), **blocks)


def test_a_steady_start_has_lost_no_energy_yet():
    bearing = block("BearingFriction", shaft="a", friction_torque=1, viscous_friction=0)
    run = started("steady", rotor=wheel("a"), bearing=bearing, drive=torque("a", "3 - a.speed - bearing.energy_lost"))
    assert (run["a.speed"], run["drive.torque"]) == approx((2, 1))


def test_a_spring_that_winds_up_against_a_stuck_bearing_has_broken_it_away():
    bearing = block("BearingFriction", shaft="b", friction_torque=2, static_ratio=1.5, viscous_friction=0)
    source = block("SpeedSource", shaft="a", speed=3)
    run = started("steady", source=source, rod=spring("a", "b", damping=1), bit=wheel("b"), bearing=bearing)
    assert (run["b.speed"], abs(run["rod.twist"])) == approx((3, 0.002))


class Cogging(Block):
    """Sums up its own angle."""

    shaft = Shaft("The rotor")

    def equations(self):
        angle = self.state("angle", "rad")
        angle.rate = self.shaft.speed
        self.resist(self.shaft.speed, 10 * sin(angle))


def test_a_flywheel_is_not_stalled_by_a_ripple_that_it_swings_through():
    drive = torque("a", "2 - 0.1 * a.speed")
    run = started("steady", flywheel=wheel("a", initial_speed=25), drive=drive, ripple=block(Cogging, shaft="a"))
    assert run["a.speed"] == approx(20)


def test_a_hanging_load_at_rest_takes_no_short_steps_for_its_round_off():
    system = system_with(
        {
            "winch": block("RopeDrum", drum="drum", rope="hook", radius=0.1, length=20),
            "brake": block("SpringDamper", base="ground", follower="drum", stiffness=9e4, damping=90),
            "barrel": block("Inertia", shaft="drum", inertia=0.2),
            "load": block("Mass", slide="hook", mass=250),
            "weight": block("ForceSource", slide="hook", force="-250 * 9.80665"),
        },
        solver={"start": "balanced"},
    )
    run = Run(system).step(1e-3, count=20)
    assert run.instance.step_size >= 1e-3
    assert run["hook.velocity"] == approx(0, abs=1e-9)


def test_a_steady_start_leaves_a_limit_that_a_controller_starts_exactly_at():
    run = started(
        "steady",
        rotor=wheel("a"),
        control=block("PID", target=100, measured="a.speed", gain=1, integral_time=3, lower=0, upper=100),
        amplifier=block("Lag", input="control.output", time_constant=0.1),
        motor=torque("a", "amplifier.output"),
        fan=block("Drag", shaft="a", coefficient=0.005),
    )
    assert (run["a.speed"], run["control.output"]) == approx((100, 50))


def test_a_table_that_is_zero_but_for_round_off_is_in_balance():
    outer, inner = 0.039745507302439725, 0.011923652190731918
    tables = {"position_table": [-outer, -inner, inner, outer], "spring_table": [-283, -28.3, 28.3, 283]}
    run = started(
        "balanced",
        motor=block("DCMotor", shaft="a", torque_constant=4.7, resistance=0.2, inductance=0.002, voltage=19),
        rotor=wheel("a"),
        coupling=block("TableCoupling", base="a", follower="b", damping=45, **tables),
        drum=wheel("b", 8),
        bearing=block("BearingFriction", shaft="b", friction_torque=170),
    )
    assert run["coupling.base.torque"] == approx(0, abs=1e-9)


@pytest.mark.parametrize("static_ratio, viscous, drag", [(1.5, 0, 4e-4), (1.5, 0.05, 0), (1, 0.05, 4e-4)])
@pytest.mark.parametrize("beyond", [0, 0.06])
def test_a_massless_fan_at_rest_is_wound_to_its_sliding_friction(static_ratio, viscous, drag, beyond):
    friction = {"friction_torque": 0.3, "static_ratio": static_ratio, "viscous_friction": viscous}
    run = started(
        "balanced",
        rotor=wheel("a", 0.02),
        drive=torque("a", 9),
        belt=spring("a", "b", 30, damping=0.02),
        fan=block("Drag", shaft="b", coefficient=drag),
        bearing=block("BearingFriction", shaft="b", **friction),
        **({"shaft": spring("b", "c", 500, damping=0.1), "load": wheel("c", beyond)} if beyond else {}),
    )
    pull = 0.3 + beyond * (9 - 0.3) / (0.02 + beyond)
    assert (-30 * run["belt.twist"], run["b.speed"]) == approx((pull, 0), abs=1e-6)
