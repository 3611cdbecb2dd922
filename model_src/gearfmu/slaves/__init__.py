"""Every block as a pythonfmu slave: `gearfmu.slaves.WormGear`, and so on for the whole catalogue.

The classes are made from the blocks when first asked for, so a new block needs nothing here.
"""

from collections.abc import Mapping

from gearfmu import drivetrain
from gearfmu.assembly.assemble import assemble
from gearfmu.blocks import CATALOGUE
from gearfmu.drivetrain import AnyModel
from gearfmu.errors import suggestion
from gearfmu.language import Block
from gearfmu.slaves.base import GearSlave
from gearfmu.slaves.making import slave_source, system_slave

__all__ = ["GearSlave", "slave_class", "slave_source", *CATALOGUE]


def slave_class(
    model: AnyModel | type[Block],
    settings: Mapping[str, object] | None = None,
    ports: Mapping[str, str] | None = None,
) -> type[GearSlave]:
    """The slave of a block or a drivetrain file. `settings` and `ports` are `gearfmu build`'s --set and --port."""
    loaded = drivetrain.load(model, settings or {}, ports or {})
    loaded.check_is_one_fmu()
    return system_slave(assemble(loaded))


def __getattr__(name: str) -> type[GearSlave]:
    if name not in CATALOGUE:
        raise AttributeError(f"{__name__} has no slave '{name}'. {suggestion(name, CATALOGUE)}")
    made: type[GearSlave] = globals().setdefault(name, slave_class(name))
    return made


def __dir__() -> list[str]:
    return sorted({*globals(), *CATALOGUE})
