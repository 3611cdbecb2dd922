"""Any MODEL at the instant at which it is linearised, and the variables that users name in it."""

import contextlib
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from gearfmu.assembly.system import System
from gearfmu.drivetrain import AnyModel
from gearfmu.errors import InputError, suggestion
from gearfmu.linear.foreign import Foreign
from gearfmu.linear.reaching import assembled, described, reached
from gearfmu.linear.regime import regime_at
from gearfmu.linear.roots import roots_of
from gearfmu.linear.statespace import StateSpace
from gearfmu.linear.trains import Train
from gearfmu.running.archive import unpack
from gearfmu.running.models import Model, is_fmu, scratch_folder
from gearfmu.running.runner import plan
from gearfmu.traces.trace import Columns, TraceSource
from gearfmu.traces.values import argument
from gearfmu.traces.variables import Variable, matching

_ONE_STEP = 1e9  # s. The steps are laid out once the start is known


class Subject:
    """It is run only when its equations are first asked for, so that a wrong name costs no time."""

    def __init__(
        self,
        source: System | Foreign,
        settings: Mapping[str, object],
        input: TraceSource | None,
        columns: Columns,
        start_time: float | None,
        at: float | None,
        as_is: bool,
    ) -> None:
        self.source, self._as_is = source, as_is
        self.fmu = source.fmu if isinstance(source, Foreign) else described(source)
        experiment = plan(self.fmu, settings, input, columns, start_time, None, _ONE_STEP)
        self.name, self.time = self.fmu.name, experiment.start if at is None else argument("at", at, "s")
        if not experiment.start <= self.time < math.inf:
            raise InputError(
                f"'at' is {self.time:g} s, but must be finite and not before the start, {experiment.start:g} s."
            )
        self._runs = self.time > experiment.start
        self._experiment = replace(experiment, stop=self.time if self._runs else experiment.stop, followed=True)

    @cached_property
    def train(self) -> Train:
        assert isinstance(self.source, System)
        point = reached(self.source, self.fmu, self._experiment, self._runs)
        train = Train(regime_at(replace(point, values=dict(point.values)), self._as_is))
        # A slope that changes its sign before the slowest mode has swung once is no spring, but makes a false mode.
        roots = roots_of(train.state_space([], [])) if train.regime.fastest_spring else []
        if roots and roots[0].frequency < train.regime.fastest_spring:
            return Train(regime_at(point, self._as_is, fast=roots[0].frequency))
        return train

    @property
    def notes(self) -> list[str]:
        """What was taken for granted."""
        if isinstance(self.source, Foreign):
            notes = ["From the FMU's directional derivatives, so its friction, gaps and samples stay as they are."]
            lag = "A speed input acts through the lag solver.speed_lag, which the drivetrain file's gains do not have."
            return notes + [lag] * ("solver.speed_lag" in self.fmu.variables)
        return self.train.regime.notes

    def state_space(self, inputs: Sequence[Variable], outputs: Sequence[Variable]) -> StateSpace:
        if isinstance(self.source, Foreign):
            return self.source.state_space(self._experiment, self._runs, inputs, outputs)
        formulas = [self.source.equations.outputs[output.reference] for output in outputs]
        return self.train.state_space([given.reference for given in inputs], formulas)

    def variables(self, causality: str, names: str | Iterable[str] | None = None) -> list[Variable]:
        """The inputs or outputs of these names, or all that can be linearised."""
        everything = self.fmu.variables
        fitting = {name: each for name, each in everything.items() if each.causality == causality and each.is_signal}
        fitting = {name: each for name, each in fitting.items() if each.is_real and not self._is_wave(name)}
        chosen = []
        for name in fitting if names is None else [names] if isinstance(names, str) else names:
            found = matching(name, everything)
            if found not in fitting:
                reason = f": that is {self._what(everything[found], causality)}" if found else ""
                raise InputError(f"{self.name} has no {causality} '{name}'{reason}. {suggestion(name, fitting)}")
            chosen.append(fitting[found])
        return chosen

    def _is_wave(self, name: str) -> bool:
        waves = self.source.equations.waves if isinstance(self.source, System) else ()
        return any(name == f"{wave.speed.owner}.outgoing" for wave in waves)

    def _what(self, variable: Variable, wanted: str) -> str:
        if variable.causality != wanted:
            return {"input": "an input", "output": "an output"}.get(variable.causality, "neither input nor output")
        if self._is_wave(variable.name):
            return "a mean over the importer's step"
        return "an array, whose entries are named as in u[1]" if variable.entries else "no real number"


@contextlib.contextmanager
def subject_of(
    model: AnyModel,
    input: TraceSource | None,
    settings: Mapping[str, object] | None,
    ports: Mapping[str, str] | None,
    columns: Columns,
    start_time: float | None,
    at: float | None,
    as_is: bool,
) -> Iterator[Subject]:
    if str(model).lower().endswith(".ssp"):
        raise InputError(f"{model} is a system of FMUs. Only simulate, sweep, fit and validate take that.")
    loaded = Model(model, settings, ports)
    if loaded.label.lower().endswith(".ssp") or any(drivetrain.coupling for drivetrain in loaded.drivetrains):
        raise InputError(
            f"{loaded.label} is a system of FMUs, which is co-simulated and has no one set of equations to linearise. "
            "Take one of its FMUs, or write that FMU's law as blocks."
        )
    with scratch_folder() as folder:
        source: System | Foreign
        if is_fmu(model):
            source = Foreign(unpack(loaded.archive("fmu"), folder, loaded.label, to_run=False), loaded.settings)
        else:
            source = assembled(loaded)
        yield Subject(source, loaded.settings, input, columns, start_time, at, as_is)
