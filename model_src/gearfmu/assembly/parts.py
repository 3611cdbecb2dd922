"""Run one block's `equations` on a drivetrain's own symbols, and add what it says to the drivetrain's equations."""

import traceback
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from gearfmu.assembly.friction import friction_guards, friction_row
from gearfmu.assembly.joints import Joints
from gearfmu.assembly.part_settings import PartSettings
from gearfmu.assembly.system import (
    Binding,
    Flag,
    FrictionElement,
    Link,
    Load,
    Role,
    Rule,
    Start,
    Unknown,
    Winding,
)
from gearfmu.assembly.updates import add_updates
from gearfmu.drivetrain.netlist import GROUND, Part
from gearfmu.drivetrain.settings import ROOM_TEMPERATURE
from gearfmu.drivetrain.unused import keeps_its_temperature
from gearfmu.errors import InputError
from gearfmu.language import LossyBlock, Motion, Output, Port, Scalar, Symbol, where
from gearfmu.language.block import OWN_FMU
from gearfmu.language.declarations import Setting
from gearfmu.language.graph import Node, Pace, Store, leaves, substituted
from gearfmu.language.ports import HEAT, ROTATION, ShaftEnd, SlideEnd, ThermalEnd
from gearfmu.language.record import DrivenShaft, Resolution, State, Storage
from gearfmu.language.symbols import Named, node_of


