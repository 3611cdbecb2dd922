"""Counting a load: its cycles, and how long or how far it acts at each level."""

import itertools
from collections.abc import Iterator

import numpy as np

from gearfmu.traces.trace import Floats

_ROWS_AT_ONCE = 20_000
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)


def rainflow(values: Floats) -> Floats:
    """Rows of range, mean and count, by section 5.4.4 of ASTM E1049. What is left open counts as half cycles."""
    values = values[np.diff(values, prepend=np.nan) != 0]
    rises = np.diff(values) > 0
    turns = values[np.concatenate([[True], rises[1:] != rises[:-1], [True]])] if len(values) > 1 else values
    stack: list[float] = []
    counted = []  # from, to and count
    for turn in turns.tolist():
        stack.append(turn)
        while len(stack) > 2 and abs(stack[-1] - stack[-2]) >= abs(stack[-2] - stack[-3]):
            has_start = len(stack) == 3
            counted.append((stack[-3], stack[-2], 0.5 if has_start else 1.0))
            del stack[-3 : -2 if has_start else -1]
    counted += [(first, last, 0.5) for first, last in itertools.pairwise(stack)]
    firsts, lasts, counts = np.array(counted).reshape(-1, 3).T
    cycles = np.column_stack([abs(lasts - firsts), (firsts + lasts) / 2, counts])
    return cycles[np.lexsort((cycles[:, 1], cycles[:, 0]))]


def exposure(time: Floats, load: Floats, pace: Floats, edges: Floats, exponent: float) -> tuple[Floats, float]:
    """The integral of |pace| over time between each two `edges` of the load, and the power mean of |load| over that.

    Both move linearly between the rows. So a long ramp counts at every level that it passes.
    """
    peak, totals, powers = abs(load).max() or 1.0, np.zeros(len(edges) - 1), 0.0
    for spans, loads, paces in _pieces(time, load, pace, np.union1d(edges, [0.0])):
        bins = np.clip(np.searchsorted(edges, loads.mean(axis=0), side="right") - 1, 0, len(totals) - 1)
        totals += np.bincount(bins, spans * abs(paces.mean(axis=0)), len(totals))
        for node, weight in zip((_NODES + 1) / 2, _WEIGHTS / 2, strict=True):
            at, moving = (ends[0] + node * (ends[1] - ends[0]) for ends in (loads, paces))
            powers += weight * float((spans * abs(moving)) @ abs(at / peak) ** exponent)
    return totals, float(peak * (powers / totals.sum()) ** (1 / exponent)) if totals.any() else np.nan


def _pieces(time: Floats, load: Floats, pace: Floats, cuts: Floats) -> Iterator[tuple[Floats, Floats, Floats]]:
    """Spans in which the load passes no cut and the pace keeps its sign, with the values of each at both ends."""
    for first in range(0, len(time) - 1, _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE + 1)
        own = np.arange(float(len(time[rows])))
        places = np.sort(np.concatenate([own, _crossings(load[rows], cuts), _crossings(pace[rows], np.zeros(1))]))
        times, loads, paces = (
            np.interp(places, own, each) for each in (time[rows] - time[first], load[rows], pace[rows])
        )
        yield np.diff(times), np.array([loads[:-1], loads[1:]]), np.array([paces[:-1], paces[1:]])


def _crossings(values: Floats, cuts: Floats) -> Floats:
    """Where the values pass a cut, in rows and fractions of a row."""
    lowest = np.searchsorted(cuts, np.minimum(values[:-1], values[1:]), side="right")
    counts = np.maximum(np.searchsorted(cuts, np.maximum(values[:-1], values[1:])) - lowest, 0)
    rows = np.repeat(np.arange(len(counts)), counts)
    passed = cuts[lowest[rows] + np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]]
    crossings: Floats = rows + (passed - values[rows]) / (values[rows + 1] - values[rows])
    return crossings
