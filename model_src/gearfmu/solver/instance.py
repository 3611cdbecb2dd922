"""All that one running model knows. Every field starts at zero; in C these classes are plain structs."""

from gearfmu.solver.constants import (
    DIRECTION_CAPACITY,
    FEW_COORDINATES,
    INTEGRAL_COUNT,
    INVERSE_SIZE,
    LADDER_COUNT,
    LEVEL_COUNT,
    MATRIX_SIZE,
    OUTPUT_COUNT,
    POOL_SIZE,
    WATCHED_COUNT,
)
from gearfmu.solver.model import (
    BEND_COUNT,
    CAPACITY,
    CONSTANT_COUNT,
    DEADLINE_COUNT,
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
    PICKED_COUNT,
    PUBLIC_COUNT,
    RULE_SUBJECT,
    RULE_WORDING,
    SET_POINT_COUNT,
    SIZE,
    STATE_COUNT,
    TABLE_COUNT,
    TIE_COUNT,
    UNKNOWN_COUNT,
    VALUE_COUNT,
    VARIABLE_COUNT,
    VARYING_COUNT,
    WAVE_COUNT,
    WEIGHT_COUNT,
)
from gearfmu.solver.primitives import copy, floats, hot, hush, ints, say


class Factors:
    """A sparse LU factorisation, as a list of row operations: target -= multiple * source."""

    def __init__(self) -> None:
        self.is_ready = False
        self.is_full = False
        self.keeps_upper = False
        self.columns = 0
        self.unknown = ints(UNKNOWN_COUNT)  # the slot that each column solves for
        self.pivot_row = ints(UNKNOWN_COUNT)
        self.pivot_inverse = floats(UNKNOWN_COUNT)
        self.pivot_column = ints(UNKNOWN_COUNT)  # by row; -1 while the row is no pivot
        self.lower_start = ints(UNKNOWN_COUNT + 1)  # L fills the list from the front, column by column
        self.upper_start = 0  # U fills it from the back
        self.target = ints(CAPACITY)
        self.source = ints(CAPACITY)
        self.multiple = floats(CAPACITY)
        # The column being eliminated, and the sum of the sizes of what went into each entry.
        self.cancellation = 0.0
        self.entry = floats(UNKNOWN_COUNT)
        self.bulk = floats(UNKNOWN_COUNT)
        self.touched = ints(UNKNOWN_COUNT)
        self.touched_count = 0
        self.earliest = 0


class Point:
    """The train at one instant."""

    def __init__(self) -> None:
        self.q = floats(MOST_COORDINATES)  # the coordinates of the mode
        self.q_rate = floats(MOST_COORDINATES)
        self.y = floats(SIZE)
        self.rate = floats(SIZE)
        self.watched = floats(WATCHED_COUNT)
        self.slope = floats(WATCHED_COUNT)
        self.has_slopes = False
        self.is_unbalanced = False  # whether a load acts on a massless motion that nothing resists


