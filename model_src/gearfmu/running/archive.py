"""Unpacking an FMU or an SSP that came from anywhere."""

import contextlib
import io
import math
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from gearfmu.errors import InputError
from gearfmu.running.ssd import FILE_NAME
from gearfmu.traces.descriptions import ZIP_FAULTS, Described, check_description, read_described
from gearfmu.traces.descriptions import fmpy as fmpy

MAX_UNPACKED_BYTES = 4 * 2**30
MAX_ENTRIES = 100_000
SSP_FOLDER, MEMBERS_FOLDER = "ssp", "fmus"  # in the folder of an unpacked system
_NOT_NEEDED = ("sources/", "documentation/")


@dataclass(frozen=True)
class Fmu(Described):
    """An unpacked FMU."""

    folder: Path
    title: str = field(default="", kw_only=True)  # for messages, if it is a member of a system

    @property
    def name(self) -> str:
        return self.title or str(self.description.modelName)

    @property
    def outputs(self) -> list[str]:
        return [v.name for v in self.variables.values() if v.causality == "output" and v.is_signal and v.name != "time"]

    @property
    def fixed_step(self) -> float | None:
        """The internal step of an FMU that can stop only at its multiples."""
        step = float(self.description.coSimulation.fixedInternalStepSize or 0)
        return step if 0 < step < math.inf else None


def unpack(archive: Path | bytes, folder: Path, label: str, to_run: bool = True) -> Fmu:
    """Unpack an FMU, or an SSP as one, into `folder`. Messages call the archive `label`."""
    with _opened(archive, label) as zipped:
        names = zipped.namelist()
        if FILE_NAME not in names or "modelDescription.xml" in names:
            if label.lower().endswith(".ssp"):
                raise InputError(f"{label} is not an SSP: it has no {FILE_NAME} at its top level.")
            return _unpack_fmu(zipped, folder, label, to_run)
        _check_entries(zipped.infolist(), label)
        zipped.extractall(folder / SSP_FOLDER)
    from gearfmu.running.systems import open_system  # A System is an Fmu, so that module needs this one

    return open_system(folder, label, unpacks=True, to_run=to_run)


def unpack_members(members: Sequence[tuple[Path, Path, str]], to_run: bool) -> list[Fmu]:
    """The archive, folder and label of each FMU of a system. The limits are on them all together."""
    entries: list[zipfile.ZipInfo] = []
    for archive, _, label in members:
        with _opened(archive, label) as zipped:
            _check_entries(zipped.infolist(), label)
            entries += zipped.infolist()
        _check_size(entries, f"with {label}, its FMUs")
    fmus = []
    for archive, folder, label in members:
        with _opened(archive, label) as zipped:
            fmus.append(_unpack_fmu(zipped, folder, label, to_run))
        fmus[-1].check_runnable(label)
    return fmus


def read_unpacked(folder: Path, label: str) -> Fmu:
    xml = folder / "modelDescription.xml"
    if not xml.exists() and (folder / SSP_FOLDER / FILE_NAME).exists():
        from gearfmu.running.systems import open_system

        return open_system(folder, label)
    described = read_described(folder, xml, label)
    return Fmu(described.description, described.extras, described.variables, folder.resolve())


@contextlib.contextmanager
def _opened(archive: Path | bytes, label: str) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(archive) if isinstance(archive, bytes) else archive) as zipped:
            yield zipped
    except OSError as error:
        raise InputError(f"Cannot unpack {label}: {error.strerror or error}.") from None
    except ZIP_FAULTS as error:
        kind = "SSP" if label.lower().endswith(".ssp") else "FMU"
        raise InputError(f"{label} is not an {kind}: it is not a whole, readable ZIP archive ({error}).") from None


def _unpack_fmu(zipped: zipfile.ZipFile, folder: Path, label: str, to_run: bool) -> Fmu:
    _check_entries(zipped.infolist(), label)
    check_description(zipped.infolist(), label)
    # zipfile stops each entry at its declared size, so the sizes that were checked bind.
    zipped.extractall(folder, [name for name in zipped.namelist() if not name.startswith(_NOT_NEEDED)])
    fmu = read_unpacked(folder, label)
    if to_run:
        fmu.check_runnable(label)
        _check_binary(fmu, label)
    return fmu


def _check_entries(entries: list[zipfile.ZipInfo], label: str) -> None:
    for entry in entries:
        path = PureWindowsPath(entry.filename)  # knows both kinds of slash, and drives
        if path.anchor or ".." in path.parts:
            raise InputError(f"{label} would unpack outside its folder, to {entry.filename!r}. It was not opened.")
    _check_size(entries, label)


def _check_size(entries: list[zipfile.ZipInfo], label: str) -> None:
    size = sum(entry.file_size for entry in entries)
    if size > MAX_UNPACKED_BYTES or len(entries) > MAX_ENTRIES:
        raise InputError(
            f"{label} would unpack to {size / 2**30:.1f} GiB in {len(entries):,} files, "
            f"beyond the limit of {MAX_UNPACKED_BYTES // 2**30} GiB and {MAX_ENTRIES:,} files."
        )


def _check_binary(fmu: Fmu, label: str) -> None:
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
