"""From parameters and inputs to a consistent start, or to a message that says why there is none."""

from gearfmu.solver.balance_matrix import NOTHING
from gearfmu.solver.constants import BAND, ERROR, HUGE, INTEGRAL_COUNT, OK, WATCHED_COUNT
from gearfmu.solver.control import FIXED_TOLERANCE, STIFF_WAIT
from gearfmu.solver.friction import set_mode, slip_of
from gearfmu.solver.impasses import report_jam
from gearfmu.solver.instance import Instance, complain
from gearfmu.solver.kinematics import SAME_MOTION, choose_locks, gather, project, put_link
from gearfmu.solver.memories import clear_memories
from gearfmu.solver.model import (
    BEND_COUNT,
    BINDING_COUNT,
    BINDING_DEFAULT,
    BINDING_GIVEN,
    BINDING_REFERENCE,
    BINDING_SLOT,
    COLUMN_START,
    DRIVEN,
    DRIVEN_SLOT,
    ENTRY_ROW,
    EXCHANGED_COUNT,
    FIRM_COUNT,
    FIXED_STEP,
    FLAG_COUNT,
    FREE,
    FRICTION_COUNT,
    FRICTION_SLOT,
    INPUT_COUNT,
    LINK_ROW,
    LINK_START,
    LOADED_SLOT,
    LOWEST,
    MASSLESS_COUNT,
    MESH_COUNT,
    MESH_SLOT,
    NAME,
    NEEDS_INERTIA_COUNT,
    ONE_WAY,
    OWNER,
    ROLE,
    SIZE,
    SOURCE_COUNT,
    SOURCE_SLOT,
    SPEED,
    STATE_COUNT,
    STUCK,
    TABLE_COUNT,
    TALLY_COUNT,
    TALLY_SLOT,
    TEMPERATURE,
    TOLERANCE,
    UNKNOWN_COUNT,
    derive_constants,
    find_stored,
)
from gearfmu.solver.modes import settle
from gearfmu.solver.primitives import cold, copy, say
from gearfmu.solver.sparse import begin, eliminate, lacks_room, put
from gearfmu.solver.table_rows import set_row
from gearfmu.solver.work import clear_y

FIRST_SOFTENING = 1e-13  # rad/s or m/s, until there is a peak to take it from


@cold
def initialise(m: Instance) -> int:
    m.is_prepared = False
    m.broken_rules = 0
    m.start_time[0] = m.time
    derive_constants(m)
    if m.broken_rules > 0:
        return ERROR
    clear_run(m)
    if check_determined(m) == ERROR or find_start_values(m) == ERROR or settle(m, False) == ERROR:
        if not lacks_room(m):  # which would be the true cause
            check_temperatures(m)
        return ERROR
    if check_temperatures(m) == ERROR:
        return ERROR
    mark_start(m)
    return OK


def mark_start(m: Instance) -> None:
    for tally in range(TALLY_COUNT):
        m.now.y[TALLY_SLOT[tally]] = 0.0
        gather(m.work, m.now.y, m.now.q)
    for integral in range(INTEGRAL_COUNT):
        m.integral[integral] = 0.0
    copy(m.now.y, m.start, SIZE)
    clear_y(m.excursion)
    find_stored(m, m.now.y)
    m.integral[INTEGRAL_COUNT] = m.stored


