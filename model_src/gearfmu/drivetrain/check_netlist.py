"""The checks on a whole drivetrain that need no equations: names, joints and inputs."""

import difflib
import re
import unicodedata

from gearfmu.drivetrain.check_values import assignment, spelled
from gearfmu.drivetrain.draft import Draft, Joint, ports_of
from gearfmu.drivetrain.netlist import GROUND, WAVE
from gearfmu.errors import suggestion
from gearfmu.language.ports import HEAT, Domain

RESERVED = (GROUND, "energy", "solver", "time")
HOUSING_WORDS = ("gnd", "earth", "housing", "frame", "fixed")
LONGEST_NAME = 100
# These would make `block.table[1]=value` ambiguous, or be taken for an escape.
NOT_IN_NAMES = ".[]=\\"

Joints = dict[str, list[Joint]]


def check_nodes(draft: Draft) -> None:
    """The names of blocks and nodes, what each node joins, and what the importer gives there."""
    joints = draft.joints()
    for name, part in draft.parts.items():
        if (reason := name_fault(name)) and not _is_within(draft, name):
            draft.fault(draft.place(name), f"the name {reason}.")
        for port, declaration in ports_of(part.block).items():
            if declaration.domain is HEAT and part.nodes.get(port) == GROUND:
                remedy = "Join the port to a Cooling block, or to a node whose temperature is an input."
                draft.fault(draft.place(name), f'{port} = "{GROUND}": the housing has no temperature. {remedy}')
    for name, nested in draft.nested.items():
        named = [] if _is_within(draft, name) else [name, *(n for n in nested.ports.values() if n != GROUND)]
        for faulty in filter(name_fault, named):
            draft.fault(draft.place(name), f"the name {faulty!r} {name_fault(faulty)}.")
    spellings = {GROUND: GROUND}
    for node, (first, *others) in joints.items():
        place, joined = draft.place(first.part.name), assignment(first.port, node)
        twin = spellings.setdefault(unicodedata.normalize("NFKC", node).casefold(), node)
        if (reason := name_fault(node)) and not all(_is_within(draft, j.part.name) for j in (first, *others)):
            draft.fault(place, f"{joined}: the name {reason}.")
        elif node in draft.parts or node in draft.nested:
            draft.fault(place, f"{joined}: a block has that name too. Blocks and shafts share one name space.")
        elif twin != node:
            draft.fault(place, f"{joined} is not joined to {twin!r}, as it is written differently. Write both alike.")
        for other in others:
            if other.domain is not first.domain:
                draft.fault(
                    draft.place(other.part.name),
                    f"{assignment(other.port, node)} joins a {other.domain.name} port to the {first.domain.name} port "
                    f"{first}. Only ports of one kind can be joined.",
                )
    _check_inputs(draft, joints)
    _check_strays(draft, joints)
    _check_false_grounds(draft, joints)


def _is_within(draft: Draft, name: str) -> bool:
    """Whether it belongs to a file within, which has been checked."""
    return name.rpartition(".")[0] in draft.nested


def kinds(domain: Domain) -> tuple[str, ...]:
    """What an importer can give at a node."""
    return (domain.through, domain.across) if domain is HEAT else (domain.through, domain.across, WAVE)


def kind_fault(name: str, kind: object, domain: Domain) -> str:
    choices = " or ".join(map(spelled, kinds(domain)))
    return f"{assignment(name, kind)} must be {choices}: that is what a {domain.name} port takes."


def name_fault(name: str) -> str:
    if name in RESERVED:
        return f"is taken, as are all of {', '.join(RESERVED)}. Choose another"
    if not re.match(r"\w", name):
        return "must start with a letter, a digit or _"
    if name != name.rstrip():
        return "must not end in a space"
    if not name.isprintable() or set(name) & set(NOT_IN_NAMES):
        return f"must hold none of {' '.join(NOT_IN_NAMES)} and no invisible character"
    return f"must have at most {LONGEST_NAME} characters" if len(name) > LONGEST_NAME else ""


def _check_inputs(draft: Draft, joints: Joints) -> None:
    for node, kind in list(draft.inputs.items()):
        if node == GROUND:
            draft.fault("[inputs]", f"{GROUND!r} is the housing, which cannot be driven.")
        elif node in joints and "." not in node:
            if kind in kinds(domain := joints[node][0].domain):
                continue
            draft.fault("[inputs]", kind_fault(node, kind, domain))
        elif node not in draft.unread:
            what = "is a block, not a shaft" if node in draft.parts else "is an unknown shaft: no port names it"
            draft.fault("[inputs]", f"{node!r} {what}. {suggestion(node, joints)}")
        del draft.inputs[node]
        draft.unread.add(node)


def _check_strays(draft: Draft, joints: Joints) -> None:
    """A block that touches nothing, on a node named almost like one in use, is a slip of the keyboard.

    It would run, with an inertia or a friction silently left out. Names that differ in a number alone are meant.
    """
    alone = {
        node: ports[0]
        for node, ports in joints.items()
        if len(ports) == 1 and len(ports[0].part.nodes) == 1 and node not in draft.inputs and node not in draft.unread
    }
    in_use = {_unnumbered(node): node for node in joints if node not in alone}
    for node, joint in alone.items():
        for near in difflib.get_close_matches(_unnumbered(node), in_use, n=1, cutoff=0.75):
            if near != _unnumbered(node) and "." not in node:
                draft.fault(
                    draft.place(joint.part.name),
                    f"{assignment(joint.port, node)} is an unknown shaft: nothing else names it, so the block would "
                    f"act on nothing. Did you mean {in_use[near]!r}?",
                )


def _check_false_grounds(draft: Draft, joints: Joints) -> None:
    """A loose end that is named like the housing would run, with a brake that holds nothing or a ring that spins."""
    for node, (joint, *others) in joints.items():
        if others or joint.domain is HEAT or len(joint.part.nodes) == 1 or node in draft.inputs or node in draft.unread:
            continue
        name = node.casefold()
        misspelt = name != GROUND and difflib.get_close_matches(name, [GROUND], cutoff=0.8)
        if misspelt or name in HOUSING_WORDS:
            draft.fault(
                draft.place(joint.part.name),
                f"{assignment(joint.port, node)} would move freely, as nothing else names it. "
                f'For the housing write "{GROUND}"; for a free end choose another name.',
            )


def _unnumbered(name: str) -> str:
    return re.sub(r"[\d\W_]", "", name.casefold())
