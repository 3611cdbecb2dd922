"""A part's parameters and inputs as symbols, and the rules that their declarations put on them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import cast

from gearfmu.assembly.file_tables import from_file
from gearfmu.assembly.joints import Joints
from gearfmu.drivetrain.netlist import Part
from gearfmu.drivetrain.settings import map_entries, qualified, table_values
from gearfmu.drivetrain.unused import unused_parameters
from gearfmu.language import Choice, Count, Input, Map, Symbol, Table, where
from gearfmu.language.declarations import Chosen, Setting
from gearfmu.language.symbols import Named


class PartSettings:
    def __init__(self, part: Part, joints: Joints) -> None:
        self.part, self.joints = part, joints

    def label(self, name: str) -> str:
        return qualified(self.joints.drivetrain, self.part, name)

    def symbol(self, name: str) -> Symbol:
        return Named(self.joints.settables[self.label(name)], name)

    def quantities(self) -> dict[str, object]:
        """What `equations` reads under each name."""
        block = self.part.block
        quantities: dict[str, object] = {
            name: self.symbol(name) > 0.5 if signal.boolean else self.symbol(name)
            for name, signal in block.declared(Input).items()
        }
        for name, setting in block.declared(Setting).items():
            if setting.optional and name in self.part.left_out:
                quantities[name] = ()
            elif name in self.part.constants:
                quantities[name] = from_file(self.part, setting, self.joints.graph, self._constant)
            elif isinstance(setting, Table):
                quantities[name] = tuple(map(self.symbol, self._entries(setting)))
            elif isinstance(setting, Map):
                quantities[name] = tuple(tuple(map(self.symbol, row)) for row in map_entries(self.part, setting))
            elif isinstance(setting, Count):
                quantities[name] = int(cast(float, self.part.values.get(name, setting.default)))
            else:
                symbol = self.symbol(name)
                quantities[name] = Chosen(symbol, setting.choices) if isinstance(setting, Choice) else symbol
        return quantities

    def rules(self) -> Iterator[tuple[Symbol, str, str]]:
        """Each condition, with its subject and its wording."""
        for table in self.part.block.declared(Table).values():
            may_fall = table.rising and table.name not in self.part.constants
            for before, entry in pairwise(self._entries(table) if may_fall else ()):
                yield self.symbol(before) < self.symbol(entry), entry, "above the entry before it"
        for name, signal in self.part.block.declared(Input).items():
            if str(signal.bounds) and self.label(name) in self.joints.drivetrain.formulas:
                wired, (lowest, highest) = self.symbol(name), signal.bounds.extremes
                yield (wired >= lowest) & (wired <= highest), name, str(signal.bounds)
        for unused in unused_parameters(self.joints.drivetrain, self.part):
            is_unused = self.symbol(unused.unless) == unused.at if unused.unless else 1.0
            yield where(is_unused, self.symbol(unused.key) == unused.value, 1), unused.key, unused.wording

    def _constant(self, name: str, number: float) -> Symbol:
        self.joints.settables[self.label(name)] = self.joints.graph.constant(number)
        return self.symbol(name)

    def _entries(self, table: Table) -> list[str]:
        return [f"{table.name}[{entry}]" for entry in range(1, len(table_values(self.part, table)) + 1)]
