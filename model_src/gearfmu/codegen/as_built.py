"""Shorter formulas for as long as the importer leaves each option, and each factor of 0, as it was in the build.

Every parameter can be set with no rebuild, so the formulas hold every option of every block. Most are never used.
"""

from collections.abc import Iterator, Sequence

from gearfmu.assembly.calculated import start_values
from gearfmu.assembly.system import System
from gearfmu.language.graph import Node, Pace, reachable, substituted
from gearfmu.language.record import FREE


def _is_fast(node: Node) -> bool:
    return node.pace > Pace.PARAMETER


def _deciding(node: Node) -> Iterator[int]:
    """The places of the operands that only parameters change, and whose being 0 or not may shorten the node."""
    places = {"where": 1, "and": 2, "or": 2, "*": 1}.get(node.operation, 0)
    return (place for place in range(places) if node.operands[place].pace is Pace.PARAMETER)


def as_built(system: System, roots: Sequence[Node]) -> tuple[dict[Node, Node], Node]:
    """The shorter formula of each root, and the condition on the parameters under which they hold."""
    equations, graph = system.equations, system.equations.graph
    starts = {variable.name: float(variable.start or 0) for variable in system.interface.variables}
    sticks = [element.sticks for element in equations.frictions]
    nodes = [node for node in reachable([*roots, *sticks], _is_fast) if _is_fast(node) and node.operands]
    asked = [*(node.operands[place] for node in nodes for place in _deciding(node)), *sticks]
    asked = [node for node in dict.fromkeys(asked) if not _is_fast(node)]
    values = dict(zip(asked, start_values(asked, starts, equations), strict=True))
    assumed: dict[Node, None] = {}

    def assume(node: Node, *, is_factor: bool = False) -> Node:
        if values.get(node) is None or (is_factor and values[node]):
            return node
        # A factor such as 0 * (1 / 0), in an arm that is never taken, is 0 here and no number when it runs.
        is_on = graph.apply("<", graph.zero, graph.apply("abs", node)) if is_factor else graph.truth(node)
        assumed[is_on if values[node] else graph.apply("not", is_on)] = None
        return graph.one if values[node] else graph.zero

    found: dict[Node, Node] = {}
    for node in nodes:
        operands = [found.get(operand, operand) for operand in node.operands]
        for place in _deciding(node):
            operands[place] = assume(operands[place], is_factor=node.operation == "*")
        found[node] = node if tuple(operands) == node.operands else graph.apply(node.operation, *operands)
    free: dict[Node, Node] = {}
    for element in equations.frictions:
        if assume(found.get(element.sticks, element.sticks)) is graph.zero:
            free |= {element.mode: graph.constant(FREE), equations.locked[element.effort]: graph.zero}
    shortened = [found.get(root, root) for root in roots]
    freed = substituted(shortened, free, _is_fast)
    broken = graph.any(graph.apply("not", condition) for condition in assumed)
    return {root: freed[short] for root, short in zip(roots, shortened, strict=True)}, graph.apply("not", broken)
