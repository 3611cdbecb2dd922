"""Parameters that an FMU has no use for as it was built. It returns an Error if an importer changes one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gearfmu.blocks.laws import Gear
from gearfmu.drivetrain.check_values import spelled
from gearfmu.drivetrain.draft import settings_of
from gearfmu.drivetrain.netlist import Drivetrain, Part
from gearfmu.drivetrain.settings import map_entries, qualified, table_values
from gearfmu.language import Choice, Flag, Map, Table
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
    return issubclass(part.block, Gear) and not drivetrain.bare and unheated


def unused_parameters(drivetrain: Drivetrain, part: Part) -> Iterator[Unused]:
    settings = settings_of(part.block)
    if keeps_its_temperature(drivetrain, part):
        mass = settings["thermal_mass"].default
        reason = "this FMU keeps the gear at its initial_temperature. Build it with thermal_mass or thermal given"
        yield Unused("thermal_mass", mass, f"left at {mass:g}, as {reason}")
    for key, setting in settings.items():
        choice = settings.get(setting.needs or "")
        if key in part.left_out or not isinstance(choice, Choice | Flag):
            continue
        model = qualified(drivetrain, part, choice.name)
        if setting.is_alternative or setting.instead:
            if choice.name not in part.values and choice.default not in setting.serves:
                yield from _unchosen(model, choice, part, setting)
        elif setting.serves and isinstance(choice, Choice) and key not in part.values:
            yield from _unserved(model, choice, setting)


def _unchosen(model: str, choice: Choice | Flag, part: Part, setting: Setting[Any]) -> Iterator[Unused]:
    at = choice.choices.index(choice.default) + 1.0 if isinstance(choice, Choice) else float(choice.default)
    default = choice.default if isinstance(choice, Choice) else spelled(choice.default)
    entries = {setting.name: setting.default}
    if isinstance(setting, Table):
        entries = {f"{setting.name}[{place}]": value for place, value in enumerate(table_values(part, setting), 1)}
    elif isinstance(setting, Map):
        entries = {name: value for row in map_entries(part, setting) for name, value in row.items()}
    for name, value in entries.items():
        wording = f"left at {value:g} while {model} is {default}, which would ignore it. Set {model} too"
        yield Unused(name, value, wording, choice.name, at)


def _unserved(model: str, choice: Choice, setting: Setting[Any]) -> Iterator[Unused]:
    for number, name in enumerate(choice.choices if not isinstance(setting.default, tuple | str) else (), 1):
        if name not in setting.serves:
            wording = f"left at {setting.default:g} while {model} is {name}, which would ignore it"
            yield Unused(setting.name, float(setting.default), wording, choice.name, number)


def deciding_keys(drivetrain: Drivetrain, part: Part) -> set[str]:
    """The keys that `part` lacks, and that would put unused parameters to use by being given at all."""
    return {unused.unless or unused.key for unused in unused_parameters(drivetrain, part)}
