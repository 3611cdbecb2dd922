"""The examples that are built on gears from data sheets."""

from ..case import stairs
from ..geared_machines import GateValve, MainsHoist, RobotJoint
from .drivetrains import example

CASES = [
    example(
        "mains_hoist",
        "Starts against its brake, lifts, stops, holds, lowers and stops",
        MainsHoist(),
        stairs(["command"], (0.2, 0), (1.8, 1), (1.2, 0), (1.4, -1), (1.4, 0)),
        0.02,
    ),
    example(
        "gate_valve",
        "Closes until the torque switch trips, holds the seat, and opens to the limit switch",
        GateValve(),
        stairs(["command"], (0.2, 0), (6.8, 1), (6, -1)),
        0.02,
    ),
    example(
        "robot_joint",
        "Raises the link at the limits of its speed and torque, holds it, and lowers it a little",
        RobotJoint(),
        # On these targets no sample falls within 2e-6 rad of a count's edge, where its rounding could go either way.
        stairs(["target"], (0.025, 0), (0.78, 1.55), (0.395, 1.35)),
        0.005,
    ),
]
