"""Parameters that the importer does not set: those that have formulas, and the constants of a hidden model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from gearfmu.assembly.joints import Joints
from gearfmu.assembly.system import Calculated, Equations, Rule
from gearfmu.drivetrain.formulas import Formula, Step
from gearfmu.drivetrain.interface import Variable
from gearfmu.drivetrain.settings import Settable, is_settable
from gearfmu.language import Symbol
from gearfmu.language.graph import Graph, Node, Store, leaves, substituted
from gearfmu.language.symbols import applied
from gearfmu.traces.units import to_si


def in_si(value: Node, unit: str) -> Node:
    factor, offset = to_si(unit)
    return (Symbol(value) * factor + offset).node


def in_unit(value: Node, unit: str) -> Node:
    factor, offset = to_si(unit)
    return value if (factor, offset) == (1, 0) else applied("over", Symbol(value) - offset, factor).node


def lowered(formula: Formula, graph: Graph, read: Callable[[Step], Node]) -> Node:
    """A formula as a node. `read` gives what a name stands for."""
    return formula.carried_out(lambda step: read(step) if step.name else graph.constant(step.number), graph.apply)


def add_calculated(joints: Joints, settings: Sequence[Settable]) -> list[tuple[Variable, Node]]:
    """To the blocks each is a parameter like any other. Returns those that the importer can read."""
    drivetrain, graph, equations = joints.drivetrain, joints.graph, joints.equations
    parameters = {variable.name: (variable, bounds) for variable, bounds in settings if variable.causality != "input"}
    tunable = {joints.settables.get(name) for name, (variable, _) in parameters.items() if variable.tunable}
    constant = [name for name in parameters if not is_settable(drivetrain, name) and name not in drivetrain.formulas]
    values = dict(joints.settables)  # each in terms of the importer's parameters alone
    shown = []

    def read(step: Step) -> Node:
        return in_si(values[step.name], parameters[step.name][0].unit)

    for name in (*constant, *(name for name in drivetrain.formulas if name in parameters)):
        (variable, bounds), formula = parameters[name], drivetrain.formulas.get(name)
        values[name] = graph.constant(variable.start or 0)
        if drivetrain.leaves_out(name):
            joints.settables[name] = values[name]
            continue
        leaf = joints.settables[name] = graph.leaf(Store.PARAMETER, name=name)
        if formula:
            values[name], (lowest, highest) = in_unit(lowered(formula, graph, read), variable.unit), bounds.extremes
            holds, rule = (Symbol(leaf) >= lowest) & (Symbol(leaf) <= highest), variable.rule or "finite"
            if variable.kind != "real":
                holds &= applied("floor", Symbol(leaf)) == Symbol(leaf)
            source = f"as {formula.text}" if formula.text else "from other parameters"
            equations.rules.append(Rule(holds.node, name, leaf, f"{rule}, but is calculated {source}"))
        joints.positive.update([leaf] if bounds.extremes[0] > 0 else [])
        equations.calculated[leaf] = Calculated(name, values[name])
        joints.tunable.update([] if tunable.isdisjoint(leaves(values[name])) else [name])
        if formula and drivetrain.exposes(name):
            text = described(variable.description, "" if drivetrain.declared_only else formula.text)
            variable = replace(variable, description=text, start=None, tunable=name in joints.tunable)
            shown.append((replace(variable, causality="calculatedParameter"), leaf))
    return shown


def start_values(nodes: Sequence[Node], starts: Mapping[str, float], equations: Equations) -> list[float | None]:
    """Formulas of parameters, with each at its start value. None where that gives no number."""

    def replaced(roots: Sequence[Node], replacements: dict[Node, Node]) -> list[Node]:
        return list(map(substituted(roots, replacements, lambda _: True).__getitem__, roots))

    calculated = equations.calculated
    plain = replaced(nodes, {leaf: calculated[leaf].value for leaf in leaves(*nodes) if leaf in calculated})
    given = [leaf for leaf in leaves(*plain) if leaf.is_in(Store.PARAMETER)]
    numbers = {leaf: equations.graph.constant(starts[leaf.name]) for leaf in given}
    return [node.value if isinstance(node.value, float) else None for node in replaced(plain, numbers)]


def described(description: str, formula: str) -> str:
    return f"{description}: {formula}" if description and formula else description or formula
