"""A drivetrain as its author described it: blocks, and the nodes that join their ports."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from gearfmu.drivetrain.formulas import Formula
from gearfmu.drivetrain.interface import Causality
from gearfmu.errors import InputError
from gearfmu.language import Block
from gearfmu.language.block import OWN_FMU
from gearfmu.language.declarations import Bounds, Setting

GROUND = "ground"
TRAIN = ""  # the component of a system that the drivetrain's own blocks make
WAVE = "wave"  # what the importer may give at a shaft or slide, besides its effort or its speed

# A number, a Boolean, a choice by name, a table, or the rows of a map.
Value = float | bool | str | tuple[float, ...] | tuple[tuple[float, ...], ...]


def given_name(kind: str) -> str:
    """What follows the node's name in that of its input."""
    return "incoming" if kind == WAVE else kind


def left_out(block: type[Block], given: Mapping[str, object], bare: bool = False) -> dict[str, str]:
    """The keys that such a build has no use for, and why. `given` has its values and its joined ports."""
    given = {**given, OWN_FMU: True} if bare else given
    absent = (key for key, setting in block.declared(Setting).items() if setting.optional and key not in given)
    return {**dict.fromkeys(absent, "it is not given"), **block.left_out(given)}


@dataclass(frozen=True)
class Part:
    """One use of a block."""

    name: str
    block: type[Block]
    nodes: Mapping[str, str]  # port -> shaft, slide or thermal node. An optional port may be absent
    values: Mapping[str, Value] = field(default_factory=dict)  # only the parameters that the user gave
    unit: str = ""  # the label of the outputs that may have any unit
    constants: frozenset[str] = frozenset()  # the tables that came from files, and are no variables
    bare: bool = False  # whether it is alone in the block's own FMU

    @cached_property
    def left_out(self) -> Mapping[str, str]:
        return left_out(self.block, {**self.nodes, **self.values}, self.bare)


@dataclass(frozen=True)
class Declared:
    """One of a file's [parameters], signal [inputs] or [outputs]. Its start and bounds are in its unit."""

    causality: Causality
    description: str = ""
    unit: str = ""
    start: float = 0.0
    bounds: Bounds = Bounds()
    boolean: bool = False
    tunable: bool = False
    discrete: bool = False


@dataclass(frozen=True)
class Nested:
    """A file that is used as a block. Its parts and variables stand among the others, under the block's name."""

    name: str
    ports: Mapping[str, str]  # its node -> the node that this is joined to


class End(NamedTuple):
    """A variable of one of the FMUs of a system."""

    component: str
    variable: str

    def __str__(self) -> str:
        return f"{self.component}.{self.variable}"


@dataclass(frozen=True)
class Coupling:
    """The other tools' FMUs among a drivetrain's blocks, and how they meet the train, which is all the rest."""

    fmus: Mapping[str, Path]
    values: Mapping[End, object]
    wires: Mapping[End, End]  # to each input from its output
    feeds: Mapping[End, str]  # the train's inputs and parameters that give an FMU's variable, with no delay


@dataclass(frozen=True)
class Drivetrain:
    """A checked netlist. A block's own FMU is one with a single part and `bare` names."""

    name: str
    parts: tuple[Part, ...]
    inputs: Mapping[str, str]  # node -> what the importer gives there: "torque", "speed", "heat_flow", ...
    # Start values of FMU variables that are no block's parameter: inputs and `solver.*`, by FMU name
    starts: Mapping[str, float] = field(default_factory=dict)
    description: str = ""
    bare: bool = False
    origin: str = ""  # the file, as the user named it, for messages
    declared: Mapping[str, Declared] = field(default_factory=dict)
    formulas: Mapping[str, Formula] = field(default_factory=dict)  # by FMU name, each after those that it names
    nested: Mapping[str, Nested] = field(default_factory=dict)
    declared_only: bool = False  # expose = "declared"
    metered: bool = False  # whether it shows each source's power, for the energy table of `simulate`
    coupling: Coupling | None = None

    def check_is_one_fmu(self) -> None:
        if self.coupling:
            raise InputError(
                f"{self.origin}: block {next(iter(self.coupling.fmus))!r} is an FMU, so this is a system of FMUs. "
                "Only simulate, sweep, fit, validate and build take that."
            )

    def exposes(self, name: str) -> bool:
        """Whether the FMU shows this variable."""
        if self.declared_only and self.coupling and any(name.startswith(f"{fmu}.") for fmu in self.coupling.fmus):
            return True
        owner, dot, _ = name.rpartition(".")
        is_shown = not self.declared_only or not dot or owner == "solver" or owner in self.inputs
        return is_shown and not self.leaves_out(name)

    def leaves_out(self, name: str) -> bool:
        """Whether this is a block's variable, or an entry of one, that the build has no use for."""
        return name.partition("[")[0] in self._left_out

    @cached_property
    def _left_out(self) -> frozenset[str]:
        return frozenset(key if self.bare else f"{part.name}.{key}" for part in self.parts for key in part.left_out)
