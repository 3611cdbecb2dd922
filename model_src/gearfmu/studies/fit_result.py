"""What came of a fit."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tomli_w

from gearfmu import files
from gearfmu.display import Part, Shown, Table, figure, unit_label
from gearfmu.plots import panels
from gearfmu.traces.trace import Floats, Trace
from gearfmu.traces.values import unmistakable


@dataclass(frozen=True)
class Fit(Shown):
    values: dict[str, float]
    uncertainties: dict[str, float]  # one standard deviation; infinite where the data does not determine the value
    starts: dict[str, float]
    units: dict[str, str]
    correlation: Floats  # in the order of `values`
    inseparable: list[tuple[str, ...]]  # groups of parameters that the data cannot tell apart
    warnings: list[str]
    converged: bool
    measured: Trace
    before: Trace  # at the measurement's times; NaN if the model does not run at the start values
    after: Trace

    def misfit(self, trace: Trace) -> dict[str, float]:
        """The root mean square of `before` or `after` less the measurement, by signal."""
        signals = self.measured.signals.items()
        return {name: rms((trace[name] - values)[self.measured.sampled(name)]) for name, values in signals}

    def summary(self) -> list[Part]:
        rows = [
            [name, figure(self.starts[name]), figure(value), self._uncertainty(name), unit_label(self.units[name])]
            for name, value in self.values.items()
        ]
        before, after, units = self.misfit(self.before), self.misfit(self.after), self.measured.units
        misfits = [[name, f"{before[name]:.3g}", f"{after[name]:.3g}", unit_label(units[name])] for name in after]
        return [
            Table(["Parameter", "Start", "Fitted", "Uncertainty (1 sigma)", "Unit"], rows, "<>>><"),
            Table(["Signal", "RMS misfit before", "After", "Unit"], misfits, "<>><"),
            *self.warnings,
        ]

    def _uncertainty(self, name: str) -> str:
        return f"+- {self.uncertainties[name]:.2g}" if math.isfinite(self.uncertainties[name]) else "not determined"

    def _illustration(self) -> Callable[[Path], None]:
        return self.plot

    def write(self, path: str | Path) -> None:
        """Save the values as a [set] table, with their uncertainties and the warnings as comments."""
        lines = [f"# {' '.join(warning.split())}" for warning in self.warnings] + ["[set]"]
        for name, value in self.values.items():
            comment = self._uncertainty(name)
            lines.append(f"{tomli_w.dumps({name: unmistakable(value, self.units[name])}).strip()}  # {comment}")
        files.write_text(path, "\n".join(lines) + "\n")

    def plot(self, path: str | Path) -> None:
        """Save a plot of the measurement, the model before and after, and what is left over."""
        time, drawn = self.measured.time, []
        for name in self.measured.signals:
            unit, (at, values) = self.measured.units[name], self.measured.samples(name)
            models = [panels.Curve("before", time, self.before[name]), panels.Curve("after", time, self.after[name])]
            drawn.append(
                panels.Panel(panels.with_unit(name, unit), [panels.Curve("measured", at, values, True), *models])
            )
            left = panels.Curve("measured less after", at, values - self.after[name][self.measured.sampled(name)], True)
            drawn.append(panels.Panel(panels.with_unit("Residual", unit), [left]))
        title = ", ".join(f"{name} = {value:.4g}" for name, value in self.values.items())
        panels.draw(panels.Plot(f"Fit: {title}" if len(title) < 100 else "Fit", drawn), path)


def rms(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2)))
