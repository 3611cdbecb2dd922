"""Sheets as PNG and SVG."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import BoundaryNorm
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MultipleLocator, NullFormatter, StrMethodFormatter

from gearfmu.plots.pictures import STYLE, save
from gearfmu.plots.sheets import Frame, Shading, Sheet
from gearfmu.traces.trace import Floats

_STYLES: dict[str, dict[str, Any]] = {
    "line": {"linewidth": 1.3},
    "dashed": {"linewidth": 1, "linestyle": "--"},
    "marked": {"linewidth": 1.3, "marker": "o", "markersize": 3},
    "dots": {"linestyle": "none", "marker": "o", "markersize": 6, "markerfacecolor": "none", "markeredgewidth": 1.3},
}
_MOST_NAMES = 20
_BANDS = 12
_LEVEL_LETTERS = 48  # along an axis, past which its names are slanted


def write_picture(sheet: Sheet, path: Path) -> None:
    rows, columns = sheet.shape
    with matplotlib.rc_context(STYLE):
        height = 5.5 if len(sheet.frames) == 1 else 3.6 if rows == 1 else 2.9 * rows
        figure = Figure(figsize=(10, height + 0.4), layout="constrained")
        figure.suptitle(sheet.title, fontsize=12)
        for place, frame in enumerate(sheet.frames, 1):
            _draw_frame(figure.add_subplot(rows, columns, place), frame)
        save(figure, path)


def _draw_frame(axes: Axes, frame: Frame) -> None:
    named: dict[str, Any] = {}
    for series, colour in frame.coloured():
        if series.style == "bars":
            widths = np.diff(series.x)
            named[series.label] = axes.bar(series.x[:-1], series.y, widths, align="edge", color=colour, ec="white")
        else:
            (named[series.label],) = axes.plot(series.x, series.y, color=colour, **_STYLES[series.style])
    named.pop("", None)
    if frame.shading:
        _shade(axes, frame, frame.shading)
    else:
        axes.grid(alpha=0.3)
        axes.set_axisbelow(True)
    for y, text in frame.remarks:
        axes.annotate(text, (1, y), (-4, 2), ("axes fraction", "data"), "offset points", ha="right", fontsize=8)
    axes.set(xlabel=frame.x_label, ylabel=frame.y_label)
    axes.set_title(frame.title, fontsize=10)
    if frame.log_x:
        axes.set_xscale("log")
        _plain_numbers(axes.xaxis)
    if frame.log_y:
        axes.set_yscale("log")
        _plain_numbers(axes.yaxis)
    if frame.y_step:
        axes.yaxis.set_major_locator(MultipleLocator(frame.y_step))
    _name(axes.xaxis, frame.x_names)
    _name(axes.yaxis, frame.y_names)
    if named:
        axes.legend(named.values(), list(named), fontsize=8, framealpha=0.8)


def _plain_numbers(axis: Axis) -> None:
    """A logarithmic axis would write its powers in TeX, which is switched off."""
    low, high = axis.get_view_interval()
    if high < 200 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axis.set_minor_formatter(NullFormatter())


def _name(axis: Axis, names: Sequence[str]) -> None:
    if names:
        places = np.linspace(0, len(names) - 1, min(len(names), _MOST_NAMES)).round().astype(int).tolist()
        is_slanted = axis.axis_name == "x" and len(places) * max(map(len, names)) > _LEVEL_LETTERS  # type: ignore[attr-defined]
        slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor", "fontsize": 7}
        axis.set_ticks(places, [names[place] for place in places], **(slant if is_slanted else {}))


def _shade(axes: Axes, frame: Frame, shading: Shading) -> None:
    values = np.ma.masked_invalid(shading.values)
    drawn: Any
    ticks = None
    if frame.has_contours:
        ticks = levels = _levels(shading.values)
        drawn = axes.contourf(shading.x, shading.y, values, levels, norm=BoundaryNorm(levels, 256))
        lines = axes.contour(drawn, colors="black", linewidths=0.4)
        axes.clabel(
            lines,
            fontsize=8,
            fmt="%g",
            colors=["white" if 2 * n < len(levels) else "black" for n in range(len(levels))],
        )
    else:
        drawn = axes.pcolormesh(_edges(shading.x, frame.log_x), _edges(shading.y, frame.log_y), values)
    axes.figure.colorbar(drawn, ax=axes, label=shading.label, format="%g", ticks=ticks)


def _edges(points: Floats, logarithmic: bool) -> Floats:
    """Of cells round the points: half way between them, as the axis shows it."""
    places = np.pad(np.log(points) if logarithmic else points, 1, "reflect", reflect_type="odd")
    edges: Floats = (places[1:] + places[:-1]) / 2
    return np.exp(edges) if logarithmic else edges


def _levels(values: Floats) -> Floats:
    """Round values, close together where most of the map lies: an efficiency is flat but for one edge."""
    shares = np.linspace(0, 1, _BANDS + 1)
    wanted = 0.9 * np.quantile(values, shares) + 0.1 * (values.min() + shares * np.ptp(values))
    gaps = np.maximum(1.5 * np.gradient(wanted), 1e-12 * abs(values).max())
    steps = 10 ** np.floor(np.log10(gaps))
    steps *= np.where(gaps >= 5 * steps, 5, 1)
    rounded = np.round(wanted / steps)
    rounded[0], rounded[-1] = np.floor(wanted[0] / steps[0]), np.ceil(wanted[-1] / steps[-1])
    levels: Floats = np.unique([float(f"{level:.13g}") for level in rounded * steps])
    return levels
