"""The kinds of file that are read. A file is known by its first bytes, whatever its name."""

import contextlib
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from gearfmu.errors import InputError
from gearfmu.traces.columns import Columns
from gearfmu.traces.formats import table
from gearfmu.traces.formats.sheet import Sheet, decoded
from gearfmu.traces.formats.table import Table, check_size, check_width

_HEAD = 4096
_UNPACK = "Unpack it first."
_EXPORT = "Export the log as CSV, MF4, TDMS, MAT, Parquet or XLSX."
_READ = {
    "mdf": rb"MDF     \d|UnFinMF ",
    "tdms": rb"TDSm.\0",
    "parquet": rb"PAR1[\0-\x08\x15]",
    # Version 4 has no mark. It begins with five small integers: type, rows, columns, complex or not, and a name's size.
    "matlab": rb"MATLAB 5\.0 MAT|.{124}(?:\0\x01IM|\x01\0MI)"
    rb"|[\0-\x34]\0\0\0.{8}[\0\x01]\0\0\0[\x02-\x40]\0\0\0[A-Za-z][^\0]*\0",
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
}
_NOT_READ = [
    (rb"MATLAB 7\.3 MAT|MATLAB .{117}\0\x02IM", "a MAT file of version 7.3", "Save it again with save(..., '-v7')."),
    (rb"TDSh.\0", "the index of a TDMS file", "Give the .tdms beside it."),
    (rb"\x89HDF", "an HDF5 file", _EXPORT),
    (rb"CDF[\x01\x02\x05]", "a NetCDF file", _EXPORT),
    (rb"LOGG.\0", "a Vector BLF bus log", "Decode its signals, and export them as MF4."),
    (rb"ARROW1\0", "an Arrow or Feather file", _EXPORT),
    (rb"\x93NUMPY", "a NumPy file", "Load it, and give its arrays to the Python call."),
    (rb"\x80[\x02-\x05]", "a Python pickle", _EXPORT),
    (rb"SQLite format 3", "an SQLite database", _EXPORT),
    (rb"RIFF....WAVE", "a WAV file", _EXPORT),
    (rb"\|CF,\d,", "an imc FAMOS file", _EXPORT),
    (rb"%PDF-", "a PDF file", _EXPORT),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a", "a picture", _EXPORT),
    (rb"\x1f\x8b", "a gzip archive", _UNPACK),
    (rb"BZh\d1AY", "a bzip2 archive", _UNPACK),
    (rb"\xfd7zXZ", "an xz archive", _UNPACK),
    (rb"\x28\xb5\x2f\xfd", "a Zstandard archive", _UNPACK),
    (rb"7z\xbc\xaf", "a 7-Zip archive", _UNPACK),
    (rb"Rar!\x1a", "a RAR archive", _UNPACK),
    (rb".{257}ustar[\0 ]", "a tar archive", _UNPACK),
    (rb"(?:\xef\xbb\xbf)?\s*<(?:\?xml|(?i:!doctype|html|table))", "an XML or HTML file", _EXPORT),
    (rb'(?:\xef\xbb\xbf)?[\s\[]*\{\s*"', "a JSON file", _EXPORT),
    (rb"version https://git-lfs", "a Git LFS pointer", "Fetch the log with git lfs pull."),
]
# Binary logs with no mark that is published
_NOT_READ_BY_SUFFIX = {".outb": "OpenFAST's binary output", ".dxd": "a Dewesoft file", ".d7d": "a Dewesoft file"}


@contextlib.contextmanager
def opened(path: Path, columns: Columns) -> Iterator[list[Table]]:
    """The tables in a file. `columns` helps to find a header, and says what is a time."""
    with contextlib.ExitStack() as stack:
        kind, text = _kind_or_text(path)
        # Each library is imported only for a file of its kind.
        if kind == "mdf":
            from gearfmu.traces.formats import mdf

            tables = stack.enter_context(mdf.tables(path))
        elif kind == "tdms":
            from gearfmu.traces.formats import tdms

            tables = stack.enter_context(tdms.tables(path, columns))
        elif kind == "parquet":
            from gearfmu.traces.formats import parquet

            tables = stack.enter_context(parquet.tables(path))
        elif kind == "matlab":
            from gearfmu.traces.formats import matlab

            tables = matlab.tables(path, columns)
        elif kind == "workbook":
            from gearfmu.traces.formats import workbook

            _check_is_workbook(path)
            tables = workbook.tables(path, columns)
        else:
            tables = [Sheet(path, decoded(path, text, columns.encoding), columns)]
        del text
        check_width(path, sum(len(found.headings) for found in tables))
        yield tables


def _kind_or_text(path: Path) -> tuple[str | None, bytes]:
    try:
        with path.open("rb") as file:
            size = path.stat().st_size
            check_size(path, size)
            head = file.read(_HEAD)
            _check_is_read(path, head)
            kind = next((kind for kind, mark in _READ.items() if re.match(mark, head, re.DOTALL)), None)
            text = b"" if kind else head + file.read(size or table.MAX_BYTES)  # a pipe has no size
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if not head:
        raise InputError(f"{path} is empty.")
    if kind and not path.is_file():
        raise InputError(f"{path} is a pipe, from which only text is read. Give the file itself.")
    check_size(path, len(text))
    return kind, text


def _check_is_read(path: Path, head: bytes) -> None:
    for mark, kind, remedy in _NOT_READ:
        if re.match(mark, head, re.DOTALL):
            raise InputError(f"{path} is {kind}, which is not read. {remedy}")
    if path.suffix.lower() in _NOT_READ_BY_SUFFIX and b"\0" in head:
        raise InputError(f"{path} is {_NOT_READ_BY_SUFFIX[path.suffix.lower()]}, which is not read. {_EXPORT}")


def _check_is_workbook(path: Path) -> None:
    if not zipfile.is_zipfile(path):
        return  # an old or a damaged one, on which its library has the word
    with table.blaming(path, "a zip archive"), zipfile.ZipFile(path) as archive:
        members = archive.namelist()
    if "modelDescription.xml" in members:
        raise InputError(f"{path} is an FMU, where a trace is wanted.")
    if any(name.endswith(".npy") for name in members):
        raise InputError(f"{path} is a NumPy file, which is not read. Load it, and give its arrays to the Python call.")
    if not any(name.startswith("xl/") or name == "content.xml" for name in members):
        raise InputError(f"{path} is a zip archive, which is not read. {_UNPACK}")
