"""What the blocks of a drivetrain meet at: its nodes, its inputs and its parameters."""

from collections import defaultdict
from collections.abc import Sequence

from gearfmu.assembly.system import Equations, Role, Rule, Unknown, Winding
from gearfmu.drivetrain.netlist import Drivetrain
from gearfmu.drivetrain.settings import ROOM_TEMPERATURE, Settable, node_domains
from gearfmu.language import Symbol
from gearfmu.language.graph import Graph, Node, Store
from gearfmu.language.ports import HEAT, Domain


class Joints:
    """The blocks add their flows and masses to each node, and `close` makes its row of them."""

    def __init__(self, drivetrain: Drivetrain, settables: Sequence[Settable]) -> None:
        self.drivetrain, self.graph = drivetrain, Graph()
        graph = self.graph
        self.equations = Equations(graph, graph.zero, graph.leaf(Store.INTEGRAL), powers=[graph.zero])
        self.start_time = graph.leaf(Store.START_TIME, 0)
        self.instant, self.reached = graph.leaf(Store.INSTANT, 0), graph.leaf(Store.INSTANT, 1)
        self.flows: dict[Unknown, list[Node]] = defaultdict(list)
        self.masses: dict[Unknown, list[Node]] = defaultdict(list)
        self.supplied: dict[str, list[Node]] = defaultdict(list)  # by the block or node that it enters at
        self.stored: list[Node] = []
        self.reactions: dict[Unknown, Node] = {}  # what each node whose speed or temperature is given passes outside
        self.settables: dict[str, Node] = {}
        self.inputs: dict[str, Unknown] = {}
        self.tunable: set[str] = set()  # the calculated parameters that follow a tunable one
        self.positive: set[Node] = set()  # the parameters that are above 0
        for reference, (variable, bounds) in enumerate(settables, 1):
            name = variable.name
            if variable.causality == "input":
                self.inputs[name] = self.unknown(name, name, Role.INPUT, variable.unit)
                self.settables[name] = self.inputs[name].value
            else:
                self.settables[name] = graph.leaf(Store.PARAMETER, reference, name)
                self.positive.update([self.settables[name]] if bounds.extremes[0] > 0 else [])
        self.travels: dict[Unknown, Unknown] = {}  # by speed: the angles and positions that formulas use
        self.domains = node_domains(drivetrain)
        self.nodes = {name: self._node(name, domain) for name, domain in self.domains.items()}

    def unknown(self, name: str, owner: str, role: Role, unit: str, value: Node | None = None) -> Unknown:
        graph, value = self.graph, value or self.graph.leaf(Store.UNKNOWN)
        value.name = name
        initial = graph.constant(ROOM_TEMPERATURE) if role is Role.TEMPERATURE else graph.zero
        unknown = Unknown(name, owner, role, unit, value, graph.zero, graph.zero, initial, graph.zero, graph.one)
        (self.equations.inputs if role is Role.INPUT else self.equations.unknowns).append(unknown)
        return unknown

    def time(self) -> Node:
        """The importer's clock. Its state counts from the start, so that a late start does not coarsen events."""
        equations, graph = self.equations, self.graph
        if equations.clock is None:
            equations.clock = self.unknown("elapsed", "time", Role.STATE, "s")
            equations.clock.row = equations.clock.mass = graph.one
            equations.clock.winding = Winding.KEPT
        return graph.apply("+", self.start_time, equations.clock.value)

    def travel(self, speed: Unknown) -> Node:
        """A node's angle or position. Until a formula asks for it, it is no state but only summed up."""
        if speed not in self.travels:
            domain = self.domains[speed.owner]
            travel = self.unknown(f"{speed.owner}.{domain.travel}", speed.owner, Role.STATE, domain.travel_unit)
            travel.row, travel.mass, travel.winding = speed.value, self.graph.one, Winding.PLACED
            self.travels[speed] = travel
        return self.travels[speed].value

    def _node(self, node: str, domain: Domain) -> Unknown:
        name, given = f"{node}.{domain.across}", self.drivetrain.inputs.get(node)
        if domain is HEAT:
            is_given = given == domain.across
            return self.inputs[name] if is_given else self.unknown(name, node, Role.TEMPERATURE, domain.across_unit)
        unknown = self.unknown(name, node, Role.DRIVEN if given == domain.across else Role.SPEED, domain.across_unit)
        if given == domain.across:
            self.equations.drives[unknown] = self.inputs[name]
            self.inputs[name].value.name = f"{node}.acceleration"
        elif given == domain.through:
            self.equations.torque_inputs[unknown] = self.inputs[f"{node}.{given}"]
        return unknown

    def close(self) -> None:
        equations, graph = self.equations, self.graph
        equations.ramps = any(unknown.role <= Role.DRIVEN for unknown in self.masses)
        for node, unknown in self.nodes.items():
            if self.drivetrain.inputs.get(node) == self.domains[node].through:
                load = Symbol(self.settables[f"{node}.{self.domains[node].through}"])
                self.flows[unknown].append(load.node)
                self.supplied[node] += [(load * Symbol(unknown.value)).node] if unknown.role is Role.SPEED else []
            elif unknown.role is Role.INPUT:
                self.reactions[unknown] = graph.total(self.flows[unknown])
        for unknown in equations.unknowns:
            if unknown.role in (Role.SPEED, Role.TEMPERATURE) or unknown in equations.drives:
                self._close_row(unknown)
        supplied = [power for powers in self.supplied.values() for power in powers]
        equations.powers[0], equations.stored = graph.total(supplied), graph.total(self.stored)

    def _close_row(self, unknown: Unknown) -> None:
        equations, graph = self.equations, self.graph
        flow, mass = Symbol(graph.total(self.flows[unknown])), Symbol(graph.total(self.masses[unknown]))
        if not self.positive.issuperset(self.masses[unknown]):
            subject = f"the {'thermal mass' if unknown.role is Role.TEMPERATURE else 'inertia'} of '{unknown.owner}'"
            equations.rules.append(Rule((mass >= 0).node, subject, mass.node, "at least 0"))
        if unknown.role is Role.DRIVEN:
            unknown.row, unknown.mass = equations.drives[unknown].value, graph.one
            reaction = flow - mass * Symbol(unknown.row)
            self.reactions[unknown] = reaction.node
            self.supplied[unknown.owner].append((-(reaction * Symbol(unknown.value))).node)
            return
        unknown.row, unknown.mass = flow.node, mass.node
        unknown.may_lack_mass = self.positive.isdisjoint(self.masses[unknown])
        if unknown.role is Role.TEMPERATURE:
            is_warm = Symbol(unknown.value) > 0
            equations.rules.append(Rule(is_warm.node, unknown.name, unknown.value, "above 0. Take less heat from it"))
