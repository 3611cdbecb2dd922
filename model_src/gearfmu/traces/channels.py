"""The columns of a file that are read, and their samples: each channel has its own times."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gearfmu.errors import InputError, suggestion
from gearfmu.traces import formats
from gearfmu.traces.cells import exact_values, split_entries
from gearfmu.traces.columns import Columns, name_and_unit
from gearfmu.traces.formats.arrays import Arrays, ArrayTable
from gearfmu.traces.formats.layout import is_remark
from gearfmu.traces.formats.table import Table, Values, Words
from gearfmu.traces.naming import Clocks, Column, Rank, named_columns
from gearfmu.traces.units import conversion, si_unit
from gearfmu.traces.variables import BOOLEAN_WORDS, Variable, matching

TraceSource = str | Path | Arrays
_DAY_NUMBERS = [(36_526, 54_789), (730_486, 748_749)]  # of the years 2000 to 2050
_MAX_FAULTS = 20
_SKIP = "To skip such columns, give --ignore-other-columns (ignore_other_columns = true in a case)."


@dataclass(frozen=True)
class Channel:
    name: str
    column: Column
    clock: Column
    written: str  # its unit in the file
    unit: str  # that it is read into
    scale: tuple[float, float]  # factor and offset
    variable: Variable | None
    is_entry: bool = False  # of the array that each cell of its column holds

    @property
    def is_float(self) -> bool:
        return not self.is_entry and not (self.variable and self.variable.is_wide)


class Samples(NamedTuple):
    time: NDArray[np.float64]
    values: NDArray[np.float64]
    span: tuple[float, float]  # of its time column, which may go on where the channel has gaps


class Log:
    """An open file, or arrays, for a model's `variables`. With no model it keeps its own names, and is read into SI."""

    def __init__(
        self, source: object, tables: list[Table], columns: Columns, variables: Mapping[str, Variable] | None
    ) -> None:
        self._source, self._mapping, self._variables = source, columns, variables
        self._headings = [heading for table in tables for heading in table.headings if heading]
        self._width = max((len(table.headings) for table in tables), default=0)
        found, self.unused_keys = named_columns(tables, columns, variables)
        if "0" in self.unused_keys and not columns.shared:
            raise InputError(f"{source} has no column 0. Columns are counted from 1.")
        self._clocks = Clocks(source, found)
        self._columns = [column for column in found if not column.is_time]
        self.names = [column.name for column in self._columns]
        self.is_numbered = any(column.rank == Rank.POINTED_AT for column in found)

    def channels(
        self,
        wanted: Callable[[Variable], bool] = lambda variable: True,
        only: Sequence[str] | None = None,
        like: Mapping[str, str] | None = None,
    ) -> list[Channel]:
        """With a model, the columns of `wanted` variables. With none, `only` these names, in units `like` those."""
        chosen: dict[str, Channel] = {}
        faults = []
        folded = {name.casefold() for name in only or ()}
        for column in self._columns:
            if only is not None and column.name.casefold() not in folded or self._is_padding(column):
                continue
            try:
                for channel in self._with_entries(self._channel(column, wanted, like or {})):
                    if channel.name in chosen:
                        keys = (f"--column '{c.key}={channel.name}'" for c in (chosen[channel.name].column, column))
                        raise InputError(f"an earlier column is '{channel.name}' too. Choose one: {' or '.join(keys)}.")
                    chosen[channel.name] = channel
            except InputError as fault:
                faults.append(f"{column.where}: {fault}")
            if len(faults) >= _MAX_FAULTS:
                raise InputError(*faults, "... and perhaps more columns.")
        if faults:
            raise InputError(*faults)
        variables = {} if self._mapping.shared else self._variables or {}
        for key in self.unused_keys:
            name = matching(name_and_unit(self._mapping.names[key])[0], variables)
            if name and name != "time" and name not in self.names and wanted(variables[name]):
                raise self.no_such_column(key)
        return list(chosen.values())

    def _with_entries(self, channel: Channel | None) -> list[Channel]:
        if not (channel and channel.variable and channel.variable.entries and self._variables):
            return [channel] if channel else []
        entries = map(self._variables.__getitem__, channel.variable.entries)
        return [replace(channel, name=entry.name, variable=entry, is_entry=True) for entry in entries]

    def no_such_column(self, key: str) -> InputError:
        return InputError(
            f"'{key}' is mapped to '{self._mapping.names[key]}', but {self._source} has no such column. "
            + (f"It has {self._width:,}." if key.isdigit() or not self._headings else suggestion(key, self._headings))
        )

    def _is_padding(self, column: Column) -> bool:
        """A column with no name, or for remarks, that says nothing or need not be heard."""
        if column.rank >= Rank.MAPPED or column.name in (self._variables or {}) or not is_remark(column.name):
            return False
        return self._mapping.ignore_others or column.table.is_empty(column.index)

    def _channel(self, column: Column, wanted: Callable[[Variable], bool], like: Mapping[str, str]) -> Channel | None:
        if not column.name:
            raise InputError(f"the column has values but no name. Map it, as --column '{column.key}=NAME'. {_SKIP}")
        variable = None
        if self._variables is not None:
            variable = _variable(column, self._variables, wanted, self._mapping.ignore_others)
            if variable is None:
                return None
        name, clock = variable.name if variable else column.name, self._clocks.of(column)
        with _offering_a_unit(column, name, variable.unit or "-" if variable else "UNIT"):
            written = column.unit(variable.unit if variable else "")
            unit = variable.unit if variable else written and si_unit(written, like.get(matching(name, like) or "", ""))
            scale = variable.conversion(written) if variable else conversion(written, unit)
            return Channel(name, column, clock, written, unit, scale, variable)

    def samples(self, channels: Sequence[Channel], finite: bool = True) -> dict[str, Samples]:
        """Read the channels. Unless they must be `finite`, NaN and infinity are values like any other."""
        # Stamps count from the first of any variable, so that a log's inputs and measurements keep in step.
        clocks = dict.fromkeys([channel.clock for channel in channels] + self._clocks_of_variables())
        read: dict[Column, Values] = {}
        for table in dict.fromkeys(clock.table for clock in clocks):
            times = [clock for clock in clocks if clock.table is table]
            own = [channel for channel in channels if channel.column.table is table and channel.is_float]
            words: dict[int, Words] = {clock.index: {} for clock in times}
            words |= {
                channel.column.index: channel.variable.words if channel.variable else BOOLEAN_WORDS for channel in own
            }
            values = table.values(words, [clock.index for clock in times])
            read |= {column: values[column.index] for column in times + [channel.column for channel in own]}
        origin = min((epoch for clock in clocks if (epoch := read[clock].epoch) is not None), default=None)
        seconds = {clock: _seconds(clock, read[clock], origin) for clock in {channel.clock for channel in channels}}
        exact = _read_from_text([channel for channel in channels if not channel.is_float])
        return {c.name: _samples(c, seconds[c.clock], exact.get(c.name) or read[c.column], finite) for c in channels}

    def _clocks_of_variables(self) -> list[Column]:
        clocks = []
        for column in self._columns:
            if column.name in (self._variables or {}):
                with contextlib.suppress(InputError):  # one that is used has been refused for it
                    clocks.append(self._clocks.of(column))
        return clocks


