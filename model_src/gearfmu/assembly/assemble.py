"""Join the traced blocks of a drivetrain at their nodes into one System."""

from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise

from gearfmu.assembly.layout import Layout, Place, Use
from gearfmu.assembly.publish import Published, publish
from gearfmu.assembly.system import Binding, Equations, FrictionElement, Link, Role, Rule, Switch, System, Unknown
from gearfmu.assembly.trace import Key, Weights, leaves
from gearfmu.drivetrain.netlist import Drivetrain
from gearfmu.drivetrain.settings import ROOM_TEMPERATURE, qualified, settables, table_values
from gearfmu.drivetrain.unused import keeps_its_temperature, unused_parameters
from gearfmu.language import LossyBlock, Output, Port, Table
from gearfmu.language.declarations import HEAT, ROTATION, TRANSLATION
from gearfmu.language.graph import Graph, Node, Pace

# Errors are measured against each quantity's peak so far, but against no less than this.
SMALL = {ROTATION: 0.1, TRANSLATION: 1e-3, HEAT: 1.0}
SMALL_EFFORT = 1e-6

Copy = Callable[[Node], Node]


def assemble(drivetrain: Drivetrain) -> System:
    return _Assembly(drivetrain).system()


class _Assembly:
    def __init__(self, drivetrain: Drivetrain) -> None:
        self.drivetrain, self.graph, self.layout = drivetrain, Graph(), Layout(drivetrain)
        layout = self.layout
        self.equations = Equations(self.graph, stored=self.graph.zero, ramps=layout.ramps, hub_count=layout.hub_count)
        self.settables = settables(drivetrain, lagged=layout.ramps and Role.DRIVEN in layout.roles.values())
        self.references = {variable.name: number for number, (variable, _) in enumerate(self.settables, 1)}
        self.flows: dict[Place, list[Node]] = defaultdict(list)
        self.masses: dict[Place, list[Node]] = defaultdict(list)
        self.slopes: dict[tuple[int, int], list[Node]] = defaultdict(list)
        self.published = Published()
        self.supplied: list[Node] = []
        self.stored: list[Node] = []
        self.friction_numbers = self._number_frictions()
        self.switch_numbers: dict[tuple[str, str], int] = {}

    def system(self) -> System:
        equations, layout = self.equations, self.layout
        equations.unknowns = [self._unknown(place) for place in layout.slots]
        copies = [(use, self._copier(use)) for use in layout.uses]
        for use, copy in copies:
            self._add_rows(use, copy)
            self._add_modes(use, copy)
            self._add_start(use, copy)
        for place in dict.fromkeys([*layout.nodes, *layout.slots]):
            self._close_row(place)
        equations.frictions.sort(key=lambda element: self.friction_numbers[element.slot])
        equations.meshes.sort()
        equations.slopes = {entry: self.graph.total(terms) for entry, terms in self.slopes.items()}
        equations.powers = [self.graph.total(self.supplied)]
        self.published.integrals.append(("energy.supplied", "J"))
        for use, copy in copies:
            self._add_outputs(use, copy)
        self._add_energies()
        interface = publish(self.drivetrain, [variable for variable, _ in self.settables], self.published, equations)
        return System(self.drivetrain, interface, equations, tuple(bounds.extremes for _, bounds in self.settables))

    def _number_frictions(self) -> dict[int, int]:
        """Redundant locks take load in this order: freewheels, then friction in file order, then meshes."""
        ranked = [
            ((not element.one_way, element.last_resort), self.layout.slots[use.places["effort", name]])
            for use in self.layout.uses
            for name, element in use.trace.frictions.items()
        ]
        return {slot: number for number, (_, slot) in enumerate(sorted(ranked, key=lambda entry: entry[0]))}

    def _unknown(self, place: Place) -> Unknown:
        graph, role, domain = self.graph, self.layout.roles[place], self.layout.domains.get(place)
        owner = place if isinstance(place, str) else place[0]
        name = owner if isinstance(place, str) else f"{owner}.{place[1][1]}"
        name, unit = (f"{name}.{domain.across}", domain.across_unit) if domain else (name, "1")
        value = graph.leaf(("y", self.layout.slots[place]), Pace.MOTION, name)
        initial = graph.constant(ROOM_TEMPERATURE if domain is HEAT else 0)
        small = graph.constant(SMALL[domain] if domain else SMALL_EFFORT)
        return Unknown(name, owner, role, unit, value, graph.zero, graph.zero, initial, small, size=value)

    def _settable(self, name: str) -> Node:
        reference = self.references[name]
        if self.settables[reference - 1][0].causality == "input":
            return self.graph.leaf(("held", reference - 1), Pace.MOTION, name)
        return self.graph.leaf(("values", reference), Pace.PARAMETER, name)

    def _across(self, place: Place) -> Node:
        if place in self.layout.slots:
            return self.equations.unknowns[self.layout.slots[place]].value
        return self._settable(f"{place}.temperature")

    def _leaf(self, use: Use, key: Key) -> Node:
        graph, (role, name) = self.graph, key
        label = qualified(self.drivetrain, use.part, name)
        if role in ("setting", "input"):
            return self._settable(label)
        if role == "table":
            first, entries = self.references[f"{label}[1]"], table_values(use.part, getattr(use.part.block, name))
            return graph.leaf(("table", range(first, first + len(entries))), Pace.PARAMETER)
        if key == ("solver", "real_time"):
            return graph.apply("<", graph.zero, self._settable("solver.fixed_step"))
        if name == "massless_inertia" and Role.MASSLESS not in map(self.layout.roles.get, use.places.values()):
            return graph.zero
        if role == "solver":
            return graph.leaf((name, None), Pace.MODE)
        if role == "switch":
            number = self.switch_numbers.setdefault((use.part.name, name), len(self.switch_numbers))
            return graph.leaf(("switch", number), Pace.MODE, label)
        if role in ("locked", "mode", "direction"):
            slot = self.layout.slots[use.places["effort", name]]
            index = slot if role == "locked" else self.friction_numbers[slot]
            return graph.leaf((role, index), Pace.MODE, f"{label}_{role}")
        if key in use.places:
            return self._across(use.places[key])
        if name == "thermal" and keeps_its_temperature(self.drivetrain, use.part):
            return self._leaf(use, ("setting", "initial_temperature"))
        return graph.constant(ROOM_TEMPERATURE if getattr(use.part.block, name).domain is HEAT else 0)

    def _copier(self, use: Use) -> Copy:
        """A function that takes a node of the block's trace to the same formula in this drivetrain."""
        copies: dict[Node, Node] = {}

        def copy(node: Node) -> Node:
            if node not in copies:
                if isinstance(node.value, float):
                    copies[node] = self.graph.constant(node.value)
                elif isinstance(node.value, tuple):
                    copies[node] = self._leaf(use, node.value)
                else:
                    copies[node] = self.graph.apply(node.operation, *map(copy, node.operands))
            return copies[node]

        for name in use.trace.switches:
            self._leaf(use, ("switch", name))  # numbers them in the order of their guards
        return copy

    def _slot(self, use: Use, key: Key) -> int | None:
        return self.layout.slots.get(use.places[key]) if key in use.places else None

    def _link(self, use: Use, weights: Weights, copy: Copy) -> Link:
        slots = ((self._slot(use, key), copy(weight)) for key, weight in weights.items())
        return Link(use.part.name, tuple((slot, weight) for slot, weight in slots if slot is not None))

    def _add_rows(self, use: Use, copy: Copy) -> None:
        equations, traced = self.equations, use.trace
        for key, place in use.places.items():
            self.flows[place].append(copy(traced.rates[key]))
        for (row_key, column_key), slope in traced.slopes.items():
            row, column = self._slot(use, row_key), self._slot(use, column_key)
            if row is not None and column is not None and equations.unknowns[row].role is not Role.DRIVEN:
                self.slopes[row, column].append(copy(slope))
        for name, state in traced.states.items():
            slot = self.layout.slots[use.places["state", name]]
            unknown = equations.unknowns[slot]
            unknown.unit, unknown.limit = state.unit, state.limit
            unknown.initial, unknown.small, unknown.size = copy(state.initial), copy(state.small), copy(state.size)
            if state.starts_still is not None:
                equations.links[slot] = self._link(use, state.starts_still, copy)
        equations.efforts += map(copy, traced.efforts)
        self.supplied += map(copy, traced.supplied)
        self.stored += map(copy, traced.stored)

    def _add_modes(self, use: Use, copy: Copy) -> None:
        equations, traced = self.equations, use.trace
        for name, weights in traced.constraints.items():
            equations.meshes.append(self.layout.slots[use.places["effort", name]])
            equations.links[equations.meshes[-1]] = self._link(use, weights, copy)
        for name, element in traced.frictions.items():
            slot = self.layout.slots[use.places["effort", name]]
            equations.links[slot] = self._link(use, element.weights, copy)
            guards = (copy(element.guards[0]), copy(element.guards[1]))
            equations.frictions.append(FrictionElement(slot, guards, copy(element.sticks), element.one_way))
        efforts = {key for key in traced.rates if key[0] == "effort"}
        for guard in traced.switches.values():
            follows_effort = any(leaf.value in efforts for leaf in leaves(guard))
            equations.switches.append(Switch(use.part.name, copy(guard), follows_effort))

    def _add_start(self, use: Use, copy: Copy) -> None:
        equations, graph, part = self.equations, self.graph, use.part

        def require(holds: Node, parameter: str, wording: str) -> None:
            subject = qualified(self.drivetrain, part, parameter)
            equations.rules.append(Rule(holds, subject, self._settable(subject), wording))

        for holds, parameter, wording in use.trace.rules:
            require(copy(holds), parameter, wording)
        for name, table in part.block.declared(Table).items():
            entries = [f"{name}[{entry}]" for entry in range(1, len(table_values(part, table)) + 1)]
            for before, entry in pairwise(entries if table.rising else ()):
                rises = graph.apply("<", self._leaf(use, ("setting", before)), self._leaf(use, ("setting", entry)))
                require(rises, entry, "above the entry before it")
        for unused in unused_parameters(self.drivetrain, part):
            holds = graph.apply("==", self._leaf(use, ("setting", unused.key)), graph.constant(unused.value))
            if unused.unless:
                idle = graph.apply("==", self._leaf(use, ("setting", unused.unless)), graph.constant(unused.at))
                holds = graph.apply("where", idle, holds, graph.one)
            require(holds, unused.key, unused.wording)
        for port, amount, parameter in use.trace.storages:
            if port == "thermal" and keeps_its_temperature(self.drivetrain, part):
                continue
            if ("port", port) not in use.places:
                require(
                    graph.apply("==", self._leaf(use, ("setting", parameter)), graph.zero), parameter, "0 on ground"
                )
                continue
            self.masses[use.places["port", port]].append(copy(amount))
            if (slot := self._slot(use, ("port", port))) is not None:
                reference = self.references[qualified(self.drivetrain, part, parameter)]
                default = getattr(part.block, parameter).default
                equations.bindings.append(Binding(slot, reference, parameter in part.values, default))
                equations.unknowns[slot].initial = graph.constant(default)
        equations.firm += (self._link(use, weights, copy) for weights in use.trace.firm)
        equations.needs_inertia += (self._link(use, weights, copy) for weights in use.trace.needs_inertia)

    def _close_row(self, place: Place) -> None:
        """Sum what flows into a node, add what the importer gives there, and publish what it gets back."""
        equations, graph, layout = self.equations, self.graph, self.layout
        flow, mass = graph.total(self.flows[place]), graph.total(self.masses[place])
        domain, given, slot = layout.domains.get(place), layout.given(place), layout.slots.get(place)
        rate, reaction = flow, flow
        if domain and given == domain.through:
            load = self._settable(f"{place}.{given}")
            rate = graph.apply("+", flow, load)
            if domain is not HEAT and slot is not None:
                equations.loads.append((slot, self.references[f"{place}.{given}"]))
                equations.efforts.append(load)
                self.supplied.append(graph.apply("*", load, self._across(place)))
        elif given and slot is not None:
            rate = graph.leaf(("drive", len(equations.drives)), Pace.MOTION) if layout.ramps else graph.zero
            # A ramp is a load too: what it would take to accelerate the lightest inertia.
            equations.efforts.append(graph.apply("*", graph.leaf(("lightest", None), Pace.MODE), rate))
            equations.drives.append((slot, self.references[f"{place}.{given}"]))
            reaction, mass = graph.apply("-", flow, graph.apply("*", mass, rate)), graph.one
            self.supplied.append(graph.apply("neg", graph.apply("*", reaction, self._across(place))))
        if slot is not None:
            unknown = equations.unknowns[slot]
            unknown.rate, unknown.mass = rate, graph.one if unknown.role is Role.STATE else mass
            if domain is HEAT:
                warm = graph.apply("<", graph.zero, unknown.value)
                equations.rules.append(Rule(warm, unknown.name, unknown.value, "above 0. Take less heat from it"))
        if domain and isinstance(place, str):
            travel = None
            if domain.travel and slot is not None:
                travel = self._integral(len(equations.travels))
                equations.travels.append(slot)
            self.published.add_node(place, domain, given, self._across(place), reaction, travel)

    def _integral(self, index: int) -> Node:
        return self.graph.leaf(("integral", index), Pace.MOTION)

    def _add_outputs(self, use: Use, copy: Copy) -> None:
        equations, part = self.equations, use.part
        values = {name: copy(node) for name, node in use.trace.outputs.items()}
        if issubclass(part.block, LossyBlock):
            values["energy_lost"] = self._integral(len(equations.travels) + len(equations.powers))
            equations.powers.append(values["power_loss"])
            self.published.integrals.append((f"{part.name}.energy_lost", "J"))
        for name, output in part.block.declared(Output).items():
            label = qualified(self.drivetrain, part, name)
            value = (
                self.graph.apply("where", values[name], self.graph.one, self.graph.zero)
                if output.boolean
                else values[name]
            )
            self.published.add(label, output.description, output.unit, value, boolean=output.boolean)
        for name, port in part.block.declared(Port).items():
            if port.domain is not HEAT and not self.drivetrain.bare:
                through, unit = port.domain.through, port.domain.through_unit
                text = f"{through.capitalize()} that {part.name} exerts on {part.nodes[name]}"
                self.published.add(f"{part.name}.{name}.{through}", text, unit, self._exerted(use, name, copy))

    def _exerted(self, use: Use, port: str, copy: Copy) -> Node:
        graph, effort, slot = self.graph, copy(use.trace.rates["port", port]), self._slot(use, ("port", port))
        for stored_at, amount, _ in use.trace.storages:
            if stored_at == port and slot is not None:
                shaft = self.equations.unknowns[slot]
                effort = graph.apply(
                    "-", effort, graph.apply("*", graph.apply("/", copy(amount), shaft.mass), shaft.rate)
                )
        return effort

    def _add_energies(self) -> None:
        equations, graph, add = self.equations, self.graph, self.published.add
        supplied, *lost = (self._integral(len(equations.travels) + index) for index in range(len(equations.powers)))
        equations.stored = graph.total(self.stored)
        gained = graph.apply("-", equations.stored, graph.leaf(("stored_at_start", None), Pace.MOTION))
        add("energy.supplied", "Mechanical and electrical energy taken in since the start", "J", supplied)
        add("energy.stored", "Change of kinetic, elastic and magnetic energy since the start", "J", gained)
        add("energy.lost", "Energy turned into heat since the start", "J", graph.total(lost))