@cold
def clear_run(m: Instance) -> None:
    """The importer may change a parameter and look again, so nothing of an earlier start may stay."""
    w = m.work
    w.links.is_full = False
    w.projector.is_full = False
    w.balance.is_full = False
    w.stiff.is_full = False
    w.direction_count = 0
    m.fixed_step = m.values[FIXED_STEP]
    asked = max(m.importer_tolerance, LOWEST[TOLERANCE]) if m.importer_tolerance > 0.0 else HUGE
    m.given_tolerance = min(m.values[TOLERANCE], asked) * (FIXED_TOLERANCE if m.fixed_step > 0.0 else 1.0)
    m.step_size = HUGE
    m.first_step = HUGE
    m.stiff_wait = STIFF_WAIT
    m.random = 0
    m.creeps = False
    clear_memories(m)
    clear_y(m.peak)
    clear_y(m.scale)
    clear_y(m.room)
    clear_y(m.size)
    clear_y(m.now.rate)
    for slot in range(UNKNOWN_COUNT):
        m.inverse_mass[slot] = 1.0 / m.mass[slot] if m.mass[slot] > 0.0 else 0.0
        m.now.y[slot] = m.initial[slot]
        m.pinned[slot] = 0
        w.ones[slot] = 1.0
    for state in range(EXCHANGED_COUNT, STATE_COUNT):
        m.nominal[state] = 1.0
    for watched in range(WATCHED_COUNT):
        m.band[watched] = 0.0
        m.now.slope[watched] = 0.0
    for bend in range(BEND_COUNT):
        m.softening[bend] = FIRST_SOFTENING
    for flag in range(FLAG_COUNT):
        m.flag[flag] = 0
    for table in range(TABLE_COUNT):
        set_row(m, table, 0)
    for element in range(FRICTION_COUNT):
        set_mode(m, element, FREE, 0.0)
    for given in range(INPUT_COUNT):
        m.origin[given] = m.values[given + 1] if DRIVEN_SLOT[given] < 0 else 0.0
        m.now.y[UNKNOWN_COUNT + given] = m.origin[given]
        if DRIVEN_SLOT[given] >= 0:
            m.now.y[DRIVEN_SLOT[given]] = m.values[given + 1]


def rank_link(m: Instance, link: int) -> bool:
    """Add a link to those being ranked. False if they hold its motion already."""
    put_link(m, m.work.links, link)
    return eliminate(m.work.links, m.work.ones, -1, link)


def rank_speed(m: Instance, slot: int) -> bool:
    put(m.work.links, slot, 1.0)
    return eliminate(m.work.links, m.work.ones, -1, slot)


def rank_meshes(m: Instance) -> int:
    """Start a ranking with the meshes and the driven speeds.

    Returns an input that they fix already, or a source, which counts on from the inputs, or -1.
    """
    begin(m.work.links, SAME_MOTION, False)
    for mesh in range(MESH_COUNT):
        rank_link(m, MESH_SLOT[mesh])
    for given in range(INPUT_COUNT):
        if DRIVEN_SLOT[given] >= 0 and not rank_speed(m, DRIVEN_SLOT[given]):
            return given
    for source in range(SOURCE_COUNT):
        if not rank_speed(m, SOURCE_SLOT[source]):
            return INPUT_COUNT + source
    return -1


@cold
def check_determined(m: Instance) -> int:
    """Refuse a speed input that the gears leave no freedom for, and a torque on a motion that nothing resists."""
    complain(m)
    surplus = rank_meshes(m)
    if SOURCE_COUNT > 0 and surplus >= INPUT_COUNT:
        say(m, f"'{OWNER[SOURCE_SLOT[surplus - INPUT_COUNT]]}' is one source too many: the gears, the inputs and the ")
        say(m, "other sources fix that speed already. Give a torque there, or put a SpringDamper between them.")
        return ERROR
    if surplus >= 0:
        say(m, f"{NAME[surplus + 1]} is one speed input too many: the gears and the other inputs ")
        say(m, "fix that speed already. Give a torque there, or put a SpringDamper between them.")
        return ERROR
    for slot in range(UNKNOWN_COUNT):
        if ROLE[slot] == SPEED and m.mass[slot] > 0.0:
            rank_speed(m, slot)
    status = OK
    for link in range(UNKNOWN_COUNT + FIRM_COUNT, UNKNOWN_COUNT + FIRM_COUNT + NEEDS_INERTIA_COUNT):
        if rank_link(m, link):
            say(m, f"'{OWNER[link]}' needs an inertia or a speed input on '{OWNER[LINK_ROW[LINK_START[link]]]}'. ")
            status = ERROR
    for link in range(UNKNOWN_COUNT, UNKNOWN_COUNT + FIRM_COUNT):
        rank_link(m, link)
    for given in range(INPUT_COUNT):
        if LOADED_SLOT[given] >= 0 and rank_speed(m, LOADED_SLOT[given]):
            say(m, f"{NAME[given + 1]} acts on a motion that no inertia, spring, damper or speed input ")
            say(m, f"determines. Put an Inertia or Mass on '{OWNER[LOADED_SLOT[given]]}', or give its speed. ")
            status = ERROR
    return status


