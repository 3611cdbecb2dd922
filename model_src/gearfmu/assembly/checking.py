"""Load a model, with the faults of its signals among the others."""

from collections.abc import Mapping
from pathlib import Path

from gearfmu.assembly.assemble import assemble
from gearfmu.assembly.loops import Miswired
from gearfmu.drivetrain import AnyModel, load
from gearfmu.drivetrain.draft import Unsound
from gearfmu.drivetrain.netlist import Drivetrain
from gearfmu.errors import InputError


def load_wired(
    model: AnyModel,
    settings: Mapping[str, object] | None = None,
    ports: Mapping[str, str] | None = None,
    base: Path | None = None,
) -> Drivetrain:
    """As `load`. If that passes, the signals are yet to be checked, by `check_signals` or by assembling."""
    try:
        return load(model, settings, ports, base)
    except Unsound as unsound:
        try:
            check_signals(unsound.rest)
        except Miswired as miswired:
            raise InputError(*unsound.faults, *miswired.faults) from None
        except (LookupError, TypeError, ValueError):
            pass  # The faults that are known leave it with no equations
        raise


def check_signals(drivetrain: Drivetrain) -> None:
    if drivetrain.formulas:
        assemble(drivetrain)
