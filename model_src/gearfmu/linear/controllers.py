"""What the catalogue's signal blocks need besides their slopes, so that a loop through them counts as closed."""

from collections.abc import Iterator

from gearfmu.blocks.signals.pid import PID
from gearfmu.blocks.signals.sampler import Sampler
from gearfmu.drivetrain.settings import qualified
from gearfmu.language import Block
from gearfmu.language.graph import Node, Store
from gearfmu.linear.point import Point

_LEEWAY = 1e-12


def close_loops(point: Point) -> None:
    """Rounding has no slope. Nor has a controller that is just at its limit, as one from 0 up is at the start."""
    values = point.values
    values.update(dict.fromkeys(_parameters(point, Sampler, "quantum"), 0.0))
    for key, side in (("lower", -1), ("upper", 1)):
        for limit in _parameters(point, PID, key):
            values[limit] += side * _LEEWAY * (1 + abs(values[limit]))
    owners = controllers(point)
    for flag in point.equations.flags:
        if flag.owner in owners and values[flag.value] and point[flag.guard] < 0:
            values[flag.value] = 0


def controllers(point: Point) -> set[str]:
    return {part.name for part in point.system.drivetrain.parts if issubclass(part.block, PID)}


def _parameters(point: Point, block: type[Block], key: str) -> Iterator[Node]:
    drivetrain = point.system.drivetrain
    names = {qualified(drivetrain, part, key) for part in drivetrain.parts if issubclass(part.block, block)}
    return (leaf for leaf in point.values if leaf.is_in(Store.PARAMETER) and leaf.name in names)
