"""The catalogue's springs and gaps, and a user's, as `modes` takes them."""

import numpy as np
import pytest

import gearfmu
from gearfmu.language import Block, Shaft, clip
from support.chains import chain, hertz, thorough


def pair(kind, first, second, **keys):
    """The block between 1e-4 kg.m2 on s0 and 2 kg.m2 on s1."""
    train = chain([1e-4, 2], [], inputs={"s0": "torque", "s1": "torque"})
    train.add("it", kind, **{first: "s0", second: "s1"}, **keys)
    return train


def test_opentorsion_s_tube_in_fifty_segments():
    train = chain([200, 10], [])
    tube = {"length": 800, "outer_diameter": 0.78, "inner_diameter": 0.65, "shear_modulus": 75e9, "density": 8000}
    train.add("tube", "FlexibleShaft", base="s0", follower="s1", segments=50, **tube)
    found = gearfmu.modes(train)
    assert found.frequencies[:4].round(4).tolist() == [1.9100, 3.8182, 5.7225, 7.6212]
    assert (np.diff([amplitudes[0] for amplitudes in found.shapes.values()]) > 0).all()


@pytest.mark.parametrize("keys", [{"backlash": 1e-3, "error_amplitude": 1e-9}, {"hysteresis_torque": 3}])
@thorough
def test_a_harmonic_drive_rings_on_the_slope_that_its_load_has_reached(keys):
    train = pair("HarmonicDrive", "generator", "flexspline", ratio=100, friction_model="none", **keys)
    loaded = {"s0.torque": 0.6, "s1.torque": 60, "solver.start": "balanced"}
    for settings, stiffness in (({}, 6.7e4), (loaded, 1.1e5)):
        found = gearfmu.modes(train, settings=settings)
        assert found.frequencies == pytest.approx([hertz(stiffness, 1, 2)], rel=1e-6)
        assert found.damping_ratios == pytest.approx(np.pi * found.frequencies * 67 / stiffness, rel=1e-6)


@thorough
def test_a_lossy_mesh_that_turns_in_its_gap_has_neither_flank_s_loss():
    train = pair(
        "WormReducer",
        "worm",
        "wheel",
        ratio=100,
        efficiency=0.6,
        static_efficiency=0.4,
        stiffness=3e4,
        backlash=0.01,
        no_load_torque=0.1,
    )
    assert gearfmu.modes(train, settings={"j0.initial_speed": 50}).frequencies == pytest.approx([hertz(3e4, 1, 2)])


@thorough
def test_a_worm_s_backlash_is_closed():
    lead, flank = np.arctan(0.1), np.cos(np.radians(20))
    masses = 1e-4 / (0.02 * np.sin(lead) * flank) ** 2, 2 / (0.08 * np.cos(lead) * flank) ** 2
    size = {"ratio": 40, "worm_diameter": 0.04, "wheel_diameter": 0.16, "pressure_angle": 20, "backlash": 0.01}
    contact = {"contact_stiffness": 1e8, "contact_damping": 2e3, "stick_distance": 1e-5, "stick_damping": 1e4}
    train = pair("WormGear", "worm", "wheel", coulomb_friction=0.11, static_friction=0.14, **size, **contact)
    found = gearfmu.modes(train)
    assert found.frequencies == pytest.approx([hertz(1e8, *masses)])
    assert found.damping_ratios == pytest.approx(np.pi * found.frequencies * 2e3 / 1e8)


@thorough
def test_a_dog_s_teeth_touch_while_it_is_engaged():
    train = pair("DogClutch", "base", "follower", stiffness=500, damping=0.01)
    assert gearfmu.modes(train, settings={"it.engagement": 1}).frequencies == pytest.approx([hertz(500, 1e-4, 2)])
    assert len(gearfmu.modes(train).frequencies) == 0


