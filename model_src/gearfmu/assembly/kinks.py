"""Find what a step could miss in the blocks' formulas, with no word from their authors.

Each jump or kink becomes a mode with a guard, so that within a mode the equations are smooth. The arguments of sines,
transitions and divisions become Features.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from gearfmu.assembly.friction import SAFE
from gearfmu.assembly.system import Equations, Feature, Flag, Rule, Shape, TableMode
from gearfmu.language.graph import Node, Pace, Store, is_moving, leaves, reachable
from gearfmu.language.symbols import Symbol, applied, cos, sqrt, where

_SHAPES = dict.fromkeys(("sin", "cos", "tan"), Shape.PERIODIC) | dict.fromkeys(
    ("tanh", "atan", "exp"), Shape.TRANSITION
)
_HIGH_POWER = 8
KINKS = ("<", "<=", "min", "max", "abs")
_TABLES = ("lookup", "held", "floor")
_WATCHED = (*KINKS, *_TABLES, *_SHAPES, "sqrt", "log", "/", "over", "raised")

Use = tuple[Node, Node | None, bool]  # a node that uses another, and the condition that must hold, or not, for that


class Kinks:
    """Rewrites formulas with their kinks as modes, and adds those modes to the equations.

    `acting` are the formulas that the motion depends on, by the block or signal that has them. A kink that only
    `shown` formulas have needs no event.
    """

    def __init__(
        self, equations: Equations, acting: Sequence[tuple[str, Sequence[Node]]], shown: Iterable[Node]
    ) -> None:
        self.equations, self.graph = equations, equations.graph
        shown = list(shown)
        self.owners: dict[Node, str] = {}
        for owner, roots in acting:
            parts = reachable(roots, lambda node: is_moving(node) and node not in self.owners)
            self.owners |= {node: owner for node in parts if node not in self.owners}
        roots = [*(root for _, roots in acting for root in roots), *shown]
        nodes = [node for node in reachable(roots, is_moving) if is_moving(node)]
        self.massless = {unknown.value for unknown in equations.unknowns if unknown.may_lack_mass}
        self.widths: dict[Node, Node] = {}  # by the argument of each bend that is rounded off
        self.flags: dict[Node, Flag] = {}  # by the comparison that each stands for
        self.tests: dict[Node, Node] = {}  # that comparison, by each kink that has it
        self.live: dict[Node, Symbol] = {}  # by comparison: whether any of its kinks is in use
        self.features: dict[Feature, None] = {}
        self.needed = dict.fromkeys(roots, (self.graph.one, self.graph.one))
        self.tables: dict[Node, TableMode] = {}  # by look-up
        self.table_modes: dict[tuple[Node, ...], TableMode] = {}  # by argument and points
        self.in_use: dict[TableMode, Symbol] = {}
        self.first_entries: dict[tuple[Node, ...], int] = {}  # of each map's values among those picked
        self.written: dict[Node, Node] = {}  # as the author wrote it, but with its tables' rows as modes
        self.smooth: dict[Node, Node] = {}
        for node in nodes:
            self._rewrite(node)
        for node, uses in _uses(nodes).items():
            self._watch(node, uses)
        equations.features = [*(Feature(Shape.BEND, argument) for argument in self.widths), *self.features]

    def __call__(self, node: Node) -> Node:
        """The formula with its kinks as modes."""
        return self.smooth.get(node, node)

    def as_written(self, node: Node) -> Node:
        return self.written.get(node, node)

    def _need(self, node: Node, uses: Sequence[Use]) -> tuple[Node, Node]:
        """The condition on which a node's value counts: in the modes, and as written."""
        graph = self.graph

        def through(user: Node, condition: Node | None, holds: bool, form: int) -> Node:
            if condition is None:
                return self.needed[user][form]
            test = self.as_written(condition) if form else self(condition)
            return graph.apply("and", self.needed[user][form], test if holds else graph.apply("not", test))

        if node not in self.needed:
            self.needed[node] = graph.any(through(*use, 0) for use in uses), graph.any(through(*use, 1) for use in uses)
        return self.needed[node]

    def _rewrite(self, node: Node) -> None:
        if not node.operands:
            return
        graph, operation = self.graph, node.operation
        operands = [Symbol(self(operand)) for operand in node.operands]
        acts = node in self.owners and any(is_moving(operand.node) for operand in operands)
        if operation in ("lookup", "held", "pick") or (acts and operation == "floor"):
            read = self._picked if operation == "pick" else self._looked_up
            self.smooth[node] = self.written[node] = read(node, operands[0]).node
            return
        self.written[node] = graph.apply(operation, *map(self.as_written, node.operands))
        if acts and operation in KINKS:
            result = self._unkinked(node, *operands)
        elif acts and operation == "bend" and not self.massless.isdisjoint(leaves(operands[0].node)):
            result = self._softened(operands[0])
        elif operation in ("sqrt", "raised") and is_moving(operands[0].node):
            # A step may pass the kink that keeps a root real. `_watch` adds the rule that the run itself does not.
            base = where(_is_fractional(node) & (operands[0] < 0), 0, operands[0])
            result = applied(operation, base, *operands[1:])
        else:
            result = applied(operation, *operands)
        self.smooth[node] = result.node
        result.node.name = result.node.name or node.name

    def _unkinked(self, node: Node, a: Symbol, b: Symbol | None = None) -> Symbol:
        if b is None:
            return where(self._flag(node, a > 0, jumps=False), 1, -1) * a
        if node.operation in ("min", "max"):
            is_below = self._flag(node, a < b, jumps=False)
            return where(is_below, a, b) if node.operation == "min" else where(is_below, b, a)
        return self._flag(node, applied(node.operation, a, b), jumps=True)

    def _flag(self, node: Node, comparison: Symbol, *, jumps: bool) -> Symbol:
        test = comparison.node
        if test not in self.flags:
            self.flags[test] = Flag(self.owners[node], self.graph.leaf(Store.FLAG), self.graph.constant(SAFE))
            self.equations.flags.append(self.flags[test])
        flag, self.tests[node] = self.flags[test], test
        if jumps:
            flag.tie = int(test.operation == "<=")
        return Symbol(flag.value)

    def _softened(self, speed: Symbol) -> Symbol:
        """|x| in x |x|. On a shaft with no inertia that law has no slope at rest, so it is rounded off there."""
        if speed.node not in self.widths:
            self.widths[speed.node] = self.graph.leaf(Store.SOFTENING, len(self.widths))
        width = Symbol(self.widths[speed.node])
        return sqrt(speed * speed + width * width)

    def _looked_up(self, node: Node, x: Symbol) -> Symbol:
        graph = self.graph
        if node.operands not in self.table_modes:
            segment = tuple(graph.leaf(Store.SEGMENT) for _ in range(4))
            owner = self.owners.get(node, "a table")
            numbers = _numbers(node.operands[1:])
            points, row = () if numbers else node.operands[1:], graph.leaf(Store.TABLE_ROW)
            table = TableMode(owner, row, segment, points, (graph.one, graph.one), numbers=numbers)
            self.table_modes[node.operands] = table
            self.equations.tables.append(table)
        table = self.tables[node] = self.table_modes[node.operands]
        table.jumps |= node.operation != "lookup"
        first_x, _, first_y, slope = map(Symbol, table.segment)
        return first_y + slope * (x - first_x) if node.operation == "lookup" else first_y

    def _picked(self, node: Node, index: Symbol) -> Symbol:
        values, numbers = node.operands[1:], _numbers(node.operands[1:])
        picked: list[Any] = self.equations.fixed_picked if numbers else self.equations.picked
        if values not in self.first_entries:
            self.first_entries[values] = len(picked)
            picked += numbers or values
        last = len(numbers or values) - 1
        return applied("fixed" if numbers else "entry", self.first_entries[values] + where(index < last, index, last))

    def _watch(self, node: Node, uses: Sequence[Use]) -> None:
        """Give the node's mode its guard, or note its feature or its rule. Each is idle while nothing uses the node."""
        needed, needed_as_written = map(Symbol, self._need(node, uses))
        operands = [Symbol(self(operand)) for operand in node.operands]
        if node in self.tables:
            table = self.tables[node]
            row, first_x, last_x = map(Symbol, (table.row, *table.segment[:2]))
            live = self.in_use[table] = needed | self.in_use.get(table, 0.0)
            is_endless = not table.size
            table.guards = (
                where(live & ((row > 0) | is_endless), operands[0] - first_x, SAFE).node,
                where(live & ((row < table.size // 2) | is_endless), last_x - operands[0], SAFE).node,
            )
        elif node in self.tests:
            test = self.tests[node]
            flag, (smaller, larger) = self.flags[test], map(Symbol, test.operands)
            live = self.live[test] = needed | self.live.get(test, 0.0)
            flag.guard = where(live, where(Symbol(flag.value), 1, -1) * (larger - smaller), SAFE).node
        elif node.operation in ("sqrt", "raised") and is_moving(node.operands[0]):
            base = Symbol(self.as_written(node.operands[0]))
            holds = ~(needed_as_written & _is_fractional(node) & (base < 0))
            subject = f"the argument of a root in '{self.owners[node]}'" if node in self.owners else "a root's argument"
            self.equations.rules.append(Rule(holds.node, subject, base.node, "at least 0. Write maximum(x, 0) there"))
        for shape, argument in features_of(node.operation, *operands) if node in self.owners else ():
            if is_moving(argument.node):
                self.features[Feature(shape, where(needed, argument, 1).node, self.owners[node])] = None


def _numbers(nodes: Sequence[Node]) -> tuple[float, ...]:
    """Those of constants and columns, or none if any may change."""
    values: list[Any] = [node.value for node in nodes] * all(node.pace is Pace.NEVER for node in nodes)
    return tuple(chain.from_iterable(value if isinstance(value, tuple) else (value,) for value in values))


def _uses(nodes: Sequence[Node]) -> dict[Node, list[Use]]:
    """The uses of each node that is or holds something to watch. Each stands after all that use it."""
    watched: set[Node] = set()
    for node in nodes:
        if node.operation in _WATCHED or not watched.isdisjoint(node.operands):
            watched.add(node)
    uses: dict[Node, list[Use]] = {node: [] for node in reversed(nodes) if node in watched}
    for node in uses:
        for place, operand in enumerate(node.operands):
            if operand in watched:
                is_arm = place > 0 and node.operation in ("where", "and", "or")
                uses[operand].append(
                    (node, node.operands[0] if is_arm else None, place == 1 and node.operation != "or")
                )
    return uses


def features_of(operation: str, a: Symbol, *others: Symbol) -> Iterator[tuple[Shape, Symbol]]:
    """What to watch of an operation on these operands."""
    if operation in _SHAPES:
        yield _SHAPES[operation], a
    if operation == "tan":
        yield Shape.DIVISOR, cos(a)
    if operation == "log":
        yield Shape.DIVISOR, a
    if operation == "/":
        yield Shape.DIVISOR, others[0]
    if operation in ("over", "sqrt"):
        yield Shape.STEEP, others[0] if others else a
    if operation == "raised" and is_moving(others[0].node):
        yield Shape.TRANSITION, others[0]
    elif operation == "raised":
        yield Shape.DIVISOR, where(others[0] < 0, a, 1)
        yield Shape.STEEP, where((others[0] > 0) & (others[0] < 1), a, 1)
        # A high power is a narrow pulse around |a| = 1, as exp(exponent log |a|) is around 0.
        yield Shape.TRANSITION, where(abs(others[0]) >= _HIGH_POWER, others[0] * (a * a - 1) / 2, 1)


def _is_fractional(root: Node) -> Symbol:
    if root.operation == "sqrt" or root.operands[1].pace > Pace.PARAMETER:
        return Symbol(root.graph.one if root.operation == "sqrt" else root.graph.zero)
    exponent = Symbol(root.operands[1])
    return applied("floor", exponent) != exponent
