"""Plots as PNG and SVG."""

from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gearfmu import files
from gearfmu.plots.panels import COLOURS, GREY, Panel, Plot
from gearfmu.plots.thinning import outline

_BUCKETS = 1500
# Names are text, never TeX; and the same plot gives the same SVG.
STYLE: Any = {"text.parse_math": False, "font.size": 9, "svg.hashsalt": "gearfmu", "svg.fonttype": "none"}


def write_picture(plot: Plot, path: Path) -> None:
    heights = [1.6] * len(plot.panels) + ([0.12 + 0.2 * len(plot.stuck)] if plot.stuck else [])
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(10, sum(heights) + 0.15 * len(heights) + 0.9), layout="constrained")
        figure.suptitle(plot.title, fontsize=12)
        rows = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
        for axes, panel in zip(rows, plot.panels, strict=False):
            _draw_panel(axes, panel, plot)
        if plot.stuck:
            _draw_lanes(rows[-1], plot)
        rows[-1].set_xlabel("Time [s]")
        figure.align_ylabels()
        save(figure, path)


def save(figure: Figure, path: Path) -> None:
    kind = path.suffix.lower()[1:]
    with files.replacing(path) as scratch:
        figure.savefig(scratch, format=kind, dpi=110, metadata={"Date": None} if kind == "svg" else None)


def _draw_panel(axes: Axes, panel: Panel, plot: Plot) -> None:
    lines = []
    for colour, curve in zip(COLOURS, panel.curves, strict=False):
        rows = outline(curve.values, _BUCKETS)
        if curve.measured:
            lines += axes.plot(curve.time[rows], curve.values[rows], ".", color=GREY, markersize=2.5)
        else:
            lines += axes.plot(curve.time[rows], curve.values[rows], color=colour, linewidth=1.2)
    if plot.shaded is not None:
        bars = [(begin, end - begin) for begin, end in plot.shaded]
        axes.broken_barh(bars, (0, 1), transform=axes.get_xaxis_transform(), color=GREY, alpha=0.18, linewidth=0)
    axes.legend(
        lines,
        [curve.label for curve in panel.curves],
        loc="upper left",
        bbox_to_anchor=(1, 1.04),
        frameon=False,
        labelspacing=0.25,
    )
    axes.set_ylabel(panel.label)
    axes.margins(x=0)
    axes.grid(alpha=0.3)


def _draw_lanes(axes: Axes, plot: Plot) -> None:
    for lane, spans in enumerate(plot.stuck.values()):
        axes.broken_barh([(begin, end - begin) for begin, end in spans], (lane - 0.35, 0.7), color=GREY, linewidth=0)
    axes.set_yticks(range(len(plot.stuck)), list(plot.stuck))
    axes.tick_params(axis="y", left=False, labelleft=False, labelright=True)
    axes.set_ylim(len(plot.stuck) - 0.5, -0.5)
    axes.set_ylabel("Stuck", rotation=0, ha="right", va="center")
    axes.margins(x=0)
