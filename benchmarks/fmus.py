"""Our own FMUs, built through the cache and unpacked for the master."""

import functools
import tempfile
from collections.abc import Mapping
from pathlib import Path

from benchmarks.master import Binary
from gearfmu.drivetrain import load
from gearfmu.export import cached_fmu
from gearfmu.running import archive

NATIVE_TARGETS = ("fmi2", "fmi3")
SLAVE_TARGET = "pythonfmu"


@functools.cache
def scratch() -> Path:
    """A folder that lasts as long as the process."""
    return Path(_temporary().name)


@functools.cache
def _temporary() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="gearfmu-benchmarks-")


def built(model: str | Path, target: str, settings: Mapping[str, object] | None = None) -> Path:
    return _built(model, target, tuple((settings or {}).items()))


@functools.cache
def _built(model: str | Path, target: str, settings: tuple[tuple[str, object], ...]) -> Path:
    return cached_fmu(load(model, dict(settings)), target)


@functools.cache
def unpacked(path: Path) -> archive.Fmu:
    return archive.unpack(path, scratch() / path.stem, str(path))


def binary_of(path: Path) -> Binary:
    fmu = unpacked(path)
    library, resources = archive.binary(fmu), fmu.folder / "resources"
    assert library
    return Binary(
        library,
        {name: variable.reference for name, variable in fmu.variables.items()},
        fmu.version,
        fmu.description.guid,
        resources.as_uri() if fmu.version == 2 else f"{resources}/",
        frozenset(name for name, variable in fmu.variables.items() if variable.type == "Boolean"),
    )
