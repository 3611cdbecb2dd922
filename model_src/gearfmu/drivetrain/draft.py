"""A drivetrain while it is read: what is known of it so far, and every fault found on the way."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gearfmu.drivetrain.check_values import assignment
from gearfmu.drivetrain.formulas import Formula
from gearfmu.drivetrain.netlist import GROUND, Coupling, Declared, Drivetrain, Nested, Part, Value, left_out
from gearfmu.errors import InputError
from gearfmu.language import Block, Port
from gearfmu.language.declarations import Setting
from gearfmu.language.ports import Domain

if TYPE_CHECKING:
    from gearfmu.traces.descriptions import Described
    from gearfmu.traces.variables import Variable

MOST_FAULTS = 100


class Unsound(InputError):
    """The faults of a drivetrain, with as much of it as has none, in which more may be found."""

    def __init__(self, faults: Sequence[str], rest: Drivetrain) -> None:
        super().__init__(*faults)
        self.rest = rest

    def __reduce__(self) -> tuple[type[InputError], tuple[str, ...]]:
        return InputError, self.faults


def ports_of(block: type[Block]) -> dict[str, Port[Any]]:
    return block.declared(Port)


def settings_of(block: type[Block]) -> dict[str, Setting[Any]]:
    return block.declared(Setting)


def always_required(block: type[Block]) -> list[str]:
    """The keys that a drivetrain file must give, whatever else it gives."""
    settings = settings_of(block)
    everything = {key: setting.default for key, setting in settings.items()}
    spared = {*left_out(block, {}), *left_out(block, everything)}
    return [key for key, setting in settings.items() if setting.required and not setting.serves and key not in spared]


def demands_its_choice(block: type[Block], setting: Setting[Any]) -> bool:
    """Whether it may be given only together with the setting that it needs."""
    return bool(setting.needs) and getattr(block, str(setting.needs)).default not in setting.serves


@dataclass
class DraftPart:
    name: str
    block: type[Block]
    nodes: dict[str, str] = field(default_factory=dict)
    values: dict[str, Value] = field(default_factory=dict)
    refused: set[str] = field(default_factory=set)  # keys that were given but wrong, and so are not also missing
    unit: str = ""
    constants: set[str] = field(default_factory=set)
    axes_read: set[str] = field(default_factory=set)  # the tables that a map's file has supplied
    bare: bool = False

    def gives(self, key: str) -> bool:
        return key in self.values or key in self.refused

    def left_out(self) -> dict[str, str]:
        refused = {key: setting.default for key, setting in settings_of(self.block).items() if key in self.refused}
        return left_out(self.block, {**self.nodes, **refused, **self.values}, self.bare)

    def serves(self, setting: Setting[Any]) -> bool:
        """False for a setting that only other choices use."""
        if not (setting.serves and setting.needs):
            return True
        return self.values.get(setting.needs, getattr(self.block, setting.needs).default) in setting.serves


@dataclass
class DraftComponent:
    """Another tool's FMU."""

    path: Path
    described: "Described"
    values: dict[str, object] = field(default_factory=dict)

    @property
    def variables(self) -> "dict[str, Variable]":
        return self.described.variables


@dataclass(frozen=True)
class Joint:
    """One port on a node."""

    part: DraftPart
    port: str
    domain: Domain

    def __str__(self) -> str:
        return f"{self.part.name}.{self.port}"


@dataclass
class Deferred:
    """A value that is or holds formulas, and where it was written."""

    value: object
    formulas: dict[str, Formula]  # by index, which is "" but in a table
    shown: str
    origin: str
    place: str
    scope: str = ""  # what the FMU's names have before those that the formulas use
    is_default: bool = False

    def spelled(self, index: str) -> str:
        return assignment(self.shown + index, self.formulas[index].text)


@dataclass
class Draft:
    origin: str
    name: str
    description: str = ""
    bare: bool = False
    parts: dict[str, DraftPart] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)
    starts: dict[str, float] = field(default_factory=dict)
    components: dict[str, DraftComponent] = field(default_factory=dict)
    wave_sources: dict[str, str] = field(default_factory=dict)  # an incoming wave -> the FMU's output that it is
    coupling: Coupling | None = None
    unread: set[str] = field(default_factory=set)  # names in what could not be read, which may well be right
    faults: list[str] = field(default_factory=list)
    folder: Path = Path()  # where its relative paths start
    declared: dict[str, Declared] = field(default_factory=dict)
    deferred: dict[str, Deferred] = field(default_factory=dict)
    formulas: dict[str, Formula] = field(default_factory=dict)  # those of `deferred` that have passed, and stay live
    nested: dict[str, Nested] = field(default_factory=dict)
    joined: dict[str, str] = field(default_factory=dict)  # a node of a file within -> the node that it is joined to
    declared_only: bool = False
    written: dict[str, object] = field(default_factory=dict)  # as they were given, the values that may have any unit

    def fault(self, place: str, text: str, origin: str | None = None) -> None:
        """`origin` is another file that the fault is in. One that is used twice has its faults told once."""
        fault = ": ".join(filter(None, (self.origin if origin is None else origin, place, text)))
        if fault not in self.faults:
            self.faults.append(fault)
        if len(self.faults) == MOST_FAULTS:
            raise InputError(*self.faults, f"{self.origin}: stopped after {MOST_FAULTS} faults.")

    @contextmanager
    def noting(self, place: str) -> Iterator[None]:
        """Note an InputError as faults at `place`, and go on."""
        try:
            yield
        except InputError as error:
            if len(self.faults) >= MOST_FAULTS:
                raise
            for text in error.faults:
                self.fault(place, text)

    def place(self, block_name: str) -> str:
        return "" if self.bare else f"block {block_name!r}"

    def variable(self, part: DraftPart, key: str) -> str:
        """The FMU's name for a block's parameter, input or output."""
        return key if self.bare else f"{part.name}.{key}"

    def joints(self) -> dict[str, list[Joint]]:
        """The ports on each node but the housing."""
        joints: dict[str, list[Joint]] = {}
        for part in self.parts.values():
            for port, node in part.nodes.items():
                if node != GROUND:
                    joints.setdefault(node, []).append(Joint(part, port, getattr(part.block, port).domain))
        return joints

    def so_far(self) -> Drivetrain:
        parts = tuple(
            Part(part.name, part.block, part.nodes, part.values, part.unit, frozenset(part.constants), part.bare)
            for part in self.parts.values()
        )
        plain = (self.name, parts, self.inputs, self.starts, self.description, self.bare, self.origin)
        return Drivetrain(*plain, self.declared, self.formulas, self.nested, self.declared_only, coupling=self.coupling)

    def sound_part(self) -> Drivetrain:
        """With no formula that is refused, nor one whose loop a refused value or a missing block may break."""
        ports = ((part, key, port) for part in self.parts.values() for key, port in ports_of(part.block).items())
        is_whole = not self.unread and all(port.optional or key in part.nodes for part, key, port in ports)
        in_doubt = {part.name for part in self.parts.values() if part.refused}
        formulas = {n: f for n, f in self.formulas.items() if is_whole and n.rpartition(".")[0] not in in_doubt}
        declared = {n: d for n, d in self.declared.items() if d.causality != "output" or n in formulas}
        return replace(self.so_far(), declared=declared, formulas=formulas, declared_only=False)
