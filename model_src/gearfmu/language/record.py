"""What one block's `equations` said. The assembly reads it; authors only see `State` and `Friction`."""

from collections.abc import Callable, Container
from dataclasses import dataclass, field

from gearfmu.language.graph import Graph, Node, Store
from gearfmu.language.symbols import Motion, Scalar, Symbol

# The modes of a friction element. FREE: it cannot stick, as an open clutch. STUCK: at rest, within its limits.
# STARTING: at the static limit but not yet moving. SLIDING: at the sliding limit.
FREE, STUCK, STARTING, SLIDING = range(4)


class State(Symbol):
    """A quantity that the solver integrates. Give it its `rate`."""

    def __init__(self, symbol: Symbol, name: str, unit: str, initial: Scalar, small: Scalar) -> None:
        super().__init__(symbol.node)
        self.name, self.unit, self.initial, self.small = name, unit, initial, small
        self.rate: Scalar | None = None
        self.nominal: Scalar = small  # its order of size, for a Model Exchange importer's integrator
        self.limit: float | None = None  # the state is put back within +-limit when modes change
        self.crosses_gaps = True  # whether a balanced start may take it across free travel, to a contact
        self.starts_still: Motion | None = None  # the speeds start so that this is 0, if nothing else binds them
        self.spring_on: Motion | None = None  # a balanced start winds it as a spring on this, whatever its rate
        self.is_joined: Scalar = True  # and passes a speed through it, if this is 1 at the start
        self.is_position = False  # a balanced or steady start treats it as an angle


class Memory(Symbol):
    """A quantity that changes only at events. Give it its `next` value."""

    def __init__(self, symbol: Symbol, name: str, initial: Scalar, due: Symbol | None) -> None:
        super().__init__(symbol.node)
        self.name, self.initial = name, initial
        self.due = due  # of one that is sampled: whether a sample is to be taken now
        self.period: Scalar | None = None  # of one that is sampled
        self.is_clock = False  # whether it holds the time of the next sample
        self.is_timer = False  # or that at which a delay began
        self.next: Scalar | None = None


class DrivenShaft(Motion):
    """An inner shaft that no load can slow. Give it its `rate`, an acceleration."""

    def __init__(self, speed: Motion, name: str, initial: Scalar) -> None:
        super().__init__(speed.node, speed.weights)
        self.name, self.initial = name, initial
        self.rate: Scalar | None = None


@dataclass(eq=False)
class Friction:
    """An element that sticks exactly. `effort` acts against `slip`; `stuck` is 1 while it does not move."""

    name: str
    slip: Motion
    effort: Symbol
    mode: Symbol
    lower: Scalar | None  # the effort while sliding backward. None: it never does
    upper: Scalar
    static_ratio: Scalar
    sticks: Scalar
    otherwise: Scalar
    last_resort: bool
    couples: bool = False  # whether a balanced start takes it as closed while it can stick, as a clutch or brake
    static_limits: tuple[Scalar, Scalar] | None = None  # what stands for `lower` and `upper` at rest

    @property
    def stuck(self) -> Symbol:
        return (self.mode == STUCK) | (self.mode == STARTING)


@dataclass(eq=False)
class Constraint:
    name: str
    motion: Motion
    effort: Symbol


@dataclass(eq=False)
class Switch:
    """A latch or a switch. `guard` is positive while it keeps its value."""

    name: str
    is_on: Symbol
    guard: Symbol
    has_memory: bool


@dataclass(eq=False)
class Storage:
    """An inertia, mass or thermal mass at a port or inner shaft, and the parameter that holds its start value."""

    port: str
    amount: Scalar
    initial: Symbol
    above_zero: bool = False


@dataclass(eq=False)
class Rule:
    holds: Scalar
    parameter: Symbol
    wording: str


@dataclass(eq=False)
class Notice:
    holds: Symbol
    quantity: str
    value: Symbol
    wording: str


@dataclass(frozen=True, eq=False)
class Resolution:
    """What blocks may know of the solver."""

    real_time: Symbol  # 1 under a fixed step
    time: Callable[[], Symbol]
    instant: Symbol  # the time from the start to the last event
    reached: Symbol  # a little more: what is due by then counts as due at that event
    effort: float = 1e-15  # less than any torque or force that matters, to divide a switch's argument by
    speed: float = 1e-15


@dataclass(eq=False)
class Record:
    graph: Graph
    given: frozenset[str] = frozenset()  # the parameters that the user gave
    tunable: frozenset[str] = frozenset()  # the parameters that may change during a run
    left_out: Container[str] = ()  # the keys that this build has no use for
    inner_shafts: dict[str, Symbol] = field(default_factory=dict)
    efforts: list[tuple[Motion, Scalar]] = field(default_factory=list)  # each acts against its motion
    firm: list[tuple[Motion, Scalar]] = field(default_factory=list)  # motions that are determined, if the flag is 1
    needs_inertia: list[Motion] = field(default_factory=list)
    heat_flows: list[tuple[str, Scalar]] = field(default_factory=list)  # into the node at a port
    storages: list[Storage] = field(default_factory=list)
    constraints: list[Constraint] = field(default_factory=list)
    frictions: list[Friction] = field(default_factory=list)
    states: list[State] = field(default_factory=list)
    driven: list[DrivenShaft] = field(default_factory=list)
    memories: list[Memory] = field(default_factory=list)
    clocks: dict[Node, Symbol] = field(default_factory=dict)  # by period: whether a sample is due
    deadlines: list[Symbol] = field(default_factory=list)  # of time events, from the start
    switches: list[Switch] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    stored: list[Scalar] = field(default_factory=list)
    supplied: list[Scalar] = field(default_factory=list)
    names: set[tuple[str, str]] = field(default_factory=set)

    def named(self, kind: str, name: str, store: Store = Store.UNKNOWN) -> Symbol:
        """A new leaf, which the assembly will find a place for."""
        if (kind, name) in self.names:
            raise ValueError(f"two of its {kind} have the name '{name}'")
        self.names.add((kind, name))
        return Symbol(self.graph.leaf(store))
