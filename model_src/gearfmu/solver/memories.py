"""Memories and time events. Memories change only once the modes have settled, a rank at a time.

A *round* goes through all ranks, and rounds repeat until one changes nothing.
"""

from gearfmu.solver.constants import BAND, ERROR, OK
from gearfmu.solver.instance import Instance, complain
from gearfmu.solver.kinematics import ROUND_OFF
from gearfmu.solver.model import (
    CLOCK_SLOT,
    DEADLINE_COUNT,
    IS_SAMPLED,
    MEMORY_COUNT,
    MEMORY_OWNER,
    RANK,
    RANK_COUNT,
    find_deadlines,
    find_next,
)
from gearfmu.solver.primitives import cold, copy, isfinite, say

CHANGED = 2  # besides OK and ERROR
MOST_ROUNDS = 200
NO_DEADLINE = 1e29
# An importer's time is a sum of its steps. Times that differ by this share of the run so far are one instant.
SAME_INSTANT = 1e-10
HALF_DIGIT = 1.2e-16  # of a double, at most
MOST_DRIFT_SHARE = 1e-3  # of a step, and of the time from one event to the next
# At a time event the clock is put this far past it, so that a jump at that very time has come at any importer's step.
PAST = 1.0 + 20.0 * BAND


def clear_memories(m: Instance) -> None:
    copy(m.initial_memory, m.memory, MEMORY_COUNT)
    copy(m.initial_memory, m.earlier, MEMORY_COUNT)
    m.has_sampled = False
    m.instant[0] = 0.0
    m.instant[1] = 0.0
    m.next_deadline = NO_DEADLINE
    m.least_clock = 0.0


def leeway(m: Instance) -> float:
    drift = min(m.clock_drift, MOST_DRIFT_SHARE * max(m.next_deadline - m.instant[0], 0.0))
    return SAME_INSTANT * (m.time - m.start_time[0]) + ROUND_OFF * abs(m.time) + drift


def allow_drift(m: Instance, step: float) -> None:
    """After a late start, each step that the importer adds may round by far more than a share of the run."""
    m.clock_drift = min(m.clock_drift + HALF_DIGIT * abs(m.start_time[0]), MOST_DRIFT_SHARE * step)


def is_due(m: Instance) -> bool:
    return m.time - m.start_time[0] + leeway(m) >= m.next_deadline


def until_deadline(m: Instance, left: float) -> float:
    """As much of what is left as comes before the next time event."""
    until = m.next_deadline - (m.time - m.start_time[0])
    return until if until > 0.0 and until < left - 0.5 * leeway(m) else left


def read_clock(m: Instance) -> float:
    elapsed = m.time - m.start_time[0]
    return m.least_clock if elapsed < m.least_clock and elapsed + 2.0 * leeway(m) >= m.least_clock else elapsed


def open_instant(m: Instance) -> None:
    elapsed = m.time - m.start_time[0]
    m.instant[0] = m.next_deadline if abs(elapsed - m.next_deadline) <= leeway(m) else elapsed
    m.instant[1] = elapsed + leeway(m)
    if CLOCK_SLOT >= 0 and m.instant[0] == m.next_deadline:
        m.least_clock = PAST * m.next_deadline + ROUND_OFF * abs(m.start_time[0])
        m.now.y[CLOCK_SLOT] = m.least_clock
    m.rank = 0
    m.rounds = 0
    if not m.has_sampled:
        copy(m.memory, m.unsampled, MEMORY_COUNT)


def take_back_samples(m: Instance) -> bool:
    """The importer has changed something at the instant of a sample, which is to see that. False if there was none."""
    for memory in range(MEMORY_COUNT if m.has_sampled else 0):
        if IS_SAMPLED[memory]:
            m.memory[memory] = m.unsampled[memory]
            m.earlier[memory] = m.unsampled[memory]
    return m.has_sampled


def update_memories(m: Instance) -> int:
    """Go on to the next change, after which the modes must be found again. OK if there is none."""
    find_next(m, m.now.y)
    while m.rank < RANK_COUNT:
        outcome = update_rank(m)
        m.rank += 1
        if outcome != OK:
            return outcome
    for memory in range(MEMORY_COUNT):
        if m.memory[memory] != m.earlier[memory]:
            m.rank = 0
            m.rounds += 1
            copy(m.memory, m.earlier, MEMORY_COUNT)
            return CHANGED if m.rounds < MOST_ROUNDS else report_restless(m, memory)
    find_deadlines(m, m.now.y)
    m.next_deadline = NO_DEADLINE
    for deadline in range(DEADLINE_COUNT):
        if m.deadline[deadline] > m.instant[1]:
            m.next_deadline = min(m.next_deadline, m.deadline[deadline])
    return OK


def update_rank(m: Instance) -> int:
    outcome = OK
    for memory in range(MEMORY_COUNT):
        if RANK[memory] == m.rank and m.next[memory] != m.memory[memory]:
            if not isfinite(m.next[memory]):
                complain(m)
                say(m, f"'{MEMORY_OWNER[memory]}' would hold a value that is not finite. Check its inputs.")
                return ERROR
            m.memory[memory] = m.next[memory]
            m.has_sampled = m.has_sampled or IS_SAMPLED[memory] == 1
            outcome = CHANGED
    return outcome


@cold
def report_restless(m: Instance, memory: int) -> int:
    complain(m)
    say(m, f"'{MEMORY_OWNER[memory]}' switches without end at one instant, as each change undoes its own cause. ")
    say(m, "Give it a delay, or put a Lag in its loop.")
    return ERROR
