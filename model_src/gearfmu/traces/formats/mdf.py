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

from gearfmu.traces.formats.table import Stored, StoredTable, Table, blaming, check_size, library

_BYTES_AT_ONCE = 2**24
_TIME = 1  # a master channel's sync_type; others count angle or distance


@contextlib.contextmanager
def tables(path: Path) -> Iterator[list[Table]]:
    asammdf = library("asammdf", path)
    with contextlib.ExitStack() as stack:
        with blaming(path, "MDF"):
            log = stack.enter_context(_log(asammdf, stack.enter_context(_opened(path))))
            check_size(path, sum(map(_size, log.groups)), unpacked=True)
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


def _size(group: Any) -> int:
    header = group.channel_group
    records = 0 if getattr(header, "flags", 0) & 1 else header.cycles_nr * header.samples_byte_nr  # 1: text, no records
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
                self._loaded[index] = signal.timestamps if index == self._master_index else _physical(signal)


def _unit(channel: Any) -> str:
    """The channel's own, which the standard puts before that of its conversion."""
    return str(getattr(channel, "unit", "") or getattr(channel.conversion, "unit", "") or "")


def _physical(signal: Any) -> Any:
    samples, invalid = signal.samples, signal.invalidation_bits
    if signal.conversion:  # A table of texts, as a gear's, only names what the numbers say
        samples = signal.conversion.convert(samples, ignore_value2text_conversions=True)
    return samples if invalid is None else np.ma.masked_array(samples, np.asarray(invalid, dtype=bool))
