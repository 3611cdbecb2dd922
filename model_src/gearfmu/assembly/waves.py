"""Wave ports: one end of a transmission line, whose delay is the importer's step. The other end is in another FMU.

    effort on the node = incoming - Z w        outgoing = the mean over the last step of 2 Z w - incoming

The power into the node is (incoming^2 - (2 Z w - incoming)^2) / 4 Z, and the square of a mean is at most the mean of
the square. So the line stores or loses energy, and makes none at any step.
"""

from dataclasses import replace

from gearfmu.assembly.joints import Joints
from gearfmu.assembly.system import Equations, Link, Load, Wave
from gearfmu.drivetrain.interface import Interface, Variable
from gearfmu.drivetrain.netlist import WAVE
from gearfmu.errors import InputError
from gearfmu.language import Symbol
from gearfmu.language.graph import Node, Store


def add_waves(joints: Joints) -> None:
    """Before the nodes' rows are closed."""
    drivetrain, equations = joints.drivetrain, joints.equations
    for node in (node for node, kind in drivetrain.inputs.items() if kind == WAVE):
        speed, impedance = joints.nodes[node], joints.settables[f"{node}.impedance"]
        wave = Wave(speed, joints.inputs[f"{node}.incoming"], impedance)
        link = Link(node, {speed: joints.graph.one})
        equations.waves.append(wave)
        equations.firm.append(link)
        equations.loads.append(Load(_exerted(wave).node, link))
        joints.flows[speed].append((-_exerted(wave)).node)
        joints.supplied[node].append((-_exerted(wave) * Symbol(speed.value)).node)
        for name, formula in drivetrain.formulas.items():
            if f"{node}.outgoing" in formula.names and name not in drivetrain.declared:
                raise InputError(
                    f"{drivetrain.origin or drivetrain.name}: {name} = {formula.text}: only [outputs] can follow "
                    f"{node}.outgoing, which changes between the importer's steps. Name the node's speed or torque."
                )


def _exerted(wave: Wave) -> Symbol:
    """On the outside."""
    return Symbol(wave.impedance) * Symbol(wave.speed.value) - Symbol(wave.incoming.value)


def wave_outputs(joints: Joints) -> list[tuple[Variable, Node]]:
    """What the solver keeps of the last step follows the integrals: whether there was one, and each wave's mean."""
    equations, outputs = joints.equations, []
    first = equations.stored_at_start.place.index + 1
    for number, wave in enumerate(equations.waves):
        node, domain = wave.speed.owner, joints.domains[wave.speed.owner]
        has_stepped, mean = (Symbol(joints.graph.leaf(Store.INTEGRAL, first + place)) for place in (0, 1 + number))
        outgoing = mean + (1 - has_stepped) * Symbol(wave.impedance) * Symbol(wave.speed.value)
        for name, text, value in (
            ("outgoing", f"Wave that left {node} over the last step, for the other end's incoming", outgoing),
            (domain.through, f"{domain.through.capitalize()} from {node} to the outside", _exerted(wave)),
        ):
            outputs.append((Variable(f"{node}.{name}", "output", text, domain.through_unit), value.node))
    return outputs


def with_waves(interface: Interface, equations: Equations) -> Interface:
    """A wave that has left follows nothing of the present, so that two ports make no algebraic loop."""
    left = {f"{wave.speed.owner}.outgoing" for wave in equations.waves}
    variables = tuple(replace(v, depends_on=()) if v.name in left else v for v in interface.variables)
    return replace(interface, variables=variables, has_waves=bool(left))
