"""The speed and size that we aim at, beside the peers."""

import sys
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from benchmarks import from_python
from benchmarks.cases import CARS, CASES, FIXED_STEP, Case
from benchmarks.commands import time_command
from benchmarks.contenders import CAR_CVODE, CVODE, LSODA, Trial
from benchmarks.floor import floors
from benchmarks.fmus import NATIVE_TARGETS, SLAVE_TARGET, scratch, unpacked
from benchmarks.loads import OUTPUT
from benchmarks.master import RunFailed
from benchmarks.report import FAILED, MISSED, Row, Section, Selection, error_figure, figure, verdict, worst_error
from benchmarks.search import CONTESTS, ERROR_LIMIT, FIXED_STEP_ERROR_LIMIT, best

NATIVE_FLOORS = {
    "steady": 5,
    "duty": 10,
    "ripple": 6,
    "noisy-lift": 8,
    "noisy-hold": 120,
    "pwm": 90,
    "jitter": 22,
    "zf": 10,
    "prius": 8,
    "eight-rigid": 12,
    "eight-lossy": 16,
    "eight-backlash": 110,
    "chain200": 2000,
}
FIXED_CHAIN_FLOORS, CHAIN_RATIO = 700, 12
WORST_STEP_FLOORS = 250
SLAVE_FLOORS = {"steady": 580, "duty": 930}
INSTANCE_KILOBYTES = {"duty": 128, "eight-rigid": 1000, "eight-lossy": 1000, "eight-backlash": 1000}
BUILD_SECONDS = {"duty": 1.5, "chain200": 4.4}  # What release 0.1.0 took on a Cortex-A78
INSTANCE_FLOORS, COPIES_RATIO, SWEEP_FLOORS, COMMAND_RATIO = 80, 1.5, 17, 3

HEADING = ["Row", "Measure", "gearfmu", "Target", "Met", "Error", "Against", "Peer", "Its error", "Peer / gearfmu"]


def _accuracy(case: Case, target: str) -> tuple[Row, bool]:
    """The cells for the error and its reference, and whether it is within the limit."""
    errors, against = case.errors(target), "Radau, itself" if case.load else "itself"
    if case.job.settings != FIXED_STEP:
        return [worst_error(errors), against], max(errors.values()) <= ERROR_LIMIT
    variables = unpacked(case.fmu(target)).variables
    of_speeds = max(error for name, error in errors.items() if variables[name].unit == "rad/s")
    return [f"{worst_error(errors)}; speeds {error_figure(of_speeds)}", against], of_speeds <= FIXED_STEP_ERROR_LIMIT


def _step(name: str, aim: float, settings: Mapping[str, float], worst: bool, target: str) -> Row:
    case = CASES[name]().with_settings(settings)
    result = case.timed(target, worst)
    seconds = result.each_step_seconds.max() if worst else result.step_seconds
    cells, exact = _accuracy(case, target)
    row = ["floors, worst step" if worst else "floors a step", figure(floors(seconds)), figure(aim)]
    row += [verdict(floors(seconds) <= aim, exact), *cells]
    if case.load:
        theirs = best(LSODA if target == SLAVE_TARGET else CVODE, case.load, worst)
        row += _beside(theirs, seconds)
    return row


def _car(name: str, target: str) -> Row:
    case, theirs = CASES[name](), best(CAR_CVODE, name, False)
    seconds, aim = case.timed(target).step_seconds, theirs.seconds / 2
    cells, exact = _accuracy(case, target)
    row = ["floors a step", figure(floors(seconds)), figure(floors(aim)), verdict(seconds <= aim, exact), *cells]
    return [*row, *_beside(theirs, seconds)]


def _beside(theirs: Trial, seconds: float) -> Row:
    return [figure(floors(theirs.seconds)), error_figure(theirs.error), figure(theirs.seconds / seconds)]


def _slave_step(name: str, _: str) -> Row:
    return _step(name, SLAVE_FLOORS[name], {}, False, SLAVE_TARGET)


