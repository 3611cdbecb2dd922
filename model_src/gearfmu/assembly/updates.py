"""Memories, and the order in which they change at one instant: that of their signals."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from gearfmu.assembly.system import Equations, Role, Rule, Update
from gearfmu.language.graph import Node, Pace, Store, reachable, substituted
from gearfmu.language.record import Record
from gearfmu.language.symbols import Scalar, Symbol

SHORTEST_PERIOD = 1e-7  # s


def add_updates(
    equations: Equations,
    owner: str,
    record: Record,
    node: Callable[[Scalar], Node],
    fixed: Callable[[Scalar, str], Node],
) -> None:
    """One block's memories and time events. `fixed` is as `node`, for what may depend on parameters only."""
    for memory in record.memories:
        if memory.next is None:
            raise ValueError(f"'{memory.name}' is never given its `next` value")
        due = None if memory.due is None else node(memory.due)
        initial = fixed(memory.initial, f"the initial value of '{memory.name}'")
        period = None if memory.period is None else fixed(memory.period, "a period")
        traits = memory.is_clock, memory.is_timer, memory.name, period
        equations.updates.append(Update(owner, memory.node, initial, node(memory.next), due, *traits))
    for clock in map(Symbol, record.clocks):
        value, holds = fixed(clock, "a period"), (clock == 0) | (clock >= SHORTEST_PERIOD)
        subject = value.name or f"the period of '{owner}'"
        equations.rules.append(Rule(node(holds), subject, value, f"at least {SHORTEST_PERIOD:g} s"))
    for deadline in map(node, record.deadlines):
        if deadline.pace is Pace.MOTION:
            raise ValueError("a duration may depend on parameters and memories only")
        equations.deadlines.append(deadline)


def order_updates(equations: Equations) -> None:
    """Give each memory its place and its rank, and a `next` that holds at any event."""
    graph = equations.graph
    by_owner: dict[str, list[Update]] = defaultdict(list)
    for place, update in enumerate(equations.updates):
        update.value.place.index = place
        by_owner[update.owner].append(update)
        if update.due is not None:
            update.next = graph.apply("where", update.due, update.next, update.value)
    for updates in by_owner.values():
        earlier = {update.value: graph.leaf(Store.EARLIER, update.value.place.index) for update in updates}
        found = substituted((update.next for update in updates), earlier, _may_change)
        for update in updates:
            update.next = found[update.next]
    if equations.updates:
        _rank(equations)


def _may_change(node: Node) -> bool:
    return node.pace > Pace.PARAMETER


def _rank(equations: Equations) -> None:
    """A memory comes after those that it reads. Those that read each other change together."""
    guards = {flag.value: [flag.guard] for flag in equations.flags}
    by_value = {update.value: update for update in equations.updates}
    solved = {unknown.value for unknown in equations.unknowns if unknown.may_lack_mass or unknown.role is Role.EFFORT}
    solved |= {leaf for element in equations.frictions for leaf in (element.mode, element.direction)}
    reads: dict[Node, list[Node]] = {}
    sensors: set[Node] = set()
    for update in equations.updates:
        read = _leaves_behind(update.next, guards)
        reads[update.value] = [leaf for leaf in read if leaf in by_value]
        sensors.update([] if solved.isdisjoint(read) else [update.value])
    # A torque may follow any memory at once, so one that reads a torque waits for all that do not wait for it.
    independent = [value for value in reads if sensors.isdisjoint(_behind([value], reads))]
    for sensor in sensors:
        reads[sensor] += independent
    depths = {value: len(_behind([value], reads)) for value in reads}
    ranks = {depth: rank for rank, depth in enumerate(sorted(set(depths.values())))}
    for value, depth in depths.items():
        by_value[value].rank = ranks[depth]


def _leaves_behind(formula: Node, guards: Mapping[Node, list[Node]]) -> set[Node]:
    """The leaves of a formula, and those of the guards of its latches and switches."""
    found: set[Node] = set()
    waiting = [formula]
    while waiting:
        new = {node for node in reachable(waiting, _may_change) if node.operation == "leaf"} - found
        found |= new
        waiting = [guard for leaf in new for guard in guards.get(leaf, ())]
    return found


def _behind(values: Iterable[Node], reads: Mapping[Node, list[Node]]) -> set[Node]:
    """These memories, and all that they read through others."""
    found = new = set(values)
    while new := {other for value in new for other in reads[value]} - found:
        found = found | new
    return found
