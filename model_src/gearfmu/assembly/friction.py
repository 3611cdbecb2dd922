"""The one friction element, as equations in its mode. The solver chooses the mode.

A stuck element is *locked* unless other locks already hold its motion. A locked one has a `direction` only while it
takes the load that an earlier lock cannot, and gives that back when its effort returns to zero.
"""

from gearfmu.language import Friction, Scalar, Symbol, where
from gearfmu.language.record import FREE, STARTING, STUCK

SAFE, VIOLATED = 1.0, -1.0


def _at_rest(element: Friction) -> tuple[Scalar | None, Scalar]:
    return element.static_limits or (element.lower, element.upper)


def friction_row(element: Friction, direction: Symbol, locked: Symbol) -> Symbol:
    """The effort that the mode asks for, less the effort."""

    def limit(lower: Scalar | None, upper: Scalar) -> Symbol:
        return where(direction > 0, upper, where(direction < 0, 0.0 if lower is None else lower, 0))

    starting = element.mode == STARTING
    reached = where(starting, limit(*_at_rest(element)), limit(element.lower, element.upper))
    law = where(element.mode == FREE, element.otherwise, reached * where(starting, element.static_ratio, 1))
    return where(locked, 0, law - element.effort)


def friction_guards(element: Friction, direction: Symbol, locked: Symbol) -> tuple[Symbol, Symbol]:
    effort, slip, static = element.effort, element.slip, element.static_ratio
    free, idle, starting = (element.mode == mode for mode in (FREE, STUCK, STARTING))
    lower, upper = _at_rest(element)
    below_upper = where(direction < 0, -effort, upper * static - effort)
    above_lower = where(direction > 0, effort, SAFE if lower is None else effort - lower * static)
    first = where(locked, below_upper, where(free, SAFE, where(idle, -1, direction) * slip))
    second = where(locked, above_lower, where(idle | starting, where(idle, 1, -direction) * slip, SAFE))
    return first, where(where(element.sticks, 1, 0) == free, VIOLATED, second)
