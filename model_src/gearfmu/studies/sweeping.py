"""`gearfmu sweep`: one build, and a run for each combination of values."""

import contextlib
import dataclasses
import functools
import itertools
import math
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gearfmu.drivetrain import AnyModel
from gearfmu.errors import InputError, SimulationError
from gearfmu.progress import progress
from gearfmu.running.archive import Fmu, read_unpacked, unpack
from gearfmu.running.models import Model, is_fmu, scratch_folder
from gearfmu.running.recording import Statistics
from gearfmu.running.runner import Experiment, plan, run
from gearfmu.running.stepping import stepping_library
from gearfmu.running.workers import CRASHED, Processes, Workers
from gearfmu.studies.simulating import choose_signals
from gearfmu.traces.trace import Columns, TraceSource
from gearfmu.traces.variables import settable
from gearfmu.traces.writing import check_destination, write_table

MAX_RUNS = 10**6
OK = "ok"
_MEASURES = [field.name for field in dataclasses.fields(Statistics)]
_ATTEMPTS = 50
Values = tuple[object, ...]


class Row(NamedTuple):
    status: str
    measures: Sequence[float] = ()  # if it is OK
    warnings: Sequence[str] = ()


class Sweep(Mapping[str, NDArray[Any]]):
    """The table's columns as NumPy arrays: the varied names, `status`, then `NAME.final`, `.min`, and so on.

    If any run gave a warning, the last is `warnings`.
    """

    def __init__(
        self,
        varied: list[str],
        signals: list[str],
        runs: list[tuple[Values, Row]],
        planned: int,
        notices: Iterable[str] = (),
    ) -> None:
        self.varied, self.signals = varied, signals
        self.planned = planned
        self.notices = list(notices)  # warnings that hold for every run
        self.warnings = [" | ".join(row.warnings) for _, row in runs]
        self.interrupted = len(runs) < planned  # by Ctrl-C; the rows are those that were finished
        names = [f"{signal}.{measure}" for signal in signals for measure in _MEASURES]
        measures = np.array([row.measures or [math.nan] * len(names) for _, row in runs]).reshape(len(runs), len(names))
        self._columns: dict[str, NDArray[Any]] = {
            **{name: _column([values[place] for values, _ in runs]) for place, name in enumerate(varied)},
            "status": np.array([row.status for _, row in runs], dtype=str),
            **dict(zip(names, measures.T, strict=True)),
            **({"warnings": np.array(self.warnings)} if any(self.warnings) else {}),
        }

    @property
    def passed(self) -> bool:
        """Whether every run was made, and none failed."""
        return not self.interrupted and bool((self["status"] == OK).all())

    def write(self, path: str | Path) -> None:
        """Save as CSV, or by the suffix as Parquet or MAT. A failed run's measures are empty."""
        rows = zip(*(column.tolist() for column in self.values()), strict=True)
        write_table(path, itertools.chain([list(self)], ([_cell(value) for value in row] for row in rows)))

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)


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
    output: str | Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    columns: Mapping[str, str] | None = None,
    ignore_other_columns: bool = False,
    encoding: str | None = None,
    ports: Mapping[str, str] | None = None,
    target: str = "fmi2",
) -> Sweep:
    """Run every combination of the values in `vary`; the last name changes fastest. The rest is as in `simulate`.

    It uses `jobs` processes, by default one a core, or the Dask cluster at `scheduler`. A refused value or a failed
    run costs only its row, whose status says why. After Ctrl-C it returns the finished rows, with `.interrupted` set.
    """
    check_destination(output, [model, input])
    combinations = _combinations(vary, settings or {})
    with contextlib.ExitStack() as stack:
        workers = stack.enter_context(contextlib.closing(_workers(jobs, scheduler)))
        folder = stack.enter_context(scratch_folder(workers.scratch))
        workers.warm_up(_run, len(combinations))
        loaded, archive, accepted = _built(model, settings or {}, ports, list(vary), combinations, target)
        fmu = unpack(archive, folder, loaded.label).shaped(loaded.settings)
        varied = [settable(name, fmu.variables).name for name in vary]
        mapping = Columns(columns or {}, ignore_other_columns, encoding)
        experiment = plan(fmu, loaded.settings, input, mapping, start_time, stop_time, step)
        experiment.check_not_driven(varied)
        sent, library = (archive.read_bytes(), None) if scheduler else (fmu.folder, stepping_library())
        study = _Study(sent, library, experiment, varied, choose_signals(fmu, signals))
        rows = _refused_choices(model, accepted, ports, fmu, varied, combinations)
        waiting = [index for index in range(len(combinations)) if index not in rows]
        try:
            with contextlib.suppress(KeyboardInterrupt), progress("Sweeping", len(waiting)) as advance:
                for index, row in workers.map(_run, study, [combinations[index] for index in waiting]):
                    rows[waiting[index]] = row or Row(f"failed: {CRASHED}")
                    advance(1)
        finally:  # also when the cluster is lost
            runs = [(combinations[index], rows[index]) for index in sorted(rows)]
            result = Sweep(varied, study.signals, runs, len(combinations), experiment.notices)
            if output is not None and rows:
                result.write(output)
    return result


