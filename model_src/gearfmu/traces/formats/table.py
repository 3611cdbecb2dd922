"""What every format is read into: tables of columns, whose values are loaded only if they are used."""

import abc
import contextlib
import importlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gearfmu.errors import InputError
from gearfmu.traces.formats.numerals import decimal_marks, number, number_and_unit, plain_numbers
from gearfmu.traces.formats.stamps import instants, is_stamp
from gearfmu.traces.units import conversion, is_unit

MAX_BYTES = 2**30
MAX_COLUMNS = 20_000
Words = Mapping[str, float]  # the lower-case words that stand for values


class Values(NamedTuple):
    """A column, by row."""

    numbers: NDArray[np.float64]
    gaps: NDArray[np.bool_]
    epoch: np.datetime64 | None = None  # for time stamps: the instant from which `numbers` counts seconds
    is_duration: bool = False  # so that `numbers` are seconds, whatever the heading says


class Table(abc.ABC):
    """Columns side by side: a CSV file, a sheet of a workbook, or a group of channels."""

    name = ""  # tells it from the file's other tables
    headings: list[str]
    master: int | None = None  # the column that the format itself makes the time
    ordered = True  # whether the columns stand as their author put them
    nan_is_gap = False

    @abc.abstractmethod
    def where(self, column: int, row: int | None = None) -> str:
        """The place of a cell, or with no `row` of a heading, to begin a message with."""

    @abc.abstractmethod
    def units(self, column: int) -> list[str]:
        """The units that the file states for a column, other than in its heading."""

    @abc.abstractmethod
    def values(self, words: Mapping[int, Words], clocks: Collection[int] = ()) -> dict[int, Values]:
        """The columns that key `words`. The `clocks` among them may hold time stamps."""

    @abc.abstractmethod
    def texts(self, column: int) -> list[str]:
        """A column's cells as text, with spaces between the entries of an array. A gap is empty."""

    def is_empty(self, column: int) -> bool:
        return False


@dataclass(frozen=True)
class Stored:
    """A column of a binary log."""

    heading: str
    unit: str
    load: Callable[[], Any]  # an array, masked where it has no sample
    epoch: np.datetime64 | None = None


class StoredTable(Table):
    nan_is_gap = True

    def __init__(
        self, path: Path | None, name: str, columns: Sequence[Stored], rows: int, master: int | None = None
    ) -> None:
        self._path, self._columns, self._rows = path, columns, rows
        self.name, self.master, self.headings = name, master, [column.heading.strip() for column in columns]

    def where(self, column: int, row: int | None = None) -> str:
        group = f", group '{self.name}'" if self.name else ""
        sample = "" if row is None else f", sample {row + 1}"
        return f"{self._path}{group}, column {column + 1} ({self.headings[column]}){sample}"

    def units(self, column: int) -> list[str]:
        return [self._columns[column].unit.strip().removesuffix("-")]

    def values(self, words: Mapping[int, Words], clocks: Collection[int] = ()) -> dict[int, Values]:
        if self._path:
            check_size(self._path, 8 * self._rows * len(words), unpacked=True)
        self._prepare(words)
        return {column: self._values(column, words[column], column in clocks) for column in words}

    def texts(self, column: int) -> list[str]:
        self._prepare([column])
        loaded = np.ma.asarray(self._columns[column].load())
        if len(loaded) != self._rows:
            raise InputError(f"{self.where(column)} must have one value for each time: {self._rows:,}.")
        if self._path:
            check_size(self._path, 8 * loaded.size, unpacked=True)
            loaded = np.ma.masked_where(loaded != loaded, loaded)
        return [" ".join(map(_cell, row)).strip() for row in loaded.reshape(self._rows, -1).tolist()]

    def _prepare(self, columns: Collection[int]) -> None:
        """For a format in which columns are cheaper to load together."""

    def _values(self, column: int, words: Words, is_clock: bool) -> Values:
        loaded = self._columns[column].load()
        array, gaps = np.ma.getdata(loaded), np.ma.getmaskarray(loaded)
        if array.shape != (self._rows,):
            found = " by ".join(f"{length:,}" for length in array.shape) or "1"
            raise InputError(f"{self.where(column)} must have one value for each time: {self._rows:,}, not {found}.")
        if array.dtype.kind in "OSUT":
            cells = ["" if gap else _cell(value) for value, gap in zip(array.tolist(), gaps, strict=True)]
            marks = decimal_marks(cells) or {"."}
            return from_cells(cells, words, marks, is_clock, lambda row: self.where(column, row))
        if array.dtype.kind == "M" and is_clock:
            return _from_instants(array, gaps | np.isnat(array))
        if array.dtype.kind == "m":
            return Values(array / np.timedelta64(1, "s"), gaps | np.isnat(array), is_duration=True)
        if array.dtype.kind not in "biuf":
            raise InputError(f"{self.where(column)} must hold real numbers, not {array.dtype.name}.")
        if is_clock and array.dtype.kind == "f" and array.itemsize == 4:
            array = array.astype("S16")  # so that 0.1 in single precision is 0.1, and not 0.100000001
        return Values(np.ascontiguousarray(array, dtype=np.float64), gaps, self._columns[column].epoch)


