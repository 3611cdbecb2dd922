"""Each family is one topology. It draws a machine, with its duty, from a random source."""

from collections.abc import Callable
from itertools import cycle, islice
from random import Random

from validation.machines.families import (
    actuators,
    controlled,
    coupled,
    cyclic,
    driven,
    geared,
    lifting,
    linkages,
    massless,
    switched,
    transmissions,
)
from validation.machines.sketch import Sketch

# Each group has its own run of seeds, so that a new one leaves the machines of the others as they are.
GROUPS = [
    (500, (lifting, transmissions, actuators, cyclic, massless)),
    (300, (controlled, switched)),
    (300, (driven, coupled)),
    (400, (geared, linkages)),
]
FAMILIES: dict[str, Callable[[Random], Sketch]] = {}
FAMILY_BY_SEED: list[str] = []
for count, modules in GROUPS:
    group = {family.__name__: family for module in modules for family in module.FAMILIES}
    FAMILIES |= group
    FAMILY_BY_SEED += islice(cycle(group), count)
