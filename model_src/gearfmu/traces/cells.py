"""Columns of FMI 3 variables that a float cannot hold: an array in each cell, and integers of 64 bits."""

import contextlib
from collections.abc import Callable

import numpy as np

from gearfmu.errors import InputError
from gearfmu.traces.formats.numerals import decimal_marks
from gearfmu.traces.formats.table import Values, from_cells
from gearfmu.traces.variables import Variable

Where = Callable[[int], str]


def split_entries(cells: list[str], size: int, where: Where) -> list[list[str]]:
    """The cells of each entry of an array, which FMI writes with spaces between them."""
    rows = [cell.split() or [""] * size for cell in cells]
    for row, entries in enumerate(rows):
        if len(entries) != size:
            raise InputError(f"{where(row)}: the cell has {len(entries)} entries, but the array has {size}.")
    return [list(entry) for entry in zip(*rows, strict=True)]


def exact_values(cells: list[str], variable: Variable, where: Where) -> Values:
    """A wide integer's column is of its own type, if each cell is digits and in its range."""
    if variable.is_wide:
        with contextlib.suppress(ValueError):
            numbers, (low, high) = [int(cell or 0) for cell in cells], variable.limits
            if low <= min(numbers) and max(numbers) <= high:
                return Values(np.array(numbers, variable.type.lower()), np.array([not cell for cell in cells]))
    return from_cells(cells, variable.words, decimal_marks(cells) or {"."}, False, where)
