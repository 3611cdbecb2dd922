"""The one way in which the workbench runs an FMU."""

import math
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from gearfmu.errors import InputError, SimulationError
from gearfmu.running.archive import Fmu, fmpy
from gearfmu.running.instance import Instance, Stepped, instantiated
from gearfmu.running.recording import Given, Motion, Probe, Record, Statistics, Swing
from gearfmu.running.schedule import Schedule, check_span
from gearfmu.running.stepping import stepping_library
from gearfmu.running.systems import System
from gearfmu.traces.trace import Columns, Floats, Trace, TraceSource, read_trace
from gearfmu.traces.values import seconds
from gearfmu.traces.variables import resolved

_PROBED_ROWS = 20_000
_VALUES_AT_ONCE = 2**17  # a block of rows stays in the processor's cache while it is summed up


@dataclass(frozen=True)
class Experiment:
    start: float
    stop: float
    step: float
    inputs: Trace
    settings: Mapping[str, object]  # by variable name
    followed: bool = False  # whether each row of the inputs counts, or they are sampled each step and held
    marks: Floats | None = None  # more times at which a result is wanted
    steps: int = 0  # 0 where that is not known beforehand
    parts: int = 0  # of each step, between which a system's FMUs exchange values. 0 leaves that to the master
    notices: tuple[str, ...] = ()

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
        return Schedule(
            self.start,
            self.stop,
            self.step,
            self.inputs,
            fmu.variables,
            uneven,
            followed=self.followed,
            marks=self.marks,
            fixed=fmu.fixed_step,
            parts=self.parts,
        )


def plan(
    fmu: Fmu,
    settings: Mapping[str, object],
    source: TraceSource | None,
    columns: Columns,
    start: float | None,
    stop: float | None,
    step: float | None,
    compared: Floats | None = None,
) -> Experiment:
    """Read the inputs, and take the times that are not given from them and from the FMU's default experiment.

    `compared` are the times of a reference, which the run must cover. With no `step`, the inputs are followed exactly.
    """
    start, stop, step = seconds("start_time", start), seconds("stop_time", stop), seconds("step", step)
    inputs = Trace(np.zeros(1), {})
    if source is not None:
        inputs = read_trace(source, fmu.variables, columns, wanted=lambda variable: variable.is_drivable)
        if not inputs.signals:
            known = ", ".join(variable.name for variable in fmu.variables.values() if variable.causality == "input")
            raise InputError(
                f"{source if isinstance(source, str | Path) else 'The input'} has no column for an input of "
                f"{fmu.name}, whose inputs are {known or 'none'}."
            )

    default = fmu.default
    if start is None:
        firsts = [*inputs.time[: bool(inputs.signals)], *(() if compared is None else compared[:1])]
        start = min(firsts, default=default("startTime") or 0.0)
    if stop is None:
        ends = (inputs.time[-1] if inputs.signals else None, default("stopTime"))
        stop = next((end for end in ends if end is not None and end > start), start + 1)
    followed = step is None
    if step is None:
        step = _default_step(fmu, default("stepSize"), stop - start)
    check_span(start, stop, step)
    experiment = Experiment(
        float(start), float(stop), float(step), inputs, {}, followed, compared if followed else None
    )
    schedule = experiment.schedule(fmu)
    notices = tuple(_notices(fmu, experiment, schedule))
    experiment = replace(experiment, steps=len(schedule.times) - 1, notices=notices).changed(fmu, settings)
    if isinstance(fmu, System):
        fmu.check_run([*inputs.signals, *experiment.settings], has_step=not followed)
        return replace(experiment, steps=0 if followed else experiment.steps, notices=(*fmu.notices, *notices))
    return experiment


def _default_step(fmu: Fmu, declared: float | None, span: float) -> float:
    step = declared or (fmpy.util.auto_interval(span) if 0 < span < np.inf else 1.0)
    return float(fmu.fixed_step * max(1, round(step / fmu.fixed_step)) if fmu.fixed_step else step)


def _notices(fmu: Fmu, experiment: Experiment, schedule: Schedule) -> Iterator[str]:
    """Where the run cannot be what its user may expect."""
    step, fixed = experiment.step, fmu.fixed_step
    if skipped := schedule.skipped_rows():
        remedy = "Give no step, and every row is followed."
        if fixed or not fmu.description.coSimulation.canHandleVariableCommunicationStepSize:
            remedy = f"{fmu.name} " + (f"has a fixed step of {fixed:g} s." if fixed else "takes only even steps.")
        rows = f"{skipped:,} of the input's {len(experiment.inputs.time):,} rows"
        yield f"Steps of {step:g} s skip {rows}, as inputs are set only at the start of each. {remedy}"
    if fixed and abs(math.remainder(step, fixed)) > 1e-6 * min(step, fixed):
        yield f"{fmu.name} has a fixed step of {fixed:g} s, so its rows are at the times that it reached."
    if schedule.times[-1] > experiment.stop + 1e-3 * step:
        yield f"{fmu.name} cannot stop at {experiment.stop:.9g} s, so it runs on to {schedule.times[-1]:.9g} s."


