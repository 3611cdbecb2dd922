"""Parquet, through pyarrow. A column's unit is in its heading, or under `unit` in its field's metadata."""

import contextlib
import functools
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gearfmu.traces.formats.table import Stored, StoredTable, Table, blaming, check_size, library

_BITS = {"BOOLEAN": 8, "INT32": 32, "FLOAT": 32}  # of a value once it is read; all others take 64 or more


@contextlib.contextmanager
def tables(path: Path) -> Iterator[list[Table]]:
    parquet = library("pyarrow.parquet", path)
    with path.open("rb") as file:
        with blaming(path, "Parquet"):
            about = parquet.read_metadata(file)
            check_size(path, _size(about), unpacked=True)
            # Text stays packed, as a long one that every row repeats would fill the memory.
            log = parquet.ParquetFile(file, read_dictionary=range(about.num_columns))
            load = blaming(path, "Parquet")(_column)
            columns = [
                Stored(field.name, _unit(field), functools.partial(load, log, index))
                for index, field in enumerate(log.schema_arrow)
            ]
        yield [StoredTable(path, "", columns, about.num_rows)]


def _size(about: Any) -> int:
    groups = map(about.row_group, range(about.num_row_groups))
    chunks = (group.column(index) for group in groups for index in range(group.num_columns))
    return sum(max(c.total_uncompressed_size, c.num_values * _BITS.get(c.physical_type, 64) // 8) for c in chunks)


def _unit(field: Any) -> str:
    known = {key.lower(): value for key, value in (field.metadata or {}).items()}
    return str((known.get(b"unit") or known.get(b"units") or b"").decode(errors="replace"))


def _column(log: Any, index: int) -> Any:
    import pyarrow

    names = log.schema_arrow.names
    read = log.read([names[index]], use_threads=False)
    column = read.column(names[:index].count(names[index]) if names.count(names[index]) > 1 else 0).combine_chunks()
    gaps = column.is_null().to_numpy(zero_copy_only=False)
    if pyarrow.types.is_dictionary(column.type) and not gaps.all():
        values = column.dictionary.to_numpy(zero_copy_only=False)[column.indices.fill_null(0).to_numpy()]
    else:
        values = column.to_numpy(zero_copy_only=False)
    return np.ma.masked_array(values, gaps)


def write(path: Path, columns: Mapping[str, NDArray[Any]], units: Mapping[str, str]) -> None:
    import pyarrow.parquet

    arrays = [pyarrow.array(values) for values in columns.values()]
    fields = [
        pyarrow.field(name, array.type, metadata={"unit": units[name]} if units.get(name) else None)
        for name, array in zip(columns, arrays, strict=True)
    ]
    with path.open("wb") as file:
        pyarrow.parquet.write_table(pyarrow.table(arrays, pyarrow.schema(fields)), file, use_dictionary=False)
