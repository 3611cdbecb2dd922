"""Periodic laws that shake a train rather than stiffen it: a firing torque, cogging, the teeth of a gear.

The slope of one by its angle changes sign in every cycle. Taken at an instant it would be a false spring.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from gearfmu.assembly.system import Role, Unknown, Winding
from gearfmu.language.graph import Node, Pace, is_moving, leaves, reachable
from gearfmu.linear.point import Point

FAST = 5.0  # Hz. An arm that swings under gravity stays below this


class Periodic(NamedTuple):
    formula: Node
    angles: list[Unknown]  # that it follows
    frequency: float  # Hz. Infinite for teeth, which are no spring even at rest


def periodic_laws(point: Point) -> Iterator[Periodic]:
    equations = point.equations
    states = {u.value: u for u in equations.unknowns if u.role is Role.STATE}
    stairs = {table.segment[2]: table.guards[0] for table in equations.tables if not table.size}
    phases: dict[Node, tuple[Node, float]] = {}  # the argument of each, and its period
    for node in reachable((unknown.row for unknown in equations.unknowns), is_moving):
        if is_moving(node) and node.operation in ("sin", "cos"):
            phases[node] = node.operands[0], math.tau
        elif stairs and is_moving(node) and node.operation in ("+", "-"):  # x - period floor(x / period)
            whole = leaves(*(operand for operand in node.operands if operand.pace is Pace.MODE))
            phases.update((node, (stairs[leaf], 1.0)) for leaf in whole if leaf in stairs)
    geared = {state.owner for state in states.values() if state.winding is Winding.WOUND}
    for node, slopes in zip(phases, point.slopes([argument for argument, _ in phases.values()]), strict=True):
        angles = {states[leaf]: slope / phases[node][1] for leaf, slope in slopes.items() if leaf in states}
        frequency = sum(cycles * point[angle.row] for angle, cycles in angles.items())
        has_teeth = any(
            angle.winding is Winding.PLACED and angle.owner in geared and abs(cycles) * math.tau > 1.5
            for angle, cycles in angles.items()
        )
        turning = [angle for angle in angles if angle is not equations.clock]
        if turning:
            yield Periodic(node, turning, math.inf if has_teeth else abs(frequency))
