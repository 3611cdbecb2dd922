"""What is kept of a run: some of its rows, and statistics of all of it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gearfmu.errors import InputError
from gearfmu.running.instance import Instance
from gearfmu.traces.trace import Floats, Trace
from gearfmu.traces.variables import Variable

MAX_KEPT_VALUES = 5 * 10**8
# Our FMUs have four reals for output r from this + 4 r on: its least, its most, its integral, and that of its square.
_FIRST_STATISTIC = 0x40000000


@dataclass(frozen=True)
class Statistics:
    """Of one signal. `mean` and `rms` are averages over time.

    They are of the motion for an output of our FMUs, and for an input of what it was given. Else they are of every
    step, by the trapezoidal rule.
    """

    final: float
    min: float
    max: float
    mean: float
    rms: float

    @classmethod
    def of(cls, final: float, least: float, most: float, sums: Sequence[float], span: float) -> "Statistics":
        """From the extremes of the rows, and such `sums` as Motion has."""
        lowest, highest, integral, squares = sums
        return cls(final, min(least, lowest), max(most, highest), integral / span, math.sqrt(max(squares, 0) / span))


class Motion:
    """The statistics that one of our FMUs keeps of these outputs between its steps, from now on."""

    def __init__(self, instance: Instance, outputs: Sequence[Variable]) -> None:
        self._instance, self._names = instance, [output.name for output in outputs]
        self._reals = [
            Variable(f"{output.name} {k}", _FIRST_STATISTIC + 4 * output.reference + k, instance.real, "local", "")
            for output in outputs
            for k in range(4)
        ]
        self._firsts, self._all = instance.rows(self._reals[::4]), instance.rows(self._reals)
        self.begin()

    def begin(self) -> None:
        """Forget what came before."""
        self._instance.send(self._firsts)

    def sums(self) -> dict[str, Floats]:
        return dict(zip(self._names, self._instance.get(self._all).reshape(-1, 4), strict=True))


class Given:
    """The same sums as Motion's, of these inputs. The rows cannot give them, as each has only a step's last value."""

    def __init__(self, names: Iterable[str]) -> None:
        self.sums = {name: np.array([np.inf, -np.inf, 0, 0]) for name in names}

    def add(self, times: Floats, values: Mapping[str, Floats], slopes: Mapping[str, Floats]) -> None:
        """The steps between `times`, from each input's value at their starts, and its slope if it moves."""
        spans = np.diff(times)
        for name, sums in self.sums.items() if len(spans) else ():
            first = values[name][: len(spans)].astype(float)
            last = first + slopes[name][: len(spans)] * spans if name in slopes else first
            sums[:2] = min(sums[0], first.min(), last.min()), max(sums[1], first.max(), last.max())
            sums[2:] += spans @ (first + last) / 2, spans @ (first**2 + first * last + last**2) / 3


