"""The importer's inputs over one of its steps."""

from gearfmu.solver.constants import ERROR, IS_PLAIN, MAY_UNLOAD, OK
from gearfmu.solver.holding import needs_settling
from gearfmu.solver.instance import Instance, complain
from gearfmu.solver.kinematics import expand, gather
from gearfmu.solver.memories import take_back_samples
from gearfmu.solver.model import (
    DRIVE_COUNT,
    DRIVEN_SLOT,
    EFFORT_COUNT,
    EFFORT_SLOT,
    HIGHEST,
    INPUT_COUNT,
    LOWEST,
    MEMORY_COUNT,
    NAME,
    RAMPS,
    RULE,
    SIZE,
    UNKNOWN_COUNT,
)
from gearfmu.solver.modes import settle
from gearfmu.solver.points import evaluate, observe
from gearfmu.solver.primitives import apart, cold, copy, hot, say
from gearfmu.solver.releasing import count_at_zero, has_kicked

SPIKE = 1e-5
LEAP = 0.1  # of an input, from one step to the next


@hot
def ramp_of(m: Instance, given: int, step: float) -> float:
    """The acceleration that brings a shaft to its speed input by the step's end."""
    return m.given_slope[given] + (m.values[given + 1] - m.now.y[DRIVEN_SLOT[given]]) / step


@hot
def take_inputs(m: Instance, step: float) -> bool:
    """Returns whether they differ from those that the last step ended with."""
    y = m.now.y
    has_changed = False
    has_slopes = False
    m.elapsed = 0.0
    for given in range(INPUT_COUNT):
        value = m.values[given + 1]
        slope = m.given_slope[given]
        speed = DRIVEN_SLOT[given]
        if speed >= 0:
            # Its slot has the acceleration. With any inertia the speed cannot jump, so it is reached at the step's end.
            if not RAMPS and y[speed] != value:
                has_changed = True
                y[speed] = value
            value = ramp_of(m, given, step)
            slope = 0.0
        has_changed = has_changed or y[UNKNOWN_COUNT + given] != value or m.slope[given] != slope
        has_slopes = has_slopes or slope != 0.0
        m.origin[given] = value
        m.slope[given] = slope
    if has_slopes != m.has_slopes:
        m.has_slopes = has_slopes
        m.ladder = -1
    return has_changed


@hot
def follow_inputs(m: Instance, step: float) -> int:
    """Bring the present point up to date with the inputs of this step, and the modes if need be."""
    w = m.work
    p = m.now
    has_changed = take_inputs(m, step)
    if m.has_slopes and check_ends(m, step) == ERROR:
        return ERROR
    if not has_changed:
        return OK
    if m.inputs_stiffen > 0.0 and has_leapt(m):
        m.load_wait = 0  # How far an error carries into the loads may have leapt too
        m.spell_left = 0
    m.is_disturbed = True
    m.follows_input = True
    m.is_frozen_here = False
    m.step_size = min(m.step_size, m.first_step)
    if DRIVE_COUNT > 0:
        gather(w, p.y, p.q)
    if not IS_PLAIN and m.spell_left > 0 and m.wary_steps == 0:
        m.is_incomplete = True
        m.is_unchecked = True
        return OK
    return check_modes(m)


@cold
def hold_inputs(m: Instance, step: float) -> bool:
    """Put the inputs that have been set into the present point. Returns whether any is new.

    A speed that must ramp gets the acceleration of the `step` to come, or keeps its last if that is 0.
    """
    y = m.now.y
    has_changed = False
    for given in range(INPUT_COUNT):
        slot = UNKNOWN_COUNT + given if DRIVEN_SLOT[given] < 0 or RAMPS else DRIVEN_SLOT[given]
        value = m.values[given + 1]
        if RAMPS and DRIVEN_SLOT[given] >= 0:
            value = ramp_of(m, given, step) if step > 0.0 else y[slot]
        has_changed = has_changed or y[slot] != value
        y[slot] = value
        m.origin[given] = y[UNKNOWN_COUNT + given]
    m.elapsed = 0.0
    if has_changed and not (MAY_UNLOAD and m.has_unloaded):  # What is let go keeps its speed
        expand(m.work.links, y)
    if has_changed and EFFORT_COUNT > 0:
        forget_spike(m)
    return has_changed


