"""What `codegen` generates for each drivetrain, and the solver runs on. A *slot* is a place in y."""

from gearfmu.solver.instance import Instance

# Shared with the assembly: the roles of slots, the modes of friction, and the shapes of features.
SPEED: int
DRIVEN: int
STATE: int
TEMPERATURE: int
EFFORT: int
INPUT: int
FREE: int
STUCK: int
STARTING: int
SLIDING: int
PERIODIC: int
TRANSITION: int
DIVISOR: int
STEEP: int

# What a balanced or steady start does with an unknown.
KEPT: int
PLACED: int
SETTLED: int
WOUND: int
WOUND_IF_TOUCHING: int
BEND: int

# Variables, by value reference: time, inputs, parameters, outputs, locals.
FIRST_OUTPUT: int
PUBLIC_COUNT: int
VARIABLE_COUNT: int
VALUE_COUNT: int  # with the parameters that the FMU hides, which come last
OUTPUT_SOURCE: tuple[int, ...]  # of each output that is an entry of y, or of the integrals after those. Else -1
OWN_OUTPUT_COUNT: int  # of the users' formulas and blocks
OWN_OUTPUT: tuple[int, ...]
OUTPUT_UNIT: tuple[float, ...]  # in those of its source
HAS_OUTPUT_UNITS: bool
NAME: tuple[str, ...]
RULE: tuple[str, ...]
START: tuple[float, ...]
LOWEST: tuple[float, ...]
HIGHEST: tuple[float, ...]
WHOLE: tuple[int, ...]
TUNABLE_COUNT: int
IS_TUNABLE: tuple[int, ...]
START_CHOICE: int
TOLERANCE: int
FIXED_STEP: int
SPEED_LAG: int

# What the importer gives. For each input, the speed that it drives or the shaft that it loads, or -1.
INPUT_COUNT: int
DRIVEN_SLOT: tuple[int, ...]
LOADED_SLOT: tuple[int, ...]
DRIVE_COUNT: int
RAMPS: int
BINDING_COUNT: int
BINDING_SLOT: tuple[int, ...]
BINDING_REFERENCE: tuple[int, ...]
BINDING_GIVEN: tuple[int, ...]
BINDING_DEFAULT: tuple[float, ...]
HAS_NOTICES: bool
RULE_SUBJECT: tuple[str, ...]
RULE_WORDING: tuple[str, ...]

# Wave ports: the input of each, the reference of its impedance, and its travel's integral, or -1 and its slot.
WAVE_COUNT: int
WAVE_INPUT: tuple[int, ...]
WAVE_IMPEDANCE: tuple[int, ...]
WAVE_TRAVEL: tuple[int, ...]
WAVE_TRAVEL_SLOT: tuple[int, ...]

# y is the unknowns, then the inputs.
UNKNOWN_COUNT: int
SIZE: int
ROLE: tuple[int, ...]
OWNER: tuple[str, ...]  # of each unknown, then of each further link
LIMIT: tuple[float, ...]
IS_MULTIPLIED: tuple[int, ...]  # whether a state's rate is the state times something that changes
WINDING: tuple[int, ...]
PLACED_COUNT: int  # of the angles, positions and travels to end stops
TALLY_COUNT: int  # of the states that sum up a loss for signals
TALLY_SLOT: tuple[int, ...]
TALLY_POWER: tuple[int, ...]
LOSS: tuple[int, ...]
CLOCK_SLOT: int  # the time since the start, or -1
MOST_COORDINATES: int
MOST_DENSE: int  # coordinates of a mode that is stepped with dense matrices
EFFORT_COUNT: int
EFFORT_SLOT: tuple[int, ...]
MASSLESS_COUNT: int  # speeds and temperatures that have no mass, or may have none
DIRECT_COUNT: int  # states and temperatures, whose rates their own rows give
DIRECT_SLOT: tuple[int, ...]
DIRECT_TAKES_EFFORTS: int  # whether any of those rows has one
CONSTANT_COUNT: int
LOAD_COUNT: int

# The Jacobian of the rows, by columns, and those of its entries that may change within a mode.
ENTRY_COUNT: int
COLUMN_START: tuple[int, ...]
ENTRY_ROW: tuple[int, ...]
ENTRY_COLUMN: tuple[int, ...]
HAS_CONTROLLERS: bool  # whether any state acts on another, or on nothing
HAS_FUNCTIONS: bool  # in its rows, such as a cosine
VARYING_COUNT: int
VARYING_ENTRY: tuple[int, ...]
CAPACITY: int  # of sparse factors

# Links, by columns of a symmetric matrix: a speed lists the links that it is in, and a link its speeds.
# Past the unknowns come the links that are firm, then those that need an inertia.
WEIGHT_COUNT: int
LINK_START: tuple[int, ...]
LINK_ROW: tuple[int, ...]
LINK_WEIGHT: tuple[int, ...]
FIRM_COUNT: int
NEEDS_INERTIA_COUNT: int
MESH_COUNT: int
MESH_SLOT: tuple[int, ...]
STILL_COUNT: int
STILL_SLOT: tuple[int, ...]
ALWAYS_STILL: tuple[int, ...]  # by slot. The others are so only in a balanced start

