"""Traces: signals over time, on one time axis."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from gearfmu.errors import suggestion
from gearfmu.traces.channels import TraceSource, open_log
from gearfmu.traces.columns import Columns
from gearfmu.traces.formats.table import check_size
from gearfmu.traces.samples import Channel, Samples
from gearfmu.traces.variables import Variable

__all__ = ["Columns", "Floats", "Trace", "TraceSource", "merged", "read_trace", "snapped"]

Floats = NDArray[np.float64]


class Trace(Mapping[str, Floats]):
    """NumPy arrays of one length by name, with `time` first.

    A signal that was not sampled in every row is filled in there as an input moves. `sampled` marks its true rows.
    """

    def __init__(
        self,
        time: Floats,
        signals: Mapping[str, Floats],
        units: Mapping[str, str] | None = None,
        sampled: Mapping[str, NDArray[np.bool_]] | None = None,
    ) -> None:
        self.time = time
        self.signals = dict(signals)
        self.units = {name: (units or {}).get(name, "") for name in signals}
        self._sampled = {name: rows for name, rows in (sampled or {}).items() if not rows.all()}

    def sampled(self, name: str) -> NDArray[np.bool_]:
        """The rows in which a signal has a sample of its own."""
        return self._sampled[name] if name in self._sampled else np.ones(len(self.time), dtype=bool)

    def samples(self, name: str) -> tuple[Floats, Floats]:
        """A signal's own times and values."""
        rows = self._sampled.get(name, slice(None))
        return self.time[rows], self[name][rows]

    def only(self, names: Iterable[str]) -> "Trace":
        """These signals, in the rows where one of them has a sample."""
        sampled = {name: self.sampled(name) for name in names}
        rows = np.any(list(sampled.values()), axis=0) if sampled else slice(None)
        signals = {name: self[name][rows] for name in sampled}
        return Trace(self.time[rows], signals, self.units, {name: own[rows] for name, own in sampled.items()})

    def __getitem__(self, name: str) -> Floats:
        if name == "time":
            return self.time
        if name not in self.signals:
            raise KeyError(f"There is no signal '{name}'. {suggestion(name, self.signals)}")
        return self.signals[name]

    def __iter__(self) -> Iterator[str]:
        return iter(["time", *self.signals])

    def __len__(self) -> int:
        return len(self.signals) + 1

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self.time):,} rows: {', '.join(self)}>"


def read_trace(
    source: TraceSource,
    variables: Mapping[str, Variable] | None = None,
    columns: Columns = Columns(),  # noqa: B008 (frozen)
    *,
    wanted: Callable[[Variable], bool] = lambda variable: True,
) -> Trace:
    """Read a trace into the names and units of a model's `variables`; with no model, into its own names and SI.

    A column for a variable that is not `wanted` is refused like an unknown one, unless `columns` ignores others.
    """
    with open_log(source, columns, variables) as log:
        channels = log.channels(wanted)
        return merged(channels, log.samples(channels))


def merged(channels: Sequence[Channel], samples: Mapping[str, Samples]) -> Trace:
    """Channels on one axis, which has every time of each, as often as any repeats it."""
    units = {channel.name: channel.unit for channel in channels}
    if not channels:
        return Trace(np.zeros(1), {})
    densest = max((own.time for own in samples.values()), key=len)
    ends = snapped(np.array([own.span for own in samples.values()]).ravel(), densest)
    spanning = densest[0] == ends.min() and densest[-1] == ends.max()
    if spanning and all(own.time is densest or np.array_equal(own.time, densest) for own in samples.values()):
        return Trace(densest, {name: own.values for name, own in samples.items()}, units)
    times = {name: snapped(own.time, densest) for name, own in samples.items()}
    distinct = np.unique(np.concatenate([[ends.min(), ends.max()], *times.values()]))
    repeats = np.ones(len(distinct), dtype=int)
    for time in times.values():
        np.maximum.at(repeats, np.searchsorted(distinct, time), _repeats_before(time) + 1)
    axis = np.repeat(distinct, repeats)
    what = f"{channels[0].column.where}, with the {len(channels) - 1:,} other channels on one time axis,"
    check_size(what, axis.nbytes * len(channels), unpacked=True)
    signals, sampled = {}, {}
    for channel in channels:
        name, time, values = channel.name, times[channel.name], samples[channel.name].values
        if channel.variable and channel.variable.holds:
            signals[name] = values[np.maximum(np.searchsorted(time, axis, side="right") - 1, 0)]
        else:
            signals[name] = np.interp(axis, time, values)
        rows = np.searchsorted(axis, time) + _repeats_before(time)
        signals[name][rows] = values
        sampled[name] = np.zeros(len(axis), dtype=bool)
        sampled[name][rows] = True
    return Trace(axis, signals, units, sampled)


def _repeats_before(time: Floats) -> NDArray[np.intp]:
    return np.arange(len(time)) - np.searchsorted(time, time)


def snapped(times: Floats, grid: Floats) -> Floats:
    """`times`, with each that misses a point of the rising `grid` by mere round-off moved onto it."""
    if len(grid) < 2:
        return times
    after = np.clip(np.searchsorted(grid, times), 1, len(grid) - 1)
    left, right = grid[after - 1], grid[after]
    nearest = np.where(times - left <= right - times, left, right)
    slack = np.minimum(1e-9 * np.abs(times), 1e-3 * (right - left)) + 4 * np.spacing(np.abs(times))
    return np.where(np.abs(times - nearest) <= slack, nearest, times)
