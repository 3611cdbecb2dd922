"""A table in text: a CSV file, whatever saved it, or a sheet of a workbook."""

import csv
import io
import itertools
import re
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gearfmu.errors import InputError
from gearfmu.traces.columns import Columns
from gearfmu.traces.formats import layout
from gearfmu.traces.formats.alignment import cell_spans, column_spans, overlap
from gearfmu.traces.formats.numerals import CERTAIN_POINT, decimal_marks, number_and_unit
from gearfmu.traces.formats.splitting import split
from gearfmu.traces.formats.stamps import is_stamp
from gearfmu.traces.formats.table import Table, Values, Words, from_cells

_LIKELY_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_HEAD = layout.MAX_LINES_ABOVE_HEADER + 200  # lines, in which the first row is looked for
_SUMMARY = re.compile(r"(?i)\W*(?:total|sum|summe|mean|average|avg|min|max|minimum|maximum|std|rms|count|end)\b")
_CELLS_AT_ONCE = 20_000
_JOINT = "\r"  # in no cell, as every line end is read as \n
Row = tuple[int, list[str]]  # its line, and its cells


class NoTable(InputError):
    """The text holds no rows of values."""


def decoded(path: Path, content: bytes, encoding: str | None) -> bytes:
    """The text as UTF-8."""
    import chardet

    name = (
        encoding or chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_LIKELY_ENCODINGS)["encoding"]
    )
    try:
        return content.decode(name or "utf-8").removeprefix("\ufeff").encode()
    except LookupError:
        raise InputError(f"'{encoding}' is not a known encoding. Name one such as cp1250 or shift_jis.") from None
    except UnicodeError:
        if not encoding and b"\0\0\0" in content:
            raise _not_text(path) from None
        raise InputError(
            f"{path} is not a text file in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
            "Name its encoding with --encoding (encoding in a case), or save it as UTF-8."
        ) from None


def _not_text(path: Path) -> NoTable:
    return NoTable(f"{path} is not a text file, nor a log of a kind that is read. Export it as CSV.")


