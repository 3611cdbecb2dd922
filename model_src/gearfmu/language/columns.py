"""Tables from files. A block reads one as any other, but only the entries that it names become symbols."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from gearfmu.language.graph import Node
from gearfmu.language.symbols import Symbol

Entry = TypeVar("Entry")


class FileTable(Sequence[Entry], Generic[Entry]):
    """A table's entries or a map's rows. `column` holds all their numbers, and `width` is that of a row."""

    def __init__(self, column: Node, length: int, entry: Callable[[int], Entry], width: int = 1) -> None:
        self.column, self.width, self._places, self._entry = Symbol(column), width, range(length), entry

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, index: Any) -> Any:
        places = self._places[index]
        return tuple(map(self._entry, places)) if isinstance(places, range) else self._entry(places)
