"""What the FMI shell calls for a master that does more than set, step and get."""

from gearfmu.solver.balance import respond, update_jacobian
from gearfmu.solver.calls import model_refresh, model_step
from gearfmu.solver.constants import ERROR, FIRST_POWER, HUGE, INTEGRAL_COUNT, OK
from gearfmu.solver.exchange_calls import SEED_SHARE, is_between_curved_springs
from gearfmu.solver.holding import needs_settling
from gearfmu.solver.inputs import hold_inputs
from gearfmu.solver.instance import Instance
from gearfmu.solver.memories import take_back_samples
from gearfmu.solver.midpoint import complete_now
from gearfmu.solver.model import (
    MASSLESS_COUNT,
    MEMORY_COUNT,
    SIZE,
    TRAVEL_COUNT,
    TRAVEL_SLOT,
    TUNABLE_COUNT,
    UNKNOWN_COUNT,
    WAVE_COUNT,
    find_output_changes,
)
from gearfmu.solver.modes import settle
from gearfmu.solver.points import solve_point
from gearfmu.solver.primitives import cold, copy
from gearfmu.solver.tuning import retune

SAME_TIME = 1e-10  # s: an event this near the end of a step is at its end
# After so many stops in a row that gain less than this time, one step runs on, so that chatter is found and reported.
MOST_HURRIED = 100
HURRY = 1e-8


@cold
def model_find_rates(m: Instance) -> int:
    """Put each output's derivative by time in `work.derivative`."""
    w = m.work
    p = m.now
    if model_refresh(m) == ERROR:
        return ERROR
    update_jacobian(m, p.y)
    copy(p.rate, w.change, SIZE)
    respond(m, w.change, w.response)
    if MASSLESS_COUNT > 0 and is_between_curved_springs(m):
        difference_massless(m)
    for integral in range(INTEGRAL_COUNT):
        if integral < TRAVEL_COUNT:
            m.integral_change[integral] = p.y[TRAVEL_SLOT[integral]]
        else:
            m.integral_change[integral] = p.watched[FIRST_POWER + integral - TRAVEL_COUNT]
    find_output_changes(m, p.y, w.change, w.derivative)
    for integral in range(INTEGRAL_COUNT):
        m.integral_change[integral] = 0.0
    return OK


@cold
def difference_massless(m: Instance) -> None:
    """Replace the rates in `work.change` of what has no mass by central differences along the motion."""
    w = m.work
    pace = 1e-300
    for slot in range(SIZE):
        if slot >= UNKNOWN_COUNT or m.mass[slot] > 0.0:
            pace = max(pace, abs(w.change[slot]) / max(m.size[slot], 1e-9))
    time = min(SEED_SHARE / pace, 1.0)
    solve_ahead(m, time)
    copy(w.probe.y, w.response, SIZE)
    solve_ahead(m, -time)
    for slot in range(UNKNOWN_COUNT):
        if m.mass[slot] == 0.0:
            w.change[slot] = (w.response[slot] - w.probe.y[slot]) / (2.0 * time)
    solve_ahead(m, 0.0)


def solve_ahead(m: Instance, time: float) -> None:
    for slot in range(SIZE):
        m.work.probe.y[slot] = m.now.y[slot] + time * m.work.change[slot]
    solve_point(m, m.work.probe)


@cold
def model_step_to_event(m: Instance, time: float, step: float, may_stop: bool) -> int:
    """Sets `has_stopped` if it ended early, at `time`, and `event_due` if it ended at an event, early or not."""
    if TUNABLE_COUNT > 0 and m.is_retuned and retune(m, step) == ERROR:
        return ERROR
    last_moment = time + step - min(SAME_TIME, 1e-6 * step) - 1e-15 * abs(time + step)
    stops = may_stop and WAVE_COUNT == 0 and m.fixed_step == 0.0 and m.hurried < MOST_HURRIED
    m.stop_before = last_moment if stops else -HUGE
    m.event_time = -HUGE
    m.has_stopped = False
    m.watches_events = True
    status = model_step(m, time, step)
    if m.has_stopped:
        status = OK
    elif status != ERROR and not m.is_unchecked and needs_settling(m):  # Such as a slip within round-off of rest
        status = max(status, settle(m, False))
    m.watches_events = False
    m.event_due = m.has_stopped or m.event_time >= last_moment
    m.hurried = m.hurried + 1 if m.has_stopped and m.time - time < HURRY else 0
    return status


@cold
def model_take_event(m: Instance) -> int:
    """Let the inputs and parameters that have been set act at this instant. A speed that must ramp waits for a step."""
    if TUNABLE_COUNT > 0 and m.is_retuned and retune(m, 0.0) == ERROR:
        return ERROR
    complete_now(m)
    if not hold_inputs(m, 0.0):
        return OK
    m.is_fresh = False
    m.is_frozen_here = False
    m.follows_input = True
    m.step_size = min(m.step_size, m.first_step)
    if MEMORY_COUNT > 0:
        take_back_samples(m)
    return settle(m, False)
