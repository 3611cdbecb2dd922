"""Drivetrains: reading a model as the user names it, checking it, and assembling its equations."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from gearfmu.drivetrain import composing

if TYPE_CHECKING:
    from gearfmu.drivetrain.netlist import Drivetrain
    from gearfmu.language import Block

__all__ = ["AnyModel", "load"]

AnyModel = str | Path | composing.Drivetrain


def load(
    model: AnyModel | type[Block],
    settings: Mapping[str, object] | None = None,
    ports: Mapping[str, str] | None = None,
    base: Path | None = None,
) -> Drivetrain:
    """The checked drivetrain of a block's name or class, a drivetrain file or `file.py:Block`. A Python file is run.

    `settings` changes start values, by FMU variable name; a value may be text. `ports` changes what the importer
    gives at a port of a block's own FMU. A relative path starts at `base`. Raises InputError with every fault found.
    """
    from gearfmu.drivetrain.reading import read_model  # Late: `read_toml` and `Interface` can spare the catalogue

    return read_model(model, settings or {}, ports or {}, base or Path())