@hot
def check_modes(m: Instance) -> int:
    w = m.work
    p = m.now
    if not IS_PLAIN:
        m.is_incomplete = False
        m.is_unchecked = False
        copy(p.y, w.event.y, UNKNOWN_COUNT)
    at_zero = count_at_zero(m) if MAY_UNLOAD and m.has_holders else 0
    samples_again = MEMORY_COUNT > 0 and take_back_samples(m)
    is_solved = evaluate(m, p, 0.0, True)
    has_forgotten = EFFORT_COUNT > 0 and is_solved and forget_spike(m)
    if is_solved and not has_forgotten and not samples_again:
        observe(m, p)
        if not (needs_settling(m) or (MAY_UNLOAD and m.has_holders and may_release(m, at_zero))):
            return OK
    if MAY_UNLOAD and m.has_unloaded:
        copy(w.event.y, p.y, UNKNOWN_COUNT)  # What is let go keeps its speed
    elif not IS_PLAIN and (m.iterates or w.floating_count > 0):
        copy(w.event.y, p.y, UNKNOWN_COUNT)
        expand(w.links, p.y)
    return settle(m, samples_again and DRIVE_COUNT == 0 and not has_forgotten)


@apart
def may_release(m: Instance, at_zero: int) -> bool:
    """Whether the new inputs take the load off a freewheel or contact, or kick a shaft that an unloaded one holds."""
    return count_at_zero(m) > at_zero or (m.has_unloaded and has_kicked(m, m.work.event.y))


@apart
def has_leapt(m: Instance) -> bool:
    for given in range(INPUT_COUNT):  # noqa: SIM110
        if abs(m.origin[given] - m.now.y[UNKNOWN_COUNT + given]) > LEAP * abs(m.origin[given]):
            return True
    return False


def forget_spike(m: Instance) -> bool:
    """An input that has fallen far below its peak leaves no round-off in the efforts. Returns whether there is one."""
    found = False
    for slot in range(UNKNOWN_COUNT, SIZE):
        if abs(m.now.y[slot]) < SPIKE * m.peak[slot]:
            found = True
            m.peak[slot] = 0.0
            m.scale[slot] = 0.0
            m.room[slot] = 0.0
    for effort in range(EFFORT_COUNT if found else 0):
        m.peak[EFFORT_SLOT[effort]] = 0.0
        m.scale[EFFORT_SLOT[effort]] = 0.0
        m.room[EFFORT_SLOT[effort]] = 0.0
    return found


@cold
def check_ends(m: Instance, step: float) -> int:
    for reference in range(1, INPUT_COUNT + 1):
        end = m.values[reference] + m.given_slope[reference - 1] * step
        if not (end >= LOWEST[reference] and end <= HIGHEST[reference]):
            complain(m)
            say(m, f"its derivative takes {NAME[reference]} to {end:.15g}, but it must be {RULE[reference]}.")
            return ERROR
    return OK


def end_ramps(m: Instance, step: float) -> None:
    """Put each speed that has been ramped exactly at its goal, so that one which comes to rest does."""
    p = m.now
    has_ramped = False
    for given in range(INPUT_COUNT):
        if DRIVEN_SLOT[given] >= 0 and m.origin[given] != 0.0:
            has_ramped = True
            p.y[DRIVEN_SLOT[given]] = m.values[given + 1] + m.given_slope[given] * step
    if has_ramped:
        expand(m.work.links, p.y)
        gather(m.work, p.y, p.q)
