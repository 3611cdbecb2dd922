"""A model's modes of vibration, with their table, their shapes and their Campbell diagram."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import overload

import numpy as np

from gearfmu.display import Part, Shown, Table, counted, figure
from gearfmu.errors import suggestion
from gearfmu.plots.sheets import Frame, Series, Sheet, draw
from gearfmu.traces.trace import Floats
from gearfmu.traces.writing import write_table

RPM = 30 / np.pi
_SHOWN_MODES, _DRAWN_MODES, _CAMPBELL_MODES = 30, 6, 8
_SMALL_SHARE = 0.05


class ByName(Mapping[str, Floats]):
    """For each name an array with an entry for each mode. With a mode's index it gives that mode's values by name."""

    def __init__(self, arrays: Mapping[str, Floats]) -> None:
        self._arrays = dict(arrays)

    @overload
    def __getitem__(self, key: str) -> Floats: ...
    @overload
    def __getitem__(self, key: int) -> dict[str, float]: ...
    def __getitem__(self, key: str | int) -> Floats | dict[str, float]:
        if not isinstance(key, str):
            return {name: float(values[key]) for name, values in self._arrays.items()}
        if key not in self._arrays:
            raise KeyError(f"There is no '{key}'. {suggestion(key, self._arrays)}")
        return self._arrays[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __repr__(self) -> str:
        return repr(self._arrays)


@dataclass(frozen=True)
class Order:
    """So many cycles for each turn of a shaft, which turns `ratio` times as fast as the diagram's `reference`."""

    shaft: str
    cycles: float
    reference: str
    ratio: float

    def __str__(self) -> str:
        return f"{self.cycles:g} x {self.shaft}"


