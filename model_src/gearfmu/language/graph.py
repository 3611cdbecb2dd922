"""Formulas as a graph in which equal parts are one node, and each node knows how often it changes."""

import math
import operator
from collections.abc import Callable, Hashable, Sequence
from enum import IntEnum


class Pace(IntEnum):
    """When a value must be computed again."""

    NEVER = 0
    PARAMETER = 1  # once, at the start
    MODE = 2  # after an event
    MOTION = 3  # at every evaluation


class Node:
    """A constant (`value` is its number), a leaf (`value` says where it is stored), or an operation on `operands`."""

    __slots__ = ("operation", "operands", "value", "pace", "number", "name")

    def __init__(self, operation: str, operands: tuple["Node", ...], value: object, pace: Pace, number: int) -> None:
        self.operation, self.operands, self.value, self.pace = operation, operands, value, pace
        self.number = number  # operands have lower numbers, so this is an order of evaluation
        self.name = ""


_FOLDS: dict[str, Callable[..., float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "neg": operator.neg,
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    "not": operator.not_,
    "abs": abs,
    "sqrt": lambda value: math.sqrt(value) if value >= 0 else math.nan,
}


class Graph:
    """Makes nodes, simplifying as it goes so that slow factors gather where they can be computed once."""

    def __init__(self) -> None:
        self._nodes: dict[Hashable, Node] = {}
        self.zero, self.one = self.constant(0.0), self.constant(1.0)

    def _node(self, operation: str, operands: tuple[Node, ...], value: Hashable, pace: Pace) -> Node:
        key = (operation, operands, value)
        if key not in self._nodes:
            self._nodes[key] = Node(operation, operands, value, pace, len(self._nodes))
        return self._nodes[key]

    def constant(self, value: float) -> Node:
        return self._node("constant", (), float(value), Pace.NEVER)

    def leaf(self, place: Hashable, pace: Pace, name: str = "") -> Node:
        node = self._node("leaf", (), place, pace)
        node.name = node.name or name
        return node

    def apply(self, operation: str, *operands: Node) -> Node:
        if operation in _FOLDS and all(operand.operation == "constant" for operand in operands):
            return self.constant(_FOLDS[operation](*(operand.value for operand in operands)))
        if operation in ("+", "*"):
            operands = tuple(sorted(operands, key=lambda operand: (operand.pace, operand.number)))
        simpler = self._simplified(operation, *operands) if len(operands) <= 3 else None
        pace = max(Pace.PARAMETER, *(operand.pace for operand in operands))
        return simpler or self._node(operation, operands, None, pace)

    def total(self, terms: Sequence[Node]) -> Node:
        return self.fold("+", terms) if terms else self.zero

    def fold(self, operation: str, terms: Sequence[Node]) -> Node:
        """Combine in halves, which keeps the formula shallow however many terms there are."""
        half = len(terms) // 2
        if not half:
            return terms[0]
        return self.apply(operation, self.fold(operation, terms[:half]), self.fold(operation, terms[half:]))

    def varies(self, nodes: Sequence[Node]) -> Node:
        """A condition on parameters and modes that is 0 only if none of the nodes changes as the train moves."""
        found: dict[Node, Node] = {}
        for node in reachable(nodes, lambda node: node.pace is Pace.MOTION):
            if node.pace is not Pace.MOTION or not node.operands:
                found[node] = self.one if node.pace is Pace.MOTION else self.zero
            elif node.operation == "where" and node.operands[0].pace < Pace.MOTION:
                found[node] = self.apply("where", node.operands[0], *(found[arm] for arm in node.operands[1:]))
            else:
                found[node] = self._any([found[operand] for operand in node.operands])
        return self._any([found[node] for node in nodes])

    def _any(self, conditions: Sequence[Node]) -> Node:
        open_ones = [condition for condition in dict.fromkeys(conditions) if condition is not self.zero]
        return self.one if self.one in open_ones else self.fold("or", open_ones or [self.zero])

    def _simplified(self, operation: str, a: Node, b: Node | None = None, c: Node | None = None) -> Node | None:
        if b is None:
            return self._negated(a) if operation == "neg" else None
        if c is not None:
            return self._chosen(a, b, c)
        if operation == "+":
            return self._summed(a, b)
        if operation == "*":
            return self._multiplied(a, b)
        if operation == "-" and a is b:
            return self.zero
        if operation == "-" and self.zero in (a, b):
            return a if b is self.zero else self.apply("neg", b)
        if operation == "-" and b.operation == "neg":
            return self.apply("+", a, b.operands[0])
        if operation == "/" and b.pace < a.pace:
            return self.apply("*", self.apply("/", self.one, b), a)
        return None

    def _negated(self, a: Node) -> Node | None:
        if a.operation == "neg":
            return a.operands[0]
        if a.operation == "*" and a.operands[0].pace < a.pace:
            return self.apply("*", self.apply("neg", a.operands[0]), a.operands[1])
        return None

    def _chosen(self, condition: Node, then: Node, otherwise: Node) -> Node | None:
        if condition.operation == "constant" or then is otherwise:
            return otherwise if condition is self.zero else then
        if condition.operation == "not":
            return self.apply("where", condition.operands[0], otherwise, then)
        return None

    def _summed(self, a: Node, b: Node) -> Node | None:
        if a is self.zero:
            return b
        # CasADi writes a choice as the sum of its two arms, each zero when the other holds.
        if a.operation == b.operation == "where" and a.operands[0] is b.operands[0]:
            arms = (self.apply("+", a.operands[arm], b.operands[arm]) for arm in (1, 2))
            return self.apply("where", a.operands[0], *arms)
        for kept, negated in ((a, b), (b, a)):
            if negated.operation == "neg":
                return self.apply("-", kept, negated.operands[0])
        return None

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


def reachable(roots: Sequence[Node], enter: Callable[[Node], bool] = lambda _: True) -> list[Node]:
    """The nodes that the roots are made of, in an order of evaluation. Looks inside a node only if `enter` says so."""
    seen, waiting = set(roots), list(roots)
    while waiting:
        node = waiting.pop()
        if enter(node):
            new = [operand for operand in node.operands if operand not in seen]
            seen.update(new)
            waiting.extend(new)
    return sorted(seen, key=lambda node: node.number)
