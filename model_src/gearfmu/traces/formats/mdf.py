"""ASAM MDF, versions 3 and 4, through asammdf. Each channel group is a table."""

import contextlib
import functools
import gc
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np

from gearfmu.errors import InputError
from gearfmu.traces.formats.table import Stored, StoredTable, Table, blaming, check_size, library

_BYTES_AT_ONCE = 2**24
_VARIABLE_LENGTH, _PLAIN_BUS_EVENTS = 1, 4  # a channel group's flags; "plain" is with no decoded signals
_TIME = 1  # a master channel's sync_type; others count angle or distance


@contextlib.contextmanager
def tables(path: Path) -> Iterator[list[Table]]:
    asammdf = library("asammdf", path)
    with contextlib.ExitStack() as stack:
        with blaming(path, "MDF"):
            log = stack.enter_context(_log(asammdf, stack.enter_context(_opened(path))))
            check_size(path, sum(map(_size, log.groups)), unpacked=True)
            filled = [group.channel_group for group in log.groups if group.channel_group.cycles_nr]
            if filled and all(_is_raw_bus(header) for header in filled):
                raise InputError(f"{path} is a log of raw bus frames. Decode its signals first, with their DBC file.")
            log.configure(read_fragment_size=_BYTES_AT_ONCE)
            names = [getattr(group.channel_group, "acq_name", "") for group in log.groups]
            found: list[Table] = [
                _Group(path, log, index, name if name and names.count(name) == 1 else str(index + 1))
                for index, name in enumerate(names)
            ]
        yield found


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    """A file, as by its name asammdf would map all of it into memory. One that was not finalised it mends in place."""
    with path.open("rb") as file:
        if not any(file.read(64)[60:]):  # the flags of what a logger left unfinished
            yield file
            return
        with tempfile.TemporaryFile() as copy:
            file.seek(0)
            shutil.copyfileobj(file, copy)
            yield copy


def _log(asammdf: Any, file: IO[bytes]) -> Any:
    """Where asammdf fails, its half-made object prints a traceback as it goes. That is kept from the user."""
    hook = sys.unraisablehook
    try:
        try:
            return asammdf.MDF(file, process_bus_logging=False)
        except Exception as error:
            cause, sys.unraisablehook = str(error), lambda _: None
        gc.collect()
    finally:
        sys.unraisablehook = hook
    raise ValueError(cause)


def _is_raw_bus(header: Any) -> bool:
    return bool(getattr(header, "flags", 0) & (_VARIABLE_LENGTH | _PLAIN_BUS_EVENTS))


def _size(group: Any) -> int:
    header = group.channel_group
    records = 0 if getattr(header, "flags", 0) & _VARIABLE_LENGTH else header.cycles_nr * header.samples_byte_nr
    return max(int(records), sum(block.original_size or 0 for block in group.get_data_blocks()))


class _Group(StoredTable):
    def __init__(self, path: Path, log: Any, group: int, name: str) -> None:
        self._file, self._log, self._group = path, log, group
        self._channels, self._master_index = log.groups[group].channels, log.masters_db.get(group)
        self._loaded: dict[int, Any] = {}
        columns = [
            Stored(channel.name, _unit(channel), functools.partial(self._loaded.pop, index))
            for index, channel in enumerate(self._channels)
        ]
        master = self._master_index
        in_time = master is not None and getattr(self._channels[master], "sync_type", _TIME) == _TIME
        super().__init__(path, name, columns, log.groups[group].channel_group.cycles_nr, master if in_time else None)

    def _prepare(self, columns: Collection[int]) -> None:
        """In one pass, as each record holds all channels, and may have to be unpacked."""
        with blaming(self._file, "MDF"):
            signals = self._log.select([(None, self._group, index) for index in columns], raw=True, copy_master=False)
            for index, signal in zip(columns, signals, strict=True):
                unit = _unit(self._channels[index])
                self._loaded[index] = signal.timestamps if index == self._master_index else _physical(signal, unit)


def _unit(channel: Any) -> str:
    """The channel's own, which the standard puts before that of its conversion."""
    return str(getattr(channel, "unit", "") or getattr(channel.conversion, "unit", "") or "")


def _physical(signal: Any, unit: str) -> Any:
    samples = signal.conversion.convert(signal.samples) if signal.conversion else signal.samples
    gaps = np.zeros(samples.shape, dtype=bool)
    if samples.dtype.kind == "S" and signal.samples.dtype.kind != "S":
        # A table of texts names a gear's numbers. For a quantity it names the codes for "not available".
        samples, gaps = signal.samples, (samples != b"") & (unit not in ("", "-"))
    if signal.invalidation_bits is not None:
        gaps[np.asarray(signal.invalidation_bits, dtype=bool)] = True
    return np.ma.masked_array(samples, gaps)
