"""An FMU's variables as the workbench needs them, and values for them as users give them."""

import contextlib
import itertools
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gearfmu.errors import InputError, suggestion
from gearfmu.traces.declared_units import Conversion, DeclaredUnits
from gearfmu.traces.values import BOOLEAN_WORDS as BOOLEAN_WORDS
from gearfmu.traces.values import converted, is_temperature, number_and_unit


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
    relative: bool = False  # a difference, to which a unit's offset does not apply
    units: DeclaredUnits = DeclaredUnits()
    interpolated: bool = False  # an input that the FMU can move within a step
    entries: tuple[str, ...] = ()  # of an array: each is a variable too, as `u[1]` or `A[1,2]`
    place: int = 0  # of an entry, among the `array_size` values that share its reference
    array_size: int = 1

    @property
    def is_real(self) -> bool:
        return self.type in ("Real", "Float32", "Float64")

    @property
    def is_wide(self) -> bool:
        """Whether it is an integer that a float may not hold. Its columns are arrays of its own type."""
        return self.type in ("Int64", "UInt64") and not self.choices

    @property
    def is_structural(self) -> bool:
        return self.causality == "structuralParameter"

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
        held = np.iinfo("int32" if self.type == "Integer" else self.type.lower())
        return held.min, held.max

    def allows(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        if self.words:
            return np.isin(values, list(self.words.values()))
        if self.is_real:
            return np.array(np.isfinite(values), bool)
        low, high = self.limits
        if values.dtype.kind != "f":
            return np.array((values >= low) & (values <= high), bool)
        # Beyond this a float does not hold each whole number, so it may have been rounded.
        return np.array(values == np.clip(np.round(values), max(low, -(2**53)), min(high, 2**53)), bool)

    def conversion(self, written: str) -> Conversion:
        """The factor and offset that take a value in the unit `written` to this variable's."""
        factor, offset = self.units.conversion(written, self.unit)
        return factor, 0.0 if self.relative else offset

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
        if type(given) is float and self.is_real and self.unit != "K" and math.isfinite(given):
            return given
        text = str(given).strip().casefold()
        with contextlib.suppress(ValueError):
            if self.is_wide and self.limits[0] <= int(text) <= self.limits[1]:
                return int(text)
        value = self.words.get(text, math.nan)
        if text not in self.words and (quantity := number_and_unit(str(given))):
            value = self._in_own_unit(*quantity)
        if not self.allows(np.array([value]))[0]:
            raise InputError(f"{self.name} is '{given}', but must be {self.rule}.")
        return value if self.is_real else int(value)

    def _in_own_unit(self, number: float, written: str) -> float:
        default = float(self.start) if self.unit == "K" and self.causality != "input" and self.start else None
        return converted(
            self.name, number, written, self.conversion, is_temperature(self.unit, default) and not self.relative
        )


def matching(name: str, known: Iterable[str]) -> str | None:
    """`name` if it is known, else the only known name that differs from it in letter case alone."""
    names = known if isinstance(known, Mapping) else list(known)
    if name in names:
        return name
    folded = [candidate for candidate in names if candidate.casefold() == name.casefold()]
    return folded[0] if len(folded) == 1 else None


def resolved(settings: Mapping[str, object], variables: Mapping[str, Variable]) -> dict[str, object]:
    """The settings by the variables' own names, as values to set. A list fills a table or an array."""
    values: dict[str, object] = {}
    for name, given in settings.items():
        if name in variables or f"{name}[1]" not in variables:
            variable = settable(name, variables)
            if not variable.entries:
                values[variable.name] = variable.value(given)
                continue
            names, remedy = list(variable.entries), "Give a value for each, or set one as " + variable.entries[0]
        else:
            places = (f"{name}[{place}]" for place in itertools.count(1))
            names, remedy = list(itertools.takewhile(variables.__contains__, places)), "Build it with the table"
        entries = _entries(given)
        if len(entries) != len(names):
            raise InputError(f"{name} has {len(names)} entries in this FMU, not {len(entries)}. {remedy}.")
        values |= resolved(dict(zip(names, entries, strict=True)), variables)
    return values


def _entries(given: object) -> list[object]:
    """Of nested lists, or of text: with commas between them, or with spaces as FMI writes an array."""
    if not isinstance(given, str):
        return [entry for part in given for entry in _entries(part)] if isinstance(given, Iterable) else [given]
    text = re.sub(r"[][]", " ", given).strip(", ")
    return list(text.split(",") if "," in text else [text] if number_and_unit(text) else text.split())


def settable(name: str, variables: Mapping[str, Variable]) -> Variable:
    """The parameter or input that a user means by `name`."""
    found = matching(name, variables)
    if found is None:
        known = (variable.name for variable in variables.values() if variable.settable)
        raise InputError(f"The model has no parameter or input '{name}'. {suggestion(name, known)}")
    if not variables[found].settable:
        raise InputError(f"'{found}' cannot be set: the model computes it. Only parameters and inputs can.")
    return variables[found]
