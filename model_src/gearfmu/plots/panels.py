"""What a plot shows, apart from how it is drawn: panels of curves over one time axis."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from gearfmu.errors import InputError
from gearfmu.traces.trace import Floats, Trace

FORMATS = (".png", ".svg", ".html")
MAX_CURVES = 400
# Told apart also by most of the colour-blind.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a4fb0", "#444444")
GREY = "#8a949c"
_QUANTITIES = {
    "rad/s": "Speed",
    "N.m": "Torque",
    "rad": "Angle",
    "m/s": "Velocity",
    "N": "Force",
    "m": "Position",
    "A": "Current",
    "V": "Voltage",
    "W": "Power",
    "J": "Energy",
    "K": "Temperature",
}


@dataclass(frozen=True)
class Curve:
    label: str
    time: Floats
    values: Floats
    measured: bool = False  # drawn as dots


@dataclass(frozen=True)
class Panel:
    label: str
    curves: list[Curve]


@dataclass(frozen=True)
class Plot:
    title: str
    panels: list[Panel]
    stuck: Mapping[str, Floats] = field(default_factory=dict)  # for each block, rows of (from, to)

    @property
    def shaded(self) -> Floats | None:
        """The spans to shade behind the curves. Those of several blocks would cover all and tell nothing."""
        return next(iter(self.stuck.values())) if len(self.stuck) == 1 else None


def check_format(path: str | Path) -> None:
    if Path(path).suffix.lower() not in FORMATS:
        raise InputError(f"Cannot tell the kind of plot from '{path}'. End the name in {', '.join(FORMATS)}.")


def draw(plot: Plot, path: str | Path) -> None:
    check_format(path)
    if Path(path).suffix.lower() == ".html":
        from gearfmu.plots.interactive import write_page

        write_page(plot, Path(path))
    else:
        from gearfmu.plots.pictures import write_picture

        write_picture(plot, Path(path))


def with_unit(label: str, unit: str) -> str:
    return label if unit in ("", "1") else f"{label} [{unit}]".strip()


def by_unit(trace: Trace, names: list[str]) -> list[Panel]:
    """A panel for each unit, and more where one would have more curves than there are colours."""
    groups: dict[str, list[Curve]] = {unit: [] for unit in _QUANTITIES}
    for name in names:
        unit = "" if trace.units[name] == "1" else trace.units[name]
        groups.setdefault(unit, []).append(Curve(name, trace.time, trace[name]))
    panels = []
    for unit, curves in groups.items():
        count = -(-len(curves) // len(COLOURS))
        for index in range(count):
            share = curves[index * len(curves) // count : (index + 1) * len(curves) // count]
            panels.append(Panel(with_unit(_QUANTITIES.get(unit, ""), unit) or "No unit", share))
    return panels


def intervals(time: Floats, flag: Floats) -> Floats:
    """Rows of (from, to) over which `flag` is true. Each ends at the first row where it is not."""
    edges = np.flatnonzero(np.diff(flag != 0, prepend=False, append=False))
    return time.take(edges, mode="clip").reshape(-1, 2)
