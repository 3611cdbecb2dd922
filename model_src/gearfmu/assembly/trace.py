"""Run a block's `equations` on symbols, differentiate them, and keep the result as a graph.

A block is traced once for all its uses. Leaves are named by `Key`, and the assembly puts real places in for them.
"""

import functools
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import casadi

from gearfmu.assembly.friction import friction_equations
from gearfmu.errors import InputError
from gearfmu.language import Block, Choice, Input, LossyBlock, Motion, Output, Port, Scalar, Symbol, Table, where
from gearfmu.language.declarations import HEAT, ROTATION, Chosen, Setting, ShaftEnd, SlideEnd, ThermalEnd
from gearfmu.language.equations import Resolution, State
from gearfmu.language.graph import Graph, Node, Pace, reachable
from gearfmu.language.symbols import Row, raw

Key = tuple[str, str]  # a role ("port", "inner", "state", "effort", "setting", ...) and a name
Weights = dict[Key, Node]

_ARITHMETIC = {"ADD": "+", "SUB": "-", "MUL": "*", "DIV": "/", "NEG": "neg", "POW": "raised", "CONSTPOW": "raised"}
_LOGIC = {"LT": "<", "LE": "<=", "EQ": "==", "NE": "!=", "AND": "and", "OR": "or", "NOT": "not"}
_FUNCTIONS = {"FABS": "abs"} | {n.upper(): n for n in ("sin", "cos", "tan", "atan", "exp", "log", "sqrt", "tanh")}
_OPERATIONS = {getattr(casadi, f"OP_{code}"): name for code, name in (_ARITHMETIC | _LOGIC | _FUNCTIONS).items()}


@dataclass(frozen=True)
class TracedState:
    unit: str
    initial: Node
    small: Node
    size: Node
    limit: float | None
    starts_still: Weights | None


@dataclass(frozen=True)
class TracedFriction:
    weights: Weights
    guards: tuple[Node, Node]
    sticks: Node
    one_way: bool
    last_resort: bool


@dataclass
class Trace:
    """One block's equations. `rates` holds each unknown's row: the flow into a port, a state's rate, a law's defect."""

    rates: dict[Key, Node] = field(default_factory=dict)
    slopes: dict[tuple[Key, Key], Node] = field(default_factory=dict)
    states: dict[str, TracedState] = field(default_factory=dict)
    constraints: dict[str, Weights] = field(default_factory=dict)
    frictions: dict[str, TracedFriction] = field(default_factory=dict)
    switches: dict[str, Node] = field(default_factory=dict)  # the guard of each
    firm: list[Weights] = field(default_factory=list)
    needs_inertia: list[Weights] = field(default_factory=list)
    storages: list[tuple[str, Node, str]] = field(default_factory=list)  # port, amount, parameter of the start value
    rules: list[tuple[Node, str, str]] = field(default_factory=list)  # what must hold, parameter, wording
    efforts: list[Node] = field(default_factory=list)
    outputs: dict[str, Node] = field(default_factory=dict)
    stored: list[Node] = field(default_factory=list)
    supplied: list[Node] = field(default_factory=list)


@functools.cache
def trace(block: type[Block], lengths: tuple[tuple[str, int], ...], joined: frozenset[str]) -> Trace:
    """The equations of `block` with tables of these lengths and these ports joined."""
    try:
        return _Tracer(block, dict(lengths), joined).run()
    except Exception as error:
        # Most likely a slip in a user's block, so point at its line.
        source, first_line = block.equations.__code__.co_filename, block.equations.__code__.co_firstlineno
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == source]
        place = f"{source}, line {lines[-1] if lines else first_line}"
        raise InputError(f"{place}: in the equations of {block.__name__}: {error}") from error


