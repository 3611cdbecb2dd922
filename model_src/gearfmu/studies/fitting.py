"""`gearfmu fit`: the parameters that make a case's model meet its measurement."""

import contextlib
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gearfmu.errors import InputError, SimulationError
from gearfmu.plots import panels
from gearfmu.progress import progress
from gearfmu.running.archive import Fmu
from gearfmu.running.workers import Processes
from gearfmu.studies import estimation
from gearfmu.studies.cases import Case, find_cases, read_case
from gearfmu.studies.fit_result import Fit, rms
from gearfmu.studies.trials import Trials
from gearfmu.traces.trace import Floats, Trace
from gearfmu.traces.values import unmistakable
from gearfmu.traces.variables import matching, resolved, settable
from gearfmu.traces.writing import check_destination

_NOISE_FLOOR = 1e-6  # of a signal's peak: the solver's own error
_SYSTEMATIC = 10  # rows of misfit that are worth only one


@dataclass(frozen=True)
class _Range:
    """Maps a parameter to 0..1: by its logarithm if it spans more than a factor of a hundred."""

    low: float
    high: float

    @property
    def logarithmic(self) -> bool:
        return 0 < 100 * self.low < self.high

    def value(self, share: float) -> float:
        if self.logarithmic:
            return float(min(self.low * (self.high / self.low) ** share, self.high))
        return float(min(self.low + share * (self.high - self.low), self.high))

    def share(self, value: float) -> float:
        if self.logarithmic:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def slope(self, value: float) -> float:
        return value * math.log(self.high / self.low) if self.logarithmic else self.high - self.low


def fit(
    case: str | Path,
    free: Mapping[str, tuple[float | str, float | str]],
    *,
    output: str | Path | None = None,
    plot: str | Path | None = None,
    jobs: int | None = None,
) -> Fit:
    """Fit the `free` parameters, each within (low, high), to the real signals in the case's reference.

    Each signal is weighted by its own noise, which is estimated from what the fit leaves over. Read `.warnings`.
    It uses `jobs` processes, by default one a core, and finds the same values with any number.
    """
    found = find_cases([case])
    if len(found) > 1:
        raise InputError(f"There are {len(found)} cases below '{case}'. Name one, such as {found[0].parent}.")
    read = read_case(found[0])
    check_destination(output, [read.path, read.reference, read.input, read.path.parent / read.model])
    if plot is not None:
        panels.check_format(plot)
    with contextlib.ExitStack() as stack:
        workers = stack.enter_context(contextlib.closing(Processes(jobs)))
        model = read.load_model()
        fmu = stack.enter_context(model.opened())
        ranges, starts = _ranges(fmu, free, resolved(model.settings, fmu.variables))
        # Again with the free parameters given: one may then bind, or be refused as having no effect.
        given = {matching(name, read.settings) or name: value for name, value in _as_settings(fmu, starts).items()}
        key, model = model.key, read.load_model(given)
        fmu = fmu if model.key == key else stack.enter_context(model.opened())
        advance = stack.enter_context(progress("Fitting", None))
        result = _Problem(read, fmu, model.settings, ranges, workers, advance).solve(starts)
    if output is not None:
        result.write(output)
    if plot is not None:
        result.plot(plot)
    return result


def _ranges(
    fmu: Fmu, free: Mapping[str, tuple[float | str, float | str]], settings: Mapping[str, object]
) -> tuple[dict[str, _Range], dict[str, float]]:
    """Each free parameter's range, and its value in the case."""
    if not free:
        raise InputError("There is nothing to fit. Give --free NAME=LOW:HIGH.")
    ranges, starts = {}, {}
    for written, ends in free.items():
        variable = settable(written, fmu.variables)
        if not variable.is_real or not variable.is_signal or variable.name in ranges:
            raise InputError(f"'{written}' cannot be fitted: it must be a real number, and be named once.")
        low, high = (float(variable.value(end)) for end in ends)
        if not low < high:
            raise InputError(f"The range of '{written}' is {low:g}:{high:g}, but must have the low end first.")
        ranges[variable.name] = _Range(low, high)
        starts[variable.name] = float(str(settings.get(variable.name, variable.start or 0)))
    return ranges, starts


def _as_settings(fmu: Fmu, values: Mapping[str, float]) -> dict[str, object]:
    return {name: unmistakable(value, fmu.variables[name].unit) for name, value in values.items()}


