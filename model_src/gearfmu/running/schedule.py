"""When the importer steps, and what it sets then, computed for many steps at once."""

import math
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from gearfmu.errors import InputError
from gearfmu.traces.trace import Floats, Trace, snapped
from gearfmu.traces.variables import Variable

MAX_STEPS = 10**8


class Schedule:
    """Even steps from start to stop, which are cut if the FMU can take `uneven` ones.

    By FMPy's rules they are cut at each jump of the inputs. If those are `followed`, it is at each of their rows, and
    at the `marks`, where results are wanted too. An FMU with a `fixed` internal step can stop only at its multiples.
    For the members of a system each step is taken in `parts`, which add no rows to the result.
    """

    def __init__(
        self,
        start: float,
        stop: float,
        step: float,
        inputs: Trace,
        variables: Mapping[str, Variable],
        uneven: bool,
        *,
        followed: bool = False,
        marks: Floats | None = None,
        fixed: float | None = None,
        parts: int = 1,
    ) -> None:
        self._inputs, self._fixed = inputs, fixed
        self._holds = {name: variables[name].holds for name in inputs.signals}
        self.times: Floats = _even_times(start, stop, step, uneven, fixed)
        self._table = _tidied(inputs.time, self.times) if followed else inputs.time
        jumps = np.diff(self._table) == 0
        for name in filter(self._holds.get, inputs.signals):
            jumps |= inputs[name][1:] != inputs[name][:-1]
        self._jumps = _distinct(self._table[1:][jumps])
        self._jump_points = self._jumps if followed and uneven and not fixed else snapped(self._jumps, self.times)
        self._shown = np.ones(len(self.times), bool)
        if uneven:
            self._cut(self._table if followed and inputs.signals else self._jump_points, shown=not followed)
        if uneven and marks is not None:
            self._cut(snapped(marks, self.times), shown=True)
        if parts > 1:
            self._divide(step / parts)

    def _divide(self, longest: float) -> None:
        spans = np.diff(self.times)
        counts = np.maximum(1, np.ceil(spans / longest - 1e-3)).astype(np.intp)
        firsts = np.append(0, np.cumsum(counts))
        times, shown = np.interp(np.arange(firsts[-1] + 1), firsts, self.times), np.zeros(firsts[-1] + 1, bool)
        times[firsts], shown[firsts] = self.times, self._shown
        self.times, self._shown = times, shown

    def _cut(self, at: Floats, shown: bool) -> None:
        start = self.times[0]
        if self._fixed:
            at = snapped(snapped(_next_multiples(at, start, self._fixed), self._table), self.times)
        at = _distinct(at[(at > start) & (at < self.times[-1])])
        places = np.searchsorted(self.times, at)
        new = self.times[places] != at
        self._shown[places[~new]] |= shown
        if new.any():
            self.times = np.insert(self.times, places[new], at[new])
            self._shown = np.insert(self._shown, places[new], shown)

    def kept(self, every: int) -> NDArray[np.bool_]:
        """For each of the times, whether it is every `every`th row of the result."""
        if every == 1:
            return self._shown
        kept = np.zeros_like(self._shown)
        kept[slice(None, None, every) if self._shown.all() else np.flatnonzero(self._shown)[::every]] = True
        return kept

    def skipped_rows(self) -> int:
        """How many rows of the inputs lie within a step, and so are never set as they stand."""
        rows = snapped(self._table, self.times) if self._inputs.signals else self.times[:0]
        rows = rows[(rows > self.times[0]) & (rows < self.times[-1])]
        return int(np.count_nonzero(self.times[np.searchsorted(self.times, rows)] != rows))

    def initial_inputs(self) -> dict[str, Floats]:
        """The inputs to initialise with: those before a jump at the start."""
        return self._sampled(self.times[:1], "left")

    def inputs(self, times: Floats) -> dict[str, Floats]:
        """The inputs for the steps that begin at `times`: those after a jump there."""
        if len(self._jumps):
            nearest = np.minimum(np.searchsorted(self._jump_points, times), len(self._jumps) - 1)
            times = np.where(self._jump_points[nearest] == times, np.maximum(times, self._jumps[nearest]), times)
        return self._sampled(times, "right")

    def slopes(self, times: Floats, names: Iterable[str]) -> dict[str, Floats]:
        """Of these inputs over the steps between `times`. A step that passes over a row gets the chord."""
        begin, end = times[:-1], times[1:]
        before, after = self._rows_around(begin, "right")
        span = self._table[after] - self._table[before]
        passes = np.flatnonzero((begin < self._table[after]) & (self._table[after] < end))
        first, last = self._sampled(begin[passes], "right"), self._sampled(end[passes], "left")
        slopes = {}
        for name in names:
            values = self._inputs[name]
            slopes[name] = np.divide(values[after] - values[before], span, out=np.zeros_like(span), where=span > 0)
            slopes[name][passes] = (last[name] - first[name]) / (end - begin)[passes]
        return slopes

    def _rows_around(self, times: Floats, side: str) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        after = np.searchsorted(self._table, times, side="left" if side == "left" else "right")
        return np.maximum(after - 1, 0), np.minimum(after, len(self._table) - 1)

    def _sampled(self, times: Floats, side: str) -> dict[str, Floats]:
        if not self._holds:
            return {}
        before, after = self._rows_around(times, side)
        end, span = self._table[after], self._table[after] - self._table[before]
        weight = np.divide(end - times, span, out=np.ones_like(times), where=span > 0)
        held = np.where(weight == 0, after, before)
        return {
            name: values[held] if self._holds[name] else weight * values[before] + (1 - weight) * values[after]
            for name, values in self._inputs.signals.items()
        }


