"""`gearfmu compare`: two traces, with no model."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path

from gearfmu.errors import InputError
from gearfmu.studies.outcomes import Outcome
from gearfmu.traces.tolerances import Comparison, Tolerance, compare_traces
from gearfmu.traces.trace import Columns, Trace, TraceSource, read_trace
from gearfmu.traces.variables import matching


def compare(
    result: TraceSource,
    reference: TraceSource,
    *,
    abs: float | None = None,
    rel: float | None = None,
    time: float = 0.0,
    report: str | Path | None = None,
    columns: Mapping[str, str] | None = None,
    ignore_other_columns: bool = False,
) -> Comparison:
    """Check every column of `reference` against `result`. Each is a CSV file, or arrays by name.

    A row holds where |result - reference| <= abs + rel |reference|, in SI units, for some instant within `time`
    seconds. With neither `abs` nor `rel`, a column gets 1e-3 of its own peak. `report` is a folder for an HTML page.
    `columns` maps a logger's headings to names; `ignore_other_columns` skips those that the result lacks.
    """
    given = Tolerance(abs or 0.0, rel or 0.0, time)
    mapping = Columns(columns or {})
    actual = read_trace(result, columns=mapping, finite=False)
    only = [*actual.signals, *mapping.targets] if ignore_other_columns else None
    expected = read_trace(reference, columns=dataclasses.replace(mapping, only=only))
    names = [str(source) if isinstance(source, str | Path) else "the arrays" for source in (result, reference)]
    if not expected.signals:
        raise InputError(f"The reference, {names[1]}, has no column to compare besides the time.")
    _check_units(actual, expected, names)
    tolerances = {
        name: Tolerance.of_peak(values, time) if abs is None and rel is None else given
        for name, values in expected.signals.items()
    }
    comparison = compare_traces(actual, expected, tolerances)
    if report is not None:
        from gearfmu.studies.reports import write_report

        write_report(Path(report), [Outcome(" against ".join(names), "result", comparison)], "Comparison")
    return comparison


def _check_units(result: Trace, reference: Trace, names: list[str]) -> None:
    for name, unit in reference.units.items():
        other = result.units.get(matching(name, result.units) or "")
        if unit and other and unit != other:
            raise InputError(f"'{name}' has units of two kinds: {other} in {names[0]}, and {unit} in {names[1]}.")
