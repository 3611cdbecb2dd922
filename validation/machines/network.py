"""A machine as the engine sees it: nodes, states, elements, and outputs that are weighted sums of its raw figures."""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Weights = dict[str, float]  # of the nodes' speeds
Terms = dict[tuple[str, str | int], float]  # of raw figures, each named with its node, element or state

NODE_FIGURES = ("speed", "angle", "acceleration")
ELEMENT_FIGURES = ("effort", "second effort", "deflection", "loss", "energy", "motion")
ENERGIES = ("supplied", "stored", "lost")
MOVING = 1000  # the "motion" of what is clearly not stuck; 0 is clearly stuck


class Kind(IntEnum):
    """Each with the values that it takes."""

    TORQUE_INPUT = 0
    SPEED_INPUT = 1
    SPRING = 2  # stiffness, damping, the gap's lower and upper end, whether it has one
    DRAG = 3  # coefficient
    FRICTION = 4  # sliding limit, static ratio, viscous friction, whether it is a freewheel
    MESH = 5  # viscous friction, the table's length or 0 for no loss, its temperatures, its efficiencies
    THREAD = 6  # k, d, mu_c, mu_s, s_b, k_s, the Stribeck velocity or 0, the nominal sliding speed
    MOTOR = 7  # resistance, inductance, torque constant, temperature coefficient
    CURVE = 8  # over a sine (0), the angle (1) or the speed (2); order, phase, whether it supplies, count, the pieces
    CONDUCTOR = 9  # conductance, ambient temperature


@dataclass
class Node:
    speed: float  # nominal, with its sign
    start: float = 0
    slide: bool = False
    mass: float = 0
    floating: bool = False


@dataclass
class State:
    start: float
    least_scale: float
    grows: bool = True
    capacity: float = 0


@dataclass
class Element:
    kind: Kind
    u: Weights
    values: list[float] = field(default_factory=list)
    v: Weights = field(default_factory=dict)
    input: str = ""
    state: int | None = None
    heat: int | None = None
    other_heat: int | None = None


@dataclass
class Output:
    terms: Terms
    nominal: float  # for an angle or an energy, of its rate
    integral: bool = False


class Network:
    """`power` and each node's speed are nominal: they scale tolerances, and take no part in the motion."""

    def __init__(self, power: float) -> None:
        self.power = power
        self.nodes: dict[str, Node] = {}
        self.states: list[State] = []
        self.elements: list[Element] = []
        self.inputs: dict[str, bool] = {}  # whether each ramps over a step
        self.outputs = {f"energy.{name}": Output({(name, 0): 1}, power, integral=True) for name in ENERGIES}

    def nominal(self, weights: Weights) -> float:
        return max((abs(w * self.nodes[name].speed) for name, w in weights.items() if name != "ground"), default=0)

    def state(self, start: float, least_scale: float, grows: bool = True) -> int:
        self.states.append(State(start, least_scale, grows))
        return len(self.states) - 1

    def element(self, element: Element) -> int:
        self.elements.append(element)
        return len(self.elements) - 1

    def output_weights(self) -> Vector:
        raw: list[tuple[str, str | int]] = [(figure, name) for name in self.nodes for figure in NODE_FIGURES]
        raw += [(figure, number) for number in range(len(self.elements)) for figure in ELEMENT_FIGURES]
        raw += [(name, 0) for name in ENERGIES]
        raw += [("state", number) for number in range(-len(self.nodes), len(self.states))]
        return np.array([[output.terms.get(key, 0) for key in raw] for output in self.outputs.values()], dtype=float)
