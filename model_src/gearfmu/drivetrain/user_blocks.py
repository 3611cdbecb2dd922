"""Finding a block by its type: in the catalogue, or in a user's Python file, which is run."""

import functools
import hashlib
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from gearfmu.blocks import CATALOGUE
from gearfmu.drivetrain import consulted, synonyms
from gearfmu.drivetrain.check_netlist import RESERVED
from gearfmu.drivetrain.check_values import checked
from gearfmu.drivetrain.draft import settings_of
from gearfmu.errors import InputError, suggestion
from gearfmu.language import Block, Map, Table
from gearfmu.language.declarations import Declaration

# `type` is a key of every block in a file, and a Block's constructor sets the other two.
_TAKEN = (*RESERVED, "type", "record", "resolution")
# Methods whose names a block is free to take for its own, as nothing else calls them.
_YIELDING = ("sampled", "memory", "lasted", "driven_shaft", "is_given", "expect")


def names_python_file(block_type: str) -> bool:
    return block_type.lower().endswith(".py") or block_type.rpartition(":")[0].lower().endswith(".py")


def find_block(block_type: str, base: Path) -> type[Block]:
    """The class that `WormGear` or `mine.py:HarmonicDrive` names. A relative path starts at `base`."""
    if block_type in CATALOGUE:
        return CATALOGUE[block_type]
    if not names_python_file(block_type):
        raise InputError(f"unknown type {block_type!r}. {synonyms.offer(block_type)}")
    file, _, name = (block_type, "", "") if block_type.lower().endswith(".py") else block_type.rpartition(":")
    path = base / file
    consulted.note_unknown(path)
    try:
        source = path.read_bytes()
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from error
    module = _run(path, path.resolve(), source)
    found = vars(module).get(name)
    if not _is_block(found):
        own = [key for key, value in vars(module).items() if _is_block(value) and value.__module__ == module.__name__]
        problem = f"{name} is no subclass of gearfmu.language.Block" if found else f"it has no block {name!r}"
        offer = suggestion(f"{file}:{name}", (f"{file}:{key}" for key in own)) if own else "It defines no block."
        raise InputError(f"{path}: {problem if name else 'name a class after a colon'}. {offer}")
    return checked_block(vars(module)[name], f"{path}:{name}")


def checked_block(block: type[Block], origin: str) -> type[Block]:
    """`block`, if its declarations are sound. Otherwise raises InputError."""
    if faults := list(_declaration_faults(block)):
        raise InputError(*(f"{origin}: {fault}" for fault in faults))
    return block


def _is_block(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, Block)


@functools.cache
def _run(shown: Path, path: Path, source: bytes) -> ModuleType:
    """Run a file once for each content that it has had, under a module name of its own, and write no bytecode."""
    module = ModuleType(f"gearfmu_user_{hashlib.sha256(bytes(path) + source).hexdigest()[:16]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses and inspect look it up
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        del sys.modules[module.__name__]
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        line, reason = lines[-1] if lines else None, str(error)
        if isinstance(error, SyntaxError) and not lines:
            line, reason = error.lineno, error.msg
        raise InputError(f"{shown}{f', line {line}' if line else ''}: {type(error).__name__}: {reason}") from error
    return module


def _declaration_faults(block: type[Block]) -> Iterator[str]:
    if block.equations is Block.equations:
        yield "it needs the method `equations`."
    for name, declaration in block.declared(Declaration).items():
        hidden = [vars(owner)[name] for owner in block.__mro__ if name in vars(owner)]
        is_method = any(callable(getattr(member, "__func__", member)) for member in hidden)
        if name in _TAKEN or (is_method and name not in _YIELDING):
            yield f"the name {name!r} is taken. Choose another."
        elif declaration.name != name:
            yield f"{name} and {declaration.name} are one declaration. Give each its own."
    settings = settings_of(block)
    for name, setting in settings.items():
        try:
            checked(name, setting.default, setting)
        except InputError as error:
            yield from (f"the default {fault}" for fault in error.faults)
        if setting.needs and setting.needs not in settings:
            yield f"{name} needs {setting.needs!r}, which is no parameter. {suggestion(setting.needs, settings)}"
        for other in (other for other in set(setting.instead.values()) if not hasattr(block, other)):
            yield f"{name} gives way to {other!r}, which is no parameter. {suggestion(other, settings)}"
        if isinstance(setting, Table) and setting.over and not isinstance(settings.get(setting.over), Table):
            yield f"{name} is over {setting.over!r}, which is no Table."
        for axis in filter(None, (setting.over, setting.across)) if isinstance(setting, Map) else ():
            if not isinstance(settings.get(axis), Table | Map):
                yield f"{name} has the axis {axis!r}, which is no Table."
