"""Start values, and the faults that only the equations can show."""

import pytest
from pytest import approx

from gearfmu import codegen
from gearfmu.assembly.assemble import assemble
from gearfmu.drivetrain import load
from gearfmu.errors import InputError
from support.drivetrains import HOIST
from support.runs import Run, Stopped, block, system_of

GEAR = block("SimpleGear", base="a", follower="b", ratio=4)


def inertia(shaft, amount=1, **keys):
    return block("Inertia", shaft=shaft, inertia=amount, **keys)


def refusal(inputs, **blocks):
    with pytest.raises(InputError) as caught:
        codegen.check_start(system_of(inputs, **blocks))
    return str(caught.value)


def test_other_speeds_follow_a_binding_one_as_near_rest_as_they_can():
    # 3 carrier = sun + 2 ring. The least of sun^2 + 2 ring^2 has sun = ring.
    gear = block("Planetary", sun="s", ring="r", carrier="c", ratio=2)
    run = Run(system_of({}, gear=gear, js=inertia("s"), jr=inertia("r", 2), jc=inertia("c", initial_speed=7)))
    assert (run["s.speed"], run["r.speed"], run["c.speed"]) == approx((7, 7, 7))


def test_a_speed_that_the_importer_sets_binds_and_one_left_at_zero_does_not():
    run = Run(system_of({}, gear=GEAR, ja=inertia("a"), jb=inertia("b")), {"jb.initial_speed": 2})
    assert (run["a.speed"], run["b.speed"]) == approx((8, 2))


def test_a_worm_starts_with_its_wheel_in_step():
    run = Run(assemble(load(HOIST)), {"rotor.initial_speed": 100})
    assert (run["drum.speed"], run["gear.normal_force"]) == approx((2.5, 0), abs=1e-9)


def test_a_freewheel_takes_its_follower_along_from_the_start():
    sprag = block("OneWayClutch", base="a", follower="b")
    assert Run(system_of({}, sprag=sprag, ja=inertia("a", initial_speed=3), jb=inertia("b")))["b.speed"] == approx(3)


def test_a_massless_shaft_starts_at_the_speed_that_its_damper_gives_it():
    damper = block("SpringDamper", base="ground", follower="a", stiffness=100, damping=4)
    assert Run(system_of({"a": "torque"}, damper=damper), {"a.torque": 2})["a.speed"] == approx(0.5, rel=1e-6)


def test_speeds_that_the_gears_contradict_are_named():
    message = refusal({}, gear=GEAR, ja=inertia("a", initial_speed=8), jb=inertia("b", initial_speed=0))
    assert (
        "jb.initial_speed = 0 contradicts" in message and "make it 2" in message and "ja.initial_speed = 8" in message
    )


def test_temperatures_that_differ_on_one_node_are_named():
    bodies = {name: block("ThermalMass", thermal="oil", initial_temperature=t) for name, t in (("x", 300), ("y", 310))}
    message = refusal({}, **bodies)
    assert "x.initial_temperature = 300" in message and "y.initial_temperature = 310" in message


def test_a_given_temperature_binds_the_gear_that_shares_its_node():
    sump = block("ThermalMass", thermal="oil", initial_temperature=350)
    assert Run(system_of({}, gear=GEAR | {"thermal": "oil"}, ja=inertia("a"), sump=sump))["gear.temperature"] == 350


@pytest.mark.parametrize(
    "inputs, blocks, words",
    [
        ({"a": "speed", "b": "speed"}, {"gear": GEAR}, "b.speed is one speed input too many"),
        ({"a": "torque", "b": "torque"}, {"gear": GEAR}, "a.torque acts on a motion that no inertia"),
        (
            {"a": "torque"},
            {"clutch": block("Clutch", base="a", follower="b"), "jb": inertia("b")},
            "Put an Inertia or Mass on 'a'",
        ),
        ({"a": "speed"}, {"gear": GEAR | {"ratio": 0}}, "gear.ratio = 0 must be other than 0"),
        ({"a": "speed"}, {"stop": block("EndStop", shaft="a", lower=2)}, "stop.upper = 1 must be at least lower"),
        (
            {"a": "speed"},
            {"x": block("Drag", shaft="a", thermal="air"), "y": block("Drag", shaft="a", thermal="air")},
            "nothing fixes the temperature of 'air'",
        ),
    ],
)
def test_a_train_that_cannot_start_is_refused_with_the_cause(inputs, blocks, words):
    assert words in refusal(inputs, **blocks)


def test_a_worm_shaft_needs_an_inertia():
    with pytest.raises(InputError, match="needs an inertia or a speed input on 'worm'"):
        codegen.check_start(assemble(load("WormGear", ports={"worm": "torque"})))


def test_every_broken_rule_between_parameters_is_reported_at_once():
    system = system_of({"a": "speed"}, gear=GEAR)
    with pytest.raises(Stopped, match=r"ratio = 0 must be other.*temperature_table\[2\] = 100 must be above the entry"):
        Run(system, {"gear.ratio": 0, "gear.temperature_table[2]": 100})


def test_a_temperature_in_celsius_that_breaks_a_motor_is_reported_once():
    motor = block("DCMotor", shaft="a", thermal="copper")
    message = refusal(
        {"a": "speed"}, motor=motor, body=block("ThermalMass", thermal="copper", initial_temperature="20 K")
    )
    assert message.count("Check that all temperatures are in K") == 1


def test_a_body_cannot_be_cooled_below_absolute_zero():
    run = Run(assemble(load("ThermalMass")), {"thermal.heat_flow": -5000})
    with pytest.raises(Stopped, match="thermal.temperature = -100 must be above 0"):
        run.step(4)
