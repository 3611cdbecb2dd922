"""Unpacking an FMU that came from anywhere, and reading what it says of itself."""

import contextlib
import io
import math
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any

from gearfmu.errors import InputError
from gearfmu.running.description import Extras, read_extras, variables_of
from gearfmu.traces.variables import Variable, resolved

with contextlib.redirect_stdout(io.StringIO()):  # on ARM, importing FMPy prints a notice
    import fmpy as fmpy
    import fmpy.simulation

MAX_UNPACKED_BYTES = 4 * 2**30
MAX_DESCRIPTION_BYTES = 256 * 2**20
MAX_ENTRIES = 100_000
_NOT_NEEDED = ("sources/", "documentation/")


@dataclass(frozen=True)
class Fmu:
    """An unpacked FMU."""

    folder: Path
    description: Any  # FMPy's ModelDescription
    extras: Extras
    variables: dict[str, Variable]

    @property
    def name(self) -> str:
        return str(self.description.modelName)

    @property
    def version(self) -> int:
        return int(self.description.fmiVersion[0])

    @property
    def outputs(self) -> list[str]:
        return [v.name for v in self.variables.values() if v.causality == "output" and v.is_signal and v.name != "time"]

    @property
    def fixed_step(self) -> float | None:
        """The internal step of an FMU that can stop only at its multiples."""
        step = float(self.description.coSimulation.fixedInternalStepSize or 0)
        return step if 0 < step < math.inf else None

    def shaped(self, settings: Mapping[str, object]) -> "Fmu":
        """With its arrays of the sizes that the structural parameters among `settings` give them."""
        if self.version == 2 or not settings:
            return self
        structural = {name.casefold() for name, variable in self.variables.items() if variable.is_structural}
        values = resolved({name: settings[name] for name in settings if name.casefold() in structural}, self.variables)
        sizes = {self.variables[name].reference: value for name, value in values.items() if isinstance(value, int)}
        return replace(self, variables=variables_of(self.description, self.extras, sizes)) if sizes else self


def unpack(archive: Path | bytes, folder: Path, label: str, to_run: bool = True) -> Fmu:
    """Unpack into `folder`. Messages call the archive `label`."""
    try:
        with zipfile.ZipFile(io.BytesIO(archive) if isinstance(archive, bytes) else archive) as zipped:
            _check_entries(zipped.infolist(), label)
            # zipfile stops each entry at its declared size, so the sizes that were checked bind.
            zipped.extractall(folder, [name for name in zipped.namelist() if not name.startswith(_NOT_NEEDED)])
    except OSError as error:
        raise InputError(f"Cannot unpack {label}: {error.strerror or error}.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{label} is not an FMU: it is not a whole, readable ZIP archive ({error}).") from None
    fmu = read_unpacked(folder, label)
    if to_run:
        _check_runnable(fmu, label)
    return fmu


def read_unpacked(folder: Path, label: str) -> Fmu:
    try:
        description = fmpy.read_model_description(folder, validate=False)
        extras = read_extras(folder)
        variables = variables_of(description, extras, {})
    except Exception as error:  # FMPy raises whatever its parser runs into
        raise InputError(f"{label} is not an FMU: its modelDescription.xml cannot be read ({error}).") from None
    return Fmu(folder.resolve(), description, extras, variables)


def _check_entries(entries: list[zipfile.ZipInfo], label: str) -> None:
    for entry in entries:
        path = PureWindowsPath(entry.filename)  # knows both kinds of slash, and drives
        if path.anchor or ".." in path.parts:
            raise InputError(f"{label} would unpack outside its folder, to {entry.filename!r}. It was not opened.")
    size = sum(entry.file_size for entry in entries)
    if size > MAX_UNPACKED_BYTES or len(entries) > MAX_ENTRIES:
        raise InputError(
            f"{label} would unpack to {size / 2**30:.1f} GiB in {len(entries):,} files, "
            f"beyond the limit of {MAX_UNPACKED_BYTES // 2**30} GiB and {MAX_ENTRIES:,} files."
        )
    sizes = [entry.file_size for entry in entries if entry.filename == "modelDescription.xml"]
    if not sizes:
        raise InputError(f"{label} is not an FMU: it has no modelDescription.xml at its top level.")
    if max(sizes) > MAX_DESCRIPTION_BYTES:
        raise InputError(f"{label} has a modelDescription.xml beyond the limit of {MAX_DESCRIPTION_BYTES >> 20} MiB.")


def _check_runnable(fmu: Fmu, label: str) -> None:
    if fmu.description.fmiVersion == "1.0":
        raise InputError(f"{label} is an FMI 1.0 FMU. Export it for FMI 2 or 3.")
    if fmu.description.coSimulation is None:
        raise InputError(f"{label} is not for co-simulation. Export it with a solver, as a co-simulation FMU.")
    if binary(fmu) is None:
        present = sorted(path.name for path in (fmu.folder / "binaries").glob("*") if path.is_dir())
        raise InputError(
            f"{label} has no binary for this machine ({fmpy.platform_tuple}); it has "
            f"{', '.join(present) or 'none at all'}. Export it again for this platform."
        )


def binary(fmu: Fmu) -> Path | None:
    """The library for this machine. FMI 2 FMUs for ARM have it under FMI 3's folder name, or under the x86 one."""
    name = Path(f"{fmu.description.coSimulation.modelIdentifier}{fmpy.sharedLibraryExtension}").name
    folders = (fmpy.platform_tuple, fmpy.platform) if fmu.version == 2 else (fmpy.platform_tuple,)
    return next((path for folder in folders if (path := fmu.folder / "binaries" / folder / name).is_file()), None)
