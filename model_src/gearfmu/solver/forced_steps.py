"""A part of a fixed step must be kept however rough it is. These keep its errors from lasting or growing."""

from gearfmu.solver.constants import FIRST_POWER, IS_PLAIN
from gearfmu.solver.control import choose_level
from gearfmu.solver.drift import refreeze
from gearfmu.solver.exponential import step_exactly
from gearfmu.solver.instance import Instance
from gearfmu.solver.model import MOST_COORDINATES, POWER_COUNT, TRAVEL_COUNT, TRAVEL_SLOT, find_stored
from gearfmu.solver.points import evaluate, watch
from gearfmu.solver.primitives import cold


@cold
def step_by_tangent(m: Instance) -> bool:
    """Leave out the remainder. The tangent at the start is right at first, where events come, and stable later."""
    w = m.work
    if not m.is_frozen_here:
        refreeze(m)
        choose_level(m, w.length, w.kept)  # The new ladder may not reach as far
        w.kept = min(w.kept, w.length)
    w.degree = 0
    w.wants_freezing = False
    return step_exactly(m)


@cold
def integrate_by_mean(m: Instance) -> None:
    """No quadrature sees a transient that is far shorter than the step, but the mean state has it in full.

    That gives the angles and what is linear in each power. The losses share what the energy balance then lacks, by
    how far the quadrature was from that.
    """
    w = m.work
    mean = w.probe
    for i in range(MOST_COORDINATES if IS_PLAIN else w.count):
        mean.q[i] = m.now.q[i] + w.swept[i] / w.kept
    if not evaluate(m, mean, 0.5 * w.kept, False):
        return
    watch(m, mean)
    for travel in range(TRAVEL_COUNT):
        w.gain[travel] = w.kept * mean.y[TRAVEL_SLOT[travel]]
    find_stored(m, m.now.y)
    lacking = m.stored
    find_stored(m, w.end.y)
    lacking -= m.stored
    swings = 1e-300
    for power in range(POWER_COUNT):
        at_mean = w.kept * mean.watched[FIRST_POWER + power]
        w.changes[power] = abs(w.gain[TRAVEL_COUNT + power] - at_mean) if power > 0 else 0.0
        w.gain[TRAVEL_COUNT + power] = at_mean
        lacking += at_mean if power == 0 else -at_mean
        swings += w.changes[power]
    for power in range(POWER_COUNT):
        w.gain[TRAVEL_COUNT + power] += max(lacking, 0.0) * (w.changes[power] / swings)
