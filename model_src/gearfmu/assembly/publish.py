"""Number an assembled drivetrain's outputs and Model Exchange variables, and describe them as an Interface."""

from dataclasses import dataclass, field, replace

from gearfmu.assembly.dependencies import Dependencies
from gearfmu.assembly.system import Equations
from gearfmu.drivetrain.interface import Interface, Terminal, Variable
from gearfmu.drivetrain.netlist import Drivetrain
from gearfmu.language.declarations import Domain
from gearfmu.language.graph import Node

TIME = Variable("time", "independent", "Simulation time", "s")
RATE_UNITS = {"rad": "rad/s", "rad/s": "rad/s2", "m/s": "m/s2", "J": "W"}


@dataclass
class Published:
    """What the assembly wants the importer to see."""

    outputs: list[tuple[Variable, Node]] = field(default_factory=list)
    integrals: list[tuple[str, str]] = field(default_factory=list)  # name and unit of each travel, then each energy
    terminals: dict[str, Domain] = field(default_factory=dict)

    def add(self, name: str, description: str, unit: str, value: Node, *, boolean: bool = False) -> None:
        value.name = value.name or name
        self.outputs.append((Variable(name, "output", description, unit, "boolean" if boolean else "real"), value))

    def add_node(
        self, node: str, domain: Domain, given: str | None, across: Node, reaction: Node, travel: Node | None
    ) -> None:
        if given == domain.across:
            words = domain.through.replace("_", " ").capitalize()
            self.add(f"{node}.{domain.through}", f"{words} from {node} to the outside", domain.through_unit, reaction)
        else:
            self.add(f"{node}.{domain.across}", f"{domain.across.capitalize()} of {node}", domain.across_unit, across)
        if travel is not None:
            name = f"{node}.{domain.travel}"
            self.add(name, f"{domain.travel.capitalize()} of {node}, from 0 at the start", domain.travel_unit, travel)
            self.integrals.append((name, domain.travel_unit))
        if given:
            self.terminals[node] = domain


def publish(drivetrain: Drivetrain, settables: list[Variable], published: Published, equations: Equations) -> Interface:
    variables = [TIME, *settables]
    unknowns = [equations.unknowns[slot] for slot in equations.state_slots]
    states = [(unknown.name, unknown.unit) for unknown in unknowns] + published.integrals
    first_state = len(variables) + len(published.outputs)
    dependencies = Dependencies(equations, first_state, sum(v.causality == "input" for v in settables))

    def append(variable: Variable, *formulas: Node) -> int:
        running, starting = dependencies.running(formulas), dependencies.starting(formulas)
        variables.append(replace(variable, depends_on=running, starts_from=starting))
        return len(variables) - 1

    equations.outputs = {append(variable, value): value for variable, value in published.outputs}
    values = [(unknown.value,) for unknown in unknowns] + [()] * len(published.integrals)
    state_references = [
        append(Variable(f"solver.states.{name}", "local", f"Model Exchange's state for {name}", unit), *value)
        for (name, unit), value in zip(states, values, strict=True)
    ]
    rates = [unknown.rate for unknown in unknowns] + [equations.unknowns[slot].value for slot in equations.travels]
    derivative_references = []
    for (name, unit), state, rate in zip(states, state_references, rates + equations.powers, strict=True):
        rate_unit = RATE_UNITS.get(unit, f"({unit})/s" if "/" in unit else f"{unit}/s")
        derivative = Variable(f"der(solver.states.{name})", "local", f"Rate of {name}", rate_unit, derivative_of=state)
        derivative_references.append(append(derivative, rate))
    indicator_references = [
        append(Variable(f"solver.indicators[{number}]", "local", "Positive while a mode holds"), guard)
        for number, guard in enumerate(equations.guards, 1)
    ]

    references = {variable.name: reference for reference, variable in enumerate(variables)}
    terminals = tuple(
        Terminal(
            node,
            domain.name,
            references[f"{node}.{domain.through}"],
            tuple(references[f"{node}.{signal}"] for signal in (domain.across, domain.travel) if signal),
        )
        for node, domain in published.terminals.items()
    )
    return Interface(
        drivetrain.name,
        drivetrain.description,
        tuple(variables),
        terminals,
        tuple(state_references),
        tuple(derivative_references),
        tuple(indicator_references),
    )
