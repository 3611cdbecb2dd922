"""A machine as the engine sees it: nodes, states, elements, and outputs that are weighted sums of its raw figures."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from validation.machines.expressions import ZERO, Expression, Op, Value, apply

Vector = NDArray[np.float64]
Weights = dict[str, float]  # of the nodes' speeds
Terms = dict[tuple[str, str | int], float]  # of raw figures, each named with its node, element or state
# Dry friction, from whether it is at rest, the side that it moves to, and the sign of a mesh's load: its limit with no
# load, and what each unit of that load adds.
Limit = Callable[[bool, int, int], tuple[Value, Value]]

NODE_FIGURES = ("speed", "angle", "acceleration")
ELEMENT_FIGURES = ("effort", "second effort", "deflection", "loss", "energy", "motion")
ENERGIES = ("supplied", "stored", "lost")
FLAGS = (".stuck", ".locked")  # outputs that are "motions" here
UNCLEAR, MOVING = 1, 1000  # "motions"; that of what is clearly stuck is 0
CLEAR = 1e-6  # as in engine/laws.c


class Kind(IntEnum):
    """Each with the values that it takes. The input of a FRICTION or a MESH adds to its effort."""

    LAW = 0  # its input is its effort
    SPEED_INPUT = 1  # its input is its acceleration
    SPRING = 2  # stiffness, damping, the gap's lower and upper end, whether it has one
    DRAG = 3  # coefficient
    FRICTION = 4  # viscous friction, whether it is a freewheel, whether it is a mesh's and so takes load last
    MESH = 5  # viscous friction, 0, whether it has dry friction
    MOTOR = 6  # resistance, inductance, torque constant, temperature coefficient
    CURVE = 7  # over a sine (0), the angle (1) or the speed (2); order, phase, whether it supplies, count, the pieces
    CONDUCTOR = 8  # conductance, ambient temperature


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
    rate: Value = 0  # adds to what the elements give; with a capacity it is a heat flow


@dataclass
class Element:
    kind: Kind
    u: Weights
    values: list[float] = field(default_factory=list)
    v: Weights = field(default_factory=dict)
    input: Value = 0
    loss: Value = 0  # adds to that of its kind
    limit: Limit = lambda at_rest, side, load: (0, 0)
    state: int | None = None
    heat: int | None = None
    other_heat: int | None = None


@dataclass
class Output:
    terms: Terms
    nominal: float  # for an angle or an energy, of its rate
    integral: bool = False
    value: Value = 0  # adds to the terms


@dataclass
class Update:
    condition: Expression
    values: dict[Expression, Value]  # of memories or states
    at_start: bool = False  # such updates come before all others


class Network:
    """`power`, `duration` and each node's speed are nominal: they scale tolerances, and take no part in the motion."""

    def __init__(self, power: float, duration: float = 1) -> None:
        self.power, self.duration = power, duration
        self.nodes: dict[str, Node] = {}
        self.states: list[State] = []
        self.elements: list[Element] = []
        self.inputs: dict[str, bool] = {}  # whether each ramps over a step
        self.outputs = {f"energy.{name}": Output({(name, 0): 1}, power, integral=True) for name in ENERGIES}
        self.signals: dict[str, Expression] = {}  # what formulas may name, besides the outputs
        self.updates: list[Update] = []
        self.memories = 0
        self.supplied = self.stored = ZERO  # add to what the elements give
        self.time = self.signals["time"] = self.variable(0, duration)  # the engine takes the first state for its clock
        self.set_rate(self.time, 1)
        self.angles: dict[str, Expression] = {}

    def nominal(self, weights: Weights) -> float:
        return max((abs(w * self.nodes[name].speed) for name, w in weights.items() if name != "ground"), default=0)

    def state(self, start: float, least_scale: float, grows: bool = True) -> int:
        self.states.append(State(start, least_scale, grows))
        return len(self.states) - 1

    def variable(self, start: float, nominal: float, least_share: float = 1e-3) -> Expression:
        """A state whose rate is an expression."""
        return Expression(Op.STATE, key=self.state(start, least_share * abs(nominal)), nominal=abs(nominal))

    def set_rate(self, variable: Expression, rate: Value) -> None:
        self.states[int(variable.key)].rate += rate

    def memory(self, start: float, nominal: float = 1) -> Expression:
        self.memories += 1
        return Expression(Op.MEMORY, key=self.memories, data=(start,), nominal=abs(nominal))

    def when(self, condition: Expression, values: dict[Expression, Value]) -> None:
        """The new values must end the condition. At one instant, updates are taken in the order of these calls."""
        self.updates.append(Update(condition, values))

    def at_start(self, values: dict[Expression, Value]) -> None:
        fresh = self.memory(1)
        self.updates.append(Update(fresh, {fresh: 0, **values}, at_start=True))

    def due(self, time: Value) -> Expression:
        """Whether that time has come. A step ends exactly there."""
        return apply(Op.DUE, time)

    def speed(self, weights: Weights) -> Expression:
        moving = {name: w for name, w in weights.items() if name != "ground"}
        speeds = (w * Expression(Op.SPEED, key=name, nominal=self.nominal({name: 1})) for name, w in moving.items())
        return sum(speeds, ZERO)

    def angle(self, weights: Weights) -> Expression:
        moving = {name: weight for name, weight in weights.items() if name != "ground"}
        for name in [name for name in moving if name not in self.angles]:
            self.angles[name] = self.variable(0, self.nodes[name].speed * self.duration, 1e-5)
            self.set_rate(self.angles[name], self.speed({name: 1}))
        return sum((weight * self.angles[name] for name, weight in moving.items()), ZERO)

    def signal(self, name: str) -> Value:
        """What a formula means by that name."""
        if name in self.signals:
            return self.signals[name]
        if name.startswith("der("):
            node = name[4:].partition(".")[0]
            return Expression(Op.ACCELERATION, key=node, nominal=self.nominal({node: 1}) / self.duration)
        output = self.outputs[name]
        found = output.value
        for (figure, owner), weight in output.terms.items():
            nominal = output.nominal / (abs(weight) or 1)
            if figure == "angle":
                found += weight * self.angles[str(owner)]
            elif figure in ELEMENT_FIGURES:
                place = int(owner) * len(ELEMENT_FIGURES) + ELEMENT_FIGURES.index(figure)
                found += weight * Expression(Op.FIGURE, key=place, nominal=nominal)
            else:
                found += weight * Expression(Op[figure.upper()], key=owner, nominal=nominal)
        return found

    def element(self, element: Element) -> int:
        self.elements.append(element)
        return len(self.elements) - 1

    def output_weights(self) -> Vector:
        raw: list[tuple[str, str | int]] = [(figure, name) for name in self.nodes for figure in NODE_FIGURES]
        raw += [(figure, number) for number in range(len(self.elements)) for figure in ELEMENT_FIGURES]
        raw += [(name, 0) for name in ENERGIES]
        raw += [("state", number) for number in range(-len(self.nodes), len(self.states))]
        return np.array([[output.terms.get(key, 0) for key in raw] for output in self.outputs.values()], dtype=float)
