"""When the importer steps, and what it sets then. The rules are FMPy's, computed for many steps at once."""

import math
from collections.abc import Mapping

import numpy as np

from gearfmu.errors import InputError
from gearfmu.traces.trace import Floats, Trace, snapped
from gearfmu.traces.variables import Variable

MAX_STEPS = 10**8


class Schedule:
    """Even steps from start to stop, cut at each jump of the inputs if the FMU can take uneven ones."""

    def __init__(
        self, start: float, stop: float, step: float, inputs: Trace, variables: Mapping[str, Variable], uneven: bool
    ) -> None:
        self._inputs = inputs
        self._holds = {name: variables[name].holds for name in inputs.signals}
        jumps = np.diff(inputs.time) == 0
        for name in filter(self._holds.get, inputs.signals):
            jumps |= np.diff(inputs[name]) != 0
        self._jumps = np.unique(inputs.time[1:][jumps])

        grid = start + np.arange(math.ceil((stop - start) / step) + 2) * step
        stop = float(snapped(np.array([stop]), grid)[0])
        self._jump_points = snapped(self._jumps, grid)
        self.times: Floats = grid[: np.searchsorted(grid, stop, side="right")]
        if uneven:
            extra = np.append(self._jump_points[(self._jump_points > start) & (self._jump_points < stop)], stop)
            extra = np.unique(extra[grid[np.searchsorted(grid, extra)] != extra])
            self.times = np.insert(self.times, np.searchsorted(self.times, extra), extra) if len(extra) else self.times

    def initial_inputs(self) -> dict[str, Floats]:
        """The inputs to initialise with: those before a jump at the start."""
        return self._sampled(self.times[:1], "left")

    def inputs(self, times: Floats) -> dict[str, Floats]:
        """The inputs for the steps that begin at `times`: those after a jump there."""
        if len(self._jumps):
            nearest = np.minimum(np.searchsorted(self._jump_points, times), len(self._jumps) - 1)
            times = np.where(self._jump_points[nearest] == times, np.maximum(times, self._jumps[nearest]), times)
        return self._sampled(times, "right")

    def _sampled(self, times: Floats, side: str) -> dict[str, Floats]:
        table = self._inputs.time
        if not self._holds:
            return {}
        after = np.searchsorted(table, times, side="left" if side == "left" else "right")
        before, after = np.maximum(after - 1, 0), np.minimum(after, len(table) - 1)
        end, span = table[after], table[after] - table[before]
        weight = np.divide(end - times, span, out=np.ones_like(times), where=span > 0)
        held = np.where(weight == 0, after, before)
        return {
            name: values[held] if self._holds[name] else weight * values[before] + (1 - weight) * values[after]
            for name, values in self._inputs.signals.items()
        }


def check_span(start: float, stop: float, step: float) -> None:
    if not math.isfinite(step) or step <= 0:
        raise InputError(f"The step is {step:g} s, but must be finite and above 0.")
    if not math.isfinite(start) or not math.isfinite(stop) or stop <= start:
        raise InputError(f"The stop time is {stop:g} s, but must be finite and after the start time, {start:g} s.")
    if (stop - start) / step > MAX_STEPS:
        raise InputError(
            f"Steps of {step:g} s from {start:g} s to {stop:g} s are more than the limit of {MAX_STEPS:,}. "
            "Take a longer step, or a shorter run."
        )
    if step < 100 * np.spacing(max(abs(start), abs(stop))):
        raise InputError(f"A step of {step:g} s is lost in round-off at {stop:g} s. Count time from the run's start.")
