"""Outcomes as a self-contained HTML page for people, and as JUnit XML for a CI server."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import junitparser

from gearfmu import files
from gearfmu.plots import charts
from gearfmu.plots.pages import render
from gearfmu.studies.outcomes import Outcome, merged_faults

PAGE = "index.html"


def write_junit(path: Path, outcomes: Sequence[Outcome]) -> None:
    suite = junitparser.TestSuite("gearfmu validate")
    tests = []
    for outcome in outcomes:
        test = junitparser.TestCase(_xml_text(f"{outcome.case} [{outcome.target}]"), outcome.target, outcome.seconds)
        if not outcome.passed:
            result = (junitparser.Error if outcome.bad_input else junitparser.Failure)(_xml_text(outcome.faults[0]))
            result.text = _xml_text("\n".join(outcome.faults))
            test.result = [result]
        tests.append(test)
    suite.add_testcases(tests)
    document = junitparser.JUnitXml()
    document.add_testsuite(suite)
    document.update_statistics()  # type: ignore[no-untyped-call]
    with files.replacing(path) as scratch:
        document.write(str(scratch))


def write_report(folder: Path, outcomes: Sequence[Outcome], title: str) -> None:
    cases = [_case(list(runs)) for _, runs in itertools.groupby(outcomes, lambda outcome: outcome.case)]
    cases.sort(key=lambda case: case["passed"])  # failures first
    targets = list(dict.fromkeys(outcome.target for outcome in outcomes))
    page = render("report.html", title=title, cases=cases, targets=targets, outcomes=outcomes, frame=charts)
    files.write_text(folder / PAGE, page)


def _case(runs: list[Outcome]) -> dict[str, Any]:
    names = dict.fromkeys(name for run in runs for name in run.comparison.signals)
    return {
        "first": runs[0],
        "runs": {run.target: run for run in runs},
        "passed": all(run.passed for run in runs),
        "faults": merged_faults(runs),
        "signals": [_signal(name, runs) for name in names],
    }


def _signal(name: str, runs: list[Outcome]) -> dict[str, Any]:
    by_target = {run.target: run.comparison.signals[name] for run in runs if name in run.comparison.signals}
    first = next(iter(by_target.values()))
    time, reference, band = first.time, first.reference, first.tolerance.band(first.reference)
    results = [(target, signal.result) for target, signal in by_target.items()]
    return {
        "first": first,
        "by_target": by_target,
        "values": charts.chart(time, reference - band, reference + band, [("reference", reference), *results]),
        "errors": charts.chart(time, -band, band, [(target, signal.error) for target, signal in by_target.items()]),
    }


def _xml_text(text: str) -> str:
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", "?", text)  # XML has no way to write these
