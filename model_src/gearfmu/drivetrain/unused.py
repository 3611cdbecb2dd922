"""Parameters that an FMU has no use for as it was built. It returns an Error if an importer changes one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gearfmu.blocks.laws import RigidGear
from gearfmu.drivetrain.draft import settings_of
from gearfmu.drivetrain.netlist import Drivetrain, Part
from gearfmu.drivetrain.settings import qualified, table_values
from gearfmu.language import Choice, Table
from gearfmu.language.declarations import Setting


@dataclass(frozen=True)
class Unused:
    """The parameter or table entry `key` must keep its `value`, unless the choice `unless` leaves `at`."""

    key: str
    value: float
    wording: str  # follows "<parameter> = <value> must be"
    unless: str | None = None
    at: float = 0.0


def keeps_its_temperature(drivetrain: Drivetrain, part: Part) -> bool:
    """With nowhere for its heat to go and no mass given, a gear would warm without end on a default."""
    unheated = "thermal" not in part.nodes and "thermal_mass" not in part.values
    return issubclass(part.block, RigidGear) and not drivetrain.bare and unheated


def unused_parameters(drivetrain: Drivetrain, part: Part) -> Iterator[Unused]:
    settings = settings_of(part.block)
    if keeps_its_temperature(drivetrain, part):
        mass = settings["thermal_mass"].default
        reason = "this FMU keeps the gear at its initial_temperature. Build it with thermal_mass or thermal given"
        yield Unused("thermal_mass", mass, f"left at {mass:g}, as {reason}")
    for key, setting in settings.items():
        choice = settings.get(setting.needs or "")
        if setting.serves and isinstance(choice, Choice) and key not in {*part.values, *part.left_out}:
            yield from _unserved(qualified(drivetrain, part, choice.name), choice, setting)
        if not setting.instead or not isinstance(choice, Choice) or choice.name in part.values:
            continue
        model = qualified(drivetrain, part, choice.name)
        reason = f"while {model} is {choice.default}, which would ignore it. Set {model} too"
        entries = enumerate(table_values(part, setting), 1) if isinstance(setting, Table) else [(0, setting.default)]
        for place, value in entries:
            name, at = f"{key}[{place}]" if place else key, choice.choices.index(choice.default) + 1.0
            yield Unused(name, value, f"left at {value:g} {reason}", choice.name, at)


def _unserved(model: str, choice: Choice, setting: Setting[Any]) -> Iterator[Unused]:
    for number, name in enumerate(choice.choices if not isinstance(setting.default, tuple | str) else (), 1):
        if name not in setting.serves:
            wording = f"left at {setting.default:g} while {model} is {name}, which would ignore it"
            yield Unused(setting.name, float(setting.default), wording, choice.name, number)


def deciding_keys(drivetrain: Drivetrain, part: Part) -> set[str]:
    """The keys that `part` lacks, and that would put unused parameters to use by being given at all."""
    return {unused.unless or unused.key for unused in unused_parameters(drivetrain, part)}
