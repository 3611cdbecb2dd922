"""Which method takes the next step, and how long that is."""

from gearfmu.solver.constants import (
    HAS_DENSE_MODES,
    HAS_IMPLICIT_STEP,
    HAS_LARGE_MODES,
    HAS_PERIODIC_FEATURES,
    HUGE,
    INTEGRAL_COUNT,
    LEVEL_COUNT,
    MOST_RUNGS,
    POOL_SIZE,
    TINY,
)
from gearfmu.solver.drift import age_ladder, entries_have_drifted, refreeze, soften
from gearfmu.solver.instance import Instance
from gearfmu.solver.ladders import UNIT_LEVEL, choose_ladder, freeze, is_exact, reserve_rungs, set_unit
from gearfmu.solver.model import (
    BEND_COUNT,
    LOWEST,
    MASSLESS_COUNT,
    MOST_DENSE,
    ROLE,
    SPEED,
    TOLERANCE,
    TRAVEL_COUNT,
    UNKNOWN_COUNT,
    find_passivity,
)
from gearfmu.solver.primitives import apart, ceil, cold, hot, raised
from gearfmu.solver.stability import proves_stable
from gearfmu.solver.watching import EXPLICIT, EXPONENTIAL, IMPLICIT, longest_turn

FITS = 1e-9  # a step within this share of what is left counts as that
MOST_GROWTH = 4.0
WORTH_DOUBLING = 0.04
PATIENCE = 2
MOST_MISFITS = 8
# The explicit step is stable to about 3.3 / the fastest rate.
EXPLICIT_REACH = 2.5
IMPLICIT_WORTH = 12.0
POOR_STEPS = 8
EXPLICIT_SPELL = 256
IMPLICIT_SPELL = 16
STIFF_WAIT = 15  # steps before the implicit one is tried
LONGEST_STIFF_WAIT = 8000
WORTH_PROVING = 900  # explicit steps
STEPS_A_SWEEP = 8  # so that a proof costs a fifth of the steps before it
# The errors of a vibration add up, so the tolerance is halved once this much of it is spent, and so on to a limit.
# With a spring that is not linear, an error of amplitude shifts the phase further in every cycle.
BUDGET = 30.0
MOST_TIGHTENING = 30.0
LONG_LIFE = 1e3  # rad
MOST_NONLINEAR_TIGHTENING = 1e5
# Under a fixed step: its tolerance in ordinary ones, and its shortest part.
FIXED_TOLERANCE = 100.0
FIXED_SHARE = 0.25


@hot
def begin_span(m: Instance, span: float) -> None:
    """The ladders are for the importer's step. One of another length is reached by their dense output."""
    if HAS_DENSE_MODES and abs(span - m.unit) > FITS * span:
        m.misfits = m.misfits + 1 if abs(span - m.span) <= FITS * span else 0
        if m.unit == 0.0 or m.misfits == MOST_MISFITS or span > 1e6 * m.unit or span < 1e-6 * m.unit:
            set_unit(m, span)
            m.work.level = UNIT_LEVEL
            m.ladder = -1
    m.span = span


@hot
def plan_step(m: Instance, left: float, is_last: bool) -> None:
    w = m.work
    is_dense = HAS_DENSE_MODES and (not HAS_LARGE_MODES or w.count <= MOST_DENSE)
    if is_dense and m.ladder < 0:
        choose_ladder(m)
    if BEND_COUNT > 0 and is_dense and m.fastest * w.level_length[4] > 1.0:
        soften(m)
    length = min(m.step_size, longest_turn(m)) if HAS_PERIODIC_FEATURES else m.step_size
    if m.fixed_step > 0.0:
        length = HUGE if is_last else max(length, FIXED_SHARE * m.span)
    m.tolerance = m.given_tolerance if m.spent < 0.1 or m.fixed_step > 0.0 else tightened_tolerance(m)
    if not is_dense:
        w.method = IMPLICIT if m.is_stiff else EXPLICIT
    elif HAS_IMPLICIT_STEP and m.is_stiff and min(length, left) * m.vibration < 1.0:
        w.method = IMPLICIT
    elif m.ladder_owed[m.ladder] > 0 and min(length, left) * m.fastest < EXPLICIT_REACH and m.fixed_step == 0.0:
        w.method = EXPLICIT
    else:
        w.method = EXPONENTIAL
    if w.method == EXPONENTIAL:
        w.degree = 0 if is_exact(m) else 2
        choose_level(m, length, left)
    else:
        w.length = left if length >= left else left / ceil(left / length - FITS)
    w.kept = w.length if w.length <= (1.0 + FITS) * left else left
    w.is_forced = m.fixed_step > 0.0 and (is_last or w.kept <= 1.2 * FIXED_SHARE * m.span)
    w.is_tiny = is_tiny(m, w.kept)
    w.has_event = False
    w.has_loads = False
    w.wants_freezing = False


