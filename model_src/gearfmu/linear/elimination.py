"""Sparse Gaussian elimination that tells a true zero from a small number, whatever the units and sizes."""

import heapq
from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
# By variable: its factor, and the size of the largest term that went into that. The sum is zero.
Row = dict[Key, tuple[float, float]]

CANCELLED = 1e-12  # of that size


def row_of(terms: Iterable[tuple[Key, float]]) -> Row[Key]:
    row: Row[Key] = {}
    for key, factor in terms:
        value, size = row.get(key, (0.0, 0.0))
        row[key] = value + factor, max(size, abs(factor))
    return row


class Elimination(Generic[Key]):
    def __init__(self) -> None:
        self.solved: dict[Key, Row[Key]] = {}  # each as a sum of variables that were not solved before it
        self._order: dict[Key, int] = {}

    def reduced(self, row: Row[Key], cancelled: float = CANCELLED) -> Row[Key]:
        """The row in terms of the variables that are not solved."""
        row, order = dict(row), self._order
        waiting = [(order[key], key) for key in row if key in order]
        heapq.heapify(waiting)
        while waiting:
            key = heapq.heappop(waiting)[1]
            factor, factor_size = row.pop(key)
            if abs(factor) <= cancelled * factor_size:
                continue
            for other, (term, term_size) in self.solved[key].items():
                if other not in row and other in order:
                    heapq.heappush(waiting, (order[other], other))
                value, size = row.get(other, (0.0, 0.0))
                row[other] = value + factor * term, max(size, abs(factor) * term_size, factor_size * abs(term))
        return {key: entry for key, entry in row.items() if abs(entry[0]) > cancelled * entry[1]}

    def solve(self, key: Key, row: Row[Key]) -> None:
        """Take a reduced row as what fixes this variable."""
        pivot, pivot_size = row[key]
        doubt = pivot_size / abs(pivot)
        self._order[key] = len(self._order)
        self.solved[key] = {
            other: (-value / pivot, max(size, doubt * abs(value)) / abs(pivot))
            for other, (value, size) in row.items()
            if other != key
        }

    def finish(self) -> None:
        """Substitute backwards, after which no solved variable stands in another's sum."""
        for key in reversed(self.solved):
            self.solved[key] = self.reduced(self.solved[key])

    def factors(self, row: Row[Key]) -> dict[Key, float]:
        return {key: value for key, (value, _) in self.reduced(row).items()}


def largest(row: Row[Key], keys: Iterable[Key]) -> Key:
    return max(keys, key=lambda key: abs(row[key][0]))
