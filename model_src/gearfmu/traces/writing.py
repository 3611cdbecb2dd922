"""The files that we write: Parquet, MAT, or CSV with one header row and no text that a spreadsheet would run."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from gearfmu import files
from gearfmu.errors import InputError
from gearfmu.progress import progress
from gearfmu.traces.formats.table import library
from gearfmu.traces.trace import Floats, Trace

_CELLS_AT_ONCE = 200_000
_BINARY = (".parquet", ".mat")
_NOT_WRITTEN = {
    **dict.fromkeys(
        [".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "workbooks are not written. A spreadsheet opens a .csv"
    ),
    **dict.fromkeys([".mf4", ".mdf", ".tdms", ".h5"], "that kind is not written. Take .csv, .parquet or .mat"),
}


def check_destination(path: str | Path | None, sources: Iterable[object]) -> None:
    """Before long work: refuse a kind that is not written, a folder, and a file that the work reads."""
    if path is None:
        return
    _suffix(path)
    if not Path(path).exists():
        return
    if Path(path).is_dir():
        raise InputError(f"Cannot write {path}: it is a folder. Give a file's name.")
    for source in sources:
        if isinstance(source, str | Path) and Path(source).is_file() and Path(source).samefile(path):
            raise InputError(f"{path} is read by this command, and would be lost. Write to another file.")


def write_trace(path: str | Path, trace: Trace) -> None:
    """Write every value with the digits that read back to it exactly."""
    if _suffix(path) in _BINARY:
        _write_binary(path, {**trace, "time": _tidy(trace.time)}, {"time": "s", **trace.units})
        return
    rows = max(1, _CELLS_AT_ONCE // len(trace))
    # Integers of 64 bits, which a float would round
    wide = {place: values for place, values in enumerate(trace.values()) if values.dtype.kind in "iu"}
    with files.replacing(path) as scratch, scratch.open("wb") as file, progress("Writing", len(trace.time)) as advance:
        file.write(_csv([list(trace)]).encode())
        for first in range(0, len(trace.time), rows):
            block = np.column_stack([values[first : first + rows] for values in trace.values()])
            block[:, 0] = _tidy(block[:, 0])
            cells: Any = block + 0.0
            if wide:
                cells = cells.astype(object)
                for place, values in wide.items():
                    cells[:, place] = values[first : first + rows].tolist()
                cells = cells.tolist()
            # orjson prints numbers twenty times as fast as Python does, and its nested list is all but CSV.
            text = orjson.dumps(cells, option=orjson.OPT_SERIALIZE_NUMPY)[2:-2].replace(b"],[", b"\n") + b"\n"
            file.write(text.replace(b".0,", b",").replace(b".0\n", b"\n").replace(b"null", b"nan"))
            advance(len(block))


def write_table(path: str | Path, rows: Iterable[Sequence[object]]) -> None:
    """Rows of numbers and text, the first of which has the names. An empty text is no value."""
    if _suffix(path) not in _BINARY:
        files.write_text(path, _csv(rows))
        return
    _write_binary(path, {str(name): _array(cells) for name, *cells in zip(*rows, strict=True)}, {})


def _suffix(path: str | Path) -> str:
    """Of a kind that can be written here."""
    suffix = Path(path).suffix.lower()
    if suffix in _NOT_WRITTEN:
        raise InputError(f"Cannot write {path}: {_NOT_WRITTEN[suffix]}.")
    if suffix == ".parquet":
        library("pyarrow.parquet", path)
    return suffix


def _write_binary(path: str | Path, columns: Mapping[str, NDArray[Any]], units: Mapping[str, str]) -> None:
    with files.replacing(path) as scratch:
        if _suffix(path) == ".mat":
            from gearfmu.traces.formats import matlab

            matlab.write(scratch, columns, units)
        else:
            from gearfmu.traces.formats import parquet

            parquet.write(scratch, columns, units)


def _array(cells: list[object]) -> NDArray[Any]:
    if any(isinstance(cell, str) and cell for cell in cells):
        return np.array(cells, dtype=str)
    return np.array([np.nan if cell == "" else cell for cell in cells], dtype=np.float64)


def _tidy(time: Floats) -> Floats:
    """0.3 for 0.30000000000000004, where that is within round-off."""
    rounded = np.round(time, 10)
    return np.where(np.abs(rounded - time) <= 2 * np.spacing(np.abs(time)), rounded, time)


def _csv(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    line = " ".join(cell.split())
    # A spreadsheet set to semicolons would start a new cell after one, even within quotes.
    line = line.replace(";", ",")
    return f"'{line}" if line.startswith(("=", "+", "-", "@")) else line
