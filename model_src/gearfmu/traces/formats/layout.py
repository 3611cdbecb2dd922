"""Finding the table among a text's lines: its delimiter, its header, its units and its first row."""

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gearfmu.traces.columns import Columns, is_among, name_and_unit
from gearfmu.traces.formats.numerals import is_number, number_and_unit
from gearfmu.traces.formats.splitting import BRACKETED, UNITS_LABEL, bare, cells_of, filled, header_readings, unit_cells
from gearfmu.traces.formats.stamps import is_stamp
from gearfmu.traces.units import is_unit

MAX_LINES_ABOVE_HEADER = 200
DELIMITERS = "\t;|, "  # each is likelier to be in a name or a number than those before it
_RULES = "-=_+:"  # of which a line under a header is drawn
_MAX_LINES_BELOW_HEADER = 3  # of units and descriptions
_COMMENT = re.compile(r" *(?:#(?![A-Z/]+[!?A0]!?(?:\W|$))|%(?![,;|\t])|//)[#%/ ]*")  # #N/A and #REF! are cells
_NO_HEADER = re.compile(r"\s*(?:double|float) +\w+ *\(\d+, *\d+\)|X_Dimension\b")  # from Modelica and LabVIEW
_NO_NUMBER = re.compile(r"(?i)[+-]?(?:nan|nat|inf|true|false)|#[A-Z/]+[!?A0]!?")  # yet the cell of a row
_SENTENCE = re.compile(r"(?:^|\s)(?:a|is|are|of|the|and|to|for|was)\s|^in\s")
_OPEN_QUOTE = re.compile(r'(?:^|[,;|\t])"[^"]*$')


@dataclass(frozen=True)
class Layout:
    delimiter: str
    lines_above: int  # of the first row
    header_line: int
    headings: list[str]
    key: int  # the column that every row fills, by which rows are told from other text
    units: list[str] = field(default_factory=list)
    units_line: int = 0


@dataclass(frozen=True)
class _Line:
    number: int
    text: str  # without its comment mark
    is_comment: bool
    lines_above: int  # of its beginning, if a quoted cell spreads it over several

    @property
    def is_sentence(self) -> bool:
        """Many a short word is a unit too."""
        return self.is_comment and bool(_SENTENCE.search(self.text))


class _Evidence(NamedTuple):
    """That a line is the header, the weightiest first."""

    timed: bool = False  # a time stands below its name for the time
    fits: bool = False  # the first row has as many cells
    possible: bool = False  # it is no sentence, or the file ends with it
    several: bool = False  # it names more than the time


def is_comment(text: str) -> bool:
    return bool(_COMMENT.match(text))


def is_value(cell: str) -> bool:
    return is_number(cell) or is_stamp(cell) or bool(number_and_unit(cell)[1])


def find_layout(head: Sequence[str], columns: Columns, delimiters: str = DELIMITERS) -> Layout | None:
    """The table that begins in these lines. A title may say "time" too, so a header is known by the rows below it."""
    lines = list(_lines(head))
    if any(_begins_with_a_gap(*pair) for pair in itertools.pairwise(lines)):
        delimiters = delimiters.replace(" ", "")
    finder = _Finder(lines, delimiters)
    doubtful = None
    for times in (columns.time_headings, {"time"}):
        sure, layout = finder.by_heading(times)
        if sure:
            return layout
        doubtful = doubtful or layout
    numbered = columns.time_number and finder.by_rows(columns.time_number - 1)
    return numbered or doubtful or finder.by_heading({"x_value"})[1] or finder.by_rows(0)  # X_Value is LabVIEW's


def _lines(head: Sequence[str]) -> Iterator[_Line]:
    number = 0
    while number < len(head):
        text, above, number = head[number], number, number + 1
        # A spreadsheet's heading with its unit on a second line
        while text.count('"') % 2 and _OPEN_QUOTE.search(text) and '"' in "".join(head[number : number + 1]):
            text, number = f"{text.rstrip()} {head[number]}", number + 1
        mark = _COMMENT.match(text)
        text = text[mark.end() if mark else 0 :].rstrip("\n")
        if text.strip(DELIMITERS + _RULES) and not _NO_HEADER.match(text):
            yield _Line(number, text, bool(mark), above)


