"""What a diagram shows of a drivetrain's signals. A file that is used as a block stands as one."""

from collections.abc import Iterator

from gearfmu.drivetrain.netlist import Drivetrain
from gearfmu.language import Input, Output


def outermost(name: str) -> str:
    return name.partition(".")[0]


def signal_uses(drivetrain: Drivetrain) -> Iterator[tuple[str, str, str]]:
    """Each block or declared output, the key of it that has a formula, and a variable that moves and feeds that."""
    signals = {name for name, declared in drivetrain.declared.items() if declared.causality != "parameter"}
    for part in drivetrain.parts:
        signals.update(f"{part.name}.{key}" for kind in (Input, Output) for key in part.block.declared(kind))
        signals.update(f"{part.name}.{port}" for port in part.nodes)
        signals.update(part.nodes.values())
    sources: dict[str, dict[str, None]] = {}  # An output that a formula names is looked through
    for name, formula in drivetrain.formulas.items():
        moving = [other for other in formula.names if other in signals or other.rpartition(".")[0] in signals]
        found = {source: None for other in moving for source in sources.get(other, (other,))}
        user, _, key = name.partition(".")
        if not key and name in signals:
            sources[name] = found
        for source in found:
            if user not in drivetrain.nested or outermost(source) != user:
                yield user, key, source
