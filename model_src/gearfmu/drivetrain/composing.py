"""`gearfmu.Drivetrain`: a drivetrain file, put together in Python."""

from __future__ import annotations

import copy
import inspect
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gearfmu import files
from gearfmu.drivetrain.toml_file import read_toml
from gearfmu.errors import InputError


class Drivetrain:
    """Takes the keys and values of a drivetrain file, and serves wherever a model does. It is checked when it is used.

    `document` holds the file's tables, and may be changed. Relative paths in it start at `folder`.
    """

    def __init__(
        self,
        name: str = "Drivetrain",
        *,
        description: str | None = None,
        expose: str | None = None,
        parameters: Mapping[str, object] | None = None,
        inputs: Mapping[str, object] | None = None,
        outputs: Mapping[str, object] | None = None,
        solver: Mapping[str, object] | None = None,
    ) -> None:
        tables = {"parameters": parameters, "inputs": inputs, "outputs": outputs, "solver": solver, "blocks": {}}
        keys = {"name": name, "description": description, "expose": expose, **tables}
        self.document: dict[str, Any] = _plain({key: value for key, value in keys.items() if value is not None})
        self.folder = Path.cwd()

    @classmethod
    def read(cls, path: str | Path) -> Drivetrain:
        train = cls()
        train.document, train.folder = {"name": Path(path).stem, **read_toml(path)}, Path(path).absolute().parent
        return train

    def __str__(self) -> str:
        return str(self.document.get("name", "Drivetrain"))

    def __repr__(self) -> str:
        return f"<Drivetrain {str(self)!r} of {', '.join(map(str, self.document.get('blocks', ()))) or 'no blocks'}>"

    def add(self, name: str, type: str | Path | type | Drivetrain, /, **keys: object) -> Drivetrain:
        """Add a block, and return the drivetrain. Its type is a name, a path, a class or another Drivetrain."""
        blocks = self.document.setdefault("blocks", {})
        if name in blocks:
            raise InputError(f"{self} has a block {name!r} already. Choose another name.")
        blocks[name] = _plain({"type": type, **keys})
        return self

    def write(self, path: str | Path) -> Path:
        """Check it, and write it as a file. A Drivetrain that is its block `box` goes beside it, as NAME.box.toml."""
        from gearfmu.drivetrain import load

        load(self)
        for file, text in self._texts(Path(path)).items():
            files.write_text(file, text)
        return Path(path)

    def _texts(self, path: Path) -> dict[Path, str]:
        import tomli_w

        document, texts = _plain(self.document), dict[Path, str]()
        for name, keys in document["blocks"].items():
            if isinstance(kind := keys["type"], Drivetrain):
                inner = path.with_name(f"{path.stem}.{name.replace('/', '_')}.toml")
                texts |= kind._texts(inner)
                keys["type"] = inner.name
            else:
                keys["type"] = self._type_name(kind, path.parent)
            self._move_files(keys, path.parent)
        return texts | {path: tomli_w.dumps(document)}

    def _type_name(self, kind: str | type, folder: Path) -> str:
        from gearfmu.blocks import CATALOGUE

        if isinstance(kind, str):
            return kind if kind in CATALOGUE else self._moved(kind, folder)
        if CATALOGUE.get(kind.__name__) is kind:
            return kind.__name__
        module = sys.modules.get(kind.__module__)
        if kind.__module__ == "__main__" or getattr(module, kind.__name__, None) is not kind:
            raise InputError(f"A file cannot name the class {kind.__name__}. Define it in a module, and import it.")
        return self._moved(f"{inspect.getfile(kind)}:{kind.__name__}", folder)

    def _move_files(self, keys: dict[str, Any], folder: Path) -> None:
        for table in (value for value in keys.values() if isinstance(value, dict)):
            if isinstance(table.get("file"), str):
                table["file"] = self._moved(table["file"], folder)
            self._move_files(table, folder)

    def _moved(self, path: str, folder: Path) -> str:
        """The same file, as seen from `folder`."""
        try:
            return Path(os.path.relpath(self.folder.resolve() / path, folder.resolve())).as_posix()
        except ValueError:  # It is on another drive
            return (self.folder / path).as_posix()


def _plain(value: Any) -> Any:
    """A copy, in the types that TOML has."""
    if isinstance(value, Mapping):
        return {str(key): _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(entry) for entry in value]
    if isinstance(value, Path):
        return value.as_posix()
    return value.tolist() if hasattr(value, "tolist") else copy.deepcopy(value)
