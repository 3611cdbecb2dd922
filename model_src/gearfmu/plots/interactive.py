"""Plots as one HTML page that zooms and pans, with Plotly's script inside it so that it works offline."""

import html
from pathlib import Path
from typing import Any

import plotly.io

from gearfmu import files
from gearfmu.plots.pages import render
from gearfmu.plots.panels import COLOURS, GREY, Plot
from gearfmu.plots.thinning import outline
from gearfmu.traces.trace import Floats

_POINTS = 600_000  # in the whole page
_PANEL, _GAP, _LANE = 180, 36, 22  # pixels
FRAME = {"showline": True, "mirror": True, "linecolor": "#c9d0d6", "gridcolor": "#e9ecef", "zeroline": False}
# Plotly's "share" button would upload the data.
_CONFIG = {"displaylogo": False, "responsive": True, "showSendToCloud": False, "showTips": False}


def write_page(plot: Plot, path: Path) -> None:
    heights = [_PANEL] * len(plot.panels) + ([_LANE * len(plot.stuck)] if plot.stuck else [])
    layout = _layout(heights)
    buckets = max(500, _POINTS // (2 * sum(len(panel.curves) for panel in plot.panels)))
    data: list[dict[str, Any]] = []
    for index, panel in enumerate(plot.panels):
        layout[nth("yaxis", index)]["title"] = {"text": escaped(panel.label)}
        for colour, curve in zip(COLOURS, panel.curves, strict=False):
            rows = outline(curve.values, buckets)
            dots = {"mode": "markers", "marker": {"color": GREY, "size": 3}}
            style = dots if curve.measured else {"mode": "lines", "line": {"color": colour, "width": 1.5}}
            data.append({"x": curve.time[rows], "y": curve.values[rows], "name": escaped(curve.label), **style})
            data[-1] |= place_of(index)
        if plot.shaded is not None:
            layout["shapes"].append(_bars(plot.shaded, index, "y domain", 0, 1) | {"opacity": 0.18, "layer": "below"})
    if plot.stuck:
        last = len(plot.panels)
        lanes = {
            "tickvals": list(range(len(plot.stuck))),
            "ticktext": [f" {escaped(name)} stuck" for name in plot.stuck],
        }
        axis = {"range": [len(plot.stuck) - 0.5, -0.5], "fixedrange": True, "showgrid": False, "side": "right"}
        layout[nth("yaxis", last)] |= lanes | axis
        data.append({"x": [], "y": [], "showlegend": False, **place_of(last)})  # Plotly draws no axes without a curve
        for lane, spans in enumerate(plot.stuck.values()):
            layout["shapes"].append(_bars(spans, last, "y", lane - 0.35, lane + 0.35))
    write_figure({"data": data, "layout": layout}, plot.title, path)


def write_figure(figure: dict[str, Any], title: str, path: Path) -> None:
    chart = plotly.io.to_html(figure, _CONFIG, include_plotlyjs=True, full_html=False, div_id="plot")
    files.write_text(path, render("plot.html", title=title, chart=chart))


def _layout(heights: list[int]) -> dict[str, Any]:
    """Panels one above the other, each with its legend, that zoom together in time."""
    total = top = sum(heights) + _GAP * (len(heights) - 1)
    margin = {"t": 35, "b": 55, "l": 80, "r": 220}
    layout: dict[str, Any] = {"height": total + margin["t"] + margin["b"], "margin": margin, "shapes": []}
    layout |= {"hovermode": "x unified", "hoverlabel": {"namelength": -1}, "template": "none", "showlegend": True}
    for index, height in enumerate(heights):
        span = {"anchor": nth("x", index), "domain": [(top - height) / total, top / total]}
        layout[nth("xaxis", index)] = {"anchor": nth("y", index), "matches": "x" if index else None, **FRAME}
        layout[nth("yaxis", index)] = {"exponentformat": "e", "automargin": True, **span, **FRAME}
        layout[nth("legend", index)] = {"y": top / total, "yanchor": "top", "x": 1.01}
        top -= height + _GAP
    layout[nth("xaxis", len(heights) - 1)]["title"] = {"text": "Time [s]"}
    return layout


def nth(name: str, index: int) -> str:
    return f"{name}{index + 1}" if index else name


def place_of(index: int) -> dict[str, str]:
    return {"xaxis": nth("x", index), "yaxis": nth("y", index), "legend": nth("legend", index)}


def _bars(spans: Floats, index: int, scale: str, low: float, high: float) -> dict[str, Any]:
    """One shape, with a rectangle from `low` to `high` over each span."""
    return {
        "type": "path",
        "path": "".join(f"M{begin},{low}H{end}V{high}H{begin}Z" for begin, end in spans.tolist()),
        "xref": nth("x", index),
        "yref": scale.replace("y", nth("y", index), 1),
        "fillcolor": GREY,
        "opacity": 1,
        "line": {"width": 0},
    }


def escaped(label: str) -> str:
    return html.escape(label, quote=False)  # Plotly reads tags in labels
