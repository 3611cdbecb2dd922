"""Join the blocks of a drivetrain into one System: its equations, their modes and their derivatives."""

from dataclasses import replace

from gearfmu.assembly.calculated import add_calculated
from gearfmu.assembly.joints import Joints
from gearfmu.assembly.kinks import Kinks
from gearfmu.assembly.meters import meters
from gearfmu.assembly.ordering import elimination_order
from gearfmu.assembly.parts import Member
from gearfmu.assembly.publish import Published, publish
from gearfmu.assembly.signals import Acting, Signals
from gearfmu.assembly.system import Equations, Link, Load, Role, System, Unknown
from gearfmu.assembly.updates import order_updates
from gearfmu.assembly.waves import add_waves, wave_outputs, with_waves
from gearfmu.drivetrain.netlist import Drivetrain
from gearfmu.drivetrain.settings import settables, settings
from gearfmu.language.calculus import gradients


def assemble(drivetrain: Drivetrain) -> System:
    settable = settables(drivetrain, lagged=True)
    joints = Joints(drivetrain, settable)
    everything = settings(drivetrain)
    calculated = add_calculated(joints, everything)
    signals = Signals(joints, everything)
    members = [Member(part, joints) for part in drivetrain.parts]
    add_waves(joints)
    joints.close()
    equations = joints.equations
    if not (equations.ramps and equations.drives):
        settable = settables(drivetrain, lagged=False)  # The lag came last, so no reference moves
    published = Published(joints, members)
    published.outputs += wave_outputs(joints)
    published.outputs += meters(joints) if drivetrain.metered else []
    acting = signals.wire(members, published)
    published.outputs = [output for output in calculated + published.outputs if drivetrain.exposes(output[0].name)]
    order_updates(equations)
    _make_smooth(equations, acting, published)
    _differentiate(equations)
    _number(equations)
    interface = publish(drivetrain, [variable for variable, _ in settable], published, equations)
    return System(drivetrain, with_waves(interface, equations), equations, tuple(b.extremes for _, b in settable))


def _make_smooth(equations: Equations, acting: list[Acting], published: Published) -> None:
    flags, rules = list(equations.flags), list(equations.rules)
    shown = [unknown.row for unknown in equations.unknowns] + [*equations.powers, equations.stored]
    shown += [value for _, value in published.outputs] + [node for rule in rules for node in (rule.holds, rule.value)]
    shown += [*(update.next for update in equations.updates), *(start.formula for start in equations.starts)]
    logic = [(update.owner, [update.next]) for update in equations.updates if update.due is None]
    smooth = Kinks(equations, [*acting, *logic], shown)
    for update in equations.updates:
        update.next = smooth(update.next)
    for start in equations.starts:
        start.formula = smooth(start.formula)
    for unknown in equations.unknowns:
        unknown.row = smooth(unknown.row)
    for flag in flags:
        flag.guard = smooth(flag.guard)
    for element in equations.frictions:
        element.guards, element.sticks = (smooth(element.guards[0]), smooth(element.guards[1])), smooth(element.sticks)
    equations.rules[: len(rules)] = (
        replace(rule, holds=smooth.as_written(rule.holds), value=smooth.as_written(rule.value)) for rule in rules
    )
    equations.loads = [
        Load(smooth(load.effort), Link(load.link.owner, {u: smooth(w) for u, w in load.link.weights.items()}))
        for load in equations.loads
    ]
    equations.powers, equations.stored = list(map(smooth, equations.powers)), smooth(equations.stored)
    published.outputs = [(variable, smooth(value)) for variable, value in published.outputs]


def _differentiate(equations: Equations) -> None:
    """Find the Jacobian, and from its pattern the order of the unknowns."""
    by_leaf = {unknown.value: unknown for unknown in equations.entries}
    rows = gradients([unknown.row for unknown in equations.unknowns])
    for unknown, gradient in zip(equations.unknowns, rows, strict=True):
        equations.jacobian[unknown] = {by_leaf[leaf]: derivative for leaf, derivative in gradient.items()}
    neighbours: dict[Unknown, dict[Unknown, None]] = {unknown: {} for unknown in equations.unknowns}
    for row, columns in equations.jacobian.items():
        for column in columns:
            if column is not row and column.role is not Role.INPUT:
                neighbours[row][column] = neighbours[column][row] = None
    # A spring's state goes before its shafts, so that a massless one has the spring on its diagonal by then.
    early = {unknown for unknown in equations.unknowns if unknown.role is Role.STATE}
    equations.unknowns = elimination_order({unknown: list(others) for unknown, others in neighbours.items()}, early)


def _number(equations: Equations) -> None:
    """Give every leaf its place."""
    for slot, unknown in enumerate(equations.entries):
        unknown.value.place.index = slot
    for unknown, locked in equations.locked.items():
        locked.place.index = unknown.slot
    equations.meshes.sort(key=lambda mesh: mesh.slot)
    # Redundant locks take load in this order: freewheels, then friction in file order, then that of meshes.
    equations.frictions.sort(key=lambda element: (not element.one_way, element.last_resort))
    for number, element in enumerate(equations.frictions):
        element.mode.place.index = element.direction.place.index = number
    equations.flags.sort(key=lambda flag: flag.has_memory)
    for number, flag in enumerate(equations.flags):
        flag.value.place.index = number
    equations.tables.sort(key=lambda table: bool(table.numbers))
    for number, table in enumerate(equations.tables):
        table.row.place.index = number
        for place, leaf in enumerate(table.segment, len(table.segment) * number):
            leaf.place.index = place
