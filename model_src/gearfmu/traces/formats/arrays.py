"""Arrays from a Python caller, as a table."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gearfmu.errors import InputError
from gearfmu.traces.columns import Columns
from gearfmu.traces.formats.table import Stored, StoredTable

Arrays = Mapping[str, ArrayLike] | NDArray[Any]  # by heading, or a structured array as FMPy has them


class ArrayTable(StoredTable):
    nan_is_gap = False  # it is likelier the mark of a failed computation, and a masked array can say "no sample"

    def __init__(self, source: Arrays, columns: Columns) -> None:
        keys = list(source.dtype.names or () if isinstance(source, np.ndarray) else source)
        times = [key for key in keys if columns.is_time(str(key))] or keys[(columns.time_number or len(keys) + 1) - 1 :]
        if not times:
            raise InputError("The trace has no 'time' column. Give arrays by name: {'time': ..., 'motor.torque': ...}.")
        stored = [Stored(str(key), "", functools.partial(_array, source, key)) for key in keys]
        super().__init__(None, "", stored, len(_array(source, times[0])))

    def where(self, column: int, row: int | None = None) -> str:
        return f"The trace's '{self.headings[column]}'" + ("" if row is None else f" at index {row}")


def _array(source: Arrays, key: str) -> Any:
    try:
        return np.ma.atleast_1d(np.ma.asarray(source[key]))
    except (TypeError, ValueError):
        raise InputError(f"The trace's '{key}' must hold numbers.") from None
