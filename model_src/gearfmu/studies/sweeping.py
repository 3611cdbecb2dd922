"""`gearfmu sweep`: one build, and a run for each combination of values or random sample."""

import contextlib
import functools
import itertools
import math
from collections.abc import Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gearfmu.drivetrain import AnyModel
from gearfmu.errors import InputError, SimulationError
from gearfmu.export.recalling import Built
from gearfmu.plots.sheets import Destinations, checked_plots
from gearfmu.progress import progress
from gearfmu.running.archive import Fmu, read_unpacked, unpack
from gearfmu.running.models import Model, built, is_fmu, scratch_folder
from gearfmu.running.recording import Statistics
from gearfmu.running.repeating import Repeater, can_repeat
from gearfmu.running.runner import Experiment, plan, run
from gearfmu.running.stepping import stepping_library
from gearfmu.running.systems import System
from gearfmu.running.workers import CRASHED, Processes, ThisProcess, Workers
from gearfmu.studies.sampling import distribution
from gearfmu.studies.simulating import choose_signals
from gearfmu.studies.sweep_plots import check_measure, check_plot
from gearfmu.studies.sweep_table import MEASURES, OK, Design, Row, Sweep, Values
from gearfmu.traces.trace import Columns, TraceSource
from gearfmu.traces.variables import settable
from gearfmu.traces.writing import check_destination

MAX_RUNS = 10**6
_ATTEMPTS = 50


@dataclass(frozen=True)
class _Study:
    """All that a worker needs."""

    fmu: Path | bytes  # unpacked on this machine, or the archive for another
    library: Path | None
    experiment: Experiment
    varied: list[str]
    signals: list[str]


def sweep(
    model: AnyModel,
    vary: Mapping[str, Iterable[object]],
    input: TraceSource | None = None,
    *,
    settings: Mapping[str, object] | None = None,
    stop_time: float | None = None,
    step: float | None = None,
    start_time: float | None = None,
    signals: str | Iterable[str] | None = None,
    samples: int | None = None,
    seed: int = 0,
    output: str | Path | None = None,
    plot: Destinations = None,
    measure: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    columns: Mapping[str, str] | None = None,
    ignore_other_columns: bool = False,
    encoding: str | None = None,
    ports: Mapping[str, str] | None = None,
    target: str = "fmi2",
) -> Sweep:
    """Run every combination of the values in `vary`; the last name changes fastest. The rest is as in `simulate`.

    In place of a list a name may have "normal(MEAN,SD)" or "uniform(LOW,HIGH)". Each combination is then run with the
    same `samples` draws, which follow from the `seed`. A `plot` shows one `measure` of each signal, or its last value.

    It uses `jobs` processes, by default one a core, or the Dask cluster at `scheduler`. A refused value or a failed
    run costs only its row, whose status says why. After Ctrl-C it returns the finished rows, with `.interrupted` set.
    """
    check_destination(output, [model, input])
    plots = checked_plots(plot, [model, input])
    check_measure(measure or "final")
    drawn = _drawn(vary, samples, seed)
    combinations = _combinations(vary, drawn, settings or {})
    with contextlib.ExitStack() as stack:
        workers = stack.enter_context(contextlib.closing(_workers(jobs, scheduler)))
        folder = stack.enter_context(scratch_folder(workers.scratch))
        is_ours_alone = not scheduler and workers.slots() == 1 and not is_fmu(model) and target != "pythonfmu"
        workers.warm_up(_run, 0 if is_ours_alone else len(combinations))
        loaded, accepted = _built(model, settings or {}, ports, list(vary), combinations, target)
        fmu = unpack(loaded.path, folder, str(model)).shaped(loaded.settings)
        if is_ours_alone and not isinstance(fmu, System):  # No other tool's code, so no crash to keep apart
            workers = ThisProcess()
        varied = [settable(name, fmu.variables).name for name in vary]
        mapping = Columns(columns or {}, ignore_other_columns, encoding)
        experiment = plan(fmu, loaded.settings, input, mapping, start_time, stop_time, step)
        experiment.check_not_driven(varied)
        sent, library = (loaded.path.read_bytes(), None) if scheduler else (fmu.folder, stepping_library())
        study = _Study(sent, library, experiment, varied, choose_signals(fmu, signals))
        random = [name for name, written in zip(varied, vary, strict=True) if written in drawn]
        units = {name: fmu.variables[name].unit for name in (*varied, *study.signals)}
        design = Design(fmu.name, varied, random, study.signals, units, measure)
        if plots:
            check_plot(design)
        rows = _refused_choices(model, accepted, ports, fmu, varied, combinations)
        waiting = [index for index in range(len(combinations)) if index not in rows]
        try:
            with contextlib.suppress(KeyboardInterrupt), progress("Sweeping", len(waiting)) as advance:
                for index, row in workers.map(_run, study, [combinations[index] for index in waiting]):
                    rows[waiting[index]] = row or Row(f"failed: {CRASHED}")
                    advance(1)
        finally:  # also when the cluster is lost
            runs = [(_as_tabled(combinations[index], design, fmu), rows[index]) for index in sorted(rows)]
            result = Sweep(design, runs, len(combinations), experiment.notices)
            if output is not None and rows:
                result.write(output)
    for path in plots if result.groups() else ():
        result.plot(path)
    return result


