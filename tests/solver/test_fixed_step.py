"""Fixed steps that are far longer than the train's quickest motion."""

import pytest
from pytest import approx

from gearfmu.assembly.assemble import assemble
from gearfmu.drivetrain import load
from support.drivetrains import HOIST
from support.runs import Run, block, system_of


@pytest.mark.parametrize("step", [0.005, 0.01, 0.02])
def test_a_worm_that_reverses_in_each_step_gains_no_energy(step):
    run = Run(assemble(load(HOIST)), {"solver.fixed_step": step, "drum.torque": -20})
    # With no friction at all, both torques could take it this far in one stroke.
    fastest = (3 + 20 / 40) * 0.02 / (2e-4 + 0.5 / 40**2)
    for stroke in range(40):
        assert abs(run.step(0.02, {"motor.torque": 3 * (-1) ** stroke})["motor.speed"]) < fastest
    assert run.warnings > 0


@pytest.mark.parametrize("rotor", [{}, {"rotor": block("Inertia", shaft="a", inertia=1e-7)}], ids=["none", "light"])
@pytest.mark.parametrize("step", [1e-3, 1e-2])
def test_a_transient_inside_a_step_keeps_its_angle_and_its_energy(step, rotor):
    spring = block("SpringDamper", base="a", follower="b", stiffness=1e4, damping=1)
    system = system_of({"a": "torque"}, spring=spring, wheel=block("Inertia", shaft="b", inertia=1), **rotor)
    run = Run(system, {"solver.fixed_step": step})
    speed = angle = twist = supplied = lost = 0.0
    for torque in (10, -5, 20):
        run.step(0.05, {"a.torque": torque})
        travel, winding = 0.05 * speed + torque * 0.05**2 / 2, torque / 1e4 - twist
        speed, angle, twist = speed + 0.05 * torque, angle + travel, twist + winding
        supplied, lost = supplied + torque * (travel + winding), lost + 1e4 * winding**2 / 2
    shown = [run[name] for name in ("a.angle", "energy.supplied", "energy.lost")]
    assert shown == approx([angle + twist, supplied, lost], rel=1e-4)