class _Tracer:
    def __init__(self, block: type[Block], lengths: dict[str, int], joined: frozenset[str]) -> None:
        self.graph, self.trace = Graph(), Trace()
        self.nodes: dict[int, tuple[Any, Node]] = {}  # by CasADi's hash, which lasts only while the expression does
        self.deferred: dict[int, tuple[Symbol, Callable[[], Node]]] = {}  # made once all leaves are known
        self.unknowns: dict[Key, Symbol] = {}
        self.rows: dict[Key, Scalar] = {}
        self.locks: dict[Key, tuple[Symbol, Motion]] = {}
        self.resolution = Resolution(
            effort=self.leaf(("solver", "effort_resolution"), Pace.MODE),
            speed=self.leaf(("solver", "speed_resolution"), Pace.MODE),
            massless_inertia=self.leaf(("solver", "massless_inertia"), Pace.MODE),
            real_time=self.leaf(("solver", "real_time"), Pace.PARAMETER),
        )
        quantities: dict[str, object] = {n: self.leaf(("input", n), Pace.MOTION) for n in block.declared(Input)}
        quantities |= {name: self.setting(setting, lengths) for name, setting in block.declared(Setting).items()}
        quantities |= {name: self.port(port, name in joined) for name, port in block.declared(Port).items()}
        self.block = block(quantities, self.resolution)

    def leaf(self, key: Key, pace: Pace, symbol: Symbol | None = None) -> Symbol:
        symbol = Symbol.named(key[1]) if symbol is None else symbol
        self.nodes[symbol.expression.element_hash()] = (symbol.expression, self.graph.leaf(key, pace))
        return symbol

    def unknown(self, key: Key, symbol: Symbol | None = None) -> Symbol:
        if key in self.unknowns:
            raise ValueError(f"the name '{key[1]}' is used twice")
        self.rows[key] = 0.0
        self.unknowns[key] = self.leaf(key, Pace.MOTION, symbol)
        return self.unknowns[key]

    def setting(self, setting: Setting[Any], lengths: dict[str, int]) -> object:
        if isinstance(setting, Table):
            entries = range(1, lengths[setting.name] + 1)
            row = Row(self.leaf(("setting", f"{setting.name}[{entry}]"), Pace.PARAMETER) for entry in entries)
            row.name, row.search = setting.name, self.search
            return row
        symbol = self.leaf(("setting", setting.name), Pace.PARAMETER)
        return Chosen(symbol, setting.choices) if isinstance(setting, Choice) else symbol

    def search(self, x: Symbol, xs: Row, ys: Row) -> Symbol:
        """A look-up that CasADi does not see into. It sees the tangent at x, whose value and slope are the table's."""
        value, slope, same_x = (Symbol.named(name) for name in ("value", "slope", "x"))
        tables = [self.graph.leaf(("table", row.name), Pace.PARAMETER) for row in (xs, ys)]

        def found(operation: str) -> Callable[[], Node]:
            return lambda: self.graph.apply(operation, *tables, self.graph.constant(len(xs)), self.node(x))

        for symbol, make in (
            (value, found("table_value")),
            (slope, found("table_slope")),
            (same_x, lambda: self.node(x)),
        ):
            self.deferred[symbol.expression.element_hash()] = (symbol, make)
        return value + slope * (x - same_x)

    def port(self, port: Port[Any], joined: bool) -> object:
        symbol = self.unknown(("port", port.name))
        if port.domain is HEAT:
            return ThermalEnd(port.name, symbol, joined)
        return (ShaftEnd if port.domain is ROTATION else SlideEnd)(Motion(symbol.expression, {port.name: 1.0}))

    def run(self) -> Trace:
        self.block.equations()
        record = self.block.record
        for name, speed in record.inner_shafts.items():
            self.unknown(("inner", name), speed)
        for state in record.states:
            self.unknown(("state", state.name), state)
        for lock in (*record.constraints, *record.frictions):
            self.unknown(("effort", lock.name), lock.effort)  # type: ignore[attr-defined]
        if len({switch.name for switch in record.switches}) < len(record.switches):
            raise ValueError("two latches or switches have the same name")
        for switch in record.switches:
            self.leaf(("switch", switch.name), Pace.MODE, switch.is_on)
        self.add_locks()
        for state in record.states:
            self.add_state(state)
        self.add_flows()
        self.differentiate()
        self.add_remainder()
        return self.trace

    def add_locks(self) -> None:
        for constraint in self.block.record.constraints:
            key, locked = ("effort", constraint.name), self.leaf(("locked", constraint.name), Pace.MODE)
            self.rows[key], self.locks[key] = where(locked, 0, -constraint.effort), (locked, constraint.motion)
            self.trace.constraints[constraint.name] = self.weights(constraint.motion)
        laws = []
        for element in self.block.record.frictions:
            key = ("effort", element.name)
            mode, direction, locked = (self.leaf((role, key[1]), Pace.MODE) for role in ("mode", "direction", "locked"))
            law = friction_equations(element, mode, direction, locked, self.resolution)
            self.rows[key], self.locks[key] = law.defect, (locked, element.slip)
            self.nodes[element.stuck.expression.element_hash()] = (element.stuck.expression, self.node(law.stuck))
            laws.append((element, law))
        for element, law in laws:
            self.trace.frictions[element.name] = TracedFriction(
                self.weights(element.slip),
                (self.node(law.guards[0]), self.node(law.guards[1])),
                self.node(element.sticks),
                one_way=element.lower is None,
                last_resort=element.last_resort,
            )

    def add_state(self, state: State) -> None:
        if state.rate is None:
            raise ValueError(f"the state '{state.name}' is never given its `rate`")
        self.rows["state", state.name] = state.rate
        self.trace.states[state.name] = TracedState(
            state.unit,
            self.fixed(state.initial, f"the initial value of '{state.name}'"),
            self.fixed(state.small, f"`small` of '{state.name}'"),
            self.node(state.size),
            state.limit,
            None if state.starts_still is None else self.weights(state.starts_still),
        )

    def add_flows(self) -> None:
        record = self.block.record
        for motion, effort in record.efforts:
            self.trace.efforts.append(self.node(effort))
            for name, weight in motion.weights.items():
                self.rows[self.speed_key(name)] -= Symbol(raw(effort)) * weight
        for name, flow in record.heat_flows:
            self.rows["port", name] += flow
        if isinstance(self.block, LossyBlock):
            self.rows["port", "thermal"] += self.output("power_loss")

    def differentiate(self) -> None:
        self.trace.rates = {key: self.node(row) for key, row in self.rows.items()}
        # A locked row has a residual of exactly zero, and the slope of the motion that it holds.
        rows = self.rows | {key: where(lock[0], -lock[1], self.rows[key]) for key, lock in self.locks.items()}
        keys = list(self.unknowns)
        # Reverse mode would carry a division by zero out of the arm of a `where` that is not taken.
        residuals, unknowns = self.column(rows[key] for key in keys), self.column(self.unknowns.values())
        jacobian = casadi.jacobian(residuals, unknowns, {"allow_reverse": False})
        for row, column, slope in zip(*jacobian.sparsity().get_triplet(), jacobian.nonzeros(), strict=True):
            node = self.trace.slopes[keys[row], keys[column]] = self.converted(slope)
            if keys[column][0] == "effort" and self.is_speed(keys[row]) and node.pace is Pace.MOTION:
                raise ValueError(f"torques must be proportional to '{keys[column][1]}'. Use `friction` for a loss")

    def add_remainder(self) -> None:
        record, trace = self.block.record, self.trace
        trace.switches = {s.name: self.node(-where(s.is_on, s.turn_off, s.turn_on)) for s in record.switches}
        trace.firm = [self.weights(motion * where(flag, 1, 0)) for motion, flag in record.firm]
        trace.needs_inertia = [self.weights(motion) for motion in record.needs_inertia]
        trace.storages = [
            (storage.port, self.fixed(storage.amount, "an inertia or thermal mass"), self.name_of(storage.initial))
            for storage in record.storages
        ]
        trace.rules = [(self.node(rule.holds), self.name_of(rule.parameter), rule.wording) for rule in record.rules]
        integrated = {"energy_lost"} if isinstance(self.block, LossyBlock) else set()
        trace.outputs = {n: self.node(self.output(n)) for n in self.block.declared(Output) if n not in integrated}
        trace.stored = [self.node(energy) for energy in record.stored]
        trace.supplied = [self.node(power) for power in record.supplied]

    def output(self, name: str) -> Scalar:
        if name not in vars(self.block):
            raise ValueError(f"the output '{name}' is never assigned")
        value: Scalar = getattr(self.block, name)
        return value

    def speed_key(self, name: str) -> Key:
        return ("inner", name) if name in self.block.record.inner_shafts else ("port", name)

    def is_speed(self, key: Key) -> bool:
        return key[0] == "inner" or (key[0] == "port" and getattr(type(self.block), key[1]).domain is not HEAT)

    def weights(self, motion: Motion) -> Weights:
        return {self.speed_key(name): self.fixed(w, "a motion's weights") for name, w in motion.weights.items()}

    def fixed(self, value: Scalar, what: str) -> Node:
        node = self.node(value)
        if node.pace > Pace.PARAMETER:
            raise ValueError(f"{what} may depend on parameters only")
        return node

    def name_of(self, parameter: Symbol) -> str:
        place = self.node(parameter).value
        if not (isinstance(place, tuple) and place[0] == "setting"):
            raise ValueError("a start value or the subject of a rule must be one of the block's parameters")
        return str(place[1])

    @staticmethod
    def column(values: Iterable[Scalar]) -> Any:
        return casadi.vertcat(casadi.SX(0, 1), *map(raw, values))

    def node(self, value: Scalar) -> Node:
        return self.converted(raw(value))

    def converted(self, expression: Any) -> Node:
        identity = expression.element_hash()
        if identity not in self.nodes:
            self.nodes[identity] = (expression, self.operation(expression))
        return self.nodes[identity][1]

    def operation(self, expression: Any) -> Node:
        graph, code = self.graph, expression.op()
        if code == casadi.OP_PARAMETER:
            return self.deferred[expression.element_hash()][1]()
        if code == casadi.OP_CONST:
            return graph.constant(float(expression))
        a, *others = (self.converted(expression.dep(index)) for index in range(expression.n_dep()))
        match code:
            case casadi.OP_IF_ELSE_ZERO:
                return graph.apply("where", a, others[0], graph.zero)
            case casadi.OP_SQ:
                return graph.apply("*", a, a)
            case casadi.OP_TWICE:
                return graph.apply("*", graph.constant(2), a)
            case casadi.OP_INV:
                return graph.apply("/", graph.one, a)
            case casadi.OP_SIGN:
                return graph.apply("-", graph.apply("<", graph.zero, a), graph.apply("<", a, graph.zero))
        return graph.apply(_OPERATIONS[code], a, *others)


def leaves(node: Node) -> list[Node]:
    return [part for part in reachable([node]) if part.operation == "leaf"]
