"""The results of Dymola and OpenModelica: matrices of names and values in a MAT file of version 4."""

import functools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gearfmu.traces.formats.table import Stored, StoredTable, Table
from gearfmu.traces.units import is_unit

_UNIT = re.compile(r"\[([^\[\]|:]*)(?:\|[^\[\]:]*)?(?::#.*)?\]$")  # a description ends "[rad|deg]": unit and display


def tables(path: Path, matrices: Mapping[str, NDArray[Any]]) -> list[Table]:
    """One table of the signals, and one of the constants, which have a row for the start and one for the end."""
    transposed = _texts(matrices["Aclass"])[3:4] == ["binTrans"]

    def matrix(name: str) -> NDArray[Any]:
        return matrices[name].T if transposed else matrices[name]

    if "dataInfo" in matrices:
        names, places = _texts(matrix("name")), matrix("dataInfo")[:, :2].astype(int).tolist()
        blocks = {block: matrix(f"data_{block}") for block in (2, 1) if f"data_{block}" in matrices}
    else:  # only what was plotted
        names, blocks = _texts(matrix("names")), {2: matrix("data")}
        places = [[2, column + 1] for column in range(len(names))]
    descriptions = _texts(matrix("description")) if "description" in matrices else [""] * len(names)
    found: list[Table] = []
    for block, data in blocks.items():
        # The first name is the time, which is the first column of every block. An alias may have the other sign.
        columns = [Stored(names[0], "", functools.partial(_column, data, 1))] + [
            Stored(_as_in_an_fmu(name), _unit(description), functools.partial(_column, data, column))
            for name, description, (home, column) in list(zip(names, descriptions, places, strict=True))[1:]
            if home == block and abs(column) <= data.shape[1]
        ]
        found.append(StoredTable(path, "" if block == 2 else "constants", columns, len(data), master=0))
    return found


def _texts(letters: NDArray[Any]) -> list[str]:
    return ["".join(row).strip(" \0") for row in letters.tolist()]


def _as_in_an_fmu(name: str) -> str:
    """Dymola writes J1.der(w) and R[1, 2], for der(J1.w) and R[1,2]."""
    return re.sub(r"^([^()]*\.)((?:der\()+)", r"\2\1", name).replace(", ", ",")


def _unit(description: str) -> str:
    """Only what is a unit, as a description may end in any brackets."""
    match = _UNIT.search(description)
    return match[1] if match and is_unit(match[1]) else ""


def _column(data: NDArray[Any], column: int) -> NDArray[Any]:
    return data[:, column - 1] if column > 0 else np.negative(data[:, -column - 1])
