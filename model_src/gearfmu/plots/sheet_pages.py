"""Sheets as one HTML page that zooms and pans."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gearfmu.plots.interactive import FRAME, escaped, nth, place_of, write_figure
from gearfmu.plots.sheets import Frame, Series, Sheet

_ROW, _GAP = 260, 110  # pixels
_BESIDE, _BESIDE_A_MAP = 0.17, 0.26  # of the page's width: for a legend or a colour bar, and the next frame's labels


def write_page(sheet: Sheet, path: Path) -> None:
    rows, columns = sheet.shape
    height = 2 * _ROW if rows == 1 else _ROW
    beside = _BESIDE_A_MAP if any(frame.shading for frame in sheet.frames) else _BESIDE
    total, pitch = rows * (height + _GAP) - _GAP, (1 + beside) / columns
    layout: dict[str, Any] = {"height": total + 150, "margin": {"t": 50, "b": 100, "l": 80, "r": 200}}
    layout |= {"template": "none", "showlegend": True, "annotations": [], "hoverlabel": {"namelength": -1}}
    data: list[dict[str, Any]] = []
    for index, frame in enumerate(sheet.frames):
        left, top = index % columns * pitch, 1 - index // columns * (height + _GAP) / total
        right, bottom = min(1, left + pitch - beside), max(0, top - height / total)
        x_axis, y_axis = (
            _axis(frame.x_label, frame.log_x, frame.x_names),
            _axis(frame.y_label, frame.log_y, frame.y_names),
        )
        layout[nth("xaxis", index)] = x_axis | {"domain": [left, right], "anchor": nth("y", index)}
        layout[nth("yaxis", index)] = y_axis | {
            "dtick": frame.y_step or None,
            "domain": [bottom, top],
            "anchor": nth("x", index),
        }
        layout[nth("legend", index)] = {
            "x": right,
            "y": top,
            "yanchor": "top",
            "xanchor": "right" if columns > 1 else "left",
        }
        layout["annotations"] += _annotations(frame, index)
        data += [_trace(series, colour) | place_of(index) for series, colour in frame.coloured()]
        if shading := frame.shading:
            bar = {"x": right + 0.005, "y": (top + bottom) / 2, "len": top - bottom, "thickness": 12}
            bar |= {"title": {"text": escaped(shading.label), "side": "right"}}  # type: ignore[dict-item]
            is_smooth = frame.has_contours
            kind = {"type": "contour" if is_smooth else "heatmap", "colorscale": "Viridis", "colorbar": bar}
            kind |= {"ncontours": 40} if is_smooth else {}  # type: ignore[dict-item]
            data.append({"x": shading.x, "y": shading.y, "z": shading.values, "name": "", **kind, **place_of(index)})
    write_figure({"data": data, "layout": layout}, sheet.title, path)


def _axis(label: str, logarithmic: bool, names: Sequence[str]) -> dict[str, Any]:
    axis: dict[str, Any] = {"title": {"text": escaped(label)}, "type": "log" if logarithmic else "linear", **FRAME}
    ticks = {"tickvals": list(range(len(names))), "ticktext": list(map(escaped, names))} if names else {}
    return axis | ticks | {"exponentformat": "e", "automargin": True}


def _annotations(frame: Frame, index: int) -> list[dict[str, Any]]:
    x_axis, y_axis, plain = nth("x", index), nth("y", index), {"showarrow": False, "yanchor": "bottom"}
    title = {"text": escaped(frame.title), "x": 0.5, "y": 1, "xref": f"{x_axis} domain", "yref": f"{y_axis} domain"}
    remarks = [
        # On a logarithmic axis Plotly places a text by the logarithm.
        {"x": 1, "y": math.log10(y) if frame.log_y else y, "text": escaped(text)}
        | {"xref": f"{x_axis} domain", "yref": y_axis, "xanchor": "right"}
        for y, text in frame.remarks
    ]
    return [annotation | plain for annotation in (title, *remarks) if annotation["text"]]


def _trace(series: Series, colour: str) -> dict[str, Any]:
    trace = {"x": series.x, "y": series.y, "name": escaped(series.label), "showlegend": bool(series.label)}
    if series.style == "bars":
        middles = (series.x[1:] + series.x[:-1]) / 2
        return trace | {"type": "bar", "x": middles, "width": np.diff(series.x), "marker": {"color": colour}}
    mode = {"marked": "lines+markers", "dots": "markers"}.get(series.style, "lines")
    line = {"color": colour, "width": 1.5, "dash": "dash" if series.style == "dashed" else "solid"}
    marker = {"size": 9, "symbol": "circle-open"} if series.style == "dots" else {"size": 5}
    return trace | {"mode": mode, "line": line, "marker": {"color": colour, **marker}}
