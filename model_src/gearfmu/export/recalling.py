"""From a request straight to its file in the cache, with no reading, assembling or printing of the model.

The cache's own keys are hashes of the generated code, which takes longer to make than most runs take. So a note says
which file a request led to. It holds while the model's files, gearfmu's own and the installed packages are unchanged.
"""

import ast
import contextlib
import functools
import importlib.util
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import gearfmu
from gearfmu import files
from gearfmu.drivetrain import consulted
from gearfmu.errors import InputError
from gearfmu.export import cache
from gearfmu.export.platforms import host_platform

SOURCE = Path(gearfmu.__file__).parent
_CLOCK_TICK = 2.0  # s, of the coarsest file system


class Built(NamedTuple):
    path: Path
    settings: dict[str, object]  # the values that are not built into it


def recalled(request: tuple[object, ...], make: Callable[[], Built]) -> Built:
    """What `make` returns. It must depend on nothing but `request`, gearfmu, and the files that are `consulted`."""
    if not _is_literal(request):
        return make()
    installation, changed_at = _first_installation()
    key = cache.digest(ascii(request), installation, os.environ.get("GEARFMU_CFLAGS", ""))
    note = cache.cache_folder() / "gearfmu-notes" / key
    if found := _read(note):
        return found
    with consulted.noting() as noted:
        built = make()
    # Code that was edited after it was imported is not the code that ran. A system has other tools' files.
    is_as_imported = changed_at < gearfmu._IMPORTED_AT - _CLOCK_TICK and _installation()[0] == installation
    if is_as_imported and built.path.suffix != ".ssp" and _is_literal(built.settings):
        _write(note, built, noted)
    return built


def _write(note: Path, built: Built, noted: consulted.Fingerprints) -> None:
    if consulted.are_unchanged(noted):
        text = ascii((built.path.relative_to(cache.cache_folder()).as_posix(), built.settings, noted))
        with contextlib.suppress(InputError, OSError):  # A cache that is read-only still serves
            files.write_text(note, cache.digest(text) + text)
            cache.remove_unused(note.parent)


def _read(note: Path) -> Built | None:
    with contextlib.suppress(OSError, ValueError):
        check, bracket, rest = note.read_text("ascii").partition("(")
        if check == cache.digest(bracket + rest):
            name, settings, noted = ast.literal_eval(bracket + rest)
            path = cache.cache_folder() / name
            if consulted.are_unchanged(noted) and cache.serves(path, path.suffix):
                return Built(path, settings)
    return None


def _is_literal(value: object) -> bool:
    """Whether its text says all of it, and reads back as it."""
    if type(value) is dict:
        return _is_literal(tuple(value.items()))
    if type(value) is tuple or type(value) is list:
        return all(map(_is_literal, value))
    return abs(value) <= sys.float_info.max if type(value) in (float, int) else type(value) in (str, bool)  # type: ignore[arg-type]


@functools.cache
def _first_installation() -> tuple[str, float]:
    """A process goes on running the code that it has loaded."""
    return _installation()


def _installation() -> tuple[str, float]:
    """Text that changes with any file of gearfmu and with any package that is installed, and when it last did."""
    specs = (importlib.util.find_spec(name) for name in ("numpy", "fmpy", "pint", "ziglang"))
    packages = {str(Path(spec.origin).parents[1]) for spec in specs if spec and spec.origin}
    stats = [(path, os.stat(path)) for path in sorted([*_files_in(SOURCE), *packages])]
    marks = [(path, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for path, stat in stats]
    return ascii((sys.version, host_platform(), marks)), max(max(stat.st_mtime, stat.st_ctime) for _, stat in stats)


def _files_in(folder: str | Path) -> Iterator[str]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_file():
                yield entry.path
            elif entry.is_dir() and entry.name != "__pycache__":
                yield from _files_in(entry.path)
