"""A drivetrain assembled into one set of equations, mass * y' = row(y, modes). Code is generated from this alone."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, TypeVar

from gearfmu.drivetrain.interface import Interface
from gearfmu.drivetrain.netlist import Drivetrain
from gearfmu.language.graph import Graph, Node

Made = TypeVar("Made")


class Role(IntEnum):
    """What an entry of y is."""

    SPEED = 0
    DRIVEN = 1  # a speed that the importer or a source gives
    STATE = 2  # a block's own
    TEMPERATURE = 3
    EFFORT = 4  # the torque in a mesh or friction element
    INPUT = 5  # an input's present value; of a speed input, the acceleration


class Winding(IntEnum):
    """What a balanced or steady start does with an unknown."""

    KEPT = 0  # the clock, or a sum of lost energy
    PLACED = 1  # an angle or a position: a steady start moves it, if it comes to rest
    SETTLED = 2  # only a steady start changes it
    WOUND = 3
    WOUND_IF_TOUCHING = 4  # the travel to an end stop, which a steady start treats as an angle

    @property
    def is_travel(self) -> bool:
        return self in (Winding.PLACED, Winding.WOUND_IF_TOUCHING)


@dataclass(eq=False)
class Unknown:
    """One entry of y, with its row of the equations. With a mass of 0 the row is a balance that must hold."""

    name: str
    owner: str  # the block or node to name in an error
    role: Role
    unit: str
    value: Node
    row: Node
    mass: Node
    initial: Node
    small: Node  # the least that its error is measured against
    nominal: Node
    limit: float | None = None
    may_lack_mass: bool = False
    starts_still: bool = False  # whether its link holds in any start, and not only in a balanced one
    winding: Winding = Winding.SETTLED
    has_backlash: bool = False  # whether free travel in it is a gap, and not the way to a stop or a notch
    loss: int = 0  # the power that takes what a state's energy loses in a jump

    @property
    def slot(self) -> int:
        """Its place in y."""
        return self.value.place.index


@dataclass(eq=False)
class Link:
    """A weighted sum of speeds that is, or may be, held at zero."""

    owner: str
    weights: dict[Unknown, Node]


@dataclass(eq=False)
class FrictionElement:
    effort: Unknown
    mode: Node
    direction: Node
    guards: tuple[Node, Node]
    sticks: Node
    one_way: bool
    last_resort: bool
    couples: bool


@dataclass(eq=False)
class Flag:
    """A mode that is 0 or 1, and keeps its value while its guard is positive."""

    owner: str
    value: Node
    guard: Node
    has_memory: bool = False
    tie: int | None = None  # its value while the guard is exactly 0, if that matters


@dataclass(eq=False)
class TableMode:
    """The row of a table that its argument is in. The guards are the distances to that row's two knots.

    With no points or numbers it is a `floor`, whose knots are the whole numbers.
    """

    owner: str
    row: Node
    segment: tuple[Node, ...]  # the row's first x, last x, first y and slope
    points: tuple[Node, ...]  # the xs, then the ys
    guards: tuple[Node, Node]
    jumps: bool = False  # whether its value does, so that it matters which row a knot belongs to
    numbers: tuple[float, ...] = ()  # in place of points that are all constants

    @property
    def size(self) -> int:
        return len(self.points) + len(self.numbers)


@dataclass(eq=False)
class Update:
    """A memory, and the value that it takes once the modes have settled. Those of one rank change together."""

    owner: str
    value: Node
    initial: Node
    next: Node
    due: Node | None  # of one that is sampled
    is_clock: bool  # whether it holds the time of the next sample
    is_timer: bool  # or that at which a delay began
    name: str
    period: Node | None  # of a sample
    rank: int = 0


@dataclass(eq=False)
class Start:
    """An unknown's start value that depends on signals. The solver seeks the `guess` that the formula confirms."""

    unknown: Unknown
    guess: Node
    formula: Node


class Shape(IntEnum):
    """How a function depends on a Feature. From DIVISOR on, it is the distance from 0 that counts."""

    PERIODIC = 0  # a sine's angle
    TRANSITION = 1  # the argument of tanh, atan or exp, which change most around 0
    DIVISOR = 2
    BEND = 3  # the x of an x |x| that a massless unknown hangs on. Its peak sets how far that is rounded off
    STEEP = 4  # a root's argument or a bounded share's divisor: no pole, but a slope without bound near 0


