"""From a model as the user names it to a checked `Drivetrain`."""

import difflib
import inspect
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gearfmu.blocks import CATALOGUE
from gearfmu.drivetrain import AnyModel, composing, synonyms
from gearfmu.drivetrain.check_netlist import check_nodes
from gearfmu.drivetrain.check_settings import check_settings
from gearfmu.drivetrain.check_values import assignment
from gearfmu.drivetrain.components import connect, names_fmu, offer_outputs, read_component, set_components
from gearfmu.drivetrain.draft import Draft, DraftPart, Unsound, ports_of
from gearfmu.drivetrain.nesting import nest
from gearfmu.drivetrain.netlist import GROUND, Drivetrain
from gearfmu.drivetrain.read_declared import read_declared
from gearfmu.drivetrain.read_settings import apply_ports, apply_settings
from gearfmu.drivetrain.resolving import resolve_formulas
from gearfmu.drivetrain.slots import Slot, part_slots, solver_settings
from gearfmu.drivetrain.tables import give
from gearfmu.drivetrain.toml_file import read_toml
from gearfmu.drivetrain.user_blocks import checked_block, find_block, names_python_file
from gearfmu.drivetrain.waves import give_impedances, split_impedances, split_sources
from gearfmu.errors import InputError, suggestion
from gearfmu.language import Block, Output
from gearfmu.language.ports import HEAT
from gearfmu.traces.units import is_unit, si_unit, to_si

MOST_BLOCKS = 2000
DEEPEST_FILES = 16
TOP_KEYS = ("name", "description", "expose", "parameters", "inputs", "outputs", "solver", "blocks")
EXPOSURES = ("all", "declared")


@dataclass
class _Files:
    """What the reading of files within files keeps track of."""

    open: list[Path] = field(default_factory=list)  # from the outermost
    blocks: int = 0


class _TooManyBlocks(Exception):
    """Ends the reading of all the files at once."""


def read_model(
    model: AnyModel | type[Block], settings: Mapping[str, object], ports: Mapping[str, str], base: Path
) -> Drivetrain:
    if isinstance(model, composing.Drivetrain):
        return _finished(_file_draft(model.document, Path(str(model)), model.folder), settings, ports)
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
    if path.suffix.lower() in (".fmu", ".ssp"):
        raise InputError(
            f"{path} is an {path.suffix[1:].upper()}. This takes a block's name, a drivetrain file or file.py:Block."
        )
    if path.suffix or path.name != model or os.path.isfile(path):
        return _file_draft(read_toml(path), path)
    offer = synonyms.offer(model, (file.name for file in sorted(base.glob("*.toml"))))
    raise InputError(f"Unknown model {model!r}: it is no block and no drivetrain file. {offer}")


def _finished(draft: Draft, settings: Mapping[str, object], ports: Mapping[str, str]) -> Drivetrain:
    apply_ports(draft, ports)
    apply_settings(draft, set_components(draft, settings))
    offer_outputs(draft)
    resolve_formulas(draft)
    if not draft.faults:
        connect(draft)
    for part in draft.parts.values():
        check_settings(draft, part)
    if draft.faults:
        raise Unsound(draft.faults, draft.sound_part())
    return draft.so_far()


def _own_draft(model: str, block: type[Block]) -> Draft:
    name = block.__name__
    inputs = {port: declared.given for port, declared in ports_of(block).items() if declared.given}
    part = DraftPart(name, block, {port: port for port in inputs}, bare=True)
    return Draft(model, name, summary(block), bare=True, parts={name: part}, inputs=inputs)


def _file_draft(document: Mapping[str, Any], path: Path, folder: Path | None = None) -> Draft:
    files = _Files([path])
    try:
        draft = _read_file(document, path, folder or path.parent, files)
    except _TooManyBlocks:
        count = f"{files.blocks:,} blocks{' or more, with those of the files in it' * (len(files.open) > 1)}"
        raise InputError(f"{path} has {count}, and the limit is {MOST_BLOCKS:,}.") from None
    exposure = document.get("expose", "all")
    draft.declared_only = exposure == "declared"
    if exposure not in EXPOSURES:
        draft.fault("", f'{assignment("expose", exposure)} must be "all" or "declared".')
    elif draft.declared_only and not document.get("outputs") and not draft.inputs and not draft.faults:
        draft.fault("", 'expose = "declared" would leave the FMU no output. Declare one in [outputs].')
    return draft


