"""A drivetrain for `--no-sources`: its messages and descriptions quote no formula, and name nothing that it hides."""

from dataclasses import replace

from gearfmu.drivetrain.netlist import GROUND, Drivetrain


def concealed(drivetrain: Drivetrain) -> Drivetrain:
    """Hidden blocks, nodes and inner files' variables are numbered in the order of the file, as `block.3`."""
    aliases: dict[str, str] = {}
    if drivetrain.declared_only:
        nodes = (node for part in drivetrain.parts for node in part.nodes.values())
        hidden = {
            "block": [part.name for part in drivetrain.parts],
            "node": [node for node in dict.fromkeys(nodes) if node != GROUND and node not in drivetrain.inputs],
            "value": [name for name in drivetrain.declared if not drivetrain.exposes(name)],
        }
        # The dot keeps each apart from any name that a file can have, and hidden.
        aliases = {name: f"{kind}.{n}" for kind, names in hidden.items() for n, name in enumerate(names, 1)}

    def alias(name: str) -> str:
        owner = name
        while owner and owner not in aliases:
            owner = owner.rpartition(".")[0]
        return aliases.get(owner, "") + name.removeprefix(owner)

    parts = [replace(p, name=alias(p.name), nodes={k: alias(n) for k, n in p.nodes.items()}) for p in drivetrain.parts]
    return replace(
        drivetrain,
        parts=tuple(parts),
        starts={alias(name): start for name, start in drivetrain.starts.items()},
        declared={alias(name): declared for name, declared in drivetrain.declared.items()},
        formulas={
            alias(name): replace(formula.rewritten(lambda step: step._replace(name=alias(step.name))), text="")
            for name, formula in drivetrain.formulas.items()
        },
    )
