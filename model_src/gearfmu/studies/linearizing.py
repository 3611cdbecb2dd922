"""`gearfmu.linearize`: a model's matrices, for SciPy or python-control."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from gearfmu.display import Part, Shown, Table, counted, figure
from gearfmu.drivetrain import AnyModel
from gearfmu.errors import InputError
from gearfmu.linear.subject import subject_of
from gearfmu.traces.trace import Columns, Floats, TraceSource
from gearfmu.traces.variables import Variable

_MOST_SHOWN = 16  # columns
_SUMS = ("rad", "m", "J")  # the units of what a run only sums up


@dataclass(frozen=True)
class Linear(Shown):
    """x' = A x + B u and y = C x + D u, for small changes from the instant `time`, in the variables' own units."""

    name: str
    time: float
    A: Floats
    B: Floats
    C: Floats
    D: Floats
    states: list[str]
    inputs: list[str]
    outputs: list[str]
    notes: list[str]

    def summary(self) -> list[Part]:
        sizes = map(counted, map(len, (self.states, self.inputs, self.outputs)), ("state", "input", "output"))
        names = [*self.states, *self.inputs]
        table = Table(
            ["States", "Inputs", "Outputs"], [[_some(self.states), _some(self.inputs), _some(self.outputs)]], "<<<"
        )
        if len(names) <= _MOST_SHOWN:
            labels = [*(f"der({state})" for state in self.states), *self.outputs]
            matrix = np.block([[self.A, self.B], [self.C, self.D]]).tolist()
            rows = [[label, *map(figure, row)] for label, row in zip(labels, matrix, strict=True)]
            table = Table(["", *names], rows, "<" + ">" * len(names))
        return [f"{self.name} at {self.time:.9g} s: {', '.join(sizes)}", table, "\n".join(self.notes)]


def _is_a_sum(output: Variable) -> bool:
    """Of a node or a block. One of a file's own [outputs] has no dot in its name."""
    return output.unit in _SUMS and ("." in output.name or output.name == "energy_lost")


def _some(names: list[str]) -> str:
    return ", ".join(names[:3] + ["..."] * (len(names) > 3))


def linearize(
    model: AnyModel,
    inputs: str | Iterable[str] | None = None,
    outputs: str | Iterable[str] | None = None,
    *,
    at: float | None = None,
    as_is: bool = False,
    settings: Mapping[str, object] | None = None,
    input: TraceSource | None = None,
    start_time: float | None = None,
    columns: Mapping[str, str] | None = None,
    ignore_other_columns: bool = False,
    encoding: str | None = None,
    ports: Mapping[str, str] | None = None,
) -> Linear:
    """The matrices from `inputs` to `outputs`, in the fewest states. The other arguments are as in `modes`.

    By default it takes every real input, and every real output but the angles, positions and energies.
    """
    mapping = Columns(columns or {}, ignore_other_columns, encoding)
    with subject_of(model, input, settings, ports, mapping, start_time, at, as_is) as subject:
        given, shown = subject.variables("input", inputs), subject.variables("output", outputs)
        if len(set(names := [variable.name for variable in given])) < len(given):
            raise InputError(f"The inputs {', '.join(names)} name one twice. Give each once.")
        if outputs is None:
            shown = [each for each in shown if not _is_a_sum(each)] or shown
        found, notes = subject.state_space(given, shown).shifted(), list(subject.notes)
    is_proper = [not any(through[row].any() for through in found.D[1:]) for row in range(len(shown))]
    if improper := ", ".join(variable.name for variable, fits in zip(shown, is_proper, strict=True) if not fits):
        cause = "follows the rate of an input, as the torque on an inertia does that of its speed"
        if outputs is not None:
            raise InputError(
                f"A, B, C and D cannot hold {improper}, which {cause}. "
                "Ask `response` for it, or pass the input through a SpeedSource or a Lag."
            )
        notes.append(f"Left out, since each {cause}: {improper}.")
    found = found.of_outputs(np.flatnonzero(is_proper)).pruned(reachable=inputs is not None and bool(given))
    matrices = found.A.toarray(), found.B[0], found.C.toarray(), found.D[0]
    kept = [variable.name for variable, fits in zip(shown, is_proper, strict=True) if fits]
    return Linear(subject.name, subject.time, *matrices, [state.name for state in found.states], names, kept, notes)
