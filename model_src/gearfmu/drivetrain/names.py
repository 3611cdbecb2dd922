"""What the formulas of a drivetrain may name."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from gearfmu.drivetrain.draft import Draft, ports_of
from gearfmu.drivetrain.netlist import GROUND, WAVE
from gearfmu.drivetrain.slots import Slot, entries
from gearfmu.errors import suggestion
from gearfmu.language import Flag, Output
from gearfmu.language.ports import HEAT


@dataclass(frozen=True)
class Meaning:
    unit: str  # "" if it has none
    is_parameter: bool = False
    boolean: bool = False
    has_rate: bool = False  # whether `der` takes it


class Names(dict[str, Meaning]):
    """By their names in the FMU. The entries of a table go by the table's name."""

    def __init__(self, draft: Draft, slots: Mapping[str, Slot]) -> None:
        super().__init__(_signals(draft))
        self.draft, self.slots = draft, slots
        for name, slot in slots.items():
            if name not in self and not name.startswith("solver."):
                self[name] = _meaning(slot.setting.unit, not slot.is_signal, isinstance(slot.setting, Flag))

    def flat(self, scope: str, name: str) -> str:
        """The FMU's name for what a formula calls `name`, in the file whose variables begin with `scope`."""
        if name == "time" or scope + name in self:
            return name if name == "time" else scope + name
        node, dot, quantity = (scope + name).rpartition(".")
        return self.draft.joined.get(node, node) + dot + quantity

    def is_still(self, name: str) -> bool:
        """Whether it is the motion of the housing, which a node of a file within may be joined to."""
        return name in (f"{GROUND}.{motion}" for motion in ("speed", "angle", "velocity", "position"))

    def indices(self, name: str) -> list[str]:
        slot = self.slots.get(name)
        if name in self.draft.deferred:
            return [index for index, _ in entries(self.draft.deferred[name].value)]
        if slot is None or slot.part is None:
            return [""]
        return [index for index, _ in entries(slot.part.values.get(slot.setting.name, slot.setting.default))]

    def offer(self, scope: str, name: str) -> str:
        """Why a name is unknown, or which is nearest."""
        near = [known.removeprefix(scope) for known in self if known.startswith(scope)]
        near += [
            f"{node.removeprefix(scope)}.{known.rpartition('.')[2]}"
            for node, joined in self.draft.joined.items()
            if node.startswith(scope)
            for known in self
            if known.rpartition(".")[0] == joined
        ]
        owned = [known for known in near if known.startswith(f"{name}.")]
        siblings = [known for known in near if "." in name and known.rpartition(".")[0] == name.rpartition(".")[0]]
        if owned:
            return f"Name one of its variables: {', '.join(owned[:12])}{', ...' if len(owned) > 12 else '.'}"
        return suggestion(name, siblings or ["time", *near])


def _meaning(unit: str, is_parameter: bool = False, boolean: bool = False) -> Meaning:
    return Meaning("" if unit == "1" or boolean else unit, is_parameter, boolean)


def _signals(draft: Draft) -> Iterator[tuple[str, Meaning]]:
    yield "time", Meaning("s")
    for node, (joint, *_) in draft.joints().items():
        domain = joint.domain
        yield f"{node}.{domain.across}", Meaning(domain.across_unit, has_rate=domain is not HEAT)
        if domain.travel:
            yield f"{node}.{domain.travel}", Meaning(domain.travel_unit)
        if node in draft.inputs:
            yield f"{node}.{domain.through}", Meaning(domain.through_unit)
        if draft.inputs.get(node) == WAVE:
            yield from ((f"{node}.{wave}", Meaning(domain.through_unit)) for wave in ("incoming", "outgoing"))
    for part in draft.parts.values():
        left_out = part.left_out()
        for key, output in part.block.declared(Output).items():
            if key not in left_out:
                yield draft.variable(part, key), _meaning(output.unit or part.unit, boolean=output.boolean)
        for port, declaration in ports_of(part.block).items():
            if (domain := declaration.domain) is not HEAT:
                yield f"{part.name}.{port}.{domain.through}", Meaning(domain.through_unit)
    for name, declared in draft.declared.items():
        if declared.causality == "output":
            yield name, _meaning(declared.unit)
    for energy in ("supplied", "stored", "lost"):
        yield f"energy.{energy}", Meaning("J")
