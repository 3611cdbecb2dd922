"""Where a block is joined to others: shafts, slides and thermal nodes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from gearfmu.language.declarations import Declaration, Quantity
from gearfmu.language.symbols import Motion, Symbol


@dataclass(frozen=True)
class Domain:
    """The names and units of what passes through one kind of port."""

    name: str
    across: str  # what joined ports share
    across_unit: str
    through: str  # what adds up to zero over joined ports
    through_unit: str
    travel: str = ""  # the integral of `across`, where it has a meaning
    travel_unit: str = ""


ROTATION = Domain("shaft", "speed", "rad/s", "torque", "N.m", "angle", "rad")
TRANSLATION = Domain("slide", "velocity", "m/s", "force", "N", "position", "m")
HEAT = Domain("thermal", "temperature", "K", "heat_flow", "W")


@dataclass(frozen=True)
class ShaftEnd:
    speed: Motion
    travel: Callable[[], Symbol]

    @property
    def angle(self) -> Symbol:
        """From 0 at the start."""
        return self.travel()


@dataclass(frozen=True)
class SlideEnd:
    velocity: Motion
    travel: Callable[[], Symbol]

    @property
    def position(self) -> Symbol:
        """From 0 at the start."""
        return self.travel()


@dataclass(frozen=True)
class ThermalEnd:
    name: str
    temperature: Symbol
    joined: bool


class Port(Declaration[Quantity]):
    """`given` is what the importer gives here in the block's own FMU. None leaves an optional port out of it.

    An optional shaft or slide that is not joined is on the housing.
    """

    domain: ClassVar[Domain]

    def __init__(self, description: str, given: str | None, optional: bool = False) -> None:
        super().__init__(description)
        kinds = (self.domain.through, self.domain.across)
        if given not in kinds and not (optional and given is None):
            raise ValueError(f"a {self.domain.name} port is given '{kinds[0]}' or '{kinds[1]}', not {given!r}")
        self.given = given
        self.optional = optional


class Shaft(Port[ShaftEnd]):
    domain = ROTATION

    def __init__(self, description: str, given: str | None = "speed", optional: bool = False) -> None:
        super().__init__(description, given, optional)


class Slide(Port[SlideEnd]):
    domain = TRANSLATION

    def __init__(self, description: str, given: str | None = "velocity", optional: bool = False) -> None:
        super().__init__(description, given, optional)


class Thermal(Port[ThermalEnd]):
    domain = HEAT

    def __init__(self, description: str, given: str | None = "temperature", optional: bool = False) -> None:
        super().__init__(description, given, optional)
