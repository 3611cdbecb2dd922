"""Numbers as spreadsheets save them, with a decimal point or comma and perhaps grouped digits."""

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from gearfmu.traces.units import is_unit

# 1.234 and 1,234 are a little over one in some countries, and over a thousand in others.
_TWO_READINGS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
CERTAIN_POINT = re.compile(r"\b0\.\d|\.(?!\d{3}\b)\d")  # in a line: a point that cannot be grouping digits
_PLAIN = re.compile(r"[+-]?(?:\d+([.,])?\d*|([.,])\d+)(?:[eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,'’ \u00a0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?")
_NOT_FINITE = re.compile(r"[+-]?(?:nan|inf|infinity)", re.IGNORECASE)
_WITH_UNIT = re.compile(r"([-+.,\d]{1,30}(?:[eE][-+]?\d+)?)\s?(?!(?:st|nd|rd|th)$|[eE])((?:[^\W\d]|[%°℃℉])\S*)")


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that the cells use beyond doubt."""
    marks: set[str] = set()
    for cell in cells:
        if ("," in cell and "," not in marks or "." in cell and "." not in marks) and not _TWO_READINGS.fullmatch(cell):
            if plain := _PLAIN.fullmatch(cell):
                marks.update(plain[1] or plain[2])
            elif grouped := _GROUPED.fullmatch(cell):
                marks.update(grouped[2] or "")
    return marks


def has_two_readings(cell: str) -> bool:
    return bool(_TWO_READINGS.fullmatch(cell))


def is_number(cell: str) -> bool:
    return bool(_PLAIN.fullmatch(cell) or _GROUPED.fullmatch(cell))


def number(cell: str, marks: set[str]) -> float:
    """The value of a cell in a file with these decimal `marks`. Raises ValueError with the cause."""
    if (doubtful := _TWO_READINGS.fullmatch(cell)) and marks != {doubtful[1]}:
        whole = cell.replace(doubtful[1], "")
        raise ValueError(
            f"'{cell}' is ambiguous, as its '{doubtful[1]}' may be a decimal mark or a thousands separator. "
            f"Write {whole} or {cell}0, or save the file without digit grouping."
        )
    if _PLAIN.fullmatch(cell) or _NOT_FINITE.fullmatch(cell):
        return float(cell.replace(",", "."))
    if grouped := _GROUPED.fullmatch(cell):
        return float(cell.replace(grouped[1], "").replace(",", "."))
    raise ValueError(f"'{cell}' is not a number. Where there is no sample, leave the cell empty.")


def plain_numbers(cells: Iterable[str], marks: set[str]) -> NDArray[np.float64] | None:
    """The values of the cells that are not empty, at NumPy's speed, if all are plain and have the file's one mark."""
    text = " ".join(filter(None, cells))
    if len(marks) != 1 or re.search(rf"[^0-9eE+\- {''.join(marks)}]", text):
        return None
    try:
        return np.array(text.replace(",", ".").split(" "), dtype=np.float64)
    except ValueError:
        return None


def number_and_unit(cell: str) -> tuple[str, str]:
    """Split `0.5 sec` or `20%`. Any other cell has no unit."""
    match = _WITH_UNIT.fullmatch(cell)
    return (match[1], match[2]) if match and is_number(match[1]) and is_unit(match[2]) else (cell, "")