# Modes. Each flag has one guard; then each table has two, and then each friction element.
FLAG_COUNT: int
FIRST_MEMORY: int
TIE_COUNT: int  # the flags, and the guards of the tables if any jumps: a knot belongs to the row after it
TIE: tuple[int, ...]  # a flag's value while its guard is exactly 0, or -1 if either will do
TABLE_COUNT: int
TABLE_START: tuple[int, ...]
POINT_COUNT: int
PICKED_COUNT: int
SET_POINT_COUNT: int  # those of tables that have parameters, which come first
FIXED_POINT: tuple[float, ...]
FIXED_PICKED: tuple[float, ...]
FRICTION_COUNT: int
FRICTION_SLOT: tuple[int, ...]
COUPLES: tuple[int, ...]
ONE_WAY: tuple[int, ...]
GUARD_COUNT: int
GUARD_OWNER: tuple[str, ...]
GUARD_IS_SOLVED: tuple[int, ...]  # whether it depends on an effort or a massless unknown

# Memories, which change at events in the order of their ranks, and the times from the start at which events are due.
MEMORY_COUNT: int
MEMORY_OWNER: tuple[str, ...]
IS_SAMPLED: tuple[int, ...]
IS_CLOCK: tuple[int, ...]
IS_TIMER: tuple[int, ...]
SAMPLES_ACT: int  # whether the motion may depend on any
RANK: tuple[int, ...]
RANK_COUNT: int
DEADLINE_COUNT: int

# The unknowns whose start values depend on signals, and the speeds that sources drive.
GUESS_COUNT: int
GUESS_SLOT: tuple[int, ...]
SOURCE_COUNT: int
SOURCE_SLOT: tuple[int, ...]

# The guards, the powers and the features are *watched*. The integrals are the travels, then those of the powers.
POWER_COUNT: int
FEATURE_COUNT: int
BEND_COUNT: int  # these features come first
FEATURE_OWNER: tuple[str, ...]
FEATURE_SHAPE: tuple[int, ...]
TRAVEL_COUNT: int
TRAVEL_SLOT: tuple[int, ...]

# The same of the outputs, for their statistics.
SHOWN_COUNT: int
SHOWN_IN: tuple[int, ...]
SHOWN_SHAPE: tuple[int, ...]

# Model Exchange. Its states are the exchanged unknowns, then the integrals.
STATE_COUNT: int
EXCHANGED_COUNT: int
EXCHANGED_SLOT: tuple[int, ...]
STATE_REFERENCES: tuple[int, ...]
DERIVATIVE_REFERENCES: tuple[int, ...]
INDICATOR_COUNT: int
INDICATOR_REFERENCES: tuple[int, ...]

def derive_constants(m: Instance) -> None: ...
def derive_mode_constants(m: Instance) -> None: ...
def find_rows(m: Instance, y: list[float], rows: list[float]) -> None: ...
def find_jacobian(m: Instance, y: list[float]) -> None: ...
def find_watched(m: Instance, y: list[float], watched: list[float]) -> None: ...
def check_notices(m: Instance, y: list[float]) -> None: ...
def find_powers(m: Instance, y: list[float], watched: list[float]) -> None: ...
def check_rules(m: Instance, y: list[float]) -> None: ...
def find_sticking(m: Instance, y: list[float]) -> None: ...
def find_stored(m: Instance, y: list[float]) -> None: ...
def find_passivity(m: Instance, y: list[float]) -> None: ...
def find_next(m: Instance, y: list[float]) -> None: ...
def find_deadlines(m: Instance, y: list[float]) -> None: ...
def find_starts(m: Instance, y: list[float], starts: list[float]) -> None: ...
def find_shown(m: Instance, y: list[float], arguments: list[float]) -> None: ...  # after the outputs
def find_outputs(m: Instance, y: list[float], values: list[float]) -> None: ...

# Derivatives along a change of y.
def find_watched_changes(m: Instance, y: list[float], change: list[float], changes: list[float]) -> None: ...
def find_output_changes(m: Instance, y: list[float], change: list[float], changes: list[float]) -> None: ...
def find_loads(m: Instance, y: list[float], change: list[float], loads: list[float], changes: list[float]) -> None: ...

# The same with no terms cancelling. From the sizes of y, these give the sizes that round-off is a share of.
def find_watched_sizes(m: Instance, y: list[float], change: list[float], sizes: list[float]) -> None: ...
def find_row_sizes(m: Instance, y: list[float], change: list[float], sizes: list[float]) -> None: ...
def find_load_sizes(m: Instance, y: list[float], change: list[float], sizes: list[float]) -> None: ...