def _combinations(vary: Mapping[str, Iterable[object]], settings: Mapping[str, object]) -> list[Values]:
    if not vary:
        raise InputError("There is nothing to vary. Give --vary NAME=V1,V2,...")
    lists, taken = [], {name.casefold() for name in settings}
    for name, values in vary.items():
        if name.casefold() in taken:
            raise InputError(f"'{name}' is both set and varied, or varied twice. Give it once.")
        taken.add(name.casefold())
        many = isinstance(values, Iterable) and not isinstance(values, str)
        lists.append(list(itertools.islice(values, MAX_RUNS + 1)) if many else [])
        if not lists[-1]:
            raise InputError(f"'{name}' needs a list of values to be varied over.")
    if math.prod(map(len, lists)) > MAX_RUNS:
        raise InputError(f"These values make more than the limit of {MAX_RUNS:,} runs.")
    plain = ([value.item() if isinstance(value, np.generic) else value for value in values] for values in lists)
    return list(itertools.product(*plain))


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
) -> tuple[Model, Path, dict[str, object]]:
    """The model with one combination that it accepts, so that each varied name counts as given; and those settings."""
    faults = []
    count = len(combinations)
    scattered = (index * 7919 % count for index in range(1, _ATTEMPTS))  # a prime, so that every name changes
    for index in range(count) if count <= _ATTEMPTS else [0, count - 1, *scattered]:
        tried = {**settings, **dict(zip(names, combinations[index], strict=True))}
        try:
            loaded = Model(model, tried, ports)
            return loaded, loaded.archive(target), tried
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
        fmu = None
        for values in combinations:
            try:
                fmu = fmu or (_opened(study.fmu) if isinstance(study.fmu, Path) else _received(study.fmu, stack))
                row = _row(study, fmu, dict(zip(study.varied, values, strict=True)))
            except (InputError, SimulationError) as error:
                row = Row(f"{'refused' if isinstance(error, InputError) else 'failed'}: {error}")
            yield row


def _row(study: _Study, fmu: Fmu, values: Mapping[str, object]) -> Row:
    experiment, signals = study.experiment, study.signals
    fmu = fmu.shaped({**experiment.settings, **values})
    for name in itertools.chain(signals, experiment.inputs.signals, experiment.settings):
        if name not in fmu.variables:
            raise InputError(f"with these sizes, {fmu.name} has no {name}.")
    result = run(fmu, experiment.changed(fmu, values), signals, MAX_RUNS**2, library=study.library, measured=signals)
    if result.failure:
        return Row(f"failed: {result.failure}", (), result.warnings)
    measures = [getattr(result.statistics[name], measure) for name in signals for measure in _MEASURES]
    return Row(OK, measures, result.warnings)


@functools.lru_cache(maxsize=1)
def _opened(folder: Path) -> Fmu:
    return read_unpacked(folder, "The FMU")


def _received(archive: bytes, stack: contextlib.ExitStack) -> Fmu:
    return unpack(archive, stack.enter_context(scratch_folder()), "The FMU")


def _column(values: list[object]) -> NDArray[Any]:
    if values and all(isinstance(value, bool) for value in values):
        return np.array(values)
    try:
        return np.array(values, dtype=np.float64)
    except (TypeError, ValueError):
        return np.array([str(value) for value in values])


def _cell(value: object) -> object:
    if isinstance(value, str):
        with contextlib.suppress(ValueError):  # a number among words stays a number
            return _cell(float(value)) or value
        return value
    if isinstance(value, float):
        return "" if math.isnan(value) else int(value) if value.is_integer() and abs(value) < 1e15 else value
    return int(value) if isinstance(value, bool) else value
