"""The columns of a file that are read, and their samples: each channel has its own times."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from gearfmu.errors import InputError, suggestion
from gearfmu.traces import formats
from gearfmu.traces.cells import exact_values, split_entries
from gearfmu.traces.columns import Columns, name_and_unit
from gearfmu.traces.formats.arrays import Arrays, ArrayTable
from gearfmu.traces.formats.layout import is_remark
from gearfmu.traces.formats.table import Table, Values, Words
from gearfmu.traces.naming import Clocks, Column, Rank, named_columns
from gearfmu.traces.samples import Channel, Samples, checked_samples, in_seconds, offering_a_unit
from gearfmu.traces.units import conversion, si_unit
from gearfmu.traces.variables import BOOLEAN_WORDS, Variable, matching

TraceSource = str | Path | Arrays
_MAX_FAULTS = 20
_SKIP = "To skip such columns, give --ignore-other-columns (ignore_other_columns = true in a case)."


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
        with offering_a_unit(column, name, variable.unit or "-" if variable else "UNIT"):
            expected = like.get(matching(name, like) or "", "")
            written = column.unit(variable.unit if variable else expected or None)
            unit = variable.unit if variable else written and si_unit(written, expected)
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
        seconds = {clock: in_seconds(clock, read[clock], origin) for clock in {channel.clock for channel in channels}}
        exact = _read_from_text([channel for channel in channels if not channel.is_float])
        return {
            c.name: checked_samples(c, seconds[c.clock], exact.get(c.name) or read[c.column], finite) for c in channels
        }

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
