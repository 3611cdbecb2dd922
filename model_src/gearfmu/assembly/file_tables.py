"""A table or map from a file, as a block's equations get it."""

from collections.abc import Callable
from itertools import chain
from typing import Any

from gearfmu.drivetrain.netlist import Part
from gearfmu.language import Map, Symbol
from gearfmu.language.columns import FileTable
from gearfmu.language.declarations import Setting
from gearfmu.language.graph import Graph


def from_file(part: Part, setting: Setting[Any], graph: Graph, entry: Callable[[str, float], Symbol]) -> FileTable[Any]:
    """`entry` makes the symbol of one number, from its name in the block."""
    key = setting.name
    rows: Any = part.values[key]

    def single(i: int) -> Any:
        symbol = entry(f"{key}[{i + 1}]", rows[i])
        return (symbol,) if isinstance(setting, Map) else symbol

    def row(i: int) -> FileTable[Symbol]:
        return FileTable(graph.column(rows[i]), len(rows[i]), lambda j: entry(f"{key}[{i + 1},{j + 1}]", rows[i][j]))

    if isinstance(rows[0], tuple):
        return FileTable(graph.column(tuple(chain.from_iterable(rows))), len(rows), row, len(rows[0]))
    return FileTable(graph.column(rows), len(rows), single)
