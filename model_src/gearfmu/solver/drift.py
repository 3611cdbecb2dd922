"""When to freeze a mode's Jacobian again.

The error estimate sees the remainder through the frozen Jacobian. If that is far stiffer than the true one, or more
damped, a long step hides a motion that should have started. So a stiff step compares the two.
"""

from gearfmu.solver.constants import FIRST_FEATURE, IS_PLAIN, MATRIX_SIZE
from gearfmu.solver.instance import Instance
from gearfmu.solver.ladders import freeze, linearise
from gearfmu.solver.model import (
    BEND_COUNT,
    ENTRY_COLUMN,
    ENTRY_ROW,
    MOST_COORDINATES,
    VARYING_COUNT,
    VARYING_ENTRY,
    find_jacobian,
)
from gearfmu.solver.primitives import apart, cold

STIFF = 3.0  # times 1 / the fastest rate
ENTRY_DRIFT = 0.02
NEGLIGIBLE = 1e-9  # of the terms of an entry's row
LONGEST_INTERVAL = 32
MOST_CHECKS = 12  # in a row, which cost as much as freezing again
WIDEST_SOFTENING = 1e-3  # rad/s or m/s


def note_entries(m: Instance) -> None:
    for varying in range(VARYING_COUNT):
        m.drift_entry[varying] = m.jacobian[VARYING_ENTRY[varying]]


def entries_have_drifted(m: Instance, y: list[float]) -> bool:
    find_jacobian(m, y)
    for varying in range(VARYING_COUNT):
        entry = VARYING_ENTRY[varying]
        drift = abs(m.jacobian[entry] - m.drift_entry[varying])
        noise = NEGLIGIBLE * m.mass[ENTRY_ROW[entry]] * m.rate_size[ENTRY_ROW[entry]]
        if drift > ENTRY_DRIFT * abs(m.drift_entry[varying]) and drift * m.size[ENTRY_COLUMN[entry]] >= noise:
            return True
    return False


@apart
def has_misled(m: Instance) -> bool:
    """Whether the frozen damping or stiffness is too far from that at the step's end for the step to be trusted."""
    w = m.work
    n = MOST_COORDINATES if IS_PLAIN else w.count
    h = w.length
    m.drift_wait -= 1
    if m.drift_wait > 0 and h <= m.drift_length and not entries_have_drifted(m, w.end.y):
        return False
    linearise(m, w.end.y)
    note_entries(m)
    largest = 0.0
    is_misled = False
    for i in range(n):
        frozen = h * m.frozen[m.ladder * MATRIX_SIZE + i * n + i]
        drift = abs(h * w.matrix[i * n + i] - frozen)
        is_misled = is_misled or drift > 0.5 * (1.0 + abs(frozen))
        if h * m.vibration > STIFF or drift > 0.3 * abs(frozen):
            largest = max(largest, drift)
        for j in range(n):
            frozen = h * m.frozen[m.ladder * MATRIX_SIZE + j * n + i]
            lost = frozen - h * w.matrix[j * n + i]
            if lost * frozen > 0.5 * frozen * frozen and abs(lost) * w.per_error[i] > w.per_error[j] and i != j:
                is_misled = True
    m.drift_checks = 0 if largest < 0.02 else m.drift_checks + 1
    w.wants_freezing = largest > 0.1 or m.drift_checks > MOST_CHECKS
    m.drift_interval = min(2 * m.drift_interval, LONGEST_INTERVAL) if largest < 0.02 else 1
    m.drift_wait = m.drift_interval
    m.drift_length = h
    return is_misled


@cold
def refreeze(m: Instance) -> None:
    linearise(m, m.now.y)
    freeze(m)


def age_ladder(m: Instance, patience: int) -> bool:
    """Count a step that the remainder has cost. Freeze again once these would have paid for it.

    If the last freezing made the steps no longer, wait twice as long for the next.
    """
    ladder = m.ladder
    m.ladder_age[ladder] += 1
    if m.is_frozen_here or m.ladder_age[ladder] < patience * m.ladder_wait[ladder]:
        return False
    is_futile = m.work.level == m.ladder_level[ladder]
    m.ladder_wait[ladder] = min(2 * m.ladder_wait[ladder], 4096) if is_futile else m.work.count + 2
    m.ladder_level[ladder] = m.work.level
    refreeze(m)
    return True


@cold
def soften(m: Instance) -> None:
    """At rest, a massless shaft's drag on a stiff spring can be faster than the shortest rung. Widen its rounding."""
    excess = 2.0 * m.fastest * m.work.level_length[4]
    for bend in range(BEND_COUNT):
        if abs(m.now.watched[FIRST_FEATURE + bend]) <= m.softening[bend] and m.softening[bend] < WIDEST_SOFTENING:
            m.softening[bend] = min(excess * m.softening[bend], WIDEST_SOFTENING)
    refreeze(m)
