"""Wave ports, as a file gives them: `drum = "wave"` in [inputs], and `drum.impedance` in [parameters]."""

from collections.abc import Mapping

from gearfmu.drivetrain.draft import Draft
from gearfmu.drivetrain.netlist import WAVE
from gearfmu.drivetrain.slots import all_slots


def wave_nodes(draft: Draft) -> list[str]:
    return [node for node, kind in draft.inputs.items() if kind == WAVE]


def split_impedances(draft: Draft, parameters: Mapping[str, object]) -> tuple[dict[str, object], dict[str, object]]:
    """The wave ports' impedances, and the rest of [parameters]. Unquoted, `drum.impedance` is a table `drum`."""
    impedances, others = {}, dict(parameters)
    for node in wave_nodes(draft):
        name, table = f"{node}.impedance", others.get(node)
        if name in others:
            impedances[name] = others.pop(name)
        elif isinstance(table, dict) and list(table) == ["impedance"]:
            impedances[name] = table["impedance"]
            del others[node]
    return impedances, others


def split_sources(draft: Draft) -> None:
    """Take `"drum.incoming" = "other.wave"` out of the draft's inputs."""
    for name in (f"{node}.incoming" for node in wave_nodes(draft)):
        if name in draft.inputs:
            draft.wave_sources[name] = str(draft.inputs.pop(name)).replace("`", "").strip()


def give_impedances(draft: Draft, impedances: Mapping[str, object]) -> None:
    """Call it once the nodes have been checked."""
    slots = all_slots(draft) if impedances else {}
    for name in impedances.keys() & slots.keys():
        with draft.noting("[parameters]"):
            slots[name].give(draft, impedances[name], name, "[parameters]")


def drop_impedances(inner: Draft) -> None:
    """The wave ports of a file within are joined exactly, as its other ports are."""
    for node in wave_nodes(inner):
        inner.starts.pop(f"{node}.impedance", None)
        inner.deferred.pop(f"{node}.impedance", None)
