"""Values of an FMU's variables over many steps, in the types and the layout that its getters and setters take."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gearfmu.running.stepping import Group
from gearfmu.traces.trace import Floats
from gearfmu.traces.variables import Variable

_FMI2_TYPES = {"Real": "float64", "Integer": "int32", "Boolean": "int32"}


@dataclass(frozen=True)
class _Part:
    """The variables of one call."""

    places: list[int]  # among all the variables
    columns: list[int]  # of each in `rows`
    references: NDArray[np.uint32]
    rows: NDArray[Any]
    slopes: Floats | None
    scratch: NDArray[Any] | None


class Rows:
    """Room for `length` rows of some variables. If they are `moving`, also for the slopes of those that take one."""

    def __init__(
        self,
        version: int,
        function: Callable[[str], int | None],
        variables: Sequence[Variable],
        length: int,
        moving: bool = False,
    ) -> None:
        self._variables = variables
        calls: dict[tuple[str, bool], list[int]] = {}
        for place, variable in enumerate(variables):
            calls.setdefault((variable.type, moving and variable.interpolated), []).append(place)
        self._parts = [self._part(version, kind, places, length, sloped) for (kind, sloped), places in calls.items()]
        self._is_in_order = len(calls) == 1 and self._parts[0].columns == list(range(self._parts[0].rows.shape[1]))
        self.groups = (Group * len(calls))()
        for group, part, (kind, _) in zip(self.groups, self._parts, calls, strict=True):
            group.set, group.get = function(f"Set{kind}"), function(f"Get{kind}")
            group.references, group.count = part.references.ctypes.data, len(part.references)
            group.rows, group.width, group.row_bytes = part.rows.ctypes.data, part.rows.shape[1], part.rows[0].nbytes
            if part.slopes is not None and part.scratch is not None:
                group.slopes, group.scratch = part.slopes.ctypes.data, part.scratch.ctypes.data

    @property
    def has_gaps(self) -> bool:
        """Whether it has only some entries of an array, which is always set whole."""
        return any(len(set(part.columns)) < part.rows.shape[1] for part in self._parts)

    def repeat_first(self) -> None:
        for part in self._parts:
            part.rows[1:] = part.rows[0]

    def fill(self, values: Mapping[str, ArrayLike], slopes: Mapping[str, Floats] | None = None) -> None:
        """The first rows, from a sequence for each variable's name."""
        for part in self._parts:
            for place, column in zip(part.places, part.columns, strict=True):
                name = self._variables[place].name
                part.rows[: np.size(values[name]), column] = values[name]
                if slopes and part.slopes is not None:
                    part.slopes[: len(slopes[name]), column] = slopes[name]

    def first_of(self, name: str) -> NDArray[Any]:
        """A view of that variable's value in the first row."""
        cells = ((part, *cell) for part in self._parts for cell in zip(part.places, part.columns, strict=True))
        return next(part.rows[0, at : at + 1] for part, place, at in cells if self._variables[place].name == name)

    def columns(self, length: int) -> Floats:
        """The first rows, as an array with one line for each variable."""
        if self._is_in_order:
            return np.array(self._parts[0].rows[:length].T, float, order="C")
        values = np.empty((len(self._variables), length))
        for part in self._parts:
            values[part.places] = part.rows[:length].T[part.columns]
        return values

    def wide_columns(self, length: int) -> dict[int, NDArray[Any]]:
        """The same for the integers that a float would round, by their place."""
        return {
            place: part.rows[:length, column]
            for part in self._parts
            if part.rows.dtype.itemsize == 8 and part.rows.dtype.kind in "iu"
            for place, column in zip(part.places, part.columns, strict=True)
            if self._variables[place].is_wide
        }

    def _part(self, version: int, kind: str, places: list[int], length: int, sloped: bool) -> _Part:
        firsts: dict[int, int] = {}  # the column at which each reference's values begin
        columns, width = [], 0
        for variable in map(self._variables.__getitem__, places):
            if variable.reference not in firsts:
                firsts[variable.reference], width = width, width + variable.array_size
            columns.append(firsts[variable.reference] + variable.place)
        rows = np.zeros((length, width), _FMI2_TYPES[kind] if version == 2 else kind.lower().removesuffix("ean"))
        slopes = np.zeros((length, width)) if sloped else None
        scratch = np.ones(width, np.intc if version == 2 else rows.dtype) if sloped else None
        return _Part(places, columns, np.array(list(firsts), np.uint32), rows, slopes, scratch)
