"""The name of each column in a file's tables, and its time. What the user says wins over what the file says."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum

from gearfmu.errors import InputError
from gearfmu.traces.columns import Columns, column_number, name_and_unit
from gearfmu.traces.formats.table import Table
from gearfmu.traces.heading_units import unit_within
from gearfmu.traces.units import conversion, is_unit
from gearfmu.traces.variables import Variable, matching


class Rank(IntEnum):
    """Where a name comes from. Of the columns that claim one, the highest has it."""

    HEADING = 0
    FORMAT = 1
    MAPPED = 2
    POINTED_AT = 3  # by its number, or with its group


@dataclass(frozen=True)
class Column:
    table: Table
    index: int
    name: str
    rank: Rank
    heading_unit: str = ""
    given_unit: str = ""

    @property
    def where(self) -> str:
        return self.table.where(self.index)

    @property
    def heading(self) -> str:
        return self.table.headings[self.index]

    @property
    def key(self) -> str:
        """What names it, and no other, in a mapping."""
        if not self.heading or "=" in self.heading or self.table.headings.count(self.heading) > 1:
            return f"{self.table.name}/{self.index + 1}".removeprefix("/")
        return f"{self.table.name}/{self.heading}".removeprefix("/")

    @property
    def is_time(self) -> bool:
        return self.name.casefold() == "time"

    def unit(self, like: str | None) -> str:
        """The unit of its values, which are for a variable in the unit `like`, or with None for no model."""
        if self.given_unit:
            return self.given_unit
        beside = [unit for unit in self.table.units(self.index) if unit]
        # With a unit elsewhere, the brackets of "Torque (front)" are part of the name.
        first, *others = [*beside, self.heading_unit] if beside else [self.heading_unit]
        for other in filter(None, others):
            if other != first and is_unit(other) and not (is_unit(other, first) and _same(other, first)):
                raise InputError(f"the file gives two units, '{other}' and '{first}'.")
        if not first and self.rank >= Rank.MAPPED and like != "":
            return unit_within(self.heading, like, self.is_time)
        return first


def _same(unit: str, other: str) -> bool:
    factor, offset = conversion(unit, other)
    return abs(factor - 1) + abs(offset) < 1e-9


def named_columns(
    tables: list[Table], columns: Columns, variables: Mapping[str, Variable] | None
) -> tuple[list[Column], list[str]]:
    """Every column but those whose name another has by a higher rank, and the mapping's keys that name no column."""
    proper = _Spelling(variables or {})
    found = [_as_headed(table, index, proper) for table in tables for index in range(len(table.headings))]
    keys = _Keys(found, use_numbers=not (columns.shared and _needs_no_numbers(found, columns, variables)))
    claims: dict[Column, Column] = {}
    unused, own_names = [], {column.name.casefold() for column in found}
    for key, target in columns.names.items():
        name, unit = name_and_unit(target)
        # Letter case is not waived to unseat a name in a file that the key may not be meant for.
        rank, meant = keys.meant(key, any_case=not (columns.shared and name.casefold() in own_names))
        _check_number(key, name, meant)
        unused += [] if meant else [key]
        for column in meant:
            if column not in claims or claims[column].rank < rank:
                claims[column] = replace(column, name=proper(name) or name, rank=rank, given_unit=unit)
    for clock in [claim for claim in claims.values() if claim.is_time and claim.rank == Rank.POINTED_AT]:
        for column in found:  # a time for each channel: those further right have the same heading
            if column.table is clock.table and column.index > clock.index + 1 and "" != column.heading == clock.heading:
                claims.setdefault(column, replace(clock, index=column.index))
    found = [claims.get(column, column) for column in found]
    highest: dict[object, int] = defaultdict(int)
    contests = [column.table if column.is_time else column.name for column in found]  # each table has its own time
    for contest, column in zip(contests, found, strict=True):
        highest[contest] = max(highest[contest], column.rank)
    return [column for contest, column in zip(contests, found, strict=True) if column.rank == highest[contest]], unused


class _Spelling:
    """The variable that a name stands for, found at once among thousands."""

    def __init__(self, names: Iterable[str]) -> None:
        self._twins = defaultdict(list)
        for name in names:
            self._twins[name.casefold()].append(name)

    def __call__(self, name: str) -> str | None:
        return matching(name, self._twins.get(name.casefold(), ()))


