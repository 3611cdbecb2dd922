"""Traces: signals over time, read from files as people have them and written in one plain form."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gearfmu.errors import InputError, suggestion
from gearfmu.traces.sheet import Sheet, name_and_unit
from gearfmu.traces.units import conversion, si_unit
from gearfmu.traces.variables import BOOLEAN_WORDS, Variable, matching

Floats = NDArray[np.float64]
# A CSV file, arrays by column name, or a structured array as FMPy has them.
TraceSource = str | Path | Mapping[str, ArrayLike] | NDArray[Any]


class Trace(Mapping[str, Floats]):
    """NumPy arrays of one length by name, with `time` first."""

    def __init__(self, time: Floats, signals: Mapping[str, Floats], units: Mapping[str, str] | None = None) -> None:
        self.time = time
        self.signals = dict(signals)
        self.units = {name: (units or {}).get(name, "") for name in signals}

    def __getitem__(self, name: str) -> Floats:
        if name == "time":
            return self.time
        if name not in self.signals:
            raise KeyError(f"There is no signal '{name}'. {suggestion(name, self.signals)}")
        return self.signals[name]

    def __iter__(self) -> Iterator[str]:
        return iter(["time", *self.signals])

    def __len__(self) -> int:
        return len(self.signals) + 1

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self.time):,} rows: {', '.join(self)}>"


@dataclass(frozen=True)
class Columns:
    """How a logger's columns become variables."""

    names: Mapping[str, str] = field(default_factory=dict)  # its heading -> a variable, with a unit if it gives none
    ignore_others: bool = False  # those that are no variable of the model
    only: Sequence[str] | None = None  # where there is no model: the names to read

    @property
    def targets(self) -> list[str]:
        return [name_and_unit(target.strip())[0] for target in self.names.values()]

    def meaning(self, heading: str) -> tuple[str, str]:
        """The name and the unit that a heading stands for."""
        name, unit = name_and_unit(heading)
        key = matching(heading, self.names) or matching(name, self.names)
        if key is None:
            return name, unit
        name, given_unit = name_and_unit(self.names[key].strip())
        return name, given_unit or unit

    def check_used(self, read: Iterable[str], variables: Mapping[str, Variable]) -> None:
        """Refuse a mapping to an input that none of the columns that were `read` fills: it would stay at its start."""
        for heading, target in zip(self.names, self.targets, strict=True):
            name = matching(target, variables)
            if name and variables[name].is_drivable and name not in read:
                raise InputError(f"'{heading}' is mapped to '{name}', but the input has no such column.")

    def is_time(self, heading: str) -> bool:
        return self.meaning(heading)[0].casefold() == "time"


def read_trace(
    source: TraceSource,
    variables: Mapping[str, Variable] | None = None,
    columns: Columns = Columns(),  # noqa: B008 (frozen)
    *,
    wanted: Callable[[Variable], bool] = lambda variable: True,
    finite: bool = True,
) -> Trace:
    """Read a trace into the names and units of a model's `variables`; with no model, into its own names and SI.

    A column for a variable that is not `wanted` is refused like an unknown one, unless `columns` ignores others.
    """
    table = Sheet(Path(source), columns.is_time) if isinstance(source, str | Path) else _Arrays(source, columns)
    names, conversions, units = _meanings(table, variables, columns, wanted)
    known = variables or {}
    words = {column: known[name].words if name in known else BOOLEAN_WORDS for column, name in names.items()}
    signals = {}
    for column, values in table.numbers(words | {table.time_column: {}}).items():
        name = names[column]
        if conversions[column] != (1.0, 0.0):
            with np.errstate(over="ignore"):
                values = values * conversions[column][0] + conversions[column][1]
        if finite or name == "time":
            _check_values(table, column, values, None if name == "time" else known.get(name))
        signals[name] = values
    time = signals.pop("time")
    for row in np.flatnonzero(np.diff(time) < 0)[:1]:
        raise InputError(
            f"{table.where(table.time_column, row + 1)}: time runs backwards, from {time[row]:.12g} s "
            f"to {time[row + 1]:.12g} s. Sort the rows by time; repeat a time only for a jump."
        )
    return Trace(time, signals, units)


