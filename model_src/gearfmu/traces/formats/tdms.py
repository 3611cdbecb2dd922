"""NI's TDMS, through npTDMS. A group with a time channel is a table; else each time base of its waveforms is one."""

import contextlib
import functools
import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import nptdms
import nptdms.log

from gearfmu.errors import InputError
from gearfmu.traces.columns import Columns
from gearfmu.traces.formats.bursts import Burst, burst_times, read_bursts, with_samples
from gearfmu.traces.formats.table import Stored, StoredTable, Table, blaming


class _TimeBase(NamedTuple):
    length: int
    bursts: tuple[Burst, ...] = ()
    unit: str = ""


@contextlib.contextmanager
def tables(path: Path, columns: Columns) -> Iterator[list[Table]]:
    with path.open("rb") as file, _without_warnings():
        with blaming(path, "TDMS"):
            log = nptdms.TdmsFile.open(file)
            bursts = read_bursts(file)
            found = [table for group in log.groups() for table in _tables(path, group, columns, bursts)]
        if log.file_status.incomplete_final_segment:
            raise InputError(
                f"{path} is cut short. Copy it again, or if its logger was stopped so, keep what it has: "
                "nptdms.TdmsWriter.defragment(old, new) in Python."
            )
        if not any(table.headings for table in found):
            raise InputError(f"{path} has no channel with samples. It may be cut short: copy or save it again.")
        yield found


@contextlib.contextmanager
def _without_warnings() -> Iterator[None]:
    """npTDMS only warns of a scale that it lacks, and goes on with raw counts. Its other warnings we check anew."""

    def heed(record: logging.LogRecord) -> bool:
        if record.name == "nptdms.scaling":
            raise ValueError(record.getMessage())
        return False

    handler = nptdms.log.log_manager.console_handler
    handler.addFilter(heed)
    try:
        yield
    finally:
        handler.removeFilter(heed)


def _tables(path: Path, group: Any, columns: Columns, bursts: Mapping[str, list[Burst]]) -> Iterator[Table]:
    channels = [channel for channel in group.channels() if len(channel)]
    named = [(channel.name, f"{group.name}/{channel.name}") for channel in channels]
    timed = {len(channel) for channel, names in zip(channels, named, strict=True) if any(map(columns.is_time, names))}
    by_base: dict[_TimeBase, list[Stored]] = {}
    for channel in channels:
        base = _TimeBase(len(channel)) if len(channel) in timed else _time_base(channel, bursts)
        unit = channel.properties.get("unit_string") or channel.properties.get("NI_UnitDescription") or ""
        by_base.setdefault(base, []).append(Stored(channel.name, str(unit), blaming(path, "TDMS")(channel.read_data)))
    for base, stored in by_base.items():
        if not base.bursts:
            yield StoredTable(path, group.name, stored, base.length)
        else:
            where = f"{path}, group '{group.name}', channel '{stored[0].heading}'"
            times = functools.partial(burst_times, base.bursts, base.length, base.unit, where)
            time = Stored("time", base.unit, times, base.bursts[0].start)
            yield StoredTable(path, group.name, [*stored, time], base.length, master=len(stored))


def _time_base(channel: Any, bursts: Mapping[str, list[Burst]]) -> _TimeBase:
    known = channel.properties
    if not known.get("wf_increment"):
        return _TimeBase(len(channel))
    own = with_samples(bursts[channel.path], len(channel))
    alike = tuple(burst._replace(offset=burst.offset or 0.0) for burst in own)
    return _TimeBase(len(channel), alike, str(known.get("wf_xunit_string", "")))