class Sheet(Table):
    """UTF-8 `text`. A sheet of a workbook has a `name`, and tabs between its cells."""

    def __init__(self, path: Path, text: bytes, columns: Columns, name: str = "") -> None:
        self.name, self._text = name, text
        self._place = f"{path}, sheet '{name}', row" if name else f"{path}, line"
        head = list(itertools.islice(self._lines(0), _HEAD))
        found = layout.find_layout(head, columns, "\t" if name else layout.DELIMITERS)
        if found is None:
            first = next((line.strip() for line in head if line.strip()), "")
            if not "".join(first.split()).isprintable():
                raise _not_text(path)
            raise NoTable(
                f"{self._place} 1: no header with a 'time' column was found, nor a row of numbers; the "
                f"{'sheet' if name else 'file'} {f'begins {first[:60]!r}' if first else 'is empty'}."
            )
        self._layout, self.headings = found, found.headings
        # Such a file may have decimal commas, so in it a lone 1.234 needs other cells to vouch for it.
        self._may_have_commas = found.delimiter in ";\t"
        self._named = max((count for count, heading in enumerate(self.headings, 1) if heading), default=0)
        self._least = self._named or len(self.headings)  # cells in a row
        self._repeats = {tuple(_cells(next(split([line], found.delimiter), []))) for line in self._header(head)}
        self._first_rows = [cells for _, cells in itertools.islice(self._rows(), 100)]
        if not self._first_rows:
            raise NoTable(f"{self._place} {found.header_line}: there are no rows below the header.")
        # Where each row ends in a delimiter, a short row would pass for one with a gap at its end.
        self._trailing = len(self._first_rows[0]) > self._least and not self._first_rows[0][-1]
        self._check_units_fit()
        self._check_header_fits(head[found.header_line - 1])
        if found.delimiter == " " and self._named:
            self._check_spaces(head[found.header_line - 1], head[found.lines_above])

    def where(self, column: int, row: int | None = None) -> str:
        line = self._layout.header_line if row is None else next(itertools.islice(self._rows(), row, None))[0]
        return self._at(line, column)

    def units(self, column: int) -> list[str]:
        return [*self._layout.units[column : column + 1], self._unit_in_cells(column)]

    def is_empty(self, column: int) -> bool:
        return not any(any(cells[column : column + 1]) for _, cells in self._rows())

    def values(self, words: Mapping[int, Words], clocks: Collection[int] = ()) -> dict[int, Values]:
        if (table := self._plain_numbers(max(words))) is not None:
            gaps = np.zeros(len(table), dtype=bool)
            return {column: Values(np.ascontiguousarray(table[:, column]), gaps) for column in words}
        if self._layout.delimiter == " " and self._named:
            self._check_aligned(words)
        texts = self._joined(words, clocks)
        units = {column: self._unit_in_cells(column) for column in words}
        marks: set[str] = set()
        for column, text in texts.items():
            cells = text.split(_JOINT)
            marks |= decimal_marks((number_and_unit(cell)[0] for cell in cells) if units[column] else cells)
        marks = marks or (decimal_marks(itertools.chain(*self._first_rows)) if self._may_have_commas else {"."})
        return {
            key: from_cells(text.split(_JOINT), words[key], marks, key in clocks, partial(self.where, key), units[key])
            for key, text in texts.items()
        }

    def texts(self, column: int) -> list[str]:
        return ["".join(cells[column : column + 1]).replace("\N{MINUS SIGN}", "-") for _, cells in self._rows()]

    def _joined(self, columns: Iterable[int], clocks: Collection[int]) -> dict[int, str]:
        """Each column's cells in one string, which takes a tenth of the memory of a list."""
        parts: dict[int, list[str]] = {column: [] for column in columns}
        dates = {column: date for column in clocks if (date := self._date_beside(column)) is not None}
        width = len(self.headings)
        plain = width if not self._trailing else None  # the length of a row that needs no second look
        rows = (cells if len(cells) == plain else self._fitted(line, cells, clocks) for line, cells in self._rows())
        while block := list(itertools.islice(rows, 1 + _CELLS_AT_ONCE // width)):
            for cells, (column, date) in itertools.product(block, dates.items()):
                cells[column] = cells[column] and f"{cells[date]} {cells[column]}"
            for column, part in parts.items():
                part.append(_JOINT.join(cells[column] for cells in block))
        return {column: _JOINT.join(part).replace("\N{MINUS SIGN}", "-") for column, part in parts.items()}

    def _at(self, line: int, column: int) -> str:
        heading = "".join(self.headings[column : column + 1])
        return f"{self._place} {line}, column {column + 1}{f' ({heading})' if heading else ''}"

    def _header(self, head: list[str]) -> list[str]:
        lines = {self._layout.header_line, self._layout.units_line}
        return [head[line - 1] for line in lines if 0 < line <= self._layout.lines_above]

    def _first_cell(self, column: int) -> str:
        return next((cells[column] for cells in self._first_rows if any(cells[column : column + 1])), "")

    def _unit_in_cells(self, column: int) -> str:
        return number_and_unit(self._first_cell(column).replace("\N{MINUS SIGN}", "-"))[1]

    def _date_beside(self, clock: int) -> int | None:
        """The column of dates that goes with a column of times of day."""
        if re.match(r"\d\d?:", self._first_cell(clock)):
            for column in (clock - 1, clock + 1):
                if column >= 0 and is_stamp(date := self._first_cell(column)) and ":" not in date:
                    return column
        return None

    def _plain_numbers(self, last_used: int) -> NDArray[np.float64] | None:
        """The whole table at NumPy's speed, if it holds nothing but numbers with decimal points."""
        above = self._layout.lines_above
        if self._may_have_commas and not any(map(CERTAIN_POINT.search, self._lines(above))):
            return None
        delimiter = None if self._layout.delimiter == " " else self._layout.delimiter
        try:
            with warnings.catch_warnings(action="ignore"):
                table = np.loadtxt(self._lines(above), delimiter=delimiter, comments=None, ndmin=2)
        except ValueError:
            return None
        width = table.shape[1]
        fits = last_used < width <= len(self.headings) and all(map(layout.is_remark, self.headings[width:]))
        return table if fits else None

    def _lines(self, skipped: int) -> Iterator[str]:
        return itertools.islice(io.TextIOWrapper(io.BytesIO(self._text), encoding="utf-8"), skipped, None)

    def _rows(self) -> Iterator[Row]:
        """The rows as they are written, without empty ones, comments, repeats of the header, and a footer."""
        above, key, width = self._layout.lines_above, self._layout.key, len(self.headings)
        lines = ("\n" if line[0] in "#%/ " and layout.is_comment(line) else line for line in self._lines(above))
        reader = split(lines, self._layout.delimiter)
        footer: Row | None = None
        last = above
        try:
            for raw in reader:
                line, cells = above + reader.line_num, _cells(raw)
                if footer or len(cells) != width or not cells[key][:1].isdigit():  # else it is plainly a row
                    if not any(cells) or tuple(cells) in self._repeats:
                        continue
                    if self._is_prose(cells, set_apart=line > last + 1 and last > above or bool(footer)):
                        footer = footer or (line, cells)
                        continue
                    if footer:
                        raise InputError(
                            f"{self._at(footer[0], key)}: '{' '.join(footer[1]).strip()[:60]}' is no row of values, "
                            f"but more follow in line {line}. Begin it with #, or keep one table in a file."
                        )
                last = line
                yield line, cells
        except csv.Error as fault:
            raise InputError(
                f"{self._place} {above + reader.line_num}: {fault}. Is a quotation mark above it left open?"
            ) from None

    def _is_prose(self, cells: list[str], set_apart: bool) -> bool:
        """Whether it can be a line of a footer. A row whose time is mistyped is none, and is refused."""
        time, first = "".join(cells[self._layout.key :][:1]), next(filter(None, cells))
        if layout.is_value(time) or layout.is_value(first):  # as in "200 samples were written"
            return set_apart and len(cells) > len(self.headings) and sum(map(layout.is_value, cells)) == 1
        if _SUMMARY.match(first):
            return True
        if not any(map(layout.is_value, cells)):
            return bool(time or cells[0])
        if self._layout.delimiter == " " and not set_apart and sum(map(layout.is_value, cells)) > 1:
            return False  # A space in a text before the time has shifted it
        return bool(time) and not first.startswith("#") and (set_apart or len(cells) != len(self.headings))

    def _fitted(self, line: int, cells: list[str], clocks: Collection[int]) -> list[str]:
        """A row at the header's width. It may stop short only where no cell can have slipped into another's column."""
        width, count, delimiter = len(self.headings), len(cells), self._layout.delimiter
        if any(cells[width:]):
            hints = {",": " With decimal commas, separate the cells by semicolons.", " ": " Quote text with spaces."}
            raise InputError(
                f"{self._at(line, width)}: the row has {count} cells, but the header has {width}."
                f"{hints.get(delimiter, '')}"
            )
        if self._trailing and count == self._least and not cells[-1]:
            cells, count = cells[:-1], count - 1
        ended_channels = count in clocks and count > min(clocks) and delimiter != " "
        if count < self._least and not ended_channels and not self._lacks_only_remarks(cells):
            raise InputError(
                f"{self._at(line, count)}: the row is short, with {count} of the header's {self._least} cells, so "
                "which is missing is unknown. Fill it in, or delete the row. If it is the header that is split "
                "wrongly, put its names in double quotes."
            )
        return cells[:width] + [""] * (width - count)

    def _lacks_only_remarks(self, cells: list[str]) -> bool:
        full = self._full_row or [""] * self._least
        is_text = [bool(cell) and not layout.is_value(cell) for cell in (cells[-1], *full[len(cells) - 1 :])]
        lacking = zip(self.headings[len(cells) : self._named], is_text[2:], strict=False)
        slipped = is_text[0] and not is_text[1]
        return bool(self._named) and not slipped and all(text or layout.is_remark(name) for name, text in lacking)

    @cached_property
    def _full_row(self) -> list[str]:
        """The first row that fills the last column, if any does."""
        return next((cells for _, cells in self._rows() if any(cells[self._least - 1 : self._least])), [])

    def _check_header_fits(self, header: str) -> None:
        """The comma of "Torque, left" makes a heading too many, which rows that end in a comma seem to fill."""
        spaced = re.findall(r",( ?)(?=.)", re.sub(r'"[^"]*"|\([^()]*\)|\[[^\[\]]*\]', "x", header))
        last = len(self.headings) - 1
        in_doubt = self._layout.delimiter == "," and len(set(spaced)) > 1 and not layout.is_remark(self.headings[last])
        if in_doubt and not self._trailing and len(self._first_rows[0]) > last and self.is_empty(last):
            raise InputError(
                f"{self.where(last)}: every row is short of this column, and a heading seems to have a comma in it. "
                "Put that heading in double quotes, or delete this one."
            )

    def _check_spaces(self, header: str, row: str) -> None:
        """A space in a name and one in a text would seem to fit each other, and shift the columns between them."""
        names, cells = (re.split(r"\s{2,}", line.strip()) for line in (header, row))
        for place, (name, cell) in enumerate(zip(names, cells, strict=False)):
            is_text = " " in cell and '"' not in cell and not layout.is_value(cell.split()[0])
            if is_text and " " not in name and len(names) == len(cells) < len(self.headings):
                raise InputError(
                    f"{self._at(self._layout.lines_above + 1, place)}: '{cell}' may be one cell or several. "
                    "Put text and names that have spaces in double quotes, or part the cells by tabs."
                )

    def _check_aligned(self, columns: Collection[int]) -> None:
        """Spaces in names and texts, and empty cells, may cancel out in the count of a row's cells."""
        if all(layout.is_value(cell) for cells in self._first_rows for cell in cells):
            return
        lines = list(self._lines(0))
        first = [lines[line - 1] for line, _ in itertools.islice(self._rows(), len(self._first_rows))]
        spans = column_spans(lines[self._layout.header_line - 1], self.headings, first)
        for line, cells in self._rows() if spans else ():
            found = cell_spans(lines[line - 1])
            for column in columns:
                if column < min(len(found), len(cells)) and not overlap(found[column], spans[column]):
                    raise InputError(
                        f"{self._at(line, column)}: by its spaces this is '{cells[column]}', which stands below "
                        "another heading. Put text and names that have spaces in double quotes, or part the cells by "
                        "tabs."
                    )

    def _check_units_fit(self) -> None:
        units, width = self._layout.units, len(self.headings)
        short = not all(map(layout.is_remark, self.headings[len(units) :])) or not self._named and len(units) < width
        if units and (any(units[width:]) or short):
            raise InputError(
                f"{self._at(self._layout.units_line, min(len(units), width))}: the row of units has {len(units)} "
                f"cells, but the table has {self._least} columns. Give each a unit, or - for none."
            )


def _cells(raw: list[str]) -> list[str]:
    return [cell.strip() for cell in raw]
