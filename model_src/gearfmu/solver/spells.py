"""After an ordinary step in which little happened, a *spell* of the importer's steps is taken the short way.

A short step keeps no peaks, and finds no events: where a guard comes near, it gives up, and the spell ends.
"""

from gearfmu.solver.constants import ERROR, HAS_DENSE_MODES, INTEGRAL_COUNT, IS_PLAIN, OK
from gearfmu.solver.control import FITS
from gearfmu.solver.errors import weigh
from gearfmu.solver.inputs import check_modes
from gearfmu.solver.instance import Instance
from gearfmu.solver.kinematics import gather, scatter
from gearfmu.solver.ladders import is_exact
from gearfmu.solver.mean_steps import begins_mean_steps, steps_by_mean
from gearfmu.solver.memories import is_due
from gearfmu.solver.midpoint import complete_now, is_rigid, note_middle, steps_by_middle
from gearfmu.solver.model import DEADLINE_COUNT, MASSLESS_COUNT, MOST_COORDINATES, check_rules
from gearfmu.solver.modes import settle
from gearfmu.solver.points import evaluate, observe, place_inputs
from gearfmu.solver.primitives import apart, copy, hot
from gearfmu.solver.slow_steps import begin_slow_steps, is_slow, steps_by_end
from gearfmu.solver.statistics import survey_outputs
from gearfmu.solver.watching import EXPONENTIAL, visit
from gearfmu.solver.work import copy_point

NOT_TAKEN = -1
SPELL = 128  # steps
SPELL_WAIT = 16  # easy steps, after a spell that ended at once
WARY_STEPS = 12  # by their ends, after one by its middle has failed
AT_REST_ERROR = 1e-4


@hot
def was_easy(m: Instance) -> bool:
    """Of an ordinary step that is about to be kept."""
    w = m.work
    if w.kept < (1.0 - FITS) * m.span or w.is_forced:
        return False
    if IS_PLAIN:
        is_smooth = HAS_DENSE_MODES and w.method == EXPONENTIAL and not m.has_slopes and not w.has_event
        return is_smooth and (m.live_feature_count == 0 if is_exact(m) else w.error < AT_REST_ERROR)
    return is_slow(m)


@apart
def begin_spell(m: Instance) -> None:
    w = m.work
    m.spell_wait = max(m.spell_wait - 1, 0)
    if m.spell_wait > 0 or w.wants_freezing:
        return
    weigh(m, w.end.q)
    if not IS_PLAIN:
        begin_slow_steps(m)
        m.wary_steps = 2 if is_rigid(m) else SPELL + 1
    elif not begins_mean_steps(m):
        m.spell_wait = SPELL_WAIT
        return
    m.spell_left = SPELL


def end_spell(m: Instance) -> None:
    m.spell_wait = SPELL_WAIT if m.spell_left >= SPELL - 2 else 0
    m.spell_left = 0


@hot
def takes_short_step(m: Instance, h: float) -> int:
    """OK or an ERROR if it has, and otherwise NOT_TAKEN."""
    if IS_PLAIN:
        return keep_short_step(m) if HAS_DENSE_MODES and steps_by_mean(m, h) else NOT_TAKEN
    if m.wary_steps == 0:
        if steps_by_middle(m, h):
            return keep_middle_step(m)
        m.wary_steps = WARY_STEPS
        m.slow_steps = 0
    if m.is_unchecked and check_modes(m) == ERROR:
        return ERROR
    if m.spell_left == 0 or not steps_by_end(m, h):
        return NOT_TAKEN
    m.wary_steps -= 1
    if m.wary_steps < 2:
        note_middle(m)
    if m.followed_count > 0:  # The step has only guessed at the efforts there
        visit(m, m.work.middle, 0.5 * m.work.kept, False)
    return keep_short_step(m)


@hot
def keep_short_step(m: Instance) -> int:
    move_to_end(m)
    return close_short_step(m, m.now.y)


@hot
def keep_middle_step(m: Instance) -> int:
    w = m.work
    if m.followed_count > 0:
        survey_middle_step(m)
    pass_time(m)
    copy(w.end.q, m.now.q, MOST_COORDINATES)
    scatter(w, m.now.q, m.now.y)
    place_inputs(m, m.now, 0.0)
    m.is_incomplete = True
    m.is_unchecked = True
    return close_short_step(m, w.middle.y)


@apart
def survey_middle_step(m: Instance) -> None:
    w = m.work
    complete_now(m)
    evaluate(m, w.end, w.kept, True)
    observe(m, w.end)
    survey_outputs(m)


@hot
def close_short_step(m: Instance, y: list[float]) -> int:
    m.spell_left -= 1
    m.is_disturbed = False
    check_rules(m, y)
    if m.broken_rules > 0:
        return ERROR
    if DEADLINE_COUNT > 0 and is_due(m):
        complete_now(m)
        return settle(m, True)
    return OK


@hot
def move_to_end(m: Instance) -> None:
    w = m.work
    if m.followed_count > 0:
        survey_outputs(m)
    copy_point(w.end, m.now)
    if MASSLESS_COUNT > 0 and w.direction_count > 0:
        gather(w, m.now.y, m.now.q)
    pass_time(m)


@hot
def pass_time(m: Instance) -> None:
    w = m.work
    for integral in range(INTEGRAL_COUNT):
        m.integral[integral] += w.gain[integral]
    m.age += w.kept
    m.elapsed += w.kept
    m.time = m.step_start + m.elapsed  # A sum of many short steps would gather the round-off of a late start
    m.is_frozen_here = False
    if DEADLINE_COUNT > 0:
        m.has_sampled = False
