"""`gearfmu loads`: what a gear must be rated for, from a simulated or a measured trace."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from gearfmu.display import Part, Shown, Table, figure
from gearfmu.errors import InputError, suggestion
from gearfmu.plots.sheets import Destinations, Frame, Series, Sheet, checked_plots, draw
from gearfmu.studies.counting import exposure, rainflow
from gearfmu.traces.channels import open_log
from gearfmu.traces.trace import Columns, Floats, Trace, TraceSource, merged
from gearfmu.traces.values import argument
from gearfmu.traces.variables import matching
from gearfmu.traces.writing import check_destination, write_table

_MOST_LEVELS = 32
_SHOWN_RANGES = 12
_EXPONENTS = 0.1, 100.0
_UNITS = {"torque": "N.m", "speed": "rad/s"}


@dataclass(frozen=True)
class Loads(Shown):
    """In SI. `durations` and `revolutions` have an entry for each of the `levels`."""

    torque: str
    speed: str | None
    exponent: float
    peak_torque: float
    equivalent_torque: float  # the power mean of |torque| over the revolutions, or with no speed over the time
    edges: Floats  # of the bands round the levels
    durations: Floats
    revolutions: Floats | None
    cycles: Floats  # rows of range, mean and count, by rising range
    notes: list[str]

    @property
    def levels(self) -> Floats:
        return np.array([float(f"{level:.12g}") for level in (self.edges[1:] + self.edges[:-1]) / 2])

    def summary(self) -> list[Part]:
        turns, over = self.revolutions, "time" if self.speed is None else f"the revolutions of {self.speed}"
        lines = [f"{self.torque} over {self.durations.sum():.9g} s", f"Peak: {figure(self.peak_torque)} N.m"]
        equivalent = f"{figure(self.equivalent_torque)} N.m" if turns is None or turns.any() else "none, with no turn"
        lines.append(f"Equivalent torque, with exponent {self.exponent:g} over {over}: {equivalent}")
        lines += [] if turns is None else [f"Revolutions: {figure(turns.sum().item())}"]
        columns = {"Torque [N.m]": self.levels, "Time [s]": self.durations}
        columns |= {} if turns is None else {"Revolutions": turns}
        counted = self.durations if turns is None else turns
        rows = [
            [*(figure(values[row].item()) for values in columns.values()), f"{counted[row] / (counted.sum() or 1):.1%}"]
            for row in np.flatnonzero(self.durations)[::-1]
        ]
        table = Table([*columns, "Share"], rows, ">" * (len(columns) + 1))
        return ["\n".join(lines + self.notes), table, self._ranges()]

    def _ranges(self) -> Part:
        ranges, _, counts = self.cycles.T
        if not len(ranges):
            return "The torque is constant, so it has no cycles."
        is_few = len(np.unique(ranges)) <= _SHOWN_RANGES
        width = _round_width(ranges.max() / _SHOWN_RANGES)
        tops, places = np.unique(
            ranges if is_few else np.ceil(ranges / width - 1e-9).clip(1) * width, return_inverse=True
        )
        rows = [
            [figure(top), f"{count:.12g}"]
            for top, count in zip(tops.tolist(), np.bincount(places, counts), strict=True)
        ]
        return Table([f"Rainflow range{'' if is_few else ' up to'} [N.m]", "Cycles"], rows[::-1], ">>")

    def write(self, path: str | Path) -> None:
        """Save as CSV, or by the suffix as Parquet or MAT: the levels, and beside them the cycles."""
        columns = {"torque": self.levels, "duration": self.durations}
        columns |= {} if self.revolutions is None else {"revolutions": self.revolutions}
        columns |= dict(zip(("range", "mean", "count"), self.cycles.T, strict=True))
        length = max(map(len, columns.values()))
        padded = (values.tolist() + [""] * (length - len(values)) for values in columns.values())
        write_table(path, [list(columns), *zip(*padded, strict=True)])

    def plot(self, path: str | Path) -> None:
        """Save a plot of the revolutions at each level, and of how many cycles reach each range."""
        counted, label = (self.durations, "Time [s]") if self.revolutions is None else (self.revolutions, "Revolutions")
        spectrum = [Series("", self.edges, counted, "bars")]
        if counted.any():
            side = math.copysign(self.equivalent_torque, self.levels @ counted)
            name = f"equivalent, {self.equivalent_torque:.4g} N.m"
            spectrum.append(Series(name, np.full(2, side), np.array([0, 1.05 * counted.max()]), "dashed"))
        frames = [Frame("Torque [N.m]", label, spectrum, "Load spectrum")]
        if len(self.cycles):
            ranges, reached = self.cycles[::-1, 0], np.cumsum(self.cycles[::-1, 2])
            rows = np.unique(np.geomspace(1, len(ranges), 2000).round().astype(int)) - 1
            corners = np.repeat([reached[0] / 2, *reached[rows]], 2)[1:]
            stairs = Series("", corners, np.append(np.repeat(ranges[rows], 2), 0))
            frames.append(Frame("Cycles of at least that range", "Range [N.m]", [stairs], "Rainflow", log_x=True))
        draw(Sheet(self.torque, frames, 2), path)

    def _illustration(self) -> Callable[[Path], None]:
        return self.plot


def loads(
    trace: TraceSource,
    torque: str,
    speed: str | None = None,
    exponent: float = 3.0,
    *,
    output: str | Path | None = None,
    plot: Destinations = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> Loads:
    """Count the signal `torque` of a file, a simulation or arrays by name. Signals move linearly between the rows.

    With a `speed`, the levels and the equivalent torque are weighted by its revolutions, and without by time.
    `exponent` is the slope of the life curve: 3 for ball bearings and strain-wave gears.
    """
    plots = checked_plots(plot, [trace])
    check_destination(output, [trace])
    exponent = argument("exponent", exponent)
    if not _EXPONENTS[0] <= exponent <= _EXPONENTS[1]:
        raise InputError(f"The exponent is {exponent:g}, but must be from {_EXPONENTS[0]:g} to {_EXPONENTS[1]:g}.")
    if torque == speed:
        raise InputError(f"'{torque}' is given as both the torque and the speed. Name a signal for each.")
    wanted = {"torque": torque} | ({} if speed is None else {"speed": speed})
    read, notes = _read(trace, wanted, Columns(columns or {}, True, encoding))
    rows = _recorded_rows(read)
    time, values, own = read.time[rows], read["torque"][rows], read.samples("torque")[1]
    if not (len(time) and time[-1] > time[0]):
        needed = "two rows or more" + " while both signals are recorded" * (speed is not None)
        raise InputError(f"{_label(trace)} spans no time, so there is nothing to count. It needs {needed}.")
    if time[-1] - time[0] < 0.99 * np.ptp(read.time):
        notes.append(f"The levels are of {time[0]:.9g} s to {time[-1]:.9g} s, since a signal has no samples beyond.")
    width = _round_width(max(np.ptp(values) / _MOST_LEVELS, abs(values).max() / 1e4) or 1)
    edges = (
        np.arange(math.floor(values.min() / width + 0.5), math.floor(values.max() / width + 0.5) + 2) - 0.5
    ) * width
    durations, equivalent = exposure(time, values, np.ones(len(time)), edges, exponent)
    turns = None
    if speed is not None:
        turns, equivalent = exposure(time, values, read["speed"][rows] / (2 * np.pi), edges, exponent)
    peak, cycles = float(own[abs(own).argmax()]), rainflow(own)
    result = Loads(torque, speed, exponent, peak, equivalent, edges, durations, turns, cycles, notes)
    if output is not None:
        result.write(output)
    for path in plots:
        result.plot(path)
    return result


def _read(source: TraceSource, wanted: dict[str, str], columns: Columns) -> tuple[Trace, list[str]]:
    """The signals that are `wanted` as "torque" and "speed", under those names; and what was taken for granted."""
    label, (names, mapping) = _label(source), _mapped(source, wanted, columns)
    with open_log(source, mapping) as log:
        for key in filter(columns.names.__contains__, log.unused_keys):
            raise log.no_such_column(key)
        for role, name in wanted.items():
            if names[role] not in log.names or name in log.unused_keys:
                typed = {each: key for each, key in wanted.items() if key not in log.unused_keys}
                known = [typed.get(each, each) for each in log.names]
                raise InputError(f"{label} has no signal '{name}'. {suggestion(name, known)}")
        channels = log.channels(only=list(names.values()), like={names[role]: _UNITS[role] for role in names})
        read = merged(channels, log.samples(channels))
    notes = []
    for role, name in wanted.items():
        own, unit = read.units[names[role]], _UNITS[role]
        if own and own != unit:
            raise InputError(f"{label}: '{name}' is in {own}, but must be of the kind of {unit}.")
        if not own and not name.endswith(f".{role}"):  # Those are a model's own, and in SI
            notes.append(f"{name} has no unit, and is taken in {unit}. For another: --column '{name}={name} [UNIT]'")
    sampled = {role: read.sampled(name) for role, name in names.items()}
    return Trace(read.time, {role: read[name] for role, name in names.items()}, sampled=sampled), notes


def _label(source: TraceSource) -> str:
    return str(source) if isinstance(source, str | Path) else "The trace"


def _mapped(source: TraceSource, wanted: dict[str, str], columns: Columns) -> tuple[dict[str, str], Columns]:
    """The name that each signal is read by. To name a column is to map it, so a unit within its heading counts."""
    names, mapping = {}, dict(columns.names)
    units = source.units if isinstance(source, Trace) else {}
    for role, name in wanted.items():
        target = matching(name, dict.fromkeys(columns.targets))
        names[role] = target or role
        if not target and not columns.is_time(name):
            unit = units.get(matching(name, units) or "")
            mapping.setdefault(name, f"{role} [{unit}]" if unit else role)
    return names, replace(columns, names=mapping)


def _recorded_rows(read: Trace) -> slice:
    """Where no signal is only held past its first or last sample. One with a single sample is a constant."""
    sampled = [rows for name in read.signals if len(rows := np.flatnonzero(read.sampled(name))) > 1]
    return slice(max((rows[0] for rows in sampled), default=0), min((rows[-1] + 1 for rows in sampled), default=None))


def _round_width(least: float) -> float:
    """1, 2 or 5 times a power of ten."""
    decade = 10.0 ** math.floor(math.log10(least))
    return next(digit * decade for digit in (1, 2, 5, 10) if digit * decade >= least * (1 - 1e-12))
