"""The quantities in a block's equations. Arithmetic on them records a formula; it computes nothing yet."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from gearfmu.language.graph import Graph, Node

_NUMBERS = Graph()  # holds what is computed from plain numbers, until that meets a drivetrain's symbols


def node_of(value: Scalar, graph: Graph) -> Node:
    """A symbol or number as a node of `graph`."""
    if not isinstance(value, Symbol):
        return graph.constant(value)
    node = value.node
    if node.graph is graph:
        return node
    if node.graph is not _NUMBERS:
        raise ValueError("a symbol was kept from an earlier model. Make each one inside `equations`")
    if isinstance(node.value, float):
        return graph.constant(node.value)
    return graph.apply(node.operation, *(node_of(Symbol(operand), graph) for operand in node.operands))


def applied(operation: str, *operands: Scalar) -> Symbol:
    graphs = (operand.node.graph for operand in operands if isinstance(operand, Symbol))
    graph = next((graph for graph in graphs if graph is not _NUMBERS), _NUMBERS)
    return Symbol(graph.apply(operation, *(node_of(operand, graph) for operand in operands)))


def _binary(operation: str, reflected: bool = False) -> Callable[[Symbol, Scalar], Symbol]:
    return lambda self, other: applied(operation, other, self) if reflected else applied(operation, self, other)


class Symbol:
    """A quantity whose value is known only when the FMU runs. A comparison gives a symbol that is 1 or 0."""

    def __init__(self, node: Node) -> None:
        self.node = node

    __add__ = _binary("+")
    __radd__ = _binary("+", reflected=True)
    __sub__ = _binary("-")
    __rsub__ = _binary("-", reflected=True)
    __mul__ = _binary("*")
    __rmul__ = _binary("*", reflected=True)
    __truediv__ = _binary("/")
    __rtruediv__ = _binary("/", reflected=True)
    __pow__ = _binary("raised")
    __rpow__ = _binary("raised", reflected=True)
    __lt__ = _binary("<")
    __gt__ = _binary("<", reflected=True)
    __le__ = _binary("<=")
    __ge__ = _binary("<=", reflected=True)
    __and__ = _binary("and")
    __rand__ = _binary("and", reflected=True)
    __or__ = _binary("or")
    __ror__ = _binary("or", reflected=True)
    # Python's own == would be silently False, and pick one arm of a `where` for good.
    __eq__ = _binary("==")  # type: ignore[assignment]
    __ne__ = _binary("!=")  # type: ignore[assignment]

    def __mod__(self, divisor: Scalar) -> Symbol:
        return _remainder(self, divisor)

    def __rmod__(self, dividend: Scalar) -> Symbol:
        return _remainder(dividend, self)

    def __neg__(self) -> Symbol:
        return applied("neg", self)

    def __abs__(self) -> Symbol:
        return applied("abs", self)

    def __invert__(self) -> Symbol:
        return applied("not", self)

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "a symbol has no value yet, so `if`, `and`, `or`, `not`, `min` and `max` cannot use it. "
            "Write where(condition, a, b), &, |, ~, minimum or maximum"
        )

    def __float__(self) -> NoReturn:
        raise TypeError("a symbol has no value yet, so `math` cannot use it. Import the function from gearfmu.language")


Scalar = Symbol | float


class Named(Symbol):
    """A block's parameter or table entry. It keeps its key for messages, even where it is a constant."""

    def __init__(self, node: Node, key: str) -> None:
        super().__init__(node)
        self.key = key


class Motion(Symbol):
    """A weighted sum of speeds, such as a slip. It keeps its weights, since they are also the torques' lever arms."""

    def __init__(self, node: Node, weights: Mapping[str, Scalar]) -> None:
        super().__init__(node)
        self.weights = weights  # by port, or by the name of an inner shaft

    def __add__(self, other: Scalar) -> Any:
        total = applied("+", self, other)
        if not isinstance(other, Motion):
            return total
        names = {**self.weights, **other.weights}
        return Motion(total.node, {n: self.weights.get(n, 0.0) + other.weights.get(n, 0.0) for n in names})

    def __sub__(self, other: Scalar) -> Any:
        return self + -other

    def __mul__(self, factor: Scalar) -> Motion:
        product = applied("*", self, factor)
        return Motion(product.node, {name: _plain(factor) * weight for name, weight in self.weights.items()})

    def __rmul__(self, factor: Scalar) -> Motion:
        return self * factor

    def __truediv__(self, divisor: Scalar) -> Motion:
        quotient = applied("/", self, divisor)
        return Motion(quotient.node, {name: weight / _plain(divisor) for name, weight in self.weights.items()})

    def __neg__(self) -> Motion:
        return Motion(applied("neg", self).node, {name: -weight for name, weight in self.weights.items()})


def _plain(value: Scalar) -> Scalar:
    return Symbol(value.node) if isinstance(value, Motion) else value


def _function(name: str) -> Callable[[Scalar], Symbol]:
    return lambda value: applied(name, value)


sin = _function("sin")
cos = _function("cos")
tan = _function("tan")
atan = _function("atan")
exp = _function("exp")
log = _function("log")
sqrt = _function("sqrt")
tanh = _function("tanh")
floor = _function("floor")


def sign(value: Scalar) -> Symbol:
    return where(value > 0, 1, where(value < 0, -1, 0))


def _remainder(dividend: Scalar, divisor: Scalar) -> Symbol:
    """With the sign of the divisor, as in Python. A product with 1 / 49 would leave 49 % 49 at 49."""
    return dividend - _plain(divisor) * floor(applied("over", dividend, divisor))


def share_of(part: Scalar, whole: Scalar) -> Symbol:
    """Of a part that lies between 0 and the whole. So it has no pole, and is 1 where both are 0."""
    return applied("over", part + 1e-40, whole + 1e-40)


def radians(degrees: Symbol) -> Symbol:
    return degrees * (math.pi / 180)


def where(condition: Scalar, then: Scalar, otherwise: Scalar) -> Symbol:
    """`then` if the condition holds. The solver stops where it changes."""
    return applied("where", condition, then, otherwise)


def minimum(a: Scalar, b: Scalar) -> Symbol:
    return applied("min", a, b)


def maximum(a: Scalar, b: Scalar) -> Symbol:
    return applied("max", a, b)


def clip(value: Scalar, lowest: Scalar, highest: Scalar) -> Symbol:
    return minimum(maximum(value, lowest), highest)