@dataclass(frozen=True)
class Modes(Shown):
    """Each array has an entry for each mode. One that grows has a damping ratio below 0, which is -1 with no swing."""

    name: str
    time: float
    frequencies: Floats  # undamped natural, in Hz, rising
    damping_ratios: Floats
    shapes: ByName  # the amplitude of each shaft and slide; the largest is 1
    strain_energy: ByName  # each block's share
    orders: list[Order]
    notes: list[str]
    warnings: list[str]  # of all that is unstable

    @property
    def stable(self) -> bool:
        return not self.warnings

    @property
    def critical_speeds(self) -> dict[tuple[str, float], Floats]:
        """By shaft and order: that shaft's speed, in rad/s, at which the order meets each mode. NaN with no swing."""
        swinging = np.where(self.damping_ratios > -1, self.frequencies, np.nan)
        return {(order.shaft, order.cycles): 2 * np.pi * swinging / order.cycles for order in self.orders}

    def summary(self) -> list[Part]:
        count, remarks = len(self.frequencies), "\n".join(self.notes + self.warnings)
        if not count:
            causes = "all its motion is rigid or overdamped"
            return [f"{self.name} has no vibration at {self.time:.9g} s: {causes}.", remarks]
        shown = [mode for mode in range(count) if mode < _SHOWN_MODES or self.damping_ratios[mode] < 0]
        rows = [
            [str(mode + 1), figure(self.frequencies[mode].item()), f"{self.damping_ratios[mode]:.4g}"]
            + [self._holders(mode), "UNSTABLE" * bool(self.damping_ratios[mode] < 0)]
            for mode in shown
        ]
        some = f", of which {len(shown)} are shown. Save all with --output" * (len(shown) < count)
        parts: list[Part] = [
            f"{self.name} at {self.time:.9g} s: {counted(count, 'mode')}{some}",
            Table(
                ["Mode", "Frequency [Hz]", "Damping ratio", "Strain energy in" * bool(self.strain_energy), ""],
                rows,
                ">>><<",
            ),
        ]
        critical = [
            [str(order), str(mode + 1), figure(speeds[mode].item()), figure(RPM * speeds[mode].item())]
            for order, speeds in zip(self.orders, self.critical_speeds.values(), strict=True)
            for mode in shown
            if np.isfinite(speeds[mode])
        ]
        parts += [Table(["Order", "Mode", "Critical speed [rad/s]", "[rpm]"], critical, "<>>>")] * bool(critical)
        return [*parts, remarks]

    def _holders(self, mode: int) -> str:
        shares = sorted(self.strain_energy[mode].items(), key=lambda share: -share[1])[:3]
        named = [f"{name} {share:.0%}" for name, share in shares if share >= min(_SMALL_SHARE, shares[0][1] / 2) > 0]
        return ", ".join(named) or "no spring" * bool(shares)

    def write(self, path: str | Path) -> None:
        """Save as CSV, or by the suffix as Parquet or MAT: a row for each mode."""
        columns = {"frequency": self.frequencies, "damping_ratio": self.damping_ratios}
        columns |= {f"{s}.critical_speed_{n:g}": speeds for (s, n), speeds in self.critical_speeds.items()}
        columns |= {f"{name}.strain_energy": shares for name, shares in self.strain_energy.items()}
        columns |= {f"{name}.shape": amplitudes for name, amplitudes in self.shapes.items()}
        write_table(path, [list(columns), *np.column_stack(list(columns.values())).tolist()])

    def plot(self, path: str | Path) -> None:
        """Save the Campbell diagram if there are orders, and else the shapes of the first modes."""
        title = f"{self.name} at {self.time:.9g} s"
        if not len(self.frequencies):
            draw(Sheet(f"{title}: no vibration", [Frame("", "")]), path)
        elif self.orders and (self.damping_ratios > -1).any():
            references = dict.fromkeys(order.reference for order in self.orders)
            count = np.count_nonzero(self.damping_ratios > -1)
            some = f" of the first {_CAMPBELL_MODES} of {count} modes" if count > _CAMPBELL_MODES else ""
            draw(Sheet(f"{title}: Campbell diagram{some}", list(map(self._campbell, references))), path)
        else:
            frames = list(map(self._shape, range(min(len(self.frequencies), _DRAWN_MODES))))
            draw(Sheet(f"{title}: mode shapes", frames, 2), path)

    def _illustration(self) -> Callable[[Path], None] | None:
        return self.plot if len(self.frequencies) else None

    def _shape(self, mode: int) -> Frame:
        shape, ratio = self.shapes[mode], self.damping_ratios[mode]
        places = np.arange(float(len(shape)))
        series = [Series("", places, 0 * places, grey=True)]
        series.append(Series("", places, np.array(list(shape.values())), "marked" if len(shape) <= 60 else "line"))
        title = f"Mode {mode + 1}: {self.frequencies[mode]:.5g} Hz, damping ratio {ratio:.3g}" + ", unstable" * bool(
            ratio < 0
        )
        return Frame("", "Amplitude", series, title, x_names=list(shape))

    def _campbell(self, reference: str) -> Frame:
        """On logarithmic axes if the crossings lie far apart, as those of a shaft and of its teeth do."""
        modes = np.flatnonzero(self.damping_ratios > -1)[:_CAMPBELL_MODES]
        frequencies, orders = self.frequencies[modes], [each for each in self.orders if each.reference == reference]
        slopes = np.array([order.cycles * abs(order.ratio) / 60 for order in orders])  # Hz per rpm
        crossings = frequencies / slopes[:, None]
        is_wide = bool(crossings.max() > 20 * crossings.min())
        margin = 2 if is_wide else 1.2
        first, last, top = (
            is_wide * crossings.min() / 2,
            (6 if is_wide else 1.4) * crossings.max(),
            margin * frequencies.max(),
        )
        series = [Series("", np.array([first, last]), np.full(2, each), "dashed", grey=True) for each in frequencies]
        for order, slope in zip(orders, slopes, strict=True):
            speeds = np.array([is_wide * frequencies.min() / 2, top]) / slope
            series.append(Series(str(order), speeds, slope * speeds))
        series.append(Series("critical speeds", crossings.ravel(), np.tile(frequencies, len(orders)), "dots"))
        heights = (
            np.log(frequencies / frequencies.min() * 4) / np.log(top / frequencies.min() * 4)
            if is_wide
            else frequencies / top
        )
        has_room = np.diff(heights, append=np.inf) > 0.03
        remarks = [
            (each, f"mode {mode + 1}, {each:.4g} Hz")
            for mode, each in zip(modes[has_room], frequencies[has_room], strict=True)
        ]
        return Frame(f"Speed of {reference} [rpm]", "Frequency [Hz]", series, "", is_wide, is_wide, remarks=remarks)
