"""What the FMI shell and the slaves call. A status other than OK comes with `m.message`."""

from gearfmu.solver.balance_matrix import factor_balance
from gearfmu.solver.constants import ERROR, HAS_IMPLICIT_STEP, IS_PLAIN, OK, WARNING
from gearfmu.solver.exchange import evaluate_states, write_derivatives, write_states
from gearfmu.solver.guesses import find_start
from gearfmu.solver.inputs import end_ramps, follow_inputs
from gearfmu.solver.instance import Instance, complain
from gearfmu.solver.kinematics import choose_locks, gather
from gearfmu.solver.ladders import set_unit
from gearfmu.solver.memories import allow_drift, is_due, read_clock
from gearfmu.solver.midpoint import complete_now, completes_slot
from gearfmu.solver.model import (
    CLOCK_SLOT,
    DEADLINE_COUNT,
    DRIVE_COUNT,
    FIRST_OUTPUT,
    HAS_NOTICES,
    HIGHEST,
    INPUT_COUNT,
    IS_TUNABLE,
    LOWEST,
    NAME,
    OUTPUT_SOURCE,
    PUBLIC_COUNT,
    RULE,
    START,
    TUNABLE_COUNT,
    UNKNOWN_COUNT,
    VARIABLE_COUNT,
    WAVE_COUNT,
    WHOLE,
    check_notices,
    find_outputs,
)
from gearfmu.solver.modes import settle
from gearfmu.solver.primitives import apart, ceil, cold, divide, hot, isfinite, say, wipe
from gearfmu.solver.runge_kutta import factor_stiff
from gearfmu.solver.statistics import follow_output, plain_output
from gearfmu.solver.stepping import advance
from gearfmu.solver.tuning import retune, tune
from gearfmu.solver.waves import begin_waves, end_waves, is_leftover

LONGEST_STEP = 1e12  # s
MOST_FIXED_STEPS = 1e9
LARGEST = 1.7976931348623157e308


@cold
def model_reset(m: Instance) -> None:
    wipe(m)
    for reference in range(FIRST_OUTPUT):
        m.values[reference] = START[reference]


@cold
def model_resume(m: Instance) -> None:
    """Make the Work of a state that has been restored."""
    w = m.work
    w.links.is_full = False
    w.projector.is_full = False
    w.balance.is_full = False
    w.stiff.is_full = False
    if m.is_prepared:
        choose_locks(m)
        if not IS_PLAIN:
            factor_balance(m)
        if HAS_IMPLICIT_STEP and m.stiff_length > 0.0:
            factor_stiff(m)
        set_unit(m, m.unit)


@hot
def model_takes_input(m: Instance, reference: int, value: float) -> bool:
    if reference > 0 and reference <= INPUT_COUNT and value >= LOWEST[reference] and value <= HIGHEST[reference]:
        m.values[reference] = value
        return True
    return False


@hot
def model_set(m: Instance, reference: int, value: float) -> int:
    if model_takes_input(m, reference, value):
        m.is_fresh = m.is_fresh and m.is_started and not m.is_exchange
        return OK
    return set_parameter(m, reference, value)


@cold
def set_parameter(m: Instance, reference: int, value: float) -> int:
    is_settable = reference > 0 and reference < FIRST_OUTPUT
    if not (is_settable and (reference <= INPUT_COUNT or not m.is_started or IS_TUNABLE[reference] == 1)):
        return refuse_value(m, reference, value, False)
    if not (value >= LOWEST[reference] and value <= HIGHEST[reference]) or (WHOLE[reference] and value != ceil(value)):
        return refuse_value(m, reference, value, True)
    if TUNABLE_COUNT > 0 and m.is_started:
        tune(m, reference, value)
    else:
        m.values[reference] = value
        m.is_fresh = False
    return OK


@cold
def refuse_value(m: Instance, reference: int, value: float, is_open: bool) -> int:
    complain(m)
    if reference < 0 or reference >= VARIABLE_COUNT:
        say(m, f"No variable has the value reference {reference}.")
    elif is_open:
        say(m, f"{NAME[reference]} = {value:.15g} must be {RULE[reference]}.")
    elif reference > 0 and reference < FIRST_OUTPUT:
        say(m, f"{NAME[reference]} is a parameter, so it can be set only before initialisation ends. Reset first.")
    else:
        say(m, f"{NAME[reference]} is calculated, so it cannot be set to {value:.15g}.")
    return ERROR


def model_set_slope(m: Instance, reference: int, slope: float) -> int:
    """From now on, the input moves at this rate over each step, from the value that it has been given."""
    if reference > 0 and reference <= INPUT_COUNT and isfinite(slope):
        m.given_slope[reference - 1] = slope
        return OK
    complain(m)
    if reference > 0 and reference <= INPUT_COUNT:
        say(m, f"The derivative of {NAME[reference]} = {slope:.15g} must be finite.")
    else:
        say(m, f"The value reference {reference} is no input, so it has no derivative to set.")
    return ERROR


@cold
def model_follow(m: Instance, reference: int) -> int:
    """Keep the statistics of an output from now on."""
    if not m.is_started or m.is_exchange or reference < FIRST_OUTPUT or reference >= PUBLIC_COUNT:
        complain(m)
        say(m, f"Only an output of a co-simulation that has started has statistics, not the reference {reference}.")
        return ERROR
    if model_refresh(m) == ERROR:
        return ERROR
    follow_output(m, reference)
    return OK


def model_statistic(m: Instance, reference: int, kind: int) -> float:
    """NaN if the output is not followed."""
    for place in range(m.followed_count):
        if m.followed[place] == reference:
            return m.statistic[4 * (reference - FIRST_OUTPUT) + kind]
    return divide(0.0, 0.0)


