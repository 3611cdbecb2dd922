"""Every block and example under the C master: with one output and all, noise, jitter, and short and long steps."""

import heapq
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from benchmarks import master
from benchmarks.cases import Case, case_of
from benchmarks.floor import floors
from benchmarks.fmus import NATIVE_TARGETS, binary_of, unpacked
from benchmarks.loads import jittered
from benchmarks.master import STEP, Job, RunFailed
from benchmarks.report import FAILED, Row, Section, Selection, figure, worst_error
from benchmarks.scenarios import Scenario, scenarios

MOST_STEPS = 10_000
NOISE = 0.01  # Of each input's peak
SHORT_STEP, LONG_STEP = 1e-5, 0.1
DEAREST, LEAST_EXACT = 5, 2


def _plain(scenario: Scenario) -> Job:
    return Job({name: values[:MOST_STEPS] for name, values in scenario.inputs.items()}, scenario.outputs[:1])


def _all_outputs(scenario: Scenario) -> Job:
    return replace(_plain(scenario), outputs=scenario.outputs)


def _noise(scenario: Scenario) -> Job:
    job, random = _plain(scenario), np.random.default_rng(2)
    noisy = {
        name: scenario.allowed(name, values + NOISE * np.abs(values).max() * random.standard_normal(job.steps))
        for name, values in job.inputs.items()
    }
    return replace(job, inputs=noisy)


def _jitter(scenario: Scenario) -> Job:
    job = _plain(scenario)
    return replace(job, step=jittered(job.steps))


def _resampled(scenario: Scenario, step: float) -> Job:
    job = _plain(scenario)
    places = np.arange(0, job.steps, step / STEP)[:MOST_STEPS]
    inputs = {name: np.interp(places, np.arange(job.steps), values) for name, values in job.inputs.items()}
    return replace(job, inputs={name: scenario.allowed(name, values) for name, values in inputs.items()}, step=step)


LOADS: dict[str, Callable[[Scenario], Job]] = {
    "one": _plain,
    "all": _all_outputs,
    "noise": _noise,
    "jitter": _jitter,
    "10us": lambda scenario: _resampled(scenario, SHORT_STEP),
    "0.1s": lambda scenario: _resampled(scenario, LONG_STEP),
}


def loaded(scenario: Scenario, load: str) -> Case:
    return replace(case_of(scenario), job=LOADS[load](scenario))


@dataclass(frozen=True)
class _Measured:
    row: Row
    dearest: float
    error: float


def _measured(scenario: Scenario, target: str) -> _Measured:
    """A run that fails costs only its cell, and counts as infinitely dear."""
    binary, costs, errors = binary_of(scenario.fmu(target)), dict.fromkeys(LOADS, np.inf), dict[str, float]()
    for load in LOADS:
        if load == "jitter" and unpacked(scenario.fmu(target)).constant_step:
            del costs[load]
            continue
        case = loaded(scenario, load)
        try:
            seconds = master.run(binary, replace(case.job, seconds=0.01)).step_seconds
            errors |= case.errors(target) if load == "one" else {}
            costs[load] = floors(seconds) / (LONG_STEP / STEP if load == "0.1s" else 1)
        except RunFailed as fault:
            print(f"{scenario.label}, {load}: {fault}", file=sys.stderr)
    cells = ["" if load not in costs else figure(costs[load]) if costs[load] < np.inf else FAILED for load in LOADS]
    row = [scenario.label, str(len(scenario.outputs)), *cells, worst_error(errors) if errors else ""]
    return _Measured(row, max(costs.values()), max(errors.values(), default=0))


def _target(selection: Selection) -> str:
    return (selection.targets or NATIVE_TARGETS)[0]


def _every_model(selection: Selection) -> Iterator[Row]:
    return (_measured(scenario, _target(selection)).row for scenario in scenarios(selection))


def _worst_models(selection: Selection) -> Iterator[Row]:
    chosen, target = scenarios(selection), _target(selection)
    with ProcessPoolExecutor() as pool:  # Into the cache, and all done before anything is timed
        list(pool.map(Scenario.fmu, chosen, [target] * len(chosen)))
    found = [_measured(scenario, target) for scenario in chosen]
    worst = heapq.nlargest(DEAREST, found, key=lambda each: each.dearest)
    worst += (each for each in heapq.nlargest(LEAST_EXACT, found, key=lambda each: each.error) if each not in worst)
    return (each.row for each in worst)


_HEADING, _WIDTHS = ["Model", "Outputs", *LOADS, "Error"], [30, 6, 6, 6, 6, 6, 6, 6, 40]
MODELS = Section(_HEADING, _WIDTHS, _every_model)
WORST_MODELS = Section(_HEADING, _WIDTHS, _worst_models)
