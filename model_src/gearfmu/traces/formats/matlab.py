"""MAT files, through SciPy: MATLAB's vectors, matrices and structs, and the results of Modelica tools."""

import functools
import re
import struct
import warnings
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
from numpy.typing import NDArray

from gearfmu.errors import InputError
from gearfmu.traces.columns import Columns
from gearfmu.traces.formats import modelica
from gearfmu.traces.formats.table import Stored, StoredTable, Table, blaming, check_size, check_width

_INDEX = "gearfmu_columns"  # in a file of ours, a row for each vector: where it is, its own name, and its unit
_COMPRESSED = 15  # the type of a data element
_LONGEST_NAME = 63
Fields = tuple[str, ...]  # the way down to an array, through structs


def tables(path: Path, columns: Columns) -> list[Table]:
    with blaming(path, "a MAT file"), path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        if scipy.io.matlab.matfile_version(file)[0] == 0:
            matrices = scipy.io.loadmat(file, chars_as_strings=False)
            if "Aclass" in matrices:
                return modelica.tables(path, matrices)
        else:
            check_size(path, _unpacked_size(path), unpacked=True)
        variables = scipy.io.loadmat(file, squeeze_me=True, struct_as_record=False)
        index = {place: (name, unit) for place, name, unit in _index(variables.pop(_INDEX, ()))}
        named = {name: value for name, value in variables.items() if not name.startswith("__")}
        found = _tables(path, list(_arrays((), named)), index, columns)
    if "__function_workspace__" in variables and not any(any(map(columns.is_time, t.headings)) for t in found):
        raise InputError(
            f"{path} holds MATLAB objects, such as a timetable or a timeseries, which only MATLAB reads. "
            "Save their vectors, or write them with writetimetable or parquetwrite."
        )
    if not found:
        raise InputError(f"{path} holds no vector of numbers.")
    return found


def _unpacked_size(path: Path) -> int:
    """Each variable states its size in its first eight bytes."""
    size = 0
    with path.open("rb") as file:
        tag = struct.Struct("<II" if file.read(128).endswith(b"IM") else ">II")
        while len(head := file.read(tag.size)) == tag.size:
            (kind, length), start = tag.unpack(head), file.tell()
            packed = kind == _COMPRESSED
            size += tag.unpack(zlib.decompressobj().decompress(file.read(4096), tag.size))[1] if packed else length
            file.seek(start + length)
    return size


def _index(cells: Any) -> list[list[str]]:
    return [[cell if isinstance(cell, str) else "" for cell in row] for row in np.reshape(cells, (-1, 3))]


def _arrays(fields: Fields, value: Any, unit: str = "") -> Iterator[tuple[Fields, NDArray[Any], str]]:
    """Each array of numbers in or below a value, with the unit that its struct gives."""
    if isinstance(value, scipy.io.matlab.mat_struct):
        value = {name: getattr(value, name) for name in value._fieldnames}
    if isinstance(value, dict):
        texts = {name.lower(): text for name, text in value.items() if isinstance(text, str)}
        unit = (texts.get("unit") or texts.get("units") or "") if fields else ""
        if fields and "values" in value and texts.get("label"):  # Simulink's structure with time
            yield from _arrays((*fields[:-1], texts["label"]), value["values"], unit)
            return
        for name, member in value.items():
            # catman keeps the unit of Channel_1_Data in Channel_1_Header.
            header = value.get(f"{name.removesuffix('_Data')}_Header")
            beside = texts.get(f"{name.lower()}_unit") or getattr(header, "Unit", "")
            yield from _arrays((*fields, name), member, beside if isinstance(beside, str) and beside else unit)
    elif (array := np.asarray(value)).dtype.kind in "biufc":
        if array.size and array.ndim <= 2:
            yield fields, np.atleast_1d(array), unit
    elif array.dtype.kind == "O" and array.ndim == 1:
        if all(isinstance(member, str) for member in array):
            yield fields, array, unit
            return
        for place, member in enumerate(array, 1):
            yield from _arrays((*fields[:-1], f"{fields[-1]}[{place}]"), member)


def _tables(
    path: Path, arrays: list[tuple[Fields, NDArray[Any], str]], index: Mapping[str, tuple[str, str]], columns: Columns
) -> list[Table]:
    """A vector belongs to the nearest struct around it that has a time of its length."""
    lengths = {len(array) for _, array, _ in arrays if array.ndim == 1}
    vectors = []
    for fields, array, unit in arrays:
        if array.ndim == 1:
            vectors.append((fields, array, unit))
            continue
        # Time runs along the side that is as long as a vector, or else along the longer.
        across = max((0, 1), key=lambda side: (array.shape[side] in lengths, array.shape[side]))
        check_width(path, len(vectors) + array.shape[1 - across])
        for place, vector in enumerate(array if across else array.T, 1):
            vectors.append(((*fields[:-1], f"{fields[-1]}[{place}]"), vector, unit))
    clocks = {fields for fields, _, _ in vectors if columns.is_time(fields[-1]) or columns.is_time(".".join(fields))}
    timed = {(fields[:-1], len(vector)) for fields, vector, _ in vectors if fields in clocks}
    groups: dict[tuple[Fields, int], list[Stored]] = {}
    for fields, vector, unit in vectors:
        homes = ((fields[:depth], len(vector)) for depth in reversed(range(len(fields))))
        home = ((), len(vector)) if index else next((home for home in homes if home in timed), ((), len(vector)))
        if len(vector) > 1 or home in timed:  # other scalars are settings
            within = ".".join(fields[len(home[0]) :])
            if home[0] and within.lower() in ("values", "value", "data"):  # a struct for each channel
                within = ".".join(home[0])
            is_structs = home[0] and fields in clocks  # a struct's unit is that of its values, and not of their time
            heading, unit = index.get(within, (within, "" if is_structs else unit))
            groups.setdefault(home, []).append(Stored(heading, unit, functools.partial(np.asarray, vector)))
    return [_Vectors(path, ".".join(fields), stored, rows) for (fields, rows), stored in groups.items()]


class _Vectors(StoredTable):
    ordered = False  # MATLAB saves variables by the alphabet


def write(path: Path, columns: Mapping[str, NDArray[Any]], units: Mapping[str, str]) -> None:
    """Column vectors in structs, so that `motor.speed` is just that in MATLAB."""
    variables: dict[str, Any] = {_INDEX: None}
    index = []
    for name, values in columns.items():
        *structs, last = (_identifier(part) for part in name.split("."))
        home, fields = variables, []
        for part in structs:
            fields.append(_free(part, {key for key, value in home.items() if not isinstance(value, dict)}))
            home = home.setdefault(fields[-1], {})
        fields.append(_free(last, home))
        home[fields[-1]] = values.astype(object) if values.dtype.kind == "U" else values
        index.append([".".join(fields), name, units.get(name, "")])
    variables[_INDEX] = np.array(index, dtype=object)
    with path.open("wb") as file:
        scipy.io.savemat(file, variables, oned_as="column", long_field_names=True)


def _identifier(name: str) -> str:
    plain = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_")
    return (plain if plain[:1].isalpha() else f"x{plain}")[:_LONGEST_NAME]


def _free(name: str, taken: Any) -> str:
    count, free = 1, name
    while free in taken:
        count += 1
        free = f"{name[: _LONGEST_NAME - 7]}_{count}"
    return free