def tightened_tolerance(m: Instance) -> float:
    factor = min(m.spent / BUDGET, MOST_TIGHTENING)
    if m.nonlinear_springs > 0.0:
        lasting = m.spent * min(1.0, (m.vibration + 1e-300) / (LONG_LIFE * m.least_decay + 1e-300))
        factor = max(factor, min(lasting * lasting, MOST_NONLINEAR_TIGHTENING))
    return max(m.given_tolerance / (1.0 + factor), min(m.given_tolerance, LOWEST[TOLERANCE]))


@hot
def is_tiny(m: Instance, length: float) -> bool:
    """Whether nothing can happen in so short a step. A massless shaft's drag is infinitely stiff at rest."""
    if length >= TINY * min(m.span, 1.0):
        return False
    return length * m.fastest < 1e-3 or (MASSLESS_COUNT > 0 and m.iterates and m.work.floating_count > 0)


@hot
def choose_level(m: Instance, length: float, left: float) -> None:
    """The shortest rung that covers what is left, or else the longest that is allowed."""
    w = m.work
    lengths = w.level_length
    level = w.level
    wanted = (1.0 - FITS) * left
    allowed = (1.0 + FITS) * length
    highest = min(LEVEL_COUNT - 1, m.base_level + MOST_RUNGS - 3)
    while level < highest and (level < 2 or (lengths[level] < wanted and lengths[level + 1] <= allowed)):
        level += 1
    while level > 2 and (level > highest or lengths[level] > allowed or lengths[level - 1] >= wanted):
        level -= 1
    w.level = level
    w.length = lengths[level]
    if w.pool_fill + 4 * MOST_RUNGS * w.count * w.count > POOL_SIZE:
        reserve_rungs(m, level)


@cold
def reject_step(m: Instance, strain: float) -> None:
    w = m.work
    worst = max(w.error, strain)
    if w.method == EXPONENTIAL and w.error > 1.0 and m.nonlinear_terms > 0.0 and age_ladder(m, 1):
        return
    if HAS_LARGE_MODES and m.fixed_step > 0.0 and w.count > MOST_DENSE and w.length * m.fastest > 1.0:
        m.is_stiff = True
    length = w.length if w.error > 1.0 else w.kept
    if w.method == EXPONENTIAL:
        m.step_size = length * (0.5 if worst < 100.0 else 0.25 if worst < 1e5 else 0.0625)
    else:
        m.step_size = length * (max(0.1, 0.8 * raised(worst, -0.2)) if w.error > 1.0 else 0.5)
    m.patience = PATIENCE


@hot
def adapt_step(m: Instance, strain: float, is_whole: bool) -> None:
    """After a step that is kept. It is `whole` if its length was not cut by an event or by the importer."""
    w = m.work
    worst = max(w.error, strain)
    if m.patience > 0:
        m.patience -= 1
    elif w.method != EXPONENTIAL:
        factor = min(MOST_GROWTH, 0.8 * raised(max(w.error, 0.5 * strain, 1e-10), -0.2))
        m.step_size = w.kept * factor if is_whole else max(m.step_size, w.kept * factor)
    elif worst < WORTH_DOUBLING:
        m.step_size = max(m.step_size, w.kept * (MOST_GROWTH if worst < 1e-3 * WORTH_DOUBLING else 2.0))
    elif is_whole:
        m.step_size = w.length
    if m.follows_input:
        m.first_step = m.step_size
        m.follows_input = False
    if w.method != EXPONENTIAL or not is_exact(m):
        adapt_method(m, is_whole)


@apart
def adapt_method(m: Instance, is_whole: bool) -> None:
    w = m.work
    reach = w.kept * m.fastest
    forget_errors(m)
    if HAS_LARGE_MODES and w.count > MOST_DENSE:
        adapt_large(m, reach, is_whole)
    elif HAS_IMPLICIT_STEP and w.method == IMPLICIT:
        review_implicit(m)
    elif w.method == EXPLICIT:
        m.ladder_owed[m.ladder] = m.ladder_owed[m.ladder] - 1 if reach < 1.0 or w.count > 10 else 0
    else:
        m.is_stiff = False
        is_limited = is_whole and w.error >= WORTH_DOUBLING and m.nonlinear_terms > 0.0
        if w.wants_freezing:
            freeze(m)
        elif is_limited:
            age_ladder(m, 4)
        if is_limited and m.fixed_step == 0.0:
            review_exponential(m, reach)


