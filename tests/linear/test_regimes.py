"""What counts as locked, closed or sliding."""

from pathlib import Path

import numpy as np
import pytest
import scipy.optimize

import gearfmu
from support.chains import chain, hertz, thorough
from support.drivetrains import HOIST

JUDDER = Path(__file__).parents[1] / "solver" / "faults" / "judder.toml"


def gapped(**keys):
    train = chain([1, 3], [], inputs={"s0": "torque", "s1": "torque"})
    train.add("k", "SpringDamper", base="s0", follower="s1", stiffness=300, damping=2, backlash=0.1, **keys)
    return train


@pytest.mark.parametrize(("twist", "speed"), [(0, 0), (-0.02, 0), (0.05, 0), (0.0501, 5), (0.0501, -5)])
def test_a_gap_counts_as_closed_with_its_whole_damper(twist, speed):
    found = gearfmu.modes(gapped(initial_twist=twist), settings={"j1.initial_speed": speed})
    assert [*found.frequencies, *found.damping_ratios] == pytest.approx([20 / (2 * np.pi), 2 * 20 / 300 / 2])


@thorough
def test_as_it_is_a_gap_is_open_until_the_run_has_crossed_it():
    assert len(gearfmu.modes(gapped(), as_is=True).frequencies) == 0
    duty = {"time": [10, 11, 40], "s0.torque": [0, 4, 4], "s1.torque": [0, -4, -4]}
    found = gearfmu.modes(gapped(), as_is=True, input=duty, at=30)
    assert found.frequencies == pytest.approx([20 / (2 * np.pi)])


@thorough
def test_an_end_stop_counts_only_while_it_is_touched():
    train = chain([2], [])
    train.add("stop", "EndStop", shaft="s0", lower=-1, upper=0, stiffness=800)
    assert len(gearfmu.modes(train, settings={"stop.upper": 1}).frequencies) == 0
    touching = gearfmu.modes(train, settings={"s0.torque": 5, "solver.start": "balanced"})
    assert touching.frequencies == pytest.approx([hertz(800, 2)])


@pytest.mark.parametrize("threshold", [0, 1e-3])
@thorough
def test_friction_at_rest_slides_unless_it_is_taken_as_it_is(threshold):
    train = chain([1, 0], [600])
    losses = {"friction_model": "constant", "efficiency": 0.5, "power_threshold": threshold}
    train.add("gear", "SimpleGear", base="s1", follower="out", ratio=2, **losses)
    train.add("load", "Inertia", shaft="out", inertia=8)
    train.add("bearing", "BearingFriction", shaft="out", friction_torque=1)
    assert gearfmu.modes(train).frequencies == pytest.approx([hertz(600, 1, 2)])
    assert gearfmu.modes(train, as_is=True).frequencies == pytest.approx([hertz(600, 1)])


@thorough
def test_a_slipping_clutch_passes_no_vibration_and_a_closed_one_all():
    train = chain([1, 2], [600])
    train.add("clutch", "Clutch", base="s1", follower="out")
    train.add("load", "Inertia", shaft="out", inertia=5)
    closed = {"clutch.engagement": 1}
    assert gearfmu.modes(train, settings=closed).frequencies == pytest.approx([hertz(600, 1, 7)])
    slipping = gearfmu.modes(train, settings={**closed, "load.initial_speed": 9})
    assert slipping.frequencies == pytest.approx([hertz(600, 1, 2)])
    assert slipping.notes == ["Open or slipping: clutch."]


@pytest.mark.parametrize("settings", [{}, {"drum.torque": -20, "solver.start": "balanced"}])
def test_a_worm_at_rest_rings_on_its_contact_alone(settings):
    lead, flank = np.arctan(0.1), np.cos(np.radians(20))
    masses = 2e-4 / (0.02 * np.sin(lead) * flank) ** 2, 0.5 / (0.08 * np.cos(lead) * flank) ** 2
    found = gearfmu.modes(HOIST, settings=settings)
    assert found.frequencies == pytest.approx([hertz(1e8, *masses)])
    assert found.damping_ratios == pytest.approx([np.pi * hertz(1e8, *masses) * 2e4 / 1e8])


def judder_speed():
    """Where the fall of a rigid worm's torque with its speed outweighs the shaft's damper."""
    lead, flank = np.arctan(0.1), np.cos(np.radians(20))

    def torque(speed):
        friction = 0.11 + 0.03 * np.exp(-3 * 0.02 * speed / np.cos(lead))
        return 20 / 0.08 * 0.02 * (flank * np.tan(lead) + friction) / (flank - friction * np.tan(lead))

    return scipy.optimize.brentq(lambda speed: (torque(speed + 0.01) - torque(speed - 0.01)) / 0.02 + 0.001, 1, 150)


def test_the_speed_below_which_a_worm_judders_is_predicted():
    def damping(speed):
        return gearfmu.modes(JUDDER, settings={"m.speed": speed, "d.torque": -20, "solver.start": "steady"})

    above, below = damping(1.01 * judder_speed()), damping(0.99 * judder_speed())
    assert above.stable
    assert below.damping_ratios[0] < 0
    assert "Mode 1 is unstable: it swings at 4" in below.warnings[0]
    slowing = {"time": [0, 1, 5, 35], "m.speed": [0, 150, 150, 20], "d.torque": [-20] * 4}
    crossing = 5 + 30 * (150 - judder_speed()) / 130
    runs = (gearfmu.modes(JUDDER, input=slowing, at=crossing + offset) for offset in (-0.2, 0.2))
    assert [run.stable for run in runs] == [True, False]
