"""Reading a table or a map from a file, which may be of any kind that a trace may."""

import re
from collections.abc import Mapping
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from gearfmu.drivetrain import consulted
from gearfmu.drivetrain.check_values import checked_number, spelled
from gearfmu.drivetrain.netlist import Value
from gearfmu.errors import InputError, suggestion
from gearfmu.language import Block, Map
from gearfmu.language import Table as Row
from gearfmu.language.declarations import Setting
from gearfmu.traces import formats
from gearfmu.traces.columns import Columns, name_and_unit
from gearfmu.traces.formats.table import Table
from gearfmu.traces.trace import Floats
from gearfmu.traces.units import conversion, si_unit

MOST_ENTRIES = 1_000_000


def read_tables(path: Path, keys: Mapping[str, Any], block: type[Block], setting: Setting[Any]) -> dict[str, Value]:
    """The setting's value by its key, and for a map those of its axes."""
    axes = [getattr(block, name) for name in (setting.over, setting.across) if name] if isinstance(setting, Map) else []
    if "column" not in keys and [isinstance(axis, Row) for axis in axes] != [True, True]:
        raise InputError('name the column to read, as in { file = "udds.csv", column = "velocity" }.')
    consulted.note(path)
    with formats.opened(path, Columns()) as tables:
        if "column" in keys:
            table, column = _named(path, tables, keys["column"])
            numbers = _numbers(table, column, keys.get("unit", ""), setting)
            if getattr(setting, "rising", False) and len(falls := np.flatnonzero(np.diff(numbers) <= 0)):
                raise InputError(f"{table.where(column, int(falls[0]) + 1)}: it must be above the entry before it.")
            return {setting.name: tuple(numbers.tolist())}
        settings = [*axes, setting]
        return dict(zip((s.name for s in settings), _map(path, tables[0], keys, settings), strict=True))


def _named(path: Path, tables: list[Table], name: str) -> tuple[Table, int]:
    headings = [(table, column, heading) for table in tables for column, heading in enumerate(table.headings)]
    for form in (str, lambda heading: name_and_unit(heading)[0], lambda h: name_and_unit(h)[0].casefold()):
        found = [(table, column) for table, column, heading in headings if form(heading) in (name, name.casefold())]
        if len(found) > 1:
            raise InputError(f"{path} has {len(found)} columns named {name!r}. Give each its own name.")
        if found:
            return found[0]
    known = (name_and_unit(heading)[0] for _, _, heading in headings if heading)
    raise InputError(f"{path} has no column {name!r}. {suggestion(name, known)}")


def _numbers(table: Table, column: int, unit: str, setting: Setting[Any]) -> Floats:
    """In the setting's unit. `unit` overrules the file's."""
    read = table.values({column: {}}, [column] * Columns().is_time(table.headings[column]))[column]
    numbers, gaps = read.numbers, read.gaps
    if len(numbers) > MOST_ENTRIES:
        raise InputError(f"{table.where(column)} has {len(numbers):,} entries, and the limit is {MOST_ENTRIES:,}.")
    if len(missing := np.flatnonzero(gaps | ~np.isfinite(numbers))):
        raise InputError(f"{table.where(column, int(missing[0]))}: a table needs a finite number in every row.")
    written = unit or next(filter(None, (name_and_unit(table.headings[column])[1], *table.units(column))), "")
    written = "s" if read.is_duration or read.epoch is not None else written
    written = "" if written in ("1", "-") and setting.unit in ("", "1") else written
    for row in {int(numbers.argmin()), int(numbers.argmax())}:
        try:
            checked_number(setting.name, f"{float(numbers[row])!r} {written}", setting)
        except InputError as error:
            raise InputError(f"{table.where(column, row)}: {error}") from None
    factor, offset = conversion(written, setting.unit or (written and si_unit(written)))
    return numbers * factor + offset


def _check_columns(path: Path, table: Table, names: list[str]) -> None:
    """The columns are read by their places, so a heading that says otherwise must not pass."""
    headings, form = table.headings, f"a map's file has three: {', '.join(names)}"
    if len(headings) > 2 and all(re.match(r"[-+]?[.,]?\d", heading) for heading in headings[1:3]):
        raise InputError(f"{path} has an axis across its columns, but {form}. Write a row for each node.")
    if len(headings) < 3 or not all(map(table.is_empty, range(3, len(headings)))):
        raise InputError(f"{path} has {len(headings)} columns, but {form}.")
    words = [re.findall("[a-z]+", heading.casefold()) for heading in headings]
    quantities = [name.removesuffix("_table").removesuffix("_map").split("_")[-1] for name in names]
    for first, second in combinations(range(3), 2):
        if quantities[first] in words[second] and quantities[second] in words[first]:
            raise InputError(f"{table.where(first)} and column {second + 1} are swapped: {form}, in that order.")


def _map(path: Path, table: Table, keys: Mapping[str, Any], settings: list[Setting[Any]]) -> tuple[Value, ...]:
    units = keys.get("units", [""] * 3)
    if not (isinstance(units, list) and len(units) == 3 and all(isinstance(unit, str) for unit in units)):
        raise InputError(f'units = {spelled(units)} must be three units, as in ["rpm", "N.m", "1"].')
    _check_columns(path, table, [setting.name for setting in settings])
    x, y, values = (_numbers(table, column, units[column], settings[column]) for column in range(3))
    (xs, rows), (ys, columns) = (np.unique(axis, return_inverse=True) for axis in (x, y))
    if len(xs) * len(ys) > MOST_ENTRIES:
        size = f"{len(xs):,} by {len(ys):,} nodes, and the limit is {MOST_ENTRIES:,} in all"
        raise InputError(f"{path} makes a map of {size}. Its points must lie on a grid.")
    grid = np.full((len(xs), len(ys)), np.nan)
    grid[rows, columns] = values
    if len(rivals := np.flatnonzero(grid[rows, columns] != values)):
        raise InputError(f"{table.where(2, int(rivals[0]))}: a later row gives this node another value.")
    if len(ys) > 1 and np.median((~np.isnan(grid)).sum(axis=1)) == 1:
        raise InputError(
            f"{path}: its points lie on no grid, as most values of {settings[0].name} are in one row only. "
            "Round measured ones to their set points, and write a row for each node: both axes, then the value."
        )
    for row in grid:  # A missing node takes the nearest in its row
        given = np.flatnonzero(~np.isnan(row))
        row[:] = row[given][np.searchsorted((ys[given][1:] + ys[given][:-1]) / 2, ys)]
    return tuple(xs.tolist()), tuple(ys.tolist()), tuple(map(tuple, grid.tolist()))
