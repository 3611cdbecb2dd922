"""All that one running model knows. Every field starts at zero; in C these classes are plain structs."""

from gearfmu.solver.constants import INTEGRAL_COUNT, LADDER_COUNT, MATRIX_SIZE, OUTPUT_COUNT, WATCHED_COUNT
from gearfmu.solver.model import (
    BEND_COUNT,
    CONSTANT_COUNT,
    DEADLINE_COUNT,
    EFFORT_COUNT,
    ENTRY_COUNT,
    FEATURE_COUNT,
    FRICTION_COUNT,
    GUARD_COUNT,
    GUESS_COUNT,
    INPUT_COUNT,
    LOAD_COUNT,
    MASSLESS_COUNT,
    MEMORY_COUNT,
    MOST_COORDINATES,
    MOST_DENSE,
    OWN_OUTPUT_COUNT,
    PICKED_COUNT,
    POWER_COUNT,
    RULE_SUBJECT,
    RULE_WORDING,
    SET_POINT_COUNT,
    SIZE,
    STATE_COUNT,
    TABLE_COUNT,
    TIE_COUNT,
    UNKNOWN_COUNT,
    VALUE_COUNT,
    VARYING_COUNT,
    WAVE_COUNT,
    WEIGHT_COUNT,
)
from gearfmu.solver.primitives import floats, hush, ints, say
from gearfmu.solver.work import Point, Work


