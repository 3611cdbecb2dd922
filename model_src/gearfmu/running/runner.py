"""The one way in which the workbench runs an FMU."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from gearfmu.errors import InputError, SimulationError
from gearfmu.running.archive import Fmu, fmpy
from gearfmu.running.instance import Rows, instantiated, stepping_library
from gearfmu.running.schedule import Schedule, check_span
from gearfmu.traces.trace import Columns, Floats, Trace, TraceSource, read_trace
from gearfmu.traces.variables import resolved

MAX_KEPT_VALUES = 5 * 10**8
_VALUES_AT_ONCE = 2**17  # a block of rows stays in the processor's cache while it is summed up


@dataclass(frozen=True)
class Experiment:
    start: float
    stop: float
    step: float
    inputs: Trace
    settings: Mapping[str, object]  # by variable name

    @property
    def steps(self) -> int:
        return round((self.stop - self.start) / self.step)

    def check_not_driven(self, names: Iterable[str]) -> None:
        for name in names:
            if name in self.inputs.signals:
                raise InputError(f"'{name}' is given a value and is also a column of the input. Give it in one place.")

    def changed(self, fmu: Fmu, settings: Mapping[str, object]) -> "Experiment":
        """The same run with these settings too."""
        values = resolved(settings, fmu.variables)
        self.check_not_driven(values)
        return replace(self, settings={**self.settings, **values})

    def schedule(self, fmu: Fmu) -> Schedule:
        uneven = bool(fmu.description.coSimulation.canHandleVariableCommunicationStepSize)
        return Schedule(self.start, self.stop, self.step, self.inputs, fmu.variables, uneven)


def plan(
    fmu: Fmu,
    settings: Mapping[str, object],
    source: TraceSource | None,
    columns: Columns,
    start: float | None,
    stop: float | None,
    step: float | None,
) -> Experiment:
    """Read the inputs, and take the times that are not given from them and from the FMU's default experiment."""
    inputs = Trace(np.zeros(1), {})
    if source is not None:
        inputs = read_trace(source, fmu.variables, columns, wanted=lambda variable: variable.is_drivable)
        if not inputs.signals:
            known = ", ".join(variable.name for variable in fmu.variables.values() if variable.causality == "input")
            raise InputError(
                f"{source if isinstance(source, str | Path) else 'The input'} has no column for an input of "
                f"{fmu.name}, whose inputs are {known or 'none'}."
            )

    def default(name: str) -> float | None:
        value = getattr(fmu.description.defaultExperiment, name, None)
        return None if value is None else float(value)

    start = (default("startTime") or 0.0) if start is None else start
    if stop is None:
        ends = (inputs.time[-1] if inputs.signals else None, default("stopTime"))
        stop = next((end for end in ends if end is not None and end > start), start + 1)
    if step is None:
        step = default("stepSize") or (fmpy.util.auto_interval(stop - start) if 0 < stop - start < np.inf else 1.0)
    check_span(start, stop, step)
    return Experiment(float(start), float(stop), float(step), inputs, {}).changed(fmu, settings)


@dataclass(frozen=True)
class Statistics:
    """Of one signal over every step. `mean` and `rms` are averages over time, by the trapezoidal rule."""

    final: float
    min: float
    max: float
    mean: float
    rms: float


@dataclass
class Run:
    trace: Trace
    statistics: dict[str, Statistics]
    failure: str | None = None  # why it did not reach the stop time with finite values
    warnings: list[str] = field(default_factory=list)

    def checked(self) -> "Run":
        if self.failure:
            raise SimulationError(self.failure)
        return self