def _may_be_header(names: list[str]) -> bool:
    """Not a title's "Time,08:00:00", nor a row of numbers, but for pandas' 0,1,2."""
    counted = names == [str(count) for count in range(len(names))]
    return not any(map(is_stamp, names)) and (counted or not all(map(is_number, names)))


def _begins_with_a_gap(above: _Line, line: _Line) -> bool:
    """Whether a tab marks an empty first cell, which to take for a space would shift the row."""
    indented = line.text.startswith("\t") and not above.text.startswith("\t")
    return indented and "\t" in above.text.strip() and any(map(is_value, line.text.split()[:1]))


class _Finder:
    def __init__(self, lines: list[_Line], delimiters: str) -> None:
        self._lines, self._delimiters = lines, delimiters
        self._cells = functools.cache(cells_of)

    def by_heading(self, times: set[str]) -> tuple[bool, Layout | None]:
        """The header that names the time, and whether a time stands below that name."""
        best, found = _Evidence(), None
        for index, line in enumerate(self._lines):
            if line.number > MAX_LINES_ABOVE_HEADER + 1 or (found and best.timed and line.number > found.lines_above):
                break
            if not any(time in line.text.casefold() for time in times):
                continue
            for delimiter in reversed(self._delimiters):  # of equals, the last wins
                for names in header_readings(line.text, delimiter):
                    key = next((place for place, name in enumerate(names) if is_among(name, times)), None)
                    if key is not None and _may_be_header(names):
                        evidence, layout = self._below(index, delimiter, names, key)
                        if any(evidence) and evidence >= best:
                            best, found = evidence, layout
        return best.timed, found

    def _below(self, index: int, delimiter: str, names: list[str], key: int) -> tuple[_Evidence, Layout]:
        between, first = self._down_to_first_row(index, delimiter, key)
        row = self._cells(first.text, delimiter) if first else []
        uncommented = [line for line in between if not line.is_comment]
        units = [line for line in between if self._is_units(line, delimiter, key)]
        units = units or [line for line in between if self._has_units(line, delimiter, key, names)]
        header = self._lines[index].number
        end = first.lines_above if first else max(line.number for line in [self._lines[index], *units])
        units_line = next(iter(units or uncommented), None) or self._units_above(index, delimiter, key)
        layout = _layout(delimiter, end, header, names, key, units_line)

        time, several = "".join(row[key : key + 1]), filled(names) > 1
        splits_rows = filled(row) > 1 or not several or delimiter != " "
        timed = is_value(time) and splits_rows and bool(units or not uncommented or is_stamp(time))
        if not timed and any(map(is_value, names)):  # a title's "Time,0.5"
            return _Evidence(), layout
        if delimiter == " " and first and any(self._parts(self._lines[index], first, mark) for mark in "\t;|,"):
            return _Evidence(), layout
        fits = several and filled(names) <= len(row) and filled(row) <= len(names)
        possible = (several and delimiter != " ") if row else not between
        return _Evidence(timed, fits, possible, several and (timed or possible)), layout

    def _parts(self, header: _Line, first: _Line, delimiter: str) -> bool:
        """Whether it parts a header and its first row alike, so that their spaces are within names and cells."""
        names, row = self._cells(header.text, delimiter), self._cells(first.text, delimiter)
        alike = filled(row) == filled(names) or (filled(row) < filled(names) and all(names))
        joins_values = any(sum(map(is_value, cell.split())) > 1 and not is_value(cell) for cell in row)
        return alike and filled(row) > 1 and not joins_values

    def _down_to_first_row(self, header: int, delimiter: str, key: int) -> tuple[list[_Line], _Line | None]:
        """The comments, units and descriptions below a header, and the line after them."""
        between: list[_Line] = []
        for line in self._lines[header + 1 :]:
            if not line.is_comment and not self._is_units(line, delimiter, key):
                is_row = any(is_value(cell) or _NO_NUMBER.fullmatch(cell) for cell in self._cells(line.text, delimiter))
                if is_row or sum(not above.is_comment for above in between) >= _MAX_LINES_BELOW_HEADER:
                    return between, line
            between.append(line)
        return between, None

    def by_rows(self, key: int) -> Layout | None:
        """The table that begins at the first value in a column, with whatever header stands right above it."""
        for index, line in enumerate(self._lines):
            splits = {mark: self._cells(line.text, mark) for mark in self._delimiters}
            splits = {mark: row for mark, row in splits.items() if filled(row) > max(key, 1) and is_value(row[key])}
            splits = {mark: row for mark, row in splits.items() if "\t" not in "".join(row)}
            if splits and not line.is_comment:
                delimiter = min(splits, key=lambda mark: sum(not is_value(cell) for cell in splits[mark] if cell))
                if not self._is_title(index, delimiter):
                    return self._above(index, delimiter, splits[delimiter], key)
        return None

    def _is_title(self, index: int, delimiter: str) -> bool:
        """Whether it is among labels with their values, as "Start time,08:00:00", right above a header."""
        for line in self._lines[index:-1]:
            cells = self._cells(line.text, delimiter)
            if not any(map(is_value, cells)):
                return not line.is_comment and filled(cells) > 1
            if filled(cells) != 2 or not cells[0] or is_value(cells[0]):
                break
        return False

    def _above(self, first: int, delimiter: str, row: list[str], key: int) -> Layout:
        end, units = self._lines[first].lines_above, None
        for index in reversed(range(max(0, first - 1 - _MAX_LINES_BELOW_HEADER), first)):
            line = self._lines[index]
            above = self._cells(self._lines[index - 1].text, delimiter) if index else []
            if self._is_units(line, delimiter, key) or self._has_units(line, delimiter, key, above):
                units = units or line
                continue
            readings = header_readings(line.text, delimiter)
            fitting = [names for names in readings if max(2, filled(row)) <= len(names) <= len(row) + 1]
            fitting = [names for names in fitting if filled(names) <= len(row) or is_remark(names[-1])]
            # A header that does not fit is refused later. To take it for a title would lose its units.
            with_units = [names for names in readings if len(names) > max(key, 1) and any(map(_has_unit, names))]
            if fitting or with_units:
                units = units or self._units_above(index, delimiter, key)
                return _layout(delimiter, end, line.number, (fitting or with_units)[-1], key, units)
        return _layout(delimiter, end, end + 1, [""] * len(row), key, units)

    def _is_units(self, line: _Line, delimiter: str, key: int) -> bool:
        cells = unit_cells(line.text, delimiter)
        texts = [cell for cell in cells if cell not in ("", "1", "-")]
        if len(cells) <= max(key, 1) or not texts or any(map(is_value, texts)):
            return False
        if UNITS_LABEL.match(line.text) or all(map(BRACKETED.fullmatch, texts)):
            return any(is_unit(bare(cell)) for cell in texts)
        if cells[key] in ("", "-"):
            return not line.is_sentence and all(is_unit(bare(cell)) for cell in texts)
        return not line.is_sentence and is_unit(bare(cells[key]), "s")

    def _has_units(self, line: _Line, delimiter: str, key: int, header: list[str]) -> bool:
        """Whether it is a row of units for this header, whatever it says of the time."""
        cells = unit_cells(line.text, delimiter)
        texts = [bare(cell) for cell in cells[:key] + cells[key + 1 :] if cell]
        if line.is_sentence or len(cells) != len(header) or any(map(is_value, [*header, *cells[key : key + 1]])):
            return False
        return any(len(text) > 1 and text != "in" for text in texts) and all(map(is_unit, texts))

    def _units_above(self, header: int, delimiter: str, key: int) -> _Line | None:
        """A line that is labelled as the units, as LabVIEW's is, or a row of them right above the header."""
        above = self._lines[:header]
        candidates = [line for line in above if UNITS_LABEL.match(line.text)] + above[-1:]
        width = filled(self._cells(self._lines[header].text, delimiter))
        for line in candidates:
            if len(unit_cells(line.text, delimiter)) >= width - 1 and self._is_units(line, delimiter, key):
                return line
        return None


def is_remark(heading: str) -> bool:
    """Whether it heads a column that loggers leave out of the rows where they have nothing to say."""
    return bool(re.fullmatch(r"(?i)(?:comment|remark|note|annotation)s?|kommentar|bemerkung|", heading))


def _layout(delimiter: str, end: int, header: int, names: list[str], key: int, units: _Line | None) -> Layout:
    if units is None:
        return Layout(delimiter, end, header, names, key)
    cells = [bare(cell).removesuffix("-") for cell in unit_cells(units.text, delimiter)]
    return Layout(delimiter, end, header, names, key, cells, units.number)


def _has_unit(heading: str) -> bool:
    unit = name_and_unit(heading)[1]
    return bool(unit) and is_unit(unit)
