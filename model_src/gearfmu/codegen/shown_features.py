"""What the statistics of an output could miss. A step watches only the formulas that the motion depends on."""

import math
from typing import NamedTuple

from gearfmu.assembly.kinks import KINKS, features_of
from gearfmu.assembly.system import Equations, Shape, System
from gearfmu.language.graph import Node, is_moving, reachable
from gearfmu.language.symbols import Symbol, sin

TURN_OF_A_STAIR = 10.0  # rad: as what a step of `floor` is followed


class ShownFeature(NamedTuple):
    output: int  # its reference
    shape: Shape  # BEND stands for any kink or jump at 0
    argument: Node


def _own(node: Node) -> list[tuple[Shape, Node]]:
    first, *others = map(Symbol, node.operands)
    if node.operation == "floor":
        return [(Shape.PERIODIC, (TURN_OF_A_STAIR * first).node), (Shape.BEND, sin(math.pi * first).node)]
    if node.operation in KINKS:
        return [(Shape.BEND, (first - others[0] if others else first).node)]
    return [(shape, x.node) for shape, x in features_of(node.operation, first, *others) if is_moving(x.node)]


def shown_features(system: System) -> list[ShownFeature]:
    return system.memo("shown features", lambda: _of_outputs(system.equations))


def _of_outputs(equations: Equations) -> list[ShownFeature]:
    held: dict[Node, dict[tuple[Shape, Node], None]] = {}
    for node in reachable(equations.outputs.values(), is_moving):
        if is_moving(node) and node.operands:
            inner = (feature for operand in node.operands for feature in held.get(operand, ()))
            held[node] = dict.fromkeys([*inner, *_own(node)])
    outputs = equations.outputs.items()
    return [ShownFeature(reference, *feature) for reference, output in outputs for feature in held.get(output, ())]