@contextlib.contextmanager
def open_log(source: TraceSource, columns: Columns, variables: Mapping[str, Variable] | None = None) -> Iterator[Log]:
    if isinstance(source, str | Path):
        with formats.opened(Path(source), columns) as tables:
            yield Log(source, tables, columns, variables)
    else:
        yield Log("the trace", [ArrayTable(source, columns)], columns, variables)


@contextlib.contextmanager
def _offering_a_unit(column: Column, name: str, example: str) -> Iterator[None]:
    """A binary log cannot be edited, so a fault of units says how to overrule the file."""
    try:
        yield
    except InputError as fault:
        remedy = "" if column.given_unit else f" To state the unit, give --column '{column.key}={name} [{example}]'."
        raise InputError(f"{fault}{remedy}") from None


def _variable(
    column: Column, variables: Mapping[str, Variable], wanted: Callable[[Variable], bool], ignore: bool
) -> Variable | None:
    found, mapped = column.name if column.name in variables else None, column.rank >= Rank.MAPPED
    if found is not None and (variables[found].is_signal or variables[found].entries) and wanted(variables[found]):
        return variables[found]
    if ignore and (found is not None or not mapped):  # a mapping to nothing is a slip of the pen, never to be ignored
        return None
    usable = [variable.name for variable in variables.values() if variable.is_signal and wanted(variable)]
    if found is None:
        advice = suggestion(column.name, usable) + ("" if mapped else f" {_SKIP}")
        raise InputError(f"the model has no variable '{column.name}'. {advice}")
    if not variables[found].is_signal and not variables[found].entries:
        raise InputError(f"'{found}' is text or a very large array, which a trace cannot hold. {_SKIP}")
    if variables[found].causality == "parameter":
        raise InputError(f"'{found}' is a parameter, fixed for the whole run. Give it with --set ([set] in a case).")
    raise InputError(f"'{found}' is not an input; the inputs are {', '.join(usable[:12]) or 'none'}. {_SKIP}")


