"""Every block and example: under FMPy, and from the command line."""

import contextlib
import io
import math
import sys
import time
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from benchmarks.commands import time_command
from benchmarks.fmus import scratch, unpacked
from benchmarks.master import STEP, RunFailed
from benchmarks.report import FAILED, Row, Section, Selection, figure
from benchmarks.scenarios import Scenario, scenarios
from gearfmu.running.archive import fmpy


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


IMPORTERS = _per_scenario(
    ["Steps", "FMPy one, µs a step", "FMPy all, µs a step", "Command one, s", "Command all, s"], _under_importers
)
