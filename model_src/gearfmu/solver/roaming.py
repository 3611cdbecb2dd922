"""The angles in a steady start. They go with their shafts, so that a position loop ends on its target.

One that goes on for ever, as a crank's does, is held at 0 in another attempt.
"""

from gearfmu.solver.constants import FIRST_FEATURE
from gearfmu.solver.instance import Instance
from gearfmu.solver.jumps import find_guard_changes
from gearfmu.solver.model import (
    DRIVEN,
    FEATURE_COUNT,
    FEATURE_SHAPE,
    PERIODIC,
    PLACED_COUNT,
    ROLE,
    STATE,
    TRAVEL_COUNT,
    TRAVEL_SLOT,
    UNKNOWN_COUNT,
)
from gearfmu.solver.primitives import cold, copy
from gearfmu.solver.relaxing import roams, take_shift, top_speed
from gearfmu.solver.resting import begin_here

STANDSTILL = 1e-7  # of the top speed
UNCHANGED = 1e-9
LONGEST_SWEEP = 0.5  # rad of a sine's argument in one move. A longer one would stall a flywheel that swings through


def free_angles(m: Instance) -> None:
    w = m.work
    w.lead = 0
    for slot in range(UNKNOWN_COUNT):
        w.is_held[slot] = 0
        w.gearing[slot] = 0.0
        w.path[slot] = 0.0


def any_roams(m: Instance) -> bool:
    found = False
    for slot in range(UNKNOWN_COUNT):
        found = found or roams(m, slot)
    return found


def sweeps_too_far(m: Instance) -> bool:
    w = m.work
    for slot in range(UNKNOWN_COUNT):
        w.column[slot] = w.shift[slot] if ROLE[slot] == STATE else 0.0
    find_guard_changes(m, w.column)
    sweep = 0.0
    for feature in range(FEATURE_COUNT):
        sweep = max(sweep, abs(w.changes[FIRST_FEATURE + feature]) if FEATURE_SHAPE[feature] == PERIODIC else 0.0)
    return sweep > LONGEST_SWEEP


@cold
def roam(m: Instance) -> float:
    """Take the shift, also in the angles that no formula reads. Returns the share that was taken."""
    w = m.work
    for travel in range(TRAVEL_COUNT):
        w.gone[travel] = m.now.y[TRAVEL_SLOT[travel]]
    share = take_shift(m)
    has_moved = False  # If not, a long step would make a distance of round-off
    for slot in range(UNKNOWN_COUNT):
        w.path[slot] += share * abs(w.shift[slot])
        has_moved = has_moved or (roams(m, slot) and abs(w.shift[slot]) > UNCHANGED * w.path[slot])
    for travel in range(TRAVEL_COUNT if has_moved else 0):
        m.integral[travel] += share * (w.gone[travel] + w.change[TRAVEL_SLOT[travel]]) / w.pace[0]
    return share


def is_endless(m: Instance, slot: int) -> bool:
    """Whether an angle has gone one way, and still does. One that swings is a loop that hunts."""
    is_moving = roams(m, slot) and m.work.gearing[slot] == 0.0 and abs(m.now.rate[slot]) > STANDSTILL * top_speed(m)
    return is_moving and abs(m.now.y[slot]) > 0.5 * m.work.path[slot]


@cold
def is_cruising(m: Instance) -> bool:
    """Whether the speeds stay as they are though angles that matter go on, as in a loop on the difference of two."""
    w = m.work
    count = 0
    change = 0.0
    for slot in range(UNKNOWN_COUNT):
        count += 1 if is_endless(m, slot) and not w.is_idle[slot] else 0
        change = max(change, abs(w.shift[slot]) if ROLE[slot] <= DRIVEN else 0.0)
    return count > 1 and w.pace[0] < 1.0 and change < UNCHANGED * top_speed(m)


@cold
def hold_endless(m: Instance) -> bool:
    """Hold those that have gone furthest, since they may have kept the others from their rest. False if none has."""
    w = m.work
    keeps_step = PLACED_COUNT > 1 and is_cruising(m)
    furthest = 0.0
    for slot in range(UNKNOWN_COUNT):
        if is_endless(m, slot) and abs(m.now.y[slot]) > furthest and not (keeps_step and w.is_idle[slot]):
            furthest = abs(m.now.y[slot])
            w.lead = slot if keeps_step else w.lead
    for slot in range(UNKNOWN_COUNT):
        if keeps_step and slot != w.lead and is_endless(m, slot) and not w.is_idle[slot]:
            w.gearing[slot] = m.now.rate[slot] / m.now.rate[w.lead]
        elif is_endless(m, slot) and abs(m.now.y[slot]) >= 0.1 * furthest:
            w.is_held[slot] = 1
        w.path[slot] = 0.0
    return furthest > 0.0


@cold
def begin_placed(m: Instance) -> int:
    """Begin here, with each shaft that has come to rest at the angle where it did."""
    w = m.work
    for travel in range(TRAVEL_COUNT):
        is_at_rest = abs(m.now.y[TRAVEL_SLOT[travel]]) <= STANDSTILL * top_speed(m)
        w.gone[travel] = m.integral[travel] if is_at_rest else 0.0
    status = begin_here(m)
    copy(w.gone, m.integral, TRAVEL_COUNT)
    return status
