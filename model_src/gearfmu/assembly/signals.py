"""Wire the formulas of signal inputs and [outputs] into the equations, before their kinks are found."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import is_dataclass, replace
from functools import partial
from typing import Any

from gearfmu.assembly.accelerations import Accelerations
from gearfmu.assembly.calculated import described, in_si, in_unit, lowered
from gearfmu.assembly.joints import Joints
from gearfmu.assembly.loops import untangle
from gearfmu.assembly.parts import Member
from gearfmu.assembly.publish import Published
from gearfmu.assembly.system import Role, Rule, Winding
from gearfmu.drivetrain.formulas import Step
from gearfmu.drivetrain.interface import Variable
from gearfmu.drivetrain.settings import Settable, is_settable
from gearfmu.language import Symbol
from gearfmu.language.graph import Node, Store, substituted

Acting = tuple[str, Sequence[Node]]  # who wrote them, and formulas that the motion depends on

_MAY_FAIL = {"/", "over", "log", "sqrt", "raised", "exp", "tan"}


class Signals:
    """Blocks are handed a placeholder for each input that has a formula. `wire` puts the formula in its place."""

    def __init__(self, joints: Joints, settings: Sequence[Settable]) -> None:
        self.joints, self.graph, self.equations, self.drivetrain = (
            joints,
            joints.graph,
            joints.equations,
            joints.drivetrain,
        )
        drivetrain = self.drivetrain
        self.units = {variable.name: variable.unit for variable, _ in settings}
        self.starts = {variable.name: variable.start or 0.0 for variable, _ in settings}
        self.variables: dict[str, Variable] = {}  # of all signals that have formulas
        for variable, _ in settings:
            name = variable.name
            if variable.causality == "input" and name in drivetrain.formulas:
                self.variables[name] = Variable(name, "output", variable.description, variable.unit, variable.kind)
            elif variable.causality == "input" and not is_settable(drivetrain, name):
                joints.settables[name] = self.graph.constant(variable.start or 0)
        self.inputs = list(self.variables)
        for name, declared in drivetrain.declared.items():
            if declared.causality == "output":
                kind: Any = "boolean" if declared.boolean else "real"
                self.variables[name] = Variable(name, "output", declared.description, declared.unit, kind)
        self.formulas = {name: formula for name, formula in drivetrain.formulas.items() if name in self.variables}
        self.placeholders = {name: self.graph.leaf(Store.UNKNOWN, name=name) for name in self.formulas}  # in SI
        joints.settables |= {name: in_unit(self.placeholders[name], self.units[name]) for name in self.inputs}
        self.acting = self._acting_signals()
        self.known: dict[str, Node] = {}  # in SI
        self.faults: list[str] = []
        self._add_states()

    def _acting_signals(self) -> set[str]:
        """The inputs, and the outputs that they name. The motion depends on no other."""
        acting = set(self.inputs)
        for name, formula in reversed(self.formulas.items()):
            acting.update(formula.names if name in acting else ())
        return acting

    def _add_states(self) -> None:
        """The time and the angles that the motion depends on are states, which must be there before the rows close."""
        joints = self.joints
        if any("time" in formula.names for formula in self.formulas.values()):
            self.known["time"] = joints.time()
        for node, domain in joints.domains.items():
            self.known[f"{node}.{domain.across}"] = joints.nodes[node].value
            if f"{node}.{domain.travel}" in self.acting:
                joints.travel(joints.nodes[node])

    def wire(self, members: Sequence[Member], published: Published) -> list[Acting]:
        """Returns what acts, with each kink under the block or formula that it was written in."""
        if not self.formulas:
            return [(member.part.name, member.acting) for member in members]
        self.units |= {variable.name: variable.unit for variable, _ in published.outputs}
        outputs = {variable.name: value for variable, value in published.outputs} | self._energies(members)
        accelerations = Accelerations(self.joints, self.starts)

        def read(user: str, step: Step) -> Node:
            if step.operation == "der":
                return self._acceleration(user, step.name, accelerations)
            if step.name in self.placeholders or step.name in self.known:
                return self.placeholders.get(step.name) or self.known[step.name]
            if step.name.startswith("energy.") and user in self.acting:
                remedy = "Integrate a power with an Integrator."
                self.faults.append(f"{self._title(user)}: only [outputs] can follow the energy.* sums. {remedy}")
            value = outputs.get(step.name) or self.joints.settables[step.name]
            return in_si(value, self.units[step.name])

        values = {name: lowered(formula, self.graph, partial(read, name)) for name, formula in self.formulas.items()}
        values |= {name: self.graph.truth(values[name]) for name in values if self.variables[name].kind == "boolean"}
        signals = {self.placeholders[name]: value for name, value in values.items()}
        found = untangle(self.joints, signals, self.starts, self.faults)
        acting = list(self._by_author(members, outputs, list(found)))
        self._publish(published)
        _rewire([self.equations, published.outputs, acting], found)
        return acting

    def _title(self, name: str) -> str:
        return " = ".join(filter(None, (name, self.formulas[name].text)))

    def _energies(self, members: Sequence[Member]) -> dict[str, Node]:
        """A block's lost energy is summed up after each step, which is too late if the motion depends on it."""
        found = {}
        for member in members:
            if member.loss and (name := member.label("energy_lost")) in self.acting:
                state = self.joints.unknown(f"{name}_so_far", member.part.name, Role.STATE, "J")
                state.row, state.mass, found[name] = member.outputs["power_loss"], self.graph.one, state.value
                state.winding, self.equations.tallies[member.loss] = Winding.KEPT, state
        return found

    def _acceleration(self, user: str, speed: str, accelerations: Accelerations) -> Node:
        node = speed.rpartition(".")[0]
        if (found := accelerations.of(self.joints.nodes[node])) is None:
            reason = f"'{node}' has no inertia, nor is it geared to any, so its speed may jump"
            self.faults.append(f"{self._title(user)}: {reason}. Put an Inertia or Mass on it.")
        return found or self.graph.zero

    def _by_author(self, members: Sequence[Member], outputs: dict[str, Node], order: list[Node]) -> Iterator[Acting]:
        """Upstream first, since a kink belongs to the first that holds it."""
        names = {placeholder: name for name, placeholder in self.placeholders.items()}
        for name in (names[node] for node in order if node in names):
            if name in self.acting:
                for source in self.formulas[name].names:
                    yield source.rpartition(".")[0], [outputs[source]] if source in outputs else []
                yield self._title(name), [self.placeholders[name]]
        yield from ((member.part.name, member.acting) for member in members)

    def _publish(self, published: Published) -> None:
        shown = []
        for name, variable in self.variables.items():
            formula, value = self.formulas[name], self.placeholders[name]
            if any(step.operation in _MAY_FAIL for step in formula.steps):
                is_finite = abs(Symbol(value)) <= sys.float_info.max
                self.equations.rules.append(Rule(is_finite.node, self._title(name), value, "finite"))
            if name in self.drivetrain.declared and str(bounds := self.drivetrain.declared[name].bounds):
                given, (lowest, highest) = Symbol(in_unit(value, variable.unit)), bounds.extremes
                is_within = (given >= lowest) & (given <= highest)
                self.equations.rules.append(Rule(is_within.node, self._title(name), given.node, str(bounds)))
            text = described(variable.description, "" if self.drivetrain.declared_only else formula.text)
            shown.append((replace(variable, description=text), in_unit(value, variable.unit)))
        declared = [output for output in shown if output[0].name not in self.inputs]
        published.outputs = declared + published.outputs + [output for output in shown if output[0].name in self.inputs]


def _rewire(records: object, replacements: dict[Node, Node]) -> None:
    """Replace nodes wherever the records of a system hold them."""
    held: list[Node] = []

    def note(node: Node) -> Node:
        held.append(node)
        return node

    _mapped(records, note, set())
    _mapped(records, substituted(held, replacements).__getitem__, set())


def _mapped(held: Any, change: Callable[[Node], Node], seen: set[int]) -> Any:
    if isinstance(held, Node):
        return change(held)
    if isinstance(held, tuple):
        return tuple(_mapped(entry, change, seen) for entry in held)
    is_record = is_dataclass(held) and not isinstance(held, Variable)
    if (is_record or isinstance(held, list | dict)) and id(held) not in seen:
        seen.add(id(held))
        places = vars(held) if is_record else held
        for key in range(len(places)) if isinstance(places, list) else places:
            places[key] = _mapped(places[key], change, seen)
    return held