def run(
    fmu: Fmu,
    experiment: Experiment,
    signals: Sequence[str],
    every: int = 1,
    advance: Callable[[int], None] = lambda steps: None,
    library: Path | None = None,
) -> Run:
    """Run, and keep the first row, every `every`th after it, and the last. A run that fails keeps what it had."""
    schedule = experiment.schedule(fmu)
    times = schedule.times
    record = _Record(times, len(signals), every)
    longest = min(len(times), max(16, _VALUES_AT_ONCE // (len(signals) + len(experiment.inputs))))
    with instantiated(fmu, library or stepping_library()) as instance:
        inputs = Rows(instance, "Set", [fmu.variables[name] for name in experiment.inputs.signals], longest)
        outputs = Rows(instance, "Get", [fmu.variables[name] for name in signals], longest)
        inputs.fill(list(schedule.initial_inputs().values()))
        instance.initialise(times[0], max(times[-1], experiment.stop), experiment.settings, inputs)
        instance.access(outputs)
        record.add(outputs.columns(1))
        cause = None
        while record.count < len(times) and cause is None and record.first_bad is None:
            block = times[record.count - 1 : record.count + longest]
            inputs.fill(list(schedule.inputs(block[:-1]).values()))
            done, cause = instance.step(block, inputs, outputs, advance)
            record.add(outputs.columns(done))
        if cause is None:
            instance.terminate()

    failure = None
    if record.first_bad is not None:
        signal, time, value = record.first_bad
        failure = f"{fmu.name} gave {value} for {signals[signal]} at {time:.9g} s."
    elif record.count < len(times):
        failure = f"{fmu.name} stopped at {times[record.count - 1]:.9g} s of {experiment.stop:.9g} s: {cause}"
    more = instance.warning_count - len(instance.warnings)
    kept_times, values = record.rows()
    return Run(
        Trace(
            kept_times, dict(zip(signals, values, strict=True)), {name: fmu.variables[name].unit for name in signals}
        ),
        dict(zip(signals, record.statistics(), strict=True)),
        failure,
        instance.warnings + ([f"... and {more:,} more warnings."] if more > 0 else []),
    )


class _Record:
    """The rows that are kept, and sums over all of them."""

    def __init__(self, times: Floats, width: int, every: int) -> None:
        kept = -(-(len(times) - 1) // every) + 1
        if kept * (width + 1) > MAX_KEPT_VALUES:
            raise InputError(
                f"{kept:,} rows of {width} signals are more than the limit of {MAX_KEPT_VALUES:,} values. "
                "Choose signals with --signal, or keep fewer rows with --every."
            )
        self.count = 0
        self.first_bad: tuple[int, float, float] | None = None  # signal, time and value
        self._times, self._every = times, every
        self._values = np.empty((width, kept))
        self._last, self._sum, self._squares = np.zeros((3, width))
        self._min, self._max = np.full(width, np.inf), np.full(width, -np.inf)

    def add(self, values: Floats) -> None:
        first, length = self.count, values.shape[1]
        if not length:
            return
        self.count += length
        chosen, place = values[:, -first % self._every :: self._every], -(-first // self._every)
        self._values[:, place : place + chosen.shape[1]] = chosen
        self._last = values[:, -1]
        self._min, self._max = np.minimum(self._min, values.min(axis=1)), np.maximum(self._max, values.max(axis=1))
        if not np.isfinite([self._min, self._max]).all():
            row, signal = np.argwhere(~np.isfinite(values.T))[0]
            self.first_bad = int(signal), float(self._times[first + row]), float(values[signal, row])
            return
        around = self._times.take(np.arange(first - 1, self.count + 1), mode="clip")
        weighted = values * ((around[2:] - around[:-2]) / 2)
        self._sum += weighted.sum(axis=1)
        self._squares += np.einsum("ij,ij->i", weighted, values)

    def rows(self) -> tuple[Floats, Floats]:
        times = self._times[: self.count : self._every]
        if (self.count - 1) % self._every:
            self._values[:, len(times)] = self._last
            times = np.append(times, self._times[self.count - 1])
        return times.copy(), self._values[:, : len(times)]

    def statistics(self) -> list[Statistics]:
        span = self._times[-1] - self._times[0] or np.inf
        table = np.array([self._last, self._min, self._max, self._sum / span, np.sqrt(self._squares / span)])
        return [Statistics(*column) for column in table.T.tolist()]
