"""Samples and delays in a steady start. The clock is held, so they are put back by the time of each move."""

from gearfmu.solver.instance import Instance
from gearfmu.solver.memories import NO_DEADLINE
from gearfmu.solver.model import (
    DEADLINE_COUNT,
    IS_CLOCK,
    IS_SAMPLED,
    IS_TIMER,
    MEMORY_COUNT,
    ROLE,
    SAMPLES_ACT,
    TEMPERATURE,
    UNKNOWN_COUNT,
    derive_mode_constants,
    find_deadlines,
)
from gearfmu.solver.primitives import cold, copy
from gearfmu.solver.resting import AT_BALANCE

LONGEST_WAIT = 0.02  # of a delay, in one move. Its race with the motion is judged about that finely
STRETCHING = 1.01  # with each sample
SHRINKING = 0.25  # when a temperature turns back
MOST_WARMING = 1e-4  # of a temperature, in a stretched move. Any more, and a sensor that lags would be left behind


@cold
def begin_waiting(m: Instance) -> None:
    """All samples are taken together: the motion goes by the shortest period, and the heat at first by the longest."""
    w = m.work
    w.period = 0.0
    longest = 0.0
    for memory in range(MEMORY_COUNT):
        if IS_CLOCK[memory] and m.memory[memory] > 0.0:
            w.period = min(w.period, m.memory[memory]) if longest > 0.0 else m.memory[memory]
            longest = max(longest, m.memory[memory])
    w.until_sample = w.period
    w.least_stretch = longest / w.period if longest > 0.0 else 1.0
    w.stretch = w.least_stretch


@cold
def review_delays(m: Instance) -> float:
    """Returns the least pace that the delays under way allow, or 0. One that has run out did so long ago."""
    w = m.work
    pace = 0.0
    copy(m.deadline, w.deadline, DEADLINE_COUNT)
    for memory in range(MEMORY_COUNT):
        began = m.memory[memory]
        if IS_TIMER[memory] and abs(began) < NO_DEADLINE:
            m.memory[memory] = -NO_DEADLINE
            derive_mode_constants(m)
            find_deadlines(m, m.now.y)
            for deadline in range(DEADLINE_COUNT):
                left = w.deadline[deadline]
                if left > m.instant[1] and m.deadline[deadline] < 0.0:  # So it is this delay's
                    m.memory[memory] = began
                    pace = max(pace, 1.0 / min(LONGEST_WAIT * (left - began), left - 1e-6 * began))
            m.earlier[memory] = m.memory[memory]
            derive_mode_constants(m)
    copy(w.deadline, m.deadline, DEADLINE_COUNT)
    return pace


@cold
def wait_out(m: Instance, for_samples: float, for_delays: float) -> None:
    """Age the delays, and make every sample due again if its time has come."""
    w = m.work
    w.until_sample -= for_samples
    is_sample_due = w.until_sample <= 0.01 * w.period
    for memory in range(MEMORY_COUNT):
        if IS_TIMER[memory]:
            m.memory[memory] -= for_delays
        elif IS_CLOCK[memory] and is_sample_due:
            m.memory[memory] = 0.0
        m.earlier[memory] = m.memory[memory]
    if is_sample_due:
        m.has_sampled = False
        w.until_sample = w.period
        if SAMPLES_ACT:
            stretch_heat(m)


@cold
def stretch_heat(m: Instance) -> None:
    """A slow sump could not wait for a fast loop's samples. But a loop on a temperature hunts if its steps are long."""
    w = m.work
    factor = STRETCHING
    for slot in range(UNKNOWN_COUNT):
        if ROLE[slot] == TEMPERATURE and abs(w.shift[slot]) > 1e-13 * m.peak[slot]:
            factor = min(factor, MOST_WARMING * m.peak[slot] / abs(w.shift[slot]))
            factor = min(factor, SHRINKING if w.shift[slot] * w.last_shift[slot] < 0.0 else factor)
    w.stretch = max(w.least_stretch, min(factor * w.stretch, 1e12))


@cold
def restless_sampler(m: Instance) -> int:
    """A memory that the last samples have changed, or -1."""
    for memory in range(MEMORY_COUNT):
        change = abs(m.memory[memory] - m.unsampled[memory])
        if IS_SAMPLED[memory] and not IS_CLOCK[memory] and change > AT_BALANCE * abs(m.memory[memory]) + 1e-14:
            return memory
    return -1