def model_begin(m: Instance, time: float, exchange: bool) -> None:
    m.time = time
    m.is_exchange = exchange
    m.is_fresh = False


@cold
def model_start(m: Instance) -> int:
    if model_refresh(m) == ERROR:
        return ERROR
    m.is_started = True
    return OK


@hot
def model_has_value(m: Instance, reference: int) -> bool:
    """Whether one is up to date, or can be made so with none of the others, as a speed, angle or temperature can."""
    if m.is_fresh:
        return True
    source = OUTPUT_SOURCE[reference - FIRST_OUTPUT] if reference >= FIRST_OUTPUT and reference < PUBLIC_COUNT else -1
    if source < 0 or m.is_exchange or not m.is_started or (TUNABLE_COUNT > 0 and m.is_retuned):
        return False
    if not IS_PLAIN and m.is_incomplete and source < UNKNOWN_COUNT and not completes_slot(m, source):
        return False
    m.values[reference] = plain_output(m, m.now.y, reference)
    return True


@apart
def model_read(m: Instance, reference: int) -> int:
    return OK if model_has_value(m, reference) else model_refresh(m)


@apart
def model_refresh(m: Instance) -> int:
    """Bring the outputs in `m.values` up to date."""
    if m.is_fresh:
        return OK
    if not m.is_started:
        if find_start(m) == ERROR:
            return ERROR
        write_states(m)
    if TUNABLE_COUNT > 0 and m.is_retuned and retune(m, 0.0) == ERROR:
        return ERROR
    if m.is_exchange and evaluate_states(m) == ERROR:
        return ERROR
    if not IS_PLAIN:
        complete_now(m)
    find_outputs(m, m.now.y, m.values)
    return check_values(m, VARIABLE_COUNT if m.is_exchange else PUBLIC_COUNT)


@cold
def model_refresh_locals(m: Instance) -> int:
    """Bring every variable up to date."""
    if model_refresh(m) == ERROR:
        return ERROR
    if m.is_exchange:
        return OK
    write_states(m)
    write_derivatives(m)
    return check_values(m, VARIABLE_COUNT)


@hot
def check_values(m: Instance, end: int) -> int:
    values = m.values
    values[0] = m.time
    faults = 0
    for reference in range(FIRST_OUTPUT, end):
        faults += 0 if abs(values[reference]) <= LARGEST else 1
    if faults > 0:
        return refuse_result(m)
    m.is_fresh = True
    return OK


@cold
def refuse_result(m: Instance) -> int:
    reference = FIRST_OUTPUT
    while isfinite(m.values[reference]):
        reference += 1
    complain(m)
    say(m, f"{NAME[reference]} is not finite. Check the inputs and parameters.")
    return ERROR


def model_step(m: Instance, time: float, step: float) -> int:
    # Masters add up their steps, so the communication point carries round-off.
    if not (step >= 0.0 and step < LONGEST_STEP and abs(time - m.time) <= 1e-3 * step + 1e-9 * abs(time) + 1e-12):
        return refuse_step(m, time, step)
    if step == 0.0 or (WAVE_COUNT > 0 and is_leftover(m, step)):
        return OK
    if TUNABLE_COUNT > 0 and m.is_retuned and retune(m, step) == ERROR:
        return ERROR
    if WAVE_COUNT > 0 and begin_waves(m, step) == ERROR:
        return ERROR
    is_first = HAS_NOTICES and m.time == m.start_time[0]
    m.time = time
    m.step_start = time
    if DEADLINE_COUNT > 0:
        allow_drift(m, step)
    m.is_fresh = False
    if follow_inputs(m, step) == ERROR or (DEADLINE_COUNT > 0 and is_due(m) and catch_up(m) == ERROR):
        return ERROR
    parts = 1.0 if m.fixed_step == 0.0 else max(1.0, ceil(step / m.fixed_step - 1e-6))
    status = OK if parts <= MOST_FIXED_STEPS else refuse_parts(m, step)
    done = 0.0
    while done < parts and status != ERROR:
        outcome = advance(m, step if parts == 1.0 else step / parts)
        status = status if outcome == OK else outcome
        done += 1.0
    if status != ERROR:
        m.time = time + step
        if DRIVE_COUNT > 0:
            end_ramps(m, step)
        if WAVE_COUNT > 0:
            end_waves(m, step)
        if CLOCK_SLOT >= 0:
            m.now.y[CLOCK_SLOT] = read_clock(m)
            gather(m.work, m.now.y, m.now.q)
        if HAS_NOTICES and is_first and has_notice(m):
            return WARNING
    return status


@cold
def catch_up(m: Instance) -> int:
    """A time event may fall between where one step ended and where the importer says that the next begins."""
    complete_now(m)
    return settle(m, False)


@cold
def has_notice(m: Instance) -> bool:
    check_notices(m, m.now.y)
    found = m.broken_rules > 0
    m.broken_rules = 0
    return found


@cold
def refuse_step(m: Instance, time: float, step: float) -> int:
    complain(m)
    if step >= 0.0 and step < LONGEST_STEP:
        say(m, f"the step starts at {time:.15g} s, but must start where the last one ended, at {m.time:.15g} s.")
    else:
        say(m, f"the step size = {step:.15g} s must be at least 0 and below {LONGEST_STEP:g}.")
    return ERROR


@cold
def refuse_parts(m: Instance, step: float) -> int:
    complain(m)
    say(m, f"solver.fixed_step = {m.fixed_step:.15g} s is too short for a step of {step:.15g} s.")
    return ERROR