class Instance:
    def __init__(self) -> None:
        self.values = floats(VALUE_COUNT)
        self.is_exchange = False
        self.is_started = False
        self.is_prepared = False  # whether there are modes, from which the Work follows
        self.is_fresh = False  # whether `values` holds the present outputs
        self.event_due = False

        # What follows from the parameters.
        self.constant = floats(CONSTANT_COUNT)
        self.mass = floats(UNKNOWN_COUNT)
        self.inverse_mass = floats(UNKNOWN_COUNT)
        self.initial = floats(UNKNOWN_COUNT)
        self.small = floats(UNKNOWN_COUNT)
        self.nominal = floats(STATE_COUNT)
        self.weight = floats(WEIGHT_COUNT)
        self.point = floats(SET_POINT_COUNT)
        self.picked = floats(PICKED_COUNT)
        self.is_as_built = 0.0  # whether the options are, so that the shorter formulas hold
        self.fixed_step = 0.0
        self.broken_rules = 0

        # The motion. Over a step each input is origin + slope * elapsed.
        self.time = 0.0
        self.start_time = floats(1)
        self.age = 0.0
        self.step_start = 0.0
        self.elapsed = 0.0
        self.given_slope = floats(INPUT_COUNT)
        self.origin = floats(INPUT_COUNT)
        self.slope = floats(INPUT_COUNT)
        self.has_slopes = False
        self.now = Point()
        self.before = floats(SIZE)  # y as the last event found it
        self.amount = floats(UNKNOWN_COUNT)  # how far each floating unknown is from its balance
        self.integral = floats(INTEGRAL_COUNT + 1 + 2 * WAVE_COUNT)  # and the stored energy at the start, and waves
        self.stored = 0.0

        # The modes, and what follows from them.
        self.flag = ints(TIE_COUNT)
        self.row = ints(TABLE_COUNT)
        self.segment = floats(4 * TABLE_COUNT)
        self.mode = ints(FRICTION_COUNT)
        self.direction = floats(FRICTION_COUNT)
        self.sticks = floats(FRICTION_COUNT)
        self.holds_massless = ints(GUARD_COUNT)
        self.has_holders = False
        self.is_unloaded = ints(GUARD_COUNT)
        self.has_unloaded = False
        self.locked = ints(UNKNOWN_COUNT)
        self.pinned = ints(UNKNOWN_COUNT)  # while the start speeds are being found
        self.is_binding = False
        self.is_passing = False  # whether those pass through springs and clutches
        self.is_past_event = False  # by a little, which near the start may still be more than the round-off
        self.random = 0
        self.creeps = False  # whether what breaks away would stop again under its sliding friction
        self.nonlinear_terms = 0.0
        self.nonlinear_springs = 0.0
        self.nonlinear_efforts = 0.0
        self.nonlinear_massless = 0.0
        self.inputs_stiffen = 0.0  # how many entries of the Jacobian an input changes
        self.active_loads = 0.0
        self.iterates = False
        self.needs_faint_friction = False  # whether springs alone would give a speed at which it is not faint
        self.keeps_factors = False  # whether the balance's will serve until the next event
        self.moves = floats(WATCHED_COUNT)
        self.live_count = 0
        self.live_guard = ints(GUARD_COUNT)
        self.live_feature_count = 0  # that move, but for the bends
        self.live_feature = ints(FEATURE_COUNT)
        self.jacobian = floats(ENTRY_COUNT)
        self.factored = floats(ENTRY_COUNT)  # the Jacobian in the balance's factors

        # Memories and time events. Their times count from the start.
        self.instant = floats(2)  # of the last event, and a little more
        self.memory = floats(MEMORY_COUNT)
        self.initial_memory = floats(MEMORY_COUNT)
        self.earlier = floats(MEMORY_COUNT)  # before this round of updates
        self.unsampled = floats(MEMORY_COUNT)  # before the samples of this instant
        self.next = floats(MEMORY_COUNT)
        self.has_sampled = False
        self.rank = 0
        self.rounds = 0
        self.deadline = floats(DEADLINE_COUNT)
        self.next_deadline = 0.0
        self.clock_drift = 0.0
        self.least_clock = 0.0

        # Start values that depend on signals.
        self.guess = floats(GUESS_COUNT)
        self.is_guessing = False
        self.may_be_unstable = False  # whether a steady start is wanted even so, to be linearised

        # A tunable parameter has been set. The energy that was unaccounted for until then stays so.
        self.is_retuned = False
        self.energy_gap = 0.0

        # Scales.
        self.peak = floats(SIZE)
        self.start = floats(SIZE)
        self.excursion = floats(SIZE)  # the furthest that each has been from its start
        self.scale = floats(SIZE)  # the peak, with room to grow
        self.room = floats(SIZE)  # the sizes are found again when this is passed
        self.size = floats(SIZE)  # what each one's round-off is a share of
        self.rate_size = floats(SIZE)
        self.bend_size = floats(SIZE)  # of the second derivative
        self.amount_size = floats(UNKNOWN_COUNT)
        self.share = floats(SIZE)  # what the root of the train's energy could give each
        self.softening = floats(BEND_COUNT)
        self.yields = ints(TIE_COUNT)
        self.band = floats(WATCHED_COUNT)  # the round-off of each
        self.own_band = floats(GUARD_COUNT)  # of an unloaded guard, before another stands in for it
        self.slope_band = floats(WATCHED_COUNT)
        self.margin = floats(GUARD_COUNT)  # a guard below this is an event
        self.feature_room = floats(WATCHED_COUNT)  # beyond this, the slopes that gave the sizes are far too steep
        self.is_barely_held = False
        self.entered = floats(UNKNOWN_COUNT if MASSLESS_COUNT > 0 else 0)  # y as the mode began
        self.load_peak = floats(LOAD_COUNT)
        self.load_size = floats(LOAD_COUNT)
        self.rate_peak = floats(UNKNOWN_COUNT)  # of the speeds
        self.output_peak = floats(OWN_OUTPUT_COUNT)
        self.integral_peak = floats(INTEGRAL_COUNT)

        # The control of the step.
        self.importer_tolerance = 0.0  # 0 if it gave none
        self.given_tolerance = 0.0
        self.tolerance = 0.0
        self.spent = 0.0
        self.span = 0.0
        self.step_size = 0.0
        self.first_step = 0.0  # what worked after the last change of the inputs
        self.is_disturbed = False
        self.follows_input = False
        self.patience = 0
        self.shortcut_wait = 0
        self.load_wait = 0
        self.load_gain = 0.0  # the loads' error over the coordinates', when last found
        self.poor_steps = 0
        self.busy_until = 0.0  # the age, if each event took a least time
        self.fastest = 0.0  # at least the size of any eigenvalue
        self.least_decay = 0.0  # of the states that speeds drive, and so may vibrate
        self.vibration = 0.0  # the same of any imaginary part
        self.frequency = floats(MOST_DENSE)  # of each coordinate
        self.decay = floats(MOST_DENSE)
        self.is_stiff = False
        self.is_proven = False  # to be stable, in spite of loads that could feed a vibration
        self.stiff_steps = 0
        self.stiff_wait = 0
        self.rival_length = 0.0  # of the exponential step, when the implicit one took over
        self.stiff_length = 0.0  # of the step in the stiff factors

        # The spell of short steps.
        self.spell_left = 0
        self.spell_wait = 0
        self.spell_length = 0.0
        self.spell_level = 0
        self.spell_tolerance = 0.0
        self.per_error = floats(MOST_COORDINATES)
        self.slow_steps = 0  # in a row
        self.remainder = floats(MOST_COORDINATES)  # of the last, over its length
        self.remainder_rise = floats(MOST_COORDINATES)
        self.effort_rate = floats(EFFORT_COUNT)
        self.energy_error = floats(POWER_COUNT)

        # For the midpoint rule: what the last middle had, and what that had risen by.
        self.wary_steps = 0  # until it may be used
        self.last_rate = floats(MOST_COORDINATES)
        self.rate_rise = floats(MOST_COORDINATES)
        self.last_power = floats(POWER_COUNT)
        self.power_rise = floats(POWER_COUNT)
        self.last_guard = floats(GUARD_COUNT)  # in the order of the live ones
        self.clearance = floats(GUARD_COUNT)
        self.last_watched = floats(WATCHED_COUNT)  # only its features
        self.is_incomplete = False
        self.is_unchecked = False

        # Ladders: a frozen Jacobian each, for which exponentials are kept for steps of unit * 2^k.
        self.unit = 0.0
        self.misfits = 0
        self.ladder = 0
        self.base_level = 0
        self.is_frozen_here = False
        self.drift_wait = 0
        self.drift_interval = 0
        self.drift_checks = 0
        self.drift_length = 0.0
        self.drift_entry = floats(VARYING_COUNT)
        self.clock = 0
        self.ladder_key = ints(LADDER_COUNT)
        self.ladder_count = ints(LADDER_COUNT)
        self.ladder_used = ints(LADDER_COUNT)
        self.ladder_owed = ints(LADDER_COUNT)  # explicit steps to take before the exponential is worth building
        self.ladder_age = ints(LADDER_COUNT)
        self.ladder_wait = ints(LADDER_COUNT)
        self.ladder_level = ints(LADDER_COUNT)
        self.ladder_fastest = floats(LADDER_COUNT)
        self.ladder_decay = floats(LADDER_COUNT)  # of its loops, or 0 until that is needed
        self.frozen = floats(LADDER_COUNT * MATRIX_SIZE)

        # Statistics of the outputs that are followed: least, greatest, integral, and integral of the square.
        self.followed_count = 0
        self.follows_formulas = False
        self.followed = ints(OUTPUT_COUNT)
        self.is_followed = ints(OUTPUT_COUNT)
        self.statistic = floats(4 * OUTPUT_COUNT)

        # The seeds of a directional derivative.
        self.seeds = floats(INPUT_COUNT + STATE_COUNT)
        self.integral_change = floats(INTEGRAL_COUNT + 1 + 2 * WAVE_COUNT)

        # For a master that is told of events, or lets a step end at one.
        self.watches_events = False
        self.has_stopped = False
        self.stop_before = 0.0
        self.event_time = 0.0  # of the last in this step
        self.hurried = 0

        # Wave ports: the one step that they take, and their travels as it began.
        self.wave_step = 0.0
        self.wave_start = floats(WAVE_COUNT)

        self.message = ""
        self.work = Work()


def complain(m: Instance) -> None:
    """Start a new message, with the time if the run has begun."""
    hush(m)
    if m.is_started:
        say(m, f"At t = {m.time:.9g} s: ")


def break_rule(m: Instance, rule: int, value: float) -> None:
    if m.broken_rules == 0:
        complain(m)
    else:
        say(m, " ")
    m.broken_rules += 1
    say(m, f"{RULE_SUBJECT[rule]} = {value:.15g} must be {RULE_WORDING[rule]}.")
