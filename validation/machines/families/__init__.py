"""Each family is one topology. It draws a machine, with its duty, from a random source."""

from collections.abc import Callable
from random import Random

from validation.machines.families import actuators, cyclic, lifting, massless, transmissions
from validation.machines.sketch import Sketch

FAMILIES: dict[str, Callable[[Random], Sketch]] = {
    family.__name__: family
    for module in (lifting, transmissions, actuators, cyclic, massless)
    for family in module.FAMILIES
}