def _read_file(document: Mapping[str, Any], path: Path, folder: Path, files: _Files) -> Draft:
    draft = Draft(str(path), path.stem, folder=folder)
    blocks = _table(draft, document, "blocks", "[blocks.gear]")
    files.blocks += len(blocks)
    if files.blocks > MOST_BLOCKS:
        raise _TooManyBlocks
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
        if isinstance(keys, dict) and _is_drivetrain(keys.get("type")):
            _read_nested(draft, name, keys, files)
        elif isinstance(keys, dict) and names_fmu(keys.get("type")):
            read_component(draft, name, keys)
        else:
            _read_block(draft, name, keys, folder)
    solver = {key: Slot(f"solver.{key}", setting) for key, setting in solver_settings().items()}
    for key, value in _table(draft, document, "solver", "[solver]").items():
        _read_start(draft, "[solver]", solver, key, value)
    inputs = _table(draft, document, "inputs", "[inputs]")
    draft.inputs = {name: kind for name, kind in inputs.items() if not isinstance(kind, dict)}
    split_sources(draft)
    impedances, parameters = split_impedances(draft, _table(draft, document, "parameters", "[parameters]"))
    read_declared(draft, "parameter", parameters)
    read_declared(draft, "input", {name: keys for name, keys in inputs.items() if isinstance(keys, dict)})
    read_declared(draft, "output", _table(draft, document, "outputs", "[outputs]"))
    if not blocks:
        draft.unread.update(draft.inputs)
    check_nodes(draft)
    give_impedances(draft, impedances)
    return draft


def _table(draft: Draft, document: Mapping[str, Any], key: str, header: str) -> Mapping[str, Any]:
    table = document.get(key, {})
    if isinstance(table, dict):
        return table
    draft.fault("", f"{key} must be a table, under a header in single brackets: {header}.")
    return {}


def _is_drivetrain(block_type: object) -> bool:
    return isinstance(block_type, composing.Drivetrain) or str(block_type).lower().endswith(".toml")


def _read_nested(draft: Draft, name: str, keys: Mapping[str, Any], files: _Files) -> None:
    made = keys["type"] if isinstance(keys["type"], composing.Drivetrain) else None
    path, outer = Path(str(made)) if made else draft.folder / keys["type"], list(files.open)
    with draft.noting(draft.place(name)):
        if not made and any(os.path.realpath(path) == os.path.realpath(other) for other in outer):
            raise InputError(f"{path} includes itself: {' -> '.join(file.name for file in (*outer, path))}.")
        if len(outer) > DEEPEST_FILES:
            raise InputError(f"{path} lies deeper than the limit of {DEEPEST_FILES} files within files.")
        document, folder = (made.document, made.folder) if made else (read_toml(path), path.parent)
        files.open.append(path)
        inner = _read_file(document, path, folder, files)
        if not inner.faults:
            nest(draft, name, inner, keys)
        for fault in inner.faults:
            draft.fault("", fault, origin="")
    files.open = outer
    if name not in draft.nested:
        draft.unread.update([name, *map(str, keys.values())])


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
        elif key == "unit" and key not in slots and any(not o.unit for o in part.block.declared(Output).values()):
            with draft.noting(place):
                part.unit = _label(value)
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


def _label(unit: object) -> str:
    if not isinstance(unit, str) or not is_unit(unit):
        raise InputError(f'{assignment("unit", unit)} must be an SI unit in quotes, such as "rad/s" or "N.m".')
    if to_si(unit) != (1, 0):
        remedy = f'Write "{si_unit(unit)}", and convert it in [outputs].'
        raise InputError(f"{assignment('unit', unit)} only labels the output, which is in SI. {remedy}")
    return unit


def _block_type(name: str, keys: object, base: Path) -> type[Block]:
    if not isinstance(keys, dict):
        raise InputError(f"it must be a table, under a header in single brackets: [blocks.{name}].")
    if "type" not in keys:
        if keys and all(isinstance(value, dict) for value in keys.values()):
            raise InputError(f"the header [blocks.{name}.{next(iter(keys))}] has a dot in the block's name. Use _.")
        raise InputError("the key 'type' is missing. `gearfmu list` shows the types.")
    if isinstance(keys["type"], type) and issubclass(keys["type"], Block):
        return checked_block(keys["type"], keys["type"].__name__)
    if not isinstance(keys["type"], str):
        raise InputError(f"{assignment('type', keys['type'])} must be a block's name in quotes.")
    return find_block(keys["type"], base)


def _read_start(draft: Draft, place: str, slots: Mapping[str, Slot], key: str, value: object, *others: str) -> None:
    if key in slots:
        with draft.noting(place):
            give(draft, slots[key], value, key, place)
    else:
        draft.fault(place, f"unknown key {key!r}. {suggestion(key, [*others, *slots])}")
