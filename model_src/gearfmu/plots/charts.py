"""The report's small charts, as coordinates for its SVG template. Matplotlib would take a minute over them all."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import MaxNLocator

from gearfmu.plots.thinning import outline
from gearfmu.traces.trace import Floats

WIDTH, HEIGHT = 560, 190
LEFT, RIGHT, TOP, BOTTOM = 70, 545, 10, 165
_BUCKETS = 240


@dataclass(frozen=True)
class Chart:
    band: str  # the points of a polygon
    lines: list[tuple[str, str]]  # each one's style, and its points
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


class _Axis:
    def __init__(self, arrays: Sequence[Floats], first: float, last: float, margin: float) -> None:
        values = np.clip(np.concatenate(arrays), -1e300, 1e300)
        low, high = float(np.nanmin(values)), float(np.nanmax(values))
        if high - low <= 1e-9 * max(abs(low), abs(high), 1e-200):
            low, high = low - (abs(low) * 1e-6 or 1), high + (abs(high) * 1e-6 or 1)
        self._range = low - margin * (high - low), high + margin * (high - low)
        self._pixels = first, last

    def place(self, values: Floats) -> Floats:
        return np.round(np.interp(values, self._range, self._pixels), 1)

    def ticks(self, count: int) -> list[tuple[float, str]]:
        ticks = np.asarray(MaxNLocator(count, steps=[1, 2, 5, 10]).tick_values(*self._range))
        noise = 1e-6 * (ticks[1] - ticks[0])
        ticks = np.where(np.abs(ticks) < noise, 0.0, ticks)
        ticks = ticks[(ticks >= self._range[0] - noise) & (ticks <= self._range[1] + noise)]
        return [(float(place), f"{tick:.8g}") for place, tick in zip(self.place(ticks), ticks, strict=True)]


def chart(time: Floats, low: Floats, high: Floats, lines: Sequence[tuple[str, Floats]]) -> Chart:
    """A band from `low` to `high`, and lines over it, which leave out what is not finite."""
    finite = [values[np.isfinite(values)] for _, values in lines]
    x_axis, y_axis = _Axis([time], LEFT, RIGHT, 0), _Axis([low, high, *finite], BOTTOM, TOP, 0.06)

    def points(values: Floats) -> list[str]:
        x, y = time[np.isfinite(values)], values[np.isfinite(values)]
        rows = outline(y, _BUCKETS)
        x, y = x_axis.place(x[rows]), y_axis.place(y[rows])
        corner = np.ones(len(y), bool)  # the inside of a level stretch adds nothing
        corner[1:-1] = (y[1:-1] != y[:-2]) | (y[1:-1] != y[2:])
        return [f"{a:g},{b:g}" for a, b in zip(x[corner], y[corner], strict=True)]

    band = " ".join(points(low) + points(high)[::-1])
    return Chart(band, [(style, " ".join(points(values))) for style, values in lines], x_axis.ticks(6), y_axis.ticks(5))
