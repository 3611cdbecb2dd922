"""What a plot shows that is not over time, apart from how it is drawn: frames in a grid, each with its own axes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from gearfmu.plots.panels import COLOURS, GREY, check_format
from gearfmu.traces.trace import Floats
from gearfmu.traces.writing import check_destination

Destinations = str | Path | Iterable[str | Path] | None


@dataclass(frozen=True)
class Series:
    """`bars` have one more x than y: their edges. One with no label is left out of the legend."""

    label: str
    x: Floats
    y: Floats
    style: Literal["line", "dashed", "marked", "dots", "bars"] = "line"
    grey: bool = False


@dataclass(frozen=True)
class Shading:
    """A value over a grid, with a row for each y."""

    label: str
    x: Floats
    y: Floats
    values: Floats


@dataclass(frozen=True)
class Frame:
    x_label: str
    y_label: str
    series: Sequence[Series] = ()
    title: str = ""
    log_x: bool = False
    log_y: bool = False
    x_names: Sequence[str] = ()  # of the places 0, 1, ..., where those stand for no number
    y_names: Sequence[str] = ()
    y_step: float = 0.0  # between the ticks, if it matters
    shading: Shading | None = None
    remarks: Sequence[tuple[float, str]] = ()  # each at the right edge, above its y

    @property
    def has_contours(self) -> bool:
        """They would invent values between choices, or where a run failed."""
        if self.shading is None or self.x_names or self.y_names:
            return False
        values = self.shading.values
        return min(values.shape) > 2 and bool(np.ptp(values) > 1e-9 * abs(values).max())  # False with a NaN

    def coloured(self) -> Iterator[tuple[Series, str]]:
        count = 0
        for series in self.series:
            yield series, GREY if series.grey else COLOURS[count % len(COLOURS)]
            count += not series.grey


@dataclass(frozen=True)
class Sheet:
    title: str
    frames: Sequence[Frame]
    columns: int = 1

    @property
    def shape(self) -> tuple[int, int]:
        columns = min(self.columns, len(self.frames))
        return -(-len(self.frames) // columns), columns


def checked_plots(plot: Destinations, sources: Iterable[object]) -> list[str | Path]:
    """Before long work: the files to plot to, each of a kind that is drawn and none of the `sources`."""
    paths, sources = [plot] if isinstance(plot, str | Path) else list(plot or ()), list(sources)
    for path in paths:
        check_format(path)
        check_destination(path, sources)
    return paths


def draw(sheet: Sheet, path: str | Path) -> None:
    check_format(path)
    if Path(path).suffix.lower() == ".html":
        from gearfmu.plots.sheet_pages import write_page

        write_page(sheet, Path(path))
    else:
        from gearfmu.plots.sheet_pictures import write_picture

        write_picture(sheet, Path(path))