class Record:
    """The rows that are `kept`, which has a flag for each, and the last; and sums over all of them."""

    def __init__(self, variables: Sequence[Variable], kept: NDArray[np.bool_], first: int = 0) -> None:
        """Among the variables of the rows that it is given, its own begin at `first`."""
        self._own = range(first, first + len(variables))
        width, length = len(variables), int(np.count_nonzero(kept[:-1])) + 1
        if length * (width + 1) > MAX_KEPT_VALUES:
            raise InputError(
                f"{length:,} rows of {width} signals are more than the limit of {MAX_KEPT_VALUES:,} values. "
                "Choose signals with --signal, or keep fewer rows with --every."
            )
        self.count = 0
        self.time = math.nan  # of the last row
        self.first_bad: tuple[str, float, float] | None = None  # signal, time and value
        self._variables, self._kept = variables, kept
        self._filled = self._shown = 0  # rows that are there to stay, and with the last so far
        self._times, self._values = np.empty(length), np.empty((width, length))
        self._wide = {place: np.empty(length, v.type.lower()) for place, v in enumerate(variables) if v.is_wide}
        self._last, self._sum, self._squares = np.zeros((3, width))
        self._min, self._max = np.full(width, np.inf), np.full(width, -np.inf)

    def add(self, times: Floats, values: Floats, wide: Mapping[int, NDArray[Any]]) -> None:
        """The columns and the wide columns of some rows, which are of these times."""
        if not len(times):
            return
        values = values[self._own.start : self._own.stop]
        self._keep(times, values, {place - self._own.start: wide[place] for place in wide if place in self._own})
        self._min, self._max = np.minimum(self._min, values.min(axis=1)), np.maximum(self._max, values.max(axis=1))
        if np.isfinite([self._min, self._max]).all():
            halves = np.diff(times, prepend=self.time if self.count else times[0], append=times[-1]) / 2
            weighted = values * (halves[:-1] + halves[1:])
            self._sum += weighted.sum(axis=1) + halves[0] * self._last
            self._squares += np.einsum("ij,ij->i", weighted, values) + halves[0] * self._last**2
        else:
            row, signal = np.argwhere(~np.isfinite(values.T))[0]
            self.first_bad = self._variables[signal].name, float(times[row]), float(values[signal, row])
        self.count, self.time, self._last = self.count + len(times), float(times[-1]), values[:, -1]

    def _keep(self, times: Floats, values: Floats, wide: Mapping[int, NDArray[Any]]) -> None:
        """The last row is stored in any case. If it is not one to keep, the next takes its place."""
        flags = self._kept[self.count : self.count + len(times)]
        chosen = slice(None) if flags[:-1].all() else np.append(np.flatnonzero(flags[:-1]), len(times) - 1)
        self._shown = self._filled + len(times[chosen])
        place = slice(self._filled, self._shown)
        self._times[place], self._values[:, place] = times[chosen], values[:, chosen]
        for signal, column in wide.items():
            self._wide[signal][place] = column[chosen]
        self._filled = self._shown - (not flags[-1])

    def trace(self) -> Trace:
        times = self._times[: self._shown]
        # An FMU with a fixed internal step stands still in a shorter one. Of rows at one time, the first counts.
        advanced = np.append(True, times[1:] > np.maximum.accumulate(times[:-1]))
        rows = slice(self._shown) if advanced.all() else np.flatnonzero(advanced)
        signals = {v.name: self._wide.get(place, self._values[place])[rows] for place, v in enumerate(self._variables)}
        return Trace(self._times[rows], signals, {variable.name: variable.unit for variable in self._variables})

    def statistics(self, of_motion: Mapping[str, Floats]) -> dict[str, Statistics]:
        span = float(self.time - self._times[0]) or math.inf
        table = np.array([self._last, self._min, self._max, self._sum, self._squares]).T.tolist()
        statistics = {}
        for variable, (final, least, most, integral, squares) in zip(self._variables, table, strict=True):
            sums = of_motion[variable.name].tolist() if variable.name in of_motion else (least, most, integral, squares)
            statistics[variable.name] = Statistics.of(final, least, most, sums, span)
        return statistics


class Swing(NamedTuple):
    travel: float  # the sum of a signal's changes, up or down
    span: float  # from its least to its most


class Probe(Record):
    """Also how far each signal swings over all the steps, as the rows that are kept may each catch one phase."""

    _travel: Floats | float = 0.0

    def add(self, times: Floats, values: Floats, wide: Mapping[int, NDArray[Any]]) -> None:
        own = values[self._own.start : self._own.stop]
        with np.errstate(all="ignore"):
            changes = np.diff(own, prepend=self._last[:, None] if self.count else own[:, :1])
            self._travel = self._travel + np.abs(changes).sum(axis=1)
        super().add(times, values, wide)

    def swings(self) -> dict[str, Swing]:
        found = np.array([self._travel, self._max - self._min]).T.tolist()
        return {variable.name: Swing(*swing) for variable, swing in zip(self._variables, found, strict=True)}
