"""What came of a sweep: a row for each run, with percentiles, a summary and plots."""

import contextlib
import dataclasses
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gearfmu.display import Part, Shown, Table, figure, unit_label
from gearfmu.errors import InputError, suggestion
from gearfmu.running.recording import Statistics
from gearfmu.traces.trace import Floats
from gearfmu.traces.writing import write_table

OK = "ok"
MEASURES = [field.name for field in dataclasses.fields(Statistics)]
PERCENTILES = (5, 50, 95)
_SHOWN_ROWS, _SHOWN_SIGNALS, _SHOWN_FAILURES, _SHOWN_PERCENTILES = 30, 4, 10, 60
Values = tuple[object, ...]


class Row(NamedTuple):
    status: str
    measures: Sequence[float] = ()  # if it is OK
    warnings: Sequence[str] = ()
    coupling_step: float | None = None


@dataclasses.dataclass(frozen=True)
class Design:
    """What a sweep varies, and what it records."""

    name: str
    varied: list[str]
    random: list[str]  # those of `varied` that are drawn
    signals: list[str]
    units: dict[str, str]  # of both
    measure: str | None = None  # the one to show, if one was asked for

    @property
    def listed(self) -> list[str]:
        return [name for name in self.varied if name not in self.random]


class Sweep(Mapping[str, NDArray[Any]], Shown):
    """The table's columns as NumPy arrays: the varied names, `status`, then `NAME.final`, `.min`, and so on.

    A system of FMUs adds `coupling_step`. If any run gave a warning, the last is `warnings`.
    """

    def __init__(self, design: Design, runs: list[tuple[Values, Row]], planned: int, notices: Iterable[str]) -> None:
        self.design, self.varied, self.signals = design, design.varied, design.signals
        self.planned = planned
        self.notices = list(notices)  # warnings that hold for every run
        self.warnings = [" | ".join(row.warnings) for _, row in runs]
        self.interrupted = len(runs) < planned  # by Ctrl-C; the rows are those that were finished
        names = [f"{signal}.{measure}" for signal in self.signals for measure in MEASURES]
        measures = np.array([row.measures or [math.nan] * len(names) for _, row in runs]).reshape(len(runs), len(names))
        steps = np.array([row.coupling_step or math.nan for _, row in runs])
        self._columns: dict[str, NDArray[Any]] = {
            **{name: _column([values[place] for values, _ in runs]) for place, name in enumerate(self.varied)},
            "status": np.array([row.status for _, row in runs], dtype=str),
            **dict(zip(names, measures.T, strict=True)),
            **({} if np.isnan(steps).all() else {"coupling_step": steps}),
            **({"warnings": np.array(self.warnings)} if any(self.warnings) else {}),
        }

    @property
    def passed(self) -> bool:
        """Whether every run was made, and none failed."""
        return not self.interrupted and bool((self["status"] == OK).all())

    def groups(self) -> dict[Values, list[int]]:
        """The rows that succeeded, by the values of the names that are not random."""
        columns = [self[name].tolist() for name in self.design.listed]
        found: dict[Values, list[int]] = {}
        for row in np.flatnonzero(self["status"] == OK).tolist():
            found.setdefault(tuple(column[row] for column in columns), []).append(row)
        return found

    def percentiles(self, column: str, levels: Sequence[float] = PERCENTILES) -> Floats:
        """Of the runs that succeeded. Where samples are taken at listed values, there is a row for each of `groups`."""
        if column not in self or self[column].dtype.kind != "f":
            known = (name for name, values in self.items() if values.dtype.kind == "f")
            raise InputError(f"The sweep has no column of numbers '{column}'. {suggestion(column, known)}")
        if self.design.random and self.design.listed:
            return np.array([np.percentile(self[column][rows], levels) for rows in self.groups().values()])
        values = self[column][self["status"] == OK]
        return np.array(np.percentile(values, levels) if len(values) else np.full(len(levels), np.nan))

    def write(self, path: str | Path) -> None:
        """Save as CSV, or by the suffix as Parquet or MAT. A failed run's measures are empty."""
        rows = zip(*(column.tolist() for column in self.values()), strict=True)
        write_table(path, itertools.chain([list(self)], ([_cell(value) for value in row] for row in rows)))

    def plot(self, path: str | Path, measure: str | None = None) -> None:
        """Save curves over one varied name, maps over two, or histograms of samples, of this measure of each signal."""
        from gearfmu.plots import sheets
        from gearfmu.studies.sweep_plots import sheet_of

        sheets.draw(sheet_of(self, measure or self.design.measure or "final"), path)

    def _illustration(self) -> Callable[[Path], None] | None:
        from gearfmu.studies.sweep_plots import can_plot

        return self.plot if can_plot(self.design) and self.groups() else None

    def summary(self) -> list[Part]:
        """Of one signal it shows several measures, and of more the final values, unless one was asked for."""
        measure = self.design.measure
        measures = [measure] if measure else ["final", "min", "max", "mean"] if len(self.signals) == 1 else ["final"]
        table = self._spread(measures) if self.design.random else self._rows(measures)
        return [table, "\n".join(self._remarks())]

    def _rows(self, measures: list[str]) -> Table:
        status = self["status"].tolist()
        names = [*self.varied, *(f"{signal}.{each}" for signal in self.signals[:_SHOWN_SIGNALS] for each in measures)]
        shown = range(min(len(status), _SHOWN_ROWS))
        rows = [[*(figure(self[name][row].item()) for name in names), status[row].partition(":")[0]] for row in shown]
        rows += [["..."] + [""] * len(names)] * (len(status) > len(rows))
        return Table([*names, "status"], rows, ">" * len(names) + "<")

    def _spread(self, measures: list[str]) -> Table:
        levels, listed = (0, *PERCENTILES, 100), self.design.listed
        columns = [(name, name) for name in self.design.random if not listed]
        columns += [(f"{signal}.{each}", signal) for signal in self.signals for each in measures]
        wanted = list(itertools.islice(itertools.product(columns, self.groups().items()), _SHOWN_PERCENTILES + 1))
        rows = [
            [column, *map(figure, values), *map(figure, np.percentile(self[column][group], levels).tolist())]
            + [unit_label(self.design.units[signal])]
            for (column, signal), (values, group) in wanted[:_SHOWN_PERCENTILES]
        ]
        header = ["Percentiles of", *listed, "Least", *(f"{level} %" for level in PERCENTILES), "Most", "Unit"]
        rows += [["..."] + [""] * (len(header) - 1)] * (len(wanted) > len(rows))
        return Table(header, rows, "<" + ">" * (len(header) - 2) + "<")

    def _remarks(self) -> Iterator[str]:
        status = self["status"].tolist()
        failed = [row for row, text in enumerate(status) if text != OK]
        warned = [row for row, text in enumerate(self.warnings) if text]
        remarks = [(row, f"warned: {self.warnings[row].partition(' | ')[0]}") for row in warned[:_SHOWN_FAILURES]]
        for row, remark in remarks + [(row, status[row]) for row in failed[:_SHOWN_FAILURES]]:
            values = ", ".join(f"{name}={figure(self[name][row].item())}" for name in self.varied)
            yield f"{values} {remark}"
        count = f"{len(status) - len(failed):,} of {self.planned:,} runs succeeded"
        yield f"{count}, and {len(warned):,} gave warnings." if warned else f"{count}."
        if failed and self.design.random:
            yield "The percentiles leave out the others, and so may miss a tail."

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._columns:
            raise KeyError(f"There is no column '{name}'. {suggestion(str(name), self._columns)}")
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)


def _column(values: list[object]) -> NDArray[Any]:
    if values and all(isinstance(value, bool) for value in values):
        return np.array(values)
    try:
        return np.array(values, dtype=np.float64)
    except (TypeError, ValueError):
        return np.array([str(value) for value in values])


def _cell(value: object) -> object:
    if isinstance(value, str):
        with contextlib.suppress(ValueError):  # a number among words stays a number
            return _cell(float(value)) or value
        return value
    if isinstance(value, float):
        return "" if math.isnan(value) else int(value) if value.is_integer() and abs(value) < 1e15 else value
    return int(value) if isinstance(value, bool) else value
