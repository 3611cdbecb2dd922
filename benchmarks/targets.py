"""The speed and size that we aim at, beside the peers."""

import sys
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from benchmarks.cases import CASES, FIXED_STEP, Case
from benchmarks.commands import time_command
from benchmarks.contenders import CVODE, LSODA
from benchmarks.floor import floors
from benchmarks.fmus import NATIVE_TARGETS, SLAVE_TARGET, scratch, unpacked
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
        row += [figure(floors(theirs.seconds)), error_figure(theirs.error), figure(theirs.seconds / seconds)]
    return row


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
    return ["s a build", figure(seconds), figure(aim), verdict(seconds <= aim)]


def _model_of(name: str) -> str:
    return "hoist" if name == "duty" else name


# Each takes the native target to measure.
ROWS: dict[str, Callable[[str], Row]] = {
    **{name: partial(_step, name, aim, {}, False) for name, aim in NATIVE_FLOORS.items()},
    "chain200-fixed": partial(_step, "chain200", FIXED_CHAIN_FLOORS, FIXED_STEP, False),
    "growth": partial(_growth, {}),
    "growth-fixed": partial(_growth, FIXED_STEP),
    **{f"worst-{name}": partial(_step, name, WORST_STEP_FLOORS, FIXED_STEP, True) for name in ("duty", "zf")},
    **{f"slave-{name}": partial(_slave_step, name) for name in SLAVE_FLOORS},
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
