"""A drivetrain file as a block of another: its blocks, nodes and variables join the outer file's, under its name."""

from collections.abc import Mapping
from dataclasses import replace

from gearfmu.drivetrain.check_values import assignment
from gearfmu.drivetrain.draft import Deferred, Draft, Joint
from gearfmu.drivetrain.formulas import parse
from gearfmu.drivetrain.netlist import GROUND, Declared, Nested
from gearfmu.drivetrain.slots import all_slots
from gearfmu.drivetrain.tables import give
from gearfmu.drivetrain.toml_file import flattened
from gearfmu.drivetrain.waves import drop_impedances
from gearfmu.errors import InputError, suggestion
from gearfmu.language.ports import HEAT


def nest(draft: Draft, name: str, inner: Draft, keys: Mapping[str, object]) -> None:
    """Put the faultless `inner` in `draft` as the block `name`, whose table holds `keys`."""
    place, prefix, joints = draft.place(name), f"{name}.", inner.joints()
    nodes = {node: prefix + node for node in joints}
    slots = {key: slot for key, slot in all_slots(inner).items() if not key.startswith("solver.")}
    slots = {key: slot for key, slot in slots.items() if key.rpartition(".")[0] not in inner.inputs}
    values = {}
    for key, value in flattened({k: v for k, v in keys.items() if k != "type"}, is_whole=slots.__contains__).items():
        if key in nodes and isinstance(value, str) and "." not in value:
            nodes[key] = value
        elif key in nodes:
            draft.fault(place, f"{assignment(key, value)} must be a name in quotes, with no dot, as {key} is a node.")
        elif key in slots:
            values[key] = value
        elif key in inner.declared:
            draft.fault(place, f"{key} is an output, so it cannot be set.")
        else:
            draft.fault(
                place, f"unknown key {key!r}. {suggestion(key, [*inner.inputs, *inner.declared, *nodes, *slots])}"
            )
            draft.unread.add(str(value))
    for node in inner.inputs:
        if node not in keys:
            housing = "" if joints[node][0].domain is HEAT else f', or "{GROUND}" to hold it still'
            draft.fault(place, f'the port {node!r} is missing. Join it with {node} = "NAME"{housing}.')
        with draft.noting(place):
            _replace_port_variable(inner, node, joints[node])
    drop_impedances(inner)
    ports = {node: outer for node, outer in nodes.items() if outer != prefix + node}
    draft.nested[name] = Nested(inner.name, ports)
    _merge(draft, prefix, inner, nodes)
    for key, value in values.items():
        with draft.noting(place):
            give(draft, replace(slots[key], name=prefix + key), value, key, place)


def _merge(draft: Draft, prefix: str, inner: Draft, nodes: Mapping[str, str]) -> None:
    for part in inner.parts.values():
        part.name, part.nodes = prefix + part.name, {port: nodes.get(node, node) for port, node in part.nodes.items()}
        draft.parts[part.name] = part
    for name, deferred in inner.deferred.items():
        deferred.scope = prefix + deferred.scope
        draft.deferred |= {} if name.startswith("solver.") else {prefix + name: deferred}
    draft.starts |= {prefix + name: start for name, start in inner.starts.items() if not name.startswith("solver.")}
    draft.written |= {prefix + name: value for name, value in inner.written.items()}
    draft.components |= {prefix + name: component for name, component in inner.components.items()}
    draft.declared |= {prefix + name: declared for name, declared in inner.declared.items()}
    draft.joined |= {prefix + node: nodes.get(outer, outer) for node, outer in inner.joined.items()}
    draft.joined |= {prefix + node: outer for node, outer in nodes.items() if outer != prefix + node}
    for name, nested in inner.nested.items():
        draft.nested[prefix + name] = replace(nested, ports={p: nodes.get(n, n) for p, n in nested.ports.items()})


def _replace_port_variable(inner: Draft, node: str, joints: list[Joint]) -> None:
    """The torque that the importer gave or got at a port is now that between the file's blocks and the rest."""
    domain = joints[0].domain
    name = f"{node}.{domain.through}"
    formulas = ((d.scope, formula) for d in inner.deferred.values() for formula in d.formulas.values())
    if not any(scope + used == name for scope, formula in formulas for used in formula.names):
        return
    if domain is HEAT:
        remedy = "Name what makes the heat, such as a power_loss."
        raise InputError(f"{inner.origin} names {name}, which it has only as an FMU of its own. {remedy}")
    exerted = " + ".join(f"`{joint}.{domain.through}`" for joint in joints)
    text = f"-({exerted})" if inner.inputs[node] == domain.through else f"0 + {exerted}"
    inner.declared[name] = Declared("output", f"{domain.through.capitalize()} at the port", domain.through_unit)
    inner.deferred[name] = Deferred(text, {"": parse(text)}, name, inner.origin, "[inputs]")
