"""A line of text into its cells: a row, a header, or a row of units."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _csv import Reader

UNITS_LABEL = re.compile(r"(?:y_)?(?:units?|einheit(?:en)?)(?:_label)?\b:? *", re.IGNORECASE)
BRACKETED = re.compile(r"\[(.*)\]|\((.*)\)")


def split(lines: Iterable[str], delimiter: str) -> "Reader":
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def cells_of(text: str, delimiter: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(split([text], delimiter), [])]
    except csv.Error:
        return []


def _whole_brackets(text: str, delimiter: str) -> list[str]:
    """The cells, none of which ends within brackets: der(w,1) and [N m] are one each."""
    cells: list[str] = []
    open_brackets = 0
    for cell in cells_of(text, delimiter):
        cells.append(f"{cells.pop()}{delimiter}{cell}" if open_brackets else cell)
        open_brackets = max(0, open_brackets + sum(map(cell.count, "([")) - sum(map(cell.count, ")]")))
    return cells_of(text, delimiter) if open_brackets or delimiter in "\t;|" else cells


def unit_cells(text: str, delimiter: str) -> list[str]:
    label = UNITS_LABEL.match(text)
    if label and delimiter == " " and ":" not in label[0]:
        return ["", *_whole_brackets(text[label.end() :], delimiter)]  # the label stands in the first column
    return _whole_brackets(text[label.end() if label else 0 :], delimiter)


def header_readings(text: str, delimiter: str) -> list[list[str]]:
    """The ways to split a header, the likeliest last. Between spaces, a name may have spaces too."""
    names = _whole_brackets(text, delimiter)
    if delimiter != " ":
        return [[name.removeprefix("'") for name in names]]  # the apostrophe that keeps a name from being a formula
    words: list[str] = []
    for name in names:
        words.append(f"{words.pop()} {name}" if words and BRACKETED.fullmatch(name) else name)
    if '"' in text:
        return [words]
    text = text.strip()
    return [
        re.split(r"(?<=[\])])\s+|\s{2,}(?![\s\[(])", text),
        re.split(r"\s{2,}(?![\s\[(])|\t(?![\s\[(])", text),
        words,
    ]


def bare(cell: str) -> str:
    return (cell[1:-1] if BRACKETED.fullmatch(cell) else cell).strip()


def filled(cells: Sequence[str]) -> int:
    """Without the empty cells at the end."""
    return next((count for count in range(len(cells), 0, -1) if cells[count - 1]), 0)