@dataclass(frozen=True)
class Feature:
    """An argument that may move only so far in one step, lest the step miss what its function does."""

    shape: Shape
    argument: Node
    owner: str = field(default="", compare=False)


@dataclass(frozen=True)
class Binding:
    """A parameter that fixes an unknown's start value if the file gave it or it differs from its default."""

    unknown: Unknown
    parameter: Node
    given: bool
    default: float

    @property
    def reference(self) -> int:
        return self.parameter.place.index


@dataclass(frozen=True)
class Calculated:
    """A parameter that the importer does not set, in terms of those that it does."""

    name: str
    value: Node


@dataclass(frozen=True)
class Rule:
    holds: Node
    subject: str
    value: Node
    wording: str
    only_warns: bool = False  # and only in the first step


@dataclass(frozen=True)
class Load:
    """An effort that a block sets against a motion."""

    effort: Node
    link: Link


@dataclass(frozen=True)
class Wave:
    """A wave port."""

    speed: Unknown
    incoming: Unknown
    impedance: Node


@dataclass
class Equations:
    """y is the `unknowns`, in an order that keeps their factors sparse, and then the `inputs`."""

    graph: Graph
    stored: Node
    stored_at_start: Node
    unknowns: list[Unknown] = field(default_factory=list)
    inputs: list[Unknown] = field(default_factory=list)  # in the order of their references, from 1
    jacobian: dict[Unknown, dict[Unknown, Node]] = field(default_factory=dict)  # by row, then by column
    links: dict[Unknown, Link] = field(default_factory=dict)  # of each effort, and of each state that may start still
    locked: dict[Unknown, Node] = field(default_factory=dict)  # of each effort: whether it holds its link
    meshes: list[Unknown] = field(default_factory=list)
    frictions: list[FrictionElement] = field(default_factory=list)  # in the order in which they take load
    flags: list[Flag] = field(default_factory=list)  # those with memory last
    tables: list[TableMode] = field(default_factory=list)
    updates: list[Update] = field(default_factory=list)
    deadlines: list[Node] = field(default_factory=list)  # of time events, from the start
    starts: list[Start] = field(default_factory=list)
    sources: list[Unknown] = field(default_factory=list)  # speeds that a block drives
    picked: list[Node] = field(default_factory=list)  # the values of the maps, end to end
    fixed_picked: list[float] = field(default_factory=list)  # the same of those that are all constants
    features: list[Feature] = field(default_factory=list)
    firm: list[Link] = field(default_factory=list)
    needs_inertia: list[Link] = field(default_factory=list)
    torque_inputs: dict[Unknown, Unknown] = field(default_factory=dict)  # by the shaft that each acts on
    drives: dict[Unknown, Unknown] = field(default_factory=dict)  # the input of each driven speed
    waves: list[Wave] = field(default_factory=list)
    bindings: list[Binding] = field(default_factory=list)
    calculated: dict[Node, Calculated] = field(default_factory=dict)  # by the leaf that blocks read
    rules: list[Rule] = field(default_factory=list)
    loads: list[Load] = field(default_factory=list)
    travels: list[Unknown] = field(default_factory=list)  # speeds whose integrals, angles and positions, are kept
    powers: list[Node] = field(default_factory=list)  # the supply, then each loss. Their integrals follow the travels
    tallies: dict[int, Unknown] = field(default_factory=dict)  # by power: its integral, where signals read that
    outputs: dict[int, Node] = field(default_factory=dict)
    clock: Unknown | None = None  # the time since the start, if any formula uses that
    ramps: bool = False  # whether speed inputs move over a step, as they must if there is any inertia

    @property
    def entries(self) -> list[Unknown]:
        return self.unknowns + self.inputs

    @property
    def guards(self) -> list[Node]:
        pairs = [*(table.guards for table in self.tables), *(element.guards for element in self.frictions)]
        return [flag.guard for flag in self.flags] + [guard for pair in pairs for guard in pair]

    @property
    def differential(self) -> list[Unknown]:
        """The unknowns that have, or may have, a derivative of their own."""
        return [unknown for unknown in self.unknowns if unknown.mass is not self.graph.zero]

    @property
    def exchanged(self) -> list[Unknown]:
        """The unknowns that Model Exchange integrates. Travels and energies follow them in its state vector."""
        given = {self.clock, *(() if self.ramps else self.drives)}
        return [unknown for unknown in self.differential if unknown not in given]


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
