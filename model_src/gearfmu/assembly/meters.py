"""Outputs for the workbench's energy table: the power that each source puts in, and that which it takes out."""

from gearfmu.assembly.joints import Joints
from gearfmu.drivetrain.interface import DRIVING, REGENERATING, Variable
from gearfmu.language import Symbol, maximum
from gearfmu.language.graph import Node


def meters(joints: Joints) -> list[tuple[Variable, Node]]:
    """The motion depends on none of them, so their kinks are no events and the run stays the same to the bit."""
    return [
        (Variable(f"{prefix}{source}", "output", "", "W"), maximum(sign * Symbol(joints.graph.total(powers)), 0).node)
        for source, powers in joints.supplied.items()
        for prefix, sign in ((DRIVING, 1), (REGENERATING, -1))
        if powers
    ]
