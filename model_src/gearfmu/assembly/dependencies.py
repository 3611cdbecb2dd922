"""What each calculated variable follows at one instant, so that importers see no false algebraic loops."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from gearfmu.assembly.system import Equations, Role
from gearfmu.assembly.trace import leaves
from gearfmu.language.graph import Node

# Past this many places, listing them costs more than it tells, and "everything" is declared.
MOST_PLACES = 400

Edges = dict[Hashable, list[Hashable]]  # from a place to those that it is computed from. An int is a variable


class Dependencies:
    def __init__(self, equations: Equations, first_state: int, input_count: int) -> None:
        self._equations, self._input_count, self._first_state = equations, input_count, first_state
        self._sources: dict[Node, list[Hashable]] = {}
        self._running = self._instant_edges()
        self._starting = defaultdict(list, {place: list(sources) for place, sources in self._running.items()})
        self._add_states()
        self._add_start()

    def running(self, formulas: Sequence[Node]) -> tuple[int, ...] | None:
        """The inputs and states behind these formulas."""
        found = self._reach(formulas, self._running)
        return found and tuple(r for r in found if r <= self._input_count or r >= self._first_state)

    def starting(self, formulas: Sequence[Node]) -> tuple[int, ...] | None:
        """The inputs and parameters behind these formulas' start values."""
        return self._reach(formulas, self._starting)

    def _places(self, *formulas: Node) -> list[Hashable]:
        for formula in formulas:
            if formula not in self._sources:
                self._sources[formula] = [place for leaf in leaves(formula) for place in self._stored_at(leaf.value)]
        return [place for formula in formulas for place in self._sources[formula]]

    @staticmethod
    def _stored_at(leaf: object) -> Iterable[Hashable]:
        match leaf:
            case ("values", int(reference)):
                return [reference]
            case ("table", range() as references):
                return references
            case ("held", int(index)):
                return [index + 1]
        return [leaf]

    def _instant_edges(self) -> Edges:
        equations = self._equations
        edges: Edges = defaultdict(list)
        for slot, unknown in enumerate(equations.unknowns):
            edges["y", slot].append(("projected", slot))
            if unknown.role is Role.EFFORT:
                edges["y", slot] += self._places(unknown.rate)
                speeds = [equations.unknowns[speed] for speed, _ in equations.links[slot].weights]
                edges["y", slot] += self._places(*(node for speed in speeds for node in (speed.rate, speed.mass)))
                self._tie(edges, slot)
        for number, element in enumerate(equations.frictions):
            for place in (("mode", number), ("direction", number), ("locked", element.slot)):
                edges[place] += self._places(*element.guards)
        for number, switch in enumerate(equations.switches):
            edges["switch", number] += self._places(switch.guard)
        return edges

    def _tie(self, edges: Edges, slot: int) -> None:
        """Speeds are projected onto a link, so each that is not an input follows the others."""
        for speed, weight in self._equations.links[slot].weights:
            edges["link", slot] += [("projected", speed), *self._places(weight, self._equations.unknowns[speed].mass)]
            if self._equations.unknowns[speed].role is not Role.DRIVEN:
                edges["projected", speed].append(("link", slot))

    def _add_states(self) -> None:
        equations, edges = self._equations, self._running
        for number, slot in enumerate(equations.state_slots):
            edges["projected", slot].append(self._first_state + number)
        for index in range(len(equations.travels) + len(equations.powers)):
            edges["integral", index].append(self._first_state + len(equations.state_slots) + index)
        for index, (slot, reference) in enumerate(equations.drives):
            edges["drive", index] += [reference, ("y", slot)]
            if not equations.ramps:
                edges["projected", slot].append(reference)

    def _add_start(self) -> None:
        equations, edges = self._equations, self._starting
        for slot, unknown in enumerate(equations.unknowns):
            edges["projected", slot] += self._places(unknown.initial)
            if unknown.role in (Role.MASSLESS, Role.MASSLESS_TEMPERATURE):
                edges["y", slot] += self._places(unknown.rate)
            if unknown.role is Role.STATE and slot in equations.links:
                self._tie(edges, slot)
        for slot, reference in [*equations.drives, *((b.slot, b.reference) for b in equations.bindings)]:
            edges["projected", slot].append(reference)

    def _reach(self, formulas: Iterable[Node], edges: Edges) -> tuple[int, ...] | None:
        waiting = self._places(*formulas)
        seen = set(waiting)
        while waiting:
            if len(seen) > MOST_PLACES:
                return None
            new = set(edges.get(waiting.pop(), ())) - seen
            seen |= new
            waiting += new
        return tuple(sorted(place for place in seen if isinstance(place, int)))