def _growth(settings: Mapping[str, float], target: str) -> Row:
    short, long = (CASES[name]().with_settings(settings) for name in ("chain20", "chain200"))
    ratio = long.timed(target).step_seconds / short.timed(target).step_seconds
    cells, exact = _accuracy(short, target)
    return ["200 shafts over 20", figure(ratio), figure(CHAIN_RATIO), verdict(ratio <= CHAIN_RATIO, exact), *cells]


def _size(name: str, target: str) -> Row:
    result, aim = CASES[name]().timed(target, seconds=0), INSTANCE_KILOBYTES[name]
    kilobytes = result.instance_bytes / 1000
    return ["kB an instance", figure(kilobytes), figure(aim), verdict(kilobytes <= aim, not result.allocations)]


def _build(name: str, target: str) -> Row:
    arguments = ["build", CASES[name]().model, "--target", target, "--out", scratch()]
    seconds, aim = time_command(*arguments, runs=1, empty_cache=True).cpu_seconds, BUILD_SECONDS[name]
    return _at_most("s a build", seconds, aim)


def _at_most(measure: str, value: float, aim: float) -> Row:
    return [measure, figure(value), figure(aim), verdict(value <= aim)]


def _copies(_: str) -> Row:
    ratio = from_python.instance_seconds(from_python.COPIES) / CASES["steady"]().timed("fmi2").step_seconds
    return _at_most("over a native step", ratio, COPIES_RATIO)


def _sweep(signals: str | None, _: str) -> Row:
    return _at_most("floors a step", floors(from_python.sweep_seconds(signals)), SWEEP_FLOORS)


def _model_of(name: str) -> str:
    return "hoist" if name == "duty" else name


# Each takes the native target to measure.
ROWS: dict[str, Callable[[str], Row]] = {
    **{name: partial(_step, name, aim, {}, False) for name, aim in NATIVE_FLOORS.items()},
    **{name: partial(_car, name) for name in CARS},
    "chain200-fixed": partial(_step, "chain200", FIXED_CHAIN_FLOORS, FIXED_STEP, False),
    "growth": partial(_growth, {}),
    "growth-fixed": partial(_growth, FIXED_STEP),
    **{f"worst-{name}": partial(_step, name, WORST_STEP_FLOORS, FIXED_STEP, True) for name in ("duty", "zf")},
    **{f"slave-{name}": partial(_slave_step, name) for name in SLAVE_FLOORS},
    "instance": lambda _: _at_most("floors a step", floors(from_python.instance_seconds()), INSTANCE_FLOORS),
    "copies": _copies,
    "sweep": partial(_sweep, OUTPUT),
    "sweep-all": partial(_sweep, None),
    "simulate": lambda _: _at_most("over NumPy's start", from_python.command_over_numpy(), COMMAND_RATIO),
    **{f"size-{_model_of(name)}": partial(_size, name) for name in INSTANCE_KILOBYTES},
    **{f"build-{_model_of(name)}": partial(_build, name) for name in BUILD_SECONDS},
}


def _targets(selection: Selection) -> Iterator[Row]:
    """A row that fails costs only itself."""
    target = (selection.among(NATIVE_TARGETS) or NATIVE_TARGETS)[0]
    for name in filter(selection.has, ROWS):
        try:
            row = [name, *ROWS[name](target)]
        except RunFailed as fault:
            print(f"{name}: {fault}", file=sys.stderr)
            row = [name, "", FAILED, "", MISSED]
        yield row + [""] * (len(HEADING) - len(row))


def _peer_settings(selection: Selection) -> Iterator[Row]:
    for peer, load, worst in CONTESTS:
        if selection.has(load):
            trial = best(peer, load, worst)
            settings = ", ".join(f"{name} {value:g}" for name, value in trial.settings.items())
            yield [peer.name, f"{load}, worst step" if worst else load, figure(floors(trial.seconds)), settings]


TARGETS = Section(HEADING, [19, 18, 6, 6, 6, 46, 13, 6], _targets)
PEERS = Section(["Peer", "Load", "Floors", "Best settings"], [14, 16, 6, 80], _peer_settings)
