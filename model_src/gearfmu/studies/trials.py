"""The runs of a fit. Those that do not wait for each other go to all cores, once that is worth starting them."""

import time
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gearfmu.errors import InputError, SimulationError
from gearfmu.running.archive import Fmu
from gearfmu.running.instance import SPOILT
from gearfmu.running.runner import Experiment, run
from gearfmu.running.stepping import stepping_library
from gearfmu.running.systems import System
from gearfmu.running.workers import CRASHED, Processes
from gearfmu.studies.sweeping import opened
from gearfmu.traces.trace import Floats, Trace

WORTH_SHARING = 0.01  # s of a run. Below that, starting other processes takes longer than they save
Settings = Mapping[str, object]


class Trial(NamedTuple):
    signals: Floats | None  # a row for each, at the measurement's times
    warnings: Sequence[str] = ()
    failure: str = ""
    is_fatal: bool = False


@dataclass(frozen=True)
class _Task:
    """All that a worker needs."""

    folder: Path
    library: Path
    experiment: Experiment
    signals: list[str]
    time: Floats


class Trials:
    def __init__(self, fmu: Fmu, experiment: Experiment, measured: Trace, workers: Processes) -> None:
        self._fmu, self._workers = fmu, workers
        self._task = _Task(fmu.folder, stepping_library(), experiment, list(measured.signals), measured.time)
        self._seconds: list[float] = []  # of the runs in this process

    def run(self, wanted: Sequence[Settings], advance: Callable[[int], None]) -> list[Trial]:
        trials: dict[int, Trial] = {}
        while len(trials) < len(wanted) and not self._shares(len(wanted) - len(trials)):
            begun, index = time.perf_counter(), len(trials)
            trials[index] = _trial(self._task, self._fmu, wanted[index])
            self._seconds.append(time.perf_counter() - begun)
            advance(1)
        done = len(trials)
        for index, trial in self._workers.map(_run, self._task, wanted[done:]):
            trials[done + index] = trial or Trial(None, (), CRASHED, is_fatal=True)
            advance(1)
        return [trials[index] for index in range(len(wanted))]

    def hold_step(self, settings: Settings) -> list[str]:
        """Keep to the step that a system of FMUs takes at these values, so that slopes are smooth. Says which."""
        experiment = self._task.experiment
        if not isinstance(self._fmu, System) or not experiment.followed:
            return []
        step = run(self._fmu, experiment.changed(self._fmu, settings), self._task.signals).checked().coupling_step
        assert step
        self._task = replace(self._task, experiment=replace(experiment, parts=round(experiment.step / step)))
        return [f"The FMUs were coupled at steps of {step:.6g} s."]

    def _shares(self, count: int) -> bool:
        timed = self._seconds[1:]  # The first run loads what the others need too
        return min(count, self._workers.slots()) > 1 and bool(timed) and sum(timed) >= WORTH_SHARING * len(timed)


def _run(task: _Task, wanted: Sequence[Settings]) -> Generator[Trial, None, None]:
    for settings in wanted:
        yield _trial(task, opened(task.folder).shaped(task.experiment.settings), settings)


def _trial(task: _Task, fmu: Fmu, settings: Settings) -> Trial:
    try:
        result = run(fmu, task.experiment.changed(fmu, settings), task.signals, library=task.library).checked()
        if result.early_end:
            raise SimulationError(result.early_end)
    except (InputError, SimulationError) as error:
        return Trial(None, (), str(error), fmu.folder in SPOILT)
    trace = result.trace
    return Trial(np.array([np.interp(task.time, trace.time, row) for row in trace.signals.values()]), result.warnings)
