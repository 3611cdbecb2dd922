"""The catalogue. Every module in its packages, but for `laws`, holds one block, so a new file is a new entry."""

import importlib
import pkgutil

from gearfmu.language import Block

KINDS = {
    "gears": "Gears and drives",
    "couplings": "Springs, couplings and loads",
    "friction": "Clutches, brakes and friction",
    "bodies": "Bodies",
    "machines": "Engines and motors",
    "vehicles": "Vehicles",
    "thermal": "Heat",
    "signals": "Signals and sources",
}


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


def by_kind() -> dict[str, dict[str, type[Block]]]:
    """The catalogue under the titles of its packages."""
    return {
        title: {name: block for name, block in CATALOGUE.items() if block.__module__.split(".")[-2] == package}
        for package, title in KINDS.items()
    }


CATALOGUE = _scan()
