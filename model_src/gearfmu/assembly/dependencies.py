"""What each calculated variable follows at one instant, so that importers see no false algebraic loops."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Sequence

from gearfmu.assembly.system import Equations, Link, Role, Unknown, Winding
from gearfmu.language.graph import Node, Store, leaves

# Past this many places, listing them costs more than it tells, and "everything" is declared.
MOST_PLACES = 400

EVERYTHING = "everything"  # a place that stands for all inputs and parameters

Edges = dict[Hashable, list[Hashable]]  # from a leaf or a link to what it is computed from. An int is a variable


class Dependencies:
    """An Unknown stands for its value as the importer or the start gives it, and its leaf for that in the equations."""

    def __init__(self, equations: Equations, first_state: int) -> None:
        self._equations, self._first_state = equations, first_state
        self._sources: dict[Node, list[Hashable]] = {}
        self._running = self._instant_edges()
        self._starting = defaultdict(list, {place: list(sources) for place, sources in self._running.items()})
        self._add_states()
        self._add_start()

    def running(self, formulas: Sequence[Node]) -> tuple[int, ...] | None:
        """The inputs and states behind these formulas."""
        found = self._reach(formulas, self._running)
        return found and tuple(r for r in found if r <= len(self._equations.inputs) or r >= self._first_state)

    def starting(self, formulas: Sequence[Node]) -> tuple[int, ...] | None:
        """The inputs and parameters behind these formulas' start values."""
        return self._reach(formulas, self._starting)

    def _places(self, *formulas: Node) -> list[Hashable]:
        calculated = self._equations.calculated
        for formula in formulas:
            if formula not in self._sources:
                self._sources[formula] = [
                    leaf.place.index
                    if leaf.is_in(Store.PARAMETER)
                    else (Store.INTEGRAL, leaf.place.index)
                    if leaf.is_in(Store.INTEGRAL)
                    else self._equations.updates[leaf.place.index].value
                    if leaf.is_in(Store.EARLIER)
                    else leaf
                    for used in leaves(formula)
                    for leaf in (leaves(calculated[used].value) if used in calculated else (used,))
                ]
        return [place for formula in formulas for place in self._sources[formula]]

    def _instant_edges(self) -> Edges:
        equations = self._equations
        edges: Edges = defaultdict(list)
        for reference, given in enumerate(equations.inputs, 1):
            edges[given.value].append(reference)
        for unknown in equations.unknowns:
            edges[unknown.value].append(unknown)
            if unknown.role is Role.EFFORT:
                speeds = equations.links[unknown].weights
                edges[unknown.value] += self._places(unknown.row, *(n for s in speeds for n in (s.row, s.mass)))
                self._tie(edges, equations.links[unknown])
        for unknown in floating(equations):
            # Between undamped springs, it follows what their twists do.
            states = (column.row for column in equations.jacobian[unknown] if column.role is Role.STATE)
            edges[unknown] += self._places(unknown.row, *states)
        for element in equations.frictions:
            for leaf in (element.mode, element.direction, equations.locked[element.effort]):
                edges[leaf] += self._places(*element.guards)
        for flag in equations.flags:
            edges[flag.value] += self._places(flag.guard)
        for update in equations.updates:
            edges[update.value] += self._places(update.next, update.initial)
        for table in equations.tables:
            edges[table.row] += self._places(*table.guards, *table.points)
            for leaf in table.segment:
                edges[leaf].append(table.row)
        return edges

    def _tie(self, edges: Edges, link: Link) -> None:
        """Speeds are projected onto a link, so each that is not an input follows the others."""
        for speed, weight in link.weights.items():
            edges[link] += [speed, *self._places(weight, speed.mass)]
            if speed.role is not Role.DRIVEN:
                edges[speed].append(link)

    def _add_states(self) -> None:
        equations, edges = self._equations, self._running
        integrals = [(Store.INTEGRAL, index) for index in range(len(equations.travels) + len(equations.powers))]
        for reference, state in enumerate([*equations.exchanged, *integrals], self._first_state):
            edges[state].append(reference)
        for speed, acceleration in equations.drives.items():
            edges[acceleration.value].append(speed)
            if not equations.ramps:
                edges[speed].append(acceleration.value)

    def _add_start(self) -> None:
        """The importer may choose a steady start, in which any input or parameter may move any state."""
        equations, edges = self._equations, self._starting
        for unknown in equations.differential:
            if unknown not in equations.drives and unknown.winding is not Winding.KEPT:
                edges[unknown].append(EVERYTHING)
        for update in equations.updates:
            edges[update.value].append(EVERYTHING)
        if any(unknown.winding.is_travel for unknown in equations.unknowns):
            for index in range(len(equations.travels)):
                edges[Store.INTEGRAL, index].append(EVERYTHING)
        for unknown in equations.unknowns:
            edges[unknown] += self._places(unknown.initial)
        for speed, acceleration in equations.drives.items():
            edges[speed].append(acceleration.value)

    def _reach(self, formulas: Iterable[Node], edges: Edges) -> tuple[int, ...] | None:
        waiting = self._places(*formulas)
        seen = set(waiting)
        while waiting:
            if len(seen) > MOST_PLACES or EVERYTHING in seen:
                return None
            new = set(edges.get(waiting.pop(), ())) - seen
            seen |= new
            waiting += new
        return tuple(sorted(place for place in seen if isinstance(place, int)))


def floating(equations: Equations) -> list[Unknown]:
    """The massless speeds and temperatures that no mesh fixes, so that they follow their loads at once.

    Each mesh fixes one speed. Those that some largest matching of meshes to speeds leaves over are the floating ones.
    """
    meshes: dict[Unknown, list[Unknown]] = {unknown: [] for unknown in equations.unknowns if unknown.may_lack_mass}
    for mesh in equations.meshes:
        for speed in equations.links[mesh].weights:
            meshes.get(speed, []).append(mesh)
    fixes: dict[Unknown, Unknown] = {}
    loose: dict[Unknown, None] = {}
    for speed in meshes:
        came_from: dict[Unknown, tuple[Unknown, Unknown] | None] = {speed: None}
        waiting, path = deque([speed]), None
        while waiting and path is None:
            other = waiting.popleft()
            for mesh in meshes[other]:
                if mesh not in fixes:
                    path = other, mesh
                elif fixes[mesh] not in came_from and fixes[mesh] not in loose:
                    came_from[fixes[mesh]] = other, mesh
                    waiting.append(fixes[mesh])
        loose |= dict.fromkeys(came_from if path is None else ())
        while path is not None:
            fixes[path[1]], path = path[0], came_from[path[0]]
    return list(loose)
