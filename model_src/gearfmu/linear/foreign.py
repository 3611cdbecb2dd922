"""A built FMU, from any exporter, linearised through its directional derivatives."""

import contextlib
import copy
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

import numpy as np
import scipy.sparse

from gearfmu.errors import InputError, SimulationError
from gearfmu.linear.statespace import State, StateSpace
from gearfmu.running.archive import Fmu, binary, fmpy
from gearfmu.running.instance import Instance, instantiated
from gearfmu.running.runner import Experiment, plan, run
from gearfmu.running.stepping import stepping_library
from gearfmu.traces.trace import Columns, Floats
from gearfmu.traces.variables import Variable

_MOST_EVENTS = 1000


class Foreign:
    """At its start it is asked under Model Exchange if it can be, and otherwise as a co-simulation."""

    def __init__(self, fmu: Fmu, settings: Mapping[str, object]) -> None:
        description = fmu.description
        # FMPy does not read the plural that FMI 3 has.
        kinds = ElementTree.parse(fmu.folder / "modelDescription.xml").getroot()
        self._exchanges, self._steps = (_provides(kinds.find(kind)) for kind in ("ModelExchange", "CoSimulation"))
        if not (self._exchanges or self._steps):
            raise InputError(
                f"{fmu.name} provides no directional derivatives, so it cannot be linearised. "
                "Export it with them, or give its drivetrain file if it has one."
            )
        self.fmu = (fmu if self._steps else _for_exchange(fmu)).shaped(settings)
        if binary(self.fmu) is None:
            raise InputError(f"{fmu.name} has no binary for this machine ({fmpy.platform_tuple}). Export it for that.")
        rates = [unknown.variable for unknown in description.derivatives]
        self._rates = [entry for rate in rates for entry in self._entries(rate.name)]
        self.states = [entry for rate in rates for entry in self._entries(rate.derivative.name)]
        if not (self.states or self._exchanges):
            raise InputError(f"{fmu.name} names no states, so its directional derivatives say nothing of its motion.")

    def state_space(
        self, experiment: Experiment, runs: bool, inputs: Sequence[Variable], outputs: Sequence[Variable]
    ) -> StateSpace:
        fmu, found = self.fmu, []

        def differentiate(instance: Any) -> None:
            found.append(_jacobian(instance, [*self._rates, *outputs], [*self.states, *inputs]))

        def inspect(instance: Instance) -> None:
            instance.asked(differentiate, "gave no directional derivative")

        if runs and not self._steps:
            raise InputError(
                f"{fmu.name} has directional derivatives only under Model Exchange, so it can be linearised only at "
                "its start. Leave out --at, or give its drivetrain file if it has one."
            )
        first = experiment.schedule(fmu).inputs(np.array([experiment.start]))
        if runs:
            given = experiment.inputs if first else None
            planned = plan(fmu, experiment.settings, given, Columns(), experiment.start, experiment.stop, None)
            if early_end := run(fmu, planned, [], planned.steps, at_end=inspect).checked().early_end:
                raise SimulationError(early_end)
        elif self._exchanges:
            with _exchanging(
                _for_exchange(fmu), experiment, {name: fmu.variables[name].value(v[0]) for name, v in first.items()}
            ) as model:
                differentiate(model)
        else:
            with instantiated(fmu, stepping_library()) as instance:
                instance.prepare(experiment.start, experiment.stop, experiment.settings)
                instance.initialise(instance.rows([fmu.variables[name] for name in first]), first)
                inspect(instance)
        (slopes,), count = found, len(self.states)
        if not np.isfinite(slopes).all():
            raise SimulationError(f"{fmu.name} gave a directional derivative that is not finite.")
        states = [State(state.name, is_temperature=state.unit in ("K", "degC")) for state in self.states]
        rates, shown = (scipy.sparse.csr_array(rows[:, :count]) for rows in (slopes[:count], slopes[count:]))
        return StateSpace(states, rates, [slopes[:count, count:]], shown, [slopes[count:, count:]])

    def _entries(self, name: str) -> list[Variable]:
        return [self.fmu.variables[entry] for entry in self.fmu.variables[name].entries or [name]]


def _provides(kind: ElementTree.Element | None) -> bool:
    names = ("providesDirectionalDerivative", "providesDirectionalDerivatives")
    return kind is not None and any(kind.get(name) in ("true", "1") for name in names)


def _for_exchange(fmu: Fmu) -> Fmu:
    """The workbench finds an FMU's binary, and lays out its inputs, by what that says of co-simulation."""
    description = copy.copy(fmu.description)
    description.coSimulation = fmpy.model_description.CoSimulation(description.modelExchange.modelIdentifier)
    return replace(fmu, description=description)


def _jacobian(instance: Any, unknowns: Sequence[Variable], knowns: Sequence[Variable]) -> Floats:
    """An array is asked for and seeded as a whole. An unknown that is itself a known is not asked for."""
    itself = np.array([[(u.reference, u.place) == (k.reference, k.place) for k in knowns] for u in unknowns], float)
    slopes = itself.reshape(len(unknowns), len(knowns))
    rows = [row for row in range(len(unknowns)) if not slopes[row].any()]
    sizes = {unknowns[row].reference: unknowns[row].array_size for row in rows}
    starts = dict(zip(sizes, np.cumsum([0, *sizes.values()]).tolist(), strict=False))
    length = [sum(sizes.values())] * isinstance(instance, fmpy.fmi3._FMU3)
    for column, known in enumerate(knowns if rows else ()):
        seed = np.eye(1, known.array_size, known.place)[0].tolist()
        values = instance.getDirectionalDerivative(list(sizes), [known.reference], seed, *length)
        slopes[rows, column] = [values[starts[unknowns[row].reference] + unknowns[row].place] for row in rows]
    return slopes


@contextlib.contextmanager
def _exchanging(fmu: Fmu, experiment: Experiment, inputs: dict[str, object]) -> Iterator[Any]:
    """An instance in continuous-time mode at its start. FMPy's own logger prints why a call fails."""
    values, model = {**experiment.settings, **inputs}, None
    try:
        with contextlib.chdir("."):  # FMPy does not change back when loading fails
            model = fmpy.instantiate_fmu(fmu.folder, fmu.description, "ModelExchange", library_path=str(binary(fmu)))
        if fmu.version == 2:
            model.setupExperiment(startTime=experiment.start)
        _set(model, fmu, values)
        model.enterInitializationMode(**({"startTime": experiment.start} if fmu.version == 3 else {}))
        model.exitInitializationMode()
        update = model.newDiscreteStates if fmu.version == 2 else model.updateDiscreteStates
        if all(update()[0] for _ in range(_MOST_EVENTS)):
            raise SimulationError("its events at the start do not end.")
        model.enterContinuousTimeMode()
        yield model
    except Exception as error:  # FMPy raises a bare Exception for some failures
        raise SimulationError(f"{fmu.name} could not be linearised at its start: {error}") from None
    finally:
        if model is not None:
            model.freeInstance()


def _set(model: Any, fmu: Fmu, values: dict[str, object]) -> None:
    for name, value in values.items():
        variable = fmu.variables[name]
        if not variable.is_signal:
            fmpy.simulation.apply_start_values(model, fmu.description, {name: value})
            continue
        entries = [value]
        if variable.array_size > 1:
            entries = getattr(model, f"get{variable.type}")([variable.reference], variable.array_size)
            entries[variable.place] = value
        getattr(model, f"set{variable.type}")([variable.reference], entries)
