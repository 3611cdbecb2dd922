"""From a model as the user names it to a checked `Drivetrain`."""

import difflib
import inspect
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gearfmu.blocks import CATALOGUE
from gearfmu.drivetrain.check_netlist import check_nodes
from gearfmu.drivetrain.check_settings import check_settings
from gearfmu.drivetrain.check_values import assignment
from gearfmu.drivetrain.draft import Draft, DraftPart, ports_of
from gearfmu.drivetrain.netlist import GROUND, Drivetrain
from gearfmu.drivetrain.read_settings import Slot, apply_ports, apply_settings, part_slots, solver_settings
from gearfmu.drivetrain.toml_file import read_toml
from gearfmu.drivetrain.user_blocks import checked_block, find_block, names_python_file
from gearfmu.errors import InputError, suggestion
from gearfmu.language import Block, Output
from gearfmu.language.declarations import HEAT

MOST_BLOCKS = 2000
TOP_KEYS = ("name", "description", "inputs", "solver", "blocks")


def read_model(
    model: str | Path | type[Block], settings: Mapping[str, object], ports: Mapping[str, str], base: Path
) -> Drivetrain:
    if isinstance(model, type):
        return _finished(_own_draft(model.__name__, checked_block(model, model.__name__)), settings, ports)
    return _finished(_named_draft(str(model), base), settings, ports)


def from_document(document: Mapping[str, Any], path: str | Path = "drivetrain") -> Drivetrain:
    """The checked drivetrain of a document that was made in Python, as if it had been read from `path`."""
    return _finished(_file_draft(document, Path(path)), {}, {})


def summary(block: type[Block]) -> str:
    """The first paragraph of the block's own docstring, on one line."""
    return " ".join(inspect.cleandoc(block.__doc__ or "").partition("\n\n")[0].split())


def _named_draft(model: str, base: Path) -> Draft:
    path = base / model
    if model in CATALOGUE or names_python_file(model):
        return _own_draft(model, find_block(model, base))
    if path.suffix.lower() == ".fmu":
        raise InputError(f"{path} is an FMU. This takes a block's name, a drivetrain file or file.py:Block.")
    if path.suffix or path.name != model or os.path.isfile(path):
        return _file_draft(read_toml(path), path)
    offer = suggestion(model, [*CATALOGUE, *(file.name for file in sorted(base.glob("*.toml")))])
    raise InputError(f"Unknown model {model!r}: it is no block and no drivetrain file. {offer}")


def _finished(draft: Draft, settings: Mapping[str, object], ports: Mapping[str, str]) -> Drivetrain:
    apply_ports(draft, ports)
    apply_settings(draft, settings)
    for part in draft.parts.values():
        check_settings(draft, part)
    if draft.faults:
        raise InputError(*draft.faults)
    return draft.so_far()


def _own_draft(model: str, block: type[Block]) -> Draft:
    name = block.__name__
    inputs = {port: declared.given for port, declared in ports_of(block).items() if declared.given}
    part = DraftPart(name, block, {port: port for port in inputs})
    return Draft(model, name, summary(block), bare=True, parts={name: part}, inputs=inputs)


def _file_draft(document: Mapping[str, Any], path: Path) -> Draft:
    draft = Draft(str(path), path.stem)
    blocks = _table(draft, document, "blocks", "[blocks.gear]")
    if len(blocks) > MOST_BLOCKS:
        raise InputError(f"{path} has {len(blocks):,} blocks, and the limit is {MOST_BLOCKS:,}.")
    for key, value in document.items():
        if isinstance(value, dict) and "type" in value and key not in TOP_KEYS:
            draft.fault("", f"unknown key {key!r}. A block is written [blocks.{key}].")
        elif key not in TOP_KEYS:
            draft.fault("", f"unknown key {key!r}. {suggestion(key, TOP_KEYS)}")
        elif key in ("name", "description") and not isinstance(value, str):
            draft.fault("", f"{assignment(key, value)} must be text in quotes.")
    draft.name = " ".join(str(document.get("name", "")).split()) or draft.name
    draft.description = " ".join(str(document.get("description", "")).split())
    if document.get("blocks", {}) == {}:
        draft.fault("", 'it has no blocks. Write each as a table [blocks.NAME] with a type = "...".')
    for name, keys in blocks.items():
        _read_block(draft, name, keys, path.parent)
    solver = {key: Slot(f"solver.{key}", setting) for key, setting in solver_settings().items()}
    for key, value in _table(draft, document, "solver", "[solver]").items():
        _read_start(draft, "[solver]", solver, key, value)
    draft.inputs = dict(_table(draft, document, "inputs", "[inputs]"))
    if not blocks:
        draft.unread.update(draft.inputs)
    check_nodes(draft)
    return draft


def _table(draft: Draft, document: Mapping[str, Any], key: str, header: str) -> Mapping[str, Any]:
    table = document.get(key, {})
    if isinstance(table, dict):
        return table
    draft.fault("", f"{key} must be a table, under a header in single brackets: {header}.")
    return {}


def _read_block(draft: Draft, name: str, keys: object, base: Path) -> None:
    place = draft.place(name)
    with draft.noting(place):
        draft.parts[name] = DraftPart(name, _block_type(name, keys, base))
    if name not in draft.parts or not isinstance(keys, dict):
        draft.unread.update([name, *(map(str, keys.values()) if isinstance(keys, dict) else ())])
        return
    part = draft.parts[name]
    ports, slots = ports_of(part.block), part_slots(draft, part)
    for key, value in keys.items():
        if key in ports and isinstance(value, str):
            part.nodes[key] = value
        elif key in ports:
            draft.fault(place, f"{assignment(key, value)} must be a name in quotes, as {key} is a port.")
        elif key in part.block.declared(Output):
            draft.fault(place, f"{key} is an output, so it cannot be set.")
        elif key != "type":
            _read_start(draft, place, slots, key, value, *ports)
            if key not in slots:  # What it was meant for is not also missing
                part.refused.update(difflib.get_close_matches(key, slots, n=1))
            if key not in slots and isinstance(value, str):  # Perhaps a port, misspelt
                draft.unread.add(value)
    for port, declared in ports.items():
        if port not in keys and not declared.optional:
            housing = "" if declared.domain is HEAT else f', or "{GROUND}" to hold it still'
            draft.fault(place, f'the port {port!r} is missing. Join it with {port} = "NAME"{housing}.')


def _block_type(name: str, keys: object, base: Path) -> type[Block]:
    if not isinstance(keys, dict):
        raise InputError(f"it must be a table, under a header in single brackets: [blocks.{name}].")
    if "type" not in keys:
        if keys and all(isinstance(value, dict) for value in keys.values()):
            raise InputError(f"the header [blocks.{name}.{next(iter(keys))}] has a dot in the block's name. Use _.")
        raise InputError("the key 'type' is missing. `gearfmu list` shows the types.")
    if not isinstance(keys["type"], str):
        raise InputError(f"{assignment('type', keys['type'])} must be a block's name in quotes.")
    return find_block(keys["type"], base)


def _read_start(draft: Draft, place: str, slots: Mapping[str, Slot], key: str, value: object, *others: str) -> None:
    if key in slots:
        with draft.noting(place):
            slots[key].fill(draft, value, key)
    else:
        draft.fault(place, f"unknown key {key!r}. {suggestion(key, [*others, *slots])}")
