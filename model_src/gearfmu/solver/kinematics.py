"""The minimal coordinates of a mode. Each lock fixes one speed in terms of the others, and those left are free."""

from gearfmu.solver.constants import IS_PLAIN
from gearfmu.solver.instance import Instance
from gearfmu.solver.model import (
    ALWAYS_STILL,
    EFFORT,
    FRICTION_COUNT,
    FRICTION_SLOT,
    LINK_ROW,
    LINK_START,
    LINK_WEIGHT,
    MASSLESS_COUNT,
    MESH_COUNT,
    MESH_SLOT,
    MOST_COORDINATES,
    ROLE,
    SPEED,
    STILL_COUNT,
    STILL_SLOT,
    STUCK,
    UNKNOWN_COUNT,
)
from gearfmu.solver.primitives import cold, hot, sqrt
from gearfmu.solver.sparse import begin, eliminate, put, solve
from gearfmu.solver.work import Factors, Work

# Links whose weights agree to this hold the same motion.
SAME_MOTION = 1e-10
ROUND_OFF = 1e-15
MASSLESS_FIRST = 1e100


def along(m: Instance, link: int, speeds: list[float]) -> float:
    """A link's weighted sum of speeds or accelerations."""
    total = 0.0
    for entry in range(LINK_START[link], LINK_START[link + 1]):
        total += m.weight[LINK_WEIGHT[entry]] * speeds[LINK_ROW[entry]]
    return total


def along_sizes(m: Instance, link: int, sizes: list[float]) -> float:
    total = 0.0
    for entry in range(LINK_START[link], LINK_START[link + 1]):
        total += abs(m.weight[LINK_WEIGHT[entry]] * sizes[LINK_ROW[entry]])
    return total


def put_link(m: Instance, f: Factors, link: int) -> None:
    for entry in range(LINK_START[link], LINK_START[link + 1]):
        put(f, LINK_ROW[entry], m.weight[LINK_WEIGHT[entry]])


def put_locks(m: Instance, f: Factors, speed: int) -> None:
    """A speed's weights in the links that are locked."""
    for entry in range(LINK_START[speed], LINK_START[speed + 1]):
        if m.locked[LINK_ROW[entry]]:
            put(f, LINK_ROW[entry], m.weight[LINK_WEIGHT[entry]])


def lock(m: Instance, link: int, wanted: bool) -> None:
    """Lock a link, unless those before it hold its motion: that one carries nothing."""
    w = m.work
    m.locked[link] = 0
    if wanted:
        put_link(m, w.links, link)
        if eliminate(w.links, w.preference, -1, link):
            m.locked[link] = 1
            w.partner[link] = w.links.pivot_row[w.links.columns - 1]
            w.partner[w.partner[link]] = link


@cold
def choose_locks(m: Instance) -> None:
    """Rank the meshes and the stuck elements, and list the coordinates that they leave."""
    w = m.work
    for slot in range(UNKNOWN_COUNT):
        w.partner[slot] = slot
        w.ones[slot] = 1.0
        # A lock fixes its lightest speed, which keeps the rest well apart. A hub would fill all the other links.
        lightness = MASSLESS_FIRST if m.mass[slot] == 0.0 else sqrt(m.inverse_mass[slot])
        is_open = ROLE[slot] == SPEED and not m.pinned[slot]
        w.preference[slot] = lightness / max(1, LINK_START[slot + 1] - LINK_START[slot]) if is_open else 0.0
    begin(w.links, SAME_MOTION, False)
    for mesh in range(MESH_COUNT):
        lock(m, MESH_SLOT[mesh], True)
    is_passing = m.is_binding and m.is_passing
    for still in range(STILL_COUNT if is_passing else 0):
        lock(m, STILL_SLOT[still], True)
    for element in range(FRICTION_COUNT):
        lock(m, FRICTION_SLOT[element], m.mode[element] == STUCK)
    for still in range(0 if is_passing else STILL_COUNT):
        lock(m, STILL_SLOT[still], m.is_binding and ALWAYS_STILL[STILL_SLOT[still]] == 1)
    w.count = 0
    w.floating_count = 0
    for slot in range(UNKNOWN_COUNT):
        if ROLE[slot] != EFFORT and (ROLE[slot] != SPEED or w.partner[slot] == slot):
            if m.mass[slot] > 0.0:
                w.coordinate[w.count] = slot
                w.count += 1
            elif MASSLESS_COUNT > 0:
                w.floating[w.floating_count] = slot
                w.floating_count += 1
    w.links_are_current = True
    w.projector.is_ready = False


def expand(links: Factors, y: list[float]) -> None:
    """Find the speeds that the locks fix from the others."""
    for column in range(links.columns):
        y[links.pivot_row[column]] = 0.0
    last = links.lower_start[links.columns] - 1
    for back in range(last + 1):
        y[links.source[last - back]] -= links.multiple[last - back] * y[links.target[last - back]]


@cold
def expand_sizes(links: Factors, size: list[float]) -> None:
    for back in range(links.columns):
        column = links.columns - 1 - back
        total = 0.0
        for operation in range(links.lower_start[column], links.lower_start[column + 1]):
            total += abs(links.multiple[operation] * size[links.target[operation]])
        size[links.pivot_row[column]] = max(total, size[links.pivot_row[column]])


@hot
def gather(w: Work, y: list[float], q: list[float]) -> None:
    for i in range(MOST_COORDINATES if IS_PLAIN else w.count):
        q[i] = y[i if IS_PLAIN else w.coordinate[i]]


@hot
def scatter(w: Work, q: list[float], y: list[float]) -> None:
    for i in range(MOST_COORDINATES if IS_PLAIN else w.count):
        y[i if IS_PLAIN else w.coordinate[i]] = q[i]


@cold
def factor_projector(m: Instance) -> None:
    w = m.work
    f = w.projector
    begin(f, ROUND_OFF, True)
    for column in range(w.links.columns):
        take_speed(m, f, w.links.pivot_row[column])
        put_link(m, f, w.links.unknown[column])
        eliminate(f, w.ones, w.links.pivot_row[column], w.links.unknown[column])
    for i in range(w.count):
        if w.preference[w.coordinate[i]] > 0.0:
            take_speed(m, f, w.coordinate[i])
    f.is_ready = True


def take_speed(m: Instance, f: Factors, speed: int) -> bool:
    """Take in a speed's column of inertia and locks.

    Those that the locks fix come first, each on its lock's row. So inertias are only ever added, and none is lost.
    """
    put(f, speed, m.mass[speed])
    put_locks(m, f, speed)
    return eliminate(f, m.work.ones, m.work.partner[speed], speed)


@cold
def project(m: Instance, y: list[float]) -> None:
    """Change the speeds by the least kinetic energy that puts every locked link at rest."""
    w = m.work
    if w.links.columns == 0:
        return
    if not w.projector.is_ready:
        factor_projector(m)
    for slot in range(UNKNOWN_COUNT):
        w.rows[slot] = -along(m, slot, y) if m.locked[slot] else 0.0
        w.answer[slot] = 0.0
    solve(w.projector, w.rows, w.answer)
    for i in range(w.count):
        if ROLE[w.coordinate[i]] == SPEED:
            y[w.coordinate[i]] += w.answer[w.coordinate[i]]
    expand(w.links, y)
