"""The states that hold energy, and how to take up the gaps among them. Both are read from the blocks' formulas."""

from collections import defaultdict
from dataclasses import dataclass, field

from gearfmu.assembly.system import Equations, Flag, Role, TableMode, Unknown
from gearfmu.language.calculus import gradients
from gearfmu.language.graph import Node, Store, leaves
from gearfmu.linear.point import Point

_MOST_EDGES = 16  # on the way across a gap
_MOST_ROUNDS = 100
_PAST = 1e-15  # rad or m


@dataclass(eq=False)
class Spring:
    """A twist, a deflection or a winding's current, and the modes of its own block that depend on it."""

    state: Unknown
    effort: Node  # the slope of the stored energy
    stiffness: Node
    flags: list[Flag] = field(default_factory=list)
    tables: list[TableMode] = field(default_factory=list)

    @property
    def guards(self) -> list[Node]:
        return [flag.guard for flag in self.flags] + [guard for table in self.tables for guard in table.guards]


def springs_of(equations: Equations) -> list[Spring]:
    (efforts,) = gradients([equations.stored])
    states = [u for u in equations.unknowns if u.role is Role.STATE and u.limit is None and u.value in efforts]
    states = [state for state in sorted(states, key=lambda u: u.value.number) if state is not equations.clock]
    springs = {
        state.value: Spring(state, efforts[state.value], slopes.get(state.value, equations.graph.zero))
        for state, slopes in zip(states, gradients([efforts[state.value] for state in states]), strict=True)
    }

    def own(owner: str, *guards: Node) -> list[Spring]:
        # A kink in a port's torque, which a signal reads, goes under the port's name.
        found = (springs[leaf] for leaf in leaves(*guards) if leaf in springs)
        return [spring for spring in found if f"{owner}.".startswith(f"{spring.state.owner}.")]

    for flag in equations.flags:
        for spring in () if flag.has_memory else own(flag.owner, flag.guard):
            spring.flags.append(flag)
    for table in equations.tables:
        for spring in own(table.owner, *table.guards):
            spring.tables.append(table)
    return list(springs.values())


def take_up(point: Point, spring: Spring) -> bool:
    """Move a spring that is in a gap to its nearer contact, and let its damper act in full. Returns whether it moved.

    A contact's damper is capped at its spring's effort. Its modes are chosen as if at rest, where no cap is reached.
    """
    state, speeds = spring.state.value, _speeds(point, spring)
    is_free = not any(point.of([spring.effort, spring.stiffness]))
    if is_free and spring.state.has_backlash:
        contacts = [changes for side in (1, -1) if (changes := _contact(point, spring, dict(speeds), side))]
        changes = min(contacts, key=lambda changes: abs(changes[state] - point.values[state]), default={})
        if len(contacts) == 1 and spring.tables and abs(changes[state] - point.values[state]) > 2 * _PAST:
            changes = {}  # A table that rises at one end only is a seat at the end of a stroke
    elif any(slopes.keys() == {state} for slopes in point.slopes([flag.guard for flag in spring.flags])):
        _choose_modes(point.trial(changes := dict(speeds)), spring)
    else:
        changes = {}
    distance = abs(changes.get(state, point.values[state]) - point.values[state])
    point.values.update({leaf: value for leaf, value in changes.items() if leaf not in speeds})
    return distance > 2 * _PAST


def enter_tables(point: Point) -> None:
    """An argument that is just on a table's first or last knot gets the slope within, and not that of the held end."""
    for table in point.equations.tables:
        row, length = point.values[table.row], table.size // 2
        if length > 1 and row in (0, length) and not table.jumps and point[table.guards[row == 0]] == 0:
            _change_row(point, table, 1 if row == 0 else -1)


def _speeds(point: Point, spring: Spring) -> dict[Node, float]:
    entries = point.equations.unknowns
    read = (leaf for leaf in leaves(*spring.guards) if leaf.is_in(Store.UNKNOWN) and leaf.place.index < len(entries))
    return {leaf: 0.0 for leaf in read if entries[leaf.place.index].role <= Role.DRIVEN}


def _contact(point: Point, spring: Spring, changes: dict[Node, float], side: int) -> dict[Node, float] | None:
    """The `changes` that put the spring just past the first edge on this side at which it resists."""
    trial, state, guards = point.trial(changes), spring.state.value, spring.guards
    for _ in range(_MOST_EDGES):
        approaches = (-side * slopes.get(state, 0.0) for slopes in trial.slopes(guards))
        ahead = [guard / pace for guard, pace in zip(trial.of(guards), approaches, strict=True) if pace > 0]
        if not ahead:
            return None
        edge = trial.values[state] + side * max(min(ahead), 0.0)
        trial.values[state] = edge + side * (1e-9 * abs(edge) + _PAST)
        _choose_modes(trial, spring)
        effort, stiffness = trial.of([spring.effort, spring.stiffness])
        if effort or stiffness:
            return changes if stiffness > 0 else None  # What draws the spring in, as a notch does, is no contact
    return None


def _choose_modes(point: Point, spring: Spring) -> None:
    for _ in range(_MOST_ROUNDS):
        guards = spring.guards
        broken = defaultdict(bool, zip(guards, (guard < 0 for guard in point.of(guards)), strict=True))
        if not any(broken.values()):
            return
        for flag in spring.flags:
            if broken[flag.guard]:
                point.values[flag.value] = 1 - point.values[flag.value]
        for table in spring.tables:
            if change := broken[table.guards[1]] - broken[table.guards[0]]:
                _change_row(point, table, change)


def _change_row(point: Point, table: TableMode, change: int) -> None:
    """Row r lies between the knots r and r + 1, from 1. Without knots the rows are the stairs of a `floor`."""
    length, values = table.size // 2, point.values
    if length:
        row = values[table.row] = int(values[table.row]) + change
        first, last = max(row - 1, 0), min(row, length - 1)
        places = first, last, first + length, last + length
        x0, x1, y0, y1 = [table.numbers[n] if table.numbers else point[table.points[n]] for n in places]
        values.update(zip(table.segment, (x0, x1, y0, (y1 - y0) / (x1 - x0) if x1 > x0 else 0.0), strict=True))
    else:
        values.update({leaf: values[leaf] + change for leaf in table.segment[:3]})
