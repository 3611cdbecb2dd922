"""Many runs of one of our FMUs that differ only in their settings. All but the stepping is prepared once."""

import contextlib
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from gearfmu.errors import InputError, SimulationError
from gearfmu.running.archive import Fmu
from gearfmu.running.instance import instantiated
from gearfmu.running.recording import Motion, Statistics
from gearfmu.running.runner import Experiment
from gearfmu.running.stepping import stepping_library
from gearfmu.running.systems import System

MOST_VALUES = 2**22  # The inputs of a whole run are held at once


def can_repeat(fmu: Fmu, experiment: Experiment, varied: Sequence[str], signals: Sequence[str]) -> bool:
    """Another exporter's FMU may carry something over a reset, so it is loaded afresh for each run."""
    if isinstance(fmu, System) or not (fmu.is_ours and fmu.extras.keeps_statistics):
        return False
    return (
        all(fmu.variables[name].causality == "output" for name in signals)
        and all(fmu.variables[name].is_signal for name in (*experiment.settings, *varied))
        and experiment.steps * (1 + 2 * len(experiment.inputs.signals)) <= MOST_VALUES
    )


class Repeater:
    """Gives the statistics that `run` does. Its instance lives as long as the `stack`."""

    def __init__(
        self,
        stack: contextlib.ExitStack,
        fmu: Fmu,
        experiment: Experiment,
        varied: Sequence[str],
        signals: Sequence[str],
        library: Path | None,
    ) -> None:
        schedule = experiment.schedule(fmu)
        self._times = times = schedule.times
        self._variables, self._recorded = fmu.variables, [fmu.variables[name] for name in signals]
        driven = [fmu.variables[name] for name in experiment.inputs.signals]
        moving = [variable for variable in driven if experiment.followed and variable.interpolated]
        self._instance = instance = stack.enter_context(instantiated(fmu, library or stepping_library(), moving))
        instance.prepare(times[0], max(times[-1], experiment.stop), {})
        settings = {**experiment.settings, **dict.fromkeys(varied, 0)}
        self._settings = instance.rows([fmu.variables[name] for name in settings])
        self._settings.fill(settings)  # type: ignore[arg-type]
        self._cells = {name: self._settings.first_of(name) for name in varied}
        self._first_inputs = instance.input_rows(driven, 1, bool(moving))
        self._first_inputs.fill(schedule.initial_inputs())
        self._inputs = instance.input_rows(driven, len(times), bool(moving))
        self._inputs.fill(schedule.inputs(times[:-1]), schedule.slopes(times, (each.name for each in moving)))
        self._outputs = instance.rows(self._recorded)
        self._no_outputs = instance.rows([])  # The FMU's own statistics cover every step
        instance.attach(self._inputs, self._no_outputs)
        self._motion: Motion | None = None

    def statistics(self, values: Mapping[str, object]) -> list[Statistics] | None:
        """Of each signal. None if anything is to be said of the run, which is left to `run`."""
        said = self._instance.slave.message_counts
        said[:] = 0, 0, 0
        with contextlib.suppress(InputError, SimulationError):
            found = self._run(values)
            return None if any(said) else found
        return None

    def _run(self, values: Mapping[str, object]) -> list[Statistics] | None:
        instance, times = self._instance, self._times
        for name, value in values.items():
            self._cells[name][0] = self._variables[name].value(value)
        instance.restart(self._settings, self._first_inputs)
        if self._motion:
            self._motion.begin()
        else:
            self._motion = Motion(instance, self._recorded)
        reached, status = instance.run_loop(times, lambda steps: None)
        if status or reached[-1] != times[-1]:
            return None
        final, sums = instance.get(self._outputs).tolist(), [each.tolist() for each in self._motion.sums().values()]
        if not math.isfinite(sum(map(sum, sums))):
            return None
        span = float(times[-1] - times[0])
        return [Statistics.of(last, last, last, of_motion, span) for last, of_motion in zip(final, sums, strict=True)]