def _as_headed(table: Table, index: int, proper: _Spelling) -> Column:
    heading = table.headings[index]
    name, unit = (heading, "") if proper(heading) else name_and_unit(heading)
    if index == table.master or name.casefold() == "time":
        return Column(table, index, "time", Rank.FORMAT if index == table.master else Rank.HEADING, unit)
    return Column(table, index, proper(name) or proper(f"{table.name}.{name}") or name, Rank.HEADING, unit)


def _needs_no_numbers(found: list[Column], columns: Columns, variables: Mapping[str, Variable] | None) -> bool:
    """Whether the file has the right names already, so that the numbers are meant for the other one."""
    names = {column.name.casefold() for column in found}
    if variables is not None and all(column.is_time or column.name in variables for column in found):
        return True
    numbered = (target for key, target in zip(columns.names, columns.targets, strict=True) if column_number(key))
    return variables is None and all(target.casefold() in names for target in numbered)


class _Keys:
    """The columns that a mapping's key stands for."""

    def __init__(self, found: list[Column], use_numbers: bool) -> None:
        self._exact: dict[str, dict[Column, Rank]] = defaultdict(dict)
        self._folded: dict[str, dict[Column, Rank]] = defaultdict(dict)
        self._counted: dict[str, dict[Column, Rank]] = defaultdict(dict)
        for column in found:
            group, count = column.table.name, column.index + 1
            for name in {column.heading, name_and_unit(column.heading)[0] if column.heading_unit else column.heading}:
                ranks = {f"{group}/{name}": Rank.POINTED_AT, f"{group}.{name}": Rank.POINTED_AT, name: Rank.MAPPED}
                for key, rank in ranks.items():
                    self._exact[key][column] = self._folded[key.casefold()][column] = rank
            for key in [f"{group}/{count}", *([str(count)] if use_numbers else [])]:
                self._counted[key][column] = Rank.POINTED_AT

    def meant(self, key: str, any_case: bool) -> tuple[Rank, list[Column]]:
        """Letter case is waived only if no heading has it exactly: t is not T."""
        ranks = self._exact.get(key) or any_case and self._folded.get(key.casefold()) or self._counted.get(key) or {}
        return min(ranks.values(), default=Rank.MAPPED), list(ranks)


def _check_number(key: str, name: str, meant: list[Column]) -> None:
    """An oscilloscope heads its channels 1 and 2, after a first column that is the time."""
    for column in meant:
        if name.casefold() == "time" and key == column.heading and column_number(key) not in (None, column.index + 1):
            first = column.table.headings[0] or "HEADING"
            raise InputError(
                f"{column.where}: '{key}' is both this column's heading and another's number. A heading wins, so "
                f"name the time by its own, as --column '{first}=time', and the others by theirs."
            )


class Clocks:
    """Which time column each column goes by."""

    def __init__(self, source: object, found: list[Column]) -> None:
        self._clocks: dict[Table, list[Column]] = defaultdict(list)
        for column in found:
            if column.is_time:
                self._clocks[column.table].append(column)
        if not self._clocks:
            raise _no_time(source, found)

    def of(self, column: Column) -> Column:
        """The nearest on its left, or in pairs of value and time the one on its right."""
        clocks = self._clocks[column.table]
        if not clocks:
            raise InputError(
                "it has no time: no column of its length beside it is named 'time'. Map one with --column NAME=time."
            )
        places = [clock.index for clock in clocks]
        in_pairs = len(column.table.headings) == 2 * len(places) and all(place % 2 for place in places)
        if in_pairs and column.table.ordered:
            return clocks[column.index // 2]
        nearest = max((order for order, place in enumerate(places) if place < column.index), default=0)
        side_by_side = [place for place in places if abs(place - places[nearest]) == 1]
        if len(clocks) > 1 and (side_by_side or not column.table.ordered or column.index < places[0]):
            keys = " or ".join(f"--column '{clock.key}=time'" for clock in clocks[:3])
            raise InputError(f"several columns may be its time. Choose one, and map no other: {keys}.")
        return clocks[nearest]


def _no_time(source: object, found: list[Column]) -> InputError:
    if not found:
        return InputError(f"{source} has no columns.")
    headings = [column.heading for column in found if column.heading]
    listed = f"Its columns are {', '.join(headings[:12])}{', ...' if len(headings) > 12 else ''}. " if headings else ""
    likely = (column for column in found if re.search(r"(?i)time|zeit|temps|stamp|^t(?:out)?\b|^t_", column.heading))
    return InputError(
        f"{found[0].where}: no header with a 'time' column was found. {listed}Name the column 'time', or map it by "
        f"its heading or number, as --column '{next(likely, found[0]).key}=time' ([columns] in a case)."
    )