class _Problem:
    def __init__(
        self,
        case: Case,
        fmu: Fmu,
        settings: Mapping[str, object],
        ranges: dict[str, _Range],
        workers: Processes,
        advance: Callable[[int], None],
    ) -> None:
        self._fmu, self._ranges, self._advance = fmu, ranges, advance
        self._experiment, reference, _ = case.bind(fmu, settings)
        self._experiment.check_not_driven(ranges)
        self._measured = reference.only(name for name in reference.signals if fmu.variables[name].is_real)
        self._data = np.array(list(self._measured.signals.values()))
        self._sampled = np.array([self._measured.sampled(name) for name in self._measured.signals])
        if self._sampled.sum() <= len(ranges):
            raise InputError(f"{case.reference} needs more values of real signals than there are free parameters.")
        self._peaks = np.abs(self._data).max(axis=1, keepdims=True)
        self._peaks[self._peaks == 0] = 1
        self._trials = Trials(fmu, self._experiment, self._measured, workers)
        self._failure = ""
        self._run_warnings: list[str] = []  # of the latest run, which in the end is next to the fitted values

    def solve(self, starts: dict[str, float]) -> Fit:
        (before,) = self._simulated([starts])
        inside = [
            span.share(starts[name]) if span.low <= starts[name] <= span.high else 0.5
            for name, span in self._ranges.items()
        ]
        noise = self._peaks
        best = estimation.search(self._residuals(noise), np.array(inside))
        if best is None:
            raise SimulationError(
                f"The model ran at none of the values that were tried. The last said: {self._failure}"
            )
        held = self._trials.hold_step(_as_settings(self._fmu, self._values(best.point)))
        for _ in range(2):  # weight each signal by the noise that the fit finds in it
            noise = self._noise(best, noise)
            best = estimation.refine(self._residuals(noise), best.point)

        misfits = best.residuals.reshape(self._data.shape)
        persistence = np.array([[estimation.persistence(misfit)] for misfit in self._at_samples(misfits)])
        freedom = self._sampled.sum() / (self._sampled.sum() - len(starts))
        scale = self._noise(best, noise) / noise * np.sqrt(persistence * freedom)
        known = estimation.certainty(best.jacobian / np.repeat(scale, self._data.shape[1], axis=0))
        names, values = list(starts), self._values(best.point)
        after = None if self._sampled.all() else self._simulated([values])[0]  # no residual tells it in a gap
        systematic = (persistence > _SYSTEMATIC) & (self._noise(best, noise) > 1e-3 * self._peaks)
        return Fit(
            values=values,
            uncertainties={
                name: float(deviation) * self._ranges[name].slope(values[name])
                for name, deviation in zip(names, known.deviations, strict=True)
            },
            starts=starts,
            units={name: self._fmu.variables[name].unit for name in names},
            correlation=known.correlation,
            inseparable=[tuple(names[index] for index in group) for group in known.inseparable],
            warnings=[
                *self._experiment.notices,
                *held,
                *self._run_warnings,
                *_warnings(names, best, known, np.array(list(self._measured.signals))[systematic[:, 0]].tolist()),
            ],
            converged=best.converged,
            measured=self._measured,
            before=self._trace(np.full_like(self._data, np.nan) if before is None else before),
            after=self._trace(self._data + misfits * noise if after is None else after),
        )

    def _noise(self, minimum: estimation.Minimum, scale: Floats) -> Floats:
        misfits = minimum.residuals.reshape(self._data.shape) * scale
        return np.array([[rms(misfit)] for misfit in self._at_samples(misfits)]).clip(min=_NOISE_FLOOR * self._peaks)

    def _at_samples(self, rows: Floats) -> list[Floats]:
        return [row[sampled] for row, sampled in zip(rows, self._sampled, strict=True)]

    def _values(self, point: Floats) -> dict[str, float]:
        return {name: span.value(share) for (name, span), share in zip(self._ranges.items(), point, strict=True)}

    def _residuals(self, noise: Floats) -> estimation.Residuals:
        def residuals(points: Sequence[Floats]) -> list[Floats | None]:
            runs = self._simulated(list(map(self._values, points)))
            return [None if run is None else ((run - self._data) * self._sampled / noise).ravel() for run in runs]

        return residuals

    def _simulated(self, wanted: Sequence[dict[str, float]]) -> list[Floats | None]:
        trials = self._trials.run([_as_settings(self._fmu, values) for values in wanted], self._advance)
        for values, trial in zip(wanted, trials, strict=True):
            if trial.is_fatal:
                tried = ", ".join(f"{name} = {value:.6g}" for name, value in values.items())
                raise SimulationError(f"With {tried}, {trial.failure} The fit cannot go on. Narrow the ranges.")
            if trial.failure:
                self._failure = trial.failure
            else:
                self._run_warnings = list(trial.warnings)
        return [trial.signals for trial in trials]

    def _trace(self, rows: Floats) -> Trace:
        return Trace(self._measured.time, dict(zip(self._measured.signals, rows, strict=True)), self._measured.units)


def _warnings(
    names: list[str], best: estimation.Minimum, known: estimation.Certainty, systematic: list[str]
) -> list[str]:
    warnings = [] if best.converged else ["The search did not settle. Narrow the ranges, or free fewer parameters."]
    for group in known.inseparable:
        warnings.append(
            f"The data cannot tell {' and '.join(names[index] for index in group)} apart: a change in one is made up "
            "for by another. Fix one of them, or measure a signal or a manoeuvre that separates them."
        )
    for index, name in enumerate(names):
        if index in known.unseen:
            warnings.append(f"The data says nothing about {name}: the measured signals do not depend on it here.")
        elif min(best.point[index], 1 - best.point[index]) < 1e-4:
            warnings.append(f"{name} ended at a bound of its range. Widen the range.")
        elif known.deviations[index] > 0.25 and not any(index in group for group in known.inseparable):
            warnings.append(f"The data hardly narrows {name} down within its range.")
    for name in systematic:
        warnings.append(
            f"What is left of {name} is not random noise, so the model or its fixed values miss something. "
            "The uncertainties are widened for that, and are rough."
        )
    return warnings