class _Arrays:
    """Arrays from a Python caller, with the face of a Sheet."""

    def __init__(self, source: Mapping[str, ArrayLike] | NDArray[Any], columns: Columns) -> None:
        self.headings = list(source.dtype.names or () if isinstance(source, np.ndarray) else source)
        self.units = [""] * len(self.headings)
        self._source = source
        times = [index for index, heading in enumerate(self.headings) if columns.is_time(heading)]
        if not times:
            raise InputError("The trace has no 'time' column. Give arrays by name: {'time': ..., 'motor.torque': ...}.")
        self.time_column = times[0]

    def where(self, column: int, row: int | None = None) -> str:
        return f"The trace's '{self.headings[column]}'" + ("" if row is None else f" at index {row}")

    def is_empty(self, column: int) -> bool:
        return False

    def numbers(self, words: Mapping[int, object]) -> dict[int, Floats]:
        rows = np.size(self._source[self.headings[self.time_column]])
        arrays = {}
        for column in words:
            try:
                arrays[column] = np.ascontiguousarray(self._source[self.headings[column]], dtype=np.float64)
            except (TypeError, ValueError):
                raise InputError(f"{self.where(column)} must hold numbers.") from None
            if arrays[column].shape != (rows,) or not rows:
                raise InputError(f"{self.where(column)} must have one value for each time, and at least one.")
        return arrays


def _meanings(
    table: Sheet | _Arrays,
    variables: Mapping[str, Variable] | None,
    columns: Columns,
    wanted: Callable[[Variable], bool],
) -> tuple[dict[int, str], dict[int, tuple[float, float]], dict[str, str]]:
    """For each column in use its variable and its conversion, and for each variable its unit."""
    names: dict[int, str] = {}
    conversions, units, faults = {}, {}, []
    for column, heading in enumerate(table.headings):
        if not heading and (columns.ignore_others or columns.only is not None or table.is_empty(column)):
            continue
        name, unit = (heading, "") if variables and heading in variables else columns.meaning(heading)
        unit = unit or table.units[column]
        try:
            if not heading:
                raise InputError("the column has values but no name. Name it, or delete it.")
            if columns.is_time(heading):
                name, target = "time", "s"
            elif variables is None:
                if columns.only is not None and name.casefold() not in map(str.casefold, columns.only):
                    continue
                target = si_unit(unit) if unit else ""
            else:
                mapped = columns.meaning(heading) != name_and_unit(heading)
                name = columns.meaning(heading)[0] if mapped else name
                variable = _variable(name, variables, wanted, columns.ignore_others, mapped)
                if variable is None:
                    continue
                name, target = variable.name, variable.unit
            if name in units:
                raise InputError(f"an earlier column is '{name}' too. Delete one of them.")
            conversions[column] = conversion(unit, target)
            names[column], units[name] = name, target
        except InputError as fault:
            faults.append(f"{table.where(column)}: {fault}")
    if faults:
        raise InputError(*faults[:20], *([f"... and {len(faults) - 20} more columns."] if len(faults) > 20 else []))
    return names, conversions, units


def _variable(
    name: str, variables: Mapping[str, Variable], wanted: Callable[[Variable], bool], ignore: bool, mapped: bool
) -> Variable | None:
    found = matching(name, variables)
    if found is not None and variables[found].is_signal and wanted(variables[found]):
        return variables[found]
    if ignore and (found is not None or not mapped):  # a mapping to nothing is a slip of the pen, never to be ignored
        return None
    usable = [variable.name for variable in variables.values() if variable.is_signal and wanted(variable)]
    remedy = "To skip such columns, give --ignore-other-columns (ignore_other_columns = true in a case)."
    if found is None:
        raise InputError(
            f"the model has no variable '{name}'. {suggestion(name, usable)}{'' if mapped else f' {remedy}'}"
        )
    if not variables[found].is_signal:
        raise InputError(f"'{found}' is an array or text, which a trace cannot hold. {remedy}")
    if variables[found].causality == "parameter":
        raise InputError(f"'{found}' is a parameter, fixed for the whole run. Give it with --set ([set] in a case).")
    raise InputError(f"'{found}' is not an input; the inputs are {', '.join(usable[:12]) or 'none'}. {remedy}")


def _check_values(table: Sheet | _Arrays, column: int, values: Floats, variable: Variable | None) -> None:
    allowed = variable.allows(values) if variable else np.isfinite(values)
    for row in np.flatnonzero(~allowed)[:1]:
        rule = variable.rule if variable else "a finite number"
        raise InputError(f"{table.where(column, row)}: the value is {values[row]:g}, but must be {rule}.")


def snapped(times: Floats, grid: Floats) -> Floats:
    """`times`, with each that misses a point of the rising `grid` by mere round-off moved onto it."""
    if len(grid) < 2:
        return times
    after = np.clip(np.searchsorted(grid, times), 1, len(grid) - 1)
    left, right = grid[after - 1], grid[after]
    nearest = np.where(times - left <= right - times, left, right)
    slack = np.minimum(1e-9 * np.abs(times), 1e-3 * (right - left)) + 4 * np.spacing(np.abs(times))
    return np.where(np.abs(times - nearest) <= slack, nearest, times)
