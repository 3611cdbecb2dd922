"""Advance over a span of time: take a step, check that it missed nothing, keep it, and change modes at an event."""

from gearfmu.solver.constants import (
    ERROR,
    HAS_DENSE_MODES,
    HAS_IMPLICIT_STEP,
    HUGE,
    INTEGRAL_COUNT,
    IS_PLAIN,
    OK,
    WARNING,
)
from gearfmu.solver.control import FITS, adapt_step, begin_span, is_tiny, plan_step, reject_step
from gearfmu.solver.drift import STIFF, has_misled
from gearfmu.solver.events import NOWHERE, UNCLEAR, find_event
from gearfmu.solver.exponential import step_exactly, step_with_remainder
from gearfmu.solver.forced_steps import integrate_by_mean, step_by_tangent
from gearfmu.solver.impasses import report_chatter
from gearfmu.solver.inputs import check_modes
from gearfmu.solver.instance import Instance
from gearfmu.solver.kinematics import ROUND_OFF
from gearfmu.solver.ladders import is_exact
from gearfmu.solver.memories import is_due, until_deadline
from gearfmu.solver.model import (
    DEADLINE_COUNT,
    FEATURE_COUNT,
    GUARD_COUNT,
    LOAD_COUNT,
    MASSLESS_COUNT,
    MOST_DENSE,
)
from gearfmu.solver.modes import settle
from gearfmu.solver.points import need_slopes, watch
from gearfmu.solver.primitives import apart, cold, hot, hush, say
from gearfmu.solver.runge_kutta import step_explicitly, step_stiffly
from gearfmu.solver.scales import measure
from gearfmu.solver.spells import NOT_TAKEN, begin_spell, end_spell, move_to_end, takes_short_step, was_easy
from gearfmu.solver.staleness import has_outgrown_sizes
from gearfmu.solver.stalls import passes_pole, report_stall
from gearfmu.solver.watching import (
    EXPLICIT,
    EXPONENTIAL,
    IMPLICIT,
    UNSEEN,
    integral_strain,
    is_calm,
    misses_feature,
    shorten,
    transient_strain,
    vibration_strain,
)

FIXED_ATTEMPTS = 10
COARSE = 1e3  # a fixed step with a larger error is worth a warning
WILD = 1e5  # and beyond this its fit of the remainder is worse than none
# A run has stalled if this many attempts together gain less than this time, or would need to be 1e6 times as many.
STALL_ATTEMPTS = 100000
STALL_TIME = 1e-4
# It chatters if this many events come within this time.
CHATTER_EVENTS = 300 + 4 * GUARD_COUNT
CHATTER_TIME = 1e-8
# Or if, at this time for each, its events fall so far behind. A switch behind a lag settles at a pace set by round-off.
EVENT_TIME = 1e-5 / (50 + GUARD_COUNT)
MOST_BACKLOG = 0.01
POLE_STEP = 1e-9  # s


@hot
def advance(m: Instance, span: float) -> int:
    if m.spell_left > 0 and not (DEADLINE_COUNT > 0 and until_deadline(m, span) < span):
        status = takes_short_step(m, span)
        if status != NOT_TAKEN:
            return status
    return advance_in_steps(m, span)


@apart
def advance_in_steps(m: Instance, span: float) -> int:
    w = m.work
    status = OK
    left = span
    attempts = 0
    milestone = span
    events = 0
    quiet_since = span
    if m.spell_left > 0:
        end_spell(m)
    if not IS_PLAIN and m.is_unchecked and check_modes(m) == ERROR:
        return ERROR
    begin_span(m, span)
    while left > 0.0:
        attempts += 1
        is_last = m.fixed_step > 0.0 and attempts >= FIXED_ATTEMPTS
        reach = until_deadline(m, left) if DEADLINE_COUNT > 0 else left
        plan_step(m, reach, is_last)
        if attempts > STALL_ATTEMPTS:
            if milestone - left < max(STALL_TIME, 1e-6 * left):
                return report_stall(m)
            milestone = left
            attempts = 0

        w.error = take_step(m)
        strain = examine_step(m, is_last) if w.error <= 1.0 or (w.is_forced and w.error < HUGE) else HUGE
        if not (strain <= 1.0 or (w.is_forced and strain < HUGE)):
            if is_last or w.kept < 1e-21 * span or (w.method == EXPONENTIAL and w.level <= 2):
                return report_stall(m)
            reject_step(m, strain if w.error <= 1.0 else 0.0)
            continue

        if FEATURE_COUNT > 0 and w.kept < POLE_STEP and not w.has_event and passes_pole(m):
            return ERROR
        if w.is_forced and (w.error > COARSE or (is_last and w.has_event)):
            status = WARNING
        if w.is_forced and strain > UNSEEN and w.kept * m.fastest > 1.0:
            integrate_by_mean(m)
        is_whole = w.kept == w.length and w.kept < (1.0 - FITS) * reach
        left = left - w.kept if w.kept < (1.0 - (ROUND_OFF if w.has_event else FITS)) * left else 0.0
        if keep_step(m, strain, is_whole) == ERROR:
            return ERROR
        if DEADLINE_COUNT > 0 and m.has_sampled and m.fixed_step > 0.0:
            attempts = 0
        if w.has_event:
            events += 1
            m.busy_until = max(m.busy_until, m.age) + EVENT_TIME
            if quiet_since - left > CHATTER_TIME:
                quiet_since = left
                events = 0
            if GUARD_COUNT > 0 and (events > CHATTER_EVENTS or m.busy_until > m.age + MOST_BACKLOG):
                return report_chatter(m)
    if status == WARNING:
        hush(m)
        say(m, "The fixed step ran out of work, so an event or a quick change was followed only roughly. ")
        say(m, "A shorter step would be more exact.")
    return status


