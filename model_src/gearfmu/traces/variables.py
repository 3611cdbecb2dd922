"""An FMU's variables as the workbench needs them, and values for them as users give them."""

import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from gearfmu.errors import InputError, suggestion
from gearfmu.traces.values import BOOLEAN_WORDS as BOOLEAN_WORDS
from gearfmu.traces.values import in_own_unit, number_and_unit


@dataclass(frozen=True)
class Variable:
    name: str
    reference: int
    type: str  # as in the name of its FMI getter: "Real", "Float64", "Integer", "Boolean", ...
    causality: str
    variability: str
    unit: str = ""
    description: str = ""
    start: str | None = None
    scalar: bool = True
    settable: bool = False  # before the run starts
    choices: Mapping[str, int] = field(default_factory=dict)

    @property
    def is_real(self) -> bool:
        return self.type in ("Real", "Float32", "Float64")

    @property
    def is_signal(self) -> bool:
        """Whether it can be a column of a trace."""
        return self.scalar and self.type not in ("String", "Binary", "Clock")

    @property
    def is_drivable(self) -> bool:
        return self.causality == "input" or (self.causality == "parameter" and self.variability == "tunable")

    @property
    def holds(self) -> bool:
        """Whether it keeps its value between the rows of a trace, instead of moving linearly."""
        return not self.is_real or self.variability in ("discrete", "tunable")

    @property
    def words(self) -> Mapping[str, float]:
        """The lower-case words that stand for its values."""
        if self.type == "Boolean":
            return BOOLEAN_WORDS
        return {name.casefold(): float(value) for name, value in self.choices.items()}

    @property
    def limits(self) -> tuple[int, int]:
        """The range of an integer: that of its type, as far as a float holds each whole number."""
        held = np.iinfo("int32" if self.type == "Integer" else self.type.lower())
        return max(held.min, -(2**53)), min(held.max, 2**53)

    def allows(self, values: NDArray[np.float64]) -> NDArray[np.bool_]:
        if self.words:
            return np.isin(values, list(self.words.values()))
        if self.is_real:
            return np.isfinite(values)
        return np.equal(values, np.clip(np.round(values), *self.limits))

    @property
    def rule(self) -> str:
        if self.type == "Boolean":
            return "true or false"
        if self.choices:
            return f"one of {', '.join(self.choices)}"
        return "a finite number" if self.is_real else "a whole number from {} to {}".format(*self.limits)

    def value(self, given: object) -> float | int | str:
        """What to set for a value given as text or as a Python value."""
        if not self.is_signal:  # FMPy reads strings, and arrays with spaces between the entries
            return " ".join(map(str, given)) if isinstance(given, list | tuple) else str(given)
        text = str(given).strip().casefold()
        value = self.words.get(text, math.nan)
        if text not in self.words and (quantity := number_and_unit(str(given))):
            default = float(self.start) if self.unit == "K" and self.causality != "input" and self.start else None
            value = in_own_unit(self.name, *quantity, self.unit, default)
        if not self.allows(np.array([value]))[0]:
            raise InputError(f"{self.name} is '{given}', but must be {self.rule}.")
        return value if self.is_real else int(value)


def matching(name: str, known: Iterable[str]) -> str | None:
    """`name` if it is known, else the only known name that differs from it in letter case alone."""
    names = known if isinstance(known, Mapping) else list(known)
    if name in names:
        return name
    folded = [candidate for candidate in names if candidate.casefold() == name.casefold()]
    return folded[0] if len(folded) == 1 else None


def resolved(settings: Mapping[str, object], variables: Mapping[str, Variable]) -> dict[str, object]:
    """The settings by the variables' own names, as values to set. A list fills the entries of a table."""
    values: dict[str, object] = {}
    for name, given in settings.items():
        if name in variables or f"{name}[1]" not in variables:
            variable = settable(name, variables)
            values[variable.name] = variable.value(given)
            continue
        entries = list(given) if isinstance(given, list | tuple) else str(given).strip("[] ").split(",")
        length = next(count for count in itertools.count(1) if f"{name}[{count + 1}]" not in variables)
        if len(entries) != length:
            raise InputError(f"{name} has {length} entries in this FMU, not {len(entries)}. Build it with the table.")
        values |= resolved({f"{name}[{place}]": entry for place, entry in enumerate(entries, 1)}, variables)
    return values


def settable(name: str, variables: Mapping[str, Variable]) -> Variable:
    """The parameter or input that a user means by `name`."""
    found = matching(name, variables)
    if found is None:
        known = (variable.name for variable in variables.values() if variable.settable)
        raise InputError(f"The model has no parameter or input '{name}'. {suggestion(name, known)}")
    if not variables[found].settable:
        raise InputError(f"'{found}' cannot be set: the model computes it. Only parameters and inputs can.")
    return variables[found]
