"""What a user says of a logger's file: which column is what, and how its text is encoded."""

import functools
import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, field

_WITH_UNIT = re.compile(r"(.*?\S)(?:\s*|_)(?:\[([^\[\]]*)\]|\(((?:[^()]|\([^()]*\))*)\)|\{([^{}]*)\}|<([^<>]*)>)")
# table[1] and der(x) have no unit
_PART_OF_NAME = re.compile(r".*\S\[\d+(?:, ?\d+)*\]|(?:\S*\.)?(?:der|pre)\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")


def name_and_unit(heading: str) -> tuple[str, str]:
    """Split `motor.speed [rpm]` or `motor.speed (rpm)`."""
    match = None if len(heading) > 500 or _PART_OF_NAME.fullmatch(heading) else _WITH_UNIT.fullmatch(heading)
    return (match[1], "".join(filter(None, match.groups()[1:])).strip()) if match else (heading, "")


def is_among(heading: str, names: Container[str]) -> bool:
    """Whether it is one of these lower-case names, with its unit or without."""
    return heading.casefold() in names or name_and_unit(heading)[0].casefold() in names


@dataclass(frozen=True)
class Columns:
    """How a logger's columns become variables."""

    # A heading, `group/heading` or a column's number -> a variable, with a unit if that is to be overruled
    names: Mapping[str, str] = field(default_factory=dict)
    ignore_others: bool = False  # those that are no variable of the model
    encoding: str | None = None
    shared: bool = False  # with another file, which the numbers may be meant for

    def __post_init__(self) -> None:
        object.__setattr__(self, "names", {str(key).strip(): name.strip() for key, name in self.names.items()})

    @property
    def targets(self) -> list[str]:
        return [name_and_unit(target)[0] for target in self.names.values()]

    @property
    def time_keys(self) -> list[str]:
        return [key for key, target in zip(self.names, self.targets, strict=True) if target.casefold() == "time"]

    @property
    def time_number(self) -> int | None:
        return next(filter(None, map(column_number, self.time_keys)), None)

    @functools.cached_property
    def time_headings(self) -> set[str]:
        """Those that are mapped to the time, in lower case, with and without their sheet or group."""
        keys = [key.casefold() for key in self.time_keys if not column_number(key)]
        return {*keys, *(key.rpartition("/")[2] for key in keys)} - {""}

    def is_time(self, heading: str) -> bool:
        return is_among(heading, {"time", *self.time_headings})


def column_number(key: str) -> int | None:
    """The column that a key counts, from 1."""
    return int(key) if re.fullmatch("[1-9][0-9]{0,5}", key) else None
