"""Whether a result holds to a reference: the one rule of `compare` and `validate`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import NDArray

from gearfmu.display import Part, Shown, Table, error_figure, verdict
from gearfmu.errors import InputError, suggestion
from gearfmu.traces.trace import Floats, Trace, snapped
from gearfmu.traces.variables import matching

DEFAULT_SHARE_OF_PEAK = 1e-3


@dataclass(frozen=True)
class Tolerance:
    """A row holds where |result - reference| <= abs + rel |reference|, for some instant within `time` seconds."""

    abs: float = 0.0
    rel: float = 0.0
    time: float = 0.0

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if not math.isfinite(value) or value < 0:
                raise InputError(f"The tolerance '{name}' is {value:g}, but must be finite and at least 0.")

    @classmethod
    def of_peak(cls, reference: Floats, time: float = 0.0) -> "Tolerance":
        return cls(abs=DEFAULT_SHARE_OF_PEAK * float(np.abs(reference).max()), time=time)

    def band(self, reference: Floats) -> Floats:
        return self.abs + self.rel * np.abs(reference)

    def __str__(self) -> str:
        return ", ".join(f"{name} {value:.3g}" for name, value in asdict(self).items() if value) or "exact"


@dataclass(frozen=True)
class SignalComparison:
    """One column of the reference. The arrays have a value for each of its rows."""

    name: str
    unit: str
    tolerance: Tolerance
    time: Floats
    reference: Floats
    result: Floats  # NaN where there is none
    error: Floats  # result less reference, at the instant within the time tolerance that is nearest in value
    fault: str | None

    @property
    def passed(self) -> bool:
        return self.fault is None

    @property
    def max_error(self) -> float:
        return float(np.abs(self.error).max())

    @property
    def error_of_peak(self) -> float:
        """The largest error over the reference's peak."""
        peak = float(np.abs(self.reference).max())
        return self.max_error / peak if peak else math.inf if self.max_error else 0.0


@dataclass(frozen=True)
class Comparison(Shown):
    """True if it passed."""

    signals: dict[str, SignalComparison]
    failure: str | None = None  # of the whole run

    @property
    def faults(self) -> list[str]:
        faults = [f"{name}: {signal.fault}" for name, signal in self.signals.items() if signal.fault]
        return [self.failure, *faults] if self.failure else faults

    @property
    def passed(self) -> bool:
        return bool(self.signals) and not self.faults

    def __bool__(self) -> bool:
        return self.passed

    def summary(self) -> list[Part]:
        rows = [
            [verdict(of.passed), name, error_figure(of.max_error), error_figure(of.error_of_peak), str(of.tolerance)]
            for name, of in self.signals.items()
        ]
        passed = sum(signal.passed for signal in self.signals.values())
        return [
            Table(["", "Signal", "Largest error", "Of peak", "Tolerance"], rows, "<<>><"),
            "\n".join([*self.faults, f"{passed} of {len(rows)} signals passed."]),
        ]


def compare_traces(
    result: Trace,
    reference: Trace,
    tolerances: Mapping[str, Tolerance],
    failure: str | None = None,
    offered: Sequence[str] = (),
) -> Comparison:
    """Check every sample of every column of the reference. The result is linear between its own samples.

    `offered` names all the columns of the result's file, if only some were read.
    """
    signals = {}
    for name in reference.signals:
        time, expected = (column.astype(float, copy=False) for column in reference.samples(name))
        tolerance = tolerances.get(name) or Tolerance.of_peak(expected)
        found = matching(name, result.signals)
        actual = error = np.full(len(time), np.nan)
        if found is None:
            fault: str | None = f"the result has no such column. {suggestion(name, offered or result.signals)}"
        else:
            own_time, values = (column.astype(float, copy=False) for column in result.samples(found))
            times = snapped(time, own_time)
            covered = (times >= own_time[0]) & (times <= own_time[-1])
            with np.errstate(invalid="ignore", over="ignore"):
                low, high = _reach(own_time, values, times, tolerance.time)
                actual = np.where(covered, np.interp(times, own_time, values), np.nan)
                error = np.where(covered, np.clip(expected, low, high) - expected, np.nan)
                fault = _not_finite(own_time, values) or _miss(times, expected, actual, error, tolerance)
            if not covered.all():
                fault = fault or "the result does not cover it."
                failure = failure or (
                    f"The result runs from {own_time[0]:.9g} s to {own_time[-1]:.9g} s, "
                    f"but the reference from {times[0]:.9g} s to {times[-1]:.9g} s."
                )
        unit = reference.units[name] or (result.units[found] if found else "")
        signals[name] = SignalComparison(name, unit, tolerance, time, expected, actual, error, fault)
    return Comparison(signals, failure)


def _not_finite(time: Floats, values: Floats) -> str | None:
    rows = np.flatnonzero(~np.isfinite(values))
    return f"the result is {values[rows[0]]} at {time[rows[0]]:.9g} s." if len(rows) else None


def _miss(times: Floats, expected: Floats, actual: Floats, error: Floats, tolerance: Tolerance) -> str | None:
    band = tolerance.band(expected)
    missed = np.flatnonzero(np.abs(error) > band)
    if not len(missed):
        return None
    row = missed[np.argmax((np.abs(error) - band)[missed])]
    return (
        f"{len(missed):,} of {len(times):,} rows miss, the first at {times[missed[0]]:.9g} s. The worst is at "
        f"{times[row]:.9g} s: {actual[row]:.7g} for {expected[row]:.7g}, off by {abs(error[row]):.3g} "
        f"where {band[row]:.3g} is allowed."
    )


def _reach(time: Floats, values: Floats, at: Floats, slack: float) -> tuple[Floats, Floats]:
    """The least and the greatest value of a signal within `slack` seconds of each time in `at`."""
    begin, end = snapped(at - slack, time), snapped(at + slack, time)
    # A co-simulation shows a jump one row late, so the reference's row after a jump may look that far.
    after_jump = np.append(False, np.diff(at) == 0)
    following = np.searchsorted(time, at, side="right")
    unrepeated = following - np.searchsorted(time, at) < 2
    end = np.where(after_jump & unrepeated, np.maximum(end, time.take(following, mode="clip")), end)
    edges = np.interp(begin, time, values), np.interp(end, time, values)
    first, last = np.searchsorted(time, begin), np.searchsorted(time, end, side="right")
    low = np.minimum(np.minimum(*edges), _least(values, first, last))
    high = np.maximum(np.maximum(*edges), -_least(-values, first, last))
    return low, high


def _least(values: Floats, first: NDArray[np.intp], last: NDArray[np.intp]) -> Floats:
    """min(values[first:last]) for each pair, from the minima over 1, 2, 4, ... rows, to keep wide windows cheap."""
    least, lengths, width = np.full(len(first), np.inf), last - first, 1
    while width <= lengths.max():
        fitting = (width <= lengths) & (lengths < 2 * width)
        least[fitting] = np.minimum(values[first[fitting]], values[last[fitting] - width])
        values = np.minimum(values[:-width], values[width:])
        width *= 2
    return least
