"""The messages for a motion that no step is short enough to follow."""

from gearfmu.solver.constants import ERROR, FIRST_FEATURE, HUGE
from gearfmu.solver.impasses import report_chatter
from gearfmu.solver.instance import Instance, complain
from gearfmu.solver.model import (
    CLOCK_SLOT,
    DIVISOR,
    FEATURE_COUNT,
    FEATURE_OWNER,
    FEATURE_SHAPE,
    GUARD_COUNT,
    OWNER,
    STEEP,
)
from gearfmu.solver.points import need_slopes
from gearfmu.solver.primitives import cold, say
from gearfmu.solver.sparse import lacks_room

AT_POLE = 1e-6  # s before a divisor would reach 0


@cold
def passes_pole(m: Instance) -> bool:
    """A divisor may pass 0 in a law that stays finite, as sin(x) / x does. Only a pole calls for so short a step."""
    pole = -1
    for feature in range(FEATURE_COUNT):
        if m.now.watched[FIRST_FEATURE + feature] * m.work.end.watched[FIRST_FEATURE + feature] < 0.0:
            if FEATURE_SHAPE[feature] == STEEP:
                return False  # So does this, and a share of round-off may be anything
            pole = feature if pole < 0 and FEATURE_SHAPE[feature] == DIVISOR else pole
    return pole >= 0 and report_pole(m, pole) == ERROR


@cold
def report_pole(m: Instance, feature: int) -> int:
    complain(m)
    say(m, f"'{FEATURE_OWNER[feature]}' is not finite, as a divisor or a logarithm's argument reaches 0.")
    return ERROR


@cold
def report_stall(m: Instance) -> int:
    w = m.work
    if lacks_room(m):
        return ERROR
    if GUARD_COUNT > 0 and w.has_event:
        return report_chatter(m)
    need_slopes(m, m.now)
    for feature in range(FEATURE_COUNT):
        argument = FIRST_FEATURE + feature
        if FEATURE_SHAPE[feature] == DIVISOR and abs(m.now.watched[argument]) < AT_POLE * abs(m.now.slope[argument]):
            return report_pole(m, feature)
    for live in range(m.live_feature_count if FEATURE_COUNT > 0 else 0):
        argument = m.live_feature[live]
        if FEATURE_SHAPE[argument - FIRST_FEATURE] == STEEP and abs(m.now.watched[argument]) < m.band[argument]:
            complain(m)
            say(m, f"the solver cannot follow '{FEATURE_OWNER[argument - FIRST_FEATURE]}' at the 0 of a root. ")
            say(m, "Write sqrt(x) as x / sqrt(abs(x) + small), where small is a millionth of the usual x.")
            return ERROR
    worst = 0
    largest = -1.0
    for i in range(w.count):
        change = abs(w.estimate[i] * w.per_error[i]) if w.error > 1.0 else abs(m.now.q_rate[i]) * w.per_error[i]
        if not change <= largest and largest < HUGE and w.coordinate[i] != CLOCK_SLOT:
            largest = change if change < HUGE else HUGE
            worst = w.coordinate[i]
    complain(m)
    say(m, f"the solver cannot follow '{OWNER[worst]}', which changes too fast or is not a number. ")
    say(m, "Check the inputs and parameters near it, add some damping, or give an inertia to a shaft that has none.")
    return ERROR