class Member:
    """A part, with its block's equations. `acting` are the formulas of it that the motion depends on."""

    def __init__(self, part: Part, joints: Joints) -> None:
        self.part, self.joints, self.equations, self.graph = part, joints, joints.equations, joints.graph
        self.ends: dict[str, Unknown] = {}  # by port or inner shaft. A port on the housing has none
        self.loose: dict[str, Node] = {}  # the temperature of each port that is joined to nothing
        self.replacements: dict[Node, Node] = {}
        self.acting: list[Node] = []
        self.exerted: dict[str, Node] = {}  # by port, before its inertia takes its share
        self.inertias: dict[str, list[Node]] = defaultdict(list)
        self.outputs: dict[str, Node] = {}
        self.loss = len(self.equations.powers) if issubclass(part.block, LossyBlock) else 0
        self.settings = PartSettings(part, joints)
        with self._pointing_at_its_line():
            real_time = Symbol(joints.settables["solver.fixed_step"]) > 0
            instants = Symbol(joints.instant), Symbol(joints.reached)
            quantities = self.settings.quantities()
            quantities |= {name: self._port(port) for name, port in part.block.declared(Port).items()}
            self.block = part.block(quantities, Resolution(real_time, lambda: Symbol(joints.time()), *instants))
            self.block.record.given = frozenset([*part.values, *[OWN_FMU] * part.bare])
            self.block.record.left_out = part.left_out
            self.block.record.tunable = frozenset(
                k for k in part.block.declared(Setting) if self.label(k) in joints.tunable
            )
            self.block.equations()
            self.record = self.block.record
            self._add_ends()
            self._add_outputs()
            self._add_locks()
            self._add_flows()
            for state in self.record.states:
                self._add_state(state)
            for shaft in self.record.driven:
                self._add_driven(shaft)
            for storage in self.record.storages:
                self._add_storage(storage)
            add_updates(self.equations, part.name, self.record, self._node, self._fixed)
            self._add_rules()

    @contextmanager
    def _pointing_at_its_line(self) -> Iterator[None]:
        """What fails here is most likely a slip in a user's block."""
        try:
            yield
        except Exception as error:
            code = self.part.block.equations.__code__
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == code.co_filename] or [code.co_firstlineno]
            place = f"{code.co_filename}, line {lines[-1]}"
            raise InputError(f"{place}: in the equations of {self.part.block.__name__}: {error}") from error

    def label(self, name: str) -> str:
        return self.settings.label(name)

    def _port(self, port: Port[Any]) -> object:
        name, node = port.name, self.part.nodes.get(port.name, GROUND)
        if node != GROUND:
            self.ends[name] = self.joints.nodes[node]
        if port.domain is not HEAT:
            speed = Motion(self.ends[name].value if name in self.ends else self.graph.zero, {name: 1.0})
            end = ShaftEnd if port.domain is ROTATION else SlideEnd
            return end(speed, lambda: Symbol(self.joints.travel(self.ends[name])) if name in self.ends else speed)
        if name in self.ends:
            return ThermalEnd(name, Symbol(self.ends[name].value), joined=True)
        if name == "thermal" and keeps_its_temperature(self.joints.drivetrain, self.part):
            return ThermalEnd(name, self.settings.symbol("initial_temperature"), joined=False)
        self.loose[name] = self.graph.leaf(Store.UNKNOWN)
        return ThermalEnd(name, Symbol(self.loose[name]), joined=False)

    def _add_ends(self) -> None:
        """A loose thermal port is a node of its own if the block has a thermal mass there."""
        for name, speed in self.record.inner_shafts.items():
            self.ends[name] = self._unknown(f"{name}.speed", Role.SPEED, ROTATION.across_unit, speed.node)
        for name, temperature in self.loose.items():
            if any(storage.port == name for storage in self.record.storages):
                self.ends[name] = self._unknown(f"{name}.temperature", Role.TEMPERATURE, HEAT.across_unit, temperature)
            else:
                self.replacements[temperature] = self.graph.constant(ROOM_TEMPERATURE)

    def _unknown(self, name: str, role: Role, unit: str, value: Node) -> Unknown:
        return self.joints.unknown(f"{self.part.name}.{name}", self.part.name, role, unit, value)

    def _node(self, value: Scalar, *, acts: bool = False) -> Node:
        node = node_of(value, self.graph)
        if self.replacements:
            self.replacements = substituted([node], self.replacements)
            node = self.replacements[node]
        if acts:
            self.acting.append(node)
        return node

    def _fixed(self, value: Scalar, what: str) -> Node:
        node = self._node(value)
        if node.pace > Pace.PARAMETER:
            raise ValueError(f"{what} may depend on parameters only")
        return node

    def _link(self, motion: Motion, fixed: bool = True) -> Link:
        weights = {name: weight for name, weight in motion.weights.items() if name in self.ends}
        nodes = (self._fixed(w, "a motion's weights") if fixed else self._node(w) for w in weights.values())
        return Link(self.part.name, dict(zip(map(self.ends.__getitem__, weights), nodes, strict=True)))

    def _add_outputs(self) -> None:
        for name, output in self.part.block.declared(Output).items():
            if (self.loss and name == "energy_lost") or name in self.part.left_out:
                continue
            if name not in vars(self.block):
                raise ValueError(f"the output '{name}' is never assigned")
            # A Boolean may change only at an event.
            value = getattr(self.block, name)
            self.outputs[name] = self._node(where(value, 1, 0) if output.boolean else value, acts=output.boolean)
        if self.loss:
            self.equations.powers.append(self.outputs["power_loss"])
            self.acting.append(self.outputs["power_loss"])
        self.joints.supplied[self.part.name] += (self._node(power, acts=True) for power in self.record.supplied)
        self.joints.stored += map(self._node, self.record.stored)

    def _lock(self, name: str, effort: Symbol, motion: Motion) -> tuple[Unknown, Symbol]:
        unknown = self._unknown(name, Role.EFFORT, "1", effort.node)
        self.equations.links[unknown] = self._link(motion)
        self.equations.locked[unknown] = self.graph.leaf(Store.LOCKED, name=f"{unknown.name}_locked")
        return unknown, Symbol(self.equations.locked[unknown])

    def _add_locks(self) -> None:
        equations = self.equations
        for constraint in self.record.constraints:
            unknown, locked = self._lock(constraint.name, constraint.effort, constraint.motion)
            unknown.row = where(locked, 0, -constraint.effort).node
            equations.meshes.append(unknown)
        for element in self.record.frictions:
            unknown, locked = self._lock(element.name, element.effort, element.slip)
            direction = Symbol(self.graph.leaf(Store.DIRECTION, name=f"{unknown.name}_direction"))
            element.mode.node.name = f"{unknown.name}_mode"
            unknown.row = self._node(friction_row(element, direction, locked), acts=True)
            first, second = (self._node(guard, acts=True) for guard in friction_guards(element, direction, locked))
            sticks = self._node(where(element.sticks, 1, 0), acts=True)
            rank = {"one_way": element.lower is None, "last_resort": element.last_resort, "couples": element.couples}
            equations.frictions.append(
                FrictionElement(unknown, element.mode.node, direction.node, (first, second), sticks, **rank)
            )
        for switch in self.record.switches:
            switch.is_on.node.name = self.label(switch.name)
            guard, tie = self._node(switch.guard, acts=True), None if switch.has_memory else 0
            equations.flags.append(Flag(self.part.name, switch.is_on.node, guard, switch.has_memory, tie))

    def _add_flows(self) -> None:
        equations, record = self.equations, self.record
        flows: dict[str, list[Node]] = defaultdict(list)
        for motion, effort in record.efforts:
            equations.loads.append(Load(self._node(effort, acts=True), self._link(motion, fixed=False)))
            for name, weight in motion.weights.items():
                flows[name].append(self._node(-(Symbol(self._node(effort)) * weight), acts=True))
        for name, flow in record.heat_flows:
            flows[name].append(self._node(flow, acts=True))
        if self.loss:
            flows["thermal"].append(self.outputs["power_loss"])
        self.exerted = {name: self.graph.total(terms) for name, terms in flows.items()}
        for name, total in self.exerted.items():
            if name in self.ends:
                self.joints.flows[self.ends[name]].append(total)
        equations.firm += (self._link(motion * where(flag, 1, 0)) for motion, flag in record.firm)
        equations.needs_inertia += map(self._link, record.needs_inertia)

    def _add_state(self, state: State) -> None:
        if state.rate is None:
            raise ValueError(f"the state '{state.name}' is never given its `rate`")
        unknown = self._unknown(state.name, Role.STATE, state.unit, state.node)
        unknown.row, unknown.mass = self._node(state.rate, acts=True), self.graph.one
        self._start_at(unknown, state.initial)
        unknown.small = self._fixed(abs(Symbol(self._node(state.small))), f"`small` of '{state.name}'")
        nominal = Symbol(self._fixed(state.nominal, f"the nominal value of '{state.name}'"))
        unknown.nominal = where(nominal > 0, nominal, 1).node
        unknown.limit, unknown.loss = state.limit, self.loss
        unknown.starts_still = state.starts_still is not None
        is_spring = state.spring_on is not None or self._is_spring(state)
        if is_spring or state.limit:
            unknown.winding = Winding.WOUND if state.crosses_gaps else Winding.WOUND_IF_TOUCHING
        unknown.has_backlash = state.crosses_gaps and not state.is_position
        if state.is_position or (self._is_travel(state) and not (is_spring or state.limit or unknown.starts_still)):
            unknown.winding = Winding.PLACED
        elif state.starts_still is not None or (is_spring and state.crosses_gaps):
            still = next(motion for motion in (state.starts_still, state.spring_on, state.rate) if motion is not None)
            weights = {port: self._at_start(unknown, weight) for port, weight in cast(Motion, still).weights.items()}
            at_start = Motion(cast(Motion, still).node, weights) * self._at_start(unknown, state.is_joined)
            self.equations.links[unknown] = self._link(at_start)

    def _is_travel(self, state: State) -> bool:
        weights = state.rate.weights.values() if isinstance(state.rate, Motion) else ()
        return bool(weights) and all(self._node(weight).pace <= Pace.PARAMETER for weight in weights)

    def _is_spring(self, state: State) -> bool:
        """Whether it is the travel of a motion, and holds energy."""
        return self._is_travel(state) and state.node in leaves(*map(self._node, self.record.stored))

    def _start_at(self, unknown: Unknown, initial: Scalar) -> None:
        unknown.initial = self._at_start(unknown, initial).node

    def _at_start(self, unknown: Unknown, value: Scalar) -> Symbol:
        """What a signal is at the start, as a parameter."""
        if (node := self._node(value)).pace <= Pace.PARAMETER:
            return Symbol(node)
        guess = self.graph.leaf(Store.GUESS, len(self.equations.starts))
        self.equations.starts.append(Start(unknown, guess, node))
        return Symbol(guess)

    def _add_driven(self, shaft: DrivenShaft) -> None:
        if shaft.rate is None:
            raise ValueError(f"the shaft '{shaft.name}' is never given its `rate`")
        unknown = self.ends[shaft.name]
        unknown.role, unknown.row, unknown.mass = Role.DRIVEN, self._node(shaft.rate, acts=True), self.graph.one
        self._start_at(unknown, shaft.initial)
        self.equations.sources.append(unknown)

    def _add_storage(self, storage: Storage) -> None:
        amount, initial = self._fixed(storage.amount, "an inertia or thermal mass"), self._own_name(storage.initial)
        if storage.port not in self.ends:
            if getattr(self.part.block, storage.port).domain is not HEAT:
                self._require(storage.initial == 0, initial, "0 on ground")
            return
        unknown = self.ends[storage.port]
        self.inertias[storage.port].append(amount)
        self.joints.masses[unknown].append(amount)
        self.joints.positive.update([amount] * storage.above_zero)
        if unknown.role is not Role.INPUT:
            default = getattr(self.part.block, initial).default
            binding = Binding(unknown, storage.initial.node, initial in self.part.values, default)
            self.equations.bindings.append(binding)
            unknown.initial = self.graph.constant(default)

    def _own_name(self, parameter: Symbol) -> str:
        if isinstance(parameter, Named) and parameter.node.pace <= Pace.PARAMETER:
            return parameter.key
        if not (isinstance(parameter, Symbol) and parameter.node.is_in(Store.PARAMETER)):
            raise ValueError("a start value or the subject of a rule must be one of the block's parameters")
        return parameter.node.name.removeprefix(self.label(""))

    def _require(self, holds: Scalar, parameter: str, wording: str) -> None:
        if (node := self._node(holds)) is not self.graph.one:
            self.equations.rules.append(
                Rule(node, self.label(parameter), self.settings.symbol(parameter).node, wording)
            )

    def _add_rules(self) -> None:
        rules = ((self._node(rule.holds), self._own_name(rule.parameter), rule.wording) for rule in self.record.rules)
        for holds, parameter, wording in dict.fromkeys(rules):  # Each mesh of a set may state the same
            self._require(Symbol(holds), parameter, wording)
        for notice in self.record.notices:
            holds, value = self._node(notice.holds), self._node(notice.value)
            subject = f"the {notice.quantity} of '{self.part.name}'"
            self.equations.rules.append(Rule(holds, subject, value, notice.wording, only_warns=True))
        for declared in self.settings.rules():
            self._require(*declared)
