"""Formulas as a graph in which equal parts are one node, and each node knows how often it changes."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum


class Pace(IntEnum):
    """When a value must be computed again."""

    NEVER = 0
    PARAMETER = 1  # once, at the start
    MODE = 2  # after an event
    MOTION = 3  # at every evaluation


class Store(Enum):
    """An array that leaves are read from, as the generated code names it, and how often it changes."""

    PARAMETER = "m.values", Pace.PARAMETER
    START_TIME = "m.start_time", Pace.PARAMETER
    GUESS = "m.guess", Pace.PARAMETER  # of a start value that depends on signals
    INSTANT = "m.instant", Pace.MODE
    MEMORY = "m.memory", Pace.MODE
    EARLIER = "m.earlier", Pace.MODE  # a memory as it was before this round of updates
    FLAG = "m.flag", Pace.MODE
    LOCKED = "m.locked", Pace.MODE
    FRICTION_MODE = "m.mode", Pace.MODE
    DIRECTION = "m.direction", Pace.MODE
    TABLE_ROW = "m.row", Pace.MODE
    SEGMENT = "m.segment", Pace.MODE
    UNKNOWN = "y", Pace.MOTION
    CHANGE = "change", Pace.MOTION  # of an unknown, where a derivative is taken along a direction
    INTEGRAL = "m.integral", Pace.MOTION
    INTEGRAL_CHANGE = "m.integral_change", Pace.MOTION
    SOFTENING = "m.softening", Pace.MOTION


@dataclass(eq=False)
class Place:
    """Where a leaf is stored. The assembly gives it its index."""

    store: Store
    index: int = -1


class Node:
    """A constant (`value` is its number), a leaf (`value` is its Place), or an operation on `operands`."""

    __slots__ = ("graph", "operation", "operands", "value", "pace", "number", "name")

    def __init__(self, graph: Graph, operation: str, operands: tuple[Node, ...], value: object, pace: Pace) -> None:
        self.graph, self.operation, self.operands, self.value, self.pace = graph, operation, operands, value, pace
        self.number = len(graph.nodes)  # operands have lower numbers, so this is an order of evaluation
        self.name = ""

    @property
    def place(self) -> Place:
        assert isinstance(self.value, Place)
        return self.value

    def is_in(self, store: Store) -> bool:
        return isinstance(self.value, Place) and self.value.store is store


COMPARISONS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne}
_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "neg": "neg", "abs": "abs"}
_LOGIC = {"and": operator.mul, "or": max, "not": operator.not_}
_FOLDS: dict[str, Callable[..., float]] = {
    **{name: getattr(operator, function) for name, function in _ARITHMETIC.items()},
    **{name: getattr(math, name) for name in ("sin", "cos", "tan", "atan", "exp", "log", "sqrt", "tanh", "floor")},
    **COMPARISONS,
    **_LOGIC,  # type: ignore[dict-item]
    "over": operator.truediv,
    "raised": math.pow,
    "min": min,
    "max": max,
}
_DEEPEST_PRODUCT = 5
# These read tables, which the solver fills after the formulas of parameters. They are never slower than this.
_TABULAR = {"lookup": Pace.MOTION, "held": Pace.MOTION, "pick": Pace.MOTION, "entry": Pace.MODE, "fixed": Pace.MODE}


class Graph:
    """Makes nodes, simplifying as it goes so that slow factors gather where they can be computed once.

    Besides arithmetic, comparisons, logic and functions, the operations are `where`; `lookup` and `held`, whose
    operands are x and then a table's xs and ys; `pick`, of an index and the values, which becomes an `entry` of the
    solver's array, or a `fixed` one if all are constants; `over`, a division that stays one; and `bend`, which is the
    |x| of x |x|, and so has no kink.
    """

    def __init__(self) -> None:
        self.nodes: dict[Hashable, Node] = {}
        self.zero, self.one = self.constant(0.0), self.constant(1.0)

    def _node(self, operation: str, operands: tuple[Node, ...], value: Hashable, pace: Pace) -> Node:
        key = (operation, operands, value)
        if key not in self.nodes:
            self.nodes[key] = Node(self, operation, operands, value, pace)
        return self.nodes[key]

    def constant(self, value: float) -> Node:
        return self._node("constant", (), float(value) + 0.0, Pace.NEVER)

    def column(self, numbers: tuple[float, ...]) -> Node:
        """Constants that stand as one operand of a look-up, since a file may give a million."""
        return self._node("column", (), numbers, Pace.NEVER)

    def leaf(self, store: Store, index: int = -1, name: str = "") -> Node:
        node = self._node("leaf", (), Place(store, index), store.value[1])
        node.name = name
        return node

    def apply(self, operation: str, *operands: Node) -> Node:
        if operation in _LOGIC:
            operands = tuple(map(self.truth, operands))
        pace = max(operand.pace for operand in operands)
        if pace is Pace.NEVER and operation in _FOLDS:
            try:
                return self.constant(_FOLDS[operation](*(operand.value for operand in operands)))
            except (ArithmeticError, ValueError):
                pass  # It may lie in an arm that is never taken
        if operation in ("+", "*"):
            operands = tuple(sorted(operands, key=lambda operand: (operand.pace, operand.number)))
        simpler = None if operation in _TABULAR else self._simplified(operation, *operands)
        least = _TABULAR.get(operation, Pace.PARAMETER)
        return simpler or self._node(operation, operands, None, max(pace, least))

    def truth(self, node: Node) -> Node:
        """1 where the node is not 0."""
        is_boolean = node.operation in COMPARISONS or node.operation in _LOGIC or node.is_in(Store.FLAG)
        return node if is_boolean or node in (self.zero, self.one) else self.apply("!=", node, self.zero)

    def total(self, terms: Sequence[Node]) -> Node:
        return self._halved("+", terms) if terms else self.zero

    def any(self, conditions: Iterable[Node]) -> Node:
        return self._halved("or", [self.zero, *dict.fromkeys(conditions)])

    def _halved(self, operation: str, terms: Sequence[Node]) -> Node:
        """Combine in halves, which keeps the formula shallow however many terms there are."""
        half = len(terms) // 2
        if not half:
            return terms[0]
        return self.apply(operation, self._halved(operation, terms[:half]), self._halved(operation, terms[half:]))

    def _simplified(self, operation: str, a: Node, b: Node | None = None, c: Node | None = None) -> Node | None:
        if b is None:
            return self._negated(a) if operation == "neg" else self._unwrapped(operation, a)
        if c is not None:
            return self._chosen(a, b, c)
        if operation in ("and", "or"):
            return self._joined(a, b, decisive=self.zero if operation == "and" else self.one)
        if operation == "+":
            return self._summed(a, b)
        if operation == "*":
            return self._multiplied(a, b) or self._bent(a, b) or self._bent(b, a)
        if operation == "-":
            return self._subtracted(a, b)
        if operation == "/" and (a is self.zero or b.pace < a.pace):
            return self.apply("*", self.apply("/", self.one, b), a)
        if operation == "raised" and b.operation == "constant" and b.value in (1, 2, 3):
            return a if b.value == 1 else self.apply("*", a, a if b.value == 2 else self.apply("*", a, a))
        return None

    def _negated(self, a: Node) -> Node | None:
        if a.operation == "neg":
            return a.operands[0]
        if a.operation == "*" and a.operands[0].pace < a.pace:
            return self.apply("*", self.apply("neg", a.operands[0]), a.operands[1])
        return None

    def _unwrapped(self, operation: str, a: Node) -> Node | None:
        if operation == a.operation == "not":
            return a.operands[0]
        return self.apply("abs", a.operands[0]) if (operation, a.operation) == ("abs", "neg") else None

    def _chosen(self, condition: Node, then: Node, otherwise: Node) -> Node | None:
        if condition.operation == "constant" or then is otherwise:
            return otherwise if condition is self.zero else then
        if condition.operation == "not":
            return self.apply("where", condition.operands[0], otherwise, then)
        return None

    def _joined(self, a: Node, b: Node, decisive: Node) -> Node | None:
        if decisive in (a, b) or any(x.operation == "not" and x.operands[0] is y for x, y in ((a, b), (b, a))):
            return decisive
        if a.operation == "constant" or a is b:
            return b
        return a if b.operation == "constant" else None

    def _summed(self, a: Node, b: Node) -> Node | None:
        if self.zero in (a, b):
            return b if a is self.zero else a
        for kept, negated in ((a, b), (b, a)):
            if negated.operation == "neg":
                return self.apply("-", kept, negated.operands[0])
        return None

    def _subtracted(self, a: Node, b: Node) -> Node | None:
        if a is b:
            return self.zero
        if self.zero in (a, b):
            return a if b is self.zero else self.apply("neg", b)
        return self.apply("+", a, b.operands[0]) if b.operation == "neg" else None

    def _multiplied(self, slower: Node, faster: Node) -> Node | None:
        if slower is self.zero:
            return slower
        if slower is self.one:
            return faster
        if slower.operation == "constant" and slower.value == -1:
            return self.apply("neg", faster)
        if slower.pace < faster.pace == Pace.MOTION:
            if faster.operation == "neg":
                return self.apply("*", self.apply("neg", slower), faster.operands[0])
            if faster.operation == "*" and faster.operands[0].pace < Pace.MOTION:
                return self.apply("*", self.apply("*", slower, faster.operands[0]), faster.operands[1])
        return None

    def _bent(self, a: Node, b: Node) -> Node | None:
        """The product with `bend` for an |x| in a, or a power of it, whose x is a factor of b."""
        if a.pace is not Pace.MOTION or b.pace is not Pace.MOTION:
            return None
        for factor in _moving_factors(a):
            size = factor.operands[0] if factor.operation == "raised" else factor
            if size.operation == "abs" and set(_moving_factors(size.operands[0])) <= set(_moving_factors(b)):
                bend = self.apply("bend", size.operands[0])
                return self.apply("*", substituted([a], {size: bend})[a], b)
        return None


def _moving_factors(node: Node, depth: int = _DEEPEST_PRODUCT) -> list[Node]:
    if node.pace is not Pace.MOTION:
        return []
    if node.operation in ("*", "neg") and depth:
        return [factor for operand in node.operands for factor in _moving_factors(operand, depth - 1)]
    return [node]


def reachable(roots: Iterable[Node], enter: Callable[[Node], bool] = lambda _: True) -> list[Node]:
    """The nodes that the roots are made of, in an order of evaluation. Looks inside a node only if `enter` says so."""
    waiting = list(roots)
    seen = set(waiting)
    while waiting:
        node = waiting.pop()
        if enter(node):
            new = [operand for operand in node.operands if operand not in seen]
            seen.update(new)
            waiting.extend(new)
    return sorted(seen, key=lambda node: node.number)


def is_moving(node: Node) -> bool:
    return node.pace is Pace.MOTION


def leaves(*roots: Node) -> list[Node]:
    return [node for node in reachable(roots) if node.operation == "leaf"]


def substituted(
    roots: Iterable[Node], replacements: dict[Node, Node], enter: Callable[[Node], bool] = is_moving
) -> dict[Node, Node]:
    """What each root and each of its parts becomes with these nodes replaced, inside those that it may `enter`."""
    found = dict(replacements)
    for node in reachable(roots, enter):
        if node not in found:
            operands = tuple(found.get(operand, operand) for operand in node.operands)
            found[node] = node if operands == node.operands else node.graph.apply(node.operation, *operands)
    return found