def _distinct(times: Floats) -> Floats:
    """As np.unique, whose first call takes 15 ms to import masked arrays."""
    times = np.sort(times)
    return times[np.diff(times, prepend=-np.inf) > 0]


def _tidied(rows: Floats, grid: Floats) -> Floats:
    """The rows' times, on the grid where they miss it by round-off. The width of a brief pulse is no round-off."""
    moved = snapped(rows, grid)
    places = np.flatnonzero(moved != rows)
    times, padded = rows[places], np.concatenate([[-np.inf], rows, [np.inf]])
    earlier, later = padded[np.searchsorted(rows, times)], padded[np.searchsorted(rows, times, side="right") + 1]
    room = 1e-3 * np.minimum(times - earlier, later - times) + 4 * np.spacing(np.abs(times))
    moved[places] = np.where(np.abs(moved[places] - times) <= room, moved[places], times)
    return np.maximum.accumulate(moved)


def _even_times(start: float, stop: float, step: float, uneven: bool, fixed: float | None) -> Floats:
    """They end at `stop`, or else at the first time after it at which the FMU can stop."""
    end = np.array([stop])
    end = _next_multiples(end, start, fixed) if fixed else end
    grid = start + np.arange(math.ceil((end[0] - start) / step) + 2) * step
    end = snapped(end, grid)
    times = grid[: max(1, np.searchsorted(grid, end[0])) + 1]
    if uneven and end[0] > start:
        times[-1] = end[0]
    return times


def _next_multiples(times: Floats, start: float, step: float) -> Floats:
    """Each time if it is a whole number of steps from `start`, or else the next that is."""
    moved = start + np.ceil((times - start) / step - 1e-6) * step
    return np.where(np.abs(moved - times) <= 1e-6 * step, times, moved)


def check_span(start: float, stop: float, step: float) -> None:
    if not math.isfinite(step) or step <= 0:
        raise InputError(f"The step is {step:g} s, but must be finite and above 0.")
    if not math.isfinite(start) or not math.isfinite(stop) or stop <= start:
        raise InputError(
            f"The stop time is {stop:g} s, but must be finite and after the start time, {start:g} s. "
            "A run starts where its input does, unless --start-time says otherwise."
        )
    if (stop - start) / step > MAX_STEPS:
        raise InputError(
            f"Steps of {step:g} s from {start:g} s to {stop:g} s are more than the limit of {MAX_STEPS:,}. "
            "Take a longer step, or a shorter run."
        )
    if step < 100 * np.spacing(max(abs(start), abs(stop))):
        raise InputError(f"A step of {step:g} s is lost in round-off at {stop:g} s. Count time from the run's start.")