def review_exponential(m: Instance, reach: float) -> None:
    """Where the remainder limits the step, the explicit one is cheaper, or if it is stiff the implicit one longer."""
    m.poor_steps = m.poor_steps + 1 if reach < 0.25 else 0
    if m.poor_steps == POOR_STEPS:
        m.poor_steps = 0
        m.ladder_owed[m.ladder] = EXPLICIT_SPELL
    if HAS_IMPLICIT_STEP and reach > 1.0 and m.work.kept * m.vibration < 0.25:
        m.stiff_steps += 1
        if m.stiff_steps > m.stiff_wait:
            m.is_stiff = True
            m.stiff_steps = 0
            m.rival_length = m.work.kept


def review_implicit(m: Instance) -> None:
    """After each spell, go on only if its steps have grown longer than the exponential's, and are still stiff."""
    w = m.work
    m.stiff_steps += 1
    if m.stiff_steps == IMPLICIT_SPELL:
        m.stiff_steps = 0
        refreeze(m)
        has_paid = w.kept > 2.0 * m.rival_length
        m.is_stiff = has_paid and w.kept * m.fastest > 0.25 and w.error > 1e-3
        m.stiff_wait = STIFF_WAIT if has_paid else min(4 * m.stiff_wait, LONGEST_STIFF_WAIT)


def forget_errors(m: Instance) -> None:
    """Count the step's error, less what the train has damped out of the earlier ones."""
    w = m.work
    if w.count <= MOST_DENSE and m.least_decay == HUGE:
        m.spent = 0.5 * (m.spent + min(w.error, 1.0))  # With no vibration the errors do not add up
        return
    lost = 0.0
    for loss in range(TRAVEL_COUNT + 1, INTEGRAL_COUNT):
        lost += abs(w.gain[loss])
    kinetic = 1e-300
    for slot in range(UNKNOWN_COUNT):
        kinetic += m.mass[slot] * m.now.y[slot] * m.now.y[slot] if ROLE[slot] == SPEED else 0.0
    damped = 2.0 * lost / kinetic
    if w.count <= MOST_DENSE:
        damped = min(damped, w.kept * m.least_decay)  # A loss elsewhere damps nothing of a vibration
    m.spent = (m.spent + min(w.error, 1.0)) / (1.0 + damped)


def adapt_large(m: Instance, reach: float, is_whole: bool) -> None:
    """Try the implicit step after a run of explicit ones at their limit, and keep it while it pays.

    It would damp a vibration that is yet too small to see, so where a load could feed one it needs a proof.
    """
    if m.fixed_step > 0.0:
        m.stiff_steps = (m.stiff_steps + 1) % EXPLICIT_SPELL
        m.is_stiff = m.is_stiff and m.stiff_steps > 0  # An explicit step that fails costs one attempt
        return
    if not m.is_stiff:
        m.stiff_steps = m.stiff_steps + 1 if reach > 1.5 else max(m.stiff_steps - 1, 0)
        if m.stiff_steps > m.stiff_wait:
            find_passivity(m, m.now.y)
            if m.active_loads > 0.0:
                m.is_proven = m.stiff_steps > WORTH_PROVING and proves_stable(m, m.stiff_steps // STEPS_A_SWEEP)
                m.stiff_wait = min(4 * m.stiff_wait, LONGEST_STIFF_WAIT)
            m.is_stiff = m.active_loads == 0.0 or m.is_proven
            m.stiff_steps = 0
        return
    if m.nonlinear_terms > 0.0 or m.is_disturbed:
        find_passivity(m, m.now.y)
    m.stiff_steps = 0 if reach > (IMPLICIT_WORTH if is_whole else EXPLICIT_REACH) else m.stiff_steps + 1
    m.is_proven = m.is_proven and not entries_have_drifted(m, m.now.y)
    if m.stiff_steps > 30 or (m.active_loads > 0.0 and not m.is_proven):
        m.is_stiff = False
        m.stiff_steps = 0
        m.stiff_wait = min(4 * m.stiff_wait, LONGEST_STIFF_WAIT)
