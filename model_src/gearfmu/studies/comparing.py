"""`gearfmu compare`: two traces, with no model."""

import contextlib
import dataclasses
from collections.abc import Mapping
from pathlib import Path

from gearfmu.errors import InputError
from gearfmu.studies.outcomes import Outcome
from gearfmu.traces.channels import open_log
from gearfmu.traces.columns import name_and_unit
from gearfmu.traces.tolerances import Comparison, Tolerance, compare_traces
from gearfmu.traces.trace import Columns, Trace, TraceSource, merged
from gearfmu.traces.values import argument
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
    encoding: str | None = None,
) -> Comparison:
    """Check every column of `reference` against `result`. Each is a file, or arrays by name.

    A row holds where |result - reference| <= abs + rel |reference|, in SI units, for some instant within `time`
    seconds. With neither `abs` nor `rel`, a column gets 1e-3 of its own peak. `report` is a folder for an HTML page.
    `columns` maps a logger's headings to names; `ignore_other_columns` skips those that the result lacks.
    `encoding` is that of text files, where it is none of UTF-8, UTF-16 and Windows-1252.
    """
    given = Tolerance(argument("abs", abs or 0.0), argument("rel", rel or 0.0), argument("time", time, "s"))
    names = [str(source) if isinstance(source, str | Path) else "the arrays" for source in (result, reference)]
    mapping = Columns(columns or {}, ignore_other_columns, encoding, shared=True)
    with contextlib.ExitStack() as stack:
        run = stack.enter_context(open_log(result, mapping))
        # Numbers count the columns of the file that lacks the names, and if neither does, of the reference.
        log = stack.enter_context(open_log(reference, dataclasses.replace(mapping, shared=run.is_numbered)))
        for key in set(run.unused_keys) & set(log.unused_keys):
            if not matching(name_and_unit(mapping.names[key])[0], ["time", *log.names]):
                raise log.no_such_column(key)
        only = [*run.names, *mapping.targets] if ignore_other_columns else None
        compared = log.channels(only=only)
        if not compared:
            raise InputError(f"The reference, {names[1]}, has no column to compare besides the time.")
        found = run.channels(
            only=[channel.name for channel in compared], like={channel.name: channel.written for channel in compared}
        )
        compared = log.channels(only=only, like={channel.name: channel.unit for channel in found})
        actual = merged(found, run.samples(found, finite=False))
        try:
            expected = merged(compared, log.samples(compared))
        except InputError as fault:
            if ignore_other_columns or len(found) == len(compared):
                raise
            raise InputError(
                f"{fault} To skip the columns that the result lacks, give --ignore-other-columns."
            ) from None
    _check_units(actual, expected, names)
    tolerances = {
        name: Tolerance.of_peak(values, time) if abs is None and rel is None else given
        for name, values in expected.signals.items()
    }
    comparison = compare_traces(actual, expected, tolerances, offered=run.names)
    if report is not None:
        from gearfmu.studies.reports import write_report

        write_report(Path(report), [Outcome(" against ".join(names), "result", comparison)], "Comparison")
    return comparison


def _check_units(result: Trace, reference: Trace, names: list[str]) -> None:
    for name, unit in reference.units.items():
        other = result.units.get(matching(name, result.units) or "")
        if unit and other and unit != other:
            raise InputError(f"'{name}' has units of two kinds: {other} in {names[0]}, and {unit} in {names[1]}.")
