"""Tunable parameters. Speeds and states are kept, and the energy that a change adds counts as supplied."""

from gearfmu.solver.constants import ERROR, INTEGRAL_COUNT, LADDER_COUNT, OK
from gearfmu.solver.exchange import read_states, write_states
from gearfmu.solver.friction import follow_slip, set_mode, slip_of
from gearfmu.solver.inputs import hold_inputs
from gearfmu.solver.instance import Instance
from gearfmu.solver.kinematics import choose_locks, project
from gearfmu.solver.memories import take_back_samples
from gearfmu.solver.midpoint import complete_now
from gearfmu.solver.model import (
    FRICTION_COUNT,
    SLIDING,
    STUCK,
    TABLE_COUNT,
    TABLE_START,
    TRAVEL_COUNT,
    UNKNOWN_COUNT,
    derive_constants,
    find_stored,
)
from gearfmu.solver.modes import settle
from gearfmu.solver.primitives import cold
from gearfmu.solver.starting import check_determined
from gearfmu.solver.table_rows import set_row


@cold
def find_energy_gap(m: Instance) -> float:
    find_stored(m, m.now.y)
    gap = m.integral[TRAVEL_COUNT] - m.stored
    for loss in range(TRAVEL_COUNT + 1, INTEGRAL_COUNT):
        gap -= m.integral[loss]
    return gap


@cold
def tune(m: Instance, reference: int, value: float) -> None:
    """It takes effect when it is next needed, so that several can be set which agree only together."""
    if value != m.values[reference]:
        if not m.is_retuned:
            if m.is_exchange:
                read_states(m)
            complete_now(m)
            m.energy_gap = find_energy_gap(m)
        m.values[reference] = value
        m.is_retuned = True
        m.is_fresh = False


@cold
def take_impact(m: Instance) -> None:
    """A new ratio is an impact. Meshes pass it on, but friction cannot."""
    for element in range(FRICTION_COUNT):
        if m.mode[element] == STUCK:
            set_mode(m, element, SLIDING, 0.0)
    choose_locks(m)
    project(m, m.now.y)
    for element in range(FRICTION_COUNT):
        if m.mode[element] == SLIDING:
            follow_slip(m, element, slip_of(m, element))


@cold
def retune(m: Instance, step: float) -> int:
    """The new inputs act with it, as the old ones might break a clutch away. The next `step` is 0 if unknown."""
    m.broken_rules = 0
    if m.is_exchange:
        read_states(m)
    else:
        hold_inputs(m, step)
    derive_constants(m)
    if m.broken_rules > 0:
        return ERROR
    for slot in range(UNKNOWN_COUNT):
        m.inverse_mass[slot] = 1.0 / m.mass[slot] if m.mass[slot] > 0.0 else 0.0
    for table in range(TABLE_COUNT):
        if TABLE_START[table + 1] > TABLE_START[table]:
            set_row(m, table, m.row[table])
    for ladder in range(LADDER_COUNT):
        m.ladder_key[ladder] = 0
    if check_determined(m) == ERROR:
        return ERROR
    take_impact(m)
    take_back_samples(m)
    if settle(m, False) == ERROR:
        return ERROR
    m.integral[TRAVEL_COUNT] += m.energy_gap - find_energy_gap(m)
    m.step_size = min(m.step_size, m.first_step)
    m.is_retuned = False
    write_states(m)
    return OK
