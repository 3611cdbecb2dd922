"""What came of validating: the record that the terminal, the JUnit file and the report all show."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass

from gearfmu.display import Part, Shown, Table, counted, error_figure, verdict
from gearfmu.traces.tolerances import Comparison


@dataclass(frozen=True)
class Outcome:
    """One case under one target."""

    case: str
    target: str  # "fmu" for a ready-made FMU
    comparison: Comparison
    model: str = ""
    source: str = ""
    seconds: float = 0.0
    bad_input: tuple[str, ...] = ()  # what kept it from being run
    warnings: tuple[str, ...] = ()
    coupling_step: float | None = None  # of a system of FMUs

    @property
    def passed(self) -> bool:
        return self.comparison.passed

    @property
    def faults(self) -> list[str]:
        return [*self.bad_input, *self.comparison.faults]

    @property
    def error_of_peak(self) -> float:
        """The worst signal's largest error over its peak, among those that are not zero throughout."""
        signals = self.comparison.signals.values()
        errors = [signal.error_of_peak for signal in signals if signal.reference.any()]
        return float("nan") if not signals or any(error != error for error in errors) else max(errors, default=0.0)


def merged_faults(runs: Iterable[Outcome], warnings: bool = False) -> dict[str, str]:
    """The faults of one case, or else its `warnings`, each once, with the targets under which it occurs."""
    targets: dict[str, list[str]] = {}
    for run in runs:
        for fault in [text for text in run.warnings if text not in run.faults] if warnings else run.faults:
            targets.setdefault(fault, []).append(run.target)
    return {fault: ", ".join(names) for fault, names in targets.items()}


@dataclass(frozen=True)
class Validation(Shown):
    """True if every case passed under every target."""

    outcomes: tuple[Outcome, ...]

    @property
    def failed(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if not outcome.passed]

    @property
    def passed(self) -> bool:
        return bool(self.outcomes) and not self.failed

    def __bool__(self) -> bool:
        return self.passed

    def summary(self) -> list[Part]:
        outcomes, lines = self.outcomes, []
        rows = [[verdict(each.passed), each.case, each.target, error_figure(each.error_of_peak)] for each in outcomes]
        headings = ["", "Case", "Target", "Error of peak"]
        if any(each.coupling_step for each in outcomes):
            headings.append("Coupling step")
            for row, each in zip(rows, outcomes, strict=True):
                row.append(f"{each.coupling_step:.6g} s" if each.coupling_step else "")
        for case, group in itertools.groupby((each for each in outcomes if not each.bad_input), lambda each: each.case):
            runs = list(group)
            lines += [f"{case} [{targets}] Warning: {text}" for text, targets in merged_faults(runs, True).items()]
            lines += [f"{case} [{targets}] {fault}" for fault, targets in merged_faults(runs).items()]
        cases = counted(len({outcome.case for outcome in outcomes}), "case")
        lines.append(f"{len(outcomes) - len(self.failed)} of {len(outcomes)} runs passed, in {cases}.")
        return [Table(headings, rows, "<<<>>"[: len(headings)]), "\n".join(lines)]