def _drawn(vary: Mapping[str, Iterable[object]], samples: int | None, seed: int) -> dict[str, list[object]]:
    found = {name: law for name, given in vary.items() if (law := distribution(name, given))}
    if found and samples is None:
        raise InputError(f"'{next(iter(found))}' is random, so the number of samples is needed. Give --samples N.")
    if samples is None:
        return {}
    if not found:
        raise InputError('--samples needs a random name, as in --vary "NAME=normal(MEAN,SD)".')
    if not isinstance(samples, int | np.integer) or not 1 <= samples <= MAX_RUNS:
        raise InputError(f"The number of samples is {samples}, but must be a whole number from 1 to {MAX_RUNS:,}.")
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"The seed is {seed}, but must be a whole number of at least 0.")
    return {name: law.drawn(name, samples, seed) for name, law in found.items()}


def _as_tabled(values: Values, design: Design, fmu: Fmu) -> Values:
    """A draw that has a unit becomes a number in its variable's."""
    return tuple(
        fmu.variables[name].value(value) if name in design.random and isinstance(value, str) else value
        for name, value in zip(design.varied, values, strict=True)
    )


def _combinations(
    vary: Mapping[str, Iterable[object]], drawn: Mapping[str, list[object]], settings: Mapping[str, object]
) -> list[Values]:
    if not vary:
        raise InputError("There is nothing to vary. Give --vary NAME=V1,V2,...")
    lists, taken = [], {name.casefold() for name in settings}
    for name, values in vary.items():
        if name.casefold() in taken:
            raise InputError(f"'{name}' is both set and varied, or varied twice. Give it once.")
        taken.add(name.casefold())
        if name in drawn:
            continue
        many = isinstance(values, Iterable) and not isinstance(values, str)
        lists.append(list(itertools.islice(values, MAX_RUNS + 1)) if many else [])
        if not lists[-1]:
            raise InputError(f"'{name}' needs a list of values to be varied over.")
    samples = list(zip(*drawn.values(), strict=True)) or [()]
    if math.prod(map(len, lists)) * len(samples) > MAX_RUNS:
        raise InputError(f"These values make more than the limit of {MAX_RUNS:,} runs.")
    plain = ([value.item() if isinstance(value, np.generic) else value for value in values] for values in lists)
    names = [*(name for name in vary if name not in drawn), *drawn]
    places = [names.index(name) for name in vary]
    runs = ((*listed, *sample) for listed in itertools.product(*plain) for sample in samples)
    return [tuple(map(values.__getitem__, places)) for values in runs]