def check_temperatures(m: Instance) -> int:
    w = m.work
    for k in range(w.floating_count if MASSLESS_COUNT > 0 and w.direction_count > 0 else 0):
        slot = w.floating[k]
        is_heeded = False  # A law such as natural convection has no slope until heat flows
        for entry in range(COLUMN_START[slot], COLUMN_START[slot + 1]):
            is_heeded = is_heeded or (m.iterates and ENTRY_ROW[entry] == slot)
        if ROLE[slot] == TEMPERATURE and w.held_by[slot] == NOTHING and not is_heeded:
            complain(m)
            say(m, f"nothing fixes the temperature of '{OWNER[slot]}'. ")
            say(m, "Join a ThermalMass or a Cooling to it, or make its temperature an input.")
            return ERROR
    return OK


def binds(m: Instance, binding: int) -> bool:
    return BINDING_GIVEN[binding] == 1 or m.values[BINDING_REFERENCE[binding]] != BINDING_DEFAULT[binding]


@cold
def find_start_values(m: Instance) -> int:
    """Keep the binding speeds and temperatures. The other speeds follow from the gears, as near rest as they can."""
    y = m.now.y
    rank_meshes(m)
    for binding in range(BINDING_COUNT):
        slot = BINDING_SLOT[binding]
        if binds(m, binding) and (ROLE[slot] == TEMPERATURE or (ROLE[slot] == SPEED and rank_speed(m, slot))):
            m.pinned[slot] = 1
            y[slot] = m.values[BINDING_REFERENCE[binding]]
    m.is_binding = True
    is_lagging = True
    while is_lagging:
        choose_locks(m)
        project(m, y)
        is_lagging = False
        for element in range(FRICTION_COUNT):
            if ONE_WAY[element] and m.mode[element] == FREE and slip_of(m, element) < 0.0:
                set_mode(m, element, STUCK, 0.0)
                is_lagging = True
    m.is_binding = False
    status = OK if m.is_guessing else check_bindings(m)
    for binding in range(BINDING_COUNT):
        m.pinned[BINDING_SLOT[binding]] = 0
    choose_locks(m)
    for element in range(FRICTION_COUNT):
        # Now that nothing is pinned, a search would take the follower along.
        if status == OK and ONE_WAY[element] and m.locked[FRICTION_SLOT[element]] and slip_of(m, element) < 0.0:
            m.work.lagging = element + 1
            status = report_jam(m)
    return status


def check_bindings(m: Instance) -> int:
    largest = 0.0
    for slot in range(UNKNOWN_COUNT):
        largest = max(largest, abs(m.now.y[slot]) if ROLE[slot] <= DRIVEN else 0.0)
    for binding in range(BINDING_COUNT):
        wanted = m.values[BINDING_REFERENCE[binding]]
        if (
            binds(m, binding)
            and not abs(m.now.y[BINDING_SLOT[binding]] - wanted) <= 1e-6 * abs(wanted) + BAND * largest
        ):
            return refuse_binding(m, binding)
    return OK


@cold
def refuse_binding(m: Instance, refused: int) -> int:
    slot = BINDING_SLOT[refused]
    complain(m)
    say(m, f"{NAME[BINDING_REFERENCE[refused]]} = {m.values[BINDING_REFERENCE[refused]]:.15g} contradicts ")
    say(m, f"{'the gears and ' if ROLE[slot] <= DRIVEN else ''}the other start values, ")
    say(m, f"which make it {m.now.y[slot]:.15g}. Leave it out, or make these agree:")
    for binding in range(BINDING_COUNT):
        other = BINDING_SLOT[binding]
        if binds(m, binding) and (other == slot or (ROLE[slot] <= DRIVEN and ROLE[other] == SPEED and m.pinned[other])):
            say(m, f" {NAME[BINDING_REFERENCE[binding]]} = {m.values[BINDING_REFERENCE[binding]]:.15g};")
    for given in range(INPUT_COUNT if ROLE[slot] <= DRIVEN else 0):
        if DRIVEN_SLOT[given] >= 0:
            say(m, f" {NAME[given + 1]} = {m.values[given + 1]:.15g};")
    for source in range(SOURCE_COUNT if ROLE[slot] <= DRIVEN else 0):
        say(m, f" the input of '{OWNER[SOURCE_SLOT[source]]}' = {m.now.y[SOURCE_SLOT[source]]:.15g};")
    return ERROR