def _read_from_text(channels: Sequence[Channel]) -> dict[str, Values]:
    values, cells = {}, {}
    for channel in channels:
        column, variable = channel.column, channel.variable
        assert variable is not None
        where = functools.partial(column.table.where, column.index)
        if column not in cells:
            texts = column.table.texts(column.index)
            cells[column] = split_entries(texts, variable.array_size, where) if channel.is_entry else [texts]
        values[channel.name] = exact_values(cells[column][variable.place * channel.is_entry], variable, where)
    return values


def _seconds(clock: Column, read: Values, origin: np.datetime64 | None) -> Values:
    """A time column in seconds, which do not fall."""
    time, gaps = read.numbers, _gaps(clock, read, True)
    if read.epoch is not None and origin is not None:
        time = time + (read.epoch - origin) / np.timedelta64(1, "s")
    else:
        try:
            with _offering_a_unit(clock, "time", "s"):
                unit = clock.unit("s")
                if not unit:
                    _check_not_days(time[~gaps])
                time = _scaled(time, conversion(unit, "s"))
        except InputError as fault:
            raise InputError(f"{clock.where}: {fault}") from None
    _check_values(clock, time, gaps, None)
    rows = np.flatnonzero(~gaps)
    for place in np.flatnonzero(np.diff(time[rows]) < 0)[:1]:
        before, row = rows[place : place + 2]
        raise InputError(
            f"{clock.table.where(clock.index, row)}: time runs backwards, from {time[before]:.12g} s "
            f"to {time[row]:.12g} s. Sort the rows by time; repeat a time only for a jump."
        )
    return Values(time, gaps, read.epoch)


def _check_not_days(time: NDArray[np.float64]) -> None:
    """Excel and MATLAB count days, which a log saved with no format shows as a brief run at an odd time."""
    if len(time) > 1 and 0 < time[-1] - time[0] < 1 and any(low < time[0] < high for low, high in _DAY_NUMBERS):
        raise InputError(
            f"{time[0]:.12g} looks like a date, in days. Save the column as a date and time, or as elapsed seconds."
        )


def _samples(channel: Channel, clock: Values, read: Values, finite: bool) -> Samples:
    column, table = channel.column, channel.column.table
    gaps = _gaps(column, read, finite)
    for row in np.flatnonzero(clock.gaps & ~gaps)[:1]:
        raise InputError(
            f"{table.where(channel.clock.index, row)}: the time is empty, but '{channel.name}' has a value. "
            "Fill it in, or delete the row."
        )
    if gaps.all():
        raise InputError(f"{column.where}: the column is empty. It must have at least one value.")
    time, values = clock.numbers, _scaled(read.numbers, channel.scale)
    if finite:
        _check_values(column, values, gaps, channel.variable)
    span = time[~clock.gaps][[0, -1]]
    if gaps.any():
        time, values = time[~gaps], values[~gaps]
    # Steps drawn as jumps repeat every other time at most.
    if clock.epoch is not None and np.count_nonzero(np.diff(time) == 0) > 0.6 * len(time):
        raise InputError(
            f"{channel.clock.where}: most time stamps repeat, so they are too coarse for the rows. "
            "Save them with fractions of a second, or map a column of elapsed time: --column NAME=time."
        )
    return Samples(time, values, (span[0], span[1]))


def _gaps(column: Column, read: Values, finite: bool) -> NDArray[np.bool_]:
    return read.gaps | np.isnan(read.numbers) if finite and column.table.nan_is_gap else read.gaps


def _scaled(values: NDArray[np.float64], scale: tuple[float, float]) -> NDArray[np.float64]:
    with np.errstate(over="ignore"):
        return values if scale == (1.0, 0.0) else values * scale[0] + scale[1]


def _check_values(column: Column, values: NDArray[np.float64], gaps: NDArray[np.bool_], of: Variable | None) -> None:
    allowed = of.allows(values) if of else np.isfinite(values)
    for row in np.flatnonzero(~(allowed | gaps))[:1]:
        rule = of.rule if of else "a finite number"
        raise InputError(f"{column.table.where(column.index, row)}: the value is {values[row]:g}, but must be {rule}.")
