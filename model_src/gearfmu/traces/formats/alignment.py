"""Columns that are aligned with spaces. There a cell's place tells its column, whatever spaces text and names have."""

import re
from collections.abc import Sequence
from itertools import pairwise

Span = tuple[int, int]

_CELL = re.compile(r'"[^"]*"|\S+')


def cell_spans(line: str) -> list[Span]:
    return [cell.span() for cell in _CELL.finditer(line.expandtabs())]


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def column_spans(header: str, headings: Sequence[str], rows: Sequence[str]) -> list[Span]:
    """For each heading, the strips between blank margins that it stands in. Empty if the lines are not aligned."""
    lines = [cell_spans(line) for line in (header, *rows)]
    strips: list[Span] = []
    for start, end in sorted({span for line in lines for span in line}):
        if strips and start <= strips[-1][1]:
            start, end = strips[-1][0], max(end, strips.pop()[1])
        strips.append((start, end))
    if not _are_aligned(lines, strips):
        return []
    header, place, found = header.expandtabs(), 0, []
    for heading in headings:
        first = place = header.find(heading.partition(" ")[0], place)
        for word in heading.split():
            place = header.find(word, place) + len(word)
        own = [strip for strip in strips if overlap(strip, (first, place))]
        found.append((own[0][0], own[-1][1]) if own else (0, 0))
    return found


def _are_aligned(lines: Sequence[Sequence[Span]], strips: Sequence[Span]) -> bool:
    """The cells are padded, and the header and the first row are flush in most strips that they share."""
    gaps = {later[0] - span[1] for line in lines for span, later in pairwise([(0, 0), *line])} - {0}
    flush = []
    for strip in strips:
        names, cells = ([span for span in line if overlap(span, strip)] for line in lines[:2])
        flush += [names[0][0] == cells[0][0] or names[-1][1] == cells[-1][1]] if names and cells else []
    return len(gaps) > 1 and sum(flush) > max(1, len(flush) / 2)
