"""The times of a TDMS waveform that was written in bursts. npTDMS keeps only the last start and increment."""

from collections import defaultdict
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from nptdms.reader import TdmsReader
from numpy.typing import NDArray

from gearfmu.errors import InputError
from gearfmu.traces.units import conversion, is_unit

_NO_START = np.datetime64("1905-01-01")  # LabVIEW counts from 1904, and writes 0 for a waveform in relative time
_FIELDS = {"wf_increment": "step", "wf_start_offset": "offset", "wf_start_time": "start"}


class Burst(NamedTuple):
    first: int = 0  # sample
    step: float | None = None
    offset: float | None = None
    start: np.datetime64 | None = None


class _Listener(TdmsReader):  # type: ignore[misc]
    """Notes each segment's properties, with the number of samples that came before."""

    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file)
        self.bursts: dict[str, list[Burst]] = defaultdict(lambda: [Burst()])

    def _read_segment_metadata(self, *arguments: Any) -> Any:
        segment, properties = super()._read_segment_metadata(*arguments)
        for path, pairs in (properties or {}).items():
            if given := {_FIELDS[name]: _plain(value) for name, value in pairs if name in _FIELDS}:
                known = self.object_metadata.get(path)
                _note(self.bursts[path], known.num_values if known else 0, given)
        return segment, properties


def _plain(value: Any) -> Any:
    if not hasattr(value, "as_datetime64"):
        return value if isinstance(value, str) else float(value)
    return start if (start := value.as_datetime64("us")) > _NO_START else None


def _note(bursts: list[Burst], count: int, given: dict[str, Any]) -> None:
    """What is said for the first time holds for the samples so far too."""
    last = bursts[-1]
    said = last._replace(offset=last.offset or 0.0) if last.step else last
    is_new = count > last.first and any(getattr(said, key) not in (None, value) for key, value in given.items())
    if is_new:
        bursts.append(last._replace(first=count, **given))
    else:
        bursts[-1] = last._replace(**given)


def read_bursts(file: BinaryIO) -> dict[str, list[Burst]]:
    """By the path of each channel."""
    file.seek(0)
    listener = _Listener(file)
    listener.read_metadata()
    return listener.bursts


def with_samples(bursts: list[Burst], length: int) -> tuple[Burst, ...]:
    """What is set after the last sample corrects a waveform that is in one piece."""
    filled = tuple(burst for burst in bursts if burst.first < length)
    return filled if len(filled) > 1 else (bursts[-1]._replace(first=0),)


def burst_times(bursts: tuple[Burst, ...], length: int, unit: str, where: str) -> NDArray[np.float64]:
    """In `unit`, from the first start."""
    second = 1 / conversion(unit, "s")[0] if unit and is_unit(unit, "s") else 1.0
    origin, times = bursts[0].start, list[NDArray[np.float64]]()
    for burst, end in zip(bursts, [*(burst.first for burst in bursts[1:]), length], strict=True):
        later = 0.0 if origin is None or burst.start is None else (burst.start - origin) / np.timedelta64(1, "s")
        begin = float(burst.offset or 0) + second * later
        if not burst.step or (burst.start is None) != (origin is None) or (times and begin <= times[-1][-1]):
            raise InputError(
                f"{where}, sample {burst.first + 1}: a new start or increment is given here, but no start after the "
                "sample before, so the time is unknown. Save each burst as a group of its own."
            )
        times.append(begin + float(burst.step) * np.arange(end - burst.first))
    return np.concatenate(times)
