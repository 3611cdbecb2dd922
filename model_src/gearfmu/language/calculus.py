"""Derivatives of formulas whose kinks have become modes. They go forward, so an arm that is not taken cannot fail."""

from collections.abc import Callable, Container, Sequence

from gearfmu.language.graph import Node, Store, is_moving, reachable
from gearfmu.language.symbols import Scalar, Symbol, applied, cos, log, node_of, sin, where

Seed = Callable[[Node], Node]


def _power_partials(value: Symbol, base: Symbol, exponent: Symbol) -> tuple[Scalar, ...]:
    by_base = where((base != 0) | (exponent >= 1), exponent * base ** (exponent - 1), 0)
    return by_base, where(base > 0, value * log(base), 0)


# By each operand, from the node's own value and its operands. Comparisons, logic and `floor` have none.
_PARTIALS: dict[str, Callable[..., tuple[Scalar, ...]]] = {
    "+": lambda value, a, b: (1, 1),
    "-": lambda value, a, b: (1, -1),
    "neg": lambda value, a: (-1,),
    "*": lambda value, a, b: (b, a),
    "/": lambda value, a, b: (1 / b, -value / b),
    "over": lambda value, a, b: (1 / b, -value / b),
    "raised": _power_partials,
    "abs": lambda value, a: (where(a < 0, -1, 1),),
    "bend": lambda value, a: (where(a < 0, -1, 1),),
    "sqrt": lambda value, a: (where(value > 0, 0.5 / value, 0),),
    "exp": lambda value, a: (value,),
    "log": lambda value, a: (1 / a,),
    "sin": lambda value, a: (cos(a),),
    "cos": lambda value, a: (-sin(a),),
    "tan": lambda value, a: (1 + value * value,),
    "atan": lambda value, a: (1 / (1 + a * a),),
    "tanh": lambda value, a: (1 - value * value,),
}
# These round by a share of their own value even where they have no slope, which is all that 1 - cos(x) has near 0.
FLAT_AT_ONE = ("cos", "exp", "sqrt")


def _chained(node: Node, changes: Sequence[Node], absolute: bool = False) -> Node:
    """The change of a node, from those of its operands."""
    graph, operation = node.graph, node.operation
    if all(change is graph.zero for change in changes):
        return graph.zero
    if operation == "where":
        return graph.apply("where", node.operands[0], *changes[1:])
    if operation in ("min", "max"):
        first, second = changes if operation == "min" else reversed(changes)
        return graph.apply("where", graph.apply("<", *node.operands), first, second)
    if operation not in _PARTIALS:
        return graph.zero
    partials = _PARTIALS[operation](*map(Symbol, (node, *node.operands)))
    factors = [node_of(applied("abs", partial) if absolute else partial, graph) for partial in partials]
    terms = [graph.apply("*", factor, change) for factor, change in zip(factors, changes, strict=True)]
    return graph.total([*terms, graph.apply("abs", node)] if absolute and operation in FLAT_AT_ONE else terms)


def tangents(nodes: Sequence[Node], seed: Seed, absolute: bool = False) -> list[Node]:
    """The change of each node when each moving leaf changes by its seed.

    With `absolute` no terms cancel. Seeded with the leaves' sizes, that is the size which round-off is a share of.
    """
    found: dict[Node, Node] = {}
    for node in reachable(nodes, is_moving):
        if not is_moving(node):
            found[node] = node.graph.zero
        elif node.operands:
            found[node] = _chained(node, [found[operand] for operand in node.operands], absolute)
        else:
            found[node] = seed(node)
    return [found[node] for node in nodes]


def gradients(nodes: Sequence[Node]) -> list[dict[Node, Node]]:
    """The derivatives of each node by the unknowns that it depends on."""
    found: dict[Node, dict[Node, Node]] = {}
    for node in reachable(nodes, is_moving):
        zero = node.graph.zero
        inner = [found[operand] for operand in node.operands] if is_moving(node) else []
        unknowns = dict.fromkeys(unknown for gradient in inner for unknown in gradient)
        derivatives = {u: _chained(node, [gradient.get(u, zero) for gradient in inner]) for u in unknowns}
        found[node] = {unknown: derivative for unknown, derivative in derivatives.items() if derivative is not zero}
        if node.is_in(Store.UNKNOWN):
            found[node] = {node: node.graph.one}
    return [found[node] for node in nodes]


def variations(nodes: Sequence[Node], moving: Container[Node] | None = None) -> list[Node]:
    """For each node, a condition on parameters and modes that is 0 only if it stays the same as the train moves.

    With `moving`, only those leaves do.
    """
    varies: dict[Node, Node] = {}
    exists: dict[Node, Node] = {}  # 0 only if the node is
    for node in reachable(nodes, is_moving):
        graph, operation, operands = node.graph, node.operation, node.operands
        if not is_moving(node):
            varies[node], exists[node] = graph.zero, graph.truth(node)
        elif operation == "where" and not is_moving(operands[0]):
            for found in (varies, exists):
                found[node] = graph.apply("where", operands[0], found[operands[1]], found[operands[2]])
        else:
            exists[node] = graph.one
            if operation in ("+", "-", "neg", "*"):
                terms = [exists[operand] for operand in operands]
                exists[node] = graph.apply("and", *terms) if operation == "*" else graph.any(terms)
            moves = graph.one if moving is None or node in moving else graph.zero
            changes = graph.any(varies[operand] for operand in operands) if operands else moves
            varies[node] = graph.apply("and", changes, exists[node]) if operation == "*" else changes
    return [varies[node] for node in nodes]
