"""The CSV files that we write: commas, decimal points, one header row, and no text that a spreadsheet would run."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import orjson

from gearfmu import files
from gearfmu.errors import InputError
from gearfmu.progress import progress
from gearfmu.traces.sheet import WORKBOOKS
from gearfmu.traces.trace import Floats, Trace

_CELLS_AT_ONCE = 200_000


def check_destination(path: str | Path | None, sources: Iterable[object]) -> None:
    """Before long work: refuse to write a workbook, over a folder, or over one of the files that the work reads."""
    if path is not None and Path(path).suffix.lower() in WORKBOOKS:
        raise InputError(f"Cannot write {path}: workbooks are not written. A spreadsheet opens a .csv.")
    if path is None or not Path(path).exists():
        return
    if Path(path).is_dir():
        raise InputError(f"Cannot write {path}: it is a folder. Give a file's name.")
    for source in sources:
        if isinstance(source, str | Path) and Path(source).is_file() and Path(source).samefile(path):
            raise InputError(f"{path} is read by this command, and would be lost. Write to another file.")


def write_trace(path: str | Path, trace: Trace) -> None:
    """Write every value with the digits that read back to it exactly."""
    rows = max(1, _CELLS_AT_ONCE // len(trace))
    with files.replacing(path) as scratch, scratch.open("wb") as file, progress("Writing", len(trace.time)) as advance:
        file.write(_csv([list(trace)]).encode())
        for first in range(0, len(trace.time), rows):
            block = np.column_stack([values[first : first + rows] for values in trace.values()])
            block[:, 0] = _tidy(block[:, 0])
            # orjson prints numbers twenty times as fast as Python does, and its nested list is all but CSV.
            text = orjson.dumps(block + 0.0, option=orjson.OPT_SERIALIZE_NUMPY)[2:-2].replace(b"],[", b"\n") + b"\n"
            file.write(text.replace(b".0,", b",").replace(b".0\n", b"\n").replace(b"null", b"nan"))
            advance(len(block))


def write_table(path: str | Path, rows: Iterable[Sequence[object]]) -> None:
    files.write_text(path, _csv(rows))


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
