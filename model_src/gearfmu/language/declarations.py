"""What a block declares as class attributes, besides its ports: parameters, inputs and outputs.

Read on the class, each is its declaration. Read in `equations`, it is the quantity that it stands for.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar, overload

from gearfmu.language.symbols import Scalar, Symbol

Quantity = TypeVar("Quantity")


class Declaration(Generic[Quantity]):
    name: str

    def __init__(self, description: str) -> None:
        self.description = description

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, block: None, owner: type) -> Self: ...
    @overload
    def __get__(self, block: object, owner: type) -> Quantity: ...
    def __get__(self, block: Any, owner: type) -> Any:
        if block is None:
            return self
        if self.name not in vars(block):
            raise AttributeError(f"'{self.name}' is read before `equations` has given it a value")
        return vars(block)[self.name]


@dataclass(frozen=True)
class Bounds:
    """The rule on one number, which must also be finite."""

    above: float | None = None
    at_least: float | None = None
    below: float | None = None
    at_most: float | None = None

    def __str__(self) -> str:
        return " and ".join(f"{word.replace('_', ' ')} {v:g}" for word, v in vars(self).items() if v is not None)

    @property
    def minimum(self) -> float | None:
        return self.at_least if self.above is None else self.above

    @property
    def maximum(self) -> float | None:
        return self.at_most if self.below is None else self.below

    @property
    def extremes(self) -> tuple[float, float]:
        """The lowest and the highest float that the rule allows."""
        lowest = math.nextafter(-math.inf if self.above is None else self.above, math.inf)
        highest = math.nextafter(math.inf if self.below is None else self.below, -math.inf)
        return (lowest if self.at_least is None else self.at_least, highest if self.at_most is None else self.at_most)

    def allows(self, value: float) -> bool:
        lowest, highest = self.extremes
        return lowest <= value <= highest


class Setting(Declaration[Quantity]):
    """What a user sets before a run. Three marks guard against defaults that would mislead.

    `required`: a drivetrain file must give it. `needs`: it may be given only together with the setting of that name.
    `instead`: for a choice of what it needs, the setting that is used in its place, which must then be given too.
    `serves`: in place of those two rules, the only choices of what it needs that use it, or require it.
    """

    default: Any
    unit = "1"
    bounds = Bounds()
    whole = False
    follows = ""  # a formula in the block's other parameters, whose value it has unless it is given
    required = False
    needs: str | None = None
    instead: Mapping[str, str] = {}
    serves: Sequence[str | bool] = ()
    is_alternative = False  # whether it may stand beside a choice that it does not serve, if that choice is given
    required_with = ""  # a key that makes it required by being given
    fixed = False  # at build time
    optional = False  # a table or map that is empty unless it is given; its default is only an example
    advice = ""  # follows the refusal of a value that is out of bounds

    @property
    def rule(self) -> str:
        bounds = self.bounds
        return f"a whole number from {bounds.minimum:.0f} to {bounds.maximum:.0f}" if self.whole else str(bounds)


class Parameter(Setting[Symbol]):
    """A real number."""

    def __init__(
        self,
        default: float,
        unit: str,
        description: str,
        *,
        above: float | None = None,
        at_least: float | None = None,
        below: float | None = None,
        at_most: float | None = None,
        required: bool = False,
        needs: str | None = None,
        instead: Mapping[str, str] | None = None,
        advice: str = "",
        follows: str = "",
        serves: Sequence[str] = (),
    ) -> None:
        super().__init__(description)
        self.serves = serves
        self.default, self.unit, self.required, self.needs = float(default), unit, required, needs
        self.instead, self.advice, self.follows = instead or {}, advice, follows
        self.bounds = Bounds(above, at_least, below, at_most)


class Integer(Parameter):
    """A whole number."""

    whole = True

    def __init__(
        self,
        default: int,
        description: str,
        *,
        at_least: int = -(2**31),
        at_most: int = 2**31 - 1,
        required: bool = False,
        needs: str | None = None,
        serves: Sequence[str] = (),
    ) -> None:
        super().__init__(default, "1", description, at_least=at_least, at_most=at_most, required=required)
        self.needs, self.serves = needs, serves


class Count(Setting[int]):
    """A whole number that shapes the equations, and so is fixed at build time. `equations` gets it as a plain int."""

    whole = fixed = True

    def __init__(self, default: int, description: str, *, at_least: int = 0, at_most: int) -> None:
        super().__init__(description)
        self.default, self.bounds = float(default), Bounds(at_least=at_least, at_most=at_most)


class Table(Setting[Sequence[Symbol]]):
    """A row of real numbers, each within the bounds. `over` names the table that it pairs up with."""

    fewest = 1  # entries
    most_variables = math.inf  # With more entries it is a constant of the FMU, as a table from a file is

    def __init__(
        self,
        default: Sequence[float],
        unit: str,
        description: str,
        *,
        above: float | None = None,
        at_least: float | None = None,
        below: float | None = None,
        at_most: float | None = None,
        rising: bool = False,
        required: bool = False,
        over: str | None = None,
        needs: str | None = None,
        instead: Mapping[str, str] | None = None,
        optional: bool = False,
        advice: str = "",
    ) -> None:
        super().__init__(description)
        self.optional, self.advice = optional, advice
        self.default, self.unit, self.needs = tuple(map(float, default)), unit, needs
        self.bounds = Bounds(above, at_least, below, at_most)
        self.rising, self.over, self.instead, self.required = rising, over, instead or {}, required


class Map(Setting[Sequence[Sequence[Symbol]]]):
    """Rows of real numbers. It has a row for each entry of the table `over`, and a column for each of `across`.

    With one column it may be given as a plain array.
    """

    def __init__(
        self,
        default: Sequence[Sequence[float]],
        unit: str,
        description: str,
        *,
        across: str,
        over: str | None = None,
        above: float | None = None,
        at_least: float | None = None,
        below: float | None = None,
        at_most: float | None = None,
        required: bool = False,
        optional: bool = False,
    ) -> None:
        super().__init__(description)
        self.optional = optional
        self.default = tuple(float(row[0]) if len(row) == 1 else tuple(map(float, row)) for row in default)
        self.unit, self.over, self.across, self.required = unit, over, across, required
        self.bounds = Bounds(above, at_least, below, at_most)


class Flag(Setting[Symbol]):
    """True or false."""

    def __init__(
        self,
        default: bool,
        description: str,
        *,
        needs: str | None = None,
        serves: Sequence[str] = (),
        fixed: bool = False,
    ) -> None:
        super().__init__(description)
        self.default, self.needs, self.serves, self.fixed = default, needs, serves, fixed


@dataclass(frozen=True)
class Chosen:
    number: Symbol
    choices: tuple[str, ...]

    def is_(self, choice: str) -> Symbol:
        return self.number == self.choices.index(choice) + 1.0


class Choice(Setting[Chosen]):
    """One of several names. Importers see them counted from 1."""

    def __init__(self, choices: Sequence[str], description: str, *, default: str | None = None) -> None:
        super().__init__(description)
        self.choices = tuple(choices)
        self.default = default or self.choices[0]


class Input(Declaration[Symbol]):
    """A signal from the importer. `start` is a number, or the name of the parameter whose value it starts at."""

    def __init__(
        self,
        unit: str,
        description: str,
        *,
        boolean: bool = False,
        start: float | str = 0.0,
        above: float | None = None,
        at_least: float | None = None,
        at_most: float | None = None,
    ) -> None:
        super().__init__(description)
        self.start, self.bounds = start, Bounds(above, at_least, None, at_most)
        self.unit, self.boolean = unit, boolean


class Output(Declaration[Symbol]):
    """A signal to the importer, which `equations` assigns."""

    def __init__(self, unit: str, description: str, *, boolean: bool = False) -> None:
        super().__init__(description)
        self.unit, self.boolean = unit, boolean

    def __set__(self, block: object, value: Scalar) -> None:
        vars(block)[self.name] = value
