"""The name of each column in a file's tables, and its time. What the user says wins over what the file says."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import IntEnum

from gearfmu.errors import InputError
from gearfmu.traces.columns import Columns, column_number, name_and_unit
from gearfmu.traces.formats.table import Table
from gearfmu.traces.units import conversion, is_unit
from gearfmu.traces.variables import Variable, matching

# n_rpm, M/kNm and "t in ms". Only units that are no other word: x_in is not in inches, nor t_min in minutes.
_UNIT_AT_END = re.compile(
    r"(?:[_/,]|\s|\sin\s)\s*([mµun]s|msec|rpm|deg|degC|°C|degF|[kMm]N[-.]?m|N[cm]m|kN|kW|[cm]m|km/h|kmh|kph|mph|m[AV])$",
    re.IGNORECASE,
)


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

    def unit(self, like: str = "") -> str:
        """The unit of its values. One at the end of its heading counts only if it converts to `like`."""
        if self.given_unit:
            return self.given_unit
        beside = [unit for unit in self.table.units(self.index) if unit]
        # With a unit elsewhere, the brackets of "Torque (front)" are part of the name.
        first, *others = [*beside, self.heading_unit] if beside else [self.heading_unit]
        for other in filter(None, others):
            if other != first and is_unit(other) and not (is_unit(other, first) and _same(other, first)):
                raise InputError(f"the file gives two units, '{other}' and '{first}'.")
        if not first and self.rank >= Rank.MAPPED and (end := _UNIT_AT_END.search(self.heading)):
            return end[1] if is_unit(end[1], like or None) else ""
        return first


def _same(unit: str, other: str) -> bool:
    factor, offset = conversion(unit, other)
    return abs(factor - 1) + abs(offset) < 1e-9


def named_columns(tables: list[Table], columns: Columns, variables: Mapping[str, Variable] | None) -> list[Column]:
    """Every column, but those whose name another has taken by a higher rank. Each table has its own time."""
    found = [_as_headed(table, index, variables or {}) for table in tables for index in range(len(table.headings))]
    claims: dict[Column, Column] = {}
    use_numbers = not (columns.shared and _needs_no_numbers(found, columns, variables))
    for key, target in columns.names.items():
        name, unit = name_and_unit(target)
        rank, meant = _meant(key, found, use_numbers)
        _check_number(key, name, meant)
        for column in meant:
            if column not in claims or claims[column].rank < rank:
                own_unit = name_and_unit(column.heading)[1]
                claims[column] = Column(column.table, column.index, name, rank, own_unit, unit)
    found = [claims.get(column, column) for column in found]
    highest: dict[object, int] = defaultdict(int)
    contests = [column.table if column.is_time else _proper(column.name, variables) for column in found]
    for contest, column in zip(contests, found, strict=True):
        highest[contest] = max(highest[contest], column.rank)
    return [column for contest, column in zip(contests, found, strict=True) if column.rank == highest[contest]]


def _proper(name: str, variables: Mapping[str, Variable] | None) -> str:
    return matching(name, variables or {}) or name


def _as_headed(table: Table, index: int, variables: Mapping[str, Variable]) -> Column:
    heading = table.headings[index]
    name, unit = (heading, "") if heading in variables else name_and_unit(heading)
    if index == table.master:
        return Column(table, index, "time", Rank.FORMAT, unit)
    column = Column(table, index, name, Rank.HEADING, unit)
    if name not in variables and f"{table.name}.{name}" in variables and not column.is_time:
        return replace(column, name=f"{table.name}.{name}")
    return column


def _needs_no_numbers(found: list[Column], columns: Columns, variables: Mapping[str, Variable] | None) -> bool:
    """Whether the file has the right names already, so that the numbers are meant for the other one."""
    names = {column.name.casefold() for column in found}
    if variables is not None and all(column.is_time or matching(column.name, variables) for column in found):
        return True
    numbered = (target for key, target in zip(columns.names, columns.targets, strict=True) if column_number(key))
    return variables is None and all(target.casefold() in names for target in numbered)


def _meant(key: str, found: list[Column], use_numbers: bool) -> tuple[Rank, list[Column]]:
    """The columns that a mapping's key stands for. Letter case is waived only if none has it exactly: t is not T."""
    for fold in (str, str.casefold):
        for rank, joints in ((Rank.MAPPED, [None]), (Rank.POINTED_AT, ["/", "."])):
            meant = [
                column
                for column in found
                if fold(key)
                in (
                    fold(name if joint is None else f"{column.table.name}{joint}{name}")
                    for name in (column.heading, _bare(column))
                    for joint in joints
                )
            ]
            if meant:
                return rank, meant
    group, _, count = key.rpartition("/")
    number = column_number(count) if use_numbers or group else None
    return Rank.POINTED_AT, [c for c in found if c.index + 1 == number and group in ("", c.table.name)]


def _bare(column: Column) -> str:
    return name_and_unit(column.heading)[0] if column.heading_unit else column.heading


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
