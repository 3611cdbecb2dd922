"""Finding the table in a CSV file, whatever saved it: its delimiter, its header and its rows."""

import csv
import io
import itertools
import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gearfmu.errors import InputError
from gearfmu.traces.numerals import CERTAIN_POINT, decimal_marks, is_number, number

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
MAX_BYTES = 2**30
MAX_COLUMNS = 20_000
MAX_LINES_ABOVE_HEADER = 200
_DELIMITERS = ",;\t| "
_WITH_UNIT = re.compile(r"(.*\S)\s*(?:\[([^\[\]]*)\]|\(((?:[^()]|\([^()]*\))*)\))")
_PART_OF_NAME = re.compile(r".*\S\[\d+(?:,\d+)*\]|(?:der|pre)\(.*\)")  # table[1] and der(x) have no unit


def name_and_unit(heading: str) -> tuple[str, str]:
    """Split `motor.speed [rpm]` or `motor.speed (rpm)`."""
    match = None if len(heading) > 500 or _PART_OF_NAME.fullmatch(heading) else _WITH_UNIT.fullmatch(heading)
    return (match[1], (match[2] or match[3] or "").strip()) if match else (heading, "")


class Sheet:
    """The table below the first header that has a time column, which `is_time` recognises by its heading."""

    def __init__(self, path: Path, is_time: Callable[[str], bool]) -> None:
        self.path = path
        self._text = _text(path)
        self._header_line, self._delimiter, self.headings = self._find_header(is_time)
        if len(self.headings) > MAX_COLUMNS:
            raise InputError(f"{path} has {len(self.headings):,} columns; the limit is {MAX_COLUMNS:,}.")
        # Such a file may have decimal commas, so in it a lone 1.234 needs other cells to vouch for it.
        self._may_have_commas = self._delimiter in ";\t"
        self.time_column = next(index for index, heading in enumerate(self.headings) if is_time(heading))
        self.units = [""] * len(self.headings)  # from a row of units below the header, as loggers write it
        self._lines_above = self._header_line
        line, cells = next(self._rows(), (0, self.units))
        if re.fullmatch(r"[\[(]?(?:-|[^\W\d]+)[\])]?", cells[self.time_column]) and not any(map(is_number, cells)):
            self.units = [re.sub(r"^[\[(](.*)[\])]$", r"\1", cell).strip().removesuffix("-") for cell in cells]
            self._lines_above = line
        if next(self._rows(), None) is None:
            raise InputError(f"{path} has no rows below its header in line {self._header_line}.")

    def where(self, column: int, row: int | None = None) -> str:
        """The place of a cell, or with no `row` of a heading, to begin a message with."""
        line = self._header_line if row is None else next(itertools.islice(self._rows(), row, None))[0]
        heading = f" ({self.headings[column]})" if self.headings[column] else ""
        return f"{self.path}, line {line}, column {column + 1}{heading}"

    def is_empty(self, column: int) -> bool:
        return not any(cells[column] for _, cells in self._rows())

    def numbers(self, words: Mapping[int, Mapping[str, float]]) -> dict[int, NDArray[np.float64]]:
        """The values of the columns that key `words`, which holds the lower-case words that each may use for one."""
        if (table := self._plain_numbers()) is not None:
            return {column: np.ascontiguousarray(table[:, column]) for column in words}
        texts: dict[int, list[str]] = {column: [] for column in words}
        for _, cells in self._rows():
            for column, text in texts.items():
                text.append(cells[column].replace("\N{MINUS SIGN}", "-"))
        marks = decimal_marks(itertools.chain(*texts.values())) or (set() if self._may_have_commas else {"."})
        return {column: self._converted(column, text, words[column], marks) for column, text in texts.items()}

    def _plain_numbers(self) -> NDArray[np.float64] | None:
        """The whole table at NumPy's speed, if it holds nothing but numbers with decimal points."""
        if self._may_have_commas and not any(map(CERTAIN_POINT.search, self._lines(self._lines_above))):
            return None
        delimiter = None if self._delimiter == " " else self._delimiter
        try:
            with warnings.catch_warnings(action="ignore"):
                table = np.loadtxt(self._lines(self._lines_above), delimiter=delimiter, comments=None, ndmin=2)
        except ValueError:
            return None
        return table if table.shape[1] == len(self.headings) else None

    def _converted(
        self, column: int, cells: list[str], words: Mapping[str, float], marks: set[str]
    ) -> NDArray[np.float64]:
        values = np.empty(len(cells))
        for row, cell in enumerate(cells):
            try:
                values[row] = words[cell.casefold()] if words and cell.casefold() in words else number(cell, marks)
            except ValueError as fault:
                raise InputError(f"{self.where(column, row)}: {fault}") from None
        return values

    def _lines(self, skipped: int) -> Iterator[str]:
        return itertools.islice(io.TextIOWrapper(io.BytesIO(self._text), encoding="utf-8"), skipped, None)

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's line number and cells, without empty rows and comments."""
        width = len(self.headings)
        reader = csv.reader(self._lines(self._lines_above), delimiter=self._delimiter, skipinitialspace=True)
        try:
            for raw in reader:
                line, cells = self._lines_above + reader.line_num, [cell.strip() for cell in raw]
                if not any(cells) or re.match(r"#(?![A-Z/]+[!?A0]!?$)", cells[0]):  # #N/A and #REF! are no comments
                    continue
                if any(cells[width:]):
                    hint = " With decimal commas, separate the cells by semicolons." if self._delimiter == "," else ""
                    raise InputError(
                        f"{self.path}, line {line}, column {width + 1}: "
                        f"the row has {len(cells)} cells, but the header has {width}.{hint}"
                    )
                yield line, cells[:width] + [""] * (width - len(cells))
        except csv.Error as fault:
            line = self._lines_above + reader.line_num
            raise InputError(f"{self.path}, line {line}: {fault}. Is a quotation mark above it left open?") from None

    def _find_header(self, is_time: Callable[[str], bool]) -> tuple[int, str, list[str]]:
        """The header's line number, delimiter and cells. Titles may say "time" too: take the last above the numbers."""
        lines = list(itertools.islice(self._lines(0), MAX_LINES_ABOVE_HEADER + 20))
        found = None
        for index, line in enumerate(lines[: MAX_LINES_ABOVE_HEADER + 1]):
            if found and sum(map(is_number, _cells(line, found[1]))) >= min(2, len(found[2])):
                break
            line = line.lstrip("# ")
            options = [mark for mark in _DELIMITERS if any(map(is_time, _cells(line, mark)))]
            if options:
                delimiter = _delimiter([line, *lines[index + 1 : index + 20]], options)
                found = index + 1, delimiter, _cells(line, delimiter)
        if found is None:
            first = next((line.strip() for line in lines if line.strip()), "")
            raise InputError(
                f"{self.path}, line 1: no header with a 'time' column was found; the file "
                f"{f'begins {first[:60]!r}' if first else 'is empty'}. Name the column 'time', "
                "or map it with --column NAME=time ([columns] in a case)."
            )
        return found


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line.rstrip("\n ")], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return []
    return [cell.strip().removeprefix("'") for cell in cells]  # the apostrophe that keeps a name from being a formula


def _delimiter(lines: list[str], options: list[str]) -> str:
    """Which of the `options`, each of which sets a time column apart in the header, the rows use."""
    splitting = [mark for mark in options if mark in lines[0].strip()]
    if len(splitting) == 1:
        return splitting[0]
    import clevercsv

    dialect = clevercsv.Detector().detect("".join(lines)[:20_000], delimiters=splitting or options)
    return dialect.delimiter if dialect and dialect.delimiter in options else (splitting or options)[0]


def _text(path: Path) -> bytes:
    """The file as UTF-8."""
    import chardet

    try:
        with path.open("rb") as file:
            size = path.stat().st_size
            content = b"" if size > MAX_BYTES else file.read(size or MAX_BYTES + 1)  # a pipe has no size
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if max(size, len(content)) > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 2**30} GiB for a trace.")
    if path.suffix.lower() in WORKBOOKS and content.startswith((b"PK", b"\xd0\xcf")):
        raise InputError(f"{path} is a workbook, which is not read. Save the sheet as CSV.")
    try:
        return content.decode(chardet.detect(content)["encoding"] or "utf-8").encode()
    except UnicodeError:
        raise InputError(f"{path} is not a text file in a known encoding. Save it as CSV in UTF-8.") from None
