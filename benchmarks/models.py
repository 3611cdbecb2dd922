"""Every block and example: under the C master, under FMPy, and from the command line."""

import contextlib
import heapq
import io
import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from benchmarks import master
from benchmarks.cases import case_of
from benchmarks.commands import time_command
from benchmarks.floor import floors
from benchmarks.fmus import NATIVE_TARGETS, SLAVE_TARGET, binary_of, scratch, unpacked
from benchmarks.master import STEP, Job, RunFailed
from benchmarks.report import FAILED, Row, Section, Selection, figure, worst_error
from benchmarks.scenarios import Scenario, scenarios
from gearfmu.running.archive import fmpy

ALL_TARGETS = (*NATIVE_TARGETS, SLAVE_TARGET)
DEAREST, LEAST_EXACT = 5, 3


def _per_scenario(heading: Row, cells: Callable[[Scenario, Selection], Row]) -> Section:
    """A model that fails costs only its row."""

    def rows(selection: Selection) -> Iterator[Row]:
        for scenario in scenarios(selection):
            try:
                yield [scenario.label, *cells(scenario, selection)]
            except RunFailed as fault:
                print(f"{scenario.label}: {fault}", file=sys.stderr)
                yield [scenario.label, *[FAILED] * len(heading)]

    return Section(["Model", *heading], [28, 6], rows)


def _one_and_all(scenario: Scenario) -> tuple[Sequence[str], Sequence[str]]:
    return scenario.outputs[:1], scenario.outputs


def _under_master(scenario: Scenario, selection: Selection) -> Row:
    cells: list[str] = []
    allocations = []
    for target in ALL_TARGETS:
        if not selection.among([target]):
            cells += ["", ""]
            continue
        binary, native = binary_of(scenario.fmu(target)), target in NATIVE_TARGETS
        jobs = [Job(scenario.inputs, names, seconds=0.04) for names in _one_and_all(scenario)]
        results = master.run_in_turns([(binary, job) for job in jobs])
        cells += (figure(floors(result.step_seconds)) for result in results)
        allocations += [result.allocations for result in results if native]
    return [
        str(len(scenario.outputs)),
        *cells,
        worst_error(case_of(scenario).errors("fmi2")),
        figure(max(allocations)) if allocations else "",
    ]


def _build(scenario: Scenario) -> None:
    scenario.fmu("fmi2")


def _worst_models(selection: Selection) -> Iterator[Row]:
    """Of all the models, those that fail, the dearest and the least exact."""
    chosen = scenarios(selection)
    with ProcessPoolExecutor() as pool:  # Into the cache, and all done before anything is timed
        list(pool.map(_build, chosen))
    rows, costs, errors = {}, {}, {}
    for scenario in chosen:
        label, binary = scenario.label, binary_of(scenario.fmu("fmi2"))
        jobs = [Job(scenario.inputs, names, runs=3, seconds=0.05) for names in _one_and_all(scenario)]
        try:
            one, every = (floors(master.run(binary, job).step_seconds) for job in jobs)
            of_outputs = case_of(scenario).errors("fmi2")
        except RunFailed as fault:
            print(f"{label}: {fault}", file=sys.stderr)
            yield [label, *[FAILED] * 4]
            continue
        rows[label] = [label, str(len(scenario.outputs)), figure(one), figure(every), worst_error(of_outputs)]
        costs[label], errors[label] = one, max(of_outputs.values())
    dearest = heapq.nlargest(DEAREST, costs, key=costs.__getitem__)
    least_exact = heapq.nlargest(LEAST_EXACT, errors, key=errors.__getitem__)
    yield from (rows[label] for label in dict.fromkeys(dearest + least_exact))


def _under_fmpy(scenario: Scenario, table: object, stop: float, outputs: Sequence[str]) -> float:
    fmu, best = unpacked(scenario.fmu("fmi2")), math.inf
    for _ in range(2):
        start = time.process_time()
        with contextlib.redirect_stdout(io.StringIO()):
            fmpy.simulate_fmu(
                str(fmu.folder),
                model_description=fmu.description,
                stop_time=stop,
                output_interval=STEP,
                input=table,
                output=outputs,
            )
        best = min(best, time.process_time() - start)
    return best


def _under_importers(scenario: Scenario, _: Selection) -> Row:
    steps = len(next(iter(scenario.inputs.values())))
    columns = {"time": STEP * np.arange(steps), **scenario.inputs}
    table = np.rec.fromarrays(list(columns.values()), dtype=[(name, float) for name in columns])
    input_file = scratch() / "input.csv"
    np.savetxt(input_file, table, fmt="%.17g", delimiter=",", header=",".join(columns), comments="")
    stop = steps * STEP
    simulate = ["simulate", str(scenario.model), "--input", str(input_file), "--output", str(scratch() / "result.csv")]
    simulate += [f"--stop-time={stop}", f"--step={STEP}"]
    simulate += [f"--set={name}={str(value).lower()}" for name, value in scenario.settings.items()]
    return [
        figure(steps),
        *(figure(1e6 * _under_fmpy(scenario, table, stop, names) / steps) for names in _one_and_all(scenario)),
        figure(time_command(*simulate, f"--signal={scenario.outputs[0]}", runs=2).cpu_seconds),
        figure(time_command(*simulate, runs=1).cpu_seconds),
    ]


MODELS = _per_scenario(
    [
        "Outputs",
        *(f"{target} {read}" for target in ALL_TARGETS for read in ("one", "all")),
        "Error",
        "Allocations",
    ],
    _under_master,
)
WORST_MODELS = Section(
    ["Model", "Outputs", "Floors, one output", "Floors, all", "Error"], [28, 6, 6, 6, 40], _worst_models
)
IMPORTERS = _per_scenario(
    ["Steps", "FMPy one, µs a step", "FMPy all, µs a step", "Command one, s", "Command all, s"], _under_importers
)
