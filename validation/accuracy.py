"""Prints the tables of docs/accuracy.md: python -m validation.accuracy"""

from itertools import groupby
from pathlib import PurePosixPath

import gearfmu
from gearfmu.studies.outcomes import Outcome

from . import modelica, published
from .references.drivetrain_file import ROOT

LAST_DIGIT = 1e-7


def table(heads: list[object], rows: list[list[object]]) -> None:
    rule: list[object] = ["---"] * len(heads)
    for row in [heads, rule, *rows]:
        print("|", " | ".join(map(str, row)), "|")
    print()


def subject(outcome: Outcome) -> str:
    """The block, or the drivetrain."""
    return PurePosixPath(outcome.model).stem


def case_rows() -> list[list[object]]:
    """A row a model, and one for all those whose errors are lost in the references' last digit."""
    rows: list[list[object]] = []
    exact: dict[str, int] = {}
    for name, group in groupby(gearfmu.validate(ROOT / "validation").outcomes, subject):
        outcomes = list(group)
        count = len({outcome.case for outcome in outcomes})
        if not all(outcome.passed for outcome in outcomes):
            rows.append([name, count, "fails", ""])
            continue
        signals = [signal for outcome in outcomes for signal in outcome.comparison.signals.values()]
        error, worst = max((signal.error_of_peak, signal.name) for signal in signals if signal.reference.any())
        if error < LAST_DIGIT:
            exact[name] = count
        else:
            rows.append([name, count, f"{error:.1e}", f"`{worst}`"])
    return [[", ".join(exact), sum(exact.values()), f"below {LAST_DIGIT:.0e}", ""], *rows]


def main() -> None:
    table(["Model", "Cases", "Largest error", "In"], case_rows())
    figures = [(source, figure) for source, measure in published.SOURCES.items() for figure in measure()]
    table(
        ["Source", "Figure", "Published", "Ours"],
        [[source, figure.name, figure.printed, f"{figure.ours:.6g}"] for source, figure in figures],
    )
    if not modelica.RESULTS.is_dir():
        print(f"The Modelica results were not compared: there is no folder {modelica.RESULTS}.")
        return
    worst = {name: max(modelica.errors(name).items(), key=lambda item: item[1]) for name in modelica.EXAMPLES}
    table(
        ["Example", "Largest error", "In"], [[name, f"{error:.1e}", f"`{key}`"] for name, (key, error) in worst.items()]
    )


if __name__ == "__main__":
    main()
