"""A drivetrain's outputs and Model Exchange variables, and their description as an Interface."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from gearfmu.assembly.calculated import start_values
from gearfmu.assembly.dependencies import Dependencies
from gearfmu.assembly.joints import Joints
from gearfmu.assembly.parts import Member
from gearfmu.assembly.system import Equations
from gearfmu.drivetrain.interface import Interface, Terminal, Variable
from gearfmu.drivetrain.netlist import GROUND, Drivetrain
from gearfmu.language import Output, Port, Symbol, where
from gearfmu.language.graph import Node, Store
from gearfmu.language.ports import HEAT, Domain

TIME = Variable("time", "independent", "Simulation time", "s")
RATE_UNITS = {"rad": "rad/s", "rad/s": "rad/s2", "m/s": "m/s2", "J": "W"}


class Published:
    """What the importer is to see of the nodes, the blocks and the energy."""

    def __init__(self, joints: Joints, members: Sequence[Member]) -> None:
        self.joints, self.equations, self.graph = joints, joints.equations, joints.graph
        self.outputs: list[tuple[Variable, Node]] = []
        self.integrals: list[tuple[str, str]] = []  # name and unit of each travel, then of each energy
        for node, domain in joints.domains.items():
            self._add_node(node, domain)
        supplied = self._integral("energy.supplied", "J")
        lost = [self._add_member(member) for member in members]
        self.equations.stored_at_start.place.index = len(self.integrals)
        gained = self.graph.apply("-", self.equations.stored, self.equations.stored_at_start)
        self._add("energy.supplied", "Mechanical and electrical energy taken in since the start", "J", supplied)
        self._add("energy.stored", "Change of kinetic, elastic and magnetic energy since the start", "J", gained)
        self._add("energy.lost", "Energy turned into heat since the start", "J", self.graph.total(lost))

    def _add(self, name: str, description: str, unit: str, value: Node, *, boolean: bool = False) -> None:
        value.name = value.name or name
        self.outputs.append((Variable(name, "output", description, unit, "boolean" if boolean else "real"), value))

    def _integral(self, name: str, unit: str) -> Node:
        self.integrals.append((name, unit))
        return self.graph.leaf(Store.INTEGRAL, len(self.integrals) - 1)

    def _add_node(self, node: str, domain: Domain) -> None:
        unknown = self.joints.nodes[node]
        if unknown in self.joints.reactions:
            text = f"{domain.through.replace('_', ' ').capitalize()} from {node} to the outside"
            self._add(f"{node}.{domain.through}", text, domain.through_unit, self.joints.reactions[unknown])
        else:
            self._add(unknown.name, f"{domain.across.capitalize()} of {node}", domain.across_unit, unknown.value)
        if domain.travel:
            name, text = f"{node}.{domain.travel}", f"{domain.travel.capitalize()} of {node}, from 0 at the start"
            if unknown in self.joints.travels:
                self._add(name, text, domain.travel_unit, self.joints.travel(unknown))
            else:
                self.equations.travels.append(unknown)
                self._add(name, text, domain.travel_unit, self._integral(name, domain.travel_unit))

    def _add_member(self, member: Member) -> Node:
        """Returns the energy that it has lost."""
        part = member.part
        lost = self._integral(f"{part.name}.energy_lost", "J") if member.loss else self.graph.zero
        for name, output in part.block.declared(Output).items():
            if name in part.left_out:
                continue
            value = member.outputs.get(name, lost)
            self._add(member.label(name), output.description, output.unit or part.unit, value, boolean=output.boolean)
        for name, port in part.block.declared(Port).items():
            if port.domain is not HEAT and not self.joints.drivetrain.bare:
                through, unit = port.domain.through, port.domain.through_unit
                text = f"{through.capitalize()} that {part.name} exerts on {part.nodes.get(name, GROUND)}"
                self._add(f"{part.name}.{name}.{through}", text, unit, self._exerted(member, name))
        return lost

    def _exerted(self, member: Member, port: str) -> Node:
        effort = Symbol(member.exerted.get(port, self.graph.zero))
        if port not in member.inertias:
            return effort.node
        shaft, inertia = member.ends[port], Symbol(self.graph.total(member.inertias[port]))
        share = where(inertia != 0, inertia / Symbol(shaft.mass), 0)
        return (effort - share * Symbol(shaft.row)).node


def publish(drivetrain: Drivetrain, settables: list[Variable], published: Published, equations: Equations) -> Interface:
    variables = [TIME, *settables]
    unknowns = equations.exchanged
    states = [(unknown.name, unknown.unit) for unknown in unknowns] + published.integrals
    if drivetrain.declared_only:  # FMI demands the states, but not what they are of
        states = [(f"x{number}", unit) for number, (_, unit) in enumerate(states, 1)]
    first_state = len(variables) + len(published.outputs)
    dependencies = Dependencies(equations, first_state)

    def append(variable: Variable, *formulas: Node) -> int:
        running, starting = dependencies.running(formulas), dependencies.starting(formulas)
        variables.append(replace(variable, depends_on=running, starts_from=starting))
        return len(variables) - 1

    equations.outputs = {append(variable, value): value for variable, value in published.outputs}
    values = [(unknown.value,) for unknown in unknowns] + [()] * len(published.integrals)
    starts = {variable.name: variable.start or 0 for variable in settables}
    nominals = start_values([unknown.nominal for unknown in unknowns], starts, equations)
    state_references = []
    for (name, unit), value, nominal in zip(states, values, nominals + [1.0] * len(published.integrals), strict=True):
        own = Variable(f"solver.states.{name}", "local", f"Model Exchange's state for {name}", unit, nominal=nominal)
        state_references.append(append(own, *value))
    rates: list[tuple[Node, ...]] = [(unknown.row, unknown.mass) for unknown in unknowns]
    rates += [(rate,) for rate in (*(speed.value for speed in equations.travels), *equations.powers)]
    derivative_references = []
    for (name, unit), state, rate in zip(states, state_references, rates, strict=True):
        rate_unit = unit and RATE_UNITS.get(unit, f"({unit})/s" if "/" in unit else f"{unit}/s")
        derivative = Variable(f"der(solver.states.{name})", "local", f"Rate of {name}", rate_unit, derivative_of=state)
        derivative_references.append(append(derivative, *rate))
    indicator_references = [
        append(Variable(f"solver.indicators[{number}]", "local", "Positive while a mode holds"), guard)
        for number, guard in enumerate(equations.guards, 1)
    ]

    references = {variable.name: reference for reference, variable in enumerate(variables)}
    hidden = itertools.count(len(variables))
    for leaf, calculated in equations.calculated.items():
        leaf.place.index = references.get(calculated.name) or next(hidden)
    terminals = tuple(
        Terminal(
            node,
            domain.name,
            references[f"{node}.{domain.through}"],
            tuple(references[f"{node}.{signal}"] for signal in (domain.across, domain.travel) if signal),
        )
        for node, domain in published.joints.domains.items()
        if drivetrain.inputs.get(node) in (domain.through, domain.across)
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
