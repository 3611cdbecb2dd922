"""A channel's samples: its times in seconds and its values in their unit, both checked."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gearfmu.errors import InputError
from gearfmu.traces.formats.table import Values
from gearfmu.traces.naming import Column
from gearfmu.traces.units import conversion
from gearfmu.traces.values import LOWEST_BARE_KELVIN, is_temperature
from gearfmu.traces.variables import Variable

_DAY_NUMBERS = [(36_526, 54_789), (730_486, 748_749)]  # of the years 2000 to 2050


@dataclass(frozen=True)
class Channel:
    name: str
    column: Column
    clock: Column
    written: str  # its unit in the file
    unit: str  # that it is read into
    scale: tuple[float, float]  # factor and offset
    variable: Variable | None
    is_entry: bool = False  # of the array that each cell of its column holds

    @property
    def is_float(self) -> bool:
        return not self.is_entry and not (self.variable and self.variable.is_wide)


class Samples(NamedTuple):
    time: NDArray[np.float64]
    values: NDArray[np.float64]
    span: tuple[float, float]  # of its time column, which may go on where the channel has gaps


@contextlib.contextmanager
def offering_a_unit(column: Column, name: str, example: str) -> Iterator[None]:
    """A binary log cannot be edited, so a fault of units says how to overrule the file."""
    try:
        yield
    except InputError as fault:
        remedy = "" if column.given_unit else f" To state the unit, give --column '{column.key}={name} [{example}]'."
        raise InputError(f"{fault}{remedy}") from None


def in_seconds(clock: Column, read: Values, origin: np.datetime64 | None) -> Values:
    """A time column in seconds, which do not fall."""
    time, gaps = read.numbers, _gaps(clock, read, True)
    if read.epoch is not None and origin is not None:
        time = time + (read.epoch - origin) / np.timedelta64(1, "s")
    elif not read.is_duration:
        try:
            unix_unit = _unix_unit(time[~gaps])
            with offering_a_unit(clock, "time", unix_unit or "s"):
                unit = clock.unit("s")
                if not unit and unix_unit:
                    raise InputError(f"{time[~gaps][0]:.0f} looks like a Unix time in {unix_unit}, and not in seconds.")
                if not unit:
                    _check_not_days(time[~gaps])
                time = _scaled(time, conversion(unit, "s"))
        except InputError as fault:
            raise InputError(f"{clock.where}: {fault}") from None
    _check_values(clock, time, gaps, None)
    rows = np.flatnonzero(~gaps)
    for place in np.flatnonzero(np.diff(time[rows]) < 0)[:1]:
        before, row = rows[place : place + 2]
        raise InputError(
            f"{clock.table.where(clock.index, row)}: time runs backwards, from {time[before]:.12g} s "
            f"to {time[row]:.12g} s. Sort the rows by time; repeat a time only for a jump."
        )
    return Values(time, gaps, read.epoch)


def _unix_unit(time: NDArray[np.float64]) -> str:
    """The unit in which the first time, counted from 1970, is in this century, if that is less than a second."""
    counts = {"ms": 1e3, "us": 1e6, "ns": 1e9}
    return next((unit for unit, count in counts.items() if len(time) and 9e8 < time[0] / count < 4e9), "")


def _check_not_days(time: NDArray[np.float64]) -> None:
    """Excel and MATLAB count days, which a log saved with no format shows as a brief run at an odd time."""
    steps = np.diff(time)
    steps = steps[steps > 0]
    if not len(steps) or not any(low < time.min() and time.max() < high for low, high in _DAY_NUMBERS):
        return
    # No logger takes a sample each 0.1 or 0.002 of a day, so such steps are seconds. The last may be shorter.
    is_round = steps[0] < 0.25 and np.allclose(steps[:-1], float(f"{steps[0]:.1e}"), rtol=1e-5, atol=0)
    if time[-1] - time[0] < 1 or not is_round or len(steps) < 3:
        raise InputError(
            f"{time[0]:.12g} looks like a date, in days. Save the column as a date and time, or as elapsed seconds."
        )


def checked_samples(channel: Channel, clock: Values, read: Values, finite: bool) -> Samples:
    column, table = channel.column, channel.column.table
    gaps = _gaps(column, read, finite)
    for row in np.flatnonzero(clock.gaps & ~gaps)[:1]:
        raise InputError(
            f"{table.where(channel.clock.index, row)}: the time is empty, but '{channel.name}' has a value. "
            "Fill it in, or delete the row."
        )
    if gaps.all():
        raise InputError(f"{column.where}: the column is empty. It must have at least one value.")
    time, values = clock.numbers, _scaled(read.numbers, channel.scale)
    if finite:
        _check_values(column, values, gaps, channel.variable)
        _check_not_celsius(channel, values[~gaps])
    span = time[~clock.gaps][[0, -1]]
    if gaps.any():
        time, values = time[~gaps], values[~gaps]
    if _is_coarse(channel, time, values, is_stamped=clock.epoch is not None):
        raise InputError(
            f"{channel.clock.where}: most times repeat, so they are too coarse for the rows. "
            "Save them with more digits, or map a finer column of time: --column NAME=time."
        )
    return Samples(time, values, (span[0], span[1]))


def _check_not_celsius(channel: Channel, values: NDArray[np.float64]) -> None:
    variable, column = channel.variable, channel.column
    is_bare_input = variable and variable.causality == "input" and not variable.relative and not channel.written
    if is_bare_input and is_temperature(channel.unit) and values.max() < LOWEST_BARE_KELVIN:
        raise InputError(
            f"{column.where}: {values[0]:g} is in kelvin, but looks like Celsius. "
            f"Give --column '{column.key}={channel.name} [degC]', or [K] if it is that cold."
        )


def _is_coarse(channel: Channel, time: NDArray[np.float64], values: NDArray[np.float64], is_stamped: bool) -> bool:
    repeats = np.diff(time) == 0
    if is_stamped:  # Steps drawn as jumps repeat every other time at most.
        return bool(np.count_nonzero(repeats) > 0.6 * len(time))
    # A solver's result may repeat a time at will. But an input's value between two others at one time would be lost.
    changes = repeats & (values[1:] != values[:-1])
    is_input = channel.variable is not None and channel.variable.is_drivable
    return is_input and int(np.count_nonzero(changes[1:] & changes[:-1])) > max(2, 0.1 * len(time))


def _gaps(column: Column, read: Values, finite: bool) -> NDArray[np.bool_]:
    return read.gaps | np.isnan(read.numbers) if finite and column.table.nan_is_gap else read.gaps


def _scaled(values: NDArray[np.float64], scale: tuple[float, float]) -> NDArray[np.float64]:
    with np.errstate(over="ignore"):
        return values if scale == (1.0, 0.0) else values * scale[0] + scale[1]


def _check_values(column: Column, values: NDArray[np.float64], gaps: NDArray[np.bool_], of: Variable | None) -> None:
    allowed = of.allows(values) if of else np.isfinite(values)
    for row in np.flatnonzero(~(allowed | gaps))[:1]:
        rule = of.rule if of else "a finite number"
        raise InputError(f"{column.table.where(column.index, row)}: the value is {values[row]:g}, but must be {rule}.")