@hot
def take_step(m: Instance) -> float:
    """Find the middle and the end of what is to be kept. Returns the error."""
    w = m.work
    if HAS_DENSE_MODES and w.method == EXPONENTIAL and is_exact(m):
        is_solved = step_exactly(m) if w.kept == w.length else shorten(m, w.kept)
        return 0.0 if is_solved else HUGE
    return take_inexact_step(m)


@apart
def take_inexact_step(m: Instance) -> float:
    w = m.work
    if HAS_DENSE_MODES and w.method == EXPONENTIAL:
        error = step_with_remainder(m)
        if m.nonlinear_terms > 0.0 and w.length * m.fastest > STIFF and error < HUGE and has_misled(m):
            m.ladder_age[m.ladder] = 4096
            error = max(error, 2.0)
        if w.is_forced and not error <= WILD:
            error = WILD if step_by_tangent(m) else HUGE
    elif HAS_IMPLICIT_STEP and w.method == IMPLICIT:
        error = step_stiffly(m)
    else:
        error = step_explicitly(m)
    if w.kept < w.length and (error <= 1.0 or w.is_forced) and not shorten(m, w.kept):
        return HUGE
    return error


def examine_step(m: Instance, is_last: bool) -> float:
    """Returns the strain. If there is an event, the step is cut short at it."""
    w = m.work
    watch(m, w.middle)
    w.is_calm = not IS_PLAIN and not w.end.is_unbalanced and is_calm(m)
    if w.is_calm:
        return integral_strain(m)
    need_slopes(m, m.now)
    need_slopes(m, w.end)
    strain = 0.0
    if not w.is_forced:
        if FEATURE_COUNT > 0 and misses_feature(m):
            return UNSEEN
        if MASSLESS_COUNT > 0 and (w.end.is_unbalanced or w.middle.is_unbalanced) and not w.is_tiny:
            return UNSEEN
        if w.method != EXPLICIT and w.kept * m.vibration > STIFF:
            strain = vibration_strain(m)
        if HAS_DENSE_MODES and w.method != EXPLICIT and w.kept * m.fastest > STIFF and w.count <= MOST_DENSE:
            strain = max(strain, transient_strain(m))
        if strain > 1.0:
            return strain
    share = NOWHERE if GUARD_COUNT == 0 or is_last else find_event(m)
    if share == UNCLEAR:
        return HUGE if w.is_forced else UNSEEN
    if share != NOWHERE and not cut_at_event(m, share):
        return HUGE
    w.has_event = share != NOWHERE or (MASSLESS_COUNT > 0 and w.end.is_unbalanced) or (is_last and has_crossed(m))
    return max(integral_strain(m), strain)


@cold
def cut_at_event(m: Instance, share: float) -> bool:
    w = m.work
    if share < 1.0:
        w.wants_freezing = False
        w.is_tiny = is_tiny(m, share * w.kept)
        if not shorten(m, share * w.kept):
            return False
        watch(m, w.middle)
        need_slopes(m, w.end)
    return True


def has_crossed(m: Instance) -> bool:
    for guard in range(GUARD_COUNT):  # noqa: SIM110
        if m.work.end.watched[guard] < m.margin[guard]:
            return True
    return False


def keep_step(m: Instance, strain: float, is_whole: bool) -> int:
    w = m.work
    if was_easy(m):
        begin_spell(m)
    move_to_end(m)
    for integral in range(INTEGRAL_COUNT):
        m.integral_peak[integral] = max(m.integral_peak[integral], abs(m.integral[integral]))
    for load in range(LOAD_COUNT if w.has_loads and not w.has_event else 0):
        m.load_peak[load] = max(m.load_peak[load], abs(w.load[load]))
    adapt_step(m, strain, is_whole)
    m.is_disturbed = False
    is_stale = (FEATURE_COUNT > 0 or MASSLESS_COUNT > 0) and has_outgrown_sizes(m)
    # Before an event too: its band must be that of the next, or both edges of a short pulse would not be equally late.
    if measure(m) == ERROR:
        return ERROR
    if w.has_event or is_stale or (DEADLINE_COUNT > 0 and is_due(m)):
        m.is_past_event = w.has_event
        return settle(m, not w.has_event and not is_stale)
    return OK