@thorough
def test_a_table_s_dead_zone_is_a_gap_and_the_way_to_a_seat_or_notch_is_none():
    table = {"position_table": [-0.3, -0.2, 0.1, 0.2], "spring_table": [-90, 0, 0, 40]}
    found = gearfmu.modes(pair("TableCoupling", "base", "follower", **table))
    assert found.frequencies == pytest.approx([hertz(400, 1e-4, 2)])
    seat = pair("TableCoupling", "base", "follower", position_table=[0, 25, 26], spring_table=[0, 0, 120])
    assert len(gearfmu.modes(seat).frequencies) == 0
    notch = pair("Detent", "base", "follower", peak_torque=2, width=0.2, notch_positions=[0.5])
    assert len(gearfmu.modes(notch).frequencies) == 0


@pytest.mark.parametrize("start", ["given", "balanced"])
@thorough
def test_a_load_on_a_rope(start):
    train = chain([10], [], inputs={"s0": "torque", "hook": "force"})
    train.add("rope", "RopeDrum", drum="s0", rope="hook", radius=0.2, length=20)
    train.add("load", "Mass", slide="hook", mass=1000)
    found = gearfmu.modes(train, settings={"s0.torque": 2000, "hook.force": -1e4, "solver.start": start})
    assert found.frequencies == pytest.approx([hertz(5e6 / 20, 1000, 10 / 0.2**2)], rel=2e-3)


class Slack(Block):
    base = Shaft("One end")
    follower = Shaft("The other")

    def equations(self):
        twist = self.state("twist", "rad")
        twist.rate = speed = self.follower.speed - self.base.speed
        depth = twist - clip(twist, -0.1, 0.1)
        self.resist(speed, 70 * depth)
        self.store(35 * depth**2)


def test_a_user_s_own_gap_is_found_from_its_energy():
    found = gearfmu.modes(pair(Slack, "base", "follower"))
    assert (found.frequencies, found.notes) == (pytest.approx([hertz(70, 1e-4, 2)]), ["Gaps taken as closed: it."])


@thorough
def test_a_ripple_by_the_angle_is_a_spring_at_rest_and_an_excitation_at_speed():
    train = chain([1], [])
    train.add("cogs", "TorqueSource", shaft="s0", torque="-3 * sin(12 * s0.angle)")
    train.add("saw", "TorqueSource", shaft="s0", torque="-64 * ((s0.angle + 0.25) % 0.5)")
    assert gearfmu.modes(train).frequencies == pytest.approx([hertz(100, 1)])
    assert len(gearfmu.modes(train, settings={"j0.initial_speed": 100}).frequencies) == 0


def test_a_joint_that_turns_slowly_has_no_false_mode_from_its_ratio():
    """Its slope by the angle is negative here, but changes sign twice a turn. Energy is kept, so nothing can grow."""
    train = pair("UniversalJoint", "base", "follower", bend_angle=20, stiffness=1e4, initial_angle=0.6, damping_time=0)
    ratio = np.cos(np.radians(20)) / (1 - (np.sin(np.radians(20)) * np.array([np.cos(0.6), np.sin(0.6)])) ** 2)
    found = gearfmu.modes(train, settings={"j0.initial_speed": 10})
    assert found.stable
    assert found.frequencies == pytest.approx([hertz(1e4, 1e-4 / ratio[0] ** 2, 2)])


@pytest.mark.parametrize(
    ("angle", "speed", "swings"), [(0, 0, True), (0, 1, True), (0, 20, False), (90, 0, False), (270, 0, False)]
)
def test_an_arm_has_no_mode_while_it_is_level_or_whirls(angle, speed, swings):
    train = gearfmu.Drivetrain("Arm")
    train.add("arm", "Pendulum", shaft="s", mass=2, arm=0.5, initial_angle=0, initial_speed=0)
    found = gearfmu.modes(train, settings={"arm.initial_angle": f"{angle} deg", "arm.initial_speed": speed})
    assert found.frequencies == pytest.approx([hertz(9.80665, 0.5)] * swings)
