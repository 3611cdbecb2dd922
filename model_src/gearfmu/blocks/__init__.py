"""The catalogue. Every module in its packages, but for `laws`, holds one block, so a new file is a new entry."""

import importlib
import pkgutil

from gearfmu.language import Block


def _scan() -> dict[str, type[Block]]:
    names = (found.name for found in pkgutil.walk_packages(__path__, f"{__name__}.") if not found.ispkg)
    modules = (importlib.import_module(name) for name in names if not name.startswith(f"{__name__}.laws."))
    found = {
        name: value
        for module in modules
        for name, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, Block) and value.__module__ == module.__name__
    }
    return dict(sorted(found.items()))


CATALOGUE = _scan()