def _cell(value: object) -> str:
    return "" if value is None else (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip()


def from_cells(
    cells: list[str], words: Words, marks: set[str], is_clock: bool, where: Callable[[int], str], unit: str = ""
) -> Values:
    """Read text with these decimal `marks`. With a `unit`, each cell has that or another of its kind."""
    gaps = np.array([not cell for cell in cells], dtype=bool)
    rows, numbers = np.flatnonzero(~gaps), np.full(len(cells), np.nan)
    if is_clock and len(rows) and is_stamp(cells[rows[0]]):
        stamps = np.zeros(len(cells), "datetime64[ns]")
        stamps[rows] = instants([cell for cell in cells if cell], lambda index: where(rows[index]))
        return _from_instants(stamps, gaps)
    if not unit and (plain := plain_numbers(cells, marks)) is not None and len(plain) == len(rows):
        numbers[rows] = plain
        return Values(numbers, gaps)
    for row, cell in enumerate(cells):
        try:
            if words and cell.casefold() in words:
                numbers[row] = words[cell.casefold()]
            elif cell:
                numbers[row] = _quantity(cell, marks, unit) if unit else number(cell, marks)
        except ValueError as fault:
            raise InputError(f"{where(row)}: {fault}") from None
    return Values(numbers, gaps)


def _quantity(cell: str, marks: set[str], unit: str) -> float:
    numeral, written = number_and_unit(cell)
    if not written or not is_unit(written, unit):
        raise ValueError(f"'{cell}' is not a number with a unit like that of the cells above it, {unit}.")
    factor, offset = conversion(written, unit)
    return number(numeral, marks) * factor + offset


def _from_instants(stamps: NDArray[np.datetime64], gaps: NDArray[np.bool_]) -> Values:
    epoch = stamps[np.argmin(gaps)]
    return Values((stamps - epoch) / np.timedelta64(1, "s"), gaps, epoch)


def check_size(what: object, size: int, unpacked: bool = False) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{what} is larger than the limit of {MAX_BYTES // 2**30} GiB for a trace"
            f"{f': unpacked it takes {size / 2**30:,.2f} GiB' if unpacked else ''}. Save fewer channels or rows."
        )


def check_width(path: Path, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"{path} has {columns:,} columns; the limit is {MAX_COLUMNS:,}. Save fewer channels.")


def library(module: str, path: str | Path) -> Any:
    """One of the heavy libraries, which only the extra brings."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"{path} needs the library {module.partition('.')[0]}, which did not load ({error}). "
            'Install the extra: pip install "gearfmu[logs]", or in a clone pip install ".[logs]".'
        ) from None


@contextlib.contextmanager
def blaming(path: Path, kind: str) -> Iterator[None]:
    """Around a library's calls, or as a decorator. None has one exception for a file that it cannot read."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200].rstrip(".") or type(error).__name__
        raise InputError(
            f"{path} cannot be read as {kind}: {cause}. It may be damaged or cut short: copy or save it again."
        ) from error
