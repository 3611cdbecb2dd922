"""Sizes are slopes times peaks. Where a slope is vast they hold only for a while, and must then be found again."""

from gearfmu.solver.balance_matrix import DAMPER
from gearfmu.solver.constants import BAND, FIRST_FEATURE, HUGE
from gearfmu.solver.instance import Instance
from gearfmu.solver.model import (
    DRIVEN,
    FEATURE_COUNT,
    FEATURE_SHAPE,
    MASSLESS_COUNT,
    PERIODIC,
    ROLE,
    SPEED,
    TRANSITION,
    UNKNOWN_COUNT,
)
from gearfmu.solver.primitives import cold, hot

STEEP_SHARE = 1e-3  # of an argument's size
STEEP_GROWTH = 16.0
BARE_SIZE = 1e5  # of the top speed
BARE_CHANGE = 0.2


def room_of(m: Instance, feature: int) -> float:
    """How far from 0 an argument may go that is next to a pole, or in a sharp transition."""
    shape = FEATURE_SHAPE[feature - FIRST_FEATURE]
    distance = abs(m.now.watched[feature]) + (1.0 if shape == TRANSITION else 0.0)
    is_near = shape != PERIODIC and BAND * distance < STEEP_SHARE * m.band[feature]
    return STEEP_GROWTH * distance + m.band[feature] if is_near else HUGE


@hot
def has_outgrown_sizes(m: Instance) -> bool:
    for live in range(m.live_feature_count if FEATURE_COUNT > 0 else 0):
        if abs(m.now.watched[m.live_feature[live]]) > m.feature_room[m.live_feature[live]]:
            return True
    for k in range(m.work.floating_count if MASSLESS_COUNT > 0 and m.is_barely_held else 0):
        slot = m.work.floating[k]
        if abs(m.now.y[slot] - m.entered[slot]) > BARE_CHANGE * abs(m.entered[slot]) + BAND * m.size[slot]:
            return True
    return False


@cold
def is_barely_held(m: Instance) -> bool:
    """Whether a massless speed hangs on a damper that is next to nothing here, which inflates every size."""
    w = m.work
    fastest = 0.0
    for slot in range(UNKNOWN_COUNT if m.iterates else 0):
        fastest = max(fastest, max(m.peak[slot], abs(m.now.y[slot])) if ROLE[slot] <= DRIVEN else 0.0)
    for k in range(w.floating_count if m.iterates else 0):
        if (
            ROLE[w.floating[k]] == SPEED
            and w.held_by[w.floating[k]] == DAMPER
            and m.size[w.floating[k]] > BARE_SIZE * fastest
        ):
            return True
    return False
