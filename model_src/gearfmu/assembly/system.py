"""A drivetrain assembled into one set of equations, E y' = F(y, modes). Code is generated from this alone."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, TypeVar

from gearfmu.drivetrain.interface import Interface
from gearfmu.drivetrain.netlist import Drivetrain
from gearfmu.language.graph import Graph, Node

Made = TypeVar("Made")


class Role(IntEnum):
    """What an unknown is. The speeds come first."""

    HEAVY = 0  # the speed of a shaft that has inertia
    MASSLESS = 1
    DRIVEN = 2  # a speed that the importer gives
    STATE = 3  # a block's own state
    TEMPERATURE = 4
    MASSLESS_TEMPERATURE = 5
    EFFORT = 6  # the torque in a mesh or friction element, which has no derivative


@dataclass
class Unknown:
    """One entry of y, with its row of the equations."""

    name: str
    owner: str  # the block or node to name in an error
    role: Role
    unit: str
    value: Node
    rate: Node  # its row of F
    mass: Node  # its entry of E; zero if massless
    initial: Node
    small: Node  # the least that its error is measured against
    size: Node
    limit: float | None = None


@dataclass(frozen=True)
class Link:
    """A weighted sum of speeds that is, or may be, held at zero."""

    owner: str
    weights: tuple[tuple[int, Node], ...]


@dataclass(frozen=True)
class FrictionElement:
    slot: int
    guards: tuple[Node, Node]
    sticks: Node
    one_way: bool


@dataclass(frozen=True)
class Switch:
    owner: str
    guard: Node
    follows_effort: bool  # its guard depends on a mesh or lock torque, so it takes part in the search for modes


@dataclass(frozen=True)
class Binding:
    """A parameter that fixes an unknown's start value if the file gave it or it differs from its default."""

    slot: int
    reference: int
    given: bool
    default: float


@dataclass(frozen=True)
class Rule:
    holds: Node
    subject: str
    value: Node
    wording: str


@dataclass
class Equations:
    """Slots index `unknowns`, which stand in an order that keeps their factors sparse."""

    graph: Graph
    stored: Node
    unknowns: list[Unknown] = field(default_factory=list)
    hub_count: int = 0
    slopes: dict[tuple[int, int], Node] = field(default_factory=dict)  # dF/dy by row and column
    links: dict[int, Link] = field(default_factory=dict)  # of each effort, and of each state that starts still
    meshes: list[int] = field(default_factory=list)
    frictions: list[FrictionElement] = field(default_factory=list)  # in the order in which they take load
    switches: list[Switch] = field(default_factory=list)
    firm: list[Link] = field(default_factory=list)
    needs_inertia: list[Link] = field(default_factory=list)
    loads: list[tuple[int, int]] = field(default_factory=list)  # slot, and reference of the torque input on it
    drives: list[tuple[int, int]] = field(default_factory=list)  # slot, and reference of its speed input
    bindings: list[Binding] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    efforts: list[Node] = field(default_factory=list)  # their peak sets the resolution of torques
    travels: list[int] = field(default_factory=list)  # slots whose integrals, angles and positions, are kept
    powers: list[Node] = field(default_factory=list)  # the supply, then each loss. Their integrals follow the travels
    outputs: dict[int, Node] = field(default_factory=dict)
    ramps: bool = False  # whether speed inputs move over a step, as they must if there is any inertia

    @property
    def guards(self) -> list[Node]:
        return [switch.guard for switch in self.switches] + [g for element in self.frictions for g in element.guards]

    @property
    def state_slots(self) -> list[int]:
        """The unknowns that Model Exchange integrates. Travels and energies follow them in its state vector."""
        algebraic = (Role.EFFORT,) if self.ramps else (Role.EFFORT, Role.DRIVEN)
        return [slot for slot, unknown in enumerate(self.unknowns) if unknown.role not in algebraic]


@dataclass(frozen=True)
class System:
    drivetrain: Drivetrain
    interface: Interface
    equations: Equations
    extremes: tuple[tuple[float, float], ...]  # the lowest and highest value that each input and parameter may take
    _made: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)

    def memo(self, name: str, make: Callable[[], Made]) -> Made:
        """Something costly that follows from the system alone, made once."""
        if name not in self._made:
            self._made[name] = make()
        made: Made = self._made[name]
        return made
