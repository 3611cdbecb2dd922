"""Whether the modes still agree with the present point, as they do after most new inputs and samples."""

from gearfmu.solver.balance import is_off_balance
from gearfmu.solver.balance_matrix import NOTHING, SPRING, is_balanced
from gearfmu.solver.constants import FIRST_FRICTION_GUARD, MAY_UNLOAD
from gearfmu.solver.friction import is_overloaded, is_wrong, slip_of
from gearfmu.solver.instance import Instance
from gearfmu.solver.jumps import has_memory
from gearfmu.solver.model import (
    COLUMN_START,
    EFFORT_COUNT,
    EFFORT_SLOT,
    ENTRY_ROW,
    FREE,
    FRICTION_COUNT,
    FRICTION_SLOT,
    MASSLESS_COUNT,
    STARTING,
    TIE,
    TIE_COUNT,
    derive_mode_constants,
    find_jacobian,
    find_sticking,
)
from gearfmu.solver.points import observe, solve_point
from gearfmu.solver.primitives import cold, hot
from gearfmu.solver.releasing import rests_at_zero
from gearfmu.solver.scales import AT_REST


def is_violated(m: Instance, guard: int) -> bool:
    """Of a flag's or a table's guard."""
    return is_overloaded(m, guard) or (
        TIE_COUNT > 0 and guard < TIE_COUNT and is_tied(m, guard) and not m.work.was_tied[guard]
    )


def is_tied(m: Instance, flag: int) -> bool:
    """Whether a comparison rests at exactly equal, with the value that it had on one side."""
    p = m.now
    if p.watched[flag] != 0.0 or (MASSLESS_COUNT > 0 and (m.yields[flag] or (m.has_unloaded and m.is_unloaded[flag]))):
        return False
    return TIE[flag] == 1 - m.flag[flag] and (p.slope[flag] <= 0.0 or not p.has_slopes)


@cold
def modes_hold(m: Instance) -> bool:
    """After a change of memories alone. False wherever only a search could tell."""
    p = m.now
    if m.work.floating_count > 0 or m.has_unloaded:
        return False
    derive_mode_constants(m)
    find_jacobian(m, p.y)
    if m.iterates != (m.nonlinear_efforts > 0.0) or not (m.iterates or factors_serve(m)) or not solve_point(m, p):
        return False
    observe(m, p)
    for guard in range(FIRST_FRICTION_GUARD):
        is_wrong_way = is_overloaded(m, guard) or (TIE_COUNT > 0 and guard < TIE_COUNT and is_tied(m, guard))
        if is_wrong_way and not has_memory(guard):
            return False
    find_sticking(m, p.y)
    for element in range(FRICTION_COUNT):
        link = FRICTION_SLOT[element]
        is_sure = m.mode[element] == FREE or m.locked[link] == 1 or slip_of(m, element) != 0.0
        if not is_sure or m.mode[element] == STARTING or is_wrong(m, element):
            return False
        may_be_unloaded = MAY_UNLOAD and rests_at_zero(m, FIRST_FRICTION_GUARD + 2 * element)
        if may_be_unloaded or (m.sticks[element] != 0.0) == (m.mode[element] == FREE):
            return False
    return True


def factors_serve(m: Instance) -> bool:
    for effort in range(EFFORT_COUNT):
        for entry in range(COLUMN_START[EFFORT_SLOT[effort]], COLUMN_START[EFFORT_SLOT[effort] + 1]):
            if m.jacobian[entry] != m.factored[entry] and is_balanced(m, ENTRY_ROW[entry]):
                return False
    return True


@hot
def needs_settling(m: Instance) -> bool:
    """Whether the present point, with its new inputs, contradicts its modes."""
    w = m.work
    watched = m.now.watched
    for live in range(m.live_count):
        guard = m.live_guard[live]
        if not watched[guard] >= m.margin[guard] or (TIE_COUNT > 0 and guard < TIE_COUNT and is_tied(m, guard)):
            return True
    for element in range(FRICTION_COUNT):
        guard = FIRST_FRICTION_GUARD + 2 * element
        if m.mode[element] >= STARTING and watched[guard] <= AT_REST * m.band[guard] and not m.is_exchange:
            return True
    for k in range(w.floating_count if MASSLESS_COUNT > 0 else 0):
        slot = w.floating[k]
        if is_off_balance(m, slot, NOTHING) or is_off_balance(m, slot, SPRING):
            return True
    return False
