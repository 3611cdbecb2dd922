"""`gearfmu validate`: every case under every target, on all cores."""

import contextlib
import dataclasses
import time
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from gearfmu.errors import InputError, SimulationError
from gearfmu.export import TARGETS
from gearfmu.progress import progress
from gearfmu.running.archive import unpack
from gearfmu.running.models import Model, is_fmu, scratch_folder
from gearfmu.running.runner import run
from gearfmu.running.stepping import stepping_library
from gearfmu.running.workers import CRASHED, Processes, Workers
from gearfmu.studies.cases import Case, find_cases, read_case
from gearfmu.studies.outcomes import Outcome, Validation
from gearfmu.traces.tolerances import Comparison, compare_traces


class BadCases(InputError):
    """Some cases could not be run. The others were, and `validation` has them all."""

    def __init__(self, validation: Validation) -> None:
        super().__init__(*dict.fromkeys(fault for outcome in validation.outcomes for fault in outcome.bad_input))
        self.validation = validation


@dataclass(frozen=True)
class _Job:
    case: Case
    target: str
    key: str  # jobs with one key share an archive
    archive: Path | None = None

    def outcome(self, comparison: Comparison) -> Outcome:
        return Outcome(_name(self.case.path), self.target, comparison, self.case.model, self.case.source)


def validate(
    paths: str | Path | Iterable[str | Path] = (),
    *,
    report: str | Path | None = None,
    junit: str | Path | None = None,
    targets: str | Iterable[str] | None = None,
    jobs: int | None = None,
) -> Validation:
    """Run every case below `paths` (by default `validation`); one whose model is ours under each of `targets`.

    `report` is a folder for an HTML page, and `junit` a file. Check `.passed` of what comes back. A bad case raises
    InputError, after the others have been run and the reports written.
    """
    chosen = _targets(targets)
    files = find_cases([paths] if isinstance(paths, str | Path) else list(paths) or ["validation"])
    outcomes, work = [], []
    for path in files:
        try:
            case = read_case(path)
            key = case.load_model().key
            work += [_Job(case, target, f"{target} {key}") for target in (["fmu"] if is_fmu(case.model) else chosen)]
        except InputError as error:
            outcomes.append(Outcome(_name(path), "case", Comparison({}), bad_input=_placed(path, error)))
    with contextlib.closing(Processes(jobs)) as workers:
        outcomes += _run_all(workers, _with_archives(workers, work)) if work else []

    order = {_name(path): index for index, path in enumerate(files)}
    validation = Validation(tuple(sorted(outcomes, key=lambda outcome: order[outcome.case])))
    if report is not None or junit is not None:
        from gearfmu.studies import reports

        if junit is not None:
            reports.write_junit(Path(junit), validation.outcomes)
        if report is not None:
            reports.write_report(Path(report), validation.outcomes, "Validation")
    if any(outcome.bad_input for outcome in outcomes):
        raise BadCases(validation)
    return validation


def _targets(targets: str | Iterable[str] | None) -> list[str]:
    names = [targets] if isinstance(targets, str) else list(dict.fromkeys(targets or TARGETS))
    for name in names:
        if name not in TARGETS:
            raise InputError(f"Unknown target '{name}'. Choose from: {', '.join(TARGETS)}.")
    return names


def _name(path: Path) -> str:
    folder = path.parent if path.parent.name else Path(path.resolve().parent.name)
    return (folder if path.name.casefold() == "case.toml" else path).as_posix()


def _placed(path: Path, error: InputError) -> tuple[str, ...]:
    return tuple(
        fault if fault.startswith(str(path.parent / "_")[:-1]) else f"{path}: {fault}" for fault in error.faults
    )


def _with_archives(workers: Workers, work: list[_Job]) -> list[_Job]:
    """Build each distinct model once for each target."""
    distinct = list({job.key: job for job in work if job.target in TARGETS}.values())
    archives = {}
    with progress("Building", len(distinct)) as advance:
        for index, archive in workers.map(_build, None, distinct):
            archives[distinct[index].key] = archive
            advance(1)
    return [dataclasses.replace(job, archive=archives.get(job.key)) for job in work]


def _build(_: None, work: Sequence[_Job]) -> Generator[Path | None, None, None]:
    for job in work:
        try:
            yield job.case.load_model().shared_archive(job.target)
        except Exception:  # each of its cases will meet this again, and report it
            yield None


def _run_all(workers: Workers, work: list[_Job]) -> list[Outcome]:
    outcomes = {}
    with progress("Validating", len(work)) as advance:
        for index, outcome in workers.map(_run, stepping_library(), work):
            outcomes[index] = outcome or work[index].outcome(Comparison({}, CRASHED))
            advance(1)
    return [outcomes[index] for index in range(len(work))]


def _run(library: Path, work: Sequence[_Job]) -> Generator[Outcome, None, None]:
    for job in work:
        begun = time.perf_counter()
        try:
            outcome = _outcome(job, job.case.load_model(), library)
        except InputError as error:
            outcome = dataclasses.replace(job.outcome(Comparison({})), bad_input=_placed(job.case.path, error))
        except SimulationError as error:
            outcome = job.outcome(Comparison({}, str(error)))
        except Exception as error:  # such as from a user's block: the other cases still count
            outcome = job.outcome(Comparison({}, f"Unexpected {type(error).__name__}: {error}"))
        yield dataclasses.replace(outcome, seconds=time.perf_counter() - begun)


def _outcome(job: _Job, model: Model, library: Path) -> Outcome:
    with scratch_folder() as folder:
        fmu = unpack(job.archive or model.archive(job.target), folder, model.label).shaped(model.settings)
        experiment, reference, tolerances = job.case.bind(fmu, model.settings)
        result = run(fmu, experiment, list(reference.signals), library=library)
    comparison = compare_traces(result.trace, reference, tolerances, result.failure or result.early_end)
    warnings = (*experiment.notices, *result.warnings)
    return dataclasses.replace(job.outcome(comparison), warnings=warnings, coupling_step=result.coupling_step)
