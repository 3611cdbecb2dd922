"""Put signals in the order in which they follow each other, and refuse those that follow themselves at once."""

from collections.abc import Iterator, Mapping, Sequence, Set
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from gearfmu.assembly.calculated import start_values
from gearfmu.assembly.dependencies import floating
from gearfmu.assembly.joints import Joints
from gearfmu.assembly.system import Equations, Role, Rule
from gearfmu.drivetrain.resolving import LOOP_REMEDY
from gearfmu.errors import InputError
from gearfmu.language.graph import Node, Pace, Store, is_moving, leaves, reachable

Trail = dict[Node, Node]  # from each node that a signal follows at once, back to the node that follows it


class Miswired(InputError):
    """Faults of signals that show only in the equations."""


def untangle(
    joints: Joints, signals: Mapping[Node, Node], starts: Mapping[str, float], faults: Sequence[str]
) -> dict[Node, Node]:
    """What is to stand for each placeholder of `signals`, upstream first. `starts` has the parameters' values.

    A choice on parameters may be what breaks a loop, as an inductance above 0 does. It is then made for good.
    Any `faults` that were found before are raised together with the loops.
    """
    loops = _Loops(joints.equations, signals, starts)
    formulas, faults = joints.drivetrain.formulas, list(dict.fromkeys(faults))
    needs = {signal: loops.trail(signal, set()) for signal in signals}
    choices: dict[Node, Node] = {}  # each `where` that is settled, and a signal of its loop
    while loop := loops.one_of(needs):
        steps = [step for first, then in pairwise(loop) for step in _path(needs[then], first, then)]
        if breaking := [node for node, source in steps if loops.is_untaken(node, source)]:
            choices |= dict.fromkeys(breaking, loop[0])
            needs |= {signal: loops.trail(signal, choices.keys()) for signal in loop}
        else:
            names = " -> ".join(f"{signal.name} = {formulas[signal.name].text}" for signal in loop[:-1])
            faults.append(f"these form a loop, with no delay: {names} -> {loop[0].name}. {LOOP_REMEDY}")
            needs |= {signal: {} for signal in loop}
    if faults:
        raise Miswired(*(f"{joints.drivetrain.origin or joints.drivetrain.name}: {fault}" for fault in faults))
    for choice in list(choices) if len(choices) > 1 else ():
        others = choices.keys() - {choice}
        if not loops.one_of({signal: loops.trail(signal, others) for signal in signals}):
            del choices[choice]
    for condition, signal in {choice.operands[0]: signal for choice, signal in choices.items()}.items():
        joints.equations.rules.append(_kept(condition, bool(loops.value(condition)), signal.name))
    return _resolved({**signals, **{choice: loops.taken(choice) for choice in choices}})


def _path(trail: Trail, source: Node, signal: Node) -> Iterator[tuple[Node, Node]]:
    yield trail[source], source
    while (source := trail[source]) is not signal:
        yield trail[source], source


def _kept(condition: Node, holds: bool, signal: str) -> Rule:
    graph, parameter = condition.graph, leaves(condition)[0]
    is_positive = holds and condition is graph.apply("<", graph.zero, parameter)
    wording = "above 0" if is_positive else "on the side of its limit where the FMU was built"
    kept = graph.truth(condition) if holds else graph.apply("not", condition)
    return Rule(kept, parameter.name, parameter, f"{wording}, as that breaks the loop through {signal}")


def _resolved(meanings: Mapping[Node, Node]) -> dict[Node, Node]:
    """Each meaning, with the meanings of its parts put in."""
    parts = {node: node.operands * is_moving(node) for node in reachable([*meanings, *meanings.values()], is_moving)}
    found: dict[Node, Node] = {}
    for node in TopologicalSorter(parts | {node: (meaning,) for node, meaning in meanings.items()}).static_order():
        operands = tuple(found.get(operand, operand) for operand in node.operands)
        same = node if operands == node.operands else None
        found[node] = found[meanings[node]] if node in meanings else same or node.graph.apply(node.operation, *operands)
    return {node: result for node, result in found.items() if node in meanings}


class _Loops:
    def __init__(self, equations: Equations, signals: Mapping[Node, Node], starts: Mapping[str, float]) -> None:
        self.signals, self.starts, self.equations = signals, starts, equations
        # What the leaves that are no states follow
        self.sources: dict[Node, tuple[Node, ...]] = {signal: (value,) for signal, value in signals.items()}
        self.sources |= {unknown.value: (unknown.row,) for unknown in floating(equations)}
        self.sources |= {flag.value: (flag.guard,) for flag in equations.flags if not flag.has_memory}
        for effort, link in equations.links.items():
            if effort.role is Role.EFFORT:
                self.sources[effort.value] = (effort.row, *(speed.row for speed in link.weights))
        for element in equations.frictions:
            self.sources[element.mode] = (*element.guards, element.sticks)

    def value(self, root: Node) -> float:
        return start_values([root], self.starts, self.equations)[0] or 0.0

    def taken(self, choice: Node) -> Node:
        return choice.operands[1 if self.value(choice.operands[0]) else 2]

    def is_untaken(self, node: Node, source: Node) -> bool:
        if node.operation != "where" or node.operands[0].pace is not Pace.PARAMETER:
            return False
        found = leaves(node.operands[0])
        return bool(found) and all(leaf.is_in(Store.PARAMETER) for leaf in found) and source is not self.taken(node)

    def trail(self, signal: Node, settled: Set[Node]) -> Trail:
        """It ends at other signals."""
        trail: Trail = {}
        waiting = [signal]
        while waiting:
            node = waiting.pop()
            for source in (self.taken(node),) if node in settled else self.sources.get(node, node.operands):
                if source not in trail and source.pace > Pace.PARAMETER:
                    trail[source] = node
                    waiting += [] if source in self.signals else [source]
        return trail

    def one_of(self, needs: Mapping[Node, Trail]) -> list[Node]:
        """A loop in the direction of its signals, which ends where it starts, or []."""
        try:
            TopologicalSorter({signal: filter(needs.__contains__, trail) for signal, trail in needs.items()}).prepare()
        except CycleError as error:
            return list(error.args[1])
        return []
