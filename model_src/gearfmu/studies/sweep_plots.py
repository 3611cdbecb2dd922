"""A sweep as curves over one varied name, as maps over two, or as histograms of its samples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gearfmu.errors import InputError, SimulationError
from gearfmu.plots.panels import COLOURS, with_unit
from gearfmu.plots.sheets import Frame, Series, Shading, Sheet
from gearfmu.studies.sweep_table import MEASURES, OK, PERCENTILES, Design, Sweep
from gearfmu.traces.trace import Floats
from gearfmu.traces.values import number_and_unit

MOST_FRAMES = 12
_MOST_MARKS = 40
_STEADY = 1e-9  # of its size: a spread that is only round-off


@dataclass(frozen=True)
class _Axis:
    """A listed name's values in rising order, or, if they are no numbers of one unit, the places of their `names`."""

    label: str
    points: Floats
    names: Sequence[str]
    places: dict[object, int]  # of each value among the points

    @property
    def is_logarithmic(self) -> bool:
        if self.names or len(self.points) < 3 or not 0 < 50 * self.points[0] < self.points[-1]:
            return False
        return bool(np.median(self.points) < 0.2 * self.points[-1])


def can_plot(design: Design) -> bool:
    return len(design.listed) + bool(design.random) <= 2


def check_measure(measure: str) -> None:
    if measure not in MEASURES:
        raise InputError(f"The measure is '{measure}', but must be one of {', '.join(MEASURES)}.")


def check_plot(design: Design) -> None:
    if not can_plot(design):
        raise InputError(
            f"A plot shows two listed names, or one with random samples, but {', '.join(design.listed)} are listed. "
            "Hold some with --set, or save the table with --output."
        )


def sheet_of(sweep: Sweep, measure: str) -> Sheet:
    design = sweep.design
    check_measure(measure)
    check_plot(design)
    succeeded = sweep["status"] == OK
    if not succeeded.any():
        raise SimulationError(f"No run succeeded, so there is nothing to plot. The first says: {sweep['status'][0]}")
    signals = design.signals
    if len(signals) > MOST_FRAMES:
        signals = [name for name in signals if _varies(sweep[f"{name}.{measure}"][succeeded])] or signals
    axes, frames = [_axis(sweep, name) for name in design.listed], []
    for signal in signals[:MOST_FRAMES]:
        column = f"{signal}.{measure}"
        label = with_unit(column, design.units[signal])
        if not axes:
            frames.append(_histogram(sweep[column][succeeded], label))
        elif design.random:
            frames.append(_bands(sweep, column, label, axes[0]))
        else:
            frames.append((_curve if len(axes) == 1 else _map)(_on_grid(sweep, column, axes), label, *axes))
    title = f"{design.name}: {succeeded.sum():,} of {sweep.planned:,} runs"
    if len(frames) < len(design.signals):
        title += f", and {len(frames)} of {len(design.signals)} signals. Choose with --signal"
    return Sheet(title, frames, 2 if len(frames) < 5 or len(axes) == 2 else 3)


def _varies(values: Floats) -> bool:
    return bool(np.ptp(values) > _STEADY * np.abs(values).max())


def _axis(sweep: Sweep, name: str) -> _Axis:
    values = list(dict.fromkeys(sweep[name].tolist()))
    quantities = [quantity for value in values if (quantity := number_and_unit(value))]
    units = {unit for _, unit in quantities}
    if len(quantities) < len(values) or len(units) > 1:
        places = {value: place for place, value in enumerate(values)}
        return _Axis(name, np.arange(float(len(values))), list(map(str, values)), places)
    points, order = np.unique([number for number, _ in quantities], return_inverse=True)
    label = with_unit(name, units.pop() or sweep.design.units[name])
    return _Axis(label, points, (), dict(zip(values, order.tolist(), strict=True)))


def _on_grid(sweep: Sweep, column: str, axes: Sequence[_Axis]) -> Floats:
    grid = np.full([len(axis.points) for axis in axes], np.nan)
    for values, rows in sweep.groups().items():
        grid[tuple(axis.places[value] for axis, value in zip(axes, values, strict=True))] = sweep[column][rows[0]]
    return grid


def _over(axis: _Axis, label: str, curves: dict[str, Floats]) -> Frame:
    is_marked = len(axis.points) <= _MOST_MARKS
    series = [
        Series(name, axis.points, values, "dots" if axis.names else "marked" if is_marked else "line")
        for name, values in curves.items()
    ]
    return Frame(axis.label, label, series, log_x=axis.is_logarithmic, x_names=axis.names)


def _curve(values: Floats, label: str, *axes: _Axis) -> Frame:
    return _over(axes[0], label, {"": values})


def _bands(sweep: Sweep, column: str, label: str, axis: _Axis) -> Frame:
    levels = np.full((len(PERCENTILES), len(axis.points)), np.nan)
    levels[:, [axis.places[value] for (value,) in sweep.groups()]] = sweep.percentiles(column).T
    return _over(axis, label, {f"{level} %": values for level, values in zip(PERCENTILES, levels, strict=True)})


def _map(values: Floats, label: str, *axes: _Axis) -> Frame:
    """Choices, or a single value, are better told apart as curves."""
    across, up = axes
    for axis, other, rows in ((up, across, values.T), (across, up, values)):
        if len(axis.points) == 1 or (axis.names and len(axis.names) <= len(COLOURS)):
            names = axis.names or [f"{axis.points[0]:g}"]
            return _over(other, label, {f"{axis.label} = {name}": row for name, row in zip(names, rows, strict=True)})
    scales = {"log_x": across.is_logarithmic, "log_y": up.is_logarithmic}
    shading = Shading(label, across.points, up.points, values.T)
    return Frame(across.label, up.label, shading=shading, x_names=across.names, y_names=up.names, **scales)  # type: ignore[arg-type]


def _histogram(values: Floats, label: str) -> Frame:
    middle = float(values[0])
    span = None if _varies(values) else (middle - (abs(middle) or 1) / 100, middle + (abs(middle) or 1) / 100)
    counts, edges = np.histogram(values, int(np.clip(np.sqrt(len(values)), 5, 50)) | 1, span)
    marks = np.repeat(np.percentile(values, PERCENTILES), 3)
    heights = np.tile([0, 1.05 * counts.max(), np.nan], len(PERCENTILES))
    levels = Series(f"{', '.join(map(str, PERCENTILES))} %", marks, heights, "dashed")
    return Frame(label, "Runs", [Series("", edges, counts.astype(float), "bars"), levels])
