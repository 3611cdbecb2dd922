"""Built files, kept under the hash of all that went into them. Processes may share the folder."""

import contextlib
import functools
import hashlib
import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path

import platformdirs

from gearfmu import files
from gearfmu.errors import InputError

UNUSED_SECONDS = 14 * 24 * 3600


def cache_folder() -> Path:
    """$GEARFMU_CACHE, or else this system's place for a user's caches."""
    return Path(os.environ.get("GEARFMU_CACHE") or _system_folder()).absolute()


def _system_folder() -> Path:
    return platformdirs.user_cache_path("gearfmu", appauthor=False)


@functools.cache
def runtime_folder(installation: Path) -> Path:
    """Where one installation of Zig keeps its compiled C runtimes.

    Two that share a folder rebuild each other's, which takes a minute for Windows, and wait on each other's locks.
    """
    folder = _system_folder() / "zig" / digest(os.fsencode(installation))
    with contextlib.suppress(OSError):  # It is Zig that makes it, and says so if it cannot
        os.utime(folder)
    with contextlib.suppress(OSError):
        remove_unused(folder.parent)
    return folder


def digest(*parts: str | bytes) -> str:
    """32 hexadecimal digits that differ if any part does."""
    total = hashlib.sha256()
    for part in parts:
        total.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return total.hexdigest()[:32]


def cached(key: str, suffix: str, make: Callable[[], bytes]) -> Path:
    """The file that holds what `make` returns. It is called only if no whole file has this key yet.

    A key is a folder, and its file is named after the hash of its content, which shows any damage.
    """
    folder = cache_folder() / "gearfmu-built" / key
    for path in folder.glob(f"[!.]*{suffix}"):
        if serves(path, suffix):
            return path
    content = make()
    path = folder / f"{digest(content)}{suffix}"
    try:
        files.write_bytes(path, content, executable=suffix not in (".fmu", ".ssp"))
    except InputError as error:
        if not _is_whole(path, suffix):  # Otherwise another process was quicker, and Windows keeps us off its open file
            raise InputError(f"{error} GEARFMU_CACHE names the folder of the cache.") from error
    remove_unused(folder.parent)
    return path


def serves(path: Path, suffix: str) -> bool:
    """Whether this file of the cache is there and whole. If so, it counts as used."""
    if is_whole := _is_whole(path, suffix):
        with contextlib.suppress(OSError):  # A cache that is read-only still serves
            os.utime(path.parent)
    return is_whole


def _is_whole(path: Path, suffix: str) -> bool:
    try:
        return path.name == f"{digest(path.read_bytes())}{suffix}"
    except OSError:
        return False


def remove_unused(folder: Path) -> None:
    oldest = time.time() - UNUSED_SECONDS
    for entry in folder.iterdir():
        with contextlib.suppress(OSError):  # Another process may be removing it, or using it
            if entry.stat().st_mtime < oldest:
                (shutil.rmtree if entry.is_dir() else os.unlink)(entry)
