"""Workbooks, through calamine. Each sheet is read by the rules of a CSV file."""

import csv
import datetime
import io
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import python_calamine

from gearfmu.errors import InputError
from gearfmu.traces.columns import Columns
from gearfmu.traces.formats.numerals import has_two_readings
from gearfmu.traces.formats.sheet import NoTable, Sheet
from gearfmu.traces.formats.table import Table, blaming, check_size

_LONGEST_CELL = 1000
_CELL_BYTES = 32  # in memory, also for an empty one


def tables(path: Path, columns: Columns) -> list[Table]:
    """The sheets that have a time column, or if none has, all that hold a table."""
    sheets: list[Table] = []
    faults = []
    with blaming(path, "a workbook"), path.open("rb") as file:
        if zipfile.is_zipfile(file):
            check_size(path, sum(member.file_size for member in zipfile.ZipFile(file).infolist()), unpacked=True)
        file.seek(0)
        book = python_calamine.load_workbook(file)
        size = 0
        for about in book.sheets_metadata:
            if about.typ == python_calamine.SheetTypeEnum.WorkSheet:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                check_size(f"{path}, sheet '{about.name}',", _CELL_BYTES * sheet.height * sheet.width, unpacked=True)
                rows = sheet.iter_rows(preserve_errors=True) if sheet.start else ()
                text = _text(path, rows, sheet.start[1] if sheet.start else 0, size)
                size += len(text)
                try:
                    sheets.append(Sheet(path, text, columns, about.name))
                except NoTable as fault:
                    faults.append(str(fault))
    if not sheets:
        raise InputError(*faults or [f"{path} has no worksheet."])
    return [sheet for sheet in sheets if any(map(columns.is_time, sheet.headings))] or sheets


def _text(path: Path, rows: Iterable[Sequence[object]], indent: int, size_so_far: int) -> bytes:
    """A line for each row, and a cell for each column from A on, so that a message can name the place."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for row in rows:
        writer.writerow([""] * indent + [_cell(value) for value in row])
        check_size(path, size_so_far + text.tell(), unpacked=True)
    return text.getvalue().encode()


def _cell(value: object) -> str:
    if isinstance(value, float):
        text = repr(value).removesuffix(".0")
        return f"{text}0" if has_two_readings(text) else text
    if isinstance(value, python_calamine.CellError):
        return value.value
    if isinstance(value, datetime.timedelta):
        return f"{value.days * 24 + value.seconds // 3600}:{(datetime.datetime.min + value):%M:%S.%f}"
    return " ".join(str(value)[:_LONGEST_CELL].split())
