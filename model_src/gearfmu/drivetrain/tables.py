"""Tables that have a unit, or come from a file."""

from gearfmu.drivetrain.draft import Draft
from gearfmu.drivetrain.slots import Slot


def give(draft: Draft, slot: Slot, value: object, shown: str, place: str) -> None:
    slot.give(draft, value, shown, place)
