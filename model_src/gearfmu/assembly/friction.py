"""The one friction element, as equations in its mode. The solver chooses the mode.

FREE: it cannot stick, as an open clutch. STUCK: at rest, within its limits. STARTING: at the static limit but not yet
moving. SLIDING: at the sliding limit. A stuck element is *locked* unless other locks already hold its motion.
"""

from dataclasses import dataclass

from gearfmu.language import Friction, Scalar, Symbol, where
from gearfmu.language.equations import Resolution

FREE, STUCK, STARTING, SLIDING = range(4)
# Guards count in resolutions, and call for an event below -1.
SAFE, VIOLATED = 1.0, -4.0
AT_REST = 16.0  # a slip of fewer resolutions than this is no motion


@dataclass(frozen=True, eq=False)
class FrictionEquations:
    defect: Symbol  # the effort that the mode asks for, less the effort
    guards: tuple[Symbol, Symbol]
    stuck: Symbol


def friction_equations(
    element: Friction, mode: Symbol, direction: Symbol, locked: Symbol, resolution: Resolution
) -> FrictionEquations:
    free, starting = mode == FREE, mode == STARTING
    lower: Scalar = 0.0 if element.lower is None else element.lower
    limit = where(direction > 0, element.upper, where(direction < 0, lower, 0))
    law = where(free, element.otherwise, limit * where(starting, element.static_ratio, 1))

    slip = element.slip / (resolution.speed * element.slip.reach)
    below_upper = (element.upper * element.static_ratio - element.effort) / resolution.effort
    above_lower = SAFE if element.lower is None else (element.effort - lower * element.static_ratio) / resolution.effort
    idle = mode == STUCK
    first = where(locked, below_upper, where(idle, 2 * AT_REST - slip, where(free, SAFE, direction * slip)))
    second = where(
        locked,
        above_lower,
        where(idle, 2 * AT_REST + slip, where(starting, 2 * AT_REST - direction * slip, SAFE)),
    )
    sticks = where(element.sticks, 1, 0)
    return FrictionEquations(
        defect=where(locked, 0, law - element.effort),
        guards=(first, where(sticks == free, VIOLATED, second)),
        stuck=idle | starting,
    )
