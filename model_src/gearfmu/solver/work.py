"""The parts of an Instance that are scratch, or follow from the rest. In C these classes are plain structs."""

from gearfmu.solver.constants import (
    DIRECTION_CAPACITY,
    FEW_SPEEDS,
    INTEGRAL_COUNT,
    INVERSE_SIZE,
    LADDER_COUNT,
    LEVEL_COUNT,
    MATRIX_SIZE,
    POOL_SIZE,
    WATCHED_COUNT,
)
from gearfmu.solver.model import (
    CAPACITY,
    DEADLINE_COUNT,
    FRICTION_COUNT,
    GUARD_COUNT,
    GUESS_COUNT,
    INPUT_COUNT,
    LOAD_COUNT,
    MASSLESS_COUNT,
    MOST_COORDINATES,
    MOST_DENSE,
    PUBLIC_COUNT,
    SHOWN_COUNT,
    SIZE,
    STATE_COUNT,
    TIE_COUNT,
    UNKNOWN_COUNT,
    VARIABLE_COUNT,
)
from gearfmu.solver.primitives import copy, floats, hot, ints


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
        self.waiting = ints(UNKNOWN_COUNT)
        self.waiting_count = 0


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
        self.motion = floats(INVERSE_SIZE * FEW_SPEEDS)
        self.in_order = ints(FEW_SPEEDS)
        self.free = ints(INVERSE_SIZE)  # the coordinates that are speeds
        self.free_count = 0
        self.knows_motions = False
        self.has_column = ints(INVERSE_SIZE)
        self.loaded = ints(INVERSE_SIZE)
        self.loading = floats(INVERSE_SIZE)
        self.unit_load = floats(INVERSE_SIZE)
        self.unit_answer = floats(INVERSE_SIZE)
        self.held_by = ints(UNKNOWN_COUNT)
        self.has_faint_friction = False
        self.has_dropped_friction = False  # on the way of Newton's method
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
        self.releases = ints(GUARD_COUNT)
        self.was_tied = ints(TIE_COUNT)
        self.may_collide = ints(FRICTION_COUNT)
        self.lagging = 0
        self.jump = 0
        self.was_kicked = False
        self.jump_speed = floats(SIZE)
        self.jump_travel = floats(SIZE)
        self.nudge = floats(SIZE)  # what unit inertias would change
        self.nudged = floats(WATCHED_COUNT)

        # The search for start values.
        self.found = floats(GUESS_COUNT)
        self.miss = floats(GUESS_COUNT)  # the largest so far
        self.is_steady = False
        self.takes_part = ints(UNKNOWN_COUNT)
        self.is_idle = ints(UNKNOWN_COUNT)
        self.unrest = floats(SIZE)
        self.shift = floats(SIZE)
        self.other_shift = floats(SIZE)
        self.last_shift = floats(UNKNOWN_COUNT)
        self.column = floats(SIZE)
        self.sharpest = floats(2)  # the largest diagonal: of all but the temperatures, and of those
        self.growth = 0.0  # the largest that is positive
        self.pace = floats(2)  # 1 over the step of each kind
        self.period = 0.0  # the shortest of the samples that act, or 0
        self.until_sample = 0.0
        self.stretch = 0.0  # the step of the temperatures over that of the rest, where samples act
        self.least_stretch = 0.0
        self.deadline = floats(DEADLINE_COUNT)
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
        self.degree = 0  # of the exponential step's forcing, in time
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
        self.output_start = floats(PUBLIC_COUNT + SHOWN_COUNT)
        self.output_middle = floats(PUBLIC_COUNT + SHOWN_COUNT)
        self.output_end = floats(PUBLIC_COUNT + SHOWN_COUNT)
        self.kept_integral = floats(INTEGRAL_COUNT)
        self.derivative = floats(VARIABLE_COUNT)
        self.known = floats(INPUT_COUNT + STATE_COUNT)  # their values, while a derivative is found by differences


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
