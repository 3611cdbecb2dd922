"""What an importer sees of a model. The XML, the C tables, the slaves and the pages all derive from this."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["real", "boolean", "choice", "integer"]
Causality = Literal["independent", "input", "parameter", "calculatedParameter", "output", "local"]
# A metered model has two more outputs for each source, whose names begin so.
DRIVING, REGENERATING = "energy.driving.", "energy.regenerating."


def is_meter(name: str) -> bool:
    return name.startswith((DRIVING, REGENERATING))


@dataclass(frozen=True)
class Variable:
    """One FMI variable. Its value reference is its place in `Interface.variables`."""

    name: str
    causality: Causality
    description: str
    unit: str = "1"
    kind: Kind = "real"
    start: float | None = None  # of inputs and parameters; a Boolean is 0 or 1, a choice counts from 1
    minimum: float | None = None  # FMI has no strict bounds, so `rule` may be tighter
    maximum: float | None = None
    rule: str = ""  # in words: "above 0 and at most 1"
    choices: tuple[str, ...] = ()
    nominal: float | None = None
    derivative_of: int | None = None
    # References of the inputs and states that an output or derivative follows at one instant. None means all of them.
    depends_on: tuple[int, ...] | None = ()
    # References of the inputs and parameters that fix a calculated value at the start. None means all of them.
    starts_from: tuple[int, ...] | None = ()
    tunable: bool = False  # of a parameter: it may change between steps
    discrete: bool = False  # of a real input: it changes only in jumps

    @property
    def variability(self) -> str:
        if self.causality in ("parameter", "calculatedParameter"):
            return "tunable" if self.tunable else "fixed"
        return "continuous" if self.kind == "real" and not self.discrete else "discrete"


@dataclass(frozen=True)
class Terminal:
    """The variables of one shaft, slide or thermal node that the importer drives."""

    name: str
    domain: str  # "shaft", "slide" or "thermal"
    flow: int  # the torque, force or heat flow
    signals: tuple[int, ...]  # speed and angle, velocity and position, or temperature


@dataclass(frozen=True)
class Interface:
    """Variables come in this order: time, inputs, parameters, calculated ones, outputs, then Model Exchange's own."""

    name: str
    description: str
    variables: tuple[Variable, ...]
    terminals: tuple[Terminal, ...]
    states: tuple[int, ...]  # Model Exchange's continuous states, in the order of its state vector
    derivatives: tuple[int, ...]  # in the same order
    indicators: tuple[int, ...]
    has_waves: bool = False  # A wave port needs a constant step, and so co-simulation

    @property
    def public(self) -> tuple[Variable, ...]:
        """The variables that every target has. They keep their references, as the locals come last."""
        return tuple(variable for variable in self.variables if variable.causality != "local")
