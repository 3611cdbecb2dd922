"""Time stamps: a time of day, a date, or both."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from gearfmu.errors import InputError

_DATE = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](?:\d\d?|[A-Za-z]{3})[-/. ](?:\d{4}|\d\d)"
_STAMP = re.compile(
    rf"(?:(?P<date>{_DATE})(?:,? +|[T_]|$)|(?P<days>\d{{1,4}}) days?,? )?"
    r"(?:(?P<hours>\d{1,4}):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d|60))?(?:(?:[.,]|:(?=\d{3}))(?P<fraction>\d+))?"
    r" ?(?P<half>[AaPp][Mm])? ?(?:Z|UTC|(?P<sign>[+-])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?)?"
)
_DAY_FIRST = ("%d %m %Y", "%d %m %y", "%d %b %Y", "%d %b %y")
_MONTH_FIRST = ("%m %d %Y", "%m %d %y")
_SECOND = 10**9
_DAY = 86_400 * _SECOND
_UNIX_DAY = datetime(1970, 1, 1).toordinal()


def is_stamp(cell: str) -> bool:
    return bool(cell and _STAMP.fullmatch(cell))


def instants(cells: Sequence[str], where: Callable[[int], str]) -> NDArray[np.datetime64]:
    """The instant of each stamp. Times of day begin in 1970, and go on past midnight."""
    dates: list[str] = []
    times = np.empty(len(cells), np.int64)
    for row, cell in enumerate(cells):
        stamp = _STAMP.fullmatch(cell)
        if stamp is None or (dates and bool(stamp["date"]) != bool(dates[0])):
            raise InputError(f"{where(row)}: '{cell}' is not a time stamp like the first, '{cells[0]}'.")
        if stamp["hours"] and not any(stamp.group("date", "seconds", "fraction", "half")):
            raise InputError(
                f"{where(row)}: '{cell}' may be hours and minutes, or minutes and seconds. "
                f"Write {cell}:00 or 0:{cell:0>5}."
            )
        dates.append(stamp["date"])
        times[row] = _time_of_day(stamp)
    if dates[0]:
        return _dated(dates, times, where).view("datetime64[ns]")
    midnights = np.cumsum(np.diff(times, prepend=times[0]) < -_DAY // 2)
    return (times + midnights * _DAY).view("datetime64[ns]")


def _time_of_day(stamp: re.Match[str]) -> int:
    """In nanoseconds of UTC."""
    hours, minutes, seconds = (int(part or 0) for part in stamp.group("hours", "minutes", "seconds"))
    if stamp["fraction"] and not stamp["seconds"]:  # a stopwatch's 12:30.5
        hours, minutes, seconds = 0, hours, minutes
    if stamp["half"]:
        hours = hours % 12 + (12 if stamp["half"].lower() == "pm" else 0)
    hours += 24 * int(stamp["days"] or 0)
    if stamp["sign"]:
        minutes -= int(stamp["sign"] + "1") * (60 * int(stamp["zone_hours"]) + int(stamp["zone_minutes"] or 0))
    return (3600 * hours + 60 * minutes + seconds) * _SECOND + int((stamp["fraction"] or "")[:9].ljust(9, "0"))


def _dated(dates: list[str], times: NDArray[np.int64], where: Callable[[int], str]) -> NDArray[np.int64]:
    """Which of 01/02 is the day matters only if the date changes, and then often only one order runs forward."""
    readings, distinct, unread = [], list(dict.fromkeys(dates)), 0
    for form in ("%Y %m %d", *_DAY_FIRST, *(() if "." in dates[0] else _MONTH_FIRST)):
        days: dict[str, int] = {}
        for date in distinct:
            if (day := _day(date, form)) is None:
                unread = max(unread, len(days))
                break
            days[date] = day
        else:
            readings.append(np.array([days[date] for date in dates], np.int64) * _DAY + times)
    if not readings:
        date = distinct[unread]
        raise InputError(f"{where(dates.index(date))}: '{date}' is not a date. Write dates like 2024-12-31.")
    first, *others = [reading for reading in readings if (np.diff(reading) >= 0).all()] or readings[:1]
    for other in others:
        for row in np.flatnonzero(np.diff(first) != np.diff(other))[:1] + 1:
            raise InputError(
                f"{where(row)}: from '{dates[row - 1]}' to '{dates[row]}' is ambiguous, as either the day or the month "
                "may come first. Write dates like 2024-12-31."
            )
    return first


def _day(date: str, form: str) -> int | None:
    try:
        moment = datetime.strptime(re.sub("[-/.]", " ", date), form)
    except ValueError:
        return None
    return moment.toordinal() - _UNIX_DAY if 1700 < moment.year < 2200 else None  # what nanoseconds can count