@dataclass
class Run:
    trace: Trace
    statistics: dict[str, Statistics]
    failure: str | None = None  # why it did not reach its end with finite values
    early_end: str | None = None  # a sentence, if the FMU chose to end the run before the stop time
    warnings: list[str] = field(default_factory=list)  # the FMU's, and `early_end`
    log: list[str] = field(default_factory=list)  # its other messages
    coupling_step: float | None = None  # of a system of FMUs
    probe: Trace | None = None  # what the master of a system judges its step by
    swings: dict[str, Swing] = field(default_factory=dict)  # of the probe's signals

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
    measured: Sequence[str] = (),
    at_end: Callable[[Instance], None] = lambda instance: None,
) -> Run:
    """Run, and keep the first row, every `every`th after it, and the last. A run that fails keeps what it had.

    Of the signals that are `measured`, our FMUs keep statistics between the steps, which costs them time.
    """

    def attempt(experiment: Experiment, probed: Sequence[str]) -> Run:
        return _run(fmu, experiment, signals, every, advance, library or stepping_library(), measured, at_end, probed)

    if not isinstance(fmu, System):
        return attempt(experiment, ())
    from gearfmu.running.halving import run_system  # Late, as a lone FMU's run is often shorter than the import

    return run_system(fmu, experiment, attempt)


def _run(
    fmu: Fmu,
    experiment: Experiment,
    signals: Sequence[str],
    every: int,
    advance: Callable[[int], None],
    library: Path,
    measured: Sequence[str],
    at_end: Callable[[Instance], None],
    probed: Sequence[str],
) -> Run:
    schedule, step = experiment.schedule(fmu), experiment.step / (experiment.parts or 1)
    times = schedule.times
    driven, recorded = ([fmu.variables[name] for name in names] for names in (experiment.inputs.signals, signals))
    moving = [variable for variable in driven if experiment.followed and variable.interpolated]
    watched = [fmu.variables[name] for name in measured if fmu.variables[name].causality == "output"]
    records = [record := Record(recorded, schedule.kept(every))]
    if probed:
        thinning = math.ceil(np.count_nonzero(schedule.kept(1)) / _PROBED_ROWS)
        records.append(probe := Probe([fmu.variables[name] for name in probed], schedule.kept(thinning), len(recorded)))
        recorded = [fmu.variables[name] for name in (*signals, *probed)]
    arrays = {variable.reference: variable.array_size for variable in (*driven, *recorded)}
    longest = min(len(times), max(16, _VALUES_AT_ONCE // (1 + sum(arrays.values()))))
    instance: Any  # An Instance and an Ensemble have the same methods, each with its own kind of rows
    opened: AbstractContextManager[object]
    if isinstance(fmu, System):
        from gearfmu.running.ensemble import coupled

        opened = coupled(fmu, library, moving, step, is_given=not experiment.followed)
    else:
        opened = instantiated(fmu, library, moving)
    with opened as instance:
        inputs, outputs = instance.input_rows(driven, longest, bool(moving)), instance.rows(recorded, longest)

        def keep(times: Floats) -> None:
            columns = outputs.columns(len(times)), outputs.wide_columns(len(times))
            for each in records:
                each.add(times, *columns)

        instance.prepare(times[0], max(times[-1], experiment.stop), experiment.settings)
        instance.initialise(inputs, schedule.initial_inputs())
        instance.get(outputs)
        keep(times[:1])
        motions = [Motion(*keeper) for keeper in instance.keepers(watched)]
        given = Given(name for name in measured if name in experiment.inputs.signals)
        stepped = Stepped(times[:1])
        while record.count < len(times) and not (stepped.failure or stepped.ended or any(r.first_bad for r in records)):
            block = times[record.count - 1 : record.count + longest]
            slopes = schedule.slopes(block, (variable.name for variable in moving)) if moving else {}
            values = schedule.inputs(block[:-1])
            inputs.fill(values, slopes)
            stepped = instance.step(block, inputs, outputs, advance)
            given.add(np.append(record.time, stepped.reached), values, slopes)
            keep(stepped.reached)
        sums = {} if stepped.failure else dict(ChainMap(given.sums, *(motion.sums() for motion in motions)))
        if not stepped.failure:
            at_end(instance)
            instance.terminate()

    result = Run(record.trace(), record.statistics(sums), None, None, instance.messages("warnings"))
    result.log = instance.messages("notes")
    result.coupling_step = step if isinstance(fmu, System) else None
    if probed:
        result.probe, result.swings = probe.trace(), {} if probe.first_bad else probe.swings()
    where = f"at {record.time:.9g} s of {experiment.stop:.9g} s"
    is_short = record.time < min(experiment.stop, times[-1]) - 1e-3 * step
    if first_bad := record.first_bad or records[-1].first_bad:
        signal, time, value = first_bad
        result.failure = f"{fmu.name} gave {value} for {signal} at {time:.9g} s."
    elif stepped.failure or (is_short and not stepped.ended):
        cause = stepped.failure or "It says that it got no further. Choose a stop time that is a multiple of its step."
        result.failure = f"{fmu.name} stopped {where}: {cause}"
    else:
        result.early_end = f"{instance.ender} ended the run itself {where}." if is_short else None
        result.warnings += [*instance.messages("errors"), *filter(None, [result.early_end])]
    return result
