"""The modes in which a train is linearised: those of its run, or those that a vibration of some size would see."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from gearfmu.assembly.system import FrictionElement, Role, Unknown
from gearfmu.language.graph import Node, Store, leaves
from gearfmu.language.record import FREE, SLIDING, STUCK
from gearfmu.linear.controllers import close_loops
from gearfmu.linear.excitation import FAST, periodic_laws
from gearfmu.linear.point import Point
from gearfmu.linear.springs import Spring, enter_tables, springs_of, take_up

_MOST_NAMED = 8


@dataclass
class Regime:
    point: Point
    springs: list[Spring]
    frozen: set[Unknown] = field(default_factory=set)  # states that are to keep their values
    held: list[Node] = field(default_factory=list)  # and formulas
    notes: list[str] = field(default_factory=list)
    fastest_spring: float = 0.0  # Hz, of the periodic laws that are not held

    def note(self, text: str, owners: Iterable[str]) -> None:
        if names := list(dict.fromkeys(owners)):
            more = f" and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)
            self.notes.append(f"{text}: {', '.join(names[:_MOST_NAMED])}{more}.")


def regime_at(point: Point, as_is: bool, fast: float = FAST) -> Regime:
    """It changes the `point`. A law that repeats at over `fast` Hz is an excitation."""
    regime = Regime(point, springs_of(point.equations))
    close_loops(point)
    enter_tables(point)
    if not as_is:
        _hold_excitations(regime, fast)
        efforts = point.of(spring.effort for spring in regime.springs)
        closed = [spring.state.owner for spring in regime.springs if spring.guards and take_up(point, spring)]
        regime.note("Gaps taken as closed", closed)
        stiffnesses = point.of(spring.stiffness for spring in regime.springs)
        slack = [s.state for s, load, k in zip(regime.springs, efforts, stiffnesses, strict=True) if k and not load]
        regime.note("Friction at rest, taken as sliding", [*_free_elements(point, slack), *_free_states(regime, slack)])
    stuck = {element: point.values[element.mode] == STUCK for element in point.equations.frictions}
    regime.note("Locked", (element.effort.owner for element in stuck if stuck[element]))
    loose = (element for element in stuck if _transmits(element) and not stuck[element])
    regime.note("Open or slipping", (element.effort.owner for element in loose))
    return regime


def _transmits(element: FrictionElement) -> bool:
    return element.couples or element.one_way


def _hold_excitations(regime: Regime, fast: float) -> None:
    laws = list(periodic_laws(regime.point))
    found = {law.formula: law.angles for law in laws if law.frequency > fast}
    regime.fastest_spring = max((law.frequency for law in laws if law.frequency <= fast), default=0.0)
    angles = dict.fromkeys(angle for followed in found.values() for angle in followed)
    regime.held = list(found)
    regime.springs = [spring for spring in regime.springs if spring.state not in angles]
    regime.note("Periodic in their angles, which is taken as excitation", (angle.owner for angle in angles))


def _free_elements(point: Point, slack: list[Unknown]) -> list[str]:
    """Friction at rest has no direction to slide in, and that which follows a load of zero no side of its kink.

    Each is taken to slide in no direction: with a constant effort. Returns the owners of those that were at rest.
    """
    equations, values, freed = point.equations, point.values, []
    unloaded = {u.value for u in equations.unknowns if u.role is Role.EFFORT and not values[u.value]}
    unloaded |= {state.value for state in slack}
    speeds = {unknown.value for unknown in equations.unknowns if unknown.role <= Role.DRIVEN}
    elements = [element for element in equations.frictions if not _transmits(element)]
    for element, slopes in zip(elements, point.slopes([element.effort.row for element in elements]), strict=True):
        mode, follows = values[element.mode], slopes.keys() - {element.effort.value}
        creeps = mode == FREE and element.last_resort and not follows.isdisjoint(speeds)  # under a power threshold
        if mode == STUCK or creeps or not follows.isdisjoint(unloaded):
            values[element.mode], values[element.direction] = SLIDING, 0
            freed += [element.effort.owner] * (mode == STUCK or creeps)
    return freed


def _free_states(regime: Regime, slack: list[Unknown]) -> list[str]:
    """The same for friction that is a state between two limits: hysteresis, and the stick of a thread."""
    point, equations = regime.point, regime.point.equations
    limited = [unknown for unknown in equations.unknowns if unknown.limit is not None]
    holding: set[Node] = set(leaves(equations.stored)) if limited else set()
    unloaded, freed = {state.owner for state in slack}, []
    for state, follows in zip(limited, point.slopes([state.row for state in limited]), strict=True):
        regime.frozen.add(state)
        freed += [state.owner] * bool(follows)
        if state.value not in holding and (follows or state.owner in unloaded):
            # It has a damper while it sticks. At both its limits at once it has none, and no direction either.
            point.values.update({leaf: 1.0 for leaf in leaves(state.row) if leaf.is_in(Store.FLAG)})
    return freed
