"""From a drivetrain to an FMU archive."""

from typing import TYPE_CHECKING

from gearfmu.export.identity import TARGETS
from gearfmu.export.platforms import PLATFORMS

if TYPE_CHECKING:
    from gearfmu.export.building import build, cached_fmu

__all__ = ["PLATFORMS", "TARGETS", "build", "cached_fmu"]


def __getattr__(name: str) -> object:
    # Late, so that running the compiler for another exporter's FMU does not load the catalogue.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from gearfmu.export import building

    return getattr(building, name)