def _workers(jobs: int | None, scheduler: str | None) -> Workers:
    if not scheduler:
        return Processes(jobs)
    if jobs is not None:
        raise InputError("--jobs counts processes on this machine. Leave it out with --scheduler.")
    from gearfmu.running.cluster import Cluster

    return Cluster(scheduler)


def _built(
    model: AnyModel,
    settings: Mapping[str, object],
    ports: Mapping[str, str] | None,
    names: list[str],
    combinations: list[Values],
    target: str,
) -> tuple[Built, dict[str, object]]:
    """The model with one combination that it accepts, so that each varied name counts as given; and those settings."""
    faults = []
    count = len(combinations)
    scattered = (index * 7919 % count for index in range(1, _ATTEMPTS))  # a prime, so that every name changes
    for index in range(count) if count <= _ATTEMPTS else [0, count - 1, *scattered]:
        tried = {**settings, **dict(zip(names, combinations[index], strict=True))}
        try:
            return built(model, tried, ports, target), tried
        except InputError as error:
            faults.append(error)
    raise faults[0]


def _refused_choices(
    model: AnyModel,
    accepted: Mapping[str, object],
    ports: Mapping[str, str] | None,
    fmu: Fmu,
    names: list[str],
    combinations: list[Values],
) -> dict[int, Row]:
    """The rows in which a choice would have a given value ignored. The FMU cannot tell, as it is built for all."""
    places = [place for place, name in enumerate(names) if fmu.variables[name].choices]
    if is_fmu(model) or not places:
        return {}

    @functools.cache
    def refusal(choices: tuple[str, ...]) -> Row | None:
        try:
            Model(model, {**accepted, **{names[p]: c for p, c in zip(places, choices, strict=True)}}, ports)
        except InputError as error:
            return Row(f"refused: {error}")
        return None

    rows = (refusal(tuple(str(values[place]) for place in places)) for values in combinations)
    return {index: row for index, row in enumerate(rows) if row}


def _run(study: _Study, combinations: Sequence[Values]) -> Generator[Row, None, None]:
    with contextlib.ExitStack() as stack:
        fmu = repeater = None
        for values in combinations:
            given = dict(zip(study.varied, values, strict=True))
            try:
                if not fmu:
                    fmu = opened(study.fmu) if isinstance(study.fmu, Path) else _received(study.fmu, stack)
                    if can_repeat(fmu, study.experiment, study.varied, study.signals):
                        repeater = Repeater(stack, fmu, study.experiment, study.varied, study.signals, study.library)
                statistics = repeater and repeater.statistics(given)
                row = Row(OK, _measures(statistics)) if statistics else _row(study, fmu, given)
            except (InputError, SimulationError) as error:
                row = Row(f"{'refused' if isinstance(error, InputError) else 'failed'}: {error}")
            yield row


def _measures(statistics: Iterable[Statistics]) -> list[float]:
    return [getattr(of_signal, measure) for of_signal in statistics for measure in MEASURES]


def _row(study: _Study, fmu: Fmu, values: Mapping[str, object]) -> Row:
    experiment, signals = study.experiment, study.signals
    fmu = fmu.shaped({**experiment.settings, **values})
    for name in itertools.chain(signals, experiment.inputs.signals, experiment.settings):
        if name not in fmu.variables:
            raise InputError(f"with these sizes, {fmu.name} has no {name}.")
    result = run(fmu, experiment.changed(fmu, values), signals, MAX_RUNS**2, library=study.library, measured=signals)
    if result.failure:
        return Row(f"failed: {result.failure}", (), result.warnings)
    measures = _measures(result.statistics[name] for name in signals)
    return Row(OK, measures, result.warnings, result.coupling_step)


@functools.lru_cache(maxsize=1)
def opened(folder: Path) -> Fmu:
    return read_unpacked(folder, "The FMU")


def _received(archive: bytes, stack: contextlib.ExitStack) -> Fmu:
    return unpack(archive, stack.enter_context(scratch_folder()), "The FMU")