class Work:
    """Scratch, and what follows from the rest of the Instance. A saved state leaves it out."""

    def __init__(self) -> None:
        # The kinematics of the mode.
        self.links = Factors()
        self.projector = Factors()
        self.links_are_current = False
        self.preference = floats(UNKNOWN_COUNT)  # of each speed, to be the one that a link fixes
        self.ones = floats(UNKNOWN_COUNT)
        self.partner = ints(UNKNOWN_COUNT)  # of a lock, the speed that it fixes, and the reverse. Else the slot itself
        self.count = 0
        self.coordinate = ints(MOST_COORDINATES)
        self.floating_count = 0
        self.floating = ints(MASSLESS_COUNT)  # the massless unknowns that no lock fixes

        # Its balance.
        self.balance = Factors()
        self.inverse = floats(INVERSE_SIZE * INVERSE_SIZE)
        self.motion = floats(INVERSE_SIZE * FEW_COORDINATES)
        self.in_order = ints(FEW_COORDINATES)
        self.knows_motions = False
        self.has_column = ints(INVERSE_SIZE)
        self.loaded = ints(INVERSE_SIZE)
        self.loading = floats(INVERSE_SIZE)
        self.unit_load = floats(INVERSE_SIZE)
        self.unit_answer = floats(INVERSE_SIZE)
        self.held_by = ints(UNKNOWN_COUNT)
        self.direction_count = 0
        self.direction_start = ints(UNKNOWN_COUNT)
        self.direction_end = ints(UNKNOWN_COUNT)
        self.direction_fill = 0
        self.direction_slot = ints(DIRECTION_CAPACITY)
        self.direction_value = floats(DIRECTION_CAPACITY)
        self.rows = floats(SIZE)
        self.row_sizes = floats(SIZE)
        self.answer = floats(SIZE)
        self.answer_sizes = floats(SIZE)
        self.vector = floats(SIZE)
        self.vector_sizes = floats(SIZE)
        self.given = floats(SIZE)
        self.previous = floats(SIZE)
        self.change = floats(SIZE)
        self.response = floats(SIZE)
        self.changes = floats(WATCHED_COUNT)

        # The search for modes.
        self.wrong = ints(GUARD_COUNT)
        self.suspect = ints(GUARD_COUNT)
        self.was_tied = ints(TIE_COUNT)
        self.may_collide = ints(FRICTION_COUNT)
        self.lagging = 0
        self.jump = 0
        self.was_kicked = False
        self.jump_speed = floats(SIZE)
        self.jump_travel = floats(SIZE)

        # The search for start values.
        self.found = floats(GUESS_COUNT)
        self.miss = floats(GUESS_COUNT)  # the largest so far
        self.is_steady = False
        self.takes_part = ints(UNKNOWN_COUNT)
        self.is_idle = ints(UNKNOWN_COUNT)
        self.unrest = floats(SIZE)
        self.shift = floats(SIZE)
        self.last_shift = floats(UNKNOWN_COUNT)
        self.column = floats(SIZE)
        self.sharpest = floats(2)  # the largest diagonal: of all but the temperatures, and of those
        self.growth = 0.0  # the largest that is positive
        self.pace = floats(2)  # 1 over the step of each kind
        self.is_held = ints(UNKNOWN_COUNT)  # of an angle that was found never to come to rest
        self.lead = 0  # such an angle, with which others keep step
        self.gearing = floats(UNKNOWN_COUNT)  # their speeds over its speed, or 0
        self.path = floats(UNKNOWN_COUNT)  # how far each has gone, forth and back
        self.gone = floats(INTEGRAL_COUNT)  # the travels
        self.turn = floats(MOST_DENSE * MOST_DENSE)  # what steps make of a small disturbance
        self.turn_twice = floats(MOST_DENSE * MOST_DENSE)
        self.kept_found = floats(GUESS_COUNT)
        self.kept_guess = floats(GUESS_COUNT)
        self.correction = floats(GUESS_COUNT)

        # The step being tried.
        self.method = 0
        self.level = 0
        self.length = 0.0  # what the method covers
        self.kept = 0.0  # the part of that which ends at `end`
        self.is_forced = False
        self.is_tiny = False
        self.is_calm = False
        self.has_event = False
        self.has_loads = False
        self.wants_freezing = False
        self.nearest_guard = 0
        self.worst_slot = 0
        self.error = 0.0
        self.middle = Point()
        self.end = Point()
        self.probe = Point()
        self.event = Point()
        self.z = floats(MOST_COORDINATES)
        self.force = floats(MOST_COORDINATES)
        self.term = floats(MOST_COORDINATES)
        self.next_term = floats(MOST_COORDINATES)
        self.first = floats(MOST_COORDINATES)  # the coefficients of the dense output
        self.second = floats(MOST_COORDINATES)
        self.third = floats(MOST_COORDINATES)
        self.chord = floats(MOST_COORDINATES)
        self.defect = floats(MOST_COORDINATES)
        self.estimate = floats(MOST_COORDINATES)
        self.stage = floats(7 * MOST_COORDINATES)
        self.per_error = floats(MOST_COORDINATES)  # 1 over the error that each coordinate may have
        self.swept = floats(MOST_COORDINATES)  # the integral of q - q0
        self.gain = floats(INTEGRAL_COUNT)
        self.load = floats(LOAD_COUNT)
        self.load_error = floats(LOAD_COUNT)
        self.quartic = floats(5)
        self.stiff = Factors()

        # The ladders' rungs.
        self.level_length = floats(LEVEL_COUNT)
        self.rung = ints(LADDER_COUNT * LEVEL_COUNT)  # 1 more than its place in the pool, or 0
        self.pool_fill = 0
        self.matrix = floats(MATRIX_SIZE)
        self.product = floats(MATRIX_SIZE)
        self.pool = floats(POOL_SIZE)

        # Outputs inside a step, and their directional derivatives.
        self.output_start = floats(PUBLIC_COUNT)
        self.output_middle = floats(PUBLIC_COUNT)
        self.output_end = floats(PUBLIC_COUNT)
        self.kept_integral = floats(INTEGRAL_COUNT)
        self.derivative = floats(VARIABLE_COUNT)
        self.known = floats(INPUT_COUNT + STATE_COUNT)  # their values, while a derivative is found by differences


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
        self.is_unloaded = ints(FRICTION_COUNT)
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
        self.active_loads = 0.0
        self.iterates = False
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
        self.scale = floats(SIZE)  # at least the peak; the sizes are found again when it is passed
        self.size = floats(SIZE)  # what each one's round-off is a share of
        self.rate_size = floats(SIZE)
        self.bend_size = floats(SIZE)  # of the second derivative
        self.amount_size = floats(UNKNOWN_COUNT)
        self.share = floats(SIZE)  # what the root of the train's energy could give each
        self.softening = floats(BEND_COUNT)
        self.yields = ints(TIE_COUNT)
        self.band = floats(WATCHED_COUNT)  # the round-off of each
        self.slope_band = floats(WATCHED_COUNT)
        self.margin = floats(GUARD_COUNT)  # a guard below this is an event
        self.load_peak = floats(LOAD_COUNT)
        self.load_size = floats(LOAD_COUNT)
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
        self.per_error = floats(MOST_COORDINATES)
        self.rate_slope = floats(MOST_COORDINATES)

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
        self.frozen = floats(LADDER_COUNT * MATRIX_SIZE)

        # Statistics of the outputs that are followed: least, greatest, integral, and integral of the square.
        self.followed_count = 0
        self.follows_formulas = False
        self.followed = ints(OUTPUT_COUNT)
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


def clear_y(y: list[float]) -> None:
    for slot in range(SIZE):
        y[slot] = 0.0


@hot
def copy_point(source: Point, target: Point) -> None:
    copy(source.q, target.q, MOST_COORDINATES)
    copy(source.q_rate, target.q_rate, MOST_COORDINATES)
    copy(source.y, target.y, SIZE)
    copy(source.rate, target.rate, SIZE)
    copy(source.watched, target.watched, WATCHED_COUNT)
    if source.has_slopes:
        copy(source.slope, target.slope, WATCHED_COUNT)
    target.has_slopes = source.has_slopes
    target.is_unbalanced = source.is_unbalanced
